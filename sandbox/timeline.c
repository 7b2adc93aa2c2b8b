/* The timeline: what a scenario makes happen, and when. */
#include "state.h"
#include "timeline_brains.h"
#include "timeline_level.h"

#include <stdlib.h>

typedef struct Sound {
    pk_vec3 at;
    float range;
    uint32_t attenuated;
    const char *tag;
} Sound;

typedef struct Assignment {
    const char *key;
    const char *agent; /* the value, if it is an agent's name */
    pk_expression *value;
} Assignment;

/* One entry. The first members are its keys. */
typedef struct TimelineEntry {
    double t, damage, seconds;
    const char *agent, *squad, *by, *formation, *track, *join;
    LevelPart part;
    pk_vec3 at, place, move_to, shoot, fire_at;
    float speed, distance, ambient_light;
    uint32_t remove, stop, crouch, hold, open, locked, on;
    pk_item face, sound, set, patrol;
    const char *event;
    pk_item add_spot, remove_spot;

    pk_item item;
    uint32_t order; /* in the file */
    uint32_t verbs; /* a bit for each of the table below */
    pk_vec3 face_point;
    float facing; /* NaN to face the point */
    Sound noise;
    Route route;
    TimelineSpot spot_to_add, spot_to_remove;
    Assignment *assignments;
    uint32_t assignment_count;
} TimelineEntry;

static const pk_key sound_keys[] = {
    PK_KEY(Sound, range, FLOAT, NULL, "How far it carries.", .max = PK_MAX_COORDINATE, .flags = PK_KEY_REQUIRED),
    PK_KEY(Sound, attenuated, BOOL, "true", "Whether it must go round walls."),
    PK_KEY(Sound, tag, TEXT, NULL, "What kind of sound it is."),
    PK_KEY(Sound, at, POSITION, NULL, "The same as the entry's `at`."),
};
static const pk_schema sound_schema = PK_SCHEMA("sound", sound_keys);

