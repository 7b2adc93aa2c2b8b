/* Utility sets: each action is scored, and the best one runs. */
#ifndef PICKET_UTILITY_H
#define PICKET_UTILITY_H

#include "trees.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_MAX_CONSIDERATIONS 64
/* The longest list of targets that the host may give. */
#define PK_MAX_TARGETS 1024
/* How many targets' scores an action keeps for reading back: its best. */
#define PK_MAX_KEPT_SCORES 4
/* How many targets an action can back off from at once. Past that it backs off from all until there is room. */
#define PK_MAX_BACK_OFFS 16

/* Building. Give other keys with pk_node_with, and define a set with pk_assets_define(assets, "utility", ...). */

PK_API pk_item pk_utility_set(pk_assets *assets, const pk_item *actions, uint32_t count);
PK_API pk_item pk_utility_action(pk_assets *assets, const char *name, double weight, pk_item node);
/* Adds a consideration and returns the action. `keys` are the curve's x, y, x, y ...; with none, the input is the
 * score. */
PK_API pk_item pk_utility_consider(pk_assets *assets, pk_item action, const char *input, const float *keys,
                                   uint32_t key_count);

/* Writes at most `capacity` agents, in any order, and returns how many. */
typedef uint32_t (*pk_targets_fn)(pk_context *context, pk_agent_id *out, uint32_t capacity);

/* A list of the host's, for `for_each: NAME`. */
typedef struct pk_targets_def {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *description;
    pk_targets_fn list; /* null: a stand-in, which is always empty */
    void *user;
} pk_targets_def;

PK_API void pk_targets_def_init(pk_targets_def *def, uint32_t size);
PK_API pk_status pk_world_register_targets(pk_world *world, const pk_targets_def *def);

/* As pk_agent_set_tree, with a utility set for a brain. */
PK_API pk_status pk_agent_set_utility(pk_world *world, pk_agent_id agent, const char *set);
/* Until it is released, each of the agent's sets that has this action chooses it, whatever its score or back-off. With
 * a null `target`, the action's best target is taken. Not for thread-safe callbacks. */
PK_API pk_status pk_agent_force_action(pk_world *world, pk_agent_id agent, const char *action, pk_agent_id target);
PK_API pk_status pk_agent_release_action(pk_world *world, pk_agent_id agent);

enum {
    PK_SCORE_RUNNING = 1,
    PK_SCORE_FORCED = 2,
    PK_SCORE_BACKED_OFF = 4, /* it failed lately, so it could not be chosen */
    PK_SCORE_NO_TARGET = 8   /* its `for_each` list was empty */
};

/* An action's score for one target, as last computed. Texts last until the assets are set again. */
typedef struct pk_score {
    double time; /* when it was computed */
    pk_agent_id target;
    float score, weight;
    uint32_t node; /* the root of what the action does; its parent is the set */
    uint32_t flags;
    uint32_t consideration_count;
    int32_t weakest; /* the index of its lowest consideration, or -1 if all are 1 */
    const char *set, *action;
} pk_score;

/* In the order of the tree, and for each action from its best target down. This call and the next are not for
 * callbacks. */
PK_API pk_status pk_agent_get_scores(const pk_world *world, pk_agent_id agent, pk_score *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count);

typedef struct pk_consideration_info {
    float input;      /* NaN if it was absent or not a number */
    float value;      /* after the curve, from 0 to 1 */
    const char *name; /* its `name`, else its input */
    const char *expression;
} pk_consideration_info;

/* Those of record number `score` of pk_agent_get_scores. */
PK_API pk_status pk_agent_get_considerations(const pk_world *world, pk_agent_id agent, uint32_t score,
                                             pk_consideration_info *out, uint32_t capacity, uint32_t stride,
                                             uint32_t *count);
/* What a consideration of the action at `node` gives for the input `x`, from 0 to 1. */
PK_API pk_status pk_tree_evaluate_curve(const pk_world *world, uint32_t tree, uint32_t node, uint32_t consideration,
                                        float x, float *out);
/* For editors: what the item `curve`, written as in a file, gives for each of `inputs`, before it is clamped to 0..1.
 * It needs no world. What is wrong with the curve becomes a problem of `assets`, and gives PK_ERROR_ASSETS. */
PK_API pk_status pk_curve_sample(pk_assets *assets, pk_item curve, const float *inputs, float *outputs, uint32_t count);

#ifdef __cplusplus
}
#endif
#endif
