/* What follows an agent's move, whether walk.c or cruise.c made it. */
#ifndef PKI_MOVE_STEP_END_H
#define PKI_MOVE_STEP_END_H

#include "move/steering.h"

/* It takes no branch, which no predictor would guess. */
PKI_INLINE float pki_zero_if(bool condition, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits &= (uint32_t)condition - 1;
    memcpy(&number, &bits, sizeof bits);
    return number;
}

/* Progress is the fall in what is left of the path, so going round in circles makes none. `nearer` is that of the
 * agent's own move. */
PKI_INLINE void pki_step_note_progress(MoveStep *step, float nearer) {
    Mover *mover = step->ref.mover;
    PathFollower *follow = &mover->follow;
    float gained = follow->carried + nearer, pace = step->top_speed;
    if (follow->keeps_pace) pace = pki_min(pki_max(v2_length(follow->goal_velocity), 0.1f), pace);
    float progress = pki_max(follow->progress + gained, -1.5f * step->top_speed);
    bool progressed = progress >= pki_min(0.5f, pace / 2);
    step->held_up = gained < 0.4f * v2_dot(step->desired, step->direction) * step->dt * (1 - mover->motion.steepness);
    step->progressed = progressed;
    follow->progress = pki_zero_if(progressed, progress);
    follow->stalled = pki_zero_if(progressed, follow->stalled + step->dt);
    follow->stuck &= !progressed;
    if (follow->stalled >= MOVE_STALL_TIME) pki_follow_note_stall(step);
}

PKI_INLINE void pki_step_count_down(const MoveStep *step) {
    Mover *mover = step->ref.mover;
    PathFollower *follow = &mover->follow;
    float dt = step->dt, closing = (step->body->top_speed + step->fastest) * dt;
    float left[4];
    f4_store(left, f4_max(f4_sub(f4_of(mover->passage.keep_right_for, follow->review_in, follow->coast_for,
                                       mover->avoid.clearance),
                                 f4_of(dt, dt, dt, closing)),
                          f4_splat(0)));
    mover->passage.keep_right_for = left[0];
    follow->review_in = left[1];
    follow->coast_for = left[2];
    mover->avoid.clearance = left[3];
    follow->carried = 0;
    if (!follow->keeps_pace) return;
    follow->goal_due_in -= dt;
    follow->keeps_pace = follow->goal_due_in >= -MOVE_GOAL_GRACE;
}

/* Turns the agent, runs its timers down, and reports its velocity. `height` is where it stood before the move. */
PKI_INLINE void pki_step_end(MoveStep *step, float height) {
    Agent *agent = step->ref.agent;
    Motion *motion = &step->ref.mover->motion;
    if (!pki_facing_is_settled(step)) pki_facing_add(step);
    pki_step_count_down(step);
    float climb = agent->position.y - height;
    bool moved = motion->velocity.x != 0 || motion->velocity.z != 0 || climb != 0;
    if (!step->host_moves && (moved || motion->moved)) {
        if (climb != 0) climb = pki_clamp(climb / step->dt, -PK_MAX_COORDINATE, PK_MAX_COORDINATE);
        agent->velocity = v2_at_height(pki_motion_in_plan(motion), climb);
    }
    motion->moved = moved;
}

#endif
