/* The built-in level's answers to queries. With no level they are those of an open, lit plane. */
#include "level/level_state.h"
#include "query/query_state.h"

static void level_answer_path(Lane *lane, const Nav *nav, const Query *query, Answer *answer) {
    const pk_level *level = lane->world->level;
    NavPoint goal = pki_nav_nearest(nav, query->to);
    NavPath path;
    pki_nav_find_path(nav, pki_nav_nearest(nav, query->from), goal, &path);
    lane->lost_memory |= pki_nav_scratch_failed(nav->scratch);
    *answer = (Answer){.result = path.result, .value = path.length, .point_count = path.count, .points = path.points, .connections = path.connections};
    if (path.result == PK_ANSWER_FOUND && nav->mesh && !pki_nav_stands_for(goal.at, query->to, level->agent_radius))
        answer->result = PK_ANSWER_PARTIAL;
}

void pki_level_answer(Lane *lane, const Query *query, Answer *answer) {
    Nav nav = pki_level_nav(lane);
    Vec3 from = query->from, to = query->to;
    *answer = (Answer){.result = PK_ANSWER_FOUND};
    if (query->kind == PK_QUERY_RAY) {
        answer->result = pki_ray_clear(lane->world, from, to) ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED;
    } else if (query->kind == PK_QUERY_LIGHT) {
        answer->value = pki_light_at(lane->world, from, to.x == from.x && to.z == from.z ? to.y - from.y : 0);
    } else if (query->kind == PK_QUERY_NEAREST) {
        NavPoint start = pki_nav_nearest(&nav, from);
        answer->point = v3_equal(from, to) ? start.at : pki_nav_nearest_from(&nav, start, to).at;
    } else if (query->kind == PK_QUERY_PATH) {
        level_answer_path(lane, &nav, query, answer);
    } else {
        answer->result = PK_ANSWER_UNKNOWN; /* the navmesh's walls are found by walking, not listed */
    }
}
