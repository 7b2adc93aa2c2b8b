/* Each agent's sensors: their storage, their turns to look, and the calls that read and change them. */
#include "sense/sense_state.h"

/* One whole look, in the units of `credit`. */
#define LOOK_CREDIT 65536u
#define SENSOR_WORDS ((uint32_t)(sizeof(Sensor) / sizeof(uint64_t)))
_Static_assert(sizeof(Sensor) % sizeof(uint64_t) == 0, "each sensor of a block needs a HeapRef");

static size_t table_bytes(uint32_t capacity, bool has_extras) {
    return capacity * (sizeof(Link) + (has_extras ? sizeof(LinkExtra) : 0));
}

static bool needs_extras(const SenseType *type, const SensorDef *def) {
    return def->sense != PK_SENSE_VISION || type->reports.at_least;
}

/* Spreads first looks over the interval. Multiples of the golden ratio are evenly spaced however many there are. */
static uint32_t sensor_phase(uint32_t agent_index, uint32_t def) {
    return (agent_index + (def - 1) * 3) * 0x9e3779b9u >> 16;
}

static void sensor_init(const pk_world *world, uint32_t agent_index, uint32_t def_index, Sensor *sensor) {
    const SensorDef *def = &world->defs->senses->sensors[def_index];
    const Time first_look = world->clock.now + def->interval / LOOK_CREDIT * sensor_phase(agent_index, def_index);
    *sensor =
        (Sensor){.next_look = def->sense == PK_SENSE_REPORT || def->sense == PK_SENSE_DAMAGE ? TIME_NEVER : first_look,
                 .next_fall = TIME_NEVER,
                 .looked_at = -1,
                 .range_scale = 1,
                 .delay_scale = 1,
                 .name = def->name,
                 .def = def_index,
                 .credit = (uint16_t)(agent_index * 0xc13fa9a9u >> 16),
                 .capacity = (uint16_t)def->max_links,
                 .enabled = true,
                 .has_extras = needs_extras(pki_sense_type(world, agent_index), def)};
}

/* Gives an agent one more block, with a sensor for each of `defs`. Returns the first, or null if out of memory. */
static Sensor *sensors_append(pk_world *world, uint32_t agent_index, const uint32_t *defs, uint32_t count) {
    Senses *senses = world->senses;
    size_t bytes = count * sizeof(Sensor), table = bytes;
    for (uint32_t i = 0; i < count; i++) {
        const SensorDef *def = &world->defs->senses->sensors[defs[i]];
        bytes += table_bytes(def->max_links, needs_extras(pki_sense_type(world, agent_index), def));
    }
    const HeapRef block = pki_heap_alloc(&world->allocator, &senses->heap, bytes);
    if (!block) return NULL;
    HeapRef *last = &senses->perceivers.at[agent_index].sensors;
    while (*last) last = &pki_sensor_at(world, *last)->next;
    for (uint32_t i = 0; i < count; i++) {
        *last = block + i * SENSOR_WORDS;
        Sensor *sensor = pki_sensor_at(world, *last);
        sensor_init(world, agent_index, defs[i], sensor);
        sensor->table_offset = (uint32_t)(table - i * sizeof(Sensor));
        table += table_bytes(sensor->capacity, sensor->has_extras);
        last = &sensor->next;
        senses->counts.listeners += pki_sensor_sense(world, sensor) == PK_SENSE_HEARING;
    }
    senses->counts.sensors += count;
    return pki_sensor_at(world, block);
}

bool pki_sensors_create(pk_world *world, uint32_t agent_index) {
    const SenseType *type = pki_sense_type(world, agent_index);
    world->senses->perceivers.at[agent_index].disguise = type->disguise;
    world->senses->counts.tuned |= type->disguise != 0;
    uint32_t defs[PK_MAX_SENSORS + 1], count = 0;
    for (; count < type->sensor_count; count++) defs[count] = type->sensors[count];
    /* An agent that reports will be told things too. Making room now keeps the first alarm from allocating. */
    if (type->reports.at_least) defs[count++] = TOLD_SENSOR;
    if (count && !sensors_append(world, agent_index, defs, count)) return false;
    pki_perceiver_refresh(world, agent_index);
    return true;
}

