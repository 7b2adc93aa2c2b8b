/* Cover queries, claims and stances. */
#include "field.h"

/* From the foe, a low wall hides the points at z = 5.5 and x from 4.5 to 6.5, and a high wall those from x = 10.5. */
#define HIDERS(node)                                                                                                   \
    "boards: {m: {scope: world, keys: {foe: [5.5, 0, -10], quit: false}}}\n"                                           \
    "trees: {hide: {selector: [{when: not m.quit, do: " node "}, {do: wait_forever}]}}\n"
#define YARD                                                                                                           \
    "level:\n  grid: |\n    ...............\n    ...............\n    ...............\n    ...............\n"          \
    "    ....===...###..\n    ...............\n    ...............\n    ...............\n    ...............\n"
#define ONE "agents: [{name: a, tree: hide, at: [5.5, 8.5]}]\n"

static pk_claim_info claims[8];

static uint32_t read_claims(const pk_world *world) {
    uint32_t count;
    assert_ok(pk_world_get_claims(world, claims, PK_COUNT(claims), sizeof *claims, &count));
    return count;
}

static bool crouches(const char *name) {
    return test_pose(field.world, field_agent(name)).crouched;
}

static void behind_a_low_wall_an_agent_crouches_and_stands_in_turn(void **state) {
    (void)state;
    field_open(YARD HIDERS("{take_cover: c, from: m.foe, hide: 2, peek: 1}") ONE
               "cover: {c: {where: hidden and can_fire, considerations: [{input: 1 - threat_distance / 30}]}}");
    field_run(0.5);
    assert_false(crouches("a"));
    field_run(2);
    assert_stands_at("a", 5.5f, 5.5f);
    assert_int_equal(read_claims(field.world), 1);
    assert_true(claims[0].low && crouches("a"));
    field_run(3.5);
    assert_false(crouches("a"));
    field_run(4.5);
    assert_true(crouches("a"));
    assert_ok(pk_agent_set_number(field.world, field_agent("a"), "m.quit", 1));
    field_step();
    assert_false(crouches("a"));
    assert_int_equal(read_claims(field.world), 0);
}

static void a_filter_and_curves_choose_the_point(void **state) {
    (void)state;
    field_open(YARD HIDERS("{take_cover: c, from: m.foe}") ONE
               "cover: {c: {where: hidden and not can_fire and point.z < 6,\n"
               "  considerations: [{input: walk, curve: {keys: [[0, 1], [16, 0]]}}]}}");
    field_run(4);
    assert_stands_at("a", 10.5f, 5.5f);
    assert_false(crouches("a"));
}

static void of_two_who_want_one_point_the_same_one_wins_and_death_frees_it(void **state) {
    (void)state;
    field_open(YARD HIDERS("{take_cover: c, from: m.foe}") "cover: {c: {considerations: [{input: '1 / (1 + "
                                                           "distance(point, [5.5, 5.5]))'}]}}\n"
                                                           "agents: [{name: a, tree: hide, at: [2.5, 8.5]}, {name: b, "
                                                           "tree: hide, at: [5.5, 7.5]}]");
    field_step();
    assert_int_equal(read_claims(field.world), 2);
    assert_near(field_distance(claims[0].position, (pk_vec3){5.5f, 0, 5.5f}), 0, 0);
    assert_near(field_distance(claims[1].position, claims[0].position), 1, 1e-4);
    assert_ok(pk_sandbox_damage(field.sandbox, field_agent("a"), 999, (pk_agent_id){0}));
    assert_int_equal(read_claims(field.world), 1);
    assert_ok(pk_agent_restart_brain(field.world, field_agent("b")));
    field_run(2);
    assert_stands_at("b", 5.5f, 5.5f);
}

static void it_moves_when_the_threat_does_and_fails_with_nowhere_to_hide(void **state) {
    (void)state;
    field_open(YARD HIDERS("{take_cover: , from: m.foe}") ONE
               "timeline: [{t: 2, agent: a, set: {m.foe: [5.5, 0, 20]}}]");
    field_run(2);
    assert_true(field_at("a").z > 5);
    field_run(7);
    assert_true(field_at("a").z < 4);

    field_open(HIDERS("[{invert: {take_cover: , from: m.foe}}, {log: exposed}, wait_forever]") ONE);
    field_run(0.2);
    assert_int_equal(field_count(PK_EVENT_LOG, "a", NULL), 1);
}

static void it_hides_from_the_believed_threat_and_stands_to_fire(void **state) {
    (void)state;
    field_open("include: [stock:squad]\n" YARD "trees: {fight: {parallel: [take_cover, {selector: [{when: exists(aim) "
               "and not self.crouched, do: shoot}, {do: wait_forever}]}]}}\n"
               "agents: [{name: a, sensors: [unit_eyes], tree: fight, at: [5.5, 6.5]}, {name: foe, health: 900, at: "
               "[5.5, 0.5]}]");
    uint32_t down = 0;
    for (int i = 0; i < 600; i++) {
        field_step();
        down += crouches("a");
    }
    assert_in_range(down, 300, 420);
    assert_true(field_health("foe") <= 840);
}

static void the_hosts_answers_find_the_same_point(void **state) {
    (void)state;
    const char *brains = HIDERS("{take_cover: , from: m.foe}") "types: {t: {tree: hide}}\n";
    field_open(YARD "%sagents: [{name: a, type: t, at: [2.5, 8.5]}]", brains);
    field_step();
    assert_int_equal(read_claims(field.world), 1);
    pk_claim_info expected = claims[0];
    pk_world *world = test_world(NULL, brains);
    const pk_query_kind kinds[] = {PK_QUERY_RAY, PK_QUERY_NEAREST, PK_QUERY_PATH};
    for (size_t i = 0; i < PK_COUNT(kinds); i++)
        assert_ok(pk_world_set_answerer(world, kinds[i], PK_ANSWERER_TICKET, NULL, NULL));
    test_spawn(world, "t", NULL, 2.5f, 8.5f, 0);
    for (int i = 0; i < 12; i++) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
            field_answer(world, field.world, &query);
    }
    assert_int_equal(read_claims(world), 1);
    assert_near(field_distance(claims[0].position, expected.position), 0, 1e-4);
    assert_int_equal(claims[0].low, expected.low);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(behind_a_low_wall_an_agent_crouches_and_stands_in_turn),
        cmocka_unit_test(a_filter_and_curves_choose_the_point),
        cmocka_unit_test(of_two_who_want_one_point_the_same_one_wins_and_death_frees_it),
        cmocka_unit_test(it_moves_when_the_threat_does_and_fails_with_nowhere_to_hide),
        cmocka_unit_test(it_hides_from_the_believed_threat_and_stands_to_fire),
        cmocka_unit_test(the_hosts_answers_find_the_same_point),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
