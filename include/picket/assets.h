/* Definitions in source form: a document of maps, lists and scalars with the shape of an asset file.
 *
 * YAML, packs and the C builders all make this one document, and pk_world_set_assets compiles it. So there is one
 * validation, and whatever a file can say, C can say. */
#ifndef PICKET_ASSETS_H
#define PICKET_ASSETS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_FORMAT_VERSION 1
#define PK_MAX_ITEMS 8000000
#define PK_MAX_ITEM_DEPTH 400
/* Problems past this many are not kept. */
#define PK_MAX_PROBLEMS 200

typedef struct pk_assets pk_assets;

/* A part of one document. Zero is no item, and every call accepts it. */
typedef uint32_t pk_item;

typedef uint32_t pk_item_kind;
enum {
    PK_ITEM_NONE,
    PK_ITEM_NULL, /* a key with no value */
    PK_ITEM_TEXT, /* any scalar: numbers and booleans are read from their text */
    PK_ITEM_LIST,
    PK_ITEM_MAP
};

/* Null if out of memory. `allocator` may be null. */
PK_API pk_assets *pk_assets_create(const pk_allocator *allocator);
/* Items keep their numbers in the copy. Problems are not copied. */
PK_API pk_assets *pk_assets_copy(const pk_assets *assets, const pk_allocator *allocator);
PK_API void pk_assets_destroy(pk_assets *assets);
/* The top-level map. */
PK_API pk_item pk_assets_root(const pk_assets *assets);
/* Defines `name` in a section such as "trees", replacing an earlier definition. */
PK_API pk_status pk_assets_define(pk_assets *assets, const char *section, const char *name, pk_item definition);
/* Lays a file's top-level map over the root: definitions replace those of the same name, top-level lists are
 * appended to, and anything else is replaced. */
PK_API pk_status pk_assets_merge(pk_assets *assets, pk_item file);

/* Building. A failure gives no item and is remembered by pk_assets_status, so calls can nest unchecked. An item may
 * stand in several containers. */

PK_API pk_item pk_item_null(pk_assets *assets);
PK_API pk_item pk_item_text(pk_assets *assets, const char *text);
PK_API pk_item pk_item_number(pk_assets *assets, double number);
/* [x, y, z], in the axes of asset files. */
PK_API pk_item pk_item_position(pk_assets *assets, const pk_vec3 *position);
PK_API pk_item pk_item_list(pk_assets *assets, const pk_item *items, uint32_t count);
PK_API pk_item pk_item_map(pk_assets *assets);
/* These three return the container. Putting replaces the value of an equal key, and putting no item removes it. */
PK_API pk_item pk_item_append(pk_assets *assets, pk_item list, pk_item value);
PK_API pk_item pk_item_put(pk_assets *assets, pk_item map, const char *key, pk_item value);
PK_API pk_item pk_item_put_item(pk_assets *assets, pk_item map, pk_item key, pk_item value);
/* Changes a scalar wherever it stands. */
PK_API pk_status pk_item_set_text(pk_assets *assets, pk_item scalar, const char *text);
/* Where the item was written, counted from 1. Returns the item. */
PK_API pk_item pk_item_set_place(pk_assets *assets, pk_item item, const char *file, uint32_t line, uint32_t column);

/* Looking. Texts last as long as the assets. */

PK_API pk_item_kind pk_item_get_kind(const pk_assets *assets, pk_item item);
/* Null unless it is a scalar. */
PK_API const char *pk_item_get_text(const pk_assets *assets, pk_item item);
/* Null for an item that was built in code. `line` and `column` may be null. */
PK_API const char *pk_item_get_place(const pk_assets *assets, pk_item item, uint32_t *line, uint32_t *column);
/* The elements of a list, or the entries of a map, in the order written. */
PK_API uint32_t pk_item_count(const pk_assets *assets, pk_item container);
PK_API pk_item pk_item_at(const pk_assets *assets, pk_item container, uint32_t index);
PK_API pk_item pk_item_key_at(const pk_assets *assets, pk_item map, uint32_t index);
/* The value under a user's own name, matched exactly, in constant time. */
PK_API pk_item pk_item_find(const pk_assets *assets, pk_item map, const char *name);
/* The value under a keyword, in any letter case. */
PK_API pk_item pk_item_get(const pk_assets *assets, pk_item map, const char *keyword);

/* Problems. Readers add them and go on, so that all the mistakes of a file are listed together. */

typedef struct pk_problem {
    const char *text;    /* "file:line:column: message", or "path.to.item: message" for what was built in code */
    const char *message; /* the cause alone */
    const char *file;    /* or null */
    uint32_t line, column;
} pk_problem;

PK_API void pk_assets_report(pk_assets *assets, pk_item at, const char *format, ...) PK_PRINTF(3, 4);
/* Reports "unknown <what> 'text'" with the nearest of `names`, if one is near. */
PK_API void pk_assets_report_unknown(pk_assets *assets, pk_item at, const char *what, const char *text,
                                     const char *const *names, uint32_t name_count);
