/* Importing levels in tests. `keys` are further keys of the `level` section, such as "scale: 2", and may be empty. */
#ifndef TESTS_BAKE_IMPORTS_H
#define TESTS_BAKE_IMPORTS_H

#include "picket/bake.h"
#include "support/stage.h"

const char *put_text(const char *name, const char *text);
/* Fails the test if the file is refused. `assets` may be null; else the caller destroys them. */
pk_level *import_level(const char *path, const char *keys, pk_assets **assets);
/* The first problem; valid until the next call. */
const char *import_problem(const char *path, const char *keys);
/* A level's cells as rows of '.' and '#', each ended by '|'; valid until the next call. It destroys the level. */
const char *cells_of(pk_level *level);

#endif
