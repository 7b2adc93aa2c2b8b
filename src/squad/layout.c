/* Each slot takes the first of these that is walkable and distinct: its place in the formation, the nearest point to
 * that, a place in file along the leader's trail, or any room near the others. */
#include "squad/layout.h"

#include "squad/matching.h"

#define SLOT_TOLERANCE 0.02f /* a slot that moves less than this still fits exactly */
#define ELBOW_ROOM 0.45f     /* between the bodies in slots that the level has moved */
#define REMATCH_TURN 30      /* degrees that the squad turns before members are matched to slots again */
#define TRAIL_STEP 0.4f      /* metres that the leader walks before its trail gets a point */
/* How long a slot must have had room before it leaves the file: for a squeezed place, and for its own. */
#define FILE_HOLD (TIME_SECOND * 3 / 2)
#define FILE_HOLD_IN_THE_OPEN (TIME_SECOND * 3 / 10)
#define SLOT_UNPLACED 0xffu
/* Finding the nearest point behind a wall explores all that is as near, so the level is asked about no longer walk. */
#define LONGEST_SLOT_WALK 10.0f
#define NEXT_SLOT_DISTANCE 2.5f

enum {
    MAX_ROUNDS_MOVING = 4,
    MAX_ROUNDS_AT_REST = 24,
    /* The layout of a squad with more slots than this stops when the budget is spent, and goes on in the next step. */
    MOST_SLOTS_AT_ONCE = 32,
    /* A slot far from the anchor is reached from the nearest of so many before it. */
    NEIGHBOUR_SLOTS = 64,
    /* After this many far slots in a row were out of reach, the rest are not tried from the anchor. */
    MOST_FAR_FAILURES = 4,
    /* In the units of pk_stats.layout_work. */
    WORK_PER_SLOT = 1,
    WORK_PER_SLOT_QUESTION = 4,
    WORK_PER_SLOT_AT_A_WALL = 25,
    WORK_PER_MATCHED_SLOT = 15
};

/* One run of placing a squad's slots. */
typedef struct Placer {
    QueryRun run;
    const Squad *squad;
    Placement *slots;
    Vec3 *taken;                        /* the slots placed so far */
    uint32_t *next_taken, *first_taken; /* a hash table of those, with `bucket_count` buckets */
    uint32_t count, taken_count, bucket_count;
    uint32_t far_failures;
    uint32_t work, most_work; /* on new questions */
    bool paused;              /* it needed an answer after the budget was spent */
    float diameter, spacing;  /* of the widest member; and between the centres of slots that the level has moved */
    float leader_radius;      /* negative if it has no body */
} Placer;

static float distance_to_segment(Vec3 point, Vec3 from, Vec3 to) {
    Vec3 way = v3_sub(to, from);
    float squared = v3_dot(way, way);
    float along = squared > 0 ? pki_clamp(v3_dot(v3_sub(point, from), way) / squared, 0, 1) : 0;
    return v3_distance(point, v3_lerp(from, to, along));
}

/* The level is asked on behalf of the widest body, so that every member fits every slot. */
static pk_agent_id widest_in_squad(const pk_world *world, const Squad *squad) {
    const Member *members = pki_squad_members(world, squad), *widest = pki_member_of(world, pki_squad_leader(squad));
    for (const Member *member = members; member < members + squad->count; member++)
        if (pki_member_body(world, member)->radius > pki_member_body(world, widest)->radius) widest = member;
    return widest->agent;
}

void pki_trail_extend(Squad *squad, Vec3 position) {
    Vec3 *trail = squad->trail;
    /* A layout that goes on over several steps must find the same trail each time. */
    if (squad->layout.paused) return;
    if (squad->trail_count && v3_distance(trail[0], position) < TRAIL_STEP) return;
    bool straight_on = squad->trail_count >= 2 && distance_to_segment(trail[0], trail[1], position) < 0.03f;
    if (!straight_on) {
        squad->trail_count = pki_min_u32(squad->trail_count + 1, SQUAD_TRAIL_POINTS);
        memmove(trail + 1, trail, (squad->trail_count - 1) * sizeof *trail);
    }
    trail[0] = position;
}

