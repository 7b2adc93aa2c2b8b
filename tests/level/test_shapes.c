/* Obstacles, areas, locks, connections and other levels, through the public calls. */
#include "support/worlds.h"

#include "level/changing.h"
#include "query/ground_changes.h"

#define TWO_ROOMS                                                                                                      \
    "level:\n"                                                                                                         \
    "  grid: |\n"                                                                                                      \
    "    ....#....\n"                                                                                                  \
    "    .........\n"                                                                                                  \
    "    ....#....\n"                                                                                                  \
    "    ....#....\n"                                                                                                  \
    "    ....#....\n"                                                                                                  \
    "    ....#....\n"

#define TYPES                                                                                                          \
    "types:\n"                                                                                                         \
    "  guard: {opens_doors: true}\n"                                                                                   \
    "  captain: {base: guard}\n"                                                                                       \
    "  porter: {opens_doors: true}\n"                                                                                  \
    "  ogre: {base: guard, radius: 0.9}\n"                                                                             \
    "  pig: {area_costs: {wet: 1}}\n"

static const char busy[] = TWO_ROOMS
    "  ambient_light: 0\n"
    "  lights: [{at: [1, 1, 4], radius: 8}]\n"
    "  doors: [{name: gate, from: [4.5, 1], to: [4.5, 2], locked: true, keys: [guard], closes_after: 1}]\n"
    "  connections: [{name: hatch, from: [3.6, 5], to: [5.4, 5], on: false, types: [ogre, pig], capacity: 2}]\n"
    "  obstacles:\n"
    "    - {name: crate, at: [7, 4], size: [1, 0.5], facing: 30, height: 1}\n"
    "    - {outline: [[7, 0], [9, 0], [9, 2], [8.5, 0.5], [7, 0]], on: false}\n"
    "  areas: [{name: mud, tag: wet, at: [2, 3], radius: 0.8, cost: 5, speed: 0.5, opacity: 0.5}]\n" TYPES;

/* The doorway has moved, the crate has grown, and the mud, the gate and the hatch are gone. */
static const char patched[] = "level:\n"
                              "  grid: |\n"
                              "    ###.#....\n"
                              "    ###.#....\n"
                              "    ....#....\n"
                              "    ....#....\n"
                              "    .........\n"
                              "    ....#....\n"
                              "  obstacles:\n"
                              "    - {name: barrel, at: [8, 5], radius: 0.3}\n"
                              "    - {name: crate, at: [7, 4], size: [1, 1], height: 2}\n";

static pk_level *level_of(const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_level *level;
    pk_error error;
    if (pk_level_read(assets, NULL, NULL, &level, &error) != PK_OK) fail_msg("%s", error.message);
    pk_assets_destroy(assets);
    return level;
}

static pk_world *world_in(const pk_level *level, const pk_allocator *allocator) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    if (allocator) def.allocator = *allocator;
    return test_world(&def, TYPES);
}

static pk_path path_for(pk_world *world, const char *type, pk_vec3 from, pk_vec3 to) {
    pk_path path;
    assert_world_ok(world, pk_path_find_for(world, type, &from, &to, &path, sizeof path, NULL, 0, 0));
    return path;
}

static bool crosses(pk_world *world, const char *type) {
    return path_for(world, type, (pk_vec3){1, 0, 1.5f}, (pk_vec3){6.5f, 0, 1.5f}).result == PK_ANSWER_FOUND;
}

static pk_obstacle_def box_at(float x, float z) {
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = (pk_vec3){x, NAN, z};
    def.width = def.depth = 1;
    return def;
}

static pk_obstacle_id obstacle_named(const pk_world *world, const char *name) {
    pk_obstacle_id id;
    assert_ok(pk_obstacle_find(world, name, &id));
    return id;
}