static void sensor_drop_own_cones(pk_world *world, Sensor *sensor) {
    if (sensor->own_cones)
        pki_heap_release(&world->senses->heap, sensor->own_cones, sensor->own_cone_count * sizeof(Cone));
    sensor->own_cones = 0;
    sensor->own_cone_count = 0;
}

void pki_sensors_destroy(pk_world *world, uint32_t agent_index) {
    Senses *senses = world->senses;
    for (HeapRef ref = senses->perceivers.at[agent_index].sensors, block = ref, next; ref; ref = next) {
        Sensor *sensor = pki_sensor_at(world, ref);
        next = sensor->next;
        senses->counts.sensors--;
        senses->counts.listeners -= pki_sensor_def(world, sensor)->sense == PK_SENSE_HEARING;
        sensor_drop_own_cones(world, sensor);
        if (next == ref + SENSOR_WORDS) continue;
        /* A block ends with the table of its last sensor. */
        pki_heap_release(&senses->heap, block,
                         (ref - block) * sizeof(uint64_t) + sensor->table_offset +
                             table_bytes(sensor->capacity, sensor->has_extras));
        block = next;
    }
    senses->perceivers.at[agent_index].sensors = 0;
    pki_perceiver_refresh(world, agent_index);
}

Sensor *pki_sensor_find(const pk_world *world, uint32_t agent_index, pk_name name) {
    EACH_SENSOR(world, agent_index, sensor) {
        if (sensor->name == name) return sensor;
    }
    return NULL;
}

Sensor *pki_sensor_of_told(pk_world *world, uint32_t agent_index) {
    Sensor *told = pki_sensor_find(world, agent_index, 0);
    return told ? told : sensors_append(world, agent_index, &(const uint32_t){TOLD_SENSOR}, 1);
}

bool pki_sensor_own_cones(pk_world *world, uint32_t agent_index, pk_name name, const Cone *cones, uint32_t count) {
    Heap *heap = &world->senses->heap;
    HeapRef block = count ? pki_heap_alloc(&world->allocator, heap, count * sizeof *cones) : 0;
    if (count && !block) return false;
    Sensor *sensor = pki_sensor_find(world, agent_index, name);
    sensor_drop_own_cones(world, sensor);
    if (count) memcpy(pki_heap_at(heap, block), cones, count * sizeof *cones);
    sensor->own_cones = block;
    sensor->own_cone_count = (uint8_t)count;
    return true;
}

bool pki_can_borrow_cones(const pk_world *world, const Sensor *sensor, pk_name name) {
    const SenseDefs *defs = world->defs->senses;
    return pki_sensor_def(world, sensor)->sense == PK_SENSE_VISION &&
           defs->sensors[pki_sensor_def_find(defs, name)].sense == PK_SENSE_VISION;
}

/* How many of its turns have come since it last took one. */
static Time sensor_turns(const pk_world *world, const Sensor *sensor) {
    Time interval = pki_sensor_def(world, sensor)->interval, late = world->clock.now - sensor->next_look;
    return interval && late >= interval ? late / interval + 1 : 1;
}

/* An agent of low importance still has a turn at every interval, but earns only part of a look at each. So a rise in
 * importance takes effect at its next turn. */
static uint32_t sensor_credit(const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    float earned = world->agents.at[agent_index].importance * (float)sensor_turns(world, sensor);
    return sensor->credit + (uint32_t)(pki_min(earned, 1) * LOOK_CREDIT);
}

bool pki_sensor_due(const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    /* It waits only this long for the host's answers, so that a lost ticket does not blind it. */
    const Time patience = TIME_SECOND;
    Time now = world->clock.now;
    if (now < sensor->next_look || sensor->awaits_detour || (sensor->waiting && now < sensor->looked_at + patience))
        return false;
    return sensor_credit(world, agent_index, sensor) >= LOOK_CREDIT;
}

