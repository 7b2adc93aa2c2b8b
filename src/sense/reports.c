/* Telling: reports to allies, calls for help, and what the host says. */
#include "sense/sense_state.h"

/* For a call for help from an agent whose type has no `reports`. */
#define HELP_COOLDOWN 6.0

enum {
    /* Where all talk at once, a listener takes in only this many of one step's reports. */
    MOST_REPORTS_TAKEN = 4 * TOLD_LINKS,
    AGENTS_PER_REPORT_JOB = 1024
};

/* A report as it reaches one agent. */
typedef struct Telling {
    pk_agent_id listener;
    Report report;
    Vec3 from;
} Telling;

static void take_in(Lane *lane, uint32_t slot, Sensor *told, const Report *report, Vec3 from) {
    const Stimulus stimulus = {.signal = report->signal,
                               .user = report->user,
                               .time = report->sensed_at,
                               .position = report->position,
                               .via = from,
                               .tag = report->tag,
                               .team = report->team,
                               .one_off = true,
                               .unmasks = report->unmasks,
                               .sense = PK_SENSE_REPORT};
    Link *link = pki_link_find(told, report->signal);
    if (!link) link = pki_link_admit(lane, slot, told, &stimulus, report->level);
    if (!link) return;
    if (report->level >= link->level) pki_link_extra(told, link)->fall_time = report->fall_time;
    pki_link_sense(lane, slot, told, link, &stimulus, report->level, lane->world->clock.now);
}

static void tell_now(pk_world *world, const void *payload) {
    const Telling *telling = payload;
    uint32_t slot = pki_agent_slot(world, telling->listener);
    Source source;
    if (slot == PKI_NONE || !pki_signal_resolve(world, telling->report.signal, &source)) return;
    Sensor *told = pki_sensor_of_told(world, slot);
    if (told)
        take_in(pki_main_lane(world), slot, told, &telling->report, telling->from);
    else
        world->lost_memory = true;
    pki_perceiver_refresh(world, slot);
}

static void queue_report(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->reports, *(const Report *)payload)) world->lost_memory = true;
}

/* All that is told of one agent goes into one link, whichever of its signals was sensed. */
static Report report_of_link(const pk_world *world, uint32_t slot, const Sensor *sensor, const Link *link) {
    const uint32_t agent = pki_signal_agent(world, link->signal);
    const LinkExtra *extra = pki_link_extra(sensor, link);
    return (Report){.sender = pki_agent_id(world, slot),
                    .signal = agent == PKI_NONE ? link->signal : pki_agent_signal(world, agent, SIGNAL_HEARSAY),
                    .user = extra ? extra->user : pki_link_describe(world, slot, sensor, link).signal_user,
                    .sensed_at = link->sensed_at,
                    .position = link->position,
                    .tag = pki_sensor_link_tag(world, sensor, link),
                    .team = extra ? extra->team : 0,
                    .team_only = pki_sense_type(world, slot)->reports.team_only,
                    .unmasks = link->unmasked,
                    .level = link->level};
}

void pki_report_sensing(Lane *lane, uint32_t slot, const Sensor *sensor, const Link *link, pk_awareness level) {
    const pk_world *world = lane->world;
    const ReportsDef *def = &pki_sense_type(world, slot)->reports;
    LinkExtra *extra = pki_link_extra(sensor, link);
    Time now = world->clock.now;
    if (!def->at_least || link->level < def->at_least || now < extra->report_after || !world->agents.at[slot].team ||
        !pki_link_hostile(world, slot, link))
        return;
    Time delay = pki_time(def->delay);
    extra->report_after = now + (delay > TIME_SECOND ? delay : TIME_SECOND);
    Report report = report_of_link(world, slot, sensor, link);
    report.due = now + delay;
    report.fall_time = pki_time(def->cooldown / 3);
    report.range = def->range;
    report.level = level;
    pki_defer(lane, queue_report, &report, sizeof report);
}

