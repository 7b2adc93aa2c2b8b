/* Tokens: a few permits that a team, a squad or the world shares, so that its agents take turns. */
#ifndef PKI_TACTICS_TOKENS_H
#define PKI_TACTICS_TOKENS_H

#include "scene/module.h"

extern const Module pki_tokens_module;
/* After the trees have run: gives free tokens to those who have waited longest. */
void pki_tokens_grant(pk_world *world);

typedef enum TokenStatus {
    TOKEN_NOT_ASKED, /* or the assets have no such token */
    TOKEN_WAITING,
    TOKEN_HELD
} TokenStatus;

/* These three touch only that agent's state, so a job may call them for its own agents. Requests nest: an agent holds
 * one token however often it has asked, until it has released it as often. */

/* False if the assets have no such token. */
bool pki_token_request(JobContext *job, uint32_t agent, pk_name token);
void pki_token_release(JobContext *job, uint32_t agent, pk_name token);
TokenStatus pki_token_status(const pk_world *world, uint32_t agent, pk_name token);

#endif
