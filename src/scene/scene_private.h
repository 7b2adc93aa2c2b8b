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
/* Appends a whole save, or marks the writer as failed. */
void pki_archive_save(const pk_world *world, ArchiveWalkFn walk, bool reloading, Writer *writer);

/* What one save can leave for the next: its buffers, and the numbers of its texts, so that like states give like
 * bytes. All zero but `texts.arena.allocator` is empty. */
typedef struct SaveMemory {
    Names texts;
    ARRAY(const pk_table *) layouts;
    ARRAY(uint32_t) open; /* where the body of each unfinished entry starts */
} SaveMemory;

void pki_archive_save_with(const pk_world *world, ArchiveWalkFn walk, bool reloading, SaveMemory *memory,
                           Writer *writer);
void pki_save_memory_free(SaveMemory *memory);

/* On failure the state is half loaded, and the message is the world's. */
pk_status pki_archive_load(pk_world *world, ArchiveWalkFn walk, bool reloading, Reader body);

#endif
