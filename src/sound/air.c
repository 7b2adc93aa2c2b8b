/* Storing the boxes of air, finding them by place, and finding the portals between them. */
#include "sound/air.h"

enum {
    AIR_BOXES_PER_LEAF = 4,
    /* Below this depth the tree is split by count and not by place, which bounds the recursion. */
    AIR_TREE_SPATIAL_DEPTH = 48
};

bool pki_air_add(Air *air, const pk_allocator *allocator, AirBounds bounds, uint32_t door) {
    return ARRAY_PUSH(allocator, air->boxes, (AirBox){.bounds = bounds, .first_exit = PKI_NONE, .door = door});
}

void pki_air_free(Air *air, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, air->boxes);
    ARRAY_FREE(allocator, air->exits);
    ARRAY_FREE(allocator, air->nodes);
    ARRAY_FREE(allocator, air->cut);
}

uint32_t pki_air_subtract(AirBounds whole, const AirBounds *hole, AirBounds pieces[6]) {
    uint32_t count = 0;
    /* The thickest slab comes off first, so that the large pieces are whole and the slivers are small. */
    for (;; count++) {
        int best = -1;
        float thickest = 0;
        for (int side = 0; side < 6; side++) {
            int axis = side / 2;
            float thickness = side % 2 ? whole.high[axis] - hole->high[axis] : hole->low[axis] - whole.low[axis];
            if (thickness <= thickest) continue;
            thickest = thickness;
            best = side;
        }
        if (best < 0) return count;
        int axis = best / 2;
        pieces[count] = whole;
        if (best % 2)
            pieces[count].low[axis] = whole.high[axis] = hole->high[axis];
        else
            pieces[count].high[axis] = whole.low[axis] = hole->low[axis];
    }
}

static float air_box_middle(const AirBox *box, int axis) {
    return (box->bounds.low[axis] + box->bounds.high[axis]) / 2;
}

/* Splits boxes in two at the middle of the axis along which they are most spread, and returns how many come first. */
static uint32_t air_partition(AirBox *boxes, uint32_t count) {
    int widest = 0;
    float spread = -1, middle = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            low = pki_min(low, air_box_middle(&boxes[i], axis));
            high = pki_max(high, air_box_middle(&boxes[i], axis));
        }
        if (high - low <= spread) continue;
        widest = axis;
        spread = high - low;
        middle = (low + high) / 2;
    }
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (air_box_middle(&boxes[i], widest) >= middle) continue;
        AirBox moved = boxes[i];
        boxes[i] = boxes[before];
        boxes[before++] = moved;
    }
    return before && before < count ? before : count / 2;
}

static bool air_build_node(Air *air, const pk_allocator *allocator, uint32_t first, uint32_t count, uint32_t depth) {
    uint32_t index = air->nodes.count;
    AirBox *boxes = air->boxes.at + first;
    AirNode node = {boxes->bounds, first, count};
    if (!ARRAY_PUSH(allocator, air->nodes, node)) return false;
    for (uint32_t i = 1; i < count; i++) node.bounds = pki_air_union(&node.bounds, &boxes[i].bounds);
    if (count > AIR_BOXES_PER_LEAF) {
        uint32_t before = depth < AIR_TREE_SPATIAL_DEPTH ? air_partition(boxes, count) : count / 2;
        if (!air_build_node(air, allocator, first, before, depth + 1) ||
            !air_build_node(air, allocator, first + before, count - before, depth + 1))
            return false;
        node.box_count = 0;
    }
    node.after = air->nodes.count;
    air->nodes.at[index] = node;
    return true;
}

PKI_INLINE bool air_bounds_meet(const AirBounds *a, const AirBounds *b) {
    return a->low[0] <= b->high[0] && b->low[0] <= a->high[0] && a->low[2] <= b->high[2] && b->low[2] <= a->high[2] &&
           a->low[1] <= b->high[1] && b->low[1] <= a->high[1];
}

static bool air_visit_boxes(const Air *air, uint32_t first, uint32_t count, const AirBounds *bounds, AirVisitor visit,
                            void *user) {
    for (uint32_t i = first; i < first + count; i++) {
        const AirBox *box = &air->boxes.at[i];
        if (!air_bounds_meet(&box->bounds, bounds)) continue;
        if (!(box->is_cut ? air_visit_boxes(air, box->first_piece, box->piece_count, bounds, visit, user)
                          : visit(user, i)))
            return false;
    }
    return true;
}

bool pki_air_visit(const Air *air, const AirBounds *bounds, AirVisitor visit, void *user) {
    for (uint32_t i = 0; i < air->nodes.count;) {
        const AirNode *node = &air->nodes.at[i];
        bool meets = air_bounds_meet(&node->bounds, bounds);
        if (meets && node->box_count && !air_visit_boxes(air, node->first_box, node->box_count, bounds, visit, user))
            return false;
        i = meets ? i + 1 : node->after;
    }
    return true;
}

bool pki_air_connect(Air *air, const pk_allocator *allocator, uint32_t box, uint32_t other) {
    AirBox *a = &air->boxes.at[box], *b = &air->boxes.at[other];
    if (!pki_air_boxes_touch(a, b)) return true;
    if (!ARRAY_RESERVE(allocator, air->exits, (size_t)air->exits.count + 2)) return false;
    air->exits.at[air->exits.count] = (AirExit){other, a->first_exit};
    a->first_exit = air->exits.count++;
    air->exits.at[air->exits.count] = (AirExit){box, b->first_exit};
    b->first_exit = air->exits.count++;
    return true;
}

typedef struct AirLinker {
    Air *air;
    const pk_allocator *allocator;
    uint32_t box;
} AirLinker;

static bool air_link_neighbour(void *user, uint32_t other) {
    const AirLinker *linker = user;
    return other <= linker->box || pki_air_connect(linker->air, linker->allocator, linker->box, other);
}

bool pki_air_link(Air *air, const pk_allocator *allocator) {
    if (air->boxes.count && !air_build_node(air, allocator, 0, air->boxes.count, 0)) return false;
    for (AirLinker linker = {air, allocator, 0}; linker.box < air->boxes.count; linker.box++)
        if (!pki_air_visit(air, &air->boxes.at[linker.box].bounds, air_link_neighbour, &linker)) return false;
    return true;
}

bool pki_air_from_plane(Air *air, const pk_allocator *allocator, float height) {
    const float far = 2 * PK_MAX_COORDINATE;
    air->margin = height / 4;
    return pki_air_add(air, allocator, (AirBounds){{-far, 0, -far}, {far, height, far}}, PKI_NONE) &&
           pki_air_link(air, allocator);
}
