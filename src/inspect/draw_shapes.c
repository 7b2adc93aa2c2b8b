/* Obstacles and areas, which share the doors' layer. */
#include "inspect/draw.h"

#include "level/changing.h"

#define DRAW_OFF_COLOR 0x8a8f99a0

typedef struct ShapeStyle {
    uint32_t index, fill, line;
} ShapeStyle;

static ShapeStyle shape_style(ShapeKind kind, const Shape *shape) {
    if (!(shape->flags & SHAPE_ON)) return (ShapeStyle){PK_DRAW_INDEX_OFF, 0, DRAW_OFF_COLOR};
    if (kind == SHAPE_OBSTACLE) return (ShapeStyle){PK_DRAW_INDEX_OBSTACLE, 0x9a7448ff, 0x5c4122ff};
    if (shape->opacity > 0) return (ShapeStyle){PK_DRAW_INDEX_SMOKE, 0x77708a70, 0x77708ac0};
    return (ShapeStyle){PK_DRAW_INDEX_AREA, 0x7c9a3c50, 0x5f7a28c0};
}

static Vec3 prism_foot(const Prism *prism, Convex part, uint32_t side) {
    return v2_at_height(part.sides[side % part.count].start, prism->bottom);
}

/* Two parts of a concave prism meet along a side that each has, the other way round. */
static bool is_seam(const Prism *prism, Vec3 from, Vec3 to) {
    for (uint32_t i = 0; i < prism->part_count; i++) {
        Convex part = pki_prism_part(prism, i);
        for (uint32_t side = 0; side < part.count; side++)
            if (v3_equal(prism_foot(prism, part, side), to) && v3_equal(prism_foot(prism, part, side + 1), from))
                return true;
    }
    return false;
}

static void draw_prism(Pen *pen, const Prism *prism, ShapeStyle style) {
    pen->style.index = style.index;
    pen->style.color = style.fill;
    for (uint32_t i = 0; style.fill && i < prism->part_count; i++) {
        Convex part = pki_prism_part(prism, i);
        for (uint32_t side = 2; side < part.count; side++)
            pki_pen_triangle(pen, prism_foot(prism, part, 0), prism_foot(prism, part, side - 1),
                             prism_foot(prism, part, side));
    }
    pen->style.color = style.line;
    for (uint32_t i = 0; i < prism->part_count; i++) {
        Convex part = pki_prism_part(prism, i);
        for (uint32_t side = 0; side < part.count; side++) {
            Vec3 from = prism_foot(prism, part, side), to = prism_foot(prism, part, side + 1);
            if (!is_seam(prism, from, to)) pki_pen_line(pen, from, to);
        }
    }
}

static void draw_shapes_of_kind(Pen *pen, ShapeKind kind) {
    LevelState *state = pen->world->level_state;
    for (uint32_t i = 0; i < state->shapes[kind].count; i++) {
        const Shape *shape = &state->shapes[kind].at[i];
        if (!(shape->flags & SHAPE_ALIVE)) continue;
        draw_prism(pen, &pki_shape_prisms(state, kind)->prisms.at[i], shape_style(kind, shape));
        pki_pen_label(pen, shape->form.at, pki_shape_name(pen->world, shape));
    }
}

void pki_draw_shapes(Pen *pen) {
    draw_shapes_of_kind(pen, SHAPE_AREA);
    draw_shapes_of_kind(pen, SHAPE_OBSTACLE);
    const pk_level *level = pen->world->level;
    pen->style.index = PK_DRAW_INDEX_OFF;
    pen->style.color = DRAW_OFF_COLOR;
    for (uint32_t i = 0; level && i < level->connection_count; i++) {
        if (pen->world->level_state->connection_on.at[i]) continue;
        Vec3 middle = v3_lerp(level->connections[i].from, level->connections[i].to, 0.5f);
        for (int side = -1; side <= 1; side += 2) {
            Vec3 arm = {0.35f, 0, 0.35f * (float)side};
            pki_pen_line(pen, v3_sub(middle, arm), v3_add(middle, arm));
        }
    }
}