static void expect_the_filters_of_busy(pk_world *world) {
    assert_true(crosses(world, "guard") && crosses(world, "captain"));
    assert_false(crosses(world, "porter") || crosses(world, "pig") || crosses(world, "ogre"));
    assert_int_equal(path_for(world, "porter", (pk_vec3){1, 0, 1.5f}, (pk_vec3){6, 0, 5}).door, 0);
    assert_ok(pk_door_set_locked(world, 0, false));
    assert_true(crosses(world, "porter"));
    assert_ok(pk_connection_set_on(world, 0, true));
    assert_true(crosses(world, "pig") && !crosses(world, "ogre"));
    assert_ok(pk_obstacle_set_on(world, obstacle_named(world, "crate"), false));
    assert_true(crosses(world, "ogre"));
    assert_false(crosses(world, ""));
    const pk_obstacle_def on_the_hatch = box_at(5.6f, 5);
    assert_ok(pk_obstacle_create(world, &on_the_hatch, NULL));
    assert_false(crosses(world, "pig"));
    const pk_vec3 north = {2, 0, 1}, south = {2, 0, 5};
    assert_near(path_for(world, "pig", north, south).length, 4, 0);
    assert_near(path_for(world, "guard", north, south).length, 4.33, 0.05);
}

static void each_type_has_its_own_ways_and_packs_keep_them(void **state) {
    (void)state;
    pk_level *level = level_of(busy), *unpacked;
    pk_assets *nothing = pk_assets_create(NULL), *read;
    static char pack[16384];
    size_t size;
    assert_ok(pk_pack_write(nothing, level, NULL, pack, sizeof pack, &size, NULL));
    assert_ok(pk_pack_read(pack, size, NULL, NULL, &read, &unpacked, NULL));
    assert_true(level->fingerprint == unpacked->fingerprint);
    assert_true(unpacked->connections[0].capacity == 2 && unpacked->doors[0].closes_after == 1);
    pk_world *worlds[] = {world_in(level, NULL), world_in(unpacked, NULL)};
    for (int i = 0; i < 2; i++) expect_the_filters_of_busy(worlds[i]);
    assert_true(pk_world_hash(worlds[0]) == pk_world_hash(worlds[1]));
    for (int i = 0; i < 2; i++) pk_world_destroy(worlds[i]);
    pk_assets_destroy(nothing);
    pk_assets_destroy(read);
    pk_level_destroy(level);
    pk_level_destroy(unpacked);
}

