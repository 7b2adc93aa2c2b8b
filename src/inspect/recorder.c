/* The flight recorder: it follows a world, and turns its steps and events into blocks of notes. */
#include "inspect/abridge.h"
#include "inspect/compress.h"
#include "inspect/delta.h"
#include "inspect/event_note.h"
#include "inspect/pose_track.h"
#include "inspect/tape.h"
#include "level/level_state.h"
#include "picket/manifest.h"
#include "picket/pack.h"
#include "world/world_private.h"

#define RECORDER_BLOCK_TIME (TIME_SECOND / 4) /* of notes in a block, and the longest that writing one out takes */
#define RECORDER_KEY_TIME (4 * TIME_SECOND)

enum {
    RECORDER_BLOCK_STEPS = 120, /* so that a paused game, whose steps take no time, still writes */
    RECORDER_KEY_FRAMES = 240 /* the most deltas that a seek goes through */,
    RECORDER_SMALL_STATE = 1 << 18, /* bytes; a larger one is copied in the step of its frame, and written out later */
    /* Work is counted in bytes of a save written. A step does this much on the closed block, or more if the block would
     * not be done in time. */
    RECORDER_STEP_WORK = 1 << 19
};

/* What is next to be done for the block that was closed last. */
typedef enum Closing {
    CLOSING_SAVE,  /* its last note lacks the frame, which the saver holds a copy of */
    CLOSING_DELTA, /* that frame is in `save` */
    CLOSING_COMPRESSION,
    CLOSING_DONE
} Closing;

struct pk_recorder {
    Observer observer;
    pk_allocator allocator;
    pk_world *world; /* null once it has finished */
    pk_recorder_def def;
    Tape tape;

    Time now, world_now; /* of the latest moment */
    Time key_time, frame_time, block_time;
    uint32_t frames_since_key, steps_in_block;
    uint32_t replacements, generation, answerers; /* the world's, as last seen */
    uint32_t first_exchanges;                     /* of the world's level, when the recording began */
    bool stepped;

    Names texts;
    ARRAY(uint32_t) text_numbers; /* by name; zero if it has not been written since the key */
    uint32_t text_count;
    ARRAY(uint32_t) introduced; /* by agent, the generation that has been since the key */
    PoseTrack track;
    Saver *saver;
    Differ differ;
    Writer block, save, base, part;
    Closing closing;
    uint64_t closing_work; /* an estimate of what the closed block still needs */
    Writer closed, compressed;
    Time closed_time, closing_deadline;
    uint32_t last_event_start, last_event_end; /* in `block` */
    Abridger abridger;
    Compressor compressor;
};

static const pk_recorder_def default_recorder_def = {
    .events = UINT64_MAX, .interval = -1, .ring_seconds = 30, .ring_bytes = 64 << 20};

void pk_recorder_def_init(pk_recorder_def *def, uint32_t size) {
    pki_def_init(def, size, &default_recorder_def, sizeof default_recorder_def);
}

static void recorder_lacks_memory(pk_recorder *recorder) {
    if (recorder->tape.status == PK_OK) recorder->tape.status = PK_ERROR_MEMORY;
}

static void begin_frame_delta(pk_recorder *recorder) {
    pki_delta_begin(&recorder->differ, pki_reader_of(&recorder->base), pki_reader_of(&recorder->save));
}

/* True once the latest save has been appended, as a delta from the one before. */
static bool continue_frame_delta(pk_recorder *recorder, size_t *budget, Writer *block) {
    if (!pki_delta_continue(&recorder->differ, budget, block)) return false;
    Writer spare = recorder->base;
    recorder->base = recorder->save;
    recorder->save = spare;
    return true;
}

/* `held` is the size of the saver's copy, which is about twice that of the save. A delta is seldom a quarter of its
 * save. */
static uint64_t estimate_closing_work(const pk_recorder *recorder, size_t held) {
    uint64_t save = held ? held / 2 : recorder->closing == CLOSING_DELTA ? recorder->save.bytes.count : 0;
    uint64_t compared = recorder->base.bytes.count ? save : 0, delta = compared ? save / 4 : save;
    return held + compared * DELTA_WORK_A_BYTE + delta + (recorder->closed.bytes.count + delta) * COMPRESS_WORK_A_BYTE;
}

