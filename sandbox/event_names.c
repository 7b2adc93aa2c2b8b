/* The names that events can carry. A `never` whose filter names anything else would pass whatever happened. */
#include "checker.h"

typedef struct KnownNames {
    Memory *memory;
    const pk_assets *assets; /* that the world runs */
    LIST(const char *) texts;
    uint32_t visits; /* items may be shared, so walks are bounded by this count as well as by depth */
    bool computed;   /* some name is only known at run time */
} KnownNames;

static void add_name(KnownNames *known, const char *name) {
    if (name && RESERVE(known->memory, known->texts, known->texts.count + 1))
        known->texts.at[known->texts.count++] = name;
}

static pk_item top_level(const pk_assets *assets, const char *key) {
    return pk_item_get(assets, pk_assets_root(assets), key);
}

/* A map's keys, or the `name` of each entry of a list. */
static void add_entries(KnownNames *known, const pk_assets *assets, pk_item container) {
    for (uint32_t i = 0; i < pk_item_count(assets, container); i++) {
        pk_item key = pk_item_key_at(assets, container, i);
        add_name(known,
                 pk_item_get_text(assets, key ? key : pk_item_get(assets, pk_item_at(assets, container, i), "name")));
    }
}

/* Adds what stands under `key` at any depth: a text, or a container's entries. With no key it adds every text. */
static void add_values(KnownNames *known, pk_item item, const char *key, uint32_t depth) {
    const pk_assets *assets = known->assets;
    if (depth > PK_MAX_ITEM_DEPTH || item == top_level(assets, "expect")) return;
    pk_item value = key ? pk_item_get(assets, item, key) : item;
    add_name(known, pk_item_get_text(assets, value));
    if (key) add_entries(known, assets, value);
    for (uint32_t i = 0; i < pk_item_count(assets, item) && ++known->visits < PK_MAX_ITEMS; i++)
        add_values(known, pk_item_at(assets, item, i), key, depth + 1);
}

static void add_from_brains(KnownNames *known, const char *key) {
    static const char *const sections[] = {"trees", "utility", "types"};
    known->visits = 0;
    for (uint32_t i = 0; i < PK_COUNT(sections); i++) add_values(known, top_level(known->assets, sections[i]), key, 0);
}

/* `manifest` is filled here, and owns some of the names. */
static void add_actions(KnownNames *known, const pk_world *world, pk_assets *manifest) {
    known->memory->failed |= pk_world_export_manifest(world, manifest, true) != PK_OK;
    pk_item actions = pk_item_get(manifest, top_level(manifest, "manifest"), "actions");
    add_entries(known, manifest, actions);
    const pk_schema *node;
    for (uint32_t i = 0; (node = pk_schema_get(PK_SCHEMA_NODE, i)); i++) add_name(known, node->keys[0].name);
    /* An action such as `perform` goes by its argument, which may be read from a board or a tree's parameter. */
    uint32_t first = known->texts.count;
    for (uint32_t i = 0; i < pk_item_count(manifest, actions); i++) {
        pk_item action = pk_item_at(manifest, actions, i);
        if (pk_item_get(manifest, action, "named_by_argument"))
            add_from_brains(known, pk_item_get_text(manifest, pk_item_get(manifest, action, "name")));
    }
    uint32_t last = known->texts.count;
    add_from_brains(known, "parameters");
    for (uint32_t i = first; i < last; i++) {
        known->computed |= strpbrk(known->texts.at[i], ".(") != NULL;
        for (uint32_t k = last; k < known->texts.count; k++)
            known->computed |= !strcmp(known->texts.at[i], known->texts.at[k]);
    }
    known->texts.count = last;
}

static void add_doors(KnownNames *known, const pk_level *level) {
    uint32_t count = 0;
    pk_level_get_doors(level, NULL, 0, sizeof(pk_door_def), &count);
    pk_door_def *doors = pks_allocate(known->memory, count, sizeof *doors);
    if (doors) pk_level_get_doors(level, doors, count, sizeof *doors, &count);
    for (uint32_t i = 0; doors && i < count; i++) add_name(known, doors[i].name);
    pks_free(known->memory, doors);
}

