/* Walking a squad: the members to their slots, and the leader as it is ordered, at a pace that they can keep. */
#include "decide/decide.h"
#include "squad/blocking.h"
#include "squad/layout.h"
#include "squad/squad_movement.h"

#define FORMATION_PACE 0.8f     /* of the slowest member's speed, which leaves it some to catch up with */
#define FORMATION_CATCH_UP 3.0f /* metres a second for each metre of lag */
#define FORMATION_FREE_LAG 2.0f /* the leader slows for a member who lags by more, and crawls at the longest */
#define FORMATION_LONGEST_LAG 6.0f
#define FORMATION_CRAWL 0.15f
#define FORMATION_SHUFFLE 0.3f
#define FORMATION_SPEED_SMOOTHING 0.06f /* seconds */
#define FORMATION_DRESS_DISTANCE 1.0f
#define FORMATION_ASIDE_TIME (2 * TIME_SECOND)
#define FORMATION_JUMP_TIME (TIME_SECOND * 5 / 4)
#define FORMATION_STALL_TIME (TIME_SECOND * 3 / 4)
/* Longer than the movement module's own stuck time, so that one standstill is not reported twice. */
#define FORMATION_STUCK_TIME (4 * TIME_SECOND)

typedef struct Stragglers {
    float slowest; /* infinity if nobody follows */
    float lag;
    bool any_follows, any_is_busy;
} Stragglers;

static bool formation_is_free(const pk_world *world, const Member *member) {
    uint32_t agent = pki_member_agent(member);
    MoveOwner owner = pki_move_owner(world, agent);
    if (owner == MOVE_OWNER_NODE || (owner == MOVE_OWNER_HOST && pki_move_under_way(pki_move_status(world, agent))))
        return false;
    return member->wants_slot || !pki_brain_busy(world, agent);
}

static void formation_report_stuck(pk_world *world, const Member *member, Vec3 goal) {
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_STUCK, .agent = member->agent, .position = goal});
}

/* When the slot is not moving, only getting closer counts as progress, so two who jostle in a dead end make none. */
static bool formation_gains(const pk_world *world, const Squad *squad, Member *member, float lag, bool new_goal) {
    const Agent *body = pki_member_body(world, member);
    float stride = pki_min(member->stuck ? 1 : IN_SLOT_DISTANCE, body->speed / 4);
    if (new_goal || lag > member->least_lag + FORMATION_FREE_LAG) member->least_lag = lag;
    if (v3_distance(body->position, member->mark) <= stride) return false;
    if (!squad->course.moving && lag > member->least_lag - stride / 2) return false;
    member->least_lag = lag;
    return true;
}

static void formation_note_headway(pk_world *world, Member *member, Vec3 goal, bool content, bool gains) {
    if (content || gains) {
        member->mark = pki_member_body(world, member)->position;
        member->marked_at = world->clock.now;
    }
    Time still = world->clock.now - member->marked_at;
    bool reported = !content && pki_move_stuck(world, pki_member_agent(member));
    if (still >= FORMATION_STUCK_TIME && !member->stuck && !reported) formation_report_stuck(world, member, goal);
    member->stalled = still >= FORMATION_STALL_TIME;
    member->stuck = reported || still >= FORMATION_STUCK_TIME;
}

/* The way that the leader was going where his trail passes a point. The latest pass counts, if there are several. */
static Vec2 formation_onward_at(const pk_world *world, const Squad *squad, Vec3 point) {
    for (uint32_t i = 1; i < squad->trail_count; i++) {
        Vec2 leg = v3_plan(v3_sub(squad->trail[i - 1], squad->trail[i]));
        float length = v2_length(leg), along = v2_dot(v3_plan(v3_sub(point, squad->trail[i])), leg);
        if (length == 0) continue;
        Vec3 nearest = v3_lerp(squad->trail[i], squad->trail[i - 1], pki_clamp(along / (length * length), 0, 1));
        if (pki_floor_distance(nearest, point) < IN_SLOT_DISTANCE) return v2_scale(leg, 1 / length);
    }
    return pki_anchor_onward(world, squad);
}

