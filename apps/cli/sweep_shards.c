/* A shard's outcomes as a JSON file, and the merge of such files. */
#include "sweep.h"

#include "common/files.h"
#include "common/json_values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARD_VERSION 1

void sweep_write_shard(const Sweep *sweep, Buffer *out) {
    json_t *axes = json_array(), *runs = json_array();
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        json_t *values = json_array();
        for (uint32_t i = 0; i < axis->count; i++) json_array_append_new(values, number_to_json(axis->values[i]));
        json_array_append_new(axes, json_pack("{so so}", "path", text_to_json(axis->path), "values", values));
    }
    for (uint32_t run = sweep->shard; run < sweep_run_count(sweep); run += sweep->shard_count) {
        const Outcome *outcome = &sweep->outcomes[run];
        json_array_append_new(runs, json_pack("{so si so so}", "hash", json_sprintf("%016" PRIx64, outcome->hash),
                                              "met", (int)outcome->met, "winner", text_to_json(outcome->winner),
                                              "detected_at", number_to_json(outcome->detected_at)));
    }
    buffer_add_json(out, json_pack("{si si si ss so sI si si so so}", "picket_sweep", SHARD_VERSION, "shard",
                                   (int)sweep->shard + 1, "shards", (int)sweep->shard_count, "fingerprint",
                                   sweep->fingerprint, "title", text_to_json(sweep->title), "first_seed",
                                   (json_int_t)sweep->first_seed, "seeds", (int)sweep->seed_count, "expectations",
                                   (int)sweep->expectation_count, "axes", axes, "runs", runs));
    buffer_add(out, "\n");
}

/* Every number is parsed as a real. */
static bool read_whole(const json_t *object, const char *key, double least, double most, uint32_t *out) {
    const json_t *value = json_object_get(object, key);
    double number = json_real_value(value);
    if (!json_is_real(value) || number < least || number > most || number != floor(number)) return false;
    *out = (uint32_t)number;
    return true;
}

static bool read_axis(const json_t *object, Axis *axis) {
    const json_t *values = json_object_get(object, "values");
    axis->path = copy_or_exit(json_string_value(json_object_get(object, "path")));
    if (!axis->path || !json_array_size(values) || json_array_size(values) > SWEEP_MAX_POINTS) return false;
    axis->values = allocate_or_exit(json_array_size(values), sizeof *axis->values);
    for (; axis->count < json_array_size(values); axis->count++) {
        if (!json_is_real(json_array_get(values, axis->count))) return false;
        axis->values[axis->count] = json_real_value(json_array_get(values, axis->count));
    }
    return true;
}

static bool read_plan(const json_t *root, Sweep *sweep) {
    const json_t *axes = json_object_get(root, "axes");
    double first_seed = json_real_value(json_object_get(root, "first_seed"));
    sweep->title = copy_or_exit(json_string_value(json_object_get(root, "title")));
    if (!sweep->title || !json_is_array(axes) || json_array_size(axes) > SWEEP_MAX_AXES || first_seed < 0 ||
        first_seed > 1e18 || !read_whole(root, "seeds", 1, SWEEP_MAX_RUNS, &sweep->seed_count) ||
        !read_whole(root, "expectations", 0, PK_MAX_ITEMS, &sweep->expectation_count))
        return false;
    sweep->first_seed = (uint64_t)first_seed;
    for (size_t i = 0; i < json_array_size(axes); i++)
        if (!read_axis(json_array_get(axes, i), &sweep->axes[sweep->axis_count++])) return false;
    return sweep_lay_out(sweep, NULL) == PK_OK;
}

static bool read_outcome(const Sweep *sweep, const json_t *object, Outcome *outcome) {
    const char *hash = json_string_value(json_object_get(object, "hash"));
    const json_t *winner = json_object_get(object, "winner"), *detected_at = json_object_get(object, "detected_at");
    if (!hash || !read_whole(object, "met", 0, sweep->expectation_count, &outcome->met) ||
        !(json_is_null(winner) || json_is_string(winner)) || !(json_is_null(detected_at) || json_is_real(detected_at)))
        return false;
    outcome->hash = strtoull(hash, NULL, 16);
    outcome->winner = copy_or_exit(json_string_value(winner));
    outcome->detected_at = json_is_real(detected_at) ? json_real_value(detected_at) : NAN;
    return !(outcome->detected_at < 0 || outcome->detected_at > 2.0 * PK_MAX_SECONDS);
}