static void enter_closing_stage(pk_recorder *recorder, Closing stage, size_t held) {
    if (recorder->closed.failed || recorder->save.failed) recorder_lacks_memory(recorder);
    recorder->closing = recorder->closed.bytes.count && recorder->tape.status == PK_OK ? stage : CLOSING_DONE;
    recorder->closing_work = estimate_closing_work(recorder, held);
    if (recorder->closing == CLOSING_DELTA) begin_frame_delta(recorder);
    if (recorder->closing == CLOSING_COMPRESSION)
        pki_compress_begin(&recorder->compressor, pki_reader_of(&recorder->closed));
}

static void continue_closing(pk_recorder *recorder, size_t budget) {
    if (recorder->closing == CLOSING_SAVE && pki_saver_continue(recorder->saver, &budget))
        enter_closing_stage(recorder, CLOSING_DELTA, 0);
    if (recorder->closing == CLOSING_DELTA && budget && continue_frame_delta(recorder, &budget, &recorder->closed))
        enter_closing_stage(recorder, CLOSING_COMPRESSION, 0);
    if (recorder->closing != CLOSING_COMPRESSION || !budget ||
        !pki_compress_continue(&recorder->compressor, &budget, &recorder->compressed))
        return;
    if (recorder->compressed.failed) recorder_lacks_memory(recorder);
    pki_tape_add_block(&recorder->tape, pki_reader_of(&recorder->compressed), recorder->closed_time);
    recorder->closing = CLOSING_DONE;
}

static void finish_closing(pk_recorder *recorder) {
    while (recorder->closing != CLOSING_DONE) continue_closing(recorder, BUDGET_UNLIMITED);
}

/* One step's share of the work on the closed block. */
static void pace_closing(pk_recorder *recorder, Time dt) {
    Time left = recorder->closing_deadline - recorder->now;
    uint64_t steps = !dt ? RECORDER_BLOCK_STEPS - recorder->steps_in_block : left > dt ? (uint64_t)(left / dt) : 1;
    uint64_t share = recorder->closing_work / steps;
    recorder->closing_work -= share;
    if (share < RECORDER_STEP_WORK) share = RECORDER_STEP_WORK;
    continue_closing(recorder, share < BUDGET_UNLIMITED ? (size_t)share : BUDGET_UNLIMITED);
}

static Time frame_interval(const pk_recorder *recorder) {
    if (recorder->def.interval >= 0) return pki_time(recorder->def.interval);
    return pki_min_u32(recorder->world->census.alive, 1000) * (TIME_SECOND / 1000);
}

/* Whether frames are large enough, and far enough apart, to be written over several steps. */
static bool frames_are_held(const pk_recorder *recorder) {
    return frame_interval(recorder) > recorder->world->dt &&
           pki_state_copy_size(recorder->world) > RECORDER_SMALL_STATE;
}

/* Starts a new block, and leaves the work on the old one to later steps. `held` is the size of the saver's copy, if the
 * block ends in a frame that is still to be written. */
static void begin_closing(pk_recorder *recorder, size_t held) {
    finish_closing(recorder);
    Writer spare = recorder->closed;
    recorder->closed = recorder->block;
    recorder->block = spare;
    recorder->block.bytes.count = recorder->steps_in_block = recorder->last_event_end = 0;
    recorder->block_time = recorder->closed_time = recorder->now;
    Time interval = frame_interval(recorder);
    recorder->closing_deadline =
        recorder->now + (held && interval < RECORDER_BLOCK_TIME ? interval : RECORDER_BLOCK_TIME);
    enter_closing_stage(recorder, held ? CLOSING_SAVE : CLOSING_COMPRESSION, held);
}

static void close_block(pk_recorder *recorder) {
    begin_closing(recorder, 0);
    finish_closing(recorder);
}

/* Appends a pack. With assets that compiled, only memory can fail. */
static void append_pack(Writer *out, const pk_assets *assets, const pk_level *level) {
    size_t size = 0, start = out->bytes.count;
    pk_pack_write(assets, level, out->allocator, NULL, 0, &size, NULL);
    out->failed |= !size || !ARRAY_RESIZE(out->allocator, out->bytes, start + size) ||
                   pk_pack_write(assets, level, out->allocator, out->bytes.at + start, size, &size, NULL) != PK_OK;
}

static uint32_t host_answered_kinds(const pk_world *world) {
    uint32_t kinds = 0;
    for (uint32_t kind = 0; kind < QUERY_KINDS; kind++) kinds |= (uint32_t)!pki_query_is_instant(world, kind) << kind;
    return kinds;
}

