/* A world's level as it is now, and the questions that it answers. Each call accepts a world with no level, and all
 * that take a const world may run in any job. */
#ifndef PKI_LEVEL_LEVEL_STATE_H
#define PKI_LEVEL_LEVEL_STATE_H

#include "level/shape_defs.h"
#include "path/view.h"
#include "scene/module.h"

extern const Module pki_level_module;

/* Saves hold these numbers. */
enum {
    SHAPE_ALIVE = 1,
    SHAPE_ON = 2,
    SHAPE_OF_LEVEL = 4, /* once removed it keeps its place in the list, so that a load does not bring it back */
    SHAPE_PLACED = 8,   /* the game has moved it, so it stays there when the level changes */
    SHAPE_TUNED = 16,   /* likewise for an area's effects */
    SHAPE_MOVING = 32,  /* it was moved a moment ago */
    SHAPE_LEAVING = 64, /* it has not yet cleared the place where it was at rest */
    SHAPE_TRAVELS = 128 /* it has been moved in one step after another */
};

/* An obstacle or an area. */
typedef struct Shape {
    uint32_t generation, flags;
    pk_name name, tag; /* an unnamed one of the level's is "#1", "#2" ... */
    float cost, speed, opacity;
    PlanBox rested, announced; /* where it was last at rest, and where paths last heard that it was */
    PrismShape form;
    Time moved_at;
} Shape;

/* Saves hold these numbers. */
enum {
    CHANGE_BLOCKS = 1,   /* a path through it may be cut */
    CHANGE_REPRICES = 2, /* a path through it must be planned again */
    CHANGE_OPENS = 4,    /* there may be a shorter way through it */
    CHANGE_MOVES_ON = 8, /* something that is still moving has left it, which matters only to those held up there */
    CHANGE_PASSES = 16   /* an obstacle is travelling through it, which may cut the paths of those nearby */
};

/* A place where the level has changed since paths were last checked. */
typedef struct LevelChange {
    PlanBox box;
    uint32_t kinds;
} LevelChange;

/* An open door that will close by itself. */
typedef struct DoorClosing {
    Time at;
    pk_name name;
    uint32_t door;
} DoorClosing;

/* A door, a lock, a lamp or a connection in a save. */
typedef struct SavedSwitch {
    pk_name name;
    bool set;
    pk_name team; /* of whoever opened a door */
} SavedSwitch;

/* Who left a door open. */
typedef struct DoorOpener {
    pk_name team;
    uint32_t is_agent; /* 0 if the door is shut, or the game opened it */
} DoorOpener;

/* What a world holds for one particular level. */
typedef struct LevelBinding {
    const pk_level *level;
    NavScratch *scratch[PK_MAX_WORKERS];
    NavScratch *resumed_scratch; /* for the one search that goes on over several steps */
    ARRAY(pk_name) names;        /* of the doors, then the lights, then the connections */
} LevelBinding;

/* Where the last load's save was made. */
typedef enum SaveOrigin {
    SAVED_HERE,
    SAVED_ELSEWHERE,
    SAVED_UNKNOWN /* saves of format 1 do not say */
} SaveOrigin;

/* It never changes while jobs are running. */
typedef struct LevelState {
    /* State. */
    ARRAY(bool) door_open; /* by index */
    ARRAY(bool) door_locked;
    ARRAY(DoorOpener) door_openers;
    ARRAY(bool) light_on;
    ARRAY(bool) connection_on;
    ARRAY(DoorClosing) closings;
    ARRAY(Shape) shapes[SHAPE_KINDS]; /* by index, the removed included */
    ARRAY(LevelChange) changes;
    struct LevelFacts {
        float ambient_light;
        uint32_t door_version; /* goes up at every change that matters to paths; saved and hashed */
        uint32_t closed_doors;
        uint32_t moving_shapes;
    } facts;

    /* Caches. */
    LevelBinding bound;
    NavOverlay overlay; /* its prisms have the indices of the shapes and the doors */
    NavGates gates;
    uint32_t edition;      /* goes up at every change at all */
    uint32_t path_edition; /* at those that a paused search must start again for */
    uint32_t exchanges;    /* how often the world has been given a level: for caches that depend on which it has */
    SaveOrigin origin;
    ARRAY(SavedSwitch) switches; /* room for any kind on its way to or from a save */
} LevelState;

