/* Starting a game, its step, and how it ends. */
#include "game.h"

#define PICK_UP_RANGE 0.9f
#define EXIT_RANGE 1.2f

static const pk_field progress_fields[] = {
    PK_FIELD(Progress, ended_at, NUMBER),   PK_FIELD(Progress, thrown_at, NUMBER),
    PK_FIELD(Progress, lands_at, NUMBER),   PK_FIELD(Progress, stone_from, POSITION),
    PK_FIELD(Progress, stone_to, POSITION), PK_FIELD(Progress, outcome, UINT32),
    PK_FIELD(Progress, has_prize, BOOL),    PK_FIELD(Progress, stone_flies, BOOL),
};
static const pk_table progress_table = PK_TABLE(Progress, progress_fields);

static pk_status declare(void *unused, pk_world *world) {
    (void)unused;
    pk_world_enable_event(world, PK_EVENT_SOUND, true);
    return pk_world_register_records(world, &progress_table);
}

static void stop(Game *game) {
    pk_recorder_destroy(game->recorder);
    pk_sandbox_destroy(game->sandbox);
    game->recorder = NULL;
    game->sandbox = NULL;
}

pk_status game_restart(Game *game, pk_error *error) {
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.declare = declare;
    pk_sandbox *sandbox;
    pk_status status = scenario_start(&game->scenario, &def, &sandbox, error);
    if (status != PK_OK) return status;
    stop(game);
    game->sandbox = sandbox;
    game->world = pk_sandbox_get_world(sandbox);
    LIST_FETCH(game->doors, pk_level_get_doors, game->scenario.level);
    LIST_FETCH(game->lamps, pk_level_get_lights, game->scenario.level);
    game_refresh(game);

    pk_recorder_def ring;
    pk_recorder_def_init(&ring, sizeof ring);
    ring.ring_seconds = RECORDED_SECONDS;
    return pk_recorder_create(game->world, &ring, &game->recorder, error);
}

void game_close(Game *game) {
    stop(game);
    scenario_close(&game->scenario);
    pk_files_destroy(game->refused);
    buffer_free(&game->problems);
    free(game->path);
    free(game->doors.at);
    free(game->lamps.at);
    free(game->bodies.at);
    *game = (Game){0};
}

void game_refresh(Game *game) {
    void *progress;
    if (pk_world_resize_records(game->world, progress_table.name, 1, &progress) != PK_OK) abort();
    game->player = pk_sandbox_find_agent(game->sandbox, "player");
    /* A scenario may have given the player a brain, to run without a person. */
    pk_agent_set_tree(game->world, game->player, NULL);
    LIST_FETCH(game->bodies, pk_sandbox_get_bodies, game->sandbox);
}

Progress *game_progress(const Game *game) {
    void *progress = NULL;
    uint32_t count;
    pk_world_get_records(game->world, progress_table.name, &progress, &count);
    return progress;
}

bool game_get_player(const Game *game, pk_agent_info *out) {
    return pk_agent_exists(game->world, game->player) &&
           pk_agent_get_info(game->world, game->player, out, sizeof *out) == PK_OK;
}

bool game_get_squad(const Game *game, pk_squad_info *out) {
    pk_agent_info player;
    return game_get_player(game, &player) && player.squad.bits &&
           pk_squad_get_info(game->world, player.squad, out, sizeof *out) == PK_OK &&
           out->leader.bits == game->player.bits;
}

void game_post(const Game *game, const char *name, const char *text, pk_vec3 position) {
    pk_event event = {.kind = PK_EVENT_GAME, .agent = game->player, .position = position, .name = name, .text = text};
    if (!pk_agent_exists(game->world, game->player)) event.agent.bits = 0;
    pk_world_post_event(game->world, &event, sizeof event);
}

static bool has_caught(const Game *game, const pk_body *body, pk_vec3 player) {
    pk_link threat;
    return plan_distance(body->position, player) < game->rules.caught_within &&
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
    if (!progress->has_prize && plan_distance(player.position, rules->prize) < PICK_UP_RANGE) {
        progress->has_prize = true;
        game_post(game, "prize", "", rules->prize);
    }
    bool wants_prize = !isnan(rules->prize.x), wants_exit = !isnan(rules->exit.x);
    if (wants_prize && !progress->has_prize) return PLAYING;
    if (wants_exit) return plan_distance(player.position, rules->exit) < EXIT_RANGE ? ESCAPED : PLAYING;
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
