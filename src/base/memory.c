#include "base/memory.h"

#include <stdlib.h>

static void *libc_reallocate(void *user, void *block, size_t size) {
    (void)user;
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

pk_allocator pki_allocator_or_default(const pk_allocator *allocator) {
    return allocator && allocator->reallocate ? *allocator : (pk_allocator){libc_reallocate, NULL};
}

static bool overflows(size_t count, size_t size) {
    return size && count > SIZE_MAX / 2 / size;
}

void *pki_alloc(const pk_allocator *allocator, size_t count, size_t size) {
    if (overflows(count, size)) return NULL;
    size_t bytes = count && size ? count * size : 1;
    void *block = allocator->reallocate(allocator->user, NULL, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void pki_free(const pk_allocator *allocator, void *block) {
    if (block) allocator->reallocate(allocator->user, block, 0);
}

/* A large array grows by 1/`thrift` of its size instead of doubling, so that a large world wastes little memory. */
static bool array_enlarge(const pk_allocator *allocator, Array *array, size_t capacity, size_t item_size,
                          uint32_t thrift) {
    if (capacity >= UINT32_MAX / 2) return false;
    bool large = (size_t)array->capacity * item_size >= (size_t)256 * 1024;
    size_t ample = (size_t)array->capacity + array->capacity / (large ? thrift : 2) + 8;
    if (capacity < ample) capacity = ample;
    if (overflows(capacity, item_size)) return false;
    void *moved = allocator->reallocate(allocator->user, array->at, capacity * item_size);
    if (!moved) return false;
    array->at = moved;
    array->capacity = (uint32_t)capacity;
    return true;
}

bool pki_array_grow(const pk_allocator *allocator, Array *array, size_t capacity, size_t item_size) {
    return array_enlarge(allocator, array, capacity, item_size, 8);
}

/* Resized arrays follow the number of agents, which changes slowly, so they get less spare room than queues do. */
bool pki_array_resize(const pk_allocator *allocator, Array *array, size_t count, size_t item_size) {
    if (count > array->capacity && !array_enlarge(allocator, array, count, item_size, 32)) return false;
    if (count > array->count)
        memset((char *)array->at + array->count * item_size, 0, (count - array->count) * item_size);
    array->count = (uint32_t)count;
    return true;
}

void pki_array_free(const pk_allocator *allocator, Array *array) {
    pki_free(allocator, array->at);
    *array = (Array){0};
}

uint32_t pki_count_below(const void *keys, uint32_t count, size_t item_size, uint64_t key) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)((const char *)keys + middle * item_size) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct ArenaChunk {
    struct ArenaChunk *next;
    uint64_t data[];
};

void *pki_arena_alloc(Arena *arena, size_t count, size_t size) {
    if (overflows(count, size)) {
        arena->failed = true;
        return NULL;
    }
    size_t bytes = (count * size + 7) & ~(size_t)7;
    if (!arena->chunks || bytes > arena->capacity - arena->used) {
        /* The first chunk is small, because each expression that the host creates has an arena of its own. */
        size_t usual = arena->total < 4096 ? 3 * arena->total + 512 : arena->total / 4 + 4096;
        bool alone = bytes > usual / 2 && arena->chunks;
        size_t capacity = alone || bytes > usual ? bytes : usual;
        struct ArenaChunk *chunk = pki_alloc(&arena->allocator, 1, sizeof *chunk + capacity);
        if (!chunk) {
            arena->failed = true;
            return NULL;
        }
        arena->total += capacity;
        /* A large block gets a chunk of its own, linked second, so that the first chunk's free space stays in use. */
        struct ArenaChunk **link = alone ? &arena->chunks->next : &arena->chunks;
        chunk->next = *link;
        *link = chunk;
        if (alone) return chunk->data;
        arena->used = 0;
        arena->capacity = capacity;
    }
    arena->used += bytes;
    return (char *)arena->chunks->data + arena->used - bytes;
}

void *pki_arena_copy(Arena *arena, const void *data, size_t count, size_t size) {
    void *copy = pki_arena_alloc(arena, count, size);
    return copy && count && size ? memcpy(copy, data, count * size) : copy;
}

const char *pki_arena_text(Arena *arena, const char *text) {
    return text ? pki_arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

void pki_arena_free(Arena *arena) {
    while (arena->chunks) {
        struct ArenaChunk *next = arena->chunks->next;
        pki_free(&arena->allocator, arena->chunks);
        arena->chunks = next;
    }
    *arena = (Arena){.allocator = arena->allocator};
}

/* The heap starts with the heads of its free lists. A free block's first word is its size and the next block. */
enum {
    HEAP_LISTS = 256
};

static size_t heap_words(size_t size) {
    return size ? (size + 7) / 8 : 1;
}

HeapRef pki_heap_alloc(const pk_allocator *allocator, Heap *heap, size_t size) {
    size_t words = heap_words(size);
    if (!heap->words.count && !ARRAY_RESIZE(allocator, heap->words, HEAP_LISTS)) return 0;
    for (uint64_t *link = &heap->words.at[words % HEAP_LISTS]; (HeapRef)*link;) {
        HeapRef block = (HeapRef)*link;
        uint64_t *first = &heap->words.at[block];
        if (*first >> 32 == words) {
            *link = (*link & ~(uint64_t)UINT32_MAX) | (HeapRef)*first;
            memset(first, 0, words * 8);
            return block;
        }
        link = first;
    }
    HeapRef block = heap->words.count;
    return ARRAY_RESIZE(allocator, heap->words, block + words) ? block : 0;
}

void pki_heap_release(Heap *heap, HeapRef block, size_t size) {
    if (!block) return;
    size_t words = heap_words(size);
    uint64_t *head = &heap->words.at[words % HEAP_LISTS];
    heap->words.at[block] = (uint64_t)words << 32 | *head;
    *head = block;
}

void pki_sort(void *items, void *scratch, size_t count, size_t size, bool (*before)(const void *, const void *)) {
    if (count < 2) return;
    char *left = scratch, *left_end = left + count / 2 * size;
    char *out = items, *right = out + count / 2 * size, *right_end = out + count * size;
    pki_sort(items, scratch, count / 2, size, before);
    pki_sort(right, scratch, count - count / 2, size, before);
    if (!before(right, right - size)) return;
    memcpy(left, items, count / 2 * size);
    for (; left < left_end; out += size) {
        char **next = right < right_end && before(right, left) ? &right : &left;
        memcpy(out, *next, size);
        *next += size;
    }
}

bool pki_heap_regrow(const pk_allocator *allocator, Heap *heap, HeapRef *block, size_t size, size_t new_size) {
    HeapRef larger = pki_heap_alloc(allocator, heap, new_size);
    if (!larger) return false;
    if (*block) {
        memcpy(pki_heap_at(heap, larger), pki_heap_at(heap, *block), size);
        pki_heap_release(heap, *block, size);
    }
    *block = larger;
    return true;
}
