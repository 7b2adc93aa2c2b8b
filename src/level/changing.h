/* The parts of a level that change: obstacles, areas, doors and connections, and the notices that paths get of them. */
#ifndef PKI_LEVEL_CHANGING_H
#define PKI_LEVEL_CHANGING_H

#include "level/level_state.h"

/* changes.c */

enum {
    LEVEL_MOST_CHANGES = 32 /* more are merged */
};

/* Tells paths of a change, given by CHANGE_ flags. */
void pki_level_note_change(LevelState *state, PlanBox box, uint32_t kinds);
/* What the changes noted so far mean for one path. */
PathEffect pki_level_change_effect(const LevelState *state, const NavView *view, const PathOutline *path);
void pki_changes_archive(pk_world *world, Archive *archive);

/* gates.c: doors, their locks, and connections */

/* At once. `agent` moved it, and may be null. */
void pki_door_move(pk_world *world, uint32_t door, bool open, pk_agent_id agent);
/* The same when the phase is over, from any job. */
void pki_door_move_later(JobContext *job, uint32_t door, bool open, pk_agent_id agent);
void pki_doors_close_due(pk_world *world);
/* Whether a body stands where the door would close. */
bool pki_doorway_is_taken(const pk_world *world, uint32_t door);
/* Switches a lamp when the phase is over, from any job. */
void pki_light_switch_later(JobContext *job, uint32_t light, bool on);

/* shapes.c */

/* Adds the level's own, but for those marked in `present`, which may be null. False if out of memory. */
bool pki_shapes_add_of_level(pk_world *world, ShapeKind kind, const bool *present);
/* How the level defines one. False if out of memory. */
bool pki_shape_of_level(pk_world *world, ShapeKind kind, uint32_t index, Shape *out);
/* False if out of memory. */
bool pki_shapes_reserve(pk_world *world, ShapeKind kind, uint32_t index, uint32_t corner_count);
/* Makes the prisms again from the state. */
void pki_shapes_rebuild(LevelState *state);
void pki_shapes_come_to_rest(pk_world *world);
/* Empty for an unnamed one. */
const char *pki_shape_name(const pk_world *world, const Shape *shape);

/* Each takes checked input. */
pk_status pki_shape_create(pk_world *world, ShapeKind kind, const pk_area_def *def, uint64_t *id);
void pki_shape_remove(pk_world *world, ShapeKind kind, uint32_t index);
void pki_shape_place(pk_world *world, ShapeKind kind, uint32_t index, Vec3 at, float facing);
void pki_shape_switch(pk_world *world, ShapeKind kind, uint32_t index, bool on);
void pki_area_tune(pk_world *world, uint32_t index, float cost, float speed, float opacity);
/* The index of the living one with this name, or PKI_NONE. */
uint32_t pki_shape_find(const pk_world *world, ShapeKind kind, const char *name);

/* shapes_archive.c */

void pki_shapes_archive(pk_world *world, Archive *archive);

/* shape_queries.c. All may run in any job. To go through the obstacles in some part of the level, with their sides
 * and heights, use pki_prisms_scan on the overlay's `obstacles`. */

/* Whether an obstacle lies strictly between the ends of a ray. */
bool pki_obstacles_block(const pk_world *world, const Ray *ray);
/* The same for the rays of one look, with one scan for all. Of the set `open`, returns those that are not blocked. */
uint32_t pki_obstacles_test_fan(const pk_world *world, const Ray *rays, uint32_t open);
/* The first obstacle after the ray's start and no further than `*fraction`, which it lowers; or PKI_NONE. */
uint32_t pki_obstacles_cast(const pk_world *world, const Ray *ray, double *fraction);
/* The share of visibility that areas leave to a ray, from 0 to 1. */
float pki_ray_clarity(const pk_world *world, Vec3 from, Vec3 to);
/* What areas multiply the speed of someone who stands there by. */
float pki_area_speed(const pk_world *world, Vec3 position);

/* walker_types.c */

extern const pk_schema pki_walker_type_schema;
void pki_walker_types_compile(Compiler *compiler);

#endif
