/* Asking about the world without knowing who answers: the built-in level, or the host. This is the one way in which
 * an answer comes late. cache.h builds on it for work that asks many questions. sight.h and ground.h are for what
 * must be known at once. */
#ifndef PKI_QUERY_QUERY_H
#define PKI_QUERY_QUERY_H

#include "scene/module.h"

extern const Module pki_query_module;

/* True if `answer` was filled at once. Otherwise the asker's `answer` hook gets it exactly once, on the stepping
 * thread: at the next pki_queries_flush from a callback, or at the start of a later step by ticket. It may be
 * PK_ANSWER_UNKNOWN. A query whose `agent` has been removed is dropped. Open queries survive loads and reloads, so an
 * asker must recognise, and ignore, an answer that it no longer waits for. */
bool pki_ask(JobContext *job, const Query *query, Answer *answer);

/* Whether pki_ask answers this kind at once. For leaving out a check that is not worth a wait. */
bool pki_query_is_instant(const pk_world *world, pk_query_kind kind);

/* Hands the waiting queries to the host's callbacks and delivers the answers, until no more are asked. The step calls
 * it after each phase, and a phase may call it between its own batches. */
void pki_queries_flush(pk_world *world);

/* For the world: delivers the answers that came by ticket. */
void pki_queries_begin_step(pk_world *world);
/* Tickets are saved with the scene, ahead of the agents. */
void pki_queries_archive(pk_world *world, Archive *archive);
/* Hands every open ticket out again. */
void pki_queries_reissue(pk_world *world);

#endif
