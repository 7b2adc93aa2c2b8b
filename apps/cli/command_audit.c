#include "command.h"

#include "common/audit.h"
#include "common/recording_file.h"
#include "json_lines.h"
#include "picket/threads.h"
#include "sweep.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Without --verbose, each run lists this many findings of each kind. */
#define LISTED_OF_A_KIND 3

/* Those that plan the runs come first. */
static const Option options[] = {
    {"seeds", OPTION_WHOLE, "N", "How many seeds to run; 1 by default", 1, SWEEP_MAX_RUNS},
    {"seed", OPTION_WHOLE, "N", "The first seed, in place of the scenario's", 0, MAX_WHOLE - SWEEP_MAX_RUNS},
    {"vary", OPTION_TEXTS, "PATH=VALUES", "A number to vary, as in a sweep; may be repeated"},
    {"seconds", OPTION_NUMBER, "S", "How long each run is, in place of `duration`", 0, PK_MAX_SECONDS},
    {"threads", OPTION_WHOLE, "N", "Runs at once; by default one a core", 1, PK_MAX_WORKERS},
    {"set", OPTION_TEXTS, "KIND.NAME=X", "Changes a threshold, as snap.angle=170; may be repeated"},
    {"only", OPTION_TEXTS, "KINDS", "Looks for these kinds alone, as snap,stuck"},
    {"skip", OPTION_TEXTS, "KINDS", "Does not look for these kinds"},
    {"ignore", OPTION_TEXTS, "NAME", "Does not judge this agent, type or team; may be repeated"},
    {"allow", OPTION_NUMBER, "PERCENT", "Exits with 0 if at most this share of the runs has a finding", 0, 100},
    {"list", OPTION_FLAG, NULL, "Lists the kinds with their thresholds, and audits nothing"},
    {"json", OPTION_FLAG, NULL, "One JSON object for each finding, and then one with the totals"},
    {"quiet", OPTION_FLAG, NULL, "The totals only", .letter = 'q'},
    {"verbose", OPTION_FLAG, NULL, "Lists every finding, not only a run's first few of each kind", .letter = 'v'},
};
#define PLANNING_OPTIONS 4

typedef struct Auditor {
    const Arguments *arguments;
    AuditSettings settings;
    AuditReport *reports; /* one for each run of the scenario under way */
    uint64_t runs, runs_with_any;
    uint64_t runs_with[AUDIT_KINDS], findings[AUDIT_KINDS];
    Buffer out;
} Auditor;

static pk_status enable_kinds(Auditor *auditor, const char *option, bool enabled, pk_error *error) {
    pk_status status = PK_OK;
    const char *list;
    for (uint32_t i = 0; status == PK_OK && (list = option_text_at(auditor->arguments, option, i)); i++) {
        char *copy = copy_or_exit(list), *rest = copy;
        for (char *name; status == PK_OK && (name = strtok_r(rest, ", ", &rest));) {
            AuditKind kind;
            status = audit_find_kind(name, &kind, error);
            if (status == PK_OK) auditor->settings.enabled[kind] = enabled;
        }
        free(copy);
    }
    return status;
}

/* `ignored` has room for every option. */
static pk_status read_settings(Auditor *auditor, const char **ignored, pk_error *error) {
    const Arguments *arguments = auditor->arguments;
    AuditSettings *settings = &auditor->settings;
    settings->ignored = ignored;
    while ((ignored[settings->ignored_count] = option_text_at(arguments, "ignore", settings->ignored_count)))
        settings->ignored_count++;
    if (option_given(arguments, "only")) memset(settings->enabled, 0, sizeof settings->enabled);
    pk_status status = enable_kinds(auditor, "only", true, error);
    if (status == PK_OK) status = enable_kinds(auditor, "skip", false, error);
    for (uint32_t i = 0; status == PK_OK && option_text_at(arguments, "set", i); i++)
        status = audit_set_limit(settings, option_text_at(arguments, "set", i), error);
    if (status == PK_OK && !memchr(settings->enabled, true, sizeof settings->enabled))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "--only and --skip leave no kind to look for");
    return status;
}

/* `sweep` is null for a recording. */
static void add_finding_json(Buffer *out, const Finding *finding, const char *path, const Sweep *sweep, uint32_t run) {
    json_t *line = finding_to_json(finding), *values = json_object();
    for (uint32_t i = 0; sweep && i < sweep->axis_count; i++)
        json_object_set_new(values, sweep->axes[i].path,
                            number_to_json(sweep_value(sweep, run / sweep->seed_count, i)));
    json_object_set_new(line, "file", text_to_json(path));
    json_object_set_new(line, "seed",
                        sweep ? json_integer((json_int_t)sweep->first_seed + run % sweep->seed_count) : json_null());
    json_object_set_new(line, "values", values);
    json_line_close(out, line);
}

