/* The senses under saves, rollbacks, reloads, shuffled jobs and a failing allocator. */
#include "sense/rig.h"

#define MAZE                                                                                                           \
    "level:\n  ambient_light: 0.3\n  lights: [{at: [3, 3], radius: 9}]\n  doors: [{from: [6.5, 5], to: [6.5, 7]}]\n"   \
    "  grid: \"......#......\\n......#......\\n..=...#...#..\\n......#...#..\\n......#......\\n.............\\n"       \
    ".............\\n\"\n"
#define FOLK                                                                                                           \
    "sensors:\n  ears: {sense: hearing, max_links: 3, cooldown: 0.6}\n"                                                \
    "  eyes: {max_links: 4, cooldown: 0.9, cones: [{fov: 120, range: 4, awareness: low},\n"                            \
    "    {fov: 50, range: 6, awareness: high, delay: 0.15}]}\n"                                                        \
    "types:\n  sentry: {sensors: [eyes, ears], reports: {range: 3, delay: 0.1, cooldown: 1}}\n"                        \
    "  walker: {signals: [{heights: [0.5, 1.5]}, {sense: hearing, range: 3, range_per_speed: 2, tag: steps}]}\n"

typedef struct Setup {
    pk_level *level;
    pk_answerer answerer;
    uint32_t budget, agents;
} Setup;

static pk_vec3 somewhere(uint64_t *seed) {
    float x = test_random_between(seed, 0.5f, 12.5f);
    return (pk_vec3){x, 0, test_random_between(seed, 0.5f, 6.5f)};
}

static pk_status spawn_someone(pk_world *world, uint64_t *seed) {
    static const char *const types[] = {"sentry", "walker", NULL};
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.host_moves = 1;
    def.type = types[test_random_below(seed, 3)];
    def.team = test_random_below(seed, 2) ? "red" : "blue";
    def.position = somewhere(seed);
    def.facing = test_random_between(seed, 0, 360);
    return pk_agent_create(world, &def, NULL);
}

static pk_world *make(pk_world_def *def, void *user) {
    const Setup *setup = user;
    def->level = setup->level;
    pk_world *world = test_world(def, FOLK);
    pk_answerer_fn callback = setup->answerer == PK_ANSWERER_CALLBACK ? rig_host_callback : NULL;
    for (pk_query_kind kind = PK_QUERY_RAY; kind <= PK_QUERY_PATH; kind++)
        assert_ok(pk_world_set_answerer(world, kind, setup->answerer, callback, NULL));
    assert_ok(pk_world_set_ray_budget(world, setup->budget));
    uint64_t seed = 11;
    for (uint32_t i = 0; i < setup->agents; i++) assert_ok(spawn_someone(world, &seed));
    return world;
}

static void change_a_signal(pk_world *world, pk_agent_id agent, uint64_t *seed) {
    pk_signal_info loose;
    uint32_t count;
    pk_agent_get_signals(world, NOBODY, &loose, 1, sizeof loose, &count);
    if (count && !loose.one_off) pk_signal_remove(world, loose.id);
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.sense = test_random_below(seed, 2);
    def.position = somewhere(seed);
    def.agent = test_random_below(seed, 2) ? agent : NOBODY;
    pk_signal_create(world, &def, NULL);
}

/* Failures are left alone: most agents have no eyes, and one test runs out of memory. */
static void meddle(pk_world *world, pk_agent_id agent, uint64_t *seed) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    pk_cone_def cone;
    pk_cone_def_init(&cone, sizeof cone);
    pk_report_def report;
    pk_report_def_init(&report, sizeof report);
    pk_pose pose = {agent, somewhere(seed), {1, 0, 0}, 10, 1};
    sound.position = report.position = pose.position;
    switch (test_random_below(seed, 11)) {
    case 0: sound.agent = agent; /* fall through */
    case 1: pk_world_make_sound(world, &sound, NULL); break;
    case 2:
        pk_agent_remove(world, agent);
        spawn_someone(world, seed);
        break;
    case 3: pk_sensor_set_cones(world, agent, "eyes", &cone, 1, sizeof cone); break;
    case 4:
        pk_sensor_set_settings(world, agent, "eyes", &(pk_sensor_settings){30, 5, 2, 0.5f, 1, 0},
                               sizeof(pk_sensor_settings));
        break;
    case 5: pk_agent_tell(world, agent, &report); break;
    case 6: pk_agent_call_for_help(world, agent, 3); break;
    case 7: change_a_signal(world, agent, seed); break;
    case 8: pk_agent_set_light(world, agent, 0.05f); break;
    case 9: pk_door_set_open(world, 0, !pk_door_is_open(world, 0)); break;
    default: pk_agent_set_pose(world, agent, &pose, sizeof pose);
    }
}

