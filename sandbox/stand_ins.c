/* The sandbox answers the commands of a game's actions, as the `stand_ins` section says. */
#include "state.h"

static const pk_key stand_in_keys[] = {
    PK_KEY(StandIn, seconds, DOUBLE, "0", "How long it takes. With 0 it ends at the next tick.", .max = PK_MAX_SECONDS),
    PK_KEY(StandIn, result, WORD, "success", "How it ends.", .words = "success|failure"),
    PK_KEY(StandIn, wind_down, DOUBLE, "0", "How long it takes to end once cancelled, if the action has `winds_down`.",
           .max = PK_MAX_SECONDS),
};
const pk_schema pks_stand_in_schema = PK_SCHEMA("stand-in", stand_in_keys);

void pks_stand_ins_read(Script *script) {
    pk_assets *assets = script->assets;
    pk_item section = script->settings.stand_ins;
    script->stand_ins = pks_allocate(script->memory, script->action_names.count, sizeof *script->stand_ins);
    for (uint32_t i = 0; script->stand_ins && i < pk_item_count(assets, section); i++) {
        StandIn stand_in;
        uint32_t action =
            pks_names_read(&script->action_names, assets, pk_item_key_at(assets, section, i), "manifest action");
        if (pk_item_read(assets, pk_item_at(assets, section, i), &pks_stand_in_schema, &stand_in, NULL, 0) &&
            action != NONE)
            script->stand_ins[action] = stand_in;
    }
}

static StandIn stand_in_for(const pk_sandbox *sandbox, const pk_command *command) {
    uint32_t action = pks_names_find(&sandbox->script.action_names, command->action);
    return action == NONE ? (StandIn){0} : sandbox->script.stand_ins[action];
}

/* Every cancel is answered. The world ignores the answer unless the action winds down. */
static pk_status cancel_command(pk_sandbox *sandbox, const pk_command *command, OpenCommand *open, double now) {
    double wind_down = stand_in_for(sandbox, command).wind_down;
    if (wind_down > 0) {
        if (!command->reissued) open->ends_at = now + wind_down;
        return PK_OK;
    }
    open->ticket = 0;
    return pk_world_finish_command(sandbox->world, command->ticket, PK_SUCCESS);
}

static pk_status open_command(pk_sandbox *sandbox, const pk_command *command, double started_at) {
    StandIn stand_in = stand_in_for(sandbox, command);
    TRY(pks_resize_open_commands(sandbox, sandbox->open_command_count + 1));
    OpenCommand *open = &sandbox->open_commands[sandbox->open_command_count - 1];
    open->ticket = command->ticket;
    open->ends_at = started_at + stand_in.seconds;
    open->fails = stand_in.result;
    return PK_OK;
}

static pk_status collect_commands(pk_sandbox *sandbox) {
    sandbox->commands.count = 0;
    for (;;) {
        if (!RESERVE(&sandbox->memory, sandbox->commands, sandbox->commands.count + 16)) return PK_ERROR_MEMORY;
        uint32_t room = sandbox->commands.capacity - sandbox->commands.count;
        uint32_t taken = pk_world_poll_commands(sandbox->world, sandbox->commands.at + sandbox->commands.count, room,
                                                sizeof(pk_command));
        sandbox->commands.count += taken;
        if (taken < room) return PK_OK;
    }
}

static pk_status drop_closed(pk_sandbox *sandbox) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sandbox->open_command_count; i++)
        if (sandbox->open_commands[i].ticket) sandbox->open_commands[kept++] = sandbox->open_commands[i];
    return kept == sandbox->open_command_count ? PK_OK : pks_resize_open_commands(sandbox, kept);
}

pk_status pks_stand_ins_listen(pk_sandbox *sandbox, double started_at) {
    TRY(collect_commands(sandbox));
    if (!sandbox->commands.count) return PK_OK;
    Index *by_ticket = &sandbox->open_command_by_ticket;
    if (!pks_index_reset(&sandbox->memory, by_ticket, sandbox->open_command_count + sandbox->commands.count))
        return PK_ERROR_MEMORY;
    for (uint32_t i = 0; i < sandbox->open_command_count; i++)
        pks_index_add(by_ticket, sandbox->open_commands[i].ticket, i);
    for (uint32_t i = 0; i < sandbox->commands.count; i++) {
        const pk_command *command = &sandbox->commands.at[i];
        uint32_t known = pks_index_find(by_ticket, command->ticket);
        if (command->kind == PK_COMMAND_CANCEL && known != NONE)
            TRY(cancel_command(sandbox, command, &sandbox->open_commands[known], started_at));
        /* A load starts the open commands again, and their records came with it. */
        if (command->kind != PK_COMMAND_START || known != NONE) continue;
        TRY(open_command(sandbox, command, started_at));
        pks_index_add(by_ticket, command->ticket, sandbox->open_command_count - 1);
    }
    return drop_closed(sandbox);
}

pk_status pks_stand_ins_answer(pk_sandbox *sandbox) {
    double now = sandbox_now(sandbox);
    TRY(pks_stand_ins_listen(sandbox, now));
    for (uint32_t i = 0; i < sandbox->open_command_count; i++) {
        OpenCommand *open = &sandbox->open_commands[i];
        if (!open->ticket || open->ends_at > now + TIME_SLACK) continue;
        TRY(pk_world_finish_command(sandbox->world, open->ticket, open->fails ? PK_FAILURE : PK_SUCCESS));
        open->ticket = 0;
    }
    return drop_closed(sandbox);
}
