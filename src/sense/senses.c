#include "sense/senses.h"

const Module pki_senses_module = {.name = "senses"};

void pki_senses_step(pk_world *world) {
    (void)world;
}
