/* Reading a scenario's agents and squads, and the names that its other sections may use. */
#include "script.h"

#define MAX_NAME_BYTES 1000

static const pk_key agent_keys[] = {
    PK_KEY(AgentEntry, name, TEXT, NULL, "What the timeline, squads and events call it.", .flags = PK_KEY_REQUIRED),
    PK_KEY(AgentEntry, type, NAME, NULL, "Its type. Any key of a type may also stand here, for this agent alone.",
           .words = "types"),
    PK_KEY(AgentEntry, at, POSITION, NULL, "Where it starts; the origin if absent."),
    PK_KEY(AgentEntry, facing, FLOAT, "0", "Degrees clockwise from up the map.", .min = -1e6, .max = 1e6),
    PK_KEY(AgentEntry, team, TEXT, NULL, "Without one it is a team of its own."),
};
const pk_schema pks_agent_schema = PK_SCHEMA("agent", agent_keys);

static const pk_key squad_keys[] = {
    PK_KEY(SquadEntry, name, TEXT, NULL, "Its members are named NAME.1, NAME.2 ...", .flags = PK_KEY_REQUIRED),
    PK_KEY(SquadEntry, leader, TEXT, NULL, "One of `agents`. Without it the squad has a virtual leader, NAME.leader."),
    PK_KEY(SquadEntry, team, TEXT, NULL, "The leader's if absent."),
    PK_KEY(SquadEntry, at, POSITION, NULL, "Where a virtual leader starts; the origin if absent."),
    PK_KEY(SquadEntry, facing, FLOAT, "0", "Which way a virtual leader faces.", .min = -1e6, .max = 1e6),
    PK_KEY(SquadEntry, formation, NAME, NULL, "Rows of three behind the leader if absent.", .words = "formations"),
    PK_KEY(SquadEntry, members, MAP, NULL, "How many of each type, in order."),
    PK_KEY(SquadEntry, patrol, ANY, NULL, "Positions, or a route's name, to walk round and round."),
};
const pk_schema pks_squad_schema = PK_SCHEMA("squad", squad_keys);

static pk_item placed_like(pk_assets *assets, pk_item item, pk_item model) {
    uint32_t line, column;
    const char *file = pk_item_get_place(assets, model, &line, &column);
    return file ? pk_item_set_place(assets, item, file, line, column) : item;
}

static const char *keep_text(Script *script, const char *text) {
    const char *kept = pk_item_get_text(script->assets, pk_item_text(script->assets, text));
    if (!kept) script->memory->failed = true;
    return kept ? kept : "";
}

/* Returns a name that is safe to use, even for a bad one. */
static const char *claim_name(Script *script, Names *names, const char *name, pk_item at, const char *what) {
    if (name && (!*name || strlen(name) > MAX_NAME_BYTES)) {
        pk_assets_report(script->assets, at, "a name must have 1 to %d bytes", MAX_NAME_BYTES);
        name = NULL;
    }
    if (name && pks_names_find(names, name) != NONE)
        pk_assets_report(script->assets, at, "there is already %s named '%.100s'", what, name);
    return names->texts[pks_names_add(names, name ? name : "")];
}

static bool is_agent_key(const char *key) {
    for (uint32_t i = 0; i < PK_COUNT(agent_keys); i++)
        if (pks_same_word(key, agent_keys[i].name)) return true;
    return false;
}

/* Returns a map of the agent's own keys, and puts the rest in `type`, if there are any. */
static pk_item split_agent(pk_assets *assets, pk_item agent, pk_item *type) {
    uint32_t count = pk_item_get_kind(assets, agent) == PK_ITEM_MAP ? pk_item_count(assets, agent) : 0, plain = 0;
    while (plain < count && is_agent_key(pk_item_get_text(assets, pk_item_key_at(assets, agent, plain)))) plain++;
    if (plain == count) return agent;
    pk_item own = placed_like(assets, pk_item_map(assets), agent);
    *type = placed_like(assets, pk_item_map(assets), agent);
    for (uint32_t i = 0; i < count; i++) {
        pk_item key = pk_item_key_at(assets, agent, i);
        pk_item_put_item(assets, is_agent_key(pk_item_get_text(assets, key)) ? own : *type, key,
                         pk_item_at(assets, agent, i));
    }
    return own;
}

