/* Right of way: who makes way for whom when sharing the avoiding is not enough.
 *
 *   FREE      -> INSISTING  it is held up; back again once it has walked freely for a moment
 *   INSISTING -> BLOCKED    a body that will not move is in the way; back when that leaves, or to try again
 *   any       -> YIELDING   one of higher priority pushes it; on to INSISTING when the push ends
 *   YIELDING  -> ESCAPING   it has nowhere to go; on to FREE once it has stepped out
 *   any       -> QUEUEING   a passage, a door or a connection is taken; on to FREE when its turn comes
 *
 * An agent that yields borrows the priority of the one who pushes it, and so passes the push on. Within a class,
 * whoever has less far to go wins, so making way only confirms the order, and a jam clears from one end. */
#include "base/hash.h"
#include "move/steering.h"

/* Seconds of being held up after which an agent insists, and of walking freely after which it stops insisting. */
#define WAY_PATIENCE 0.25f
#define WAY_CALM_TIME 0.75f
/* Seconds of insisting in vain after which an agent lets the others go first. */
#define WAY_SETBACK_TIME 2.0f
/* The most seconds that anybody waits for other traffic before it goes first. */
#define WAY_LONGEST_WAIT 20.0f
/* Seconds of being pushed with nowhere to go, after which an agent escapes; and the longest that it then takes. */
#define WAY_PINNED_TIME 0.4f
#define WAY_LONGEST_SIDESTEP 1.0f
#define WAY_LONGEST_ESCAPE 15.0f
/* How far an escape tries to go, and how far the walls must let it, in radii. */
#define WAY_ESCAPE_REACH 6.0f
#define WAY_ESCAPE_ROOM 2.0f
/* The widest gap to a body that counts as blocking, in metres. */
#define WAY_BLOCKER_RANGE 1.5f
/* Seconds after which a blocked agent tries again. */
#define WAY_RETRY_TIME 6.0f
/* Metres added to a borrowed priority's distance, so that nobody pushes its pusher back. */
#define WAY_PUSH_LOSS 0.2f

enum {
    WAY_MOST_SETBACKS = 8,
    /* A push lasts down a long file, but through few bends. */
    WAY_WEAR_OF_A_BEND = 4,
    WAY_WEAR_OF_QUEUEING = 3,
    WAY_ESCAPE_DIRECTIONS = 16
};

/* A squad makes way for its leader, but he must stop pressing on a member whom he has driven into a corner. */
static bool way_lets_out(const Body *leader, const Body *member) {
    return leader->flags & BODY_WALKS && member->priority.way_class == WAY_CLASS_CORNERED;
}

/* True if agent `other` must keep out of the way of agent `index`. */
PKI_INLINE bool way_outranks(const pk_world *world, uint32_t index, uint32_t other) {
    const Body *one = &world->movers->bodies.at[index], *two = &world->movers->bodies.at[other];
    if (!(two->flags & BODY_YIELDS)) return false;
    if (PKI_UNLIKELY((one->flags | two->flags) & BODY_LEADS) &&
        world->agents.at[index].squad.bits == world->agents.at[other].squad.bits &&
        !(one->flags & BODY_LEADS ? way_lets_out(one, two) : way_lets_out(two, one)))
        return one->flags & BODY_LEADS && one->flags & (BODY_WALKS | BODY_DRIVEN);
    if (!(one->flags & BODY_INSISTS)) return false;
    if (index < other ? pki_priority_beats(two->priority, one->priority)
                      : !pki_priority_beats(one->priority, two->priority))
        return false;
    const Mover *movers = world->movers->all.at;
    return !(one->flags & BODY_WALKS && pki_mover_gathers_with(&movers[index], &movers[other], two));
}

uint32_t pki_way_superiors(const MoveStep *step) {
    uint32_t superiors = 0;
    EACH_NEIGHBOUR (i, step->near->pressing)
        superiors |= (uint32_t)way_outranks(step->ref.job->world, step->near->at[i].index, step->ref.index) << i;
    return superiors;
}

