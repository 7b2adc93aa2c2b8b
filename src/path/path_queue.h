/* A binary heap of items by a cost that is never negative. Ties go to the lower item. */
#ifndef PKI_PATH_PATH_QUEUE_H
#define PKI_PATH_PATH_QUEUE_H

#include "base/memory.h"

/* Each key is the cost's bits, which sort as the cost does, above the item. */
typedef struct PathQueue {
    ARRAY(uint64_t) keys;
} PathQueue;

PKI_INLINE void path_queue_lift(PathQueue *queue, uint32_t hole, uint64_t key) {
    uint64_t *keys = queue->keys.at;
    for (; hole && keys[(hole - 1) / 2] > key; hole = (hole - 1) / 2) keys[hole] = keys[(hole - 1) / 2];
    keys[hole] = key;
}

/* False if out of memory. */
PKI_INLINE bool path_queue_push(const pk_allocator *allocator, PathQueue *queue, float cost, uint32_t item) {
    if (!ARRAY_RESERVE(allocator, queue->keys, (size_t)queue->keys.count + 1)) return false;
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    path_queue_lift(queue, queue->keys.count++, (uint64_t)bits << 32 | item);
    return true;
}

/* The queue is not empty. */
PKI_INLINE uint32_t path_queue_pop(PathQueue *queue, float *cost) {
    uint64_t *keys = queue->keys.at, top = keys[0];
    uint32_t count = --queue->keys.count, hole = 0, bits = (uint32_t)(top >> 32);
    for (uint32_t child = 1; child < count; child = 2 * hole + 1) {
        child += keys[child + 1] < keys[child];
        keys[hole] = keys[child];
        hole = child;
    }
    path_queue_lift(queue, hole, keys[count]);
    memcpy(cost, &bits, sizeof bits);
    return (uint32_t)top;
}

#endif
