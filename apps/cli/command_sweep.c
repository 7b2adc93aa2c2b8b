#include "command.h"

#include "common/files.h"
#include "picket/threads.h"
#include "sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_SEEDS 20

/* Those that plan a sweep come first. */
static const Option options[] = {
    {"vary", OPTION_TEXTS, "PATH=VALUES", "A number to vary, as types.guard.speed=2:5:0.5 or =2,3,5; may be repeated"},
    {"seeds", OPTION_WHOLE, "N", "How many seeds to run at each point; 20 by default", 1, SWEEP_MAX_RUNS},
    {"seed", OPTION_WHOLE, "N", "The first seed, in place of the scenario's", 0, MAX_WHOLE - SWEEP_MAX_RUNS},
    {"seconds", OPTION_NUMBER, "S", "How long each run is, in place of `duration`", 0, PK_MAX_SECONDS},
    {"detection", OPTION_TEXT, "LEVEL", "The awareness of an enemy that counts: low, medium or high (the default)"},
    {"threads", OPTION_WHOLE, "N", "Runs at once; by default one a core", 1, PK_MAX_WORKERS},
    {"shard", OPTION_TEXT, "I/N", "Does only part I of N, from 1, and writes it for --merge"},
    {"output", OPTION_TEXT, "OUT", "Where the shard goes, in place of standard output", .letter = 'o'},
    {"merge", OPTION_FLAG, NULL, "The files are the shards of a sweep: reports on them as one"},
    {"csv", OPTION_TEXT, "OUT", "Writes the table as CSV"},
    {"runs", OPTION_TEXT, "OUT", "Writes a line of CSV for each run"},
    {"plot", OPTION_TEXT, "OUT", "Draws the table, as .png or .svg"},
};
#define PLANNING_OPTIONS 8

static const char *const outputs[] = {"output", "csv", "runs", "plot"};

static pk_status check_mode(const Arguments *arguments, pk_error *error) {
    bool merge = option_given(arguments, "merge"), shard = option_given(arguments, "shard");
    for (uint32_t i = 0; i < PK_COUNT(options); i++) {
        const char *name = options[i].name;
        if (!option_given(arguments, name)) continue;
        if (merge && i < PLANNING_OPTIONS)
            return pk_error_set(error, PK_ERROR_ARGUMENT, "--%s does not go with --merge: the shards hold the plan",
                                name);
        if (shard && !merge && i >= PLANNING_OPTIONS)
            return pk_error_set(error, PK_ERROR_ARGUMENT,
                                "--%s needs the whole sweep: give it to --merge, not to a shard", name);
    }
    if (!shard && option_given(arguments, "output"))
        return pk_error_set(error, PK_ERROR_ARGUMENT,
                            "--output is for a --shard; results go to --csv, --runs and --plot");
    if (!merge && arguments->file_count > 1)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "a sweep is of one scenario; to join shards, add --merge");
    return PK_OK;
}

static pk_status read_shard(const char *text, Sweep *sweep, pk_error *error) {
    char *slash, *end = NULL;
    unsigned long number = strtoul(text, &slash, 10), count = *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    if (!end || *end || number < 1 || number > count || count > SWEEP_MAX_SHARDS)
        return pk_error_set(error, PK_ERROR_ARGUMENT,
                            "--shard must be I/N, with I from 1 to N and N at most %d, not '%s'", SWEEP_MAX_SHARDS,
                            text);
    sweep->shard = (uint32_t)number - 1;
    sweep->shard_count = (uint32_t)count;
    return PK_OK;
}

static pk_status read_detection(const char *text, pk_awareness *out, pk_error *error) {
    for (*out = PK_AWARENESS_HIGH; *out != PK_AWARENESS_NONE; --*out)
        if (!text || strcasecmp(text, pk_awareness_text(*out)) == 0) return PK_OK;
    return pk_error_set(error, PK_ERROR_ARGUMENT, "--detection must be low, medium or high, not '%s'", text);
}

