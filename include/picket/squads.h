#ifndef PICKET_SQUADS_H
#define PICKET_SQUADS_H

#include "world.h"

#endif
