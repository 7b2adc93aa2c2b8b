/* Scorings that are skipped within their slack, or done for a cohort at once, against scoring in full on every tick. */
#include "decide/stage.h"
#include "decide/writing.h"

#include "decide/run.h"

enum {
    AGENTS = 7,
    QUICK = 0,
    PLAIN = 1
};

#define PICK(writing, texts) (texts)[roll(writing, PK_COUNT(texts))]

static void put_actions(Writing *writing) {
    static const char *const inputs[] = {"m.a",
                                         "m.b",
                                         "b.x",
                                         "m.a - m.b",
                                         "m.a > 0.5",
                                         "distance(self, m.p)",
                                         "distance(threat, self) / 20",
                                         "distance(self, threat)",
                                         "awareness",
                                         "path_left",
                                         "sqrt(m.b)",
                                         "1e31 * m.a",
                                         "random"};
    static const char *const curves[] = {"linear",
                                         "step",
                                         "bell",
                                         "logistic",
                                         "power",
                                         "{shape: power, exponent: 0.3}",
                                         "{shape: logistic, steepness: -60, low: 0.2}",
                                         "{shape: bell, width: 0.03, low: 0.3}",
                                         "{shape: linear, from: 0.8, to: 0.1, low: 0.1, high: 3}",
                                         "[[0, 1], [1, 0.2]]",
                                         "[[0.2, 0], [0.3, 1], [0.9, 0.5]]",
                                         "[[0, 0.1, 0, 5], [1, 1, 0, 0]]",
                                         "[[0, 0.5], [20, 0.9]]",
                                         "[[0, 0.9], [0.5, 0.7]]"};
    static const char *const bodies[] = {"wait_forever",
                                         "wait_forever",
                                         "{move_to: m.p}",
                                         "{wait: 3}",
                                         "[{wait: 2}, fail]",
                                         "{act: a, ticks: 30}",
                                         "{move_to: [9, 9], speed: 0.2}",
                                         "{timeout: 2, do: wait_forever}"};
    /* The bound is tightest for two equal rivals on opposite slopes of one input. */
    if (!roll(writing, 6)) {
        put(writing, "{name: a0, considerations: [{input: m.a}], do: wait_forever}, "
                     "{name: a1, considerations: [{input: m.a, curve: [[0, 1], [1, 0]]}], do: wait_forever}");
        return;
    }
    for (uint32_t action = 1 + roll(writing, 4); action--;) {
        put(writing, "{name: a%u, weight: %g, considerations: [", action, 0.5 + roll(writing, 3) * 0.5);
        for (uint32_t i = roll(writing, 4); i--;) {
            put(writing, "{input: '%s'", PICK(writing, inputs));
            if (roll(writing, 8)) put(writing, ", curve: %s", PICK(writing, curves));
            put(writing, "}, ");
        }
        put(writing, "], do: %s}, ", PICK(writing, bodies));
    }
}

static void put_assets(Writing *writing) {
    static const char *const companions[] = {"{move_to: m.p}",
                                             "{move_to: m.p, speed: 0.1}",
                                             "{move_to: [30, 0], look_at: m.p}",
                                             "{wait: 4}",
                                             "{repeat: forever, do: [{wait: 1}, {set: {m.a: 1 - m.a}}]}",
                                             "{utility: set0}"};
    put(writing, "boards: {m: {keys: {a: 0, b: 0, p: [0, 0]}}}\n"
                 "sensors: {eyes: {sense: vision, cones: [{fov: 200, range: 6, awareness: high}]}}\n");
    put(writing, "utility:\n");
    for (int i = 0; i < 2; i++) {
        put(writing, "  set%d: {margin: %g, ", i, roll(writing, 3) * 0.05);
        put(writing, "interval: %g, actions: [", roll(writing, 4) ? 0 : 0.3);
        put_actions(writing);
        put(writing, "]}\n");
    }
    put(writing, "types:\n");
    for (int i = 0; i < 2; i++) {
        uint32_t place = roll(writing, 3);
        put(writing, "  t%d: {sensors: [eyes], speed: 0.3, tree: ", i);
        if (place) put(writing, "{parallel: [");
        if (place == 1) put(writing, "%s, ", PICK(writing, companions));
        put(writing, "{utility: set%d}", i);
        if (place == 2) put(writing, ", %s", PICK(writing, companions));
        put(writing, "%s}\n", place ? "]}" : "");
    }
}

static void drift_inputs(Writing *writing, pk_world *const worlds[2], pk_agent_id agent, float at[4]) {
    static const char *const keys[] = {"m.a", "m.b", "b.x", "m.p"};
    for (uint32_t i = 0; i < PK_COUNT(keys); i++) {
        if (roll(writing, i == 3 ? 20 : 2)) continue;
        at[i] = pki_clamp(at[i] + test_random_between(&writing->seed, -0.03f, 0.03f), -0.1f, 1.1f);
        pk_value value = {i == 3 ? PK_TYPE_POSITION : PK_TYPE_NUMBER, {8 * at[i], 0, 0}, at[i]};
        if (i != 2 && !roll(writing, 100)) value.type = PK_TYPE_NONE;
        for (int k = 0; k < 2; k++) assert_ok(pk_agent_set_value(worlds[k], agent, keys[i], &value));
    }
}

