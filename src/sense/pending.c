/* Stimuli that wait for late answers: the host's rays, light or paths. */
#include "sense/view.h"

/* A stimulus that the host leaves unanswered for this long is forgotten. */
#define PENDING_LIFE (30 * TIME_SECOND)

/* Null if the agent or its sensor is gone. */
static Sensor *pending_owner(const pk_world *world, const Stimulus *stimulus) {
    uint32_t agent_index = pki_agent_index(world, stimulus->agent);
    return agent_index == PKI_NONE ? NULL : pki_sensor_find(world, agent_index, stimulus->sensor);
}

/* Whether an answer is there to be used. One that the host cannot give spoils the stimulus. */
static bool pending_got(Stimulus *stimulus, bool answered, const Answer *answer) {
    stimulus->unknown |= answered && answer->result == PK_ANSWER_UNKNOWN;
    return answered && !stimulus->unknown;
}

static void pending_see(QueryRun *run, PendingStimulus *pending, Source source, uint32_t agent_index, Sensor *sensor) {
    Stimulus *stimulus = &pending->stimulus;
    Answer answer;
    bool complete = true;
    source.position = stimulus->position;
    stimulus->clear = 0;
    for (uint32_t i = 0; i < stimulus->rays; i++) {
        bool got = pending_got(
            stimulus, pki_cache_ray(run, PK_RAY_SIGHT, pending->eye, pki_sight_target(&source, i), &answer), &answer);
        stimulus->clear += got && answer.result == PK_ANSWER_CLEAR;
        complete &= got;
    }
    if (stimulus->light < 0) {
        Vec3 top = v3_raise(stimulus->position, pki_sight_light_height(source.def, source.ceiling));
        if (!pending_got(stimulus, pki_cache_ask(run, PK_QUERY_LIGHT, stimulus->position, top, &answer), &answer))
            return;
        stimulus->light = answer.value;
    }
    if (!complete) return;
    const ConeSet set = pki_sensor_cones(run->world, sensor);
    pki_sight_conclude(pki_main_job(run->world), agent_index, sensor, &set, pki_link_find(sensor, stimulus->signal),
                       stimulus);
    pki_perceiver_refresh(run->world, agent_index);
}

static void pending_hear(QueryRun *run, PendingStimulus *pending) {
    JobContext *job = pki_main_job(run->world);
    Stimulus *stimulus = &pending->stimulus;
    Vec3 listener = stimulus->via, source = stimulus->position;
    const pk_ray ray = pki_hearing_ray(stimulus);
    Answer answer;
    if (!pending_got(stimulus, pki_cache_ray(run, PK_RAY_SOUND, ray.from, ray.to, &answer), &answer)) return;
    stimulus->rays = 1;
    stimulus->clear = answer.result == PK_ANSWER_CLEAR;
    if (!stimulus->clear) {
        if (pki_detour_begin(job, stimulus)) return;
        if (!pending_got(stimulus, pki_cache_ask(run, PK_QUERY_PATH, source, listener, &answer), &answer)) return;
        bool found = answer.result == PK_ANSWER_FOUND;
        stimulus->distance = found ? pki_max(stimulus->distance, answer.value) : NO_WAY_DISTANCE;
        if (found) source = answer.point;
    }
    stimulus->via = source;
    pki_hearing_conclude(job, stimulus);
}

