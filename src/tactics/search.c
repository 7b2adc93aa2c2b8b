/* A hunt is one set of hiding places round a point. Trees only ask to join it or for their next place; that is settled
 * afterwards, in id order, so that they can still run in parallel. */
#include "tactics/search.h"

#include "query/ground.h"
#include "move/move.h"
#include "sense/sense_state.h"

#define SPOT_SPACING 2.5f
/* Where sight rays aim: below the top of a low wall. */
#define SPOT_HEIGHT 0.7f
/* A place may be this many radii away by foot. */
#define HUNT_WALK 1.75f
#define HUNT_ANSWER_PATIENCE (2 * TIME_SECOND)
/* A hunt that all have left is kept this long, for mates who come late. */
#define HUNT_MEMORY (15 * TIME_SECOND)

enum {
    HUNT_SPOTS = 48
};

/* Saves hold the numbers of both of these. The first three stages are questions, in the order asked. */
typedef enum SpotStage {
    SPOT_WALKABLE,
    SPOT_IN_VIEW,
    SPOT_LIT,
    SPOT_FREE,
    SPOT_TAKEN,
    SPOT_DONE
} SpotStage;

typedef enum SearchPhase {
    SEARCH_IDLE,
    SEARCH_WAITING,
    SEARCH_WALKING,
    SEARCH_EXHAUSTED
} SearchPhase;

typedef struct Hunt {
    uint64_t serial;
    Time began, left_at;
    pk_agent_id founder;
    Vec3 centre;
    float radius;
    Vec3 feet, eye; /* these four are the founder's */
    float sight, threshold;
    pk_name team;
    uint32_t members;
    bool ready;
    Vec3 spots[HUNT_SPOTS];
    uint8_t stages[HUNT_SPOTS];
} Hunt;

typedef struct Searcher {
    uint64_t hunt; /* the last that it was in */
    uint8_t phase, spot;
    bool member, has_spot;
} Searcher;

typedef struct Search {
    ARRAY(Searcher) searchers;
    ARRAY(Hunt) hunts; /* by serial */
    struct HuntCounter {
        uint64_t begun;
    } counter;
} Search;

static Hunt *hunt_find(const Search *search, uint64_t serial) {
    uint32_t index = ARRAY_COUNT_BELOW(search->hunts, serial, serial);
    return index < search->hunts.count && search->hunts.at[index].serial == serial ? &search->hunts.at[index] : NULL;
}

static SpotStage spot_next_stage(Hunt *hunt, uint32_t spot, const Answer *answer) {
    if (answer->result == PK_ANSWER_UNKNOWN || answer->result == PK_ANSWER_NONE) return SPOT_DONE;
    if (hunt->stages[spot] == SPOT_LIT) return answer->value < hunt->threshold ? SPOT_FREE : SPOT_DONE;
    if (hunt->stages[spot] == SPOT_IN_VIEW) return answer->result == PK_ANSWER_BLOCKED ? SPOT_FREE : SPOT_LIT;
    hunt->spots[spot] = answer->point;
    if (v3_plan_distance(answer->point, hunt->centre) > hunt->radius) return SPOT_DONE;
    return v3_plan_distance(answer->point, hunt->eye) >= hunt->sight ? SPOT_FREE : SPOT_IN_VIEW;
}

/* Asks about a spot until it is settled, or the host is awaited. */
static void spot_examine(pk_world *world, Hunt *hunt, uint32_t spot) {
    static const uint8_t kinds[] = {PK_QUERY_NEAREST, PK_QUERY_RAY, PK_QUERY_LIGHT};
    for (uint8_t stage; (stage = hunt->stages[spot]) < SPOT_FREE;) {
        Vec3 at = hunt->spots[spot];
        Query query = {kinds[stage],
                       ASKER_SEARCH,
                       stage,
                       spot,
                       hunt->serial,
                       hunt->founder,
                       .from = stage == SPOT_IN_VIEW ? hunt->eye : at,
                       .to = stage == SPOT_WALKABLE ? at : v3_raise(at, SPOT_HEIGHT)};
        Answer answer;
        if (!pki_ask(pki_main_lane(world), &query, &answer)) return;
        hunt->stages[spot] = (uint8_t)spot_next_stage(hunt, spot, &answer);
    }
}

