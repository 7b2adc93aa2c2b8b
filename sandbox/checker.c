/* Holding a run to its expectations, and saying what happened instead. */
#include "checker.h"

static const pk_field tally_fields[] = {PK_FIELD(Tally, key, UINT64), PK_FIELD(Tally, failed_at, NUMBER),
                                        PK_FIELD(Tally, count, UINT32)};
static const pk_table tallies = {"sandbox_expectations", tally_fields, PK_COUNT(tally_fields), sizeof(pk_field),
                                 sizeof(Tally)};

pk_status pks_checker_register(pk_world *world) {
    return pk_world_register_records(world, &tallies);
}

/* Null if the world's records are no longer this checker's. */
static Tally *tallies_of(const pk_checker *checker) {
    void *records;
    uint32_t count;
    if (checker && checker->own_tallies) return checker->own_tallies;
    if (!checker || !checker->count || pk_world_get_records(checker->world, tallies.name, &records, &count) != PK_OK)
        return NULL;
    return count == checker->count ? records : NULL;
}

pk_status pks_checker_read(pk_world *world, pk_assets *assets, const CheckerSetup *setup, pk_checker **out) {
    Memory memory = {setup->allocator};
    pk_checker *checker = *out = pks_allocate(&memory, 1, sizeof *checker);
    if (!checker) return PK_ERROR_MEMORY;
    *checker = (pk_checker){.memory = memory,
                            .world = world,
                            .assets = pk_assets_create(&setup->allocator),
                            .first_time = NAN,
                            .find_agent = setup->find_agent,
                            .user = setup->user};
    pk_item list = pk_item_get(assets, pk_assets_root(assets), "expect");
    if (list && !pk_item_read_key(assets, list, &(pk_key){.name = "expect", .kind = PK_KEY_LIST}, &list)) list = 0;
    checker->expectations = pks_allocate(&checker->memory, pk_item_count(assets, list), sizeof(Expectation));
    if (!checker->assets || !checker->expectations) return PK_ERROR_MEMORY;
    checker->count = pk_item_count(assets, list);
    for (uint32_t i = 0; i < checker->count; i++) {
        checker->expectations[i].item = pk_item_at(assets, list, i);
        pks_expectation_read(checker, assets, setup, &checker->expectations[i]);
    }
    return checker->memory.failed ? PK_ERROR_MEMORY : pk_assets_status(assets);
}

/* Ignores spaces and letter case, since the key is part of the world's hash, which ignores them too. */
static uint64_t key_of(const Expectation *expectation) {
    char plain[CLAIM_BYTES], *end = plain;
    for (const char *at = expectation->text; *at; at++)
        if (*at != ' ') *end++ = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
    *end = 0;
    return pks_hash_text(plain);
}

static void enable_events(const pk_checker *checker, const Expectation *expectation) {
    for (pk_event_kind kind = PK_EVENT_ACTION; expectation->kind && kind < 64; kind++)
        if (pk_event_kind_text(kind) && !strcmp(pk_event_kind_text(kind), expectation->kind))
            pk_world_enable_event(checker->world, kind, true);
}

static pk_status line_up(pk_checker *checker, Index *by_key, Tally *fresh) {
    void *records;
    uint32_t count;
    TRY(pk_world_get_records(checker->world, tallies.name, &records, &count));
    const Tally *old = records;
    if (!fresh || !pks_index_reset(&checker->memory, by_key, count)) return PK_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        if (pks_index_find(by_key, old[i].key) == NONE) pks_index_add(by_key, old[i].key, i);
    for (uint32_t i = 0; i < checker->count; i++) {
        Expectation *expectation = &checker->expectations[i];
        uint64_t key = key_of(expectation);
        uint32_t found = i < count && old[i].key == key ? i : pks_index_find(by_key, key);
        fresh[i] = found == NONE ? (Tally){key, -1, 0} : old[found];
        expectation->miss_count = 0;
        enable_events(checker, expectation);
    }
    TRY(pk_world_resize_records(checker->world, tallies.name, checker->count, &records));
    if (checker->count) memcpy(records, fresh, checker->count * sizeof *fresh);
    return PK_OK;
}

