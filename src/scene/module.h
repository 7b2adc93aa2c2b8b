/* What a module gives the world. Any hook may be null. world/modules.c lists the modules; hooks run in that order, and
 * `remove` and `destroy` in the reverse. */
#ifndef PKI_SCENE_MODULE_H
#define PKI_SCENE_MODULE_H

#include "base/document.h"
#include "scene/archive.h"
#include "scene/jobs.h"
#include "scene/query_types.h"

/* One compilation of the assets. The world still runs on `world->defs`; the new ones are `defs`. */
typedef struct Compiler {
    pk_world *world;
    pk_assets *assets; /* report problems here, and go on */
    Definitions *defs;
    Arena *arena; /* of `defs`. Its failure fails the compilation, so on null just stop. */
} Compiler;

/* Zero, and the arena marked as failed, if out of memory. Texts of the assets do not outlive the compilation: keep a
 * name, or pki_text of it. */
pk_name pki_compile_name(Compiler *compiler, const char *text);
/* A top-level map of named definitions, or no item. Anything else there has been reported already. */
pk_item pki_compile_section(const Compiler *compiler, const char *section);
/* Gives a position that was written as [x, z] its height. */
Vec3 pki_compile_position(const Compiler *compiler, Vec3 read);

/* The status of the assets; their first problem, if any, becomes the world's message. */
pk_status pki_check_assets(pk_world *world, const pk_assets *assets);

typedef struct Module {
    const char *name; /* its group in a save */
    /* Top-level keys that it compiles, each PK_KEY_NAMED, PK_KEY_LIST or PK_KEY_MAP with its `nested` schema. */
    const pk_schema *sections;
    /* Keys of a type that it reads, with pki_item_read_part on each Type's `item`. */
    const pk_schema *type_keys;
    Asker asker;

    /* False if out of memory. `destroy` is called even then. */
    bool (*create)(pk_world *world);
    void (*destroy)(pk_world *world);
    /* Types are compiled before any module. Also called with empty assets when the world is created. */
    void (*compile)(Compiler *compiler);
    /* Called after the module's columns are zeroed. If any module fails, `remove` is called for it and for those
     * before it, so `remove` must accept a half-made agent. */
    pk_status (*spawn)(pk_world *world, uint32_t index);
    /* The agent is still alive. The host may be called. */
    void (*remove)(pk_world *world, uint32_t index);
    /* The host set the agent's position. */
    void (*placed)(pk_world *world, uint32_t index);
    /* On load, agents are already in place, but `spawn` is not called: the module's declared arrays are empty, its
     * columns are zero and its fixed state is as it was. The host must not be called. */
    void (*archive)(pk_world *world, Archive *archive);
    /* Just before a live reload saves the state, swaps the definitions and loads it again: the moment to stop nodes
     * that will not fit `next`. The host may be called. */
    void (*before_reload)(pk_world *world, const Definitions *next);
    /* The state was replaced, by a load, a reload or a snapshot: drop or rebuild caches. */
    void (*restored)(pk_world *world);
    void (*answer)(pk_world *world, const Query *query, const Answer *answer);
    /* The level module's: the floor's height under a point, the lowest if there are several. */
    Vec3 (*floor)(const pk_world *world, Vec3 point);
} Module;

#endif