static void obstacles_cast_shadows_and_areas_dim_and_slow(void **state) {
    (void)state;
    pk_level *level = level_of(busy);
    pk_world *world = world_in(level, NULL);
    const pk_vec3 lit = {3, 0, 4};
    float before, low, high;
    assert_ok(pk_world_get_light(world, &lit, 0.5f, &before));
    pk_obstacle_def def = box_at(2, 4);
    def.height = 1;
    assert_ok(pk_obstacle_create(world, &def, NULL));
    assert_ok(pk_world_get_light(world, &lit, 0.5f, &low));
    assert_ok(pk_world_get_light(world, &lit, 1.8f, &high));
    assert_true(before > 0.5f && low == 0 && high == before);

    assert_near(pki_ray_clarity(world, (Vec3){0, 1, 3}, (Vec3){4, 1, 3}), pow(0.5, 1.6), 1e-5);
    assert_near(pki_ray_clarity(world, (Vec3){0, 3.5f, 3}, (Vec3){4, 3.5f, 3}), 1, 0);
    assert_near(pki_area_speed(world, (Vec3){2.7f, 0, 3}), 0.5, 0);
    assert_near(pki_area_speed(world, (Vec3){2.7f, 0, 3.7f}), 1, 0);
    pk_area_id mud;
    assert_ok(pk_area_find(world, "mud", &mud));
    assert_ok(pk_area_set_effects(world, mud, 1, 2, 1));
    assert_true(pki_area_speed(world, (Vec3){2, 0, 3}) == 2 &&
                pki_ray_clarity(world, (Vec3){0, 1, 3}, (Vec3){2, 1, 3}) == 0);
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void a_door_closes_again_but_not_on_anybody(void **state) {
    (void)state;
    pk_level *level = level_of(busy);
    pk_world *world = world_in(level, NULL);
    assert_ok(pk_door_set_open(world, 0, true));
    test_run_until(world, 0.95);
    assert_true(pk_door_is_open(world, 0));
    test_run_until(world, 1.05);
    assert_false(pk_door_is_open(world, 0));
    assert_ok(pk_door_set_open(world, 0, true));
    pk_agent_id loiterer = test_spawn(world, NULL, NULL, 4.7f, 1.5f, 0);
    test_run_until(world, 4);
    assert_true(pk_door_is_open(world, 0));
    test_place(world, loiterer, 6, 1.5f);
    test_run_until(world, 4.3);
    assert_false(pk_door_is_open(world, 0));
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void expect_refusal(pk_world *world, const pk_obstacle_def *def, pk_status status, const char *cause) {
    uint64_t hash = pk_world_hash(world);
    pk_obstacle_id id = {1};
    assert_int_equal(pk_obstacle_create(world, def, &id), status);
    assert_contains(pk_world_get_error(world), cause);
    assert_true(!id.bits && pk_world_hash(world) == hash);
}

static void bad_shapes_are_refused_and_change_nothing(void **state) {
    (void)state;
    pk_world *world = world_in(NULL, NULL);
    pk_obstacle_def def = box_at(NAN, 0);
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "'at' is not a number");
    def = box_at(0, 0);
    def.radius = 1;
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "only one of");
    def.radius = def.depth = 0;
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "depth must be");
    def.width = 0;
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "needs one of");
    pk_vec3 corners[40] = {{0, 0, 0}, {2, 0, 2}, {2, 0, 0}, {0, 0, 3}};
    def.outline = corners;
    def.outline_count = 4;
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "crosses or touches itself");
    def.outline_count = 2;
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "at least 3");
    for (uint32_t i = 0; i < 40; i++) corners[i] = pk_math_direction(9 * (float)i);
    def.outline_count = 40;
    expect_refusal(world, &def, PK_ERROR_LIMIT, "the limit is 32");

    def = box_at(0, 0);
    def.name = "crate";
    pk_obstacle_id crate, other;
    assert_ok(pk_obstacle_create(world, &def, &crate));
    expect_refusal(world, &def, PK_ERROR_ARGUMENT, "named 'crate' too");
    assert_int_equal(pk_obstacle_find(world, "crates", &other), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(world), "did you mean 'crate'");
    assert_ok(pk_obstacle_remove(world, crate));
    def.name = NULL;
    for (int i = 0; i < PK_MAX_OBSTACLES; i++) assert_ok(pk_obstacle_create(world, &def, NULL));
    expect_refusal(world, &def, PK_ERROR_LIMIT, "8192 obstacles");
    assert_int_equal(pk_obstacle_set_on(world, crate, false), PK_ERROR_STALE_ID);
    pk_world_destroy(world);
}

static float any_size(uint64_t *seed) {
    static const float sizes[] = {0.001f, 0.01f, 1, 3, 50, 2000};
    return sizes[test_random_below(seed, PK_COUNT(sizes))];
}

static void shapes_of_any_size_and_place_give_paths_that_start_at_the_start(void **state) {
    (void)state;
    pk_level *level = level_of(patched);
    for (uint64_t seed = 1, round = 0; round < 24; round++) {
        pk_world *world = world_in(round % 3 ? NULL : level, NULL);
        float far = round % 3 == 2 ? 990000 : 0;
        for (int i = 0; i < 6; i++) {
            pk_obstacle_def def = box_at(far + test_random_between(&seed, 0, 9), test_random_between(&seed, 0, 6));
            def.width = any_size(&seed);
            def.depth = i ? fminf(any_size(&seed), 3) : any_size(&seed);
            def.facing = 15 * (float)test_random_below(&seed, 24);
            assert_ok(pk_obstacle_create(world, &def, NULL));
        }
        const pk_vec3 from = {far + 1, 0, 3}, to = {far + 8, 0, 3};
        pk_path path;
        pk_path_point first;
        assert_world_ok(world, pk_path_find_for(world, round & 4 ? "ogre" : "", &from, &to, &path, sizeof path, &first,
                                                1, sizeof first));
        assert_true(path.point_count >= 2 && isfinite(path.length) && first.position.x == from.x);
        pk_world_destroy(world);
    }
    pk_level_destroy(level);
}

