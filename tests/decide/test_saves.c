/* Brains across saves, edits of their trees, threads and failed allocations. */
#include "decide/stage.h"

#include "base/bytes.h"

#define LONG(name) "{act: " #name ", ticks: 3}"

typedef struct Patch {
    const char *before, *after;
    const char *goes_on; /* the next two steps, after two of the first tree */
    bool restarts;
} Patch;

static const Patch patches[] = {
    {"[act: a, " LONG(b) "]", "[act: new, act: a, " LONG(b) ", act: c]", "b. c+ c.|new+ new. a+ a. b+"},
    {"[act: a, " LONG(b) "]", "[" LONG(b) ", act: a]", "b. a+ a.|b+"},
    {"[act: a, " LONG(b) "]", "[act: a, " LONG(c) "]", "a+ a. c+|", true},
    {"[act: a, " LONG(b) "]", "[act: a, invert: " LONG(b) "]", "a+ a. b+|", true},
    {"[" LONG(b) ", act: a, " LONG(b) "]", "[" LONG(b) ", act: c, " LONG(b) "]", "b. c+ c. b+|"},
    {"[" LONG(b) ", act: a]", "[" LONG(b) ", act: a, " LONG(b) "]", "b+|", true},
    {"[wait: 0.3, act: a]", "[wait: 9, wait: 0.3, act: a]", "|a+ a."},
    {"[wait: 0.3, act: a]", "[act: a, wait: 9]", "a+ a.|", true},
    {"{selector: [{when: b.x < 1, do: [" LONG(b) "]}, do: [act: c]]}",
     "{selector: [{when: b.x > 5, do: [act: d]}, {when: b.x < 2, do: [" LONG(b) "]}, do: [act: c]]}", "b.|b+"},
    {"{selector: [do: {wait: 9}]}", "{selector: [{when: b.x < 1, do: {act: a}}, do: {wait: 9}]}", "a+ a.|a+ a."},
    {"{if: true, then: " LONG(b) "}", "{if: true, else: " LONG(b) "}", "|", true},
    {"{parallel: [" LONG(a) ", " LONG(b) "]}", "{parallel: [" LONG(b) ", " LONG(a) "]}", "b. a.|b+ a+"},
    {"{fallback: [{cooldown: 9, do: {act: a}}, act: b]}", "{fallback: [fail, {cooldown: 5, do: {act: a}}, act: c]}",
     "c+ c.|c+ c."},
    {"{utility: {actions: [{name: a, do: fail}, {name: b, do: " LONG(b) "}]}}",
     "{utility: {actions: [{name: b, weight: 0.5, do: " LONG(b) "}, {name: a, do: fail}]}}", "|b."},
};

static void a_save_is_matched_to_an_edited_tree_or_restarts(void **state) {
    for (const Patch *patch = patches; patch < patches + PK_COUNT(patches); patch++) {
        stage_replace(*state, patch->before, "");
        stage_run(*state, 2);
        size_t size;
        void *save = test_save(((Stage *)*state)->world, &size);
        stage_close(state);
        stage_open(state);
        Stage *stage = *state;
        stage_play(stage, patch->after, "");
        assert_world_ok(stage->world, pk_world_load(stage->world, save, size));
        free(save);
        pk_agent_info info;
        assert_ok(pk_world_get_agents(stage->world, &info, 1, sizeof info, NULL));
        stage->agent = info.id;
        if (stage_count_events(stage, PK_EVENT_RESET, NULL) != patch->restarts) fail_msg("%s", patch->after);
        assert_steps(stage, 2, patch->goes_on);
    }
}

static void a_reload_does_the_same_and_stops_what_it_drops(void **state) {
    for (const Patch *patch = patches; patch < patches + PK_COUNT(patches); patch++) {
        Stage *stage = *state;
        stage_replace(stage, patch->before, "");
        stage_run(stage, 2);
        stage_play(stage, patch->after, "");
        assert_string_equal(stage->log, patch->restarts && strstr(patch->before, "act: b") ? "b~" : "");
        *stage->log = 0;
        if (stage_count_events(stage, PK_EVENT_RESET, NULL) != patch->restarts) fail_msg("%s", patch->after);
        assert_steps(stage, 2, patch->goes_on);
    }
}

