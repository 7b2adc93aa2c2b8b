/* A scenario's own sections, read and checked: who is in it, and what happens when. A reload replaces it whole. */
#ifndef SANDBOX_SCRIPT_H
#define SANDBOX_SCRIPT_H

#include "support.h"

/* An agent of the file, or one that a squad spawns. Its name has the same index in `role_names`. */
typedef struct Role {
    const char *name, *type, *team;
    pk_vec3 at;
    float facing;
    uint32_t squad; /* that spawns it, or NONE */
    bool is_virtual;
} Role;

typedef struct Route {
    pk_vec3 *points;
    uint32_t count;
} Route;

typedef struct SquadRole {
    const char *name, *leader, *team, *formation;
    pk_vec3 at;
    float facing;
    pk_item members, patrol, item;
    uint32_t leader_role, first_member, member_count;
    Route route;
} SquadRole;

typedef struct StandIn {
    double seconds;
    uint32_t result; /* 1 for failure */
} StandIn;

typedef struct Settings {
    double seed, step_rate, duration;
    pk_item agents, squads, timeline, expect, stand_ins;
} Settings;

typedef struct Script {
    Memory *memory;
    pk_world *world;
    pk_assets *assets; /* a copy with the agents' own types added. It owns every text here, and takes the problems. */
    Settings settings;
    Role *roles;
    SquadRole *squads;
    Names role_names, squad_names, door_names, light_names;
    Names side_names;   /* all that a winner could be called */
    Names action_names; /* of the manifest */
    StandIn *stand_ins; /* one for each of those */
    struct Cue *cues;   /* the timeline, by time */
    uint32_t cue_count;
} Script;

extern const pk_schema pks_scenario_schema, pks_agent_schema, pks_cue_schema, pks_expectation_schema,
    pks_stand_in_schema;

/* Reads all that needs no compiled world. The script's memory, world and assets are set already. */
void pks_script_read(Script *script);
void pks_script_free(Script *script);
/* Moves the script's problems to the assets that it was copied from. */
void pks_script_pass_problems(Script *script, pk_assets *to);

void pks_stand_ins_read(Script *script);

/* Gives a position that was written as [x, z] its height. */
pk_vec3 pks_on_floor(const Script *script, pk_vec3 position);
/* The same, for where `who` is to stand: a place inside a wall is reported at `item`. */
pk_vec3 pks_standing_place(const Script *script, pk_vec3 position, pk_item item, const char *who);
/* A list of positions, or a name from `routes`. */
Route pks_route_read(const Script *script, pk_item item);

/* Once the world has compiled the assets; if it could not, what depends on that is left unchecked. */
void pks_timeline_read(Script *script, bool compiled);
void pks_timeline_free(Script *script);

#endif
