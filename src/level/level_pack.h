/* The parts of a packed level that can change at run time: locks, the switches of connections, obstacles and areas. */
#ifndef PKI_LEVEL_LEVEL_PACK_H
#define PKI_LEVEL_LEVEL_PACK_H

#include "level/level.h"

void pki_level_write_changeables(const pk_level *level, Writer *writer);
/* Adds them to a def whose doors and connections have been read into `arena`. A failure marks the reader or the arena.
 */
void pki_level_read_changeables(Reader *reader, Arena *arena, pk_level_def *def);

#endif
