/* Running what is registered: actions, dynamic sequences, foreign nodes, and the host's decorators and composites. */
#include "decide/tree.h"

#include <stdarg.h>
#include <stdio.h>

static pk_result tick_frame(Run *run, const Node *node, Frame *frame, uint8_t *limit);
static void stop_frame(Run *run, const Node *node, Frame *frame, pk_result reason);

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

static PKI_NOINLINE void warn_once(Run *run, Frame *frame, const char *format, ...) PK_PRINTF(3, 4);

static void warn_once(Run *run, Frame *frame, const char *format, ...) {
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
    warn_once(run, frame, "it yielded too many children that took no time, so it goes on at the next tick");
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
            pk_result result = tick_frame(run, node, child, limit);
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

static pk_result tick_frame(Run *run, const Node *node, Frame *frame, uint8_t *limit) {
    bool starting = !(frame->flags & FRAME_STARTED);
    frame->flags |= FRAME_STARTED;
    if (PKI_UNLIKELY(run->traced) && starting) trace_frame(run, node, frame, PK_RUNNING);
    pk_result result = update_frame(run, node, frame, limit, starting);
    if (result != PK_RUNNING) stop_frame(run, node, frame, result);
    return result;
}

static void stop_frame(Run *run, const Node *node, Frame *frame, pk_result reason) {
    if (frame->callable && frame->flags & FRAME_STARTED) {
        const Callable *callable = pki_frame_callable(run, frame);
        if (node->kind == NODE_CUSTOM) pki_strands_abort(run, node);
        for (uint32_t i = 0; i < callable->stack_count; i++)
            stop_frame(run, node, pki_frame_child(frame, callable, i), PK_ABORT);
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
    return tick_frame(run, node, pki_node_state(run, node), run->block + node->state_end);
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
            stop_frame(run, node, frame, PK_FAILURE);
            return PK_FAILURE;
        }
        if (changed) pki_command_issue(run, frame, PK_COMMAND_UPDATE, false);
    }
    return tick_call(run, node);
}

