/* Where the targets get their memory, files and scenarios. */
#include "fuzz.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "common/files.h"
#include "picket/bake.h"

#include <malloc.h>

const FuzzTarget *fuzz_find_target(const char *name) {
#define TARGET(name) &fuzz_##name,
    static const FuzzTarget *const targets[] = {
#include "targets.inc"
    };
    for (uint32_t i = 0; name && i < PK_COUNT(targets); i++)
        if (!strcmp(targets[i]->name, name)) return targets[i];
    fputs("name one of these targets:", stderr);
    for (uint32_t i = 0; i < PK_COUNT(targets); i++) fprintf(stderr, " %s", targets[i]->name);
    fputs("\n", stderr);
    exit(2);
}

uint8_t take_byte(Bytes *bytes) {
    if (!bytes->size) return 0;
    bytes->size--;
    return *bytes->at++;
}

void mend_envelope(uint8_t *bytes, size_t size) {
    if (size < ENVELOPE_SIZE) return;
    pki_store_le(bytes + 12, size - ENVELOPE_SIZE, 8);
    pki_store_le(bytes + 20, pki_hash_bytes(bytes + ENVELOPE_SIZE, size - ENVELOPE_SIZE), 8);
}

static void *capped_reallocate(void *unused, void *block, size_t size) {
    (void)unused;
    static size_t held;
    size_t others = held - malloc_usable_size(block);
    if (size && others + size > (size_t)64 << 20) return NULL;
    if (!size) free(block);
    block = size ? resize_or_exit(block, size, 1) : NULL;
    held = others + malloc_usable_size(block);
    return block;
}

const pk_allocator fuzz_allocator = {capped_reallocate, NULL};

static bool supply_file(void *user, const char *path, const void **data, size_t *size) {
    const FuzzFiles *files = user;
    Bytes input = files->input;
    const uint8_t *feed = input.size ? memchr(input.at, '\f', input.size) : NULL;
    size_t first = feed ? (size_t)(feed - input.at) : input.size;
    bool is_first = !strcmp(path, files->name);
    *data = is_first || !feed ? input.at : feed + 1;
    *size = is_first ? first : input.size - first - (feed != NULL);
    return true;
}

pk_files *fuzz_files_create(FuzzFiles *files) {
    return pk_files_create(supply_file, files);
}

static Bytes full_game_text(void) {
    static Buffer text;
    if (!text.size) REQUIRE(file_read(FULL_GAME_PATH, &text, NULL) == PK_OK);
    return bytes_of_buffer(&text);
}

void each_scenario_text(SeedFn visit) {
    for (uint32_t i = 0; i < pk_stock_count(); i++) visit(bytes_of_text(pk_stock_get_text(pk_stock_name_at(i))));
    visit(full_game_text());
}

pk_assets *open_scenario(Bytes text, pk_level **level) {
    pk_assets *assets = pk_assets_create(NULL);
    REQUIRE(pk_text_parse(assets, "seed.yaml", (const char *)text.at, text.size) == PK_OK);
    REQUIRE(pk_bake_level(assets, NULL, level) == PK_OK);
    return assets;
}

pk_sandbox *start_full_game(bool tickets) {
    static pk_assets *assets;
    static pk_level *level;
    if (!assets) assets = open_scenario(full_game_text(), &level);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = fuzz_allocator;
    pk_sandbox *sandbox;
    pk_error error;
    REQUIRE_THAT(full_game_start(assets, level, &def, NULL, &sandbox, &error) == PK_OK, error.message);
    for (pk_query_kind kind = 0; tickets && kind <= PK_QUERY_PATH; kind++)
        REQUIRE(pk_world_set_answerer(pk_sandbox_get_world(sandbox), kind, PK_ANSWERER_TICKET, NULL, NULL) == PK_OK);
    return sandbox;
}

bool save_world(const pk_world *world, Buffer *out) {
    static uint8_t bytes[4 << 20];
    size_t size;
    pk_status status = pk_world_save(world, bytes, sizeof bytes, &size);
    REQUIRE(status == PK_OK || status == PK_ERROR_MEMORY || status == PK_ERROR_CAPACITY);
    if (status == PK_OK) buffer_add_bytes(out, bytes, size);
    return status == PK_OK;
}
