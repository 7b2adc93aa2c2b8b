/* The way that a sound takes when a straight line is blocked. */
#ifndef PKI_QUERY_SOUND_H
#define PKI_QUERY_SOUND_H

#include "query/query.h"

typedef enum SoundModel {
    SOUND_SPREADS,      /* call pki_query_sound_spread once, then pki_query_sound_way for each listener */
    SOUND_FOLLOWS_PATH, /* ask a PK_QUERY_PATH */
    SOUND_IS_HALVED     /* nobody knows a way round: halve the range */
} SoundModel;

SoundModel pki_query_sound_model(const pk_world *world);

/* How far above `position` a sound starts. One that a body makes, or that is made on the floor, is lifted clear of the
 * ground; any other starts where it is. */
float pki_query_sound_lift(const pk_world *world, Vec3 position, bool is_body);

enum {
    /* How many searches can be kept from one step to the next. */
    KEPT_SPREADS = 20
};

/* One sound's search. Work is counted in portals tested. */
typedef struct Spread {
    JobContext *job;
    struct SoundField *field;
    Vec3 source;
    bool is_shared;           /* if not, each listener gets a search that is aimed at it */
    bool is_paused;           /* the last listener needed more work than was left */
    uint32_t searched;        /* the work that the search has had in all, which says how far it has run */
    uint32_t work, most_work; /* what the listeners have cost so far, and may */
} Spread;

typedef struct HeardWay {
    float length;      /* without the muffle */
    float muffle;      /* of the closed doors on the way */
    Vec3 arrived_from; /* the floor under the last corner or closed door; x is NaN if the way is straight */
    uint32_t door;     /* the closed door nearest to the listener, or PKI_NONE */
    Vec3 door_middle;
} HeardWay;

/* Brings the air up to date. Call it on the stepping thread before spreading any sound. False if out of memory. */
bool pki_query_sound_prepare(const pk_world *world);
/* Starts a search with no limit to its work, which lasts until the job context's next. */
Spread pki_query_sound_spread(JobContext *job, Vec3 source, uint32_t listeners);
/* Goes on with a kept search, numbered below KEPT_SPREADS, from where it had `searched`. No two jobs may name the same
 * one at once. The search is a cache: if it has been lost, or the level has changed, it is run that far again and that
 * is not counted as work. */
Spread pki_query_sound_resume(JobContext *job, Vec3 source, uint32_t keep, uint32_t searched);
/* False if no way of about `range` or less leads to the ear, or the spread has paused. It sets the job context's
 * `lost_memory` if memory ran out. */
bool pki_query_sound_way(Spread *spread, Vec3 ear, float range, HeardWay *out);
/* Writes up to `capacity` of the corners of the way that was found last, from the source on, and returns how many. */
uint32_t pki_query_sound_corners(const Spread *spread, Vec3 *out, uint32_t capacity);

#endif