static void give_own_type(Script *script, AgentEntry *entry, pk_item agent, pk_item type) {
    pk_assets *assets = script->assets;
    pk_item base = pk_item_get(assets, type, "base");
    if (base) pk_assets_report(assets, base, "an agent names its type with 'type', not 'base'");
    if (entry->type && !base) pk_item_put(assets, type, "base", pk_item_get(assets, agent, "type"));
    char name[MAX_NAME_BYTES + 2];
    snprintf(name, sizeof name, "@%s", entry->name);
    entry->type = keep_text(script, name);
    pk_assets_define(assets, "types", name, type);
}

static void read_agent(Script *script, pk_item agent) {
    pk_assets *assets = script->assets;
    AgentEntry *entry = &script->agents[script->agent_names.count];
    *entry = (AgentEntry){.at = {0, NAN, 0}, .squad = NONE};
    pk_item type = 0, at = pk_item_get(assets, agent, "at");
    bool valid = pk_item_read(assets, split_agent(assets, agent, &type), &pks_agent_schema, entry, NULL, 0);
    entry->name = claim_name(script, &script->agent_names, entry->name, pk_item_get(assets, agent, "name"), "an agent");
    bool has_place = valid || entry->at.x != 0 || entry->at.z != 0;
    if (has_place) entry->at = pks_standing_place(script, entry->at, at ? at : agent, entry->name);
    if (type) give_own_type(script, entry, agent, type);
}

/* How many of one type a squad's `members` asks for; zero if that is wrong. */
static uint32_t read_member_count(pk_assets *assets, pk_item members, uint32_t index) {
    static const pk_key type = {.name = "members", .kind = PK_KEY_NAME, .words = "types"};
    const char *name = "members";
    int32_t count = 0;
    pk_item_read_key(assets, pk_item_key_at(assets, members, index), &type, &name);
    pk_key number = {.name = name, .kind = PK_KEY_INT, .max = PK_MAX_SQUAD_SIZE};
    pk_item_read_key(assets, pk_item_at(assets, members, index), &number, &count);
    return (uint32_t)count;
}

static void read_squad(Script *script, pk_item item) {
    pk_assets *assets = script->assets;
    SquadEntry *squad = &script->squads[script->squad_names.count];
    *squad = (SquadEntry){.at = {0, NAN, 0}, .item = item};
    bool valid = pk_item_read(assets, item, &pks_squad_schema, squad, NULL, 0);
    squad->name = claim_name(script, &script->squad_names, squad->name, pk_item_get(assets, item, "name"), "a squad");
    squad->route = pks_route_read(script, squad->patrol);
    for (uint32_t i = 0; i < pk_item_count(assets, squad->members) && squad->member_count <= PK_MAX_SQUAD_SIZE; i++)
        squad->member_count += read_member_count(assets, squad->members, i);
    if (squad->member_count > PK_MAX_SQUAD_SIZE) {
        pk_assets_report(assets, squad->members, "a squad has at most %d members", PK_MAX_SQUAD_SIZE);
        squad->members = squad->member_count = 0;
    }
    pk_item at = pk_item_get(assets, item, "at"), facing = pk_item_get(assets, item, "facing");
    if (squad->leader && (at || facing))
        pk_assets_report(assets, at ? at : facing,
                         "'%s' is for a squad with no 'leader': this one starts at its leader", at ? "at" : "facing");
    if (!squad->leader && valid) squad->at = pks_standing_place(script, squad->at, at ? at : item, squad->name);
}

/* `number` is zero for the virtual leader. */
static void add_squad_agent(Script *script, uint32_t index, uint32_t number, const char *type) {
    const SquadEntry *squad = &script->squads[index];
    char name[MAX_NAME_BYTES + 16];
    if (number)
        snprintf(name, sizeof name, "%s.%u", squad->name, number);
    else
        snprintf(name, sizeof name, "%s.leader", squad->name);
    uint32_t taken = pks_names_find(&script->agent_names, name);
    if (taken != NONE && script->agents[taken].squad == NONE)
        pk_assets_report(script->assets, squad->item, "this squad names a member '%.100s', as an agent is named", name);
    AgentEntry *entry = &script->agents[script->agent_names.count];
    *entry = (AgentEntry){.name = keep_text(script, name), .type = type, .squad = index, .is_virtual = !number};
    pks_names_add(&script->agent_names, entry->name);
}