static void add_connections(KnownNames *known, const pk_level *level) {
    uint32_t count = 0;
    pk_level_get_connections(level, NULL, 0, sizeof(pk_connection_def), &count);
    pk_connection_def *connections = pks_allocate(known->memory, count, sizeof *connections);
    if (connections) pk_level_get_connections(level, connections, count, sizeof *connections, &count);
    for (uint32_t i = 0; connections && i < count; i++) add_name(known, connections[i].name);
    pks_free(known->memory, connections);
}

/* Reports the filter unless it is one of the known names, and then forgets them. */
static void check_filter(KnownNames *known, pk_assets *assets, const Expectation *expectation, const char *key,
                         const char *what, bool any_case) {
    pk_item item = pk_item_get(assets, expectation->item, key);
    const char *wanted = pk_item_get_text(assets, item);
    bool found = !wanted || !*wanted;
    for (uint32_t i = 0; !found && i < known->texts.count; i++)
        found = any_case ? pks_same_word(wanted, known->texts.at[i]) : !strcmp(wanted, known->texts.at[i]);
    if (!found) pk_assets_report_unknown(assets, item, what, wanted, known->texts.at, known->texts.count);
    known->texts.count = 0;
}

static void check_level_name(KnownNames *known, pk_assets *assets, const Expectation *expectation,
                             const pk_level *level, bool in_sandbox) {
    const char *kind = expectation->kind;
    if (!strcmp(kind, "obstacle") || !strcmp(kind, "area")) {
        /* A game may create others. */
        if (!in_sandbox) return;
        add_entries(
            known, known->assets,
            pk_item_get(known->assets, top_level(known->assets, "level"), *kind == 'o' ? "obstacles" : "areas"));
    } else {
        kind = !strcmp(kind, "door") || !strcmp(kind, "lock") ? "door" : "connection";
        (*kind == 'd' ? add_doors : add_connections)(known, level);
    }
    check_filter(known, assets, expectation, "name", kind, false);
}

void pks_check_event_names(pk_checker *checker, pk_assets *assets, const Expectation *expectation, bool in_sandbox) {
    const pk_level *level = pk_world_get_level(checker->world);
    KnownNames known = {&checker->memory, pk_world_get_assets(checker->world)};
    const char *kind = expectation->kind;
    /* A file with no agents is meant for a recording, and is checked against that when it is given. */
    if (!in_sandbox && !checker->find_agent) return;
    if (expectation->filters[FILTER_ACTION]) {
        pk_assets *manifest = pk_assets_create(&checker->memory.allocator);
        if (!strcmp(kind, "choice"))
            add_from_brains(&known, "actions");
        else
            add_actions(&known, checker->world, manifest);
        if (known.computed) add_values(&known, pk_assets_root(known.assets), NULL, 0);
        /* A game may compute a name that is nowhere in its assets. */
        if (in_sandbox || !known.computed) check_filter(&known, assets, expectation, "action", "action", true);
        pk_assets_destroy(manifest);
    } else if (expectation->filters[FILTER_DUTY]) {
        add_entries(&known, known.assets, top_level(known.assets, "duties"));
        check_filter(&known, assets, expectation, "duty", "duty", true);
    } else if (expectation->filters[FILTER_TAG]) {
        add_entries(&known, known.assets, top_level(known.assets, "barks"));
        check_filter(&known, assets, expectation, "tag", "bark", false);
    } else if (!strcmp(kind, "transition")) {
        add_from_brains(&known, "states");
        check_filter(&known, assets, expectation, "name", "state", false);
    } else if (!strcmp(kind, "token")) {
        add_entries(&known, known.assets, top_level(known.assets, "tokens"));
        check_filter(&known, assets, expectation, "name", "token", false);
    } else if (!strcmp(kind, "spot")) {
        add_values(&known, top_level(known.assets, "spots"), "tag", 0);
        check_filter(&known, assets, expectation, "name", "spot", false);
    } else if (expectation->filters[FILTER_NAME] && strcmp(kind, "game") != 0 && (level || in_sandbox)) {
        check_level_name(&known, assets, expectation, level, in_sandbox);
    } else if (expectation->filters[FILTER_TEXT] && !strcmp(kind, "log")) {
        add_values(&known, pk_assets_root(known.assets), NULL, 0);
        check_filter(&known, assets, expectation, "text", "line", false);
    }
    pks_free(known.memory, known.texts.at);
}
