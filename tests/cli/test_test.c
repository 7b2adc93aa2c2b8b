#include "program.h"

#define STORY                                                                                                          \
    "duration: 3\n"                                                                                                    \
    "trees: {t: [{wait: 1}, {log: go}, {move_to: [3, 0]}, wait_forever]}\n"                                            \
    "agents: [{name: a, tree: t}]\n"                                                                                   \
    "timeline: [{t: 2.5, agent: a, damage: 10}]\n"

#define TRUE_CLAIMS                                                                                                    \
    "expect:\n"                                                                                                        \
    "  - {event: log, agent: a, text: go, between: [1, 1], count: 1}\n"                                                \
    "  - {event: action, action: move_to, phase: success, count: 1}\n"                                                 \
    "  - {event: hit, agent: a, count: 1}\n"                                                                           \
    "  - {always: self.health == 100, agent: a, before: 2.4}\n"                                                        \
    "  - {holds: 'distance(self.position, [3, 0]) < 0.2', agent: a}\n"

#define FALSE_CLAIMS "expect: [{event: log, before: 0.5}, {always: self.health == 100, agent: a}]\n"

static void assert_failures_are_told(const Output *test) {
    assert_contains(
        test->out,
        "expected: log from 0 to 0.5 s\n    it did not happen; nearest to it:\n       1.00  a says \"go\"\n");
    assert_contains(test->out, "at 2.52 s self.health was 90");
    assert_contains(test->out, "FAILED, 0 of 2 met");
}

static void the_exit_status_is_the_worst_of_the_files(void **state) {
    (void)state;
    write_scenario("good.yaml", STORY TRUE_CLAIMS);
    write_scenario("false.yaml", STORY FALSE_CLAIMS);
    assert_string_equal(picket(0, "test", "good.yaml")->out, "good.yaml: ok, 5 of 5 met\n");
    const Output *test = picket(1, "test", "false.yaml", "good.yaml");
    assert_failures_are_told(test);
    assert_contains(test->out, "false.yaml:5:10: ");
    assert_contains(picket(2, "test", "absent.yaml", "false.yaml", "good.yaml")->out, "1 of 3 files passed");
}

static void a_recording_is_held_to_the_same_claims(void **state) {
    (void)state;
    write_scenario("story.yaml", STORY);
    write_scenario("good.yaml", TRUE_CLAIMS);
    write_scenario("false.yaml", FALSE_CLAIMS);
    write_scenario("stranger.yaml", "expect: [{never: log, agent: b}]");
    picket(0, "run", "story.yaml", "--record", "story.rec");
    assert_contains(picket(0, "test", "good.yaml", "--recording", "story.rec")->out, "5 of 5 met");
    assert_failures_are_told(picket(1, "test", "false.yaml", "--recording", "story.rec"));
    assert_contains(picket(2, "test", "stranger.yaml", "--recording", "story.rec")->err, "no agent named 'b'");
    assert_contains(picket(2, "test", "story.yaml", "--recording", "story.rec")->err, "no `expect`");
    assert_contains(picket(2, "test", "story.rec")->err, "is a recording");
    picket(2, "test", "good.yaml", "--recording", "story.yaml");

    size_t size;
    char *bytes = test_read_file("story.rec", &size);
    test_write_file("cut.rec", bytes, size * 2 / 3);
    free(bytes);
    assert_contains(picket(1, "test", "good.yaml", "--recording", "cut.rec")->err, "not complete");

    write_scenario("open.yaml", "expect: [{never: hit}]");
    write_scenario("closed.yaml", "expect: [{never: hit, before: 0.5}, {event: action}]");
    write_scenario("late.yaml", "expect: [{never: hit, after: 4}]");
    write_scenario("misspelt.yaml", "expect: [{never: action, action: moveto}]");
    assert_contains(picket(1, "test", "open.yaml", "--recording", "cut.rec")->out, "the recording was cut short");
    picket(0, "test", "closed.yaml", "--recording", "cut.rec");
    assert_contains(picket(1, "test", "late.yaml", "--recording", "story.rec")->out, "nothing was checked");
    assert_contains(picket(2, "test", "misspelt.yaml", "--recording", "story.rec")->err, "did you mean 'move_to'?");
}

static void a_recording_has_a_winner_once_its_enemies_are_dead(void **state) {
    (void)state;
    write_scenario("war.yaml", "agents: [{name: a, team: blue}, {name: b, at: [3, 0], team: red}]\n"
                               "timeline: [{t: 1, agent: b, damage: 100}]\n"
                               "expect: [{winner: blue}]");
    write_scenario("red.yaml", "expect: [{winner: red}]");
    picket(0, "run", "war.yaml", "--seconds", "0.5", "--record", "early.rec");
    picket(0, "run", "war.yaml", "--seconds", "2", "--record", "late.rec");
    assert_contains(picket(1, "test", "war.yaml", "--recording", "early.rec")->out, "b was still alive");
    picket(0, "test", "war.yaml", "--recording", "late.rec");
    assert_contains(picket(1, "test", "red.yaml", "--recording", "late.rec")->out, "nobody of red was left");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exit_status_is_the_worst_of_the_files),
        cmocka_unit_test(a_recording_is_held_to_the_same_claims),
        cmocka_unit_test(a_recording_has_a_winner_once_its_enemies_are_dead),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
