/* Place queries: generators, filters, scores, claims and the budget; and routes out of sight. */
#include "field.h"

#define HALL                                                                                                           \
    "level:\n  grid: |\n    ....................\n    ....................\n    ....................\n"                \
    "    .......####.........\n    .......#..#.........\n    .......####.........\n    ....................\n"         \
    "    ....................\n    ....................\n    ....................\n"

static pk_place_point points[400];
static uint32_t point_count;

static void answer_by_ticket(pk_world *world) {
    for (pk_query_kind kind = PK_QUERY_RAY; kind <= PK_QUERY_PATH; kind++)
        if (kind != PK_QUERY_LIGHT) assert_ok(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
}

static void answer_tickets(pk_world *world) {
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
        field_answer(world, field.world, &query);
}

static void answer_batch(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)user, (void)stride;
    for (uint32_t i = 0; i < count; i++) field_answer(world, field.world, &queries[i]);
}

static pk_place_info place_of(const pk_world *world, pk_agent_id agent, pk_place_use use) {
    pk_place_info place;
    assert_ok(pk_agent_get_place(world, agent, use, &place, sizeof place));
    return place;
}

/* Runs a query to its end, and reads its points. */
static pk_place_info find(pk_world *world, pk_agent_id agent, pk_place_use use, const char *query,
                          const pk_vec3 *threat) {
    assert_world_ok(world, pk_agent_find_place(world, agent, use, query, threat));
    for (int step = 0; place_of(world, agent, use).status == PK_PLACE_SEARCHING; step++) {
        assert_true(step < 200);
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        answer_tickets(world);
    }
    assert_ok(pk_agent_get_place_points(world, agent, use, points, PK_COUNT(points), sizeof *points, &point_count));
    return place_of(world, agent, use);
}

static const pk_place_point *point_at(float x, float z) {
    for (uint32_t i = 0; i < point_count; i++)
        if (field_distance(points[i].position, (pk_vec3){x, 0, z}) < 0.03f) return &points[i];
    fail_msg("no point was tried at [%g, %g]", x, z);
    return points;
}

static void each_generator_gives_its_shape(void **state) {
    (void)state;
    field_open(HALL "agents: [{name: a, at: [2.5, 4.5]}]\nplaces:\n"
                    "  ring: {generators: [{shape: ring, around: [15, 5], range: 3, spacing: 2}]}\n"
                    "  grid: {range: 1.1}\n"
                    "  path: {generators: [{shape: path, around: [12.5, 4], range: 6}], spacing: 0.5}\n"
                    "  both: {range: 1.1, generators: [{shape: grid}, {shape: grid, around: [15.5, 5.5]}]}\n"
                    "  absent: {generators: [{shape: ring, around: threat.position}]}\n");
    pk_agent_id a = field_agent("a");
    assert_int_equal(find(field.world, a, PK_PLACE_FIND, "ring", NULL).point_count, 10);
    for (uint32_t i = 0; i < point_count; i++)
        assert_near(field_distance(points[i].position, (pk_vec3){15, 0, 5}), 3, 0.02);
    assert_int_equal(find(field.world, a, PK_PLACE_FIND, "grid", NULL).point_count, 5);
    assert_int_equal(point_at(2.5f, 4.5f)->verdict, PK_PLACE_CHOSEN);
    assert_int_equal(find(field.world, a, PK_PLACE_FIND, "both", NULL).point_count, 10);

    assert_int_equal(find(field.world, a, PK_PLACE_FIND, "path", NULL).point_count, 13);
    const pk_vec3 start = {2.5f, 0, 4.5f}, end = {12.5f, 0, 4};
    float whole, before, after;
    assert_ok(pk_path_length(field.world, &start, &end, &whole));
    for (uint32_t i = 0; i < point_count; i++) {
        assert_ok(pk_path_length(field.world, &start, &points[i].position, &before));
        assert_ok(pk_path_length(field.world, &points[i].position, &end, &after));
        assert_near(before + after, whole, 0.05);
        assert_true(after < 6.05f);
    }
    assert_int_equal(find(field.world, a, PK_PLACE_FIND, "absent", NULL).status, PK_PLACE_FAILED);
}

