/* Saves, snapshots, reloads, jobs and memory: none may change a run. */
#include "stage.h"

#define STEPS 300

static const char battle[] =
    "manifest: {actions: [{name: load_gun}]}\n"
    "stand_ins: {load_gun: {seconds: 0.3}}\n"
    "level: {grid: \"..............\\n......#.......\\n..............\\n......=.......\\n..............\\n\"}\n"
    "sensors: {eyes: {sense: vision, cones: [{fov: 360, range: 20, awareness: high}]}}\n"
    "trees: {fight: [load_gun, {perform: aim, seconds: 0.1}, {succeed: {timeout: 0.7, do: shoot}}]}\n"
    "types: {gun: {sensors: [eyes], tree: fight, health: 30, shot_spread: 4, shot_interval: 0.2, shot_noise: 9}}\n"
    "agents: [{name: boss, type: gun, at: [3.5, 2.5], facing: 90, team: blue}]\n"
    "squads:\n"
    "  - {name: blue, leader: boss, members: {gun: 2}}\n"
    "  - {name: red, team: red, at: [10.5, 2.5], facing: 270, members: {gun: 3}}\n"
    "timeline: [{t: 0.5, agent: boss, move_to: [4, 0.5]}, {t: 1, squad: red, fire_at: [1, 1], seconds: 0.5}]\n"
    "expect: [{event: shot, at_least: 9}, {always: time < 1}]\n";

typedef enum Disturbance {
    NOTHING,
    SHUFFLED_JOBS,
    NEW_SANDBOX,
    ROLLBACK,
    RELOAD,
    DISTURBANCE_COUNT
} Disturbance;

static Stage *carry_over(Stage *stage, const char *yaml) {
    size_t size;
    void *save = test_save(stage->world, &size);
    stage_close(stage);
    stage = stage_open(yaml, NULL);
    assert_ok(pk_sandbox_load(stage->sandbox, save, size, NULL));
    free(save);
    return stage;
}

static void roll_back(Stage *stage) {
    size_t size;
    pk_world_snapshot(stage->world, NULL, 0, &size);
    void *snapshot = malloc(size);
    assert_ok(pk_world_snapshot(stage->world, snapshot, size, &size));
    for (int i = 0; i < 8; i++) stage_step(stage);
    assert_ok(pk_sandbox_restore(stage->sandbox, snapshot, size, NULL));
    free(snapshot);
}

static uint64_t digest_step(Stage *stage) {
    stage->event_count = 0;
    stage_step(stage);
    uint64_t digest = pk_world_hash(stage->world);
    for (uint32_t i = 0; i < stage->event_count; i++)
        digest = digest * 31 + stage->events[i].agent.bits + stage->events[i].kind + (uint8_t)*stage->events[i].name;
    return digest;
}

static void a_battle_is_the_same_however_it_is_interrupted(void **state) {
    (void)state;
    uint64_t plain[STEPS], seed = 3;
    for (Disturbance disturbance = NOTHING; disturbance < DISTURBANCE_COUNT; disturbance++) {
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        def.max_job_size = 1;
        if (disturbance == SHUFFLED_JOBS) test_shuffle_jobs(&def, &seed);
        Stage *stage = stage_open(battle, &def);
        for (uint32_t step = 0; step < STEPS; step++) {
            bool now = test_random_below(&seed, 4) == 0;
            if (now && disturbance == NEW_SANDBOX) stage = carry_over(stage, battle);
            if (now && disturbance == ROLLBACK) roll_back(stage);
            if (now && disturbance == RELOAD) assert_ok(stage_reload(stage, battle));
            uint64_t digest = digest_step(stage);
            if (disturbance == NOTHING) plain[step] = digest;
            if (digest != plain[step]) fail_msg("disturbance %d changes step %u", (int)disturbance, step);
        }
        pk_verdict shots, early;
        assert_ok(pk_checker_get_verdict(pk_sandbox_get_checker(stage->sandbox), 0, &shots, sizeof shots));
        assert_ok(pk_checker_get_verdict(pk_sandbox_get_checker(stage->sandbox), 1, &early, sizeof early));
        assert_true(shots.met && !early.met);
        stage_close(stage);
    }
}

