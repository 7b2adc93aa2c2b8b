#include "tapes.h"

bool keep_bytes(void *bytes, const void *data, size_t size) {
    Bytes *kept = bytes;
    uint8_t *larger = realloc(kept->at, kept->size + size);
    if (!larger) return false;
    memcpy(larger + kept->size, data, size);
    *kept = (Bytes){larger, kept->size + size};
    return true;
}

pk_recorder_def recorder_def(Bytes *bytes, double interval) {
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = bytes ? keep_bytes : NULL;
    def.user = bytes;
    def.interval = interval;
    return def;
}

pk_recorder *start_recorder(pk_world *world, const pk_recorder_def *def) {
    pk_recorder *recorder;
    pk_error error;
    if (pk_recorder_create(world, def, &recorder, &error) != PK_OK) fail_msg("%s", error.message);
    return recorder;
}

pk_recording *open_bytes(const Bytes *bytes) {
    pk_recording *recording;
    pk_error error;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    if (pk_recording_append(recording, bytes->at, bytes->size, &error) != PK_OK) fail_msg("%s", error.message);
    return recording;
}

pk_recording_info recording_info(const pk_recording *recording) {
    pk_recording_info info;
    assert_ok(pk_recording_get_info(recording, &info, sizeof info));
    return info;
}

pk_moment recording_moment(const pk_recording *recording, double time) {
    pk_moment moment;
    assert_ok(pk_recording_get_moment(recording, time, &moment, sizeof moment));
    return moment;
}

pk_world *seek_to(pk_recording *recording, double time) {
    pk_world *world;
    pk_error error;
    if (pk_recording_seek(recording, time, &world, &error) != PK_OK) fail_msg("%s", error.message);
    return world;
}

uint32_t count_events(const pk_recording *recording, uint64_t kinds, pk_agent_id agent) {
    uint32_t count;
    assert_ok(pk_recording_get_events(recording, -INFINITY, INFINITY, kinds, agent, NULL, 0, sizeof(pk_event), &count));
    return count;
}

const char yard_assets[] =
    "level:\n"
    "  grid: |\n"
    "    ################\n"
    "    #.......#......#\n"
    "    #.......#......#\n"
    "    #..............#\n"
    "    #.......#......#\n"
    "    #.......#......#\n"
    "    #.......#......#\n"
    "    ################\n"
    "  doors: [{name: gate, from: [8.5, 3], to: [8.5, 4], open: false}]\n"
    "sensors:\n"
    "  eyes: {sense: vision, cones: [{fov: 120, range: 12, awareness: high, delay: 0.3}]}\n"
    "  ears: {sense: hearing}\n"
    "boards:\n"
    "  memory: {keys: {alarms: 0}}\n"
    "utility:\n"
    "  react:\n"
    "    actions:\n"
    "      - {name: chase, considerations: [{input: 'distance(self.position, threat.position) / 4'}],\n"
    "         do: {move_to: threat.position}}\n"
    "      - {name: shout, weight: 0.5, considerations: [{input: courage}], do: {tree: alarm}}\n"
    "trees:\n"
    "  watch:\n"
    "    selector:\n"
    "      - {when: awareness == high, do: [{set: {memory.alarms: memory.alarms + 1}}, {utility: react}]}\n"
    "      - do: {tree: idle}\n"
    "  idle: {wait: 0.4}\n"
    "  alarm: wait_forever\n"
    "types:\n"
    "  guard: {sensors: [eyes, ears], tree: watch}\n";

typedef struct Pacing {
    int32_t rounds;
} Pacing;

static pk_result pace(pk_context *context) {
    PK_BEGIN(context);
    for (;;) {
        ((Pacing *)context->state)->rounds++;
        PK_WAIT(resting, 0.4);
    }
    PK_END();
}

static pk_result shout(pk_context *context) {
    (void)context;
    return PK_RUNNING;
}

static double courage(pk_context *context) {
    return 0.5 + context->time / 100;
}

static void declare_yard(pk_world *world) {
    static const pk_field fields[] = {PK_FIELD(Pacing, rounds, INT32)};
    static const pk_table table = PK_TABLE(Pacing, fields);
    pk_node_def node;
    pk_node_def_init(&node, sizeof node);
    node.name = "pace";
    node.update = pace;
    node.state = &table;
    assert_world_ok(world, pk_world_register_node(world, &node));
    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "shout";
    action.update = shout;
    assert_world_ok(world, pk_world_register_action(world, &action));
    pk_input_def input;
    pk_input_def_init(&input, sizeof input);
    input.name = "courage";
    input.number = courage;
    assert_world_ok(world, pk_world_register_input(world, &input));
}

