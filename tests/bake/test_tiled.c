/* Tiled maps as they were drawn: where their walls stand, and what counts as one. A cell is 16 pixels and 1 m. */
#include "bake/imports.h"

#define MAP(content) "<map width='4' height='3' tilewidth='16' tileheight='16'>" content "</map>"
#define WALLS(objects) "<objectgroup name='walls'>" objects "</objectgroup>"
#define LAYER(attributes, first_row, last_row)                                                                         \
    "<layer " attributes "><data encoding='csv'>" first_row ",0,0,0,0," last_row "</data></layer>"
#define PROPERTY(name, value) "<properties><property name='" name "' value='" value "'/></properties>"
#define BOX(column, attributes, content)                                                                               \
    "<object x='" column "' width='16' height='16' " attributes ">" content "</object>"
#define TILESET(attributes, content) "<tileset firstgid='1' " attributes ">" content "</tileset>"
#define SHAPES(objects) "<tile id='0'><objectgroup>" objects "</objectgroup></tile>"

static TestStage stage_of(const char *map, const char *keys) {
    return test_stage_on(import_level(put_text(*map == '{' ? "a.tmj" : "a.tmx", map), keys, NULL), NULL);
}

/* Whether a wall stands there, which sight and the navmesh must agree on. The agent's radius is 0. */
static bool is_wall(TestStage *stage, float x, float z) {
    bool blocks_sight = !test_stage_sees(stage, (pk_vec3){x, 4, z}, (pk_vec3){x, 1, z});
    pk_vec3 nearest;
    assert_ok(pk_navmesh_nearest(stage->world, &(pk_vec3){x, 0, z}, NULL, &nearest));
    if (blocks_sight != (hypotf(nearest.x - x, nearest.z - z) > 1e-4f))
        fail_msg("sight and walking differ at %g, %g", x, z);
    return blocks_sight;
}

/* The 4 by 3 m from the origin, as rows that each end with '|'. */
static void assert_walls_with(const char *map, const char *keys, int samples_per_metre, const char *expected) {
    char all_keys[128], text[128], *end = text;
    snprintf(all_keys, sizeof all_keys, "agent_radius: 0, %s", keys);
    TestStage stage = stage_of(map, all_keys);
    float step = 1.0f / (float)samples_per_metre;
    for (int row = 0; row < 3 * samples_per_metre; row++, *end++ = '|')
        for (int column = 0; column < 4 * samples_per_metre; column++)
            *end++ = is_wall(&stage, ((float)column + 0.5f) * step, ((float)row + 0.5f) * step) ? '#' : '.';
    *end = 0;
    test_stage_close(&stage);
    if (strcmp(text, expected) != 0) fail_msg("%s\ngives %s, not %s", map, text, expected);
}

static void assert_walls(const char *map, const char *expected) {
    assert_walls_with(map, "", 1, expected);
}

static float walk(const TestStage *stage, pk_vec3 from, pk_vec3 to) {
    float length;
    assert_ok(pk_path_length(stage->world, &from, &to, &length));
    return length;
}

static void thin_walls_and_lines_do_not_leak(void **state) {
    (void)state;
    static const char *const maps[] = {
        MAP(WALLS("<object y='-4' width='99' height='1' rotation='40'/>")),
        MAP(WALLS("<object y='-4' width='99' rotation='40'/>")),
        MAP(WALLS("<object><polyline points='0,0 30,20 64,48'/></object>")),
        MAP(WALLS("<object><polygon points='0,0 64,48'/></object>")),
    };
    for (uint32_t i = 0; i < 2 * PK_COUNT(maps); i++) {
        TestStage stage = stage_of(maps[i / 2], i % 2 ? "agent_radius: 0" : "agent_radius: 0.2");
        assert_true(isinf(walk(&stage, (pk_vec3){0.5f, 0, 2.5f}, (pk_vec3){3.5f, 0, 0.5f})));
        assert_false(test_stage_sees(&stage, (pk_vec3){0.5f, 1, 2.5f}, (pk_vec3){3.5f, 1, 0.5f}));
        assert_near(walk(&stage, (pk_vec3){0.3f, 0, 1}, (pk_vec3){2.3f, 0, 2.5f}), 2.5, 1e-4);
        test_stage_close(&stage);
    }
}