pk_status pks_checker_attach(pk_checker *checker) {
    Index by_key = {0};
    Tally *fresh = pks_allocate(&checker->memory, checker->count, sizeof *fresh);
    pk_status status = line_up(checker, &by_key, fresh);
    pks_free(&checker->memory, by_key.entries);
    pks_free(&checker->memory, fresh);
    checker->time = pk_world_get_time(checker->world);
    return status;
}

pk_status pk_checker_create(pk_world *world, pk_assets *assets, pk_find_agent_fn find_agent, void *user,
                            pk_checker **out) {
    if (!world || !assets || !out) return PK_ERROR_ARGUMENT;
    *out = NULL;
    pk_checker *checker;
    CheckerSetup setup = {.compiled = true, .find_agent = find_agent, .user = user};
    pk_status status = pks_checker_read(world, assets, &setup, &checker);
    if (status == PK_OK) checker->own_tallies = pks_allocate(&checker->memory, checker->count, sizeof(Tally));
    if (status != PK_OK || !checker->own_tallies) {
        pk_checker_destroy(checker);
        return status == PK_OK ? PK_ERROR_MEMORY : status;
    }
    for (uint32_t i = 0; i < checker->count; i++) checker->own_tallies[i].failed_at = -1;
    *out = checker;
    return PK_OK;
}

static void drop_expressions(const pk_checker *checker) {
    for (Expectation *at = checker->expectations; at && at < checker->expectations + checker->count; at++) {
        pk_expression_destroy(at->condition);
        pk_expression_destroy(at->measure);
        at->condition = at->measure = NULL;
    }
}

pk_status pk_checker_set_world(pk_checker *checker, pk_world *world) {
    if (!checker || !checker->own_tallies) return PK_ERROR_ARGUMENT;
    drop_expressions(checker);
    checker->world = world;
    checker->memory.failed = false;
    for (uint32_t i = 0; world && i < checker->count; i++) {
        Expectation *expectation = &checker->expectations[i];
        expectation->condition = pks_compile_quietly(checker, expectation->condition_text, PK_TYPE_BOOL);
        expectation->measure = pks_compile_quietly(checker, expectation->measure_text, PK_TYPE_NONE);
    }
    return checker->memory.failed ? PK_ERROR_MEMORY : PK_OK;
}

void pk_checker_destroy(pk_checker *checker) {
    if (!checker) return;
    drop_expressions(checker);
    Memory memory = checker->memory;
    pk_assets_destroy(checker->assets);
    pks_free(&memory, checker->own_tallies);
    pks_free(&memory, checker->expectations);
    pks_free(&memory, checker);
}

uint32_t pk_checker_count(const pk_checker *checker) {
    return checker ? checker->count : 0;
}

/* An event, with its agents by name. */
typedef struct NamedEvent {
    const pk_event *event;
    const char *agent, *target;
} NamedEvent;

static const char *field_of(const NamedEvent *named, Filter filter) {
    const pk_event *event = named->event;
    switch (filter) {
    case FILTER_AGENT: return named->agent ? named->agent : "";
    case FILTER_TARGET:
    case FILTER_BY:
    case FILTER_WARD: return named->target ? named->target : "";
    case FILTER_SENSE: return pk_sense_text(event->detail);
    case FILTER_FROM: return pk_awareness_text((pk_awareness)event->from);
    case FILTER_TO: return pk_awareness_text((pk_awareness)event->to);
    case FILTER_PHASE: return pk_story_phase(event);
    case FILTER_TEXT: return event->text;
    default: return event->name;
    }
}

static uint32_t count_mismatches(const Expectation *expectation, const NamedEvent *named) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < FILTER_COUNT; i++) {
        const char *wanted = expectation->filters[i];
        if (!wanted) continue;
        const char *found = field_of(named, (Filter)i);
        bool any_case = i == FILTER_ACTION || i == FILTER_DUTY;
        /* A wrong agent counts double, so that near misses by the right agent are listed first. */
        if (any_case ? !pks_same_word(wanted, found) : strcmp(wanted, found) != 0) count += i == FILTER_AGENT ? 2 : 1;
    }
    return count;
}

