#include "sound/sound_field.h"

#include "sound/straighten.h"

/* The search only estimates lengths, so it looks as far as the range times this, plus a metre. */
#define SOUND_RANGE_SLACK 1.25f
/* Each arrival that is followed through a box must beat the earlier ones by this many metres more than the last did.
 * That keeps a box with hundreds of portals from costing their square. */
#define SOUND_GAIN_STEP 0.05f
/* A point that is at least this many metres inside a box cannot be on a surface. */
#define SOUND_SURFACE_DEPTH 0.01f

enum {
    /* How many portals back the search checks that a line is still straight. */
    SOUND_PORTALS_CHECKED = 4,
    /* A point in no box tries this many of the nearest boxes, until it has seen enough of them. */
    SOUND_MOST_END_BOXES = 64,
    SOUND_ENOUGH_END_BOXES = 6,
    SOUND_LOCATE_TRIES = 3,
    /* What finding a listener's box and casting its rays count as, in portals tested. */
    SOUND_LISTENER_WORK = 16,
    SOUND_FIRST_CAPACITY = 512
};

/* The boxes by which sound leaves or reaches a point, nearest first. */
typedef struct SoundEnd {
    const Air *air;
    AirPoint point;
    uint32_t boxes[SOUND_MOST_END_BOXES], count;
    float distances[SOUND_MOST_END_BOXES];
} SoundEnd;

static bool sound_end_offer(void *user, uint32_t index) {
    SoundEnd *end = user;
    const AirBox *box = &end->air->boxes.at[index];
    if (box->door != PKI_NONE) return true;
    AirPoint nearest = pki_air_nearest(&box->bounds, &end->point);
    float distance = pki_air_distance(&nearest, &end->point);
    uint32_t place = end->count;
    if (place == SOUND_MOST_END_BOXES && distance >= end->distances[--place]) return true;
    end->count = place + 1;
    for (; place && end->distances[place - 1] > distance; place--) {
        end->boxes[place] = end->boxes[place - 1];
        end->distances[place] = end->distances[place - 1];
    }
    end->boxes[place] = index;
    end->distances[place] = distance;
    return true;
}

static void sound_end_gather(SoundEnd *end, float reach) {
    const AirPoint centre = pki_air_nearest(&end->air->nodes.at->bounds, &end->point);
    AirBounds around;
    for (int axis = 0; axis < 3; axis++) {
        around.low[axis] = centre.at[axis] - reach;
        around.high[axis] = centre.at[axis] + reach;
    }
    end->count = 0;
    pki_air_visit(end->air, &around, sound_end_offer, end);
}

/* The point nearest to `point` that is well inside a box. */
static Vec3 sound_box_entry(const AirBox *box, const AirPoint *point) {
    AirBounds inner = box->bounds;
    for (int axis = 0; axis < 3; axis++) {
        float depth = pki_min(SOUND_SURFACE_DEPTH, pki_air_extent(&inner, axis) / 2);
        inner.low[axis] += depth;
        inner.high[axis] -= depth;
    }
    return pki_air_vector(pki_air_nearest(&inner, point));
}

static Vec3 sound_end_entry(const SoundEnd *end, uint32_t index) {
    return sound_box_entry(&end->air->boxes.at[end->boxes[index]], &end->point);
}

/* A point in no box is on a surface, in the margin round slanted geometry, or outside the level. It uses the nearby
 * boxes that it can see. One that sees none is inside something solid, and uses the nearest. */
