/* Putting an explanation together, and finding the state in a recording that it should be about. */
#include "common/explain_account.h"
#include "picket/sandbox.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HISTORY_LINES = 8,
    HISTORY_SECONDS = 10,
    SOUND_FRAMES = 64 /* how many frames after a sound are searched for the sensor update that heard it */
};

#define DECISIONS                                                                                                      \
    (PK_EVENT_BIT(PK_EVENT_AWARENESS) | PK_EVENT_BIT(PK_EVENT_CHOICE) | PK_EVENT_BIT(PK_EVENT_DUTY) |                  \
     PK_EVENT_BIT(PK_EVENT_ACTION) | PK_EVENT_BIT(PK_EVENT_TRANSITION))
#define HISTORY_KINDS                                                                                                  \
    (DECISIONS | PK_EVENT_BIT(PK_EVENT_LOG) | PK_EVENT_BIT(PK_EVENT_WARNING) | PK_EVENT_BIT(PK_EVENT_RESET) |          \
     PK_EVENT_BIT(PK_EVENT_TOKEN) | PK_EVENT_BIT(PK_EVENT_SPOT) | PK_EVENT_BIT(PK_EVENT_STUCK) |                       \
     PK_EVENT_BIT(PK_EVENT_GAME))

void explanation_free(Explanation *explanation) {
    buffer_free(&explanation->text);
    json_decref(explanation->json);
    explanation->json = NULL;
}

static pk_agent_id nearest_hostile(const pk_world *world, const pk_agent_info *self) {
    FETCH_LIST(pk_agent_info, agents, count, pk_world_get_agents, world);
    pk_agent_id nearest = {0};
    float least = INFINITY;
    for (const pk_agent_info *other = agents; other < agents + count; other++) {
        pk_relation relation;
        float x = other->position.x - self->position.x, y = other->position.y - self->position.y,
              z = other->position.z - self->position.z, distance = x * x + y * y + z * z;
        if (distance >= least || other->is_virtual ||
            pk_agent_get_relation(world, self->id, other->id, &relation) != PK_OK || relation != PK_RELATION_HOSTILE)
            continue;
        least = distance;
        nearest = other->id;
    }
    free(agents);
    return nearest;
}

static void tell_opening(Account *account, const pk_agent_info *self, double state_time) {
    buffer_clear(&account->out->text);
    json_decref(account->out->json);
    account->out->json = json_object();
    put_number(account, "t", account->time);
    put_text(account, "event", "why");
    put_agent(account, "agent", account->agent);
    put_agent(account, "about", account->about);
    put_number(account, "state_t", state_time);
    put_position(account, "at", self->position);
    put_float(account, "facing", self->facing);
    SAY(account, "At %.2f s, %s", account->time, agent_label(account, account->agent));
    /* A type that a scenario makes for one agent has no name worth telling. */
    if (*self->type && *self->type != '@') SAY(account, " (%s)", self->type);
    SAY(account, " is at ");
    say_position(account, self->position);
    SAY(account, ", facing %.0f°.", self->facing);
    if (fabs(state_time - account->time) > 0.05)
        SAY(account, " Its beliefs and choices are those recorded at %.2f s.", state_time);
    put_text(account, "text", account->sentence.text);
    buffer_add_safe(&account->out->text, account->sentence.text);
    buffer_add(&account->out->text, "\n");
}

static pk_moment moment_at(const pk_recording *recording, double time) {
    pk_moment moment = {0};
    pk_recording_get_moment(recording, time, &moment, sizeof moment);
    return moment;
}

/* Whether each of the agent's ears has had its turn since a world time. */
static bool has_listened_since(const pk_world *world, pk_agent_id agent, double time) {
    FETCH_LIST(pk_sensor_info, sensors, count, pk_agent_get_sensors, world, agent);
    bool listened = true;
    for (uint32_t i = 0; i < count; i++)
        listened &= sensors[i].sense != PK_SENSE_HEARING || sensors[i].looked_at >= time;
    free(sensors);
    return listened;
}

/* Goes back to the look that followed the last one-off sound of `about`, and so changes the recording's world. */
static bool tell_last_sound(Account *account, pk_recording *recording) {
    FETCH_LIST(pk_event, sounds, count, pk_recording_get_events, recording, account->time - HISTORY_SECONDS,
               account->time, PK_EVENT_BIT(PK_EVENT_SOUND), account->about);
    pk_event sound = sounds[count ? count - 1 : 0];
    free(sounds);
    if (!count) return false;
    pk_moment made = moment_at(recording, sound.time), at = made;
    pk_world *world = NULL;
    for (uint32_t tried = 0; tried < SOUND_FRAMES; tried++) {
        at = moment_at(recording, at.next_frame_time);
        if (pk_recording_seek(recording, at.time, &world, NULL) != PK_OK) return false;
        if (at.time > account->time || has_listened_since(world, account->agent, made.world_time)) break;
    }
    account->world = world;
    return tell_past_sound(account, (pk_signal_id){sound.subject}, account->time - sound.time);
}

