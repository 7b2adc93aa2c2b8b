/* A game keeps its last ten seconds in memory. When a tester reports a bug it writes them out, and whoever gets the
 * file can ask what the guard knew. Give a path to keep the file for `picket why`. */
#include <picket/picket.h>

#include <stdio.h>
#include <stdlib.h>

static void require(pk_status status, const char *message) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void define_guard(pk_world *world) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_cone_def cone;
    pk_cone_def_init(&cone, sizeof cone);
    pk_sensor_def eyes;
    pk_sensor_def_init(&eyes, sizeof eyes);
    eyes.cones = &cone;
    eyes.cone_count = 1;
    pk_assets_add_sensor(assets, "eyes", &eyes);
    pk_assets_define(assets, "trees", "watch",
                     PK_SELECTOR(assets,
                                 pk_node_when(assets, "threat.level == high", pk_node_leaf(assets, "wait", "2")),
                                 pk_node_when(assets, NULL, pk_node_leaf(assets, "wait_forever", NULL))));
    pk_agent_type_def type;
    pk_agent_type_def_init(&type, sizeof type);
    type.sensors = (const char *[]){"eyes"};
    type.sensor_count = 1;
    type.tree = "watch";
    pk_assets_add_type(assets, "guard", &type);
    require(pk_world_set_assets(world, assets), pk_world_get_error(world));
    pk_assets_destroy(assets);
}

static pk_agent_id spawn(pk_world *world, const char *name, const char *type) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = name;
    def.type = type;
    def.host_moves = 1;
    pk_agent_id agent;
    require(pk_agent_create(world, &def, &agent), pk_world_get_error(world));
    return agent;
}

static bool write_to_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

/* The thief crosses in front of the guard, from 55 s on. */
static void play(pk_world *world, pk_agent_id thief) {
    while (pk_world_get_time(world) < 60) {
        pk_pose pose = {
            .position = {(float)pk_world_get_time(world) * 2 - 115, 0, -5}, .velocity = {2, 0, 0}, .facing = 90};
        pk_agent_set_pose(world, thief, &pose, sizeof pose);
        require(pk_world_step(world, 1.0 / 60), pk_world_get_error(world));
    }
}

static void play_and_report(FILE *file) {
    pk_world *world;
    pk_error error = {0};
    require(pk_world_create(NULL, &world, &error), error.message);
    define_guard(world);
    spawn(world, "guard", "guard");
    pk_agent_id thief = spawn(world, "thief", NULL);

    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.ring_seconds = 10;
    pk_recorder *recorder;
    require(pk_recorder_create(world, &def, &recorder, &error), error.message);
    play(world, thief);
    require(pk_recorder_dump(recorder, write_to_file, file, &error), error.message);
    pk_recorder_destroy(recorder);
    pk_world_destroy(world);
}

/* This half has only the file. */
static bool investigate(FILE *file) {
    pk_error error = {0};
    pk_recording *recording;
    require(pk_recording_create(NULL, &recording, &error), error.message);
    char bytes[4096];
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(bytes, 1, sizeof bytes, file);
        require(pk_recording_append(recording, bytes, size, &error), error.message);
    }

    pk_world *then;
    require(pk_recording_seek(recording, 57, &then, &error), error.message);
    pk_link threat;
    pk_agent_id guard = pk_recording_find_agent(recording, "guard", 57);
    require(pk_agent_get_threat(then, guard, &threat, sizeof threat), pk_world_get_error(then));

    pk_recording_info info;
    pk_recording_get_info(recording, &info, sizeof info);
    printf("The file holds %.1f to %.1f s in %llu bytes. At 57 s the guard's awareness was %s.\n", info.start, info.end,
           (unsigned long long)info.bytes, pk_awareness_text(threat.awareness));
    pk_recording_destroy(recording);
    return threat.awareness == PK_AWARENESS_HIGH && info.start > 45 && info.start <= 50;
}

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "w+b") : tmpfile();
    require(file ? PK_OK : PK_ERROR_IO, "cannot open the file");
    play_and_report(file);
    require(fseek(file, 0, SEEK_SET) ? PK_ERROR_IO : PK_OK, "cannot write the file");
    bool explained = investigate(file);
    fclose(file);
    return explained ? 0 : 1;
}
