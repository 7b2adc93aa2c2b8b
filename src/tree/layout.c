/* Laying out a tree: where each node's state lies in an agent's block, and what a tick of each must watch. */
#include "tree/compile.h"

#include "data/flat_code.h"

enum {
    MOST_FAST_STEPS = 16,
    MOST_WATCHED_GUARDS = 64 /* keeps compiling a huge selector from taking quadratic time */
};

typedef struct TreeLayout {
    TreeBuilder *builder;
    Arena *arena;
    Node *nodes;
    Tree *tree;
} TreeLayout;

/* What a node's ancestors determine for it: where its state starts, its branch, and its watches. */
typedef struct BranchPlace {
    uint64_t state;
    uint32_t own_branch;
    const Watch *watches;
    uint16_t watch_count;
    bool has_guards; /* some watch tests a predicate */
} BranchPlace;

static void list_children(const TreeLayout *layout, uint32_t at) {
    Node *nodes = layout->nodes, *node = &nodes[at];
    uint16_t *children = ARENA_NEW(layout->arena, uint16_t, node->child_count);
    node->children = children;
    for (uint32_t child = at + 1; children && child < node->end; child = nodes[child].end)
        *children++ = (uint16_t)child;
}

static void list_guards(const TreeLayout *layout, uint32_t at) {
    Node *nodes = layout->nodes, *node = &nodes[at];
    Guard *guard = ARENA_NEW(layout->arena, Guard, node->child_count);
    node->guards = guard;
    for (uint32_t child = at + 1; guard && child < node->end; child = nodes[child].end, guard++) {
        const Expr *when = nodes[child].when;
        *guard = (Guard){.expr = when, .node = child};
        if (!when || !when->input || when->operand_count || !when->input->input.predicate) continue;
        guard->predicate = when->input->input.predicate;
        guard->user = when->input->user;
    }
}

/* A selector whose tests are all predicates of the host's calls them directly instead. */
static void compile_choice(const TreeLayout *layout, Node *node) {
    const Expr **tests = ARENA_NEW(layout->arena, const Expr *, node->child_count);
    bool has_expression = false;
    for (uint32_t i = 0; tests && node->guards && i < node->child_count; i++) {
        tests[i] = node->guards[i].expr;
        has_expression |= tests[i] && !node->guards[i].predicate;
    }
    if (has_expression) node->choice = pki_flat_compile_choice(layout->arena, tests, node->child_count);
}

/* Returns where its own state ends. Offsets past the limit wrap, and the tree is then refused. */
static uint64_t place_own_state(Node *node, uint64_t at) {
    const Callable *callable = node->callable;
    if (node->slow) {
        node->wind_down = (uint32_t)at;
        at += sizeof(WindDown);
    }
    node->state = (uint32_t)at;
    if (callable) {
        node->args = node->state + callable->args_at;
        node->user_state = node->state + callable->state_at;
        at += callable->size + (uint64_t)callable->stack_size * callable->stack_count;
        node->state_end = (uint32_t)at;
    }
    node->branches = (uint32_t)at;
    if (pki_node_counts(node)) return at + sizeof(int64_t);
    if (node->kind == NODE_UTILITY) return at + sizeof(UtilityRun);
    if (node->kind == NODE_STATES) return at + sizeof(MachineRun);
    return at + pki_round_to_8(pki_node_branch_count(node) * (uint32_t)sizeof(uint16_t));
}

/* Returns where the node's fast tick starts. Zero if a watch is more than a host's predicate, or there are too many. */
static uint32_t compile_fast_tick(const TreeLayout *layout, const Node *node) {
    FastStep steps[MOST_FAST_STEPS + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->watch_count; i++) {
        const Watch *watch = &node->watches[i];
        if (!watch->guards) return 0;
        for (const Guard *guard = watch->guards; guard < watch->own + (watch->own->expr != NULL); guard++) {
            if (!guard->predicate || count == MOST_FAST_STEPS) return 0;
            steps[count++] = (FastStep){guard->predicate, guard->user, .guard = guard,
                                        .selector = (uint16_t)watch->node, .expected = guard == watch->own};
        }
    }
    steps[count++] =
        (FastStep){NULL, node->user, .update = node->update, .args = node->args, .state = node->user_state};
    TreeBuilder *builder = layout->builder;
    uint32_t first = pki_max_u32(builder->fast_steps.count, 1);
    if (!ARRAY_RESIZE(&builder->compiler->world->allocator, builder->fast_steps, (size_t)first + count)) {
        layout->arena->failed = true;
        return 0;
    }
    memcpy(builder->fast_steps.at + first, steps, count * sizeof *steps);
    return first;
}

