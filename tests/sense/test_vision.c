#include "sense/rig.h"

#define WATCHER "types: {watcher: {sensors: [eyes]}, tall: {signals: [{heights: [0.4, 0.8, 1.4, 1.7]}]}}\n"
#define EYES(keys, cone) "sensors: {eyes: {" keys " cones: [{awareness: high, " cone "}]}}\n" WATCHER
#define THREE_CONES                                                                                                    \
    "sensors: {eyes: {cones: [{fov: 93, range: 5, awareness: medium, delay: 0.5},\n"                                   \
    "  {fov: 60, range: 7, awareness: high, delay: 0.32}, {fov: 140, range: 2, awareness: low, offset: "               \
    "180}]}}\n" WATCHER

static bool in_sight_at(Rig *rig, pk_agent_id watcher, pk_agent_id other, float x, float y, float z) {
    rig_pose(rig, other, (pk_vec3){x, y, z}, 0);
    rig_run(rig, pk_world_get_time(rig->world) + 0.15);
    return rig_link_count(rig, watcher) && rig_link(rig, watcher).in_sight;
}

static void looks_are_spread_over_the_steps(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 90, range: 1"));
    for (int i = 0; i < 600; i++) test_spawn(rig->world, "watcher", NULL, (float)i * 3, 0, 0);
    rig_step(rig);
    uint32_t looks = 0;
    for (int step = 0; step < 60; step++) {
        rig_step(rig);
        pk_stats stats;
        assert_ok(pk_world_get_stats(rig->world, &stats, sizeof stats));
        assert_in_range(stats.looks, 90, 110);
        assert_in_range(stats.candidates, 0, 3 * stats.looks);
        looks += stats.looks;
    }
    assert_int_equal(looks, 6000);
    rig_close(rig);
}

static void detects_and_relations_decide_links_and_threats(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors:\n"
                        "  others: {cones: [{fov: 360, range: 9, awareness: high}]}\n"
                        "  allies: {detects: allies, cones: [{fov: 360, range: 9, awareness: high}]}\n"
                        "  all: {detects: all, cones: [{fov: 360, range: 9, awareness: high}]}\n"
                        "types: {watcher: {sensors: [others, allies, all]}}\n");
    pk_agent_id watcher = test_spawn(rig->world, "watcher", "red", 0, 0, 0);
    test_spawn(rig->world, NULL, "red", 1, 0, 0);
    test_spawn(rig->world, NULL, "grey", 2, 0, 0);
    pk_agent_id enemy = test_spawn(rig->world, NULL, "blue", 3, 0, 0);
    assert_ok(pk_team_set_relation(rig->world, "red", "grey", PK_RELATION_NEUTRAL));
    rig_run(rig, 0.2);
    pk_sensor_info sensors[3];
    assert_ok(pk_agent_get_sensors(rig->world, watcher, sensors, 3, sizeof *sensors, NULL));
    assert_int_equal(sensors[0].link_count, 2);
    assert_int_equal(sensors[1].link_count, 1);
    assert_int_equal(sensors[2].link_count, 3);
    pk_link threat;
    assert_ok(pk_agent_get_threat(rig->world, watcher, &threat, sizeof threat));
    assert_true(threat.target.bits == enemy.bits);
    assert_ok(pk_agent_remove(rig->world, enemy));
    assert_ok(pk_agent_get_threat(rig->world, watcher, &threat, sizeof threat));
    assert_true(threat.signal.bits == 0);
    rig_close(rig);
}

static void a_full_sensor_drops_its_weakest_link(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {eyes: {max_links: 2, cones: [{fov: 360, range: 9, awareness: low},\n"
                        "  {fov: 360, range: 5, awareness: medium}, {fov: 360, range: 2, awareness: high, delay: "
                        "0.3}]}}\n" WATCHER);
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id far = test_spawn(rig->world, NULL, NULL, 8, 0, 0), near = test_spawn(rig->world, NULL, NULL, 4, 0, 0);
    rig_run(rig, 0.3);
    pk_agent_id close = test_spawn(rig->world, NULL, NULL, 1, 0, 0);
    rig_run(rig, 2);
    pk_link links[3];
    uint32_t count;
    assert_ok(pk_agent_get_links(rig->world, watcher, links, 3, sizeof *links, &count));
    assert_int_equal(count, 2);
    assert_true(links[0].target.bits == near.bits && links[1].target.bits == close.bits);
    assert_int_equal(links[1].awareness, HIGH);
    assert_int_equal(rig->change_count, 5);
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, far, 0)).reason, PK_REASON_NO_FREE_LINK);
    rig_close(rig);
}

