/* What expressions can read of an agent's squad. */
#include "nodes/nodes.h"

#include "squad/duties.h"

static const Squad *context_squad(const pk_context *context) {
    return pki_squad_of(context->world, pki_context(context)->index);
}

static const Member *context_member(const pk_context *context) {
    return pki_member_of(context->world, pki_context(context)->index);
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
    give_position(pki_squad_fire_point(context->world, pki_context(context)->index), result);
}

static const BuiltInInput squad_inputs[] = {
    {"ward", PK_TYPE_NONE, PK_TYPE_AGENT, input_first_ward,
     "Whom the agent is to help, in the first duty that has someone."},
    {"need", PK_TYPE_NONE, PK_TYPE_NUMBER, input_first_ward, "How great that ward's need is."},
    {"ward_for", PK_TYPE_NAME, PK_TYPE_AGENT, input_ward_for, "Whom the agent is to help in the named duty.",
     .section = "duties"},
    {"need_for", PK_TYPE_NAME, PK_TYPE_NUMBER, input_ward_for, "How great that ward's need is.", .section = "duties"},
    {"leader", PK_TYPE_NONE, PK_TYPE_AGENT, input_leader, "The leader of the agent's squad."},
    {"squad_size", PK_TYPE_NONE, PK_TYPE_NUMBER, input_squad_size, "The members of its squad, besides the leader."},
    {"anchor", PK_TYPE_NONE, PK_TYPE_POSITION, input_anchor, "What its squad's slots are laid around."},
    {"slot", PK_TYPE_NONE, PK_TYPE_POSITION, input_slot, "The agent's place in the formation."},
    {"in_slot", PK_TYPE_NONE, PK_TYPE_BOOL, input_in_slot, "Whether it stands there."},
    {"fire_at", PK_TYPE_NONE, PK_TYPE_POSITION, input_fire_at, "The point that its squad is ordered to fire at."},
};

const NodeSet pki_squad_input_nodes = {NODE_INPUTS(squad_inputs)};
