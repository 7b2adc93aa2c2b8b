/* A walk map: points on a lattice, grown outwards from one point by short walks, each with the way back to it.
 *
 * It asks only for nearest points, so it needs no navmesh of ours. Where a wall is in the way, the point is the nearest
 * that a short walk reaches, which lets the map through doorways that lie between the lattice's lines. */
#ifndef PKI_TASKS_WALK_MAP_H
#define PKI_TASKS_WALK_MAP_H

#include "tasks/tasks.h"

enum {
    MOST_WALK_NODES = 1024,
    WALK_NODE_OPEN = 0x80 /* among `marks`: its neighbours are yet to be tried. The other bits are the owner's. */
};

typedef struct WalkNode {
    Vec3 at;
    float cost;      /* of the way from the first node */
    uint16_t parent; /* the first node is its own */
    uint8_t penalty; /* added to the cost of each metre walked to it */
    uint8_t marks;
} WalkNode;

/* State. All zero is empty. */
typedef struct WalkMap {
    HeapRef nodes;
    uint32_t count, capacity;
    float spacing;
} WalkMap;

/* The rows for a member `map`. */
#define WALK_MAP_FIELDS(record) PK_FIELD(record, map.count, UINT32), PK_FIELD(record, map.spacing, FLOAT)

typedef struct WalkRules {
    /* With a goal the map grows towards it, by A*. Without one it grows evenly, and a parent precedes its children. */
    const Vec3 *goal;
    uint32_t most_nodes;
    float most_cost;
    float radius; /* in plan, from the first node */
    /* May be null. What it returns is ignored if it leaves the inquiry `awaited`. */
    uint8_t (*penalty)(Inquiry *inquiry, const void *user, Vec3 at);
    const void *user;
} WalkRules;

typedef enum WalkGrowth {
    WALK_GROWING,  /* answers are awaited, or the work allowed is spent */
    WALK_COMPLETE, /* it can grow no further */
    WALK_AT_GOAL
} WalkGrowth;

/* Valid until a map grows or a place query runs. */
PKI_INLINE WalkNode *pki_walk_nodes(const pk_world *world, const WalkMap *map) {
    return map->nodes ? pki_heap_at(&world->tactics->heap, map->nodes) : NULL;
}

/* Gives an empty map its first node. It stays empty if memory runs out. */
void pki_walk_map_begin(pk_world *world, WalkMap *map, Vec3 start, float spacing);
/* Grows the map until the inquiry has done `most_work`. At the goal, `last` gets the node that leads to it. */
WalkGrowth pki_walk_map_grow(Inquiry *inquiry, WalkMap *map, const WalkRules *rules, uint32_t most_work,
                             uint32_t *last);
void pki_walk_map_release(pk_world *world, WalkMap *map);
/* After its owner's record, which holds WALK_MAP_FIELDS. */
void pki_walk_map_archive(pk_world *world, Archive *archive, WalkMap *map);

#endif
