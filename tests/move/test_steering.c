/* Avoidance and facing work on four at a time. These check them against plain arithmetic on one. */
#include "base/hash.h"
#include "move/steering.h"
#include "stage.h"

enum {
    BODIES = 120
};

static Vec2 random_vector(uint64_t *seed, float most) {
    float x = test_random_between(seed, -most, most);
    return (Vec2){x, test_random_between(seed, -most, most)};
}

/* The least distance between the two within the horizon, found by trying. */
static float nearest_approach(const Neighbour *other, Vec2 closing) {
    float nearest = other->distance;
    for (int i = 1; i <= 200; i++)
        nearest = fminf(nearest, v2_distance(other->offset, v2_scale(closing, AVOID_HORIZON * (float)i / 200)));
    return nearest;
}

/* The velocities for which the agent does its half of keeping clear of one who walks. */
static HalfPlane plain_half_plane(const Body *self, const Neighbour *other) {
    Vec2 towards = v2_scale(other->offset, 1 / other->distance), right = v2_right(towards);
    Vec2 closing = v2_sub(self->velocity, other->body->velocity);
    HalfPlane plane = {v2_scale(towards, -1), -pki_neighbour_gap(other) / 0.15f};
    if (other->distance > other->contact) {
        float approach = v2_dot(closing, towards), aside = v2_dot(closing, right), onrush = fmaxf(approach, 0);
        Vec2 apex = {other->distance / AVOID_HORIZON - approach, fabsf(aside) + 0.4f * onrush};
        float cosine = fmaxf(apex.x / v2_length(apex), other->contact / other->distance);
        float sine = (aside >= -0.02f * onrush ? 1.0f : -1.0f) * sqrtf(fmaxf(1 - cosine * cosine, 0));
        plane = (HalfPlane){v2_add(v2_scale(towards, -cosine), v2_scale(right, sine)),
                            (other->contact - cosine * other->distance) / AVOID_HORIZON};
    }
    plane.least = (plane.least + v2_dot(plane.normal, v2_add(self->velocity, other->body->velocity))) / 2;
    return plane;
}

/* Returns whether the way was clear. */
static bool check_avoidance(MoveStep *step) {
    HalfPlanes planes = {0};
    float least_room = INFINITY;
    for (const Neighbour *other = step->near->at; other < step->near->at + step->near->count; other++) {
        pki_half_planes_add(&planes, plain_half_plane(step->body, other));
        Vec2 closing = v2_sub(step->desired, other->body->velocity);
        least_room = fminf(least_room, nearest_approach(other, closing) - other->contact);
    }
    bool clear = pki_avoid_is_clear(step);
    if (fabsf(least_room) > 0.02f) assert_int_equal(clear, least_room > 0);
    Vec2 plain = pki_half_planes_solve(&planes, step->desired, step->top_speed);
    assert_near(v2_distance(pki_avoid_choose(step), plain), 0, 1e-3);
    return clear;
}

static void avoidance_agrees_with_one_neighbour_at_a_time(void **state) {
    (void)state;
    uint64_t seed = 3;
    uint32_t clear = 0, checked = 0;
    for (int side = 8; side <= 32; side += 4) {
        pk_world *world = test_world(NULL, "");
        for (uint32_t i = 0; i < BODIES; i++) {
            Vec2 at = random_vector(&seed, (float)side);
            stage_order(world, stage_spawn(world, NULL, at.x, at.z), 500, 0);
            world->agents.at[i].velocity = v2_at_height(random_vector(&seed, 2), 0);
        }
        CrowdSummary crowd;
        assert_true(pki_bodies_gather(world, 0.01f, &crowd));
        for (uint32_t i = 0; i < BODIES; i++, checked++) {
            Neighbours near;
            MoveStep step = {.ref = pki_mover_ref(pki_main_job(world), i), .dt = 0.01f, .top_speed = 3, .near = &near};
            pki_step_bind(&step, i);
            pki_route_locate(&step.ref);
            step.free_walk = 400;
            step.desired = random_vector(&seed, 2);
            pki_neighbours_find(world->movers, i, 5, crowd.widest, &near);
            clear += check_avoidance(&step);
        }
        pk_world_destroy(world);
    }
    assert_in_range(clear, checked / 10, checked * 9 / 10);
}

