/* Running what is registered: actions, dynamic sequences, foreign nodes, and the host's decorators and composites. */
#include "decide/tree.h"

#include <stdarg.h>
#include <stdio.h>

uint32_t pki_callable_hash(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) hash = hash * 31 + ((uint8_t)*name | 0x20U);
    return hash;
}

const Callable *pki_callable_find(const DecideDefs *defs, const char *name) {
    uint32_t hash = pki_callable_hash(name);
    for (const Callable *callable = defs->callables; callable < defs->callables + defs->callable_count; callable++)
        if (callable->name_hash == hash && pki_same_keyword(callable->declaration->name, name)) return callable;
    return NULL;
}

void pki_frame_reset_state(Frame *frame, const Callable *callable) {
    uint32_t size = callable->declaration->state.size;
    if (size) memcpy(pki_frame_part(frame, callable->state_at), callable->first_state, size);
}

bool pki_frame_make(const Run *run, Frame *frame, const uint8_t *limit, const Callable *callable) {
    /* A nested sequence shares what is left of the stack, but there is always a place for its child's header. */
    size_t stacks = callable->form == CALL_SEQUENCE ? sizeof(Frame) : callable->stack_size * callable->stack_count;
    if (callable->size + stacks > (size_t)(limit - (uint8_t *)frame)) return false;
    *frame = (Frame){.callable = (uint32_t)(callable - run->defs->callables) + 1};
    if (callable->state_at > sizeof *frame) memset(frame + 1, 0, callable->state_at - sizeof *frame);
    pki_frame_reset_state(frame, callable);
    for (uint32_t i = 0; i < callable->stack_count; i++) pki_frame_child(frame, callable, i)->callable = 0;
    return true;
}

uint8_t *pki_frame_child_limit(Frame *frame, const Callable *callable, uint32_t stack, uint8_t *limit) {
    return callable->form == CALL_SEQUENCE ? limit : (uint8_t *)pki_frame_child(frame, callable, stack + 1);
}

/* Empty unless its first argument is a name. */
static const char *frame_argument_name(const Run *run, Frame *frame) {
    const Callable *callable = pki_frame_callable(run, frame);
    const pk_table *args = &callable->declaration->args;
    pk_value value;
    if (!args->field_count || args->fields[0].type != PK_TYPE_NAME ||
        !pki_field_get(args->fields, pki_frame_part(frame, callable->args_at), &value))
        return "";
    return pki_text(pki_run_world(run), (pk_name)value.id);
}

const char *pki_frame_name(const Run *run, Frame *frame) {
    const Declaration *declaration = pki_frame_callable(run, frame)->declaration;
    const char *argument = declaration->flags & PK_NAMED_BY_ARGUMENT ? frame_argument_name(run, frame) : "";
    return *argument ? argument : declaration->name;
}

static PKI_NOINLINE void trace_frame(Run *run, const Node *node, Frame *frame, pk_result phase) {
    const Callable *callable = pki_frame_callable(run, frame);
    if (node->kind == NODE_CUSTOM || (callable->form == CALL_SEQUENCE && !callable->commanded)) return;
    pki_emit(run->context.lane, &(pk_event){.kind = PK_EVENT_ACTION,
                                            .agent = run->context.public.agent,
                                            .detail = pki_node_index(run, node),
                                            .to = (int32_t)phase,
                                            .name = pki_frame_name(run, frame),
                                            .text = frame_argument_name(run, frame)});
}

typedef struct FrameWarning {
    pk_agent_id agent;
    const char *name;
    char text[200];
} FrameWarning;

/* Its text has to be interned, which jobs cannot do. */
static void emit_frame_warning(pk_world *world, const void *payload) {
    const FrameWarning *warning = payload;
    const char *text = pki_text(world, pki_names_intern(&world->names, warning->text));
    pki_emit(pki_main_lane(world),
             &(pk_event){.kind = PK_EVENT_WARNING, .agent = warning->agent, .name = warning->name, .text = text});
}

void pki_frame_warn_once(Run *run, Frame *frame, const char *format, ...) {
    if (frame->flags & FRAME_WARNED) return;
    frame->flags |= FRAME_WARNED;
    FrameWarning warning = {run->context.public.agent, pki_frame_callable(run, frame)->declaration->name};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    pki_defer(run->context.lane, emit_frame_warning, &warning, sizeof warning);
}

