/* Creating, removing and saving agents. */
#include "scene/scene_private.h"

#include "base/hash.h"

enum {
    LONGEST_AGENT_NAME = 1000
};

const char *pki_agent_name(const pk_world *world, uint32_t index) {
    HeapRef name = world->agents.at[index].name;
    return name ? pki_heap_at(&world->agent_names, name) : "";
}

static bool store_agent_name(pk_world *world, Agent *agent, const char *name, size_t length) {
    if (!length) return true;
    agent->name = pki_heap_alloc(&world->allocator, &world->agent_names, length + 1);
    if (!agent->name) return false;
    agent->name_size = (uint16_t)(length + 1);
    memcpy(pki_heap_at(&world->agent_names, agent->name), name, length);
    return true;
}

/* Runs the `remove` hooks of the first `modules` modules, and frees the index. */
static void retire_agent(pk_world *world, uint32_t index, uint32_t modules) {
    while (modules--)
        if (world->modules[modules]->remove) world->modules[modules]->remove(world, index);
    for (uint32_t i = 0; i < world->state_parts.count; i++) {
        const StatePart *part = &world->state_parts.at[i];
        if (part->per_agent) memset((char *)((Array *)part->address)->at + index * part->item_size, 0, part->item_size);
    }
    Agent *agent = &world->agents.at[index];
    pki_heap_release(&world->agent_names, agent->name, agent->name_size);
    *agent = (Agent){.generation = agent->generation + 1};
    world->census.alive--;
    world->census.first_free = pki_min_u32(world->census.first_free, index);
}

pk_status pki_check_type(const pk_world *world, const char *name, uint32_t *type) {
    const Definitions *defs = world->defs;
    *type = pki_type_find(defs, pki_names_find(&world->names, name));
    if (*type != PKI_NONE) return PK_OK;
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < defs->type_count; i++) pki_nearest_offer(&nearest, pki_text(world, defs->types[i].name));
    return pki_fail_unknown(world, "type", &nearest);
}

/* The lowest free index, so that ids depend on the state alone. */
static pk_status claim_agent_index(pk_world *world, uint32_t *index) {
    uint32_t *first_free = &world->census.first_free;
    while (*first_free < world->agents.count && pki_agent_alive(&world->agents.at[*first_free])) ++*first_free;
    *index = *first_free;
    if (*index < world->agents.count) return PK_OK;
    if (*index >= PK_MAX_AGENTS)
        return pki_fail(world, PK_ERROR_LIMIT, "the world has %d agents, which is the limit", PK_MAX_AGENTS);
    if (!ARRAY_RESERVE(&world->allocator, world->agents, *index + 1) || !pki_columns_resize(world, *index + 1))
        return pki_fail_memory(world);
    world->agents.at[world->agents.count++] = (Agent){.generation = 1};
    return PK_OK;
}

static pk_status describe_new_agent(pk_world *world, const pk_agent_def *def, Agent *agent) {
    PKI_TRY(pki_check_vector(world, &def->position, "the agent's position", &agent->position));
    PKI_TRY(pki_check_number(world, def->facing, -1e9, 1e9, "the agent's facing"));
    PKI_TRY(pki_intern(world, def->team, &agent->team));
    PKI_TRY(pki_check_type(world, def->type, &agent->type));
    const Type *type = &world->defs->types[agent->type];
    agent->type_name = type->name;
    agent->radius = type->radius;
    agent->speed = type->speed;
    agent->facing = pki_wrap_angle(def->facing);
    agent->user = def->user;
    agent->importance = 1;
    agent->random = pki_mix(pki_hash_word(pki_mix(world->clock.seed), world->clock.spawned));
    return PK_OK;
}

pk_status pki_agent_spawn(pk_world *world, const pk_agent_def *def, uint32_t flags, uint32_t *index) {
    /* Copy the name first: it may point into the heap (at another agent's name), which the allocation can move. */
    char name[LONGEST_AGENT_NAME];
    size_t name_length = def->name ? strlen(def->name) : 0;
    if (name_length > sizeof name)
        return pki_fail(world, PK_ERROR_LIMIT, "an agent's name is at most %d bytes", LONGEST_AGENT_NAME);
    if (name_length) memcpy(name, def->name, name_length);

    Agent agent = {.flags = (uint8_t)(flags | AGENT_ALIVE | (def->host_moves ? AGENT_HOST_MOVES : 0))};
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(describe_new_agent(world, def, &agent));
    PKI_TRY(claim_agent_index(world, index));
    if (!store_agent_name(world, &agent, name, name_length)) return pki_fail_memory(world);
    agent.generation = world->agents.at[*index].generation;
    world->agents.at[*index] = agent;
    world->census.alive++;

    Moment before = pki_serial_begin(world);
    pk_status status = PK_OK;
    uint32_t done = 0;
    for (; done < world->module_count && status == PK_OK; done++)
        if (world->modules[done]->spawn) status = world->modules[done]->spawn(world, *index);
    if (status == PK_OK) {
        world->clock.spawned++;
        pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_SPAWN,
                                                  .agent = pki_agent_id(world, *index),
                                                  .position = agent.position,
                                                  .name = pki_text(world, agent.type_name)});
    } else {
        retire_agent(world, *index, done);
    }
    pki_serial_end(world, before);
    return status;
}

static const pk_agent_def default_agent_def = {0};