/* The frame of a NODE_CALL as it starts; null unless that is always the same. */
static const uint64_t *make_first_frame(Compiler *compiler, const Node *node) {
    const Callable *callable = node->callable;
    const pk_table *table = &callable->declaration->args;
    if (callable->form != CALL_ACTION || callable->commanded) return NULL;
    for (uint32_t i = 0; i < table->field_count; i++)
        if (!node->arguments[i]->constant) return NULL;
    Frame *frame = pki_arena_alloc(compiler->arena, callable->size, 1);
    if (!frame) return NULL;
    *frame = (Frame){(uint32_t)(callable - compiler->defs->decide->callables) + 1, FRAME_STARTED};
    pki_frame_reset_state(frame, callable);
    for (uint32_t i = 0; i < table->field_count; i++)
        pki_value_store(compiler->world, &table->fields[i], pki_frame_part(frame, callable->args_at),
                        &node->arguments[i]->value);
    return (const uint64_t *)frame;
}

/* Whether the tests that the node's tick evaluates read only boards, whose words are then added to the tree's. */
static bool watch_tests(Tree *tree, const Node *node, const BranchPlace *place) {
    bool tests = node->kind == NODE_WAIT_UNTIL || node->kind == NODE_WAIT_WHILE;
    bool simple = node->update || node->kind == NODE_WAIT || node->kind == NODE_WAIT_FOREVER;
    if (place->own_branch != PKI_NONE || !(tests || (simple && place->has_guards))) return false;
    WatchedWords watched = tree->watched;
    if (tests && !pki_watch_words(&watched, node->expr)) return false;
    uint32_t guards = 0;
    for (uint32_t i = 0; i < node->watch_count; i++) {
        const Watch *watch = &node->watches[i];
        for (const Guard *guard = watch->guards; guard && guard <= watch->own; guard++)
            if (++guards > MOST_WATCHED_GUARDS || (guard->expr && !pki_watch_words(&watched, guard->expr)))
                return false;
    }
    tree->watched = watched;
    return true;
}

/* Null unless the node is an action whose tick is to evaluate its live arguments and call its update. */
static const LiveArgument *list_varying_arguments(Arena *arena, const Node *node) {
    const Callable *callable = node->callable;
    const pk_table *table = &callable->declaration->args;
    if (callable->form != CALL_ACTION || !callable->declaration->action.update || callable->commanded) return NULL;
    LiveArgument *list = ARENA_NEW(arena, LiveArgument, table->field_count + 1), *next = list;
    for (uint32_t i = 0; list && i < table->field_count; i++)
        if (table->fields[i].flags & PK_FIELD_LIVE && pki_expr_varies(node->arguments[i]))
            *next++ = (LiveArgument){node->arguments[i], pki_expr_quickest(node->arguments[i]), &table->fields[i]};
    return list;
}

static const IdleTest *find_idle_test(const Node *node) {
    const Declaration *declaration = node->callable->declaration;
    for (const LiveArgument *argument = node->varying; argument->expr; argument++)
        if (!pki_expr_is_own_key(argument->expr, PK_TYPE_POSITION)) return NULL;
    return declaration->flags & DECLARED_MAY_IDLE ? declaration->user : NULL;
}

