#include "command.h"

#include "common/list.h"
#include "json_lines.h"
#include "play/play.h"

#include <sys/stat.h>

/* With --json, the game as `picket run` would tell it, and what the window tells the player. */
typedef struct Printer {
    Buffer lines;
    double sample, sampled_at;
    LIST(pk_body) bodies;
} Printer;

static void flush(Printer *printer) {
    buffer_flush(&printer->lines, stdout);
    fflush(stdout);
}

static void print_step(void *user, const pk_sandbox *sandbox) {
    Printer *printer = user;
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(sandbox, &count);
    for (uint32_t i = 0; i < count; i++) json_line_event(&printer->lines, sandbox, &events[i]);
    double now = pk_world_get_time(pk_sandbox_get_world(sandbox));
    /* A load or a restart takes the time back. */
    if (printer->sample > 0 &&
        (now <= printer->sampled_at || pk_sandbox_has_reached(sandbox, printer->sampled_at + printer->sample))) {
        printer->sampled_at = now;
        LIST_FETCH(printer->bodies, pk_sandbox_get_bodies, sandbox);
        for (uint32_t i = 0; i < printer->bodies.count; i++)
            json_line_state(&printer->lines, now, &printer->bodies.at[i]);
    }
    flush(printer);
}

static void print_notice(void *user, double time, const char *text) {
    Printer *printer = user;
    json_t *line = json_line_open(time, "notice");
    json_object_set_new(line, "text", text_to_json(text));
    json_line_close(&printer->lines, line);
    flush(printer);
}

static bool check_folder(const Arguments *arguments, const char *option) {
    const char *path = option_text(arguments, option);
    struct stat info;
    if (!path || (stat(path, &info) == 0 && S_ISDIR(info.st_mode))) return true;
    complain("--%s: %s is not a folder", option, path);
    return false;
}

static int run_play(const Arguments *arguments) {
    if (!check_folder(arguments, "games") || !check_folder(arguments, "saves")) return EXIT_BAD_INPUT;
    Printer printer = {.sample = option_number(arguments, "sample", 0)};
    bool json = option_given(arguments, "json") || printer.sample > 0;
    bool played = play(&(PlayOptions){.path = arguments->file_count ? arguments->files[0] : NULL,
                                      .games = option_text(arguments, "games"),
                                      .folder = option_text(arguments, "saves"),
                                      .on_step = json ? print_step : NULL,
                                      .on_notice = json ? print_notice : NULL,
                                      .user = &printer});
    buffer_free(&printer.lines);
    free(printer.bodies.at);
    return played ? EXIT_OK : EXIT_BAD_INPUT;
}

static const Option options[] = {
    {"games", OPTION_TEXT, "FOLDER", "Takes the menu's games from there, so that edits to them show at once"},
    {"saves", OPTION_TEXT, "FOLDER", "Where quick saves and recordings go; by default the user's data folder"},
    {"json", OPTION_FLAG, NULL, "Prints events and notices, one JSON object a line"},
    {"sample", OPTION_NUMBER, "DT", "Also prints everyone's state this often", .min = 0.001, .max = PK_MAX_SECONDS},
};

const Command command_play = {.name = "play",
                              .operands = "[FILE]",
                              .summary = "Plays a game, or any scenario with an agent named player, in a window",
                              .options = options,
                              .option_count = PK_COUNT(options),
                              .max_files = 1,
                              .run = run_play};
