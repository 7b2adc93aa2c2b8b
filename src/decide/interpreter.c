/* The interpreter: entering, updating, ending and aborting the nodes of an active branch.
 *
 * Most aborts finish in the call that starts them. One that meets a slow node (a `finally`, an `uninterruptible` or a
 * command that winds down) leaves the branch as it is, and marks its running node's WindDown. Later ticks carry on with
 * the abort instead of updating the branch, and whatever asked for it goes on only when it has finished. */
#include "decide/interpreter.h"

#include "base/hash.h"
#include "data/boards.h"
#include "decide/commands.h"
#include "decide/frames.h"
#include "decide/states.h"
#include "decide/utility.h"

static PKI_NOINLINE void trace_node(Run *run, const Node *node, pk_result phase) {
    const pk_world *world = pki_run_world(run);
    pk_event event = {.agent = run->context.public.agent,
                      .detail = pki_node_index(run, node),
                      .to = (int32_t)phase,
                      .name = node->kind_name};
    pk_event action = event;
    action.kind = PK_EVENT_ACTION;
    bool built_in_leaf = node->kind > NODE_CALL;
    if (built_in_leaf && phase != PK_RUNNING) pki_emit(run->context.job, &action);
    event.kind = PK_EVENT_NODE;
    event.text = pki_text(world, pki_brain_tree(world, run->context.index)->name);
    if (phase == PK_ABORT) event.from = run->aborter == NO_NODE ? -1 : run->aborter;
    pki_emit(run->context.job, &event);
    if (built_in_leaf && phase == PK_RUNNING) pki_emit(run->context.job, &action);
}

/* The last thing done for each node that was entered. */
PKI_INLINE void leave_node(Run *run, const Node *node, pk_result reason) {
    if (node->kind == NODE_COOLDOWN) {
        Time length = *(Time *)pki_node_state(run, node);
        if (length >= 0) *pki_node_kept(run, node) = pki_run_world(run)->clock.now + length;
    }
    if (PKI_UNLIKELY(run->traced)) trace_node(run, node, reason);
}

PKI_INLINE pk_context *action_context(Run *run, const Node *node, uint8_t *block) {
    pk_context *context = &run->context.public;
    context->user = node->user;
    context->args = block + node->args;
    context->state = block + node->user_state;
    return context;
}

/* Clears the cooldowns with `reset_on_leave` that lie below `chooser`, except those in its child `taken`. */
static PKI_NOINLINE void reset_cooldowns(Run *run, const Node *chooser, uint32_t taken) {
    const Tree *tree = pki_run_tree(run);
    for (uint32_t i = 0; i < tree->persistent_count; i++) {
        uint32_t at = tree->persistent[i];
        const Node *node = &run->nodes[at];
        bool below = node > chooser && at < chooser->end;
        bool stays = taken != NO_NODE && at >= taken && at < run->nodes[taken].end;
        if (node->kind == NODE_COOLDOWN && node->resets && below && !stays) *pki_node_kept(run, node) = 0;
    }
}

/* Notes that a selector, a state machine or a utility set now takes `child`, which may be NO_NODE, and returns it. */
PKI_INLINE uint32_t take_branch(Run *run, const Node *chooser, uint32_t child) {
    if (PKI_UNLIKELY(chooser->resets)) reset_cooldowns(run, chooser, child);
    return child;
}

/* An action that has a first frame has no children and no command, so unless it is traced only its callback is due. */
PKI_INLINE void stop_call(Run *run, const Node *node, pk_result reason) {
    if (!node->first_frame || PKI_UNLIKELY(run->traced)) {
        pki_frame_stop(run, node, pki_node_state(run, node), reason);
        return;
    }
    pk_stop_fn stop = node->callable->declaration->action.stop;
    if (stop) stop(action_context(run, node, run->block), reason);
}

static bool abort_path(Run *run, uint16_t *running, uint32_t above);
/* pki_branch_tick, inline for the nodes that tick a branch on every tick of their own. */
PKI_INLINE pk_result tick_branch(Run *run, uint32_t root, uint16_t *running);

/* Aborts the branches that `owner` owns, as part of the abort under way or else in its own name. True once all have
 * ended; slow ones wind down side by side. */
static bool abort_branches(Run *run, const Node *owner) {
    uint16_t *branches = pki_node_branches(run, owner);
    uint32_t by = pki_node_index(run, owner);
    bool ended = true;
    for (uint32_t i = 0; i < pki_node_branch_count(owner); i++)
        ended &= run->abort_mode ? abort_path(run, &branches[i], by) : pki_branch_abort(run, &branches[i], by, NO_NODE);
    return ended;
}

