/* libFuzzer's entry points: `fuzzer --target=NAME [--seeds=FOLDER] ...`. It ignores flags that start with two dashes.
 */
#include "fuzz.h"

#include "common/files.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *target;
static const char *seed_folder;

static void write_seed(Bytes seed) {
    static unsigned count;
    char path[PK_MAX_PATH];
    snprintf(path, sizeof path, "%s/seed-%u", seed_folder, count++);
    pk_error error;
    REQUIRE_THAT(file_replace(path, seed.at, seed.size, &error) == PK_OK, error.message);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = NULL;
    for (char **word = *argv; word < *argv + *argc; word++) {
        if (!strncmp(*word, "--target=", 9)) name = *word + 9;
        if (!strncmp(*word, "--seeds=", 8)) seed_folder = *word + 8;
    }
    target = fuzz_find_target(name);
    if (seed_folder) target->make_seeds(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target->run((Bytes){data, size});
    return 0;
}
