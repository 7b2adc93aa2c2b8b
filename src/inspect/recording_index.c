/* Reading a block's notes into the index of moments, frames, events and agents. */
#include "inspect/event_note.h"
#include "inspect/recording_private.h"

static RecordedId *id_bucket(RecordedId *buckets, uint32_t count, uint64_t bits) {
    uint32_t at = (uint32_t)pki_mix(bits) & (count - 1);
    while (buckets[at].bits && buckets[at].bits != bits) at = (at + 1) & (count - 1);
    return &buckets[at];
}

RecordedId *pki_recording_find_id(const pk_recording *recording, uint64_t bits) {
    RecordedId *id = bits && recording->ids.count ? id_bucket(recording->ids.at, recording->ids.count, bits) : NULL;
    return id && id->bits ? id : NULL;
}

/* Null if out of memory. */
static RecordedId *add_recorded_id(pk_recording *recording, uint64_t bits) {
    RecordedId *id = pki_recording_find_id(recording, bits);
    if (id) return id;
    if (2 * recording->id_count >= recording->ids.count) {
        ARRAY(RecordedId) larger = {0};
        if (!ARRAY_RESIZE(&recording->allocator, larger, pki_max_u32(2 * recording->ids.count, 64))) return NULL;
        for (uint32_t i = 0; i < recording->ids.count; i++)
            if (recording->ids.at[i].bits)
                *id_bucket(larger.at, larger.count, recording->ids.at[i].bits) = recording->ids.at[i];
        ARRAY_FREE(&recording->allocator, recording->ids);
        recording->ids.raw = larger.raw;
    }
    recording->id_count++;
    id = id_bucket(recording->ids.at, recording->ids.count, bits);
    *id = (RecordedId){.bits = bits, .agent = PKI_NONE};
    return id;
}

static RecordedMoment *latest_moment(const pk_recording *recording) {
    return &recording->moments.at[recording->moments.count - 1];
}

static BlockSpan read_block_span(const pk_recording *recording, Reader *notes) {
    Reader part = pki_read_sized(notes);
    return (BlockSpan){recording->plain_block, (uint32_t)(part.at - recording->plain.bytes.at),
                       (uint32_t)pki_reader_left(&part)};
}

static pk_status index_key(pk_recording *recording, Reader *notes) {
    uint64_t time = pki_read_varint(notes), world_time = pki_read_varint(notes);
    BlockSpan delta = read_block_span(recording, notes);
    uint32_t key = recording->keys.count, frame = recording->frames.count, moment = recording->moments.count;
    if (notes->failed || !recording->setups.count || time > TIME_NEVER || world_time > time ||
        (moment && (Time)time < latest_moment(recording)->time))
        return PK_ERROR_FORMAT;
    const pk_allocator *allocator = &recording->allocator;
    if (!ARRAY_RESERVE(allocator, recording->keys, key + 1) ||
        !ARRAY_RESERVE(allocator, recording->frames, frame + 1) ||
        !ARRAY_PUSH(allocator, recording->moments, (RecordedMoment){(Time)time, {0}, frame, recording->events.count}))
        return PK_ERROR_MEMORY;
    recording->frames.at[recording->frames.count++] = (RecordedFrame){delta, key, moment, recording->events.count};
    recording->keys.at[recording->keys.count++] =
        (RecordedKey){(Time)(time - world_time), frame, recording->setups.count - 1, recording->texts.count};
    return PK_OK;
}

static pk_status index_step(pk_recording *recording, Reader *notes) {
    uint64_t dt = pki_read_varint(notes);
    RecordedMoment moment = *latest_moment(recording);
    moment.corrections = read_block_span(recording, notes);
    if (notes->failed || dt > (uint64_t)(TIME_NEVER - moment.time)) return PK_ERROR_FORMAT;
    moment.time += (Time)dt;
    moment.first_event = recording->events.count;
    return ARRAY_PUSH(&recording->allocator, recording->moments, moment) ? PK_OK : PK_ERROR_MEMORY;
}

static pk_status index_frame(pk_recording *recording, Reader *notes) {
    RecordedFrame frame = {read_block_span(recording, notes), recording->keys.count - 1, recording->moments.count - 1,
                           recording->events.count};
    if (notes->failed) return PK_ERROR_FORMAT;
    if (!ARRAY_PUSH(&recording->allocator, recording->frames, frame)) return PK_ERROR_MEMORY;
    latest_moment(recording)->frame = recording->frames.count - 1;
    return PK_OK;
}

