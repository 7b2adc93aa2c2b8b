/* A game that owns its world: ODE casts the rays, Detour finds the paths, and the game moves the bodies, with z up and
 * in centimetres. A thief shows himself to a guard and slips away behind a wall. The story is then played again with
 * everything built in, and the guard must do the same. */
#include "host_world/engine.h"
#include "picket/picket.h"
#include "picket/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DT (1.0f / 60)

enum {
    GUARD = 1,
    THIEF,
    STEPS = 1200,
    MOST_CORNERS = 64,
    MOST_DEEDS = 32
};

/* Asset files are always in metres, with y up. Only the built-in run reads `level`. */
static const char assets_text[] =
    "picket: 1\n"
    "level:\n"
    "  grid: |\n"
    "    ................\n"
    "    ................\n"
    "    ................\n"
    "    ..........#.....\n"
    "    ..........#.....\n"
    "    ..........#.....\n"
    "    ....##....#.....\n"
    "    ....##....#.....\n"
    "    ....##....#.....\n"
    "    ....##....#.....\n"
    "sensors:\n"
    "  eyes: {sense: vision, cones: [{fov: 120, range: 14, awareness: high, delay: 0.3}]}\n"
    "trees:\n"
    "  guard:\n"
    "    - log: patrols\n"
    "    - {parallel: [{patrol: [[1, 7.5], [8, 7.5]]}, {wait_until: threat.level == high}], until: any}\n"
    "    - log: gives chase\n"
    "    - {move_to: threat.position, within: 0.5}\n"
    "    - log: has lost him\n"
    "    - wait_until: threat_count == 0\n"
    "    - log: gives up\n"
    "    - move_to: [1, 7.5]\n"
    "types:\n"
    "  guard: {sensors: [eyes], tree: guard, speed: 4}\n"
    "  thief: {speed: 5}\n";

/* The same yard as the game has it: four outer walls, a screen and a crate. */
static const Box walls[] = {{{0, -100, 0}, {100, 1700, 300}},      {{-1100, -100, 0}, {-1000, 1700, 300}},
                            {{-1100, -100, 0}, {100, 0, 300}},     {{-1100, 1600, 0}, {100, 1700, 300}},
                            {{-1000, 1000, 0}, {-300, 1100, 300}}, {{-1000, 400, 0}, {-600, 600, 300}}};

typedef struct Engine {
    Physics *physics;
    Navigation *navigation;
} Engine;

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : pk_status_text(status));
    exit(1);
}

