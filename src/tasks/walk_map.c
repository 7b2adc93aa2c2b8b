#include "tasks/walk_map.h"

/* Points nearer than this are one node. It is less than the gap between the two sides of a wall. */
#define SAME_NODE_DISTANCE 0.6f
#define SAME_FLOOR_HEIGHT 1.5f
/* Metres added for a change of direction, so that of equally long ways the straightest is taken. */
#define WALK_TURN_COST 0.2f
/* A map that is nearly full heads for its goal, by weighting the distance left this much. */
#define WALK_HASTE 12.0f

enum {
    WALK_BUCKETS = 1024,
    WALK_DIRECTIONS = 8,
    MOST_AWAITED_NODES = 48, /* whose questions go to the host in one round */
    WORK_PER_WALK_NODE = 6,
    WALK_NODES_PER_WORK = 8 /* that are indexed when growth resumes */
};

typedef struct OpenNode {
    float distance_left;
    uint32_t index;
} OpenNode;

/* A map while it grows. Buckets hold the nodes of a cell as a list of indices plus one. */
typedef struct WalkGrower {
    Inquiry *inquiry;
    WalkMap *map;
    const WalkRules *rules;
    WalkNode *nodes;
    uint32_t open_count;
    uint16_t first[WALK_BUCKETS], next[MOST_WALK_NODES];
    OpenNode open[MOST_WALK_NODES];
} WalkGrower;

/* As pki_inquire_ground, but the walk may pass doors that the agent can open. */
static bool walk_towards(Inquiry *inquiry, Vec3 from, Vec3 to, Vec3 *reached) {
    inquiry->run.query.through_doors = true;
    bool found = pki_inquire_ground(inquiry, from, to, reached);
    inquiry->run.query.through_doors = false;
    return found;
}

static bool reserve_walk_nodes(pk_world *world, WalkMap *map, uint32_t count) {
    if (count <= map->capacity) return true;
    uint32_t capacity = 64;
    while (capacity < count) capacity *= 2;
    if (!pki_heap_regrow(&world->allocator, &world->tactics->heap, &map->nodes, map->capacity * sizeof(WalkNode),
                         capacity * sizeof(WalkNode)))
        return false;
    map->capacity = capacity;
    return true;
}

void pki_walk_map_begin(pk_world *world, WalkMap *map, Vec3 start, float spacing) {
    map->spacing = spacing;
    map->count = reserve_walk_nodes(world, map, 1);
    if (map->count) pki_walk_nodes(world, map)[0] = (WalkNode){.at = start, .marks = WALK_NODE_OPEN};
    world->lost_memory |= !map->count;
}

void pki_walk_map_release(pk_world *world, WalkMap *map) {
    pki_heap_release(&world->tactics->heap, map->nodes, map->capacity * sizeof(WalkNode));
    *map = (WalkMap){0};
}

static uint16_t *walk_bucket(WalkGrower *grower, Vec3 at) {
    int32_t column = (int32_t)floorf(at.x / grower->map->spacing), row = (int32_t)floorf(at.z / grower->map->spacing);
    return &grower->first[((uint32_t)column * 37 + (uint32_t)row) % WALK_BUCKETS];
}

static uint32_t find_walk_node(WalkGrower *grower, Vec3 at) {
    for (uint32_t number = *walk_bucket(grower, at); number; number = grower->next[number - 1]) {
        Vec3 way = v3_sub(grower->nodes[number - 1].at, at);
        if (way.x * way.x + way.z * way.z < SAME_NODE_DISTANCE * SAME_NODE_DISTANCE && fabsf(way.y) < SAME_FLOOR_HEIGHT)
            return number - 1;
    }
    return PKI_NONE;
}

static void index_walk_node(WalkGrower *grower, uint32_t index) {
    uint16_t *first = walk_bucket(grower, grower->nodes[index].at);
    grower->next[index] = *first;
    *first = (uint16_t)(index + 1);
}

static void open_walk_node(WalkGrower *grower, uint32_t index) {
    const Vec3 *goal = grower->rules->goal;
    grower->nodes[index].marks |= WALK_NODE_OPEN;
    grower->open[grower->open_count++] = (OpenNode){goal ? v3_distance(grower->nodes[index].at, *goal) : 0, index};
}

static uint32_t take_best_open_node(WalkGrower *grower) {
    float weight = grower->map->count > grower->rules->most_nodes / 4 * 3 ? WALK_HASTE : 1, least = INFINITY;
    uint32_t best = 0;
    for (uint32_t i = 0; i < grower->open_count; i++) {
        float estimate = grower->nodes[grower->open[i].index].cost + weight * grower->open[i].distance_left;
        if (estimate < least) best = i;
        least = pki_min(least, estimate);
    }
    uint32_t index = grower->open[best].index;
    grower->open[best] = grower->open[--grower->open_count];
    return index;
}

static float cost_by_way_of(const WalkGrower *grower, uint32_t from, Vec3 at, uint8_t penalty) {
    const WalkNode *node = &grower->nodes[from];
    Vec2 before = v3_plan(v3_sub(node->at, grower->nodes[node->parent].at)), after = v3_plan(v3_sub(at, node->at));
    float turn = grower->rules->goal && fabsf(v2_cross(before, after)) > 0.01f ? WALK_TURN_COST : 0;
    return node->cost + turn + v3_distance(node->at, at) * (1 + (float)(node->penalty + penalty) / 2);
}

static bool improves_walk_node(const WalkGrower *grower, uint32_t from, uint32_t to) {
    const WalkNode *node = &grower->nodes[to];
    return grower->rules->goal && cost_by_way_of(grower, from, node->at, node->penalty) < node->cost - 0.01f;
}

