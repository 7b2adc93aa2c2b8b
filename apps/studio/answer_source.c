/* How the opened file stands, who is in it, and its texts. */
#include "studio/routes.h"

#include <string.h>

static void reply_problem(Buffer *out, const pk_problem *problem) {
    reply_item(out, "{");
    json_put_text(out, "text", problem->text);
    json_put_text(out, "message", problem->message);
    json_put_text(out, "file", problem->file);
    json_put_number(out, "line", problem->line);
    json_put_number(out, "column", problem->column);
    buffer_add(out, "}");
}

static void reply_problems(Buffer *out, const Source *source) {
    reply_list(out, "problems");
    uint32_t count = source->refused ? pk_assets_problem_count(source->refused) : 0;
    pk_problem problem = {.text = source->failure.message, .message = source->failure.message};
    if (!count && *problem.text) reply_problem(out, &problem);
    for (uint32_t i = 0; i < count; i++)
        if (pk_assets_get_problem(source->refused, i, &problem, sizeof problem) == PK_OK) reply_problem(out, &problem);
    buffer_add(out, "]");
}

static void reply_run(Buffer *out, const Source *source) {
    const Run *run = source->run;
    pk_recording_info info;
    pk_recording_get_info(run->recording, &info, sizeof info);
    buffer_add(out, "{");
    json_put_number(out, "number", source->run_number);
    json_put_number(out, "start", info.start);
    json_put_number(out, "end", info.end);
    json_put_number(out, "duration", run->recorder ? pk_sandbox_get_duration(run->sandbox) : info.end);
    json_put_number(out, "agents", run->cast.count);
    json_put_text(out, "state", info.complete ? "complete" : run->recorder ? "running" : "open");
    buffer_add(out, "}");
}

void answer_status(Request *request) {
    Source *source = request->source;
    Buffer *out = &request->out;
    double time = 0;
    if (request_has(request, "t") && !request_number(request, "t", 0, PK_MAX_SECONDS, &time)) return;
    source_refresh(source, time);
    buffer_add(out, "{");
    json_put_text(out, "path", source->path);
    json_put_text(out, "kind", source->is_recording ? "recording" : source->files ? "scenario" : "pack");
    json_put_number(out, "attempt", source->attempt_number);
    reply_list(out, "files");
    for (uint32_t i = 0; i < pk_files_count(source->files); i++) {
        reply_item(out, "");
        json_text(out, pk_files_path_at(source->files, i));
    }
    buffer_add(out, "]");
    reply_problems(out, source);
    json_key(out, "run");
    if (source->run)
        reply_run(out, source);
    else
        buffer_add(out, "null");
    buffer_add(out, "}");
}

/* A type that a scenario makes for one agent goes by its base. */
static const char *type_name(const pk_assets *assets, const char *type) {
    if (*type != '@') return type;
    pk_item own = assets ? pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), "types"), type) : 0;
    const char *base = own ? pk_item_get_text(assets, pk_item_get(assets, own, "base")) : NULL;
    return base ? base : "";
}

void answer_cast(Request *request) {
    const Cast *cast = &request->source->run->cast;
    pk_world *world;
    bool loaded = pk_recording_seek(request->source->run->recording, 0, &world, NULL) == PK_OK;
    const pk_assets *assets = loaded ? pk_world_get_assets(world) : NULL;
    Buffer *out = &request->out;
    buffer_add(out, "[");
    for (uint32_t i = 0; i < cast->count; i++) {
        const pk_recorded_agent *agent = &cast->agents[i];
        char number[16];
        snprintf(number, sizeof number, "#%u", i + 1);
        reply_item(out, "{");
        json_put_text(out, "name", *agent->name ? agent->name : number);
        json_put_text(out, "type", type_name(assets, agent->type));
        json_put_text(out, "team", agent->team);
        json_put_number(out, "from", agent->from);
        buffer_add(out, "}");
    }
    buffer_add(out, "]");
}

void answer_file(Request *request) {
    char path[PK_MAX_PATH];
    if (!request_text(request, "path", path, sizeof path)) *path = 0;
    const char *text = strncmp(path, "stock:", 6) ? NULL : pk_stock_get_text(path);
    if (!text && !source_has_file(request->source, path)) {
        request_refuse(request, HTTP_FORBIDDEN, "only the opened scenario and what it includes can be read");
        return;
    }
    const Draft *draft = source_find_draft(request->source, path);
    char *read = NULL;
    size_t size;
    pk_error error;
    if (draft) text = draft->text.size ? draft->text.text : "";
    if (!text && pk_files_read_text(NULL, path, PK_MAX_TEXT_SIZE, &read, &size, &error) != PK_OK) {
        request_refuse(request, HTTP_NOT_FOUND, "%s", error.message);
        return;
    }
    buffer_add(&request->out, "{");
    json_put_text(&request->out, "text", text ? text : read);
    buffer_add(&request->out, "}");
    pk_files_release(read);
}
