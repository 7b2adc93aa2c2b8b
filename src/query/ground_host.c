/* The ground of the host's navmesh. The host answers late, so each agent remembers the walls around it and the paths
 * that it has asked about, and asks again when those are old. */
#include "query/ground_back_ends.h"
#include "query/query_state.h"

/* Walls are listed this far around, and again once the agent has gone a third of that. */
#define HOST_WALL_RANGE 4.5f
/* A walk stops this short of a wall, so that rounding cannot carry it through. */
#define HOST_WALL_GAP 0.002f
/* Goals this near to each other share an answer, so that a moving one is not asked about every step. */
#define HOST_SAME_GOAL 0.5f
#define HOST_ANSWER_LIFE (TIME_SECOND / 2)
/* A question that has had no answer for this long is asked again. */
#define HOST_PATIENCE (5 * TIME_SECOND)

enum {
    HOST_GOALS = 8,
    HOST_SLIDES = 3,
    /* What a question to the host counts as, in the units of the path budget. */
    WORK_OF_ASKING = 250
};

/* One question, and its latest answer. */
typedef struct HostFact {
    Vec3 place; /* the goal, or the middle of the walls */
    float length;
    Time due;       /* when to ask again; zero if it has never been asked */
    uint8_t result; /* a pk_answer_result */
    bool open;
} HostFact;

typedef struct HostGround {
    HostFact facts[HOST_GOALS + 1]; /* the walls' is last */
    Vec3 wall_ends[2 * PK_MAX_WALLS];
    uint32_t wall_end_count;
} HostGround;

static HostGround *host_ground_of(const pk_world *world, uint32_t agent) {
    HeapRef block = agent == PKI_NONE ? 0 : world->queries->host_ground.at[agent];
    return block ? pki_heap_at(&world->queries->heap, block) : NULL;
}

static HostGround *host_ground_make(pk_world *world, uint32_t agent) {
    struct Queries *queries = world->queries;
    if (!queries->host_ground.at[agent])
        queries->host_ground.at[agent] = pki_heap_alloc(&world->allocator, &queries->heap, sizeof(HostGround));
    return host_ground_of(world, agent);
}

void pki_host_ground_remove(pk_world *world, uint32_t index) {
    struct Queries *queries = world->queries;
    if (queries->host_ground.at[index])
        pki_heap_release(&queries->heap, queries->host_ground.at[index], sizeof(HostGround));
}

/* The nearest goal that was asked about within `range`, or null. */
static HostFact *host_goal_near(HostGround *known, Vec3 goal, float range) {
    HostFact *nearest = NULL;
    for (HostFact *fact = known->facts; fact < known->facts + HOST_GOALS; fact++) {
        float distance = v3_distance(fact->place, goal);
        if (!fact->due || distance > range) continue;
        range = distance;
        nearest = fact;
    }
    return nearest;
}

static bool host_fact_is_due(const pk_world *world, const HostFact *fact, Vec3 place, float drift) {
    return world->clock.now >= fact->due || (!fact->open && v3_distance(fact->place, place) > drift);
}

static float host_drift(pk_query_kind kind) {
    return kind == PK_QUERY_WALLS ? HOST_WALL_RANGE / 3 : HOST_SAME_GOAL / 2;
}

/* A goal takes over the fact of one nearby, with its answer, or else the oldest fact. */
static HostFact *host_fact_for(HostGround *known, const Query *query) {
    if (query->kind == PK_QUERY_WALLS) return &known->facts[HOST_GOALS];
    HostFact *fact = host_goal_near(known, query->to, HOST_SAME_GOAL);
    if (fact) return fact;
    fact = known->facts;
    for (uint32_t i = 1; i < HOST_GOALS; i++)
        if (known->facts[i].due < fact->due) fact = &known->facts[i];
    *fact = (HostFact){0};
    return fact;
}

