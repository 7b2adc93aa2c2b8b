/* Poses between frames, by dead reckoning: the recorder keeps the guess that the reader will make, and writes a
 * correction only where that has strayed.
 *
 * A correction is the count of agents skipped, a byte with a bit for each number that follows (position, velocity,
 * facing) and one for a change of crouching, then those numbers as signed counts of their units. */
#ifndef PKI_INSPECT_POSE_TRACK_H
#define PKI_INSPECT_POSE_TRACK_H

#include "inspect/recording_format.h"
#include "scene/scene.h"

typedef struct PoseGuess {
    Time since;
    Vec3 position, velocity;
    float facing;
    uint32_t generation; /* zero for an unused index */
    bool crouched;
} PoseGuess;

typedef ARRAY(PoseGuess) PoseTrack;

/* Starts from the world's poses at a frame. False if out of memory. */
bool pki_track_start(PoseTrack *track, const pk_world *world, Time now);
/* Appends what a step needs corrected. */
void pki_track_write(PoseTrack *track, const pk_world *world, Time now, Writer *out);
/* False if the corrections are not valid. */
bool pki_track_read(PoseTrack *track, Reader corrections, Time now);
/* Puts the guesses into the world. */
void pki_track_apply(const PoseTrack *track, pk_world *world, Time now);

#endif