static void a_tree_that_is_gone_gives_way_to_the_types(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{act: a}", "  other: " LONG(b));
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "other"));
    assert_steps(stage, 1, "b+");
    stage_play(stage, "{act: a}", "");
    assert_steps(stage, 1, "b~ a+ a.");
}

static void a_walk_that_a_load_drops_ends(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{move_to: [50, 0]}", "");
    stage_run(stage, 10);
    size_t size;
    void *save = test_save(stage->world, &size);
    float x = test_pose(stage->world, stage->agent).position.x;
    assert_true(x > 2);
    stage_play(stage, "wait_forever", "");
    assert_world_ok(stage->world, pk_world_load(stage->world, save, size));
    free(save);
    stage_run(stage, 20);
    assert_near(test_pose(stage->world, stage->agent).position.x, x, 0.5);
}

static pk_result stroll(pk_context *context) {
    PK_BEGIN(context);
    PK_WAIT(resting, pk_context_random(context) / 4);
    PK_TRY(waving, "wave");
    PK_NEXT_TICK(breathing);
    PK_END();
}

static const char crowd_yaml[] =
    "picket: 1\n"
    "boards: {all: {scope: world, keys: {count: 0}}}\n"
    "trees:\n"
    "  busy:\n"
    "    selector:\n"
    "      - {when: all.count > 40 and all.count < 60, do: {cooldown: 0.2, do: {act: duck, ticks: 4}}}\n"
    "      - do: {random: [stroll, wait: 0.1, utility: care, {timeout: 0.2, do: wave},\n"
    "                      {parallel: [stroll, {repeat: 3, do: {act: a, ticks: 2}}], until: any}]}\n"
    "utility:\n"
    "  care:\n"
    "    interval: 0.05\n"
    "    actions:\n"
    "      - {name: help, for_each: allies, range: 3, do: {act: help, ticks: 5, fails: true},\n"
    "         considerations: [input: '1 / distance(self, target)']}\n"
    "      - {name: idle, weight: 0.2, considerations: [input: 'distance(self, threat)'], do: stroll}\n"
    "types:\n"
    "  t0: {tree: busy}\n"
    "  t1: {tree: busy, think_interval: 0.07}\n"
    "  t2: {tree: [stroll, {timeout: 0.3, do: wait_forever}]}\n"
    "  t3: {tree: [wait: 0.5, set: {all.count: all.count + 1}]}\n";

static void register_crowd(pk_world *world) {
    stage_register(world, NULL);
    assert_ok(pk_world_register_action(world, &(pk_action_def){sizeof(pk_action_def), 0, "wave"}));
    assert_ok(
        pk_world_register_node(world, &(pk_node_def){sizeof(pk_node_def), PK_THREAD_SAFE, PK_NODE_DYNAMIC_SEQUENCE, 64,
                                                     .name = "stroll", .update = stroll}));
}

static pk_world *make_crowd(pk_world_def *def, void *count) {
    pk_world *world = test_world(def, NULL);
    register_crowd(world);
    test_set_assets(world, crowd_yaml);
    for (int i = 0; i < *(int *)count; i++) {
        char type[] = {'t', (char)(i % 7 % 4 + '0'), 0};
        int row = i / 20;
        test_spawn(world, type, "blue", (float)(i % 20) * 2, (float)row * 2, 0);
    }
    return world;
}

