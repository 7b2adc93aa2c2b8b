/* Most steps of most walkers are uneventful: the agent keeps on along a leg of its path, or towards the velocity that
 * avoidance chose, and meets no corner, wall or body. Those steps are worked out four at a time, with no branches. The
 * result is that of pki_walk_step between updates, bit for bit, and any other step is handed back to it.
 *
 * Each formula here mirrors one in follow.c or integrate.c, and tests/move/test_cruise.c checks that the two agree.
 * Where a test only decides whether a step is uneventful, it errs towards no. */
#include "move/step_end.h"
#include "query/ground_steps.h"

/* Stands for no limit, without making an infinity of a product. */
#define CRUISE_UNLIMITED 1e30f

/* What a step comes to. Each 16 bytes are written as one. */
typedef struct CruiseStep {
    Vec2 carry, velocity; /* as in Motion */
    Vec2 chosen;          /* as in Avoidance */
    Vec2 move;            /* before rounding and slopes */
    Vec2 direction;       /* of the path */
    float remaining;      /* its length before the step */
    uint32_t outcome;     /* the AvoidanceState, and CRUISE_STRAYS */
} CruiseStep;

enum {
    CRUISE_STRAYS = 256 /* it does not keep exactly to its path */
};

typedef struct CruiseWork {
    CruiseStep steps[CRUISE_BATCH];
    NavPoint ends[CRUISE_BATCH];
    float steepness[CRUISE_BATCH];
    float wanted_speed[CRUISE_BATCH]; /* along the path */
    uint32_t uneventful, accompanied; /* sets, with a bit for each */
} CruiseWork;

/* Four walkers, side by side. */
typedef struct Cruisers {
    Vec2x4 at, corner, carry, velocity, chosen;
    Floats4 height, polygon; /* of the nav position; the second is only carried along */
    Floats4 beyond, within, radius, top_speed, acceleration, deceleration, corner_speed;
    Bits4 state; /* an AvoidanceState */
    Bits4 companion_count;
} Cruisers;

PKI_INLINE Cruisers cruise_load(const pk_world *world, const uint32_t agents[4]) {
    const Body *bodies = world->movers->bodies.at;
    const Mover *all = world->movers->all.at;
    const Mover *a = &all[agents[0]], *b = &all[agents[1]], *c = &all[agents[2]], *d = &all[agents[3]];
    const Body *first = &bodies[agents[0]], *second = &bodies[agents[1]], *third = &bodies[agents[2]],
               *fourth = &bodies[agents[3]];
    const Agent *owners = world->agents.at;
    Floats4 nav[4], path[4], motion[4], limits[4];
    f4_load_columns(&a->motion.nav, &b->motion.nav, &c->motion.nav, &d->motion.nav, nav);
    f4_load_columns(&a->follow, &b->follow, &c->follow, &d->follow, path);
    f4_load_columns(&a->motion.carry, &b->motion.carry, &c->motion.carry, &d->motion.carry, motion);
    f4_load_columns(pki_move_limits(world, &owners[agents[0]]), pki_move_limits(world, &owners[agents[1]]),
                    pki_move_limits(world, &owners[agents[2]]), pki_move_limits(world, &owners[agents[3]]), limits);
    return (Cruisers){.at = {nav[0], nav[2]},
                      .corner = {path[0], path[2]},
                      .carry = {motion[0], motion[1]},
                      .velocity = {motion[2], motion[3]},
                      .chosen = {f4_of(a->avoid.chosen.x, b->avoid.chosen.x, c->avoid.chosen.x, d->avoid.chosen.x),
                                 f4_of(a->avoid.chosen.z, b->avoid.chosen.z, c->avoid.chosen.z, d->avoid.chosen.z)},
                      .height = nav[1],
                      .polygon = nav[3],
                      .beyond = path[3],
                      .within = f4_of(a->order.within, b->order.within, c->order.within, d->order.within),
                      .radius = f4_of(first->radius, second->radius, third->radius, fourth->radius),
                      .top_speed = f4_of(first->top_speed, second->top_speed, third->top_speed, fourth->top_speed),
                      .acceleration = limits[0],
                      .deceleration = limits[1],
                      .corner_speed = limits[2],
                      .state = b4_of(a->avoid.state, b->avoid.state, c->avoid.state, d->avoid.state),
                      .companion_count = b4_of(a->avoid.companion_count, b->avoid.companion_count,
                                               c->avoid.companion_count, d->avoid.companion_count)};
}