static void mistakes_in_files_name_their_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"level: {obstacles: [{size: [1, 1]}]}", "needs 'at'"},
        {"level: {obstacles: [{at: [1, 1]}]}", "obstacle 1: it needs one of a size"},
        {"level: {obstacles: [{at: [1, 1], outline: [[0, 0], [1, 0], [0, 1]]}]}", "leave 'at' out"},
        {"level: {obstacles: [{at: [1, 1], radius: 1, cost: 2}]}", "unknown key 'cost'"},
        {"level: {areas: [{at: [1, 1], radius: 1, cost: 0.5}]}", "'cost' must be"},
        {"level: {areas: [{name: a, at: [1, 1], radius: 1}, {name: a, at: [1, 1], radius: 1}]}", "named 'a' too"},
        {"level: {doors: [{from: [0, 0], to: [1, 0], keys: [gaurd]}]}\n" TYPES, "did you mean 'guard'"},
        {"level: {connections: [{from: [0, 0], to: [1, 0], types: []}]}", "name a type"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_assets *assets = test_assets(cases[i][0]);
        pk_level *level;
        pk_error error;
        assert_int_equal(pk_level_read(assets, NULL, NULL, &level, &error), PK_ERROR_ASSETS);
        assert_contains(error.message, "test.yaml:1:");
        assert_contains(error.message, cases[i][1]);
        pk_assets_destroy(assets);
    }
}

static void a_million_changes_allocate_nothing(void **state) {
    (void)state;
    TestMemory memory = {0};
    const pk_allocator allocator = test_allocator(&memory);
    pk_level *level = level_of(busy);
    pk_world *world = world_in(level, &allocator);
    pk_obstacle_id ids[16];
    pk_obstacle_def def = box_at(1, 1);
    for (int i = 0; i < 16; i++) assert_ok(pk_obstacle_create(world, &def, &ids[i]));
    long calls = memory.calls;
    uint64_t seed = 1;
    for (int i = 0; i < 1000000 / 4; i++) {
        def.at = (pk_vec3){test_random_between(&seed, 0, 9), 0, test_random_between(&seed, 0, 6)};
        pk_obstacle_id *id = &ids[i % 16];
        pki_ground_forget_changes(world);
        assert_ok(pk_obstacle_place(world, *id, &def.at, 0) | pk_obstacle_set_on(world, *id, false) |
                  pk_obstacle_remove(world, *id) | pk_obstacle_create(world, &def, id));
    }
    assert_int_equal(memory.calls, calls);
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void a_change_concerns_only_the_paths_near_it(void **state) {
    (void)state;
    pk_world *world = world_in(NULL, NULL);
    const Ground ground = pki_ground(pki_main_job(world), PKI_NONE);
    const Vec3 corners[] = {{10, 0, 10}, {20, 0, 0}};
    const PathOutline bent = {{0, 0, 0}, {20, 0, 0}, corners, 2, 28.3f, false};
    const struct {
        float x, z;
        PathEffect added, removed;
    } cases[] = {{5, 5.5f, PATH_NEEDS_CHECK, PATH_NEEDS_SEARCH},
                 {10, 0, PATH_UNTOUCHED, PATH_NEEDS_SEARCH},
                 {10, -14, PATH_UNTOUCHED, PATH_UNTOUCHED}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        const pk_obstacle_def def = box_at(cases[i].x, cases[i].z);
        pk_obstacle_id id;
        assert_ok(pk_obstacle_create(world, &def, &id));
        assert_int_equal(pki_ground_change_effect(&ground, &bent), cases[i].added);
        pki_ground_forget_changes(world);
        assert_ok(pk_obstacle_remove(world, id));
        assert_int_equal(pki_ground_change_effect(&ground, &bent), cases[i].removed);
        pki_ground_forget_changes(world);
    }
    pk_world_destroy(world);
}

static void expect_to_go_on_in_the_patched_level(pk_world *world, pk_agent_id walker) {
    char reports[256] = "";
    pk_event event;
    while (pk_world_poll_events(world, &event, 1, sizeof event))
        if (event.kind == PK_EVENT_RESET) snprintf(reports + strlen(reports), 32, "%s ", event.name);
    assert_string_equal(reports, "gate #1 hatch #1 mud position ");
    pk_obstacle_info crate;
    assert_ok(pk_obstacle_get_info(world, obstacle_named(world, "crate"), &crate, sizeof crate));
    assert_true(crate.height == 2 && crate.at.x == 8 && crate.at.z == 0.5f);
    assert_true(obstacle_named(world, "barrel").bits != obstacle_named(world, "mine").bits);
    assert_near(pk_world_get_time(world), 0.1, 0.02);
    for (int step = 0; step < 400; step++) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        pk_vec3 at = test_pose(world, walker).position;
        assert_ok(pk_level_check_position(pk_world_get_level(world), &at, NULL));
    }
    assert_near(test_pose(world, walker).position.x, 6, 0.15);
    assert_near(test_pose(world, walker).position.z, 1.5, 0.15);
}

