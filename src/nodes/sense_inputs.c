/* Links in expressions. A link value is a signal's id, and stands for the agent's strongest link to that signal. */
#include "nodes/nodes.h"

#include "data/columns.h"
#include "sense/senses.h"

static void give_link(const Link *link, pk_value *result) {
    if (link)
        result->id = link->signal;
    else
        result->type = PK_TYPE_NONE;
}

/* Defines an input that gives a link, from `world`, `agent_index` and `args`. */
#define LINK_INPUT(name, expression)                                                                                   \
    static void sense_input_##name(pk_context *context, const pk_value *args, pk_value *result) {                      \
        const pk_world *world = context->world;                                                                        \
        uint32_t agent_index = pki_context(context)->index;                                                            \
        (void)args;                                                                                                    \
        give_link(agent_index == PKI_NONE ? NULL : (expression), result);                                              \
    }

static const Link *link_to_id(const pk_world *world, uint32_t agent_index, uint64_t agent) {
    uint32_t other = pki_agent_index(world, (pk_agent_id){agent});
    return other == PKI_NONE ? NULL : pki_link_to_agent(world, agent_index, other);
}

LINK_INPUT(nearest_threat, pki_nearest_threat_in_sight(world, agent_index))
LINK_INPUT(latest_threat, pki_latest_threat(world, agent_index, args[0].number))
LINK_INPUT(seen, pki_threat_by_sense(world, agent_index, PK_SENSE_VISION))
LINK_INPUT(heard, pki_threat_by_sense(world, agent_index, PK_SENSE_HEARING))
LINK_INPUT(told, pki_threat_by_sense(world, agent_index, PK_SENSE_REPORT))
LINK_INPUT(touched, pki_threat_by_sense(world, agent_index, PK_SENSE_TOUCH))
LINK_INPUT(hit_by, pki_threat_by_sense(world, agent_index, PK_SENSE_DAMAGE))
LINK_INPUT(unhandled, pki_unhandled_threat(world, agent_index))
LINK_INPUT(tagged, pki_link_with_tag(world, agent_index, (pk_name)args[0].id))
LINK_INPUT(link_to, link_to_id(world, agent_index, args[0].id))

/* Defines a member of a link, from `world`, `agent_index` and `link`. It is absent once the link is gone. */
#define LINK_MEMBER(name, member, expression)                                                                          \
    static void link_member_##name(pk_context *context, const pk_value *args, pk_value *result) {                      \
        const pk_world *world = context->world;                                                                        \
        uint32_t agent_index = pki_context(context)->index;                                                            \
        const Link *link = agent_index == PKI_NONE ? NULL : pki_link_to_signal(world, agent_index, args[0].id);        \
        if (link)                                                                                                      \
            result->member = (expression);                                                                             \
        else                                                                                                           \
            result->type = PK_TYPE_NONE;                                                                               \
    }

LINK_MEMBER(arrived_from, position, pki_link_arrived_from(world, agent_index, link))
LINK_MEMBER(level, number, link->level)
LINK_MEMBER(age, number, pki_seconds(world->clock.now - link->sensed_at))
LINK_MEMBER(sensed_at, number, pki_seconds(link->sensed_at))
LINK_MEMBER(progress, number, pki_link_progress(world, agent_index, link))
LINK_MEMBER(in_sight, number,
            link->in_view || pki_has_in_sight(world, agent_index, link->signal, pki_link_agent(world, link)))
LINK_MEMBER(hostile, number, pki_link_hostile(world, agent_index, link))
LINK_MEMBER(handled, number, link->handled)
LINK_MEMBER(sense, id, pki_link_sense_name(world, agent_index, link))
LINK_MEMBER(tag, id, pki_link_tag(world, agent_index, link))

#undef LINK_INPUT
#undef LINK_MEMBER

static bool evaluate_threat(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    out->id = context->index == PKI_NONE ? 0 : pki_threat_signal(context->public.world, context->index);
    return out->id != 0;
}

