/* Formations in tight places, on the built-in navigation and on the host's. */
#include "field.h"

#define WEDGE "types: {t: {speed: 6}}\nformations: {f: {shape: wedge, column_spacing: 1, row_spacing: 1.2}}\n"

/* Halls at x below 14 and above 30, and a corridor between them from z = 7 to 8.5. Behind its wall, from z = 9, is a
 * room that opens on the first hall. */
static const char *corridor_level(void) {
    static char yaml[4096];
    char *at = yaml + sprintf(yaml, "level:\n  cell: 0.5\n  grid: |\n");
    for (int row = 0; row < 32; row++) {
        at += sprintf(at, "    ");
        for (int column = 0; column < 92; column++) {
            bool border = !row || row == 31 || !column || column == 91, between = column >= 28 && column < 60;
            bool corridor = row >= 14 && row < 17, room = row >= 18 && column < 59 && (column > 28 || row > 27);
            *at++ = border || (between && !corridor && !room) ? '#' : '.';
        }
        *at++ = '\n';
    }
    *at = 0;
    return yaml;
}

static void assert_clear_of_the_room(pk_vec3 point) {
    assert_false(point.x > 14.5f && point.x < 29.5f && point.z > 8.75f);
}

static void watch_corridor(const pk_member_info *members, const pk_world *world) {
    for (uint32_t i = 0; i < 9; i++) {
        assert_clear_of_the_room(members[i].position);
        assert_clear_of_the_room(test_pose(world, members[i].agent).position);
        for (uint32_t k = 0; k < i; k++) assert_true(field_distance(members[i].position, members[k].position) > 0.7f);
    }
}

static void a_wedge_files_through_a_corridor_and_forms_again(void **state) {
    (void)state;
    static const char *const leaders[] = {"squads: [{name: s, at: [8, 7.75], facing: 90, formation: f, members: {t: "
                                          "9}}]\ntimeline: [{t: 0, squad: s, move_to: [41, 7.75]}]",
                                          "agents: [{name: p, speed: 4, at: [8, 7.75], facing: 90}]\nsquads: [{name: "
                                          "s, leader: p, formation: f, members: {t: 9}}]\n"
                                          "timeline: [{t: 0, agent: p, move_to: [41, 7.75]}]"};
    for (size_t leader = 0; leader < PK_COUNT(leaders); leader++) {
        field_open("%s" WEDGE "%s", corridor_level(), leaders[leader]);
        uint32_t changes[9] = {0};
        bool filed[9] = {0};
        do {
            field_step();
            watch_corridor(field.members, field.world);
            for (uint32_t i = 0; i < 9; i++) {
                uint32_t slot = field.members[i].slot;
                bool now = field.members[i].fit >= PK_SLOT_FILED;
                changes[slot] += now != filed[slot];
                filed[slot] = now;
            }
            assert_true(pk_world_get_time(field.world) < 16);
        } while (!field_formed() || field.info.anchor.x < 40);
        field_run(pk_world_get_time(field.world) + 1);
        assert_true(field_manned(36.2f, 3.75f) && field_manned(36.2f, 11.75f));
        assert_int_equal(changes[7], 2);
        for (uint32_t i = 0; i < 9; i++) assert_true(changes[i] <= 2 && field.members[i].fit == PK_SLOT_EXACT);
        assert_int_equal(field_count(PK_EVENT_STUCK, NULL, NULL), 0);
    }
}

static void a_squad_halted_in_a_corridor_stands_still_in_file(void **state) {
    (void)state;
    field_open("%s" WEDGE "squads: [{name: s, at: [8, 7.75], facing: 90, formation: f, members: {t: 9}}]",
               corridor_level());
    for (int leg = 0; leg < 2; leg++) {
        assert_ok(pk_squad_move_to(field.world, field.squad, &(pk_vec3){leg ? 16 : 28, 0, 7.75f}));
        field_settle(20);
        field_run(pk_world_get_time(field.world) + 1);
        pk_vec3 stood = field_at("s.5");
        field.event_count = 0;
        field_run(pk_world_get_time(field.world) + 3);
        watch_corridor(field.members, field.world);
        assert_stands_at("s.5", stood.x, stood.z);
        assert_int_equal(field_count(PK_EVENT_SLOT, NULL, NULL), 0);
    }
}

