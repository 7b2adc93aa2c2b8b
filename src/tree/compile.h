/* Turning the assets' nodes into a Tree. */
#ifndef PKI_TREE_COMPILE_H
#define PKI_TREE_COMPILE_H

#include "data/boards.h"
#include "tree/node_state.h"
#include "tree/trees.h"

/* A tree or a utility set that is being expanded, to find those that contain themselves. */
typedef struct Expansion {
    const struct Expansion *outer;
    pk_item definition;
    const char *name;
} Expansion;

/* Where a node goes, and what its expressions can name. */
typedef struct NodeSite {
    uint32_t parent; /* or NO_NODE */
    const Scope *scope;
    const Expansion *expansion;
} NodeSite;

/* The array of nodes moves as it grows, so refer to nodes by number. */
typedef struct TreeBuilder {
    Compiler *compiler;
    pk_assets *assets;
    /* pki_compile_node. The readers of single kinds reach it through here, so that the files form no cycle. */
    uint32_t (*read_node)(struct TreeBuilder *builder, pk_item item, NodeSite site);
    ARRAY(Node) nodes;
    ARRAY(NodeShape) shapes;
    ARRAY(FastStep) fast_steps; /* of every tree */
    Tree tree;
    pk_item name; /* where to report what is wrong with the whole tree */
    uint32_t world_nodes, earlier_reports;
    bool tree_is_full, world_is_full; /* a limit was reported, so nothing more is added */
    bool has_events;                  /* some transition of this tree waits for an event */
} TreeBuilder;

/* tree_builder.c */

/* Reads a node of any kind, and returns its number; NO_NODE if it could not be added. */
PKI_INLINE uint32_t pki_builder_add_child(TreeBuilder *builder, pk_item item, NodeSite site) {
    return builder->read_node(builder, item, site);
}

/* True once this tree can take no more nodes, because the compilation has failed. */
bool pki_builder_is_done(const TreeBuilder *builder);
/* NO_NODE past a limit or if out of memory. */
uint32_t pki_builder_add(TreeBuilder *builder, pk_item item, NodeKind kind, const char *kind_name, NodeSite site);
/* Call this after its children are added. */
void pki_builder_close(TreeBuilder *builder, uint32_t at);
/* Names the branch that the node is the root of, so that an edit matches it only with a branch of that name. `name`
 * must last as long as the world, and `at` may be NO_NODE. */
void pki_builder_name_branch(TreeBuilder *builder, uint32_t at, const char *name);
/* An interned copy, which lasts as long as the world. */
const char *pki_builder_text(TreeBuilder *builder, const char *text);
/* Notes that a node evaluates `expr`, which may be null, and returns it. */
const Expr *pki_builder_use(TreeBuilder *builder, uint32_t at, const Expr *expr);
/* Adds a text to a hash, in a way that letter case and spacing do not change. */
uint64_t pki_shape_hash(uint64_t hash, const char *text);
/* False after reporting that `definition` contains itself. */
bool pki_builder_may_expand(TreeBuilder *builder, pk_item at, pk_item definition, const char *name, NodeSite site);

/* compile_nodes.c */

uint32_t pki_compile_node(TreeBuilder *builder, pk_item item, NodeSite site);

/* compile_states.c */

extern const pk_schema pki_state_schema, pki_transition_schema;
/* Fills in the NODE_STATES that is `site.parent`, from the map `node` and its `states`, and adds the states' trees. */
void pki_compile_states(TreeBuilder *builder, pk_item node, pk_item states, NodeSite site);

/* callables.c */

void pki_callables_compile(Compiler *compiler);

/* compile_subtrees.c */

/* The parameters that a tree's definition declares, as a map; no item if it has none. */
pk_item pki_tree_parameters(const pk_assets *assets, pk_item definition);
/* Adds the root of a definition. `call` is the `tree` node that gives its arguments, or no item for a tree on its own.
 */
void pki_compile_tree_body(TreeBuilder *builder, pk_item definition, const char *name, pk_item call, NodeSite site);
/* Whether an expression reads `target`. */
bool pki_expr_reads_target(const Expr *expr);

/* compile_utility.c */

extern const pk_schema pki_tree_schema, pki_utility_schema;
/* Fills in a NODE_UTILITY and adds its actions. */
void pki_compile_utility(TreeBuilder *builder, uint32_t at, pk_item definition, const char *name, NodeSite site);

/* utility_layout.c */

/* Places what a NODE_UTILITY keeps between runs from the offset `at` on, and returns where that ends. */
uint64_t pki_utility_lay_out(Arena *arena, const Node *node, uint64_t at);

/* layout.c */

/* Places the nodes' state and moves them to the arena, as `builder->tree`. */
void pki_tree_lay_out(TreeBuilder *builder);

#endif
