/* Sound through the air: over, round and through things, within a budget. */
#include "sense/rig.h"

#define EARS "sensors: {ears: {sense: hearing}}\ntypes: {listener: {sensors: [ears]}}\n"
#define SPLIT_BY(wall, keys)                                                                                           \
    "level:\n" keys "  grid: \"...." wall "....\\n...." wall "....\\n...." wall "....\\n\"\n" EARS
#define ROOMS                                                                                                          \
    "level:\n  doors: [{name: gate, from: [4.5, 5], to: [4.5, 6], open: true}]\n"                                      \
    "  grid: \"#########\\n#...#...#\\n#...#...#\\n#...#...#\\n#...#...#\\n#.......#\\n#########\\n\"\n" EARS

static pk_agent_id place_listener(pk_world *world, pk_vec3 position) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "listener";
    def.team = "watch";
    def.host_moves = 1;
    def.position = position;
    pk_agent_id agent;
    assert_world_ok(world, pk_agent_create(world, &def, &agent));
    return agent;
}

static pk_signal_id sound_at(pk_world *world, pk_vec3 position, float range) {
    pk_sound_def def;
    pk_sound_def_init(&def, sizeof def);
    def.position = position;
    def.range = range;
    pk_signal_id signal;
    assert_world_ok(world, pk_world_make_sound(world, &def, &signal));
    return signal;
}

static pk_signal_id siren_at(pk_world *world, float x, float z, float range) {
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.sense = PK_SENSE_HEARING;
    def.position = (pk_vec3){x, 0, z};
    def.range = range;
    pk_signal_id signal;
    assert_world_ok(world, pk_signal_create(world, &def, &signal));
    return signal;
}

static Rig *rig_on_level(const pk_level_def *level) {
    Rig *rig = calloc(1, sizeof *rig);
    assert_ok(pk_level_create(level, &rig->level, NULL));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = rig->level;
    rig->world = test_world(&def, EARS);
    rig->dt = TEST_DT;
    return rig;
}

/* Makes a sound, lets a new listener hear it, and tells how that went. */
static pk_explanation listen_once(Rig *rig, pk_vec3 source, pk_vec3 listener, float range) {
    pk_agent_id agent = place_listener(rig->world, listener);
    pk_signal_id sound = sound_at(rig->world, source, range);
    rig_run(rig, pk_world_get_time(rig->world) + 0.2);
    pk_explanation why = rig_why(rig, agent, "ears", sound);
    assert_int_equal(rig_awareness(rig, agent), why.level);
    assert_ok(pk_agent_remove(rig->world, agent));
    return why;
}

static void sound_passes_over_a_low_wall_but_not_a_whole_one(void **state) {
    (void)state;
    Rig *rig = rig_open(SPLIT_BY("=", ""));
    pk_explanation why = listen_once(rig, (pk_vec3){3.8f, 0, 1.5f}, (pk_vec3){7.8f, 0, 1.5f}, 9);
    assert_int_equal(why.level, MEDIUM);
    double over = hypot(0.2, 0.5) + hypot(3.8, 0.6);
    assert_near(why.distance, sqrt(over * over - 1.1 * 1.1), 0.01);
    rig_close(rig);
    rig = rig_open(SPLIT_BY("#", ""));
    assert_int_equal(listen_once(rig, (pk_vec3){3.8f, 0, 1.5f}, (pk_vec3){7.8f, 0, 1.5f}, 900).reason,
                     PK_REASON_NO_WAY);
    rig_close(rig);
}

static void a_level_made_without_sound_halves_the_range(void **state) {
    (void)state;
    pk_level_def level;
    pk_level_def_init(&level, sizeof level);
    level.grid = "....#....\n";
    level.without_sound = 1;
    Rig *rig = rig_on_level(&level);
    const pk_vec3 source = {1, 0, 0.5f}, listener = {8, 0, 0.5f};
    assert_int_equal(listen_once(rig, source, listener, 15).level, LOW);
    assert_int_equal(listen_once(rig, source, listener, 13).reason, PK_REASON_BLOCKED);
    rig_close(rig);
}

static void a_door_muffles_once_however_it_is_turned(void **state) {
    (void)state;
    static const char *const levels[] = {SPLIT_BY(".", "  doors: [{from: [4, 0], to: [4, 3], muffle: 7}]\n"),
                                         SPLIT_BY(".", "  doors: [{from: [3, 0], to: [6, 3], muffle: 7}]\n"),
                                         SPLIT_BY(".", "  doors: [{from: [5, 0.2], to: [4, 2.8], muffle: 7}]\n")};
    for (uint32_t i = 0; i < PK_COUNT(levels); i++) {
        Rig *rig = rig_open(levels[i]);
        pk_explanation why = listen_once(rig, (pk_vec3){1, 0, 1.5f}, (pk_vec3){8, 0, 1.5f}, 10);
        assert_true(why.reason == PK_REASON_MUFFLED && why.door == 0);
        assert_near(why.distance, 14, 0.1);
        rig_close(rig);
    }
}

