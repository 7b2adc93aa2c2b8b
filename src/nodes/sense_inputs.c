/* Links in expressions. A link value is a signal's id, and stands for the agent's strongest link to that signal. */
#include "nodes/nodes.h"

#include "sense/sense_state.h"

static void give_link(const Link *link, pk_value *result) {
    if (link)
        result->id = link->signal;
    else
        result->type = PK_TYPE_NONE;
}

/* Defines an input that gives a link, from `world`, `slot` and `args`. */
#define LINK_INPUT(name, expression)                                                                                   \
    static void sense_input_##name(pk_context *context, const pk_value *args, pk_value *result) {                      \
        const pk_world *world = context->world;                                                                        \
        uint32_t slot = pki_context(context)->slot;                                                                    \
        (void)args;                                                                                                    \
        give_link(slot == PKI_NONE ? NULL : (expression), result);                                                     \
    }

static const Link *strongest_by_sense(const pk_world *world, uint32_t slot, pk_sense sense) {
    const Link *best = NULL;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);)
        if (walk.link->sense == sense && (!best || pki_link_stronger(walk.link, best)) &&
            pki_link_hostile(world, slot, walk.link))
            best = walk.link;
    return best;
}

static const Link *strongest_with_tag(const pk_world *world, uint32_t slot, uint64_t tag) {
    const Link *best = NULL;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);)
        if ((!best || pki_link_stronger(walk.link, best)) && pki_link_tag(world, walk.sensor, walk.link) == tag)
            best = walk.link;
    return best;
}

static const Link *latest_threat(const pk_world *world, uint32_t slot, double least) {
    const Link *best = NULL;
    if (pki_awareness(world, slot) < least) return NULL;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);) {
        const Link *link = walk.link;
        bool later = !best || link->sensed_at > best->sensed_at ||
                     (link->sensed_at == best->sensed_at && pki_link_stronger(link, best));
        if (link->level >= least && later && pki_link_hostile(world, slot, link)) best = link;
    }
    return best;
}

static const Link *link_to_id(const pk_world *world, uint32_t slot, uint64_t agent) {
    uint32_t other = pki_agent_slot(world, (pk_agent_id){agent});
    return other == PKI_NONE ? NULL : pki_link_to_agent(world, slot, other);
}

LINK_INPUT(nearest_threat, pki_nearest_threat_in_sight(world, slot))
LINK_INPUT(latest_threat, latest_threat(world, slot, args[0].number))
LINK_INPUT(seen, strongest_by_sense(world, slot, PK_SENSE_VISION))
LINK_INPUT(heard, strongest_by_sense(world, slot, PK_SENSE_HEARING))
LINK_INPUT(told, strongest_by_sense(world, slot, PK_SENSE_REPORT))
LINK_INPUT(tagged, strongest_with_tag(world, slot, args[0].id))
LINK_INPUT(link_to, link_to_id(world, slot, args[0].id))

/* Defines a member of a link, from `world`, `slot` and `link`. It is absent once the link is gone. */
#define LINK_MEMBER(name, member, expression)                                                                          \
    static void link_member_##name(pk_context *context, const pk_value *args, pk_value *result) {                      \
        const pk_world *world = context->world;                                                                        \
        uint32_t slot = pki_context(context)->slot;                                                                    \
        const Link *link = slot == PKI_NONE ? NULL : pki_link_to_signal(world, slot, args[0].id);                      \
        if (link)                                                                                                      \
            result->member = (expression);                                                                             \
        else                                                                                                           \
            result->type = PK_TYPE_NONE;                                                                               \
    }

/* Whether any of its sensors has that link's signal, or any other of the same agent, in sight. */
static bool has_in_sight(const pk_world *world, uint32_t slot, uint64_t signal, uint32_t agent) {
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);)
        if (walk.link->in_view &&
            (walk.link->signal == signal || (agent != PKI_NONE && pki_link_agent(world, walk.link) == agent)))
            return true;
    return false;
}

LINK_MEMBER(arrived_from, position, pki_link_arrived_from(pki_link_sensor(world, slot, link), link))
LINK_MEMBER(level, number, link->level)
LINK_MEMBER(age, number, pki_seconds(world->clock.now - link->sensed_at))
LINK_MEMBER(sensed_at, number, pki_seconds(link->sensed_at))
LINK_MEMBER(progress, number, pki_link_progress(world, pki_link_sensor(world, slot, link), link))
LINK_MEMBER(in_sight, number, link->in_view || has_in_sight(world, slot, link->signal, pki_link_agent(world, link)))
LINK_MEMBER(hostile, number, pki_link_hostile(world, slot, link))
LINK_MEMBER(sense, id, world->defs->senses->sense_names[link->sense])
LINK_MEMBER(tag, id, pki_link_tag(world, pki_link_sensor(world, slot, link), link))

