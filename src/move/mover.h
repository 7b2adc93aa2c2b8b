/* The state of movement. A Mover has one member for each part, which that part's file explains and maintains.
 * Saves hold the numbers of every enum here. cruise.c loads the first 16 bytes of a PathFollower and of MoveLimits, and
 * the first 32 of a Motion, as vectors. */
#ifndef PKI_MOVE_MOVER_H
#define PKI_MOVE_MOVER_H

#include "move/move.h"
#include "query/ground.h"
#include "scene/grid.h"

/* Bodies further apart in height are on different floors. */
#define BODY_HEIGHT 1.5f

enum {
    NO_CORNER = 255,
    MOST_BLOCKERS = 8,
    MOST_COMPANIONS = 4,
    MOVE_LARGE_CROWD = 4096 /* agents, whose state is too large for the cache */
};

/* Where an agent stands relative to a goal that it has reached. */
typedef enum Rest {
    REST_NONE,
    REST_BESIDE,    /* it stopped short, because other bodies occupy the goal */
    REST_DISPLACED, /* it made way for somebody, and will go back */
    REST_LINGERING  /* it is idle where its last order ended, and `goal` is still that order's */
} Rest;

/* What the agent was told to do: orders.c. */
typedef struct StandingOrder {
    Vec3 goal;                    /* or the velocity, when driven */
    float within, speed, through; /* as in MoveOrder */
    uint8_t status;               /* a pk_move_status */
    uint8_t owner;                /* a MoveOwner */
    uint8_t rest;                 /* a Rest */
    bool strafes;                 /* it faces Route.look_at */
} StandingOrder;

/* follow.c, with route.c. */
typedef struct PathFollower {
    Vec3 corner;               /* the next one */
    float beyond;              /* the length of the path after `corner` */
    uint8_t next, count;       /* indices into Route.corners: there is a path while next < count */
    uint8_t connection_corner; /* the corner at which a connection starts, or NO_CORNER */
    bool partial;              /* the path ends short of the goal */
    bool truncated;            /* the path goes on past the last corner kept */
    bool stale;                /* the path leads to where the goal was */
    bool strayed;              /* the agent has left the path, so `corner` may be the wrong one to head for */
    bool stuck;
    bool keeps_pace;    /* with a moving goal */
    float review_in;    /* seconds until it next checks its corner, or goes back to its goal */
    float progress;     /* metres of path gained since `stalled` was zero */
    float stalled;      /* seconds since it last gained a worthwhile distance */
    float carried;      /* metres that the host has moved it along its path since the last step, or back */
    Vec2 goal_velocity; /* as estimated, while it keeps pace */
    float goal_due_in;  /* seconds until that goal is expected to move again */
    Vec2 coast;         /* the velocity to keep while it has no path */
    float coast_for;    /* seconds */
} PathFollower;

typedef enum AvoidanceState {
    AVOIDANCE_CLEAR,
    AVOIDANCE_SWERVING, /* it steers towards `chosen` */
    AVOIDANCE_EASING    /* the way is clear again, and it blends back into its desired velocity */
} AvoidanceState;

/* avoid.c. */
typedef struct Avoidance {
    Vec2 chosen; /* the desired velocity, adjusted for other bodies at the last avoidance update */
    uint32_t companions[MOST_COMPANIONS]; /* the indices of the bodies that were close by at the last search */
    float clearance;                      /* no body but those is nearer than this to touching it */
    int32_t side;                         /* 1 or -1 while it passes standing bodies on their right or left */
    uint8_t state;                        /* an AvoidanceState */
    uint8_t companion_count;
} Avoidance;

/* The diagram is in right_of_way.c. */
typedef enum WayState {
    WAY_FREE,      /* it shares the avoiding equally */
    WAY_INSISTING, /* it was held up, and those of lower priority must make way */
    WAY_YIELDING,  /* it makes way, with the priority of the one who pushes it */
    WAY_QUEUEING,  /* it stands and waits for its turn */
    WAY_ESCAPING,  /* it was pushed into a corner, and steps out */
    WAY_BLOCKED    /* it waits for a body that will not move */
} WayState;

