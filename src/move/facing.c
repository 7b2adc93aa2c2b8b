/* Facing: the way that the agent walks, a point that it watches, or an angle that it was given.
 *
 * A turn that the agent makes of its own accord is smoothed even if it has no turn rate, and after a quick or wide turn
 * it can only turn back slowly for a moment. So its facing cannot swing to and fro, however its velocity does. Nor
 * does it pirouette. */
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

static void facing_unwind(Facing *facing, Vec2 velocity, float rate, float dt) {
    float unwound = rate * dt;
    facing->travel = v2_add(facing->travel, v2_scale(velocity, dt));
    bool ends_stretch = v2_length(facing->travel) > FACING_STRETCH;
    if (ends_stretch) unwound += facing->wound_before;
    facing->wound -= pki_clamp(facing->wound, -unwound, unwound);
    facing->wound_before = ends_stretch ? fabsf(facing->wound) : pki_max(facing->wound_before - unwound, 0);
    if (ends_stretch || facing->wound == 0) facing->travel = (Vec2){0};
    if (facing->wound == 0) facing->wound_before = 0;
}

/* Holds back the next turn the other way, if this one was quick or has just become wide. */
static void facing_note_turn(Facing *facing, float turn, bool quick) {
    float swept = facing->swept, at = facing->turned + turn;
    /* Beyond the furthest point so far, the same swing goes on. */
    bool goes_on = swept > 0 ? at > 0 : at < 0, turns_back = !goes_on && fabsf(at) > FACING_WIDE_TURN;
    facing->swept = goes_on ? pki_clamp(swept + at, -360, 360) : turns_back ? at : swept;
    facing->turned = goes_on || turns_back ? 0 : at;
    bool widens = turns_back || (goes_on && fabsf(swept) < FACING_WIDE_TURN + FACING_WIDE_MARGIN);
    if (widens || quick) facing->swing = turn > 0 ? FACING_SWING_TIME : -FACING_SWING_TIME;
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
    facing_note_turn(facing, turn, false);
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

static bool facing_is_aimed(const Facing *facing, Vec2 way) {
    return fabsf(v2_cross(way, facing->way)) < 1e-4f * v2_dot(way, facing->way);
}

static void facing_aim(Facing *facing, Vec2 way) {
    if (way.x == 0 && way.z == 0) return;
    facing->turning = true;
    if (facing_is_aimed(facing, way)) return;
    facing->way = way;
    facing->target = pki_facing(way);
}

static PKI_NOINLINE void facing_turn(const MoveStep *step) {
    Agent *agent = step->ref.agent;
    Facing *facing = &step->ref.mover->facing;
    float rate = step->limits->turn_rate;
    /* A host that moves the body may set a facing of its own in every step, which must not restart the turn. */
    bool goes_on = step->host_moves && rate == 0 && (facing->turning || step->ref.mover->motion.moved);
    float from = goes_on ? facing->advised : agent->facing;
    if (facing->swing != 0) facing->swing -= pki_clamp(facing->swing, -step->dt, step->dt);
    bool spins = step->limits->spins;
    if (facing->wound != 0)
        facing_unwind(facing, step->ref.mover->motion.velocity, spins ? FACING_UNWIND_RATE : FACING_UNWIND_RATE_STEADY,
                      step->dt);
    if (facing->mode != FACING_AHEAD) {
        bool made = !facing->turning || (facing->mode == FACING_GRADUAL && step->speed > 0);
        if (facing->mode != FACING_HELD && facing->told_for == 0 && made) facing->mode = FACING_AHEAD;
        facing->told_for = pki_max(facing->told_for - step->dt, 0);
    }
    if (facing->mode == FACING_AHEAD) facing_aim(facing, facing_way(step));
    if (facing->turning && from != facing->target) {
        float whole = pki_turn(from, facing->target), most = (rate > 0 ? rate : FACING_USUAL_RATE) * step->dt;
        float turn = pki_clamp(whole, -most, most);
        bool of_own_accord = facing->mode == FACING_AHEAD || facing->mode == FACING_GRADUAL;
        float slow = FACING_SLOW_RATE * step->dt;
        if (of_own_accord && turn * facing->swing < 0) turn = pki_clamp(turn, -slow, slow);
        float most_wound = spins ? FACING_MOST_WOUND : FACING_MOST_WOUND_STEADY;
        float wound = pki_clamp(facing->wound + turn, -most_wound, most_wound);
        if ((of_own_accord || !spins) && fabsf(wound) == most_wound) turn = wound - facing->wound;
        facing->wound = wound;
        facing->wound_before = pki_min(facing->wound_before, fabsf(wound));
        facing_note_turn(facing, turn, fabsf(turn) > slow);
        /* A wide turn back starts the count afresh. */
        if (wound * turn < 0 && facing->swept * turn > 0) {
            facing->wound = pki_clamp(facing->swept, -FACING_WIDE_TURN, FACING_WIDE_TURN);
            facing->wound_before = 0;
        }
        from = turn == whole ? facing->target : pki_wrap_angle(from + turn);
    }
    if (facing->turning) agent->facing = from;
    facing->advised = agent->facing;
    facing->turning &= from != facing->target;
}

void pki_facing_step(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    const Facing *facing = &mover->facing;
    bool walks_straight_on = !(facing->mode | facing->turning | mover->avoid.state | mover->order.strafes) &&
                             step->speed > 0 && facing->swing == 0 && facing->wound == 0 &&
                             step->ref.agent->facing == facing->target && facing->advised == facing->target &&
                             facing_is_aimed(facing, mover->motion.velocity);
    if (!walks_straight_on) facing_turn(step);
}
