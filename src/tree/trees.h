/* The tree compiler, as the rest of the core sees it. */
#ifndef PKI_TREE_TREES_H
#define PKI_TREE_TREES_H

#include "data/registry.h"
#include "picket/nodes.h"

/* The `trees` and `utility` sections, and the keys that give a type its brain. */
extern const pk_schema pki_decide_sections, pki_brain_type_keys;
/* Fills Definitions.decide. */
void pki_decide_compile(Compiler *compiler);

/* The keys of each kind of node that is part of the language. Null past the last. */
const pk_schema *pki_node_schema_at(uint32_t index);

/* Declares built-in decorators and composites. `size` need not be set. */
bool pki_declare_nodes(pk_world *world, const pk_node_def *defs, uint32_t count);
/* The def that a DECLARATION_NODE whose variant is not zero was registered with. It points into the declaration. */
void pki_node_describe(const Declaration *declaration, pk_node_def *out);

#endif
