#include "program.h"

/* Two gunners who miss by chance, and who look up after a wait that is chosen by chance. */
static const char duel[] =
    "duration: 8\n"
    "step_rate: 20\n"
    "level: {grid: \"............\\n............\\n............\\n\"}\n"
    "sensors: {eyes: {sense: vision, interval: 0, cones: [{fov: 30, range: 20, awareness: high}]}}\n"
    "trees: {gun: [{random: [{wait: 0.5}, {wait: 1}, {wait: 2}]}, {face: [6, 1.5]}, {wait: 0.1}, shoot]}\n"
    "types: {gun: {sensors: [eyes], tree: gun, health: 40, shot_spread: 4, shot_interval: 0.2}}\n"
    "agents:\n"
    "  - {name: a.1, type: gun, at: [1, 1.5], team: '=red, \"x\"'}\n"
    "  - {name: b, type: gun, at: [11, 1.5], team: blue}\n"
    "expect: [{winner: blue}]\n";

#define PLAN "duel.yaml", "--seeds", "7", "--vary", "agents.a.1.health=20:60:20", "--vary", "types.gun.shot_spread=1,6"

static void shards_from_gnu_parallel_merge_into_the_result_of_one_run(void **state) {
    (void)state;
    if (program_run((const char *const[]){"parallel", "--version", NULL})->status != 0) skip();
    write_scenario("duel.yaml", duel);
    const Output *whole =
        picket(0, "sweep", PLAN, "--threads", "3", "--csv", "1.csv", "--runs", "1.runs", "--plot", "1.png");
    program_expect(0, (const char *const[]){"parallel", "--quote", picket_program, "sweep", PLAN, "--threads", "1",
                                            "--shard", "{}/4", "-o", "s{}", ":::", "1", "2", "3", "4", NULL});
    const Output *merged =
        picket(0, "sweep", "--merge", "s3", "s1", "s4", "s2", "--csv", "2.csv", "--runs", "2.runs", "--plot", "2.png");
    assert_string_equal(merged->out, whole->out);
    assert_null(strstr(whole->out, "changed no outcome"));
    assert_same_files("1.csv", "2.csv");
    assert_same_files("1.runs", "2.runs");
    assert_same_files("1.png", "2.png");
}

static void a_merge_needs_each_shard_of_one_sweep_once(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    picket(0, "sweep", "duel.yaml", "--seeds", "1", "--shard", "1/2", "-o", "a");
    const char *second = picket(0, "sweep", "duel.yaml", "--seeds", "1", "--shard", "2/2")->out;
    test_write_file("b", second, strlen(second));
    test_write_file("cut", second, strlen(second) - 5);
    picket(0, "sweep", "duel.yaml", "--seeds", "1", "--shard", "2/2", "--seconds", "1", "-o", "other");
    picket(0, "sweep", "--merge", "a", "b");
    assert_contains(picket(2, "sweep", "--merge", "a")->err, "shard 2/2 is missing");
    assert_contains(picket(2, "sweep", "--merge", "a", "b", "a")->err, "both shard 1/2");
    assert_contains(picket(2, "sweep", "--merge", "a", "other")->err, "another sweep");
    assert_contains(picket(2, "sweep", "--merge", "a", "cut")->err, "not a whole shard");
}

static void a_run_of_a_sweep_is_the_run_of_the_edited_file(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    write_scenario(
        "edited.yaml",
        "include: [duel.yaml]\n"
        "level: {grid: \"............\\n............\\n............\\n\", ambient_light: 0.3}\n"
        "sensors: {eyes: {sense: vision, interval: 0, cones: [{fov: 30, range: 20, awareness: high, delay: 0.3}]}}");
    const json_t *end = find_line(picket(0, "run", "edited.yaml", "--seed", "6", "--json", "--quiet"), "end", NULL, 0);
    const Output *sweep =
        picket(0, "sweep", "duel.yaml", "--seed", "5", "--seeds", "2", "--vary", "level.ambient_light=1,0.3", "--vary",
               "sensors.eyes.cones.0.delay=0:0.3:0.1", "--runs", "/dev/stdout");
    const char *row = strstr(sweep->out, "\n0.3,0.3,6,");
    assert_non_null(row);
    assert_contains(row, line_text(end, "hash"));
    assert_contains(sweep->out, "confidence intervals");
}

