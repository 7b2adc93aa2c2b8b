#ifndef PICKET_SENSES_H
#define PICKET_SENSES_H

#include "world.h"

#endif
