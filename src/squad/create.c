/* Creating a squad from a roster, and changing who is in it. */
#include <stdio.h>

#include "squad/layout.h"

static const pk_squad_def default_squad_def = {0};

void pk_squad_def_init(pk_squad_def *def, uint32_t size) {
    pki_def_init(def, size, &default_squad_def, sizeof default_squad_def);
}

/* A pk_squad_def that has been checked. */
typedef struct SquadPlan {
    pk_squad_def def;
    const Formation *formation;
    uint32_t leader; /* PKI_NONE: a virtual one is to be made */
    uint32_t count;
    float radius; /* of the widest */
} SquadPlan;

static pk_status check_roster_entry(const pk_world *world, const pk_roster_entry *entry, SquadPlan *plan) {
    uint32_t type;
    PKI_TRY(pki_check_type(world, entry->type, &type));
    if (entry->count > PK_MAX_SQUAD_SIZE - plan->count)
        return pki_fail(world, PK_ERROR_LIMIT, "a squad has at most %d members", PK_MAX_SQUAD_SIZE);
    plan->count += (uint32_t)entry->count;
    if (entry->count) plan->radius = pki_max(plan->radius, world->defs->types[type].radius);
    return PK_OK;
}

static pk_status check_recruit(const pk_world *world, pk_agent_id agent, const Squad *squad, uint32_t *index) {
    PKI_TRY(pki_check_agent(world, agent, index));
    if (squad && pki_squad_of(world, *index) == squad) return PK_OK;
    if (world->agents.at[*index].flags & AGENT_VIRTUAL)
        return pki_fail(world, PK_ERROR_ARGUMENT, "a virtual leader cannot join another squad");
    if (squad && squad->count > PK_MAX_SQUAD_SIZE)
        return pki_fail(world, PK_ERROR_LIMIT, "a squad has at most %d members", PK_MAX_SQUAD_SIZE);
    return PK_OK;
}

static pk_status check_squad_plan(pk_world *world, SquadPlan *plan) {
    const pk_squad_def *def = &plan->def;
    if (def->name && strlen(def->name) > PK_MAX_NAME_SIZE)
        return pki_fail(world, PK_ERROR_LIMIT, "a squad's name is at most %d bytes", PK_MAX_NAME_SIZE);
    PKI_TRY(pki_check_formation(world, def->formation, &plan->formation));
    if (def->leader.bits) PKI_TRY(check_recruit(world, def->leader, NULL, &plan->leader));
    if (def->roster_count) PKI_TRY(pki_check_pointer(world, def->roster, "the squad's roster"));
    for (uint32_t i = 0; i < def->roster_count; i++) PKI_TRY(check_roster_entry(world, &def->roster[i], plan));
    uint32_t index = world->squads->census.first_free;
    while (index < world->squads->all.count && world->squads->all.at[index].alive) index++;
    if (index < PK_MAX_SQUADS) return PK_OK;
    return pki_fail(world, PK_ERROR_LIMIT, "the world has %d squads, which is the limit", PK_MAX_SQUADS);
}

static pk_status choose_team(pk_world *world, Squad *squad, const SquadPlan *plan) {
    PKI_TRY(pki_intern(world, plan->def.team, &squad->team));
    if (!squad->team && plan->leader != PKI_NONE) squad->team = world->agents.at[plan->leader].team;
    if (squad->team) return PK_OK;
    char text[PK_MAX_NAME_SIZE];
    snprintf(text, sizeof text, "squad %s", pki_text(world, squad->name));
    pk_name named = pki_names_find(&world->names, text);
    bool taken = !squad->name || strlen(text) + 1 == sizeof text;
    for (uint32_t i = 0; named != PKI_NONE && i < world->squads->all.count; i++)
        taken |= world->squads->all.at[i].team == named;
    if (taken)
        snprintf(text, sizeof text, "squad %u.%u", (unsigned)(squad - world->squads->all.at) + 1,
                 (unsigned)squad->generation);
    return pki_intern(world, text, &squad->team);
}

