#include "level/level_state.h"

const Module pki_level_module = {.name = "level"};
