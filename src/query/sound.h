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

typedef struct HeardWay {
    float length;      /* with `muffle` added */
    float muffle;      /* of the closed doors on the way */
    Vec3 arrived_from; /* the last corner or doorway; the source if there is none */
    uint32_t door;     /* the closed door nearest to the listener, or PKI_NONE */
    Vec3 door_middle;
} HeardWay;

/* Finds every way of up to `range`. They last until the lane's next search of any kind. False if out of memory. */
bool pki_query_sound_spread(Lane *lane, Vec3 source, float range);
/* False if no way within the range leads to the listener. */
bool pki_query_sound_way(const Lane *lane, Vec3 listener, HeardWay *out);

#endif