static void a_ring_makes_do_when_its_leader_blocks_the_corridor(void **state) {
    (void)state;
    field_open("%stypes: {t: {speed: 6}}\nformations: {f: {shape: circle}}\nagents: [{name: p, speed: 6, at: [8, "
               "7.75], facing: 90}]\n"
               "squads: [{name: s, leader: p, formation: f, members: {t: 9}}]",
               corridor_level());
    const float stops[] = {15, 29.8f, 22, 14.2f, 7};
    for (size_t i = 0; i < PK_COUNT(stops); i++) {
        assert_ok(pk_agent_move_to(field.world, field_agent("p"), &(pk_vec3){stops[i], 0, 7.75f}, NULL));
        field_settle(14);
        assert_stands_at("p", stops[i], 7.75f);
        watch_corridor(field.members, field.world);
    }
    for (uint32_t i = 0; i < 9; i++) assert_int_equal(field.members[i].fit, PK_SLOT_EXACT);
}

static void a_player_who_turns_back_in_a_corridor_is_not_held_up(void **state) {
    (void)state;
    field_open("%s" WEDGE "agents: [{name: p, speed: 6, at: [8, 7.75], facing: 90}]\nsquads: [{name: s, leader: p, "
               "formation: f, members: {t: 9}}]\n"
               "timeline: [{t: 0, agent: p, move_to: [28, 7.75]}, {t: 8, agent: p, move_to: [4, 7.75]}]",
               corridor_level());
    field_run(13);
    assert_stands_at("p", 4, 7.75f);
    field_settle(5);
    for (uint32_t i = 0; i < 9; i++) assert_int_equal(field.members[i].fit, PK_SLOT_EXACT);
}

/* Its leader is through the door, and at rest, long before the last of them. */
static void members_who_queue_at_a_door_keep_their_slots(void **state) {
    (void)state;
    static const char room[] = "....................";
    char grid[24 * 46 + 1], *at = grid;
    for (int row = 0; row < 24; row++) at += sprintf(at, "    %s%c%s\n", room, row == 12 ? '.' : '#', room);
    field_open("level:\n  grid: |\n%stypes: {t: {speed: 3}}\nformations: {f: {shape: line, per_row: 6}}\n"
               "agents: [{name: p, speed: 12, at: [18, 12.5], facing: 90}]\n"
               "squads: [{name: s, leader: p, formation: f, members: {t: 24}}]\n"
               "timeline: [{t: 0, agent: p, move_to: [38, 12.5]}]",
               grid);
    field_run(2);
    field_settle(60);
    for (uint32_t i = 0; i < field.member_count; i++) assert_true(field.members[i].position.x > 21);
}

static void a_stuck_member_is_reported_and_left_behind(void **state) {
    (void)state;
    field_open("%s" WEDGE "squads: [{name: s, at: [8, 7.75], facing: 90, formation: f, members: {t: 3}}]\n"
               "timeline: [{t: 0, squad: s, move_to: [41, 7.75]}]",
               strcat((char *)corridor_level(), "  doors: [{name: d, from: [14.25, 14], to: [14.25, 15.5]}]\n"));
    test_place(field.world, field_agent("s.1"), 20, 12);
    field_run(25);
    assert_stands_at("s.leader", 41, 7.75f);
    assert_true(field.members[0].stuck && field.members[1].in_slot && field.members[2].in_slot);
    assert_in_range(field_count(PK_EVENT_STUCK, "s.1", NULL), 1, 3);
}

static void answer_by_callback(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    assert_int_equal(stride, sizeof *queries);
    for (uint32_t i = 0; i < count; i++) field_answer(world, user, &queries[i]);
}

