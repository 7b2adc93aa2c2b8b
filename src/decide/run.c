/* Opening a Run, and walking what runs in it. */
#include "decide/run.h"

void pki_run_init(Run *run, JobContext *job) {
    const pk_world *world = job->world;
    *run = (Run){.defs = world->defs->decide,
                 .aborter = NO_NODE,
                 .traced = pki_wants(world, PK_EVENT_ACTION) || pki_wants(world, PK_EVENT_NODE)};
    pki_context_init(&run->context, job);
    run->context.run = run;
    run->context.public.dt = pki_seconds(world->clock.step ? world->decide->last_dt : world->dt);
}

void pki_run_open(Run *run, const pk_world *world, uint32_t index) {
    pki_run_init(run, pki_main_job(world));
    pki_context_bind(&run->context, index);
    const Tree *tree = pki_brain_tree(world, index);
    if (!tree) return;
    run->nodes = tree->nodes;
    run->block = pki_heap_at(&world->decide->blocks, world->decide->cursors.at[index].block);
}

const Tree *pki_brain_tree(const pk_world *world, uint32_t index) {
    const BrainCursor *brain = &world->decide->cursors.at[index];
    return brain->mode == PK_BRAIN_NONE ? NULL : &world->defs->decide->trees[brain->tree];
}

bool pki_brain_present(const pk_world *world, uint32_t index) {
    pk_brain_mode mode = world->decide->cursors.at[index].mode;
    return mode == PK_BRAIN_RUNNING || mode == PK_BRAIN_PAUSED;
}

bool pki_brain_paused(const pk_world *world, uint32_t index) {
    return world->decide->cursors.at[index].mode == PK_BRAIN_PAUSED;
}

bool pki_brain_busy(const pk_world *world, uint32_t index) {
    return pki_brain_present(world, index) && world->decide->cursors.at[index].running != NO_NODE;
}

Time pki_brain_interval(const pk_world *world, uint32_t index) {
    Time own = world->decide->controls.at[index].own_interval;
    return own >= 0 ? own : world->defs->decide->types[world->agents.at[index].type].interval;
}

void pki_brain_wake(BrainCursor *cursor) {
    if (!(cursor->flags & BRAIN_THROTTLED)) cursor->wake = 0;
    cursor->fast_tick = 0;
    cursor->flags &= (uint8_t)~BRAIN_SETTLED;
}

static void walk_branch(Run *run, uint32_t above, uint32_t running, NodeVisitFn visit, void *data) {
    uint16_t path[PK_MAX_TREE_DEPTH];
    uint32_t length = 0;
    if (running == NO_NODE) return;
    for (uint32_t at = running; at != above; at = run->nodes[at].parent) path[length++] = (uint16_t)at;
    while (length) visit(run, &run->nodes[path[--length]], data);
    const Node *node = &run->nodes[running];
    for (uint32_t i = 0; i < pki_node_branch_count(node); i++)
        walk_branch(run, running, pki_node_branches(run, node)[i], visit, data);
}

void pki_walk_running(Run *run, NodeVisitFn visit, void *data) {
    walk_branch(run, NO_NODE, pki_run_cursor(run)->running, visit, data);
}

typedef struct FrameWalk {
    FrameVisitFn visit;
    void *data;
} FrameWalk;

static void walk_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, const FrameWalk *walk) {
    if (!frame->callable) return;
    walk->visit(run, node, frame, depth, walk->data);
    const Callable *callable = pki_frame_callable(run, frame);
    for (uint32_t i = 0; i < callable->stack_count; i++)
        walk_frame(run, node, pki_frame_child(frame, callable, i), depth + 1, walk);
}

static void walk_frames_of(Run *run, const Node *node, void *walk) {
    if (node->callable) walk_frame(run, node, pki_node_state(run, node), 0, walk);
}

void pki_walk_node_frames(Run *run, const Node *node, FrameVisitFn visit, void *data) {
    walk_frames_of(run, node, &(FrameWalk){visit, data});
}

void pki_walk_frames(Run *run, FrameVisitFn visit, void *data) {
    pki_walk_running(run, walk_frames_of, &(FrameWalk){visit, data});
}
