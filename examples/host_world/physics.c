#include "engine.h"

#include <math.h>
#include <ode/ode.h>
#include <stdlib.h>

enum {
    MOST_BODIES = 16
};

struct Physics {
    dSpaceID space;
    dGeomID ray;
    dGeomID bodies[MOST_BODIES]; /* by number; the first is never used */
};

Physics *physics_create(const Box *walls, size_t wall_count) {
    Physics *physics = calloc(1, sizeof *physics);
    if (!physics) return NULL;
    dInitODE();
    physics->space = dSimpleSpaceCreate(NULL);
    physics->ray = dCreateRay(NULL, 1);
    for (size_t i = 0; i < wall_count; i++) {
        pk_vec3 low = walls[i].low, high = walls[i].high;
        dGeomID box = dCreateBox(physics->space, high.x - low.x, high.y - low.y, high.z - low.z);
        dGeomSetPosition(box, (low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2);
    }
    return physics;
}

void physics_destroy(Physics *physics) {
    if (!physics) return;
    dGeomDestroy(physics->ray);
    dSpaceDestroy(physics->space);
    dCloseODE();
    free(physics);
}

void physics_place_body(Physics *physics, uint64_t body, pk_vec3 feet) {
    if (body == 0 || body >= MOST_BODIES) return;
    if (!physics->bodies[body])
        physics->bodies[body] = dCreateCapsule(physics->space, BODY_RADIUS, BODY_HEIGHT - 2 * BODY_RADIUS);
    dGeomSetPosition(physics->bodies[body], feet.x, feet.y, feet.z + BODY_HEIGHT / 2);
}

typedef struct RayCast {
    dGeomID skipped[2];
    bool blocked;
} RayCast;

static void test_pair(void *user, dGeomID one, dGeomID other) {
    RayCast *cast = user;
    dContactGeom contact;
    for (int i = 0; i < 2; i++)
        if (one == cast->skipped[i] || other == cast->skipped[i]) return;
    cast->blocked |= dCollide(one, other, 1, &contact, sizeof contact) > 0;
}

bool physics_blocks(Physics *physics, pk_vec3 from, pk_vec3 to, uint64_t skipped, uint64_t also_skipped) {
    pk_vec3 way = {to.x - from.x, to.y - from.y, to.z - from.z};
    float length = sqrtf(way.x * way.x + way.y * way.y + way.z * way.z);
    if (length == 0) return false;
    RayCast cast = {{physics->bodies[skipped % MOST_BODIES], physics->bodies[also_skipped % MOST_BODIES]}, false};
    dGeomRaySetLength(physics->ray, length);
    dGeomRaySet(physics->ray, from.x, from.y, from.z, way.x, way.y, way.z);
    dSpaceCollide2(physics->ray, (dGeomID)physics->space, &cast, test_pair);
    return cast.blocked;
}
