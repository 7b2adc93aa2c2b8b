/* What a recording shows is what the world held. */
#include "tapes.h"

#include "base/maths.h"

enum {
    STEPS = 720,
    MOST_EVENTS = 4096
};

static void every_frame_is_the_worlds_state(void **state) {
    (void)state;
    Bytes bytes = record_yard(STEPS * TEST_DT, 0);
    pk_recording *recording = open_bytes(&bytes);
    assert_int_equal(recording_info(recording).moment_count, STEPS + 1);
    assert_true(recording_info(recording).complete);

    /* These come from a world with no recorder, so it also shows that recording changes nothing. */
    static uint64_t hashes[STEPS + 1];
    Yard yard = yard_create(NULL);
    for (uint32_t step = 1; step <= STEPS; step++) {
        yard_step(&yard);
        hashes[step] = pk_world_hash(yard.world);
    }
    uint64_t seed = 1;
    for (uint32_t i = 1; i <= STEPS + 200; i++) {
        uint32_t step = i <= STEPS ? i : 1 + test_random_below(&seed, STEPS);
        if (yard_hash(seek_to(recording, step * TEST_DT)) != hashes[step]) fail_msg("step %u differs", step);
    }
    yard_destroy(&yard);
    pk_recording_destroy(recording);
    free(bytes.at);
}

static void shuffled_jobs_give_the_same_bytes(void **state) {
    (void)state;
    Bytes plain = record_yard(4, 0.1), shuffled = {0};
    uint64_t seed = 5;
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    test_shuffle_jobs(&world, &seed);
    Yard yard = yard_create(&world);
    pk_recorder_def def = recorder_def(&shuffled, 0.1);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, 4);
    /* The world's end finishes the recording too. */
    yard_destroy(&yard);
    assert_int_equal(shuffled.size, plain.size);
    assert_memory_equal(shuffled.at, plain.at, plain.size);
    pk_recorder_destroy(recorder);
    free(plain.at);
    free(shuffled.at);
}

static void poses_doors_and_removals_are_right_between_frames(void **state) {
    (void)state;
    Bytes bytes = record_yard(6, 0.5);
    pk_recording *forwards = open_bytes(&bytes), *jumping = open_bytes(&bytes);
    assert_in_range(recording_info(forwards).frame_count, 13, 16);
    Yard yard = yard_create(NULL);
    while (pk_world_get_time(yard.world) < 6) {
        yard_step(&yard);
        double time = pk_world_get_time(yard.world);
        seek_to(jumping, 6 - time);
        pk_world *worlds[] = {seek_to(forwards, time), seek_to(jumping, time)};
        for (uint32_t i = 0; i < PK_COUNT(worlds); i++) {
            pk_pose poses[16];
            uint32_t count;
            assert_ok(pk_world_get_poses(worlds[i], poses, PK_COUNT(poses), sizeof *poses, &count));
            assert_in_range(count, 5, 6);
            assert_int_equal(pk_door_is_open(worlds[i], 0), pk_door_is_open(yard.world, 0));
            for (const pk_pose *pose = poses; pose < poses + count; pose++) {
                pk_pose truth = test_pose(yard.world, pose->agent);
                assert_near(v3_distance(pose->position, truth.position), 0, 0.02);
                assert_near(pki_turn(pose->facing, truth.facing), 0, 0.5);
                assert_int_equal(pose->crouched, truth.crouched);
            }
        }
    }
    yard_destroy(&yard);
    pk_recording_destroy(forwards);
    pk_recording_destroy(jumping);
    free(bytes.at);
}

typedef struct Trace {
    pk_event events[MOST_EVENTS];
    uint32_t count;
} Trace;

static void trace_event(void *user, const pk_event *event) {
    Trace *trace = user;
    assert_true(trace->count < MOST_EVENTS);
    trace->events[trace->count++] = *event;
}

static void assert_same_event(pk_event recorded, const pk_event *traced) {
    assert_string_equal(recorded.name, traced->name);
    assert_string_equal(recorded.text, traced->text);
    recorded.name = traced->name;
    recorded.text = traced->text;
    assert_true(v3_equal(recorded.position, traced->position));
    recorded.position = traced->position;
    assert_memory_equal(&recorded, traced, sizeof recorded);
}

