/* The public calls on obstacles and areas. */
#include "level/changing.h"

static pk_status create_checked_shape(pk_world *world, ShapeKind kind, const void *def, uint64_t *id) {
    PKI_TRY(pki_check_serial(world));
    pk_area_def ours;
    Vec3 corners[PK_MAX_OUTLINE_POINTS];
    pk_error cause;
    pk_status status = pki_shape_def_read(kind, def, &world->axes, &ours, corners, &cause);
    if (status != PK_OK) return pki_fail(world, status, "the %s is refused: %s", pki_shape_noun(kind), cause.message);
    if (pki_shape_find(world, kind, ours.name) != PKI_NONE)
        return pki_fail(world, PK_ERROR_ARGUMENT, "another %s is named '%s' too", pki_shape_noun(kind), ours.name);
    return pki_shape_create(world, kind, &ours, id);
}

static pk_status check_shape_id(const pk_world *world, ShapeKind kind, uint64_t id, uint32_t *index) {
    if (!world) return PK_ERROR_ARGUMENT;
    const LevelState *state = world->level_state;
    *index = pki_id_index(id);
    const Shape *shape = *index < state->shapes[kind].count ? &state->shapes[kind].at[*index] : NULL;
    if (shape && shape->flags & SHAPE_ALIVE && shape->generation == (uint32_t)id) return PK_OK;
    pki_fail(world, PK_ERROR_STALE_ID, "the %s was removed, or never existed", pki_shape_noun(kind));
    return PK_ERROR_STALE_ID;
}

static pk_status check_shape_to_change(const pk_world *world, ShapeKind kind, uint64_t id, uint32_t *index) {
    PKI_TRY(pki_check_serial(world));
    return check_shape_id(world, kind, id, index);
}

static pk_status remove_checked_shape(pk_world *world, ShapeKind kind, uint64_t id) {
    uint32_t index;
    PKI_TRY(check_shape_to_change(world, kind, id, &index));
    pki_shape_remove(world, kind, index);
    return PK_OK;
}

static pk_status find_named_shape(const pk_world *world, ShapeKind kind, const char *name, uint64_t *id) {
    PKI_TRY(pki_check_pointer(world, name, "the name"));
    PKI_TRY(pki_check_pointer(world, id, "the place for the id"));
    const LevelState *state = world->level_state;
    uint32_t index = pki_shape_find(world, kind, name);
    *id = index == PKI_NONE ? 0 : pki_id(index, state->shapes[kind].at[index].generation);
    if (*id) return PK_OK;
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < state->shapes[kind].count; i++) {
        const Shape *shape = &state->shapes[kind].at[i];
        if (shape->flags & SHAPE_ALIVE && shape->name) pki_nearest_offer(&nearest, pki_text(world, shape->name));
    }
    return pki_fail_unknown(world, pki_shape_noun(kind), &nearest);
}

static pk_status place_checked_shape(pk_world *world, ShapeKind kind, uint64_t id, const pk_vec3 *at, float facing) {
    uint32_t index;
    PKI_TRY(check_shape_to_change(world, kind, id, &index));
    PKI_TRY(pki_check_pointer(world, at, "the position"));
    PKI_TRY(pki_check_number(world, facing, -1e9, 1e9, "the facing"));
    Vec3 ours = *at;
    PKI_TRY(pki_level_take_position(&world->axes, "at", &ours, &world->error));
    pki_shape_place(world, kind, index, isnan(ours.y) ? pki_level_floor(world->level, ours) : ours,
                    pki_wrap_angle(facing));
    return PK_OK;
}

static pk_status switch_checked_shape(pk_world *world, ShapeKind kind, uint64_t id, bool on) {
    uint32_t index;
    PKI_TRY(check_shape_to_change(world, kind, id, &index));
    pki_shape_switch(world, kind, index, on);
    return PK_OK;
}

static void list_shape(const pk_world *world, ShapeKind kind, uint32_t index, Listing *listing) {
    const Shape *shape = &world->level_state->shapes[kind].at[index];
    if (!(shape->flags & SHAPE_ALIVE)) return;
    uint64_t id = pki_id(index, shape->generation);
    const pk_obstacle_info obstacle = {{id},
                                       pki_to_host(world, shape->form.at),
                                       shape->form.facing,
                                       shape->form.height,
                                       (shape->flags & SHAPE_ON) != 0,
                                       pki_shape_name(world, shape)};
    const pk_area_info area = {{id},
                               obstacle.at,
                               obstacle.facing,
                               obstacle.height,
                               obstacle.on,
                               shape->cost,
                               shape->speed,
                               shape->opacity,
                               0,
                               obstacle.name,
                               pki_text(world, shape->tag)};
    if (kind == SHAPE_AREA)
        pki_listing_add(listing, &area, sizeof area);
    else
        pki_listing_add(listing, &obstacle, sizeof obstacle);
}

