#include "decide/decide.h"

const Module pki_decide_module = {.name = "decide"};

void pki_decide_step(pk_world *world) {
    (void)world;
}
