/* One agent's step: the parts of steering.h, in order. */
#include "move/planning.h"
#include "move/step_end.h"

/* Seconds after which an agent that made way goes back to its goal. */
#define WALK_RETURN_DELAY 0.5f
/* How far beyond its usual range an agent looks for a body on its goal, in metres. */
#define WALK_MOST_WITHIN 10.0f
/* A body is close by if the gap to it is less than this many steps. */
#define WALK_CLOSE_BY 8.0f

enum {
    WALK_MOST_PRESSERS = 64
};

/* After a search that went `reach` beyond touching. */
PKI_INLINE void walk_keep_companions(const MoveStep *step, float reach) {
    const MoverRef *ref = &step->ref;
    const Neighbours *near = step->near;
    Avoidance *avoid = &ref->mover->avoid;
    avoid->companion_count = 0;
    avoid->clearance = reach;
    if (!near->count) return;
    /* The companions are those of the first group that are close by. */
    Floats4 close_by = f4_splat(WALK_CLOSE_BY * step->body->top_speed * step->dt);
    Bits4 close = f4_less(f4_sub(near->groups[0].distance, near->groups[0].contact), close_by);
    uint32_t count = pki_lowest_bit(~(b4_signs(close) & pki_neighbours_all(near)));
    b4_store(avoid->companions,
             b4_and(b4_of(near->at[0].index, near->at[1].index, near->at[2].index, near->at[3].index),
                    b4_from_set(pki_first_lanes(count))));
    avoid->companion_count = (uint8_t)count;
    if (count < near->count) avoid->clearance = pki_min(pki_neighbour_gap(&near->at[count]), reach);
}

static void walk_find_neighbours(const MoveStep *step, float reach) {
    pki_neighbours_find(step->ref.job->world->movers, step->ref.index, step->body->radius + step->widest + reach,
                        step->widest, step->near);
    walk_keep_companions(step, reach);
}

/* Makes this step an avoidance update. `further` is added to the usual range. */
PKI_INLINE void walk_look_around(MoveStep *step, float further) {
    uint32_t flags = step->body->flags;
    step->updates = true;
    if (!(flags & BODY_SOLID && flags & BODY_SHARES)) return;
    float reach = pki_walk_usual_reach(step->body, step->dt) + further;
    if (step->has_looked && further == 0)
        walk_keep_companions(step, reach);
    else
        walk_find_neighbours(step, reach);
    step->superiors = step->near->pressing ? pki_way_superiors(step) : 0;
}

/* Between updates an agent minds only bodies that it might touch. Until its clearance is used up they can only be its
 * companions, which saves a search. */
static void walk_feel_around(MoveStep *step) {
    const Avoidance *avoid = &step->ref.mover->avoid;
    float travel = step->body->top_speed * step->dt;
    if (!(step->body->flags & BODY_SOLID)) return;
    if (avoid->clearance < 2 * travel)
        walk_find_neighbours(step, WALK_CLOSE_BY * travel);
    else if (avoid->companion_count)
        pki_neighbours_among(step->ref.job->world->movers, step->ref.index, avoid->companions, avoid->companion_count,
                             2 * travel, step->near);
}

PKI_INLINE void walk_keep_desired(const MoveStep *step) {
    Avoidance *avoid = &step->ref.mover->avoid;
    avoid->chosen = step->desired;
    avoid->side = 0;
    if (avoid->state == AVOIDANCE_SWERVING) avoid->state = AVOIDANCE_EASING;
}

/* At an update: whether other bodies keep the agent from its desired velocity. Sets Avoidance.chosen. */
PKI_INLINE bool walk_choose_velocity(MoveStep *step) {
    Mover *mover = step->ref.mover;
    bool keeps_right = mover->passage.keep_right_for > 0 && step->speed > 0 && pki_mover_has_path(mover) &&
                       pki_passage_keep_right(step);
    if (!keeps_right && (!step->near->count || pki_avoid_is_clear(step))) {
        walk_keep_desired(step);
        return false;
    }
    pki_route_locate(&step->ref);
    mover->avoid.chosen = pki_avoid_choose(step);
    mover->avoid.state = AVOIDANCE_SWERVING;
    return true;
}

/* The same in any step. One that is about to press into a body has its update early. */
static bool walk_avoid(MoveStep *step) {
    if (!step->updates) {
        if (step->ref.mover->avoid.state == AVOIDANCE_SWERVING) return true;
        if (step->near->count && !pki_avoid_allows(step, v2_scale(step->desired, step->dt))) walk_look_around(step, 0);
    }
    if (step->updates) return walk_choose_velocity(step);
    walk_keep_desired(step);
    return false;
}

