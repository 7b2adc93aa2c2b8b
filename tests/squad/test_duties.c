/* Who helps whom, with the stock units and with duties that are only data. */
#include "field.h"

#define SQUAD(members)                                                                                                 \
    "include: [stock:squad]\nagents: [{name: p, type: player, at: [0, 0], facing: 90, team: blue},\n"                  \
    "  {name: foe, at: [0, 40], team: red, health: 900}]\nsquads: [{name: s, leader: p, members: " members "}]\n"

static void hurt(const char *name, double damage) {
    assert_ok(pk_sandbox_damage(field.sandbox, field_agent(name), damage, (pk_agent_id){0}));
}

static void the_greatest_need_is_served_and_only_the_leader_takes_a_helper_away(void **state) {
    (void)state;
    field_open(
        SQUAD("{attacker: 3, healer: 1}") "duties: {heal: {helpers: healer, need: 1 - ward.health / ward.max_health}}");
    hurt("s.1", 20);
    hurt("s.2", 60);
    field_step();
    assert_string_equal(field_ward("s.4"), "s.2");
    hurt("s.3", 110);
    field_run(1);
    assert_string_equal(field_ward("s.4"), "s.2");
    hurt("p", 5);
    field_step();
    assert_string_equal(field_ward("s.4"), "p");
    field_run(3);
    assert_near(field_health("p"), 100, 0);
    assert_string_equal(field_ward("s.4"), "s.3");
}

static void a_priority_takes_a_helper_away_only_by_its_margin(void **state) {
    (void)state;
    field_open(SQUAD("{attacker: 3, healer: 1}"));
    hurt("s.1", 40);
    field_step();
    hurt("s.2", 60);
    field_step();
    assert_string_equal(field_ward("s.4"), "s.1");
    hurt("p", 5);
    field_step();
    assert_string_equal(field_ward("s.4"), "p");
    hurt("s.3", 170);
    field_step();
    assert_string_equal(field_ward("s.4"), "s.3");
}

static void the_nearest_free_helper_goes_alone_and_returns(void **state) {
    (void)state;
    field_open(SQUAD("{healer: 2, attacker: 1}"));
    hurt("s.3", 20);
    field_run(1);
    assert_string_equal(field_ward("s.1"), "");
    assert_string_equal(field_ward("s.2"), "s.3");
    field_run(4);
    assert_near(field_health("s.3"), 200, 0);
    assert_string_equal(field_ward("s.2"), "");
    assert_stands_at("s.2", -2, 0);
    assert_int_equal(field_count(PK_EVENT_DUTY, NULL, "heal"), 2);
}

static void a_ward_that_loses_its_helper_gets_the_next_and_the_dead_get_none(void **state) {
    (void)state;
    field_open(SQUAD("{healer: 2, attacker: 1}"));
    hurt("s.3", 100);
    field_run(1);
    hurt("s.2", 999);
    field_step();
    assert_string_equal(field_ward("s.1"), "s.3");
    hurt("s.3", 999);
    hurt("s.1", 50);
    field_step();
    assert_string_equal(field_ward("s.1"), "");
}

static void a_helper_that_does_something_else_gives_way_to_another(void **state) {
    (void)state;
    field_open(SQUAD("{healer: 1, shirker: 1, attacker: 1}") "trees: {idle: wait_forever}\ntypes: {shirker: {base: "
                                                             "healer, tree: idle}}");
    hurt("s.3", 100);
    field_step();
    assert_string_equal(field_ward("s.2"), "s.3");
    field_run(1);
    assert_string_equal(field_ward("s.1"), "s.3");
    assert_string_equal(field_ward("s.2"), "");
    field_run(6);
    assert_int_equal(field_count(PK_EVENT_DUTY, NULL, NULL), 3);
}

static void a_support_stands_between_its_ward_and_the_aggressor(void **state) {
    (void)state;
    field_open(SQUAD("{support: 2}") "timeline: [{t: 0, agent: p, damage: 1, by: foe}]");
    field_run(2.5);
    assert_true(field_manned(0, 2));
    assert_int_equal(field_count(PK_EVENT_DUTY, NULL, "cover"), 1);
    assert_true(field_count(PK_EVENT_GAME, "s.1", "shot") >= 4 && field_count(PK_EVENT_GAME, "s.2", "shot") >= 4);
    field_run(8);
    assert_true(field_formed());
}

static void under_a_fire_order_a_needed_healer_keeps_healing(void **state) {
    (void)state;
    field_open(SQUAD(
        "{attacker: 1, healer: 2}") "timeline: [{t: 0, agent: p, damage: 60}, {t: 0, squad: s, fire_at: [30, 0]}]");
    field_run(7);
    assert_int_equal(field_count(PK_EVENT_GAME, "s.1", "shot"), 10);
    assert_int_equal(field_count(PK_EVENT_GAME, "s.2", "shot"), 0);
    assert_int_equal(field_count(PK_EVENT_GAME, "s.3", "shot"), 10);
    assert_near(field_health("p"), 100, 0);
}

