#include "stage.h"

/* Anna is hit at 1, 2 and 3, when she dies; Bo walks 1 a second along x. */
#define STORY                                                                                                          \
    "agents: [{name: anna, team: red, health: 30, at: [0, 9]}, {name: bo, team: blue, speed: 1}]\n"                    \
    "timeline: [{t: 0, agent: bo, move_to: [9, 0]}, {t: 1, agent: anna, damage: 10},\n"                                \
    "           {t: 2, agent: anna, damage: 10, by: bo}, {t: 3, agent: anna, damage: 10, by: bo}]\n"

static void each_kind_of_claim_is_judged_and_a_failure_says_what_happened(void **state) {
    (void)state;
    static const struct {
        const char *claim;
        bool met;
        const char *outcome;
    } cases[] = {
        {"event: death, agent: anna, by: bo", true, "once"},
        {"event: DEATH, between: [3, 3]", true, "once"},
        {"event: death, before: 2.9", false, "3.00  anna is killed by bo"},
        {"event: death, agent: bo", false, "nearest to it"},
        {"event: death, after: 9", false, "the run ended at 4 s"},
        {"event: shot", false, "there was no shot event"},
        {"event: hit, count: 3", true, "3 times"},
        {"event: hit, by: null, count: 1", true, "once"},
        {"event: hit, at_least: 4", false, "3 times"},
        {"event: hit, at_most: 2", false, "1.00  anna takes 10 damage"},
        {"never: hit, agent: bo", true, "did not happen"},
        {"never: hit, between: [1.5, 2.5]", false, "2.00  anna takes 10 damage from bo"},
        {"never: death, between: [5, 9]", false, "nothing was checked: the run ended at 4 s"},
        {"event: hit, at_most: 1, after: 4", false, "nothing was checked"},
        {"never: death, between: [3.5, 9]", true, "did not happen"},
        {"holds: self.health == 100, agent: bo", true, "it held"},
        {"holds: self.health > 0, agent: anna", false, "anna was not in the world"},
        {"holds: target.health == 20, target: anna, t: 1.5", true, "it held"},
        {"holds: self.health == 30, agent: anna, t: 1.5", false, "self.health was 20"},
        {"holds: true, t: 5", false, "ended before that"},
        {"holds: self.health > 0", false, "there is no `self`"},
        {"always: 'distance(self.position, [0, 0]) < 2.5', agent: bo, before: 2", true, "it held"},
        {"always: 'distance(self.position, [0, 0]) < 2.5', agent: bo", false, "at 2.5"},
        {"winner: blue", true, "blue won"},
        {"winner: red", false, "blue won"},
    };
    char yaml[4096] = STORY "expect:\n";
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) sprintf(yaml + strlen(yaml), "  - {%s}\n", cases[i].claim);
    Stage *stage = stage_open(yaml, NULL);
    stage_run_until(stage, 4);
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_verdict verdict;
        assert_ok(pk_checker_get_verdict(pk_sandbox_get_checker(stage->sandbox), i, &verdict, sizeof verdict));
        if (verdict.met != cases[i].met) fail_msg("%s: %s", cases[i].claim, verdict.outcome);
        assert_contains(verdict.outcome, cases[i].outcome);
        assert_int_equal(verdict.line, 5 + i);
    }
    stage_close(stage);
}

static void a_claim_that_could_never_be_tested_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"never: deth", "did you mean 'death'?"},
        {"never: death, agent: ana", "did you mean 'anna'?"},
        {"never: death, to: high", "'to' does not go with 'never: death'"},
        {"event: hit, never: hit", "not both"},
        {"agent: bo", "needs 'event'"},
        {"event: hit, between: [2, 1]", "ends before it starts"},
        {"event: hit, at_least: 2, at_most: 1", "less than"},
        {"holds: self.helth > 1, agent: bo", "health"},
        {"winner: blu", "did you mean 'blue'?"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char yaml[1024];
        snprintf(yaml, sizeof yaml, STORY "expect: [{%s}]", cases[i][0]);
        assert_contains(stage_problems(yaml), cases[i][1]);
    }
}

