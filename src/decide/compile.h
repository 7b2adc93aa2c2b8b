/* Turning the assets' nodes into a Tree. */
#ifndef PKI_DECIDE_COMPILE_H
#define PKI_DECIDE_COMPILE_H

#include "decide/tree.h"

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

/* Nodes move as others are added, so they are held by number. */
typedef struct TreeBuilder {
    Compiler *compiler;
    pk_assets *assets;
    ARRAY(Node) nodes;
    ARRAY(NodeShape) shapes;
    ARRAY(Probe) probes; /* of every tree */
    Tree tree;
    pk_item name; /* where to report what is wrong with the whole tree */
    uint32_t world_nodes, earlier_reports;
    bool tree_is_full, world_is_full; /* a limit was reported, so nothing more is added */
} TreeBuilder;

/* compile.c */

/* True once this tree can take no more nodes, because the compilation has failed. */
bool pki_builder_is_done(const TreeBuilder *builder);
/* NO_NODE past a limit or if out of memory. */
uint32_t pki_builder_add(TreeBuilder *builder, pk_item item, NodeKind kind, const char *kind_name, NodeSite site);
/* After its children are added. */
void pki_builder_close(TreeBuilder *builder, uint32_t at);
/* Interned. */
const char *pki_builder_text(TreeBuilder *builder, const char *text);
/* Notes that a node evaluates `expr`, which may be null, and returns it. */
const Expr *pki_builder_use(TreeBuilder *builder, uint32_t at, const Expr *expr);
/* Adds a text to a hash, in a way that letter case and spacing do not change. */
uint64_t pki_shape_hash(uint64_t hash, const char *text);
/* False after reporting that `definition` contains itself. */
bool pki_builder_may_expand(TreeBuilder *builder, pk_item at, pk_item definition, const char *name, NodeSite site);

/* compile_nodes.c: each returns the node's number, or NO_NODE after reporting a problem. */

uint32_t pki_compile_node(TreeBuilder *builder, pk_item item, NodeSite site);
/* A parallel of a list's nodes. */
uint32_t pki_compile_methods(TreeBuilder *builder, pk_item list, NodeSite site);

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

/* layout.c */

/* Places the nodes' state and moves them to the arena, as `builder->tree`. */
void pki_tree_lay_out(TreeBuilder *builder);

#endif
