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

static bool index_source(pk_world *world, SignalIndex *index, uint64_t signal, const Source *source) {
    float range = source->def->sense == PK_SENSE_HEARING ? pki_source_range(source) : 0;
    if (!source->enabled || (source->def->sense == PK_SENSE_HEARING && range <= 0)) return true;
    return ARRAY_PUSH(&world->allocator, index->emitters,
                      (Emitter){signal, source->position, range, source->disguise ? 0 : source->team});
}

static bool index_agents(pk_world *world, pk_sense sense, SignalIndex *index) {
    float widest = 0;
    for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++) {
        const Agent *agent = &world->agents.at[agent_index];
        if ((agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL)) != AGENT_ALIVE) continue;
        const SenseType *type = pki_sense_type(world, agent_index);
        uint64_t off = world->senses->counts.tuned ? world->senses->perceivers.at[agent_index].signals_off : 0;
        const pk_name disguise = world->senses->counts.tuned ? world->senses->perceivers.at[agent_index].disguise : 0;
        widest = pki_max(widest, agent->radius);
        for (uint32_t i = 0; i < type->signal_count; i++) {
            if (type->signals[i].sense != sense || off >> i & 1) continue;
            Source source = {.def = &type->signals[i],
                             .position = agent->position,
                             .velocity = agent->velocity,
                             .team = agent->team,
                             .disguise = disguise,
                             .enabled = true};
            if (!index_source(world, index, pki_signal_id(agent_index, i, agent->generation), &source)) return false;
        }
    }
    world->senses->widest_body = widest;
    return true;
}

bool pki_signals_index(pk_world *world, pk_sense sense, SignalIndex *index) {
    const Senses *senses = world->senses;
    const SenseDefs *defs = world->defs->senses;
    bool vision = sense == PK_SENSE_VISION, wanted = vision || senses->counts.listeners;
    index->emitters.count = 0;
    if (wanted && (vision || defs->lasting_sounds)) {
        /* Room for all, so that those who start to walk do not allocate. */
        if (!pki_index_reserve(index, &world->allocator, world->agents.count)) return false;
        if (!index_agents(world, sense, index)) return false;
    }
    for (uint32_t i = 0; wanted && i < senses->made.count; i++) {
        const MadeSignal *made = &senses->made.at[i];
        if (!made->alive || made->def.sense != sense) continue;
        Source source = source_of_made(world, made);
        if (!index_source(world, index, pki_made_signal_id(senses, i), &source)) return false;
    }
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
