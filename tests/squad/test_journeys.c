/* A wedge of nine between random points of real levels. */
#include "field.h"

static void open_level(const char *file) {
    field_open("step_rate: 30\nlevel: {file: '%s'}\ntypes: {t: {speed: 6}}\n"
               "formations: {f: {shape: wedge, column_spacing: 1, row_spacing: 1.2}}",
               test_data_path(file));
}

static void muster(pk_vec3 at) {
    pk_agent_def leader = {.size = sizeof leader, .type = "t", .position = at};
    pk_squad_def def = {.size = sizeof def, .formation = "f", .roster = &(pk_roster_entry){"t", 9}, .roster_count = 1};
    assert_ok(pk_agent_create(field.world, &leader, &def.leader));
    assert_world_ok(field.world, pk_squad_create(field.world, &def, &field.squad));
    field_look();
}

static void dismiss(void) {
    assert_ok(pk_squad_remove(field.world, field.squad));
    assert_ok(pk_agent_remove(field.world, field.info.leader));
    for (uint32_t i = 0; i < field.member_count; i++) assert_ok(pk_agent_remove(field.world, field.members[i].agent));
}

/* The deepest slot is 6.3 from the anchor, and a file of nine is some 11 long. */
static void assert_slots_are_a_short_walk_away(void) {
    for (uint32_t i = 0; i < field.member_count; i++) {
        float walk;
        assert_ok(pk_path_length(field.world, &field.info.anchor, &field.members[i].position, &walk));
        assert_true(walk < 16);
    }
}

/* The leader walks as a player does, as fast as its members and waiting for nobody. */
static void travel(pk_vec3 from, pk_vec3 to, uint32_t steps_between_checks) {
    muster(from);
    assert_ok(pk_agent_move_to(field.world, field.info.leader, &to, NULL));
    double start = pk_world_get_time(field.world);
    pk_movement movement;
    do {
        field_step();
        if (pk_world_get_step_count(field.world) % steps_between_checks == 0) assert_slots_are_a_short_walk_away();
        assert_ok(pk_agent_get_movement(field.world, field.info.leader, &movement, sizeof movement));
        if (pk_world_get_time(field.world) > start + 200) fail_msg("the leader is held up");
    } while (movement.status == PK_MOVE_WALKING || movement.status == PK_MOVE_PLANNING);
    assert_int_equal(movement.status, PK_MOVE_ARRIVED);
    field_settle(10);
    assert_slots_are_a_short_walk_away();
    for (uint32_t i = 0; i < field.member_count; i++) assert_int_not_equal(field.members[i].fit, PK_SLOT_CROWDED);
    dismiss();
}

static void travel_at_random(const char *file, int trips, uint32_t steps_between_checks) {
    open_level(file);
    uint64_t seed = 1;
    while (trips) {
        pk_vec3 from, to;
        float length;
        assert_ok(pk_navmesh_random_point(field.world, NULL, &seed, &from));
        assert_ok(pk_navmesh_random_point(field.world, &from, &seed, &to));
        assert_ok(pk_path_length(field.world, &from, &to, &length));
        /* A table top has no room for ten. */
        if (length < 15) continue;
        travel(from, to, steps_between_checks);
        trips--;
    }
}

static void follows_across_a_grid_map(void **state) {
    (void)state;
    travel_at_random("paths/den520d.map", 50, 100);
}

static void follows_through_a_dungeon(void **state) {
    (void)state;
    travel_at_random("levels/dungeon.obj", 50, 100);
}

static void keeps_to_its_own_floor(void **state) {
    (void)state;
    travel_at_random("levels/nav_test.obj", 20, 6);
}

/* The way leads between crates and under a platform, whose top is walkable too. */
static void passes_under_a_floor_overhead_and_forms_again(void **state) {
    (void)state;
    open_level("levels/nav_test.obj");
    pk_vec3 from, to, overhead;
    assert_ok(pk_navmesh_nearest(field.world, &(pk_vec3){-2, -2, -18}, NULL, &from));
    assert_ok(pk_navmesh_nearest(field.world, &(pk_vec3){21, -2, 6}, NULL, &to));
    muster(from);
    assert_ok(pk_squad_move_to(field.world, field.squad, &to));
    uint32_t sheltered = 0, bent = 0;
    do {
        field_step();
        for (const pk_member_info *member = field.members; member < field.members + 9; member++) {
            assert_near(member->position.y, from.y, 1);
            assert_ok(pk_navmesh_nearest(field.world, &(pk_vec3){member->position.x, 8, member->position.z}, NULL,
                                         &overhead));
            sheltered += overhead.y > from.y + 2;
            bent += member->fit != PK_SLOT_EXACT;
        }
        assert_true(pk_world_get_time(field.world) < 20);
    } while (!field_formed());
    assert_true(sheltered > 100 && bent > 0);
    for (uint32_t i = 0; i < 9; i++) assert_true(field.members[i].fit <= PK_SLOT_SQUEEZED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_across_a_grid_map),
        cmocka_unit_test(follows_through_a_dungeon),
        cmocka_unit_test(keeps_to_its_own_floor),
        cmocka_unit_test(passes_under_a_floor_overhead_and_forms_again),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
