/* Finding who has links to a signal without scanning every link of the world.
 *
 * The index may list an agent that has since lost its link, but never misses one. A world that removes nothing never
 * builds it; otherwise a rebuild is paid for by the links made since the last. */
#include "sense/sense_state.h"

static void watchers_insert(Watchers *watchers, uint32_t owner, uint32_t agent_index) {
    if (watchers->entries.count >= watchers->room) watchers->valid = false;
    if (!watchers->valid) return;
    uint32_t *bucket = &watchers->buckets.at[owner % watchers->buckets.count];
    watchers->entries.at[watchers->entries.count++] = (Watcher){owner, agent_index, *bucket};
    *bucket = watchers->entries.count;
}

static void watchers_insert_later(pk_world *world, const void *payload) {
    const Watcher *watcher = payload;
    watchers_insert(&world->senses->watchers, watcher->owner, watcher->agent_index);
}

void pki_watchers_add(JobContext *job, uint32_t agent_index, uint64_t signal) {
    Watchers *watchers = &job->world->senses->watchers;
    Watcher watcher = {pki_signal_owner(signal), agent_index};
    if (!watchers->valid || watcher.owner == NO_OWNER) return;
    if (job->world->moment == MOMENT_PARALLEL)
        pki_defer(job, watchers_insert_later, &watcher, sizeof watcher);
    else
        watchers_insert(watchers, watcher.owner, agent_index);
}

static void watchers_rebuild(pk_world *world) {
    Watchers *watchers = &world->senses->watchers;
    size_t links = 0;
    for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++) {
        EACH_SENSOR(world, agent_index, sensor) links += sensor->link_count;
    }
    size_t room = 2 * links + world->agents.count + 64;
    watchers->buckets.count = watchers->entries.count = 0;
    watchers->room = (uint32_t)room;
    watchers->valid = ARRAY_RESERVE(&world->allocator, watchers->entries, room) &&
                      ARRAY_RESIZE(&world->allocator, watchers->buckets, world->agents.count + 64);
    for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++) {
        EACH_SENSOR(world, agent_index, sensor) {
            for (uint32_t i = 0; i < sensor->link_count; i++)
                watchers_insert(watchers, pki_signal_owner(pki_sensor_links(sensor)[i].signal), agent_index);
        }
    }
}

static bool index_before(const void *a, const void *b) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

/* Takes the owner's entries out of the index and into `found`, in id order. False if out of memory. */
static bool watchers_take(pk_world *world, uint32_t owner) {
    Watchers *watchers = &world->senses->watchers;
    watchers->found.count = 0;
    for (uint32_t *next = &watchers->buckets.at[owner % watchers->buckets.count]; *next;) {
        Watcher *entry = &watchers->entries.at[*next - 1];
        if (entry->owner != owner) {
            next = &entry->next;
            continue;
        }
        if (!ARRAY_PUSH(&world->allocator, watchers->found, entry->agent_index)) return false;
        *next = entry->next;
    }
    uint32_t count = watchers->found.count;
    if (!ARRAY_RESERVE(&world->allocator, watchers->found, 2 * (size_t)count)) return false;
    if (count > 1) pki_sort(watchers->found.at, watchers->found.at + count, count, sizeof(uint32_t), index_before);
    return true;
}

bool pki_watchers_find(pk_world *world, uint32_t owner) {
    if (!world->senses->watchers.valid) watchers_rebuild(world);
    return world->senses->watchers.valid && watchers_take(world, owner);
}
