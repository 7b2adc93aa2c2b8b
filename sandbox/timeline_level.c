#include "timeline_level.h"

/* An obstacle or an area, whichever has an id. */
typedef struct FoundShape {
    pk_obstacle_info obstacle;
    pk_area_info area;
} FoundShape;

static pk_status find_shape(const pk_world *world, const LevelPart *part, FoundShape *found) {
    pk_obstacle_id obstacle;
    pk_area_id area;
    *found = (FoundShape){0};
    if (part->obstacle && pk_obstacle_find(world, part->obstacle, &obstacle) == PK_OK)
        return pk_obstacle_get_info(world, obstacle, &found->obstacle, sizeof found->obstacle);
    if (part->area && pk_area_find(world, part->area, &area) == PK_OK)
        return pk_area_get_info(world, area, &found->area, sizeof found->area);
    return PK_ERROR_STALE_ID;
}

pk_status pks_part_switch(pk_world *world, const LevelPart *part, bool on) {
    uint32_t index;
    if (part->light) {
        TRY(pk_light_find(world, part->light, &index));
        return pk_light_set_on(world, index, on);
    }
    if (part->connection) {
        TRY(pk_connection_find(world, part->connection, &index));
        return pk_connection_set_on(world, index, on);
    }
    FoundShape found;
    TRY(find_shape(world, part, &found));
    return part->obstacle ? pk_obstacle_set_on(world, found.obstacle.id, on) : pk_area_set_on(world, found.area.id, on);
}

pk_status pks_part_place(pk_world *world, const LevelPart *part, const pk_vec3 *at, float facing) {
    FoundShape found;
    TRY(find_shape(world, part, &found));
    if (!at) at = part->obstacle ? &found.obstacle.at : &found.area.at;
    if (isnan(facing)) facing = part->obstacle ? found.obstacle.facing : found.area.facing;
    return part->obstacle ? pk_obstacle_place(world, found.obstacle.id, at, facing)
                          : pk_area_place(world, found.area.id, at, facing);
}

pk_status pks_part_remove(pk_world *world, const LevelPart *part) {
    FoundShape found;
    TRY(find_shape(world, part, &found));
    return part->obstacle ? pk_obstacle_remove(world, found.obstacle.id) : pk_area_remove(world, found.area.id);
}

void pks_area_costs_check(const Script *script) {
    pk_assets *assets = script->assets;
    pk_item root = pk_assets_root(assets), types = pk_item_get(assets, root, "types");
    pk_item areas = pk_item_get(assets, pk_item_get(assets, root, "level"), "areas");
    Names tags = {0};

    /* With no areas at all, the types are meant for other levels too. */
    if (!pk_item_count(assets, areas) || !pks_names_create(script->memory, &tags, pk_item_count(assets, areas))) return;
    for (uint32_t i = 0; i < pk_item_count(assets, areas); i++) {
        pk_item area = pk_item_at(assets, areas, i), tag = pk_item_get(assets, area, "tag");
        const char *text = pk_item_get_text(assets, tag ? tag : pk_item_get(assets, area, "name"));
        if (text) pks_names_add(&tags, text);
    }
    for (uint32_t i = 0; i < pk_item_count(assets, types); i++) {
        pk_item costs = pk_item_get(assets, pk_item_at(assets, types, i), "area_costs");
        for (uint32_t k = 0; k < pk_item_count(assets, costs); k++) {
            pk_item key = pk_item_key_at(assets, costs, k);
            const char *tag = pk_item_get_text(assets, key);
            if (tag && pks_names_find(&tags, tag) == NONE)
                pk_assets_warn(assets, key, "no area of this level has the tag '%.100s', so this cost changes nothing",
                               tag);
        }
    }
    pks_names_free(script->memory, &tags);
}
