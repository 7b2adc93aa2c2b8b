/* Compiling the `trees` and `utility` sections and the brain of each type. */
#include "tree/compile.h"

enum {
    DEEPEST_TARGET_SEARCH = 4 * PK_MAX_TREE_DEPTH
};

static const pk_key decide_section_keys[] = {
    {"trees", PK_KEY_NAMED, .description = "Behaviour trees: each a node, or `parameters` and `do`.",
     .nested = &pki_tree_schema},
    {"utility", PK_KEY_NAMED, .description = "Utility sets.", .nested = &pki_utility_schema},
};
const pk_schema pki_decide_sections = PK_SCHEMA("file", decide_section_keys);

typedef struct BrainKeys {
    pk_item tree, utility;
    double think_interval;
} BrainKeys;

static const pk_key brain_keys[] = {
    PK_KEY(BrainKeys, tree, NODE, NULL, "Its brain: a tree's name, or a list or a map that is a tree.",
           .words = "trees"),
    PK_KEY(BrainKeys, utility, ANY, NULL, "Its brain, in place of a tree: a utility set, or the name of one.",
           .words = "utility", .nested = &pki_utility_schema),
    PK_KEY(BrainKeys, think_interval, DOUBLE, "0", "Seconds between ticks of its brain; 0 is every step.",
           .max = PK_MAX_DT),
};
const pk_schema pki_brain_type_keys = PK_SCHEMA("type", brain_keys);

/* Every named tree and set is also compiled on its own. If an action with `for_each` runs it, it may read `target`, so
 * the type of that is found beforehand. */
typedef struct TargetUses {
    const pk_world *world;
    const pk_assets *assets;
    pk_item sections[2];
    uint8_t *types; /* by the item of a definition */
    uint32_t item_limit;
} TargetUses;

static void find_target_uses(TargetUses *uses, pk_item item, pk_type target, uint32_t depth) {
    static const char *const keys[] = {"tree", "utility"};
    const pk_assets *assets = uses->assets;
    if (depth > DEEPEST_TARGET_SEARCH) return;
    if (pk_item_get_kind(assets, item) == PK_ITEM_MAP) {
        const char *list = pk_item_get_text(assets, pk_item_get(assets, item, "for_each"));
        const Declaration *targets = list ? pki_declaration_find(uses->world, DECLARATION_TARGETS, list) : NULL;
        if (targets) target = pki_targets_type(targets);
        for (uint32_t i = 0; target && i < PK_COUNT(keys); i++) {
            const char *name = pk_item_get_text(assets, pk_item_get(assets, item, keys[i]));
            pk_item definition = pk_item_find(assets, uses->sections[i], name);
            if (!definition || uses->types[definition]) continue;
            uses->types[definition] = (uint8_t)target;
            find_target_uses(uses, definition, target, depth + 1);
        }
    }
    for (uint32_t i = 0; i < pk_item_count(assets, item); i++)
        find_target_uses(uses, pk_item_at(assets, item, i), target, depth + 1);
}

static bool collect_target_uses(Compiler *compiler, TargetUses *uses) {
    *uses = (TargetUses){compiler->world,
                         compiler->assets,
                         {pki_compile_section(compiler, "trees"), pki_compile_section(compiler, "utility")}};
    for (uint32_t s = 0; s < PK_COUNT(uses->sections); s++)
        for (uint32_t i = 0; i < pk_item_count(uses->assets, uses->sections[s]); i++)
            uses->item_limit = pki_max_u32(uses->item_limit, pk_item_at(uses->assets, uses->sections[s], i));
    uses->types = pki_alloc(&compiler->world->allocator, (size_t)uses->item_limit + 1, 1);
    if (!uses->types) return false;
    for (uint32_t s = 0; s < PK_COUNT(uses->sections); s++) find_target_uses(uses, uses->sections[s], PK_TYPE_NONE, 0);
    find_target_uses(uses, pki_compile_section(compiler, "types"), PK_TYPE_NONE, 0);
    return true;
}

