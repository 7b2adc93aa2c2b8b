/* Following a leader on open ground: intent, orders, and changes of rank. */
#include "field.h"

#define RANKS "types: {t: {speed: 6}}\nformations: {ranks: {shape: line, offset: [0, -2]}, file: {shape: column}}\n"
#define PLAYER RANKS "agents: [{name: p, type: t, at: [0, 0], facing: 90}]\n"
#define LED(count) PLAYER "squads: [{name: s, leader: p, formation: ranks, members: {t: " #count "}}]\n"
#define VIRTUAL RANKS "squads: [{name: s, at: [0, 0], facing: 90, formation: ranks, members: {t: 3}}]\n"

static void assert_row_at(float x) {
    for (int z = -2; z <= 2; z += 2) assert_true(field_manned(x, (float)z));
}

static void slots_lie_ahead_on_the_path_and_end_at_the_destination(void **state) {
    (void)state;
    field_open(LED(3) "timeline: [{t: 0, agent: p, move_to: [30, 0]}]");
    field_run(2);
    assert_true(field.info.anchor.x > field_at("p").x + 1);
    assert_near(field.info.destination.x, 30, 1e-4);
    assert_near(field_at("s.2").x, field_at("p").x - 2, 0.7);
    field_settle(5);
    assert_row_at(28);
    assert_int_equal(field_count(PK_EVENT_INTENT, "p", NULL), 2);
    assert_int_equal(field_count(PK_EVENT_SLOT, NULL, NULL), 0);
}

static void members_keep_a_slow_leaders_pace(void **state) {
    (void)state;
    field_open(LED(3) "timeline: [{t: 0, agent: p, speed: 1.5}, {t: 0, agent: p, move_to: [30, 0]}]");
    field_run(2);
    for (int i = 0; i < 60; i++) {
        field_step();
        assert_near(test_pose(field.world, field_agent("s.1")).velocity.x, 1.5, 0.3);
    }
}

static void the_host_gives_a_velocity_a_destination_or_a_heading(void **state) {
    (void)state;
    field_open(LED(3));
    assert_ok(pk_squad_set_intent(field.world, field.squad, NULL, &(pk_vec3){5, 0, 0}, NULL));
    field_run(0.2);
    assert_near(field.info.anchor.x, 2, 0.01);
    assert_ok(pk_squad_set_intent(field.world, field.squad, &(pk_vec3){1, 0, 0}, NULL, NULL));
    field_run(0.5);
    assert_near(field.info.anchor.x, 1, 0.01);
    assert_ok(pk_squad_set_intent(field.world, field.squad, NULL, NULL, &(float){180}));
    field_run(2);
    field_settle(3);
    assert_true(field_manned(-2, -2) && field_manned(0, -2) && field_manned(2, -2));
    assert_int_equal(field_count(PK_EVENT_INTENT, "p", NULL), 2);
}

static void a_leader_that_is_only_placed_is_followed(void **state) {
    (void)state;
    field_open(LED(3));
    for (int i = 1; i <= 200; i++) {
        if (i % 2 == 0) test_place(field.world, field_agent("p"), 0, (float)i * 0.05f);
        field_step();
    }
    assert_true(field.info.moving && field.info.anchor.z > 10.5f);
    field_settle(3);
    assert_true(field_manned(-2, 8) && field_manned(0, 8) && field_manned(2, 8));
}

static void on_an_about_turn_nobody_crosses_the_leader(void **state) {
    (void)state;
    field_open(LED(6) "timeline: [{t: 0, agent: p, move_to: [-14, 0]}]");
    while (pk_world_get_time(field.world) < 6) {
        field_step();
        for (uint32_t i = 0; i < field.member_count; i++)
            assert_true(field_distance(test_pose(field.world, field.members[i].agent).position, field_at("p")) > 0.7f);
        assert_true(field_at("s.1").z < -0.5f && field_at("s.3").z > 0.5f);
    }
    assert_row_at(-12);
    assert_row_at(-10);
}

static void at_rest_the_heading_is_kept_while_a_brain_looks_about(void **state) {
    (void)state;
    field_open(RANKS "trees: {scout: [{move_to: [0, 10], within: 0}, {wait: 1}, {face: [9, 0]}, wait_forever]}\n"
                     "agents: [{name: p, tree: scout, at: [0, 0]}]\nsquads: [{name: s, leader: p, formation: ranks, "
                     "members: {t: 3}}]");
    field_run(8);
    assert_near(field.info.heading, 180, 1);
    assert_true(field_manned(-2, 8) && field_manned(2, 8));
}

