/* Obstacles and areas in saves. The game's own are saved whole. The level's are matched by name and take their shape
 * from the level as it is now, keeping only what the game has done to them. */
#include "level/changing.h"

#include <stdio.h>

static const pk_field shape_fields[] = {
    PK_FIELD(Shape, generation, UINT32),
    PK_FIELD(Shape, flags, UINT32),
    PK_FIELD(Shape, name, NAME),
    PK_FIELD(Shape, tag, NAME),
    PK_FIELD(Shape, cost, FLOAT),
    PK_FIELD(Shape, speed, FLOAT),
    PK_FIELD(Shape, opacity, FLOAT),
    PK_FIELD(Shape, moved_at, INT64),
    {"rested", PK_TYPE_FLOAT, offsetof(Shape, rested), .count = 4},
    {"announced", PK_TYPE_FLOAT, offsetof(Shape, announced), .count = 4},
    PK_FIELD(Shape, form.at, POSITION),
    PK_FIELD(Shape, form.facing, FLOAT),
    PK_FIELD(Shape, form.height, FLOAT),
    PK_FIELD(Shape, form.width, FLOAT),
    PK_FIELD(Shape, form.depth, FLOAT),
    PK_FIELD(Shape, form.radius, FLOAT),
    PK_FIELD(Shape, form.corner_count, UINT32),
};
static const pk_table shape_table = PK_TABLE(Shape, shape_fields);

static const pk_field shape_corner_fields[] = {PK_FIELD(Vec2, x, FLOAT), PK_FIELD(Vec2, z, FLOAT)};
static const pk_table shape_corner_table = PK_TABLE(Vec2, shape_corner_fields);

static void archive_shape_outline(Archive *archive, PrismShape *form) {
    if (!form->corner_count) return;
    if (!pki_archive_check(archive, pki_archive_enter(archive, "outline"), "a shape's outline")) return;
    pki_archive_list(archive, "corners", &shape_corner_table, form->corners, &form->corner_count, OUTLINE_MOST_CORNERS);
    pki_archive_leave(archive);
}

static bool is_saved_shape_sound(const Shape *shape) {
    if (shape->flags >= 2 * SHAPE_TRAVELS) return false;
    if (!(shape->flags & SHAPE_ALIVE)) return !(shape->flags & SHAPE_MOVING);
    for (uint32_t i = 0; i < shape->form.corner_count; i++)
        if (!v3_in_bounds(v3_scale(v2_at_height(shape->form.corners[i], 0), 0.5f))) return false;
    return v3_in_bounds(shape->form.at) && pki_shape_check(&shape->form, NULL) == PK_OK &&
           pki_area_check_effects(shape->cost, shape->speed, shape->opacity, NULL) == PK_OK;
}

/* Gives one of the level's shapes its present definition. False if the level has none of that name. */
static bool refit_level_shape(pk_world *world, Archive *archive, ShapeKind kind, Shape *shape, bool *matched) {
    if (!world->level) return false;
    const LevelShapes *defined = &world->level->shapes[kind];
    uint32_t index = pki_names_find(&defined->names.names, pki_text(world, shape->name)) - 1;
    if (index >= defined->count || matched[index]) return false;
    matched[index] = true;
    Shape fresh;
    if (!pki_shape_of_level(world, kind, index, &fresh)) pki_archive_fail_memory(archive);
    if (shape->flags & SHAPE_PLACED) {
        fresh.form.at = shape->form.at;
        fresh.form.facing = shape->form.facing;
    }
    shape->form = fresh.form;
    shape->tag = fresh.tag;
    if (shape->flags & SHAPE_TUNED) return true;
    shape->cost = fresh.cost;
    shape->speed = fresh.speed;
    shape->opacity = fresh.opacity;
    return true;
}

static void fit_loaded_shapes(pk_world *world, Archive *archive, ShapeKind kind, bool *matched) {
    LevelState *state = world->level_state;
    for (uint32_t i = 0; i < state->shapes[kind].count && !pki_archive_failed(archive); i++) {
        Shape *shape = &state->shapes[kind].at[i];
        if (!pki_archive_check(archive, is_saved_shape_sound(shape), "an obstacle or an area")) return;
        if (shape->flags & SHAPE_OF_LEVEL && !refit_level_shape(world, archive, kind, shape, matched)) {
            char why[48];
            snprintf(why, sizeof why, "the level has no such %s", pki_shape_noun(kind));
            if (shape->flags & SHAPE_ALIVE) pki_archive_report(archive, PKI_NONE, pki_text(world, shape->name), why);
            shape->flags = 0;
        }
        if (!pki_shapes_reserve(world, kind, i, shape->form.corner_count)) pki_archive_fail_memory(archive);
    }
}

static void archive_shapes_of_kind(pk_world *world, Archive *archive, ShapeKind kind) {
    LevelState *state = world->level_state;
    bool loading = pki_archive_loading(archive);
    if ((loading || state->shapes[kind].count) &&
        pki_archive_enter(archive, kind == SHAPE_AREA ? "areas" : "obstacles")) {
        pki_archive_array(archive, "shapes", &shape_table, &state->shapes[kind].raw);
        for (uint32_t i = 0; i < state->shapes[kind].count; i++)
            archive_shape_outline(archive, &state->shapes[kind].at[i].form);
        pki_archive_leave(archive);
    }
    if (!loading || pki_archive_failed(archive)) return;
    uint32_t count = world->level ? world->level->shapes[kind].count : 0;
    bool matched[PK_MAX_OBSTACLES];
    memset(matched, 0, count * sizeof *matched);
    fit_loaded_shapes(world, archive, kind, matched);
    if (!pki_archive_failed(archive) && !pki_shapes_add_of_level(world, kind, matched))
        pki_archive_fail_memory(archive);
}

void pki_shapes_archive(pk_world *world, Archive *archive) {
    archive_shapes_of_kind(world, archive, SHAPE_OBSTACLE);
    archive_shapes_of_kind(world, archive, SHAPE_AREA);
}