/* What a type may use, and at what cost. */
typedef struct WalkerType {
    uint64_t keys; /* a bit for each of the level's `key_names` that is the type's own or a base's */
    const AreaCost *costs;
    uint32_t cost_count;
    bool opens_doors;
} WalkerType;

typedef struct LevelDefs {
    WalkerType *walkers; /* by type */
    pk_name *priced;     /* the tags that some type has a cost for */
    uint32_t priced_count;
} LevelDefs;

PKI_INLINE PrismSet *pki_shape_prisms(LevelState *state, ShapeKind kind) {
    return kind == SHAPE_AREA ? &state->overlay.areas : &state->overlay.obstacles;
}

PKI_INLINE pk_obstacle_id pki_obstacle_id(const LevelState *state, uint32_t index) {
    return (pk_obstacle_id){index == PKI_NONE ? 0 : pki_id(index, state->shapes[SHAPE_OBSTACLE].at[index].generation)};
}

/* The navmesh with its doors and connections as they are now, and this job context's scratch. */
PKI_INLINE Nav pki_level_nav(const JobContext *job) {
    const pk_world *world = job->world;
    const LevelState *state = world->level_state;
    return (Nav){world->level ? world->level->navmesh : NULL,
                 state->door_open.at,
                 state->bound.scratch[job->worker],
                 {&state->gates, 0, state->path_edition, false}};
}

/* How far a body keeps from walls and obstacles: never less than the navmesh does, and nothing in an exact level. */
PKI_INLINE float pki_level_clearance(const pk_level *level, float radius) {
    float least = level ? level->agent_radius : LEVEL_USUAL_AGENT_RADIUS;
    return least > 0 && radius > least + 0.01f ? radius : least;
}

/* The level as a walker of some type and radius finds it. */
PKI_INLINE NavView pki_level_view(const JobContext *job, uint32_t type, float radius) {
    const pk_world *world = job->world;
    const pk_level *level = world->level;
    const WalkerType *walker = &world->defs->level->walkers[type];
    NavView view = {pki_level_nav(job),
                    &world->level_state->overlay,
                    pki_level_clearance(level, radius),
                    .opens_doors = walker->opens_doors,
                    .cost_count = walker->cost_count,
                    .costs = walker->costs};
    view.nav.filter.keys = walker->keys;
    if (view.nav.mesh) {
        view.extra = view.clearance - level->agent_radius;
        view.square_walls = level->cells_block_sight;
    }
    return view;
}

/* The whole path from one point to another. It is partial if the goal is out of reach from where it ends. */
void pki_level_find_path(const NavView *view, Vec3 from, Vec3 to, NavPath *path);

/* level_state.c */

/* Gets ready for a level, which may be null. False if out of memory; release the binding either way. */
bool pki_level_prepare(pk_world *world, const pk_level *level, LevelBinding *binding);
/* Swaps the world's level for the binding's. The state must then be loaded or restored. */
void pki_level_exchange(pk_world *world, LevelBinding *binding);
void pki_level_release(pk_world *world, LevelBinding *binding);
/* At the start of a step: closes the doors that are due, and notes which shapes have come to rest. */
void pki_level_step(pk_world *world);

/* sight.c */

/* Whether nothing lies strictly between two points. */
bool pki_ray_clear(const pk_world *world, Vec3 from, Vec3 to);
/* Whether no wall or closed door does; obstacles are left out. */
bool pki_ray_passes_level(const pk_world *world, const Ray *ray);
/* As pki_ray_clear for many, at about half the cost each from 16 or so. */
void pki_rays_clear(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear);
/* The same, and often cheaper again, for 1 to MOST_FAN_RAYS rays that have one `from`. It returns a bit for each. */
uint32_t pki_fan_clear(const pk_world *world, const Ray *rays, uint32_t count);
/* The first thing on the way, `to` included; `point` is in internal space. */
pk_ray_hit pki_ray_cast(const pk_world *world, Vec3 from, Vec3 to);

/* From 0 to 1. Distances run to `position`, and shadow rays to `height` above it. A PK_QUERY_LIGHT takes the height
 * from its `to`, if that is straight above `from`. */
float pki_light_at(const pk_world *world, Vec3 position, float height);

#endif
