/* Sandboxes for tests. */
#ifndef TESTS_SANDBOX_STAGE_H
#define TESTS_SANDBOX_STAGE_H

#include "picket/sandbox.h"
#include "support/worlds.h"

#define STAGE_MAX_EVENTS 4096

typedef struct Stage {
    pk_sandbox *sandbox;
    pk_world *world;
    pk_level *level;
    pk_event events[STAGE_MAX_EVENTS]; /* of every step so far */
    uint32_t event_count;
} Stage;

/* `def` may be null. */
Stage *stage_open(const char *yaml, pk_world_def *def);
void stage_close(Stage *stage);
void stage_step(Stage *stage);
void stage_run_until(Stage *stage, double time);
/* Expects the scenario to be refused, and returns its problems, one a line; valid until the next call. */
const char *stage_problems(const char *yaml);
/* Expects the scenario to load, and returns its warnings in the same way. */
const char *stage_warnings(const char *yaml);
pk_status stage_reload(Stage *stage, const char *yaml);

pk_agent_id stage_agent(const Stage *stage, const char *name);
double stage_number(const Stage *stage, const char *agent, const char *name);
pk_pose stage_pose(const Stage *stage, const char *agent);
/* An agent's events of one kind, as files name it. */
uint32_t stage_count(const Stage *stage, const char *kind, const char *agent);
/* Fails the test if there is none. */
const pk_event *stage_event(const Stage *stage, const char *kind, const char *agent, uint32_t index);

#endif
