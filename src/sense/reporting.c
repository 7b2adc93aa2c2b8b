/* Making reports and calls for help. reports.c delivers them. */
#include "sense/sense_state.h"

/* For a call for help from an agent whose type has no `reports`. */
#define HELP_COOLDOWN 6.0

static void queue_report(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->reports, *(const Report *)payload)) world->lost_memory = true;
}

/* All that is told of one agent goes into one link, whichever of its signals was sensed. */
static Report report_of_link(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link) {
    const uint32_t agent = pki_signal_agent(world, link->signal);
    const LinkExtra *extra = pki_link_extra(sensor, link);
    return (Report){.sender = pki_agent_id(world, agent_index),
                    .signal = agent == PKI_NONE ? link->signal : pki_agent_signal(world, agent, SIGNAL_HEARSAY),
                    .user = extra ? extra->user : pki_link_describe(world, agent_index, sensor, link).signal_user,
                    .sensed_at = link->sensed_at,
                    .position = link->position,
                    .tag = pki_sensor_link_tag(world, sensor, link),
                    .team = extra ? extra->team : 0,
                    .team_only = pki_sense_type(world, agent_index)->reports.team_only,
                    .unmasks = link->unmasked,
                    .level = link->level};
}

void pki_report_sensing(JobContext *job, uint32_t agent_index, const Sensor *sensor, const Link *link,
                        pk_awareness level) {
    const pk_world *world = job->world;
    const ReportsDef *def = &pki_sense_type(world, agent_index)->reports;
    LinkExtra *extra = pki_link_extra(sensor, link);
    Time now = world->clock.now;
    if (!def->at_least || link->level < def->at_least || now < extra->report_after ||
        !world->agents.at[agent_index].team || !pki_link_hostile(world, agent_index, link))
        return;
    Time delay = pki_time(def->delay);
    extra->report_after = now + (delay > TIME_SECOND ? delay : TIME_SECOND);
    Report report = report_of_link(world, agent_index, sensor, link);
    report.due = now + delay;
    report.fall_time = pki_time(def->cooldown / 3);
    report.range = def->range;
    report.level = level;
    pki_defer(job, queue_report, &report, sizeof report);
}

void pki_call_for_help(JobContext *job, uint32_t agent_index, float range) {
    const pk_world *world = job->world;
    const ReportsDef *def = &pki_sense_type(world, agent_index)->reports;
    const Link *threat = pki_threat(world, agent_index);
    Report report = {.sender = pki_agent_id(world, agent_index),
                     .signal = pki_agent_signal(world, agent_index, SIGNAL_HEARSAY),
                     .user = world->agents.at[agent_index].user,
                     .sensed_at = world->clock.now,
                     .position = world->agents.at[agent_index].position,
                     .team = world->agents.at[agent_index].team,
                     .team_only = def->team_only,
                     .level = PK_AWARENESS_HIGH};
    if (threat) report = report_of_link(world, agent_index, pki_link_sensor(world, agent_index, threat), threat);
    report.due = world->clock.now;
    report.fall_time = pki_time((def->at_least ? def->cooldown : HELP_COOLDOWN) / 3);
    report.range = range;
    report.tag = world->defs->senses->help;
    report.called_from = world->agents.at[agent_index].position;
    report.called_team = world->agents.at[agent_index].team;
    pki_defer(job, queue_report, &report, sizeof report);
}

pk_status pk_agent_call_for_help(pk_world *world, pk_agent_id agent, float range) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    PKI_TRY(pki_check_number(world, range, 0, PK_MAX_COORDINATE, "the range of the call"));
    if (!ARRAY_RESERVE(&world->allocator, world->senses->reports, (size_t)world->senses->reports.count + 1))
        return pki_fail_memory(world);
    pki_call_for_help(pki_main_job(world), agent_index, range);
    return PK_OK;
}
