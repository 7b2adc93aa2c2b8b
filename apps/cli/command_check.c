#include "command.h"

#include "common/scenario.h"

static int check(const Arguments *arguments) {
    int status = EXIT_OK;
    Buffer line = {0};
    for (uint32_t i = 0; i < arguments->file_count; i++) {
        Scenario scenario;
        pk_sandbox *sandbox;
        if (!scenario_launch(arguments->files[i], NULL, &scenario, &sandbox)) {
            status = EXIT_BAD_INPUT;
            continue;
        }
        buffer_add_safe(&line, arguments->files[i]);
        uint32_t warnings = pk_assets_warning_count(scenario.assets);
        buffer_add(&line, ": ok");
        if (warnings) buffer_format(&line, ", with %u warning%s", warnings, warnings == 1 ? "" : "s");
        buffer_add(&line, "\n");
        buffer_flush(&line, stdout);
        pk_sandbox_destroy(sandbox);
        scenario_close(&scenario);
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
