/* The quick test of rays in a grid, against the exact cast. */
#include "support/test.h"

#include "geometry/cells.h"

enum {
    COLUMNS = 40,
    ROWS = 28,
    RAYS = 20000
};

/* Some are on lines between cells or in their middles, some are a hair off those, and some are outside the grid. */
static float coordinate(uint64_t *seed, uint32_t cells, float size) {
    const float any = test_random_between(seed, -1, (float)cells + 1), round = floorf(2 * any) / 2;
    const uint32_t kind = test_random_below(seed, 4);
    return size * (kind == 0 ? round : kind == 1 ? round + test_random_between(seed, -1e-4f, 1e-4f) : any);
}

static Vec3 random_end(uint64_t *seed, float size) {
    static const float heights[] = {0.2f, LOW_WALL_HEIGHT, 1.2f, 1.6f, 1.6f, 3, 4};
    const float x = coordinate(seed, COLUMNS, size), z = coordinate(seed, ROWS, size);
    return (Vec3){x, heights[test_random_below(seed, PK_COUNT(heights))], z};
}

static void the_quick_test_agrees_with_the_cast(void **state) {
    (void)state;
    static const float sizes[] = {1, 0.5f, 3.25f, 0.1f, 777.7f};
    for (uint64_t round = 0; round < PK_COUNT(sizes); round++) {
        uint64_t seed = round + 1;
        uint8_t kinds[COLUMNS * ROWS];
        for (uint32_t i = 0; i < sizeof kinds; i++) {
            const uint32_t roll = test_random_below(&seed, 40);
            kinds[i] = roll < CELL_WALL + 1 ? (uint8_t)roll : CELL_FLOOR;
        }
        const Cells cells = {kinds, COLUMNS, ROWS, sizes[round], round == 3 ? 0.5f : 3};
        uint32_t blocked = 0;
        for (uint32_t i = 0; i < RAYS; i++) {
            Ray ray = {random_end(&seed, cells.size)};
            ray.to = random_end(&seed, cells.size);
            if (i % 16 == 0) ray.to.x = ray.from.x;
            if (i % 16 == 1) ray.to.z = ray.from.z + (ray.to.x - ray.from.x);
            uint8_t clear;
            pki_cells_test(&cells, &ray, 1, &clear);
            assert_int_equal(clear, pki_cells_cast(&cells, &ray) >= 1);
            blocked += !clear;
        }
        assert_in_range(blocked, RAYS / 20, RAYS - RAYS / 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_quick_test_agrees_with_the_cast)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
