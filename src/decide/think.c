#include "decide/think.h"

#include "base/hash.h"
#include "decide/frames.h"
#include "decide/interpreter.h"

static Time earlier_time(Time a, Time b) {
    return a < b ? a : b;
}

Time pki_sleep_until(const Run *run, uint32_t running) {
    if (running == NO_NODE || !run->nodes[running].may_sleep) return 0;
    const Node *node = &run->nodes[running];
    Time lag = pki_run_control(run)->lag, until = TIME_NEVER;
    if (node->kind == NODE_WAIT) until = *(const Time *)pki_node_state(run, node) + lag;
    if (node->kind == NODE_CALL) until = pki_call_sleep_until(run, node);
    for (uint32_t i = 0; i < node->watch_count; i++)
        until = earlier_time(until, *(const Time *)pki_node_state(run, &run->nodes[node->watches[i].node]) + lag);
    return earlier_time(until, TIME_NEVER);
}

/* A general tick, which offers the oldest of the game's events to the state machines. */
static void tick_with_event(Run *run, BrainCursor *brain) {
    EventInbox *inbox = brain->flags & BRAIN_HAS_EVENTS ? pki_run_inbox(run) : NULL;
    run->event = inbox ? inbox->events[0] : 0;
    run->event_taken = run->event_kept = false;
    pki_branch_tick(run, 0, &brain->running);
    run->event = 0;
    if (!inbox || (run->event_kept && !run->event_taken)) return;
    memmove(inbox->events, inbox->events + 1, --inbox->count * sizeof *inbox->events);
    if (!inbox->count) brain->flags &= (uint8_t)~BRAIN_HAS_EVENTS;
}

/* The tick of an agent that may not think on every step. Each agent's turns are offset by a phase of its own, which
 * spreads a crowd over the steps. */
static PKI_NOINLINE void think_throttled(Run *run, BrainCursor *brain, float importance) {
    const pk_world *world = pki_run_world(run);
    BrainControl *control = pki_run_control(run);
    Time now = world->clock.now, interval = pki_brain_interval(world, run->context.slot);
    double usual_dt = run->context.public.dt;
    if (brain->flags & BRAIN_THROTTLED) run->context.public.dt = pki_seconds(now - control->last_tick);
    tick_with_event(run, brain);
    run->context.public.dt = usual_dt;

    Time period = pki_time(pki_seconds(interval > world->dt ? interval : world->dt) / importance);
    bool throttled = period > 0 && (interval > 0 || importance < 1);
    brain->flags = (uint8_t)((brain->flags & ~BRAIN_THROTTLED) | (throttled ? BRAIN_THROTTLED : 0));
    control->last_tick = throttled ? now : 0;
    brain->wake = 0;
    if (!throttled) return;
    Time phase = (Time)(pki_mix(run->context.slot) % (uint64_t)period);
    brain->wake = now + period - (now + phase) % period;
}

PKI_INLINE bool predicate_is_unchanged(pk_context *context, const FastStep *step) {
    context->user = step->user;
    return !PKI_UNLIKELY(step->predicate(context) != step->expected);
}

/* Returns the first step whose predicate changed its answer, or else the action's step. The first few are unrolled,
 * since a processor predicts a call that always has one target far better than one call in a loop. */
PKI_INLINE const FastStep *ask_predicates(pk_context *context, const FastStep *step) {
    if (!step->predicate || !predicate_is_unchanged(context, step)) return step;
    if (!(++step)->predicate || !predicate_is_unchanged(context, step)) return step;
    if (!(++step)->predicate || !predicate_is_unchanged(context, step)) return step;
    do step++;
    while (PKI_UNLIKELY(step->predicate) && predicate_is_unchanged(context, step));
    return step;
}

/* The general tick; or, with a `step`, the rest of a fast tick that found a change at that step. */
static PKI_NOINLINE void finish_tick(Run *run, BrainCursor *brain, const FastStep *step, pk_result result) {
    const pk_world *world = pki_run_world(run);
    float importance = world->agents.at[run->context.slot].importance;
    run->nodes = run->defs->trees[brain->tree].nodes;
    run->block = pki_heap_at(&world->decide->blocks, brain->block);
    if (step && step->predicate) {
        pki_tree_guard_changed(run, &brain->running, step);
    } else if (step) {
        pki_tree_action_ended(run, &brain->running, result);
    } else if (PKI_UNLIKELY(brain->flags & BRAIN_PACED || importance < 1)) {
        brain->fast_tick = 0;
        think_throttled(run, brain, importance);
        return;
    } else if (PKI_UNLIKELY(brain->flags & BRAIN_HAS_EVENTS)) {
        tick_with_event(run, brain);
        if (brain->flags & BRAIN_HAS_EVENTS) return; /* it stays awake for the next one */
    } else {
        pki_branch_tick(run, 0, &brain->running);
    }
    brain->fast_tick = brain->running == NO_NODE ? 0 : run->nodes[brain->running].fast_tick;
    if (brain->flags & BRAIN_MAY_SLEEP) brain->wake = pki_sleep_until(run, brain->running);
}

/* The stores here and below are volatile so that the compiler does not merge two into one vector store, which would
 * stall the callback that reads one half of it. */
PKI_INLINE void bind_thinker(Run *run, uint32_t slot, const Agent *agent) {
    run->context.slot = slot;
    run->context.public.agent.bits = pki_id(slot, agent->generation);
    *(volatile uint64_t *)&run->context.public.agent_user = agent->user;
}

PKI_INLINE pk_result update_fast_action(pk_context *context, const FastStep *action, uint8_t *block) {
    context->user = action->user;
    *(const void *volatile *)&context->args = block + action->args;
    context->state = block + action->state;
    return action->update(context);
}

void pki_think(Lane *lane, uint32_t begin, uint32_t end, void *pass) {
    const pk_world *world = lane->world;
    Run run;
    pki_run_init(&run, lane);
    const uint8_t wanted = (uint8_t) * (const BrainPass *)pass;
    /* No callback can make these arrays move, so they are looked up once. */
    const FastStep *steps = run.defs->fast_steps;
    uint64_t *blocks = world->decide->blocks.words.at;
    BrainCursor *brain = world->decide->cursors.at + begin;
    const Agent *agent = world->agents.at + begin;
    uint32_t skipped = 0;
    for (uint32_t slot = begin; slot < end; slot++, brain++, agent++) {
        if (PKI_UNLIKELY(brain->pass != wanted || (!brain->fast_tick && brain->wake > world->clock.now))) {
            skipped++;
            continue;
        }
        bind_thinker(&run, slot, agent);
        if (PKI_UNLIKELY(!brain->fast_tick || agent->importance < 1)) {
            finish_tick(&run, brain, NULL, PK_RUNNING);
            continue;
        }
        const FastStep *step = ask_predicates(&run.context.public, steps + brain->fast_tick);
        pk_result result = PK_FAILURE;
        if (!PKI_UNLIKELY(step->predicate))
            result = update_fast_action(&run.context.public, step, (uint8_t *)(blocks + brain->block));
        if (PKI_UNLIKELY(result != PK_RUNNING)) finish_tick(&run, brain, step, result);
    }
    lane->work.ticks += end - begin - skipped;
}
