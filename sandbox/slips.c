/* Warnings for a scenario that is valid but probably not what its author meant. */
#include "state.h"

/* A walker that starts higher than this above what is beneath it is reported, in metres. */
#define FAR_ABOVE 2.0f
/* Each team is compared with at most this many others, so that a huge file costs linear time. */
#define TEAMS_COMPARED 256
/* A door is tested for floor at this many points along its foot. */
#define DOOR_SAMPLES 64

static pk_item section_of(const pk_assets *assets, const char *key) {
    return pk_item_get(assets, pk_assets_root(assets), key);
}

static bool is_letter(char c) {
    return pks_lower_case(c) >= 'a' && pks_lower_case(c) <= 'z';
}

/* Whether character `at` numbers a team, as in "team1", "team_a" and "teamB". */
static bool is_numbering(const char *name, size_t at) {
    if (name[at] >= '0' && name[at] <= '9') return true;
    if (!at || !name[at] || name[at + 1]) return false;
    return !is_letter(name[at - 1]) || (name[at] < 'a' && name[at - 1] >= 'a');
}

/* True if the names differ only in letter case, or by one letter that was dropped, added, changed or swapped. */
static bool is_typo(const char *a, const char *b) {
    size_t at = 0;
    while (a[at] && pks_lower_case(a[at]) == pks_lower_case(b[at])) at++;
    if (!a[at] && !b[at]) return true;
    if (strlen(a) < 3 || strlen(b) < 3 || is_numbering(a, at) || is_numbering(b, at)) return false;
    if (a[at] && pks_same_word(a + at + 1, b + at)) return true;
    if (b[at] && pks_same_word(a + at, b + at + 1)) return true;
    if (!a[at] || !b[at]) return false;
    /* Short words with different initials, such as "cats" and "rats", are usually both meant. */
    if (pks_same_word(a + at + 1, b + at + 1)) return at > 0 || strlen(a) > 4;
    return pks_lower_case(a[at]) == pks_lower_case(b[at + 1]) && pks_lower_case(b[at]) == pks_lower_case(a[at + 1]) &&
           pks_same_word(a + at + 2, b + at + 2);
}

typedef struct TeamUse {
    pk_item first;    /* where it is first named */
    uint32_t members; /* how many agents and squads are on it */
    bool related;     /* `relations` names it */
} TeamUse;

typedef struct Teams {
    Names names;
    TeamUse *uses; /* one for each name */
} Teams;

static void note_team(Teams *teams, const pk_assets *assets, pk_item item, bool is_member) {
    const char *name = pk_item_get_text(assets, item);
    if (!name) return;
    uint32_t index = pks_names_find(&teams->names, name);
    if (index == NONE) teams->uses[index = pks_names_add(&teams->names, name)].first = item;
    teams->uses[index].members += is_member;
    teams->uses[index].related |= !is_member;
}

/* Of two similar names, the suspect is the one with fewer members, or else the later one. */
static void warn_of_team(const Teams *teams, pk_assets *assets, uint32_t index) {
    const TeamUse *use = &teams->uses[index];
    const char *name = teams->names.texts[index];
    for (uint32_t i = 0; i < teams->names.count && i < TEAMS_COMPARED; i++) {
        const TeamUse *other = &teams->uses[i];
        bool more_used = other->members > use->members || (other->members == use->members && i < index);
        bool both_meant = use->members && use->related && other->related;
        if (!other->members || !more_used || both_meant || !is_typo(name, teams->names.texts[i])) continue;
        pk_assets_warn(assets, use->first,
                       use->members ? "the team '%.100s' is not the same as '%.100s': is one of them misspelt?"
                                    : "nobody is on the team '%.100s'; did you mean '%.100s'?",
                       name, teams->names.texts[i]);
        return;
    }
}

static void warn_of_teams(Memory *memory, pk_assets *assets) {
    pk_item members[] = {section_of(assets, "agents"), section_of(assets, "squads")};
    pk_item relations = section_of(assets, "relations");
    uint32_t count = pk_item_count(assets, members[0]) + pk_item_count(assets, members[1]);
    for (uint32_t i = 0; i < pk_item_count(assets, relations); i++)
        count += pk_item_count(assets, pk_item_get(assets, pk_item_at(assets, relations, i), "teams"));
    Teams teams = {.uses = pks_allocate(memory, count, sizeof *teams.uses)};
    if (teams.uses && pks_names_create(memory, &teams.names, count)) {
        for (uint32_t k = 0; k < PK_COUNT(members); k++)
            for (uint32_t i = 0; i < pk_item_count(assets, members[k]); i++)
                note_team(&teams, assets, pk_item_get(assets, pk_item_at(assets, members[k], i), "team"), true);
        for (uint32_t i = 0; i < pk_item_count(assets, relations); i++) {
            pk_item list = pk_item_get(assets, pk_item_at(assets, relations, i), "teams");
            for (uint32_t k = 0; k < pk_item_count(assets, list); k++)
                note_team(&teams, assets, pk_item_at(assets, list, k), false);
        }
        for (uint32_t i = 0; i < teams.names.count; i++) warn_of_team(&teams, assets, i);
    }
    pks_names_free(memory, &teams.names);
    pks_free(memory, teams.uses);
}

/* What the checks against the level's floors share. */
typedef struct FloorCheck {
    pk_sandbox *sandbox;
    pk_assets *assets;
    const pk_level *level;
    pk_level_info info;
} FloorCheck;

/* False if the map has no such key. A position written as [x, z] gets the floor's height. */
static bool read_position(const FloorCheck *check, pk_item map, const char *key, pk_vec3 *out) {
    pk_item item = pk_item_get(check->assets, map, key);
    if (!item || !pk_item_read_key(check->assets, item, &(pk_key){.name = key, .kind = PK_KEY_POSITION}, out))
        return false;
    *out = pks_on_floor(&check->sandbox->script, *out);
    return true;
}