static const pk_key entry_keys[] = {
    PK_KEY(TimelineEntry, t, DOUBLE, NULL, "When it runs: as the first step from then on begins.",
           .max = PK_MAX_SECONDS, .flags = PK_KEY_REQUIRED),
    PK_KEY(TimelineEntry, agent, TEXT, NULL, "The agent that it is about. If that agent is gone, nothing happens."),
    PK_KEY(TimelineEntry, squad, TEXT, NULL, "The squad that it is about."),
    {"door", PK_KEY_TEXT, offsetof(TimelineEntry, part.door), .description = "The door that it is about."},
    {"light", PK_KEY_TEXT, offsetof(TimelineEntry, part.light), .description = "The lamp that it is about."},
    {"connection", PK_KEY_TEXT, offsetof(TimelineEntry, part.connection),
     .description = "The connection that it is about."},
    {"obstacle", PK_KEY_TEXT, offsetof(TimelineEntry, part.obstacle), .description = "The obstacle that it is about."},
    {"area", PK_KEY_TEXT, offsetof(TimelineEntry, part.area), .description = "The area that it is about."},
    PK_KEY(TimelineEntry, at, POSITION, NULL, "Where a sound with no source is made."),
    PK_KEY(TimelineEntry, place, POSITION, NULL, "Puts the agent, the obstacle or the area there at once."),
    PK_KEY(TimelineEntry, speed, FLOAT, NULL, "Changes the agent's speed.", .max = PK_MAX_COORDINATE),
    PK_KEY(TimelineEntry, move_to, POSITION, NULL, "Walks the agent, facing the way it goes, or the squad."),
    PK_KEY(TimelineEntry, stop, BOOL, NULL, "Ends the agent's walk."),
    PK_KEY(TimelineEntry, face, ANY, NULL,
           "Turns the agent to an angle or towards a position; an obstacle or an area to an angle."),
    PK_KEY(TimelineEntry, crouch, BOOL, NULL, "Makes the agent crouch, or stand."),
    PK_KEY(TimelineEntry, set, MAP, NULL, "Gives values to board keys, properties and a manifest's inputs."),
    PK_KEY(TimelineEntry, sound, MAP, NULL, "Makes a one-off sound.", .nested = &sound_schema),
    PK_KEY(TimelineEntry, event, TEXT, NULL, "Sends an event to the agent's state machines, or to everyone's."),
    PK_KEY(TimelineEntry, add_spot, MAP, NULL, "Adds a spot.", .nested = &pks_timeline_spot_schema),
    PK_KEY(TimelineEntry, remove_spot, MAP, NULL, "Removes the spot that is there, if any.",
           .nested = &pks_timeline_spot_schema),
    PK_KEY(TimelineEntry, shoot, POSITION, NULL, "Makes the agent fire once at a position, if it is ready."),
    PK_KEY(TimelineEntry, join, TEXT, NULL, "Makes the agent join a squad."),
    PK_KEY(TimelineEntry, damage, DOUBLE, NULL, "Takes that much health from the agent, shield or not.", .max = 1e12),
    PK_KEY(TimelineEntry, by, TEXT, NULL, "Who does the `damage`, and so becomes the aggressor."),
    PK_KEY(TimelineEntry, remove, BOOL, NULL,
           "Takes the obstacle, the area or the agent out of the world, with no death."),
    PK_KEY(TimelineEntry, formation, NAME, NULL, "Changes the squad's formation.", .words = "formations"),
    PK_KEY(TimelineEntry, patrol, ANY, NULL, "Positions, or a route's name, for the squad to walk round and round."),
    PK_KEY(TimelineEntry, track, TEXT, NULL, "An agent for the squad to follow."),
    PK_KEY(TimelineEntry, distance, FLOAT, "3", "How far short a `track` stops.", .max = PK_MAX_COORDINATE),
    PK_KEY(TimelineEntry, hold, BOOL, NULL, "Halts the squad."),
    PK_KEY(TimelineEntry, fire_at, POSITION, NULL, "Makes a point the whole squad's target."),
    PK_KEY(TimelineEntry, seconds, DOUBLE, "5", "How long a `fire_at` lasts.", .max = PK_MAX_SECONDS),
    PK_KEY(TimelineEntry, open, BOOL, NULL, "Opens or closes the door."),
    PK_KEY(TimelineEntry, locked, BOOL, NULL, "Locks or unlocks the door."),
    PK_KEY(TimelineEntry, on, BOOL, NULL, "Switches the lamp, the connection, the obstacle or the area on or off."),
    PK_KEY(TimelineEntry, ambient_light, FLOAT, NULL, "Changes the light everywhere.", .max = 1),
};
const pk_schema pks_timeline_schema = PK_SCHEMA("timeline entry", entry_keys);

/* An entry, with its names looked up. */
typedef struct Order {
    pk_sandbox *sandbox;
    pk_world *world;
    const TimelineEntry *entry;
    pk_agent_id agent;
    pk_squad_id squad;
} Order;

static pk_status run_place(const Order *order) {
    if (!order->entry->agent)
        return pks_part_place(order->world, &order->entry->part, &order->entry->place,
                              order->entry->face ? order->entry->facing : NAN);
    pk_pose pose;
    TRY(pk_agent_get_pose(order->world, order->agent, &pose, sizeof pose));
    pose.position = order->entry->place;
    pose.velocity = (pk_vec3){0};
    order->sandbox->grid.fresh = false;
    return pk_agent_set_pose(order->world, order->agent, &pose, sizeof pose);
}

static pk_status run_speed(const Order *order) {
    return pk_agent_set_speed(order->world, order->agent, order->entry->speed);
}

static pk_status run_move_to(const Order *order) {
    if (order->entry->squad) return pk_squad_move_to(order->world, order->squad, &order->entry->move_to);
    TRY(pk_agent_face_ahead(order->world, order->agent));
    /* A script puts its actors on their marks. */
    pk_move_def exactly;
    pk_move_def_init(&exactly, sizeof exactly);
    exactly.within = 0;
    return pk_agent_move_to(order->world, order->agent, &order->entry->move_to, &exactly);
}

static pk_status run_stop(const Order *order) {
    return order->entry->stop ? pk_agent_stop(order->world, order->agent) : PK_OK;
}

static pk_status run_face(const Order *order) {
    if (!order->entry->agent) return pks_part_place(order->world, &order->entry->part, NULL, order->entry->facing);
    if (isnan(order->entry->facing)) return pks_face_point(order->world, order->agent, order->entry->face_point);
    return pk_agent_face(order->world, order->agent, order->entry->facing);
}

