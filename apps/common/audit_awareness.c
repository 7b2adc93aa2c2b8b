/* The audit's detectors for what NPCs notice, know, say and choose. */
#include "common/audit_tracks.h"

#include <string.h>

/* A hunt is over once no search has run for this many seconds. */
#define HUNT_PAUSE 1.0
/* What was sensed within this many seconds explains a goal that follows someone. */
#define FRESH_SECONDS 1.0

static pk_awareness awareness_of(const Track *track, const Track *other) {
    pk_awareness most = PK_AWARENESS_NONE;
    for (uint32_t i = 0; i < track->links.count; i++)
        if (track->links.at[i].target.bits == other->id.bits && track->links.at[i].awareness > most)
            most = track->links.at[i].awareness;
    return most;
}

/* Of the agents that meet a timer's condition, keep to the one that it is already about. */
static const Track *prefer(const Track *track, AuditKind kind, const Track *chosen, const Track *candidate) {
    return !chosen || candidate->id.bits == track->timers[kind].about.bits ? candidate : chosen;
}

/* Hearing him or being told of him is not enough, unless it then goes for him or fires. */
static bool is_alerted_to(const Audit *audit, const Track *track, const Track *other) {
    for (uint32_t i = 0; i < track->links.count; i++) {
        const pk_link *link = &track->links.at[i];
        if (link->target.bits == other->id.bits && link->awareness == PK_AWARENESS_HIGH &&
            link->sense != PK_SENSE_HEARING && link->sense != PK_SENSE_REPORT)
            return true;
    }
    bool pursues =
        track->movement.status == PK_MOVE_WALKING && plan_distance(track->movement.goal, other->info.position) < 1;
    return awareness_of(track, other) && (pursues || audit->time - track->shot_at < FRESH_SECONDS);
}

static void check_touch(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_IGNORING_TOUCH];
    const Track *ignored = NULL;
    audit_find_near(audit, track, track->info.position, limits->distance, false);
    for (uint32_t i = 0; audit->sensors.count && i < audit->near.count; i++) {
        const Track *other = audit->near.at[i];
        if (audit_relation(audit, track, other) == PK_RELATION_HOSTILE && !is_alerted_to(audit, track, other) &&
            audit_is_clear(audit, track->info.position, CROUCHED_HEIGHT, other->info.position, CROUCHED_HEIGHT))
            ignored = prefer(track, AUDIT_IGNORING_TOUCH, ignored, other);
    }
    if (audit_has_lasted(audit, track, AUDIT_IGNORING_TOUCH, ignored, ignored) && ignored)
        audit_flag(audit, track, AUDIT_IGNORING_TOUCH, audit->time,
                   "has %.100s within %g m for %g s, and is not alerted", ignored->name, limits->distance,
                   limits->seconds);
}

/* Whether the sensor was meant to see him at all, and nothing that a ray misses hides him. If the game answered the
 * rays, the recording has none of its walls, so nobody can be shown to be in plain view. */
static bool could_be_seen(Audit *audit, const Track *track, const pk_sensor_info *sensor, const Track *other) {
    LIST_FETCH(audit->signals, pk_agent_get_signals, audit->world, other->id);
    for (uint32_t i = 0; i < audit->signals.count; i++) {
        pk_explanation why;
        if (audit->signals.at[i].sense == PK_SENSE_VISION &&
            pk_sensor_explain(audit->world, track->id, sensor->name, audit->signals.at[i].id, &why, sizeof why) ==
                PK_OK &&
            why.reason != PK_REASON_DISABLED && why.reason != PK_REASON_IGNORED && why.reason != PK_REASON_DISGUISED &&
            !why.from_last_look && (why.exposure < 0 || why.exposure > 0.9f) && (why.clarity < 0 || why.clarity > 0.9f))
            return true;
    }
    return false;
}

static bool is_in_plain_view(Audit *audit, const Track *track, const pk_sensor_info *sensor, const Track *other) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_IGNORING_PLAIN_VIEW];
    pk_vec3 at = other->info.position, way = plan_way(sensor->eye, at);
    float chest = other->info.crouched ? CROUCHED_HEIGHT : PK_BULLET_HEIGHT, light = 0;
    return sensor->sense == PK_SENSE_VISION && fabsf(at.y + chest - sensor->eye.y) <= plan_length(way) &&
           fabs(remainder((double)pk_math_facing(&way) - sensor->facing, 360)) <= limits->angle &&
           audit_is_clear(audit, sensor->eye, 0, at, chest) && audit_is_clear(audit, sensor->eye, 0, at, chest / 2) &&
           pk_world_get_light(audit->world, &at, chest, &light) == PK_OK && light >= limits->share &&
           could_be_seen(audit, track, sensor, other);
}

static void check_plain_view(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_IGNORING_PLAIN_VIEW];
    const Track *ignored = NULL;
    audit->near.count = 0;
    if (audit->sensors.count) audit_find_near(audit, track, track->info.position, limits->distance, true);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        const Track *other = audit->near.at[i];
        if (audit_relation(audit, track, other) != PK_RELATION_HOSTILE || awareness_of(track, other)) continue;
        for (uint32_t k = 0; k < audit->sensors.count; k++)
            if (is_in_plain_view(audit, track, &audit->sensors.at[k], other))
                ignored = prefer(track, AUDIT_IGNORING_PLAIN_VIEW, ignored, other);
    }
    if (audit_has_lasted(audit, track, AUDIT_IGNORING_PLAIN_VIEW, ignored, ignored) && ignored)
        audit_flag(audit, track, AUDIT_IGNORING_PLAIN_VIEW, audit->time,
                   "does not notice %.100s, in plain view %.1f m ahead for %g s", ignored->name,
                   plan_distance(track->info.position, ignored->info.position), limits->seconds);
}