static void events_are_exact_by_time_kind_and_agent(void **state) {
    (void)state;
    static Trace trace, found;
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, 0.25);
    def.unabridged = 1;
    pk_recorder *recorder = start_recorder(yard.world, &def);
    assert_ok(pk_world_set_trace(yard.world, trace_event, &trace));
    yard_run_until(&yard, 12);
    pk_recorder_destroy(recorder);
    pk_recording *recording = open_bytes(&bytes);
    assert_int_equal(recording_info(recording).event_count, trace.count);
    assert_true(trace.count > 40);

    uint64_t seed = 3;
    for (uint32_t round = 0; round < 300; round++) {
        double from = round ? trace.events[test_random_below(&seed, trace.count)].time : 0;
        double to = round ? trace.events[test_random_below(&seed, trace.count)].time : 12;
        uint64_t kinds =
            round % 2 ? ~PK_EVENT_BIT(trace.events[test_random_below(&seed, trace.count)].kind) : ALL_KINDS;
        pk_agent_id agent = round % 3 ? trace.events[test_random_below(&seed, trace.count)].agent : (pk_agent_id){0};
        assert_ok(pk_recording_get_events(recording, from, to, kinds, agent, found.events, MOST_EVENTS,
                                          sizeof(pk_event), &found.count));
        uint32_t next = 0;
        for (const pk_event *event = trace.events; event < trace.events + trace.count; event++)
            if (event->time >= from && event->time <= to && kinds & PK_EVENT_BIT(event->kind) &&
                (!agent.bits || event->agent.bits == agent.bits))
                assert_same_event(found.events[next++], event);
        assert_int_equal(found.count, next);
    }
    pk_recording_destroy(recording);
    yard_destroy(&yard);
    free(bytes.at);
}

static void only_the_wanted_kinds_and_aborts_are_kept(void **state) {
    (void)state;
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, -1);
    def.events = PK_EVENT_BIT(PK_EVENT_NODE);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, 2);
    pk_recorder_destroy(recorder);
    pk_recording *recording = open_bytes(&bytes);
    pk_event events[8];
    uint32_t count;
    assert_ok(pk_recording_get_events(recording, 0, 2, ALL_KINDS, yard.guard, events, 8, sizeof *events, &count));
    assert_in_range(count, 1, 8);
    for (uint32_t i = 0; i < count; i++) assert_true(events[i].kind == PK_EVENT_NODE && events[i].to == PK_ABORT);
    assert_int_equal(count_events(recording, PK_EVENT_BIT(PK_EVENT_DOOR), (pk_agent_id){0}), 1);
    pk_recording_destroy(recording);
    yard_destroy(&yard);
    free(bytes.at);
}

static void what_repeats_in_every_step_is_kept_twice(void **state) {
    (void)state;
    pk_world *world = test_world(
        NULL, "boards: {mind: {keys: {now: 0}}}\n"
              "types: {busy: {tree: [{set: {mind.now: time + 1}}, {face: 90}, {if: time > 0.99, then: {wait: 9}}]}}");
    Bytes bytes = {0};
    pk_recorder_def def = recorder_def(&bytes, -1);
    pk_recorder *recorder = start_recorder(world, &def);
    pk_agent_id agent = test_spawn(world, "busy", NULL, 0, 0, 0);
    test_run_until(world, 2);
    pk_recorder_destroy(recorder);
    pk_recording *recording = open_bytes(&bytes);
    assert_int_equal(count_events(recording, PK_EVENT_BIT(PK_EVENT_BOARD), agent), 2);
    /* Two starts and ends of `face`, and the start of the wait. */
    assert_int_equal(count_events(recording, PK_EVENT_BIT(PK_EVENT_ACTION), agent), 5);
    double now;
    assert_ok(pk_agent_get_number(seek_to(recording, 2), agent, "mind.now", &now));
    assert_near(now, 2, 1e-6);
    pk_recording_destroy(recording);
    pk_world_destroy(world);
    free(bytes.at);
}

