/* The keys of sensors, signals and reports, their compiler and their C builders. */
#include "sense/sense_defs.h"

#define AWARENESS_WORDS "none|low|medium|high"

static const pk_key cone_keys[] = {
    PK_KEY(pk_cone_def, fov, FLOAT, NULL, "Field of view in plan, in degrees.", .max = 360, .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_cone_def, range, FLOAT, NULL, "How far it sees.", .max = PK_MAX_COORDINATE, .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_cone_def, awareness, WORD, NULL, "The level that it gives: low, medium or high.",
           .words = AWARENESS_WORDS, .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_cone_def, offset, FLOAT, "0", "Degrees clockwise from the sensor's facing.", .min = -1e9, .max = 1e9),
    PK_KEY(pk_cone_def, delay, FLOAT, "0", "Seconds in full sight before it gives its level.", .max = PK_MAX_SECONDS),
    PK_KEY(pk_cone_def, vertical_fov, FLOAT, "180", "Field of view up and down, in degrees.", .max = 360),
    PK_KEY(pk_cone_def, needs_light, FLOAT, "1", "0 sees in the dark; 1 sees only what is lit.", .max = 1),
    PK_KEY(pk_cone_def, needs_motion, FLOAT, "0", "0 sees what stands still; 1 sees only what moves.", .max = 1),
    PK_KEY(pk_cone_def, color, COLOR, "#ff000060", "Its colour in pictures and debug drawing."),
    PK_KEY(pk_cone_def, draw, BOOL, "true", "Whether pictures and debug drawing show it."),
};
static const pk_schema cone_schema = PK_SCHEMA("cone", cone_keys);

typedef struct SensorKeys {
    uint32_t sense; /* an index into sensor_senses */
    pk_detects detects;
    double interval, cooldown;
    float eye_height, threshold, acuity;
    int32_t max_links;
    uint32_t draw;
    pk_item cones;
    const char *handler;
    float reach, hit_distance, sees_through;
} SensorKeys;

static const pk_sense sensor_senses[] = {PK_SENSE_VISION, PK_SENSE_HEARING, PK_SENSE_TOUCH, PK_SENSE_DAMAGE};

