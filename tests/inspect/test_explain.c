/* The sentences of `picket why`, from scenarios recorded in the sandbox. */
#include "tapes.h"

#include "common/explain.h"
#include "common/recording_file.h"
#include "common/scenario.h"

#include <jansson.h>

#define ROOMS                                                                                                          \
    "level:\n  grid: |\n    #############\n    #.....#.....#\n    #...........#\n    #.....#.....#\n    "              \
    "#############\n"
#define GATE "  doors: [{name: gate, from: [6.5, 2], to: [6.5, 3], open: false}]\n"
#define SENSORS                                                                                                        \
    "sensors:\n  eyes: {sense: vision, interval: 0, cones: [{fov: 90, range: 8, awareness: high, delay: 0.5}]}\n"      \
    "  ears: {sense: hearing}\n"
#define GUARD_AND(thief)                                                                                               \
    SENSORS                                                                                                            \
    "agents:\n  - {name: guard, at: [3.5, 2.5], facing: 90, sensors: [eyes, ears]}\n  - {name: thief, at: " thief "}"  \
    "\n"

static Explanation told;

static pk_recording *record_scenario(const char *yaml, double seconds, double interval) {
    Buffer file = {0};
    buffer_format(&file, "picket: 1\n%s", yaml);
    Scenario scenario;
    pk_sandbox *sandbox;
    assert_true(scenario_launch(test_write_file("scene.yaml", file.text, file.size), NULL, &scenario, &sandbox));
    Bytes bytes = {0};
    pk_recorder_def def = recorder_def(&bytes, interval);
    pk_recorder *recorder = start_recorder(pk_sandbox_get_world(sandbox), &def);
    while (!pk_sandbox_has_reached(sandbox, seconds)) assert_ok(pk_sandbox_step(sandbox, NULL));
    pk_recorder_destroy(recorder);
    pk_sandbox_destroy(sandbox);
    scenario_close(&scenario);
    pk_recording *recording = open_bytes(&bytes);
    free(bytes.at);
    buffer_free(&file);
    return recording;
}

static const char *told_json(void) {
    static Buffer text;
    buffer_clear(&text);
    buffer_add_json(&text, json_incref(told.json));
    return text.text;
}

static const char *why(pk_recording *recording, const char *agent, double time, const char *about) {
    pk_error error;
    pk_agent_id other = about ? recorded_agent_find(recording, about, time) : (pk_agent_id){0};
    if (explain_recorded(recording, time, recorded_agent_find(recording, agent, time), other, &told, &error) != PK_OK)
        fail_msg("%s", error.message);
    return told.text.text;
}

