/* The query files of `picket path`. */
#include "fuzz.h"

#include "cli/path_queries.h"
#include "support/test.h"

static void make_seeds(SeedFn add) {
    add(bytes_of_text("1.5 1.5 9 2\n# across\n\n1 0 1 4 0.5 -4e0 # up\n"));
    add(bytes_of_text("\xEF\xBB\xBFRoutes\r\nname;start x;start z;goal x;goal z\r\n\"a;b\";1,5;2;-3;4\r\n"));
    add(bytes_of_text("x1,y1,z1,x2,y2,z2\n1,0,2,3,0,4\n"));
    add(bytes_of_text("(1, 2) (3, 4)\n[1,2],[3,4]\n1\t2\t3\t4\t\n"));
}

static bool run(Bytes input) {
    /* It prints each mistake. */
    static FILE *nowhere;
    if (!nowhere) nowhere = fopen("/dev/null", "w");
    const char *path = test_write_file("queries", input.at, input.size);
    FILE *errors = stderr;
    stderr = nowhere;
    PathQueries queries;
    bool taken = path_queries_read(path, &queries);
    stderr = errors;
    /* A file system may flush a file that is overwritten, which is slow. */
    remove(path);
    for (size_t i = 0; taken && i < queries.count; i++) {
        const PathQuery *query = &queries.at[i];
        REQUIRE(query->line && isfinite(query->from.x + query->from.z + query->to.x + query->to.z));
    }
    free(queries.at);
    return taken;
}

const FuzzTarget fuzz_queries = {"queries", make_seeds, run};