/* In rising order of priority. */
typedef enum WayClass {
    WAY_CLASS_IDLE,
    WAY_CLASS_RETURNING, /* to a goal that it had reached */
    WAY_CLASS_WAITING,
    WAY_CLASS_SET_BACK, /* it insisted in vain, so others get a turn */
    WAY_CLASS_CRAWLING, /* in a formation that has slowed for a straggler */
    WAY_CLASS_WALKING,
    WAY_CLASS_OVERDUE, /* it has waited for too long */
    WAY_CLASS_CORNERED,
    WAY_CLASS_TRAPPED, /* in a dead end */
    WAY_CLASS_DRIVEN
} WayClass;

/* The higher class wins, then the fewer setbacks, then the shorter distance. */
typedef struct WayPriority {
    float distance; /* left to walk */
    uint8_t way_class, setbacks;
    uint8_t wear; /* rises with each body that has passed a push or a queue on; zero at its source */
} WayPriority;

/* right_of_way.c. */
typedef struct RightOfWay {
    uint8_t state;        /* a WayState */
    uint8_t setbacks;     /* times that it has insisted in vain since it last made progress */
    bool trapped;         /* its escape leads back past the one who pushed it, there being no other way out */
    bool waits;           /* for its turn, even while it yields */
    bool overdue;         /* it has waited for too long, and goes first until it walks freely */
    bool outranked;       /* at the last update, some neighbour had right of way over it */
    uint8_t blockers;     /* how many bodies that will not move were in its way at the last update */
    bool gives_way;       /* even when it is idle and has no brain */
    bool leads;           /* its squad */
    float timer;          /* seconds in this state; when free, spent held up; when insisting, spent walking freely */
    float pinned;         /* seconds for which it has failed to yield or to escape */
    float obstructed;     /* seconds for which there have been any `blockers` */
    float waited;         /* seconds spent on other traffic since it last made progress */
    float in_vain;        /* seconds spent insisting without progress, since its last setback */
    WayPriority borrowed; /* from the one that it yields to or queues behind */
    Vec2 heading;         /* the unit direction of its path at the last update, or of its escape */
    uint32_t rival;       /* one more than the index of a body with which it cannot change places; zero if none */
} RightOfWay;

/* passages.c. */
typedef struct Passage {
    float claimed_width;  /* of the passage that it claims for its direction, in metres; zero if it claims none */
    float keep_right_for; /* seconds */
} Passage;

typedef enum Footing {
    FOOTING_UNKNOWN,   /* the nav position must be found again */
    FOOTING_GROUNDED,  /* the agent is at its nav position, or the host moves it near there */
    FOOTING_RETURNING, /* it is off the navmesh, and walks straight to its nav position */
    FOOTING_CONNECTION /* it is on a connection, and its nav position is where it will land */
} Footing;

/* integrate.c. */
typedef struct Motion {
    NavPoint nav;    /* the nav position: where its paths and steps start */
    Vec2 carry;      /* what rounding took off its position, so that many small steps add up */
    Vec2 velocity;   /* along the ground, in the last step; for a body that the host moves, as advised */
    float steepness; /* the share of that velocity which the slope takes from its motion in plan */
    uint8_t footing; /* a Footing */
    bool on_mesh;    /* `nav.polygon` is one of the level's */
    bool moved;      /* in the last step */
} Motion;

typedef enum FacingMode {
    FACING_AHEAD,
    FACING_TOLD,    /* until the turn is made and `told_for` has run out */
    FACING_GRADUAL, /* the same, but smoothed as when walking */
    FACING_HELD
} FacingMode;

