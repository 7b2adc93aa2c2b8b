/* Making, changing, listing and removing signals. */
#include "sense/sense_state.h"

/* What an agent has heard stays heard when the maker is removed, unless the agent saw the maker go. */
static void end_links_of_watcher(pk_world *world, uint32_t agent_index, uint32_t owner) {
    const bool saw_it_go = owner < FIRST_MADE_OWNER && pki_has_in_sight(world, agent_index, 0, owner);
    pk_name team = 0;
    if (owner < FIRST_MADE_OWNER)
        team = pki_is_fooled(world, agent_index, owner) ? pki_disguise(world, owner) : world->agents.at[owner].team;
    EACH_SENSOR(world, agent_index, sensor) {
        Link *links = pki_sensor_links(sensor);
        for (uint32_t i = 0; i < sensor->link_count;) {
            const uint64_t signal = links[i].signal;
            if (pki_signal_owner(signal) != owner || pki_signal_is_orphan(world, signal))
                i++;
            else if (pki_signal_index(signal) == SIGNAL_VOICE && !saw_it_go)
                pki_link_extra(sensor, &links[i++])->team = team;
            else
                pki_link_end(pki_main_job(world), agent_index, sensor, &links[i]);
        }
    }
    pki_perceiver_refresh(world, agent_index);
}

/* Ends the links to the signals of one owner, which is being removed. */
static void end_links_to_owner(pk_world *world, uint32_t owner) {
    const Watchers *watchers = &world->senses->watchers;
    if (!world->senses->counts.sensors) return;
    if (pki_watchers_find(world, owner))
        for (uint32_t i = 0; i < watchers->found.count; i++) end_links_of_watcher(world, watchers->found.at[i], owner);
    else
        for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++)
            end_links_of_watcher(world, agent_index, owner);
}

static void end_made_signal(pk_world *world, uint32_t index) {
    Senses *senses = world->senses;
    end_links_to_owner(world, FIRST_MADE_OWNER + index);
    senses->made.at[index] = (MadeSignal){.generation = senses->made.at[index].generation + 1};
    senses->counts.first_free_signal = pki_min_u32(senses->counts.first_free_signal, index);
}

void pki_signals_remove_agent(pk_world *world, uint32_t agent_index) {
    const Senses *senses = world->senses;
    end_links_to_owner(world, agent_index);
    for (uint32_t i = 0; senses->perceivers.at[agent_index].has_made_signals && i < senses->made.count; i++)
        if (senses->made.at[i].agent.bits == pki_agent_id(world, agent_index).bits) end_made_signal(world, i);
}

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
    uint32_t agent_index = PKI_NONE;
    if (ours.agent.bits) PKI_TRY(pki_check_agent(world, ours.agent, &agent_index));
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
    if (agent_index != PKI_NONE) senses->perceivers.at[agent_index].has_made_signals = true;
    if (out) out->bits = pki_made_signal_id(senses, index);
    return PK_OK;
}

/* The opening checks of the calls that change a signal. */
static pk_status check_lasting_signal(const pk_world *world, pk_signal_id signal, const char *call, Source *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_signal(world, signal, out));
    return out->def ? PK_OK : pki_fail(world, PK_ERROR_ARGUMENT, "%s is not for a one-off sound or a report", call);
}

static void remove_made_signal(pk_world *world, const void *payload) {
    const pk_signal_id *signal = payload;
    if (pki_made_signal(world, signal->bits)) end_made_signal(world, pki_signal_owner(signal->bits) - FIRST_MADE_OWNER);
}

pk_status pk_signal_remove(pk_world *world, pk_signal_id signal) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    if (!pki_made_signal(world, signal.bits))
        return pki_fail(world, PK_ERROR_ARGUMENT, "a signal of an agent's type can be turned off, but not removed");
    return pki_defer(pki_main_job(world), remove_made_signal, &signal, sizeof signal) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_signal_move(pk_world *world, pk_signal_id signal, const pk_vec3 *position, const pk_vec3 *velocity) {
    Source source;
    PKI_TRY(check_lasting_signal(world, signal, __func__, &source));
    MadeSignal *made = pki_made_signal(world, signal.bits);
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
    MadeSignal *made = pki_made_signal(world, signal.bits);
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
    MadeSignal *made = pki_made_signal(world, signal.bits);
    if (!made) return pk_agent_set_light(world, pki_agent_id(world, source.agent), light);
    PKI_TRY(check_signal_light(world, &light));
    made->light = light;
    return PK_OK;
}

pk_status pk_agent_set_light(pk_world *world, pk_agent_id agent, float light) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    PKI_TRY(check_signal_light(world, &light));
    Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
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
        if (senses->made.at[i].agent.bits == agent.bits)
            list_signal(world, listing, pki_made_signal_id(senses, i), NULL);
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
    uint32_t agent_index;
    PKI_TRY(pki_check_agent(world, agent, &agent_index));
    for (uint32_t i = 0; i < pki_sense_type(world, agent_index)->signal_count; i++)
        list_signal(world, &listing, pki_agent_signal(world, agent_index, i), NULL);
    if (senses->perceivers.at[agent_index].has_made_signals) list_made_signals(world, &listing, agent);
    const Sound *sound = pki_latest_sound(world, pki_agent_signal(world, agent_index, SIGNAL_VOICE));
    if (sound) list_signal(world, &listing, sound->signal, sound);
    return pki_listing_end(&listing, count);
}