static pk_status run_crouch(const Order *order) {
    return pk_agent_set_crouched(order->world, order->agent, order->entry->crouch);
}

static pk_status run_set(const Order *order) {
    pk_squad_info squad = {.leader = order->agent};
    if (order->entry->squad) TRY(pk_squad_get_info(order->world, order->squad, &squad, sizeof squad));
    pk_agent_id self = squad.leader;
    if (order->entry->squad && !self.bits) return PK_OK;
    for (uint32_t i = 0; i < order->entry->assignment_count; i++) {
        const Assignment *assignment = &order->entry->assignments[i];
        pk_agent_id named = pk_sandbox_find_agent(order->sandbox, assignment->agent);
        pk_value value = {.type = pk_agent_exists(order->world, named) ? PK_TYPE_AGENT : PK_TYPE_NONE,
                          .id = named.bits};
        if (assignment->value) TRY(pk_expression_evaluate(assignment->value, self, (pk_agent_id){0}, &value));
        TRY(pk_agent_set_value(order->world, self, assignment->key, &value));
        if (self.bits && pks_same_word(assignment->key, "health"))
            TRY(pks_settle_health(order->sandbox, self, (pk_agent_id){0}));
    }
    return PK_OK;
}

static pk_status run_sound(const Order *order) {
    const Sound *noise = &order->entry->noise;
    pk_sound_def def;
    pk_sound_def_init(&def, sizeof def);
    def.agent = order->agent;
    def.position = noise->at;
    def.range = noise->range;
    def.attenuated = noise->attenuated;
    def.tag = noise->tag;
    return pk_world_make_sound(order->world, &def, NULL);
}

static pk_status run_event(const Order *order) {
    if (order->entry->agent) return pk_agent_send_event(order->world, order->agent, order->entry->event);
    return pks_event_send_to_all(order->sandbox, order->entry->event);
}

static pk_status run_add_spot(const Order *order) {
    return pks_spot_add(order->sandbox, &order->entry->spot_to_add);
}

static pk_status run_remove_spot(const Order *order) {
    return pks_spot_remove(order->sandbox, &order->entry->spot_to_remove);
}

static pk_status run_shoot(const Order *order) {
    return pk_sandbox_shoot(order->sandbox, order->agent, &order->entry->shoot);
}

static pk_status run_join(const Order *order) {
    return pk_squad_join(order->world, pk_sandbox_find_squad(order->sandbox, order->entry->join), order->agent);
}

static pk_status run_damage(const Order *order) {
    pk_agent_id by = pk_sandbox_find_agent(order->sandbox, order->entry->by);
    return pk_sandbox_damage(order->sandbox, order->agent, order->entry->damage, by);
}

static pk_status run_remove(const Order *order) {
    if (!order->entry->remove) return PK_OK;
    return order->entry->agent ? pk_agent_remove(order->world, order->agent)
                               : pks_part_remove(order->world, &order->entry->part);
}

static pk_status run_formation(const Order *order) {
    return pk_squad_set_formation(order->world, order->squad, order->entry->formation);
}

static pk_status run_patrol(const Order *order) {
    return pk_squad_patrol(order->world, order->squad, order->entry->route.points, order->entry->route.count);
}

static pk_status run_track(const Order *order) {
    pk_agent_id target = pk_sandbox_find_agent(order->sandbox, order->entry->track);
    return pk_squad_track(order->world, order->squad, target, order->entry->distance);
}

static pk_status run_hold(const Order *order) {
    return order->entry->hold ? pk_squad_hold(order->world, order->squad) : PK_OK;
}

static pk_status run_fire_at(const Order *order) {
    return pk_squad_fire_at(order->world, order->squad, &order->entry->fire_at, order->entry->seconds);
}

static pk_status run_open(const Order *order) {
    uint32_t door;
    TRY(pk_door_find(order->world, order->entry->part.door, &door));
    return pk_door_set_open(order->world, door, order->entry->open);
}

static pk_status run_locked(const Order *order) {
    uint32_t door;
    TRY(pk_door_find(order->world, order->entry->part.door, &door));
    return pk_door_set_locked(order->world, door, order->entry->locked);
}

static pk_status run_on(const Order *order) {
    return pks_part_switch(order->world, &order->entry->part, order->entry->on);
}