/* When the formation becomes a single file, the last slots lie behind their members. Those members wait instead of
 * walking back, as does any whose slot is about to come up from just behind it. */
static bool formation_awaits_turn(const pk_world *world, const Squad *squad, const Member *member, float distance) {
    const Slot *slot = &pki_squad_slots(world, squad)[member->slot];
    bool in_file = slot->fit >= PK_SLOT_FILED;
    if (!squad->course.moving || distance > (in_file ? FORMATION_LONGEST_LAG : FORMATION_FREE_LAG)) return false;
    Vec3 position = pki_member_body(world, member)->position,
         leader = world->agents.at[pki_squad_leader(squad)].position;
    if (!in_file && distance <= IN_SLOT_DISTANCE) return false;
    Vec2 onward = formation_onward_at(world, squad, slot->position);
    return v2_dot(v3_plan(v3_sub(leader, position)), onward) > 1 &&
           v2_dot(v3_plan(v3_sub(position, slot->position)), onward) > (in_file ? 0 : 0.8f * distance) &&
           v3_distance(position, leader) < v3_distance(slot->position, leader);
}

/* A member that makes no progress gives up if it is almost at its slot or its way is blocked. If the squad is at rest
 * it stays where it is; otherwise it briefly makes way. */
static bool formation_gives_up(pk_world *world, Squad *squad, Member *member, float distance, Mates *mates) {
    if (!member->stalled && !member->stuck) return false;
    if (squad->course.moving) {
        if (!pki_member_is_blocked(mates, member)) return false;
        member->aside_until = world->clock.now + FORMATION_ASIDE_TIME;
        return true;
    }
    bool barred = pki_squad_slots(world, squad)[member->slot].barred;
    bool all_but_there = distance < (barred ? FORMATION_LONGEST_LAG : 2 * IN_SLOT_DISTANCE);
    if (squad->layout.rounds || (!all_but_there && !pki_member_is_blocked(mates, member))) return false;
    pki_squad_slots(world, squad)[member->slot].barred = mates->any_barred = mates->any_newly_barred = true;
    return true;
}

/* A member faces the squad's heading only during its last steps into the slot, which may go in any direction. Once it
 * stands, a node or the host can turn it. */
static void formation_align(pk_world *world, const Squad *squad, uint32_t agent, float distance) {
    float last_steps = FORMATION_DRESS_DISTANCE + world->agents.at[agent].speed * (float)pki_seconds(world->dt);
    if (!squad->course.moving && distance <= last_steps && pki_move_under_way(pki_move_status(world, agent)))
        pki_move_face_gradually(pki_main_job(world), agent, squad->course.heading);
}

/* Slots move in jumps, so a member's speed blends into the one that its lag calls for. */
static float formation_speed(const pk_world *world, uint32_t agent, float wanted) {
    float top = world->agents.at[agent].speed, before = pki_move_ordered_speed(world, agent),
          dt = (float)pki_seconds(world->dt);
    wanted = pki_clamp(wanted, top / 20, top);
    return before > 0 ? before + (wanted - before) * dt / (dt + FORMATION_SPEED_SMOOTHING) : wanted;
}

/* Slots change hands many times a second while the level reshapes a formation. A member who is still catching up
 * follows only one such jump in a while. */
static Vec3 formation_steady_goal(const pk_world *world, Member *member, Vec3 slot) {
    uint32_t agent = pki_member_agent(member);
    Vec3 goal = pki_move_goal(world, agent);
    if (pki_move_owner(world, agent) != MOVE_OWNER_SQUAD || !pki_move_under_way(pki_move_status(world, agent)) ||
        v3_distance(goal, slot) < FORMATION_FREE_LAG || pki_move_remaining(world, agent) < FORMATION_DRESS_DISTANCE)
        return slot;
    if (world->clock.now < member->retry_at) return goal;
    member->retry_at = world->clock.now + FORMATION_JUMP_TIME;
    return slot;
}

