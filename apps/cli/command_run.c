#include "command.h"

#include "common/files.h"
#include "common/recording_file.h"
#include "common/scenario.h"
#include "json_lines.h"
#include "narrator.h"
#include "picket/threads.h"
#include "picture.h"
#include "run_stats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Option options[] = {
    {"json", OPTION_FLAG, NULL, "One JSON object a line"},
    {"quiet", OPTION_FLAG, NULL, "The end line only", .letter = 'q'},
    {"verbose", OPTION_FLAG, NULL, "Tells routine and repeated events too", .letter = 'v'},
    {"seconds", OPTION_NUMBER, "S", "The world time at which to end, in place of `duration`", 0, PK_MAX_SECONDS},
    {"seed", OPTION_WHOLE, "N", "In place of the scenario's `seed`", 0, MAX_WHOLE},
    {"threads", OPTION_WHOLE, "N", "Threads that share each step; the result is the same", 1, PK_MAX_WORKERS},
    {"sample", OPTION_NUMBER, "DT", "Gives every agent's state each DT seconds", 0.0001, PK_MAX_SECONDS},
    {"picture", OPTION_TEXT, "OUT", "Draws the run from above, as .png or .svg"},
    {"storey", OPTION_WHOLE, "N", "Draws only that storey, counted from 1 at the lowest", 1, 1e6},
    {"save", OPTION_TEXT, "OUT", "Saves the world at the end"},
    {"load", OPTION_TEXT, "SAVE", "Goes on from a save"},
    {"record", OPTION_TEXT, "OUT", "Writes a recording, for `picket why` and the studio"},
    {"stats", OPTION_FLAG, NULL, "Sums up the time and the work of the steps"},
};

/* The save comes first: it alone may replace the one that is loaded. */
static const char *const outputs[] = {"save", "picture", "record"};

typedef struct Run {
    const Arguments *arguments;
    pk_sandbox *sandbox;
    pk_world *world;
    Picture *picture;
    RecordingWriter recording;
    bool json, quiet, wants_stats, to_terminal;
    double sample, sampled_until;
    pk_body *bodies;
    uint32_t body_count;
    Buffer out;
    RunStats stats;
    Narrator narrator;
} Run;

static void write_out(Run *run) {
    if (run->to_terminal && run->out.size) progress_wipe();
    buffer_flush(&run->out, stdout);
}

static void list_bodies(Run *run) {
    pk_sandbox_get_bodies(run->sandbox, NULL, 0, sizeof *run->bodies, &run->body_count);
    run->bodies = resize_or_exit(run->bodies, run->body_count, sizeof *run->bodies);
    pk_sandbox_get_bodies(run->sandbox, run->bodies, run->body_count, sizeof *run->bodies, &run->body_count);
}

/* The number of the last sample that is due by now. */
static double samples_due(const Run *run) {
    return floor((pk_world_get_time(run->world) + 1e-6) / run->sample);
}

static void tell_states(Run *run) {
    if (run->quiet || run->sample == 0 || samples_due(run) <= run->sampled_until) return;
    run->sampled_until = samples_due(run);
    list_bodies(run);
    for (uint32_t i = 0; i < run->body_count; i++) {
        (run->json ? json_line_state : narrate_state)(&run->out, pk_world_get_time(run->world), &run->bodies[i]);
        write_out(run);
    }
}

static void tell_events(Run *run, const pk_event *events, uint32_t count) {
    for (uint32_t i = 0; i < count && !run->quiet;) {
        if (run->json)
            json_line_event(&run->out, run->sandbox, &events[i++]);
        else
            i += narrate_event(&run->narrator, &run->out, run->sandbox, &events[i], count - i);
        write_out(run);
    }
}

static void tell_end(Run *run) {
    double time = pk_world_get_time(run->world);
    uint64_t steps = pk_world_get_step_count(run->world), hash = pk_world_hash(run->world);
    if (run->json) {
        json_t *line = json_line_open(time, "end");
        json_object_set_new(line, "steps", json_integer((json_int_t)steps));
        json_object_set_new(line, "hash", json_sprintf("%016" PRIx64, hash));
        json_object_set_new(line, "winner", text_to_json(pk_sandbox_get_winner(run->sandbox)));
        if (run->wants_stats) json_object_set_new(line, "stats", run_stats_to_json(&run->stats));
        json_line_close(&run->out, line);
    } else {
        if (!run->quiet) {
            list_bodies(run);
            narrate_ending(&run->narrator, &run->out, run->sandbox, run->bodies, run->body_count);
        }
        if (run->wants_stats) run_stats_write_table(&run->stats, &run->out);
        buffer_format(&run->out, "End at %g s, after %" PRIu64 " steps. Hash %016" PRIx64 "\n", time, steps, hash);
    }
    write_out(run);
}

/* It stops early once nobody reads the output, unless there are files to write. */
static pk_status play(Run *run, bool writes_files, pk_error *error) {
    double start = pk_world_get_time(run->world);
    double end = option_number(run->arguments, "seconds", pk_sandbox_get_duration(run->sandbox));
    tell_states(run);
    while (!pk_sandbox_has_reached(run->sandbox, end) && (writes_files || !ferror(stdout))) {
        pk_status status = pk_sandbox_step(run->sandbox, error);
        if (status != PK_OK) return status;
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(run->sandbox, &count);
        tell_events(run, events, count);
        tell_states(run);
        if (run->picture) picture_observe(run->picture, events, count);
        if (run->wants_stats) run_stats_add(&run->stats, run->world);
        progress_show("running", (pk_world_get_time(run->world) - start) / (end - start));
    }
    return PK_OK;
}

