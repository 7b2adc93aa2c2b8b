/* Squads, as the rest of the core sees them: who is in which, its order, its anchor and its slots. Everything is in
 * internal space. While trees run, only a Member's `wants_slot`, `serving` and `served_at` change, by its own agent. */
#ifndef PKI_SQUAD_SQUADS_H
#define PKI_SQUAD_SQUADS_H

#include "query/cache.h"
#include "squad/formation.h"

enum {
    SQUAD_WAY_POINTS = 4,
    SQUAD_TRAIL_POINTS = 20,
    /* The layout of a squad with more slots than this stops when its budget is spent, and goes on in the next step. */
    SQUAD_SLOTS_AT_ONCE = 32
};

/* A member this near to its slot is in it. */
#define IN_SLOT_DISTANCE 0.3f

/* One agent's state in its squad. The leader has one too, with no slot. */
typedef struct Member {
    pk_agent_id agent;
    uint32_t slot;      /* PKI_NONE for the leader */
    uint8_t wants_slot; /* it runs `follow_slot` */
    uint8_t following;  /* the squad moves it */
    uint8_t stalled;    /* it has hardly moved for a moment, so slots are matched again */
    uint8_t stuck;      /* it has made no progress for seconds, and the leader no longer waits for it */
    uint8_t serving;    /* a bit for each of its wards that its brain has taken up */
    Vec3 mark;          /* where it last made progress, at `marked_at` */
    float least_lag;    /* the shortest that the walk to its slot has been, in metres */
    Time marked_at, retry_at;
    Time aside_until; /* until then it makes way for its leader */
    /* Its wards, in the order that the assets list the duties. */
    uint32_t ward_count;
    pk_name duty[PK_MAX_WARDS];
    float need[PK_MAX_WARDS];
    pk_agent_id ward[PK_MAX_WARDS];
    Time served_at[PK_MAX_WARDS]; /* when it last served that ward, or was given it */
    Time declined_until;          /* it has lost a ward by neglect, so until then others are asked first */
} Member;

/* A place in the formation, fitted to the level. */
typedef struct Slot {
    Time filed_until; /* a moving squad keeps it in file this long, so that it does not flicker */
    Vec3 position;
    pk_slot_fit fit;
    Vec3 refuge;
    bool barred; /* its member cannot get there, so until the squad moves it lies at `refuge`, where the member stood */
} Slot;

typedef struct SquadOrder {
    pk_squad_order kind;
    uint32_t next; /* of a patrol's points */
    pk_agent_id target;
    Vec3 goal;
    float distance;
} SquadOrder;

enum {
    INTENT_DESTINATION = 1,
    INTENT_VELOCITY = 2,
    INTENT_HEADING = 4
};

/* What the host says of a leader. */
typedef struct Intent {
    uint32_t given;
    Vec3 destination, velocity;
    float heading;
} Intent;

/* Where the leader is going, as of this step. */
typedef struct Course {
    Vec3 anchor, destination;
    float heading, wanted_heading;
    float lead; /* metres from the leader to the anchor */
    float speed;
    uint8_t moving;
    uint8_t has_goal;  /* `destination` is more than a guess */
    uint8_t unchecked; /* nobody has said that the anchor is walkable */
    /* For telling how a leader moves whose body the host places. */
    float seen_facing;
    Vec3 seen_position, seen_velocity;
    Time seen_at;
    /* As in the last PK_EVENT_INTENT. */
    Vec3 told_destination;
    float told_heading;
    uint8_t told_moving, told_order;
} Course;

typedef enum LayoutStage {
    LAYOUT_START,
    LAYOUT_FORMATION,
    LAYOUT_FILE,
    LAYOUT_SPARES,
    LAYOUT_PLACED /* only the matching of members to slots is left */
} LayoutStage;

/* Where a layout stopped when its budget ran out. All zero unless it did. */
typedef struct LayoutProgress {
    LayoutStage stage;
    uint32_t next;         /* the placement that the stage has come to */
    uint32_t taken_count;  /* points on which a slot or a refuge lies */
    uint32_t far_failures; /* far slots in a row that were out of reach */
    /* The file's walk back from the anchor, by way of the leader, along its trail. */
    Vec3 file_end;
    uint32_t file_corner, file_strides;
    uint32_t source; /* from which spare slots are sought: the anchor, then each taken point */
} LayoutProgress;

