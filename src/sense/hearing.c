/* Listening: which sounds are in range, how each gets to the ear, and what level it gives. */
#include "query/sight.h"
#include "query/sound.h"
#include "sense/sense_state.h"

/* Sounds are ranked by how far off they are for their range, as if every range were this many metres. */
#define RANKING_RANGE 16.0f

pk_awareness pki_loudness(float distance, float range) {
    /* A little slack, so that rounding never puts a distance that is exactly on a boundary beyond it. */
    float reach = range * 1.000001f;
    if (!(range > 0) || distance > reach) return PK_AWARENESS_NONE;
    return 3 * distance <= reach       ? PK_AWARENESS_HIGH
           : 3 * distance <= 2 * reach ? PK_AWARENESS_MEDIUM
                                       : PK_AWARENESS_LOW;
}

static float hearing_acuity(const pk_world *world, const Sensor *sensor) {
    return sensor->enabled ? pki_sensor_def(world, sensor)->acuity * sensor->range_scale : 0;
}

pk_ray pki_hearing_ray(const Stimulus *stimulus) {
    return (pk_ray){v3_raise(stimulus->via, stimulus->ear_height), v3_raise(stimulus->position, stimulus->lift)};
}

Stimulus pki_sound_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Sound *sound) {
    Vec3 listener = world->agents.at[slot].position;
    Stimulus stimulus = {.agent = pki_agent_id(world, slot),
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
                         .ear_height = pki_sensor_eye(world, slot, sensor).y - listener.y,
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

static void hearing_apply(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus) {
    pk_awareness level = pki_loudness(stimulus->distance, stimulus->range);
    Link *link = pki_link_find(sensor, stimulus->signal);
    if (!link && level) link = pki_link_admit(lane, slot, sensor, stimulus, level);
    if (!link) return;
    if (!stimulus->one_off) link->sensed = level;
    if (level)
        pki_link_sense(lane, slot, sensor, link, stimulus, level,
                       stimulus->one_off ? lane->world->clock.now : stimulus->time);
}

static void post_to_inbox(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->inbox, *(const Stimulus *)payload)) world->lost_memory = true;
}

void pki_hearing_conclude(Lane *lane, const Stimulus *stimulus) {
    pk_world *world = lane->world;
    bool in_job = world->moment == MOMENT_PARALLEL;
    if (stimulus->one_off) {
        if (!pki_loudness(stimulus->distance, stimulus->range)) return;
        if (in_job)
            pki_defer(lane, post_to_inbox, stimulus, sizeof *stimulus);
        else
            post_to_inbox(world, stimulus);
        return;
    }
    uint32_t slot;
    Sensor *sensor = pki_stimulus_sensor(world, stimulus, &slot);
    if (!sensor) return;
    hearing_apply(lane, slot, sensor, stimulus);
    if (!in_job) pki_perceiver_refresh(world, slot);
}

static void hear(Lane *lane, uint32_t slot, const Sensor *sensor, const Sound *sound, bool one_off) {
    const pk_world *world = lane->world;
    Stimulus stimulus = pki_sound_begin(world, slot, sensor, sound);
    stimulus.one_off = one_off;
    if (sound->attenuated && pki_loudness(stimulus.distance, stimulus.range)) {
        lane->work.rays++;
        pk_ray ray = pki_hearing_ray(&stimulus);
        uint8_t clear;
        bool known = pki_query_rays(world, &ray, 1, &clear);
        if (!known || !clear) {
            if (!known || !pki_detour_begin(lane, &stimulus)) pki_pending_add(lane, &stimulus);
            return;
        }
    }
    stimulus.via = stimulus.position;
    pki_hearing_conclude(lane, &stimulus);
}

static bool hears_such(const pk_world *world, uint32_t slot, const Sensor *sensor, uint64_t signal, Source *source) {
    return pki_signal_resolve(world, signal, source) && source->enabled &&
           pki_detects(world, slot, pki_sensor_def(world, sensor), source);
}

/* The priority that a sound would have if it came in a straight line and were not hostile; zero if it is out of range.
 */
