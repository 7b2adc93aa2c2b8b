#include "players.h"

void open_game(Game *game, const char *path) {
    if (!game_open(game, path)) fail_msg("%s", game->problems.text);
}

void step_game(Game *game, Controls controls) {
    pk_error error;
    if (game_step(game, &controls, &error) != PK_OK) fail_msg("%s", error.message);
}

void play_for(Game *game, Controls controls, double seconds) {
    double end = pk_world_get_time(game->world) + seconds;
    while (!pk_sandbox_has_reached(game->sandbox, end)) step_game(game, controls);
}

pk_vec3 position_of(const Game *game, const char *name) {
    pk_pose pose;
    assert_ok(pk_agent_get_pose(game->world, pk_sandbox_find_agent(game->sandbox, name), &pose, sizeof pose));
    return pose.position;
}

pk_vec3 way_to(const Game *game, pk_vec3 goal) {
    pk_vec3 from = position_of(game, "player");
    pk_path path;
    pk_path_point points[4];
    assert_ok(pk_path_find(game->world, &from, &goal, &path, sizeof path, points, PK_COUNT(points), sizeof *points));
    for (uint32_t i = 1; i < path.point_count && i < PK_COUNT(points); i++)
        if (plan_distance(from, points[i].position) > 0.005f) return plan_resize(plan_way(from, points[i].position), 1);
    return (pk_vec3){0};
}

Controls careless_thief(const Game *game) {
    return (Controls){.move = way_to(game, game_progress(game)->has_prize ? game->rules.exit : game->rules.prize),
                      .run = true};
}

bool is_enemy(const Game *game, pk_agent_id agent) {
    pk_relation relation;
    return agent.bits != game->player.bits &&
           pk_agent_get_relation(game->world, game->player, agent, &relation) == PK_OK &&
           relation == PK_RELATION_HOSTILE;
}

static bool has_line_of_fire(const Game *game, pk_vec3 from, pk_vec3 to) {
    bool clear;
    from.y = to.y = PK_BULLET_HEIGHT;
    assert_ok(pk_world_test_ray(game->world, &from, &to, &clear));
    return clear;
}

Controls commander(const Game *game) {
    pk_vec3 here = position_of(game, "player");
    const pk_body *nearest = NULL, *target = NULL;
    bool is_tended = false;
    for (const pk_body *body = game->bodies.at; body < game->bodies.at + game->bodies.count; body++) {
        float distance = plan_distance(here, body->position);
        is_tended |= body->healing.bits == game->player.bits;
        if (!is_enemy(game, body->agent)) continue;
        if (!nearest || distance < plan_distance(here, nearest->position)) nearest = body;
        /* No further than a person would see on the screen. */
        if (distance < (target ? plan_distance(here, target->position) : 14) &&
            has_line_of_fire(game, here, body->position))
            target = body;
    }
    if (target)
        return (Controls){
            .aim = target->position, .shoot = true, .order_fire = pk_world_get_step_count(game->world) % 30 == 0};
    if (!nearest) return (Controls){.aim = here};
    pk_vec3 way = way_to(game, nearest->position);
    return (Controls){.move = is_tended ? (pk_vec3){0} : way, .aim = plan_add(here, plan_resize(way, 8))};
}
