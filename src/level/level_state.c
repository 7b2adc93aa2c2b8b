/* The level module: doors and lamps as they are now. */
#include "level/level_state.h"

static const pk_field level_switch_fields[] = {PK_FIELD(SavedSwitch, name, NAME), PK_FIELD(SavedSwitch, set, BOOL)};
static const pk_table level_switch_table = PK_TABLE(SavedSwitch, level_switch_fields);

typedef struct LevelFacts LevelFacts;
static const pk_field level_fact_fields[] = {PK_FIELD(LevelFacts, ambient_light, FLOAT),
                                             PK_FIELD(LevelFacts, door_version, UINT32)};
static const pk_table level_fact_table = PK_TABLE(LevelFacts, level_fact_fields);

static void level_count_closed_doors(LevelState *state) {
    state->facts.closed_doors = 0;
    for (uint32_t i = 0; i < state->door_open.count; i++) state->facts.closed_doors += !state->door_open.at[i];
}

static void level_reset_switches(LevelState *state, const pk_level *level) {
    for (uint32_t i = 0; i < level->door_count; i++) state->door_open.at[i] = level->doors[i].open != 0;
    for (uint32_t i = 0; i < level->light_count; i++) state->light_on.at[i] = level->lights[i].on != 0;
    level_count_closed_doors(state);
}

static bool level_intern_names(pk_world *world, const Names *names) {
    for (pk_name name = 1; name <= names->entries.count; name++) {
        pk_name ours = pki_names_intern(&world->names, pki_names_text(names, name));
        if (ours == PKI_NONE || !ARRAY_PUSH(&world->allocator, world->level_state->saved_names, ours)) return false;
    }
    return true;
}

static bool level_create_switches(pk_world *world) {
    LevelState *state = world->level_state;
    const pk_level *level = world->level;
    if (!ARRAY_RESIZE(&world->allocator, state->door_open, level->door_count) ||
        !ARRAY_RESIZE(&world->allocator, state->light_on, level->light_count) ||
        !ARRAY_RESERVE(&world->allocator, state->switches, pki_max_u32(level->door_count, level->light_count)))
        return false;
    level_reset_switches(state, level);
    return level_intern_names(world, &level->door_names.names) && level_intern_names(world, &level->light_names.names);
}

static bool level_module_create(pk_world *world) {
    LevelState *state = world->level_state = pki_alloc(&world->allocator, 1, sizeof *state);
    if (!state || !STATE_ARRAY(world, state->door_open) || !STATE_ARRAY(world, state->light_on) ||
        !STATE_FIXED(world, state->facts))
        return false;
    const pk_level *level = world->level;
    state->facts.ambient_light = level ? level->ambient_light : 1;
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) {
        state->scratch[worker] = pki_nav_scratch_create(&world->allocator, level ? level->navmesh : NULL);
        if (!state->scratch[worker]) return false;
    }
    state->resumed_scratch = pki_nav_scratch_create(&world->allocator, level ? level->navmesh : NULL);
    return state->resumed_scratch && (!level || level_create_switches(world));
}

static void level_module_destroy(pk_world *world) {
    LevelState *state = world->level_state;
    if (!state) return;
    for (uint32_t worker = 0; worker < PK_MAX_WORKERS && state->scratch[worker]; worker++)
        pki_nav_scratch_destroy(state->scratch[worker]);
    pki_nav_scratch_destroy(state->resumed_scratch);
    ARRAY_FREE(&world->allocator, state->saved_names);
    ARRAY_FREE(&world->allocator, state->switches);
    pki_free(&world->allocator, state);
}

/* The doors or the lamps. */
typedef struct LevelSwitches {
    const char *key, *why_reset;
    const Names *names; /* null with no level */
    uint32_t first_name, count;
    bool *set;
} LevelSwitches;

/* False if a load found that they are not the ones that were saved. */
static bool level_archive_switches(pk_world *world, Archive *archive, const LevelSwitches *kind) {
    LevelState *state = world->level_state;
    state->switches.count = pki_archive_loading(archive) ? 0 : kind->count;
    for (uint32_t i = 0; i < state->switches.count; i++)
        state->switches.at[i] = (SavedSwitch){state->saved_names.at[kind->first_name + i], kind->set[i]};
    pki_archive_array(archive, kind->key, &level_switch_table, &state->switches.raw);
    if (!pki_archive_loading(archive)) return true;
    bool same = state->switches.count == kind->count;
    for (uint32_t i = 0; i < state->switches.count; i++) {
        const char *text = pki_text(world, state->switches.at[i].name);
        uint32_t index = kind->names ? pki_names_find(kind->names, text) - 1 : PKI_NONE;
        same &= index == i;
        if (index < kind->count)
            kind->set[index] = state->switches.at[i].set;
        else
            pki_archive_report(archive, PKI_NONE, text, kind->why_reset);
    }
    return same;
}

