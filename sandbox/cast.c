/* Spawning. The same steps fill a new world and bring a running one into line with changed assets. */
#include "state.h"

static pk_status enrol(pk_sandbox *sandbox, pk_agent_id agent, const Role *role) {
    pk_world *world = sandbox->world;
    pk_name name = pk_name_intern(world, role->name);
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

static pk_status spawn(pk_sandbox *sandbox, const Role *role, pk_vec3 at, float facing, pk_agent_id *out) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = role->name;
    def.type = role->type;
    def.team = role->team;
    def.position = at;
    def.facing = facing;
    /* The file's own places were checked, but one that is taken from a running world may be anywhere. */
    if (pk_level_check_position(pk_world_get_level(sandbox->world), &at, NULL) != PK_OK)
        TRY(pk_navmesh_nearest(sandbox->world, &at, NULL, &def.position));
    TRY(pk_agent_create(sandbox->world, &def, out));
    return enrol(sandbox, *out, role);
}

static pk_status dismiss(pk_sandbox *sandbox, Body *body) {
    body->listed = false;
    return pk_agent_exists(sandbox->world, body_agent(body)) ? pk_agent_remove(sandbox->world, body_agent(body))
                                                             : PK_OK;
}

/* An agent cannot change its type, so another takes its place. */
static pk_status recast(pk_sandbox *sandbox, Body *body, const Role *role) {
    pk_world *world = sandbox->world;
    pk_agent_info old;
    if (!pk_agent_exists(world, body_agent(body))) return PK_OK;
    TRY(pk_agent_get_info(world, body_agent(body), &old, sizeof old));
    if (old.is_virtual || !strcmp(old.type, role->type ? role->type : "")) return PK_OK;
    pk_squad_info squad = {0};
    if (old.squad.bits) TRY(pk_squad_get_info(world, old.squad, &squad, sizeof squad));
    pk_agent_id agent;
    TRY(dismiss(sandbox, body));
    TRY(spawn(sandbox, role, old.position, old.facing, &agent));
    if (!old.squad.bits) return PK_OK;
    bool led = squad.leader.bits == old.id.bits;
    return led ? pk_squad_set_leader(world, old.squad, agent) : pk_squad_join(world, old.squad, agent);
}

static pk_status dismiss_unlisted(pk_sandbox *sandbox) {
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
        if (body->listed && pks_names_find(&script->role_names, pk_name_get_text(sandbox->world, body->name)) == NONE)
            TRY(dismiss(sandbox, body));
    }
    return pks_records_index(sandbox);
}

/* A member that was added to the roster of a squad in the field joins it at its leader. */
static pk_status reinforce(pk_sandbox *sandbox, const Role *role) {
    pk_squad_id squad = pk_sandbox_find_squad(sandbox, sandbox->script.squads[role->squad].name);
    pk_squad_info info;
    if (role->is_virtual || !pk_squad_exists(sandbox->world, squad)) return PK_OK;
    TRY(pk_squad_get_info(sandbox->world, squad, &info, sizeof info));
    pk_agent_id agent;
    TRY(spawn(sandbox, role, info.anchor, info.heading, &agent));
    return pk_squad_join(sandbox->world, squad, agent);
}

static pk_status cast_role(pk_sandbox *sandbox, const Role *role) {
    Body *body = pks_body_named(sandbox, role->name);
    pk_agent_id agent;
    if (body) return recast(sandbox, body, role);
    return role->squad == NONE ? spawn(sandbox, role, role->at, role->facing, &agent) : reinforce(sandbox, role);
}

static pk_status enrol_squad(pk_sandbox *sandbox, const SquadRole *squad, pk_squad_id id) {
    const Role *roles = sandbox->script.roles;
    pk_name name = pk_name_intern(sandbox->world, squad->name);
    if (!name) return PK_ERROR_MEMORY;
    TRY(pks_resize_squads(sandbox, sandbox->squad_count + 1));
    sandbox->squads[sandbox->squad_count - 1] = (SquadRecord){id.bits, name};
    pk_squad_info info;
    TRY(pk_squad_get_info(sandbox->world, id, &info, sizeof info));
    if (!squad->leader) TRY(enrol(sandbox, info.leader, &roles[squad->leader_role]));

    pk_member_info *members = pks_allocate(&sandbox->memory, squad->member_count, sizeof *members);
    uint32_t count = 0;
    pk_status status = PK_ERROR_MEMORY;
    if (members)
        status = pk_squad_get_members(sandbox->world, id, members, squad->member_count, sizeof *members, &count);
    for (uint32_t i = 0; status == PK_OK && i < count && i < squad->member_count; i++)
        status = enrol(sandbox, members[i].agent, &roles[squad->first_member + i]);
    pks_free(&sandbox->memory, members);
    return status;
}

static pk_status muster(pk_sandbox *sandbox, const SquadRole *squad) {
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
        const char *type = sandbox->script.roles[squad->first_member + i].type;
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
    TRY(enrol_squad(sandbox, squad, id));
    return squad->route.count ? pk_squad_patrol(sandbox->world, id, squad->route.points, squad->route.count) : PK_OK;
}

static pk_status cast_all(pk_sandbox *sandbox) {
    const Script *script = &sandbox->script;
    TRY(dismiss_unlisted(sandbox));
    for (uint32_t i = 0; i < script->role_names.count; i++) TRY(cast_role(sandbox, &script->roles[i]));
    TRY(pks_records_index(sandbox));
    for (uint32_t i = 0; i < script->squad_names.count; i++)
        if (!pk_sandbox_find_squad(sandbox, script->squads[i].name).bits) TRY(muster(sandbox, &script->squads[i]));
    return PK_OK;
}

pk_status pks_cast(pk_sandbox *sandbox) {
    pk_status status = cast_all(sandbox), indexed = pks_records_index(sandbox);
    return status != PK_OK ? status : indexed;
}
