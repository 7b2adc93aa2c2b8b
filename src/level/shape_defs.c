#include "level/shape_defs.h"

#include "scene/scene.h"

_Static_assert(PK_MAX_OUTLINE_POINTS == OUTLINE_MOST_CORNERS, "a prism holds any outline");

#define SHAPE_LEAST_SIZE 0.001f

void pk_obstacle_def_init(pk_obstacle_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_obstacle_def){.on = 1, .height = NAN}, sizeof *def);
}

void pk_area_def_init(pk_area_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_area_def){.on = 1, .height = NAN, .cost = 1, .speed = 1}, sizeof *def);
}

/* The two defs begin alike. */
#define SHAPE_SHARED_BYTES offsetof(pk_obstacle_def, reserved)
_Static_assert(SHAPE_SHARED_BYTES == offsetof(pk_area_def, cost), "the shape's members are the same in both");

pk_obstacle_def pki_obstacle_def_of(const pk_area_def *def) {
    pk_obstacle_def obstacle = {.outline = def->outline, .name = def->name};
    memcpy(&obstacle, def, SHAPE_SHARED_BYTES);
    obstacle.size = sizeof obstacle;
    return obstacle;
}

static pk_status read_either_shape_def(ShapeKind kind, const void *given, pk_area_def *out, pk_error *error) {
    pk_area_def_init(out, sizeof *out);
    if (kind == SHAPE_AREA) return pki_def_read(out, sizeof *out, given, "pk_area_def", error);
    pk_obstacle_def obstacle;
    pk_obstacle_def_init(&obstacle, sizeof obstacle);
    PKI_TRY(pki_def_read(&obstacle, sizeof obstacle, given, "pk_obstacle_def", error));
    memcpy(out, &obstacle, SHAPE_SHARED_BYTES);
    out->outline = obstacle.outline;
    out->name = obstacle.name;
    return PK_OK;
}

/* A corner that repeats the one before it, or a last one that repeats the first, is dropped. */
static pk_status read_shape_outline(pk_area_def *def, const Axes *axes, Vec3 *corners, pk_error *error) {
    uint32_t count = 0, given = def->outline_count;
    if (given && !def->outline) return pk_error_set(error, PK_ERROR_ARGUMENT, "its outline is null");
    for (uint32_t i = 0; i < given; i++) {
        Vec3 corner = def->outline[i];
        PKI_TRY(pki_level_take_position(axes, "outline", &corner, error));
        if (count && v3_plan_distance(corner, corners[count - 1]) < SHAPE_LEAST_SIZE) continue;
        if (count && i + 1 == given && v3_plan_distance(corner, corners[0]) < SHAPE_LEAST_SIZE) continue;
        if (count == PK_MAX_OUTLINE_POINTS)
            return pk_error_set(error, PK_ERROR_LIMIT, "its outline has %u points; the limit is %d", (unsigned)given,
                                PK_MAX_OUTLINE_POINTS);
        corners[count++] = corner;
    }
    def->outline = given ? corners : NULL;
    def->outline_count = count;
    return PK_OK;
}

/* Heights that were left open stay NaN. */
static PrismShape unsettled_shape(const pk_area_def *def) {
    PrismShape shape = {def->at, def->facing, def->height, def->width, def->depth, def->radius, def->outline_count};
    if (!def->outline_count) return shape;
    PlanBox box = {v3_plan(def->outline[0]), v3_plan(def->outline[0])};
    float lowest = NAN;
    for (uint32_t i = 0; i < def->outline_count; i++) {
        box = pki_box_with(box, v3_plan(def->outline[i]));
        if (isnan(lowest) || def->outline[i].y < lowest) lowest = def->outline[i].y;
    }
    shape.at = v2_at_height(pki_box_middle(box), lowest);
    for (uint32_t i = 0; i < def->outline_count; i++) shape.corners[i] = v3_plan(v3_sub(def->outline[i], shape.at));
    return shape;
}

PrismShape pki_shape_of_def(const pk_level *level, const pk_area_def *def) {
    PrismShape shape = unsettled_shape(def);
    shape.facing = pki_wrap_angle(shape.facing);
    if (isnan(shape.at.y)) shape.at = pki_level_floor(level, shape.at);
    if (isnan(shape.height)) shape.height = level ? level->cells.wall_height : LEVEL_USUAL_WALL_HEIGHT;
    return shape;
}

static pk_status check_shape_size(const char *what, float size, pk_error *error) {
    return pki_level_check_range(error, what, size, SHAPE_LEAST_SIZE, PK_MAX_COORDINATE);
}

pk_status pki_shape_check(const PrismShape *shape, pk_error *error) {
    bool is_box = shape->width != 0 || shape->depth != 0;
    int forms = is_box + (shape->radius != 0) + (shape->corner_count != 0);
    if (forms != 1)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "it needs %s of a size, a radius and an outline",
                            forms ? "only one" : "one");
    PKI_TRY(pki_level_check_range(error, "facing", shape->facing, -1e9f, 1e9f));
    if (!isnan(shape->height)) PKI_TRY(check_shape_size("height", shape->height, error));
    if (is_box) {
        PKI_TRY(check_shape_size("width", shape->width, error));
        return check_shape_size("depth", shape->depth, error);
    }
    if (!shape->corner_count) return check_shape_size("radius", shape->radius, error);
    if (shape->corner_count < 3)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "its outline needs at least 3 different points, but has %u",
                            (unsigned)shape->corner_count);
    if (pki_outline_is_simple(shape->corners, shape->corner_count)) return PK_OK;
    return pk_error_set(error, PK_ERROR_ARGUMENT,
                        "its outline crosses or touches itself; list the points in order round its edge");
}

pk_status pki_area_check_effects(float cost, float speed, float opacity, pk_error *error) {
    PKI_TRY(pki_level_check_range(error, "cost", cost, 1, PK_MAX_AREA_COST));
    PKI_TRY(pki_level_check_range(error, "speed", speed, AREA_LEAST_SPEED, AREA_MOST_SPEED));
    return pki_level_check_range(error, "opacity", opacity, 0, 1);
}

pk_status pki_shape_def_read(ShapeKind kind, const void *given, const Axes *axes, pk_area_def *out,
                             Vec3 corners[PK_MAX_OUTLINE_POINTS], pk_error *error) {
    PKI_TRY(read_either_shape_def(kind, given, out, error));
    out->size = sizeof *out;
    PKI_TRY(read_shape_outline(out, axes, corners, error));
    if (out->outline_count)
        out->at = (Vec3){0, 0, 0};
    else
        PKI_TRY(pki_level_take_position(axes, "at", &out->at, error));
    const PrismShape shape = unsettled_shape(out);
    PKI_TRY(pki_shape_check(&shape, error));
    return pki_area_check_effects(out->cost, out->speed, out->opacity, error);
}
