/* The readers of top-down maps. They work from memory, and survive any bytes. */
#ifndef PKI_BAKE_GRID_FILES_H
#define PKI_BAKE_GRID_FILES_H

#include "floor_plan.h"

/* Both fill an empty plan, which the caller frees whatever the result. `name` is the file, for messages. */

/* A Moving AI map. */
pk_status pki_moving_ai_read(const char *name, const char *text, size_t size, FloorPlan *plan, pk_error *error);

typedef struct TiledOptions {
    pk_files *files;   /* for tilesets and templates, which are relative to `name` */
    pk_assets *assets; /* gets the points and routes */
    pk_item walls;     /* a name or a list of them; no item: the usual names */
    pk_item place;     /* where the new items are said to be written */
    double cell;
} TiledOptions;

/* A Tiled map, as XML or JSON. */
pk_status pki_tiled_read(const char *name, const char *text, size_t size, const TiledOptions *options, FloorPlan *plan,
                         pk_error *error);

#endif