static void the_dead_keep_their_names(void **state) {
    (void)state;
    Bytes bytes = record_yard(11, 0.25);
    pk_recording *recording = open_bytes(&bytes);
    assert_int_equal(recording_info(recording).agent_count, 6);
    pk_recorded_agent agent;
    assert_ok(pk_recording_get_agent(recording, pk_recording_find_agent(recording, "the visitor", 9), 9, &agent,
                                     sizeof agent));
    assert_string_equal(agent.team, "blue");
    assert_near(agent.from, 2, 1e-9);
    assert_near(agent.until, 183 * TEST_DT, 1e-9);
    assert_ok(
        pk_recording_get_agent(recording, pk_recording_find_agent(recording, "guard", 0), 0, &agent, sizeof agent));
    assert_string_equal(agent.type, "guard");
    assert_near(agent.until, 11, 1e-9);
    assert_false(pk_recording_find_agent(recording, "nobody", 0).bits);
    pk_recording_destroy(recording);
    free(bytes.at);
}

static pk_recording *dump(pk_recorder *recorder, size_t *size) {
    Bytes bytes = {0};
    assert_ok(pk_recorder_dump(recorder, keep_bytes, &bytes, NULL));
    pk_recording *recording = open_bytes(&bytes);
    if (size) *size = bytes.size;
    free(bytes.at);
    return recording;
}

static void a_ring_keeps_the_last_seconds_and_stops_allocating(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.allocator = test_allocator(&memory);
    Yard yard = yard_create(&world);
    pk_recorder_def def = recorder_def(NULL, -1);
    def.ring_seconds = 4;
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, 1);
    /* These assets must outlast the segment that they came in. */
    test_set_assets(yard.world, yard_assets);
    yard_run_until(&yard, 40);
    long calls = memory.calls;
    yard_run_until(&yard, 50);
    assert_int_equal(memory.calls, calls);

    pk_recording *recording = dump(recorder, NULL);
    pk_recording_info info = recording_info(recording);
    assert_true(info.complete);
    assert_near(info.end, 50, 1e-9);
    assert_near(info.start, 45.3, 0.7);
    assert_int_equal(yard_hash(seek_to(recording, 50)), pk_world_hash(yard.world));
    assert_true(pk_agent_exists(seek_to(recording, 0), pk_recording_find_agent(recording, "guard", 0)));
    pk_recording_destroy(recording);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
    assert_int_equal(memory.blocks, 0);
}

static void a_ring_keeps_to_its_bytes(void **state) {
    (void)state;
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(NULL, 0);
    def.ring_bytes = 30000;
    pk_recorder *recorder = start_recorder(yard.world, &def);
    size_t empty, full;
    pk_recording_destroy(dump(recorder, &empty));
    yard_run_until(&yard, 25);
    pk_recording *recording = dump(recorder, &full);
    assert_in_range(full, 15000, empty + 30000);
    assert_true(recording_info(recording).start > 5);
    pk_recording_destroy(recording);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
}

static void time_runs_on_through_loads_and_reloads(void **state) {
    (void)state;
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, 0);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, 0.5);
    size_t size;
    void *save = test_save(yard.world, &size);
    yard_run_until(&yard, 2.5);
    uint64_t before = pk_world_hash(yard.world);
    yard_step(&yard);
    assert_world_ok(yard.world, pk_world_load(yard.world, save, size));
    yard_run_until(&yard, 1.5);
    uint64_t after_load = pk_world_hash(yard.world);
    yard_step(&yard);
    test_set_assets(yard.world, "trees: {rest: {wait: 9}}\ntypes: {guard: {tree: rest}}");
    yard_run_until(&yard, 1.75);
    assert_ok(pk_recorder_finish(recorder, NULL));

    pk_recording *recording = open_bytes(&bytes);
    double ahead = 2 + TEST_DT;
    assert_near(recording_info(recording).end, 1.75 + ahead, 1e-9);
    assert_near(recording_moment(recording, 1.5 + ahead).world_time, 1.5, 1e-9);
    assert_int_equal(recording_moment(recording, 1.5 + ahead).revision, 0);
    assert_int_equal(recording_moment(recording, 9).revision, 1);
    assert_int_equal(yard_hash(seek_to(recording, 9)), yard_hash(yard.world));
    assert_int_equal(yard_hash(seek_to(recording, 2.5)), before);
    assert_int_equal(yard_hash(seek_to(recording, 1.5 + ahead)), after_load);
    assert_true(count_events(recording, PK_EVENT_BIT(PK_EVENT_RESET), yard.guard) > 0);
    pk_recorded_agent visitor;
    assert_ok(pk_recording_get_agent(recording, pk_recording_find_agent(recording, "the visitor", 0), 0, &visitor,
                                     sizeof visitor));
    assert_near(visitor.until, 2.5 + TEST_DT, 1e-9);
    pk_recording_destroy(recording);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
    free(save);
    free(bytes.at);
}

