/* Who belongs to which squad. */
#include "squad/squads.h"

#include "data/boards.h"
#include "move/move.h"
#include "squad/duties.h"

Squad *pki_squad_new(pk_world *world) {
    Squads *squads = world->squads;
    uint32_t index = squads->census.first_free;
    while (index < squads->all.count && squads->all.at[index].alive) index++;
    if (!ARRAY_RESERVE(&world->allocator, squads->all, index + 1) || !pki_boards_reset_squad(world, index)) return NULL;
    uint32_t generation = index < squads->all.count ? squads->all.at[index].generation + 1 : 1;
    squads->all.count = pki_max_u32(squads->all.count, index + 1);
    squads->all.at[index] = (Squad){.generation = generation, .alive = 1};
    squads->census.first_free = index + 1;
    return &squads->all.at[index];
}

bool pki_squad_set_patrol(pk_world *world, Squad *squad, const Vec3 *points, uint32_t count) {
    Heap *heap = &world->squads->heap;
    HeapRef block = count ? pki_heap_alloc(&world->allocator, heap, count * sizeof *points) : 0;
    if (count && !block) return false;
    if (count && points) memcpy(pki_heap_at(heap, block), points, count * sizeof *points);
    if (squad->patrol) pki_heap_release(heap, squad->patrol, squad->patrol_count * sizeof *points);
    squad->patrol = block;
    squad->patrol_count = count;
    return true;
}

/* Each slot takes one point, and its refuge another. */
static size_t unfinished_size(uint32_t capacity) {
    return capacity * (sizeof(Placement) + 2 * sizeof(Vec3));
}

void pki_squad_release(pk_world *world, Squad *squad) {
    Squads *squads = world->squads;
    if (squad->members) pki_heap_release(&squads->heap, squad->members, squad->capacity * sizeof(Member));
    if (squad->slots) pki_heap_release(&squads->heap, squad->slots, squad->capacity * sizeof(Slot));
    if (squad->unfinished) pki_heap_release(&squads->heap, squad->unfinished, unfinished_size(squad->capacity));
    pki_squad_set_patrol(world, squad, NULL, 0);
    pki_cache_release(world, &squad->answers);
    *squad = (Squad){.generation = squad->generation};
    squads->census.first_free = pki_min_u32(squads->census.first_free, (uint32_t)(squad - squads->all.at));
}

bool pki_squad_reserve(pk_world *world, Squad *squad, uint32_t members) {
    if (members <= squad->capacity) return true;
    Heap *heap = &world->squads->heap;
    uint32_t old = squad->capacity, capacity = pki_max_u32(members, old * 2);
    HeapRef slots = pki_heap_alloc(&world->allocator, heap, capacity * sizeof(Slot));
    bool is_large = capacity > SQUAD_SLOTS_AT_ONCE;
    HeapRef unfinished = is_large ? pki_heap_alloc(&world->allocator, heap, unfinished_size(capacity)) : 0;
    if (!slots || (is_large && !unfinished) ||
        !pki_heap_regrow(&world->allocator, heap, &squad->members, old * sizeof(Member), capacity * sizeof(Member))) {
        if (slots) pki_heap_release(heap, slots, capacity * sizeof(Slot));
        if (unfinished) pki_heap_release(heap, unfinished, unfinished_size(capacity));
        return false;
    }
    if (squad->unfinished) {
        Placement *placements = pki_heap_at(heap, unfinished);
        memcpy(placements, pki_unfinished_placements(world, squad), old * sizeof *placements);
        memcpy(placements + capacity, pki_unfinished_points(world, squad), 2 * sizeof(Vec3) * old);
        pki_heap_release(heap, squad->unfinished, unfinished_size(old));
    }
    squad->unfinished = unfinished;
    if (squad->slots) {
        memcpy(pki_heap_at(heap, slots), pki_squad_slots(world, squad), old * sizeof(Slot));
        pki_heap_release(heap, squad->slots, old * sizeof(Slot));
    }
    squad->slots = slots;
    squad->capacity = capacity;
    return true;
}

/* Drops any layout under way: it was for another number of members, and the queries of an agent that has been removed
 * are never answered. */
static void ranks_changed(Squad *squad) {
    pki_squad_outdate_layout(squad, STALE_RANKS);
    squad->layout.rounds = 0;
    pki_cache_clear(&squad->answers);
}