static void sound_end_locate(SoundEnd *end, const SoundSpace *space, Vec3 point) {
    end->air = space->air;
    end->point = pki_air_point(point);
    end->count = 0;
    if (!space->air->nodes.count) return;
    sound_end_gather(end, 0);
    if (end->count && v3_equal(sound_end_entry(end, 0), point)) return;
    float reach = space->air->margin;
    for (int attempt = 0; attempt < SOUND_LOCATE_TRIES; attempt++, reach *= 3) {
        sound_end_gather(end, reach);
        uint32_t visible = 0;
        /* The boxes are tried nearest first, and one that is much farther than a visible one adds nothing. */
        for (uint32_t i = 0; i < end->count && visible < SOUND_ENOUGH_END_BOXES; i++) {
            if (visible && end->distances[i] > end->distances[0] + space->air->margin / 2) break;
            if (!space->is_clear(space->user, point, sound_end_entry(end, i))) continue;
            end->boxes[visible] = end->boxes[i];
            end->distances[visible++] = end->distances[i];
        }
        end->count = visible ? visible : pki_min_u32(end->count, 1);
        if (visible) return;
    }
    if (!end->count) sound_end_gather(end, 4 * reach);
    end->count = pki_min_u32(end->count, 1);
}

/* The closed door that sound enters by going from one box to another, or PKI_NONE. */
PKI_INLINE uint32_t sound_door_entered(const SoundSpace *space, const AirBox *from, const AirBox *to) {
    return to->door != PKI_NONE && to->door != from->door && !space->door_open[to->door] ? to->door : PKI_NONE;
}

/* Estimates the way to the nearest point of `target`, which touches the box of the arrival at `agent_index`. It sets
 * the bend and the costs of `out`. The line from the last bend is bent again at the portal that it misses by most. */
static void sound_extend(SoundField *field, uint32_t index, const AirBounds *target, SoundArrival *out) {
    const SoundArrival *arrivals = field->arrivals.at, *last = &arrivals[index], *passed = last;
    AirPoint end = pki_air_nearest(target, &last->bend);
    float longest = 0;
    out->bend = last->bend;
    out->bend_cost = last->bend_cost;
    out->portals_since_bend = (uint8_t)pki_min_u32(last->portals_since_bend + 1u, SOUND_PORTALS_CHECKED);
    for (uint32_t back = 0; back < last->portals_since_bend; back++, passed = &arrivals[passed->parent]) {
        AirPoint crossing;
        if (pki_portal_cross(&passed->portal, &last->bend, &end, &crossing)) continue;
        float to_crossing = pki_air_distance(&last->bend, &crossing);
        float length = to_crossing + pki_air_distance(&crossing, &end);
        if (length <= longest) continue;
        longest = length;
        out->bend = crossing;
        out->bend_cost = last->bend_cost + to_crossing;
        out->portals_since_bend = (uint8_t)(back + 1);
    }
    if (longest > 0) end = pki_air_nearest(target, &out->bend);
    /* Costs never fall along a way, which is what lets the search stop early and go on later. */
    out->cost = pki_max(out->bend_cost + pki_air_distance(&out->bend, &end), last->cost);
}

/* Where an exit's arrival is listed. All the ways into a rough box compete for one place. */
PKI_INLINE uint32_t sound_arrival_key(const AirBox *beyond, uint32_t exit) {
    return beyond->is_rough ? beyond->first_exit ^ 1 : exit;
}

static float sound_rank(const SoundField *field, const SoundArrival *arrival) {
    if (!field->is_aimed) return arrival->cost;
    AirPoint crossing;
    pki_portal_cross(&arrival->portal, &arrival->bend, &field->aim, &crossing);
    float whole =
        arrival->bend_cost + pki_air_distance(&arrival->bend, &crossing) + pki_air_distance(&crossing, &field->aim);
    return pki_max(whole, arrival->cost);
}

static void sound_record(SoundField *field, const pk_allocator *allocator, const SoundArrival *arrival) {
    uint32_t *known = &field->arrival_of_exit.at[arrival->exit];
    if (*known)
        field->arrivals.at[*known - 1] = *arrival;
    else if (ARRAY_PUSH(allocator, field->arrivals, *arrival))
        *known = field->arrivals.count;
    field->lost_memory |= !*known || !path_queue_push(allocator, &field->queue, arrival->rank, *known - 1);
}

