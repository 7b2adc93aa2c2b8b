/* What the page asks the library instead of computing it again: the schema, curves, ranges and formations. */
#include "studio/edit.h"

#include "common/schema.h"

#include <math.h>
#include <stdlib.h>

#define MOST_SAMPLES 1024
/* An input's range is taken at this many moments, for at most this many agents and as many targets. */
#define RANGE_MOMENTS 16
#define RANGE_AGENTS 16

static json_t *document_of(const pk_assets *assets, pk_item item) {
    pk_item_kind kind = pk_item_get_kind(assets, item);
    if (kind != PK_ITEM_LIST && kind != PK_ITEM_MAP) return text_to_json(pk_item_get_text(assets, item));
    json_t *all = kind == PK_ITEM_MAP ? json_object() : json_array();
    for (uint32_t i = 0; i < pk_item_count(assets, item); i++) {
        json_t *part = document_of(assets, pk_item_at(assets, item, i));
        if (kind == PK_ITEM_MAP)
            json_object_set_new(all, pk_item_get_text(assets, pk_item_key_at(assets, item, i)), part);
        else
            json_array_append_new(all, part);
    }
    return all;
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
        request->answer = json_pack("{so so}", "schema", format_schema(&format), "manifest",
                                    document_of(format.assets, format.manifest));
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
    if (!sound) return;
    request->answer = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(request->answer, reply_rounded(samples[i], 6));
}

static void widen_range(double range[2], pk_expression *input, const pk_world *world, const Roster *roster,
                        const json_t *agents) {
    for (size_t i = 0; i < json_array_size(agents) && i < RANGE_AGENTS; i++) {
        json_int_t place = json_integer_value(json_array_get(agents, i));
        if (place < 0 || place >= roster->count || !pk_agent_exists(world, roster->agents[place].id)) continue;
        for (uint32_t other = 0; other < roster->count && other < RANGE_AGENTS; other++) {
            pk_value value = {0};
            if (!pk_agent_exists(world, roster->agents[other].id)) continue;
            pk_expression_evaluate(input, roster->agents[place].id, roster->agents[other].id, &value);
            if (value.type != PK_TYPE_NUMBER || !isfinite(value.number)) continue;
            range[0] = fmin(range[0], value.number);
            range[1] = fmax(range[1], value.number);
        }
    }
}

void answer_input_range(Request *request) {
    const Run *run = request->source->run;
    const char *text = json_string_value(json_object_get(request->body, "input"));
    pk_assets *assets = text ? pk_assets_create(NULL) : NULL;
    pk_recording_info info;
    pk_recording_get_info(run->recording, &info, sizeof info);
    double range[2] = {INFINITY, -INFINITY};
    for (int i = 0; assets && i <= RANGE_MOMENTS; i++) {
        pk_world *world;
        pk_expression *input;
        double time = info.start + (info.end - info.start) * i / RANGE_MOMENTS;
        if (pk_recording_seek(run->recording, time, &world, NULL) != PK_OK ||
            pk_expression_create(world, assets, pk_item_text(assets, text), PK_TYPE_NONE, &input) != PK_OK)
            break;
        widen_range(range, input, world, &run->roster, json_object_get(request->body, "agents"));
        pk_expression_destroy(input);
    }
    pk_assets_destroy(assets);
    if (range[0] <= range[1]) request->answer = json_pack("[ff]", range[0], range[1]);
}

void answer_formation_slots(Request *request) {
    const pk_sandbox *sandbox = request->source->run->sandbox;
    char name[PK_MAX_PATH];
    double count;
    if (!request_number(request, "count", 0, PK_MAX_SQUAD_SIZE, &count)) return;
    pk_offset *slots = allocate_or_exit((size_t)count + 1, sizeof *slots);
    bool found = sandbox && request_text(request, "formation", name, sizeof name) &&
                 pk_formation_get_offsets(pk_sandbox_get_world(sandbox), name, slots, (uint32_t)count) == PK_OK;
    if (found) request->answer = json_array();
    for (uint32_t i = 0; found && i < (uint32_t)count; i++)
        APPEND(request->answer, "[oo]", reply_rounded(slots[i].right, 3), reply_rounded(slots[i].forward, 3));
    free(slots);
}
