#ifndef PICKET_TREES_H
#define PICKET_TREES_H

#include "world.h"

#endif
