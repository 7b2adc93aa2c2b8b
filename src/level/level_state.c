/* The level module: the life of a world's level state, and its place in saves. */
#include "level/changing.h"

/* A closed door stands in the way on floors up to about this far above its foot, however tall it is. */
#define DOOR_FLOOR_ROOM 1.3f

typedef struct LevelFacts LevelFacts;

/* The doors, their locks, the lamps or the connections. */
typedef struct LevelSwitches {
    const char *key;
    const char *why_reset; /* null if another kind reports it */
    const Names *names;
    uint32_t first_name;
    Array *set; /* of bool */
} LevelSwitches;

enum {
    SWITCH_KINDS = 4
};

static const pk_level *level_or_nothing(const pk_level *level) {
    static const pk_level nothing = {.ambient_light = 1};
    return level ? level : &nothing;
}

static void list_level_switches(LevelState *state, const pk_level *level, LevelSwitches kinds[SWITCH_KINDS]) {
    const Names *doors = &level->door_names.names;
    kinds[0] = (LevelSwitches){"doors", "the level has no such door", doors, 0, &state->door_open.raw};
    kinds[1] = (LevelSwitches){"lights", "the level has no such light", &level->light_names.names, level->door_count,
                               &state->light_on.raw};
    kinds[2] = (LevelSwitches){"locks", NULL, doors, 0, &state->door_locked.raw};
    kinds[3] = (LevelSwitches){"connections", "the level has no such connection", &level->connection_names.names,
                               level->door_count + level->light_count, &state->connection_on.raw};
}

/* pki_level_prepare has made room. */
static void level_reset_switches(LevelState *state, const pk_level *level) {
    state->door_open.count = state->door_locked.count = state->door_openers.count = level->door_count;
    state->light_on.count = level->light_count;
    state->connection_on.count = level->connection_count;
    for (uint32_t i = 0; i < level->door_count; i++) {
        state->door_open.at[i] = level->doors[i].open != 0;
        state->door_locked.at[i] = level->doors[i].locked != 0;
        state->door_openers.at[i] = (DoorOpener){0};
    }
    for (uint32_t i = 0; i < level->light_count; i++) state->light_on.at[i] = level->lights[i].on != 0;
    for (uint32_t i = 0; i < level->connection_count; i++) state->connection_on.at[i] = level->connections[i].on != 0;
}

static bool level_intern_names(pk_world *world, const Names *names, LevelBinding *binding) {
    for (pk_name name = 1; name <= names->entries.count; name++) {
        pk_name ours = pki_names_intern(&world->names, pki_names_text(names, name));
        if (ours == PKI_NONE || !ARRAY_PUSH(&world->allocator, binding->names, ours)) return false;
    }
    return true;
}

static void level_point_gates(LevelState *state) {
    const pk_level *level = level_or_nothing(state->bound.level);
    state->gates =
        (NavGates){state->door_locked.at, state->connection_on.at, level->door_keys, level->connection_types};
}

static bool level_reserve_state(pk_world *world, const pk_level *level) {
    const pk_allocator *allocator = &world->allocator;
    LevelState *state = world->level_state;
    uint32_t doors = level->door_count,
             most = pki_max_u32(doors, pki_max_u32(level->light_count, level->connection_count));
    bool reserved =
        ARRAY_RESERVE(allocator, state->door_open, doors) && ARRAY_RESERVE(allocator, state->door_locked, doors) &&
        ARRAY_RESERVE(allocator, state->closings, doors) && ARRAY_RESERVE(allocator, state->door_openers, doors) &&
        ARRAY_RESERVE(allocator, state->light_on, level->light_count) &&
        ARRAY_RESERVE(allocator, state->connection_on, level->connection_count) &&
        ARRAY_RESERVE(allocator, state->switches, most) && ARRAY_RESERVE(allocator, state->changes, LEVEL_MOST_CHANGES);
    level_point_gates(state);
    for (uint32_t i = 0; reserved && i < doors; i++)
        reserved = pki_prisms_reserve(&state->overlay.doors, allocator, i, 0);
    return reserved;
}

bool pki_level_prepare(pk_world *world, const pk_level *level, LevelBinding *binding) {
    *binding = (LevelBinding){level};
    level = level_or_nothing(level);
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) {
        binding->scratch[worker] = pki_nav_scratch_create(&world->allocator, level->navmesh);
        if (!binding->scratch[worker]) return false;
    }
    binding->resumed_scratch = pki_nav_scratch_create(&world->allocator, level->navmesh);
    return binding->resumed_scratch && level_intern_names(world, &level->door_names.names, binding) &&
           level_intern_names(world, &level->light_names.names, binding) &&
           level_intern_names(world, &level->connection_names.names, binding) && level_reserve_state(world, level);
}

