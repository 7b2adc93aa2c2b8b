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
    KEPT_SPREADS = 16
};

/* One sound's search. */
typedef struct Spread {
    JobContext *job;
    struct SoundField *field;
    Vec3 source;
    bool is_shared; /* if not, each listener gets a search that is aimed at it */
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
/* With `keep` below KEPT_SPREADS, it reuses that search if its source and the level are unchanged; no two jobs may
 * name the same one at once. With PKI_NONE, the search lasts until the job context's next. */
Spread pki_query_sound_spread(JobContext *job, Vec3 source, uint32_t keep, uint32_t listeners);
/* False if no way of about `range` or less leads to the ear. It sets the job context's `lost_memory` if memory ran out.
 */
bool pki_query_sound_way(const Spread *spread, Vec3 ear, float range, HeardWay *out);
/* Writes up to `capacity` of the corners of the way that was found last, from the source on, and returns how many. */
uint32_t pki_query_sound_corners(const Spread *spread, Vec3 *out, uint32_t capacity);
/* The portals tested so far. That of the search itself is counted only if asked for, since with a kept search it
 * depends on what was kept, which a save does not hold. */
uint32_t pki_query_sound_work(const Spread *spread, bool with_search);

#endif