static void move_bodies(pk_world *world) {
    pk_movement movements[16];
    uint32_t count;
    assert_ok(pk_world_get_movements(world, movements, PK_COUNT(movements), sizeof *movements, &count));
    for (const pk_movement *movement = movements; movement < movements + count; movement++) {
        pk_pose pose = test_pose(world, movement->agent);
        pk_vec3 to = {pose.position.x + movement->velocity.x * (float)TEST_DT, 0,
                      pose.position.z + movement->velocity.z * (float)TEST_DT};
        assert_ok(pk_navmesh_nearest(field.world, &to, &pose.position, &pose.position));
        pose.velocity = movement->velocity;
        assert_ok(pk_agent_set_pose(world, movement->agent, &pose, sizeof pose));
    }
}

static void slots_work_with_the_hosts_navigation_and_movement(void **state) {
    (void)state;
    field_open("%s", corridor_level());
    for (pk_answerer answerer = PK_ANSWERER_CALLBACK; answerer <= PK_ANSWERER_TICKET; answerer++) {
        pk_world *world = test_world(NULL, WEDGE);
        for (pk_query_kind kind = PK_QUERY_NEAREST; kind <= PK_QUERY_PATH; kind++)
            assert_ok(pk_world_set_answerer(world, kind, answerer,
                                            answerer == PK_ANSWERER_CALLBACK ? answer_by_callback : NULL, field.world));
        pk_agent_def leader = {.size = sizeof leader, .host_moves = 1, .position = {8, 0, 7.75f}, .facing = 90};
        pk_squad_def def = {.size = sizeof def,
                            .host_moves = 1,
                            .formation = "f",
                            .roster = &(pk_roster_entry){"t", 9},
                            .roster_count = 1};
        pk_squad_id squad;
        assert_ok(pk_agent_create(world, &leader, &def.leader));
        assert_world_ok(world, pk_squad_create(world, &def, &squad));
        pk_member_info members[9];
        while (pk_world_get_time(world) < 18) {
            assert_world_ok(world, pk_world_step(world, TEST_DT));
            for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
                field_answer(world, field.world, &query);
            move_bodies(world);
            test_place(world, def.leader, fminf(8 + 3 * (float)pk_world_get_time(world), 41), 7.75f);
            assert_ok(pk_squad_get_members(world, squad, members, 9, sizeof *members, NULL));
            watch_corridor(members, world);
        }
        for (uint32_t i = 0; i < 9; i++) assert_true(members[i].in_slot && members[i].fit == PK_SLOT_EXACT);
        pk_world_destroy(world);
    }
}

/* The ring is split by the end of a low wall, and one who is in step crawls just where the last must come round. */
static void a_member_who_waits_does_not_hold_up_the_straggler(void **state) {
    (void)state;
    char rows[1024] = "", *at = rows;
    for (int row = 0; row < 19; row++) {
        bool wall = row >= 5 && row < 8, block = row >= 8 && row < 11;
        at += sprintf(at, "    .....%s...%c......\n", block ? "#####" : ".....", wall ? '=' : '.');
    }
    field_open("level:\n  grid: |\n%s"
               "types: {t: {speed: 3}}\nformations: {f: {shape: circle, per_ring: 6, radius: 2}}\n"
               "squads: [{name: s, at: [8, 14], facing: 70, formation: f, members: {t: 6},\n"
               "          patrol: [[16, 11], [11, 4], [2.5, 4.5], [2.5, 13], [8, 14]]}]\n",
               rows);
    field_run(60);
    assert_int_equal(field_count(PK_EVENT_STUCK, NULL, NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wedge_files_through_a_corridor_and_forms_again),
        cmocka_unit_test(a_squad_halted_in_a_corridor_stands_still_in_file),
        cmocka_unit_test(a_ring_makes_do_when_its_leader_blocks_the_corridor),
        cmocka_unit_test(a_player_who_turns_back_in_a_corridor_is_not_held_up),
        cmocka_unit_test(a_member_who_waits_does_not_hold_up_the_straggler),
        cmocka_unit_test(members_who_queue_at_a_door_keep_their_slots),
        cmocka_unit_test(a_stuck_member_is_reported_and_left_behind),
        cmocka_unit_test(slots_work_with_the_hosts_navigation_and_movement),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
