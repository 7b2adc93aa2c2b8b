/* Routing queries to their answerers. Whatever the host answers is a ticket here; a callback's are merely closed
 * within the step. */
#include "query/query_state.h"

enum {
    /* An asker may follow an answer with another question; this ends one that never stops. */
    MOST_FLUSH_ROUNDS = 8,
    MOST_ANSWER_POINTS = 65536
};

bool pki_query_is_instant(const pk_world *world, pk_query_kind kind) {
    return pki_level_answers(world, kind);
}

static bool reserve_answer_points(pk_world *world, AnswerPoints *list, uint32_t count) {
    return ARRAY_RESERVE(&world->allocator, list->points, count) &&
           ARRAY_RESERVE(&world->allocator, list->connections, count);
}

/* There must be room. */
static void append_answer_points(AnswerPoints *list, const AnswerPoints *from, uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; i++) {
        list->points.at[list->points.count++] = from->points.at[i];
        list->connections.at[list->connections.count++] = from->connections.at[i];
    }
}

static bool asker_is_gone(const pk_world *world, const Query *query) {
    return query->agent.bits && pki_agent_index(world, query->agent) == PKI_NONE;
}

static void hand_answer_to_asker(pk_world *world, const Query *query, const Answer *answer) {
    for (uint32_t i = 0; i < world->module_count && !asker_is_gone(world, query); i++) {
        const Module *module = world->modules[i];
        if (module->asker == query->asker && module->answer) module->answer(world, query, answer);
    }
}

static void open_ticket(pk_world *world, const void *payload) {
    struct Queries *queries = world->queries;
    Ticket ticket = {.number = ++queries->counter.issued, .query = *(const Query *)payload};
    if (ARRAY_PUSH(&world->allocator, queries->open, ticket)) return;
    world->lost_memory = true;
    hand_answer_to_asker(world, &ticket.query, &(Answer){.result = PK_ANSWER_UNKNOWN});
}

bool pki_ask(JobContext *job, const Query *query, Answer *answer) {
    pk_world *world = job->world;
    Query timed = *query;
    timed.asked = world->clock.now;
    *answer = (Answer){.result = PK_ANSWER_UNKNOWN};
    if (!pki_level_answers(world, query->kind)) return !pki_defer(job, open_ticket, &timed, sizeof timed);
    pki_level_answer(job, &timed, answer);
    return true;
}

static pk_query describe_ticket(const pk_world *world, const Ticket *ticket) {
    const Query *query = &ticket->query;
    pk_query out = {.ticket = ticket->number,
                    .time = pki_seconds(query->asked),
                    .agent = query->agent,
                    .target = query->target,
                    .from = pki_to_host(world, query->from),
                    .to = pki_to_host(world, query->to),
                    .kind = query->kind,
                    .purpose = query->ray_purpose,
                    .range = query->range};
    uint32_t agent = pki_agent_index(world, query->agent), target = pki_agent_index(world, query->target);
    if (agent != PKI_NONE) {
        out.agent_user = world->agents.at[agent].user;
        out.radius = world->agents.at[agent].radius;
    }
    if (target != PKI_NONE) out.target_user = world->agents.at[target].user;
    return out;
}

/* Delivers the answered tickets whose kind has a bit in `kinds`. They leave the list first, since an asker may call
 * the host, who may answer more. */
static void close_answered_tickets(pk_world *world, uint32_t kinds) {
    struct Queries *queries = world->queries;
    if (!ARRAY_RESERVE(&world->allocator, queries->closing, queries->open.count) ||
        !reserve_answer_points(world, &queries->closing_points, queries->answered.points.count + 1)) {
        world->lost_memory = true;
        return;
    }
    AnswerPoints *all = &queries->closing_points, *left = &queries->answered;
    all->points.count = all->connections.count = 0;
    append_answer_points(all, left, 0, left->points.count);
    left->points.count = left->connections.count = 0;
    uint32_t kept = 0, closing = 0;
    for (uint32_t i = 0; i < queries->open.count; i++) {
        Ticket ticket = queries->open.at[i];
        if (asker_is_gone(world, &ticket.query)) continue;
        if (ticket.answered && kinds >> ticket.query.kind & 1) {
            queries->closing.at[closing++] = ticket;
            continue;
        }
        uint32_t first = ticket.first_point;
        ticket.first_point = ticket.point_count ? left->points.count : 0;
        append_answer_points(left, all, first, ticket.point_count);
        queries->open.at[kept++] = ticket;
    }
    queries->open.count = kept;
    for (const Ticket *ticket = queries->closing.at; closing--; ticket++) {
        Answer answer = {ticket->result,
                         ticket->value,
                         ticket->point,
                         ticket->point_count,
                         all->points.at + ticket->first_point,
                         all->connections.at + ticket->first_point};
        hand_answer_to_asker(world, &ticket->query, &answer);
    }
}

