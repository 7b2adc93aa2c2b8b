#include "command.h"

#include "common/files.h"
#include "common/scenario.h"

#include <stdlib.h>
#include <string.h>

static const Option options[] = {
    {"output", OPTION_TEXT, "OUT", "Where to write it; by default FILE with .pack for its extension", .letter = 'o'},
};

static void name_after(const char *input, Buffer *out) {
    if (strncmp(input, "stock:", 6) == 0) input += 6;
    const char *dot = strrchr(input, '.');
    buffer_add_bytes(out, input, dot && dot > input && !strchr(dot, '/') ? (size_t)(dot - input) : strlen(input));
    buffer_add(out, ".pack");
}

static pk_status write_pack(const Scenario *scenario, const char *path, size_t *size, pk_error *error) {
    pk_status status = pk_pack_write(scenario->assets, scenario->level, NULL, NULL, 0, size, error);
    if (status != PK_ERROR_CAPACITY) return status;
    void *bytes = resize_or_exit(NULL, *size, 1);
    status = pk_pack_write(scenario->assets, scenario->level, NULL, bytes, *size, size, error);
    if (status == PK_OK) status = file_replace(path, bytes, *size, error);
    free(bytes);
    return status;
}

static int pack_to(const char *input, const char *path) {
    pk_error error;
    Scenario scenario = {0};
    pk_sandbox *sandbox = NULL;
    size_t size = 0;
    pk_status status = file_check_output(path, input, &error);
    if (status == PK_OK) status = scenario_open(input, &scenario, &error);
    if (status == PK_OK) status = scenario_check_output(&scenario, path, &error);
    /* Only what runs is packed. */
    if (status == PK_OK) status = scenario_start(&scenario, NULL, &sandbox, &error);
    pk_sandbox_destroy(sandbox);
    if (status == PK_OK) status = write_pack(&scenario, path, &size, &error);
    if (status == PK_OK) {
        print_warnings(scenario.assets);
        Buffer line = {0};
        buffer_add_safe(&line, path);
        buffer_format(&line, ": %zu bytes\n", size);
        buffer_flush(&line, stdout);
        buffer_free(&line);
    } else {
        print_failure(scenario.assets, &error);
    }
    scenario_close(&scenario);
    return status == PK_OK ? EXIT_OK : EXIT_BAD_INPUT;
}

static int pack(const Arguments *arguments) {
    const char *given = option_text(arguments, "output");
    Buffer path = {0};
    if (given)
        buffer_add(&path, given);
    else
        name_after(arguments->files[0], &path);
    int status = pack_to(arguments->files[0], path.text);
    buffer_free(&path);
    return status;
}

const Command command_pack = {.name = "pack",
                              .operands = "FILE",
                              .summary = "Puts assets and the baked level in one file that the core loads",
                              .options = options,
                              .option_count = PK_COUNT(options),
                              .min_files = 1,
                              .max_files = 1,
                              .run = pack};
