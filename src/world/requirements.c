/* `requires`: the names that a file expects the game to register. One error lists all that are missing, in place of an
 * error for each use. */
#include "world/world_private.h"

#include "data/registry.h"

#include <stdio.h>

typedef struct RequiredNames {
    pk_item actions, inputs, properties;
} RequiredNames;

static const pk_key requirement_keys[] = {
    PK_KEY(RequiredNames, actions, LIST, NULL, "The names of actions."),
    PK_KEY(RequiredNames, inputs, LIST, NULL, "The names of inputs."),
    PK_KEY(RequiredNames, properties, LIST, NULL, "The names of properties."),
};
const pk_schema pki_requirement_schema = PK_SCHEMA("requirement", requirement_keys);

typedef struct MissingNames {
    char text[360];
    size_t length;
} MissingNames;

/* Appends such as "; the inputs aim, aggressor". What does not fit is cut off. */
static void list_missing_names(const Compiler *compiler, const char *kind_name, DeclarationKind kind, pk_item names,
                               MissingNames *missing) {
    static const pk_key key = {.name = "name", .kind = PK_KEY_TEXT};
    bool is_first = true;
    for (uint32_t i = 0; i < pk_item_count(compiler->assets, names) && missing->length < sizeof missing->text; i++) {
        const char *name = NULL;
        if (!pk_item_read_key(compiler->assets, pk_item_at(compiler->assets, names, i), &key, &name) || !name ||
            pki_declaration_find(compiler->world, kind, name))
            continue;
        /* A game may keep as a property what another computes as an input, and the other way about. */
        DeclarationKind other = kind == DECLARATION_INPUT ? DECLARATION_PROPERTY : DECLARATION_INPUT;
        if (kind != DECLARATION_NODE && pki_declaration_find(compiler->world, other, name)) continue;
        const char *separator = !is_first ? "," : missing->length ? "; " : "";
        missing->length += (size_t)snprintf(missing->text + missing->length, sizeof missing->text - missing->length,
                                            "%s%s %.60s", separator, is_first ? kind_name : "", name);
        is_first = false;
    }
}

bool pki_requirements_are_met(const Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "requires");
    bool met = true;
    for (uint32_t i = 0; i < pk_item_count(assets, section); i++) {
        RequiredNames names = {0};
        MissingNames missing = {0};
        pk_item key = pk_item_key_at(assets, section, i);
        pk_item_read(assets, pk_item_at(assets, section, i), &pki_requirement_schema, &names, NULL, 0);
        list_missing_names(compiler, "the actions", DECLARATION_NODE, names.actions, &missing);
        list_missing_names(compiler, "the inputs", DECLARATION_INPUT, names.inputs, &missing);
        list_missing_names(compiler, "the properties", DECLARATION_PROPERTY, names.properties, &missing);
        if (missing.length)
            pk_assets_report(assets, key, "%.60s needs the game to register %s", pk_item_get_text(assets, key),
                             missing.text);
        met &= !missing.length;
    }
    return met;
}