static pk_result call_as_parent(Run *run, Caller *caller, pk_update_fn callback) {
    run->caller = caller;
    pk_result result = callback(pki_frame_context(run, caller->frame, pki_frame_callable(run, caller->frame)));
    run->caller = NULL;
    return pki_result_of(result);
}

static bool spend_budget(Run *run, Frame *frame) {
    if (run->budget) return run->budget--;
    pki_frame_warn_once(run, frame, "it yielded too many children that took no time, so it goes on at the next tick");
    return false;
}

static void restart_sequence(Run *run, Frame *frame, const Callable *callable) {
    pki_emit(run->context.lane, &(pk_event){.kind = PK_EVENT_RESET,
                                            .agent = run->context.public.agent,
                                            .name = callable->declaration->name,
                                            .text = "its code no longer has the label at which it stood"});
    pk_stop_fn stop = callable->declaration->action.stop;
    if (stop) stop(pki_frame_context(run, frame, callable), PK_ABORT);
    pki_frame_reset_state(frame, callable);
    memset(pki_frame_label(frame), 0, FRAME_LABEL_SIZE);
}

static pk_result tick_sequence(Run *run, const Node *node, Frame *frame, uint8_t *limit) {
    const Callable *callable = pki_frame_callable(run, frame);
    Frame *child = pki_frame_child(frame, callable, 0);
    for (;;) {
        if (child->callable) {
            if (!(child->flags & FRAME_STARTED) && !spend_budget(run, frame)) return PK_RUNNING;
            pk_result result = pki_frame_tick(run, node, child, limit);
            if (result == PK_RUNNING) return result;
            frame->child_result = (uint8_t)result;
            if (result == PK_FAILURE && !(frame->flags & FRAME_TRIES)) return result;
        }
        Caller caller = {.node = node, .frame = frame, .limit = limit};
        pk_result result = call_as_parent(run, &caller, callable->declaration->action.update);
        if (result != PK_RUNNING) return result;
        if (child->callable) continue;
        if (caller.refused && !(frame->flags & FRAME_TRIES)) return PK_FAILURE;
        if (caller.lost) restart_sequence(run, frame, callable);
        if (!(caller.refused || caller.lost) || !spend_budget(run, frame)) return PK_RUNNING;
    }
}

/* What a decorator or a composite does without its callbacks. */
static pk_result tick_in_turn(Run *run, const Node *node, bool starting) {
    uint16_t *tips = pki_node_tips(run, node);
    uint32_t child = 0;
    while (!starting && child < node->child_count && tips[child] == NO_NODE) child++;
    pk_result result = PK_SUCCESS;
    for (; child < node->child_count && result == PK_SUCCESS; child++)
        result = pki_strand_tick(run, node->children[child], &tips[child]);
    return result;
}

static pk_result update_frame(Run *run, const Node *node, Frame *frame, uint8_t *limit, bool starting) {
    const Callable *callable = pki_frame_callable(run, frame);
    if (callable->commanded) {
        if (starting) pki_command_issue(run, frame, PK_COMMAND_START, false);
        return frame->answer;
    }
    const Declaration *declaration = callable->declaration;
    pk_update_fn callback =
        starting && declaration->action.start ? declaration->action.start : declaration->action.update;
    switch (callable->form) {
    case CALL_ACTION: return callback ? pki_result_of(callback(pki_frame_context(run, frame, callable))) : PK_RUNNING;
    case CALL_SEQUENCE: return tick_sequence(run, node, frame, limit);
    case CALL_WAIT:
        if (starting)
            frame->deadline = pki_run_time(run) + pki_time(*(double *)pki_frame_part(frame, callable->args_at));
        return pki_run_time(run) >= frame->deadline ? PK_SUCCESS : PK_RUNNING;
    case CALL_WAIT_FOREVER: return PK_RUNNING;
    default:
        if (callback) return call_as_parent(run, &(Caller){.node = node, .frame = frame, .limit = limit}, callback);
        return declaration->action.start ? PK_RUNNING : tick_in_turn(run, node, starting);
    }
}

