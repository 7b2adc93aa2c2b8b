#include "sense/rig.h"

#define EARS "sensors: {ears: {sense: hearing}}\ntypes: {listener: {sensors: [ears]}}\n"
#define TWO_ROOMS                                                                                                      \
    "level:\n  agent_radius: 0\n  doors: [{name: gate, from: [4.5, 5], to: [4.5, 6]}]\n"                               \
    "  grid: \"###########\\n#...#...#.#\\n#...#...#.#\\n#...#...#.#\\n#...#...#.#\\n#.......#.#\\n###########\\n\"\n"
#define SENTRIES(reports)                                                                                              \
    "sensors: {eyes: {cones: [{fov: 90, range: 9, awareness: high}]}, ears: {sense: hearing}}\n"                       \
    "types: {sentry: {sensors: [eyes, ears], reports: {" reports "}}}\n"

static void loudness_goes_by_thirds_of_range_times_acuity(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing, acuity: 2}}\ntypes: {listener: {sensors: [ears]}}\n");
    static const float distances[] = {4, 4.1f, 8, 8.1f, 12, 12.1f};
    static const pk_awareness levels[] = {HIGH, MEDIUM, MEDIUM, LOW, LOW, NONE};
    pk_agent_id listeners[6];
    for (int i = 0; i < 6; i++) listeners[i] = test_spawn(rig->world, "listener", NULL, distances[i], 0, 0);
    rig_run(rig, 1);
    pk_signal_id sound = rig_sound(rig->world, NOBODY, 0, 0, 6);
    rig_run(rig, 1.2);
    for (int i = 0; i < 6; i++) assert_int_equal(rig_awareness(rig, listeners[i]), levels[i]);
    pk_link link = rig_link(rig, listeners[0]);
    assert_true(link.signal.bits == sound.bits && link.sense == PK_SENSE_HEARING && link.hostile);
    assert_near(link.sensed_at, 1, 0);
    assert_true(rig_value(rig, listeners[0], NOBODY, "heard.tag == 'clang' and not exists(seen)").number);
    assert_near(rig_why(rig, listeners[5], "ears", sound).amount, 0.1, 1e-4);
    /* It is heard once, so every link cools down. */
    rig_run(rig, 4.2);
    for (int i = 0; i < 6; i++) assert_int_equal(rig_link_count(rig, listeners[i]), 0);
    assert_int_equal(rig->change_count, 5 + 3 + 2 + 2 + 1 + 1);
    rig_close(rig);
}

static void a_one_off_waits_for_the_next_look(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing, interval: 2}}\ntypes: {listener: {sensors: [ears]}}\n");
    pk_agent_id listener = test_spawn(rig->world, "listener", NULL, 1, 0, 0);
    rig_run(rig, 0.5);
    pk_signal_id sound = rig_sound(rig->world, NOBODY, 0, 0, 6);
    rig_run(rig, 1.5);
    assert_int_equal(rig_why(rig, listener, "ears", sound).reason, PK_REASON_NOT_LOOKED_YET);
    rig_run(rig, 2.5);
    assert_change(rig, 0, NONE, HIGH, 2, 0.02);
    assert_int_equal(rig_why(rig, listener, "ears", sound).level, HIGH);
    rig_close(rig);
}

static void a_slow_listener_keeps_a_bounded_backlog(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing, interval: 1000}}\ntypes: {listener: {sensors: [ears]}}\n");
    test_spawn(rig->world, "listener", NULL, 1, 0, 0);
    pk_stats stats[2];
    for (int half = 0; half < 2; half++) {
        for (int step = 0; step < 400; step++) {
            rig_sound(rig->world, NOBODY, 0, 0, 6);
            rig_step(rig);
        }
        assert_ok(pk_world_get_stats(rig->world, &stats[half], sizeof *stats));
    }
    assert_int_equal(stats[1].state_bytes, stats[0].state_bytes);
    rig_close(rig);
}

