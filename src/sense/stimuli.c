/* What a sight or a sound does to a sensor's links, once its rays, light and way are known. */
#include "sense/sense_state.h"

Sensor *pki_stimulus_sensor(const pk_world *world, const Stimulus *stimulus, uint32_t *agent_index) {
    *agent_index = pki_agent_index(world, stimulus->agent);
    Sensor *sensor = *agent_index == PKI_NONE ? NULL : pki_sensor_find(world, *agent_index, stimulus->sensor);
    Source source;
    if (!sensor || !sensor->enabled || pki_sensor_def(world, sensor)->sense != stimulus->sense ||
        !pki_signal_resolve(world, stimulus->signal, &source))
        return NULL;
    return pki_source_fits(&source, stimulus->sense) && stimulus->one_off == !source.def ? sensor : NULL;
}

float pki_cone_visibility(const Cone *cone, const Stimulus *stimulus) {
    float exposure = (float)stimulus->clear / (float)stimulus->rays;
    return exposure * (1 - stimulus->haze) * (1 - cone->def.needs_light * (1 - stimulus->light)) *
           (1 - cone->def.needs_motion * (1 - stimulus->motion));
}

/* This and the next have a little slack, so that rounding never fails a value that is exactly at its threshold. */
bool pki_cone_sees(const Cone *cone, const Stimulus *stimulus, float threshold) {
    return stimulus->clear && stimulus->haze < 1 && pki_cone_visibility(cone, stimulus) + 1e-6f >= threshold;
}

bool pki_cone_recognises(const Cone *cone, const Sensor *sensor, float progress) {
    return progress >= cone->def.delay * sensor->delay_scale * 0.9999f;
}

static pk_awareness level_recognised(const ConeSet *set, const Sensor *sensor, uint32_t seeing, float progress) {
    pk_awareness level = PK_AWARENESS_NONE;
    for (; seeing; seeing &= seeing - 1) {
        const Cone *cone = &set->cones[pki_lowest_bit(seeing)];
        if (pki_cone_recognises(cone, sensor, progress)) level = pki_max_u32(level, cone->def.awareness);
    }
    return level;
}

bool pki_sight_conclude(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link, const Stimulus *stimulus) {
    ConeSet set = pki_sensor_cones(job->world, sensor);
    float threshold = pki_sensor_def(job->world, sensor)->threshold, best = 0;
    uint32_t seeing = 0;
    pk_awareness in_view = PK_AWARENESS_NONE;
    for (uint32_t cones = stimulus->clear ? stimulus->cones : 0; cones; cones &= cones - 1) {
        uint32_t i = pki_lowest_bit(cones);
        if (i >= set.count || !pki_cone_sees(&set.cones[i], stimulus, threshold)) continue;
        seeing |= 1u << i;
        best = pki_max(best, pki_cone_visibility(&set.cones[i], stimulus));
        in_view = pki_max_u32(in_view, set.cones[i].def.awareness);
    }

    if (link && stimulus->time < link->sensed_at) return seeing != 0; /* a later look was answered first */
    if (!seeing) {
        if (link) pki_link_miss(sensor, link, stimulus->elapsed);
        return false;
    }
    if (!link) link = pki_link_admit(job, agent_index, sensor, stimulus, in_view);
    if (!link) return true;
    if (!link->level) link->position = stimulus->position;
    float gained = link->in_view ? best * stimulus->elapsed : 0;
    link->progress = pki_min(link->progress + gained, set.delay * sensor->delay_scale);
    link->in_view = in_view;
    link->sensed = level_recognised(&set, sensor, seeing, link->progress);
    if (link->sensed) pki_link_sense(job, agent_index, sensor, link, stimulus, link->sensed, stimulus->time);
    return true;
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
