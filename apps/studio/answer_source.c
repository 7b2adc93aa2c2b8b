/* The requests for the opened file's status, its agents and its texts. */
#include "studio/disk_text.h"
#include "studio/routes.h"

#include <string.h>

static void add_problem(json_t *list, const pk_problem *problem) {
    APPEND(list, "{so so so si si}", "text", text_to_json(problem->text), "message", text_to_json(problem->message),
           "file", text_to_json(problem->file), "line", problem->line, "column", problem->column);
}

static json_t *problems_of(const Source *source) {
    json_t *list = json_array();
    uint32_t count = source->refused ? pk_assets_problem_count(source->refused) : 0;
    pk_problem problem = {.text = source->failure.message, .message = source->failure.message};
    if (!count && *problem.text) add_problem(list, &problem);
    for (uint32_t i = 0; i < count; i++)
        if (pk_assets_get_problem(source->refused, i, &problem, sizeof problem) == PK_OK) add_problem(list, &problem);
    return list;
}

static json_t *warnings_of(const Source *source) {
    json_t *list = json_array();
    const pk_assets *assets = source->refused || !source->run ? source->refused : source->run->scenario.assets;
    pk_problem warning;
    for (uint32_t i = 0; assets && i < pk_assets_warning_count(assets); i++)
        if (pk_assets_get_warning(assets, i, &warning, sizeof warning) == PK_OK) add_problem(list, &warning);
    return list;
}

static json_t *run_of(const Source *source) {
    const Run *run = source->run;
    if (!run) return json_null();
    pk_recording_info info;
    pk_recording_get_info(run->recording, &info, sizeof info);
    return json_pack("{si sf sf sf si ss}", "number", source->run_number, "start", info.start, "end", info.end,
                     "duration", run->recorder ? pk_sandbox_get_duration(run->sandbox) : info.end, "agents",
                     run->roster.count, "state",
                     info.complete   ? "complete"
                     : run->recorder ? "running"
                                     : "open");
}

json_t *status_of(const Source *source) {
    json_t *files = json_array();
    for (uint32_t i = 0; i < pk_files_count(source->files); i++)
        json_array_append_new(files, text_to_json(pk_files_path_at(source->files, i)));
    const char *kind = source->is_recording ? "recording" : source->files ? "scenario" : "pack";
    return json_pack("{so ss si si so so so so ss? so}", "path", text_to_json(source->path), "kind", kind, "attempt",
                     source->attempt_number, "draftRevision", source->draft_revision, "files", files, "problems",
                     problems_of(source), "warnings", warnings_of(source), "run", run_of(source), "earlierWork",
                     source->unsaved.offer ? strrchr(source->unsaved.offered.text, '/') + 1 : NULL, "copyFailure",
                     text_to_json(source->unsaved.failure.message));
}

void answer_status(Request *request) {
    double time = 0;
    if (request_has(request, "t") && !request_number(request, "t", 0, PK_MAX_SECONDS, &time)) return;
    source_refresh(request->source, time);
    /* Here and not with each edit, so that a drag never waits for the disk. */
    source_copy_drafts(request->source);
    request->answer = status_of(request->source);
}

/* The sandbox generates a type named "@..." for an agent with keys of its own. Show its base type instead. */
static const char *type_name(const pk_assets *assets, const char *type) {
    if (*type != '@') return type;
    pk_item own = assets ? pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), "types"), type) : 0;
    const char *base = own ? pk_item_get_text(assets, pk_item_get(assets, own, "base")) : NULL;
    return base ? base : "";
}

void answer_roster(Request *request) {
    const Roster *roster = &request->source->run->roster;
    pk_world *world;
    bool loaded = pk_recording_seek(request->source->run->recording, 0, &world, NULL) == PK_OK;
    const pk_assets *assets = loaded ? pk_world_get_assets(world) : NULL;
    request->answer = json_array();
    for (uint32_t i = 0; i < roster->count; i++) {
        const pk_recorded_agent *agent = &roster->agents[i];
        char number[16];
        snprintf(number, sizeof number, "#%u", i + 1);
        APPEND(request->answer, "{so so so sf}", "name", text_to_json(*agent->name ? agent->name : number), "type",
               text_to_json(type_name(assets, agent->type)), "team", text_to_json(agent->team), "from", agent->from);
    }
}

void answer_file(Request *request) {
    char path[PK_MAX_PATH];
    if (!request_text(request, "path", path, sizeof path)) *path = 0;
    const char *text = strncmp(path, "stock:", 6) ? NULL : pk_stock_get_text(path);
    if (!text && !source_has_file(request->source, path)) {
        request_refuse(request, HTTP_FORBIDDEN, "only the opened scenario and what it includes can be read");
        return;
    }
    const json_t *draft = source_find_draft(request->source, path);
    if (draft) text = json_string_value(draft);
    DiskText file = text ? (DiskText){.text = text_to_json(text)} : disk_text_read(path);
    if (file.text)
        request->answer = json_pack("{so}", "text", file.text);
    else
        request_refuse(request, HTTP_NOT_FOUND, "%s", *file.fault.message ? file.fault.message : "the file is missing");
}