static void a_world_and_its_save_go_on_in_another_level(void **state) {
    (void)state;
    pk_level *first = level_of(busy), *second = level_of(patched);
    pk_world *world = world_in(first, NULL), *loaded = world_in(second, NULL);
    pk_obstacle_def mine = box_at(0.5f, 5.5f);
    mine.name = "mine";
    assert_ok(pk_obstacle_create(world, &mine, NULL));
    assert_ok(pk_obstacle_place(world, obstacle_named(world, "crate"), &(pk_vec3){8, NAN, 0.5f}, 0));
    assert_ok(pk_door_set_open(world, 0, true));
    pk_agent_id walker = test_spawn(world, NULL, NULL, 1, 1.5f, 0);
    assert_ok(pk_agent_move_to(world, walker, &(pk_vec3){6, 0, 1.5f}, NULL));
    test_run_until(world, 0.1);
    size_t size;
    void *save = test_save(world, &size);
    assert_world_ok(loaded, pk_world_load(loaded, save, size));
    free(save);
    assert_world_ok(world, pk_world_set_level(world, second));
    pk_level_destroy(first);
    assert_near(pk_world_get_ambient_light(world), 1, 0);
    expect_to_go_on_in_the_patched_level(world, walker);
    expect_to_go_on_in_the_patched_level(loaded, walker);
    assert_world_ok(world, pk_world_set_level(world, NULL));
    assert_world_ok(world, pk_world_step(world, TEST_DT));
    pk_world_destroy(world);
    pk_world_destroy(loaded);
    pk_level_destroy(second);
}

