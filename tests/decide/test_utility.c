/* Utility sets: scores, choices, targets and reading them back. */
#include "decide/stage.h"

#define ACTION(name, keys) "{name: " #name ", do: {act: " #name ", ticks: 999}, " keys "}"
#define BY(name, input) ACTION(name, "considerations: [input: '" input "']")

static void play_set(Stage *stage, const char *actions, const char *keys) {
    char more[4096];
    snprintf(more, sizeof more, "utility: {set: {actions: [%s], %s}}", actions, keys);
    stage_replace(stage, "{utility: set}", more);
}

static pk_score score_at(const Stage *stage, uint32_t index) {
    pk_score scores[16];
    uint32_t count;
    assert_ok(pk_agent_get_scores(stage->world, stage->agent, scores, PK_COUNT(scores), sizeof *scores, &count));
    assert_true(index < count);
    return scores[index];
}

static void many_good_considerations_beat_one_middling(void **state) {
    /* clang-format off */
    play_set(*state,
             BY(one, "0.6") ","
             ACTION(six, "considerations: [input: 0.9, input: 0.9, input: 0.9, input: 0.9, input: 0.9, input: 0.9]") ","
             ACTION(plain, "weight: 0.25") ","
             ACTION(clamped, "weight: 0.5, considerations: [input: 7]") ","
             ACTION(vetoed, "weight: 9, considerations: [input: 1, input: -1]"),
             "");
    /* clang-format on */
    assert_steps(*state, 1, "six+");
    const double expected[] = {0.6, pow(0.9 + 0.1 * (5.0 / 6) * 0.9, 6), 0.25, 0.5, 0};
    for (uint32_t i = 0; i < PK_COUNT(expected); i++) assert_near(score_at(*state, i).score, expected[i], 1e-6);
}

static void absent_and_not_a_number_veto_and_the_second_is_reported_once(void **state) {
    play_set(*state, BY(nan, "b.x") "," BY(absent, "distance(self, threat)") "," BY(low, "0.1"), "");
    double *board;
    assert_ok(pk_agent_get_board(((Stage *)*state)->world, ((Stage *)*state)->agent, "b", (void **)&board));
    *board = NAN;
    assert_steps(*state, 1, "low+");
    pk_event event;
    assert_int_equal(stage_count_events(*state, PK_EVENT_WARNING, &event), 1);
    assert_string_equal(event.name, "nan");
    stage_run(*state, 1);
    assert_int_equal(stage_count_events(*state, PK_EVENT_WARNING, NULL), 0);
}

static void play_curved(Stage *stage, double top) {
    char more[512];
    snprintf(more, sizeof more,
             "utility: {set: {actions: [" ACTION(a, "considerations: [{input: b.x, curve: [[0, 0.25], [1, %g]]}, "
                                                    "input: b.y, input: b.x]") "]}}",
             top);
    stage_play(stage, "{utility: set}", more);
}

/* A score is reused while its inputs are unchanged, but not across a reload that changes a curve. */
static void scores_follow_inputs_and_curves_that_seldom_change(void **state) {
    uint64_t seed = 1;
    double x = 0, y = 0, top = 1;
    play_curved(*state, top);
    for (int step = 0; step < 300; step++) {
        uint32_t change = test_random_below(&seed, 8);
        double fresh = test_random_below(&seed, 5) / 4.0;
        if (change == 0) stage_set(*state, "b.x", x = fresh);
        if (change == 1) stage_set(*state, "b.y", y = fresh);
        if (change == 2) play_curved(*state, top = fresh);
        stage_run(*state, 1);
        const double values[] = {0.25 + (top - 0.25) * x, y, x};
        double expected = 1;
        for (uint32_t i = 0; i < PK_COUNT(values); i++) expected *= values[i] + (1 - values[i]) * (2.0 / 3) * values[i];
        assert_near(score_at(*state, 0).score, expected, 1e-6);
    }
}

