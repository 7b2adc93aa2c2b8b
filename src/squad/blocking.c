#include "squad/blocking.h"

#include "squad/squad_movement.h"

/* A path is checked against a mate at this many points, a third of their contact distance apart. */
enum {
    BLOCKING_SAMPLES = 32
};

Mates pki_mates(pk_world *world, const Squad *squad) {
    Mates mates = {world, squad};
    for (uint32_t i = 0; i < pki_squad_slot_count(squad); i++)
        mates.any_barred |= pki_squad_slots(world, squad)[i].barred;
    return mates;
}

static bool path_meets_body(const pk_world *world, const Member *member, const Agent *other) {
    const Agent *body = pki_member_body(world, member);
    float contact = other->radius + body->radius;
    if (other->flags & AGENT_VIRTUAL ||
        v3_plan_distance(other->position, body->position) > contact * (BLOCKING_SAMPLES + 3) / 3)
        return false;
    for (int i = 1; i <= BLOCKING_SAMPLES; i++) {
        Vec3 point = pki_move_ahead(world, pki_member_agent(member), (float)i * contact / 3, NULL);
        if (pki_floor_distance(point, other->position) < contact) return true;
    }
    return false;
}

/* Whether it is still on its way to a slot at rest. */
static bool member_queues(const pk_world *world, const Squad *squad, const Member *member) {
    return !squad->course.moving && pki_move_under_way(pki_move_status(world, pki_member_agent(member)));
}

typedef struct BlockedMember {
    const Mates *mates;
    const Member *member;
} BlockedMember;

static bool mate_blocks(const void *context, uint32_t index) {
    const BlockedMember *asker = context;
    const pk_world *world = asker->mates->world;
    const Squad *squad = asker->mates->squad;
    const Member *other = &pki_squad_members(world, squad)[index];
    bool fixed = (asker->member->stuck && !member_queues(world, squad, other)) || other->slot == PKI_NONE ||
                 pki_squad_slots(world, squad)[other->slot].barred;
    return fixed && other != asker->member && path_meets_body(world, asker->member, pki_member_body(world, other));
}

/* Points that lie `contact` apart along a path are within this distance of every body that touches it. */
static float blocking_reach(float contact) {
    return 1.6f * contact;
}

/* False if out of memory. */
static bool hash_mates(Mates *mates) {
    uint32_t count = mates->squad->count;
    void *memory = pki_squads_scratch(mates->world, pki_point_hash_size(count));
    if (!memory) return false;
    const Member *members = pki_squad_members(mates->world, mates->squad);
    for (uint32_t i = 0; i < count; i++)
        mates->widest = pki_max(mates->widest, pki_member_body(mates->world, &members[i])->radius);
    mates->bodies = pki_point_hash(memory, count, blocking_reach(2 * mates->widest));
    for (uint32_t i = 0; i < count; i++)
        pki_point_hash_add(&mates->bodies, pki_member_body(mates->world, &members[i])->position);
    return true;
}

bool pki_member_is_blocked(Mates *mates, const Member *member) {
    const pk_world *world = mates->world;
    if (!member->stuck && !mates->any_barred)
        return path_meets_body(world, member, &world->agents.at[pki_squad_leader(mates->squad)]);
    if (!mates->bodies.count && !hash_mates(mates)) return false;
    const BlockedMember asker = {mates, member};
    float contact = pki_member_body(world, member)->radius + mates->widest;
    for (int i = 0; i <= BLOCKING_SAMPLES / 3 + 1; i++) {
        Vec3 point = pki_move_ahead(world, pki_member_agent(member), (float)i * contact, NULL);
        if (pki_point_hash_any(&mates->bodies, point, blocking_reach(contact), mate_blocks, &asker)) return true;
    }
    return false;
}