static void nobody_in_a_crowd_is_overlooked_for_long(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {eyes: {cones: [{fov: 360, range: 20, awareness: low},\n"
                        "  {fov: 10, range: 20, awareness: high}]}}\n" WATCHER);
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    uint64_t seed = 2;
    for (int i = 0; i < 3000; i++) {
        float x = test_random_between(&seed, -9, 9);
        test_spawn(rig->world, NULL, NULL, x, test_random_between(&seed, 1, 9), 0);
    }
    test_spawn(rig->world, NULL, NULL, 0, -3, 0);
    rig_run(rig, 0.6);
    assert_int_equal(rig_awareness(rig, watcher), HIGH);
    rig_close(rig);
}

static void a_cone_has_range_bearing_and_elevation(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 90, range: 5, offset: 450, vertical_fov: 40"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 90);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, 0, 0);
    assert_true(in_sight_at(rig, watcher, other, 0, 0, 4.99f));
    assert_false(in_sight_at(rig, watcher, other, 0, 0, 5));
    assert_true(in_sight_at(rig, watcher, other, 2, 0, 2));
    assert_false(in_sight_at(rig, watcher, other, 2.01f, 0, 2));
    /* The eye is at 1.6 and the signal 1.2 above its feet. At 3 m, 20 degrees is a rise or a drop of 1.09 m. */
    assert_true(in_sight_at(rig, watcher, other, 0, 1.48f, 3));
    assert_false(in_sight_at(rig, watcher, other, 0, 1.5f, 3));
    assert_true(in_sight_at(rig, watcher, other, 0, -0.68f, 3));
    assert_false(in_sight_at(rig, watcher, other, 0, -0.7f, 3));

    pk_sensor_settings settings;
    assert_ok(pk_sensor_get_settings(rig->world, watcher, "eyes", &settings, sizeof settings));
    settings.yaw = 180;
    settings.pitch = 45;
    assert_ok(pk_sensor_set_settings(rig->world, watcher, "eyes", &settings, sizeof settings));
    assert_true(in_sight_at(rig, watcher, other, 0, 2, -2));
    assert_false(in_sight_at(rig, watcher, other, 0, 0, -2));
    assert_near(test_pose(rig->world, watcher).facing, 90, 0);
    rig_close(rig);
}

static void awareness_has_the_same_times_at_any_step_rate(void **state) {
    (void)state;
    static const double rates[] = {10, 30, 60, 144};
    static const struct {
        double time;
        float x, z;
    } moves[] = {{1, 0, 1.5f}, {2, 30, 30}, {5, 2.57f, -3.06f}, {7, 0, -6}, {8, 30, 30}};
    static const struct {
        double time;
        int from, to;
    } wanted[] = {{1, NONE, LOW},    {3, LOW, NONE},    {5.5, NONE, MEDIUM}, {7, MEDIUM, HIGH},
                  {9, HIGH, MEDIUM}, {10, MEDIUM, LOW}, {11, LOW, NONE}};
    for (uint32_t r = 0; r < PK_COUNT(rates); r++) {
        Rig *rig = rig_open(THREE_CONES);
        rig->dt = 1 / rates[r];
        pk_agent_id player = test_spawn(rig->world, NULL, NULL, 30, 30, 0);
        pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
        for (uint32_t i = 0; i < PK_COUNT(moves); i++) {
            rig_run(rig, moves[i].time);
            test_place(rig->world, player, moves[i].x, moves[i].z);
        }
        rig_run(rig, 12);
        assert_int_equal(rig->change_count, PK_COUNT(wanted));
        for (uint32_t i = 0; i < PK_COUNT(wanted); i++)
            assert_change(rig, i, wanted[i].from, wanted[i].to, wanted[i].time, 0.1 + rig->dt);
        assert_int_equal(rig_link_count(rig, watcher), 0);
        rig_close(rig);
    }
}

static void a_glimpse_raises_nothing_and_progress_drains(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {eyes: {interval: 0, cones: [{fov: 90, range: 9, awareness: high, delay: 1},\n"
                        "  {fov: 60, range: 9, awareness: high, delay: 1}]}}\n" WATCHER);
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, -4, 0);
    rig_step(rig);
    assert_near(rig_link(rig, watcher).progress, 0, 0);
    rig_run(rig, 0.8);
    assert_near(rig_link(rig, watcher).progress, 0.8, 0.02);
    pk_explanation why = rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0));
    assert_int_equal(why.reason, PK_REASON_RECOGNISING);
    assert_near(why.amount, 0.8, 0.02);
    test_place(rig->world, other, 0, 4);
    rig_run(rig, 1.3);
    assert_near(rig_link(rig, watcher).progress, 0.3, 0.02);
    assert_int_equal(rig->change_count, 0);
    test_place(rig->world, other, 0, -4);
    rig_run(rig, 3);
    assert_change(rig, 0, NONE, HIGH, 2, 0.04);
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0)).reason, PK_REASON_SENSED);
    rig_close(rig);
}

