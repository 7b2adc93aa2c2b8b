#ifndef PICKET_DRAW_H
#define PICKET_DRAW_H

#include "world.h"

#endif