/* Each state gets one piece of code for all that a tick of it tests. */
static void compile_transition_tests(Arena *arena, const StateMachine *machine, uint32_t index) {
    MachineState *state = &machine->states[index];
    uint32_t most = (uint32_t)machine->shared_count + state->end - state->first;
    if (most > MOST_WATCHED_GUARDS) return;
    const Expr *tests[MOST_WATCHED_GUARDS];
    uint16_t *tested = ARENA_NEW(arena, uint16_t, most);
    for (uint32_t i = 0; tested && i < most; i++) {
        bool shared = i < machine->shared_count;
        uint32_t at = shared ? i : state->first + i - machine->shared_count;
        const Transition *transition = &machine->transitions[at];
        if (transition->event || transition->result || (shared && transition->to == index)) continue;
        tests[state->tested_count] = transition->when;
        tested[state->tested_count++] = (uint16_t)at;
    }
    state->tested = tested;
    if (tested) state->tests = pki_flat_compile_choice(arena, tests, state->tested_count);
}

static void choose_tick(const TreeLayout *layout, Node *node, const BranchPlace *place) {
    const Callable *callable = node->callable;
    bool idles = node->kind == NODE_WAIT || node->kind == NODE_WAIT_FOREVER;
    if (node->kind == NODE_CALL) node->user = callable->declaration->user;
    if (node->kind == NODE_CALL && node->has_live_args && !node->slow)
        node->varying = list_varying_arguments(layout->arena, node);
    if (node->varying) node->idle_test = find_idle_test(node);
    if (node->kind == NODE_CALL && !node->has_live_args) {
        pk_update_fn update = callable->declaration->action.update;
        idles = !update || callable->form == CALL_SEQUENCE;
        node->update = callable->form == CALL_ACTION ? update : NULL;
        node->first_frame = make_first_frame(layout->builder->compiler, node);
        if (node->update && place->own_branch == PKI_NONE) node->fast_tick = compile_fast_tick(layout, node);
    }
    node->may_sleep = idles && !place->has_guards && place->own_branch == PKI_NONE;
    node->may_settle = watch_tests(layout->tree, node, place);
    layout->tree->may_settle |= node->may_settle;
    layout->tree->may_sleep |= node->may_sleep;
}

static void add_watch(const TreeLayout *layout, BranchPlace *place, Watch watch) {
    Watch *watches = ARENA_NEW(layout->arena, Watch, place->watch_count + 1u);
    if (!watches) return;
    if (place->watch_count) memcpy(watches, place->watches, place->watch_count * sizeof *watches);
    watches[place->watch_count++] = watch;
    place->watches = watches;
    place->has_guards |= watch.guards != NULL;
}

static bool passes_success(const Node *node, const Node *child) {
    if (node->kind == NODE_SEQUENCE) return child->end == node->end;
    return node->kind <= NODE_IF || node->kind == NODE_SUCCEED || node->kind == NODE_TIMEOUT ||
           node->kind == NODE_SUBTREE;
}

/* Children that never run together share their bytes. Returns where the state of the node and all below it ends. */
static uint64_t lay_out_node(const TreeLayout *layout, uint32_t at, BranchPlace place) {
    Node *nodes = layout->nodes, *node = &nodes[at];
    node->own_branch = place.own_branch;
    node->watches = place.watches;
    node->watch_count = place.watch_count;
    uint64_t end = place.state = place_own_state(node, place.state);
    choose_tick(layout, node, &place);
    if (node->kind == NODE_SELECTOR) {
        list_guards(layout, at);
        compile_choice(layout, node);
    }
    if (node->kind == NODE_RANDOM || node->kind == NODE_PARALLEL || node->kind == NODE_CUSTOM)
        list_children(layout, at);
    for (uint32_t i = 0; node->kind == NODE_STATES && i < node->child_count; i++)
        compile_transition_tests(layout->arena, node->machine, i);
    if (node->kind == NODE_TIMEOUT) add_watch(layout, &place, (Watch){.node = at});
    for (uint32_t child = at + 1, i = 0; child < node->end && !layout->arena->failed; child = nodes[child].end, i++) {
        BranchPlace inside = place;
        nodes[child].ends_branch =
            pki_node_owns_branches(node) || (node->ends_branch && passes_success(node, &nodes[child]));
        nodes[child].leads_to_call = node->kind == NODE_SEQUENCE && child + 1 < node->end &&
                                     nodes[child].kind == NODE_CALL && nodes[child + 1].kind == NODE_CALL;
        if (pki_node_branch_count(node) == 1)
            inside = (BranchPlace){place.state, node->branches};
        else if (pki_node_owns_branches(node))
            inside = (BranchPlace){end, node->branches + i * (uint32_t)sizeof(uint16_t)};
        else if (node->kind == NODE_SELECTOR && (i || nodes[child].when))
            add_watch(layout, &inside, (Watch){node->guards, &node->guards[i], node->choice, at});
        uint64_t child_end = lay_out_node(layout, child, inside);
        end = child_end > end ? child_end : end;
    }
    return end;
}