/* With nowhere to go, an agent only makes way for others, or comes to rest. */
static void walk_stand(MoveStep *step, bool swerves) {
    Mover *mover = step->ref.mover;
    if (swerves || mover->way.state == WAY_ESCAPING) {
        mover->follow.review_in = WALK_RETURN_DELAY;
        bool at_goal = mover->order.status == PK_MOVE_ARRIVED && mover->order.rest == REST_NONE;
        if (at_goal && mover->follow.coast_for == 0) mover->order.rest = REST_DISPLACED;
    } else if (mover->order.status == PK_MOVE_ARRIVED && step->updates) {
        pki_follow_return(step);
    }
    /* It has braked for its goal, and must not slide past it. */
    if (!swerves && step->speed == 0 && pki_mover_has_ended(mover)) mover->motion.velocity = (Vec2){0};
}

static void walk_note_progress(MoveStep *step, float remaining) {
    Mover *mover = step->ref.mover;
    if (!pki_mover_has_path(mover)) return;
    float left = pki_mover_remaining(mover, mover->motion.nav.at);
    if (step->nearly_there && pki_follow_try_arrival(step, left, false)) return;
    PathFollower *follow = &mover->follow;
    float gained = follow->carried + (step->host_moves ? 0 : remaining - left), pace = step->top_speed;
    if (follow->keeps_pace) pace = pki_min(pki_max(v2_length(follow->goal_velocity), 0.1f), pace);
    step->held_up = pki_step_is_held_up(&mover->motion, gained, v2_dot(step->desired, step->direction), step->dt);
    step->progressed = pki_step_add_progress(follow, gained, step->top_speed, pace, step->dt);
    if (follow->stalled >= MOVE_STALL_TIME) pki_follow_note_stall(step);
}

/* `remaining` is the length of its path, if it has one. */
static void walk_advance(MoveStep *step, bool has_path, float remaining, bool swerves) {
    Mover *mover = step->ref.mover;
    if (!has_path) walk_stand(step, swerves);
    if (swerves)
        pki_integrate_swerve(step);
    else
        pki_integrate_desired(step);
    if (has_path) walk_note_progress(step, remaining);
    if (step->held_up || mover->follow.stalled > MOVE_STALL_TIME || !pki_way_is_calm(&mover->way)) pki_way_tick(step);
}

static bool walk_leave_to_cruise(const MoveStep *step) {
    const MoverRef *ref = &step->ref;
    if (!step->cruise || step->body->top_speed != step->top_speed || !(step->body->flags & BODY_WALKS) ||
        !pki_cruise_suits(ref->agent, ref->mover, step->top_speed, step->dt, ref->ground.is_mapped) ||
        (step->has_closed_doors && pki_door_may_be_near(step)))
        return false;
    step->cruise->agents[step->cruise->count++] = ref->index;
    return true;
}

/* False if the move has been left to the cruise. */
static bool walk_steer(MoveStep *step) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    bool able = step->top_speed > 0, has_path = able && pki_mover_has_path(mover);
    float remaining = has_path ? pki_mover_remaining(mover, mover->motion.nav.at) : 0;
    /* Near its goal, it must notice at once a body that stands there. */
    step->nearly_there = has_path && remaining < pki_follow_home_stretch(step) + step->top_speed * step->dt;
    if (step->nearly_there)
        walk_look_around(step, pki_min(remaining, WALK_MOST_WITHIN));
    else if (step->updates)
        walk_look_around(step, 0);
    else
        walk_feel_around(step);
    bool may_stop = step->nearly_there || (has_path && step->updates && mover->follow.stalled > MOVE_STALL_TIME);
    if (may_stop && pki_follow_try_arrival(step, remaining, true)) has_path = false;
    if (mover->turn != TURN_NONE || (has_path && pki_route_has_connection(mover))) pki_connection_approach(step);
    mover->at_door &= has_path;
    if (has_path && (mover->at_door || (step->has_closed_doors && pki_door_may_be_near(step)))) pki_door_approach(step);
    if (able) pki_follow_steer(step);
    if (mover->way.state != WAY_FREE) pki_way_steer(step);

    bool swerves = step->body->flags & BODY_YIELDS && walk_avoid(step);
    if (pki_mover_is_off_mesh(mover)) return true;
    if (step->updates && pki_way_update(step)) pki_detour_start(ref, step->near);
    if (step->updates && !step->nearly_there && walk_leave_to_cruise(step)) return false;
    walk_advance(step, has_path, remaining, swerves);
    return true;
}

/* Likewise. It is what walk_steer comes to at the update of one that cruises, and follows its path freely. */
PKI_INLINE bool walk_update_cruiser(MoveStep *step) {
    Mover *mover = step->ref.mover;
    step->nearly_there = false;
    walk_look_around(step, 0);
    bool swerves = walk_choose_velocity(step);
    if (pki_way_update(step)) pki_detour_start(&step->ref, step->near);
    if (pki_cruise_suits_traffic(mover, step->top_speed, step->dt)) {
        step->cruise->agents[step->cruise->count++] = step->ref.index;
        return false;
    }
    walk_advance(step, true, step->free_walk + mover->follow.beyond, swerves);
    return true;
}

