/* Doors that agents open, by themselves or through the game's command. */
#include "stage.h"

static const Block wall[] = {{6, 0, 1, 3}, {6, 5, 1, 3}, {0}};

/* `door` is further keys of the door. */
static const char *door_room(const char *door) {
    char more[512];
    snprintf(more, sizeof more,
             "  doors: [{name: gate, from: [6.5, 3], to: [6.5, 5], open_time: 1%s}]\n"
             "types: {porter: {opens_doors: true}, heavy: {opens_doors: true, acceleration: 6}, warden: {opens_doors: "
             "true}}\n",
             door);
    return stage_room(14, 8, wall, more);
}

static void an_agent_stops_at_a_door_opens_it_in_its_time_and_goes_on(void **state) {
    (void)state;
    const char *const types[] = {"porter", "heavy"};
    const double rates[] = {10, 60, 144};
    for (int i = 0; i < 6; i++) {
        pk_world *world = stage_world(NULL, door_room(""));
        assert_ok(pk_world_enable_event(world, PK_EVENT_DOOR, true));
        pk_agent_id agent = stage_spawn(world, types[i % 2], 1, 4);
        Watch watch = {.dt = 1 / rates[i / 2]};
        double opening = 0;
        stage_order(world, agent, 12, 4);
        while (!pk_door_is_open(world, 0)) {
            assert_true(test_pose(world, agent).position.x < 6.11f && pk_world_get_time(world) < 5);
            opening += stage_movement(world, agent).flags & PK_MOVEMENT_OPENS_DOOR ? watch.dt : 0;
            stage_step(world, &watch);
        }
        assert_near(opening, 1, 1.6 * watch.dt);
        stage_settle(world, &watch, 3);
        assert_at(world, agent, 12, 4, 1e-3);
        assert_int_equal(watch.door_events, 1);
        assert_int_equal(watch.door.agent.bits, agent.bits);
        assert_int_equal(watch.stuck_events, 0);
        pk_world_destroy(world);
    }
}

static void a_crowd_queues_and_one_of_them_opens(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, door_room(", closes_after: 0.5"));
    pk_agent_id agents[8];
    Watch watch = {0};
    for (int i = 0; i < 8; i++) {
        float x = 1 + (float)(i % 4), z = i < 4 ? 3.5f : 4.5f;
        agents[i] = stage_spawn(world, "porter", x, z);
        stage_order(world, agents[i], x * 1.2f + 8, i < 4 ? 1 : 7);
    }
    uint32_t most_queueing = 0;
    while (pk_world_get_time(world) < 14) {
        stage_step(world, &watch);
        uint32_t openers = 0, queueing = 0;
        for (int i = 0; i < 8; i++) {
            openers += !!(stage_movement(world, agents[i]).flags & PK_MOVEMENT_OPENS_DOOR);
            queueing += !!(stage_movement(world, agents[i]).flags & PK_MOVEMENT_QUEUES);
        }
        assert_in_range(openers, 0, 1);
        if (queueing > most_queueing) most_queueing = queueing;
    }
    assert_in_range(most_queueing, 5, 8);
    for (int i = 0; i < 8; i++) assert_at(world, agents[i], (1 + (float)(i % 4)) * 1.2f + 8, i < 4 ? 1 : 7, 0.03);
    assert_near(watch.overlap, 0, 0.16);
    pk_world_destroy(world);
}

static void those_with_no_key_wait_at_the_door_and_follow_one_who_has(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, door_room(", locked: true, keys: [warden]"));
    pk_agent_id agents[4];
    Watch watch = {0};
    for (int i = 0; i < 3; i++) {
        agents[i] = stage_spawn(world, "porter", 1, 2 + 2 * (float)i);
        stage_order(world, agents[i], 12, 2 + 2 * (float)i);
    }
    stage_settle(world, &watch, 8);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(stage_movement(world, agents[i]).status, PK_MOVE_FAILED);
        assert_at(world, agents[i], 5.3f, 4, 1.3);
        assert_true(test_pose(world, agents[i]).position.x < 6.11f);
    }
    agents[3] = stage_spawn(world, "warden", 1, 4);
    stage_order(world, agents[3], 9, 7);
    stage_run(world, &watch, 14);
    for (int i = 0; i < 3; i++) assert_at(world, agents[i], 12, 2 + 2 * (float)i, 0.03);
    assert_at(world, agents[3], 9, 7, 0.03);
    pk_world_destroy(world);
}

static void a_door_that_is_locked_while_it_is_being_opened_stays_shut(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, door_room(""));
    pk_agent_id agent = stage_spawn(world, "porter", 5, 4);
    stage_order(world, agent, 12, 4);
    test_run_until(world, 1);
    assert_true(stage_movement(world, agent).flags & PK_MOVEMENT_OPENS_DOOR);
    assert_ok(pk_door_set_locked(world, 0, true));
    test_run_until(world, 3);
    assert_false(pk_door_is_open(world, 0));
    assert_int_equal(stage_movement(world, agent).status, PK_MOVE_FAILED);
    pk_world_destroy(world);
}

typedef struct OpenDoorArgs {
    pk_name door;
    float seconds;
    pk_vec3 at;
    uint32_t index;
} OpenDoorArgs;

