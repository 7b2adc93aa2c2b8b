/* A place query from C. The game knows where its fires burn, and an agent claims the warmest point that is safe. */
#include <picket/picket.h>

#include <math.h>
#include <stdio.h>

static void read_heat(pk_context *context, const pk_value *args, pk_value *result) {
    const pk_vec3 *fire = context->user, *point = &args[0].position;
    result->number = 1 / (1 + hypotf(point->x - fire->x, point->z - fire->z));
}

/* An input that takes a position serves as a test of the game's own. */
static bool define_query(pk_world *world, pk_vec3 *fire) {
    pk_input_def heat;
    pk_input_def_init(&heat, sizeof heat);
    heat.name = "heat";
    heat.read = read_heat;
    heat.user = fire;
    heat.parameters = (pk_type[]){PK_TYPE_POSITION};
    heat.parameter_count = 1;
    if (pk_world_register_input(world, &heat) != PK_OK) return false;

    pk_assets *assets = pk_assets_create(NULL);
    pk_item query = pk_item_put(assets, pk_item_map(assets), "where", pk_item_text(assets, "heat(point) < 0.4"));
    pk_utility_consider(assets, query, "heat(point)", NULL, 0);
    pk_assets_define(assets, "places", "fireside", query);
    bool defined = pk_world_set_assets(world, assets) == PK_OK;
    pk_assets_destroy(assets);
    return defined;
}

static pk_place_info claim_a_place(pk_world *world, pk_agent_id agent) {
    pk_place_info place = {0};
    pk_agent_find_place(world, agent, PK_PLACE_CLAIM, "fireside", NULL);
    do {
        pk_world_step(world, 1.0 / 60);
        pk_agent_get_place(world, agent, PK_PLACE_CLAIM, &place, sizeof place);
    } while (place.status == PK_PLACE_SEARCHING);
    if (place.status == PK_PLACE_FOUND) pk_agent_move_to(world, agent, &place.position, NULL);
    return place;
}

int main(void) {
    pk_vec3 fire = {4.5f, 0, 0.5f};
    pk_world *world;
    pk_agent_id agent;
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    if (pk_world_create(NULL, &world, NULL) != PK_OK) return 1;
    pk_place_info place = {0};
    if (define_query(world, &fire) && pk_agent_create(world, &def, &agent) == PK_OK)
        place = claim_a_place(world, agent);
    pk_world_destroy(world);
    double distance = hypotf(place.position.x - fire.x, place.position.z - fire.z);
    printf("The agent sits %.1f m from the fire.\n", distance);
    return place.status == PK_PLACE_FOUND && fabs(distance - 2) < 0.01 ? 0 : 1;
}