static pk_status run_ambient_light(const Order *order) {
    return pk_world_set_ambient_light(order->world, order->entry->ambient_light);
}

static const char *const subjects[] = {"agent", "squad", "door", "light", "at", "connection", "obstacle", "area"};
enum {
    ABOUT_AGENT = 1,
    ABOUT_SQUAD = 2,
    ABOUT_DOOR = 4,
    ABOUT_LIGHT = 8,
    ABOUT_PLACE = 16,
    ABOUT_CONNECTION = 32,
    ABOUT_SHAPE = 64 | 128,
    ABOUT_WORLD = 256
};

/* An entry with several runs them in this order. */
static const struct Verb {
    const char *key;
    uint32_t about;
    pk_status (*run)(const Order *order);
    const char *option;
} verbs[] = {
    {"place", ABOUT_AGENT | ABOUT_SHAPE, run_place},
    {"speed", ABOUT_AGENT, run_speed},
    {"move_to", ABOUT_AGENT | ABOUT_SQUAD, run_move_to},
    {"stop", ABOUT_AGENT, run_stop},
    {"face", ABOUT_AGENT | ABOUT_SHAPE, run_face},
    {"crouch", ABOUT_AGENT, run_crouch},
    {"set", ABOUT_AGENT | ABOUT_SQUAD | ABOUT_WORLD, run_set},
    {"sound", ABOUT_AGENT | ABOUT_PLACE, run_sound},
    {"event", ABOUT_AGENT | ABOUT_WORLD, run_event},
    {"remove_spot", ABOUT_WORLD, run_remove_spot},
    {"add_spot", ABOUT_WORLD, run_add_spot},
    {"shoot", ABOUT_AGENT, run_shoot},
    {"join", ABOUT_AGENT, run_join},
    {"damage", ABOUT_AGENT, run_damage, "by"},
    {"remove", ABOUT_AGENT | ABOUT_SHAPE, run_remove},
    {"formation", ABOUT_SQUAD, run_formation},
    {"patrol", ABOUT_SQUAD, run_patrol},
    {"track", ABOUT_SQUAD, run_track, "distance"},
    {"hold", ABOUT_SQUAD, run_hold},
    {"fire_at", ABOUT_SQUAD, run_fire_at, "seconds"},
    {"open", ABOUT_DOOR, run_open},
    {"locked", ABOUT_DOOR, run_locked},
    {"on", ABOUT_LIGHT | ABOUT_CONNECTION | ABOUT_SHAPE, run_on},
    {"ambient_light", ABOUT_WORLD, run_ambient_light},
};

static pk_item value_of(const Script *script, const TimelineEntry *entry, const char *key) {
    return pk_item_get(script->assets, entry->item, key);
}

static uint32_t read_subject(const Script *script, const TimelineEntry *entry) {
    uint32_t about = ABOUT_WORLD;
    const char *first = NULL;
    for (uint32_t i = 0; i < PK_COUNT(subjects); i++) {
        pk_item value = value_of(script, entry, subjects[i]);
        if (!value && 1u << i == ABOUT_PLACE) value = pk_item_get(script->assets, entry->sound, "at");
        if (!value) continue;
        if (first) pk_assets_report(script->assets, value, "an entry has '%s' or '%s', not both", first, subjects[i]);
        about = first ? about : 1u << i;
        first = first ? first : subjects[i];
    }
    return about;
}

static void report_wrong_subject(const Script *script, const TimelineEntry *entry, const struct Verb *verb) {
    char wanted[64] = "";
    for (uint32_t i = 0; i < PK_COUNT(subjects); i++)
        if (verb->about >> i & 1) pks_append(wanted, sizeof wanted, "%s'%s'", *wanted ? " or " : "", subjects[i]);
    pk_assets_report(script->assets, entry->item, "an entry with '%s' %s%s", verb->key,
                     *wanted ? "needs " : "is about the whole level, and names nothing", wanted);
}

