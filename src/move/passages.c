/* Passages with traffic both ways. An agent that meets oncoming traffic keeps to its right and stays in file, so that
 * two lanes form. Where there is no room for two, or the lanes jam, those inside claim the passage for their direction.
 * Those who would meet them wait, and those who follow them take the claim over, so one stream passes at a time. */
#include "move/steering.h"

/* In the agent's diameters: the widest navmesh that counts as a passage, how far ahead it aims when it keeps right,
 * and the room that it then tries to leave on its left and the least that is of use. */
#define PASSAGE_WIDEST 4.0f
#define PASSAGE_AIM 1.5f
#define PASSAGE_ROOM 1.6f
#define PASSAGE_LEAST_ROOM 0.85f
/* Metres of its path along which an agent heeds claims. */
#define PASSAGE_FORESIGHT 8.0f
/* Seconds without progress after which a passage with room for two is claimed all the same. */
#define PASSAGE_JAM_TIME 2.0f
/* Seconds for which an agent keeps right after it last met traffic, and how much less for each agent behind it. */
#define PASSAGE_KEEP_RIGHT_TIME 2.0f
#define PASSAGE_KEEP_RIGHT_LOSS 0.3f
/* In file: the gap that it leaves, in metres, and the seconds in which it closes up to that. */
#define PASSAGE_FILE_GAP 0.1f
#define PASSAGE_FILE_TIME 0.3f

enum {
    /* More claims than this nearby tell an agent nothing new. */
    PASSAGE_MOST_CLAIMS = 48
};

/* How far the navmesh extends from a point in a unit direction, up to `most`. */
static float passage_room(const MoveStep *step, NavPoint from, Vec2 direction, float most) {
    NavHit hit;
    bool clear =
        pki_ground_walk_ray(&step->ref.ground, from, v2_add(v3_plan(from.at), v2_scale(direction, most)), &hit);
    return clear ? most : v3_plan_distance(from.at, hit.end.at);
}

float pki_passage_width(const MoveStep *step, Vec2 direction) {
    const Mover *mover = step->ref.mover;
    float diameter = 2 * step->body->radius, most = PASSAGE_WIDEST * diameter;
    Vec2 right = v2_right(direction);
    float width = passage_room(step, mover->motion.nav, right, most);
    if (width < most) width += passage_room(step, mover->motion.nav, v2_scale(right, -1), most - width);
    /* Where walls are unknown, the corners of the path are the only sign of them. */
    bool at_corner = step->free_walk < 2 * diameter && !pki_route_on_last_leg(mover);
    if (at_corner && !pki_ground_knows_all_walls(&step->ref.ground)) width = pki_min(width, most / 2);
    return width / diameter;
}

/* A squad makes way within itself by its own rules. */
static bool passage_is_squad_mate(const MoveStep *step, uint32_t other) {
    uint64_t squad = step->ref.agent->squad.bits;
    return squad && squad == step->ref.job->world->agents.at[other].squad.bits;
}

/* Whether a neighbour near the line ahead that heads the other way will meet it. One beyond a wall will not. */
static bool passage_is_oncoming(const MoveStep *step, const Neighbour *other) {
    const Mover *mover = step->ref.mover;
    if (!(other->body->flags & BODY_WALKS) || v2_dot(other->offset, other->body->heading) >= 0) return false;
    if (passage_is_squad_mate(step, other->index)) return false;
    /* Two who converge on a corner head for each other too, but they are bound for much the same place. */
    Vec3 others_goal = step->ref.job->world->movers->all.at[other->index].order.goal;
    if (v3_distance(mover->order.goal, others_goal) < pki_min(PASSAGE_FORESIGHT, step->body->priority.distance) / 2)
        return false;
    NavHit hit;
    return mover->passage.keep_right_for > PASSAGE_KEEP_RIGHT_TIME / 2 ||
           pki_ground_walk_ray(&step->ref.ground, mover->motion.nav, v3_plan(other->body->position), &hit);
}

