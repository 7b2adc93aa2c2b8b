#include "move/cornered.h"

#include "base/hash.h"

/* Seconds of being pushed with nowhere to go, after which an agent steps out; and the longest that it then takes. */
#define CORNERED_PATIENCE 0.5f
#define CORNERED_LONGEST_ESCAPE 1.0f
/* How far it tries to go, and how far the walls must let it, in radii. */
#define CORNERED_REACH 6.0f
#define CORNERED_LEAST_ROOM 2.0f

enum {
    CORNERED_TRIES = 16
};

/* Any direction that has room, at random: the best-looking one may fail, and would then fail every time. */
static bool cornered_find_way(const Stride *stride, Vec2 *direction) {
    const Walker *walker = &stride->walker;
    NavPoint from = walker->mover->foothold;
    float radius = stride->body->radius;
    uint64_t draw = pki_mix(walker->lane->world->clock.step) + walker->slot;
    for (int i = 0; i < CORNERED_TRIES; i++) {
        draw = pki_mix(draw + 1);
        *direction = pki_direction((float)(draw % 360));
        Vec2 to = v2_add(v3_plan(from.at), v2_scale(*direction, CORNERED_REACH * radius));
        if (v3_plan_distance(pki_ground_slide(&walker->ground, from, to).at, from.at) >= CORNERED_LEAST_ROOM * radius)
            return true;
    }
    return false;
}

void pki_cornered_note(const Stride *stride) {
    Mover *mover = stride->walker.mover;
    bool pinned = mover->flags & MOVER_PUSHED && v2_length(mover->intent) < 0.1f * stride->top_speed;
    mover->cornered = pki_max(mover->cornered + (pinned ? stride->dt : -stride->dt), 0);
    if (mover->cornered < CORNERED_PATIENCE) return;
    mover->cornered = 0;
    Vec2 direction;
    if (!stride->walker.ground.is_mapped || !cornered_find_way(stride, &direction)) return;
    mover->flags |= MOVER_ESCAPES;
    mover->intent = v2_scale(direction, stride->top_speed);
    mover->cornered = pki_min(CORNERED_REACH * stride->body->radius / stride->top_speed, CORNERED_LONGEST_ESCAPE);
}
