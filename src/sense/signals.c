/* What can be sensed: the signals of agents' types, those that the host makes, and one-off sounds. */
#include "sense/sense_state.h"

/* Null unless it is a living signal of pk_signal_create. */
static MadeSignal *made_signal(const pk_world *world, uint64_t signal) {
    uint32_t index = pki_signal_owner(signal) - FIRST_MADE_OWNER;
    if (index >= world->senses->made.count || pki_signal_index(signal)) return NULL;
    MadeSignal *made = &world->senses->made.at[index];
    return made->alive && made->generation == (uint32_t)signal ? made : NULL;
}

static uint64_t made_signal_id(const Senses *senses, uint32_t index) {
    return pki_signal_id(FIRST_MADE_OWNER + index, 0, senses->made.at[index].generation);
}

static Source source_of_made(const pk_world *world, const MadeSignal *made) {
    uint32_t slot = pki_agent_slot(world, made->agent);
    Source source = {NULL,     0,        made->position, made->velocity, NO_LIGHT,
                     INFINITY, PKI_NONE, made->team,     .enabled = true};
    if (slot != PKI_NONE) source = pki_agent_source(world, slot);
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
    const MadeSignal *made = made_signal(world, signal);
    if (made) *out = source_of_made(world, made);
    return made != NULL;
}

bool pki_signal_has_body(const pk_world *world, uint64_t signal) {
    const MadeSignal *made = made_signal(world, signal);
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
    for (uint32_t slot = 0; slot < world->agents.count; slot++) {
        const Agent *agent = &world->agents.at[slot];
        if ((agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL)) != AGENT_ALIVE) continue;
        const SenseType *type = pki_sense_type(world, slot);
        uint64_t off = world->senses->counts.tuned ? world->senses->perceivers.at[slot].signals_off : 0;
        const pk_name disguise = world->senses->counts.tuned ? world->senses->perceivers.at[slot].disguise : 0;
        widest = pki_max(widest, agent->radius);
        for (uint32_t i = 0; i < type->signal_count; i++) {
            if (type->signals[i].sense != sense || off >> i & 1) continue;
            Source source = {.def = &type->signals[i],
                             .position = agent->position,
                             .velocity = agent->velocity,
                             .team = agent->team,
                             .disguise = disguise,
                             .enabled = true};
            if (!index_source(world, index, pki_signal_id(slot, i, agent->generation), &source)) return false;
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
        if (!index_source(world, index, made_signal_id(senses, i), &source)) return false;
    }
    /* One sniper must not make the cells too wide for everyone else. */
    float sight = pki_max(pki_max(defs->shortest_sight, defs->longest_sight / 8), 1);
    return pki_index_build(index, &world->allocator,
                           vision ? (IndexUse){sight, defs->longest_sight, MOST_SIGNALS_TESTED}
                                  : (IndexUse){.most = MOST_SOUNDS_TESTED});
}

static void end_made_signal(pk_world *world, uint32_t index) {
    Senses *senses = world->senses;
    pki_watchers_end_links(world, FIRST_MADE_OWNER + index);
    senses->made.at[index] = (MadeSignal){.generation = senses->made.at[index].generation + 1};
    senses->counts.first_free_signal = pki_min_u32(senses->counts.first_free_signal, index);
}

void pki_signals_remove_agent(pk_world *world, uint32_t slot) {
    const Senses *senses = world->senses;
    pki_watchers_end_links(world, slot);
    for (uint32_t i = 0; senses->perceivers.at[slot].has_made_signals && i < senses->made.count; i++)
        if (senses->made.at[i].agent.bits == pki_agent_id(world, slot).bits) end_made_signal(world, i);
}

uint64_t pki_ownerless_signal(pk_world *world) {
    uint64_t serial = ++world->senses->counts.sound_serial;
    return pki_signal_id(NO_OWNER, (uint32_t)(serial >> 32) & 255, (uint32_t)serial);
}

/* The calls that make and change signals. */

void pk_signal_def_init(pk_signal_def *def, uint32_t size) {
    const pk_signal_def defaults = {.height_count = 1, .heights = {PLAIN_SIGNAL_HEIGHT}, .range = 10, .attenuated = 1};
    pki_def_init(def, size, &defaults, sizeof defaults);
}

