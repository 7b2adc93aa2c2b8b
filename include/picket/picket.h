/* Picket: senses, decisions and squads for game NPCs. base.h states the rules of the whole API. */
#ifndef PICKET_H
#define PICKET_H

#include "assets.h"
#include "base.h"
#include "coordination.h"
#include "draw.h"
#include "events.h"
#include "level.h"
#include "manifest.h"
#include "move.h"
#include "nodes.h"
#include "obstacles.h"
#include "pack.h"
#include "paths.h"
#include "places.h"
#include "queries.h"
#include "recording.h"
#include "registry.h"
#include "save.h"
#include "senses.h"
#include "squads.h"
#include "trees.h"
#include "utility.h"
#include "world.h"

#endif