static void search_module_answer(pk_world *world, const Query *query, const Answer *answer) {
    Hunt *hunt = hunt_find(world->search, query->subject);
    uint32_t spot = query->detail;
    if (!hunt || spot >= HUNT_SPOTS || hunt->stages[spot] != query->purpose || query->purpose >= SPOT_FREE) return;
    hunt->stages[spot] = (uint8_t)spot_next_stage(hunt, spot, answer);
    spot_examine(world, hunt, spot);
}

static void hunt_drop_long_walks(pk_world *world, Hunt *hunt) {
    Ground ground = pki_ground(pki_main_lane(world), PKI_NONE);
    if (!ground.is_mapped) return;
    /* If the target was lost beyond a door that has closed, the founder's own side is all there is to search. */
    NavPoint centre = pki_ground_nearest(&ground, hunt->centre), founder = pki_ground_nearest(&ground, hunt->feet);
    pki_ground_flood(&ground, pki_ground_connected(&ground, founder, centre) ? centre : founder,
                  hunt->radius * HUNT_WALK);
    for (uint32_t i = 0; i < HUNT_SPOTS; i++)
        if (hunt->stages[i] == SPOT_FREE && isinf(pki_ground_flood_distance(&ground, pki_ground_nearest(&ground, hunt->spots[i]))))
            hunt->stages[i] = SPOT_DONE;
}

/* Once the answers are in, it keeps the spots that are a short walk away and well apart. */
static bool hunt_make_ready(pk_world *world, Hunt *hunt) {
    if (hunt->ready) return true;
    for (uint32_t i = 0; i < HUNT_SPOTS; i++) {
        if (hunt->stages[i] >= SPOT_FREE) continue;
        if (world->clock.now < hunt->began + HUNT_ANSWER_PATIENCE) return false;
        hunt->stages[i] = SPOT_DONE;
    }
    hunt_drop_long_walks(world, hunt);
    for (uint32_t i = 0; i < HUNT_SPOTS; i++)
        for (uint32_t later = i + 1; hunt->stages[i] == SPOT_FREE && later < HUNT_SPOTS; later++)
            if (v3_distance(hunt->spots[i], hunt->spots[later]) < SPOT_SPACING) hunt->stages[later] = SPOT_DONE;
    return hunt->ready = true;
}

static void hunt_take_founders_sight(const pk_world *world, uint32_t slot, Hunt *hunt) {
    hunt->eye = hunt->feet = world->agents.at[slot].position;
    EACH_SENSOR(world, slot, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        ConeSet set = pki_sensor_cones(world, sensor);
        if (!sensor->enabled || set.range * sensor->range_scale <= hunt->sight) continue;
        hunt->sight = set.range * sensor->range_scale;
        hunt->eye = pki_sensor_eye(world, slot, sensor);
        hunt->threshold = pki_cones_need_light(&set, UINT32_MAX >> (PK_MAX_CONES - set.count)) ? def->threshold : 0;
    }
}

static Hunt *hunt_begin(pk_world *world, uint32_t slot, Vec3 centre, float radius) {
    Search *search = world->search;
    uint32_t kept = 0;
    for (const Hunt *old = search->hunts.at; search->hunts.count && old < search->hunts.at + search->hunts.count; old++)
        if (old->members || (old->team && world->clock.now <= old->left_at + HUNT_MEMORY))
            memmove(&search->hunts.at[kept++], old, sizeof *old);
    search->hunts.count = kept;
    if (!ARRAY_RESIZE(&world->allocator, search->hunts, kept + 1)) return NULL;
    Hunt *hunt = &search->hunts.at[kept];
    *hunt = (Hunt){.serial = ++search->counter.begun,
                   .began = world->clock.now,
                   .founder = pki_agent_id(world, slot),
                   .centre = centre,
                   .radius = radius,
                   .team = world->agents.at[slot].team};
    hunt_take_founders_sight(world, slot, hunt);
    hunt->eye = v3_clamp_to_bounds(hunt->eye);
    /* A sunflower's seeds: evenly spread, from the middle outwards. */
    for (uint32_t i = 0; i < HUNT_SPOTS; i++) {
        Vec2 offset = v2_scale(pki_direction((float)i * 137.50776f), radius * sqrtf(((float)i + 0.5f) / HUNT_SPOTS));
        hunt->spots[i] = v3_clamp_to_bounds(v3_add(centre, v2_at_height(offset, 0)));
        spot_examine(world, hunt, i);
    }
    return hunt;
}

