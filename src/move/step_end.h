/* The bookkeeping that follows an agent's move, whether walk.c or cruise.c made it. */
#ifndef PKI_MOVE_STEP_END_H
#define PKI_MOVE_STEP_END_H

#include "move/steering.h"

/* Progress is the fall in what is left of the path, so going round in circles makes none. `pace` is the speed that can
 * be expected of the agent. True if it has now come a worthwhile distance. */
PKI_INLINE bool pki_step_add_progress(PathFollower *follow, float gained, float top_speed, float pace, float dt) {
    static const float kept[] = {1, 0}; /* a branch here would be mispredicted at every half metre */
    float progress = pki_max(follow->progress + gained, -1.5f * top_speed);
    bool progressed = progress >= pki_min(0.5f, pace / 2);
    follow->progress = progress * kept[progressed];
    follow->stalled = (follow->stalled + dt) * kept[progressed];
    follow->stuck &= !progressed;
    return progressed;
}

/* Whether it has gone much more slowly along its path than it wanted to. */
PKI_INLINE bool pki_step_is_held_up(const Motion *motion, float gained, float wanted_speed, float dt) {
    return gained < 0.4f * wanted_speed * dt * (1 - motion->steepness);
}

/* `closing_speed` is the fastest that any body can come nearer. */
PKI_INLINE void pki_step_count_down(Mover *mover, float closing_speed, float dt) {
    PathFollower *follow = &mover->follow;
    follow->carried = 0;
    follow->review_in -= pki_min(follow->review_in, dt);
    follow->coast_for -= pki_min(follow->coast_for, dt);
    mover->passage.keep_right_for -= pki_min(mover->passage.keep_right_for, dt);
    mover->avoid.clearance -= pki_min(mover->avoid.clearance, closing_speed * dt);
}

/* `climb` is how far the agent has risen in this step. */
PKI_INLINE void pki_step_report_velocity(Agent *agent, const Motion *motion, float climb, float dt) {
    if (fabsf(climb) > 0) climb = pki_clamp(climb / dt, -PK_MAX_COORDINATE, PK_MAX_COORDINATE);
    agent->velocity = v2_at_height(pki_motion_in_plan(motion), climb);
}

#endif