/* Keeps the nearest few, in the order that they happened. */
static void note_miss(Expectation *expectation, const NamedEvent *named, double distance) {
    NearMiss *misses = expectation->misses;
    if (expectation->miss_count == NEAR_MISSES) {
        uint32_t worst = 0;
        for (uint32_t i = 1; i < NEAR_MISSES; i++)
            if (misses[i].distance >= misses[worst].distance) worst = i;
        if (distance >= misses[worst].distance) return;
        memmove(&misses[worst], &misses[worst + 1], (--expectation->miss_count - worst) * sizeof *misses);
    }
    NearMiss *miss = &misses[expectation->miss_count++];
    miss->time = named->event->time;
    miss->distance = distance;
    pk_story_tell(named->event, named->agent, named->target, miss->text, sizeof miss->text);
}

void pk_checker_feed(pk_checker *checker, const pk_event *event, const char *agent, const char *target) {
    Tally *tally = event && event->name && event->text ? tallies_of(checker) : NULL;
    NamedEvent named = {event, agent, target};
    if (tally) checker->event_time = event->time;
    if (tally && event->kind == PK_EVENT_GAME && !strcmp(event->name, "death")) checker->saw_death = true;
    for (uint32_t i = 0; tally && i < checker->count; i++) {
        Expectation *expectation = &checker->expectations[i];
        if (expectation->claim != CLAIM_EVENTS) continue;
        bool any_game = event->kind == PK_EVENT_GAME && !strcmp(expectation->kind, "game");
        if (!any_game && strcmp(expectation->kind, pk_story_kind(event)) != 0) continue;
        double early = expectation->from - event->time, late = event->time - expectation->until;
        double outside = early > TIME_SLACK ? early : late > TIME_SLACK ? late : 0;
        double distance = count_mismatches(expectation, &named) * (double)PK_MAX_SECONDS + outside;
        if (distance == 0 && tally[i].count < NONE - 1) tally[i].count++;
        note_miss(expectation, &named, distance);
    }
}

static pk_agent_id find_named(const pk_checker *checker, const char *name) {
    return name && checker->find_agent ? checker->find_agent(checker->user, name) : (pk_agent_id){0};
}

static void describe_breach(const pk_checker *checker, Expectation *expectation, pk_agent_id self, pk_agent_id target,
                            bool absent) {
    char *text = expectation->breach;
    pk_value value = {0};
    pk_pose pose;
    *text = 0;
    if (expectation->measure) pk_expression_evaluate(expectation->measure, self, target, &value);
    if (value.type == PK_TYPE_NUMBER)
        pks_append(text, CLAIM_BYTES, "%.200s was %g", expectation->measure_text, value.number);
    else if (absent)
        pks_append(text, CLAIM_BYTES, "it had no value%s", self.bits ? "" : " (without `agent` there is no `self`)");
    else
        pks_append(text, CLAIM_BYTES, "it was false");
    if (self.bits && pk_agent_get_pose(checker->world, self, &pose, sizeof pose) == PK_OK)
        pks_append(text, CLAIM_BYTES, "; %s stood at [%.2f, %.2f], facing %.0f", expectation->filters[FILTER_AGENT],
                   pose.position.x, pose.position.z, pose.facing);
}

/* Says why in the expectation's `breach` if it does not hold. */
static bool condition_holds(const pk_checker *checker, Expectation *expectation) {
    pk_agent_id agents[2];
    for (uint32_t i = FILTER_AGENT; i <= FILTER_TARGET; i++) {
        const char *name = expectation->filters[i];
        agents[i] = find_named(checker, name);
        if (pk_agent_exists(checker->world, agents[i])) continue;
        agents[i].bits = 0;
        if (i != FILTER_AGENT || !name) continue;
        snprintf(expectation->breach, CLAIM_BYTES, "%.200s was not in the world", name);
        return false;
    }
    pk_value value = {0};
    if (expectation->condition)
        pk_expression_evaluate(expectation->condition, agents[FILTER_AGENT], agents[FILTER_TARGET], &value);
    if (value.type != PK_TYPE_NONE && value.number != 0) return true;
    describe_breach(checker, expectation, agents[FILTER_AGENT], agents[FILTER_TARGET], value.type == PK_TYPE_NONE);
    return false;
}

