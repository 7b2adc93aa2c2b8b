/* What the audit's detectors share: a track of each agent, sampled ten times a second, and the list of findings.
 *
 * Detectors use only the public calls that look at a world, so they work alike on a sandbox and on a recording. */
#ifndef APPS_COMMON_AUDIT_TRACKS_H
#define APPS_COMMON_AUDIT_TRACKS_H

#include "common/audit.h"
#include "common/plan.h"

#define SAMPLE_SECONDS 0.1
/* Times that differ by less are equal. */
#define AUDIT_SLACK 1e-4
#define NEVER (-1e9)
/* Above the feet, in metres. */
#define EYE_HEIGHT 1.6f
#define CROUCHED_HEIGHT 0.8f
/* Slower than this, in metres a second, a body stands still. */
#define STANDING_SPEED 0.3f

typedef struct Sample {
    double time;
    pk_vec3 position;
    float facing;
} Sample;

/* One occurrence of something that is counted within a window of time, such as a hit or a spoken line. */
typedef struct Occurrence {
    AuditKind kind;
    double time;
    uint64_t key; /* only those with equal keys are counted together */
    pk_vec3 position;
} Occurrence;

/* A condition that must last. */
typedef struct Timer {
    double since;      /* when it began to hold, or NEVER */
    pk_agent_id about; /* the other agent that it concerns, if any */
    pk_vec3 anchor;    /* a position at that time */
} Timer;

typedef struct Track {
    pk_agent_id id;
    char *name;
    bool present; /* it was in the world at the latest sample, which the next group of members describes */
    bool is_npc;  /* it is judged: it has a brain or follows a squad, and no player drives it */
    bool has_been_npc;

    pk_agent_info info; /* its texts are valid only during the sample */
    pk_movement movement;
    float speed;         /* as measured since the sample before */
    double health;       /* as a share of its most; NaN if the game has no such properties */
    LIST(pk_link) links; /* of an NPC */
    bool sees_enemy;

    LIST(Sample) samples; /* the latest few, oldest first */
    LIST(Occurrence) occurrences;
    Timer timers[AUDIT_KINDS];
    double found_at[AUDIT_KINDS]; /* when each kind last applied, whether or not that made a new finding */

    double shot_at, healed_at, noticed_at; /* the latest shot, rise in health, and rise in awareness */
    double aborted_at;                     /* when one of its actions was last cut short */
    double search_began, search_ended;     /* of the present hunt, which may be several searches in a row */
    bool searching, search_aborted;
    uint64_t choices[2]; /* hashes of its last two utility choices, the latest first */
    pk_vec3 goals[2];    /* its last two distinct goals, likewise */
    bool walk_failed;    /* at the sample before */
    int32_t tree;        /* the one that `can_heal` was worked out for */
    bool can_heal, has_moved_since_hurt;
} Track;

typedef struct Audit {
    const AuditSettings *settings;
    AuditReport *report;
    pk_world *world; /* at the latest sample */
    double time;
    LIST(Track *) tracks; /* everyone so far, by id */
    LIST(Track *) bodies; /* those present, by x */
    float widest;         /* the largest radius among them */
    LIST(Track *) near;   /* the result of audit_find_near */
    double hit_at;        /* of the latest hit on anyone, or of the first shot */
    bool stalemate_found;

    /* Room for listing calls. */
    LIST(pk_agent_info) agents;
    LIST(pk_sensor_info) sensors;
    LIST(pk_signal_info) signals;
    LIST(pk_duty_info) duties;
    LIST(pk_node_info) nodes;
    LIST(pk_door_def) doors;
} Audit;

/* audit_tracks.c */
/* Brings every track up to a world's state. */
void audit_take_sample(Audit *audit, pk_world *world, double time);
void audit_free(Audit *audit);
/* Null if the agent was never sampled. */
Track *audit_track(const Audit *audit, pk_agent_id agent);
/* Fills `near` with the bodies other than `track` that are within `range` of a point, seen from above. They must also
 * be on about the same floor, unless `any_height`. */
void audit_find_near(Audit *audit, const Track *track, pk_vec3 at, double range, bool any_height);

/* Adds a finding, unless it continues one of the same kind and agent. */
void audit_flag(Audit *audit, Track *track, AuditKind kind, double time, const char *format, ...) PK_PRINTF(5, 6);
/* Runs the kind's timer while `condition` holds about one agent, who may be null. True once it has held for the kind's
 * `seconds`. */
bool audit_has_lasted(const Audit *audit, Track *track, AuditKind kind, bool condition, const Track *about);
/* Notes an occurrence. If that makes the kind's `count` within its `seconds`, it returns the first of them, else null.
 */
const Occurrence *audit_count(const Audit *audit, Track *track, AuditKind kind, double time, uint64_t key);
void audit_forget(Track *track, AuditKind kind);

pk_relation audit_relation(const Audit *audit, const Track *a, const Track *b);
/* Whether nothing lies between two points, each raised by its height. */
bool audit_is_clear(const Audit *audit, pk_vec3 from, float from_height, pk_vec3 to, float to_height);
/* Whether a wall or a shut door is within `distance` straight ahead, at that height. */
bool audit_faces_wall(const Audit *audit, const Track *track, float height, double distance);
/* Whom the agent has a duty to serve, or null. */
Track *audit_ward(Audit *audit, const Track *track);

/* The detectors. Each `_sample` is called for each NPC after each sample, and each `_event` for each event of a sampled
 * agent, at the first sample after it. */
void audit_movement_sample(Audit *audit, Track *track);
void audit_movement_event(Audit *audit, Track *track, const pk_event *event);
void audit_awareness_sample(Audit *audit, Track *track);
void audit_awareness_event(Audit *audit, Track *track, const pk_event *event);
void audit_combat_sample(Audit *audit, Track *track);
void audit_combat_event(Audit *audit, Track *track, const pk_event *event);
/* For every body, since a leader may be a player. */
void audit_leader_sample(Audit *audit, Track *leader);
/* Once for each sample. */
void audit_battle_sample(Audit *audit);

#endif
