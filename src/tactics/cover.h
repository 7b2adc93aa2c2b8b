/* Taking a claimed place: walking to it and, at cover, hiding and peeking in turn. For an agent's own job. */
#ifndef PKI_TACTICS_COVER_H
#define PKI_TACTICS_COVER_H

#include "tactics/place_task.h"

typedef struct PlaceOrder {
    pk_name query;
    bool is_cover;
    Vec3 from;   /* the main threat; NaN for the agent's own, which a cover query does not accept */
    float speed; /* zero: the agent's own */
    bool sneaks; /* it goes by a route that stays out of sight */
    bool stays;  /* if not, it succeeds on arrival */
    float hide;  /* seconds; this and the next are for cover */
    float peek;  /* NaN if it was not given */
} PlaceOrder;

/* The state of a node that takes a place. */
typedef struct PlaceProgress {
    double waited;      /* seconds in its present stance */
    double failed_at;   /* when its walk failed, if `walk_failed` */
    pk_vec3 walking_to; /* the point that it held at its last tick, in internal space */
    bool arrived;       /* it has reached that point */
    bool walk_failed;
    bool settled; /* it is hiding and peeking */
    bool down;    /* it is hiding */
} PlaceProgress;

extern const pk_table pki_place_progress_table;

pk_result pki_take_place_start(const Context *context, const PlaceOrder *order);
pk_result pki_take_place_update(const Context *context, const PlaceOrder *order, PlaceProgress *progress);
void pki_take_place_stop(const Context *context, PlaceProgress *progress);

#endif
