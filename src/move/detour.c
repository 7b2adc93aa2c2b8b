/* Planning round bodies that will not move.
 *
 * The level's navmesh goes round them as it does round obstacles. A host's gives the same path again. The way round is
 * then pieced together from plain paths, which any navmesh can give. Points are sampled on a spiral round the agent,
 * until one has a clear path from the agent and a clear path to the goal, or two are joined by a clear path and have
 * one of those each. The waypoint is then moved along that way, corner by corner, for as long as the agent's path to it
 * stays clear. */
#include "move/planning.h"

/* The spiral: its first radius in metres, the growth of that with each point, and the angle between points. */
#define DETOUR_FIRST_RADIUS 1.5f
#define DETOUR_GROWTH 1.075
#define DETOUR_ANGLE 137.5f
/* Points this near are one place. */
#define DETOUR_SAME_PLACE 0.05f

enum {
    DETOUR_SAMPLES = 48,
    DETOUR_MOST_ADVANCES = 2 * PK_MAX_CORNERS
};

static void detour_add_blocker(Detour *detour, uint32_t index) {
    uint32_t place = 0;
    while (place < detour->blocker_count && detour->blockers[place] != index) place++;
    if (place == MOST_BLOCKERS) place--;
    if (place == detour->blocker_count) detour->blocker_count++;
    memmove(detour->blockers + 1, detour->blockers, place * sizeof *detour->blockers);
    detour->blockers[0] = index;
}

void pki_detour_start(const MoverRef *ref, const Neighbours *near) {
    Detour *detour = &pki_mover_errands(ref)->detour;
    for (uint32_t i = near->count; i-- > 0;) {
        const Body *body = near->at[i].body;
        bool stays = !(body->flags & (BODY_YIELDS | BODY_DRIVEN)) || near->at[i].index + 1 == ref->mover->way.rival;
        if (stays) detour_add_blocker(detour, near->at[i].index);
    }
    if (!detour->blocker_count || (detour->stage != DETOUR_NONE && detour->stage != DETOUR_UNDER_WAY)) return;
    /* An answer that is on its way takes no account of the blockers. */
    ref->route->serial++;
    ref->mover->awaits_path = detour->linked = false;
    detour->stage = DETOUR_DIRECT;
    pki_route_request(ref, REQUEST_SEARCH);
}

uint32_t pki_detour_blockers(const MoverRef *ref, StandingBody out[MOST_BLOCKERS]) {
    const Detour *detour = &pki_mover_errands(ref)->detour;
    uint32_t count = 0;
    for (uint32_t i = 0; i < detour->blocker_count; i++) {
        const Agent *body = &ref->job->world->agents.at[detour->blockers[i]];
        float contact = body->radius + ref->agent->radius;
        /* A body on the goal is walked up to. */
        if (pki_agent_alive(body) && v3_distance(body->position, ref->mover->order.goal) >= contact)
            out[count++] = (StandingBody){body->position, contact};
    }
    return count;
}

static bool detour_is_clear(const MoverRef *ref, const NavPath *path) {
    StandingBody blockers[MOST_BLOCKERS];
    uint32_t count = pki_detour_blockers(ref, blockers);
    if ((path->result != PK_ANSWER_FOUND && path->result != PK_ANSWER_PARTIAL) || !path->count) return false;
    for (const StandingBody *body = blockers; body < blockers + count; body++)
        for (uint32_t point = 1; point < path->count; point++)
            if (pki_leg_meets(path->points[point - 1], path->points[point], body->position, body->distance))
                return false;
    return true;
}

static void detour_next_sample(const MoverRef *ref, Detour *detour) {
    uint32_t place = detour->samples++ % (DETOUR_SAMPLES + 1);
    detour->stage = place < DETOUR_SAMPLES && ref->mover->way.blockers ? DETOUR_TO_SAMPLE : DETOUR_NONE;
    /* A later try goes on from the same angle, and so samples other points. */
    Vec2 direction = pki_direction(pki_wrap_angle(DETOUR_ANGLE * (float)detour->samples));
    Vec2 offset = v2_scale(direction, DETOUR_FIRST_RADIUS * (float)pki_pow(DETOUR_GROWTH, place));
    detour->candidate = v3_clamp_to_bounds(v3_add(ref->mover->motion.nav.at, v2_at_height(offset, 0)));
}

static void detour_start_sampling(const MoverRef *ref, Detour *detour) {
    detour->has_via = detour->has_onward = detour->linked = false;
    detour->samples =
        (uint16_t)((detour->samples + DETOUR_SAMPLES) / (DETOUR_SAMPLES + 1) % 1000 * (DETOUR_SAMPLES + 1));
    detour_next_sample(ref, detour);
}

static void detour_link(Detour *detour) {
    detour->linked = true;
    detour->advances = 0;
    detour->stage = DETOUR_FROM_VIA;
}

