/* The `search` action, and the hunts in which team mates share its places. These are hooks of the sense actions. */
#ifndef PKI_ACTIONS_SEARCH_H
#define PKI_ACTIONS_SEARCH_H

#include "scene/module.h"

bool pki_search_create(pk_world *world);
void pki_search_destroy(pk_world *world);
void pki_search_leave(pk_world *world, uint32_t slot);
void pki_search_archive(pk_world *world, Archive *archive);
void pki_search_answer(pk_world *world, const Query *query, const Answer *answer);

#endif
