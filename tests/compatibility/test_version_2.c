/* Files of format 2. They are never written again, so this must pass as it is in every later release. */
#include "game.h"

#define OLD_FILE(extension) PICKET_SOURCE_DIR "/tests/compatibility/version-2." extension

enum {
    EXPECTATIONS = 4
};

static void assert_world_at_four_seconds(pk_world *world) {
    uint32_t count;
    pk_obstacle_info crate;
    assert_ok(pk_world_get_obstacles(world, &crate, 1, sizeof crate, &count));
    assert_int_equal(count, 1);
    assert_near(crate.at.x, 13, 0);
    pk_area_info smoke;
    assert_ok(pk_world_get_areas(world, &smoke, 1, sizeof smoke, &count));
    assert_true(count == 1 && smoke.on);

    pk_movement porter;
    assert_ok(pk_agent_get_movement(world, named(world, "porter"), &porter, sizeof porter));
    assert_true(porter.flags & PK_MOVEMENT_OPENS_DOOR);
    assert_false(pk_door_is_open(world, 0));

    pk_state_info machine;
    assert_ok(pk_agent_get_states(world, named(world, "idler"), &machine, 1, sizeof machine, &count));
    assert_int_equal(count, 1);
    assert_string_equal(machine.name, "resting");
    assert_int_not_equal(machine.next, -1);
    assert_doing(world, "idler", "stand_up");
    assert_doing(world, "first", "burst");
}

static void the_pack_runs(void **state) {
    assert_story_ends_as_expected(start_from_pack(state, OLD_FILE("pack")), EXPECTATIONS);
}

static void the_save_goes_on_in_mid_action(void **state) {
    Game *game = start_from_pack(state, OLD_FILE("pack"));
    load_save(game, OLD_FILE("save"));
    assert_world_at_four_seconds(game->world);
    assert_story_ends_as_expected(game, EXPECTATIONS);
}

static void the_recording_shows_the_run(void **state) {
    (void)state;
    pk_recording *recording = open_recording(OLD_FILE("rec"));
    pk_world *world;
    assert_ok(pk_recording_seek(recording, 4, &world, NULL));
    assert_world_at_four_seconds(world);
    pk_recording_destroy(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(the_pack_runs, stop),
                                       cmocka_unit_test_teardown(the_save_goes_on_in_mid_action, stop),
                                       cmocka_unit_test(the_recording_shows_the_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
