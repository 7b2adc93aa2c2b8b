/* The tutorial's game. It loads the pack of yard.yaml, so it links the core alone. */
#include <picket/picket.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", pk_world_get_error(world));
    exit(1);
}

static pk_world *open_world(const void *pack, size_t size, pk_level **level) {
    pk_assets *assets;
    pk_world *world = NULL;
    pk_error error;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    if (pk_pack_read(pack, size, NULL, NULL, &assets, level, &error) == PK_OK) {
        def.level = *level;
        pk_world_create(&def, &world, &error);
    }
    if (!world) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    check(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);
    return world;
}

/* Returns whether the sentry called a halt. */
static bool play(pk_world *world) {
    pk_agent_id sentry, player;
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "sentry";
    def.position = (pk_vec3){1.5f, 0, 1.5f};
    check(world, pk_agent_create(world, &def, &sentry));
    def.type = NULL;
    def.host_moves = 1;
    def.position = (pk_vec3){12.5f, 0, 4.5f};
    check(world, pk_agent_create(world, &def, &player));

    bool halted = false;
    pk_pose pose = {.position = def.position, .velocity = {-1, 0, 0}};
    for (int frame = 0; frame < 600; frame++) {
        pose.position.x += pose.velocity.x / 60;
        check(world, pk_agent_set_pose(world, player, &pose, sizeof pose));
        check(world, pk_world_step(world, 1.0 / 60));

        pk_event event;
        while (pk_world_poll_events(world, &event, 1, sizeof event)) {
            if (event.kind == PK_EVENT_AWARENESS) printf("awareness: %s\n", pk_awareness_text(event.to));
            if (event.kind == PK_EVENT_LOG) printf("the sentry says: %s\n", event.text);
            halted |= strcmp(event.text, "Halt!") == 0;
        }
    }
    return halted;
}

int main(int count, char **arguments) {
    static char pack[1 << 20];
    const char *path = count > 1 ? arguments[1] : "yard.pack";
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return 1;
    }
    size_t size = fread(pack, 1, sizeof pack, file);
    fclose(file);

    pk_level *level;
    pk_world *world = open_world(pack, size, &level);
    bool halted = play(world);
    pk_world_destroy(world);
    pk_level_destroy(level);
    return halted ? 0 : 1;
}
