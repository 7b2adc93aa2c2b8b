/* A scenario as the apps open it: from YAML, from `stock:NAME` or from a pack, with its level built. */
#ifndef APPS_COMMON_SCENARIO_H
#define APPS_COMMON_SCENARIO_H

#include "common/buffer.h"
#include "picket/sandbox.h"
#include "picket/text.h"

typedef struct Scenario {
    pk_assets *assets; /* with the problems found so far; null if the file could not be read at all */
    pk_level *level;   /* null for an open plane */
    pk_files *files;   /* that were read for it */
    bool is_pack;
    bool borrows_level;  /* it is an earlier scenario's, and closing this one leaves it */
    Buffer level_recipe; /* all in the assets that the level depends on; empty if it is not to be reused */
    Buffer level_paths;  /* the files that it was imported from, each with its zero */
} Scenario;

/* Shows the progress of a long bake on a terminal, and prints nothing else. After a failure, print_failure tells why.
 * Close the scenario either way. */
pk_status scenario_open(const char *path, Scenario *scenario, pk_error *error);
/* The same, with `supply` asked for each text before the disk is. It borrows the level of `earlier`, which may be null,
 * if the assets describe the same one. The caller must know that its files have not changed. */
pk_status scenario_open_from(const char *path, pk_file_fn supply, void *user, const Scenario *earlier,
                             Scenario *scenario, pk_error *error);
/* The same without building the level of a YAML file. */
pk_status scenario_read(const char *path, Scenario *scenario, pk_error *error);
/* Builds the level of a scenario that has assets and no level yet. */
pk_status scenario_bake(Scenario *scenario, pk_error *error);
/* Call it before closing the scenario that this one may have borrowed its level from. */
void scenario_keep_level(Scenario *scenario, Scenario *earlier);
void scenario_close(Scenario *scenario);
/* A sandbox on the scenario's level. `def` may be null, and so may its `world`. */
pk_status scenario_start(const Scenario *scenario, const pk_sandbox_def *def, pk_sandbox **out, pk_error *error);
/* Opens and starts, and prints any warnings. On failure it prints why and closes. */
bool scenario_launch(const char *path, const pk_sandbox_def *def, Scenario *scenario, pk_sandbox **out);

/* Its `seed`, or the default. */
double scenario_seed(const Scenario *scenario);
/* Refuses to write over a file that the scenario includes or imports. `path` may be null. */
pk_status scenario_check_output(const Scenario *scenario, const char *path, pk_error *error);

/* Writes the world's save atomically, and reads one. */
pk_status scenario_save(const pk_sandbox *sandbox, const char *path, pk_error *error);
pk_status scenario_load(pk_sandbox *sandbox, const char *path, pk_error *error);

#endif
