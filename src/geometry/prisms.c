#include "geometry/prisms.h"

/* Rays meet a prism this far below its base too, since the base stands on a navmesh that may float above the ground. */
#define PRISM_SKIRT 0.15f

bool pki_prism_holds(const Prism *prism, Vec2 point) {
    if (prism->radius > 0) return v2_distance(prism->centre, point) <= prism->radius;
    for (uint32_t part = 0; part < prism->part_count; part++)
        if (pki_convex_distance(pki_prism_part(prism, part), point) <= 0) return true;
    return false;
}

static bool clip_to_circle(const Prism *prism, Vec2 from, Vec2 to, ConvexSpan *span) {
    Vec2 way = v2_sub(to, from), aside = v2_sub(prism->centre, from);
    float squared = v2_dot(way, way);
    *span = (ConvexSpan){0, 1, NULL};
    if (squared == 0) return v2_length(aside) <= prism->radius;
    float middle = v2_dot(aside, way) / squared;
    Vec2 miss = v2_sub(aside, v2_scale(way, middle));
    float room = prism->radius * prism->radius - v2_dot(miss, miss);
    if (room < 0) return false;
    float half = sqrtf(room / squared);
    span->enter = pki_max(middle - half, 0);
    span->leave = pki_min(middle + half, 1);
    return true;
}

bool pki_prism_clip(const Prism *prism, uint32_t part, const pk_ray *ray, ConvexSpan *span) {
    float from = ray->from.y, rise = ray->to.y - from, bottom = prism->bottom - PRISM_SKIRT;
    if (pki_min(from, ray->to.y) > prism->top || pki_max(from, ray->to.y) < bottom) return false;
    Vec2 start = v3_plan(ray->from), end = v3_plan(ray->to);
    if (prism->radius > 0 ? !clip_to_circle(prism, start, end, span)
                          : !pki_convex_clip(pki_prism_part(prism, part), 0, start, end, span))
        return false;
    if (rise != 0) {
        float at_bottom = (bottom - from) / rise, at_top = (prism->top - from) / rise;
        span->enter = pki_max(span->enter, pki_min(at_bottom, at_top));
        span->leave = pki_min(span->leave, pki_max(at_bottom, at_top));
    }
    return span->enter <= span->leave;
}

bool pki_prisms_reserve(PrismSet *set, const pk_allocator *allocator, uint32_t index, uint32_t corner_count) {
    if (index / 64 >= set->blocks.count && !ARRAY_RESIZE(allocator, set->blocks, index / 64 + 1)) return false;
    if (index >= set->prisms.count && !ARRAY_RESIZE(allocator, set->prisms, (size_t)index + 1)) return false;
    return ARRAY_RESERVE(allocator, set->prisms.at[index].sides,
                         pki_max_u32(CIRCLE_SIDES, corner_count * OUTLINE_SIDES_EACH));
}

void pki_prisms_free(PrismSet *set, const pk_allocator *allocator) {
    for (uint32_t i = 0; i < set->prisms.count; i++) ARRAY_FREE(allocator, set->prisms.at[i].sides);
    ARRAY_FREE(allocator, set->prisms);
    ARRAY_FREE(allocator, set->blocks);
}

static void flip_strips(uint64_t *strips, StripRange range, uint64_t bit) {
    for (uint32_t i = range.first; i <= range.last; i++) strips[i % PRISM_STRIPS] ^= bit;
}

/* Most ranges have up to three strips, which are joined without a loop. */
PKI_INLINE uint64_t join_strips(const uint64_t *strips, StripRange range) {
    uint64_t bits = strips[range.first % PRISM_STRIPS] | strips[(range.first + range.last) / 2 % PRISM_STRIPS] |
                    strips[range.last % PRISM_STRIPS];
    if (range.last - range.first > 2)
        for (uint32_t i = range.first + 1; i < range.last; i++) bits |= strips[i % PRISM_STRIPS];
    return bits;
}

void pki_prisms_show(PrismSet *set, uint32_t index, bool present) {
    PrismBlock *block = &set->blocks.at[index / 64];
    uint64_t bit = (uint64_t)1 << index % 64;
    if (((block->present & bit) != 0) == present) return;
    PlanBox box = set->prisms.at[index].box;
    block->present ^= bit;
    set->present += present ? 1 : UINT32_MAX;
    flip_strips(block->columns, pki_strips_between(box.low.x, box.high.x), bit);
    flip_strips(block->rows, pki_strips_between(box.low.z, box.high.z), bit);
}

