/* Ending the links to a signal without scanning every link of the world.
 *
 * The index may list an agent that has since lost its link, but never misses one. A world that removes nothing never
 * builds it; otherwise a rebuild is paid for by the links made since the last. */
#include "sense/sense_state.h"

static void watchers_insert(Watchers *watchers, uint32_t owner, uint32_t slot) {
    if (watchers->entries.count >= watchers->room) watchers->valid = false;
    if (!watchers->valid) return;
    uint32_t *bucket = &watchers->buckets.at[owner % watchers->buckets.count];
    watchers->entries.at[watchers->entries.count++] = (Watcher){owner, slot, *bucket};
    *bucket = watchers->entries.count;
}

static void watchers_insert_later(pk_world *world, const void *payload) {
    const Watcher *watcher = payload;
    watchers_insert(&world->senses->watchers, watcher->owner, watcher->slot);
}

void pki_watchers_add(Lane *lane, uint32_t slot, uint64_t signal) {
    Watchers *watchers = &lane->world->senses->watchers;
    Watcher watcher = {pki_signal_owner(signal), slot};
    if (!watchers->valid || watcher.owner == NO_OWNER) return;
    if (lane->world->moment == MOMENT_PARALLEL)
        pki_defer(lane, watchers_insert_later, &watcher, sizeof watcher);
    else
        watchers_insert(watchers, watcher.owner, slot);
}

static void watchers_rebuild(pk_world *world) {
    Watchers *watchers = &world->senses->watchers;
    size_t links = 0;
    for (uint32_t slot = 0; slot < world->agents.count; slot++) {
        EACH_SENSOR(world, slot, sensor) links += sensor->link_count;
    }
    size_t room = 2 * links + world->agents.count + 64;
    watchers->buckets.count = watchers->entries.count = 0;
    watchers->room = (uint32_t)room;
    watchers->valid = ARRAY_RESERVE(&world->allocator, watchers->entries, room) &&
                      ARRAY_RESIZE(&world->allocator, watchers->buckets, world->agents.count + 64);
    for (uint32_t slot = 0; slot < world->agents.count; slot++) {
        EACH_SENSOR(world, slot, sensor) {
            for (uint32_t i = 0; i < sensor->link_count; i++)
                watchers_insert(watchers, pki_signal_owner(pki_sensor_links(sensor)[i].signal), slot);
        }
    }
}

static bool slot_before(const void *a, const void *b) {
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
        if (!ARRAY_PUSH(&world->allocator, watchers->found, entry->slot)) return false;
        *next = entry->next;
    }
    uint32_t count = watchers->found.count;
    if (!ARRAY_RESERVE(&world->allocator, watchers->found, 2 * (size_t)count)) return false;
    if (count > 1) pki_sort(watchers->found.at, watchers->found.at + count, count, sizeof(uint32_t), slot_before);
    return true;
}

/* What an agent has heard stays heard when the maker is removed, unless the agent saw the maker go. */
static void end_links_of_watcher(pk_world *world, uint32_t slot, uint32_t owner) {
    const bool saw_it_go = owner < FIRST_MADE_OWNER && pki_has_in_sight(world, slot, 0, owner);
    pk_name team = 0;
    if (owner < FIRST_MADE_OWNER)
        team = pki_is_fooled(world, slot, owner) ? pki_disguise(world, owner) : world->agents.at[owner].team;
    EACH_SENSOR(world, slot, sensor) {
        Link *links = pki_sensor_links(sensor);
        for (uint32_t i = 0; i < sensor->link_count;) {
            const uint64_t signal = links[i].signal;
            if (pki_signal_owner(signal) != owner || pki_signal_is_orphan(world, signal))
                i++;
            else if (pki_signal_index(signal) == SIGNAL_VOICE && !saw_it_go)
                pki_link_extra(sensor, &links[i++])->team = team;
            else
                pki_link_end(pki_main_lane(world), slot, sensor, &links[i]);
        }
    }
    pki_perceiver_refresh(world, slot);
}

void pki_watchers_end_links(pk_world *world, uint32_t owner) {
    Watchers *watchers = &world->senses->watchers;
    if (!world->senses->counts.sensors) return;
    if (!watchers->valid) watchers_rebuild(world);
    if (watchers->valid && watchers_take(world, owner)) {
        for (uint32_t i = 0; i < watchers->found.count; i++) end_links_of_watcher(world, watchers->found.at[i], owner);
        return;
    }
    for (uint32_t slot = 0; slot < world->agents.count; slot++) end_links_of_watcher(world, slot, owner);
}
