/* Formations: where the slots of a squad lie on open ground. */
#ifndef PKI_SQUAD_FORMATION_H
#define PKI_SQUAD_FORMATION_H

#include "data/registry.h"
#include "picket/squads.h"

typedef struct Formation {
    pk_name name;
    pk_formation_def def;
    pk_item slot_list;
    const Declaration *rule;
} Formation;

extern const pk_schema pki_formation_schema;

void pki_formations_compile(Compiler *compiler);
/* Name zero is the formation of a squad that was given none. Null if there is no such formation. */
const Formation *pki_formation_find(const Definitions *defs, pk_name name);
/* The same for a public call, with its message. */
pk_status pki_check_formation(const pk_world *world, const char *name, const Formation **out);
/* It may call the host. */
void pki_formation_offsets(const Formation *formation, pk_offset *out, uint32_t count);

#endif