void pki_level_exchange(pk_world *world, LevelBinding *binding) {
    LevelState *state = world->level_state;
    LevelBinding old = state->bound;
    state->bound = *binding;
    *binding = old;
    state->exchanges++;
    world->level = world->def.level = state->bound.level;
    level_point_gates(state);
    const pk_level *level = level_or_nothing(world->level);
    pki_prisms_hide_all(&state->overlay.doors);
    for (uint32_t i = 0; i < level->door_count; i++)
        pki_prisms_shape_sheet(&state->overlay.doors, i, level->doors[i].from, level->doors[i].to, DOOR_FLOOR_ROOM);
}

void pki_level_release(pk_world *world, LevelBinding *binding) {
    for (uint32_t worker = 0; worker < PK_MAX_WORKERS; worker++) pki_nav_scratch_destroy(binding->scratch[worker]);
    pki_nav_scratch_destroy(binding->resumed_scratch);
    ARRAY_FREE(&world->allocator, binding->names);
}

static void level_rebuild_caches(pk_world *world) {
    LevelState *state = world->level_state;
    state->edition++;
    state->path_edition++;
    for (uint32_t i = 0; i < state->door_open.count; i++)
        pki_prisms_show(&state->overlay.doors, i, !state->door_open.at[i]);
    state->facts.closed_doors = state->overlay.doors.present;
    pki_shapes_rebuild(state);
}

static bool level_declare_state(pk_world *world, LevelState *state) {
    return STATE_ARRAY(world, state->door_open) && STATE_ARRAY(world, state->door_locked) &&
           STATE_ARRAY(world, state->light_on) && STATE_ARRAY(world, state->connection_on) &&
           STATE_ARRAY(world, state->door_openers) && STATE_ARRAY(world, state->closings) &&
           STATE_ARRAY(world, state->shapes[SHAPE_OBSTACLE]) && STATE_ARRAY(world, state->shapes[SHAPE_AREA]) &&
           STATE_ARRAY(world, state->changes) && STATE_FIXED(world, state->facts);
}

static bool level_module_create(pk_world *world) {
    LevelState *state = world->level_state = pki_alloc(&world->allocator, 1, sizeof *state);
    if (!state || !level_declare_state(world, state)) return false;
    LevelBinding binding;
    bool prepared = pki_level_prepare(world, world->level, &binding);
    if (prepared) pki_level_exchange(world, &binding);
    pki_level_release(world, &binding);
    if (!prepared) return false;
    const pk_level *level = level_or_nothing(world->level);
    state->facts.ambient_light = level->ambient_light;
    level_reset_switches(state, level);
    if (!pki_shapes_add_of_level(world, SHAPE_OBSTACLE, NULL) || !pki_shapes_add_of_level(world, SHAPE_AREA, NULL))
        return false;
    level_rebuild_caches(world);
    return true;
}

static void level_module_destroy(pk_world *world) {
    LevelState *state = world->level_state;
    if (!state) return;
    pki_level_release(world, &state->bound);
    pki_prisms_free(&state->overlay.obstacles, &world->allocator);
    pki_prisms_free(&state->overlay.areas, &world->allocator);
    pki_prisms_free(&state->overlay.doors, &world->allocator);
    ARRAY_FREE(&world->allocator, state->overlay.area_costs);
    ARRAY_FREE(&world->allocator, state->switches);
    pki_free(&world->allocator, state);
}

static void level_archive_switches(pk_world *world, Archive *archive, const LevelSwitches *kind) {
    static const pk_field fields[] = {PK_FIELD(SavedSwitch, name, NAME), PK_FIELD(SavedSwitch, set, BOOL)};
    static const pk_table table = PK_TABLE(SavedSwitch, fields);
    LevelState *state = world->level_state;
    bool *set = kind->set->at;
    state->switches.count = pki_archive_loading(archive) ? 0 : kind->set->count;
    for (uint32_t i = 0; i < state->switches.count; i++)
        state->switches.at[i] = (SavedSwitch){state->bound.names.at[kind->first_name + i], set[i]};
    pki_archive_array(archive, kind->key, &table, &state->switches.raw);
    for (uint32_t i = 0; pki_archive_loading(archive) && i < state->switches.count; i++) {
        const char *text = pki_text(world, state->switches.at[i].name);
        uint32_t index = pki_names_find(kind->names, text) - 1;
        if (index < kind->set->count)
            set[index] = state->switches.at[i].set;
        else if (kind->why_reset)
            pki_archive_report(archive, PKI_NONE, text, kind->why_reset);
    }
}