pk_result pki_frame_tick(Run *run, const Node *node, Frame *frame, uint8_t *limit) {
    bool starting = !(frame->flags & FRAME_STARTED);
    frame->flags |= FRAME_STARTED;
    if (PKI_UNLIKELY(run->traced) && starting) trace_frame(run, node, frame, PK_RUNNING);
    pk_result result = update_frame(run, node, frame, limit, starting);
    if (result != PK_RUNNING) pki_frame_stop(run, node, frame, result);
    return result;
}

void pki_frame_stop(Run *run, const Node *node, Frame *frame, pk_result reason) {
    if (frame->callable && frame->flags & FRAME_STARTED) {
        const Callable *callable = pki_frame_callable(run, frame);
        if (node->kind == NODE_CUSTOM) pki_strands_abort(run, node);
        for (uint32_t i = 0; i < callable->stack_count; i++)
            pki_frame_stop(run, node, pki_frame_child(frame, callable, i), PK_ABORT);
        if (callable->commanded && frame->answer == PK_RUNNING) pki_command_issue(run, frame, PK_COMMAND_CANCEL, false);
        pk_stop_fn stop = callable->declaration->action.stop;
        if (stop) stop(pki_frame_context(run, frame, callable), reason);
        if (PKI_UNLIKELY(run->traced)) trace_frame(run, node, frame, reason);
    }
    frame->callable = 0;
}

/* Evaluates the arguments that have all of `flags`. False if one that is needed is absent. */
static bool evaluate_arguments(Run *run, const Node *node, uint32_t flags, bool *changed) {
    const pk_table *table = &node->callable->declaration->args;
    uint8_t *args = run->block + node->args;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const pk_field *field = &table->fields[i];
        if ((field->flags & flags) != flags) continue;
        pk_value value;
        if (!pki_expr_value(node->arguments[i], &run->context, &value) && !(field->flags & PK_FIELD_OPTIONAL))
            return false;
        uint8_t before[sizeof(pk_vec3)];
        if (changed) memcpy(before, args + field->offset, pki_type_size(field->type));
        pki_value_store(pki_run_world(run), field, args, &value);
        if (changed && memcmp(before, args + field->offset, pki_type_size(field->type)) != 0) *changed = true;
    }
    return true;
}

const uint64_t *pki_first_frame(Compiler *compiler, const Node *node) {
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

static pk_result tick_call(Run *run, const Node *node) {
    run->budget = PK_MAX_INSTANT_CHILDREN;
    return pki_frame_tick(run, node, pki_node_state(run, node), run->block + node->state_end);
}

pk_result pki_call_start(Run *run, const Node *node) {
    Frame *frame = pki_node_state(run, node);
    pki_frame_make(run, frame, run->block + node->state_end, node->callable);
    if (node->kind == NODE_CUSTOM) pki_strands_clear(run, node);
    if (!node->arguments || evaluate_arguments(run, node, 0, NULL)) return tick_call(run, node);
    if (run->traced) {
        trace_frame(run, node, frame, PK_RUNNING);
        trace_frame(run, node, frame, PK_FAILURE);
    }
    return PK_FAILURE;
}

pk_result pki_call_update(Run *run, const Node *node) {
    Frame *frame = pki_node_state(run, node);
    if (node->has_live_args && frame->answer == PK_RUNNING) {
        bool changed = false;
        if (!evaluate_arguments(run, node, PK_FIELD_LIVE, node->callable->commanded ? &changed : NULL)) {
            pki_frame_stop(run, node, frame, PK_FAILURE);
            return PK_FAILURE;
        }
        if (changed) pki_command_issue(run, frame, PK_COMMAND_UPDATE, false);
    }
    return tick_call(run, node);
}

void pki_call_stop(Run *run, const Node *node, pk_result reason) {
    pki_frame_stop(run, node, pki_node_state(run, node), reason);
}

Time pki_call_sleep_until(const Run *run, const Node *node) {
    for (Frame *frame = pki_node_state(run, node); frame->callable && frame->flags & FRAME_STARTED;) {
        const Callable *callable = pki_frame_callable(run, frame);
        if (callable->commanded) return frame->answer == PK_RUNNING ? TIME_NEVER : 0;
        if (callable->form == CALL_WAIT) return frame->deadline + pki_run_mind(run)->lag;
        if (callable->form != CALL_SEQUENCE) return callable->declaration->action.update ? 0 : TIME_NEVER;
        frame = pki_frame_child(frame, callable, 0);
    }
    return 0;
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
