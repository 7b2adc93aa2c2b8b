#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#include "picket/text.h"

static pk_assets *assets;

static void reset(void) {
    pk_assets_destroy(assets);
    assets = pk_assets_create(NULL);
}

static pk_status parse(const char *text) {
    reset();
    return pk_text_parse(assets, "a.yaml", text, strlen(text));
}

static const char *problem(uint32_t index) {
    pk_problem out;
    assert_ok(pk_assets_get_problem(assets, index, &out, sizeof out));
    return out.text;
}

static const char *written(void) {
    static char text[4096];
    size_t size;
    assert_ok(pk_text_write(assets, pk_assets_root(assets), text, sizeof text, &size));
    assert_int_equal(size, strlen(text) + 1);
    return text;
}

static pk_item top(const char *key) {
    return pk_item_get(assets, pk_assets_root(assets), key);
}

static const char *put_file(const char *name, const char *text) {
    return test_write_file(name, text, strlen(text));
}

static pk_status load(const char *name) {
    reset();
    return pk_text_load(assets, test_scratch_path(name));
}

static void scalars_are_text_or_null_and_have_places(void **state) {
    (void)state;
    assert_ok(parse("picket: 1\nx: [~, NULL, '~', \"\", 1.50, !!str null, é, z]\ny:\n"));
    assert_string_equal(written(), "picket: 1\nx: [null, null, \"~\", \"\", 1.50, \"null\", é, z]\ny: null\n");
    uint32_t line, column;
    assert_string_equal(pk_item_get_place(assets, pk_item_at(assets, top("x"), 7), &line, &column), "a.yaml");
    assert_int_equal(line, 2);
    assert_int_equal(column, 44);
}

static void every_way_of_saving_reads_the_same(void **state) {
    (void)state;
    const char *clean = "picket: 1\nlevel:\n  grid: |\n    #.#\n    ###\nname: \"\\U0001F600é\"\n";
    const char *forms[] = {
        clean, "\xEF\xBB\xBFpicket: 1\r\nlevel:\r\n  grid: |\r\n    #.#\r\n    ###\r\nname: 😀é\r\n",
        "picket: 1\rlevel:\r  grid: |\r    #.#\r    ###\rname: 😀é",
        "---\npicket: '1' \t\n  \n  # a note\nlevel:  \n  grid: |\n    \n    #.#  \n    ###\t\nname: 😀é\n---\n",
        "{\n\t\"picket\":1,\"level\":{\"grid\":\"#.#\\n###\\n\"},\n\t\"name\":\"😀\\u00e9\"}"};
    for (uint32_t i = 0; i < PK_COUNT(forms); i++) {
        assert_ok(parse(forms[i]));
        const char *grid = pk_item_get_text(assets, pk_item_get(assets, top("level"), "grid"));
        assert_string_equal(grid + (*grid == '\n'), "#.#\n###\n");
        assert_string_equal(pk_item_get_text(assets, top("name")), "😀é");
    }
    assert_ok(parse(clean));
    assert_string_equal(written(), clean);
}

static void utf16_reads_in_either_order_but_needs_its_mark(void **state) {
    (void)state;
    const uint16_t units[] = {0xFEFF, 'p',  'i', 'c', 'k', 'e',    't',    ':',   ' ',
                              '1',    '\n', 'n', ':', ' ', 0x5B88, 0xD83D, 0xDE00};
    for (size_t form = 0; form < 4; form++) {
        char bytes[sizeof units];
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)(units[i / 2] >> (i % 2 == form % 2 ? 8 : 0));
        reset();
        if (form & 2) {
            assert_int_equal(pk_text_parse(assets, "a.yaml", bytes + 2, sizeof bytes - 2), PK_ERROR_ASSETS);
            assert_contains(problem(0), "save it as UTF-8");
            continue;
        }
        assert_ok(pk_text_parse(assets, "a.yaml", bytes, sizeof bytes));
        assert_string_equal(pk_item_get_text(assets, top("n")), "守😀");
        char *text;
        size_t size;
        assert_ok(pk_files_read_text(NULL, test_write_file("wide", bytes, sizeof bytes), 99, &text, &size, NULL));
        assert_string_equal(text, "picket: 1\nn: 守😀");
        pk_files_release(text);
        const char *cut = test_write_file("cut", bytes, sizeof bytes - 2);
        assert_int_equal(pk_files_read_text(NULL, cut, 99, &text, &size, NULL), PK_ERROR_FORMAT);
    }
}

