/* One set of scenes, run on the built-in level and on Detour as the host. Detour's wrapper uses Unreal's axes. */
#include "host_world/engine.h"
#include "support/worlds.h"

enum {
    COLUMNS = 16,
    ROWS = 8,
    MOST_POINTS = 128
};

/* A corridor 2 m wide joins two rooms. Only a jump leads to the upper cell on the right, and nothing to the lower. */
static const char grid[] = "....####....#...\n"
                           "....####....#...\n"
                           "....####....#...\n"
                           "............####\n"
                           "............#...\n"
                           "....####....#...\n"
                           "....####....#...\n"
                           "....####....#...\n";

typedef struct BackEnd {
    pk_answerer answerer;
    pk_level *level;
    Navigation *detour;
    const char *assets;
} BackEnd;

static pk_vec3 at_cell(float column, float row) {
    return (pk_vec3){-100 * row, 100 * column, 0};
}

static float metres(pk_vec3 a, pk_vec3 b) {
    return hypotf(a.x - b.x, a.y - b.y) / 100;
}

static BackEnd back_end_open(pk_answerer answerer, const char *assets) {
    BackEnd back_end = {.answerer = answerer, .assets = assets};
    Box walls[(COLUMNS + 2) * (ROWS + 2)];
    size_t count = 0;
    for (int row = -1; row <= ROWS; row++)
        for (int column = -1; column <= COLUMNS; column++)
            if (row < 0 || row == ROWS || column < 0 || column == COLUMNS || grid[row * (COLUMNS + 1) + column] == '#')
                walls[count++] = (Box){at_cell((float)column, (float)row + 1), at_cell((float)column + 1, (float)row)};
    const Jump jump = {at_cell(11, 1.5f), at_cell(14, 1.5f)};
    back_end.detour = navigation_create(walls, count, &jump, 1);
    assert_non_null(back_end.detour);

    pk_connection_def connection;
    pk_connection_def_init(&connection, sizeof connection);
    connection.name = "jump";
    connection.from = jump.from;
    connection.to = jump.to;
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNREAL);
    def.grid = grid;
    def.connections = &connection;
    def.connection_count = 1;
    assert_ok(pk_level_create(&def, &back_end.level, NULL));
    return back_end;
}

static void back_end_close(BackEnd *back_end, pk_world *world) {
    pk_world_destroy(world);
    navigation_destroy(back_end->detour);
    pk_level_destroy(back_end->level);
}

static void answer_with_detour(void *detour, pk_world *world, const pk_query *queries, uint32_t count,
                               uint32_t stride) {
    assert_int_equal(stride, sizeof *queries);
    for (const pk_query *query = queries; query < queries + count; query++) {
        pk_vec3 points[MOST_POINTS];
        int32_t jumps[MOST_POINTS];
        pk_answer answer = {.ticket = query->ticket, .result = PK_ANSWER_FOUND, .points = points};
        bool whole = false;
        if (query->kind == PK_QUERY_WALLS) {
            answer.point_count = navigation_list_walls(detour, query->from, 100 * query->range, points, MOST_POINTS);
        } else {
            answer.point_count =
                navigation_find_path(detour, query->from, query->to, points, jumps, MOST_POINTS, &whole);
            answer.result = whole ? PK_ANSWER_FOUND : answer.point_count ? PK_ANSWER_PARTIAL : PK_ANSWER_NONE;
            answer.connections = jumps;
        }
        assert_world_ok(world, pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

static void answer_tickets(pk_world *world, void *user) {
    const BackEnd *back_end = user;
    if (pk_world_get_step_count(world) % 3) return;
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
        answer_with_detour(back_end->detour, world, &query, 1, sizeof query);
}

/* The host gives no nearest points, so only its walls keep agents on the floor. */
static pk_world *back_end_world(pk_world_def *def, const BackEnd *back_end) {
    pk_world_def plain;
    pk_world_def_init(&plain, sizeof plain);
    def = def ? def : &plain;
    pk_axes_init(&def->axes, PK_AXES_UNREAL);
    def->level = back_end->answerer == PK_ANSWERER_LEVEL ? back_end->level : NULL;
    pk_world *world = test_world(def, back_end->assets);
    pk_answerer_fn callback = back_end->answerer == PK_ANSWERER_CALLBACK ? answer_with_detour : NULL;
    for (pk_query_kind kind = PK_QUERY_PATH; kind <= PK_QUERY_WALLS; kind++)
        assert_ok(pk_world_set_answerer(world, kind, back_end->answerer, callback, back_end->detour));
    return world;
}

static pk_agent_id spawn_at(pk_world *world, const char *type, pk_vec3 position) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.position = position;
    pk_agent_id agent;
    assert_world_ok(world, pk_agent_create(world, &def, &agent));
    return agent;
}

static pk_agent_id send(pk_world *world, pk_vec3 from, pk_vec3 to) {
    pk_agent_id agent = spawn_at(world, NULL, from);
    assert_world_ok(world, pk_agent_move_to(world, agent, &to, NULL));
    return agent;
}

static void step(pk_world *world, BackEnd *back_end) {
    answer_tickets(world, back_end);
    assert_world_ok(world, pk_world_step(world, TEST_DT));
}

static void a_path_is_followed_over_a_connection(void **state) {
    (void)state;
    for (pk_answerer answerer = 0; answerer <= PK_ANSWERER_TICKET; answerer++) {
        BackEnd back_end = back_end_open(answerer, "");
        pk_world *world = back_end_world(NULL, &back_end);
        pk_agent_id agent = send(world, at_cell(1, 7), at_cell(15, 1));
        uint32_t jumps = 0;
        while (pk_world_get_time(world) < 8) step(world, &back_end);
        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event); jumps++) {
            assert_int_equal(event.kind, PK_EVENT_CONNECTION);
            assert_int_equal(event.detail, 0);
            assert_near(metres(event.position, at_cell(14, 1.5f)), 0, 0.01);
            assert_near(event.time, 4.1, 0.5);
        }
        assert_int_equal(jumps, 1);
        assert_near(metres(test_pose(world, agent).position, at_cell(15, 1)), 0, 0.15);
        back_end_close(&back_end, world);
    }
}

