/* A whole battle gives the same state, events and work however its jobs are run. */
#include "picket/threads.h"
#include "scenes.h"

enum {
    STEPS = 140,
    HASH_EVERY = 10
};

typedef struct Outcome {
    uint64_t hashes[STEPS / HASH_EVERY], events[STEPS];
    uint32_t kinds[64], deaths;
    pk_stats work;
} Outcome;

static pk_level *yard;
static Outcome plain;

static uint64_t digest_events(const pk_sandbox *sandbox, Outcome *outcome) {
    uint32_t count;
    uint64_t digest = 0;
    const pk_event *events = pk_sandbox_get_events(sandbox, &count);
    for (const pk_event *event = events; event < events + count; event++) {
        const uint64_t parts[] = {event->kind,    event->agent.bits,   event->target.bits,
                                  event->subject, (uint32_t)event->to, strlen(event->name)};
        for (size_t i = 0; i < PK_COUNT(parts); i++) digest = (digest ^ parts[i]) * 1099511628211u;
        outcome->kinds[event->kind]++;
        outcome->deaths += !strcmp(event->name, "death");
    }
    return digest;
}

static void fight(pk_world_def *def, Outcome *outcome) {
    memset(outcome, 0, sizeof *outcome);
    def->level = yard;
    pk_sandbox *sandbox = battle_create(def, true);
    pk_world *world = pk_sandbox_get_world(sandbox);
    for (int step = 0; step < STEPS; step++) {
        assert_ok(pk_sandbox_step(sandbox, NULL));
        add_work(&outcome->work, world);
        outcome->events[step] = digest_events(sandbox, outcome);
        if ((step + 1) % HASH_EVERY == 0) outcome->hashes[step / HASH_EVERY] = pk_world_hash(world);
    }
    pk_sandbox_destroy(sandbox);
}

static void expect_the_plain_outcome(pk_world_def *def) {
    static Outcome outcome;
    fight(def, &outcome);
    assert_memory_equal(outcome.hashes, plain.hashes, sizeof plain.hashes);
    assert_memory_equal(outcome.events, plain.events, sizeof plain.events);
    assert_memory_equal(&outcome.work, &plain.work, sizeof plain.work);
}

static void the_battle_uses_every_module(void **state) {
    (void)state;
    const pk_event_kind kinds[] = {PK_EVENT_AWARENESS, PK_EVENT_LOG, PK_EVENT_CHOICE, PK_EVENT_DUTY};
    for (size_t i = 0; i < PK_COUNT(kinds); i++) assert_true(plain.kinds[kinds[i]] > 0);
    assert_true(plain.deaths > 0);
    assert_true(plain.work.rays > 0 && plain.work.sound_searches > 0 && plain.work.path_searches > 0);
    assert_true(plain.work.jobs > 12 * STEPS);
}

static void any_number_of_threads_changes_nothing(void **state) {
    (void)state;
    const uint32_t counts[] = {1, 2, 3, 8};
    for (size_t i = 0; i < PK_COUNT(counts); i++) {
        pk_threads *threads;
        assert_ok(pk_threads_create(counts[i], &threads, NULL));
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        pk_threads_attach(threads, &def);
        expect_the_plain_outcome(&def);
        pk_threads_destroy(threads);
    }
}

static void shuffled_jobs_change_nothing(void **state) {
    (void)state;
    uint64_t seed = 1;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    test_shuffle_jobs(&def, &seed);
    expect_the_plain_outcome(&def);
}

static int fight_without_a_runner(void **state) {
    (void)state;
    yard = yard_create();
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    fight(&def, &plain);
    return 0;
}

static int destroy_yard(void **state) {
    (void)state;
    pk_level_destroy(yard);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_battle_uses_every_module),
        cmocka_unit_test(any_number_of_threads_changes_nothing),
        cmocka_unit_test(shuffled_jobs_change_nothing),
    };
    return cmocka_run_group_tests(tests, fight_without_a_runner, destroy_yard);
}