/* The course that the slots were laid out for, or are being. */
typedef struct Layout {
    Vec3 way[SQUAD_WAY_POINTS]; /* from the anchor back to the leader */
    float heading;
    Vec3 anchor;           /* of the slots as they stand */
    float matched_heading; /* when members were last matched to slots */
    Time begun_at;
    uint8_t moving, unchecked;
    uint8_t rounds; /* of questions put to the host so far, from 1; zero when no layout is under way */
    uint8_t stale;  /* STALE_ bits */
    LayoutProgress progress;
} Layout;

enum {
    STALE_SLOTS = 1,  /* they must be laid out again */
    STALE_RANKS = 2,  /* someone joined or left */
    STALE_SHAPE = 4,  /* the formation changed */
    STALE_OVERDUE = 8 /* one of those two cut a layout short, so the next must hurry or it may never end */
};

typedef struct Squad {
    uint32_t generation;
    uint32_t alive;
    pk_name name, formation, team;
    uint32_t count; /* of Members, so the leader included: only an empty squad has none */
    pk_agent_id leader;
    SquadOrder order;
    Intent intent;
    Course course;
    Layout layout;
    Time fire_until;
    Vec3 fire_at;
    uint32_t patrol_count, trail_count;
    Vec3 trail[SQUAD_TRAIL_POINTS]; /* corners of the way that the leader came, the newest first */
    uint32_t capacity;
    HeapRef members, slots, patrol;
    HeapRef unfinished; /* in a large squad, a stopped layout's placements and then its taken points */
    QueryCache answers;
} Squad;

#define SLOT_UNPLACED 0xffu

/* A slot while it is being placed. */
typedef struct Placement {
    Vec3 position;
    Time filed_until;
    pk_slot_fit fit; /* or SLOT_UNPLACED */
    uint32_t slot;
    float depth; /* behind the anchor */
    bool barred;
    bool open; /* its place in the formation is walkable */
} Placement;

typedef struct Squads {
    /* State. */
    ARRAY(Squad) all;       /* by the index in their ids, the removed included */
    ARRAY(uint32_t) places; /* for each agent in a squad, its index among the Members */
    Heap heap;
    struct SquadCensus {
        uint32_t first_free;
        uint32_t next_layout; /* the squad that is first in line for the budget of layouts */
    } census;
    /* Set by tactics/. Saves keep the claims on places in the squads' group, where format 1 put them. */
    void (*archive_claims)(pk_world *world, Archive *archive);
    /* Scratch. */
    ARRAY(pk_offset) offsets;
    ARRAY(Placement) placements;
    ARRAY(uint64_t) words;
} Squads;

typedef struct SquadDefs {
    const Formation *formations;
    const struct Duty *duties;
    uint32_t formation_count, duty_count;
} SquadDefs;

PKI_INLINE Member *pki_squad_members(const pk_world *world, const Squad *squad) {
    return squad->members ? pki_heap_at(&world->squads->heap, squad->members) : NULL;
}

PKI_INLINE Slot *pki_squad_slots(const pk_world *world, const Squad *squad) {
    return squad->slots ? pki_heap_at(&world->squads->heap, squad->slots) : NULL;
}

PKI_INLINE Placement *pki_unfinished_placements(const pk_world *world, const Squad *squad) {
    return pki_heap_at(&world->squads->heap, squad->unfinished);
}

PKI_INLINE Vec3 *pki_unfinished_points(const pk_world *world, const Squad *squad) {
    return (Vec3 *)(pki_unfinished_placements(world, squad) + squad->capacity);
}

PKI_INLINE Vec3 *pki_squad_patrol_points(const pk_world *world, const Squad *squad) {
    return squad->patrol ? pki_heap_at(&world->squads->heap, squad->patrol) : NULL;
}

PKI_INLINE uint32_t pki_squad_slot_count(const Squad *squad) {
    return squad->count ? squad->count - 1 : 0;
}

/* How many of a stopped layout's placements have been begun. */
PKI_INLINE uint32_t pki_unfinished_count(const Squad *squad) {
    const LayoutProgress *progress = &squad->layout.progress;
    return progress->stage <= LAYOUT_FORMATION ? progress->next : pki_squad_slot_count(squad);
}

