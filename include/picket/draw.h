/* Debug drawing: a world as a flat list of lines, triangles and labels, for any renderer. */
#ifndef PICKET_DRAW_H
#define PICKET_DRAW_H

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bits, in the order in which they are listed, which is also a good order to paint them. Each says what an item's
 * `index` is, if it has one. */
typedef uint32_t pk_draw_layers;
enum {
    PK_DRAW_NAVMESH = 1 << 0,     /* its triangles, and lines along its borders */
    PK_DRAW_LIGHTS = 1 << 1,      /* for each lamp that is on, a fan cut by the walls; and a mark for all. The lamp. */
    PK_DRAW_CONES = 1 << 2,       /* a fan cut by the walls, and its outline. The cone, counted over its agent. */
    PK_DRAW_WALLS = 1 << 3,       /* a grid's tops and outlines, or a mesh's outlines. 1 for a low wall. */
    PK_DRAW_DOORS = 1 << 4,       /* a line along the foot of each. The door, or one of the PK_DRAW_INDEX_ values. */
    PK_DRAW_CONNECTIONS = 1 << 5, /* an arrow each way that it can be taken. The connection. */
    PK_DRAW_SOUNDS = 1 << 6,      /* rings at the range of lasting sounds (0), and the way of what was heard (1) */
    PK_DRAW_PATHS = 1 << 7,       /* from each agent along the corners ahead of it, and why it waits */
    PK_DRAW_SLOTS = 1 << 8,       /* a ring for each, with a line to its member. The slot. */
    /* An arrow from helper to ward (0), and a square on each claimed place (1). For the latest place query: a ring on
     * each point that was scored, sized by its score (2), and a cross on each that was rejected, with a label for each
     * cause (3). A small ring on each point of a search that nobody has seen (4). A hexagon on each spot (5), a ring
     * round whoever holds or waits for a token (6), and as labels an agent's state (7) and its bark (8). */
    PK_DRAW_DUTIES = 1 << 9,
    PK_DRAW_LINKS = 1 << 10,  /* a line to each believed position, and a diamond there. The awareness. */
    PK_DRAW_AGENTS = 1 << 11, /* each body's outline, facing and name */

    /* What never changes, and is costly on a large level: list it once and keep it. */
    PK_DRAW_STATIC = PK_DRAW_NAVMESH | PK_DRAW_WALLS | PK_DRAW_CONNECTIONS,
    PK_DRAW_DYNAMIC = (PK_DRAW_AGENTS * 2 - 1) & ~PK_DRAW_STATIC
};

/* PK_DRAW_DOORS also holds the other parts of a level that change, each as a filled footprint and its outline. Their
 * indices are above any door's. */
enum {
    PK_DRAW_INDEX_OBSTACLE = 0x1000000,
    PK_DRAW_INDEX_AREA,
    PK_DRAW_INDEX_SMOKE, /* an area with opacity */
    PK_DRAW_INDEX_OFF /* the outline of an obstacle or an area that is switched off, or a cross on such a connection */
};

typedef uint32_t pk_draw_kind;
enum {
    PK_DRAW_LINE,     /* between the first two points */
    PK_DRAW_TRIANGLE, /* to be seen from both sides. Those of a fan all start at its centre. */
    PK_DRAW_LABEL     /* `text`, at the first point */
};

typedef struct pk_draw_item {
    pk_draw_kind kind;
    pk_draw_layers layer; /* one bit */
    uint32_t color;       /* 0xRRGGBBAA */
    uint32_t index;
    pk_agent_id agent; /* whose it is, or null */
    pk_vec3 points[3]; /* on the floor, but for the tops of walls: lift them a little in a 3D view */
    uint32_t reserved;
    const char *text; /* never null; valid until the world next changes */
    const void *reserved_pointer;
} pk_draw_item;

typedef struct pk_draw_def {
    uint32_t size;
    pk_draw_layers layers; /* default PK_DRAW_DYNAMIC */
    pk_agent_id agent;     /* leaves out what belongs to other agents; default null, for all */
    float tolerance;       /* how far a curve or a shadow's edge may stray, in metres: 0.001 to 10; default 0.02 */
    uint32_t reserved;
} pk_draw_def;

PK_API void pk_draw_def_init(pk_draw_def *def, uint32_t size);
/* Lists the items; those of one figure follow one another, its triangles first. A cone is drawn if its `draw` flag and
 * its sensor's are set, and is cut by the built-in level at eye height. `def` may be null. It changes nothing
 * in the simulation. Not from a callback. */
PK_API pk_status pk_world_draw(pk_world *world, const pk_draw_def *def, pk_draw_item *out, uint32_t capacity,
                               uint32_t stride, uint32_t *count);

/* Lists the triangles that the built-in level was given to block sight, three corners each, so that a 3D view can show
 * it solid. A grid has none: its walls' tops are in PK_DRAW_WALLS. */
PK_API pk_status pk_world_get_level_corners(const pk_world *world, pk_vec3 *out, uint32_t capacity, uint32_t stride,
                                            uint32_t *count);

#ifdef __cplusplus
}
#endif
#endif