static void mistakes_name_their_place_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "a.yaml:1:1: the file is empty"},
        {"- 1", "a.yaml:1:1: expected 'key: value'"},
        {"seed: 1", "a.yaml:1:1: missing key 'picket'"},
        {"picket: 2\nnew: 1", "a.yaml:1:9: format version 2 is newer"},
        {"picket: one", "a.yaml:1:9: 'picket' is the format version"},
        {"picket: 1\nPicket: 1", "a.yaml:2:1: repeated key 'picket'"},
        {"picket: 1\na: {b: 1,\n  b: 2}", "a.yaml:3:3: repeated key 'b': it already has a value on line 2"},
        {"picket: 1\na:\n\tb: 1", "a.yaml:3:1: a tab cannot indent"},
        {"picket: 1\na:\n  b: 1\n\tc: 1", "a.yaml:4:1: a tab cannot indent"},
        {"picket: 1\na: [1, 2\nb: 3", "a.yaml:2:4: this '[' is not closed"},
        {"picket: 1\na: {b: 2\nc: 3", "a.yaml:2:4: this '{' is not closed"},
        {"picket: 1\na: \"b\nc: 3", "a.yaml:2:4: this quote is not closed"},
        {"picket:\xC2\xA0"
         "1\nseed: 2",
         "a.yaml:1:8: a no-break space"},
        {"picket: 1\na: b: c", "a.yaml:2:5: unexpected ':'"},
        {"picket: 1\nseed:3\nb: 1", "a.yaml:2:1: expected 'key: value'"},
        {"picket: 1\nwhen: !alarm", "a.yaml:2:7: unknown tag '!alarm'"},
        {"picket: 1\na: *b", "a.yaml:2:4: unknown alias '*b'"},
        {"picket: 1\na: &a [*a]", "a.yaml:2:8: unknown alias '*a'"},
        {"picket: 1\na: {<<: 3}", "a.yaml:2:5: '<<' merges a map"},
        {"picket: 1\n[a]: 1", "a.yaml:2:1: a key must be a name"},
        {"picket: 1\n---\na: 1", "a.yaml:2:1: a second document"},
        {"picket: 1\né: caf\xE9\n", "this is not valid UTF-8"},
        {"picket: 1\na: \"\\0\"", "a.yaml:2:4: a text cannot hold a NUL"},
        {"picket: 1\na: b\x01", "a.yaml:2:5: a control character"},
        {"picket: 1\ninclude: [{a: 1}]", "a.yaml:2:11: expected a path"},
        {"picket: 1\ninclude: absent.yaml", "a.yaml:2:10: cannot read 'absent.yaml'"},
        {"picket: 1\ninclude: [guard]", "; did you mean 'stock:guard'?"},
        {"picket: 1\ninclude: [stock:absent]", "a.yaml:2:11: unknown stock file 'absent'"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        assert_int_equal(parse(cases[i][0]), PK_ERROR_ASSETS);
        assert_contains(problem(0), cases[i][1]);
        if (pk_assets_problem_count(assets) > 1) fail_msg("%s\nand also %s", problem(0), problem(1));
    }
    reset();
    assert_int_equal(pk_text_parse(assets, "a.yaml", "picket: 1\n\0", 11), PK_ERROR_ASSETS);
    assert_contains(problem(0), "a.yaml:2:1: a NUL byte");
}

static void own_keys_win_over_merged_ones_and_earlier_maps_over_later(void **state) {
    (void)state;
    assert_ok(parse("picket: 1\na: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\n"));
    assert_contains(written(), "c: {x: 3, y: 1, z: 2}");
}

