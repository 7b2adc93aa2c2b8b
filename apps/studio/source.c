#include "studio/source.h"

#include "common/recording_file.h"
#include "common/terminal.h"

#include <stdlib.h>
#include <string.h>

/* The longest that simulating may block other requests, in seconds: up to the playhead, and then for each poll. */
#define CATCH_UP_SECONDS 2.0
#define SLICE_SECONDS 0.05
#define TAIL_BYTES 256

static void run_destroy(Run *run) {
    if (!run) return;
    pk_recorder_destroy(run->recorder);
    pk_sandbox_destroy(run->sandbox);
    scenario_close(&run->scenario);
    pk_recording_destroy(run->recording);
    roster_free(&run->roster);
    tracks_free(&run->tracks);
    free(run);
}

static void run_index(Run *run) {
    roster_update(&run->roster, run->recording);
    tracks_update(&run->tracks, run->recording, &run->roster);
}

static pk_recording_info info_of(const Run *run) {
    pk_recording_info info = {0};
    if (run->recording) pk_recording_get_info(run->recording, &info, sizeof info);
    return info;
}

static bool append_to_recording(void *recording, const void *bytes, size_t size) {
    return pk_recording_append(recording, bytes, size, NULL) == PK_OK;
}

static pk_status run_advance(Run *run, double until, double seconds, pk_error *error) {
    double deadline = wall_seconds(NULL) + seconds, duration = pk_sandbox_get_duration(run->sandbox);
    pk_status status = PK_OK;
    while (status == PK_OK && !pk_sandbox_has_reached(run->sandbox, until < duration ? until : duration) &&
           wall_seconds(NULL) < deadline)
        status = pk_sandbox_step(run->sandbox, error);
    if (status == PK_OK) status = pk_recorder_flush(run->recorder, error);
    if (status != PK_OK || pk_sandbox_has_reached(run->sandbox, duration)) {
        pk_recorder_destroy(run->recorder);
        run->recorder = NULL;
    }
    return status;
}

static bool supply_draft(void *source, const char *path, const void **data, size_t *size) {
    const json_t *draft = source_find_draft(source, path);
    if (!draft) return false;
    *data = json_string_value(draft);
    *size = json_string_length(draft);
    return true;
}

static pk_status start_scenario(Source *source, Run *run, double time, pk_error *error) {
    const Scenario *earlier = source->run ? &source->run->scenario : NULL;
    pk_status status = scenario_open_from(source->path, supply_draft, source, earlier, &run->scenario, error);
    source->files = run->scenario.files;
    run->scenario.files = NULL;
    if (status == PK_OK) status = scenario_start(&run->scenario, NULL, &run->sandbox, error);
    if (status != PK_OK) {
        source->refused = run->scenario.assets;
        run->scenario.assets = NULL;
        return status;
    }
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = append_to_recording;
    def.user = run->recording;
    status = pk_recorder_create(pk_sandbox_get_world(run->sandbox), &def, &run->recorder, error);
    return status == PK_OK ? run_advance(run, time + 1, CATCH_UP_SECONDS, error) : status;
}

static void read_tail(const char *path, uint64_t end, Buffer *out) {
    char bytes[TAIL_BYTES];
    size_t size = end < sizeof bytes ? (size_t)end : sizeof bytes;
    FILE *file = fopen(path, "rb");
    buffer_clear(out);
    if (!file) return;
    if (!fseeko(file, (off_t)(end - size), SEEK_SET)) buffer_add_bytes(out, bytes, fread(bytes, 1, size, file));
    fclose(file);
}

static bool has_only_grown(const Source *source) {
    if (!source->tail.size || info_of(source->run).complete) return false;
    Buffer now = {0};
    read_tail(source->path, info_of(source->run).bytes, &now);
    bool same = now.size == source->tail.size && !memcmp(now.text, source->tail.text, now.size);
    buffer_free(&now);
    return same;
}

static pk_status read_recording(Source *source, Run *run, pk_error *error) {
    pk_status status = recording_follow(run->recording, source->path, error);
    pk_recording_info info = info_of(run);
    buffer_clear(&source->tail);
    if (status != PK_OK) return status;
    if (!info.moment_count)
        return pk_error_set(error, PK_ERROR_FORMAT, "%s: the recording has no whole moment yet", source->path);
    read_tail(source->path, info.bytes, &source->tail);
    return PK_OK;
}

