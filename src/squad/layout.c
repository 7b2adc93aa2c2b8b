/* Each slot takes the first of these that is walkable and distinct: its place in the formation, the nearest point to
 * that, a place in file along the leader's trail, or any room near the others. */
#include "squad/layout.h"

#include "squad/matching.h"
#include "squad/point_hash.h"

#define SLOT_TOLERANCE 0.02f /* a slot that moves less than this still fits exactly */
#define ELBOW_ROOM 0.45f     /* between the bodies in slots that the level has moved */
#define REMATCH_TURN 30      /* degrees that the squad turns before members are matched to slots again */
#define TRAIL_STEP 0.4f      /* metres that the leader walks before its trail gets a point */
/* How long a slot must have had room before it leaves the file: for a squeezed place, and for its own. */
#define FILE_HOLD (TIME_SECOND * 3 / 2)
#define FILE_HOLD_IN_THE_OPEN (TIME_SECOND * 3 / 10)
/* Finding the nearest point behind a wall explores all that is as near, so the level is asked about no longer walk. */
#define LONGEST_SLOT_WALK 10.0f
#define NEXT_SLOT_DISTANCE 2.5f

enum {
    MAX_ROUNDS_MOVING = 4,
    MAX_ROUNDS_AT_REST = 24,
    /* A slot far from the anchor is reached from the nearest of so many before it. */
    NEIGHBOUR_SLOTS = 64,
    /* After this many far slots in a row were out of reach, the rest are not tried from the anchor. */
    MOST_FAR_FAILURES = 4,
    /* In the units of pk_stats.layout_work. */
    WORK_PER_SLOT = 1,
    WORK_PER_SLOT_QUESTION = 4,
    WORK_PER_SLOT_AT_A_WALL = 25,
    WORK_PER_MATCHED_SLOT = 15,
    /* A large squad's share of one step. In rooms that ends a layout in about the time before the next is due. */
    SHARE_PER_SLOT = 16,
    LEAST_LAYOUT_SHARE = 8000
};

/* One run of placing a squad's slots. */
typedef struct Placer {
    QueryRun run;
    const Squad *squad;
    Placement *slots;
    PointHash taken; /* the slots placed so far */
    LayoutProgress progress;
    uint32_t count;
    uint32_t work, most_work; /* it stops between two slots once it has done that much */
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
    /* A file that is placed over several steps must find the same trail each time. */
    if (squad->layout.progress.stage == LAYOUT_FILE) return;
    if (squad->trail_count && v3_distance(trail[0], position) < TRAIL_STEP) return;
    bool straight_on = squad->trail_count >= 2 && distance_to_segment(trail[0], trail[1], position) < 0.03f;
    if (!straight_on) {
        squad->trail_count = pki_min_u32(squad->trail_count + 1, SQUAD_TRAIL_POINTS);
        memmove(trail + 1, trail, (squad->trail_count - 1) * sizeof *trail);
    }
    trail[0] = position;
}

typedef struct RoomAsked {
    const Vec3 *taken;
    Vec3 point;
    float distance;
} RoomAsked;

PKI_INLINE bool takes_room(const void *context, uint32_t index) {
    const RoomAsked *room = context;
    return pki_floor_distance(room->point, room->taken[index]) < room->distance;
}

static bool has_room(const Placer *placer, Vec3 point, float gap) {
    float body = placer->diameter / 2 + placer->leader_radius + gap;
    if (placer->leader_radius >= 0 && pki_floor_distance(point, placer->squad->layout.way[0]) < body) return false;
    const RoomAsked room = {placer->taken.points, point, pki_max(placer->diameter + gap, 0.01f)};
    return !pki_point_hash_any(&placer->taken, point, room.distance, takes_room, &room);
}

static bool is_spent(const Placer *placer) {
    return placer->work >= placer->most_work;
}

