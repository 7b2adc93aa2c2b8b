/* The inside of pk_assets, shared by the files that implement it. */
#ifndef PKI_BASE_DOCUMENT_PRIVATE_H
#define PKI_BASE_DOCUMENT_PRIVATE_H

#include "base/api.h"
#include "base/document.h"
#include "base/names.h"

typedef struct Item {
    uint8_t kind;
    bool extensible; /* a merge created it and only one container holds it, so the next merge may change it in place */
    pk_name text;
    pk_name file;
    uint32_t line, column;
    pk_item parent; /* its first container, which names it in messages */
    uint32_t count, capacity;
    /* A list's elements. A map's keys and values in turn, and then, if it is large, a hash index of its entries. */
    pk_item *children;
} Item;

typedef ARRAY(pk_problem) ProblemList;

struct pk_assets {
    Arena arena;
    Names texts;
    ARRAY(Item) items; /* item 1 is the root */
    ProblemList problems, warnings;
    uint32_t report_count;
    pk_status failure;
};

PKI_INLINE Item *pki_item(const pk_assets *assets, pk_item item) {
    return assets && item - 1 < assets->items.count ? &assets->items.at[item - 1] : NULL;
}

enum {
    ROOT_ITEM = 1,
    LARGEST_UNINDEXED_MAP = 8
};

/* A map with many entries has a hash table of them. */
bool pki_map_is_indexed(const Item *map);
pk_name pki_map_key_text(const pk_assets *assets, const Item *map, uint32_t entry);
uint32_t *pki_map_bucket(const pk_assets *assets, const Item *map, pk_name key);
uint32_t pki_map_entry(const pk_assets *assets, const Item *map, pk_name key);

pk_item pki_item_new(pk_assets *assets, pk_item_kind kind);
pk_item pki_assets_fail_memory(pk_assets *assets);

#endif