static void resolve_leaders(Script *script) {
    bool *leads = pks_allocate(script->memory, script->agent_names.count, sizeof *leads);
    for (uint32_t i = 0; leads && i < script->squad_names.count; i++) {
        SquadEntry *squad = &script->squads[i];
        pk_item leader = pk_item_get(script->assets, squad->item, "leader");
        squad->leader_index = pks_names_read(&script->agent_names, script->assets, leader, "agent");
        if (squad->leader_index == NONE) continue;
        if (leads[squad->leader_index])
            pk_assets_report(script->assets, leader, "'%.100s' already leads another squad", squad->leader);
        leads[squad->leader_index] = true;
    }
    pks_free(script->memory, leads);
}

static void add_members(Script *script, uint32_t index) {
    pk_assets *assets = script->assets;
    SquadEntry *squad = &script->squads[index];
    if (!squad->leader) {
        squad->leader_index = script->agent_names.count;
        add_squad_agent(script, index, 0, NULL);
    }
    squad->first_member = script->agent_names.count;
    for (uint32_t i = 0, number = 1; i < pk_item_count(assets, squad->members); i++) {
        const char *type = pk_item_get_text(assets, pk_item_key_at(assets, squad->members, i));
        for (uint32_t left = read_member_count(assets, squad->members, i); left; left--)
            add_squad_agent(script, index, number++, type);
    }
}

static void read_roster(Script *script) {
    pk_assets *assets = script->assets;
    const Settings *settings = &script->settings;
    uint32_t agent_count = pk_item_count(assets, settings->agents);
    uint32_t squad_count = pk_item_count(assets, settings->squads);
    script->squads = pks_allocate(script->memory, squad_count, sizeof *script->squads);
    if (!script->squads || !pks_names_create(script->memory, &script->squad_names, squad_count)) return;
    uint64_t total = agent_count;
    for (uint32_t i = 0; i < squad_count; i++) {
        read_squad(script, pk_item_at(assets, settings->squads, i));
        total += script->squads[i].member_count + !script->squads[i].leader;
    }
    if (total > PK_MAX_AGENTS) {
        pk_assets_report(assets, squad_count ? settings->squads : settings->agents,
                         "a scenario has at most %d agents, squads' members included", PK_MAX_AGENTS);
        script->settings.timeline = script->settings.expect = 0;
        return;
    }
    script->agents = pks_allocate(script->memory, (size_t)total, sizeof *script->agents);
    if (!script->agents || !pks_names_create(script->memory, &script->agent_names, (uint32_t)total)) return;
    for (uint32_t i = 0; i < agent_count; i++) read_agent(script, pk_item_at(assets, settings->agents, i));
    resolve_leaders(script);
    for (uint32_t i = 0; i < squad_count; i++) add_members(script, i);
}

/* From the document, so that they are known even when the section has mistakes. */
static void read_entry_names(Script *script, const char *section, const char *key, Names *names) {
    const pk_assets *assets = script->assets;
    pk_item list = pk_item_get(assets, pk_item_get(assets, pk_assets_root(assets), section), key);
    if (!pks_names_create(script->memory, names, pk_item_count(assets, list))) return;
    for (uint32_t i = 0; i < pk_item_count(assets, list); i++) {
        const char *name = pk_item_get_text(assets, pk_item_get(assets, pk_item_at(assets, list, i), "name"));
        if (name) pks_names_add(names, name);
    }
}

static void list_sides(Script *script) {
    if (!pks_names_create(script->memory, &script->side_names, script->agent_names.count + script->squad_names.count))
        return;
    for (uint32_t i = 0; i < script->agent_names.count; i++) {
        const AgentEntry *entry = &script->agents[i];
        if (entry->squad == NONE) pks_names_add(&script->side_names, entry->team ? entry->team : entry->name);
    }
    for (uint32_t i = 0; i < script->squad_names.count; i++) {
        const SquadEntry *squad = &script->squads[i];
        char own[MAX_NAME_BYTES + 8];
        snprintf(own, sizeof own, "squad %s", squad->name);
        pks_names_add(&script->side_names, squad->team ? squad->team : keep_text(script, own));
    }
}

