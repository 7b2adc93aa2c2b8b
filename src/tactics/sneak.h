/* Walking by a route that stays out of sight of the known threats, as far as one can. */
#ifndef PKI_TACTICS_SNEAK_H
#define PKI_TACTICS_SNEAK_H

#include "data/registry.h"
#include "move/move.h"
#include "tasks/threats.h"
#include "tasks/walk_map.h"

enum {
    MOST_SNEAK_WAYPOINTS = 48
};

typedef struct Sneak {
    Task task;
    Vec3 goal;
    Vec3 from; /* the main threat, if the asker gives it */
    bool has_from;

    /* The last plan, or the one under way. */
    bool planning;
    Vec3 start, planned_goal;
    Threats threats;
    float body_height;
    WalkMap map;

    /* The route. After its last waypoint the agent takes the shortest path to the goal. */
    bool has_route;
    Vec3 waypoints[MOST_SNEAK_WAYPOINTS];
    uint32_t waypoint_count, next;
} Sneak;

/* Starts to plan, for any job. pki_sneak_walk does it if need be. */
void pki_sneak_begin(JobContext *job, pk_agent_id agent, Vec3 goal, Vec3 from);
/* For the agent's own job, at every tick. `from` is the main threat, or NaN for the agent's own. */
pk_result pki_sneak_walk(const Context *context, const MoveOrder *order, Vec3 from);
/* Drops the route, but does not stop the walk. */
void pki_sneak_stop(JobContext *job, pk_agent_id agent);

/* A ServeTaskFn. */
void pki_sneak_serve(Inquiry *inquiry, Task *task);
void pki_sneak_remove(pk_world *world, uint32_t agent);
void pki_sneaks_archive(pk_world *world, Archive *archive);

#endif