static void give_up_on_tickets(struct Queries *queries, pk_query_kind kind, uint64_t up_to) {
    for (uint32_t i = 0; i < queries->open.count && queries->open.at[i].number <= up_to; i++)
        if (queries->open.at[i].query.kind == kind) queries->open.at[i].answered = true;
}

/* False if there was nothing to ask. */
static bool call_answerer(pk_world *world, pk_query_kind kind) {
    struct Queries *queries = world->queries;
    queries->batch.count = 0;
    for (uint32_t i = 0; i < queries->open.count; i++) {
        const Ticket *ticket = &queries->open.at[i];
        if (ticket->query.kind != kind || ticket->answered || asker_is_gone(world, &ticket->query)) continue;
        if (!ARRAY_PUSH(&world->allocator, queries->batch, describe_ticket(world, ticket))) world->lost_memory = true;
    }
    if (!queries->batch.count) return false;
    uint64_t newest = queries->counter.issued;
    const Answerer *answerer = &queries->answerers[kind];
    answerer->callback(answerer->user, world, queries->batch.at, queries->batch.count, sizeof(pk_query));
    give_up_on_tickets(queries, kind, newest);
    return true;
}

void pki_queries_flush(pk_world *world) {
    struct Queries *queries = world->queries;
    pki_commit(world);
    for (int round = 0; round < MOST_FLUSH_ROUNDS && queries->open.count; round++) {
        uint32_t called = 0;
        for (pk_query_kind kind = 0; kind < QUERY_KINDS; kind++)
            if (queries->answerers[kind].kind == PK_ANSWERER_CALLBACK && call_answerer(world, kind))
                called |= 1u << kind;
        if (!called) return;
        close_answered_tickets(world, called);
        pki_commit(world);
    }
}

void pki_queries_begin_step(pk_world *world) {
    if (!world->queries->open.count) return;
    /* A save may hold tickets of a kind that this host leaves to the level. */
    for (pk_query_kind kind = 0; kind < QUERY_KINDS; kind++)
        if (pki_level_answers(world, kind)) give_up_on_tickets(world->queries, kind, UINT64_MAX);
    close_answered_tickets(world, UINT32_MAX);
    pki_queries_flush(world);
}

pk_status pk_world_set_answerer(pk_world *world, pk_query_kind kind, pk_answerer answerer, pk_answerer_fn callback,
                                void *user) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_number(world, kind, 0, QUERY_KINDS - 1, "the kind of query"));
    PKI_TRY(pki_check_number(world, answerer, 0, PK_ANSWERER_TICKET, "the answerer"));
    if ((answerer == PK_ANSWERER_CALLBACK) != (callback != NULL))
        return pki_fail(world, PK_ERROR_ARGUMENT, "a callback goes with PK_ANSWERER_CALLBACK, and with no other");
    /* Leaving the level for tickets just after a load keeps the loaded ones open. */
    if (world->queries->answerers[kind].kind == PK_ANSWERER_TICKET && answerer != PK_ANSWERER_TICKET)
        give_up_on_tickets(world->queries, kind, UINT64_MAX);
    world->queries->answerers[kind] = (Answerer){answerer, callback, user};
    return PK_OK;
}

/* The index of the first open ticket whose number is at least this. */
static uint32_t first_ticket_from(const struct Queries *queries, uint64_t number) {
    return ARRAY_COUNT_BELOW(queries->open, number, number);
}

