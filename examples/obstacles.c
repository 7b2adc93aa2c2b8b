/* Parks a van in a guard's way on the open plane, drives it off, and watches his path and his view change. */
#include "picket/picket.h"

#include <stdio.h>
#include <stdlib.h>

static void check(pk_status status, const pk_world *world) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", pk_world_get_error(world));
    exit(1);
}

/* Returns the length of the way to the gate. */
static float report(pk_world *world, const char *when) {
    const pk_vec3 guard = {0, 1.6f, 0}, gate = {10, 1.6f, 0};
    float length;
    bool in_sight;
    check(pk_path_length(world, &guard, &gate, &length), world);
    check(pk_world_test_ray(world, &guard, &gate, &in_sight), world);
    printf("%s, the gate is a walk of %.1f m away and %s.\n", when, length, in_sight ? "in sight" : "hidden");
    return length;
}

int main(void) {
    pk_world *world;
    if (pk_world_create(NULL, &world, NULL) != PK_OK) return 1;

    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = (pk_vec3){5, 0, 0};
    def.width = 2;
    def.depth = 5;
    def.height = 2.5f;
    pk_obstacle_id van;
    check(pk_obstacle_create(world, &def, &van), world);
    float round = report(world, "With the van parked");

    check(pk_obstacle_place(world, van, &(pk_vec3){5, 0, 12}, 90), world);
    float straight = report(world, "Once it has left");

    check(pk_obstacle_remove(world, van), world);
    pk_world_destroy(world);
    return round > 11 && straight == 10 ? 0 : 1;
}
