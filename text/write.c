/* Items to YAML. */
#include "picket/text.h"

#include <string.h>
#include <yaml.h>

#include "characters.h"

enum {
    LINE_WIDTH = 120,
    INLINE_WIDTH = 80, /* a list or map that takes no more stays on one line */
    INLINE_DEPTH = 2
};

typedef struct Writer {
    const pk_assets *assets;
    yaml_emitter_t yaml;
    char *buffer;
    size_t capacity, size;
    pk_status status;
} Writer;

static int take_output(void *user, unsigned char *bytes, size_t size) {
    Writer *writer = user;
    if (writer->size + size < writer->capacity) memcpy(writer->buffer + writer->size, bytes, size);
    writer->size += size;
    if (writer->size > PK_MAX_TEXT_SIZE) writer->status = PK_ERROR_LIMIT;
    return writer->status == PK_OK;
}

/* `made` is the result of initializing the event, which fails on text that is not UTF-8. */
static void emit(Writer *writer, int made, yaml_event_t *event) {
    if (writer->status != PK_OK) {
        if (made) yaml_event_delete(event);
    } else if (!made) {
        writer->status = PK_ERROR_FORMAT;
    } else if (!yaml_emitter_emit(&writer->yaml, event) && writer->status == PK_OK) {
        writer->status = PK_ERROR_MEMORY;
    }
}

/* Stops counting once it is past INLINE_WIDTH. */
static size_t inline_width(const pk_assets *assets, pk_item item, uint32_t depth) {
    pk_item_kind kind = pk_item_get_kind(assets, item);
    const char *text = pk_item_get_text(assets, item);
    if (text) return strchr(text, '\n') ? INLINE_WIDTH + 1 : strlen(text);
    if (kind == PK_ITEM_NULL) return strlen("null");
    if (depth == INLINE_DEPTH || (depth > 0 && kind == PK_ITEM_MAP)) return INLINE_WIDTH + 1;
    size_t width = 0;
    for (uint32_t i = 0; i < pk_item_count(assets, item) && width <= INLINE_WIDTH; i++) {
        if (kind == PK_ITEM_MAP) width += inline_width(assets, pk_item_key_at(assets, item, i), depth + 1) + 2;
        width += inline_width(assets, pk_item_at(assets, item, i), depth + 1) + 2;
    }
    return width;
}

static yaml_scalar_style_t style_of(const char *text) {
    if (pki_is_null_word(text) || strcmp(text, "<<") == 0) return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    return strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
}

static void write_scalar(Writer *writer, const char *text) {
    yaml_scalar_style_t style = text ? style_of(text) : YAML_PLAIN_SCALAR_STYLE;
    yaml_char_t *value = (yaml_char_t *)(text ? text : "null");
    yaml_event_t event;
    emit(writer, yaml_scalar_event_initialize(&event, NULL, NULL, value, -1, 1, 1, style), &event);
}

static void write_item(Writer *writer, pk_item item, uint32_t depth) {
    const pk_assets *assets = writer->assets;
    pk_item_kind kind = pk_item_get_kind(assets, item);
    if (kind != PK_ITEM_LIST && kind != PK_ITEM_MAP) {
        write_scalar(writer, pk_item_get_text(assets, item));
        return;
    }
    if (depth == PK_MAX_TEXT_DEPTH) writer->status = PK_ERROR_LIMIT;
    bool map = kind == PK_ITEM_MAP, flow = (depth > 0 || !map) && inline_width(assets, item, 0) <= INLINE_WIDTH;
    yaml_mapping_style_t map_style = flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
    yaml_sequence_style_t list_style = flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
    yaml_event_t event;
    emit(writer,
         map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, map_style)
             : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, list_style),
         &event);
    for (uint32_t i = 0; i < pk_item_count(assets, item) && writer->status == PK_OK; i++) {
        if (map) write_item(writer, pk_item_key_at(assets, item, i), depth + 1);
        write_item(writer, pk_item_at(assets, item, i), depth + 1);
    }
    emit(writer, map ? yaml_mapping_end_event_initialize(&event) : yaml_sequence_end_event_initialize(&event), &event);
}

pk_status pk_text_write(const pk_assets *assets, pk_item item, char *buffer, size_t capacity, size_t *size) {
    if (!assets || !size || (!buffer && capacity) || pk_item_get_kind(assets, item) == PK_ITEM_NONE) {
        return PK_ERROR_ARGUMENT;
    }
    Writer writer = {.assets = assets, .buffer = buffer, .capacity = capacity};
    if (!yaml_emitter_initialize(&writer.yaml)) return PK_ERROR_MEMORY;
    yaml_emitter_set_output(&writer.yaml, take_output, &writer);
    yaml_emitter_set_unicode(&writer.yaml, 1);
    yaml_emitter_set_width(&writer.yaml, LINE_WIDTH);
    yaml_event_t event;
    emit(&writer, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    emit(&writer, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    write_item(&writer, item, 0);
    emit(&writer, yaml_document_end_event_initialize(&event, 1), &event);
    emit(&writer, yaml_stream_end_event_initialize(&event), &event);
    yaml_emitter_delete(&writer.yaml);
    *size = writer.size + 1;
    if (writer.status != PK_OK) return writer.status;
    if (*size > capacity) return PK_ERROR_CAPACITY;
    buffer[writer.size] = 0;
    return PK_OK;
}
