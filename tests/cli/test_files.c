#include "common/files.h"
#include "program.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int interruption;

static void interrupt(int number) {
    (void)number;
    raise(interruption);
}

/* A limit on the size of files makes the kernel signal the writer in mid-write, which is where the test interrupts. */
static void an_interrupted_write_leaves_the_old_file_and_no_other(void **state) {
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    static const char bytes[4096];
    test_write_file("kept", "old", 3);
    for (uint32_t i = 0; i < PK_COUNT(signals); i++) {
        pid_t child = fork();
        if (!child) {
            interruption = signals[i];
            signal(interruption, SIG_DFL);
            signal(SIGXFSZ, interrupt);
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
            file_replace("kept", bytes, sizeof bytes, NULL);
            _exit(0);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
        glob_t litter;
        assert_int_equal(glob(".picket-*", 0, NULL, &litter), GLOB_NOMATCH);
        char *kept = test_read_file("kept", NULL);
        assert_string_equal(kept, "old");
        free(kept);
    }
}

static const Output *ask(int status, const char *queries) {
    write_scenario("plane.yaml", "");
    test_write_file("queries", queries, strlen(queries));
    return picket(status, "path", "plane.yaml", "--queries", "queries", "--json");
}

static void every_documented_form_of_a_query_gives_the_same_path(void **state) {
    (void)state;
    static const char *const forms[] = {"1.5 2 4.5 6",
                                        "1.5,2,4.5,6",
                                        "1.5, 2, 4.5, 6",
                                        "1.5,2 4.5,6",
                                        "1.5,0,2 4.5,0,6",
                                        "(1.5, 2) (4.5, 6)",
                                        "[1.5,2], [4.5,6]",
                                        "1,5 2 4,5 6",
                                        "1,5;2;4,5;6",
                                        "\"1,5\",2,\"4,5\",6",
                                        "\xEF\xBB\xBFRoutes 2\r\n\r\n# one\r\n1.5\t2\t4.5\t6 # two\r\n",
                                        "goal_x,goal_z,name,start x,Start Z\n4.5,6,north gate,1.5,2"};
    for (uint32_t i = 0; i < PK_COUNT(forms); i++)
        assert_contains(ask(0, forms[i])->out, "\"length\": 5, \"points\": [[1.5, 0, 2], [4.5, 0, 6]]");
}

static void a_query_that_could_be_misread_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"1,5 2,5 3,5", "queries:1:2: this row is ambiguous"},
                                           {"1,5;2,5;3,5", "ambiguous"},
                                           {"1,5, 2,5, 3,5", "ambiguous"},
                                           {"1 2 3 4\n1 2 3,5", "queries:2:6: this row is ambiguous"},
                                           {"1,,3,4,5", "a value is missing"},
                                           {"1 2 3", "3 values"},
                                           {"1 2 3 4\n#N/A 2 3 4", "not a plain number"},
                                           {"\u22121 \u22122 3 4\n1 2 3 4", "not a plain number"}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) assert_contains(ask(2, cases[i][0])->err, cases[i][1]);
}

static void no_output_replaces_a_tileset(void **state) {
    (void)state;
    static const char map[] = "<map orientation='orthogonal' width='2' height='1' tilewidth='16' tileheight='16'>"
                              "<tileset firstgid='1' source='t.tsx'/>"
                              "<layer name='rock' width='2' height='1'><data encoding='csv'>1,0</data></layer></map>";
    static const char tileset[] = "<tileset name='t' tilewidth='16' tileheight='16' tilecount='1'/>";
    test_write_file("m.tmx", map, strlen(map));
    test_write_file("t.tsx", tileset, strlen(tileset));
    write_scenario("tiled.yaml", "level: {file: m.tmx, walls: rock}");
    assert_contains(picket(2, "run", "tiled.yaml", "--save", "t.tsx")->err, "which is the input");
    assert_contains(picket(2, "pack", "tiled.yaml", "-o", "t.tsx")->err, "which is the input");
    assert_contains(picket(2, "sweep", "tiled.yaml", "--csv", "t.tsx")->err, "which is the input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_write_leaves_the_old_file_and_no_other),
        cmocka_unit_test(every_documented_form_of_a_query_gives_the_same_path),
        cmocka_unit_test(a_query_that_could_be_misread_is_refused),
        cmocka_unit_test(no_output_replaces_a_tileset),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