static const pk_key sensor_keys[] = {
    PK_KEY(SensorKeys, sense, WORD, "vision", "What it senses.", .words = "vision|hearing|touch|damage"),
    PK_KEY(SensorKeys, interval, DOUBLE, "0.1", "Seconds between looks; 0 is every step.", .max = PK_MAX_SECONDS),
    PK_KEY(SensorKeys, cooldown, DOUBLE, "3", "Seconds from high awareness to none.", .max = PK_MAX_SECONDS),
    PK_KEY(SensorKeys, detects, WORD, "others", "Whose signals: those not on its team, its friends', or all.",
           .words = "others|allies|all"),
    PK_KEY(SensorKeys, eye_height, FLOAT, "1.6", "Height of the eye, or the ear.", .max = PK_MAX_COORDINATE),
    PK_KEY(SensorKeys, threshold, FLOAT, "0.1", "The least visibility that is seen.", .max = 1),
    PK_KEY(SensorKeys, acuity, FLOAT, "1", "Multiplies the range of the sounds that it hears.",
           .max = MOST_SENSOR_SCALE),
    PK_KEY(SensorKeys, reach, FLOAT, "0.3", "For touch: the widest gap between two bodies that is felt.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(SensorKeys, hit_distance, FLOAT, "5", "For damage: how far off it takes an unseen attacker to be.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(SensorKeys, sees_through, FLOAT, "0", "No disguise fools it within this distance.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(SensorKeys, max_links, INT, "16", "How many signals it tracks; the least important is dropped.", .min = 1,
           .max = PK_MAX_LINKS),
    PK_KEY(SensorKeys, handler, TEXT, NULL, "A handler of the host's, called with the link on each change."),
    PK_KEY(SensorKeys, draw, BOOL, "true", "Whether pictures and debug drawing show its cones."),
    PK_KEY(SensorKeys, cones, LIST, NULL, "The cones of a vision sensor.", .nested = &cone_schema),
};
static const pk_schema sensor_schema = PK_SCHEMA("sensor", sensor_keys);

typedef struct SignalKeys {
    pk_sense sense;
    pk_item heights;
    float range, range_per_speed;
    uint32_t attenuated;
    const char *tag;
} SignalKeys;

static const pk_key signal_keys[] = {
    PK_KEY(SignalKeys, sense, WORD, "vision", "What senses it. One of hearing is a lasting sound.",
           .words = "vision|hearing"),
    PK_KEY(SignalKeys, heights, LIST, NULL, "The heights at which sight rays aim; [1.2] if left out."),
    PK_KEY(SignalKeys, range, FLOAT, NULL, "How far a sound carries; it needs this, range_per_speed or both.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(SignalKeys, range_per_speed, FLOAT, "0", "Range added for each metre a second of speed: footsteps.",
           .max = MOST_SENSOR_SCALE),
    PK_KEY(SignalKeys, attenuated, BOOL, "true", "Whether a sound goes round walls, not through them."),
    PK_KEY(SignalKeys, tag, TEXT, NULL, "A word that links to it carry."),
};
static const pk_schema signal_schema = PK_SCHEMA("signal", signal_keys);

static const pk_key reports_keys[] = {
    PK_KEY(ReportsDef, range, FLOAT, "10", "How far away allies are told.", .max = PK_MAX_COORDINATE),
    PK_KEY(ReportsDef, delay, DOUBLE, "2", "Seconds from sensing to telling.", .max = PK_MAX_SECONDS),
    PK_KEY(ReportsDef, at_least, WORD, "medium", "The least level that is reported.", .words = AWARENESS_WORDS),
    PK_KEY(ReportsDef, cooldown, DOUBLE, "6", "Seconds from high to none, for those told.", .max = PK_MAX_SECONDS),
    {"to", PK_KEY_WORD, offsetof(ReportsDef, team_only), "allies",
     "Who is told: its team and friendly ones, or its team alone.", .words = "allies|team"},
};
static const pk_schema reports_schema = PK_SCHEMA("reports", reports_keys);

typedef struct SenseTypeKeys {
    pk_item sensors, signals, reports;
    const char *disguise;
} SenseTypeKeys;

static const pk_key sense_type_keys[] = {
    PK_KEY(SenseTypeKeys, sensors, LIST, NULL, "The names of its sensors."),
    PK_KEY(SenseTypeKeys, signals, LIST, NULL, "What can be sensed of it; if left out, it is seen at height 1.2.",
           .nested = &signal_schema),
    PK_KEY(SenseTypeKeys, reports, MAP, NULL, "How it tells allies what it senses; if left out, it does not.",
           .nested = &reports_schema),
    PK_KEY(SenseTypeKeys, disguise, TEXT, NULL, "The team that others' sensors take it for, at first."),
};
const pk_schema pki_sense_type_keys = PK_SCHEMA("type", sense_type_keys);

static const pk_key sense_section_keys[] = {
    PK_KEY(SenseTypeKeys, sensors, NAMED, NULL, "Eyes, ears and other senses, which types list by name.",
           .nested = &sensor_schema),
};
const pk_schema pki_sense_sections = PK_SCHEMA("senses", sense_section_keys);

static const SignalDef plain_signal = {.sense = PK_SENSE_VISION, .height_count = 1, .heights = {PLAIN_SIGNAL_HEIGHT}};

/* Below any cosine, so that a field of view of 360 degrees passes every test. */
#define ALL_ROUND (-2.0f)

void pki_cone_prepare(Cone *cone) {
    /* Widens the cone a little, so that rounding never leaves out a point on its edge. */
    const float slack = 3e-7f;
    cone->def.size = sizeof cone->def;
    cone->axis = pki_direction(cone->def.offset);
    cone->cos_half_fov = cone->def.fov >= 360 ? ALL_ROUND : -pki_direction(cone->def.fov / 2).z - slack;
    cone->sin_half_fov = sqrtf(pki_max(1 - cone->cos_half_fov * cone->cos_half_fov, 0));
    cone->cos_half_vertical_fov =
        cone->def.vertical_fov >= 360 ? ALL_ROUND : -pki_direction(cone->def.vertical_fov / 2).z - slack;
}

const char *pki_cone_fault(const pk_cone_def *cone) {
    for (uint32_t i = 0; i < PK_COUNT(cone_keys); i++) {
        const pk_key *key = &cone_keys[i];
        if (key->kind != PK_KEY_FLOAT) continue;
        float value;
        memcpy(&value, (const char *)cone + key->offset, sizeof value);
        if (!(value >= key->min && value <= key->max)) return key->name;
    }
    return cone->awareness >= PK_AWARENESS_LOW && cone->awareness <= PK_AWARENESS_HIGH ? NULL : "awareness";
}

ConeSet pki_cone_set(const Cone *cones, uint32_t count) {
    ConeSet set = {cones, count};
    for (uint32_t i = 0; i < count; i++) {
        set.range = pki_max(set.range, cones[i].def.range);
        set.delay = pki_max(set.delay, cones[i].def.delay);
        set.level = pki_max_u32(set.level, cones[i].def.awareness);
        set.giving_medium |= (uint32_t)(cones[i].def.awareness >= PK_AWARENESS_MEDIUM) << i;
        set.giving_high |= (uint32_t)(cones[i].def.awareness >= PK_AWARENESS_HIGH) << i;
        set.needing_light |= (uint32_t)(cones[i].def.needs_light > 0) << i;
        set.needing_motion |= (uint32_t)(cones[i].def.needs_motion > 0) << i;
        set.is_narrow |= cones[i].def.vertical_fov < 180;
    }
    return set;
}

/* The length of a list, cut to `most` after reporting that it is longer. */
static uint32_t sense_list_length(pk_assets *assets, pk_item list, uint32_t most, const char *what) {
    uint32_t count = pk_item_get_kind(assets, list) == PK_ITEM_LIST ? pk_item_count(assets, list) : 0;
    if (count > most) pk_assets_report(assets, list, "there are %u %s, and the most is %u", count, what, most);
    return pki_min_u32(count, most);
}

static ConeSet compile_cones(Compiler *compiler, pk_item list) {
    pk_assets *assets = compiler->assets;
    uint32_t count = sense_list_length(assets, list, PK_MAX_CONES, "cones");
    Cone *cones = ARENA_NEW(compiler->arena, Cone, count);
    if (!cones) return (ConeSet){0};
    for (uint32_t i = 0; i < count; i++) {
        pk_item item = pk_item_at(assets, list, i);
        if (pk_item_read(assets, item, &cone_schema, &cones[i].def, NULL, 0) && !cones[i].def.awareness)
            pk_assets_report(assets, pk_item_get(assets, item, "awareness"),
                             "a cone's awareness is low, medium or high, not none");
        pki_cone_prepare(&cones[i]);
    }
    return pki_cone_set(cones, count);
}

static const Declaration *compile_handler(Compiler *compiler, pk_item sensor, const char *name) {
    if (!name) return NULL;
    const Declaration *handler = pki_declaration_find(compiler->world, DECLARATION_HANDLER, name);
    if (handler) return handler;
    Nearest nearest = {.wrong = name};
    pki_nearest_offer_declared(&nearest, compiler->world, DECLARATION_HANDLER);
    pki_report_unknown(compiler->assets, pk_item_get(compiler->assets, sensor, "handler"), "handler", &nearest);
    return NULL;
}

/* A key of the other sense would do nothing, which is never what its writer meant. */
static void refuse_other_senses_key(pk_assets *assets, pk_item map, const char *key, const char *sense) {
    pk_item value = pk_item_get(assets, map, key);
    if (value) pk_assets_report(assets, value, "'%s' is only for 'sense: %s'", key, sense);
}

static SensorDef compile_sensor(Compiler *compiler, const char *name, pk_item item) {
    pk_assets *assets = compiler->assets;
    SensorKeys keys = {0};
    bool read = pk_item_read(assets, item, &sensor_schema, &keys, NULL, 0);
    const pk_sense sense = sensor_senses[keys.sense];
    if (read && sense != PK_SENSE_VISION) refuse_other_senses_key(assets, item, "cones", "vision");
    if (read && sense != PK_SENSE_TOUCH) refuse_other_senses_key(assets, item, "reach", "touch");
    if (read && sense != PK_SENSE_DAMAGE) refuse_other_senses_key(assets, item, "hit_distance", "damage");
    if (read && sense == PK_SENSE_VISION && !keys.cones)
        pk_assets_report(assets, item, "the vision sensor '%s' needs 'cones'", name);
    SensorDef def = {.sense = sense,
                     .detects = keys.detects,
                     .max_links = (uint32_t)keys.max_links,
                     .interval = pki_time(keys.interval),
                     .fall_time = pki_time(keys.cooldown / 3),
                     .eye_height = keys.eye_height,
                     .threshold = keys.threshold,
                     .acuity = keys.acuity,
                     .reach = keys.reach,
                     .hit_distance = keys.hit_distance,
                     .sees_through = keys.sees_through,
                     .draw = keys.draw};
    def.name = pki_compile_name(compiler, name);
    def.cones = compile_cones(compiler, keys.cones);
    def.handler = compile_handler(compiler, item, keys.handler);
    return def;
}

static bool compile_sensors(Compiler *compiler, SenseDefs *defs) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "sensors");
    defs->sensor_count = pk_item_count(assets, section) + 1;
    defs->sensors = ARENA_NEW(compiler->arena, SensorDef, defs->sensor_count);
    if (!defs->sensors) return false;
    defs->sensors[TOLD_SENSOR] = (SensorDef){.sense = PK_SENSE_REPORT, .max_links = TOLD_LINKS};
    for (uint32_t i = 1; i < defs->sensor_count; i++) {
        pk_item key = pk_item_key_at(assets, section, i - 1);
        const char *name = pk_item_get_text(assets, key);
        if (!name || !*name) pk_assets_report(assets, key, "a sensor needs a name");
        SensorDef *def = &defs->sensors[i];
        *def = compile_sensor(compiler, name ? name : "", pk_item_at(assets, section, i - 1));
        defs->named_count = pki_max_u32(defs->named_count, def->name + 1);
        defs->most_links = pki_max_u32(defs->most_links, def->max_links);
        if (def->cones.range > 0 && (defs->shortest_sight == 0 || def->cones.range < defs->shortest_sight))
            defs->shortest_sight = def->cones.range;
        defs->longest_sight = pki_max(defs->longest_sight, def->cones.range);
    }
    defs->sensor_by_name = ARENA_NEW(compiler->arena, uint32_t, defs->named_count);
    if (compiler->arena->failed) return false;
    for (uint32_t i = 1; i < defs->sensor_count; i++) defs->sensor_by_name[defs->sensors[i].name] = i;
    return true;
}

