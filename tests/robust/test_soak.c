/* Ten hours of the full game, with agents and squads coming and going and a recorder running. */
#include "picket/bake.h"
#include "support/full_game.h"
#include "support/tour.h"
#include "support/worlds.h"

#include <malloc.h>

/* A step of 1.6 s has no exact binary form, so adding it up would drift. */
enum {
    STEPS_AN_HOUR = 2250
};

static const char clocks[] = "{picket: 1, step_rate: 0.625,"
                             "agents: ["
                             "{name: waiter, at: [1.5, 7.5], health: 1e9, tree: [{log: waited}, {wait: 4.8}]},"
                             "{name: cooler, at: [6.5, 1.5], health: 1e9, tree: {cooldown: 8, do: {log: cooled}}},"
                             "{name: timer, at: [1.5, 1.5], health: 1e9,"
                             " tree: [{log: timed}, {timeout: 11.2, do: wait_forever}]}]}";

/* A finished tree restarts only at the next step, but a cooldown runs meanwhile. */
static const struct {
    const char *text;
    uint64_t steps;
} periods[] = {{"waited", 3 + 1}, {"cooled", 5}, {"timed", 7 + 1}};

typedef struct Soak {
    pk_sandbox *sandbox;
    pk_world *world;
    uint64_t seed;
    size_t bytes;
    pk_agent_id visitors[4];
    pk_squad_id patrol;
    uint64_t beats[PK_COUNT(periods)];
    uint32_t arrivals, sensings;
} Soak;

static void *weigh(void *user, void *block, size_t size) {
    size_t *bytes = user;
    *bytes -= malloc_usable_size(block);
    if (!size) free(block);
    block = size ? realloc(block, size) : NULL;
    *bytes += malloc_usable_size(block);
    return block;
}

static void replace_visitor(Soak *soak) {
    static const char *const types[] = {"guard", "attacker", "healer", NULL}, *const teams[] = {"watch", "blue", NULL};
    pk_agent_id *visitor = &soak->visitors[test_random_below(&soak->seed, PK_COUNT(soak->visitors))];
    if (pk_agent_exists(soak->world, *visitor)) assert_ok(pk_agent_remove(soak->world, *visitor));
    char name[32];
    snprintf(name, sizeof name, "visitor %u", soak->arrivals++);
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = name;
    def.type = types[test_random_below(&soak->seed, PK_COUNT(types))];
    def.team = teams[test_random_below(&soak->seed, PK_COUNT(teams))];
    def.position = (pk_vec3){test_random_between(&soak->seed, 2, 12), 0, 3.5f};
    assert_world_ok(soak->world, pk_agent_create(soak->world, &def, visitor));
    if (soak->patrol.bits && soak->arrivals % 3 == 0) assert_ok(pk_squad_join(soak->world, soak->patrol, *visitor));
}

static void replace_squad(Soak *soak) {
    if (soak->patrol.bits) assert_ok(pk_squad_remove(soak->world, soak->patrol));
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.team = "blue";
    def.position = (pk_vec3){11, 0, 5};
    assert_world_ok(soak->world, pk_squad_create(soak->world, &def, &soak->patrol));
    assert_ok(pk_squad_patrol(soak->world, soak->patrol, (pk_vec3[]){{10, 0, 2}, {16, 0, 6}}, 2));
}

static void check_beat(Soak *soak, const pk_event *event, uint64_t step) {
    assert_true(event->time == (double)(step * 8) / 5);
    soak->sensings += event->kind == PK_EVENT_AWARENESS;
    for (uint32_t i = 0; event->kind == PK_EVENT_LOG && i < PK_COUNT(periods); i++)
        if (!strcmp(event->text, periods[i].text)) assert_int_equal(step, soak->beats[i]++ * periods[i].steps);
}

static void run_an_hour(Soak *soak) {
    soak->sensings = 0;
    for (uint32_t i = 0; i < STEPS_AN_HOUR; i++) {
        uint64_t step = pk_world_get_step_count(soak->world);
        if (i % 3 == 0) replace_visitor(soak);
        if (i % 50 == 0) replace_squad(soak);
        assert_world_ok(soak->world, pk_sandbox_step(soak->sandbox, NULL));
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(soak->sandbox, &count);
        for (uint32_t k = 0; k < count; k++) check_beat(soak, &events[k], step);
        full_game_serve(soak->world);
    }
    assert_true(soak->sensings > 100);
    tour_world(soak->world);
}

static void memory_stays_flat_and_timers_exact(void **state) {
    (void)state;
    pk_assets *assets = pk_assets_create(NULL);
    pk_level *level;
    assert_ok(pk_text_load(assets, FULL_GAME_PATH));
    assert_ok(pk_text_parse(assets, "clocks.yaml", clocks, sizeof clocks - 1));
    assert_ok(pk_bake_level(assets, NULL, &level));
    Soak soak = {.seed = 1};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = (pk_allocator){weigh, &soak.bytes};
    assert_ok(full_game_start(assets, level, &def, NULL, &soak.sandbox, NULL));
    soak.world = pk_sandbox_get_world(soak.sandbox);
    pk_recorder_def ring;
    pk_recorder_def_init(&ring, sizeof ring);
    ring.interval = 60;
    pk_recorder *recorder;
    assert_ok(pk_recorder_create(soak.world, &ring, &recorder, NULL));

    size_t settled = 0;
    for (int hour = 1; hour <= 10; hour++) {
        run_an_hour(&soak);
        if (hour == 2) settled = soak.bytes;
    }
    print_message("%zu bytes after two hours, %zu after ten\n", settled, soak.bytes);
    /* A buffer may still meet a new largest size. A leak of 8 bytes for each arrival would be more than this. */
    assert_in_range(soak.bytes, 0, settled + 6 * soak.arrivals);
    assert_true(pk_world_get_time(soak.world) == 36000);
    for (uint32_t i = 0; i < PK_COUNT(periods); i++)
        assert_int_equal(soak.beats[i], (10 * STEPS_AN_HOUR - 1) / periods[i].steps + 1);
    assert_ok(pk_recorder_flush(recorder, NULL));
    pk_recorder_destroy(recorder);
    pk_sandbox_destroy(soak.sandbox);
    assert_int_equal(soak.bytes, 0);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_flat_and_timers_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
