/* Facing: the way that the agent walks, a point that it watches, or an angle that it was given.
 *
 * A turn that the agent makes of its own accord is smoothed even if it has no turn rate, and after a quick or wide turn
 * it can only turn back slowly for a moment. So its facing cannot swing to and fro, however its velocity does. Nor
 * does it pirouette.
 *
 * Those rules would take many branches that no predictor could guess, so turns are made four at a time, with none. */
#include "move/steering.h"

/* Degrees a second: the turn rate of a type that has none, and the fastest that does not count as a quick turn. */
#define FACING_USUAL_RATE 720.0f
#define FACING_SLOW_RATE 75.0f
/* Seconds after a quick or a wide turn until a quick turn back is allowed, and the degrees that make a turn wide. */
#define FACING_SWING_TIME 0.55f
#define FACING_WIDE_TURN 44.0f
/* A turn that pauses just as it becomes wide is held to have become so again when it goes on, by this many degrees. */
#define FACING_WIDE_MARGIN 2.0f
/* An agent that has turned this many degrees one way without going anywhere turns on no faster than it unwinds, in
 * degrees a second. Its way is cut into stretches of so many metres, and only the last two count. */
#define FACING_MOST_WOUND 185.0f
#define FACING_UNWIND_RATE 45.0f
#define FACING_STRETCH 1.0f
/* The same for a type that never spins. It slows sooner but less, since it may be turning to aim. */
#define FACING_MOST_WOUND_STEADY 125.0f
#define FACING_UNWIND_RATE_STEADY 90.0f
/* Below this share of its speed an agent is creeping. */
#define FACING_CREEP 0.1f

enum {
    TURN_IS_UNDER_WAY = 1,
    TURN_OF_OWN_ACCORD = 2,
    TURN_IS_STEADY = 4 /* the type never spins */
};

/* The members of four Facings. */
typedef struct FacingGroup {
    Floats4 target, advised, swing, turned, swept, wound, wound_before, told_for;
    Vec2x4 way, travel;
} FacingGroup;

PKI_INLINE FacingGroup facing_load(const Facing *a, const Facing *b, const Facing *c, const Facing *d) {
    Floats4 aim[4], swing[4], stretch[4];
    f4_load_columns(&a->target, &b->target, &c->target, &d->target, aim);
    f4_load_columns(&a->swing, &b->swing, &c->swing, &d->swing, swing);
    f4_load_columns(&a->wound_before, &b->wound_before, &c->wound_before, &d->wound_before, stretch);
    return (FacingGroup){aim[0],   aim[3],     swing[0],   swing[1],         swing[2],
                         swing[3], stretch[0], stretch[3], {aim[1], aim[2]}, {stretch[1], stretch[2]}};
}

PKI_INLINE void facing_store(const FacingGroup *four, Facing *a, Facing *b, Facing *c, Facing *d) {
    f4_store_rows(&a->target, &b->target, &c->target, &d->target,
                  (Floats4[]){four->target, four->way.x, four->way.z, four->advised});
    f4_store_rows(&a->swing, &b->swing, &c->swing, &d->swing,
                  (Floats4[]){four->swing, four->turned, four->swept, four->wound});
    f4_store_rows(&a->wound_before, &b->wound_before, &c->wound_before, &d->wound_before,
                  (Floats4[]){four->wound_before, four->travel.x, four->travel.z, four->told_for});
}

/* `a`, kept between -`most` and `most`. */
PKI_INLINE Floats4 facing_limit(Floats4 a, Floats4 most) {
    return f4_clamp(a, f4_negate(most), most);
}

/* As pki_wrap_angle, for angles that are less than a circle out of range. */
PKI_INLINE Floats4 facing_wrap(Floats4 angle) {
    const Floats4 circle = f4_splat(360);
    angle = f4_add(angle, f4_unless(circle, f4_at_most(f4_splat(0), angle)));
    return f4_sub(angle, f4_unless(circle, f4_less(angle, circle)));
}