#undef LINK_INPUT
#undef LINK_MEMBER

static bool evaluate_threat(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    const pk_world *world = context->public.world;
    if (context->slot == PKI_NONE) return false;
    const Perceiver *perceiver = &world->senses->perceivers.at[context->slot];
    out->id = perceiver->strongest_signal;
    if (!out->id || perceiver->hostile_as_of == world->census.allegiances) return out->id != 0;
    const Link *threat = pki_threat(world, context->slot);
    if (threat) out->id = threat->signal;
    return threat != NULL;
}

static bool evaluate_link_position(const Expr *expr, Context *context, pk_value *out) {
    const pk_world *world = context->public.world;
    pk_value signal;
    if (!pki_expr_operand(expr, 0, context, &signal) || context->slot == PKI_NONE) return false;
    const Perceiver *perceiver = &world->senses->perceivers.at[context->slot];
    if (signal.id && signal.id == perceiver->strongest_signal) {
        out->position = perceiver->strongest_position;
    } else {
        const Link *link = pki_link_to_signal(world, context->slot, signal.id);
        if (!link) return false;
        out->position = link->position;
    }
    return v3_in_bounds(out->position);
}

/* It needs no link, so that a signal kept on a board still names its agent. */
static void link_member_agent(pk_context *context, const pk_value *args, pk_value *result) {
    Source source;
    if (pki_signal_resolve(context->world, args[0].id, &source) && source.agent != PKI_NONE)
        result->id = pki_agent_id(context->world, source.agent).bits;
    else
        result->type = PK_TYPE_NONE;
}

static bool evaluate_awareness(const Expr *expr, Context *context, pk_value *out) {
    uint32_t slot = pki_expr_owner(expr, context);
    if (slot != PKI_NONE) out->number = context->public.world->senses->perceivers.at[slot].awareness;
    return slot != PKI_NONE;
}

static bool evaluate_agent_position(const Expr *expr, Context *context, pk_value *out) {
    const pk_world *world = context->public.world;
    uint32_t other = pki_expr_owner(expr, context);
    if (other == PKI_NONE) return false;
    if (other == context->slot)
        out->position = world->agents.at[other].position;
    else if (!pki_believed_position(world, context->slot, other, &out->position))
        return false;
    return v3_in_bounds(out->position);
}

static void agent_member_in_sight(pk_context *context, const pk_value *args, pk_value *result) {
    uint32_t slot = pki_context(context)->slot, other = pki_agent_slot(context->world, (pk_agent_id){args[0].id});
    result->number = slot != PKI_NONE && other != PKI_NONE && has_in_sight(context->world, slot, 0, other);
}

/* Whether no other link can be to the same thing as this one: the usual case, and cheap to tell,
 * since the signals of one owner lie side by side. */
static bool link_is_alone(const pk_world *world, const Sensor *only_linked, const Link *link) {
    if (!only_linked || world->senses->made.count) return false;
    const Link *links = pki_sensor_links(only_linked);
    uint32_t owner = pki_signal_owner(link->signal);
    return (link == links || pki_signal_owner(link[-1].signal) != owner) &&
           (link + 1 == links + only_linked->link_count || pki_signal_owner(link[1].signal) != owner);
}

/* Offers the strongest link to each enemy, however many ways it is sensed, and counts them. `scan` may be null. */
static uint32_t each_threat(const pk_world *world, uint32_t slot, TargetScan *scan) {
    const Sensor *only_linked = NULL;
    uint32_t linked = 0, count = 0;
    EACH_SENSOR(world, slot, sensor) {
        if (sensor->link_count) only_linked = linked++ ? NULL : sensor;
    }
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);) {
        const Link *link = walk.link;
        uint32_t agent = pki_link_agent(world, link);
        if (!pki_link_hostile(world, slot, link)) continue;
        if (!link_is_alone(world, only_linked, link) &&
            link != (agent == PKI_NONE ? pki_link_to_signal(world, slot, link->signal)
                                       : pki_link_to_agent(world, slot, agent)))
            continue;
        if (scan) pki_target_offer(scan, link->signal, pki_agent_id(world, agent));
        count++;
    }
    return count;
}

