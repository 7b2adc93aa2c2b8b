/* Building a document. */
#include "base/document_private.h"

#include "base/hash.h"

pk_assets *pk_assets_create(const pk_allocator *allocator) {
    pk_allocator chosen = pki_allocator_or_default(allocator);
    pk_assets *assets = pki_alloc(&chosen, 1, sizeof *assets);
    if (!assets) return NULL;
    assets->arena.allocator = assets->texts.arena.allocator = chosen;
    if (pki_item_new(assets, PK_ITEM_MAP)) return assets;
    pk_assets_destroy(assets);
    return NULL;
}

void pk_assets_destroy(pk_assets *assets) {
    if (!assets) return;
    pk_allocator allocator = assets->arena.allocator;
    ARRAY_FREE(&allocator, assets->items);
    ARRAY_FREE(&allocator, assets->problems);
    ARRAY_FREE(&allocator, assets->warnings);
    pki_names_free(&assets->texts);
    pki_arena_free(&assets->arena);
    pki_free(&allocator, assets);
}

static pk_item builder_misuse(pk_assets *assets, const char *message) {
    pk_error error;
    pk_error_set(&error, PK_ERROR_ARGUMENT, "%s", message);
    return pki_assets_fail(assets, &error);
}

pk_item pki_item_new(pk_assets *assets, pk_item_kind kind) {
    if (!assets) return 0;
    if (assets->items.count >= PK_MAX_ITEMS) {
        pk_error error;
        pk_error_set(&error, PK_ERROR_LIMIT, "the assets have more than %d items, the limit", PK_MAX_ITEMS);
        return pki_assets_fail(assets, &error);
    }
    if (!ARRAY_PUSH(&assets->arena.allocator, assets->items, (Item){.kind = (uint8_t)kind}))
        return pki_assets_fail_memory(assets);
    return assets->items.count;
}

pk_item pk_item_null(pk_assets *assets) {
    return pki_item_new(assets, PK_ITEM_NULL);
}

pk_item pk_item_map(pk_assets *assets) {
    return pki_item_new(assets, PK_ITEM_MAP);
}

pk_status pk_item_set_text(pk_assets *assets, pk_item scalar, const char *text) {
    Item *item = pki_item(assets, scalar);
    if (!item || item->kind > PK_ITEM_TEXT || !text) return PK_ERROR_ARGUMENT;
    pk_name name = pki_names_intern(&assets->texts, text);
    if (name == PKI_NONE) {
        pki_assets_fail_memory(assets);
        return PK_ERROR_MEMORY;
    }
    item->kind = PK_ITEM_TEXT;
    item->text = name;
    return PK_OK;
}

pk_item pk_item_text(pk_assets *assets, const char *text) {
    if (!text) return builder_misuse(assets, "a name or a text is null");
    pk_item item = pk_item_null(assets);
    return pk_item_set_text(assets, item, text) == PK_OK ? item : 0;
}

pk_item pk_item_number(pk_assets *assets, double number) {
    char text[32];
    pk_number_format(number, text);
    return pk_item_text(assets, text);
}

pk_item pki_item_float(pk_assets *assets, float number) {
    char text[32];
    pki_text_from_float(number, text);
    return pk_item_text(assets, text);
}

pk_item pk_item_position(pk_assets *assets, const pk_vec3 *position) {
    if (!position) return builder_misuse(assets, "a position is null");
    pk_item list = pk_item_append(assets, pki_item_new(assets, PK_ITEM_LIST), pki_item_float(assets, position->x));
    if (!isnan(position->y)) pk_item_append(assets, list, pki_item_float(assets, position->y));
    return pk_item_append(assets, list, pki_item_float(assets, position->z));
}

pk_item pk_item_list(pk_assets *assets, const pk_item *items, uint32_t count) {
    if (count && !items) return builder_misuse(assets, "a list's items are null");
    pk_item list = pki_item_new(assets, PK_ITEM_LIST);
    for (uint32_t i = 0; list && i < count; i++) list = pk_item_append(assets, list, items[i]);
    return list;
}

static void map_reindex(const pk_assets *assets, Item *map) {
    if (!pki_map_is_indexed(map)) return;
    memset(map->children + 2 * map->capacity, 0, 2 * map->capacity * sizeof *map->children);
    for (uint32_t i = 0; i < map->count; i++) *pki_map_bucket(assets, map, pki_map_key_text(assets, map, i)) = i + 1;
}

static bool container_make_room(pk_assets *assets, Item *container) {
    if (container->count < container->capacity) return true;
    Item grown = *container;
    size_t width = container->kind == PK_ITEM_MAP ? 2 : 1;
    grown.capacity = container->capacity ? 2 * container->capacity : 4;
    grown.children = ARENA_NEW(&assets->arena, pk_item, grown.capacity * (pki_map_is_indexed(&grown) ? 4 : width));
    if (!grown.children) return pki_assets_fail_memory(assets);
    if (grown.count) memcpy(grown.children, container->children, grown.count * width * sizeof *grown.children);
    *container = grown;
    map_reindex(assets, container);
    return true;
}

static pk_item adopt_item(pk_assets *assets, pk_item child, pk_item parent) {
    Item *item = pki_item(assets, child);
    if (!item->parent && child != ROOT_ITEM) item->parent = parent;
    if (item->parent != parent) item->extensible = false;
    return child;
}

