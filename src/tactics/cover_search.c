/* One search for cover: generate points, filter them, score them, and claim the best that is free.
 *
 * Facts that cost a question are found out only when an expression reads them. */
#include "query/ground.h"
#include "tactics/cover.h"

/* Beyond this a mate is as good as absent. */
#define FAR_FROM_MATES 10.0f

enum {
    COVER_POINTS_A_STEP = 2 * PK_MAX_COVER_POINTS,
    MAX_COVER_ROUNDS = 8
};

typedef enum Finding {
    FINDING_UNASKED,
    FINDING_NO,
    FINDING_YES,
    FINDING_AWAITED
} Finding;

typedef struct CoverPoint {
    Vec3 at;
    float walk; /* negative until it is known */
    Finding hidden, can_fire;
} CoverPoint;

/* Where a mate stands, or where anyone has a claim. */
typedef struct TakenSpot {
    Vec3 at;
    float clearance; /* zero if it is no claim */
    bool mate;
} TakenSpot;

typedef struct CoverSearch {
    Context context; /* first, so that a fact finds the rest */
    QueryRun run;
    const CoverQuery *query;
    const Claim *claim;
    const Agent *body;
    CoverPoint *points, *point;
    TakenSpot *spots;
    uint32_t point_count, spot_count;
} CoverSearch;

static Finding cover_ray_clear(CoverSearch *search, pk_ray_purpose purpose, Vec3 from, Vec3 to) {
    Answer answer;
    if (!pki_cache_ray(&search->run, purpose, from, to, &answer)) return FINDING_AWAITED;
    return answer.result == PK_ANSWER_BLOCKED ? FINDING_NO
           : answer.result == PK_ANSWER_CLEAR ? FINDING_YES
                                              : FINDING_AWAITED;
}

/* Most of the body's width must be out of sight, not just its middle. */
static Finding cover_hides(CoverSearch *search, float height) {
    static const float sides[] = {0, -0.75f, 0.75f};
    Vec3 eye = v3_raise(search->claim->threat, search->query->threat_height), at = v3_raise(search->point->at, height);
    Vec2 way = v3_plan(v3_sub(at, eye));
    Vec3 aside = v2_at_height(v2_scale(v2_right(way), search->body->radius / pki_max(v2_length(way), 1e-3f)), 0);
    Finding finding = FINDING_YES;
    for (uint32_t i = 0; i < PK_COUNT(sides); i++) {
        Finding clear = cover_ray_clear(search, PK_RAY_COVER, eye, v3_add(at, v3_scale(aside, sides[i])));
        if (clear == FINDING_YES) return FINDING_NO;
        if (clear == FINDING_AWAITED) finding = FINDING_AWAITED;
        if (clear == FINDING_AWAITED && !i) break;
    }
    return finding;
}

static Finding cover_hidden(CoverSearch *search) {
    float height = search->run.world->defs->types[search->body->type].crouch_height;
    if (!search->point->hidden) search->point->hidden = cover_hides(search, height);
    return search->point->hidden;
}

static Finding cover_can_fire(CoverSearch *search) {
    CoverPoint *point = search->point;
    float height = search->query->fire_height;
    if (!point->can_fire)
        point->can_fire = cover_ray_clear(search, PK_RAY_SHOT, v3_raise(point->at, height), v3_raise(search->claim->threat, height));
    return point->can_fire;
}

/* False while it is unknown, and if the point is out of reach. */
static bool cover_within_reach(CoverSearch *search) {
    CoverPoint *point = search->point;
    Answer answer;
    if (point->walk < 0 && pki_cache_ask(&search->run, PK_QUERY_PATH, search->claim->origin, point->at, &answer))
        point->walk = answer.result == PK_ANSWER_FOUND ? answer.value : INFINITY;
    return point->walk >= 0 && point->walk <= 2 * search->query->range;
}

static float cover_mate_distance(const CoverSearch *search) {
    float nearest = FAR_FROM_MATES;
    for (const TakenSpot *spot = search->spots; spot < search->spots + search->spot_count; spot++)
        if (spot->mate) nearest = pki_min(nearest, v3_distance(spot->at, search->point->at));
    return nearest;
}

static bool give_finding(Finding finding, pk_value *out) {
    out->number = finding == FINDING_YES;
    return finding != FINDING_AWAITED;
}

static bool fact_hidden(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    return give_finding(cover_hidden((CoverSearch *)context), out);
}