static void a_new_duty_needs_no_c(void **state) {
    (void)state;
    field_open(
        "types: {rifle: {shot_noise: 9}, bearer: {tree: bear, shot_noise: 0}}\n"
        "duties: {resupply: {helpers: [bearer], wards: rifle, need: 9 - ward.shot_noise, able: time > 1}}\n"
        "trees:\n  bear:\n    selector:\n      - when: exists(ward)\n        do:\n          parallel:\n"
        "            - serve: resupply\n            - [{move_to: ward}, {wait: 1}, {set: {ward.shot_noise: 9}}]\n"
        "squads: [{name: s, members: {rifle: 2, bearer: 1}}]\n"
        "timeline: [{t: 0, agent: s.1, set: {shot_noise: 1}}, {t: 0, agent: s.2, set: {shot_noise: 5}}]");
    field_run(1);
    assert_string_equal(field_ward("s.3"), "");
    field_run(1.5);
    assert_string_equal(field_ward("s.3"), "s.1");
    field_run(9);
    assert_int_equal(field_count(PK_EVENT_DUTY, "s.3", "resupply"), 3);
    assert_string_equal(field_ward("s.3"), "");
    assert_true(field_formed());
}

static void a_healer_mends_the_leader_first_and_everyone_follows(void **state) {
    (void)state;
    field_open(
        SQUAD("{attacker: 1, healer: 1, support: 1}") "timeline: [{t: 1, agent: s.1, damage: 100}, {t: 2, agent: p, "
                                                      "damage: 30}, {t: 25, agent: p, move_to: [20, 0]}]");
    field_run(1.1);
    assert_string_equal(field_ward("s.2"), "s.1");
    field_run(2.1);
    assert_string_equal(field_ward("s.2"), "p");
    field_run(6);
    assert_true(field_health("p") == 100 && field_health("s.1") < 130);
    field_run(35);
    assert_near(field_health("s.1"), 200, 0);
    assert_true(field_manned(18, -2) && field_manned(18, 0) && field_manned(18, 2));
}

static void a_healer_and_a_support_who_serve_each_other_stay_put(void **state) {
    (void)state;
    field_open("include: [stock:squad]\n"
               "agents: [{name: foe, at: [40, 0], team: red, health: 1000}]\n"
               "squads: [{name: s, at: [0, 0], facing: 90, members: {support: 1, healer: 1}}]\n"
               "timeline: [{t: 0, agent: s.1, damage: 150}, {t: 0, agent: s.2, damage: 1, by: foe}]");
    field_run(2.5);
    assert_string_equal(field_ward("s.1"), "s.2");
    assert_string_equal(field_ward("s.2"), "s.1");
    assert_true(field_at("s.1").x < 2);
    assert_true(field_health("s.1") > 65);
}

/* Its ward never stands quite still, so the healer gets a new goal, and arrives at it, in every step. */
static void a_healer_at_work_makes_way_for_its_leader(void **state) {
    (void)state;
    field_open("include: [stock:squad]\n"
               "types: {medic: {base: healer, acceleration: 10}}\n"
               "agents: [{name: p, type: player, team: blue, at: [0, 0], facing: 90},\n"
               "         {name: medic, type: medic, at: [2, 0]}, {name: hurt, at: [2, 1.2], speed: 0.05}]\n"
               "squads: [{name: s, leader: p}]\n"
               "timeline: [{t: 0, agent: medic, join: s}, {t: 0, agent: hurt, join: s, damage: 90},\n"
               "           {t: 0.02, agent: hurt, move_to: [9, 1.2]}]");
    field_run(0.5);
    assert_string_equal(field_ward("medic"), "hurt");
    pk_vec3 medic = field_at("medic");
    assert_ok(pk_agent_set_pose(field.world, field_agent("p"),
                                &(pk_pose){.position = {medic.x - 2, 0, medic.z}, .facing = 90}, sizeof(pk_pose)));
    assert_ok(pk_agent_drive(field.world, field_agent("p"), &(pk_vec3){6, 0, 0}));
    field_run(1.5);
    assert_true(field_at("p").x > medic.x + 3.5f);
    assert_near(field_at("p").z, medic.z, 0.2);
}

static void a_helpers_ward_is_that_of_its_first_duty(void **state) {
    (void)state;
    field_open("types: {a: {}, b: {}, aide: {}}\n"
               "duties:\n"
               "  first: {helpers: aide, wards: a, need: 'time > 1 and time < 2'}\n"
               "  second: {helpers: aide, wards: b, need: 1}\n"
               "squads: [{name: s, members: {a: 1, b: 1, aide: 1}}]");
    field_run(0.9);
    assert_string_equal(field_ward("s.3"), "s.2");
    field_run(1.9);
    assert_string_equal(field_ward("s.3"), "s.1");
    field_run(2.9);
    assert_string_equal(field_ward("s.3"), "s.2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_greatest_need_is_served_and_only_the_leader_takes_a_helper_away),
        cmocka_unit_test(a_priority_takes_a_helper_away_only_by_its_margin),
        cmocka_unit_test(the_nearest_free_helper_goes_alone_and_returns),
        cmocka_unit_test(a_ward_that_loses_its_helper_gets_the_next_and_the_dead_get_none),
        cmocka_unit_test(a_helper_that_does_something_else_gives_way_to_another),
        cmocka_unit_test(a_support_stands_between_its_ward_and_the_aggressor),
        cmocka_unit_test(under_a_fire_order_a_needed_healer_keeps_healing),
        cmocka_unit_test(a_new_duty_needs_no_c),
        cmocka_unit_test(a_healer_mends_the_leader_first_and_everyone_follows),
        cmocka_unit_test(a_healer_and_a_support_who_serve_each_other_stay_put),
        cmocka_unit_test(a_healer_at_work_makes_way_for_its_leader),
        cmocka_unit_test(a_helpers_ward_is_that_of_its_first_duty),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
