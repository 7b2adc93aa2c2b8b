/* The state of movement, and what the files of this folder share. */
#ifndef PKI_MOVE_MOVER_H
#define PKI_MOVE_MOVER_H

#include "move/move.h"
#include "query/ground.h"
#include "scene/grid.h"

/* Saves hold these numbers. */
enum {
    /* Of its path. */
    MOVER_PARTIAL = 1 << 0,       /* it ends short of the goal */
    MOVER_CUT_SHORT = 1 << 1,     /* there was no room for all the corners */
    MOVER_STALE = 1 << 2,         /* it leads to where the goal was */
    MOVER_OFF_LINE = 1 << 3,      /* the agent has strayed, so its next corner may be the wrong one */
    MOVER_HEADING_KNOWN = 1 << 4, /* `heading` is that of the present leg */
    MOVER_ASKING = 1 << 5,        /* the host, or a long search, has yet to answer */
    /* Of its order. */
    MOVER_STUCK = 1 << 6,
    MOVER_KEPT_OFF = 1 << 7,  /* it stopped beside a body that stands on its goal */
    MOVER_DISPLACED = 1 << 8, /* it arrived, then made way, and will go back */
    /* Of its body. */
    MOVER_LOCATED = 1 << 9,   /* `foothold` is known */
    MOVER_ON_MESH = 1 << 10,  /* and lies on the level's navmesh */
    MOVER_CROSSING = 1 << 11, /* it is on its way to `foothold`, and off the navmesh */
    MOVER_CONNECTION = 1 << 12,
    MOVER_MOVED = 1 << 13, /* we gave it a velocity in the last step */
    MOVER_SWERVED = 1 << 14,
    MOVER_PUSHED = 1 << 15, /* it is making way, and `rank` is the pusher's */
    MOVER_GIVES_WAY = 1 << 16,
    MOVER_LEADS = 1 << 17,
    MOVER_TURNING = 1 << 18,
    MOVER_HOLDS_FACING = 1 << 19,
    /* Of its last look around. */
    MOVER_AVOIDS = 1 << 20, /* `intent` is what avoidance chose */
    MOVER_OUTRANKED = 1 << 21,
    /* It is idle where its last order ended, and `goal` is still that order's. */
    MOVER_LINGERS = 1 << 22,
    /* It steps out of a corner, along `intent`. */
    MOVER_ESCAPES = 1 << 23,

    MOVER_PATH_FLAGS = MOVER_PARTIAL | MOVER_CUT_SHORT | MOVER_STALE | MOVER_OFF_LINE | MOVER_HEADING_KNOWN,
    MOVER_ORDER_FLAGS = MOVER_ASKING | MOVER_STUCK | MOVER_KEPT_OFF | MOVER_DISPLACED,
    NO_CORNER = 255
};

/* What a step reads and writes. The corners, which it seldom needs, lie apart. */
typedef struct Mover {
    uint32_t flags;
    uint8_t status;       /* a pk_move_status */
    uint8_t owner;        /* a MoveOwner */
    uint8_t next, count;  /* it has a path while next < count */
    uint32_t demotions;   /* times that it has given up its right of way, since it last got anywhere */
    Vec3 corner;          /* the next one */
    float beyond;         /* the length of the path after `corner` */
    NavPoint foothold;    /* where its paths start: its position, unless it is crossing or the host moves it */
    Vec2 carry;           /* what rounding took off its position, so that many small steps add up */
    Vec2 velocity;        /* of the last step; for a body that the host moves, as advised */
    Vec2 intent;          /* the velocity that it would take if those it outranks made way */
    Vec3 goal;            /* or the velocity, when driven */
    float within, speed;  /* as ordered */
    float rank;           /* the higher has right of way */
    uint32_t push_wear;   /* what the push that moves it has cost to pass on so far */
    float cornered;       /* seconds for which it has been pushed with nowhere to go, or those left of its escape */
    float held_up;        /* seconds, which drain while it gets on */
    float clearance;      /* no other body is nearer to touching it */
    float carried;        /* metres that the host has brought it towards its corner since the last step */
    float jammed;         /* seconds for which its right of way has got it nowhere */
    float headway, stall; /* metres made good, and seconds taken, since it last got anywhere */
    float look_in;        /* seconds until it next checks its corner, or goes back to its goal */
    float heading;
    float facing, face_for; /* as ordered, and for how many more seconds */
    float side;             /* 1 or -1 while it goes round standing bodies on their right or left */
} Mover;

typedef struct Route {
    Vec3 corners[PK_MAX_CORNERS];
    Vec3 start;
    uint32_t end_polygon;       /* PKI_NONE unless the last corner is the path's end, on our navmesh */
    uint32_t connection;        /* the one that starts at `connection_corner`; a second ends the corners */
    uint32_t connection_corner; /* or NO_CORNER */
    uint32_t serial;            /* tells the host's answer to this order from one to an earlier */
    float drift;                /* how far the goal has moved since the last search */
} Route;

/* In rising order: a request replaces a lesser one. */
typedef enum PathRequest {
    REQUEST_NOTHING,
    REQUEST_CHECK, /* a door has moved */
    REQUEST_SEARCH
} PathRequest;

/* What the host is asked for. */
enum {
    MOVE_ASKS_PATH,
    MOVE_ASKS_FOOTING
};

