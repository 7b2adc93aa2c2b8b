/* Fuzz targets, one for each reader. libfuzzer.c runs them under libFuzzer, and driver.c under any compiler. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "common/buffer.h"
#include "picket/text.h"
#include "support/full_game.h"
#include "support/tour.h"

#include <stdlib.h>
#include <string.h>

typedef struct Bytes {
    const uint8_t *at;
    size_t size;
} Bytes;

typedef void (*SeedFn)(Bytes seed);

typedef struct FuzzTarget {
    const char *name;
    /* Makes valid inputs from the stock content, so that they follow it as it changes. */
    void (*make_seeds)(SeedFn add);
    /* Returns whether the reader took the input. It aborts if something is wrong. */
    bool (*run)(Bytes input);
} FuzzTarget;

/* Each fuzz_NAME.c defines `fuzz_NAME`. */
#define TARGET(name) extern const FuzzTarget fuzz_##name;
#include "targets.inc"
#undef TARGET

/* Ends the program with the list of names if there is none. */
const FuzzTarget *fuzz_find_target(const char *name);

static inline Bytes bytes_of_text(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

static inline Bytes bytes_of_buffer(const Buffer *buffer) {
    return (Bytes){(const uint8_t *)buffer->text, buffer->size};
}

/* Takes the first byte off, or gives zero. */
uint8_t take_byte(Bytes *bytes);
/* Gives a pack or a save the length and the checksum of its body. */
void mend_envelope(uint8_t *bytes, size_t size);

/* Fails past 64 MiB, so that a large job is cut short and tests that path instead. */
extern const pk_allocator fuzz_allocator;

/* Serves `input` as the file `name`, and what follows a form feed in it as any other. The disk is never read. */
typedef struct FuzzFiles {
    const char *name;
    Bytes input;
} FuzzFiles;

pk_files *fuzz_files_create(FuzzFiles *files);

/* Calls `visit` with each stock file, and with the full game. */
void each_scenario_text(SeedFn visit);
/* A scenario that must be valid. The caller destroys both. */
pk_assets *open_scenario(Bytes text, pk_level **level);
/* The full game at its start; with `tickets`, the host answers the queries. The caller destroys it. */
pk_sandbox *start_full_game(bool tickets);
/* Adds its save to `out`; false if memory ran out. */
bool save_world(const pk_world *world, Buffer *out);

/* Steps a few times and looks at everything. */
void step_and_tour(pk_sandbox *sandbox, uint32_t steps);
/* Starts a scenario, steps it, and requires that its save loads. False if it is refused. */
bool play_scenario(pk_assets *assets, const pk_level *level);
/* Asks a level for rays, paths and drawings, and requires that its pack reads back. */
void probe_level(const pk_level *level);
/* Imports `input` as the level file `name`, with further `keys`, and probes the level. False if it is refused. */
bool import_level(const char *name, const char *keys, Bytes input);

/* The full game's save at one of `SAVE_COUNT` moments, which lasts for ever. */
enum {
    SAVE_COUNT = 6
};
Bytes full_game_save(uint32_t index);
/* Loads into the game that made save number `index`, then steps it. A refusal must leave the world as it was. */
bool load_and_step(uint32_t index, Bytes save);

#endif
