/* `picket why`, on a new recording and on one that release 1 wrote. */
#include "program.h"

#define OLD_RECORDING PICKET_SOURCE_DIR "/tests/compatibility/version-1.rec"

static int record_scene(void **state) {
    if (enter_scratch(state)) return 1;
    const char *scene = PICKET_SOURCE_DIR "/tests/compatibility/version-1.yaml";
    picket(0, "run", scene, "--quiet", "--seconds", "4", "--record", "new.rec");
    return 0;
}

static void old_and_new_recordings_tell_the_story(void **state) {
    (void)state;
    const char *files[] = {OLD_RECORDING, "new.rec"};
    for (uint32_t i = 0; i < PK_COUNT(files); i++) {
        const char *text = picket(0, "why", files[i], "--agent", "g", "--at", "1.5", "--about", "thief")->out;
        assert_contains(text, "the closed door gate blocks the view");
        assert_contains(text, "the closed door gate muffles it");
        text = picket(0, "why", files[i], "--agent", "g", "--at", "3.7")->out;
        assert_contains(text, "thief: high awareness");
        assert_contains(text, "It is running `move_to: threat.position`");
        assert_contains(text, "for the branch `when: awareness == high`");
        assert_contains(text, "memory.alarm is true");
        text = picket(0, "why", files[i], "--agent", "blue.1", "--at", "3.5")->out;
        assert_contains(text, "and runs: held down by");
        assert_contains(text, "has the duty heal for player");
    }
}

static const char *why_in_scene(const char *scene, const char *agent, const char *at) {
    char path[1024];
    snprintf(path, sizeof path, "%s/tests/decide/scenes/%s.yaml", PICKET_SOURCE_DIR, scene);
    picket(0, "run", path, "--quiet", "--record", "scene.rec");
    return picket(0, "why", "scene.rec", "--agent", agent, "--at", at)->out;
}

static void states_clean_ups_and_turns_are_explained(void **state) {
    (void)state;
    assert_contains(why_in_scene("states", "g", "3"),
                    "by the transition `when: m.noise`. It leaves for calm by `on: success`");
    assert_contains(why_in_scene("events-and-spots", "g", "7.2"),
                    "is leaving it for alert, by the transition `on: alarm`");
    assert_contains(why_in_scene("clean-up-takes-time", "g", "2.5"), "has aborted `finally`");
    assert_contains(why_in_scene("tokens", "d", "0.5"), "it is held by a, b (2 of 2 taken). 1 asked before it.");
    assert_contains(why_in_scene("benches", "c", "5"), "No bench spot is free: they are claimed by a, b.");
    assert_contains(why_in_scene("no-chorus", "b", "1.5"), "a, 3.0 m away, said \"What was that?\"");
}

static void json_is_one_line_with_the_same_sentences(void **state) {
    (void)state;
    const Output *output = picket(0, "why", "new.rec", "--agent", "g", "--at", "1.5", "--json");
    assert_int_equal(json_array_size(output->lines), 1);
    const json_t *line = find_line(output, "why", "g", 0), *sight = json_array_get(json_object_get(line, "sensing"), 0);
    assert_near(line_number(line, "t"), 1.5, 1e-9);
    assert_string_equal(line_text(sight, "reason"), "blocked");
    assert_string_equal(line_text(sight, "door"), "gate");
    assert_contains(picket(0, "why", "new.rec", "--agent", "g", "--at", "1.5")->out, line_text(sight, "text"));
}

static void mistakes_are_refused_by_cause(void **state) {
    (void)state;
    assert_contains(picket(2, "why", "new.rec", "--agent", "theif", "--at", "1")->err, "did you mean 'thief'");
    assert_contains(picket(2, "why", "new.rec", "--agent", "g", "--at", "9")->err, "runs from 0.00 to 4.00 s");
    assert_contains(picket(2, "why", "new.rec", "--agent", "g", "--at", "1", "--about", "g")->err, "the agent itself");
    assert_contains(picket(2, "why", "none.rec", "--agent", "g", "--at", "1")->err, "none.rec: cannot read");
    assert_contains(picket(2, "why", write_scenario("a.yaml", ""), "--agent", "g", "--at", "1")->err,
                    "not a Picket recording");

    size_t size;
    char *bytes = test_read_file("new.rec", &size);
    test_write_file("cut.rec", bytes, size - 200);
    assert_contains(picket(0, "why", "cut.rec", "--agent", "g", "--at", "1")->out, "At 1.00 s");
    assert_contains(picket(2, "why", "cut.rec", "--agent", "g", "--at", "4")->err, "cut short");
    bytes[size - 200] ^= 4;
    test_write_file("damaged.rec", bytes, size);
    assert_contains(picket(2, "why", "damaged.rec", "--agent", "g", "--at", "1")->err, "corrupted at byte");
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_and_new_recordings_tell_the_story),
        cmocka_unit_test(states_clean_ups_and_turns_are_explained),
        cmocka_unit_test(json_is_one_line_with_the_same_sentences),
        cmocka_unit_test(mistakes_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, record_scene, NULL);
}
