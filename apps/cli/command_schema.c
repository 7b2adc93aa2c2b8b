#include "command.h"

#include "common/scenario.h"
#include "common/schema.h"

static const Option options[] = {
    {"markdown", OPTION_FLAG, NULL, "Prints tables of every key, node, action and input instead"},
};

static int print_schema(const Arguments *arguments) {
    Scenario game = {0};
    Format format = {0};
    Buffer text = {0};
    pk_error error;
    bool printed = false;
    if (arguments->file_count && scenario_read(arguments->files[0], &game, &error) != PK_OK) {
        print_failure(game.assets, &error);
    } else if (format_describe(game.assets, &format, &error) != PK_OK) {
        print_failure(format.assets, &error);
    } else if (option_given(arguments, "markdown")) {
        format_write_tables(&format, &text);
        buffer_flush(&text, stdout);
        printed = true;
    } else {
        json_t *schema = format_schema(&format);
        json_dumpf(schema, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
        putchar('\n');
        json_decref(schema);
        printed = true;
    }
    buffer_free(&text);
    format_free(&format);
    scenario_close(&game);
    return printed ? EXIT_OK : EXIT_BAD_INPUT;
}

const Command command_schema = {.name = "schema",
                                .operands = "[FILE]",
                                .summary = "Prints the JSON Schema of asset files, with what FILE's manifest declares",
                                .options = options,
                                .option_count = PK_COUNT(options),
                                .max_files = 1,
                                .run = print_schema};