static void add_walk_node(WalkGrower *grower, uint32_t from, Vec3 at) {
    const WalkRules *rules = grower->rules;
    pk_world *world = grower->inquiry->run.world;
    uint8_t penalty = rules->penalty ? rules->penalty(grower->inquiry, rules->user, at) : 0;
    float cost = cost_by_way_of(grower, from, at, penalty);
    if (grower->inquiry->awaited || cost > rules->most_cost) return;
    if (!reserve_walk_nodes(world, grower->map, grower->map->count + 1)) {
        world->lost_memory = true;
        return;
    }
    uint32_t index = grower->map->count++;
    grower->nodes = pki_walk_nodes(world, grower->map);
    grower->nodes[index] = (WalkNode){at, cost, (uint16_t)from, penalty};
    index_walk_node(grower, index);
    open_walk_node(grower, index);
}

/* Walks from a node towards the middle of a cell next to its own. */
static void try_walk(WalkGrower *grower, uint32_t from, Vec3 aim) {
    bool full = grower->map->count >= grower->rules->most_nodes;
    uint32_t known = find_walk_node(grower, aim);
    if (known == PKI_NONE ? full : !improves_walk_node(grower, from, known)) return;
    Vec3 at;
    if (v3_plan_distance(aim, grower->nodes[0].at) > grower->rules->radius || !v3_in_bounds(aim) ||
        !walk_towards(grower->inquiry, grower->nodes[from].at, aim, &at))
        return;
    known = find_walk_node(grower, at);
    if (known == PKI_NONE) {
        if (!full) add_walk_node(grower, from, at);
    } else if (improves_walk_node(grower, from, known)) {
        WalkNode *node = &grower->nodes[known];
        node->cost = cost_by_way_of(grower, from, node->at, node->penalty);
        node->parent = (uint16_t)from;
        if (!(node->marks & WALK_NODE_OPEN)) open_walk_node(grower, known);
    }
}

/* False if it must be done again when answers are in. */
static bool expand_walk_node(WalkGrower *grower, uint32_t index) {
    static const Vec2 directions[WALK_DIRECTIONS] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                                     {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    float spacing = grower->map->spacing;
    Vec3 at = grower->nodes[index].at;
    Vec2 cell = {floorf(at.x / spacing) + 0.5f, floorf(at.z / spacing) + 0.5f};
    bool awaited = false;
    for (uint32_t i = 0; i < WALK_DIRECTIONS; i++) {
        grower->inquiry->awaited = false;
        try_walk(grower, index, v2_at_height(v2_scale(v2_add(cell, directions[i]), spacing), at.y));
        awaited |= grower->inquiry->awaited;
    }
    return !awaited;
}

static bool leads_to_goal(WalkGrower *grower, uint32_t index) {
    const Vec3 *goal = grower->rules->goal;
    Vec3 at = grower->nodes[index].at, reached;
    return goal && v3_distance(at, *goal) <= 1.5f * grower->map->spacing &&
           walk_towards(grower->inquiry, at, *goal, &reached) && v3_distance(reached, *goal) < SAME_NODE_DISTANCE;
}

/* Nodes are expanded out of turn while a better one awaits an answer, so that a host gets many questions at once. */
WalkGrowth pki_walk_map_grow(Inquiry *inquiry, WalkMap *map, const WalkRules *rules, uint32_t most_work,
                             uint32_t *last) {
    WalkGrower grower;
    grower.inquiry = inquiry;
    grower.map = map;
    grower.rules = rules;
    grower.nodes = pki_walk_nodes(inquiry->run.world, map);
    grower.open_count = 0;
    memset(grower.first, 0, sizeof grower.first);
    for (uint32_t i = 0; i < map->count; i++) {
        index_walk_node(&grower, i);
        if (grower.nodes[i].marks & WALK_NODE_OPEN) open_walk_node(&grower, i);
    }
    inquiry->work += map->count / WALK_NODES_PER_WORK;
    uint32_t awaited = 0;
    while (grower.open_count && awaited < MOST_AWAITED_NODES) {
        uint32_t index = take_best_open_node(&grower);
        inquiry->work += WORK_PER_WALK_NODE;
        inquiry->awaited = false;
        if (leads_to_goal(&grower, index)) {
            *last = index;
            return awaited ? WALK_GROWING : WALK_AT_GOAL;
        }
        if (inquiry->awaited || !expand_walk_node(&grower, index))
            awaited++;
        else
            grower.nodes[index].marks &= (uint8_t)~WALK_NODE_OPEN;
        if (inquiry->work >= most_work) break;
    }
    return grower.open_count || awaited ? WALK_GROWING : WALK_COMPLETE;
}

void pki_walk_map_archive(pk_world *world, Archive *archive, WalkMap *map) {
    static const pk_field fields[] = {PK_FIELD(WalkNode, at, POSITION), PK_FIELD(WalkNode, cost, FLOAT),
                                      PK_FIELD(WalkNode, parent, UINT16), PK_FIELD(WalkNode, penalty, UINT8),
                                      PK_FIELD(WalkNode, marks, UINT8)};
    static const pk_table table = PK_TABLE(WalkNode, fields);
    bool sound = map->count <= MOST_WALK_NODES && map->spacing >= 1 && map->spacing <= PK_MAX_COORDINATE;
    if (!map->count || !pki_archive_check(archive, sound, "a map of walks")) return;
    if (!reserve_walk_nodes(world, map, map->count)) {
        pki_archive_fail_memory(archive);
        return;
    }
    WalkNode *nodes = pki_walk_nodes(world, map);
    pki_archive_list(archive, "nodes", &table, nodes, &map->count, map->count);
    for (uint32_t i = 0; pki_archive_loading(archive) && i < map->count; i++)
        pki_archive_check(archive, nodes[i].parent < map->count && nodes[i].cost >= 0, "a map of walks");
}
