/* Input past each stated limit is refused by its cause, and large input below them is taken, within 1 GiB of address
 * space. A sanitizer needs more than that for itself, so tests.cmake leaves this program out of such builds. */
#include "common/buffer.h"
#include "common/scenario.h"
#include "picket/bake.h"
#include "support/worlds.h"

#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

static Buffer text;

static void add(const char *part) {
    buffer_add(&text, part);
}

/* Each '@' is the round's number, and each '^' the next round's. */
static void repeat(uint32_t rounds, const char *pattern) {
    for (uint32_t round = 0; round < rounds; round++)
        for (const char *at = pattern; *at;) {
            size_t plain = strcspn(at, "@^");
            buffer_add_bytes(&text, at, plain);
            at += plain;
            if (*at) buffer_format(&text, "%u", round + (*at++ == '^'));
        }
}

static void write_as(const char *name) {
    test_write_file(name, text.text, text.size);
    buffer_free(&text);
}

/* Opens what was added as a scenario and takes a step. Gives what was wrong, or the empty text. */
static const char *outcome(void) {
    static pk_error error;
    add("\npicket: 1\n");
    write_as("main.yaml");
    Scenario scenario;
    pk_sandbox *sandbox = NULL;
    pk_problem problem;
    error.message[0] = 0;
    if (scenario_open(test_scratch_path("main.yaml"), &scenario, &error) == PK_OK &&
        scenario_start(&scenario, NULL, &sandbox, &error) == PK_OK)
        pk_sandbox_step(sandbox, &error);
    if (pk_assets_get_problem(scenario.assets, 0, &problem, sizeof problem) == PK_OK)
        pk_error_set(&error, PK_ERROR_ASSETS, "%s", problem.message);
    pk_sandbox_destroy(sandbox);
    scenario_close(&scenario);
    return error.message;
}

static const char *outcome_of(const char *last_part) {
    add(last_part);
    return outcome();
}

static void write_hollow_file(const char *name, off_t size) {
    assert_int_equal(truncate(test_write_file(name, "", 0), size), 0);
}

static void files_that_are_too_large(void **state) {
    (void)state;
    write_hollow_file("a.yaml", PK_MAX_TEXT_SIZE + 1);
    assert_contains(outcome_of("include: [a.yaml]"), "the limit is 33554432");
    write_hollow_file("a.map", PK_MAX_MAP_SIZE + 1);
    assert_contains(outcome_of("level: {file: a.map}"), "the limit is 83886080");
    write_hollow_file("a.tmx", PK_MAX_TILED_SIZE + 1);
    assert_contains(outcome_of("level: {file: a.tmx}"), "the limit is 33554432");
    write_hollow_file("a.glb", PK_MAX_MESH_SIZE + 1);
    assert_contains(outcome_of("level: {file: a.glb}"), "the limit is 268435456");
    write_hollow_file("a.pack", (off_t)1 << 31);
    Scenario scenario;
    pk_error error;
    assert_int_equal(scenario_open(test_scratch_path("a.pack"), &scenario, &error), PK_ERROR_LIMIT);
    scenario_close(&scenario);
}

static void nesting_aliases_and_includes(void **state) {
    (void)state;
    add("description: ");
    repeat(1000000, "[");
    assert_contains(outcome(), "512");
    add("trees:\n  t0: &t0 [fail]\n");
    repeat(40, "  t^: &t^ [*t@, *t@, *t@]\n");
    assert_contains(outcome(), "2000000");
    add("picket: 1\ninclude: [loop.yaml]\n");
    write_as("loop.yaml");
    assert_contains(outcome_of("include: [loop.yaml]"), "itself");
    for (uint32_t i = 0; i <= PK_MAX_INCLUDES; i++) {
        char name[32];
        snprintf(name, sizeof name, "i%u.yaml", i);
        buffer_format(&text, "picket: 1\npoints: {p%u: [0, 0]}\ntimeline: [{t: 1, ambient_light: 1}]\n", i);
        write_as(name);
        if (i > PK_MAX_INCLUDE_DEPTH) continue;
        snprintf(name, sizeof name, "d%u.yaml", i);
        buffer_format(&text, "picket: 1\ninclude: [d%u.yaml]\n", i + 1);
        write_as(name);
    }
    assert_contains(outcome_of("include: [d0.yaml]"), "32");
    add("include:\n");
    repeat(PK_MAX_INCLUDES + 1, "- i@.yaml\n");
    assert_contains(outcome(), "4096");
    add("include:\n");
    repeat(PK_MAX_INCLUDES - 1, "- i@.yaml\n");
    assert_string_equal(outcome(), "");
}

static void too_many_items(void **state) {
    (void)state;
    add("description: [");
    repeat(PK_MAX_ITEMS / 4, "0,0,0,0,");
    assert_contains(outcome_of("0]"), "8000000");
}

