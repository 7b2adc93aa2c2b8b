/* The game moves a player through a door. A wedge files after him and forms again on the other side. */
#include <picket/picket.h>
#include <picket/text.h>

#include <stdio.h>
#include <string.h>

static const char rooms[] = "#########################\n"
                            "#...........#...........#\n"
                            "#...........#...........#\n"
                            "#...........#...........#\n"
                            "#.......................#\n"
                            "#...........#...........#\n"
                            "#...........#...........#\n"
                            "#...........#...........#\n"
                            "#########################\n";

static const char troops[] = "picket: 1\n"
                             "types: {soldier: {speed: 5}}\n"
                             "formations: {wedge: {shape: wedge, column_spacing: 1, row_spacing: 1.5}}\n";

enum {
    SOLDIERS = 6
};

static bool muster(pk_world *world, pk_agent_id *player, pk_squad_id *squad) {
    pk_assets *assets = pk_assets_create(NULL);
    bool compiled = pk_text_parse(assets, "troops.yaml", troops, strlen(troops)) == PK_OK &&
                    pk_world_set_assets(world, assets) == PK_OK;
    pk_assets_destroy(assets);

    pk_agent_def agent;
    pk_agent_def_init(&agent, sizeof agent);
    agent.host_moves = 1;
    agent.position = (pk_vec3){7, 0, 4.5f};
    agent.facing = 90;
    if (!compiled || pk_agent_create(world, &agent, player) != PK_OK) return false;

    const pk_roster_entry roster[] = {{"soldier", SOLDIERS}};
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.leader = *player;
    def.formation = "wedge";
    def.roster = roster;
    def.roster_count = 1;
    return pk_squad_create(world, &def, squad) == PK_OK;
}

/* Returns whether the wedge filed, and stands whole at the end. */
static bool march(pk_world *world, pk_agent_id player, pk_squad_id squad) {
    const float dt = 1.0f / 60;
    pk_pose pose;
    pk_agent_get_pose(world, player, &pose, sizeof pose);
    uint32_t most_in_file = 0, formed = 0;
    for (int frame = 0; frame < 600; frame++) {
        pose.velocity.x = pose.position.x < 21 ? 3 : 0;
        pose.position.x += pose.velocity.x * dt;
        pk_agent_set_pose(world, player, &pose, sizeof pose);
        if (pk_world_step(world, dt) != PK_OK) return false;

        pk_member_info members[SOLDIERS];
        uint32_t count, in_file = 0;
        pk_squad_get_members(world, squad, members, SOLDIERS, sizeof *members, &count);
        formed = 0;
        for (uint32_t i = 0; i < count; i++) {
            in_file += members[i].fit == PK_SLOT_FILED;
            formed += members[i].fit == PK_SLOT_EXACT && members[i].in_slot;
        }
        if (in_file > most_in_file) most_in_file = in_file;
        if (frame % 60 == 0)
            printf("%d s: the player is at x = %.0f, with %u in file\n", frame / 60, pose.position.x, in_file);
    }
    printf("%u of %d stand in the wedge\n", formed, SOLDIERS);
    return most_in_file > 0 && formed == SOLDIERS;
}

int main(void) {
    pk_level_def level_def;
    pk_level_def_init(&level_def, sizeof level_def);
    level_def.grid = rooms;
    pk_level *level;
    if (pk_level_create(&level_def, &level, NULL) != PK_OK) return 1;

    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    world_def.level = level;
    pk_world *world;
    if (pk_world_create(&world_def, &world, NULL) != PK_OK) return 1;

    pk_agent_id player;
    pk_squad_id squad;
    bool done = muster(world, &player, &squad) && march(world, player, squad);
    if (!done) puts(pk_world_get_error(world));
    pk_world_destroy(world);
    pk_level_destroy(level);
    return !done;
}
