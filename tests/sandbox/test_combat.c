#include "stage.h"

#define EYES "sensors: {eyes: {sense: vision, interval: 0, cones: [{fov: 360, range: 10, awareness: high}]}}\n"

static void a_fast_bullet_hits_the_first_enemy_and_passes_mates(void **state) {
    (void)state;
    static const int rates[] = {1, 10, 60, 144};
    for (uint32_t i = 0; i < PK_COUNT(rates); i++) {
        char yaml[1024];
        snprintf(yaml, sizeof yaml,
                 "step_rate: %d\n"
                 "agents:\n"
                 "  - {name: gun, at: [0, 0], team: blue}\n"
                 "  - {name: mate, at: [3, 0], team: blue}\n"
                 "  - {name: far, at: [52, 0], team: red}\n"
                 "  - {name: beside, at: [20, 0.41], team: red}\n"
                 "  - {name: near, at: [50, 0.39], team: red}\n"
                 "timeline: [{t: 0, agent: gun, shoot: [1, 0]}]\n",
                 rates[i]);
        Stage *stage = stage_open(yaml, NULL);
        stage_run_until(stage, 3);
        const pk_event *hit = stage_event(stage, "hit", "near", 0);
        assert_near(hit->time, 0.5, 1.001 / rates[i]);
        assert_int_equal(hit->target.bits, stage_agent(stage, "gun").bits);
        assert_near(stage_number(stage, "near", "health"), 90, 0);
        assert_int_equal(stage_count(stage, "hit", "mate") + stage_count(stage, "hit", "far") +
                             stage_count(stage, "hit", "beside"),
                         0);
        stage_close(stage);
    }
}

static void a_bullet_flies_for_two_seconds(void **state) {
    (void)state;
    Stage *stage = stage_open("agents: [{name: gun}, {name: in, at: [200, 0]}, {name: out, at: [0, 201]}]\n"
                              "timeline: [{t: 0, agent: gun, shoot: [1, 0]}, {t: 1, agent: gun, shoot: [0, 1]}]",
                              NULL);
    stage_run_until(stage, 4);
    uint32_t bullets;
    assert_ok(pk_sandbox_get_bullets(stage->sandbox, NULL, 0, sizeof(pk_bullet), &bullets));
    assert_int_equal(bullets, 0);
    assert_int_equal(stage_count(stage, "hit", "in"), 1);
    assert_int_equal(stage_count(stage, "hit", "out"), 0);
    stage_close(stage);
}

static void walls_and_closed_doors_stop_bullets_and_low_walls_shelter_who_crouches(void **state) {
    (void)state;
    Stage *stage = stage_open("level:\n"
                              "  grid: |\n    ...#...\n    .......\n    ....=..\n"
                              "  doors: [{name: gate, from: [3.5, 1], to: [3.5, 2]}]\n"
                              "agents:\n"
                              "  - {name: a, at: [0.5, 0.5], team: blue}\n"
                              "  - {name: b, at: [0.5, 1.5], team: blue}\n"
                              "  - {name: c, at: [0.5, 2.5], team: blue}\n"
                              "  - {name: wall, at: [5.5, 0.5], team: red}\n"
                              "  - {name: door, at: [5.5, 1.5], team: red}\n"
                              "  - {name: low, at: [5.5, 2.5], team: red}\n"
                              "timeline:\n"
                              "  - {t: 0, agent: low, crouch: true}\n"
                              "  - {t: 0, agent: a, shoot: [5.5, 0.5]}\n"
                              "  - {t: 0, agent: b, shoot: [5.5, 1.5]}\n"
                              "  - {t: 0, agent: c, shoot: [5.5, 2.5]}\n"
                              "  - {t: 1, door: gate, open: true}\n"
                              "  - {t: 1, agent: low, crouch: false}\n"
                              "  - {t: 1, agent: b, shoot: [5.5, 1.5]}\n"
                              "  - {t: 1, agent: c, shoot: [5.5, 2.5]}\n",
                              NULL);
    stage_run_until(stage, 2);
    assert_int_equal(stage_count(stage, "hit", "wall"), 0);
    assert_near(stage_event(stage, "hit", "door", 0)->time, 1, 0.1);
    assert_near(stage_event(stage, "hit", "low", 0)->time, 1, 0.1);
    stage_close(stage);
}

