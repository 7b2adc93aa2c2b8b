/* Asking many questions that depend on one another, in straight-line code, whoever answers them.
 *
 * The built-in level answers at once. The host's answers are remembered instead: the code runs, takes note that some
 * are missing, and runs again when they are in, until a run finds all that it asks for. */
#ifndef PKI_SQUAD_SURVEY_H
#define PKI_SQUAD_SURVEY_H

#include "scene/module.h"

/* A Query's `purpose`: whose survey its `subject` names. Saves hold these numbers. */
typedef enum SurveyOwner {
    SURVEY_SQUAD,
    SURVEY_COVER
} SurveyOwner;

/* State. All zero is empty. */
typedef struct Survey {
    HeapRef probes;
    uint32_t count, capacity;
    uint32_t open; /* answers yet to come */
} Survey;

/* One run. */
typedef struct SurveyRun {
    pk_world *world;
    Survey *survey;
    Query query;     /* its `purpose`, `subject`, `agent` and `target` go with every question */
    bool last;       /* ask the host nothing new: make do with what is known */
    uint32_t cursor; /* runs repeat their questions in order, so the next is usually here */
} SurveyRun;

/* False while the answer is missing. An answer has no `points`. */
bool pki_survey_ask(SurveyRun *run, pk_query_kind kind, Vec3 from, Vec3 to, Answer *answer);
void pki_survey_answer(pk_world *world, Survey *survey, const Query *query, const Answer *answer);
/* Forgets the answers and keeps the memory. */
void pki_survey_clear(Survey *survey);
void pki_survey_release(pk_world *world, Survey *survey);
void pki_survey_archive(pk_world *world, Archive *archive, Survey *survey);

#endif