/* Aborts whatever a parallel or a registered node still runs, and then stops the node itself. False if it must wait. */
static bool stop_with_children(Run *run, const Node *node, pk_result reason) {
    if (node->kind != NODE_CALL && !abort_branches(run, node)) return false;
    if (node->kind == NODE_CALL && node->slow && run->abort_mode != ABORT_AT_ONCE && !pki_commands_wind_down(run, node))
        return false;
    if (node->callable) stop_call(run, node, reason);
    return true;
}

/* Ends such a node with `result`; or, while its children wind down, holds the result and keeps it running. */
static pk_result end_with_children(Run *run, const Node *node, pk_result result) {
    if (result == PK_RUNNING || stop_with_children(run, node, result)) return result;
    pki_node_wind_down(run, node)->result = (uint8_t)result;
    return PK_RUNNING;
}

PKI_INLINE pk_result held_result(const Run *run, const Node *node) {
    return node->slow ? pki_node_wind_down(run, node)->result : PK_RUNNING;
}

PKI_INLINE uint32_t step_stamp(const Run *run) {
    return (uint32_t)pki_run_world(run)->clock.step + 1;
}

/* Ticks a child that aborts do not reach: a clean-up, or the child of an `uninterruptible`. */
static pk_result tick_protected(Run *run, const Node *node, uint32_t child) {
    uint8_t mode = run->abort_mode;
    uint16_t aborter = run->aborter;
    run->abort_mode = ABORT_NONE;
    pki_node_wind_down(run, node)->ticked = step_stamp(run);
    pk_result result = pki_branch_tick(run, child, pki_node_branches(run, node));
    run->abort_mode = mode;
    run->aborter = aborter;
    return result;
}

/* Lets a protected child that is running go on during an abort. True once it has ended. */
static bool outlast_protected(Run *run, const Node *node, uint32_t child) {
    if (run->abort_mode == ABORT_AT_ONCE) return abort_branches(run, node);
    return pki_node_wind_down(run, node)->ticked != step_stamp(run) && tick_protected(run, node, child) != PK_RUNNING;
}

static bool abort_finally(Run *run, const Node *node) {
    uint32_t clean_up = node[1].end;
    if (*pki_node_branches(run, node) < clean_up) {
        if (!abort_branches(run, node)) return false;
        if (tick_protected(run, node, clean_up) != PK_RUNNING) return true;
    }
    return outlast_protected(run, node, clean_up);
}

static bool abort_utility(Run *run, const Node *node) {
    if (*pki_node_branches(run, node) == NO_NODE) return true;
    pk_value outer_target = pki_utility_bind_target(run, node);
    bool ended = abort_branches(run, node);
    run->context.target = outer_target;
    return ended;
}

/* False if it is winding down. */
static bool abort_running_node(Run *run, const Node *node) {
    switch (node->kind) {
    case NODE_UTILITY: return abort_utility(run, node);
    case NODE_STATES: return abort_branches(run, node);
    case NODE_FINALLY: return abort_finally(run, node);
    case NODE_UNINTERRUPTIBLE: return outlast_protected(run, node, pki_node_index(run, node) + 1);
    case NODE_PARALLEL:
    case NODE_CUSTOM:
    case NODE_CALL: return stop_with_children(run, node, PK_ABORT);
    default: return true;
    }
}

static void mark_aborting(const Run *run, const Node *node, uint32_t by) {
    WindDown *wind_down = pki_node_wind_down(run, node);
    wind_down->aborting = true;
    wind_down->aborted_by = (uint16_t)by;
}

/* Aborts the running node and its ancestors below `above`, for the abort under way. False if it is winding down. */
static bool abort_path(Run *run, uint16_t *running, uint32_t above) {
    uint32_t at = *running;
    if (at == NO_NODE) return true;
    bool ended = abort_running_node(run, &run->nodes[at]);
    BrainControl *control = pki_run_control(run);
    if (control->aborted == NO_NODE) control->aborted = (uint16_t)at;
    if (PKI_UNLIKELY(!ended)) {
        mark_aborting(run, &run->nodes[at], above);
        return false;
    }
    *running = NO_NODE;
    for (; at != above; at = run->nodes[at].parent) {
        const Node *node = &run->nodes[at];
        leave_node(run, node, PK_ABORT);
        if (PKI_UNLIKELY(node->resets) && node->kind != NODE_COOLDOWN) reset_cooldowns(run, node, NO_NODE);
    }
    return true;
}

bool pki_branch_is_aborted_by(const Run *run, uint32_t running, uint32_t by) {
    if (running == NO_NODE || !run->nodes[running].slow) return false;
    const WindDown *wind_down = pki_node_wind_down(run, &run->nodes[running]);
    return wind_down->aborting && wind_down->aborted_by == by;
}

