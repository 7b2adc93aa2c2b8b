/* Events in words. */
#include "support.h"

const char *pk_story_kind(const pk_event *event) {
    const char *kind = !event ? NULL : event->kind == PK_EVENT_GAME ? event->name : pk_event_kind_text(event->kind);
    return kind ? kind : "unknown";
}

const char *pk_story_phase(const pk_event *event) {
    return !event || event->to == PK_RUNNING ? "start" : pk_result_text((pk_result)event->to);
}

typedef struct Sentence {
    char *text;
    size_t capacity;
    const pk_event *event;
    const char *target; /* or null */
} Sentence;

#define SAY(sentence, ...) pks_append((sentence)->text, (sentence)->capacity, __VA_ARGS__)

/* Never "-0.0". */
static double tenths(float number) {
    return fabsf(number) < 0.05f ? 0 : number;
}

static void say_place(const Sentence *sentence, const char *lead) {
    pk_vec3 at = sentence->event->position;
    if (isnan(at.x)) return;
    if (tenths(at.y) == 0)
        SAY(sentence, "%s [%.1f, %.1f]", lead, tenths(at.x), tenths(at.z));
    else
        SAY(sentence, "%s [%.1f, %.1f, %.1f]", lead, tenths(at.x), tenths(at.y), tenths(at.z));
}

static void say_awareness(const Sentence *sentence) {
    const pk_event *event = sentence->event;
    const char *whom = sentence->target                    ? sentence->target
                       : event->detail == PK_SENSE_HEARING ? "a sound"
                                                           : "something";
    if (event->to > event->from) {
        static const char *const senses[] = {"sees", "hears", "is told of", "feels", "is hit by"};
        SAY(sentence, "%s %s", event->detail < PK_COUNT(senses) ? senses[event->detail] : "senses", whom);
        if (*event->text) SAY(sentence, " (%s)", event->text);
        say_place(sentence, " at");
    } else {
        SAY(sentence, "%s %s", event->to == PK_AWARENESS_NONE ? "forgets" : "is losing track of", whom);
        /* It may still see the one that it no longer hears. */
        if (sentence->target && event->detail != PK_SENSE_VISION) SAY(sentence, " by %s", pk_sense_text(event->detail));
    }
    SAY(sentence, ": %s -> %s", pk_awareness_text((pk_awareness)event->from),
        pk_awareness_text((pk_awareness)event->to));
}

static void say_game(const Sentence *sentence) {
    const pk_event *event = sentence->event;
    const char *by = sentence->target;
    if (!strcmp(event->name, "shot")) {
        SAY(sentence, "shoots");
    } else if (!strcmp(event->name, "hit")) {
        SAY(sentence, "takes %g damage%s%s%s", event->value, by ? " from " : "", by ? by : "",
            event->detail ? ", through its shield" : "");
    } else if (!strcmp(event->name, "death")) {
        SAY(sentence, "%s%s", by ? "is killed by " : "dies", by ? by : "");
    } else {
        SAY(sentence, "has the event %s%s%s", event->name, *event->text ? ": " : "", event->text);
    }
}

static void say_action(const Sentence *sentence) {
    static const char *const verbs[] = {"starts", "finishes", "fails at", "breaks off"};
    uint32_t phase = (uint32_t)sentence->event->to;
    SAY(sentence, "%s %s", phase < PK_COUNT(verbs) ? verbs[phase] : "ends", sentence->event->name);
}

