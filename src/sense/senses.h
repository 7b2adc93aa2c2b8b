/* What the rest of the core reads of the senses. While trees run in parallel, links do not change. */
#ifndef PKI_SENSE_SENSES_H
#define PKI_SENSE_SENSES_H

#include "picket/senses.h"
#include "scene/module.h"

extern const Module pki_senses_module;
void pki_senses_step(pk_world *world);

/* Links are most of an agent's memory, hence the packing. */
typedef struct Link {
    uint64_t signal;
    Time sensed_at;
    Vec3 position;     /* believed; meaningless while `level` is none */
    float progress;    /* seconds */
    uint32_t held_low; /* with the next, the low bits of pki_link_held_at */
    uint32_t held_high : 24;
    uint32_t level : 2;   /* the awareness */
    uint32_t sensed : 2;  /* the level sensed at the last look */
    uint32_t in_view : 2; /* the highest level among the cones that had it in sight then; none if it was out of sight */
    uint32_t sense : 2;
} Link;

/* When its level was last sensed or reached. The 56 bits that are kept span more than the longest cool-down. */
PKI_INLINE Time pki_link_held_at(const Link *link, Time now) {
    uint64_t kept = (uint64_t)link->held_high << 32 | link->held_low;
    return now - (Time)(((uint64_t)now - kept) << 8 >> 8);
}

PKI_INLINE void pki_link_hold(Link *link, Time time) {
    link->held_low = (uint32_t)time;
    link->held_high = (uint32_t)(time >> 32) & 0xffffff;
}

/* The link's agent, or PKI_NONE. */
uint32_t pki_link_agent(const pk_world *world, const Link *link);
bool pki_link_hostile(const pk_world *world, uint32_t slot, const Link *link);
/* By awareness; of equals, the one sensed more recently wins, and after that the lower id. */
PKI_INLINE bool pki_link_stronger(const Link *link, const Link *other) {
    if (link->level != other->level) return link->level > other->level;
    return link->sensed_at != other->sensed_at ? link->sensed_at > other->sensed_at : link->signal < other->signal;
}

/* Walks an agent's links that have some awareness:
 *     for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);) use(walk.link); */
typedef struct LinkWalk {
    const Link *link, *end;
    const struct Sensor *sensor;
    const Heap *heap;
    HeapRef next;
} LinkWalk;

LinkWalk pki_links(const pk_world *world, uint32_t slot);
bool pki_links_next(LinkWalk *walk);

/* The highest of all its links. */
pk_awareness pki_awareness(const pk_world *world, uint32_t slot);
/* Each of these gives the strongest such link that has some awareness, or null. */
const Link *pki_threat(const pk_world *world, uint32_t slot);
const Link *pki_link_to_signal(const pk_world *world, uint32_t slot, uint64_t signal);
const Link *pki_link_to_agent(const pk_world *world, uint32_t slot, uint32_t other);
/* The nearest hostile link that is in sight and has some awareness, or null. */
const Link *pki_nearest_threat_in_sight(const pk_world *world, uint32_t slot);

/* Where the agent in `slot` takes `other` to be: the truth for itself, for its squad, for friends and when `slot` is
 * PKI_NONE; else what its strongest link says. False if it has no idea. */
bool pki_believed_position(const pk_world *world, uint32_t slot, uint32_t other, Vec3 *out);

#endif
