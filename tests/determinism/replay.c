/* Runs the scenario of each pack that it is given, and prints the hash after every step. Each scenario is carried into
 * a new sandbox by a save half way, so the save's bytes are compared too. */
#include "picket/sandbox.h"

#include <stdio.h>
#include <stdlib.h>

static pk_error error;

static void require(pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s: %s\n", pk_status_text(status), error.message);
    exit(1);
}

static void print_hash(const char *what, uint64_t hash) {
    printf("%s %08lx%08lx\n", what, (unsigned long)(hash >> 32), (unsigned long)(hash & 0xffffffffu));
}

static void carry_over(pk_sandbox **sandbox, const pk_sandbox_def *def, pk_assets *assets) {
    static unsigned char save[1 << 22];
    size_t size;
    require(pk_world_save(pk_sandbox_get_world(*sandbox), save, sizeof save, &size));
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++) hash = hash * 1099511628211u + save[i];
    print_hash("save", hash);
    pk_sandbox_destroy(*sandbox);
    require(pk_sandbox_create(def, assets, sandbox, &error));
    require(pk_sandbox_load(*sandbox, save, size, &error));
}

static void run_until(pk_sandbox *sandbox, double time) {
    while (!pk_sandbox_has_reached(sandbox, time)) {
        require(pk_sandbox_step(sandbox, &error));
        print_hash("step", pk_world_hash(pk_sandbox_get_world(sandbox)));
    }
}

static void replay(const char *path) {
    static unsigned char pack[1 << 24];
    FILE *file = fopen(path, "rb");
    require(file ? PK_OK : pk_error_set(&error, PK_ERROR_IO, "cannot open %s", path));
    size_t size = fread(pack, 1, sizeof pack, file);
    fclose(file);

    pk_assets *assets;
    pk_level *level;
    require(pk_pack_read(pack, size, NULL, NULL, &assets, &level, &error));
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = level;
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.world = &world;
    pk_sandbox *sandbox;
    require(pk_sandbox_create(&def, assets, &sandbox, &error));

    printf("%s\n", path);
    run_until(sandbox, pk_sandbox_get_duration(sandbox) / 2);
    carry_over(&sandbox, &def, assets);
    run_until(sandbox, pk_sandbox_get_duration(sandbox));
    pk_sandbox_destroy(sandbox);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) replay(arguments[i]);
    return 0;
}
