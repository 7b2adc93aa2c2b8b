/* The shortcuts of a look, against a world where none applies and against pk_sensor_explain, which uses no index. */
#include "sense/rig.h"

#define WALKERS                                                                                                        \
    "sensors:\n"                                                                                                       \
    "  eyes: {interval: 0.05, cooldown: 0.3, max_links: 6, cones: [{fov: 60, range: 9, awareness: high, delay: "       \
    "0.1},\n"                                                                                                          \
    "    {fov: 120, range: 12, awareness: medium, delay: 0.2}, {fov: 360, range: 2, awareness: low}]}\n"               \
    "  odd: {interval: 0.05, cooldown: 0.3, max_links: 64, detects: all, cones: [\n"                                   \
    "    {fov: 1, range: 30, awareness: low}, {fov: 300, range: 4, offset: 100, awareness: low, needs_motion: 1},\n"   \
    "    {fov: 20, range: 15, offset: 200, awareness: high}, {fov: 90, range: 7, offset: -45, awareness: low},\n"      \
    "    {fov: 180, range: 6, offset: 30, awareness: medium, delay: 0.1}]}\n"                                          \
    "types:\n"                                                                                                         \
    "  guard: {sensors: [eyes], reports: {delay: 0.1}}\n"                                                              \
    "  bystander: {signals: []}\n"                                                                                     \
    "  scout: {sensors: [odd]}\n"                                                                                      \
    "  sentry: {sensors: [eyes], signals: [{heights: [0.3]}, {heights: [1.7]}, {heights: [0.5, 1]}]}\n"

enum {
    CROWD = 240,
    SIDE = 16, /* in tiles */
    TILE = 3,
    STEPS = 30,
    MOST_LINKS = 96
};