static void drive(pk_world *world, void *user) {
    (void)user;
    static pk_pose poses[400];
    uint64_t seed = pk_world_get_step_count(world) + 1;
    if (seed % 3 == 0) rig_answer_tickets(world);
    for (int i = 0; i < 3; i++) {
        uint32_t count;
        assert_ok(pk_world_get_poses(world, poses, PK_COUNT(poses), sizeof *poses, &count));
        meddle(world, poses[test_random_below(&seed, count)].agent, &seed);
    }
}

static void repeat(Setup setup, bool with_level) {
    setup.level = with_level ? rig_level(MAZE) : NULL;
    test_repeats(&(TestScene){make, drive, &setup, 50});
    pk_level_destroy(setup.level);
}

static void they_repeat_on_the_built_in_level(void **state) {
    (void)state;
    repeat((Setup){NULL, PK_ANSWERER_LEVEL, PK_NO_RAY_BUDGET, 300}, true);
}

static void they_repeat_under_a_ray_budget(void **state) {
    (void)state;
    repeat((Setup){NULL, PK_ANSWERER_LEVEL, 60, 280}, true);
}

static void they_repeat_with_callbacks(void **state) {
    (void)state;
    repeat((Setup){NULL, PK_ANSWERER_CALLBACK, PK_NO_RAY_BUDGET, 40}, false);
}

static void they_repeat_with_tickets(void **state) {
    (void)state;
    repeat((Setup){NULL, PK_ANSWERER_TICKET, PK_NO_RAY_BUDGET, 40}, true);
    repeat((Setup){NULL, PK_ANSWERER_TICKET, 20, 40}, false);
}

static void a_reload_keeps_links_and_reports_those_that_no_longer_fit(void **state) {
    (void)state;
    Rig *rig = rig_open(FOLK);
    pk_agent_id sentry = test_spawn(rig->world, "sentry", NULL, 0, 0, 0);
    test_spawn(rig->world, "walker", NULL, 0, -2, 0);
    rig_run(rig, 1);
    assert_int_equal(rig_link_count(rig, sentry), 2);
    test_set_assets(rig->world, "sensors: {eyes: {cones: [{fov: 10, range: 1, awareness: low}]}}\n"
                                "types: {sentry: {sensors: [eyes]}, walker: {}}");
    pk_event event;
    assert_int_equal(pk_world_poll_events(rig->world, &event, 1, sizeof event), 1);
    assert_int_equal(event.kind, PK_EVENT_RESET);
    assert_string_equal(event.name, "ears");
    assert_int_equal(rig_link(rig, sentry).awareness, HIGH);
    test_set_assets(rig->world, "sensors: {eyes: {cones: [{fov: 10, range: 1, awareness: low}]}}\n"
                                "types: {sentry: {sensors: [eyes]}, walker: {signals: [{sense: hearing, range: 1}]}}");
    assert_int_equal(rig_link_count(rig, sentry), 0);
    rig_run(rig, 2);
    rig_close(rig);
}

#define WIDE_EYES(links)                                                                                               \
    "sensors:\n  eyes: {max_links: " #links ", cones: [{fov: 360, range: 90, awareness: low},\n"                       \
    "    {fov: 360, range: 5.5, awareness: high}]}\ntypes: {sentry: {sensors: [eyes]}, walker: {signals: [{tag: "      \
    "coat}]}}"

