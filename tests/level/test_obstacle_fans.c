/* A look's rays against obstacles, cast as one fan and one at a time. */
#include "support/worlds.h"

#include "level/changing.h"
#include "picket/obstacles.h"

static void scatter_obstacles(pk_world *world, uint64_t *seed) {
    for (int i = 0; i < 150; i++) {
        pk_obstacle_def def;
        pk_obstacle_def_init(&def, sizeof def);
        def.at = (pk_vec3){test_random_between(seed, -50, 50), 0, test_random_between(seed, -50, 50)};
        def.height = test_random_between(seed, 0.5f, 3);
        def.width = test_random_between(seed, 0.2f, 4);
        def.depth = test_random_between(seed, 0.2f, 4);
        def.facing = test_random_between(seed, 0, 360);
        pk_obstacle_id id;
        assert_world_ok(world, pk_obstacle_create(world, &def, &id));
    }
}

static void a_fan_agrees_with_its_rays(void **state) {
    (void)state;
    uint64_t seed = 5;
    pk_world *world = test_world(NULL, NULL);
    scatter_obstacles(world, &seed);
    int outcomes[2] = {0};
    for (int look = 0; look < 3000; look++) {
        const Vec3 eye = {test_random_between(&seed, -50, 50), 1.6f, test_random_between(&seed, -50, 50)};
        const uint32_t count = 1 + test_random_below(&seed, MOST_FAN_RAYS);
        Ray rays[MOST_FAN_RAYS];
        for (uint32_t i = 0; i < count; i++) {
            rays[i] = (Ray){eye, eye};
            rays[i].to.x += test_random_between(&seed, -20, 20);
            rays[i].to.y += test_random_between(&seed, -1.5f, 1);
            rays[i].to.z += test_random_between(&seed, -20, 20);
        }
        const uint32_t clear = pki_fan_clear(world, rays, count);
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(clear >> i & 1, pki_ray_clear(world, rays[i].from, rays[i].to));
            outcomes[clear >> i & 1]++;
        }
    }
    assert_true(outcomes[0] > 5000 && outcomes[1] > 5000);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fan_agrees_with_its_rays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
