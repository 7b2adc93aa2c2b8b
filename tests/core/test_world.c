#include "support/worlds.h"

static void stale_ids_are_errors(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    pk_agent_id gone = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_ok(pk_agent_remove(world, gone));
    pk_agent_id heir = test_spawn(world, NULL, NULL, 1, 1, 0);
    assert_true(heir.bits != gone.bits && pk_agent_exists(world, heir) && !pk_agent_exists(world, gone));
    const pk_agent_id wrong[] = {gone, {0}, {UINT64_MAX}};
    for (uint32_t i = 0; i < PK_COUNT(wrong); i++) {
        pk_pose pose;
        assert_int_equal(pk_agent_get_pose(world, wrong[i], &pose, sizeof pose), PK_ERROR_STALE_ID);
        assert_int_equal(pk_agent_set_facing(world, wrong[i], 1), PK_ERROR_STALE_ID);
        assert_int_equal(pk_agent_remove(world, wrong[i]), PK_ERROR_STALE_ID);
        assert_contains(pk_world_get_error(world), "agent");
    }
    pk_world_destroy(world);
}

static void bad_numbers_are_refused(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "types: {guard: {}}");
    pk_agent_id agent = test_spawn(world, "guard", NULL, 0, 0, 0), other;
    uint64_t hash = pk_world_hash(world);
    const double steps[] = {NAN, -1, INFINITY, PK_MAX_DT + 1};
    for (uint32_t i = 0; i < PK_COUNT(steps); i++) {
        assert_int_equal(pk_world_step(world, steps[i]), PK_ERROR_ARGUMENT);
        assert_contains(pk_world_get_error(world), "dt");
    }
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.position.x = NAN;
    assert_int_equal(pk_agent_create(world, &def, &other), PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "position");
    def.position.x = 0;
    def.type = "gaurd";
    assert_int_equal(pk_agent_create(world, &def, &other), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(world), "did you mean 'guard'");
    assert_int_equal(pk_agent_create(world, &(pk_agent_def){0}, &other), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_agent_set_facing(world, agent, INFINITY), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_agent_set_speed(world, agent, -1), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_agent_set_importance(world, agent, 0), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_world_hash(world), hash);
    assert_int_equal(pk_world_step(NULL, 0), PK_ERROR_ARGUMENT);
    pk_world_destroy(world);
}

static void structs_of_other_releases_fit(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    pk_agent_def shorter;
    memset(&shorter, 0xff, sizeof shorter);
    pk_agent_def_init(&shorter, offsetof(pk_agent_def, name));
    shorter.user = 77;
    pk_agent_id agent;
    assert_ok(pk_agent_create(world, &shorter, &agent));

    struct {
        pk_agent_info info;
        uint64_t later;
    } longer[2] = {{.later = 1}, {.later = 1}};
    uint32_t count;
    assert_ok(pk_world_get_agents(world, &longer->info, 2, sizeof *longer, &count));
    assert_true(count == 1 && longer[0].info.user == 77 && longer[0].later == 0 && longer[1].later == 1);
    assert_string_equal(longer->info.name, "");
    pk_world_destroy(world);
}

static void bulk_poses_skip_the_bad_ones(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    pk_pose poses[3];
    uint32_t count;
    for (int i = 0; i < 3; i++) test_spawn(world, NULL, NULL, (float)i, 0, 0);
    assert_ok(pk_world_get_poses(world, poses, 3, sizeof *poses, &count));
    for (int i = 0; i < 3; i++) poses[i].position.z = i == 1 ? NAN : 5;
    assert_int_equal(pk_world_set_poses(world, poses, 3, sizeof *poses), PK_ERROR_ARGUMENT);
    for (int i = 0; i < 3; i++) assert_near(test_pose(world, poses[i].agent).position.z, i == 1 ? 0 : 5, 0);
    pk_world_destroy(world);
}

static pk_relation relation_of(const pk_world *world, pk_agent_id a, pk_agent_id b) {
    pk_relation relation;
    assert_ok(pk_agent_get_relation(world, a, b, &relation));
    return relation;
}

