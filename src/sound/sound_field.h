/* How one sound spreads through the air: a Dijkstra search over portals, which any number of listeners read.
 *
 * The search runs only as far as the listeners need, and goes on from there for the next. A listener's way does not
 * depend on how far the search has already run, so a field can be kept for as long as its source and the air stay as
 * they are.
 *
 * For a single listener the search can be aimed instead, which makes it A* and about ten times cheaper. */
#ifndef PKI_SOUND_SOUND_FIELD_H
#define PKI_SOUND_SOUND_FIELD_H

#include "path/path_queue.h"
#include "sound/portal.h"

/* The air as it is in one world now. */
typedef struct SoundSpace {
    const Air *air;
    const pk_door_def *doors;
    const bool *door_open;
    /* Whether nothing solid lies between two points. */
    bool (*is_clear)(const void *user, Vec3 from, Vec3 to);
    const void *user;
} SoundSpace;

/* The best known way through one exit, or into one of the boxes round the source. */
typedef struct SoundArrival {
    Portal portal;
    AirPoint bend;   /* the way's last bend, or the source */
    float bend_cost; /* the length of the way to `bend`, plus the muffle of every door so far */
    float cost;      /* the same, to the nearest point of the portal */
    float rank;      /* its place in the queue: `cost`, or if the search is aimed the estimate of the whole way */
    uint32_t exit;   /* PKI_NONE for a box round the source */
    uint32_t box;
    uint32_t parent;
    uint32_t earlier;           /* if the search went on from here: the previous such arrival in this box, plus one */
    uint8_t portals_since_bend; /* this one included; it stops counting at a limit */
    bool is_settled;
} SoundArrival;

/* A point of a listener's way: its start, its end, or its crossing of a portal. */
typedef struct SoundStop {
    Portal portal;
    AirPoint point;
    uint32_t door; /* the closed door that the way enters here, or PKI_NONE */
    bool is_bend;
} SoundStop;

/* All zero is empty. */
typedef struct SoundField {
    AirPoint source, aim;
    bool is_aimed;
    ARRAY(SoundArrival) arrivals;
    ARRAY(uint32_t) arrival_of_exit; /* an index plus one, or zero */
    ARRAY(uint32_t) arrival_of_box;  /* the same, of the last arrival from which the search went on */
    PathQueue queue;
    uint32_t start_count;   /* the first arrivals, which are the boxes round the source */
    ARRAY(SoundStop) stops; /* of the way that was found last, from the source on */
    bool lost_memory;
    uint32_t search_work; /* portals tested by the search since it was started */
    uint32_t way_work;    /* the same in straightening ways, since the caller last zeroed this */
} SoundField;

typedef struct SoundWay {
    float length;      /* without the muffle */
    float muffle;      /* of the closed doors on the way */
    Vec3 arrived_from; /* the last bend or closed door; the source if there is none */
    uint32_t door;     /* the closed door nearest to the listener, or PKI_NONE */
} SoundWay;

typedef enum SoundOutcome {
    SOUND_HAS_NO_WAY,
    SOUND_HAS_WAY,
    SOUND_IS_PAUSED
} SoundOutcome;

/* Makes room for a search of the usual size. False if out of memory. */
bool pki_field_reserve(SoundField *field, const pk_allocator *allocator, const Air *air);
/* Starts a new search. `aim` is null, or the only listener that will be asked about. */
void pki_field_start(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, Vec3 source,
                     const Vec3 *aim);
/* Runs the search until its `search_work` is at least this, or it has been everywhere. */
void pki_field_advance(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, uint32_t work);
/* The way to a listener, of about `range` or less, muffle included. The search pauses if `search_work` reaches
 * `work_limit` first. */
SoundOutcome pki_field_way(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, Vec3 listener,
                           float range, uint32_t work_limit, SoundWay *out);
void pki_field_free(SoundField *field, const pk_allocator *allocator);

#endif
