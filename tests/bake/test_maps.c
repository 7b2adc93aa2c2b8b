#include "bake/imports.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define MAP_START "<map orientation='orthogonal' width='3' height='2' tilewidth='16' tileheight='16'>"
#define JSON_START "{\"orientation\":\"orthogonal\",\"width\":3,\"height\":2,\"tilewidth\":16,\"tileheight\":16,"
#define GROUND "<layer name='Ground'><data encoding='csv'>2,1,1,1,1,2147483650</data></layer>"

static const char corners[] = "#..|..#|";

static const char *cells(const char *name, const char *text, const char *keys) {
    return cells_of(import_level(put_text(name, text), keys, NULL));
}

static void moving_ai_maps_read_however_they_are_saved(void **state) {
    (void)state;
    assert_string_equal(cells("a.map", "type octile\nheight 2\nwidth 3\nmap\n@.G\nS.T\n", ""), corners);
    assert_string_equal(
        cells("a.MAP", "\xEF\xBB\xBFType octile\r\nWidth 3 \r\n\r\nheight\t2\r\nMAP\r\nW.. \r\n..O", ""), corners);
    static const char *const cases[][2] = {
        {"", "a.map:1: expected 'height N'"},
        {"height 2\nwidth 3\nmap\n...\n..\n", "a.map:5: this row has 2 cells, but the width is 3"},
        {"height 2\nwidth 3\nmap\n...\n", "ends after 1 rows"},
        {"height 1\nwidth 3\nmap\n...\n...\n", "a.map:5: the map has more rows"},
        {"height -2\n", "a.map:1: height must be a whole number"},
        {"height 1000000000000\n", "past the limit of 8192"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(import_problem(put_text("a.map", cases[i][0]), ""), cases[i][1]);
    assert_contains(import_problem(test_scratch_path("a.map"), "scale: 2"), "'scale' applies only to a mesh file");
    assert_contains(import_problem(test_scratch_path("absent.map"), ""), "absent.map");
    assert_contains(import_problem("a.png", ""), "must be an .obj");
}

static const char *base64(const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static char text[32768];
    size_t length = 0;
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        uint32_t pair = (uint32_t)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        text[length++] = digits[pair >> (10 - bit % 8) & 63];
    }
    while (length % 4) text[length++] = '=';
    text[length] = 0;
    return text;
}

static const char *encoded(const char *compression, uint8_t *bytes, size_t size) {
    static uint8_t packed[16384];
    if (!*compression) return base64(bytes, size);
    if (!strcmp(compression, "zstd")) return base64(packed, ZSTD_compress(packed, sizeof packed, bytes, size, 1));
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size, .next_out = packed, .avail_out = sizeof packed};
    int window = MAX_WBITS + (strcmp(compression, "gzip") ? 0 : 16);
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return base64(packed, stream.total_out);
}

static const char *put_encoded(bool json, const char *compression, uint8_t *bytes, size_t size) {
    static char text[40000];
    snprintf(text, sizeof text,
             json ? JSON_START "\"layers\":[{\"name\":\"walls\",\"encoding\":\"base64\",\"compression\":\"%s\","
                               "\"data\":\"%s\"}]}"
                  : MAP_START
                 "<layer name='walls'><data encoding='base64' compression='%s'>\n %s\n</data></layer></map>",
             compression, encoded(compression, bytes, size));
    return put_text(json ? "a.tmj" : "a.tmx", text);
}