enum {
    BODY_BUSY = 1,   /* there is something to do for it in this step */
    BODY_WALKS = 2,  /* it steers, so it does its half of the avoiding */
    BODY_YIELDS = 4, /* it can be made to give way */
    BODY_DRIVEN = 8,
    BODY_INSISTS = 16, /* those of lower rank must keep out of the way of its intent */
    BODY_LEADS = 32,
    BODY_SETTLED = 64, /* it stands where it means to stay */
    BODY_HOLDS = 128,  /* and would come back if it were moved, or cannot be */
    BODY_ENDED = 256,  /* it has got as near to its goal as it will */
    BODY_SOLID = 512,  /* it is alive, and not virtual */
    BODY_ESCAPES = 1024
};

/* An agent as the others see it during a step: a copy, so that jobs read the old and write the new. */
typedef struct Body {
    Vec3 position;
    float radius;
    Vec2 velocity, intent;
    float rank;
    float top_speed;
    uint16_t flags;
    uint16_t push_wear; /* zero if `rank` is its own */
} Body;

typedef struct Gait {
    float acceleration, turn_rate; /* zero: no limit */
} Gait;

typedef struct MoveDefs {
    Gait *gaits; /* by type */
} MoveDefs;

typedef struct Movers {
    /* State. */
    ARRAY(Mover) all;
    ARRAY(Route) routes;
    ARRAY(uint8_t) requests; /* a PathRequest */
    struct Planner {
        uint32_t budget;
        uint32_t debt;      /* work done beyond the budgets so far */
        uint32_t mean_work; /* of a request, lately */
        uint32_t cursor;    /* the slot whose turn it is */
        uint32_t door_version;
        /* The search that goes on over several steps: its agent or null, and the work allowed it so far. */
        uint32_t long_serial, long_work, reserved;
        pk_agent_id long_agent;
        Vec3 long_from, long_goal;
    } planner;

    /* Caches. Each worker has its own hint, which may be set for nothing but is never clear when there is work. */
    bool may_move[PK_MAX_WORKERS], may_plan[PK_MAX_WORKERS];
    ARRAY(Body) bodies; /* by slot */
    Grid grid;
    BrainTestFn has_brain;
} Movers;

/* One agent, with what it takes to work on it. */
typedef struct Walker {
    Lane *lane;
    Ground ground;
    uint32_t slot;
    Agent *agent;
    Mover *mover;
    Route *route;
} Walker;

/* Bound to no agent yet. */
PKI_INLINE Walker pki_walker(Lane *lane) {
    return (Walker){.lane = lane, .ground = pki_ground(lane, PKI_NONE)};
}

PKI_INLINE void pki_walker_bind(Walker *walker, uint32_t slot) {
    const pk_world *world = walker->lane->world;
    walker->slot = walker->ground.agent = slot;
    walker->agent = &world->agents.at[slot];
    walker->mover = &world->movers->all.at[slot];
    walker->route = &world->movers->routes.at[slot];
}

PKI_INLINE void pki_mover_set(Mover *mover, uint32_t flags, bool on) {
    mover->flags = on ? mover->flags | flags : mover->flags & ~flags;
}

PKI_INLINE bool pki_mover_has_path(const Mover *mover) {
    return mover->next < mover->count;
}

PKI_INLINE bool pki_mover_has_goal(const Mover *mover) {
    return mover->status != PK_MOVE_IDLE && mover->status != PK_MOVE_DRIVEN;
}

PKI_INLINE bool pki_mover_has_ended(const Mover *mover) {
    return mover->status == PK_MOVE_ARRIVED || mover->status == PK_MOVE_FAILED;
}

PKI_INLINE void pki_mover_forget_stall(Mover *mover) {
    mover->headway = mover->stall = mover->jammed = 0;
    mover->demotions = 0;
    mover->flags &= ~(uint32_t)MOVER_STUCK;
}

/* The length of the rest of its path. */
PKI_INLINE float pki_mover_remaining(const Mover *mover, Vec3 position) {
    return v3_plan_distance(position, mover->corner) + mover->beyond;
}

/* Whether one who has stopped is part of the crowd at a walker's goal. Orders do not change while bodies move, so
 * this may read another's. */
PKI_INLINE bool pki_mover_gathers_with(const Mover *walker, const Mover *other, const Body *others_body) {
    return others_body->flags & BODY_ENDED && other->within <= walker->within + others_body->radius &&
           v3_distance(walker->goal, other->goal) < others_body->radius;
}

PKI_INLINE float pki_mover_speed(const Agent *agent, const Mover *mover) {
    return mover->speed > 0 ? mover->speed : agent->speed;
}

PKI_INLINE const Gait *pki_gait(const pk_world *world, const Agent *agent) {
    return &world->defs->move->gaits[agent->type];
}

/* True if any worker's hint was set. They are all cleared. */
bool pki_move_take_hints(const pk_world *world, bool *hints);

PKI_INLINE void pki_move_wake(const Lane *lane) {
    bool *hint = &lane->world->movers->may_move[lane->worker];
    if (!*hint) *hint = true;
}

void pki_move_request(const Walker *walker, PathRequest request);
void pki_move_answer(pk_world *world, const Query *query, const Answer *answer);

#endif