/* Number zero is the virtual leader. */
static pk_status spawn_member(pk_world *world, Squad *squad, pk_agent_def *def, uint32_t number) {
    char name[PK_MAX_NAME_SIZE + 16];
    if (number)
        snprintf(name, sizeof name, "%s.%u", pki_text(world, squad->name), (unsigned)number);
    else
        snprintf(name, sizeof name, "%s.leader", pki_text(world, squad->name));
    pk_agent_def named = *def;
    named.name = squad->name ? name : NULL;
    named.team = pki_text(world, squad->team);
    uint32_t slot;
    PKI_TRY(pki_agent_spawn(world, &named, number ? 0 : AGENT_VIRTUAL, &slot));
    pki_squad_add(world, squad, slot);
    return PK_OK;
}

static void enlist(pk_world *world, Squad *squad, uint32_t agent) {
    pki_squad_drop(world, agent);
    pki_agent_join_team(world, &world->agents.at[agent], squad->team);
    pki_squad_add(world, squad, agent);
}

/* Null if out of memory. A callback's answers are waited for; those by ticket cannot be. */
static const Placement *place_roster(pk_world *world, Squad *squad, const SquadPlan *plan) {
    const Agent *leader = &world->agents.at[pki_squad_leader(squad)];
    Course *course = &squad->course;
    course->heading = course->wanted_heading = course->told_heading = squad->layout.matched_heading = leader->facing;
    Vec3 way[SQUAD_WAY_POINTS];
    for (uint32_t i = 0; i < SQUAD_WAY_POINTS; i++) way[i] = leader->position;
    pki_layout_begin(world, squad, way);
    for (;;) {
        const Placement *placements = pki_layout_place(world, squad, plan->count, plan->radius);
        if (!placements || !squad->answers.open) return placements;
        pki_queries_flush(world);
        if (squad->answers.open || !squad->layout.rounds) return placements;
    }
}

static pk_status fill_squad(pk_world *world, Squad *squad, const SquadPlan *plan) {
    const pk_squad_def *def = &plan->def;
    squad->formation = plan->formation->name;
    PKI_TRY(pki_intern(world, def->name, &squad->name));
    PKI_TRY(choose_team(world, squad, plan));
    if (!pki_squad_reserve(world, squad, plan->count + 1)) return pki_fail_memory(world);
    pk_agent_def agent = {.size = sizeof agent, .position = def->position, .facing = def->facing};
    if (plan->leader == PKI_NONE)
        PKI_TRY(spawn_member(world, squad, &agent, 0));
    else
        enlist(world, squad, plan->leader);

    const Placement *placements = place_roster(world, squad, plan);
    if (!placements) return pki_fail_memory(world);
    bool guessed = squad->answers.open;
    agent.host_moves = def->host_moves;
    agent.facing = squad->course.heading;
    for (uint32_t entry = 0, done = 0; entry < def->roster_count; entry++)
        for (size_t left = def->roster[entry].count; left; left--) {
            agent.type = def->roster[entry].type;
            agent.position = pki_to_host(world, placements[done].position);
            PKI_TRY(spawn_member(world, squad, &agent, ++done));
        }
    pki_layout_adopt(world, squad, placements);
    squad->layout.stale = guessed ? STALE_SLOTS : 0;
    return PK_OK;
}

/* The leader goes last, so that nobody succeeds it. Agents that `spared` does not name are removed if `all` is set,
 * and a virtual leader always is. */
static void disband(pk_world *world, Squad *squad, bool all, pk_agent_id spared) {
    while (squad->count) {
        const Member *member = &pki_squad_members(world, squad)[squad->count - 1];
        if (member->slot == PKI_NONE && squad->count > 1) member--;
        uint32_t agent = pki_member_agent(member);
        bool goes = world->agents.at[agent].flags & AGENT_VIRTUAL || (all && member->agent.bits != spared.bits);
        pki_squad_drop(world, agent);
        if (goes) pki_agent_remove(world, agent);
    }
    pki_squad_release(world, squad);
}