static void level_module_archive(pk_world *world, Archive *archive) {
    LevelState *state = world->level_state;
    const pk_level *level = world->level;
    uint32_t door_count = level ? level->door_count : 0, light_count = level ? level->light_count : 0;
    if (pki_archive_loading(archive) && level) {
        if (!ARRAY_RESIZE(&world->allocator, state->door_open, door_count) ||
            !ARRAY_RESIZE(&world->allocator, state->light_on, light_count)) {
            pki_archive_fail_memory(archive);
            return;
        }
        level_reset_switches(state, level);
    }
    pki_archive_record(archive, "facts", &level_fact_table, &state->facts);
    pki_archive_check(archive, state->facts.ambient_light >= 0 && state->facts.ambient_light <= 1, "the ambient light");
    const LevelSwitches doors = {"doors",    "the level has no such door", level ? &level->door_names.names : NULL, 0,
                                 door_count, state->door_open.at};
    const LevelSwitches lights = {"lights",
                                  "the level has no such light",
                                  level ? &level->light_names.names : NULL,
                                  door_count,
                                  light_count,
                                  state->light_on.at};
    /* Paths that were saved among other doors must be checked again. */
    if (!level_archive_switches(world, archive, &doors)) state->facts.door_version++;
    level_archive_switches(world, archive, &lights);
    level_count_closed_doors(state);
}

static Vec3 level_module_floor(const pk_world *world, Vec3 point) {
    return pki_level_floor(world->level, (Vec3){point.x, NAN, point.z});
}

const Module pki_level_module = {.name = "level",
                                 .create = level_module_create,
                                 .destroy = level_module_destroy,
                                 .archive = level_module_archive,
                                 .floor = level_module_floor};

typedef struct LevelChange {
    uint32_t index;
    bool set;
} LevelChange;

static void level_change_door(pk_world *world, const void *payload) {
    const LevelChange *change = payload;
    LevelState *state = world->level_state;
    if (state->door_open.at[change->index] == change->set) return;
    state->door_open.at[change->index] = change->set;
    state->facts.closed_doors += change->set ? UINT32_MAX : 1;
    state->facts.door_version++;
    const pk_door_def *door = &world->level->doors[change->index];
    pki_emit(pki_main_lane(world), &(pk_event){.kind = PK_EVENT_DOOR,
                                               .detail = change->index,
                                               .to = change->set,
                                               .position = v3_lerp(door->from, door->to, 0.5f),
                                               .name = pki_text(world, state->saved_names.at[change->index])});
}

static void level_change_light(pk_world *world, const void *payload) {
    const LevelChange *change = payload;
    world->level_state->light_on.at[change->index] = change->set;
}

static void level_change_ambient_light(pk_world *world, const void *payload) {
    memcpy(&world->level_state->facts.ambient_light, payload, sizeof(float));
}

static pk_status level_find(const pk_world *world, const char *what, const Names *names, const char *name,
                            uint32_t *index) {
    PKI_TRY(pki_check_pointer(world, name, "the name"));
    PKI_TRY(pki_check_pointer(world, index, "the place for the index"));
    uint32_t count = names ? names->entries.count : 0, found = names ? pki_names_find(names, name) - 1 : PKI_NONE;
    if (found < count) {
        *index = found;
        return PK_OK;
    }
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < count; i++) pki_nearest_offer(&nearest, names->entries.at[i].text);
    return pki_fail_unknown(world, what, &nearest);
}

static pk_status level_switch(pk_world *world, const char *what, uint32_t count, EffectFn effect, LevelChange change) {
    if (change.index >= count)
        return pki_fail(world, PK_ERROR_ARGUMENT, "there is no %s %u: the level has %u", what, (unsigned)change.index,
                        (unsigned)count);
    return pki_defer(pki_main_lane(world), effect, &change, sizeof change) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_door_find(const pk_world *world, const char *name, uint32_t *index) {
    return level_find(world, "door", world && world->level ? &world->level->door_names.names : NULL, name, index);
}

pk_status pk_door_set_open(pk_world *world, uint32_t index, bool open) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "door", world->level_state->door_open.count, level_change_door,
                        (LevelChange){index, open});
}

bool pk_door_is_open(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->door_open.count && world->level_state->door_open.at[index];
}

pk_status pk_light_find(const pk_world *world, const char *name, uint32_t *index) {
    return level_find(world, "light", world && world->level ? &world->level->light_names.names : NULL, name, index);
}

pk_status pk_light_set_on(pk_world *world, uint32_t index, bool on) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "light", world->level_state->light_on.count, level_change_light,
                        (LevelChange){index, on});
}

bool pk_light_is_on(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->light_on.count && world->level_state->light_on.at[index];
}

pk_status pk_world_set_ambient_light(pk_world *world, float light) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, light, 0, 1, "the ambient light"));
    bool queued = pki_defer(pki_main_lane(world), level_change_ambient_light, &light, sizeof light);
    return queued ? PK_OK : pki_fail_memory(world);
}

float pk_world_get_ambient_light(const pk_world *world) {
    return world ? world->level_state->facts.ambient_light : 0;
}
