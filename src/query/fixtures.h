/* Fixtures are the level's doors and lamps, numbered together with the doors first. Each call may run in any job. */
#ifndef PKI_QUERY_FIXTURES_H
#define PKI_QUERY_FIXTURES_H

#include "query/query.h"

uint32_t pki_fixture_count(const pk_world *world);
/* The point of it that an agent looks at. */
Vec3 pki_fixture_position(const pk_world *world, uint32_t fixture);
/* True for a lamp that starts lit but is out, and for a door that starts shut but was opened by no friend of `agent`.
 */
bool pki_fixture_is_disturbed(const pk_world *world, uint32_t agent, uint32_t fixture);
/* Lights the lamp or shuts the door when the phase is over. False if somebody is in the doorway. */
bool pki_fixture_restore(JobContext *job, uint32_t agent, uint32_t fixture);

#endif