/* An effect, since it may allocate. */
static void host_ground_ask(pk_world *world, const void *payload) {
    Query query = *(const Query *)payload;
    uint32_t agent = pki_agent_index(world, query.agent);
    if (agent == PKI_NONE) return;
    HostGround *known = host_ground_make(world, agent);
    world->lost_memory |= !known;
    HostFact *fact = known ? host_fact_for(known, &query) : NULL;
    if (!fact || !host_fact_is_due(world, fact, query.to, host_drift(query.kind))) return;
    fact->place = query.to;
    fact->due = world->clock.now + HOST_PATIENCE;
    fact->open = true;
    query.detail = (uint32_t)(fact - known->facts);
    Answer unused;
    pki_ask(pki_main_job(world), &query, &unused);
}

static void host_ground_refresh(const Ground *ground, const HostFact *fact, pk_query_kind kind, Vec3 place) {
    const pk_world *world = ground->job->world;
    /* Inspecting a world between steps must not change it. */
    if (world->moment == MOMENT_IDLE || (fact && !host_fact_is_due(world, fact, place, host_drift(kind)))) return;
    const Query query = {.kind = (uint8_t)kind,
                         .asker = ASKER_GROUND,
                         .agent = pki_agent_id(world, ground->agent),
                         .from = world->agents.at[ground->agent].position,
                         .to = place,
                         .range = kind == PK_QUERY_WALLS ? HOST_WALL_RANGE : 0};
    pki_defer(ground->job, host_ground_ask, &query, sizeof query);
}

static float wall_distance(const Vec3 *ends, Vec2 point) {
    Vec2 start = v3_plan(ends[0]), along = v2_sub(v3_plan(ends[1]), start);
    float share = pki_clamp(v2_dot(v2_sub(point, start), along) / pki_max(v2_dot(along, along), 1e-12f), 0, 1);
    return v2_distance(point, v2_add(start, v2_scale(along, share)));
}

static void keep_nearest_walls(HostGround *known, Vec2 middle, const Answer *answer) {
    float distances[PK_MAX_WALLS];
    size_t count = 0;
    for (const Vec3 *wall = answer->points; wall < answer->points + answer->point_count; wall += 2) {
        float distance = wall_distance(wall, middle);
        size_t place = count;
        if (count == PK_MAX_WALLS) {
            place = 0;
            for (size_t i = 1; i < count; i++)
                if (distances[i] > distances[place]) place = i;
            if (distance >= distances[place]) continue;
        } else {
            count++;
        }
        distances[place] = distance;
        memcpy(&known->wall_ends[2 * place], wall, 2 * sizeof *wall);
    }
    known->wall_end_count = (uint32_t)(2 * count);
}

void pki_host_ground_answer(pk_world *world, const Query *query, const Answer *answer) {
    HostGround *known = host_ground_of(world, pki_agent_index(world, query->agent));
    HostFact *fact = known && query->detail <= HOST_GOALS ? &known->facts[query->detail] : NULL;
    if (!fact || !fact->open || !v3_equal(fact->place, query->to)) return;
    fact->open = false;
    fact->due = world->clock.now + HOST_ANSWER_LIFE;
    if (answer->result == PK_ANSWER_UNKNOWN) return;
    fact->result = answer->result == PK_ANSWER_FOUND ? PK_ANSWER_FOUND : PK_ANSWER_NONE;
    fact->length = answer->value;
    if (query->kind != PK_QUERY_WALLS) return;
    known->wall_end_count = 0;
    if (answer->point_count) keep_nearest_walls(known, v3_plan(query->to), answer);
}

static pk_answer_result host_reach(const Ground *ground, Vec3 goal, float *length) {
    HostGround *known = host_ground_of(ground->job->world, ground->agent);
    const HostFact *fact = known ? host_goal_near(known, goal, HOST_SAME_GOAL) : NULL;
    host_ground_refresh(ground, fact, PK_QUERY_PATH, goal);
    if (fact && length) *length = fact->length;
    return fact ? fact->result : PK_ANSWER_UNKNOWN;
}

/* Null if the host lists no walls, or has not yet. */
static const HostGround *host_walls(const Ground *ground) {
    const pk_world *world = ground->job->world;
    if (ground->agent == PKI_NONE || pki_level_answers(world, PK_QUERY_WALLS)) return NULL;
    const HostGround *known = host_ground_of(world, ground->agent);
    host_ground_refresh(ground, known ? &known->facts[HOST_GOALS] : NULL, PK_QUERY_WALLS,
                        world->agents.at[ground->agent].position);
    return known;
}

