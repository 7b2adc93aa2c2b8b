/* The questions that tactics ask about the world, with the work that each counts for. See query/cache.h for how code
 * that asks them is run again when late answers are in. */
#ifndef PKI_TASKS_INQUIRY_H
#define PKI_TASKS_INQUIRY_H

#include "query/cache.h"

/* A unit of work is about one ray. */
enum {
    WORK_PER_TASK = 10
};

typedef struct Inquiry {
    QueryRun run;
    uint32_t work;      /* done so far */
    uint32_t allowance; /* the work after which it must stop: what is left of the budget, and a quarter to finish in */
    bool awaited;       /* set by a question whose answer is yet to come; the asker clears it */
} Inquiry;

typedef enum Finding {
    FINDING_UNASKED,
    FINDING_NO,
    FINDING_YES,
    FINDING_UNKNOWN /* the answer is awaited, or the host cannot say */
} Finding;

Finding pki_inquire_blocked(Inquiry *inquiry, pk_ray_purpose purpose, Vec3 from, Vec3 to);
/* From 0 to 1 for a body of that height, or -1 if it is unknown. */
float pki_inquire_light(Inquiry *inquiry, Vec3 at, float height);
/* The walkable point nearest to `to` that is a short walk from `from`; the two may be equal. False if there is none, or
 * the answer is awaited. Ground that the host cannot speak for counts as open. */
bool pki_inquire_ground(Inquiry *inquiry, Vec3 from, Vec3 to, Vec3 *ground);
/* The length of a whole path: infinity if there is none, or the answer is awaited. One that the host cannot speak for
 * is straight. `last_corner` may be null; it gets `from` if the path has no corner. */
float pki_inquire_walk(Inquiry *inquiry, Vec3 from, Vec3 to, Vec3 *last_corner);

#endif
