/* The pen: lines, shapes and fans of sight, added to a draw list. */
#include "inspect/draw.h"

#include "level/level_state.h"

#define PEN_ARROW_HEAD 0.35f
/* Degrees between a fan's first rays. It looks halfway between them too, so only a thinner pillar is missed. */
#define FAN_STEP 4.0f
#define FAN_MAX_DEPTH 10

static void pen_add(Pen *pen, pk_draw_kind kind, Vec3 a, Vec3 b, Vec3 c, const char *text) {
    pk_draw_item item = pen->style;
    item.kind = kind;
    item.points[0] = pki_to_host(pen->world, a);
    item.points[1] = pki_to_host(pen->world, b);
    item.points[2] = pki_to_host(pen->world, c);
    item.text = text;
    pki_listing_add(&pen->listing, &item, sizeof item);
}

void pki_pen_line(Pen *pen, Vec3 from, Vec3 to) {
    pen_add(pen, PK_DRAW_LINE, from, to, to, "");
}

void pki_pen_triangle(Pen *pen, Vec3 a, Vec3 b, Vec3 c) {
    pen_add(pen, PK_DRAW_TRIANGLE, a, b, c, "");
}

void pki_pen_label(Pen *pen, Vec3 at, const char *text) {
    if (*text) pen_add(pen, PK_DRAW_LABEL, at, at, at, text);
}

static Vec3 pen_towards(Vec3 centre, float facing, float distance) {
    return v3_add(centre, v2_at_height(v2_scale(pki_direction(facing), distance), 0));
}

void pki_pen_arrow(Pen *pen, Vec3 from, Vec3 to) {
    float back = pki_facing(v3_plan(v3_sub(from, to))), head = pki_min(PEN_ARROW_HEAD, v3_distance(from, to) / 2);
    pki_pen_line(pen, from, to);
    pki_pen_line(pen, to, pen_towards(to, back - 25, head));
    pki_pen_line(pen, to, pen_towards(to, back + 25, head));
}

void pki_pen_polygon(Pen *pen, Vec3 centre, float radius, uint32_t sides, float facing) {
    Vec3 first = pen_towards(centre, facing, radius), last = first;
    for (uint32_t i = 1; i <= sides; i++) {
        Vec3 next = i == sides ? first : pen_towards(centre, facing + 360 * (float)i / (float)sides, radius);
        pki_pen_line(pen, last, next);
        last = next;
    }
}

void pki_pen_ring(Pen *pen, Vec3 centre, float radius) {
    float sides = (float)PKI_PI * sqrtf(radius / (2 * pen->def.tolerance));
    pki_pen_polygon(pen, centre, radius, (uint32_t)pki_clamp(ceilf(sides), 24, 360), 0);
}

typedef struct FanRay {
    float facing;
    Vec3 end;
} FanRay;

typedef struct FanRim {
    Pen *pen;
    const ViewFan *fan;
    ARRAY(Vec3) points;
} FanRim;

static FanRay fan_cast(const FanRim *rim, float facing) {
    const ViewFan *fan = rim->fan;
    Vec3 end = pen_towards(fan->centre, facing, fan->range);
    pk_ray_hit hit = pki_ray_cast(rim->pen->world, v3_raise(fan->centre, fan->height), v3_raise(end, fan->height));
    return (FanRay){facing, hit.blocked ? v3_lerp(fan->centre, end, hit.fraction) : end};
}

/* Whether the way from `a` through `middle` to `b` is as good as straight. */
static bool fan_is_straight(Vec3 a, Vec3 middle, Vec3 b, float tolerance) {
    Vec2 way = v3_plan(v3_sub(b, a)), part = v3_plan(v3_sub(middle, a));
    float square = v2_dot(way, way), along = square > 0 ? pki_clamp(v2_dot(part, way) / square, 0, 1) : 0;
    return v2_distance(part, v2_scale(way, along)) <= tolerance;
}

static void fan_add(FanRim *rim, Vec3 point) {
    uint32_t count = rim->points.count;
    /* A flat wall needs only its ends. The tolerance is tight because errors add up along a curve. */
    if (count >= 2 &&
        fan_is_straight(rim->points.at[count - 2], rim->points.at[count - 1], point, rim->pen->def.tolerance / 64))
        rim->points.count--;
    rim->pen->lost_memory |= !ARRAY_PUSH(&rim->pen->world->allocator, rim->points, point);
}

/* Adds the rim after `from`, up to `to`. */
static void fan_refine(FanRim *rim, FanRay from, FanRay to, int depth) {
    float tolerance = rim->pen->def.tolerance;
    float width = rim->fan->range * (to.facing - from.facing) * (float)(PKI_PI / 180);
    if (depth < FAN_MAX_DEPTH && width > tolerance) {
        FanRay middle = fan_cast(rim, (from.facing + to.facing) / 2);
        /* At a shadow's edge the middle ray ends next to one of the others, which would pass for a straight wall. */
        float first = v3_distance(from.end, middle.end), second = v3_distance(middle.end, to.end);
        bool jumps = pki_max(first, second) > 3 * pki_min(first, second) + tolerance;
        if (jumps || !fan_is_straight(from.end, middle.end, to.end, tolerance)) {
            fan_refine(rim, from, middle, depth + 1);
            fan_refine(rim, middle, to, depth + 1);
            return;
        }
    }
    fan_add(rim, to.end);
}

static void fan_outline(Pen *pen, const ViewFan *fan, const Vec3 *rim, uint32_t count) {
    uint32_t fill = pen->style.color;
    pen->style.color = fan->outline;
    if (fan->fov < 360) pki_pen_line(pen, fan->centre, rim[0]);
    for (uint32_t i = 1; i < count; i++) pki_pen_line(pen, rim[i - 1], rim[i]);
    if (fan->fov < 360) pki_pen_line(pen, rim[count - 1], fan->centre);
    pen->style.color = fill;
}

void pki_pen_fan(Pen *pen, const ViewFan *fan) {
    if (!(fan->fov > 0 && fan->range > 0)) return;
    FanRim rim = {.pen = pen, .fan = fan};
    uint32_t steps = (uint32_t)ceilf(fan->fov / FAN_STEP);
    FanRay last = fan_cast(&rim, fan->facing - fan->fov / 2);
    fan_add(&rim, last.end);
    for (uint32_t i = 1; i <= steps; i++) {
        FanRay next = fan_cast(&rim, fan->facing + fan->fov * ((float)i / (float)steps - 0.5f));
        fan_refine(&rim, last, next, 0);
        last = next;
    }
    for (uint32_t i = 1; i < rim.points.count; i++)
        pki_pen_triangle(pen, fan->centre, rim.points.at[i - 1], rim.points.at[i]);
    if (fan->outline && rim.points.count) fan_outline(pen, fan, rim.points.at, rim.points.count);
    ARRAY_FREE(&pen->world->allocator, rim.points);
}
