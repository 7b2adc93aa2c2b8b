/* A copy of the drafts on the disk, so that unsaved work outlives the studio. Each start of the studio writes a file of
 * its own under $XDG_STATE_HOME/picket/unsaved, and offers those that earlier starts left for the same scenario. */
#ifndef APPS_STUDIO_UNSAVED_H
#define APPS_STUDIO_UNSAVED_H

#include "common/buffer.h"

#include <jansson.h>

typedef struct Unsaved {
    Buffer prefix;    /* of the paths of this scenario's files; empty if there is no folder for them */
    Buffer own;       /* the path that this start writes */
    Buffer offered;   /* the path that `offer` was read from */
    json_t *offer;    /* {time, files: {REAL_PATH: {base, text}}}; null if there is none */
    pk_error failure; /* of the last write; its message is empty if all is well */
} Unsaved;

/* Finds the latest work that was left for the scenario. */
void unsaved_open(Unsaved *unsaved, const char *scenario);
void unsaved_close(Unsaved *unsaved);
/* Replaces this start's copy with `files`, which it frees. With no files, the copy is removed. */
void unsaved_write(Unsaved *unsaved, json_t *files);
/* Deletes the offered work, and offers the one before it, if any. */
void unsaved_drop_offer(Unsaved *unsaved);

/* FNV-1a, as hexadecimal digits. */
#define DIGEST_SIZE 17
void digest_bytes(const char *bytes, size_t size, char out[DIGEST_SIZE]);

#endif
