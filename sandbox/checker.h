/* Expectations, and the checker that holds a run to them. */
#ifndef SANDBOX_CHECKER_H
#define SANDBOX_CHECKER_H

#include "support.h"

#define CLAIM_BYTES 400
#define NEAR_MISSES 4

/* What an expectation may ask of an event. */
typedef enum Filter {
    FILTER_AGENT,
    FILTER_TARGET,
    FILTER_BY,
    FILTER_WARD,
    FILTER_SENSE,
    FILTER_FROM,
    FILTER_TO,
    FILTER_TEXT,
    FILTER_ACTION,
    FILTER_PHASE,
    FILTER_DUTY,
    FILTER_NAME,
    FILTER_TAG,
    FILTER_COUNT
} Filter;

/* An event that was nearly the one expected, or one too many. It serves the verdict's text alone. */
typedef struct NearMiss {
    double time, distance;
    char text[160];
} NearMiss;

typedef enum Claim {
    CLAIM_EVENTS,
    CLAIM_AT_END,
    CLAIM_AT_TIME,
    CLAIM_THROUGHOUT,
    CLAIM_WINNER
} Claim;

typedef struct Expectation {
    Claim claim;
    pk_item item;
    const char *kind, *winner;
    const char *filters[FILTER_COUNT]; /* null matches anything; the empty text matches no agent */
    double from, until;
    uint32_t at_least, at_most;
    const char *condition_text;
    pk_expression *condition; /* null if the world cannot compile it */
    pk_expression *measure;   /* the left side of a comparison, to tell how far off it was; or null */
    const char *measure_text;
    const char *label;
    char text[CLAIM_BYTES];

    NearMiss misses[NEAR_MISSES];
    uint32_t miss_count;
    char breach[CLAIM_BYTES]; /* how things stood when the condition failed */
} Expectation;

/* What is known so far of one expectation. A sandbox keeps these in its world's records. */
typedef struct Tally {
    uint64_t key;     /* from the claim's text, so that it finds its expectation again after an edit */
    double failed_at; /* negative while the condition has held */
    uint32_t count;   /* of events that matched, or of times that the condition was tested */
} Tally;

struct pk_checker {
    Memory memory;
    pk_world *world;
    pk_assets *assets; /* a copy of the `expect` section's texts */
    pk_find_agent_fn find_agent;
    void *user;
    const pk_sandbox *sandbox; /* that knows who won, or null */
    Expectation *expectations;
    Tally *own_tallies; /* of a checker without a sandbox */
    uint32_t count;
    bool saw_death;
    double time;       /* last observed */
    double first_time; /* first observed; NaN until then */
    double event_time; /* of the latest event that was fed */
    char outcome[1200];
};

/* What a sandbox adds to pk_checker_create. */
typedef struct CheckerSetup {
    pk_allocator allocator;
    const Names *agents;         /* to check names against, or null */
    const Names *sides;          /* who could win, or null */
    bool compiled;               /* false: the world could not compile the assets, so expressions are left unchecked */
    bool in_sandbox;             /* every event comes from these assets, so their names are all known */
    double duration;             /* of the scenario, in a sandbox */
    pk_find_agent_fn find_agent; /* to check names with where there is no sandbox, or null */
    void *user;
} CheckerSetup;

pk_status pks_checker_register(pk_world *world);
/* Reads and checks, but leaves the world's records alone. */
pk_status pks_checker_read(pk_world *world, pk_assets *assets, const CheckerSetup *setup, pk_checker **out);
/* Lines the world's records up with the expectations, after either has changed. */
pk_status pks_checker_attach(pk_checker *checker);

void pks_expectation_read(pk_checker *checker, pk_assets *assets, const CheckerSetup *setup, Expectation *out);
/* event_names.c: reports the filters of a claim that name something which no event could carry. */
void pks_check_event_names(pk_checker *checker, pk_assets *assets, const Expectation *expectation, bool in_sandbox);
/* Null if there is no text, or the checker's world cannot compile it. */
pk_expression *pks_compile_quietly(pk_checker *checker, const char *text, pk_type type);

#endif
