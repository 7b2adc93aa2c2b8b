#include "command.h"

#include "common/recording_file.h"
#include "common/scenario.h"
#include "replay.h"

#include <math.h>
#include <string.h>

static const Option options[] = {
    {"seed", OPTION_WHOLE, "N", "In place of each scenario's `seed`", 0, MAX_WHOLE},
    {"recording", OPTION_TEXT, "REC", "Checks the `expect` sections against a recording, and runs nothing"},
    {"verbose", OPTION_FLAG, NULL, "Lists the expectations that were met too", .letter = 'v'},
};

static void add_indented(Buffer *out, const char *text) {
    Buffer line = {0};
    while (*text) {
        size_t size = strcspn(text, "\n");
        buffer_clear(&line);
        buffer_add_bytes(&line, text, size);
        buffer_add(out, "    ");
        buffer_add_safe(out, line.text);
        buffer_add(out, "\n");
        text += size + (text[size] != 0);
    }
    buffer_free(&line);
}

/* `cut_at` is where a recording was cut short, or NaN. */
static int report(const Arguments *arguments, const char *path, pk_checker *checker, double cut_at) {
    Buffer out = {0};
    uint32_t met = 0, count = pk_checker_count(checker);
    for (uint32_t i = 0; i < count; i++) {
        pk_verdict verdict;
        if (pk_checker_get_verdict(checker, i, &verdict, sizeof verdict) != PK_OK) continue;
        bool unproven = verdict.open && !isnan(cut_at);
        if (unproven) verdict.met = false;
        met += verdict.met;
        if (verdict.met && !option_given(arguments, "verbose")) continue;
        buffer_add_safe(&out, verdict.file ? verdict.file : path);
        if (verdict.file) buffer_format(&out, ":%u:%u", verdict.line, verdict.column);
        buffer_add(&out, verdict.met ? ": met: " : ": expected: ");
        buffer_add_safe(&out, verdict.claim);
        buffer_add(&out, "\n");
        if (unproven)
            buffer_format(&out, "    it cannot be confirmed: the recording was cut short at %g s\n", cut_at);
        else
            add_indented(&out, verdict.outcome);
    }
    buffer_add_safe(&out, path);
    if (count)
        buffer_format(&out, ": %s, %u of %u met\n", met == count ? "ok" : "FAILED", met, count);
    else
        buffer_add(&out, ": ran, but has no `expect` section to check\n");
    buffer_flush(&out, stdout);
    buffer_free(&out);
    return met == count ? EXIT_OK : EXIT_UNMET;
}

static int test_scenario(const Arguments *arguments, const char *path) {
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.has_seed = option_given(arguments, "seed");
    def.seed = (uint64_t)option_number(arguments, "seed", 0);
    Scenario scenario;
    pk_sandbox *sandbox;
    if (!scenario_launch(path, &def, &scenario, &sandbox)) return EXIT_BAD_INPUT;
    pk_error error;
    pk_status status = PK_OK;
    double duration = pk_sandbox_get_duration(sandbox);
    while (status == PK_OK && !pk_sandbox_has_reached(sandbox, duration)) {
        status = pk_sandbox_step(sandbox, &error);
        progress_show("testing", pk_world_get_time(pk_sandbox_get_world(sandbox)) / duration);
    }
    progress_end();
    if (status != PK_OK) complain("%s", error.message);
    int result = status == PK_OK ? report(arguments, path, pk_sandbox_get_checker(sandbox), NAN) : EXIT_BAD_INPUT;
    pk_sandbox_destroy(sandbox);
    scenario_close(&scenario);
    return result;
}

static int test_recording(const Arguments *arguments, const char *path, pk_recording *recording) {
    Scenario scenario;
    Replay replay = {.recording = recording};
    pk_error error;
    pk_status status = scenario_read(path, &scenario, &error);
    if (status == PK_OK) status = replay_check(&replay, scenario.assets, &error);
    if (status == PK_OK && !pk_checker_count(replay.checker))
        status = pk_error_set(&error, PK_ERROR_NOT_FOUND, "%s has no `expect` section to hold the recording to", path);
    if (status != PK_OK) print_failure(scenario.assets, &error);
    pk_recording_info info;
    pk_recording_get_info(recording, &info, sizeof info);
    int result =
        status == PK_OK ? report(arguments, path, replay.checker, info.complete ? NAN : info.end) : EXIT_BAD_INPUT;
    replay_free(&replay);
    scenario_close(&scenario);
    return result;
}

static bool open_recording(const Arguments *arguments, pk_recording **out) {
    const char *path = option_text(arguments, "recording");
    if (option_given(arguments, "seed")) {
        complain("--seed does not go with --recording, which runs nothing");
        return false;
    }
    pk_recording_def def;
    pk_recording_def_init(&def, sizeof def);
    def.file_axes = 1;
    pk_error error;
    if (recording_open(path, &def, out, &error) != PK_OK) {
        complain("%s", error.message);
        return false;
    }
    pk_recording_info info;
    if (pk_recording_get_info(*out, &info, sizeof info) == PK_OK && !info.complete)
        complain("%s is not complete: it is checked up to %g s", path, info.end);
    return true;
}

static int test(const Arguments *arguments) {
    pk_recording *recording = NULL;
    if (option_given(arguments, "recording") && !open_recording(arguments, &recording)) return EXIT_BAD_INPUT;
    int worst = EXIT_OK;
    uint32_t passed = 0;
    for (uint32_t i = 0; i < arguments->file_count; i++) {
        const char *path = arguments->files[i];
        int status = recording ? test_recording(arguments, path, recording) : test_scenario(arguments, path);
        passed += status == EXIT_OK;
        if (status > worst) worst = status;
    }
    if (arguments->file_count > 1) printf("%u of %u files passed\n", passed, arguments->file_count);
    pk_recording_destroy(recording);
    return worst;
}

const Command command_test = {.name = "test",
                              .operands = "FILE...",
                              .summary = "Runs scenarios and checks their `expect` sections",
                              .options = options,
                              .option_count = PK_COUNT(options),
                              .min_files = 1,
                              .max_files = UINT32_MAX,
                              .run = test};
