/* The actions of the senses, the search among them. */
#include "sense/rig.h"

#define CRATES                                                                                                         \
    "level:\n  doors: [{from: [16.5, 0], to: [16.5, 11], open: true}]\n  grid: |\n"                                    \
    "    ....................\n    ....................\n    ....##....##........\n    ....##....##........\n"         \
    "    ....................\n    ....................\n    ....................\n    ....##....##........\n"         \
    "    ....##....##........\n    ....................\n    ....................\n"
#define SEEKERS(search)                                                                                                \
    "sensors: {eyes: {cones: [{fov: 90, range: 30, awareness: high}]}}\n"                                              \
    "types: {seeker: {sensors: [eyes], tree: seek}}\n"                                                                 \
    "trees: {seek: [{pause: 0.3, " search "}, {log: done}, wait_forever]}\n"

enum {
    MOST_STOPS = 48
};

/* Where searchers stood to look. */
typedef struct Stops {
    pk_vec3 at[MOST_STOPS];
    uint32_t count, by[3], finished;
} Stops;

static Stops watch_search(Rig *rig, const pk_agent_id *agents, uint32_t count, double until) {
    Stops stops = {0};
    bool arrived[3] = {0};
    while (pk_world_get_time(rig->world) < until) {
        rig_answer_tickets(rig->world);
        assert_world_ok(rig->world, pk_world_step(rig->world, TEST_DT));
        for (pk_event event; pk_world_poll_events(rig->world, &event, 1, sizeof event);)
            stops.finished += event.kind == PK_EVENT_LOG;
        for (uint32_t i = 0; i < count; i++) {
            pk_movement movement;
            assert_ok(pk_agent_get_movement(rig->world, agents[i], &movement, sizeof movement));
            if (movement.status == PK_MOVE_ARRIVED && !arrived[i] && stops.count < MOST_STOPS) {
                stops.at[stops.count++] = movement.goal;
                stops.by[i]++;
            }
            arrived[i] = movement.status == PK_MOVE_ARRIVED;
        }
    }
    return stops;
}

static void mates_share_the_hidden_places(void **state) {
    (void)state;
    Rig *rig = rig_open(CRATES SEEKERS("search: [8, 5.5], places: 20"));
    const pk_agent_id agents[] = {test_spawn(rig->world, "seeker", "red", 8, 5.5f, 0),
                                  test_spawn(rig->world, "seeker", "red", 8, 4.5f, 0),
                                  test_spawn(rig->world, "seeker", "red", 7, 5.5f, 0)};
    Stops stops = watch_search(rig, agents, 3, 30);
    assert_int_equal(stops.finished, 3);
    assert_true(stops.count >= 4 && stops.by[0] && stops.by[1] && stops.by[2]);
    for (uint32_t i = 0; i < stops.count; i++) {
        pk_vec3 at = {stops.at[i].x, 0.7f, stops.at[i].z};
        bool clear;
        assert_ok(pk_world_test_ray(rig->world, &(pk_vec3){8, 1.6f, 5.5f}, &at, &clear));
        assert_false(clear);
        assert_true(hypot(at.x - 8, at.z - 5.5) <= 7);
        for (uint32_t n = 0; n < i; n++) assert_true(hypotf(at.x - stops.at[n].x, at.z - stops.at[n].z) > 2);
    }
    rig_close(rig);
}

static uint32_t stops_of_one(const char *yaml, void (*prepare)(pk_world *)) {
    Rig *rig = rig_open(yaml);
    if (prepare) prepare(rig->world);
    pk_agent_id agent = test_spawn(rig->world, "seeker", NULL, 8, 5.5f, 0);
    Stops stops = watch_search(rig, &agent, 1, 20);
    assert_int_equal(stops.finished, 1);
    rig_close(rig);
    return stops.count;
}

static void put_out_the_light(pk_world *world) {
    assert_ok(pk_world_set_ambient_light(world, 0));
}

static void close_the_door(pk_world *world) {
    assert_ok(pk_door_set_open(world, 0, false));
}

