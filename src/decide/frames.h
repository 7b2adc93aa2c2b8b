/* Running what is registered, in frames: actions, dynamic sequences, foreign nodes, decorators and composites. */
#ifndef PKI_DECIDE_FRAMES_H
#define PKI_DECIDE_FRAMES_H

#include "decide/run.h"

/* Points the run's context at the frame's arguments and state. */
PKI_INLINE pk_context *pki_frame_context(Run *run, Frame *frame, const Callable *callable) {
    pk_context *context = &run->context.public;
    context->user = callable->declaration->user;
    context->args = pki_frame_part(frame, callable->args_at);
    context->state = pki_frame_part(frame, callable->state_at);
    return context;
}

/* Makes a frame that has not started, with no arguments. False if it does not fit before `limit`. */
bool pki_frame_make(const Run *run, Frame *frame, const uint8_t *limit, const Callable *callable);
/* The end of one of the frame's stacks; `limit` is the end of the stack that it stands on. */
uint8_t *pki_frame_child_limit(Frame *frame, const Callable *callable, uint32_t stack, uint8_t *limit);
/* What PK_EVENT_ACTION calls it. */
const char *pki_frame_name(const Run *run, Frame *frame);
/* Starts or updates it, and stops it if it ends. `limit` is the end of the stack that it stands on. */
pk_result pki_frame_tick(Run *run, const Node *node, Frame *frame, uint8_t *limit);
/* Stops its children and then itself, at once, and leaves it empty. */
void pki_frame_stop(Run *run, const Node *node, Frame *frame, pk_result reason);
/* A PK_EVENT_WARNING, unless the frame has had one. */
void pki_frame_warn_once(Run *run, Frame *frame, const char *format, ...) PK_PRINTF(3, 4);

/* The rest are for the frame of a NODE_CALL or a NODE_CUSTOM. */

/* Makes it and evaluates its arguments. False if a needed one is absent: the node then fails, and needs no stop. */
bool pki_call_prepare(Run *run, const Node *node);
/* Evaluates its live arguments again. False if a needed one has become absent. */
bool pki_call_refresh(Run *run, const Node *node);

/* The same for a node that has `varying`, once its frame is `refreshed`. */
PKI_INLINE bool pki_call_refresh_varying(Run *run, const Node *node) {
    for (const LiveArgument *argument = node->varying; argument->expr; argument++) {
        pk_value value = {.type = argument->expr->type};
        if (!argument->evaluate(argument->expr, &run->context, &value)) {
            if (!(argument->field->flags & PK_FIELD_OPTIONAL)) return false;
            value.type = PK_TYPE_NONE;
        }
        pki_value_store(pki_run_world(run), argument->field, run->block + node->args, &value);
    }
    return true;
}

/* Starts or updates it. The caller stops it if it ends. */
pk_result pki_call_update(Run *run, const Node *node);
/* The world time before which an update would do nothing; zero if it may do something now. */
Time pki_call_sleep_until(const Run *run, const Node *node);

#endif