static void list_threats(Context *context, float range, TargetScan *scan) {
    (void)range;
    each_threat(context->public.world, context->slot, scan);
}

static void sense_input_threat_count(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    uint32_t slot = pki_context(context)->slot;
    if (slot != PKI_NONE) result->number = each_threat(context->world, slot, NULL);
}

/* clang-format off */
static const BuiltInInput sense_inputs[] = {
    {"awareness", PK_TYPE_AGENT, PK_TYPE_NUMBER, NULL,
     "The highest of its links: none, low, medium or high.", evaluate_awareness},
    {"position", PK_TYPE_AGENT, PK_TYPE_POSITION, NULL,
     "Where it is, for itself and its friends. For others, where it is believed to be, if anywhere.", evaluate_agent_position},
    {"in_sight", PK_TYPE_AGENT, PK_TYPE_BOOL, agent_member_in_sight, "Whether it is recognised and in sight now."},

    {"threat", PK_TYPE_NONE, PK_TYPE_LINK, NULL, "The strongest hostile link.", evaluate_threat},
    {"threat_count", PK_TYPE_NONE, PK_TYPE_NUMBER, sense_input_threat_count, "How many enemies the agent is aware of."},
    {"nearest_threat", PK_TYPE_NONE, PK_TYPE_LINK, sense_input_nearest_threat, "The nearest hostile link in sight."},
    {"latest_threat", PK_TYPE_NUMBER, PK_TYPE_LINK, sense_input_latest_threat,
     "Of the hostile links that have at least this level, the one sensed last."},
    {"seen", PK_TYPE_NONE, PK_TYPE_LINK, sense_input_seen, "The strongest hostile link of vision."},
    {"heard", PK_TYPE_NONE, PK_TYPE_LINK, sense_input_heard, "The strongest hostile link of hearing."},
    {"told", PK_TYPE_NONE, PK_TYPE_LINK, sense_input_told, "The strongest hostile link from a report."},
    {"tagged", PK_TYPE_NAME, PK_TYPE_LINK, sense_input_tagged, "The strongest link with this tag, hostile or not."},
    {"link_to", PK_TYPE_AGENT, PK_TYPE_LINK, sense_input_link_to, "The strongest link to this agent."},

    {"position", PK_TYPE_LINK, PK_TYPE_POSITION, NULL, "Where its signal was last sensed.", evaluate_link_position},
    {"arrived_from", PK_TYPE_LINK, PK_TYPE_POSITION, link_member_arrived_from,
     "The last corner or doorway on a sound's way, or where a reporter stood; else its position."},
    {"agent", PK_TYPE_LINK, PK_TYPE_AGENT, link_member_agent, "Whose signal it is; absent if nobody's."},
    /* Without this one, `threat.awareness` would read the mind of the link's agent. */
    {"awareness", PK_TYPE_LINK, PK_TYPE_NUMBER, link_member_level, "The same as its `level`."},
    {"level", PK_TYPE_LINK, PK_TYPE_NUMBER, link_member_level, "Its awareness: low, medium or high."},
    {"age", PK_TYPE_LINK, PK_TYPE_NUMBER, link_member_age, "Seconds since its signal was last sensed."},
    {"sensed_at", PK_TYPE_LINK, PK_TYPE_NUMBER, link_member_sensed_at, "The time at which that was."},
    {"progress", PK_TYPE_LINK, PK_TYPE_NUMBER, link_member_progress, "Of recognition, 0 to 1."},
    {"in_sight", PK_TYPE_LINK, PK_TYPE_BOOL, link_member_in_sight, "Whether its signal or its agent is in sight now."},
    {"hostile", PK_TYPE_LINK, PK_TYPE_BOOL, link_member_hostile, "Whether it counts as a threat."},
    {"sense", PK_TYPE_LINK, PK_TYPE_NAME, link_member_sense, "'vision', 'hearing' or 'report'."},
    {"tag", PK_TYPE_LINK, PK_TYPE_NAME, link_member_tag, "Its signal's tag."},
};
/* clang-format on */

static const BuiltInTargets sense_targets[] = {
    {"threats", PK_TYPE_LINK, list_threats, "The strongest link to each enemy that it is aware of."},
};

const NodeSet pki_sense_input_nodes = {NODE_INPUTS(sense_inputs), NODE_TARGETS(sense_targets)};
