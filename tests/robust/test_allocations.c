/* Each allocation of a whole life fails in turn: by turns alone, and with all that follow it in the same call.
 * `robust_allocations both` tries both ways on each, and adds the reload of a whole scenario. */
#include "picket/bake.h"
#include "support/full_game.h"
#include "support/tour.h"
#include "support/worlds.h"

typedef struct Life {
    TestMemory memory;
    bool lasting; /* once an allocation has failed, so does the rest of its stage */
    pk_allocator allocator, counter;
    pk_assets *assets;
    pk_level *level;
    pk_sandbox *sandbox;
    pk_world *world;
    pk_recorder *recorder;
    size_t size; /* of what is in `kept` */
} Life;

static uint8_t kept[1 << 19];
static bool both_ways;
/* Made once, for the lives that are not about making them. */
static pk_assets *ready_assets;
static pk_level *ready_level;

static void *reallocate(void *user, void *block, size_t size) {
    Life *life = user;
    TestMemory *memory = &life->memory;
    if (size && life->lasting && memory->fail_at && memory->calls >= memory->fail_at) return NULL;
    return life->counter.reallocate(memory, block, size);
}

static pk_status read_assets(Life *life) {
    pk_assets_destroy(life->assets);
    life->assets = pk_assets_create(&life->allocator);
    return life->assets ? pk_text_load(life->assets, FULL_GAME_PATH) : PK_ERROR_MEMORY;
}

static pk_status build_level(Life *life) {
    pk_bake_def def;
    pk_bake_def_init(&def, sizeof def);
    def.allocator = life->allocator;
    pk_assets *copy = pk_assets_copy(ready_assets, NULL);
    pk_status status = pk_bake_level(copy, &def, &life->level);
    pk_assets_destroy(copy);
    return status;
}

static pk_status go_through_a_pack(Life *life) {
    pk_status status = pk_pack_write(ready_assets, ready_level, &life->allocator, kept, sizeof kept, &life->size, NULL);
    if (status != PK_OK) return status;
    return pk_pack_read(kept, life->size, NULL, &life->allocator, &life->assets, &life->level, NULL);
}

static pk_status build_mesh_level(Life *life) {
    static const pk_vec3 corners[] = {{0, 0, 0}, {4, 0, 0}, {4, 0, 4}, {0, 0, 4}, {8, 1, 0}, {8, 1, 4}};
    static const uint32_t triangles[] = {0, 3, 2, 0, 2, 1, 1, 2, 5, 1, 5, 4};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.allocator = life->allocator;
    def.navmesh_vertices = corners;
    def.navmesh_vertex_count = PK_COUNT(corners);
    def.polygons = triangles;
    def.polygon_count = PK_COUNT(triangles) / 3;
    pk_level *level;
    pk_status status = pk_level_create(&def, &level, NULL);
    pk_level_destroy(level);
    return status;
}

/* Assets remember a failure of their own allocator, so each try gets a copy. */
static pk_status start(Life *life) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = life->allocator;
    pk_assets *copy = pk_assets_copy(ready_assets, &life->allocator);
    pk_status status = copy ? full_game_start(copy, ready_level, &def, NULL, &life->sandbox, NULL) : PK_ERROR_MEMORY;
    pk_assets_destroy(copy);
    if (status == PK_OK) life->world = pk_sandbox_get_world(life->sandbox);
    return status;
}

static pk_status start_recording(Life *life) {
    pk_recorder_destroy(life->recorder);
    pk_status status = pk_recorder_create(life->world, NULL, &life->recorder, NULL);
    return status == PK_OK ? pk_recorder_flush(life->recorder, NULL) : status;
}

static pk_status step(Life *life) {
    pk_status status = PK_OK;
    for (int i = 0; i < 3 && status == PK_OK; i++) status = pk_sandbox_step(life->sandbox, NULL);
    return status;
}

static pk_status spawn(Life *life) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "guard";
    def.name = "latecomer";
    def.team = "green";
    def.position = (pk_vec3){10, 0, 5};
    return pk_agent_create(life->world, &def, NULL);
}

static pk_status muster(Life *life) {
    static const pk_roster_entry roster[] = {{"attacker", 4}, {"healer", 1}};
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.name = "relief";
    def.roster = roster;
    def.roster_count = PK_COUNT(roster);
    def.position = (pk_vec3){4, 0, 3};
    return pk_squad_create(life->world, &def, &(pk_squad_id){0});
}

