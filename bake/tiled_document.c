/* A Tiled file of either syntax, as a JSON tree. */
#include "tiled.h"

#include <expat.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_XML_DEPTH = 256,
    MAX_XML_ELEMENTS = 500000 /* other than the tiles of a layer */
};

/* Where an element goes in its parent. Those not listed are left out, with all that they hold. */
typedef struct Rule {
    const char *element, *list, *type;
} Rule;

static const Rule rules[] = {
    {"layer", "layers", "tilelayer"}, {"objectgroup", "layers", "objectgroup"},
    {"group", "layers", "group"},     {"tileset", "tilesets", NULL},
    {"tile", "tiles", NULL},          {"object", "objects", NULL},
    {"chunk", "chunks", NULL},        {"property", "properties", NULL},
};

typedef struct Converter {
    XML_Parser xml;
    json_t *root, *open[MAX_XML_DEPTH]; /* what each open element fills; null if it is left out */
    uint32_t depth, elements;
    uint32_t data_depth; /* of the open <data>, or zero */
    LIST(char) data;
    const char *fault;
} Converter;

static void stop(Converter *converter, const char *fault) {
    if (!converter->fault) converter->fault = fault;
    XML_StopParser(converter->xml, XML_FALSE);
}

static void set(Converter *converter, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) stop(converter, "out of memory");
}

static const char *attribute(const XML_Char **attributes, const char *name, const char *absent) {
    for (; *attributes; attributes += 2) {
        if (strcmp(*attributes, name) == 0) return attributes[1];
    }
    return absent;
}

static void set_attributes(Converter *converter, json_t *object, const XML_Char **attributes) {
    for (; *attributes; attributes += 2) set(converter, object, attributes[0], json_string(attributes[1]));
    set(converter, object, "@line", json_integer((json_int_t)XML_GetCurrentLineNumber(converter->xml)));
}

static void take_text(void *user, const XML_Char *text, int length) {
    Converter *converter = user;
    if (!converter->data_depth || length <= 0) return;
    if (!LIST_RESERVE(converter->data, (size_t)length)) {
        stop(converter, "out of memory");
        return;
    }
    memcpy(converter->data.at + converter->data.count, text, (size_t)length);
    converter->data.count += (uint32_t)length;
}

static json_t *add_child(Converter *converter, json_t *parent, const Rule *rule, const XML_Char **attributes) {
    if (++converter->elements > MAX_XML_ELEMENTS) stop(converter, "more objects and tiles than the limit of 500000");
    if (!json_is_array(json_object_get(parent, rule->list))) set(converter, parent, rule->list, json_array());
    json_t *child = json_object();
    if (json_array_append_new(json_object_get(parent, rule->list), child) != 0) {
        stop(converter, "out of memory");
        return NULL;
    }
    set_attributes(converter, child, attributes);
    if (rule->type) set(converter, child, "type", json_string(rule->type));
    return child;
}

/* Returns what the element's children go into. */
static json_t *convert_element(Converter *converter, json_t *parent, const char *name, const XML_Char **attributes) {
    if (strcmp(name, "properties") == 0) return parent;
    if (strcmp(name, "data") == 0 && !converter->data_depth) {
        set(converter, parent, "encoding", json_string(attribute(attributes, "encoding", "csv")));
        set(converter, parent, "compression", json_string(attribute(attributes, "compression", "")));
        converter->data_depth = converter->depth + 1;
        return parent;
    }
    if (strcmp(name, "tile") == 0 && converter->data_depth) {
        const char *id = attribute(attributes, "gid", "0");
        take_text(converter, id, (int)strlen(id));
        take_text(converter, ",", 1);
    } else if (strcmp(name, "polygon") == 0 || strcmp(name, "polyline") == 0) {
        set(converter, parent, name, json_string(attribute(attributes, "points", "")));
    } else if (strcmp(name, "ellipse") == 0 || strcmp(name, "capsule") == 0 || strcmp(name, "point") == 0 ||
               strcmp(name, "text") == 0) {
        set(converter, parent, name, json_true());
    } else if (strcmp(name, "image") == 0) {
        set(converter, parent, "imagewidth", json_string(attribute(attributes, "width", "0")));
        set(converter, parent, "imageheight", json_string(attribute(attributes, "height", "0")));
    } else if (strcmp(name, "tileoffset") == 0) {
        set(converter, parent, name,
            json_pack("{ssss}", "x", attribute(attributes, "x", "0"), "y", attribute(attributes, "y", "0")));
    } else {
        for (uint32_t i = 0; i < PK_COUNT(rules); i++) {
            if (strcmp(name, rules[i].element) == 0) return add_child(converter, parent, &rules[i], attributes);
        }
    }
    return NULL;
}

static void open_element(void *user, const XML_Char *name, const XML_Char **attributes) {
    Converter *converter = user;
    if (converter->depth == MAX_XML_DEPTH) stop(converter, "elements nest deeper than the limit of 256");
    if (converter->fault) return;
    json_t *filled = converter->depth ? converter->open[converter->depth - 1] : converter->root;
    if (!converter->depth) {
        set_attributes(converter, filled, attributes);
        set(converter, filled, "type", json_string(name));
    } else if (filled) {
        filled = convert_element(converter, filled, name, attributes);
    }
    converter->open[converter->depth++] = filled;
}

