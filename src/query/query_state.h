/* The state of the query layer, and what its files share. */
#ifndef PKI_QUERY_QUERY_STATE_H
#define PKI_QUERY_QUERY_STATE_H

#include "query/query.h"

/* A query that the host has been, or will be, asked. */
typedef struct Ticket {
    uint64_t number;
    Query query;
    bool answered;
    uint8_t result;
    float value;
    Vec3 point;
    uint32_t first_point, point_count;
} Ticket;

typedef struct Answerer {
    pk_answerer kind;
    pk_answerer_fn callback;
    void *user;
} Answerer;

/* The points of answered tickets. */
typedef struct AnswerPoints {
    ARRAY(Vec3) points;
    ARRAY(uint32_t) connections; /* one for each point */
} AnswerPoints;

struct Queries {
    /* State. */
    struct TicketCounter {
        uint64_t issued;
    } counter;
    ARRAY(Ticket) open; /* in the order of their numbers */
    AnswerPoints answered;
    Heap heap;                  /* caches of answers, and the blocks of `host_ground` */
    ARRAY(HeapRef) host_ground; /* by agent: what the host has said of the ground near it, if anything */

    Answerer answerers[QUERY_KINDS];
    uint64_t handed_out; /* the highest number that polling has passed */
    ARRAY(pk_query) batch;
    ARRAY(Ticket) closing;
    AnswerPoints closing_points;
    struct SoundCache *sound; /* sound.c's searches; null until the first */
};

PKI_INLINE bool pki_level_answers(const pk_world *world, pk_query_kind kind) {
    return world->queries->answerers[kind].kind == PK_ANSWERER_LEVEL;
}

/* The built-in level's answer. It may run in any job. */
void pki_level_answer(JobContext *job, const Query *query, Answer *answer);

void pki_query_sound_destroy(pk_world *world);

/* The hooks of ground_host.c. */
void pki_host_ground_answer(pk_world *world, const Query *query, const Answer *answer);
void pki_host_ground_remove(pk_world *world, uint32_t index);
void pki_host_ground_archive(pk_world *world, Archive *archive);

#endif
