/* Saves as bytes, with their checksums mended. The first byte chooses the game to load into. */
#include "fuzz.h"

static void make_seeds(SeedFn add) {
    for (uint32_t index = 0; index < SAVE_COUNT; index++) {
        Buffer seed = {0};
        Bytes save = full_game_save(index);
        buffer_add_bytes(&seed, &(uint8_t){(uint8_t)index}, 1);
        buffer_add_bytes(&seed, save.at, save.size);
        add(bytes_of_buffer(&seed));
        buffer_free(&seed);
    }
}

static bool run(Bytes input) {
    uint32_t index = take_byte(&input) % SAVE_COUNT;
    if (!input.size) return false;
    uint8_t *save = memcpy(allocate_or_exit(input.size, 1), input.at, input.size);
    mend_envelope(save, input.size);
    bool taken = load_and_step(index, (Bytes){save, input.size});
    free(save);
    return taken;
}

const FuzzTarget fuzz_save = {"save", make_seeds, run};
