#include "stage.h"

#include "picket/bake.h"

const char *stage_room(int columns, int rows, const Block *walls, const char *more) {
    static char yaml[32768];
    assert_true((size_t)(columns + 5) * (size_t)rows + strlen(more) + 32 < sizeof yaml);
    char *at = yaml + sprintf(yaml, "level:\n  grid: |\n");
    for (int row = 0; row < rows; row++) {
        at += sprintf(at, "    ");
        for (int column = 0; column < columns; column++, at++) {
            *at = '.';
            for (const Block *wall = walls; wall && wall->columns; wall++)
                if (column >= wall->column && column < wall->column + wall->columns && row >= wall->row &&
                    row < wall->row + wall->rows)
                    *at = '#';
        }
        *at++ = '\n';
    }
    sprintf(at, "%s", more);
    return yaml;
}

typedef struct KeptLevel {
    struct KeptLevel *next;
    char *yaml;
    pk_level *level;
} KeptLevel;

static KeptLevel *kept_levels;

static void free_levels(void) {
    while (kept_levels) {
        KeptLevel *kept = kept_levels;
        kept_levels = kept->next;
        pk_level_destroy(kept->level);
        free(kept->yaml);
        free(kept);
    }
}

static const pk_level *find_level(const char *yaml) {
    for (const KeptLevel *kept = kept_levels; kept; kept = kept->next)
        if (strcmp(kept->yaml, yaml) == 0) return kept->level;
    pk_assets *assets = test_assets(yaml);
    pk_level *level = NULL;
    pk_problem problem = {0};
    if (pk_bake_level(assets, NULL, &level) != PK_OK) {
        pk_assets_get_problem(assets, 0, &problem, sizeof problem);
        fail_msg("%s", problem.text);
    }
    pk_assets_destroy(assets);
    if (!kept_levels) atexit(free_levels);
    KeptLevel *kept = malloc(sizeof *kept);
    *kept = (KeptLevel){kept_levels, strdup(yaml), level};
    kept_levels = kept;
    return level;
}

pk_world *stage_world(pk_world_def *def, const char *yaml) {
    pk_world_def plain;
    pk_world_def_init(&plain, sizeof plain);
    if (!def) def = &plain;
    def->level = find_level(yaml);
    return test_world(def, yaml);
}

pk_agent_id stage_spawn(pk_world *world, const char *type, float x, float z) {
    return test_spawn(world, type, NULL, x, z, 0);
}

void stage_order(pk_world *world, pk_agent_id agent, float x, float z) {
    pk_move_def exactly;
    pk_move_def_init(&exactly, sizeof exactly);
    exactly.within = 0;
    assert_world_ok(world, pk_agent_move_to(world, agent, &(pk_vec3){x, 0, z}, &exactly));
}

pk_movement stage_movement(const pk_world *world, pk_agent_id agent) {
    pk_movement movement;
    assert_world_ok(world, pk_agent_get_movement(world, agent, &movement, sizeof movement));
    return movement;
}

float stage_distance(pk_vec3 a, pk_vec3 b) {
    return sqrtf((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

float stage_speed(const pk_world *world, pk_agent_id agent) {
    return stage_distance(test_pose(world, agent).velocity, (pk_vec3){0});
}

static uint32_t list_agents(const pk_world *world, pk_agent_info *agents) {
    uint32_t count;
    assert_world_ok(world, pk_world_get_agents(world, agents, STAGE_MOST_AGENTS, sizeof *agents, &count));
    assert_true(count <= STAGE_MOST_AGENTS);
    return count;
}

static void check_footing(pk_world *world, const pk_agent_info *agent) {
    pk_vec3 nearest, at = agent->position;
    assert_world_ok(world, pk_navmesh_nearest(world, &at, NULL, &nearest));
    if (stage_distance(nearest, at) < 0.01f && fabsf(nearest.y - at.y) < 0.05f) return;
    if (stage_movement(world, agent->id).flags & PK_MOVEMENT_CONNECTION) return;
    fail_msg("at %.2f s a body is off the navmesh, at %g %g %g", pk_world_get_time(world), at.x, at.y, at.z);
}

static float overlap_of(const pk_agent_info *one, const pk_agent_info *two) {
    float contact = one->radius + two->radius;
    if (fabsf(one->position.x - two->position.x) >= contact || fabsf(one->position.y - two->position.y) > 1) return 0;
    return (contact - stage_distance(one->position, two->position)) / fminf(one->radius, two->radius);
}

void stage_step(pk_world *world, Watch *watch) {
    static pk_agent_info before[STAGE_MOST_AGENTS], after[STAGE_MOST_AGENTS];
    list_agents(world, before);
    assert_world_ok(world, pk_world_step(world, watch->dt > 0 ? watch->dt : TEST_DT));
    uint32_t count = list_agents(world, after);
    for (uint32_t i = 0; i < count; i++) {
        float walked = stage_distance(before[i].position, after[i].position);
        if (walked == 0) continue;
        watch->walked += walked;
        if (!watch->on_hosts_floor) check_footing(world, &after[i]);
        for (uint32_t other = 0; other < count; other++) {
            float overlap = other == i ? 0 : overlap_of(&after[i], &after[other]);
            if (overlap > watch->overlap) watch->overlap = overlap;
        }
    }
    for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);) {
        watch->stuck_events += event.kind == PK_EVENT_STUCK;
        watch->connection_events += event.kind == PK_EVENT_CONNECTION;
        watch->door_events += event.kind == PK_EVENT_DOOR;
        if (event.kind == PK_EVENT_DOOR) watch->door = event;
        if (event.kind == PK_EVENT_CONNECTION) watch->connection = event;
    }
}

void stage_run(pk_world *world, Watch *watch, double seconds) {
    for (double end = pk_world_get_time(world) + seconds; pk_world_get_time(world) < end - 1e-6;)
        stage_step(world, watch);
}

/* With `report`, it says where each of them is. */
static uint32_t count_walkers(const pk_world *world, bool report) {
    static pk_movement movements[STAGE_MOST_AGENTS];
    uint32_t count, walkers = 0;
    assert_world_ok(world, pk_world_get_movements(world, movements, STAGE_MOST_AGENTS, sizeof *movements, &count));
    for (uint32_t i = 0; i < count; i++) {
        const pk_movement *movement = &movements[i];
        if (movement->status != PK_MOVE_PLANNING && movement->status != PK_MOVE_WALKING) continue;
        if (++walkers > 12 || !report) continue;
        pk_vec3 at = test_pose(world, movement->agent).position;
        print_error("agent %u is at %.3f %.3f, heading for %.3f %.3f, with %.2f to go\n", i, at.x, at.z,
                    movement->corner.x, movement->corner.z, movement->remaining);
    }
    return walkers;
}

double stage_settle(pk_world *world, Watch *watch, double limit) {
    double start = pk_world_get_time(world);
    while (count_walkers(world, false)) {
        if (pk_world_get_time(world) > start + limit)
            fail_msg("%u are still walking after %g s", count_walkers(world, true), limit);
        stage_step(world, watch);
    }
    return pk_world_get_time(world) - start;
}
