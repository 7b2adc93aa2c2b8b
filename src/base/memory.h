/* Allocation through the host's hook: blocks, growable arrays, arenas, and a pointer-free heap. */
#ifndef PKI_BASE_MEMORY_H
#define PKI_BASE_MEMORY_H

#include "base/platform.h"

/* The given allocator, or libc's for null. */
pk_allocator pki_allocator_or_default(const pk_allocator *allocator);
/* Zeroed; null if out of memory or the size overflows. Never null for lack of size. */
void *pki_alloc(const pk_allocator *allocator, size_t count, size_t size);
void pki_free(const pk_allocator *allocator, void *block);

typedef struct Array {
    void *at;
    uint32_t count, capacity;
} Array;

/* A growable array of T. All zero is empty. */
#define ARRAY(T)                                                                                                       \
    union {                                                                                                            \
        Array raw;                                                                                                     \
        struct {                                                                                                       \
            T *at; /* NOLINT(bugprone-macro-parentheses) */                                                            \
            uint32_t count, capacity;                                                                                  \
        };                                                                                                             \
    }

bool pki_array_grow(const pk_allocator *allocator, Array *array, size_t capacity, size_t item_size);
/* Sets the count, zeroing new items. */
bool pki_array_resize(const pk_allocator *allocator, Array *array, size_t count, size_t item_size);
void pki_array_free(const pk_allocator *allocator, Array *array);

PKI_INLINE bool pki_array_reserve(const pk_allocator *allocator, Array *array, size_t capacity, size_t item_size) {
    return capacity <= array->capacity || pki_array_grow(allocator, array, capacity, item_size);
}

/* Each is false when out of memory, and the array is then unchanged. */
#define ARRAY_RESERVE(allocator, array, n) pki_array_reserve(allocator, &(array).raw, n, sizeof *(array).at)
#define ARRAY_RESIZE(allocator, array, n) pki_array_resize(allocator, &(array).raw, n, sizeof *(array).at)
#define ARRAY_PUSH(allocator, array, ...)                                                                              \
    (ARRAY_RESERVE(allocator, array, (size_t)(array).count + 1) &&                                                     \
     ((array).at[(array).count] = (__VA_ARGS__), (array).count++, true))
#define ARRAY_FREE(allocator, array) pki_array_free(allocator, &(array).raw)

/* How many items, sorted by the 64-bit key that the first has at `keys`, come before `key`. */
uint32_t pki_count_below(const void *keys, uint32_t count, size_t item_size, uint64_t key);
#define ARRAY_COUNT_BELOW(array, member, key)                                                                          \
    ((array).count ? pki_count_below(&(array).at->member, (array).count, sizeof *(array).at, key) : 0)

/* Many blocks that never move and are freed together: the home of compiled definitions. */
typedef struct Arena {
    pk_allocator allocator;
    struct ArenaChunk *chunks;
    size_t used, capacity; /* of the first chunk */
    size_t total;          /* bytes taken from the allocator */
    bool failed;           /* some allocation returned null */
} Arena;

/* Zeroed and aligned to 8 bytes. */
void *pki_arena_alloc(Arena *arena, size_t count, size_t size);
void *pki_arena_copy(Arena *arena, const void *data, size_t count, size_t size);
/* Null stays null. */
const char *pki_arena_text(Arena *arena, const char *text);
void pki_arena_free(Arena *arena);
#define ARENA_NEW(arena, T, count) ((T *)pki_arena_alloc(arena, count, sizeof(T)))

/* Per-agent state of varying size, addressed by offset so that it can be copied as bytes. Allocating may move every
 * block, so it happens only at safe points. Freed blocks are reused by blocks of the same size. */
typedef uint32_t HeapRef; /* zero is none */
typedef struct Heap {
    ARRAY(uint64_t) words;
} Heap;

/* Zeroed; zero if out of memory. */
HeapRef pki_heap_alloc(const pk_allocator *allocator, Heap *heap, size_t size);
/* Moves a block, which may be none, to a larger one. False, with nothing changed, if out of memory. */
bool pki_heap_regrow(const pk_allocator *allocator, Heap *heap, HeapRef *block, size_t size, size_t new_size);
void pki_heap_release(Heap *heap, HeapRef block, size_t size);

PKI_INLINE void *pki_heap_at(const Heap *heap, HeapRef block) {
    return heap->words.at + block;
}

/* A stable merge sort: libc's qsort orders ties differently from one platform to the next, and may allocate.
 * `scratch` holds `count` items. */
void pki_sort(void *items, void *scratch, size_t count, size_t size, bool (*before)(const void *, const void *));

#endif
