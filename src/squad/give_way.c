/* A leader who turns back in a passage finds its own squad in the way, with their slots behind it. They cannot get
 * past, so they go before it, and stand aside where the passage opens. */
#include "level/level_state.h"
#include "squad/squad_movement.h"

#define YIELD_REACH 14.0f
#define YIELD_STRIDE 2.0f
#define YIELD_MARGIN 0.5f

static bool yield_is_narrow(const Nav *nav, NavPoint at, Vec2 across, float contact) {
    NavHit left, right;
    pki_nav_walk_ray(nav, at, v2_sub(v3_plan(at.at), v2_scale(across, contact)), &left);
    pki_nav_walk_ray(nav, at, v2_add(v3_plan(at.at), v2_scale(across, contact)), &right);
    return v3_plan_distance(left.end.at, right.end.at) < contact * 0.99f;
}

bool pki_yield_to_leader(pk_world *world, const Squad *squad, const Member *member, Vec3 *goal) {
    const Agent *leader = &world->agents.at[pki_squad_leader(squad)], *body = pki_member_body(world, member);
    if (!squad->course.moving || leader->flags & AGENT_VIRTUAL) return false;
    Vec2 onward = pki_course_onward(world, squad), across = v2_right(onward);
    Vec2 offset = v3_plan(v3_sub(body->position, leader->position));
    bool heads_back = v2_dot(v3_plan(v3_sub(*goal, body->position)), onward) < 0;
    bool held_up = world->clock.now < member->aside_until;
    if (v2_dot(offset, onward) <= 0 || !(heads_back || held_up) ||
        v3_distance(body->position, leader->position) > YIELD_REACH)
        return false;

    float contact = leader->radius + body->radius, aside = v2_dot(offset, across);
    Nav nav = pki_level_nav(pki_main_lane(world));
    bool sees_ground = nav.mesh && pki_level_answers(world, PK_QUERY_NEAREST);
    NavPoint here = sees_ground ? pki_nav_nearest(&nav, body->position) : (NavPoint){body->position};
    if (!held_up) {
        if (!sees_ground) return false;
        NavPoint there = pki_nav_nearest(&nav, leader->position);
        NavHit hit;
        if (!yield_is_narrow(&nav, there, across, contact) && !yield_is_narrow(&nav, here, across, contact))
            return false;
        if (!pki_nav_walk_ray(&nav, there, v3_plan(here.at), &hit) || pki_floor_distance(hit.end.at, here.at) > 1)
            return false;
    }
    *goal = body->position;
    if (fabsf(aside) >= contact + YIELD_MARGIN) return true;
    Vec2 way = v2_add(onward, v2_scale(across, aside < 0 ? -0.5f : 0.5f));
    Vec2 to = v2_add(v3_plan(here.at), v2_scale(way, YIELD_STRIDE));
    *goal = sees_ground ? pki_nav_slide(&nav, here, to).at : v3_clamp_to_bounds(v2_at_height(to, here.at.y));
    return true;
}
