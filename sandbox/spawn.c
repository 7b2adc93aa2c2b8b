/* Spawning. The same steps fill a new world and bring a running one into line with changed assets. */
#include "state.h"

static pk_status add_body(pk_sandbox *sandbox, pk_agent_id agent, const AgentEntry *entry) {
    pk_world *world = sandbox->world;
    pk_name name = pk_name_intern(world, entry->name);
    if (!name) return PK_ERROR_MEMORY;
    TRY(pks_resize_bodies(sandbox, sandbox->body_count + 1));
    Body *body = &sandbox->bodies[sandbox->body_count - 1];
    body->id = agent.bits;
    body->name = name;
    body->listed = true;
    body->ready_at = body->hit_at = body->own.time = body->mates.time = LONG_AGO;
    double health = pks_property(world, agent, "health");
    if (health > pks_property(world, agent, "max_health")) pk_agent_set_number(world, agent, "max_health", health);
    return PK_OK;
}

static pk_status spawn(pk_sandbox *sandbox, const AgentEntry *entry, pk_vec3 at, float facing, pk_agent_id *out) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = entry->name;
    def.type = entry->type;
    def.team = entry->team;
    def.position = at;
    def.facing = facing;
    /* The file's own places were checked, but one that is taken from a running world may be anywhere. */
    if (pk_level_check_position(pk_world_get_level(sandbox->world), &at, NULL) != PK_OK)
        TRY(pk_navmesh_nearest(sandbox->world, &at, NULL, &def.position));
    TRY(pk_agent_create(sandbox->world, &def, out));
    return add_body(sandbox, *out, entry);
}

static pk_status despawn(pk_sandbox *sandbox, Body *body) {
    body->listed = false;
    return pk_agent_exists(sandbox->world, body_agent(body)) ? pk_agent_remove(sandbox->world, body_agent(body))
                                                             : PK_OK;
}

/* An agent's type is fixed, so a change of type replaces the agent with a new one. */
static pk_status respawn_if_retyped(pk_sandbox *sandbox, Body *body, const AgentEntry *entry) {
    pk_world *world = sandbox->world;
    pk_agent_info old;
    if (!pk_agent_exists(world, body_agent(body))) return PK_OK;
    TRY(pk_agent_get_info(world, body_agent(body), &old, sizeof old));
    if (old.is_virtual || !strcmp(old.type, entry->type ? entry->type : "")) return PK_OK;
    pk_squad_info squad = {0};
    if (old.squad.bits) TRY(pk_squad_get_info(world, old.squad, &squad, sizeof squad));
    pk_agent_id agent;
    TRY(despawn(sandbox, body));
    TRY(spawn(sandbox, entry, old.position, old.facing, &agent));
    if (!old.squad.bits) return PK_OK;
    bool led = squad.leader.bits == old.id.bits;
    return led ? pk_squad_set_leader(world, old.squad, agent) : pk_squad_join(world, old.squad, agent);
}

static pk_status despawn_unlisted(pk_sandbox *sandbox) {
    const Script *script = &sandbox->script;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sandbox->squad_count; i++) {
        SquadRecord squad = sandbox->squads[i];
        if (pks_names_find(&script->squad_names, pk_name_get_text(sandbox->world, squad.name)) != NONE)
            sandbox->squads[kept++] = squad;
        else if (pk_squad_exists(sandbox->world, (pk_squad_id){squad.id}))
            TRY(pk_squad_remove(sandbox->world, (pk_squad_id){squad.id}));
    }
    TRY(pks_resize_squads(sandbox, kept));
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        Body *body = &sandbox->bodies[i];
        if (body->listed && pks_names_find(&script->agent_names, pk_name_get_text(sandbox->world, body->name)) == NONE)
            TRY(despawn(sandbox, body));
    }
    return pks_records_index(sandbox);
}

