#include "narrator.h"

#include <math.h>
#include <string.h>

#define MAX_LISTED_BODIES 12
/* A transition whose test is longer than this is told without it. */
#define MAX_TOLD_CAUSE 48

static bool is_routine(const pk_event *event) {
    static const char *const leaves[] = {
        "log",   "set",  "check",   "wait",       "wait_forever", "wait_until",   "wait_while",   "follow_slot",
        "serve", "face", "look_at", "set_sensor", "bark",         "switch_light", "mark_handled", "find_place"};
    if (event->kind == PK_EVENT_NODE || event->kind == PK_EVENT_BOARD || event->kind == PK_EVENT_SLOT) return true;
    if (event->kind == PK_EVENT_TRANSITION && event->from < 0) return true;
    for (uint32_t i = 0; event->kind == PK_EVENT_ACTION && i < PK_COUNT(leaves); i++)
        if (strcmp(event->name, leaves[i]) == 0) return true;
    return false;
}

/* An event that comes again within this many seconds is more of the same; zero if it is always news. */
static double repeat_window(const pk_event *event) {
    switch (event->kind) {
    case PK_EVENT_ACTION:
    case PK_EVENT_TRANSITION:
    case PK_EVENT_TOKEN:
    case PK_EVENT_SPOT:
    case PK_EVENT_CHOICE: return 1;
    case PK_EVENT_GAME: return event->target.bits || strcmp(event->name, "shot") == 0 ? 1 : 0;
    case PK_EVENT_INTENT: return 5;
    /* As of someone who bobs in and out of cover. */
    case PK_EVENT_AWARENESS: return event->from >= PK_AWARENESS_MEDIUM && event->to >= PK_AWARENESS_MEDIUM ? 5 : 0;
    default: return 0;
    }
}

static bool is_repeat(Narrator *narrator, const pk_event *event) {
    double window = repeat_window(event);
    if (window == 0) return false;
    /* Names are interned, but a hash of their text gives the same story in every process. */
    uint64_t key = (event->agent.bits * 67 + event->target.bits) * 1021 + event->kind * 8 + (uint32_t)event->to;
    for (const char *at = event->name; *at; at++) key = (key ^ (unsigned char)*at) * 0x100000001b3u;
    size_t slot = (size_t)((key * 0x9e3779b97f4a7c15u >> 40) % NARRATOR_MEMORY);
    bool repeat = narrator->recent[slot].key == key && event->time - narrator->recent[slot].time < window;
    narrator->recent[slot].key = key;
    narrator->recent[slot].time = event->time;
    return repeat;
}

static bool is_done_at_once(const pk_event *events, uint32_t count) {
    return count > 1 && events[0].kind == PK_EVENT_ACTION && events[1].kind == PK_EVENT_ACTION &&
           events[0].to == PK_RUNNING && (events[1].to == PK_SUCCESS || events[1].to == PK_FAILURE) &&
           events[0].agent.bits == events[1].agent.bits && events[0].detail == events[1].detail;
}

uint32_t narrate_event(Narrator *narrator, Buffer *out, const pk_sandbox *sandbox, const pk_event *events,
                       uint32_t count) {
    uint32_t used = !narrator->verbose && is_done_at_once(events, count) ? 2 : 1;
    const pk_event *event = &events[used - 1];
    bool stayed = used == 2 && event->to == PK_SUCCESS && strcmp(event->name, "move_to") == 0;
    if (!narrator->verbose && (stayed || is_routine(event) || is_repeat(narrator, event))) {
        narrator->left_out += used;
        return used;
    }
    char sentence[4096];
    const char *agent = pk_sandbox_get_name(sandbox, event->agent);
    pk_event brief = *event;
    if (!narrator->verbose && event->kind == PK_EVENT_TRANSITION && strlen(event->text) > MAX_TOLD_CAUSE)
        brief.text = "";
    if (used == 2 && agent && event->to == PK_SUCCESS)
        snprintf(sentence, sizeof sentence, "%s does %s", agent, event->name);
    else
        pk_story_tell(&brief, agent, pk_sandbox_get_name(sandbox, event->target), sentence, sizeof sentence);
    buffer_format(out, "%7.2f  ", event->time);
    buffer_add_safe(out, sentence);
    buffer_add(out, "\n");
    return used;
}

static void describe_body(Buffer *out, const pk_body *body) {
    buffer_add_safe(out, body->name);
    buffer_add(out, " is at ");
    buffer_add_position(out, body->position, true);
    buffer_format(out, ", facing %ld", lroundf(body->facing) % 360);
    if (body->health < body->max_health) buffer_format(out, ", with %.4g of %g health", body->health, body->max_health);
    buffer_add(out, "\n");
}

void narrate_state(Buffer *out, double time, const pk_body *body) {
    buffer_format(out, "%7.2f  ", time);
    describe_body(out, body);
}

void narrate_ending(const Narrator *narrator, Buffer *out, const pk_sandbox *sandbox, const pk_body *bodies,
                    uint32_t body_count) {
    buffer_add(out, body_count ? "\nAt the end:\n" : "\nAt the end there is nobody.\n");
    for (uint32_t i = 0; i < body_count && i < MAX_LISTED_BODIES; i++) {
        buffer_add(out, "  ");
        describe_body(out, &bodies[i]);
    }
    if (body_count > MAX_LISTED_BODIES) buffer_format(out, "  and %u more\n", body_count - MAX_LISTED_BODIES);
    const char *winner = pk_sandbox_get_winner(sandbox);
    if (winner) {
        buffer_add(out, "The winner is ");
        buffer_add_safe(out, winner);
        buffer_add(out, ".\n");
    }
    pk_checker *checker = pk_sandbox_get_checker(sandbox);
    uint32_t met = 0, count = pk_checker_count(checker);
    pk_verdict verdict;
    for (uint32_t i = 0; i < count; i++)
        met += pk_checker_get_verdict(checker, i, &verdict, sizeof verdict) == PK_OK && verdict.met;
    if (count)
        buffer_format(out, "Expectations met: %u of %u%s.\n", met, count,
                      met < count ? "; `picket test` says why" : "");
    if (narrator->left_out)
        buffer_format(out, "Routine and repeated events left out: %llu; --verbose tells them.\n",
                      (unsigned long long)narrator->left_out);
}
