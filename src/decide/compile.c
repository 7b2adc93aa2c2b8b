/* Compiling the `trees` and `utility` sections and the brain of each type, within the stated limits. */
#include "decide/compile.h"

#include "base/hash.h"

#include <stdio.h>

enum {
    MOST_COMPILED_BYTES = 256 << 20,
    /* A mistake in a subtree is found again at each use. */
    MOST_REPEATED_PROBLEMS = 25 * PK_MAX_PROBLEMS,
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

const char *pki_builder_text(TreeBuilder *builder, const char *text) {
    return pki_text(builder->compiler->world, pki_compile_name(builder->compiler, text));
}

uint64_t pki_shape_hash(uint64_t hash, const char *text) {
    for (; *text; text++)
        if ((uint8_t)*text > ' ') hash = pki_hash_word(hash, (uint8_t)*text + (*text >= 'A' && *text <= 'Z' ? 32u : 0));
    return pki_hash_word(hash, 0);
}

bool pki_builder_is_done(const TreeBuilder *builder) {
    return builder->tree_is_full || builder->world_is_full || builder->compiler->arena->failed ||
           pki_assets_report_count(builder->assets) - builder->earlier_reports > MOST_REPEATED_PROBLEMS;
}

static bool builder_has_room(TreeBuilder *builder, pk_item item, uint32_t depth) {
    if (pki_builder_is_done(builder)) return false;
    if (builder->world_nodes == PK_MAX_NODES || builder->compiler->arena->total > MOST_COMPILED_BYTES) {
        pk_assets_report(builder->assets, builder->name,
                         "with this tree, the trees have more than %d nodes or take more than %d MiB", PK_MAX_NODES,
                         MOST_COMPILED_BYTES >> 20);
        builder->world_is_full = true;
    } else if (builder->nodes.count == PK_MAX_TREE_NODES) {
        pk_assets_report(builder->assets, builder->name, "this tree has more than %d nodes, counting its subtrees",
                         PK_MAX_TREE_NODES);
        builder->tree_is_full = true;
    } else if (depth == PK_MAX_TREE_DEPTH) {
        pk_assets_report(builder->assets, item, "nodes are nested more than %d deep here, counting subtrees",
                         PK_MAX_TREE_DEPTH);
        builder->tree_is_full = true;
    }
    return !builder->tree_is_full && !builder->world_is_full;
}

uint32_t pki_builder_add(TreeBuilder *builder, pk_item item, NodeKind kind, const char *kind_name, NodeSite site) {
    uint32_t depth = site.parent == NO_NODE ? 0 : builder->nodes.at[site.parent].depth + 1u;
    if (!builder_has_room(builder, item, depth)) return NO_NODE;
    const pk_allocator *allocator = &builder->compiler->world->allocator;
    Node node = {.parent = (uint16_t)site.parent,
                 .kind = (uint8_t)kind,
                 .depth = (uint16_t)depth,
                 .item = item,
                 .kind_name = kind_name,
                 .label = "",
                 .branch = ""};
    NodeShape shape = {.kind = pki_shape_hash(0, kind_name), .parent = node.parent};
    if (!ARRAY_PUSH(allocator, builder->shapes, shape) || !ARRAY_PUSH(allocator, builder->nodes, node)) {
        builder->compiler->arena->failed = true;
        return NO_NODE;
    }
    if (site.parent != NO_NODE) builder->nodes.at[site.parent].child_count++;
    builder->world_nodes++;
    return builder->nodes.count - 1;
}

void pki_builder_close(TreeBuilder *builder, uint32_t at) {
    Node *nodes = builder->nodes.at;
    NodeShape *shapes = builder->shapes.at;
    nodes[at].end = (uint16_t)builder->nodes.count;
    shapes[at].heading = pki_shape_hash(0, nodes[at].label);
    shapes[at].content = pki_shape_hash(shapes[at].content, nodes[at].label);
    for (uint32_t child = at + 1; child < nodes[at].end; child = nodes[child].end) {
        NodeShape *shape = &shapes[child];
        shape->heading = pki_shape_hash(shape->heading, nodes[child].when ? nodes[child].when->text : "");
        if (nodes[at].kind == NODE_IF) shape->kind = pki_shape_hash(shape->kind, nodes[child].branch);
        shapes[at].content = pki_hash_word(pki_hash_word(shapes[at].content, shape->kind), shape->heading);
        shapes[at].content = pki_hash_word(shapes[at].content, shape->content);
        /* The host's state may number its children. */
        if (nodes[at].kind == NODE_CUSTOM) shapes[at].kind = pki_hash_word(shapes[at].kind, shape->kind);
    }
}

const Expr *pki_builder_use(TreeBuilder *builder, uint32_t at, const Expr *expr) {
    if (!expr) return NULL;
    builder->tree.serial |= expr->serial;
    builder->shapes.at[at].content = pki_shape_hash(builder->shapes.at[at].content, expr->text);
    return expr;
}

static void append_expansion_path(const Expansion *expansion, pk_item first, char *path, size_t size) {
    if (expansion->definition != first) append_expansion_path(expansion->outer, first, path, size);
    snprintf(path + strlen(path), size - strlen(path), "%.60s -> ", expansion->name);
}

bool pki_builder_may_expand(TreeBuilder *builder, pk_item at, pk_item definition, const char *name, NodeSite site) {
    const Expansion *same = site.expansion;
    while (same && same->definition != definition) same = same->outer;
    if (!same) return true;
    char path[300] = "";
    append_expansion_path(site.expansion, definition, path, sizeof path);
    pk_assets_report(builder->assets, at, "'%.60s' contains itself, in a cycle: %s%.60s", name, path, name);
    return false;
}

/* What `target` is in each tree and set that an action with `for_each` runs, so that it also compiles on its own. */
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
    builder->tree = (Tree){.name = source->name, .section = source->section, .runnable = true};
    builder->name = source->key;
    builder->tree_is_full = false;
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

static TypeBrain compile_type_brain(TreeBuilder *builder, const Type *type) {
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
        brain.tree = compile_tree(builder, &(TreeSource){TREE_OF_TYPES, type->name, item, item, has_set});
    if (brain.tree != PKI_NONE && !builder->compiler->defs->decide->trees[brain.tree].runnable)
        pk_assets_report(assets, item, "each parameter of an agent's own tree needs a default");
    return brain;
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
    TreeBuilder builder = {compiler, compiler->assets, .earlier_reports = pki_assets_report_count(compiler->assets)};
    if (!compiler->arena->failed) {
        compile_tree_section(&builder, &uses, TREE_OF_TREES);
        compile_tree_section(&builder, &uses, TREE_OF_UTILITY);
        index_tree_names(compiler, defs);
        for (uint32_t i = 0; i < all->type_count; i++) defs->types[i] = compile_type_brain(&builder, &all->types[i]);
    }
    const pk_allocator *allocator = &compiler->world->allocator;
    defs->probes = pki_arena_copy(compiler->arena, builder.probes.at, builder.probes.count, sizeof(Probe));
    ARRAY_FREE(allocator, builder.probes);
    ARRAY_FREE(allocator, builder.nodes);
    ARRAY_FREE(allocator, builder.shapes);
    pki_free(allocator, uses.types);
}