static void spots_with_the_tag_are_points_unless_in_use(void **state) {
    (void)state;
    field_open("spots: [{tag: post, at: [1, 0]}, {tag: post, at: [3.2, 1]}, {tag: post, at: [0, 6]}, {tag: post, at: "
               "[9, 0]},\n"
               "  {tag: bench, at: [0, 1]}]\nplaces: {posts: {generators: [{shape: spots, tag: post}]}}\n"
               "agents: [{name: a}, {name: b, at: [2, 0], tree: {use: post, do: wait_forever}}]");
    field_run(0.5);
    pk_place_info place = find(field.world, field_agent("a"), PK_PLACE_FIND, "posts", NULL);
    assert_int_equal(place.point_count, 2);
    assert_near(field_distance(place.position, (pk_vec3){3.2f, 0, 1}), 0, 1e-4);
}

static void every_point_has_its_reason(void **state) {
    (void)state;
    field_open(HALL
               "agents: [{name: a, at: [5.5, 4.5]}, {name: b, at: [3.5, 4.5]}]\nplaces:\n  here: {range: 0.4}\n"
               "  q:\n    range: 4\n    where: (point.x > 2 or point.x < 0) AND point.z < 7 && self.team != 'a and b'\n"
               "    considerations: [{name: south, input: point.z - 1.5}, {input: 1 - walk / 10}]\n");
    assert_int_equal(find(field.world, field_agent("b"), PK_PLACE_CLAIM, "here", NULL).status, PK_PLACE_FOUND);
    find(field.world, field_agent("a"), PK_PLACE_FIND, "q", NULL);
    const struct {
        float x, z;
        const char *verdict, *reason;
    } fates[] = {{5.5f, 4.5f, "chosen", ""},
                 {5.5f, 5.5f, "outscored", "1 - walk / 10"},
                 {1.5f, 4.5f, "filtered", "(point.x > 2 or point.x < 0)"},
                 {5.5f, 7.5f, "filtered", "point.z < 7"},
                 {5.5f, 1.5f, "vetoed", "south"},
                 {3.5f, 4.5f, "taken", ""},
                 {8.5f, 4.5f, "out_of_reach", ""}};
    for (size_t i = 0; i < PK_COUNT(fates); i++) {
        assert_string_equal(pk_place_verdict_text(point_at(fates[i].x, fates[i].z)->verdict), fates[i].verdict);
        assert_string_equal(point_at(fates[i].x, fates[i].z)->reason, fates[i].reason);
    }
    assert_near(point_at(5.5f, 5.5f)->score, 0.9 + 0.1 * 0.5 * 0.9, 1e-4);

    assert_ok(pk_agent_release_place(field.world, field_agent("b"), PK_PLACE_CLAIM));
    find(field.world, field_agent("a"), PK_PLACE_FIND, "q", NULL);
    assert_int_equal(point_at(3.5f, 4.5f)->verdict, PK_PLACE_OUTSCORED);
    assert_int_equal(place_of(field.world, field_agent("b"), PK_PLACE_CLAIM).status, PK_PLACE_RELEASED);
    field_run(11);
    assert_int_equal(place_of(field.world, field_agent("b"), PK_PLACE_CLAIM).status, PK_PLACE_NONE);
}

