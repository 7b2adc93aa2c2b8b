#ifndef PICKET_MOVE_H
#define PICKET_MOVE_H

#include "world.h"

#endif
