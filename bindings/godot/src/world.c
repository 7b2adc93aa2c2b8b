/* The world's life, its rays and events, saves and recordings. */
#include "convert.h"

#include <stdlib.h>

static void answer_rays(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    const Core *core = user;
    for (uint32_t i = 0; i < count; i++) {
        const pk_query *query = (const pk_query *)((const char *)queries + (size_t)i * stride);
        Variant args[] = {from_point(core, query->from), from_point(core, query->to), variant_int(query->purpose)};
        Variant clear = call_hook(core, HOOK_RAY, args, PK_COUNT(args));
        const pk_answer answer = {.ticket = query->ticket,
                                  .result = engine.variant_booleanize(&clear) ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED};
        pk_world_answer(world, &answer, 1, sizeof answer);
        variant_free(&clear);
    }
}

void core_close(Core *core) {
    /* The hooks' objects may be gone, which a release build does not check, and a world's end stops its actions. */
    for (int i = 0; i < HOOK_COUNT; i++) variant_free(&core->hooks[i]);
    pk_recorder_destroy(core->recorder);
    pk_world_destroy(core->world);
    pk_level_destroy(core->level);
    blocks_free(&core->kept);
    free(core->bodies);
    *core = (Core){.units_per_metre = 1};
}

/* (is_2d, units_per_metre, seed, hooks) */
static pk_status open_world(Call *call) {
    static const pk_event_kind wanted[] = {PK_EVENT_DOOR, PK_EVENT_SPOT};
    Core *core = call->core;
    core_close(core);
    core->is_2d = arg_bool(call, 0);
    core->units_per_metre = arg_float(call, 1);
    for (int i = 0; i < HOOK_COUNT; i++) core->hooks[i] = variant_at(arg(call, 3), i);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.seed = arg_id(call, 2);
    pk_status status = pk_world_create(&def, &core->world, &call->error);
    if (status != PK_OK) return status;
    for (uint32_t i = 0; i < PK_COUNT(wanted); i++) pk_world_enable_event(core->world, wanted[i], true);
    return pk_world_set_answerer(core->world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, answer_rays, core);
}

static pk_status get_time(Call *call) {
    call->result = variant_float(pk_world_get_time(call->world));
    return PK_OK;
}

static pk_status get_hash(Call *call) {
    call->result = variant_int((int64_t)pk_world_hash(call->world));
    return PK_OK;
}

static pk_status set_relation(Call *call) {
    return pk_team_set_relation(call->world, arg_text(call, 0), arg_text(call, 1), arg_index(call, 2));
}

static pk_status report_actions(Call *call) {
    return pk_world_enable_event(call->world, PK_EVENT_ACTION, arg_bool(call, 0));
}

static pk_status poll_events(Call *call) {
    static const Member members[] = {
        MEMBER(pk_event, detail, INT), MEMBER(pk_event, time, DOUBLE),    MEMBER(pk_event, agent, ID),
        MEMBER(pk_event, target, ID),  MEMBER(pk_event, subject, ID),     MEMBER(pk_event, value, DOUBLE),
        MEMBER(pk_event, from, INT),   MEMBER(pk_event, to, INT),         MEMBER(pk_event, name, TEXT),
        MEMBER(pk_event, text, TEXT),  MEMBER(pk_event, position, POINT), {0}};
    call->result = variant_array(VARIANT_TYPE(ARRAY), 0);
    for (pk_event event; pk_world_poll_events(call->world, &event, 1, sizeof event);) {
        Variant record = from_record(call->core, members, &event);
        variant_put(&record, "kind", variant_text(pk_event_kind_text(event.kind)));
        variant_call(&call->result, "append", &record, 1);
    }
    return PK_OK;
}

static pk_status save_world(Call *call) {
    size_t size = 0;
    pk_status status = pk_world_save(call->world, NULL, 0, &size);
    char *bytes = SCRATCH(call, char, size);
    if (status == PK_ERROR_CAPACITY) status = pk_world_save(call->world, bytes, size, &size);
    call->result = variant_bytes(bytes, status == PK_OK ? size : 0);
    return status;
}

static pk_status load_world(Call *call) {
    size_t size;
    const void *bytes = variant_to_bytes(arg(call, 0), &size);
    return pk_world_load(call->world, bytes, size);
}

static bool write_recording(void *core, const void *bytes, size_t size) {
    Variant written = call_hook(core, HOOK_RECORDED, (Variant[]){variant_bytes(bytes, size)}, 1);
    return engine.variant_booleanize(&written);
}

static pk_status start_recording(Call *call) {
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = write_recording;
    def.user = call->core;
    return pk_recorder_create(call->world, &def, &call->core->recorder, &call->error);
}

static pk_status stop_recording(Call *call) {
    pk_status status = pk_recorder_finish(call->core->recorder, &call->error);
    pk_recorder_destroy(call->core->recorder);
    call->core->recorder = NULL;
    return status;
}

const Method world_methods[] = {{"open", open_world},

                                {"get_time", get_time},
                                {"get_hash", get_hash},
                                {"set_relation", set_relation},
                                {"report_actions", report_actions},
                                {"poll_events", poll_events},
                                {"save_world", save_world},
                                {"load_world", load_world},
                                {"start_recording", start_recording},
                                {"stop_recording", stop_recording},
                                {0}};