static void steps_that_a_rollback_repeats_are_recorded_once(void **state) {
    (void)state;
    Bytes plain = record_yard(4, 0.1), rolled = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&rolled, 0.1);
    def.rollback = 0.5;
    pk_recorder *recorder = start_recorder(yard.world, &def);
    static uint64_t snapshot[1 << 15];
    for (int round = 1; round <= 40; round++) {
        size_t size;
        assert_world_ok(yard.world, pk_world_snapshot(yard.world, snapshot, sizeof snapshot, &size));
        yard_run_until(&yard, round * 0.1);
        assert_world_ok(yard.world, pk_world_restore(yard.world, snapshot, size));
        yard_run_until(&yard, round * 0.1);
    }
    pk_recorder_destroy(recorder);
    assert_int_equal(rolled.size, plain.size);
    assert_memory_equal(rolled.at, plain.at, plain.size);
    yard_destroy(&yard);
    free(plain.at);
    free(rolled.at);
}

static void vectors_come_in_the_games_axes_or_in_those_of_files(void **state) {
    (void)state;
    Bytes bytes = {0};
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    pk_axes_init(&world.axes, PK_AXES_UNREAL);
    Yard yard = yard_create(&world);
    pk_recorder_def def = recorder_def(&bytes, 0.2);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, 1);
    pk_recorder_destroy(recorder);
    for (uint32_t file_axes = 0; file_axes < 2; file_axes++) {
        pk_recording_def reading;
        pk_recording_def_init(&reading, sizeof reading);
        reading.file_axes = file_axes;
        pk_recording *recording;
        assert_ok(pk_recording_create(&reading, &recording, NULL));
        assert_ok(pk_recording_append(recording, bytes.at, bytes.size, NULL));
        pk_vec3 expected = file_axes ? (pk_vec3){12.5f, 0, 3.5f} : (pk_vec3){-350, 1250, 0};
        assert_near(v3_distance(test_pose(seek_to(recording, 0.7), yard.thief).position, expected), 0, 0.001);
        pk_event sound;
        assert_ok(pk_recording_get_events(recording, 0, 1, PK_EVENT_BIT(PK_EVENT_SOUND), yard.thief, &sound, 1,
                                          sizeof sound, NULL));
        assert_near(v3_distance(sound.position, expected), 0, 0.001);
        assert_int_equal(recording_info(recording).axes.up, PK_AXIS_Z);
        pk_recording_destroy(recording);
    }
    yard_destroy(&yard);
    free(bytes.at);
}

static bool refuse_past_a_size(void *user, const void *data, size_t size) {
    return ((Bytes *)user)->size < 12000 && keep_bytes(user, data, size);
}

static void a_full_disk_stops_the_recorder_and_not_the_game(void **state) {
    (void)state;
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, 0);
    def.sink = refuse_past_a_size;
    pk_recorder *recorder = start_recorder(yard.world, &def), *second;
    pk_error error;
    assert_int_equal(pk_recorder_create(yard.world, NULL, &second, &error), PK_ERROR_STATE);
    assert_contains(error.message, "has a recorder already");
    assert_int_equal(pk_recorder_dump(recorder, keep_bytes, &bytes, &error), PK_ERROR_STATE);
    yard_run_until(&yard, 10);
    assert_int_equal(pk_recorder_finish(recorder, &error), PK_ERROR_IO);
    assert_contains(error.message, "the sink refused");
    def.interval = NAN;
    assert_int_equal(pk_recorder_create(yard.world, &def, &second, &error), PK_ERROR_ARGUMENT);
    assert_contains(error.message, "interval");
    pk_recording *recording = open_bytes(&bytes);
    assert_false(recording_info(recording).complete);
    assert_true(pk_agent_exists(seek_to(recording, 10), yard.guard));
    pk_recording_destroy(recording);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
    free(bytes.at);
}

