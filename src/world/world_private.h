/* What the world's own files share. */
#ifndef PKI_WORLD_WORLD_PRIVATE_H
#define PKI_WORLD_WORLD_PRIVATE_H

#include "query/query.h"
#include "scene/scene_private.h"

enum {
    MODULE_COUNT = 14
};

extern const Module *const pki_modules[MODULE_COUNT];
extern const Module pki_records_module;

/* The keys of a type that no module reads. */
typedef struct TypeKeys {
    const char *base;
    float speed, radius, crouch_height;
} TypeKeys;

extern const pk_schema pki_type_schema;
void pki_types_compile(Compiler *compiler);

extern const pk_schema pki_requirement_schema;
/* False, with one problem reported for each entry of `requires`, if the game has not registered all that they name. */
bool pki_requirements_are_met(const Compiler *compiler);

pk_status pki_definitions_compile(pk_world *world, pk_assets *assets, Definitions **out);
void pki_definitions_free(pk_world *world, Definitions *defs);
/* Compiles the world's own copy of its assets again. */
pk_status pki_definitions_recompile(pk_world *world);
/* Carries the state over to `next`, which the world then runs on. Unless `level` is null it is exchanged for the
 * world's. On failure nothing has changed hands. */
struct LevelBinding;
pk_status pki_state_reload(pk_world *world, Definitions *next, struct LevelBinding *level);

/* A quick hash, for telling worlds apart. It equals pk_world_hash while there are few agents. */
uint64_t pki_world_fingerprint(const pk_world *world);
/* Null if out of memory. */
Saver *pki_world_saver(const pk_world *world);

size_t pki_state_copy_size(const pk_world *world);
/* Copying back what was copied from this world cannot fail, since its arrays never shrink. */
void pki_state_copy_write(const pk_world *world, uint8_t *out);
void pki_state_copy_read(pk_world *world, const uint8_t *in);
/* Tells every module that the state was replaced. */
void pki_state_restored(pk_world *world);

#endif
