/* One agent's place query: what it asked for, how far the work has got, and the point that it holds. */
#ifndef PKI_TACTICS_PLACE_TASK_H
#define PKI_TACTICS_PLACE_TASK_H

#include "tactics/place_query.h"
#include "tasks/tasks.h"
#include "tasks/threats.h"

/* The time between two checks of a claimed point. */
#define PLACE_CHECK_INTERVAL (TIME_SECOND / 2)

enum {
    MOST_BEST_POINTS = 8,
    MOST_POINT_NOTES = 320,
    MOST_GENERATED_SPOTS = 64
};

/* Saves hold these numbers. */
typedef enum PlaceStage {
    PLACE_STAGE_BEGIN,
    PLACE_STAGE_JUDGE_HELD, /* a point that still passes is kept: a better one is not worth a run in the open */
    PLACE_STAGE_SCAN
} PlaceStage;

/* How a point fared. */
typedef struct Judgement {
    float score;
    uint8_t verdict; /* a pk_place_verdict */
    uint8_t reason;  /* the index of a filter or a consideration, as the verdict says */
} Judgement;

typedef struct BestPoint {
    Vec3 at;
    float walk;
    Judgement judgement;
} BestPoint;

typedef struct PlaceTask {
    Task task;
    Time asked_at;
    pk_name query;
    bool in_places; /* the query is one of `places`, not of `cover` */
    bool claims;
    bool has_from;
    Vec3 from; /* the main threat, if the asker gives it */

    /* The last search, or the one under way. */
    bool searching;
    bool main_threat_only;
    uint8_t stage; /* a PlaceStage */
    Time scanned_at;
    Vec3 origin; /* where the agent stood */
    Threats threats;
    float max_walk;
    Vec3 centres[PK_MAX_PLACE_GENERATORS], starts[PK_MAX_PLACE_GENERATORS];
    uint8_t absent;      /* a bit for each generator whose centre or start was absent */
    uint32_t next_point; /* counted over all the generators */
    uint32_t tried;
    BestPoint best[MOST_BEST_POINTS]; /* from the best down */
    uint32_t best_count;
    HeapRef notes; /* of the other points, packed */
    uint32_t note_count;

    /* The result. */
    bool held, released;
    Time checked_at;
    Vec3 position, peek;
    float score, walk;
    bool hidden, can_fire; /* as when it was last judged */
    bool low, steps_out;
} PlaceTask;

typedef struct PlaceRequest {
    pk_agent_id agent;
    pk_name query;
    bool in_places, claims;
    Vec3 from; /* out of bounds or NaN: the agent's own threat */
} PlaceRequest;

/* These two are for any job, and take effect when the trees have run. False if out of memory. */
bool pki_place_request(JobContext *job, const PlaceRequest *request);
bool pki_place_withdraw(JobContext *job, TaskKind kind, pk_agent_id agent);
void pki_place_set_from(PlaceTask *place, Vec3 from);

/* Ends the search. With a null position the task holds nothing. */
void pki_place_settle(pk_world *world, PlaceTask *place, const Vec3 *position);
void pki_place_task_remove(pk_world *world, TaskKind kind, uint32_t agent);
/* Whether the agent stands on the point that it holds, or is stepping out from it. */
bool pki_place_reached(const pk_world *world, const PlaceTask *place);

/* Counts a point as tried, and keeps its fate for explanations. Each time the notes fill up, every other is dropped. */
void pki_place_note(pk_world *world, PlaceTask *place, Vec3 at, Judgement judgement);
Judgement pki_place_read_note(const pk_world *world, const PlaceTask *place, uint32_t index, Vec3 *at);

void pki_claims_archive(pk_world *world, Archive *archive);
void pki_findings_archive(pk_world *world, Archive *archive);

#endif