static void read_verbs(const Script *script, TimelineEntry *entry, bool keys_valid) {
    uint32_t about = read_subject(script, entry);
    for (const struct Verb *verb = verbs; verb < verbs + PK_COUNT(verbs); verb++) {
        pk_item option = verb->option ? value_of(script, entry, verb->option) : 0;
        if (value_of(script, entry, verb->key)) {
            entry->verbs |= 1u << (verb - verbs);
            if (keys_valid && !(verb->about & about)) report_wrong_subject(script, entry, verb);
        } else if (option && keys_valid) {
            pk_assets_report(script->assets, option, "'%s' goes with '%s'", verb->option, verb->key);
        }
    }
    if (!entry->verbs && keys_valid)
        pk_assets_report(script->assets, entry->item,
                         "this entry does nothing: give it 'move_to', 'sound', 'set' or the like");
}

static void check_names(const Script *script, const TimelineEntry *entry) {
    const struct {
        const char *key, *what;
        const Names *names;
    } uses[] = {
        {"agent", "agent", &script->agent_names},          {"by", "agent", &script->agent_names},
        {"track", "agent", &script->agent_names},          {"squad", "squad", &script->squad_names},
        {"join", "squad", &script->squad_names},           {"door", "door", &script->door_names},
        {"light", "light", &script->light_names},          {"connection", "connection", &script->connection_names},
        {"obstacle", "obstacle", &script->obstacle_names}, {"area", "area", &script->area_names}};
    for (uint32_t i = 0; i < PK_COUNT(uses); i++)
        pks_names_read(uses[i].names, script->assets, value_of(script, entry, uses[i].key), uses[i].what);
}

static void read_face(const Script *script, TimelineEntry *entry) {
    static const pk_key angle = {.name = "face", .kind = PK_KEY_FLOAT, .min = -1e6, .max = 1e6};
    static const pk_key point = {.name = "face", .kind = PK_KEY_POSITION};
    double number;
    entry->facing = NAN;
    if (pk_number_parse(pk_item_get_text(script->assets, entry->face), &number))
        pk_item_read_key(script->assets, entry->face, &angle, &entry->facing);
    else if (entry->part.obstacle || entry->part.area)
        pk_assets_report(script->assets, entry->face, "an obstacle or an area is turned to an angle, in degrees");
    else if (pk_item_read_key(script->assets, entry->face, &point, &entry->face_point))
        entry->face_point = pks_on_floor(script, entry->face_point);
}

static void read_assignment(const Script *script, const TimelineEntry *entry, uint32_t index) {
    Assignment *assignment = &entry->assignments[index];
    pk_item key = pk_item_key_at(script->assets, entry->set, index),
            value = pk_item_at(script->assets, entry->set, index);
    const char *text = pk_item_get_text(script->assets, value);
    pk_type type;
    pk_scope scope;
    assignment->key = pk_item_get_text(script->assets, key);
    if (pk_world_get_value_type(script->world, assignment->key, &type, &scope) != PK_OK) {
        pk_assets_report(script->assets, key, "%s", pk_world_get_error(script->world));
    } else if (scope != PK_SCOPE_WORLD && !entry->agent && !entry->squad) {
        pk_assets_report(script->assets, key, "'%.100s' is not on a board of the world, so this entry needs 'agent'",
                         assignment->key);
    } else if (type == PK_TYPE_AGENT && text && pks_names_find(&script->agent_names, text) != NONE) {
        assignment->agent = text;
    } else if (pk_item_get_kind(script->assets, value) == PK_ITEM_NULL) {
        /* Of the numbers, only the keys of boards can be absent; properties cannot. */
        if (type == PK_TYPE_BOOL || (type == PK_TYPE_NUMBER && !strchr(assignment->key, '.')))
            pk_assets_report(script->assets, key, "'%.100s' cannot be absent, so it needs a value", assignment->key);
    } else {
        if (pk_expression_create(script->world, script->assets, value, type, &assignment->value) == PK_ERROR_MEMORY)
            script->memory->failed = true;
    }
}

