/* What matters most gets through a crowd: in sight, in hearing and in reports. And a sound outlives its maker. */
#include "sense/rig.h"

#define GUARD                                                                                                          \
    "relations: [{teams: [watch, town], relation: neutral}, {teams: [watch, allies], relation: friendly}]\n"           \
    "sensors:\n"                                                                                                       \
    "  eyes: {cones: [{fov: 360, range: 30, awareness: high, delay: 0.2}]}\n"                                          \
    "  ears: {sense: hearing, detects: all}\n"                                                                         \
    "types: {looker: {sensors: [eyes]}, listener: {sensors: [ears]}, both: {sensors: [eyes, ears]},\n"                 \
    "  loud: {signals: [{sense: hearing, range: 100}]}}\n"

static const char *const crowd_teams[] = {"town", "allies", "watch", "thieves"};
static const uint32_t crowd_sizes[] = {16, 3000};

/* Enemies stand from 8 m off, so that the one who matters is the nearest. Anyone else stands from 1 m off. */
static pk_agent_id *spawn_crowd(Rig *rig, const char *type, const char *team, uint32_t count) {
    static pk_agent_id crowd[3000];
    uint64_t seed = count;
    for (uint32_t i = 0; i < count; i++) {
        double angle = test_random_between(&seed, 0, 6.28f);
        double distance = test_random_between(&seed, 0, 5) + (strcmp(team, "thieves") ? 1.0 : 8.0);
        pk_agent_def def;
        pk_agent_def_init(&def, sizeof def);
        def.type = type;
        def.team = team;
        def.host_moves = 1;
        def.position = (pk_vec3){(float)(distance * cos(angle)), 0, (float)(distance * sin(angle))};
        assert_ok(pk_agent_create(rig->world, &def, &crowd[i]));
    }
    return crowd;
}

static pk_awareness awareness_of(const Rig *rig, pk_agent_id agent, pk_agent_id target) {
    pk_value level = rig_value(rig, agent, target, "link_to(target).level");
    return level.type == PK_TYPE_NONE ? NONE : (pk_awareness)level.number;
}

typedef void (*CrowdTrial)(Rig *rig, const char *team, uint32_t count);

static void in_every_crowd(CrowdTrial trial) {
    for (uint32_t team = 0; team < PK_COUNT(crowd_teams); team++) {
        for (uint32_t size = 0; size < PK_COUNT(crowd_sizes); size++) {
            Rig *rig = rig_open(GUARD);
            rig->dt = 0.05;
            trial(rig, crowd_teams[team], crowd_sizes[size]);
            rig_close(rig);
        }
    }
}

static void try_sight(Rig *rig, const char *team, uint32_t count) {
    pk_agent_id guard = test_spawn(rig->world, "looker", "watch", 0, 0, 0);
    spawn_crowd(rig, NULL, team, count);
    rig_run(rig, 0.6);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, -3, 0);
    rig_run(rig, 0.95);
    assert_int_equal(awareness_of(rig, guard, thief), HIGH);
    /* Once the links have settled, none is swapped for its equal. */
    rig_run(rig, 3);
    rig->change_count = 0;
    rig_run(rig, 4);
    assert_int_equal(rig->change_count, 0);
}

static void try_lasting_sounds(Rig *rig, const char *team, uint32_t count) {
    pk_agent_id guard = test_spawn(rig->world, "listener", "watch", 0, 0, 0);
    spawn_crowd(rig, "loud", team, count);
    rig_run(rig, 0.3);
    pk_agent_id thief = test_spawn(rig->world, "loud", "thieves", 0, -3, 0);
    rig_run(rig, 0.45);
    assert_int_equal(awareness_of(rig, guard, thief), HIGH);
}

static void try_one_off_sounds(Rig *rig, const char *team, uint32_t count) {
    pk_agent_id guard = test_spawn(rig->world, "listener", "watch", 0, 0, 0);
    const pk_agent_id *crowd = spawn_crowd(rig, NULL, team, count);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, -3, 0);
    rig->dt = 0.01;
    for (int step = 0; step < 25; step++) {
        for (uint32_t i = 0; i < count; i++) rig_sound(rig->world, crowd[i], 0, 0, 45);
        if (step == 17) rig_sound(rig->world, thief, 0, 0, 20);
        rig_step(rig);
    }
    assert_int_equal(awareness_of(rig, guard, thief), HIGH);
}

static void a_crowd_does_not_blind(void **state) {
    (void)state;
    in_every_crowd(try_sight);
}

static void a_crowd_does_not_deafen(void **state) {
    (void)state;
    in_every_crowd(try_lasting_sounds);
    in_every_crowd(try_one_off_sounds);
}

static void a_report_of_an_enemy_gets_through_many_calls(void **state) {
    (void)state;
    Rig *rig = rig_open(GUARD);
    pk_agent_id guard = test_spawn(rig->world, NULL, "watch", 0, 0, 0);
    const pk_agent_id *crowd = spawn_crowd(rig, NULL, "watch", 200);
    pk_report_def report;
    pk_report_def_init(&report, sizeof report);
    report.target = test_spawn(rig->world, NULL, "thieves", 0, -20, 0);
    report.position = (pk_vec3){0, 0, -20};
    report.awareness = MEDIUM;
    assert_ok(pk_agent_tell(rig->world, crowd[150], &report));
    for (int step = 0; step < 3; step++) {
        for (uint32_t i = 0; i < 200; i++)
            if (i != 150 || step == 1) assert_ok(pk_agent_call_for_help(rig->world, crowd[i], 10));
        rig_step(rig);
    }
    assert_int_equal(awareness_of(rig, guard, report.target), MEDIUM);
    rig_close(rig);
}