uint32_t pki_way_inferiors(const MoveStep *step) {
    uint32_t inferiors = 0;
    for (uint32_t i = 0; step->body->flags & (BODY_INSISTS | BODY_LEADS) && i < step->near->count; i++)
        inferiors |= (uint32_t)way_outranks(step->ref.job->world, step->ref.index, step->near->at[i].index) << i;
    return inferiors;
}

static void way_enter(RightOfWay *way, WayState state) {
    if (way->state == state) return;
    way->state = (uint8_t)state;
    way->timer = way->pinned = 0;
    way->trapped = false;
}

static bool way_is_ahead(const Neighbour *other, Vec2 direction, float cosine) {
    return v2_dot(other->offset, direction) > cosine * other->distance;
}

static bool way_is_rival(const RightOfWay *way, const Neighbour *other) {
    return other->index + 1 == way->rival;
}

bool pki_way_is_immovable(const MoveStep *step, const Neighbour *other) {
    const RightOfWay *way = &step->ref.mover->way;
    if (!(other->body->flags & BODY_STANDS)) return false;
    /* A leader makes no way for its own squad. */
    const Agent *agents = step->ref.job->world->agents.at;
    if (other->body->flags & BODY_LEADS && agents[other->index].squad.bits == step->ref.agent->squad.bits) return true;
    return !(other->body->flags & BODY_YIELDS) || way_is_rival(way, other);
}

/* Escaping */

/* How far a slide in a direction gets. */
static Vec2 way_try_escape(const MoverRef *ref, Vec2 direction) {
    NavPoint from = ref->mover->motion.nav;
    Vec2 to = v2_add(v3_plan(from.at), v2_scale(direction, WAY_ESCAPE_REACH * ref->agent->radius));
    return v3_plan(v3_sub(pki_ground_slide(&ref->ground, from, to).at, from.at));
}

/* Whether a body that never gives way stands close by in a unit direction. */
static bool way_runs_into_fixture(const MoverRef *ref, const Neighbours *near, Vec2 direction) {
    for (const Neighbour *other = near->at; other < near->at + near->count; other++) {
        if (pki_neighbour_gap(other) > ref->agent->radius) break;
        if (!(other->body->flags & BODY_YIELDS) && way_is_ahead(other, direction, 0.5f)) return true;
    }
    return false;
}

/* Finds a direction that has room and does not lead along `barred`, a unit vector or zero. It takes any such one, at
 * random: the best-looking one may fail, and would then fail every time. */
static bool way_find_escape(const MoverRef *ref, const Neighbours *near, Vec2 barred, Vec2 *direction) {
    uint64_t draw = pki_mix(pki_mix(ref->job->world->clock.step) + ref->index);
    for (uint32_t i = 0; i < WAY_ESCAPE_DIRECTIONS; i++) {
        Vec2 move =
            way_try_escape(ref, pki_direction((float)(draw % 360) + (float)(i * 7) * (360.0f / WAY_ESCAPE_DIRECTIONS)));
        float length = v2_length(move);
        if (length < WAY_ESCAPE_ROOM * ref->agent->radius || v2_dot(move, barred) > 0.3f * length) continue;
        if (near && way_runs_into_fixture(ref, near, v2_scale(move, 1 / length))) continue;
        *direction = v2_scale(move, 1 / length);
        return true;
    }
    return false;
}

static void way_start_escape(const MoverRef *ref, Vec2 direction, bool trapped) {
    RightOfWay *way = &ref->mover->way;
    way_enter(way, WAY_ESCAPING);
    way->heading = direction;
    way->trapped = trapped;
}

void pki_way_clear_off(const MoverRef *ref) {
    Vec2 direction;
    pki_route_locate(ref);
    if (ref->mover->way.state != WAY_ESCAPING && way_find_escape(ref, NULL, (Vec2){0}, &direction))
        way_start_escape(ref, direction, false);
}

