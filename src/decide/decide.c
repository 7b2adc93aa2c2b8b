#include "decide/decide.h"

const Module pki_decide_module = {.name = "decide"};

void pki_decide_step(pk_world *world) {
    (void)world;
}

bool pki_brain_present(const pk_world *world, uint32_t slot) {
    (void)world, (void)slot;
    return false;
}

bool pki_brain_busy(const pk_world *world, uint32_t slot) {
    return pki_brain_present(world, slot);
}