static void ties_go_to_the_first_and_all_zero_fails(void **state) {
    stage_play(*state, "{fallback: [utility: {actions: [" BY(a, "b.x") "," BY(b, "b.x") "]}, act: none]}", "");
    stage_set(*state, "b.x", 0.5);
    assert_steps(*state, 1, "a+");
    pk_event event;
    assert_int_equal(stage_count_events(*state, PK_EVENT_CHOICE, &event), 1);
    assert_near(event.value, 0.5, 0);
    stage_set(*state, "b.x", 0);
    assert_steps(*state, 1, "a~ none+ none.");
}

static void close_scores_cause_no_switch_and_a_clear_one_does(void **state) {
    play_set(*state, BY(a, "b.x") "," BY(b, "b.y") "," BY(c, "b.z"), "");
    for (int i = 0; i < 20; i++) {
        stage_set(*state, "b.x", i % 2 ? 0.5 : 0.52);
        stage_set(*state, "b.y", i % 2 ? 0.52 : 0.5);
        assert_steps(*state, 1, i ? "" : "a+");
    }
    stage_set(*state, "b.y", 0.55);
    assert_steps(*state, 1, "");
    stage_set(*state, "b.z", 0.9);
    assert_steps(*state, 1, "a~ c+");
    stage_set(*state, "b.x", 0);
    stage_set(*state, "b.y", 0.01);
    stage_set(*state, "b.z", 0);
    assert_steps(*state, 1, "c~ b+");
}

static void a_failed_action_backs_off_across_restarts(void **state) {
    Stage *stage = *state;
    play_set(stage, "{name: a, do: {act: a, fails: true}}, {name: b, weight: 0.5, do: {act: b, ticks: 99}}",
             "back_off: 0.4");
    assert_steps(stage, 2, "a+ a!|b+");
    assert_true(score_at(stage, 0).flags & PK_SCORE_BACKED_OFF);
    assert_ok(pk_agent_restart_brain(stage->world, stage->agent));
    assert_steps(stage, 3, "b~ b+||b~ a+ a!");
}

static void the_host_forces_an_action_and_releases_it(void **state) {
    Stage *stage = *state;
    play_set(stage, BY(a, "1") "," BY(b, "0"), "interval: 60");
    assert_steps(stage, 1, "a+");
    assert_int_equal(pk_agent_force_action(stage->world, stage->agent, "c", (pk_agent_id){0}), PK_ERROR_NOT_FOUND);
    assert_ok(pk_agent_force_action(stage->world, stage->agent, "b", (pk_agent_id){0}));
    assert_steps(stage, 2, "a~ b+|");
    assert_int_equal(score_at(stage, 1).flags, PK_SCORE_FORCED | PK_SCORE_RUNNING);
    assert_ok(pk_agent_release_action(stage->world, stage->agent));
    assert_steps(stage, 1, "b~ a+");
}

static void an_interval_spaces_the_scorings(void **state) {
    play_set(*state, BY(a, "0.5") "," BY(b, "b.x"), "interval: 0.3");
    assert_steps(*state, 1, "a+");
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 3, "||a~ b+");
}

static pk_agent_id next_choice(Stage *stage) {
    pk_event event = {0};
    stage_run(stage, 1);
    stage_count_events(stage, PK_EVENT_CHOICE, &event);
    return event.target;
}

static void each_ally_is_scored_and_backed_off_from_on_its_own(void **state) {
    Stage *stage = *state;
    play_set(stage,
             "{name: help, for_each: allies, range: 50, do: fail, considerations: "
             "[{input: 'distance(self, target)', curve: {keys: [[0, 1], [100, 0]]}}]}",
             "");
    pk_agent_id far = test_spawn(stage->world, NULL, "blue", 40, 0, 0);
    pk_agent_id twin = test_spawn(stage->world, NULL, "blue", 10, 0, 0);
    pk_agent_id other_twin = test_spawn(stage->world, NULL, "blue", -10, 0, 0);
    test_spawn(stage->world, NULL, "blue", 60, 0, 0);
    test_spawn(stage->world, NULL, "red", 2, 0, 0);
    assert_int_equal(next_choice(stage).bits, twin.bits);
    assert_int_equal(next_choice(stage).bits, other_twin.bits);
    assert_int_equal(next_choice(stage).bits, far.bits);
    assert_int_equal(next_choice(stage).bits, 0);
    assert_near(score_at(stage, 2).score, 0.6, 1e-6);
}