/* Whether sound that entered a box earlier gets to an arrival's portal about as soon by crossing the box. */
static bool sound_is_outrun(SoundField *field, const SoundArrival *arrival) {
    const AirBounds *portal = &arrival->portal.bounds;
    const AirPoint entry = pki_air_nearest(portal, &arrival->bend);
    /* The far side of a wide portal may still gain. */
    float to_beat = arrival->cost - (pki_air_extent(portal, 0) + pki_air_extent(portal, 2)) / 2, least = INFINITY;
    for (uint32_t i = field->arrival_of_box.at[arrival->box]; i; i = field->arrivals.at[i - 1].earlier) {
        const SoundArrival *earlier = &field->arrivals.at[i - 1];
        const AirPoint from =
            earlier->exit == PKI_NONE ? earlier->bend : pki_air_nearest(&earlier->portal.bounds, &earlier->bend);
        least = pki_min(least, earlier->cost + pki_air_distance(&from, &entry));
        to_beat += SOUND_GAIN_STEP;
        field->search_work++;
    }
    return least <= to_beat;
}

static void sound_settle(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, uint32_t index) {
    const Air *air = space->air;
    SoundArrival *settled = &field->arrivals.at[index];
    settled->is_settled = true;
    if (sound_is_outrun(field, settled)) return;
    settled->earlier = field->arrival_of_box.at[settled->box];
    field->arrival_of_box.at[settled->box] = index + 1;
    const AirBox *box = &air->boxes.at[settled->box];
    const uint32_t back = settled->exit == PKI_NONE ? PKI_NONE : field->arrivals.at[settled->parent].box;
    for (uint32_t exit = box->first_exit; exit != PKI_NONE; exit = air->exits.at[exit].next) {
        const uint32_t to = air->exits.at[exit].to;
        const AirBox *beyond = &air->boxes.at[to];
        const uint32_t key = sound_arrival_key(beyond, exit), known = field->arrival_of_exit.at[key];
        field->search_work++;
        if (to == back || beyond->is_cut || (known && field->arrivals.at[known - 1].is_settled)) continue;
        SoundArrival next = {.portal = pki_portal_between(box, beyond), .exit = key, .box = to, .parent = index};
        sound_extend(field, index, &next.portal.bounds, &next);
        uint32_t door = sound_door_entered(space, box, beyond);
        if (door != PKI_NONE) {
            next.bend_cost += space->doors[door].muffle;
            next.cost += space->doors[door].muffle;
        }
        next.rank = sound_rank(field, &next);
        if (!known || next.rank < field->arrivals.at[known - 1].rank) sound_record(field, allocator, &next);
    }
}

bool pki_field_reserve(SoundField *field, const pk_allocator *allocator, const Air *air) {
    return (air->exits.count <= field->arrival_of_exit.count ||
            ARRAY_RESIZE(allocator, field->arrival_of_exit, air->exits.count)) &&
           (air->boxes.count <= field->arrival_of_box.count ||
            ARRAY_RESIZE(allocator, field->arrival_of_box, air->boxes.count)) &&
           ARRAY_RESERVE(allocator, field->arrivals, SOUND_FIRST_CAPACITY) &&
           ARRAY_RESERVE(allocator, field->queue.keys, SOUND_FIRST_CAPACITY) &&
           ARRAY_RESERVE(allocator, field->stops, SOUND_FIRST_CAPACITY / 4);
}

void pki_field_start(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, Vec3 source,
                     const Vec3 *aim) {
    for (uint32_t i = 0; i < field->arrivals.count; i++) {
        if (i >= field->start_count) field->arrival_of_exit.at[field->arrivals.at[i].exit] = 0;
        field->arrival_of_box.at[field->arrivals.at[i].box] = 0;
    }
    field->arrivals.count = field->queue.keys.count = field->start_count = 0;
    field->search_work = 0;
    field->source = pki_air_point(source);
    field->aim = pki_air_point(aim ? *aim : source);
    field->is_aimed = aim != NULL;
    field->lost_memory = !pki_field_reserve(field, allocator, space->air);
    if (field->lost_memory) return;
    SoundEnd start;
    sound_end_locate(&start, space, source);
    for (uint32_t i = 0; i < start.count; i++)
        field->arrivals.at[i] = (SoundArrival){.bend = field->source, .exit = PKI_NONE, .box = start.boxes[i]};
    field->arrivals.count = field->start_count = start.count;
    for (uint32_t i = 0; i < start.count; i++) sound_settle(field, allocator, space, i);
}

