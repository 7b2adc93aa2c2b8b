/* The `game` section of a scenario: what the player can do, and how the game is won. */
#ifndef APPS_PLAY_RULES_H
#define APPS_PLAY_RULES_H

#include "picket/level.h"

enum {
    MAX_FORMATIONS = 16,
    MAX_FLOORS = 256
};

/* Bits of Rules.abilities. */
enum {
    CAN_RUN = 1 << 0,
    CAN_CROUCH = 1 << 1,
    CAN_THROW = 1 << 2,
    CAN_USE = 1 << 3,
    CAN_SHOOT = 1 << 4
};

enum {
    LOOK_STONE,
    LOOK_GRASS,
    LOOK_WOOD,
    LOOK_CARPET,
    LOOK_MARBLE,
    LOOK_SAND,
    LOOK_STEEL
};

/* A patch of ground. It changes the picture alone. */
typedef struct Floor {
    pk_vec3 from, to;
    uint32_t look;
} Floor;

/* Its texts last as long as the assets that it was read from. */
typedef struct Rules {
    const char *title, *goal; /* may be null */
    uint32_t abilities;
    float run_pace, crouch_pace;
    float stone_range, stone_noise, use_noise;
    float caught_within;
    pk_vec3 prize, exit; /* x is NaN for none */
    const char *formations[MAX_FORMATIONS];
    Floor floors[MAX_FLOORS];
    uint32_t formation_count, floor_count;
    pk_item can_list, formation_list, floor_list;
} Rules;

/* Mistakes become problems of the assets. With no `game` section, the player can do everything. */
void rules_read(pk_assets *assets, const pk_level *level, Rules *rules);

#endif