static void the_navmesh_keeps_exactly_the_radius_from_shapes(void **state) {
    (void)state;
    /* A doorway 14 pixels wide, which is 0.875 m. */
    const char *map = MAP(WALLS("<object x='30' width='3' height='15'/><object x='30' y='29' width='3' height='19'/>"));
    TestStage stage = stage_of(map, "agent_radius: 0.43, wall_height: 1.5");
    assert_near(walk(&stage, (pk_vec3){0.5f, 0, 1.375f}, (pk_vec3){3.5f, 0, 1.375f}), 3, 1e-4);
    assert_true(test_stage_sees(&stage, (pk_vec3){0.5f, 1.6f, 0.5f}, (pk_vec3){3.5f, 1.6f, 0.5f}));
    assert_false(test_stage_sees(&stage, (pk_vec3){0.5f, 1.4f, 0.5f}, (pk_vec3){3.5f, 1.4f, 0.5f}));
    assert_int_equal(pk_level_check_position(stage.level, &(pk_vec3){1.97f, 0, 0.3f}, NULL), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_level_check_position(stage.level, &(pk_vec3){9, 0, 1}, NULL), PK_ERROR_ARGUMENT);
    assert_ok(pk_level_check_position(stage.level, &(pk_vec3){1.8f, 0, 0.1f}, NULL));
    test_stage_close(&stage);
    stage = stage_of(map, "agent_radius: 0.44");
    assert_true(isinf(walk(&stage, (pk_vec3){0.5f, 0, 1.375f}, (pk_vec3){3.5f, 0, 1.375f})));
    test_stage_close(&stage);
    assert_contains(import_problem(test_scratch_path("a.tmx"), "agent_radius: 2"), "no floor with room");
}

static void ellipses_and_capsules_are_round(void **state) {
    (void)state;
    TestStage ellipse = stage_of(MAP(WALLS("<object width='64' height='32'><ellipse/></object>")), "agent_radius: 0");
    TestStage capsule = stage_of(MAP(WALLS("<object width='64' height='32'><capsule/></object>")), "agent_radius: 0");
    assert_true(is_wall(&ellipse, 2, 0.1f) && !is_wall(&ellipse, 1, 0.1f));
    assert_true(is_wall(&capsule, 1, 0.1f) && !is_wall(&capsule, 0.25f, 0.25f) && is_wall(&capsule, 0.35f, 0.35f));
    test_stage_close(&ellipse);
    test_stage_close(&capsule);
    assert_walls(MAP(WALLS(BOX("0", "", "<text>note</text>") BOX("16", "", "<point/>"))), "....|....|....|");
}

static void tile_objects_follow_their_tileset(void **state) {
    (void)state;
#define CRATE(tileset, object) MAP(tileset WALLS("<object gid='1' x='32' y='16' " object "/>"))
    assert_walls(CRATE(TILESET("tilewidth='32' tileheight='16'", ""), ""), "..##|....|....|");
    assert_walls(CRATE(TILESET("objectalignment='topright'", ""), "width='32' height='16'"), "....|##..|....|");
    assert_walls(CRATE(TILESET("objectalignment='center'", ""), "width='32' height='32'"), ".##.|.##.|....|");
    assert_walls(CRATE(TILESET("", ""), "width='32' height='16' rotation='90'"), "....|..#.|..#.|");
    assert_walls(CRATE(TILESET("", "<tileoffset x='-8' y='16'/>"), "width='32' height='16'"), "....|.##.|....|");
    assert_walls(CRATE(TILESET("objectalignment='top' fillmode='preserve-aspect-fit'", ""), "width='64' height='32'"),
                 "....|.##.|.##.|");
}

