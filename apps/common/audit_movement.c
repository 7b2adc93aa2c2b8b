/* The audit's detectors for how bodies turn, walk and stand. */
#include "common/audit_tracks.h"

#include <string.h>

/* A mate whose body is within this many metres of the leader's is touching him. */
#define CONTACT_GAP 0.3f

static double turn_between(const Sample *from, const Sample *to) {
    return remainder((double)to->facing - from->facing, 360);
}

/* The oldest sample that is at most `seconds` old. */
static const Sample *window_start(const Audit *audit, const Track *track, double seconds) {
    const Sample *sample = track->samples.at;
    while (sample->time < audit->time - seconds - AUDIT_SLACK) sample++;
    return sample;
}

static const Sample *latest_sample(const Track *track) {
    return &track->samples.at[track->samples.count - 1];
}

static void check_snap(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_SNAP];
    const Sample *last = latest_sample(track);
    /* Samples fall on steps, so at some step rates they are a little more than SAMPLE_SECONDS apart. */
    for (const Sample *from = window_start(audit, track, fmax(limits->seconds, SAMPLE_SECONDS) + 0.04); from < last;
         from++)
        if (fabs(turn_between(from, last)) >= limits->angle)
            audit_flag(audit, track, AUDIT_SNAP, audit->time, "turns %.0f° in %.2g s", fabs(turn_between(from, last)),
                       last->time - from->time);
}

static void check_jitter(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_JITTER];
    uint32_t turns = 0, steps = 0;
    double last_turn = 0;
    pk_vec3 last_step = {0};
    for (const Sample *from = window_start(audit, track, limits->seconds); from < latest_sample(track); from++) {
        double turn = turn_between(from, from + 1);
        pk_vec3 step = plan_way(from->position, from[1].position);
        if (fabs(turn) > limits->angle) {
            turns += turn * last_turn < 0;
            last_turn = turn;
        }
        if (plan_length(step) > limits->movement) {
            steps += plan_dot(step, last_step) < 0;
            last_step = step;
        }
    }
    if (turns >= limits->count || steps >= limits->count)
        audit_flag(audit, track, AUDIT_JITTER, audit->time, "reverses its %s %u times in %g s",
                   turns > steps ? "turn" : "step", turns > steps ? turns : steps, limits->seconds);
}

static void check_spinning(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_SPINNING];
    const Sample *first = window_start(audit, track, limits->seconds), *last = latest_sample(track);
    double turned = 0;
    for (const Sample *to = last; to > first && plan_distance(to[-1].position, last->position) <= limits->movement;
         to--) {
        turned += turn_between(to - 1, to);
        if (fabs(turned) >= limits->angle)
            audit_flag(audit, track, AUDIT_SPINNING, audit->time, "turns %.0f° on the spot in %.2g s", fabs(turned),
                       last->time - to[-1].time);
    }
}

static bool is_walking(const Track *track) {
    return track->movement.status == PK_MOVE_WALKING || track->movement.status == PK_MOVE_PLANNING;
}

static void check_stuck(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_STUCK];
    Timer *timer = &track->timers[AUDIT_STUCK];
    pk_vec3 at = track->info.position, goal = track->movement.goal;
    /* Height counts, or climbing a ladder would look like standing still. */
    if (hypotf(plan_distance(at, timer->anchor), at.y - timer->anchor.y) > limits->movement) timer->since = NEVER;
    bool trying = is_walking(track) && track->info.speed > 0 && plan_distance(at, goal) > limits->distance;
    if (audit_has_lasted(audit, track, AUDIT_STUCK, trying, NULL))
        audit_flag(audit, track, AUDIT_STUCK, audit->time, "gets nowhere for %g s on its way to [%.1f, %.1f]",
                   limits->seconds, goal.x, goal.z);
}

static void check_staring(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_STARING_AT_WALL];
    bool idle =
        track->speed < STANDING_SPEED && !is_walking(track) && !track->sees_enemy && audit->time - track->shot_at > 1;
    bool stares = idle && audit_faces_wall(audit, track, EYE_HEIGHT, limits->distance) && !audit_ward(audit, track);
    if (audit_has_lasted(audit, track, AUDIT_STARING_AT_WALL, stares, NULL))
        audit_flag(audit, track, AUDIT_STARING_AT_WALL, audit->time,
                   "stands idle for %g s with a wall within %g m ahead", limits->seconds, limits->distance);
}

/* Call it when a walk has failed. */
static void check_balking(Audit *audit, Track *track, double time) {
    pk_vec3 at = track->info.position;
    LIST_FETCH(audit->doors, pk_level_get_doors, pk_world_get_level(audit->world));
    for (uint32_t i = 0; i < audit->doors.count; i++) {
        const pk_door_def *door = &audit->doors.at[i];
        pk_vec3 nearest = plan_nearest_on_segment(door->from, door->to, at);
        if (!pk_door_is_open(audit->world, i) && !pk_door_is_locked(audit->world, i) &&
            fabsf(nearest.y - at.y) < EYE_HEIGHT &&
            plan_distance(nearest, at) <= audit->settings->limits[AUDIT_BALKING_AT_DOOR].distance)
            audit_flag(audit, track, AUDIT_BALKING_AT_DOOR, time, "gives up a walk at %s%.100s",
                       door->name && *door->name ? "the shut door " : "a shut door", door->name ? door->name : "");
    }
}