static void compile_sensor_list(Compiler *compiler, const SenseDefs *defs, pk_item list, SenseType *type) {
    static const pk_key sensor_name = {.name = "sensor", .kind = PK_KEY_NAME, .words = "sensors"};
    pk_assets *assets = compiler->assets;
    uint32_t count = sense_list_length(assets, list, PK_MAX_SENSORS, "sensors");
    uint32_t *sensors = ARENA_NEW(compiler->arena, uint32_t, count);
    type->sensors = sensors;
    for (uint32_t i = 0; sensors && i < count; i++) {
        pk_item item = pk_item_at(assets, list, i);
        const char *name = NULL;
        if (!pk_item_read_key(assets, item, &sensor_name, (void *)&name)) continue;
        uint32_t def = pki_sensor_def_find(defs, pki_compile_name(compiler, name));
        for (uint32_t earlier = 0; earlier < type->sensor_count; earlier++)
            if (sensors[earlier] == def) pk_assets_report(assets, item, "the sensor '%s' is listed twice", name);
        if (def) sensors[type->sensor_count++] = def;
    }
}

static void compile_heights(pk_assets *assets, pk_item list, SignalDef *signal) {
    static const pk_key height = {.name = "height", .kind = PK_KEY_FLOAT, .max = PK_MAX_COORDINATE};
    signal->height_count = sense_list_length(assets, list, PK_MAX_HEIGHTS, "heights");
    if (!signal->height_count) pk_assets_report(assets, list, "a signal needs at least one height");
    for (uint32_t i = 0; i < signal->height_count; i++)
        pk_item_read_key(assets, pk_item_at(assets, list, i), &height, &signal->heights[i]);
}