static bool node_keeps_state(const Node *node) {
    return node->kind == NODE_COOLDOWN || node->kind == NODE_UTILITY;
}

static uint64_t lay_out_persistent(const TreeLayout *layout, uint64_t at) {
    Tree *tree = layout->tree;
    for (uint32_t i = 0; i < tree->node_count; i++) tree->persistent_count += node_keeps_state(&layout->nodes[i]);
    uint16_t *entry = ARENA_NEW(layout->arena, uint16_t, tree->persistent_count);
    tree->persistent = entry;
    for (uint32_t i = 0; entry && i < tree->node_count; i++) {
        Node *node = &layout->nodes[i];
        if (!node_keeps_state(node)) continue;
        *entry++ = (uint16_t)i;
        node->kept = (uint32_t)at;
        at = node->kind == NODE_UTILITY ? pki_utility_lay_out(layout->arena, node, at) : at + sizeof(Time);
        tree->reviews_ahead |= node->kind == NODE_UTILITY && node->set->reviews_ahead;
    }
    return at;
}

static bool delays_aborts(const DecideDefs *defs, const Node *node) {
    if (node->kind != NODE_CALL) return node->kind == NODE_FINALLY || node->kind == NODE_UNINTERRUPTIBLE;
    /* A node with stacks may start any command. */
    return pki_callable_winds_down(node->callable) || (node->callable->stack_count && defs->commands_wind_down);
}

/* A node that can delay an abort is slow, and so is every owner of a branch above it. */
static void mark_slow_nodes(const TreeLayout *layout) {
    Node *nodes = layout->nodes;
    for (uint32_t i = 0; i < layout->tree->node_count; i++) {
        if (!delays_aborts(layout->builder->compiler->defs->decide, &nodes[i])) continue;
        for (uint32_t at = i; at != NO_NODE && !nodes[at].slow; at = nodes[at].parent)
            nodes[at].slow = at == i || pki_node_owns_branches(&nodes[at]);
    }
}

void pki_tree_lay_out(TreeBuilder *builder) {
    Arena *arena = builder->compiler->arena;
    Tree *tree = &builder->tree;
    TreeLayout layout = {builder, arena, pki_arena_copy(arena, builder->nodes.at, builder->nodes.count, sizeof(Node)),
                         tree};
    tree->shapes = pki_arena_copy(arena, builder->shapes.at, builder->nodes.count, sizeof(NodeShape));
    if (arena->failed || !builder->nodes.count) return;
    layout.nodes->ends_branch = true;
    tree->nodes = layout.nodes;
    tree->node_count = builder->nodes.count;
    mark_slow_nodes(&layout);
    uint64_t size = lay_out_persistent(&layout, lay_out_node(&layout, 0, (BranchPlace){.own_branch = PKI_NONE}));
    if (builder->has_events) {
        tree->inbox = (uint32_t)size;
        size += pki_round_to_8(sizeof(EventInbox));
    }
    DecideDefs *defs = builder->compiler->defs->decide;
    defs->most_watched =
        pki_max_u32(defs->most_watched, (uint32_t)tree->watched.agent_count + tree->watched.world_count);
    defs->reviews_ahead |= tree->reviews_ahead && !tree->serial;
    tree->block_size = (uint32_t)size;
    if (size > PK_MAX_TREE_STATE)
        pk_assets_report(builder->assets, builder->name, "this tree needs more than %d bytes of state for each agent",
                         PK_MAX_TREE_STATE);
}
