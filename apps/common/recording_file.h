/* Recordings in files. Errors name the file and the cause. */
#ifndef APPS_COMMON_RECORDING_FILE_H
#define APPS_COMMON_RECORDING_FILE_H

#include "picket/recording.h"

#include <stdio.h>

/* Starts zeroed, and must not move while it records. */
typedef struct RecordingWriter {
    pk_recorder *recorder;
    FILE *file;
    const char *path;
    int failure; /* errno of the first write that failed */
} RecordingWriter;

/* Streams the world to a file, which can be read as it grows. `path` must outlive the writer. */
pk_status recording_start(RecordingWriter *writer, pk_world *world, const char *path, pk_error *error);
/* Completes and closes the file. It does nothing to a writer that never started. */
pk_status recording_stop(RecordingWriter *writer, pk_error *error);

/* Whether the file starts as a recording does. */
bool recording_file_detect(const char *path);
/* Reads all that is there, up to a cut if it has one. A file without one whole moment is refused. `def` may be null. */
pk_status recording_open(const char *path, const pk_recording_def *def, pk_recording **out, pk_error *error);
/* Appends what the file has grown by. PK_ERROR_STATE if it has shrunk: open it again. */
pk_status recording_follow(pk_recording *recording, const char *path, pk_error *error);

#endif
