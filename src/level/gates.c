/* Switching a level's doors, locks, connections and lamps. */
#include "level/changing.h"

/* A door that cannot close because somebody is in it tries again after this long. */
#define DOOR_RETRY (TIME_SECOND / 4)

static PlanBox door_box(const pk_world *world, uint32_t door) {
    return world->level_state->overlay.doors.prisms.at[door].box;
}

static void emit_door_event(pk_world *world, pk_event_kind kind, uint32_t index, bool set, pk_agent_id agent) {
    const pk_door_def *door = &world->level->doors[index];
    pki_emit(pki_main_job(world), &(pk_event){.kind = kind,
                                              .agent = agent,
                                              .detail = index,
                                              .to = set,
                                              .position = v3_lerp(door->from, door->to, 0.5f),
                                              .name = pki_text(world, world->level_state->bound.names.at[index])});
}

static void schedule_door_closing(pk_world *world, uint32_t door) {
    LevelState *state = world->level_state;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->closings.count; i++)
        if (state->closings.at[i].door != door) state->closings.at[kept++] = state->closings.at[i];
    float after = world->level->doors[door].closes_after;
    if (state->door_open.at[door] && after > 0)
        state->closings.at[kept++] =
            (DoorClosing){world->clock.now + pki_time(after), state->bound.names.at[door], door};
    state->closings.count = kept;
}

void pki_door_move(pk_world *world, uint32_t door, bool open, pk_agent_id agent) {
    LevelState *state = world->level_state;
    if (state->door_open.at[door] == open) return;
    state->door_open.at[door] = open;
    uint32_t opener = open ? pki_agent_index(world, agent) : PKI_NONE;
    state->door_openers.at[door] =
        opener == PKI_NONE ? (DoorOpener){0} : (DoorOpener){world->agents.at[opener].team, 1};
    state->facts.closed_doors += open ? UINT32_MAX : 1;
    pki_prisms_show(&state->overlay.doors, door, !open);
    pki_level_note_change(state, door_box(world, door), open ? CHANGE_OPENS : CHANGE_BLOCKS);
    schedule_door_closing(world, door);
    emit_door_event(world, PK_EVENT_DOOR, door, open, agent);
}

bool pki_doorway_is_taken(const pk_world *world, uint32_t door) {
    const Prism *sheet = &world->level_state->overlay.doors.prisms.at[door];
    for (const Agent *agent = world->agents.at; agent < world->agents.at + world->agents.count; agent++) {
        Vec2 at = v3_plan(agent->position);
        float room = pki_max(agent->radius, pki_level_clearance(world->level, agent->radius));
        if ((agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL)) == AGENT_ALIVE &&
            pki_boxes_meet(pki_box_grown(sheet->box, CONVEX_CORNER_REACH * room), (PlanBox){at, at}) &&
            pki_prism_touches_floor(sheet, agent->position.y) &&
            pki_convex_distance(pki_prism_part(sheet, 0), at) < room - 0.01f)
            return true;
    }
    return false;
}

void pki_doors_close_due(pk_world *world) {
    LevelState *state = world->level_state;
    for (uint32_t i = state->closings.count; i--;) {
        DoorClosing *closing = &state->closings.at[i];
        if (closing->at > world->clock.now) continue;
        if (pki_doorway_is_taken(world, closing->door))
            closing->at = world->clock.now + DOOR_RETRY;
        else
            pki_door_move(world, closing->door, false, (pk_agent_id){0});
    }
}

typedef struct SwitchOrder {
    uint32_t index;
    bool set;
    pk_agent_id agent;
} SwitchOrder;

static void level_change_door(pk_world *world, const void *payload) {
    const SwitchOrder *order = payload;
    pki_door_move(world, order->index, order->set, order->agent);
}

void pki_door_move_later(JobContext *job, uint32_t door, bool open, pk_agent_id agent) {
    pki_defer(job, level_change_door, &(SwitchOrder){door, open, agent}, sizeof(SwitchOrder));
}

