#ifndef PICKET_PACK_H
#define PICKET_PACK_H

#include "world.h"

#endif
