/* Trees and utility sets that are refused on load, with the place and the cause. */
#include "decide/stage.h"

#define SET(actions) "utility:\n  u: {actions: [" actions "]}"

static void mistakes_are_refused_with_their_place(void **state) {
    static const char *const cases[][2] = {
        {"trees:\n  a: [wait: 1, acts: x]", "test.yaml:2:16: unknown node or action 'acts'; did you mean 'act'?"},
        {"trees:\n  a: {do: fail, timeuot: 1}", "2:17: unknown node or action 'timeuot'; did you mean 'timeout'?"},
        {"trees:\n  a: [b]\n  b: fail", "2:7: unknown node or action 'b'; to run that tree, write {tree: b}"},
        {"trees:\n  a: [wait 2]", "2:7: unknown node or action 'wait 2'; put a colon and a space after 'wait'"},
        {"trees:\n  a: {log: Halt, thief}", "2:18: unknown key 'thief' in this 'log'; inside {..} a comma ends"},
        {"trees:\n  a: {if: true, do: fail}", "2:17: unknown key 'do' in this 'if'; it takes then, else"},
        {"trees:\n  a: {wait: self.position}", "2:13: in 'self.position'"},
        {"trees:\n  a: {check: b.x + 1}", "2:14: in 'b.x + 1'"},
        {"trees:\n  a: {wait: -1}", "2:13: 'wait' must be from 0"},
        {"trees:\n  a: wait", "2:6: 'wait' needs a number of seconds"},
        {"trees:\n  a:", "expected a node"},
        {"trees:\n  a: {repeat: 1.5, do: fail}", "2:15: 'repeat' must be a whole number"},
        {"trees:\n  a: {while: true}", "2:6: this 'while' needs 'do'"},
        {"trees:\n  a: {wait: 1, log: x}", "2:16: a node has one kind"},
        {"trees:\n  a: {wait: 1, Wait: 2}", "is repeated"},
        {"trees:\n  a: {act: x, tick: 2}", "2:15: unknown key 'tick' in this 'act'; did you mean 'ticks'?"},
        {"trees:\n  a: {act: x, name: y}", "'name' is given twice"},
        {"trees:\n  a: act", "needs a value for 'name'"},
        {"trees:\n  a: {wait_forever: 3}", "takes no value"},
        {"trees:\n  a: {sequence: fail}", "2:17: 'sequence' needs a list"},
        {"trees:\n  a: {parallel: [fail], until: some}", "2:32: 'until' must be one of all, any"},
        {"trees:\n  a: {selector: [{when: true}]}", "needs 'do'"},
        {"trees:\n  a: [{when: true, do: fail}]", "'when' belongs to a branch of a selector"},
        {"trees:\n  a: {set: {b.w: 1}}", "2:13: in 'b.w'"},
        {"trees:\n  a: {set: {time: 1}}", "cannot be set"},
        {"trees:\n  a: {move_to: target.position}", "'target' exists only"},
        {"trees:\n  a: {tree: b}\n  b: [tree: a]", "3:13: 'a' contains itself, in a cycle: a -> b -> a"},
        {"trees: {a: {utility: u}}\n" SET("{name: x, do: {tree: a}}"), "a -> u -> a"},
        {"trees:\n  a: {tree: gaurd}\n  guard: fail", "2:13: unknown tree 'gaurd'; did you mean 'guard'?"},
        {"trees:\n  a: {tree: b}\n  b: {parameters: {p: position}, do: fail}", "2:6: this node needs a value for 'p'"},
        {"trees:\n  a: {tree: b, p: 3}\n  b: {parameters: {p: position}, do: fail}", "2:19: in '3'"},
        {"trees: {b: {parameters: {self: 1}, do: fail}}", "1:26: the name 'self' is taken"},
        {"trees: {b: {parameters: {2nd: 1}, do: fail}}", "1:26: '2nd' cannot be used in expressions"},
        {"trees:\n  a: {set: 3}", "2:12: 'set' needs a map"},
        {"trees: {b: {parameters: {p: agent}, do: fail}}\ntypes: {t: {tree: b}}", "2:19: the tree 'b' needs arguments"},
        {"types: {t: {tree: nope}}", "1:19: unknown tree 'nope'"},
        {"types: {t: {tree: [fail], utility: u}}\n" SET("{name: x, do: fail}"), "an agent has one brain"},
        {SET(""), "2:16: a utility set needs at least one action"},
        {SET("{name: x}"), "2:17: this action needs either 'do' or 'methods'"},
        {SET("{name: x, do: fail}, {name: x, do: fail}"), "2:45: this set has two actions named 'x'"},
        {SET("{name: x, do: fail, weight: -1}"), "2:45: 'weight' must be at least 0"},
        {SET("{name: x, do: fail, for_each: alies}"), "2:47: unknown list of targets 'alies'; did you mean 'allies'?"},
        {SET("{name: x, do: fail, range: 3}"), "'range' applies only"},
        {SET("{name: x, do: fail, considerations: [input: hunger]}"), "2:61: in 'hunger'"},
        {SET("{name: x, do: fail, considerations: [{input: 1, curve: {keys: [[1, 0], [0, 1]]}}]}"), "out of order"},
        {"trees: {b: {parameters: {who: agent}, do: {utility: {actions: [{name: y, for_each: allies, do: {face: "
         "who}}]}}}}\n" SET("{name: x, for_each: allies, do: {tree: b, who: target}}"),
         "'who' is about an outer target"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(test_problems(((Stage *)*state)->world, cases[i][0]), cases[i][1]);
}

static void all_the_mistakes_of_a_tree_are_listed(void **state) {
    const char *problems = test_problems(((Stage *)*state)->world, "trees:\n  a:\n  - nope\n  - wait: x\n  - tree: c");
    for (const char *line = "3\0"
                            "4\0"
                            "5\0";
         *line; line += 2) {
        char place[32];
        snprintf(place, sizeof place, "test.yaml:%s:", line);
        assert_contains(problems, place);
    }
}

/* Each of `count` trees holds `uses` of the next. */
static char *chain_of_trees(int count, int uses) {
    char *yaml = malloc((size_t)count * 100), *end = yaml + sprintf(yaml, "trees:\n");
    for (int i = 0; i < count; i++)
        end += uses == 1 ? sprintf(end, "  t%d: {tree: t%d}\n", i, i + 1)
                         : sprintf(end, "  t%d: [tree: t%d, tree: t%d]\n", i, i + 1, i + 1);
    sprintf(end, "  t%d: fail", count);
    return yaml;
}

static void the_limits_are_exact_and_refuse_quickly(void **state) {
    static const struct {
        int count, uses;
        const char *problem;
    } cases[] = {{PK_MAX_TREE_DEPTH - 1, 1, NULL},
                 {PK_MAX_TREE_DEPTH, 1, "test.yaml:130:9: nodes are nested more than 128 deep"},
                 {60, 2, "test.yaml:2:3: this tree has more than 30000 nodes"}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char *yaml = chain_of_trees(cases[i].count, cases[i].uses);
        if (cases[i].problem)
            assert_contains(test_problems(((Stage *)*state)->world, yaml), cases[i].problem);
        else
            test_set_assets(((Stage *)*state)->world, yaml);
        free(yaml);
    }
}

static void letter_case_and_quotes_change_nothing(void **state) {
    static const char *const trees[] = {
        "{selector: [{when: b.x < 1 and true, do: [wait: 0.1, {act: a, ticks: 9}]}]}",
        "{SELECTOR: [{When: B.X < 1 AND True, DO: [Wait: '0.1', {ACT: a, Ticks: '9'}]}]}"};
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        stage_close(state);
        stage_open(state);
        stage_play(*state, trees[i], "");
        assert_steps(*state, 3, "|a+|");
        hashes[i] = pk_world_hash(((Stage *)*state)->world);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

static void a_tree_built_in_c_is_refused_with_its_path(void **state) {
    Stage *stage = *state;
    pk_assets *assets = pk_assets_create(NULL);
    pk_assets_define(assets, "trees", "main",
                     PK_SEQUENCE(assets, pk_node_leaf(assets, "wait", "1"), pk_node_leaf(assets, "wiat", "2")));
    assert_int_equal(pk_world_set_assets(stage->world, assets), PK_ERROR_ASSETS);
    assert_contains(pk_world_get_error(stage->world), "trees.main.sequence[1]");
    pk_assets_destroy(assets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(mistakes_are_refused_with_their_place),      STAGE_TEST(all_the_mistakes_of_a_tree_are_listed),
        STAGE_TEST(the_limits_are_exact_and_refuse_quickly),    STAGE_TEST(letter_case_and_quotes_change_nothing),
        STAGE_TEST(a_tree_built_in_c_is_refused_with_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
