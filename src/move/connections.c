/* Taking turns on connections. An agent asks for a turn as it comes near, and waits a little short of the start. Turns
 * are granted in the order asked, up to the connection's capacity. An agent with a turn sets out once it has a free
 * place to land, and while it crosses, the others see its body at that place. */
#include "move/steering.h"
#include "query/ground_changes.h"

/* In radii: how far short of the start an agent waits, which leaves room for another to land there. */
#define CONNECTION_WAITING_ROOM 3.5f
/* Seconds ahead that it asks for a turn, so that it need not slow if the connection is free. */
#define CONNECTION_NOTICE 0.25f
/* Seconds for which a moving body may not have noticed that a landing place is taken. */
#define CONNECTION_LANDING_MARGIN 0.1f
/* Connections whose middles are further apart are different ones. */
#define CONNECTION_SAME_MIDDLE 1.0f

enum {
    CONNECTION_LANDING_DIRECTIONS = 8
};

/* The length of the path up to the start of its connection. */
static float connection_distance(const MoverRef *ref) {
    const PathFollower *follow = &ref->mover->follow;
    float distance = v3_plan_distance(ref->mover->motion.nav.at, follow->corner);
    for (uint32_t i = follow->next; i < follow->connection_corner; i++)
        distance += v3_plan_distance(ref->route->corners[i], ref->route->corners[i + 1]);
    return distance;
}

/* A host's numbers need not tell its connections apart, so their places are compared too. */
static bool connection_is_same(const ConnectionUse *one, uint32_t connection, Vec3 middle) {
    return one->connection == connection && v3_distance(one->middle, middle) < CONNECTION_SAME_MIDDLE;
}

void pki_connection_approach(MoveStep *step) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    if (!pki_route_has_connection(mover)) {
        mover->turn = TURN_NONE;
        return;
    }
    ConnectionUse *crossing = &pki_mover_errands(ref)->crossing;
    const Vec3 *ends = &ref->route->corners[mover->follow.connection_corner];
    Vec3 middle = v3_lerp(ends[0], ends[1], 0.5f);
    float distance = connection_distance(ref), wait_in = distance - CONNECTION_WAITING_ROOM * step->body->radius;
    float braking = pki_follow_braking(step->limits), speed = step->top_speed;
    float notice = speed * (CONNECTION_NOTICE + (braking > 0 ? speed / (2 * braking) : 0));
    /* An agent that cannot get to the start must not keep the others waiting. */
    bool forfeits = mover->turn == TURN_CLEARED && mover->way.setbacks;
    if (mover->turn != TURN_NONE && (forfeits || !connection_is_same(crossing, ref->route->connection, middle)))
        mover->turn = TURN_NONE;
    if (mover->turn == TURN_NONE) {
        if (wait_in > notice) return;
        *crossing = (ConnectionUse){ref->job->world->clock.now, middle, ends[1], ref->route->connection};
        mover->turn = TURN_WAITING;
        mover->way.setbacks = 0;
    }
    if (mover->turn == TURN_WAITING) step->halt_in = wait_in;
    if (mover->turn == TURN_GRANTED) step->halt_in = distance;
}

static bool connection_is_held_by(const Mover *mover) {
    return mover->turn >= TURN_GRANTED || mover->motion.footing == FOOTING_CONNECTION;
}

/* `holders` are the first so many of Movers.crossers. */
static bool connection_has_room(const MoverRef *ref, uint32_t holders) {
    const Movers *movers = ref->job->world->movers;
    const ConnectionUse *wanted = &pki_mover_errands(ref)->crossing;
    const pk_connection_def *def = pki_ground_connection(&ref->ground, wanted->connection);
    uint32_t capacity = def ? def->capacity : 1, users = 0;
    for (uint32_t i = 0; capacity && i < holders; i++)
        users += connection_is_same(&pki_agent_errands(movers, movers->crossers.at[i])->crossing, wanted->connection,
                                    wanted->middle);
    return !capacity || users < capacity;
}

static void connection_swap(Movers *movers, uint32_t one, uint32_t other) {
    uint32_t index = movers->crossers.at[one];
    movers->crossers.at[one] = movers->crossers.at[other];
    movers->crossers.at[other] = index;
}

/* Moves the holders of turns to the front of Movers.crossers, and returns how many there are. */
static uint32_t connection_grant_turns(MoverRef *ref) {
    Movers *movers = ref->job->world->movers;
    uint32_t holders = 0, count = movers->crossers.count;
    for (uint32_t i = 0; i < count; i++)
        if (connection_is_held_by(&movers->all.at[movers->crossers.at[i]])) connection_swap(movers, i, holders++);
    while (holders < count) {
        uint32_t first = PKI_NONE;
        Time earliest = TIME_NEVER;
        for (uint32_t i = holders; i < count;) {
            pki_mover_bind(ref, movers->crossers.at[i]);
            if (!connection_has_room(ref, holders)) {
                connection_swap(movers, i, --count);
                continue;
            }
            Time since = pki_mover_errands(ref)->crossing.waiting_since;
            if (first == PKI_NONE || since < earliest) first = i, earliest = since;
            i++;
        }
        if (first == PKI_NONE) break;
        movers->all.at[movers->crossers.at[first]].turn = TURN_GRANTED;
        connection_swap(movers, first, holders++);
    }
    return holders;
}

