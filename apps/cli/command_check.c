#include "command.h"

#include "common/scenario.h"
#include "play/rules.h"

static bool is_sound(const char *path) {
    Scenario scenario;
    pk_error error;
    pk_sandbox *sandbox = NULL;
    pk_status status = scenario_open(path, &scenario, &error);
    if (status == PK_OK) {
        rules_read(scenario.assets, scenario.level, &(Rules){0});
        status = scenario_start(&scenario, NULL, &sandbox, &error);
    }
    if (status != PK_OK) print_failure(scenario.assets, &error);
    pk_sandbox_destroy(sandbox);
    scenario_close(&scenario);
    return status == PK_OK;
}

static int check(const Arguments *arguments) {
    int status = EXIT_OK;
    Buffer line = {0};
    for (uint32_t i = 0; i < arguments->file_count; i++) {
        if (!is_sound(arguments->files[i])) {
            status = EXIT_BAD_INPUT;
            continue;
        }
        buffer_add_safe(&line, arguments->files[i]);
        buffer_add(&line, ": ok\n");
        buffer_flush(&line, stdout);
    }
    buffer_free(&line);
    return status;
}

const Command command_check = {.name = "check",
                               .operands = "FILE...",
                               .summary = "Validates files, and lists every problem with its place",
                               .min_files = 1,
                               .max_files = UINT32_MAX,
                               .run = check};
