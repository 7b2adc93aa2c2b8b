#include "tasks/surroundings.h"

#include "query/fixtures.h"
#include "query/ground.h"
#include "query/sight.h"
#include "sense/senses.h"

/* A view is open if it is clear for this many metres, at this height. */
#define OPEN_VIEW_DISTANCE 2.5f
#define OPEN_VIEW_HEIGHT 1.6f
#define OPEN_VIEW_STEP 30.0f
/* A look at a lamp stops this far short of it, since it may hang on a wall or sit in a fitting. */
#define FIXTURE_SIZE 0.3f
/* How far from its feet an agent can work a door or a lamp: in plan, and in height. */
#define FIXTURE_REACH 2.5f
#define FIXTURE_HEIGHT_REACH 3.5f
/* A straight walk that ends this near to a fixture, in plan, has come to it. */
#define FIXTURE_MARGIN 0.75f

enum {
    OPEN_VIEW_TRIES = 12,
    MOST_DISTURBANCES_LOOKED_AT = 8
};

float pki_open_facing(const pk_world *world, uint32_t agent, float wanted) {
    const Vec3 eye = v3_raise(world->agents.at[agent].position, OPEN_VIEW_HEIGHT);
    for (uint32_t i = 0; i < OPEN_VIEW_TRIES; i++) {
        uint32_t steps = (i + 1) / 2;
        float facing = pki_wrap_angle(wanted + (i % 2 ? OPEN_VIEW_STEP : -OPEN_VIEW_STEP) * (float)steps);
        const pk_ray ray = {eye, v3_add(eye, v2_at_height(v2_scale(pki_direction(facing), OPEN_VIEW_DISTANCE), 0))};
        uint8_t clear;
        if (!pki_query_rays(world, &ray, 1, &clear) || clear) return facing;
    }
    return pki_wrap_angle(wanted);
}

/* The host's rays come too late for an expression. In their place, a fixture is in view if the agent could walk
 * straight up to it or, where walls are unknown, if it is within reach. */
static bool fixture_is_in_view(JobContext *job, uint32_t agent, Vec3 eye, Vec3 at) {
    const pk_ray ray = {eye, v3_lerp(at, eye, FIXTURE_SIZE / pki_max(v3_distance(eye, at), FIXTURE_SIZE))};
    uint8_t clear;
    if (pki_query_rays(job->world, &ray, 1, &clear)) return clear;
    const Vec3 feet = job->world->agents.at[agent].position;
    const Ground ground = pki_ground(job, agent);
    NavHit hit = {.end = {.at = feet}};
    if (ground.is_mapped) pki_ground_walk_ray(&ground, pki_ground_nearest(&ground, feet), v3_plan(at), &hit);
    return v3_plan_distance(hit.end.at, at) <= (ground.is_mapped ? FIXTURE_MARGIN : FIXTURE_REACH) &&
           at.y >= hit.end.at.y - FIXTURE_SIZE && at.y <= hit.end.at.y + FIXTURE_HEIGHT_REACH;
}

bool pki_disturbance_in_view(JobContext *job, uint32_t agent, Vec3 *position) {
    const pk_world *world = job->world;
    const Vec3 feet = world->agents.at[agent].position;
    float nearest = INFINITY;
    for (uint32_t i = 0, looks = 0; i < pki_fixture_count(world) && looks < MOST_DISTURBANCES_LOOKED_AT; i++) {
        if (!pki_fixture_is_disturbed(world, agent, i)) continue;
        const Vec3 at = pki_fixture_position(world, i);
        float distance = v3_distance(feet, at), light_needed;
        const Vec3 eye = pki_light_needed_to_see(world, agent, &at, 1, &light_needed);
        /* It needs no light: the dark is what shows that a lamp is out. */
        if (distance >= nearest || light_needed > 1) continue;
        looks++;
        if (!fixture_is_in_view(job, agent, eye, at)) continue;
        nearest = distance;
        *position = at;
    }
    return nearest < INFINITY;
}

bool pki_put_right(JobContext *job, uint32_t agent, Vec3 position) {
    const pk_world *world = job->world;
    const Vec3 feet = world->agents.at[agent].position;
    if (v3_plan_distance(feet, position) > FIXTURE_REACH || fabsf(feet.y - position.y) > FIXTURE_HEIGHT_REACH)
        return false;
    for (uint32_t i = 0; i < pki_fixture_count(world); i++) {
        if (!pki_fixture_is_disturbed(world, agent, i) ||
            v3_distance(pki_fixture_position(world, i), position) > FIXTURE_SIZE)
            continue;
        return pki_fixture_restore(job, agent, i);
    }
    return false;
}
