/* Frames in saves, and the built-in actions that a load has to drop. */
#include "decide/brain_archive.h"

#include "decide/frames.h"

/* Set in an orphan's first word if it is to be stopped even when the rest of its brain loads. */
#define ORPHAN_FOR_CERTAIN (UINT64_C(1) << 32)

typedef struct SavedFrame {
    uint64_t ticket;
    Time deadline;
    pk_name name;
    uint8_t form, flags, child_result, answer, channel;
    bool commanded;
} SavedFrame;

static const pk_field saved_frame_fields[] = {
    PK_FIELD(SavedFrame, ticket, UINT64), PK_FIELD(SavedFrame, deadline, INT64),
    PK_FIELD(SavedFrame, name, NAME),     PK_FIELD(SavedFrame, form, UINT8),
    PK_FIELD(SavedFrame, flags, UINT8),   PK_FIELD(SavedFrame, child_result, UINT8),
    PK_FIELD(SavedFrame, answer, UINT8),  PK_FIELD(SavedFrame, channel, UINT8),
    PK_FIELD(SavedFrame, commanded, BOOL)};
static const pk_table saved_frame_table = PK_TABLE(SavedFrame, saved_frame_fields);

static const pk_field label_byte_field = {"byte", PK_TYPE_UINT8, .count = 1};
static const pk_table label_byte_table = {"Label", &label_byte_field, 1, sizeof(pk_field), 1};

static void archive_frame_body(Archive *archive, Frame *frame, const Callable *callable) {
    const Declaration *declaration = callable->declaration;
    if (callable->form == CALL_SEQUENCE) {
        uint32_t length = (uint32_t)strlen(pki_frame_label(frame));
        pki_archive_list(archive, "label", &label_byte_table, pki_frame_label(frame), &length, PK_MAX_LABEL);
    }
    if (declaration->args.field_count)
        pki_archive_record(archive, "args", &declaration->args, pki_frame_part(frame, callable->args_at));
    if (declaration->state.field_count)
        pki_archive_record(archive, "state", &declaration->state, pki_frame_part(frame, callable->state_at));
}

static void save_frame(Run *run, Archive *archive, Frame *frame, uint32_t channel) {
    if (!frame->callable || !pki_archive_enter(archive, "frame")) return;
    const Callable *callable = pki_frame_callable(run, frame);
    SavedFrame saved = {.ticket = callable->commanded ? frame->ticket : 0,
                        .deadline = callable->form == CALL_WAIT ? frame->deadline : 0,
                        .name = callable->name,
                        .form = (uint8_t)callable->form,
                        .flags = frame->flags,
                        .child_result = frame->child_result,
                        .answer = frame->answer,
                        .channel = (uint8_t)channel,
                        .commanded = callable->commanded};
    pki_archive_record(archive, "frame", &saved_frame_table, &saved);
    archive_frame_body(archive, frame, callable);
    for (uint32_t i = 0; i < callable->stack_count; i++)
        save_frame(run, archive, pki_frame_child(frame, callable, i), i);
    pki_archive_leave(archive);
}

void pki_frame_save(Run *run, Archive *archive, Frame *frame) {
    save_frame(run, archive, frame, 0);
}

/* `orphans` holds, for each, a word with its agent's index and then its frame. */
static Frame *add_orphan(Run *run, Archive *archive, const Callable *callable) {
    pk_world *world = pki_run_world(run);
    Decide *decide = world->decide;
    uint32_t at = decide->orphans.count;
    if (!ARRAY_RESIZE(&world->allocator, decide->orphans, (size_t)at + 1 + callable->size / 8)) {
        pki_archive_fail_memory(archive);
        return NULL;
    }
    decide->orphans.at[at] = run->context.index;
    Frame *frame = (Frame *)&decide->orphans.at[at + 1];
    pki_frame_make(run, frame, (uint8_t *)frame + callable->size, callable);
    return frame;
}

void pki_orphans_stop(pk_world *world) {
    Decide *decide = world->decide;
    if (!decide->orphans.count) return;
    Moment before = pki_serial_begin(world);
    Run run;
    pki_run_init(&run, pki_main_job(world));
    for (uint32_t at = 0; at < decide->orphans.count;) {
        Frame *frame = (Frame *)&decide->orphans.at[at + 1];
        const Callable *callable = pki_frame_callable(&run, frame);
        pki_context_bind(&run.context, (uint32_t)decide->orphans.at[at]);
        callable->declaration->action.stop(pki_frame_context(&run, frame, callable), PK_ABORT);
        at += 1 + callable->size / 8;
    }
    decide->orphans.count = 0;
    pki_serial_end(world, before);
}

/* Where a saved frame may go: the node's own place, or a stack of its parent's. */
typedef struct FramePlace {
    const Node *node; /* or null */
    Frame *frame;     /* null drops it */
    uint8_t *limit;
    uint32_t depth;
} FramePlace;

