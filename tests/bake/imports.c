#include "bake/imports.h"

const char *put_text(const char *name, const char *text) {
    return test_write_file(name, text, strlen(text));
}

static pk_assets *assets_naming(const char *path, const char *keys) {
    char yaml[2 * PK_MAX_PATH + 256];
    snprintf(yaml, sizeof yaml, "level: {file: '%s', %s}", path, keys);
    return test_assets(yaml);
}

static const char *first_problem(const pk_assets *assets) {
    static char text[2 * PK_MAX_PATH];
    pk_problem problem = {.text = "no problem"};
    pk_assets_get_problem(assets, 0, &problem, sizeof problem);
    snprintf(text, sizeof text, "%s", problem.text ? problem.text : "no problem");
    return text;
}

pk_level *import_level(const char *path, const char *keys, pk_assets **assets) {
    pk_assets *own = assets_naming(path, keys);
    pk_level *level;
    if (pk_bake_level(own, NULL, &level) != PK_OK) fail_msg("%s", first_problem(own));
    if (assets)
        *assets = own;
    else
        pk_assets_destroy(own);
    return level;
}

const char *import_problem(const char *path, const char *keys) {
    pk_assets *assets = assets_naming(path, keys);
    pk_level *level;
    if (pk_bake_level(assets, NULL, &level) != PK_ERROR_ASSETS) fail_msg("%s {%s} was not refused", path, keys);
    assert_null(level);
    const char *text = first_problem(assets);
    pk_assets_destroy(assets);
    return text;
}

const char *cells_of(pk_level *level) {
    static char text[65536];
    pk_level_info info;
    assert_ok(pk_level_get_info(level, &info, sizeof info));
    assert_true((info.columns + 1) * info.rows < sizeof text);
    char *end = text;
    for (uint32_t row = 0; row < info.rows; row++, *end++ = '|')
        for (uint32_t column = 0; column < info.columns; column++) {
            pk_vec3 centre = {((float)column + 0.5f) * info.cell, 0, ((float)row + 0.5f) * info.cell};
            *end++ = pk_level_check_position(level, &centre, NULL) == PK_OK ? '.' : '#';
        }
    *end = 0;
    pk_level_destroy(level);
    return text;
}
