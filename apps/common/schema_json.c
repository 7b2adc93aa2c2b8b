/* The format as a JSON Schema. `x-names` says which section's names a value takes, and `x-keys` the same of keys. */
#include "common/schema.h"

#include <stdlib.h>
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

/* Parses an object's members, written with ' for ". */
static json_t *fragment(const char *members) {
    Buffer text = {0};
    buffer_format(&text, "{%s}", members);
    for (char *quote = text.text; (quote = strchr(quote, '\''));) *quote = '"';
    json_t *object = json_loads(text.text, 0, NULL);
    buffer_free(&text);
    return object;
}

/* The caller frees it. */
static char *identifier_of(const char *name) {
    char *identifier = copy_or_exit(name);
    for (char *gap = identifier; (gap = strpbrk(gap, " -"));) *gap = '_';
    return identifier;
}

static json_t *reference_to(const char *name) {
    char *identifier = identifier_of(name);
    json_t *reference = json_pack("{ss+}", "$ref", "#/definitions/", identifier);
    free(identifier);
    return reference;
}

static json_t *number_schema(const pk_key *key) {
    return json_pack("{ss so so}", "type", key->kind == PK_KEY_INT ? "integer" : "number",
                     key->flags & PK_KEY_ABOVE_MIN ? "exclusiveMinimum" : "minimum", number_to_json(key->min),
                     "maximum", number_to_json(key->max));
}

static json_t *word_schema(const char *words) {
    json_t *choices = json_array();
    for (size_t size; (size = strcspn(words, "|")); words += size + (words[size] != 0))
        json_array_append_new(choices, json_stringn(words, size));
    return json_pack("{so}", "enum", choices);
}

static json_t *container_schema(const pk_key *key) {
    if (!key->nested) return json_object();
    json_t *nested = reference_to(key->nested->name);
    if (key->kind == PK_KEY_LIST) return json_pack("{s[ss] so}", "type", "array", "null", "items", nested);
    if (key->kind != PK_KEY_NAMED) return nested;
    return json_pack("{s[ss] so}", "type", "object", "null", "additionalProperties", nested);
}

static json_t *kind_schema(const pk_key *key) {
    switch (key->kind) {
    case PK_KEY_BOOL: return fragment("'type':'boolean'");
    case PK_KEY_INT:
    case PK_KEY_FLOAT:
    case PK_KEY_DOUBLE: return number_schema(key);
    case PK_KEY_WORD: return word_schema(key->words);
    case PK_KEY_TEXT:
    case PK_KEY_NAME: return reference_to("text");
    case PK_KEY_POSITION: return reference_to("position");
    case PK_KEY_PAIR:
        return json_pack("{ss si si so}", "type", "array", "minItems", 2, "maxItems", 2, "items", number_schema(key));
    case PK_KEY_COLOR:
        return fragment("'type':'string','pattern':'^#?([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$'");
    case PK_KEY_EXPRESSION: return reference_to("expression");
    case PK_KEY_NODE: return reference_to("node");
    default: return container_schema(key);
    }
}

static json_t *default_of(const pk_key *key) {
    double number;
    if (key->kind == PK_KEY_PAIR) {
        float pair[2] = {0};
        pk_key alone = *key;
        alone.offset = 0;
        pk_schema_init(&(pk_schema){"", &alone, 1, sizeof alone}, pair);
        return json_pack("[oo]", float_to_json(pair[0]), float_to_json(pair[1]));
    }
    if (pk_number_parse(key->initial, &number)) return number_to_json(number);
    bool is_true = !strcmp(key->initial, "true");
    return is_true || !strcmp(key->initial, "false") ? json_boolean(is_true) : text_to_json(key->initial);
}

static json_t *properties_of(const KeyTable *table) {
    json_t *properties = json_object();
    for (const pk_key *key = table->keys; key < table->keys + table->count; key++) {
        const KeyShape *shape = format_shape(table->name, key);
        json_t *property = shape ? fragment(shape->json) : kind_schema(key);
        if (!shape && key->words && key->kind != PK_KEY_WORD)
            json_object_set_new(property, "x-names", text_to_json(key->words));
        if (key->initial) json_object_set_new(property, "default", default_of(key));
        json_object_set_new(property, "description", text_to_json(key->description ? key->description : ""));
        json_object_set_new(properties, key->name, property);
    }
    return properties;
}

static json_t *required_of(const KeyTable *table, bool is_node) {
    json_t *names = json_array();
    for (uint32_t i = 0; i < table->count; i++)
        if (table->keys[i].flags & PK_KEY_REQUIRED || (is_node && !i))
            json_array_append_new(names, text_to_json(table->keys[i].name));
    return names;
}

static json_t *other_keys(bool allowed) {
    return allowed ? reference_to("expression") : json_false();
}

static json_t *map_schema(const Format *format, const KeyTable *table) {
    bool is_agent = !strcmp(table->name, "agent");
    json_t *properties = properties_of(table);
    for (uint32_t i = 0; is_agent && i < format->maps.count; i++)
        if (!strcmp(format->maps.at[i].name, "type"))
            json_object_update_new(properties, properties_of(&format->maps.at[i]));
    if (is_agent) json_object_del(properties, "base");
    /* A schema cannot tell whether a file is included, and so whether it needs its version. */
    json_t *required = table == format->maps.at ? NULL : required_of(table, false);
    return json_pack("{s[ss] so so* so}", "type", "object", "null", "properties", properties, "required", required,
                     "additionalProperties",
                     other_keys(!format->complete && (is_agent || !strcmp(table->name, "type"))));
}

static void add_node_maps(json_t *forms, const KeyTables *tables) {
    for (const KeyTable *table = tables->at; table < tables->at + tables->count; table++)
        json_array_append_new(forms, json_pack("{ss so so so}", "type", "object", "properties", properties_of(table),
                                               "required", required_of(table, true), "additionalProperties",
                                               other_keys(!strcmp(table->name, "tree"))));
}

/* An enum of the words in `first`, and then the tables' names. */
static json_t *names_schema(const char *first, const KeyTables *tables) {
    json_t *schema = word_schema(first);
    for (uint32_t i = 0; i < tables->count; i++)
        json_array_append_new(json_object_get(schema, "enum"), text_to_json(tables->at[i].name));
    return schema;
}

static json_t *node_schema(const Format *format) {
    json_t *forms = json_pack("[{ss so} o]", "type", "array", "items", reference_to("node"),
                              names_schema("wait_forever|succeed|fail", &format->actions));
    add_node_maps(forms, &format->nodes);
    add_node_maps(forms, &format->actions);
    if (!format->complete)
        json_array_append_new(forms,
                              json_pack("{ss s[ss] si s{so}}", "description", "An action that the game registers.",
                                        "type", "string", "object", "minProperties", 1, "propertyNames", "not",
                                        names_schema("parameters", &format->nodes)));
    return json_pack("{so}", "anyOf", forms);
}

json_t *format_schema(const Format *format) {
    json_t *schema = fragment("'$schema':'http://json-schema.org/draft-07/schema#','title':'Picket asset file'");
    json_t *definitions = fragment(value_definitions);
    for (uint32_t i = 1; i < format->maps.count; i++) {
        char *identifier = identifier_of(format->maps.at[i].name);
        json_object_set_new(definitions, identifier, map_schema(format, &format->maps.at[i]));
        free(identifier);
    }
    json_object_set_new(definitions, "node", node_schema(format));
    json_object_update_new(schema, map_schema(format, format->maps.at));
    json_object_set_new(schema, "definitions", definitions);
    return schema;
}
