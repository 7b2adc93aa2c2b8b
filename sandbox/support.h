/* Memory, lookup and vectors for the sandbox, which may not use the core's own. */
#ifndef SANDBOX_SUPPORT_H
#define SANDBOX_SUPPORT_H

#include "picket/sandbox.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

#define NONE UINT32_MAX
/* Times that differ by less are the same moment. */
#define TIME_SLACK 1e-6

#define TRY(expression)                                                                                                \
    do {                                                                                                               \
        pk_status tried = (expression);                                                                                \
        if (tried != PK_OK) return tried;                                                                              \
    } while (0)

/* An allocator that remembers a failure, so that a reader need only check once, at its end. */
typedef struct Memory {
    pk_allocator allocator;
    bool failed;
} Memory;

/* Zeroed; null if out of memory. */
void *pks_allocate(Memory *memory, size_t count, size_t item_size);
void pks_free(Memory *memory, void *block);
/* Makes room for `count` items in the array whose pointer is at `address`. */
bool pks_reserve(Memory *memory, void *address, uint32_t *capacity, uint32_t count, size_t item_size);
#define RESERVE(memory, list, wanted) pks_reserve(memory, &(list).at, &(list).capacity, wanted, sizeof *(list).at)
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        uint32_t count, capacity;                                                                                      \
    }

/* A hash table from keys to numbers. A key may repeat. */
typedef struct Index {
    struct IndexEntry *entries;
    uint32_t size, capacity;
} Index;

/* Empties it, and makes room for `count` entries. */
bool pks_index_reset(Memory *memory, Index *index, uint32_t count);
void pks_index_add(Index *index, uint64_t key, uint32_t value);
/* The next value under the key, or NONE. `cursor` starts at zero. */
uint32_t pks_index_next(const Index *index, uint64_t key, uint32_t *cursor);
uint32_t pks_index_find(const Index *index, uint64_t key);

/* A set of texts, numbered in the order added. It does not own them. */
typedef struct Names {
    const char **texts;
    uint32_t count;
    Index index;
} Names;

bool pks_names_create(Memory *memory, Names *names, uint32_t capacity);
void pks_names_free(Memory *memory, Names *names);
uint32_t pks_names_add(Names *names, const char *text);
uint32_t pks_names_find(const Names *names, const char *text);
/* The number of the name that an item gives; otherwise it reports an unknown `what` and returns NONE. */
uint32_t pks_names_read(const Names *names, pk_assets *assets, pk_item item, const char *what);

uint64_t pks_hash_text(const char *text);
int pks_lower_case(char letter);
/* Equal but for the case of ASCII letters. */
bool pks_same_word(const char *a, const char *b);
/* Appends what fits, and never half a character. */
void pks_append(char *text, size_t capacity, const char *format, ...) PK_PRINTF(3, 4);
/* Writes record `index` of a caller's list, whose records may be shorter or longer than ours. */
void pks_record_out(void *out, uint32_t stride, uint32_t index, const void *record, size_t size);

/* clang-format off */
static inline pk_vec3 vec_add(pk_vec3 a, pk_vec3 b) { return (pk_vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline pk_vec3 vec_sub(pk_vec3 a, pk_vec3 b) { return (pk_vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline pk_vec3 vec_scale(pk_vec3 a, float by) { return (pk_vec3){a.x * by, a.y * by, a.z * by}; }
static inline pk_vec3 vec_raise(pk_vec3 a, float by) { return (pk_vec3){a.x, a.y + by, a.z}; }
static inline float vec_plan_dot(pk_vec3 a, pk_vec3 b) { return a.x * b.x + a.z * b.z; }
static inline float vec_length(pk_vec3 a) { return sqrtf(vec_plan_dot(a, a) + a.y * a.y); }
static inline float vec_distance(pk_vec3 a, pk_vec3 b) { return vec_length(vec_sub(a, b)); }
/* clang-format on */

#endif
