#include "support/test.h"

#include "geometry/bvh.h"

enum {
    RAYS = 2000,
    RINGS = 12,
    SECTORS = 16,
    BALL_TRIANGLES = 2 * RINGS * SECTORS
};

static Vec3 random_point(uint64_t *seed, Vec3 centre, float reach) {
    float x = test_random_between(seed, -reach, reach), y = test_random_between(seed, -reach, reach);
    return v3_add(centre, (Vec3){x, y, test_random_between(seed, -reach, reach)});
}

static double volume(Vec3 origin, Vec3 p, Vec3 q, Vec3 r) {
    const double a[3] = {(double)p.x - origin.x, (double)p.y - origin.y, (double)p.z - origin.z};
    const double b[3] = {(double)q.x - origin.x, (double)q.y - origin.y, (double)q.z - origin.z};
    const double c[3] = {(double)r.x - origin.x, (double)r.y - origin.y, (double)r.z - origin.z};
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* The first hit by signed volumes, which the tree does not use; 2 if there is none. */
static double brute_force(const Triangle *triangles, uint32_t count, Ray ray) {
    double first = 2;
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 *v = triangles[i].corners;
        double before = volume(v[0], v[1], v[2], ray.from), after = volume(v[0], v[1], v[2], ray.to);
        if (before * after >= 0) continue;
        int positive = 0;
        for (int k = 0; k < 3; k++) positive += volume(ray.from, ray.to, v[k], v[(k + 1) % 3]) > 0;
        if (positive % 3 == 0) first = fmin(first, before / (before - after));
    }
    return first;
}

static void check_soup(uint64_t seed, uint32_t count, Vec3 centre, float size) {
    Triangle *triangles = calloc(count, sizeof *triangles);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = random_point(&seed, centre, 10);
        for (int k = 0; k < 3; k++) triangles[i].corners[k] = random_point(&seed, at, size);
        if (i % 17 == 16) triangles[i] = triangles[i - 1];
        if (i % 19 == 18) triangles[i].corners[2] = triangles[i].corners[1];
    }
    static Ray rays[RAYS];
    static double expected[RAYS];
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        rays[i].from = random_point(&seed, centre, 11);
        rays[i].to = random_point(&seed, centre, 11);
        if (i % 5 == 0) rays[i].to.y = rays[i].from.y;
        if (i % 10 == 0) rays[i].to.x = rays[i].from.x;
        expected[i] = brute_force(triangles, count, rays[i]);
        blocked += expected[i] <= 1;
    }
    assert_in_range(blocked, 1, RAYS - 1);

    pk_allocator allocator = pki_allocator_or_default(NULL);
    Bvh bvh = {0};
    assert_true(pki_bvh_build(&bvh, &allocator, triangles, count));
    for (int kernel = (int)bvh.kernel; kernel >= 0; kernel--) {
        uint8_t clear[RAYS];
        memset(clear, 1, sizeof clear);
        bvh.kernel = (BvhKernel)kernel;
        pki_bvh_block(&bvh, NULL, rays, RAYS, clear);
        for (uint32_t i = 0; i < RAYS; i++) {
            double fraction = 1;
            uint8_t alone = 1;
            pki_bvh_block(&bvh, NULL, &rays[i], 1, &alone);
            assert_int_equal(alone, clear[i]);
            assert_int_equal(clear[i], expected[i] > 1);
            assert_int_equal(pki_bvh_cast(&bvh, NULL, &rays[i], &fraction) == PKI_NONE, clear[i]);
            assert_near(fraction, fmin(expected[i], 1), 1e-8);
        }
    }
    pki_bvh_free(&bvh, &allocator);
    free(triangles);
}

static void every_kernel_agrees_with_brute_force(void **state) {
    (void)state;
    check_soup(1, 1, (Vec3){0, 0, 0}, 15);
    check_soup(2, 9, (Vec3){0, 0, 0}, 8);
    check_soup(3, 1500, (Vec3){0, 0, 0}, 1);
    check_soup(4, 700, (Vec3){5000, -300, 5000}, 1.5f);
    check_soup(5, 300, (Vec3){-200000, 0, 900000}, 2);
}

static Vec3 ball_point(Vec3 centre, uint32_t ring, uint32_t sector) {
    Vec2 tilt = pki_direction(180.0f * (float)ring / RINGS);
    Vec2 turn = pki_direction(360.0f * (float)(sector % SECTORS) / SECTORS);
    return v3_add(centre, (Vec3){4 * tilt.x * turn.x, 4 * tilt.z, 4 * tilt.x * turn.z});
}