static bool connection_overlaps(const MoverRef *ref, Vec3 place, Vec3 other, float room) {
    return fabsf(other.y - place.y) < BODY_HEIGHT && v3_plan_distance(other, place) < ref->agent->radius + room;
}

/* A body that stands at `place`, or is about to land there; PKI_NONE if there is none. */
static uint32_t connection_occupant(const MoverRef *ref, Vec3 place, float widest, uint32_t holders) {
    const Movers *movers = ref->job->world->movers;
    BodyWindow window = pki_body_window(&movers->index, v3_plan(place), 2 * (ref->agent->radius + widest));
    for (uint32_t begin, end; pki_body_window_next(&movers->index, &window, &begin, &end);) {
        for (; begin < end; begin++) {
            uint32_t other = movers->index.entries.at[begin].agent;
            const Body *body = &movers->bodies.at[other];
            float room = body->radius + v2_length(body->velocity) * CONNECTION_LANDING_MARGIN;
            if (other != ref->index && connection_overlaps(ref, place, body->position, room)) return other;
        }
    }
    for (const uint32_t *other = movers->crossers.at; other < movers->crossers.at + holders; other++)
        if (*other != ref->index && movers->all.at[*other].turn == TURN_CLEARED &&
            connection_overlaps(ref, place, pki_agent_errands(movers, *other)->crossing.landing,
                                movers->bodies.at[*other].radius))
            return *other;
    return PKI_NONE;
}

/* Finds a free place beside the far end. Where walls are unknown, only the path is sure to be walkable. */
static bool connection_land_beside(const MoverRef *ref, float widest, uint32_t holders, float reach, Vec3 *landing) {
    const PathFollower *follow = &ref->mover->follow;
    const Vec3 *end = &ref->route->corners[follow->connection_corner + 1];
    Vec3 onward = v3_sub(follow->connection_corner + 2 < follow->count ? end[1] : *end, *end);
    if (!pki_ground_knows_all_walls(&ref->ground)) {
        float length = v2_length(v3_plan(onward));
        if (length < reach) return false;
        *landing = v3_add(*end, v3_scale(onward, reach / length));
        return connection_occupant(ref, *landing, widest, holders) == PKI_NONE;
    }
    NavPoint from = pki_ground_nearest(&ref->ground, *end);
    for (uint32_t i = 0; i < CONNECTION_LANDING_DIRECTIONS; i++) {
        /* The way on first, then further and further to either side of it. */
        uint32_t eighths = (i + 1) / 2;
        float turn = (float)eighths * (i % 2 ? 45.0f : -45.0f);
        Vec2 to = v2_add(v3_plan(*end), v2_scale(pki_direction(pki_facing(v3_plan(onward)) + turn), reach));
        NavHit hit;
        if (!pki_ground_walk_ray(&ref->ground, from, to, &hit)) continue;
        *landing = hit.end.at;
        if (connection_occupant(ref, *landing, widest, holders) == PKI_NONE) return true;
    }
    return false;
}

static void connection_find_landing(const MoverRef *ref, float widest, uint32_t holders) {
    const Movers *movers = ref->job->world->movers;
    Mover *mover = ref->mover;
    Vec3 *landing = &pki_mover_errands(ref)->crossing.landing,
         end = ref->route->corners[mover->follow.connection_corner + 1];
    uint32_t occupant =
        movers->bodies.at[ref->index].flags & BODY_SOLID ? connection_occupant(ref, end, widest, holders) : PKI_NONE;
    *landing = end;
    mover->turn = TURN_CLEARED;
    if (occupant == PKI_NONE) return;
    const Body *body = &movers->bodies.at[occupant];
    float contact = ref->agent->radius + body->radius + MOVE_NEAR_ENOUGH;
    if (connection_land_beside(ref, widest, holders, contact, landing) ||
        connection_land_beside(ref, widest, holders, contact + v3_plan_distance(body->position, end), landing))
        return;
    mover->turn = TURN_GRANTED;
    if (!(body->flags & BODY_YIELDS) || !(body->flags & BODY_STANDS)) return;
    MoverRef other = pki_mover_ref(ref->job, occupant);
    pki_way_clear_off(&other);
}

void pki_connections_schedule(pk_world *world, float widest) {
    MoverRef ref = pki_mover_ref(pki_main_job(world), PKI_NONE);
    uint32_t holders = connection_grant_turns(&ref);
    for (uint32_t i = 0; i < holders; i++) {
        pki_mover_bind(&ref, world->movers->crossers.at[i]);
        if (ref.mover->turn >= TURN_GRANTED && pki_route_has_connection(ref.mover))
            connection_find_landing(&ref, widest, holders);
    }
}
