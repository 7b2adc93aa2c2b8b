/* What in the level stops a walker or a ray. */
#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>

/* The limit of reach above a floor, in metres. */
#define REACH 2

static void say_named(Account *account, const char *kind, const char *name) {
    SAY(account, "%s %s%s%s", *name ? "the" : *kind == 'o' ? "an" : "a", kind, *name ? " " : "", name);
}

static void say_the_obstacle(Account *account, pk_obstacle_id id) {
    pk_obstacle_info obstacle = {.name = ""};
    pk_obstacle_get_info(account->world, id, &obstacle, sizeof obstacle);
    put_text(account, "obstacle", obstacle.name);
    say_named(account, "obstacle", obstacle.name);
}

bool say_obstacle_at(Account *account, pk_vec3 point) {
    for (int i = 0; i < 3 && !isnan(point.x); i++) {
        pk_vec3 arm = {i == 0 ? 0.01f : 0, i == 1 ? 0.01f : 0, i == 2 ? 0.01f : 0};
        pk_vec3 from = {point.x - arm.x, point.y - arm.y, point.z - arm.z},
                to = {point.x + arm.x, point.y + arm.y, point.z + arm.z};
        pk_ray_hit hits[2] = {0};
        pk_world_cast_ray(account->world, &from, &to, &hits[0], sizeof *hits);
        pk_world_cast_ray(account->world, &to, &from, &hits[1], sizeof *hits);
        if (!hits[0].obstacle.bits && !hits[1].obstacle.bits) continue;
        say_the_obstacle(account, hits[0].obstacle.bits ? hits[0].obstacle : hits[1].obstacle);
        return true;
    }
    return false;
}

static void say_stopping_door(Account *account, uint32_t index) {
    FETCH_LIST(pk_door_def, doors, count, pk_level_get_doors, pk_world_get_level(account->world));
    bool locked = pk_door_is_locked(account->world, index);
    put_text(account, "door", doors[index].name);
    put_flag(account, "locked", locked);
    say_named(account, locked ? "locked door" : "closed door", doors[index].name);
    SAY(account, "%s.", locked ? ", which takes a key and `opens_doors`" : ", since it has no `opens_doors`");
    free(doors);
}

/* Names the nearest connection that is switched off, or is for some types only. */
static void say_closed_connection(Account *account, pk_vec3 at) {
    FETCH_LIST(pk_connection_def, ways, count, pk_level_get_connections, pk_world_get_level(account->world));
    uint32_t nearest = count;
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float distance = hypotf(ways[i].from.x - at.x, ways[i].from.z - at.z);
        if ((pk_connection_is_on(account->world, i) && !ways[i].type_count) || distance >= least) continue;
        least = distance;
        nearest = i;
    }
    if (nearest < count) {
        put_text(account, "connection", ways[nearest].name);
        SAY(account, " Note that ");
        say_named(account, "connection", ways[nearest].name);
        SAY(account, " is %s.", pk_connection_is_on(account->world, nearest) ? "for some types only" : "switched off");
    }
    free(ways);
}

void say_what_stops_the_walk(Account *account, pk_vec3 goal) {
    /* Finding a path uses the world's scratch memory, and changes nothing. */
    pk_world *world = (pk_world *)account->world;
    pk_agent_info self;
    pk_path path, slim;
    if (pk_agent_get_info(world, account->agent, &self, sizeof self) != PK_OK ||
        pk_path_find_for(world, self.type, &self.position, &goal, &path, sizeof path, NULL, 0, 0) != PK_OK ||
        path.result != PK_ANSWER_PARTIAL)
        return;
    pk_vec3 floor = goal;
    pk_navmesh_nearest(world, &goal, NULL, &floor);
    if (path.door >= 0) {
        SAY(account, " Its way ends at ");
        say_stopping_door(account, (uint32_t)path.door);
    } else if (path.obstacle.bits) {
        SAY(account, " Its way ends at ");
        say_the_obstacle(account, path.obstacle);
        SAY(account, ".");
    } else if (goal.y - floor.y > REACH) {
        SAY(account, " The goal is %.1f m above the floor, and it reaches %d m.", goal.y - floor.y, REACH);
    } else if (pk_path_find(world, &self.position, &goal, &slim, sizeof slim, NULL, 0, 0) == PK_OK &&
               slim.result == PK_ANSWER_FOUND) {
        put_flag(account, "too_wide", true);
        SAY(account, " Every way is too narrow for its radius of %g m.", self.radius);
    } else {
        say_closed_connection(account, self.position);
    }
}
