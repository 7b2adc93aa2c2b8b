/* Rooms to walk in, and a watch over the bodies that walk there. */
#ifndef TESTS_MOVE_STAGE_H
#define TESTS_MOVE_STAGE_H

#include "support/worlds.h"

enum {
    STAGE_MOST_AGENTS = 512
};

typedef struct Block {
    int column, row, columns, rows;
} Block;

/* The YAML of a grid with blocks of wall in it; the list ends with an empty block. `more` follows the grid, so it may
 * start with further keys of the level. Valid until the next call. */
const char *stage_room(int columns, int rows, const Block *walls, const char *more);
/* A world on the level that the YAML describes. The level lasts until the program ends. `def` may be null. */
pk_world *stage_world(pk_world_def *def, const char *yaml);

pk_agent_id stage_spawn(pk_world *world, const char *type, float x, float z);
void stage_order(pk_world *world, pk_agent_id agent, float x, float z);
pk_movement stage_movement(const pk_world *world, pk_agent_id agent);
float stage_distance(pk_vec3 a, pk_vec3 b);
/* In plan. */
float stage_speed(const pk_world *world, pk_agent_id agent);
#define assert_at(world, agent, x, z, tolerance)                                                                       \
    assert_near(stage_distance(test_pose(world, agent).position, (pk_vec3){x, 0, z}), 0, tolerance)

/* What happened over a run of steps. */
typedef struct Watch {
    double dt;           /* of each step; zero is TEST_DT */
    bool on_hosts_floor; /* bodies are not checked against the navmesh */
    float overlap;       /* the deepest, as a share of the smaller radius */
    float walked;        /* by everybody together */
    uint32_t stuck_events, connection_events, door_events;
    pk_event connection, door; /* the last of each */
} Watch;

/* One step. It fails the test if a body leaves the navmesh, other than by a connection. */
void stage_step(pk_world *world, Watch *watch);
void stage_run(pk_world *world, Watch *watch, double seconds);
/* Steps until nobody has a walk to finish, and returns the time that took. It fails the test after `limit`. */
double stage_settle(pk_world *world, Watch *watch, double limit);

#endif