static pk_status prepare(Run *run, pk_error *error) {
    const char *load = option_text(run->arguments, "load"), *picture = option_text(run->arguments, "picture");
    pk_status status = load ? scenario_load(run->sandbox, load, error) : PK_OK;
    if (status != PK_OK) return status;
    /* The run that made the save has told the states up to its end. */
    run->sampled_until = load && run->sample > 0 ? samples_due(run) : -1;
    pk_world_enable_event(run->world, PK_EVENT_ACTION, !run->quiet);
    pk_world_enable_event(run->world, PK_EVENT_DOOR, !run->quiet);
    for (pk_event_kind kind = PK_EVENT_OBSTACLE; kind <= PK_EVENT_CONNECTION_SWITCH; kind++)
        pk_world_enable_event(run->world, kind, !run->quiet);
    pk_world_enable_event(run->world, PK_EVENT_TOKEN, !run->quiet);
    pk_world_enable_event(run->world, PK_EVENT_SPOT, !run->quiet);
    if (picture) status = picture_create(run->world, picture, run->arguments->files[0], &run->picture, error);
    uint32_t storey = (uint32_t)option_number(run->arguments, "storey", 0);
    if (storey && !picture) status = pk_error_set(error, PK_ERROR_ARGUMENT, "--storey goes with --picture");
    if (storey && status == PK_OK) status = picture_set_storey(run->picture, storey, error);
    if (run->picture) picture_observe(run->picture, NULL, 0);
    const char *record = option_text(run->arguments, "record");
    return status == PK_OK && record ? recording_start(&run->recording, run->world, record, error) : status;
}

static pk_status perform(Run *run, pk_error *error) {
    const char *save = option_text(run->arguments, "save");
    pk_status status = prepare(run, error);
    if (status == PK_OK) status = play(run, save || run->picture || run->recording.recorder, error);
    progress_end();
    if (run->recording.recorder) {
        pk_status stopped = recording_stop(&run->recording, status == PK_OK ? error : NULL);
        if (status == PK_OK) status = stopped;
    }
    if (status == PK_OK && save) status = scenario_save(run->sandbox, save, error);
    if (status == PK_OK && run->picture) status = picture_write(run->picture, error);
    if (status == PK_OK) tell_end(run);
    return status;
}

static pk_status spare_inputs(const Arguments *arguments, const Scenario *scenario, pk_error *error) {
    pk_status status = PK_OK;
    for (uint32_t i = 0; status == PK_OK && i < PK_COUNT(outputs); i++) {
        const char *path = option_text(arguments, outputs[i]);
        status = scenario_check_output(scenario, path, error);
        if (status == PK_OK && path && i > 0) status = file_check_output(path, option_text(arguments, "load"), error);
    }
    return status;
}

static int run_scenario(const Arguments *arguments, const pk_world_def *world) {
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.world = world;
    def.has_seed = option_given(arguments, "seed");
    def.seed = (uint64_t)option_number(arguments, "seed", 0);
    Scenario scenario;
    pk_sandbox *sandbox;
    if (!scenario_launch(arguments->files[0], &def, &scenario, &sandbox)) return EXIT_BAD_INPUT;

    Run run = {.arguments = arguments,
               .sandbox = sandbox,
               .world = pk_sandbox_get_world(sandbox),
               .json = option_given(arguments, "json"),
               .quiet = option_given(arguments, "quiet"),
               .wants_stats = option_given(arguments, "stats"),
               .to_terminal = isatty(STDOUT_FILENO),
               .sample = option_number(arguments, "sample", 0),
               .narrator.verbose = option_given(arguments, "verbose")};
    pk_error error;
    pk_status status = spare_inputs(arguments, &scenario, &error);
    if (status == PK_OK) status = perform(&run, &error);
    if (status != PK_OK) complain("%s", error.message);
    if (run.picture) picture_destroy(run.picture);
    free(run.bodies);
    buffer_free(&run.out);
    pk_sandbox_destroy(sandbox);
    scenario_close(&scenario);
    return status == PK_OK ? EXIT_OK : EXIT_BAD_INPUT;
}

static int run_with_threads(const Arguments *arguments) {
    if (!check_outputs(arguments, outputs, PK_COUNT(outputs))) return EXIT_BAD_INPUT;
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    if (option_given(arguments, "stats")) world.clock = wall_seconds;
    pk_threads *threads = NULL;
    pk_error error;
    uint32_t count = (uint32_t)option_number(arguments, "threads", 1);
    if (count > 1 && pk_threads_create(count, &threads, &error) != PK_OK) {
        complain("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    if (threads) pk_threads_attach(threads, &world);
    int status = run_scenario(arguments, &world);
    pk_threads_destroy(threads);
    return status;
}

const Command command_run = {.name = "run",
                             .operands = "FILE",
                             .summary = "Simulates a scenario and prints its story",
                             .options = options,
                             .option_count = PK_COUNT(options),
                             .min_files = 1,
                             .max_files = 1,
                             .run = run_with_threads};