static pk_status add_signal(Life *life) {
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.tag = "torchlight";
    def.position = (pk_vec3){11, 0, 4};
    return pk_signal_create(life->world, &def, &(pk_signal_id){0});
}

static pk_status swap_tree(Life *life) {
    return pk_agent_set_tree(life->world, pk_sandbox_find_agent(life->sandbox, "guard"), "hosted");
}

static pk_status answer_by_ticket(Life *life) {
    pk_status status = PK_OK;
    for (pk_query_kind kind = 0; kind <= PK_QUERY_PATH && status == PK_OK; kind++)
        status = pk_world_set_answerer(life->world, kind, PK_ANSWERER_TICKET, NULL, NULL);
    return status;
}

static pk_status save(Life *life) {
    return pk_world_save(life->world, kept, sizeof kept, &life->size);
}

static pk_status load(Life *life) {
    return pk_sandbox_load(life->sandbox, kept, life->size, NULL);
}

/* The sandbox must hear of a change that was made behind its back. */
static pk_status tell_sandbox(Life *life, pk_status status) {
    life->memory.fail_at = 0;
    if (status != PK_OK) return status;
    assert_ok(save(life));
    return load(life);
}

static pk_status load_world(Life *life) {
    return tell_sandbox(life, pk_world_load(life->world, kept, life->size));
}

static pk_assets *edited(const pk_assets *assets) {
    pk_assets *copy = pk_assets_copy(assets, NULL);
    assert_ok(pk_assets_define(copy, "trees", "scout", pk_node_leaf(copy, "wait", "9")));
    return copy;
}

static pk_status reload_world(Life *life) {
    pk_assets *assets = edited(pk_world_get_assets(life->world));
    pk_status status = pk_world_set_assets(life->world, assets);
    pk_assets_destroy(assets);
    return tell_sandbox(life, status);
}

static pk_status reload(Life *life) {
    pk_assets *assets = edited(ready_assets);
    pk_status status = pk_sandbox_reload(life->sandbox, assets, NULL);
    pk_assets_destroy(assets);
    return status;
}

static pk_status look(Life *life) {
    tour_world(life->world);
    float length;
    pk_status status = pk_path_length(life->world, &(pk_vec3){2, 0, 4}, &(pk_vec3){16, 0, 1.5f}, &length);
    pk_assets *manifest = pk_assets_create(&life->allocator);
    if (status == PK_OK) status = manifest ? pk_world_export_manifest(life->world, manifest, false) : PK_ERROR_MEMORY;
    pk_assets_destroy(manifest);
    return status;
}

static bool keep_bytes(void *user, const void *bytes, size_t size) {
    Life *life = user;
    assert_true(size <= sizeof kept - life->size);
    memcpy(kept + life->size, bytes, size);
    life->size += size;
    return true;
}

static pk_status dump(Life *life) {
    life->size = 0;
    return pk_recorder_dump(life->recorder, keep_bytes, life, NULL);
}

static pk_status read_recording(Life *life) {
    pk_recording_def def;
    pk_recording_def_init(&def, sizeof def);
    def.allocator = life->allocator;
    pk_recording *recording;
    pk_world *world;
    pk_status status = pk_recording_create(&def, &recording, NULL);
    if (status == PK_OK) status = pk_recording_append(recording, kept, life->size, NULL);
    if (status == PK_OK && (status = pk_recording_seek(recording, 0.25, &world, NULL)) != PK_OK) {
        life->memory.fail_at = 0;
        assert_ok(pk_recording_seek(recording, 0.25, &world, NULL));
    }
    pk_recording_destroy(recording);
    return status;
}

typedef struct Stage {
    const char *name;
    pk_status (*run)(Life *life);
    bool is_atomic; /* a failure leaves the state exactly as it was */
} Stage;

/* clang-format off */
#define STAGE(run, is_atomic) {#run, run, is_atomic}
/* clang-format on */

static void begin_life(Life *life) {
    *life = (Life){.allocator = {reallocate, life}};
    life->counter = test_allocator(&life->memory);
}

static void end_life(Life *life) {
    pk_recorder_destroy(life->recorder);
    pk_sandbox_destroy(life->sandbox);
    pk_level_destroy(life->level);
    pk_assets_destroy(life->assets);
    assert_int_equal(life->memory.blocks, 0);
}

