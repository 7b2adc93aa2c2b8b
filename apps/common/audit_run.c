/* Taking the audit through a run: of a sandbox as it steps, or of a recording. */
#include "common/audit_tracks.h"

#define AUDITED_EVENTS                                                                                                 \
    (PK_EVENT_BIT(PK_EVENT_AWARENESS) | PK_EVENT_BIT(PK_EVENT_LOG) | PK_EVENT_BIT(PK_EVENT_CHOICE) |                   \
     PK_EVENT_BIT(PK_EVENT_GAME) | PK_EVENT_BIT(PK_EVENT_ACTION))

typedef LIST(pk_event) EventList;

/* The time of the first sample that is due after `time`. */
static double next_sample_time(double time) {
    return (floor((time + AUDIT_SLACK) / SAMPLE_SECONDS) + 1) * SAMPLE_SECONDS - AUDIT_SLACK;
}

/* `events` are those since the sample before. */
static void examine(Audit *audit, pk_world *world, double time, const EventList *events) {
    audit_take_sample(audit, world, time);
    for (uint32_t i = 0; i < events->count; i++) {
        const pk_event *event = &events->at[i];
        Track *track = audit_track(audit, event->agent);
        if (!track || event->time >= time) continue;
        audit_movement_event(audit, track, event);
        audit_awareness_event(audit, track, event);
        audit_combat_event(audit, track, event);
    }
    for (uint32_t i = 0; i < audit->tracks.count; i++) {
        Track *track = audit->tracks.at[i];
        if (track->present) audit_leader_sample(audit, track);
        if (!track->present || !track->is_npc) continue;
        audit_movement_sample(audit, track);
        audit_awareness_sample(audit, track);
        audit_combat_sample(audit, track);
    }
    audit_battle_sample(audit);
}

static int earliest_first(const void *first, const void *second) {
    const Finding *a = first, *b = second;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    if (a->agent.bits != b->agent.bits) return a->agent.bits < b->agent.bits ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static void finish(Audit *audit, EventList *events) {
    if (audit->report->findings.count)
        qsort(audit->report->findings.at, audit->report->findings.count, sizeof(Finding), earliest_first);
    audit_free(audit);
    free(events->at);
}

pk_status audit_sandbox(pk_sandbox *sandbox, double end, const AuditSettings *settings, AuditReport *out,
                        pk_error *error) {
    pk_world *world = pk_sandbox_get_world(sandbox);
    Audit audit = {settings, out, .hit_at = NEVER};
    EventList pending = {0};
    pk_status status = PK_OK;
    pk_world_enable_event(world, PK_EVENT_ACTION, true);
    examine(&audit, world, pk_world_get_time(world), &pending);
    while (!pk_sandbox_has_reached(sandbox, end) && (status = pk_sandbox_step(sandbox, error)) == PK_OK) {
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(sandbox, &count);
        LIST_RESERVE(pending, pending.count + count);
        for (uint32_t i = 0; i < count; i++) pending.at[pending.count++] = events[i];
        if (pk_world_get_time(world) < next_sample_time(audit.time) && !pk_sandbox_has_reached(sandbox, end)) continue;
        examine(&audit, world, pk_world_get_time(world), &pending);
        pending.count = 0;
    }
    finish(&audit, &pending);
    return status;
}

/* After a load, or a reload that replaces the recording's world, bodies jump and ids may mean other agents. */
static bool breaks_continuity(const pk_moment *before, const pk_moment *after) {
    return before->revision != after->revision ||
           fabs(after->world_time - after->time - (before->world_time - before->time)) > AUDIT_SLACK;
}

pk_status audit_recording(pk_recording *recording, const AuditSettings *settings, AuditReport *out, pk_error *error) {
    Audit audit = {settings, out, .hit_at = NEVER};
    EventList events = {0};
    pk_recording_info info;
    pk_moment moment, before;
    pk_recording_get_info(recording, &info, sizeof info);
    pk_status status = pk_recording_get_moment(recording, info.start, &moment, sizeof moment);
    for (before = moment; status == PK_OK;) {
        pk_world *world;
        status = pk_recording_seek(recording, moment.time, &world, error);
        if (status != PK_OK) break;
        LIST_FETCH(events, pk_recording_get_events, recording, before.time, moment.time, AUDITED_EVENTS,
                   (pk_agent_id){0});
        if (breaks_continuity(&before, &moment)) {
            audit_free(&audit);
            audit = (Audit){settings, out, .hit_at = NEVER};
            events.count = 0;
        }
        examine(&audit, world, moment.time, &events);
        if (moment.next <= moment.time) break;
        for (before = moment; moment.time < next_sample_time(before.time) && moment.next > moment.time;)
            pk_recording_get_moment(recording, moment.next, &moment, sizeof moment);
    }
    finish(&audit, &events);
    return status;
}

void audit_report_free(AuditReport *report) {
    for (uint32_t i = 0; i < report->findings.count; i++) {
        free(report->findings.at[i].name);
        free(report->findings.at[i].reason);
    }
    free(report->findings.at);
    *report = (AuditReport){0};
}

json_t *finding_to_json(const Finding *finding) {
    return json_pack("{so ss ss so so so}", "t", number_to_json(round(finding->time * 1e6) / 1e6), "event", "finding",
                     "kind", audit_kind_name(finding->kind), "agent", text_to_json(finding->name), "at",
                     position_to_json(finding->position), "reason", text_to_json(finding->reason));
}
