/* One-off sounds, from when they are made until they are too old to ask about. */
#include "sense/sense_state.h"

/* A sound that has been heard is kept this long, to be explained and drawn, but no more than this many are. */
#define SOUND_MEMORY (5 * TIME_SECOND)
enum {
    MOST_OLD_SOUNDS = 256
};

static bool add_sound(pk_world *world, const Sound *sound) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->sounds, *sound)) return false;
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_SOUND,
                                              .detail = sound->attenuated,
                                              .agent = pki_agent_id(world, pki_signal_agent(world, sound->signal)),
                                              .subject = sound->signal,
                                              .value = sound->range,
                                              .position = sound->position,
                                              .text = pki_text(world, sound->tag)});
    return true;
}

static void add_sound_later(pk_world *world, const void *payload) {
    Sound sound = *(const Sound *)payload;
    if (!sound.signal) sound.signal = pki_ownerless_signal(world);
    if (!add_sound(world, &sound)) world->lost_memory = true;
}

static void give_sound_a_maker(const pk_world *world, uint32_t agent_index, Sound *sound) {
    sound->signal = pki_agent_signal(world, agent_index, SIGNAL_VOICE);
    sound->position = world->agents.at[agent_index].position;
    const pk_name disguise = pki_disguise(world, agent_index);
    sound->team = disguise ? disguise : world->agents.at[agent_index].team;
}

void pki_make_sound(JobContext *job, uint32_t agent_index, const SoundRequest *request) {
    const pk_world *world = job->world;
    Sound sound = {.time = world->clock.now,
                   .position = request->position,
                   .range = request->range,
                   .tag = request->tag,
                   .attenuated = request->attenuated};
    if (agent_index != PKI_NONE) {
        give_sound_a_maker(world, agent_index, &sound);
        sound.user = world->agents.at[agent_index].user;
    }
    pki_defer(job, add_sound_later, &sound, sizeof sound);
}

const Sound *pki_latest_sound(const pk_world *world, uint64_t signal) {
    const Senses *senses = world->senses;
    for (uint32_t i = senses->sounds.count; i--;)
        if (senses->sounds.at[i].signal == signal) return &senses->sounds.at[i];
    return NULL;
}

static void forget_old_sounds(pk_world *world) {
    Senses *senses = world->senses;
    Sound *sounds = senses->sounds.at;
    uint32_t spread = 0;
    while (spread < senses->sounds.count && sounds[spread].spread) spread++;
    uint32_t gone = spread - pki_min_u32(spread, MOST_OLD_SOUNDS);
    while (gone < spread && sounds[gone].time + SOUND_MEMORY < world->clock.now) gone++;
    senses->sounds.count -= gone;
    if (gone) memmove(sounds, sounds + gone, senses->sounds.count * sizeof *sounds);
}

bool pki_sounds_index(pk_world *world) {
    Senses *senses = world->senses;
    SignalIndex *index = &senses->one_offs;
    forget_old_sounds(world);
    index->input.count = 0;
    for (uint32_t i = 0; senses->counts.listeners && i < senses->sounds.count; i++) {
        const Sound *sound = &senses->sounds.at[i];
        if (sound->spread) continue;
        const uint32_t maker = pki_signal_agent(world, sound->signal);
        const pk_name team = maker == PKI_NONE            ? sound->team
                             : pki_disguise(world, maker) ? 0
                                                          : world->agents.at[maker].team;
        if (!ARRAY_PUSH(&world->allocator, index->input, (Emitter){sound->position, team, i, {sound->range}}))
            return false;
    }
    return pki_index_build(index, &world->allocator, (IndexUse){.most = MOST_SOUNDS_TESTED});
}

void pki_sounds_mark_spread(pk_world *world) {
    Senses *senses = world->senses;
    for (uint32_t i = senses->sounds.count; i-- && !senses->sounds.at[i].spread;) senses->sounds.at[i].spread = true;
}

void pk_sound_def_init(pk_sound_def *def, uint32_t size) {
    const pk_sound_def defaults = {.attenuated = 1, .range = 10};
    pki_def_init(def, size, &defaults, sizeof defaults);
}

pk_status pk_world_make_sound(pk_world *world, const pk_sound_def *def, pk_signal_id *out) {
    if (out) out->bits = 0;
    PKI_TRY(pki_check_serial(world));
    pk_sound_def ours;
    pk_sound_def_init(&ours, sizeof ours);
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_sound_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.range, 0, PK_MAX_COORDINATE, "the sound's range"));
    if (world->senses->sounds.count >= PK_MAX_SIGNALS + MOST_OLD_SOUNDS)
        return pki_fail(world, PK_ERROR_LIMIT, "at most %d sounds are made between two steps", PK_MAX_SIGNALS);
    Sound sound = {
        .user = ours.user, .time = world->clock.now, .range = ours.range, .attenuated = ours.attenuated != 0};
    PKI_TRY(pki_intern(world, ours.tag, &sound.tag));
    if (ours.agent.bits) {
        uint32_t agent_index;
        PKI_TRY(pki_check_agent(world, ours.agent, &agent_index));
        give_sound_a_maker(world, agent_index, &sound);
    } else {
        PKI_TRY(pki_check_vector(world, &ours.position, "the sound's position", &sound.position));
        sound.signal = pki_ownerless_signal(world);
    }
    if (!add_sound(world, &sound)) return pki_fail_memory(world);
    if (out) out->bits = sound.signal;
    return PK_OK;
}
