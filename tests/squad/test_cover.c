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

static bool sees(pk_vec3 threat, pk_vec3 at, float height) {
    bool clear;
    assert_ok(
        pk_world_test_ray(field.world, &(pk_vec3){threat.x, 1.6f, threat.z}, &(pk_vec3){at.x, height, at.z}, &clear));
    return clear;
}

static void cover_is_beside_the_wall_and_not_in_its_long_shadow(void **state) {
    (void)state;
    field_open("level:\n"
               "  grid: |\n"
               "    ##########################\n"
               "    #........................#\n"
               "    #.........=..............#\n"
               "    #.........=..............#\n"
               "    #.........=..............#\n"
               "    #........................#\n"
               "    ##########################\n"
               "agents:\n"
               "  - {name: s, at: [2.5, 3.5], tree: [{take_cover: , from: [23.5, 3.5]}]}\n");
    field_run(6);
    assert_stands_at("s", 9.5f, 3.5f);
}

static void a_pillar_hides_from_any_side(void **state) {
    (void)state;
    for (int degrees = 0; degrees < 360; degrees += 13) {
        float angle = (float)degrees / 57.3f;
        pk_vec3 threat = {4.5f + 30 * sinf(angle), 0, 4.5f + 30 * cosf(angle)};
        field_open("level:\n  grid: |\n    .........\n    .........\n    .........\n    .........\n    ....#....\n"
                   "    .........\n    .........\n    .........\n    .........\n"
                   "agents: [{name: a, at: [1, 2], tree: {take_cover: , from: [%g, 0, %g]}}]",
                   threat.x, threat.z);
        field_step();
        assert_int_equal(read_claims(field.world), 1);
        assert_false(sees(threat, claims[0].position, 1.6f));
        if (field_distance(claims[0].position, (pk_vec3){4.5f, 0, 4.5f}) > 1.7f)
            fail_msg("far off at %d degrees", degrees);
    }
}

#define WATCHFUL "sensors: {eyes: {cones: [{fov: 360, range: 40, awareness: high}], cooldown: 99}}\n"

static void it_hides_from_every_threat_or_else_from_the_main_one(void **state) {
    (void)state;
    for (int nook = 0; nook < 2; nook++) {
        field_open(
            "level:\n  grid: |\n    ...............\n    ...............\n    ...............\n    ..#............\n"
            "    ...............\n    ...............\n    ...............\n    %s............\n    "
            "%s............\n" WATCHFUL
            "agents: [{name: a, team: a, at: [4.5, 4.5], sensors: [eyes], tree: [{wait: 0.3}, take_cover]},\n"
            "  {name: east, team: b, at: [14.5, 3.5]}, {name: north, team: b, at: [0.5, 0.5]}]",
            nook ? ".##" : "...", nook ? "..#" : "...");
        field_run(5);
        pk_place_info place;
        assert_ok(pk_agent_get_place(field.world, field_agent("a"), PK_PLACE_CLAIM, &place, sizeof place));
        assert_int_equal(place.threat_count, 2);
        assert_int_equal(place.main_threat_only, !nook);
        assert_int_equal(sees(field_at("east"), field_at("a"), 1) + sees(field_at("north"), field_at("a"), 1), !nook);
    }
}

static void it_steps_out_from_a_tall_wall_only_if_asked_to(void **state) {
    (void)state;
    const struct {
        const char *node;
        bool peeks;
    } cases[] = {{"{take_cover: c}", true},
                 {"{take_cover: , peek: 1}", true},
                 {"{take_cover: c, peek: 0}", false},
                 {"take_cover", false}};
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        field_open("level:\n"
                   "  grid: |\n"
                   "    #####################\n"
                   "    #...................#\n"
                   "    #...................#\n"
                   "    #.........#.........#\n"
                   "    #.........#.........#\n"
                   "    #.........#.........#\n"
                   "    #...................#\n"
                   "    #...................#\n"
                   "    #####################\n"
                   "sensors: {eyes: {cones: [{fov: 360, range: 30, awareness: high}], cooldown: 30}}\n"
                   "cover: {c: {where: hidden and can_fire}}\n"
                   "agents:\n"
                   "  - {name: s, team: a, at: [10.5, 1.5], sensors: [eyes], tree: [{wait: 0.5}, %s]}\n"
                   "  - {name: p, team: b, at: [18.5, 4.5]}\n",
                   cases[i].node);
        field_run(2);
        uint32_t exposed = 0, peeks = 0;
        bool was_seen = sees(field_at("p"), field_at("s"), 1.6f);
        for (int step = 0; step < 600; step++) {
            field_step();
            bool seen = sees(field_at("p"), field_at("s"), 1.6f);
            exposed += seen;
            peeks += seen && !was_seen;
            was_seen = seen;
        }
        assert_in_range(peeks, cases[i].peeks ? 3 : 0, cases[i].peeks ? 4 : 0);
        assert_in_range(exposed, 50 * peeks, 100 * peeks);
        assert_int_equal(field_count(PK_EVENT_CLAIM, NULL, NULL), 1);
    }
}

static void it_moves_when_the_door_that_hides_it_opens(void **state) {
    (void)state;
    field_open("level:\n"
               "  grid: |\n"
               "    ###############\n"
               "    #......#......#\n"
               "    #.............#\n"
               "    #.............#\n"
               "    #.............#\n"
               "    #......#......#\n"
               "    ###############\n"
               "  doors: [{name: d, from: [7.5, 2], to: [7.5, 5]}]\n"
               "sensors: {eyes: {cones: [{fov: 360, range: 30, awareness: high}]}}\n"
               "agents:\n"
               "  - {name: s, team: a, at: [6, 3.5], tree: {take_cover: , from: [13, 3.5]}}\n"
               "  - {name: p, team: b, at: [13, 3.5], sensors: [eyes]}\n"
               "timeline: [{t: 2, door: d, open: true}]\n");
    field_run(1.9);
    pk_vec3 first = field_at("s");
    field_run(2.1);
    assert_true(sees(field_at("p"), first, 1));
    field_run(4);
    assert_false(sees(field_at("p"), field_at("s"), 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(behind_a_low_wall_an_agent_crouches_and_stands_in_turn),
        cmocka_unit_test(a_filter_and_curves_choose_the_point),
        cmocka_unit_test(of_two_who_want_one_point_the_same_one_wins_and_death_frees_it),
        cmocka_unit_test(it_moves_when_the_threat_does_and_fails_with_nowhere_to_hide),
        cmocka_unit_test(it_hides_from_the_believed_threat_and_stands_to_fire),
        cmocka_unit_test(the_hosts_answers_find_the_same_point),
        cmocka_unit_test(cover_is_beside_the_wall_and_not_in_its_long_shadow),
        cmocka_unit_test(a_pillar_hides_from_any_side),
        cmocka_unit_test(it_hides_from_every_threat_or_else_from_the_main_one),
        cmocka_unit_test(it_steps_out_from_a_tall_wall_only_if_asked_to),
        cmocka_unit_test(it_moves_when_the_door_that_hides_it_opens),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
