/* `search`: where searchers go, what they rule out, and when they stop. */
#include "field.h"

/* Four passages meet at (12.5, 8.5), and each turns a corner. */
#define CROSSROADS                                                                                                     \
    "level:\n  doors: [{name: east, from: [15.5, 7], to: [15.5, 10], open: true}]\n  grid: |\n"                        \
    "    #########################\n    ###########.......#######\n    ###########.......#######\n"                    \
    "    ##...######...###########\n    ##...######...###########\n    ##...######...###########\n"                    \
    "    ##...######...###########\n    ##.....................##\n    ##.....................##\n"                    \
    "    ##.....................##\n    ###########...######...##\n    ###########...######...##\n"                    \
    "    ###########...######...##\n    ###########...######...##\n    #######.......###########\n"                    \
    "    #######.......###########\n    #########################\n"
#define SEEKERS(search)                                                                                                \
    "sensors: {eyes: {cones: [{fov: 90, range: 8, awareness: high}]}}\n"                                               \
    "types: {seeker: {sensors: [eyes], tree: [{" search "}, {log: done}, wait_forever]}}\n"

static pk_search_point points[256];

static uint32_t read_points(const pk_world *world, pk_agent_id agent) {
    uint32_t count;
    assert_ok(pk_agent_get_search_points(world, agent, points, PK_COUNT(points), sizeof *points, &count));
    return count;
}

static uint32_t count_marked(const pk_world *world, pk_agent_id agent, pk_search_mark mark) {
    uint32_t marked = 0;
    for (uint32_t i = read_points(world, agent); i--;) marked += points[i].mark == mark;
    return marked;
}

static void answer_by_ticket(pk_world *world) {
    for (pk_query_kind kind = PK_QUERY_RAY; kind <= PK_QUERY_PATH; kind++)
        if (kind != PK_QUERY_LIGHT) assert_ok(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
}

static void answer_tickets(pk_world *world, void *user) {
    (void)user;
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
        field_answer(world, field.world, &query);
}

/* Steps until so many searches have ended, and returns the time. */
static double run_until_done(uint32_t searches) {
    while (field_count(PK_EVENT_LOG, NULL, NULL) < searches) {
        assert_true(pk_world_get_time(field.world) < 120);
        field_step();
    }
    return pk_world_get_time(field.world);
}

static void it_goes_on_the_way_that_the_target_went(void **state) {
    (void)state;
    const struct {
        const char *heading;
        float facing, x, z;
    } cases[] = {{"", 90, 1, 0}, {"", 0, 0, -1}, {", heading: 180", 90, 0, 1}};
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        field_open(CROSSROADS SEEKERS("search: [12.5, 8.5]%s"), cases[i].heading);
        pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 12.5f, 8.5f, cases[i].facing);
        field_run(1.8);
        pk_vec3 at = test_pose(field.world, agent).position;
        assert_true((at.x - 12.5f) * cases[i].x + (at.z - 8.5f) * cases[i].z > 2.5f);
    }
}

static void mates_split_up_and_leave_nothing_unseen(void **state) {
    (void)state;
    field_open(CROSSROADS SEEKERS("search: [12.5, 8.5], places: 99"));
    pk_agent_id agents[3];
    for (int i = 0; i < 3; i++) agents[i] = test_spawn(field.world, "seeker", "red", 11.6f + 0.9f * (float)i, 8.5f, 0);
    field_run(2.5);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(count_marked(field.world, agents[i], PK_SEARCH_MATES_GOAL), 2);
        assert_true(field_distance(test_pose(field.world, agents[i]).position,
                                   test_pose(field.world, agents[(i + 1) % 3]).position) > 4);
    }
    uint32_t unseen = 99;
    while (field_count(PK_EVENT_LOG, NULL, NULL) < 3 && pk_world_get_time(field.world) < 60) {
        for (int i = 0; i < 3; i++)
            if (read_points(field.world, agents[i])) unseen = count_marked(field.world, agents[i], PK_SEARCH_UNSEEN);
        field_step();
    }
    assert_int_equal(unseen, 0);
    double together = run_until_done(3);
    field_open(CROSSROADS SEEKERS("search: [12.5, 8.5], places: 99"));
    test_spawn(field.world, "seeker", "red", 12.5f, 8.5f, 0);
    assert_true(run_until_done(1) > 1.4 * together);
}