void pk_agent_def_init(pk_agent_def *def, uint32_t size) {
    pki_def_init(def, size, &default_agent_def, sizeof default_agent_def);
}

pk_status pk_agent_create(pk_world *world, const pk_agent_def *def, pk_agent_id *out) {
    if (out) *out = (pk_agent_id){0};
    PKI_TRY(pki_check_idle(world, __func__));
    pk_agent_def ours = default_agent_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_agent_def", &world->error));
    uint32_t index = PKI_NONE;
    PKI_TRY(pki_agent_spawn(world, &ours, 0, &index));
    if (out) *out = pki_agent_id(world, index);
    return PK_OK;
}

static void remove_agent_now(pk_world *world, const void *payload) {
    const pk_agent_id *id = payload;
    uint32_t index = pki_agent_index(world, *id);
    if (index == PKI_NONE) return;
    pk_event removal = {.kind = PK_EVENT_REMOVAL, .agent = *id, .agent_user = world->agents.at[index].user};
    retire_agent(world, index, world->module_count);
    pki_emit(pki_main_job(world), &removal);
}

static bool queue_agent_removal(pk_world *world, uint32_t index) {
    if (world->agents.at[index].flags & AGENT_LEAVING) return true;
    world->agents.at[index].flags |= AGENT_LEAVING;
    pk_agent_id id = pki_agent_id(world, index);
    if (pki_defer(pki_main_job(world), remove_agent_now, &id, sizeof id)) return true;
    world->agents.at[index].flags &= ~AGENT_LEAVING;
    return false;
}

void pki_agent_remove(pk_world *world, uint32_t index) {
    queue_agent_removal(world, index);
}

pk_status pk_agent_remove(pk_world *world, pk_agent_id agent) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    return queue_agent_removal(world, index) ? PK_OK : pki_fail_memory(world);
}

bool pk_agent_exists(const pk_world *world, pk_agent_id agent) {
    return world && pki_agent_index(world, agent) != PKI_NONE;
}

static const pk_field agent_fields[] = {
    PK_FIELD(Agent, generation, UINT32), PK_FIELD(Agent, flags, UINT8),       PK_FIELD(Agent, type_name, NAME),
    PK_FIELD(Agent, team, NAME),         PK_FIELD(Agent, user, UINT64),       PK_FIELD(Agent, squad, UINT64),
    PK_FIELD(Agent, speed, FLOAT),       PK_FIELD(Agent, importance, FLOAT),  PK_FIELD(Agent, random, UINT64),
    PK_FIELD(Agent, crouched, BOOL),     PK_FIELD(Agent, position, POSITION), PK_FIELD(Agent, velocity, POSITION),
    PK_FIELD(Agent, facing, FLOAT),
};
static const pk_table agent_table = PK_TABLE(Agent, agent_fields);

static void archive_agent_name(pk_world *world, Archive *archive, uint32_t index) {
    static const pk_field byte_field = {.name = "byte", .type = PK_TYPE_UINT8, .count = 1};
    static const pk_table byte_table = {"Byte", &byte_field, 1, sizeof byte_field, 1, 0};
    char name[LONGEST_AGENT_NAME + 1];
    uint32_t length = (uint32_t)strlen(pki_agent_name(world, index));
    memcpy(name, pki_agent_name(world, index), length);
    if (!length && !pki_archive_loading(archive)) return;
    pki_archive_list(archive, "name", &byte_table, name, &length, LONGEST_AGENT_NAME);
    if (pki_archive_loading(archive) && !store_agent_name(world, &world->agents.at[index], name, length))
        pki_archive_fail_memory(archive);
}

/* What an agent takes from its type is not saved, so that a patch changes it. */
static void bind_loaded_agent(pk_world *world, Archive *archive, uint32_t index) {
    Agent *agent = &world->agents.at[index];
    if (!pki_agent_alive(agent)) {
        *agent = (Agent){.generation = agent->generation};
        return;
    }
    pki_archive_check(archive,
                      agent->importance >= 0.01f && agent->importance <= 1 && agent->speed >= 0 &&
                          agent->speed <= PK_MAX_COORDINATE && !(agent->flags & AGENT_LEAVING),
                      "an agent");
    world->census.alive++;
    agent->facing = pki_wrap_angle(agent->facing);
    agent->type = pki_type_find(world->defs, agent->type_name);
    if (agent->type == PKI_NONE) {
        /* The agent keeps its type's name, so that it gets the type back if a later reload defines it again. */
        pki_archive_report(archive, index, pki_text(world, agent->type_name), "its type is gone; it is a plain body");
        agent->type = 0;
    }
    agent->radius = world->defs->types[agent->type].radius;
    if (!(agent->flags & AGENT_OWN_SPEED)) agent->speed = world->defs->types[agent->type].speed;
}

void pki_agents_archive(pk_world *world, Archive *archive) {
    pki_archive_array(archive, "agents", &agent_table, &world->agents.raw);
    if (pki_archive_loading(archive)) {
        world->census = (struct Census){0};
        if (!pki_archive_check(archive, world->agents.count <= PK_MAX_AGENTS, "the number of agents")) return;
        if (!pki_columns_resize(world, world->agents.count)) pki_archive_fail_memory(archive);
        for (uint32_t index = 0; index < world->agents.count && !pki_archive_failed(archive); index++)
            bind_loaded_agent(world, archive, index);
    }
    pki_archive_agents(archive, archive_agent_name);
}
