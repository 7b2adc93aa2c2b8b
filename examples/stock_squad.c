/* A game runs `stock:squad` with its own health and weapons. Its shots are instant, and hit whoever is aimed at. */
#include <picket/picket.h>
#include <picket/text.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s: %s\n", pk_status_text(status), world ? pk_world_get_error(world) : "no world");
    exit(1);
}

static void add_health(pk_world *world, pk_agent_id agent, double change) {
    double health;
    check(world, pk_agent_get_number(world, agent, "health", &health));
    check(world, pk_agent_set_number(world, agent, "health", health + change));
}

typedef struct Order {
    pk_vec3 at;
    pk_agent_id patient;
} Order;

static const pk_field shoot_fields[] = {PK_FIELD_WITH(Order, at, POSITION, "aim", PK_FIELD_LIVE, "The target.")};
static const pk_field heal_fields[] = {PK_FIELD_WITH(Order, patient, AGENT, NULL, PK_FIELD_LIVE, "Whom to heal.")};
static const pk_table shoot_table = PK_TABLE(Order, shoot_fields), heal_table = PK_TABLE(Order, heal_fields);

static pk_result shoot(pk_context *context) {
    pk_link enemy;
    if (pk_agent_get_threat(context->world, context->agent, &enemy, sizeof enemy) == PK_OK && enemy.in_sight)
        add_health(context->world, enemy.target, -20 * context->dt);
    return PK_RUNNING;
}

static pk_result heal(pk_context *context) {
    add_health(context->world, ((const Order *)context->args)->patient, 10 * context->dt);
    return PK_RUNNING;
}

static void aim(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    pk_link enemy;
    if (pk_agent_get_threat(context->world, context->agent, &enemy, sizeof enemy) == PK_OK && enemy.in_sight)
        result->position = enemy.position;
    else
        result->type = PK_TYPE_NONE;
}

/* This game does not track who shot whom, so its supports shield nobody. */
static void aggressor(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context;
    (void)args;
    result->type = PK_TYPE_NONE;
}

static void register_combat(pk_world *world) {
    static const pk_type of_agent[] = {PK_TYPE_AGENT};
    const pk_property_def properties[] = {
        {.name = "health"}, {.name = "max_health", .initial = "200"}, {.name = "shot_interval"}, {.name = "shield"}};
    const pk_action_def actions[] = {{.name = "shoot", .update = shoot, .args = &shoot_table},
                                     {.name = "heal", .update = heal, .args = &heal_table}};
    const pk_input_def inputs[] = {
        {.name = "aim", .read = aim},
        {.name = "aggressor", .read = aggressor, .parameters = of_agent, .parameter_count = 1}};
    for (int i = 0; i < 4; i++) {
        pk_property_def property = properties[i];
        property.size = sizeof property;
        property.type = PK_TYPE_NUMBER;
        check(world, pk_world_register_property(world, &property));
    }
    for (int i = 0; i < 2; i++) {
        pk_action_def action = actions[i];
        pk_input_def input = inputs[i];
        action.size = sizeof action;
        input.size = sizeof input;
        input.type = PK_TYPE_POSITION;
        check(world, pk_world_register_action(world, &action));
        check(world, pk_world_register_input(world, &input));
    }
}

static pk_status load_squad(pk_world *world) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_status status = pk_text_load(assets, "stock:squad");
    if (status == PK_OK) status = pk_world_set_assets(world, assets);
    pk_assets_destroy(assets);
    return status;
}

static pk_agent_id spawn(pk_world *world, const char *type, const char *team, float x) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.team = team;
    def.position.x = x;
    pk_agent_id agent;
    check(world, pk_agent_create(world, &def, &agent));
    return agent;
}

int main(void) {
    pk_world *world;
    check(NULL, pk_world_create(NULL, &world, NULL));
    /* Too early: the error lists all that is missing. */
    bool refused = load_squad(world) != PK_OK &&
                   strstr(pk_world_get_error(world), "the actions shoot, heal; the inputs aim, aggressor; the "
                                                     "properties health, max_health, shot_interval, shield");
    puts(pk_world_get_error(world));

    register_combat(world);
    check(world, load_squad(world));
    spawn(world, "attacker", "blue", 0);
    pk_agent_id dummy = spawn(world, "player", "red", 6);
    for (int step = 0; step < 120; step++) check(world, pk_world_step(world, 1.0 / 60));
    double health;
    check(world, pk_agent_get_number(world, dummy, "health", &health));
    printf("After 2 s the dummy has %.0f health.\n", health);
    pk_world_destroy(world);
    return refused && health < 80 ? 0 : 1;
}