static void drive_crowd(pk_world *world, void *count) {
    for (pk_command command; pk_world_poll_commands(world, &command, 1, sizeof command);)
        if (command.kind == PK_COMMAND_START && command.ticket % 3)
            assert_ok(pk_world_finish_command(world, command.ticket, command.ticket % 3));
    pk_agent_info agents[8];
    uint64_t step = pk_world_get_step_count(world);
    assert_ok(pk_world_get_agents(world, agents, PK_COUNT(agents), sizeof *agents, NULL));
    pk_agent_id agent = agents[step % PK_COUNT(agents)].id;
    if (step % 5 == 0) assert_ok(pk_agent_pause_brain(world, agent));
    if (step % 5 == 2) assert_ok(pk_agent_resume_brain(world, agent));
    if (step % 11 == 0) assert_ok(pk_agent_set_importance(world, agent, step % 2 ? 0.3f : 1));
    if (step == 17) assert_ok(pk_agent_set_utility(world, agent, "care"));
    if (step == 30 && *(int *)count > 20) assert_ok(pk_agent_remove(world, agent));
}

static void saves_rollbacks_reloads_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_crowd, drive_crowd, &(int){300}, 90});
}

static void a_steady_step_allocates_nothing(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    int count = 20;
    pk_world *world = make_crowd(&def, &count);
    for (long step = 0, calls = 0; step < 600; step++) {
        drive_crowd(world, &count);
        assert_ok(pk_world_step(world, TEST_DT));
        if (step > 300) assert_int_equal(memory.calls, calls);
        calls = memory.calls;
    }
    pk_world_destroy(world);
}

static void each_failed_allocation_leaves_the_world_usable(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    pk_world *world = make_crowd(&def, &(int){8});
    test_run_until(world, 0.3);
    pk_assets *assets = test_assets(crowd_yaml);
    uint64_t hash = pk_world_hash(world);
    for (long nth = 1;; nth++) {
        memory.fail_at = memory.calls + nth;
        pk_status status = pk_world_set_assets(world, assets);
        assert_true(status == PK_OK || status == PK_ERROR_MEMORY);
        if (memory.calls < memory.fail_at) break;
        assert_int_equal(pk_world_hash(world), hash);
    }
    memory.fail_at = 0;
    test_run_until(world, 0.6);
    pk_assets_destroy(assets);
    pk_world_destroy(world);
    assert_int_equal(memory.blocks, 0);
}

/* The checksum is made right again, as if the writer had been at fault. */
static void a_damaged_save_is_refused_or_runs(void **state) {
    (void)state;
    int count = 8, loaded = 0;
    pk_world *world = make_crowd(NULL, &count);
    test_run_until(world, 0.3);
    size_t size;
    uint8_t *save = test_save(world, &size);
    Reader body;
    assert_ok(pki_envelope_open(save, size, ENVELOPE_SAVE, PK_SAVE_VERSION, &body, NULL));
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer writer = {.allocator = &allocator};
    uint64_t seed = 3;
    for (uint8_t *at = (uint8_t *)body.at; at < body.end; at++) {
        uint8_t sound = *at;
        *at = (uint8_t)test_random_below(&seed, 12);
        writer.bytes.count = 0;
        size_t envelope = pki_envelope_begin(&writer, ENVELOPE_SAVE, PK_SAVE_VERSION);
        pki_write_bytes(&writer, body.at, (size_t)(body.end - body.at));
        pki_envelope_end(&writer, envelope);
        *at = sound;
        pk_status status = pk_world_load(world, writer.bytes.at, writer.bytes.count);
        assert_true(status == PK_OK || status == PK_ERROR_FORMAT);
        loaded += status == PK_OK;
        for (int i = 0; status == PK_OK && i < 8; i++) assert_world_ok(world, pk_world_step(world, 0.05));
    }
    assert_true(loaded > 100);
    ARRAY_FREE(&allocator, writer.bytes);
    free(save);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_save_is_matched_to_an_edited_tree_or_restarts),
        STAGE_TEST(a_reload_does_the_same_and_stops_what_it_drops),
        STAGE_TEST(a_tree_that_is_gone_gives_way_to_the_types),
        STAGE_TEST(a_walk_that_a_load_drops_ends),
        STAGE_TEST(saves_rollbacks_reloads_and_shuffled_jobs_change_nothing),
        STAGE_TEST(a_steady_step_allocates_nothing),
        STAGE_TEST(each_failed_allocation_leaves_the_world_usable),
        STAGE_TEST(a_damaged_save_is_refused_or_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
