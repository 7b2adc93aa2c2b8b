/* The positions that a scenario gives, set on its level. */
#include "script.h"

pk_vec3 pks_on_floor(const Script *script, pk_vec3 position) {
    pk_vec3 floor = {position.x, 0, position.z};
    if (!isnan(position.y)) return position;
    pk_level_get_floor(pk_world_get_level(script->world), &position, &floor);
    return floor;
}

pk_vec3 pks_standing_place(const Script *script, pk_vec3 position, pk_item item, const char *who) {
    pk_vec3 place = pks_on_floor(script, position);
    pk_error why;
    if (pk_level_check_position(pk_world_get_level(script->world), &place, &why) != PK_OK)
        pk_assets_report(script->assets, item, "'%.100s' cannot stand there: %s", who, why.message);
    return place;
}

Route pks_route_read(const Script *script, pk_item item) {
    static const pk_key named = {.name = "patrol", .kind = PK_KEY_NAME, .words = "routes"};
    static const pk_key point = {.name = "patrol", .kind = PK_KEY_POSITION};
    pk_assets *assets = script->assets;
    const char *name = pk_item_get_text(assets, item);
    if (!item || (name && !pk_item_read_key(assets, item, &named, &name))) return (Route){0};
    pk_item list = name ? pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), "routes"), name) : item;
    uint32_t count = pk_item_get_kind(assets, list) == PK_ITEM_LIST ? pk_item_count(assets, list) : 0;
    if (!count || count > PK_MAX_PATROL_POINTS) {
        pk_assets_report(assets, item, "'patrol' must be a route's name or a list of 1 to %d positions",
                         PK_MAX_PATROL_POINTS);
        return (Route){0};
    }
    Route route = {pks_allocate(script->memory, count, sizeof *route.points)};
    for (; route.points && route.count < count; route.count++) {
        pk_vec3 *at = &route.points[route.count];
        if (pk_item_read_key(assets, pk_item_at(assets, list, route.count), &point, at))
            *at = pks_on_floor(script, *at);
    }
    return route;
}