/* Notes a change of the members or the formation, after which a stopped layout must start again. */
PKI_INLINE void pki_squad_outdate_layout(Squad *squad, uint8_t stale) {
    squad->layout.stale |= STALE_SLOTS | stale | (squad->layout.progress.stage ? STALE_OVERDUE : 0);
    squad->layout.progress = (LayoutProgress){0};
}

PKI_INLINE pk_squad_id pki_squad_id(const pk_world *world, const Squad *squad) {
    return (pk_squad_id){pki_id((uint32_t)(squad - world->squads->all.at), squad->generation)};
}

/* Null if the id is null or stale. */
PKI_INLINE Squad *pki_squad_find(const pk_world *world, pk_squad_id id) {
    uint32_t index = pki_id_index(id.bits);
    if (index >= world->squads->all.count) return NULL;
    Squad *squad = &world->squads->all.at[index];
    return squad->alive && squad->generation == (uint32_t)id.bits ? squad : NULL;
}

/* Both are null for PKI_NONE, and for an agent in no squad. */
PKI_INLINE Squad *pki_squad_of(const pk_world *world, uint32_t agent) {
    return agent == PKI_NONE ? NULL : pki_squad_find(world, world->agents.at[agent].squad);
}

PKI_INLINE Member *pki_member_of(const pk_world *world, uint32_t agent) {
    const Squad *squad = pki_squad_of(world, agent);
    return squad ? &pki_squad_members(world, squad)[world->squads->places.at[agent]] : NULL;
}

/* Members are always alive. */
PKI_INLINE uint32_t pki_member_agent(const Member *member) {
    return pki_id_index(member->agent.bits);
}

PKI_INLINE const Agent *pki_member_body(const pk_world *world, const Member *member) {
    return &world->agents.at[pki_member_agent(member)];
}

/* The squad must not be empty. */
PKI_INLINE uint32_t pki_squad_leader(const Squad *squad) {
    return pki_id_index(squad->leader.bits);
}

/* In plan, unless the two are so far apart in height that they must be on different floors. */
PKI_INLINE float pki_floor_distance(Vec3 a, Vec3 b) {
    return fabsf(a.y - b.y) < 1.5f ? v3_plan_distance(a, b) : v3_distance(a, b);
}

/* Memory that lasts until the next call; null, and the world told, if there is none. */
PKI_INLINE void *pki_squads_scratch(pk_world *world, size_t size) {
    if (ARRAY_RESERVE(&world->allocator, world->squads->words, size / 8 + 1)) return world->squads->words.at;
    world->lost_memory = true;
    return NULL;
}

pk_status pki_check_squad(const pk_world *world, pk_squad_id id, Squad **out);

/* Changes of membership, at safe points only. Those that can fail do so for lack of memory, changing nothing. */

Squad *pki_squad_new(pk_world *world);
void pki_squad_release(pk_world *world, Squad *squad);
bool pki_squad_reserve(pk_world *world, Squad *squad, uint32_t members);
/* There must be room, and the agent must be in no squad. */
void pki_squad_add(pk_world *world, Squad *squad, uint32_t agent);
/* Takes the agent out of its squad, if it has one. */
void pki_squad_drop(pk_world *world, uint32_t agent);
/* Makes the member the leader, and gives its slot to the old one. */
void pki_squad_promote(pk_world *world, Squad *squad, Member *member);

void pki_squad_announce_leader(pk_world *world, const Squad *squad);
/* With null points it only makes room for them. */
bool pki_squad_set_patrol(pk_world *world, Squad *squad, const Vec3 *points, uint32_t count);

/* Checked orders, from any job. They take effect at a safe point. False if out of memory. */
bool pki_squad_give_order(JobContext *job, pk_squad_id squad, const SquadOrder *order);
bool pki_squad_order_fire(JobContext *job, pk_squad_id squad, Vec3 point, double seconds);
bool pki_squad_order_formation(JobContext *job, pk_squad_id squad, pk_name formation);

/* Null unless the agent's squad is to fire at a point now. */
const Vec3 *pki_squad_fire_point(const pk_world *world, uint32_t agent);

/* False for a leader. */
bool pki_member_in_slot(const pk_world *world, const Squad *squad, const Member *member);

void pki_squads_archive(pk_world *world, Archive *archive);

#endif