static SignalDef compile_signal(Compiler *compiler, pk_item item) {
    pk_assets *assets = compiler->assets;
    SignalKeys keys = {0};
    SignalDef signal = plain_signal;
    bool read = pk_item_read(assets, item, &signal_schema, &keys, NULL, 0);
    if (keys.heights) compile_heights(assets, keys.heights, &signal);
    if (read && keys.sense == PK_SENSE_VISION) {
        refuse_other_senses_key(assets, item, "range", "hearing");
        refuse_other_senses_key(assets, item, "range_per_speed", "hearing");
    } else if (read) {
        refuse_other_senses_key(assets, item, "heights", "vision");
        if (!pk_item_get(assets, item, "range") && !pk_item_get(assets, item, "range_per_speed"))
            pk_assets_report(assets, item, "a lasting sound needs 'range' or 'range_per_speed'");
    }
    signal.sense = keys.sense;
    signal.range = keys.range;
    signal.range_per_speed = keys.range_per_speed;
    signal.attenuated = keys.attenuated;
    signal.tag = keys.tag ? pki_compile_name(compiler, keys.tag) : 0;
    return signal;
}

static void compile_sense_type(Compiler *compiler, SenseDefs *defs, pk_item item, SenseType *type) {
    pk_assets *assets = compiler->assets;
    SenseTypeKeys keys = {0};
    pki_item_read_part(assets, item, &pki_sense_type_keys, &keys);
    compile_sensor_list(compiler, defs, keys.sensors, type);
    if (keys.reports && pk_item_read(assets, keys.reports, &reports_schema, &type->reports, NULL, 0))
        type->reports.at_least = pki_max_u32(type->reports.at_least, PK_AWARENESS_LOW);

    type->disguise = keys.disguise ? pki_compile_name(compiler, keys.disguise) : 0;
    type->signals = &plain_signal;
    type->signal_count = 1;
    type->signals_of_sense[PK_SENSE_VISION] = !keys.signals;
    if (!keys.signals) return;
    type->signal_count = sense_list_length(assets, keys.signals, PK_MAX_TYPE_SIGNALS, "signals");
    SignalDef *signals = ARENA_NEW(compiler->arena, SignalDef, type->signal_count);
    type->signals = signals;
    for (uint32_t i = 0; signals && i < type->signal_count; i++) {
        signals[i] = compile_signal(compiler, pk_item_at(assets, keys.signals, i));
        type->signals_of_sense[signals[i].sense] |= UINT64_C(1) << i;
        defs->lasting_sounds |= signals[i].sense == PK_SENSE_HEARING;
    }
}