/* Taken points are hashed by cells of twice the spacing, so that four cells hold all that are near any point. */
static uint32_t slot_bucket(const Placer *placer, float x, float z) {
    int32_t column = (int32_t)floorf(x / (2 * placer->spacing)), row = (int32_t)floorf(z / (2 * placer->spacing));
    return ((uint32_t)column * 37 + (uint32_t)row) & (placer->bucket_count - 1);
}

static bool has_room(const Placer *placer, Vec3 point, float gap) {
    float body = placer->diameter / 2 + placer->leader_radius + gap;
    if (placer->leader_radius >= 0 && pki_floor_distance(point, placer->squad->layout.way[0]) < body) return false;
    for (uint32_t corner = 0; corner < 4; corner++) {
        float x = point.x + (corner & 1 ? placer->spacing : -placer->spacing);
        float z = point.z + (corner & 2 ? placer->spacing : -placer->spacing);
        for (uint32_t i = placer->first_taken[slot_bucket(placer, x, z)]; i; i = placer->next_taken[i - 1])
            if (pki_floor_distance(point, placer->taken[i - 1]) < pki_max(placer->diameter + gap, 0.01f)) return false;
    }
    return true;
}

static void take_point(Placer *placer, Vec3 point) {
    uint32_t *first = &placer->first_taken[slot_bucket(placer, point.x, point.z)];
    placer->taken[placer->taken_count] = point;
    placer->next_taken[placer->taken_count] = *first;
    *first = ++placer->taken_count;
}

static bool try_place(Placer *placer, Placement *slot, Vec3 point, pk_slot_fit fit) {
    if (!has_room(placer, point, fit == PK_SLOT_EXACT ? -SLOT_TOLERANCE : ELBOW_ROOM - 0.1f)) return false;
    slot->position = point;
    slot->fit = fit;
    take_point(placer, point);
    return true;
}

/* Moves `point` to where someone at `from` can walk. Ground that the host cannot speak for counts as open. */
static bool find_ground(Placer *placer, Vec3 from, Vec3 *point, bool if_missing) {
    QueryRun *run = &placer->run;
    Answer answer;
    uint32_t known = run->cache->count;
    *point = v3_clamp_to_bounds(*point);
    if (run->remembers) run->last = placer->work >= placer->most_work;
    bool answered = pki_cache_ask(run, PK_QUERY_NEAREST, from, *point, &answer);
    if (!run->remembers || run->cache->count != known) {
        bool meets_wall = answered && answer.result == PK_ANSWER_FOUND && v3_plan_distance(answer.point, *point) > 0;
        float length = pki_min(v3_plan_distance(from, *point), LONGEST_SLOT_WALK);
        placer->work +=
            WORK_PER_SLOT_QUESTION + (meets_wall ? WORK_PER_SLOT_AT_A_WALL + (uint32_t)(2 * length * length) : 0);
    }
    placer->paused |= !answered && run->remembers && run->last;
    if (!answered) return if_missing;
    if (answer.result == PK_ANSWER_FOUND) *point = answer.point;
    return answer.result != PK_ANSWER_NONE;
}

/* A slot just before this one that has its place: the nearest, or the last that is next to it. Null if none is within a
 * short walk. */
static const Placement *open_neighbour(const Placement *slot) {
    const Placement *nearest = NULL, *first = slot - pki_min_u32(slot->slot, NEIGHBOUR_SLOTS);
    float least = LONGEST_SLOT_WALK * LONGEST_SLOT_WALK;
    for (const Placement *after = slot; after > first && least > NEXT_SLOT_DISTANCE * NEXT_SLOT_DISTANCE; after--) {
        Vec2 way = v3_plan(v3_sub(after[-1].position, slot->position));
        if (!after[-1].open || v2_dot(way, way) > least) continue;
        least = v2_dot(way, way);
        nearest = after - 1;
    }
    return nearest;
}

