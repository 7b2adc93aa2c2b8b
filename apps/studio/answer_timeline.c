/* What the timeline shows, and where it jumps to. */
#include "common/explain_account.h"
#include "studio/routes.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_ROWS = 200,
    MAX_SENTENCES = 8,
    MAX_COLUMNS = 16384
};

typedef struct Window {
    double from, to, pixel; /* seconds */
} Window;

/* At most two changes a pixel: the greatest, so that a brief alarm still shows, and the last. */
static json_t *track_within(const Track *track, const Window *window) {
    json_t *changes = json_array();
    uint32_t at = track_count_until(track, window->from), end = track_count_until(track, window->to);
    for (at -= at != 0; at < end;) {
        const Change *first = &track->changes[at];
        uint32_t next = track_count_until(track, first->time + window->pixel), greatest = 0;
        for (; at < next; at++)
            if (track->changes[at].value > greatest) greatest = track->changes[at].value;
        APPEND(changes, "[fi]", first->time, greatest);
        if (track->changes[at - 1].value != greatest)
            APPEND(changes, "[fi]", first->time + window->pixel, track->changes[at - 1].value);
    }
    return changes;
}

/* A row that lasts the whole run, and has no awareness. */
static json_t *lasting_row(const Run *run, const Track *actions, const Track *marks, const Window *window) {
    pk_recording_info info;
    pk_recording_get_info(run->recording, &info, sizeof info);
    return json_pack("{sf sf s[] so so}", "from", info.start, "until", info.end, "awareness", "action",
                     track_within(actions, window), "marks", track_within(marks, window));
}

static void add_squad_row(json_t *rows, const Run *run, const SquadTracks *squad, const Window *window) {
    const char *name = run->tracks.words[squad->name];
    if (!json_object_get(rows, name))
        json_object_set_new(rows, name, lasting_row(run, &squad->order, &squad->duties, window));
}

void answer_tracks(Request *request) {
    Window window;
    double columns;
    char list[MAX_ROWS * 8];
    if (!request_number(request, "from", 0, PK_MAX_SECONDS, &window.from) ||
        !request_number(request, "to", window.from, PK_MAX_SECONDS, &window.to) ||
        !request_number(request, "columns", 1, MAX_COLUMNS, &columns))
        return;
    if (!request_text(request, "agents", list, sizeof list)) {
        request_refuse(request, HTTP_BAD_REQUEST, "'agents' must list at most %d agents", MAX_ROWS);
        return;
    }
    window.pixel = (window.to - window.from) / columns;
    const Run *run = request->source->run;
    json_t *rows = json_array(), *squads = json_object(), *words = json_array();
    request->answer =
        json_pack("{so so so so}", "world", lasting_row(run, &(Track){0}, &run->tracks.world_marks, &window), "rows",
                  rows, "squads", squads, "words", words);
    for (char *at = list, *end; *at; at = end + (*end == ',')) {
        unsigned long place = strtoul(at, &end, 10);
        if (end == at || place >= run->roster.count) {
            request_refuse(request, HTTP_BAD_REQUEST, "'agents' must list places in the roster");
            return;
        }
        const AgentTracks *agent = &run->tracks.agents[place];
        APPEND(rows, "{si sf sf so so so}", "agent", (int)place, "from", run->roster.agents[place].from, "until",
               run->roster.agents[place].until, "awareness", track_within(&agent->awareness, &window), "action",
               track_within(&agent->action, &window), "marks", track_within(&agent->marks, &window));
        if (agent->squad) add_squad_row(squads, run, &run->tracks.squads[agent->squad - 1], &window);
    }
    for (uint32_t i = 0; i < run->tracks.word_count; i++)
        json_array_append_new(words, text_to_json(run->tracks.words[i]));
}

/* Whether "next event" stops here. A leaf's start counts only if the shown action changes, so loops do not. */
static bool is_worth_a_jump(const Run *run, const pk_event *event) {
    if (event->kind == PK_EVENT_AWARENESS || event->kind == PK_EVENT_CHOICE) return true;
    if (event->kind != PK_EVENT_ACTION) return event_is_mark(event);
    int32_t place = roster_find(&run->roster, event->agent, event->time);
    if (place < 0 || event->to != PK_RUNNING) return false;
    const Track *track = &run->tracks.agents[place].action;
    uint32_t count = track_count_until(track, event->time);
    return count && track->changes[count - 1].time == event->time && track->changes[count - 1].value;
}

