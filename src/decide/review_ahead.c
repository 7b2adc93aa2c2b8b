/* Most ticks of a utility set read its inputs and change nothing. Here those are done for many agents at once, before
 * the others. That is safe because a thread-safe tree changes nothing that another agent's reads. */
#include "decide/utility.h"

#include "base/lanes.h"
#include "data/columns.h"

enum {
    AGENTS_AHEAD = 16,
    BLOCK_LINES_AHEAD = 3
};

/* A walk down one agent's running nodes, in the order of a tick. It changes nothing. */
typedef struct IdleProbe {
    const pk_world *world;
    const Node *nodes;
    const char *boards; /* of all agents */
    uint8_t *block;
    uint32_t index;
    Time now;        /* by the clock of its waits */
    const Node *set; /* that is due, if the walk has come to one */
} IdleProbe;

PKI_INLINE bool action_is_idle(const IdleProbe *probe, const Node *node) {
    const uint8_t *args = probe->block + node->args;
    if (!((const Frame *)(probe->block + node->state))->refreshed) return false;
    for (const LiveArgument *argument = node->varying; argument->expr; argument++) {
        const Expr *key = argument->expr;
        const char *value = probe->boards + (size_t)probe->index * key->key_stride + key->key_offset;
        if (memcmp(value, args + argument->field->offset, sizeof(pk_vec3)) != 0) return false;
    }
    return node->idle_test->holds(probe->world, probe->index, args);
}

static bool parallel_is_idle(IdleProbe *probe, const Node *node);

/* Whether a tick of the branch would do nothing, given that the set which is due keeps its action. */
PKI_INLINE bool branch_is_idle(IdleProbe *probe, uint32_t running) {
    for (;;) {
        const Node *node = &probe->nodes[running];
        if (node->watch_count || node->slow) return false;
        if (node->kind == NODE_WAIT_FOREVER) return true;
        if (node->kind == NODE_PARALLEL) return parallel_is_idle(probe, node);
        if (node->idle_test) return action_is_idle(probe, node);
        if (node->kind == NODE_WAIT) return probe->now < *(const Time *)(probe->block + node->state);
        if (node->kind != NODE_UTILITY || !node->set->reviews_ahead || probe->set) return false;
        const UtilityRun *state = (const UtilityRun *)(probe->block + node->state);
        if (state->running == NO_NODE) return false;
        if (probe->now >= state->due) probe->set = node;
        running = state->running;
    }
}

static bool parallel_is_idle(IdleProbe *probe, const Node *node) {
    const uint16_t *branch = (const uint16_t *)(probe->block + node->branches), *end = branch + node->child_count;
    bool runs = false;
    for (; branch < end; branch++) {
        if (*branch == NO_NODE) continue;
        if (!branch_is_idle(probe, *branch)) return false;
        runs = true;
    }
    return runs;
}

/* An agent whose set is due. */
typedef struct DueReview {
    const Node *set; /* null once it is done */
    uint8_t *block;
    Time now;
    uint32_t index;
    bool is_idle;
} DueReview;

/* The agents of one set, padded as their cohort is. */
typedef struct ReviewBatch {
    Cohort cohort;
    const DueReview *due[COHORT_MOST];
    float *kept[COHORT_MOST]; /* SetMemory.inputs */
    float moved[COHORT_MOST]; /* as from pki_set_inputs_read */
    uint64_t wild;            /* those that have an input for pki_tame_input, and so must read them again */
} ReviewBatch;

static void take_input_column(ReviewBatch *batch, const SetInput *input, uint32_t number, const float *values) {
    const Floats4 from = f4_splat(input->from), to = f4_splat(input->to), sway = f4_splat(input->sway);
    for (uint32_t i = 0; i < batch->cohort.count; i += 4) {
        float *const *kept = batch->kept + i;
        Floats4 value = f4_load(values + i),
                before = f4_of(kept[0][number], kept[1][number], kept[2][number], kept[3][number]);
        /* Two absent inputs are the same, and so are zeros of either sign. */
        Bits4 either_present = b4_or(f4_at_most(value, value), f4_at_most(before, before));
        Bits4 changed = b4_unless(either_present, b4_and(f4_at_most(value, before), f4_at_most(before, value)));
        if (!b4_signs(changed)) continue;
        Bits4 wild = f4_less(f4_splat(LARGEST_INPUT), f4_abs(value));
        batch->wild |= (uint64_t)b4_signs(wild) << i;
        changed = b4_unless(changed, wild);
        Floats4 step = f4_abs(f4_sub(f4_min(to, f4_max(from, value)), f4_min(to, f4_max(from, before))));
        Bits4 counts = b4_unless(changed, f4_at_most(step, f4_splat(0)));
        f4_store(batch->moved + i, f4_add(f4_load(batch->moved + i), f4_unless(f4_mul(sway, step), b4_not(counts))));
        float taken[4];
        f4_store(taken, f4_select(changed, value, before));
        PKI_UNROLLED
        for (uint32_t lane = 0; lane < 4; lane++) kept[lane][number] = taken[lane];
    }
}

