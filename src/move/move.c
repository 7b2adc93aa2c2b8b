#include "move/move.h"

const Module pki_move_module = {.name = "move"};

void pki_move_plan(pk_world *world) {
    (void)world;
}

void pki_move_step(pk_world *world) {
    (void)world;
}
