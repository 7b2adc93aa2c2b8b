/* Whether one place can be reached from another among obstacles: the flood that is kept, against a new one each time.
 */
#include "support/worlds.h"

#include "level/level_state.h"
#include "path/view_private.h"

enum {
    ROOMS = 8,
    SIDE = 6 * ROOMS + 1,
    BOXES = 90
};

/* Rooms of 6 m with a doorway in each wall, and in every other level a one-way connection across them. */
static pk_level *make_rooms(bool with_drop) {
    char grid[SIDE * (SIDE + 1) + 1] = {0}, *end = grid;
    for (int row = 0; row < SIDE; row++, *end++ = '\n')
        for (int column = 0; column < SIDE; column++)
            *end++ = (column % 6 == 0 && row % 6 / 2 != 1) || (row % 6 == 0 && column % 6 / 2 != 1) ? '#' : '.';
    pk_connection_def drop;
    pk_connection_def_init(&drop, sizeof drop);
    drop.from = (pk_vec3){9, 0, 9};
    drop.to = (pk_vec3){39, 0, 39};
    drop.one_way = true;
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = grid;
    def.connections = &drop;
    def.connection_count = with_drop;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    return level;
}

static pk_vec3 random_doorway(uint64_t *seed) {
    float along = 6 * (float)test_random_below(seed, ROOMS) + 3,
          across = 6 * (float)test_random_below(seed, ROOMS) + 0.5f;
    return test_random_below(seed, 2) ? (pk_vec3){along, 0, across} : (pk_vec3){across, 0, along};
}

static bool floods_to(const NavView *view, NavPoint from, NavPoint to) {
    ViewScratch *scratch = &view->nav.scratch->view;
    pki_view_reach_begin(view, scratch, pki_view_nearest_free(view, from), INFINITY);
    return pki_view_reaches(view, scratch, pki_view_nearest_free(view, to));
}

static void a_kept_flood_answers_as_a_new_one_would(void **state) {
    (void)state;
    uint32_t answers[2] = {0}, saved = 0;
    for (uint64_t round = 0, seed = 1; round < 6; round++) {
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        pk_level *level = make_rooms(round % 2);
        def.level = level;
        pk_world *world = test_world(&def, "");
        pk_obstacle_id boxes[BOXES];
        pk_obstacle_def box;
        pk_obstacle_def_init(&box, sizeof box);
        box.width = box.depth = 2;
        for (uint32_t i = 0; i < BOXES; i++) {
            box.at = random_doorway(&seed);
            assert_ok(pk_obstacle_create(world, &box, &boxes[i]));
        }
        for (uint32_t change = 0; change < 12; change++) {
            /* The first box moves in every step of a later round, and so counts as traffic. */
            box.at = random_doorway(&seed);
            assert_ok(pk_obstacle_place(world, boxes[round < 2 || change % 4 == 0 ? change : 0], &box.at, 0));
            assert_world_ok(world, pk_world_step(world, TEST_DT));
            for (uint32_t question = 0; question < 25; question++) {
                NavView view = pki_level_view(pki_main_job(world), 0, question < 20 ? 0 : 0.6f);
                NavPoint from = pki_nav_random_point(&view.nav, PKI_NONE, &seed);
                NavPoint to = pki_nav_random_point(&view.nav, PKI_NONE, &seed);
                view.walker_at = &from.at;
                const uint32_t *work = &view.nav.scratch->view.work;
                bool connected = pki_view_connected(&view, from, to);
                uint32_t first = *work;
                assert_int_equal(connected, floods_to(&view, from, to));
                saved += *work - first > 2 * first;
                answers[connected]++;
            }
        }
        pk_world_destroy(world);
        pk_level_destroy(level);
    }
    assert_true(answers[0] > 200 && answers[1] > 200 && saved > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kept_flood_answers_as_a_new_one_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