static void say_predicate(const Sentence *sentence) {
    const pk_event *event = sentence->event;
    const char *target = sentence->target;
    switch (event->kind) {
    case PK_EVENT_AWARENESS: say_awareness(sentence); break;
    case PK_EVENT_GAME: say_game(sentence); break;
    case PK_EVENT_ACTION:
    case PK_EVENT_NODE: say_action(sentence); break;
    case PK_EVENT_LOG: SAY(sentence, "says \"%s\"", event->text); break;
    case PK_EVENT_WARNING: SAY(sentence, "has a warning in %s: %s", event->name, event->text); break;
    case PK_EVENT_RESET: SAY(sentence, "restarts %s: %s", event->name, event->text); break;
    case PK_EVENT_CHOICE:
        SAY(sentence, "chooses %s%s%s (score %.2f)", event->name, target ? " for " : "", target ? target : "",
            event->value);
        break;
    case PK_EVENT_TRANSITION:
        SAY(sentence, "%s the state %s", event->from < 0 ? "starts in" : "enters", event->name);
        if (*event->text) SAY(sentence, " (%s)", event->text);
        break;
    case PK_EVENT_TOKEN: SAY(sentence, "%s the token %s", event->to ? "gets" : "gives back", event->name); break;
    case PK_EVENT_SPOT:
        SAY(sentence, "%s the %s spot", event->to ? "claims" : "frees", event->name);
        say_place(sentence, " at");
        break;
    case PK_EVENT_DUTY:
        if (target)
            SAY(sentence, "goes to %s %s", event->name, target);
        else
            SAY(sentence, "is released from its %s duty", event->name);
        break;
    case PK_EVENT_INTENT:
        if (!event->to) {
            say_place(sentence, "holds its squad at");
            break;
        }
        SAY(sentence, "leads its squad%s", strcmp(event->name, "patrol") == 0 ? " on patrol" : "");
        say_place(sentence, " to");
        break;
    case PK_EVENT_DOOR:
        SAY(sentence, "%s %s%s", event->to ? "opens" : "closes", *event->name ? "the door " : "a door", event->name);
        break;
    case PK_EVENT_LEADER: SAY(sentence, "now leads its squad"); break;
    case PK_EVENT_STUCK: say_place(sentence, "is stuck on its way to"); break;
    case PK_EVENT_CONNECTION:
        SAY(sentence, "takes %s", *event->name ? event->name : "a connection");
        say_place(sentence, " to");
        break;
    case PK_EVENT_SOUND:
        SAY(sentence, "makes a sound of range %g", event->value);
        if (*event->text) SAY(sentence, " (%s)", event->text);
        break;
    case PK_EVENT_CLAIM:
        if (event->detail)
            say_place(sentence, event->to ? "claims the place at" : "leaves the place at");
        else
            say_place(sentence, event->to ? "claims cover at" : "leaves cover at");
        break;
    case PK_EVENT_SPAWN: say_place(sentence, "appears at"); break;
    case PK_EVENT_REMOVAL: SAY(sentence, "is gone"); break;
    default: SAY(sentence, "has the event %s %s", pk_story_kind(event), event->name);
    }
}

/* False unless the event is a change to the level that nobody made. */
static bool say_level_change(Sentence *sentence) {
    const pk_event *event = sentence->event;
    bool is_shape = event->kind == PK_EVENT_OBSTACLE || event->kind == PK_EVENT_AREA;
    bool is_door = event->kind == PK_EVENT_LOCK || (event->kind == PK_EVENT_DOOR && !event->agent.bits);
    if (!is_shape && !is_door && event->kind != PK_EVENT_CONNECTION_SWITCH) return false;
    const char *noun = is_door ? "door" : is_shape ? pk_event_kind_text(event->kind) : "connection";
    SAY(sentence, "%s %s%s%s ",
        *event->name ? "the"
        : is_shape   ? "an"
                     : "a",
        noun, *event->name ? " " : "", event->name);
    if (event->kind == PK_EVENT_DOOR)
        SAY(sentence, "%s", event->to ? "opens" : "closes");
    else if (is_door)
        SAY(sentence, "is %s", event->to ? "locked" : "unlocked");
    else if (!is_shape || event->detail == PK_SHAPE_SWITCHED)
        SAY(sentence, "is switched %s", event->to ? "on" : "off");
    else if (event->detail == PK_SHAPE_REMOVED)
        SAY(sentence, "is removed");
    else
        say_place(sentence, event->detail == PK_SHAPE_CREATED ? "appears at" : "moves to");
    return true;
}

void pk_story_tell(const pk_event *event, const char *agent, const char *target, char *out, size_t capacity) {
    if (!out || !capacity) return;
    *out = 0;
    if (!event || !event->name || !event->text) return;
    Sentence sentence = {out, capacity, event, target};
    if (say_level_change(&sentence)) return;
    SAY(&sentence, "%s ", agent ? agent : "the world");
    say_predicate(&sentence);
}
