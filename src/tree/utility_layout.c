/* Laying out a utility set: its inputs, how much each can sway the choice, and what the set keeps for an agent. */
#include "tree/compile.h"

#include "data/columns.h"

#include <float.h>

enum {
    MOST_SHARED_INPUTS = 64 /* keeps compiling a huge set from taking quadratic time */
};

/* A share of the weight, for each consideration. Curves that have a bound round to within a fifth of it. */
#define ROUNDING_OF_A_CONSIDERATION 1e-4

/* Whether two expressions are certain to give the same value during one scoring. A host's input never is. */
static bool inputs_agree(const Expr *a, const Expr *b) {
    if (a->evaluate != b->evaluate || a->type != b->type || a->input != b->input || a->place.board != b->place.board ||
        a->place.field != b->place.field || a->operand_count != b->operand_count)
        return false;
    if (a->input && (a->input->flags & (DECLARED_BUILT_IN | DECLARED_UNREPEATABLE)) != DECLARED_BUILT_IN) return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (!inputs_agree(a->operands[i], b->operands[i])) return false;
    return a->value.number == b->value.number && a->value.id == b->value.id &&
           v3_equal(a->value.position, b->value.position);
}

/* PKI_NONE if the set has no such input. */
static uint32_t find_set_input(const UtilitySet *set, const Expr *expr) {
    for (uint32_t i = 0; i < set->input_count && i < MOST_SHARED_INPUTS; i++)
        if (inputs_agree(set->inputs[i].expr, expr)) return i;
    return PKI_NONE;
}

/* A score is its weight times a product of factors from 0 to 1, so it moves by at most the weight times the sum of
 * their changes. Compensation steepens each factor, and a difference has two scores that may move apart. */
static void add_sway(SetInput *inputs, const UtilityAction *action) {
    double scale = 2.02 * action->weight * (1 + pki_make_up(action->consideration_count));
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        SetInput *input = &inputs[action->inputs[i]];
        CurveBound bound = pki_consideration_bound(&action->considerations[i]);
        input->from = pki_min(input->from, bound.from);
        input->to = pki_max(input->to, bound.to);
        double steepest = 0;
        for (uint32_t k = 0; k < action->consideration_count; k++)
            if (action->inputs[k] == action->inputs[i])
                steepest += pki_consideration_bound(&action->considerations[k]).steepest;
        input->sway = pki_max(input->sway, scale * steepest < FLT_MAX ? (float)(scale * steepest) : INFINITY);
    }
}

static void add_set_inputs(Arena *arena, UtilitySet *set, SetInput *inputs, UtilityAction *action) {
    uint32_t *indices = ARENA_NEW(arena, uint32_t, action->consideration_count);
    action->inputs = indices;
    if (!indices) return;
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        const Expr *expr = action->considerations[i].input;
        indices[i] = action->targets && pki_expr_reads_target(expr) ? PKI_NONE : find_set_input(set, expr);
        if (indices[i] != PKI_NONE || action->targets) continue;
        indices[i] = set->input_count++;
        inputs[indices[i]] = (SetInput){expr, pki_expr_quickest(expr), action, INFINITY, -INFINITY};
    }
    if (action->targets) return;
    add_sway(inputs, action);
    double rounding = 4 * ROUNDING_OF_A_CONSIDERATION * action->weight * (action->consideration_count + 1);
    if (rounding > set->rounding) set->rounding = rounding;
}

static uint64_t place_action_memory(UtilityAction *action, uint64_t at) {
    action->kept = (uint32_t)at;
    at += sizeof(ActionMemory);
    if (!action->targets) return at;
    action->row_size =
        (uint32_t)(sizeof(ScoreRow) + action->consideration_count * sizeof(Reading) + sizeof(ScoredTarget));
    return at + PK_MAX_BACK_OFFS * sizeof(BackOff) + PK_MAX_KEPT_SCORES * action->row_size;
}

uint64_t pki_utility_lay_out(Arena *arena, const Node *node, uint64_t at) {
    UtilitySet *set = node->set;
    UtilityAction *actions = set->actions, *end = actions + node->child_count;
    uint32_t most = 0;
    for (const UtilityAction *action = actions; action < end; action++) {
        most += action->consideration_count;
        set->has_targets |= action->targets != NULL;
    }
    SetInput *inputs = ARENA_NEW(arena, SetInput, most);
    set->inputs = inputs;
    /* Actions with targets go last, since they use the others' inputs but add none. */
    for (int with_targets = 0; inputs && with_targets < 2; with_targets++)
        for (UtilityAction *action = actions; action < end; action++)
            if ((action->targets != NULL) == with_targets) add_set_inputs(arena, set, inputs, action);
    set->reviews_ahead = !set->has_targets && !node->slow;
    for (uint32_t i = 0; i < set->input_count; i++) set->reviews_ahead &= pki_expr_only_reads(inputs[i].expr);
    at += sizeof(SetMemory) + pki_round_to_8(set->input_count * (uint32_t)sizeof(float));
    for (UtilityAction *action = actions; action < end; action++) at = place_action_memory(action, at);
    return at;
}