/* Hearing, searching and taking cover each keep something that was made for the level. */
static void busy_agents_survive_one_level_after_another(void **state) {
    (void)state;
    static const char *const levels[] = {busy,
                                         "level: {cell: 6, grid: \"......\\n.#.#..\\n......\\n.#=#.#\\n......\\n\"}",
                                         "level: {ambient_light: 1}", patched};
    pk_level *level = level_of(patched);
    pk_world *world = world_in(level, NULL);
    test_set_assets(world, TYPES "  seeker: {sensors: [ears], tree: [{succeed: {search: [7, 3]}}, {wait: 0.1}]}\n"
                                 "  hider: {sensors: [ears], tree: [{succeed: take_cover}, {wait: 0.1}]}\n"
                                 "sensors: {ears: {sense: hearing}}\n");
    const pk_agent_id agents[] = {test_spawn(world, "seeker", "a", 3, 3, 0), test_spawn(world, "hider", "a", 6, 3, 0)};
    uint32_t heard = 0;
    for (uint32_t i = 0; i <= PK_COUNT(levels); i++) {
        pk_sound_def sound;
        pk_sound_def_init(&sound, sizeof sound);
        sound.position = (pk_vec3){5.5f, 0, 0.5f};
        sound.range = 60;
        assert_world_ok(world, pk_world_make_sound(world, &sound, NULL));
        test_run_until(world, pk_world_get_time(world) + 0.5);
        pk_event event;
        while (pk_world_poll_events(world, &event, 1, sizeof event)) heard += event.kind == PK_EVENT_AWARENESS;
        for (int k = 0; k < 2; k++) {
            pk_vec3 at = test_pose(world, agents[k]).position;
            assert_ok(pk_level_check_position(level, &at, NULL));
        }
        pk_level *next = i < PK_COUNT(levels) ? level_of(levels[i]) : NULL;
        assert_world_ok(world, pk_world_set_level(world, next));
        pk_level_destroy(level);
        level = next;
    }
    assert_true(heard >= 2);
    pk_world_destroy(world);
}

static void a_swap_that_runs_out_of_memory_changes_nothing(void **state) {
    (void)state;
    TestMemory memory = {0};
    const pk_allocator allocator = test_allocator(&memory);
    pk_level *first = level_of(patched), *second = level_of(busy);
    pk_world *world = world_in(first, &allocator);
    uint64_t hash = pk_world_hash(world);
    for (long skipped = 1;; skipped++) {
        memory.fail_at = memory.calls + skipped;
        pk_status status = pk_world_set_level(world, second);
        memory.fail_at = 0;
        if (status == PK_OK) break;
        assert_int_equal(status, PK_ERROR_MEMORY);
        assert_true(pk_world_get_level(world) == first && pk_world_hash(world) == hash && crosses(world, ""));
    }
    expect_the_filters_of_busy(world);
    pk_world_destroy(world);
    assert_int_equal(memory.blocks, 0);
    pk_level_destroy(first);
    pk_level_destroy(second);
}

typedef struct Tape {
    char bytes[1 << 18];
    size_t size;
} Tape;

static bool keep_bytes(void *user, const void *bytes, size_t size) {
    Tape *tape = user;
    assert_true(tape->size + size <= sizeof tape->bytes);
    memcpy(tape->bytes + tape->size, bytes, size);
    tape->size += size;
    return true;
}

static void a_recording_shows_changes_between_its_frames_and_another_level(void **state) {
    (void)state;
    static Tape tape;
    pk_level *first = level_of(busy), *second = level_of(patched);
    pk_world *world = world_in(first, NULL), *shown;
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = keep_bytes;
    def.user = &tape;
    def.interval = 5;
    pk_recorder *recorder;
    assert_ok(pk_recorder_create(world, &def, &recorder, NULL));
    test_run_until(world, 0.5);
    assert_ok(pk_obstacle_place(world, obstacle_named(world, "crate"), &(pk_vec3){6, 0, 3}, 45));
    assert_ok(pk_door_set_locked(world, 0, false));
    test_run_until(world, 1);
    assert_ok(pk_world_set_level(world, second));
    test_run_until(world, 1.5);
    pk_recorder_destroy(recorder);
    pk_recording *recording;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    assert_ok(pk_recording_append(recording, tape.bytes, tape.size, NULL));
    const double times[] = {1.2, 0.4, 0.6};
    for (int i = 0; i < 3; i++) {
        pk_obstacle_info crate;
        assert_ok(pk_recording_seek(recording, times[i], &shown, NULL));
        assert_ok(pk_obstacle_get_info(shown, obstacle_named(shown, "crate"), &crate, sizeof crate));
        assert_near(crate.at.x, times[i] < 0.5 ? 7 : 6, 0.02);
        assert_near(crate.facing, times[i] < 0.5 ? 30 : 45, 0.01);
        assert_int_equal(pk_door_is_locked(shown, 0), times[i] < 0.5);
        assert_true(pk_world_get_level(shown)->fingerprint == (times[i] < 1 ? first : second)->fingerprint);
    }
    pk_recording_destroy(recording);
    pk_world_destroy(world);
    pk_level_destroy(first);
    pk_level_destroy(second);
}

