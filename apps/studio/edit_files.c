/* The texts that edit mode works on: reading them, running them unsaved, and saving them. */
#include "studio/edit.h"

#include "studio/disk_text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Layer {
    char *path, *identity;
    bool included;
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

/* Falls back to the file on the disk if the draft does not parse, so that a typo does not close its includes. */
static pk_item parse_layer(const Source *source, const char *path, pk_assets *assets) {
    const char *stock = is_stock(path) ? pk_stock_get_text(path) : NULL;
    if (stock) return pk_text_parse_item(assets, path, stock, strlen(stock));
    const json_t *draft = source_find_draft(source, path);
    pk_item file = draft ? pk_text_parse_item(assets, path, json_string_value(draft), json_string_length(draft)) : 0;
    char *text;
    size_t size;
    if (file || pk_files_read(NULL, path, PK_MAX_TEXT_SIZE, &text, &size, NULL) != PK_OK) return file;
    pk_assets_clear_problems(assets);
    file = pk_text_parse_item(assets, path, text, size);
    pk_files_release(text);
    return file;
}

/* False if the file is there already, by this path or another. */
static bool add_layer(Layers *layers, const char *path, bool included) {
    char *identity = is_stock(path) ? NULL : realpath(path, NULL);
    if (!identity) identity = copy_or_exit(path);
    for (uint32_t i = 0; i < layers->count; i++) {
        if (strcmp(layers->seen[i].identity, identity) != 0) continue;
        free(identity);
        return false;
    }
    layers->seen[layers->count++] = (Layer){copy_or_exit(path), identity, included};
    return true;
}

