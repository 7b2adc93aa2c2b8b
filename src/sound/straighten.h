/* String pulling in three dimensions: the shortest line through a row of portals. */
#ifndef PKI_SOUND_STRAIGHTEN_H
#define PKI_SOUND_STRAIGHTEN_H

#include "sound/sound_field.h"

/* Given the points of the first and last stops and the portals of the rest, marks the stops at which the line bends and
 * sets their points. The two ends count as bends. Returns how many portals it tested. */
uint32_t pki_sound_straighten(SoundStop *stops, uint32_t count);

#endif
