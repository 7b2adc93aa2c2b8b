/* Asking many questions that depend on one another, in straight-line code, whoever answers them.
 *
 * An answer that comes at once is just returned. A late one is remembered instead: the code runs, notes that some
 * answers are missing, and runs again when they are in, until a run finds all that it asks for. For the stepping
 * thread only, unless every kind asked is instant. */
#ifndef PKI_QUERY_CACHE_H
#define PKI_QUERY_CACHE_H

#include "query/query.h"

/* State, kept by the asker. All zero is empty. */
typedef struct QueryCache {
    HeapRef entries;
    uint32_t count, capacity;
    uint32_t open; /* answers yet to come */
} QueryCache;

/* One run of the asker's code. */
typedef struct QueryRun {
    pk_world *world;
    QueryCache *cache;
    Query query; /* its `asker`, `purpose`, `subject`, `agent` and `target` go with every question */
    bool last;   /* ask the host nothing new: make do with what is known */
} QueryRun;

/* False while the answer is missing. An answer has no `points`; for a whole path, its `point` is the last corner before
 * the end, or the start if there is none. */
bool pki_cache_ask(QueryRun *run, pk_query_kind kind, Vec3 from, Vec3 to, Answer *answer);
bool pki_cache_ray(QueryRun *run, pk_ray_purpose purpose, Vec3 from, Vec3 to, Answer *answer);
/* For the asker's `answer` hook. True if that was the last answer awaited, so that the code can run again. */
bool pki_cache_take(pk_world *world, QueryCache *cache, const Query *query, const Answer *answer);
/* Forgets the answers and keeps the memory. Answers still on their way will be ignored. */
void pki_cache_clear(QueryCache *cache);
void pki_cache_release(pk_world *world, QueryCache *cache);
void pki_cache_archive(pk_world *world, Archive *archive, QueryCache *cache);

#endif