void pki_senses_compile(Compiler *compiler) {
    Definitions *all = compiler->defs;
    SenseDefs *defs = all->senses = ARENA_NEW(compiler->arena, SenseDefs, 1);
    if (!defs || !compile_sensors(compiler, defs)) return;
    defs->help = pki_compile_name(compiler, "help");
    for (pk_sense sense = 0; sense < PK_COUNT(defs->sense_names); sense++)
        defs->sense_names[sense] = pki_compile_name(compiler, pk_sense_text(sense));
    defs->types = ARENA_NEW(compiler->arena, SenseType, all->type_count);
    for (uint32_t i = 0; defs->types && i < all->type_count; i++)
        compile_sense_type(compiler, defs, all->types[i].item, &defs->types[i]);
}

void pk_cone_def_init(pk_cone_def *def, uint32_t size) {
    pk_cone_def defaults = {.fov = 90, .range = 10, .awareness = PK_AWARENESS_HIGH};
    pk_schema_init(&cone_schema, &defaults);
    pki_def_init(def, size, &defaults, sizeof defaults);
}

void pk_sensor_def_init(pk_sensor_def *def, uint32_t size) {
    SensorKeys keys = {0};
    pk_schema_init(&sensor_schema, &keys);
    pk_sensor_def defaults = {.sense = keys.sense,
                              .interval = keys.interval,
                              .cooldown = keys.cooldown,
                              .detects = keys.detects,
                              .max_links = keys.max_links,
                              .eye_height = keys.eye_height,
                              .threshold = keys.threshold,
                              .acuity = keys.acuity,
                              .reach = keys.reach,
                              .hit_distance = keys.hit_distance,
                              .sees_through = keys.sees_through,
                              .draw = keys.draw};
    pki_def_init(def, size, &defaults, sizeof defaults);
}