static pk_status describe_made_signal(pk_world *world, const pk_signal_def *def, MadeSignal *made) {
    *made = (MadeSignal){.user = def->user,
                         .agent = def->agent,
                         .def = {def->sense, def->height_count, .range = def->range,
                                 .range_per_speed = def->range_per_speed, .attenuated = def->attenuated != 0},
                         .light = NO_LIGHT,
                         .alive = true,
                         .enabled = true};
    PKI_TRY(pki_check_number(world, def->sense, PK_SENSE_VISION, PK_SENSE_HEARING, "the signal's sense"));
    PKI_TRY(pki_check_number(world, def->height_count, 1, PK_MAX_HEIGHTS, "the signal's height_count"));
    for (uint32_t i = 0; i < def->height_count; i++) {
        PKI_TRY(pki_check_number(world, def->heights[i], 0, PK_MAX_COORDINATE, "a height of the signal"));
        made->def.heights[i] = def->heights[i];
    }
    PKI_TRY(pki_check_number(world, def->range, 0, PK_MAX_COORDINATE, "the signal's range"));
    PKI_TRY(pki_check_number(world, def->range_per_speed, 0, MOST_SENSOR_SCALE, "the signal's range_per_speed"));
    PKI_TRY(pki_intern(world, def->tag, &made->def.tag));
    if (def->agent.bits) return PK_OK;
    PKI_TRY(pki_check_vector(world, &def->position, "the signal's position", &made->position));
    return pki_intern(world, def->team, &made->team);
}

pk_status pk_signal_create(pk_world *world, const pk_signal_def *def, pk_signal_id *out) {
    if (out) out->bits = 0;
    PKI_TRY(pki_check_serial(world));
    pk_signal_def ours;
    pk_signal_def_init(&ours, sizeof ours);
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_signal_def", &world->error));
    uint32_t slot = PKI_NONE;
    if (ours.agent.bits) PKI_TRY(pki_check_agent(world, ours.agent, &slot));
    MadeSignal made;
    PKI_TRY(describe_made_signal(world, &ours, &made));

    Senses *senses = world->senses;
    uint32_t index = senses->counts.first_free_signal;
    while (index < senses->made.count && senses->made.at[index].alive) index++;
    if (index >= PK_MAX_SIGNALS)
        return pki_fail(world, PK_ERROR_LIMIT, "the world has %d signals, which is the limit", PK_MAX_SIGNALS);
    if (index == senses->made.count && !ARRAY_PUSH(&world->allocator, senses->made, (MadeSignal){.generation = 1}))
        return pki_fail_memory(world);
    made.generation = senses->made.at[index].generation;
    senses->made.at[index] = made;
    senses->counts.first_free_signal = index + 1;
    if (slot != PKI_NONE) senses->perceivers.at[slot].has_made_signals = true;
    if (out) out->bits = made_signal_id(senses, index);
    return PK_OK;
}

pk_status pki_check_signal(const pk_world *world, pk_signal_id signal, Source *out) {
    if (pki_signal_resolve(world, signal.bits, out)) return PK_OK;
    pki_fail(world, PK_ERROR_STALE_ID, signal.bits ? "the signal was removed, or never existed" : "the signal is null");
    return PK_ERROR_STALE_ID;
}

/* The opening checks of the calls that change a signal. */
static pk_status check_lasting_signal(const pk_world *world, pk_signal_id signal, const char *call, Source *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_signal(world, signal, out));
    return out->def ? PK_OK : pki_fail(world, PK_ERROR_ARGUMENT, "%s is not for a one-off sound or a report", call);
}

static void remove_made_signal(pk_world *world, const void *payload) {
    const pk_signal_id *signal = payload;
    if (made_signal(world, signal->bits)) end_made_signal(world, pki_signal_owner(signal->bits) - FIRST_MADE_OWNER);
}

pk_status pk_signal_remove(pk_world *world, pk_signal_id signal) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    if (!made_signal(world, signal.bits))
        return pki_fail(world, PK_ERROR_ARGUMENT, "a signal of an agent's type can be turned off, but not removed");
    return pki_defer(pki_main_lane(world), remove_made_signal, &signal, sizeof signal) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_signal_move(pk_world *world, pk_signal_id signal, const pk_vec3 *position, const pk_vec3 *velocity) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    MadeSignal *made = made_signal(world, signal.bits);
    if (!made || made->agent.bits)
        return pki_fail(world, PK_ERROR_ARGUMENT, "the signal goes where its agent goes, and cannot be moved");
    Vec3 at, moving = {0};
    PKI_TRY(pki_check_vector(world, position, "the signal's position", &at));
    if (velocity) PKI_TRY(pki_check_vector(world, velocity, "the signal's velocity", &moving));
    made->position = at;
    made->velocity = moving;
    return PK_OK;
}

