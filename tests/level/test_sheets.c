/* Fans of rays among upright walls, against the exact test of one ray at a time. */
#include "support/test.h"

#include "geometry/sheets.h"

enum {
    WALLS = 300,
    FANS = 1500
};

typedef struct Yard {
    Vec3 centre;
    float slope;   /* the most by which a wall's foot or a ray's end is off the ground */
    bool is_round; /* everything stands on whole metres, so that rays touch, graze and run along walls */
} Yard;

static Vec3 point_near(uint64_t *seed, const Yard *yard, Vec3 centre, float reach) {
    Vec3 point = {centre.x + test_random_between(seed, -reach, reach), yard->centre.y, centre.z};
    point.y += test_random_between(seed, -yard->slope, yard->slope);
    point.z += test_random_between(seed, -reach, reach);
    return yard->is_round ? (Vec3){floorf(point.x), point.y, floorf(point.z)} : point;
}

/* Returns the share of the rays that were decided. */
static double check_yard(uint64_t seed, Yard yard) {
    Sheet list[WALLS];
    Triangle triangles[2 * WALLS];
    for (size_t i = 0; i < WALLS; i++) {
        const Vec3 from = point_near(&seed, &yard, yard.centre, 40),
                   to = point_near(&seed, &yard, from, i % 30 ? 2 : 40);
        const Vec3 from_top = v3_raise(from, 3), to_top = v3_raise(to, 3);
        triangles[2 * i] = (Triangle){{from, to, from_top}};
        triangles[2 * i + 1] = (Triangle){{to, to_top, from_top}};
        list[i] = (Sheet){{from.x, from.z, to.x, to.z, fminf(from.y, to.y), fmaxf(from_top.y, to_top.y),
                           fmaxf(from.y, to.y), fminf(from_top.y, to_top.y)}};
    }
    const pk_allocator allocator = pki_allocator_or_default(NULL);
    Bvh bvh = {0};
    Sheets sheets = {0};
    assert_true(pki_bvh_build(&bvh, &allocator, triangles, 2 * WALLS));
    assert_true(pki_sheets_build(&sheets, &allocator, list, WALLS));
    const BvhKernel best = bvh.kernel;
    uint32_t tested = 0, decided = 0, blocked = 0;
    for (uint32_t fan = 0; fan < FANS; fan++) {
        /* Some fans start on a wall, and some rays end on one or at its corner. */
        const Vec3 *wall = triangles[2 * (size_t)test_random_below(&seed, WALLS)].corners;
        const Vec3 on_wall = v3_lerp(wall[0], wall[1], (float)test_random_below(&seed, 4) / 3);
        const Vec3 origin =
            fan % 8 ? point_near(&seed, &yard, fan % 2 ? yard.centre : on_wall, fan % 2 ? 45 : 9) : on_wall;
        const uint32_t count = 1 + test_random_below(&seed, MOST_FAN_RAYS);
        Ray rays[MOST_FAN_RAYS];
        for (uint32_t i = 0; i < count; i++) {
            const Vec3 end = i == 3 && fan % 2 == 0 ? on_wall : point_near(&seed, &yard, origin, fan % 50 ? 12 : 90);
            rays[i] = (Ray){v3_raise(origin, 1.6f), v3_raise(end, 1.2f)};
        }
        uint8_t clear[MOST_FAN_RAYS];
        memset(clear, 1, sizeof clear);
        pki_bvh_block(&bvh, NULL, rays, count, clear);
        for (int kernel = 0; kernel <= (int)best; kernel++) {
            bvh.kernel = (BvhKernel)kernel;
            const FanVerdict verdict = pki_sheets_test_fan(&sheets, &bvh, rays, count);
            assert_int_equal((uint64_t)(verdict.blocked | verdict.undecided) >> count, 0);
            for (uint32_t i = 0; i < count; i++) {
                tested++;
                if (verdict.undecided >> i & 1) continue;
                assert_int_equal(verdict.blocked >> i & 1, !clear[i]);
                decided++;
                blocked += !clear[i];
            }
        }
    }
    /* Among walls at all heights, only rays that are clear can be decided. */
    assert_in_range(blocked, yard.slope < 1, decided - 1);
    pki_sheets_free(&sheets, &allocator);
    pki_bvh_free(&bvh, &allocator);
    return (double)decided / tested;
}

static void on_level_ground_most_rays_are_decided(void **state) {
    (void)state;
    assert_true(check_yard(1, (Yard){{0, 0, 0}}) > 0.8);
    assert_true(check_yard(2, (Yard){{-3000, 70, 9000}}) > 0.8);
    assert_true(check_yard(3, (Yard){{900000, 0, -900000}}) > 0.7);
}

static void rays_that_touch_walls_are_never_decided_wrongly(void **state) {
    (void)state;
    assert_true(check_yard(4, (Yard){{0, 0, 0}, 0, true}) > 0.5);
    assert_true(check_yard(5, (Yard){{5000, 0, 5000}, 0, true}) > 0.5);
}

static void nor_are_those_that_may_pass_over_or_under(void **state) {
    (void)state;
    assert_true(check_yard(6, (Yard){{0, 0, 0}, 0.8f}) > 0.3);
    assert_true(check_yard(7, (Yard){{0, 0, 0}, 4}) > 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_level_ground_most_rays_are_decided),
        cmocka_unit_test(rays_that_touch_walls_are_never_decided_wrongly),
        cmocka_unit_test(nor_are_those_that_may_pass_over_or_under),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
