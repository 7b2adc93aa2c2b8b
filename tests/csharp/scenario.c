/* Plays scenario.yaml in Unity's axes and prints the hash of every step. ScenarioTests.cs makes the same calls. */
#include <picket/picket.h>
#include <picket/text.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static pk_world *world;

static void check(pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s: %s\n", pk_status_text(status), pk_world_get_error(world));
    exit(1);
}

static double tiredness(pk_context *context) {
    return pk_context_random(context) * 0.6;
}

typedef struct WhistleArgs {
    double range;
} WhistleArgs;

static pk_result whistle(pk_context *context) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = context->agent;
    sound.range = (float)((const WhistleArgs *)context->args)->range;
    check(pk_world_make_sound(world, &sound, NULL));
    return PK_SUCCESS;
}

static void register_game(void) {
    pk_input_def input;
    pk_input_def_init(&input, sizeof input);
    input.name = "tiredness";
    input.number = tiredness;
    check(pk_world_register_input(world, &input));

    static const pk_field fields[] = {PK_FIELD(WhistleArgs, range, NUMBER)};
    static const pk_table table = PK_TABLE(WhistleArgs, fields);
    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "whistle";
    action.update = whistle;
    action.args = &table;
    check(pk_world_register_action(world, &action));
}

static void spawn(void) {
    pk_agent_def guard;
    pk_agent_def_init(&guard, sizeof guard);
    guard.type = "guard";
    guard.position = (pk_vec3){15, 0, -3.5f};
    guard.facing = 270;
    pk_agent_id agent;
    check(pk_agent_create(world, &guard, &agent));

    const pk_roster_entry roster[] = {{"marcher", 4}};
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.formation = "wedge";
    def.team = "blue";
    def.roster = roster;
    def.roster_count = PK_COUNT(roster);
    def.position = (pk_vec3){5, 0, -3.5f};
    def.facing = 90;
    pk_squad_id squad;
    check(pk_squad_create(world, &def, &squad));
    check(pk_squad_move_to(world, squad, &(pk_vec3){16, 0, -6}));
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    pk_assets *assets = pk_assets_create(NULL);
    check(pk_text_load(assets, argv[1]));
    pk_level *level;
    check(pk_level_read(assets, NULL, NULL, &level, NULL));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNITY);
    def.level = level;
    def.seed = 7;
    check(pk_world_create(&def, &world, NULL));
    register_game();
    check(pk_world_set_assets(world, assets));
    spawn();
    for (int step = 0; step < 600; step++) {
        check(pk_world_step(world, 1.0 / 60));
        printf("%016" PRIx64 "\n", pk_world_hash(world));
    }
    pk_world_destroy(world);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    return 0;
}
