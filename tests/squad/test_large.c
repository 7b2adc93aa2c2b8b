/* Squads of hundreds: the work of their layouts, and the matching of members to slots. */
#include "field.h"

#include "move/move.h"
#include "squad/blocking.h"
#include "squad/layout.h"
#include "squad/matching.h"

enum {
    SIDE = 161,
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

static pk_member_info members[PK_MAX_SQUAD_SIZE];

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
        for (int step = 0; step < 60; step++) {
            pk_stats stats;
            assert_world_ok(world, pk_world_step(world, TEST_DT));
            assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
            assert_ok(pk_squad_get_info(world, host.squad, &info, sizeof info));
            if (stats.layout_work > most) most = stats.layout_work;
            layouts += field_distance(info.anchor, anchor) > 0;
            anchor = info.anchor;
        }
        assert_in_range(most, 16 * host.members, 20 * host.members);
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
    test_repeats(&(TestScene){make_host, NULL, &(Host){*state, 200, NULL}, 16});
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

static void the_work_of_a_layout_is_linear_in_the_squads_size(void **state) {
    for (size_t size = 250; size <= PK_MAX_SQUAD_SIZE; size *= 2) {
        Host host = {*state, size, "block"};
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        pk_world *world = make_host(&def, &host);
        const Layout *layout = &pki_squad_find(world, host.squad)->layout;
        uint32_t total = 0, steps = 0;
        do {
            pk_stats stats;
            assert_world_ok(world, pk_world_step(world, TEST_DT));
            assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
            assert_true(stats.layout_work <= pki_max_u32(10000, 20 * (uint32_t)size));
            total += stats.layout_work;
            steps += total > 0;
        } while (!total || layout->rounds);
        assert_in_range(total, 5 * size, 200 * size);
        assert_in_range(steps, 2, 16);
        pk_world_destroy(world);
    }
}

static void a_layout_in_parts_gives_the_slots_of_one_in_a_go(void **state) {
    enum {
        COUNT = 120
    };
    Host host = {*state, COUNT, "block"};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_host(&def, &host);
    uint32_t stages = 0;
    for (uint64_t seed = 1, round = 1; round <= 8; round++) {
        test_run_polling(world, 0.5 * (double)round);
        Squad *squad = pki_squad_find(world, host.squad);
        squad->layout.progress = (LayoutProgress){0};
        squad->layout.rounds = 1;
        Placement whole[COUNT];
        memcpy(whole, pki_layout_place(world, squad, COUNT, 0.4f), sizeof whole);
        while (squad->layout.rounds) {
            pki_layout_continue(world, squad, 1 + test_random_below(&seed, 60));
            stages |= 1u << squad->layout.progress.stage;
        }
        for (uint32_t i = 0; i < COUNT; i++) {
            const Slot *slot = &pki_squad_slots(world, squad)[i];
            assert_true(v3_equal(slot->position, whole[i].position));
            assert_int_equal(slot->fit, whole[i].fit);
            assert_int_equal(slot->filed_until, whole[i].filed_until);
        }
    }
    assert_int_equal(stages, (2u << LAYOUT_PLACED) - 1);
    pk_world_destroy(world);
}

static void a_squad_that_keeps_losing_members_still_gets_slots(void **state) {
    Host host = {*state, 300, "block"};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_host(&def, &host);
    const Layout *layout = &pki_squad_find(world, host.squad)->layout;
    uint32_t layouts = 0;
    for (int step = 0; step < 36; step++) {
        Vec3 anchor = layout->anchor;
        if (step % 3 == 0) assert_ok(pk_agent_remove(world, members[read_members(world, &host) - 1].agent));
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        layouts += !v3_equal(anchor, layout->anchor);
    }
    assert_true(layouts >= 4);
    pk_world_destroy(world);
}

static bool is_wanted(const void *wanted, uint32_t index) {
    return index == *(const uint32_t *)wanted;
}

static void hashed_points_are_found_as_by_trying_all(void **state) {
    (void)state;
    enum {
        COUNT = 60
    };
    void *memory = malloc(pki_point_hash_size(COUNT));
    for (uint64_t seed = 1, round = 0; round < 60; round++) {
        float reach = test_random_between(&seed, 0.1f, 5),
              middle = round % 3 ? 0 : test_random_between(&seed, -9e5f, 9e5f);
        PointHash hash = pki_point_hash(memory, COUNT, reach);
        while (hash.count < COUNT)
            pki_point_hash_add(&hash, (Vec3){middle + test_random_between(&seed, -3, 3) * reach, 0,
                                             test_random_between(&seed, -3, 3) * reach - middle});
        for (uint32_t one = 0; one < COUNT; one++)
            for (uint32_t other = 0; other < COUNT; other++) {
                float distance = v3_plan_distance(hash.points[one], hash.points[other]);
                if (distance <= reach || distance > 1.001f * reach)
                    assert_int_equal(pki_point_hash_any(&hash, hash.points[one], reach, is_wanted, &other),
                                     distance <= reach);
            }
    }
    free(memory);
}

static bool meets_any_mate(const pk_world *world, const Squad *squad, const Member *member) {
    const Member *all = pki_squad_members(world, squad);
    for (const Member *other = all; other < all + squad->count; other++) {
        const Agent *body = pki_member_body(world, other);
        float contact = body->radius + pki_member_body(world, member)->radius;
        for (int i = 1; i <= 32 && other != member && !(body->flags & AGENT_VIRTUAL); i++)
            if (v3_distance(pki_move_ahead(world, pki_member_agent(member), (float)i * contact / 3, NULL),
                            body->position) < contact)
                return true;
    }
    return false;
}

static void mates_in_the_way_are_found_as_by_trying_all(void **state) {
    Host host = {*state, 100, "block"};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_host(&def, &host);
    const Squad *squad = pki_squad_find(world, host.squad);
    uint32_t answers[2] = {0};
    for (uint64_t seed = 1, round = 1; round <= 6; round++) {
        test_run_polling(world, 0.25 * (double)round);
        assert_true(squad->course.moving);
        Member *all = pki_squad_members(world, squad);
        for (uint32_t i = 1; i < squad->count; i++)
            world->agents.at[pki_member_agent(&all[i])].radius = test_random_between(&seed, 0.1f, 0.4f);
        Mates mates = pki_mates(world, squad);
        for (Member *member = all + 1; member < all + squad->count; member++) {
            member->stuck = true;
            bool blocked = pki_member_is_blocked(&mates, member);
            member->stuck = false;
            assert_int_equal(blocked, meets_any_mate(world, squad, member));
            answers[blocked]++;
        }
    }
    assert_true(answers[0] > 30 && answers[1] > 30);
    pk_world_destroy(world);
}

static void a_save_with_a_wrong_layout_is_refused(void **state) {
    Host host = {*state, 200, "block"};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_host(&def, &host), *other = make_host(&def, &host);
    Squad *squad = pki_squad_find(world, host.squad);
    LayoutProgress *progress = &squad->layout.progress;
    while (progress->stage < LAYOUT_FORMATION) assert_world_ok(world, pk_world_step(world, TEST_DT));
    Placement *placements = pki_unfinished_placements(world, squad);
    const struct {
        void *field;
        uint32_t value;
    } faults[] = {{&progress->stage, LAYOUT_PLACED + 1},
                  {&placements[1].slot, 200},
                  {&placements[1].slot, placements[0].slot},
                  {&placements[1].fit, PK_SLOT_CROWDED + 1}};
    for (size_t i = 0; i < PK_COUNT(faults); i++) {
        uint32_t right;
        size_t size;
        memcpy(&right, faults[i].field, sizeof right);
        memcpy(faults[i].field, &faults[i].value, sizeof right);
        void *save = test_save(world, &size);
        memcpy(faults[i].field, &right, sizeof right);
        assert_int_equal(pk_world_load(other, save, size), PK_ERROR_FORMAT);
        assert_contains(pk_world_get_error(other), "a squad's layout");
        free(save);
    }
    pk_world_destroy(world);
    pk_world_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_keeps_to_its_budget_and_its_slots_are_distinct),
        cmocka_unit_test(a_far_slot_is_exact_if_a_walk_leads_there),
        cmocka_unit_test(a_layout_that_takes_several_steps_repeats),
        cmocka_unit_test(a_crowd_is_matched_nearly_as_well_as_by_trying_every_swap),
        cmocka_unit_test(the_work_of_a_layout_is_linear_in_the_squads_size),
        cmocka_unit_test(a_layout_in_parts_gives_the_slots_of_one_in_a_go),
        cmocka_unit_test(a_squad_that_keeps_losing_members_still_gets_slots),
        cmocka_unit_test(hashed_points_are_found_as_by_trying_all),
        cmocka_unit_test(mates_in_the_way_are_found_as_by_trying_all),
        cmocka_unit_test(a_save_with_a_wrong_layout_is_refused),
    };
    return cmocka_run_group_tests(tests, open_rooms, close_rooms);
}
