#include "common/scenario.h"

#include "common/files.h"
#include "common/recording_file.h"
#include "common/terminal.h"
#include "picket/bake.h"

#include <stdlib.h>
#include <string.h>

static bool show_bake(void *unused, float done) {
    (void)unused;
    progress_show("baking the level", done);
    return true;
}

/* By its first bytes; failing that by its name, so that a damaged pack is not blamed for being bad YAML. */
static bool is_pack(const char *path) {
    char start[8];
    return pk_pack_detect(start, file_peek(path, start, sizeof start)) || file_has_extension(path, ".pack");
}

static pk_status open_pack(const char *path, Scenario *scenario, pk_error *error) {
    Buffer bytes = {0};
    pk_error cause;
    pk_status status = file_read(path, &bytes, error);
    if (status == PK_OK) {
        status = pk_pack_read(bytes.text, bytes.size, NULL, NULL, &scenario->assets, &scenario->level, &cause);
        if (status != PK_OK) pk_error_set(error, status, "%s: %s", path, cause.message);
    }
    buffer_free(&bytes);
    return status;
}

pk_status scenario_bake(Scenario *scenario, pk_error *error) {
    pk_bake_def def;
    pk_bake_def_init(&def, sizeof def);
    def.files = scenario->files;
    def.progress = show_bake;
    pk_status status = pk_bake_level(scenario->assets, &def, &scenario->level);
    progress_end();
    if (status == PK_OK) status = pk_assets_status(scenario->assets);
    return status == PK_OK ? status : pk_error_set(error, status, "%s", pk_status_text(status));
}

static pk_status read_from(const char *path, pk_file_fn supply, void *user, Scenario *scenario, pk_error *error) {
    *scenario = (Scenario){.is_pack = is_pack(path)};
    if (scenario->is_pack) return open_pack(path, scenario, error);
    if (recording_file_detect(path))
        return pk_error_set(
            error, PK_ERROR_FORMAT,
            "%s is a recording, not a scenario: `picket why` reads it, and so does `picket test FILE --recording`",
            path);
    scenario->assets = pk_assets_create(NULL);
    scenario->files = pk_files_create(supply, user);
    pk_status status = scenario->assets && scenario->files ? pk_text_load_from(scenario->assets, path, scenario->files)
                                                           : PK_ERROR_MEMORY;
    return status == PK_OK ? status : pk_error_set(error, status, "%s: %s", path, pk_status_text(status));
}

pk_status scenario_read(const char *path, Scenario *scenario, pk_error *error) {
    return read_from(path, NULL, NULL, scenario, error);
}

pk_status scenario_open(const char *path, Scenario *scenario, pk_error *error) {
    return scenario_open_from(path, NULL, NULL, NULL, scenario, error);
}

static bool add_as_text(const pk_assets *assets, pk_item item, Buffer *out) {
    size_t size = 0;
    pk_text_write(assets, item, NULL, 0, &size);
    char *text = allocate_or_exit(size + 1, 1);
    bool written = pk_text_write(assets, item, text, size, &size) == PK_OK;
    buffer_add(out, text);
    free(text);
    return written;
}

/* The section, the file that its paths are relative to, and any named points that it may use. */
static void write_level_recipe(const pk_assets *assets, Buffer *out) {
    pk_item level = pk_item_get(assets, pk_assets_root(assets), "level");
    pk_item points = pk_item_get(assets, pk_assets_root(assets), "points");
    const char *file = pk_item_get_place(assets, level, NULL, NULL);
    if (!file) return;
    buffer_add(out, file);
    bool whole = add_as_text(assets, level, out);
    for (uint32_t i = 0; whole && i < pk_item_count(assets, points); i++) {
        const char *name = pk_item_get_text(assets, pk_item_key_at(assets, points, i));
        if (!strstr(out->text, name)) continue;
        buffer_add(out, name);
        whole = add_as_text(assets, pk_item_at(assets, points, i), out);
    }
    if (!whole) buffer_clear(out);
}

static pk_status bake_or_borrow(Scenario *scenario, const Scenario *earlier, pk_error *error) {
    Buffer *recipe = &scenario->level_recipe, *paths = &scenario->level_paths;
    write_level_recipe(scenario->assets, recipe);
    if (!earlier || !earlier->level_recipe.size || !recipe->size ||
        strcmp(recipe->text, earlier->level_recipe.text) != 0) {
        uint32_t first = pk_files_count(scenario->files);
        pk_status status = scenario_bake(scenario, error);
        for (const char *path; (path = pk_files_path_at(scenario->files, first)); first++)
            buffer_add_bytes(paths, path, strlen(path) + 1);
        return status;
    }
    scenario->level = earlier->level;
    scenario->borrows_level = true;
    if (earlier->level_paths.size) buffer_add_bytes(paths, earlier->level_paths.text, earlier->level_paths.size);
    /* Asking for none of a file's bytes is enough to have it watched. */
    for (size_t at = 0, size; at < paths->size; at += strlen(paths->text + at) + 1) {
        char *data;
        if (pk_files_read(scenario->files, paths->text + at, 0, &data, &size, NULL) == PK_OK) pk_files_release(data);
    }
    pk_status status = pk_assets_status(scenario->assets);
    return status == PK_OK ? status : pk_error_set(error, status, "%s", pk_status_text(status));
}

