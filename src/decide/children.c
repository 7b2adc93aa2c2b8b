/* What the callback of a dynamic sequence, a decorator, a composite or a foreign node may do with its children. */
#include "decide/frames.h"
#include "decide/interpreter.h"

/* One call of this API by a parent's callback. `Run.caller` is null while the children run, so that their callbacks
 * cannot act as that parent. */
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

/* Stores one argument and returns null, or returns why it cannot. The reason is empty for an absent value, which
 * fails the child without a warning. */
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

/* Why the child cannot run under this parent; null if it can. */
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
    if (fault) pki_frame_warn_once(run, parent, "its child '%.60s' %s", name ? name : "", fault);
    for (uint32_t i = 0; !fault && i < child->declaration->args.field_count; i++) {
        fault = pass_argument(run, child, i, args && i < arg_count ? &args[i] : NULL,
                              pki_frame_part(frame, child->args_at));
        if (fault && *fault)
            pki_frame_warn_once(run, parent, "the argument '%.60s' of its child '%.60s' %s",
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
        pki_frame_warn_once(call.run, frame, "it yielded at a label that is empty or longer than PK_MAX_LABEL");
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

static uint16_t *child_branch(const ParentCall *call, uint32_t child) {
    return &pki_node_branches(call->run, call->caller->node)[child];
}

bool pk_child_is_running(const pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return false;
    const Frame *frame = channel_frame(&call, child);
    return frame ? frame->callable != 0 : *child_branch(&call, child) != NO_NODE;
}

/* While an aborted child winds down it is not ticked here, and no other child starts. */
static bool child_must_wait(const ParentCall *call, uint32_t child) {
    const Node *node = call->caller->node;
    bool starting = *child_branch(call, child) == NO_NODE;
    for (uint32_t i = 0; i < node->child_count; i++)
        if ((starting || i == child) &&
            pki_branch_is_aborted_by(call->run, *child_branch(call, i), pki_node_index(call->run, node)))
            return true;
    return false;
}

pk_result pk_child_tick(pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return PK_FAILURE;
    const Node *node = call.caller->node;
    Frame *frame = channel_frame(&call, child);
    if (frame && !frame->callable) return PK_FAILURE;
    if (!frame && node->slow && child_must_wait(&call, child)) return PK_RUNNING;
    suspend_parent(&call);
    if (frame)
        return resume_parent(&call, pki_frame_tick(call.run, node, frame, (uint8_t *)channel_frame(&call, child + 1)));
    return resume_parent(&call, pki_branch_tick(call.run, node->children[child], child_branch(&call, child)));
}

void pk_child_abort(pk_context *context, uint32_t child) {
    ParentCall call;
    if (!open_child_call(context, child, &call)) return;
    Frame *frame = channel_frame(&call, child);
    suspend_parent(&call);
    if (frame)
        pki_frame_stop(call.run, call.caller->node, frame, PK_ABORT);
    else
        pki_branch_abort(call.run, child_branch(&call, child), pki_node_index(call.run, call.caller->node), NO_NODE);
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