/* Moves a slot from its place in the formation onto the ground. One that is far from the anchor is reached from a
 * neighbour, or else from the anchor in stages. A host is asked about the whole way at once, to save it rounds. */
static bool find_slot_ground(Placer *placer, Placement *slot) {
    Vec3 from = placer->squad->layout.way[0];
    float left = v3_plan_distance(from, slot->position);
    if (left <= LONGEST_SLOT_WALK || !pki_query_is_instant(placer->run.world, PK_QUERY_NEAREST))
        return find_ground(placer, from, &slot->position, true);
    const Placement *neighbour = open_neighbour(slot);
    if (neighbour) {
        slot->position.y = neighbour->position.y;
        return find_ground(placer, neighbour->position, &slot->position, true);
    }
    if (placer->far_failures++ >= MOST_FAR_FAILURES) return false;
    /* Stages grow with a very long way, so that there are never many. */
    for (float stage = pki_max(LONGEST_SLOT_WALK, left / NEIGHBOUR_SLOTS); left > stage;) {
        Vec3 next = v3_lerp(from, v2_at_height(v3_plan(slot->position), from.y), stage / left);
        if (!find_ground(placer, from, &next, false) || v3_plan_distance(next, slot->position) > left - stage / 2)
            return false;
        from = next;
        left = v3_plan_distance(from, slot->position);
    }
    slot->position.y = from.y;
    return find_ground(placer, from, &slot->position, true);
}

static void place_in_formation(Placer *placer, const pk_offset *offsets, float heading) {
    const pk_world *world = placer->run.world;
    const Layout *layout = &placer->squad->layout;
    const Slot *before = pki_squad_slots(world, placer->squad);
    Vec3 anchor = layout->way[0];
    Vec2 forward = pki_direction(heading), right = v2_right(forward), onward = pki_direction(layout->heading);
    for (uint32_t i = 0; i < placer->count; i++) {
        Vec2 away = v2_add(v2_scale(right, offsets[i].right), v2_scale(forward, offsets[i].forward));
        Vec3 ideal = v3_add(anchor, v2_at_height(away, 0));
        Placement *slot = &placer->slots[i];
        *slot = (Placement){ideal, layout->moving ? before[i].filed_until : 0, SLOT_UNPLACED, i, -v2_dot(away, onward)};
        bool found = find_slot_ground(placer, slot);
        float moved = v3_plan_distance(slot->position, ideal);
        if (!found) slot->position = anchor;
        slot->open = found && moved <= SLOT_TOLERANCE;
        if (slot->open) placer->far_failures = 0;
        if (slot->open && slot->filed_until <= layout->begun_at) try_place(placer, slot, slot->position, PK_SLOT_EXACT);
    }
}

/* A slot is squeezed only where the passage is wide enough for two abreast on that side of the leader. */
static bool may_squeeze(const Placer *placer, const Placement *slot) {
    const Layout *layout = &placer->squad->layout;
    Vec2 away = v3_plan(v3_sub(slot->position, layout->way[0]));
    return fabsf(v2_cross(pki_direction(layout->heading), away)) >= placer->diameter;
}

static void place_squeezed(Placer *placer) {
    const Layout *layout = &placer->squad->layout;
    for (uint32_t i = 0; i < placer->count; i++) {
        Placement *slot = &placer->slots[i];
        if (slot->fit != SLOT_UNPLACED) continue;
        bool squeezes = may_squeeze(placer, slot), held = slot->filed_until > layout->begun_at;
        bool fits = held ? slot->open || (squeezes && has_room(placer, slot->position, 0))
                         : squeezes && try_place(placer, slot, slot->position, PK_SLOT_SQUEEZED);
        if (!fits && layout->moving) slot->filed_until = layout->begun_at + FILE_HOLD;
        Time soon = layout->begun_at + FILE_HOLD_IN_THE_OPEN;
        if (fits && slot->open && slot->filed_until > soon) slot->filed_until = soon;
    }
}