/* Those who will neither get to their corner in this step, nor have to think of stopping. */
PKI_INLINE Bits4 cruise_has_far_to_go(const Cruisers *four, const MoveStep *step, Floats4 distance) {
    const Floats4 zero = f4_splat(0), travel = f4_mul(four->top_speed, f4_splat(1.01f * step->dt));
    Floats4 home = f4_add(f4_add(four->within, four->radius), f4_splat(step->widest + FOLLOW_HOME_MARGIN + 0.01f));
    Floats4 spare = f4_sub(f4_add(distance, four->beyond), f4_add(home, travel));
    Floats4 braking = f4_select(f4_less(zero, four->deceleration), four->deceleration, four->acceleration);
    Floats4 speed_squared = f4_max(v2x4_dot(four->velocity, four->velocity), f4_mul(four->top_speed, four->top_speed));
    Bits4 brakes = f4_less(zero, braking);
    Floats4 corner_braking = f4_select(brakes, braking, f4_splat(FOLLOW_CORNER_BRAKING));
    Floats4 room = f4_mul(speed_squared, f4_splat(0.51f)); /* that it takes to stop, times the rate of braking */
    Bits4 must_brake = b4_or(
        b4_and(brakes, f4_at_most(f4_mul(braking, spare), room)),
        b4_and(f4_less(zero, four->corner_speed), f4_at_most(f4_mul(corner_braking, f4_sub(distance, travel)), room)));
    Bits4 has_room = b4_and(f4_less(zero, spare), f4_less(f4_add(travel, f4_splat(0.001f)), distance));
    return b4_unless(has_room, must_brake);
}

PKI_INLINE Vec2x4 cruise_approach(Vec2x4 from, Vec2x4 to, Floats4 most) {
    Vec2x4 change = v2x4_sub(to, from);
    Floats4 size = v2x4_length(change), share = f4_div(most, f4_max(size, f4_max(most, f4_splat(1e-30f))));
    return v2x4_select(f4_at_most(size, most), to, v2x4_add(from, v2x4_scale(change, share)));
}

PKI_INLINE Vec2x4 cruise_accelerate(const Cruisers *four, Vec2x4 velocity, Floats4 dt) {
    Bits4 slows = b4_and(f4_less(four->acceleration, four->deceleration),
                         f4_less(v2x4_dot(velocity, velocity), v2x4_dot(four->velocity, four->velocity)));
    Floats4 most = f4_mul(f4_select(slows, four->deceleration, four->acceleration), dt);
    return cruise_approach(four->velocity, velocity,
                           f4_select(f4_less(f4_splat(0), four->acceleration), most, f4_splat(CRUISE_UNLIMITED)));
}

PKI_INLINE Vec2x4 cruise_ease(const Cruisers *four, Vec2x4 velocity, Floats4 distance, Floats4 dt) {
    const Floats4 smoothing = f4_splat(INTEGRATE_SMOOTHING);
    Bits4 eases = b4_and(b4_equal(four->state, b4_splat(AVOIDANCE_EASING)),
                         f4_less(f4_mul(four->top_speed, smoothing), distance));
    Floats4 most = f4_mul(f4_div(f4_mul(four->top_speed, dt), smoothing), f4_splat(0.5f));
    return cruise_approach(four->velocity, velocity, f4_select(eases, most, f4_splat(CRUISE_UNLIMITED)));
}