/* Starts the record that explanations show. abort_path fills in the first node that it aborts. */
static void note_abort(const Run *run, uint32_t by, uint32_t successor) {
    BrainControl *control = pki_run_control(run);
    control->aborted = NO_NODE;
    control->aborted_by = (uint16_t)by;
    control->aborted_for = (uint16_t)successor;
    control->aborted_at = pki_run_world(run)->clock.now;
}

PKI_INLINE bool abort_in_mode(Run *run, uint16_t *running, uint32_t by, uint32_t successor, AbortMode mode) {
    if (*running == NO_NODE) return true;
    if (!pki_branch_is_aborted_by(run, *running, by)) note_abort(run, by, successor);
    run->aborter = (uint16_t)by;
    run->abort_mode = (uint8_t)mode;
    bool ended = abort_path(run, running, by);
    run->abort_mode = ABORT_NONE;
    return ended;
}

bool pki_branch_abort(Run *run, uint16_t *running, uint32_t by, uint32_t successor) {
    return abort_in_mode(run, running, by, successor, ABORT_WAITING);
}

void pki_tree_abort_at_once(Run *run) {
    abort_in_mode(run, &pki_run_cursor(run)->running, NO_NODE, NO_NODE, ABORT_AT_ONCE);
}

void pki_tree_begin_abort(Run *run) {
    uint32_t running = pki_run_cursor(run)->running;
    if (!pki_branch_is_aborted_by(run, running, NO_NODE)) note_abort(run, NO_NODE, NO_NODE);
    mark_aborting(run, &run->nodes[running], NO_NODE);
}

/* A stand-in for a decorator or a composite, which has no callbacks, runs its children in turn. */
static pk_result tick_in_turn(Run *run, const Node *node, bool starting) {
    uint16_t *branches = pki_node_branches(run, node);
    uint32_t child = 0;
    while (!starting && child < node->child_count && branches[child] == NO_NODE) child++;
    pk_result result = PK_SUCCESS;
    for (; child < node->child_count && result == PK_SUCCESS; child++)
        result = pki_branch_tick(run, node->children[child], &branches[child]);
    return result;
}

static pk_result run_call(Run *run, const Node *node, bool starting) {
    pk_result result = pki_call_update(run, node);
    const Declaration *declaration = node->callable->declaration;
    if (node->kind == NODE_CUSTOM && !declaration->action.start && !declaration->action.update)
        result = tick_in_turn(run, node, starting);
    return end_with_children(run, node, result);
}

static PKI_NOINLINE pk_result start_call_in_frame(Run *run, const Node *node) {
    pki_node_clear(run, node);
    return pki_call_prepare(run, node) ? run_call(run, node, true) : PK_FAILURE;
}

PKI_INLINE pk_result start_call(Run *run, const Node *node) {
    if (!node->first_frame || PKI_UNLIKELY(run->traced)) return start_call_in_frame(run, node);
    uint8_t *frame = pki_node_state(run, node);
    const uint64_t *word = node->first_frame;
    for (uint8_t *end = run->block + node->state_end; frame < end; frame += sizeof *word)
        memcpy(frame, word++, sizeof *word);
    pk_update_fn start = node->callable->declaration->action.start;
    pk_result result = pki_result_of((start ? start : node->update)(action_context(run, node, run->block)));
    if (result != PK_RUNNING) stop_call(run, node, result);
    return result;
}

static pk_result update_call(Run *run, const Node *node) {
    if (held_result(run, node)) return end_with_children(run, node, held_result(run, node));
    if (node->has_live_args && !pki_call_refresh(run, node)) return end_with_children(run, node, PK_FAILURE);
    /* Children that the callback aborted go on winding down, whether or not it attends to them again. */
    uint16_t *branches = pki_node_branches(run, node);
    uint32_t at = pki_node_index(run, node);
    for (uint32_t i = 0; node->slow && i < node->child_count; i++)
        if (pki_branch_is_aborted_by(run, branches[i], at)) pki_branch_abort(run, &branches[i], at, NO_NODE);
    return run_call(run, node, false);
}

/* The same for a node that has `varying`, which needs none of the rest once it is under way. */
static PKI_NOINLINE pk_result update_live_action(Run *run, const Node *node) {
    if (PKI_UNLIKELY(!((const Frame *)pki_node_state(run, node))->refreshed)) return update_call(run, node);
    pk_result result = PK_FAILURE;
    if (pki_call_refresh_varying(run, node))
        result = node->callable->declaration->action.update(action_context(run, node, run->block));
    return PKI_UNLIKELY(result != PK_RUNNING) ? end_with_children(run, node, pki_result_of(result)) : PK_RUNNING;
}

