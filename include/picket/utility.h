#ifndef PICKET_UTILITY_H
#define PICKET_UTILITY_H

#include "world.h"

#endif