static bool is_due(const Expectation *expectation, const Tally *tally, double time) {
    if (time < expectation->from - TIME_SLACK || tally->failed_at >= 0) return false;
    /* A window shorter than a step is still tested once. */
    if (!tally->count) return expectation->claim == CLAIM_AT_TIME || expectation->claim == CLAIM_THROUGHOUT;
    return expectation->claim == CLAIM_THROUGHOUT && time <= expectation->until + TIME_SLACK;
}

bool pk_checker_is_due(const pk_checker *checker, double time) {
    const Tally *tally = tallies_of(checker);
    for (uint32_t i = 0; tally && i < checker->count; i++)
        if (is_due(&checker->expectations[i], &tally[i], time)) return true;
    return false;
}

void pk_checker_observe(pk_checker *checker, double time) {
    if (!checker || !(time >= 0)) return;
    checker->time = time;
    if (isnan(checker->first_time)) checker->first_time = time;
    Tally *tally = tallies_of(checker);
    for (uint32_t i = 0; tally && i < checker->count; i++) {
        if (!is_due(&checker->expectations[i], &tally[i], time)) continue;
        tally[i].count = 1;
        if (!condition_holds(checker, &checker->expectations[i])) tally[i].failed_at = time;
    }
}

#define REPORT(checker, ...) pks_append((checker)->outcome, sizeof(checker)->outcome, __VA_ARGS__)

static bool judge_events(pk_checker *checker, const Expectation *expectation, uint32_t count) {
    bool too_few = count < expectation->at_least, met = !too_few && count <= expectation->at_most;
    if (count)
        REPORT(checker, count == 1 ? "it happened once" : "it happened %u times", count);
    else
        REPORT(checker, "it did not happen");
    if (met) return true;
    if (too_few && checker->time < expectation->from) REPORT(checker, "; the run ended at %g s", checker->time);
    if (too_few)
        REPORT(checker, expectation->miss_count ? "; nearest to it:" : "; there was no %s event", expectation->kind);
    for (const NearMiss *miss = expectation->misses; miss < expectation->misses + expectation->miss_count; miss++)
        if (too_few || miss->distance == 0) REPORT(checker, "\n%7.2f  %s", miss->time, miss->text);
    return false;
}

static const char *side_of(const pk_agent_info *agent) {
    return *agent->team ? agent->team : agent->name;
}

/* One of the team, and someone who is hostile to it; each null if there is none. */
static const pk_agent_info *find_rivals(const pk_world *world, const pk_agent_info *agents, uint32_t count,
                                        const char *team, const pk_agent_info **enemy) {
    const pk_agent_info *member = agents, *end = agents + count;
    while (member < end && (member->is_virtual || strcmp(side_of(member), team) != 0)) member++;
    *enemy = NULL;
    for (const pk_agent_info *other = agents; member < end && other < end && !*enemy; other++) {
        pk_relation relation;
        if (!other->is_virtual && pk_agent_get_relation(world, member->id, other->id, &relation) == PK_OK &&
            relation == PK_RELATION_HOSTILE)
            *enemy = other;
    }
    return member < end ? member : NULL;
}

