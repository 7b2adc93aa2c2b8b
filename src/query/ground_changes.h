/* What a walker must know of a level that changes: doors, connections, areas, and which paths a change concerns. Each
 * call accepts any ground, and may run in any job unless it says otherwise. */
#ifndef PKI_QUERY_GROUND_CHANGES_H
#define PKI_QUERY_GROUND_CHANGES_H

#include "picket/level.h"
#include "query/ground.h"

/* In internal space. Null if the level has no such door or connection, or the host finds the paths. */
const pk_door_def *pki_ground_door(const Ground *ground, uint32_t door);
const pk_connection_def *pki_ground_connection(const Ground *ground, uint32_t connection);

bool pki_ground_has_closed_doors(const pk_world *world);
/* Whether the agent is one that opens doors. */
bool pki_ground_opens_doors(const Ground *ground);

/* These four are for a door or a connection that exists. */

/* It lasts as long as the world. Empty if the door has none. */
const char *pki_ground_door_name(const Ground *ground, uint32_t door);
/* Whether the agent opens doors, and this one is unlocked or the agent has its key. */
bool pki_ground_may_open(const Ground *ground, uint32_t door);
/* Opens it when the phase is over, with an event that names the agent. */
void pki_ground_open_door(const Ground *ground, uint32_t door);
/* Whether it is switched on, and open to the agent's type. */
bool pki_ground_may_take(const Ground *ground, uint32_t connection);

/* Whether any area is switched on. If not, there is no need to ask the next two. */
bool pki_ground_has_areas(const pk_world *world);
/* What areas multiply the speed of someone who stands there by. */
float pki_ground_speed(const pk_world *world, Vec3 position);
/* Whether a straight walk crosses an area that is costly to the agent, so that it is no short cut. */
bool pki_ground_is_costly(const Ground *ground, Vec3 from, Vec3 to);

/* Whether the level has changed, in a way that matters to paths, since pki_ground_forget_changes. */
bool pki_ground_has_changes(const pk_world *world);
/* What those changes mean for the agent's path. */
PathEffect pki_ground_change_effect(const Ground *ground, const PathOutline *path);
/* On the stepping thread, once every path has been judged. */
void pki_ground_forget_changes(pk_world *world);

/* For the world, after a load: if the save is from another level, moves each walker with no floor to the nearest. */
void pki_ground_fit_agents(pk_world *world);

#endif
