/* Each agent's awareness and action through time, worked out from a recording's events. */
#ifndef APPS_STUDIO_TRACKS_H
#define APPS_STUDIO_TRACKS_H

#include "picket/squads.h"
#include "studio/roster.h"

typedef struct Change {
    double time;
    uint32_t value;
} Change;

/* In order of time. Before the first change the value is 0. */
typedef struct Track {
    Change *changes;
    uint32_t count, capacity;
} Track;

typedef struct AgentTracks {
    Track awareness; /* of its strongest hostile link */
    Track action;    /* indices of words: the first running leaf, by the nearest named branch or action above it */
    Track marks;     /* other events worth a look; the value is the kind, or MARK_DEATH */
    struct Open *open;
    uint32_t open_count, open_capacity;
    int32_t tree;   /* as last seen, or -1 */
    uint32_t squad; /* the last that it was in: an index of `squads` plus 1, or 0 */
    bool is_virtual, has_died;
    pk_vec3 died_at;
} AgentTracks;

/* Above every kind of event, so that it wins a pixel of the timeline. */
#define MARK_DEATH 64

typedef struct SquadTracks {
    uint64_t id;
    uint32_t name; /* a word */
    Track order;   /* words */
    Track duties;  /* a mark for each duty that a member is given or released from */
} SquadTracks;

/* Starts zeroed. */
typedef struct Tracks {
    AgentTracks *agents; /* by place in the roster */
    uint32_t agent_count;
    Track world_marks; /* changes to the level, and events that are nobody's */
    SquadTracks *squads;
    uint32_t squad_count;
    char **words; /* word 0 is empty */
    uint32_t word_count;
    struct TreeWords *trees;
    uint32_t tree_count;
    pk_moment reached; /* the events of earlier moments are in */
} Tracks;

/* Extends the tracks to the recording's present end. It may seek, which changes the recording's world. */
void tracks_update(Tracks *tracks, pk_recording *recording, const Roster *roster);
void tracks_free(Tracks *tracks);

/* What the page calls a squad: its name, or else its number. */
#define MAX_SQUAD_LABEL 256
void squad_label(const pk_squad_info *squad, char *out, size_t capacity);

/* How many of its changes have happened by the end of the step at `time`. */
uint32_t track_count_until(const Track *track, double time);
uint32_t track_value_at(const Track *track, double time);

/* The kinds of event that event_is_mark can accept. */
#define MARK_KINDS                                                                                                     \
    (PK_EVENT_BIT(PK_EVENT_LOG) | PK_EVENT_BIT(PK_EVENT_WARNING) | PK_EVENT_BIT(PK_EVENT_RESET) |                      \
     PK_EVENT_BIT(PK_EVENT_DUTY) | PK_EVENT_BIT(PK_EVENT_LEADER) | PK_EVENT_BIT(PK_EVENT_STUCK) |                      \
     PK_EVENT_BIT(PK_EVENT_GAME) | PK_EVENT_BIT(PK_EVENT_DOOR) | PK_EVENT_BIT(PK_EVENT_SOUND) |                        \
     PK_EVENT_BIT(PK_EVENT_TRANSITION) | PK_EVENT_BIT(PK_EVENT_TOKEN) | PK_EVENT_BIT(PK_EVENT_SPOT) |                  \
     PK_EVENT_BIT(PK_EVENT_OBSTACLE) | PK_EVENT_BIT(PK_EVENT_AREA) | PK_EVENT_BIT(PK_EVENT_LOCK) |                     \
     PK_EVENT_BIT(PK_EVENT_CONNECTION_SWITCH))
bool event_is_mark(const pk_event *event);
/* Whether it has a mark in the world's row. */
bool event_is_worlds(const pk_event *event);

#endif
