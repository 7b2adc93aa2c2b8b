#include "decide/commands.h"

/* A ticket is made of the agent's index, part of its generation and its own counter, so jobs share no counter. */
enum {
    TICKET_COUNT_BITS = 28,
    TICKET_INDEX_SHIFT = 44
};

static uint64_t next_ticket(Run *run) {
    BrainControl *control = pki_run_control(run);
    control->tickets = control->tickets % ((1U << TICKET_COUNT_BITS) - 1) + 1;
    uint64_t generation = run->context.public.agent.bits & 0xFFFF;
    return (uint64_t)run->context.index << TICKET_INDEX_SHIFT | generation << TICKET_COUNT_BITS | control->tickets;
}

typedef struct IssuedCommand {
    pk_command command;
    uint32_t arg_words;
    uint64_t args[PK_MAX_RECORD_SIZE / 8]; /* only `arg_words` of them are copied */
} IssuedCommand;

static void queue_command(pk_world *world, const void *payload) {
    const IssuedCommand *issued = payload;
    Decide *decide = world->decide;
    uint32_t first = decide->command_args.count;
    QueuedCommand queued = {issued->command, issued->arg_words ? first : PKI_NONE};
    if (!ARRAY_RESIZE(&world->allocator, decide->command_args, (size_t)first + issued->arg_words) ||
        !ARRAY_PUSH(&world->allocator, decide->commands, queued)) {
        world->lost_memory = true;
        return;
    }
    if (issued->arg_words) memcpy(decide->command_args.at + first, issued->args, issued->arg_words * 8);
}

static void issue_command(Run *run, Frame *frame, pk_command_kind kind, bool reissued) {
    const Callable *callable = pki_frame_callable(run, frame);
    if (!frame->ticket) frame->ticket = next_ticket(run);
    IssuedCommand issued;
    issued.command = (pk_command){.kind = kind,
                                  .reissued = reissued,
                                  .ticket = frame->ticket,
                                  .agent = run->context.public.agent,
                                  .agent_user = run->context.public.agent_user,
                                  .action = callable->declaration->name};
    size_t arg_size = kind == PK_COMMAND_CANCEL ? 0 : callable->state_at - callable->args_at;
    issued.arg_words = (uint32_t)(arg_size / 8);
    memcpy(issued.args, pki_frame_part(frame, callable->args_at), arg_size);
    if (reissued)
        queue_command(pki_run_world(run), &issued);
    else
        pki_defer(run->context.job, queue_command, &issued, offsetof(IssuedCommand, args) + arg_size);
}

void pki_commands_set_sender(pk_world *world, const CommandSender *sender) {
    world->decide->sender = sender;
}

/* A tree's counter is never zero, which tells the two kinds of ticket apart. The step takes the generation's place. */
uint64_t pki_command_new_ticket(const pk_world *world, uint32_t index) {
    return (uint64_t)index << TICKET_INDEX_SHIFT | (world->clock.step % 0xFFFF + 1) << TICKET_COUNT_BITS;
}

void pki_command_send(pk_world *world, const pk_command *command, size_t arg_size) {
    IssuedCommand issued;
    issued.command = *command;
    issued.command.args = NULL;
    issued.arg_words = (uint32_t)((arg_size + 7) / 8);
    memcpy(issued.args, command->args, (size_t)issued.arg_words * 8);
    queue_command(world, &issued);
}

void pki_command_issue(Run *run, Frame *frame, pk_command_kind kind) {
    issue_command(run, frame, kind, false);
}

void pki_command_cancel(Run *run, Frame *frame) {
    if (!(frame->flags & FRAME_CANCELLED)) pki_command_issue(run, frame, PK_COMMAND_CANCEL);
    frame->flags |= FRAME_CANCELLED;
}

static void wind_down_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, void *ended) {
    (void)node, (void)depth;
    if (!pki_command_is_open(run, frame) || !pki_callable_winds_down(pki_frame_callable(run, frame))) return;
    pki_command_cancel(run, frame);
    *(bool *)ended = false;
}

bool pki_commands_wind_down(Run *run, const Node *node) {
    bool ended = true;
    pki_walk_node_frames(run, node, wind_down_frame, &ended);
    return ended;
}