static void answer_by_ticket(pk_world *world) {
    for (pk_query_kind kind = PK_QUERY_RAY; kind <= PK_QUERY_NEAREST; kind++)
        assert_ok(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
}

static void what_is_searched_depends_on_what_can_be_seen_and_reached(void **state) {
    (void)state;
    assert_int_equal(stops_of_one(SEEKERS("search: [8, 5.5]"), NULL), 0);
    assert_int_equal(stops_of_one(SEEKERS("search: [8, 5.5], places: 3"), put_out_the_light), 3);
    assert_int_equal(stops_of_one(SEEKERS("search: [8, 5.5], places: 2"), answer_by_ticket), 2);
    assert_int_equal(stops_of_one(CRATES SEEKERS("search: [19, 5.5], radius: 2"), close_the_door), 0);
}

static void a_removed_searchers_place_goes_to_a_mate(void **state) {
    (void)state;
    uint32_t counts[2];
    for (int with_mate = 0; with_mate < 2; with_mate++) {
        Rig *rig = rig_open(CRATES SEEKERS("search: [8, 5.5], places: 20"));
        pk_agent_id agent = test_spawn(rig->world, "seeker", "red", 8, 5.5f, 0);
        pk_agent_id mate = with_mate ? test_spawn(rig->world, "seeker", "red", 7, 5.5f, 0) : NOBODY;
        rig_run(rig, 0.2);
        if (with_mate) assert_ok(pk_agent_remove(rig->world, mate));
        counts[with_mate] = watch_search(rig, &agent, 1, 40).count;
        rig_close(rig);
    }
    assert_true(counts[0] >= 4);
    assert_int_equal(counts[1], counts[0]);
}

static void trees_make_sounds_call_for_help_and_tune_sensors(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors:\n  ears: {sense: hearing}\n  eyes: {cones: [{fov: 30, range: 3, awareness: low}]}\n"
                        "  keen: {cones: [{fov: 30, range: 9, awareness: high}]}\n"
                        "types: {actor: {sensors: [eyes], tree: act}, listener: {sensors: [ears]}}\n"
                        "trees:\n  act:\n    - {make_sound: 9, tag: whistle}\n    - {set_sensor: eyes, cones: keen}\n"
                        "    - succeed: {timeout: 1, do: {look_at: [6, 0]}}\n    - {call_for_help: 30}\n"
                        "    - invert: {set_sensor: ears, enabled: false}\n    - {set_sensor: eyes, enabled: false}\n"
                        "    - wait_forever\n");
    pk_agent_id actor = test_spawn(rig->world, "actor", "red", 0, 0, 0),
                mate = test_spawn(rig->world, NULL, "red", 0, 20, 0);
    pk_agent_id enemy = test_spawn(rig->world, "listener", "blue", 6, 0, 0);
    rig_run(rig, 0.5);
    assert_string_equal(rig_link(rig, enemy).tag, "whistle");
    assert_int_equal(rig_awareness(rig, actor), HIGH);
    assert_near(test_pose(rig->world, actor).facing, 0, 0);
    rig_run(rig, 1.5);
    assert_true(rig_link(rig, mate).target.bits == enemy.bits);
    pk_sensor_settings settings;
    assert_ok(pk_sensor_get_settings(rig->world, actor, "eyes", &settings, sizeof settings));
    assert_true(settings.yaw == 0 && !settings.enabled);
    rig_close(rig);
}

static void utility_scores_each_enemy_once(void **state) {
    (void)state;
    Rig *rig = rig_open("sensors: {ears: {sense: hearing}, eyes: {cones: [{fov: 360, range: 9, awareness: high}]}}\n"
                        "types: {picker: {sensors: [eyes, ears], utility: pick},\n"
                        "  loud: {signals: [{}, {heights: [1]}, {sense: hearing, range: 20}]}}\n"
                        "utility: {pick: {actions: [{name: nearest, for_each: threats,\n"
                        "  considerations: [{input: '1 / distance(self, target)'}],\n"
                        "  do: [{face: target.position}, wait_forever]}]}}\n");
    pk_agent_id picker = test_spawn(rig->world, "picker", "red", 0, 0, 0);
    test_spawn(rig->world, "loud", "blue", 0, 6, 0);
    test_spawn(rig->world, "loud", "blue", 2, 0, 0);
    for (int step = 0; step < 20; step++) {
        rig_step(rig);
        assert_near(rig_value(rig, picker, NOBODY, "threat_count").number, 2, 0);
    }
    assert_int_equal(rig_link_count(rig, picker), 6);
    assert_near(test_pose(rig->world, picker).facing, 90, 0.01);
    rig_close(rig);
}

typedef struct Watch {
    pk_level *level;
    bool by_ticket;
} Watch;

static pk_world *make_watch(pk_world_def *def, void *user) {
    const Watch *watch = user;
    def->level = watch->level;
    pk_world *world = test_world(def, "include: [stock:guard]");
    if (watch->by_ticket) answer_by_ticket(world);
    for (int i = 0; i < 4; i++) test_spawn(world, "guard", "red", 6.5f + (float)i, 5.5f, 90);
    test_spawn(world, NULL, "blue", 12, 5.5f, 0);
    return world;
}

static void drive_watch(pk_world *world, void *user) {
    (void)user;
    uint64_t step = pk_world_get_step_count(world);
    pk_pose poses[5];
    assert_ok(pk_world_get_poses(world, poses, 5, sizeof *poses, NULL));
    if (step % 2) rig_answer_tickets(world);
    if (step == 70) assert_ok(pk_agent_remove(world, poses[4].agent));
    if (step == 230) rig_sound(world, NOBODY, 7, 5, 7);
    if (step == 260) assert_ok(pk_agent_remove(world, poses[1].agent));
}

static void the_stock_guard_repeats(void **state) {
    (void)state;
    pk_level *level = rig_level(CRATES);
    test_repeats(&(TestScene){make_watch, drive_watch, &(Watch){level, false}, 500});
    test_repeats(&(TestScene){make_watch, drive_watch, &(Watch){level, true}, 500});
    pk_level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mates_share_the_hidden_places),
        cmocka_unit_test(what_is_searched_depends_on_what_can_be_seen_and_reached),
        cmocka_unit_test(a_removed_searchers_place_goes_to_a_mate),
        cmocka_unit_test(trees_make_sounds_call_for_help_and_tune_sensors),
        cmocka_unit_test(utility_scores_each_enemy_once),
        cmocka_unit_test(the_stock_guard_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
