/* Duties: who helps whom within a squad. */
#ifndef PKI_SQUAD_DUTIES_H
#define PKI_SQUAD_DUTIES_H

#include "data/expression.h"
#include "squad/squads.h"

typedef struct Duty {
    pk_name name;
    const uint8_t *roles; /* ROLE_ bits, by type */
    const Expr *need;
    const Expr *able, *priority; /* either may be null */
    float range, margin;
    Time patience;
} Duty;

enum {
    ROLE_HELPER = 1,
    ROLE_WARD = 2
};

extern const pk_schema pki_duty_schema;

void pki_duties_compile(Compiler *compiler);
/* PKI_NONE if there is no such duty. */
uint32_t pki_duty_index(const Definitions *defs, pk_name name);
/* Which of the member's wards is for that duty, or PKI_NONE. */
uint32_t pki_ward_index(const Member *member, pk_name duty);

/* Releases the helpers whose work is over and sends others. It may call the host. */
void pki_duties_assign(pk_world *world, Squad *squad);
/* Releases the member from its wards, and its helpers from it. */
void pki_duties_forget(pk_world *world, const Squad *squad, Member *member);
void pki_ward_remove(Member *helper, uint32_t index);

#endif
