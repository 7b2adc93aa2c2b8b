#include "decide/utility.h"

/* Scores are floats, so a rival that is ahead by exactly the margin must not win by rounding. */
#define MARGIN_SLACK 1e-6f

struct TargetScan {
    Run *run;
    const UtilityAction *action;
    ActionMemory *memory;
    ScoredOption running, best, forced;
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

static PKI_NOINLINE void warn_not_a_number(TargetScan *scan) {
    Context *context = &scan->run->context;
    if (!scan->memory->warned)
        pki_emit(context->job, &(pk_event){.kind = PK_EVENT_WARNING,
                                           .agent = context->public.agent,
                                           .name = scan->action->name,
                                           .text = "a consideration is not a number, so the action scores 0"});
    scan->memory->warned = true;
}

/* NaN if the input is absent or not a number, which vetoes the action. */
PKI_INLINE float read_input(TargetScan *scan, const Expr *input) {
    double number;
    if (!pki_expr_number(input, &scan->run->context, &number)) return NAN;
    if (!PKI_UNLIKELY(isnan(number))) return pki_consideration_input(number);
    warn_not_a_number(scan);
    return NAN;
}

PKI_INLINE uint32_t float_bits(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* `shared` is the consideration's entry in `shared_readings`. */
PKI_INLINE float consideration_input(TargetScan *scan, const uint8_t *block, const Consideration *consideration,
                                     uint32_t shared) {
    return shared ? ((const Reading *)(block + shared))->input : read_input(scan, consideration->input);
}

PKI_INLINE float combine_readings(const UtilityAction *action, const Reading *readings) {
    const float make_up = pki_make_up(action->consideration_count);
    float product = 1;
    for (uint32_t i = 0; i < action->consideration_count; i++) product *= pki_compensate(readings[i].value, make_up);
    return product * action->weight;
}

/* Every consideration is read, even after a veto, so that each can be shown. */
PKI_INLINE float score_target(TargetScan *scan, Reading *readings) {
    const UtilityAction *action = scan->action;
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        float input =
            consideration_input(scan, scan->run->block, &action->considerations[i], action->shared_readings[i]);
        readings[i] = (Reading){input, pki_consideration_value(&action->considerations[i], input)};
    }
    return combine_readings(action, readings);
}

/* The same for an action with no targets, whose row holds its last scoring. Most inputs are as they were then, and
 * their curves need not be evaluated again. They are compared as bits, so that an absent one equals itself. */
PKI_INLINE float rescore_row(TargetScan *scan, const UtilityAction *action, ActionMemory *memory, ScoreRow *row) {
    const uint8_t *block = scan->run->block;
    const uint32_t *shared = action->shared_readings;
    const Consideration *consideration = action->considerations;
    Reading *readings = pki_row_readings(row), *end = readings + action->consideration_count;
    bool changed = !memory->row_is_current;
    for (Reading *reading = readings; reading < end; reading++, consideration++, shared++) {
        float input = consideration_input(scan, block, consideration, *shared);
        if (float_bits(input) == float_bits(reading->input) && memory->row_is_current) continue;
        *reading = (Reading){input, pki_consideration_value(consideration, input)};
        changed = true;
    }
    memory->row_is_current = true;
    return changed ? combine_readings(action, readings) : row->score;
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

/* The usual case of weigh_candidate, for an action with no targets. Until there is a best, its score is zero. */
PKI_INLINE void weigh_plain_action(TargetScan *scan, const UtilityAction *action, ActionMemory *memory, Time now) {
    ScoreRow *row = pki_action_row(memory, action, 0);
    float score = rescore_row(scan, action, memory, row);
    memory->row_count = 1;
    if (PKI_UNLIKELY(action->name == scan->forced_name || now < memory->backed_off_until)) {
        *row = weigh_candidate(scan, (ScoredTarget){0}, score).row;
        return;
    }
    *row = (ScoreRow){score, 0};
    if (score > scan->best.row.score) scan->best = (ScoredOption){action, {score, 0}, {0}};
    if (action == scan->running.action) scan->running.row = (ScoreRow){score, 0};
}

static void score_set(Run *run, const Node *node, TargetScan *scan) {
    const BrainControl *control = pki_run_control(run);
    if (control->forced_action) scan->forced_name = pki_text(pki_run_world(run), control->forced_action);
    scan->forced_target = control->forced_target;
    pk_value outer_target = run->context.target;
    const Time now = pki_run_world(run)->clock.now;
    for (const UtilityAction *action = node->set->actions, *end = action + node->child_count; action < end; action++) {
        ActionMemory *memory = pki_action_memory(run, action);
        scan->action = action;
        scan->memory = memory;
        if (!action->targets) {
            weigh_plain_action(scan, action, memory, now);
            continue;
        }
        scan->walk.earlier_rows = memory->row_count;
        memory->row_count = 0;
        scan->walk.kept_count = 0;
        scan->walk.work_left = 0;
        list_targets(&run->context, action, scan);
        run->context.target = outer_target;
    }
    *pki_node_kept(run, node) = now + 1;
}

static const ScoredOption *choose_action(const TargetScan *scan, float margin) {
    const ScoredOption *running = &scan->running, *rival = scan->forced.action ? &scan->forced : &scan->best;
    bool may_stay = scan->forced.action ? running->row.flags & PK_SCORE_FORCED : running->row.score > 0;
    return may_stay && !(rival->row.score - running->row.score > margin + MARGIN_SLACK) ? running : rival;
}

bool pki_utility_choose(Run *run, const Node *node, ScoredOption *chosen) {
    UtilityRun *state = pki_node_state(run, node);
    /* Member by member, since compilers clear a struct of this size with a slow string instruction. */
    TargetScan scan;
    scan.run = run;
    scan.forced_name = NULL;
    scan.running = (ScoredOption){0};
    scan.best = (ScoredOption){0};
    scan.forced = (ScoredOption){0};
    if (state->running != NO_NODE)
        scan.running = (ScoredOption){&node->set->actions[state->action], .target.id = state->target};
    score_set(run, node, &scan);
    state->due = pki_run_time(run) + node->set->interval;
    const ScoredOption *best = choose_action(&scan, node->set->margin);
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

/* An action with no list of its own keeps the target of the action around it. */
pk_value pki_utility_bind_target(Run *run, const Node *node) {
    const UtilityRun *state = pki_node_state(run, node);
    const Declaration *targets = node->set->actions[state->action].targets;
    pk_value outer_target = run->context.target;
    if (targets) run->context.target = (pk_value){.type = pki_targets_type(targets), .id = state->target};
    return outer_target;
}
