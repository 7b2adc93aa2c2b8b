/* Place queries, which choose where an agent should stand, and the read-outs of `search`.
 *
 * A query is defined in the assets, under `places` or `cover`. It generates points, filters them, scores them and gives
 * the best. It runs within later steps, under a budget, so ask and then poll. Calls that change something may be made
 * from any callback that is not thread-safe, and then take effect when the phase is over. */
#ifndef PICKET_PLACES_H
#define PICKET_PLACES_H

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The generators of one query, and the points that they may give in all. */
#define PK_MAX_PLACE_GENERATORS 4
#define PK_MAX_PLACE_POINTS 4096
/* The threats that a query takes into account: the main one and the nearest others. */
#define PK_MAX_PLACE_THREATS 16

/* An agent has at most one query of each use at a time. */
typedef uint32_t pk_place_use;
enum {
    /* The point is reserved, so that no other query gives it, and is checked twice a second and replaced when it no
     * longer serves. `take_cover` and `take_place` use this one. */
    PK_PLACE_CLAIM,
    /* The point is only reported. `find_place` uses this one. */
    PK_PLACE_FIND
};

/* Starts a query, in place of the agent's last one of that use. `query` is one of `places`, or else one of `cover`;
 * null is the default cover query. `threat` is the main threat; with null it is the agent's own `threat`. */
PK_API pk_status pk_agent_find_place(pk_world *world, pk_agent_id agent, pk_place_use use, const char *query,
                                     const pk_vec3 *threat);
/* Ends the query, and frees its point if that was claimed. */
PK_API pk_status pk_agent_release_place(pk_world *world, pk_agent_id agent, pk_place_use use);

/* The last two become PK_PLACE_NONE after ten seconds. */
typedef uint32_t pk_place_status;
enum {
    PK_PLACE_NONE,
    PK_PLACE_SEARCHING,
    PK_PLACE_FOUND, /* also while it looks for a replacement */
    PK_PLACE_FAILED,
    PK_PLACE_RELEASED
};

typedef struct pk_place_info {
    double time;      /* when its points were last tried */
    pk_vec3 position; /* this and the next two are for PK_PLACE_FOUND */
    pk_vec3 peek;     /* where to stand to fire: `position`, or a step to the side of it */
    float score;
    pk_place_status status;
    uint32_t low;              /* the point hides only someone who crouches */
    uint32_t is_cover;         /* the query is one of `cover` */
    uint32_t threat_count;     /* that it took into account */
    uint32_t main_threat_only; /* no point was hidden from them all, so `hidden` was about the main one */
    uint32_t point_count;      /* walkable points that it tried */
    uint32_t reserved;
    const char *query; /* empty for the default cover query; lasts as long as the world */
    const void *reserved_pointer;
} pk_place_info;

/* This call and the two below are not for thread-safe callbacks. */
PK_API pk_status pk_agent_get_place(const pk_world *world, pk_agent_id agent, pk_place_use use, pk_place_info *out,
                                    uint32_t size);

/* What became of a point. */
typedef uint32_t pk_place_verdict;
enum {
    PK_PLACE_CHOSEN,
    PK_PLACE_OUTSCORED,   /* `reason` is the consideration on which it scored least */
    PK_PLACE_FILTERED,    /* `reason` is the part of `where` that it failed */
    PK_PLACE_VETOED,      /* `reason` is the consideration that gave it zero */
    PK_PLACE_TAKEN,       /* another agent has claimed it */
    PK_PLACE_OUT_OF_REACH /* no path leads there, or the walk is longer than `max_walk` */
};

/* "chosen", "outscored", "filtered", "vetoed", "taken" or "out_of_reach". Never null. */
PK_API const char *pk_place_verdict_text(pk_place_verdict verdict);

typedef struct pk_place_point {
    pk_vec3 position;
    float score; /* zero if it was not scored; scoring stops once a point cannot be among the eight best */
    pk_place_verdict verdict;
    uint32_t reserved;
    const char *reason; /* never null; lasts as long as the world */
    const void *reserved_pointer;
} pk_place_point;

/* The points that the query last tried. Its eight best come first, in order. The rest are rounded to 2 cm and their
 * scores to 1/255, and of a query with over 320 points they are an even sample. */
PK_API pk_status pk_agent_get_place_points(const pk_world *world, pk_agent_id agent, pk_place_use use,
                                           pk_place_point *out, uint32_t capacity, uint32_t stride, uint32_t *count);

typedef uint32_t pk_search_mark;
enum {
    PK_SEARCH_UNSEEN,     /* the target may be there */
    PK_SEARCH_EMPTY,      /* a searcher has seen that it is not, or cannot get there */
    PK_SEARCH_MATES_GOAL, /* another searcher is on its way there */
    PK_SEARCH_OWN_GOAL
};

typedef struct pk_search_point {
    pk_vec3 position;
    float walk; /* metres from where the search began */
    pk_search_mark mark;
    uint32_t reserved;
} pk_search_point;

/* The points of the `search` that the agent takes part in; none if it is in no search. */
PK_API pk_status pk_agent_get_search_points(const pk_world *world, pk_agent_id agent, pk_search_point *out,
                                            uint32_t capacity, uint32_t stride, uint32_t *count);

/* The work that a step may spend on place queries. Routes out of sight get as much again, and searches twice as much. A
 * unit is about one ray. Those who must wait are served oldest first. The default is 10,000, and zero is no limit. It
 * is saved with the world. */
PK_API pk_status pk_world_set_tactics_budget(pk_world *world, uint32_t work);
PK_API uint32_t pk_world_get_tactics_budget(const pk_world *world);

#ifdef __cplusplus
}
#endif
#endif
