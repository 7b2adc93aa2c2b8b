/* The public calls that read squads back. */
#include "squad/squads.h"

bool pk_squad_exists(const pk_world *world, pk_squad_id squad) {
    return world && pki_squad_find(world, squad);
}

static pk_squad_info describe_squad(const pk_world *world, const Squad *squad) {
    return (pk_squad_info){.id = pki_squad_id(world, squad),
                           .leader = squad->leader,
                           .tracked = squad->order.target,
                           .anchor = pki_to_host(world, squad->layout.anchor),
                           .destination = pki_to_host(world, squad->course.destination),
                           .fire_at = pki_to_host(world, squad->fire_at),
                           .heading = squad->course.heading,
                           .order = squad->order.kind,
                           .member_count = pki_squad_slot_count(squad),
                           .moving = squad->course.moving,
                           .firing = squad->fire_until > world->clock.now,
                           .name = pki_text(world, squad->name),
                           .formation = pki_text(world, squad->formation)};
}

pk_status pk_squad_get_info(const pk_world *world, pk_squad_id squad, pk_squad_info *out, uint32_t size) {
    Squad *found;
    PKI_TRY(pki_check_squad(world, squad, &found));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_squad_info info = describe_squad(world, found);
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

pk_status pk_world_get_squads(const pk_world *world, pk_squad_info *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < world->squads->all.count; i++) {
        if (!world->squads->all.at[i].alive) continue;
        pk_squad_info info = describe_squad(world, &world->squads->all.at[i]);
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_squad_get_members(const pk_world *world, pk_squad_id squad, pk_member_info *out, uint32_t capacity,
                               uint32_t stride, uint32_t *count) {
    Squad *found;
    PKI_TRY(pki_check_squad(world, squad, &found));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < found->count; i++) {
        const Member *member = &pki_squad_members(world, found)[i];
        if (member->slot == PKI_NONE) continue;
        const Slot *slot = &pki_squad_slots(world, found)[member->slot];
        pk_member_info info = {.agent = member->agent,
                               .agent_user = pki_member_body(world, member)->user,
                               .position = pki_to_host(world, slot->position),
                               .slot = member->slot,
                               .fit = slot->fit,
                               .following = member->following,
                               .in_slot = pki_member_in_slot(world, found, member),
                               .stuck = member->stuck};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_squad_get_duties(const pk_world *world, pk_squad_id squad, pk_duty_info *out, uint32_t capacity,
                              uint32_t stride, uint32_t *count) {
    Squad *found;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_squad(world, squad, &found));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < found->count; i++) {
        const Member *helper = &pki_squad_members(world, found)[i];
        for (uint32_t k = 0; k < helper->ward_count; k++) {
            pk_duty_info info = {helper->agent, helper->ward[k], helper->need[k], helper->serving >> k & 1u,
                                 pki_text(world, helper->duty[k])};
            pki_listing_add(&listing, &info, sizeof info);
        }
    }
    return pki_listing_end(&listing, count);
}
