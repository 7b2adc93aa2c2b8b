/* Cover, slots and searches on a level that changes. Each test runs on the open plane and on a grid. */
#include "field.h"

#define ROW "    ....................\n"
static const char *const grounds[] = {"", "  grid: |\n" ROW ROW ROW ROW ROW ROW ROW ROW ROW ROW ROW ROW};
#define EACH_GROUND(ground)                                                                                            \
    for (const char *const *(ground) = grounds; (ground) < grounds + PK_COUNT(grounds); (ground)++)

static pk_obstacle_id drop_barrel(pk_vec3 at, float height) {
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = at;
    def.radius = 0.6f;
    def.height = height;
    pk_obstacle_id barrel;
    assert_world_ok(field.world, pk_obstacle_create(field.world, &def, &barrel));
    return barrel;
}

static pk_place_info cover_of(const char *name) {
    pk_place_info place;
    assert_ok(pk_agent_get_place(field.world, field_agent(name), PK_PLACE_CLAIM, &place, sizeof place));
    return place;
}

static void assert_hidden(const char *name, pk_vec3 threat) {
    pk_vec3 at = field_at(name);
    bool clear;
    assert_ok(
        pk_world_test_ray(field.world, &(pk_vec3){threat.x, 1.6f, threat.z}, &(pk_vec3){at.x, 0.8f, at.z}, &clear));
    assert_false(clear);
    assert_near(field_distance(at, cover_of(name).position), 0, 0.3);
}

static void an_obstacle_of_any_shape_and_place_gives_cover(void **state) {
    (void)state;
    const char *const shapes[] = {"radius: 0.4", "size: [0.8, 0.8], facing: 30", "size: [2, 2], height: 1.1"};
    uint64_t seed = 1;
    EACH_GROUND(ground) {
        for (int round = 0; round < 30; round++) {
            pk_vec3 at = {test_random_between(&seed, 7, 9), 0, test_random_between(&seed, 5, 7)};
            float angle = test_random_between(&seed, 0, 6.28f);
            pk_vec3 threat = {at.x + 15 * sinf(angle), 0, at.z + 15 * cosf(angle)};
            field_open("level:\n  obstacles: [{at: [%g, %g], %s}]\n%s"
                       "agents: [{name: a, at: [4, 3], tree: {take_cover: , from: [%g, 0, %g], peek: 0}}]",
                       at.x, at.z, shapes[round % 3], *ground, threat.x, threat.z);
            field_run(4);
            assert_hidden("a", threat);
            assert_int_equal(cover_of("a").low, round % 3 == 2);
            if (field_distance(field_at("a"), at) > (round % 3 == 2 ? 2.7f : 1.9f))
                fail_msg("round %d is far off", round);
        }
    }
}

#define TWO_CRATES                                                                                                     \
    "level:\n  obstacles: [{name: near, at: [8, 3], size: [1, 2]}, {at: [8, 9], size: [1, 2]}]\n%s"                    \
    "agents: [{name: a, at: [3, 3], tree: [{succeed: {take_cover: , from: [19, 6]}}, {log: failed}]}]"

static void cover_that_is_taken_or_moved_is_given_up(void **state) {
    (void)state;
    EACH_GROUND(ground) {
        for (int change = 0; change < 3; change++) {
            field_open(TWO_CRATES, *ground);
            field_run(change ? 3 : 0.2);
            pk_vec3 first = cover_of("a").position;
            pk_obstacle_id near;
            assert_ok(pk_obstacle_find(field.world, "near", &near));
            if (change < 2)
                drop_barrel(first, 0.3f);
            else
                assert_ok(pk_obstacle_set_on(field.world, near, false));
            field_run(7);
            assert_true(field_distance(field_at("a"), first) > 0.9f);
            assert_hidden("a", (pk_vec3){19, 0, 6});
            assert_int_equal(field_count(PK_EVENT_LOG, NULL, NULL), 0);
        }
    }
}

static void a_slot_that_is_taken_is_given_up_and_comes_back(void **state) {
    (void)state;
    EACH_GROUND(ground) {
        field_open(
            "level:\n  wall_height: 3\n%ssquads: [{name: s, at: [10, 3], members: {plain: 6}}]\ntypes: {plain: {}}",
            *ground);
        field_settle(2);
        pk_vec3 slot = field.members[4].position;
        pk_obstacle_id barrel = drop_barrel(slot, 2);
        field_run(pk_world_get_time(field.world) + 1.1);
        for (uint32_t i = 0; i < field.member_count; i++)
            assert_true(field_distance(field.members[i].position, slot) > 0.95f);
        field_settle(6);
        assert_ok(pk_obstacle_remove(field.world, barrel));
        field_run(pk_world_get_time(field.world) + 1.1);
        field_settle(6);
        assert_true(field_manned(slot.x, slot.z));
    }
}

static void slots_leave_room_for_the_widest_member(void **state) {
    (void)state;
    field_open("level: {obstacles: [{at: [0, 3.2], size: [9, 1]}]}\ntypes: {ogre: {radius: 1}}\n"
               "squads: [{name: s, at: [0, 0], members: {ogre: 1}}]");
    field_run(1.1);
    assert_true(field.members[0].position.z <= 1.71f);
}

static pk_search_point points[256];

static uint32_t read_points(const char *name) {
    uint32_t count;
    assert_ok(
        pk_agent_get_search_points(field.world, field_agent(name), points, PK_COUNT(points), sizeof *points, &count));
    return count;
}

/* The origin if it has none. */
static pk_vec3 search_goal(const char *name) {
    for (uint32_t i = read_points(name); i--;)
        if (points[i].mark == PK_SEARCH_OWN_GOAL) return points[i].position;
    return (pk_vec3){0};
}

static void a_search_point_that_is_taken_is_given_up(void **state) {
    (void)state;
    EACH_GROUND(ground) {
        field_open("level:\n  wall_height: 3\n%sagents: [{name: a, at: [9, 6], speed: 1, tree: {search: [9, 6]}}]",
                   *ground);
        field_run(0.5);
        pk_vec3 goal = search_goal("a");
        assert_true(goal.x > 0);
        drop_barrel(goal, 2);
        field_run(0.85);
        assert_true(search_goal("a").x > 0 && field_distance(search_goal("a"), goal) > 1);
    }
}

static void a_search_goes_through_the_doors_that_the_agent_opens(void **state) {
    (void)state;
    for (int round = 0; round < 3; round++) {
        field_open(
            "level:\n  doors: [{from: [7.5, 2], to: [7.5, 4], locked: %s}]\n  grid: |\n    .......#......\n"
            "    .......#......\n    ..............\n    ..............\n    .......#......\n    .......#......\n"
            "types: {t: {opens_doors: %s, tree: {search: [5, 3]}}}\nagents: [{name: a, type: t, at: [5, 3], facing: "
            "90}]",
            round == 2 ? "true" : "false", round ? "true" : "false");
        field_run(0.5);
        uint32_t beyond = 0;
        for (uint32_t i = read_points("a"); i--;) beyond += points[i].position.x > 7.5f;
        assert_int_equal(beyond > 0, round == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_obstacle_of_any_shape_and_place_gives_cover),
        cmocka_unit_test(cover_that_is_taken_or_moved_is_given_up),
        cmocka_unit_test(a_slot_that_is_taken_is_given_up_and_comes_back),
        cmocka_unit_test(slots_leave_room_for_the_widest_member),
        cmocka_unit_test(a_search_point_that_is_taken_is_given_up),
        cmocka_unit_test(a_search_goes_through_the_doors_that_the_agent_opens),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