/* Likewise. */
static PKI_NOINLINE bool walk_move(MoveStep *step) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    bool driven = mover->order.status == PK_MOVE_DRIVEN, has_path = pki_mover_has_path(mover) && step->top_speed > 0;
    /* An agent that only stands or turns is left where it was put, even off the navmesh. */
    bool stirs = pki_mover_has_path(mover) || driven || mover->follow.coast_for > 0 || mover->way.state != WAY_FREE ||
                 mover->avoid.state != AVOIDANCE_CLEAR || pki_mover_is_off_mesh(mover) ||
                 mover->motion.velocity.x != 0 || mover->motion.velocity.z != 0;
    if (stirs) pki_route_locate(ref);
    if (has_path && mover->follow.strayed && !pki_mover_is_off_mesh(mover)) {
        pki_follow_rejoin(step);
        if (!step->updates && walk_leave_to_cruise(step)) return false;
    }
    if (driven) step->desired = mover->avoid.chosen = v2_scale(v3_plan(mover->order.goal), step->area_speed);
    if (pki_mover_is_off_mesh(mover)) {
        mover->avoid = (Avoidance){.chosen = step->desired};
        pki_integrate_off_mesh(step);
    } else if (driven) {
        walk_look_around(step, 0);
        pki_integrate_velocity(step, step->desired);
    } else {
        return walk_steer(step);
    }
    return true;
}

/* `height` is where the agent stood before its move. */
static PKI_NOINLINE void walk_end(MoveStep *step, float height) {
    Agent *agent = step->ref.agent;
    Mover *mover = step->ref.mover;
    Motion *motion = &mover->motion;
    if (!(step->speed > 0 && pki_facing_is_settled(agent, mover))) pki_facing_add(step);
    pki_step_count_down(mover, step->body->top_speed + step->fastest, step->dt);
    if (mover->follow.keeps_pace) {
        mover->follow.goal_due_in -= step->dt;
        mover->follow.keeps_pace = mover->follow.goal_due_in >= -MOVE_GOAL_GRACE;
    }
    float climb = agent->position.y - height;
    bool moved = motion->velocity.x != 0 || motion->velocity.z != 0 || climb != 0;
    if (!step->host_moves && (moved || motion->moved)) pki_step_report_velocity(agent, motion, climb, step->dt);
    motion->moved = moved;
}

void pki_walk_step(MoveStep *step) {
    float height = step->ref.agent->position.y;
    step->direction = step->desired = (Vec2){0};
    step->speed = step->free_walk = step->goal_room = 0;
    step->halt_in = INFINITY;
    step->pusher = NULL;
    step->outranked = step->no_way_round = step->held_up = step->progressed = false;
    step->walls.count = step->superiors = 0;
    if (!step->has_looked) pki_neighbours_clear(step->near);
    bool cruises = step->updates && step->cruise && step->body->flags & BODY_CRUISES &&
                   !(step->has_closed_doors && pki_door_may_be_near(step)) && pki_follow_steer_freely(step);
    if (cruises ? walk_update_cruiser(step) : walk_move(step)) walk_end(step, height);
}

static bool walk_is_pressed(const Grid *pressers, Vec2 here, float range) {
    GridWindow window =
        pki_grid_window(pressers, v2_sub(here, (Vec2){range, range}), v2_add(here, (Vec2){range, range}));
    for (uint32_t row = window.first_row, item, end; row < window.end_row; row++) {
        for (pki_grid_row(pressers, window, row, &item, &end); item < end; item++) {
            Vec2 offset = {pressers->x.at[item] - here.x, pressers->z.at[item] - here.z};
            /* In a throng, looking on would cost more than the step. */
            if (v2_dot(offset, offset) <= range * range || end - item > WALK_MOST_PRESSERS) return true;
        }
    }
    return false;
}

bool pki_walk_rest(const pk_world *world, uint32_t index, float widest, float dt) {
    const Body *body = &world->movers->bodies.at[index];
    Mover *mover = &world->movers->all.at[index];
    float range = body->radius + widest + pki_walk_usual_reach(body, dt);
    if (mover->way.state != WAY_FREE || mover->way.timer > 0 ||
        walk_is_pressed(&world->movers->pressers, v3_plan(body->position), range))
        return false;
    /* With no clearance it will look around when it next stirs. */
    mover->avoid = (Avoidance){0};
    mover->way.heading = (Vec2){0};
    mover->way.blockers = 0;
    mover->passage = (Passage){0};
    mover->facing.advised = world->agents.at[index].facing;
    return true;
}