static void teams_are_hostile_unless_declared(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "relations: [{teams: [red, grey], relation: neutral}]");
    const char *const teams[] = {"red", "red", "grey", "blue", NULL, NULL};
    pk_agent_id agents[6];
    for (int i = 0; i < 6; i++) agents[i] = test_spawn(world, NULL, teams[i], (float)i, 0, 0);
    assert_int_equal(relation_of(world, agents[0], agents[1]), PK_RELATION_FRIENDLY);
    assert_int_equal(relation_of(world, agents[2], agents[0]), PK_RELATION_NEUTRAL);
    assert_int_equal(relation_of(world, agents[0], agents[3]), PK_RELATION_HOSTILE);
    assert_int_equal(relation_of(world, agents[4], agents[5]), PK_RELATION_HOSTILE);
    assert_ok(pk_team_set_relation(world, "grey", "red", PK_RELATION_FRIENDLY));
    assert_ok(pk_agent_set_team(world, agents[3], "grey"));
    assert_int_equal(relation_of(world, agents[0], agents[3]), PK_RELATION_FRIENDLY);
    pk_world_destroy(world);
}

static void count_traced(void *count, const pk_event *event) {
    *(int *)count += event->kind == PK_EVENT_SPAWN;
}

static void events_are_polled_and_traced(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    int traced = 0;
    pk_event events[4];
    assert_ok(pk_world_set_trace(world, count_traced, &traced));
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_int_equal(traced, 1);
    assert_int_equal(pk_world_poll_events(world, events, 4, sizeof *events), 0);

    test_run_until(world, 1);
    assert_ok(pk_world_enable_event(world, PK_EVENT_REMOVAL, true));
    char name[] = "alarm";
    assert_ok(pk_world_post_event(world, &(pk_event){.agent = agent, .name = name}, sizeof(pk_event)));
    name[0] = 0;
    assert_ok(pk_agent_remove(world, agent));
    assert_int_equal(pk_world_poll_events(world, events, 4, sizeof *events), 2);
    assert_true(events[0].kind == PK_EVENT_GAME && events[0].time == 1 && events[1].kind == PK_EVENT_REMOVAL);
    assert_string_equal(events[0].name, "alarm");
    assert_string_equal(pk_event_kind_text(events[1].kind), "removal");
    pk_world_destroy(world);
}

static void time_does_not_drift(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    for (int i = 0; i < 144 * 100; i++) assert_ok(pk_world_step(world, 1.0 / 144));
    assert_near(pk_world_get_time(world), 100, 0);
    assert_int_equal(pk_world_get_step_count(world), 14400);
    pk_world_destroy(world);
}

static void post_numbered(pk_world *world, uint32_t *next, uint32_t count) {
    while (count--) assert_ok(pk_world_post_event(world, &(pk_event){.detail = (*next)++}, sizeof(pk_event)));
}

static void events_wait_until_they_are_polled(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "");
    pk_event event;
    uint32_t posted = 0, expected = 0;
    for (int step = 0; step < 3; step++) {
        post_numbered(world, &posted, 2);
        assert_ok(pk_world_step(world, TEST_DT));
    }
    while (pk_world_poll_events(world, &event, 1, sizeof event)) assert_int_equal(event.detail, expected++);
    assert_int_equal(expected, 6);

    /* Past the bound, the oldest go and are counted. */
    for (int step = 0; step < 100; step++) {
        post_numbered(world, &posted, 1000);
        assert_ok(pk_world_step(world, TEST_DT));
    }
    assert_int_equal(pk_world_poll_events(world, &event, 1, sizeof event), 1);
    assert_int_equal(event.kind, PK_EVENT_LOST);
    assert_near(event.value, 100000 - PK_KEPT_EVENTS, 0);
    expected += (uint32_t)event.value;
    while (pk_world_poll_events(world, &event, 1, sizeof event)) assert_int_equal(event.detail, expected++);
    assert_int_equal(expected, posted);
    pk_world_destroy(world);
}

static void a_game_that_never_polls_stays_flat_in_memory(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    pk_world *world = test_world(&def, "");
    for (uint32_t step = 0, posted = 0; step < 500; step++) {
        if (step == 50) memory.calls = 0;
        post_numbered(world, &posted, 1000);
        assert_ok(pk_world_step(world, TEST_DT));
    }
    assert_int_equal(memory.calls, 0);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stale_ids_are_errors),
                                       cmocka_unit_test(bad_numbers_are_refused),
                                       cmocka_unit_test(structs_of_other_releases_fit),
                                       cmocka_unit_test(bulk_poses_skip_the_bad_ones),
                                       cmocka_unit_test(teams_are_hostile_unless_declared),
                                       cmocka_unit_test(events_are_polled_and_traced),
                                       cmocka_unit_test(time_does_not_drift),
                                       cmocka_unit_test(events_wait_until_they_are_polled),
                                       cmocka_unit_test(a_game_that_never_polls_stays_flat_in_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
