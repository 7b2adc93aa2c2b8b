/* A game prints a manifest of what it registers. Keep it beside the brains and `include` it, and the tools can check,
 * run and pack them without the game. */
#include <picket/picket.h>
#include <picket/text.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s: %s\n", pk_status_text(status), world ? pk_world_get_error(world) : "no world");
    exit(1);
}

typedef struct RingArgs {
    double times;
} RingArgs;

static const pk_field ring_fields[] = {PK_FIELD_WITH(RingArgs, times, NUMBER, "1", 0, "How many strokes.")};
static const pk_table ring_table = PK_TABLE(RingArgs, ring_fields);

static pk_result ring(pk_context *context) {
    const RingArgs *args = context->args;
    printf("The bell rings %g times.\n", args->times);
    return PK_SUCCESS;
}

static void register_game(pk_world *world) {
    pk_property_def oil;
    pk_property_def_init(&oil, sizeof oil);
    oil.name = "oil";
    oil.initial = "10";
    check(world, pk_world_register_property(world, &oil));

    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "ring";
    action.start = ring;
    action.args = &ring_table;
    check(world, pk_world_register_action(world, &action));
}

/* What a tool does with it: a world with none of the game's code accepts a brain that uses the game's names. */
static bool a_tool_accepts(const char *manifest, const char *brain) {
    pk_world *tool;
    check(NULL, pk_world_create(NULL, &tool, NULL));
    pk_assets *assets = pk_assets_create(NULL);
    bool accepted = pk_text_parse(assets, "manifest.yaml", manifest, strlen(manifest)) == PK_OK &&
                    pk_text_parse(assets, "brain.yaml", brain, strlen(brain)) == PK_OK &&
                    pk_world_import_manifest(tool, assets) == PK_OK && pk_world_set_assets(tool, assets) == PK_OK;
    pk_assets_destroy(assets);
    pk_world_destroy(tool);
    return accepted;
}

int main(void) {
    static char yaml[4096];
    pk_world *world;
    check(NULL, pk_world_create(NULL, &world, NULL));
    register_game(world);

    pk_assets *manifest = pk_assets_create(NULL);
    check(world, pk_world_export_manifest(world, manifest, false));
    size_t size;
    check(world, pk_text_write(manifest, pk_assets_root(manifest), yaml, sizeof yaml, &size));
    fputs(yaml, stdout);

    pk_assets_destroy(manifest);
    pk_world_destroy(world);
    return a_tool_accepts(yaml, "picket: 1\ntrees: {warden: [{wait_until: self.oil < 1}, {ring: 3}]}") ? 0 : 1;
}
