#include "tactics/hunt.h"

#include "sense/senses.h"

#define HUNT_LEAST_SPACING 1.5f
#define HUNT_CELLS_IN_RADIUS 8.0f
/* A node may be this many radii away on foot. */
#define HUNT_WALK 1.75f
/* Newer word of the target within this distance of a hunt's centre restarts that hunt; further off it starts another.
 */
#define HUNT_SAME_LEAD 3.0f
/* The first metres of a way say which way the target would have set off. */
#define HUNT_FIRST_LEG 3.0f
/* Two goals are at least this far apart, and count as crowded up to the second distance. */
#define LEAST_GOAL_GAP 3.0f
#define CROWDED_GOAL_GAP 9.0f
/* A goal that is nearer than this makes for a walk of stops and starts. */
#define SHORT_LEG 4.0f
/* In metres of walking: what it counts against a goal to lie back the way the searcher came, and to lie behind it. */
#define BACKWARDS_COST 20.0f
#define ABOUT_TURN_COST 5.0f
/* And to lie along the way that a mate has taken. */
#define SAME_WAY_COST 10.0f

enum {
    LEAST_MAPPING_WORK = 400,
    HUNTS_PER_WORK = 16, /* that are tested for joining */
    GOAL_TESTS_PER_WORK = 6
};

Hunt *pki_hunt_find(const pk_world *world, uint64_t serial) {
    const Tactics *tactics = world->tactics;
    uint32_t index = ARRAY_COUNT_BELOW(tactics->hunts, serial, serial);
    return index < tactics->hunts.count && tactics->hunts.at[index].serial == serial ? &tactics->hunts.at[index] : NULL;
}

static bool knows_more_than_hunt(const Link *threat, const Hunt *hunt) {
    return threat && threat->sensed_at > hunt->began &&
           v3_distance(threat->position, hunt->lead.centre) <= hunt->lead.radius;
}

/* The nearest of its team's that covers the lead and that it can walk to. One that all have left counts only for a
 * newcomer who knows nothing that it did not. */
static Hunt *hunt_to_join(Inquiry *inquiry, uint32_t agent, const Lead *lead, uint64_t last) {
    const pk_world *world = inquiry->run.world;
    const Link *threat = pki_threat(world, agent);
    pk_name team = world->agents.at[agent].team;
    Hunt *best = NULL;
    float nearest = INFINITY;
    for (uint32_t i = 0; team && i < world->tactics->hunts.count; i++) {
        Hunt *hunt = &world->tactics->hunts.at[i];
        float apart = v3_distance(hunt->lead.centre, lead->centre);
        if (hunt->team != team || apart > hunt->lead.radius || apart >= nearest) continue;
        bool newer = knows_more_than_hunt(threat, hunt);
        if (hunt->members ? newer && apart > HUNT_SAME_LEAD : !threat || newer || hunt->serial == last) continue;
        if (isinf(pki_inquire_walk(inquiry, lead->own_position, hunt->lead.own_position, NULL))) continue;
        best = hunt;
        nearest = apart;
    }
    return best;
}

Hunt *pki_hunt_join(Inquiry *inquiry, uint32_t agent, const Lead *lead, uint64_t last) {
    pk_world *world = inquiry->run.world;
    Tactics *tactics = world->tactics;
    const Agent *body = &world->agents.at[agent];
    inquiry->work += tactics->hunts.count / HUNTS_PER_WORK;
    Hunt *hunt = hunt_to_join(inquiry, agent, lead, last);
    if (inquiry->awaited) return NULL;
    if (!hunt) {
        Hunt begun = {tactics->settings.hunts_begun + 1, world->clock.now, 0, *lead, body->team};
        if (!ARRAY_PUSH(&world->allocator, tactics->hunts, begun)) {
            world->lost_memory = true;
            return NULL;
        }
        tactics->settings.hunts_begun++;
        hunt = &tactics->hunts.at[tactics->hunts.count - 1];
    } else if (knows_more_than_hunt(pki_threat(world, agent), hunt)) {
        hunt->began = world->clock.now;
        for (uint32_t i = 0; i < hunt->map.count; i++)
            pki_walk_nodes(world, &hunt->map)[i].marks &= (uint8_t) ~(HUNT_EMPTY | HUNT_VISITED | HUNT_LOST);
    }
    hunt->members++;
    return hunt;
}

