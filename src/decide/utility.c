#include "decide/utility.h"

#include <float.h>

/* Scores are floats, so a rival that is ahead by exactly the margin must not win by rounding. */
#define MARGIN_SLACK 1e-6f

struct TargetScan {
    Run *run;
    const float *inputs; /* the set's */
    const UtilityAction *action;
    ActionMemory *memory;
    ScoredOption running, best, forced;
    float best_rival; /* the highest score of an action, with no targets, that is not running */
    uint32_t flags;   /* that any such action has, running or not */
    const char *forced_name;
    pk_agent_id forced_target;
    struct TargetWalk {
        uint32_t count, left; /* candidates in the list, and those not yet looked at */
        int32_t work_left;
        uint32_t earlier_rows;                    /* that the action had before this scoring */
        pk_agent_id kept[PK_MAX_KEPT_SCORES + 2]; /* to score again if the walk does not pass them; null once it has */
        uint32_t kept_count;
    } walk;
};

/* The budget of long lists, in candidates looked at. All such lists of all agents share a step's equally. */
enum {
    WALK_WORK_OF_SCORING = 7,
    WALK_WORK_A_TARGET = WALK_WORK_OF_SCORING + 1,
    WALK_TARGETS_A_STEP = 100000,
    WALK_FEWEST_TARGETS = 32
};

/* Ranks the targets of one action: by score, then by id. */
static bool option_ranks_before(const ScoredOption *a, float score, const ScoredTarget *target) {
    if (a->row.score != score) return a->row.score > score;
    if (a->target.agent.bits != target->agent.bits) return a->target.agent.bits < target->agent.bits;
    return a->target.id < target->id;
}

PKI_INLINE bool is_backed_off(ActionMemory *memory, uint64_t target, Time now) {
    const BackOff *back_offs = pki_action_back_offs(memory);
    for (uint32_t i = 0; i < memory->back_off_count; i++)
        if (back_offs[i].target == target && now < back_offs[i].until) return true;
    return now < memory->backed_off_until;
}

void pki_utility_back_off(Run *run, const Node *node) {
    const UtilityRun *state = pki_node_state(run, node);
    const UtilityAction *action = &node->set->actions[state->action];
    uint64_t target = state->target;
    Time length = node->set->back_off;
    ActionMemory *memory = pki_action_memory(run, action);
    Time now = pki_run_world(run)->clock.now;
    if (!action->targets) {
        memory->backed_off_until = now + length;
        return;
    }
    BackOff *back_offs = pki_action_back_offs(memory);
    uint8_t count = 0;
    for (uint32_t i = 0; i < memory->back_off_count; i++)
        if (now < back_offs[i].until && back_offs[i].target != target) back_offs[count++] = back_offs[i];
    if (count == PK_MAX_BACK_OFFS) {
        memory->backed_off_until = back_offs[0].until;
        memmove(back_offs, back_offs + 1, --count * sizeof *back_offs);
    }
    back_offs[count++] = (BackOff){target, now + length};
    memory->back_off_count = count;
}

/* NaN if the input is absent or not a number, which vetoes the action. */
PKI_INLINE float read_target_input(TargetScan *scan, const Expr *input) {
    double number;
    if (!pki_expr_number(input, &scan->run->context, &number)) return NAN;
    return PKI_UNLIKELY(!(fabs(number) <= LARGEST_INPUT)) ? pki_tame_input(scan->run, scan->action, (float)number)
                                                          : (float)number;
}

/* Every consideration is read, even after a veto, so that each can be shown. */
PKI_INLINE float score_target(TargetScan *scan, Reading *readings) {
    const UtilityAction *action = scan->action;
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        const Consideration *consideration = &action->considerations[i];
        float input = action->inputs[i] == PKI_NONE ? read_target_input(scan, consideration->input)
                                                    : scan->inputs[action->inputs[i]];
        readings[i] = (Reading){input, pki_consideration_value(consideration, input)};
    }
    return pki_score_of_readings(action, readings);
}

static void keep_row(TargetScan *scan, const ScoredOption *scored, const Reading *readings) {
    const UtilityAction *action = scan->action;
    ActionMemory *memory = scan->memory;
    uint32_t place = memory->row_count;
    for (; place; place--) {
        ScoreRow *above = pki_action_row(memory, action, place - 1);
        if (!option_ranks_before(scored, above->score, pki_row_target(above, action))) break;
        if (place < PK_MAX_KEPT_SCORES) memcpy(pki_action_row(memory, action, place), above, action->row_size);
    }
    if (place == PK_MAX_KEPT_SCORES) return;
    if (memory->row_count < PK_MAX_KEPT_SCORES) memory->row_count++;
    ScoreRow *kept = pki_action_row(memory, action, place);
    *kept = scored->row;
    *pki_row_target(kept, action) = scored->target;
    for (uint32_t i = 0; i < action->consideration_count; i++) pki_row_readings(kept)[i] = readings[i];
}

