/* A squad's anchor and heading: where its leader is about to be, and which way the formation faces there. */
#include "decide/decide.h"
#include "query/ground.h"
#include "squad/layout.h"
#include "squad/squad_movement.h"

#define ANCHOR_LEAD_SECONDS 0.4f /* how far ahead of the leader the anchor runs */
#define ANCHOR_LEAST_LEAD 0.5f
#define ANCHOR_LEAST_SPEED 0.1f
#define ANCHOR_LOOK_AHEAD 2.0f /* metres past the anchor that the heading is taken from, to round off corners */
#define ANCHOR_TURN_RATE 180.0f
#define ANCHOR_ABOUT_TURN 135.0f /* for a larger turn, swapping slots is quicker than rotating the formation */
#define ANCHOR_ARRIVED 0.25f
/* A host may place its leader less often than the world steps. */
#define ANCHOR_POSE_PATIENCE (TIME_SECOND / 5)

/* The leader's horizontal velocity. If the host sets only its position, this is estimated from successive positions. */
static Vec2 anchor_observe(const pk_world *world, Squad *squad, const Agent *leader) {
    Course *course = &squad->course;
    Time age = world->clock.now - course->seen_at;
    if (!v3_equal(leader->position, course->seen_position) && age > 0) {
        float seconds = (float)pki_seconds(age);
        Vec3 way = v3_sub(leader->position, course->seen_position);
        bool jumped = v3_length(way) > 1 + 2 * pki_max(leader->speed, v3_length(leader->velocity)) * seconds;
        if (jumped) squad->trail_count = 0;
        bool timed = !jumped && (leader->flags & AGENT_HOST_MOVES ||
                                 pki_move_status(world, pki_squad_leader(squad)) == PK_MOVE_IDLE);
        course->seen_velocity = timed ? v3_clamp_to_bounds(v3_scale(way, 1 / seconds)) : (Vec3){0};
        course->seen_position = leader->position;
        course->seen_at = world->clock.now;
    } else if (age > ANCHOR_POSE_PATIENCE || v3_equal(course->seen_velocity, (Vec3){0})) {
        course->seen_velocity = (Vec3){0};
        course->seen_at = world->clock.now;
    }
    pki_trail_extend(squad, leader->position);
    Vec2 stated = v3_plan(leader->velocity);
    return stated.x != 0 || stated.z != 0 ? stated : v3_plan(course->seen_velocity);
}

static float anchor_lead(float speed) {
    return pki_max(speed * ANCHOR_LEAD_SECONDS, ANCHOR_LEAST_LEAD);
}

/* The anchor keeps at least `least_lead` ahead, so that it never falls back when the leader slows. */
static void anchor_along_path(const pk_world *world, Squad *squad, float least_lead, Vec3 way[SQUAD_WAY_POINTS]) {
    Course *course = &squad->course;
    uint32_t leader = pki_squad_leader(squad);
    float left = pki_move_remaining(world, leader);
    if (squad->order.kind == PK_SQUAD_TRACK && pki_move_owner(world, leader) == MOVE_OWNER_SQUAD)
        left -= squad->order.distance;
    course->lead = pki_clamp(left, 0, pki_max(anchor_lead(course->speed), least_lead));
    for (uint32_t i = 0; i + 1 < SQUAD_WAY_POINTS; i++)
        way[i] = pki_move_ahead(world, leader, course->lead * (1 - (float)i / (SQUAD_WAY_POINTS - 1)), NULL);
    Vec3 further = pki_move_ahead(world, leader, course->lead + ANCHOR_LOOK_AHEAD, NULL);
    Vec2 onward = v3_plan(v3_sub(further, way[SQUAD_WAY_POINTS - 1]));
    if (v2_length(onward) > ANCHOR_LEAST_LEAD) course->wanted_heading = pki_facing(onward);
    course->destination = pki_move_goal(world, leader);
    course->moving = course->has_goal = true;
}

/* Returns where a straight walk by `move` ends, which is sooner if it meets a wall. */
static Vec3 anchor_walk(pk_world *world, Vec3 from, Vec2 move) {
    Ground ground = pki_ground(pki_main_job(world), PKI_NONE);
    Vec3 to = v3_clamp_to_bounds(v3_add(from, v2_at_height(move, 0)));
    NavHit hit;
    pki_ground_walk_ray(&ground, pki_ground_nearest(&ground, from), v3_plan(to), &hit);
    return hit.end.at;
}

static void anchor_straight(pk_world *world, Squad *squad, Vec2 move, Vec3 way[SQUAD_WAY_POINTS]) {
    Course *course = &squad->course;
    Vec3 leader = way[SQUAD_WAY_POINTS - 1], anchor = anchor_walk(world, leader, move);
    for (uint32_t i = 0; i + 1 < SQUAD_WAY_POINTS; i++)
        way[i] = v3_lerp(anchor, leader, (float)i / (SQUAD_WAY_POINTS - 1));
    course->lead = v3_plan_distance(leader, anchor);
    course->wanted_heading = pki_facing(move);
    course->unchecked = !pki_query_is_instant(world, PK_QUERY_NEAREST);
    course->moving = true;
}

/* For a leader that the host steers to a destination. Its path is unknown, so its velocity gives the direction until it
 * is nearly there. */