/* As pki_facing, to about 0.00003 degrees. It is exact at multiples of 45. */
PKI_INLINE Floats4 facing_of(Vec2x4 way) {
    const Floats4 zero = f4_splat(0), across = f4_abs(way.x), along = f4_abs(way.z);
    Floats4 small = f4_min(across, along), large = f4_max(f4_max(across, along), f4_splat(1e-30f));
    /* Past 22.5 degrees, measure from 45 instead, so that the series is short. */
    Bits4 near_axis = f4_at_most(small, f4_mul(large, f4_splat(0.41421356f)));
    Floats4 t = f4_div(f4_sub(small, f4_unless(large, near_axis)), f4_add(large, f4_unless(small, near_axis)));
    Floats4 t2 = f4_mul(t, t), series = f4_splat(1.0f / 13);
    static const float terms[] = {-1.0f / 11, 1.0f / 9, -1.0f / 7, 1.0f / 5, -1.0f / 3, 1};
    PKI_UNROLLED
    for (uint32_t i = 0; i < PK_COUNT(terms); i++) series = f4_add(f4_mul(series, t2), f4_splat(terms[i]));
    Floats4 angle =
        f4_add(f4_mul(f4_mul(t, series), f4_splat((float)(180 / PKI_PI))), f4_unless(f4_splat(45), near_axis));
    angle = f4_select(f4_less(along, across), f4_sub(f4_splat(90), angle), angle);
    angle = f4_select(f4_less(zero, way.z), f4_sub(f4_splat(180), angle), angle);
    return facing_wrap(f4_select(f4_less(way.x, zero), f4_negate(angle), angle));
}

PKI_INLINE void facing_unwind(FacingGroup *four, Vec2x4 velocity, Floats4 rate, Floats4 dt) {
    const Floats4 zero = f4_splat(0);
    Vec2x4 travel = v2x4_add(four->travel, v2x4_scale(velocity, dt));
    Bits4 goes_on = f4_at_most(v2x4_dot(travel, travel), f4_splat(FACING_STRETCH * FACING_STRETCH));
    Floats4 unwound = f4_add(f4_mul(rate, dt), f4_unless(four->wound_before, goes_on));
    four->wound = f4_sub(four->wound, facing_limit(four->wound, unwound));
    Bits4 undone = f4_equal(four->wound, zero), afresh = b4_or(undone, b4_not(goes_on));
    four->wound_before =
        f4_unless(f4_select(goes_on, f4_max(f4_sub(four->wound_before, unwound), zero), f4_abs(four->wound)), undone);
    four->travel = (Vec2x4){f4_unless(travel.x, afresh), f4_unless(travel.z, afresh)};
}

/* In the lanes that turn: holds back the next turn the other way, if this one was quick or has just become wide. */
PKI_INLINE void facing_note_turn(FacingGroup *four, Bits4 turns, Floats4 turn, Bits4 quick) {
    const Floats4 zero = f4_splat(0), swept = four->swept, at = f4_add(four->turned, turn);
    /* Beyond the furthest point so far, the same swing goes on. */
    Bits4 goes_on = b4_and(turns, f4_less(zero, f4_select(f4_less(zero, swept), at, f4_negate(at))));
    Bits4 turns_back = b4_unless(b4_and(turns, f4_less(f4_splat(FACING_WIDE_TURN), f4_abs(at))), goes_on);
    four->swept = f4_select(goes_on, facing_limit(f4_add(swept, at), f4_splat(360)), f4_select(turns_back, at, swept));
    four->turned = f4_select(turns, f4_unless(at, b4_or(goes_on, turns_back)), four->turned);
    Bits4 widens = b4_and(goes_on, f4_less(f4_abs(swept), f4_splat(FACING_WIDE_TURN + FACING_WIDE_MARGIN)));
    Floats4 swing = f4_select(f4_less(zero, turn), f4_splat(FACING_SWING_TIME), f4_splat(-FACING_SWING_TIME));
    four->swing = f4_select(b4_or(b4_or(widens, turns_back), b4_and(turns, quick)), swing, four->swing);
}