/* Without a sandbox the teams of the dead are unknown, so any death counts as a beaten enemy. */
static bool judge_winner(pk_checker *checker, const char *team) {
    const char *winner = pk_sandbox_get_winner(checker->sandbox);
    if (winner) {
        REPORT(checker, "%s won", winner);
        return !strcmp(winner, team);
    }
    uint32_t count = 0;
    pk_world_get_agents(checker->world, NULL, 0, sizeof(pk_agent_info), &count);
    pk_agent_info *agents = pks_allocate(&checker->memory, count, sizeof *agents);
    if (!agents) {
        REPORT(checker, "there was not enough memory to tell");
        return false;
    }
    pk_world_get_agents(checker->world, agents, count, sizeof *agents, &count);
    const pk_agent_info *enemy, *member = find_rivals(checker->world, agents, count, team, &enemy);
    bool won = member && !enemy && !checker->sandbox && checker->saw_death;
    if (!member)
        REPORT(checker, "nobody of %s was left", team);
    else if (enemy)
        REPORT(checker, "%.200s was still alive", *enemy->name ? enemy->name : "an enemy");
    else
        REPORT(checker, won ? "%s won" : "no enemy of %s was killed", team);
    pks_free(&checker->memory, agents);
    return won;
}

/* Says so and returns true if the run covered none of the claim's window. A step's events have the time at which it
 * began, so a run that ends at the start of a window has none of its events. */
static bool misses_window(pk_checker *checker, const Expectation *expectation, const Tally *tally) {
    double until = expectation->claim == CLAIM_AT_TIME ? expectation->from : expectation->until;
    bool fed = !checker->sandbox && checker->event_time + TIME_SLACK >= expectation->from;
    bool stepless = checker->sandbox && pk_sandbox_get_duration(checker->sandbox) == 0;
    if (expectation->claim == CLAIM_EVENTS && tally->count) return false;
    if (!checker->sandbox && until + TIME_SLACK < checker->first_time) {
        REPORT(checker, "nothing was checked: the run began at %g s, after the window", checker->first_time);
        return true;
    }
    if (expectation->claim != CLAIM_EVENTS || expectation->at_least || fed || (expectation->from == 0 && !stepless) ||
        checker->time > expectation->from + TIME_SLACK)
        return false;
    REPORT(checker, "nothing was checked: the run ended at %g s, before the window", checker->time);
    return true;
}

/* Whether a claim that is met so far could be broken by what happens later. */
static bool is_open(const pk_checker *checker, const Expectation *expectation) {
    if (expectation->claim == CLAIM_AT_TIME) return false;
    if (expectation->claim == CLAIM_EVENTS && expectation->at_most == NONE) return false;
    return checker->time + TIME_SLACK < expectation->until;
}

static bool judge(pk_checker *checker, Expectation *expectation, const Tally *tally) {
    if (misses_window(checker, expectation, tally)) return false;
    if (expectation->claim == CLAIM_EVENTS) return judge_events(checker, expectation, tally->count);
    if (expectation->claim == CLAIM_WINNER) return judge_winner(checker, expectation->winner);
    double failed_at = tally->failed_at;
    if (expectation->claim == CLAIM_AT_END) {
        failed_at = condition_holds(checker, expectation) ? -1 : checker->time;
    } else if (!tally->count) {
        REPORT(checker, "the run ended before that, at %g s", checker->time);
        return false;
    }
    if (failed_at < 0)
        REPORT(checker, "it held");
    else
        REPORT(checker, "at %.2f s %s", failed_at, *expectation->breach ? expectation->breach : "it did not hold");
    return failed_at < 0;
}

pk_status pk_checker_get_verdict(pk_checker *checker, uint32_t index, pk_verdict *out, uint32_t size) {
    if (!checker || !out || index >= checker->count) return PK_ERROR_ARGUMENT;
    const Tally *tally = tallies_of(checker);
    if (!tally) return PK_ERROR_STATE;
    Expectation *expectation = &checker->expectations[index];
    *checker->outcome = 0;
    pk_verdict verdict = {.met = judge(checker, expectation, &tally[index]),
                          .claim = expectation->label ? expectation->label : expectation->text,
                          .outcome = checker->outcome};
    verdict.open = verdict.met && is_open(checker, expectation);
    verdict.file = pk_item_get_place(checker->assets, expectation->item, &verdict.line, &verdict.column);
    pks_record_out(out, size, 0, &verdict, sizeof verdict);
    return PK_OK;
}