static pk_item write_cones(pk_assets *assets, const pk_sensor_def *def) {
    if (def->sense != PK_SENSE_VISION && !def->cone_count) return 0;
    pk_item list = pk_item_list(assets, NULL, 0);
    for (uint32_t i = 0; i < def->cone_count; i++) {
        pk_cone_def cone;
        pk_cone_def_init(&cone, sizeof cone);
        pki_record_in(&cone, sizeof cone, def->cones, def->cone_stride, i);
        pk_item_append(assets, list, pk_item_write(assets, &cone_schema, &cone));
    }
    return list;
}

pk_item pk_assets_add_sensor(pk_assets *assets, const char *name, const pk_sensor_def *def) {
    pk_sensor_def ours;
    pk_error error;
    pk_sensor_def_init(&ours, sizeof ours);
    if (!assets) return 0;
    if (pki_def_read(&ours, sizeof ours, def, "pk_sensor_def", &error)) return pki_assets_fail(assets, &error);
    if (ours.cone_count && ours.cones && !ours.cone_stride) ours.cone_stride = ours.cones->size;
    if (ours.cone_count > PK_MAX_CONES || (ours.cone_count && (!ours.cones || !ours.cone_stride))) {
        pk_error_set(&error, PK_ERROR_ARGUMENT, "a sensor takes up to %d cones, each filled by pk_cone_def_init",
                     PK_MAX_CONES);
        return pki_assets_fail(assets, &error);
    }
    SensorKeys keys = {0,
                       ours.detects,
                       ours.interval,
                       ours.cooldown,
                       ours.eye_height,
                       ours.threshold,
                       ours.acuity,
                       ours.max_links,
                       ours.draw,
                       write_cones(assets, &ours),
                       ours.handler,
                       ours.reach,
                       ours.hit_distance,
                       ours.sees_through};
    while (keys.sense < PK_COUNT(sensor_senses) && sensor_senses[keys.sense] != ours.sense) keys.sense++;
    /* A file may have each of these two keys only for its own sense. */
    pk_key written[PK_COUNT(sensor_keys)];
    pk_schema schema = sensor_schema;
    schema.keys = written;
    schema.key_count = 0;
    for (const pk_key *key = sensor_keys; key < sensor_keys + PK_COUNT(sensor_keys); key++)
        if ((key->offset != offsetof(SensorKeys, reach) || ours.sense == PK_SENSE_TOUCH) &&
            (key->offset != offsetof(SensorKeys, hit_distance) || ours.sense == PK_SENSE_DAMAGE))
            written[schema.key_count++] = *key;
    pk_item item = pk_item_write(assets, &schema, &keys);
    return pk_assets_define(assets, "sensors", name, item) == PK_OK ? item : 0;
}

pk_status pk_world_register_handler(pk_world *world, const char *name, pk_link_handler_fn handler, void *user) {
    PKI_TRY(pki_check_idle(world, __func__));
    Declaration declaration = {.kind = DECLARATION_HANDLER, .name = name, .user = user};
    declaration.callbacks[0] = (void (*)(void))handler;
    return pki_declare(world, &declaration, NULL, NULL);
}
