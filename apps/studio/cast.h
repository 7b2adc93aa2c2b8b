/* Everyone who is ever in a recording. The page knows an agent by its place here, since names need not be unique. */
#ifndef APPS_STUDIO_CAST_H
#define APPS_STUDIO_CAST_H

#include "picket/recording.h"

/* Starts zeroed. */
typedef struct Cast {
    pk_recorded_agent *agents; /* in order of appearance */
    struct CastKey *by_id;
    uint32_t count;
} Cast;

void cast_update(Cast *cast, const pk_recording *recording);
void cast_free(Cast *cast);
/* The place of whoever had that id at that time, or -1. */
int32_t cast_find(const Cast *cast, pk_agent_id id, double time);

#endif
