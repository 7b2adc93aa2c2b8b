/* Reading a utility set and its actions. */
#include "tree/compile.h"

#include "base/hash.h"

#define EVERYWHERE (4.0f * PK_MAX_COORDINATE)

typedef struct UtilityActionKeys {
    const char *name, *for_each, *tag;
    float weight, range;
    pk_item considerations, body, methods;
} UtilityActionKeys;

static const pk_key utility_action_keys[] = {
    PK_KEY(UtilityActionKeys, name, TEXT, NULL, "What events and explanations call it.", .flags = PK_KEY_REQUIRED),
    PK_KEY(UtilityActionKeys, weight, FLOAT, "1", "What its score is multiplied by.", .max = 1e6),
    PK_KEY(UtilityActionKeys, for_each, TEXT, NULL,
           "Score it for each `target` among: allies, squad_mates, threats, links, or a list of the host's."),
    PK_KEY(UtilityActionKeys, range, FLOAT, NULL, "How far allies and squad mates may be; any distance without it.",
           .max = EVERYWHERE),
    PK_KEY(UtilityActionKeys, tag, TEXT, NULL, "With for_each: links, only the links that have this tag."),
    PK_KEY(UtilityActionKeys, considerations, LIST, NULL, "Inputs through curves; their product is its score.",
           .nested = &pki_consideration_schema),
    {"do", PK_KEY_NODE, offsetof(UtilityActionKeys, body), .description = "The node that it runs."},
    PK_KEY(UtilityActionKeys, methods, LIST, NULL, "In place of `do`: nodes that it runs all at once."),
};
static const pk_schema utility_action_schema = PK_SCHEMA("action", utility_action_keys);

typedef struct UtilityKeys {
    float margin;
    double back_off, interval;
    pk_item actions;
    const char *description;
} UtilityKeys;

static const pk_key utility_keys[] = {
    PK_KEY(UtilityKeys, margin, FLOAT, "0.05", "The lead that another action must exceed to take over.", .max = 1e6),
    PK_KEY(UtilityKeys, back_off, DOUBLE, "1", "Seconds before a failed action is tried again on the same target.",
           .max = PK_MAX_SECONDS),
    PK_KEY(UtilityKeys, interval, DOUBLE, "0", "Seconds between scorings while an action runs; 0 is every tick.",
           .max = PK_MAX_SECONDS),
    PK_KEY(UtilityKeys, actions, LIST, NULL, "What it chooses among; the first listed wins a tie.",
           .nested = &utility_action_schema, .flags = PK_KEY_REQUIRED),
    PK_KEY(UtilityKeys, description, TEXT, NULL, "For the studio."),
};
const pk_schema pki_utility_schema = PK_SCHEMA("utility set", utility_keys);

static const Declaration *read_targets(TreeBuilder *builder, pk_item action, const char *name) {
    const pk_world *world = builder->compiler->world;
    const Declaration *targets = name ? pki_declaration_find(world, DECLARATION_TARGETS, name) : NULL;
    pk_item range = pki_item_keyword(builder->assets, action, "range");
    if (name && !targets) {
        Nearest nearest = {.wrong = name};
        pki_nearest_offer_declared(&nearest, world, DECLARATION_TARGETS);
        pki_report_unknown(builder->assets, pk_item_get(builder->assets, action, "for_each"), "list of targets",
                           &nearest);
    } else if (range &&
               !(targets && targets->flags & DECLARED_BUILT_IN && pki_targets_type(targets) == PK_TYPE_AGENT)) {
        pk_assets_report(builder->assets, range, "'range' applies only with for_each: allies or squad_mates");
    }
    builder->tree.serial |= targets && !(targets->flags & PK_THREAD_SAFE);
    builder->tree.scans_allies |= targets && targets->flags & DECLARED_SCANS_ALLIES;
    builder->tree.long_lists += targets && targets->flags & DECLARED_LONG_LIST;
    return targets;
}

/* Arguments are evaluated where they are used, so one that reads an outer `target` cannot be used under another. */
static Scope scope_of_targets(TreeBuilder *builder, const Scope *outer, pk_type target, const char **hidden) {
    Binding *bindings = ARENA_NEW(builder->compiler->arena, Binding, outer->binding_count);
    Scope scope = {bindings, 0, target};
    for (uint32_t i = 0; bindings && i < outer->binding_count; i++) {
        if (pki_expr_reads_target(outer->bindings[i].expr))
            *hidden = outer->bindings[i].name;
        else
            bindings[scope.binding_count++] = outer->bindings[i];
    }
    return scope;
}

