/* A tree and a utility set built in C, with a board that is a struct, a decorator, and an action that the game
 * performs when it gets a command. */
#include "picket/picket.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Needs {
    float hunger, fatigue;
    bool alarm;
} Needs;

static pk_result eat(pk_context *context) {
    Needs *needs = pk_context_get_board(context, "needs");
    needs->hunger -= (float)context->dt;
    return needs->hunger > 0 ? PK_RUNNING : PK_SUCCESS;
}

static void stop_eating(pk_context *context, pk_result reason) {
    printf("%.2f  puts the spoon down (%s)\n", context->time, pk_result_text(reason));
}

/* A decorator that runs its child again and again, until it fails. */
static pk_result until_failure(pk_context *context) {
    return pk_child_tick(context, 0) == PK_FAILURE ? PK_SUCCESS : PK_RUNNING;
}

typedef struct PlayArgs {
    pk_name clip;
} PlayArgs;

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : pk_status_text(status));
    exit(1);
}

static void register_game(pk_world *world) {
    static const pk_field need_fields[] = {PK_FIELD_WITH(Needs, hunger, FLOAT, "0.9", 0, "From 0 to 1."),
                                           PK_FIELD_WITH(Needs, fatigue, FLOAT, "0.3", 0, "From 0 to 1."),
                                           PK_FIELD(Needs, alarm, BOOL)};
    static const pk_table needs = PK_TABLE(Needs, need_fields);
    pk_board_def board;
    pk_board_def_init(&board, sizeof board);
    board.name = "needs";
    board.table = &needs;
    check(world, pk_world_register_board(world, &board));

    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "eat";
    action.update = eat;
    action.stop = stop_eating;
    check(world, pk_world_register_action(world, &action));

    /* With no callbacks, it comes out as a command. */
    static const pk_field play_fields[] = {PK_FIELD(PlayArgs, clip, NAME)};
    static const pk_table play_args = PK_TABLE(PlayArgs, play_fields);
    pk_action_def_init(&action, sizeof action);
    action.name = "play";
    action.args = &play_args;
    check(world, pk_world_register_action(world, &action));

    pk_node_def node;
    pk_node_def_init(&node, sizeof node);
    node.kind = PK_NODE_DECORATOR;
    node.name = "until_failure";
    node.update = until_failure;
    check(world, pk_world_register_node(world, &node));
}

static void build_brain(pk_assets *a) {
    static const float starving[] = {0, 0, 0.5f, 0.6f, 1, 1};
    pk_item meal = pk_utility_action(a, "meal", 1, pk_node_leaf(a, "eat", NULL));
    pk_item nap = pk_utility_action(a, "nap", 1, pk_node_leaf(a, "play", "sleep"));
    pk_utility_consider(a, meal, "needs.hunger", starving, 3);
    pk_utility_consider(a, nap, "needs.fatigue", NULL, 0);
    pk_assets_define(a, "utility", "off_duty", pk_utility_set(a, PK_ITEMS(meal, nap)));

    pk_item stand_to = PK_SEQUENCE(a, pk_node_leaf(a, "play", "salute"), pk_node_set(a, "needs.alarm", "false"));
    pk_item relax = pk_node_wrap(a, "until_failure", NULL, pk_node_leaf(a, "utility", "off_duty"));
    pk_assets_define(a, "trees", "recruit",
                     PK_SELECTOR(a, pk_node_when(a, "needs.alarm", stand_to), pk_node_when(a, NULL, relax)));
}

/* Returns how many salutes it played. This game's salute is over at once, and its sleep goes on for ever. */
static int obey_commands(pk_world *world) {
    int salutes = 0;
    for (pk_command command; pk_world_poll_commands(world, &command, 1, sizeof command);) {
        if (command.kind == PK_COMMAND_CANCEL) printf("      the game stops its clip\n");
        if (command.kind != PK_COMMAND_START) continue;
        const char *clip = pk_name_get_text(world, ((const PlayArgs *)command.args)->clip);
        printf("      the game plays '%s'\n", clip);
        if (strcmp(clip, "salute") != 0) continue;
        check(world, pk_world_finish_command(world, command.ticket, PK_SUCCESS));
        salutes++;
    }
    return salutes;
}

static void print_scores(const pk_world *world, pk_agent_id agent) {
    pk_score scores[2];
    uint32_t count;
    check(world, pk_agent_get_scores(world, agent, scores, PK_COUNT(scores), sizeof *scores, &count));
    for (uint32_t i = 0; i < count && i < PK_COUNT(scores); i++)
        printf("%s scores %.2f%s\n", scores[i].action, scores[i].score,
               scores[i].flags & PK_SCORE_RUNNING ? ", and runs" : "");
}

int main(void) {
    pk_world *world;
    check(NULL, pk_world_create(NULL, &world, NULL));
    register_game(world);
    pk_assets *assets = pk_assets_create(NULL);
    build_brain(assets);
    check(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);

    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    pk_agent_id recruit;
    check(world, pk_agent_create(world, &def, &recruit));
    check(world, pk_agent_set_tree(world, recruit, "recruit"));
    int salutes = 0;
    for (int step = 0; step < 120; step++) {
        if (step == 60) check(world, pk_agent_set_number(world, recruit, "needs.alarm", 1));
        check(world, pk_world_step(world, 1.0 / 60));
        salutes += obey_commands(world);
    }
    print_scores(world, recruit);
    pk_brain_info brain;
    check(world, pk_agent_get_brain(world, recruit, &brain, sizeof brain));
    bool as_expected = salutes == 1 && !strcmp(brain.action, "play");
    pk_world_destroy(world);
    return as_expected ? 0 : 1;
}