/* A walk back from the anchor, by way of the leader, along its trail. */
typedef struct TrailWalk {
    const Squad *squad;
    Vec3 at;
    uint32_t next;
} TrailWalk;

static bool walk_trail(TrailWalk *walk, float distance) {
    const Squad *squad = walk->squad;
    for (; walk->next < SQUAD_WAY_POINTS + squad->trail_count; walk->next++) {
        Vec3 corner =
            walk->next < SQUAD_WAY_POINTS ? squad->layout.way[walk->next] : squad->trail[walk->next - SQUAD_WAY_POINTS];
        float length = v3_plan_distance(walk->at, corner);
        if (length >= distance && length > 0) {
            walk->at = v3_lerp(walk->at, corner, distance / length);
            return true;
        }
        distance -= length;
        walk->at = corner;
    }
    return false;
}

static bool nearer_the_front(const void *a, const void *b) {
    return ((const Placement *)a)->depth < ((const Placement *)b)->depth;
}

static void place_in_file(Placer *placer) {
    TrailWalk walk = {placer->squad, placer->squad->layout.way[0], 1};
    /* The trail leaves the ground only where it cuts a corner. That is checked only if the answer comes at once. */
    bool check = pki_query_is_instant(placer->run.world, PK_QUERY_NEAREST);
    uint32_t tries = 8 * placer->count + 32;
    for (uint32_t i = 0; i < placer->count; i++) {
        Placement *slot = &placer->slots[i];
        for (float stride = placer->spacing; slot->fit == SLOT_UNPLACED; stride = placer->spacing / 3) {
            Vec3 from = walk.at;
            if (!tries-- || !walk_trail(&walk, stride)) return;
            Vec3 point = walk.at;
            if (check && !find_ground(placer, from, &point, true)) return;
            if (v3_plan_distance(point, walk.at) > TRAIL_STEP) return; /* a door has closed, or the leader jumped */
            walk.at = point;
            try_place(placer, slot, point, PK_SLOT_FILED);
        }
    }
}

/* Spreads from the anchor and the slots placed so far, one short walk at a time, so it never passes through a wall. */
static void place_spares(Placer *placer) {
    static const float turns[] = {180, 120, 240, 60, 300, 0};
    const Layout *layout = &placer->squad->layout;
    uint32_t next = 0;
    for (uint32_t source = 0; source <= placer->taken_count && !placer->paused; source++) {
        Vec3 from = source ? placer->taken[source - 1] : layout->way[0];
        float reach = source ? placer->spacing : placer->diameter / 2 + fabsf(placer->leader_radius) + ELBOW_ROOM;
        for (uint32_t i = 0; i < 2 * PK_COUNT(turns); i++) {
            while (next < placer->count && placer->slots[next].fit != SLOT_UNPLACED) next++;
            if (next == placer->count) return;
            /* The second time round reaches further, to get round a corner or along a passage that lies askew. */
            bool far = i >= PK_COUNT(turns);
            Vec2 way = pki_direction(layout->heading + turns[i % PK_COUNT(turns)] + (far ? 30.0f : 0.0f));
            Vec3 point = v3_add(from, v2_at_height(v2_scale(way, far ? 1.75f * reach : reach), 0));
            if (!far && !has_room(placer, point, 0)) continue;
            if (find_ground(placer, from, &point, false)) try_place(placer, &placer->slots[next], point, PK_SLOT_SPARE);
        }
    }
}

