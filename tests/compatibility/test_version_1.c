/* Files that release 1 wrote. They are never written again, so this must pass as it is in every later release. */
#include "game.h"
#include "picket/bake.h"

#define OLD_FILE(extension) PICKET_SOURCE_DIR "/tests/compatibility/version-1." extension

static void assert_level(pk_world *world) {
    const pk_level *level = pk_world_get_level(world);
    pk_level_info info;
    assert_ok(pk_level_get_info(level, &info, sizeof info));
    assert_int_equal(info.columns, 22);
    assert_int_equal(info.rows, 15);
    pk_light_def lamp;
    uint32_t count;
    assert_ok(pk_level_get_lights(level, &lamp, 1, sizeof lamp, &count));
    assert_int_equal(count, 1);
    assert_string_equal(lamp.name, "lamp");
    assert_near(lamp.radius, 4, 0);

    bool clear;
    assert_ok(pk_world_test_ray(world, &(pk_vec3){6, 0.5f, 11.5f}, &(pk_vec3){12, 0.5f, 11.5f}, &clear));
    assert_false(clear);
    assert_ok(pk_world_test_ray(world, &(pk_vec3){6, 1.5f, 11.5f}, &(pk_vec3){12, 1.5f, 11.5f}, &clear));
    assert_true(clear);

    const pk_vec3 hall = {12.2f, 0, 9.5f}, store = {18.8f, 0, 12.5f};
    float length;
    assert_ok(pk_path_length(world, &hall, &store, &length));
    assert_near(length, 4 + 6 + 3, 1e-3);
    assert_ok(pk_path_length(world, &store, &hall, &length));
    assert_true(isinf(length));
}

static double number_of(const pk_world *world, const char *agent, const char *name) {
    double number;
    assert_ok(pk_agent_get_number(world, named(world, agent), name, &number));
    return number;
}

static void assert_guard_is_chasing(const pk_world *world) {
    pk_agent_id guard = named(world, "g");
    pk_link threat;
    assert_ok(pk_agent_get_threat(world, guard, &threat, sizeof threat));
    assert_int_equal(threat.target.bits, named(world, "thief").bits);
    assert_int_equal(threat.awareness, PK_AWARENESS_HIGH);
    assert_near(threat.position.x, 13.5, 1e-3);
    assert_doing(world, "g", "move_to");
    pk_movement movement;
    assert_ok(pk_agent_get_movement(world, guard, &movement, sizeof movement));
    assert_int_equal(movement.status, PK_MOVE_WALKING);
    assert_near(movement.goal.x, 13.5, 1e-3);
    assert_near(test_pose(world, guard).position.x, 7.75, 0.2);
    assert_near(number_of(world, "g", "memory.alarm"), 1, 0);
}

static void assert_squads_are_at_work(const pk_world *world) {
    pk_squad_info squads[2];
    uint32_t count;
    assert_ok(pk_world_get_squads(world, squads, PK_COUNT(squads), sizeof *squads, &count));
    assert_int_equal(count, 2);
    assert_int_equal(squads[0].leader.bits, named(world, "player").bits);
    assert_int_equal(squads[1].order, PK_SQUAD_PATROL);
    assert_int_equal(squads[1].member_count, 2);
    assert_string_equal(squads[1].formation, "pair");

    pk_duty_info duty;
    assert_ok(pk_squad_get_duties(world, squads[0].id, &duty, 1, sizeof duty, &count));
    assert_int_equal(count, 1);
    assert_string_equal(duty.duty, "heal");
    assert_int_equal(duty.helper.bits, named(world, "blue.1").bits);
    assert_near(number_of(world, "player", "health"), 77, 2);

    pk_score score;
    assert_ok(pk_agent_get_scores(world, duty.helper, &score, 1, sizeof score, &count));
    assert_string_equal(score.action, "heal");
    assert_true(score.flags & PK_SCORE_RUNNING);

    pk_claim_info claim;
    assert_ok(pk_world_get_claims(world, &claim, 1, sizeof claim, &count));
    assert_int_equal(count, 1);
    assert_int_equal(claim.agent.bits, named(world, "rifleman").bits);
    assert_string_equal(claim.query, "low_wall");
}

static void assert_world_at_four_seconds(pk_world *world) {
    assert_near(pk_world_get_time(world), 4, 1e-9);
    assert_level(world);
    uint32_t count;
    assert_ok(pk_world_get_agents(world, NULL, 0, sizeof(pk_agent_info), &count));
    assert_int_equal(count, 12);
    assert_true(pk_door_is_open(world, 0));
    assert_false(pk_light_is_on(world, 0));
    assert_guard_is_chasing(world);
    assert_squads_are_at_work(world);
    assert_doing(world, "mate", "reload");
}

static void the_asset_file_runs(void **state) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_level *level;
    assert_ok(pk_text_load(assets, OLD_FILE("yaml")));
    assert_ok(pk_bake_level(assets, NULL, &level));
    Game *game = start(state, assets, level);
    assert_level(game->world);
    assert_story_ends_as_expected(game, 7);
}

static void the_pack_runs(void **state) {
    Game *game = start_from_pack(state, OLD_FILE("pack"));
    assert_level(game->world);
    assert_false(pk_door_is_open(game->world, 0));
    assert_story_ends_as_expected(game, 7);
}

static void the_save_goes_on_in_mid_action(void **state) {
    Game *game = start_from_pack(state, OLD_FILE("pack"));
    load_save(game, OLD_FILE("save"));
    assert_world_at_four_seconds(game->world);
    assert_story_ends_as_expected(game, 7);
}

static void the_recording_shows_the_run(void **state) {
    (void)state;
    pk_recording *recording = open_recording(OLD_FILE("rec"));
    pk_recording_info info;
    assert_ok(pk_recording_get_info(recording, &info, sizeof info));
    assert_true(info.complete);
    assert_int_equal(info.moment_count, 241);

    pk_event event;
    uint32_t count;
    assert_ok(pk_recording_get_events(recording, 3, 4, PK_EVENT_BIT(PK_EVENT_DUTY),
                                      pk_recording_find_agent(recording, "blue.1", 3), &event, 1, sizeof event,
                                      &count));
    assert_int_equal(count, 1);
    assert_string_equal(event.name, "heal");
    assert_near(event.time, 3.2, 0.02);

    pk_world *world;
    assert_ok(pk_recording_seek(recording, 4, &world, NULL));
    assert_world_at_four_seconds(world);
    assert_ok(pk_recording_seek(recording, 1, &world, NULL));
    assert_false(pk_door_is_open(world, 0));
    assert_true(pk_light_is_on(world, 0));
    assert_doing(world, "g", "wait_forever");
    pk_recording_destroy(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_asset_file_runs, stop),
        cmocka_unit_test_teardown(the_pack_runs, stop),
        cmocka_unit_test_teardown(the_save_goes_on_in_mid_action, stop),
        cmocka_unit_test(the_recording_shows_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