static void each_obstacle_has_its_sentence(void **state) {
    (void)state;
    static const struct {
        const char *yaml, *sentence, *reason;
    } cases[] = {
        {GUARD_AND("[13.5, 2.5]"), "10.0 m away, which is 2.00 m beyond the high cone's 8 m", "out_of_range"},
        {GUARD_AND("[3.5, 0.5]"), "90° to the left, which is 45.0° outside the 90° high cone", "outside_cone"},
        {ROOMS GUARD_AND("[7.5, 1.1]"), "a wall blocks the view at [6.0,", "blocked"},
        {ROOMS GATE GUARD_AND("[9.5, 2.5]"), "the closed door gate blocks the view at [6.5,", "blocked"},
        {ROOMS "  ambient_light: 0.05\n" GUARD_AND("[9.5, 2.5]"),
         "too dark: light 0.05 gives a visibility of 0.05, and 0.10 is", "too_dark"},
        {GUARD_AND("[13.5, 2.5]") "timeline: [{t: 0.75, agent: thief, place: [6, 2.5]}]",
         "% of the way through the high cone's delay of 0.5 s", "recognising"},
        {GUARD_AND("[6.5, 2.5]"), "guard sees thief (eyes): it is 3.0 m away in the high cone", "sensed"},
        {GUARD_AND("[6.5, 2.5]") "timeline: [{t: 0.75, agent: thief, place: [0, 2.5]}]", "awareness is still high",
         "outside_cone"},
        {GUARD_AND("[0, 2.5]"), "does not hear thief (ears): it makes no sound", "no_signal"},
        {ROOMS GATE GUARD_AND("[9.5, 2.5]") "timeline: [{t: 0.25, agent: thief, sound: {range: 9}}]",
         "0.75 s ago (ears): the closed door gate muffles it, and leaves it 2.00 m short", "muffled"},
        /* The listener has come close since, which must not change the answer. */
        {GUARD_AND("[13.5, 2.5]") "timeline: [{t: 0.25, agent: thief, sound: {range: 6}}, {t: 0.5, agent: guard, "
                                  "place: [12, 2.5]}]",
         "did not hear the sound of thief 0.75 s ago (ears): it is out of range, 10.0 m away", "out_of_range"},
        {GUARD_AND("[0.5, 2.5]") "timeline: [{t: 0.25, agent: thief, sound: {range: 6}}]",
         "heard the sound of thief 0.75 s ago (ears): it carries 3.0 m, which gives medium", "sensed"},
        {"agents: [{name: guard, at: [0, 0]}, {name: thief, at: [2, 0]}]", "it has no sensors", "no_sensor"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_recording *recording = record_scenario(cases[i].yaml, 1.5, -1);
        assert_contains(why(recording, "guard", 1, "thief"), cases[i].sentence);
        assert_contains(told_json(), cases[i].reason);
        pk_recording_destroy(recording);
    }
}

static const char sentry[] =
    SENSORS "trees:\n"
            "  watch:\n"
            "    selector:\n"
            "      - {when: awareness == high, do: {wait: 5}}\n"
            "      - {name: stand guard, do: wait_forever}\n"
            "agents:\n"
            "  - {name: guard, at: [3.5, 2.5], facing: 90, sensors: [eyes], tree: watch}\n"
            "  - {name: \"thi\\eef\", at: [20, 2.5]}\n"
            "timeline: [{t: 0.6, agent: \"thi\\eef\", place: [6, 2.5]}, {t: 2.5, agent: \"thi\\eef\", remove: true}]\n";

static void the_branch_and_the_abort_are_told_from_the_step_that_made_them(void **state) {
    (void)state;
    /* With frames a second apart, the choice at 1.1 s shows only in the frame after it. */
    for (int interval = 0; interval < 2; interval++) {
        pk_recording *recording = record_scenario(sentry, 3, interval);
        assert_contains(why(recording, "guard", 1.09, NULL), "It takes the branch \"stand guard\"");
        assert_contains(told.text.text, "since `awareness == high` is false");
        assert_contains(why(recording, "guard", 1.1, NULL), "It takes the branch `when: awareness == high`");
        assert_contains(told.text.text, "scene.yaml:8)");
        assert_contains(told.text.text, "`wait_forever` was aborted just now by `selector`");
        assert_contains(told.text.text, "thi\\x1bef: high awareness; seen at [6.0, 0.0, 2.5]");
        assert_null(strchr(told.text.text, '\x1b'));
        pk_recording_destroy(recording);
    }
}

static void an_agent_that_is_gone_is_refused_with_its_times(void **state) {
    (void)state;
    pk_recording *recording = record_scenario(sentry, 3, -1);
    pk_error error;
    assert_contains(why(recording, "#2", 2.5, NULL), "It has no brain");
    assert_int_equal(
        explain_recorded(recording, 2.8, recorded_agent_find(recording, "#2", 2.8), (pk_agent_id){0}, &told, &error),
        PK_ERROR_STALE_ID);
    assert_contains(error.message, "only from 0 to 2.5 s");
    assert_false(recorded_agent_find(recording, "#3", 0).bits);
    pk_recording_destroy(recording);
}

static void a_healer_that_shoots_has_no_ward(void **state) {
    (void)state;
    pk_recording *recording = record_scenario("include: [stock:squad]\n"
                                              "agents:\n"
                                              "  - {name: player, type: player, at: [0, 0], team: blue}\n"
                                              "  - {name: dummy, at: [5, 0], health: 1000}\n"
                                              "squads: [{name: blue, leader: player, members: {healer: 1}}]\n"
                                              "timeline: [{t: 1.5, agent: player, damage: 70}]\n",
                                              2, -1);
    assert_contains(why(recording, "blue.1", 1, NULL), "heal scores 0.00: vetoed by");
    assert_contains(told.text.text, "fight scores 0.80 and runs");
    assert_contains(why(recording, "blue.1", 1.8, NULL), "blue.1 has the duty heal for player");
    assert_contains(told.text.text, "for the action first aid");
    pk_recording_destroy(recording);
}

static void a_games_own_nodes_and_inputs_are_told_without_the_game(void **state) {
    (void)state;
    Yard yard = yard_create(NULL);
    yard_use_own_nodes(&yard);
    RecordingWriter writer;
    const char *path = test_scratch_path("yard.rec");
    assert_ok(recording_start(&writer, yard.world, path, NULL));
    yard_run_until(&yard, 0.8);
    assert_ok(explain_live(yard.world, yard.guard, yard.thief, &told, NULL));
    assert_contains(told.text.text, "It is running `pace`");
    pk_recording *recording;
    assert_ok(recording_open(path, NULL, &recording, NULL));
    assert_contains(why(recording, "guard", 0.5, NULL), "at its label resting");
    yard_run_until(&yard, 2);
    assert_ok(recording_stop(&writer, NULL));
    yard_destroy(&yard);

    assert_ok(recording_follow(recording, path, NULL));
    assert_contains(why(recording, "guard", 1.6, NULL), "held down by `courage`, which is 0.516");
    assert_contains(told.text.text, "memory.alarms is 1.");
    assert_null(strstr(told.text.text, "courage is"));
    test_write_file("yard.rec", "PICKETrc", 8);
    assert_int_equal(recording_follow(recording, path, NULL), PK_ERROR_STATE);
    pk_recording_destroy(recording);
    pk_error error;
    assert_int_equal(recording_open(path, NULL, &recording, &error), PK_ERROR_FORMAT);
    assert_contains(error.message, "yard.rec: the recording is truncated");
}

static void answer_blocked(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)user;
    (void)stride;
    for (uint32_t i = 0; i < count; i++)
        assert_ok(pk_world_answer(world, &(pk_answer){queries[i].ticket, PK_ANSWER_BLOCKED}, 1, sizeof(pk_answer)));
}

