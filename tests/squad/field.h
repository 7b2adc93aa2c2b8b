/* A scenario in the sandbox, with a squad named "s" and a log of what happened. One is open at a time. */
#ifndef TESTS_SQUAD_FIELD_H
#define TESTS_SQUAD_FIELD_H

#include "picket/sandbox.h"
#include "support/worlds.h"

enum {
    FIELD_MOST_MEMBERS = 64,
    FIELD_MOST_EVENTS = 1 << 15
};

typedef struct Field {
    pk_level *level;
    pk_sandbox *sandbox;
    pk_world *world;
    pk_squad_id squad;
    /* As of the last step. */
    pk_squad_info info;
    pk_member_info members[FIELD_MOST_MEMBERS];
    uint32_t member_count;
    /* The first so many. */
    pk_event events[FIELD_MOST_EVENTS];
    uint32_t event_count;
} Field;

extern Field field;

/* Closes the one before. The YAML is a format for printf. */
void field_open(const char *yaml, ...) PK_PRINTF(1, 2);
/* As a group's teardown. */
int field_close(void **state);
/* The problems of a scenario that must be refused, one a line. */
const char *field_problems(const char *yaml);
/* Reads `info` and `members` again. */
void field_look(void);
void field_step(void);
void field_run(double until);
/* Steps until the squad is at rest with everyone in a slot, failing the test after `seconds`. */
void field_settle(double seconds);
bool field_formed(void);

pk_agent_id field_agent(const char *name);
pk_vec3 field_at(const char *name);
double field_health(const char *name);
/* The name of the helper's ward, or "" if it has none. */
const char *field_ward(const char *helper);
/* `agent` and `name` may be null, for any. */
uint32_t field_count(pk_event_kind kind, const char *agent, const char *name);

/* In plan. */
float field_distance(pk_vec3 a, pk_vec3 b);
#define assert_stands_at(name, x, z) assert_near(field_distance(field_at(name), (pk_vec3){x, 0, z}), 0, 0.1)
/* Whether any member stands there. */
bool field_manned(float x, float z);

/* Answers a query as the field's level would, for a host that does the navigation. */
void field_answer(pk_world *world, pk_world *oracle, const pk_query *query);

#endif
