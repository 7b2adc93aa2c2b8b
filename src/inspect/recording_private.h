/* A recording as its reader holds it: the blocks, still compressed, and an index of what is in them. */
#ifndef PKI_INSPECT_RECORDING_PRIVATE_H
#define PKI_INSPECT_RECORDING_PRIVATE_H

#include "inspect/compress.h"
#include "inspect/pose_track.h"
#include "picket/recording.h"

/* A range of bytes in a decompressed block. */
typedef struct BlockSpan {
    uint32_t block, offset, size;
} BlockSpan;

typedef struct RecordedMoment {
    Time time;
    BlockSpan corrections;
    uint32_t frame; /* the latest */
    uint32_t first_event;
} RecordedMoment;

typedef struct RecordedFrame {
    BlockSpan delta;
    uint32_t key, moment;
    uint32_t first_event; /* that it does not show yet */
} RecordedFrame;

typedef struct RecordedKey {
    Time ahead; /* of the world's time */
    uint32_t frame, setup, first_text;
} RecordedKey;

typedef struct RecordedEvent {
    uint32_t offset; /* in `event_notes`, where its first byte is its kind */
    uint32_t moment;
} RecordedEvent;

typedef struct RecordedAgent {
    pk_recorded_agent info; /* its `until` is valid only after the agent is gone */
    uint32_t earlier;       /* the one who had this id before, or PKI_NONE */
    uint32_t key;           /* the latest under which it was introduced */
    bool removed;
} RecordedAgent;

/* All that goes by one id. */
typedef struct RecordedId {
    uint64_t bits;  /* zero for an empty bucket */
    uint32_t agent; /* the latest, or PKI_NONE */
    ARRAY(uint32_t) events;
} RecordedId;

/* The world that seeks load into, and how far it has come. Each index is PKI_NONE while there is none. */
typedef struct Playback {
    pk_level *level;
    pk_level *own_level; /* the setup's, which replaces that */
    pk_world *world;
    uint32_t setup;
    uint32_t decoded; /* the frame in `save` */
    uint32_t loaded;  /* the frame in the world, brought up to `moment` and `next_event` */
    uint32_t moment, next_event;
    Writer save, spare;
    PoseTrack track;
} Playback;

struct pk_recording {
    pk_allocator allocator;
    pk_axes game_axes, shown_axes;
    Axes from_game;
    bool file_axes;

    Writer pending; /* the start of a chunk whose rest is yet to come */
    uint64_t bytes, parsed;
    bool opened, complete;
    pk_error failure;

    Arena arena; /* holds the chunks' bodies */
    Reader level;
    ARRAY(Reader) setups, blocks;
    ARRAY(RecordedKey) keys;
    ARRAY(RecordedFrame) frames;
    ARRAY(RecordedMoment) moments;
    ARRAY(RecordedEvent) events;
    Writer event_notes;
    Names names;
    ARRAY(pk_name) texts; /* of each key in turn */
    ARRAY(RecordedAgent) agents;
    ARRAY(RecordedId) ids; /* a hash table, at most half full */
    uint32_t id_count;

    Writer plain;
    uint32_t plain_block; /* that `plain` holds */
    Compressor compressor;
    Playback playback;
};

/* Indexes the block in `plain`. On failure the index is whole, and holds the notes before the bad one. */
pk_status pki_recording_index_block(pk_recording *recording);
/* Null if nothing goes by it. */
RecordedId *pki_recording_find_id(const pk_recording *recording, uint64_t bits);
/* Into `plain`. */
pk_status pki_recording_decompress(pk_recording *recording, uint32_t block);
/* The latest at or before that time, or the first. There must be one. */
uint32_t pki_recording_moment_at(const pk_recording *recording, double seconds);
pk_event pki_recording_event(const pk_recording *recording, uint32_t index);
void pki_playback_free(Playback *playback, const pk_allocator *allocator);

PKI_INLINE pk_event_kind pki_recording_event_kind(const pk_recording *recording, uint32_t index) {
    return recording->event_notes.bytes.at[recording->events.at[index].offset];
}

#endif