/* The wanted values are from the formulas of Wilson and Student, with t(0.975, 3) = 3.1824. */
static void intervals_are_those_of_the_textbook(void **state) {
    (void)state;
    const char *shard = "{\"picket_sweep\": 1, \"shard\": 1, \"shards\": 1, \"fingerprint\": \"0\", \"title\": \"t\","
                        " \"first_seed\": 1, \"seeds\": 5, \"expectations\": 0, \"axes\": [], \"runs\": ["
                        "{\"hash\": \"0\", \"met\": 0, \"winner\": \"=x\", \"detected_at\": 11},"
                        "{\"hash\": \"0\", \"met\": 0, \"winner\": \"=x\", \"detected_at\": 12},"
                        "{\"hash\": \"0\", \"met\": 0, \"winner\": \"=x\", \"detected_at\": null},"
                        "{\"hash\": \"0\", \"met\": 0, \"winner\": \"=x\", \"detected_at\": 13},"
                        "{\"hash\": \"0\", \"met\": 0, \"winner\": \"=x\", \"detected_at\": 14}]}";
    test_write_file("shard", shard, strlen(shard));
    const Output *sweep =
        picket(0, "sweep", "--merge", "shard", "--csv", "/dev/stdout", "--runs", "/dev/stdout", "--plot", "a.svg");
    assert_contains(sweep->out, "100% (57-100)    80% (38-96)   12.50 (10.45-14.55)");
    assert_contains(sweep->out, "\n5,1,0.565518,1,0.8,0.375535,0.963776,12.5,10.4458,14.5542\n");
    assert_contains(sweep->out, "\n3,'=x,,0,");
    char *svg = test_read_file("a.svg", NULL);
    assert_contains(svg, "</svg>");
    free(svg);
}

static void a_bad_plan_is_refused_before_any_work(void **state) {
    (void)state;
    write_scenario("duel.yaml", duel);
    static const char *const cases[][3] = {
        {"--vary", "types.gun.health", "PATH=FROM:TO:STEP"},
        {"--vary", "types.gun.health=1,,2", "PATH=FROM:TO:STEP"},
        {"--vary", "types.gun.health=5:1:1", "never get from 5 to 1"},
        {"--vary", "types.gun.health=1:1e12", "more than 10000 values"},
        {"--vary", "types.gnu.health=1", "did you mean 'gun'?"},
        {"--vary", "types.gun.helth=1", "did you mean 'health'?"},
        {"--vary", "types.gun.tree=1", "not a number"},
        {"--vary", "sensors.eyes.cones.1.fov=1", "no entry '1'"},
        {"--vary", "sensors.eyes.cones.0.fov=300:400:50", "stopped at sensors.eyes.cones.0.fov=400"},
        {"--vary", "seed=1:9", "--seeds"},
        {"--shard", "0/4", "from 1 to N"},
        {"--plot", "a.pdf", ".png or .svg"},
        {"--detection", "some", "low, medium or high"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(picket(2, "sweep", "duel.yaml", cases[i][0], cases[i][1])->err, cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_from_gnu_parallel_merge_into_the_result_of_one_run),
        cmocka_unit_test(a_merge_needs_each_shard_of_one_sweep_once),
        cmocka_unit_test(a_run_of_a_sweep_is_the_run_of_the_edited_file),
        cmocka_unit_test(intervals_are_those_of_the_textbook),
        cmocka_unit_test(a_bad_plan_is_refused_before_any_work),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