static bool setup_has_changed(const pk_recorder *recorder) {
    return recorder->generation != recorder->world->generation ||
           recorder->answerers != host_answered_kinds(recorder->world);
}

static void write_setup(pk_recorder *recorder, Writer *out) {
    recorder->generation = recorder->world->generation;
    recorder->answerers = host_answered_kinds(recorder->world);
    pk_assets *assets = pk_assets_copy(recorder->world->defs->source, &recorder->allocator);
    out->failed |= !assets || pk_world_export_manifest(recorder->world, assets, false) != PK_OK;
    bool own_level = recorder->world->level_state->exchanges != recorder->first_exchanges;
    pki_write_fixed(out, recorder->answerers | (own_level ? SETUP_OWN_LEVEL : 0), 1);
    if (!out->failed) append_pack(out, assets, own_level ? recorder->world->level : NULL);
    pk_assets_destroy(assets);
}

static void introduce_agent(pk_recorder *recorder, uint32_t index) {
    const pk_world *world = recorder->world;
    const Agent *agent = &world->agents.at[index];
    Writer *block = &recorder->block;
    if (index >= recorder->introduced.count)
        block->failed |= !ARRAY_RESIZE(&recorder->allocator, recorder->introduced, world->agents.count);
    if (block->failed || !pki_agent_alive(agent) || recorder->introduced.at[index] == agent->generation) return;
    recorder->introduced.at[index] = agent->generation;
    pki_write_fixed(block, NOTE_AGENT, 1);
    pki_write_id(block, pki_agent_id(world, index).bits);
    pki_write_varint(block, agent->user);
    pki_write_text(block, pki_agent_name(world, index));
    pki_write_text(block, pki_text(world, agent->type_name));
    pki_write_text(block, pki_text(world, agent->team));
}

/* The end of a NOTE_KEY or a NOTE_FRAME. */
static void write_frame_body(pk_recorder *recorder) {
    const pk_world *world = recorder->world;
    Writer *save = &recorder->save, *block = &recorder->block;
    bool later = frames_are_held(recorder);
    if (later || recorder->closing < CLOSING_COMPRESSION) finish_closing(recorder);
    size_t held = later ? pki_saver_hold(recorder->saver, save) : 0;
    if (!later) pki_saver_write(recorder->saver, save);
    block->failed |= save->failed || !pki_track_start(&recorder->track, world, recorder->now);
    if (block->failed) return;
    if (later) {
        begin_closing(recorder, held);
    } else {
        begin_frame_delta(recorder);
        continue_frame_delta(recorder, &(size_t){BUDGET_UNLIMITED}, block);
    }
    recorder->frame_time = recorder->now;
    recorder->frames_since_key++;
    for (uint32_t index = 0; index < world->agents.count; index++) introduce_agent(recorder, index);
}

static void write_frame(pk_recorder *recorder) {
    pki_write_fixed(&recorder->block, NOTE_FRAME, 1);
    write_frame_body(recorder);
}

/* The caller has closed the open block, so that the key frame starts a new one. */
static void record_key_frame(pk_recorder *recorder) {
    Writer *setup = &recorder->part;
    setup->bytes.count = 0;
    if (setup_has_changed(recorder)) write_setup(recorder, setup);
    if (setup->failed) recorder_lacks_memory(recorder);
    pki_tape_begin_segment(&recorder->tape, recorder->now, pki_reader_of(setup));
    recorder->key_time = recorder->now;
    recorder->replacements = recorder->world->replacements;
    recorder->base.bytes.count = recorder->text_numbers.count = recorder->introduced.count = 0;
    recorder->text_count = recorder->frames_since_key = 0;
    pki_write_fixed(&recorder->block, NOTE_KEY, 1);
    pki_write_varint(&recorder->block, (uint64_t)recorder->now);
    pki_write_varint(&recorder->block, (uint64_t)recorder->world_now);
    write_frame_body(recorder);
}

static bool is_rolled_back(const pk_recorder *recorder) {
    Time behind = recorder->world_now - recorder->world->clock.now;
    return behind > 0 && behind <= pki_time(recorder->def.rollback);
}