static bool read_outcomes(Sweep *sweep, const json_t *runs, uint32_t shard) {
    size_t taken = 0;
    for (uint32_t run = shard; run < sweep_run_count(sweep); run += sweep->shard_count)
        if (!read_outcome(sweep, json_array_get(runs, taken++), &sweep->outcomes[run])) return false;
    return taken == json_array_size(runs);
}

/* `sources` has the file that each shard came from. */
static pk_status merge_shard(Sweep *sweep, const json_t *root, const char *path, const char **sources,
                             pk_error *error) {
    uint32_t version, number, count;
    const char *fingerprint = json_string_value(json_object_get(root, "fingerprint"));
    if (!read_whole(root, "picket_sweep", 1, 1e6, &version))
        return pk_error_set(error, PK_ERROR_FORMAT, "%s is not a shard: those are made by `picket sweep --shard`",
                            path);
    if (version > SHARD_VERSION) return pk_error_set(error, PK_ERROR_VERSION, "%s is a shard of a later release", path);
    bool first = !sweep->outcomes;
    if (!fingerprint || !read_whole(root, "shards", 1, SWEEP_MAX_SHARDS, &count) ||
        !read_whole(root, "shard", 1, count, &number) || (first && !read_plan(root, sweep)))
        return pk_error_set(error, PK_ERROR_FORMAT, "%s is a damaged shard: its plan is not whole", path);
    if (first) {
        sweep->shard_count = count;
        snprintf(sweep->fingerprint, sizeof sweep->fingerprint, "%s", fingerprint);
    }
    if (count != sweep->shard_count || strcmp(fingerprint, sweep->fingerprint) != 0)
        return pk_error_set(
            error, PK_ERROR_ARGUMENT,
            "%s is from another sweep than the first shard: the scenario, the options or the number of shards differ",
            path);
    if (sources[number - 1])
        return pk_error_set(error, PK_ERROR_ARGUMENT, "%s and %s are both shard %u/%u", sources[number - 1], path,
                            number, count);
    sources[number - 1] = path;
    if (read_outcomes(sweep, json_object_get(root, "runs"), number - 1)) return PK_OK;
    return pk_error_set(error, PK_ERROR_FORMAT, "%s is a damaged shard: its runs are not those of its plan", path);
}

static pk_status merge_file(Sweep *sweep, const char *path, const char **sources, pk_error *error) {
    char *text;
    size_t size;
    pk_status status = file_read_text(path, MAX_FILE_BYTES, &text, &size, error);
    if (status != PK_OK) return status;
    json_error_t cause;
    json_t *root = json_loadb(text, size, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &cause);
    status = root ? merge_shard(sweep, root, path, sources, error)
                  : pk_error_set(error, PK_ERROR_FORMAT, "%s:%d:%d: this is not a whole shard: %s", path, cause.line,
                                 cause.column, cause.text);
    json_decref(root);
    pk_files_release(text);
    return status;
}

pk_status sweep_merge(Sweep *sweep, const char *const *paths, uint32_t count, pk_error *error) {
    const char **sources = allocate_or_exit(SWEEP_MAX_SHARDS, sizeof *sources);
    pk_status status = PK_OK;
    for (uint32_t i = 0; i < count && status == PK_OK; i++) status = merge_file(sweep, paths[i], sources, error);
    for (uint32_t i = 0; i < sweep->shard_count && status == PK_OK; i++)
        if (!sources[i])
            status = pk_error_set(error, PK_ERROR_NOT_FOUND, "shard %u/%u is missing: only %u were given", i + 1,
                                  sweep->shard_count, count);
    free(sources);
    return status;
}
