/* Squads of hundreds: the work of their layouts, and the matching of members to slots. */
#include "field.h"

#include "squad/matching.h"

enum {
    SIDE = 81,
    MOST_MATCHED = 200
};

/* Rooms of 10 m, with doorways of 2 m. */
static int open_rooms(void **state) {
    static char grid[SIDE * (SIDE + 1) + 1];
    char *end = grid;
    for (int row = 0; row < SIDE; row++, *end++ = '\n')
        for (int column = 0; column < SIDE; column++)
            *end++ = (column % 10 == 0 && row % 10 / 2 != 2) || (row % 10 == 0 && column % 10 / 2 != 2) ? '#' : '.';
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = grid;
    return pk_level_create(&def, (pk_level **)state, NULL) != PK_OK;
}

static int close_rooms(void **state) {
    pk_level_destroy(*state);
    return 0;
}

typedef struct Host {
    pk_level *level;
    size_t members;
    const char *formation;
    pk_squad_id squad;
} Host;

static pk_world *make_host(pk_world_def *def, void *user) {
    Host *host = user;
    def->level = host->level;
    pk_world *world = test_world(def, "formations: {block: {shape: line, per_row: 20, offset: [0, -2]},\n"
                                      "  wide: {slots: [[19, 0], [-31, 0], [0, 300]]}}");
    pk_squad_def squad = {
        .size = sizeof squad, .formation = host->formation, .position = {35, 0, 35}, .roster_count = 1};
    squad.roster = &(pk_roster_entry){NULL, host->members};
    assert_world_ok(world, pk_squad_create(world, &squad, &host->squad));
    assert_ok(pk_squad_move_to(world, host->squad, &(pk_vec3){75, 0, 65}));
    return world;
}

static pk_member_info members[600];

static uint32_t read_members(const pk_world *world, const Host *host) {
    uint32_t count;
    assert_ok(pk_squad_get_members(world, host->squad, members, PK_COUNT(members), sizeof *members, &count));
    return count;
}

static void a_layout_keeps_to_its_budget_and_its_slots_are_distinct(void **state) {
    const char *const formations[] = {"block", NULL};
    for (size_t i = 0; i < PK_COUNT(formations); i++) {
        Host host = {*state, 600, formations[i]};
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        pk_world *world = make_host(&def, &host);
        pk_squad_info info;
        pk_vec3 anchor = {0};
        uint32_t most = 0, layouts = 0;
        for (int step = 0; step < 36; step++) {
            pk_stats stats;
            assert_world_ok(world, pk_world_step(world, TEST_DT));
            assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
            assert_ok(pk_squad_get_info(world, host.squad, &info, sizeof info));
            if (stats.layout_work > most) most = stats.layout_work;
            layouts += field_distance(info.anchor, anchor) > 0;
            anchor = info.anchor;
        }
        /* The budget, and the matching of the step that ends a layout. */
        assert_in_range(most, 20000, 20000 + 20 * host.members);
        assert_true(layouts >= 5);
        for (uint32_t one = read_members(world, &host); one--;) {
            assert_true(members[one].fit != PK_SLOT_CROWDED);
            for (uint32_t other = 0; other < one; other++)
                assert_true(field_distance(members[one].position, members[other].position) > 0.75f);
        }
        pk_world_destroy(world);
    }
}

static void a_far_slot_is_exact_if_a_walk_leads_there(void **state) {
    Host host = {*state, 3, "wide"};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_host(&def, &host);
    read_members(world, &host);
    assert_near(field_distance(members[0].position, (pk_vec3){54, 0, 35}), 0, 1e-3);
    assert_near(field_distance(members[1].position, (pk_vec3){4, 0, 35}), 0, 1e-3);
    assert_true(members[2].fit != PK_SLOT_EXACT);
    pk_world_destroy(world);
}

static void a_layout_that_takes_several_steps_repeats(void **state) {
    test_repeats(&(TestScene){make_host, NULL, &(Host){*state, 500, NULL}, 9});
}

static double squared_walks(const Vec3 *from, const Vec3 *slots, const uint32_t *slot_of) {
    double sum = 0;
    for (uint32_t i = 0; i < MOST_MATCHED; i++) sum += pow(field_distance(from[i], slots[slot_of[i]]), 2);
    return sum;
}

/* Swaps any two while that helps. */
static void match_plainly(const Vec3 *from, const Vec3 *slots, uint32_t *slot_of) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t a = 0; a < MOST_MATCHED; a++)
            for (uint32_t b = 0; b < a; b++) {
                uint32_t first = slot_of[a], second = slot_of[b];
                if (v3_dot(v3_sub(from[a], from[b]), v3_sub(slots[first], slots[second])) > -1e-3f) continue;
                slot_of[a] = second;
                slot_of[b] = first;
                changed = true;
            }
    }
}

static void a_crowd_is_matched_nearly_as_well_as_by_trying_every_swap(void **state) {
    (void)state;
    void *scratch = malloc(pki_match_scratch_size(MOST_MATCHED));
    for (uint64_t round = 0; round < 10; round++) {
        uint64_t seed = round;
        Vec3 from[MOST_MATCHED], slots[MOST_MATCHED];
        uint32_t ours[MOST_MATCHED], plain[MOST_MATCHED], held[MOST_MATCHED] = {0};
        for (uint32_t i = 0; i < MOST_MATCHED; i++) {
            uint32_t row = i / 10;
            slots[i] = (Vec3){(float)(i % 10) * 2, 0, (float)row * 2};
            from[i] =
                (Vec3){test_random_between(&seed, -10, 30), 0, test_random_between(&seed, 0, 10 + 4 * (float)round)};
            ours[i] = plain[i] = i;
        }
        pki_match(from, slots, ours, MOST_MATCHED, MATCH_EVEN, scratch);
        match_plainly(from, slots, plain);
        assert_true(squared_walks(from, slots, ours) < 1.1 * squared_walks(from, slots, plain));
        for (uint32_t i = 0; i < MOST_MATCHED; i++) assert_int_equal(held[ours[i]]++, 0);

        /* Those who stand about their slots keep them. */
        for (uint32_t i = 0; i < MOST_MATCHED; i++) {
            from[i] = v3_add(slots[ours[i]], (Vec3){test_random_between(&seed, -0.5f, 0.5f), 0, 0.2f});
            held[i] = ours[i];
        }
        pki_match(from, slots, ours, MOST_MATCHED, MATCH_EVEN, scratch);
        assert_memory_equal(ours, held, sizeof held);
    }
    free(scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_keeps_to_its_budget_and_its_slots_are_distinct),
        cmocka_unit_test(a_far_slot_is_exact_if_a_walk_leads_there),
        cmocka_unit_test(a_layout_that_takes_several_steps_repeats),
        cmocka_unit_test(a_crowd_is_matched_nearly_as_well_as_by_trying_every_swap),
    };
    return cmocka_run_group_tests(tests, open_rooms, close_rooms);
}
