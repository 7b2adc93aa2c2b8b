/* The values that the loader reads with code of its own, so that a table of keys cannot describe them. */
#include "common/schema.h"

#include <string.h>

/* Fragments of JSON Schema, with ' for ". */
#define REF(name) "'$ref':'#/definitions/" name "'"
#define LIST_OF(item) "'type':['array','null'],'items':{" item "}"
#define MAP_OF(value) "'type':['object','null'],'additionalProperties':{" value "}"
#define EITHER(first, second) "'anyOf':[{" first "},{" second "}]"
#define ONE_OR_MANY(item) EITHER(item, LIST_OF(item))
#define NAME_IN(section) REF("text") ",'x-names':'" section "'"
#define NUMBERS "'type':'array','items':{'type':'number'}"
#define NODES LIST_OF(REF("node")), "list of nodes"
#define TYPE_NAMES ONE_OR_MANY(NAME_IN("types")), "a type, or a list of them"
#define ASSIGNMENTS MAP_OF(REF("expression")), "map of expressions"
#define ROUTE EITHER(NAME_IN("routes"), LIST_OF(REF("position"))), "route"
#define UTILITY EITHER(NAME_IN("utility"), REF("utility_set")), "name, or [utility set](#utility-set)"

static const KeyShape shapes[] = {
    {"file", "include", ONE_OR_MANY("'type':'string','x-names':'include'"), "a path, or a list of them"},
    {"file", "game", "'type':['object','array','string','number','boolean','null']", "anything"},
    {"file", "points", MAP_OF(REF("position")), "map of positions"},
    {"file", "routes", MAP_OF(LIST_OF(REF("position"))), "map of lists of positions"},
    {"file", "trees", MAP_OF(EITHER(REF("node"), REF("tree"))), "map of [nodes](#nodes) or [tree](#tree)"},
    {"level", "walls", ONE_OR_MANY(REF("text")), "a name, or a list of them"},
    {"door", "keys", LIST_OF(NAME_IN("types")), "list of names"},
    {"connection", "types", LIST_OF(NAME_IN("types")), "list of names"},
    {"obstacle", "outline", LIST_OF(REF("position")), "list of positions"},
    {"area", "outline", LIST_OF(REF("position")), "list of positions"},
    {"type", "area_costs", MAP_OF("'type':'number','minimum':1"), "map of numbers"},
    {"requirement", "actions", LIST_OF(REF("text")), "list of names"},
    {"requirement", "inputs", LIST_OF(REF("text")), "list of names"},
    {"requirement", "properties", LIST_OF(REF("text")), "list of names"},
    {"type", "sensors", LIST_OF(NAME_IN("sensors")), "list of names"},
    {"type", "set", ASSIGNMENTS},
    {"type", "tree", EITHER(NAME_IN("trees"), REF("node")), "name, or [node](#nodes)"},
    {"type", "utility", UTILITY},
    {"signal", "heights", NUMBERS, "list of numbers"},
    {"relation", "teams", LIST_OF(REF("text")), "list of names"},
    {"declared input", "parameters", LIST_OF("'type':'string'"), "list of types"},
    {"board", "keys", MAP_OF(EITHER(REF("expression"), REF("key"))), "map of values or [key](#key)"},
    {"tree", "parameters", MAP_OF(EITHER(REF("expression"), REF("parameter"))),
     "map of types, defaults or [parameter](#parameter)"},
    {"action", "for_each", NAME_IN("targets"), "name"},
    {"action", "methods", NODES},
    {"sensor", "handler", NAME_IN("handlers"), "name"},
    {"consideration", "curve", EITHER(REF("curve"), EITHER("'type':'string'", REF("curve_keys"))),
     "[curve](#curve), its shape, or its keys"},
    {"curve", "keys", REF("curve_keys"), "list of keys"},
    {"formation", "slots", LIST_OF(NUMBERS ",'minItems':2,'maxItems':2"), "list of pairs"},
    {"duty", "helpers", TYPE_NAMES},
    {"duty", "wards", TYPE_NAMES},
    {"duty", "except", TYPE_NAMES},
    {"squad", "members", MAP_OF("'type':'integer','minimum':0") ",'x-keys':'types'", "map of counts"},
    {"squad", "patrol", ROUTE},
    {"timeline entry", "patrol", ROUTE},
    {"timeline entry", "face", EITHER("'type':'number'", REF("position")), "angle or position"},
    {"timeline entry", "set", ASSIGNMENTS},
    {"expectation", "between", NUMBERS ",'minItems':2,'maxItems':2", "two numbers"},
    {"expectation", "agent", REF("text"), "text"},
    {"expectation", "text", REF("text"), "text"},
    {"expectation", "action", REF("text"), "text"},
    {"expectation", "duty", REF("text"), "text"},
    {"expectation", "name", REF("text"), "text"},
    {"expectation", "tag", REF("text"), "text"},
    {"expectation", "target", REF("text_or_null"), "name or null"},
    {"expectation", "by", REF("text_or_null"), "name or null"},
    {"expectation", "ward", REF("text_or_null"), "name or null"},
    {"bark", "lines", LIST_OF(REF("text")), "list of texts"},
    {"sequence", "sequence", NODES},
    {"fallback", "fallback", NODES},
    {"random", "random", NODES},
    {"parallel", "parallel", NODES},
    {"wait_forever", "wait_forever", "'type':'null'", "nothing"},
    {"set", "set", ASSIGNMENTS},
    {"utility", "utility", UTILITY},
};

const KeyShape *format_shape(const char *owner, const pk_key *key) {
    for (uint32_t i = 0; i < PK_COUNT(shapes); i++)
        if (!strcmp(shapes[i].owner, owner) && !strcmp(shapes[i].key, key->name)) return &shapes[i];
    return NULL;
}