static bool has_fresh_news(const Audit *audit, const Track *track, const Track *other) {
    double now = pk_world_get_time(audit->world);
    for (uint32_t i = 0; i < track->links.count; i++) {
        const pk_link *link = &track->links.at[i];
        if ((link->target.bits == other->id.bits || !link->target.bits) && now - link->sensed_at <= FRESH_SECONDS)
            return true;
    }
    return false;
}

/* A goal can lie on an enemy by chance, but it cannot move with him by chance. */
static void check_knowing(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_KNOWING_UNSENSED];
    const Track *followed = NULL;
    audit->near.count = 0;
    if (track->movement.status == PK_MOVE_WALKING)
        audit_find_near(audit, track, track->movement.goal, limits->distance, false);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        const Track *other = audit->near.at[i];
        if (audit_relation(audit, track, other) == PK_RELATION_HOSTILE && !has_fresh_news(audit, track, other))
            followed = prefer(track, AUDIT_KNOWING_UNSENSED, followed, other);
    }
    if (audit_has_lasted(audit, track, AUDIT_KNOWING_UNSENSED, followed, followed) && followed &&
        plan_distance(track->timers[AUDIT_KNOWING_UNSENSED].anchor, followed->info.position) >= limits->movement)
        audit_flag(audit, track, AUDIT_KNOWING_UNSENSED, audit->time,
                   "follows %.100s without sensing him or being told", followed->name);
}

/* When it last sensed or was told of a threat, in the audit's time. */
static double latest_news(const Audit *audit, const Track *track) {
    double latest = track->noticed_at, offset = audit->time - pk_world_get_time(audit->world);
    for (uint32_t i = 0; i < track->links.count; i++)
        if (track->links.at[i].hostile && track->links.at[i].awareness)
            latest = fmax(latest, track->links.at[i].sensed_at + offset);
    return latest;
}

/* A search may be broken off for something new, or because the enemy was found. */
static void check_search(Audit *audit, Track *track) {
    if (track->search_began == NEVER || track->searching) return;
    bool excused = track->sees_enemy || (track->search_aborted && latest_news(audit, track) > track->search_began);
    if (!excused && audit->time - track->search_ended < HUNT_PAUSE) return;
    double lasted = track->search_ended - track->search_began;
    if (!excused && lasted < audit->settings->limits[AUDIT_SHORT_SEARCH].seconds - AUDIT_SLACK)
        audit_flag(audit, track, AUDIT_SHORT_SEARCH, track->search_ended, "gives up its search after %.1f s", lasted);
    track->search_began = NEVER;
}

void audit_awareness_sample(Audit *audit, Track *track) {
    LIST_FETCH(audit->sensors, pk_agent_get_sensors, audit->world, track->id);
    check_touch(audit, track);
    check_plain_view(audit, track);
    check_knowing(audit, track);
    check_search(audit, track);
}

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    return hash;
}

static void note_line(Audit *audit, Track *track, const pk_event *event) {
    const Occurrence *first = audit_count(audit, track, AUDIT_REPEATING_LINE, event->time, hash_text(event->text));
    if (!first) return;
    audit_flag(audit, track, AUDIT_REPEATING_LINE, event->time, "says \"%.200s\" %g times in %.1f s", event->text,
               audit->settings->limits[AUDIT_REPEATING_LINE].count, event->time - first->time);
    audit_forget(track, AUDIT_REPEATING_LINE);
}

/* Only a choice that cut another action short can be dithering: taking turns at two that finish is not. */
static void note_choice(Audit *audit, Track *track, const pk_event *event) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_DITHERING];
    uint64_t choice = hash_text(event->name) ^ event->target.bits;
    if (choice == track->choices[0]) return;
    if (choice == track->choices[1] && track->aborted_at == event->time &&
        audit_count(audit, track, AUDIT_DITHERING, event->time, 1))
        audit_flag(audit, track, AUDIT_DITHERING, event->time, "changes its mind %g times in %g s, back to %.100s",
                   limits->count, limits->seconds, event->name);
    track->choices[1] = track->choices[0];
    track->choices[0] = choice;
}

static void note_action(Track *track, const pk_event *event) {
    if (event->to == PK_ABORT) track->aborted_at = event->time;
    if (strcmp(event->name, "search") != 0) return;
    track->searching = event->to == PK_RUNNING;
    if (track->searching && track->search_began == NEVER) track->search_began = event->time;
    track->search_ended = event->time;
    track->search_aborted = event->to == PK_ABORT;
}

void audit_awareness_event(Audit *audit, Track *track, const pk_event *event) {
    if (event->kind == PK_EVENT_LOG) note_line(audit, track, event);
    if (event->kind == PK_EVENT_CHOICE) note_choice(audit, track, event);
    if (event->kind == PK_EVENT_ACTION) note_action(track, event);
    if (event->kind == PK_EVENT_AWARENESS && event->to > event->from) track->noticed_at = event->time;
}
