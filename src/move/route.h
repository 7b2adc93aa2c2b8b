/* An agent's path: asking for one, taking it, keeping it up to date without a search, and getting to its end. */
#ifndef PKI_MOVE_ROUTE_H
#define PKI_MOVE_ROUTE_H

#include "move/mover.h"

/* Asks the planner for its attention. It does nothing while an answer is awaited. */
void pki_route_request(const MoverRef *ref, PathRequest request);
/* Finds the nav position. An agent that stands off the navmesh starts to walk back onto it. */
void pki_route_find_footing(const MoverRef *ref);
/* If an obstacle or a door has come down on the agent, it starts to walk out. For ground that `is_mapped`. */
void pki_route_step_out(const MoverRef *ref);
void pki_route_clear(Mover *mover);
/* Clears the path, and keeps the agent's velocity for a moment, so that it does not stop dead to wait for the next. */
void pki_route_await(const MoverRef *ref);
/* `path->connections` may be null. */
void pki_route_take(const MoverRef *ref, const NavPath *path);
/* Makes the path a straight walk to the goal, if that is possible. */
bool pki_route_go_straight(const MoverRef *ref);
/* Moves the path's end to the goal, if its last leg stays clear. */
bool pki_route_patch(const MoverRef *ref);
/* The agent is at its corner, or near enough: it goes on to the next, or onto a connection, or the order ends. False
 * if it must wait there for its turn on the connection. */
bool pki_route_pass_corner(const MoverRef *ref);
/* For an agent that has strayed: skips corners that it need not visit, and finds its way back to one that it lost. */
void pki_route_review(const MoverRef *ref);
/* Whether a straight walk leads to the next corner. */
bool pki_route_sees_corner(const MoverRef *ref);
/* Where a navmesh is cracked or folded, a search may find a way past a corner that no walk does. An agent that has
 * just failed to leave its corner steps over the flaw, along its path. */
void pki_route_hop_flaw(const MoverRef *ref);
/* Whether something now lies across the path. Adds the cost of finding out to `work`. */
bool pki_route_is_cut(const MoverRef *ref, uint32_t *work);
/* The point `distance` along the path from `from`, which stands for the agent; or the last corner kept. `heading`, if
 * given, gets the unit direction of the path there. */
Vec3 pki_route_point(const Mover *mover, const Route *route, Vec3 from, float distance, Vec2 *heading);
/* Forgets any lack of progress, any dispute over the right of way, and any door that it stands at. */
void pki_route_start_afresh(Mover *mover);
/* Ends the order: it has arrived, or failed if the path was partial. */
void pki_route_finish(const MoverRef *ref);

/* Makes the nav position valid. */
PKI_INLINE void pki_route_locate(const MoverRef *ref) {
    const Motion *motion = &ref->mover->motion;
    if (motion->footing == FOOTING_UNKNOWN || motion->on_mesh != ref->ground.is_mapped) pki_route_find_footing(ref);
}

/* Whether a leg runs into a body. One that starts in contact and leads away does not. */
PKI_INLINE bool pki_leg_meets(Vec3 from, Vec3 to, Vec3 body, float contact) {
    Vec2 leg = v3_plan(v3_sub(to, from));
    float share = v2_dot(v3_plan(v3_sub(body, from)), leg) / pki_max(v2_dot(leg, leg), 1e-12f);
    Vec3 nearest = v3_lerp(from, to, pki_clamp(share, 0, 1));
    return share > 0 && v3_plan_distance(nearest, body) < 0.98f * contact && fabsf(nearest.y - body.y) < BODY_HEIGHT;
}

/* True if the next corner is the end of the walk. */
PKI_INLINE bool pki_route_on_last_leg(const Mover *mover) {
    const PathFollower *follow = &mover->follow;
    return follow->next + 1 == follow->count && !follow->truncated && !follow->stale;
}

/* True if one of the corners ahead starts a connection. */
PKI_INLINE bool pki_route_has_connection(const Mover *mover) {
    const PathFollower *follow = &mover->follow;
    return follow->connection_corner >= follow->next && follow->connection_corner + 1 < follow->count;
}

#endif
