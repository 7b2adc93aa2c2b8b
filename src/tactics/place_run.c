#include "tactics/place_run.h"

#include "tactics/place_points.h"

/* A held point is given up if the walkable ground is further from it than this, as under an obstacle. */
#define LOST_GROUND_DISTANCE 0.1f

enum {
    WORK_PER_EXPRESSION = 1,
    /* A query that has been started judges this many points even if the budget runs out. */
    LEAST_POINTS_JUDGED = 32
};

/* A score only falls, so it is not finished once it is down to `bar`. */
static Judgement score_place_point(PlaceRun *run, float bar) {
    const PlaceQuery *query = run->query;
    Judgement judgement = {1, PK_PLACE_OUTSCORED, 0};
    float least = 1, make_up = pki_make_up(query->own_consideration_count);
    for (uint32_t i = 0; i < query->consideration_count; i++) {
        float input, score;
        run->inquiry->work += WORK_PER_EXPRESSION;
        pki_consider(&query->considerations[i], &run->context, &input, &score);
        if (i < query->own_consideration_count) score = pki_compensate(score, make_up);
        if (score < least) judgement.reason = (uint8_t)i;
        least = pki_min(least, score);
        judgement.score *= score;
        /* While an answer is awaited the rest are still read, so that their questions go out in the same round. */
        if (judgement.score > bar || run->inquiry->awaited) continue;
        return judgement.score > 0 ? judgement : (Judgement){0, PK_PLACE_VETOED, judgement.reason};
    }
    return judgement;
}

static Judgement test_place_point(PlaceRun *run, float bar) {
    for (uint32_t i = 0; i < run->query->filter_count; i++) {
        run->inquiry->work += WORK_PER_EXPRESSION;
        if (!pki_expr_holds(run->query->filters[i].test, &run->context))
            return (Judgement){0, PK_PLACE_FILTERED, (uint8_t)i};
    }
    return pki_place_is_free(run, run->point->at) ? score_place_point(run, bar) : (Judgement){0, PK_PLACE_TAKEN};
}

/* A path is dear, so unless an expression reads `walk` one is sought only to a point that scores above `bar`. The
 * result means nothing if the inquiry is then `awaited`. */
static Judgement judge_place_point(PlaceRun *run, PlacePoint *point, float bar) {
    const Judgement out_of_reach = {0, PK_PLACE_OUT_OF_REACH};
    run->point = point;
    run->context.point = (pk_value){.type = PK_TYPE_POSITION, .position = point->at};
    run->inquiry->awaited = point->awaited;
    if (point->awaited || point->walk > run->place->max_walk) return out_of_reach;
    Judgement judgement = test_place_point(run, bar);
    if (judgement.score > bar && !run->inquiry->awaited) pki_place_within_reach(run);
    return point->walk > run->place->max_walk ? out_of_reach : judgement;
}

/* Makes the point the task's result, unless an answer is awaited. */
static void hold_place_point(PlaceRun *run, PlacePoint *point, float score) {
    PlaceTask *place = run->place;
    run->point = point;
    bool hidden = pki_place_hidden(run) == FINDING_YES, can_fire = pki_place_can_fire(run) == FINDING_YES;
    bool low = hidden && pki_place_hides(run, run->query->threat_height) != FINDING_YES;
    if (run->inquiry->awaited) return;
    place->score = score;
    place->walk = point->walk;
    place->hidden = hidden;
    place->can_fire = can_fire;
    place->low = low;
    place->peek = can_fire ? point->peek : point->at;
    place->steps_out = !v3_equal(place->peek, point->at);
    pki_place_settle(run->context.public.world, place, &point->at);
}

static bool held_point_has_ground(PlaceRun *run) {
    Vec3 at = run->place->position, ground;
    pki_place_gather_occupants(run, at, run->query->step_out);
    return pki_inquire_ground(run->inquiry, at, at, &ground) && v3_distance(ground, at) <= LOST_GROUND_DISTANCE;
}

static Threats place_threats_now(const PlaceRun *run) {
    return pki_threats_known(run->context.public.world, run->context.index,
                             run->place->has_from ? &run->place->from : NULL);
}

