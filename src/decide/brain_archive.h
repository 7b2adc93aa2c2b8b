/* Brains in saves. A save holds the shape of each tree in use, and its agents name nodes by their numbers there. A load
 * finds each such node in today's tree; if one that was running is not there for certain, the brain starts again. */
#ifndef PKI_DECIDE_BRAIN_ARCHIVE_H
#define PKI_DECIDE_BRAIN_ARCHIVE_H

#include "decide/run.h"

#define NODE_GONE_TEXT "the node that was running has changed or gone, so the brain starts again"

/* matching.c */

/* Finds the nodes of an earlier tree in a present one. */
typedef struct TreeMatch {
    const NodeShape *shapes; /* each one's parent comes before it */
    uint32_t count;
    const Tree *tree;
    uint32_t *found; /* one more than what each has been found to be; zero until then. May be null. */
} TreeMatch;

/* NO_NODE if it is gone, or if there is doubt which it is. */
uint32_t pki_tree_match(const TreeMatch *match, uint32_t node);
/* Whether `tree`, which may be null, is the one that an agent ran before, perhaps edited. A tree that is written in the
 * agent's type counts as that, whichever of the type's bases it is named after. */
PKI_INLINE bool pki_tree_succeeds(const Tree *tree, TreeSection section, pk_name name) {
    return tree && tree->section == section && (section == TREE_OF_TYPES || tree->name == name);
}

/* The tree that an agent runs under `defs`; PKI_NONE if none. `own` is cleared if the host's choice is gone. */
uint32_t pki_tree_for(const Definitions *defs, uint32_t type, bool *own, TreeSection section, pk_name name);
void pki_brains_before_reload(pk_world *world, const Definitions *next);

/* frame_archive.c */

void pki_frame_save(Run *run, Archive *archive, Frame *frame);
/* Reads the frames of `node`, which may be null to drop them. False unless they fit it. */
bool pki_frame_load(Run *run, Archive *archive, const Node *node);
/* Called when a whole brain has loaded: takes the frames that it added, from word `from` on, off the orphans. */
void pki_orphans_adopt(Run *run, uint32_t from);
/* Stops the orphans: the built-in nodes that a load dropped, which may hold orders and claims in other modules. */
void pki_orphans_stop(pk_world *world);

/* kept_archive.c: cooldowns, back-offs and scores. */

void pki_kept_save(Run *run, Archive *archive);
void pki_kept_load(Run *run, Archive *archive, const TreeMatch *match);

/* brain_archive.c */

void pki_brains_archive(pk_world *world, Archive *archive);

#endif