/* Sets how far the lanes that turn are wound, once the turn is noted. A wide turn back starts the count afresh, and a
 * slight one earns no credit for the swing that it interrupts. */
PKI_INLINE void facing_wind(FacingGroup *four, Bits4 turns, Floats4 wound, Floats4 swept_before) {
    const Floats4 zero = f4_splat(0);
    Bits4 afresh = f4_less(f4_mul(swept_before, four->swept), zero);
    wound = f4_unless(wound, f4_less(f4_mul(wound, four->swept), zero));
    Floats4 wound_before = f4_unless(f4_min(four->wound_before, f4_abs(wound)), afresh);
    wound = f4_select(afresh, facing_limit(four->swept, f4_splat(FACING_WIDE_TURN)), wound);
    four->wound = f4_select(turns, wound, four->wound);
    four->wound_before = f4_select(turns, wound_before, four->wound_before);
}

static void facing_tell(JobContext *job, uint32_t index, float angle, FacingMode mode) {
    const pk_world *world = job->world;
    const Agent *agent = &world->agents.at[index];
    Facing *facing = &world->movers->all.at[index].facing;
    facing->target = pki_wrap_angle(angle);
    facing->way = (Vec2){0};
    facing->turning = agent->facing != facing->target;
    if (facing->mode != FACING_HELD) facing->mode = (uint8_t)mode;
    /* It lasts until just before the brain's next tick, which may renew it. */
    facing->told_for = mode == FACING_HELD ? 0 : (float)pki_seconds(world->dt) * (ceilf(1 / agent->importance) - 0.5f);
    pki_move_wake(job);
}

bool pki_move_face(JobContext *job, uint32_t index, float angle, bool hold) {
    const pk_world *world = job->world;
    Agent *agent = &world->agents.at[index];
    Facing *facing = &world->movers->all.at[index].facing;
    float turn_rate = pki_move_limits(world, agent)->turn_rate;
    /* When tracking a moving target, count the turn as finished once it is within one step's rotation. */
    bool tracks = facing->turning && facing->mode != FACING_AHEAD && !hold;
    float slack = tracks ? turn_rate * (float)pki_seconds(world->dt) : 0;
    facing_tell(job, index, angle, hold ? FACING_HELD : FACING_TOLD);
    float turn = pki_turn(agent->facing, facing->target);
    if (turn_rate > 0 && fabsf(turn) > slack) return false;
    /* That last step counts towards a spin like any other. */
    bool winds = turn_rate > 0 && turn != 0 && !pki_move_limits(world, agent)->spins;
    if (winds && fabsf(facing->wound + turn) > FACING_MOST_WOUND_STEADY) return false;
    FacingGroup alike = facing_load(facing, facing, facing, facing);
    facing_note_turn(&alike, b4_splat(UINT32_MAX), f4_splat(turn), b4_splat(0));
    if (winds) facing_wind(&alike, b4_splat(UINT32_MAX), f4_splat(facing->wound + turn), f4_splat(facing->swept));
    facing_store(&alike, facing, facing, facing, facing);
    agent->facing = facing->advised = facing->target;
    facing->turning = false;
    return true;
}

void pki_move_face_gradually(JobContext *job, uint32_t index, float angle) {
    const Facing *facing = &job->world->movers->all.at[index].facing;
    bool told = facing->mode == FACING_HELD || (facing->mode == FACING_TOLD && facing->told_for > 0);
    if (!told) facing_tell(job, index, angle, FACING_GRADUAL);
}

