/* Compression in one call, for tests that forge recordings. */
#ifndef TESTS_SUPPORT_COMPRESS_H
#define TESTS_SUPPORT_COMPRESS_H

#include "inspect/compress.h"

/* Replaces `out`. */
static inline void test_compress(Compressor *compressor, Reader plain, Writer *out) {
    pki_compress_begin(compressor, plain);
    pki_compress_continue(compressor, &(size_t){BUDGET_UNLIMITED}, out);
}

#endif
