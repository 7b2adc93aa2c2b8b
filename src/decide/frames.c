#include "decide/frames.h"

#include "decide/commands.h"

#include <stdarg.h>
#include <stdio.h>

bool pki_frame_make(const Run *run, Frame *frame, const uint8_t *limit, const Callable *callable) {
    /* A nested sequence uses the rest of its parent's stack, so it needs room only for an empty child frame. */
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

/* The text of the frame's first argument if that is a name; otherwise empty. */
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
    pki_emit(run->context.job, &(pk_event){.kind = PK_EVENT_ACTION,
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

/* This is deferred because it interns the text, which a job must not do. */
static void emit_frame_warning(pk_world *world, const void *payload) {
    const FrameWarning *warning = payload;
    const char *text = pki_text(world, pki_names_intern(&world->names, warning->text));
    pki_emit(pki_main_job(world),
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
    pki_defer(run->context.job, emit_frame_warning, &warning, sizeof warning);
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
    pki_emit(run->context.job, &(pk_event){.kind = PK_EVENT_RESET,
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

static pk_result update_frame(Run *run, const Node *node, Frame *frame, uint8_t *limit) {
    bool starting = !(frame->flags & FRAME_STARTED);
    frame->flags |= FRAME_STARTED;
    if (PKI_UNLIKELY(run->traced) && starting) trace_frame(run, node, frame, PK_RUNNING);
    const Callable *callable = pki_frame_callable(run, frame);
    if (callable->commanded) {
        if (starting) pki_command_issue(run, frame, PK_COMMAND_START);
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
        return callback ? call_as_parent(run, &(Caller){.node = node, .frame = frame, .limit = limit}, callback)
                        : PK_RUNNING;
    }
}

pk_result pki_frame_tick(Run *run, const Node *node, Frame *frame, uint8_t *limit) {
    pk_result result = update_frame(run, node, frame, limit);
    if (result != PK_RUNNING) pki_frame_stop(run, node, frame, result);
    return result;
}

void pki_frame_stop(Run *run, const Node *node, Frame *frame, pk_result reason) {
    if (frame->callable && frame->flags & FRAME_STARTED) {
        const Callable *callable = pki_frame_callable(run, frame);
        for (uint32_t i = 0; i < callable->stack_count; i++)
            pki_frame_stop(run, node, pki_frame_child(frame, callable, i), PK_ABORT);
        if (pki_command_is_open(run, frame)) pki_command_cancel(run, frame);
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

bool pki_call_prepare(Run *run, const Node *node) {
    Frame *frame = pki_node_state(run, node);
    pki_frame_make(run, frame, run->block + node->state_end, node->callable);
    if (!node->arguments || evaluate_arguments(run, node, 0, NULL)) return true;
    if (run->traced) {
        trace_frame(run, node, frame, PK_RUNNING);
        trace_frame(run, node, frame, PK_FAILURE);
    }
    return false;
}

bool pki_call_refresh(Run *run, const Node *node) {
    Frame *frame = pki_node_state(run, node);
    bool changed = false;
    if (frame->answer != PK_RUNNING) return true;
    if (!evaluate_arguments(run, node, PK_FIELD_LIVE, node->callable->commanded ? &changed : NULL)) return false;
    if (changed) pki_command_issue(run, frame, PK_COMMAND_UPDATE);
    frame->refreshed = true;
    return true;
}

pk_result pki_call_update(Run *run, const Node *node) {
    run->budget = PK_MAX_INSTANT_CHILDREN;
    return update_frame(run, node, pki_node_state(run, node), run->block + node->state_end);
}

Time pki_call_sleep_until(const Run *run, const Node *node) {
    for (Frame *frame = pki_node_state(run, node); frame->callable && frame->flags & FRAME_STARTED;) {
        const Callable *callable = pki_frame_callable(run, frame);
        if (callable->commanded) return frame->answer == PK_RUNNING ? TIME_NEVER : 0;
        if (callable->form == CALL_WAIT) return frame->deadline + pki_run_control(run)->lag;
        if (callable->form != CALL_SEQUENCE) return callable->declaration->action.update ? 0 : TIME_NEVER;
        frame = pki_frame_child(frame, callable, 0);
    }
    return 0;
}