/* A slot lies as far ahead of its member as the anchor does of the leader, so a member that is in step keeps the
 * leader's speed, and does not run up and wait. */
static void formation_member(pk_world *world, Squad *squad, Member *member, Stragglers *stragglers, Mates *mates) {
    JobContext *job = pki_main_job(world);
    const Course *course = &squad->course;
    uint32_t agent = pki_member_agent(member);
    const Agent *body = &world->agents.at[agent];
    MoveOrder order = {
        .goal = pki_squad_slots(world, squad)[member->slot].position, .owner = MOVE_OWNER_SQUAD, .sets_pace = true};
    if (!member->following || body->speed == 0) {
        pki_move_stop(job, agent, MOVE_OWNER_SQUAD);
        formation_note_headway(world, member, order.goal, true, false);
        return;
    }
    if (pki_yield_to_leader(world, squad, member, &order.goal)) {
        pki_move_to(job, agent, &order);
        formation_note_headway(world, member, order.goal, true, false);
        stragglers->slowest = pki_min(stragglers->slowest, body->speed);
        return;
    }
    float distance = pki_floor_distance(body->position, order.goal);
    if (course->moving && distance > FORMATION_FREE_LAG) order.goal = formation_steady_goal(world, member, order.goal);
    bool in_slot = distance <= IN_SLOT_DISTANCE;
    if (!in_slot && !pki_move_under_way(pki_move_status(world, agent)) && world->clock.now >= member->retry_at) {
        pki_move_stop(job, agent, MOVE_OWNER_NONE);
        member->retry_at = world->clock.now + TIME_SECOND;
    }
    float stale = v3_plan_distance(course->anchor, squad->layout.anchor);
    float lag = pki_max(distance, pki_move_remaining(world, agent)) + stale - course->lead;
    if (formation_awaits_turn(world, squad, member, distance)) lag = -FORMATION_LONGEST_LAG;
    if (course->moving) order.speed = formation_speed(world, agent, course->speed + FORMATION_CATCH_UP * lag);
    /* Going slowly gives up the right of way, or a member on its slot would bar a passage to a mate on an errand. */
    if (!course->moving && stragglers->any_is_busy && distance < FORMATION_FREE_LAG)
        order.speed = FORMATION_SHUFFLE * body->speed;
    bool new_goal = !v3_equal(pki_move_goal(world, agent), order.goal);
    pki_move_to(job, agent, &order);
    formation_align(world, squad, agent, distance);
    bool gains = formation_gains(world, squad, member, pki_max(distance, pki_move_remaining(world, agent)), new_goal);
    formation_note_headway(world, member, order.goal, in_slot || (course->moving && lag < IN_SLOT_DISTANCE), gains);
    if (formation_gives_up(world, squad, member, distance, mates))
        formation_note_headway(world, member, order.goal, true, false);
    if (member->stuck) return;
    stragglers->slowest = pki_min(stragglers->slowest, body->speed);
    stragglers->lag = pki_max(stragglers->lag, lag);
}

static float formation_leader_speed(const Agent *leader, const Stragglers *stragglers) {
    float speed = FORMATION_PACE * stragglers->slowest;
    bool has_own = (leader->flags & (AGENT_VIRTUAL | AGENT_OWN_SPEED)) != AGENT_VIRTUAL;
    if (has_own || !isfinite(speed)) speed = pki_min(speed, leader->speed);
    return speed * pki_clamp((FORMATION_LONGEST_LAG - stragglers->lag) / (FORMATION_LONGEST_LAG - FORMATION_FREE_LAG),
                             FORMATION_CRAWL, 1);
}

