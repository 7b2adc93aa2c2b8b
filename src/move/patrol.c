/* Patrols. An agent joins a route at the candidate that is nearest on foot. The candidates are the route's points and,
 * for an agent that resumes, the place where it left off, whose number is the count of points. */
#include "data/expression.h"
#include "move/planning.h"

/* An agent is beside a leg if going from end to end by way of it adds at most this many metres. */
#define PATROL_BESIDE 2.0f
/* A wall further off than this is not stared at. */
#define PATROL_ROOM 2.5f
/* Lengths this close are a tie. */
#define PATROL_TIE 0.01f
/* Longer than any path. */
#define PATROL_UNREACHED 1e9f

typedef struct PatrolJoin {
    Patrol *patrol;
    const Vec3 *points;
    uint32_t count;
} PatrolJoin;

static PatrolJoin patrol_open(const MoverRef *ref) {
    PatrolJoin join = {pki_mover_patrol(ref), NULL, 0};
    join.points = pki_route_points(ref->job->world->defs, join.patrol->route, &join.count);
    if (!join.points) join.count = 0;
    return join;
}

static Vec3 patrol_place(const PatrolJoin *join, uint32_t candidate) {
    return candidate < join->count ? join->points[candidate] : join->patrol->left_at;
}

/* Breaks ties, the lowest first. A route that goes out and back passes each place twice, and the visit that is nearer
 * in the route's order to the interrupted leg is the one that goes the same way. */
static uint32_t patrol_tie_break(const PatrolJoin *join, uint32_t candidate) {
    if (!join->patrol->resumes) return candidate;
    if (candidate == join->count) return 0;
    uint32_t ahead = (candidate + join->count - join->patrol->point % join->count) % join->count;
    return pki_min_u32(2 * ahead + 1, 2 * (join->count - ahead));
}

static void patrol_offer(const PatrolJoin *join, uint32_t candidate, float length) {
    Patrol *patrol = join->patrol;
    bool ties = fabsf(length - patrol->best_length) <= PATROL_TIE;
    if (ties ? patrol_tie_break(join, candidate) >= patrol_tie_break(join, patrol->best) : length > patrol->best_length)
        return;
    patrol->best = candidate;
    patrol->best_length = length;
}

/* Turns the best candidate into the point to head for. An agent that resumes does not go back to a point that it is
 * already past. */
static void patrol_choose(const PatrolJoin *join) {
    Patrol *patrol = join->patrol;
    uint32_t resumed = patrol->point % join->count, best = patrol->best;
    if (best >= join->count) {
        best = resumed;
    } else if (patrol->resumes && best != resumed) {
        Vec3 from = join->points[best], to = join->points[(best + 1) % join->count];
        float leg = v3_distance(from, to), rest = v3_distance(patrol->from, to);
        if (rest < leg && patrol->best_length + rest < leg + PATROL_BESIDE) best = (best + 1) % join->count;
    }
    patrol->point = best;
    patrol->joining = patrol->resumes = false;
}

void pki_patrol_join(JobContext *job, uint32_t index, pk_name route, const MoveOrder *order) {
    MoverRef ref = pki_mover_ref(job, index);
    Patrol *patrol = pki_mover_patrol(&ref);
    patrol->resumes &= patrol->route == route;
    patrol->route = route;
    patrol->from = ref.agent->position;
    PatrolJoin join = patrol_open(&ref);
    patrol->best = 0;
    patrol->best_length = PATROL_UNREACHED;
    for (uint32_t candidate = 0; candidate < join.count + patrol->resumes; candidate++)
        patrol_offer(&join, candidate, v3_distance(patrol->from, patrol_place(&join, candidate)));

    /* If a straight walk leads to the nearest, no other can be nearer on foot. */
    MoveOrder nearest = *order;
    nearest.sets_pace = true;
    nearest.goal = patrol_place(&join, patrol->best);
    pki_move_stop(job, index, MOVE_OWNER_NONE);
    pki_move_to(job, index, &nearest);
    if (ref.mover->order.status != PK_MOVE_PLANNING || join.count == 1) {
        pki_move_stop(job, index, MOVE_OWNER_NONE);
        patrol_choose(&join);
        return;
    }
    patrol->joining = true;
    patrol->measuring = patrol->first = patrol->best;
    patrol->best_length = PATROL_UNREACHED;
}

bool pki_patrol_next(const MoverRef *ref, TrialPath *trial) {
    if (!pki_mover_patrol(ref)->joining) return false;
    PatrolJoin join = patrol_open(ref);
    /* A reload may have taken the route away. */
    join.patrol->joining = join.count > 0;
    if (join.count) *trial = (TrialPath){join.patrol->from, patrol_place(&join, join.patrol->measuring)};
    return join.count > 0;
}

void pki_patrol_take(const MoverRef *ref, const NavPath *path) {
    PatrolJoin join = patrol_open(ref);
    Patrol *patrol = join.patrol;
    if (!join.count) return;
    uint32_t next = patrol->measuring == patrol->first ? 0 : patrol->measuring + 1, end = join.count + patrol->resumes;
    if (path->result == PK_ANSWER_FOUND) patrol_offer(&join, patrol->measuring, path->length);
    /* No path is shorter than the straight line. */
    while (next < end && (next == patrol->first ||
                          v3_plan_distance(patrol->from, patrol_place(&join, next)) > patrol->best_length + PATROL_TIE))
        next++;
    patrol->measuring = next;
    if (next < end) return;
    patrol_choose(&join);
    ref->mover->order.goal = join.points[patrol->point];
}

uint32_t pki_patrol_joined_at(const pk_world *world, uint32_t index) {
    const Patrol *patrol = &world->movers->patrols.at[index];
    return patrol->joining ? PKI_NONE : patrol->point;
}

void pki_patrol_aim(const Vec3 *points, uint32_t count, uint32_t point, bool pauses, MoveOrder *order) {
    point %= count;
    order->goal = points[point];
    order->sets_pace = true;
    if (pauses) return;
    Vec2 in = v3_plan(v3_sub(order->goal, points[(point + count - 1) % count]));
    Vec2 out = v3_plan(v3_sub(points[(point + 1) % count], order->goal));
    float lengths = v2_length(in) * v2_length(out);
    /* All of its speed if the route goes straight on, half at a right angle, and none where it turns back. */
    order->through = lengths > 0 ? (1 + v2_dot(in, out) / lengths) / 2 : 0;
}

/* How far an agent could walk in a direction, up to PATROL_ROOM. */
static float patrol_room(const Ground *ground, NavPoint from, float facing) {
    NavHit hit;
    Vec2 to = v2_add(v3_plan(from.at), v2_scale(pki_direction(facing), PATROL_ROOM));
    return pki_ground_walk_ray(ground, from, to, &hit) ? PATROL_ROOM : v3_plan_distance(from.at, hit.end.at);
}

void pki_patrol_avert_eyes(JobContext *job, uint32_t index, Vec3 next) {
    const Agent *agent = &job->world->agents.at[index];
    Ground ground = pki_ground(job, index);
    NavPoint here = pki_ground_nearest(&ground, agent->position);
    float onward = pki_facing(v3_plan(v3_sub(next, agent->position)));
    if (patrol_room(&ground, here, onward) > patrol_room(&ground, here, agent->facing))
        pki_move_face_gradually(job, index, onward);
}

void pki_patrol_leave(pk_world *world, uint32_t index, pk_name route, uint32_t point) {
    world->movers->patrols.at[index] = (Patrol){route, point, world->agents.at[index].position, .resumes = true};
}
