/* Matching members to slots: exactly for a squad, and by exchanges for a crowd. */
#include "squad/layout.h"

enum {
    MAX_EXACT_MATCH = 32,
    MAX_EXCHANGE_PASSES = 6
};

typedef struct Match {
    const Vec3 *from, *slots;
    const uint32_t *held; /* before the match */
    uint32_t count;
    MatchGoal goal;
} Match;

static double match_cost(const Match *match, uint32_t member, uint32_t slot) {
    Vec3 way = v3_sub(match->slots[slot], match->from[member]);
    double squared = v3_dot(way, way), reluctance = match->held[member] == slot ? 0 : 0.4;
    return (match->goal == MATCH_EVEN ? squared : sqrt(squared)) + reluctance;
}

/* The Hungarian method, by shortest augmenting paths. Members and slots count from 1, and slot 0 is the root. */
typedef struct SlotMatching {
    double member_price[MAX_EXACT_MATCH + 1], slot_price[MAX_EXACT_MATCH + 1];
    uint32_t holder[MAX_EXACT_MATCH + 1];
} SlotMatching;

static void assign_member(const Match *match, SlotMatching *state, uint32_t member) {
    double slack[MAX_EXACT_MATCH + 1];
    uint32_t via[MAX_EXACT_MATCH + 1] = {0}, slot = 0;
    uint64_t reached = 0;
    for (uint32_t i = 0; i <= match->count; i++) slack[i] = HUGE_VAL;
    for (state->holder[0] = member; state->holder[slot];) {
        reached |= (uint64_t)1 << slot;
        uint32_t holder = state->holder[slot], next = 0;
        for (uint32_t i = 1; i <= match->count; i++) {
            if (reached >> i & 1) continue;
            double cost = match_cost(match, holder - 1, i - 1) - state->member_price[holder] - state->slot_price[i];
            if (cost < slack[i]) {
                slack[i] = cost;
                via[i] = slot;
            }
            if (!next || slack[i] < slack[next]) next = i;
        }
        double least = slack[next];
        for (uint32_t i = 0; i <= match->count; i++) {
            if (reached >> i & 1) {
                state->member_price[state->holder[i]] += least;
                state->slot_price[i] -= least;
            } else {
                slack[i] -= least;
            }
        }
        slot = next;
    }
    for (; slot; slot = via[slot]) state->holder[slot] = state->holder[via[slot]];
}

static bool exchange_pairs(const Match *match, uint32_t *slot_of, double *costs) {
    bool changed = false;
    for (uint32_t a = 0; a < match->count; a++)
        for (uint32_t b = a + 1; b < match->count; b++) {
            double present = costs[a] + costs[b], cost_a = match_cost(match, a, slot_of[b]);
            if (cost_a >= present) continue;
            double cost_b = match_cost(match, b, slot_of[a]);
            if (cost_a + cost_b >= present) continue;
            uint32_t slot = slot_of[a];
            slot_of[a] = slot_of[b];
            slot_of[b] = slot;
            costs[a] = cost_a;
            costs[b] = cost_b;
            changed = true;
        }
    return changed;
}

size_t pki_match_scratch_size(uint32_t count) {
    return count * (sizeof(double) + sizeof(uint64_t));
}

void pki_match(const Vec3 *from, const Vec3 *slots, uint32_t *slot_of, uint32_t count, MatchGoal goal, void *scratch) {
    double *costs = scratch;
    uint32_t *held = memcpy(costs + count, slot_of, count * sizeof *held);
    Match match = {from, slots, held, count, goal};
    if (count <= MAX_EXACT_MATCH) {
        SlotMatching state = {0};
        for (uint32_t member = 1; member <= count; member++) assign_member(&match, &state, member);
        for (uint32_t slot = 1; slot <= count; slot++) slot_of[state.holder[slot] - 1] = slot - 1;
        return;
    }
    for (uint32_t i = 0; i < count; i++) costs[i] = match_cost(&match, i, slot_of[i]);
    for (uint32_t pass = 0; pass < MAX_EXCHANGE_PASSES; pass++)
        if (!exchange_pairs(&match, slot_of, costs)) break;
}