/* The agent is pinned by `pusher`. It steps away if it can, and otherwise comes out past the pusher. */
static void way_escape_from(const MoveStep *step, const Neighbour *pusher) {
    const MoverRef *ref = &step->ref;
    RightOfWay *way = &ref->mover->way;
    Vec2 towards = v2_scale(pusher->offset, 1 / pusher->distance), direction = towards;
    /* Where walls are unknown every direction seems to have room, so half of the tries are for a dead end. */
    bool doubts = !pki_ground_knows_all_walls(&ref->ground) && pki_mix(ref->job->world->clock.step + ref->index) & 1;
    if (!doubts && way_find_escape(ref, step->near, towards, &direction)) {
        way_start_escape(ref, direction, false);
    } else if (!doubts && pusher->body->priority.way_class == WAY_CLASS_TRAPPED && pki_mover_has_path(ref->mover)) {
        /* Both ends are closed, so the two cannot change places. */
        way->rival = pusher->index + 1;
        way_enter(way, WAY_BLOCKED);
    } else {
        if (!doubts) way_find_escape(ref, step->near, (Vec2){0}, &direction);
        way_start_escape(ref, direction, true);
    }
}

/* An agent that comes out of a dead end goes on until it has passed those who back away before it. */
static bool way_has_escaped(const MoveStep *step) {
    const RightOfWay *way = &step->ref.mover->way;
    if (way->timer < pki_min(WAY_ESCAPE_REACH * step->body->radius / step->top_speed, WAY_LONGEST_SIDESTEP))
        return false;
    if (!way->trapped || way->timer > WAY_LONGEST_ESCAPE) return true;
    for (const Neighbour *other = step->near->at; other < step->near->at + step->near->count; other++)
        if (other->body->flags & (BODY_WALKS | BODY_INSISTS) && way_is_ahead(other, way->heading, -0.3f)) return false;
    return true;
}

static void way_update_escape(const MoveStep *step) {
    RightOfWay *way = &step->ref.mover->way;
    if (way_has_escaped(step)) {
        way_enter(way, WAY_FREE);
    } else if (way->trapped && way->pinned > WAY_PINNED_TIME) {
        way->pinned = 0; /* it has come to a bend */
        if (!way_find_escape(&step->ref, step->near, v2_scale(way->heading, -1), &way->heading))
            way_enter(way, WAY_FREE);
    }
}

/* Queueing */

static bool way_opposes(Vec2 heading, const Body *other) {
    return v2_dot(heading, other->heading) < -0.3f;
}

/* The wear that the agent's place in a queue for a door or a connection would have; PKI_NONE if it is in none. */
static uint32_t way_place_in_queue(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (step->halt_in < MOVE_NEAR_ENOUGH) return 0;
    const Movers *movers = step->ref.job->world->movers;
    if (!movers->crossers.count && !movers->door_users.count) return PKI_NONE;
    if (mover->way.overdue || mover->way.leads || mover->turn >= TURN_GRANTED) return PKI_NONE;
    uint32_t wear = PKI_NONE;
    for (const Neighbour *other = step->near->at; other < step->near->at + step->near->count; other++) {
        const Body *body = other->body;
        if (pki_neighbour_gap(other) > 2 * step->body->radius) break;
        if (body->flags & BODY_QUEUES && v2_dot(step->direction, body->heading) > 0.3f &&
            way_is_ahead(other, step->direction, 0.5f))
            wear = pki_min_u32(wear, body->priority.wear + (uint32_t)WAY_WEAR_OF_QUEUEING);
    }
    return wear <= WAY_MOST_WEAR ? wear : PKI_NONE;
}

/* Blocked */

/* Whether the next two legs of the path run into a neighbour. */
static bool way_path_meets(const MoveStep *step, const Neighbour *other) {
    const PathFollower *follow = &step->ref.mover->follow;
    Vec3 from = step->body->position;
    for (uint32_t i = follow->next; i < follow->count && i < follow->next + 2u; from = step->ref.route->corners[i++])
        if (pki_leg_meets(from, step->ref.route->corners[i], other->body->position, other->contact)) return true;
    return false;
}

/* How many bodies stand close ahead on its path, and will not move or are themselves blocked. One on its goal is
 * walked up to, and does not count. */