/* A navmesh of tiles with holes, whose borders are the walls. */
static pk_level *tiled_level(uint64_t *seed) {
    pk_vec3 vertices[(SIDE + 1) * (SIDE + 1)];
    uint32_t polygons[6 * SIDE * SIDE], count = 0;
    for (uint32_t i = 0; i < PK_COUNT(vertices); i++) {
        const uint32_t column = i % (SIDE + 1), row = i / (SIDE + 1);
        vertices[i] = (pk_vec3){(float)(column * TILE) + test_random_between(seed, 0, 0.7f), 0, (float)(row * TILE)};
        if (column == SIDE || row == SIDE || !test_random_below(seed, 8)) continue;
        const uint32_t corners[] = {i, i + 1, i + SIDE + 1, i + 1, i + SIDE + 2, i + SIDE + 1};
        memcpy(polygons + 3 * (size_t)count, corners, sizeof corners);
        count += 2;
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.navmesh_vertices = vertices;
    def.navmesh_vertex_count = PK_COUNT(vertices);
    def.polygons = polygons;
    def.polygon_count = count;
    def.without_sound = 1;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    return level;
}

static void answer_ray_by_ray(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)user;
    assert_int_equal(stride, sizeof *queries);
    for (const pk_query *query = queries; query < queries + count; query++) {
        bool clear;
        assert_ok(pk_world_test_ray(world, &query->from, &query->to, &clear));
        const pk_answer answer = {.ticket = query->ticket, .result = clear ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED};
        assert_ok(pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

static pk_world *populate(const pk_level *level, uint64_t seed, pk_pose *poses) {
    static const char *const types[] = {"guard", "scout", "sentry", "scout"}, *const teams[] = {"red", "blue", NULL};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world = test_world(&def, WALKERS);
    for (uint32_t i = 0; i < CROWD; i++) {
        pk_agent_def agent;
        pk_agent_def_init(&agent, sizeof agent);
        agent.type = types[i % PK_COUNT(types)];
        agent.team = teams[i % PK_COUNT(teams)];
        agent.host_moves = 1;
        agent.position.x = test_random_between(&seed, 0, SIDE * TILE);
        agent.position.z = test_random_between(&seed, 0, SIDE * TILE);
        agent.facing = test_random_between(&seed, 0, 360);
        assert_world_ok(world, pk_agent_create(world, &agent, &poses[i].agent));
        poses[i] = test_pose(world, poses[i].agent);
    }
    return world;
}

static void wander(uint64_t *seed, pk_pose *pose) {
    pose->velocity.x = test_random_between(seed, -1, 1);
    pose->position.x += pose->velocity.x / 4;
    pose->position.z += test_random_between(seed, -0.25f, 0.25f);
    pose->facing += test_random_between(seed, -8, 8);
}

/* Returns how many links the agent has. */
static uint32_t expect_same_links(const pk_world *world, const pk_world *reference, pk_agent_id agent) {
    pk_link links[MOST_LINKS], expected[MOST_LINKS];
    uint32_t count, expected_count;
    assert_ok(pk_agent_get_links(world, agent, links, MOST_LINKS, sizeof *links, &count));
    assert_ok(pk_agent_get_links(reference, agent, expected, MOST_LINKS, sizeof *links, &expected_count));
    assert_int_equal(count, expected_count);
    for (uint32_t i = 0; i < count; i++) assert_memory_equal(&links[i], &expected[i], offsetof(pk_link, sensor));
    return count;
}

static void links_are_those_of_a_world_with_no_shortcuts(void **state) {
    (void)state;
    uint64_t seed = 1;
    pk_level *level = tiled_level(&seed);
    pk_pose poses[CROWD];
    pk_world *world = populate(level, seed, poses), *reference = populate(level, seed, poses);
    /* No signal with a light of its own is plain, and the host's rays are cast one at a time. */
    for (uint32_t i = 0; i < CROWD; i++) assert_ok(pk_agent_set_light(reference, poses[i].agent, 1));
    assert_ok(pk_world_set_answerer(reference, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, answer_ray_by_ray, NULL));
    uint32_t links = 0;
    for (int step = 0; step < STEPS; step++) {
        for (pk_pose *pose = poses; pose < poses + CROWD; pose++) {
            wander(&seed, pose);
            assert_ok(pk_agent_set_pose(world, pose->agent, pose, sizeof *pose));
            assert_ok(pk_agent_set_pose(reference, pose->agent, pose, sizeof *pose));
        }
        assert_ok(pk_world_step(world, TEST_DT));
        assert_ok(pk_world_step(reference, TEST_DT));
        for (uint32_t i = 0; i < CROWD; i++) links += expect_same_links(world, reference, poses[i].agent);
    }
    assert_true(links > 4 * CROWD * STEPS);
    pk_world_destroy(world);
    pk_world_destroy(reference);
    pk_level_destroy(level);
}

/* Returns how many of the other agent's signals the scout has in sight. */
static uint32_t expect_sight_as_explained(const pk_world *world, pk_agent_id scout, pk_agent_id other) {
    pk_link links[MOST_LINKS];
    pk_signal_info signals[3];
    uint32_t link_count, signal_count, seen = 0;
    assert_ok(pk_agent_get_links(world, scout, links, MOST_LINKS, sizeof *links, &link_count));
    assert_ok(pk_agent_get_signals(world, other, signals, 3, sizeof *signals, &signal_count));
    for (const pk_signal_info *signal = signals; signal < signals + signal_count; signal++) {
        bool in_sight = false;
        for (uint32_t i = 0; i < link_count; i++)
            in_sight |= links[i].signal.bits == signal->id.bits && links[i].in_sight;
        pk_explanation why;
        assert_ok(pk_sensor_explain(world, scout, "odd", signal->id, &why, sizeof why));
        assert_int_not_equal(why.reason, PK_REASON_NOT_LOOKED_YET);
        assert_int_equal(in_sight, why.reason == PK_REASON_SENSED || why.reason == PK_REASON_RECOGNISING);
        seen += in_sight;
    }
    return seen;
}

static void expect_nobody_missed(uint32_t bystanders) {
    uint64_t seed = 2;
    pk_level *level = tiled_level(&seed);
    pk_pose poses[CROWD];
    pk_world *world = populate(level, seed, poses);
    pk_agent_def bystander;
    pk_agent_def_init(&bystander, sizeof bystander);
    bystander.type = "bystander";
    bystander.host_moves = 1;
    for (uint32_t i = 0; i < bystanders; i++) assert_world_ok(world, pk_agent_create(world, &bystander, NULL));
    for (int step = 0; step < 8; step++) assert_ok(pk_world_step(world, TEST_DT));
    uint32_t seen = 0;
    for (uint32_t scout = 1; scout < CROWD; scout += 2)
        for (uint32_t i = 0; i < CROWD; i++)
            seen += expect_sight_as_explained(world, poses[scout].agent, poses[i].agent);
    assert_true(seen > 2 * CROWD);
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void the_index_misses_nobody_in_any_cone(void **state) {
    (void)state;
    expect_nobody_missed(0);
}

static void nor_does_a_world_so_large_that_it_looks_by_place(void **state) {
    (void)state;
    expect_nobody_missed(5000);
}

/* Checks an input such as `seen` against the agent's links. `sense` is negative for any. Returns whether there is one.
 */
static bool expect_strongest(const Rig *rig, pk_agent_id agent, const char *position, int sense, bool unhandled) {
    pk_link links[MOST_LINKS];
    const pk_link *best = NULL;
    uint32_t count;
    assert_ok(pk_agent_get_links(rig->world, agent, links, MOST_LINKS, sizeof *links, &count));
    for (const pk_link *link = links; link < links + count; link++) {
        if (!link->awareness || !link->hostile || (sense >= 0 && (int)link->sense != sense) ||
            (unhandled && link->handled))
            continue;
        if (!best || (link->awareness != best->awareness   ? link->awareness > best->awareness
                      : link->sensed_at != best->sensed_at ? link->sensed_at > best->sensed_at
                                                           : link->signal.bits < best->signal.bits))
            best = link;
    }
    const pk_value value = rig_value(rig, agent, NOBODY, position);
    assert_int_equal(value.type == PK_TYPE_POSITION, best != NULL);
    if (best) assert_memory_equal(&value.position, &best->position, sizeof best->position);
    return best != NULL;
}

static void threats_are_the_strongest_of_the_links(void **state) {
    (void)state;
    uint64_t seed = 3;
    pk_level *level = tiled_level(&seed);
    pk_pose poses[CROWD];
    const Rig rig = {populate(level, seed, poses)};
    uint32_t told = 0, unhandled = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        for (pk_pose *pose = poses; pose < poses + CROWD; pose++) {
            wander(&seed, pose);
            assert_ok(pk_agent_set_pose(rig.world, pose->agent, pose, sizeof *pose));
        }
        if (step == STEPS / 2) assert_ok(pk_team_set_relation(rig.world, "red", "blue", PK_RELATION_NEUTRAL));
        assert_ok(pk_world_step(rig.world, TEST_DT));
        for (uint32_t i = step % 7; i < CROWD; i += 7) {
            pk_link threat;
            assert_ok(pk_agent_get_threat(rig.world, poses[i].agent, &threat, sizeof threat));
            if (threat.signal.bits) assert_ok(pk_agent_mark_handled(rig.world, poses[i].agent, threat.signal, true));
            expect_strongest(&rig, poses[i].agent, "threat.position", -1, false);
            expect_strongest(&rig, poses[i].agent, "seen.position", PK_SENSE_VISION, false);
            told += expect_strongest(&rig, poses[i].agent, "told.position", PK_SENSE_REPORT, false);
            unhandled += expect_strongest(&rig, poses[i].agent, "unhandled.position", -1, true);
        }
    }
    assert_true(told > CROWD / 4 && unhandled > CROWD / 4);
    pk_world_destroy(rig.world);
    pk_level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_are_those_of_a_world_with_no_shortcuts),
        cmocka_unit_test(the_index_misses_nobody_in_any_cone),
        cmocka_unit_test(nor_does_a_world_so_large_that_it_looks_by_place),
        cmocka_unit_test(threats_are_the_strongest_of_the_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