/* A member that a reload added to an existing squad spawns at the squad's leader. */
static pk_status spawn_into_squad(pk_sandbox *sandbox, const AgentEntry *entry) {
    pk_squad_id squad = pk_sandbox_find_squad(sandbox, sandbox->script.squads[entry->squad].name);
    pk_squad_info info;
    if (entry->is_virtual || !pk_squad_exists(sandbox->world, squad)) return PK_OK;
    TRY(pk_squad_get_info(sandbox->world, squad, &info, sizeof info));
    pk_agent_id agent;
    TRY(spawn(sandbox, entry, info.anchor, info.heading, &agent));
    return pk_squad_join(sandbox->world, squad, agent);
}

static pk_status spawn_entry(pk_sandbox *sandbox, const AgentEntry *entry) {
    Body *body = pks_body_named(sandbox, entry->name);
    pk_agent_id agent;
    if (body) return respawn_if_retyped(sandbox, body, entry);
    return entry->squad == NONE ? spawn(sandbox, entry, entry->at, entry->facing, &agent)
                                : spawn_into_squad(sandbox, entry);
}

static pk_status record_squad(pk_sandbox *sandbox, const SquadEntry *squad, pk_squad_id id) {
    const AgentEntry *agents = sandbox->script.agents;
    pk_name name = pk_name_intern(sandbox->world, squad->name);
    if (!name) return PK_ERROR_MEMORY;
    TRY(pks_resize_squads(sandbox, sandbox->squad_count + 1));
    sandbox->squads[sandbox->squad_count - 1] = (SquadRecord){id.bits, name};
    pk_squad_info info;
    TRY(pk_squad_get_info(sandbox->world, id, &info, sizeof info));
    if (!squad->leader) TRY(add_body(sandbox, info.leader, &agents[squad->leader_index]));

    pk_member_info *members = pks_allocate(&sandbox->memory, squad->member_count, sizeof *members);
    uint32_t count = 0;
    pk_status status = PK_ERROR_MEMORY;
    if (members)
        status = pk_squad_get_members(sandbox->world, id, members, squad->member_count, sizeof *members, &count);
    for (uint32_t i = 0; status == PK_OK && i < count && i < squad->member_count; i++)
        status = add_body(sandbox, members[i].agent, &agents[squad->first_member + i]);
    pks_free(&sandbox->memory, members);
    return status;
}

static pk_status create_squad(pk_sandbox *sandbox, const SquadEntry *squad) {
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    if (squad->leader) {
        def.leader = pk_sandbox_find_agent(sandbox, squad->leader);
        if (!pk_agent_exists(sandbox->world, def.leader)) return PK_OK;
    } else {
        def.position = squad->at;
        def.facing = squad->facing;
    }
    pk_roster_entry *roster = pks_allocate(&sandbox->memory, squad->member_count, sizeof *roster);
    if (!roster) return PK_ERROR_MEMORY;
    for (uint32_t i = 0; i < squad->member_count; i++) {
        const char *type = sandbox->script.agents[squad->first_member + i].type;
        if (!i || roster[def.roster_count - 1].type != type) roster[def.roster_count++].type = type;
        roster[def.roster_count - 1].count++;
    }
    def.name = squad->name;
    def.team = squad->team;
    def.formation = squad->formation;
    def.roster = roster;
    pk_squad_id id;
    pk_status status = pk_squad_create(sandbox->world, &def, &id);
    pks_free(&sandbox->memory, roster);
    TRY(status);
    TRY(record_squad(sandbox, squad, id));
    return squad->route.count ? pk_squad_patrol(sandbox->world, id, squad->route.points, squad->route.count) : PK_OK;
}

static pk_status spawn_all(pk_sandbox *sandbox) {
    const Script *script = &sandbox->script;
    TRY(despawn_unlisted(sandbox));
    for (uint32_t i = 0; i < script->agent_names.count; i++) TRY(spawn_entry(sandbox, &script->agents[i]));
    TRY(pks_records_index(sandbox));
    for (uint32_t i = 0; i < script->squad_names.count; i++)
        if (!pk_sandbox_find_squad(sandbox, script->squads[i].name).bits)
            TRY(create_squad(sandbox, &script->squads[i]));
    return PK_OK;
}

pk_status pks_spawn_roster(pk_sandbox *sandbox) {
    pk_status status = spawn_all(sandbox), indexed = pks_records_index(sandbox);
    return status != PK_OK ? status : indexed;
}
