/* The actions of the senses. */
#include "sense/rig.h"

#define CRATES                                                                                                         \
    "level:\n  doors: [{from: [16.5, 0], to: [16.5, 11], open: true}]\n  grid: |\n"                                    \
    "    ....................\n    ....................\n    ....##....##........\n    ....##....##........\n"         \
    "    ....................\n    ....................\n    ....................\n    ....##....##........\n"         \
    "    ....##....##........\n    ....................\n    ....................\n"

static void answer_by_ticket(pk_world *world) {
    for (pk_query_kind kind = PK_QUERY_RAY; kind <= PK_QUERY_NEAREST; kind++)
        assert_ok(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
}

static void trees_make_sounds_call_for_help_and_tune_sensors(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors:\n  ears: {sense: hearing}\n  eyes: {cones: [{fov: 30, range: 3, awareness: low}]}\n"
                        "  keen: {cones: [{fov: 30, range: 9, awareness: high}]}\n"
                        "types: {actor: {sensors: [eyes], tree: act}, listener: {sensors: [ears]}}\n"
                        "trees:\n  act:\n    - {make_sound: 9, tag: whistle}\n    - {set_sensor: eyes, cones: keen}\n"
                        "    - succeed: {timeout: 1, do: {look_at: [6, 0]}}\n    - {call_for_help: 30}\n"
                        "    - invert: {set_sensor: ears, enabled: false}\n    - {set_sensor: eyes, enabled: false}\n"
                        "    - wait_forever\n");
    pk_agent_id actor = test_spawn(rig->world, "actor", "red", 0, 0, 0),
                mate = test_spawn(rig->world, NULL, "red", 0, 20, 0);
    pk_agent_id enemy = test_spawn(rig->world, "listener", "blue", 6, 0, 0);
    rig_run(rig, 0.5);
    assert_string_equal(rig_link(rig, enemy).tag, "whistle");
    assert_int_equal(rig_awareness(rig, actor), HIGH);
    assert_near(test_pose(rig->world, actor).facing, 0, 0);
    rig_run(rig, 1.5);
    assert_true(rig_link(rig, mate).target.bits == enemy.bits);
    pk_sensor_settings settings;
    assert_ok(pk_sensor_get_settings(rig->world, actor, "eyes", &settings, sizeof settings));
    assert_true(settings.yaw == 0 && !settings.enabled);
    rig_close(rig);
}

static void utility_scores_each_enemy_once(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing}, eyes: {cones: [{fov: 360, range: 9, awareness: high}]}}\n"
                        "types: {picker: {sensors: [eyes, ears], utility: pick},\n"
                        "  loud: {signals: [{}, {heights: [1]}, {sense: hearing, range: 20}]}}\n"
                        "utility: {pick: {actions: [{name: nearest, for_each: threats,\n"
                        "  considerations: [{input: '1 / distance(self, target)'}],\n"
                        "  do: [{face: target.position}, wait_forever]}]}}\n");
    pk_agent_id picker = test_spawn(rig->world, "picker", "red", 0, 0, 0);
    test_spawn(rig->world, "loud", "blue", 0, 6, 0);
    test_spawn(rig->world, "loud", "blue", 2, 0, 0);
    for (int step = 0; step < 20; step++) {
        rig_step(rig);
        assert_near(rig_value(rig, picker, NOBODY, "threat_count").number, 2, 0);
    }
    assert_int_equal(rig_link_count(rig, picker), 6);
    assert_near(test_pose(rig->world, picker).facing, 90, 0.01);
    rig_close(rig);
}

typedef struct Watch {
    pk_level *level;
    bool by_ticket;
} Watch;

static pk_world *make_watch(pk_world_def *def, void *user) {
    const Watch *watch = user;
    def->level = watch->level;
    pk_world *world = test_world(def, "include: [stock:guard]");
    if (watch->by_ticket) answer_by_ticket(world);
    for (int i = 0; i < 4; i++) test_spawn(world, "guard", "red", 6.5f + (float)i, 5.5f, 90);
    test_spawn(world, NULL, "blue", 12, 5.5f, 0);
    return world;
}

static void drive_watch(pk_world *world, void *user) {
    (void)user;
    uint64_t step = pk_world_get_step_count(world);
    pk_pose poses[5];
    assert_ok(pk_world_get_poses(world, poses, 5, sizeof *poses, NULL));
    if (step % 2) rig_answer_tickets(world);
    if (step == 70) assert_ok(pk_agent_remove(world, poses[4].agent));
    if (step == 230) rig_sound(world, NOBODY, 7, 5, 7);
    if (step == 260) assert_ok(pk_agent_remove(world, poses[1].agent));
}

static void the_stock_guard_repeats(void **state) {
    (void)state;
    pk_level *level = rig_level(CRATES);
    test_repeats(&(TestScene){make_watch, drive_watch, &(Watch){level, false}, 500});
    test_repeats(&(TestScene){make_watch, drive_watch, &(Watch){level, true}, 500});
    pk_level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_make_sounds_call_for_help_and_tune_sensors),
        cmocka_unit_test(utility_scores_each_enemy_once),
        cmocka_unit_test(the_stock_guard_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