static void check_ball(Vec3 centre) {
    Triangle triangles[BALL_TRIANGLES];
    for (uint32_t i = 0; i < RINGS * SECTORS; i++) {
        uint32_t ring = i / SECTORS, sector = i % SECTORS;
        Vec3 a = ball_point(centre, ring, sector), c = ball_point(centre, ring + 1, sector + 1);
        triangles[2 * i] = (Triangle){{a, ball_point(centre, ring, sector + 1), c}};
        triangles[2 * i + 1] = (Triangle){{a, ball_point(centre, ring + 1, sector), c}};
    }
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Bvh bvh = {0};
    assert_true(pki_bvh_build(&bvh, &allocator, triangles, BALL_TRIANGLES));
    for (int kernel = (int)bvh.kernel; kernel >= 0; kernel--) {
        bvh.kernel = (BvhKernel)kernel;
        uint64_t seed = 7;
        for (uint32_t i = 0; i < 20000; i++) {
            const Vec3 *corners = triangles[i % BALL_TRIANGLES].corners;
            uint32_t edge = test_random_below(&seed, 3);
            float share = (float)test_random_below(&seed, 8) / 8;
            Vec3 aim = v3_lerp(corners[edge], corners[(edge + 1) % 3], share);
            Vec3 from = i % 3 ? random_point(&seed, centre, 2) : centre;
            Ray ray = {from, v3_lerp(from, aim, 2)};
            uint8_t clear = 1;
            pki_bvh_block(&bvh, NULL, &ray, 1, &clear);
            assert_false(clear);
        }
    }
    pki_bvh_free(&bvh, &allocator);
}

static void no_ray_leaves_a_ball_by_an_edge_or_a_corner(void **state) {
    (void)state;
    check_ball((Vec3){0, 0, 0});
    check_ball((Vec3){5000.3f, 17, -5000.7f});
}

static void kernels_agree_on_rays_that_graze_or_end_on_surfaces(void **state) {
    (void)state;
    uint64_t seed = 3;
    Vec3 points[3 * 40 + 2 * RAYS];
    for (uint32_t i = 0; i < PK_COUNT(points); i++) {
        uint32_t bits = test_random_below(&seed, 512);
        points[i] = (Vec3){(float)(bits & 7), (float)(bits >> 3 & 7), (float)(bits >> 6)};
    }
    Triangle triangles[40];
    Ray rays[RAYS];
    memcpy(triangles, points, sizeof triangles);
    memcpy(rays, points + 3 * 40, sizeof rays);
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Bvh bvh = {0};
    assert_true(pki_bvh_build(&bvh, &allocator, triangles, 40));
    uint8_t clear[3][RAYS];
    static double fractions[3][RAYS];
    memset(clear, 1, sizeof clear);
    for (int kernel = 0, best = (int)bvh.kernel; kernel <= best; kernel++) {
        bvh.kernel = (BvhKernel)kernel;
        pki_bvh_block(&bvh, NULL, rays, RAYS, clear[kernel]);
        for (uint32_t i = 0; i < RAYS; i++) {
            fractions[kernel][i] = 1;
            pki_bvh_cast(&bvh, NULL, &rays[i], &fractions[kernel][i]);
            assert_int_equal(clear[kernel][i], fractions[kernel][i] > 1 - 1e-9);
        }
        assert_memory_equal(clear[kernel], clear[0], RAYS);
        assert_memory_equal(fractions[kernel], fractions[0], sizeof fractions[0]);
    }
    pki_bvh_free(&bvh, &allocator);
}

/* A pile of copies cannot be split, and ever smaller triangles split off one at a time: both strain the walk's stack.
 */
static void piles_and_lopsided_scenes_stay_within_the_stack(void **state) {
    (void)state;
    enum {
        COUNT = 20000
    };
    Triangle *triangles = calloc(COUNT, sizeof *triangles);
    pk_allocator allocator = pki_allocator_or_default(NULL);
    for (int lopsided = 0; lopsided < 2; lopsided++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            float size = lopsided ? ldexpf(1000, -(int)(i % 120)) : 1000;
            triangles[i] = (Triangle){{{0, 0, 0}, {size, 0, 0}, {0, 0, size}}};
        }
        Bvh bvh = {0};
        assert_true(pki_bvh_build(&bvh, &allocator, triangles, COUNT));
        Ray rays[64];
        uint8_t clear[64];
        memset(clear, 1, sizeof clear);
        for (uint32_t i = 0; i < 64; i++) rays[i] = (Ray){{0, 1, 0}, {0, i % 2 ? -1.0f : 0, 0}};
        pki_bvh_block(&bvh, NULL, rays, 64, clear);
        for (uint32_t i = 0; i < 64; i++) assert_int_equal(clear[i], i % 2 == 0);
        pki_bvh_free(&bvh, &allocator);
    }
    free(triangles);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_agrees_with_brute_force),
        cmocka_unit_test(no_ray_leaves_a_ball_by_an_edge_or_a_corner),
        cmocka_unit_test(kernels_agree_on_rays_that_graze_or_end_on_surfaces),
        cmocka_unit_test(piles_and_lopsided_scenes_stay_within_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
