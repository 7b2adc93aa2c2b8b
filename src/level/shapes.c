/* A world's obstacles and areas: their state, their prisms, and when paths hear of a change to one. */
#include "level/changing.h"

/* One that has not been moved for this long is at rest. */
#define SHAPE_REST_TIME (TIME_SECOND / 4)
/* Paths hear of a moving one each time that it has gone this many metres. */
#define SHAPE_FAR_MOVE 1.0f
/* Walkers come up to a slow one unawares, so they are reminded of it this often too. */
#define SHAPE_REMINDER (TIME_SECOND / 2)

const char *pki_shape_name(const pk_world *world, const Shape *shape) {
    const char *name = pki_text(world, shape->name);
    return shape->flags & SHAPE_OF_LEVEL && *name == '#' ? "" : name;
}

uint32_t pki_shape_find(const pk_world *world, ShapeKind kind, const char *name) {
    const LevelState *state = world->level_state;
    pk_name wanted = pki_names_find(&world->names, name);
    for (uint32_t i = 0; wanted && wanted != PKI_NONE && i < state->shapes[kind].count; i++)
        if (state->shapes[kind].at[i].name == wanted && state->shapes[kind].at[i].flags & SHAPE_ALIVE) return i;
    return PKI_NONE;
}

static bool is_shape_present(const Shape *shape) {
    return (shape->flags & (SHAPE_ALIVE | SHAPE_ON)) == (SHAPE_ALIVE | SHAPE_ON);
}

/* Returns the box round it. */
static PlanBox update_prism(LevelState *state, ShapeKind kind, uint32_t index) {
    const Shape *shape = &state->shapes[kind].at[index];
    PrismSet *set = pki_shape_prisms(state, kind);
    state->edition++;
    pki_prisms_shape(set, index, &shape->form);
    pki_prisms_show(set, index, is_shape_present(shape));
    set->prisms.at[index].travels = shape->flags & SHAPE_TRAVELS;
    if (kind == SHAPE_AREA) state->overlay.area_costs.at[index] = (AreaCost){shape->tag, shape->cost};
    return set->prisms.at[index].box;
}

void pki_shapes_rebuild(LevelState *state) {
    state->facts.moving_shapes = 0;
    for (ShapeKind kind = 0; kind < SHAPE_KINDS; kind++) {
        pki_prisms_hide_all(pki_shape_prisms(state, kind));
        for (uint32_t i = 0; i < state->shapes[kind].count; i++) {
            uint32_t flags = state->shapes[kind].at[i].flags;
            if (flags & SHAPE_ALIVE) update_prism(state, kind, i);
            state->facts.moving_shapes += (flags & SHAPE_MOVING) != 0;
        }
    }
}

bool pki_shapes_reserve(pk_world *world, ShapeKind kind, uint32_t index, uint32_t corner_count) {
    LevelState *state = world->level_state;
    if (kind == SHAPE_AREA && index >= state->overlay.area_costs.count &&
        !ARRAY_RESIZE(&world->allocator, state->overlay.area_costs, (size_t)index + 1))
        return false;
    return ARRAY_RESERVE(&world->allocator, state->shapes[kind], (size_t)index + 1) &&
           pki_prisms_reserve(pki_shape_prisms(state, kind), &world->allocator, index, corner_count);
}

static bool make_shape(pk_world *world, const pk_area_def *def, const char *name, Shape *out) {
    const char *tag = def->tag && *def->tag ? def->tag : def->name;
    *out = (Shape){.generation = 1,
                   .flags = SHAPE_ALIVE | (def->on ? SHAPE_ON : 0),
                   .name = pki_names_intern(&world->names, name),
                   .tag = pki_names_intern(&world->names, tag),
                   .cost = def->cost,
                   .speed = def->speed,
                   .opacity = def->opacity,
                   .form = pki_shape_of_def(world->level, def)};
    return out->name != PKI_NONE && out->tag != PKI_NONE;
}

bool pki_shape_of_level(pk_world *world, ShapeKind kind, uint32_t index, Shape *out) {
    const LevelShapes *shapes = &world->level->shapes[kind];
    bool made = make_shape(world, &shapes->defs[index], pki_names_text(&shapes->names.names, index + 1), out);
    out->flags |= SHAPE_OF_LEVEL;
    return made;
}

static uint32_t first_free_shape(const LevelState *state, ShapeKind kind, uint32_t from) {
    while (from < state->shapes[kind].count && state->shapes[kind].at[from].flags & (SHAPE_ALIVE | SHAPE_OF_LEVEL))
        from++;
    return from;
}

/* `agent_index` is free, or is the end of the list. False if out of memory. */
static bool store_shape(pk_world *world, ShapeKind kind, uint32_t index, Shape *shape) {
    LevelState *state = world->level_state;
    if (!pki_shapes_reserve(world, kind, index, shape->form.corner_count)) return false;
    if (index < state->shapes[kind].count)
        shape->generation += state->shapes[kind].at[index].generation;
    else
        state->shapes[kind].count++;
    state->shapes[kind].at[index] = *shape;
    return true;
}

