/* State machines: their transitions, the events that the game sends them, and looking inside. */
#include "decide/states.h"

static void enter_state(Run *run, const Node *node, uint32_t index, uint32_t previous) {
    MachineRun *now = pki_node_state(run, node);
    const StateMachine *machine = node->machine;
    now->state = (uint16_t)index;
    now->next = NO_NODE;
    now->since = pki_run_world(run)->clock.now;
    pki_emit(run->context.job,
             &(pk_event){.kind = PK_EVENT_TRANSITION,
                         .agent = run->context.public.agent,
                         .detail = machine->states[index].node,
                         .from = previous == NO_NODE ? -1 : machine->states[previous].node,
                         .name = machine->states[index].name,
                         .text = now->transition == NO_NODE ? "" : machine->transitions[now->transition].cause});
}

void pki_machine_start(Run *run, const Node *node) {
    ((MachineRun *)pki_node_state(run, node))->transition = NO_NODE;
    enter_state(run, node, node->machine->start, NO_NODE);
}

void pki_machine_enter_next(Run *run, const Node *node) {
    const MachineRun *now = pki_node_state(run, node);
    enter_state(run, node, now->next, now->state);
}

/* A transition that has only `when` is not tested until the state's tree has started, so that every state that is
 * entered runs, and states that point at one another cannot hang a tick. */
static bool transition_applies(Run *run, const MachineRun *now, const Transition *transition, pk_result result) {
    bool triggered = transition->event    ? result == PK_RUNNING && transition->event == run->event
                     : transition->result ? transition->result == result
                                          : result != PK_RUNNING || now->running != NO_NODE;
    return triggered && (!transition->when || pki_expr_holds(transition->when, &run->context));
}

static const Transition *fire_transition(Run *run, const Node *node, uint16_t index) {
    MachineRun *now = pki_node_state(run, node);
    const Transition *transition = &node->machine->transitions[index];
    now->next = transition->to;
    now->transition = index;
    run->event_taken |= transition->event != 0;
    return transition;
}

const Transition *pki_machine_fire(Run *run, const Node *node, pk_result result) {
    MachineRun *now = pki_node_state(run, node);
    const StateMachine *machine = node->machine;
    const MachineState *state = &machine->states[now->state];
    /* The usual tick has no event and no result, so only the transitions that have just a `when` can fire. */
    if (state->tests && result == PK_RUNNING && !run->event && now->running != NO_NODE) {
        uint32_t first = pki_flat_run(state->tests, &run->context);
        return first < state->tested_count ? fire_transition(run, node, state->tested[first]) : NULL;
    }
    const uint16_t ranges[][2] = {{0, machine->shared_count}, {state->first, state->end}};
    for (uint32_t r = 0; r < PK_COUNT(ranges); r++)
        for (uint16_t i = ranges[r][0]; i < ranges[r][1]; i++) {
            const Transition *transition = &machine->transitions[i];
            if ((r || transition->to != now->state) && transition_applies(run, now, transition, result))
                return fire_transition(run, node, i);
        }
    return NULL;
}

static bool transitions_listen(const StateMachine *machine, uint32_t first, uint32_t end, pk_name event) {
    while (first < end && machine->transitions[first].event != event) first++;
    return first < end;
}

/* Whether any machine at or below `root` has a transition on the event. */
static bool subtree_listens(const Run *run, uint32_t root, pk_name event) {
    for (const Node *node = &run->nodes[root]; node < &run->nodes[run->nodes[root].end]; node++)
        if (node->kind == NODE_STATES && transitions_listen(node->machine, 0, node->machine->transition_count, event))
            return true;
    return false;
}

void pki_machine_keep_event(Run *run, const Node *node, uint32_t state) {
    const StateMachine *machine = node->machine;
    const MachineState *entered = &machine->states[state];
    run->event_kept |= transitions_listen(machine, 0, machine->shared_count, run->event) ||
                       transitions_listen(machine, entered->first, entered->end, run->event) ||
                       subtree_listens(run, entered->node, run->event);
}

uint32_t pki_machine_state_of(const Node *node, uint32_t child) {
    for (uint32_t i = 0; i < node->child_count; i++)
        if (node->machine->states[i].node == child) return i;
    return NO_NODE;
}

typedef struct SentEvent {
    pk_agent_id agent;
    pk_name event;
} SentEvent;

static void deliver_sent_event(pk_world *world, const void *payload) {
    const SentEvent *sent = payload;
    uint32_t index = pki_agent_index(world, sent->agent);
    if (index == PKI_NONE || !pki_brain_present(world, index)) return;
    Run run;
    pki_run_open(&run, world, index);
    EventInbox *inbox = pki_run_inbox(&run);
    if (!inbox || !subtree_listens(&run, 0, sent->event)) return;
    /* A game that sends one event on every frame must not fill the inbox of an agent that thinks less often. */
    if (inbox->count && inbox->events[inbox->count - 1] == sent->event) return;
    if (inbox->count == PK_MAX_WAITING_EVENTS) {
        pki_emit(run.context.job, &(pk_event){.kind = PK_EVENT_WARNING,
                                              .agent = sent->agent,
                                              .name = pki_text(world, sent->event),
                                              .text = "too many events are waiting, so this one is dropped"});
        return;
    }
    inbox->events[inbox->count++] = sent->event;
    pki_run_cursor(&run)->flags |= BRAIN_HAS_EVENTS;
    pki_brain_wake(pki_run_cursor(&run));
}

pk_status pk_agent_send_event(pk_world *world, pk_agent_id agent, const char *event) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    PKI_TRY(pki_check_pointer(world, event, "the event"));
    /* Compiling interned the name of every event that a transition waits for. */
    SentEvent sent = {agent, pki_names_find(&world->names, event)};
    if (!sent.event || sent.event == PKI_NONE) return PK_OK;
    return pki_defer(pki_main_job(world), deliver_sent_event, &sent, sizeof sent) ? PK_OK : pki_fail_memory(world);
}