static void rays_that_the_game_answered_are_told_as_it_answered(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, SENSORS "types: {guard: {sensors: [eyes]}}");
    Bytes bytes = {0};
    pk_recorder_def def = recorder_def(&bytes, -1);
    pk_recorder *recorder = start_recorder(world, &def);
    assert_ok(pk_world_set_answerer(world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, answer_blocked, NULL));
    test_spawn(world, "guard", NULL, 0, 0, 90);
    test_spawn(world, NULL, NULL, 4, 0, 0);
    test_run_until(world, 1);
    pk_recorder_destroy(recorder);
    pk_world_destroy(world);
    pk_recording *recording = open_bytes(&bytes);
    assert_contains(why(recording, "#1", 0.7, NULL), "#1 does not see #2 (eyes): something blocks the view.");
    pk_recording_destroy(recording);
    free(bytes.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_obstacle_has_its_sentence),
        cmocka_unit_test(the_branch_and_the_abort_are_told_from_the_step_that_made_them),
        cmocka_unit_test(an_agent_that_is_gone_is_refused_with_its_times),
        cmocka_unit_test(a_healer_that_shoots_has_no_ward),
        cmocka_unit_test(a_games_own_nodes_and_inputs_are_told_without_the_game),
        cmocka_unit_test(rays_that_the_game_answered_are_told_as_it_answered),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    explanation_free(&told);
    return failed;
}
