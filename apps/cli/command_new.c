#include "command.h"

#include "common/files.h"
#include "common/schema.h"
#include "picket/text.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define USUAL_SCENARIO "night-watch"
#define SCHEMA_FILE "picket.schema.json"

static const Option options[] = {
    {"from", OPTION_TEXT, "NAME", "The stock scenario to start from; " USUAL_SCENARIO " by default"},
};

static const char *find_scenario(const char *name) {
    const char *names[256];
    uint32_t count = 0;
    if (!strncasecmp(name, "stock:", strlen("stock:"))) name += strlen("stock:");
    for (uint32_t i = 0; i < pk_stock_count() && count < PK_COUNT(names); i++) {
        if (strcmp(pk_stock_folder_at(i), "scenarios") != 0) continue;
        if (!strcasecmp(name, pk_stock_name_at(i))) return pk_stock_get_text(pk_stock_name_at(i));
        names[count++] = pk_stock_name_at(i);
    }
    complain_unknown("stock scenario", name, names, count);
    fputs("There are:", stderr);
    for (uint32_t i = 0; i < count; i++) fprintf(stderr, " %s", names[i]);
    fputc('\n', stderr);
    return NULL;
}

/* Makes each folder on the way to the file. */
static bool make_folders(char *file) {
    for (char *slash = strchr(file + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        bool made = mkdir(file, 0777) == 0 || errno == EEXIST;
        if (!made) complain("cannot make the folder %s: %s", file, strerror(errno));
        *slash = '/';
        if (!made) return false;
    }
    return true;
}

static bool is_free(const char *path) {
    struct stat info;
    if (lstat(path, &info) != 0) return true;
    complain("%s already exists; nothing was written", path);
    return false;
}

static bool write_project(const char *scenario, const char *scenario_path, const char *schema_path) {
    Buffer text = {0}, schema = {0};
    Format format;
    pk_error error;
    buffer_add(&text, "# yaml-language-server: $schema=" SCHEMA_FILE "\n");
    buffer_add(&text, scenario);
    pk_status status = format_describe(NULL, &format, &error);
    if (status == PK_OK) {
        buffer_add_json(&schema, format_schema(&format));
        buffer_add(&schema, "\n");
        status = file_replace(schema_path, schema.text, schema.size, &error);
    }
    if (status == PK_OK) status = file_replace(scenario_path, text.text, text.size, &error);
    if (status != PK_OK) complain("%s", error.message);
    format_free(&format);
    buffer_free(&text);
    buffer_free(&schema);
    return status == PK_OK;
}

static void print_next_steps(const char *path) {
    Buffer shown = {0};
    buffer_add_safe(&shown, path);
    printf("Made %s. To watch it and tune it:\n  picket studio %s\nTo check its expectations:\n  picket test %s\n",
           shown.text, shown.text, shown.text);
    buffer_free(&shown);
}

static int start_project(const Arguments *arguments) {
    const char *folder = arguments->files[0], *from = option_text(arguments, "from");
    if (!*folder) {
        complain("the folder's name is empty");
        return EXIT_BAD_INPUT;
    }
    const char *scenario = find_scenario(from ? from : USUAL_SCENARIO);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    Buffer scenario_path = {0}, schema_path = {0};
    buffer_format(&scenario_path, "%s%sscenario.yaml", folder, slash);
    buffer_format(&schema_path, "%s%s" SCHEMA_FILE, folder, slash);
    bool made = scenario && is_free(scenario_path.text) && is_free(schema_path.text) &&
                make_folders(scenario_path.text) && write_project(scenario, scenario_path.text, schema_path.text);
    if (made) print_next_steps(scenario_path.text);
    buffer_free(&scenario_path);
    buffer_free(&schema_path);
    return made ? EXIT_OK : EXIT_BAD_INPUT;
}

const Command command_new = {.name = "new",
                             .operands = "DIR",
                             .summary = "Starts a project in a folder, from a stock scenario",
                             .options = options,
                             .option_count = PK_COUNT(options),
                             .min_files = 1,
                             .max_files = 1,
                             .run = start_project};