static void place_the_rest(Placer *placer, Placement *scratch) {
    place_squeezed(placer);
    pki_sort(placer->slots, scratch, placer->count, sizeof(Placement), nearer_the_front);
    place_in_file(placer);
    place_spares(placer);
    memcpy(scratch, placer->slots, placer->count * sizeof *scratch);
    for (uint32_t i = 0; i < placer->count; i++) {
        if (scratch[i].fit == SLOT_UNPLACED) scratch[i].fit = PK_SLOT_CROWDED;
        placer->slots[scratch[i].slot] = scratch[i];
    }
}

static bool keeps_refuges(const Layout *layout) {
    return !layout->moving && !(layout->stale & (STALE_SHAPE | STALE_RANKS)) &&
           v3_equal(layout->anchor, layout->way[0]) &&
           fabsf(pki_turn(layout->matched_heading, layout->heading)) <= REMATCH_TURN;
}

/* Refuges come first, since bodies stand on them. A barred slot is still given a place, which stays empty, or the
 * next slot would move up into it. A refuge that an obstacle has taken is given up. */
static void reserve_refuges(Placer *placer) {
    Slot *before = pki_squad_slots(placer->run.world, placer->squad);
    for (Slot *slot = before; slot < before + placer->count; slot++) {
        Vec3 ground = slot->refuge;
        if (!slot->barred) continue;
        slot->barred =
            find_ground(placer, ground, &ground, true) && v3_plan_distance(ground, slot->refuge) <= IN_SLOT_DISTANCE;
        if (slot->barred) take_point(placer, slot->refuge);
    }
}

static void place_in_refuges(Placer *placer) {
    const Slot *before = pki_squad_slots(placer->run.world, placer->squad);
    for (uint32_t i = 0; i < placer->count; i++)
        if (before[i].barred)
            placer->slots[i] =
                (Placement){.position = before[i].refuge, .fit = PK_SLOT_SPARE, .slot = i, .barred = true};
}

/* Other members with barred slots may have been pushed since. Moving every refuge to where its member now stands keeps
 * the refuges apart. */
void pki_layout_bar_slot(const pk_world *world, Squad *squad, const Member *member) {
    Slot *slots = pki_squad_slots(world, squad);
    const Member *members = pki_squad_members(world, squad);
    slots[member->slot].barred = true;
    for (const Member *other = members; other < members + squad->count; other++)
        if (other->slot != PKI_NONE && slots[other->slot].barred)
            slots[other->slot].refuge = pki_member_body(world, other)->position;
    squad->layout.stale |= STALE_SLOTS;
}

/* An anchor that was guessed from a velocity may lie in a wall, or beyond it. False while the answer is awaited. */
static bool check_anchor(Placer *placer, Layout *layout) {
    Vec3 leader = layout->way[SQUAD_WAY_POINTS - 1], anchor = layout->way[0];
    if (!find_ground(placer, leader, &anchor, false)) anchor = leader;
    if (placer->run.cache->open || placer->paused) return false;
    for (uint32_t i = 0; i < SQUAD_WAY_POINTS; i++)
        layout->way[i] = v3_lerp(anchor, leader, (float)i / (SQUAD_WAY_POINTS - 1));
    layout->unchecked = false;
    return true;
}

static void place_slots(Placer *placer, Layout *layout, const Formation *formation) {
    if (layout->unchecked && !check_anchor(placer, layout)) return;
    bool refuges = keeps_refuges(layout);
    if (refuges) reserve_refuges(placer);
    uint32_t reserved = placer->taken_count;
    place_in_formation(placer, placer->run.world->squads->offsets.at,
                       formation->def.turn_with_leader ? layout->heading : 0);
    if (!placer->paused && placer->taken_count < reserved + placer->count)
        place_the_rest(placer, placer->slots + placer->count);
    if (refuges) place_in_refuges(placer);
    layout->rounds += !placer->paused;
}

