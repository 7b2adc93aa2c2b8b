/* The audit: finds the moments of a run at which a player would laugh at an NPC. docs/audit.md defines each kind. */
#ifndef APPS_COMMON_AUDIT_H
#define APPS_COMMON_AUDIT_H

#include "common/json_values.h"
#include "common/list.h"
#include "picket/recording.h"
#include "picket/sandbox.h"

typedef enum AuditKind {
    AUDIT_SNAP,
    AUDIT_JITTER,
    AUDIT_SPINNING,
    AUDIT_STUCK,
    AUDIT_STARING_AT_WALL,
    AUDIT_BALKING_AT_DOOR,
    AUDIT_PILE_UP,
    AUDIT_OVERLAPPING,
    AUDIT_BLOCKING_LEADER,
    AUDIT_IGNORING_TOUCH,
    AUDIT_IGNORING_PLAIN_VIEW,
    AUDIT_KNOWING_UNSENSED,
    AUDIT_SHORT_SEARCH,
    AUDIT_REPEATING_LINE,
    AUDIT_DITHERING,
    AUDIT_SHOOTING_WALL,
    AUDIT_IDLE_HEALER,
    AUDIT_NO_REACTION,
    AUDIT_DYING_ON_THE_SPOT,
    AUDIT_STALEMATE,
    AUDIT_KINDS
} AuditKind;

/* A kind's thresholds. It has those that are above zero by default. */
typedef struct AuditLimits {
    double seconds, count;
    double angle;    /* degrees */
    double distance; /* metres, to something else */
    double movement; /* metres that the agent itself moves */
    double share;    /* from 0 to 1: of health, light or speed */
} AuditLimits;

typedef struct AuditSettings {
    AuditLimits limits[AUDIT_KINDS];
    bool enabled[AUDIT_KINDS];
    const char *const *ignored; /* names of agents, types and teams that are not judged */
    uint32_t ignored_count;
} AuditSettings;

/* audit_settings.c */
AuditSettings audit_defaults(void);
const char *audit_kind_name(AuditKind kind);
/* Errors name the nearest known kind or threshold. */
pk_status audit_find_kind(const char *name, AuditKind *out, pk_error *error);
/* From "KIND.THRESHOLD=NUMBER". */
pk_status audit_set_limit(AuditSettings *settings, const char *assignment, pk_error *error);
/* Appends a kind's thresholds, as "seconds=3 distance=1.5". */
void audit_describe_limits(const AuditSettings *settings, AuditKind kind, Buffer *out);

typedef struct Finding {
    AuditKind kind;
    double time; /* when it was established, which is at or near its end */
    pk_agent_id agent;
    pk_vec3 position;
    char *name;   /* the agent's, or "#N" for the Nth to appear */
    char *reason; /* a predicate: "turns 180° in 0.1 s" */
} Finding;

/* Starts zeroed. */
typedef struct AuditReport {
    LIST(Finding) findings; /* in order of time */
    uint32_t npc_count;     /* how many agents were judged */
} AuditReport;

/* audit_run.c. Different threads may audit different runs at once. */
/* Steps the sandbox until the time `end`. Its results are the same as without the audit. */
pk_status audit_sandbox(pk_sandbox *sandbox, double end, const AuditSettings *settings, AuditReport *out,
                        pk_error *error);
/* The recording must have been opened with `file_axes`. Seek again before using its world. */
pk_status audit_recording(pk_recording *recording, const AuditSettings *settings, AuditReport *out, pk_error *error);
void audit_report_free(AuditReport *report);
/* An object with `t`, `event`, `kind`, `agent`, `at` and `reason`. */
json_t *finding_to_json(const Finding *finding);

#endif
