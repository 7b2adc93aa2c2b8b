/* The short cuts for uneventful steps, their updates and resting bodies, against the general step. */
#include "move/steering.h"
#include "picket/level.h"
#include "query/ground_changes.h"
#include "stage.h"

enum {
    WALKERS = 64,
    SIDE = 24,
    STEPS = 150
};

#define TYPES                                                                                                          \
    "types:\n"                                                                                                         \
    "  a: {}\n"                                                                                                        \
    "  b: {acceleration: 8, speed: 3.5, opens_doors: true}\n"                                                          \
    "  c: {acceleration: 4, deceleration: 9, turn_rate: 200, radius: 0.25}\n"                                          \
    "  d: {deceleration: 6, corner_speed: 1, radius: 0.6, spins: false}\n"

typedef struct Walker {
    Agent agent;
    Mover mover;
} Walker;

typedef struct Tally {
    uint32_t steps, uneventful, swerving, accompanied, updates, rests;
} Tally;

static Walker get_walker(const MoveStep *step) {
    Walker walker;
    memcpy(&walker.agent, step->ref.agent, sizeof walker.agent);
    memcpy(&walker.mover, step->ref.mover, sizeof walker.mover);
    return walker;
}

static void put_walker(MoveStep *step, const Walker *walker) {
    memcpy(step->ref.agent, &walker->agent, sizeof walker->agent);
    memcpy(step->ref.mover, &walker->mover, sizeof walker->mover);
}

static void begin_step(MoveStep *step, uint32_t index) {
    pki_step_bind(step, index);
    step->updates = false;
    step->cruise = NULL;
    step->top_speed = step->ref.agent->speed;
}

static void expect_walker(const MoveStep *step, const Walker *expected) {
    assert_memory_equal(step->ref.agent, &expected->agent, sizeof expected->agent);
    assert_memory_equal(step->ref.mover, &expected->mover, sizeof expected->mover);
}

/* Each comparison takes a step both ways, and then takes it back. */
static void compare_updates(MoveStep *step, uint32_t index, Tally *tally) {
    Body *body = &step->ref.job->world->movers->bodies.at[index];
    if (!(body->flags & BODY_CRUISES)) return;
    begin_step(step, index);
    const Walker before = get_walker(step);
    Walker after[2];
    Cruise cruises[2] = {{0}};
    for (uint32_t quick = 0; quick < 2; quick++) {
        body->flags ^= BODY_CRUISES;
        step->updates = true;
        step->cruise = &cruises[quick];
        pki_walk_step(step);
        pki_facing_finish(&step->turns);
        after[quick] = get_walker(step);
        if (quick) expect_walker(step, &after[0]);
        put_walker(step, &before);
    }
    assert_int_equal(cruises[0].count, cruises[1].count);
    tally->updates++;
}

static void compare_rest(MoveStep *step, uint32_t index, Tally *tally) {
    begin_step(step, index);
    const Walker before = get_walker(step);
    bool rests = step->body->flags & BODY_RESTS && pki_walk_rest(step->ref.job->world, index, step->widest, step->dt);
    put_walker(step, &before);
    if (!rests) return;
    step->updates = true;
    pki_walk_step(step);
    pki_facing_finish(&step->turns);
    assert_memory_equal(step->ref.agent, &before.agent, sizeof before.agent);
    assert_int_equal(step->ref.mover->avoid.state, AVOIDANCE_CLEAR);
    assert_int_equal(step->ref.mover->way.state, WAY_FREE);
    put_walker(step, &before);
    tally->rests++;
}

static void compare_steps(MoveStep *step, uint32_t first, uint32_t count, Tally *tally) {
    Walker before[CRUISE_BATCH];
    bool cruised[CRUISE_BATCH];
    Cruise cruise = {0};
    for (uint32_t i = 0; i < count; i++) {
        begin_step(step, first + i);
        before[i] = get_walker(step);
        cruised[i] = step->body->flags & BODY_CRUISES && !pki_door_may_be_near(step);
        if (cruised[i]) cruise.agents[cruise.count++] = first + i;
    }
    pki_cruise_run(&cruise, step);
    pki_facing_finish(&step->turns);
    for (uint32_t i = 0; i < cruise.count; i++) cruised[cruise.agents[i] - first] = false;
    for (uint32_t i = 0; i < count; i++) {
        begin_step(step, first + i);
        const Walker quick = get_walker(step);
        put_walker(step, &before[i]);
        if (cruised[i]) pki_walk_step(step);
        pki_facing_finish(&step->turns);
        expect_walker(step, &quick);
        put_walker(step, &before[i]);
        tally->steps += pki_mover_has_path(step->ref.mover);
        tally->uneventful += cruised[i];
        tally->swerving += cruised[i] && quick.mover.avoid.state == AVOIDANCE_SWERVING;
        tally->accompanied += cruised[i] && quick.mover.avoid.companion_count;
    }
}

