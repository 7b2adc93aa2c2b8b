/* General compression for a recording's blocks: repeats become references, then bytes get prefix codes.
 *
 * Compressed bytes are the plain size, then four streams: literal bytes, runs, and the low and the other bytes of
 * distances. A run is a byte with the count of literals (high half) and the length of the repeat after them (low half,
 * less 4), either going on in a varint at 15; the last has no repeat. A stream is its plain size, then sized bytes: the
 * plain ones if they are as many, else 256 code lengths of 4 bits and the canonical codes, lowest bit first. */
#ifndef PKI_INSPECT_COMPRESS_H
#define PKI_INSPECT_COMPRESS_H

#include "base/budget.h"
#include "inspect/recording_format.h"

enum {
    COMPRESS_STREAMS = 4,
    COMPRESS_HASH_BITS = 13,
    /* The work of looking for repeats in a byte. Counting one or coding one is 1, like writing a byte of a save. */
    COMPRESS_WORK_TO_SEARCH = 3,
    COMPRESS_WORK_A_BYTE = COMPRESS_WORK_TO_SEARCH + 2 /* about the most, for all stages */
};

/* How far the prefix coding of one stream has got. */
typedef struct StreamCoder {
    uint32_t counted, coded; /* bytes of the stream */
    uint32_t counts[256];
    uint8_t lengths[256];
    uint16_t codes[256];
    uint32_t bit_count; /* written into the byte after the output's last */
} StreamCoder;

/* Room to work in, kept between calls. */
typedef struct Compressor {
    Writer streams[COMPRESS_STREAMS];
    uint32_t seen[1 << COMPRESS_HASH_BITS];
    /* How far the compression that is under way has got. */
    Reader plain;
    size_t at, literals; /* the next byte to look at, and the first that no run covers yet */
    bool searched;
    uint32_t streams_coded;
    StreamCoder coder;
} Compressor;

void pki_compressor_init(Compressor *compressor, const pk_allocator *allocator);
void pki_compressor_free(Compressor *compressor);
/* Compression in parts, whose result does not depend on their sizes. `plain` must stay as it is until it is done. */
void pki_compress_begin(Compressor *compressor, Reader plain);
/* Does about `*budget` of work, and takes that off it. True once `out` holds the whole result. */
bool pki_compress_continue(Compressor *compressor, size_t *budget, Writer *out);
/* Replaces `out`. False if the bytes are not valid, or if `out` has failed. */
bool pki_decompress(Compressor *compressor, Reader compressed, Writer *out);

#endif
