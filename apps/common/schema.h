/* The asset format described for editors and for the manual, from the tables of keys that the loader reads. */
#ifndef APPS_COMMON_SCHEMA_H
#define APPS_COMMON_SCHEMA_H

#include "common/json_values.h"
#include "picket/assets.h"

/* The keys of one kind of map. For a node, the first is its kind. */
typedef struct KeyTable {
    const char *name;
    pk_key *keys;
    uint32_t count;
} KeyTable;

typedef struct KeyTables {
    KeyTable *at;
    uint32_t count;
} KeyTables;

typedef struct Format {
    KeyTables maps;    /* the file first, then what it holds, depth first */
    KeyTables nodes;   /* the kinds that are part of the format */
    KeyTables actions; /* those that are registered */
    pk_assets *assets;
    pk_item manifest; /* in `assets`: all that is registered, Picket's own too */
    bool complete;    /* it was made for one game, so other actions and properties are mistakes */
} Format;

/* `game` is a document whose `manifest` is added to the sandbox's vocabulary, or null. Free the format either way. */
pk_status format_describe(const pk_assets *game, Format *format, pk_error *error);
void format_free(Format *format);

/* What a key holds, where its kind does not say it all. */
typedef struct KeyShape {
    const char *owner, *key;
    const char *json;  /* members of a JSON Schema */
    const char *words; /* for the manual */
} KeyShape;

/* Null if the kind says it all. */
const KeyShape *format_shape(const char *owner, const pk_key *key);
/* The text under `key` in an entry of the manifest, or `otherwise`. */
const char *format_text(const Format *format, pk_item entry, const char *key, const char *otherwise);
/* One of the manifest's lists, such as "inputs". */
pk_item format_list(const Format *format, const char *name);

/* A JSON Schema, draft 7. The caller owns the reference. */
json_t *format_schema(const Format *format);
/* Markdown tables of every key, input and action. */
void format_write_tables(const Format *format, Buffer *out);

#endif
