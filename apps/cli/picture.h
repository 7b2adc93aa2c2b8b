/* A top-down picture of a run: the level, the trails and sounds of the whole run, and the world as it ends. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "picket/picket.h"

typedef struct Picture Picture;

/* Refuses a path that ends in neither .png nor .svg. A title that is a path loses its folders. It turns on the events
 * that it needs (PK_EVENT_SOUND). */
pk_status picture_create(pk_world *world, const char *path, const char *title, Picture **out, pk_error *error);
/* Limits it to one storey, counted from 1 at the lowest. Call it before observing. */
pk_status picture_set_storey(Picture *picture, uint32_t number, pk_error *error);
void picture_destroy(Picture *picture);

/* Call it before the first step, and after each step with that step's events. Of the game's own events it draws those
 * named "death". */
void picture_observe(Picture *picture, const pk_event *events, uint32_t event_count);
pk_status picture_write(Picture *picture, pk_error *error);

#endif