static void add_run_heading(Buffer *out, const char *path, const Sweep *sweep, uint32_t run) {
    buffer_add_safe(out, path);
    if (sweep) buffer_format(out, ", seed %" PRIu64, sweep->first_seed + run % sweep->seed_count);
    for (uint32_t i = 0; sweep && i < sweep->axis_count; i++) {
        buffer_add(out, ", ");
        buffer_add_safe(out, sweep->axes[i].path);
        buffer_format(out, "=%.14g", sweep_value(sweep, run / sweep->seed_count, i));
    }
    buffer_add(out, "\n");
}

static void add_finding_text(Buffer *out, const Finding *finding) {
    buffer_format(out, "%8.2f  %-19s  ", finding->time, audit_kind_name(finding->kind));
    buffer_add_safe(out, finding->name);
    buffer_add(out, " ");
    buffer_add_safe(out, finding->reason);
    buffer_add(out, ", at ");
    buffer_add_position(out, finding->position, true);
    buffer_add(out, "\n");
}

static void take_report(Auditor *auditor, const AuditReport *report, const char *path, const Sweep *sweep,
                        uint32_t run) {
    bool quiet = option_given(auditor->arguments, "quiet"), json = option_given(auditor->arguments, "json");
    uint32_t counts[AUDIT_KINDS] = {0}, unlisted = 0;
    auditor->runs++;
    auditor->runs_with_any += report->findings.count > 0;
    if (report->findings.count && !quiet && !json) add_run_heading(&auditor->out, path, sweep, run);
    for (uint32_t i = 0; i < report->findings.count; i++) {
        const Finding *finding = &report->findings.at[i];
        auditor->findings[finding->kind]++;
        auditor->runs_with[finding->kind] += !counts[finding->kind]++;
        if (quiet) continue;
        if (json)
            add_finding_json(&auditor->out, finding, path, sweep, run);
        else if (counts[finding->kind] <= LISTED_OF_A_KIND || option_given(auditor->arguments, "verbose"))
            add_finding_text(&auditor->out, finding);
        else
            unlisted++;
    }
    if (unlisted) buffer_format(&auditor->out, "          and %u more, which --verbose lists\n", unlisted);
    buffer_flush(&auditor->out, stdout);
}

/* An audit of nobody would pass without checking anything. */
static bool has_npcs(const AuditReport *report, const char *path) {
    if (!report->npc_count) complain("%s has no NPC to audit: no agent has a brain or follows a squad", path);
    return report->npc_count;
}

static bool audit_recording_file(Auditor *auditor, const char *path) {
    for (uint32_t i = 0; i < PLANNING_OPTIONS; i++) {
        if (!option_given(auditor->arguments, options[i].name)) continue;
        complain("--%s does not go with %s, which is a recording", options[i].name, path);
        return false;
    }
    pk_recording_def def;
    pk_recording_def_init(&def, sizeof def);
    def.file_axes = 1;
    pk_recording *recording = NULL;
    pk_recording_info info;
    AuditReport report = {0};
    pk_error error;
    pk_status status = recording_open(path, &def, &recording, &error);
    if (status == PK_OK && pk_recording_get_info(recording, &info, sizeof info) == PK_OK && !info.complete)
        complain("%s is not complete: it is audited up to %g s", path, info.end);
    if (status == PK_OK) status = audit_recording(recording, &auditor->settings, &report, &error);
    if (status != PK_OK) complain("%s", error.message);
    bool done = status == PK_OK && has_npcs(&report, path);
    if (done) take_report(auditor, &report, path, NULL, 0);
    audit_report_free(&report);
    pk_recording_destroy(recording);
    return done;
}

static pk_status play_run(void *user, uint32_t run, pk_sandbox *sandbox, double end, pk_error *error) {
    const Auditor *auditor = user;
    return audit_sandbox(sandbox, end, &auditor->settings, &auditor->reports[run], error);
}

static bool audit_runs(Auditor *auditor, const char *path, const Scenario *scenario, Sweep *sweep) {
    uint32_t count = sweep_run_count(sweep);
    double threads = option_number(auditor->arguments, "threads", pk_threads_available());
    SweepSettings settings = {.seconds = option_number(auditor->arguments, "seconds", NAN),
                              .threads = (uint32_t)fmin(threads, count),
                              .play = play_run,
                              .user = auditor};
    auditor->reports = allocate_or_exit(count, sizeof *auditor->reports);
    bool done = sweep_run(sweep, scenario, &settings) && has_npcs(auditor->reports, path);
    for (uint32_t run = 0; run < count; run++) {
        if (done) take_report(auditor, &auditor->reports[run], path, sweep, run);
        audit_report_free(&auditor->reports[run]);
    }
    free(auditor->reports);
    return done;
}