static void threats_are_those_that_it_senses(void **state) {
    Stage *stage = *state;
    test_set_assets(stage->world,
                    "sensors: {eyes: {sense: vision, interval: 0, cones: [{fov: 90, range: 20, awareness: high}]}}\n"
                    "types: {t: {sensors: [eyes], utility: fight}}\n"
                    "trees: {aim: [set: {b.x: 'distance(self, target.position)'}, wait_forever]}\n"
                    "utility: {fight: {actions: [{name: aim, for_each: threats, do: {tree: aim}, considerations: "
                    "[input: '1 - distance(self, target) / 20']}]}}");
    stage->agent = test_spawn(stage->world, "t", "blue", 0, 0, 0);
    test_spawn(stage->world, NULL, "red", 0, -9, 0);
    test_spawn(stage->world, NULL, "red", 0, 2, 0);
    pk_agent_id seen = test_spawn(stage->world, NULL, "red", 0, -5, 0);
    assert_int_equal(next_choice(stage).bits, seen.bits);
    assert_near(stage_get(stage, "b.x"), 5, 1e-4);
}

static uint32_t list_two(pk_context *context, pk_agent_id *out, uint32_t capacity) {
    assert_true(capacity >= 2);
    memcpy(out, context->user, 2 * sizeof *out);
    return 2;
}

static void the_host_lists_targets_and_one_that_goes_is_dropped(void **state) {
    Stage *stage = *state;
    pk_agent_id two[2] = {0};
    assert_ok(pk_world_register_targets(stage->world,
                                        &(pk_targets_def){sizeof(pk_targets_def), 0, "loot", NULL, list_two, two}));
    play_set(stage, ACTION(take, "for_each: loot"), "");
    assert_int_equal(next_choice(stage).bits, 0);
    assert_int_equal(score_at(stage, 0).flags, PK_SCORE_NO_TARGET);
    two[1] = test_spawn(stage->world, NULL, NULL, 5, 0, 0);
    two[0] = test_spawn(stage->world, NULL, NULL, 9, 0, 0);
    assert_int_equal(next_choice(stage).bits, two[1].bits);
    assert_ok(pk_agent_remove(stage->world, two[1]));
    assert_int_equal(next_choice(stage).bits, two[0].bits);
    assert_string_equal(stage->taken, "take~ take+");
}

static void curves_shape_scores_and_can_be_read_back(void **state) {
    static const struct {
        const char *curve;
        double x, y;
    } cases[] = {{"{keys: [[0, 0.2], [0.7, 1]]}", 0.35, 0.6},
                 {"{keys: [[0, 0.2], [0.7, 1]]}", -3, 0.2},
                 {"{keys: [[0, 0, 0, 0], [1, 1, 0, 0]]}", 0.25, 0.15625},
                 {"{keys: [[0, 0.3, 0, inf], [1, 1, 0, 0]]}", 0.9, 0.3},
                 {"{shape: linear, from: 10, to: 0}", 2, 0.8},
                 {"{shape: power, exponent: 3}", 0.5, 0.125},
                 {"{shape: logistic}", 0.6, 0.7310586},
                 {"{shape: bell, width: 0.1}", 0.6, 0.6065307},
                 {"{shape: step}", 0.5, 1}};
    Stage *stage = *state;
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char action[256];
        snprintf(action, sizeof action, ACTION(a, "considerations: [input: 1, {name: fear, input: b.x, curve: %s}]"),
                 cases[i].curve);
        play_set(stage, action, "");
        stage_set(stage, "b.x", cases[i].x);
        stage_run(stage, 1);
        pk_consideration_info read[2];
        assert_ok(pk_agent_get_considerations(stage->world, stage->agent, 0, read, 2, sizeof *read, NULL));
        assert_string_equal(read[1].name, "fear");
        assert_near(read[1].input, cases[i].x, 1e-6);
        assert_near(read[1].value, cases[i].y, 1e-5);
        assert_int_equal(score_at(stage, 0).weakest, cases[i].y < 1 ? 1 : -1);
        float drawn;
        assert_ok(pk_tree_evaluate_curve(stage->world, 0, score_at(stage, 0).node, 1, (float)cases[i].x, &drawn));
        assert_near(drawn, read[1].value, 0);
    }
}