static void every_tiled_encoding_reads_the_same(void **state) {
    (void)state;
    static const char *const compressions[] = {"", "zlib", "gzip", "zstd"};
    uint8_t ids[24] = {[0] = 1, [20] = 2, [23] = 0x80};
    const size_t bomb_size = 4 << 20;
    uint8_t *bomb = calloc(bomb_size, 1);
    for (uint32_t i = 0; i < 2 * PK_COUNT(compressions); i++) {
        const char *compression = compressions[i / 2];
        assert_string_equal(cells_of(import_level(put_encoded(i % 2, compression, ids, 24), "", NULL)), corners);
        assert_contains(import_problem(put_encoded(i % 2, compression, ids, 20), ""), "layer 'walls' has fewer tiles");
        assert_contains(import_problem(put_encoded(i % 2, compression, bomb, i < 2 ? 28 : bomb_size), ""),
                        "more tiles");
    }
    free(bomb);
    assert_string_equal(
        cells("a.json", JSON_START "\"layers\":[{\"name\":\"Collision\",\"data\":[1,0,0,0,\"0\",\"7\"]}]}", ""),
        corners);
    assert_string_equal(cells("a.tmx",
                              MAP_START "<layer name='Solid'><data><tile gid='1'/><tile/><tile/><tile gid='0'/><tile/>"
                                        "<tile gid='3'/></data></layer></map>",
                              ""),
                        corners);
}

static void walls_come_from_layers_properties_or_shapes(void **state) {
    (void)state;
    put_text("set.tsx", "<tileset><tile id='1'><properties><property name='collides' type='bool' value='true'/>"
                        "</properties></tile><tile id='0'><properties><property name='collides' value='false'/>"
                        "</properties></tile></tileset>");
    put_text("set.tsj", "{\"tiles\":[{\"id\":1,\"properties\":[{\"name\":\"rock\",\"value\":true}]}]}");
    assert_string_equal(cells("a.tmx", MAP_START "<tileset firstgid='1' source='set.tsx'/>" GROUND "</map>", ""),
                        corners);
    const char *unusual = MAP_START "<tileset firstgid='1' source='set.tsj'/>" GROUND "</map>";
    assert_string_equal(cells("a.tmx", unusual, "walls: rock"), corners);
    assert_string_equal(cells("a.tmx", unusual, "walls: []"), "...|...|");
    assert_contains(import_problem(put_text("a.tmx", unusual), ""), "Layers: 'Ground'. Tile properties: 'rock'");
    assert_contains(import_problem(put_text("a.tmx", unusual), "walls: rocks"), "no layer is named 'rocks'");
    assert_string_equal(cells("a.tmx",
                              MAP_START
                              "<group name='Obstacles'><objectgroup name='crates'>"
                              "<object x='0' y='0' width='16' height='16'/>"
                              "<object gid='1' x='32' y='32' width='16' height='16'/></objectgroup></group></map>",
                              ""),
                        corners);
}

static const char *written(const pk_assets *assets, const char *section) {
    static char text[8192];
    size_t size;
    assert_ok(pk_text_write(assets, pk_item_get(assets, pk_assets_root(assets), section), text, sizeof text, &size));
    return text;
}

static void objects_become_points_and_routes(void **state) {
    (void)state;
    pk_assets *assets;
    const char *path =
        put_text("a.tmx", MAP_START "<objectgroup name='marks'>"
                                    "<object name='Spawn Point' x='8' y='24'><point/></object>"
                                    "<object name='Spawn Point' x='16' y='0' width='16' height='16'/>"
                                    "<object name='beat' x='8' y='8'><polyline points='0,0 32,0'/></object>"
                                    "</objectgroup></map>");
    pk_level_destroy(import_level(path, "walls: [], cell: 2, lights: [{at: Spawn_Point}]", &assets));
    assert_contains(written(assets, "points"), "Spawn_Point: [1, 3]");
    assert_contains(written(assets, "points"), "Spawn_Point_2: [3, 1]");
    assert_contains(written(assets, "routes"), "beat: [[1, 1], [5, 1]]");
    pk_assets_destroy(assets);
}

static void templates_and_collision_shapes_are_read(void **state) {
    (void)state;
    put_text("crate.tx", "<template><object width='16' height='16'/></template>");
    assert_string_equal(cells("a.tmx",
                              MAP_START "<objectgroup name='walls'><object template='crate.tx' x='0' y='0'/>"
                                        "<object template='crate.tx' x='32' y='16'/></objectgroup></map>",
                              ""),
                        corners);
    assert_string_equal(cells("a.tmx",
                              MAP_START
                              "<tileset firstgid='1'><tile id='1'><objectgroup><object width='16' height='16'/>"
                              "</objectgroup></tile></tileset>" GROUND "</map>",
                              ""),
                        corners);
}