void pki_call_for_help(Lane *lane, uint32_t slot, float range) {
    const pk_world *world = lane->world;
    const ReportsDef *def = &pki_sense_type(world, slot)->reports;
    const Link *threat = pki_threat(world, slot);
    Report report = {.sender = pki_agent_id(world, slot),
                     .signal = pki_agent_signal(world, slot, SIGNAL_HEARSAY),
                     .user = world->agents.at[slot].user,
                     .sensed_at = world->clock.now,
                     .position = world->agents.at[slot].position,
                     .team = world->agents.at[slot].team,
                     .team_only = def->team_only,
                     .level = PK_AWARENESS_HIGH};
    if (threat) report = report_of_link(world, slot, pki_link_sensor(world, slot, threat), threat);
    report.due = world->clock.now;
    report.fall_time = pki_time((def->at_least ? def->cooldown : HELP_COOLDOWN) / 3);
    report.range = range;
    report.tag = world->defs->senses->help;
    report.called_from = world->agents.at[slot].position;
    report.called_team = world->agents.at[slot].team;
    pki_defer(lane, queue_report, &report, sizeof report);
}

/* Such a report is a call for help from one who knows of no threat. Every other report is of a threat. */
static bool is_about_sender(const Report *report) {
    return pki_id(pki_signal_owner(report->signal), (uint32_t)report->signal) == report->sender.bits;
}

/* Lists the reports that reach an agent, most important first. Each one's `signal` is the index of its emitter. */
static uint32_t gather_reports(const Lane *lane, uint32_t slot) {
    const pk_world *world = lane->world;
    const Senses *senses = world->senses;
    const SenseScratch *scratch = &senses->scratch[lane->worker];
    const Agent *agent = &world->agents.at[slot];
    const SignalIndex *index = &senses->due_reports;
    const uint32_t turn = slot + (uint32_t)world->clock.step;
    const IndexSearch search = {v3_plan(agent->position), index->reach, MOST_SOUNDS_TESTED, turn, agent->team,
                                PK_DETECTS_ALLIES};
    uint32_t count = 0;
    for (uint32_t i = 0, near = pki_index_search(world, index, &search, scratch->near.at); i < near; i++) {
        const Emitter *sender = &index->emitters.at[scratch->near.at[i]];
        const Report *report = &senses->reports.at[sender->key];
        if ((report->team_only && sender->team != agent->team) ||
            v3_distance(sender->position, agent->position) > sender->range ||
            report->sender.bits == pki_agent_id(world, slot).bits ||
            (pki_signal_owner(report->signal) == slot && !pki_signal_is_orphan(world, report->signal)))
            continue;
        const Vec3 way = v3_sub(report->position, agent->position);
        scratch->candidates.at[count++] =
            (Candidate){scratch->near.at[i],
                        .priority = pki_priority(!is_about_sender(report), report->level, false, v3_dot(way, way))};
    }
    return pki_candidates_choose(scratch->candidates.at, count, MOST_REPORTS_TAKEN, turn, scratch->spare.at);
}

static void hear_reports(Lane *lane, uint32_t slot) {
    pk_world *world = lane->world;
    const Senses *senses = world->senses;
    const uint32_t count = gather_reports(lane, slot);
    Sensor *told = count ? pki_sensor_find(world, slot, 0) : NULL;
    for (uint32_t i = 0, newcomers = 0; i < count; i++) {
        const Emitter *sender = &senses->due_reports.emitters.at[senses->scratch[lane->worker].candidates.at[i].signal];
        const Report *report = &senses->reports.at[sender->key];
        /* Further newcomers could only displace the more important ones that came before them. */
        if (told && !pki_link_find(told, report->signal) && newcomers++ >= TOLD_LINKS) continue;
        if (told)
            take_in(lane, slot, told, report, sender->position);
        else
            pki_defer(lane, tell_now, &(Telling){pki_agent_id(world, slot), *report, sender->position},
                      sizeof(Telling));
    }
    if (told) pki_perceiver_refresh(world, slot);
}

static void report_job(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    for (uint32_t slot = begin; slot < end; slot++) {
        const Agent *agent = &lane->world->agents.at[slot];
        if (agent->team && !(agent->flags & AGENT_VIRTUAL)) hear_reports(lane, slot);
    }
}