PKI_INLINE bool guard_holds(Run *run, const Guard *guard) {
    if (PKI_UNLIKELY(!guard->predicate)) return !guard->expr || pki_expr_holds(guard->expr, &run->context);
    run->context.public.user = guard->user;
    return guard->predicate(&run->context.public);
}

PKI_INLINE uint32_t first_branch(Run *run, const Node *selector, const Guard *from) {
    for (const Guard *end = selector->guards + selector->child_count; from < end; from++)
        if (guard_holds(run, from)) return from->node;
    return NO_NODE;
}

PKI_INLINE uint32_t branch_at(const Node *selector, uint32_t index) {
    return index < selector->child_count ? selector->guards[index].node : NO_NODE;
}

/* The first branch whose test holds, or NO_NODE. */
PKI_INLINE uint32_t choose_branch(Run *run, const Node *selector) {
    if (selector->choice) return branch_at(selector, pki_flat_run(selector->choice, &run->context));
    return first_branch(run, selector, selector->guards);
}

/* False if it is absent or not a number. */
static bool node_number(Run *run, const Node *node, double *out) {
    return pki_expr_number(node->expr, &run->context, out) && !isnan(*out);
}

static bool set_deadline(Run *run, const Node *node) {
    double seconds;
    if (!node_number(run, node, &seconds)) return false;
    *(Time *)pki_node_state(run, node) = pki_run_time(run) + pki_time(seconds);
    return true;
}

PKI_INLINE bool deadline_passed(const Run *run, const Node *node) {
    return pki_run_time(run) >= *(const Time *)pki_node_state(run, node);
}

static bool begin_cooldown(Run *run, const Node *node) {
    double seconds;
    bool ready = pki_run_world(run)->clock.now >= *pki_node_kept(run, node) && node_number(run, node, &seconds);
    *(Time *)pki_node_state(run, node) = ready ? pki_time(seconds) : -1;
    return ready;
}

static pk_result assign_values(Run *run, const Node *node) {
    for (uint32_t i = 0; i < node->assignment_count; i++) {
        const Assignment *assignment = &node->assignments[i];
        uint32_t index = run->context.index;
        pk_value value;
        if (assignment->owner) {
            if (!pki_expr_value(assignment->owner, &run->context, &value)) return PK_FAILURE;
            index = pki_agent_index(pki_run_world(run), (pk_agent_id){value.id});
        }
        value = (pk_value){.type = PK_TYPE_NONE};
        if (index == PKI_NONE || (assignment->value && !pki_expr_value(assignment->value, &run->context, &value)) ||
            !pki_place_write(run->context.job, index, assignment->place, &value))
            return PK_FAILURE;
    }
    return PK_SUCCESS;
}

PKI_INLINE pk_result tick_parallel(Run *run, const Node *node, bool starting) {
    if (held_result(run, node)) return end_with_children(run, node, held_result(run, node));
    uint16_t *branches = pki_node_branches(run, node);
    pk_result result = PK_SUCCESS;
    for (uint32_t i = 0; i < node->child_count; i++) {
        if (!starting && branches[i] == NO_NODE) continue;
        pk_result child = tick_branch(run, node->children[i], &branches[i]);
        if (child == PK_RUNNING)
            result = PK_RUNNING;
        else if (child == PK_FAILURE || node->until_any)
            return end_with_children(run, node, child);
    }
    return result;
}

static PKI_NOINLINE pk_result start_parallel(Run *run, const Node *node) {
    pki_node_clear(run, node);
    return tick_parallel(run, node, true);
}

static PKI_NOINLINE pk_result update_parallel(Run *run, const Node *node) {
    return tick_parallel(run, node, false);
}

static bool abort_utility_action(Run *run, const Node *node, uint32_t successor) {
    uint16_t *running = pki_node_branches(run, node);
    if (*running == NO_NODE) return true;
    pk_value outer_target = pki_utility_bind_target(run, node);
    bool ended = pki_branch_abort(run, running, pki_node_index(run, node), successor);
    run->context.target = outer_target;
    return ended;
}

/* Scores the set, and changes its action if another wins. Returns PK_SUCCESS if there is then an action to tick. */
static PKI_NOINLINE pk_result choose_utility_action(Run *run, const Node *node) {
    ScoredOption chosen;
    if (!pki_utility_choose(run, node, &chosen)) return PK_SUCCESS;
    uint32_t child = chosen.action ? chosen.action->node : NO_NODE;
    if (!abort_utility_action(run, node, child)) return PK_RUNNING;
    if (take_branch(run, node, child) == NO_NODE) return PK_FAILURE;
    pki_utility_adopt(run, node, &chosen);
    return PK_SUCCESS;
}

