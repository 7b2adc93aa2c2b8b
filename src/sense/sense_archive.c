/* Hashing, saving and loading the senses. Sensors are found by name, and links that no longer fit are dropped. */
#include "sense/sense_state.h"

typedef struct SenseCounts SenseCounts;

enum {
    LINKS_A_RUN = 32 /* a sensor's links are saved as several lists, so that each fits on the stack */
};

typedef struct SavedLink {
    uint64_t signal;
    Time sensed_at, held_at;
    Vec3 position;
    float progress;
    pk_name tag;
    uint8_t level, sensed, in_view, sense;
    bool handled, unmasked;
} SavedLink;

#define SENSE_TABLE(name, record, ...)                                                                                 \
    static const pk_field name##_fields[] = {__VA_ARGS__};                                                             \
    static const pk_table name = PK_TABLE(record, name##_fields)

/* clang-format off */
SENSE_TABLE(saved_sense_counts, SenseCounts,
    PK_FIELD(SenseCounts, sound_serial, UINT64), PK_FIELD(SenseCounts, probe_serial, UINT64),
    PK_FIELD(SenseCounts, probes_kept, UINT32));
SENSE_TABLE(saved_perceiver, Perceiver,
    PK_FIELD(Perceiver, signals_off, UINT64), PK_FIELD(Perceiver, light, FLOAT), PK_FIELD(Perceiver, has_light, BOOL));
SENSE_TABLE(saved_disguise, Perceiver, PK_FIELD(Perceiver, disguise, NAME));
SENSE_TABLE(saved_sensor_name, pk_name, {.name = "name", .type = PK_TYPE_NAME, .count = 1});
SENSE_TABLE(saved_sensor, Sensor,
    PK_FIELD(Sensor, next_look, INT64), PK_FIELD(Sensor, looked_at, INT64), PK_FIELD(Sensor, yaw, FLOAT),
    PK_FIELD(Sensor, pitch, FLOAT), PK_FIELD(Sensor, range_scale, FLOAT), PK_FIELD(Sensor, delay_scale, FLOAT),
    PK_FIELD(Sensor, cones_of, NAME), PK_FIELD(Sensor, looks, UINT32), PK_FIELD(Sensor, credit, UINT16),
    PK_FIELD(Sensor, waiting, UINT16), PK_FIELD(Sensor, heard, UINT16), PK_FIELD(Sensor, enabled, BOOL),
    PK_FIELD(Sensor, draw_flipped, BOOL), PK_FIELD(Sensor, heard_hostile, UINT16),
    PK_FIELD(Sensor, best_heard, UINT16));
SENSE_TABLE(saved_cone, Cone,
    PK_FIELD(Cone, def.awareness, UINT32), PK_FIELD(Cone, def.fov, FLOAT), PK_FIELD(Cone, def.range, FLOAT),
    PK_FIELD(Cone, def.offset, FLOAT), PK_FIELD(Cone, def.delay, FLOAT), PK_FIELD(Cone, def.vertical_fov, FLOAT),
    PK_FIELD(Cone, def.needs_light, FLOAT), PK_FIELD(Cone, def.needs_motion, FLOAT), PK_FIELD(Cone, def.color, UINT32),
    PK_FIELD(Cone, def.draw, UINT32));
SENSE_TABLE(saved_link, SavedLink,
    PK_FIELD(SavedLink, signal, UINT64), PK_FIELD(SavedLink, sensed_at, INT64), PK_FIELD(SavedLink, held_at, INT64),
    PK_FIELD(SavedLink, position, POSITION), PK_FIELD(SavedLink, progress, FLOAT), PK_FIELD(SavedLink, tag, NAME),
    PK_FIELD(SavedLink, level, UINT8), PK_FIELD(SavedLink, sensed, UINT8), PK_FIELD(SavedLink, in_view, UINT8),
    PK_FIELD(SavedLink, sense, UINT8), PK_FIELD(SavedLink, handled, BOOL), PK_FIELD(SavedLink, unmasked, BOOL));
SENSE_TABLE(saved_link_extra, LinkExtra,
    PK_FIELD(LinkExtra, report_after, INT64), PK_FIELD(LinkExtra, fall_time, INT64), PK_FIELD(LinkExtra, user, UINT64),
    PK_FIELD(LinkExtra, arrived_from, POSITION), PK_FIELD(LinkExtra, team, NAME));
SENSE_TABLE(saved_signal, MadeSignal,
    PK_FIELD(MadeSignal, user, UINT64), PK_FIELD(MadeSignal, agent, AGENT), PK_FIELD(MadeSignal, def.sense, UINT32),
    PK_FIELD(MadeSignal, def.height_count, UINT32), PK_FIELD_ARRAY(MadeSignal, def.heights, FLOAT),
    PK_FIELD(MadeSignal, def.range, FLOAT), PK_FIELD(MadeSignal, def.range_per_speed, FLOAT),
    PK_FIELD(MadeSignal, def.tag, NAME), PK_FIELD(MadeSignal, def.attenuated, UINT32),
    PK_FIELD(MadeSignal, position, POSITION), PK_FIELD(MadeSignal, velocity, POSITION),
    PK_FIELD(MadeSignal, light, FLOAT), PK_FIELD(MadeSignal, team, NAME), PK_FIELD(MadeSignal, generation, UINT32),
    PK_FIELD(MadeSignal, alive, BOOL), PK_FIELD(MadeSignal, enabled, BOOL));
SENSE_TABLE(saved_sound, Sound,
    PK_FIELD(Sound, signal, UINT64), PK_FIELD(Sound, user, UINT64), PK_FIELD(Sound, time, INT64),
    PK_FIELD(Sound, position, POSITION), PK_FIELD(Sound, range, FLOAT), PK_FIELD(Sound, tag, NAME),
    PK_FIELD(Sound, attenuated, BOOL), PK_FIELD(Sound, spread, BOOL), PK_FIELD(Sound, team, NAME));
SENSE_TABLE(saved_stimulus, Stimulus,
    PK_FIELD(Stimulus, serial, UINT64), PK_FIELD(Stimulus, agent, AGENT), PK_FIELD(Stimulus, signal, UINT64),
    PK_FIELD(Stimulus, user, UINT64), PK_FIELD(Stimulus, time, INT64), PK_FIELD(Stimulus, position, POSITION),
    PK_FIELD(Stimulus, via, POSITION), PK_FIELD(Stimulus, sensor, NAME), PK_FIELD(Stimulus, tag, NAME),
    PK_FIELD(Stimulus, elapsed, FLOAT), PK_FIELD(Stimulus, motion, FLOAT), PK_FIELD(Stimulus, light, FLOAT),
    PK_FIELD(Stimulus, range, FLOAT), PK_FIELD(Stimulus, distance, FLOAT), PK_FIELD(Stimulus, cones, UINT32),
    PK_FIELD(Stimulus, sense, UINT8), PK_FIELD(Stimulus, rays, UINT8), PK_FIELD(Stimulus, clear, UINT8),
    PK_FIELD(Stimulus, waiting, UINT8), PK_FIELD(Stimulus, unknown, BOOL), PK_FIELD(Stimulus, one_off, BOOL),
    PK_FIELD(Stimulus, lift, FLOAT), PK_FIELD(Stimulus, ear_height, FLOAT), PK_FIELD(Stimulus, team, NAME),
    PK_FIELD(Stimulus, haze, FLOAT));
SENSE_TABLE(saved_kept_sound, KeptSound,
    PK_FIELD(KeptSound, signal, UINT64), PK_FIELD(KeptSound, used_at, INT64), PK_FIELD(KeptSound, position, POSITION),
    PK_FIELD(KeptSound, searched, UINT32));
SENSE_TABLE(saved_report, Report,
    PK_FIELD(Report, sender, AGENT), PK_FIELD(Report, signal, UINT64), PK_FIELD(Report, user, UINT64),
    PK_FIELD(Report, due, INT64), PK_FIELD(Report, sensed_at, INT64), PK_FIELD(Report, fall_time, INT64),
    PK_FIELD(Report, position, POSITION), PK_FIELD(Report, range, FLOAT), PK_FIELD(Report, tag, NAME),
    PK_FIELD(Report, level, UINT32), PK_FIELD(Report, team, NAME), PK_FIELD(Report, called_from, POSITION),
    PK_FIELD(Report, called_team, NAME), PK_FIELD(Report, team_only, BOOL), PK_FIELD(Report, unmasks, BOOL));
/* clang-format on */

#undef SENSE_TABLE

static bool sense_within(float value, float most) {
    return value >= 0 && value <= most;
}

static bool sense_time_is_past(const pk_world *world, Time time) {
    return time >= 0 && time <= world->clock.now;
}

static void save_links(const pk_world *world, Archive *archive, const Sensor *sensor) {
    for (uint32_t first = 0; first < sensor->link_count; first += LINKS_A_RUN) {
        SavedLink run[LINKS_A_RUN];
        const Link *links = pki_sensor_links(sensor) + first;
        uint32_t count = pki_min_u32(sensor->link_count - first, LINKS_A_RUN);
        for (uint32_t i = 0; i < count; i++) {
            const Link *link = &links[i];
            run[i] = (SavedLink){link->signal,
                                 link->sensed_at,
                                 pki_link_held_at(link, world->clock.now),
                                 link->position,
                                 link->progress,
                                 pki_sensor_link_tag(world, sensor, link),
                                 (uint8_t)link->level,
                                 (uint8_t)link->sensed,
                                 (uint8_t)link->in_view,
                                 (uint8_t)pki_sensor_sense(world, sensor),
                                 link->handled,
                                 link->unmasked};
        }
        pki_archive_list(archive, "links", &saved_link, run, &count, count);
        if (sensor->has_extras)
            pki_archive_list(archive, "link_extras", &saved_link_extra, pki_link_extra(sensor, links), &count, count);
    }
}

static bool saved_link_is_valid(const pk_world *world, const SavedLink *saved, const LinkExtra *extra) {
    return (saved->level | saved->sensed | saved->in_view) <= PK_AWARENESS_HIGH && saved->progress >= 0 &&
           sense_time_is_past(world, saved->sensed_at) && sense_time_is_past(world, saved->held_at) &&
           extra->fall_time >= 0;
}

/* Notes the end of a link that there is no room for. It is announced once the load has succeeded. */
static void crowd_out_link(pk_world *world, Archive *archive, uint32_t agent_index, const Sensor *sensor, Link *link) {
    pk_awareness previous = link->level;
    link->level = link->in_view = PK_AWARENESS_NONE;
    link->progress = 0;
    if (previous && !ARRAY_PUSH(&world->allocator, world->senses->crowded_out,
                                pki_link_news(world, agent_index, sensor, link, previous)))
        pki_archive_fail_memory(archive);
}

static void put_link(const Sensor *sensor, Link *place, const Link *link, const LinkExtra *extra) {
    *place = *link;
    if (sensor->has_extras) *pki_link_extra(sensor, place) = *extra;
}

/* The sensor may have fewer places than when it was saved, and then the most important links keep them. */
static void append_loaded_link(pk_world *world, Archive *archive, uint32_t agent_index, Sensor *sensor,
                               const Link *link, const LinkExtra *extra) {
    if (sensor->link_count == sensor->capacity) {
        SensePriority old, fresh;
        Link *least = pki_link_least(world, agent_index, sensor, &old);
        const Link kept = *least;
        const LinkExtra kept_extra = sensor->has_extras ? *pki_link_extra(sensor, least) : *extra;
        /* A link can be ranked and described only while it is in the table. */
        put_link(sensor, least, link, extra);
        const bool loses = pki_link_least(world, agent_index, sensor, &fresh) == least &&
                           (fresh < old || (fresh == old && pki_link_stronger(&kept, link)));
        if (loses) crowd_out_link(world, archive, agent_index, sensor, least);
        put_link(sensor, least, &kept, &kept_extra);
        if (loses) return;
        crowd_out_link(world, archive, agent_index, sensor, least);
        pki_link_free(sensor, least);
    }
    put_link(sensor, pki_sensor_links(sensor) + sensor->link_count++, link, extra);
}

static void load_link(pk_world *world, Archive *archive, uint32_t agent_index, Sensor *sensor, const SavedLink *saved,
                      LinkExtra extra) {
    pk_sense sense = pki_sensor_def(world, sensor)->sense;
    Source source;
    if (saved->sense != sense || !pki_signal_resolve(world, saved->signal, &source) ||
        !pki_source_fits(&source, sense)) {
        if (saved->level)
            pki_archive_report(archive, agent_index, pki_text(world, sensor->name), "a link no longer fits its signal");
        return;
    }
    Link link = {saved->signal,
                 saved->sensed_at,
                 saved->position,
                 saved->progress,
                 .level = saved->level,
                 .sensed = saved->sensed,
                 .in_view = saved->in_view,
                 .handled = saved->handled,
                 .unmasked = saved->unmasked};
    pki_link_hold(&link, saved->held_at);
    extra.tag = saved->tag;
    append_loaded_link(world, archive, agent_index, sensor, &link, &extra);
}

static void load_links(pk_world *world, Archive *archive, uint32_t agent_index, Sensor *sensor) {
    SavedLink run[LINKS_A_RUN];
    LinkExtra extras[LINKS_A_RUN];
    uint64_t last_signal = 0;
    uint32_t count = LINKS_A_RUN, extra_count = 0;
    for (uint32_t total = 0; count == LINKS_A_RUN && total < PK_MAX_LINKS; total += count) {
        if (!pki_archive_list(archive, "links", &saved_link, run, &count, LINKS_A_RUN)) return;
        if (sensor->has_extras)
            pki_archive_list(archive, "link_extras", &saved_link_extra, extras, &extra_count, count);
        for (uint32_t i = 0; i < count; i++) {
            LinkExtra extra = i < extra_count ? extras[i] : (LinkExtra){0};
            if (!pki_archive_check(archive, run[i].signal > last_signal && saved_link_is_valid(world, &run[i], &extra),
                                   "a link"))
                return;
            last_signal = run[i].signal;
            load_link(world, archive, agent_index, sensor, &run[i], extra);
        }
    }
}

static void archive_links(pk_world *world, Archive *archive, uint32_t agent_index, Sensor *sensor) {
    if (!pki_archive_loading(archive)) {
        save_links(world, archive, sensor);
        return;
    }
    sensor->link_count = 0;
    load_links(world, archive, agent_index, sensor);
}

/* A load may move the heap. */
static void archive_own_cones(pk_world *world, Archive *archive, uint32_t agent_index, const Sensor *sensor) {
    uint32_t count = sensor->own_cone_count;
    if (!pki_archive_loading(archive)) {
        if (count)
            pki_archive_list(archive, "cones", &saved_cone, pki_heap_at(&world->senses->heap, sensor->own_cones),
                             &count, count);
        return;
    }
    Cone cones[PK_MAX_CONES];
    pki_archive_list(archive, "cones", &saved_cone, cones, &count, PK_MAX_CONES);
    if (!count || pki_sensor_def(world, sensor)->sense != PK_SENSE_VISION) return;
    for (uint32_t i = 0; i < count; i++) {
        if (!pki_archive_check(archive, !pki_cone_fault(&cones[i].def), "a cone")) return;
        pki_cone_prepare(&cones[i]);
    }
    if (!pki_sensor_own_cones(world, agent_index, sensor->name, cones, count)) pki_archive_fail_memory(archive);
}

static void fit_loaded_sensor(pk_world *world, Archive *archive, Sensor *sensor) {
    pki_archive_check(archive,
                      sensor->next_look >= 0 &&
                          sense_time_is_past(world, sensor->looked_at + (sensor->looked_at < 0)) &&
                          fabsf(sensor->yaw) <= 180 && fabsf(sensor->pitch) <= 90 &&
                          sense_within(sensor->range_scale, MOST_SENSOR_SCALE) &&
                          sense_within(sensor->delay_scale, MOST_SENSOR_SCALE),
                      "a sensor");
    Time interval = pki_sensor_def(world, sensor)->interval, latest = world->clock.now + (interval ? interval : 1);
    if (sensor->next_look > latest) sensor->next_look = latest;
    if (pki_sensor_sense(world, sensor) == PK_SENSE_DAMAGE) sensor->next_look = TIME_NEVER;
    if (!pki_can_borrow_cones(world, sensor, sensor->cones_of)) sensor->cones_of = 0;
}

static void archive_sensor(pk_world *world, Archive *archive, uint32_t agent_index, pk_name name) {
    if (!pki_archive_enter(archive, pki_text(world, name))) return;
    Sensor *sensor = pki_sensor_find(world, agent_index, name);
    pki_archive_record(archive, "state", &saved_sensor, sensor);
    if (pki_archive_loading(archive)) fit_loaded_sensor(world, archive, sensor);
    archive_links(world, archive, agent_index, sensor);
    archive_own_cones(world, archive, agent_index, sensor);
    pki_archive_leave(archive);
}

static void archive_sensors(pk_world *world, Archive *archive, uint32_t agent_index) {
    const SenseType *type = pki_sense_type(world, agent_index);
    pk_name names[PK_MAX_SENSORS];
    uint32_t count = type->sensor_count;
    if (!count && !pki_archive_loading(archive)) return;
    for (uint32_t i = 0; i < count; i++) names[i] = world->defs->senses->sensors[type->sensors[i]].name;
    pki_archive_list(archive, "sensor_names", &saved_sensor_name, names, &count, PK_MAX_SENSORS);
    if (!pki_archive_enter(archive, "sensors")) return;
    for (uint32_t i = 0; i < count; i++) {
        if (names[i] && pki_sensor_find(world, agent_index, names[i]))
            archive_sensor(world, archive, agent_index, names[i]);
        else
            pki_archive_report(archive, agent_index, pki_text(world, names[i]), "it no longer has this sensor");
    }
    pki_archive_leave(archive);
}

static void archive_told(pk_world *world, Archive *archive, uint32_t agent_index) {
    Sensor *told = pki_sensor_find(world, agent_index, 0);
    if (!pki_archive_loading(archive) && !(told && told->link_count)) return;
    if (!pki_archive_enter(archive, "told")) return;
    if (!told) told = pki_sensor_of_told(world, agent_index);
    if (told)
        archive_links(world, archive, agent_index, told);
    else
        pki_archive_fail_memory(archive);
    pki_archive_leave(archive);
}

static void archive_perceiver(pk_world *world, Archive *archive, uint32_t agent_index) {
    bool loading = pki_archive_loading(archive);
    Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    if (loading && !pki_sensors_create(world, agent_index)) {
        pki_archive_fail_memory(archive);
        return;
    }
    if (loading || perceiver->has_own_disguise)
        perceiver->has_own_disguise |= pki_archive_record(archive, "disguise", &saved_disguise, perceiver);
    if (loading || perceiver->signals_off || perceiver->has_light)
        pki_archive_record(archive, "signals", &saved_perceiver, perceiver);
    pki_archive_check(archive, sense_within(perceiver->light, 1), "an agent's light");
    if (loading) world->senses->counts.tuned |= perceiver->signals_off || perceiver->has_light || perceiver->disguise;
    archive_sensors(world, archive, agent_index);
    archive_told(world, archive, agent_index);
}

static void check_loaded_signals(pk_world *world, Archive *archive) {
    Senses *senses = world->senses;
    pki_archive_check(archive, senses->made.count <= PK_MAX_SIGNALS, "the number of signals");
    for (uint32_t i = 0; i < senses->made.count; i++) {
        MadeSignal *made = &senses->made.at[i];
        if (!made->alive) {
            *made = (MadeSignal){.generation = made->generation};
            continue;
        }
        const SignalDef *def = &made->def;
        uint32_t agent_index = pki_agent_index(world, made->agent);
        bool valid = def->sense <= PK_SENSE_HEARING && def->height_count - 1 < PK_MAX_HEIGHTS && made->light <= 1 &&
                     sense_within(def->range, PK_MAX_COORDINATE) &&
                     sense_within(def->range_per_speed, MOST_SENSOR_SCALE) &&
                     (agent_index != PKI_NONE || !made->agent.bits);
        for (uint32_t n = 0; n < PK_MAX_HEIGHTS; n++) valid &= sense_within(def->heights[n], PK_MAX_COORDINATE);
        pki_archive_check(archive, valid, "a signal");
        if (agent_index != PKI_NONE) senses->perceivers.at[agent_index].has_made_signals = true;
    }
}

static bool stimulus_is_valid(const pk_world *world, const Stimulus *stimulus) {
    bool sight = stimulus->sense == PK_SENSE_VISION && stimulus->rays - 1u < PK_MAX_HEIGHTS && stimulus->light <= 1 &&
                 stimulus->light >= NO_LIGHT && sense_within(stimulus->motion, 1) && sense_within(stimulus->haze, 1) &&
                 stimulus->elapsed >= 0;
    bool sound = stimulus->sense == PK_SENSE_HEARING && sense_within(stimulus->lift, 1) &&
                 fabsf(stimulus->ear_height) <= 2 * PK_MAX_COORDINATE && v3_in_bounds(stimulus->position) &&
                 v3_in_bounds(stimulus->via);
    return (sight || sound) && stimulus->clear <= stimulus->rays && sense_time_is_past(world, stimulus->time);
}

static void check_loaded_queues(const pk_world *world, Archive *archive) {
    const Senses *senses = world->senses;
    for (uint32_t i = 0; i < senses->sounds.count; i++) {
        const Sound *sound = &senses->sounds.at[i];
        bool one_off = pki_signal_owner(sound->signal) == NO_OWNER || pki_signal_index(sound->signal) == SIGNAL_VOICE;
        pki_archive_check(archive,
                          one_off && sense_within(sound->range, PK_MAX_COORDINATE) &&
                              sense_time_is_past(world, sound->time) && (!i || sound[-1].spread >= sound->spread),
                          "a sound");
    }
    for (uint32_t i = 0; i < senses->pending.count; i++) {
        const Stimulus *stimulus = &senses->pending.at[i].stimulus;
        pki_archive_check(archive,
                          stimulus_is_valid(world, stimulus) && stimulus->serial <= senses->counts.probe_serial &&
                              (!i || senses->pending.at[i - 1].stimulus.serial < stimulus->serial),
                          "a question to the host");
    }
    for (uint32_t i = 0; i < senses->inbox.count; i++)
        pki_archive_check(archive, stimulus_is_valid(world, &senses->inbox.at[i]) && senses->inbox.at[i].one_off,
                          "a sound on its way");
    for (uint32_t i = 0; i < senses->detours.count; i++)
        pki_archive_check(archive,
                          stimulus_is_valid(world, &senses->detours.at[i]) &&
                              senses->detours.at[i].sense == PK_SENSE_HEARING,
                          "a sound on its way round");
    for (uint32_t i = 0; i < senses->kept_sounds.count; i++)
        pki_archive_check(archive, i < KEPT_SPREADS && sense_time_is_past(world, senses->kept_sounds.at[i].used_at),
                          "a lasting sound");
    for (uint32_t i = 0; i < senses->reports.count; i++) {
        const Report *report = &senses->reports.at[i];
        pki_archive_check(archive,
                          report->level - 1 < PK_AWARENESS_HIGH && report->fall_time >= 0 &&
                              v3_in_bounds(report->called_from) && sense_within(report->range, PK_MAX_COORDINATE) &&
                              sense_time_is_past(world, report->sensed_at),
                          "a report");
    }
}

/* A format 1 save has no caches, so its stimuli ask again. */
static void archive_pending_stimuli(pk_world *world, Archive *archive) {
    static const pk_table table = PK_TABLE(PendingStimulus, saved_stimulus_fields);
    Senses *senses = world->senses;
    pki_archive_array(archive, "probes", &table, &senses->pending.raw);
    for (uint32_t i = 0; i < senses->pending.count; i++) {
        PendingStimulus *pending = &senses->pending.at[i];
        if (!pending->stimulus.waiting || !pki_archive_enter(archive, "answers")) continue;
        pki_archive_record(archive, "eye", &pki_position_table, &pending->eye);
        pki_cache_archive(world, archive, &pending->answers);
        pki_archive_leave(archive);
    }
}

void pki_senses_archive(pk_world *world, Archive *archive) {
    Senses *senses = world->senses;
    bool loading = pki_archive_loading(archive);
    if (loading) senses->counts = (SenseCounts){0};
    pki_archive_record(archive, "counts", &saved_sense_counts, &senses->counts);
    pki_archive_array(archive, "signals", &saved_signal, &senses->made.raw);
    pki_archive_array(archive, "sounds", &saved_sound, &senses->sounds.raw);
    archive_pending_stimuli(world, archive);
    pki_archive_array(archive, "inbox", &saved_stimulus, &senses->inbox.raw);
    pki_archive_array(archive, "detours", &saved_stimulus, &senses->detours.raw);
    pki_archive_array(archive, "kept_sounds", &saved_kept_sound, &senses->kept_sounds.raw);
    pki_archive_array(archive, "reports", &saved_report, &senses->reports.raw);
    if (loading) {
        check_loaded_signals(world, archive);
        check_loaded_queues(world, archive);
    }
    pki_archive_agents(archive, archive_perceiver);
    if (!loading || pki_archive_failed(archive)) return;
    /* Only now is every disguise in place, and so known who is hostile. */
    for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++)
        pki_perceiver_refresh(world, agent_index);
    pki_detours_hold_listeners(world, true);
}