/* The unsettled arrival that is first in the queue, or PKI_NONE. */
static uint32_t sound_next_arrival(SoundField *field) {
    float rank;
    while (field->queue.keys.count && field->arrivals.at[(uint32_t)field->queue.keys.at[0]].is_settled)
        path_queue_pop(&field->queue, &rank);
    return field->queue.keys.count && !field->lost_memory ? (uint32_t)field->queue.keys.at[0] : PKI_NONE;
}

static void sound_settle_next(SoundField *field, const pk_allocator *allocator, const SoundSpace *space) {
    float rank;
    sound_settle(field, allocator, space, path_queue_pop(&field->queue, &rank));
}

void pki_field_advance(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, uint32_t work) {
    while (field->search_work < work && sound_next_arrival(field) != PKI_NONE)
        sound_settle_next(field, allocator, space);
}

/* The best arrival so far for one listener. */
typedef struct SoundChoice {
    SoundEnd end;
    float cost;
    uint32_t arrival;
} SoundChoice;

static void sound_consider(SoundField *field, SoundChoice *choice, uint32_t index) {
    const SoundArrival *arrival = &field->arrivals.at[index];
    bool reaches = false;
    for (uint32_t i = 0; i < choice->end.count; i++) reaches |= choice->end.boxes[i] == arrival->box;
    if (!reaches || !arrival->is_settled) return;
    const float *at = choice->end.point.at;
    SoundArrival way;
    sound_extend(field, index, &(AirBounds){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}}, &way);
    if (way.cost > choice->cost || (way.cost == choice->cost && index > choice->arrival)) return;
    choice->cost = way.cost;
    choice->arrival = index;
}

/* Considers what the search has found already, and then runs it until nothing better can turn up. False if it paused.
 */
static bool sound_choose(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, uint32_t work_limit,
                         SoundChoice *choice) {
    const Air *air = space->air;
    for (uint32_t i = 0; i < field->start_count; i++) sound_consider(field, choice, i);
    for (uint32_t i = 0; i < choice->end.count; i++) {
        for (uint32_t exit = air->boxes.at[choice->end.boxes[i]].first_exit; exit != PKI_NONE;
             exit = air->exits.at[exit].next) {
            uint32_t known = field->arrival_of_exit.at[exit ^ 1];
            if (known) sound_consider(field, choice, known - 1);
        }
    }
    for (uint32_t next; choice->end.count && (next = sound_next_arrival(field)) != PKI_NONE;) {
        if (field->arrivals.at[next].rank > choice->cost) break;
        if (field->search_work >= work_limit) return false;
        sound_settle_next(field, allocator, space);
        sound_consider(field, choice, next);
    }
    return true;
}

/* A stop at the point where an end of the way enters its box. That is the end itself, if it is inside. */
static SoundStop sound_entry_stop(const AirBox *box, const AirPoint *end) {
    const Vec3 at = sound_box_entry(box, end);
    return (SoundStop){.portal.bounds = {{at.x, at.y, at.z}, {at.x, at.y, at.z}}, .door = PKI_NONE};
}