/* An agent has joined, left, or started or ceased to lead. */
static void squad_role_changed(pk_world *world, uint32_t agent) {
    const Member *member = pki_member_of(world, agent);
    pki_move_stop(pki_main_job(world), agent, MOVE_OWNER_SQUAD);
    pki_move_set_leads(world, agent, member && member->slot == PKI_NONE);
    pki_move_set_gives_way(world, agent, member && member->slot != PKI_NONE);
}

static void start_afresh(pk_world *world, Member *member, uint32_t slot) {
    member->slot = slot;
    member->following = member->stalled = member->stuck = false;
    member->mark = pki_member_body(world, member)->position;
    member->marked_at = member->retry_at = world->clock.now;
    squad_role_changed(world, pki_member_agent(member));
}

static void take_the_lead(pk_world *world, Squad *squad, Member *member) {
    const Agent *body = pki_member_body(world, member);
    start_afresh(world, member, PKI_NONE);
    squad->leader = member->agent;
    squad->intent = (Intent){0};
    squad->trail_count = 0;
    Course *course = &squad->course;
    course->anchor = course->destination = course->seen_position = body->position;
    course->seen_facing = body->facing;
    course->seen_velocity = (Vec3){0};
    course->seen_at = world->clock.now;
    course->unchecked = course->moving = course->has_goal = false;
    course->lead = course->speed = 0;
    ranks_changed(squad);
}

void pki_squad_announce_leader(pk_world *world, const Squad *squad) {
    pk_event event = {.kind = PK_EVENT_LEADER, .agent = squad->leader, .subject = pki_squad_id(world, squad).bits};
    pki_emit(pki_main_job(world), &event);
}

void pki_squad_add(pk_world *world, Squad *squad, uint32_t agent) {
    Agent *body = &world->agents.at[agent];
    Member *member = &pki_squad_members(world, squad)[squad->count];
    *member = (Member){.agent = pki_agent_id(world, agent)};
    body->squad = pki_squad_id(world, squad);
    world->squads->places.at[agent] = squad->count++;
    if (squad->count == 1) {
        take_the_lead(world, squad, member);
        return;
    }
    start_afresh(world, member, squad->count - 2);
    pki_squad_slots(world, squad)[member->slot] = (Slot){.position = body->position, .fit = PK_SLOT_SPARE};
    ranks_changed(squad);
}

void pki_squad_promote(pk_world *world, Squad *squad, Member *member) {
    start_afresh(world, pki_member_of(world, pki_id_index(squad->leader.bits)), member->slot);
    take_the_lead(world, squad, member);
    pki_squad_announce_leader(world, squad);
}

/* The squad now has one slot fewer, so the holder of the last one takes the one that was vacated. */
static void close_ranks(const pk_world *world, Squad *squad, uint32_t vacated) {
    Member *members = pki_squad_members(world, squad);
    for (uint32_t i = 0; i < squad->count; i++)
        if (members[i].slot == squad->count - 1) members[i].slot = vacated;
}

void pki_squad_drop(pk_world *world, uint32_t agent) {
    Squad *squad = pki_squad_of(world, agent);
    if (!squad) return;
    Member *members = pki_squad_members(world, squad);
    uint32_t place = world->squads->places.at[agent];
    pki_duties_forget(world, squad, &members[place]);
    if (members[place].slot == PKI_NONE && squad->count > 1) pki_squad_promote(world, squad, &members[place == 0]);
    uint32_t vacated = members[place].slot;
    for (uint32_t i = place; i + 1 < squad->count; i++) {
        members[i] = members[i + 1];
        world->squads->places.at[pki_member_agent(&members[i])] = i;
    }
    world->agents.at[agent].squad = (pk_squad_id){0};
    world->squads->places.at[agent] = 0;
    squad_role_changed(world, agent);
    if (--squad->count) {
        close_ranks(world, squad, vacated);
    } else {
        squad->leader = (pk_agent_id){0};
        squad->course.moving = false;
    }
    ranks_changed(squad);
}

pk_status pki_check_squad(const pk_world *world, pk_squad_id id, Squad **out) {
    if (!world) return PK_ERROR_ARGUMENT;
    *out = pki_squad_find(world, id);
    if (*out) return PK_OK;
    return pki_fail(world, PK_ERROR_STALE_ID, id.bits ? "the squad has been removed" : "the squad's id is null");
}

bool pki_member_in_slot(const pk_world *world, const Squad *squad, const Member *member) {
    return member->slot != PKI_NONE &&
           pki_floor_distance(pki_member_body(world, member)->position,
                              pki_squad_slots(world, squad)[member->slot].position) <= IN_SLOT_DISTANCE;
}