static void members_reach_their_slots_facing_the_heading(void **state) {
    (void)state;
    field_open(LED(3));
    assert_ok(pk_agent_face(field.world, field_agent("s.3"), 10));
    assert_ok(pk_squad_set_intent(field.world, field.squad, NULL, NULL, &(float){150}));
    field_run(3);
    assert_near(test_pose(field.world, field_agent("s.1")).facing, 150, 0.01);
    assert_near(test_pose(field.world, field_agent("s.2")).facing, 150, 0.01);
    assert_near(test_pose(field.world, field_agent("s.3")).facing, 10, 0.01);

    assert_ok(pk_agent_set_facing(field.world, field_agent("s.1"), 300));
    field_run(4);
    assert_near(test_pose(field.world, field_agent("s.1")).facing, 300, 0.01);
}

static void a_loss_moves_few(void **state) {
    (void)state;
    field_open(LED(9) "timeline: [{t: 0.5, agent: s.2, remove: true}]");
    field_run(1);
    field_settle(5);
    assert_row_at(-2);
    assert_row_at(-4);
    assert_true(field_manned(-6, -1) && field_manned(-6, 1));
    assert_stands_at("s.1", -2, -2);
    assert_stands_at("s.3", -2, 2);
    assert_stands_at("s.4", -4, -2);
    assert_stands_at("s.6", -4, 2);
}

static void a_dead_leader_is_succeeded_and_the_order_stands(void **state) {
    (void)state;
    field_open(LED(4) "timeline: [{t: 0, squad: s, move_to: [30, 0]}, {t: 2, agent: p, damage: 999}]");
    field_run(3);
    assert_int_equal(field.info.leader.bits, field_agent("s.1").bits);
    assert_int_equal(field_count(PK_EVENT_LEADER, "s.1", NULL), 1);
    field_settle(15);
    assert_stands_at("s.1", 30, 0);
}

static void an_empty_squad_is_legal_and_can_be_joined(void **state) {
    (void)state;
    field_open(PLAYER "squads: [{name: s, leader: p}]");
    assert_ok(pk_squad_leave(field.world, field.squad, field_agent("p")));
    assert_ok(pk_squad_move_to(field.world, field.squad, &(pk_vec3){5, 0, 0}));
    field_run(1);
    assert_false(field.info.leader.bits);
    assert_int_equal(pk_squad_leave(field.world, field.squad, field_agent("p")), PK_ERROR_STATE);
    assert_ok(pk_squad_join(field.world, field.squad, field_agent("p")));
    field_settle(3);
    assert_stands_at("p", 5, 0);
}

static void agents_join_leave_lead_and_change_formation(void **state) {
    (void)state;
    field_open(VIRTUAL "agents: [{name: p, type: t, at: [-9, 9], team: other}]");
    assert_ok(pk_squad_join(field.world, field.squad, field_agent("p")));
    assert_ok(pk_squad_set_formation(field.world, field.squad, "file"));
    field_settle(5);
    for (int i = 1; i <= 4; i++) assert_true(field_manned(-2 * (float)i, 0));
    pk_relation relation;
    assert_ok(pk_agent_get_relation(field.world, field_agent("p"), field_agent("s.1"), &relation));
    assert_int_equal(relation, PK_RELATION_FRIENDLY);

    assert_ok(pk_squad_set_leader(field.world, field.squad, field_agent("p")));
    assert_false(pk_agent_exists(field.world, field_agent("s.leader")));
    assert_ok(pk_squad_move_to(field.world, field.squad, &(pk_vec3){-40, 0, 0}));
    field_run(pk_world_get_time(field.world) + 3);
    assert_ok(pk_squad_leave(field.world, field.squad, field_agent("s.1")));
    field_step();
    pk_vec3 left_at = field_at("s.1");
    field_settle(20);
    assert_stands_at("s.1", left_at.x, left_at.z);
    assert_int_equal(field.member_count, 2);
    assert_int_equal(pk_squad_set_formation(field.world, field.squad, "fille"), PK_ERROR_NOT_FOUND);
}

static void a_patrol_goes_round_until_it_is_halted(void **state) {
    (void)state;
    field_open(VIRTUAL "timeline: [{t: 0, squad: s, patrol: [[12, 0], [12, 12], [0, 12]]}]");
    const pk_vec3 points[] = {{12, 0, 0}, {12, 0, 12}, {0, 0, 12}};
    uint32_t reached = 0;
    while (pk_world_get_time(field.world) < 25) {
        field_step();
        reached += field_distance(field_at("s.leader"), points[reached % 3]) < 0.1f;
    }
    assert_true(reached >= 6);
    assert_ok(pk_squad_hold(field.world, field.squad));
    pk_vec3 halted = field_at("s.leader");
    field_settle(3);
    assert_stands_at("s.leader", halted.x, halted.z);
}

