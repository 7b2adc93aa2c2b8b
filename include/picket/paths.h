#ifndef PICKET_PATHS_H
#define PICKET_PATHS_H

#include "world.h"

#endif