static void mistakes_are_refused_with_their_places(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"places: {q: {generators: [{shape: rign}]}}", "ring"},
        {"places: {q: {generators: []}}", "from 1 to 4 generators"},
        {"places: {q: {generators: [{shape: ring, start: [1, 1]}]}}", "'start' goes only with 'shape: path'"},
        {"places: {q: {generators: [{shape: spots}]}}", "needs a 'tag'"},
        {"spots: [{tag: post}]\nplaces: {q: {generators: [{shape: spots, tag: pots}]}}", "did you mean 'post'"},
        {"places: {q: {range: 100}}", "over 4096 points"},
        {"places: {q: {where: hidden and can_fier}}", "in 'hidden and can_fier'"},
        {"places: {perch: {}}\ntrees: {t: {take_place: perhc}}", "did you mean 'perch'"}};
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        const char *problems = field_problems(cases[i][0]);
        if (!strstr(problems, "test.yaml:") || !strstr(problems, cases[i][1])) fail_msg("%s", problems);
    }
    field_open("places: {perch: {}}\nagents: [{name: a}]");
    assert_int_equal(pk_agent_find_place(field.world, field_agent("a"), PK_PLACE_FIND, "perhc", NULL),
                     PK_ERROR_NOT_FOUND);
    assert_int_equal(pk_agent_find_place(field.world, field_agent("a"), 2, "perch", NULL), PK_ERROR_ARGUMENT);
}

static void a_users_name_hides_a_new_fact(void **state) {
    (void)state;
    field_open("manifest: {properties: [{name: light_level, initial: 7}]}\n"
               "places: {q: {where: light_level == 7}}\nagents: [{name: a}]");
    assert_int_equal(find(field.world, field_agent("a"), PK_PLACE_FIND, "q", NULL).status, PK_PLACE_FOUND);
}

static void a_tree_finds_a_place_and_uses_it(void **state) {
    (void)state;
    field_open(HALL
               "places: {far: {range: 5, considerations: [{input: threat_distance / 20}]}}\n"
               "agents: [{name: a, at: [14.5, 4.5], tree: [{find_place: far, from: [19.5, 0.5]}, {move_to: place}, "
               "wait_forever]}]");
    field_run(4);
    assert_stands_at("a", 10.5f, 7.5f);
    assert_int_equal(field_count(PK_EVENT_CLAIM, NULL, NULL), 0);
}

static const char *random_level(uint64_t *seed) {
    static char yaml[1024];
    char *end = yaml + sprintf(yaml, "level:\n  grid: |\n");
    for (int z = 0; z < 16; z++) {
        end += sprintf(end, "    ");
        for (int x = 0; x < 24; x++) {
            uint32_t roll = abs(x - 8) < 2 && abs(z - 8) < 2 ? 99 : test_random_below(seed, 100);
            *end++ = roll < 8 ? '#' : roll < 12 ? '=' : '.';
        }
        *end++ = '\n';
    }
    *end = 0;
    return yaml;
}

#define FAR_AND_HIDDEN                                                                                                 \
    "places: {q: {range: 11, where: hidden, considerations: [{input: 1 - walk / 30}, {input: threat_distance / "       \
    "30}]}}\n"

/* The best score by that query's definition, from the public calls. */
static float plain_best_score(pk_vec3 origin, pk_vec3 threat, float radius) {
    float best = 0;
    for (int cell = 0; cell < 24 * 16; cell++) {
        int row = cell / 24;
        pk_vec3 at = {(float)(cell % 24) + 0.5f, 0, (float)row + 0.5f}, eye = {threat.x, 1.6f, threat.z};
        float walk, away = field_distance(at, threat);
        assert_ok(pk_path_length(field.world, &origin, &at, &walk));
        bool seen = false;
        for (int side = -1; side <= 1; side++) {
            float aside = 0.75f * radius * (float)side / away;
            pk_vec3 body = {at.x - (at.z - threat.z) * aside, 0.8f, at.z + (at.x - threat.x) * aside};
            bool clear;
            assert_ok(pk_world_test_ray(field.world, &eye, &body, &clear));
            seen |= clear;
        }
        if (seen || field_distance(at, origin) > 11 || walk > 22) continue;
        float near = 1 - walk / 30, far = away / 30;
        best = fmaxf(best, (near + (1 - near) * near / 2) * (far + (1 - far) * far / 2));
    }
    return best;
}

