/* What happened, in order. The same records serve the game (by polling) and a debugger (by a trace sink). */
#ifndef PICKET_EVENTS_H
#define PICKET_EVENTS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t pk_awareness;
enum {
    PK_AWARENESS_NONE,
    PK_AWARENESS_LOW,
    PK_AWARENESS_MEDIUM,
    PK_AWARENESS_HIGH
};

typedef uint32_t pk_sense;
enum {
    PK_SENSE_VISION,
    PK_SENSE_HEARING,
    PK_SENSE_REPORT,
    PK_SENSE_TOUCH,
    PK_SENSE_DAMAGE
};

typedef uint32_t pk_result;
enum {
    PK_RUNNING,
    PK_SUCCESS,
    PK_FAILURE,
    PK_ABORT /* only ever a reason for stopping */
};

/* The words of asset files: "high", "vision", "success". Never null. */
PK_API const char *pk_awareness_text(pk_awareness awareness);
PK_API const char *pk_sense_text(pk_sense sense);
PK_API const char *pk_result_text(pk_result result);

/* Each kind lists the fields it fills besides `time` and `agent`. Skip kinds that you do not know. */
typedef uint32_t pk_event_kind;
enum {
    /* A link rose or fell: `target`, `subject` (the signal), `detail` (a pk_sense), `from` and `to` (awareness),
     * `position` (believed), `value` (when it was sensed), `name` (the sensor), `text` (the tag). */
    PK_EVENT_AWARENESS,
    /* A `log` node or a bark: `text`, and `name` (the bark, or empty). */
    PK_EVENT_LOG,
    /* Something that a designer should fix, such as a score that is not a number: `name` (where), `text`. */
    PK_EVENT_WARNING,
    /* A load or reload could not keep some state: `name` (what), `text` (why). */
    PK_EVENT_RESET,
    /* A utility set started an action: `name` (the action), `text` (the set), `target`, `value` (the score). */
    PK_EVENT_CHOICE,
    /* A helper got a ward, or was released: `name` (the duty), `target` (the ward, or null). */
    PK_EVENT_DUTY,
    /* A leader's intent changed: `subject` (the squad), `position` (where to), `value` (the heading), `name` (the
     * order), `to` (1 if it is on the move, 0 if it has halted or turns on the spot). */
    PK_EVENT_INTENT,
    /* A squad has a new leader, who is `agent`: `subject` (the squad). */
    PK_EVENT_LEADER,
    /* The agent makes no headway: `position` (its goal). */
    PK_EVENT_STUCK,
    /* The agent takes an off-mesh connection: `name`, `position` (its far end). */
    PK_EVENT_CONNECTION,
    /* The host's own, from pk_world_post_event. */
    PK_EVENT_GAME,
    /* Events were dropped because they were not polled in time: `value` (how many). It comes in their place. */
    PK_EVENT_LOST,
    /* A state machine entered a state: `name` (the state), `text` (the transition's `on` and `when`; empty for the
     * start), `detail` (the state's node), `from` (that of the state before, or -1). */
    PK_EVENT_TRANSITION,

    /* The rest are off until pk_world_enable_event. */

    /* A leaf started or ended: `name`, `to` (PK_RUNNING at its start, then the reason), `detail` (the node). */
    PK_EVENT_ACTION = 32,
    /* Any node did: `name` (its kind), `text` (the tree), `to` and `detail` as above, and for an abort `from`: the
     * node that caused it, or -1 for the host. */
    PK_EVENT_NODE,
    /* A tree or the API wrote a board key or a property: `name` (the board), `text` (the key), `detail` (a
     * pk_type), and `value`, `position` or `subject`. */
    PK_EVENT_BOARD,
    /* A one-off sound: `subject` (the signal), `position`, `value` (the range), `text` (the tag), `detail` (1 if
     * attenuated). */
    PK_EVENT_SOUND,
    /* A path arrived: `position` (the goal), `value` (the length), `detail` (a pk_answer_result). */
    PK_EVENT_PATH,
    /* A member got another slot: `subject` (the squad), `to` (the slot). */
    PK_EVENT_SLOT,
    /* A place was claimed (`to` is 1) or freed (0): `position`, `name` (the query), `detail` (0 if it is cover). */
    PK_EVENT_CLAIM,
    /* `name` opened or closed: `to` (1 for open), `detail` (its index). `agent` moved it, or is null. */
    PK_EVENT_DOOR,
    /* `name` (the type), `position`. */
    PK_EVENT_SPAWN,
    PK_EVENT_REMOVAL,
    /* The agent got a token (`to` is 1) or gave it back (0): `name`. */
    PK_EVENT_TOKEN,
    /* It claimed a spot (`to` is 1) or freed it (0): `name` (the tag), `subject` (the spot), `position`. */
    PK_EVENT_SPOT,
    /* An obstacle or an area changed: `subject` (its id), `name`, `detail` (a pk_shape_change), `to` (1 if it is on),
     * `position`, `value` (its facing). One that keeps moving has an event at each metre, and when it stops. */
    PK_EVENT_OBSTACLE,
    PK_EVENT_AREA,
    /* The door `name` was locked (`to` is 1) or unlocked: `detail` (its index). */
    PK_EVENT_LOCK,
    /* The connection `name` was switched on (`to` is 1) or off: `detail` (its index). */
    PK_EVENT_CONNECTION_SWITCH
};

typedef uint32_t pk_shape_change;
enum {
    PK_SHAPE_CREATED,
    PK_SHAPE_MOVED,
    PK_SHAPE_SWITCHED,
    PK_SHAPE_REMOVED
};

typedef struct pk_event {
    pk_event_kind kind;
    uint32_t detail;
    double time;
    pk_agent_id agent, target;
    uint64_t agent_user, target_user;
    uint64_t subject;
    double value;
    pk_vec3 position;
    int32_t from, to;
    uint32_t reserved;
    const char *name, *text; /* never null; they last as long as the world */
} pk_event;

/* "awareness", "log" ...; null for a kind that this release does not know. */
PK_API const char *pk_event_kind_text(pk_event_kind kind);

#define PK_KEPT_EVENTS 16384

/* Takes up to `capacity` events off the queue and returns how many. Events wait until they are polled, but a step
 * starts by dropping the oldest beyond PK_KEPT_EVENTS plus 4 for each agent; a PK_EVENT_LOST then says how many. The
 * queue is not part of a save or a snapshot. */
PK_API uint32_t pk_world_poll_events(pk_world *world, pk_event *out, uint32_t capacity, uint32_t stride);
PK_API pk_status pk_world_enable_event(pk_world *world, pk_event_kind kind, bool enabled);
/* Queues and traces a PK_EVENT_GAME, so that the host's own events appear in recordings. The kind, the time and the
 * user values are filled in, and the texts are interned. */
PK_API pk_status pk_world_post_event(pk_world *world, const pk_event *event, uint32_t size);

/* Called on the stepping thread with every event of every kind, enabled or not. It must not change the world. */
typedef void (*pk_trace_fn)(void *user, const pk_event *event);
/* Null turns it off, and then it costs nothing. */
PK_API pk_status pk_world_set_trace(pk_world *world, pk_trace_fn trace, void *user);

#ifdef __cplusplus
}
#endif
#endif