static const char surveyor[] = "trees:\n"
                               "  survey:\n"
                               "    - wait_until: reachable([10, 7]) and reachable([15, 1])\n"
                               "    - wait_until: path_length([10, 7]) > 11.1 and path_length([10, 7]) < 12.5\n"
                               "    - wait_until: reachable([15, 6]) == false\n"
                               "    - log: answered\n"
                               "    - wait_forever\n"
                               "types: {surveyor: {tree: survey}}\n";

static void reachable_and_path_length_are_answered(void **state) {
    (void)state;
    for (pk_answerer answerer = 0; answerer <= PK_ANSWERER_TICKET; answerer++) {
        BackEnd back_end = back_end_open(answerer, surveyor);
        pk_world *world = back_end_world(NULL, &back_end);
        spawn_at(world, "surveyor", at_cell(1, 7));
        while (pk_world_get_time(world) < 0.5) step(world, &back_end);
        pk_event event;
        assert_int_equal(pk_world_poll_events(world, &event, 1, sizeof event), 1);
        assert_string_equal(event.text, "answered");
        back_end_close(&back_end, world);
    }
}

enum {
    EACH_WAY = 4
};

static pk_world *make_traffic(pk_world_def *def, void *back_end) {
    pk_world *world = back_end_world(def, back_end);
    for (int i = 0; i < EACH_WAY; i++) {
        pk_vec3 left = at_cell(1.5f, 1 + 2 * (float)i), right = at_cell(10.5f, 1 + 2 * (float)i);
        send(world, left, right);
        send(world, right, left);
    }
    spawn_at(world, "surveyor", at_cell(1, 7.5f));
    return world;
}

static void traffic_in_a_corridor_keeps_off_the_walls(void **state) {
    (void)state;
    for (pk_answerer answerer = 0; answerer <= PK_ANSWERER_TICKET; answerer++) {
        BackEnd back_end = back_end_open(answerer, surveyor);
        pk_world *world = make_traffic(NULL, &back_end);
        pk_movement movements[2 * EACH_WAY + 1];
        uint32_t count, arrived = 0;
        while (arrived < 2 * EACH_WAY) {
            step(world, &back_end);
            assert_true(pk_world_get_time(world) < 20);
            assert_ok(pk_world_get_movements(world, movements, PK_COUNT(movements), sizeof *movements, &count));
            arrived = 0;
            for (uint32_t i = 0; i < count; i++) {
                pk_vec3 at = test_pose(world, movements[i].agent).position;
                assert_near(metres(at, navigation_slide(back_end.detour, at, at)), 0, 0.05);
                arrived += movements[i].status == PK_MOVE_ARRIVED && metres(at, movements[i].goal) < 1;
            }
        }
        test_repeats(&(TestScene){make_traffic, answer_tickets, &back_end, 150});
        back_end_close(&back_end, world);
    }
}

static void note_purposes(void *seen, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)stride;
    for (const pk_query *query = queries; query < queries + count; query++) {
        *(uint32_t *)seen |= 1u << query->purpose;
        bool stopped = query->purpose == PK_RAY_COVER;
        const pk_answer answer = {.ticket = query->ticket, .result = stopped ? PK_ANSWER_BLOCKED : PK_ANSWER_CLEAR};
        assert_ok(pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

static void a_ray_says_what_it_is_for(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "sensors:\n"
                                       "  eyes: {sense: vision, cones: [{fov: 360, range: 30, awareness: high}]}\n"
                                       "  ears: {sense: hearing}\n"
                                       "cover: {near: {where: hidden and can_fire}}\n"
                                       "trees: {hide: [{wait_until: threat.level == high}, {take_cover: near}]}\n"
                                       "types: {guard: {sensors: [eyes, ears], tree: hide}}\n");
    uint32_t seen = 0;
    assert_ok(pk_world_set_answerer(world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, note_purposes, &seen));
    test_spawn(world, "guard", "red", 0, 0, 0);
    test_spawn(world, NULL, "blue", 12, 0, 0);
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.position = (pk_vec3){0, 0, 9};
    assert_ok(pk_world_make_sound(world, &sound, NULL));
    test_run_until(world, 2);
    assert_int_equal(seen, 1u << PK_RAY_SIGHT | 1u << PK_RAY_SOUND | 1u << PK_RAY_SHOT | 1u << PK_RAY_COVER);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_path_is_followed_over_a_connection),
                                       cmocka_unit_test(reachable_and_path_length_are_answered),
                                       cmocka_unit_test(traffic_in_a_corridor_keeps_off_the_walls),
                                       cmocka_unit_test(a_ray_says_what_it_is_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