/* False if the order is to stand still. */
static bool formation_goal(const pk_world *world, const Squad *squad, MoveOrder *move) {
    const SquadOrder *order = &squad->order;
    move->goal = order->goal;
    move->sets_pace = order->kind != PK_SQUAD_TRACK;
    if (order->kind == PK_SQUAD_PATROL) move->goal = pki_squad_patrol_points(world, squad)[order->next];
    if (order->kind == PK_SQUAD_TRACK) {
        move->goal = world->agents.at[pki_id_index(order->target.bits)].position;
        move->within = order->distance;
    }
    return order->kind != PK_SQUAD_HOLD;
}

/* A patrol skips a point that it cannot reach, after a pause that keeps it from searching on every step. */
static void formation_end_leg(pk_world *world, Squad *squad, Member *leader, Vec3 goal) {
    uint32_t agent = pki_member_agent(leader);
    pk_move_status status = pki_move_status(world, agent);
    bool ours = pki_move_owner(world, agent) == MOVE_OWNER_SQUAD && v3_equal(pki_move_goal(world, agent), goal);
    if (!ours || pki_move_under_way(status)) return;
    SquadOrder *order = &squad->order;
    if (order->kind == PK_SQUAD_TRACK && status != PK_MOVE_FAILED) return;
    pki_move_stop(pki_main_job(world), agent, MOVE_OWNER_SQUAD);
    if (status == PK_MOVE_FAILED) leader->retry_at = world->clock.now + TIME_SECOND;
    if (status == PK_MOVE_FAILED && !leader->stuck) formation_report_stuck(world, leader, goal);
    leader->stuck = status == PK_MOVE_FAILED && order->kind != PK_SQUAD_MOVE;
    if (order->kind == PK_SQUAD_MOVE) *order = (SquadOrder){.kind = PK_SQUAD_HOLD};
    if (order->kind == PK_SQUAD_PATROL) order->next = (order->next + 1) % squad->patrol_count;
}

static void formation_leader(pk_world *world, Squad *squad, Member *leader, const Stragglers *stragglers) {
    uint32_t agent = pki_member_agent(leader);
    if (squad->order.kind == PK_SQUAD_TRACK && pki_agent_index(world, squad->order.target) == PKI_NONE)
        squad->order = (SquadOrder){.kind = PK_SQUAD_HOLD};
    /* A stuck leader gives up its right of way, because a member in its way may have nowhere to go. So does a standing
     * NPC leader, which could otherwise block its squad in a doorway. */
    bool stands = pki_brain_present(world, agent) && !pki_move_under_way(pki_move_status(world, agent));
    pki_move_set_leads(world, agent, !stands && !pki_move_stuck(world, agent));
    MoveOrder move = {.speed = formation_leader_speed(&world->agents.at[agent], stragglers), .owner = MOVE_OWNER_SQUAD};
    if (formation_goal(world, squad, &move)) formation_end_leg(world, squad, leader, move.goal);
    /* A virtual leader is only where its squad is, so it does not go on alone while they all fight. */
    bool waits = world->agents.at[agent].flags & AGENT_VIRTUAL && stragglers->any_is_busy && !stragglers->any_follows;
    if (leader->following && !waits && world->clock.now >= leader->retry_at && formation_goal(world, squad, &move))
        pki_move_to(pki_main_job(world), agent, &move);
    else
        pki_move_stop(pki_main_job(world), agent, MOVE_OWNER_SQUAD);
}

void pki_follow_formation(pk_world *world, Squad *squad) {
    Stragglers stragglers = {INFINITY, 0};
    Member *members = pki_squad_members(world, squad);
    for (Member *member = members; member < members + squad->count; member++) {
        member->following = formation_is_free(world, member);
        if (member->slot == PKI_NONE) continue;
        stragglers.any_follows |= member->following;
        stragglers.any_is_busy |= !member->following;
    }
    Mates mates = pki_mates(world, squad);
    for (Member *member = members; member < members + squad->count; member++)
        if (member->slot != PKI_NONE) formation_member(world, squad, member, &stragglers, &mates);
    if (mates.any_newly_barred) pki_layout_move_refuges(world, squad);
    formation_leader(world, squad, pki_member_of(world, pki_squad_leader(squad)), &stragglers);
}
