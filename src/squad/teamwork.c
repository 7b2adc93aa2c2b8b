#include "squad/teamwork.h"

#include "decide/decide.h"
#include "move/move.h"
#include "query/sight.h"
#include "sense/senses.h"
#include "squad/squads.h"

#define TEAMWORK_SHOT_HEIGHT 1.2f
/* A shot keeps this far from a friend's body, since both may be moving. */
#define TEAMWORK_SHOT_MARGIN 0.2f
/* Friends are looked for this far to each side of a shot, which allows for the widest. */
#define TEAMWORK_SHOT_REACH 4.0f
/* A body whose feet are this far above or below a shooter's line is on another floor. */
#define TEAMWORK_FLOOR_GAP 1.5f
/* Positions this near to one another are the same place. */
#define TEAMWORK_SAME_PLACE 2.0f

enum {
    MOST_MATES_AHEAD = 8
};

typedef struct TeamworkLine {
    const pk_world *world;
    uint32_t agent;
    Vec3 from, to;
} TeamworkLine;

bool pki_is_in_line_of_fire(Vec3 shooter, Vec3 target, Vec3 body, float radius) {
    Vec2 way = v3_plan(v3_sub(target, shooter));
    float along = v2_dot(v3_plan(v3_sub(body, shooter)), way), squared = v2_dot(way, way);
    if (along <= 0 || along >= squared) return false;
    Vec3 nearest = v3_lerp(shooter, target, along / squared);
    return v3_plan_distance(nearest, body) < radius + TEAMWORK_SHOT_MARGIN &&
           fabsf(nearest.y - body.y) < TEAMWORK_FLOOR_GAP;
}

static bool friend_blocks_shot(const void *data, uint32_t other) {
    const TeamworkLine *line = data;
    const Agent *body = &line->world->agents.at[other];
    return pki_is_in_line_of_fire(line->from, line->to, body->position, body->radius);
}

/* The host's rays come too late for an expression, so the agent goes by what it sees and by its orders. */
static bool is_believed_exposed(const pk_world *world, uint32_t agent, Vec3 target) {
    const Vec3 *ordered = pki_squad_fire_point(world, agent);
    if (ordered && v3_distance(*ordered, target) < TEAMWORK_SAME_PLACE) return true;
    for (LinkWalk walk = pki_links(world, agent); pki_links_next(&walk);)
        if (walk.link->in_view && v3_distance(walk.link->position, target) < TEAMWORK_SAME_PLACE) return true;
    return false;
}

bool pki_has_clear_shot(const pk_world *world, uint32_t agent, Vec3 target) {
    const Vec3 from = world->agents.at[agent].position;
    const pk_ray ray = {v3_raise(from, TEAMWORK_SHOT_HEIGHT), v3_raise(target, TEAMWORK_SHOT_HEIGHT)};
    uint8_t clear;
    if (!(pki_query_rays(world, &ray, 1, &clear) ? clear : is_believed_exposed(world, agent, target))) return false;
    const FriendFilter filter = {
        {pki_min(from.x, target.x) - TEAMWORK_SHOT_REACH, pki_min(from.z, target.z) - TEAMWORK_SHOT_REACH},
        {pki_max(from.x, target.x) + TEAMWORK_SHOT_REACH, pki_max(from.z, target.z) + TEAMWORK_SHOT_REACH},
        friend_blocks_shot,
        &(TeamworkLine){world, agent, from, target},
        1};
    return !pki_count_friends(world, agent, &filter);
}

/* Of two who are equally near, the lower index is ahead. */
static bool friend_is_ahead(const void *data, uint32_t other) {
    const TeamworkLine *line = data;
    float own = v3_distance(line->from, line->to), its = v3_distance(line->world->agents.at[other].position, line->to);
    if (its > own || (its == own && other > line->agent)) return false;
    Vec3 goal;
    return its < TEAMWORK_SAME_PLACE ||
           (pki_move_destination(line->world, other, &goal) && v3_distance(goal, line->to) < TEAMWORK_SAME_PLACE);
}

uint32_t pki_mates_ahead(const pk_world *world, uint32_t agent, Vec3 position) {
    const Vec3 from = world->agents.at[agent].position;
    const float reach = v3_distance(from, position) + TEAMWORK_SAME_PLACE;
    const FriendFilter filter = {{position.x - reach, position.z - reach},
                                 {position.x + reach, position.z + reach},
                                 friend_is_ahead,
                                 &(TeamworkLine){world, agent, from, position},
                                 MOST_MATES_AHEAD};
    return pki_count_friends(world, agent, &filter);
}