void pki_commands_tidy(Decide *decide) {
    if (!decide->commands_taken) return;
    uint32_t count = decide->commands.count - decide->commands_taken, dropped = decide->command_args.count;
    QueuedCommand *commands = decide->commands.at;
    memmove(commands, commands + decide->commands_taken, count * sizeof *commands);
    for (uint32_t i = 0; i < count; i++) {
        if (commands[i].args == PKI_NONE) continue;
        dropped = pki_min_u32(dropped, commands[i].args);
        commands[i].args -= dropped;
    }
    decide->commands.count = count;
    decide->commands_taken = 0;
    decide->command_args.count -= dropped;
    if (decide->command_args.count)
        memmove(decide->command_args.at, decide->command_args.at + dropped, (size_t)decide->command_args.count * 8);
}

static void reissue_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data) {
    (void)node, (void)depth, (void)data;
    if (!pki_command_is_open(run, frame)) return;
    issue_command(run, frame, PK_COMMAND_START, true);
    if (frame->flags & FRAME_CANCELLED) issue_command(run, frame, PK_COMMAND_CANCEL, true);
}

void pki_commands_reissue(pk_world *world) {
    Decide *decide = world->decide;
    decide->commands.count = decide->command_args.count = decide->commands_taken = 0;
    const DecideDefs *defs = world->defs->decide;
    bool any = false;
    for (uint32_t i = 0; i < defs->callable_count; i++) any |= defs->callables[i].commanded;
    for (uint32_t index = 0; any && index < decide->cursors.count; index++) {
        if (!pki_brain_busy(world, index)) continue;
        Run run;
        pki_run_open(&run, world, index);
        pki_walk_frames(&run, reissue_frame, NULL);
    }
    if (decide->sender) decide->sender->reissue(world);
}

uint32_t pk_world_poll_commands(pk_world *world, pk_command *out, uint32_t capacity, uint32_t stride) {
    if (pki_check_serial(world) != PK_OK || !out) return 0;
    Decide *decide = world->decide;
    uint32_t count = pki_min_u32(capacity, decide->commands.count - decide->commands_taken);
    for (uint32_t i = 0; i < count; i++) {
        QueuedCommand queued = decide->commands.at[decide->commands_taken++];
        if (queued.args != PKI_NONE) queued.command.args = decide->command_args.at + queued.args;
        pki_record_out(out, stride, i, &queued.command, sizeof queued.command);
    }
    return count;
}

typedef struct CommandAnswer {
    uint64_t ticket;
    pk_result result;
} CommandAnswer;

static void answer_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data) {
    (void)node, (void)depth;
    const CommandAnswer *answer = data;
    if (!pki_command_is_open(run, frame) || frame->ticket != answer->ticket) return;
    frame->answer = (uint8_t)answer->result;
    pki_brain_wake(pki_run_cursor(run));
}

static void answer_command(pk_world *world, const void *payload) {
    CommandAnswer answer = *(const CommandAnswer *)payload;
    uint32_t index = (uint32_t)(answer.ticket >> TICKET_INDEX_SHIFT);
    if (index >= world->decide->cursors.count) return;
    const CommandSender *sender = world->decide->sender;
    if (sender && answer.ticket && answer.ticket % (1U << TICKET_COUNT_BITS) == 0)
        sender->answer(world, index, answer.ticket, answer.result);
    if (!pki_brain_busy(world, index)) return;
    Run run;
    pki_run_open(&run, world, index);
    pki_walk_frames(&run, answer_frame, &answer);
}

pk_status pk_world_finish_command(pk_world *world, uint64_t ticket, pk_result result) {
    PKI_TRY(pki_check_serial(world));
    if (result != PK_SUCCESS && result != PK_FAILURE)
        return pki_fail(world, PK_ERROR_ARGUMENT, "a command ends with PK_SUCCESS or PK_FAILURE");
    CommandAnswer answer = {ticket, result};
    return pki_defer(pki_main_job(world), answer_command, &answer, sizeof answer) ? PK_OK : pki_fail_memory(world);
}