uint32_t pk_world_poll_queries(pk_world *world, pk_query *out, uint32_t capacity, uint32_t stride) {
    if (pki_check_serial(world) != PK_OK || !out) return 0;
    struct Queries *queries = world->queries;
    uint32_t count = 0;
    for (uint32_t i = first_ticket_from(queries, queries->handed_out + 1); i < queries->open.count && count < capacity;
         i++) {
        const Ticket *ticket = &queries->open.at[i];
        queries->handed_out = ticket->number;
        if (ticket->answered || queries->answerers[ticket->query.kind].kind != PK_ANSWERER_TICKET ||
            asker_is_gone(world, &ticket->query))
            continue;
        pk_query query = describe_ticket(world, ticket);
        pki_record_out(out, stride, count++, &query, sizeof query);
    }
    return count;
}

void pki_queries_reissue(pk_world *world) {
    world->queries->handed_out = 0;
}

static bool result_fits(pk_query_kind kind, pk_answer_result result) {
    switch (result) {
    case PK_ANSWER_UNKNOWN: return true;
    case PK_ANSWER_CLEAR:
    case PK_ANSWER_BLOCKED: return kind == PK_QUERY_RAY;
    case PK_ANSWER_FOUND: return kind != PK_QUERY_RAY;
    case PK_ANSWER_PARTIAL: return kind == PK_QUERY_PATH;
    case PK_ANSWER_NONE: return kind == PK_QUERY_PATH || kind == PK_QUERY_NEAREST;
    default: return false;
    }
}

static bool ticket_has_path(const Ticket *ticket) {
    return ticket->query.kind == PK_QUERY_PATH &&
           (ticket->result == PK_ANSWER_FOUND || ticket->result == PK_ANSWER_PARTIAL);
}

static bool ticket_has_walls(const Ticket *ticket) {
    return ticket->query.kind == PK_QUERY_WALLS && ticket->result == PK_ANSWER_FOUND;
}

static bool ticket_points_fit(const Ticket *ticket) {
    return ticket_has_walls(ticket) ? ticket->point_count % 2 == 0
                                    : ticket_has_path(ticket) == (ticket->point_count > 0);
}

static pk_status take_answer_points(pk_world *world, const pk_answer *answer, Ticket *ticket) {
    AnswerPoints *list = &world->queries->answered;
    uint32_t count = answer->point_count;
    PKI_TRY(pki_check_number(world, count, ticket_has_path(ticket), MOST_ANSWER_POINTS, "its point_count"));
    if (ticket_has_walls(ticket) && count % 2)
        return pki_fail(world, PK_ERROR_ARGUMENT, "its point_count is %u, but each wall has two points", count);
    if (!count) return PK_OK;
    PKI_TRY(pki_check_pointer(world, answer->points, "its points"));
    if (!reserve_answer_points(world, list, list->points.count + count)) return pki_fail_memory(world);
    Vec3 *points = list->points.at + list->points.count;
    for (uint32_t i = 0; i < count; i++) {
        PKI_TRY(pki_check_vector(world, &answer->points[i], "one of its points", &points[i]));
        if (i) ticket->value += v3_plan_distance(points[i - 1], points[i]);
        bool connects = answer->connections && i + 1 < count && answer->connections[i] >= 0;
        list->connections.at[list->points.count + i] = connects ? (uint32_t)answer->connections[i] : PKI_NONE;
    }
    ticket->point = points[count - 1];
    ticket->first_point = list->points.count;
    ticket->point_count = count;
    list->connections.count = list->points.count += count;
    return PK_OK;
}

static pk_status take_answer(pk_world *world, const pk_answer *answer) {
    struct Queries *queries = world->queries;
    uint32_t index = first_ticket_from(queries, answer->ticket);
    if (index == queries->open.count) return PK_OK;
    Ticket ticket = queries->open.at[index];
    if (ticket.number != answer->ticket || ticket.answered) return PK_OK;
    if (!result_fits(ticket.query.kind, answer->result))
        return pki_fail(world, PK_ERROR_ARGUMENT, "result %u does not answer a query of kind %u", answer->result,
                        ticket.query.kind);
    ticket.answered = true;
    ticket.result = (uint8_t)answer->result;
    if (ticket_has_path(&ticket) || ticket_has_walls(&ticket)) {
        PKI_TRY(take_answer_points(world, answer, &ticket));
    } else if (ticket.result == PK_ANSWER_FOUND && ticket.query.kind == PK_QUERY_NEAREST) {
        PKI_TRY(pki_check_vector(world, &answer->point, "its point", &ticket.point));
    } else if (ticket.result == PK_ANSWER_FOUND) {
        PKI_TRY(pki_check_number(world, answer->value, 0, INFINITY, "its light"));
        ticket.value = pki_min(answer->value, 1);
    }
    queries->open.at[index] = ticket;
    return PK_OK;
}