/* Only the doors that an agent has left open are listed. */
static void level_archive_openers(pk_world *world, Archive *archive, const pk_level *level) {
    static const pk_field fields[] = {PK_FIELD(SavedSwitch, name, NAME), PK_FIELD(SavedSwitch, team, NAME)};
    static const pk_table table = PK_TABLE(SavedSwitch, fields);
    LevelState *state = world->level_state;
    state->switches.count = 0;
    for (uint32_t i = 0; i < level->door_count; i++)
        if (state->door_openers.at[i].is_agent)
            state->switches.at[state->switches.count++] =
                (SavedSwitch){state->bound.names.at[i], .team = state->door_openers.at[i].team};
    pki_archive_array(archive, "openers", &table, &state->switches.raw);
    for (uint32_t i = 0; pki_archive_loading(archive) && i < state->switches.count; i++) {
        uint32_t door = pki_names_find(&level->door_names.names, pki_text(world, state->switches.at[i].name)) - 1;
        if (door < level->door_count) state->door_openers.at[door] = (DoorOpener){state->switches.at[i].team, 1};
    }
}

static void level_archive_closings(pk_world *world, Archive *archive, const pk_level *level) {
    static const pk_field fields[] = {PK_FIELD(DoorClosing, at, INT64), PK_FIELD(DoorClosing, name, NAME)};
    static const pk_table table = PK_TABLE(DoorClosing, fields);
    LevelState *state = world->level_state;
    pki_archive_array(archive, "closings", &table, &state->closings.raw);
    if (!pki_archive_loading(archive)) return;
    /* `switches` is free by now, and marks the doors that are already on the list. */
    for (uint32_t i = 0; i < level->door_count; i++) state->switches.at[i].set = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->closings.count; i++) {
        DoorClosing closing = state->closings.at[i];
        closing.door = pki_names_find(&level->door_names.names, pki_text(world, closing.name)) - 1;
        if (closing.door >= level->door_count || !state->door_open.at[closing.door] ||
            level->doors[closing.door].closes_after == 0 || state->switches.at[closing.door].set)
            continue;
        state->switches.at[closing.door].set = true;
        state->closings.at[kept++] = closing;
    }
    state->closings.count = kept;
}

/* Paths that were saved in another level may be cut anywhere, and may have shorter ways anywhere. */
static void level_archive_origin(pk_world *world, Archive *archive, const pk_level *level) {
    typedef struct LevelOrigin {
        uint64_t fingerprint;
    } LevelOrigin;
    static const pk_field fields[] = {PK_FIELD(LevelOrigin, fingerprint, UINT64)};
    static const pk_table table = PK_TABLE(LevelOrigin, fields);
    if (pki_archive_hashing(archive)) return;
    LevelState *state = world->level_state;
    LevelOrigin origin = {level->fingerprint};
    bool says = pki_archive_record(archive, "origin", &table, &origin);
    if (!pki_archive_loading(archive)) return;
    state->origin = !says ? SAVED_UNKNOWN : origin.fingerprint == level->fingerprint ? SAVED_HERE : SAVED_ELSEWHERE;
    const PlanBox everywhere = pki_box_grown((PlanBox){{0, 0}, {0, 0}}, PK_MAX_COORDINATE);
    if (state->origin != SAVED_HERE)
        pki_level_note_change(state, everywhere, says ? CHANGE_REPRICES | CHANGE_OPENS : CHANGE_BLOCKS);
}

static void level_module_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(LevelFacts, ambient_light, FLOAT),
                                      PK_FIELD(LevelFacts, door_version, UINT32)};
    static const pk_table table = PK_TABLE(LevelFacts, fields);
    LevelState *state = world->level_state;
    const pk_level *level = level_or_nothing(world->level);
    if (pki_archive_loading(archive)) level_reset_switches(state, level);
    pki_archive_record(archive, "facts", &table, &state->facts);
    pki_archive_check(archive, state->facts.ambient_light >= 0 && state->facts.ambient_light <= 1, "the ambient light");
    LevelSwitches kinds[SWITCH_KINDS];
    list_level_switches(state, level, kinds);
    for (uint32_t i = 0; i < SWITCH_KINDS; i++) level_archive_switches(world, archive, &kinds[i]);
    level_archive_openers(world, archive, level);
    level_archive_closings(world, archive, level);
    pki_shapes_archive(world, archive);
    pki_changes_archive(world, archive);
    level_archive_origin(world, archive, level);
    /* The modules that load after this one ask about the ground. */
    if (pki_archive_loading(archive) && !pki_archive_failed(archive)) level_rebuild_caches(world);
}

void pki_level_step(pk_world *world) {
    pki_doors_close_due(world);
    pki_shapes_come_to_rest(world);
}

static Vec3 level_module_floor(const pk_world *world, Vec3 point) {
    return pki_level_floor(world->level, (Vec3){point.x, NAN, point.z});
}

const Module pki_level_module = {.name = "level",
                                 .type_keys = &pki_walker_type_schema,
                                 .create = level_module_create,
                                 .destroy = level_module_destroy,
                                 .compile = pki_walker_types_compile,
                                 .archive = level_module_archive,
                                 .restored = level_rebuild_caches,
                                 .floor = level_module_floor};