static uint8_t way_count_blockers(const MoveStep *step) {
    uint8_t count = 0;
    EACH_NEIGHBOUR (i, pki_neighbours_all(step->near) & ~step->near->walking) {
        const Neighbour *other = &step->near->at[i];
        const Body *body = other->body;
        if (pki_neighbour_gap(other) > WAY_BLOCKER_RANGE) break;
        bool waits = body->flags & BODY_BLOCKED && body->priority.distance < step->body->priority.distance &&
                     !way_opposes(step->direction, body);
        count += (waits || pki_way_is_immovable(step, other)) && way_path_meets(step, other) &&
                 v3_distance(body->position, step->ref.mover->order.goal) >= other->contact;
    }
    return count;
}

/* True once it has had time to walk round its blockers, and has not. */
static bool way_is_barred(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (!mover->way.blockers || mover->way.obstructed < MOVE_STALL_TIME) return false;
    if (step->no_way_round && mover->follow.stalled > MOVE_STALL_TIME) return true;
    float walk = WAY_BLOCKER_RANGE + 4 * step->body->radius;
    return mover->way.obstructed > MOVE_STALL_TIME + walk / step->top_speed && mover->follow.stalled > WAY_PATIENCE;
}

/* Its rival, if that is ahead in a passage with no room for two; else null. */
static const Neighbour *way_rival_ahead(const MoveStep *step) {
    const RightOfWay *way = &step->ref.mover->way;
    for (const Neighbour *other = step->near->at; way->rival && other < step->near->at + step->near->count; other++)
        if (way_is_rival(way, other))
            return way_is_ahead(other, step->direction, 0.7f) && pki_passage_width(step, step->direction) < 1 ? other
                                                                                                              : NULL;
    return NULL;
}

static void way_yield(const MoveStep *step) {
    RightOfWay *way = &step->ref.mover->way;
    const Body *pusher = step->pusher->body;
    Vec2 own = step->body->intent;
    bool straight_on = v2_dot(own, pusher->intent) > 0.9f * v2_length(own) * v2_length(pusher->intent);
    way_enter(way, WAY_YIELDING);
    /* Two who cannot pass would otherwise push each other off their goals for ever. */
    if (pusher->priority.way_class == WAY_CLASS_RETURNING && pki_mover_has_ended(step->ref.mover) &&
        pki_passage_width(step, pusher->heading) < 1)
        way->rival = step->pusher->index + 1;
    way->borrowed = pusher->priority;
    way->borrowed.distance += WAY_PUSH_LOSS;
    way->borrowed.wear =
        (uint8_t)pki_min_u32(pusher->priority.wear + (straight_on ? 1u : WAY_WEAR_OF_A_BEND), WAY_MOST_WEAR + 1);
    if (way->pinned > WAY_PINNED_TIME) way_escape_from(step, step->pusher);
}

/* For an agent with a path, whom nobody pushes. `wear` is that of its place in a queue. True if it has become blocked.
 */
static bool way_update_walker(const MoveStep *step, uint32_t wear) {
    Mover *mover = step->ref.mover;
    RightOfWay *way = &mover->way;
    const Neighbour *rival = way_rival_ahead(step);
    WayState before = (WayState)way->state;
    uint8_t blockers_before = way->blockers;
    way->blockers = way_count_blockers(step);
    if (rival) {
        /* It walks up to its rival, but does not push. */
        way_enter(way, pki_neighbour_gap(rival) < step->body->radius ? WAY_BLOCKED : WAY_FREE);
        way->timer = mover->passage.claimed_width = 0;
    } else if (before == WAY_BLOCKED) {
        bool clears = way->blockers < pki_max_u32(blockers_before, 1);
        if (clears || way->timer > WAY_RETRY_TIME) way_enter(way, WAY_INSISTING);
        /* It may have stopped with a wall that it does not know of between it and its corner. */
        if (clears && !pki_ground_knows_all_walls(&step->ref.ground)) pki_route_request(&step->ref, REQUEST_SEARCH);
    } else if (way->waits) {
        way_enter(way, WAY_QUEUEING);
        way->borrowed.wear = (uint8_t)pki_min_u32(wear, WAY_MOST_WEAR);
    } else if (before == WAY_QUEUEING) {
        way_enter(way, WAY_FREE);
        mover->follow.stalled = mover->follow.progress = 0;
    } else if (way_is_barred(step)) {
        way_enter(way, WAY_BLOCKED);
        way->obstructed = 0;
    } else if (before == WAY_YIELDING || step->no_way_round) {
        way_enter(way, WAY_INSISTING);
    }
    return way->state == WAY_BLOCKED && before != WAY_BLOCKED;
}

