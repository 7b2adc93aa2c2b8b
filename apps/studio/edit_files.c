/* The texts that edit mode works on: reading them, running them unsaved, and saving them. */
#include "studio/edit.h"

#include "common/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define VERSION_SIZE 17

typedef struct Layer {
    char *path, *identity;
} Layer;

/* Asset files only: a level's meshes and maps are read for the scenario too, and must never be written. */
typedef struct Layers {
    Layer *seen;
    uint32_t *order; /* places in `seen`; a file comes after those that it includes */
    uint32_t count, ordered;
} Layers;

static bool is_stock(const char *path) {
    return !strncasecmp(path, "stock:", strlen("stock:"));
}

/* A draft that does not parse includes what its file does, so that a slip of the keys closes no other file. */
static pk_item parse_layer(const Source *source, const char *path, pk_assets *assets) {
    const char *stock = is_stock(path) ? pk_stock_get_text(path) : NULL;
    if (stock) return pk_text_parse_item(assets, path, stock, strlen(stock));
    const Draft *draft = source_find_draft(source, path);
    pk_item file = draft ? pk_text_parse_item(assets, path, draft->text.text, draft->text.size) : 0;
    char *text;
    size_t size;
    if (file || pk_files_read(NULL, path, PK_MAX_TEXT_SIZE, &text, &size, NULL) != PK_OK) return file;
    pk_assets_clear_problems(assets);
    file = pk_text_parse_item(assets, path, text, size);
    pk_files_release(text);
    return file;
}

static void gather_layers(const Source *source, const char *path, uint32_t depth, Layers *layers) {
    if (depth > PK_MAX_INCLUDE_DEPTH || layers->count > PK_MAX_INCLUDES) return;
    char *identity = is_stock(path) ? NULL : realpath(path, NULL);
    if (!identity) identity = copy_or_exit(path);
    for (uint32_t i = 0; i < layers->count; i++) {
        if (strcmp(layers->seen[i].identity, identity) != 0) continue;
        free(identity);
        return;
    }
    uint32_t place = layers->count++;
    layers->seen[place] = (Layer){copy_or_exit(path), identity};
    pk_assets *assets = pk_assets_create(NULL);
    pk_item includes = assets ? pk_item_get(assets, parse_layer(source, path, assets), "include") : 0;
    bool is_list = pk_item_get_kind(assets, includes) == PK_ITEM_LIST;
    for (uint32_t i = 0; i < (is_list ? pk_item_count(assets, includes) : 1); i++) {
        const char *written = pk_item_get_text(assets, is_list ? pk_item_at(assets, includes, i) : includes);
        char resolved[PK_MAX_PATH];
        if (written && *written && (is_stock(written) || pk_files_resolve(path, written, resolved) == PK_OK))
            gather_layers(source, is_stock(written) ? written : resolved, depth + 1, layers);
    }
    pk_assets_destroy(assets);
    layers->order[layers->ordered++] = place;
}

/* False if the request was refused. Free the layers either way. */
static bool find_layers(Request *request, Layers *layers) {
    *layers = (Layers){allocate_or_exit(PK_MAX_INCLUDES + 1, sizeof(Layer)),
                       allocate_or_exit(PK_MAX_INCLUDES + 1, sizeof(uint32_t))};
    if (!request->source->files)
        return request_refuse(request, HTTP_FORBIDDEN, "only a scenario in YAML can be edited");
    gather_layers(request->source, request->source->path, 0, layers);
    return true;
}

static void free_layers(Layers *layers) {
    for (uint32_t i = 0; i < layers->count; i++) {
        free(layers->seen[i].path);
        free(layers->seen[i].identity);
    }
    free(layers->seen);
    free(layers->order);
}

/* A file that cannot be read has an empty version and no text. One that is not UTF-8 is converted. */
static char *read_version(const char *path, char version[VERSION_SIZE]) {
    char *text;
    size_t size;
    *version = 0;
    if (pk_files_read(NULL, path, PK_MAX_TEXT_SIZE, &text, &size, NULL) != PK_OK) return NULL;
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3u;
    snprintf(version, VERSION_SIZE, "%016" PRIx64, hash);
    json_t *as_utf8 = strlen(text) == size ? json_string(text) : NULL;
    if (!as_utf8) {
        pk_files_release(text);
        if (pk_files_read_text(NULL, path, PK_MAX_TEXT_SIZE, &text, &size, NULL) != PK_OK) return NULL;
    }
    json_decref(as_utf8);
    return text;
}