/* From the axes of files to the world's, for the presets that the tests use. */
static pk_vec3 yard_place(const pk_axes *axes, float x, float z) {
    return axes->up == PK_AXIS_Z ? (pk_vec3){-z * 100, x * 100, 0} : (pk_vec3){x, 0, z};
}

static pk_agent_id spawn_named(pk_world *world, const char *name, const char *type, pk_vec3 position) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = name;
    def.type = type;
    def.team = type ? "red" : "blue";
    def.position = position;
    def.facing = 90;
    def.user = 1000 + strlen(name);
    pk_agent_id agent;
    assert_world_ok(world, pk_agent_create(world, &def, &agent));
    return agent;
}

Yard yard_create(pk_world_def *def) {
    pk_world_def defaults;
    pk_world_def_init(&defaults, sizeof defaults);
    if (!def) def = &defaults;
    Yard yard;
    pk_assets *assets = test_assets(yard_assets);
    assert_ok(pk_level_read(assets, NULL, NULL, &yard.level, NULL));
    pk_assets_destroy(assets);
    def->level = yard.level;
    yard.world = test_world(def, NULL);
    declare_yard(yard.world);
    test_set_assets(yard.world, yard_assets);
    yard.guard = spawn_named(yard.world, "guard", "guard", yard_place(&def->axes, 4.5f, 3.5f));
    yard.thief = spawn_named(yard.world, "a thief", NULL, yard_place(&def->axes, 12.5f, 3.5f));

    pk_squad_def squad;
    pk_squad_def_init(&squad, sizeof squad);
    squad.name = "watch";
    squad.team = "red";
    squad.position = yard_place(&def->axes, 3, 2);
    squad.roster = &(pk_roster_entry){NULL, 2};
    squad.roster_count = 1;
    pk_squad_id id;
    assert_world_ok(yard.world, pk_squad_create(yard.world, &squad, &id));
    pk_vec3 round[] = {yard_place(&def->axes, 6, 5), yard_place(&def->axes, 2, 2)};
    assert_world_ok(yard.world, pk_squad_patrol(yard.world, id, round, PK_COUNT(round)));
    return yard;
}

void yard_use_own_nodes(Yard *yard) {
    pk_assets *assets = test_assets(yard_assets);
    assert_ok(pk_assets_define(assets, "trees", "idle", pk_node_leaf(assets, "pace", NULL)));
    assert_ok(pk_assets_define(assets, "trees", "alarm", pk_node_leaf(assets, "shout", NULL)));
    assert_world_ok(yard->world, pk_world_set_assets(yard->world, assets));
    pk_assets_destroy(assets);
}

static pk_agent_id last_agent(const pk_world *world) {
    pk_pose poses[16];
    uint32_t count;
    assert_ok(pk_world_get_poses(world, poses, PK_COUNT(poses), sizeof *poses, &count));
    return poses[count - 1].agent;
}

void yard_step(Yard *yard) {
    pk_world *world = yard->world;
    uint64_t step = pk_world_get_step_count(world);
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = yard->thief;
    sound.tag = "step";
    if (step % 120 == 30) assert_world_ok(world, pk_world_make_sound(world, &sound, NULL));
    if (step % 50 == 7) assert_world_ok(world, pk_agent_set_crouched(world, yard->thief, step % 100 == 7));
    if (step == 62) assert_world_ok(world, pk_door_set_open(world, 0, true));
    if (step == 120) spawn_named(world, "the visitor", NULL, test_pose(world, yard->thief).position);
    if (step == 183) assert_world_ok(world, pk_agent_remove(world, last_agent(world)));
    pk_event coin = {
        .agent = yard->thief, .name = "coin", .text = "gold", .value = 0.1, .from = -3, .subject = UINT64_MAX};
    if (step % 45 == 0) assert_world_ok(world, pk_world_post_event(world, &coin, sizeof coin));
    assert_world_ok(world, pk_world_step(world, TEST_DT));
}

void yard_run_until(Yard *yard, double time) {
    while (pk_world_get_time(yard->world) < time - 1e-9) yard_step(yard);
}

void yard_destroy(Yard *yard) {
    pk_world_destroy(yard->world);
    pk_level_destroy(yard->level);
}

uint64_t yard_hash(const pk_world *world) {
    Yard yard = yard_create(NULL);
    size_t size;
    void *save = test_save(world, &size);
    assert_world_ok(yard.world, pk_world_load(yard.world, save, size));
    uint64_t hash = pk_world_hash(yard.world);
    yard_destroy(&yard);
    free(save);
    return hash;
}

Bytes record_yard(double seconds, double interval) {
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, interval);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    yard_run_until(&yard, seconds);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
    return bytes;
}
