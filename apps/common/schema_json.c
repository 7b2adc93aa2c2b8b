/* The format as a JSON Schema. `x-names` says which section's names a value takes, and `x-keys` the same of keys. */
#include "common/schema.h"

#include "common/json.h"

#include <string.h>

/* Written with ' for ", as the shapes are. */
static const char value_definitions[] =
    "'text':{'type':['string','number','boolean']},"
    "'text_or_null':{'type':['string','number','boolean','null']},"
    "'expression':{'type':['string','number','boolean','array','null']},"
    "'position':{'anyOf':[{'type':'array','items':{'type':'number'},'minItems':2,'maxItems':3},"
    "{'type':'string','x-names':'points'}]},"
    "'curve_keys':{'type':'array','minItems':1,"
    "'items':{'type':'array','items':{'type':['number','string']},'minItems':2,'maxItems':4}}";

static void add_fragment(Buffer *out, const char *fragment) {
    for (; *fragment; fragment++) buffer_add_bytes(out, *fragment == '\'' ? "\"" : fragment, 1);
}

static void add_identifier(Buffer *out, const char *name) {
    for (; *name; name++) buffer_add_bytes(out, *name == ' ' || *name == '-' ? "_" : name, 1);
}

static void add_reference(Buffer *out, const char *name) {
    add_fragment(out, "'$ref':'#/definitions/");
    add_identifier(out, name);
    buffer_add(out, "\"");
}

static void add_range(Buffer *out, const pk_key *key) {
    json_put_number(out, key->flags & PK_KEY_ABOVE_MIN ? "exclusiveMinimum" : "minimum", key->min);
    json_put_number(out, "maximum", key->max);
}

static void add_words(Buffer *out, const char *words) {
    add_fragment(out, "'enum':['");
    for (; *words; words++) *words == '|' ? add_fragment(out, "','") : buffer_add_bytes(out, words, 1);
    add_fragment(out, "']");
}

static void add_container(Buffer *out, const pk_key *key) {
    if (!key->nested) return;
    if (key->kind == PK_KEY_LIST) add_fragment(out, "'type':['array','null'],'items':{");
    if (key->kind == PK_KEY_NAMED) add_fragment(out, "'type':['object','null'],'additionalProperties':{");
    add_reference(out, key->nested->name);
    if (key->kind == PK_KEY_LIST || key->kind == PK_KEY_NAMED) buffer_add(out, "}");
}

static void add_kind(Buffer *out, const pk_key *key) {
    switch (key->kind) {
    case PK_KEY_BOOL: add_fragment(out, "'type':'boolean'"); break;
    case PK_KEY_INT:
    case PK_KEY_FLOAT:
    case PK_KEY_DOUBLE:
        add_fragment(out, key->kind == PK_KEY_INT ? "'type':'integer'" : "'type':'number'");
        add_range(out, key);
        break;
    case PK_KEY_WORD: add_words(out, key->words); break;
    case PK_KEY_TEXT:
    case PK_KEY_NAME: add_reference(out, "text"); break;
    case PK_KEY_POSITION: add_reference(out, "position"); break;
    case PK_KEY_PAIR:
        add_fragment(out, "'type':'array','minItems':2,'maxItems':2,'items':{'type':'number'");
        add_range(out, key);
        buffer_add(out, "}");
        break;
    case PK_KEY_COLOR:
        add_fragment(out, "'type':'string','pattern':'^#?([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$'");
        break;
    case PK_KEY_EXPRESSION: add_reference(out, "expression"); break;
    case PK_KEY_NODE: add_reference(out, "node"); break;
    default: add_container(out, key);
    }
    if (!key->words || key->kind == PK_KEY_WORD) return;
    json_put_text(out, "x-names", key->words);
}

static void add_default(Buffer *out, const pk_key *key) {
    double number;
    json_key(out, "default");
    if (key->kind == PK_KEY_PAIR) {
        float pair[2] = {0};
        pk_key alone = *key;
        alone.offset = 0;
        pk_schema_init(&(pk_schema){"", &alone, 1, sizeof alone}, pair);
        buffer_format(out, "[%g,%g]", pair[0], pair[1]);
    } else if (pk_number_parse(key->initial, &number)) {
        json_number(out, number);
    } else if (!strcmp(key->initial, "true") || !strcmp(key->initial, "false")) {
        buffer_add(out, key->initial);
    } else {
        json_text(out, key->initial);
    }
}