/* Records a key frame if the world was loaded or reloaded, or an answerer changed. Returns whether it did. */
static bool follow_replacement(pk_recorder *recorder) {
    const pk_world *world = recorder->world;
    if (recorder->replacements == world->replacements && !setup_has_changed(recorder)) return false;
    close_block(recorder);
    recorder->world_now = world->clock.now;
    if (recorder->now < recorder->world_now) recorder->now = recorder->world_now;
    record_key_frame(recorder);
    return true;
}

static uint32_t recorded_text_number(pk_recorder *recorder, const char *text) {
    pk_name name = pki_names_intern(&recorder->texts, text);
    if (!name) return 0;
    if (name == PKI_NONE || (name >= recorder->text_numbers.count &&
                             !ARRAY_RESIZE(&recorder->allocator, recorder->text_numbers, (size_t)name + 1))) {
        recorder->block.failed = true;
        return 0;
    }
    uint32_t *number = &recorder->text_numbers.at[name];
    if (*number) return *number;
    pki_write_fixed(&recorder->block, NOTE_TEXT, 1);
    pki_write_text(&recorder->block, text);
    return *number = ++recorder->text_count;
}

/* True if the user value must be written with the event, because the agent's NOTE_AGENT does not give it. */
static bool user_value_is_news(const pk_recorder *recorder, pk_agent_id agent, uint64_t user) {
    uint32_t index = pki_agent_index(recorder->world, agent);
    if (index == PKI_NONE) return agent.bits || user;
    const Agent *alive = &recorder->world->agents.at[index];
    return alive->user != user || index >= recorder->introduced.count ||
           recorder->introduced.at[index] != alive->generation;
}

static void record_event(Observer *observer, const pk_event *event) {
    pk_recorder *recorder = (pk_recorder *)observer;
    if (recorder->tape.status != PK_OK || is_rolled_back(recorder)) return;
    uint32_t spawned = event->kind == PK_EVENT_SPAWN ? pki_agent_index(recorder->world, event->agent) : PKI_NONE;
    if (spawned != PKI_NONE) introduce_agent(recorder, spawned);
    if (!(recorder->def.events & PK_EVENT_BIT(event->kind))) return;
    Abridgement verdict =
        recorder->def.unabridged ? ABRIDGE_KEEP : pki_abridge(&recorder->abridger, event, recorder->world->clock.step);
    Writer *block = &recorder->block;
    if (verdict == ABRIDGE_DROP) return;
    if (verdict == ABRIDGE_DROP_WITH_LAST && block->bytes.count && block->bytes.count == recorder->last_event_end) {
        block->bytes.count = recorder->last_event_start;
        return;
    }
    EventNote note = {.event = *event,
                      .has_agent_user = user_value_is_news(recorder, event->agent, event->agent_user),
                      .has_target_user = user_value_is_news(recorder, event->target, event->target_user)};
    note.name = recorded_text_number(recorder, event->name);
    note.text = recorded_text_number(recorder, event->text);
    recorder->last_event_start = block->bytes.count;
    pki_event_note_write(&note, block);
    recorder->last_event_end = block->bytes.count;
}

static void record_step_start(Observer *observer) {
    pk_recorder *recorder = (pk_recorder *)observer;
    if (recorder->tape.status != PK_OK) return;
    if (is_rolled_back(recorder)) recorder->replacements = recorder->world->replacements;
    /* Hosts usually spawn agents after creating the recorder, so take a frame before the first step. */
    else if (!follow_replacement(recorder) && !recorder->stepped)
        write_frame(recorder);
    recorder->stepped = true;
}

static bool frame_is_due(const pk_recorder *recorder, Time now) {
    return now - recorder->frame_time >= frame_interval(recorder);
}

static bool key_is_due(const pk_recorder *recorder, Time now) {
    const Tape *tape = &recorder->tape;
    Time age = now - recorder->key_time;
    if (!frame_is_due(recorder, now)) return false;
    if (age >= RECORDER_KEY_TIME || recorder->frames_since_key >= RECORDER_KEY_FRAMES) return true;
    return !tape->sink && (age > tape->ring_time / 4 || pki_tape_segment_is_full(tape));
}

/* A key frame must first write out the open block. So a step that is probably the last before one closes it early. */
static bool block_is_due(const pk_recorder *recorder, Time dt) {
    return recorder->now - recorder->block_time >= RECORDER_BLOCK_TIME ||
           recorder->steps_in_block >= RECORDER_BLOCK_STEPS ||
           (recorder->closing == CLOSING_DONE && key_is_due(recorder, recorder->now + dt));
}