/* Finds the nearest earlier or later step with an event worth a jump, and gives its first. */
static bool find_event(const Run *run, const pk_moment *moment, bool forward, pk_agent_id agent, pk_event *found) {
    const uint64_t kinds =
        MARK_KINDS | PK_EVENT_BIT(PK_EVENT_AWARENESS) | PK_EVENT_BIT(PK_EVENT_CHOICE) | PK_EVENT_BIT(PK_EVENT_ACTION);
    pk_recording_info info;
    pk_recording_get_info(run->recording, &info, sizeof info);
    bool any = false;
    for (double near = moment->time, reach = 1; !any && (forward ? near < info.end : near > info.start);) {
        double far = forward ? near + reach : near - reach;
        FETCH_LIST(pk_event, events, count, pk_recording_get_events, run->recording, fmin(near, far), fmax(near, far),
                   kinds, agent);
        for (const pk_event *event = events; event < events + count && !(any && forward); event++) {
            if (event->time == moment->time || (any && event->time == found->time) || !is_worth_a_jump(run, event))
                continue;
            *found = *event;
            any = true;
        }
        free(events);
        near = far;
        reach *= 2;
    }
    return any;
}

static json_t *tell_event(const Run *run, const pk_event *event) {
    Buffer agent = {0}, target = {0};
    if (event->agent.bits) recorded_agent_label(run->recording, event->agent, event->time, &agent);
    if (event->target.bits) recorded_agent_label(run->recording, event->target, event->time, &target);
    char sentence[1024];
    pk_story_tell(event, agent.text, target.text, sentence, sizeof sentence);
    buffer_free(&agent);
    buffer_free(&target);
    return json_pack("{sf so}", "time", event->time, "text", text_to_json(sentence));
}

void answer_event(Request *request) {
    const Run *run = request->source->run;
    double time, way;
    uint32_t place;
    if (!request_number(request, "t", 0, PK_MAX_SECONDS, &time) || !request_number(request, "way", -1, 1, &way)) return;
    bool of_one = request_has(request, "agent");
    if (of_one && !request_agent(request, "agent", &place)) return;
    pk_moment moment;
    pk_event event = {0};
    pk_recording_get_moment(run->recording, time, &moment, sizeof moment);
    if (!find_event(run, &moment, way > 0, of_one ? run->roster.agents[place].id : (pk_agent_id){0}, &event)) return;
    if (event.kind == PK_EVENT_ACTION) {
        const Track *track = &run->tracks.agents[roster_find(&run->roster, event.agent, event.time)].action;
        event.name = run->tracks.words[track_value_at(track, event.time)];
    }
    request->answer = tell_event(run, &event);
}

static bool is_duty_in_squad(const Run *run, const pk_event *event, uint32_t squad) {
    int32_t place = roster_find(&run->roster, event->agent, event->time);
    return event->kind == PK_EVENT_DUTY && place >= 0 && run->tracks.agents[place].squad == squad;
}

void answer_marks(Request *request) {
    const Run *run = request->source->run;
    double from, to;
    uint32_t place = 0;
    bool of_world = !request_has(request, "agent"), of_squad = !of_world && request_has(request, "squad");
    if ((!of_world && !request_agent(request, "agent", &place)) ||
        !request_number(request, "from", 0, PK_MAX_SECONDS, &from) ||
        !request_number(request, "to", from, PK_MAX_SECONDS, &to))
        return;
    FETCH_LIST(pk_event, events, count, pk_recording_get_events, run->recording, from, to, MARK_KINDS,
               of_world || of_squad ? (pk_agent_id){0} : run->roster.agents[place].id);
    request->answer = json_array();
    for (const pk_event *event = events; event < events + count; event++) {
        bool is_in_row = of_world   ? event_is_worlds(event)
                         : of_squad ? is_duty_in_squad(run, event, run->tracks.agents[place].squad)
                                    : event_is_mark(event);
        if (!is_in_row) continue;
        /* The latest are kept, since a death is the last of many hits. */
        if (json_array_size(request->answer) == MAX_SENTENCES) json_array_remove(request->answer, 0);
        json_array_append_new(request->answer, tell_event(run, event));
    }
    free(events);
}