/* Works out four steps as if there were no walls or bodies. Returns a bit for each that is uneventful so far. */
PKI_INLINE uint32_t cruise_steer(const Cruisers *four, const MoveStep *step, CruiseWork *work, uint32_t first) {
    CruiseStep *out = &work->steps[first];
    NavPoint *ends = &work->ends[first];
    const Floats4 zero = f4_splat(0), one = f4_splat(1), tiny = f4_splat(1e-4f), dt = f4_splat(step->dt);
    Vec2x4 way = v2x4_sub(four->corner, four->at);
    Floats4 distance = v2x4_length(way);
    Vec2x4 direction = v2x4_scale(way, f4_div(one, f4_max(distance, tiny)));
    Vec2x4 desired = v2x4_scale(direction, four->top_speed);

    Bits4 swerves = b4_equal(four->state, b4_splat(AVOIDANCE_SWERVING));
    Floats4 share = f4_splat(step->dt / (step->dt + INTEGRATE_SMOOTHING));
    Vec2x4 blend = v2x4_add(four->velocity, v2x4_scale(v2x4_sub(four->chosen, four->velocity), share));
    Vec2x4 velocity =
        cruise_ease(four, cruise_accelerate(four, v2x4_select(swerves, blend, desired), dt), distance, dt);

    Bits4 as_desired = b4_unless(v2x4_equal(velocity, desired), swerves);
    Floats4 forward = f4_select(b4_unless(as_desired, f4_less(zero, four->acceleration)), four->top_speed,
                                v2x4_dot(velocity, direction));
    Bits4 in_line = f4_less(f4_abs(v2x4_cross(velocity, direction)), f4_mul(f4_splat(0.01f), forward));
    Bits4 on_path = b4_or(as_desired, b4_unless(in_line, swerves));
    Vec2x4 exact_way = v2x4_sub(way, four->carry);
    Floats4 length = f4_max(v2x4_length(exact_way), tiny), travel = f4_mul(forward, dt);
    Vec2x4 move = v2x4_select(on_path, v2x4_scale(exact_way, f4_div(travel, length)), v2x4_scale(velocity, dt));
    Bits4 goes_on =
        b4_and(f4_less(f4_splat(1e-7f), v2x4_dot(velocity, velocity)), f4_less(f4_add(travel, tiny), length));
    velocity = v2x4_select(on_path, v2x4_scale(exact_way, f4_div(forward, length)), velocity);

    Vec2x4 whole = v2x4_add(move, four->carry), to = v2x4_add(four->at, whole);
    Vec2x4 carry = v2x4_sub(whole, v2x4_sub(to, four->at)), chosen = v2x4_select(swerves, four->chosen, desired);
    Bits4 in_bounds = f4_less(f4_max(f4_abs(to.x), f4_abs(to.z)), f4_splat(PK_MAX_COORDINATE));
    Bits4 outcome = b4_or(b4_unless(four->state, as_desired), b4_unless(b4_splat(CRUISE_STRAYS), on_path));
    f4_store(&work->wanted_speed[first], v2x4_dot(desired, direction));
    f4_store_rows(&ends[0], &ends[1], &ends[2], &ends[3], (Floats4[]){to.x, four->height, to.z, four->polygon});
    f4_store_rows(&out[0].carry, &out[1].carry, &out[2].carry, &out[3].carry,
                  (Floats4[]){carry.x, carry.z, velocity.x, velocity.z});
    f4_store_rows(&out[0].chosen, &out[1].chosen, &out[2].chosen, &out[3].chosen,
                  (Floats4[]){chosen.x, chosen.z, move.x, move.z});
    f4_store_rows(&out[0].direction, &out[1].direction, &out[2].direction, &out[3].direction,
                  (Floats4[]){direction.x, direction.z, f4_add(distance, four->beyond), b4_as_floats(outcome)});
    return b4_signs(b4_and(b4_and(goes_on, in_bounds), cruise_has_far_to_go(four, step, distance)));
}

/* The steps whose ends are right without a slide, as a set. */
static uint32_t cruise_find_level_steps(const Cruise *cruise, const MoveStep *step, const CruiseWork *work) {
    const Ground *ground = &step->ref.ground;
    const pk_world *world = ground->job->world;
    uint32_t level = 0;
    if (!ground->is_mapped) {
        for (uint32_t i = 0; i < cruise->count; i++)
            level |= (uint32_t)(world->movers->all.at[cruise->agents[i]].follow.corner.y == work->ends[i].at.y) << i;
        return level;
    }
    float usual_radius = pki_ground_usual_radius(ground);
    if (usual_radius < 0) return 0;
    for (uint32_t i = 0; i < cruise->count; i += 4) level |= pki_ground_holds_steps(ground, &work->ends[i]) << i;
    for (uint32_t i = 0; step->widest > usual_radius && i < cruise->count; i++)
        level &= ~((uint32_t)(world->agents.at[cruise->agents[i]].radius > usual_radius) << i);
    if (!step->has_closed_doors && !pki_ground_has_obstacles(ground)) return level;
    for (uint32_t left = level & work->uneventful; left; left &= left - 1) {
        const uint32_t i = pki_lowest_bit(left);
        const Ground own = {ground->back_end, ground->job, cruise->agents[i], true};
        const Vec3 end = work->ends[i].at;
        const float length = fabsf(work->steps[i].move.x) + fabsf(work->steps[i].move.z);
        if (pki_ground_has_closed_door_near(&own, end, length) || pki_ground_has_obstacle_near(&own, end, length))
            level &= ~(1u << i);
    }
    return level;
}

