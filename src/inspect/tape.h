/* Where a recorder's chunks go: straight to the host's sink, or into a ring of segments that each start at a key. */
#ifndef PKI_INSPECT_TAPE_H
#define PKI_INSPECT_TAPE_H

#include "base/clock.h"
#include "inspect/recording_format.h"
#include "picket/recording.h"

typedef struct TapeSegment {
    Time start;
    Writer setup; /* empty if it is the one before's */
    Writer blocks;
} TapeSegment;

/* Set the fields above `opening`, and its allocator. After a failure it takes nothing more. */
typedef struct Tape {
    pk_sink_fn sink;
    void *user;
    Time ring_time;
    uint64_t ring_bytes;

    Writer opening;              /* the envelope and the level */
    ARRAY(TapeSegment) segments; /* the oldest first; those past `live` are kept for their buffers */
    uint32_t live;
    pk_status status;
} Tape;

/* `level` is a pack, or empty. */
void pki_tape_open(Tape *tape, const pk_axes *axes, Reader level);
/* Before the block that starts with a key. `setup` is empty if it has not changed. */
void pki_tape_begin_segment(Tape *tape, Time start, Reader setup);
void pki_tape_add_block(Tape *tape, Reader block, Time now);
/* Whether the ring needs a new segment if it is to keep to its size. */
bool pki_tape_segment_is_full(const Tape *tape);
void pki_tape_end(Tape *tape);
/* False if the sink refused. */
bool pki_tape_dump(const Tape *tape, pk_sink_fn sink, void *user);
void pki_tape_free(Tape *tape);

#endif
