#include "sense/priority.h"

enum {
    /* Up to this many candidates are sorted faster by comparing all pairs than by a counting sort. */
    FEW_CANDIDATES = 16
};

float pki_nearness_reach(uint32_t nearness) {
    if (!nearness) return INFINITY;
    if (nearness > PRIORITY_NEAREST) return 0;
    const uint32_t bits = PRIORITY_NEAREST_BITS + ((PRIORITY_NEAREST + 1 - nearness) << 22);
    float squared;
    memcpy(&squared, &bits, sizeof squared);
    return sqrtf(squared);
}

float pki_priority_reach(SensePriority old, pk_awareness level) {
    if (!(old & PRIORITY_HOSTILE) || pki_priority_level(old) < level) return INFINITY;
    if (pki_priority_level(old) > level) return 0;
    if (!(old & PRIORITY_PRESENT)) return INFINITY;
    return pki_nearness_reach((uint32_t)(old & PRIORITY_NEAREST) + PRIORITY_HYSTERESIS);
}

static void sort_few_candidates(const Candidate *from, uint32_t count, Candidate *to) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = 0;
        for (uint32_t other = 0; other < count; other++)
            place += (uint32_t)((from[other].priority > from[i].priority) |
                                ((from[other].priority == from[i].priority) & (from[other].signal < from[i].signal)));
        to[place] = from[i];
    }
}

static void sort_many_candidates(const Candidate *from, uint32_t count, Candidate *to) {
    uint32_t starts[PRIORITY_COUNT] = {0}, total = 0;
    for (uint32_t i = 0; i < count; i++) starts[from[i].priority]++;
    for (uint32_t priority = PRIORITY_COUNT; priority--;) {
        uint32_t of_this_priority = starts[priority];
        starts[priority] = total;
        total += of_this_priority;
    }
    for (uint32_t i = 0; i < count; i++) to[starts[from[i].priority]++] = from[i];
}

uint32_t pki_candidates_choose(Candidate *candidates, uint32_t count, uint32_t most, uint32_t turn, Candidate *spare) {
    if (count < 2) return pki_min_u32(count, most);
    (count <= FEW_CANDIDATES ? sort_few_candidates : sort_many_candidates)(candidates, count, spare);
    const uint32_t best = count <= most ? count : most - most / 2;
    memcpy(candidates, spare, best * sizeof *spare);
    if (count <= most) return count;
    const uint32_t rest = count - best, run = most - best, start = (uint32_t)((uint64_t)turn * run % rest);
    for (uint32_t i = 0; i < run; i++) candidates[best + i] = spare[best + (start + i) % rest];
    return most;
}
