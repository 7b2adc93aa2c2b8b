/* The life of the query layer's state. */
#include "level/level_state.h"
#include "query/query_state.h"

static bool query_module_create(pk_world *world) {
    struct Queries *queries = world->queries = pki_alloc(&world->allocator, 1, sizeof *queries);
    return queries && STATE_FIXED(world, queries->counter) && STATE_ARRAY(world, queries->open) &&
           STATE_ARRAY(world, queries->answered.points) && STATE_ARRAY(world, queries->answered.connections) &&
           STATE_HEAP(world, queries->heap) && STATE_COLUMN(world, queries->host_ground);
}

static void query_module_destroy(pk_world *world) {
    struct Queries *queries = world->queries;
    if (!queries) return;
    pki_query_sound_destroy(world);
    ARRAY_FREE(&world->allocator, queries->batch);
    ARRAY_FREE(&world->allocator, queries->closing);
    ARRAY_FREE(&world->allocator, queries->closing_points.points);
    ARRAY_FREE(&world->allocator, queries->closing_points.connections);
    pki_free(&world->allocator, queries);
}

/* Refuses a walker that the built-in level has no floor for. */
static pk_status query_module_spawn(pk_world *world, uint32_t index) {
    const Agent *agent = &world->agents.at[index];
    if (agent->flags & (AGENT_VIRTUAL | AGENT_HOST_MOVES) || !pki_level_answers(world, PK_QUERY_PATH)) return PK_OK;
    const char *why = pki_level_refuses(world->level, agent->position), *name = pki_agent_name(world, index);
    if (!why) return PK_OK;
    Vec3 at = pki_to_host(world, agent->position);
    return pki_fail(world, PK_ERROR_ARGUMENT, "%s%s%s at [%g, %g, %g] is %s", *name ? "agent '" : "the agent", name,
                    *name ? "'" : "", (double)at.x, (double)at.y, (double)at.z, why);
}

const Module pki_query_module = {.name = "queries",
                                 .asker = ASKER_GROUND,
                                 .create = query_module_create,
                                 .destroy = query_module_destroy,
                                 .spawn = query_module_spawn,
                                 .remove = pki_host_ground_remove,
                                 .archive = pki_host_ground_archive,
                                 .answer = pki_host_ground_answer};