static bool index_due_reports(pk_world *world) {
    Senses *senses = world->senses;
    SignalIndex *index = &senses->due_reports;
    index->emitters.count = 0;
    for (uint32_t i = 0; i < senses->reports.count; i++) {
        Report *report = &senses->reports.at[i];
        if (report->due > world->clock.now) continue;
        Emitter sender = {i, report->called_from, report->range, report->called_team};
        uint32_t slot = pki_agent_slot(world, report->sender);
        if (slot != PKI_NONE) {
            sender.position = world->agents.at[slot].position;
            sender.team = world->agents.at[slot].team;
        } else if (is_about_sender(report)) {
            /* A call about the caller outlives him as his sounds do. */
            report->signal =
                pki_signal_id(pki_id_slot(report->sender.bits), SIGNAL_VOICE, (uint32_t)report->sender.bits);
        }
        Source source;
        if (sender.team && pki_signal_resolve(world, report->signal, &source) &&
            !ARRAY_PUSH(&world->allocator, index->emitters, sender))
            return false;
    }
    return !index->emitters.count || pki_index_build(index, &world->allocator, (IndexUse){.most = MOST_SOUNDS_TESTED});
}

void pki_reports_deliver(pk_world *world) {
    Senses *senses = world->senses;
    if (!index_due_reports(world)) {
        world->lost_memory = true;
        return;
    }
    /* A handler may add a call for help while these are delivered. It waits for the next step. */
    uint32_t considered = senses->reports.count, kept = 0;
    if (senses->due_reports.emitters.count)
        pki_run_parallel(world, world->agents.count, AGENTS_PER_REPORT_JOB, report_job, NULL);
    for (uint32_t i = 0; i < senses->reports.count; i++)
        if (i >= considered || senses->reports.at[i].due > world->clock.now)
            senses->reports.at[kept++] = senses->reports.at[i];
    senses->reports.count = kept;
}

void pk_report_def_init(pk_report_def *def, uint32_t size) {
    const pk_report_def defaults = {.awareness = PK_AWARENESS_HIGH, .cooldown = 3};
    pki_def_init(def, size, &defaults, sizeof defaults);
}

pk_status pk_agent_tell(pk_world *world, pk_agent_id agent, const pk_report_def *def) {
    uint32_t slot, about = PKI_NONE;
    PKI_TRY(pki_check_agent_to_change(world, agent, &slot));
    pk_report_def ours;
    pk_report_def_init(&ours, sizeof ours);
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_report_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.awareness, PK_AWARENESS_LOW, PK_AWARENESS_HIGH, "the report's awareness"));
    PKI_TRY(pki_check_number(world, ours.cooldown, 0, PK_MAX_SECONDS, "the report's cooldown"));
    if (ours.target.bits) PKI_TRY(pki_check_agent(world, ours.target, &about));
    if (about == slot) return pki_fail(world, PK_ERROR_ARGUMENT, "an agent cannot be told of itself");
    Telling telling = {agent,
                       {.sensed_at = world->clock.now,
                        .fall_time = pki_time(ours.cooldown / 3),
                        .level = ours.awareness,
                        .unmasks = true}};
    PKI_TRY(pki_check_vector(world, &ours.position, "the report's position", &telling.from));
    PKI_TRY(pki_intern(world, ours.tag, &telling.report.tag));
    if (world->moment == MOMENT_IDLE && !pki_sensor_of_told(world, slot)) return pki_fail_memory(world);
    telling.report.position = telling.from;
    telling.report.user = about == PKI_NONE ? 0 : world->agents.at[about].user;
    telling.report.signal =
        about == PKI_NONE ? pki_ownerless_signal(world) : pki_agent_signal(world, about, SIGNAL_HEARSAY);
    return pki_defer(pki_main_lane(world), tell_now, &telling, sizeof telling) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_agent_call_for_help(pk_world *world, pk_agent_id agent, float range) {
    uint32_t slot;
    PKI_TRY(pki_check_agent_to_change(world, agent, &slot));
    PKI_TRY(pki_check_number(world, range, 0, PK_MAX_COORDINATE, "the range of the call"));
    if (!ARRAY_RESERVE(&world->allocator, world->senses->reports, (size_t)world->senses->reports.count + 1))
        return pki_fail_memory(world);
    pki_call_for_help(pki_main_lane(world), slot, range);
    return PK_OK;
}