static void an_action_runs_several_methods_and_sets_nest_in_trees(void **state) {
    stage_play(
        *state, "[utility: outer, act: after]",
        "  inner: {utility: {actions: [{name: both, methods: [{act: cover, ticks: 3}, {act: shoot, ticks: 2}]}]}}\n"
        "utility: {outer: {actions: [{name: support, do: {tree: inner}}]}}");
    assert_steps(*state, 3, "cover+ shoot+|shoot.|cover. after+ after.");
}

static void equal_inputs_read_alike_but_random_ones_do_not(void **state) {
    play_set(*state,
             BY(a, "b.x / 2") "," BY(b, "b.x / 4") "," BY(c, "b.x/2") "," BY(d, "b.y / 2") "," BY(e, "random") "," BY(
                 f, "random") "," ACTION(g, "for_each: allies, considerations: [input: b.x / 4]"),
             "");
    test_spawn(((Stage *)*state)->world, NULL, "blue", 3, 0, 0);
    for (int x = 1; x <= 2; x++) {
        stage_set(*state, "b.x", x);
        stage_run(*state, 1);
        const double expected[] = {x / 2.0, x / 4.0, x / 2.0, 0};
        for (uint32_t i = 0; i < PK_COUNT(expected); i++) assert_near(score_at(*state, i).score, expected[i], 0);
        assert_true(score_at(*state, 4).score != score_at(*state, 5).score);
        assert_near(score_at(*state, 6).score, x / 4.0, 0);
    }
}

static void allies_include_friendly_teams(void **state) {
    Stage *stage = *state;
    play_set(stage, ACTION(help, "for_each: allies"), "");
    assert_ok(pk_agent_set_team(stage->world, stage->agent, "blue"));
    pk_agent_id stranger = test_spawn(stage->world, NULL, "green", 2, 0, 0);
    assert_int_equal(next_choice(stage).bits, 0);
    assert_ok(pk_team_set_relation(stage->world, "blue", "green", PK_RELATION_FRIENDLY));
    assert_int_equal(next_choice(stage).bits, stranger.bits);
}

static void squad_mates_leave_out_the_rest_of_the_team(void **state) {
    Stage *stage = *state;
    play_set(stage, ACTION(help, "for_each: squad_mates, considerations: [input: '1 - distance(self, target) / 20']"),
             "");
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.leader = stage->agent;
    def.team = "blue";
    pk_squad_id squad;
    assert_world_ok(stage->world, pk_squad_create(stage->world, &def, &squad));
    test_spawn(stage->world, NULL, "blue", 2, 0, 0);
    assert_int_equal(next_choice(stage).bits, 0);
    pk_agent_id mate = test_spawn(stage->world, NULL, "blue", 9, 0, 0);
    assert_ok(pk_squad_join(stage->world, squad, mate));
    assert_int_equal(next_choice(stage).bits, mate.bits);
}

static pk_result note_target(pk_context *context) {
    *(pk_agent_id *)context->user = pk_context_get_target(context);
    return PK_RUNNING;
}