static void a_low_wall_hides_part_of_a_body_and_all_of_a_crouch(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {grid: \"......=.\\n\"}\n" EYES("", "fov: 90, range: 9, delay: 1"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0.5f, 0.5f, 90);
    pk_agent_id other = test_spawn(rig->world, "tall", NULL, 7.5f, 0.5f, 0);
    test_spawn(rig->world, NULL, "x", 3.5f, 0.5f, 0);
    rig_run(rig, 3);
    assert_near(rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0)).exposure, 0.5, 0);
    assert_change(rig, 1, NONE, HIGH, 2, 0.12);
    assert_ok(pk_agent_set_crouched(rig->world, other, true));
    rig_run(rig, 7);
    assert_int_equal(rig_link_count(rig, watcher), 1);
    pk_explanation why = rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0));
    assert_int_equal(why.reason, PK_REASON_BLOCKED);
    assert_near(why.point.x, 6, 0.01);
    rig_close(rig);
}

static void lamps_shadows_and_the_hosts_light_decide_visibility(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {grid: \".........\\n.........\\n\", ambient_light: 0.05,\n"
                        "  lights: [{at: [8.5, 0.5], radius: 8}],\n"
                        "  doors: [{from: [6, 0], to: [6, 2], open: true}]}\n" EYES("", "fov: 90, range: 9"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0.5f, 0.5f, 90);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 4.5f, 0.5f, 0);
    pk_signal_id body = rig_signal(rig, other, 0);
    assert_true(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    assert_near(rig_why(rig, watcher, "eyes", body).light, 0.55, 1e-4);
    assert_ok(pk_door_set_open(rig->world, 0, false));
    assert_false(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    pk_explanation why = rig_why(rig, watcher, "eyes", body);
    assert_int_equal(why.reason, PK_REASON_TOO_DARK);
    assert_near(why.amount, 0.05, 1e-4);
    assert_ok(pk_door_set_open(rig->world, 0, true));
    assert_ok(pk_light_set_on(rig->world, 0, false));
    assert_false(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    assert_ok(pk_agent_set_light(rig->world, other, 0.1f));
    assert_true(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    assert_ok(pk_signal_set_enabled(rig->world, body, false));
    assert_false(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    assert_ok(pk_signal_set_enabled(rig->world, body, true));
    assert_true(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    assert_ok(pk_signal_set_light(rig->world, body, -1));
    assert_false(in_sight_at(rig, watcher, other, 4.5f, 0, 0.5f));
    rig_close(rig);
}

static void a_cone_that_needs_motion_misses_what_stands_still(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 90, range: 9, needs_motion: 1, delay: 1"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, -4, 0);
    rig_run(rig, 2);
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0)).reason, PK_REASON_TOO_STILL);
    while (pk_world_get_time(rig->world) < 5) {
        rig_pose(rig, other, (pk_vec3){0, 0, -4}, 0.5f);
        rig_step(rig);
    }
    assert_change(rig, 0, NONE, HIGH, 4, 0.12);
    rig_close(rig);
}

static void awareness_never_falls_below_what_is_sensed(void **state) {
    (void)state;
    Rig *rig = rig_open(THREE_CONES);
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, -4, 0);
    rig_run(rig, 1);
    test_place(rig->world, other, 0, 1);
    rig_run(rig, 9);
    assert_int_equal(rig->change_count, 3);
    assert_change(rig, 1, HIGH, MEDIUM, 2, 0.11);
    assert_change(rig, 2, MEDIUM, LOW, 3, 0.11);
    assert_int_equal(rig_awareness(rig, watcher), LOW);
    rig_close(rig);
}

static void brains_see_beliefs_and_not_the_truth(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 90, range: 9, delay: 0.5"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", "red", 0, 0, 0);
    pk_agent_id mate = test_spawn(rig->world, NULL, "red", 20, 0, 0),
                other = test_spawn(rig->world, NULL, NULL, 0, -4, 0);
    assert_int_equal(rig_value(rig, watcher, other, "target.position").type, PK_TYPE_NONE);
    assert_int_equal(rig_value(rig, watcher, other, "threat.position").type, PK_TYPE_NONE);
    assert_near(rig_value(rig, watcher, mate, "target.position.x").number, 20, 0);
    rig_run(rig, 1);
    assert_true(rig_value(rig, watcher, other,
                          "threat.in_sight and target.in_sight and threat.sense == 'vision' and threat.agent == target "
                          "and nearest_threat.hostile and threat_count == 1 and seen.progress == 1")
                    .number);
    test_place(rig->world, other, 0, 7);
    rig_run(rig, 2.5);
    /* In sight again, but not yet recognised. */
    test_place(rig->world, other, 1, -6);
    rig_run(rig, 2.8);
    assert_near(rig_value(rig, watcher, other, "threat.position.z").number, -4, 0);
    assert_near(rig_value(rig, watcher, other, "target.position.z").number, -4, 0);
    assert_near(rig_value(rig, watcher, other, "threat.age").number, 1.85, 0.06);
    assert_true(rig_value(rig, watcher, other, "awareness == medium and link_to(target).level == medium").number);
    rig_run(rig, 3.3);
    assert_near(rig_value(rig, watcher, other, "threat.position.z").number, -6, 0);
    rig_close(rig);
}

static void the_strongest_link_is_the_highest_then_the_latest_then_the_first(void **state) {
    (void)state;
    Rig *rig = rig_open(THREE_CONES);
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    test_spawn(rig->world, NULL, NULL, 0, 1, 0);
    pk_agent_id first = test_spawn(rig->world, NULL, NULL, 0, -6, 0),
                second = test_spawn(rig->world, NULL, NULL, 0, -3, 0);
    rig_run(rig, 1);
    assert_true(rig_value(rig, watcher, first, "threat.agent == target").number);
    test_place(rig->world, first, 50, 0);
    rig_run(rig, 1.3);
    assert_true(rig_value(rig, watcher, second, "threat.agent == target and threat_count == 3").number);
    rig_close(rig);
}

static void cones_and_delays_change_at_run_time(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 90, range: 5, delay: 2"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", "red", 0, 0, 0);
    pk_agent_id twin = test_spawn(rig->world, "watcher", "red", 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, -8, 0);
    pk_sensor_settings settings = {.range_scale = 2, .delay_scale = 0.25f, .enabled = 1};
    assert_ok(pk_sensor_set_settings(rig->world, watcher, "eyes", &settings, sizeof settings));
    rig_run(rig, 1);
    assert_change(rig, 0, NONE, HIGH, 0.55, 0.07);
    pk_cone_def behind;
    pk_cone_def_init(&behind, sizeof behind);
    behind.offset = 180;
    assert_ok(pk_sensor_set_cones(rig->world, watcher, "eyes", &behind, 1, sizeof behind));
    assert_false(in_sight_at(rig, watcher, other, 0, 0, -8));
    assert_true(in_sight_at(rig, watcher, other, 0, 0, 8));
    assert_int_equal(rig_link_count(rig, twin), 0);
    assert_ok(pk_sensor_set_cones(rig->world, watcher, "eyes", NULL, 0, 0));
    assert_true(in_sight_at(rig, watcher, other, 0, 0, -8));
    settings.enabled = 0;
    assert_ok(pk_sensor_set_settings(rig->world, watcher, "eyes", &settings, sizeof settings));
    assert_false(in_sight_at(rig, watcher, other, 0, 0, -8));
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0)).reason, PK_REASON_DISABLED);
    rig_close(rig);
}