static void read_considerations(TreeBuilder *builder, pk_item list, UtilityAction *action, NodeSite site) {
    if (pk_item_count(builder->assets, list) > PK_MAX_CONSIDERATIONS) {
        pk_assets_report(builder->assets, list, "an action has at most %d considerations", PK_MAX_CONSIDERATIONS);
        return;
    }
    action->considerations =
        pki_considerations_compile(builder->compiler, list, site.scope, &action->consideration_count);
    for (uint32_t i = 0; i < action->consideration_count; i++)
        pki_builder_use(builder, site.parent, action->considerations[i].input);
}

/* `methods` is short for a parallel. */
static uint32_t read_methods(TreeBuilder *builder, pk_item list, NodeSite site) {
    site.parent = pki_builder_add(builder, list, NODE_PARALLEL, "parallel", site);
    if (site.parent == NO_NODE) return NO_NODE;
    builder->nodes.at[site.parent].label = "all";
    for (uint32_t i = 0; i < pk_item_count(builder->assets, list) && !pki_builder_is_done(builder); i++)
        pki_builder_add_child(builder, pk_item_at(builder->assets, list, i), site);
    pki_builder_close(builder, site.parent);
    return site.parent;
}

static void read_utility_action(TreeBuilder *builder, pk_item item, UtilityAction *action, NodeSite site) {
    pk_assets *assets = builder->assets;
    UtilityActionKeys keys = {.name = "", .range = EVERYWHERE};
    bool sound = pk_item_read(assets, item, &utility_action_schema, &keys, NULL, 0);
    if (sound && !keys.body == !keys.methods)
        pk_assets_report(assets, item, "this action needs either 'do' or 'methods'");
    if (sound && !*keys.name) pk_assets_report(assets, item, "this action needs a name");
    *action = (UtilityAction){.name = pki_builder_text(builder, keys.name), .weight = keys.weight, .range = keys.range};
    action->targets = read_targets(builder, item, keys.for_each);
    if (keys.for_each && !action->targets) return;
    if (keys.tag && !(action->targets && action->targets->flags & DECLARED_TAKES_TAG))
        pk_assets_report(assets, pk_item_get(assets, item, "tag"), "'tag' applies only with for_each: links");
    action->tag = keys.tag ? pki_compile_name(builder->compiler, keys.tag) : 0;

    const char *hidden = NULL;
    Scope scope = action->targets ? scope_of_targets(builder, site.scope, pki_targets_type(action->targets), &hidden)
                                  : *site.scope;
    site.scope = &scope;
    uint32_t problems = pki_assets_report_count(assets);
    read_considerations(builder, keys.considerations, action, site);
    action->node = keys.body      ? pki_builder_add_child(builder, keys.body, site)
                   : keys.methods ? read_methods(builder, keys.methods, site)
                                  : NO_NODE;
    if (hidden && problems != pki_assets_report_count(assets))
        pk_assets_report(assets, item, "'%s' is about an outer target, so it cannot be used under this for_each",
                         hidden);
    if (action->node == NO_NODE) return;
    builder->nodes.at[action->node].action = action;
    pki_builder_name_branch(builder, action->node, action->name);
    uint64_t *kind = &builder->shapes.at[action->node].kind;
    *kind = pki_shape_hash(*kind, action->targets ? action->targets->name : "");
}

void pki_compile_utility(TreeBuilder *builder, uint32_t at, pk_item definition, const char *name, NodeSite site) {
    pk_assets *assets = builder->assets;
    UtilityKeys keys = {0};
    bool sound = pk_item_read(assets, definition, &pki_utility_schema, &keys, NULL, 0);
    uint32_t count = pk_item_count(assets, keys.actions);
    if (sound && !count) pk_assets_report(assets, keys.actions, "a utility set needs at least one action");
    UtilitySet *set = ARENA_NEW(builder->compiler->arena, UtilitySet, 1);
    UtilityAction *actions = ARENA_NEW(builder->compiler->arena, UtilityAction, pki_min_u32(count, PK_MAX_TREE_NODES));
    if (!set || !actions) return;
    *set = (UtilitySet){actions, pki_time(keys.back_off), pki_time(keys.interval), keys.margin};
    builder->nodes.at[at].set = set;
    builder->nodes.at[at].label = pki_builder_text(builder, name);
    Expansion expansion = {site.expansion, definition, *name ? name : "utility"};
    for (uint32_t i = 0; i < count && i < PK_MAX_TREE_NODES && !pki_builder_is_done(builder); i++) {
        pk_item item = pk_item_at(assets, keys.actions, i);
        read_utility_action(builder, item, &actions[i], (NodeSite){at, site.scope, &expansion});
        uint32_t first = 0;
        while (actions[first].name != actions[i].name) first++;
        if (first < i && *actions[i].name)
            pk_assets_report(assets, pk_item_get(assets, item, "name"), "this set has two actions named '%.100s'",
                             actions[i].name);
    }
}