static pk_status describe_shape(const pk_world *world, ShapeKind kind, uint64_t id, void *out, uint32_t size) {
    uint32_t index;
    PKI_TRY(check_shape_id(world, kind, id, &index));
    PKI_TRY(pki_check_pointer(world, out, "the place for the description"));
    list_shape(world, kind, index, &(Listing){out, 1, size, 0});
    return PK_OK;
}

static pk_status list_shapes(const pk_world *world, ShapeKind kind, Listing listing, uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < world->level_state->shapes[kind].count; i++) list_shape(world, kind, i, &listing);
    return pki_listing_end(&listing, count);
}

pk_status pk_obstacle_create(pk_world *world, const pk_obstacle_def *def, pk_obstacle_id *out) {
    uint64_t id = 0;
    pk_status status = create_checked_shape(world, SHAPE_OBSTACLE, def, &id);
    if (out) out->bits = id;
    return status;
}

pk_status pk_obstacle_remove(pk_world *world, pk_obstacle_id obstacle) {
    return remove_checked_shape(world, SHAPE_OBSTACLE, obstacle.bits);
}

pk_status pk_obstacle_find(const pk_world *world, const char *name, pk_obstacle_id *out) {
    return find_named_shape(world, SHAPE_OBSTACLE, name, out ? &out->bits : NULL);
}

pk_status pk_obstacle_place(pk_world *world, pk_obstacle_id obstacle, const pk_vec3 *at, float facing) {
    return place_checked_shape(world, SHAPE_OBSTACLE, obstacle.bits, at, facing);
}

pk_status pk_obstacle_set_on(pk_world *world, pk_obstacle_id obstacle, bool on) {
    return switch_checked_shape(world, SHAPE_OBSTACLE, obstacle.bits, on);
}

pk_status pk_obstacle_get_info(const pk_world *world, pk_obstacle_id obstacle, pk_obstacle_info *out, uint32_t size) {
    return describe_shape(world, SHAPE_OBSTACLE, obstacle.bits, out, size);
}

pk_status pk_world_get_obstacles(const pk_world *world, pk_obstacle_info *out, uint32_t capacity, uint32_t stride,
                                 uint32_t *count) {
    return list_shapes(world, SHAPE_OBSTACLE, (Listing){out, capacity, stride, 0}, count);
}

pk_status pk_area_create(pk_world *world, const pk_area_def *def, pk_area_id *out) {
    uint64_t id = 0;
    pk_status status = create_checked_shape(world, SHAPE_AREA, def, &id);
    if (out) out->bits = id;
    return status;
}

pk_status pk_area_remove(pk_world *world, pk_area_id area) {
    return remove_checked_shape(world, SHAPE_AREA, area.bits);
}

pk_status pk_area_find(const pk_world *world, const char *name, pk_area_id *out) {
    return find_named_shape(world, SHAPE_AREA, name, out ? &out->bits : NULL);
}

pk_status pk_area_place(pk_world *world, pk_area_id area, const pk_vec3 *at, float facing) {
    return place_checked_shape(world, SHAPE_AREA, area.bits, at, facing);
}

pk_status pk_area_set_on(pk_world *world, pk_area_id area, bool on) {
    return switch_checked_shape(world, SHAPE_AREA, area.bits, on);
}

pk_status pk_area_get_info(const pk_world *world, pk_area_id area, pk_area_info *out, uint32_t size) {
    return describe_shape(world, SHAPE_AREA, area.bits, out, size);
}

pk_status pk_world_get_areas(const pk_world *world, pk_area_info *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    return list_shapes(world, SHAPE_AREA, (Listing){out, capacity, stride, 0}, count);
}

pk_status pk_area_set_effects(pk_world *world, pk_area_id area, float cost, float speed, float opacity) {
    uint32_t index;
    PKI_TRY(check_shape_to_change(world, SHAPE_AREA, area.bits, &index));
    PKI_TRY(pki_area_check_effects(cost, speed, opacity, &world->error));
    pki_area_tune(world, index, cost, speed, opacity);
    return PK_OK;
}
