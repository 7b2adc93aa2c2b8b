/* Tokens, spots and barks among many agents. */
#include "decide/stage.h"

enum {
    CROWD = 12
};

static pk_world *world_with(const pk_world_def *def, const char *yaml) {
    pk_world *world = test_world(def, NULL);
    stage_register(world, NULL);
    test_set_assets(world, yaml);
    return world;
}

static uint32_t count_holders(const pk_world *world) {
    pk_token_info tokens[CROWD];
    uint32_t count, held = 0;
    assert_ok(pk_world_get_tokens(world, tokens, CROWD, sizeof *tokens, &count));
    for (uint32_t i = 0; i < count; i++) held += tokens[i].held;
    return held;
}

static void step(pk_world *world, int steps) {
    while (steps--) assert_world_ok(world, pk_world_step(world, STAGE_DT));
}

#define GUNNERS(token, tree) "tokens: {attack: " token "}\ntypes: {t: {tree: " tree "}}"

static void those_who_ask_again_at_once_starve_nobody(void **state) {
    (void)state;
    pk_world *world = world_with(
        NULL, GUNNERS("{count: 2}", "{repeat: forever, do: {with: attack, do: [{set: {b.n: b.n + 1}}, {wait: 0.3}]}}"));
    pk_agent_id agents[CROWD];
    for (int i = 0; i < CROWD; i++) agents[i] = test_spawn(world, "t", i % 2 ? "red" : "blue", (float)i, 0, 0);
    for (int i = 0; i < 4 * 3 * 10; i++) {
        step(world, 1);
        assert_int_equal(count_holders(world), 4);
    }
    for (int i = 0; i < CROWD; i++) {
        double turns;
        assert_ok(pk_agent_get_number(world, agents[i], "b.n", &turns));
        assert_near(turns, 10, 0);
    }
    pk_world_destroy(world);
}

static void a_token_is_held_through_the_clean_up_and_skips_the_paused(void **state) {
    (void)state;
    pk_world *world =
        world_with(NULL, GUNNERS("{scope: world}",
                                 "{with: attack, do: {with: attack, do: {finally: {wait: 1}, do: wait_forever}}}"));
    pk_agent_id agents[3];
    for (int i = 0; i < 3; i++) agents[i] = test_spawn(world, "t", NULL, (float)i, 0, 0);
    step(world, 3);
    assert_ok(pk_agent_pause_brain(world, agents[1]));
    assert_ok(pk_agent_stop_brain(world, agents[0]));
    pk_token_info tokens[3];
    step(world, 10);
    assert_ok(pk_world_get_tokens(world, tokens, 3, sizeof *tokens, NULL));
    assert_true(tokens[0].held && !tokens[1].held && !tokens[2].held);
    step(world, 1);
    assert_ok(pk_world_get_tokens(world, tokens, 3, sizeof *tokens, NULL));
    assert_true(tokens[0].agent.bits == agents[1].bits && !tokens[0].held && tokens[1].held);
    pk_world_destroy(world);
}

static uint32_t count_claimed_spots(const pk_world *world) {
    pk_spot_info spots[CROWD];
    uint32_t count, claimed = 0;
    assert_ok(pk_world_get_spots(world, spots, CROWD, sizeof *spots, &count));
    for (uint32_t i = 0; i < count; i++) claimed += spots[i].user.bits != 0;
    return claimed;
}

#define SEATED(tree) "spots: [{tag: seat, at: [1, 0]}, {tag: seat, at: [5, 0]}]\n" GUNNERS("{}", tree)

static void a_load_that_drops_the_nodes_frees_what_they_held(void **state) {
    (void)state;
    pk_world *world = world_with(NULL, SEATED("{with: attack, do: {use: seat, do: wait_forever}}"));
    test_spawn(world, "t", "red", 0, 0, 0);
    step(world, 10);
    assert_true(count_holders(world) == 1 && count_claimed_spots(world) == 1);
    size_t size;
    void *save = test_save(world, &size);
    pk_world *edited = world_with(NULL, SEATED("[wait_forever]"));
    assert_world_ok(edited, pk_world_load(edited, save, size));
    assert_true(count_holders(edited) == 0 && count_claimed_spots(edited) == 0);
    free(save);
    pk_world_destroy(edited);
    pk_world_destroy(world);
}