static PKI_NOINLINE pk_result tick_on_target(Run *run, const Node *node) {
    UtilityRun *state = pki_node_state(run, node);
    pk_value outer_target = pki_utility_bind_target(run, node);
    pk_result result = pki_branch_tick(run, node->set->actions[state->action].node, &state->running);
    run->context.target = outer_target;
    return result;
}

/* After an abort that took time the set is scored afresh, since the reason for it may have passed. */
static PKI_NOINLINE pk_result tick_utility(Run *run, const Node *node) {
    UtilityRun *state = pki_node_state(run, node);
    if (PKI_UNLIKELY(node->slow) && pki_branch_is_aborted_by(run, state->running, pki_node_index(run, node)) &&
        !abort_utility_action(run, node, NO_NODE))
        return PK_RUNNING;
    Time now = pki_run_time(run);
    if ((now >= state->due || state->running == NO_NODE) && PKI_UNLIKELY(pki_utility_review(run, node, now))) {
        pk_result chose = choose_utility_action(run, node);
        if (chose != PK_SUCCESS) return chose;
    }
    const UtilityAction *action = &node->set->actions[state->action];
    pk_result result = action->targets ? tick_on_target(run, node) : tick_branch(run, action->node, &state->running);
    if (result == PK_FAILURE) pki_utility_back_off(run, node);
    return result;
}

/* Carries out the transition under way, if any, and ticks the state's tree. A tree that ends in the tick in which it
 * started puts the next state off to the next tick, as a loop does, so that no cycle of states can hang a step. */
static pk_result run_state(Run *run, const Node *node, bool *changed) {
    MachineRun *now = pki_node_state(run, node);
    const MachineState *states = node->machine->states;
    for (;;) {
        if (now->next != NO_NODE) {
            *changed = true;
            if (!pki_branch_abort(run, &now->running, pki_node_index(run, node), states[now->next].node))
                return PK_RUNNING;
            pki_machine_enter_next(run, node);
        }
        bool starting = now->running == NO_NODE;
        if (starting) take_branch(run, node, states[now->state].node);
        pk_result result = tick_branch(run, states[now->state].node, &now->running);
        if (result == PK_RUNNING || !pki_machine_fire(run, node, result)) return result;
        *changed = true;
        if (starting) return PK_RUNNING;
    }
}

static PKI_NOINLINE pk_result tick_states(Run *run, const Node *node) {
    MachineRun *now = pki_node_state(run, node);
    if (now->next != NO_NODE && now->running == NO_NODE) pki_machine_enter_next(run, node);
    const Transition *fired = now->next == NO_NODE ? pki_machine_fire(run, node, PK_RUNNING) : NULL;
    /* An event that fired a transition is spent for the machines inside this one, but not for those beside it. */
    pk_name event = run->event;
    if (fired && fired->event) run->event = 0;
    bool changed = false;
    pk_result result = run_state(run, node, &changed);
    if (run->event && changed && result == PK_RUNNING)
        pki_machine_keep_event(run, node, now->next == NO_NODE ? now->state : now->next);
    run->event = event;
    return result;
}

static pk_result tick_finally(Run *run, const Node *node, bool starting) {
    WindDown *wind_down = pki_node_wind_down(run, node);
    uint16_t *running = pki_node_branches(run, node);
    uint32_t body = pki_node_index(run, node) + 1, clean_up = node[1].end;
    if (starting || *running < clean_up) {
        wind_down->result = (uint8_t)pki_branch_tick(run, body, running);
        if (wind_down->result == PK_RUNNING) return PK_RUNNING;
    }
    return tick_protected(run, node, clean_up) == PK_RUNNING ? PK_RUNNING : wind_down->result;
}

/* What a node does next: enter `child`, or with NO_NODE report `result`. */
typedef struct Turn {
    uint32_t child;
    pk_result result;
} Turn;

PKI_INLINE Turn turn_result(pk_result result) {
    return (Turn){NO_NODE, result};
}

/* Enters `child`, or reports `otherwise` if that is NO_NODE. */
PKI_INLINE Turn turn_child(uint32_t child, pk_result otherwise) {
    return (Turn){child, otherwise};
}

PKI_INLINE Turn turn_first_child(uint32_t at, bool enters, pk_result otherwise) {
    return turn_child(enters ? at + 1 : NO_NODE, otherwise);
}

