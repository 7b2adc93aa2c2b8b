/* Stimuli that wait for the host's rays, light or paths. */
#include "sense/sense_state.h"

/* A probe that the host leaves unanswered for this long is forgotten. */
#define PROBE_LIFE (30 * TIME_SECOND)

/* What a query of ours is for. Saves hold these numbers. */
enum {
    PROBE_SIGHT_RAY,
    PROBE_LIGHT,
    PROBE_SOUND_RAY,
    PROBE_SOUND_PATH
};

Sensor *pki_stimulus_sensor(const pk_world *world, const Stimulus *stimulus, uint32_t *slot) {
    *slot = pki_agent_slot(world, stimulus->agent);
    Sensor *sensor = *slot == PKI_NONE ? NULL : pki_sensor_find(world, *slot, stimulus->sensor);
    Source source;
    if (!sensor || !sensor->enabled || pki_sensor_def(world, sensor)->sense != stimulus->sense ||
        !pki_signal_resolve(world, stimulus->signal, &source))
        return NULL;
    return pki_source_fits(&source, stimulus->sense) && stimulus->one_off == !source.def ? sensor : NULL;
}

/* Null if the agent or its sensor is gone. */
static Sensor *probe_owner(const pk_world *world, const Stimulus *probe) {
    uint32_t slot = pki_agent_slot(world, probe->agent);
    return slot == PKI_NONE ? NULL : pki_sensor_find(world, slot, probe->sensor);
}

static void probe_ask(pk_world *world, Stimulus *probe, uint16_t purpose, Vec3 from, Vec3 to) {
    static const uint8_t kinds[] = {PK_QUERY_RAY, PK_QUERY_LIGHT, PK_QUERY_RAY, PK_QUERY_PATH};
    Source source = {.agent = PKI_NONE};
    pki_signal_resolve(world, probe->signal, &source);
    Query query = {kinds[purpose],
                   ASKER_SENSES,
                   purpose,
                   0,
                   probe->serial,
                   probe->agent,
                   pki_agent_id(world, source.agent),
                   from,
                   to};
    Answer answer;
    /* Only what the level does not answer is asked here, so an answer at once is a lack of memory. */
    if (pki_ask(pki_main_lane(world), &query, &answer))
        probe->unknown = true;
    else
        probe->waiting++;
}

static void probe_ask_sight(pk_world *world, Stimulus *probe, Vec3 eye) {
    Source source;
    if (!pki_signal_resolve(world, probe->signal, &source)) return;
    source.position = probe->position;
    for (uint32_t i = 0; !pki_level_answers(world, PK_QUERY_RAY) && i < probe->rays; i++)
        probe_ask(world, probe, PROBE_SIGHT_RAY, eye, pki_sight_target(&source, i));
    if (probe->light < 0)
        probe_ask(world, probe, PROBE_LIGHT, probe->position,
                  v3_raise(probe->position, pki_sight_light_height(&source)));
}

static void probe_open(pk_world *world, const void *payload) {
    Senses *senses = world->senses;
    uint32_t slot;
    Sensor *sensor = pki_stimulus_sensor(world, payload, &slot);
    if (!sensor) return;
    if (!ARRAY_PUSH(&world->allocator, senses->probes, *(const Stimulus *)payload)) {
        world->lost_memory = true;
        return;
    }
    Stimulus *probe = &senses->probes.at[senses->probes.count - 1];
    probe->serial = ++senses->counts.probe_serial;
    if (probe->sense == PK_SENSE_VISION) {
        probe_ask_sight(world, probe, pki_sensor_eye(world, slot, sensor));
    } else if (probe->rays) {
        probe_ask(world, probe, PROBE_SOUND_PATH, probe->position, probe->via);
    } else {
        Ray ray = pki_hearing_ray(world, slot, sensor, probe->position);
        probe_ask(world, probe, PROBE_SOUND_RAY, ray.from, ray.to);
    }
    if (probe->waiting && !probe->one_off && sensor->waiting < UINT16_MAX) sensor->waiting++;
}

void pki_probe_sight(Lane *lane, const Stimulus *stimulus) {
    pki_defer(lane, probe_open, stimulus, sizeof *stimulus);
}