static pk_world *make_busy_scene(pk_world_def *def, void *level) {
    static const char *const types[] = {"guard", "pig", "ogre", "porter"};
    def->level = level;
    pk_world *world = test_world(def, TYPES);
    for (int i = 0; i < 4; i++) {
        pk_agent_id agent = test_spawn(world, types[i], NULL, i & 1 ? 3 : 1, i & 2 ? 4.5f : 1, 0);
        assert_ok(pk_agent_move_to(world, agent, &(pk_vec3){7, 0, 1 + (float)i}, NULL));
    }
    return world;
}

static void change_the_busy_scene(pk_world *world, void *level) {
    (void)level;
    uint64_t step = pk_world_get_step_count(world);
    pk_obstacle_id id;
    if (step < 100)
        assert_ok(pk_obstacle_place(world, obstacle_named(world, "crate"), &(pk_vec3){7, 0, 4 - 0.03f * (float)step},
                                    (float)step));
    if (step == 20) assert_ok(pk_door_set_open(world, 0, true));
    if (step == 30) assert_ok(pk_connection_set_on(world, 0, true));
    if (step == 110) assert_ok(pk_door_set_locked(world, 0, false));
    if (step == 120) assert_ok(pk_obstacle_remove(world, obstacle_named(world, "crate")));
    if (step % 50 == 40) assert_ok(pk_obstacle_remove(world, obstacle_named(world, "rubble")));
    if (step % 50 != 10) return;
    pk_obstacle_def def = box_at(0, 0);
    const pk_vec3 corners[] = {{2, 0, 2}, {3, 0, 2}, {2.4f, 0, 2.4f}, {2, 0, 3}};
    def.width = def.depth = 0;
    def.outline = corners;
    def.outline_count = 4;
    def.name = "rubble";
    assert_ok(pk_obstacle_create(world, &def, &id));
}

static void changes_survive_saves_rollbacks_and_threads(void **state) {
    (void)state;
    pk_level *level = level_of(busy),
             *plane = level_of("level: {doors: [{from: [4.5, 0], to: [4.5, 5]}], connections: [{from: [0, 0], to: [1, "
                               "1]}], obstacles: [{name: crate, at: [7, 4], radius: 1}]}");
    test_repeats(&(TestScene){make_busy_scene, change_the_busy_scene, level, 180});
    test_repeats(&(TestScene){make_busy_scene, change_the_busy_scene, plane, 180});
    pk_level_destroy(level);
    pk_level_destroy(plane);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_its_own_ways_and_packs_keep_them),
        cmocka_unit_test(obstacles_cast_shadows_and_areas_dim_and_slow),
        cmocka_unit_test(a_door_closes_again_but_not_on_anybody),
        cmocka_unit_test(bad_shapes_are_refused_and_change_nothing),
        cmocka_unit_test(shapes_of_any_size_and_place_give_paths_that_start_at_the_start),
        cmocka_unit_test(mistakes_in_files_name_their_place),
        cmocka_unit_test(a_million_changes_allocate_nothing),
        cmocka_unit_test(a_change_concerns_only_the_paths_near_it),
        cmocka_unit_test(a_world_and_its_save_go_on_in_another_level),
        cmocka_unit_test(busy_agents_survive_one_level_after_another),
        cmocka_unit_test(a_swap_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_recording_shows_changes_between_its_frames_and_another_level),
        cmocka_unit_test(changes_survive_saves_rollbacks_and_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
