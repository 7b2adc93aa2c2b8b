#include "parse.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "characters.h"
#include "syntax_error.h"

/* An item, with the size and depth that it would have if its aliases were expanded. No item means that parsing failed.
 */
typedef struct Value {
    pk_item item;
    uint32_t items, depth;
} Value;

typedef struct Parser {
    pk_assets *assets;
    const char *name, *bytes;
    size_t size;
    yaml_parser_t yaml;
    yaml_event_t event;      /* the next one to be used */
    pk_assets *anchor_index; /* serves as a hash table: its root maps a name to an index among `anchors` */
    Value *anchors;
    uint32_t anchor_count, anchor_capacity;
    uint32_t aliased_items;
} Parser;

static Value parse_value(Parser *parser, uint32_t depth);

static pk_item placed(pk_assets *assets, pk_item item, const char *name, yaml_mark_t mark) {
    return pk_item_set_place(assets, item, name, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1);
}

static pk_item placed_here(Parser *parser, pk_item item) {
    return placed(parser->assets, item, parser->name, parser->event.start_mark);
}

static pk_item here(Parser *parser) {
    return placed_here(parser, pk_item_null(parser->assets));
}

static bool advance(Parser *parser) {
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event)) return true;
    pki_text_report_syntax(parser->assets, parser->name, parser->bytes, parser->size, &parser->yaml);
    return false;
}

static Value too_deep(Parser *parser) {
    pk_assets_report(parser->assets, here(parser), "lists and maps are nested deeper than the limit of %d",
                     PK_MAX_TEXT_DEPTH);
    return (Value){0};
}

static bool define_anchor(Parser *parser, const char *name, Value value) {
    if (parser->anchor_count == parser->anchor_capacity) {
        Value *anchors = realloc(parser->anchors, (2 * parser->anchor_count + 16) * sizeof *anchors);
        if (!anchors) return false;
        parser->anchors = anchors;
        parser->anchor_capacity = 2 * parser->anchor_count + 16;
    }
    if (!parser->anchor_index) parser->anchor_index = pk_assets_create(NULL);
    pk_assets *index = parser->anchor_index;
    if (!index) return false;
    pk_item_put(index, pk_assets_root(index), name, pk_item_number(index, parser->anchor_count));
    parser->anchors[parser->anchor_count++] = value;
    return pk_assets_status(index) == PK_OK;
}

static Value parse_alias(Parser *parser, uint32_t depth) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    const pk_assets *index = parser->anchor_index;
    pk_item entry = index ? pk_item_find(index, pk_assets_root(index), name) : 0;
    double number = 0;
    if (!entry || !pk_number_parse(pk_item_get_text(index, entry), &number)) {
        pk_assets_report(parser->assets, here(parser), "unknown alias '*%.80s': no value before it is marked '&%.80s'",
                         name, name);
        return (Value){0};
    }
    Value value = parser->anchors[(uint32_t)number];
    if (depth + value.depth > PK_MAX_TEXT_DEPTH) return too_deep(parser);
    parser->aliased_items += value.items;
    if (parser->aliased_items <= PK_MAX_ALIASED_ITEMS) return value;
    pk_assets_report(parser->assets, here(parser), "aliases expand to more than the limit of %d items",
                     PK_MAX_ALIASED_ITEMS);
    return (Value){0};
}

static Value parse_scalar(Parser *parser) {
    const yaml_event_t *event = &parser->event;
    const char *text = (const char *)event->data.scalar.value, *tag = (const char *)event->data.scalar.tag;
    if (strlen(text) != event->data.scalar.length) {
        pk_assets_report(parser->assets, here(parser), "a text cannot hold a NUL character");
    }
    /* libyaml keeps trailing spaces in a block, where nobody can see them. */
    if (event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE)
        pki_text_trim_lines((char *)event->data.scalar.value, event->data.scalar.length);
    bool null = tag ? strcmp(tag, YAML_NULL_TAG) == 0
                    : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && pki_is_null_word(text);
    pk_item item = null ? pk_item_null(parser->assets) : pk_item_text(parser->assets, text);
    /* A long text counts for several items, since each use of it is compiled anew. */
    return (Value){placed_here(parser, item), 1 + (uint32_t)(event->data.scalar.length / 64), 0};
}

static void count_child(Value *parent, Value child) {
    parent->items += child.items;
    if (child.depth >= parent->depth) parent->depth = child.depth + 1;
}

static Value parse_list(Parser *parser, uint32_t depth) {
    Value list = {placed_here(parser, pk_item_list(parser->assets, NULL, 0)), 1, 1};
    while (list.item && advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT) return list;
        Value element = parse_value(parser, depth + 1);
        if (!element.item || !pk_item_append(parser->assets, list.item, element.item)) break;
        count_child(&list, element);
    }
    return (Value){0};
}

