/* The runs of a sweep, each in a sandbox of its own, shared out among threads. */
#include "sweep.h"

#include "common/terminal.h"
#include "picket/text.h"
#include "picket/threads.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Failure {
    uint32_t run;
    pk_assets *assets;
    pk_error error;
} Failure;

typedef struct Runner {
    Sweep *sweep;
    const Scenario *scenario;
    const SweepSettings *settings;
    pk_level *level; /* of the points under way */
    uint32_t end;    /* of the runs under way */
    atomic_uint next, finished;
    atomic_bool failed;
    Failure failure; /* written by whoever set `failed` */
} Runner;

/* Takes the assets. */
static void fail(Runner *runner, uint32_t run, pk_assets *assets, const pk_error *error) {
    if (atomic_exchange(&runner->failed, true))
        pk_assets_destroy(assets);
    else
        runner->failure = (Failure){run, assets, *error};
}

static pk_status vary(const Runner *runner, uint32_t run, pk_assets **out, pk_error *error) {
    *out = pk_assets_copy(runner->scenario->assets, NULL);
    pk_status status = *out ? sweep_apply(runner->sweep, run / runner->sweep->seed_count, *out) : PK_ERROR_MEMORY;
    return pk_error_set(error, status, "%s", pk_status_text(status));
}

static bool is_detection(const Runner *runner, const pk_world *world, const pk_event *event) {
    if (event->kind != PK_EVENT_AWARENESS || event->to <= event->from || !event->target.bits ||
        (pk_awareness)event->to < runner->settings->detection)
        return false;
    pk_relation relation = PK_RELATION_HOSTILE;
    pk_agent_get_relation(world, event->agent, event->target, &relation);
    return relation == PK_RELATION_HOSTILE;
}

static pk_status play(Runner *runner, pk_sandbox *sandbox, Outcome *outcome, pk_error *error) {
    pk_world *world = pk_sandbox_get_world(sandbox);
    double end = isnan(runner->settings->seconds) ? pk_sandbox_get_duration(sandbox) : runner->settings->seconds;
    uint32_t run = (uint32_t)(outcome - runner->sweep->outcomes);
    if (runner->settings->play) return runner->settings->play(runner->settings->user, run, sandbox, end, error);
    outcome->detected_at = NAN;
    while (!pk_sandbox_has_reached(sandbox, end) && !runner->failed) {
        pk_status status = pk_sandbox_step(sandbox, error);
        if (status != PK_OK) return status;
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(sandbox, &count);
        for (uint32_t i = 0; i < count && isnan(outcome->detected_at); i++)
            if (is_detection(runner, world, &events[i])) outcome->detected_at = events[i].time;
    }
    pk_checker *checker = pk_sandbox_get_checker(sandbox);
    pk_verdict verdict;
    for (uint32_t i = 0; i < pk_checker_count(checker); i++)
        outcome->met += pk_checker_get_verdict(checker, i, &verdict, sizeof verdict) == PK_OK && verdict.met;
    outcome->winner = copy_or_exit(pk_sandbox_get_winner(sandbox));
    outcome->hash = pk_world_hash(world);
    return PK_OK;
}

/* With no `outcome`, it only checks that the run could start. */
static void run_one(Runner *runner, uint32_t run, Outcome *outcome) {
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.has_seed = 1;
    def.seed = runner->sweep->first_seed + run % runner->sweep->seed_count;
    Scenario varied = {.level = runner->level};
    pk_sandbox *sandbox = NULL;
    pk_error error;
    pk_status status = vary(runner, run, &varied.assets, &error);
    if (status == PK_OK) status = scenario_start(&varied, &def, &sandbox, &error);
    if (status == PK_OK && outcome) status = play(runner, sandbox, outcome, &error);
    pk_sandbox_destroy(sandbox);
    if (status == PK_OK)
        pk_assets_destroy(varied.assets);
    else
        fail(runner, run, varied.assets, &error);
}

static void work(void *data, uint32_t job, uint32_t worker) {
    (void)worker;
    Runner *runner = data;
    const Sweep *sweep = runner->sweep;
    for (uint32_t run; !runner->failed && (run = runner->next++) < runner->end;) {
        if (run % sweep->shard_count == sweep->shard) run_one(runner, run, &sweep->outcomes[run]);
        double done = (double)++runner->finished / sweep_run_count(sweep);
        if (job == 0) progress_show("sweeping", done);
    }
}