static void level_change_lock(pk_world *world, const void *payload) {
    const SwitchOrder *order = payload;
    LevelState *state = world->level_state;
    if (state->door_locked.at[order->index] == order->set) return;
    state->door_locked.at[order->index] = order->set;
    if (!state->door_open.at[order->index])
        pki_level_note_change(state, door_box(world, order->index), order->set ? CHANGE_BLOCKS : CHANGE_OPENS);
    emit_door_event(world, PK_EVENT_LOCK, order->index, order->set, order->agent);
}

static void level_change_connection(pk_world *world, const void *payload) {
    const SwitchOrder *order = payload;
    const pk_level *level = world->level;
    LevelState *state = world->level_state;
    if (state->connection_on.at[order->index] == order->set) return;
    state->connection_on.at[order->index] = order->set;
    Vec3 from = level->connections[order->index].from;
    if (level->navmesh) {
        const NavConnection *placed = &pki_nav_features(level->navmesh).connections[order->index];
        pki_level_note_change(state, pki_box_of(v3_plan(placed->from), v3_plan(placed->to)),
                              order->set ? CHANGE_OPENS : CHANGE_REPRICES);
    }
    pk_name name = state->bound.names.at[level->door_count + level->light_count + order->index];
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_CONNECTION_SWITCH,
                                              .detail = order->index,
                                              .to = order->set,
                                              .position = from,
                                              .name = pki_text(world, name)});
}

static void level_change_light(pk_world *world, const void *payload) {
    const SwitchOrder *change = payload;
    world->level_state->light_on.at[change->index] = change->set;
}

void pki_light_switch_later(JobContext *job, uint32_t light, bool on) {
    pki_defer(job, level_change_light, &(SwitchOrder){light, on}, sizeof(SwitchOrder));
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

static pk_status level_switch(pk_world *world, const char *what, uint32_t count, EffectFn effect, SwitchOrder change) {
    if (change.index >= count)
        return pki_fail(world, PK_ERROR_ARGUMENT, "there is no %s %u: the level has %u", what, (unsigned)change.index,
                        (unsigned)count);
    return pki_defer(pki_main_job(world), effect, &change, sizeof change) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_door_find(const pk_world *world, const char *name, uint32_t *index) {
    return level_find(world, "door", world && world->level ? &world->level->door_names.names : NULL, name, index);
}

pk_status pk_door_set_open(pk_world *world, uint32_t index, bool open) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "door", world->level_state->door_open.count, level_change_door,
                        (SwitchOrder){index, open});
}

bool pk_door_is_open(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->door_open.count && world->level_state->door_open.at[index];
}

pk_status pk_door_set_locked(pk_world *world, uint32_t index, bool locked) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "door", world->level_state->door_locked.count, level_change_lock,
                        (SwitchOrder){index, locked});
}

bool pk_door_is_locked(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->door_locked.count && world->level_state->door_locked.at[index];
}

pk_status pk_connection_find(const pk_world *world, const char *name, uint32_t *index) {
    return level_find(world, "connection", world && world->level ? &world->level->connection_names.names : NULL, name,
                      index);
}

pk_status pk_connection_set_on(pk_world *world, uint32_t index, bool on) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "connection", world->level_state->connection_on.count, level_change_connection,
                        (SwitchOrder){index, on});
}

bool pk_connection_is_on(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->connection_on.count && world->level_state->connection_on.at[index];
}

pk_status pk_light_find(const pk_world *world, const char *name, uint32_t *index) {
    return level_find(world, "light", world && world->level ? &world->level->light_names.names : NULL, name, index);
}

pk_status pk_light_set_on(pk_world *world, uint32_t index, bool on) {
    PKI_TRY(pki_check_serial(world));
    return level_switch(world, "light", world->level_state->light_on.count, level_change_light,
                        (SwitchOrder){index, on});
}

bool pk_light_is_on(const pk_world *world, uint32_t index) {
    return world && index < world->level_state->light_on.count && world->level_state->light_on.at[index];
}

pk_status pk_world_set_ambient_light(pk_world *world, float light) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, light, 0, 1, "the ambient light"));
    bool queued = pki_defer(pki_main_job(world), level_change_ambient_light, &light, sizeof light);
    return queued ? PK_OK : pki_fail_memory(world);
}

float pk_world_get_ambient_light(const pk_world *world) {
    return world ? world->level_state->facts.ambient_light : 0;
}
