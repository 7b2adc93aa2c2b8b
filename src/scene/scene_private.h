/* What only the world's own files call: setting the scene up, stepping its queues, and saving it. */
#ifndef PKI_SCENE_SCENE_PRIVATE_H
#define PKI_SCENE_SCENE_PRIVATE_H

#include "scene/module.h"

bool pki_jobs_create(pk_world *world);
void pki_jobs_destroy(pk_world *world);

bool pki_events_create(pk_world *world);
void pki_events_destroy(pk_world *world);
void pki_events_begin_step(pk_world *world);
/* Null removes it. */
void pki_set_observer(pk_world *world, Observer *observer);

/* Gives every column one item for each index. */
bool pki_columns_resize(pk_world *world, uint32_t count);
void pki_agents_archive(pk_world *world, Archive *archive);
void pki_teams_archive(pk_world *world, Archive *archive);
extern const pk_schema pki_relation_schema;
void pki_relations_compile(Compiler *compiler);

/* `walk` describes the whole state. */
typedef void (*ArchiveWalkFn)(pk_world *world, Archive *archive);
/* Walks inside a group, which on load is empty if the save lacks it. */
void pki_archive_section(Archive *archive, const char *name, ArchiveWalkFn walk);
uint64_t pki_archive_hash(const pk_world *world, ArchiveWalkFn walk);
/* The same, but of a large world's agents it takes only the bodies, and all the rest of about a thousand. */
uint64_t pki_archive_fingerprint(const pk_world *world, ArchiveWalkFn walk);

/* Writes saves of one world. It keeps its buffers and the numbers of its texts and layouts from one save to the next,
 * so that like states give like bytes. */
typedef struct Saver Saver;

/* Null if out of memory. */
Saver *pki_saver_create(const pk_world *world, ArchiveWalkFn walk, bool reloading);
void pki_saver_destroy(Saver *saver);
/* Replaces `out` with a whole save, or marks it as failed. */
void pki_saver_write(Saver *saver, Writer *out);
/* The same in parts. It takes a quick copy of the state and returns its size in bytes, after which the world may
 * change. */
size_t pki_saver_hold(Saver *saver, Writer *out);
/* Gets a part of the memory ready for copying a state whose snapshot has that size. Not while a copy is held. False if
 * out of memory. */
bool pki_saver_prepare(Saver *saver, size_t state_size);
/* Writes out about `*budget` bytes of the held copy, and takes them off it. True once the save is whole, or has failed.
 */
bool pki_saver_continue(Saver *saver, size_t *budget);

/* On failure the state is half loaded, and the message is the world's. */
pk_status pki_archive_load(pk_world *world, ArchiveWalkFn walk, bool reloading, Reader body);

#endif
