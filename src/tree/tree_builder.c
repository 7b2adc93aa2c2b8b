/* Adding nodes to the tree that is being compiled, within the stated limits. */
#include "tree/compile.h"

#include "base/hash.h"

#include <stdio.h>

enum {
    MOST_COMPILED_BYTES = 256 << 20,
    /* Compiling stops after this many reports, since a mistake in a subtree is found again at each use. */
    MOST_REPEATED_PROBLEMS = 25 * PK_MAX_PROBLEMS
};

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
                 .branch_name = ""};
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
        if (nodes[at].kind == NODE_IF) shape->kind = pki_shape_hash(shape->kind, nodes[child].branch_name);
        shapes[at].content = pki_hash_word(pki_hash_word(shapes[at].content, shape->kind), shape->heading);
        shapes[at].content = pki_hash_word(shapes[at].content, shape->content);
        /* The host's state may number its children. */
        if (nodes[at].kind == NODE_CUSTOM) shapes[at].kind = pki_hash_word(shapes[at].kind, shape->kind);
    }
}

const Expr *pki_builder_use(TreeBuilder *builder, uint32_t at, const Expr *expr) {
    if (!expr) return NULL;
    builder->tree.serial |= expr->serial;
    builder->tree.scans_allies |= expr->scans_allies;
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

void pki_builder_name_branch(TreeBuilder *builder, uint32_t at, const char *name) {
    if (at == NO_NODE) return;
    builder->nodes.at[at].branch_name = name;
    builder->shapes.at[at].kind = pki_hash_word(builder->shapes.at[at].kind, pki_hash_text(name));
}