static Priority sound_loudness(const pk_world *world, uint32_t slot, const Sensor *sensor, const Emitter *emitter) {
    const float distance = v3_distance(world->agents.at[slot].position, emitter->position);
    const float range = emitter->range * hearing_acuity(world, sensor);
    const pk_awareness level = pki_loudness(distance, range);
    if (!level) return 0;
    const float scaled = distance / range * RANKING_RANGE;
    return pki_priority(false, level, false, scaled * scaled);
}

/* Adds hostility to a sound's priority. Zero if the sensor ignores the sound. `team` is for one that has no agent. */
static Priority sound_priority(const pk_world *world, uint32_t slot, const Sensor *sensor, Priority loudness,
                               uint64_t signal, pk_name team) {
    const SensorDef *def = pki_sensor_def(world, sensor);
    Source source;
    if (!loudness || !pki_signal_resolve(world, signal, &source)) return 0;
    if (source.agent == PKI_NONE) source.team = team;
    if (!source.enabled || !pki_detects(world, slot, def, &source)) return 0;
    return pki_source_hostile(world, slot, def, &source) ? loudness | PRIORITY_HOSTILE : loudness;
}

/* Lists the emitters within a share of their range in the lane's scratch, and returns how many there are. */
static uint32_t search_for_sounds(Lane *lane, uint32_t slot, const Sensor *sensor, const SignalIndex *index,
                                  float share) {
    const pk_world *world = lane->world;
    const Agent *agent = &world->agents.at[slot];
    const IndexSearch search = {v3_plan(agent->position),
                                index->reach * hearing_acuity(world, sensor) * pki_min(share, 1),
                                MOST_SOUNDS_TESTED,
                                slot + sensor->looks,
                                agent->team,
                                pki_sensor_def(world, sensor)->detects};
    uint32_t count = pki_index_search(world, index, &search, world->senses->scratch[lane->worker].near.at);
    lane->work.candidates += count;
    return count;
}

/* How many new sounds one look follows up. Some will be lost behind walls, so it is more than the sensor can keep. */
static uint32_t most_new_sounds(const Sensor *sensor) {
    return pki_max_u32(2u * sensor->capacity, 16);
}

/* Bounds the one-off sounds that wait for a sensor's next look. A sound counts against the allowance of its own kind,
 * hostile or not, and a hostile one against the other too. Past its allowance, a sound gets through only if it matters
 * more than all so far, or for a while if it is among the world's loudest. */
static bool has_time_for(const Sensor *sensor, Priority priority, bool is_loudest) {
    const uint32_t most = most_new_sounds(sensor);
    const uint32_t heard = sensor->heard_hostile + (priority & PRIORITY_HOSTILE ? 0u : sensor->heard);
    return heard < (is_loudest ? 4 * most : most) || priority > sensor->best_heard;
}

void pki_hearing_catch_one_offs(Lane *lane, uint32_t slot, Sensor *sensor) {
    const pk_world *world = lane->world;
    const Senses *senses = world->senses;
    const SignalIndex *index = &senses->one_offs;
    if (!index->emitters.count || !sensor->enabled) return;
    const SenseScratch *scratch = &senses->scratch[lane->worker];
    Candidate *audible = scratch->candidates.at; /* each one's `signal` is the index of its emitter */
    uint32_t count = 0;
    const bool is_swamped = sensor->heard_hostile >= most_new_sounds(sensor);
    const float share = is_swamped ? pki_nearness_reach(sensor->best_heard & PRIORITY_NEAREST) / RANKING_RANGE : 1;
    for (uint32_t i = 0, near = search_for_sounds(lane, slot, sensor, index, share); i < near; i++) {
        const Emitter *emitter = &index->emitters.at[scratch->near.at[i]];
        const Sound *sound = &senses->sounds.at[emitter->key];
        const bool is_loudest = emitter->range > index->reach;
        Priority priority = sound_loudness(world, slot, sensor, emitter);
        if (!has_time_for(sensor, priority | PRIORITY_HOSTILE, is_loudest)) continue;
        priority = sound_priority(world, slot, sensor, priority, sound->signal, sound->team);
        if (priority && has_time_for(sensor, priority, is_loudest))
            audible[count++] = (Candidate){scratch->near.at[i], .priority = priority};
    }
    count = pki_candidates_choose(audible, count, most_new_sounds(sensor), 0, scratch->spare.at);
    for (uint32_t i = 0; i < count; i++) {
        const Emitter *emitter = &index->emitters.at[audible[i].signal];
        const Priority priority = audible[i].priority;
        if (!has_time_for(sensor, priority, emitter->range > index->reach)) continue;
        hear(lane, slot, sensor, &senses->sounds.at[emitter->key], true);
        uint16_t *heard = priority & PRIORITY_HOSTILE ? &sensor->heard_hostile : &sensor->heard;
        if (*heard < UINT16_MAX) ++*heard;
        if (priority > sensor->best_heard) sensor->best_heard = priority;
    }
}