void pki_move_face_ahead(pk_world *world, uint32_t index) {
    Facing *facing = &world->movers->all.at[index].facing;
    if (facing->mode != FACING_AHEAD) facing->turning = false;
    facing->mode = FACING_AHEAD;
    facing->told_for = 0;
}

bool pki_move_holds_facing(const pk_world *world, uint32_t index) {
    return world->movers->all.at[index].facing.mode == FACING_HELD;
}

/* The direction that it should face of its own accord, or zero to finish the turn that it is making. */
static Vec2 facing_way(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (mover->order.strafes) return v3_plan(v3_sub(step->ref.route->look_at, step->ref.agent->position));
    if (mover->order.status == PK_MOVE_DRIVEN) return step->desired;
    if (mover->order.rest == REST_DISPLACED) return (Vec2){0};
    Vec2 velocity = mover->motion.velocity;
    /* A member that only edges about its slot has no way to face. */
    if (mover->order.owner == MOVE_OWNER_SQUAD && step->limits->acceleration > 0 &&
        v2_length(velocity) < FACING_CREEP * step->ref.agent->speed)
        return (Vec2){0};
    if (mover->avoid.state == AVOIDANCE_CLEAR) return velocity;
    /* An agent that is jostled or steps aside goes on looking mostly where it means to go. */
    float forward = v2_dot(velocity, step->direction), lack = pki_max(step->top_speed - forward, 0);
    return step->speed > 0 ? v2_add(velocity, v2_scale(step->direction, lack)) : (Vec2){0};
}

PKI_INLINE void facing_aim(FacingGroup *four, Vec2x4 way, Bits4 has_way) {
    Bits4 aimed =
        f4_less(f4_abs(v2x4_cross(way, four->way)), f4_mul(f4_splat(FACING_SAME_WAY), v2x4_dot(way, four->way)));
    Bits4 changes = b4_unless(has_way, aimed);
    four->way = v2x4_select(changes, way, four->way);
    four->target = f4_select(changes, facing_of(way), four->target);
}

/* Turns the lanes that are `turning` from one facing towards their targets, by `most` or less. Gives the new facings.
 */
PKI_INLINE Floats4 facing_turn(FacingGroup *four, Bits4 turning, Floats4 from, Floats4 most, Floats4 dt, Bits4 flags) {
    const Floats4 zero = f4_splat(0), slow = f4_mul(f4_splat(FACING_SLOW_RATE), dt);
    const Bits4 of_own_accord = b4_have(flags, TURN_OF_OWN_ACCORD), steady = b4_have(flags, TURN_IS_STEADY);
    Bits4 turns = b4_unless(turning, f4_equal(from, four->target));
    Floats4 whole = facing_wrap(f4_sub(four->target, from));
    whole = f4_sub(whole, f4_unless(f4_splat(360), f4_at_most(whole, f4_splat(180))));
    Floats4 turn = facing_limit(whole, most);
    turn = f4_select(b4_and(of_own_accord, f4_less(f4_mul(turn, four->swing), zero)), facing_limit(turn, slow), turn);
    Floats4 most_wound = f4_select(steady, f4_splat(FACING_MOST_WOUND_STEADY), f4_splat(FACING_MOST_WOUND));
    Floats4 wound = facing_limit(f4_add(four->wound, turn), most_wound);
    Bits4 wound_up = b4_and(b4_or(of_own_accord, steady), f4_equal(f4_abs(wound), most_wound));
    turn = f4_select(wound_up, f4_sub(wound, four->wound), turn);
    const Floats4 swept = four->swept;
    facing_note_turn(four, turns, turn, f4_less(slow, f4_abs(turn)));
    facing_wind(four, turns, wound, swept);
    return f4_select(turns, f4_select(f4_equal(turn, whole), four->target, facing_wrap(f4_add(from, turn))), from);
}