/* Lists the portals of a way between its two ends. False if out of memory. */
static bool sound_list_stops(SoundField *field, const pk_allocator *allocator, const SoundSpace *space,
                             const SoundChoice *choice) {
    const SoundArrival *arrivals = field->arrivals.at, *last = &arrivals[choice->arrival], *at;
    const AirBox *boxes = space->air->boxes.at;
    uint32_t count = 4;
    for (at = last; at->exit != PKI_NONE; at = &arrivals[at->parent]) count++;
    if (!ARRAY_RESERVE(allocator, field->stops, count)) return false;
    field->stops.count = count;
    SoundStop *stop = field->stops.at + count;
    *--stop = (SoundStop){.point = choice->end.point, .door = PKI_NONE};
    *--stop = sound_entry_stop(&boxes[last->box], &choice->end.point);
    for (at = last; at->exit != PKI_NONE; at = &arrivals[at->parent])
        *--stop = (SoundStop){.portal = at->portal,
                              .door = sound_door_entered(space, &boxes[arrivals[at->parent].box], &boxes[at->box])};
    *--stop = sound_entry_stop(&boxes[at->box], &field->source);
    *--stop = (SoundStop){.point = field->source, .door = PKI_NONE};
    return true;
}

/* Gives each closed door on the way its point, and counts it as a bend from here on. */
static void sound_mark_doors(SoundStop *stops, uint32_t count) {
    for (uint32_t i = 1, before = 0; i + 1 < count; i++) {
        if (stops[i].door != PKI_NONE && !stops[i].is_bend) {
            uint32_t after = i;
            while (!stops[after].is_bend) after++;
            pki_portal_cross(&stops[i].portal, &stops[before].point, &stops[after].point, &stops[i].point);
            stops[i].is_bend = true;
        }
        if (stops[i].is_bend) before = i;
    }
}

/* A way may bend at the corner of a box where there is nothing solid. This removes each bend whose neighbours see one
 * another. */
static void sound_cut_corners(const SoundSpace *space, SoundStop *stops, uint32_t count) {
    SoundStop *after = &stops[count - 1], *bend = NULL;
    for (uint32_t i = count - 1; i--;) {
        if (!stops[i].is_bend) continue;
        if (bend) {
            bend->is_bend = bend->door != PKI_NONE ||
                            !space->is_clear(space->user, pki_air_vector(after->point), pki_air_vector(stops[i].point));
            if (bend->is_bend) after = bend;
        }
        bend = &stops[i];
    }
}

SoundOutcome pki_field_way(SoundField *field, const pk_allocator *allocator, const SoundSpace *space, Vec3 listener,
                           float range, uint32_t work_limit, SoundWay *out) {
    field->stops.count = 0;
    field->way_work += SOUND_LISTENER_WORK;
    if (field->lost_memory) return SOUND_HAS_NO_WAY;
    SoundChoice choice = {.cost = range * SOUND_RANGE_SLACK + 1, .arrival = PKI_NONE};
    sound_end_locate(&choice.end, space, listener);
    if (!sound_choose(field, allocator, space, work_limit, &choice)) return SOUND_IS_PAUSED;
    if (choice.arrival == PKI_NONE) return SOUND_HAS_NO_WAY;
    field->lost_memory |= !sound_list_stops(field, allocator, space, &choice);
    if (field->lost_memory) return SOUND_HAS_NO_WAY;

    SoundStop *stops = field->stops.at;
    const uint32_t count = field->stops.count;
    field->way_work += pki_sound_straighten(stops, count);
    sound_mark_doors(stops, count);
    sound_cut_corners(space, stops, count);
    *out = (SoundWay){.door = PKI_NONE};
    for (const SoundStop *stop = stops + 1, *before = stops; stop < stops + count; stop++) {
        if (!stop->is_bend) continue;
        out->length += pki_air_distance(&before->point, &stop->point);
        out->arrived_from = pki_air_vector(before->point);
        before = stop;
        if (stop->door == PKI_NONE) continue;
        out->door = stop->door;
        out->muffle += space->doors[stop->door].muffle;
    }
    return SOUND_HAS_WAY;
}

void pki_field_free(SoundField *field, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, field->arrivals);
    ARRAY_FREE(allocator, field->arrival_of_exit);
    ARRAY_FREE(allocator, field->arrival_of_box);
    ARRAY_FREE(allocator, field->queue.keys);
    ARRAY_FREE(allocator, field->stops);
}