void pki_probe_sound(Lane *lane, const Stimulus *stimulus, bool blocked) {
    Stimulus probe = *stimulus;
    probe.rays = blocked;
    pki_defer(lane, probe_open, &probe, sizeof probe);
}

static Stimulus *probe_find(const Senses *senses, uint64_t serial) {
    uint32_t index = ARRAY_COUNT_BELOW(senses->probes, serial, serial);
    return index < senses->probes.count && senses->probes.at[index].serial == serial ? &senses->probes.at[index] : NULL;
}

static void probe_take_sight(pk_world *world, Stimulus *probe, const Query *query, const Answer *answer) {
    if (query->kind == PK_QUERY_LIGHT) probe->light = answer->value;
    if (answer->result == PK_ANSWER_CLEAR && probe->clear < probe->rays) probe->clear++;
    uint32_t slot;
    Sensor *sensor = probe->waiting || probe->unknown ? NULL : pki_stimulus_sensor(world, probe, &slot);
    if (!sensor) return;
    pki_vision_conclude(pki_main_lane(world), slot, sensor, probe);
    pki_perceiver_refresh(world, slot);
}

static void probe_take_sound(pk_world *world, Stimulus *probe, const Query *query, const Answer *answer) {
    if (probe->unknown) return;
    probe->rays = 1;
    probe->clear = answer->result == PK_ANSWER_CLEAR;
    if (answer->result == PK_ANSWER_BLOCKED) {
        if (!pki_hearing_detour(pki_main_lane(world), probe))
            probe_ask(world, probe, PROBE_SOUND_PATH, probe->position, probe->via);
        return;
    }
    probe->via = probe->position;
    if (query->kind == PK_QUERY_PATH) {
        bool found = answer->result == PK_ANSWER_FOUND;
        probe->distance = found ? pki_max(probe->distance, answer->value) : NO_WAY_DISTANCE;
        if (found && answer->point_count > 2) probe->via = answer->points[answer->point_count - 2];
    }
    pki_hearing_conclude(pki_main_lane(world), probe);
}

void pki_probes_answer(pk_world *world, const Query *query, const Answer *answer) {
    Stimulus *probe = probe_find(world->senses, query->subject);
    if (!probe || !probe->waiting) return;
    probe->waiting--;
    probe->unknown |= answer->result == PK_ANSWER_UNKNOWN;
    if (probe->sense == PK_SENSE_VISION)
        probe_take_sight(world, probe, query, answer);
    else
        probe_take_sound(world, probe, query, answer);
    Sensor *sensor = probe->waiting || probe->one_off ? NULL : probe_owner(world, probe);
    if (sensor && sensor->waiting && probe->time == sensor->looked_at) sensor->waiting--;
}

static bool probe_is_wanted(const pk_world *world, const Stimulus *probe) {
    const Sensor *sensor = probe_owner(world, probe);
    if (!sensor || probe->time + PROBE_LIFE < world->clock.now) return false;
    if (probe->waiting) return true;
    if (probe->one_off) return probe->time + TIME_SECOND >= world->clock.now;
    return probe->time >= sensor->looked_at || sensor->waiting;
}

void pki_probes_sweep(pk_world *world) {
    Senses *senses = world->senses;
    if (senses->probes.count < 2 * (size_t)senses->counts.probes_kept + 32) return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < senses->probes.count; i++)
        if (probe_is_wanted(world, &senses->probes.at[i])) senses->probes.at[kept++] = senses->probes.at[i];
    senses->probes.count = senses->counts.probes_kept = kept;
}

const Stimulus *pki_probe_latest(const pk_world *world, uint32_t slot, const Sensor *sensor, uint64_t signal) {
    const Senses *senses = world->senses;
    for (uint32_t i = senses->probes.count; i--;) {
        const Stimulus *probe = &senses->probes.at[i];
        if (probe->signal == signal && probe->agent.bits == pki_agent_id(world, slot).bits &&
            probe->sensor == sensor->name && !probe->waiting && !probe->unknown && probe_is_wanted(world, probe))
            return probe;
    }
    return NULL;
}
