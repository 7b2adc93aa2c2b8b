/* One step of a game, and whether it is won or lost. */
#include "game.h"

#define PICK_UP_RANGE 0.9f
#define EXIT_RANGE 1.2f
#define VERTICAL_REACH 1.8f

/* Within `range` seen from above, and not on another storey. */
static bool is_at(pk_vec3 position, pk_vec3 place, float range) {
    return plan_distance(position, place) < range && !(fabsf(position.y - place.y) > VERTICAL_REACH);
}

static bool has_caught(const Game *game, const pk_body *body, pk_vec3 player) {
    pk_link threat;
    return is_at(body->position, player, game->rules.caught_within) &&
           pk_agent_get_threat(game->world, body->agent, &threat, sizeof threat) == PK_OK &&
           threat.target.bits == game->player.bits && threat.awareness == PK_AWARENESS_HIGH &&
           pk_world_get_time(game->world) - threat.sensed_at < 0.5 && threat.sense != PK_SENSE_REPORT &&
           player_can_touch(game, body->position);
}

static uint32_t judge(const Game *game) {
    const Rules *rules = &game->rules;
    pk_agent_info player;
    if (!game_get_player(game, &player)) return KILLED;
    for (uint32_t i = 0; i < game->bodies.count; i++)
        if (has_caught(game, &game->bodies.at[i], player.position)) return CAUGHT;

    Progress *progress = game_progress(game);
    if (!progress->has_prize && is_at(player.position, rules->prize, PICK_UP_RANGE)) {
        progress->has_prize = true;
        game_post(game, "prize", "", rules->prize);
    }
    bool wants_prize = !isnan(rules->prize.x), wants_exit = !isnan(rules->exit.x);
    if (wants_prize && !progress->has_prize) return PLAYING;
    if (wants_exit) return is_at(player.position, rules->exit, EXIT_RANGE) ? ESCAPED : PLAYING;
    return wants_prize || pk_sandbox_get_winner(game->sandbox) ? VICTORIOUS : PLAYING;
}

pk_status game_step(Game *game, const Controls *controls, pk_error *error) {
    static const char *const endings[] = {"", "escaped", "victorious", "caught", "killed"};
    bool playing = game_progress(game)->outcome == PLAYING;
    player_act(game, playing ? controls : &(Controls){.aim = controls->aim});
    pk_status status = pk_sandbox_step(game->sandbox, error);
    LIST_FETCH(game->bodies, pk_sandbox_get_bodies, game->sandbox);

    uint32_t outcome = playing ? judge(game) : PLAYING;
    if (outcome != PLAYING) {
        game_progress(game)->outcome = outcome;
        game_progress(game)->ended_at = pk_world_get_time(game->world);
        game_post(game, outcome < CAUGHT ? "won" : "lost", endings[outcome], (pk_vec3){0});
    }
    return status;
}