/* One tick of a node that can be a running node. Entering sets up its state, and then mostly does the same. */
static Turn update_node(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    Context *context = &run->context;
    switch (node->kind) {
    case NODE_WHILE: return turn_first_child(at, pki_expr_holds(node->expr, context), PK_SUCCESS);
    case NODE_REPEAT:
    case NODE_RETRY:
        return turn_first_child(at, *(int64_t *)pki_node_state(run, node) > 0,
                                node->kind == NODE_REPEAT ? PK_SUCCESS : PK_FAILURE);
    case NODE_PARALLEL: return turn_result(update_parallel(run, node));
    case NODE_UTILITY: return turn_result(tick_utility(run, node));
    case NODE_STATES: return turn_result(tick_states(run, node));
    case NODE_FINALLY: return turn_result(tick_finally(run, node, false));
    case NODE_UNINTERRUPTIBLE: return turn_result(tick_protected(run, node, at + 1));
    case NODE_CUSTOM:
    case NODE_CALL: return turn_result(update_call(run, node));
    case NODE_WAIT: return turn_result(deadline_passed(run, node) ? PK_SUCCESS : PK_RUNNING);
    case NODE_WAIT_UNTIL: return turn_result(pki_expr_holds(node->expr, context) ? PK_SUCCESS : PK_RUNNING);
    case NODE_WAIT_WHILE: return turn_result(pki_expr_holds(node->expr, context) ? PK_RUNNING : PK_SUCCESS);
    default: return turn_result(PK_RUNNING);
    }
}

static Turn enter_counted_loop(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    double rounds = INFINITY;
    if (node->expr && !node_number(run, node, &rounds)) return turn_result(PK_FAILURE);
    *(int64_t *)pki_node_state(run, node) = rounds < 1 ? 0 : rounds < 1e18 ? (int64_t)rounds : TIME_NEVER;
    return update_node(run, at);
}

static uint32_t random_child(Run *run, const Node *node) {
    uint64_t *stream = &pki_run_world(run)->agents.at[run->context.index].random;
    return node->child_count ? node->children[pki_random_below(stream, node->child_count)] : NO_NODE;
}

PKI_INLINE Turn enter_node(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    if (PKI_UNLIKELY(run->traced)) trace_node(run, node, PK_RUNNING);
    /* The commonest kinds are tested first: a processor predicts that better than the switch's jump. */
    if (node->kind == NODE_CALL) return turn_result(start_call(run, node));
    if (node->kind == NODE_SEQUENCE) return turn_first_child(at, node->child_count, PK_SUCCESS);
    if (node->kind == NODE_SELECTOR) return turn_child(take_branch(run, node, choose_branch(run, node)), PK_FAILURE);
    switch (node->kind) {
    case NODE_INVERT:
    case NODE_SUCCEED:
    case NODE_SUBTREE: return turn_first_child(at, node->child_count, PK_SUCCESS);
    case NODE_FALLBACK:
    case NODE_FAIL: return turn_first_child(at, node->child_count, PK_FAILURE);
    case NODE_RANDOM: return turn_child(random_child(run, node), PK_FAILURE);
    case NODE_IF: return turn_child(node->children[!pki_expr_holds(node->expr, &run->context)], PK_SUCCESS);
    case NODE_TIMEOUT: return turn_first_child(at, set_deadline(run, node) && !deadline_passed(run, node), PK_FAILURE);
    case NODE_COOLDOWN: return turn_first_child(at, begin_cooldown(run, node), PK_FAILURE);
    case NODE_REPEAT:
    case NODE_RETRY: return enter_counted_loop(run, at);
    case NODE_PARALLEL: return turn_result(start_parallel(run, node));
    case NODE_FINALLY: pki_node_clear(run, node); return turn_result(tick_finally(run, node, true));
    case NODE_STATES:
    case NODE_UTILITY:
    case NODE_UNINTERRUPTIBLE:
        pki_node_clear(run, node);
        if (node->kind == NODE_STATES) pki_machine_start(run, node);
        return update_node(run, at);
    case NODE_CUSTOM: return turn_result(start_call_in_frame(run, node));
    case NODE_WAIT: return set_deadline(run, node) ? update_node(run, at) : turn_result(PK_FAILURE);
    case NODE_CHECK: return turn_result(pki_expr_holds(node->expr, &run->context) ? PK_SUCCESS : PK_FAILURE);
    case NODE_SET: return turn_result(assign_values(run, node));
    case NODE_LOG:
        pki_emit(run->context.job,
                 &(pk_event){.kind = PK_EVENT_LOG, .agent = run->context.public.agent, .text = node->label});
        return turn_result(PK_SUCCESS);
    default: return update_node(run, at);
    }
}

/* If the body took no time, the loop becomes the running node and starts its next round on the next tick. */
static Turn end_round(Run *run, uint32_t at, pk_result result, bool instant) {
    const Node *node = &run->nodes[at];
    if (result == (node->kind == NODE_RETRY ? PK_SUCCESS : PK_FAILURE)) return turn_result(result);
    if (node->kind != NODE_WHILE && --*(int64_t *)pki_node_state(run, node) <= 0) return turn_result(result);
    return instant ? turn_result(PK_RUNNING) : update_node(run, at);
}

