/* What the player's controls do to the world. */
#include "game.h"

#include <string.h>

#define REACH 1.6f
/* Above a low wall and below a lintel. */
#define HAND_HEIGHT 1.4f
#define STONE_SPEED 12.0f
#define CORNER_GRACE 0.5f

/* How far the player's hand, or a stone, gets towards a place. */
static float clear_distance(const Game *game, pk_vec3 from, pk_vec3 to) {
    pk_ray_hit hit = {.fraction = 1};
    from.y += HAND_HEIGHT;
    to.y = from.y;
    pk_world_cast_ray(game->world, &from, &to, &hit, sizeof hit);
    return plan_distance(from, to) * hit.fraction;
}

bool player_can_touch(const Game *game, pk_vec3 place) {
    pk_agent_info player;
    return game_get_player(game, &player) && fabsf(place.y - player.position.y) < REACH &&
           clear_distance(game, player.position, place) > plan_distance(player.position, place) - 0.1f;
}

static pk_vec3 nearest_on_door(const pk_door_def *door, pk_vec3 point) {
    return plan_nearest_on_segment(door->from, door->to, point);
}

Usable player_find_usable(const Game *game) {
    Usable best = {USABLE_NONE};
    pk_agent_info player;
    if (!(game->rules.abilities & CAN_USE) || !game_get_player(game, &player)) return best;
    float nearest = REACH;
    for (uint32_t i = 0; i < game->doors.count + game->lamps.count; i++) {
        uint32_t lamp = i - game->doors.count;
        Usable usable = i < game->doors.count
                            ? (Usable){USABLE_DOOR, i, nearest_on_door(&game->doors.at[i], player.position)}
                            : (Usable){USABLE_LAMP, lamp, game->lamps.at[lamp].at};
        float distance = plan_distance(player.position, usable.position);
        pk_vec3 foot = usable.position;
        if (distance >= nearest) continue;
        pk_level_get_floor(game->scenario.level, &usable.position, &foot);
        if (!player_can_touch(game, foot)) continue;
        nearest = distance;
        best = usable;
    }
    return best;
}

static void make_noise(const Game *game, pk_agent_id maker, pk_vec3 at, float range, const char *tag) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = maker;
    sound.position = at;
    sound.range = range;
    sound.tag = tag;
    if (range > 0) pk_world_make_sound(game->world, &sound, NULL);
}

static bool is_doorway_empty(const Game *game, const pk_door_def *door) {
    for (const pk_body *body = game->bodies.at; body < game->bodies.at + game->bodies.count; body++)
        if (plan_distance(body->position, nearest_on_door(door, body->position)) < body->radius * 0.75f) return false;
    return true;
}

static void use(const Game *game) {
    Usable usable = player_find_usable(game);
    if (usable.kind == USABLE_NONE) return;
    const char *name = usable.kind == USABLE_DOOR ? "door" : "lamp";
    if (usable.kind == USABLE_DOOR) {
        bool open = !pk_door_is_open(game->world, usable.index);
        if (!open && !is_doorway_empty(game, &game->doors.at[usable.index])) return;
        pk_door_set_open(game->world, usable.index, open);
        game_post(game, name, open ? "open" : "closed", usable.position);
    } else {
        bool on = !pk_light_is_on(game->world, usable.index);
        pk_light_set_on(game->world, usable.index, on);
        game_post(game, name, on ? "on" : "off", usable.position);
    }
    make_noise(game, game->player, usable.position, game->rules.use_noise, name);
}

pk_vec3 player_find_landing(const Game *game, pk_vec3 aim) {
    pk_agent_info player;
    if (!game_get_player(game, &player)) return aim;
    pk_vec3 way = plan_way(player.position, aim);
    pk_vec3 end = plan_add(player.position, plan_resize(way, fminf(plan_length(way), game->rules.stone_range)));
    float clear = clear_distance(game, player.position, end);
    if (clear < plan_distance(player.position, end) - 0.01f)
        end = plan_add(player.position, plan_resize(way, fmaxf(clear - 0.3f, 0)));
    /* It rolls off whatever cannot be stood on. */
    pk_navmesh_nearest(game->world, &end, NULL, &end);
    return end;
}