/* The cosine between a claimant's direction and the agent's path where that passes it; zero if it does not. */
static float passage_agreement(const MoveStep *step, const Body *claimant) {
    const PathFollower *follow = &step->ref.mover->follow;
    Vec3 from = step->body->position;
    float left = PASSAGE_FORESIGHT, nearest = claimant->claimed_width + step->body->radius, agreement = 0;
    for (uint32_t i = follow->next; i < follow->count && i != follow->connection_corner + 1u && left > 0; i++) {
        Vec3 to = step->ref.route->corners[i];
        Vec2 leg = v3_plan(v3_sub(to, from));
        float length = pki_max(v2_length(leg), 1e-4f),
              along = v2_dot(v3_plan(v3_sub(claimant->position, from)), leg) / length;
        Vec3 point = v3_lerp(from, to, pki_clamp(along, 0, pki_min(length, left)) / length);
        float distance = v3_plan_distance(point, claimant->position);
        bool behind = i == follow->next && along < 0;
        if (!behind && distance < nearest && fabsf(point.y - claimant->position.y) < BODY_HEIGHT) {
            nearest = distance;
            agreement = v2_dot(leg, claimant->heading) / length;
        }
        left -= length;
        from = to;
    }
    return agreement;
}

/* The best claims on the agent's path, by those who go its way and by those who come the other way. */
typedef struct PassageClaims {
    const Body *with, *against;
} PassageClaims;

static PassageClaims passage_find_claims(const MoveStep *step) {
    const pk_world *world = step->ref.job->world;
    const Grid *grid = &world->movers->claims;
    PassageClaims claims = {step->body->claimed_width > 0 ? step->body : NULL, NULL};
    if (!grid->input.count) return claims;
    Vec2 here = v3_plan(step->body->position), reach = {PASSAGE_FORESIGHT, PASSAGE_FORESIGHT};
    GridWindow window = pki_grid_window(grid, v2_sub(here, reach), v2_add(here, reach));
    uint32_t seen = 0;
    for (uint32_t row = window.first_row, item, end; row < window.end_row; row++) {
        for (pki_grid_row(grid, window, row, &item, &end); item < end && seen < PASSAGE_MOST_CLAIMS; item++) {
            Vec2 offset = {grid->x.at[item] - here.x, grid->z.at[item] - here.z};
            uint32_t index = grid->item.at[item];
            if (v2_dot(offset, offset) > PASSAGE_FORESIGHT * PASSAGE_FORESIGHT || index == step->ref.index) continue;
            seen++;
            const Body *claimant = &world->movers->bodies.at[index];
            float agreement = passage_agreement(step, claimant);
            const Body **best = agreement > 0 ? &claims.with : &claims.against;
            if (fabsf(agreement) < 0.5f || passage_is_squad_mate(step, index)) continue;
            if (!*best || pki_priority_beats(claimant->priority, (*best)->priority)) *best = claimant;
        }
    }
    return claims;
}

/* The neighbours that go the agent's way and will keep right for longer, and those that head the other way and are near
 * its line ahead. */
static uint32_t passage_find_traffic(const MoveStep *step) {
    const Vec2x4 direction = v2x4_splat(step->direction);
    const Floats4 zero = f4_splat(0);
    uint32_t traffic = 0;
    for (uint32_t i = 0; i < step->near->count; i += 4) {
        const NeighbourGroup *others = &step->near->groups[i / 4];
        Floats4 agreement = v2x4_dot(others->heading, direction);
        Floats4 passed_on = f4_sub(others->keep_right_for, f4_splat(PASSAGE_KEEP_RIGHT_LOSS));
        Bits4 leads = b4_and(f4_less(f4_splat(0.5f), agreement),
                             f4_less(f4_splat(step->ref.mover->passage.keep_right_for), passed_on));
        Bits4 ahead =
            b4_and(f4_less(zero, v2x4_dot(others->offset, direction)),
                   f4_at_most(f4_abs(v2x4_cross(direction, others->offset)), f4_add(others->contact, others->contact)));
        traffic |= b4_signs(b4_or(leads, b4_and(f4_less(agreement, f4_splat(-0.5f)), ahead))) << i;
    }
    return traffic & pki_neighbours_all(step->near);
}

bool pki_passage_update(const MoveStep *step, WayClass own_class) {
    Mover *mover = step->ref.mover;
    Passage *passage = &mover->passage;
    bool head_on = false;
    EACH_NEIGHBOUR (i, passage_find_traffic(step)) {
        const Neighbour *other = &step->near->at[i];
        const Body *body = other->body;
        if (v2_dot(body->heading, step->direction) > 0) {
            passage->keep_right_for = pki_max(passage->keep_right_for, body->keep_right_for - PASSAGE_KEEP_RIGHT_LOSS);
        } else if (passage_is_oncoming(step, other)) {
            passage->keep_right_for = PASSAGE_KEEP_RIGHT_TIME;
            head_on |= pki_neighbour_gap(other) < step->body->radius / 2 &&
                       v2_dot(other->offset, step->direction) > 0.7f * other->distance;
        }
    }
    passage->claimed_width = 0;
    if (!head_on && !step->ref.job->world->movers->claims.input.count) return false;

    PassageClaims claims = passage_find_claims(step);
    if (claims.against && claims.against->priority.way_class >= own_class &&
        !(claims.with && pki_priority_beats(claims.with->priority, claims.against->priority)))
        return true;
    if (!claims.with && !head_on) return false;
    float width = pki_passage_width(step, step->direction);
    bool contested = claims.with || width < 1 || mover->follow.stalled > PASSAGE_JAM_TIME;
    if (contested && width < 0.99f * PASSAGE_WIDEST)
        passage->claimed_width = pki_max(width, 0.5f) * 2 * step->body->radius;
    return false;
}