static void bombs_are_refused(void **state) {
    (void)state;
    char text[1024] = "picket: 1\nk0: &k0 [x, x]\n";
    for (int i = 1; i < 30; i++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "k%d: &k%d [*k%d, *k%d]\n", i, i, i - 1, i - 1);
    }
    assert_int_equal(parse(text), PK_ERROR_ASSETS);
    assert_contains(problem(0), "aliases expand to more than the limit");

    char *deep = calloc(1000001, 1);
    memset(deep, '[', 1000000);
    assert_int_equal(parse(deep), PK_ERROR_ASSETS);
    assert_contains(problem(0), "a.yaml:1:513: lists and maps are nested deeper");
    free(deep);

    assert_int_equal(truncate(put_file("huge.yaml", ""), PK_MAX_TEXT_SIZE + 1), 0);
    assert_int_equal(load("huge.yaml"), PK_ERROR_ASSETS);
    assert_contains(problem(0), "the limit is 33554432");
}

static void includes_are_relative_read_once_and_overridden(void **state) {
    (void)state;
    assert_int_equal(mkdir(test_scratch_path("parts"), 0700), 0);
    put_file("parts/base.yaml", "agents: [base]\ntrees: {a: base, b: base}\nseed: 1");
    put_file("parts/left.yaml", "include: ./base.yaml\nagents: [left]\ntrees: {b: left}");
    put_file("main.yaml",
             "picket: 1\nseed: 2\ntrees: {a: main}\ninclude: [parts\\left.yaml, parts/../parts/base.yaml]");
    assert_ok(load("main.yaml"));
    assert_contains(written(), "agents: [base, left]\ntrees: {a: main, b: left}\nseed: 2\n");
    assert_false(top("include"));
}

static void cycles_depth_and_odd_files_are_reported_at_the_include(void **state) {
    (void)state;
    put_file("one.yaml", "picket: 1\ninclude: two.yaml");
    put_file("two.yaml", "\ninclude: one.yaml");
    assert_int_equal(load("one.yaml"), PK_ERROR_ASSETS);
    assert_contains(problem(0), "two.yaml:2:10: include cycle");

    for (int i = 0; i <= PK_MAX_INCLUDE_DEPTH + 1; i++) {
        char name[32], text[64];
        snprintf(name, sizeof name, "%d.yaml", i);
        snprintf(text, sizeof text, i > PK_MAX_INCLUDE_DEPTH ? "# %d" : "picket: 1\ninclude: %d.yaml", i + 1);
        put_file(name, text);
    }
    assert_ok(load("1.yaml"));
    assert_int_equal(load("0.yaml"), PK_ERROR_ASSETS);
    assert_contains(problem(0), "includes are nested deeper");

    assert_int_equal(mkfifo(test_scratch_path("pipe"), 0600), 0);
    put_file("odd.yaml", "picket: 1\ninclude: [pipe, .]");
    assert_int_equal(load("odd.yaml"), PK_ERROR_ASSETS);
    assert_contains(problem(0), "not a regular file");
    assert_contains(problem(1), "it is a directory");
}

static bool supply_draft(void *user, const char *path, const void **data, size_t *size) {
    *data = user;
    *size = strlen(user);
    return strstr(path, "draft.yaml") != NULL;
}

static void files_are_supplied_listed_and_watched(void **state) {
    (void)state;
    char resolved[PK_MAX_PATH];
    assert_ok(pk_files_resolve("res://ai/a.yaml", "res://b.yaml", resolved));
    assert_string_equal(resolved, "res://b.yaml");
    assert_ok(pk_files_resolve("res://ai/a.yaml", "parts/c:/b.yaml", resolved));
    assert_string_equal(resolved, "res://ai/parts/c:/b.yaml");
    pk_files *files = pk_files_create(supply_draft, "seed: 7");
    reset();
    const char *path = put_file("live.yaml", "picket: 1\ninclude: [draft.yaml, later.yaml]");
    assert_int_equal(pk_text_load_from(assets, path, files), PK_ERROR_ASSETS);
    assert_string_equal(pk_item_get_text(assets, top("seed")), "7");
    assert_int_equal(pk_files_count(files), 3);
    assert_contains(pk_files_path_at(files, 2), "later.yaml");
    assert_null(pk_files_path_at(files, 3));
    assert_false(pk_files_changed(files));
    put_file("later.yaml", "");
    assert_true(pk_files_changed(files));
    reset();
    assert_ok(pk_text_load_from(assets, path, files));
    assert_false(pk_files_changed(files));
    pk_files_destroy(files);
}

