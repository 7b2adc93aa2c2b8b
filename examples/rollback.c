/* Rollback, as a networked game does it: every frame goes back 8 steps, runs them again, and gets the same hashes. */
#include <picket/picket.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    ROLLBACK = 8,
    FRAMES = 600
};

/* The state before one step. */
typedef struct Snapshot {
    void *bytes;
    size_t size, capacity;
    uint64_t hash;
} Snapshot;

static pk_world *world;

static void check(pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", pk_world_get_error(world));
    exit(1);
}

static void define_guard(void) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_cone_def cone;
    pk_cone_def_init(&cone, sizeof cone);
    cone.fov = 140;
    cone.delay = 0.3f;
    pk_sensor_def eyes;
    pk_sensor_def_init(&eyes, sizeof eyes);
    eyes.cones = &cone;
    eyes.cone_count = 1;
    pk_assets_add_sensor(assets, "eyes", &eyes);

    pk_item chase = pk_node_leaf(assets, "move_to", "threat.position");
    pk_item wander = PK_SEQUENCE(assets, pk_node_leaf(assets, "face", "random(0, 360)"),
                                 pk_node_leaf(assets, "wait", "random(0.2, 1)"));
    pk_assets_define(
        assets, "trees", "watch",
        PK_SELECTOR(assets, pk_node_when(assets, "threat.level == high", chase), pk_node_when(assets, NULL, wander)));

    pk_agent_type_def guard;
    pk_agent_type_def_init(&guard, sizeof guard);
    guard.sensors = (const char *const[]){"eyes"};
    guard.sensor_count = 1;
    guard.tree = "watch";
    pk_assets_add_type(assets, "guard", &guard);
    check(pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);
}

static pk_agent_id spawn(const char *type, float x, float z) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = def.team = type;
    def.position = (pk_vec3){x, 0, z};
    pk_agent_id agent;
    check(pk_agent_create(world, &def, &agent));
    return agent;
}

/* The player's stick depends on the step alone, as a log of inputs would. */
static void step(pk_agent_id player) {
    pk_vec3 way = pk_math_direction((float)pk_world_get_step_count(world));
    check(pk_agent_drive(world, player, &(pk_vec3){4 * way.x, 0, 4 * way.z}));
    check(pk_world_step(world, 1.0 / 60));
}

static void take_snapshot(Snapshot *snapshot) {
    while (pk_world_snapshot(world, snapshot->bytes, snapshot->capacity, &snapshot->size) == PK_ERROR_CAPACITY) {
        free(snapshot->bytes);
        snapshot->capacity = 2 * snapshot->size;
        snapshot->bytes = malloc(snapshot->capacity);
        if (!snapshot->bytes) exit(1);
    }
    snapshot->hash = pk_world_hash(world);
}

int main(void) {
    check(pk_world_create(NULL, &world, NULL));
    define_guard();
    pk_agent_id player = spawn(NULL, 0, 0);
    for (int i = 0; i < 12; i++) spawn("guard", (float)(i * 2 - 8), i % 2 ? 7.0f : -7.0f);

    Snapshot history[ROLLBACK + 1] = {0};
    int repeated = 0, different = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        take_snapshot(&history[frame % (ROLLBACK + 1)]);
        if (frame >= ROLLBACK) {
            const Snapshot *oldest = &history[(frame - ROLLBACK) % (ROLLBACK + 1)];
            check(pk_world_restore(world, oldest->bytes, oldest->size));
            for (int again = frame - ROLLBACK + 1; again <= frame; again++, repeated++) {
                step(player);
                different += pk_world_hash(world) != history[again % (ROLLBACK + 1)].hash;
            }
        }
        step(player);
    }
    printf("%d steps were run again, and %d came out differently.\n", repeated, different);

    for (int i = 0; i <= ROLLBACK; i++) free(history[i].bytes);
    pk_world_destroy(world);
    return different != 0;
}