static void sound_goes_round_walls_and_a_closed_door_muffles_it(void **state) {
    (void)state;
    static const double rates[] = {10, 30, 60, 144};
    for (uint32_t r = 0; r < PK_COUNT(rates); r++) {
        Rig *rig = rig_open(TWO_ROOMS EARS);
        rig->dt = 1 / rates[r];
        pk_agent_id player = test_spawn(rig->world, NULL, NULL, 6.5f, 1.5f, 0);
        pk_agent_id guard = test_spawn(rig->world, "listener", NULL, 2.5f, 1.5f, 0);
        rig_run(rig, 1);
        pk_signal_id sound = rig_sound(rig->world, player, 0, 0, 12);
        rig_run(rig, 2);
        pk_explanation why = rig_why(rig, guard, "ears", sound);
        assert_true(why.reason == PK_REASON_MUFFLED && why.door == 0);
        assert_near(why.amount, 2 * hypot(1.5, 3.5) + 1 + 5 - 12, 0.01);
        assert_ok(pk_door_set_open(rig->world, 0, true));
        rig_run(rig, 3);
        rig_sound(rig->world, player, 0, 0, 12);
        rig_run(rig, 3.5);
        pk_link link = rig_link(rig, guard);
        assert_near(link.position.x, 6.5, 0);
        assert_near(link.arrived_from.x, 4, 0.01);
        assert_near(link.arrived_from.z, 5, 0.01);
        rig_run(rig, 6);
        pk_sound_def through;
        pk_sound_def_init(&through, sizeof through);
        through.agent = player;
        through.range = 15;
        through.attenuated = 0;
        assert_ok(pk_world_make_sound(rig->world, &through, NULL));
        rig_run(rig, 6.5);
        assert_int_equal(rig->change_count, 3);
        assert_change(rig, 0, NONE, LOW, 3, 0.1 + rig->dt);
        assert_change(rig, 1, LOW, NONE, 4, 0.1 + rig->dt);
        assert_change(rig, 2, NONE, HIGH, 6, 0.1 + rig->dt);
        rig_close(rig);
    }
}

static void with_no_way_or_too_long_a_way_nothing_is_heard(void **state) {
    (void)state;
    Rig *rig = rig_open(TWO_ROOMS EARS);
    pk_agent_id guard = test_spawn(rig->world, "listener", NULL, 2.5f, 1.5f, 0);
    pk_signal_id sealed = rig_sound(rig->world, NOBODY, 9.5f, 1.5f, 100);
    pk_signal_id faint = rig_sound(rig->world, NOBODY, 6.5f, 1.5f, 6);
    rig_run(rig, 0.5);
    assert_int_equal(rig->change_count, 0);
    assert_int_equal(rig_why(rig, guard, "ears", sealed).reason, PK_REASON_NO_WAY);
    assert_int_equal(rig_why(rig, guard, "ears", faint).reason, PK_REASON_TOO_FAR_ROUND);
    rig_close(rig);
}

static void one_explosion_among_500_listeners_is_one_search(void **state) {
    (void)state;
    Rig *rig = rig_open(TWO_ROOMS EARS);
    uint64_t seed = 1;
    pk_agent_id listeners[500];
    for (int i = 0; i < 500; i++) {
        float x = test_random_between(&seed, 1.2f, 3.8f), z = test_random_between(&seed, 1.2f, 4.8f);
        listeners[i] = test_spawn(rig->world, "listener", "red", x, z, 0);
    }
    rig_sound(rig->world, NOBODY, 6.5f, 1.5f, 60);
    rig_run(rig, 0.2);
    assert_int_equal(rig->sound_searches, 1);
    for (int i = 0; i < 500; i++) assert_int_equal(rig_awareness(rig, listeners[i]), HIGH);
    rig_close(rig);
}

static void footsteps_grow_with_speed_and_last(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing}}\ntypes: {listener: {sensors: [ears]},\n"
                        "  walker: {signals: [{sense: hearing, range_per_speed: 2, tag: steps}]}}\n");
    pk_agent_id guard = test_spawn(rig->world, "listener", NULL, 0, 0, 0);
    pk_agent_id walker = test_spawn(rig->world, "walker", NULL, 5, 0, 0);
    static const float speeds[] = {0, 2, 3, 4, 8, 0};
    static const pk_awareness levels[] = {NONE, NONE, LOW, MEDIUM, HIGH, NONE};
    for (int i = 0; i < 6; i++) {
        for (int step = 0; step < 200; step++) {
            rig_pose(rig, walker, (pk_vec3){5, 0, 0}, speeds[i]);
            rig_step(rig);
        }
        assert_int_equal(rig_awareness(rig, guard), levels[i]);
    }
    assert_int_equal(rig->change_count, 6);
    assert_string_equal(rig->changes[0].text, "steps");
    rig_close(rig);
}