static void sound_goes_round_a_door_that_stands_alone(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {agent_radius: 0, doors: [{from: [0, -1], to: [0, 1]}]}\n" EARS);
    pk_explanation why = listen_once(rig, (pk_vec3){-2, 0, 0}, (pk_vec3){2, 0, 0}, 10);
    assert_int_equal(why.door, -1);
    assert_near(why.distance, 2 * hypot(2, 1), 0.02);
    rig_close(rig);
}

/* Floors at heights 0 and 3, as sheets with no thickness. The upper one leaves a stairwell beyond x = 18. */
static void a_ceiling_stops_sound_and_a_stairwell_passes_it(void **state) {
    (void)state;
    static const pk_vec3 corners[] = {{0, 0, 0}, {20, 0, 0}, {20, 0, 4}, {0, 0, 4},
                                      {0, 3, 0}, {18, 3, 0}, {18, 3, 4}, {0, 3, 4}};
    static const uint32_t triangles[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
    pk_level_def level;
    pk_level_def_init(&level, sizeof level);
    level.vertices = level.navmesh_vertices = corners;
    level.triangles = level.polygons = triangles;
    level.vertex_count = level.navmesh_vertex_count = 8;
    level.triangle_count = level.polygon_count = 4;
    Rig *rig = rig_on_level(&level);

    const pk_vec3 up = {3, 3, 2}, down = {3, 0, 2};
    static const float heights[] = {0, 1.6f, 2.6f};
    for (uint32_t i = 0; i < PK_COUNT(heights); i++) {
        const pk_vec3 source = {2, heights[i], 2};
        assert_int_equal(listen_once(rig, source, down, 12).level, HIGH);
        assert_int_equal(listen_once(rig, source, up, 12).reason, PK_REASON_TOO_FAR_ROUND);
    }
    pk_explanation why = listen_once(rig, up, down, 40);
    assert_int_equal(why.level, LOW);
    assert_near(why.distance, 30.2, 0.2);
    assert_near(why.point.x, 18, 0.01);
    rig_close(rig);
}

#define WITH_OBSTACLE(keys) SPLIT_BY(".", "  obstacles: [{name: it, at: [4.5, 1.5], " keys "}]\n")

static void an_obstacle_counts_by_its_height_and_its_shape(void **state) {
    (void)state;
    const pk_vec3 source = {3.8f, 0, 1.5f}, listener = {7.8f, 0, 1.5f};
    const double over = hypot(0.2, 1.5) + 1 + hypot(2.8, 0.4);
    const struct {
        const char *level;
        double distance; /* zero for no way */
    } cases[] = {{WITH_OBSTACLE("size: [1, 3]"), 0},
                 {WITH_OBSTACLE("size: [0.1, 4], facing: 15"), 0},
                 {WITH_OBSTACLE("size: [1, 3], on: false"), 4},
                 {WITH_OBSTACLE("size: [1, 3], height: 0.4"), 4},
                 {WITH_OBSTACLE("size: [1, 3], height: 2"), sqrt(over * over - 1.1 * 1.1)},
                 {WITH_OBSTACLE("size: [1, 2]"), hypot(0.2, 1) + 1 + hypot(2.8, 1)},
                 {"level: {obstacles: [{at: [4.5, 1.5], size: [1, 8]}]}\n" EARS, hypot(0.2, 4) + 1 + hypot(2.8, 4)}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        Rig *rig = rig_open(cases[i].level);
        pk_explanation why = listen_once(rig, source, listener, 30);
        assert_int_equal(why.reason, cases[i].distance > 0 ? PK_REASON_SENSED : PK_REASON_NO_WAY);
        if (cases[i].distance > 0) assert_near(why.distance, cases[i].distance, 0.05);
        rig_close(rig);
    }
}

static void a_siren_is_heard_through_a_breach(void **state) {
    (void)state;
    Rig *rig = rig_open(ROOMS);
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = (pk_vec3){4.5f, 0, 5.5f};
    def.radius = 0.7f;
    pk_obstacle_id wall;
    assert_world_ok(rig->world, pk_obstacle_create(rig->world, &def, &wall));
    pk_agent_id guard = place_listener(rig->world, (pk_vec3){2.5f, 0, 1.5f});
    siren_at(rig->world, 6.5f, 1.5f, 12);
    for (int round = 0; round < 4; round++) {
        assert_ok(pk_obstacle_set_on(rig->world, wall, round % 2 == 0));
        rig_run(rig, 2 * (round + 1));
        assert_int_equal(rig_awareness(rig, guard), round % 2 ? LOW : NONE);
    }
    assert_int_equal(rig->sound_searches, 4);
    rig_close(rig);
}

static void a_siren_is_searched_again_only_when_something_changes(void **state) {
    (void)state;
    Rig *rig = rig_open(ROOMS);
    pk_agent_id guard = place_listener(rig->world, (pk_vec3){2.5f, 0, 1.5f});
    pk_signal_id siren = siren_at(rig->world, 6.5f, 1.5f, 12);
    rig_run(rig, 2);
    assert_true(rig->sound_searches == 1 && rig_awareness(rig, guard) == LOW);
    test_place(rig->world, guard, 3.5f, 4.5f);
    rig_run(rig, 3);
    assert_true(rig->sound_searches == 1 && rig_awareness(rig, guard) == MEDIUM);
    assert_ok(pk_door_set_open(rig->world, 0, false));
    rig_run(rig, 6);
    assert_true(rig->sound_searches == 2 && rig_awareness(rig, guard) == LOW);
    assert_ok(pk_signal_move(rig->world, siren, &(pk_vec3){5.5f, 0, 4.5f}, NULL));
    rig_run(rig, 7);
    assert_true(rig->sound_searches == 3 && rig_awareness(rig, guard) == MEDIUM);
    rig_close(rig);
}

static void sounds_past_the_budget_wait_their_turn(void **state) {
    (void)state;
    Rig *rig = rig_open(ROOMS);
    assert_int_equal(pk_world_set_sound_budget(rig->world, 0), PK_ERROR_ARGUMENT);
    assert_ok(pk_world_set_sound_budget(rig->world, 1));
    pk_agent_id guard = place_listener(rig->world, (pk_vec3){2.5f, 0, 1.5f});
    for (int i = 0; i < 10; i++) sound_at(rig->world, (pk_vec3){6.5f, 0, 1.5f + 0.1f * (float)i}, 40);
    for (uint32_t step = 1; step <= 10; step++) {
        rig_step(rig);
        assert_int_equal(rig->sound_searches, step);
    }
    rig_run(rig, 0.4);
    assert_int_equal(rig_link_count(rig, guard), 10);
    rig_close(rig);
}

static pk_world *make_din(pk_world_def *def, void *level) {
    def->level = level;
    pk_world *world = test_world(def, ROOMS);
    assert_ok(pk_world_set_sound_budget(world, 150));
    for (int i = 0; i < 12; i++) place_listener(world, (pk_vec3){1.5f + 0.1f * (float)i, 0, 1.5f});
    for (int i = 0; i < 20; i++) siren_at(world, 6.5f, 1.2f + 0.1f * (float)i, 10 + (float)i);
    pk_obstacle_def crate;
    pk_obstacle_def_init(&crate, sizeof crate);
    crate.name = "crate";
    crate.radius = 0.7f;
    crate.at = (pk_vec3){3, 0, 3};
    assert_ok(pk_obstacle_create(world, &crate, NULL));
    return world;
}

static void drive_din(pk_world *world, void *level) {
    (void)level;
    uint64_t step = pk_world_get_step_count(world);
    if (step % 9 == 0) sound_at(world, (pk_vec3){7, 0, 2}, 30);
    pk_obstacle_id crate;
    assert_ok(pk_obstacle_find(world, "crate", &crate));
    if (step % 40 < 5)
        assert_ok(pk_obstacle_place(world, crate, &(pk_vec3){2.5f, 0, 3 + (float)step / 100}, (float)step));
    if (step % 25 == 0) assert_ok(pk_door_set_open(world, 0, step % 50 == 0));
}

static void a_backlog_of_sounds_repeats(void **state) {
    (void)state;
    pk_level *level = rig_level(ROOMS);
    test_repeats(&(TestScene){make_din, drive_din, level, 100});
    pk_level_destroy(level);
}

enum {
    HALL_SIDE = 161,
    HALL_LISTENERS = 60
};

/* Rooms of 8 m with doorways, and one door. */
static pk_level *many_rooms(void) {
    static char grid[HALL_SIDE][HALL_SIDE + 1];
    for (int z = 0; z < HALL_SIDE; z++) {
        for (int x = 0; x < HALL_SIDE; x++)
            grid[z][x] = (x % 8 == 0 && z % 8 != 4) || (z % 8 == 0 && x % 8 != 4) ? '#' : '.';
        grid[z][HALL_SIDE] = z + 1 < HALL_SIDE ? '\n' : '\0';
    }
    pk_door_def door;
    pk_door_def_init(&door, sizeof door);
    door.from = (pk_vec3){8.5f, 0, 4};
    door.to = (pk_vec3){8.5f, 0, 5};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = (const char *)grid;
    def.doors = &door;
    def.door_count = 1;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    return level;
}

static pk_world *make_hall(pk_world_def *def, void *level) {
    def->level = level;
    pk_world *world =
        test_world(def, "sensors: {ears: {sense: hearing, interval: 0}}\ntypes: {listener: {sensors: [ears]}}\n");
    assert_ok(pk_world_set_sound_budget(world, 8000));
    for (int i = 0; i < HALL_LISTENERS; i++)
        test_spawn(world, "listener", NULL, (float)(i * 7 % 19 * 8 + 2), (float)(i % 20 * 8 + 6), 0);
    return world;
}

/* Returns the number of steps until all have heard. */
static int hear_a_blast(pk_level *level, uint32_t budget, pk_link *links) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_hall(&def, level);
    pk_pose poses[HALL_LISTENERS];
    assert_ok(pk_world_get_poses(world, poses, HALL_LISTENERS, sizeof *poses, NULL));
    assert_ok(pk_world_set_sound_budget(world, budget));
    sound_at(world, (pk_vec3){2, 0, 2}, 400);
    int steps = 0;
    for (uint32_t heard = 0; heard < HALL_LISTENERS && steps < 100; steps++) {
        assert_ok(pk_world_step(world, TEST_DT));
        heard = 0;
        for (int i = 0; i < HALL_LISTENERS; i++) {
            assert_ok(pk_agent_get_threat(world, poses[i].agent, &links[i], sizeof *links));
            heard += links[i].awareness != NONE;
        }
        /* The nearest does not wait for the farthest. */
        assert_int_equal(links[0].awareness, HIGH);
    }
    pk_world_destroy(world);
    return steps;
}