static void a_track_stops_short_and_ends_with_its_target(void **state) {
    (void)state;
    field_open(VIRTUAL "agents: [{name: q, at: [10, 0]}]\n"
                       "timeline: [{t: 0, squad: s, track: q, distance: 4}, {t: 3, agent: q, move_to: [25, 0]}, {t: "
                       "12, agent: q, remove: true}]");
    field_run(3);
    assert_near(field_at("s.leader").x, 6, 0.5);
    field_run(12);
    assert_near(field_at("s.leader").x, 21, 0.5);
    assert_true(field_manned(field_at("s.leader").x - 2, 0));
    field_run(12.1);
    assert_int_equal(field.info.order, PK_SQUAD_HOLD);
}

static void a_virtual_leader_slows_for_a_straggler(void **state) {
    (void)state;
    float came[2];
    for (int straggles = 0; straggles < 2; straggles++) {
        field_open(VIRTUAL "timeline: [{t: 0, squad: s, move_to: [60, 0]}]");
        if (straggles) test_place(field.world, field_agent("s.1"), -25, -2);
        field_run(3);
        came[straggles] = field_at("s.leader").x;
    }
    assert_true(came[0] > 13 && came[1] < 4);
}

static void a_busy_member_stays_away_unless_it_runs_follow_slot(void **state) {
    (void)state;
    field_open("trees: {busy: wait_forever, both: {parallel: [wait_forever, follow_slot]},\n"
               "        chief: [{order_formation: file}, {order_move: [10, 0]}, {order_fire: [1, 1]}, follow_slot]}\n"
               "formations: {file: {shape: column}}\ntypes: {a: {tree: busy}, b: {tree: both}}\n"
               "agents: [{name: p, tree: chief, at: [0, 0], facing: 90}]\nsquads: [{name: s, leader: p, members: {a: "
               "1, b: 1}}]");
    field_run(1);
    assert_true(field.info.firing);
    field_run(8);
    assert_false(field.info.firing);
    assert_string_equal(field.info.formation, "file");
    assert_stands_at("p", 10, 0);
    assert_stands_at("s.1", -2, -1);
    assert_true(field.members[1].in_slot && field.members[1].following && !field.members[0].following);
}

static void the_step_rate_hardly_matters(void **state) {
    (void)state;
    const int rates[] = {10, 30, 60, 144};
    for (size_t i = 0; i < PK_COUNT(rates); i++) {
        field_open(VIRTUAL "step_rate: %d\ntimeline: [{t: 0, squad: s, move_to: [24, 0]}]", rates[i]);
        field_run(3);
        assert_near(field_at("s.2").x, 4.8 * 3 - 2, 1);
        field_run(5.5);
        assert_row_at(22);
    }
}

static void positions_are_in_the_hosts_axes(void **state) {
    (void)state;
    pk_world_def unreal;
    pk_world_def_init(&unreal, sizeof unreal);
    pk_axes_init(&unreal.axes, PK_AXES_UNREAL);
    pk_world *world = test_world(&unreal, RANKS);
    pk_squad_def def = {
        .size = sizeof def, .position = {1000, 0, 50}, .roster = &(pk_roster_entry){"t", 1}, .roster_count = 1};
    pk_squad_id squad;
    assert_ok(pk_squad_create(world, &def, &squad));
    assert_ok(pk_squad_move_to(world, squad, &(pk_vec3){1000, 900, 50}));
    test_run_until(world, 4);
    pk_member_info member;
    assert_ok(pk_squad_get_members(world, squad, &member, 1, sizeof member, NULL));
    assert_true(member.in_slot);
    assert_near(member.position.x, 1000, 0.1);
    assert_near(member.position.y, 700, 0.1);
    assert_near(member.position.z, 50, 0.1);
    pk_world_destroy(world);
}

static pk_result desert(pk_context *context) {
    assert_ok(pk_squad_patrol(context->world, field.squad, (pk_vec3[]){{1, 0, 1}, {9, 0, 9}}, 2));
    assert_ok(pk_squad_leave(context->world, field.squad, context->agent));
    uint32_t count;
    assert_ok(pk_squad_get_members(context->world, field.squad, NULL, 0, 0, &count));
    assert_int_equal(count, 2);
    return PK_RUNNING;
}

