/* `fuzz_driver TARGET COUNT [SEED]` runs a target on its seeds, on the inputs under found/TARGET that once broke it,
 * and on COUNT seeded mutations. It needs no libFuzzer. The input in hand is kept in a file, for after a crash. */
#include "fuzz.h"

#include "base/hash.h"
#include "common/files.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

static Buffer seeds[256];
static uint32_t seed_count;
static uint64_t stream = 1;

static void keep_seed(Bytes seed) {
    REQUIRE(seed_count < PK_COUNT(seeds) && seed.size);
    buffer_add_bytes(&seeds[seed_count++], seed.at, seed.size);
}

static size_t below(size_t bound) {
    return pki_random_below(&stream, (uint32_t)bound);
}

static void splice(Buffer *input, size_t at, size_t removed, Bytes added) {
    Buffer result = {0};
    buffer_add_bytes(&result, input->text, at);
    buffer_add_bytes(&result, added.at, added.size);
    buffer_add_bytes(&result, input->text + at + removed, input->size - at - removed);
    buffer_free(input);
    *input = result;
}

static void mutate(Buffer *input) {
    static const char *const numbers[] = {"0", "-1", "1e-30", "0.5", "255", "65536", "1000000", "4294967296", "1e39"};
    if (!input->size) return;
    size_t at = below(input->size), span = below(input->size - at < 16 ? input->size - at : 16) + 1;
    const Buffer *other = &seeds[below(seed_count)];
    size_t from = below(other->size), taken = other->size - from < span ? other->size - from : span;
    Bytes borrowed = {(const uint8_t *)other->text + from, taken};
    uint8_t *byte = (uint8_t *)input->text + at;
    switch (below(8)) {
    case 0: *byte ^= (uint8_t)(1 << below(8)); break;
    case 1: *byte = (uint8_t)below(256); break;
    case 2: *byte += (uint8_t)(below(5) - 2); break;
    case 3: splice(input, at, span, (Bytes){byte, 0}); break;
    case 4: splice(input, at, below(2) * span, borrowed); break;
    case 5: memcpy(byte, borrowed.at, taken); break;
    default:
        at += strcspn(input->text + at, "0123456789");
        splice(input, at, strspn(input->text + at, "0123456789."), bytes_of_text(numbers[below(PK_COUNT(numbers))]));
    }
}

/* From a block of exactly its size, so that a sanitizer sees a read past the end. */
static bool run_input(const FuzzTarget *target, const Buffer *input, int kept) {
    REQUIRE(pwrite(kept, input->text, input->size, 0) == (ssize_t)input->size && !ftruncate(kept, (off_t)input->size));
    uint8_t *bytes = memcpy(allocate_or_exit(input->size + !input->size, 1), input->text, input->size);
    bool taken = target->run((Bytes){bytes, input->size});
    free(bytes);
    return taken;
}

static void run_found_inputs(const FuzzTarget *target, int kept) {
    char pattern[PK_MAX_PATH];
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/found/%s/*", PICKET_SOURCE_DIR, target->name);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Buffer input = {0};
        REQUIRE(file_read(found.gl_pathv[i], &input, NULL) == PK_OK);
        run_input(target, &input, kept);
        buffer_free(&input);
    }
    globfree(&found);
}

int main(int argc, char **argv) {
    const FuzzTarget *target = fuzz_find_target(argc > 2 ? argv[1] : NULL);
    unsigned long count = strtoul(argv[2], NULL, 10), seeds_taken = 0, mutations_taken = 0;
    if (argc > 3) stream = strtoull(argv[3], NULL, 10);
    char path[PK_MAX_PATH];
    snprintf(path, sizeof path, "%s/tests/fuzz-%s.input", PICKET_BINARY_DIR, target->name);
    fprintf(stderr, "after a failure, the input is in %s\n", path);
    int kept = open(path, O_WRONLY | O_CREAT, 0666);
    target->make_seeds(keep_seed);
    for (uint32_t i = 0; i < seed_count; i++) {
        bool taken = run_input(target, &seeds[i], kept);
        if (!taken) printf("seed %u is refused\n", i);
        seeds_taken += taken;
    }
    run_found_inputs(target, kept);
    for (unsigned long i = 0; i < count; i++) {
        Buffer input = {0};
        const Buffer *seed = &seeds[below(seed_count)];
        buffer_add_bytes(&input, seed->text, seed->size);
        for (size_t left = below(3) + 1; left; left--) mutate(&input);
        mutations_taken += run_input(target, &input, kept);
        buffer_free(&input);
    }
    printf("%s took %lu of %u seeds and %lu of %lu mutations\n", target->name, seeds_taken, seed_count, mutations_taken,
           count);
    close(kept);
    remove(path);
    /* Otherwise the target has stopped reaching past its reader's first checks. */
    return 2 * seeds_taken > seed_count && (mutations_taken || !count) ? 0 : 1;
}
