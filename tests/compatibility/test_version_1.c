/* Files that release 1 wrote. They are never written again, so this must pass as it is in every later release. */
#include "picket/bake.h"
#include "picket/sandbox.h"
#include "support/worlds.h"

#define OLD_FILE(extension) PICKET_SOURCE_DIR "/tests/compatibility/version-1." extension

typedef struct Game {
    pk_assets *assets;
    pk_level *level;
    pk_sandbox *sandbox;
    pk_world *world;
} Game;

static Game *start(void **state, pk_assets *assets, pk_level *level) {
    Game *game = *state = calloc(1, sizeof *game);
    *game = (Game){assets, level};
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = level;
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.world = &world;
    assert_ok(pk_sandbox_create(&def, assets, &game->sandbox, NULL));
    game->world = pk_sandbox_get_world(game->sandbox);
    return game;
}

static Game *start_from_pack(void **state) {
    size_t size;
    char *pack = test_read_file(OLD_FILE("pack"), &size);
    pk_assets *assets;
    pk_level *level;
    assert_ok(pk_pack_read(pack, size, NULL, NULL, &assets, &level, NULL));
    free(pack);
    return start(state, assets, level);
}

static int stop(void **state) {
    Game *game = *state;
    if (!game) return 0;
    pk_sandbox_destroy(game->sandbox);
    pk_level_destroy(game->level);
    pk_assets_destroy(game->assets);
    free(game);
    return 0;
}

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

static void assert_story_ends_as_expected(const Game *game) {
    while (!pk_sandbox_has_reached(game->sandbox, pk_sandbox_get_duration(game->sandbox)))
        assert_ok(pk_sandbox_step(game->sandbox, NULL));
    pk_checker *checker = pk_sandbox_get_checker(game->sandbox);
    assert_int_equal(pk_checker_count(checker), 7);
    for (uint32_t i = 0; i < pk_checker_count(checker); i++) {
        pk_verdict verdict;
        assert_ok(pk_checker_get_verdict(checker, i, &verdict, sizeof verdict));
        if (!verdict.met) fail_msg("%s: %s", verdict.claim, verdict.outcome);
    }
}

static pk_agent_id named(const pk_world *world, const char *name) {
    pk_agent_info agents[16];
    uint32_t count;
    assert_ok(pk_world_get_agents(world, agents, PK_COUNT(agents), sizeof *agents, &count));
    assert_int_equal(count, 12);
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(agents[i].name, name)) return agents[i].id;
    fail_msg("nobody is named %s", name);
    return (pk_agent_id){0};
}

static double number_of(const pk_world *world, const char *agent, const char *name) {
    double number;
    assert_ok(pk_agent_get_number(world, named(world, agent), name, &number));
    return number;
}

static void assert_doing(const pk_world *world, const char *agent, const char *action) {
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(world, named(world, agent), &brain, sizeof brain));
    assert_string_equal(brain.action, action);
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
    assert_story_ends_as_expected(game);
}

static void the_pack_runs(void **state) {
    Game *game = start_from_pack(state);
    assert_level(game->world);
    assert_false(pk_door_is_open(game->world, 0));
    assert_story_ends_as_expected(game);
}

static void refuse_resets(void *user, const pk_event *event) {
    (void)user;
    if (event->kind == PK_EVENT_RESET) fail_msg("%s was reset: %s", event->name, event->text);
}

static void the_save_goes_on_in_mid_action(void **state) {
    Game *game = start_from_pack(state);
    assert_ok(pk_world_set_trace(game->world, refuse_resets, NULL));
    size_t size;
    char *save = test_read_file(OLD_FILE("save"), &size);
    assert_ok(pk_sandbox_load(game->sandbox, save, size, NULL));
    free(save);
    assert_world_at_four_seconds(game->world);
    assert_story_ends_as_expected(game);
}

static void the_recording_shows_the_run(void **state) {
    (void)state;
    size_t size;
    char *bytes = test_read_file(OLD_FILE("rec"), &size);
    pk_recording *recording;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    assert_ok(pk_recording_append(recording, bytes, size, NULL));
    free(bytes);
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
