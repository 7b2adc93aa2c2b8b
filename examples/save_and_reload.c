/* A sentry is saved in the middle of a wait and loaded into a new world. Then his brain is edited while he runs: once
 * with a typo, which changes nothing, and once properly. */
#include <picket/picket.h>
#include <picket/text.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool set_brain(pk_world *world, const char *last_node) {
    char yaml[200];
    snprintf(yaml, sizeof yaml, "picket: 1\ntypes: {sentry: {tree: watch}}\ntrees:\n  watch: [{wait: 4}, %s]",
             last_node);
    pk_assets *assets = pk_assets_create(NULL);
    bool running = pk_text_parse(assets, "sentry.yaml", yaml, strlen(yaml)) == PK_OK &&
                   pk_world_set_assets(world, assets) == PK_OK;
    pk_problem problem;
    for (uint32_t i = 0; pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK; i++) puts(problem.text);
    pk_assets_destroy(assets);
    return running;
}

static pk_world *new_world(void) {
    pk_world *world;
    if (pk_world_create(NULL, &world, NULL) != PK_OK || !set_brain(world, "{log: All is well.}")) exit(1);
    return world;
}

/* Returns when he last spoke, or -1. */
static double run_until(pk_world *world, double time) {
    double spoke_at = -1;
    while (pk_world_get_time(world) < time && pk_world_step(world, 0.125) == PK_OK) {
        pk_event event;
        while (pk_world_poll_events(world, &event, 1, sizeof event)) {
            printf("%.2f %s: %s\n", event.time, pk_event_kind_text(event.kind), event.text);
            if (event.kind == PK_EVENT_LOG) spoke_at = event.time;
        }
    }
    return spoke_at;
}

int main(void) {
    pk_world *world = new_world();
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "sentry";
    pk_agent_id sentry;
    if (pk_agent_create(world, &def, &sentry) != PK_OK) return 1;
    run_until(world, 1);

    size_t size;
    pk_world_save(world, NULL, 0, &size);
    void *save = malloc(size);
    pk_status status = pk_world_save(world, save, size, &size);
    pk_world_destroy(world);

    world = new_world(); /* with the same level, registrations and assets */
    if (status == PK_OK) status = pk_world_load(world, save, size);
    if (status != PK_OK) puts(pk_world_get_error(world));
    free(save);

    run_until(world, 2);
    bool refused = !set_brain(world, "{lgo: Halt!}");
    bool reloaded = set_brain(world, "{log: Halt!}");
    double spoke_at = run_until(world, 5);
    pk_world_destroy(world);
    return status == PK_OK && refused && reloaded && spoke_at == 4 ? 0 : 1;
}