static PKI_NOINLINE bool evaluate_any_link_position(const Expr *expr, Context *context, pk_value *out) {
    pk_value signal;
    return pki_expr_operand(expr, 0, context, &signal) && context->index != PKI_NONE &&
           pki_signal_believed_position(context->public.world, context->index, signal.id, &out->position) &&
           v3_in_bounds(out->position);
}

static bool evaluate_link_position(const Expr *expr, Context *context, pk_value *out) {
    if (expr->operands[0]->evaluate != evaluate_threat) return evaluate_any_link_position(expr, context, out);
    return context->index != PKI_NONE && pki_threat_position(context->public.world, context->index, &out->position) &&
           v3_in_bounds(out->position);
}

static bool column_of_link_positions(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    if (expr->operands[0]->evaluate != evaluate_threat) return false;
    for (uint32_t i = 0; i < cohort->count; i++) {
        Vec3 position = {NAN, 0, 0};
        pki_threat_position(context->public.world, cohort->agents[i], &position);
        pki_column_put(out, i, position);
    }
    return true;
}

/* It needs no link, so that a signal kept on a board still names its agent. */
static void link_member_agent(pk_context *context, const pk_value *args, pk_value *result) {
    result->id = pki_agent_id(context->world, pki_agent_of_signal(context->world, args[0].id)).bits;
    if (!result->id) result->type = PK_TYPE_NONE;
}

static bool evaluate_awareness(const Expr *expr, Context *context, pk_value *out) {
    uint32_t agent_index = pki_expr_owner(expr, context);
    if (agent_index != PKI_NONE) out->number = pki_awareness(context->public.world, agent_index);
    return agent_index != PKI_NONE;
}

static bool evaluate_own_awareness(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    if (context->index == PKI_NONE) return false;
    out->number = pki_awareness(context->public.world, context->index);
    return true;
}

static bool column_of_awareness(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    if (expr->evaluate != evaluate_own_awareness) return false;
    for (uint32_t i = 0; i < cohort->count; i++)
        out->x[i] = (float)pki_awareness(context->public.world, cohort->agents[i]);
    return true;
}

static bool is_aware(const pk_world *world, uint32_t agent_index) {
    return pki_awareness(world, agent_index) != PK_AWARENESS_NONE;
}

static bool evaluate_agent_position(const Expr *expr, Context *context, pk_value *out) {
    const pk_world *world = context->public.world;
    uint32_t other = pki_expr_owner(expr, context);
    if (other == PKI_NONE) return false;
    return pki_believed_position(world, context->index, other, &out->position) && v3_in_bounds(out->position);
}

static void agent_member_in_sight(pk_context *context, const pk_value *args, pk_value *result) {
    uint32_t agent_index = pki_context(context)->index,
             other = pki_agent_index(context->world, (pk_agent_id){args[0].id});
    result->number =
        agent_index != PKI_NONE && other != PKI_NONE && pki_has_in_sight(context->world, agent_index, 0, other);
}

static void agent_member_disguise(pk_context *context, const pk_value *args, pk_value *result) {
    uint32_t wearer = pki_agent_index(context->world, (pk_agent_id){args[0].id});
    result->id = wearer == PKI_NONE ? 0 : pki_disguise(context->world, wearer);
    if (!result->id) result->type = PK_TYPE_NONE;
}

static void offer_link(void *scan, uint64_t signal, pk_agent_id agent) {
    pki_target_offer(scan, signal, agent);
}

static void list_threats(Context *context, float range, TargetScan *scan) {
    (void)range;
    pki_each_threat(context->public.world, context->index, offer_link, scan);
}

static void list_links(Context *context, float range, TargetScan *scan) {
    (void)range;
    pki_each_link(context->public.world, context->index, pki_target_tag(scan), offer_link, scan);
}