static void with_the_hosts_rays_a_blocked_ray_halves_the_range(void **state) {
    (void)state;
    for (pk_answerer answerer = PK_ANSWERER_CALLBACK; answerer <= PK_ANSWERER_TICKET; answerer++) {
        Rig *rig = rig_open(EARS);
        assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, answerer,
                                        answerer == PK_ANSWERER_CALLBACK ? rig_host_callback : NULL, NULL));
        pk_agent_id before = test_spawn(rig->world, "listener", NULL, -3, 0, 0);
        pk_agent_id behind = test_spawn(rig->world, "listener", NULL, 9, 0, 0);
        pk_agent_id far_behind = test_spawn(rig->world, "listener", NULL, 14, 0, 0);
        pk_signal_id sound = rig_sound(rig->world, NOBODY, 3, 0, 20);
        for (int step = 0; step < 20; step++) {
            rig_step(rig);
            rig_answer_tickets(rig->world);
        }
        assert_int_equal(rig_awareness(rig, before), HIGH);
        assert_int_equal(rig_awareness(rig, behind), MEDIUM);
        assert_int_equal(rig_awareness(rig, far_behind), NONE);
        assert_int_equal(rig_why(rig, far_behind, "ears", sound).reason, PK_REASON_BLOCKED);
        rig_close(rig);
    }
}

static void the_hosts_paths_lead_sound_round(void **state) {
    (void)state;
    Rig *rig = rig_open(EARS);
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, rig_host_callback, NULL));
    assert_ok(pk_world_set_answerer(rig->world, PK_QUERY_PATH, PK_ANSWERER_CALLBACK, rig_host_callback, NULL));
    pk_agent_id guard = test_spawn(rig->world, "listener", NULL, 6, 0, 0);
    pk_signal_id sound = rig_sound(rig->world, NOBODY, 4, 0, 25);
    rig_run(rig, 0.2);
    pk_link link = rig_link(rig, guard);
    assert_int_equal(link.awareness, LOW);
    assert_near(link.arrived_from.z, 10, 0);
    assert_near(rig_why(rig, guard, "ears", sound).distance, 2 * hypot(1, 10), 1e-3);
    rig_close(rig);
}

static void mates_learn_what_was_sensed_then_after_the_delay(void **state) {
    (void)state;
    Rig *rig = rig_open(SENTRIES("range: 10, delay: 2, cooldown: 6"));
    test_spawn(rig->world, "sentry", "red", 0, 0, 180);
    pk_agent_id mate = test_spawn(rig->world, NULL, "red", 9, 0, 0),
                far = test_spawn(rig->world, NULL, "red", 11, 0, 0);
    pk_agent_id stranger = test_spawn(rig->world, NULL, "green", 0, -5, 0);
    pk_agent_id player = test_spawn(rig->world, NULL, "blue", 0, -4, 0);
    rig_run(rig, 1);
    rig_sound(rig->world, player, 0, 0, 8);
    test_place(rig->world, player, -30, -30);
    rig_run(rig, 2.95);
    assert_int_equal(rig_link_count(rig, mate), 0);
    rig_run(rig, 3.2);
    pk_link link = rig_link(rig, mate);
    assert_true(link.sense == PK_SENSE_REPORT && link.awareness == MEDIUM && link.target.bits == player.bits);
    assert_near(link.position.z, -4, 0);
    assert_near(link.sensed_at, 1, 0);
    assert_int_equal(rig_link_count(rig, far) + rig_link_count(rig, stranger), 0);
    rig_run(rig, 6.9);
    assert_int_equal(rig_awareness(rig, mate), LOW);
    rig_run(rig, 7.2);
    assert_int_equal(rig_link_count(rig, mate), 0);
    rig_close(rig);
}

static void nobody_learns_from_the_removed_or_of_too_little(void **state) {
    (void)state;
    Rig *rig = rig_open(SENTRIES("delay: 2, at_least: medium"));
    pk_agent_id sentry = test_spawn(rig->world, "sentry", "red", 0, 0, 0);
    test_spawn(rig->world, NULL, "red", 5, 0, 0);
    rig_sound(rig->world, NOBODY, 0, 7, 8);
    rig_run(rig, 4);
    rig_sound(rig->world, NOBODY, 0, 1, 8);
    rig_run(rig, 5.9);
    assert_ok(pk_agent_remove(rig->world, sentry));
    rig_run(rig, 9);
    for (uint32_t i = 0; i < rig->change_count; i++) assert_int_equal(rig->changes[i].detail, PK_SENSE_HEARING);
    assert_true(rig->change_count >= 3);
    rig_close(rig);
}