typedef struct TreeSource {
    TreeSection section;
    pk_name name;
    pk_item key, definition;
    bool is_utility;
    pk_type target;
} TreeSource;

static uint32_t compile_tree(TreeBuilder *builder, const TreeSource *source) {
    DecideDefs *defs = builder->compiler->defs->decide;
    const char *name = pki_text(builder->compiler->world, source->name);
    builder->nodes.count = builder->shapes.count = 0;
    builder->tree = (Tree){.name = source->name, .section = source->section, .inbox = PKI_NONE, .runnable = true};
    builder->name = source->key;
    builder->tree_is_full = builder->has_events = false;
    NodeSite site = {NO_NODE, &(Scope){.target = source->target}, NULL};
    if (!source->is_utility) {
        pki_compile_tree_body(builder, source->definition, name, 0, site);
    } else if (pki_builder_add(builder, source->definition, NODE_UTILITY, "utility", site) != NO_NODE) {
        pki_compile_utility(builder, 0, source->definition, name, site);
        pki_builder_close(builder, 0);
    }
    if (pk_assets_status(builder->assets) == PK_OK && !builder->compiler->arena->failed) pki_tree_lay_out(builder);
    defs->trees[defs->tree_count] = builder->tree;
    return defs->tree_count++;
}

static void compile_tree_section(TreeBuilder *builder, const TargetUses *uses, TreeSection section) {
    pk_assets *assets = builder->assets;
    pk_item map = uses->sections[section];
    for (uint32_t i = 0; i < pk_item_count(assets, map); i++) {
        pk_item key = pk_item_key_at(assets, map, i), definition = pk_item_at(assets, map, i);
        pk_name name = pki_compile_name(builder->compiler, pk_item_get_text(assets, key));
        if (!*pk_item_get_text(assets, key)) pk_assets_report(assets, key, "this definition needs a name");
        compile_tree(builder, &(TreeSource){section, name, key, definition, section == TREE_OF_UTILITY,
                                            uses->types[definition]});
    }
}

static void index_tree_names(Compiler *compiler, DecideDefs *defs) {
    uint32_t limit = 0;
    for (uint32_t i = 0; i < defs->tree_count; i++) limit = pki_max_u32(limit, defs->trees[i].name + 1);
    defs->by_name = pki_arena_alloc(compiler->arena, limit, sizeof *defs->by_name);
    if (!defs->by_name) return;
    defs->name_limit = limit;
    for (uint32_t i = 0; i < defs->tree_count; i++) defs->by_name[defs->trees[i].name][defs->trees[i].section] = i + 1;
}

static uint32_t named_brain(TreeBuilder *builder, pk_item item, TreeSection section) {
    const char *name = pk_item_get_text(builder->assets, item);
    if (!pki_item_definition(builder->assets, item, section == TREE_OF_TREES ? "trees" : "utility", name))
        return PKI_NONE;
    uint32_t tree = pki_tree_find(builder->compiler->defs->decide, section, pki_compile_name(builder->compiler, name));
    if (tree == PKI_NONE && !builder->compiler->arena->failed)
        pk_assets_report(builder->assets, item, "the tree '%.60s' needs arguments: write {tree: %.60s, NAME: VALUE}",
                         name, name);
    return tree;
}

/* The trees that are written inside types. One is compiled once, however many types inherit it. */
typedef struct InlineTrees {
    uint32_t (*by_item)[2]; /* for each item, one more than the number of the tree, and of the set, made from it */
} InlineTrees;

static uint32_t inline_brain(TreeBuilder *builder, const InlineTrees *compiled, const Type *type, pk_item item,
                             bool is_utility) {
    uint32_t *number = &compiled->by_item[item][is_utility];
    if (!*number) *number = 1 + compile_tree(builder, &(TreeSource){TREE_OF_TYPES, type->name, item, item, is_utility});
    return *number - 1;
}

