/* The shape of a manifest, shared by its writer and its reader. */
#ifndef PKI_WORLD_MANIFEST_H
#define PKI_WORLD_MANIFEST_H

#include "data/boards.h"
#include "data/registry.h"
#include "picket/manifest.h"

enum {
    MANIFEST_LISTS = 7
};

/* Key i lists the declarations of kind pki_manifest_kinds[i]. */
extern const pk_schema pki_manifest_schema;
extern const DeclarationKind pki_manifest_kinds[MANIFEST_LISTS];

#define MANIFEST_NODE_KINDS "action|dynamic_sequence|decorator|composite|foreign"

#endif