/* Lays a step on the ground. False if a wall is in the way. */
static bool cruise_slide(const MoverRef *ref, CruiseWork *work, uint32_t i) {
    Stride stride = pki_integrate_stride(ref, work->steps[i].move);
    work->ends[i] = stride.end;
    work->steps[i].carry = stride.carry;
    work->steepness[i] = stride.steepness;
    return stride.end.at.x == stride.aim.x && stride.end.at.z == stride.aim.z;
}

/* Whether a step surely keeps within its share of the gap to each companion, and would have as first intended. */
PKI_INLINE bool cruise_keeps_clear(const Movers *movers, uint32_t index, const CruiseStep *taken, Vec3 end, float dt) {
    const Mover *mover = &movers->all.at[index];
    const Body *self = &movers->bodies.at[index], *others[MOST_COMPANIONS];
    uint32_t count = mover->avoid.companion_count;
    PKI_UNROLLED
    for (uint32_t i = 0; i < MOST_COMPANIONS; i++)
        others[i] = &movers->bodies.at[mover->avoid.companions[i < count ? i : 0]];
    Floats4 place[4];
    f4_load_columns(others[0], others[1], others[2], others[3], place);
    Vec2x4 offset = v2x4_sub((Vec2x4){place[0], place[2]}, v2x4_splat(v3_plan(self->position)));
    const Floats4 radius = f4_splat(self->radius), distance = v2x4_length(offset);
    Floats4 gap = f4_sub(distance, f4_add(radius, place[3]));
    Floats4 shared = f4_mul(f4_add(gap, f4_mul(f4_splat(AVOID_SQUEEZE), f4_min(radius, place[3]))), f4_splat(0.5f));
    Bits4 shares = b4_have(b4_of(others[0]->flags, others[1]->flags, others[2]->flags, others[3]->flags), BODY_SHARES);
    Floats4 allowance = f4_sub(f4_max(f4_select(shares, shared, gap), f4_splat(0)), f4_splat(1e-5f));

    bool swerves = (uint8_t)taken->outcome == AVOIDANCE_SWERVING;
    Floats4 wished = f4_mul(v2x4_dot(v2x4_splat(taken->chosen), offset), f4_splat(dt));
    Floats4 closing = f4_max(v2x4_dot(v2x4_splat(v3_plan(v3_sub(end, mover->motion.nav.at))), offset),
                             v2x4_dot(v2x4_splat(taken->move), offset));
    closing = f4_select(b4_splat(0u - swerves), closing, f4_max(closing, wished));
    Bits4 apart = f4_less(f4_mul(radius, f4_splat(0.01f)), f4_sub(distance, f4_splat(NEIGHBOUR_LEAST_DISTANCE)));
    return b4_signs(b4_and(apart, f4_less(closing, f4_mul(allowance, distance)))) == 15;
}

static void cruise_mind_companions(const Cruise *cruise, const MoveStep *step, CruiseWork *work) {
    const Movers *movers = step->ref.job->world->movers;
    for (uint32_t left = work->accompanied & work->uneventful; left; left &= left - 1) {
        uint32_t i = pki_lowest_bit(left);
        bool clear = cruise_keeps_clear(movers, cruise->agents[i], &work->steps[i], work->ends[i].at, step->dt);
        work->uneventful &= ~((uint32_t)!clear << i);
    }
}

/* What is left to do for some of those that have moved. */
typedef struct CruiseChores {
    uint32_t held_up, progressed, restless, turning;
} CruiseChores;

