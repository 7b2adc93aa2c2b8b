/* Reading squads back: for the host, and as inputs of expressions. */
#include "squad/duties.h"
#include "tactics/cover.h"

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

static const Squad *context_squad(const pk_context *context) {
    return pki_squad_of(context->world, pki_context(context)->slot);
}

static const Member *context_member(const pk_context *context) {
    return pki_member_of(context->world, pki_context(context)->slot);
}

static void give_position(const Vec3 *position, pk_value *result) {
    if (position)
        result->position = *position;
    else
        result->type = PK_TYPE_NONE;
}

/* With no duty named, the ward of the first duty that has one. */
static void give_ward(const pk_context *context, const pk_value *duty, pk_value *result) {
    const Member *member = context_member(context);
    uint32_t index = member && duty ? pki_ward_index(member, (pk_name)duty->id) : 0;
    if (!member || index >= member->ward_count)
        result->type = PK_TYPE_NONE;
    else if (result->type == PK_TYPE_AGENT)
        result->id = member->ward[index].bits;
    else
        result->number = member->need[index];
}

static void input_first_ward(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    give_ward(context, NULL, result);
}

static void input_ward_for(pk_context *context, const pk_value *args, pk_value *result) {
    give_ward(context, args, result);
}

static void input_leader(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Squad *squad = context_squad(context);
    if (squad)
        result->id = squad->leader.bits;
    else
        result->type = PK_TYPE_NONE;
}

static void input_squad_size(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Squad *squad = context_squad(context);
    result->number = squad ? pki_squad_slot_count(squad) : 0;
}

static void input_anchor(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Squad *squad = context_squad(context);
    give_position(squad ? &squad->layout.anchor : NULL, result);
}

static void input_slot(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Member *member = context_member(context);
    bool has_slot = member && member->slot != PKI_NONE;
    give_position(has_slot ? &pki_squad_slots(context->world, context_squad(context))[member->slot].position : NULL,
                  result);
}

static void input_in_slot(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Member *member = context_member(context);
    result->number = member && pki_member_in_slot(context->world, context_squad(context), member);
}

static void input_fire_at(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    give_position(pki_squad_fire_point(context->world, pki_context(context)->slot), result);
}

static void input_in_cover(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const Claim *claim = pki_claim_find(context->world, context->agent);
    result->number = claim && pki_claim_reached(context->world, claim);
}

bool pki_declare_squad_inputs(pk_world *world) {
    static const BuiltInInput inputs[] = {
        {"ward", PK_TYPE_NONE, PK_TYPE_AGENT, input_first_ward,
         "Whom the agent is to help, in the first duty that has someone."},
        {"need", PK_TYPE_NONE, PK_TYPE_NUMBER, input_first_ward, "How great that ward's need is."},
        {"ward_for", PK_TYPE_NAME, PK_TYPE_AGENT, input_ward_for, "Whom the agent is to help in the named duty.",
         .section = "duties"},
        {"need_for", PK_TYPE_NAME, PK_TYPE_NUMBER, input_ward_for, "How great that ward's need is.",
         .section = "duties"},
        {"leader", PK_TYPE_NONE, PK_TYPE_AGENT, input_leader, "The leader of the agent's squad."},
        {"squad_size", PK_TYPE_NONE, PK_TYPE_NUMBER, input_squad_size, "The members of its squad, besides the leader."},
        {"anchor", PK_TYPE_NONE, PK_TYPE_POSITION, input_anchor, "What its squad's slots are laid around."},
        {"slot", PK_TYPE_NONE, PK_TYPE_POSITION, input_slot, "The agent's place in the formation."},
        {"in_slot", PK_TYPE_NONE, PK_TYPE_BOOL, input_in_slot, "Whether it stands there."},
        {"fire_at", PK_TYPE_NONE, PK_TYPE_POSITION, input_fire_at, "The point that its squad is ordered to fire at."},
        {"in_cover", PK_TYPE_NONE, PK_TYPE_BOOL, input_in_cover,
         "Whether it stands on the cover point that it has claimed."},
    };
    return pki_declare_inputs(world, inputs, PK_COUNT(inputs));
}