static void enemies_behind_a_wall_do_not_hide_one_in_the_open(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {doors: [{from: [-9, 0.5], to: [9, 0.5]}]}\n" GUARD);
    pk_agent_id guard = test_spawn(rig->world, "looker", "watch", 0, 0, 0);
    for (int i = 0; i < 300; i++) test_spawn(rig->world, NULL, "thieves", 0.01f * (float)i, 2, 0);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, -20, 0);
    rig_run(rig, 0.8);
    assert_int_equal(awareness_of(rig, guard, thief), HIGH);
    rig_close(rig);
}

static void a_sound_outlives_its_maker_and_keeps_his_side(void **state) {
    (void)state;
    static const double lives[] = {0, 0.04, 0.3};
    for (uint32_t i = 0; i < 2 * PK_COUNT(lives); i++) {
        const bool is_enemy = i % 2;
        Rig *rig = rig_open(GUARD);
        pk_agent_id guard = test_spawn(rig->world, "listener", "watch", 0, 0, 0);
        pk_agent_id maker = test_spawn(rig->world, NULL, is_enemy ? "thieves" : "allies", 4, 0, 0);
        rig_run(rig, 1.02);
        pk_signal_id sound = rig_sound(rig->world, maker, 0, 0, 50);
        rig_run(rig, pk_world_get_time(rig->world) + lives[i / 2]);
        assert_ok(pk_agent_remove(rig->world, maker));
        /* Whoever takes the maker's place, and then leaves it, has nothing to do with the sound. */
        pk_agent_id heir = test_spawn(rig->world, NULL, is_enemy ? "allies" : "thieves", 9, 9, 0);
        rig_run(rig, 1.5);
        pk_link link = rig_link(rig, guard);
        assert_true(link.signal.bits == sound.bits && !link.target.bits && link.awareness == HIGH);
        assert_true(link.hostile == is_enemy && link.position.x == 4);
        assert_int_equal(rig_why(rig, guard, "ears", sound).reason, PK_REASON_SENSED);
        assert_ok(pk_agent_remove(rig->world, heir));
        assert_int_equal(rig_link(rig, guard).hostile, is_enemy);
        rig_run(rig, 4.3);
        assert_int_equal(rig_link_count(rig, guard), 0);
        rig_close(rig);
    }
}

static void one_who_sees_the_maker_go_stops_minding_his_sound(void **state) {
    (void)state;
    Rig *rig = rig_open(GUARD);
    pk_agent_id guard = test_spawn(rig->world, "both", "watch", 0, 0, 0);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 4, 0, 0);
    rig_sound(rig->world, thief, 0, 0, 50);
    rig_run(rig, 0.5);
    assert_int_equal(rig_link_count(rig, guard), 2);
    assert_ok(pk_agent_remove(rig->world, thief));
    assert_int_equal(rig_link_count(rig, guard), 0);
    rig_close(rig);
}

static void a_call_for_help_outlives_the_caller(void **state) {
    (void)state;
    Rig *rig = rig_open(GUARD);
    pk_agent_id mate = test_spawn(rig->world, NULL, "watch", 0, 0, 0);
    pk_agent_id caller = test_spawn(rig->world, NULL, "watch", 4, 0, 0);
    assert_ok(pk_agent_call_for_help(rig->world, caller, 10));
    assert_ok(pk_agent_remove(rig->world, caller));
    rig_step(rig);
    pk_link link = rig_link(rig, mate);
    assert_true(!link.hostile && link.position.x == 4 && !strcmp(link.tag, "help"));
    rig_close(rig);
}

static pk_world *make_market(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = test_world(def, GUARD);
    for (int i = 0; i < 60; i++)
        test_spawn(world, i % 3 ? "loud" : "both", crowd_teams[i % 4], (float)(i % 8), (float)i / 8, 0);
    return world;
}

static void drive_market(pk_world *world, void *user) {
    (void)user;
    const uint64_t step = pk_world_get_step_count(world);
    pk_agent_id bomber = test_spawn(world, NULL, crowd_teams[step % 4], (float)(step % 7), -1, 0);
    rig_sound(world, bomber, 0, 0, 30);
    assert_ok(pk_agent_call_for_help(world, bomber, 5));
    assert_ok(pk_agent_remove(world, bomber));
}

static void a_crowd_with_dying_sounds_repeats(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_market, drive_market, NULL, 40});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_does_not_blind),
        cmocka_unit_test(a_crowd_does_not_deafen),
        cmocka_unit_test(a_report_of_an_enemy_gets_through_many_calls),
        cmocka_unit_test(enemies_behind_a_wall_do_not_hide_one_in_the_open),
        cmocka_unit_test(a_sound_outlives_its_maker_and_keeps_his_side),
        cmocka_unit_test(one_who_sees_the_maker_go_stops_minding_his_sound),
        cmocka_unit_test(a_call_for_help_outlives_the_caller),
        cmocka_unit_test(a_crowd_with_dying_sounds_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
