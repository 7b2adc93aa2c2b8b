/* Touch: feeling the bodies that an agent stands against, whatever the light and whichever way it faces. */
#include "query/sight.h"
#include "sense/sense_state.h"

/* Bodies whose feet differ in height by more than this many metres are on different floors. */
#define TOUCH_HEIGHT 1.5f
/* A ray this far above both bodies' feet must be clear, so that nobody is felt through a wall or a door. */
#define TOUCH_RAY_HEIGHT 1.0f

float pki_touch_gap(const pk_world *world, uint32_t agent_index, const Source *source) {
    const Agent *agent = &world->agents.at[agent_index];
    const float radii = agent->radius + (source->agent == PKI_NONE ? 0 : world->agents.at[source->agent].radius);
    return pki_max(v3_plan_distance(agent->position, source->position) - radii,
                   fabsf(agent->position.y - source->position.y) - TOUCH_HEIGHT);
}

bool pki_touch_is_blocked(const pk_world *world, uint32_t agent_index, const Source *source) {
    const pk_ray ray = {v3_raise(world->agents.at[agent_index].position, TOUCH_RAY_HEIGHT),
                        v3_raise(source->position, TOUCH_RAY_HEIGHT)};
    uint8_t clear;
    return pki_query_rays(world, &ray, 1, &clear) && !clear;
}

/* Fills in the stimulus of a signal that is within reach and of a team that the sensor detects. */
static bool touch_reaches(const pk_world *world, uint32_t agent_index, const Sensor *sensor, uint64_t signal,
                          Stimulus *out) {
    const SensorDef *def = pki_sensor_def(world, sensor);
    Source source;
    if (!sensor->enabled || !pki_signal_resolve(world, signal, &source) || !source.def || !source.enabled ||
        pki_touch_gap(world, agent_index, &source) > def->reach * sensor->range_scale ||
        !pki_detects(world, agent_index, def, &source))
        return false;
    *out = (Stimulus){.signal = signal,
                      .user = source.user,
                      .time = world->clock.now,
                      .position = source.position,
                      .via = source.position,
                      .tag = source.def->tag,
                      .sense = PK_SENSE_TOUCH};
    return !pki_touch_is_blocked(world, agent_index, &source);
}

static void touch_sense(Lane *lane, uint32_t agent_index, Sensor *sensor, Link *link, const Stimulus *stimulus) {
    link->sensed = PK_AWARENESS_HIGH;
    pki_link_sense(lane, agent_index, sensor, link, stimulus, PK_AWARENESS_HIGH, stimulus->time);
}

void pki_touch_feel(Lane *lane, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = lane->world;
    const Senses *senses = world->senses;
    Stimulus stimulus;
    for (Link *link = pki_sensor_links(sensor); link < pki_sensor_links(sensor) + sensor->link_count; link++) {
        link->sensed = PK_AWARENESS_NONE;
        if (touch_reaches(world, agent_index, sensor, link->signal, &stimulus))
            touch_sense(lane, agent_index, sensor, link, &stimulus);
    }
    if (!sensor->enabled) return;

    const Agent *agent = &world->agents.at[agent_index];
    const SensorDef *def = pki_sensor_def(world, sensor);
    const IndexSearch search = {v3_plan(agent->position),
                                agent->radius + def->reach * sensor->range_scale + senses->widest_body,
                                MOST_SIGNALS_TESTED,
                                sensor->looks,
                                agent->team,
                                def->detects};
    uint32_t *near = senses->scratch[lane->worker].near.at,
             count = pki_index_search(world, &senses->seen, &search, near);
    lane->work.candidates += count;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t signal = senses->seen.emitters.at[near[i]].key;
        if (pki_link_find(sensor, signal) || !touch_reaches(world, agent_index, sensor, signal, &stimulus)) continue;
        Link *link = pki_link_admit(lane, agent_index, sensor, &stimulus, PK_AWARENESS_HIGH);
        if (link) touch_sense(lane, agent_index, sensor, link, &stimulus);
    }
}
