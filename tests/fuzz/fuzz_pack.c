/* Packs, with their checksums mended. One that reads is then probed and played. */
#include "fuzz.h"

static SeedFn add_seed;

static void add_pack(const pk_assets *assets, const pk_level *level) {
    static uint8_t pack[1 << 20];
    size_t size;
    REQUIRE(pk_pack_write(assets, level, NULL, pack, sizeof pack, &size, NULL) == PK_OK);
    add_seed((Bytes){pack, size});
}

/* Without assets too, so that the level gets its share of the changes. */
static void add_level_pack(const pk_level *level) {
    pk_assets *nothing = pk_assets_create(NULL);
    add_pack(nothing, level);
    pk_assets_destroy(nothing);
}

static void add_packs_of(Bytes scenario) {
    pk_level *level;
    pk_assets *assets = open_scenario(scenario, &level);
    add_pack(assets, level);
    if (level) add_level_pack(level);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

static void make_seeds(SeedFn add) {
    add_seed = add;
    each_scenario_text(add_packs_of);
    static const pk_vec3 corners[] = {{0, 0, 0}, {4, 0, 0}, {4, 0, 4}, {0, 0, 4}, {8, 1, 0}, {8, 1, 4}};
    static const uint32_t triangles[] = {0, 3, 2, 0, 2, 1, 1, 2, 5, 1, 5, 4};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = def.navmesh_vertices = corners;
    def.vertex_count = def.navmesh_vertex_count = PK_COUNT(corners);
    def.triangles = def.polygons = triangles;
    def.triangle_count = def.polygon_count = PK_COUNT(triangles) / 3;
    pk_level *level;
    REQUIRE(pk_level_create(&def, &level, NULL) == PK_OK);
    add_level_pack(level);
    pk_level_destroy(level);
}

static bool run(Bytes input) {
    if (!input.size) return false;
    uint8_t *pack = memcpy(allocate_or_exit(input.size, 1), input.at, input.size);
    mend_envelope(pack, input.size);
    pk_assets *assets;
    pk_level *level;
    pk_error error;
    bool taken = pk_pack_read(pack, input.size, NULL, &fuzz_allocator, &assets, &level, &error) == PK_OK;
    free(pack);
    REQUIRE(taken || (error.message[0] && !assets && !level));
    if (!taken) return false;
    probe_level(level);
    play_scenario(assets, level);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    return true;
}

const FuzzTarget fuzz_pack = {"pack", make_seeds, run};