static void a_reload_with_fewer_links_keeps_the_strongest_and_ends_the_rest(void **state) {
    (void)state;
    Rig *rig = rig_open(WIDE_EYES(100));
    pk_agent_id sentry = test_spawn(rig->world, "sentry", NULL, 0, 0, 0);
    for (int distance = 75; distance > 0; distance--)
        test_spawn(rig->world, "walker", NULL, (float)(distance * 7 % 75 + 1), 0, 0);
    rig_run(rig, 0.5);
    uint64_t hash = pk_world_hash(rig->world);
    test_set_assets(rig->world, WIDE_EYES(100));
    assert_int_equal(rig_link_count(rig, sentry), 75);
    assert_int_equal(pk_world_hash(rig->world), hash);

    rig->change_count = 0;
    test_set_assets(rig->world, WIDE_EYES(5));
    rig_poll(rig);
    assert_int_equal(rig->change_count, 70);
    for (uint32_t i = 0; i < rig->change_count; i++) {
        assert_change(rig, i, LOW, NONE, 0.5, 0.02);
        assert_string_equal(rig->changes[i].text, "coat");
    }
    pk_link links[5];
    uint32_t count;
    assert_ok(pk_agent_get_links(rig->world, sentry, links, PK_COUNT(links), sizeof *links, &count));
    assert_int_equal(count, 5);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(links[i].awareness, HIGH);
    rig_close(rig);
}

static void a_threat_follows_a_change_of_sides_between_looks(void **state) {
    (void)state;
    Rig *rig = rig_open(WIDE_EYES(4));
    pk_agent_id sentry = test_spawn(rig->world, "sentry", "red", 0, 0, 0);
    pk_agent_id walker = test_spawn(rig->world, "walker", "blue", 2, 0, 0);
    for (int change = 0; change < 3; change++) {
        assert_ok(pk_agent_set_team(rig->world, sentry, "red"));
        assert_ok(pk_agent_set_team(rig->world, walker, "blue"));
        rig_run(rig, change + 1);
        assert_true(rig_value(rig, sentry, NOBODY, "exists(threat)").number);
        if (change == 0) assert_ok(pk_agent_set_team(rig->world, walker, "red"));
        if (change == 1) assert_ok(pk_agent_set_team(rig->world, sentry, "blue"));
        if (change == 2) assert_ok(pk_team_set_relation(rig->world, "red", "blue", PK_RELATION_NEUTRAL));
        assert_false(rig_value(rig, sentry, NOBODY, "exists(threat)").number);
    }
    rig_close(rig);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    Setup setup = {rig_level(MAZE), PK_ANSWERER_LEVEL, 40, 20};
    for (long failing = 1, spare = 0; spare < 2; failing++) {
        TestMemory memory = {0};
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        def.allocator = test_allocator(&memory);
        setup.answerer = failing % 2 ? PK_ANSWERER_LEVEL : PK_ANSWERER_CALLBACK;
        pk_world *world = make(&def, &setup);
        memory.fail_at = memory.calls + (failing + 1) / 2;
        for (int step = 0; step < 20; step++) {
            drive(world, NULL);
            pk_status status = pk_world_step(world, TEST_DT);
            assert_true(status == PK_OK || status == PK_ERROR_MEMORY);
        }
        spare = memory.calls < memory.fail_at ? spare + 1 : 0;
        memory.fail_at = 0;
        size_t size;
        void *save = test_save(world, &size);
        assert_world_ok(world, pk_world_load(world, save, size));
        free(save);
        pk_world_destroy(world);
        assert_int_equal(memory.blocks, 0);
    }
    pk_level_destroy(setup.level);
}

static void a_steady_step_allocates_nothing(void **state) {
    (void)state;
    Setup setup = {rig_level(MAZE), PK_ANSWERER_LEVEL, PK_NO_RAY_BUDGET, 100};
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    pk_world *world = make(&def, &setup);
    test_run_polling(world, 3);
    long calls = memory.calls;
    test_run_polling(world, 6);
    assert_int_equal(memory.calls, calls);
    pk_world_destroy(world);
    pk_level_destroy(setup.level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_repeat_on_the_built_in_level),
        cmocka_unit_test(they_repeat_under_a_ray_budget),
        cmocka_unit_test(they_repeat_with_callbacks),
        cmocka_unit_test(they_repeat_with_tickets),
        cmocka_unit_test(a_reload_keeps_links_and_reports_those_that_no_longer_fit),
        cmocka_unit_test(a_reload_with_fewer_links_keeps_the_strongest_and_ends_the_rest),
        cmocka_unit_test(a_threat_follows_a_change_of_sides_between_looks),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_steady_step_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