static void run_range(Runner *runner, pk_threads *threads, uint32_t first, uint32_t end) {
    runner->next = first;
    runner->end = end;
    pk_threads_run(threads, work, runner, runner->settings->threads);
}

/* Importers are not thread-safe, so the points take turns and only their seeds run at once. */
static void run_with_own_levels(Runner *runner, pk_threads *threads) {
    uint32_t seeds = runner->sweep->seed_count;
    for (uint32_t run = 0; run < sweep_run_count(runner->sweep) && !runner->failed; run += seeds) {
        Scenario varied = {0};
        pk_error error;
        if (vary(runner, run, &varied.assets, &error) != PK_OK || scenario_bake(&varied, &error) != PK_OK) {
            fail(runner, run, varied.assets, &error);
            varied.assets = NULL;
        } else {
            runner->level = varied.level;
            run_range(runner, threads, run, run + seeds);
        }
        scenario_close(&varied);
    }
}

static bool varies_level(const Sweep *sweep) {
    for (uint32_t i = 0; i < sweep->axis_count; i++)
        if (strncasecmp(sweep->axes[i].path, "level.", 6) == 0) return true;
    return false;
}

/* The assets go in as text, which leaves out where their files lie. */
static void take_fingerprint(Sweep *sweep, const Scenario *scenario, const SweepSettings *settings) {
    pk_assets *none = pk_assets_create(NULL);
    pk_item root = pk_assets_root(scenario->assets);
    size_t text_size = 0, level_size = 0;
    pk_text_write(scenario->assets, root, NULL, 0, &text_size);
    pk_pack_write(none, scenario->level, NULL, NULL, 0, &level_size, NULL);
    char *bytes = allocate_or_exit(text_size + level_size, 1);
    size_t written;
    pk_text_write(scenario->assets, root, bytes, text_size, &written);
    pk_pack_write(none, scenario->level, NULL, bytes + text_size, level_size, &written, NULL);
    Buffer all = {0};
    buffer_add_bytes(&all, bytes, text_size + level_size);
    buffer_format(&all, "%s %a %u %" PRIu64 " %u", pk_version(), isnan(settings->seconds) ? -1 : settings->seconds,
                  settings->detection, sweep->first_seed, sweep->seed_count);
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        buffer_format(&all, " %s", axis->path);
        for (uint32_t i = 0; i < axis->count; i++) buffer_format(&all, " %a", axis->values[i]);
    }
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < all.size; i++) hash = (hash ^ (unsigned char)all.text[i]) * 0x100000001b3u;
    snprintf(sweep->fingerprint, sizeof sweep->fingerprint, "%016" PRIx64, hash);
    buffer_free(&all);
    free(bytes);
    pk_assets_destroy(none);
}

static void tell_failure(const Sweep *sweep, const Failure *failure) {
    print_failure(failure->assets, &failure->error);
    Buffer values = {0};
    for (uint32_t i = 0; i < sweep->axis_count; i++)
        buffer_format(&values, "%s%s=%.14g", i ? ", " : "", sweep->axes[i].path,
                      sweep_value(sweep, failure->run / sweep->seed_count, i));
    if (values.size) complain("the sweep stopped at %s", values.text);
    buffer_free(&values);
}

bool sweep_run(Sweep *sweep, const Scenario *scenario, const SweepSettings *settings) {
    if (varies_level(sweep) && scenario->is_pack) {
        complain("the level of a pack is already baked: to vary it, sweep the file that the pack was made from");
        return false;
    }
    Runner runner = {.sweep = sweep, .scenario = scenario, .settings = settings, .level = scenario->level};
    pk_threads *threads;
    if (pk_threads_create(settings->threads, &threads, &runner.failure.error) != PK_OK) {
        complain("%s", runner.failure.error.message);
        return false;
    }
    if (varies_level(sweep)) {
        run_with_own_levels(&runner, threads);
    } else {
        /* A range that leaves what a key allows does so at an end, and should say so before hours of work. */
        run_one(&runner, 0, NULL);
        run_one(&runner, sweep_run_count(sweep) - 1, NULL);
        run_range(&runner, threads, 0, sweep_run_count(sweep));
    }
    progress_end();
    pk_threads_destroy(threads);
    if (runner.failed) tell_failure(sweep, &runner.failure);
    pk_assets_destroy(runner.failure.assets);
    if (!settings->play) take_fingerprint(sweep, scenario, settings);
    return !runner.failed;
}
