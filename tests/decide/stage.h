/* A world whose leaves write down what happens to them. */
#ifndef TESTS_DECIDE_STAGE_H
#define TESTS_DECIDE_STAGE_H

#include "support/worlds.h"

/* Each step lasts this long, so `wait: 0.2` is two steps. */
#define STAGE_DT 0.1

/* The leaf `{act: NAME, ticks: 1, fails: false}` writes "NAME+" when it starts, then "NAME." for success, "NAME!" for
 * failure or "NAME~" for an abort. The board `b` has the numbers x, y, z and n. */
typedef struct Stage {
    pk_world *world;
    pk_agent_id agent;
    char log[4096], taken[4096];
} Stage;

/* Set-up and tear-down for cmocka. The world has no assets yet. */
int stage_open(void **state);
int stage_close(void **state);
#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, stage_open, stage_close)

/* Registers `act` and `b`; with a null stage, nothing is written and `act` is thread-safe. */
void stage_register(pk_world *world, Stage *stage);
/* Sets the assets, in which the type `t` runs the tree `main`, and spawns the agent if there is none. `more` is further
 * YAML after that tree's line, and may be empty. */
void stage_play(Stage *stage, const char *tree, const char *more);
/* A fresh agent with this tree; what the last one wrote is dropped. */
void stage_replace(Stage *stage, const char *tree, const char *more);
void stage_write(Stage *stage, const char *text, const char *suffix);
/* What was written since the last call, with a "|" between steps. */
const char *stage_run(Stage *stage, int steps);
void stage_set(Stage *stage, const char *name, double number);
double stage_get(const Stage *stage, const char *name);
/* Drains the last step's events and counts one kind; `last` may be null. */
int stage_count_events(Stage *stage, pk_event_kind kind, pk_event *last);

#define assert_steps(stage, steps, expected) assert_string_equal(stage_run(stage, steps), expected)

#endif