/* The nearest of its team's that covers the point. One that all have left counts only for a newcomer who knows nothing
 * that it did not. */
static Hunt *hunt_to_join(const pk_world *world, uint32_t slot, Vec3 centre) {
    const Search *search = world->search;
    const Link *threat = pki_threat(world, slot);
    pk_name team = world->agents.at[slot].team;
    Hunt *best = NULL;
    for (uint32_t i = 0; team && i < search->hunts.count; i++) {
        Hunt *hunt = &search->hunts.at[i];
        float apart = v3_distance(hunt->centre, centre);
        if (hunt->team != team || apart > hunt->radius || (best && apart >= v3_distance(best->centre, centre)))
            continue;
        bool late = threat && threat->sensed_at <= hunt->began && search->searchers.at[slot].hunt != hunt->serial &&
                    world->clock.now <= hunt->left_at + HUNT_MEMORY;
        if (hunt->members || late) best = hunt;
    }
    return best;
}

static void searcher_put_down_spot(Search *search, Searcher *searcher, SpotStage stage) {
    if (searcher->has_spot) hunt_find(search, searcher->hunt)->stages[searcher->spot] = (uint8_t)stage;
    searcher->has_spot = false;
}

static void search_module_leave(pk_world *world, uint32_t slot) {
    Searcher *searcher = &world->search->searchers.at[slot];
    if (searcher->member) {
        searcher_put_down_spot(world->search, searcher, SPOT_FREE);
        Hunt *hunt = hunt_find(world->search, searcher->hunt);
        hunt->members--;
        hunt->left_at = world->clock.now;
    }
    *searcher = (Searcher){.hunt = searcher->hunt};
}

/* Near to the searcher, and near to where the target was. */
static void searcher_take_spot(pk_world *world, uint32_t slot) {
    Searcher *searcher = &world->search->searchers.at[slot];
    Hunt *hunt = hunt_find(world->search, searcher->hunt);
    searcher->phase = SEARCH_WAITING;
    if (!hunt_make_ready(world, hunt)) return;
    float least = INFINITY;
    for (uint32_t i = 0; i < HUNT_SPOTS; i++) {
        float cost = v3_distance(hunt->spots[i], world->agents.at[slot].position) +
                     v3_distance(hunt->spots[i], hunt->centre) / 2;
        if (hunt->stages[i] != SPOT_FREE || cost >= least) continue;
        least = cost;
        searcher->spot = (uint8_t)i;
        searcher->has_spot = true;
    }
    if (searcher->has_spot) hunt->stages[searcher->spot] = SPOT_TAKEN;
    searcher->phase = searcher->has_spot ? SEARCH_WALKING : SEARCH_EXHAUSTED;
}

typedef struct SearchRequest {
    pk_agent_id agent;
    Vec3 centre;
    float radius;
    bool checked; /* the spot that it had */
    bool leaving;
} SearchRequest;

static void settle_search_request(pk_world *world, const void *payload) {
    const SearchRequest *request = payload;
    uint32_t slot = pki_agent_slot(world, request->agent);
    if (slot == PKI_NONE) return;
    Searcher *searcher = &world->search->searchers.at[slot];
    searcher_put_down_spot(world->search, searcher, request->checked ? SPOT_DONE : SPOT_FREE);
    if (request->leaving) {
        search_module_leave(world, slot);
        return;
    }
    if (!searcher->member) {
        Hunt *hunt = hunt_to_join(world, slot, request->centre);
        if (!hunt) hunt = hunt_begin(world, slot, request->centre, request->radius);
        if (!hunt) {
            world->lost_memory = true;
            return;
        }
        hunt->members++;
        *searcher = (Searcher){.hunt = hunt->serial, .member = true};
    }
    searcher_take_spot(world, slot);
}

