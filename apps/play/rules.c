#include "rules.h"

#include <math.h>

static const pk_key floor_keys[] = {
    PK_KEY(Floor, from, POSITION, NULL, "One corner.", .flags = PK_KEY_REQUIRED),
    PK_KEY(Floor, to, POSITION, NULL, "The opposite corner.", .flags = PK_KEY_REQUIRED),
    PK_KEY(Floor, look, WORD, "stone", "What it is made of.", .words = "stone|grass|wood|carpet|marble|sand|steel"),
};
static const pk_schema floor_schema = PK_SCHEMA("floor", floor_keys);

static const pk_key rule_keys[] = {
    PK_KEY(Rules, title, TEXT, NULL, "The name of the game."),
    PK_KEY(Rules, goal, TEXT, NULL, "What the player is told to do."),
    {"can", PK_KEY_LIST, offsetof(Rules, can_list), NULL, "What the player can do besides walking."},
    PK_KEY(Rules, run_pace, FLOAT, "1.6", "Multiplies the speed of a player who runs.", .max = 100),
    PK_KEY(Rules, crouch_pace, FLOAT, "0.55", "Multiplies the speed of a player who crouches.", .max = 100),
    PK_KEY(Rules, stone_range, FLOAT, "10", "How far a stone can be thrown.", .max = 1000),
    PK_KEY(Rules, stone_noise, FLOAT, "10", "The range of the sound of a stone landing.", .max = 1000),
    PK_KEY(Rules, use_noise, FLOAT, "2.5", "The range of the sound of a door or a lamp.", .max = 1000),
    PK_KEY(Rules, caught_within, FLOAT, "0", "An enemy who is this near, and sure of it, has won.", .max = 1000),
    PK_KEY(Rules, prize, POSITION, NULL, "What must be picked up."),
    PK_KEY(Rules, exit, POSITION, NULL, "Where the game is won, with the prize if there is one."),
    {"formations", PK_KEY_LIST, offsetof(Rules, formation_list), NULL, "Those that the player can choose from."},
    {"floors", PK_KEY_LIST, offsetof(Rules, floor_list), NULL, "Patches of ground.", .nested = &floor_schema},
};
static const pk_schema rule_schema = PK_SCHEMA("game", rule_keys);

static uint32_t count_at_most(pk_assets *assets, pk_item list, uint32_t limit, const char *what) {
    uint32_t count = pk_item_count(assets, list);
    if (count > limit) pk_assets_report(assets, list, "a game has at most %u %s, not %u", limit, what, count);
    return count > limit ? 0 : count;
}

static void read_abilities(pk_assets *assets, Rules *rules) {
    static const pk_key key = {.name = "can", .kind = PK_KEY_WORD, .words = "run|crouch|throw|use|shoot"};
    rules->abilities = rules->can_list ? 0 : ~0u;
    for (uint32_t i = 0, bit; i < pk_item_count(assets, rules->can_list); i++)
        if (pk_item_read_key(assets, pk_item_at(assets, rules->can_list, i), &key, &bit)) rules->abilities |= 1u << bit;
}

/* With no list, every formation of the file is on offer. */
static void read_formations(pk_assets *assets, Rules *rules) {
    static const pk_key key = {.name = "formations", .kind = PK_KEY_NAME, .words = "formations"};
    pk_item list = rules->formation_list, all = pk_item_get(assets, pk_assets_root(assets), "formations");
    uint32_t count = list ? count_at_most(assets, list, MAX_FORMATIONS, "formations") : pk_item_count(assets, all);
    for (uint32_t i = 0; i < count && i < MAX_FORMATIONS; i++) {
        pk_item name = list ? pk_item_at(assets, list, i) : pk_item_key_at(assets, all, i);
        rules->formation_count += pk_item_read_key(assets, name, &key, &rules->formations[rules->formation_count]);
    }
}

static void place_on_level(pk_assets *assets, pk_item at, const pk_level *level, pk_vec3 *place) {
    pk_error error;
    if (isnan(place->x)) return;
    pk_level_get_floor(level, place, place);
    if (pk_level_check_position(level, place, &error) != PK_OK) pk_assets_report(assets, at, "%s", error.message);
}

void rules_read(pk_assets *assets, const pk_level *level, Rules *rules) {
    pk_item section = pk_item_get(assets, pk_assets_root(assets), "game");
    *rules = (Rules){.prize.x = NAN, .exit.x = NAN};
    pk_item_read(assets, section, &rule_schema, rules, NULL, 0);
    read_abilities(assets, rules);
    read_formations(assets, rules);
    place_on_level(assets, pk_item_get(assets, section, "prize"), level, &rules->prize);
    place_on_level(assets, pk_item_get(assets, section, "exit"), level, &rules->exit);
    rules->floor_count = count_at_most(assets, rules->floor_list, MAX_FLOORS, "floors");
    for (uint32_t i = 0; i < rules->floor_count; i++)
        pk_item_read(assets, pk_item_at(assets, rules->floor_list, i), &floor_schema, &rules->floors[i], NULL, 0);
}
