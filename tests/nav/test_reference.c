/* Paths and floods against the plain reference, on random plans. */
#include "plan.h"

#include "navmesh/nav_triangles.h"

enum {
    GOALS = 16
};

/* The reference moves each end by 2 mm. */
#define TOLERANCE 0.008

typedef struct Trial {
    Plan plan;
    uint32_t round;
    uint64_t seed;
    NavPoint from, goals[GOALS];
    double expected[GOALS];
} Trial;

static void expect_length(const Trial *trial, uint32_t goal, double length, double expected) {
    if (length == expected || fabs(length - expected) <= TOLERANCE) return;
    plan_print(&trial->plan);
    Vec3 from = trial->from.at, to = trial->goals[goal].at;
    fail_msg("round %u, [%.9g, %.9g] to [%.9g, %.9g]: %g, but the reference has %g", trial->round, from.x, from.z, to.x,
             to.z, length, expected);
}

static void run_trials(uint32_t doors, uint32_t connections, void (*check)(Trial *)) {
    for (uint32_t round = 0; round < plan_rounds(450); round++) {
        Trial trial = {.round = round, .seed = (uint64_t)round * 7919 + (uint64_t)doors * 31 + connections + 1};
        plan_make(&trial.plan, (PlanKind)(round % PLAN_KINDS), doors ? 1 + round % doors : 0, connections, &trial.seed);
        trial.from = plan_random_point(&trial.plan, &trial.seed);
        for (uint32_t i = 0; i < GOALS; i++) trial.goals[i] = plan_random_point(&trial.plan, &trial.seed);
        check(&trial);
        plan_free(&trial.plan);
    }
}

static void check_legs(const Plan *plan, const NavPath *path) {
    double length = 0;
    for (uint32_t i = 0; i + 1 < path->count; i++) {
        if (path->connections[i] == PKI_NONE) {
            length += v3_plan_distance(path->points[i], path->points[i + 1]);
            continue;
        }
        const NavConnection *connection = &pki_nav_features(plan->mesh).connections[path->connections[i]];
        bool forwards = v3_equal(path->points[i], connection->from);
        assert_true(forwards || connection->two_way);
        assert_true(v3_equal(path->points[i + forwards], connection->to));
        assert_true(v3_equal(path->points[i + !forwards], connection->from));
        length += connection->cost;
    }
    assert_near(path->length, length, 1e-3);
}

static void check_paths(Trial *trial) {
    const Plan *plan = &trial->plan;
    plan_measure(plan, WALKER, trial->from, trial->goals, GOALS, trial->expected);
    NavPoint ends[GOALS];
    double lengths[GOALS];
    bool any_partial = false;
    for (uint32_t i = 0; i < GOALS; i++) {
        NavPath path;
        pki_nav_find_path(&plan->nav, trial->from, trial->goals[i], &path);
        if (path.result == PK_ANSWER_NONE) expect_length(trial, i, NAN, trial->expected[i]);
        expect_length(trial, i, path.result == PK_ANSWER_FOUND ? path.length : INFINITY, trial->expected[i]);
        assert_true(v3_equal(path.points[0], trial->from.at));
        check_legs(plan, &path);
        ends[i] = (NavPoint){path.points[path.count - 1], path.end_polygon};
        lengths[i] = path.length;
        any_partial |= path.result == PK_ANSWER_PARTIAL;
        for (uint32_t k = 0; k < GOALS; k++)
            if (trial->expected[k] < INFINITY)
                assert_true(v3_distance(ends[i].at, trial->goals[i].at) <=
                            v3_distance(trial->goals[k].at, trial->goals[i].at) + TOLERANCE);
    }
    if (!any_partial) return;
    plan_measure(plan, WALKER, trial->from, ends, GOALS, trial->expected);
    for (uint32_t i = 0; i < GOALS; i++) expect_length(trial, i, lengths[i], trial->expected[i]);
}

/* Large meshes have no labels, so the search must be right alone too. */
static void check_paths_both_ways(Trial *trial) {
    check_paths(trial);
    NavMesh *mesh = trial->plan.mesh->outline ? trial->plan.mesh->outline : trial->plan.mesh;
    struct PathLabels *labels = mesh->labels;
    mesh->labels = NULL;
    if (labels) check_paths(trial);
    mesh->labels = labels;
}

static double within(double length, double range) {
    return length <= range ? length : INFINITY;
}

static void check_flood(Trial *trial) {
    const Nav *nav = &trial->plan.nav;
    plan_measure(&trial->plan, WALKER_WITHOUT_CONNECTIONS, trial->from, trial->goals, GOALS, trial->expected);
    float range = test_random_between(&trial->seed, 1, 14);
    const NavReached *reached;
    uint32_t count = pki_nav_flood(nav, trial->from, range, &reached);
    for (uint32_t i = 0; i < GOALS; i++) {
        if (fabs(trial->expected[i] - range) < TOLERANCE) continue;
        expect_length(trial, i, pki_nav_flood_distance(nav, trial->goals[i]), within(trial->expected[i], range));
    }
    for (uint32_t i = 0; i < count; i++) assert_true(reached[i].distance <= range);
}

/* However a body is pushed, it stays on the mesh and gets nowhere that a walk of that length could not. */
static void check_slides(Trial *trial) {
    const Nav *nav = &trial->plan.nav;
    NavPoint at = trial->from;
    for (int step = 0; step < 100; step++) {
        Vec2 push = {test_random_between(&trial->seed, -0.7f, 0.7f), test_random_between(&trial->seed, -0.7f, 0.7f)};
        NavPoint next = pki_nav_slide(nav, at, v2_add(v3_plan(at.at), push));
        assert_true(pki_nav_holds(nav, next));
        assert_true(nav_path_length(nav, at, next) <= v2_length(push) * 1.5f + 1e-3f);
        at = next;
    }
}

static void paths_are_shortest(void **state) {
    (void)state;
    run_trials(0, 0, check_paths_both_ways);
}

static void paths_are_shortest_among_doors(void **state) {
    (void)state;
    run_trials(PLAN_DOORS, 0, check_paths_both_ways);
}

static void paths_are_shortest_with_connections(void **state) {
    (void)state;
    run_trials(0, PLAN_CONNECTIONS, check_paths_both_ways);
    run_trials(PLAN_DOORS, PLAN_CONNECTIONS, check_paths_both_ways);
}

static void floods_give_exact_walks(void **state) {
    (void)state;
    run_trials(PLAN_DOORS, 1, check_flood);
}

static void slides_pass_no_wall_or_door(void **state) {
    (void)state;
    run_trials(PLAN_DOORS, 0, check_slides);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_shortest),
        cmocka_unit_test(paths_are_shortest_among_doors),
        cmocka_unit_test(paths_are_shortest_with_connections),
        cmocka_unit_test(floods_give_exact_walks),
        cmocka_unit_test(slides_pass_no_wall_or_door),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
