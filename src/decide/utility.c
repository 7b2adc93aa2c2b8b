/* Running a utility set: scoring its actions, choosing one, and backing off from those that fail. */
#include "decide/tree.h"

/* Scores are floats, so a rival that is ahead by exactly the margin must not win by rounding. */
#define MARGIN_SLACK 1e-6f

typedef struct Candidate {
    const UtilityAction *action; /* null: none */
    ScoreRow row;
} Candidate;

struct TargetScan {
    Run *run;
    const UtilityAction *action;
    ActionMemory *memory;
    Candidate running, best, forced;
    const char *forced_name;
    pk_agent_id forced_target;
};

static bool row_is_before(const ScoreRow *a, const ScoreRow *b) {
    if (a->score != b->score) return a->score > b->score;
    if (a->target_agent.bits != b->target_agent.bits) return a->target_agent.bits < b->target_agent.bits;
    return a->target < b->target;
}

static bool is_backed_off(ActionMemory *memory, uint64_t target, Time now) {
    const BackOff *back_offs = pki_action_back_offs(memory);
    for (uint32_t i = 0; i < memory->back_off_count; i++)
        if (back_offs[i].target == target && now < back_offs[i].until) return true;
    return now < memory->backed_off_until;
}

static void back_off(Run *run, const UtilityAction *action, uint64_t target, Time length) {
    ActionMemory *memory = pki_action_memory(run, action);
    Time now = pki_run_world(run)->clock.now;
    if (!action->targets) {
        memory->backed_off_until = now + length;
        return;
    }
    BackOff *back_offs = pki_action_back_offs(memory);
    uint16_t count = 0;
    for (uint32_t i = 0; i < memory->back_off_count; i++)
        if (now < back_offs[i].until && back_offs[i].target != target) back_offs[count++] = back_offs[i];
    if (count == PK_MAX_BACK_OFFS) {
        memory->backed_off_until = back_offs[0].until;
        memmove(back_offs, back_offs + 1, --count * sizeof *back_offs);
    }
    back_offs[count++] = (BackOff){target, now + length};
    memory->back_off_count = count;
}

static PKI_NOINLINE void warn_not_a_number(TargetScan *scan) {
    Context *context = &scan->run->context;
    if (!scan->memory->warned)
        pki_emit(context->lane, &(pk_event){.kind = PK_EVENT_WARNING,
                                            .agent = context->public.agent,
                                            .name = scan->action->name,
                                            .text = "a consideration is not a number, so the action scores 0"});
    scan->memory->warned = true;
}

/* Every consideration is read, even after a veto, so that each can be shown. */
static float score_action(TargetScan *scan, Reading *readings) {
    const UtilityAction *action = scan->action;
    float product = 1;
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        Reading *reading = &readings[i];
        Verdict verdict =
            pki_consider(&action->considerations[i], &scan->run->context, &reading->input, &reading->value);
        if (PKI_UNLIKELY(verdict != VERDICT_SCORED)) *reading = (Reading){NAN, 0};
        if (PKI_UNLIKELY(verdict == VERDICT_NOT_A_NUMBER)) warn_not_a_number(scan);
        product *= pki_compensate(reading->value, action->consideration_count);
    }
    return product * action->weight;
}

static void keep_row(TargetScan *scan, const ScoreRow *row, const Reading *readings) {
    const UtilityAction *action = scan->action;
    ActionMemory *memory = scan->memory;
    uint32_t limit = pki_action_row_limit(action), place = memory->row_count;
    for (; place && row_is_before(row, pki_action_row(memory, action, place - 1)); place--)
        if (place < limit)
            memcpy(pki_action_row(memory, action, place), pki_action_row(memory, action, place - 1), action->row_size);
    if (place == limit) return;
    if (memory->row_count < limit) memory->row_count++;
    ScoreRow *kept = pki_action_row(memory, action, place);
    *kept = *row;
    for (uint32_t i = 0; i < action->consideration_count; i++) pki_row_readings(kept)[i] = readings[i];
}

/* Actions come in the order listed, and an earlier one wins a tie. */
static void keep_better(Candidate *held, const UtilityAction *action, const ScoreRow *row) {
    if (!held->action || (held->action == action ? row_is_before(row, &held->row) : row->score > held->row.score))
        *held = (Candidate){action, *row};
}