/* facing.c, which loads it 16 bytes at a time. */
typedef struct Facing {
    float target;       /* degrees */
    Vec2 way;           /* the direction that `target` was worked out from, which saves doing so every step */
    float advised;      /* the facing at the end of the last step */
    float swing;        /* seconds until it may turn back quickly, signed as the turn that started them */
    float turned;       /* degrees that it has turned back since the furthest point of its last wide turn */
    float swept;        /* degrees of that turn, clockwise positive */
    float wound;        /* degrees that it has lately turned on the spot, signed */
    float wound_before; /* how many of those were in the stretch before this one */
    Vec2 travel;        /* how far it has come in this stretch */
    float told_for;     /* seconds */
    uint8_t mode;       /* a FacingMode */
    bool turning;       /* it does not face `target` yet */
} Facing;

/* Its place at the next connection of its path: connections.c. */
typedef enum ConnectionTurn {
    TURN_NONE,
    TURN_WAITING,
    TURN_GRANTED, /* it may walk up to the start */
    TURN_CLEARED  /* and ConnectionUse.landing is free, so it may set out */
} ConnectionTurn;

/* What every step reads and writes. */
typedef struct Mover {
    StandingOrder order;
    PathFollower follow;
    Avoidance avoid;
    RightOfWay way;
    Passage passage;
    Motion motion;
    Facing facing;
    uint8_t turn;     /* a ConnectionTurn */
    bool at_door;     /* it stands at DoorUse.wanted, which is closed */
    bool opens_door;  /* it is opening DoorUse.opening */
    bool awaits_path; /* the host, or a long search, has yet to answer */
} Mover;

/* The path itself, and the parts of an order that a step seldom needs. */
typedef struct Route {
    Vec3 corners[PK_MAX_CORNERS];
    Vec3 start;
    uint32_t end_polygon; /* PKI_NONE unless the last corner is the path's end, on the level's navmesh */
    uint32_t connection;  /* the one that starts at `connection_corner`; a second one ends the corners */
    uint32_t serial;      /* tells a late answer for this order from one for an earlier order */
    float drift;          /* how far the goal has moved since the last search */
    float shortfall;      /* from the path's end to a goal that is off the navmesh; it counts against `within` */
    Vec3 look_at;
    Time goal_set_at;
} Route;

/* connections.c. */
typedef struct ConnectionUse {
    Time waiting_since;
    Vec3 middle; /* of the connection */
    Vec3 landing;
    uint32_t connection;
} ConnectionUse;

/* doors.c. */
typedef struct DoorUse {
    uint64_t ticket;          /* of the game's command, or zero if the agent opens the door itself */
    uint32_t wanted, opening; /* doors' indices */
    float seconds_left;
    uint8_t answer; /* to the command: a pk_result */
} DoorUse;

/* Each names the path that the planner is to find next. */
typedef enum DetourStage {
    DETOUR_NONE,
    DETOUR_DIRECT,      /* from the agent to its goal */
    DETOUR_TO_SAMPLE,   /* from the agent to `candidate` */
    DETOUR_FROM_SAMPLE, /* from `candidate` to the goal */
    DETOUR_BETWEEN,     /* from `via` to `onward` */
    DETOUR_FROM_VIA,    /* from `via` to `onward` or the goal, for its first corner */
    DETOUR_TO_NEXT_VIA, /* from the agent to that corner */
    DETOUR_TO_VIA,      /* from the agent to `via`, to be walked */
    DETOUR_UNDER_WAY    /* none for now: it is walking round the blockers */
} DetourStage;

/* A way round bodies that will not move: detour.c. */
typedef struct Detour {
    uint32_t blockers[MOST_BLOCKERS]; /* agents' indices, the latest first */
    Vec3 candidate;
    Vec3 via;         /* the agent's path to it is clear */
    Vec3 onward;      /* its path to the goal is clear */
    float beyond;     /* the length of the way from `via` to the goal */
    uint16_t samples; /* points tried so far */
    uint8_t blocker_count;
    uint8_t stage;    /* a DetourStage */
    uint8_t advances; /* of `via`, for this path */
    bool has_via, has_onward;
    bool linked;         /* a clear way through `via` is known */
    bool reached_sample; /* the path to `candidate` is clear */
} Detour;

