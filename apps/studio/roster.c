#include "studio/roster.h"

#include "common/buffer.h"

#include <stdlib.h>

typedef struct RosterKey {
    uint64_t id;
    uint32_t place;
} RosterKey;

static int compare_keys(const void *left, const void *right) {
    const RosterKey *a = left, *b = right;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void roster_update(Roster *roster, const pk_recording *recording) {
    uint32_t known = roster->count;
    pk_recording_get_agents(recording, NULL, 0, sizeof *roster->agents, &roster->count);
    roster->agents = resize_or_exit(roster->agents, roster->count + 1, sizeof *roster->agents);
    pk_recording_get_agents(recording, roster->agents, roster->count, sizeof *roster->agents, &roster->count);
    if (roster->count == known) return;
    roster->by_id = resize_or_exit(roster->by_id, roster->count, sizeof *roster->by_id);
    for (uint32_t i = 0; i < roster->count; i++) roster->by_id[i] = (RosterKey){roster->agents[i].id.bits, i};
    qsort(roster->by_id, roster->count, sizeof *roster->by_id, compare_keys);
}

void roster_free(Roster *roster) {
    free(roster->agents);
    free(roster->by_id);
    *roster = (Roster){0};
}

int32_t roster_find(const Roster *roster, pk_agent_id id, double time) {
    uint32_t low = 0, high = roster->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (roster->by_id[middle].id < id.bits)
            low = middle + 1;
        else
            high = middle;
    }
    int32_t found = -1;
    for (; low < roster->count && roster->by_id[low].id == id.bits; low++)
        if (found < 0 || roster->agents[roster->by_id[low].place].from <= time)
            found = (int32_t)roster->by_id[low].place;
    return found;
}
