/* When there are too many searches for the budget, agents set off on leads and get their paths later. */
#include "query/ground_lead.h"
#include "stage.h"

enum {
    SIDE = 90,
    WALKERS = 150,
    BUDGET = 2000
};

/* Scattered pillars, among which a mesh gets no labels. Two long walls make the straight line a poor guide. */
static bool is_solid(int column, int row) {
    uint64_t seed = (uint64_t)row * SIDE + (uint64_t)column;
    if ((row == 30 && column < 70) || (row == 60 && column > 20)) return true;
    return column % 2 && row % 2 && test_random_below(&seed, 4) == 0;
}

static const char *field_yaml(void) {
    static Block blocks[SIDE * SIDE];
    uint32_t count = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            if (is_solid(column, row)) blocks[count++] = (Block){column, row, 1, 1};
    return stage_room(SIDE, SIDE, blocks, "types: {dot: {radius: 0.05}}\n");
}

/* Cells in even rows and columns hold no pillar. */
static pk_vec3 start_of(uint32_t walker) {
    uint32_t column = 4 + walker % 38 * 2, row = 4 + walker / 38 * 6;
    return (pk_vec3){(float)column + 0.5f, 0, (float)row + 0.5f};
}

static pk_vec3 goal_of(uint32_t walker) {
    pk_vec3 start = start_of(walker);
    return (pk_vec3){SIDE - 1 - start.x, 0, SIDE - 1 - start.z};
}

static pk_world *make_field(pk_world_def *def, void *agents) {
    pk_world *world = stage_world(def, field_yaml());
    assert_ok(pk_world_set_path_budget(world, BUDGET));
    for (uint32_t i = 0; i < WALKERS; i++) {
        pk_agent_id agent = ((pk_agent_id *)agents)[i] = stage_spawn(world, "dot", start_of(i).x, start_of(i).z);
        stage_order(world, agent, goal_of(i).x, goal_of(i).z);
    }
    return world;
}

static uint32_t count_planning(const pk_world *world, const pk_agent_id *agents) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < WALKERS; i++) count += stage_movement(world, agents[i]).status == PK_MOVE_PLANNING;
    return count;
}

static void all_set_off_long_before_their_searches_are_made(void **state) {
    (void)state;
    pk_agent_id agents[WALKERS];
    pk_world *world = make_field(NULL, agents);
    uint32_t searches = 0, work = 0, steps = 0;
    for (; count_planning(world, agents); steps++) {
        pk_stats stats;
        assert_true(steps < 60);
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
        searches += stats.path_searches;
        work += stats.path_work;
    }
    assert_in_range(searches, 1, WALKERS / 4);
    assert_true(work <= (steps + 1) * BUDGET);
    pk_world_destroy(world);
}

static void they_arrive_by_nearly_the_shortest_way(void **state) {
    (void)state;
    pk_agent_id agents[WALKERS];
    pk_world *world = make_field(NULL, agents);
    float shortest = 0;
    for (uint32_t i = 0; i < WALKERS; i++) {
        float length;
        const pk_vec3 start = start_of(i), goal = goal_of(i);
        assert_ok(pk_path_length(world, &start, &goal, &length));
        shortest += length;
    }
    Watch watch = {.dt = 1.0 / 30};
    stage_settle(world, &watch, 150);
    for (uint32_t i = 0; i < WALKERS; i++) assert_int_equal(stage_movement(world, agents[i]).status, PK_MOVE_ARRIVED);
    assert_true(watch.walked < 1.03f * shortest);
    pk_world_destroy(world);
}

static void an_agent_that_is_stopped_on_a_lead_stays_stopped(void **state) {
    (void)state;
    pk_agent_id agents[WALKERS];
    pk_world *world = make_field(NULL, agents);
    Watch watch = {0};
    stage_run(world, &watch, 0.5);
    for (uint32_t i = 0; i < WALKERS; i++) assert_ok(pk_agent_stop(world, agents[i]));
    watch.walked = 0;
    stage_run(world, &watch, 2);
    assert_near(watch.walked, 0, 0.5);
    for (uint32_t i = 0; i < WALKERS; i++) assert_int_equal(stage_movement(world, agents[i]).status, PK_MOVE_IDLE);
    pk_world_destroy(world);
}

static void change_some_goals(pk_world *world, void *agents) {
    uint32_t walker = (uint32_t)pk_world_get_step_count(world) * 7 % WALKERS;
    pk_vec3 goal = goal_of(WALKERS - 1 - walker);
    stage_order(world, ((const pk_agent_id *)agents)[walker], goal.x, goal.z);
}

static void saves_and_shuffled_jobs_change_no_lead(void **state) {
    (void)state;
    pk_agent_id agents[WALKERS];
    test_repeats(&(TestScene){make_field, change_some_goals, agents, 50});
}

/* Guided by whichever landmark gives the best bound, 17 of these 200 would. */
static void few_leads_on_a_large_map_start_the_wrong_way(void **state) {
    (void)state;
    char yaml[4200];
    snprintf(yaml, sizeof yaml, "level: {file: '%s', agent_radius: 0}", test_data_path("paths/Aurora.map"));
    pk_world *world = stage_world(NULL, yaml);
    const Ground ground = pki_ground(pki_main_job(world), PKI_NONE);
    uint64_t seed = 1;
    uint32_t wrong = 0;
    for (uint32_t leads = 0, tries = 0; leads < 200; tries++) {
        pk_vec3 start, goal;
        NavLead lead;
        assert_true(tries < 2000);
        assert_ok(pk_navmesh_random_point(world, NULL, &seed, &start));
        assert_ok(pk_navmesh_random_point(world, &start, &seed, &goal));
        if (stage_distance(start, goal) < 400 ||
            !pki_ground_find_lead(&ground, pki_ground_nearest(&ground, start), goal, &lead))
            continue;
        float whole, left;
        assert_ok(pk_path_length(world, &start, &goal, &whole));
        assert_ok(pk_path_length(world, &lead.corner, &goal, &left));
        leads++;
        wrong += left > whole;
    }
    assert_in_range(wrong, 0, 10);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_set_off_long_before_their_searches_are_made),
        cmocka_unit_test(they_arrive_by_nearly_the_shortest_way),
        cmocka_unit_test(an_agent_that_is_stopped_on_a_lead_stays_stopped),
        cmocka_unit_test(saves_and_shuffled_jobs_change_no_lead),
        cmocka_unit_test(few_leads_on_a_large_map_start_the_wrong_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