static bool may_be_child_of(const Callable *child, const Callable *parent) {
    bool unsafe = child->serial && parent->declaration->flags & PK_THREAD_SAFE && !parent->commanded;
    return !unsafe && child->form != CALL_DECORATOR && child->form != CALL_COMPOSITE;
}

/* Null if it does not fit. A stand-in can take over from real code, but real code cannot from a command. */
static Frame *place_frame(Run *run, const SavedFrame *saved, const Callable *callable, FramePlace *place) {
    Frame *frame = place->frame;
    if (!frame || !callable || callable->form != saved->form || (saved->commanded && !callable->commanded)) return NULL;
    if (place->node) {
        bool may_wait = callable->form == CALL_FOREIGN;
        if (callable != place->node->callable || !(saved->flags & FRAME_STARTED || may_wait)) return NULL;
    } else {
        const Callable *parent = pki_frame_callable(run, frame);
        if (saved->channel >= parent->stack_count || !may_be_child_of(callable, parent)) return NULL;
        place->limit = pki_frame_child_limit(frame, parent, saved->channel, place->limit);
        frame = pki_frame_child(frame, parent, saved->channel);
    }
    if (!pki_frame_make(run, frame, place->limit, callable)) return NULL;
    frame->flags = saved->flags;
    frame->child_result = saved->child_result;
    frame->answer = saved->answer;
    if (callable->commanded) frame->ticket = saved->ticket;
    if (callable->form == CALL_WAIT) frame->deadline = saved->deadline;
    return frame;
}

static bool load_frame(Run *run, Archive *archive, FramePlace place);

static bool load_frame_children(Run *run, Archive *archive, FramePlace place) {
    bool fits = true;
    /* Each frame takes at least 48 bytes of its stack, so no true save nests deeper. */
    if (!pki_archive_check(archive, place.depth <= PK_MAX_STACK_SIZE / 48, "the depth of a dynamic sequence"))
        return false;
    while (pki_archive_enter(archive, "frame")) {
        fits &= load_frame(run, archive, place);
        pki_archive_leave(archive);
    }
    return fits;
}

static bool load_frame(Run *run, Archive *archive, FramePlace place) {
    Decide *decide = pki_run_world(run)->decide;
    SavedFrame saved = {0};
    pki_archive_record(archive, "frame", &saved_frame_table, &saved);
    if (!pki_archive_check(archive, saved.answer <= PK_FAILURE && (saved.commanded || !saved.answer),
                           "a command's answer"))
        return false;
    const Callable *callable = pki_callable_find(run->defs, pki_text(pki_run_world(run), saved.name));
    Frame *frame = place_frame(run, &saved, callable, &place), *orphan = NULL;
    /* It is listed as an orphan until the whole brain is known to fit, since a later node may not. */
    if (callable && callable->declaration->flags & DECLARED_BUILT_IN && callable->declaration->action.stop &&
        saved.flags & FRAME_STARTED)
        orphan = add_orphan(run, archive, callable);
    if (frame || orphan) archive_frame_body(archive, frame ? frame : orphan, callable);
    if (frame && orphan) memcpy(orphan, frame, callable->size);

    bool is_lost = frame && callable->form == CALL_FOREIGN && !callable->commanded && saved.flags & FRAME_STARTED &&
                   !(callable->declaration->flags & PK_SAVED_BY_HOST) && !pki_archive_reloading(archive);
    uint32_t orphans_before = decide->orphans.count;
    bool children_fit =
        load_frame_children(run, archive, (FramePlace){NULL, is_lost ? NULL : frame, place.limit, place.depth + 1});
    if (!is_lost) return frame && children_fit;
    for (uint32_t at = orphans_before; at < decide->orphans.count;) {
        decide->orphans.at[at] |= ORPHAN_FOR_CERTAIN;
        at += 1 + pki_frame_callable(run, (Frame *)&decide->orphans.at[at + 1])->size / 8;
    }
    frame->flags = 0;
    pki_frame_reset_state(frame, callable);
    pki_archive_report(archive, run->context.index, callable->declaration->name,
                       "a foreign node cannot be saved, so it starts again");
    return true;
}

bool pki_frame_load(Run *run, Archive *archive, const Node *node) {
    if (!pki_archive_enter(archive, "frame")) return node && !node->callable;
    FramePlace place = {node};
    if (node && node->callable) place = (FramePlace){node, pki_node_state(run, node), run->block + node->state_end};
    bool fits = load_frame(run, archive, place);
    pki_archive_leave(archive);
    return fits;
}

void pki_orphans_adopt(Run *run, uint32_t from) {
    Decide *decide = pki_run_world(run)->decide;
    uint32_t end = decide->orphans.count;
    decide->orphans.count = from;
    for (uint32_t at = from, words; at < end; at += words) {
        words = 1 + pki_frame_callable(run, (Frame *)&decide->orphans.at[at + 1])->size / 8;
        if (!(decide->orphans.at[at] & ORPHAN_FOR_CERTAIN)) continue;
        memmove(decide->orphans.at + decide->orphans.count, decide->orphans.at + at, (size_t)words * 8);
        decide->orphans.count += words;
    }
}