static bool fact_can_fire(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    return give_finding(cover_can_fire((CoverSearch *)context), out);
}

static bool fact_walk(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    CoverSearch *search = (CoverSearch *)context;
    if (!cover_within_reach(search)) return false;
    out->number = search->point->walk;
    return true;
}

static bool fact_mate_distance(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    out->number = cover_mate_distance((CoverSearch *)context);
    return true;
}

static bool fact_threat_distance(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    const CoverSearch *search = (CoverSearch *)context;
    out->number = v3_distance(search->point->at, search->claim->threat);
    return true;
}

/* The first is also the filter of a query that has none. */
bool pki_cover_bind_facts(Arena *arena, Binding facts[COVER_FACT_COUNT]) {
    static const Expr all[COVER_FACT_COUNT] = {
        {.text = "hidden", .evaluate = fact_hidden, .type = PK_TYPE_BOOL},
        {.text = "can_fire", .evaluate = fact_can_fire, .type = PK_TYPE_BOOL},
        {.text = "walk", .evaluate = fact_walk, .type = PK_TYPE_NUMBER},
        {.text = "mate_distance", .evaluate = fact_mate_distance, .type = PK_TYPE_NUMBER},
        {.text = "threat_distance", .evaluate = fact_threat_distance, .type = PK_TYPE_NUMBER},
    };
    Expr *copies = pki_arena_copy(arena, all, COVER_FACT_COUNT, sizeof *all);
    for (uint32_t i = 0; copies && i < COVER_FACT_COUNT; i++) {
        copies[i].depth = 1;
        copies[i].weight = 1;
        facts[i] = (Binding){all[i].text, &copies[i]};
    }
    return copies != NULL;
}

static bool find_cover_ground(CoverSearch *search, const Ground *flooded, CoverPoint *point) {
    if (flooded) {
        NavPoint ground;
        if (!pki_ground_locate(flooded, point->at, &ground)) return false;
        point->at = ground.at;
        point->walk = pki_ground_flood_distance(flooded, ground);
        return isfinite(point->walk);
    }
    Answer answer;
    if (!pki_cache_ask(&search->run, PK_QUERY_NEAREST, point->at, point->at, &answer)) return false;
    if (answer.result != PK_ANSWER_FOUND) return answer.result == PK_ANSWER_UNKNOWN;
    bool near = v3_plan_distance(point->at, answer.point) < search->query->spacing / 2;
    point->at = answer.point;
    return near;
}

/* The grid is the world's and not the agent's, so that a second search can find the same point again. */
static void generate_cover_points(CoverSearch *search) {
    Vec3 origin = search->claim->origin;
    float range = search->query->range, spacing = search->query->spacing;
    Ground ground = pki_ground(search->context.lane, PKI_NONE);
    if (ground.is_mapped) pki_ground_flood(&ground, pki_ground_nearest(&ground, origin), 2 * range);
    uint32_t across = (uint32_t)(2 * range / spacing) + 1;
    float left = ceilf((origin.x - range) / spacing - 0.5f) + 0.5f,
          top = ceilf((origin.z - range) / spacing - 0.5f) + 0.5f;
    for (uint32_t row = 0; row < across; row++)
        for (uint32_t column = 0; column < across; column++) {
            CoverPoint point = {{(left + (float)column) * spacing, origin.y, (top + (float)row) * spacing}, -1};
            if (v3_plan_distance(point.at, origin) > range || !v3_in_bounds(point.at)) continue;
            if (find_cover_ground(search, ground.is_mapped ? &ground : NULL, &point)) search->points[search->point_count++] = point;
        }
}

/* A mate who has a claim counts as standing on it. */
static void gather_taken_spots(CoverSearch *search) {
    const pk_world *world = search->run.world;
    const Squads *squads = world->squads;
    float reach = search->query->range + FAR_FROM_MATES;
    for (uint32_t slot = 0, next = 0; slot < world->agents.count; slot++) {
        const Agent *other = &world->agents.at[slot];
        TakenSpot spot = {other->position};
        if (next < squads->claims.count && pki_id_slot(squads->claims.at[next].agent.bits) == slot) {
            const Claim *claim = &squads->claims.at[next++];
            if (claim->held) spot = (TakenSpot){claim->position, pki_max(other->radius + search->body->radius, 0.01f)};
        }
        if (!pki_agent_alive(other) || other->flags & AGENT_VIRTUAL || other == search->body) continue;
        if (v3_plan_distance(spot.at, search->claim->origin) > reach + spot.clearance) continue;
        spot.mate = pki_agent_relation(world, search->context.slot, slot) == PK_RELATION_FRIENDLY;
        if (spot.mate || spot.clearance > 0) search->spots[search->spot_count++] = spot;
    }
}