static void the_games_changes_to_spots_outlast_a_reload(void **state) {
    (void)state;
    pk_world *world = world_with(NULL, SEATED("{use: seat, do: wait_forever}"));
    pk_agent_id agent = test_spawn(world, "t", "red", -3, 0, 0);
    step(world, 2);
    pk_spot_info spots[4];
    assert_ok(pk_world_get_spots(world, spots, 4, sizeof *spots, NULL));
    assert_int_equal(spots[0].user.bits, agent.bits);
    assert_ok(pk_spot_remove(world, spots[0].id));
    assert_int_equal(pk_spot_remove(world, spots[0].id), PK_ERROR_STALE_ID);
    pk_spot_id added, far = spots[1].id;
    assert_ok(pk_spot_create(world, &(pk_spot_def){sizeof(pk_spot_def), {0, 0, 3}, 45, .tag = "seat"}, &added));
    test_set_assets(world, "spots: [{tag: seat, at: [9, 9]}, {tag: seat, at: [5, 0]}, {tag: seat, at: [1, 0]}]\n"
                           "types: {t: {tree: {use: seat, do: wait_forever}}}");
    step(world, 30);
    uint32_t count;
    assert_ok(pk_world_get_spots(world, spots, 4, sizeof *spots, &count));
    assert_int_equal(count, 3);
    assert_true(spots[0].id.bits == far.bits && spots[1].id.bits == added.bits && spots[1].user.bits == agent.bits);
    assert_near(test_pose(world, agent).position.z, 3, 0.11);
    assert_near(test_pose(world, agent).facing, 45, 0.01);
    pk_world_destroy(world);
}

static void requests_beyond_the_budget_are_answered_in_turn(void **state) {
    (void)state;
    enum {
        MANY = 1000
    };
    pk_world *world = world_with(NULL, "spots: [{tag: seat}]\ntypes: {t: {tree: {use: seat, do: wait_forever}}}");
    assert_ok(pk_world_enable_event(world, PK_EVENT_SPOT, true));
    for (int i = 0; i < MANY; i++) {
        test_spawn(world, "t", NULL, 2.0f * (float)i, 0, 0);
        assert_ok(pk_spot_create(world, &(pk_spot_def){sizeof(pk_spot_def), {2.0f * (float)i, 0, 0}, 0, .tag = "seat"},
                                 NULL));
    }
    uint64_t served = 0;
    for (uint64_t steps = 1; steps <= 5; steps++) {
        step(world, 1);
        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);)
            assert_int_equal(event.subject, ++served);
        assert_int_equal(served, steps * 200);
    }
    pk_world_destroy(world);
}

/* The plain rule: an agent speaks unless one within range has spoken within the cooldown. */
static void barks_follow_the_plain_rule_and_never_repeat_a_line(void **state) {
    (void)state;
    enum {
        MANY = 150,
        COOLDOWN_STEPS = 5
    };
    pk_world *world = world_with(NULL, "barks: {hey: {lines: [one, two, three], cooldown: 0.5, range: 7}}\n"
                                       "types: {t: {tree: {bark: hey}}}");
    uint64_t seed = 5;
    pk_agent_id agents[MANY];
    float at[MANY][2];
    int spoke[MANY], said = 0;
    const char *last = "";
    for (int i = 0; i < MANY; i++) {
        agents[i] = test_spawn(world, "t", NULL, 0, 0, 0);
        spoke[i] = -COOLDOWN_STEPS;
    }
    for (int now = 0; now < 40; now++) {
        for (int i = 0; i < MANY; i++) {
            at[i][0] = test_random_between(&seed, -60, 60);
            at[i][1] = test_random_between(&seed, -60, 60);
            test_place(world, agents[i], at[i][0], at[i][1]);
        }
        step(world, 1);
        pk_event event;
        for (int i = 0; i < MANY; i++) {
            bool held_back = false;
            for (int k = 0; k < MANY; k++)
                held_back |= now - spoke[k] < COOLDOWN_STEPS && hypotf(at[i][0] - at[k][0], at[i][1] - at[k][1]) <= 7;
            if (held_back) continue;
            spoke[i] = now;
            assert_int_equal(pk_world_poll_events(world, &event, 1, sizeof event), 1);
            assert_int_equal(event.agent.bits, agents[i].bits);
            assert_string_equal(event.name, "hey");
            assert_string_not_equal(event.text, last);
            if (!said++) assert_string_equal(event.text, "one");
            last = event.text;
        }
        assert_int_equal(pk_world_poll_events(world, &event, 1, sizeof event), 0);
    }
    assert_true(said > 300);
    pk_world_destroy(world);
}

