/* Looking into a document. */
#include "base/document_private.h"

#include "base/hash.h"

pk_item pk_assets_root(const pk_assets *assets) {
    return assets ? ROOT_ITEM : 0;
}

bool pki_map_is_indexed(const Item *map) {
    return map->kind == PK_ITEM_MAP && map->capacity > LARGEST_UNINDEXED_MAP;
}

pk_name pki_map_key_text(const pk_assets *assets, const Item *map, uint32_t entry) {
    return pki_item(assets, map->children[2 * entry])->text;
}

/* The bucket that holds the key's entry plus one, or the empty one where it belongs. */
uint32_t *pki_map_bucket(const pk_assets *assets, const Item *map, pk_name key) {
    uint32_t size = 2 * map->capacity, *index = map->children + size;
    for (uint32_t i = (uint32_t)pki_mix(key) & (size - 1);; i = (i + 1) & (size - 1))
        if (!index[i] || pki_map_key_text(assets, map, index[i] - 1) == key) return &index[i];
}

uint32_t pki_map_entry(const pk_assets *assets, const Item *map, pk_name key) {
    if (pki_map_is_indexed(map)) return *pki_map_bucket(assets, map, key) - 1;
    for (uint32_t i = 0; i < map->count; i++)
        if (pki_map_key_text(assets, map, i) == key) return i;
    return PKI_NONE;
}

pk_item_kind pk_item_get_kind(const pk_assets *assets, pk_item item) {
    const Item *found = pki_item(assets, item);
    return found ? found->kind : PK_ITEM_NONE;
}

const char *pk_item_get_text(const pk_assets *assets, pk_item item) {
    const Item *found = pki_item(assets, item);
    return found && found->kind == PK_ITEM_TEXT ? pki_names_text(&assets->texts, found->text) : NULL;
}

const char *pk_item_get_place(const pk_assets *assets, pk_item item, uint32_t *line, uint32_t *column) {
    const Item *found = pki_item(assets, item);
    if (line) *line = found ? found->line : 0;
    if (column) *column = found ? found->column : 0;
    return found && found->file ? pki_names_text(&assets->texts, found->file) : NULL;
}

uint32_t pk_item_count(const pk_assets *assets, pk_item container) {
    const Item *found = pki_item(assets, container);
    return found ? found->count : 0;
}

pk_item pk_item_at(const pk_assets *assets, pk_item container, uint32_t index) {
    const Item *found = pki_item(assets, container);
    if (!found || index >= found->count) return 0;
    return found->children[found->kind == PK_ITEM_MAP ? 2 * index + 1 : index];
}

pk_item pk_item_key_at(const pk_assets *assets, pk_item map, uint32_t index) {
    const Item *found = pki_item(assets, map);
    return found && found->kind == PK_ITEM_MAP && index < found->count ? found->children[2 * index] : 0;
}

pk_item pk_item_find(const pk_assets *assets, pk_item map, const char *name) {
    const Item *found = pki_item(assets, map);
    if (!found || found->kind != PK_ITEM_MAP || !name) return 0;
    return pk_item_at(assets, map, pki_map_entry(assets, found, pki_names_find(&assets->texts, name)));
}

static uint32_t keyword_entry(const pk_assets *assets, pk_item map, const char *keyword) {
    const Item *found = pki_item(assets, map);
    for (uint32_t i = 0; keyword && found && found->kind == PK_ITEM_MAP && i < found->count; i++)
        if (pki_same_keyword(pki_names_text(&assets->texts, pki_map_key_text(assets, found, i)), keyword)) return i;
    return PKI_NONE;
}

pk_item pk_item_get(const pk_assets *assets, pk_item map, const char *keyword) {
    return pk_item_at(assets, map, keyword_entry(assets, map, keyword));
}

pk_item pki_item_keyword(const pk_assets *assets, pk_item map, const char *keyword) {
    return pk_item_key_at(assets, map, keyword_entry(assets, map, keyword));
}