static bool is_same_event(const pk_event *a, const pk_event *b) {
    return a->kind == b->kind && a->to == b->to && a->target.bits == b->target.bits && !strcmp(a->name, b->name) &&
           !strcmp(a->text, b->text);
}

/* Whether it is either end of a leaf that succeeded in the step in which it started. */
static bool is_instant_success(const pk_event *events, uint32_t count, uint32_t index) {
    const pk_event *event = &events[index];
    if (event->kind != PK_EVENT_ACTION || (event->to != PK_RUNNING && event->to != PK_SUCCESS)) return false;
    bool starts = event->to == PK_RUNNING;
    uint32_t way = starts ? 1 : UINT32_MAX;
    for (uint32_t i = index + way; i < count && events[i].time == event->time; i += way)
        if (events[i].kind == PK_EVENT_ACTION && events[i].detail == event->detail)
            return events[i].to == (starts ? PK_SUCCESS : PK_RUNNING);
    return false;
}

static void tell_past_event(Account *account, const pk_event *event) {
    char sentence[512], agent[200];
    snprintf(agent, sizeof agent, "%s", agent_label(account, event->agent));
    pk_story_tell(event, agent, agent_label(account, event->target), sentence, sizeof sentence);
    entry_begin(account);
    put_number(account, "t", event->time);
    put_text(account, "event", pk_story_kind(event));
    SAY(account, "%.2f s: %s", event->time, sentence);
    entry_end(account);
}

/* Only the latest of each kind of event, so that a stream of shots does not hide why the shooting began. */
static void tell_history(Account *account) {
    FETCH_LIST(pk_event, events, count, pk_recording_get_events, account->recording, account->time - HISTORY_SECONDS,
               account->time, HISTORY_KINDS, account->agent);
    const pk_event *kept[HISTORY_LINES];
    uint32_t kept_count = 0;
    for (uint32_t i = count; i-- && kept_count < HISTORY_LINES;) {
        uint32_t same = 0;
        while (same < kept_count && !is_same_event(kept[same], &events[i])) same++;
        if (same == kept_count && !is_instant_success(events, count, i)) kept[kept_count++] = &events[i];
    }
    part_begin(account, "history", "Leading up to it");
    while (kept_count--) tell_past_event(account, kept[kept_count]);
    part_end(account);
    free(events);
}

static void tell_sensing_part(Account *account, pk_recording *recording) {
    part_begin(account, "sensing", "Senses");
    if (account->about.bits) {
        bool audible = tell_sensing(account);
        if (recording) audible |= tell_last_sound(account, recording);
        if (!audible) tell_silence(account);
    }
    part_end(account);
}

static void tell_everything(Account *account, pk_recording *recording, double state_time) {
    pk_agent_info self;
    pk_agent_get_info(account->world, account->agent, &self, sizeof self);
    if (!account->about.bits) account->about = nearest_hostile(account->world, &self);
    tell_opening(account, &self, state_time);
    tell_beliefs(account);

    /* The senses come next, but telling them may move the recording's world, so the rest is written first. */
    Explanation *out = account->out, rest = {.json = json_object()};
    account->out = &rest;
    tell_brain(account);
    tell_scores(account);
    tell_coordination(account);
    tell_duties(account);
    tell_places(account);
    tell_values(account);
    if (recording) tell_history(account);
    account->out = out;
    tell_sensing_part(account, recording);
    buffer_add(&out->text, rest.text.text);
    json_object_update(out->json, rest.json);
    explanation_free(&rest);
}

static pk_status close_account(Account *account, pk_status status) {
    buffer_free(&account->sentence);
    buffer_free(&account->label);
    return status;
}

pk_status explain_live(const pk_world *world, pk_agent_id agent, pk_agent_id about, Explanation *out, pk_error *error) {
    if (!pk_agent_exists(world, agent) || (about.bits && !pk_agent_exists(world, about)))
        return pk_error_set(error, PK_ERROR_STALE_ID, "the agent is gone");
    double now = pk_world_get_time(world);
    Account account = {.world = world, .time = now, .now = now, .agent = agent, .about = about, .out = out};
    tell_everything(&account, NULL, now);
    return close_account(&account, PK_OK);
}

