/* Reducing the boxes that a level of triangles starts with. Slanted geometry leaves thousands of small ones along its
 * surface, which would slow every search and lead nowhere. */
#include "sound/portal.h"

/* How many metres of air may be given up beside a wall, and over a floor or under a ceiling. */
static const float air_erosion_limits[3] = {0.75f, 1.5f, 0.75f};
/* A box whose width and depth add up to more metres than this is no longer counted as rough. */
#define AIR_SMALL_BOX 5.0f

enum {
    AIR_MOST_NEIGHBOURS = 64,
    AIR_EROSION_PASSES = 2
};

/* Merging. Each pass turns the axes of every box round, so that one comparison serves for all three. */

static int air_compare_faces(const AirBounds *a, const AirBounds *b) {
    for (int axis = 1; axis < 3; axis++) {
        if (a->low[axis] != b->low[axis]) return a->low[axis] < b->low[axis] ? -1 : 1;
        if (a->high[axis] != b->high[axis]) return a->high[axis] < b->high[axis] ? -1 : 1;
    }
    return 0;
}

static bool air_box_before(const void *first, const void *second) {
    const AirBounds *a = &((const AirBox *)first)->bounds, *b = &((const AirBox *)second)->bounds;
    int order = air_compare_faces(a, b);
    return order ? order < 0 : a->low[0] < b->low[0];
}

/* Joins boxes that share a whole face. False if out of memory. */
static bool air_merge_boxes(Air *air, const pk_allocator *allocator) {
    AirBox *boxes = air->boxes.at, *spare = pki_alloc(allocator, air->boxes.count, sizeof *spare);
    if (!spare) return false;
    for (int pass = 0; pass < 3 && air->boxes.count; pass++) {
        pki_sort(boxes, spare, air->boxes.count, sizeof *boxes, air_box_before);
        uint32_t kept = 1;
        for (uint32_t i = 1; i < air->boxes.count; i++) {
            AirBox *last = &boxes[kept - 1];
            if (last->bounds.high[0] == boxes[i].bounds.low[0] && !air_compare_faces(&last->bounds, &boxes[i].bounds)) {
                last->bounds.high[0] = boxes[i].bounds.high[0];
                last->is_rough &= boxes[i].is_rough;
            } else {
                boxes[kept++] = boxes[i];
            }
        }
        air->boxes.count = kept;
        for (uint32_t i = 0; i < kept; i++) {
            const AirBounds was = boxes[i].bounds;
            boxes[i].bounds =
                (AirBounds){{was.low[1], was.low[2], was.low[0]}, {was.high[1], was.high[2], was.high[0]}};
        }
    }
    pki_free(allocator, spare);
    return true;
}

/* Eroding. A thin box that lies against something solid is removed, unless it is the only local connection between two
 * of its neighbours. So no opening is ever closed. */

typedef struct AirErosion {
    float volume;
    uint32_t box;
} AirErosion;

static bool air_erodes_before(const void *a, const void *b) {
    return ((const AirErosion *)a)->volume < ((const AirErosion *)b)->volume;
}

static bool air_are_connected(const Air *air, uint32_t *boxes, uint32_t count) {
    uint32_t reached = 1;
    for (uint32_t from = 0; from < reached && reached < count; from++) {
        for (uint32_t i = reached; i < count; i++) {
            uint32_t box = boxes[i];
            if (!pki_air_boxes_touch(&air->boxes.at[boxes[from]], &air->boxes.at[box])) continue;
            boxes[i] = boxes[reached];
            boxes[reached++] = box;
        }
    }
    return reached >= count;
}

/* `depths` tells for each removed box how far from the geometry it reached, as a share of the limit. */
static void air_try_eroding(Air *air, uint32_t index, float *depths) {
    AirBox *box = &air->boxes.at[index];
    uint32_t neighbours[AIR_MOST_NEIGHBOURS], count = 0;
    float open[6] = {0}, behind[6] = {0}; /* by face: its area that is air, and the depth already removed there */
    for (uint32_t exit = box->first_exit; exit != PKI_NONE; exit = air->exits.at[exit].next) {
        const uint32_t other = air->exits.at[exit].to;
        const Portal portal = pki_portal_between(box, &air->boxes.at[other]);
        const uint32_t face = 2 * portal.axis + (portal.bounds.low[portal.axis] == box->bounds.high[portal.axis]);
        if (air->boxes.at[other].is_cut) {
            behind[face] = pki_max(behind[face], depths[other]);
            continue;
        }
        if (count == AIR_MOST_NEIGHBOURS) return;
        neighbours[count++] = other;
        open[face] += (float)pki_air_cross_section(&portal.bounds, (int)portal.axis);
    }
    float depth = INFINITY;
    for (int face = 0; face < 6; face++)
        if (open[face] <= pki_air_cross_section(&box->bounds, face / 2) / 4)
            depth =
                pki_min(depth, behind[face] + pki_air_extent(&box->bounds, face / 2) / air_erosion_limits[face / 2]);
    if (depth > 1 || !air_are_connected(air, neighbours, count)) return;
    box->is_cut = true;
    depths[index] = depth;
}

/* Marks the boxes to remove as cut, the smallest first. False if out of memory. */
static bool air_erode(Air *air, const pk_allocator *allocator) {
    AirErosion *order = pki_alloc(allocator, 2 * (size_t)air->boxes.count, sizeof *order);
    float *depths = pki_alloc(allocator, air->boxes.count, sizeof *depths);
    const bool has_memory = order && depths;
    uint32_t count = 0;
    for (uint32_t i = 0; has_memory && i < air->boxes.count; i++) {
        const AirBounds *bounds = &air->boxes.at[i].bounds;
        if (air->boxes.at[i].is_rough)
            order[count++] = (AirErosion){(float)pki_air_cross_section(bounds, 0) * pki_air_extent(bounds, 0), i};
    }
    if (count) pki_sort(order, order + count, count, sizeof *order, air_erodes_before);
    for (int pass = 0; pass < AIR_EROSION_PASSES; pass++)
        for (uint32_t i = 0; i < count; i++)
            if (!air->boxes.at[order[i].box].is_cut) air_try_eroding(air, order[i].box, depths);
    pki_free(allocator, order);
    pki_free(allocator, depths);
    return has_memory;
}

bool pki_air_simplify(Air *air, const pk_allocator *allocator) {
    if (!air_merge_boxes(air, allocator) || !pki_air_link(air, allocator) || !air_erode(air, allocator)) return false;
    Air simple = {.margin = air->margin + air_erosion_limits[0]};
    bool has_memory = true;
    for (const AirBox *box = air->boxes.at; has_memory && box < air->boxes.at + air->boxes.count; box++) {
        const bool is_small = pki_air_extent(&box->bounds, 0) + pki_air_extent(&box->bounds, 2) <= AIR_SMALL_BOX;
        const AirBox kept = {box->bounds, PKI_NONE, PKI_NONE, .is_rough = box->is_rough && is_small};
        has_memory = box->is_cut || ARRAY_PUSH(allocator, simple.boxes, kept);
    }
    pki_air_free(air, allocator);
    *air = simple;
    return has_memory && pki_air_link(air, allocator);
}