static void read_entry(const Script *script, TimelineEntry *entry, bool compiled) {
    pk_assets *assets = script->assets;
    entry->place.x = NAN;
    read_verbs(script, entry, pk_item_read(assets, entry->item, &pks_timeline_schema, entry, NULL, 0));
    check_names(script, entry);
    if (!isnan(entry->place.x) && !entry->part.obstacle && !entry->part.area)
        entry->place = pks_standing_place(script, entry->place, value_of(script, entry, "place"),
                                          entry->agent ? entry->agent : "");
    entry->noise.at = entry->at;
    if (entry->sound) pk_item_read(assets, entry->sound, &sound_schema, &entry->noise, NULL, 0);
    pk_vec3 *points[] = {&entry->noise.at, &entry->move_to, &entry->shoot, &entry->fire_at};
    for (uint32_t i = 0; i < PK_COUNT(points); i++) *points[i] = pks_on_floor(script, *points[i]);
    if (entry->face) read_face(script, entry);
    entry->route = pks_route_read(script, entry->patrol);
    entry->spot_to_add = pks_spot_read(script, entry->add_spot);
    entry->spot_to_remove = pks_spot_read(script, entry->remove_spot);
    if (!entry->set || !compiled) return;
    entry->assignments = pks_allocate(script->memory, pk_item_count(assets, entry->set), sizeof *entry->assignments);
    entry->assignment_count = entry->assignments ? pk_item_count(assets, entry->set) : 0;
    for (uint32_t i = 0; i < entry->assignment_count; i++) read_assignment(script, entry, i);
}

/* No two compare equal, so every qsort gives the same order. */
static int compare_entries(const void *first, const void *second) {
    const TimelineEntry *a = first, *b = second;
    if (a->t != b->t) return a->t < b->t ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void pks_timeline_read(Script *script, bool compiled) {
    uint32_t count = pk_item_count(script->assets, script->settings.timeline);
    script->entries = pks_allocate(script->memory, count, sizeof *script->entries);
    if (!script->entries) return;
    script->entry_count = count;
    for (uint32_t i = 0; i < count; i++) {
        script->entries[i].item = pk_item_at(script->assets, script->settings.timeline, i);
        script->entries[i].order = i;
        read_entry(script, &script->entries[i], compiled);
    }
    EventNames events = {0};
    if (compiled) pks_events_list(script, &events);
    for (uint32_t i = 0; compiled && i < count; i++)
        pks_event_check(script, &events, value_of(script, &script->entries[i], "event"));
    pks_free(script->memory, (void *)events.at);
    pks_area_costs_check(script);
    qsort(script->entries, count, sizeof *script->entries, compare_entries);
}

void pks_timeline_free(Script *script) {
    for (uint32_t i = 0; i < script->entry_count; i++) {
        TimelineEntry *entry = &script->entries[i];
        for (uint32_t k = 0; k < entry->assignment_count; k++) pk_expression_destroy(entry->assignments[k].value);
        pks_free(script->memory, entry->assignments);
        pks_free(script->memory, entry->route.points);
    }
    pks_free(script->memory, script->entries);
}

static pk_status run_entry(pk_sandbox *sandbox, const TimelineEntry *entry) {
    Order order = {sandbox, sandbox->world, entry, pk_sandbox_find_agent(sandbox, entry->agent),
                   pk_sandbox_find_squad(sandbox, entry->squad)};
    for (uint32_t i = 0; i < PK_COUNT(verbs); i++) {
        if (entry->agent && !pk_agent_exists(sandbox->world, order.agent)) break;
        pk_status status = entry->verbs >> i & 1 ? verbs[i].run(&order) : PK_OK;
        /* An agent that the entry names may have died, which is not an error. */
        if (status != PK_OK && status != PK_ERROR_STALE_ID) return status;
    }
    return PK_OK;
}

static uint32_t first_entry_after(const Script *script, double time) {
    uint32_t low = 0, high = script->entry_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (script->entries[middle].t > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The position is kept as a time, not an index, so that it still holds when the entries are edited. */
pk_status pks_timeline_run(pk_sandbox *sandbox, pk_error *error) {
    const Script *script = &sandbox->script;
    uint32_t next = first_entry_after(script, sandbox->progress->timeline_time);
    sandbox->progress->timeline_time = sandbox_now(sandbox) + TIME_SLACK;
    pk_status first_failure = PK_OK;
    for (; next < script->entry_count && script->entries[next].t <= sandbox->progress->timeline_time; next++) {
        pk_status status = run_entry(sandbox, &script->entries[next]);
        if (status == PK_OK || first_failure != PK_OK) continue;
        uint32_t line = 0, column = 0;
        const char *file = pk_item_get_place(script->assets, script->entries[next].item, &line, &column);
        first_failure = pk_error_set(error, status, "%s:%u:%u: %s", file ? file : "timeline", line, column,
                                     pk_world_get_error(sandbox->world));
    }
    return first_failure;
}