/* patrol.c. */
typedef struct Patrol {
    pk_name route;
    uint32_t point;       /* the one that it was heading for */
    Vec3 left_at;         /* where it was when the patrol was interrupted */
    Vec3 from;            /* where it was when it began to join */
    uint32_t measuring;   /* the candidate whose path is wanted next */
    uint32_t first, best; /* candidates: the one measured first, and the nearest on foot so far */
    float best_length;
    bool resumes; /* `point` and `left_at` are valid */
    bool joining;
} Patrol;

/* What a walker seldom needs. */
typedef struct Errands {
    ConnectionUse crossing;
    DoorUse door;
    Detour detour;
} Errands;

/* In rising order: a request replaces a lesser one. */
typedef enum PathRequest {
    REQUEST_NOTHING,
    REQUEST_CHECK, /* the level has changed, and may have cut the path */
    REQUEST_SEARCH
} PathRequest;

/* The purposes of this module's queries. */
enum {
    MOVE_ASKS_PATH,
    MOVE_ASKS_FOOTING,
    MOVE_ASKS_TRIAL_PATH /* for a detour or a patrol */
};

enum {
    BODY_BUSY = 1,   /* there is something to do for it in this step */
    BODY_WALKS = 2,  /* it steers, so it does its half of the avoiding */
    BODY_YIELDS = 4, /* it can be made to give way */
    BODY_DRIVEN = 8,
    BODY_INSISTS = 16, /* those of lower priority must keep out of the way of its intent */
    BODY_LEADS = 32,
    BODY_SETTLED = 64,   /* it stands where it means to stay */
    BODY_HOLDS = 128,    /* and would come back if it were moved, or cannot be moved */
    BODY_ENDED = 256,    /* it has got as near to its goal as it will */
    BODY_SOLID = 512,    /* it is alive, and not virtual */
    BODY_CROSSES = 1024, /* it is on a connection, or wants a turn on one */
    BODY_USES_DOOR = 2048,
    BODY_BESIDE = 4096, /* it has arrived short of its goal, so it has no right to the place where it stands */
    BODY_STANDS = 8192, /* it neither walks nor is about to be pushed on */
    /* Its WayState, where that matters to others. */
    BODY_QUEUES = 1 << 14,
    BODY_ESCAPES = 1 << 15,
    BODY_BLOCKED = 1 << 16,
    BODY_CLAIMS = 1 << 17,          /* a passage */
    BODY_CRUISES = 1 << 18,         /* its step may well be uneventful */
    BODY_RESTS = 1 << 19,           /* it has nothing to do, but would make way */
    BODY_MAY_RUN_ERRANDS = 1 << 20, /* in this step, so it must have room for them */
    /* With any of these it keeps to its own share of a gap. */
    BODY_SHARES = BODY_WALKS | BODY_YIELDS | BODY_DRIVEN
};

/* An agent as the others see it during a step. It is a copy, so that jobs read the old state and write the new. Vector
 * code loads it 16 bytes at a time, so the order of its members matters. */
typedef struct Body {
    Vec3 position;
    float radius;
    Vec2 velocity;
    Vec2 heading;         /* as in RightOfWay */
    Vec2 intent;          /* the velocity that it would take if those of lower priority made way */
    float keep_right_for; /* as in Passage */
    uint32_t flags;
    WayPriority priority;
    float top_speed;
    float claimed_width; /* as in Passage */
} Body;

typedef struct BodyPoint {
    Vec2 at;
    uint32_t cell;
    uint32_t flags; /* the body's, so that the stepping thread need not read every body */
} BodyPoint;