static void large_tiles_stand_on_the_bottom_left_of_their_cell(void **state) {
    (void)state;
#define PLACED(tileset, id) MAP(tileset LAYER("name='walls'", "0,0,0,0", "0," id ",0,0"))
    assert_walls(PLACED(TILESET("tilewidth='32' tileheight='48'", ""), "1"), ".##.|.##.|.##.|");
    assert_walls(PLACED(TILESET("tilewidth='32' tileheight='48'", ""), "536870913"), "....|.###|.###|");
    assert_walls(PLACED(TILESET("tilewidth='32' tileheight='48' tilerendersize='grid'", ""), "1"), "....|....|.#..|");
    assert_walls(PLACED(TILESET("tilewidth='64'", "<tile id='0'><image width='16' height='32'/></tile>"), "1"),
                 "....|.#..|.#..|");
    assert_walls(PLACED(TILESET("", "<tileoffset x='16' y='-16'/>"), "1"), "....|..#.|....|");
}

static void collision_shapes_flip_with_their_tile(void **state) {
    (void)state;
    /* The top right quarter: as it is, flipped in x, in y and on the diagonal; then turned clockwise. */
    assert_walls_with(MAP(TILESET("", SHAPES("<object x='8' width='8' height='8'/>"))
                              LAYER("name='art'", "1,2147483649,1073741825,536870913", "2684354561,0,0,0")),
                      "", 2, ".##.....|.....##.|........|........|........|.#......|");
    assert_walls_with(MAP(LAYER("name='walls' offsetx='8' offsety='8'", "1,0,0,0", "0,0,0,1")), "", 2,
                      "........|.##.....|.##.....|........|........|.......#|");
}

static void a_template_brings_its_own_tileset_and_properties(void **state) {
    (void)state;
    put_text("props.tsx", "<tileset tilewidth='16' tileheight='32'><tile id='2' type='Solid'/></tileset>");
    put_text("tall.tx", "<template><tileset firstgid='5' source='props.tsx'/><object gid='7'/></template>");
    put_text("box.tj",
             "{\"object\":{\"width\":16,\"height\":16,\"properties\":[{\"name\":\"solid\",\"value\":true}]}}");
    assert_walls(
        MAP(TILESET("", "") "<objectgroup><object template='tall.tx' y='32'/>"
                            "<object template='tall.tx' x='16' y='32' gid='1'/><object template='box.tj' x='32'/>"
                            "<object template='box.tj' x='48'>" PROPERTY("solid", "false") "</object></objectgroup>"),
        "#.#.|#...|....|");
}

static void an_infinite_map_keeps_its_origin(void **state) {
    (void)state;
    TestStage stage =
        stage_of("<map infinite='1' width='9' height='9' tilewidth='8' tileheight='8'><layer name='walls'>"
                 "<data encoding='csv'><chunk x='-3' y='-1' width='3' height='1'>1,0,0</chunk>"
                 "<chunk x='0' y='1' width='3' height='1'>0,0,1</chunk></data></layer>" WALLS(
                     "<object x='80' width='8' height='8'/>") "</map>",
                 "agent_radius: 0");
    assert_true(is_wall(&stage, -2.5f, -0.5f) && is_wall(&stage, 2.5f, 1.5f) && is_wall(&stage, 10.5f, 0.5f));
    assert_false(is_wall(&stage, -1.5f, -0.5f) || is_wall(&stage, 0.5f, 0.5f) || is_wall(&stage, 11.5f, 0.5f));
    test_stage_close(&stage);
}

static void cells_that_are_not_square_keep_their_proportions(void **state) {
    (void)state;
    assert_walls("<map width='4' height='6' tilewidth='16' tileheight='8'><layer name='walls' height='2'>"
                 "<data encoding='csv'>1,0,0,0,1,0,0,0</data></layer>" WALLS(
                     "<object x='32' y='32' width='16' height='16'/>") "</map>",
                 "#...|....|..#.|");
}

