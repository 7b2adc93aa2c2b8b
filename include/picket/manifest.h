/* A manifest lists what a game registers, so that the tools can check and run its assets without the game. */
#ifndef PICKET_MANIFEST_H
#define PICKET_MANIFEST_H

#include "assets.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the `manifest` section of `assets` to the host's properties, inputs, actions, handlers and boards, with their
 * types and descriptions. `built_in` adds Picket's own, for an editor's lists. */
PK_API pk_status pk_world_export_manifest(const pk_world *world, pk_assets *assets, bool built_in);
/* Registers a stand-in for each entry of the `manifest` section that is not registered yet: an input reads a stored
 * value, an action comes out as a command, and a handler does nothing. Problems are added to `assets`. */
PK_API pk_status pk_world_import_manifest(pk_world *world, pk_assets *assets);

#ifdef __cplusplus
}
#endif
#endif