static pk_world *make_commanded(pk_world_def *def, void *user) {
    (void)user;
    static const pk_field fields[] = {PK_FIELD(OpenDoorArgs, door, NAME), PK_FIELD(OpenDoorArgs, seconds, FLOAT),
                                      PK_FIELD(OpenDoorArgs, at, POSITION), PK_FIELD(OpenDoorArgs, index, UINT32)};
    static const pk_table table = PK_TABLE(OpenDoorArgs, fields);
    pk_world *world = stage_world(def, door_room(""));
    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "open_door";
    action.args = &table;
    assert_world_ok(world, pk_world_register_action(world, &action));
    stage_order(world, stage_spawn(world, "porter", 4, 4), 12, 4);
    return world;
}

static pk_command expect_command(pk_world *world, pk_command_kind kind) {
    pk_command commands[2];
    assert_int_equal(pk_world_poll_commands(world, commands, 2, sizeof *commands), 1);
    assert_int_equal(commands[0].kind, kind);
    assert_string_equal(commands[0].action, "open_door");
    return commands[0];
}

static pk_command run_to_command(pk_world *world) {
    pk_command command;
    while (!pk_world_poll_commands(world, &command, 1, sizeof command)) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        assert_true(pk_world_get_time(world) < 2);
    }
    return command;
}

static void the_game_takes_the_opening_over_as_a_command(void **state) {
    (void)state;
    for (int swings_early = 0; swings_early < 2; swings_early++) {
        pk_world *world = make_commanded(NULL, NULL);
        pk_command command = run_to_command(world);
        const OpenDoorArgs *args = command.args;
        assert_string_equal(pk_name_get_text(world, args->door), "gate");
        assert_near(args->seconds, 1, 0);
        assert_near(stage_distance(args->at, (pk_vec3){6.5f, 0, 4}), 0, 0);
        if (swings_early) assert_ok(pk_door_set_open(world, args->index, true));
        test_run_until(world, 3);
        assert_int_equal(pk_door_is_open(world, 0), swings_early);
        assert_at(world, command.agent, 6.1f, 4, 0.11);
        assert_ok(pk_world_finish_command(world, command.ticket, PK_SUCCESS));
        test_run_until(world, 5.2);
        assert_at(world, command.agent, 12, 4, 1e-3);
        assert_int_equal(pk_world_poll_commands(world, &command, 1, sizeof command), 0);
        pk_world_destroy(world);
    }
}

static void a_failed_command_fails_the_walk(void **state) {
    (void)state;
    pk_world *world = make_commanded(NULL, NULL);
    pk_command command = run_to_command(world);
    assert_ok(pk_world_finish_command(world, command.ticket, PK_FAILURE));
    test_run_until(world, 3);
    assert_false(pk_door_is_open(world, 0));
    assert_int_equal(stage_movement(world, command.agent).status, PK_MOVE_FAILED);
    assert_int_equal(pk_world_poll_commands(world, &command, 1, sizeof command), 0);
    pk_world_destroy(world);
}

static void another_order_or_a_removal_cancels_the_command(void **state) {
    (void)state;
    for (int how = 0; how < 4; how++) {
        pk_world *world = make_commanded(NULL, NULL);
        pk_command command = run_to_command(world);
        if (how == 0) stage_order(world, command.agent, 1, 1);
        if (how == 1) assert_ok(pk_agent_stop(world, command.agent));
        if (how == 2) assert_ok(pk_agent_remove(world, command.agent));
        if (how == 3) test_place(world, command.agent, 1, 1);
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        assert_int_equal(expect_command(world, PK_COMMAND_CANCEL).ticket, command.ticket);
        assert_ok(pk_world_finish_command(world, command.ticket, PK_SUCCESS));
        test_run_until(world, 2);
        assert_false(pk_door_is_open(world, 0));
        pk_world_destroy(world);
    }
}

static void a_load_sends_the_open_command_again(void **state) {
    (void)state;
    pk_world *world = make_commanded(NULL, NULL), *other = make_commanded(NULL, NULL);
    pk_command command = run_to_command(world);
    size_t size;
    void *save = test_save(world, &size);
    assert_world_ok(other, pk_world_load(other, save, size));
    pk_command again = expect_command(other, PK_COMMAND_START);
    assert_true(again.reissued && again.ticket == command.ticket);
    assert_ok(pk_world_finish_command(other, again.ticket, PK_SUCCESS));
    test_run_until(other, 3.2);
    assert_at(other, command.agent, 12, 4, 1e-3);
    free(save);
    pk_world_destroy(world);
    pk_world_destroy(other);
}

static pk_world *make_busy_door(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = stage_world(def, door_room(", closes_after: 0.3"));
    for (int i = 0; i < 6; i++)
        stage_order(world, stage_spawn(world, i % 3 ? "porter" : "heavy", i % 2 ? 4 : 12, 1 + (float)i), i % 2 ? 13 : 1,
                    1 + (float)i);
    return world;
}

static void saves_while_a_door_is_being_opened_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_busy_door, NULL, NULL, 400});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_agent_stops_at_a_door_opens_it_in_its_time_and_goes_on),
        cmocka_unit_test(a_crowd_queues_and_one_of_them_opens),
        cmocka_unit_test(those_with_no_key_wait_at_the_door_and_follow_one_who_has),
        cmocka_unit_test(a_door_that_is_locked_while_it_is_being_opened_stays_shut),
        cmocka_unit_test(the_game_takes_the_opening_over_as_a_command),
        cmocka_unit_test(a_failed_command_fails_the_walk),
        cmocka_unit_test(another_order_or_a_removal_cancels_the_command),
        cmocka_unit_test(a_load_sends_the_open_command_again),
        cmocka_unit_test(saves_while_a_door_is_being_opened_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