static void gather_layers(const Source *source, const char *path, uint32_t depth, Layers *layers) {
    if (depth > PK_MAX_INCLUDE_DEPTH || layers->count > PK_MAX_INCLUDES || !add_layer(layers, path, true)) return;
    uint32_t place = layers->count - 1;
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

static bool has_layer(const Layers *layers, const char *path) {
    for (uint32_t i = 0; i < layers->count; i++)
        if (!strcmp(layers->seen[i].path, path)) return true;
    return false;
}

/* False if the request was refused. Free the layers either way. */
static bool find_layers(Request *request, Layers *layers) {
    *layers = (Layers){allocate_or_exit(PK_MAX_INCLUDES + 1 + json_object_size(request->source->drafts), sizeof(Layer)),
                       allocate_or_exit(PK_MAX_INCLUDES + 1, sizeof(uint32_t))};
    if (!request->source->files)
        return request_refuse(request, HTTP_FORBIDDEN, "only a scenario in YAML can be edited");
    gather_layers(request->source, request->source->path, 0, layers);
    /* A slip in an `include` must not put another file's edits out of reach. */
    const char *path;
    const json_t *draft;
    json_object_foreach(request->source->drafts, path, draft) {
        if (add_layer(layers, path, false) || !json_is_object(draft) || has_layer(layers, path)) continue;
        /* It is now included by another spelling of its path. */
        layers->seen[layers->count++] = (Layer){copy_or_exit(path), copy_or_exit(path), false};
    }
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

static void describe_layer(Request *request, const Layer *layer) {
    const Source *source = request->source;
    bool stock = is_stock(layer->path);
    DiskText file =
        stock ? (DiskText){.text = text_to_json(pk_stock_get_text(layer->path))} : disk_text_read(layer->path);
    const json_t *draft = json_object_get(source->drafts, layer->path);
    APPEND(request->answer, "{so so sb sb ss so? so sO? sO? si}", "path", text_to_json(layer->path), "identity",
           text_to_json(layer->identity), "stock", stock, "included", layer->included, "version", file.version, "text",
           file.text, "fault", text_to_json(file.fault.message), "draft", json_object_get(draft, "text"), "base",
           json_object_get(draft, "base"), "revision", source->draft_revision);
}

void answer_texts(Request *request) {
    Layers layers;
    if (find_layers(request, &layers)) {
        request->answer = json_array();
        for (uint32_t i = layers.ordered; i < layers.count; i++) describe_layer(request, &layers.seen[i]);
        for (uint32_t i = 0; i < layers.ordered; i++) describe_layer(request, &layers.seen[layers.order[i]]);
    }
    free_layers(&layers);
}

static bool check_text(Request *request, const json_t *text) {
    return (json_is_string(text) && json_string_length(text) <= PK_MAX_TEXT_SIZE) ||
           request_refuse(request, HTTP_BAD_REQUEST, "a file is a text of at most %d bytes", PK_MAX_TEXT_SIZE);
}

static bool check_revision(Request *request) {
    double revision;
    if (!request_has(request, "revision")) return true;
    return request_number(request, "revision", 0, UINT32_MAX, &revision) &&
           (revision == request->source->draft_revision ||
            request_refuse(request, HTTP_CONFLICT, "another browser has changed the files"));
}

static bool check_path(Request *request, const Layers *layers, const char *path) {
    return (has_layer(layers, path) && !is_stock(path)) ||
           request_refuse(request, HTTP_FORBIDDEN, "only the opened scenario and what it includes can be changed");
}

static bool check_draft(Request *request, const char *path, const json_t *text) {
    if (!check_text(request, text)) return false;
    if (json_object_get(request->source->drafts, path)) return true;
    Layers layers;
    bool allowed = find_layers(request, &layers) && check_path(request, &layers, path);
    free_layers(&layers);
    return allowed;
}

void answer_drafts(Request *request) {
    Source *source = request->source;
    json_t *drafts = json_object_get(request->body, "drafts"), *bases = json_object_get(request->body, "bases"), *text;
    const char *path;
    double time;
    if (!request_number(request, "t", 0, PK_MAX_SECONDS, &time) || !check_revision(request)) return;
    if (!source->files || !json_is_object(drafts) || json_object_size(drafts) > PK_MAX_INCLUDES) {
        request_refuse(request, HTTP_BAD_REQUEST, "'drafts' must map the files of a scenario to their texts");
        return;
    }
    json_object_foreach(drafts, path, text) {
        if (!check_draft(request, path, text)) return;
    }
    json_object_foreach(source->drafts, path, text) {
        json_object_set_new(source->drafts, path, json_null());
    }
    json_object_foreach(drafts, path, text) {
        json_object_set_new(source->drafts, path,
                            json_pack("{sO sO?}", "text", text, "base", json_object_get(bases, path)));
    }
    source->draft_revision++;
    source_reload(source, time);
    request->answer = status_of(source);
}

static bool check_save(Request *request, const Layers *layers, const json_t *file) {
    const char *path = json_string_value(json_object_get(file, "path"));
    const char *expected = json_string_value(json_object_get(file, "version"));
    if (!path || !expected) return request_refuse(request, HTTP_BAD_REQUEST, "a file needs its path and its version");
    if (!check_path(request, layers, path)) return false;
    DiskText old = disk_text_read(path);
    json_decref(old.text);
    if (strcmp(old.version, expected) != 0)
        return request_refuse(request, HTTP_CONFLICT, "%s changed on the disk", path);
    if (*old.fault.message) return request_refuse(request, HTTP_FORBIDDEN, "%s", old.fault.message);
    return check_text(request, json_object_get(file, "text"));
}

static bool save_file(Request *request, const json_t *file) {
    const char *path = json_string_value(json_object_get(file, "path"));
    DiskText old = disk_text_read(path);
    json_decref(old.text);
    pk_error error;
    if (disk_text_write(path, old.encoding, json_object_get(file, "text"), &error) != PK_OK)
        return request_refuse(request, HTTP_FAILED, "%s", error.message);
    json_object_set_new(request->source->drafts, path, json_null());
    request->source->draft_revision++;
    return true;
}

void answer_save(Request *request) {
    const json_t *files = json_object_get(request->body, "files");
    Layers layers;
    bool sound = find_layers(request, &layers) && check_revision(request) &&
                 (json_is_array(files) || request_refuse(request, HTTP_BAD_REQUEST, "'files' must be a list"));
    for (size_t i = 0; sound && i < json_array_size(files); i++)
        sound = check_save(request, &layers, json_array_get(files, i));
    for (size_t i = 0; sound && i < json_array_size(files); i++) sound = save_file(request, json_array_get(files, i));
    free_layers(&layers);
    source_copy_drafts(request->source);
    if (sound) answer_texts(request);
}

void answer_earlier_work(Request *request) {
    request->answer = json_deep_copy(request->source->unsaved.offer);
}

void answer_drop_earlier_work(Request *request) {
    Unsaved *unsaved = &request->source->unsaved;
    const char *name = json_string_value(json_object_get(request->body, "name"));
    /* What was restored from it must be on the disk first. */
    source_copy_drafts(request->source);
    /* By name, so that a second click cannot drop the next offer unseen. */
    if (name && unsaved->offer && !strcmp(strrchr(unsaved->offered.text, '/') + 1, name)) unsaved_drop_offer(unsaved);
    request->answer = status_of(request->source);
}