/* `turns` is how many go into a batch. */
static void turn_all(pk_world *world, uint64_t seed, uint32_t turns, float dt) {
    MoveStep step = {.ref = pki_mover_ref(pki_main_job(world), 0), .dt = dt, .speed = 3, .top_speed = 3};
    for (uint32_t i = 0; i < BODIES; i++) {
        pki_mover_bind(&step.ref, i);
        step.limits = pki_move_limits(world, step.ref.agent);
        step.ref.mover->motion.velocity =
            i < 8 ? v2_scale(pki_direction(45.0f * (float)i), 2) : random_vector(&seed, 3);
        pki_facing_add(&step);
        if (step.turns.count == turns) pki_facing_finish(&step.turns);
    }
    pki_facing_finish(&step.turns);
}

static pk_world *make_turners(void) {
    static const char *const types[] = {NULL, "slow", "steady"};
    pk_world *world = test_world(NULL, "types: {slow: {turn_rate: 200}, steady: {spins: false}}");
    for (uint32_t i = 0; i < BODIES; i++) test_spawn(world, types[i % 3], NULL, 2.0f * (float)i, 0, 37.0f * (float)i);
    return world;
}

static void an_agent_comes_to_face_the_angle_of_its_velocity(void **state) {
    (void)state;
    pk_world *world = make_turners();
    for (int step = 0; step < 120; step++) turn_all(world, 1, MOST_PENDING_TURNS, (float)TEST_DT);
    for (uint32_t i = 0; i < BODIES; i++) {
        float facing = world->agents.at[i].facing;
        assert_true(facing >= 0 && facing < 360);
        assert_near(pki_turn(facing, pki_facing(world->movers->all.at[i].motion.velocity)), 0, i < 8 ? 0 : 1e-4);
    }
    pk_world_destroy(world);
}

static void a_turn_does_not_depend_on_those_made_with_it(void **state) {
    (void)state;
    pk_world *alone = make_turners(), *together = make_turners();
    for (uint32_t step = 0; step < 200; step++) {
        turn_all(alone, step / 7, 1, (float)TEST_DT);
        turn_all(together, step / 7, 2 + step % MOST_PENDING_TURNS, (float)TEST_DT);
        assert_int_equal(pk_world_hash(alone), pk_world_hash(together));
    }
    pk_world_destroy(alone);
    pk_world_destroy(together);
}

/* Its mark jumps on and a little back, and drifts, and it is told to face it in every step, as a node that tracks does.
 */
static void a_steady_type_never_spins(void **state) {
    (void)state;
    enum {
        STEPS = 20000,
        WINDOW = 90
    };
    pk_world *world = test_world(NULL, "types: {steady: {spins: false, turn_rate: 420}}");
    test_spawn(world, "steady", NULL, 0, 0, 0);
    float turns[WINDOW] = {0}, mark = 0, drift = 0, widest = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        uint64_t draw = pki_mix(step);
        if (step % 15 == 0) {
            mark = world->agents.at[0].facing + (step % 30 ? -15 : (float)(40 + draw % 75));
            drift = (float)(1 + (draw >> 16 & 3));
        }
        mark += drift;
        float before = world->agents.at[0].facing, turned = 0;
        pki_move_face(pki_main_job(world), 0, mark, false);
        assert_ok(pk_world_step(world, TEST_DT));
        turns[step % WINDOW] = pki_turn(before, world->agents.at[0].facing);
        for (uint32_t i = 0; i < WINDOW; i++) turned += turns[i];
        widest = pki_max(widest, fabsf(turned));
    }
    assert_in_range(widest, 240, 265);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(avoidance_agrees_with_one_neighbour_at_a_time),
        cmocka_unit_test(an_agent_comes_to_face_the_angle_of_its_velocity),
        cmocka_unit_test(a_turn_does_not_depend_on_those_made_with_it),
        cmocka_unit_test(a_steady_type_never_spins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
