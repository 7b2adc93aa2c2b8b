#include "decide/think.h"

#include "base/hash.h"
#include "data/columns.h"
#include "decide/frames.h"
#include "decide/interpreter.h"
#include "decide/utility.h"

static Time earlier_time(Time a, Time b) {
    return a < b ? a : b;
}

/* The world time at which the node's own wait, or a timeout above it, runs out. */
static Time next_deadline(const Run *run, const Node *node) {
    Time until = node->kind == NODE_WAIT ? *(const Time *)pki_node_state(run, node) : TIME_NEVER;
    for (uint32_t i = 0; i < node->watch_count; i++)
        if (!node->watches[i].guards)
            until = earlier_time(until, *(const Time *)pki_node_state(run, &run->nodes[node->watches[i].node]));
    return earlier_time(until + pki_run_control(run)->lag, TIME_NEVER);
}

Time pki_sleep_until(const Run *run, uint32_t running) {
    if (running == NO_NODE || !run->nodes[running].may_sleep) return 0;
    const Node *node = &run->nodes[running];
    Time until = next_deadline(run, node);
    return node->kind == NODE_CALL ? earlier_time(until, pki_call_sleep_until(run, node)) : until;
}

/* What one job needs to reach its agents' memos and the words that they copy. */
typedef struct MemoAccess {
    BoardWords boards;
    uint64_t *memos;
    uint32_t stride;
} MemoAccess;

PKI_INLINE TestMemo *memo_of(const MemoAccess *access, uint32_t agent) {
    return (TestMemo *)(access->memos + (size_t)agent * access->stride);
}

/* `first` is where the agent's boards start among all agents' words. */
PKI_INLINE bool words_are_unchanged(const MemoAccess *access, const WatchedWords *watched, const uint64_t *copy,
                                    size_t first) {
    size_t count = watched->agent_count;
    for (size_t i = 0; i < count; i++)
        if (copy[i] != access->boards.agents[first + watched->agent[i]]) return false;
    for (size_t i = 0; PKI_UNLIKELY(i < watched->world_count); i++)
        if (copy[count + i] != access->boards.world[watched->world[i]]) return false;
    return true;
}

