/* What a signal's id stands for now, and the index of all the signals of one sense. */
#include "sense/sense_state.h"

MadeSignal *pki_made_signal(const pk_world *world, uint64_t signal) {
    uint32_t index = pki_signal_owner(signal) - FIRST_MADE_OWNER;
    if (index >= world->senses->made.count || pki_signal_index(signal)) return NULL;
    MadeSignal *made = &world->senses->made.at[index];
    return made->alive && made->generation == (uint32_t)signal ? made : NULL;
}

uint64_t pki_made_signal_id(const Senses *senses, uint32_t index) {
    return pki_signal_id(FIRST_MADE_OWNER + index, 0, senses->made.at[index].generation);
}

static Source source_of_made(const pk_world *world, const MadeSignal *made) {
    uint32_t agent_index = pki_agent_index(world, made->agent);
    Source source = {NULL,     0,        made->position, made->velocity, NO_LIGHT,
                     INFINITY, PKI_NONE, made->team,     .enabled = true};
    if (agent_index != PKI_NONE) source = pki_agent_source(world, agent_index);
    source.def = &made->def;
    source.user = made->user;
    source.enabled &= made->enabled;
    if (made->light >= 0) source.light = made->light;
    return source;
}

bool pki_loose_signal_resolve(const pk_world *world, uint64_t signal, Source *out) {
    if (pki_signal_owner(signal) == NO_OWNER || pki_signal_is_orphan(world, signal)) {
        *out = (Source){.light = NO_LIGHT, .agent = PKI_NONE, .enabled = true};
        return true;
    }
    const MadeSignal *made = pki_made_signal(world, signal);
    if (made) *out = source_of_made(world, made);
    return made != NULL;
}

bool pki_signal_has_body(const pk_world *world, uint64_t signal) {
    const MadeSignal *made = pki_made_signal(world, signal);
    return pki_signal_owner(signal) < FIRST_MADE_OWNER || (made && made->agent.bits);
}

float pki_source_range(const Source *source) {
    return pki_min(source->def->range + source->def->range_per_speed * v3_length(source->velocity), PK_MAX_COORDINATE);
}

/* What a sense needs of a signal: its range, or its aim. */
PKI_INLINE float agent_signal_measure(const pk_world *world, const Agent *agent, const Perceiver *tuned,
                                      const SignalDef *def, pk_sense sense) {
    if (sense == PK_SENSE_HEARING) return pki_source_range(&(Source){.def = def, .velocity = agent->velocity});
    if (def->height_count > 1 || (tuned && (tuned->disguise || tuned->has_light))) return NOT_PLAIN;
    return PKI_UNLIKELY(agent->crouched) ? pki_min(def->heights[0], pki_agent_ceiling(world, agent)) : def->heights[0];
}

/* `perceivers` is null if no agent is tuned. This is inlined for each case, since it is much of what an index costs. */
PKI_INLINE bool list_agents(pk_world *world, pk_sense sense, const Perceiver *perceivers, SignalIndex *index) {
    const SenseType *types = world->defs->senses->types;
    /* Room for all, so that those who start to walk do not allocate. */
    if (!pki_index_reserve(index, &world->allocator, world->agents.count + PK_MAX_TYPE_SIGNALS)) return false;
    Emitter *end = index->input.at, *limit = end + index->input.capacity - PK_MAX_TYPE_SIGNALS;
    float widest = 0;
    const Agent *agent = world->agents.at;
    for (uint32_t agent_index = 0, count = world->agents.count; agent_index < count; agent_index++, agent++) {
        if ((agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL)) != AGENT_ALIVE) continue;
        if (PKI_UNLIKELY(end > limit)) {
            index->input.count = (uint32_t)(end - index->input.at);
            if (!ARRAY_RESERVE(&world->allocator, index->input, index->input.count + PK_MAX_TYPE_SIGNALS)) return false;
            end = index->input.at + index->input.count;
            limit = index->input.at + index->input.capacity - PK_MAX_TYPE_SIGNALS;
        }
        const SenseType *type = &types[agent->type];
        const Perceiver *tuned = perceivers ? &perceivers[agent_index] : NULL;
        const pk_name team = tuned && tuned->disguise ? 0 : agent->team;
        widest = pki_max(agent->radius, widest);
        for (uint64_t left = type->signals_of_sense[sense] & ~(tuned ? tuned->signals_off : 0); left;
             left &= left - 1) {
            const uint32_t i = pki_lowest_bit(left);
            const float measure = agent_signal_measure(world, agent, tuned, &type->signals[i], sense);
            *end = (Emitter){agent->position, team, pki_signal_id(agent_index, i, agent->generation), {measure}};
            end += sense == PK_SENSE_VISION || measure > 0;
        }
    }
    index->input.count = (uint32_t)(end - index->input.at);
    world->senses->widest_body = widest;
    return true;
}

static bool list_made_sources(pk_world *world, pk_sense sense, SignalIndex *index) {
    const Senses *senses = world->senses;
    for (uint32_t i = 0; i < senses->made.count; i++) {
        const MadeSignal *made = &senses->made.at[i];
        if (!made->alive || made->def.sense != sense) continue;
        const Source source = source_of_made(world, made);
        const float measure = sense == PK_SENSE_HEARING ? pki_source_range(&source) : NOT_PLAIN;
        const Emitter emitter = {
            source.position, source.disguise ? 0 : source.team, pki_made_signal_id(senses, i), {measure}};
        if (source.enabled && measure != 0 && !ARRAY_PUSH(&world->allocator, index->input, emitter)) return false;
    }
    return true;
}

bool pki_signals_index(pk_world *world, pk_sense sense, SignalIndex *index) {
    const SenseDefs *defs = world->defs->senses;
    const bool vision = sense == PK_SENSE_VISION, wanted = vision || world->senses->counts.listeners;
    index->input.count = 0;
    const Perceiver *tuned = world->senses->counts.tuned ? world->senses->perceivers.at : NULL;
    if (vision &&
        !(tuned ? list_agents(world, PK_SENSE_VISION, tuned, index) : list_agents(world, PK_SENSE_VISION, NULL, index)))
        return false;
    if (!vision && wanted && defs->lasting_sounds && !list_agents(world, PK_SENSE_HEARING, tuned, index)) return false;
    if (wanted && !list_made_sources(world, sense, index)) return false;
    /* One sniper must not make the cells too wide for everyone else. */
    float sight = pki_max(pki_max(defs->shortest_sight, defs->longest_sight / 8), 1);
    return pki_index_build(index, &world->allocator,
                           vision ? (IndexUse){sight, defs->longest_sight, MOST_SIGNALS_TESTED}
                                  : (IndexUse){.most = MOST_SOUNDS_TESTED});
}

uint64_t pki_ownerless_signal(pk_world *world) {
    uint64_t serial = ++world->senses->counts.sound_serial;
    return pki_signal_id(NO_OWNER, (uint32_t)(serial >> 32) & 255, (uint32_t)serial);
}

pk_status pki_check_signal(const pk_world *world, pk_signal_id signal, Source *out) {
    if (pki_signal_resolve(world, signal.bits, out)) return PK_OK;
    pki_fail(world, PK_ERROR_STALE_ID, signal.bits ? "the signal was removed, or never existed" : "the signal is null");
    return PK_ERROR_STALE_ID;
}