/* Returns where a straight walk by `move` ends, which is sooner if it meets a wall. */
static NavPoint passage_walk(const MoveStep *step, NavPoint from, Vec2 direction, float distance) {
    NavHit hit;
    pki_ground_walk_ray(&step->ref.ground, from, v2_add(v3_plan(from.at), v2_scale(direction, distance)), &hit);
    return hit.end;
}

/* Aims a little way along the path, but further from a wall on the left. False if there is no need, or no room. */
static bool passage_aim_right(const MoveStep *step, Vec2 *direction) {
    const Mover *mover = step->ref.mover;
    float diameter = 2 * step->body->radius, ahead = PASSAGE_AIM * diameter, wanted = PASSAGE_ROOM * diameter;
    NavPoint from = mover->motion.nav;
    if (pki_mover_remaining(mover, from.at) < 2 * ahead || mover->follow.next == mover->follow.connection_corner)
        return false;
    NavPoint aim = passage_walk(step, from, step->direction, pki_min(ahead, step->free_walk));
    Vec2 heading = step->direction;
    if (step->free_walk < ahead) {
        pki_route_point(mover, step->ref.route, from.at, ahead, &heading);
        aim = passage_walk(step, aim, heading, ahead - step->free_walk);
    }
    Vec2 right = v2_right(heading);
    float room = passage_room(step, aim, v2_scale(right, -1), wanted);
    if (room == wanted) return false;
    float shift = passage_room(step, aim, right, wanted - room);
    Vec2 to = v2_add(v3_plan(aim.at), v2_scale(right, shift)), way = v2_sub(to, v3_plan(from.at));
    /* Just before a bend to the right, the lane may lie back the way that it has come. */
    if (v2_dot(way, step->direction) <= 0) return false;
    NavHit hit;
    if (room + shift < PASSAGE_LEAST_ROOM * diameter || !pki_ground_walk_ray(&step->ref.ground, from, to, &hit))
        return false;
    *direction = v2_scale(way, 1 / pki_max(v2_length(way), 1e-4f));
    return true;
}

/* Overtaking would fill the other lane, so it goes no faster than it takes to close up on those ahead. */
static float passage_speed_in_file(const MoveStep *step, Vec2 direction, float speed) {
    const Vec2x4 along = v2x4_splat(direction);
    Floats4 slowest = f4_splat(speed);
    for (uint32_t i = 0; i < step->near->count; i += 4) {
        const NeighbourGroup *others = &step->near->groups[i / 4];
        Bits4 same_way = b4_and(b4_from_set(step->near->walking >> i),
                                f4_at_most(f4_splat(0.3f), v2x4_dot(others->heading, v2x4_splat(step->direction))));
        Bits4 ahead = b4_and(f4_at_most(f4_mul(f4_splat(0.5f), others->distance), v2x4_dot(others->offset, along)),
                             f4_less(f4_splat(0), v2x4_dot(others->offset, others->heading)));
        Floats4 spare = f4_sub(f4_sub(others->distance, others->contact), f4_splat(PASSAGE_FILE_GAP));
        Floats4 pace = f4_add(v2x4_dot(others->velocity, along), f4_div(spare, f4_splat(PASSAGE_FILE_TIME)));
        slowest = f4_select(b4_and(same_way, ahead), f4_clamp(pace, f4_splat(0), slowest), slowest);
    }
    float lanes[4];
    f4_store(lanes, slowest);
    return pki_min(pki_min(lanes[0], lanes[1]), pki_min(lanes[2], lanes[3]));
}

bool pki_passage_keep_right(MoveStep *step) {
    Vec2 direction = step->direction;
    bool turns = passage_aim_right(step, &direction);
    float alone = v2_length(step->desired), speed = passage_speed_in_file(step, direction, alone);
    if (!turns && speed == alone) return false;
    step->desired = v2_scale(direction, speed);
    return true;
}
