/* Listening: which sounds are in range, how each gets to the ear, and what level it gives. */
#include "query/sight.h"
#include "query/sound.h"
#include "sense/sense_state.h"

enum {
    /* Where more sounds than this are near, a listener tests a sample of them, and the loudest. */
    MOST_SOUNDS_TESTED = 256
};

pk_awareness pki_loudness(float distance, float range) {
    /* A distance that is on a boundary on paper is within it. */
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
                   source->def->attenuated != 0};
}

static void hearing_apply(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus) {
    pk_awareness level = pki_loudness(stimulus->distance, stimulus->range);
    Link *link = pki_link_find(sensor, stimulus->signal);
    if (!link && level) link = pki_link_admit(lane, slot, sensor, stimulus, level, true);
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
           pki_detects(world, slot, pki_sensor_def(world, sensor)->detects, source);
}

/* The emitters that a straight line would make heard at `least` or more, loudest first. Each one's `signal` is its
 * emitter's index. */
static uint32_t gather_audible(Lane *lane, uint32_t slot, const Sensor *sensor, const SignalIndex *index,
                               pk_awareness least, bool loudest_only) {
    const pk_world *world = lane->world;
    SenseScratch *scratch = &world->senses->scratch[lane->worker];
    Vec3 listener = world->agents.at[slot].position;
    float acuity = hearing_acuity(world, sensor);
    IndexSearch search = {v3_plan(listener), index->reach * acuity, loudest_only ? 0 : MOST_SOUNDS_TESTED,
                          slot + sensor->looks, loudest_only};
    uint32_t *near = scratch->near.at, near_count = pki_index_search(index, &search, near), count = 0;
    uint8_t levels[MOST_SOUNDS_TESTED + LOUDEST_KEPT + 1];
    for (uint32_t i = 0; i < near_count; i++) {
        const Emitter *emitter = &index->emitters.at[near[i]];
        bool drowned = loudest_only && emitter->range <= index->reach;
        levels[i] =
            drowned ? 0 : (uint8_t)pki_loudness(v3_distance(listener, emitter->position), emitter->range * acuity);
    }
    lane->work.candidates += near_count;
    for (pk_awareness level = PK_AWARENESS_HIGH; level >= least; level--)
        for (uint32_t i = 0; i < near_count; i++)
            if (levels[i] == level) scratch->candidates.at[count++] = (Candidate){near[i], 0, level};
    return count;
}

/* How many new sounds one look follows up. Some will be lost behind walls, so it is more than the sensor can keep. */
static uint32_t most_new_sounds(const Sensor *sensor) {
    return pki_max_u32(2u * sensor->capacity, 16);
}

void pki_hearing_catch_one_offs(Lane *lane, uint32_t slot, Sensor *sensor) {
    const pk_world *world = lane->world;
    const Senses *senses = world->senses;
    uint32_t most = most_new_sounds(sensor), taken = 0;
    /* Past `most` since its last look, only what stands out is taken; and that too has an end. */
    if (!senses->one_offs.emitters.count || !sensor->enabled || sensor->heard >= 7 * most) return;
    uint32_t count = gather_audible(lane, slot, sensor, &senses->one_offs, PK_AWARENESS_LOW, sensor->heard >= most);
    const Candidate *audible = senses->scratch[lane->worker].candidates.at;
    for (uint32_t i = 0; i < count && taken < most; i++) {
        const Sound *sound = &senses->sounds.at[senses->one_offs.emitters.at[audible[i].signal].key];
        Source source;
        if (!hears_such(world, slot, sensor, sound->signal, &source)) continue;
        hear(lane, slot, sensor, sound, true);
        taken++;
    }
    sensor->heard = (uint16_t)pki_min_u32(sensor->heard + taken, UINT16_MAX);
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

void pki_hearing_listen(Lane *lane, uint32_t slot, Sensor *sensor) {
    const pk_world *world = lane->world;
    const SignalIndex *lasting = &world->senses->lasting;
    listen_to_linked(lane, slot, sensor);
    pk_awareness bar = pki_max_u32(pki_link_bar(sensor), PK_AWARENESS_LOW);
    if (!lasting->emitters.count || !sensor->enabled || bar > PK_AWARENESS_HIGH) return;
    uint32_t count = gather_audible(lane, slot, sensor, lasting, bar, false), left = most_new_sounds(sensor);
    const Candidate *audible = world->senses->scratch[lane->worker].candidates.at;
    for (uint32_t i = 0; i < count && left; i++) {
        uint64_t signal = lasting->emitters.at[audible[i].signal].key;
        Source source;
        if (pki_link_find(sensor, signal) || !hears_such(world, slot, sensor, signal, &source)) continue;
        Sound sound = pki_lasting_sound(world, signal, &source);
        hear(lane, slot, sensor, &sound, false);
        left--;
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
