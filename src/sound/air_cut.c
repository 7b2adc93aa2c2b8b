/* Cutting doors and obstacles out of the air. A box that is cut stays where it is, marked, and its pieces are appended,
 * so a cut changes only the boxes that it touches and is easy to undo. */
#include "sound/air.h"

/* A slanted prism is cut as a staircase of boxes, each of which stands about this many metres proud of it. */
#define AIR_STAIR_STEP 0.2f
/* Half the thickness that a sheet is given. */
#define AIR_SHEET_SKIN 0.01f

enum {
    AIR_MOST_STAIRS = 24
};

typedef struct AirCutter {
    Air *air;
    const pk_allocator *allocator;
    AirBounds solid;
    uint32_t door;
} AirCutter;

/* Connects a new piece to the pieces before it, and to the neighbours of the box that it came from. */
static bool air_connect_piece(const AirCutter *cutter, uint32_t box, uint32_t piece) {
    Air *air = cutter->air;
    for (uint32_t other = air->boxes.at[box].first_piece; other < piece; other++)
        if (!pki_air_connect(air, cutter->allocator, piece, other)) return false;
    for (uint32_t exit = air->boxes.at[box].first_exit; exit != PKI_NONE; exit = air->exits.at[exit].next) {
        uint32_t other = air->exits.at[exit].to;
        if (!air->boxes.at[other].is_cut && !pki_air_connect(air, cutter->allocator, piece, other)) return false;
    }
    return true;
}

static bool air_cut_box(void *user, uint32_t index) {
    const AirCutter *cutter = user;
    Air *air = cutter->air;
    AirBox *box = &air->boxes.at[index];
    const uint32_t door = box->door;
    AirBounds hole = pki_air_overlap(&box->bounds, &cutter->solid), pieces[7];
    if (!pki_air_has_volume(&hole) || (door != PKI_NONE && cutter->door != PKI_NONE)) return true;
    uint32_t around = pki_air_subtract(box->bounds, &hole, pieces), count = around + (cutter->door != PKI_NONE);
    pieces[around] = hole;
    if (!ARRAY_PUSH(cutter->allocator, air->cut, index)) return false;
    box->is_cut = true;
    box->first_piece = air->boxes.count;
    for (uint32_t i = 0; i < count; i++) {
        if (!pki_air_add(air, cutter->allocator, pieces[i], i < around ? door : cutter->door)) return false;
        air->boxes.at[index].piece_count++;
        if (!air_connect_piece(cutter, index, air->boxes.count - 1)) return false;
    }
    return true;
}

PKI_INLINE float air_plan_coordinate(Vec2 point, int axis) {
    return axis ? point.z : point.x;
}

/* Sets the extent of `stair` across `axis` to that of the part of the outline that lies within its extent along it. */
static void air_fit_stair(const AirPrism *prism, int axis, AirBounds *stair) {
    const int across = 2 - axis;
    stair->low[across] = INFINITY;
    stair->high[across] = -INFINITY;
    for (uint32_t i = 0; i < prism->count; i++) {
        Vec2 a = prism->outline[i], b = prism->outline[(i + 1) % prism->count];
        float from = air_plan_coordinate(a, axis), to = air_plan_coordinate(b, axis);
        if (pki_max(from, to) < stair->low[axis] || pki_min(from, to) > stair->high[axis]) continue;
        for (int end = 0; end < 2; end++) {
            float at = pki_clamp(end ? to : from, stair->low[axis], stair->high[axis]);
            float share = from == to ? (float)end : (at - from) / (to - from);
            float reached = air_plan_coordinate(v2_add(a, v2_scale(v2_sub(b, a), share)), across);
            stair->low[across] = pki_min(stair->low[across], reached);
            stair->high[across] = pki_max(stair->high[across], reached);
        }
    }
}

bool pki_air_cut(Air *air, const pk_allocator *allocator, const AirPrism *prism, uint32_t door) {
    AirBounds whole = {{INFINITY, prism->bottom, INFINITY}, {-INFINITY, prism->top, -INFINITY}};
    float slant = 0, far = 0;
    for (uint32_t i = 0; i < prism->count; i++) {
        Vec2 corner = prism->outline[i], edge = v2_sub(prism->outline[(i + 1) % prism->count], corner);
        whole =
            pki_air_union(&whole, &(AirBounds){{corner.x, prism->bottom, corner.z}, {corner.x, prism->top, corner.z}});
        slant = pki_max(slant, pki_min(fabsf(edge.x), fabsf(edge.z)));
        far = pki_max(far, pki_max(fabsf(corner.x), fabsf(corner.z)));
    }
    const int axis = pki_air_extent(&whole, 0) >= pki_air_extent(&whole, 2) ? 0 : 2;
    const uint32_t stairs = (uint32_t)pki_min(slant / AIR_STAIR_STEP + 1, AIR_MOST_STAIRS);
    const float tread = pki_air_extent(&whole, axis) / (float)stairs, skin = pki_max(AIR_SHEET_SKIN, far / (1 << 22));
    for (uint32_t i = 0; i < stairs; i++) {
        AirCutter cutter = {air, allocator, whole, door};
        cutter.solid.low[axis] = whole.low[axis] + tread * (float)i;
        if (i + 1 < stairs) cutter.solid.high[axis] = whole.low[axis] + tread * (float)(i + 1);
        air_fit_stair(prism, axis, &cutter.solid);
        cutter.solid.low[2 - axis] -= skin;
        cutter.solid.high[2 - axis] += skin;
        if (!pki_air_visit(air, &cutter.solid, air_cut_box, &cutter)) return false;
    }
    return true;
}

static bool air_copy_array(const pk_allocator *allocator, Array *copy, const Array *original, size_t item_size) {
    if (!pki_array_reserve(allocator, copy, original->count, item_size)) return false;
    if (original->count) memcpy(copy->at, original->at, original->count * item_size);
    copy->count = original->count;
    return true;
}

static void air_restore_box(Air *copy, const Air *original, uint32_t box) {
    if (box < original->boxes.count) copy->boxes.at[box] = original->boxes.at[box];
}

bool pki_air_copy(Air *copy, const pk_allocator *allocator, const Air *original) {
    copy->margin = original->margin;
    /* The boxes are copied last, so a copy that has them is complete. */
    if (!copy->boxes.count)
        return air_copy_array(allocator, &copy->exits.raw, &original->exits.raw, sizeof(AirExit)) &&
               air_copy_array(allocator, &copy->nodes.raw, &original->nodes.raw, sizeof(AirNode)) &&
               air_copy_array(allocator, &copy->boxes.raw, &original->boxes.raw, sizeof(AirBox));
    for (uint32_t i = original->exits.count; i < copy->exits.count; i++)
        air_restore_box(copy, original, copy->exits.at[i].to);
    for (uint32_t i = 0; i < copy->cut.count; i++) air_restore_box(copy, original, copy->cut.at[i]);
    copy->boxes.count = original->boxes.count;
    copy->exits.count = original->exits.count;
    copy->cut.count = 0;
    return true;
}