bool pki_shapes_add_of_level(pk_world *world, ShapeKind kind, const bool *present) {
    for (uint32_t i = 0, place = 0; world->level && i < world->level->shapes[kind].count; i++) {
        if (present && present[i]) continue;
        Shape shape;
        place = first_free_shape(world->level_state, kind, place);
        if (!pki_shape_of_level(world, kind, i, &shape) || !store_shape(world, kind, place, &shape)) return false;
    }
    return true;
}

/* An area matters to paths only if it has a cost, for everyone or for some type. */
static bool matters_to_paths(const pk_world *world, ShapeKind kind, const Shape *shape) {
    const LevelDefs *defs = world->defs->level;
    if (kind == SHAPE_OBSTACLE || shape->cost > 1) return true;
    for (uint32_t i = 0; i < defs->priced_count; i++)
        if (defs->priced[i] == shape->tag) return true;
    return false;
}

/* `kinds` are as for an obstacle. */
static void tell_paths(pk_world *world, ShapeKind kind, const Shape *shape, PlanBox box, uint32_t kinds) {
    if (!is_shape_present(shape)) return;
    /* Even an area with no cost decides which kind of search runs. */
    world->level_state->path_edition += kinds != CHANGE_PASSES && kinds != CHANGE_MOVES_ON;
    if (!matters_to_paths(world, kind, shape)) return;
    if (kind == SHAPE_AREA && kinds == CHANGE_MOVES_ON) return;
    pki_level_note_change(world->level_state, box,
                          kind == SHAPE_AREA && kinds == CHANGE_BLOCKS ? CHANGE_REPRICES : kinds);
}

static void emit_shape_event(pk_world *world, ShapeKind kind, uint32_t index, pk_shape_change change) {
    pk_event_kind event = kind == SHAPE_AREA ? PK_EVENT_AREA : PK_EVENT_OBSTACLE;
    if (!pki_wants(world, event)) return;
    const Shape *shape = &world->level_state->shapes[kind].at[index];
    pki_emit(pki_main_job(world), &(pk_event){.kind = event,
                                              .subject = pki_id(index, shape->generation),
                                              .detail = change,
                                              .to = is_shape_present(shape),
                                              .position = shape->form.at,
                                              .value = shape->form.facing,
                                              .name = pki_shape_name(world, shape)});
}

pk_status pki_shape_create(pk_world *world, ShapeKind kind, const pk_area_def *def, uint64_t *id) {
    LevelState *state = world->level_state;
    uint32_t index = first_free_shape(state, kind, 0), most = PK_MAX_OBSTACLES;
    if (index >= most)
        return pki_fail(world, PK_ERROR_LIMIT, "the world has %u %ss, which is the limit", (unsigned)most,
                        pki_shape_noun(kind));
    Shape shape;
    if (!make_shape(world, def, def->name, &shape) || !store_shape(world, kind, index, &shape))
        return pki_fail_memory(world);
    tell_paths(world, kind, &shape, update_prism(state, kind, index), CHANGE_BLOCKS);
    emit_shape_event(world, kind, index, PK_SHAPE_CREATED);
    *id = pki_id(index, shape.generation);
    return PK_OK;
}

static PlanBox shape_box(LevelState *state, ShapeKind kind, uint32_t index) {
    return pki_shape_prisms(state, kind)->prisms.at[index].box;
}

/* The furthest that any side of a box has moved. */
static float box_shift(PlanBox a, PlanBox b) {
    Vec2 low = v2_sub(a.low, b.low), high = v2_sub(a.high, b.high);
    return pki_max(pki_max(fabsf(low.x), fabsf(low.z)), pki_max(fabsf(high.x), fabsf(high.z)));
}

static void bring_to_rest(pk_world *world, ShapeKind kind, uint32_t index) {
    Shape *shape = &world->level_state->shapes[kind].at[index];
    if (!(shape->flags & SHAPE_MOVING)) return;
    PlanBox box = shape_box(world->level_state, kind, index);
    if (shape->flags & SHAPE_LEAVING) tell_paths(world, kind, shape, shape->rested, CHANGE_OPENS);
    bool has_crept = box_shift(box, shape->announced) > 0;
    if (has_crept) tell_paths(world, kind, shape, shape->announced, CHANGE_OPENS);
    if (has_crept || shape->flags & SHAPE_TRAVELS) tell_paths(world, kind, shape, box, CHANGE_BLOCKS);
    if (has_crept) emit_shape_event(world, kind, index, PK_SHAPE_MOVED);
    shape->flags &= ~(uint32_t)(SHAPE_MOVING | SHAPE_LEAVING | SHAPE_TRAVELS);
    pki_shape_prisms(world->level_state, kind)->prisms.at[index].travels = false;
    world->level_state->facts.moving_shapes--;
}