static bool cover_point_is_free(const CoverSearch *search) {
    for (const TakenSpot *spot = search->spots; spot < search->spots + search->spot_count; spot++)
        if (spot->clearance > 0 && pki_floor_distance(spot->at, search->point->at) < spot->clearance) return false;
    return true;
}

static float score_cover_point(CoverSearch *search) {
    const CoverQuery *query = search->query;
    search->context.point = (pk_value){.type = PK_TYPE_POSITION, .position = search->point->at};
    if (!pki_expr_holds(query->where, &search->context) || !cover_point_is_free(search) || !cover_within_reach(search))
        return 0;
    if (!query->consideration_count)
        return (cover_can_fire(search) == FINDING_YES ? 1 : 0.4f) * (1 - 0.4f * search->point->walk / query->range) *
               pki_min(0.6f + 0.2f * cover_mate_distance(search), 1);
    float product = 1, input, score;
    for (uint32_t i = 0; i < query->consideration_count && product > 0; i++) {
        pki_consider(&query->considerations[i], &search->context, &input, &score);
        product *= pki_compensate(score, pki_make_up(query->consideration_count));
    }
    return product;
}

static void claim_best_point(CoverSearch *search, Claim *claim) {
    CoverPoint *best = NULL;
    float best_score = 0;
    for (search->point = search->points; search->point < search->points + search->point_count; search->point++) {
        float score = score_cover_point(search);
        /* A run across open ground is not worth a slightly better point. */
        bool stays = score > 0 && claim->held && v3_plan_distance(search->point->at, claim->position) < 0.01f;
        if (!stays && !(score > best_score)) continue;
        best = search->point;
        best_score = score;
        if (stays) break;
    }
    if (claim->answers.open) return;
    search->point = best;
    bool low =
        best && cover_hides(search, search->query->threat_height) != FINDING_YES && cover_hidden(search) == FINDING_YES;
    if (claim->answers.open) return;
    claim->score = best_score;
    claim->low = low;
    pki_claim_settle(search->run.world, claim, best ? &best->at : NULL);
}

/* Returns how many points it tried. */
static uint32_t run_cover_search(pk_world *world, Claim *claim) {
    const CoverQuery *query = pki_cover_find(world->defs, claim->query);
    CoverPoint *points =
        pki_squads_scratch(world, PK_MAX_COVER_POINTS * sizeof(CoverPoint) + world->agents.count * sizeof(TakenSpot));
    if (!query || !points) {
        pki_claim_settle(world, claim, NULL);
        return 0;
    }
    uint32_t slot = pki_id_slot(claim->agent.bits);
    Query question = {.asker = ASKER_SQUADS, .purpose = ASKS_FOR_COVER, .agent = claim->agent};
    CoverSearch search = {.run = {world, &claim->answers, question, claim->rounds >= MAX_COVER_ROUNDS},
                          .query = query,
                          .claim = claim,
                          .body = &world->agents.at[slot],
                          .points = points,
                          .spots = (TakenSpot *)(points + PK_MAX_COVER_POINTS)};
    claim->rounds++;
    pki_context_init(&search.context, pki_main_lane(world));
    pki_context_bind(&search.context, slot);
    generate_cover_points(&search);
    gather_taken_spots(&search);
    claim_best_point(&search, claim);
    return search.point_count + 1;
}

/* One who has waited for a second is served whatever the budget, so that nobody starves. */
void pki_cover_search(pk_world *world) {
    const Squads *squads = world->squads;
    uint32_t spent = 0;
    for (bool asked = true; asked;) {
        asked = false;
        for (uint32_t i = 0; i < squads->claims.count; i++) {
            Claim *claim = &squads->claims.at[i];
            if (!claim->searching || claim->answers.open) continue;
            if (spent >= COVER_POINTS_A_STEP && world->clock.now - claim->asked_at < TIME_SECOND) continue;
            spent += run_cover_search(world, claim);
            asked |= claim->searching;
        }
        if (asked) pki_queries_flush(world);
    }
}
