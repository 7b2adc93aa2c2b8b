/* `for_each: squad_mates`. */
#include "nodes/nodes.h"

#include "squad/squads.h"

static void offer_if_mate(const Context *context, float range, TargetScan *scan, uint32_t index) {
    const pk_world *world = context->public.world;
    const Agent *self = &world->agents.at[context->index], *other = &world->agents.at[index];
    if (other == self || other->squad.bits != self->squad.bits || other->flags & (AGENT_VIRTUAL | AGENT_LEAVING) ||
        v3_distance(other->position, self->position) > range)
        return;
    pk_agent_id id = pki_agent_id(world, index);
    pki_target_offer(scan, id.bits, id);
}

static void list_squad_mates(Context *context, float range, TargetScan *scan) {
    const pk_world *world = context->public.world;
    const Squad *squad = pki_squad_of(world, context->index);
    if (!squad) return;
    const Member *members = pki_squad_members(world, squad);
    uint32_t at = pki_target_walk_begin(scan, squad->count, (uint32_t)(pki_member_of(world, context->index) - members));
    for (; pki_target_walk_continues(scan); at = (at + 1) % squad->count)
        offer_if_mate(context, range, scan, pki_id_index(members[at].agent.bits));
    for (uint32_t kept; (kept = pki_target_walk_next_kept(scan)) != PKI_NONE;)
        offer_if_mate(context, range, scan, kept);
}

static const BuiltInTargets squad_mate_targets[] = {
    {"squad_mates", PK_TYPE_AGENT, list_squad_mates, "The others of its squad within `range`.", DECLARED_LONG_LIST},
};

const NodeSet pki_squad_mate_nodes = {NODE_TARGETS(squad_mate_targets)};