static bool audit_scenario_file(Auditor *auditor, const char *path) {
    const Arguments *arguments = auditor->arguments;
    Scenario scenario;
    pk_sandbox *sandbox;
    if (!scenario_launch(path, NULL, &scenario, &sandbox)) return false;
    pk_sandbox_destroy(sandbox);
    Sweep sweep = {.seed_count = (uint32_t)option_number(arguments, "seeds", 1),
                   .first_seed = (uint64_t)option_number(arguments, "seed", scenario_seed(&scenario)),
                   .shard_count = 1};
    pk_error error;
    pk_status status = PK_OK;
    for (uint32_t i = 0; status == PK_OK && option_text_at(arguments, "vary", i); i++)
        status = sweep_add_axis(&sweep, option_text_at(arguments, "vary", i), &error);
    if (status == PK_OK) status = sweep_lay_out(&sweep, &error);
    if (status != PK_OK) complain("%s", error.message);
    bool done = status == PK_OK && audit_runs(auditor, path, &scenario, &sweep);
    sweep_free(&sweep);
    scenario_close(&scenario);
    return done;
}

static void add_totals_json(Auditor *auditor) {
    json_t *kinds = json_object();
    for (AuditKind kind = 0; kind < AUDIT_KINDS; kind++)
        if (auditor->settings.enabled[kind])
            json_object_set_new(kinds, audit_kind_name(kind),
                                json_pack("{sI sI}", "runs", (json_int_t)auditor->runs_with[kind], "findings",
                                          (json_int_t)auditor->findings[kind]));
    json_line_close(&auditor->out, json_pack("{ss sI sI so}", "event", "totals", "runs", (json_int_t)auditor->runs,
                                             "runs_with_findings", (json_int_t)auditor->runs_with_any, "kinds", kinds));
}

static void add_totals_text(Auditor *auditor) {
    Buffer *out = &auditor->out;
    if (auditor->runs_with_any)
        buffer_format(out, "%s%-19s %8s %9s\n", option_given(auditor->arguments, "quiet") ? "" : "\n", "kind", "runs",
                      "findings");
    for (AuditKind kind = 0; kind < AUDIT_KINDS; kind++)
        if (auditor->findings[kind])
            buffer_format(out, "%-19s %8" PRIu64 " %9" PRIu64 "\n", audit_kind_name(kind), auditor->runs_with[kind],
                          auditor->findings[kind]);
    buffer_format(out, "%" PRIu64 " of %" PRIu64 " run%s had a finding\n", auditor->runs_with_any, auditor->runs,
                  auditor->runs == 1 ? "" : "s");
}

static int list_kinds(Auditor *auditor) {
    for (AuditKind kind = 0; kind < AUDIT_KINDS; kind++) {
        if (!auditor->settings.enabled[kind]) continue;
        buffer_format(&auditor->out, "%-19s  ", audit_kind_name(kind));
        audit_describe_limits(&auditor->settings, kind, &auditor->out);
        buffer_add(&auditor->out, "\n");
    }
    return EXIT_OK;
}

static int audit_files(Auditor *auditor) {
    const Arguments *arguments = auditor->arguments;
    bool all_read = arguments->file_count > 0;
    if (!all_read) complain("audit needs FILE...: scenarios or recordings");
    for (uint32_t i = 0; i < arguments->file_count; i++) {
        const char *path = arguments->files[i];
        all_read &= (recording_file_detect(path) ? audit_recording_file : audit_scenario_file)(auditor, path);
    }
    if (auditor->runs) (option_given(arguments, "json") ? add_totals_json : add_totals_text)(auditor);
    if (!all_read) return EXIT_BAD_INPUT;
    return 100 * (double)auditor->runs_with_any > option_number(arguments, "allow", 0) * (double)auditor->runs
               ? EXIT_UNMET
               : EXIT_OK;
}

static int audit(const Arguments *arguments) {
    Auditor auditor = {arguments, audit_defaults()};
    const char **ignored = allocate_or_exit(arguments->option_count + 1, sizeof *ignored);
    pk_error error;
    int status = EXIT_BAD_INPUT;
    if (read_settings(&auditor, ignored, &error) == PK_OK)
        status = (option_given(arguments, "list") ? list_kinds : audit_files)(&auditor);
    else
        complain("%s", error.message);
    buffer_flush(&auditor.out, stdout);
    buffer_free(&auditor.out);
    free((void *)ignored);
    return status;
}

const Command command_audit = {.name = "audit",
                               .operands = "FILE...",
                               .summary = "Finds the moments at which NPCs look stupid, in scenarios or recordings",
                               .options = options,
                               .option_count = PK_COUNT(options),
                               .max_files = UINT32_MAX,
                               .run = audit};