static void record_step_end(Observer *observer) {
    pk_recorder *recorder = (pk_recorder *)observer;
    const pk_world *world = recorder->world;
    Time dt = world->clock.now - recorder->world_now;
    if (recorder->tape.status != PK_OK || dt < 0 || (!dt && world->dt)) return;
    recorder->now += dt;
    recorder->world_now += dt;
    bool framed = frame_is_due(recorder, recorder->now);
    if (key_is_due(recorder, recorder->now)) {
        close_block(recorder);
        record_key_frame(recorder);
        return;
    }
    if (recorder->closing != CLOSING_DONE)
        pace_closing(recorder, dt);
    else if (!framed && frames_are_held(recorder) && !pki_saver_prepare(recorder->saver, pki_state_copy_size(world)))
        recorder_lacks_memory(recorder);
    recorder->part.bytes.count = 0;
    if (!framed) pki_track_write(&recorder->track, world, recorder->now, &recorder->part);
    pki_write_fixed(&recorder->block, NOTE_STEP, 1);
    pki_write_varint(&recorder->block, (uint64_t)dt);
    pki_write_sized(&recorder->block, &recorder->part);
    if (framed) write_frame(recorder);
    recorder->steps_in_block++;
    if (!block_is_due(recorder, dt)) return;
    begin_closing(recorder, 0);
    pace_closing(recorder, dt);
}

static void flush_recorder(pk_recorder *recorder) {
    if (!recorder->world || recorder->tape.status != PK_OK) return;
    if (!is_rolled_back(recorder) && !follow_replacement(recorder)) write_frame(recorder);
    close_block(recorder);
}

static void finish_recorder(Observer *observer) {
    pk_recorder *recorder = (pk_recorder *)observer;
    if (!recorder->world) return;
    flush_recorder(recorder);
    pki_tape_end(&recorder->tape);
    pki_set_observer(recorder->world, NULL);
    recorder->world = NULL;
}

static pk_status recorder_status(const pk_recorder *recorder, pk_error *error) {
    pk_status status = recorder->tape.status;
    if (status == PK_OK) return PK_OK;
    const char *cause = status == PK_ERROR_MEMORY  ? "out of memory"
                        : status == PK_ERROR_LIMIT ? "the level or the state takes over 1 GiB"
                                                   : "the sink refused its bytes";
    return pk_error_set(error, status, "the recorder stopped at %.2f s: %s", pki_seconds(recorder->now), cause);
}

static pk_status check_recorder(const pk_recorder *recorder, const char *call, pk_error *error) {
    if (!recorder) return pk_error_set(error, PK_ERROR_ARGUMENT, "the recorder is null");
    if (!recorder->world || recorder->world->moment == MOMENT_IDLE) return PK_OK;
    return pk_error_set(error, PK_ERROR_STATE, "%s cannot be called from a callback", call);
}

static pk_status read_recorder_def(pk_world *world, const pk_recorder_def *def, pk_recorder_def *ours) {
    PKI_TRY(pki_check_idle(world, "pk_recorder_create"));
    if (def) PKI_TRY(pki_def_read(ours, sizeof *ours, def, "pk_recorder_def", &world->error));
    PKI_TRY(pki_check_number(world, ours->interval, -PK_MAX_SECONDS, PK_MAX_DT, "interval"));
    PKI_TRY(pki_check_number(world, ours->ring_seconds, 0, PK_MAX_SECONDS, "ring_seconds"));
    PKI_TRY(pki_check_number(world, ours->rollback, 0, PK_MAX_SECONDS, "rollback"));
    if (world->observer) return pki_fail(world, PK_ERROR_STATE, "the world has a recorder already");
    ours->events |= PK_EVENT_BIT(PK_EVENT_DOOR) | PK_EVENT_BIT(PK_EVENT_REMOVAL);
    for (pk_event_kind kind = PK_EVENT_OBSTACLE; kind <= PK_EVENT_CONNECTION_SWITCH; kind++)
        ours->events |= PK_EVENT_BIT(kind);
    return pki_refresh_definitions(world);
}

