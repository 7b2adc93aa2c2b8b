#include "support.h"

#include <stdarg.h>
#include <stdlib.h>

struct IndexEntry {
    uint64_t key;
    uint32_t value;
};

static void *reallocate(Memory *memory, void *block, size_t count, size_t item_size) {
    void *resized = NULL;
    if (count <= SIZE_MAX / item_size) {
        size_t size = count ? count * item_size : 1;
        const pk_allocator *allocator = &memory->allocator;
        resized = allocator->reallocate ? allocator->reallocate(allocator->user, block, size) : realloc(block, size);
    }
    if (!resized) memory->failed = true;
    return resized;
}

void *pks_allocate(Memory *memory, size_t count, size_t item_size) {
    void *block = reallocate(memory, NULL, count, item_size);
    return block ? memset(block, 0, count * item_size) : NULL;
}

void pks_free(Memory *memory, void *block) {
    if (!memory->allocator.reallocate)
        free(block);
    else if (block)
        memory->allocator.reallocate(memory->allocator.user, block, 0);
}

bool pks_reserve(Memory *memory, void *address, uint32_t *capacity, uint32_t count, size_t item_size) {
    if (count <= *capacity) return true;
    void *block;
    memcpy(&block, address, sizeof block);
    uint32_t grown = count > 2 * *capacity ? count : 2 * *capacity;
    block = reallocate(memory, block, grown, item_size);
    if (!block) return false;
    memcpy(address, &block, sizeof block);
    *capacity = grown;
    return true;
}

bool pks_index_reset(Memory *memory, Index *index, uint32_t count) {
    uint32_t size = 8;
    while (size < 2 * count) size *= 2;
    if (!pks_reserve(memory, &index->entries, &index->capacity, size, sizeof *index->entries)) return false;
    index->size = size;
    memset(index->entries, 0xff, size * sizeof *index->entries);
    return true;
}

static struct IndexEntry *bucket_at(const Index *index, uint64_t key, uint32_t attempt) {
    uint32_t home = (uint32_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15u >> 32);
    return &index->entries[(home + attempt) & (index->size - 1)];
}

void pks_index_add(Index *index, uint64_t key, uint32_t value) {
    uint32_t attempt = 0;
    while (bucket_at(index, key, attempt)->value != NONE) attempt++;
    *bucket_at(index, key, attempt) = (struct IndexEntry){key, value};
}

uint32_t pks_index_next(const Index *index, uint64_t key, uint32_t *cursor) {
    while (index->size) {
        const struct IndexEntry *entry = bucket_at(index, key, (*cursor)++);
        if (entry->value == NONE || entry->key == key) return entry->value;
    }
    return NONE;
}

uint32_t pks_index_find(const Index *index, uint64_t key) {
    uint32_t cursor = 0;
    return pks_index_next(index, key, &cursor);
}

bool pks_names_create(Memory *memory, Names *names, uint32_t capacity) {
    names->texts = pks_allocate(memory, capacity, sizeof *names->texts);
    return names->texts && pks_index_reset(memory, &names->index, capacity);
}

void pks_names_free(Memory *memory, Names *names) {
    pks_free(memory, names->texts);
    pks_free(memory, names->index.entries);
}

uint32_t pks_names_add(Names *names, const char *text) {
    if (pks_names_find(names, text) == NONE) pks_index_add(&names->index, pks_hash_text(text), names->count);
    names->texts[names->count] = text;
    return names->count++;
}

uint32_t pks_names_find(const Names *names, const char *text) {
    uint64_t key = pks_hash_text(text);
    uint32_t cursor = 0, found;
    do found = pks_index_next(&names->index, key, &cursor);
    while (found != NONE && strcmp(names->texts[found], text) != 0);
    return found;
}

uint32_t pks_names_read(const Names *names, pk_assets *assets, pk_item item, const char *what) {
    const char *text = pk_item_get_text(assets, item);
    uint32_t found = text ? pks_names_find(names, text) : NONE;
    if (text && found == NONE) pk_assets_report_unknown(assets, item, what, text, names->texts, names->count);
    return found;
}

uint64_t pks_hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    return hash;
}

int pks_lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool pks_same_word(const char *a, const char *b) {
    while (*a && pks_lower_case(*a) == pks_lower_case(*b)) a++, b++;
    return !*a && !*b;
}

void pks_append(char *text, size_t capacity, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
    if (wanted >= 0 && (size_t)wanted < capacity - used) return;
    size_t end = capacity - 1;
    while (end > used && (text[end - 1] & 0xc0) == 0x80) end--;
    if (end > used && (text[end - 1] & 0x80)) end--;
    text[end] = 0;
}

void pks_record_out(void *out, uint32_t stride, uint32_t index, const void *record, size_t size) {
    char *place = (char *)out + (size_t)index * stride;
    memset(place, 0, stride);
    memcpy(place, record, stride < size ? stride : size);
}
