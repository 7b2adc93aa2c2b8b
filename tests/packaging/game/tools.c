/* Runs a stock scenario through every optional library, to show that each one links. */
#include <picket/bake.h>
#include <picket/sandbox.h>
#include <picket/text.h>
#include <picket/threads.h>

int main(void) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_level *level;
    pk_threads *threads;
    if (pk_text_load(assets, "stock:night-watch") != PK_OK || pk_bake_level(assets, NULL, &level) != PK_OK ||
        pk_threads_create(2, &threads, NULL) != PK_OK)
        return 1;

    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = level;
    pk_threads_attach(threads, &world);
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.world = &world;
    pk_sandbox *sandbox;
    return pk_sandbox_create(&def, assets, &sandbox, NULL) != PK_OK || pk_sandbox_step(sandbox, NULL) != PK_OK;
}