/* Actions come in the order listed, and an earlier one wins a tie. */
PKI_INLINE void keep_better(ScoredOption *held, const ScoredOption *scored) {
    if (!held->action || (held->action == scored->action ? option_ranks_before(scored, held->row.score, &held->target)
                                                         : scored->row.score > held->row.score))
        *held = *scored;
}

PKI_INLINE ScoredOption weigh_candidate(TargetScan *scan, ScoredTarget target, float score) {
    const UtilityAction *action = scan->action;
    ScoredOption scored = {action, {score, 0}, target};
    if (is_backed_off(scan->memory, target.id, pki_run_world(scan->run)->clock.now))
        scored.row.flags = PK_SCORE_BACKED_OFF;
    if (scored.row.score > 0 && !scored.row.flags) keep_better(&scan->best, &scored);
    if (PKI_UNLIKELY(action->name == scan->forced_name) &&
        (!action->targets || !scan->forced_target.bits || scan->forced_target.bits == target.agent.bits)) {
        scored.row.flags |= PK_SCORE_FORCED;
        keep_better(&scan->forced, &scored);
    }
    if (action == scan->running.action && target.id == scan->running.target.id) scan->running.row = scored.row;
    return scored;
}

pk_name pki_target_tag(const TargetScan *scan) {
    return scan->action->tag;
}

static void keep_for_walk(struct TargetWalk *walk, pk_agent_id agent) {
    for (uint32_t i = 0; i < walk->kept_count; i++)
        if (walk->kept[i].bits == agent.bits) return;
    walk->kept[walk->kept_count++] = agent;
}

uint32_t pki_target_walk_begin(TargetScan *scan, uint32_t count, uint32_t own_place) {
    struct TargetWalk *walk = &scan->walk;
    uint32_t share = WALK_TARGETS_A_STEP / pki_max_u32(pki_run_world(scan->run)->decide->long_lists, 1);
    share = pki_max_u32(share, WALK_FEWEST_TARGETS);
    walk->count = walk->left = count;
    walk->work_left = (int32_t)(share * WALK_WORK_A_TARGET);
    if (count <= share) return 0;
    for (uint32_t i = 0; i < walk->earlier_rows; i++)
        keep_for_walk(walk, pki_row_target(pki_action_row(scan->memory, scan->action, i), scan->action)->agent);
    if (scan->running.action == scan->action) keep_for_walk(walk, (pk_agent_id){scan->running.target.id});
    keep_for_walk(walk, scan->forced_target);
    return (uint32_t)(((uint64_t)own_place + count - share / 2 + scan->memory->walked) % count);
}

bool pki_target_walk_continues(TargetScan *scan) {
    struct TargetWalk *walk = &scan->walk;
    if (walk->left && walk->work_left > 0) {
        walk->left--;
        walk->work_left--;
        return true;
    }
    scan->memory->walked =
        walk->left ? (uint32_t)(((uint64_t)scan->memory->walked + walk->count - walk->left) % walk->count) : 0;
    if (!walk->left) walk->kept_count = 0;
    return false;
}

uint32_t pki_target_walk_next_kept(TargetScan *scan) {
    uint32_t agent = PKI_NONE;
    while (agent == PKI_NONE && scan->walk.kept_count)
        agent = pki_agent_index(pki_run_world(scan->run), scan->walk.kept[--scan->walk.kept_count]);
    return agent;
}

void pki_target_offer(TargetScan *scan, uint64_t id, pk_agent_id agent) {
    scan->walk.work_left -= WALK_WORK_OF_SCORING;
    for (uint32_t i = 0; i < scan->walk.kept_count; i++)
        if (scan->walk.kept[i].bits == id) scan->walk.kept[i].bits = 0;
    scan->run->context.target = (pk_value){.type = pki_targets_type(scan->action->targets), .id = id};
    Reading readings[PK_MAX_CONSIDERATIONS];
    ScoredOption scored = weigh_candidate(scan, (ScoredTarget){id, agent}, score_target(scan, readings));
    keep_row(scan, &scored, readings);
}

