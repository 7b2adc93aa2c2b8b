/* Named points and routes. */
#include "data/data_private.h"

#include "base/hash.h"

#include <stdio.h>

static Landmark *landmark_bucket(const Landmarks *landmarks, pk_name name) {
    uint32_t mask = landmarks->capacity - 1, i = (uint32_t)pki_mix(name) & mask;
    while (landmarks->buckets[i].name && landmarks->buckets[i].name != name) i = (i + 1) & mask;
    return &landmarks->buckets[i];
}

const Landmark *pki_landmark_find(const Landmarks *landmarks, pk_name name) {
    const Landmark *bucket = landmarks->capacity ? landmark_bucket(landmarks, name) : NULL;
    return bucket && bucket->name ? bucket : NULL;
}

static pk_name add_landmark(Compiler *compiler, Landmarks *landmarks, const char *name, const Vec3 *points,
                            uint32_t count) {
    if (landmarks->count >= landmarks->capacity / 2) {
        Landmarks grown = {NULL, landmarks->count, pki_max_u32(16, 2 * landmarks->capacity)};
        if (!(grown.buckets = ARENA_NEW(compiler->arena, Landmark, grown.capacity))) return 0;
        for (uint32_t i = 0; i < landmarks->capacity; i++)
            if (landmarks->buckets[i].name)
                *landmark_bucket(&grown, landmarks->buckets[i].name) = landmarks->buckets[i];
        *landmarks = grown;
    }
    Landmark landmark = {pki_compile_name(compiler, name), count, points},
             *bucket = landmark_bucket(landmarks, landmark.name);
    landmarks->count += !bucket->name;
    *bucket = landmark;
    return landmark.name;
}

const Vec3 *pki_route_points(const Definitions *defs, pk_name route, uint32_t *count) {
    const Landmark *found = pki_landmark_find(&defs->data->routes, route);
    *count = found ? found->count : 0;
    return found ? found->points : NULL;
}

static bool compile_landmark_point(Compiler *compiler, pk_item item, const char *what, Vec3 *out) {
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
        sound &= compile_landmark_point(compiler, pk_item_at(assets, list, i), "waypoint", &points[i]);
        uint32_t bits[3];
        memcpy(bits, &points[i], sizeof bits);
        for (int axis = 0; axis < 3; axis++) hash = pki_hash_word(hash, bits[axis]);
    }
    char made[32];
    snprintf(made, sizeof made, "route %016llx", (unsigned long long)pki_mix(hash));
    return sound ? add_landmark(compiler, &compiler->defs->data->routes, name ? name : made, points, count) : 0;
}

void pki_landmarks_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item points = pki_compile_section(compiler, "points"), routes = pki_compile_section(compiler, "routes");
    for (uint32_t i = 0; i < pk_item_count(assets, points); i++) {
        const char *name = pk_item_get_text(assets, pk_item_key_at(assets, points, i));
        Vec3 *point = ARENA_NEW(compiler->arena, Vec3, 1);
        if (!point) return;
        compile_landmark_point(compiler, pk_item_at(assets, points, i), name, point);
        add_landmark(compiler, &compiler->defs->data->points, name, point, 1);
    }
    for (uint32_t i = 0; i < pk_item_count(assets, routes); i++)
        pki_route_compile(compiler, pk_item_at(assets, routes, i),
                          pk_item_get_text(assets, pk_item_key_at(assets, routes, i)));
}