static bool try_place(Placer *placer, Placement *slot, Vec3 point, pk_slot_fit fit) {
    if (!has_room(placer, point, fit == PK_SLOT_EXACT ? -SLOT_TOLERANCE : ELBOW_ROOM - 0.1f)) return false;
    slot->position = point;
    slot->fit = fit;
    pki_point_hash_add(&placer->taken, point);
    return true;
}

/* Moves `point` to where someone at `from` can walk. Ground that the host cannot speak for counts as open. */
static bool find_ground(Placer *placer, Vec3 from, Vec3 *point, bool if_missing) {
    QueryRun *run = &placer->run;
    Answer answer;
    *point = v3_clamp_to_bounds(*point);
    bool answered = pki_cache_ask(run, PK_QUERY_NEAREST, from, *point, &answer);
    bool meets_wall = answered && answer.result == PK_ANSWER_FOUND && v3_plan_distance(answer.point, *point) > 0;
    float length = pki_min(v3_plan_distance(from, *point), LONGEST_SLOT_WALK);
    placer->work +=
        WORK_PER_SLOT_QUESTION + (meets_wall ? WORK_PER_SLOT_AT_A_WALL + (uint32_t)(2 * length * length) : 0);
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
    if (placer->progress.far_failures++ >= MOST_FAR_FAILURES) return false;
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

/* Each stage is false if it stopped for lack of budget. */
static bool place_in_formation(Placer *placer, const pk_offset *offsets, float heading) {
    const pk_world *world = placer->run.world;
    const Layout *layout = &placer->squad->layout;
    const Slot *before = pki_squad_slots(world, placer->squad);
    Vec3 anchor = layout->way[0];
    Vec2 forward = pki_direction(heading), right = v2_right(forward), onward = pki_direction(layout->heading);
    for (uint32_t i; (i = placer->progress.next) < placer->count; placer->progress.next++) {
        if (is_spent(placer)) return false;
        Vec2 away = v2_add(v2_scale(right, offsets[i].right), v2_scale(forward, offsets[i].forward));
        Vec3 ideal = v3_add(anchor, v2_at_height(away, 0));
        Placement *slot = &placer->slots[i];
        *slot = (Placement){ideal, layout->moving ? before[i].filed_until : 0, SLOT_UNPLACED, i, -v2_dot(away, onward)};
        bool found = find_slot_ground(placer, slot);
        float moved = v3_plan_distance(slot->position, ideal);
        if (!found) slot->position = anchor;
        slot->open = found && moved <= SLOT_TOLERANCE;
        if (slot->open) placer->progress.far_failures = 0;
        if (slot->open && slot->filed_until <= layout->begun_at) try_place(placer, slot, slot->position, PK_SLOT_EXACT);
    }
    return true;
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

/* Takes the end of the file that much further back. False at the end of the trail. */
static bool walk_trail(const Squad *squad, LayoutProgress *walk, float distance) {
    for (uint32_t next; (next = walk->file_corner) < SQUAD_WAY_POINTS + squad->trail_count; walk->file_corner++) {
        Vec3 corner = next < SQUAD_WAY_POINTS ? squad->layout.way[next] : squad->trail[next - SQUAD_WAY_POINTS];
        float length = v3_plan_distance(walk->file_end, corner);
        if (length >= distance && length > 0) {
            walk->file_end = v3_lerp(walk->file_end, corner, distance / length);
            return true;
        }
        distance -= length;
        walk->file_end = corner;
    }
    return false;
}

static bool nearer_the_front(const void *a, const void *b) {
    return ((const Placement *)a)->depth < ((const Placement *)b)->depth;
}

static bool place_in_file(Placer *placer) {
    LayoutProgress *walk = &placer->progress;
    /* The trail leaves the ground only where it cuts a corner. That is checked only if the answer comes at once. */
    bool check = pki_query_is_instant(placer->run.world, PK_QUERY_NEAREST);
    for (; walk->next < placer->count; walk->next++) {
        if (is_spent(placer)) return false;
        Placement *slot = &placer->slots[walk->next];
        for (float stride = placer->spacing; slot->fit == SLOT_UNPLACED; stride = placer->spacing / 3) {
            Vec3 from = walk->file_end;
            if (walk->file_strides++ >= 8 * placer->count + 32 || !walk_trail(placer->squad, walk, stride)) return true;
            Vec3 point = walk->file_end;
            if (check && !find_ground(placer, from, &point, true)) return true;
            /* A door has closed, or the leader jumped. */
            if (v3_plan_distance(point, walk->file_end) > TRAIL_STEP) return true;
            walk->file_end = point;
            try_place(placer, slot, point, PK_SLOT_FILED);
        }
    }
    return true;
}

/* Moves on to the next slot that has no place. False if there is none. */
static bool find_unplaced(Placer *placer) {
    uint32_t *next = &placer->progress.next;
    while (*next < placer->count && placer->slots[*next].fit != SLOT_UNPLACED) ++*next;
    return *next < placer->count;
}

/* Spreads from the anchor and the slots placed so far, one short walk at a time, so it never passes through a wall. */
static bool place_spares(Placer *placer) {
    static const float turns[] = {180, 120, 240, 60, 300, 0};
    const Layout *layout = &placer->squad->layout;
    /* The second time round reaches further, to get round a corner or along a passage that lies askew. */
    Vec2 ways[2 * PK_COUNT(turns)];
    for (uint32_t i = 0; i < PK_COUNT(ways); i++)
        ways[i] = pki_direction(layout->heading + turns[i % PK_COUNT(turns)] + (i < PK_COUNT(turns) ? 0.0f : 30.0f));
    for (uint32_t source; (source = placer->progress.source) <= placer->taken.count; placer->progress.source++) {
        if (is_spent(placer)) return false;
        Vec3 from = source ? placer->taken.points[source - 1] : layout->way[0];
        float reach = source ? placer->spacing : placer->diameter / 2 + fabsf(placer->leader_radius) + ELBOW_ROOM;
        for (uint32_t i = 0; i < PK_COUNT(ways); i++) {
            if (!find_unplaced(placer)) return true;
            bool far = i >= PK_COUNT(turns);
            Vec3 point = v3_add(from, v2_at_height(v2_scale(ways[i], far ? 1.75f * reach : reach), 0));
            if (!far && !has_room(placer, point, 0)) continue;
            if (find_ground(placer, from, &point, false))
                try_place(placer, &placer->slots[placer->progress.next], point, PK_SLOT_SPARE);
        }
    }
    return true;
}

static void restore_slot_order(Placer *placer) {
    Placement *sorted = memcpy(placer->slots + placer->count, placer->slots, placer->count * sizeof *sorted);
    for (uint32_t i = 0; i < placer->count; i++) {
        if (sorted[i].fit == SLOT_UNPLACED) sorted[i].fit = PK_SLOT_CROWDED;
        placer->slots[sorted[i].slot] = sorted[i];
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
        if (slot->barred) pki_point_hash_add(&placer->taken, slot->refuge);
    }
}

static void place_in_refuges(Placer *placer) {
    const Slot *before = pki_squad_slots(placer->run.world, placer->squad);
    for (uint32_t i = 0; i < placer->count; i++)
        if (before[i].barred)
            placer->slots[i] =
                (Placement){.position = before[i].refuge, .fit = PK_SLOT_SPARE, .slot = i, .barred = true};
}

/* Members whose slots were barred earlier may have been pushed since. Moving them all keeps the refuges apart. */
void pki_layout_move_refuges(const pk_world *world, Squad *squad) {
    Slot *slots = pki_squad_slots(world, squad);
    const Member *members = pki_squad_members(world, squad);
    for (const Member *other = members; other < members + squad->count; other++)
        if (other->slot != PKI_NONE && slots[other->slot].barred)
            slots[other->slot].refuge = pki_member_body(world, other)->position;
    squad->layout.stale |= STALE_SLOTS;
}

/* An anchor that was guessed from a velocity may lie in a wall, or beyond it. False while the answer is awaited. */
static bool check_anchor(Placer *placer, Layout *layout) {
    Vec3 leader = layout->way[SQUAD_WAY_POINTS - 1], anchor = layout->way[0];
    if (!find_ground(placer, leader, &anchor, false)) anchor = leader;
    if (placer->run.cache->open) return false;
    for (uint32_t i = 0; i < SQUAD_WAY_POINTS; i++)
        layout->way[i] = v3_lerp(anchor, leader, (float)i / (SQUAD_WAY_POINTS - 1));
    layout->unchecked = false;
    return true;
}

/* Goes through the stages, from the one that `progress` has come to. */
static void place_slots(Placer *placer, Layout *layout, const Formation *formation) {
    LayoutProgress *progress = &placer->progress;
    if (progress->stage == LAYOUT_START) {
        if (layout->unchecked && !check_anchor(placer, layout)) return;
        if (keeps_refuges(layout)) reserve_refuges(placer);
        progress->stage = LAYOUT_FORMATION;
    }
    if (progress->stage == LAYOUT_FORMATION) {
        float heading = formation->def.turn_with_leader ? layout->heading : 0;
        if (!place_in_formation(placer, placer->run.world->squads->offsets.at, heading)) return;
        place_squeezed(placer);
        *progress = (LayoutProgress){LAYOUT_FILE, .file_end = layout->way[0], .file_corner = 1};
        if (find_unplaced(placer)) {
            pki_sort(placer->slots, placer->slots + placer->count, placer->count, sizeof(Placement), nearer_the_front);
            progress->next = 0;
        }
    }
    if (progress->stage == LAYOUT_FILE) {
        if (!place_in_file(placer)) return;
        *progress = (LayoutProgress){LAYOUT_SPARES};
    }
    if (progress->stage == LAYOUT_SPARES) {
        if (find_unplaced(placer) && !place_spares(placer)) return;
        restore_slot_order(placer);
        if (keeps_refuges(layout)) place_in_refuges(placer);
        *progress = (LayoutProgress){LAYOUT_PLACED};
        layout->rounds++;
    }
}

/* False if out of memory. */
static bool begin_placer(Placer *placer, pk_world *world, Squad *squad, uint32_t count, float radius) {
    Squads *squads = world->squads;
    if (!ARRAY_RESERVE(&world->allocator, squads->offsets, count) ||
        !ARRAY_RESERVE(&world->allocator, squads->placements, 2 * count + 1))
        return false;
    void *taken = pki_squads_scratch(world, pki_point_hash_size(2 * count));
    if (!taken) return false;
    const Agent *leader = &world->agents.at[pki_id_index(squad->leader.bits)];
    const Layout *layout = &squad->layout;
    Query query = {
        .asker = ASKER_SQUADS, .subject = pki_squad_id(world, squad).bits, .agent = widest_in_squad(world, squad)};
    bool last = layout->rounds >= (layout->moving ? MAX_ROUNDS_MOVING : MAX_ROUNDS_AT_REST);
    float spacing = 2 * radius + ELBOW_ROOM;
    *placer = (Placer){.run = {world, &squad->answers, query, last},
                       .squad = squad,
                       .slots = squads->placements.at,
                       .taken = pki_point_hash(taken, 2 * count, spacing),
                       .count = count,
                       .most_work = UINT32_MAX,
                       .diameter = 2 * radius,
                       .spacing = spacing,
                       .leader_radius = leader->flags & AGENT_VIRTUAL ? -radius - 0.001f : leader->radius};
    return true;
}

static void run_placer(Placer *placer, Squad *squad) {
    pk_world *world = placer->run.world;
    const Formation *formation = pki_formation_find(world->defs, squad->formation);
    if (placer->progress.stage <= LAYOUT_FORMATION)
        pki_formation_offsets(formation, world->squads->offsets.at, placer->count);
    place_slots(placer, &squad->layout, formation);
    pki_main_job(world)->work.layout_work += placer->work + placer->count * WORK_PER_SLOT;
}

static void resume_placer(Placer *placer, const Squad *squad) {
    const pk_world *world = placer->run.world;
    placer->progress = squad->layout.progress;
    memcpy(placer->slots, pki_unfinished_placements(world, squad), pki_unfinished_count(squad) * sizeof(Placement));
    for (uint32_t i = 0; i < placer->progress.taken_count; i++)
        pki_point_hash_add(&placer->taken, pki_unfinished_points(world, squad)[i]);
}

static void suspend_placer(const Placer *placer, Squad *squad) {
    const pk_world *world = placer->run.world;
    uint32_t taken = placer->progress.stage == LAYOUT_PLACED ? 0 : placer->taken.count;
    squad->layout.progress = placer->progress;
    squad->layout.progress.taken_count = taken;
    memcpy(pki_unfinished_placements(world, squad), placer->slots, pki_unfinished_count(squad) * sizeof(Placement));
    memcpy(pki_unfinished_points(world, squad), placer->taken.points, taken * sizeof(Vec3));
}

const Placement *pki_layout_place(pk_world *world, Squad *squad, uint32_t count, float radius) {
    Placer placer;
    if (!begin_placer(&placer, world, squad, count, radius)) return NULL;
    run_placer(&placer, squad);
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
    squad->layout.progress = (LayoutProgress){0};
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

static float widest_slot_holder(const pk_world *world, const Squad *squad) {
    const Member *members = pki_squad_members(world, squad);
    float radius = 0;
    for (uint32_t i = 0; i < squad->count; i++)
        if (members[i].slot != PKI_NONE) radius = pki_max(radius, pki_member_body(world, &members[i])->radius);
    return radius;
}

/* The most work that a layout may do in this step. One that the host answers for is spread by its rounds instead. */
static uint32_t layout_share(const pk_world *world, const Squad *squad, uint32_t budget) {
    uint32_t count = pki_squad_slot_count(squad);
    if (count <= SQUAD_SLOTS_AT_ONCE || !pki_query_is_instant(world, PK_QUERY_NEAREST)) return UINT32_MAX;
    if (squad->layout.stale & STALE_OVERDUE) return budget;
    return pki_min_u32(budget, pki_max_u32(LEAST_LAYOUT_SHARE, count * SHARE_PER_SLOT));
}

/* Matches the members to the new slots, and adopts those. False, with nothing done, if the matching must wait for a
 * step of its own. */
static bool end_layout(pk_world *world, Squad *squad, const Placer *placer) {
    bool disordered = ranks_disordered(world, squad, placer->slots);
    if (disordered || squad->layout.stale & STALE_RANKS) {
        bool has_waited = squad->layout.progress.stage == LAYOUT_PLACED;
        if (!has_waited && placer->work + placer->count * WORK_PER_MATCHED_SLOT > placer->most_work) return false;
        match_members(world, squad, placer->slots, disordered ? MATCH_EVEN : MATCH_FEW_MOVE);
    }
    squad->layout.stale &= STALE_SLOTS;
    pki_layout_adopt(world, squad, placer->slots);
    return true;
}

uint32_t pki_layout_continue(pk_world *world, Squad *squad, uint32_t budget) {
    const pk_stats *work = &pki_main_job(world)->work;
    uint32_t before = work->layout_work;
    Placer placer;
    if (!begin_placer(&placer, world, squad, pki_squad_slot_count(squad), widest_slot_holder(world, squad))) {
        world->lost_memory = true;
        return 0;
    }
    placer.most_work = layout_share(world, squad, budget);
    if (placer.most_work == UINT32_MAX) squad->layout.progress = (LayoutProgress){0};
    if (squad->layout.progress.stage) resume_placer(&placer, squad);
    run_placer(&placer, squad);
    if (!squad->answers.open && (placer.progress.stage != LAYOUT_PLACED || !end_layout(world, squad, &placer)))
        suspend_placer(&placer, squad);
    return work->layout_work - before;
}