static void json_from_before_tiled_1_2_is_read(void **state) {
    (void)state;
    assert_walls("{\"width\":4,\"height\":3,\"tilewidth\":16,\"tileheight\":16,\"tilesets\":[{\"firstgid\":1,"
                 "\"tileproperties\":{\"0\":{\"solid\":\"true\"},\"3\":{\"solid\":\"false\"}},\"tiles\":{\"1\":{"
                 "\"type\":\"wall\"},"
                 "\"2\":{\"objectgroup\":{\"objects\":[{\"y\":16,\"width\":16,\"height\":16}]}}}}],"
                 "\"layers\":[{\"data\":[1,2,3,4,0,0,0,0,0,0,0,0]},"
                 "{\"objects\":[{\"gid\":2147483649,\"y\":48,\"width\":0,\"height\":0}]}]}",
                 "##..|..#.|#...|");
}

static void values_that_say_no_make_no_wall(void **state) {
    (void)state;
    static const char *const values[] = {"", " ", "none", "0.0", "-0", "False", "off", "1", "0.5", "true", "water"};
    for (uint32_t i = 0; i < PK_COUNT(values); i++) {
        char map[512];
        snprintf(map, sizeof map,
                 MAP("<objectgroup>" BOX("0", "", PROPERTY("collision", "%s")) BOX("16", "class='Wall'", "") BOX(
                     "32", "", PROPERTY("walkable", "")) BOX("48", "", PROPERTY("walkable", "no")) "</objectgroup>"),
                 values[i]);
        assert_walls(map, i < 7 ? ".#.#|....|....|" : "##.#|....|....|");
    }
}

static void every_layer_of_walls_counts(void **state) {
    (void)state;
#define BESIDE_COLLISION(attributes)                                                                                   \
    MAP(LAYER("name='Collision'", "1,0,0,0", "0,0,0,0") LAYER(attributes, "0,1,0,0", "0,0,0,0"))
    assert_walls(BESIDE_COLLISION("name='Collision 2'"), "##..|....|....|");
    assert_walls(BESIDE_COLLISION("name='waterCollision'"), "##..|....|....|");
    assert_walls(BESIDE_COLLISION("name='Copy of Solid'"), "##..|....|....|");
    assert_walls(BESIDE_COLLISION("name='Rocks' class='Solid'"), "##..|....|....|");
    assert_walls(BESIDE_COLLISION("name='No collision'"), "#...|....|....|");
    assert_walls(BESIDE_COLLISION("name='Solid colours'"), "#...|....|....|");
    assert_walls(BESIDE_COLLISION("name='Walls'"), "#...|....|....|");
    assert_walls(MAP(LAYER("name='Collision'", "0,0,0,0",
                           "0,0,0,0") "<objectgroup name='Colliders'/>" LAYER("name='Walls 1'", "0,1,0,0", "0,0,0,0")),
                 ".#..|....|....|");
    assert_walls_with(MAP(LAYER("name='Collision'", "1,0,0,0", "0,0,0,0") "<objectgroup>" BOX("32", "type='rock'",
                                                                                              "") "</objectgroup>"),
                      "walls: rock", 1, "..#.|....|....|");
}

static void a_missing_tileset_is_a_warning_when_a_layer_has_the_walls(void **state) {
    (void)state;
    pk_assets *assets;
    const char *map = MAP(TILESET("source='absent.tsx'", "") LAYER("name='Collision'", "1,0,0,0", "0,0,0,0"));
    assert_string_equal(cells_of(import_level(put_text("a.tmx", map), "", &assets)), "#...|....|....|");
    pk_problem warning;
    assert_ok(pk_assets_get_warning(assets, 0, &warning, sizeof warning));
    assert_contains(warning.text, "absent.tsx");
    pk_assets_destroy(assets);
}

enum {
    RANDOM_SHAPES = 8,
    RANDOM_CORNERS = 5
};

typedef struct Polygon {
    float x[RANDOM_CORNERS], z[RANDOM_CORNERS];
} Polygon;