static pk_status plan(const Arguments *arguments, Sweep *sweep, SweepSettings *settings, pk_error *error) {
    const char *shard = option_text(arguments, "shard"), *slash = strrchr(arguments->files[0], '/');
    sweep->title = copy_or_exit(slash ? slash + 1 : arguments->files[0]);
    sweep->seed_count = (uint32_t)option_number(arguments, "seeds", DEFAULT_SEEDS);
    settings->seconds = option_number(arguments, "seconds", NAN);
    settings->threads = (uint32_t)option_number(arguments, "threads", pk_threads_available());
    pk_status status = read_shard(shard ? shard : "1/1", sweep, error);
    if (status == PK_OK) status = read_detection(option_text(arguments, "detection"), &settings->detection, error);
    for (uint32_t i = 0; status == PK_OK && option_text_at(arguments, "vary", i); i++)
        status = sweep_add_axis(sweep, option_text_at(arguments, "vary", i), error);
    return status == PK_OK ? sweep_lay_out(sweep, error) : status;
}

static bool execute(const Arguments *arguments, Sweep *sweep, const SweepSettings *settings) {
    Scenario scenario;
    pk_sandbox *sandbox;
    if (!scenario_launch(arguments->files[0], NULL, &scenario, &sandbox)) return false;
    sweep->expectation_count = pk_checker_count(pk_sandbox_get_checker(sandbox));
    pk_sandbox_destroy(sandbox);
    sweep->first_seed = (uint64_t)option_number(arguments, "seed", scenario_seed(&scenario));
    pk_error error;
    pk_status status = PK_OK;
    for (uint32_t i = 0; status == PK_OK && i < PK_COUNT(outputs); i++)
        status = scenario_check_output(&scenario, option_text(arguments, outputs[i]), &error);
    if (status != PK_OK) complain("%s", error.message);
    bool done = status == PK_OK && sweep_run(sweep, &scenario, settings);
    scenario_close(&scenario);
    return done;
}

/* To standard output if there is no path. */
static pk_status deliver(Buffer *text, const char *path, pk_error *error) {
    pk_status status = path ? file_replace(path, text->text, text->size, error) : PK_OK;
    if (!path) buffer_flush(text, stdout);
    buffer_free(text);
    return status;
}

static pk_status report(const Arguments *arguments, const Sweep *sweep, pk_error *error) {
    Buffer text = {0};
    if (option_given(arguments, "shard")) {
        sweep_write_shard(sweep, &text);
        return deliver(&text, option_text(arguments, "output"), error);
    }
    const char *csv = option_text(arguments, "csv"), *runs = option_text(arguments, "runs");
    const char *plot = option_text(arguments, "plot");
    Summary summary = sweep_summarise(sweep);
    sweep_write_table(sweep, &summary, &text);
    pk_status status = deliver(&text, NULL, error);
    fflush(stdout);
    if (csv) {
        sweep_write_csv(sweep, &summary, &text);
        status = deliver(&text, csv, error);
    }
    if (runs && status == PK_OK) {
        sweep_write_runs_csv(sweep, &text);
        status = deliver(&text, runs, error);
    }
    if (plot && status == PK_OK) status = sweep_plot(sweep, &summary, plot, error);
    summary_free(&summary);
    return status;
}

static int run_sweep(const Arguments *arguments) {
    if (!check_outputs(arguments, outputs, PK_COUNT(outputs))) return EXIT_BAD_INPUT;
    Sweep sweep = {0};
    SweepSettings settings = {0};
    pk_error error;
    bool merge = option_given(arguments, "merge");
    const char *plot = option_text(arguments, "plot");
    pk_status status = check_mode(arguments, &error);
    if (status == PK_OK)
        status = merge ? sweep_merge(&sweep, arguments->files, arguments->file_count, &error)
                       : plan(arguments, &sweep, &settings, &error);
    if (status == PK_OK && plot) status = sweep_check_plot(&sweep, plot, &error);
    bool ready = status == PK_OK && (merge || execute(arguments, &sweep, &settings));
    if (ready) status = report(arguments, &sweep, &error);
    if (status != PK_OK) complain("%s", error.message);
    sweep_free(&sweep);
    return ready && status == PK_OK ? EXIT_OK : EXIT_BAD_INPUT;
}

const Command command_sweep = {.name = "sweep",
                               .operands = "FILE",
                               .summary =
                                   "Runs a scenario over seeds and ranges of its numbers, and sums up the outcomes",
                               .options = options,
                               .option_count = PK_COUNT(options),
                               .min_files = 1,
                               .max_files = UINT32_MAX,
                               .run = run_sweep};
