/* What a sight or a sound does to a sensor's links, once its rays, light and way are known. */
#include "sense/view.h"

Sensor *pki_stimulus_sensor(const pk_world *world, const Stimulus *stimulus, uint32_t *agent_index) {
    *agent_index = pki_agent_index(world, stimulus->agent);
    Sensor *sensor = *agent_index == PKI_NONE ? NULL : pki_sensor_find(world, *agent_index, stimulus->sensor);
    Source source;
    if (!sensor || !sensor->enabled || pki_sensor_def(world, sensor)->sense != stimulus->sense ||
        !pki_signal_resolve(world, stimulus->signal, &source))
        return NULL;
    return pki_source_fits(&source, stimulus->sense) && stimulus->one_off == !source.def ? sensor : NULL;
}

void pki_sight_conclude(JobContext *job, uint32_t agent_index, Sensor *sensor, const ConeSet *set, Link *link,
                        const Stimulus *stimulus) {
    if (link && stimulus->time < link->sensed_at) return; /* a later look was answered first */
    const Seeing seeing = pki_cones_seeing(set, pki_sensor_def(job->world, sensor)->threshold, stimulus);
    if (!seeing.cones) {
        if (link) pki_link_miss(sensor, link, stimulus->elapsed);
        return;
    }
    if (!link) link = pki_link_admit(job, agent_index, sensor, stimulus, pki_cones_level(set, seeing.cones));
    if (!link) return;
    if (!link->level) link->position = stimulus->position;
    Recognition recognition;
    pki_recognition(set, sensor, &recognition);
    if (pki_link_watch(set, &recognition, link, seeing, stimulus->elapsed))
        pki_link_sense(job, agent_index, sensor, link, stimulus, link->sensed, stimulus->time);
}

pk_awareness pki_loudness(float distance, float range) {
    /* A little slack, so that rounding never puts a distance that is exactly on a boundary beyond it. */
    float reach = range * 1.000001f;
    if (!(range > 0) || distance > reach) return PK_AWARENESS_NONE;
    return 3 * distance <= reach       ? PK_AWARENESS_HIGH
           : 3 * distance <= 2 * reach ? PK_AWARENESS_MEDIUM
                                       : PK_AWARENESS_LOW;
}

pk_ray pki_hearing_ray(const Stimulus *stimulus) {
    return (pk_ray){v3_raise(stimulus->via, stimulus->ear_height), v3_raise(stimulus->position, stimulus->lift)};
}

static void hearing_apply(JobContext *job, uint32_t agent_index, Sensor *sensor, const Stimulus *stimulus) {
    pk_awareness level = pki_loudness(stimulus->distance, stimulus->range);
    Link *link = pki_link_find(sensor, stimulus->signal);
    if (!link && level) link = pki_link_admit(job, agent_index, sensor, stimulus, level);
    if (!link) return;
    if (!stimulus->one_off) link->sensed = level;
    if (level)
        pki_link_sense(job, agent_index, sensor, link, stimulus, level,
                       stimulus->one_off ? job->world->clock.now : stimulus->time);
}

static void post_to_inbox(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->inbox, *(const Stimulus *)payload)) world->lost_memory = true;
}

void pki_hearing_conclude(JobContext *job, const Stimulus *stimulus) {
    pk_world *world = job->world;
    bool in_job = world->moment == MOMENT_PARALLEL;
    if (stimulus->one_off) {
        if (!pki_loudness(stimulus->distance, stimulus->range)) return;
        if (in_job)
            pki_defer(job, post_to_inbox, stimulus, sizeof *stimulus);
        else
            post_to_inbox(world, stimulus);
        return;
    }
    uint32_t agent_index;
    Sensor *sensor = pki_stimulus_sensor(world, stimulus, &agent_index);
    if (!sensor) return;
    hearing_apply(job, agent_index, sensor, stimulus);
    if (!in_job) pki_perceiver_refresh(world, agent_index);
}

void pki_inbox_deliver(pk_world *world) {
    Senses *senses = world->senses;
    uint32_t kept = 0, changed = PKI_NONE;
    for (uint32_t i = 0; i < senses->inbox.count; i++) {
        const Stimulus *stimulus = &senses->inbox.at[i];
        uint32_t agent_index;
        Sensor *sensor = pki_stimulus_sensor(world, stimulus, &agent_index);
        if (!sensor) continue;
        if (sensor->looked_at != world->clock.now) {
            senses->inbox.at[kept++] = *stimulus;
            continue;
        }
        hearing_apply(pki_main_job(world), agent_index, sensor, stimulus);
        if (changed != PKI_NONE && changed != agent_index) pki_perceiver_refresh(world, changed);
        changed = agent_index;
    }
    if (changed != PKI_NONE) pki_perceiver_refresh(world, changed);
    senses->inbox.count = kept;
}
