/* The options of `run`, `check` and `pack`, and the files that they read and write. */
#include "program.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const char duel[] = "duration: 3\n"
                           "level: {grid: \"........\\n...#....\\n........\\n\"}\n"
                           "trees: {gun: {shoot: [7.5, 0.5]}}\n"
                           "agents:\n"
                           "  - {name: gun, at: [0.5, 0.5], tree: gun, shot_spread: 1}\n"
                           "  - {name: mark, at: [7.5, 0.5], health: 30}\n";

static void json_is_in_order_and_samples_the_living_from_start_to_end(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    const Output *run = picket(0, "run", "duel.yaml", "--json", "--sample", "0.1");
    size_t count = json_array_size(run->lines);
    for (size_t i = 1; i < count; i++)
        assert_true(line_number(json_array_get(run->lines, i - 1), "t") <=
                    line_number(json_array_get(run->lines, i), "t"));
    const json_t *end = json_array_get(run->lines, count - 1);
    assert_string_equal(line_text(end, "event"), "end");
    assert_near(line_number(end, "steps"), 180, 0);
    assert_int_equal(count_lines(run, "state", "gun"), 31);
    assert_int_equal(count_lines(run, "state", "mark"), 11);
    assert_near(line_number(find_line(run, "state", "gun", -1), "t"), 3, 0);
    assert_string_equal(line_text(find_line(run, "hit", "mark", 2), "by"), "gun");
    assert_near(line_number(find_line(run, "hit", "mark", 2), "damage"), 10, 0);
    assert_int_equal(count_lines(run, "death", "mark"), 1);
    assert_string_equal(run->err, "");
}

static void only_the_seed_and_the_end_time_change_the_hash(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    char hash[32];
    snprintf(hash, sizeof hash, "%s",
             line_text(find_line(picket(0, "run", "duel.yaml", "--json"), "end", NULL, 0), "hash"));
    const Output *quiet =
        picket(0, "run", "duel.yaml", "--json", "--quiet", "--threads", "3", "--seed=1", "--stats", "--sample", "1",
               "--record", "duel.rec", "--picture", "duel.png", "--save", "duel.save");
    assert_int_equal(json_array_size(quiet->lines), 1);
    assert_contains(quiet->out, hash);
    assert_contains(quiet->out, "\"agents\": {\"mean\": 1.3");
    const Output *story = picket(0, "run", "duel.yaml", "--stats");
    assert_contains(story->out, hash);
    assert_contains(story->out, "mark is killed by gun\n");
    assert_contains(story->out, "trees run");
    assert_null(strstr(strstr(story->out, "gun shoots") + 1, "gun shoots"));
    assert_non_null(strstr(strstr(picket(0, "run", "duel.yaml", "-v")->out, "gun shoots") + 1, "gun shoots"));
    assert_null(strstr(picket(0, "run", "duel.yaml", "--quiet", "--seed", "2")->out, hash));
    assert_contains(picket(0, "run", "duel.yaml", "--quiet", "--seconds", "0.5")->out, "after 30 steps");
    assert_contains(picket(0, "run", "duel.yaml", "--quiet", "--seconds", "0")->out, "after 0 steps");
}

static void a_file_as_people_save_it_runs_the_same(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    write_scenario("typed.yaml", "\xef\xbb\xbf# Mine\r\nDuration: \"3\"  \r\n\r\n"
                                 "level:\r\n  grid: |\r\n    ........ \r\n    ...#....\r\n    ........\r\n"
                                 "trees: {gun: {Shoot: [7.50, .5]}}\r\n"
                                 "AGENTS:\r\n"
                                 "  - {Name: gun, At: ['0.5', 0.5], Tree: gun, Shot_Spread: '1'}\r\n"
                                 "  - {name: mark, at: [7.5, 0.5], Health: \"30\"} # weak\r\n");
    assert_string_equal(picket(0, "run", "typed.yaml", "--json")->out, picket(0, "run", "duel.yaml", "--json")->out);
}

static void names_stay_text_in_json_and_on_a_terminal(void **state) {
    (void)state;
    write_scenario("names.yaml",
                   "duration: 0.01\ntrees: {t: {log: \"a\\nb\\e[2J %s\"}}\nagents: [{name: '衛兵\"\\', tree: t}]");
    assert_string_equal(line_text(find_line(picket(0, "run", "names.yaml", "--json"), "log", "衛兵\"\\", 0), "text"),
                        "a\nb\x1b[2J %s");
    assert_contains(picket(0, "run", "names.yaml")->out, "a\\nb\\x1b[2J %s");
}