PKI_INLINE Turn child_ended(Run *run, const Node *child, pk_result result, bool instant) {
    const Node *node = &run->nodes[child->parent];
    uint32_t sibling = child->end < node->end ? child->end : NO_NODE;
    switch (node->kind) {
    case NODE_SEQUENCE: return turn_child(result == PK_SUCCESS ? sibling : NO_NODE, result);
    case NODE_FALLBACK: return turn_child(result == PK_FAILURE ? sibling : NO_NODE, result);
    case NODE_INVERT: return turn_result(result == PK_SUCCESS ? PK_FAILURE : PK_SUCCESS);
    case NODE_SUCCEED: return turn_result(PK_SUCCESS);
    case NODE_FAIL: return turn_result(PK_FAILURE);
    case NODE_WHILE:
    case NODE_REPEAT:
    case NODE_RETRY: return end_round(run, child->parent, result, instant);
    default: return turn_result(result);
    }
}

/* Goes on from the turn of the node `at` until something runs or the branch's root ends. */
static PKI_NOINLINE pk_result advance_branch(Run *run, uint32_t root, uint16_t *running, uint32_t at, Turn turn) {
    /* Nodes are numbered depth first, so an ancestor was entered in this tick if its number is at least this one. */
    uint32_t first_entered = NO_NODE;
    run->advanced = true;
    *running = NO_NODE;
    for (;;) {
        while (turn.child != NO_NODE) {
            at = turn.child;
            first_entered = pki_min_u32(first_entered, at);
            turn = enter_node(run, at);
        }
        if (turn.result == PK_RUNNING) {
            *running = (uint16_t)at;
            return PK_RUNNING;
        }
        const Node *node = &run->nodes[at];
        leave_node(run, node, turn.result);
        if (at == root) return turn.result;
        turn = child_ended(run, node, turn.result, at >= first_entered);
        at = node->parent;
    }
}

/* Once its abort has finished, the selector `by` enters `successor`, and a timeout fails. */
static pk_result resume_interrupter(Run *run, uint32_t root, uint16_t *running, uint32_t by, uint32_t successor) {
    if (run->nodes[by].kind == NODE_SELECTOR) take_branch(run, &run->nodes[by], successor);
    return advance_branch(run, root, running, by, turn_child(successor, PK_FAILURE));
}

/* The timeout `by` ran out, or the selector `by` now wants `successor`, which is NO_NODE if none of its tests holds. */
static PKI_NOINLINE pk_result interrupt_branch(Run *run, uint32_t root, uint16_t *running, uint32_t by,
                                               uint32_t successor) {
    run->interrupted = true;
    if (!pki_branch_abort(run, running, by, successor)) return PK_RUNNING;
    return resume_interrupter(run, root, running, by, successor);
}

/* The outermost of `count` watches that interrupts the branch now, or null. `successor` is set as interrupt_branch
 * takes it. */
PKI_INLINE const Watch *find_interruption(Run *run, const Watch *watch, uint32_t count, uint32_t *successor) {
    for (; count; count--, watch++) {
        const Guard *guard = watch->guards, *own = watch->own;
        if (watch->choice) {
            uint32_t chosen = pki_flat_run(watch->choice, &run->context);
            if (guard + chosen == own) continue;
            *successor = branch_at(&run->nodes[watch->node], chosen);
            return watch;
        }
        if (PKI_UNLIKELY(!guard)) {
            if (!deadline_passed(run, &run->nodes[watch->node])) continue;
            *successor = NO_NODE;
            return watch;
        }
        while (guard != own && !PKI_UNLIKELY(guard_holds(run, guard))) guard++;
        if (guard == own && !(own->expr && PKI_UNLIKELY(!guard_holds(run, own)))) continue;
        *successor = guard != own ? guard->node : first_branch(run, &run->nodes[watch->node], own + 1);
        return watch;
    }
    return NULL;
}

/* The tick of a branch that is winding down. Only a watch outside the node that aborted it can still interrupt. A
 * selector chooses afresh when the abort has finished, since its tests may have changed in the meantime. */
