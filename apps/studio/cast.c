#include "studio/cast.h"

#include "common/buffer.h"

#include <stdlib.h>

typedef struct CastKey {
    uint64_t id;
    uint32_t place;
} CastKey;

static int compare_keys(const void *left, const void *right) {
    const CastKey *a = left, *b = right;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void cast_update(Cast *cast, const pk_recording *recording) {
    uint32_t known = cast->count;
    pk_recording_get_agents(recording, NULL, 0, sizeof *cast->agents, &cast->count);
    cast->agents = resize_or_exit(cast->agents, cast->count + 1, sizeof *cast->agents);
    pk_recording_get_agents(recording, cast->agents, cast->count, sizeof *cast->agents, &cast->count);
    if (cast->count == known) return;
    cast->by_id = resize_or_exit(cast->by_id, cast->count, sizeof *cast->by_id);
    for (uint32_t i = 0; i < cast->count; i++) cast->by_id[i] = (CastKey){cast->agents[i].id.bits, i};
    qsort(cast->by_id, cast->count, sizeof *cast->by_id, compare_keys);
}

void cast_free(Cast *cast) {
    free(cast->agents);
    free(cast->by_id);
    *cast = (Cast){0};
}

int32_t cast_find(const Cast *cast, pk_agent_id id, double time) {
    uint32_t low = 0, high = cast->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (cast->by_id[middle].id < id.bits)
            low = middle + 1;
        else
            high = middle;
    }
    int32_t found = -1;
    for (; low < cast->count && cast->by_id[low].id == id.bits; low++)
        if (found < 0 || cast->agents[cast->by_id[low].place].from <= time) found = (int32_t)cast->by_id[low].place;
    return found;
}
