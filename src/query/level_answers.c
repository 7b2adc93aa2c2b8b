/* The built-in level's answers to queries. With no level they are those of an open, lit plane. */
#include "query/ground_view.h"
#include "query/query_state.h"
#include "query/torches.h"

/* For the query's agent, if it has one. */
static void level_answer_ground(JobContext *job, const Query *query, Answer *answer) {
    NavView view = pki_agent_view(job, pki_agent_index(job->world, query->agent));
    if (query->through_doors) view = pki_view_for_planning(&view);
    if (query->kind == PK_QUERY_NEAREST) {
        NavPoint start = pki_nav_nearest(&view.nav, query->from);
        answer->point = v3_equal(query->from, query->to) ? pki_view_nearest_free(&view, start).at
                                                         : pki_view_nearest_from(&view, start, query->to).at;
    } else {
        NavPath path;
        pki_level_find_path(&view, query->from, query->to, &path);
        *answer = (Answer){.result = path.result,
                           .value = path.length,
                           .point_count = path.count,
                           .points = path.points,
                           .connections = path.connections};
    }
    job->lost_memory |= pki_nav_scratch_failed(view.nav.scratch);
}

void pki_level_answer(JobContext *job, const Query *query, Answer *answer) {
    Vec3 from = query->from, to = query->to;
    *answer = (Answer){.result = PK_ANSWER_FOUND};
    if (query->kind == PK_QUERY_RAY) {
        answer->result = pki_ray_clear(job->world, from, to) ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED;
    } else if (query->kind == PK_QUERY_LIGHT) {
        answer->value = pki_light_with_torches(job->world, from, to.x == from.x && to.z == from.z ? to.y - from.y : 0);
    } else if (query->kind == PK_QUERY_NEAREST || query->kind == PK_QUERY_PATH) {
        level_answer_ground(job, query, answer);
    } else {
        answer->result = PK_ANSWER_UNKNOWN; /* the navmesh's walls are found by walking, not listed */
    }
}