static void a_shield_takes_its_share_from_the_front_alone(void **state) {
    (void)state;
    Stage *stage = stage_open("agents: [{name: gun}, {name: wall, at: [5, 0], facing: 270, shield: 0.5}]\n"
                              "timeline:\n"
                              "  - {t: 0, agent: gun, shoot: [5, 0]}\n"
                              "  - {t: 0.5, agent: wall, face: 90}\n"
                              "  - {t: 1, agent: gun, shoot: [5, 0]}\n",
                              NULL);
    stage_run_until(stage, 2);
    assert_near(stage_event(stage, "hit", "wall", 0)->value, 5, 0);
    assert_near(stage_event(stage, "hit", "wall", 1)->value, 10, 0);
    stage_close(stage);
}

static void steady_fire_kills_at_the_same_time_at_any_step_rate(void **state) {
    (void)state;
    static const int rates[] = {10, 30, 60, 144};
    for (uint32_t i = 0; i < PK_COUNT(rates); i++) {
        char yaml[1024];
        snprintf(yaml, sizeof yaml,
                 "step_rate: %d\n" EYES "trees: {gun: shoot}\n"
                 "agents:\n"
                 "  - {name: gun, team: blue, sensors: [eyes], tree: gun, shot_interval: 0.45}\n"
                 "  - {name: far, at: [0, 8], team: red, health: 10}\n"
                 "  - {name: near, at: [4, 0], team: red}\n",
                 rates[i]);
        Stage *stage = stage_open(yaml, NULL);
        stage_run_until(stage, 4.4);
        assert_near(stage_event(stage, "death", "near", 0)->time, 9 * 0.45 + 0.04, 3.0 / rates[i]);
        assert_null(pk_sandbox_get_winner(stage->sandbox));
        stage_run_until(stage, 6);
        assert_int_equal(stage_count(stage, "shot", "gun"), 11);
        assert_string_equal(pk_sandbox_get_winner(stage->sandbox), "blue");
        assert_string_equal(pk_sandbox_get_name(stage->sandbox, stage_agent(stage, "far")), "far");
        stage_close(stage);
    }
}

static void a_hit_gives_mates_nearby_an_aggressor_for_three_seconds(void **state) {
    (void)state;
    Stage *stage =
        stage_open("trees: {gun: shoot}\n"
                   "agents:\n"
                   "  - {name: victim, team: blue}\n"
                   "  - {name: near, at: [0, 9.9], team: blue, tree: gun, bullet_damage: 0}\n"
                   "  - {name: far, at: [0, -10.1], team: blue, tree: gun}\n"
                   "  - {name: sniper, at: [40, 9.9], team: red}\n"
                   "timeline: [{t: 1, agent: victim, damage: 5, by: sniper}, {t: 1.1, agent: sniper, place: [40, 40]}]",
                   NULL);
    stage_run_until(stage, 6);
    assert_int_equal(stage_count(stage, "shot", "near"), 6);
    assert_int_equal(stage_count(stage, "shot", "far"), 0);
    assert_near(stage_pose(stage, "near").facing, 90, 0.01);
    stage_close(stage);
}

static void healing_needs_nearness_and_stops_at_full_health(void **state) {
    (void)state;
    Stage *stage = stage_open("boards: {job: {keys: {ward: {type: agent}}}}\n"
                              "trees: {nurse: {heal: job.ward}}\n"
                              "agents: [{name: nurse, tree: nurse}, {name: hurt, at: [2.1, 0]}]\n"
                              "timeline:\n"
                              "  - {t: 0, agent: hurt, damage: 25}\n"
                              "  - {t: 0, agent: nurse, set: {job.ward: hurt}}\n"
                              "  - {t: 1, agent: hurt, place: [2, 0]}\n",
                              NULL);
    stage_run_until(stage, 1);
    assert_near(stage_number(stage, "hurt", "health"), 75, 0);
    stage_run_until(stage, 2);
    assert_near(stage_number(stage, "hurt", "health"), 85, 1e-6);
    stage_run_until(stage, 5);
    assert_near(stage_number(stage, "hurt", "health"), 100, 0);
    stage_close(stage);
}

