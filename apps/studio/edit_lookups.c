/* What the inspectors would otherwise need a second copy of: the vocabulary, curves and the layout of formations. */
#include "studio/edit.h"

#include "common/schema.h"

#include <stdlib.h>

#define MOST_SAMPLES 1024

static void reply_document(Buffer *out, const pk_assets *assets, pk_item item) {
    pk_item_kind kind = pk_item_get_kind(assets, item);
    if (kind != PK_ITEM_LIST && kind != PK_ITEM_MAP) {
        json_text(out, pk_item_get_text(assets, item));
        return;
    }
    buffer_add(out, kind == PK_ITEM_MAP ? "{" : "[");
    for (uint32_t i = 0; i < pk_item_count(assets, item); i++) {
        if (kind == PK_ITEM_MAP)
            json_key(out, pk_item_get_text(assets, pk_item_key_at(assets, item, i)));
        else
            reply_item(out, "");
        reply_document(out, assets, pk_item_at(assets, item, i));
    }
    buffer_add(out, kind == PK_ITEM_MAP ? "}" : "]");
}

void answer_vocabulary(Request *request) {
    const Source *source = request->source;
    const pk_assets *game = source->run ? source->run->scenario.assets : source->refused;
    Format format;
    pk_error error;
    pk_status status = format_describe(game, &format, &error);
    if (status != PK_OK) {
        format_free(&format);
        status = format_describe(NULL, &format, &error);
    }
    if (status == PK_OK) {
        buffer_add(&request->out, "{\"schema\":");
        format_write_schema(&format, &request->out);
        json_key(&request->out, "manifest");
        reply_document(&request->out, format.assets, format.manifest);
        buffer_add(&request->out, "}");
    } else {
        request_refuse(request, HTTP_FAILED, "%s", error.message);
    }
    format_free(&format);
}

void answer_curve_samples(Request *request) {
    const json_t *text = json_object_get(request->body, "curve"), *inputs = json_object_get(request->body, "inputs");
    size_t count = json_array_size(inputs);
    if (!json_is_string(text) || !count || count > MOST_SAMPLES) {
        request_refuse(request, HTTP_BAD_REQUEST, "a curve is a text, with 1 to %d inputs", MOST_SAMPLES);
        return;
    }
    float samples[MOST_SAMPLES];
    for (size_t i = 0; i < count; i++) samples[i] = (float)json_number_value(json_array_get(inputs, i));
    pk_assets *assets = pk_assets_create(NULL);
    pk_item curve = assets ? pk_text_parse_item(assets, "curve", json_string_value(text), json_string_length(text)) : 0;
    bool sound = pk_curve_sample(assets, curve, samples, samples, (uint32_t)count) == PK_OK;
    pk_assets_destroy(assets);
    buffer_add(&request->out, sound ? "[" : "null");
    for (size_t i = 0; sound && i < count; i++) {
        reply_item(&request->out, "");
        json_float(&request->out, samples[i]);
    }
    if (sound) buffer_add(&request->out, "]");
}

void answer_formation_slots(Request *request) {
    const pk_sandbox *sandbox = request->source->run->sandbox;
    char name[PK_MAX_PATH];
    double count;
    if (!request_number(request, "count", 0, PK_MAX_SQUAD_SIZE, &count)) return;
    pk_offset *slots = allocate_or_exit((size_t)count + 1, sizeof *slots);
    bool found = sandbox && request_text(request, "formation", name, sizeof name) &&
                 pk_formation_get_offsets(pk_sandbox_get_world(sandbox), name, slots, (uint32_t)count) == PK_OK;
    buffer_add(&request->out, found ? "[" : "null");
    for (uint32_t i = 0; found && i < (uint32_t)count; i++) {
        reply_item(&request->out, "");
        buffer_format(&request->out, "[%.3f,%.3f]", slots[i].right, slots[i].forward);
    }
    if (found) buffer_add(&request->out, "]");
    free(slots);
}
