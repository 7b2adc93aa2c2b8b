/* A scenario's own sections, read and checked: who is in it, and what happens when. A reload replaces it whole. */
#ifndef SANDBOX_SCRIPT_H
#define SANDBOX_SCRIPT_H

#include "support.h"

/* An agent of the file, or one that a squad spawns. Its name has the same index in `agent_names`. */
typedef struct AgentEntry {
    const char *name, *type, *team;
    pk_vec3 at;
    float facing;
    uint32_t squad; /* that spawns it, or NONE */
    bool is_virtual;
} AgentEntry;

typedef struct Route {
    pk_vec3 *points;
    uint32_t count;
} Route;

typedef struct SquadEntry {
    const char *name, *leader, *team, *formation;
    pk_vec3 at;
    float facing;
    pk_item members, patrol, item;
    uint32_t leader_index, first_member, member_count;
    Route route;
} SquadEntry;

typedef struct StandIn {
    double seconds, wind_down;
    uint32_t result; /* 1 for failure */
} StandIn;

typedef struct Settings {
    double seed, step_rate, duration;
    pk_item agents, squads, timeline, expect, stand_ins;
    uint32_t leave_bodies;
} Settings;

typedef struct Script {
    Memory *memory;
    pk_world *world;
    pk_assets *assets; /* a copy with the agents' own types added. It owns every text here, and takes the problems. */
    Settings settings;
    AgentEntry *agents;
    SquadEntry *squads;
    Names agent_names, squad_names, door_names, light_names, connection_names, obstacle_names, area_names;
    Names side_names;              /* teams, and agents with no team: the valid values of `winner` */
    Names action_names;            /* of the manifest */
    StandIn *stand_ins;            /* one for each of `action_names` */
    struct TimelineEntry *entries; /* the timeline, by time */
    uint32_t entry_count;
} Script;

extern const pk_schema pks_scenario_schema, pks_agent_schema, pks_squad_schema, pks_timeline_schema,
    pks_expectation_schema, pks_stand_in_schema;

/* The script's memory, world and assets must be set first. */
void pks_settings_read(Script *script);
/* After the settings: reads every section that does not need compiled assets. */
void pks_script_read(Script *script);
void pks_script_free(Script *script);
/* Moves the script's problems and warnings to the assets that it was copied from. */
void pks_script_pass_problems(Script *script, pk_assets *to);

void pks_stand_ins_read(Script *script);

/* Gives a position that was written as [x, z] its height. */
pk_vec3 pks_on_floor(const Script *script, pk_vec3 position);
/* The same, for where `who` is to stand: a place inside a wall is reported at `item`. */
pk_vec3 pks_standing_place(const Script *script, pk_vec3 position, pk_item item, const char *who);
/* A list of positions, or a name from `routes`. */
Route pks_route_read(const Script *script, pk_item item);

/* Call it after compiling the assets. If that failed, `set` entries are not checked. */
void pks_timeline_read(Script *script, bool compiled);
void pks_timeline_free(Script *script);

#endif