static void start_recorder(pk_recorder *recorder) {
    const pk_world *world = recorder->world;
    Writer level = {.allocator = &recorder->allocator};
    if (world->level) {
        pk_assets *nothing = pk_assets_create(&recorder->allocator);
        append_pack(&level, nothing, world->level);
        pk_assets_destroy(nothing);
    }
    if (level.failed)
        recorder_lacks_memory(recorder);
    else
        pki_tape_open(&recorder->tape, &world->def.axes, pki_reader_of(&level));
    ARRAY_FREE(&recorder->allocator, level.bytes);
    recorder->now = recorder->world_now = world->clock.now;
    recorder->generation = world->generation - 1;
    recorder->first_exchanges = world->level_state->exchanges;
    record_key_frame(recorder);
    close_block(recorder);
}

pk_status pk_recorder_create(pk_world *world, const pk_recorder_def *def, pk_recorder **out, pk_error *error) {
    if (out) *out = NULL;
    if (!world || !out) return pk_error_set(error, PK_ERROR_ARGUMENT, "the world or out is null");
    pk_recorder_def ours = default_recorder_def;
    pk_status status = read_recorder_def(world, def, &ours);
    if (status != PK_OK) return pk_error_set(error, status, "%s", world->error.message);
    Saver *saver = pki_world_saver(world);
    pk_recorder *recorder = saver ? pki_alloc(&world->allocator, 1, sizeof *recorder) : NULL;
    if (!recorder) {
        pki_saver_destroy(saver);
        return pki_out_of_memory(error);
    }
    recorder->saver = saver;
    recorder->observer = (Observer){record_event, record_step_start, record_step_end, finish_recorder};
    recorder->allocator = recorder->texts.arena.allocator = world->allocator;
    recorder->world = world;
    recorder->def = ours;
    Writer empty = {.allocator = &recorder->allocator};
    recorder->block = recorder->save = recorder->base = recorder->part = empty;
    recorder->closed = recorder->compressed = recorder->differ.runs = recorder->differ.new_bytes = empty;
    recorder->closing = CLOSING_DONE;
    recorder->tape = (Tape){ours.sink, ours.user, pki_time(ours.ring_seconds), ours.ring_bytes, empty};
    pki_compressor_init(&recorder->compressor, &recorder->allocator);
    start_recorder(recorder);
    status = recorder_status(recorder, error);
    if (status != PK_OK) {
        pk_recorder_destroy(recorder);
        return status;
    }
    pki_set_observer(world, &recorder->observer);
    *out = recorder;
    return PK_OK;
}

pk_status pk_recorder_flush(pk_recorder *recorder, pk_error *error) {
    PKI_TRY(check_recorder(recorder, __func__, error));
    flush_recorder(recorder);
    return recorder_status(recorder, error);
}

pk_status pk_recorder_finish(pk_recorder *recorder, pk_error *error) {
    PKI_TRY(check_recorder(recorder, __func__, error));
    finish_recorder(&recorder->observer);
    return recorder_status(recorder, error);
}

pk_status pk_recorder_dump(pk_recorder *recorder, pk_sink_fn sink, void *user, pk_error *error) {
    PKI_TRY(check_recorder(recorder, __func__, error));
    if (!sink) return pk_error_set(error, PK_ERROR_ARGUMENT, "the sink is null");
    if (recorder->tape.sink) return pk_error_set(error, PK_ERROR_STATE, "a recorder with a sink keeps no ring to dump");
    flush_recorder(recorder);
    if (!pki_tape_dump(&recorder->tape, sink, user))
        return pk_error_set(error, PK_ERROR_IO, "the sink refused its bytes");
    return recorder_status(recorder, error);
}

void pk_recorder_destroy(pk_recorder *recorder) {
    if (check_recorder(recorder, __func__, NULL) != PK_OK) return;
    finish_recorder(&recorder->observer);
    pk_allocator allocator = recorder->allocator;
    Writer *writers[] = {&recorder->block, &recorder->save,   &recorder->base,
                         &recorder->part,  &recorder->closed, &recorder->compressed};
    for (uint32_t i = 0; i < PK_COUNT(writers); i++) ARRAY_FREE(&allocator, writers[i]->bytes);
    ARRAY_FREE(&allocator, recorder->text_numbers);
    ARRAY_FREE(&allocator, recorder->introduced);
    ARRAY_FREE(&allocator, recorder->track);
    pki_names_free(&recorder->texts);
    pki_saver_destroy(recorder->saver);
    pki_differ_free(&recorder->differ);
    pki_compressor_free(&recorder->compressor);
    pki_tape_free(&recorder->tape);
    pki_free(&allocator, recorder);
}
