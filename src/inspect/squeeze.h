/* General compression for a recording's blocks: repeats become references, then bytes get prefix codes.
 *
 * Squeezed bytes are the plain size, then four streams: literal bytes, runs, and the low and the other bytes of
 * distances. A run is a byte with the count of literals (high half) and the length of the repeat after them (low half,
 * less 4), either going on in a varint at 15; the last has no repeat. A stream is its plain size, then sized bytes: the
 * plain ones if they are as many, else 256 code lengths of 4 bits and the canonical codes, lowest bit first. */
#ifndef PKI_INSPECT_SQUEEZE_H
#define PKI_INSPECT_SQUEEZE_H

#include "inspect/recording_format.h"

enum {
    SQUEEZE_STREAMS = 4,
    SQUEEZE_HASH_BITS = 13
};

/* Room to work in, kept between calls. */
typedef struct Squeezer {
    Writer streams[SQUEEZE_STREAMS];
    uint32_t seen[1 << SQUEEZE_HASH_BITS];
} Squeezer;

void pki_squeezer_init(Squeezer *squeezer, const pk_allocator *allocator);
void pki_squeezer_free(Squeezer *squeezer);
/* Each replaces `out`. */
void pki_squeeze(Squeezer *squeezer, Reader plain, Writer *out);
/* False if the bytes are not valid, or if `out` has failed. */
bool pki_unsqueeze(Squeezer *squeezer, Reader squeezed, Writer *out);

#endif