pk_status pk_world_answer(pk_world *world, const pk_answer *answers, uint32_t count, uint32_t stride) {
    PKI_TRY(pki_check_serial(world));
    if (count) PKI_TRY(pki_check_pointer(world, answers, "answers"));
    pk_error first;
    first.status = PK_OK;
    for (uint32_t i = 0; i < count; i++) {
        pk_answer answer = {0};
        pki_record_in(&answer, sizeof answer, answers, stride, i);
        pk_status status = take_answer(world, &answer);
        if (status != PK_OK && first.status == PK_OK)
            pk_error_set(&first, status, "answer %u: %s", i, world->error.message);
    }
    return first.status == PK_OK ? PK_OK : pki_fail(world, first.status, "%s", first.message);
}

/* Format 1 has no connections in the host's paths. */
static void archive_answer_points(pk_world *world, Archive *archive, AnswerPoints *list) {
    static const pk_field fields[] = {{.name = "connection", .type = PK_TYPE_UINT32, .count = 1}};
    static const pk_table table = PK_TABLE(uint32_t, fields);
    pki_archive_array(archive, "ticket_points", &pki_position_table, &list->points.raw);
    if (!list->points.count) return;
    pki_archive_array(archive, "ticket_connections", &table, &list->connections.raw);
    if (list->connections.count == list->points.count) return;
    if (!ARRAY_RESIZE(&world->allocator, list->connections, list->points.count)) pki_archive_fail_memory(archive);
    for (uint32_t i = 0; i < list->connections.count; i++) list->connections.at[i] = PKI_NONE;
}

void pki_queries_archive(pk_world *world, Archive *archive) {
    static const pk_field counter_fields[] = {PK_FIELD(struct TicketCounter, issued, UINT64)};
    static const pk_table counter_table = PK_TABLE(struct TicketCounter, counter_fields);
    static const pk_field ticket_fields[] = {
        PK_FIELD(Ticket, number, UINT64),       PK_FIELD(Ticket, query.kind, UINT8),
        PK_FIELD(Ticket, query.asker, UINT8),   PK_FIELD(Ticket, query.purpose, UINT16),
        PK_FIELD(Ticket, query.detail, UINT32), PK_FIELD(Ticket, query.subject, UINT64),
        PK_FIELD(Ticket, query.agent, AGENT),   PK_FIELD(Ticket, query.target, AGENT),
        PK_FIELD(Ticket, query.from, POSITION), PK_FIELD(Ticket, query.to, POSITION),
        PK_FIELD(Ticket, query.asked, INT64),   PK_FIELD(Ticket, answered, BOOL),
        PK_FIELD(Ticket, result, UINT8),        PK_FIELD(Ticket, value, FLOAT),
        PK_FIELD(Ticket, point, POSITION),      PK_FIELD(Ticket, first_point, UINT32),
        PK_FIELD(Ticket, point_count, UINT32),  PK_FIELD(Ticket, query.ray_purpose, UINT32),
        PK_FIELD(Ticket, query.range, FLOAT),
    };
    static const pk_table ticket_table = PK_TABLE(Ticket, ticket_fields);
    struct Queries *queries = world->queries;
    pki_archive_record(archive, "ticket_counter", &counter_table, &queries->counter);
    pki_archive_array(archive, "tickets", &ticket_table, &queries->open.raw);
    archive_answer_points(world, archive, &queries->answered);
    uint64_t last = 0, points = 0;
    for (uint32_t i = 0; pki_archive_loading(archive) && i < queries->open.count; i++) {
        const Ticket *ticket = &queries->open.at[i];
        points += ticket->point_count;
        pki_archive_check(archive,
                          ticket->number > last && ticket->number <= queries->counter.issued &&
                              ticket->query.kind < QUERY_KINDS && result_fits(ticket->query.kind, ticket->result) &&
                              (ticket->answered || ticket->result == PK_ANSWER_UNKNOWN) && ticket_points_fit(ticket) &&
                              ticket->query.ray_purpose <= PK_RAY_COVER && points <= queries->answered.points.count &&
                              (uint64_t)ticket->first_point + ticket->point_count <= queries->answered.points.count,
                          "a ticket");
        last = ticket->number;
    }
}
