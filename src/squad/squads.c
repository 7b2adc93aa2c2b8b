#include "squad/squads.h"

const Module pki_squads_module = {.name = "squads"};