static void bad_usage_is_refused_by_cause(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    static const char *const cases[][3] = {
        {"--jsno", NULL, "did you mean '--json'?"},
        {"--seconds", "-1", "--seconds must be a number"},
        {"--seconds", "nan", "--seconds must be"},
        {"--threads", "0", "--threads must be a whole number"},
        {"--sample", "0", "--sample must be"},
        {"--seed", NULL, "--seed needs a value"},
        {"--save", "--quiet", "--save needs a value"},
        {"--json=1", NULL, "--json takes no value"},
        {"-qz", NULL, "unknown option '-z'"},
        {"-q", "--quiet", "given twice"},
        {"--picture", "a.gif", ".png"},
        {"--save", "duel.yaml", "which is the input"},
        {"--save", "no/such/a", "No such file"},
        {"--load", "absent", "cannot read absent"},
        {"--load", "duel.yaml", "cannot load"},
        {"more.yaml", NULL, "unexpected argument"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        const Output *run = picket(2, "run", "duel.yaml", cases[i][0], cases[i][1]);
        assert_contains(run->err, cases[i][2]);
        assert_string_equal(run->out, "");
    }
    assert_contains(picket(2, "rnu")->err, "did you mean 'run'?");
    assert_contains(picket(2, "run", "absent.yaml")->err, "absent.yaml");
    assert_contains(picket(0, "run", "--help")->out, "--record OUT");
}

static void no_output_lands_on_another_file_of_the_run(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    write_scenario("outer.yaml", "include: [duel.yaml]");
    picket(0, "run", "duel.yaml", "--seconds", "1", "--save", "one.save");
    assert_contains(picket(2, "run", "duel.yaml", "--load", "one.save", "--record", "./one.save")->err, "input");
    assert_contains(picket(2, "run", "duel.yaml", "--save", "x", "--record", "./x")->err, "both name");
    assert_contains(picket(2, "run", "outer.yaml", "--save", "duel.yaml")->err, "input");
    assert_contains(picket(2, "pack", "outer.yaml", "-o", "duel.yaml")->err, "input");
    picket(0, "run", "outer.yaml", "--load", "one.save", "--save", "one.save");
}

static void check_lists_every_problem_of_every_file(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    write_scenario(
        "bad.yaml",
        "level: {file: absent.map}\nsensors: {e: {sense: vision, cones: [{fov: 9, range: -1, awareness: low}]}}\n"
        "agents: [{name: a, sensors: [f]}]");
    write_scenario("broken.yaml", "agents: [");
    const Output *check = picket(2, "check", "bad.yaml", "broken.yaml", "duel.yaml");
    static const char *const places[] = {"bad.yaml:1:15: ", "bad.yaml:2:54: ", "bad.yaml:3:30: ", "broken.yaml:"};
    for (uint32_t i = 0; i < PK_COUNT(places); i++) assert_contains(check->err, places[i]);
    assert_string_equal(check->out, "duel.yaml: ok\n");
    assert_contains(picket(2, "check", write_scenario("pasted.yaml", "seed: 1\nduration:\xc2\xa0 3"))->err,
                    ":2:10: a no-break space");
    assert_contains(picket(2, "check", write_scenario("fenced.yaml", "```yaml\nseed: 1"))->err,
                    ":1:1: a Markdown fence");
}

static void a_pack_runs_as_its_file_did_and_a_damaged_one_is_refused(void **state) {
    (void)state;
    write_scenario("gone.yaml", duel);
    const Output *plain = picket(0, "run", "gone.yaml", "--json");
    picket(0, "pack", "gone.yaml");
    assert_int_equal(unlink("gone.yaml"), 0);
    assert_string_equal(picket(0, "run", "gone.pack", "--json")->out, plain->out);
    picket(0, "check", "gone.pack");
    picket(0, "test", "gone.pack");
    picket(0, "sweep", "gone.pack", "--seeds", "2");
    picket(0, "pack", "gone.pack", "-o", "again.bin");
    assert_same_files("gone.pack", "again.bin");
    size_t size;
    char *bytes = test_read_file("gone.pack", &size);
    test_write_file("cut.bin", bytes, size / 2);
    assert_contains(picket(2, "run", "cut.bin")->err, "truncated");
    bytes[size / 2] ^= 1;
    test_write_file("flipped.bin", bytes, size);
    assert_contains(picket(2, "run", "flipped.bin")->err, "corrupted");
    free(bytes);
    write_scenario("text.pack", duel);
    assert_contains(picket(2, "run", "text.pack")->err, "not a");
}

static void a_write_that_fails_leaves_the_old_file_and_no_litter(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    picket(0, "run", "duel.yaml", "--seconds", "1", "--save", "old.save");
    picket(0, "run", "duel.yaml", "--seconds", "1", "--save", "kept.save");
    assert_int_equal(chmod("kept.save", 0600), 0);
    const char *const limited[] = {"sh", "-c", "ulimit -f 1; exec \"$0\" run duel.yaml -q --save kept.save",
                                   picket_program, NULL};
    assert_contains(program_expect(2, limited)->err, "cannot write kept.save");
    assert_same_files("old.save", "kept.save");
    glob_t litter;
    assert_int_equal(glob(".picket-*", 0, NULL, &litter), GLOB_NOMATCH);
    picket(0, "run", "duel.yaml", "--save", "kept.save");
    struct stat info;
    assert_int_equal(stat("kept.save", &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);
}

static void a_hundred_thousand_agents_load(void **state) {
    (void)state;
    FILE *file = fopen("many.yaml", "w");
    fputs("picket: 1\nagents:\n", file);
    for (int i = 0; i < 100000; i++)
        fprintf(file, "- {name: a%d, at: [%d, %d], speed: %d}\n", i, i % 400, i / 400, 1 + i % 3);
    fputs("timeline: [{t: 0, agent: a99999, damage: 100}]\n", file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(count_lines(picket(0, "run", "many.yaml", "--json", "--seconds", "0.01"), "death", "a99999"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_in_order_and_samples_the_living_from_start_to_end),
        cmocka_unit_test(only_the_seed_and_the_end_time_change_the_hash),
        cmocka_unit_test(a_file_as_people_save_it_runs_the_same),
        cmocka_unit_test(names_stay_text_in_json_and_on_a_terminal),
        cmocka_unit_test(bad_usage_is_refused_by_cause),
        cmocka_unit_test(no_output_lands_on_another_file_of_the_run),
        cmocka_unit_test(check_lists_every_problem_of_every_file),
        cmocka_unit_test(a_pack_runs_as_its_file_did_and_a_damaged_one_is_refused),
        cmocka_unit_test(a_write_that_fails_leaves_the_old_file_and_no_litter),
        cmocka_unit_test(a_hundred_thousand_agents_load),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