static void changes_from_a_callback_land_when_the_phase_is_over(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    assert_ok(pk_world_register_action(
        world, &(pk_action_def){.size = sizeof(pk_action_def), .name = "desert", .start = desert}));
    test_set_assets(world, "trees: {t: desert}\ntypes: {t: {tree: t}}");
    pk_squad_def def = {.size = sizeof def, .roster = &(pk_roster_entry){"t", 2}, .roster_count = 1};
    assert_ok(pk_squad_create(world, &def, &field.squad));
    test_run_until(world, 0.1);
    assert_ok(pk_squad_get_info(world, field.squad, &field.info, sizeof field.info));
    assert_int_equal(field.info.member_count, 0);
    assert_int_equal(field.info.order, PK_SQUAD_PATROL);
    pk_world_destroy(world);
}

static bool holds_for(const char *agent, const char *text) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_expression *expression;
    pk_value value;
    assert_world_ok(field.world,
                    pk_expression_create(field.world, assets, pk_item_text(assets, text), PK_TYPE_BOOL, &expression));
    assert_ok(pk_expression_evaluate(expression, field_agent(agent), (pk_agent_id){0}, &value));
    pk_expression_destroy(expression);
    pk_assets_destroy(assets);
    return value.type == PK_TYPE_BOOL && value.number != 0;
}

static void inputs_tell_of_the_squad(void **state) {
    (void)state;
    field_open(RANKS "agents: [{name: p, type: t, at: [0, 0], facing: 90}, {name: loner, at: [9, 9]}]\n"
                     "squads: [{name: s, leader: p, formation: file, members: {t: 2}}]");
    field_settle(3);
    assert_true(holds_for("s.2", "leader.position == [0, 0] and squad_size == 2 and distance(anchor, leader) < 0.1"));
    assert_true(holds_for("s.2", "distance(slot, [-4, 0]) < 0.1 and in_slot and not exists(fire_at)"));
    assert_true(holds_for("p", "leader == self and not exists(slot)"));
    assert_ok(pk_squad_fire_at(field.world, field.squad, &(pk_vec3){7, 0, 1}, 1));
    assert_true(holds_for("s.1", "fire_at == [7, 1]"));
    assert_true(holds_for("loner", "squad_size == 0 and not (exists(leader) or exists(anchor) or exists(fire_at))"));
    field_run(pk_world_get_time(field.world) + 1.1);
    assert_false(holds_for("s.1", "exists(fire_at)"));
}

static void a_members_tree_can_halt_the_squad(void **state) {
    (void)state;
    field_open("trees: {balk: [wait: 1, order_hold, wait_forever]}\ntypes: {t: {tree: balk}}\n"
               "squads: [{name: s, at: [0, 0], members: {t: 1}}]");
    assert_ok(pk_squad_move_to(field.world, field.squad, &(pk_vec3){0, 0, -50}));
    field_run(0.9);
    assert_int_equal(field.info.order, PK_SQUAD_MOVE);
    field_run(1.2);
    assert_int_equal(field.info.order, PK_SQUAD_HOLD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_lie_ahead_on_the_path_and_end_at_the_destination),
        cmocka_unit_test(members_keep_a_slow_leaders_pace),
        cmocka_unit_test(the_host_gives_a_velocity_a_destination_or_a_heading),
        cmocka_unit_test(a_leader_that_is_only_placed_is_followed),
        cmocka_unit_test(on_an_about_turn_nobody_crosses_the_leader),
        cmocka_unit_test(at_rest_the_heading_is_kept_while_a_brain_looks_about),
        cmocka_unit_test(members_reach_their_slots_facing_the_heading),
        cmocka_unit_test(a_loss_moves_few),
        cmocka_unit_test(a_dead_leader_is_succeeded_and_the_order_stands),
        cmocka_unit_test(an_empty_squad_is_legal_and_can_be_joined),
        cmocka_unit_test(agents_join_leave_lead_and_change_formation),
        cmocka_unit_test(a_patrol_goes_round_until_it_is_halted),
        cmocka_unit_test(a_track_stops_short_and_ends_with_its_target),
        cmocka_unit_test(a_virtual_leader_slows_for_a_straggler),
        cmocka_unit_test(a_busy_member_stays_away_unless_it_runs_follow_slot),
        cmocka_unit_test(the_step_rate_hardly_matters),
        cmocka_unit_test(positions_are_in_the_hosts_axes),
        cmocka_unit_test(changes_from_a_callback_land_when_the_phase_is_over),
        cmocka_unit_test(inputs_tell_of_the_squad),
        cmocka_unit_test(a_members_tree_can_halt_the_squad),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