static void each_failed_allocation_leaves_a_readable_ring(void **state) {
    (void)state;
    bool failed = true;
    for (long failure = 1; failed; failure++) {
        TestMemory memory = {0};
        pk_world_def world;
        pk_world_def_init(&world, sizeof world);
        world.allocator = test_allocator(&memory);
        Yard yard = yard_create(&world);
        memory.fail_at = memory.calls + failure;
        pk_recorder_def def = recorder_def(NULL, 0.1);
        def.ring_seconds = 0.2;
        pk_recorder *recorder;
        pk_status status = pk_recorder_create(yard.world, &def, &recorder, NULL);
        for (int step = 0; status == PK_OK && step < 40; step++) pk_world_step(yard.world, TEST_DT);
        Bytes bytes = {0};
        if (status == PK_OK) status = pk_recorder_dump(recorder, keep_bytes, &bytes, NULL);
        assert_true(status == PK_OK || status == PK_ERROR_MEMORY);
        failed = memory.calls >= memory.fail_at;
        if (recorder) {
            pk_recording *recording = open_bytes(&bytes);
            assert_true(pk_agent_exists(seek_to(recording, 1), yard.guard));
            pk_recording_destroy(recording);
        }
        pk_recorder_destroy(recorder);
        yard_destroy(&yard);
        assert_int_equal(memory.blocks, 0);
        free(bytes.at);
    }
}

static void a_large_world_is_written_over_several_steps(void **state) {
    (void)state;
    enum {
        AGENTS = 2500,
        LAST_STEP = 260,
        STEPS_A_FRAME = 30
    };
    pk_world *world = test_world(NULL, "types: {idler: {tree: [{wait: 0.3}, {face: self.facing + 90}]}}");
    for (int i = 0; i < AGENTS; i++) test_spawn(world, "idler", NULL, 3 * (float)i, 0, 0);
    Bytes bytes = {0};
    pk_recorder_def def = recorder_def(&bytes, STEPS_A_FRAME * TEST_DT);
    pk_recorder *recorder = start_recorder(world, &def);
    uint64_t hashes[LAST_STEP + 1];
    pk_recording *recording = open_bytes(&bytes);
    for (int step = 1; step <= LAST_STEP; step++) {
        size_t before = bytes.size;
        test_run_polling(world, step * TEST_DT);
        if (step % STEPS_A_FRAME == 0) hashes[step] = pk_world_hash(world);
        /* What a crash now would leave lacks half a second at most, and never has a frame taken in the last step. */
        assert_ok(pk_recording_append(recording, bytes.at + before, bytes.size - before, NULL));
        double written = recording_info(recording).end;
        assert_true(written >= step * TEST_DT - 0.5);
        if (step > STEPS_A_FRAME && step % STEPS_A_FRAME == 1) assert_true(written < (step - 1.5) * TEST_DT);
    }
    pk_recorder_destroy(recorder);
    pk_recording_destroy(recording);
    recording = open_bytes(&bytes);
    assert_int_equal(recording_info(recording).agent_count, AGENTS);
    for (int step = STEPS_A_FRAME; step <= LAST_STEP; step += STEPS_A_FRAME) {
        size_t size;
        void *save = test_save(seek_to(recording, step * TEST_DT), &size);
        assert_world_ok(world, pk_world_load(world, save, size));
        assert_int_equal(pk_world_hash(world), hashes[step]);
        free(save);
    }
    pk_world_destroy(world);
    pk_recording_destroy(recording);
    free(bytes.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_is_the_worlds_state),
        cmocka_unit_test(shuffled_jobs_give_the_same_bytes),
        cmocka_unit_test(poses_doors_and_removals_are_right_between_frames),
        cmocka_unit_test(events_are_exact_by_time_kind_and_agent),
        cmocka_unit_test(only_the_wanted_kinds_and_aborts_are_kept),
        cmocka_unit_test(what_repeats_in_every_step_is_kept_twice),
        cmocka_unit_test(the_dead_keep_their_names),
        cmocka_unit_test(a_ring_keeps_the_last_seconds_and_stops_allocating),
        cmocka_unit_test(a_ring_keeps_to_its_bytes),
        cmocka_unit_test(time_runs_on_through_loads_and_reloads),
        cmocka_unit_test(steps_that_a_rollback_repeats_are_recorded_once),
        cmocka_unit_test(vectors_come_in_the_games_axes_or_in_those_of_files),
        cmocka_unit_test(a_full_disk_stops_the_recorder_and_not_the_game),
        cmocka_unit_test(each_failed_allocation_leaves_a_readable_ring),
        cmocka_unit_test(a_large_world_is_written_over_several_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
