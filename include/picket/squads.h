/* Squads: a leader, members in formation, orders and duties; and the list of claimed places.
 *
 * Calls that change a squad may be made from any callback that is not thread-safe, unless they say otherwise. They are
 * checked at once, and take effect when the phase is over. */
#ifndef PICKET_SQUADS_H
#define PICKET_SQUADS_H

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Members of one squad, besides its leader. */
#define PK_MAX_SQUAD_SIZE 2000
#define PK_MAX_SQUADS 250000
#define PK_MAX_PATROL_POINTS 10000
/* Duties in the assets, and those in which one helper has a ward at one time. */
#define PK_MAX_DUTIES 60
#define PK_MAX_WARDS 4
/* The same as PK_MAX_PLACE_POINTS. */
#define PK_MAX_COVER_POINTS 4096

/* Metres from the anchor, along the squad's heading. This struct never grows. */
typedef struct pk_offset {
    float right, forward;
} pk_offset;

typedef uint32_t pk_shape;
enum {
    PK_SHAPE_LINE,
    PK_SHAPE_CIRCLE,
    PK_SHAPE_WEDGE,
    PK_SHAPE_COLUMN,
    PK_SHAPE_ECHELON_LEFT,
    PK_SHAPE_ECHELON_RIGHT,
    PK_SHAPE_SLOTS,
    PK_SHAPE_RULE
};

/* Every field is a key of `formations` in a file. Those that the shape does not use are ignored. */
typedef struct pk_formation_def {
    uint32_t size;
    pk_shape shape;         /* default PK_SHAPE_LINE */
    const pk_offset *slots; /* for PK_SHAPE_SLOTS; further members file behind them */
    const char *rule;       /* for PK_SHAPE_RULE: a name given to pk_world_register_formation */
    uint32_t slot_count;
    uint32_t turn_with_leader;         /* default 1; with 0, forward is always a facing of 0 */
    pk_offset offset;                  /* moves the whole formation; default 0, 0 */
    int32_t per_row;                   /* at least 1; default 3 */
    float row_spacing, column_spacing; /* default 2 */
    int32_t per_ring;                  /* at least 1; default 5 */
    float radius, ring_spacing;        /* default 2.5 */
    float angle, ring_angle;           /* default 0 */
} pk_formation_def;

PK_API void pk_formation_def_init(pk_formation_def *def, uint32_t size);
PK_API pk_item pk_assets_add_formation(pk_assets *assets, const char *name, const pk_formation_def *def);

/* Fills the offsets of `count` slots. Called on the stepping thread, whenever slots are laid out, so the result must
 * depend on `count` alone. */
typedef void (*pk_formation_fn)(void *user, pk_offset *out, uint32_t count);
/* Makes `{shape: rule, rule: NAME}` available. Register it before pk_world_set_assets. */
PK_API pk_status pk_world_register_formation(pk_world *world, const char *name, pk_formation_fn rule, void *user);
/* The slots that a formation of the world's assets gives `count` members on open ground. It needs no squad. */
PK_API pk_status pk_formation_get_offsets(const pk_world *world, const char *formation, pk_offset *out, uint32_t count);

/* This struct never grows. */
typedef struct pk_roster_entry {
    const char *type; /* null: a plain body */
    size_t count;
} pk_roster_entry;

typedef struct pk_squad_def {
    uint32_t size;
    uint32_t host_moves;           /* as in pk_agent_def, for the members that it spawns. Default 0. */
    pk_agent_id leader;            /* null: a virtual one is made at `position`, named NAME.leader */
    const char *name;              /* may be null; spawned members are NAME.1, NAME.2 ... in roster order */
    const char *team;              /* null: the leader's. A leader with none is given one, for the squad alone. */
    const char *formation;         /* null: rows of three behind the leader */
    const pk_roster_entry *roster; /* may be null */
    uint32_t roster_count;
    pk_vec3 position; /* these two are for a virtual leader */
    float facing;
    uint32_t reserved;
} pk_squad_def;

PK_API void pk_squad_def_init(pk_squad_def *def, uint32_t size);
/* Spawns the roster in formation, on distinct walkable places. If the host answers PK_QUERY_NEAREST by ticket they
 * start where open ground would put them. On failure nothing is left. Not from a callback. */
PK_API pk_status pk_squad_create(pk_world *world, const pk_squad_def *def, pk_squad_id *out);
/* Its members stay in the world; a virtual leader goes with it. */
PK_API pk_status pk_squad_remove(pk_world *world, pk_squad_id squad);
PK_API bool pk_squad_exists(const pk_world *world, pk_squad_id squad);

/* The agent leaves any other squad and takes this one's team. It leads if nobody does. */
PK_API pk_status pk_squad_join(pk_world *world, pk_squad_id squad, pk_agent_id agent);
/* A leader that leaves, or is removed, is succeeded by the longest-serving member, and the order stands. */
PK_API pk_status pk_squad_leave(pk_world *world, pk_squad_id squad, pk_agent_id agent);
/* The agent joins if need be. The old leader becomes a member, or is removed if it is virtual. */
PK_API pk_status pk_squad_set_leader(pk_world *world, pk_squad_id squad, pk_agent_id agent);
PK_API pk_status pk_squad_set_formation(pk_world *world, pk_squad_id squad, const char *formation);