static void reply_layer(Request *request, const Layer *layer) {
    char version[VERSION_SIZE] = "";
    bool stock = is_stock(layer->path);
    char *read = stock ? NULL : read_version(layer->path, version);
    const Draft *draft = source_find_draft(request->source, layer->path);
    Buffer *out = &request->out;
    reply_item(out, "{");
    json_put_text(out, "path", layer->path);
    json_put_text(out, "identity", layer->identity);
    json_put_flag(out, "stock", stock);
    json_put_text(out, "version", version);
    json_put_text(out, "text", stock ? pk_stock_get_text(layer->path) : read);
    json_put_text(out, "draft", !draft ? NULL : draft->text.size ? draft->text.text : "");
    buffer_add(out, "}");
    pk_files_release(read);
}

void answer_texts(Request *request) {
    Layers layers;
    if (find_layers(request, &layers)) {
        buffer_add(&request->out, "[");
        for (uint32_t i = 0; i < layers.ordered; i++) reply_layer(request, &layers.seen[layers.order[i]]);
        buffer_add(&request->out, "]");
    }
    free_layers(&layers);
}

static bool check_text(Request *request, const json_t *text) {
    return (json_is_string(text) && json_string_length(text) <= PK_MAX_TEXT_SIZE) ||
           request_refuse(request, HTTP_BAD_REQUEST, "a file is a text of at most %d bytes", PK_MAX_TEXT_SIZE);
}

void answer_drafts(Request *request) {
    Source *source = request->source;
    json_t *drafts = json_object_get(request->body, "drafts"), *text;
    const char *path;
    double time;
    if (!request_number(request, "t", 0, PK_MAX_SECONDS, &time)) return;
    if (!source->files || !json_is_object(drafts) || json_object_size(drafts) > PK_MAX_INCLUDES) {
        request_refuse(request, HTTP_BAD_REQUEST, "'drafts' must map the files of a scenario to their texts");
        return;
    }
    json_object_foreach(drafts, path, text) {
        if (!check_text(request, text)) return;
    }
    while (source->draft_count) source_set_draft(source, source->drafts[0].path, NULL, 0);
    json_object_foreach(drafts, path, text) {
        source_set_draft(source, path, json_string_value(text), json_string_length(text));
    }
    source_reload(source, time);
    answer_status(request);
}

static bool check_save(Request *request, const Layers *layers, const json_t *file) {
    const char *path = json_string_value(json_object_get(file, "path"));
    const char *expected = json_string_value(json_object_get(file, "version"));
    if (!path || !expected) return request_refuse(request, HTTP_BAD_REQUEST, "a file needs its path and its version");
    uint32_t place = 0;
    while (place < layers->count && strcmp(layers->seen[place].path, path) != 0) place++;
    if (place == layers->count || is_stock(path))
        return request_refuse(request, HTTP_FORBIDDEN, "only the opened scenario and what it includes can be saved");
    char version[VERSION_SIZE];
    pk_files_release(read_version(path, version));
    if (strcmp(version, expected) != 0) return request_refuse(request, HTTP_CONFLICT, "%s changed on the disk", path);
    /* Replacing a file needs no permission on it, but one that version control has locked must stay as it is. */
    if (access(path, F_OK) == 0 && (!*version || access(path, W_OK) != 0))
        return request_refuse(request, HTTP_FORBIDDEN, "%s is not a file that can be written", path);
    return check_text(request, json_object_get(file, "text"));
}

static bool save_file(Request *request, const json_t *file) {
    const char *path = json_string_value(json_object_get(file, "path"));
    const json_t *text = json_object_get(file, "text");
    pk_error error;
    if (file_replace(path, json_string_value(text), json_string_length(text), &error) != PK_OK)
        return request_refuse(request, HTTP_FAILED, "%s", error.message);
    source_set_draft(request->source, path, NULL, 0);
    return true;
}

void answer_save(Request *request) {
    const json_t *files = json_object_get(request->body, "files");
    Layers layers;
    bool sound = find_layers(request, &layers) &&
                 (json_is_array(files) || request_refuse(request, HTTP_BAD_REQUEST, "'files' must be a list"));
    for (size_t i = 0; sound && i < json_array_size(files); i++)
        sound = check_save(request, &layers, json_array_get(files, i));
    for (size_t i = 0; sound && i < json_array_size(files); i++) sound = save_file(request, json_array_get(files, i));
    free_layers(&layers);
    if (sound) answer_texts(request);
}
