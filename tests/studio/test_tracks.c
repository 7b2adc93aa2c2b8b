/* The studio's tracks, which come from events, against the threat that the game itself saw at each step. */
#include "support/test.h"

#include "common/buffer.h"
#include "common/scenario.h"
#include "studio/tracks.h"

#include <stdlib.h>

enum {
    AGENTS = 4,
    STEPS = 2400,
    WARDEN = 2,
    CALM_STEP = 600,
    CHASE_STEP = 1350
};

typedef struct Game {
    Scenario scenario;
    pk_sandbox *sandbox;
    pk_world *world;
    pk_recording *recording;
    pk_recorder *recorder;
    Roster roster;
    Tracks tracks;
    pk_awareness seen[STEPS][AGENTS];
    uint32_t steps;
} Game;

static bool append(void *recording, const void *bytes, size_t size) {
    return pk_recording_append(recording, bytes, size, NULL) == PK_OK;
}

static void catch_up(Game *game) {
    assert_int_equal(pk_recorder_flush(game->recorder, NULL), PK_OK);
    roster_update(&game->roster, game->recording);
    tracks_update(&game->tracks, game->recording, &game->roster);
}

static void play(Game *game, uint32_t steps, uint32_t follow_every) {
    for (uint32_t i = 0; i < steps; i++, game->steps++) {
        assert_int_equal(pk_sandbox_step(game->sandbox, NULL), PK_OK);
        pk_agent_info agents[AGENTS];
        uint32_t count;
        assert_int_equal(pk_world_get_agents(game->world, agents, AGENTS, sizeof *agents, &count), PK_OK);
        for (uint32_t k = 0; k < count; k++) {
            pk_link threat;
            assert_int_equal(pk_agent_get_threat(game->world, agents[k].id, &threat, sizeof threat), PK_OK);
            game->seen[game->steps][k] = threat.awareness;
        }
        if (game->steps % follow_every == follow_every - 1) catch_up(game);
    }
}

static Buffer save(const Game *game) {
    Buffer bytes = {0};
    pk_world_save(game->world, NULL, 0, &bytes.size);
    bytes.text = allocate_or_exit(bytes.size, 1);
    assert_int_equal(pk_world_save(game->world, bytes.text, bytes.size, &bytes.size), PK_OK);
    return bytes;
}

static void load(Game *game, Buffer bytes) {
    assert_int_equal(pk_sandbox_load(game->sandbox, bytes.text, bytes.size, NULL), PK_OK);
    buffer_free(&bytes);
}

static const char *wardens_action(const Game *game, uint32_t step) {
    double time = (step + 0.5) * pk_sandbox_get_dt(game->sandbox);
    return game->tracks.words[track_value_at(&game->tracks.agents[WARDEN].action, time)];
}

/* From the middle of a chase back to the calm before it, and then into the chase again. */
static void check_through_loads(double interval, uint32_t follow_every) {
    Game *game = allocate_or_exit(1, sizeof *game);
    assert_true(scenario_launch(STUDIO_SCENES "/watch.yaml", NULL, &game->scenario, &game->sandbox));
    game->world = pk_sandbox_get_world(game->sandbox);
    assert_int_equal(pk_recording_create(NULL, &game->recording, NULL), PK_OK);
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = append;
    def.user = game->recording;
    def.interval = interval;
    assert_int_equal(pk_recorder_create(game->world, &def, &game->recorder, NULL), PK_OK);

    play(game, CALM_STEP, follow_every);
    Buffer calm = save(game);
    play(game, CHASE_STEP - CALM_STEP, follow_every);
    Buffer chase = save(game);
    load(game, calm);
    play(game, 100, follow_every);
    load(game, chase);
    play(game, STEPS - game->steps, follow_every);
    catch_up(game);

    assert_int_equal(game->roster.count, AGENTS);
    assert_int_equal(game->seen[CHASE_STEP - 1][WARDEN], PK_AWARENESS_HIGH);
    double dt = pk_sandbox_get_dt(game->sandbox);
    for (uint32_t step = 0; step < STEPS; step++)
        for (uint32_t k = 0; k < AGENTS; k++)
            assert_int_equal(track_value_at(&game->tracks.agents[k].awareness, (step + 0.5) * dt), game->seen[step][k]);
    assert_string_equal(wardens_action(game, CHASE_STEP - 1), "chase");
    assert_string_equal(wardens_action(game, CHASE_STEP + 1), wardens_action(game, CALM_STEP));
    assert_string_not_equal(wardens_action(game, CALM_STEP), "chase");
    assert_string_equal(wardens_action(game, CHASE_STEP + 101), "chase");

    pk_recorder_destroy(game->recorder);
    pk_sandbox_destroy(game->sandbox);
    scenario_close(&game->scenario);
    pk_recording_destroy(game->recording);
    roster_free(&game->roster);
    tracks_free(&game->tracks);
    free(game);
}

static void tracks_hold_through_loads(void **state) {
    (void)state;
    check_through_loads(0, STEPS);
    check_through_loads(1, STEPS);
}

static void so_they_do_while_the_recording_grows(void **state) {
    (void)state;
    check_through_loads(1, 50);
    check_through_loads(1, 37);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tracks_hold_through_loads),
        cmocka_unit_test(so_they_do_while_the_recording_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