pk_status pk_signal_set_enabled(pk_world *world, pk_signal_id signal, bool enabled) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    MadeSignal *made = made_signal(world, signal.bits);
    if (made) {
        made->enabled = enabled;
        return PK_OK;
    }
    uint64_t *off = &world->senses->perceivers.at[source.agent].signals_off;
    uint64_t bit = UINT64_C(1) << pki_signal_index(signal.bits);
    world->senses->counts.tuned = 1;
    *off = enabled ? *off & ~bit : *off | bit;
    return PK_OK;
}

static pk_status check_signal_light(const pk_world *world, float *light) {
    if (*light < 0) {
        *light = NO_LIGHT;
        return PK_OK;
    }
    return pki_check_number(world, *light, 0, 1, "the light");
}

pk_status pk_signal_set_light(pk_world *world, pk_signal_id signal, float light) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    MadeSignal *made = made_signal(world, signal.bits);
    if (!made) return pk_agent_set_light(world, pki_agent_id(world, source.agent), light);
    PKI_TRY(check_signal_light(world, &light));
    made->light = light;
    return PK_OK;
}

pk_status pk_agent_set_light(pk_world *world, pk_agent_id agent, float light) {
    uint32_t slot;
    PKI_TRY(pki_check_agent_to_change(world, agent, &slot));
    PKI_TRY(check_signal_light(world, &light));
    Perceiver *perceiver = &world->senses->perceivers.at[slot];
    world->senses->counts.tuned = 1;
    perceiver->has_light = light >= 0;
    perceiver->light = pki_max(light, 0);
    return PK_OK;
}

static void list_signal(const pk_world *world, Listing *listing, uint64_t signal, const Sound *sound) {
    Source source;
    if (!pki_signal_resolve(world, signal, &source)) return;
    pk_signal_info info = {.id = {signal},
                           .agent = pki_agent_id(world, source.agent),
                           .user = sound ? sound->user : source.user,
                           .position = pki_to_host(world, sound ? sound->position : source.position),
                           .sense = sound ? PK_SENSE_HEARING : source.def->sense,
                           .enabled = source.enabled,
                           .one_off = sound != NULL,
                           .time = sound ? pki_seconds(sound->time) : 0,
                           .tag = pki_text(world, sound ? sound->tag : source.def->tag),
                           .team = pki_text(world, source.team)};
    if (info.sense == PK_SENSE_HEARING) {
        info.range = sound ? sound->range : pki_source_range(&source);
        info.attenuated = sound ? sound->attenuated : source.def->attenuated;
    }
    pki_listing_add(listing, &info, sizeof info);
}

static void list_made_signals(const pk_world *world, Listing *listing, pk_agent_id agent) {
    const Senses *senses = world->senses;
    for (uint32_t i = 0; i < senses->made.count; i++)
        if (senses->made.at[i].agent.bits == agent.bits) list_signal(world, listing, made_signal_id(senses, i), NULL);
}

pk_status pk_agent_get_signals(const pk_world *world, pk_agent_id agent, pk_signal_info *out, uint32_t capacity,
                               uint32_t stride, uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    const Senses *senses = world->senses;
    Listing listing = {out, capacity, stride};
    if (!agent.bits) {
        list_made_signals(world, &listing, agent);
        for (uint32_t i = 0; i < senses->sounds.count; i++) {
            const Sound *sound = &senses->sounds.at[i];
            if (pki_signal_owner(sound->signal) == NO_OWNER) list_signal(world, &listing, sound->signal, sound);
        }
        return pki_listing_end(&listing, count);
    }
    uint32_t slot;
    PKI_TRY(pki_check_agent(world, agent, &slot));
    for (uint32_t i = 0; i < pki_sense_type(world, slot)->signal_count; i++)
        list_signal(world, &listing, pki_agent_signal(world, slot, i), NULL);
    if (senses->perceivers.at[slot].has_made_signals) list_made_signals(world, &listing, agent);
    const Sound *sound = pki_latest_sound(world, pki_agent_signal(world, slot, SIGNAL_VOICE));
    if (sound) list_signal(world, &listing, sound->signal, sound);
    return pki_listing_end(&listing, count);
}
