/* Which signals matter most when a sensor cannot attend to them all: hostile ones first, then those that give more
 * awareness, then those that are still there, then the nearer. */
#ifndef PKI_SENSE_PRIORITY_H
#define PKI_SENSE_PRIORITY_H

#include "base/maths.h"
#include "picket/events.h"

/* Higher matters more. From the top bit down: hostile (1 bit), awareness (2), present (1), nearness (5). */
typedef uint16_t SensePriority;

enum {
    PRIORITY_NEAREST = 31,
    PRIORITY_PRESENT = 32,
    PRIORITY_LEVEL_SHIFT = 6,
    PRIORITY_HOSTILE = 256,
    PRIORITY_COUNT = 512,
    /* A signal takes the link of its equal only if it is this many steps nearer, so that two never swap back and forth.
     */
    PRIORITY_HYSTERESIS = 2
};

/* Nearness is the logarithm of the distance, read from a float's bits. It runs from 31 at half a metre to 0 at about
 * 100 m, and each step is about a fifth farther than the last. */
#define PRIORITY_NEAREST_BITS 0x3e800000u /* of 0.25, which is that half metre squared */

PKI_INLINE SensePriority pki_priority(bool hostile, pk_awareness level, bool present, float distance_squared) {
    const float clamped = pki_max(distance_squared, 0.25f);
    uint32_t bits;
    memcpy(&bits, &clamped, sizeof bits);
    uint32_t nearness = PRIORITY_NEAREST - pki_min_u32((bits - PRIORITY_NEAREST_BITS) >> 22, PRIORITY_NEAREST);
    return (SensePriority)((hostile ? PRIORITY_HOSTILE : 0u) | level << PRIORITY_LEVEL_SHIFT |
                           (present ? PRIORITY_PRESENT : 0u) | nearness);
}

PKI_INLINE pk_awareness pki_priority_level(SensePriority priority) {
    return (uint32_t)priority >> PRIORITY_LEVEL_SHIFT & 3;
}

/* Whether a new signal takes the link of an old one. `is_later` says that it was sensed after the old one last was. */
PKI_INLINE bool pki_priority_displaces(SensePriority fresh, SensePriority old, bool is_later) {
    if ((fresh ^ old) >> PRIORITY_LEVEL_SHIFT) return fresh > old;
    if (!(old & PRIORITY_PRESENT) && (fresh & PRIORITY_PRESENT || is_later)) return true;
    return (fresh & PRIORITY_NEAREST) >= (old & PRIORITY_NEAREST) + PRIORITY_HYSTERESIS;
}

/* The distance in metres within which a signal has at least this nearness. */
float pki_nearness_reach(uint32_t nearness);
/* How near, in metres, a signal of `level` or less must be to displace a link of this priority. */
float pki_priority_reach(SensePriority old, pk_awareness level);

/* A signal that a sensor may follow up. */
typedef struct Candidate {
    uint64_t signal;
    uint32_t cones;         /* of a sight: a bit for each that holds it */
    uint32_t emitter;       /* of a sight or a report: its place in the index */
    SensePriority priority; /* what its link would have at best */
} Candidate;

/* Sorts candidates by falling priority, keeps up to `most`, and returns how many. If there are more, half of those kept
 * are the best and half are a run of the rest that moves on with `turn`, since the best may all be behind walls.
 * `spare` has room for `count`. */
uint32_t pki_candidates_choose(Candidate *candidates, uint32_t count, uint32_t most, uint32_t turn, Candidate *spare);

#endif