/* The regular check of a claim. It starts a search if a threat has moved or the level has changed for the worse. The
 * query's expressions are left alone otherwise, since those about the agent's own position would send it away again. */
static void check_held_point(PlaceRun *run) {
    PlaceTask *place = run->place;
    Threats threats = place_threats_now(run);
    PlacePoint point = {.at = place->position, .walk = place->walk};
    run->point = &point;
    bool worse = pki_threats_changed(&place->threats, &threats, run->query->review) || !held_point_has_ground(run) ||
                 (place->hidden && pki_place_hidden(run) == FINDING_NO) ||
                 (place->can_fire && pki_place_can_fire(run) == FINDING_NO);
    if (!worse) hold_place_point(run, &point, place->score);
    run->point = NULL;
    if (!worse || run->inquiry->awaited) return;
    place->searching = true;
    place->stage = PLACE_STAGE_BEGIN;
}

static bool evaluate_generator_position(PlaceRun *run, const Expr *expr, Vec3 *out) {
    pk_value value = {.position = run->body->position};
    bool present = !expr || (pki_expr_value(expr, &run->context, &value) && v3_in_bounds(value.position));
    *out = present ? value.position : run->body->position;
    return present;
}

/* Fixes all that the points depend on, so that the scan asks the same questions however many steps it takes. */
static void begin_place_scan(PlaceRun *run) {
    PlaceTask *place = run->place;
    float farthest = 0;
    place->stage = PLACE_STAGE_SCAN;
    place->scanned_at = run->context.public.world->clock.now;
    place->origin = run->body->position;
    place->next_point = place->tried = place->best_count = place->note_count = place->absent = 0;
    for (uint32_t i = 0; i < run->query->generator_count; i++) {
        const Generator *generator = &run->query->generators[i];
        bool has_centre = evaluate_generator_position(run, generator->around, &place->centres[i]);
        bool has_start = evaluate_generator_position(run, generator->start, &place->starts[i]);
        if (!has_centre || !has_start) place->absent |= (uint8_t)(1u << i);
        farthest = pki_max(farthest, v3_distance(place->origin, place->centres[i]) + generator->range);
    }
    place->max_walk = run->query->max_walk > 0 ? run->query->max_walk : 2 * farthest;
}

static void begin_place_pass(PlaceRun *run, bool main_threat_only) {
    run->place->main_threat_only = main_threat_only;
    run->place->stage = PLACE_STAGE_JUDGE_HELD;
    if (!run->place->held) begin_place_scan(run);
}

static void begin_place_search(PlaceRun *run) {
    PlaceTask *place = run->place;
    place->threats = place_threats_now(run);
    if (run->query->is_cover && !place->threats.count)
        pki_place_settle(run->context.public.world, place, NULL);
    else
        begin_place_pass(run, false);
}

static void judge_held_point(PlaceRun *run) {
    PlaceTask *place = run->place;
    PlacePoint point = {.at = place->position, .walk = place->walk};
    float score = held_point_has_ground(run) ? judge_place_point(run, &point, 0).score : 0;
    if (score > 0 && !run->inquiry->awaited) hold_place_point(run, &point, score);
    run->point = NULL;
    if (place->searching && !run->inquiry->awaited) begin_place_scan(run);
}

/* Of equals, the one generated first stays ahead. */
static void rank_place_point(PlaceTask *place, const PlacePoint *point, Judgement judgement) {
    uint32_t rank = place->best_count;
    while (rank && place->best[rank - 1].judgement.score < judgement.score) rank--;
    if (rank == MOST_BEST_POINTS) return;
    place->best_count = pki_min_u32(place->best_count + 1, MOST_BEST_POINTS);
    memmove(&place->best[rank + 1], &place->best[rank], (place->best_count - 1 - rank) * sizeof *place->best);
    place->best[rank] = (BestPoint){point->at, point->walk, judgement};
}

