/* What a query's expressions can say of a point. A fact that costs a question is found out only when it is read. */
#ifndef PKI_TACTICS_PLACE_FACTS_H
#define PKI_TACTICS_PLACE_FACTS_H

#include "tactics/place_task.h"

typedef struct PlacePoint {
    Vec3 at;
    Vec3 peek;      /* if `can_fire` */
    float walk;     /* negative until it is known */
    uint32_t index; /* counted over all the generators */
    Finding hidden, can_fire;
    bool awaited; /* where it lies is not yet known */
} PlacePoint;

/* Where a mate stands, or where anyone has a claim. */
typedef struct Occupant {
    Vec3 at;
    float clearance; /* that a point must keep from it; zero if it is no claim */
    bool is_mate;
} Occupant;

/* One stretch of work on a PlaceTask. */
typedef struct PlaceRun {
    Context context; /* first, so that a fact can get from it to the rest */
    Inquiry *inquiry;
    const PlaceQuery *query;
    PlaceTask *place;
    const Agent *body;
    PlacePoint *point; /* being judged */
} PlaceRun;

/* `own` is for users' expressions, and `built_in` for ours. False if out of memory. */
bool pki_place_fact_scopes(Compiler *compiler, Scope *own, Scope *built_in);

/* Lists the occupants that matter to points within `range` of `centre`. Call it before the functions below. */
void pki_place_gather_occupants(PlaceRun *run, Vec3 centre, float range);
bool pki_place_is_free(PlaceRun *run, Vec3 at);

/* These are about the run's point. */
Finding pki_place_hides(PlaceRun *run, float height);
Finding pki_place_hidden(PlaceRun *run);
Finding pki_place_can_fire(PlaceRun *run);
bool pki_place_within_reach(PlaceRun *run);

/* Whether something within `reach` of a body that crouches at `at` stands between it and the main threat. */
Finding pki_place_sheltered(PlaceRun *run, Vec3 at, float reach);
/* The unit vector in plan from `at` towards the main threat. */
Vec2 pki_place_threat_direction(const PlaceRun *run, Vec3 at);

#endif
