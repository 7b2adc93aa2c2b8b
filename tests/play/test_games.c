/* The three games, played to the end without a window. */
#include "players.h"

static Game game;

static int close_game(void **state) {
    (void)state;
    game_close(&game);
    return 0;
}

static uint32_t play_out(Controls (*player)(const Game *), double seconds) {
    while (game_progress(&game)->outcome == PLAYING && pk_world_get_time(game.world) < seconds)
        step_game(&game, player(&game));
    return game_progress(&game)->outcome;
}

/* The last thing that anyone says while the player walks to a place and stands there. */
static const char *said_at(float x, float z) {
    const char *said = "";
    for (int i = 0; i < 6 * 60; i++) {
        step_game(&game, (Controls){.move = way_to(&game, (pk_vec3){x, 0, z})});
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(game.sandbox, &count);
        for (uint32_t k = 0; k < count; k++)
            if (events[k].kind == PK_EVENT_LOG) said = events[k].text;
    }
    return said;
}

static void each_of_the_three_cones_is_announced(void **state) {
    (void)state;
    open_game(&game, "stock:three-cones");
    assert_string_equal(said_at(20, 5), "");
    assert_string_equal(said_at(16, 5), "I see you! High awareness");
    assert_string_equal(said_at(13.5f, 3.8f), "I see you! Medium awareness");
    assert_string_equal(said_at(10, 2), "Where did you go?");
    assert_string_equal(said_at(9.6f, 6), "I see you! Low awareness");
}

/* The careful thief creeps from one stop to the next by the back way, and at each waits for his moment. A person finds
 * those moments by watching the guards; here they are found by trying, from snapshots. */
typedef struct Stop {
    pk_vec3 at;
    bool use; /* the door or the lamp there */
} Stop;

/* He shuts each door behind him, since an open one would bring a guard. */
static const Stop stops[] = {
    {{1.6f, 0, 6}},     {{9.7f, 0, 3}, true},  {{11.3f, 0, 3}, true}, {{11.6f, 0, 1.6f}},    {{16.8f, 0, 2.4f}, true},
    {{20.6f, 0, 1.6f}}, {{26.7f, 0, 3}, true}, {{28.3f, 0, 3}, true}, {{30.7f, 0, 3}, true}, {{32.8f, 0, 1.6f}, true},
    {{35.5f, 0, 2.5f}}, {{32.8f, 0, 1.6f}},    {{30.7f, 0, 3}, true}, {{28.3f, 0, 3}, true}, {{26.7f, 0, 3}, true},
    {{20.6f, 0, 1.6f}}, {{11.6f, 0, 1.6f}},    {{11.3f, 0, 3}, true}, {{1.6f, 0, 6}},        {{2.2f, 0, 17.6f}},
};

enum {
    LONGEST_HEIST = 60 * 400,
    MOST_STEPS_TRIED = 300000
};

static Controls moves[LONGEST_HEIST];

static bool was_noticed(void) {
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(game.sandbox, &count);
    for (uint32_t i = 0; i < count; i++)
        if (events[i].kind == PK_EVENT_AWARENESS && events[i].target.bits == game.player.bits &&
            events[i].to >= PK_AWARENESS_MEDIUM)
            return true;
    return false;
}

static bool creep(Controls controls) {
    uint64_t step = pk_world_get_step_count(game.world);
    static uint32_t steps_tried;
    if (++steps_tried > MOST_STEPS_TRIED) fail_msg("the thief finds no way through");
    if (step >= LONGEST_HEIST) return false;
    controls.crouch = true;
    moves[step] = controls;
    step_game(&game, controls);
    return !was_noticed();
}

static bool creep_to(const Stop *stop) {
    double too_late = pk_world_get_time(game.world) + 30;
    while (plan_distance(position_of(&game, "player"), stop->at) > 0.15f && game_progress(&game)->outcome == PLAYING) {
        /* A guard may have shut a door that the thief left open, so that he has to take another way. */
        if (!creep((Controls){.move = way_to(&game, stop->at)}) || pk_world_get_time(game.world) > too_late)
            return false;
    }
    return creep((Controls){.use = stop->use});
}

static bool sneak_from(uint32_t stop) {
    if (stop == PK_COUNT(stops)) return true;
    for (int waits = 0; waits < 30; waits++) {
        size_t size = 0;
        pk_world_snapshot(game.world, NULL, 0, &size);
        void *snapshot = allocate_or_exit(size, 1);
        assert_ok(pk_world_snapshot(game.world, snapshot, size, &size));
        bool through = creep_to(&stops[stop]) && sneak_from(stop + 1);
        if (!through) assert_ok(pk_sandbox_restore(game.sandbox, snapshot, size, NULL));
        free(snapshot);
        if (through) return true;
        game_refresh(&game);
        for (int i = 0; i < 90; i++)
            if (!creep((Controls){0})) return false;
    }
    return false;
}

