/* The keys of an asset file that belong to no module, and the list of every module's keys. */
#include "world/world_private.h"

#include "decide/decide.h"
#include "world/manifest.h"

static const pk_key shared_type_keys[] = {
    PK_KEY(TypeKeys, base, NAME, NULL, "A type to take the other keys from.", .words = "types"),
    PK_KEY(TypeKeys, speed, FLOAT, "3", "Metres a second.", .max = 10000),
    PK_KEY(TypeKeys, radius, FLOAT, "0.4", "Of its body, in metres.", .max = 1000),
    PK_KEY(TypeKeys, crouch_height, FLOAT, "0.8", "How high its eyes and signals are when it crouches.", .max = 1000),
};
const pk_schema pki_type_schema = PK_SCHEMA("type", shared_type_keys);

static const pk_key world_section_keys[] = {
    {"types", PK_KEY_NAMED, .description = "Kinds of agent.", .nested = &pki_type_schema},
    {"relations", PK_KEY_LIST, .description = "Teams that are not hostile to one another.",
     .nested = &pki_relation_schema},
    {"requires", PK_KEY_NAMED, .description = "What a game must register to use a file, under that file's name.",
     .nested = &pki_requirement_schema},
    {"manifest", PK_KEY_MAP, .description = "What a game registers, so that the tools can stand in for it.",
     .nested = &pki_manifest_schema},
};
static const pk_schema world_sections = PK_SCHEMA("file", world_section_keys);

const pk_schema *pk_schema_get(pk_schema_part part, uint32_t index) {
    if (part == PK_SCHEMA_NODE) return pki_node_schema_at(index);
    if (part > PK_SCHEMA_TYPE) return NULL;
    if (!index) return part == PK_SCHEMA_TYPE ? &pki_type_schema : &world_sections;
    for (uint32_t i = 0; i < MODULE_COUNT; i++) {
        const pk_schema *schema = part == PK_SCHEMA_TYPE ? pki_modules[i]->type_keys : pki_modules[i]->sections;
        if (schema && !--index) return schema;
    }
    return NULL;
}
