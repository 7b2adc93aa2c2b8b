/* The readers of grid levels. They work from memory, and survive any bytes. */
#ifndef PKI_BAKE_GRID_FILES_H
#define PKI_BAKE_GRID_FILES_H

#include "common.h"

/* Both give rows as pk_level_def takes them, which the caller frees. `name` is the file, for messages. */

/* A Moving AI map. */
pk_status pki_moving_ai_read(const char *name, const char *text, size_t size, char **grid, pk_error *error);

typedef struct TiledOptions {
    pk_files *files;   /* for tilesets and templates, which are relative to `name` */
    pk_assets *assets; /* gets the points and routes */
    pk_item walls;     /* a name or a list of them; no item: the usual names */
    pk_item place;     /* where the new items are said to be written */
    double cell;
} TiledOptions;

/* A Tiled map, as XML or JSON. */
pk_status pki_tiled_read(const char *name, const char *text, size_t size, const TiledOptions *options, char **grid,
                         pk_error *error);

/* All floor. Null if out of memory. */
char *pki_grid_text_create(uint32_t columns, uint32_t rows);

#endif
