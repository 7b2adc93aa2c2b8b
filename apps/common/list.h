/* Arrays that grow to hold whatever one of Picket's listing calls gives. */
#ifndef APPS_COMMON_LIST_H
#define APPS_COMMON_LIST_H

#include "common/buffer.h"

#include <stdlib.h>

/* Starts zeroed. Free `at`. */
#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *at; /* NOLINT(bugprone-macro-parentheses): a type */                                                     \
        uint32_t count, capacity;                                                                                      \
    }

#define LIST_RESERVE(list, wanted)                                                                                     \
    do {                                                                                                               \
        if ((wanted) <= (list).capacity) break;                                                                        \
        (list).capacity = 2 * (wanted);                                                                                \
        (list).at = resize_or_exit((list).at, (list).capacity, sizeof *(list).at);                                     \
    } while (0)

/* The arguments after `call` are those before (out, capacity, stride, &count). A call that fails lists nothing. */
#define LIST_FETCH(list, call, ...)                                                                                    \
    for (bool fits = false; !fits;) {                                                                                  \
        (list).count = 0;                                                                                              \
        call(__VA_ARGS__, (list).at, (list).capacity, sizeof *(list).at, &(list).count);                               \
        fits = (list).count <= (list).capacity;                                                                        \
        LIST_RESERVE(list, (list).count);                                                                              \
    }

#endif
