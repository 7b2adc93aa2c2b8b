/* The format as the Markdown tables of docs/file-reference.md. */
#include "common/schema.h"

#include <ctype.h>
#include <string.h>

/* Bounds from here on only keep arithmetic safe, and would clutter the tables. */
#define UNREMARKABLE_BOUND 10000

static void add_cell_text(Buffer *out, const char *text) {
    for (; text && *text; text++) {
        if (*text == '|' || *text == '<') buffer_add(out, "\\");
        buffer_add_bytes(out, (unsigned char)*text < ' ' ? " " : text, 1);
    }
}

static void add_link(Buffer *out, const char *name) {
    buffer_format(out, "[%s](#", name);
    for (; *name; name++) buffer_add_bytes(out, *name == ' ' ? "-" : name, 1);
    buffer_add(out, ")");
}

static void add_number(Buffer *out, const pk_key *key) {
    bool above = key->flags & PK_KEY_ABOVE_MIN;
    buffer_add(out, key->kind == PK_KEY_INT ? "whole number" : "number");
    if (key->min == key->max)
        buffer_format(out, ": %g", key->min);
    else if (key->max < UNREMARKABLE_BOUND)
        buffer_format(out, ", %s%g to %g", above ? "above " : "", key->min, key->max);
    else if (key->min > -UNREMARKABLE_BOUND)
        buffer_format(out, " %s %g", above ? ">" : "≥", key->min);
}

static void add_value(Buffer *out, const char *owner, const pk_key *key) {
    static const char *const plain[] = {[PK_KEY_BOOL] = "bool",           [PK_KEY_TEXT] = "text",
                                        [PK_KEY_NAME] = "name",           [PK_KEY_POSITION] = "position",
                                        [PK_KEY_PAIR] = "two numbers",    [PK_KEY_COLOR] = "colour",
                                        [PK_KEY_LIST] = "list of ",       [PK_KEY_MAP] = "",
                                        [PK_KEY_NAMED] = "map of ",       [PK_KEY_ANY] = "anything",
                                        [PK_KEY_NODE] = "[node](#nodes)", [PK_KEY_EXPRESSION] = "expression"};
    const KeyShape *shape = format_shape(owner, key);
    if (shape) {
        buffer_add(out, shape->words);
    } else if (key->kind == PK_KEY_WORD) {
        buffer_add(out, "`");
        for (const char *at = key->words; *at; at++) *at == '|' ? buffer_add(out, "` `") : buffer_add_bytes(out, at, 1);
        buffer_add(out, "`");
    } else if (!plain[key->kind]) {
        add_number(out, key);
    } else {
        buffer_add(out, plain[key->kind]);
        if (key->nested) add_link(out, key->nested->name);
        if (key->kind == PK_KEY_NAME && key->words) buffer_format(out, " in `%s`", key->words);
    }
}

static void add_key_row(Buffer *out, const char *owner, const pk_key *key) {
    buffer_format(out, "| `%s` | ", key->name);
    add_value(out, owner, key);
    buffer_add(out, " | ");
    if (key->initial) buffer_format(out, "`%s`", key->initial);
    if (key->flags & PK_KEY_REQUIRED) buffer_add(out, "required");
    buffer_add(out, " | ");
    add_cell_text(out, key->description);
    buffer_add(out, " |\n");
}

static void add_maps(const Format *format, Buffer *out) {
    buffer_add(out, "## Keys\n");
    for (const KeyTable *table = format->maps.at; table < format->maps.at + format->maps.count; table++) {
        buffer_format(out, "\n### %c%s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n",
                      toupper((unsigned char)*table->name), table->name + 1);
        for (uint32_t i = 0; i < table->count; i++) add_key_row(out, table->name, &table->keys[i]);
    }
}

static void add_nodes(const Format *format, Buffer *out) {
    buffer_add(out, "\n## Nodes\n\n| Kind | Value | Options | Does |\n|---|---|---|---|\n");
    for (const KeyTable *table = format->nodes.at; table < format->nodes.at + format->nodes.count; table++) {
        buffer_format(out, "| `%s` | ", table->name);
        add_value(out, table->name, table->keys);
        buffer_add(out, " |");
        for (uint32_t i = 1; i < table->count; i++) buffer_format(out, " `%s`", table->keys[i].name);
        buffer_add(out, " | ");
        add_cell_text(out, table->keys->description);
        buffer_add(out, " |\n");
    }
}

static void add_signature(const Format *format, pk_item input, Buffer *out) {
    pk_item parameters = pk_item_get(format->assets, input, "parameters");
    buffer_format(out, "`%s", format_text(format, input, "name", ""));
    for (uint32_t i = 0; i < pk_item_count(format->assets, parameters); i++)
        buffer_format(out, "%s%s", i ? ", " : "(",
                      pk_item_get_text(format->assets, pk_item_at(format->assets, parameters, i)));
    buffer_format(out, "%s` | %s", parameters ? ")" : "", format_text(format, input, "type", ""));
}

static void add_arguments(const Format *format, pk_item action, Buffer *out) {
    pk_item args = pk_item_get(format->assets, action, "args");
    buffer_format(out, "`%s` | ", format_text(format, action, "name", ""));
    for (uint32_t i = 0; i < pk_item_count(format->assets, args); i++) {
        pk_item arg = pk_item_at(format->assets, args, i);
        const char *type = format_text(format, arg, "type", ""), *initial = format_text(format, arg, "initial", NULL);
        buffer_format(out, "%s`%s` (%s", i ? "<br>" : "", format_text(format, arg, "name", ""),
                      !strcmp(type, "float") || strstr(type, "int") ? "number" : type);
        if (initial) buffer_format(out, ", `%s`", initial);
        buffer_add(out, !initial && pk_item_get(format->assets, arg, "optional") ? ", optional) " : ") ");
        add_cell_text(out, format_text(format, arg, "description", ""));
    }
}

static void add_name(const Format *format, pk_item entry, Buffer *out) {
    buffer_format(out, "`%s`", format_text(format, entry, "name", ""));
}

static void add_entries(const Format *format, const char *list_name, const char *heading,
                        void (*add_columns)(const Format *, pk_item, Buffer *), Buffer *out) {
    pk_item list = format_list(format, list_name);
    buffer_add(out, heading);
    for (uint32_t i = 0; i < pk_item_count(format->assets, list); i++) {
        pk_item entry = pk_item_at(format->assets, list, i);
        buffer_add(out, "| ");
        add_columns(format, entry, out);
        buffer_add(out, " | ");
        add_cell_text(out, format_text(format, entry, "description", ""));
        if (!pk_item_get(format->assets, entry, "built_in")) buffer_add(out, " †");
        buffer_add(out, " |\n");
    }
}

void format_write_tables(const Format *format, Buffer *out) {
    add_maps(format, out);
    add_nodes(format, out);
    add_entries(format, "actions", "\n## Actions\n\n| Action | Arguments, with defaults | Does |\n|---|---|---|\n",
                add_arguments, out);
    add_entries(format, "inputs", "\n## Inputs\n\n| Input | Type | Gives |\n|---|---|---|\n", add_signature, out);
    add_entries(format, "targets", "\n## Lists of targets\n\n| `for_each` | Holds |\n|---|---|\n", add_name, out);
}
