#include "tactics/search.h"

#include "move/move.h"
#include "tactics/searcher.h"

#define SEARCH_ARRIVAL_DISTANCE 0.3f
/* An agent this near to the centre has come to the area, and faces the way that it came. */
#define SEARCH_CENTRE_DISTANCE 1.5f
/* It walks on for this long towards a goal that it has seen to be empty, so that it does not dither. */
#define LEAST_LEG_SECONDS 1.5
/* One who stands sweeps its gaze from side to side: degrees a second, and seconds from one side to the other. */
#define GLANCE_RATE 90.0f
#define GLANCE_SECONDS 1.2

static const pk_field search_progress_fields[] = {
    PK_FIELD(SearchProgress, pause_left, NUMBER), PK_FIELD(SearchProgress, searched, NUMBER),
    PK_FIELD(SearchProgress, leg, NUMBER),        PK_FIELD(SearchProgress, visited, UINT32),
    PK_FIELD(SearchProgress, arrived, BOOL),      PK_FIELD(SearchProgress, in_area, BOOL)};
const pk_table pki_search_progress_table = PK_TABLE(SearchProgress, search_progress_fields);

pk_result pki_search_start(const Context *context, const SearchOrder *order) {
    if (!v3_in_bounds(order->centre)) return PK_FAILURE;
    if (!(order->places >= 1)) return PK_SUCCESS;
    const Agent *body = &context->public.world->agents.at[context->index];
    Vec2 way = v3_plan(v3_sub(order->centre, body->position));
    float coming = v2_length(way) > SEARCH_CENTRE_DISTANCE ? pki_facing(way) : body->facing;
    Lead lead = {order->centre, pki_clamp(order->radius, 0, PK_MAX_COORDINATE),
                 isfinite(order->heading) ? pki_wrap_angle(order->heading) : coming, body->position};
    pki_searcher_begin(context->job, context->public.agent, &lead);
    return PK_RUNNING;
}

static void glance_about(const Context *context, const SearchProgress *progress) {
    const pk_world *world = context->public.world;
    if (pki_move_holds_facing(world, context->index)) return;
    bool clockwise = fmod(progress->leg / GLANCE_SECONDS + 0.5 + progress->visited % 2, 2) < 1;
    float turn = GLANCE_RATE * pki_min((float)context->public.dt, 0.5f);
    pki_move_face(context->job, context->index, world->agents.at[context->index].facing + (clockwise ? turn : -turn),
                  false);
}

static void ask_for_search_goal(const pk_world *world, Searcher *searcher, SearchProgress *progress) {
    searcher->wants_goal = true;
    if (searcher->task.due > world->clock.now) searcher->task.due = world->clock.now;
    progress->arrived = false;
    progress->leg = 0;
}

static void walk_to_search_goal(const Context *context, const SearchOrder *order, Searcher *searcher,
                                SearchProgress *progress) {
    const pk_world *world = context->public.world;
    searcher->is_pausing = false;
    pki_move_to(context->job, context->index,
                &(MoveOrder){.goal = searcher->goal_position,
                             .within = SEARCH_ARRIVAL_DISTANCE,
                             .speed = order->speed,
                             .owner = MOVE_OWNER_NODE});
    pk_move_status status = pki_move_status(world, context->index);
    if (status == PK_MOVE_ARRIVED) {
        progress->arrived = progress->in_area = searcher->is_pausing = true;
        progress->pause_left = pki_clamp(order->pause, 0, PK_MAX_SECONDS);
        progress->leg = 0;
    } else if (status == PK_MOVE_FAILED || searcher->goal_is_lost || pki_move_stuck(world, context->index)) {
        pki_move_stop(context->job, context->index, MOVE_OWNER_NODE);
        progress->in_area |= !searcher->goal_is_lost;
        searcher->goal_is_lost = true;
        ask_for_search_goal(world, searcher, progress);
    } else if (searcher->goal_is_empty && progress->in_area && progress->leg >= LEAST_LEG_SECONDS) {
        progress->visited++;
        ask_for_search_goal(world, searcher, progress);
    }
}

pk_result pki_search_update(const Context *context, const SearchOrder *order, SearchProgress *progress) {
    const pk_world *world = context->public.world;
    Searcher *searcher = pki_task_of(world, TASK_SEARCH, context->index);
    /* Also after a save of format 1, whose searches start again from what the node holds. */
    if (!searcher || !searcher->searching) {
        progress->arrived = false;
        return pki_search_start(context, order);
    }
    float from_centre = v3_distance(world->agents.at[context->index].position, order->centre);
    progress->in_area |= from_centre <= SEARCH_CENTRE_DISTANCE || (searcher->is_exhausted && !searcher->has_goal) ||
                         (searcher->goal_is_empty && from_centre <= order->radius / 2);
    if (progress->in_area) progress->searched += context->public.dt;
    progress->leg += context->public.dt;

    if (progress->arrived) {
        progress->pause_left -= context->public.dt;
        if (progress->pause_left <= 1e-6) {
            progress->visited++;
            ask_for_search_goal(world, searcher, progress);
        }
    } else if (!searcher->wants_goal) {
        walk_to_search_goal(context, order, searcher, progress);
    }
    pk_move_status status = pki_move_status(world, context->index);
    if (status != PK_MOVE_WALKING && status != PK_MOVE_PLANNING) glance_about(context, progress);
    bool is_done = searcher->is_exhausted || (float)progress->visited + 1 > order->places;
    return is_done && !(progress->searched < order->at_least) ? PK_SUCCESS : PK_RUNNING;
}

void pki_search_stop(const Context *context) {
    pki_move_stop(context->job, context->index, MOVE_OWNER_NODE);
    pki_searcher_end(context->job, context->public.agent);
}
