/* Listening: choosing the sounds to follow up, and testing the straight line to each. */
#include "query/sight.h"
#include "query/sound.h"
#include "sense/sense_state.h"

/* Sounds are ranked by how far off they are for their range, as if every range were this many metres. */
#define RANKING_RANGE 16.0f

static float hearing_acuity(const pk_world *world, const Sensor *sensor) {
    return sensor->enabled ? pki_sensor_def(world, sensor)->acuity * sensor->range_scale : 0;
}

Stimulus pki_sound_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Sound *sound) {
    Vec3 listener = world->agents.at[agent_index].position;
    Stimulus stimulus = {.agent = pki_agent_id(world, agent_index),
                         .signal = sound->signal,
                         .user = sound->user,
                         .time = sound->time,
                         .position = sound->position,
                         .via = listener,
                         .sensor = sensor->name,
                         .tag = sound->tag,
                         .team = sound->team,
                         .range = sound->range * hearing_acuity(world, sensor),
                         .distance = v3_distance(listener, sound->position),
                         .ear_height = pki_sensor_eye(world, agent_index, sensor).y - listener.y,
                         .sense = PK_SENSE_HEARING};
    if (sound->attenuated && pki_loudness(stimulus.distance, stimulus.range))
        stimulus.lift = pki_query_sound_lift(world, sound->position, pki_signal_has_body(world, sound->signal));
    return stimulus;
}

Sound pki_lasting_sound(const pk_world *world, uint64_t signal, const Source *source) {
    return (Sound){signal,
                   source->user,
                   world->clock.now,
                   source->position,
                   pki_source_range(source),
                   source->def->tag,
                   source->team,
                   source->def->attenuated != 0};
}

static void hear(JobContext *job, uint32_t agent_index, const Sensor *sensor, const Sound *sound, bool one_off) {
    const pk_world *world = job->world;
    Stimulus stimulus = pki_sound_begin(world, agent_index, sensor, sound);
    stimulus.one_off = one_off;
    if (sound->attenuated && pki_loudness(stimulus.distance, stimulus.range)) {
        job->work.rays++;
        pk_ray ray = pki_hearing_ray(&stimulus);
        uint8_t clear;
        bool known = pki_query_rays(world, &ray, 1, &clear);
        if (!known || !clear) {
            if (!known || !pki_detour_begin(job, &stimulus)) pki_pending_add(job, &stimulus);
            return;
        }
    }
    stimulus.via = stimulus.position;
    pki_hearing_conclude(job, &stimulus);
}

static bool hears_such(const pk_world *world, uint32_t agent_index, const Sensor *sensor, uint64_t signal,
                       Source *source) {
    return pki_signal_resolve(world, signal, source) && source->enabled &&
           pki_detects(world, agent_index, pki_sensor_def(world, sensor), source);
}

/* The priority that a sound would have if it came in a straight line and were not hostile; zero if it is out of range.
 */
static SensePriority sound_loudness(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                    const Emitter *emitter) {
    const float distance = v3_distance(world->agents.at[agent_index].position, emitter->position);
    const float range = emitter->range * hearing_acuity(world, sensor);
    const pk_awareness level = pki_loudness(distance, range);
    if (!level) return 0;
    const float scaled = distance / range * RANKING_RANGE;
    return pki_priority(false, level, false, scaled * scaled);
}

/* Adds hostility to a sound's priority. Zero if the sensor ignores the sound. `team` is for one that has no agent. */
static SensePriority sound_priority(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                    SensePriority loudness, uint64_t signal, pk_name team) {
    const SensorDef *def = pki_sensor_def(world, sensor);
    Source source;
    if (!loudness || !pki_signal_resolve(world, signal, &source)) return 0;
    if (source.agent == PKI_NONE) source.team = team;
    if (!source.enabled || !pki_detects(world, agent_index, def, &source)) return 0;
    return pki_source_hostile(world, agent_index, def, &source) ? loudness | PRIORITY_HOSTILE : loudness;
}

/* Lists the emitters within a share of their range in the job context's scratch, and returns how many there are. */
static uint32_t search_for_sounds(JobContext *job, uint32_t agent_index, const Sensor *sensor, const SignalIndex *index,
                                  float share) {
    const pk_world *world = job->world;
    const Agent *agent = &world->agents.at[agent_index];
    const IndexSearch search = {v3_plan(agent->position),
                                index->reach * hearing_acuity(world, sensor) * pki_min(share, 1),
                                MOST_SOUNDS_TESTED,
                                agent_index + sensor->looks,
                                agent->team,
                                pki_sensor_def(world, sensor)->detects};
    uint32_t count = pki_index_search(world, index, &search, world->senses->scratch[job->worker].near.at).count;
    job->work.candidates += count;
    return count;
}

/* How many new sounds one look follows up. Some will be lost behind walls, so it is more than the sensor can keep. */
static uint32_t most_new_sounds(const Sensor *sensor) {
    return pki_max_u32(2u * sensor->capacity, 16);
}