static void trees_and_expressions(void **state) {
    (void)state;
    add("trees:\n");
    repeat(1000, "  t@: {invert: {tree: t^}}\n");
    assert_contains(outcome_of("  t1000: fail"), "128");
    add("trees:\n");
    repeat(40, "  t@: [{tree: t^}, {tree: t^}]\n");
    assert_contains(outcome_of("  t40: fail"), "nodes");
    add("trees: {t: {wait: ");
    repeat(1000, "(");
    assert_contains(outcome_of("1}}"), "64");
    add("trees: {t: {wait: ");
    repeat(3000, "1+");
    assert_contains(outcome_of("1}}"), "4096");
    /* Each subtree doubles the expression that it passes on. */
    add("trees:\n  top: {tree: t0, n: time}\n");
    repeat(40, "  t@: {parameters: {n: number}, do: {tree: t^, n: n + n}}\n");
    assert_contains(outcome_of("  t40: {parameters: {n: number}, do: {wait: n}}"), "parts");
}

static void agents_and_places(void **state) {
    (void)state;
    assert_contains(outcome_of("agents: [{name: a, at: [1000001, 0]}]"), "1000000");
    assert_contains(outcome_of("duration: 1e9"), "100000000");
    assert_contains(outcome_of("types: {t: {}}\nsquads: [{name: s, members: {t: 2001}}]"), "2000");
    add("types: {t: {}}\nsquads:\n");
    repeat(20000, "- {name: s@, members: {t: 2000}}\n");
    assert_contains(outcome(), "1000000");
    assert_contains(outcome_of("sensors: {s: {sense: hearing, max_links: 4097}}"), "4096");
    add("agents: [{name: a}]\ntimeline:\n");
    repeat(20000, "- {t: 0, agent: a, set: {health: ^}}\n");
    assert_string_equal(outcome(), "");
}

static void the_world_refuses_an_agent_past_its_limit(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "types: {}");
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    for (uint32_t i = 0; i < PK_MAX_AGENTS; i++) assert_ok(pk_agent_create(world, &def, NULL));
    assert_int_equal(pk_agent_create(world, &def, NULL), PK_ERROR_LIMIT);
    assert_contains(pk_world_get_error(world), "1000000 agents");
    pk_world_destroy(world);
}

static void grids_and_meshes(void **state) {
    (void)state;
    add("level:\n  grid: |\n");
    repeat(PK_MAX_GRID_SIDE + 1, "    .\n");
    assert_contains(outcome(), "8192");
    add("v 0 0 0\nv 0 0 1\nv 1 0 0\n");
    repeat(PK_MAX_MESH_TRIANGLES / 10 + 1, "f 1 2 3 1 2 3 1 2 3 1 2 3\n");
    write_as("a.obj");
    assert_contains(outcome_of("level: {file: a.obj}"), "4000000");
    add("v 0 0 0\nv 0 0 900000\nv 900000 0 0\nf 1 2 3\n");
    write_as("a.obj");
    assert_contains(outcome_of("level: {file: a.obj, voxel: 0.1}"), "voxel");
    /* A pillar in every fourth cell. */
    add("height 8192\nwidth 8192\nmap\n");
    repeat(4096, ".T");
    add("\n");
    repeat(4096, "..");
    add("\n");
    char *rows = strdup(strchr(text.text, '.'));
    repeat(4095, rows);
    free(rows);
    write_as("a.map");
    assert_contains(outcome_of("level: {file: a.map}"), "8000000 triangles");
}

static void add_base64(const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        uint32_t pair = (uint32_t)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        buffer_add_bytes(&text, &digits[pair >> (10 - bit % 8) & 63], 1);
    }
}

static void tiles_that_decompress_past_the_limit(void **state) {
    (void)state;
    enum {
        TILES = 1024 * 1024
    };
    uint8_t packed[1024];
    uint32_t *empty = calloc(TILES, sizeof *empty);
    size_t size = ZSTD_compress(packed, sizeof packed, empty, TILES * sizeof *empty, 1);
    free(empty);
    assert_false(ZSTD_isError(size));
    add("<map width='1024' height='1024' tilewidth='8' tileheight='8'>");
    for (uint32_t i = 0; i < 10 * (PK_MAX_TILED_TILES / TILES); i++) {
        add("<layer name='walls'><data encoding='base64' compression='zstd'>");
        add_base64(packed, size);
        add("</data></layer>");
    }
    add("</map>");
    write_as("a.tmx");
    assert_contains(outcome_of("level: {file: a.tmx}"), "more tiles than the limit of 134217728");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_that_are_too_large), cmocka_unit_test(nesting_aliases_and_includes),
        cmocka_unit_test(too_many_items),           cmocka_unit_test(trees_and_expressions),
        cmocka_unit_test(agents_and_places),        cmocka_unit_test(the_world_refuses_an_agent_past_its_limit),
        cmocka_unit_test(grids_and_meshes),         cmocka_unit_test(tiles_that_decompress_past_the_limit),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) != 0) return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