static void anchor_to_destination(pk_world *world, Squad *squad, Vec2 velocity, Vec3 way[SQUAD_WAY_POINTS]) {
    Course *course = &squad->course;
    const Agent *leader = &world->agents.at[pki_squad_leader(squad)];
    Vec2 rest = v3_plan(v3_sub(squad->intent.destination, leader->position));
    float left = v2_length(rest), speed = v2_length(velocity);
    float lead = anchor_lead(speed > ANCHOR_LEAST_SPEED ? course->speed : leader->speed);
    course->destination = squad->intent.destination;
    course->has_goal = true;
    if (left > lead && speed > ANCHOR_LEAST_SPEED)
        anchor_straight(world, squad, v2_scale(velocity, lead / speed), way);
    else if (left > ANCHOR_ARRIVED)
        anchor_straight(world, squad, v2_scale(rest, pki_min(lead / left, 1)), way);
}

static void anchor_turn(const pk_world *world, Squad *squad, bool was_moving) {
    Course *course = &squad->course;
    uint32_t leader = pki_squad_leader(squad);
    float facing = world->agents.at[leader].facing;
    /* Turn the formation when a player turns on the spot (he is aiming), but not when an NPC leader does (it is looking
     * around). */
    if (!was_moving && !course->moving && facing != course->seen_facing && !pki_brain_present(world, leader))
        course->wanted_heading = facing;
    course->seen_facing = facing;
    if (squad->intent.given & INTENT_HEADING) course->wanted_heading = squad->intent.heading;
    float turn = pki_turn(course->heading, course->wanted_heading),
          most = ANCHOR_TURN_RATE * (float)pki_seconds(world->dt);
    bool at_once = fabsf(turn) <= most || fabsf(turn) > ANCHOR_ABOUT_TURN;
    course->heading = at_once ? course->wanted_heading : pki_wrap_angle(course->heading + pki_clamp(turn, -most, most));
}

/* If the destination moves gradually, as a tracked agent does, emit a new event only after it has moved some distance.
 */
static void anchor_announce(pk_world *world, Squad *squad) {
    Course *course = &squad->course;
    bool on_path = course->moving && course->has_goal;
    bool new_goal = on_path && v3_distance(course->destination, course->told_destination) > 2;
    bool free_heading = !on_path || squad->intent.given & INTENT_HEADING;
    bool new_heading = free_heading && fabsf(pki_turn(course->told_heading, course->wanted_heading)) > 30;
    bool new_order = squad->order.kind != course->told_order && course->moving;
    if (!new_goal && !new_heading && !new_order && course->moving == course->told_moving) return;
    course->told_destination = course->destination;
    course->told_heading = course->wanted_heading;
    course->told_moving = course->moving;
    course->told_order = (uint8_t)squad->order.kind;
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_INTENT,
                                              .agent = squad->leader,
                                              .subject = pki_squad_id(world, squad).bits,
                                              .position = course->destination,
                                              .value = course->wanted_heading,
                                              .to = course->moving,
                                              .name = pk_squad_order_text(squad->order.kind)});
}

Vec2 pki_anchor_onward(const pk_world *world, const Squad *squad) {
    Vec2 way = v3_plan(v3_sub(squad->course.anchor, world->agents.at[pki_squad_leader(squad)].position));
    float length = v2_length(way);
    return length > 1e-3f ? v2_scale(way, 1 / length) : (Vec2){0};
}

void pki_anchor_update(pk_world *world, Squad *squad) {
    Course *course = &squad->course;
    uint32_t index = pki_squad_leader(squad);
    const Agent *leader = &world->agents.at[index];
    Vec2 velocity = anchor_observe(world, squad, leader);
    if (squad->intent.given & INTENT_VELOCITY) velocity = v3_plan(squad->intent.velocity);
    /* The speed falls slowly, so that a jostled leader does not jerk the slots about. */
    float speed = v2_length(velocity), dt = (float)pki_seconds(world->dt);
    course->speed = pki_max(speed, course->speed + (speed - course->speed) * dt / (dt + 0.2f));

    Vec3 way[SQUAD_WAY_POINTS];
    for (uint32_t i = 0; i < SQUAD_WAY_POINTS; i++) way[i] = leader->position;
    bool was_moving = course->moving, told = squad->intent.given & (INTENT_DESTINATION | INTENT_VELOCITY);
    course->moving = course->has_goal = course->unchecked = false;
    float least_lead = course->lead - speed * dt / 2;
    course->lead = 0;
    pk_move_status status = pki_move_status(world, index);
    bool ended = status == PK_MOVE_ARRIVED || status == PK_MOVE_FAILED;
    /* A leader that moves only to make way for another agent does not count as leading the squad. */
    bool own_accord = told || leader->flags & AGENT_HOST_MOVES || !(ended || pki_brain_present(world, index)) ||
                      status == PK_MOVE_DRIVEN;
    if (squad->intent.given & INTENT_DESTINATION)
        anchor_to_destination(world, squad, velocity, way);
    else if (!told && (status == PK_MOVE_WALKING || status == PK_MOVE_PLANNING))
        anchor_along_path(world, squad, least_lead, way);
    else if (own_accord && speed > ANCHOR_LEAST_SPEED)
        anchor_straight(world, squad, v2_scale(velocity, anchor_lead(course->speed) / speed), way);
    course->anchor = way[0];
    if (!course->has_goal) course->destination = course->anchor;
    if (!course->moving) course->speed = 0;

    anchor_turn(world, squad, was_moving);
    anchor_announce(world, squad);
    if (pki_layout_due(world, squad)) pki_layout_begin(world, squad, way);
}