static CruiseChores cruise_take_steps(const Cruise *cruise, const MoveStep *step, const CruiseWork *work) {
    const pk_world *world = step->ref.job->world;
    Agent *agents = world->agents.at;
    Mover *movers = world->movers->all.at;
    const Body *bodies = world->movers->bodies.at;
    const float dt = step->dt, fastest = step->fastest;
    CruiseChores chores = {0};
    for (uint32_t left = work->uneventful; left; left &= left - 1) {
        const uint32_t i = pki_lowest_bit(left), index = cruise->agents[i];
        const CruiseStep *taken = &work->steps[i];
        Agent *agent = &agents[index];
        Mover *mover = &movers[index];
        Motion *motion = &mover->motion;
        if (step->prefetches) pki_mover_prefetch(world, index + MOVE_PREFETCH_AHEAD);
        const float top_speed = bodies[index].top_speed, climb = work->ends[i].at.y - agent->position.y;
        agent->position = work->ends[i].at;
        motion->nav = work->ends[i];
        motion->carry = taken->carry;
        motion->velocity = taken->velocity;
        motion->steepness = work->steepness[i];
        motion->moved = true;
        pki_step_report_velocity(agent, motion, climb, dt);
        mover->avoid.chosen = taken->chosen;
        mover->avoid.state = (uint8_t)taken->outcome;
        mover->follow.strayed |= (taken->outcome & CRUISE_STRAYS) != 0;

        float gained = mover->follow.carried + (taken->remaining - pki_mover_remaining(mover, motion->nav.at));
        chores.held_up |= (uint32_t)pki_step_is_held_up(motion, gained, work->wanted_speed[i], dt) << i;
        chores.progressed |= (uint32_t)pki_step_add_progress(&mover->follow, gained, top_speed, top_speed, dt) << i;
        chores.restless |= (uint32_t)!pki_way_is_calm(&mover->way) << i;
        chores.turning |= (uint32_t)!pki_facing_is_settled(agent, mover) << i;
        pki_step_count_down(mover, top_speed + fastest, dt);
    }
    return chores;
}

static void cruise_do_chores(const Cruise *cruise, MoveStep *step, const CruiseWork *work, CruiseChores chores) {
    step->host_moves = false;
    step->halt_in = INFINITY;
    for (uint32_t left = chores.held_up | chores.restless; left; left &= left - 1) {
        uint32_t i = pki_lowest_bit(left);
        pki_step_bind(step, cruise->agents[i]);
        step->top_speed = step->body->top_speed;
        step->held_up = chores.held_up >> i & 1;
        step->progressed = chores.progressed >> i & 1;
        pki_way_tick(step);
    }
    for (uint32_t left = chores.turning; left; left &= left - 1) {
        uint32_t i = pki_lowest_bit(left);
        pki_step_bind(step, cruise->agents[i]);
        step->speed = step->top_speed = step->body->top_speed;
        step->direction = work->steps[i].direction;
        pki_facing_add(step);
    }
}

void pki_cruise_run(Cruise *cruise, MoveStep *step) {
    const pk_world *world = step->ref.job->world;
    const uint32_t count = cruise->count;
    if (!count) return;
    const uint32_t all = UINT32_MAX >> (CRUISE_BATCH - count);
    for (uint32_t i = count; i % 4; i++) cruise->agents[i] = cruise->agents[0];
    CruiseWork work;
    memset(work.steepness, 0, sizeof work.steepness);
    work.uneventful = work.accompanied = 0;
    for (uint32_t i = 0; i < count; i += 4) {
        const Cruisers four = cruise_load(world, &cruise->agents[i]);
        work.uneventful |= cruise_steer(&four, step, &work, i) << i;
        work.accompanied |= b4_signs(b4_have(four.companion_count, UINT8_MAX)) << i;
    }
    work.uneventful &= all;
    for (uint32_t rough = work.uneventful & ~cruise_find_level_steps(cruise, step, &work); rough; rough &= rough - 1) {
        uint32_t i = pki_lowest_bit(rough);
        pki_mover_bind(&step->ref, cruise->agents[i]);
        if (!cruise_slide(&step->ref, &work, i)) work.uneventful &= ~(1u << i);
    }
    cruise_mind_companions(cruise, step, &work);
    cruise_do_chores(cruise, step, &work, cruise_take_steps(cruise, step, &work));
    cruise->count = 0;
    for (uint32_t left = all & ~work.uneventful; left; left &= left - 1)
        cruise->agents[cruise->count++] = cruise->agents[pki_lowest_bit(left)];
}