static void only_what_is_in_a_cone_unblocked_and_lit_is_ruled_out(void **state) {
    (void)state;
    for (int dark = 0; dark < 2; dark++) {
        field_open(CROSSROADS SEEKERS("search: [12.5, 8.5]"));
        assert_ok(pk_world_set_ambient_light(field.world, dark ? 0 : 1));
        pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 12.5f, 8.5f, 90);
        assert_ok(pk_agent_set_speed(field.world, agent, 0));
        while (!count_marked(field.world, agent, PK_SEARCH_OWN_GOAL)) field_step();
        uint32_t empty = 0;
        for (uint32_t i = read_points(field.world, agent); i--;) {
            float ahead = points[i].position.x - 12.5f,
                  away = field_distance(points[i].position, (pk_vec3){12.5f, 0, 8.5f});
            if (points[i].mark != PK_SEARCH_EMPTY || away <= 1) continue;
            assert_true(ahead > 0 && away <= 8 && fabsf(points[i].position.z - 8.5f) < 2.1f);
            empty++;
        }
        assert_true(dark ? !empty : empty >= 4);
    }
}

static void it_finds_a_hider_without_knowing_where_he_is(void **state) {
    (void)state;
    const pk_vec3 hides[] = {{16.5f, 0, 1.5f}, {3, 0, 4.5f}, {21.5f, 0, 12.5f}, {8, 0, 15}};
    pk_vec3 early[PK_COUNT(hides)];
    for (size_t i = 0; i < PK_COUNT(hides); i++) {
        field_open(CROSSROADS SEEKERS("search: [12.5, 8.5], places: 99"));
        pk_agent_id agent = test_spawn(field.world, "seeker", "red", 12.5f, 8.5f, 90);
        test_spawn(field.world, NULL, "blue", hides[i].x, hides[i].z, 0);
        field_run(2);
        early[i] = test_pose(field.world, agent).position;
        assert_near(field_distance(early[i], early[0]), 0, 0);
        run_until_done(1);
        assert_true(field_count(PK_EVENT_AWARENESS, NULL, NULL) > 0);
    }
}

static void it_never_ends_soon_after_arriving(void **state) {
    (void)state;
    const char *const scenes[] = {
        "level: {grid: \"...\\n...\\n...\"}\n" SEEKERS("search: [1.5, 1.5]"),
        "sensors: {eyes: {cones: [{fov: 360, range: 99, awareness: high}]}}\n"
        "types: {seeker: {sensors: [eyes], tree: [{search: [1.5, 1.5]}, {log: done}, wait_forever]}}\n",
        SEEKERS("search: [1.5, 1.5], radius: 0"), SEEKERS("search: [1.5, 1.5], places: 1")};
    for (size_t i = 0; i < PK_COUNT(scenes); i++) {
        field_open("%s", scenes[i]);
        test_spawn(field.world, "seeker", NULL, 1.5f, 1.5f, 0);
        assert_near(run_until_done(1), 6, 0.5);
    }
    field_open(SEEKERS("search: [40, 0], radius: 2"));
    pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 0, 0, 0);
    while (test_pose(field.world, agent).position.x < 38 && pk_world_get_time(field.world) < 60) field_step();
    double arrived = pk_world_get_time(field.world);
    assert_true(run_until_done(1) >= arrived + 5.5);
}

static void the_map_keeps_to_the_ways_that_are_open(void **state) {
    (void)state;
    for (int beyond = 0; beyond < 2; beyond++) {
        field_open(CROSSROADS SEEKERS("search: [%d, 8.5]"), beyond ? 19 : 12);
        assert_ok(pk_door_set_open(field.world, 0, false));
        pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 12.5f, 8.5f, 90);
        field_run(1);
        uint32_t count = read_points(field.world, agent);
        assert_true(count > 20);
        for (uint32_t i = 0; i < count; i++) assert_true(points[i].position.x <= 15.5f || points[i].position.z < 3);
        assert_true(run_until_done(1) > 6);
    }
}

static void a_mate_who_is_shut_out_searches_its_own_side(void **state) {
    (void)state;
    field_open(CROSSROADS SEEKERS("search: [13, 8.5]"));
    assert_ok(pk_door_set_open(field.world, 0, false));
    pk_agent_id outside = test_spawn(field.world, "seeker", "red", 18, 8.5f, 0);
    pk_agent_id inside = test_spawn(field.world, "seeker", "red", 12, 8.5f, 0);
    test_spawn(field.world, "seeker", "red", 13, 8.5f, 0);
    field_run(0.5);
    assert_int_equal(count_marked(field.world, inside, PK_SEARCH_MATES_GOAL), 1);
    assert_int_equal(count_marked(field.world, outside, PK_SEARCH_MATES_GOAL), 0);
    assert_true(points[0].position.x > 15.5f);
}

static void the_map_finds_a_narrow_doorway_wherever_it_is(void **state) {
    (void)state;
    for (int round = 0; round < 24; round++) {
        char wall[] = "################";
        wall[4 + round % 6] = '.';
        field_open("level:\n  grid: |\n%s    ................\n    ................\n    %s\n    ................\n"
                   "    ................\n    ................\n" SEEKERS("search: [7, 1], radius: %d"),
                   round / 6 % 2 ? "    ................\n" : "", wall, round < 12 ? 16 : 21);
        pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 7, 1, 90);
        field_run(0.4);
        uint32_t beyond = 0;
        for (uint32_t i = read_points(field.world, agent); i--;) beyond += points[i].position.z > 4.4f;
        if (beyond < 4) fail_msg("round %d: %u points lie beyond the doorway", round, beyond);
    }
}