bool pki_way_update(const MoveStep *step) {
    Mover *mover = step->ref.mover;
    RightOfWay *way = &mover->way;
    bool walks = pki_mover_has_path(mover) && way->state != WAY_ESCAPING;
    uint32_t wear = PKI_NONE;
    way->outranked = step->outranked;
    if (way->state != WAY_ESCAPING) way->heading = step->direction;
    if (walks && way->state != WAY_BLOCKED) {
        wear = way_place_in_queue(step);
        way->waits = pki_passage_update(step, pki_way_class_of_walker(step->ref.agent, mover)) || wear != PKI_NONE;
    } else {
        way->waits = false;
        if (!walks) way->blockers = 0;
        mover->passage = (Passage){0};
    }
    if (step->pusher && !(way_is_rival(way, step->pusher) && step->pusher->body->flags & BODY_ESCAPES))
        way_yield(step);
    else if (way->state == WAY_ESCAPING)
        way_update_escape(step);
    else if (walks)
        return way_update_walker(step, wear);
    else
        way_enter(way, WAY_FREE);
    return false;
}

void pki_way_steer(MoveStep *step) {
    const RightOfWay *way = &step->ref.mover->way;
    if (way->state == WAY_ESCAPING) {
        step->direction = way->heading;
        step->speed = step->free_walk = step->top_speed;
    } else if (way->waits || way->state == WAY_BLOCKED) {
        step->speed = 0;
    } else {
        return;
    }
    step->desired = v2_scale(step->direction, step->speed);
}

static void way_tick_insisting(const MoveStep *step) {
    RightOfWay *way = &step->ref.mover->way;
    bool stalled = step->ref.mover->follow.stalled > MOVE_STALL_TIME;
    way->timer = step->held_up || stalled ? 0 : way->timer + step->dt;
    if (way->timer > WAY_CALM_TIME) {
        way_enter(way, WAY_FREE);
        way->overdue = false;
    }
    /* Time spent outranked does not count as in vain, except for the very last, who would then never get a turn. */
    bool has_turn = !way->outranked || way->setbacks + 1 == WAY_MOST_SETBACKS;
    if (step->held_up && stalled && has_turn) way->in_vain += step->dt;
    if (way->in_vain <= WAY_SETBACK_TIME) return;
    way->in_vain = 0;
    way->setbacks = (way->setbacks + 1) % WAY_MOST_SETBACKS;
}

/* Goes by the body's actual velocity, since a host may hold it back where Picket knows of no wall. */
static void way_tick_pinned(const MoveStep *step) {
    RightOfWay *way = &step->ref.mover->way;
    bool pinned = v2_length(step->body->velocity) < 0.1f * step->top_speed;
    way->pinned = pki_max(way->pinned + (pinned ? step->dt : -step->dt), 0);
}

void pki_way_tick(const MoveStep *step) {
    Mover *mover = step->ref.mover;
    RightOfWay *way = &mover->way;
    way->obstructed = way->blockers && way->state != WAY_BLOCKED ? way->obstructed + step->dt
                                                                 : pki_max(way->obstructed - step->dt, 0);
    if (step->progressed) {
        way->setbacks = 0;
        way->in_vain = way->waited = 0;
    }
    if (way->state == WAY_FREE) {
        bool hindered = step->held_up || mover->follow.stalled > MOVE_STALL_TIME;
        way->timer = pki_max(way->timer + (hindered ? step->dt : -step->dt / 2), 0);
        if (way->timer > WAY_PATIENCE || way->overdue) way_enter(way, WAY_INSISTING);
        return;
    }
    if (way->state == WAY_YIELDING || way->state == WAY_ESCAPING) way_tick_pinned(step);
    if (way->state == WAY_INSISTING)
        way_tick_insisting(step);
    else
        way->timer += step->dt;
    if (way->state != WAY_BLOCKED && pki_mover_has_path(mover) && step->halt_in == INFINITY) way->waited += step->dt;
    if (way->waited > WAY_LONGEST_WAIT) way->overdue = true;
}
