/* Named points and routes. */
#include "data/data_private.h"

#include "base/hash.h"

#include <stdio.h>

static PointList *point_table_bucket(const PointTable *table, pk_name name) {
    uint32_t mask = table->capacity - 1, i = (uint32_t)pki_mix(name) & mask;
    while (table->buckets[i].name && table->buckets[i].name != name) i = (i + 1) & mask;
    return &table->buckets[i];
}

const PointList *pki_point_list_find(const PointTable *table, pk_name name) {
    const PointList *bucket = table->capacity ? point_table_bucket(table, name) : NULL;
    return bucket && bucket->name ? bucket : NULL;
}

static pk_name add_point_list(Compiler *compiler, PointTable *table, const char *name, const Vec3 *points,
                              uint32_t count) {
    if (table->count >= table->capacity / 2) {
        PointTable grown = {NULL, table->count, pki_max_u32(16, 2 * table->capacity)};
        if (!(grown.buckets = ARENA_NEW(compiler->arena, PointList, grown.capacity))) return 0;
        for (uint32_t i = 0; i < table->capacity; i++)
            if (table->buckets[i].name) *point_table_bucket(&grown, table->buckets[i].name) = table->buckets[i];
        *table = grown;
    }
    PointList entry = {pki_compile_name(compiler, name), count, points},
              *bucket = point_table_bucket(table, entry.name);
    table->count += !bucket->name;
    *bucket = entry;
    return entry.name;
}

const Vec3 *pki_route_points(const Definitions *defs, pk_name route, uint32_t *count) {
    const PointList *found = pki_point_list_find(&defs->data->routes, route);
    *count = found ? found->count : 0;
    return found ? found->points : NULL;
}

static bool compile_named_point(Compiler *compiler, pk_item item, const char *what, Vec3 *out) {
    if (!pk_item_read_key(compiler->assets, item, &(pk_key){what, PK_KEY_POSITION}, out)) return false;
    *out = pki_compile_position(compiler, *out);
    return true;
}

bool pki_item_is_route(const Compiler *compiler, pk_item item) {
    const pk_assets *assets = compiler->assets;
    pk_item first = pk_item_at(assets, item, 0);
    return pk_item_get_kind(assets, item) == PK_ITEM_LIST &&
           (!first || pk_item_get_kind(assets, first) == PK_ITEM_LIST ||
            pk_item_find(assets, pki_compile_section(compiler, "points"), pk_item_get_text(assets, first)));
}

pk_name pki_route_compile(Compiler *compiler, pk_item list, const char *name) {
    pk_assets *assets = compiler->assets;
    uint32_t count = pk_item_get_kind(assets, list) == PK_ITEM_LIST ? pk_item_count(assets, list) : 0;
    if (!count) pk_assets_report(assets, list, "a route must be a list of one or more positions");
    Vec3 *points = count ? ARENA_NEW(compiler->arena, Vec3, count) : NULL;
    if (!points) return 0;
    bool sound = true;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        sound &= compile_named_point(compiler, pk_item_at(assets, list, i), "waypoint", &points[i]);
        uint32_t bits[3];
        memcpy(bits, &points[i], sizeof bits);
        for (int axis = 0; axis < 3; axis++) hash = pki_hash_word(hash, bits[axis]);
    }
    char made[32];
    snprintf(made, sizeof made, "route %016llx", (unsigned long long)pki_mix(hash));
    return sound ? add_point_list(compiler, &compiler->defs->data->routes, name ? name : made, points, count) : 0;
}

void pki_points_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item points = pki_compile_section(compiler, "points"), routes = pki_compile_section(compiler, "routes");
    for (uint32_t i = 0; i < pk_item_count(assets, points); i++) {
        const char *name = pk_item_get_text(assets, pk_item_key_at(assets, points, i));
        Vec3 *point = ARENA_NEW(compiler->arena, Vec3, 1);
        if (!point) return;
        compile_named_point(compiler, pk_item_at(assets, points, i), name, point);
        add_point_list(compiler, &compiler->defs->data->points, name, point, 1);
    }
    for (uint32_t i = 0; i < pk_item_count(assets, routes); i++)
        pki_route_compile(compiler, pk_item_at(assets, routes, i),
                          pk_item_get_text(assets, pk_item_key_at(assets, routes, i)));
}