/* Bounds the one-off sounds that wait for a sensor's next look. A sound counts against the allowance of its own kind,
 * hostile or not, and a hostile one against the other too. Past its allowance, a sound gets through only if it matters
 * more than all so far, or for a while if it is among the world's loudest. */
static bool has_time_for(const Sensor *sensor, SensePriority priority, bool is_loudest) {
    const uint32_t most = most_new_sounds(sensor);
    const uint32_t heard = sensor->heard_hostile + (priority & PRIORITY_HOSTILE ? 0u : sensor->heard);
    return heard < (is_loudest ? 4 * most : most) || priority > sensor->best_heard;
}

void pki_hearing_catch_one_offs(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = job->world;
    const Senses *senses = world->senses;
    const SignalIndex *index = &senses->one_offs;
    if (!index->input.count || !sensor->enabled) return;
    const SenseScratch *scratch = &senses->scratch[job->worker];
    Candidate *audible = scratch->candidates.at; /* each one's `signal` is the index of its sound */
    uint32_t count = 0;
    const bool is_swamped = sensor->heard_hostile >= most_new_sounds(sensor);
    const float share = is_swamped ? pki_nearness_reach(sensor->best_heard & PRIORITY_NEAREST) / RANKING_RANGE : 1;
    for (uint32_t i = 0, near = search_for_sounds(job, agent_index, sensor, index, share); i < near; i++) {
        const Emitter *emitter = &index->emitters.at[scratch->near.at[i]];
        const Sound *sound = &senses->sounds.at[emitter->key];
        const bool is_loudest = emitter->range > index->reach;
        SensePriority priority = sound_loudness(world, agent_index, sensor, emitter);
        if (!has_time_for(sensor, priority | PRIORITY_HOSTILE, is_loudest)) continue;
        priority = sound_priority(world, agent_index, sensor, priority, sound->signal, sound->team);
        if (priority && has_time_for(sensor, priority, is_loudest))
            audible[count++] = (Candidate){emitter->key, .priority = priority};
    }
    count = pki_candidates_choose(audible, count, most_new_sounds(sensor), 0, scratch->spare.at);
    for (uint32_t i = 0; i < count; i++) {
        const Sound *sound = &senses->sounds.at[audible[i].signal];
        const SensePriority priority = audible[i].priority;
        if (!has_time_for(sensor, priority, sound->range > index->reach)) continue;
        hear(job, agent_index, sensor, sound, true);
        uint16_t *heard = priority & PRIORITY_HOSTILE ? &sensor->heard_hostile : &sensor->heard;
        if (*heard < UINT16_MAX) ++*heard;
        if (priority > sensor->best_heard) sensor->best_heard = priority;
    }
}

static void listen_to_linked(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    Link *links = pki_sensor_links(sensor);
    for (Link *link = links; link < links + sensor->link_count; link++) {
        Source source;
        if (hears_such(job->world, agent_index, sensor, link->signal, &source) && source.def) {
            Sound sound = pki_lasting_sound(job->world, link->signal, &source);
            hear(job, agent_index, sensor, &sound, false);
        } else {
            link->sensed = PK_AWARENESS_NONE;
        }
    }
}

/* Whether a lasting sound of this priority could get a link. Links go by true distance, and not by share of range. */
static bool could_win_link(SensePriority priority, Vec3 way, SensePriority bar) {
    return pki_priority_displaces(
        pki_priority(priority & PRIORITY_HOSTILE, pki_priority_level(priority), true, v3_dot(way, way)), bar, true);
}

void pki_hearing_listen(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = job->world;
    const SignalIndex *lasting = &world->senses->lasting;
    listen_to_linked(job, agent_index, sensor);
    if (!lasting->input.count || !sensor->enabled) return;
    const SenseScratch *scratch = &world->senses->scratch[job->worker];
    const SensePriority bar = pki_link_bar(world, agent_index, sensor);
    Candidate *audible = scratch->candidates.at;
    uint32_t count = 0;
    for (uint32_t i = 0, near = search_for_sounds(job, agent_index, sensor, lasting, 1); i < near; i++) {
        const Emitter *emitter = &lasting->emitters.at[scratch->near.at[i]];
        SensePriority priority =
            sound_priority(world, agent_index, sensor, sound_loudness(world, agent_index, sensor, emitter),
                           emitter->key, emitter->team);
        if (priority &&
            could_win_link(priority, v3_sub(emitter->position, world->agents.at[agent_index].position), bar) &&
            !pki_link_find(sensor, emitter->key))
            audible[count++] = (Candidate){emitter->key, .priority = priority};
    }
    count = pki_candidates_choose(audible, count, most_new_sounds(sensor), sensor->looks, scratch->spare.at);
    for (uint32_t i = 0; i < count; i++) {
        Source source;
        if (!pki_signal_resolve(world, audible[i].signal, &source) || !source.def) continue;
        Sound sound = pki_lasting_sound(world, audible[i].signal, &source);
        hear(job, agent_index, sensor, &sound, false);
    }
}

void pki_hearing_deliver(pk_world *world) {
    pki_commit(world);
    if (!pki_detours_deliver(world)) world->lost_memory = true;
    pki_inbox_deliver(world);
    pki_commit(world);
}
