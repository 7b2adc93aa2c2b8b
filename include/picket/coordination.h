/* What agents share and take turns at: tokens (attack tickets), spots (smart objects) and barks (one-line speech).
 * The sections `tokens`, `spots` and `barks` of the assets define them, and the nodes `with`, `use` and `bark` use
 * them. None of these calls is for thread-safe callbacks. Texts last as long as the world. */
#ifndef PICKET_COORDINATION_H
#define PICKET_COORDINATION_H

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Kinds of token and of bark in the assets. */
#define PK_MAX_TOKENS 64
#define PK_MAX_BARKS 4096
/* Spots in a world, and those that one agent uses at one time. */
#define PK_MAX_SPOTS 100000
#define PK_MAX_SPOTS_IN_USE 4

/* An agent that holds a token or waits for one. */
typedef struct pk_token_info {
    pk_agent_id agent;
    uint64_t pool;  /* the same for all who compete for this token: a team, a squad or the world */
    double since;   /* the world time at which it got the token, or asked for it */
    uint32_t held;  /* 0: it waits */
    uint32_t count; /* how many of the pool may hold it at once */
    const char *token;
    const void *reserved_pointer;
} pk_token_info;

/* In the order of the agents' ids. Of those who wait, the one who asked first is served first. */
PK_API pk_status pk_world_get_tokens(const pk_world *world, pk_token_info *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count);

/* Zero is null. An id is never used again, and stays the same through saves and reloads. */
typedef struct pk_spot_id {
    uint64_t bits;
} pk_spot_id;

typedef struct pk_spot_def {
    uint32_t size;
    pk_vec3 position;
    float facing; /* that its user takes, in degrees; NaN, the default, for none */
    uint32_t reserved;
    const char *tag; /* what `use` asks for. To name it in a tree, list it in `spots`, if only as {tag: NAME}. */
    const void *reserved_pointer;
} pk_spot_def;

PK_API void pk_spot_def_init(pk_spot_def *def, uint32_t size);
/* `out` may be null. */
PK_API pk_status pk_spot_create(pk_world *world, const pk_spot_def *def, pk_spot_id *out);
/* It may be one of the assets' too. At its next tick, an agent on its way there looks for another, and the `use` of an
 * agent that has arrived aborts its child and fails. */
PK_API pk_status pk_spot_remove(pk_world *world, pk_spot_id spot);

typedef struct pk_spot_info {
    pk_spot_id id;
    pk_agent_id user; /* who has claimed it; null if it is free */
    pk_vec3 position;
    float facing; /* NaN if it has none */
    const char *tag;
    const void *reserved_pointer;
} pk_spot_info;

/* In the order of their ids. */
PK_API pk_status pk_world_get_spots(const pk_world *world, pk_spot_info *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);

/* A line that was said, and still keeps others within `range` from saying that bark. */
typedef struct pk_bark_info {
    pk_agent_id agent;
    double time, until; /* world times */
    pk_vec3 position;   /* the speaker's, or its last if it has been removed */
    float range;
    const char *bark, *line;
} pk_bark_info;

/* Oldest first. */
PK_API pk_status pk_world_get_barks(const pk_world *world, pk_bark_info *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);

#ifdef __cplusplus
}
#endif
#endif
