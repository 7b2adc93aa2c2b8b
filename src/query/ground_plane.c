/* The ground of a world with no navmesh, doors, obstacles or areas: every point is walkable, and every path is
 * straight. */
#include "query/ground_back_ends.h"

NavPoint pki_plane_nearest(const Ground *ground, Vec3 point) {
    (void)ground;
    return (NavPoint){point};
}

NavPoint pki_plane_nearest_from(const Ground *ground, NavPoint from, Vec3 to) {
    (void)from;
    return pki_plane_nearest(ground, to);
}

static NavPoint plane_slide(const Ground *ground, NavPoint from, Vec2 to) {
    (void)ground;
    return (NavPoint){v2_at_height(to, from.at.y)};
}

static bool plane_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    *hit = (NavHit){.end = plane_slide(ground, from, to), .door = PKI_NONE};
    return true;
}

static pk_answer_result plane_reach(const Ground *ground, Vec3 goal, float *length) {
    if (length) *length = v3_plan_distance(ground->job->world->agents.at[ground->agent].position, goal);
    return PK_ANSWER_FOUND;
}

static PathProgress plane_find_path(const Ground *ground, const PathQuery *query, NavPath *path) {
    Answer answer;
    pki_ask(ground->job, &(Query){.kind = PK_QUERY_PATH, .from = query->from.at, .to = query->goal}, &answer);
    *path = (NavPath){.result = answer.result,
                      .length = answer.value,
                      .count = answer.point_count,
                      .points = answer.points,
                      .connections = answer.connections};
    return PATH_DONE;
}

const GroundBackEnd pki_plane_ground = {pki_plane_nearest, pki_plane_nearest_from, plane_walk_ray,
                                        plane_slide,       plane_find_path,        plane_reach};