/* PK_OK, PK_ERROR_ASSETS if there are problems, or the first failure of a builder. */
PK_API pk_status pk_assets_status(const pk_assets *assets);
PK_API uint32_t pk_assets_problem_count(const pk_assets *assets);
/* Problems are in the order of their places. Their texts last as long as the assets. */
PK_API pk_status pk_assets_get_problem(const pk_assets *assets, uint32_t index, pk_problem *out, uint32_t size);
/* Clears the warnings too. */
PK_API void pk_assets_clear_problems(pk_assets *assets);

/* Warnings are for what is valid but probably a slip. They leave pk_assets_status alone, so the file still loads. A
 * warning's `text` is "file:line:column: warning: message". At most PK_MAX_PROBLEMS are kept. */

PK_API void pk_assets_warn(pk_assets *assets, pk_item at, const char *format, ...) PK_PRINTF(3, 4);
PK_API uint32_t pk_assets_warning_count(const pk_assets *assets);
/* Warnings are in the order of their places. Their texts last as long as the assets. */
PK_API pk_status pk_assets_get_warning(const pk_assets *assets, uint32_t index, pk_problem *out, uint32_t size);

/* Reading with checks. Each reports what is wrong and then returns false, leaving `out` alone. */

typedef uint32_t pk_key_kind;
enum {
    PK_KEY_BOOL,     /* uint32_t, 0 or 1 */
    PK_KEY_INT,      /* int32_t, from `min` to `max` */
    PK_KEY_FLOAT,    /* float, from `min` to `max` */
    PK_KEY_DOUBLE,   /* double, from `min` to `max` */
    PK_KEY_WORD,     /* uint32_t: the index among `words` */
    PK_KEY_TEXT,     /* const char * */
    PK_KEY_NAME,     /* const char *: a name that the section `words` defines */
    PK_KEY_POSITION, /* pk_vec3, or a name from `points`; y is NaN for [x, z], which means "on the floor" */
    PK_KEY_PAIR,     /* float[2], each from `min` to `max` */
    PK_KEY_COLOR,    /* uint32_t 0xRRGGBBAA, from "#rgb", "#rrggbb" or "#rrggbbaa" */
    /* The rest are stored as a pk_item for the caller to read. `nested`, if set, describes the maps inside. */
    PK_KEY_LIST,
    PK_KEY_MAP,
    PK_KEY_NAMED, /* a map from users' names to definitions */
    PK_KEY_EXPRESSION,
    PK_KEY_NODE,
    PK_KEY_ANY
};

enum {
    PK_KEY_REQUIRED = 1,
    PK_KEY_ABOVE_MIN = 2 /* `min` itself is refused */
};

/* One key of a map, and where its value goes in a struct. */
typedef struct pk_key {
    const char *name;
    pk_key_kind kind;
    uint32_t offset;
    const char *initial; /* the default, as it would be written; null: the struct's member is left alone */
    const char *description;
    const char *words; /* "none|low|medium|high" */
    double min, max;
    const struct pk_schema *nested;
    const void *reserved_pointer;
    uint32_t flags;
    uint32_t reserved;
} pk_key;

/* The keys of one kind of map. This struct never grows. */
typedef struct pk_schema {
    const char *name; /* "cone" */
    const pk_key *keys;
    uint32_t key_count, key_stride;
} pk_schema;

/* For C99 and later: PK_KEY(cone, fov, FLOAT, "90", "Field of view.", .max = 360) */
/* clang-format off */
#define PK_KEY(record, member, key_kind, default_text, ...) \
    {.name = #member, .kind = PK_KEY_##key_kind, .offset = offsetof(record, member), .initial = default_text, \
     .description = __VA_ARGS__}
#define PK_SCHEMA(name, keys) {name, keys, PK_COUNT(keys), sizeof(pk_key)}
/* clang-format on */

typedef uint32_t pk_schema_part;
enum {
    PK_SCHEMA_FILE, /* the top-level sections that the core compiles */
    PK_SCHEMA_TYPE, /* the keys of a type */
    PK_SCHEMA_NODE  /* one schema for each kind of node that is not an action: its kind, then its options */
};

/* For editors: the core's keys of a part, spread over several schemas. Null past the last. */
PK_API const pk_schema *pk_schema_get(pk_schema_part part, uint32_t index);
/* Writes the defaults of numbers, booleans, words, pairs, colours and texts. */
PK_API void pk_schema_init(const pk_schema *schema, void *out);
/* Writes the defaults, then the map's values. Unknown, repeated and missing keys are reported. No item, or a null
 * one, reads as an empty map. `others` are keys that the caller reads itself. */
PK_API bool pk_item_read(pk_assets *assets, pk_item map, const pk_schema *schema, void *out, const char *const *others,
                         uint32_t other_count);
/* Reads one value as `key` describes it, into `out` itself: the key's offset is not used, and nor is
 * any member that a later release adds. */
PK_API bool pk_item_read_key(pk_assets *assets, pk_item item, const pk_key *key, void *out);
/* The inverse of pk_item_read. Null texts and absent items are left out. */
PK_API pk_item pk_item_write(pk_assets *assets, const pk_schema *schema, const void *record);

/* A decimal number, the same in any locale and on any platform. False unless all of `text` is one. */
PK_API bool pk_number_parse(const char *text, double *out);
/* A short text that reads back as exactly `number`. */
PK_API void pk_number_format(double number, char out[32]);

#ifdef __cplusplus
}
#endif
#endif