void scenario_keep_level(Scenario *scenario, Scenario *earlier) {
    if (scenario->borrows_level) earlier->level = NULL;
    scenario->borrows_level = false;
}

pk_status scenario_open_from(const char *path, pk_file_fn supply, void *user, const Scenario *earlier,
                             Scenario *scenario, pk_error *error) {
    pk_status status = read_from(path, supply, user, scenario, error);
    if (scenario->is_pack || !scenario->assets) return status;
    if (status != PK_OK && !pk_item_count(scenario->assets, pk_assets_root(scenario->assets))) return status;
    status = bake_or_borrow(scenario, earlier, error);
    if (status != PK_ERROR_ASSETS) return status;
    /* The rest of the file is checked too, so that all its mistakes are listed together. */
    pk_sandbox *sandbox;
    scenario_start(scenario, NULL, &sandbox, NULL);
    pk_sandbox_destroy(sandbox);
    return status;
}

void scenario_close(Scenario *scenario) {
    pk_assets_destroy(scenario->assets);
    if (!scenario->borrows_level) pk_level_destroy(scenario->level);
    buffer_free(&scenario->level_recipe);
    buffer_free(&scenario->level_paths);
    pk_files_destroy(scenario->files);
    *scenario = (Scenario){0};
}

pk_status scenario_start(const Scenario *scenario, const pk_sandbox_def *def, pk_sandbox **out, pk_error *error) {
    pk_sandbox_def own;
    pk_world_def world;
    pk_sandbox_def_init(&own, sizeof own);
    pk_world_def_init(&world, sizeof world);
    if (def) own = *def;
    if (own.world) world = *own.world;
    world.level = scenario->level;
    own.world = &world;
    return pk_sandbox_create(&own, scenario->assets, out, error);
}

bool scenario_launch(const char *path, const pk_sandbox_def *def, Scenario *scenario, pk_sandbox **out) {
    pk_error error;
    *out = NULL;
    if (scenario_open(path, scenario, &error) == PK_OK && scenario_start(scenario, def, out, &error) == PK_OK) {
        print_warnings(scenario->assets);
        return true;
    }
    print_failure(scenario->assets, &error);
    scenario_close(scenario);
    return false;
}

double scenario_seed(const Scenario *scenario) {
    double seed = 1;
    pk_item written = pk_item_get(scenario->assets, pk_assets_root(scenario->assets), "seed");
    if (written) pk_number_parse(pk_item_get_text(scenario->assets, written), &seed);
    return seed;
}

pk_status scenario_check_output(const Scenario *scenario, const char *path, pk_error *error) {
    pk_status status = PK_OK;
    for (uint32_t i = 0; path && scenario->files && status == PK_OK && i < pk_files_count(scenario->files); i++)
        status = file_check_output(path, pk_files_path_at(scenario->files, i), error);
    return status;
}

pk_status scenario_save(const pk_sandbox *sandbox, const char *path, pk_error *error) {
    const pk_world *world = pk_sandbox_get_world(sandbox);
    size_t size = 0;
    void *bytes = NULL;
    pk_status status = pk_world_save(world, NULL, 0, &size);
    if (status == PK_ERROR_CAPACITY) {
        bytes = resize_or_exit(NULL, size, 1);
        status = pk_world_save(world, bytes, size, &size);
    }
    if (status == PK_OK)
        status = file_replace(path, bytes, size, error);
    else
        pk_error_set(error, status, "cannot save to %s: %s", path, pk_world_get_error(world));
    free(bytes);
    return status;
}

pk_status scenario_load(pk_sandbox *sandbox, const char *path, pk_error *error) {
    Buffer bytes = {0};
    pk_error cause;
    pk_status status = file_read(path, &bytes, error);
    if (status == PK_OK) {
        status = pk_sandbox_load(sandbox, bytes.text, bytes.size, &cause);
        if (status != PK_OK) pk_error_set(error, status, "cannot load %s: %s", path, cause.message);
    }
    buffer_free(&bytes);
    return status;
}
