/* The opened file, as a recording: one that is read from the disk as it grows, or one made by running a scenario. */
#ifndef APPS_STUDIO_SOURCE_H
#define APPS_STUDIO_SOURCE_H

#include "common/buffer.h"
#include "common/scenario.h"
#include "studio/tracks.h"
#include "studio/unsaved.h"

#include <sys/stat.h>

typedef struct Run {
    pk_recording *recording; /* in the axes of asset files, with at least one moment */
    Roster roster;
    Tracks tracks;
    /* Of a scenario only. */
    Scenario scenario; /* its `files` have moved to the source */
    pk_sandbox *sandbox;
    pk_recorder *recorder; /* null once the run is over */
} Run;

typedef struct Source {
    const char *path;
    bool is_recording;
    Run *run;            /* the last good one; null if there has been none */
    uint32_t run_number; /* goes up whenever `run` is replaced */

    /* Of the latest attempt, good or not. */
    uint32_t attempt_number;
    pk_files *files;    /* that a YAML scenario asked for; else null */
    pk_assets *refused; /* its assets, with their problems, if it failed */
    pk_error failure;   /* its message is empty if all is well */
    struct stat stamp;  /* of the opened file */
    Buffer tail;        /* the last bytes read of a recording; if they change, it was rewritten, not extended */

    /* The unsaved work, which every browser shares: {PATH: {text, base}}. `text` is read in place of the file, and
     * `base` is what the file held when the edit began. A file that has been edited once stays listed, as null. */
    json_t *drafts;
    uint32_t draft_revision;  /* goes up whenever they change */
    uint32_t copied_revision; /* the one that `unsaved` has */
    Unsaved unsaved;
} Source;

/* What is wrong with the file is kept in the source, which must not move. `path` must outlive it. */
void source_open(Source *source, const char *path);
void source_close(Source *source);
/* Reloads if a file has changed, or else simulates an unfinished run a little further. `time` is the playhead. */
void source_refresh(Source *source, double time);
/* Reads the files and the drafts again. A scenario runs as far as `time` at once, and source_refresh does the rest. On
 * failure the last good run stays. */
void source_reload(Source *source, double time);

/* Whether it is the opened scenario or a file that the scenario includes or imports, spelt as in `files`. */
bool source_has_file(const Source *source, const char *path);
/* A string, or null if the file has no draft. */
const json_t *source_find_draft(const Source *source, const char *path);
/* Brings the copy of the drafts on the disk up to date. */
void source_copy_drafts(Source *source);

#endif