/* An order walks the leader, at a pace that the members can keep, whenever it has nothing of its own to do. */
typedef uint32_t pk_squad_order;
enum {
    PK_SQUAD_HOLD, /* also what a move becomes at its end, and a track when its target is gone */
    PK_SQUAD_MOVE,
    PK_SQUAD_PATROL,
    PK_SQUAD_TRACK
};

/* "hold", "move", "patrol" or "track". Never null. */
PK_API const char *pk_squad_order_text(pk_squad_order order);
PK_API pk_status pk_squad_hold(pk_world *world, pk_squad_id squad);
PK_API pk_status pk_squad_move_to(pk_world *world, pk_squad_id squad, const pk_vec3 *destination);
/* Round and round the points, from the first. */
PK_API pk_status pk_squad_patrol(pk_world *world, pk_squad_id squad, const pk_vec3 *points, uint32_t count);
/* Follows the target's true position, stopping `distance` metres short. */
PK_API pk_status pk_squad_track(pk_world *world, pk_squad_id squad, pk_agent_id target, float distance);
/* Makes a point the `fire_at` input of the whole squad for that long, whatever its order. Zero seconds ends it. */
PK_API pk_status pk_squad_fire_at(pk_world *world, pk_squad_id squad, const pk_vec3 *point, double seconds);

/* What a leader that the host drives means to do. It holds until the next call, and any of the three may be null.
 * With neither a destination nor a velocity, the intent is read from the leader's own movement. With no heading (the
 * aim), the squad faces the way that it goes. */
PK_API pk_status pk_squad_set_intent(pk_world *world, pk_squad_id squad, const pk_vec3 *destination,
                                     const pk_vec3 *velocity, const float *heading);

typedef struct pk_squad_info {
    pk_squad_id id;
    pk_agent_id leader;  /* null if nobody is left */
    pk_agent_id tracked; /* for PK_SQUAD_TRACK */
    pk_vec3 anchor;      /* what the slots are laid around: where the leader is about to be */
    pk_vec3 destination; /* where the leader means to stop, as far as is known */
    pk_vec3 fire_at;     /* while `firing` */
    float heading;
    pk_squad_order order;
    uint32_t member_count; /* besides the leader */
    uint32_t moving, firing;
    const char *name, *formation; /* never null; they last as long as the world */
} pk_squad_info;

PK_API pk_status pk_squad_get_info(const pk_world *world, pk_squad_id squad, pk_squad_info *out, uint32_t size);
/* In id order. */
PK_API pk_status pk_world_get_squads(const pk_world *world, pk_squad_info *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count);

/* How a slot was fitted to the level. */
typedef uint32_t pk_slot_fit;
enum {
    PK_SLOT_EXACT,
    PK_SLOT_SQUEEZED, /* moved to the nearest walkable point */
    PK_SLOT_FILED,    /* in single file, along the way that the leader came */
    PK_SLOT_SPARE,    /* wherever there was room nearby */
    PK_SLOT_CROWDED   /* no room was found, so it is not distinct */
};

typedef struct pk_member_info {
    pk_agent_id agent;
    uint64_t agent_user;
    pk_vec3 position; /* of its slot */
    uint32_t slot;    /* the index among the formation's offsets */
    pk_slot_fit fit;
    uint32_t following; /* it has nothing else to do, or runs `follow_slot` */
    uint32_t in_slot;
    uint32_t stuck;
} pk_member_info;

/* Everyone but the leader, in the order that they joined, which starts as the roster's. */
PK_API pk_status pk_squad_get_members(const pk_world *world, pk_squad_id squad, pk_member_info *out, uint32_t capacity,
                                      uint32_t stride, uint32_t *count);

typedef struct pk_duty_info {
    pk_agent_id helper, ward;
    float need;
    uint32_t serving; /* the helper's brain has taken it up */
    const char *duty; /* lasts as long as the world */
    const void *reserved_pointer;
} pk_duty_info;

/* Who helps whom. Not for thread-safe callbacks. */
PK_API pk_status pk_squad_get_duties(const pk_world *world, pk_squad_id squad, pk_duty_info *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count);

typedef struct pk_claim_info {
    pk_agent_id agent;
    pk_vec3 position;
    pk_vec3 threat; /* the main one */
    float score;
    uint32_t low;      /* it hides only someone who crouches */
    const char *query; /* lasts as long as the world */
    const void *reserved_pointer;
} pk_claim_info;

/* The places that are claimed, as cover or by any other query, in the order of their agents' ids. */
PK_API pk_status pk_world_get_claims(const pk_world *world, pk_claim_info *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count);

#ifdef __cplusplus
}
#endif
#endif