static PKI_NOINLINE void list_for_host(Context *context, const Declaration *targets, TargetScan *scan) {
    pk_targets_fn list = (pk_targets_fn)targets->callbacks[0];
    if (!list) return;
    pk_agent_id agents[PK_MAX_TARGETS];
    context->public.user = targets->user;
    uint32_t count = pki_min_u32(list(&context->public, agents, PK_MAX_TARGETS), PK_MAX_TARGETS);
    for (uint32_t i = 0; i < count; i++)
        if (pki_agent_index(context->public.world, agents[i]) != PKI_NONE)
            pki_target_offer(scan, agents[i].bits, agents[i]);
}

static void list_targets(Context *context, const UtilityAction *action, TargetScan *scan) {
    if (action->targets->flags & DECLARED_BUILT_IN)
        ((TargetsFn)action->targets->callbacks[0])(context, action->range, scan);
    else
        list_for_host(context, action->targets, scan);
}

static void weigh_plain_action(TargetScan *scan, const Node *node) {
    ScoreRow row = weigh_candidate(scan, (ScoredTarget){0}, pki_plain_score(scan->run, node, scan->action)).row;
    scan->memory->row_count = 1;
    scan->memory->flags = (uint8_t)row.flags;
    scan->flags |= row.flags;
    if (scan->action != scan->running.action) scan->best_rival = pki_max(scan->best_rival, row.score);
}

static void score_set(Run *run, const Node *node, TargetScan *scan) {
    const BrainControl *control = pki_run_control(run);
    if (control->forced_action) scan->forced_name = pki_text(pki_run_world(run), control->forced_action);
    scan->forced_target = control->forced_target;
    pk_value outer_target = run->context.target;
    for (const UtilityAction *action = node->set->actions, *end = action + node->child_count; action < end; action++) {
        ActionMemory *memory = pki_action_memory(run, action);
        scan->action = action;
        scan->memory = memory;
        if (!action->targets) {
            weigh_plain_action(scan, node);
            continue;
        }
        scan->walk.earlier_rows = memory->row_count;
        memory->row_count = 0;
        scan->walk.kept_count = 0;
        scan->walk.work_left = 0;
        list_targets(&run->context, action, scan);
        run->context.target = outer_target;
    }
}

static const ScoredOption *choose_action(const TargetScan *scan, float margin) {
    const ScoredOption *running = &scan->running, *rival = scan->forced.action ? &scan->forced : &scan->best;
    bool may_stay = scan->forced.action ? running->row.flags & PK_SCORE_FORCED : running->row.score > 0;
    return may_stay && !(rival->row.score - running->row.score > margin + MARGIN_SLACK) ? running : rival;
}

/* How far scores must move before the running action could lose its place. A list of targets, a back-off or a forced
 * action can change with no change of input, so a set that has one gets no slack. */
static double slack_of_choice(const TargetScan *scan, const UtilitySet *set) {
    if (set->has_targets || scan->flags) return 0;
    double score = scan->running.row.score, lead = score + set->margin - scan->best_rival;
    double slack = (lead < score ? lead : score) - set->rounding;
    /* In a close race, it still stands for as long as no score moves at all. */
    return slack > DBL_MIN ? slack : DBL_MIN;
}

bool pki_utility_choose(Run *run, const Node *node, ScoredOption *chosen) {
    UtilityRun *state = pki_node_state(run, node);
    /* Member by member, since compilers clear a struct of this size with a slow string instruction. */
    TargetScan scan;
    scan.run = run;
    scan.inputs = pki_set_memory(run, node)->inputs;
    scan.best_rival = 0;
    scan.flags = 0;
    scan.forced_name = NULL;
    scan.running = (ScoredOption){0};
    scan.best = (ScoredOption){0};
    scan.forced = (ScoredOption){0};
    if (state->running != NO_NODE)
        scan.running = (ScoredOption){&node->set->actions[state->action], .target.id = state->target};
    score_set(run, node, &scan);
    const ScoredOption *best = choose_action(&scan, node->set->margin);
    state->slack = best == &scan.running ? slack_of_choice(&scan, node->set) : 0;
    if (best == &scan.running) return false;
    *chosen = *best;
    return true;
}

void pki_utility_adopt(Run *run, const Node *node, const ScoredOption *chosen) {
    UtilityRun *state = pki_node_state(run, node);
    state->action = (uint32_t)(chosen->action - node->set->actions);
    state->target = chosen->target.id;
    state->target_agent = chosen->target.agent;
    pki_emit(run->context.job, &(pk_event){.kind = PK_EVENT_CHOICE,
                                           .agent = run->context.public.agent,
                                           .target = state->target_agent,
                                           .detail = chosen->action->node,
                                           .value = chosen->row.score,
                                           .name = chosen->action->name,
                                           .text = node->label});
}
