/* Searches that read the corners' sights, against those that follow every cone. */
#include "plan.h"

#include "navmesh/nav_triangles.h"

enum {
    SIDE = 28,
    DOORS = 14,
    TRIPS = 80
};

static float random_line(uint64_t *seed) {
    return (float)test_random_below(seed, SIDE + 1);
}

/* On a grid many corners lie in line, with each other and with the doors' ends. */
static Nav make_maze(uint32_t round, uint64_t *seed) {
    char rows[SIDE * (SIDE + 1) + 1] = {0};
    for (uint32_t i = 0; i < SIDE * (SIDE + 1); i++)
        rows[i] = (char)(i % (SIDE + 1) == SIDE ? '\n' : test_random_below(seed, 100) < 6 + round % 5 * 6 ? '#' : '.');
    NavDoor doors[DOORS];
    for (uint32_t i = 0; i < DOORS; i++) {
        Vec3 from = {random_line(seed), 0, random_line(seed)};
        float length = (float)(1 + test_random_below(seed, 6)), slant = i % 4 ? 0 : test_random_between(seed, -2, 2);
        doors[i] = (NavDoor){from, v3_add(from, i % 2 ? (Vec3){length, 0, slant} : (Vec3){slant, 0, length})};
    }
    const NavConnection ladder = {{random_line(seed), 0, random_line(seed)}, {random_line(seed), 0, random_line(seed)}};
    return nav_of_rows(rows, round % 3 ? 0 : 0.25f, &(NavFeatures){doors, &ladder, DOORS, round % 4 == 0});
}

static NavPoint random_end(const Nav *nav, uint64_t *seed) {
    if (test_random_below(seed, 2)) return nav_at(nav, random_line(seed), random_line(seed));
    return pki_nav_random_point(nav, PKI_NONE, seed);
}

static void sights_give_paths_as_short_for_less_work(void **state) {
    (void)state;
    uint64_t work[2] = {0};
    for (uint32_t round = 0; round < plan_rounds(40); round++) {
        uint64_t seed = round + 1;
        Nav nav = make_maze(round, &seed);
        NavMesh *mesh = nav.mesh->outline ? nav.mesh->outline : (NavMesh *)nav.mesh;
        const NavMesh built = *mesh;
        bool open[DOORS];
        nav.door_open = open;
        mesh->labels = NULL;
        for (uint32_t trip = 0; trip < TRIPS; trip++) {
            for (uint32_t i = 0; i < DOORS; i++) open[i] = !test_random_below(&seed, 3);
            NavPoint from = random_end(&nav, &seed), to = random_end(&nav, &seed);
            NavPath paths[2];
            for (uint32_t fast = 0; fast < 2; fast++) {
                mesh->sights.count = fast ? built.sights.count : 0;
                pki_nav_find_path(&nav, from, to, &paths[fast]);
                work[fast] += paths[fast].work;
            }
            assert_int_equal(paths[1].result, paths[0].result);
            assert_near(paths[1].length, paths[0].length, 1e-4);
        }
        *mesh = built;
        nav.door_open = NULL;
        nav_free(&nav);
    }
    assert_true(work[1] < work[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sights_give_paths_as_short_for_less_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
