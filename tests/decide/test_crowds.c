/* What many agents share: the budget of `for_each`, and their type's tree. */
#include "decide/stage.h"

enum {
    MANY = 700 /* so that each may score 142 targets in a step */
};

#define HELPERS(list)                                                                                                  \
    "types: {t: {utility: {margin: 0, actions: [{name: help, for_each: " list                                          \
    ", do: [{set: {m.ward: target}}, wait_forever],"                                                                   \
    " considerations: [input: need(target)]}]}}}\n"                                                                    \
    "boards: {m: {keys: {ward: {type: agent}}}}"

typedef struct Crowd {
    pk_world *world;
    pk_agent_id agents[MANY], neediest;
    long reads;
} Crowd;

static void read_need(pk_context *context, const pk_value *args, pk_value *result) {
    Crowd *crowd = context->user;
    crowd->reads++;
    result->number = args->id == crowd->neediest.bits ? 0.9 : 0.1;
}

static void gather(Crowd *crowd, const pk_world_def *def, const char *yaml, int count) {
    crowd->world = test_world(def, NULL);
    assert_ok(pk_world_register_input(crowd->world,
                                      &(pk_input_def){sizeof(pk_input_def), 0, "need", .read = read_need, .user = crowd,
                                                      .parameters = &(pk_type){PK_TYPE_AGENT}, 1, PK_TYPE_NUMBER}));
    test_set_assets(crowd->world, yaml);
    for (int i = 0, row = 0; i < count; i++, row = i / 30)
        crowd->agents[i] = test_spawn(crowd->world, "t", "red", 4.0f * (float)(i % 30), 4.0f * (float)row, 0);
    crowd->neediest = crowd->agents[count - 7];
}

/* Steps once, and counts those who then help the neediest. */
static int step_and_count(Crowd *crowd, int count) {
    crowd->reads = 0;
    assert_world_ok(crowd->world, pk_world_step(crowd->world, STAGE_DT));
    int helpers = 0;
    for (int i = 0; i < count; i++) {
        pk_value ward;
        assert_ok(pk_agent_get_value(crowd->world, crowd->agents[i], "m.ward", &ward));
        helpers += ward.id == crowd->neediest.bits;
    }
    return helpers;
}

static void check_long_list(Crowd *crowd) {
    for (int step = 1; step <= 7; step++) {
        int helpers = step_and_count(crowd, MANY);
        assert_in_range(crowd->reads, MANY * 140, MANY * 150);
        assert_true(step < 5 ? helpers < MANY - 1 : helpers == MANY - 1);
    }
    pk_world_destroy(crowd->world);
}

static void a_crowd_finds_its_best_ally_over_a_few_steps_and_keeps_it(void **state) {
    (void)state;
    Crowd crowd;
    gather(&crowd, NULL, HELPERS("allies"), MANY);
    check_long_list(&crowd);
}

static void so_does_a_large_squad(void **state) {
    (void)state;
    Crowd crowd;
    gather(&crowd, NULL, HELPERS("squad_mates"), MANY);
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.leader = crowd.agents[0];
    pk_squad_id squad;
    assert_world_ok(crowd.world, pk_squad_create(crowd.world, &def, &squad));
    for (int i = 1; i < MANY; i++) assert_ok(pk_squad_join(crowd.world, squad, crowd.agents[i]));
    check_long_list(&crowd);
}

static void within_the_budget_every_ally_in_range_is_scored_once(void **state) {
    (void)state;
    Crowd crowd;
    gather(&crowd, NULL, HELPERS("allies"), 300);
    assert_int_equal(step_and_count(&crowd, 300), 299);
    assert_int_equal(crowd.reads, 300 * 299);
    pk_world_destroy(crowd.world);

    gather(&crowd, NULL, HELPERS("allies, range: 13"), MANY);
    long pairs = 0;
    for (int i = 0; i < MANY; i++)
        for (int k = 0; k < MANY; k++) {
            int across = i % 30 - k % 30, down = i / 30 - k / 30;
            pairs += i != k && 16 * (across * across + down * down) <= 13 * 13;
        }
    step_and_count(&crowd, MANY);
    assert_int_equal(crowd.reads, pairs);
    pk_world_destroy(crowd.world);
}

static pk_world *make_crowd(pk_world_def *def, void *crowd) {
    gather(crowd, def, HELPERS("allies"), 330);
    return ((Crowd *)crowd)->world;
}

static void a_walk_through_a_long_list_repeats(void **state) {
    (void)state;
    Crowd crowd;
    test_repeats(&(TestScene){make_crowd, NULL, &crowd, 8});
}

static void types_share_the_tree_that_they_inherit(void **state) {
    Stage *stage = *state;
    test_set_assets(stage->world,
                    "types: {early: {base: t, set: {b.x: 2}}, t: {tree: [{act: a, ticks: b.x}, {act: b, ticks: 9}]}}");
    pk_tree_info tree;
    uint32_t count;
    assert_ok(pk_world_get_trees(stage->world, &tree, 1, sizeof tree, &count));
    assert_int_equal(count, 1);
    assert_string_equal(tree.name, "t");
    stage->agent = test_spawn(stage->world, "early", NULL, 0, 0, 0);
    assert_steps(stage, 2, "a+|a. b+");
    /* The same tree under another name goes on. */
    test_set_assets(stage->world, "types: {early: {tree: [{act: a, ticks: b.x}, {act: b, ticks: 9}]}}");
    assert_steps(stage, 1, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_finds_its_best_ally_over_a_few_steps_and_keeps_it),
        cmocka_unit_test(so_does_a_large_squad), cmocka_unit_test(within_the_budget_every_ally_in_range_is_scored_once),
        cmocka_unit_test(a_walk_through_a_long_list_repeats), STAGE_TEST(types_share_the_tree_that_they_inherit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
