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
#define YIELD_TIME (TIME_SECOND * 3 / 4)
/* How far ahead of him the way is then cleared, in bodies. */
#define YIELD_LANE 3.5f

static bool yield_is_narrow(const Ground *ground, NavPoint at, Vec2 across, float contact) {
    NavHit left, right;
    pki_ground_walk_ray(ground, at, v2_sub(v3_plan(at.at), v2_scale(across, contact)), &left);
    pki_ground_walk_ray(ground, at, v2_add(v3_plan(at.at), v2_scale(across, contact)), &right);
    return v3_plan_distance(left.end.at, right.end.at) < contact * 0.99f;
}

/* All who are just ahead of the leader step aside, or the one whom he touches would have no room to. */
static void yield_clear_lane(const pk_world *world, const Squad *squad, Vec2 onward, float contact) {
    const Vec3 leader = world->agents.at[pki_squad_leader(squad)].position;
    const Time until = world->clock.now + YIELD_TIME;
    Member *members = pki_squad_members(world, squad);
    for (Member *member = members; member < members + squad->count; member++) {
        Vec3 at = pki_member_body(world, member)->position;
        if (v2_dot(v3_plan(v3_sub(at, leader)), onward) > 0 && v3_distance(at, leader) < YIELD_LANE * contact &&
            member->aside_until < until)
            member->aside_until = until;
    }
}

bool pki_yield_to_leader(pk_world *world, const Squad *squad, const Member *member, Vec3 *goal) {
    const Agent *leader = &world->agents.at[pki_squad_leader(squad)], *body = pki_member_body(world, member);
    if (!squad->course.moving || leader->flags & AGENT_VIRTUAL) return false;
    Vec2 onward = pki_anchor_onward(world, squad), across = v2_right(onward);
    Vec2 offset = v3_plan(v3_sub(body->position, leader->position));
    bool heads_back = v2_dot(v3_plan(v3_sub(*goal, body->position)), onward) < 0;
    float contact = leader->radius + body->radius, aside = v2_dot(offset, across);
    if (v2_dot(offset, onward) > 0 && v3_distance(body->position, leader->position) < contact + YIELD_TOUCH &&
        v3_length(leader->velocity) < YIELD_SLOWED * leader->speed && member->aside_until <= world->clock.now)
        yield_clear_lane(world, squad, onward, contact);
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