PKI_INLINE void update_memo(const MemoAccess *access, const WatchedWords *watched, uint32_t agent) {
    uint64_t *copy = memo_of(access, agent)->words;
    size_t first = (size_t)agent * access->boards.stride;
    for (uint32_t i = 0; i < watched->agent_count; i++) *copy++ = access->boards.agents[first + watched->agent[i]];
    for (uint32_t i = 0; i < watched->world_count; i++) *copy++ = access->boards.world[watched->world[i]];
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
    Time now = world->clock.now, interval = pki_brain_interval(world, run->context.index);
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
    Time phase = (Time)(pki_mix(run->context.index) % (uint64_t)period);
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

PKI_INLINE void open_tree(Run *run, const BrainCursor *brain) {
    run->nodes = run->defs->trees[brain->tree].nodes;
    run->block = pki_heap_at(&pki_run_world(run)->decide->blocks, brain->block);
}

PKI_INLINE void plan_next_tick(const Run *run, BrainCursor *brain) {
    brain->fast_tick = brain->running == NO_NODE ? 0 : run->nodes[brain->running].fast_tick;
    if (brain->flags & BRAIN_MAY_SLEEP) brain->wake = pki_sleep_until(run, brain->running);
}

/* The tick of a node whose tests read only boards. They are left out if the memo still holds. Otherwise the memo takes
 * the values that they are about to read, and is valid afterwards if those values interrupted nothing and the node that
 * now runs lies under the same tests. */
static PKI_NOINLINE void tick_with_memo(Run *run, BrainCursor *brain, const MemoAccess *access) {
    const Node *before = &run->nodes[brain->running];
    run->interrupted = run->advanced = false;
    const WatchedWords *watched = &run->defs->trees[brain->tree].watched;
    uint32_t index = run->context.index;
    if (brain->flags & BRAIN_SETTLED &&
        words_are_unchanged(access, watched, memo_of(access, index)->words, (size_t)index * access->boards.stride)) {
        pki_tree_tick_untested(run, &brain->running);
    } else {
        update_memo(access, watched, index);
        pki_branch_tick(run, 0, &brain->running);
    }
    plan_next_tick(run, brain);
    brain->flags &= (uint8_t)~BRAIN_SETTLED;
    const Node *node = brain->running == NO_NODE ? NULL : &run->nodes[brain->running];
    if (!node || !node->may_settle || node->watches != before->watches || run->interrupted) return;
    /* A wait's own test is known only for values that it has just read. */
    if (run->advanced && (node->kind == NODE_WAIT_UNTIL || node->kind == NODE_WAIT_WHILE)) return;
    brain->flags |= BRAIN_SETTLED;
    memo_of(access, index)->idle_until = node->update ? 0 : next_deadline(run, node);
}

/* The general tick; or, with a `step`, the rest of a fast tick that found a change at that step. */
static PKI_NOINLINE void finish_tick(Run *run, BrainCursor *brain, const FastStep *step, pk_result result) {
    const pk_world *world = pki_run_world(run);
    float importance = world->agents.at[run->context.index].importance;
    open_tree(run, brain);
    if (step && step->predicate) {
        pki_tree_guard_changed(run, &brain->running, step);
    } else if (step) {
        pki_tree_action_ended(run, &brain->running, result);
    } else if (PKI_UNLIKELY(brain->flags & BRAIN_PACED || importance < 1)) {
        brain->fast_tick = 0;
        brain->flags &= (uint8_t)~BRAIN_SETTLED;
        think_throttled(run, brain, importance);
        return;
    } else if (PKI_UNLIKELY(brain->flags & BRAIN_HAS_EVENTS)) {
        tick_with_event(run, brain);
        if (brain->flags & BRAIN_HAS_EVENTS) return; /* it stays awake for the next one */
    } else {
        pki_branch_tick(run, 0, &brain->running);
    }
    plan_next_tick(run, brain);
}

/* The stores here and below are volatile so that the compiler does not merge two into one vector store, which would
 * stall the callback that reads one half of it. */
PKI_INLINE void bind_thinker(Run *run, uint32_t index, const Agent *agent) {
    run->context.index = index;
    run->context.public.agent.bits = pki_id(index, agent->generation);
    *(volatile uint64_t *)&run->context.public.agent_user = agent->user;
}

PKI_INLINE pk_result update_fast_action(pk_context *context, const FastStep *action, uint8_t *block) {
    context->user = action->user;
    *(const void *volatile *)&context->args = block + action->args;
    context->state = block + action->state;
    return action->update(context);
}

/* The same as `importance >= 1`, since positive floats order as their bits do. An integer test is cheaper. */
PKI_INLINE bool has_full_importance(const Agent *agent) {
    int32_t bits;
    memcpy(&bits, &agent->importance, sizeof bits);
    return bits >= 0x3F800000;
}

PKI_INLINE bool has_fast_tick(const BrainCursor *brain, const Agent *agent, uint8_t pass) {
    return brain->pass == pass && brain->fast_tick && has_full_importance(agent);
}

/* Passes over the agents from `index` on that run its tree and whose tick would do nothing, and returns the first
 * other. Most ticks of a tree of tests and waits end here, so it calls nothing and reads as little as it can. */
static PKI_NOINLINE uint32_t skip_idle(const Run *run, const MemoAccess *access, uint32_t index, uint32_t end) {
    const pk_world *world = pki_run_world(run);
    const Time now = world->clock.now;
    const BrainCursor *first = world->decide->cursors.at + index, *brain = first, *last = first + (end - index);
    const Agent *agent = world->agents.at + index;
    const uint32_t tree = brain->tree;
    const WatchedWords *watched = &run->defs->trees[tree].watched;
    const uint64_t *memo = (const uint64_t *)memo_of(access, index);
    for (size_t boards = (size_t)index * access->boards.stride; brain < last; brain++, agent++) {
        if (!(brain->flags & BRAIN_SETTLED) || brain->tree != tree || !has_full_importance(agent)) break;
        const TestMemo *own = (const TestMemo *)memo;
        if (now >= own->idle_until || !words_are_unchanged(access, watched, own->words, boards)) break;
        memo += access->stride;
        boards += access->boards.stride;
    }
    return index + (uint32_t)(brain - first);
}

PKI_INLINE void think_once(Run *run, const MemoAccess *access, uint32_t index, BrainCursor *brain, const Agent *agent) {
    bind_thinker(run, index, agent);
    if (PKI_UNLIKELY(brain->flags & (BRAIN_PACED | BRAIN_HAS_EVENTS) || !has_full_importance(agent))) {
        finish_tick(run, brain, NULL, PK_RUNNING);
        return;
    }
    open_tree(run, brain);
    if (brain->running != NO_NODE && run->nodes[brain->running].may_settle) {
        tick_with_memo(run, brain, access);
        return;
    }
    pki_branch_tick(run, 0, &brain->running);
    plan_next_tick(run, brain);
}

/* Ticks agents from `index` on for as long as they have no fast tick, and returns where it stopped. */
static PKI_NOINLINE uint32_t think_generally(Run *run, const MemoAccess *access, uint32_t index, uint32_t end,
                                             uint8_t pass) {
    const pk_world *world = pki_run_world(run);
    uint32_t ticks = 0;
    while (index < end) {
        BrainCursor *brain = &world->decide->cursors.at[index];
        const Agent *agent = &world->agents.at[index];
        if (has_fast_tick(brain, agent, pass)) break;
        if (brain->pass != pass || brain->wake > world->clock.now) {
            index++;
            continue;
        }
        bool idles = brain->flags & BRAIN_SETTLED && world->clock.now < memo_of(access, index)->idle_until;
        uint32_t next = idles ? skip_idle(run, access, index, end) : index;
        if (next == index) think_once(run, access, next++, brain, agent);
        ticks += next - index;
        index = next;
    }
    run->context.job->work.ticks += ticks;
    return index;
}

/* The same for as long as they have one. The two loops are separate functions so that each has the registers to itself.
 */
static PKI_NOINLINE uint32_t think_fast(Run *run, uint32_t index, uint32_t end, uint8_t pass) {
    const pk_world *world = pki_run_world(run);
    /* No callback can make these arrays move, so they are looked up once. */
    const FastStep *steps = run->defs->fast_steps;
    uint64_t *blocks = world->decide->blocks.words.at;
    BrainCursor *brain = world->decide->cursors.at + index;
    const Agent *agent = world->agents.at + index;
    const BrainCursor *last = brain + (end - index);
    /* The index is counted in the context, where it must be stored anyway, which leaves a register for `step`. */
    for (run->context.index = index; brain < last; run->context.index++, brain++, agent++) {
        if (PKI_UNLIKELY(!has_fast_tick(brain, agent, pass))) {
            /* A tree that starts again from its root is common among fast ticks, so it does not leave the loop. */
            if (brain->pass != pass || brain->running != NO_NODE || brain->wake) break;
            bind_thinker(run, run->context.index, agent);
            finish_tick(run, brain, NULL, PK_RUNNING);
            continue;
        }
        bind_thinker(run, run->context.index, agent);
        const FastStep *step = ask_predicates(&run->context.public, steps + brain->fast_tick);
        pk_result result = PK_FAILURE;
        if (!PKI_UNLIKELY(step->predicate))
            result = update_fast_action(&run->context.public, step, (uint8_t *)(blocks + brain->block));
        if (PKI_UNLIKELY(result != PK_RUNNING)) finish_tick(run, brain, step, result);
    }
    run->context.job->work.ticks += run->context.index - index;
    return run->context.index;
}

static void think_range(Run *run, const MemoAccess *access, uint32_t begin, uint32_t end, uint8_t pass) {
    while ((begin = think_generally(run, access, begin, end, pass)) < end) begin = think_fast(run, begin, end, pass);
}

static void think_in_cohorts(Run *run, const MemoAccess *access, uint32_t begin, uint32_t end) {
    for (uint32_t count; begin < end; begin += count) {
        count = pki_min_u32(end - begin, COHORT_MOST);
        uint64_t left = ~pki_review_ahead(run, begin, count) & UINT64_MAX >> (64 - count);
        uint32_t over = count;
        while (left) {
            /* Adding its lowest bit carries through the first run of agents that are left. */
            uint64_t carried = left + (left & (0 - left));
            uint32_t from = pki_lowest_bit(left), to = carried ? pki_lowest_bit(carried) : 64;
            think_range(run, access, begin + from, begin + to, PASS_PARALLEL);
            over -= to - from;
            left &= carried;
        }
        run->context.job->work.ticks += over;
    }
}

void pki_think(JobContext *job, uint32_t begin, uint32_t end, void *pass) {
    Run run;
    pki_run_init(&run, job);
    const uint8_t wanted = (uint8_t) * (const BrainPass *)pass;
    const MemoAccess access = {pki_board_words(job->world), job->world->decide->memos.at, pki_memo_words(run.defs)};
    if (wanted == PASS_PARALLEL && run.defs->reviews_ahead)
        think_in_cohorts(&run, &access, begin, end);
    else
        think_range(&run, &access, begin, end, wanted);
}
