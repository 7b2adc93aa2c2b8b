/* `for_each: squad_mates`. */
#include "nodes/nodes.h"

#include "squad/squads.h"

static void list_squad_mates(Context *context, float range, TargetScan *scan) {
    const pk_world *world = context->public.world;
    const Squad *squad = pki_squad_of(world, context->slot);
    const Agent *self = &world->agents.at[context->slot];
    for (uint32_t i = 0; squad && i < squad->count; i++) {
        const Member *mate = &pki_squad_members(world, squad)[i];
        const Agent *body = pki_member_body(world, mate);
        if (body != self && !(body->flags & (AGENT_VIRTUAL | AGENT_LEAVING)) &&
            v3_distance(body->position, self->position) <= range)
            pki_target_offer(scan, mate->agent.bits, mate->agent);
    }
}

static const BuiltInTargets squad_mate_targets[] = {
    {"squad_mates", PK_TYPE_AGENT, list_squad_mates, "The others of its squad within `range`."},
};

const NodeSet pki_squad_mate_nodes = {NODE_TARGETS(squad_mate_targets)};