static pk_world *make_camp(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = world_with(
        def, "tokens: {attack: {count: 2}, talk: {scope: world}}\n"
             "spots: [{tag: seat, at: [2, 2], facing: 90}, {tag: seat, at: [6, 2]}, {tag: seat, at: [9, 3]}]\n"
             "barks: {hey: {lines: [a, b, c], cooldown: 0.4, range: 4}}\n"
             "types:\n"
             "  t:\n"
             "    turn_rate: 400\n"
             "    tree:\n"
             "      states:\n"
             "        rest:\n"
             "          do: {use: seat, do: {finally: [{bark: hey}, {wait: 0.2}], do: {wait: 'random(0, 1)'}}}\n"
             "          transitions: [{on: alarm, to: fight}, {on: failure, to: chat}]\n"
             "        chat:\n"
             "          do: {timeout: 0.5, do: {with: talk, do: [{bark: hey}, {wait: 0.1}]}}\n"
             "          transitions: [{on: alarm, to: fight}]\n"
             "        fight: {do: {with: attack, do: {uninterruptible: {wait: 0.2}}}, transitions: [{on: success, to: "
             "rest}]}\n");
    for (int i = 0; i < CROWD; i++) test_spawn(world, "t", i % 2 ? "red" : "blue", (float)i, 0, 0);
    assert_ok(pk_world_enable_event(world, PK_EVENT_TOKEN, true));
    assert_ok(pk_world_enable_event(world, PK_EVENT_SPOT, true));
    return world;
}

static void disturb_camp(pk_world *world, void *user) {
    (void)user;
    uint64_t now = pk_world_get_step_count(world);
    pk_agent_info agents[CROWD];
    pk_spot_info spots[CROWD];
    uint32_t count;
    assert_ok(pk_world_get_agents(world, agents, CROWD, sizeof *agents, &count));
    pk_agent_id agent = agents[now / 7 % count].id;
    if (now % 7 == 0) assert_ok(pk_agent_send_event(world, agent, "alarm"));
    if (now % 11 == 0) assert_ok(pk_agent_restart_brain(world, agent));
    if (now % 90 == 89) assert_ok(pk_agent_remove(world, agent));
    if (now % 50 != 49) return;
    assert_ok(pk_world_get_spots(world, spots, CROWD, sizeof *spots, NULL));
    assert_ok(pk_spot_remove(world, spots[0].id));
    assert_ok(
        pk_spot_create(world, &(pk_spot_def){sizeof(pk_spot_def), {(float)now / 40, 0, -1}, NAN, .tag = "seat"}, NULL));
}

static void a_busy_camp_repeats(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_camp, disturb_camp, NULL, 300});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(those_who_ask_again_at_once_starve_nobody),
        cmocka_unit_test(a_token_is_held_through_the_clean_up_and_skips_the_paused),
        cmocka_unit_test(a_load_that_drops_the_nodes_frees_what_they_held),
        cmocka_unit_test(the_games_changes_to_spots_outlast_a_reload),
        cmocka_unit_test(requests_beyond_the_budget_are_answered_in_turn),
        cmocka_unit_test(barks_follow_the_plain_rule_and_never_repeat_a_line),
        cmocka_unit_test(a_busy_camp_repeats),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