static void check_usable(Life *life) {
    tour_world(life->world);
    assert_world_ok(life->world, pk_sandbox_step(life->sandbox, NULL));
    assert_world_ok(life->world, save(life));
    assert_world_ok(life->world, load(life));
}

/* Runs the stages before `last` soundly, and that one with its allocation number `call` failing. False if it has fewer.
 */
static bool fail_in(const Stage *stages, const Stage *last, long call, bool lasting, uint64_t *sound_hash) {
    Life life;
    begin_life(&life);
    for (const Stage *stage = stages; stage < last; stage++) assert_ok(stage->run(&life));
    uint64_t before = pk_world_hash(life.world);
    life.lasting = lasting;
    long fail_at = life.memory.fail_at = call ? life.memory.calls + call : 0;
    pk_status status = last->run(&life);
    life.memory.fail_at = 0;
    bool failed = life.memory.calls >= fail_at;
    uint64_t after = pk_world_hash(life.world);
    if (!call) *sound_hash = after;

    const char *fault = NULL;
    if (status == PK_OK && after != *sound_hash) fault = "it succeeded, with another result";
    if (status != PK_OK && (status != PK_ERROR_MEMORY || !call || !failed)) fault = pk_status_text(status);
    if (status != PK_OK && last->is_atomic && after != before) fault = "it failed, and changed the world";
    /* A recorder that has failed stays stopped. */
    if (!fault && status != PK_OK && last->run != dump && last->run(&life) != PK_OK) fault = "it failed again";
    if (fault) fail_msg("%s, at allocation %ld%s: %s", last->name, call, lasting ? " and after" : "", fault);
    if (life.world && last->run != read_recording) check_usable(&life);
    end_life(&life);
    return failed;
}

/* The first `given` stages are only the way there. */
static void fail_each(const Stage *stages, uint32_t count, uint32_t given) {
    long failures = 0;
    for (const Stage *last = stages + given; last < stages + count; last++) {
        uint64_t sound_hash = 0;
        for (long call = 0; fail_in(stages, last, call, call % 2, &sound_hash); call++, failures++)
            if (both_ways) fail_in(stages, last, call, call % 2 == 0, &sound_hash);
    }
    print_message("%ld allocations\n", failures);
    assert_true(failures > count);
}

static void making_a_world(void **state) {
    (void)state;
    static const Stage stages[] = {STAGE(build_mesh_level, true), STAGE(read_assets, true), STAGE(build_level, true),
                                   STAGE(go_through_a_pack, true), STAGE(start, true)};
    for (uint32_t i = 0; i < PK_COUNT(stages); i++) fail_each(&stages[i], 1, 0);
}

static void playing(void **state) {
    (void)state;
    static const Stage stages[] = {STAGE(start, true),   STAGE(step, false),      STAGE(spawn, false),
                                   STAGE(muster, false), STAGE(add_signal, true), STAGE(swap_tree, false),
                                   STAGE(step, false),   STAGE(look, true),       STAGE(answer_by_ticket, false),
                                   STAGE(step, false),   STAGE(step, false)};
    fail_each(stages, PK_COUNT(stages), 1);
}

static void saving_and_reloading(void **state) {
    (void)state;
    static const Stage stages[] = {STAGE(start, true),        STAGE(step, false),      STAGE(save, true),
                                   STAGE(spawn, false),       STAGE(load_world, true), STAGE(load, true),
                                   STAGE(reload_world, false)};
    fail_each(stages, PK_COUNT(stages), 2);
    static const Stage scenario[] = {STAGE(start, true), STAGE(reload, false)};
    if (both_ways) fail_each(scenario, PK_COUNT(scenario), 1);
}

static void recording(void **state) {
    (void)state;
    static const Stage stages[] = {STAGE(start, true), STAGE(start_recording, true), STAGE(step, false),
                                   STAGE(dump, true), STAGE(read_recording, true)};
    fail_each(stages, PK_COUNT(stages), 1);
}

static int make_ready(void **state) {
    (void)state;
    ready_assets = pk_assets_create(NULL);
    return pk_text_load(ready_assets, FULL_GAME_PATH) || pk_bake_level(ready_assets, NULL, &ready_level);
}

int main(int argc, char **argv) {
    both_ways = argc > 1 && !strcmp(argv[1], "both");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(making_a_world),
        cmocka_unit_test(playing),
        cmocka_unit_test(saving_and_reloading),
        cmocka_unit_test(recording),
    };
    return cmocka_run_group_tests(tests, make_ready, NULL);
}
