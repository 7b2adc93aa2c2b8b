/* A soldier whose behaviour is a C function that reads top to bottom, and is saved in the middle of it. */
#include "picket/picket.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Soldier {
    int shots;
    bool in_danger;
} Soldier;

static Soldier *soldier_of(const pk_context *context) {
    return (Soldier *)pk_world_get_user(context->world) + context->agent_user;
}

static void fire_weapon(const pk_context *context) {
    soldier_of(context)->shots++;
    printf("%.2f  bang\n", context->time);
}

static pk_result fight(pk_context *context) {
    PK_BEGIN(context);
    PK_WAIT(aiming, 1);
    /* A second has passed. */
    fire_weapon(context);
    if (soldier_of(context)->in_danger)
        PK_DO(fleeing, "flee", pk_value_number(3));
    else
        PK_DO(advancing, "move_to", pk_value_position((pk_vec3){0, 0, -3}));
    PK_END();
}

/* A sequence that another one yields, with an argument and a local that outlasts its own yields. */
typedef struct FleeArgs {
    int32_t dashes;
} FleeArgs;

typedef struct FleeLocals {
    int32_t dash;
} FleeLocals;

static pk_result flee(pk_context *context) {
    const FleeArgs *args = context->args;
    FleeLocals *locals = context->state;
    PK_BEGIN(context);
    for (locals->dash = 1; locals->dash <= args->dashes; locals->dash++) {
        printf("%.2f  dash %d\n", context->time, locals->dash);
        PK_TRY(dashing, "move_to", pk_value_position((pk_vec3){locals->dash % 2, 0, 2 * locals->dash}));
        if (!pk_sequence_succeeded(context)) PK_WAIT(cowering, 2);
    }
    PK_END();
}

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : pk_status_text(status));
    exit(1);
}

static void register_sequences(pk_world *world) {
    static const pk_field arg_fields[] = {PK_FIELD(FleeArgs, dashes, INT32)};
    static const pk_field local_fields[] = {PK_FIELD(FleeLocals, dash, INT32)};
    static const pk_table args = PK_TABLE(FleeArgs, arg_fields), locals = PK_TABLE(FleeLocals, local_fields);
    pk_node_def def;
    pk_node_def_init(&def, sizeof def);
    def.name = "fight";
    def.update = fight;
    check(world, pk_world_register_node(world, &def));
    def.name = "flee";
    def.update = flee;
    def.args = &args;
    def.state = &locals;
    check(world, pk_world_register_node(world, &def));
}

static pk_world *make_world(Soldier *soldiers) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.user = soldiers;
    pk_world *world;
    check(NULL, pk_world_create(&def, &world, NULL));
    register_sequences(world);
    pk_assets *assets = pk_assets_create(NULL);
    pk_assets_define(assets, "trees", "soldier", pk_node_leaf(assets, "fight", NULL));
    check(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);
    return world;
}

static void run_until(pk_world *world, double time) {
    while (pk_world_get_time(world) < time) check(world, pk_world_step(world, 1.0 / 60));
}

int main(void) {
    Soldier soldier = {0};
    pk_world *world = make_world(&soldier);
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    pk_agent_id agent;
    check(world, pk_agent_create(world, &def, &agent));
    check(world, pk_agent_set_tree(world, agent, "soldier"));
    run_until(world, 2.5);
    soldier.in_danger = true;
    run_until(world, 5);

    static char save[16384];
    size_t size;
    check(world, pk_world_save(world, save, sizeof save, &size));
    pk_world_destroy(world);
    world = make_world(&soldier);
    check(world, pk_world_load(world, save, size));
    printf("%.2f  saved, and loaded into a new world\n", pk_world_get_time(world));
    run_until(world, 6.5);

    pk_pose pose;
    check(world, pk_agent_get_pose(world, agent, &pose, sizeof pose));
    printf("%d shots fired; the soldier is at z = %.1f\n", soldier.shots, pose.position.z);
    pk_world_destroy(world);
    return soldier.shots == 2 && pose.position.z > 5.5f ? 0 : 1;
}