static void a_ray_budget_is_kept_and_starves_nobody(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("interval: 0, cooldown: 0.03,", "fov: 360, range: 9"));
    pk_agent_id watchers[20];
    for (int i = 0; i < 20; i++) {
        watchers[i] = test_spawn(rig->world, "watcher", "red", (float)i * 30, 0, 0);
        for (int n = 0; n < (i == 7 ? 5 : 1); n++) test_spawn(rig->world, "tall", "blue", (float)i * 30, 3, 0);
    }
    assert_ok(pk_world_set_ray_budget(rig->world, 9));
    for (int step = 0; step < 120; step++) {
        rig->rays = 0;
        rig_step(rig);
        assert_in_range(rig->rays, 4, 9);
    }
    /* One rise each, and no fall while a look was put off. */
    assert_int_equal(rig->change_count, 24);
    for (int i = 0; i < 20; i++) assert_int_equal(rig_link_count(rig, watchers[i]), i == 7 ? 5 : 1);
    rig_close(rig);
}

static void an_unanswered_ray_changes_nothing_and_a_late_answer_keeps_its_time(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("cooldown: 0.3,", "fov: 360, range: 9"));
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_TICKET, NULL, NULL));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 3, 0, 0);
    rig_run(rig, 0.5);
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0)).reason, PK_REASON_NOT_LOOKED_YET);
    test_place(rig->world, other, 7, 0);
    assert_int_equal(rig_answer_tickets(rig->world), 1);
    rig_step(rig);
    assert_near(rig_link(rig, watcher).sensed_at, 0, 0);
    assert_near(rig_link(rig, watcher).position.x, 3, 0);
    rig_run(rig, 4);
    assert_int_equal(rig->change_count, 1);
    rig_answer_tickets(rig->world);
    rig_run(rig, 4.5);
    assert_int_equal(rig_link_count(rig, watcher), 0);
    pk_explanation why = rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0));
    assert_true(why.reason == PK_REASON_BLOCKED && why.from_last_look);
    rig_close(rig);
}