static bool decides_between(const pk_recording *recording, pk_agent_id agent, double from, double to) {
    uint32_t count = 0;
    pk_recording_get_events(recording, from, to, DECISIONS | PK_EVENT_BIT(PK_EVENT_REMOVAL), agent, NULL, 0,
                            sizeof(pk_event), &count);
    return count != 0;
}

/* For a time between two frames, use the later frame if the agent decided something before that time and nothing
 * after it: the earlier frame would miss that decision. */
static pk_status seek_next_frame(Account *account, pk_recording *recording, pk_world **world, pk_moment *after,
                                 pk_error *error) {
    pk_moment next = moment_at(recording, after->next_frame_time);
    bool missing =
        !pk_agent_exists(*world, account->agent) || (account->about.bits && !pk_agent_exists(*world, account->about));
    if (after->frame_time == after->time || next.time <= after->time) return PK_OK;
    if (!missing && (!decides_between(recording, account->agent, after->frame_time, account->time) ||
                     decides_between(recording, account->agent, after->time, next.previous)))
        return PK_OK;
    FETCH_LIST(pk_pose, poses, count, pk_world_get_poses, *world);
    pk_status status = pk_recording_seek(recording, next.time, world, error);
    if (status == PK_OK && pk_agent_exists(*world, account->agent) &&
        (!account->about.bits || pk_agent_exists(*world, account->about))) {
        pk_world_set_poses(*world, poses, count, sizeof *poses);
        after->frame_time = next.time;
    } else if (status == PK_OK) {
        status = pk_recording_seek(recording, after->time, world, error);
    }
    free(poses);
    return status;
}

static pk_status check_present(Account *account, pk_agent_id agent, const pk_world *world, pk_error *error) {
    pk_recorded_agent found;
    if (pk_recording_get_agent(account->recording, agent, account->time, &found, sizeof found) != PK_OK)
        return pk_error_set(error, PK_ERROR_STALE_ID, "the agent is not in the recording");
    const char *name = agent_label(account, agent);
    if (account->time < found.from || account->time > found.until)
        return pk_error_set(error, PK_ERROR_STALE_ID, "%s is not there at %g s, only from %g to %g s", name,
                            account->time, found.from, found.until);
    if (!world || pk_agent_exists(world, agent)) return PK_OK;
    return pk_error_set(error, PK_ERROR_STALE_ID,
                        "%s came and went between two frames, so only its events were recorded", name);
}

static pk_status check_both_present(Account *account, const pk_world *world, pk_error *error) {
    pk_status status = check_present(account, account->agent, world, error);
    return status == PK_OK && account->about.bits ? check_present(account, account->about, world, error) : status;
}

static bool is_removed_at(const pk_recording *recording, pk_agent_id agent, double time) {
    uint32_t count = 0;
    pk_recording_get_events(recording, time, time, PK_EVENT_BIT(PK_EVENT_REMOVAL), agent, NULL, 0, sizeof(pk_event),
                            &count);
    return agent.bits && count;
}

pk_status explain_recorded(pk_recording *recording, double time, pk_agent_id agent, pk_agent_id about, Explanation *out,
                           pk_error *error) {
    /* Reports round times to 0.01 s, so a time just before a step means that step. */
    pk_moment step = moment_at(recording, time);
    if (step.next - time <= 0.00501 && step.next - time < time - step.time) step = moment_at(recording, step.next);
    Account account = {
        .recording = recording, .time = step.time, .now = step.world_time, .agent = agent, .about = about, .out = out};
    pk_status status = check_both_present(&account, NULL, error);
    if (status != PK_OK) return close_account(&account, status);

    bool leaves = is_removed_at(recording, agent, step.time) || is_removed_at(recording, about, step.time);
    pk_moment after = leaves ? step : moment_at(recording, step.next);
    /* A load right after the step would show another world. */
    if (fabs(after.world_time - after.time - (step.world_time - step.time)) > 1e-6) after = step;
    pk_world *world;
    status = pk_recording_seek(recording, after.time, &world, error);
    if (status == PK_OK && !leaves) status = seek_next_frame(&account, recording, &world, &after, error);
    if (status == PK_OK) status = check_both_present(&account, world, error);
    if (status != PK_OK) return close_account(&account, status);
    account.world = world;
    tell_everything(&account, recording, after.frame_time);
    return close_account(&account, PK_OK);
}