bool pki_detour_next(const MoverRef *ref, TrialPath *trial) {
    if (pki_detour_stage(ref->job->world, ref->index) == DETOUR_NONE) return false;
    const Detour *detour = &pki_mover_errands(ref)->detour;
    Vec3 here = ref->mover->motion.nav.at, goal = ref->mover->order.goal;
    switch (detour->stage) {
    case DETOUR_DIRECT: *trial = (TrialPath){here, goal}; break;
    case DETOUR_TO_SAMPLE:
    case DETOUR_TO_NEXT_VIA: *trial = (TrialPath){here, detour->candidate}; break;
    case DETOUR_FROM_SAMPLE: *trial = (TrialPath){detour->candidate, goal}; break;
    case DETOUR_BETWEEN:
    case DETOUR_FROM_VIA: *trial = (TrialPath){detour->via, detour->has_onward ? detour->onward : goal}; break;
    case DETOUR_TO_VIA: *trial = (TrialPath){here, detour->via}; break;
    default: return false;
    }
    return true;
}

static void detour_walk(const MoverRef *ref, Detour *detour, const NavPath *path) {
    pki_route_take(ref, path);
    ref->mover->follow.strayed = true;
    if (ref->mover->way.state == WAY_BLOCKED) pki_route_start_afresh(ref->mover);
    detour->stage = DETOUR_UNDER_WAY;
}

static void detour_take_direct(const MoverRef *ref, Detour *detour, const NavPath *path, bool clear) {
    if (clear && path->result == PK_ANSWER_FOUND) {
        detour->linked = false;
        detour_walk(ref, detour, path);
    } else if (path->result != PK_ANSWER_FOUND) {
        /* There is no way round. It keeps the path that it has, or gets a plain one. */
        detour->stage = DETOUR_NONE;
    } else if (detour->linked) {
        detour_link(detour);
    } else {
        detour_start_sampling(ref, detour);
    }
}

static void detour_take_sample(const MoverRef *ref, Detour *detour, bool leads_on) {
    if (detour->reached_sample) detour->via = detour->candidate;
    if (leads_on) detour->onward = detour->candidate;
    detour->has_via |= detour->reached_sample;
    detour->has_onward = (detour->has_onward || leads_on) && !(detour->reached_sample && leads_on);
    if (detour->reached_sample && leads_on)
        detour_link(detour);
    else if (detour->has_via && detour->has_onward && (detour->reached_sample || leads_on))
        detour->stage = DETOUR_BETWEEN;
    else
        detour_next_sample(ref, detour);
}

/* Makes the first corner of the way on from `via` the next candidate for it. */
static void detour_take_way_on(const MoverRef *ref, Detour *detour, const NavPath *path) {
    uint32_t corner = 0;
    while (corner + 1 < path->count && v3_distance(path->points[corner], detour->via) < DETOUR_SAME_PLACE) corner++;
    detour->candidate = path->points[corner];
    detour->beyond = path->length + (detour->has_onward ? v3_plan_distance(detour->onward, ref->mover->order.goal) : 0);
    bool at_goal = corner + 1 == path->count && !detour->has_onward;
    detour->stage = at_goal || detour->advances++ == DETOUR_MOST_ADVANCES ? DETOUR_TO_VIA : DETOUR_TO_NEXT_VIA;
}

void pki_detour_take(const MoverRef *ref, const NavPath *path) {
    Detour *detour = &pki_mover_errands(ref)->detour;
    bool clear = detour_is_clear(ref, path), whole = clear && path->result == PK_ANSWER_FOUND;
    switch (detour->stage) {
    case DETOUR_DIRECT: detour_take_direct(ref, detour, path, clear); return;
    case DETOUR_TO_SAMPLE:
        if (path->result == PK_ANSWER_NONE || !path->count) {
            detour_next_sample(ref, detour);
            return;
        }
        detour->candidate = path->points[path->count - 1];
        detour->reached_sample = clear;
        detour->stage = DETOUR_FROM_SAMPLE;
        return;
    case DETOUR_FROM_SAMPLE: detour_take_sample(ref, detour, whole); return;
    case DETOUR_BETWEEN:
        if (whole)
            detour_link(detour);
        else
            detour_next_sample(ref, detour);
        return;
    case DETOUR_TO_NEXT_VIA:
        detour->stage = whole ? DETOUR_FROM_VIA : DETOUR_TO_VIA;
        if (!whole) return;
        detour->via = detour->candidate;
        if (v3_distance(detour->via, detour->onward) < DETOUR_SAME_PLACE) detour->has_onward = false;
        return;
    case DETOUR_FROM_VIA:
    case DETOUR_TO_VIA: break;
    default: return;
    }
    if (!whole) {
        detour_start_sampling(ref, detour);
    } else if (detour->stage == DETOUR_FROM_VIA) {
        detour_take_way_on(ref, detour, path);
    } else {
        detour_walk(ref, detour, path);
        ref->mover->follow.truncated = true;
        ref->mover->follow.beyond += detour->beyond;
    }
}