void pki_sensor_pass_turn(const pk_world *world, uint32_t agent_index, Sensor *sensor, bool looked) {
    Time now = world->clock.now, interval = pki_sensor_def(world, sensor)->interval;
    if (now < sensor->next_look || (!looked && (sensor->waiting || sensor->awaits_detour))) return;
    sensor->credit = (uint16_t)sensor_credit(world, agent_index, sensor);
    sensor->next_look = interval ? sensor->next_look + sensor_turns(world, sensor) * interval : now + 1;
    if (!looked) return;
    sensor->looked_at = now;
    sensor->looks++;
    sensor->waiting = sensor->heard = sensor->heard_hostile = sensor->best_heard = 0;
}

static bool tune_one_sensor(const pk_world *world, Sensor *sensor, const SensorTuning *tuning) {
    if (!sensor || (tuning->cones && !pki_can_borrow_cones(world, sensor, tuning->cones))) return false;
    if (tuning->cones) sensor->cones_of = tuning->cones == sensor->name ? 0 : tuning->cones;
    if (isfinite(tuning->yaw)) sensor->yaw = pki_turn(0, tuning->yaw);
    if (!isnan(tuning->pitch)) sensor->pitch = pki_clamp(tuning->pitch, -90, 90);
    if (!isnan(tuning->range_scale)) sensor->range_scale = pki_clamp(tuning->range_scale, 0, MOST_SENSOR_SCALE);
    if (!isnan(tuning->delay_scale)) sensor->delay_scale = pki_clamp(tuning->delay_scale, 0, MOST_SENSOR_SCALE);
    if (!isnan(tuning->enabled)) sensor->enabled = tuning->enabled != 0;
    return true;
}

bool pki_sensor_tune(const pk_world *world, uint32_t agent_index, const SensorTuning *tuning) {
    if (tuning->sensor) return tune_one_sensor(world, pki_sensor_find(world, agent_index, tuning->sensor), tuning);
    bool tuned = true;
    EACH_SENSOR(world, agent_index, sensor) {
        if (pki_sensor_sense(world, sensor) == PK_SENSE_VISION) tuned &= tune_one_sensor(world, sensor, tuning);
    }
    return tuned;
}

pk_status pki_check_sensor(const pk_world *world, pk_agent_id agent, const char *name, uint32_t *agent_index,
                           Sensor **out) {
    PKI_TRY(pki_check_agent(world, agent, agent_index));
    PKI_TRY(pki_check_pointer(world, name, "the sensor's name"));
    *out = *name ? pki_sensor_find(world, *agent_index, pki_names_find(&world->names, name)) : NULL;
    if (*out) return PK_OK;
    Nearest nearest = {.wrong = name};
    EACH_SENSOR(world, *agent_index, sensor) {
        if (sensor->name) pki_nearest_offer(&nearest, pki_text(world, sensor->name));
    }
    pki_fail_unknown(world, "sensor", &nearest);
    return PK_ERROR_NOT_FOUND;
}

static pk_sensor_settings sensor_settings(const pk_world *world, const Sensor *sensor) {
    bool draw = pki_sensor_def(world, sensor)->draw != sensor->draw_flipped;
    return (pk_sensor_settings){sensor->yaw,         sensor->pitch,   sensor->range_scale,
                                sensor->delay_scale, sensor->enabled, draw};
}

pk_status pk_sensor_get_settings(const pk_world *world, pk_agent_id agent, const char *sensor, pk_sensor_settings *out,
                                 uint32_t size) {
    uint32_t agent_index;
    Sensor *found;
    PKI_TRY(pki_check_sensor(world, agent, sensor, &agent_index, &found));
    PKI_TRY(pki_check_pointer(world, out, "the settings"));
    pk_sensor_settings settings = sensor_settings(world, found);
    pki_record_out(out, size, 0, &settings, sizeof settings);
    return PK_OK;
}