typedef struct BodyEntry {
    Vec2 at;
    uint32_t agent;
} BodyEntry;

/* The solid bodies, sorted by cell: neighbours.c. The cells of the whole plane are numbered row by row, and the numbers
 * wrap round a table. Unlike a Grid it needs no bounds, so jobs can work out the cells as they copy the bodies. */
typedef struct BodyIndex {
    ARRAY(BodyPoint) points;  /* by agent */
    ARRAY(BodyEntry) entries; /* in the order of the cells */
    ARRAY(uint32_t) starts;   /* by cell */
    uint32_t last_cell;       /* one less than a power of two */
    uint32_t row_stride;
} BodyIndex;

/* A type's keys. Zero is no limit. */
typedef struct MoveLimits {
    float acceleration, deceleration, corner_speed, turn_rate;
    uint32_t spins; /* 1 if a turn that it is told to make may go on round and round */
} MoveLimits;

typedef struct MoveDefs {
    MoveLimits *limits; /* by type */
} MoveDefs;

typedef struct Planner {
    uint32_t budget;
    uint32_t debt;      /* work done beyond the budgets so far */
    uint32_t mean_work; /* of a request, lately */
    uint32_t cursor;    /* the agent whose turn it is */
    uint32_t behind;    /* steps in a row that have ended with requests left over */
    uint32_t postponed; /* nonzero if any of Movers.search_due may be */
    /* The search that goes on over several steps: its agent or null, and the work allowed it so far. */
    uint32_t long_serial, long_work;
    pk_agent_id long_agent;
    Vec3 long_from, long_goal;
} Planner;

typedef struct Movers {
    /* State. Each array has an item for each agent. */
    ARRAY(Mover) all;
    ARRAY(Route) routes;
    ARRAY(Patrol) patrols;
    ARRAY(uint8_t) requests; /* a PathRequest */
    ARRAY(Time) search_due;  /* when a postponed search should be made by; zero if the agent has none */
    /* Few agents ever need errands, so these two grow on demand. An index keeps its place when its agent is removed. */
    ARRAY(uint32_t) errand_places; /* by agent, as far as it goes: one more than the place, or zero */
    ARRAY(Errands) errands;
    Planner planner;

    /* Caches. Each worker has its own hint, which may be set needlessly but is never clear when there is work. */
    bool may_move[PK_MAX_WORKERS], may_plan[PK_MAX_WORKERS];
    ARRAY(Body) bodies;
    ARRAY(Vec3) frozen_goals;   /* by agent while trees run, and else empty; x is NaN for one who is going nowhere */
    ARRAY(uint32_t) crossers;   /* the agents with BODY_CROSSES */
    ARRAY(uint32_t) door_users; /* and those with BODY_USES_DOOR */
    BodyIndex index;
    Grid claims;   /* of the bodies that claim a passage */
    Grid pressers; /* of those that insist or lead, if any body rests */
    BrainTestFn has_brain;
} Movers;

/* One agent, with what it takes to work on it. */
typedef struct MoverRef {
    JobContext *job;
    Ground ground;
    uint32_t index;
    Agent *agent;
    Mover *mover;
    Route *route;
} MoverRef;

PKI_INLINE void pki_mover_bind(MoverRef *ref, uint32_t index) {
    const pk_world *world = ref->job->world;
    ref->index = ref->ground.agent = index;
    ref->agent = &world->agents.at[index];
    ref->mover = &world->movers->all.at[index];
    ref->route = &world->movers->routes.at[index];
}

/* Starts to load an agent's state, if there is such an agent. */
PKI_INLINE void pki_mover_prefetch(const pk_world *world, uint32_t index) {
    if (index >= world->agents.count) return;
    PKI_UNROLLED
    for (size_t at = 0; at < sizeof(Mover); at += 64) PKI_PREFETCH((const char *)&world->movers->all.at[index] + at);
    PKI_PREFETCH(&world->agents.at[index]);
    PKI_PREFETCH(&world->agents.at[index].speed);
}