static void a_removed_searchers_goal_goes_back_to_its_mates(void **state) {
    (void)state;
    field_open(CROSSROADS SEEKERS("search: [12.5, 8.5]"));
    pk_agent_id agent = test_spawn(field.world, "seeker", "red", 12, 8.5f, 0);
    pk_agent_id mate = test_spawn(field.world, "seeker", "red", 13, 8.5f, 0);
    while (!count_marked(field.world, agent, PK_SEARCH_MATES_GOAL)) field_step();
    uint32_t unseen = count_marked(field.world, agent, PK_SEARCH_UNSEEN);
    assert_ok(pk_agent_remove(field.world, mate));
    assert_int_equal(count_marked(field.world, agent, PK_SEARCH_UNSEEN), unseen + 1);
}

static void many_who_start_at_once_keep_to_the_budget(void **state) {
    (void)state;
    field_open(SEEKERS("search: self.position"));
    pk_agent_id agents[200];
    for (int i = 0; i < 200; i++) agents[i] = test_spawn(field.world, "seeker", NULL, 3 * (float)i, 0, 0);
    uint32_t budget = 2 * pk_world_get_tactics_budget(field.world), most = 0;
    for (int step = 0; step < 45; step++) {
        field_step();
        pk_stats stats;
        assert_ok(pk_world_get_stats(field.world, &stats, sizeof stats));
        if (stats.tactics_work > most) most = stats.tactics_work;
    }
    assert_in_range(most, budget, budget + budget / 10);
    for (int i = 0; i < 200; i++) assert_int_equal(count_marked(field.world, agents[i], PK_SEARCH_OWN_GOAL), 1);
}

static pk_world *make_seekers(pk_world_def *def, void *by_ticket) {
    def->level = by_ticket ? NULL : field.level;
    pk_world *world = test_world(def, SEEKERS("search: [12.5, 8.5], radius: 7, places: 1, at_least: 1"));
    if (by_ticket) answer_by_ticket(world);
    for (int i = 0; i < 3; i++) test_spawn(world, "seeker", i ? "red" : NULL, 11.6f + 0.9f * (float)i, 8.5f, 0);
    return world;
}

static void a_host_that_answers_late_gets_the_same_search(void **state) {
    (void)state;
    field_open(CROSSROADS SEEKERS("search: [12.5, 8.5], places: 99"));
    pk_agent_id agent = test_spawn(field.world, "seeker", NULL, 12.5f, 8.5f, 0);
    field_run(1);
    uint32_t expected = read_points(field.world, agent), count = 0, unseen = 99;
    pk_world *world = test_world(NULL, SEEKERS("search: [12.5, 8.5], places: 99"));
    answer_by_ticket(world);
    agent = test_spawn(world, "seeker", NULL, 12.5f, 8.5f, 0);
    for (int step = 0; step < 1000; step++) {
        assert_world_ok(world, pk_world_step(world, 0.1));
        answer_tickets(world, NULL);
        if (!read_points(world, agent)) continue;
        count = read_points(world, agent);
        unseen = count_marked(world, agent, PK_SEARCH_UNSEEN);
    }
    assert_in_range(count, expected * 4 / 5, expected * 6 / 5);
    assert_int_equal(unseen, 0);
    pk_world_destroy(world);
}

static void saves_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    field_open(CROSSROADS);
    test_repeats(&(TestScene){make_seekers, NULL, NULL, 200});
    test_repeats(&(TestScene){make_seekers, answer_tickets, &field, 200});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_goes_on_the_way_that_the_target_went),
        cmocka_unit_test(mates_split_up_and_leave_nothing_unseen),
        cmocka_unit_test(only_what_is_in_a_cone_unblocked_and_lit_is_ruled_out),
        cmocka_unit_test(it_finds_a_hider_without_knowing_where_he_is),
        cmocka_unit_test(it_never_ends_soon_after_arriving),
        cmocka_unit_test(the_map_keeps_to_the_ways_that_are_open),
        cmocka_unit_test(a_mate_who_is_shut_out_searches_its_own_side),
        cmocka_unit_test(the_map_finds_a_narrow_doorway_wherever_it_is),
        cmocka_unit_test(a_removed_searchers_goal_goes_back_to_its_mates),
        cmocka_unit_test(many_who_start_at_once_keep_to_the_budget),
        cmocka_unit_test(a_host_that_answers_late_gets_the_same_search),
        cmocka_unit_test(saves_and_shuffled_jobs_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
