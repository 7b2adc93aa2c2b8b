#include "actions/tactics.h"

const Module pki_tactics_module = {.name = "tactics"};

void pki_tactics_step(pk_world *world) {
    (void)world;
}

void pki_tactics_after_decide(pk_world *world) {
    (void)world;
}
