/* Asking about the world without knowing who answers. */
#ifndef PKI_SCENE_QUERIES_H
#define PKI_SCENE_QUERIES_H

#include "picket/queries.h"
#include "scene/lanes.h"

enum {
    QUERY_KINDS = PK_QUERY_PATH + 1
};

/* Whose `answer` hook gets a late answer. Saves hold these numbers. */
typedef enum Asker {
    ASKER_SENSES = 1,
    ASKER_SQUADS,
    ASKER_MOVE,
    ASKER_SEARCH,
    ASKER_TACTICS
} Asker;

typedef struct Query {
    uint8_t kind;     /* a pk_query_kind */
    uint8_t asker;    /* an Asker */
    uint16_t purpose; /* the asker's own, like `detail` and `subject`. All come back from saves, so check them. */
    uint32_t detail;
    uint64_t subject;
    pk_agent_id agent, target;
    Vec3 from, to;
    Time asked; /* filled in by pki_ask */
} Query;

/* In internal space. */
typedef struct Answer {
    pk_answer_result result;
    float value; /* the light, or a path's length in plan */
    Vec3 point;
    uint32_t point_count;
    const Vec3 *points; /* valid until the next query on this lane, or until the `answer` hook returns */
} Answer;

/* The built-in answerer, which the level module installs. It may run on any lane. */
typedef void (*LevelAnswerFn)(Lane *lane, const Query *query, Answer *answer);
void pki_queries_set_level_answerer(pk_world *world, LevelAnswerFn answer);

/* True if the built-in level answers this kind. An asker may then call the level directly, in batches. */
bool pki_level_answers(const pk_world *world, pk_query_kind kind);

/* True if `answer` was filled at once, by the level. Otherwise the asker's `answer` hook gets it exactly once, on the
 * stepping thread: at the next pki_queries_flush from a callback, or at the start of a later step by ticket. It may
 * be PK_ANSWER_UNKNOWN. A query whose `agent` has been removed is dropped. Open queries survive loads and reloads, so
 * an asker must recognise, and ignore, an answer that it no longer waits for. */
bool pki_ask(Lane *lane, const Query *query, Answer *answer);

/* Hands the waiting queries to the host's callbacks and delivers the answers, until no more are asked. The step calls
 * it after each phase, and a phase may call it between its own batches. */
void pki_queries_flush(pk_world *world);

#endif