/* Rays are answered within the step. The two bodies at the ends of one must not block it. */
static void answer_rays(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    Engine *engine = user;
    for (uint32_t i = 0; i < count; i++) {
        const pk_query *query = (const pk_query *)((const char *)queries + (size_t)i * stride);
        bool blocked = physics_blocks(engine->physics, query->from, query->to, query->agent_user, query->target_user);
        pk_answer answer = {.ticket = query->ticket, .result = blocked ? PK_ANSWER_BLOCKED : PK_ANSWER_CLEAR};
        check(world, pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

/* Paths, nearest points and walls are answered between steps, and could as well take several. */
static void answer_tickets(Engine *engine, pk_world *world) {
    pk_query query;
    while (pk_world_poll_queries(world, &query, 1, sizeof query)) {
        pk_vec3 corners[MOST_CORNERS];
        int32_t jumps[MOST_CORNERS];
        pk_answer answer = {.ticket = query.ticket, .result = PK_ANSWER_FOUND, .points = corners};
        if (query.kind == PK_QUERY_NEAREST) {
            answer.point = navigation_slide(engine->navigation, query.from, query.to);
        } else if (query.kind == PK_QUERY_PATH) {
            bool whole = false;
            answer.point_count =
                navigation_find_path(engine->navigation, query.from, query.to, corners, jumps, MOST_CORNERS, &whole);
            answer.result = whole ? PK_ANSWER_FOUND : answer.point_count ? PK_ANSWER_PARTIAL : PK_ANSWER_NONE;
            answer.connections = jumps;
        } else if (query.kind == PK_QUERY_WALLS) {
            answer.point_count =
                navigation_list_walls(engine->navigation, query.from, 100 * query.range, corners, MOST_CORNERS);
        }
        check(world, pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

/* Picket chooses the velocities; the game applies them, and says where the bodies ended up. */
static void move_bodies(Engine *engine, pk_world *world) {
    pk_movement movements[2];
    pk_pose poses[2];
    uint32_t count;
    check(world, pk_world_get_movements(world, movements, PK_COUNT(movements), sizeof *movements, &count));
    check(world, pk_world_get_poses(world, poses, PK_COUNT(poses), sizeof *poses, &count));
    for (uint32_t i = 0; i < count; i++) {
        pk_vec3 at = poses[i].position, velocity = movements[i].velocity;
        pk_vec3 wanted = {at.x + velocity.x * DT, at.y + velocity.y * DT, at.z};
        poses[i].position = navigation_slide(engine->navigation, at, wanted);
        poses[i].velocity = velocity;
        physics_place_body(engine->physics, movements[i].agent_user, poses[i].position);
    }
    check(world, pk_world_set_poses(world, poses, count, sizeof *poses));
}

static pk_world *create_world(Engine *engine, const pk_level *level, pk_assets *assets) {
    pk_world *world;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNREAL);
    def.level = level;
    check(NULL, pk_world_create(&def, &world, NULL));
    check(world, pk_world_set_assets(world, assets));
    if (!engine) return world;
    check(world, pk_world_set_answerer(world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, answer_rays, engine));
    check(world, pk_world_set_answerer(world, PK_QUERY_PATH, PK_ANSWERER_TICKET, NULL, NULL));
    check(world, pk_world_set_answerer(world, PK_QUERY_NEAREST, PK_ANSWERER_TICKET, NULL, NULL));
    check(world, pk_world_set_answerer(world, PK_QUERY_WALLS, PK_ANSWERER_TICKET, NULL, NULL));
    return world;
}

static pk_agent_id spawn(pk_world *world, const char *type, uint64_t body, pk_vec3 position, bool host_moves) {
    pk_agent_id agent;
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.position = position;
    def.user = body;
    def.host_moves = host_moves;
    check(world, pk_agent_create(world, &def, &agent));
    return agent;
}

/* What the guard did, when and where. */
typedef struct Story {
    struct Deed {
        char what[32];
        double time;
        pk_vec3 place;
    } deeds[MOST_DEEDS];
    uint32_t count;
} Story;

/* In the engine if there is one, and else on the level. */
static Story play(Engine *engine, const pk_level *level, pk_assets *assets) {
    Story story = {0};
    pk_world *world = create_world(engine, level, assets);
    pk_agent_id guard = spawn(world, "guard", GUARD, (pk_vec3){-750, 100, 0}, engine != NULL);
    pk_agent_id thief = spawn(world, "thief", THIEF, (pk_vec3){-800, 1200, 0}, engine != NULL);
    for (int step = 0; step < STEPS; step++) {
        if (step == 180) check(world, pk_agent_move_to(world, thief, &(pk_vec3){-200, 950, 0}, NULL));
        check(world, pk_world_step(world, DT));
        if (engine) answer_tickets(engine, world);
        if (engine) move_bodies(engine, world);
        pk_pose pose;
        check(world, pk_agent_get_pose(world, guard, &pose, sizeof pose));
        for (pk_event event; story.count < MOST_DEEDS && pk_world_poll_events(world, &event, 1, sizeof event);) {
            if (event.kind != PK_EVENT_LOG) continue;
            if (strcmp(event.text, "gives chase") == 0)
                check(world, pk_agent_move_to(world, thief, &(pk_vec3){-950, 1150, 0}, NULL));
            struct Deed *deed = &story.deeds[story.count++];
            *deed = (struct Deed){.time = event.time, .place = pose.position};
            snprintf(deed->what, sizeof deed->what, "%s", event.text);
        }
    }
    pk_world_destroy(world);
    return story;
}

static bool compare(const Story *hosted, const Story *built_in) {
    bool same = hosted->count == built_in->count && hosted->count >= 5;
    printf("The guard        with ODE and Detour          built in\n");
    for (uint32_t i = 0; i < hosted->count && i < built_in->count; i++) {
        const struct Deed *one = &hosted->deeds[i], *other = &built_in->deeds[i];
        printf("%-14s %6.2f s at %5.0f %5.0f cm   %6.2f s at %5.0f %5.0f cm\n", one->what, one->time, one->place.x,
               one->place.y, other->time, other->place.x, other->place.y);
        same &= strcmp(one->what, other->what) == 0 && fabs(one->time - other->time) < 0.25 &&
                hypotf(one->place.x - other->place.x, one->place.y - other->place.y) < BODY_RADIUS;
    }
    return same;
}

int main(void) {
    pk_level *level = NULL;
    pk_assets *assets = pk_assets_create(NULL);
    check(NULL, pk_text_parse(assets, "yard.yaml", assets_text, sizeof assets_text - 1));
    check(NULL, pk_level_read(assets, NULL, NULL, &level, NULL));
    Engine engine = {physics_create(walls, PK_COUNT(walls)), navigation_create(walls, PK_COUNT(walls), NULL, 0)};
    if (!engine.physics || !engine.navigation) check(NULL, PK_ERROR_MEMORY);

    Story hosted = play(&engine, NULL, assets), built_in = play(NULL, level, assets);

    navigation_destroy(engine.navigation);
    physics_destroy(engine.physics);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    return compare(&hosted, &built_in) ? 0 : 1;
}
