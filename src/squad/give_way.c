/* A leader who turns back in a passage finds its own squad in the way, with their slots behind it. They cannot get
 * past, so they go before it, and stand aside where the passage opens. */
#include "query/ground.h"
#include "squad/squad_movement.h"

#define YIELD_REACH 14.0f
#define YIELD_STRIDE 2.0f
#define YIELD_MARGIN 0.5f
/* A member holds its leader up if it is within this gap of him, in metres, and he makes under this share of his speed.
 * It then keeps out of his way for a while. */
#define YIELD_TOUCH 0.1f
#define YIELD_SLOWED 0.35f
#define YIELD_TIME (TIME_SECOND / 2)

static bool yield_is_narrow(const Ground *ground, NavPoint at, Vec2 across, float contact) {
    NavHit left, right;
    pki_ground_walk_ray(ground, at, v2_sub(v3_plan(at.at), v2_scale(across, contact)), &left);
    pki_ground_walk_ray(ground, at, v2_add(v3_plan(at.at), v2_scale(across, contact)), &right);
    return v3_plan_distance(left.end.at, right.end.at) < contact * 0.99f;
}

bool pki_yield_to_leader(pk_world *world, const Squad *squad, Member *member, Vec3 *goal) {
    const Agent *leader = &world->agents.at[pki_squad_leader(squad)], *body = pki_member_body(world, member);
    if (!squad->course.moving || leader->flags & AGENT_VIRTUAL) return false;
    Vec2 onward = pki_anchor_onward(world, squad), across = v2_right(onward);
    Vec2 offset = v3_plan(v3_sub(body->position, leader->position));
    bool heads_back = v2_dot(v3_plan(v3_sub(*goal, body->position)), onward) < 0;
    float contact = leader->radius + body->radius, aside = v2_dot(offset, across);
    if (v2_dot(offset, onward) > 0 && v3_distance(body->position, leader->position) < contact + YIELD_TOUCH &&
        v3_length(leader->velocity) < YIELD_SLOWED * leader->speed &&
        member->aside_until < world->clock.now + YIELD_TIME)
        member->aside_until = world->clock.now + YIELD_TIME;
    bool held_up = world->clock.now < member->aside_until;
    if (v2_dot(offset, onward) <= 0 || !(heads_back || held_up) ||
        v3_distance(body->position, leader->position) > YIELD_REACH)
        return false;

    Ground ground = pki_ground(pki_main_job(world), PKI_NONE);
    NavPoint here = pki_ground_nearest(&ground, body->position);
    if (!held_up) {
        if (!ground.is_mapped) return false;
        NavPoint there = pki_ground_nearest(&ground, leader->position);
        NavHit hit;
        if (!yield_is_narrow(&ground, there, across, contact) && !yield_is_narrow(&ground, here, across, contact))
            return false;
        if (!pki_ground_walk_ray(&ground, there, v3_plan(here.at), &hit) || pki_floor_distance(hit.end.at, here.at) > 1)
            return false;
    }
    *goal = body->position;
    if (fabsf(aside) >= contact + YIELD_MARGIN) return true;
    Vec2 way = v2_add(onward, v2_scale(across, aside < 0 ? -0.5f : 0.5f));
    Vec2 to = v2_add(v3_plan(here.at), v2_scale(way, YIELD_STRIDE));
    *goal = v3_clamp_to_bounds(pki_ground_slide(&ground, here, to).at);
    return true;
}