void pki_prisms_hide_all(PrismSet *set) {
    if (set->present) memset(set->blocks.at, 0, set->blocks.count * sizeof *set->blocks.at);
    set->present = 0;
}

static void measure_prism(Prism *prism) {
    PlanBox box = {prism->sides.at[0].start, prism->sides.at[0].start};
    prism->sides.count = prism->part_ends[prism->part_count - 1];
    for (uint32_t i = 1; i < prism->sides.count; i++) box = pki_box_with(box, prism->sides.at[i].start);
    float extent = pki_max(pki_max(-box.low.x, box.high.x), pki_max(-box.low.z, box.high.z));
    prism->skin = pki_max(1e-3f, extent * 4e-7f);
    prism->box = pki_box_grown(box, prism->skin);
}

static void divide_and_place(Prism *prism, const PrismShape *shape) {
    ConvexSide *sides = prism->sides.at;
    if (shape->corner_count) {
        prism->part_count = (uint8_t)pki_outline_divide(shape->corners, shape->corner_count, sides, prism->part_ends);
    } else {
        float x = shape->width / 2, z = shape->depth / 2;
        const ConvexSide box[4] = {{{-x, -z}, {0, -1}}, {{x, -z}, {1, 0}}, {{x, z}, {0, 1}}, {{-x, z}, {-1, 0}}};
        memcpy(sides, box, sizeof box);
        prism->part_ends[0] = 4;
    }
    Vec2 ahead = pki_direction(shape->facing), right = v2_right(ahead);
    for (ConvexSide *side = sides; side < sides + prism->part_ends[prism->part_count - 1]; side++) {
        side->start = v2_add(prism->centre, v2_sub(v2_scale(right, side->start.x), v2_scale(ahead, side->start.z)));
        side->normal = v2_sub(v2_scale(right, side->normal.x), v2_scale(ahead, side->normal.z));
    }
}

void pki_prisms_shape(PrismSet *set, uint32_t index, const PrismShape *shape) {
    pki_prisms_show(set, index, false);
    Prism *prism = &set->prisms.at[index];
    prism->centre = v3_plan(shape->at);
    prism->radius = shape->corner_count ? 0 : shape->radius;
    prism->bottom = shape->at.y;
    prism->top = shape->at.y + shape->height;
    prism->part_count = 1;
    if (prism->radius > 0)
        prism->part_ends[0] = (uint8_t)pki_convex_of_circle(prism->centre, prism->radius, prism->sides.at);
    else
        divide_and_place(prism, shape);
    measure_prism(prism);
}

void pki_prisms_shape_sheet(PrismSet *set, uint32_t index, Vec3 from, Vec3 to, float height) {
    pki_prisms_show(set, index, false);
    Prism *prism = &set->prisms.at[index];
    prism->centre = v3_plan(v3_lerp(from, to, 0.5f));
    prism->radius = 0;
    prism->bottom = pki_min(from.y, to.y);
    prism->top = pki_max(from.y, to.y) + height;
    prism->part_count = 1;
    prism->part_ends[0] = (uint8_t)pki_convex_of_line(v3_plan(from), v3_plan(to), false, prism->sides.at);
    measure_prism(prism);
}

/* The processor cannot predict which boxes meet, so no branch depends on one. */
static bool scan_next_block(PrismScan *scan) {
    const PrismSet *set = scan->set;
    const PlanBox box = scan->box;
    uint64_t found = 0;
    uint32_t next = scan->next_block;
    for (; !found && next < set->blocks.count; next++) {
        const PrismBlock *block = &set->blocks.at[next];
        uint64_t near = join_strips(block->columns, scan->columns) & join_strips(block->rows, scan->rows);
        for (; near; near &= near - 1) {
            uint32_t bit = pki_lowest_bit(near);
            found |= (uint64_t)pki_boxes_meet(set->prisms.at[next * 64 + bit].box, box) << bit;
        }
    }
    scan->next_block = next;
    scan->candidates = found;
    return found != 0;
}

uint32_t pki_prisms_next(PrismScan *scan) {
    if (!scan->candidates && !scan_next_block(scan)) return PKI_NONE;
    uint32_t index = (scan->next_block - 1) * 64 + pki_lowest_bit(scan->candidates);
    scan->candidates &= scan->candidates - 1;
    return index;
}
