/* Writing seeded random YAML and expressions. */
#ifndef TESTS_DECIDE_WRITING_H
#define TESTS_DECIDE_WRITING_H

#include "support/test.h"

#include <stdarg.h>

typedef struct Writing {
    uint64_t seed;
    char text[6000];
    size_t size;
} Writing;

static inline void put(Writing *writing, const char *format, ...) PK_PRINTF(2, 3);
static inline void put(Writing *writing, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    writing->size +=
        (size_t)vsnprintf(writing->text + writing->size, sizeof writing->text - writing->size, format, arguments);
    va_end(arguments);
    assert_true(writing->size < sizeof writing->text);
}

static inline uint32_t roll(Writing *writing, uint32_t bound) {
    return test_random_below(&writing->seed, bound);
}

#define PUT_ONE_OF(writing, texts) put(writing, "%s", (texts)[roll(writing, PK_COUNT(texts))])

#endif
