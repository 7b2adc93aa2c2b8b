/* The flight recorder, and the reader of what it writes.
 *
 * A recording holds the level, the assets, the manifest, the events, the poses of every step, and frames of the whole
 * state. The reader loads a frame into a world of its own, so every call that looks at a world works on a recording,
 * with neither the game nor its files.
 *
 * A recording's time is the world's, except that it never goes back: after an earlier save is loaded it runs on. */
#ifndef PICKET_RECORDING_H
#define PICKET_RECORDING_H

#include "events.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_RECORDING_VERSION 2
/* A kind of event, in a mask of kinds. Every kind is below 64. */
#define PK_EVENT_BIT(kind) (UINT64_C(1) << (kind))

/* Recording. */

typedef struct pk_recorder pk_recorder;

/* Takes the next bytes of a recording, on the stepping thread, and must not call the world. False stops the recorder.
 */
typedef bool (*pk_sink_fn)(void *user, const void *bytes, size_t size);

typedef struct pk_recorder_def {
    uint32_t size;
    /* 1 keeps every event. 0, the default, leaves out a PK_EVENT_NODE that is no abort, the leaves `set` and `check`,
     * and from its third step in a row, a key that changes or a leaf that starts and ends at once. */
    uint32_t unabridged;
    uint64_t events; /* the kinds to keep, as PK_EVENT_BITs, besides removals and changes to the level; default all */
    pk_sink_fn sink; /* called four times a second of world time; null, the default, keeps a ring in memory */
    void *user;
    /* Seconds between frames, 0 for every step. Negative, the default, is a millisecond for each agent, up to a second:
     * every step of a small scene, and the same cost for a large one. */
    double interval;
    double ring_seconds; /* the ring keeps at least this much; default 30 */
    uint64_t ring_bytes; /* unless it would outgrow this, the level and the assets aside; default 64 MiB */
    /* For rollback: when the world goes back by at most this many seconds, the steps that it repeats are not recorded
     * again. Default 0. */
    double rollback;
} pk_recorder_def;

PK_API void pk_recorder_def_init(pk_recorder_def *def, uint32_t size);
/* From now on each pk_world_step records itself, through loads and reloads, and no result changes. The trace sink stays
 * free. A world has one recorder at a time. `def` may be null. None of these calls is for callbacks. */
PK_API pk_status pk_recorder_create(pk_world *world, const pk_recorder_def *def, pk_recorder **out, pk_error *error);
/* Takes a frame now, and gives the sink all that is held back. A recorder whose sink or allocator failed has stopped,
 * without failing the step; this call returns that failure. */
PK_API pk_status pk_recorder_flush(pk_recorder *recorder, pk_error *error);
/* Flushes, marks the recording as complete, and records no more. */
PK_API pk_status pk_recorder_finish(pk_recorder *recorder, pk_error *error);
/* Writes what the ring holds, up to now, as a complete recording. The recorder goes on. After a failure it writes what
 * came before. */
PK_API pk_status pk_recorder_dump(pk_recorder *recorder, pk_sink_fn sink, void *user, pk_error *error);
/* Finishes first. It may come before or after the world's end, which finishes too. */
PK_API void pk_recorder_destroy(pk_recorder *recorder);

/* Reading. */

typedef struct pk_recording pk_recording;

typedef struct pk_recording_def {
    uint32_t size;
    /* 0, the default: vectors are in the game's axes. 1: in those of asset files, except for positions on boards and in
     * nodes, which stay as the game stored them. */
    uint32_t file_axes;
    pk_allocator allocator;
} pk_recording_def;

PK_API void pk_recording_def_init(pk_recording_def *def, uint32_t size);
/* Whether the bytes start as a recording does, whole or not. */
PK_API bool pk_recording_detect(const void *bytes, size_t size);
/* An empty one, to append to. `def` may be null. */
PK_API pk_status pk_recording_create(const pk_recording_def *def, pk_recording **out, pk_error *error);
PK_API void pk_recording_destroy(pk_recording *recording);
/* Copies the next bytes, cut anywhere: a whole file, or what it has grown by. Foreign or damaged bytes give
 * PK_ERROR_FORMAT, and a later release's PK_ERROR_VERSION. After any failure it takes no more, and what came before
 * can still be read. */
PK_API pk_status pk_recording_append(pk_recording *recording, const void *bytes, size_t size, pk_error *error);

typedef struct pk_recording_info {
    double start, end;
    uint64_t bytes;        /* appended so far */
    uint32_t moment_count; /* 0 until there is something to seek to */
    uint32_t frame_count, event_count, agent_count;
    uint32_t complete; /* 0: it is still being written, or was cut short */
    uint32_t reserved;
    pk_axes axes; /* the game's */
} pk_recording_info;

PK_API pk_status pk_recording_get_info(const pk_recording *recording, pk_recording_info *out, uint32_t size);

/* The time between two steps. The events of the step that starts here have this time, and show in the next moment. */
typedef struct pk_moment {
    double time;
    double world_time;      /* what the game's world called it */
    double previous, next;  /* the moments on either side; `time` itself at an end */
    double frame_time;      /* of the latest frame, at or before `time` */
    double next_frame_time; /* `frame_time` if there is none after it */
    uint32_t revision;      /* of the assets: it goes up at each live reload */
    uint32_t reserved;
} pk_moment;

/* The latest moment at or before `time`, or the first. It loads nothing. */
PK_API pk_status pk_recording_get_moment(const pk_recording *recording, double time, pk_moment *out, uint32_t size);
/* Gives the world at that moment: its frame, with the level's changes, the removals and the poses (to 2 cm and half a
 * degree) brought up to date. The recording owns the world. It is the same one until a seek reaches another revision,
 * and must not be stepped or changed. */
PK_API pk_status pk_recording_seek(pk_recording *recording, double time, pk_world **world, pk_error *error);

/* The events from time `from` up to and including `to`, in order, of the `kinds` in a mask of PK_EVENT_BITs, and of one
 * agent unless that is null. Their texts last as long as the recording. */
PK_API pk_status pk_recording_get_events(const pk_recording *recording, double from, double to, uint64_t kinds,
                                         pk_agent_id agent, pk_event *out, uint32_t capacity, uint32_t stride,
                                         uint32_t *count);

typedef struct pk_recorded_agent {
    pk_agent_id id;
    uint64_t user;
    double from, until;             /* when it first appears, and when it is last there */
    const char *name, *type, *team; /* as they first were; never null, and they last as long as the recording */
    const void *reserved_pointer;
} pk_recorded_agent;

/* Everyone who is ever in it, in order of appearance. */
PK_API pk_status pk_recording_get_agents(const pk_recording *recording, pk_recorded_agent *out, uint32_t capacity,
                                         uint32_t stride, uint32_t *count);
/* By id, alive or not. A load can give an id to another agent, so this takes the latest to appear by `time`. */
PK_API pk_status pk_recording_get_agent(const pk_recording *recording, pk_agent_id agent, double time,
                                        pk_recorded_agent *out, uint32_t size);
/* By name: one that is there at `time`, else the nearest in time. Null if no agent has that name. */
PK_API pk_agent_id pk_recording_find_agent(const pk_recording *recording, const char *name, double time);

#ifdef __cplusplus
}
#endif
#endif
