/* Delivering what agents are told: reports from allies, calls for help, and what the host says. */
#include "sense/sense_state.h"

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

static void take_in(JobContext *job, uint32_t agent_index, Sensor *told, const Report *report, Vec3 from) {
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
    if (!link) link = pki_link_admit(job, agent_index, told, &stimulus, report->level);
    if (!link) return;
    if (report->level >= link->level) pki_link_extra(told, link)->fall_time = report->fall_time;
    pki_link_sense(job, agent_index, told, link, &stimulus, report->level, job->world->clock.now);
}

static void tell_now(pk_world *world, const void *payload) {
    const Telling *telling = payload;
    uint32_t agent_index = pki_agent_index(world, telling->listener);
    Source source;
    if (agent_index == PKI_NONE || !pki_signal_resolve(world, telling->report.signal, &source)) return;
    Sensor *told = pki_sensor_of_told(world, agent_index);
    if (told)
        take_in(pki_main_job(world), agent_index, told, &telling->report, telling->from);
    else
        world->lost_memory = true;
    pki_perceiver_refresh(world, agent_index);
}

/* Such a report is a call for help from one who knows of no threat. Every other report is of a threat. */
static bool is_about_sender(const Report *report) {
    return pki_id(pki_signal_owner(report->signal), (uint32_t)report->signal) == report->sender.bits;
}

/* Lists the reports that reach an agent, most important first. Each one's `signal` is the report's index. */
static uint32_t gather_reports(const JobContext *job, uint32_t agent_index) {
    const pk_world *world = job->world;
    const Senses *senses = world->senses;
    const SenseScratch *scratch = &senses->scratch[job->worker];
    const Agent *agent = &world->agents.at[agent_index];
    const SignalIndex *index = &senses->due_reports;
    const uint32_t turn = agent_index + (uint32_t)world->clock.step;
    const IndexSearch search = {v3_plan(agent->position), index->reach, MOST_SOUNDS_TESTED, turn, agent->team,
                                PK_DETECTS_ALLIES};
    uint32_t count = 0;
    for (uint32_t i = 0, near = pki_index_search(world, index, &search, scratch->near.at).count; i < near; i++) {
        const Emitter *sender = &index->emitters.at[scratch->near.at[i]];
        const Report *report = &senses->reports.at[sender->key];
        if ((report->team_only && sender->team != agent->team) ||
            v3_distance(sender->position, agent->position) > sender->range ||
            report->sender.bits == pki_agent_id(world, agent_index).bits ||
            (pki_signal_owner(report->signal) == agent_index && !pki_signal_is_orphan(world, report->signal)))
            continue;
        const Vec3 way = v3_sub(report->position, agent->position);
        scratch->candidates.at[count++] =
            (Candidate){sender->key, .emitter = scratch->near.at[i],
                        .priority = pki_priority(!is_about_sender(report), report->level, false, v3_dot(way, way))};
    }
    return pki_candidates_choose(scratch->candidates.at, count, MOST_REPORTS_TAKEN, turn, scratch->spare.at);
}

static void hear_reports(JobContext *job, uint32_t agent_index) {
    pk_world *world = job->world;
    const Senses *senses = world->senses;
    const uint32_t count = gather_reports(job, agent_index);
    Sensor *told = count ? pki_sensor_find(world, agent_index, 0) : NULL;
    for (uint32_t i = 0, newcomers = 0; i < count; i++) {
        const Emitter *sender = &senses->due_reports.emitters.at[senses->scratch[job->worker].candidates.at[i].emitter];
        const Report *report = &senses->reports.at[sender->key];
        /* Further newcomers could only displace the more important ones that came before them. */
        if (told && !pki_link_find(told, report->signal) && newcomers++ >= TOLD_LINKS) continue;
        if (told)
            take_in(job, agent_index, told, report, sender->position);
        else
            pki_defer(job, tell_now, &(Telling){pki_agent_id(world, agent_index), *report, sender->position},
                      sizeof(Telling));
    }
    if (!told) return;
    pki_sensor_survey(world, told);
    pki_perceiver_sum_up(world, agent_index);
}

static void report_job(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    for (uint32_t agent_index = begin; agent_index < end; agent_index++) {
        const Agent *agent = &job->world->agents.at[agent_index];
        if (agent->team && !(agent->flags & AGENT_VIRTUAL)) hear_reports(job, agent_index);
    }
}

static bool index_due_reports(pk_world *world) {
    Senses *senses = world->senses;
    SignalIndex *index = &senses->due_reports;
    index->input.count = 0;
    for (uint32_t i = 0; i < senses->reports.count; i++) {
        Report *report = &senses->reports.at[i];
        if (report->due > world->clock.now) continue;
        Emitter sender = {report->called_from, report->called_team, i, {report->range}};
        uint32_t agent_index = pki_agent_index(world, report->sender);
        if (agent_index != PKI_NONE) {
            sender.position = world->agents.at[agent_index].position;
            sender.team = world->agents.at[agent_index].team;
        } else if (is_about_sender(report)) {
            /* A call about the caller outlives him as his sounds do. */
            report->signal =
                pki_signal_id(pki_id_index(report->sender.bits), SIGNAL_VOICE, (uint32_t)report->sender.bits);
        }
        Source source;
        if (sender.team && pki_signal_resolve(world, report->signal, &source) &&
            !ARRAY_PUSH(&world->allocator, index->input, sender))
            return false;
    }
    return pki_index_build(index, &world->allocator, (IndexUse){.most = MOST_SOUNDS_TESTED});
}

void pki_reports_deliver(pk_world *world) {
    Senses *senses = world->senses;
    if (!index_due_reports(world)) {
        world->lost_memory = true;
        return;
    }
    /* A handler may add a call for help while these are delivered. It waits for the next step. */
    uint32_t considered = senses->reports.count, kept = 0;
    if (senses->due_reports.input.count)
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
    uint32_t agent_index, about = PKI_NONE;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    pk_report_def ours;
    pk_report_def_init(&ours, sizeof ours);
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_report_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.awareness, PK_AWARENESS_LOW, PK_AWARENESS_HIGH, "the report's awareness"));
    PKI_TRY(pki_check_number(world, ours.cooldown, 0, PK_MAX_SECONDS, "the report's cooldown"));
    if (ours.target.bits) PKI_TRY(pki_check_agent(world, ours.target, &about));
    if (about == agent_index) return pki_fail(world, PK_ERROR_ARGUMENT, "an agent cannot be told of itself");
    Telling telling = {agent,
                       {.sensed_at = world->clock.now,
                        .fall_time = pki_time(ours.cooldown / 3),
                        .level = ours.awareness,
                        .unmasks = true}};
    PKI_TRY(pki_check_vector(world, &ours.position, "the report's position", &telling.from));
    PKI_TRY(pki_intern(world, ours.tag, &telling.report.tag));
    if (world->moment == MOMENT_IDLE && !pki_sensor_of_told(world, agent_index)) return pki_fail_memory(world);
    telling.report.position = telling.from;
    telling.report.user = about == PKI_NONE ? 0 : world->agents.at[about].user;
    telling.report.signal =
        about == PKI_NONE ? pki_ownerless_signal(world) : pki_agent_signal(world, about, SIGNAL_HEARSAY);
    return pki_defer(pki_main_job(world), tell_now, &telling, sizeof telling) ? PK_OK : pki_fail_memory(world);
}
