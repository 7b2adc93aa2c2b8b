/* The short cut for uneventful steps, against the general step. */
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
    uint32_t steps, uneventful, swerving, accompanied;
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
    step->top_speed = step->ref.agent->speed;
}

/* Takes one more step both ways, against the bodies of the last, and then takes it back. */
static void compare_steps(pk_world *world, float dt, uint32_t first, uint32_t count, Tally *tally) {
    MoveStep step = {.ref = pki_mover_ref(pki_main_job(world), PKI_NONE), .dt = dt, .widest = 0.6f, .fastest = 4};
    step.has_closed_doors = pki_ground_has_closed_doors(world);
    step.area_speed = 1;
    Neighbours near;
    step.near = &near;
    Walker before[CRUISE_BATCH];
    bool cruised[CRUISE_BATCH];
    Cruise cruise = {0};
    for (uint32_t i = 0; i < count; i++) {
        begin_step(&step, first + i);
        before[i] = get_walker(&step);
        cruised[i] = step.body->flags & BODY_WALKS && step.body->top_speed == step.top_speed &&
                     pki_cruise_suits(step.ref.agent, step.ref.mover, step.top_speed, dt, step.ref.ground.is_mapped) &&
                     !pki_door_may_be_near(&step);
        if (cruised[i]) cruise.agents[cruise.count++] = first + i;
    }
    pki_cruise_run(&cruise, &step);
    pki_facing_finish(&step.turns);
    for (uint32_t i = 0; i < cruise.count; i++) cruised[cruise.agents[i] - first] = false;
    for (uint32_t i = 0; i < count; i++) {
        begin_step(&step, first + i);
        const Walker quick = get_walker(&step);
        put_walker(&step, &before[i]);
        if (cruised[i]) pki_walk_step(&step);
        pki_facing_finish(&step.turns);
        assert_memory_equal(step.ref.agent, &quick.agent, sizeof quick.agent);
        assert_memory_equal(step.ref.mover, &quick.mover, sizeof quick.mover);
        put_walker(&step, &before[i]);
        tally->steps += pki_mover_has_path(step.ref.mover);
        tally->uneventful += cruised[i];
        tally->swerving += cruised[i] && quick.mover.avoid.state == AVOIDANCE_SWERVING;
        tally->accompanied += cruised[i] && quick.mover.avoid.companion_count;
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
        /* Every eighth has no order, and so never makes way. */
        for (uint32_t i = 0; i < WALKERS; i++) {
            if (i % 8 == 7 || (step && (step + 5 * i) % 100)) continue;
            pk_vec3 goal = random_place(world, &seed, offset);
            assert_world_ok(world, pk_agent_move_to(world, agents[i], &goal, NULL));
        }
        assert_world_ok(world, pk_world_step(world, dt));
        for (uint32_t first = 0, count; first < WALKERS; first += count) {
            count = pki_min_u32(1 + test_random_below(&seed, CRUISE_BATCH), WALKERS - first);
            compare_steps(world, (float)dt, first, count, &tally);
        }
    }
    assert_true(tally.uneventful > tally.steps / 3);
    assert_true(tally.swerving > 100 && tally.accompanied > 100);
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
