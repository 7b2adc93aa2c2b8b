#include "support/test.h"

#include "base/hash.h"

#include <ftw.h>
#include <unistd.h>

void test_near(double actual, double expected, double tolerance, const char *what, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance) return;
    print_error("%s is %.9g, not %.9g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void test_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

const char *test_data_path(const char *relative) {
    static char path[1024];
    const char *folder = getenv("PICKET_TEST_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : PICKET_SOURCE_DIR "/../shared/data", relative);
    if (access(path, R_OK) != 0) {
        print_message("no test data: %s\n", path);
        skip();
    }
    return path;
}

static char scratch_folder[] = "/tmp/picket-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *test_scratch_path(const char *name) {
    static char paths[16][512];
    static unsigned calls;
    if (!calls) {
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch);
    }
    char *path = paths[calls++ % 16];
    snprintf(path, sizeof paths[0], "%s/%s", scratch_folder, name);
    return path;
}

const char *test_write_file(const char *name, const void *data, size_t size) {
    const char *path = test_scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *test_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) fail_msg("cannot open %s", path);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *data = calloc(length + 1, 1);
    assert_int_equal(fread(data, 1, length, file), length);
    fclose(file);
    if (size) *size = length;
    return data;
}

uint32_t test_random_below(uint64_t *seed, uint32_t bound) {
    return pki_random_below(seed, bound);
}

float test_random_between(uint64_t *seed, float low, float high) {
    return low + (high - low) * pki_random_unit(seed);
}

static void *counting_reallocate(void *user, void *block, size_t size) {
    TestMemory *memory = user;
    if (!size) {
        memory->blocks -= block != NULL;
        free(block);
        return NULL;
    }
    if (++memory->calls == memory->fail_at) return NULL;
    memory->blocks += block == NULL;
    return realloc(block, size);
}

pk_allocator test_allocator(TestMemory *memory) {
    return (pk_allocator){counting_reallocate, memory};
}
