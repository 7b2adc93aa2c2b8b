/* A cache is one heap block: its entries in the order asked, then a hash table of them with twice as many buckets. */
#include "query/cache.h"

#include "base/hash.h"
#include "query/query_state.h"

enum {
    CACHED_OPEN = 0xff,
    LEAST_CACHED = 4,
    MOST_CACHED = 1 << 15
};

typedef struct CachedAnswer {
    Vec3 from, to, point;
    float value;
    uint8_t kind;
    uint8_t result; /* a pk_answer_result, or CACHED_OPEN */
    uint16_t ray_purpose;
} CachedAnswer;

static size_t cache_bytes(uint32_t capacity) {
    return capacity * (sizeof(CachedAnswer) + 2 * sizeof(uint16_t));
}

static CachedAnswer *cache_entries(const pk_world *world, const QueryCache *cache) {
    return pki_heap_at(&world->queries->heap, cache->entries);
}

/* A bucket holds an entry's index plus one, or zero. */
static uint16_t *cache_buckets(const pk_world *world, const QueryCache *cache) {
    return (uint16_t *)(cache_entries(world, cache) + cache->capacity);
}

static CachedAnswer cached_question(const Query *query) {
    return (CachedAnswer){.from = query->from,
                          .to = query->to,
                          .kind = query->kind,
                          .result = CACHED_OPEN,
                          .ray_purpose = (uint16_t)query->ray_purpose};
}

static bool same_question(const CachedAnswer *a, const CachedAnswer *b) {
    return a->kind == b->kind && a->ray_purpose == b->ray_purpose && v3_equal(a->to, b->to) &&
           v3_equal(a->from, b->from);
}

/* The bucket that holds this question, or the empty one where it belongs. */
static uint16_t *cache_bucket(const pk_world *world, const QueryCache *cache, const CachedAnswer *question) {
    /* Adding zero turns -0 into 0, which it equals. */
    const Vec3 ends[] = {v3_add(question->from, (Vec3){0}), v3_add(question->to, (Vec3){0})};
    const CachedAnswer *entries = cache_entries(world, cache);
    uint16_t *buckets = cache_buckets(world, cache);
    uint32_t mask = 2 * cache->capacity - 1, at = (uint32_t)pki_hash_bytes(ends, sizeof ends) & mask;
    while (buckets[at] && !same_question(&entries[buckets[at] - 1], question)) at = (at + 1) & mask;
    return &buckets[at];
}

static void cache_reindex(const pk_world *world, const QueryCache *cache) {
    memset(cache_buckets(world, cache), 0, 2 * sizeof(uint16_t) * cache->capacity);
    for (uint32_t i = 0; i < cache->count; i++)
        *cache_bucket(world, cache, &cache_entries(world, cache)[i]) = (uint16_t)(i + 1);
}

static bool cache_reserve(pk_world *world, QueryCache *cache, uint32_t count) {
    if (count <= cache->capacity) return true;
    uint32_t capacity = LEAST_CACHED;
    while (capacity < count) capacity *= 2;
    if (!pki_heap_regrow(&world->allocator, &world->queries->heap, &cache->entries, cache_bytes(cache->capacity),
                         cache_bytes(capacity)))
        return false;
    cache->capacity = capacity;
    cache_reindex(world, cache);
    return true;
}

static Vec3 last_corner(const Answer *path) {
    return path->points[path->point_count > 1 ? path->point_count - 2 : 0];
}

static void remember_answer(CachedAnswer *entry, const Answer *answer) {
    entry->result = (uint8_t)answer->result;
    if (answer->result != PK_ANSWER_FOUND) return;
    entry->value = answer->value;
    entry->point = answer->point_count ? last_corner(answer) : answer->point;
}