static TypeBrain compile_type_brain(TreeBuilder *builder, const InlineTrees *compiled, const Type *type) {
    pk_assets *assets = builder->assets;
    BrainKeys keys = {0};
    pki_item_read_part(assets, type->item, &pki_brain_type_keys, &keys);
    TypeBrain brain = {PKI_NONE, pki_time(keys.think_interval)};
    bool has_tree = pk_item_get_kind(assets, keys.tree) > PK_ITEM_NULL;
    bool has_set = pk_item_get_kind(assets, keys.utility) > PK_ITEM_NULL;
    pk_item item = has_set ? keys.utility : keys.tree;
    if (has_tree && has_set)
        pk_assets_report(assets, item, "an agent has one brain: give 'tree' or 'utility', or put the set in the tree");
    else if (pk_item_get_text(assets, item))
        brain.tree = named_brain(builder, item, has_set ? TREE_OF_UTILITY : TREE_OF_TREES);
    else if (has_tree || has_set)
        brain.tree = inline_brain(builder, compiled, type, item, has_set);
    if (brain.tree != PKI_NONE && !builder->compiler->defs->decide->trees[brain.tree].runnable)
        pk_assets_report(assets, item, "each parameter of an agent's own tree needs a default");
    return brain;
}

/* Types that state a brain come before those that inherit one, so that a shared tree has the name of its author. */
static void compile_type_brains(TreeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    const Definitions *all = compiler->defs;
    const pk_assets *assets = builder->assets;
    uint32_t last_item = 0;
    for (uint32_t i = 0; i < all->type_count; i++)
        last_item = pki_max_u32(last_item, pki_max_u32(pk_item_get(assets, all->types[i].item, "tree"),
                                                       pk_item_get(assets, all->types[i].item, "utility")));
    InlineTrees compiled = {pki_alloc(&compiler->world->allocator, (size_t)last_item + 1, sizeof *compiled.by_item)};
    compiler->arena->failed |= !compiled.by_item;
    pk_item section = pki_compile_section(compiler, "types");
    for (int inherited = 0; compiled.by_item && inherited < 2; inherited++)
        for (uint32_t i = 0; i < all->type_count; i++) {
            pk_item written = i ? pk_item_at(assets, section, i - 1) : 0;
            bool states_brain = pk_item_get(assets, written, "tree") || pk_item_get(assets, written, "utility");
            if (states_brain != inherited)
                all->decide->types[i] = compile_type_brain(builder, &compiled, &all->types[i]);
        }
    pki_free(&compiler->world->allocator, compiled.by_item);
}

void pki_decide_compile(Compiler *compiler) {
    Definitions *all = compiler->defs;
    DecideDefs *defs = all->decide = ARENA_NEW(compiler->arena, DecideDefs, 1);
    TargetUses uses;
    if (!defs || !collect_target_uses(compiler, &uses)) {
        compiler->arena->failed = true;
        return;
    }
    uint32_t most_trees = all->type_count + pk_item_count(compiler->assets, uses.sections[TREE_OF_TREES]) +
                          pk_item_count(compiler->assets, uses.sections[TREE_OF_UTILITY]);
    defs->trees = ARENA_NEW(compiler->arena, Tree, most_trees);
    defs->types = ARENA_NEW(compiler->arena, TypeBrain, all->type_count);
    pki_callables_compile(compiler);
    TreeBuilder builder = {compiler, compiler->assets, pki_compile_node,
                           .earlier_reports = pki_assets_report_count(compiler->assets)};
    if (!compiler->arena->failed) {
        compile_tree_section(&builder, &uses, TREE_OF_TREES);
        compile_tree_section(&builder, &uses, TREE_OF_UTILITY);
        index_tree_names(compiler, defs);
        compile_type_brains(&builder);
    }
    const pk_allocator *allocator = &compiler->world->allocator;
    defs->fast_steps =
        pki_arena_copy(compiler->arena, builder.fast_steps.at, builder.fast_steps.count, sizeof(FastStep));
    ARRAY_FREE(allocator, builder.fast_steps);
    ARRAY_FREE(allocator, builder.nodes);
    ARRAY_FREE(allocator, builder.shapes);
    pki_free(allocator, uses.types);
}