PKI_INLINE void facing_turn_four(const PendingTurn turns[4]) {
    FacingGroup four = facing_load(turns[0].facing, turns[1].facing, turns[2].facing, turns[3].facing);
    Floats4 vectors[4], numbers[4];
    f4_load_columns(&turns[0].way, &turns[1].way, &turns[2].way, &turns[3].way, vectors);
    f4_load_columns(&turns[0].from, &turns[1].from, &turns[2].from, &turns[3].from, numbers);
    const Vec2x4 way = {vectors[0], vectors[1]}, velocity = {vectors[2], vectors[3]};
    const Floats4 from = numbers[0], rate = numbers[1], dt = numbers[2];
    const Bits4 flags = f4_as_bits(numbers[3]), has_way = b4_not(v2x4_equal(way, v2x4_splat((Vec2){0})));
    const Bits4 turning = b4_or(b4_have(flags, TURN_IS_UNDER_WAY), has_way);

    four.swing = f4_sub(four.swing, facing_limit(four.swing, dt));
    facing_unwind(
        &four, velocity,
        f4_select(b4_have(flags, TURN_IS_STEADY), f4_splat(FACING_UNWIND_RATE_STEADY), f4_splat(FACING_UNWIND_RATE)),
        dt);
    facing_aim(&four, way, has_way);
    Floats4 to = facing_turn(&four, turning, from, f4_mul(rate, dt), dt, flags);
    four.advised = f4_select(
        turning, to,
        f4_of(turns[0].agent->facing, turns[1].agent->facing, turns[2].agent->facing, turns[3].agent->facing));
    facing_store(&four, turns[0].facing, turns[1].facing, turns[2].facing, turns[3].facing);
    uint32_t unfinished = b4_signs(b4_unless(turning, f4_equal(to, four.target)));
    PKI_UNROLLED
    for (uint32_t i = 0; i < 4; i++) {
        turns[i].agent->facing = turns[i].facing->advised;
        turns[i].facing->turning = unfinished >> i & 1;
    }
}

void pki_facing_finish(PendingTurns *turns) {
    /* Spare lanes repeat one of their own group, and so store the same again. */
    for (uint32_t i = turns->count; i % 4; i++) turns->at[i] = turns->at[i - 1];
    for (uint32_t i = 0; i < turns->count; i += 4) facing_turn_four(&turns->at[i]);
    turns->count = 0;
}

void pki_facing_add(MoveStep *step) {
    Mover *mover = step->ref.mover;
    Facing *facing = &mover->facing;
    float rate = step->limits->turn_rate;
    /* A host that moves the body may set a facing of its own in every step, which must not restart the turn. */
    bool goes_on = step->host_moves && rate == 0 && (facing->turning || mover->motion.moved);
    if (facing->mode != FACING_AHEAD) {
        bool made = !facing->turning || (facing->mode == FACING_GRADUAL && step->speed > 0);
        if (facing->mode != FACING_HELD && facing->told_for == 0 && made) facing->mode = FACING_AHEAD;
        facing->told_for = pki_max(facing->told_for - step->dt, 0);
    }
    bool of_own_accord = facing->mode == FACING_AHEAD || facing->mode == FACING_GRADUAL;
    PendingTurns *turns = &step->turns;
    turns->at[turns->count++] =
        (PendingTurn){.way = facing->mode == FACING_AHEAD ? facing_way(step) : (Vec2){0},
                      .velocity = mover->motion.velocity,
                      .from = goes_on ? facing->advised : step->ref.agent->facing,
                      .rate = rate > 0 ? rate : FACING_USUAL_RATE,
                      .dt = step->dt,
                      .flags = (facing->turning ? TURN_IS_UNDER_WAY : 0u) | (of_own_accord ? TURN_OF_OWN_ACCORD : 0u) |
                               (step->limits->spins ? 0u : TURN_IS_STEADY),
                      .agent = step->ref.agent,
                      .facing = facing};
    if (turns->count == MOST_PENDING_TURNS) pki_facing_finish(turns);
}