static void listen_to_linked(Lane *lane, uint32_t slot, Sensor *sensor) {
    Link *links = pki_sensor_links(sensor);
    for (Link *link = links; link < links + sensor->link_count; link++) {
        Source source;
        if (hears_such(lane->world, slot, sensor, link->signal, &source) && source.def) {
            Sound sound = pki_lasting_sound(lane->world, link->signal, &source);
            hear(lane, slot, sensor, &sound, false);
        } else {
            link->sensed = PK_AWARENESS_NONE;
        }
    }
}

/* Whether a lasting sound of this priority could get a link. Links go by true distance, and not by share of range. */
static bool could_win_link(Priority priority, Vec3 way, Priority bar) {
    return pki_priority_displaces(
        pki_priority(priority & PRIORITY_HOSTILE, pki_priority_level(priority), true, v3_dot(way, way)), bar, true);
}

void pki_hearing_listen(Lane *lane, uint32_t slot, Sensor *sensor) {
    const pk_world *world = lane->world;
    const SignalIndex *lasting = &world->senses->lasting;
    listen_to_linked(lane, slot, sensor);
    if (!lasting->emitters.count || !sensor->enabled) return;
    const SenseScratch *scratch = &world->senses->scratch[lane->worker];
    const Priority bar = pki_link_bar(world, slot, sensor);
    Candidate *audible = scratch->candidates.at;
    uint32_t count = 0;
    for (uint32_t i = 0, near = search_for_sounds(lane, slot, sensor, lasting, 1); i < near; i++) {
        const Emitter *emitter = &lasting->emitters.at[scratch->near.at[i]];
        Priority priority = sound_priority(world, slot, sensor, sound_loudness(world, slot, sensor, emitter),
                                           emitter->key, emitter->team);
        if (priority && could_win_link(priority, v3_sub(emitter->position, world->agents.at[slot].position), bar) &&
            !pki_link_find(sensor, emitter->key))
            audible[count++] = (Candidate){emitter->key, .priority = priority};
    }
    count = pki_candidates_choose(audible, count, most_new_sounds(sensor), sensor->looks, scratch->spare.at);
    for (uint32_t i = 0; i < count; i++) {
        Source source;
        if (!pki_signal_resolve(world, audible[i].signal, &source) || !source.def) continue;
        Sound sound = pki_lasting_sound(world, audible[i].signal, &source);
        hear(lane, slot, sensor, &sound, false);
    }
}

/* Hands each one-off sound to its listener, if that has just had its look. */
static void empty_inbox(pk_world *world) {
    Senses *senses = world->senses;
    uint32_t kept = 0, changed = PKI_NONE;
    for (uint32_t i = 0; i < senses->inbox.count; i++) {
        const Stimulus *stimulus = &senses->inbox.at[i];
        uint32_t slot;
        Sensor *sensor = pki_stimulus_sensor(world, stimulus, &slot);
        if (!sensor) continue;
        if (sensor->looked_at != world->clock.now) {
            senses->inbox.at[kept++] = *stimulus;
            continue;
        }
        hearing_apply(pki_main_lane(world), slot, sensor, stimulus);
        if (changed != PKI_NONE && changed != slot) pki_perceiver_refresh(world, changed);
        changed = slot;
    }
    if (changed != PKI_NONE) pki_perceiver_refresh(world, changed);
    senses->inbox.count = kept;
}

void pki_hearing_deliver(pk_world *world) {
    pki_commit(world);
    if (!pki_detours_deliver(world)) world->lost_memory = true;
    empty_inbox(world);
    pki_commit(world);
}