/* Reviews those of `due` that have the set of the first. Returns a bit, counted from `first`, for each tick that is
 * over. */
static uint64_t review_one_set(Run *run, uint32_t first, DueReview *due, const DueReview *end) {
    const Node *node = due->set;
    ReviewBatch batch;
    uint32_t count = 0;
    for (; due < end; due++) {
        if (due->set != node) continue;
        due->set = NULL;
        batch.due[count] = due;
        batch.cohort.agents[count] = due->index;
        batch.kept[count++] = ((SetMemory *)(due->block + node->kept))->inputs;
    }
    for (batch.cohort.count = count; batch.cohort.count % 4; batch.cohort.count++) {
        batch.cohort.agents[batch.cohort.count] = batch.cohort.agents[count - 1];
        batch.kept[batch.cohort.count] = batch.kept[count - 1];
    }
    memset(batch.moved, 0, sizeof batch.moved);
    batch.wild = 0;
    for (uint32_t i = 0; i < node->set->input_count; i++) {
        Column column;
        pki_column_read(node->set->inputs[i].expr, &run->context, &batch.cohort, &column);
        take_input_column(&batch, &node->set->inputs[i], i, column.x);
    }

    const Time scored = pki_run_world(run)->clock.now + 1, interval = node->set->interval;
    uint64_t over = 0;
    for (uint32_t i = 0; i < count; i++) {
        const DueReview *own = batch.due[i];
        UtilityRun *state = (UtilityRun *)(own->block + node->state);
        state->slack -= batch.moved[i];
        if (PKI_UNLIKELY(batch.wild >> i & 1)) continue;
        state->reviewed = !own->is_idle || !(state->slack > 0);
        if (state->reviewed) continue;
        state->due = own->now + interval;
        ((SetMemory *)(own->block + node->kept))->scored = scored;
        over |= UINT64_C(1) << (own->index - first);
    }
    return over;
}

/* The start of a block holds the running nodes, and a small set's inputs. */
PKI_INLINE void prefetch_for_review(const pk_world *world, uint32_t index) {
    const Decide *decide = world->decide;
    const uint64_t *words = decide->blocks.words.at;
    const uint32_t block = decide->cursors.at[index].block, last = decide->blocks.words.count - 1;
    PKI_UNROLLED
    for (uint32_t line = 0; line < BLOCK_LINES_AHEAD; line++) PKI_PREFETCH(words + pki_min_u32(block + 8 * line, last));
    PKI_PREFETCH(&world->agents.at[index]);
    PKI_PREFETCH(&world->agents.at[index].importance);
    PKI_PREFETCH(&decide->controls.at[index]);
}

uint64_t pki_review_ahead(Run *run, uint32_t first, uint32_t count) {
    const pk_world *world = pki_run_world(run);
    const Decide *decide = world->decide;
    const Time now = world->clock.now;
    IdleProbe probe = {world, .boards = (const char *)pki_board_words(world).agents};
    DueReview due[COHORT_MOST], *end = due;
    uint64_t over = 0;
    for (uint32_t index = first; index < first + count; index++) {
        const BrainCursor *brain = &decide->cursors.at[index];
        if (brain->pass != PASS_PARALLEL || brain->flags & (BRAIN_PACED | BRAIN_HAS_EVENTS) ||
            brain->running == NO_NODE)
            continue;
        const Tree *tree = &run->defs->trees[brain->tree];
        if (!tree->reviews_ahead || brain->wake > now || world->agents.at[index].importance < 1) continue;
        if (index + AGENTS_AHEAD < decide->cursors.count) prefetch_for_review(world, index + AGENTS_AHEAD);
        probe.nodes = tree->nodes;
        probe.block = pki_heap_at(&decide->blocks, brain->block);
        probe.index = index;
        probe.now = now - decide->controls.at[index].lag;
        probe.set = NULL;
        /* A leaf of the root's branch has quicker ways to idle, and may be due to fall asleep. */
        if (!pki_node_owns_branches(&tree->nodes[brain->running])) continue;
        bool is_idle = branch_is_idle(&probe, brain->running);
        if (probe.set)
            *end++ = (DueReview){probe.set, probe.block, probe.now, index, is_idle};
        else
            over |= (uint64_t)is_idle << (index - first);
    }
    for (DueReview *next = due; next < end; next++)
        if (next->set) over |= review_one_set(run, first, next, end);
    return over;
}