void pki_hunt_leave(const pk_world *world, Hunt *hunt) {
    hunt->members--;
    hunt->left_at = world->clock.now;
}

/* If the target was lost where the founder cannot follow, as beyond a locked door, the map starts as near as it can
 * get. False while an answer is awaited. */
static bool find_hunt_start(Inquiry *inquiry, const Hunt *hunt, Vec3 *start) {
    Vec3 founder = hunt->lead.own_position, centre = hunt->lead.centre;
    if (pki_inquire_ground(inquiry, centre, centre, start) &&
        isfinite(pki_inquire_walk(inquiry, founder, *start, NULL)))
        return true;
    /* The walk towards it is kept short, since finding the nearest point explores all that is within it. */
    float share = hunt->lead.radius / pki_max(v3_distance(founder, centre), pki_max(hunt->lead.radius, 1));
    if (!inquiry->awaited && !pki_inquire_ground(inquiry, founder, v3_lerp(founder, centre, share), start))
        *start = founder;
    return !inquiry->awaited;
}

/* The budget is shared among the searchers, so that when many hunts begin at once each soon has a goal to give. */
void pki_hunt_map(Inquiry *inquiry, Hunt *hunt) {
    float radius = hunt->lead.radius;
    uint32_t share = inquiry->allowance / inquiry->run.world->tactics->tasks[TASK_SEARCH].count;
    uint32_t most_work = inquiry->work + pki_max_u32(share, LEAST_MAPPING_WORK), last;
    Vec3 start;
    if (!hunt->map.count) {
        if (!find_hunt_start(inquiry, hunt, &start)) return;
        pki_walk_map_begin(inquiry->run.world, &hunt->map, start,
                           pki_max(radius / HUNT_CELLS_IN_RADIUS, HUNT_LEAST_SPACING));
    }
    WalkRules rules = {.most_nodes = MOST_HUNT_NODES, .most_cost = radius * HUNT_WALK, .radius = radius};
    hunt->is_mapped = pki_walk_map_grow(inquiry, &hunt->map, &rules, most_work, &last) == WALK_COMPLETE;
}

/* From 0 for a way that runs along `forward`, a unit vector, to 1 for one that runs against it. */
static float backwardness(Vec2 way, Vec2 forward) {
    return (1 - v2_dot(way, forward) / pki_max(v2_length(way), 1e-3f)) / 2;
}

typedef struct HuntGoal {
    Vec3 at;
    Vec3 first_leg; /* where the way to it has got to after HUNT_FIRST_LEG */
} HuntGoal;

/* What counts against a goal for lying near those of mates, or along their ways. Infinity if it is too near. */
static float crowding_cost(HuntGoal goal, const HuntGoal *taken, uint32_t count) {
    float cost = 0;
    for (uint32_t i = 0; i < count; i++) {
        float gap = v3_distance(goal.at, taken[i].at);
        if (gap < LEAST_GOAL_GAP) return INFINITY;
        cost += 2 * pki_max(CROWDED_GOAL_GAP - gap, 0);
        if (v3_distance(goal.first_leg, taken[i].first_leg) < HUNT_FIRST_LEG) cost += SAME_WAY_COST;
    }
    return cost;
}

