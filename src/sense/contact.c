/* The senses of the body. Touch feels the bodies that an agent stands against, whatever the light and whichever way it
 * faces. Damage tells which way a blow came from, but not from how far. */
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

static void touch_sense(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link, const Stimulus *stimulus) {
    link->sensed = PK_AWARENESS_HIGH;
    pki_link_sense(job, agent_index, sensor, link, stimulus, PK_AWARENESS_HIGH, stimulus->time);
}

void pki_touch_feel(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = job->world;
    const Senses *senses = world->senses;
    Stimulus stimulus;
    for (Link *link = pki_sensor_links(sensor); link < pki_sensor_links(sensor) + sensor->link_count; link++) {
        link->sensed = PK_AWARENESS_NONE;
        if (touch_reaches(world, agent_index, sensor, link->signal, &stimulus))
            touch_sense(job, agent_index, sensor, link, &stimulus);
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
    uint32_t *near = senses->scratch[job->worker].near.at,
             count = pki_index_search(world, &senses->seen, &search, near).count;
    job->work.candidates += count;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t signal = senses->seen.emitters.at[near[i]].key;
        if (pki_link_find(sensor, signal) || !touch_reaches(world, agent_index, sensor, signal, &stimulus)) continue;
        Link *link = pki_link_admit(job, agent_index, sensor, &stimulus, PK_AWARENESS_HIGH);
        if (link) touch_sense(job, agent_index, sensor, link, &stimulus);
    }
}

/* The guess at the attacker's place keeps this many metres short of a wall. */
#define HIT_WALL_GAP 0.5f

typedef struct FeltHit {
    pk_agent_id agent, attacker;
    Vec3 direction;
    pk_name tag;
} FeltHit;

/* Where the victim takes the attacker to be: where it sees him, or else some way back along the blow. */
static Vec3 hit_origin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const FeltHit *hit,
                       uint32_t attacker) {
    if (attacker != PKI_NONE && pki_has_in_sight(world, agent_index, 0, attacker))
        return world->agents.at[attacker].position;
    const Vec3 feet = world->agents.at[agent_index].position, eye = pki_sensor_eye(world, agent_index, sensor);
    const float length = v3_length(hit->direction);
    if (!(length > 0)) return feet;
    const Vec3 back = {-hit->direction.x / length, -hit->direction.y / length, -hit->direction.z / length};
    float distance = pki_sensor_def(world, sensor)->hit_distance * sensor->range_scale;
    pk_ray_hit wall;
    if (pki_query_cast(world, eye, v3_clamp_to_bounds(v3_add(eye, v3_scale(back, distance))), &wall) && wall.blocked)
        distance = pki_max(distance * wall.fraction - HIT_WALL_GAP, distance * wall.fraction / 2);
    return v3_clamp_to_bounds(v3_add(feet, v3_scale(back, distance)));
}

static void feel_hit(pk_world *world, const void *payload) {
    const FeltHit *hit = payload;
    const uint32_t agent_index = pki_agent_index(world, hit->agent), attacker = pki_agent_index(world, hit->attacker);
    if (agent_index == PKI_NONE) return;
    Source source = attacker == PKI_NONE ? (Source){.agent = PKI_NONE} : pki_agent_source(world, attacker);
    /* No disguise survives a blow. */
    source.disguise = 0;
    Stimulus stimulus = {.signal = attacker == PKI_NONE ? 0 : pki_agent_signal(world, attacker, SIGNAL_HEARSAY),
                         .user = source.user,
                         .time = world->clock.now,
                         .tag = hit->tag,
                         .sense = PK_SENSE_DAMAGE,
                         .one_off = true,
                         .unmasks = true};
    EACH_SENSOR(world, agent_index, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        if (def->sense != PK_SENSE_DAMAGE || !sensor->enabled || !pki_detects(world, agent_index, def, &source))
            continue;
        if (!stimulus.signal) stimulus.signal = pki_ownerless_signal(world);
        stimulus.position = stimulus.via = hit_origin(world, agent_index, sensor, hit, attacker);
        Link *link = pki_link_find(sensor, stimulus.signal);
        if (!link) link = pki_link_admit(pki_main_job(world), agent_index, sensor, &stimulus, PK_AWARENESS_HIGH);
        if (link)
            pki_link_sense(pki_main_job(world), agent_index, sensor, link, &stimulus, PK_AWARENESS_HIGH, stimulus.time);
    }
    pki_perceiver_refresh(world, agent_index);
}

void pk_hit_def_init(pk_hit_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_hit_def){0}, sizeof *def);
}

pk_status pk_agent_report_hit(pk_world *world, pk_agent_id agent, const pk_hit_def *def) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    pk_hit_def ours = {0};
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_hit_def", &world->error));
    FeltHit hit = {agent, ours.attacker};
    PKI_TRY(pki_check_vector(world, &ours.direction, "the hit's direction", &hit.direction));
    PKI_TRY(pki_intern(world, ours.tag, &hit.tag));
    return pki_defer(pki_main_job(world), feel_hit, &hit, sizeof hit) ? PK_OK : pki_fail_memory(world);
}