pk_item pk_item_append(pk_assets *assets, pk_item list, pk_item value) {
    Item *container = pki_item(assets, list);
    if (!container || container->kind != PK_ITEM_LIST || !pki_item(assets, value))
        return builder_misuse(assets, "pk_item_append needs a list and an item");
    if (!container_make_room(assets, container)) return 0;
    container->children[container->count++] = adopt_item(assets, value, list);
    return list;
}

pk_item pk_item_put_item(pk_assets *assets, pk_item map, pk_item key, pk_item value) {
    Item *container = pki_item(assets, map);
    if (!container || container->kind != PK_ITEM_MAP || pk_item_get_kind(assets, key) != PK_ITEM_TEXT ||
        (value && !pki_item(assets, value)))
        return builder_misuse(assets, "pk_item_put needs a map, a text as the key, and an item");
    pk_name text = pki_item(assets, key)->text;
    uint32_t entry = pki_map_entry(assets, container, text);
    if (!value) {
        if (entry == PKI_NONE) return map;
        pk_item *removed = container->children + 2 * entry;
        memmove(removed, removed + 2, 2 * (--container->count - entry) * sizeof *removed);
        map_reindex(assets, container);
        return map;
    }
    if (entry == PKI_NONE) {
        if (!container_make_room(assets, container)) return 0;
        entry = container->count++;
        if (pki_map_is_indexed(container)) *pki_map_bucket(assets, container, text) = entry + 1;
    }
    container->children[2 * entry] = adopt_item(assets, key, map);
    container->children[2 * entry + 1] = adopt_item(assets, value, map);
    return map;
}

pk_item pk_item_put(pk_assets *assets, pk_item map, const char *key, pk_item value) {
    return pk_item_put_item(assets, map, pk_item_text(assets, key), value);
}

pk_item pk_item_set_place(pk_assets *assets, pk_item item, const char *file, uint32_t line, uint32_t column) {
    Item *placed = pki_item(assets, item);
    if (!placed) return 0;
    pk_name name = pki_names_intern(&assets->texts, file);
    if (name == PKI_NONE) return pki_assets_fail_memory(assets);
    placed->file = name;
    placed->line = line;
    placed->column = column;
    return item;
}

pk_status pk_assets_define(pk_assets *assets, const char *section, const char *name, pk_item definition) {
    if (!assets) return PK_ERROR_ARGUMENT;
    pk_item map = pk_item_get(assets, ROOT_ITEM, section);
    if (pk_item_get_kind(assets, map) <= PK_ITEM_NULL) {
        map = pk_item_map(assets);
        pk_item_put(assets, ROOT_ITEM, section, map);
    }
    if (!definition)
        builder_misuse(assets, "pk_assets_define needs a definition");
    else
        pk_item_put(assets, map, name, definition);
    return assets->failure;
}

/* Merges `over` into `under`. Containers are joined down to `levels` deep, and below that `over` replaces. */
static pk_item joined_containers(pk_assets *assets, pk_item under, pk_item over, int levels) {
    pk_item_kind kind = pk_item_get_kind(assets, over);
    if (kind == PK_ITEM_NULL && under) return under;
    if (kind < PK_ITEM_LIST || kind != pk_item_get_kind(assets, under) || !levels) return over;
    pk_item joined = pki_item(assets, under)->extensible && under != over ? under : pki_item_new(assets, kind);
    if (!joined) return over;
    pki_item(assets, joined)->extensible = true;
    Item *place = pki_item(assets, over);
    pk_item_set_place(assets, joined, pki_names_text(&assets->texts, place->file), place->line, place->column);
    const pk_item parts[] = {under, over};
    for (int part = joined == under; part < 2; part++)
        for (uint32_t i = 0; i < pk_item_count(assets, parts[part]); i++) {
            pk_item value = pk_item_at(assets, parts[part], i);
            if (kind == PK_ITEM_LIST) {
                pk_item_append(assets, joined, value);
                continue;
            }
            pk_item key = pk_item_key_at(assets, parts[part], i);
            pk_item earlier = levels > 1 ? pk_item_find(assets, joined, pk_item_get_text(assets, key)) : 0;
            pk_item_put_item(assets, joined, key, joined_containers(assets, earlier, value, levels - 1));
        }
    return joined;
}

pk_status pk_assets_merge(pk_assets *assets, pk_item file) {
    if (pk_item_get_kind(assets, file) != PK_ITEM_MAP || file == ROOT_ITEM) return PK_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < pk_item_count(assets, file) && !assets->failure; i++) {
        pk_item key = pk_item_key_at(assets, file, i), value = pk_item_at(assets, file, i);
        const char *section = pk_item_get_text(assets, key);
        pk_item earlier_key = pki_item_keyword(assets, ROOT_ITEM, section);
        const char *earlier_name = pk_item_get_text(assets, earlier_key);
        /* A level is one definition, and a manifest is itself made of sections. */
        int levels = pki_same_keyword(section, "level") ? 0 : pki_same_keyword(section, "manifest") ? 2 : 1;
        value = joined_containers(assets, pk_item_find(assets, ROOT_ITEM, earlier_name), value, levels);
        if (pki_item_keyword(assets, file, section) != key)
            pk_assets_report(assets, key, "the key '%s' is repeated", section);
        pk_item_put_item(assets, ROOT_ITEM, earlier_key ? earlier_key : key, value);
    }
    return assets->failure;
}