uint32_t pki_hunt_choose(Inquiry *inquiry, const Hunt *hunt, uint32_t agent, uint32_t near) {
    const Agent *body = &inquiry->run.world->agents.at[agent];
    const WalkNode *nodes = pki_walk_nodes(inquiry->run.world, &hunt->map);
    uint32_t count = hunt->map.count, goal_count = 0, best = PKI_NONE;
    /* For each node: where its way from the start parts from the agent's, and the node that ends its first leg. */
    uint8_t fork[MOST_HUNT_NODES] = {0}, first_leg[MOST_HUNT_NODES] = {0};
    HuntGoal goals[MOST_HUNT_NODES];
    for (uint32_t i = near; i; i = nodes[i].parent) fork[i] = (uint8_t)i;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = nodes[i].parent;
        if (!fork[i]) fork[i] = fork[parent];
        first_leg[i] = nodes[parent].cost < HUNT_FIRST_LEG ? (uint8_t)i : first_leg[parent];
        if (nodes[i].marks & HUNT_TAKEN) goals[goal_count++] = (HuntGoal){nodes[i].at, nodes[first_leg[i]].at};
    }
    inquiry->work += count + count * goal_count / GOAL_TESTS_PER_WORK;

    Vec2 heading = pki_direction(hunt->lead.heading), facing = pki_direction(body->facing);
    float least = INFINITY;
    uint32_t best_checks = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const WalkNode *node = &nodes[i];
        /* A node that has been checked less always wins, whatever it costs. */
        uint32_t checks = node->marks & (HUNT_EMPTY | HUNT_VISITED);
        if (node->marks & (HUNT_TAKEN | HUNT_LOST) || checks > best_checks) continue;
        /* The straight line is too short through a wall, and the way by the fork too long across a room. */
        float straight = v3_distance(body->position, node->at);
        float walk = (straight + node->cost + nodes[near].cost - 2 * nodes[fork[i]].cost) / 2;
        float cost = walk + node->cost / 2 + 3 * pki_max(SHORT_LEG - straight, 0) +
                     BACKWARDS_COST * backwardness(v3_plan(v3_sub(nodes[first_leg[i]].at, nodes[0].at)), heading) +
                     ABOUT_TURN_COST * backwardness(v3_plan(v3_sub(node->at, body->position)), facing) +
                     crowding_cost((HuntGoal){node->at, nodes[first_leg[i]].at}, goals, goal_count);
        if (!(cost < (checks == best_checks ? least : INFINITY))) continue;
        least = cost;
        best = i;
        best_checks = checks;
    }
    return best;
}

void pki_hunts_sweep(pk_world *world) {
    Tactics *tactics = world->tactics;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tactics->hunts.count; i++) {
        Hunt *hunt = &tactics->hunts.at[i];
        if (!hunt->members && !(hunt->team && world->clock.now <= hunt->left_at + HUNT_MEMORY))
            pki_walk_map_release(world, &hunt->map);
        else if (kept++ != i)
            tactics->hunts.at[kept - 1] = *hunt;
    }
    tactics->hunts.count = kept;
}

static bool is_sound_hunt(const pk_world *world, const Hunt *hunt, uint64_t serial_before) {
    for (uint32_t i = 1; i < hunt->map.count; i++)
        if (pki_walk_nodes(world, &hunt->map)[i].parent >= i) return false;
    return hunt->serial > serial_before && hunt->serial <= world->tactics->settings.hunts_begun &&
           hunt->map.count <= MOST_HUNT_NODES && hunt->lead.radius >= 0 && hunt->lead.radius <= PK_MAX_COORDINATE;
}

void pki_hunts_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(Hunt, serial, UINT64),
                                      PK_FIELD(Hunt, began, INT64),
                                      PK_FIELD(Hunt, left_at, INT64),
                                      PK_FIELD(Hunt, lead.centre, POSITION),
                                      PK_FIELD(Hunt, lead.radius, FLOAT),
                                      PK_FIELD(Hunt, lead.heading, FLOAT),
                                      PK_FIELD(Hunt, lead.own_position, POSITION),
                                      PK_FIELD(Hunt, team, NAME),
                                      PK_FIELD(Hunt, is_mapped, BOOL),
                                      WALK_MAP_FIELDS(Hunt)};
    static const pk_table table = PK_TABLE(Hunt, fields);
    Tactics *tactics = world->tactics;
    pki_archive_array(archive, "hunts", &table, &tactics->hunts.raw);
    for (uint32_t i = 0; i < tactics->hunts.count; i++) {
        Hunt *hunt = &tactics->hunts.at[i];
        if (!pki_archive_check(archive, pki_archive_enter(archive, "hunt"), "a search")) return;
        pki_walk_map_archive(world, archive, &hunt->map);
        pki_archive_leave(archive);
        if (pki_archive_loading(archive) && !pki_archive_failed(archive))
            pki_archive_check(archive, is_sound_hunt(world, hunt, i ? hunt[-1].serial : 0), "a search");
    }
}