static void every_stock_file_loads_and_is_hinted_at(void **state) {
    (void)state;
    if (!pk_stock_count()) skip();
    for (uint32_t i = 0; i < pk_stock_count(); i++) {
        char path[128];
        snprintf(path, sizeof path, "stock:%s", pk_stock_name_at(i));
        reset();
        assert_ok(pk_text_load(assets, path));
        assert_contains(pk_stock_get_text(path), "picket");
        snprintf(path, sizeof path, "stock:%sq", pk_stock_name_at(i));
        assert_int_equal(pk_text_load(assets, path), PK_ERROR_ASSETS);
        assert_contains(problem(0), "did you mean");
    }
}

static void any_text_is_written_so_that_it_reads_back(void **state) {
    (void)state;
    static const char *const pieces[] = {" ",  "\n", "\t", "\r", "#", ": ", "-",  "~", "null", "'",
                                         "\"", "\\", "[",  ",",  "*", "!",  "<<", "é", "a",    "\\ud83d\\ude00"};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char text[128] = "", yaml[1024];
        for (uint32_t n = test_random_below(&seed, 6); n > 0; n--) {
            snprintf(text + strlen(text), 16, "%s", pieces[test_random_below(&seed, PK_COUNT(pieces))]);
        }
        reset();
        size_t size;
        pk_item_put(assets, pk_assets_root(assets), text, pk_item_text(assets, text));
        assert_ok(pk_text_write(assets, pk_assets_root(assets), yaml, sizeof yaml, &size));
        pk_item back = pk_text_parse_item(assets, "back", yaml, size - 1);
        const char *value = pk_item_get_text(assets, pk_item_find(assets, back, text));
        if (!value || strcmp(value, text) != 0) fail_msg("'%s' was written as\n%s", text, yaml);
    }
}

static void misuse_is_refused(void **state) {
    (void)state;
    size_t size;
    assert_ok(parse("picket: 1"));
    assert_int_equal(pk_text_write(assets, pk_assets_root(assets), NULL, 0, &size), PK_ERROR_CAPACITY);
    assert_int_equal(size, sizeof "picket: 1\n");
    assert_int_equal(pk_text_write(assets, 0, NULL, 0, &size), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_text_load(NULL, "a"), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_text_parse(assets, "a", NULL, 1), PK_ERROR_ARGUMENT);
    assert_false(pk_text_parse_item(assets, "a", "[1", 2));
}

static void each_failed_allocation_is_an_error(void **state) {
    (void)state;
    const char text[] = "picket: 1\na: &a {b: [1, 2]}\nc: {<<: *a}\ntrees: {t: wait}";
    for (long fail_at = 1;; fail_at++) {
        TestMemory memory = {.fail_at = fail_at};
        pk_allocator allocator = test_allocator(&memory);
        pk_assets *own = pk_assets_create(&allocator);
        pk_status status = pk_text_parse(own, "a.yaml", text, sizeof text - 1);
        pk_assets_destroy(own);
        assert_int_equal(memory.blocks, 0);
        assert_int_equal(status == PK_OK, memory.calls < fail_at);
        if (status == PK_OK) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_text_or_null_and_have_places),
        cmocka_unit_test(every_way_of_saving_reads_the_same),
        cmocka_unit_test(utf16_reads_in_either_order_but_needs_its_mark),
        cmocka_unit_test(mistakes_name_their_place_and_cause),
        cmocka_unit_test(own_keys_win_over_merged_ones_and_earlier_maps_over_later),
        cmocka_unit_test(bombs_are_refused),
        cmocka_unit_test(includes_are_relative_read_once_and_overridden),
        cmocka_unit_test(cycles_depth_and_odd_files_are_reported_at_the_include),
        cmocka_unit_test(files_are_supplied_listed_and_watched),
        cmocka_unit_test(every_stock_file_loads_and_is_hinted_at),
        cmocka_unit_test(any_text_is_written_so_that_it_reads_back),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(each_failed_allocation_is_an_error),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pk_assets_destroy(assets);
    return failed;
}