static void add_properties(Buffer *out, const KeyTable *table, const char *except) {
    for (const pk_key *key = table->keys; key < table->keys + table->count; key++) {
        if (except && !strcmp(key->name, except)) continue;
        const KeyShape *shape = format_shape(table->name, key);
        json_key(out, key->name);
        buffer_add(out, "{");
        shape ? add_fragment(out, shape->json) : add_kind(out, key);
        if (key->initial) add_default(out, key);
        json_put_text(out, "description", key->description ? key->description : "");
        buffer_add(out, "}");
    }
}

static void add_element(Buffer *out, const char *text) {
    if (out->text[out->size - 1] != '[') buffer_add(out, ",");
    json_text(out, text);
}

static void add_required(Buffer *out, const KeyTable *table, bool is_node) {
    add_fragment(out, ",'required':[");
    for (uint32_t i = 0; i < table->count; i++)
        if (table->keys[i].flags & PK_KEY_REQUIRED || (is_node && !i)) add_element(out, table->keys[i].name);
    buffer_add(out, "]");
}

static void add_other_keys(Buffer *out, bool allowed) {
    add_fragment(out, allowed ? ",'additionalProperties':{'$ref':'#/definitions/expression'}"
                              : ",'additionalProperties':false");
}

static void add_map(const Format *format, const KeyTable *table, Buffer *out) {
    bool is_agent = !strcmp(table->name, "agent");
    add_fragment(out, "'type':['object','null'],'properties':{");
    add_properties(out, table, NULL);
    for (uint32_t i = 0; is_agent && i < format->maps.count; i++)
        if (!strcmp(format->maps.at[i].name, "type")) add_properties(out, &format->maps.at[i], "base");
    buffer_add(out, "}");
    /* A schema cannot tell whether a file is included, and so whether it needs its version. */
    if (table != format->maps.at) add_required(out, table, false);
    add_other_keys(out, !format->complete && (is_agent || !strcmp(table->name, "type")));
}

static void add_node_maps(const KeyTables *tables, Buffer *out) {
    for (const KeyTable *table = tables->at; table < tables->at + tables->count; table++) {
        add_fragment(out, ",{'type':'object','properties':{");
        add_properties(out, table, NULL);
        buffer_add(out, "}");
        add_required(out, table, true);
        add_other_keys(out, !strcmp(table->name, "tree"));
        buffer_add(out, "}");
    }
}

static void add_node(const Format *format, Buffer *out) {
    add_fragment(out, ",'node':{'anyOf':[{'type':'array','items':{'$ref':'#/definitions/node'}},"
                      "{'enum':['wait_forever','succeed','fail'");
    for (uint32_t i = 0; i < format->actions.count; i++) add_element(out, format->actions.at[i].name);
    buffer_add(out, "]}");
    add_node_maps(&format->nodes, out);
    add_node_maps(&format->actions, out);
    if (!format->complete) {
        add_fragment(out, ",{'description':'An action that the game registers.','type':['string','object'],"
                          "'minProperties':1,'propertyNames':{'not':{'enum':['parameters'");
        for (uint32_t i = 0; i < format->nodes.count; i++) add_element(out, format->nodes.at[i].name);
        buffer_add(out, "]}}}");
    }
    buffer_add(out, "]}");
}

void format_write_schema(const Format *format, Buffer *out) {
    add_fragment(out, "{'$schema':'http://json-schema.org/draft-07/schema#','title':'Picket asset file',");
    add_map(format, format->maps.at, out);
    add_fragment(out, ",'definitions':{");
    add_fragment(out, value_definitions);
    for (uint32_t i = 1; i < format->maps.count; i++) {
        buffer_add(out, ",\"");
        add_identifier(out, format->maps.at[i].name);
        buffer_add(out, "\":{");
        add_map(format, &format->maps.at[i], out);
        buffer_add(out, "}");
    }
    add_node(format, out);
    buffer_add(out, "}}");
}
