/* A document as bytes, and the check that it is safe to walk. */
#include "base/document_private.h"

#include "base/maths.h"

void pki_assets_write(const pk_assets *assets, Writer *writer) {
    pki_write_varint(writer, assets->texts.entries.count);
    for (uint32_t i = 0; i < assets->texts.entries.count; i++) pki_write_text(writer, assets->texts.entries.at[i].text);
    pki_write_varint(writer, assets->items.count);
    for (uint32_t i = 0; i < assets->items.count; i++) {
        const Item *item = &assets->items.at[i];
        const uint32_t numbers[] = {item->kind, item->text, item->file, item->line, item->column};
        for (uint32_t n = 0; n < PK_COUNT(numbers); n++) pki_write_varint(writer, numbers[n]);
    }
    for (uint32_t i = 0; i < assets->items.count; i++) {
        const Item *item = &assets->items.at[i];
        if (item->kind < PK_ITEM_LIST) continue;
        pki_write_varint(writer, item->count);
        for (uint32_t n = 0; n < item->count * (item->kind == PK_ITEM_MAP ? 2 : 1); n++)
            pki_write_varint(writer, item->children[n]);
    }
}

static uint32_t read_up_to(Reader *reader, uint32_t most) {
    uint64_t number = pki_read_varint(reader);
    if (number > most) reader->failed = true;
    return reader->failed ? 0 : (uint32_t)number;
}

static void read_document_items(Reader *reader, pk_assets *assets) {
    uint32_t text_count = pki_read_count(reader, 2);
    for (uint32_t i = 0; i < text_count && !reader->failed; i++) {
        pk_name name = pki_names_intern(&assets->texts, pki_read_text(reader));
        if (name == PKI_NONE) pki_assets_fail_memory(assets);
        if (name != i + 1) reader->failed = true;
    }
    uint32_t count = pki_read_count(reader, 5);
    for (pk_item i = 1; i <= count && !reader->failed; i++) {
        pk_item_kind kind = read_up_to(reader, PK_ITEM_MAP);
        Item *item = pki_item(assets, i == 1 ? i : pki_item_new(assets, kind));
        if (!item || !kind || item->kind != kind) {
            reader->failed = true;
            return;
        }
        item->text = read_up_to(reader, text_count);
        item->file = read_up_to(reader, text_count);
        item->line = read_up_to(reader, UINT32_MAX);
        item->column = read_up_to(reader, UINT32_MAX);
    }
}

static void read_document_children(Reader *reader, pk_assets *assets, pk_item container) {
    pk_item_kind kind = pk_item_get_kind(assets, container);
    if (kind < PK_ITEM_LIST) return;
    for (uint32_t left = pki_read_count(reader, 1); left && !reader->failed; left--) {
        pk_item key = kind == PK_ITEM_MAP ? read_up_to(reader, assets->items.count) : 0;
        pk_item value = read_up_to(reader, assets->items.count);
        if (!value || !(kind == PK_ITEM_MAP ? pk_item_put_item(assets, container, key, value)
                                            : pk_item_append(assets, container, value)))
            reader->failed = true;
    }
}

pk_status pki_assets_read(Reader *reader, const pk_allocator *allocator, pk_assets **out, pk_error *error) {
    pk_assets *assets = pk_assets_create(allocator);
    if (!assets) return pki_out_of_memory(error);
    read_document_items(reader, assets);
    for (pk_item i = 1; i <= assets->items.count && !reader->failed; i++) read_document_children(reader, assets, i);

    pk_status status;
    if (assets->failure == PK_ERROR_MEMORY)
        status = pki_out_of_memory(error);
    else if (reader->failed)
        status = pk_error_set(error, PK_ERROR_FORMAT, "the assets in it are corrupted");
    else
        status = pki_assets_check_shape(assets, &assets->arena.allocator, error);
    if (status == PK_OK)
        *out = assets;
    else
        pk_assets_destroy(assets);
    return status;
}

pk_assets *pk_assets_copy(const pk_assets *assets, const pk_allocator *allocator) {
    if (!assets) return NULL;
    pk_allocator chosen = pki_allocator_or_default(allocator);
    Writer writer = {.allocator = &chosen};
    pki_assets_write(assets, &writer);
    pk_assets *copy = NULL;
    if (!writer.failed)
        pki_assets_read(&(Reader){writer.bytes.at, writer.bytes.at + writer.bytes.count}, &chosen, &copy, NULL);
    ARRAY_FREE(&chosen, writer.bytes);
    return copy;
}

typedef struct Extent {
    uint32_t size, height; /* zero until measured */
} Extent;

enum {
    LARGEST_EXPANSION = 2 * PK_MAX_ITEMS
};

/* A document that contains itself exceeds the depth limit, so cycles need no check of their own. */
static bool measure_item(const pk_assets *assets, pk_item item, uint32_t depth, Extent *extents) {
    if (depth + extents[item].height > PK_MAX_ITEM_DEPTH) return false;
    if (extents[item].size) return true;
    Extent extent = {1, 0};
    for (uint32_t i = 0; i < pk_item_count(assets, item); i++) {
        pk_item child = pk_item_at(assets, item, i);
        if (!measure_item(assets, child, depth + 1, extents)) return false;
        extent.size = pki_min_u32(extent.size + extents[child].size, LARGEST_EXPANSION);
        extent.height = pki_max_u32(extent.height, extents[child].height + 1);
    }
    extents[item] = extent;
    return true;
}

pk_status pki_assets_check_shape(const pk_assets *assets, const pk_allocator *allocator, pk_error *error) {
    Extent *extents = pki_alloc(allocator, assets->items.count + 1, sizeof *extents);
    if (!extents) return pki_out_of_memory(error);
    pk_item root = pk_assets_root(assets);
    pk_status status = PK_OK;
    if (!measure_item(assets, root, 0, extents))
        status = pk_error_set(error, PK_ERROR_LIMIT, "the assets contain themselves, or nest more than %d deep",
                              PK_MAX_ITEM_DEPTH);
    else if (extents[root].size >= LARGEST_EXPANSION)
        status = pk_error_set(error, PK_ERROR_LIMIT, "the assets expand to more than %d items", LARGEST_EXPANSION);
    pki_free(allocator, extents);
    return status;
}