pk_status pk_squad_create(pk_world *world, const pk_squad_def *def, pk_squad_id *out) {
    if (out) *out = (pk_squad_id){0};
    PKI_TRY(pki_check_idle(world, __func__));
    SquadPlan plan = {.def = default_squad_def, .leader = PKI_NONE};
    PKI_TRY(pki_def_read(&plan.def, sizeof plan.def, def, "pk_squad_def", &world->error));
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(check_squad_plan(world, &plan));
    Squad *squad = pki_squad_new(world);
    if (!squad) return pki_fail_memory(world);
    pk_name team = plan.leader == PKI_NONE ? 0 : world->agents.at[plan.leader].team;
    Moment before = pki_serial_begin(world);
    pk_status status = fill_squad(world, squad, &plan);
    if (status == PK_OK && out) *out = pki_squad_id(world, squad);
    pki_serial_end(world, before);
    if (status == PK_OK) return PK_OK;
    disband(world, squad, true, plan.def.leader);
    if (plan.leader != PKI_NONE) pki_agent_join_team(world, &world->agents.at[plan.leader], team);
    return status;
}

typedef enum RankChange {
    RANK_JOIN,
    RANK_LEAD,
    RANK_LEAVE,
    RANK_DISBAND
} RankChange;

typedef struct RankRequest {
    pk_squad_id squad;
    pk_agent_id agent;
    RankChange change;
} RankRequest;

static void take_into_squad(pk_world *world, Squad *squad, uint32_t agent, bool leads) {
    if (pki_squad_of(world, agent) != squad) {
        if (squad->count > PK_MAX_SQUAD_SIZE) return;
        if (!pki_squad_reserve(world, squad, squad->count + 1)) {
            world->lost_memory = true;
            return;
        }
        enlist(world, squad, agent);
        if (squad->count == 1) pki_squad_announce_leader(world, squad);
    }
    uint32_t old = pki_squad_leader(squad);
    if (!leads || old == agent) return;
    pki_squad_promote(world, squad, pki_member_of(world, agent));
    if (!(world->agents.at[old].flags & AGENT_VIRTUAL)) return;
    pki_squad_drop(world, old);
    pki_agent_remove(world, old);
}

static void change_ranks(pk_world *world, const void *payload) {
    const RankRequest *request = payload;
    Squad *squad = pki_squad_find(world, request->squad);
    uint32_t agent = pki_agent_index(world, request->agent);
    if (squad && request->change == RANK_DISBAND) disband(world, squad, false, request->agent);
    if (!squad || agent == PKI_NONE) return;
    if (request->change != RANK_LEAVE) {
        take_into_squad(world, squad, agent, request->change == RANK_LEAD);
    } else if (pki_squad_of(world, agent) == squad) {
        pki_squad_drop(world, agent);
        if (world->agents.at[agent].flags & AGENT_VIRTUAL) pki_agent_remove(world, agent);
    }
}

static pk_status request_ranks(pk_world *world, RankRequest request) {
    Squad *squad;
    uint32_t index;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_squad(world, request.squad, &squad));
    if (request.change == RANK_LEAVE) {
        PKI_TRY(pki_check_agent(world, request.agent, &index));
        if (pki_squad_of(world, index) != squad)
            return pki_fail(world, PK_ERROR_STATE, "the agent is not in that squad");
    } else if (request.change != RANK_DISBAND) {
        PKI_TRY(check_recruit(world, request.agent, squad, &index));
        /* Within a step the members must stay where they are in memory. */
        if (world->moment == MOMENT_IDLE && !pki_squad_reserve(world, squad, squad->count + 1))
            return pki_fail_memory(world);
    }
    return pki_defer(pki_main_job(world), change_ranks, &request, sizeof request) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_squad_remove(pk_world *world, pk_squad_id squad) {
    return request_ranks(world, (RankRequest){.squad = squad, .change = RANK_DISBAND});
}

pk_status pk_squad_join(pk_world *world, pk_squad_id squad, pk_agent_id agent) {
    return request_ranks(world, (RankRequest){squad, agent, RANK_JOIN});
}

pk_status pk_squad_leave(pk_world *world, pk_squad_id squad, pk_agent_id agent) {
    return request_ranks(world, (RankRequest){squad, agent, RANK_LEAVE});
}

pk_status pk_squad_set_leader(pk_world *world, pk_squad_id squad, pk_agent_id agent) {
    return request_ranks(world, (RankRequest){squad, agent, RANK_LEAD});
}
