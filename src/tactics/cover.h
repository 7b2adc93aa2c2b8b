/* Cover: queries that find a place to hide, and the claims that keep two agents from one place. */
#ifndef PKI_SQUAD_COVER_H
#define PKI_SQUAD_COVER_H

#include "data/curve.h"
#include "squad/squads.h"

typedef struct CoverQuery {
    pk_name name;
    float range, spacing, review, threat_height, fire_height;
    const Expr *where;
    const Consideration *considerations;
    uint32_t consideration_count;
} CoverQuery;

/* An agent's wish for cover. It may hold one point while it looks for a better. */
typedef struct Claim {
    pk_agent_id agent;
    Time asked_at;
    pk_name query;
    Vec3 origin, threat; /* as when it last asked */
    Vec3 position;
    float score;
    uint8_t searching, held;
    uint8_t low;
    uint8_t rounds; /* of questions put to the host */
    QueryCache answers;
} Claim;

extern const pk_schema pki_cover_schema;

void pki_cover_compile(Compiler *compiler);
/* Name zero is the query of a node that names none. Null if there is no such query. */
const CoverQuery *pki_cover_find(const Definitions *defs, pk_name name);

/* What a query's expressions can say of the point that is being scored. */
enum {
    COVER_FACT_COUNT = 5
};
/* False if out of memory. */
bool pki_cover_bind_facts(Arena *arena, Binding facts[COVER_FACT_COUNT]);
/* Runs the searches that are wanted, in id order and within a budget. It may call the host. */
void pki_cover_search(pk_world *world);

/* Claims change only between the phases, so any job may read them. Null if the agent has none. */
Claim *pki_claim_find(const pk_world *world, pk_agent_id agent);
/* These two are for any lane, and take effect at a safe point. */
void pki_claim_request(Lane *lane, pk_agent_id agent, pk_name query, Vec3 threat);
void pki_claim_withdraw(Lane *lane, pk_agent_id agent);

void pki_claim_release(pk_world *world, pk_agent_id agent);
/* Ends the search. With a null position the claim holds nothing. */
void pki_claim_settle(pk_world *world, Claim *claim, const Vec3 *position);
/* Whether the agent stands on the point that it holds. */
bool pki_claim_reached(const pk_world *world, const Claim *claim);
void pki_claims_archive(pk_world *world, Archive *archive);

#endif
