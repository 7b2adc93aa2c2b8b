/* Seeking: a world made from the recorded level, assets and manifest stands in for the game's, and frames are loaded
 * into it. Nothing is simulated, so a recording outlives changes to the rules. */
#include "inspect/delta.h"
#include "inspect/recording_private.h"
#include "picket/manifest.h"
#include "picket/pack.h"
#include "picket/save.h"
#include "query/query.h"

void pki_playback_free(Playback *playback, const pk_allocator *allocator) {
    pk_world_destroy(playback->world);
    pk_level_destroy(playback->level);
    pk_level_destroy(playback->own_level);
    ARRAY_FREE(allocator, playback->save.bytes);
    ARRAY_FREE(allocator, playback->spare.bytes);
    ARRAY_FREE(allocator, playback->track);
}

static pk_status read_recorded_level(pk_recording *recording, pk_error *cause) {
    size_t size = pki_reader_left(&recording->level);
    if (!size || recording->playback.level) return PK_OK;
    pk_assets *nothing;
    PKI_TRY(pk_pack_read(recording->level.at, size, &recording->shown_axes, &recording->allocator, &nothing,
                         &recording->playback.level, cause));
    pk_assets_destroy(nothing);
    return PK_OK;
}

static pk_status define_stand_in(pk_world *world, pk_assets *assets, uint64_t host_answers) {
    /* Nobody polls this world, so its events would only pile up. */
    for (pk_event_kind kind = 0; kind < PK_EVENT_ACTION; kind++)
        if (pk_event_kind_text(kind)) PKI_TRY(pk_world_enable_event(world, kind, false));
    for (pk_query_kind kind = 0; kind < QUERY_KINDS; kind++)
        if (host_answers >> kind & 1) PKI_TRY(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
    PKI_TRY(pk_world_import_manifest(world, assets));
    return pk_world_set_assets(world, assets);
}

static pk_status make_stand_in(pk_recording *recording, uint32_t setup, pk_error *cause) {
    Playback *playback = &recording->playback;
    if (playback->setup == setup) return PK_OK;
    PKI_TRY(read_recorded_level(recording, cause));
    Reader bytes = recording->setups.at[setup];
    uint64_t host_answers = pki_read_fixed(&bytes, 1);
    pk_assets *assets;
    pk_level *own_level;
    PKI_TRY(pk_pack_read(bytes.at, pki_reader_left(&bytes), &recording->shown_axes, &recording->allocator, &assets,
                         &own_level, cause));

    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.axes = recording->shown_axes;
    def.allocator = recording->allocator;
    def.level = host_answers & SETUP_OWN_LEVEL ? own_level : playback->level;
    pk_world *world;
    pk_status status = pk_world_create(&def, &world, cause);
    if (status == PK_OK) {
        status = define_stand_in(world, assets, host_answers);
        if (status != PK_OK) pk_error_set(cause, status, "%s", pk_world_get_error(world));
    }
    pk_assets_destroy(assets);
    pk_world_destroy(status == PK_OK ? playback->world : world);
    pk_level_destroy(status == PK_OK ? playback->own_level : own_level);
    if (status != PK_OK) return status;
    playback->own_level = own_level;
    playback->world = world;
    playback->setup = setup;
    playback->loaded = PKI_NONE;
    return PK_OK;
}

/* Valid until the next span. */
static pk_status open_block_span(pk_recording *recording, BlockSpan span, Reader *out) {
    *out = (Reader){0};
    if (!span.size) return PK_OK;
    PKI_TRY(pki_recording_decompress(recording, span.block));
    const uint8_t *at = recording->plain.bytes.at + span.offset;
    *out = (Reader){at, at + span.size, false};
    return PK_OK;
}

/* Decodes from the frame already loaded if it lies between the key frame and this one, and else from the key frame. */
static pk_status decode_frame(pk_recording *recording, uint32_t frame) {
    Playback *playback = &recording->playback;
    uint32_t first = recording->keys.at[recording->frames.at[frame].key].frame;
    bool resumes = playback->decoded >= first && playback->decoded <= frame;
    for (uint32_t next = resumes ? playback->decoded + 1 : first; next <= frame; next++) {
        Reader delta, base = next == first ? (Reader){0} : pki_reader_of(&playback->save);
        PKI_TRY(open_block_span(recording, recording->frames.at[next].delta, &delta));
        playback->spare.failed = false;
        if (!pki_delta_apply(base, delta, &playback->spare))
            return playback->spare.failed ? PK_ERROR_MEMORY : PK_ERROR_FORMAT;
        Writer previous = playback->save;
        playback->save = playback->spare;
        playback->spare = previous;
        playback->decoded = next;
    }
    return PK_OK;
}

static pk_status load_recorded_frame(pk_recording *recording, uint32_t index, pk_error *cause) {
    Playback *playback = &recording->playback;
    const RecordedFrame *frame = &recording->frames.at[index];
    playback->loaded = PKI_NONE;
    PKI_TRY(decode_frame(recording, index));
    pk_status status = pk_world_load(playback->world, playback->save.bytes.at, playback->save.bytes.count);
    if (status != PK_OK) return pk_error_set(cause, status, "%s", pk_world_get_error(playback->world));
    if (!pki_track_start(&playback->track, playback->world, recording->moments.at[frame->moment].time))
        return PK_ERROR_MEMORY;
    playback->loaded = index;
    playback->moment = frame->moment;
    playback->next_event = frame->first_event;
    return PK_OK;
}

static void replay_shape_event(pk_world *world, const pk_event *event) {
    pk_obstacle_id obstacle = {event->kind == PK_EVENT_OBSTACLE ? event->subject : 0};
    pk_area_id area = {event->kind == PK_EVENT_AREA ? event->subject : 0};
    float facing = (float)fmod(event->value, 360);
    if (event->detail == PK_SHAPE_MOVED && obstacle.bits) pk_obstacle_place(world, obstacle, &event->position, facing);
    if (event->detail == PK_SHAPE_MOVED && area.bits) pk_area_place(world, area, &event->position, facing);
    if (event->detail == PK_SHAPE_SWITCHED && obstacle.bits) pk_obstacle_set_on(world, obstacle, event->to != 0);
    if (event->detail == PK_SHAPE_SWITCHED && area.bits) pk_area_set_on(world, area, event->to != 0);
    if (event->detail == PK_SHAPE_REMOVED && obstacle.bits) pk_obstacle_remove(world, obstacle);
    if (event->detail == PK_SHAPE_REMOVED && area.bits) pk_area_remove(world, area);
}

/* These calls may fail harmlessly: an agent or a shape that was created after the frame is not in the world. */
static void replay_event(pk_recording *recording, uint32_t index) {
    pk_event_kind kind = pki_recording_event_kind(recording, index);
    if (kind != PK_EVENT_DOOR && kind != PK_EVENT_REMOVAL &&
        (kind < PK_EVENT_OBSTACLE || kind > PK_EVENT_CONNECTION_SWITCH))
        return;
    pk_world *world = recording->playback.world;
    pk_event event = pki_recording_event(recording, index);
    switch (kind) {
    case PK_EVENT_DOOR: pk_door_set_open(world, event.detail, event.to != 0); break;
    case PK_EVENT_LOCK: pk_door_set_locked(world, event.detail, event.to != 0); break;
    case PK_EVENT_CONNECTION_SWITCH: pk_connection_set_on(world, event.detail, event.to != 0); break;
    case PK_EVENT_REMOVAL: pk_agent_remove(world, event.agent); break;
    default: replay_shape_event(world, &event);
    }
}

static pk_status play_until(pk_recording *recording, uint32_t target, pk_error *cause) {
    Playback *playback = &recording->playback;
    const RecordedMoment *moments = recording->moments.at, *moment = &moments[target];
    PKI_TRY(make_stand_in(recording, recording->keys.at[recording->frames.at[moment->frame].key].setup, cause));
    if (playback->loaded != moment->frame || playback->moment > target)
        PKI_TRY(load_recorded_frame(recording, moment->frame, cause));
    while (playback->moment < target) {
        const RecordedMoment *next = &moments[++playback->moment];
        Reader corrections;
        PKI_TRY(open_block_span(recording, next->corrections, &corrections));
        if (!pki_track_read(&playback->track, corrections, next->time)) return PK_ERROR_FORMAT;
    }
    while (playback->next_event < moment->first_event) replay_event(recording, playback->next_event++);
    pki_track_apply(&playback->track, playback->world, moment->time);
    return PK_OK;
}

pk_status pk_recording_seek(pk_recording *recording, double time, pk_world **world, pk_error *error) {
    if (world) *world = NULL;
    if (!recording || !world)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the recording or the place for the world is null");
    if (isnan(time)) return pk_error_set(error, PK_ERROR_ARGUMENT, "the time is not a number");
    if (!recording->moments.count)
        return pk_error_set(error, PK_ERROR_STATE, "the recording ends before its first moment");
    uint32_t target = pki_recording_moment_at(recording, time);
    pk_error cause = {.message = "its notes are corrupted"};
    pk_status status = play_until(recording, target, &cause);
    if (status == PK_OK) {
        *world = recording->playback.world;
        return PK_OK;
    }
    recording->playback.loaded = PKI_NONE;
    if (status == PK_ERROR_MEMORY) return pki_out_of_memory(error);
    return pk_error_set(error, status == PK_ERROR_VERSION ? status : PK_ERROR_FORMAT,
                        "the recording cannot be shown at %.2f s: %s", pki_seconds(recording->moments.at[target].time),
                        cause.message);
}