static void a_careful_thief_gets_away_unnoticed(void **state) {
    (void)state;
    open_game(&game, "stock:heist");
    /* The tries need not be recorded. */
    pk_recorder_finish(game.recorder, NULL);
    assert_true(sneak_from(0));
    uint64_t steps = pk_world_get_step_count(game.world);

    /* The same presses from the start, in one go. */
    assert_ok(game_restart(&game, NULL));
    for (uint64_t i = 0; i < steps; i++) {
        step_game(&game, moves[i]);
        assert_false(was_noticed());
    }
    assert_int_equal(game_progress(&game)->outcome, ESCAPED);
}

static void a_careless_thief_is_caught_whenever_he_sets_off(void **state) {
    (void)state;
    open_game(&game, "stock:heist");
    for (int delay = 0; delay < 30; delay += 5) {
        assert_ok(game_restart(&game, NULL));
        play_for(&game, (Controls){0}, delay);
        assert_int_equal(game_progress(&game)->outcome, PLAYING);
        assert_int_equal(play_out(careless_thief, 120), CAUGHT);
    }
}

static uint32_t count_of(const char *brain, bool enemies) {
    uint32_t count = 0;
    for (const pk_body *body = game.bodies.at; body < game.bodies.at + game.bodies.count; body++) {
        pk_brain_info info;
        assert_ok(pk_agent_get_brain(game.world, body->agent, &info, sizeof info));
        count += is_enemy(&game, body->agent) == enemies && (!brain || strcmp(info.name, brain) == 0);
    }
    return count;
}

static void nobody_is_stuck_or_alarmed_while_the_player_waits(void **state) {
    (void)state;
    static const char *const paths[] = {"stock:heist", "stock:assault"};
    for (uint32_t i = 0; i < PK_COUNT(paths); i++) {
        open_game(&game, paths[i]);
        while (pk_world_get_time(game.world) < 60) {
            step_game(&game, (Controls){0});
            uint32_t count;
            const pk_event *events = pk_sandbox_get_events(game.sandbox, &count);
            for (const pk_event *event = events; event < events + count; event++)
                if (event->kind == PK_EVENT_STUCK || event->kind == PK_EVENT_WARNING ||
                    event->kind == PK_EVENT_AWARENESS)
                    fail_msg("%s at %.2f s: %s of %s", paths[i], event->time, pk_story_kind(event),
                             pk_sandbox_get_name(game.sandbox, event->agent));
        }
        game_close(&game);
    }
}

static void the_assault_is_won_with_the_squad(void **state) {
    (void)state;
    open_game(&game, "stock:assault");
    assert_int_equal(count_of("support", false), 3);
    assert_int_equal(count_of("healer", false), 3);
    assert_int_equal(count_of("attacker", false), 3);
    assert_int_equal(count_of(NULL, true), 3 * 6 + 8);

    /* It is a real fight, so no single one is sure to be won. Each try takes the next formation. */
    int wins = 0;
    for (uint32_t tries = 0; tries < game.rules.formation_count && wins < 2; tries++) {
        assert_ok(game_restart(&game, NULL));
        for (uint32_t i = 0; i < tries; i++) step_game(&game, (Controls){.aim = {20, 0, 33}, .next_formation = true});
        wins += play_out(commander, 300) == VICTORIOUS;
    }
    assert_int_equal(wins, 2);
}

static void the_assault_is_lost_without_it(void **state) {
    (void)state;
    open_game(&game, "stock:assault");
    for (const pk_body *body = game.bodies.at; body < game.bodies.at + game.bodies.count; body++)
        if (body->agent.bits != game.player.bits && !is_enemy(&game, body->agent))
            assert_ok(pk_agent_remove(game.world, body->agent));
    game_refresh(&game);
    assert_int_equal(play_out(commander, 600), KILLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_of_the_three_cones_is_announced, close_game),
        cmocka_unit_test_teardown(a_careful_thief_gets_away_unnoticed, close_game),
        cmocka_unit_test_teardown(a_careless_thief_is_caught_whenever_he_sets_off, close_game),
        cmocka_unit_test_teardown(nobody_is_stuck_or_alarmed_while_the_player_waits, close_game),
        cmocka_unit_test_teardown(the_assault_is_won_with_the_squad, close_game),
        cmocka_unit_test_teardown(the_assault_is_lost_without_it, close_game),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