void pki_target_offer(TargetScan *scan, uint64_t id, pk_agent_id agent) {
    const UtilityAction *action = scan->action;
    if (action->targets) scan->run->context.target = (pk_value){.type = pki_targets_type(action->targets), .id = id};
    Reading readings[PK_MAX_CONSIDERATIONS];
    ScoreRow row = {id, agent, score_action(scan, readings), 0};
    if (is_backed_off(scan->memory, id, pki_run_world(scan->run)->clock.now)) row.flags |= PK_SCORE_BACKED_OFF;
    if (row.score > 0 && !row.flags) keep_better(&scan->best, action, &row);
    if (action->name == scan->forced_name &&
        (!action->targets || !scan->forced_target.bits || scan->forced_target.bits == agent.bits)) {
        row.flags |= PK_SCORE_FORCED;
        keep_better(&scan->forced, action, &row);
    }
    if (action == scan->running.action && id == scan->running.row.target) scan->running.row = row;
    keep_row(scan, &row, readings);
}

static void score_set(Run *run, const Node *node, TargetScan *scan) {
    const Mind *mind = pki_run_mind(run);
    if (mind->forced_action) scan->forced_name = pki_text(pki_run_world(run), mind->forced_action);
    scan->forced_target = mind->forced_target;
    pk_value outer_target = run->context.target;
    for (uint32_t i = 0; i < node->child_count; i++) {
        scan->action = &node->set->actions[i];
        scan->memory = pki_action_memory(run, scan->action);
        scan->memory->row_count = 0;
        if (!scan->action->targets) {
            pki_target_offer(scan, 0, (pk_agent_id){0});
            continue;
        }
        pki_targets_list(&run->context, scan->action, scan);
        run->context.target = outer_target;
    }
    *pki_node_kept(run, node) = pki_run_world(run)->clock.now + 1;
}

static const Candidate *choose_action(const TargetScan *scan, float margin) {
    const Candidate *running = &scan->running, *rival = scan->forced.action ? &scan->forced : &scan->best;
    bool may_stay = scan->forced.action ? running->row.flags & PK_SCORE_FORCED : running->row.score > 0;
    return may_stay && !(rival->row.score - running->row.score > margin + MARGIN_SLACK) ? running : rival;
}

/* Returns the target to put back. An action with no list of its own keeps that of the action around it. */
static pk_value enter_action(Run *run, const Node *node) {
    const UtilityRun *state = pki_node_state(run, node);
    const Declaration *targets = node->set->actions[state->action].targets;
    pk_value outer_target = run->context.target;
    if (targets) run->context.target = (pk_value){.type = pki_targets_type(targets), .id = state->target};
    return outer_target;
}

void pki_utility_abort(Run *run, const Node *node) {
    if (*pki_node_tips(run, node) == NO_NODE) return;
    pk_value outer_target = enter_action(run, node);
    pki_strands_abort(run, node);
    run->context.target = outer_target;
}

/* False if nothing is worth doing. */
static bool decide_action(Run *run, const Node *node) {
    UtilityRun *state = pki_node_state(run, node);
    TargetScan scan = {.run = run};
    if (state->tip != NO_NODE)
        scan.running = (Candidate){&node->set->actions[state->action], {.target = state->target}};
    score_set(run, node, &scan);
    state->due = pki_run_time(run) + node->set->interval;
    const Candidate *chosen = choose_action(&scan, node->set->margin);
    if (chosen == &scan.running) return true;
    if (state->tip != NO_NODE) {
        pk_value outer_target = enter_action(run, node);
        pki_strand_abort(run, &state->tip, pki_node_index(run, node), chosen->action ? chosen->action->node : NO_NODE);
        run->context.target = outer_target;
    }
    if (!chosen->action) return false;
    state->action = (uint32_t)(chosen->action - node->set->actions);
    state->target = chosen->row.target;
    state->target_agent = chosen->row.target_agent;
    pki_emit(run->context.lane, &(pk_event){.kind = PK_EVENT_CHOICE,
                                            .agent = run->context.public.agent,
                                            .target = state->target_agent,
                                            .detail = chosen->action->node,
                                            .value = chosen->row.score,
                                            .name = chosen->action->name,
                                            .text = node->label});
    return true;
}

pk_result pki_utility_tick(Run *run, const Node *node) {
    UtilityRun *state = pki_node_state(run, node);
    if ((state->tip == NO_NODE || pki_run_time(run) >= state->due) && !decide_action(run, node)) return PK_FAILURE;
    const UtilityAction *action = &node->set->actions[state->action];
    pk_value outer_target = enter_action(run, node);
    pk_result result = pki_strand_tick(run, action->node, &state->tip);
    run->context.target = outer_target;
    if (result == PK_FAILURE) back_off(run, action, state->target, node->set->back_off);
    return result;
}
