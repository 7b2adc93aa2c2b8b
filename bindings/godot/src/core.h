/* PicketCore, the one class of the extension: a pk_world for the add-on's scripts. Games use the nodes instead.
 *
 * The world runs in metres, in Godot's 3D axes. For a 2D scene, positions and lengths are converted as they cross:
 * Vector2(x, y) in pixels is (x, 0, y) in metres. Ids cross as ints, and structs as Dictionaries. */
#ifndef PICKET_GODOT_CORE_H
#define PICKET_GODOT_CORE_H

#include "engine.h"
#include "picket/picket.h"

/* The Callables that the world's script gives to `open`, in order. */
typedef enum Hook {
    HOOK_READ_FILE,    /* (path) -> PackedByteArray, or null */
    HOOK_RAY,          /* (from, to, purpose) -> whether it is clear */
    HOOK_INPUT,        /* (name, agent, args) -> value */
    HOOK_ACTION_START, /* (name, agent, args) -> task */
    HOOK_ACTION_TICK,  /* (task) -> pk_result */
    HOOK_ACTION_STOP,  /* (task, reason) */
    HOOK_RECORDED,     /* (bytes) -> whether they were written */
    HOOK_BLOCKED,      /* (agent, velocity): a 3D character body has walked into something */
    HOOK_COUNT
} Hook;

/* A chain of allocations that are freed together. */
typedef struct Block {
    struct Block *next;
    max_align_t bytes[];
} Block;

typedef struct Core {
    pk_world *world;
    pk_level *level;
    pk_recorder *recorder;
    bool is_2d;
    float units_per_metre;
    Variant hooks[HOOK_COUNT];
    pk_context *action; /* of the script's action that is being ticked, or null */
    Block *kept;        /* lasts as long as the world */
    struct Body *bodies;
    uint32_t body_count, body_capacity;
} Core;

/* One call of a method. If it leaves `result` null, the script gets whether it succeeded. */
typedef struct Call {
    Core *core;
    pk_world *world;
    const GDExtensionConstVariantPtr *args;
    GDExtensionInt arg_count;
    Variant result;
    Block *scratch; /* freed when the call returns */
    pk_error error; /* printed in place of the world's own message, if it is set */
} Call;

typedef struct Method {
    const char *name;
    pk_status (*run)(Call *call);
} Method;

/* Each list ends with a null name. */
extern const Method agent_methods[], asset_methods[], body_methods[], draw_methods[], level_methods[], script_methods[],
    sense_methods[], squad_methods[], world_methods[];

/* Frees all that it holds. */
void core_close(Core *core);
/* Finds the engine's methods that move bodies. */
void bodies_bind(void);

#endif
