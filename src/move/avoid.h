/* Choosing a velocity among other bodies, in four layers:
 * 1. Standing bodies are walked round, on one side.
 * 2. Moving ones are avoided by reciprocal velocity obstacles (ORCA).
 * 3. One who is held up insists on its right of way, and those of lower rank make way and pass the push on. Whoever
 *    has less far to go ranks higher, so giving way only confirms the order, and a jam clears from one end. One whose
 *    right of way gets it nowhere drops to the lowest rank, and one who is pushed into a corner steps out (cornered.h).
 * 4. Whatever those want, no body closes more than its share of the gap to another in a step, so none can overlap by
 *    more than a set fraction.
 * The last is applied in every step. The others are applied when the agent looks around, 15 times a second. */
#ifndef PKI_MOVE_AVOID_H
#define PKI_MOVE_AVOID_H

#include "move/half_planes.h"
#include "move/neighbours.h"

/* How many seconds ahead agents avoid one another. */
#define AVOID_HORIZON 0.75f
/* Seconds of being held up, after which an agent insists. */
#define AVOID_PATIENCE 0.25f
/* A push wears out as it is passed on, or it would go round and round in a throng long after its owner had given up.
 * It lasts down a long file, but through few bends. */
#define AVOID_MOST_WEAR 32u
#define AVOID_WEAR_OF_A_BEND 4u

/* One agent's step. */
typedef struct Stride {
    Walker walker;
    const Body *body;
    float dt;
    float widest, fastest; /* the largest radius and top speed of any body */
    bool looks;            /* it chooses afresh; else `near` holds only those that it might touch */
    float top_speed;
    Vec2 wanted;     /* the velocity that it would take if it were alone */
    float free_walk; /* how far it means to go in that direction */
    Neighbours near;
    HalfPlanes walls; /* those that it has run into while choosing */
} Stride;

/* True if the wanted velocity meets nobody soon, and nobody wants the agent out of the way. */
bool pki_avoid_is_clear(const Stride *stride);
/* Layers 1 to 3. It may change the mover's `side`, `held_up`, `rank`, `push_wear`, MOVER_PUSHED and MOVER_OUTRANKED. */
Vec2 pki_avoid_choose(Stride *stride);
/* Layer 4: the safe velocity nearest to `velocity`. */
Vec2 pki_avoid_limit(const Stride *stride, Vec2 velocity);
/* Whether a move, which a wall or a corner may have bent, is still safe. */
bool pki_avoid_allows(const Stride *stride, Vec2 move);

/* It neither walks nor is about to be pushed on. */
PKI_INLINE bool pki_body_stands(const Body *body) {
    return !(body->flags & (BODY_WALKS | BODY_INSISTS)) && v2_dot(body->velocity, body->velocity) < 0.01f;
}

#endif