static void bad_tiled_maps_are_refused_by_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"<map orientation='isometric'/>", "this map is isometric"},
        {"<map orientation='hexagonal'/>", "this map is hexagonal"},
        {"<tileset/>", "not a Tiled map"},
        {MAP_START "\n<layer>", "a.tmx:2:8: invalid XML"},
        {"{\"layers\": [", "invalid JSON"},
        {"<map><layer name='caf\xE9'/></map>", "save the file as UTF-8"},
        {"{\"name\": \"caf\xE9\"}", "save the file as UTF-8"},
        {"<map width='9000' height='2' tilewidth='1' tileheight='1'/>", "past the limit of 8192"},
        {MAP_START "<tileset firstgid='1' source='absent.tsx'/></map>", "absent.tsx"},
        {MAP_START "<layer name='walls'><data encoding='csv'>1,x</data></layer></map>", "not a tile id"},
        {MAP_START "<layer name='walls'><data encoding='base64'>*</data></layer></map>", "invalid base64"},
        {MAP_START "<layer name='walls'><data encoding='base64' compression='zlib'>AAAA</data></layer></map>",
         "corrupt"},
        {MAP_START "<objectgroup name='walls'><object x='nan'/></objectgroup></map>", "not a number"},
        {"<!DOCTYPE map [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>" MAP_START "&b;</map>", "entities"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(import_problem(put_text("a.tmx", cases[i][0]), ""), cases[i][1]);
    assert_int_equal(truncate(put_text("a.tmx", ""), PK_MAX_TILED_SIZE + 1), 0);
    assert_contains(import_problem(test_scratch_path("a.tmx"), ""), "the limit is 33554432");

    char deep[8 * 5000] = MAP_START;
    for (size_t at = strlen(deep); at + 8 < sizeof deep; at += 7) memcpy(deep + at, "<group>", 8);
    assert_contains(import_problem(put_text("a.tmx", deep), ""), "deep");
}

static double wall_share(const char *cells) {
    double walls = 0;
    for (const char *at = cells; *at; at++) walls += *at == '#';
    return walls / (double)strlen(cells);
}

static void real_tiled_maps_load_unaided(void **state) {
    (void)state;
    assert_contains(import_problem(test_data_path("tiled/isometric_staggered_grass_and_water.tmx"), ""), "isometric");
    assert_contains(import_problem(test_data_path("tiled/orthogonal-outside.tmx"), ""), "Layers: 'Ground', 'Fringe'");
    pk_assets *assets;
    pk_level_destroy(import_level(test_data_path("tiled/orthogonal-outside.tmx"), "walls: Fringe", &assets));
    assert_contains(written(assets, "routes"), "guard");
    pk_assets_destroy(assets);

    char *town = strdup(cells_of(import_level(test_data_path("tiled/tuxemon-town.tmx"), "", NULL)));
    assert_string_equal(cells_of(import_level(test_data_path("tiled/tuxemon-town.json"), "", NULL)), town);
    assert_near(wall_share(town), 0.5, 0.3);
    free(town);
    assert_near(wall_share(cells_of(import_level(test_data_path("tiled/manaworld/maps/009-1.tmx"), "", NULL))), 0.5,
                0.35);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moving_ai_maps_read_however_they_are_saved),
        cmocka_unit_test(every_tiled_encoding_reads_the_same),
        cmocka_unit_test(walls_come_from_layers_properties_or_shapes),
        cmocka_unit_test(objects_become_points_and_routes),
        cmocka_unit_test(templates_and_collision_shapes_are_read),
        cmocka_unit_test(bad_tiled_maps_are_refused_by_cause),
        cmocka_unit_test(real_tiled_maps_load_unaided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