static void the_best_point_wins_whoever_answers_and_whatever_the_budget(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t seed = round;
        const pk_vec3 origin = {8.5f, 0, 8.5f}, threat = {26, 0, (float)round * 3 + 0.3f};
        field_open("%s" FAR_AND_HIDDEN, random_level(&seed));
        pk_agent_id agent = test_spawn(field.world, NULL, NULL, origin.x, origin.z, 0);
        pk_agent_info info;
        assert_ok(pk_agent_get_info(field.world, agent, &info, sizeof info));
        float expected = plain_best_score(origin, threat, info.radius);
        assert_true(expected > 0);
        assert_near(find(field.world, agent, PK_PLACE_FIND, "q", &threat).score, expected, 1e-4);
        pk_place_info cover = find(field.world, agent, PK_PLACE_FIND, NULL, &threat);
        assert_ok(pk_world_set_tactics_budget(field.world, 1));
        assert_near(find(field.world, agent, PK_PLACE_FIND, "q", &threat).score, expected, 1e-4);

        pk_world *world = test_world(NULL, FAR_AND_HIDDEN);
        answer_by_ticket(world);
        if (round % 2) assert_ok(pk_world_set_answerer(world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, answer_batch, NULL));
        agent = test_spawn(world, NULL, NULL, origin.x, origin.z, 0);
        assert_near(find(world, agent, PK_PLACE_FIND, "q", &threat).score, expected, 1e-4);
        assert_near(find(world, agent, PK_PLACE_FIND, NULL, &threat).score, cover.score, 1e-4);
        pk_world_destroy(world);
    }
}

static void the_budget_bounds_a_step_and_nobody_starves(void **state) {
    (void)state;
    field_open("places: {q: {}, never: {where: point.y > 1}}\n"
               "types: {taker: {tree: {take_place: q}}, retrier: {tree: {take_place: never}}}");
    pk_agent_id takers[60];
    for (int i = 0; i < 60; i++) test_spawn(field.world, "retrier", NULL, (float)i, 20, 0);
    for (int i = 0; i < 60; i++) takers[i] = test_spawn(field.world, "taker", NULL, (float)i / 8, 0, 0);
    uint32_t budget = pk_world_get_tactics_budget(field.world), most = 0;
    for (int step = 0; step < 100; step++) {
        field_step();
        pk_stats stats;
        assert_ok(pk_world_get_stats(field.world, &stats, sizeof stats));
        if (stats.tactics_work > most) most = stats.tactics_work;
    }
    assert_in_range(most, budget, budget + budget / 2);
    for (int i = 0; i < 60; i++) {
        pk_place_info place = place_of(field.world, takers[i], PK_PLACE_CLAIM);
        assert_int_equal(place.status, PK_PLACE_FOUND);
        for (int other = 0; other < i; other++)
            assert_true(field_distance(place.position, place_of(field.world, takers[other], PK_PLACE_CLAIM).position) >
                        0.7f);
    }
}

/* The straight way from (2.5, 7.5) to (17.5, 7.5) crosses a hall that (10, 11.5) overlooks. A passage goes round it. */
#define BYPASS                                                                                                         \
    "level:\n  grid: |\n    ....................\n    ....................\n    ..################..\n"                \
    "    ....................\n    ....#..........#....\n    ....#..........#....\n    ....#..........#....\n"         \
    "    ....................\n    ....#..........#....\n    ....#..........#....\n    ....#..........#....\n"         \
    "    ....#..........#....\n"
#define SNEAKER(node)                                                                                                  \
    "types: {sneaker: {tree: [{" node ": [17.5, 10.5]"                                                                 \
    "}, {log: there}, wait_forever]}}\n"

