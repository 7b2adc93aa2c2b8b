/* The audit's detectors for fights. They read the game events "shot", "hit" and "death", and the properties `health`
 * and `max_health`. */
#include "common/audit_tracks.h"

#include <string.h>

/* Cover is looked for in this many directions, at this many distances. */
#define COVER_DIRECTIONS 16
#define COVER_RINGS 4

static bool can_heal(Audit *audit, Track *track) {
    pk_brain_info brain = {.tree = -1};
    pk_agent_get_brain(audit->world, track->id, &brain, sizeof brain);
    if (brain.tree == track->tree) return track->can_heal;
    track->tree = brain.tree;
    track->can_heal = false;
    LIST_FETCH(audit->nodes, pk_tree_get_nodes, audit->world, (uint32_t)brain.tree);
    for (uint32_t i = 0; i < audit->nodes.count; i++) track->can_heal |= !strcmp(audit->nodes.at[i].kind, "heal");
    return track->can_heal;
}

/* A mate counts as treated while its health rises, whoever is treating it. The healer's own patients are its ward, and
 * those who are treated within its reach. */
static void check_healer(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_IDLE_HEALER];
    const Track *worst = NULL;
    double reach = limits->distance, worst_patient = INFINITY;
    audit->near.count = 0;
    if (can_heal(audit, track)) audit_find_near(audit, track, track->info.position, limits->distance, false);
    for (uint32_t i = 0; i < audit->near.count; i++) {
        const Track *mate = audit->near.at[i];
        if (!(mate->health < limits->share) || audit_relation(audit, track, mate) != PK_RELATION_FRIENDLY) continue;
        pk_agent_get_number(audit->world, track->id, "heal_range", &reach);
        if (mate->healed_at < audit->time) {
            if (!worst || mate->health < worst->health) worst = mate;
        } else if (plan_distance(track->info.position, mate->info.position) <= reach) {
            worst_patient = fmin(worst_patient, mate->health);
        }
    }
    const Track *ward = worst ? audit_ward(audit, track) : NULL;
    bool neglects = worst && worst->health < worst_patient && !(ward && ward->health < worst->health);
    if (audit_has_lasted(audit, track, AUDIT_IDLE_HEALER, neglects, worst) && worst)
        audit_flag(audit, track, AUDIT_IDLE_HEALER, audit->time,
                   "leaves %.100s untreated for %g s, at %.0f%% health and %.1f m away", worst->name, limits->seconds,
                   100 * worst->health, plan_distance(track->info.position, worst->info.position));
}

/* `patience` is how long it is given to react, from the first hit. */
static void check_reaction(Audit *audit, Track *track, double time, double patience) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_NO_REACTION];
    Timer *timer = &track->timers[AUDIT_NO_REACTION];
    if (plan_distance(timer->anchor, track->info.position) > limits->movement) timer->since = NEVER;
    if (timer->since != NEVER && time - timer->since >= patience - AUDIT_SLACK)
        audit_flag(audit, track, AUDIT_NO_REACTION, time, "takes %g hits, and neither moves nor fires for %.1f s",
                   limits->count, time - timer->since);
}

void audit_combat_sample(Audit *audit, Track *track) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_DYING_ON_THE_SPOT];
    const Timer *hurt = &track->timers[AUDIT_DYING_ON_THE_SPOT];
    check_healer(audit, track);
    check_reaction(audit, track, audit->time, audit->settings->limits[AUDIT_NO_REACTION].seconds);
    audit_has_lasted(audit, track, AUDIT_DYING_ON_THE_SPOT, track->health <= limits->share, NULL);
    bool moved = plan_distance(hurt->anchor, track->info.position) > limits->movement;
    track->has_moved_since_hurt = hurt->since != NEVER && (track->has_moved_since_hurt || moved);
}

static void note_shot(Audit *audit, Track *track, double time) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_SHOOTING_WALL];
    track->shot_at = time;
    if (audit->hit_at == NEVER) audit->hit_at = time;
    audit_forget(track, AUDIT_NO_REACTION);
    track->timers[AUDIT_NO_REACTION].since = NEVER;
    if (track->is_npc && !track->sees_enemy && audit_faces_wall(audit, track, PK_BULLET_HEIGHT, limits->distance) &&
        audit_count(audit, track, AUDIT_SHOOTING_WALL, time, 0))
        audit_flag(audit, track, AUDIT_SHOOTING_WALL, time, "fires %g times in %g s at a wall, with no enemy in view",
                   limits->count, limits->seconds);
}