/* Concludes the stimulus if it has all its answers, and else asks for those that are missing. True if it must wait. */
static bool pending_run(pk_world *world, PendingStimulus *pending) {
    Stimulus *stimulus = &pending->stimulus;
    uint32_t agent_index;
    Sensor *sensor = pki_stimulus_sensor(world, stimulus, &agent_index);
    Source source;
    if (sensor && pki_signal_resolve(world, stimulus->signal, &source)) {
        QueryRun run = {world,
                        &pending->answers,
                        {.asker = ASKER_SENSES,
                         .subject = stimulus->serial,
                         .agent = stimulus->agent,
                         .target = pki_agent_id(world, source.agent)}};
        if (!pending->answers.count) pending->eye = pki_sensor_eye(world, agent_index, sensor);
        if (stimulus->sense == PK_SENSE_VISION)
            pending_see(&run, pending, source, agent_index, sensor);
        else
            pending_hear(&run, pending);
    } else {
        stimulus->unknown = true;
    }
    stimulus->waiting = pending->answers.open != 0;
    if (!stimulus->waiting) pki_cache_release(world, &pending->answers);
    return stimulus->waiting;
}

static void pending_open(pk_world *world, const void *payload) {
    Senses *senses = world->senses;
    PendingStimulus pending = {*(const Stimulus *)payload};
    uint32_t agent_index;
    Sensor *sensor = pki_stimulus_sensor(world, &pending.stimulus, &agent_index);
    if (!sensor) return;
    pending.stimulus.serial = ++senses->counts.probe_serial;
    if (!ARRAY_PUSH(&world->allocator, senses->pending, pending)) {
        world->lost_memory = true;
        return;
    }
    bool waits = pending_run(world, &senses->pending.at[senses->pending.count - 1]);
    if (waits && !pending.stimulus.one_off && sensor->waiting < UINT16_MAX) sensor->waiting++;
}

void pki_pending_add(JobContext *job, const Stimulus *stimulus) {
    pki_defer(job, pending_open, stimulus, sizeof *stimulus);
}

void pki_pending_answer(pk_world *world, const Query *query, const Answer *answer) {
    Senses *senses = world->senses;
    uint32_t index = ARRAY_COUNT_BELOW(senses->pending, stimulus.serial, query->subject);
    if (index == senses->pending.count) return;
    PendingStimulus *pending = &senses->pending.at[index];
    const Stimulus *stimulus = &pending->stimulus;
    if (stimulus->serial != query->subject || !stimulus->waiting) return;
    pki_cache_take(world, &pending->answers, query, answer);
    if (pending->answers.open || pending_run(world, pending)) return;
    Sensor *sensor = stimulus->one_off ? NULL : pending_owner(world, stimulus);
    if (sensor && sensor->waiting && stimulus->time == sensor->looked_at) sensor->waiting--;
}

/* Those of a sensor's last look are kept after they conclude, to explain that look. */
static bool pending_is_wanted(const pk_world *world, const Stimulus *stimulus) {
    const Sensor *sensor = pending_owner(world, stimulus);
    if (!sensor || stimulus->time + PENDING_LIFE < world->clock.now) return false;
    if (stimulus->waiting) return true;
    if (stimulus->one_off) return stimulus->time + TIME_SECOND >= world->clock.now;
    return stimulus->time >= sensor->looked_at || sensor->waiting;
}

void pki_pending_sweep(pk_world *world) {
    Senses *senses = world->senses;
    if (senses->pending.count < 2 * (size_t)senses->counts.probes_kept + 32) return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < senses->pending.count; i++) {
        PendingStimulus *pending = &senses->pending.at[i];
        if (pending_is_wanted(world, &pending->stimulus))
            senses->pending.at[kept++] = *pending;
        else
            pki_cache_release(world, &pending->answers);
    }
    senses->pending.count = senses->counts.probes_kept = kept;
}

const Stimulus *pki_pending_latest(const pk_world *world, uint32_t agent_index, const Sensor *sensor, uint64_t signal) {
    const Senses *senses = world->senses;
    for (uint32_t i = senses->pending.count; i--;) {
        const Stimulus *stimulus = &senses->pending.at[i].stimulus;
        if (stimulus->signal == signal && stimulus->agent.bits == pki_agent_id(world, agent_index).bits &&
            stimulus->sensor == sensor->name && !stimulus->waiting && !stimulus->unknown &&
            pending_is_wanted(world, stimulus))
            return stimulus;
    }
    return NULL;
}