const Placement *pki_layout_place(pk_world *world, Squad *squad, uint32_t count, float radius, uint32_t most_work) {
    Squads *squads = world->squads;
    const Formation *formation = pki_formation_find(world->defs, squad->formation);
    if (!ARRAY_RESERVE(&world->allocator, squads->offsets, count) ||
        !ARRAY_RESERVE(&world->allocator, squads->placements, 2 * count + 1))
        return NULL;
    pki_formation_offsets(formation, squads->offsets.at, count);
    uint32_t bucket_count = 16;
    while (bucket_count < 2 * count) bucket_count *= 2;
    Vec3 *taken = pki_squads_scratch(world, (size_t)count * 2 * (sizeof(Vec3) + sizeof(uint32_t)) +
                                                bucket_count * sizeof(uint32_t));
    if (!taken) return NULL;

    const Agent *leader = &world->agents.at[pki_id_index(squad->leader.bits)];
    Layout *layout = &squad->layout;
    Query query = {
        .asker = ASKER_SQUADS, .subject = pki_squad_id(world, squad).bits, .agent = widest_in_squad(world, squad)};
    bool last = layout->rounds >= (layout->moving ? MAX_ROUNDS_MOVING : MAX_ROUNDS_AT_REST);
    bool may_pause =
        count > MOST_SLOTS_AT_ONCE && most_work != UINT32_MAX && pki_query_is_instant(world, PK_QUERY_NEAREST);
    Placer placer = {.run = {world, &squad->answers, query, last, may_pause},
                     .squad = squad,
                     .slots = squads->placements.at,
                     .taken = taken,
                     .next_taken = (uint32_t *)(taken + (size_t)count * 2),
                     .count = count,
                     .bucket_count = bucket_count,
                     .most_work = most_work,
                     .diameter = 2 * radius,
                     .spacing = 2 * radius + ELBOW_ROOM,
                     .leader_radius = leader->flags & AGENT_VIRTUAL ? -radius - 0.001f : leader->radius};
    placer.first_taken = memset(placer.next_taken + (size_t)count * 2, 0, bucket_count * sizeof(uint32_t));
    place_slots(&placer, layout, formation);
    layout->paused = placer.paused;
    pki_main_job(world)->work.layout_work += placer.work + count * WORK_PER_SLOT;
    return placer.slots;
}

bool pki_layout_due(const pk_world *world, const Squad *squad) {
    const Layout *layout = &squad->layout;
    const Course *course = &squad->course;
    if (layout->rounds) return false;
    if (layout->stale || layout->moving != course->moving) return true;
    Time age = world->clock.now - layout->begun_at;
    float moved = v3_distance(layout->way[0], course->anchor),
          turned = fabsf(pki_turn(layout->heading, course->heading));
    if ((moved > 1 && !course->unchecked) || turned > 30) return true;
    /* A squad at rest looks again now and then, for doors and for a level that the host has changed. */
    return age >= (moved > 0 || turned > 0 ? TIME_SECOND / 10 : TIME_SECOND);
}

void pki_layout_begin(const pk_world *world, Squad *squad, const Vec3 way[SQUAD_WAY_POINTS]) {
    Layout *layout = &squad->layout;
    memcpy(layout->way, way, sizeof layout->way);
    layout->heading = squad->course.heading;
    layout->moving = squad->course.moving;
    layout->unchecked = squad->course.unchecked;
    layout->begun_at = world->clock.now;
    layout->rounds = 1;
    layout->stale &= (uint8_t)~STALE_SLOTS;
}

void pki_layout_adopt(const pk_world *world, Squad *squad, const Placement *placements) {
    Slot *slots = pki_squad_slots(world, squad);
    for (uint32_t i = 0; i < pki_squad_slot_count(squad); i++)
        slots[i] = (Slot){placements[i].filed_until, placements[i].position, placements[i].fit, placements[i].position,
                          placements[i].barred};
    squad->layout.anchor = squad->layout.way[0];
    squad->layout.rounds = 0;
    pki_cache_clear(&squad->answers);
}