static void an_action_of_the_host_is_told_its_target(void **state) {
    Stage *stage = *state;
    pk_agent_id told = {0};
    pk_action_def def;
    pk_action_def_init(&def, sizeof def);
    def.name = "note";
    def.update = note_target;
    def.user = &told;
    assert_ok(pk_world_register_action(stage->world, &def));
    test_set_assets(stage->world, "sensors: {eyes: {interval: 0, cones: [{fov: 90, range: 20, awareness: high}]}}\n"
                                  "types: {t: {sensors: [eyes], utility: fight}, medic: {utility: mend}}\n"
                                  "utility:\n"
                                  "  fight: {actions: [{name: aim, for_each: threats, do: note}]}\n"
                                  "  mend: {actions: [{name: heal, for_each: allies, do: note}]}");
    pk_agent_id fighter = test_spawn(stage->world, "t", "blue", 0, 0, 0);
    pk_agent_id foe = test_spawn(stage->world, NULL, "red", 0, -5, 0);
    stage_run(stage, 2);
    assert_int_equal(told.bits, foe.bits);
    assert_ok(pk_agent_remove(stage->world, foe));
    test_spawn(stage->world, "medic", "blue", 3, 0, 0);
    stage_run(stage, 2);
    assert_int_equal(told.bits, fighter.bits);
}

static void a_curve_is_sampled_without_a_world(void **state) {
    (void)state;
    static const struct {
        const char *curve;
        float y; /* at 0.75 */
        const char *problem;
    } cases[] = {{"linear", 0.75f},
                 {"[[0, 0], [0.1, 1], [0.2, 0], [0.5, 0], [0.7, 2], [0.8, 4], [1, 0]]", 3},
                 {"{shape: linear, exponent: 2}", 0, "'exponent' does not apply"},
                 {"[[0, 0, 1]]", 0, "a curve's key is [x, y] or"}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char yaml[128];
        snprintf(yaml, sizeof yaml, "curve: %s", cases[i].curve);
        pk_assets *assets = test_assets(yaml);
        float y = 0;
        pk_item curve = pk_item_get(assets, pk_assets_root(assets), "curve");
        assert_int_equal(pk_curve_sample(assets, curve, &(float){0.75f}, &y, 1),
                         cases[i].problem ? PK_ERROR_ASSETS : PK_OK);
        assert_near(y, cases[i].y, 1e-5);
        pk_problem problem = {.message = ""};
        pk_assets_get_problem(assets, 0, &problem, sizeof problem);
        if (cases[i].problem) assert_contains(problem.message, cases[i].problem);
        pk_assets_destroy(assets);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(many_good_considerations_beat_one_middling),
        STAGE_TEST(absent_and_not_a_number_veto_and_the_second_is_reported_once),
        STAGE_TEST(scores_follow_inputs_and_curves_that_seldom_change),
        STAGE_TEST(ties_go_to_the_first_and_all_zero_fails),
        STAGE_TEST(close_scores_cause_no_switch_and_a_clear_one_does),
        STAGE_TEST(a_failed_action_backs_off_across_restarts),
        STAGE_TEST(the_host_forces_an_action_and_releases_it),
        STAGE_TEST(an_interval_spaces_the_scorings),
        STAGE_TEST(each_ally_is_scored_and_backed_off_from_on_its_own),
        STAGE_TEST(threats_are_those_that_it_senses),
        STAGE_TEST(the_host_lists_targets_and_one_that_goes_is_dropped),
        STAGE_TEST(curves_shape_scores_and_can_be_read_back),
        STAGE_TEST(an_action_runs_several_methods_and_sets_nest_in_trees),
        STAGE_TEST(equal_inputs_read_alike_but_random_ones_do_not),
        STAGE_TEST(allies_include_friendly_teams),
        STAGE_TEST(squad_mates_leave_out_the_rest_of_the_team),
        STAGE_TEST(an_action_of_the_host_is_told_its_target),
        cmocka_unit_test(a_curve_is_sampled_without_a_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