/* Enough hits start a timer from the first of them, which a shot or a move stops. */
static void note_hit(Audit *audit, Track *track, double time) {
    Timer *timer = &track->timers[AUDIT_NO_REACTION];
    audit->hit_at = time;
    audit->stalemate_found = false;
    const Occurrence *first = audit_count(audit, track, AUDIT_NO_REACTION, time, 0);
    if (first && timer->since == NEVER) *timer = (Timer){first->time, .anchor = first->position};
}

/* The distance to a place, a straight walk away, where a crouching body is hidden from `threat`; NaN if there is none.
 */
static float distance_to_cover(const Audit *audit, pk_vec3 from, pk_vec3 threat, double range) {
    for (uint32_t ring = 1; ring <= COVER_RINGS; ring++) {
        for (uint32_t i = 0; i < COVER_DIRECTIONS; i++) {
            pk_vec3 way = pk_math_direction(360.0f * (float)i / COVER_DIRECTIONS);
            pk_vec3 to = plan_add(from, plan_resize(way, (float)range * (float)ring / COVER_RINGS));
            pk_walk walk;
            if (pk_navmesh_walk_ray(audit->world, &from, &to, &walk, sizeof walk) == PK_OK &&
                !audit_is_clear(audit, threat, PK_BULLET_HEIGHT, walk.end, CROUCHED_HEIGHT))
                return plan_distance(from, walk.end);
        }
    }
    return NAN;
}

static void note_death(Audit *audit, Track *track, const pk_event *event) {
    const AuditLimits *limits = &audit->settings->limits[AUDIT_DYING_ON_THE_SPOT];
    const Track *killer = audit_track(audit, event->target);
    double since = track->timers[AUDIT_DYING_ON_THE_SPOT].since;
    check_reaction(audit, track, event->time, audit->settings->limits[AUDIT_NO_REACTION].seconds / 3);
    if (!killer || since == NEVER || event->time - since < limits->seconds || track->has_moved_since_hurt ||
        track->info.speed == 0)
        return;
    float cover = distance_to_cover(audit, track->info.position, killer->info.position, limits->distance);
    /* One who is already in cover has nowhere better to go. */
    if (!isnan(cover) &&
        audit_is_clear(audit, killer->info.position, PK_BULLET_HEIGHT, track->info.position, CROUCHED_HEIGHT))
        audit_flag(audit, track, AUDIT_DYING_ON_THE_SPOT, event->time,
                   "stands for its last %.1f s under fire from %.100s, with cover %.1f m away", event->time - since,
                   killer->name, cover);
}

void audit_combat_event(Audit *audit, Track *track, const pk_event *event) {
    if (event->kind != PK_EVENT_GAME) return;
    if (!strcmp(event->name, "shot")) note_shot(audit, track, event->time);
    if (!strcmp(event->name, "hit")) note_hit(audit, track, event->time);
    if (!strcmp(event->name, "death")) note_death(audit, track, event);
}

static bool is_fighter(const Track *track) {
    return track->is_npc && track->shot_at != NEVER && track->info.speed > 0;
}

void audit_battle_sample(Audit *audit) {
    double seconds = audit->settings->limits[AUDIT_STALEMATE].seconds;
    if (audit->hit_at == NEVER || audit->stalemate_found || audit->time - audit->hit_at < seconds - AUDIT_SLACK) return;
    Track *first = NULL;
    for (uint32_t i = 0; i < audit->tracks.count && !audit->stalemate_found; i++) {
        Track *other = audit->tracks.at[i];
        if (!other->present || !is_fighter(other)) continue;
        if (!first) first = other;
        audit->stalemate_found = other != first && audit_relation(audit, first, other) == PK_RELATION_HOSTILE;
        if (audit->stalemate_found)
            audit_flag(audit, first, AUDIT_STALEMATE, audit->time,
                       "and %.100s have both fired, but nobody has been hit for %g s", other->name, seconds);
    }
}