typedef struct SearchArgs {
    pk_vec3 around;
    float radius, places, pause, speed;
} SearchArgs;

static const pk_field search_fields[] = {
    PK_FIELD_WITH(SearchArgs, around, POSITION, "threat.position", 0, "Where the target was last sensed."),
    PK_FIELD_WITH(SearchArgs, radius, FLOAT, "7", 0, "How far from there it may be hiding."),
    PK_FIELD_WITH(SearchArgs, places, FLOAT, "4", 0, "The most that this agent checks."),
    PK_FIELD_WITH(SearchArgs, pause, FLOAT, "0.5", 0, "Seconds to stand at each."),
    PK_FIELD_WITH(SearchArgs, speed, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "In place of the agent's own."),
};
static const pk_table search_table = PK_TABLE(SearchArgs, search_fields);

typedef struct SearchState {
    double pause_left;
    uint32_t visited;
    bool arrived;
} SearchState;

static const pk_field search_state_fields[] = {PK_FIELD(SearchState, pause_left, NUMBER),
                                               PK_FIELD(SearchState, visited, UINT32),
                                               PK_FIELD(SearchState, arrived, BOOL)};
static const pk_table search_state_table = PK_TABLE(SearchState, search_state_fields);

static void search_request(pk_context *context, bool leaving) {
    const SearchArgs *args = context->args;
    SearchState *state = context->state;
    SearchRequest request = {context->agent, v3_clamp_to_bounds(pki_from_host(context->world, args->around)),
                             pki_clamp(args->radius, 0, PK_MAX_COORDINATE), state->arrived, leaving};
    state->arrived = false;
    pki_defer(pki_context(context)->lane, settle_search_request, &request, sizeof request);
}

static pk_result search_start(pk_context *context) {
    const SearchArgs *args = context->args;
    if (!v3_in_bounds(pki_from_host(context->world, args->around))) return PK_FAILURE;
    if (!(args->places >= 1)) return PK_SUCCESS;
    search_request(context, false);
    return PK_RUNNING;
}

/* A place that cannot be reached is given up, by its mates too. */
static void search_walk(pk_context *public, Vec3 spot) {
    const Context *context = pki_context(public);
    const SearchArgs *args = public->args;
    SearchState *state = public->state;
    pki_move_to(context->lane, context->slot,
                &(MoveOrder){spot, 0.3f, pki_clamp(args->speed, 0, PK_MAX_COORDINATE), MOVE_OWNER_NODE});
    pk_move_status status = pki_move_status(public->world, context->slot);
    if (status != PK_MOVE_ARRIVED && status != PK_MOVE_FAILED && !pki_move_stuck(public->world, context->slot)) return;
    pki_move_stop(context->lane, context->slot, MOVE_OWNER_NODE);
    state->arrived = true;
    state->pause_left = status == PK_MOVE_ARRIVED ? pki_clamp(args->pause, 0, PK_MAX_SECONDS) : 0;
    state->visited += status == PK_MOVE_ARRIVED;
}

static pk_result search_update(pk_context *context) {
    const SearchArgs *args = context->args;
    SearchState *state = context->state;
    const Search *search = context->world->search;
    const Searcher *searcher = &search->searchers.at[pki_context(context)->slot];
    if (searcher->phase == SEARCH_EXHAUSTED) return PK_SUCCESS;
    if (searcher->has_spot) {
        if (state->arrived)
            state->pause_left -= context->dt;
        else
            search_walk(context, hunt_find(search, searcher->hunt)->spots[searcher->spot]);
        if (!state->arrived || state->pause_left > 1e-6) return PK_RUNNING;
        if ((float)state->visited + 1 > args->places) return PK_SUCCESS;
    }
    search_request(context, false);
    return PK_RUNNING;
}

static void search_stop(pk_context *context, pk_result reason) {
    (void)reason;
    pki_move_stop(pki_context(context)->lane, pki_context(context)->slot, MOVE_OWNER_NODE);
    search_request(context, true);
}

