/* Up to MAX_EXACT_MATCH members are matched exactly. More are matched roughly, by halving both the members and the
 * slots again and again, and then exactly within small groups of neighbours. */
#include "squad/matching.h"

#include "base/hash.h"

enum {
    MAX_EXACT_MATCH = 32,
    MATCH_GROUP = 12
};

typedef struct Match {
    const Vec3 *from, *slots;
    const uint32_t *held; /* before the match */
    MatchGoal goal;
} Match;

static double match_cost(const Match *match, uint32_t member, uint32_t slot) {
    Vec3 way = v3_sub(match->slots[slot], match->from[member]);
    double squared = v3_dot(way, way), reluctance = match->held[member] == slot ? 0 : 0.4;
    return (match->goal == MATCH_EVEN ? squared : sqrt(squared)) + reluctance;
}

/* The Hungarian method, by shortest augmenting paths. Members and slots count from 1, and slot 0 is the root. */
typedef struct SlotMatching {
    uint32_t count;
    double cost[MAX_EXACT_MATCH][MAX_EXACT_MATCH];
    double member_price[MAX_EXACT_MATCH + 1], slot_price[MAX_EXACT_MATCH + 1];
    uint32_t holder[MAX_EXACT_MATCH + 1];
} SlotMatching;

static void assign_member(SlotMatching *state, uint32_t member) {
    double slack[MAX_EXACT_MATCH + 1];
    uint32_t via[MAX_EXACT_MATCH + 1] = {0}, slot = 0;
    uint64_t reached = 0;
    for (uint32_t i = 0; i <= state->count; i++) slack[i] = HUGE_VAL;
    for (state->holder[0] = member; state->holder[slot];) {
        reached |= (uint64_t)1 << slot;
        uint32_t holder = state->holder[slot], next = 0;
        for (uint32_t i = 1; i <= state->count; i++) {
            if (reached >> i & 1) continue;
            double cost = state->cost[holder - 1][i - 1] - state->member_price[holder] - state->slot_price[i];
            if (cost < slack[i]) {
                slack[i] = cost;
                via[i] = slot;
            }
            if (!next || slack[i] < slack[next]) next = i;
        }
        double least = slack[next];
        for (uint32_t i = 0; i <= state->count; i++) {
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

/* A member or a slot, while they are sorted. */
typedef struct MatchPoint {
    Vec2 at;
    uint32_t index;
} MatchPoint;

/* When the slots lie ahead of the members, all want the rearmost, and each must push the others along. These starting
 * prices cancel the way that they have in common, so most find their slot free. The best matching stays the same. */
static void price_common_way(const Match *match, const MatchPoint *members, const uint32_t *slots,
                             SlotMatching *state) {
    Vec3 common = {0};
    for (uint32_t i = 0; i < state->count; i++)
        common = v3_add(common, v3_sub(match->slots[slots[i]], match->from[members[i].index]));
    common = v3_scale(common, 2 / (float)state->count);
    for (uint32_t i = 0; i < state->count; i++)
        state->slot_price[i + 1] = v3_dot(common, v3_sub(match->slots[slots[i]], match->slots[slots[0]]));
}

/* Shares out among these members, in the best way, the slots that they have between them. */
static void match_group(const Match *match, const MatchPoint *members, uint32_t count, bool is_part,
                        uint32_t *slot_of) {
    SlotMatching state;
    uint32_t slots[MAX_EXACT_MATCH];
    state.count = count;
    for (uint32_t i = 0; i <= count; i++) {
        state.member_price[i] = state.slot_price[i] = 0;
        state.holder[i] = 0;
    }
    for (uint32_t i = 0; i < count; i++) slots[i] = slot_of[members[i].index];
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < count; k++) state.cost[i][k] = match_cost(match, members[i].index, slots[k]);
    if (is_part && match->goal == MATCH_EVEN) price_common_way(match, members, slots, &state);
    for (uint32_t member = 1; member <= count; member++) assign_member(&state, member);
    for (uint32_t slot = 1; slot <= count; slot++) slot_of[members[state.holder[slot] - 1].index] = slots[slot - 1];
}

/* Along one axis, then the other. No two points tie. */
PKI_INLINE bool lies_before(MatchPoint a, MatchPoint b, bool by_x) {
    Vec2 one = by_x ? a.at : (Vec2){a.at.z, a.at.x}, other = by_x ? b.at : (Vec2){b.at.z, b.at.x};
    if (PKI_UNLIKELY(one.x == other.x)) return one.z != other.z ? one.z < other.z : a.index < b.index;
    return one.x < other.x;
}

/* Brings the half that lies first along an axis to the front, by quickselect. */
PKI_INLINE void halve_points(MatchPoint *points, uint32_t count, bool by_x) {
    for (uint32_t low = 0, high = count; high - low > 1;) {
        /* A formation is too regular for a pivot at a fixed place. */
        uint32_t chosen = low + (uint32_t)pki_mix((uint64_t)low << 32 | high) % (high - low), before = low;
        MatchPoint pivot = points[chosen];
        points[chosen] = points[high - 1];
        for (uint32_t i = low; i < high - 1; i++) {
            MatchPoint point = points[i];
            points[i] = points[before];
            points[before] = point;
            before += lies_before(point, pivot, by_x);
        }
        points[high - 1] = points[before];
        points[before] = pivot;
        if (before < count / 2)
            low = before + 1;
        else
            high = before;
        if (low == count / 2 || high == count / 2) return;
    }
}

/* Orders both lists so that those with the same index lie in the same part of their sets. */
static void halve_together(MatchPoint *members, MatchPoint *slots, uint32_t count) {
    if (count < 2) return;
    Vec2 low = slots->at, high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = (Vec2){pki_min(low.x, slots[i].at.x), pki_min(low.z, slots[i].at.z)};
        high = (Vec2){pki_max(high.x, slots[i].at.x), pki_max(high.z, slots[i].at.z)};
    }
    bool wide = high.x - low.x > high.z - low.z;
    halve_points(members, count, wide);
    halve_points(slots, count, wide);
    halve_together(members, slots, count / 2);
    halve_together(members + count / 2, slots + count / 2, count - count / 2);
}

size_t pki_match_scratch_size(uint32_t count) {
    return count * (2 * sizeof(MatchPoint) + sizeof(uint32_t));
}

void pki_match(const Vec3 *from, const Vec3 *slots, uint32_t *slot_of, uint32_t count, MatchGoal goal, void *scratch) {
    MatchPoint *members = scratch, *places = members + count;
    Match match = {from, slots, memcpy(places + count, slot_of, count * sizeof *slot_of), goal};
    for (uint32_t i = 0; i < count; i++) {
        members[i] = (MatchPoint){v3_plan(from[i]), i};
        places[i] = (MatchPoint){v3_plan(slots[i]), i};
    }
    if (count <= MAX_EXACT_MATCH) {
        match_group(&match, members, count, false, slot_of);
        return;
    }
    halve_together(members, places, count);
    double gain = 0;
    for (uint32_t i = 0; i < count; i++)
        gain += match_cost(&match, i, slot_of[i]) - match_cost(&match, members[i].index, places[i].index);
    for (uint32_t i = 0; gain > 0 && i < count; i++) slot_of[members[i].index] = places[i].index;
    /* The groups overlap by half, so that a slot can be handed on from one to the next. */
    for (uint32_t first = 0; first + MATCH_GROUP / 2 < count; first += MATCH_GROUP / 2)
        match_group(&match, members + first, pki_min_u32(MATCH_GROUP, count - first), true, slot_of);
}
