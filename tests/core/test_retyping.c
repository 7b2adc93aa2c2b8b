#include "support/worlds.h"

static const char retyping_assets[] =
    "sensors: {eyes: {cones: [{fov: 90, range: 10, awareness: high}]}, ears: {sense: hearing}}\n"
    "boards: {memory: {keys: {rounds: 0}}}\n"
    "trees: {idle: [{set: {memory.rounds: memory.rounds + 1}}, hold], flee: {move_to: [0, 50]}}\n"
    "types:\n"
    "  civilian: {sensors: [eyes], tree: idle, speed: 1}\n"
    "  listener: {sensors: [ears, eyes], tree: idle, speed: 2, radius: 0.6}\n"
    "  coward: {tree: flee, speed: 4}\n";

typedef struct Scene {
    pk_world *world;
    pk_agent_id agent, other;
    int aborts;
} Scene;

static pk_result hold(pk_context *context) {
    (void)context;
    return PK_RUNNING;
}

static void count_abort(pk_context *context, pk_result reason) {
    ((Scene *)context->user)->aborts += reason == PK_ABORT;
}

/* A civilian who has seen the other agent, and is in the middle of `hold`. */
static void open_scene(Scene *scene) {
    *scene = (Scene){test_world(NULL, NULL)};
    const pk_action_def action = {sizeof action, .name = "hold", .update = hold, .stop = count_abort, .user = scene};
    assert_ok(pk_world_register_action(scene->world, &action));
    test_set_assets(scene->world, retyping_assets);
    scene->agent = test_spawn(scene->world, "civilian", "town", 0, 0, 0);
    scene->other = test_spawn(scene->world, NULL, "thieves", 0, -4, 0);
    test_run_until(scene->world, 1);
}

static pk_status retype(const Scene *scene, const char *type) {
    return pk_world_set_types(scene->world, &(pk_type_change){scene->agent, type}, 1, sizeof(pk_type_change));
}

static pk_awareness awareness_in(const Scene *scene) {
    pk_link threat;
    assert_ok(pk_agent_get_threat(scene->world, scene->agent, &threat, sizeof threat));
    return threat.awareness;
}

static void keeps_what_both_types_have(void **state) {
    (void)state;
    Scene scene;
    open_scene(&scene);
    assert_world_ok(scene.world, retype(&scene, "listener"));
    assert_int_equal(awareness_in(&scene), PK_AWARENESS_HIGH);
    pk_agent_info info;
    assert_ok(pk_agent_get_info(scene.world, scene.agent, &info, sizeof info));
    assert_string_equal(info.type, "listener");
    assert_true(info.speed == 2 && info.radius == 0.6f);
    uint32_t sensors;
    assert_ok(pk_agent_get_sensors(scene.world, scene.agent, NULL, 0, sizeof(pk_sensor_info), &sensors));
    assert_int_equal(sensors, 2);
    test_run_until(scene.world, 2);
    double rounds;
    assert_ok(pk_agent_get_number(scene.world, scene.agent, "memory.rounds", &rounds));
    assert_true(rounds == 1);
    assert_int_equal(scene.aborts, 0);
    pk_world_destroy(scene.world);
}

static void aborts_the_old_brain_and_starts_the_new(void **state) {
    (void)state;
    Scene scene;
    open_scene(&scene);
    assert_world_ok(scene.world, retype(&scene, "coward"));
    assert_int_equal(scene.aborts, 1);
    assert_int_equal(awareness_in(&scene), PK_AWARENESS_NONE);
    test_run_until(scene.world, 2);
    assert_true(test_pose(scene.world, scene.agent).position.z > 3.5f);
    assert_world_ok(scene.world, retype(&scene, NULL));
    assert_world_ok(scene.world, retype(&scene, "civilian"));
    test_run_until(scene.world, 3);
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(scene.world, scene.agent, &brain, sizeof brain));
    assert_string_equal(brain.action, "hold");
    pk_world_destroy(scene.world);
}

static void one_bad_change_refuses_all(void **state) {
    (void)state;
    Scene scene;
    open_scene(&scene);
    const uint64_t hash = pk_world_hash(scene.world);
    const pk_type_change changes[] = {{scene.agent, "coward"}, {scene.other, "cowherd"}};
    assert_int_equal(pk_world_set_types(scene.world, changes, 2, sizeof *changes), PK_ERROR_NOT_FOUND);
    assert_true(pk_world_hash(scene.world) == hash);
    assert_int_equal(scene.aborts, 0);
    pk_world_destroy(scene.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_what_both_types_have),
                                       cmocka_unit_test(aborts_the_old_brain_and_starts_the_new),
                                       cmocka_unit_test(one_bad_change_refuses_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