void pki_call_stop(Run *run, const Node *node, pk_result reason) {
    stop_frame(run, node, pki_node_state(run, node), reason);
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

/* A call that a parent's callback makes. While it lasts, nothing else is taken for that callback. */
typedef struct ParentCall {
    Run *run;
    Caller *caller;
    const Callable *callable;
} ParentCall;

static bool open_parent_call(const pk_context *context, bool of_sequence, ParentCall *call) {
    Run *run = context ? pki_context(context)->run : NULL;
    if (!run || !run->caller) return false;
    *call = (ParentCall){run, run->caller, pki_frame_callable(run, run->caller->frame)};
    return (call->callable->form == CALL_SEQUENCE) == of_sequence;
}

static void suspend_parent(const ParentCall *call) {
    call->run->caller = NULL;
}

static pk_result resume_parent(const ParentCall *call, pk_result result) {
    call->run->caller = call->caller;
    pki_frame_context(call->run, call->caller->frame, call->callable);
    return result;
}

/* Null if it is stored, else why not; the empty text for an absent value, which is nobody's mistake. */
static const char *pass_argument(Run *run, const Callable *child, uint32_t index, const pk_value *given, void *args) {
    const pk_field *field = &child->declaration->args.fields[index];
    pk_value value;
    if (given && given->type != PK_TYPE_NONE) {
        pk_type wanted = pki_value_type(field->type);
        if (given->type != wanted && !(given->type == PK_TYPE_BOOL && wanted == PK_TYPE_NUMBER))
            return "has the wrong type";
        pki_field_set(field, args, given);
        return pki_field_get(field, args, &value) || field->flags & PK_FIELD_OPTIONAL ? NULL : "";
    }
    if (!child->default_args[index]) return "is needed";
    if (!pki_expr_value(child->default_args[index], &run->context, &value) && !(field->flags & PK_FIELD_OPTIONAL))
        return "";
    pki_value_store(pki_run_world(run), field, args, &value);
    return NULL;
}

/* Null if it may run there, else why not. */
static const char *child_fault(const ParentCall *call, const Callable *child, uint32_t arg_count) {
    if (!child) return "is not registered";
    if (child->form == CALL_DECORATOR || child->form == CALL_COMPOSITE)
        return "is a decorator or a composite, which can only stand in a tree";
    if (call->callable->declaration->flags & PK_THREAD_SAFE && child->serial)
        return "is not thread-safe, as it is itself";
    return arg_count > child->declaration->args.field_count ? "was given too many arguments" : NULL;
}

static bool push_child(const ParentCall *call, uint32_t stack, const char *name, const pk_value *args,
                       uint32_t arg_count) {
    Run *run = call->run;
    Frame *parent = call->caller->frame, *frame = pki_frame_child(parent, call->callable, stack);
    const Callable *child = name ? pki_callable_find(run->defs, name) : NULL;
    const char *fault = child_fault(call, child, arg_count);
    if (!fault &&
        !pki_frame_make(run, frame, pki_frame_child_limit(parent, call->callable, stack, call->caller->limit), child))
        fault = "does not fit on the stack: raise the outermost node's stack_size";
    if (fault) warn_once(run, parent, "its child '%.60s' %s", name ? name : "", fault);
    for (uint32_t i = 0; !fault && i < child->declaration->args.field_count; i++) {
        fault = pass_argument(run, child, i, args && i < arg_count ? &args[i] : NULL,
                              pki_frame_part(frame, child->args_at));
        if (fault && *fault)
            warn_once(run, parent, "the argument '%.60s' of its child '%.60s' %s",
                      child->declaration->args.fields[i].name, name, fault);
    }
    if (fault) frame->callable = 0;
    return !fault;
}

pk_result pk_sequence_yield(pk_context *context, const char *label, uint32_t flags, const char *name,
                            const pk_value *args, uint32_t arg_count) {
    ParentCall call;
    if (!open_parent_call(context, true, &call)) return PK_FAILURE;
    Frame *frame = call.caller->frame;
    size_t length = label ? strlen(label) : 0;
    if (!length || length > PK_MAX_LABEL) {
        warn_once(call.run, frame, "it yielded at a label that is empty or longer than PK_MAX_LABEL");
        return PK_FAILURE;
    }
    char padded[FRAME_LABEL_SIZE] = {0};
    memcpy(padded, label, length + 1);
    memcpy(pki_frame_label(frame), padded, sizeof padded);
    frame->flags = (uint8_t)((frame->flags & ~FRAME_TRIES) | (flags & PK_YIELD_TRY ? FRAME_TRIES : 0));
    pki_frame_child(frame, call.callable, 0)->callable = 0;
    suspend_parent(&call);
    call.caller->refused = name && !push_child(&call, 0, name, args, arg_count);
    frame->child_result = call.caller->refused ? PK_FAILURE : PK_SUCCESS;
    return resume_parent(&call, PK_RUNNING);
}

bool pk_sequence_is_at(const pk_context *context, const char *label) {
    ParentCall call;
    return label && open_parent_call(context, true, &call) && !strcmp(pki_frame_label(call.caller->frame), label);
}

bool pk_sequence_succeeded(const pk_context *context) {
    ParentCall call;
    return open_parent_call(context, true, &call) && call.caller->frame->child_result == PK_SUCCESS;
}

pk_result pk_sequence_restart(pk_context *context) {
    ParentCall call;
    if (!open_parent_call(context, true, &call)) return PK_FAILURE;
    call.caller->lost = true;
    return PK_RUNNING;
}

uint32_t pk_child_count(const pk_context *context) {
    ParentCall call;
    if (!open_parent_call(context, false, &call)) return 0;
    return call.callable->form == CALL_FOREIGN ? call.callable->stack_count : call.caller->node->child_count;
}

static bool open_child_call(const pk_context *context, uint32_t child, ParentCall *call) {
    return child < pk_child_count(context) && open_parent_call(context, false, call);
}

/* Null unless the parent is foreign. */
static Frame *channel_frame(const ParentCall *call, uint32_t channel) {
    return call->callable->form == CALL_FOREIGN ? pki_frame_child(call->caller->frame, call->callable, channel) : NULL;
}

static uint16_t *child_tip(const ParentCall *call, uint32_t child) {
    return &pki_node_tips(call->run, call->caller->node)[child];
}

bool pk_child_is_running(const pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return false;
    const Frame *frame = channel_frame(&call, child);
    return frame ? frame->callable != 0 : *child_tip(&call, child) != NO_NODE;
}

pk_result pk_child_tick(pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return PK_FAILURE;
    const Node *node = call.caller->node;
    Frame *frame = channel_frame(&call, child);
    if (frame && !frame->callable) return PK_FAILURE;
    suspend_parent(&call);
    if (frame)
        return resume_parent(&call, tick_frame(call.run, node, frame, (uint8_t *)channel_frame(&call, child + 1)));
    return resume_parent(&call, pki_strand_tick(call.run, node->children[child], child_tip(&call, child)));
}

void pk_child_abort(pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return;
    Frame *frame = channel_frame(&call, child);
    suspend_parent(&call);
    if (frame)
        stop_frame(call.run, call.caller->node, frame, PK_ABORT);
    else
        pki_strand_abort(call.run, child_tip(&call, child), pki_node_index(call.run, call.caller->node), NO_NODE);
    resume_parent(&call, PK_RUNNING);
}

pk_result pk_child_start(pk_context *context, uint32_t channel, const char *name, const pk_value *args,
                         uint32_t arg_count) {
    ParentCall call;
    if (!open_child_call(context, channel, &call) || !channel_frame(&call, channel)) return PK_FAILURE;
    pk_child_abort(context, channel);
    suspend_parent(&call);
    push_child(&call, channel, name, args, arg_count);
    resume_parent(&call, PK_RUNNING);
    return pk_child_tick(context, channel);
}