static void reports_repeat_while_sensed_and_never_echo(void **state) {
    (void)state;
    Rig *rig = rig_open(SENTRIES("delay: 0.2, cooldown: 6"));
    pk_agent_id first = test_spawn(rig->world, "sentry", "red", 0, 0, 0);
    pk_agent_id second = test_spawn(rig->world, "sentry", "red", 2, 0, 0);
    pk_agent_id third = test_spawn(rig->world, "sentry", "red", 11, 0, 180);
    pk_agent_id beyond = test_spawn(rig->world, "sentry", "red", 20, 0, 180);
    pk_agent_id player = test_spawn(rig->world, NULL, "blue", 1, -4, 0);
    uint32_t updates = 0;
    for (double last = -1; pk_world_get_time(rig->world) < 9.9;) {
        rig_step(rig);
        if (!rig_link_count(rig, third) || rig_link(rig, third).sensed_at == last) continue;
        last = rig_link(rig, third).sensed_at;
        updates++;
    }
    assert_int_equal(updates, 10);
    assert_int_equal(rig_link_count(rig, beyond), 0);
    test_place(rig->world, player, -50, 0);
    rig_run(rig, 16);
    assert_int_equal(rig_link_count(rig, first) + rig_link_count(rig, second) + rig_link_count(rig, third), 0);
    rig_close(rig);
}

static void a_call_for_help_and_the_hosts_word_need_no_sensor(void **state) {
    (void)state;
    Rig *rig = rig_open(EARS);
    pk_agent_id caller = test_spawn(rig->world, NULL, "red", 0, 0, 0),
                mate = test_spawn(rig->world, NULL, "red", 5, 0, 0);
    pk_agent_id enemy = test_spawn(rig->world, NULL, "blue", 3, 3, 0);
    assert_ok(pk_agent_call_for_help(rig->world, caller, 6));
    rig_step(rig);
    pk_link link = rig_link(rig, mate);
    assert_true(link.target.bits == caller.bits && !link.hostile);
    assert_string_equal(link.tag, "help");
    assert_int_equal(rig_link_count(rig, enemy), 0);

    pk_report_def hit;
    pk_report_def_init(&hit, sizeof hit);
    hit.target = enemy;
    hit.position = (pk_vec3){7, 0, 7};
    assert_ok(pk_agent_tell(rig->world, caller, &hit));
    assert_int_equal(rig_awareness(rig, caller), HIGH);
    assert_ok(pk_agent_call_for_help(rig->world, caller, 6));
    rig_step(rig);
    assert_true(
        rig_value(rig, mate, enemy, "told.agent == target and told.position.x == 7 and told.tag == 'help'").number);
    assert_true(rig_value(rig, mate, enemy, "told.awareness == high and target.awareness == none").number);
    assert_ok(pk_agent_remove(rig->world, enemy));
    assert_int_equal(rig_link_count(rig, caller), 0);
    rig_close(rig);
}

static void a_room_full_of_shouting_stays_bounded(void **state) {
    (void)state;
    enum {
        CROWD = 5000
    };
    Rig *rig = rig_open(SENTRIES("range: 30, delay: 0"));
    static pk_agent_id agents[CROWD];
    uint64_t seed = 3;
    for (int i = 0; i < CROWD; i++) {
        float x = test_random_between(&seed, 0, 10), z = test_random_between(&seed, 0, 10);
        agents[i] = test_spawn(rig->world, "sentry", i % 2 ? "red" : "blue", x, z, (float)i);
    }
    for (int step = 0; step < 10; step++) {
        for (int i = 0; i < CROWD; i++) rig_sound(rig->world, agents[i], 0, 0, 20);
        rig_step(rig);
        pk_stats stats;
        assert_ok(pk_world_get_stats(rig->world, &stats, sizeof stats));
        assert_in_range(stats.candidates, 0, 500 * CROWD);
        assert_in_range(stats.rays, 0, 60 * CROWD);
        assert_in_range(stats.state_bytes, 0, 10000 * CROWD);
    }
    for (int i = 0; i < CROWD; i += 50) assert_int_equal(rig_awareness(rig, agents[i]), HIGH);
    rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loudness_goes_by_thirds_of_range_times_acuity),
        cmocka_unit_test(a_one_off_waits_for_the_next_look),
        cmocka_unit_test(a_slow_listener_keeps_a_bounded_backlog),
        cmocka_unit_test(sound_goes_round_walls_and_a_closed_door_muffles_it),
        cmocka_unit_test(with_no_way_or_too_long_a_way_nothing_is_heard),
        cmocka_unit_test(one_explosion_among_500_listeners_is_one_search),
        cmocka_unit_test(footsteps_grow_with_speed_and_last),
        cmocka_unit_test(with_the_hosts_rays_a_blocked_ray_halves_the_range),
        cmocka_unit_test(the_hosts_paths_lead_sound_round),
        cmocka_unit_test(mates_learn_what_was_sensed_then_after_the_delay),
        cmocka_unit_test(nobody_learns_from_the_removed_or_of_too_little),
        cmocka_unit_test(reports_repeat_while_sensed_and_never_echo),
        cmocka_unit_test(a_call_for_help_and_the_hosts_word_need_no_sensor),
        cmocka_unit_test(a_room_full_of_shouting_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