static void a_callback_gives_rays_and_light_within_the_step(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("interval: 0,", "fov: 360, range: 9, delay: 1"));
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, rig_host_callback, NULL));
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_LIGHT, PK_ANSWERER_CALLBACK, rig_host_callback, NULL));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id near = test_spawn(rig->world, "tall", NULL, 3, 0, 0);
    test_spawn(rig->world, NULL, NULL, 7, 0, 0);
    rig_step(rig);
    assert_true(rig_link(rig, watcher).target.bits == near.bits);
    rig_run(rig, 3);
    assert_int_equal(rig->change_count, 1);
    assert_change(rig, 0, NONE, HIGH, 2, 0.02);
    rig_close(rig);
}

static void removal_ends_links_and_the_slot_inherits_nothing(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 360, range: 9"));
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_TICKET, NULL, NULL));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    for (int round = 0; round < 200; round++) {
        pk_agent_id other = test_spawn(rig->world, NULL, NULL, 3, 0, 0);
        rig->change_count = 0;
        while (!rig->change_count) {
            rig_answer_tickets(rig->world);
            rig_step(rig);
        }
        rig_run(rig, pk_world_get_time(rig->world) + 0.2);
        assert_ok(pk_agent_remove(rig->world, other));
        rig_poll(rig);
        assert_int_equal(rig->change_count, 2);
        assert_true(rig->changes[1].to == NONE && rig->changes[1].target.bits == other.bits);
        pk_agent_id heir = test_spawn(rig->world, NULL, NULL, 50, 0, 0);
        assert_int_equal(rig_answer_tickets(rig->world), 1);
        rig_step(rig);
        assert_int_equal(rig_link_count(rig, watcher), 0);
        assert_ok(pk_agent_remove(rig->world, heir));
    }
    rig_close(rig);
}