/* `<<: *base` adds the keys that the map lacks. Of several maps, the first wins. */
static void merge_maps(pk_assets *assets, pk_item map, pk_item key, pk_item sources) {
    bool several = pk_item_get_kind(assets, sources) == PK_ITEM_LIST;
    for (uint32_t i = 0; i < (several ? pk_item_count(assets, sources) : 1); i++) {
        pk_item source = several ? pk_item_at(assets, sources, i) : sources;
        if (pk_item_get_kind(assets, source) != PK_ITEM_MAP) {
            pk_assets_report(assets, key, "'<<' merges a map or a list of maps, such as '<<: *base'");
            return;
        }
        for (uint32_t k = 0; k < pk_item_count(assets, source); k++) {
            pk_item name = pk_item_key_at(assets, source, k);
            if (pk_item_find(assets, map, pk_item_get_text(assets, name))) continue;
            pk_item_put_item(assets, map, name, pk_item_at(assets, source, k));
        }
    }
}

static void report_repeated(pk_assets *assets, pk_item key, pk_item first_value) {
    uint32_t line = 0;
    pk_item_get_place(assets, first_value, &line, NULL);
    pk_assets_report(assets, key, "repeated key '%.80s': it already has a value on line %u",
                     pk_item_get_text(assets, key), line);
}

static void put_entry(pk_assets *assets, pk_item map, pk_item key, pk_item value) {
    const char *name = pk_item_get_text(assets, key);
    pk_item earlier = name ? pk_item_find(assets, map, name) : 0;
    if (!name) {
        pk_assets_report(assets, key, "a key must be a name, not a list, a map or null");
    } else if (earlier) {
        report_repeated(assets, key, earlier);
    } else {
        pk_item_put_item(assets, map, key, value);
    }
}

static bool at_merge_key(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           strcmp((const char *)event->data.scalar.value, "<<") == 0;
}

static Value parse_map(Parser *parser, uint32_t depth) {
    pk_assets *assets = parser->assets;
    Value map = {placed_here(parser, pk_item_map(assets)), 1, 1};
    pk_item merge_key = 0, merged = 0;
    while (map.item && advance(parser)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT) {
            if (merged) merge_maps(assets, map.item, merge_key, merged);
            return map;
        }
        bool merges = at_merge_key(&parser->event);
        Value key = parse_value(parser, depth + 1);
        if (!key.item || !advance(parser)) break;
        Value value = parse_value(parser, depth + 1);
        if (!value.item) break;
        count_child(&map, key);
        count_child(&map, value);
        if (merges && merged) report_repeated(assets, key.item, merge_key);
        if (merges) {
            merge_key = key.item;
            merged = value.item;
        } else {
            put_entry(assets, map.item, key.item, value.item);
        }
    }
    return (Value){0};
}

/* YAML takes the `!alarm` of `when: !alarm` for a tag, which would silently leave no value. */
static void check_tag(Parser *parser, const yaml_char_t *tag) {
    if (!tag || pki_skip_keyword((const char *)tag, "tag:yaml.org,2002:")) return;
    pk_assets_report(parser->assets, here(parser),
                     "unknown tag '%.80s': write 'not' in an expression, and quote a text that starts with '!'",
                     (const char *)tag);
}

/* Starts at the value's first event and ends at its last. */
static Value parse_value(Parser *parser, uint32_t depth) {
    yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT) return parse_alias(parser, depth);
    bool scalar = event->type == YAML_SCALAR_EVENT, list = event->type == YAML_SEQUENCE_START_EVENT;
    if (!scalar && depth >= PK_MAX_TEXT_DEPTH) return too_deep(parser);
    /* The three kinds of event all begin with an anchor and a tag. */
    check_tag(parser, event->data.scalar.tag);
    const char *mark = (const char *)event->data.scalar.anchor;
    char *anchor = mark ? strdup(mark) : NULL;
    bool anchored = mark != NULL;

    Value value = scalar ? parse_scalar(parser) : list ? parse_list(parser, depth) : parse_map(parser, depth);
    if (value.item && anchored && !(anchor && define_anchor(parser, anchor, value))) {
        pk_assets_report(parser->assets, value.item, "out of memory");
        value.item = 0;
    }
    free(anchor);
    return value;
}

/* Empty documents, such as the one after a last `---`, do not count. */
static pk_item parse_stream(Parser *parser) {
    pk_item document = here(parser);
    while (document && advance(parser)) {
        yaml_event_type_t type = parser->event.type;
        if (type == YAML_STREAM_END_EVENT) return document;
        if (type != YAML_DOCUMENT_START_EVENT) continue;
        pk_item start = here(parser);
        pk_item item = advance(parser) ? parse_value(parser, 0).item : 0;
        if (!item) break;
        if (pk_item_get_kind(parser->assets, document) == PK_ITEM_NULL) {
            document = item;
        } else if (pk_item_get_kind(parser->assets, item) != PK_ITEM_NULL) {
            pk_assets_report(parser->assets, start, "a second document starts here, and a file holds only one");
        }
    }
    return 0;
}

pk_item pki_text_parse(pk_assets *assets, const char *name, const char *bytes, size_t size) {
    Parser parser = {.assets = assets, .name = name, .bytes = bytes, .size = size};
    if (size > PK_MAX_TEXT_SIZE) {
        pk_assets_report(assets, here(&parser), "the text has %zu bytes, and the limit is %d", size, PK_MAX_TEXT_SIZE);
        return 0;
    }
    if (!yaml_parser_initialize(&parser.yaml)) {
        pk_assets_report(assets, here(&parser), "out of memory");
        return 0;
    }
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)bytes, size);
    pk_item item = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    pk_assets_destroy(parser.anchor_index);
    free(parser.anchors);
    return item;
}
