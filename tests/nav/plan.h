/* Random floor plans, and a plain reference for the shortest ways on them that shares nothing with the navmesh. */
#ifndef TESTS_NAV_PLAN_H
#define TESTS_NAV_PLAN_H

#include "path/path_query.h"
#include "support/test.h"

enum {
    PLAN_SIDE = 9, /* the most cells each way */
    PLAN_CELLS = PLAN_SIDE * PLAN_SIDE,
    PLAN_DOORS = 5,
    PLAN_CONNECTIONS = 3
};

typedef struct Spot {
    double x, z;
} Spot;

/* A rectangle with convex blocks in it. */
typedef struct Plan {
    Spot low, high;
    Spot blocks[PLAN_CELLS][4];
    NavDoor doors[PLAN_DOORS];
    bool door_open[PLAN_DOORS];
    NavConnection connections[PLAN_CONNECTIONS];
    uint32_t block_count, door_count, connection_count;
    NavMesh *mesh;
    Nav nav;
} Plan;

typedef enum PlanKind {
    PLAN_EXACT_GRID,
    PLAN_GRID_WITH_RADIUS,
    PLAN_SKEWED_FACES,
    PLAN_KINDS
} PlanKind;

void plan_make(Plan *plan, PlanKind kind, uint32_t doors, uint32_t connections, uint64_t *seed);
void plan_free(Plan *plan);
void plan_print(const Plan *plan);
/* Anywhere, but often on a vertex, an edge or a border. */
NavPoint plan_random_point(const Plan *plan, uint64_t *seed);

typedef enum Traveller {
    WALKER,
    WALKER_WITHOUT_CONNECTIONS
} Traveller;

/* Dijkstra's algorithm on points just off every corner. One length for each goal; infinity where there is no way. */
void plan_measure(const Plan *plan, Traveller traveller, NavPoint from, const NavPoint *goals, uint32_t count,
                  double *lengths);

/* `usual`, times the environment's PICKET_TEST_ROUNDS if that is set. */
uint32_t plan_rounds(uint32_t usual);

/* A navmesh of unit cells from rows of '.' and '#', each ended by a newline. `features` may be null. */
Nav nav_of_rows(const char *rows, float agent_radius, const NavFeatures *features);
Nav nav_of_faces(const NavFaces *faces, const NavFeatures *features);
void nav_free(Nav *nav);
NavPoint nav_at(const Nav *nav, float x, float z);
NavPath nav_path(const Nav *nav, float x, float z, float to_x, float to_z);
/* Infinity if there is no whole path. */
float nav_path_length(const Nav *nav, NavPoint from, NavPoint to);

#endif
