/* Builds a level in code, packs it, runs a guard on the pack, and hands what he sees to a renderer. */
#include "picket/picket.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static pk_error error;

static void check(pk_status status, const pk_world *world) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : error.message);
    exit(1);
}

static pk_level *build_level(void) {
    pk_door_def door;
    pk_door_def_init(&door, sizeof door);
    door.name = "gate";
    door.from = (pk_vec3){4.5f, 0, 2};
    door.to = (pk_vec3){4.5f, 0, 3};

    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = "#########\n"
               "#...#...#\n"
               "#.......#\n"
               "#...#...#\n"
               "#########\n";
    def.doors = &door;
    def.door_count = 1;
    pk_level *level;
    check(pk_level_create(&def, &level, &error), NULL);
    return level;
}

/* What `picket pack` does with a file. */
static void *build_pack(size_t *size) {
    pk_cone_def cone;
    pk_cone_def_init(&cone, sizeof cone);
    pk_sensor_def eyes;
    pk_sensor_def_init(&eyes, sizeof eyes);
    eyes.cones = &cone;
    eyes.cone_count = 1;
    pk_agent_type_def guard;
    pk_agent_type_def_init(&guard, sizeof guard);
    guard.sensors = (const char *const[]){"eyes"};
    guard.sensor_count = 1;
    pk_assets *assets = pk_assets_create(NULL);
    pk_assets_add_sensor(assets, "eyes", &eyes);
    pk_assets_add_type(assets, "guard", &guard);

    pk_level *level = build_level();
    pk_pack_write(assets, level, NULL, NULL, 0, size, &error);
    void *pack = malloc(*size);
    check(pk_pack_write(assets, level, NULL, pack, pack ? *size : 0, size, &error), NULL);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    return pack;
}

/* A game would draw here. This one adds up the floor that the triangles cover. */
static float render(const pk_draw_item *item) {
    const pk_vec3 *p = item->points;
    if (item->kind != PK_DRAW_TRIANGLE) return 0;
    return fabsf((p[1].x - p[0].x) * (p[2].z - p[0].z) - (p[1].z - p[0].z) * (p[2].x - p[0].x)) / 2;
}

static float draw_frame(pk_world *world) {
    static pk_draw_item items[4096];
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = PK_DRAW_CONES | PK_DRAW_DOORS | PK_DRAW_LINKS;
    uint32_t count;
    check(pk_world_draw(world, &def, items, PK_COUNT(items), sizeof *items, &count), world);
    float area = 0;
    for (uint32_t i = 0; i < count && i < PK_COUNT(items); i++) area += render(&items[i]);
    return area;
}

int main(void) {
    size_t size = 0;
    void *pack = build_pack(&size);

    pk_assets *assets;
    pk_level *level;
    check(pk_pack_read(pack, size, NULL, NULL, &assets, &level, &error), NULL);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world;
    check(pk_world_create(&def, &world, &error), NULL);
    check(pk_world_set_assets(world, assets), world);
    pk_assets_destroy(assets);
    free(pack);

    pk_agent_def guard;
    pk_agent_def_init(&guard, sizeof guard);
    guard.type = "guard";
    guard.position = (pk_vec3){2, 0, 2.5f};
    guard.facing = 90;
    pk_agent_id id;
    check(pk_agent_create(world, &guard, &id), world);

    float closed = draw_frame(world);
    uint32_t gate;
    check(pk_door_find(world, "gate", &gate), world);
    check(pk_door_set_open(world, gate, true), world);
    float open = draw_frame(world);
    printf("The guard overlooks %.1f square metres, and %.1f with the gate open.\n", closed, open);

    pk_world_destroy(world);
    pk_level_destroy(level);
    return open > closed ? 0 : 1;
}