static bool cache_ask(QueryRun *run, Query query, Answer *answer) {
    pk_world *world = run->world;
    QueryCache *cache = run->cache;
    query.from = v3_clamp_to_bounds(query.from);
    query.to = v3_clamp_to_bounds(query.to);
    if (pki_level_answers(world, query.kind)) {
        pki_ask(pki_main_job(world), &query, answer);
        if (answer->point_count) answer->point = last_corner(answer);
        return true;
    }
    CachedAnswer question = cached_question(&query);
    uint32_t known = cache->count ? *cache_bucket(world, cache, &question) : 0;
    if (known) {
        const CachedAnswer *entry = &cache_entries(world, cache)[known - 1];
        *answer = (Answer){.result = entry->result, .value = entry->value, .point = entry->point};
        return entry->result != CACHED_OPEN;
    }
    if (run->last || cache->count == MOST_CACHED) return false;
    if (!cache->count && cache->capacity) cache_reindex(world, cache); /* clearing leaves the buckets as they were */
    if (!cache_reserve(world, cache, cache->count + 1)) {
        world->lost_memory = true;
        return false;
    }
    query.detail = cache->count;
    cache_entries(world, cache)[cache->count++] = question;
    *cache_bucket(world, cache, &question) = (uint16_t)cache->count;
    /* At once from the level, and as unknown if there is no memory for a ticket. */
    if (pki_ask(pki_main_job(world), &query, answer)) {
        remember_answer(&cache_entries(world, cache)[query.detail], answer);
        return true;
    }
    cache->open++;
    return false;
}

bool pki_cache_ask(QueryRun *run, pk_query_kind kind, Vec3 from, Vec3 to, Answer *answer) {
    Query query = run->query;
    query.kind = (uint8_t)kind;
    query.from = from;
    query.to = to;
    return cache_ask(run, query, answer);
}

bool pki_cache_ray(QueryRun *run, pk_ray_purpose purpose, Vec3 from, Vec3 to, Answer *answer) {
    QueryRun ray = *run;
    ray.query.ray_purpose = purpose;
    return pki_cache_ask(&ray, PK_QUERY_RAY, from, to, answer);
}

bool pki_cache_take(pk_world *world, QueryCache *cache, const Query *query, const Answer *answer) {
    if (query->detail >= cache->count) return false;
    CachedAnswer *entry = &cache_entries(world, cache)[query->detail], question = cached_question(query);
    if (entry->result != CACHED_OPEN || !same_question(entry, &question)) return false;
    remember_answer(entry, answer);
    return !--cache->open;
}

void pki_cache_clear(QueryCache *cache) {
    cache->count = cache->open = 0;
}

void pki_cache_release(pk_world *world, QueryCache *cache) {
    if (cache->entries) pki_heap_release(&world->queries->heap, cache->entries, cache_bytes(cache->capacity));
    *cache = (QueryCache){0};
}

void pki_cache_archive(pk_world *world, Archive *archive, QueryCache *cache) {
    static const pk_field entry_fields[] = {
        PK_FIELD(CachedAnswer, from, POSITION),     PK_FIELD(CachedAnswer, to, POSITION),
        PK_FIELD(CachedAnswer, point, POSITION),    PK_FIELD(CachedAnswer, value, FLOAT),
        PK_FIELD(CachedAnswer, kind, UINT8),        PK_FIELD(CachedAnswer, result, UINT8),
        PK_FIELD(CachedAnswer, ray_purpose, UINT16)};
    static const pk_field count_fields[] = {{.name = "count", .type = PK_TYPE_UINT32, .count = 1}};
    static const pk_table entry_table = PK_TABLE(CachedAnswer, entry_fields),
                          count_table = PK_TABLE(uint32_t, count_fields);

    uint32_t count = cache->count;
    pki_archive_record(archive, "survey", &count_table, &count);
    if (!count || !pki_archive_check(archive, count <= MOST_CACHED, "the host's answers")) return;
    if (!cache_reserve(world, cache, count)) {
        pki_archive_fail_memory(archive);
        return;
    }
    CachedAnswer *entries = cache_entries(world, cache);
    pki_archive_list(archive, "probes", &entry_table, entries, &cache->count, cache->capacity);
    if (!pki_archive_loading(archive)) return;
    for (uint32_t i = 0; i < cache->count; i++) cache->open += entries[i].result == CACHED_OPEN;
    cache_reindex(world, cache);
}
