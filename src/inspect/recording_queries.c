/* What a recording's index answers without loading a frame: moments, events and agents. */
#include "inspect/event_note.h"
#include "inspect/recording_private.h"

/* Converts seconds to a Time. Unlike pki_time it has no upper limit, and a negative input stays before every moment. */
static Time recorded_time(double seconds) {
    if (seconds < 0) return -1;
    return seconds < pki_seconds(TIME_NEVER) ? (Time)(seconds * (double)TIME_SECOND + 0.5) : TIME_NEVER;
}

static uint32_t count_moments_until(const pk_recording *recording, Time time) {
    return time < 0 ? 0 : ARRAY_COUNT_BELOW(recording->moments, time, (uint64_t)time + 1);
}

uint32_t pki_recording_moment_at(const pk_recording *recording, double seconds) {
    Time time = recorded_time(seconds), start = recording->moments.at[0].time;
    return count_moments_until(recording, time > start ? time : start) - 1;
}

static double moment_seconds(const pk_recording *recording, uint32_t moment) {
    return pki_seconds(recording->moments.at[pki_min_u32(moment, recording->moments.count - 1)].time);
}

pk_status pk_recording_get_info(const pk_recording *recording, pk_recording_info *out, uint32_t size) {
    if (!recording || !out) return PK_ERROR_ARGUMENT;
    pk_recording_info info = {.bytes = recording->bytes,
                              .moment_count = recording->moments.count,
                              .frame_count = recording->frames.count,
                              .event_count = recording->events.count,
                              .agent_count = recording->agents.count,
                              .complete = recording->complete,
                              .axes = recording->game_axes};
    if (info.moment_count) {
        info.start = moment_seconds(recording, 0);
        info.end = moment_seconds(recording, PKI_NONE);
    }
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

pk_status pk_recording_get_moment(const pk_recording *recording, double time, pk_moment *out, uint32_t size) {
    if (!recording || !out || isnan(time)) return PK_ERROR_ARGUMENT;
    if (!recording->moments.count) return PK_ERROR_STATE;
    uint32_t index = pki_recording_moment_at(recording, time);
    const RecordedMoment *at = &recording->moments.at[index];
    const RecordedFrame *frame = &recording->frames.at[at->frame];
    const RecordedFrame *next_frame = frame + (at->frame + 1 < recording->frames.count);
    const RecordedKey *key = &recording->keys.at[frame->key];
    uint32_t earlier = count_moments_until(recording, at->time - 1);
    pk_moment moment = {.time = pki_seconds(at->time),
                        .world_time = pki_seconds(at->time - key->ahead),
                        .previous = moment_seconds(recording, earlier ? earlier - 1 : index),
                        .next = moment_seconds(recording, index + 1),
                        .frame_time = moment_seconds(recording, frame->moment),
                        .next_frame_time = moment_seconds(recording, next_frame->moment),
                        .revision = key->setup};
    pki_record_out(out, size, 0, &moment, sizeof moment);
    return PK_OK;
}

/* Null if the id was never introduced. */
static const RecordedAgent *recorded_agent_at(const pk_recording *recording, pk_agent_id agent, double time) {
    const RecordedId *id = pki_recording_find_id(recording, agent.bits);
    if (!id || id->agent == PKI_NONE) return NULL;
    const RecordedAgent *found = &recording->agents.at[id->agent];
    while (found->info.from > time && found->earlier != PKI_NONE) found = &recording->agents.at[found->earlier];
    return found;
}

static uint64_t recorded_user_value(const pk_recording *recording, pk_agent_id id, double time) {
    const RecordedAgent *agent = recorded_agent_at(recording, id, time);
    return agent ? agent->info.user : 0;
}

static const char *recorded_text(const pk_recording *recording, const RecordedKey *key, uint64_t number) {
    return number ? pki_names_text(&recording->names, recording->texts.at[key->first_text + number - 1]) : "";
}

pk_event pki_recording_event(const pk_recording *recording, uint32_t index) {
    const RecordedEvent *entry = &recording->events.at[index];
    const RecordedMoment *moment = &recording->moments.at[entry->moment];
    const RecordedKey *key = &recording->keys.at[recording->frames.at[moment->frame].key];
    Reader reader = pki_reader_of(&recording->event_notes);
    reader.at += entry->offset;
    EventNote note;
    pki_event_note_read(&reader, &note);
    pk_event event = note.event;
    event.time = pki_seconds(moment->time);
    event.name = recorded_text(recording, key, note.name);
    event.text = recorded_text(recording, key, note.text);
    if (!note.has_agent_user) event.agent_user = recorded_user_value(recording, event.agent, event.time);
    if (!note.has_target_user) event.target_user = recorded_user_value(recording, event.target, event.time);
    if (recording->file_axes) event.position = pki_axes_in(&recording->from_game, event.position);
    return event;
}

static uint32_t count_events_until(const pk_recording *recording, Time time) {
    uint32_t moment = count_moments_until(recording, time);
    return moment < recording->moments.count ? recording->moments.at[moment].first_event : recording->events.count;
}

static uint32_t count_own_events_before(const RecordedId *id, uint32_t event) {
    uint32_t low = 0, high = id->events.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (id->events.at[middle] < event)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

pk_status pk_recording_get_events(const pk_recording *recording, double from, double to, uint64_t kinds,
                                  pk_agent_id agent, pk_event *out, uint32_t capacity, uint32_t stride,
                                  uint32_t *count) {
    if (!recording || isnan(from) || isnan(to)) return PK_ERROR_ARGUMENT;
    Listing listing = {out, out ? capacity : 0, stride, 0};
    uint32_t begin = count_events_until(recording, recorded_time(from) - 1);
    uint32_t end = count_events_until(recording, recorded_time(to));
    const RecordedId *id = pki_recording_find_id(recording, agent.bits);
    if (agent.bits) {
        begin = id ? count_own_events_before(id, begin) : 0;
        end = id ? count_own_events_before(id, end) : 0;
    }
    for (uint32_t i = begin; i < end; i++) {
        uint32_t index = id ? id->events.at[i] : i;
        if (!(kinds & PK_EVENT_BIT(pki_recording_event_kind(recording, index)))) continue;
        if (listing.count < listing.capacity) {
            pk_event event = pki_recording_event(recording, index);
            pki_listing_add(&listing, &event, sizeof event);
        } else {
            listing.count++;
        }
    }
    return pki_listing_end(&listing, count);
}

/* An agent that a load removed counts as present until the next key frame. */
static pk_recorded_agent describe_recorded_agent(const pk_recording *recording, const RecordedAgent *agent) {
    pk_recorded_agent info = agent->info;
    if (agent->removed) return info;
    uint32_t last = PKI_NONE;
    if (agent->key + 1 < recording->keys.count)
        last = recording->frames.at[recording->keys.at[agent->key + 1].frame].moment - 1;
    info.until = moment_seconds(recording, last);
    return info;
}

pk_status pk_recording_get_agents(const pk_recording *recording, pk_recorded_agent *out, uint32_t capacity,
                                  uint32_t stride, uint32_t *count) {
    if (!recording) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < recording->agents.count; i++) {
        pk_recorded_agent info = describe_recorded_agent(recording, &recording->agents.at[i]);
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_recording_get_agent(const pk_recording *recording, pk_agent_id agent, double time, pk_recorded_agent *out,
                                 uint32_t size) {
    if (!recording || !out || isnan(time)) return PK_ERROR_ARGUMENT;
    const RecordedAgent *found = recorded_agent_at(recording, agent, time);
    if (!found) return PK_ERROR_STALE_ID;
    pk_recorded_agent info = describe_recorded_agent(recording, found);
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

pk_agent_id pk_recording_find_agent(const pk_recording *recording, const char *name, double time) {
    pk_agent_id best = {0};
    double nearest = 0;
    for (uint32_t i = 0; recording && name && *name && i < recording->agents.count; i++) {
        if (strcmp(recording->agents.at[i].info.name, name) != 0) continue;
        pk_recorded_agent info = describe_recorded_agent(recording, &recording->agents.at[i]);
        double away = time < info.from ? info.from - time : time > info.until ? time - info.until : 0;
        /* If one agent leaves and another takes its name at this exact time, prefer the new one. */
        if (best.bits && !(away < nearest) && !(away == 0 && info.from == time && time > moment_seconds(recording, 0)))
            continue;
        best = info.id;
        nearest = away;
    }
    return best;
}