static void a_signal_needs_no_agent(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 360, range: 9"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", "red", 0, 0, 0);
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.position = (pk_vec3){20, 0, 0};
    def.tag = "body";
    def.user = 77;
    pk_signal_id body, heir;
    assert_ok(pk_signal_create(rig->world, &def, &body));
    rig_run(rig, 0.2);
    assert_int_equal(rig_link_count(rig, watcher), 0);
    assert_ok(pk_signal_move(rig->world, body, &(pk_vec3){4, 0, 0}, NULL));
    rig_run(rig, 0.4);
    pk_link link = rig_link(rig, watcher);
    assert_true(link.signal_user == 77 && !link.target.bits && link.hostile);
    assert_near(rig_value(rig, watcher, NOBODY, "tagged('body').position.x").number, 4, 0);
    assert_ok(pk_signal_set_enabled(rig->world, body, false));
    rig_run(rig, 1.6);
    assert_int_equal(rig_awareness(rig, watcher), MEDIUM);
    assert_ok(pk_signal_remove(rig->world, body));
    assert_int_equal(rig_link_count(rig, watcher), 0);
    def.agent = test_spawn(rig->world, NULL, "red", 1, 1, 0);
    assert_ok(pk_signal_create(rig->world, &def, &heir));
    assert_int_equal(pk_signal_remove(rig->world, body), PK_ERROR_STALE_ID);
    assert_ok(pk_agent_remove(rig->world, def.agent));
    assert_int_equal(pk_signal_set_enabled(rig->world, heir, true), PK_ERROR_STALE_ID);
    rig_close(rig);
}

static void remove_what_is_seen(void *user, pk_world *world, const pk_link *link) {
    pk_link **next = user;
    *(*next)++ = *link;
    if (link->awareness) assert_ok(pk_agent_remove(world, link->target));
}

static void a_handler_gets_each_change_and_may_change_the_world(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_link calls[4], *next = calls;
    assert_ok(pk_world_register_handler(world, "react", remove_what_is_seen, (void *)&next));
    assert_contains(test_problems(world, EYES("handler: reakt,", "fov: 90, range: 9")), "'react'");
    test_set_assets(world, EYES("handler: react,", "fov: 90, range: 9"));
    test_spawn(world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(world, NULL, NULL, 0, -3, 0);
    test_run_until(world, 1);
    assert_int_equal(next - calls, 2);
    assert_true(calls[0].previous == NONE && calls[0].awareness == HIGH && calls[0].target.bits == other.bits);
    assert_true(calls[1].previous == HIGH && calls[1].awareness == NONE);
    assert_string_equal(calls[0].sensor, "eyes");
    pk_world_destroy(world);
}

static void an_explanation_says_by_how_much(void **state) {
    (void)state;
    Rig *rig = rig_open(EYES("", "fov: 60, range: 7, vertical_fov: 60"));
    pk_agent_id watcher = test_spawn(rig->world, "watcher", NULL, 0, 0, 0);
    pk_agent_id other = test_spawn(rig->world, NULL, NULL, 0, 0, 0);
    static const struct {
        pk_vec3 at;
        pk_reason reason;
        float amount;
    } cases[] = {{{0, 0, -9}, PK_REASON_OUT_OF_RANGE, 2},
                 {{-3, 0, -3}, PK_REASON_OUTSIDE_CONE, 15},
                 {{0, 3.4f, -3}, PK_REASON_ABOVE_OR_BELOW, 15},
                 {{0, 0, -3}, PK_REASON_NOT_LOOKED_YET, 0}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        rig_pose(rig, other, cases[i].at, 0);
        pk_explanation why = rig_why(rig, watcher, "eyes", rig_signal(rig, other, 0));
        assert_string_equal(pk_reason_text(why.reason), pk_reason_text(cases[i].reason));
        assert_near(why.amount, cases[i].amount, 0.01);
    }
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_signal(rig, watcher, 0)).reason, PK_REASON_IGNORED);
    assert_int_equal(rig_why(rig, watcher, "eyes", rig_sound(rig->world, other, 0, 0, 9)).reason,
                     PK_REASON_OTHER_SENSE);
    assert_string_equal(pk_reason_text(PK_REASON_NOT_LOOKED_YET), "not_looked_yet");
    rig_close(rig);
}