static void a_far_carrying_sound_is_searched_over_several_steps(void **state) {
    (void)state;
    pk_level *level = many_rooms();
    pk_link at_once[HALL_LISTENERS], in_parts[HALL_LISTENERS];
    assert_int_equal(hear_a_blast(level, UINT32_MAX, at_once), 1);
    assert_in_range(hear_a_blast(level, 8000, in_parts), 4, 12);
    for (int i = 0; i < HALL_LISTENERS; i++) {
        assert_int_equal(in_parts[i].awareness, at_once[i].awareness);
        assert_memory_equal(&in_parts[i].arrived_from, &at_once[i].arrived_from, sizeof(pk_vec3));
    }
    pk_level_destroy(level);
}

/* More blasts than there are kept searches for, a siren, and a door that outdates the searches in mid-way. */
static void drive_hall(pk_world *world, void *level) {
    (void)level;
    const uint64_t step = pk_world_get_step_count(world);
    if (step < 6) sound_at(world, (pk_vec3){(float)(2 + 24 * step), 0, 2}, 150);
    if (step == 3) siren_at(world, 82, 82, 120);
    if (step % 7 == 4) assert_ok(pk_door_set_open(world, 0, step % 2 == 0));
}

static void searches_that_have_paused_repeat(void **state) {
    (void)state;
    pk_level *level = many_rooms();
    test_repeats(&(TestScene){make_hall, drive_hall, level, 30});
    pk_level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_passes_over_a_low_wall_but_not_a_whole_one),
        cmocka_unit_test(a_level_made_without_sound_halves_the_range),
        cmocka_unit_test(a_door_muffles_once_however_it_is_turned),
        cmocka_unit_test(sound_goes_round_a_door_that_stands_alone),
        cmocka_unit_test(a_ceiling_stops_sound_and_a_stairwell_passes_it),
        cmocka_unit_test(an_obstacle_counts_by_its_height_and_its_shape),
        cmocka_unit_test(a_siren_is_heard_through_a_breach),
        cmocka_unit_test(a_siren_is_searched_again_only_when_something_changes),
        cmocka_unit_test(sounds_past_the_budget_wait_their_turn),
        cmocka_unit_test(a_backlog_of_sounds_repeats),
        cmocka_unit_test(a_far_carrying_sound_is_searched_over_several_steps),
        cmocka_unit_test(searches_that_have_paused_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