static void throw_stone(const Game *game, pk_vec3 from, pk_vec3 aim) {
    Progress *progress = game_progress(game);
    if (progress->stone_flies) return;
    progress->stone_flies = true;
    progress->stone_from = from;
    progress->stone_to = player_find_landing(game, aim);
    progress->thrown_at = pk_world_get_time(game->world);
    progress->lands_at = progress->thrown_at + 0.2 + plan_distance(from, progress->stone_to) / STONE_SPEED;
    game_post(game, "throw", "", progress->stone_to);
}

/* The sound has no maker, so it tells those who hear it nothing about the player. */
static void land_stone(const Game *game) {
    Progress *progress = game_progress(game);
    if (!progress->stone_flies || pk_world_get_time(game->world) < progress->lands_at) return;
    progress->stone_flies = false;
    make_noise(game, (pk_agent_id){0}, progress->stone_to, game->rules.stone_noise, "stone");
}

static void command_squad(const Game *game, const Controls *controls, pk_vec3 aim) {
    const Rules *rules = &game->rules;
    pk_squad_info squad;
    if (!game_get_squad(game, &squad)) return;
    if (controls->order_fire) {
        pk_squad_fire_at(game->world, squad.id, &aim, SUPPORT_FIRE_SECONDS);
        game_post(game, "order_fire", "", aim);
    }
    if (controls->next_formation && rules->formation_count) {
        uint32_t next = 0;
        for (uint32_t i = 0; i + 1 < rules->formation_count; i++)
            if (strcmp(rules->formations[i], squad.formation) == 0) next = i + 1;
        pk_squad_set_formation(game->world, squad.id, rules->formations[next]);
        game_post(game, "formation", rules->formations[next], squad.anchor);
    }
}

static bool can_walk(const Game *game, pk_vec3 from, pk_vec3 way, pk_walk *walk) {
    pk_vec3 to = plan_add(from, way);
    return pk_navmesh_walk_ray(game->world, &from, &to, walk, sizeof *walk) == PK_OK && walk->result == PK_ANSWER_CLEAR;
}

/* Keys give only eight directions, so a player who walks straight into the very edge of a doorway is let round it. */
static pk_vec3 round_corner(const Game *game, pk_vec3 from, pk_vec3 move) {
    pk_vec3 ahead = plan_resize(move, 1);
    pk_walk walk = {0};
    if (can_walk(game, from, plan_resize(ahead, 0.1f), &walk) ||
        walk.normal.x * ahead.x + walk.normal.z * ahead.z > -0.9f)
        return move;
    for (int side = -1; side <= 1; side += 2) {
        pk_vec3 aside = {-ahead.z * (float)side, 0, ahead.x * (float)side};
        if (can_walk(game, from, plan_resize(aside, CORNER_GRACE), &walk) &&
            can_walk(game, walk.end, plan_resize(ahead, CORNER_GRACE), &walk))
            return plan_add(ahead, aside);
    }
    return move;
}

void player_act(Game *game, const Controls *controls) {
    const Rules *rules = &game->rules;
    land_stone(game);
    pk_agent_info player;
    if (!game_get_player(game, &player)) return;

    bool runs = controls->run && rules->abilities & CAN_RUN, armed = rules->abilities & CAN_SHOOT;
    bool crouches = controls->crouch && rules->abilities & CAN_CROUCH && !runs;
    float pace = runs ? rules->run_pace : crouches ? rules->crouch_pace : 1;
    pk_vec3 velocity = plan_resize(round_corner(game, player.position, controls->move), player.speed * pace);
    pk_vec3 aim = {controls->aim.x, player.position.y, controls->aim.z};
    pk_agent_set_crouched(game->world, game->player, crouches);
    pk_sandbox_drive(game->sandbox, game->player, &velocity, armed ? &aim : NULL);

    if (controls->shoot && armed) pk_sandbox_shoot(game->sandbox, game->player, &aim);
    if (controls->throw_stone && rules->abilities & CAN_THROW) throw_stone(game, player.position, aim);
    if (controls->use) use(game);
    command_squad(game, controls, aim);
}