static bool search_module_create(pk_world *world) {
    static const pk_action_def action = {
        .name = "search",
        .description = "Visits the places near a position that it cannot see. Team mates share them out.",
        .flags = PK_THREAD_SAFE,
        .start = search_start,
        .update = search_update,
        .stop = search_stop,
        .args = &search_table,
        .state = &search_state_table};
    Search *search = world->search = pki_alloc(&world->allocator, 1, sizeof *search);
    return search && STATE_COLUMN(world, search->searchers) && STATE_ARRAY(world, search->hunts) &&
           STATE_FIXED(world, search->counter) && pki_declare_actions(world, &action, 1);
}

static void search_module_destroy(pk_world *world) {
    pki_free(&world->allocator, world->search);
}

static void archive_searcher(pk_world *world, Archive *archive, uint32_t slot) {
    static const pk_field fields[] = {PK_FIELD(Searcher, hunt, UINT64), PK_FIELD(Searcher, phase, UINT8),
                                      PK_FIELD(Searcher, spot, UINT8), PK_FIELD(Searcher, member, BOOL),
                                      PK_FIELD(Searcher, has_spot, BOOL)};
    static const pk_table table = PK_TABLE(Searcher, fields);
    Searcher *searcher = &world->search->searchers.at[slot];
    bool loading = pki_archive_loading(archive);
    if (loading || searcher->hunt) pki_archive_record(archive, "searcher", &table, searcher);
    if (!loading) return;
    Hunt *hunt = searcher->member ? hunt_find(world->search, searcher->hunt) : NULL;
    pki_archive_check(archive,
                      searcher->phase <= SEARCH_EXHAUSTED && searcher->spot < HUNT_SPOTS &&
                          (hunt || !(searcher->member || searcher->has_spot)),
                      "a searcher");
    if (hunt) hunt->members++;
}

static void search_module_archive(pk_world *world, Archive *archive) {
    static const pk_field counter_fields[] = {PK_FIELD(struct HuntCounter, begun, UINT64)};
    static const pk_table counter_table = PK_TABLE(struct HuntCounter, counter_fields);
    static const pk_field hunt_fields[] = {
        PK_FIELD(Hunt, serial, UINT64),        PK_FIELD(Hunt, began, INT64),       PK_FIELD(Hunt, left_at, INT64),
        PK_FIELD(Hunt, founder, AGENT),        PK_FIELD(Hunt, centre, POSITION),   PK_FIELD(Hunt, feet, POSITION),
        PK_FIELD(Hunt, eye, POSITION),         PK_FIELD(Hunt, radius, FLOAT),      PK_FIELD(Hunt, sight, FLOAT),
        PK_FIELD(Hunt, threshold, FLOAT),      PK_FIELD(Hunt, team, NAME),         PK_FIELD(Hunt, ready, BOOL),
        PK_FIELD_ARRAY(Hunt, spots, POSITION), PK_FIELD_ARRAY(Hunt, stages, UINT8)};
    static const pk_table hunt_table = PK_TABLE(Hunt, hunt_fields);
    Search *search = world->search;
    pki_archive_record(archive, "hunt_counter", &counter_table, &search->counter);
    pki_archive_array(archive, "hunts", &hunt_table, &search->hunts.raw);
    for (uint32_t i = 0; pki_archive_loading(archive) && i < search->hunts.count; i++) {
        const Hunt *hunt = &search->hunts.at[i];
        pki_archive_check(archive,
                          hunt->serial > (i ? hunt[-1].serial : 0) && hunt->serial <= search->counter.begun &&
                              hunt->radius >= 0 && hunt->radius <= PK_MAX_COORDINATE,
                          "a search");
    }
    pki_archive_agents(archive, archive_searcher);
}

/* Saves know the module by this name. */
const Module pki_search_module = {.name = "sense_actions",
                                  .asker = ASKER_SEARCH,
                                  .create = search_module_create,
                                  .destroy = search_module_destroy,
                                  .remove = search_module_leave,
                                  .archive = search_module_archive,
                                  .answer = search_module_answer};
