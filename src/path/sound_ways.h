/* How a sound gets round walls and through doors: one spread from the source, which any number of listeners read. */
#ifndef PKI_PATH_SOUND_WAYS_H
#define PKI_PATH_SOUND_WAYS_H

#include "path/path_query.h"

typedef struct SoundWay {
    float length;        /* in plan, plus `muffle` */
    float muffle;        /* of the closed doors on the way */
    Vec3 arrived_from;   /* the last corner or doorway, on the floor; the source if there is none */
    uint32_t door_count; /* closed doors on the way */
    uint32_t last_door;  /* of those, the nearest to the listener, or PKI_NONE */
} SoundWay;

/* Finds every way of up to `range`, and returns the work that took, in the units of NavPath. The ways stay in the
 * scratch until its next search of any kind. Sound takes no connection. */
uint32_t pki_sound_spread(const Nav *nav, NavPoint source, float range);
/* The shortest way to a listener. False if there is none within the range. It only reads the scratch. */
bool pki_sound_way(const Nav *nav, NavPoint listener, SoundWay *out);
/* That way's points from the source to the listener. It writes at most `capacity` and returns how many there are. */
uint32_t pki_sound_way_points(const Nav *nav, NavPoint listener, Vec3 *out, uint32_t capacity);

#endif