/* The steps on which (10, 11.5) could see the agent on its way. */
static uint32_t steps_in_view(pk_world *world) {
    pk_agent_id agent = test_spawn(world, "sneaker", NULL, 2.5f, 10.5f, 0);
    uint32_t seen = 0;
    for (int step = 0; step < 1200; step++) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        answer_tickets(world);
        pk_vec3 at = test_pose(world, agent).position;
        bool clear;
        assert_ok(pk_world_test_ray(field.world, &(pk_vec3){10, 1.6f, 11.5f}, &(pk_vec3){at.x, 1.6f, at.z}, &clear));
        seen += clear;
    }
    assert_near(field_distance(test_pose(world, agent).position, (pk_vec3){17.5f, 0, 10.5f}), 0, 0.15);
    return seen;
}

static void a_sneak_goes_round_what_the_threat_sees(void **state) {
    (void)state;
    field_open(BYPASS SNEAKER("move_to"));
    uint32_t direct = steps_in_view(field.world);
    field_open(BYPASS SNEAKER("sneak_to"));
    assert_in_range(steps_in_view(field.world), direct - 2, direct + 2);
    field_open(BYPASS SNEAKER("from: [10, 11.5], sneak_to"));
    assert_true(steps_in_view(field.world) < direct / 3);
    pk_world *world = test_world(NULL, SNEAKER("from: [10, 11.5], sneak_to"));
    answer_by_ticket(world);
    assert_true(steps_in_view(world) < direct / 3);
    pk_world_destroy(world);
}

static pk_world *make_tacticians(pk_world_def *def, void *by_ticket) {
    def->level = by_ticket ? NULL : field.level;
    pk_world *world = test_world(
        def, "places: {q: {range: 3, spacing: 1.5, generators: [{shape: ring}, {shape: path, around: [12, 4]}], where: "
             "hidden}}\n"
             "cover: {c: {range: 4, where: hidden and can_fire}}\ntypes:\n"
             "  a: {tree: {take_cover: c, from: 'ahead([10, 11.5], 90, floor(time))', hide: 0.2, peek: 0.2}}\n"
             "  b: {tree: [{find_place: q, from: [10, 11.5]}, {sneak_to: place, from: [10, 11.5]}]}\n"
             "  c: {tree: {timeout: 1, do: {take_place: q, from: [10, 11.5], sneak: true}}}\n");
    if (by_ticket) answer_by_ticket(world);
    assert_ok(pk_world_set_tactics_budget(world, 900));
    pk_world_enable_event(world, PK_EVENT_CLAIM, true);
    for (int i = 0; i < 4; i++)
        test_spawn(world, (const char *[]){"a", "b", "c", "a"}[i], NULL, 2.5f, 5.5f + (float)i, 0);
    return world;
}

static void drive_tacticians(pk_world *world, void *user) {
    (void)user;
    pk_pose first;
    answer_tickets(world);
    assert_ok(pk_world_get_poses(world, &first, 1, sizeof first, NULL));
    if (pk_world_get_step_count(world) == 100) assert_ok(pk_agent_remove(world, first.agent));
}

static void saves_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    field_open(BYPASS);
    test_repeats(&(TestScene){make_tacticians, drive_tacticians, NULL, 130});
    test_repeats(&(TestScene){make_tacticians, drive_tacticians, &field, 130});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_generator_gives_its_shape),
        cmocka_unit_test(spots_with_the_tag_are_points_unless_in_use),
        cmocka_unit_test(every_point_has_its_reason),
        cmocka_unit_test(mistakes_are_refused_with_their_places),
        cmocka_unit_test(a_users_name_hides_a_new_fact),
        cmocka_unit_test(a_tree_finds_a_place_and_uses_it),
        cmocka_unit_test(the_best_point_wins_whoever_answers_and_whatever_the_budget),
        cmocka_unit_test(the_budget_bounds_a_step_and_nobody_starves),
        cmocka_unit_test(a_sneak_goes_round_what_the_threat_sees),
        cmocka_unit_test(saves_and_shuffled_jobs_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