static PKI_NOINLINE pk_result continue_abort(Run *run, uint32_t root, uint16_t *running) {
    const Node *node = &run->nodes[*running];
    uint32_t by = pki_node_wind_down(run, node)->aborted_by, outer = 0, successor = NO_NODE;
    if (by == NO_NODE || by < root) return pki_branch_abort(run, running, by, NO_NODE) ? PK_FAILURE : PK_RUNNING;
    while (outer < node->watch_count && node->watches[outer].node < by) outer++;
    const Watch *watch = find_interruption(run, node->watches, outer, &successor);
    if (watch) return interrupt_branch(run, root, running, watch->node, successor);
    if (!pki_branch_abort(run, running, by, NO_NODE)) return PK_RUNNING;
    const Node *interrupter = &run->nodes[by];
    if (interrupter->kind == NODE_SELECTOR) successor = choose_branch(run, interrupter);
    return resume_interrupter(run, root, running, by, successor);
}

/* The running action's update returned `result`. A run of actions in a sequence is followed without the general loop.
 */
PKI_INLINE pk_result end_action(Run *run, uint32_t root, uint16_t *running, pk_result result) {
    const Node *node = &run->nodes[*running];
    result = pki_result_of(result);
    stop_call(run, node, result);
    for (; result == PK_SUCCESS && !PKI_UNLIKELY(run->traced); node++, ++*running) {
        if (node->ends_branch) {
            *running = NO_NODE;
            return result;
        }
        if (!node->leads_to_call) break;
        result = start_call(run, node + 1);
    }
    return result == PK_RUNNING ? result : advance_branch(run, root, running, *running, turn_result(result));
}

static PKI_NOINLINE pk_result update_any_node(Run *run, uint32_t root, uint16_t *running) {
    uint32_t at = *running;
    Turn turn = update_node(run, at);
    if (turn.child == NO_NODE && turn.result == PK_RUNNING) return PK_RUNNING;
    return advance_branch(run, root, running, at, turn);
}

/* The kinds that run for long are told apart here, which saves them the calls on the way to update_node's switch. */
PKI_INLINE pk_result update_running(Run *run, uint32_t root, uint16_t *running, const Node *node) {
    pk_result result;
    if (node->update) {
        result = node->update(action_context(run, node, run->block));
        return PKI_UNLIKELY(result != PK_RUNNING) ? end_action(run, root, running, result) : PK_RUNNING;
    }
    if (node->kind == NODE_WAIT_FOREVER || (node->kind == NODE_WAIT && !deadline_passed(run, node))) return PK_RUNNING;
    if (node->varying)
        result = update_live_action(run, node);
    else if (node->kind == NODE_UTILITY)
        result = tick_utility(run, node);
    else if (node->kind == NODE_PARALLEL)
        result = update_parallel(run, node);
    else if (node->kind == NODE_STATES)
        result = tick_states(run, node);
    else
        return update_any_node(run, root, running);
    if (!PKI_UNLIKELY(result != PK_RUNNING)) return PK_RUNNING;
    return advance_branch(run, root, running, pki_node_index(run, node), turn_result(result));
}

pk_result pki_branch_tick(Run *run, uint32_t root, uint16_t *running) {
    uint32_t at = *running, successor = NO_NODE;
    if (PKI_UNLIKELY(at == NO_NODE)) return advance_branch(run, root, running, root, turn_child(root, PK_FAILURE));
    const Node *node = &run->nodes[at];
    if (PKI_UNLIKELY(node->slow) && pki_node_wind_down(run, node)->aborting) return continue_abort(run, root, running);
    const Watch *watch = find_interruption(run, node->watches, node->watch_count, &successor);
    if (PKI_UNLIKELY(watch)) return interrupt_branch(run, root, running, watch->node, successor);
    return update_running(run, root, running, node);
}

PKI_INLINE pk_result tick_branch(Run *run, uint32_t root, uint16_t *running) {
    if (PKI_UNLIKELY(*running == NO_NODE)) return pki_branch_tick(run, root, running);
    const Node *node = &run->nodes[*running];
    return node->watch_count || node->slow ? pki_branch_tick(run, root, running)
                                           : update_running(run, root, running, node);
}

void pki_tree_tick_untested(Run *run, uint16_t *running) {
    const Node *node = &run->nodes[*running];
    for (uint32_t i = 0; i < node->watch_count; i++) {
        const Watch *watch = &node->watches[i];
        if (watch->guards || !deadline_passed(run, &run->nodes[watch->node])) continue;
        interrupt_branch(run, 0, running, watch->node, NO_NODE);
        return;
    }
    update_running(run, 0, running, node);
}

void pki_tree_guard_changed(Run *run, uint16_t *running, const FastStep *step) {
    const Node *selector = &run->nodes[step->selector];
    uint32_t successor = step->expected ? first_branch(run, selector, step->guard + 1) : step->guard->node;
    interrupt_branch(run, 0, running, step->selector, successor);
}

void pki_tree_action_ended(Run *run, uint16_t *running, pk_result result) {
    end_action(run, 0, running, result);
}