/* Returns whether the opened file has changed since the last call. */
static bool restamp(Source *source) {
    struct stat before = source->stamp, *now = &source->stamp;
    if (stat(source->path, now) != 0) memset(now, 0, sizeof *now);
    return before.st_ino != now->st_ino || before.st_size != now->st_size ||
           before.st_mtim.tv_sec != now->st_mtim.tv_sec || before.st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

static void forget_attempt(Source *source) {
    pk_files_destroy(source->files);
    pk_assets_destroy(source->refused);
    source->files = NULL;
    source->refused = NULL;
    source->failure = (pk_error){0};
}

static bool watches_level(const Source *source, const Scenario *scenario) {
    const Buffer *paths = &scenario->level_paths;
    for (size_t at = 0; at < paths->size; at += strlen(paths->text + at) + 1)
        if (!source_has_file(source, paths->text + at)) return false;
    return true;
}

void source_reload(Source *source, double time) {
    /* A level is built again unless its files are known to be as they were. */
    Scenario *earlier = source->run ? &source->run->scenario : NULL;
    if (earlier && (pk_files_changed(source->files) || !watches_level(source, earlier)))
        buffer_clear(&earlier->level_recipe);
    forget_attempt(source);
    restamp(source);
    source->attempt_number++;
    /* Keep the last known kind while the file is too short to tell, as when a game restarts its recording. */
    if (source->stamp.st_size >= 8) source->is_recording = recording_file_detect(source->path);

    Run *run = allocate_or_exit(1, sizeof *run);
    pk_recording_def def;
    pk_recording_def_init(&def, sizeof def);
    def.file_axes = 1;
    pk_error error;
    pk_status status = pk_recording_create(&def, &run->recording, &error);
    if (status == PK_OK)
        status = source->is_recording ? read_recording(source, run, &error) : start_scenario(source, run, time, &error);
    if (status != PK_OK) source->failure = error;
    /* What came before the damage in a recording is still worth seeing. */
    if (!info_of(run).moment_count) {
        run_destroy(run);
        return;
    }
    if (earlier) scenario_keep_level(&run->scenario, earlier);
    run_destroy(source->run);
    source->run = run;
    source->run_number++;
    run_index(run);
}

void source_refresh(Source *source, double time) {
    bool changed = restamp(source) || pk_files_changed(source->files);
    Run *run = source->run;
    pk_error error;
    pk_status status;
    if (changed && source->is_recording && run && has_only_grown(source)) {
        status = read_recording(source, run, &error);
    } else if (changed) {
        source_reload(source, time);
        return;
    } else if (run && run->recorder) {
        status = run_advance(run, PK_MAX_SECONDS, SLICE_SECONDS, &error);
    } else {
        return;
    }
    if (status != PK_OK) source->failure = error;
    run_index(run);
}

void source_open(Source *source, const char *path) {
    *source = (Source){.path = path, .drafts = json_object()};
    unsaved_open(&source->unsaved, path);
    source_reload(source, 0);
}

void source_close(Source *source) {
    forget_attempt(source);
    run_destroy(source->run);
    source_copy_drafts(source);
    unsaved_close(&source->unsaved);
    json_decref(source->drafts);
    buffer_free(&source->tail);
}

bool source_has_file(const Source *source, const char *path) {
    for (uint32_t i = 0; i < pk_files_count(source->files); i++)
        if (!strcmp(pk_files_path_at(source->files, i), path)) return true;
    return false;
}

const json_t *source_find_draft(const Source *source, const char *path) {
    return json_object_get(json_object_get(source->drafts, path), "text");
}

void source_copy_drafts(Source *source) {
    if (source->copied_revision == source->draft_revision) return;
    source->copied_revision = source->draft_revision;
    json_t *files = json_object(), *draft;
    const char *path;
    json_object_foreach(source->drafts, path, draft) {
        char *real = realpath(path, NULL);
        if (json_is_object(draft)) json_object_set(files, real ? real : path, draft);
        free(real);
    }
    unsaved_write(&source->unsaved, files);
}