static pk_status index_text(pk_recording *recording, Reader *notes) {
    pk_name name = pki_names_intern(&recording->names, pki_read_text(notes));
    if (notes->failed) return PK_ERROR_FORMAT;
    return name != PKI_NONE && ARRAY_PUSH(&recording->allocator, recording->texts, name) ? PK_OK : PK_ERROR_MEMORY;
}

static pk_status index_agent(pk_recording *recording, Reader *notes) {
    RecordedAgent agent = {.info.id.bits = pki_read_id(notes), .key = recording->keys.count - 1};
    agent.info.user = pki_read_varint(notes);
    agent.info.from = pki_seconds(latest_moment(recording)->time);
    const char **texts[] = {&agent.info.name, &agent.info.type, &agent.info.team};
    for (uint32_t i = 0; i < PK_COUNT(texts); i++) {
        pk_name name = pki_names_intern(&recording->names, pki_read_text(notes));
        if (name == PKI_NONE) return PK_ERROR_MEMORY;
        *texts[i] = pki_names_text(&recording->names, name);
    }
    if (notes->failed || !agent.info.id.bits) return PK_ERROR_FORMAT;
    RecordedId *id = add_recorded_id(recording, agent.info.id.bits);
    if (!id) return PK_ERROR_MEMORY;
    RecordedAgent *known = id->agent == PKI_NONE ? NULL : &recording->agents.at[id->agent];
    if (known && !known->removed && known->key + 1 >= agent.key && known->info.user == agent.info.user &&
        !strcmp(known->info.name, agent.info.name)) {
        known->key = agent.key;
        return PK_OK;
    }
    agent.earlier = id->agent;
    if (!ARRAY_PUSH(&recording->allocator, recording->agents, agent)) return PK_ERROR_MEMORY;
    id->agent = recording->agents.count - 1;
    return PK_OK;
}

static pk_status index_event(pk_recording *recording, Reader *notes) {
    const uint8_t *start = notes->at;
    EventNote note;
    pki_event_note_read(notes, &note);
    uint32_t texts = recording->texts.count - recording->keys.at[recording->keys.count - 1].first_text;
    if (notes->failed || note.name > texts || note.text > texts) return PK_ERROR_FORMAT;
    uint32_t index = recording->events.count;
    RecordedEvent event = {recording->event_notes.bytes.count, recording->moments.count - 1};
    pki_write_bytes(&recording->event_notes, start, (size_t)(notes->at - start));
    if (recording->event_notes.failed || !ARRAY_PUSH(&recording->allocator, recording->events, event))
        return PK_ERROR_MEMORY;
    if (!note.event.agent.bits) return PK_OK;
    RecordedId *id = add_recorded_id(recording, note.event.agent.bits);
    if (!id || !ARRAY_PUSH(&recording->allocator, id->events, index)) return PK_ERROR_MEMORY;
    if (note.event.kind == PK_EVENT_REMOVAL && id->agent != PKI_NONE) {
        recording->agents.at[id->agent].removed = true;
        recording->agents.at[id->agent].info.until = pki_seconds(latest_moment(recording)->time);
    }
    return PK_OK;
}

static pk_status index_note(pk_recording *recording, Reader *notes) {
    if (!recording->keys.count && *notes->at != NOTE_KEY) return PK_ERROR_FORMAT;
    if (*notes->at < NOTE_KEY) return index_event(recording, notes);
    switch (*notes->at++) {
    case NOTE_KEY: return index_key(recording, notes);
    case NOTE_STEP: return index_step(recording, notes);
    case NOTE_FRAME: return index_frame(recording, notes);
    case NOTE_TEXT: return index_text(recording, notes);
    case NOTE_AGENT: return index_agent(recording, notes);
    default: return PK_ERROR_FORMAT;
    }
}

pk_status pki_recording_index_block(pk_recording *recording) {
    Reader notes = pki_reader_of(&recording->plain);
    while (notes.at < notes.end) PKI_TRY(index_note(recording, &notes));
    return PK_OK;
}

pk_status pki_recording_decompress(pk_recording *recording, uint32_t block) {
    if (recording->plain_block == block) return PK_OK;
    bool done = pki_decompress(&recording->compressor, recording->blocks.at[block], &recording->plain);
    recording->plain_block = done ? block : PKI_NONE;
    return done ? PK_OK : recording->plain.failed ? PK_ERROR_MEMORY : PK_ERROR_FORMAT;
}