/* Whether a floor is at `point`, from `below` metres under it to `above` metres over it. The navmesh stops an agent's
 * radius short of walls, so a point in the open may be some way from it. */
static bool has_floor(const FloorCheck *check, pk_vec3 point, float below, float above) {
    pk_vec3 nearest;
    pk_status status = pk_navmesh_nearest(check->sandbox->world, &point, NULL, &nearest);
    check->sandbox->memory.failed |= status == PK_ERROR_MEMORY;
    if (status != PK_OK) return true;
    pk_vec3 way = vec_sub(nearest, point);
    bool in_the_open = pk_level_check_position(check->level, &point, NULL) == PK_OK;
    float reach = check->info.agent_radius + (in_the_open ? 1 : 0.25f);
    return vec_plan_dot(way, way) <= reach * reach && way.y >= -below && way.y <= above;
}

static void warn_of_door(const FloorCheck *check, pk_item door) {
    pk_vec3 from, to;
    double height = check->info.wall_height;
    if (!read_position(check, door, "from", &from) || !read_position(check, door, "to", &to)) return;
    pk_number_parse(pk_item_get_text(check->assets, pk_item_get(check->assets, door, "height")), &height);
    for (uint32_t i = 0; i < DOOR_SAMPLES; i++) {
        /* From the middle, which is nearly always in the doorway. */
        float along = ((float)((i + DOOR_SAMPLES / 2) % DOOR_SAMPLES) + 0.5f) / DOOR_SAMPLES;
        if (has_floor(check, vec_add(from, vec_scale(vec_sub(to, from), along)), FAR_ABOVE, (float)height)) return;
    }
    pk_assets_warn(check->assets, door, "this door, from [%g, %g, %g] to [%g, %g, %g], touches no floor", from.x,
                   from.y, from.z, to.x, to.y, to.z);
}

static void warn_of_connection_end(const FloorCheck *check, pk_item connection, const char *key) {
    pk_vec3 end;
    if (read_position(check, connection, key, &end) && !has_floor(check, end, FAR_ABOVE, FAR_ABOVE))
        pk_assets_warn(check->assets, pk_item_get(check->assets, connection, key),
                       "this end of the connection, at [%g, %g, %g], touches no floor", end.x, end.y, end.z);
}

/* `name_key` and `place_key` are the keys of `map` that say who stands where. */
static void warn_of_walker(const FloorCheck *check, pk_item map, const char *name_key, const char *place_key) {
    const pk_world *world = check->sandbox->world;
    const char *name = pk_item_get_text(check->assets, pk_item_get(check->assets, map, name_key));
    pk_vec3 at, floor;
    if (!read_position(check, map, place_key, &at) || pk_level_get_floor(check->level, &at, &floor) != PK_OK) return;
    if (fabsf(at.y - floor.y) < 0.01f) return;
    /* A squad's name finds no agent, and its members are taken to be walkers. */
    pk_agent_info agent = {.speed = 1};
    pk_agent_id id = pk_sandbox_find_agent(check->sandbox, name);
    if (id.bits) pk_agent_get_info(world, id, &agent, sizeof agent);
    pk_vec3 top = vec_raise(at, 0.1f), bottom = vec_raise(at, -FAR_ABOVE);
    bool nothing_beneath = false;
    pk_world_test_ray(world, &top, &bottom, &nothing_beneath);
    if (agent.speed > 0 && nothing_beneath && at.y - floor.y > FAR_ABOVE)
        pk_assets_warn(
            check->assets, pk_item_get(check->assets, map, place_key),
            "'%.100s' is placed %g m above the floor, at [%g, %g, %g]: a position is [x, z] or [x, height, z]. "
            "If it is mounted there, give it 'speed: 0'",
            name, at.y - floor.y, at.x, at.y, at.z);
}

static void warn_of_places(const FloorCheck *check) {
    const pk_assets *assets = check->assets;
    pk_item doors = pk_item_get(assets, section_of(assets, "level"), "doors");
    for (uint32_t i = 0; i < pk_item_count(assets, doors); i++) warn_of_door(check, pk_item_at(assets, doors, i));
    pk_item connections = pk_item_get(assets, section_of(assets, "level"), "connections");
    for (uint32_t i = 0; i < pk_item_count(assets, connections); i++) {
        warn_of_connection_end(check, pk_item_at(assets, connections, i), "from");
        warn_of_connection_end(check, pk_item_at(assets, connections, i), "to");
    }
    static const struct {
        const char *section, *name_key, *place_key;
    } placings[] = {{"agents", "name", "at"}, {"squads", "name", "at"}, {"timeline", "agent", "place"}};
    for (uint32_t k = 0; k < PK_COUNT(placings); k++) {
        pk_item list = section_of(assets, placings[k].section);
        for (uint32_t i = 0; i < pk_item_count(assets, list); i++) {
            pk_item entry = pk_item_at(assets, list, i);
            if (pk_item_get(assets, entry, placings[k].name_key))
                warn_of_walker(check, entry, placings[k].name_key, placings[k].place_key);
        }
    }
}

pk_status pks_warn_of_slips(pk_sandbox *sandbox, pk_assets *assets) {
    FloorCheck check = {sandbox, assets, pk_world_get_level(sandbox->world)};
    warn_of_teams(&sandbox->memory, assets);
    if (pk_level_get_info(check.level, &check.info, sizeof check.info) == PK_OK && check.info.has_navmesh)
        warn_of_places(&check);
    return sandbox->memory.failed ? PK_ERROR_MEMORY : pk_assets_status(assets);
}