static void mistakes_are_named(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, EYES("", "fov: 60, range: 7"));
    assert_contains(test_problems(world, EYES("", "fov: 60, range: -7")), "range");
    assert_contains(test_problems(world, EYES("", "fov: .nan, range: 7")), "fov");
    assert_contains(test_problems(world, EYES("colldown: 3,", "fov: 60, range: 7")), "'cooldown'");
    assert_contains(test_problems(world, "sensors: {eyes: {}}"), "needs 'cones'");
    assert_contains(test_problems(world, "types: {a: {signals: [{sense: hearing}]}}"), "needs 'range'");
    pk_agent_id watcher = test_spawn(world, "watcher", NULL, 0, 0, 0);
    pk_sensor_settings settings = {.range_scale = NAN};
    assert_int_equal(pk_sensor_set_settings(world, watcher, "eyes", &settings, sizeof settings), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_sensor_get_settings(world, watcher, "eye", &settings, sizeof settings), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(world), "'eyes'");
    pk_explanation why;
    assert_int_equal(pk_sensor_explain(world, watcher, "eyes", (pk_signal_id){0}, &why, sizeof why), PK_ERROR_STALE_ID);
    assert_ok(pk_agent_remove(world, watcher));
    assert_int_equal(pk_agent_get_links(world, watcher, NULL, 0, 0, NULL), PK_ERROR_STALE_ID);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looks_are_spread_over_the_steps),
        cmocka_unit_test(detects_and_relations_decide_links_and_threats),
        cmocka_unit_test(a_full_sensor_drops_its_weakest_link),
        cmocka_unit_test(nobody_in_a_crowd_is_overlooked_for_long),
        cmocka_unit_test(a_cone_has_range_bearing_and_elevation),
        cmocka_unit_test(awareness_has_the_same_times_at_any_step_rate),
        cmocka_unit_test(a_glimpse_raises_nothing_and_progress_drains),
        cmocka_unit_test(a_low_wall_hides_part_of_a_body_and_all_of_a_crouch),
        cmocka_unit_test(lamps_shadows_and_the_hosts_light_decide_visibility),
        cmocka_unit_test(a_cone_that_needs_motion_misses_what_stands_still),
        cmocka_unit_test(awareness_never_falls_below_what_is_sensed),
        cmocka_unit_test(brains_see_beliefs_and_not_the_truth),
        cmocka_unit_test(the_strongest_link_is_the_highest_then_the_latest_then_the_first),
        cmocka_unit_test(cones_and_delays_change_at_run_time),
        cmocka_unit_test(a_ray_budget_is_kept_and_starves_nobody),
        cmocka_unit_test(an_unanswered_ray_changes_nothing_and_a_late_answer_keeps_its_time),
        cmocka_unit_test(a_callback_gives_rays_and_light_within_the_step),
        cmocka_unit_test(removal_ends_links_and_the_slot_inherits_nothing),
        cmocka_unit_test(a_signal_needs_no_agent),
        cmocka_unit_test(a_handler_gets_each_change_and_may_change_the_world),
        cmocka_unit_test(an_explanation_says_by_how_much),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
