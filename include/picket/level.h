#ifndef PICKET_LEVEL_H
#define PICKET_LEVEL_H

#include "world.h"

#endif