static void shots_stray_evenly_within_their_spread(void **state) {
    (void)state;
    Stage *stage = stage_open("agents: [{name: gun, shot_interval: 0, shot_spread: 10}]", NULL);
    for (int i = 0; i < 100; i++) {
        assert_ok(pk_sandbox_shoot(stage->sandbox, stage_agent(stage, "gun"), &(pk_vec3){5, 0, 5}));
        stage_step(stage);
    }
    pk_bullet bullets[100];
    uint32_t count, quarters[4] = {0};
    assert_ok(pk_sandbox_get_bullets(stage->sandbox, bullets, 100, sizeof *bullets, &count));
    assert_int_equal(count, 100);
    for (uint32_t i = 0; i < count; i++) {
        float off = pk_math_facing(&bullets[i].velocity) - 135;
        assert_true(fabsf(off) < 10);
        quarters[(int)((off + 10) / 5)]++;
    }
    for (int i = 0; i < 4; i++) assert_in_range(quarters[i], 12, 38);
    stage_close(stage);
}

/* The cells that spare a bullet from trying every body must not change whom it hits. */
static void a_bullet_in_a_crowd_hits_whom_plain_geometry_says(void **state) {
    (void)state;
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        char yaml[8192] = "agents:\n  - {name: gun}\n", first[16] = "";
        double angle = test_random_between(&seed, 0, 6.28f), nearest = INFINITY;
        for (int i = 0; i < 80; i++) {
            double x = (int)test_random_below(&seed, 60) - 29.5, z = (int)test_random_below(&seed, 60) - 29.5;
            double radius = 0.25 * (1 + test_random_below(&seed, 12));
            if (hypot(x, z) < 4) continue;
            sprintf(yaml + strlen(yaml), "  - {name: n%d, at: [%g, %g], radius: %g}\n", i, x, z, radius);
            double along = x * cos(angle) + z * sin(angle), aside = z * cos(angle) - x * sin(angle);
            double entry = along - sqrt(radius * radius - aside * aside);
            if (!(entry > 0 && entry < nearest)) continue;
            nearest = entry;
            sprintf(first, "n%d", i);
        }
        sprintf(yaml + strlen(yaml), "timeline: [{t: 0, agent: gun, shoot: [%.7f, %.7f]}]", cos(angle), sin(angle));
        Stage *stage = stage_open(yaml, NULL);
        stage_run_until(stage, 0.5);
        assert_int_equal(stage->event_count, *first ? 2 : 1);
        if (*first) assert_int_equal(stage_count(stage, "hit", first), 1);
        stage_close(stage);
    }
}

static void a_player_slides_along_walls_aims_and_fires_at_its_own_rate(void **state) {
    (void)state;
    Stage *stage = stage_open("level: {grid: \"##########\\n..........\\n..........\\n\"}\n"
                              "agents: [{name: player, at: [1, 2], shot_interval: 0.2}]",
                              NULL);
    pk_agent_id player = stage_agent(stage, "player");
    for (int i = 0; i < 60; i++) {
        assert_ok(pk_sandbox_drive(stage->sandbox, player, &(pk_vec3){4, 0, -4}, &(pk_vec3){5, 0, 100}));
        assert_ok(pk_sandbox_shoot(stage->sandbox, player, &(pk_vec3){5, 0, 100}));
        stage_step(stage);
    }
    pk_pose pose = stage_pose(stage, "player");
    assert_near(pose.position.x, 5, 0.1);
    assert_near(pose.position.z, 1.4, 0.02);
    assert_near(pose.facing, 180, 1);
    assert_int_equal(stage_count(stage, "shot", "player"), 5);
    assert_int_equal(pk_sandbox_shoot(stage->sandbox, player, &(pk_vec3){NAN, 0, 0}), PK_ERROR_ARGUMENT);
    assert_ok(pk_sandbox_damage(stage->sandbox, player, 100, (pk_agent_id){0}));
    assert_int_equal(pk_sandbox_shoot(stage->sandbox, player, &pose.position), PK_ERROR_STALE_ID);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_bullet_hits_the_first_enemy_and_passes_mates),
        cmocka_unit_test(a_bullet_flies_for_two_seconds),
        cmocka_unit_test(walls_and_closed_doors_stop_bullets_and_low_walls_shelter_who_crouches),
        cmocka_unit_test(a_shield_takes_its_share_from_the_front_alone),
        cmocka_unit_test(steady_fire_kills_at_the_same_time_at_any_step_rate),
        cmocka_unit_test(a_hit_gives_mates_nearby_an_aggressor_for_three_seconds),
        cmocka_unit_test(healing_needs_nearness_and_stops_at_full_health),
        cmocka_unit_test(shots_stray_evenly_within_their_spread),
        cmocka_unit_test(a_bullet_in_a_crowd_hits_whom_plain_geometry_says),
        cmocka_unit_test(a_player_slides_along_walls_aims_and_fires_at_its_own_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