static void gather_occupants_of_scan(PlaceRun *run) {
    const PlaceTask *place = run->place;
    float range = 0;
    for (uint32_t i = 0; i < run->query->generator_count; i++)
        range = pki_max(range, v3_distance(place->centres[0], place->centres[i]) + run->query->generators[i].range);
    pki_place_gather_occupants(run, place->centres[0], range + run->query->step_out);
}

/* Judges the rest of the present batch, or as much as the budget allows. Once a point awaits an answer, those after it
 * are judged only to ask their questions. */
static void scan_place_batch(PlaceRun *run, uint32_t total) {
    PlaceTask *place = run->place;
    PlacePoint points[PLACE_BATCH];
    uint32_t end = pki_min_u32((place->next_point / PLACE_BATCH + 1) * PLACE_BATCH, total);
    uint32_t count = pki_place_generate(run, place->next_point, end, points), resume = end;
    bool awaited = false;
    for (uint32_t i = 0; i < count; i++) {
        if (i >= LEAST_POINTS_JUDGED && run->inquiry->work >= run->inquiry->allowance) {
            resume = pki_min_u32(resume, points[i].index);
            break;
        }
        float bar = place->best_count == MOST_BEST_POINTS ? place->best[MOST_BEST_POINTS - 1].judgement.score : 0;
        Judgement judgement = judge_place_point(run, &points[i], bar);
        awaited |= run->inquiry->awaited;
        if (awaited) {
            resume = pki_min_u32(resume, points[i].index);
            continue;
        }
        pki_place_note(run->context.public.world, place, points[i].at, judgement);
        if (judgement.score > bar) rank_place_point(place, &points[i], judgement);
    }
    run->point = NULL;
    run->inquiry->awaited = awaited;
    place->next_point = resume;
    if (resume == end && end < total) pki_cache_clear(&place->task.answers);
}

/* Others may have claimed the best points since those were judged. */
static void choose_best_point(PlaceRun *run) {
    PlaceTask *place = run->place;
    for (BestPoint *best = place->best; best < place->best + place->best_count; best++) {
        if (!pki_place_is_free(run, best->at)) {
            best->judgement.verdict = PK_PLACE_TAKEN;
            continue;
        }
        PlacePoint point = {.at = best->at, .walk = best->walk};
        hold_place_point(run, &point, best->judgement.score);
        run->point = NULL;
        if (!place->searching) best->judgement.verdict = PK_PLACE_CHOSEN;
        return;
    }
    if (place->best_count == MOST_BEST_POINTS)
        begin_place_scan(run);
    else if (run->query->asks_hidden && place->threats.count > 1 && !place->main_threat_only)
        begin_place_pass(run, true);
    else
        pki_place_settle(run->context.public.world, place, NULL);
}

static void scan_place_points(PlaceRun *run) {
    uint32_t total = pki_place_point_total(run->query);
    gather_occupants_of_scan(run);
    if (run->place->next_point < total) scan_place_batch(run, total);
    if (run->place->next_point >= total) choose_best_point(run);
}

void pki_place_task_serve(Inquiry *inquiry, Task *task) {
    pk_world *world = inquiry->run.world;
    PlaceTask *place = (PlaceTask *)task;
    uint32_t agent = pki_task_agent(task);
    PlaceRun run = {.inquiry = inquiry,
                    .query = pki_place_query_find(world->defs, place->query, !place->in_places),
                    .place = place,
                    .body = &world->agents.at[agent]};
    if (!place->searching && !place->held) {
        pki_place_task_remove(world, (TaskKind)inquiry->run.query.purpose, agent);
        return;
    }
    if (!run.query) {
        pki_place_settle(world, place, NULL);
        return;
    }
    pki_context_init(&run.context, pki_main_job(world));
    pki_context_bind(&run.context, agent);
    if (!place->searching) check_held_point(&run);
    if (place->searching && place->stage == PLACE_STAGE_BEGIN) begin_place_search(&run);
    while (place->searching && !inquiry->awaited) {
        (place->stage == PLACE_STAGE_SCAN ? scan_place_points : judge_held_point)(&run);
        if (inquiry->work >= inquiry->allowance) break;
    }
}