/* With PKI_NONE it is bound to no agent yet. */
PKI_INLINE MoverRef pki_mover_ref(JobContext *job, uint32_t index) {
    MoverRef ref = {.job = job, .ground = pki_ground(job, PKI_NONE)};
    if (index != PKI_NONE) pki_mover_bind(&ref, index);
    return ref;
}

/* bodies.c. Makes room for an agent's errands, on the stepping thread. False if out of memory. */
bool pki_errands_provide(pk_world *world, uint32_t index);

/* Null if it has never needed any. */
PKI_INLINE Errands *pki_errands_of(const Movers *movers, uint32_t index) {
    uint32_t place = index < movers->errand_places.count ? movers->errand_places.at[index] : 0;
    return place ? &movers->errands.at[place - 1] : NULL;
}

/* For an agent that is known to have room for errands. */
PKI_INLINE Errands *pki_agent_errands(const Movers *movers, uint32_t index) {
    return &movers->errands.at[movers->errand_places.at[index] - 1];
}

PKI_INLINE Errands *pki_mover_errands(const MoverRef *ref) {
    return pki_agent_errands(ref->job->world->movers, ref->index);
}

PKI_INLINE DetourStage pki_detour_stage(const pk_world *world, uint32_t index) {
    const Errands *errands = pki_errands_of(world->movers, index);
    return errands ? (DetourStage)errands->detour.stage : DETOUR_NONE;
}

PKI_INLINE Patrol *pki_mover_patrol(const MoverRef *ref) {
    return &ref->job->world->movers->patrols.at[ref->index];
}

PKI_INLINE bool pki_mover_has_path(const Mover *mover) {
    return mover->follow.next < mover->follow.count;
}

PKI_INLINE bool pki_mover_has_goal(const Mover *mover) {
    return mover->order.status != PK_MOVE_IDLE && mover->order.status != PK_MOVE_DRIVEN;
}

PKI_INLINE bool pki_mover_has_ended(const Mover *mover) {
    return mover->order.status == PK_MOVE_ARRIVED || mover->order.status == PK_MOVE_FAILED;
}

/* True while it goes straight to its nav position, whatever is in the way. */
PKI_INLINE bool pki_mover_is_off_mesh(const Mover *mover) {
    return mover->motion.footing >= FOOTING_RETURNING;
}

/* The length of the rest of its path. */
PKI_INLINE float pki_mover_remaining(const Mover *mover, Vec3 position) {
    return v3_plan_distance(position, mover->follow.corner) + mover->follow.beyond;
}

/* True if `other` has stopped at the goal that `walker` is heading for. Goals do not change while bodies move, so this
 * may read another agent's. */
PKI_INLINE bool pki_mover_gathers_with(const Mover *walker, const Mover *other, const Body *others_body) {
    return others_body->flags & BODY_ENDED && other->order.within <= walker->order.within + others_body->radius &&
           v3_distance(walker->order.goal, other->order.goal) < others_body->radius;
}

PKI_INLINE float pki_mover_speed(const Agent *agent, const Mover *mover) {
    return mover->order.speed > 0 ? mover->order.speed : agent->speed;
}

PKI_INLINE const MoveLimits *pki_move_limits(const pk_world *world, const Agent *agent) {
    return &world->defs->move->limits[agent->type];
}

PKI_INLINE void pki_move_wake(const JobContext *job) {
    bool *hint = &job->world->movers->may_move[job->worker];
    if (!*hint) *hint = true;
}

/* True if any worker's hint was set. They are all cleared. */
PKI_INLINE bool pki_move_take_hints(const pk_world *world, bool *hints) {
    bool any = false;
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) {
        any |= hints[worker];
        hints[worker] = false;
    }
    return any;
}

#endif