/* A squad's members stand where their formation puts them. */
static bool could_pile_up(const Track *track) {
    return track->is_npc && track->speed < STANDING_SPEED && track->info.speed > 0 && !track->info.squad.bits;
}

/* A group is reported once, by its lowest id. */
static void check_pile_up(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_PILE_UP];
    uint32_t others = 0;
    audit->near.count = 0;
    if (could_pile_up(track)) audit_find_near(audit, track, track->info.position, limits->distance, false);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        Track *other = audit->near.at[i];
        bool joins = other->id.bits > track->id.bits && could_pile_up(other) &&
                     audit_relation(audit, track, other) == PK_RELATION_FRIENDLY;
        for (uint32_t k = 0; joins && k < others; k++)
            joins = plan_distance(audit->near.at[k]->info.position, other->info.position) <= limits->distance;
        if (joins) audit->near.at[others++] = other;
    }
    if (audit_has_lasted(audit, track, AUDIT_PILE_UP, others && others + 1 >= limits->count, NULL))
        audit_flag(audit, track, AUDIT_PILE_UP, audit->time, "stands in a knot of %u, with %.100s, for %g s",
                   others + 1, audit->near.at[0]->name, limits->seconds);
}

/* A pair of NPCs is reported once, by the lower id. */
static void check_overlapping(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_OVERLAPPING];
    const Track *inside = NULL;
    float radius = track->info.radius, depth = 0;
    audit_find_near(audit, track, track->info.position, radius + audit->widest, false);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        const Track *other = audit->near.at[i];
        float overlap = radius + other->info.radius - plan_distance(track->info.position, other->info.position);
        if ((other->is_npc && other->id.bits < track->id.bits) || radius == 0 || other->info.radius == 0 ||
            overlap <= depth)
            continue;
        depth = overlap;
        inside = other;
    }
    if (audit_has_lasted(audit, track, AUDIT_OVERLAPPING, depth >= limits->distance, inside) && inside)
        audit_flag(audit, track, AUDIT_OVERLAPPING, audit->time, "is %.2f m inside %.100s for %g s", depth,
                   inside->name, limits->seconds);
}

/* A walk that is dropped for a far goal, and then taken up again. */
static void check_goal_dithering(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_DITHERING];
    pk_vec3 goal = track->movement.goal, *goals = track->goals;
    if (!is_walking(track)) return;
    if (!(plan_distance(goal, goals[0]) <= limits->distance)) {
        bool returns = plan_distance(goal, goals[1]) <= limits->distance / 2 &&
                       plan_distance(track->info.position, goals[0]) > limits->distance / 2;
        if (returns && audit_count(audit, track, AUDIT_DITHERING, audit->time, 0))
            audit_flag(audit, track, AUDIT_DITHERING, audit->time,
                       "changes between the goals [%.1f, %.1f] and [%.1f, %.1f] %g times in %g s", goal.x, goal.z,
                       goals[0].x, goals[0].z, limits->count, limits->seconds);
        goals[1] = goals[0];
    }
    goals[0] = goal;
}

void audit_movement_sample(Audit *audit, Track *track) {
    check_snap(audit, track);
    check_jitter(audit, track);
    check_spinning(audit, track);
    check_stuck(audit, track);
    check_staring(audit, track);
    check_pile_up(audit, track);
    check_overlapping(audit, track);
    check_goal_dithering(audit, track);
    bool failed = track->movement.status == PK_MOVE_FAILED;
    if (failed && !track->walk_failed) check_balking(audit, track, audit->time);
    track->walk_failed = failed;
}

/* A tree may give another order before the next sample, so failures are also taken from its events. */
void audit_movement_event(Audit *audit, Track *track, const pk_event *event) {
    if (event->kind == PK_EVENT_ACTION && event->to == PK_FAILURE &&
        (!strcmp(event->name, "move_to") || !strcmp(event->name, "patrol")))
        check_balking(audit, track, event->time);
}

void audit_leader_sample(Audit *audit, Track *leader) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_BLOCKING_LEADER];
    const pk_agent_info *info = &leader->info;
    pk_squad_info squad = {0};
    if (info->squad.bits) pk_squad_get_info(audit->world, info->squad, &squad, sizeof squad);
    bool driven = leader->movement.status == PK_MOVE_DRIVEN;
    pk_vec3 way = driven ? leader->movement.velocity : plan_way(info->position, leader->movement.corner);
    float wanted = driven ? plan_length(way) : leader->movement.status == PK_MOVE_WALKING ? info->speed : 0;
    Track *blocker = NULL;
    audit->near.count = 0;
    if (squad.leader.bits == leader->id.bits && leader->speed < limits->share * wanted)
        audit_find_near(audit, leader, leader->info.position, info->radius + audit->widest + CONTACT_GAP, false);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        Track *mate = audit->near.at[i];
        pk_vec3 offset = plan_way(info->position, mate->info.position);
        if (mate->is_npc && mate->info.squad.bits == info->squad.bits && plan_dot(offset, way) > 0 &&
            plan_length(offset) <= info->radius + mate->info.radius + CONTACT_GAP)
            blocker = mate;
    }
    if (audit_has_lasted(audit, leader, AUDIT_BLOCKING_LEADER, blocker, NULL) && blocker)
        audit_flag(audit, blocker, AUDIT_BLOCKING_LEADER, audit->time,
                   "holds its leader %.100s under %.0f%% of his speed for %g s", leader->name, 100 * limits->share,
                   limits->seconds);
}
