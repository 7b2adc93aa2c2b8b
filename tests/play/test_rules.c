/* What the controls do, the `game` section, and a game's files. */
#include "common/recording_file.h"
#include "players.h"

/* Two rooms, with a door between them from (5.5, 2) to (5.5, 4). */
#define ROOMS                                                                                                          \
    "picket: 1\n"                                                                                                      \
    "include: [stock:guard]\n"                                                                                         \
    "level:\n"                                                                                                         \
    "  grid: \"############\\n#....#.....#\\n#..........#\\n#..........#\\n#....#.....#\\n############\"\n"            \
    "  doors: [{from: [5.5, 2], to: [5.5, 4]}]\n"                                                                      \
    "  lights: [{at: [1.2, 2, 1.2]}, {at: [6.05, 2, 1.2]}]\n"
#define PLAYER_AT(x, z) "agents:\n  - {name: player, at: [" #x ", " #z "], speed: 1}\n"

static const pk_vec3 east = {1, 0, 0};
static Game game;

static int close_game(void **state) {
    (void)state;
    game_close(&game);
    return 0;
}

static const char *write_file(const char *yaml) {
    return test_write_file("game.yaml", yaml, strlen(yaml));
}

static void open_text(const char *yaml) {
    game_close(&game);
    open_game(&game, write_file(yaml));
}

static double walked(Controls controls) {
    pk_vec3 from = position_of(&game, "player");
    play_for(&game, controls, 0.5);
    return plan_distance(from, position_of(&game, "player")) / 0.5;
}

static void the_pace_depends_on_the_gait_and_not_the_direction(void **state) {
    (void)state;
    open_text("picket: 1\ngame: {run_pace: 3, crouch_pace: 0.5}\n" PLAYER_AT(0, 0));
    assert_near(walked((Controls){.move = {1, 0, 1}}), 1, 0.01);
    assert_near(walked((Controls){.move = east, .crouch = true}), 0.5, 0.01);
    assert_near(walked((Controls){.move = east, .run = true, .crouch = true}), 3, 0.01);
    open_text("picket: 1\ngame: {can: [Crouch]}\n" PLAYER_AT(0, 0));
    assert_near(walked((Controls){.move = east, .run = true}), 1, 0.01);
}

static void a_players_own_brain_gives_way_to_the_controls(void **state) {
    (void)state;
    open_text("picket: 1\nagents: [{name: player, tree: {move_to: [50, 0]}}]\n");
    assert_near(walked((Controls){0}), 0, 0);
}

static void a_door_opens_but_does_not_close_on_anyone(void **state) {
    (void)state;
    open_text(ROOMS PLAYER_AT(2.5, 3));
    step_game(&game, (Controls){.use = true});
    play_for(&game, (Controls){.move = east}, 4);
    assert_true(position_of(&game, "player").x < 5.5f);
    step_game(&game, (Controls){.use = true});
    while (position_of(&game, "player").x < 5.45f) {
        assert_true(pk_door_is_open(game.world, 0));
        step_game(&game, (Controls){.move = east});
    }
    step_game(&game, (Controls){.use = true});
    assert_true(pk_door_is_open(game.world, 0));
    play_for(&game, (Controls){.move = east}, 0.7);
    step_game(&game, (Controls){.use = true});
    assert_false(pk_door_is_open(game.world, 0));
}

static void the_edge_of_a_doorway_does_not_snag(void **state) {
    (void)state;
    open_text(ROOMS PLAYER_AT(4, 3.9));
    pk_door_set_open(game.world, 0, true);
    play_for(&game, (Controls){.move = east}, 4);
    assert_true(position_of(&game, "player").x > 7);
}

static void a_lamp_is_put_out_but_not_through_a_wall(void **state) {
    (void)state;
    open_text(ROOMS PLAYER_AT(2, 2));
    step_game(&game, (Controls){.use = true});
    assert_false(pk_light_is_on(game.world, 0));
    open_text(ROOMS PLAYER_AT(4.6, 1.4));
    step_game(&game, (Controls){.use = true});
    assert_true(pk_light_is_on(game.world, 1));
}

static void a_stone_stops_at_a_wall_and_draws_a_guard_there(void **state) {
    (void)state;
    open_text(ROOMS PLAYER_AT(1.5, 1.5) "  - {name: guard, type: guard, at: [2, 4.5], facing: 180}\n");
    pk_world_set_ambient_light(game.world, 0);
    pk_light_set_on(game.world, 0, false);
    step_game(&game, (Controls){.aim = {10, 0, 1.5f}, .throw_stone = true});
    assert_near(game_progress(&game)->stone_to.x, 4.6, 0.11);
    play_for(&game, (Controls){0}, 2.5);
    assert_true(plan_distance(position_of(&game, "guard"), game_progress(&game)->stone_to) < 1);
}

static void the_exit_counts_only_with_the_prize(void **state) {
    (void)state;
    open_text("picket: 1\ngame: {prize: [4, 0], exit: [0, 0]}\n" PLAYER_AT(0, 0));
    play_for(&game, (Controls){.move = east}, 4);
    assert_true(game_progress(&game)->has_prize);
    assert_int_equal(game_progress(&game)->outcome, PLAYING);
    play_for(&game, (Controls){.move = {-1, 0, 0}}, 4);
    assert_int_equal(game_progress(&game)->outcome, ESCAPED);
}