/* The distance to the nearest polygon's outline; negative inside one, by the even-odd rule. */
static float distance_to(const Polygon *polygons, float x, float z) {
    float nearest = INFINITY;
    bool in_any = false;
    for (const Polygon *p = polygons; p < polygons + RANDOM_SHAPES; p++) {
        bool inside = false;
        for (int i = 0, j = RANDOM_CORNERS - 1; i < RANDOM_CORNERS; j = i++) {
            float dx = p->x[j] - p->x[i], dz = p->z[j] - p->z[i];
            float share = fminf(fmaxf(((x - p->x[i]) * dx + (z - p->z[i]) * dz) / (dx * dx + dz * dz + 1e-9f), 0), 1);
            nearest = fminf(nearest, hypotf(p->x[i] + share * dx - x, p->z[i] + share * dz - z));
            inside ^= (p->z[i] > z) != (p->z[j] > z) && x < p->x[i] + (z - p->z[i]) / dz * dx;
        }
        in_any |= inside;
    }
    return in_any ? -nearest : nearest;
}

/* If `snapped`, the corners are on whole cells, so that many touch or lie in line. */
static void write_random_map(uint64_t *seed, bool snapped, Polygon *polygons, char map[4096]) {
    int length = sprintf(map, "<map width='16' height='16' tilewidth='16' tileheight='16'><objectgroup name='walls'>");
    for (Polygon *p = polygons; p < polygons + RANDOM_SHAPES; p++) {
        uint32_t left = test_random_below(seed, 200), top = test_random_below(seed, 200), mask = snapped ? ~15U : ~0U;
        length += sprintf(map + length, "<object><polygon points='");
        for (int i = 0; i < RANDOM_CORNERS; i++) {
            uint32_t x = (left + test_random_below(seed, 80)) & mask, z = (top + test_random_below(seed, 80)) & mask;
            p->x[i] = (float)x / 16;
            p->z[i] = (float)z / 16;
            length += sprintf(map + length, "%u,%u ", x, z);
        }
        length += sprintf(map + length, "'/></object>");
    }
    sprintf(map + length, "</objectgroup></map>");
}

static void random_polygons_match_a_plain_reference(void **state) {
    (void)state;
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        Polygon polygons[RANDOM_SHAPES];
        char map[4096];
        write_random_map(&seed, round % 2, polygons, map);
        TestStage exact = stage_of(map, "agent_radius: 0"), wide = stage_of(map, "agent_radius: 0.3");
        for (int i = 0; i < 300; i++) {
            pk_vec3 at = {test_random_between(&seed, 0.4f, 15.6f), 0, test_random_between(&seed, 0.4f, 15.6f)}, to;
            float distance = distance_to(polygons, at.x, at.z);
            if (fabsf(distance) > 0.02f) assert_int_equal(is_wall(&exact, at.x, at.z), distance < 0);
            assert_ok(pk_navmesh_random_point(wide.world, NULL, &seed, &at));
            assert_ok(pk_navmesh_random_point(wide.world, NULL, &seed, &to));
            assert_true(distance_to(polygons, at.x, at.z) > 0.299f);
            /* A sharp corner grows by up to twice the radius. */
            pk_walk ray;
            assert_ok(pk_navmesh_walk_ray(wide.world, &at, &to, &ray, sizeof ray));
            if (ray.result == PK_ANSWER_BLOCKED) assert_true(distance_to(polygons, ray.end.x, ray.end.z) < 0.62f);
        }
        test_stage_close(&exact);
        test_stage_close(&wide);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thin_walls_and_lines_do_not_leak),
        cmocka_unit_test(the_navmesh_keeps_exactly_the_radius_from_shapes),
        cmocka_unit_test(ellipses_and_capsules_are_round),
        cmocka_unit_test(tile_objects_follow_their_tileset),
        cmocka_unit_test(large_tiles_stand_on_the_bottom_left_of_their_cell),
        cmocka_unit_test(collision_shapes_flip_with_their_tile),
        cmocka_unit_test(a_template_brings_its_own_tileset_and_properties),
        cmocka_unit_test(an_infinite_map_keeps_its_origin),
        cmocka_unit_test(cells_that_are_not_square_keep_their_proportions),
        cmocka_unit_test(json_from_before_tiled_1_2_is_read),
        cmocka_unit_test(values_that_say_no_make_no_wall),
        cmocka_unit_test(every_layer_of_walls_counts),
        cmocka_unit_test(a_missing_tileset_is_a_warning_when_a_layer_has_the_walls),
        cmocka_unit_test(random_polygons_match_a_plain_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