static void compare_all(pk_world *world, float dt, uint64_t *seed, Tally *tally) {
    CrowdSummary crowd;
    assert_true(pki_bodies_gather(world, dt, &crowd));
    Neighbours near;
    MoveStep step = {.ref = pki_mover_ref(pki_main_job(world), PKI_NONE),
                     .dt = dt,
                     .widest = crowd.widest,
                     .fastest = crowd.fastest,
                     .has_closed_doors = pki_ground_has_closed_doors(world),
                     .area_speed = 1,
                     .near = &near};
    for (uint32_t first = 0, count; first < WALKERS; first += count) {
        count = pki_min_u32(1 + test_random_below(seed, CRUISE_BATCH), WALKERS - first);
        compare_steps(&step, first, count, tally);
    }
    for (uint32_t i = 0; i < WALKERS; i++) {
        compare_updates(&step, i, tally);
        compare_rest(&step, i, tally);
    }
}

static pk_vec3 random_place(pk_world *world, uint64_t *seed, float offset) {
    pk_vec3 place = {0};
    place.x = offset + test_random_between(seed, 0, SIDE);
    place.z = offset + test_random_between(seed, 0, SIDE);
    assert_world_ok(world, pk_navmesh_nearest(world, &place, NULL, &place));
    return place;
}

static void check_crowd(pk_world *world, double dt, float offset) {
    uint64_t seed = 11;
    pk_agent_id agents[WALKERS];
    for (uint32_t i = 0; i < WALKERS; i++) {
        pk_vec3 place = random_place(world, &seed, offset);
        agents[i] = stage_spawn(world, (const char[]){(char)('a' + i % 4), 0}, place.x, place.z);
    }
    Tally tally = {0};
    for (uint32_t step = 0; step < STEPS; step++) {
        /* Every eighth has no order, and so never makes way. As many are told to stay where they are, and do. */
        for (uint32_t i = 0; i < WALKERS; i++) {
            if (i % 8 == 7 || (step && (step + 5 * i) % 100)) continue;
            pk_vec3 goal = i % 8 == 2 ? test_pose(world, agents[i]).position : random_place(world, &seed, offset);
            assert_world_ok(world, pk_agent_move_to(world, agents[i], &goal, NULL));
        }
        assert_world_ok(world, pk_world_step(world, dt));
        compare_all(world, (float)dt, &seed, &tally);
    }
    assert_true(tally.uneventful > tally.steps / 3);
    assert_true(tally.swerving > 100 && tally.accompanied > 100 && tally.updates > 100 && tally.rests > 20);
    pk_world_destroy(world);
}

static const Block pillars[] = {{4, 4, 3, 2}, {12, 0, 1, 10}, {12, 13, 1, 7}, {17, 15, 2, 4}, {0}};

static void they_agree_on_an_open_plane_near_and_far(void **state) {
    (void)state;
    check_crowd(test_world(NULL, TYPES), TEST_DT, 0);
    check_crowd(test_world(NULL, TYPES), 1.0 / 144, 20000);
}

static void they_agree_among_walls(void **state) {
    (void)state;
    check_crowd(stage_world(NULL, stage_room(SIDE, SIDE, pillars, TYPES)), TEST_DT, 0);
    check_crowd(stage_world(NULL, stage_room(SIDE, SIDE, pillars, TYPES)), 1.0 / 30, 0);
}

static void they_agree_among_doors_and_obstacles(void **state) {
    (void)state;
    const char *more = "  doors: [{from: [12.5, 10], to: [12.5, 13], open: false, open_time: 5}]\n"
                       "  obstacles: [{at: [6, 15], size: [2, 3], height: 1}]\n" TYPES;
    check_crowd(stage_world(NULL, stage_room(SIDE, SIDE, pillars, more)), TEST_DT, 0);
}

static void they_agree_on_slopes(void **state) {
    (void)state;
    check_crowd(stage_world(NULL, "level: {navmesh: '" PICKET_SOURCE_DIR "/tests/move/scenes/hillside.obj'}\n" TYPES),
                TEST_DT, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_agree_on_an_open_plane_near_and_far),
        cmocka_unit_test(they_agree_among_walls),
        cmocka_unit_test(they_agree_among_doors_and_obstacles),
        cmocka_unit_test(they_agree_on_slopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
