/* Which floor a point belongs to, and what can be reached, on random levels of several storeys. */
#include "support/test.h"

#include "picket/level.h"
#include "picket/paths.h"

enum {
    MOST_SLABS = 6
};

/* A flat rectangle of floor. No two are joined. */
typedef struct Slab {
    float left, right, back, front, height;
} Slab;

typedef struct Building {
    Slab slabs[MOST_SLABS];
    uint32_t count;
    pk_level *level;
    pk_world *world;
} Building;

static void build(Building *building, uint64_t *seed) {
    pk_vec3 vertices[4 * MOST_SLABS];
    uint32_t indices[4 * MOST_SLABS], sizes[MOST_SLABS];
    building->count = 2 + test_random_below(seed, MOST_SLABS - 1);
    float height = test_random_between(seed, -8, 0);
    for (size_t i = 0; i < building->count; i++) {
        Slab slab = {test_random_between(seed, 0, 8), test_random_between(seed, 10, 20),
                     test_random_between(seed, 0, 8), test_random_between(seed, 10, 20), height};
        building->slabs[i] = slab;
        for (uint32_t k = 0; k < 4; k++) {
            vertices[4 * i + k] =
                (pk_vec3){k == 1 || k == 2 ? slab.right : slab.left, height, k < 2 ? slab.back : slab.front};
            indices[4 * i + k] = (uint32_t)(4 * i + k);
        }
        sizes[i] = 4;
        height += test_random_between(seed, 2.4f, 6);
    }
    pk_level_def level;
    pk_level_def_init(&level, sizeof level);
    level.navmesh_vertices = vertices;
    level.navmesh_vertex_count = 4 * building->count;
    level.polygons = indices;
    level.polygon_sizes = sizes;
    level.polygon_count = building->count;
    assert_ok(pk_level_create(&level, &building->level, NULL));
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = building->level;
    assert_ok(pk_world_create(&world, &building->world, NULL));
}

static float gap_in_plan(const Slab *slab, pk_vec3 point) {
    return hypotf(fmaxf(fmaxf(slab->left - point.x, point.x - slab->right), 0),
                  fmaxf(fmaxf(slab->back - point.z, point.z - slab->front), 0));
}

/* The manual's rule. Null where it leaves the choice open: no floor is straight above or below, or a floor within reach
 * is about 1.5 m to the side. */
static const Slab *floor_by_the_rule(const Building *building, pk_vec3 point) {
    const Slab *beneath = NULL, *above = NULL;
    for (const Slab *slab = building->slabs; slab < building->slabs + building->count; slab++) {
        float gap = gap_in_plan(slab, point), drop = point.y - slab->height;
        if (drop >= -0.35f && drop <= 2 && gap < 1.6f) return gap < 1.5f ? slab : NULL;
        if (gap > 0) continue;
        if (drop >= -0.35f) beneath = slab;
        if (drop < -0.35f && !above) above = slab;
    }
    return beneath ? beneath : above;
}

static void a_point_belongs_to_the_floor_beneath_and_is_reached_from_there(void **state) {
    (void)state;
    uint32_t reached = 0, too_high = 0;
    for (uint64_t round = 1; round <= 150; round++) {
        uint64_t seed = round;
        Building building;
        build(&building, &seed);
        for (int i = 0; i < 100; i++) {
            pk_vec3 point = {test_random_between(&seed, 0, 20), test_random_between(&seed, -10, 20),
                             test_random_between(&seed, 0, 20)},
                    found;
            const Slab *floor = floor_by_the_rule(&building, point);
            if (!floor) continue;
            assert_ok(pk_navmesh_nearest(building.world, &point, NULL, &found));
            assert_true(found.y == floor->height);
            assert_ok(pk_level_get_floor(building.level, &point, &found));
            assert_true(found.y == floor->height && found.x == point.x && found.z == point.z);

            const Slab *start = &building.slabs[test_random_below(&seed, building.count)];
            float length, drop = point.y - floor->height;
            assert_ok(pk_path_length(building.world, &(pk_vec3){9, start->height, 9}, &point, &length));
            bool reaches = start == floor && drop <= 2 && gap_in_plan(floor, point) <= 0.7f;
            assert_int_equal(isfinite(length) != 0, reaches);
            reached += reaches;
            too_high += start == floor && drop > 2;
        }
        pk_world_destroy(building.world);
        pk_level_destroy(building.level);
    }
    assert_true(reached > 200 && too_high > 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_belongs_to_the_floor_beneath_and_is_reached_from_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