static void meddle(pk_world *world, pk_agent_id agent, uint32_t what) {
    if (what == 0) assert_ok(pk_agent_force_action(world, agent, "a0", (pk_agent_id){0}));
    if (what >= 1 && what < 9) assert_ok(pk_agent_release_action(world, agent));
    if (what == 9) assert_ok(pk_agent_pause_brain(world, agent));
    if (what >= 10 && what < 18) assert_ok(pk_agent_resume_brain(world, agent));
    if (what == 18) assert_ok(pk_agent_move_to(world, agent, &(pk_vec3){3, 0, 3}, NULL));
    pk_value goal;
    assert_ok(pk_agent_get_value(world, agent, "m.p", &goal));
    if (what >= 20 && what < 24 && goal.type) assert_ok(pk_agent_move_to(world, agent, &goal.position, NULL));
    if (what == 19) assert_ok(pk_agent_stop(world, agent));
}

static void take_slack(Run *run, const Node *node, void *total) {
    if (node->kind != NODE_UTILITY) return;
    UtilityRun *state = pki_node_state(run, node);
    assert_false(state->reviewed);
    if (total)
        *(int *)total += state->slack > 0;
    else
        state->slack = 0;
}

/* Counts the sets that have some slack into `total`; or with a null one, takes all slack away. */
static void visit_slack(pk_world *world, int *total) {
    for (uint32_t index = 0; index < AGENTS; index++) {
        Run run;
        pki_run_open(&run, world, index);
        pki_walk_running(&run, take_slack, total);
    }
}

static void play_both_ways(uint64_t seed, int *with_slack, int *in_cohorts) {
    Writing writing = {.seed = seed};
    put_assets(&writing);
    pk_world *worlds[2];
    pk_agent_id agents[AGENTS];
    for (int k = 0; k < 2; k++) {
        stage_register(worlds[k] = test_world(NULL, NULL), NULL);
        test_set_assets(worlds[k], writing.text);
        for (int i = 0; i < AGENTS; i++)
            agents[i] = test_spawn(worlds[k], i % 3 ? "t0" : "t1", i % 2 ? "red" : "blue", 2.0f * (float)i, 4, 90);
    }
    *in_cohorts += worlds[QUICK]->defs->decide->reviews_ahead;
    worlds[PLAIN]->defs->decide->reviews_ahead = false;
    float at[AGENTS][4];
    for (int i = 0; i < AGENTS * 4; i++) at[i / 4][i % 4] = test_random_between(&writing.seed, 0, 1);
    for (int step = 0; step < 100; step++) {
        for (int i = 0; i < AGENTS; i++) drift_inputs(&writing, worlds, agents[i], at[i]);
        uint32_t what = roll(&writing, 40), who = roll(&writing, AGENTS);
        visit_slack(worlds[QUICK], with_slack);
        visit_slack(worlds[PLAIN], NULL);
        pk_stats stats[2];
        for (int k = 0; k < 2; k++) {
            meddle(worlds[k], agents[who], what);
            assert_world_ok(worlds[k], pk_world_step(worlds[k], STAGE_DT));
            assert_ok(pk_world_get_stats(worlds[k], &stats[k], sizeof stats[k]));
        }
        assert_int_equal(stats[QUICK].ticks, stats[PLAIN].ticks);
        if (pk_world_hash(worlds[QUICK]) != pk_world_hash(worlds[PLAIN])) fail_msg("step %d of %s", step, writing.text);
    }
    for (int k = 0; k < 2; k++) pk_world_destroy(worlds[k]);
}

static void quick_scorings_change_nothing(void **state) {
    (void)state;
    int with_slack = 0, in_cohorts = 0;
    for (uint64_t seed = 1; seed <= 200; seed++) play_both_ways(seed, &with_slack, &in_cohorts);
    assert_true(with_slack > 30000);
    assert_true(in_cohorts > 150);
}

/* A cohort's agents that need a full tick get it, wherever in the cohort they are. */
static void every_agent_of_a_large_cohort_changes_its_mind(void **state) {
    (void)state;
    pk_world *world =
        test_world(NULL, "boards: {m: {keys: {a: 0, chose: 0}}}\n"
                         "types: {t: {utility: set}}\nutility: {set: {actions: ["
                         "{name: low, considerations: [{input: 1 - m.a}], do: [{set: {m.chose: 0}}, wait_forever]}, "
                         "{name: high, considerations: [{input: m.a}], do: [{set: {m.chose: 1}}, wait_forever]}]}}\n");
    pk_agent_id agents[150];
    double wanted[PK_COUNT(agents)] = {0};
    for (uint32_t i = 0; i < PK_COUNT(agents); i++) agents[i] = test_spawn(world, "t", NULL, 2.0f * (float)i, 0, 0);
    uint64_t seed = 1;
    for (uint32_t step = 0; step < 60; step++) {
        for (uint32_t i = 0; i < PK_COUNT(agents); i++)
            if (!test_random_below(&seed, 1 + step % 5 * 3))
                assert_ok(pk_agent_set_number(world, agents[i], "m.a", wanted[i] = 1 - wanted[i]));
        assert_world_ok(world, pk_world_step(world, STAGE_DT));
        for (uint32_t i = 0; i < PK_COUNT(agents); i++) {
            double chose;
            assert_ok(pk_agent_get_number(world, agents[i], "m.chose", &chose));
            assert_true(chose == wanted[i]);
        }
    }
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(quick_scorings_change_nothing),
                                       cmocka_unit_test(every_agent_of_a_large_cohort_changes_its_mind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