pk_status pk_sensor_set_settings(pk_world *world, pk_agent_id agent, const char *sensor,
                                 const pk_sensor_settings *settings, uint32_t size) {
    uint32_t agent_index;
    Sensor *found;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_sensor(world, agent, sensor, &agent_index, &found));
    PKI_TRY(pki_check_pointer(world, settings, "the settings"));
    pk_sensor_settings ours = sensor_settings(world, found);
    pki_record_in(&ours, sizeof ours, settings, size, 0);
    PKI_TRY(pki_check_number(world, ours.yaw, -1e9, 1e9, "the sensor's yaw"));
    PKI_TRY(pki_check_number(world, ours.pitch, -90, 90, "the sensor's pitch"));
    PKI_TRY(pki_check_number(world, ours.range_scale, 0, MOST_SENSOR_SCALE, "the sensor's range_scale"));
    PKI_TRY(pki_check_number(world, ours.delay_scale, 0, MOST_SENSOR_SCALE, "the sensor's delay_scale"));
    found->yaw = pki_turn(0, ours.yaw);
    found->pitch = ours.pitch;
    found->range_scale = ours.range_scale;
    found->delay_scale = ours.delay_scale;
    found->enabled = ours.enabled != 0;
    found->draw_flipped = (ours.draw != 0) != pki_sensor_def(world, found)->draw;
    return PK_OK;
}

pk_status pk_sensor_set_cones(pk_world *world, pk_agent_id agent, const char *sensor, const pk_cone_def *cones,
                              uint32_t count, uint32_t stride) {
    uint32_t agent_index;
    Sensor *found;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_sensor(world, agent, sensor, &agent_index, &found));
    if (pki_sensor_def(world, found)->sense != PK_SENSE_VISION)
        return pki_fail(world, PK_ERROR_ARGUMENT, "the sensor '%s' is not one of vision, so it has no cones", sensor);
    if (count > PK_MAX_CONES)
        return pki_fail(world, PK_ERROR_LIMIT, "there are %u cones, and the most is %d", count, PK_MAX_CONES);
    if (count) PKI_TRY(pki_check_pointer(world, cones, "the cones"));
    Cone ours[PK_MAX_CONES];
    for (uint32_t i = 0; i < count; i++) {
        pk_cone_def_init(&ours[i].def, sizeof ours[i].def);
        pki_record_in(&ours[i].def, sizeof ours[i].def, cones, stride, i);
        const char *fault = pki_cone_fault(&ours[i].def);
        if (fault) return pki_fail(world, PK_ERROR_ARGUMENT, "the %s of cone %u is out of range", fault, i);
        pki_cone_prepare(&ours[i]);
    }
    pk_name name = found->name;
    if (!pki_sensor_own_cones(world, agent_index, name, ours, count)) return pki_fail_memory(world);
    pki_sensor_find(world, agent_index, name)->cones_of = 0;
    return PK_OK;
}

pk_status pk_sensor_get_cones(const pk_world *world, pk_agent_id agent, const char *sensor, pk_cone_def *out,
                              uint32_t capacity, uint32_t stride, uint32_t *count) {
    uint32_t agent_index;
    Sensor *found;
    PKI_TRY(pki_check_sensor(world, agent, sensor, &agent_index, &found));
    ConeSet set = pki_sensor_cones(world, found);
    Listing listing = {out, capacity, stride};
    for (uint32_t i = 0; i < set.count; i++) pki_listing_add(&listing, &set.cones[i].def, sizeof set.cones[i].def);
    return pki_listing_end(&listing, count);
}

pk_status pk_agent_get_sensors(const pk_world *world, pk_agent_id agent, pk_sensor_info *out, uint32_t capacity,
                               uint32_t stride, uint32_t *count) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent(world, agent, &agent_index));
    Listing listing = {out, capacity, stride};
    EACH_SENSOR(world, agent_index, sensor) {
        if (sensor->def == TOLD_SENSOR) continue;
        const SensorDef *def = pki_sensor_def(world, sensor);
        pk_sensor_info info = {.looked_at = sensor->looked_at < 0 ? -1 : pki_seconds(sensor->looked_at),
                               .eye = pki_to_host(world, pki_sensor_eye(world, agent_index, sensor)),
                               .facing = pki_wrap_angle(world->agents.at[agent_index].facing + sensor->yaw),
                               .sense = def->sense,
                               .link_count = sensor->link_count,
                               .cone_count = pki_sensor_cones(world, sensor).count,
                               .max_links = sensor->capacity,
                               .name = pki_text(world, sensor->name),
                               .handler = def->handler ? def->handler->name : ""};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}
