/* One description of the state that serves for hashing, saving and loading.
 *
 * A module's `archive` hook walks its state through these calls. A save is a tree of named groups and records, and
 * records carry their field names, so a load finds what it asks for by name, in any order: a missing field keeps the
 * value that it had, and what nobody asks for is skipped. The names of groups, tables and fields are the save format:
 * never rename one. PK_TYPE_NAME and PK_TYPE_ROUTE fields are stored as text, so refer to definitions by pk_name. */
#ifndef PKI_SCENE_ARCHIVE_H
#define PKI_SCENE_ARCHIVE_H

#include "scene/scene.h"

typedef struct Archive Archive;

bool pki_archive_loading(const Archive *archive);
/* True when nothing will be read back, so what only helps a load to match names can be left out. */
bool pki_archive_hashing(const Archive *archive);
/* True for both halves of a live reload, where the host still holds whatever it held. */
bool pki_archive_reloading(const Archive *archive);
/* After a failure every call does nothing, and a load finds nothing. */
bool pki_archive_failed(const Archive *archive);

/* False if a load has no such group, and then there is nothing to leave. Groups of one name are found in turn, and
 * each only once, if they are read in the order written. */
bool pki_archive_enter(Archive *archive, const char *name);
void pki_archive_leave(Archive *archive);

/* The `name` of each tells it from its neighbours. A saver knows names and tables by their addresses, so neither
 * may change or be freed while the world keeps its definitions. */

/* False if a load has no such record. */
bool pki_archive_record(Archive *archive, const char *name, const pk_table *table, void *record);
/* A bounded list. A load keeps the first `capacity` records, zeroing each first, and sets `count` (0 if absent). */
bool pki_archive_list(Archive *archive, const char *name, const pk_table *table, void *records, uint32_t *count,
                      uint32_t capacity);
/* The same for a growable one, whose item size is the table's. */
bool pki_archive_array(Archive *archive, const char *name, const pk_table *table, Array *array);

/* For lists of Vec3. */
extern const pk_table pki_position_table;

/* Calls `visit` for each living agent, in a group of its own. A load visits every living agent even if the save has
 * nothing for it, so `visit` can set the agent up as its type says and then lay the saved state over that. */
typedef void (*AgentArchiveFn)(pk_world *world, Archive *archive, uint32_t index);
void pki_archive_agents(Archive *archive, AgentArchiveFn visit);

/* A save may be anything, so a load checks every index, count and enum. Returns `holds`; if it is false the load
 * fails as corrupted, naming `what`. Saving and hashing ignore it. */
bool pki_archive_check(Archive *archive, bool holds, const char *what);
void pki_archive_fail_memory(Archive *archive);
/* Reports state that no longer fits, as a PK_EVENT_RESET once the load has succeeded. `index` may be PKI_NONE. */
void pki_archive_report(Archive *archive, uint32_t index, const char *what, const char *why);

#endif