void pks_script_read(Script *script) {
    read_roster(script);
    list_sides(script);
    read_entry_names(script, "level", "doors", &script->door_names);
    read_entry_names(script, "level", "lights", &script->light_names);
    read_entry_names(script, "level", "connections", &script->connection_names);
    read_entry_names(script, "level", "obstacles", &script->obstacle_names);
    read_entry_names(script, "level", "areas", &script->area_names);
    read_entry_names(script, "manifest", "actions", &script->action_names);
    pks_stand_ins_read(script);
}

void pks_script_free(Script *script) {
    for (uint32_t i = 0; i < script->squad_names.count; i++) pks_free(script->memory, script->squads[i].route.points);
    pks_free(script->memory, script->squads);
    pks_free(script->memory, script->agents);
    pks_free(script->memory, script->stand_ins);
    Names *sets[] = {&script->agent_names,      &script->squad_names,    &script->door_names,
                     &script->light_names,      &script->action_names,   &script->side_names,
                     &script->connection_names, &script->obstacle_names, &script->area_names};
    for (uint32_t i = 0; i < PK_COUNT(sets); i++) pks_names_free(script->memory, sets[i]);
    pk_assets_destroy(script->assets);
    *script = (Script){0};
}

/* The key of an agent that stands where the problem is, or no item. */
static pk_item agent_key_at(const Script *script, const pk_problem *problem) {
    const pk_assets *assets = script->assets;
    for (uint32_t i = 0; i < pk_item_count(assets, script->settings.agents); i++) {
        pk_item agent = pk_item_at(assets, script->settings.agents, i);
        for (uint32_t k = 0; k < pk_item_count(assets, agent); k++) {
            uint32_t line, column;
            const char *file = pk_item_get_place(assets, pk_item_key_at(assets, agent, k), &line, &column);
            if (file && line == problem->line && column == problem->column && !strcmp(file, problem->file))
                return pk_item_key_at(assets, agent, k);
        }
    }
    return 0;
}

/* The core checks an agent's other keys as a type's, so it cannot know that `facnig` was meant for `facing`. */
static bool restate_unknown_key(const Script *script, const pk_problem *problem, pk_assets *to, pk_item place) {
    static const char opening[] = "unknown key '";
    if (strncmp(problem->message, opening, strlen(opening)) != 0) return false;
    const char *key = pk_item_get_text(script->assets, agent_key_at(script, problem));
    if (!key) return false;
    const char *hint = strstr(problem->message, "; "), *names[PK_COUNT(agent_keys)];
    for (uint32_t i = 0; i < PK_COUNT(agent_keys); i++) names[i] = agent_keys[i].name;
    pk_assets *scratch = pk_assets_create(&script->memory->allocator);
    pk_problem own;
    pk_assets_report_unknown(scratch, 0, "key", key, names, PK_COUNT(names));
    bool only_lists_keys = !hint || strstr(hint, "; it takes");
    if (only_lists_keys && pk_assets_get_problem(scratch, 0, &own, sizeof own) == PK_OK)
        hint = strstr(own.message, "; did you mean");
    pk_assets_report(to, place, "unknown key '%.100s' in this agent%s", key,
                     hint ? hint : "; it takes name, type, at, facing, team and the keys of a type");
    pk_assets_destroy(scratch);
    return true;
}

static pk_item place_of_problem(pk_assets *assets, const pk_problem *problem) {
    if (!problem->file) return 0;
    return pk_item_set_place(assets, pk_item_null(assets), problem->file, problem->line, problem->column);
}

void pks_script_pass_problems(Script *script, pk_assets *to) {
    if (pk_assets_status(script->assets) == PK_ERROR_MEMORY) script->memory->failed = true;
    pk_problem problem;
    for (uint32_t i = 0; pk_assets_get_problem(script->assets, i, &problem, sizeof problem) == PK_OK; i++) {
        pk_item place = place_of_problem(to, &problem);
        if (!place || !restate_unknown_key(script, &problem, to, place))
            pk_assets_report(to, place, "%s", place ? problem.message : problem.text);
    }
    for (uint32_t i = 0; pk_assets_get_warning(script->assets, i, &problem, sizeof problem) == PK_OK; i++)
        pk_assets_warn(to, place_of_problem(to, &problem), "%s", problem.message);
    pk_assets_clear_problems(script->assets);
}