static void a_shot_just_before_a_save_lands_and_is_not_fired_again(void **state) {
    (void)state;
    const char *yaml =
        "agents: [{name: gun}, {name: mark, at: [30, 0]}]\ntimeline: [{t: 0, agent: gun, shoot: [1, 0]}]";
    Stage *stage = stage_open(yaml, NULL);
    stage_step(stage);
    stage = carry_over(stage, yaml);
    stage_run_until(stage, 1);
    assert_int_equal(stage_count(stage, "shot", "gun"), 0);
    assert_int_equal(stage_count(stage, "hit", "mark"), 1);
    stage_close(stage);
}

static void a_reload_keeps_who_stays_and_a_bad_one_changes_nothing(void **state) {
    (void)state;
    Stage *stage = stage_open("agents: [{name: stays}, {name: goes, at: [5, 0]}, {name: dies, at: [9, 0]}]\n"
                              "timeline: [{t: 0, agent: stays, damage: 30}, {t: 0, agent: dies, damage: 100}]",
                              NULL);
    stage_run_until(stage, 1);
    uint64_t hash = pk_world_hash(stage->world);
    pk_agent_id goes = stage_agent(stage, "goes");
    assert_int_equal(stage_reload(stage, "agents: [{name: new}]\ntimeline: [{t: 1, agent: nobody, face: 0}]"),
                     PK_ERROR_ASSETS);
    assert_int_equal(pk_world_hash(stage->world), hash);
    assert_ok(stage_reload(stage, "agents: [{name: new, at: [0, 7]}, {name: stays}, {name: dies}]\n"
                                  "timeline: [{t: 0.5, agent: stays, damage: 1}, {t: 2, agent: stays, damage: 5}]"));
    stage_run_until(stage, 3);
    assert_near(stage_number(stage, "stays", "health"), 65, 0);
    assert_near(stage_pose(stage, "new").position.z, 7, 0);
    assert_false(pk_agent_exists(stage->world, goes));
    assert_false(pk_agent_exists(stage->world, stage_agent(stage, "dies")));
    stage_close(stage);
}

static void a_failed_allocation_is_an_error_and_leaks_nothing(void **state) {
    (void)state;
    for (long fail_at = 1;; fail_at++) {
        TestMemory memory = {.fail_at = fail_at};
        pk_world_def world;
        pk_sandbox_def def;
        pk_world_def_init(&world, sizeof world);
        pk_sandbox_def_init(&def, sizeof def);
        world.allocator = test_allocator(&memory);
        def.world = &world;
        pk_assets *assets = test_assets(battle);
        pk_sandbox *sandbox;
        pk_error error;
        pk_status status = pk_sandbox_create(&def, assets, &sandbox, &error);
        for (int i = 0; sandbox && i < 45; i++) {
            pk_status stepped = pk_sandbox_step(sandbox, &error);
            if (stepped != PK_OK) status = stepped;
        }
        if (status != PK_OK && status != PK_ERROR_MEMORY) fail_msg("allocation %ld: %s", fail_at, error.message);
        pk_sandbox_destroy(sandbox);
        pk_assets_destroy(assets);
        assert_int_equal(memory.blocks, 0);
        if (memory.calls < fail_at) break;
    }
}

static void a_steady_firefight_allocates_nothing(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    Stage *stage = stage_open("trees: {t: {shoot: [20, 0]}}\n"
                              "agents: [{name: gun, tree: t}, {name: mark, at: [20, 0], health: 9999}]",
                              &def);
    stage_run_until(stage, 2);
    long calls = memory.calls;
    stage_run_until(stage, 8);
    assert_int_equal(memory.calls, calls);
    assert_int_equal(stage_count(stage, "hit", "mark"), 16);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_battle_is_the_same_however_it_is_interrupted),
        cmocka_unit_test(a_shot_just_before_a_save_lands_and_is_not_fired_again),
        cmocka_unit_test(a_reload_keeps_who_stays_and_a_bad_one_changes_nothing),
        cmocka_unit_test(a_failed_allocation_is_an_error_and_leaks_nothing),
        cmocka_unit_test(a_steady_firefight_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