static void a_never_must_name_something_that_could_happen(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"action, action: shooot", "unknown action 'shooot'; did you mean 'shoot'?"},
        {"action, action: salutes", "did you mean 'salute'?"},
        {"choice, action: rest_", "did you mean 'rest'?"},
        {"door, name: gaet", "unknown door 'gaet'; did you mean 'gate'?"},
        {"connection, name: gate", "unknown connection 'gate'"},
        {"duty, duty: gaurd", "unknown duty 'gaurd'; did you mean 'guard'?"},
        {"log, text: Halt", "did you mean 'Halt!'?"},
        {"action, action: SHOOT"},
        {"action, action: salute"},
        {"action, action: wait"},
        {"action, action: move_to"},
        {"choice, action: rest"},
        {"door, name: gate"},
        {"connection, name: ladder"},
        {"duty, duty: guard"},
        {"log, text: Halt!"},
        {"game, name: anything"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char yaml[1024];
        snprintf(yaml, sizeof yaml,
                 "expect: [{never: %s}]\n"
                 "level: {grid: \"....\\n....\", doors: [{name: gate, from: [2, 0], to: [2, 2]}],\n"
                 "        connections: [{name: ladder, from: [1, 1], to: [3, 1]}]}\n"
                 "types: {t: {utility: {actions: [{name: rest, do: [{perform: salute}, {log: Halt!}]}]}}}\n"
                 "duties: {guard: {helpers: t, need: 1}}\n"
                 "agents: [{name: a, type: t, at: [1, 1]}]",
                 cases[i][0]);
        if (cases[i][1])
            assert_contains(stage_problems(yaml), cases[i][1]);
        else
            assert_string_equal(stage_warnings(yaml), "");
    }
    assert_contains(stage_warnings(STORY "expect: [{never: death, after: 10}]"), "duration is 10 s");
    stage_close(stage_open(
        "boards: {b: {keys: {job: {type: name, initial: dig}}}}\nagents: [{name: a, tree: {perform: b.job}}]\n"
        "expect: [{never: action, action: dig}]",
        NULL));
}

static pk_agent_id find_the_one(void *agent, const char *name) {
    return strcmp(name, "one") == 0 ? *(pk_agent_id *)agent : (pk_agent_id){0};
}

static void a_checker_of_its_own_keeps_what_it_saw_from_world_to_world(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "boards: {b: {keys: {n: 1}}}");
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    pk_assets *assets = test_assets("expect: [{event: log, text: hi, count: 2}, {always: b.n == 1, agent: one}]");
    pk_checker *checker;
    assert_ok(pk_checker_create(world, assets, find_the_one, &agent, &checker));
    pk_assets_destroy(assets);
    for (int i = 0; i < 2; i++) {
        pk_checker_feed(checker, &(pk_event){PK_EVENT_LOG, .time = i, .name = "", .text = "hi"}, "one", NULL);
        assert_true(pk_checker_is_due(checker, i));
        pk_checker_observe(checker, i);
        assert_ok(pk_checker_set_world(checker, NULL));
        pk_world_destroy(world);
        world = test_world(NULL, "boards: {b: {keys: {other: 0, n: 7}}}");
        agent = test_spawn(world, NULL, NULL, 0, 0, 0);
        assert_ok(pk_checker_set_world(checker, world));
    }
    pk_verdict verdict;
    assert_ok(pk_checker_get_verdict(checker, 0, &verdict, sizeof verdict));
    assert_true(verdict.met);
    assert_ok(pk_checker_get_verdict(checker, 1, &verdict, sizeof verdict));
    assert_contains(verdict.outcome, "at 1.00 s b.n was 7");
    pk_checker_destroy(checker);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_claim_is_judged_and_a_failure_says_what_happened),
        cmocka_unit_test(a_claim_that_could_never_be_tested_is_refused),
        cmocka_unit_test(a_never_must_name_something_that_could_happen),
        cmocka_unit_test(a_checker_of_its_own_keeps_what_it_saw_from_world_to_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
