/* Torches that agents carry, and smoke. */
#include "sense/rig.h"

#define EYES "sensors: {eyes: {threshold: 0.1, cones: [{fov: 360, range: 20, awareness: high, delay: 0.5}]}}\n"
#define NIGHT                                                                                                          \
    "level: {ambient_light: 0, doors: [{from: [3, 1], to: [3, 3]}],\n"                                                 \
    "  areas: [{at: [-3, 0], radius: 1, opacity: 0.3}]}\n" EYES                                                        \
    "types:\n  bearer: {sensors: [eyes], light: {radius: 10, fov: 90}}\n"                                              \
    "  flasher: {sensors: [eyes], light: {on: false}, tree: [{wait: 0.3}, switch_light, {wait: 0.4}, {switch_light: "  \
    "false}]}\n"

static float light_at(const Rig *rig, float x, float z) {
    float light;
    assert_ok(pk_world_get_light(rig->world, &(pk_vec3){x, 0, z}, 1.2f, &light));
    return light;
}

static void a_torch_lights_its_beam_and_its_carrier(void **state) {
    (void)state;
    Rig *rig = rig_open(NIGHT);
    pk_agent_id guard = test_spawn(rig->world, "bearer", "watch", 0, 0, 90);
    assert_near(light_at(rig, 4, 0), 0.6, 1e-6);
    assert_near(light_at(rig, 0, 0), 1, 0);
    assert_near(light_at(rig, 4, -3), 0.5, 1e-6);
    assert_near(light_at(rig, 4, 3), 0, 0); /* behind the door */
    assert_near(light_at(rig, 3, -4), 0, 0);
    assert_near(light_at(rig, 10, 0), 0, 0);

    pk_agent_id ahead = test_spawn(rig->world, NULL, "thieves", 5, 0, 0);
    pk_agent_id beside = test_spawn(rig->world, NULL, "thieves", 0, -5, 0);
    rig_run(rig, 1.3);
    assert_change(rig, 0, NONE, HIGH, 1.05, 0.08); /* half lit, so twice the delay */
    assert_true(rig_link(rig, guard).target.bits == ahead.bits);
    assert_int_equal(rig_why(rig, guard, "eyes", rig_signal(rig, beside, 0)).reason, PK_REASON_TOO_DARK);
    assert_ok(pk_agent_switch_light(rig->world, guard, false));
    assert_false(pk_agent_light_is_on(rig->world, guard));
    rig_run(rig, 1.5);
    assert_false(rig_link(rig, guard).in_sight);
    assert_int_equal(pk_agent_switch_light(rig->world, ahead, true), PK_ERROR_ARGUMENT);
    assert_contains(test_problems(rig->world, "types: {a: {light: {fov: 400}}}"), "fov");
    rig_close(rig);
}

static void smoke_takes_its_opacity_in_each_metre_whoever_answers_rays(void **state) {
    (void)state;
    for (int by_host = 0; by_host < 2; by_host++) {
        Rig *rig = rig_open(
            "level: {areas: [{at: [-3, 0], size: [2, 2], opacity: 0.5}, {at: [0, 5], size: [2, 4], opacity: 0.5},\n"
            "  {at: [0, -3], size: [2, 2], opacity: 1, height: 0.5}]}\n" EYES "types: {guard: {sensors: [eyes]}}\n");
        if (by_host)
            assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, rig_host_callback, NULL));
        pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
        pk_agent_id dimmed = test_spawn(rig->world, NULL, "thieves", -9, 0, 0);
        pk_agent_id hidden = test_spawn(rig->world, NULL, "thieves", 0, 9, 0);
        pk_agent_id above_the_mist = test_spawn(rig->world, NULL, "thieves", 0, -9, 0);
        rig_run(rig, 3);
        assert_int_equal(rig->change_count, 2);
        assert_true(rig->changes[0].target.bits == above_the_mist.bits && rig->changes[1].target.bits == dimmed.bits);
        assert_change(rig, 1, NONE, HIGH, 2.05, 0.1); /* a quarter of the visibility, so four times the delay */
        pk_explanation why = rig_why(rig, guard, "eyes", rig_signal(rig, hidden, 0));
        assert_string_equal(pk_reason_text(why.reason), "too_smoky");
        assert_near(why.clarity, 1.0 / 16, 0.001);
        rig_close(rig);
    }
}

static pk_world *make_night(pk_world_def *def, void *level) {
    def->level = level;
    pk_world *world = test_world(def, NIGHT);
    for (int i = 0; i < 10; i++)
        test_spawn(world, i % 2 ? "bearer" : "flasher", i % 3 ? "watch" : "thieves", (float)(i - 7), (float)(i % 3),
                   40.0f * (float)i);
    return world;
}

static void torches_and_smoke_repeat(void **state) {
    (void)state;
    pk_level *level = rig_level(NIGHT);
    test_repeats(&(TestScene){make_night, NULL, level, 90});
    pk_level_destroy(level);
}

static void a_doused_lamp_is_noticed_whoever_answers_the_rays(void **state) {
    (void)state;
    for (int host = 0; host < 2; host++) {
        Rig *rig = rig_open("level:\n"
                            "  grid: \"............\\n............\\n.....#......\\n.....#......\\n.....#......\"\n"
                            "  lights: [{at: [8, 2, 3.5]}, {at: [9, 2, 0.7]}]\n"
                            "sensors: {eyes: {cones: [{fov: 120, range: 12, awareness: high}]}}\n"
                            "types: {guard: {sensors: [eyes]}}");
        if (host) assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_TICKET, NULL, NULL));
        pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 1, 1.2f, 90);
        assert_ok(pk_light_set_on(rig->world, 0, false));
        rig_step(rig);
        assert_int_equal(rig_value(rig, guard, NOBODY, "disturbance").type, PK_TYPE_NONE);
        assert_ok(pk_light_set_on(rig->world, 1, false));
        assert_near(rig_value(rig, guard, NOBODY, "disturbance").position.x, 9, 0);
        rig_close(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_torch_lights_its_beam_and_its_carrier),
        cmocka_unit_test(smoke_takes_its_opacity_in_each_metre_whoever_answers_rays),
        cmocka_unit_test(torches_and_smoke_repeat),
        cmocka_unit_test(a_doused_lamp_is_noticed_whoever_answers_the_rays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