static void sense_input_threat_count(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    uint32_t agent_index = pki_context(context)->index;
    if (agent_index != PKI_NONE) result->number = pki_each_threat(context->world, agent_index, NULL, NULL);
}

#define LINK_ROW(name, parameter, description)                                                                         \
    { #name, parameter, PK_TYPE_LINK, sense_input_##name, description, .precondition = is_aware }

/* clang-format off */
static const BuiltInInput sense_inputs[] = {
    {"awareness", PK_TYPE_AGENT, PK_TYPE_NUMBER, NULL,
     "The highest of its links: none, low, medium or high.", evaluate_awareness,
     .evaluate_own = evaluate_own_awareness, .column = column_of_awareness},
    {"position", PK_TYPE_AGENT, PK_TYPE_POSITION, NULL,
     "Where it is, for itself and its friends. For others, where it is believed to be, if anywhere.", evaluate_agent_position,
     .evaluate_own = pki_evaluate_own_position},
    {"in_sight", PK_TYPE_AGENT, PK_TYPE_BOOL, agent_member_in_sight, "Whether it is recognised and in sight now."},
    {"disguise", PK_TYPE_AGENT, PK_TYPE_NAME, agent_member_disguise, "The team that it is disguised as; absent if none."},

    {"threat", PK_TYPE_NONE, PK_TYPE_LINK, NULL, "The strongest hostile link.", evaluate_threat, .precondition = is_aware},
    {"threat_count", PK_TYPE_NONE, PK_TYPE_NUMBER, sense_input_threat_count, "How many enemies the agent is aware of."},
    LINK_ROW(nearest_threat, PK_TYPE_NONE, "The nearest hostile link in sight."),
    LINK_ROW(latest_threat, PK_TYPE_NUMBER,
             "Of the hostile links that have at least this level, the one sensed last."),
    LINK_ROW(seen, PK_TYPE_NONE, "The strongest hostile link of vision."),
    LINK_ROW(heard, PK_TYPE_NONE, "The strongest hostile link of hearing."),
    LINK_ROW(told, PK_TYPE_NONE, "The strongest hostile link from a report."),
    LINK_ROW(touched, PK_TYPE_NONE, "The strongest hostile link of touch."),
    LINK_ROW(hit_by, PK_TYPE_NONE,
             "The strongest hostile link of damage. Its position lies the way that the blow came from."),
    LINK_ROW(unhandled, PK_TYPE_NONE,
             "The strongest hostile link that has not been marked as dealt with."),
    LINK_ROW(tagged, PK_TYPE_NAME,
             "The strongest link with this tag, hostile or not. One that has not been dealt with goes first."),
    LINK_ROW(link_to, PK_TYPE_AGENT, "The strongest link to this agent."),

    {"position", PK_TYPE_LINK, PK_TYPE_POSITION, NULL, "Where its signal was last sensed.", evaluate_link_position,
     .column = column_of_link_positions},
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
    {"handled", PK_TYPE_LINK, PK_TYPE_BOOL, link_member_handled, "Whether it has been marked as dealt with."},
    {"sense", PK_TYPE_LINK, PK_TYPE_NAME, link_member_sense, "'vision', 'hearing', 'touch', 'damage' or 'report'."},
    {"tag", PK_TYPE_LINK, PK_TYPE_NAME, link_member_tag, "Its signal's tag."},
};
/* clang-format on */

#undef LINK_ROW

static const BuiltInTargets sense_targets[] = {
    {"threats", PK_TYPE_LINK, list_threats, "The strongest link to each enemy that it is aware of."},
    {"links", PK_TYPE_LINK, list_links, "Each signal that it is aware of, hostile or not; or those with a `tag`.",
     DECLARED_TAKES_TAG},
};

const NodeSet pki_sense_input_nodes = {NODE_INPUTS(sense_inputs), NODE_TARGETS(sense_targets),
                                       .input_flags = DECLARED_ONLY_READS};