/* Whether to match members to slots again: the shape or the heading has changed, someone is stalled, or the level has
 * moved a slot. */
static bool ranks_disordered(const pk_world *world, const Squad *squad, const Placement *placements) {
    const Layout *layout = &squad->layout;
    if (layout->stale & STALE_SHAPE || fabsf(pki_turn(layout->matched_heading, layout->heading)) > REMATCH_TURN)
        return true;
    const Member *members = pki_squad_members(world, squad);
    const Slot *slots = pki_squad_slots(world, squad);
    for (uint32_t i = 0; i < squad->count; i++) {
        uint32_t slot = members[i].slot;
        if (slot == PKI_NONE) continue;
        if (members[i].stalled) return true;
        /* A slot that has not moved is no reason: matching goes by straight lines, so it would turn back a member who
         * is walking round a wall. */
        if (v3_equal(placements[slot].position, slots[slot].position)) continue;
        if (placements[slot].fit != PK_SLOT_EXACT) return true;
        if (slots[slot].fit != PK_SLOT_EXACT && !(layout->stale & STALE_RANKS)) return true;
    }
    return false;
}

/* A barred slot stays with its member, since it may be out of reach for the others. */
static void match_members(pk_world *world, Squad *squad, const Placement *placements, MatchGoal goal) {
    uint32_t most = pki_squad_slot_count(squad), count = 0;
    size_t working = pki_match_scratch_size(most);
    uint8_t *scratch = pki_squads_scratch(world, working + most * (2 * sizeof(Vec3) + 2 * sizeof(uint32_t)));
    if (!scratch) return;
    Vec3 *from = (Vec3 *)(scratch + working), *to = from + most;
    uint32_t *offered = (uint32_t *)(to + most), *chosen = offered + most;
    Member *members = pki_squad_members(world, squad), *end = members + squad->count;
    for (const Member *member = members; member < end; member++) {
        if (member->slot == PKI_NONE || placements[member->slot].barred) continue;
        from[count] = pki_member_body(world, member)->position;
        to[count] = placements[member->slot].position;
        offered[count] = member->slot;
        chosen[count] = count;
        count++;
    }
    pki_match(from, to, chosen, count, goal, scratch);
    pki_main_job(world)->work.layout_work += count * WORK_PER_MATCHED_SLOT;
    for (Member *member = members; member < end; member++) {
        if (member->slot == PKI_NONE || placements[member->slot].barred) continue;
        uint32_t slot = offered[*chosen++];
        if (slot == member->slot) continue;
        member->slot = slot;
        pk_event event = {.kind = PK_EVENT_SLOT,
                          .agent = member->agent,
                          .subject = pki_squad_id(world, squad).bits,
                          .to = (int32_t)slot};
        pki_emit(pki_main_job(world), &event);
    }
    squad->layout.matched_heading = squad->layout.heading;
}

uint32_t pki_layout_continue(pk_world *world, Squad *squad, uint32_t most_work) {
    const pk_stats *work = &pki_main_job(world)->work;
    uint32_t before = work->layout_work;
    const Member *members = pki_squad_members(world, squad);
    float radius = 0;
    for (uint32_t i = 0; i < squad->count; i++)
        if (members[i].slot != PKI_NONE) radius = pki_max(radius, pki_member_body(world, &members[i])->radius);
    const Placement *placements = pki_layout_place(world, squad, pki_squad_slot_count(squad), radius, most_work);
    if (!placements) world->lost_memory = true;
    if (!placements || squad->answers.open || squad->layout.paused) return work->layout_work - before;
    if (ranks_disordered(world, squad, placements))
        match_members(world, squad, placements, MATCH_EVEN);
    else if (squad->layout.stale & STALE_RANKS)
        match_members(world, squad, placements, MATCH_FEW_MOVE);
    squad->layout.stale &= STALE_SLOTS;
    pki_layout_adopt(world, squad, placements);
    return work->layout_work - before;
}