/* A wall has the walkable side on its right, so one who is on it, or has been pushed through it, can walk back in. */
static bool host_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    const HostGround *known = host_walls(ground);
    Vec2 start = v3_plan(from.at), move = v2_sub(to, start);
    float share = 1;
    *hit = (NavHit){.end = {v2_at_height(to, from.at.y)}, .door = PKI_NONE};
    for (uint32_t i = 0; known && i + 1 < known->wall_end_count; i += 2) {
        Vec2 end = v3_plan(known->wall_ends[i]), along = v2_sub(v3_plan(known->wall_ends[i + 1]), end);
        float length = v2_length(along);
        if (length <= 2 * HOST_WALL_GAP) continue;
        along = v2_scale(along, 1 / length);
        Vec2 inward = v2_right(along);
        float before = v2_dot(v2_sub(start, end), inward), after = v2_dot(v2_sub(to, end), inward);
        if (before < -HOST_WALL_GAP || after >= pki_min(before, 0) - HOST_WALL_GAP / 100) continue;
        float crossing = pki_max(before, 0) / (before - after);
        float aside = v2_dot(v2_sub(v2_add(start, v2_scale(move, crossing)), end), along);
        if (crossing >= share || aside < HOST_WALL_GAP || aside > length - HOST_WALL_GAP) continue;
        share = crossing;
        hit->normal = inward;
    }
    if (share < 1) hit->end.at = v2_at_height(v2_add(start, v2_scale(move, share)), from.at.y);
    return share == 1;
}

static NavPoint host_slide(const Ground *ground, NavPoint from, Vec2 to) {
    NavHit hit = {.end = from};
    for (uint32_t i = 0; i < HOST_SLIDES && !host_walk_ray(ground, hit.end, to, &hit); i++)
        to = v2_sub(to, v2_scale(hit.normal, v2_dot(v2_sub(to, v3_plan(hit.end.at)), hit.normal)));
    return hit.end;
}

static PathProgress host_find_path(const Ground *ground, const PathQuery *request, NavPath *path) {
    Query query = request->late;
    query.kind = PK_QUERY_PATH;
    query.from = request->from.at;
    query.to = request->goal;
    Answer unused;
    *path = (NavPath){.work = WORK_OF_ASKING};
    return pki_ask(ground->job, &query, &unused) ? PATH_NO_MEMORY : PATH_AWAITED;
}

const GroundBackEnd pki_host_ground = {pki_plane_nearest, pki_plane_nearest_from, host_walk_ray,
                                       host_slide,        host_find_path,         host_reach};

static void host_ground_archive_agent(pk_world *world, Archive *archive, uint32_t agent) {
    static const pk_field fields[] = {PK_FIELD(HostFact, place, POSITION), PK_FIELD(HostFact, length, FLOAT),
                                      PK_FIELD(HostFact, due, INT64), PK_FIELD(HostFact, result, UINT8),
                                      PK_FIELD(HostFact, open, BOOL)};
    static const pk_table table = PK_TABLE(HostFact, fields);
    if (!(pki_archive_loading(archive) || host_ground_of(world, agent)) || !pki_archive_enter(archive, "ground"))
        return;
    HostGround *known = host_ground_make(world, agent);
    if (known) {
        uint32_t count = PK_COUNT(known->facts);
        pki_archive_list(archive, "facts", &table, known->facts, &count, PK_COUNT(known->facts));
        pki_archive_list(archive, "walls", &pki_position_table, known->wall_ends, &known->wall_end_count,
                         PK_COUNT(known->wall_ends));
    } else {
        pki_archive_fail_memory(archive);
    }
    pki_archive_leave(archive);
}

void pki_host_ground_archive(pk_world *world, Archive *archive) {
    bool any = pki_archive_loading(archive);
    for (uint32_t i = 0; i < world->agents.count; i++) any |= world->queries->host_ground.at[i] != 0;
    if (any) pki_archive_agents(archive, host_ground_archive_agent);
}
