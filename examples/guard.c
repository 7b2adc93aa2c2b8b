/* A guard with three cones, made with the core library alone. A player walks round him and then hides behind a wall. */
#include "picket/picket.h"

#include <stdio.h>
#include <stdlib.h>

static const char grid[] = "...........\n"
                           "...........\n"
                           "...........\n"
                           "....###....\n"
                           "...........\n"
                           "...........\n"
                           "...........\n"
                           "...........\n"
                           "...........\n"
                           "...........\n";

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : pk_status_text(status));
    exit(1);
}

/* Called at each rise and fall of the guard's awareness. */
static void react(void *user, pk_world *world, const pk_link *link) {
    unsigned *levels_reached = user;
    *levels_reached |= 1u << link->awareness;
    const char *words = link->awareness > link->previous ? "I see you!" : "Where did he go?";
    printf("%5.2f s  %s (%s awareness)\n", pk_world_get_time(world), words, pk_awareness_text(link->awareness));
}

static pk_cone_def cone(pk_awareness awareness, float fov, float range, float offset, float delay) {
    pk_cone_def def;
    pk_cone_def_init(&def, sizeof def);
    def.awareness = awareness;
    def.fov = fov;
    def.range = range;
    def.offset = offset;
    def.delay = delay;
    return def;
}

static void define_guard(pk_world *world) {
    const pk_cone_def cones[] = {cone(PK_AWARENESS_HIGH, 60, 7, 0, 0.32f), cone(PK_AWARENESS_MEDIUM, 93, 5, 0, 0.5f),
                                 cone(PK_AWARENESS_LOW, 140, 2, 180, 0)};
    pk_sensor_def eyes;
    pk_sensor_def_init(&eyes, sizeof eyes);
    eyes.cones = cones;
    eyes.cone_count = PK_COUNT(cones);
    eyes.handler = "react";

    const char *const sensors[] = {"eyes"};
    pk_agent_type_def guard;
    pk_agent_type_def_init(&guard, sizeof guard);
    guard.sensors = sensors;
    guard.sensor_count = PK_COUNT(sensors);

    pk_assets *assets = pk_assets_create(NULL);
    pk_assets_add_sensor(assets, "eyes", &eyes);
    pk_assets_add_type(assets, "guard", &guard);
    check(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);
}

static pk_agent_id spawn(pk_world *world, const char *type, float x, float z) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.position = (pk_vec3){x, 0, z};
    pk_agent_id agent;
    check(world, pk_agent_create(world, &def, &agent));
    return agent;
}

int main(void) {
    pk_level_def level_def;
    pk_level_def_init(&level_def, sizeof level_def);
    level_def.grid = grid;
    pk_level *level;
    check(NULL, pk_level_create(&level_def, &level, NULL));

    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    world_def.level = level;
    pk_world *world;
    check(NULL, pk_world_create(&world_def, &world, NULL));
    unsigned levels_reached = 0;
    check(world, pk_world_register_handler(world, "react", react, &levels_reached));
    define_guard(world);

    spawn(world, "guard", 5.5f, 7.5f);
    pk_agent_id player = spawn(world, NULL, 1.5f, 9.5f);
    const pk_vec3 walk[] = {{5.5f, 0, 9}, {9.5f, 0, 7.5f}, {7.7f, 0, 4.8f}, {5.5f, 0, 5}, {5.5f, 0, 1.5f}, {4, 0, 1}};
    for (unsigned step = 0; step < 180 * PK_COUNT(walk); step++) {
        check(world, pk_agent_move_to(world, player, &walk[step / 180], NULL));
        check(world, pk_world_step(world, 1.0 / 60));
    }

    pk_world_destroy(world);
    pk_level_destroy(level);
    return levels_reached == 15 ? 0 : 1;
}
