#include "sound/straighten.h"

/* A bend that adds less than this many metres is not made, and a pass that saves less is the last. */
#define LEAST_DETOUR 0.0001f

enum {
    MOST_STRAIGHTENING_PASSES = 6
};

static uint32_t next_bend(const SoundStop *stops, uint32_t index) {
    do index++;
    while (!stops[index].is_bend);
    return index;
}

/* Finds the portal between two bends that forces the longest detour. Zero if the line passes through them all. */
static uint32_t worst_portal(const SoundStop *stops, uint32_t first, uint32_t last, AirPoint *crossing) {
    const AirPoint *from = &stops[first].point, *to = &stops[last].point;
    float longest = pki_air_distance(from, to) + LEAST_DETOUR;
    uint32_t worst = 0;
    for (uint32_t i = first + 1; i < last; i++) {
        AirPoint point;
        if (pki_portal_cross(&stops[i].portal, from, to, &point)) continue;
        float length = pki_air_distance(from, &point) + pki_air_distance(&point, to);
        if (length <= longest) continue;
        longest = length;
        worst = i;
        *crossing = point;
    }
    return worst;
}

/* Replaces the bends between two others: it bends the line at the worst portal until the line passes through them all.
 * Returns the length. */
static float bend_between(SoundStop *stops, uint32_t first, uint32_t last, uint32_t *work) {
    for (uint32_t i = first + 1; i < last; i++) stops[i].is_bend = false;
    float length = 0;
    while (first < last) {
        uint32_t next = next_bend(stops, first);
        AirPoint crossing;
        uint32_t worst = worst_portal(stops, first, next, &crossing);
        *work += next - first;
        if (worst) {
            stops[worst].point = crossing;
            stops[worst].is_bend = true;
        } else {
            length += pki_air_distance(&stops[first].point, &stops[next].point);
            first = next;
        }
    }
    return length;
}

/* Places each bend afresh between its two neighbours, which moves it or removes it. Returns the length saved. */
static float relax_bends(SoundStop *stops, uint32_t count, uint32_t *work) {
    float saved = 0;
    for (uint32_t before = 0, bend; (bend = next_bend(stops, before)) < count - 1;) {
        uint32_t after = next_bend(stops, bend);
        const AirPoint was = stops[bend].point;
        float old = pki_air_distance(&stops[before].point, &was) + pki_air_distance(&was, &stops[after].point);
        float length = bend_between(stops, before, after, work);
        if (length > old + LEAST_DETOUR) {
            for (uint32_t i = before + 1; i < after; i++) stops[i].is_bend = i == bend;
            stops[bend].point = was;
        } else {
            saved += old - length;
        }
        for (uint32_t next; (next = next_bend(stops, before)) < after;) before = next;
    }
    return saved;
}

uint32_t pki_sound_straighten(SoundStop *stops, uint32_t count) {
    uint32_t work = 0;
    stops[0].is_bend = stops[count - 1].is_bend = true;
    float length = bend_between(stops, 0, count - 1, &work);
    for (int pass = 0; pass < MOST_STRAIGHTENING_PASSES; pass++)
        if (relax_bends(stops, count, &work) < pki_max(LEAST_DETOUR, length / 500)) break;
    return work;
}