static void a_loaded_game_goes_on_exactly_as_it_would_have(void **state) {
    (void)state;
    const char *path = test_scratch_path("heist.save");
    Controls run = {.move = {0.3f, 0, -1}, .run = true};
    open_game(&game, "stock:heist");
    play_for(&game, run, 1);
    step_game(&game, (Controls){.aim = {8, 0, 16}, .throw_stone = true});
    assert_ok(game_save(&game, path, NULL));
    play_for(&game, run, 5);
    uint64_t hash = pk_world_hash(game.world);

    game_close(&game);
    open_game(&game, "stock:heist");
    assert_int_equal(game_load(&game, write_file("not a save"), NULL), PK_ERROR_FORMAT);
    assert_ok(game_load(&game, path, NULL));
    assert_true(game_progress(&game)->stone_flies);
    play_for(&game, run, 5);
    assert_true(pk_world_hash(game.world) == hash);
}

static void a_recording_holds_the_last_minute(void **state) {
    (void)state;
    const char *path = test_scratch_path("last.rec");
    open_text("picket: 1\nstep_rate: 10\n" PLAYER_AT(0, 0));
    play_for(&game, (Controls){.move = east}, 200);
    assert_ok(game_write_recording(&game, path, NULL));
    pk_recording *recording;
    pk_recording_info info;
    assert_ok(recording_open(path, NULL, &recording, NULL));
    assert_ok(pk_recording_get_info(recording, &info, sizeof info));
    assert_near(info.end, 200, 0.01);
    assert_in_range((int)(info.end - info.start), 60, 90);
    pk_recording_destroy(recording);
}

static void an_edit_is_live_unless_it_changes_the_level(void **state) {
    (void)state;
    open_text(ROOMS PLAYER_AT(2, 3));
    play_for(&game, (Controls){.move = east}, 1);
    assert_int_equal(game_reload(&game), RELOAD_UNCHANGED);

    write_file(ROOMS "game: {run_pace: 2}\nagents: [{name: somebody, at: [2, 2]}]\n");
    assert_int_equal(game_reload(&game), RELOAD_REFUSED);
    assert_int_equal(game_reload(&game), RELOAD_UNCHANGED);
    assert_contains(game.problems.text, "no agent is named 'player'");

    write_file(ROOMS "game: {run_pace: 2}\n" PLAYER_AT(2, 3));
    assert_int_equal(game_reload(&game), RELOAD_LIVE);
    assert_int_equal(game.problems.size, 0);
    assert_near(position_of(&game, "player").x, 3, 0.02);
    assert_near(walked((Controls){.move = east, .run = true}), 2, 0.01);

    write_file(ROOMS "  ambient_light: 0.5\n" PLAYER_AT(2, 3));
    assert_int_equal(game_reload(&game), RELOAD_RESTARTED);
    assert_near(pk_world_get_ambient_light(game.world), 0.5, 0);
    assert_near(position_of(&game, "player").x, 2, 0);
}

static void every_mistake_in_the_rules_is_listed_with_its_place(void **state) {
    (void)state;
    assert_false(game_open(&game, write_file(ROOMS "game:\n"
                                                   "  can: [crouhc]\n"
                                                   "  prize: [0.5, 0.5]\n"
                                                   "  formations: [ring]\n"
                                                   "  floors: [{from: [0, 0]}]\n"
                                                   "  run_pase: 2\n"
                                                   "sensorz: {}\n" PLAYER_AT(2, 3))));
    static const char *const parts[] = {
        ":8:9: ", "'crouch'", ":9:10: ", ":10:16: ", ":11:12: ", "'run_pace'", ":13:1: "};
    for (uint32_t i = 0; i < PK_COUNT(parts); i++) assert_contains(game.problems.text, parts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_pace_depends_on_the_gait_and_not_the_direction, close_game),
        cmocka_unit_test_teardown(a_players_own_brain_gives_way_to_the_controls, close_game),
        cmocka_unit_test_teardown(a_door_opens_but_does_not_close_on_anyone, close_game),
        cmocka_unit_test_teardown(the_edge_of_a_doorway_does_not_snag, close_game),
        cmocka_unit_test_teardown(a_lamp_is_put_out_but_not_through_a_wall, close_game),
        cmocka_unit_test_teardown(a_stone_stops_at_a_wall_and_draws_a_guard_there, close_game),
        cmocka_unit_test_teardown(the_exit_counts_only_with_the_prize, close_game),
        cmocka_unit_test_teardown(a_loaded_game_goes_on_exactly_as_it_would_have, close_game),
        cmocka_unit_test_teardown(a_recording_holds_the_last_minute, close_game),
        cmocka_unit_test_teardown(an_edit_is_live_unless_it_changes_the_level, close_game),
        cmocka_unit_test_teardown(every_mistake_in_the_rules_is_listed_with_its_place, close_game),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