void pki_shapes_come_to_rest(pk_world *world) {
    LevelState *state = world->level_state;
    for (ShapeKind kind = 0; kind < SHAPE_KINDS; kind++)
        for (uint32_t i = 0; i < state->shapes[kind].count && state->facts.moving_shapes; i++)
            if (world->clock.now - state->shapes[kind].at[i].moved_at >= SHAPE_REST_TIME) bring_to_rest(world, kind, i);
}

/* Tells paths of one that has set off, or has gone far since they last heard. */
static void announce_move(pk_world *world, ShapeKind kind, uint32_t index, PlanBox box) {
    Shape *shape = &world->level_state->shapes[kind].at[index];
    if (shape->flags & SHAPE_LEAVING && !pki_boxes_meet(pki_box_grown(box, SHAPE_FAR_MOVE), shape->rested)) {
        shape->flags &= ~(uint32_t)SHAPE_LEAVING;
        tell_paths(world, kind, shape, shape->rested, CHANGE_OPENS);
    }
    tell_paths(world, kind, shape, shape->announced, CHANGE_MOVES_ON);
    tell_paths(world, kind, shape, box, shape->flags & SHAPE_TRAVELS ? CHANGE_PASSES : CHANGE_BLOCKS);
    shape->announced = box;
    emit_shape_event(world, kind, index, PK_SHAPE_MOVED);
}

void pki_shape_place(pk_world *world, ShapeKind kind, uint32_t index, Vec3 at, float facing) {
    LevelState *state = world->level_state;
    Shape *shape = &state->shapes[kind].at[index];
    if (v3_equal(shape->form.at, at) && shape->form.facing == facing) return;
    bool sets_off = !(shape->flags & SHAPE_MOVING);
    /* Rising or sinking may free or block a floor without the box showing it, so it is told of at each half metre. */
    bool changes_floor = floorf(2 * shape->form.at.y) != floorf(2 * at.y);
    Time now = world->clock.now, stagger = SHAPE_REMINDER / 32 * (index % 32);
    bool reminds = (now + stagger) / SHAPE_REMINDER != (shape->moved_at + stagger) / SHAPE_REMINDER;
    if (sets_off) shape->rested = shape->announced = shape_box(state, kind, index);
    state->facts.moving_shapes += sets_off;
    state->path_edition += !(shape->flags & SHAPE_TRAVELS) && matters_to_paths(world, kind, shape);
    shape->flags |= SHAPE_PLACED | SHAPE_MOVING | (sets_off ? SHAPE_LEAVING : 0);
    if (kind == SHAPE_OBSTACLE && !sets_off && now > shape->moved_at) shape->flags |= SHAPE_TRAVELS;
    shape->moved_at = now;
    shape->form.at = at;
    shape->form.facing = facing;
    PlanBox box = update_prism(state, kind, index);
    if (sets_off || changes_floor || box_shift(box, shape->announced) >= SHAPE_FAR_MOVE)
        announce_move(world, kind, index, box);
    else if (reminds && shape->flags & SHAPE_TRAVELS)
        tell_paths(world, kind, shape, box, CHANGE_PASSES);
}

static void set_shape_flags(pk_world *world, ShapeKind kind, uint32_t index, uint32_t set, uint32_t clear) {
    LevelState *state = world->level_state;
    Shape *shape = &state->shapes[kind].at[index];
    bring_to_rest(world, kind, index);
    PlanBox box = shape_box(state, kind, index);
    tell_paths(world, kind, shape, box, CHANGE_OPENS);
    shape->flags = (shape->flags | set) & ~clear;
    state->edition++;
    pki_prisms_show(pki_shape_prisms(state, kind), index, is_shape_present(shape));
    tell_paths(world, kind, shape, box, CHANGE_BLOCKS);
}

void pki_shape_switch(pk_world *world, ShapeKind kind, uint32_t index, bool on) {
    if (is_shape_present(&world->level_state->shapes[kind].at[index]) == on) return;
    set_shape_flags(world, kind, index, on ? SHAPE_ON : 0, on ? 0 : SHAPE_ON);
    emit_shape_event(world, kind, index, PK_SHAPE_SWITCHED);
}

void pki_shape_remove(pk_world *world, ShapeKind kind, uint32_t index) {
    set_shape_flags(world, kind, index, 0, SHAPE_ALIVE);
    emit_shape_event(world, kind, index, PK_SHAPE_REMOVED);
}

void pki_area_tune(pk_world *world, uint32_t index, float cost, float speed, float opacity) {
    LevelState *state = world->level_state;
    Shape *area = &state->shapes[SHAPE_AREA].at[index];
    float old_cost = area->cost;
    if (cost < old_cost) tell_paths(world, SHAPE_AREA, area, shape_box(state, SHAPE_AREA, index), CHANGE_OPENS);
    area->flags |= SHAPE_TUNED;
    area->cost = cost;
    area->speed = speed;
    area->opacity = opacity;
    PlanBox box = update_prism(state, SHAPE_AREA, index);
    if (cost > old_cost) tell_paths(world, SHAPE_AREA, area, box, CHANGE_BLOCKS);
}