static void close_element(void *user, const XML_Char *name) {
    Converter *converter = user;
    if (converter->fault) return;
    bool ends_data = converter->depth == converter->data_depth;
    json_t *filled = converter->open[--converter->depth];
    if (filled && (ends_data || strcmp(name, "chunk") == 0)) {
        set(converter, filled, "data",
            json_stringn(converter->data.at ? converter->data.at : "", converter->data.count));
        converter->data.count = 0;
    }
    if (ends_data) converter->data_depth = 0;
}

/* Tiled declares none, and they could swell a file far past its limit. */
static void refuse_entity(void *user, const char *name, int is_parameter, const char *value, int length,
                          const char *base, const char *system_id, const char *public_id, const char *notation) {
    (void)name, (void)is_parameter, (void)value, (void)length;
    (void)base, (void)system_id, (void)public_id, (void)notation;
    Converter *converter = user;
    converter->fault = "a Tiled file cannot declare entities";
    XML_StopParser(converter->xml, XML_FALSE);
}

static const char not_utf8[] = "this is not valid XML in UTF-8: save the file as UTF-8";

static pk_status parse_xml(const char *name, const char *text, size_t size, json_t **out, pk_error *error) {
    /* UTF-16 has been converted already, so the file's declaration may no longer be true. */
    Converter converter = {.xml = XML_ParserCreate("UTF-8"), .root = json_object()};
    pk_status status = converter.xml && converter.root ? PK_OK : pki_bake_no_memory(error);
    if (status == PK_OK) {
        XML_SetUserData(converter.xml, &converter);
        XML_SetElementHandler(converter.xml, open_element, close_element);
        XML_SetCharacterDataHandler(converter.xml, take_text);
        XML_SetEntityDeclHandler(converter.xml, refuse_entity);
    }
    size_t blank_lines = 0;
    for (; *text != '<'; text++, size--) blank_lines += *text == '\n';
    if (status == PK_OK && XML_Parse(converter.xml, text, (int)size, XML_TRUE) != XML_STATUS_OK) {
        size_t at = (size_t)XML_GetCurrentByteIndex(converter.xml);
        if (!converter.fault && at < size && (!text[at] || text[at] & 0x80)) converter.fault = not_utf8;
        status =
            pk_error_set(error, PK_ERROR_FORMAT, "%s:%zu:%zu: %s%s", name,
                         (size_t)XML_GetCurrentLineNumber(converter.xml) + blank_lines,
                         (size_t)XML_GetCurrentColumnNumber(converter.xml) + 1, converter.fault ? "" : "invalid XML: ",
                         converter.fault ? converter.fault : XML_ErrorString(XML_GetErrorCode(converter.xml)));
    }
    if (status == PK_OK) *out = json_incref(converter.root);
    json_decref(converter.root);
    XML_ParserFree(converter.xml);
    free(converter.data.at);
    return status;
}

pk_status pki_tiled_parse(const char *name, const char *text, size_t size, json_t **out, pk_error *error) {
    *out = NULL;
    if (size > PK_MAX_TILED_SIZE) {
        return pk_error_set(error, PK_ERROR_LIMIT, "%s: larger than the limit of %d bytes", name, PK_MAX_TILED_SIZE);
    }
    size_t start = 0;
    while (start < size && text[start] && strchr(" \t\r\n", text[start])) start++;
    if (start < size && text[start] == '<') return parse_xml(name, text, size, out, error);
    if (start == size || text[start] != '{') {
        return pk_error_set(error, PK_ERROR_FORMAT, "%s: not a Tiled file: it is %s", name,
                            start == size ? "empty" : "neither XML nor a JSON object");
    }
    if (pki_count_json_containers(text, size) > MAX_XML_ELEMENTS) {
        return pk_error_set(error, PK_ERROR_LIMIT, "%s: more objects and tiles than the limit of %d", name,
                            MAX_XML_ELEMENTS);
    }
    json_error_t fault;
    *out = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (*out) return PK_OK;
    return pk_error_set(error, PK_ERROR_FORMAT, "%s:%d:%d: invalid JSON: %s", name, fault.line, fault.column,
                        pki_json_fault(&fault));
}

double pki_tiled_number(const json_t *object, const char *key, double absent) {
    const json_t *value = json_object_get(object, key);
    if (!value) return absent;
    if (json_is_number(value)) return json_number_value(value);
    double number;
    return json_is_string(value) && pk_number_parse(json_string_value(value), &number) ? number : NAN;
}

const char *pki_tiled_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

pk_status pki_tiled_fail(const TiledMap *map, const json_t *at, pk_status status, const char *format, ...) {
    char cause[sizeof map->error->message], line[24] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    json_int_t number = json_integer_value(json_object_get(at, "@line"));
    if (number) snprintf(line, sizeof line, ":%lld", (long long)number);
    return pk_error_set(map->error, status, "%s%s: %s", map->name, line, cause);
}
