/* Making a sandbox, changing its assets, and its step. */
#include "checker.h"
#include "state.h"

void pk_sandbox_def_init(pk_sandbox_def *def, uint32_t size) {
    if (def && size >= sizeof def->size) pks_record_out(def, size, 0, &(pk_sandbox_def){.size = size}, sizeof *def);
}

static pk_status explain(const pk_sandbox *sandbox, pk_status status, const pk_assets *assets, pk_error *error) {
    pk_problem problem;
    if (status == PK_OK) return status;
    if (status == PK_ERROR_ASSETS && pk_assets_get_problem(assets, 0, &problem, sizeof problem) == PK_OK)
        return pk_error_set(error, status, "%s", problem.text);
    bool from_world = sandbox && sandbox->world && status != PK_ERROR_MEMORY;
    return pk_error_set(error, status, "%s", from_world ? pk_world_get_error(sandbox->world) : pk_status_text(status));
}

static pk_agent_id find_for_checker(void *sandbox, const char *name) {
    return pk_sandbox_find_agent(sandbox, name);
}

static void free_script(Script *script) {
    if (!script->memory) return;
    pks_timeline_free(script);
    pks_script_free(script);
}

/* Every stage runs even after mistakes, so that all of them are listed together. */
static pk_status compile_script(pk_sandbox *sandbox, pk_assets *assets, Script *script, pk_checker **checker) {
    pk_world *world = sandbox->world;
    if (pk_world_import_manifest(world, script->assets) == PK_ERROR_MEMORY) return PK_ERROR_MEMORY;
    if (!sandbox->script.assets) TRY(pks_declare(sandbox));
    pks_settings_read(script);
    pks_script_read(script);
    pks_check_vocabulary(script->assets);
    pks_script_pass_problems(script, assets);
    if (sandbox->memory.failed) return PK_ERROR_MEMORY;

    pk_status compiled = pk_world_set_assets(world, script->assets);
    if (compiled != PK_OK && compiled != PK_ERROR_ASSETS) return compiled;
    pks_timeline_read(script, compiled == PK_OK);
    /* A file with nobody in it holds expectations for a recording, whose names are not known yet. */
    bool has_agents = script->agent_names.count > 0;
    CheckerSetup setup = {.allocator = sandbox->memory.allocator,
                          .agents = has_agents ? &script->agent_names : NULL,
                          .sides = has_agents ? &script->side_names : NULL,
                          .compiled = compiled == PK_OK,
                          .in_sandbox = has_agents,
                          .duration = script->settings.duration};
    pk_status checked = pks_checker_read(world, script->assets, &setup, checker);
    pks_script_pass_problems(script, assets);
    return checked == PK_ERROR_MEMORY || sandbox->memory.failed ? PK_ERROR_MEMORY : pk_assets_status(assets);
}

/* After the world's state or the script was replaced. */
static pk_status settle(pk_sandbox *sandbox) {
    TRY(pks_records_attach(sandbox));
    TRY(pks_spawn_roster(sandbox));
    return pks_checker_attach(sandbox->checker);
}

static pk_status install(pk_sandbox *sandbox, pk_assets *assets) {
    sandbox->memory.failed = false;
    Script script = {&sandbox->memory, sandbox->world, pk_assets_copy(assets, &sandbox->memory.allocator)};
    pk_checker *checker = NULL;
    pk_status status = script.assets ? compile_script(sandbox, assets, &script, &checker) : PK_ERROR_MEMORY;
    free_script(status == PK_OK ? &sandbox->script : &script);
    pk_checker_destroy(status == PK_OK ? sandbox->checker : checker);
    if (status != PK_OK) {
        pks_records_attach(sandbox);
        return status;
    }
    sandbox->script = script;
    sandbox->checker = checker;
    checker->find_agent = find_for_checker;
    checker->user = sandbox;
    checker->sandbox = sandbox;
    return settle(sandbox);
}

/* The world needs its seed before the script is read. An invalid seed is reported later, with the settings. */
static uint64_t seed_of(const pk_sandbox_def *def, const pk_assets *assets) {
    double seed;
    if (def->has_seed) return def->seed;
    const char *text = pk_item_get_text(assets, pk_item_get(assets, pk_assets_root(assets), "seed"));
    return pk_number_parse(text, &seed) && seed >= 0 && seed < 1e19 ? (uint64_t)seed : 1;
}

static pk_status start(pk_sandbox *sandbox, pk_assets *assets) {
    if (sandbox->def.declare) TRY(sandbox->def.declare(sandbox->def.user, sandbox->world));
    TRY(pks_records_register(sandbox));
    TRY(pks_checker_register(sandbox->world));
    TRY(install(sandbox, assets));
    pk_checker_observe(sandbox->checker, 0);
    return pks_warn_of_slips(sandbox, assets);
}

static void overlay(void *defaults, uint32_t size, const void *given, uint32_t given_size) {
    memcpy(defaults, given, given_size < size ? given_size : size);
    memcpy(defaults, &size, sizeof size);
}

pk_status pk_sandbox_create(const pk_sandbox_def *def, pk_assets *assets, pk_sandbox **out, pk_error *error) {
    if (out) *out = NULL;
    if (!assets || !out) return pk_error_set(error, PK_ERROR_ARGUMENT, "pk_sandbox_create needs assets and `out`");
    if (def && (!def->size || (def->world && !def->world->size)))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "a def given to pk_sandbox_create was not filled by its _init");
    pk_sandbox draft = {0};
    pk_world_def_init(&draft.world_def, sizeof draft.world_def);
    if (def) overlay(&draft.def, sizeof draft.def, def, def->size);
    if (draft.def.world) overlay(&draft.world_def, sizeof draft.world_def, draft.def.world, draft.def.world->size);
    pk_axes_init(&draft.world_def.axes, PK_AXES_GLTF);
    draft.world_def.seed = seed_of(&draft.def, assets);
    draft.memory.allocator = draft.world_def.allocator;

    pk_sandbox *sandbox = pks_allocate(&draft.memory, 1, sizeof *sandbox);
    if (!sandbox) return explain(NULL, PK_ERROR_MEMORY, assets, error);
    *sandbox = draft;
    sandbox->def.size = sizeof sandbox->def;
    sandbox->def.world = &sandbox->world_def;
    pk_status status = pk_world_create(&sandbox->world_def, &sandbox->world, error);
    if (status == PK_OK) status = explain(sandbox, start(sandbox, assets), assets, error);
    if (status == PK_OK)
        *out = sandbox;
    else
        pk_sandbox_destroy(sandbox);
    return status;
}

void pk_sandbox_destroy(pk_sandbox *sandbox) {
    if (!sandbox) return;
    pk_checker_destroy(sandbox->checker);
    free_script(&sandbox->script);
    /* Destroying the world aborts running nodes, whose callbacks must not touch the records being freed. */
    sandbox->body_count = 0;
    pk_world_destroy(sandbox->world);
    Memory memory = sandbox->memory;
    void *blocks[] = {sandbox->body_by_id.entries,
                      sandbox->body_by_name.entries,
                      sandbox->squad_by_name.entries,
                      sandbox->grid.agents.at,
                      sandbox->grid.first.at,
                      sandbox->grid.next.at,
                      sandbox->events.at,
                      sandbox->commands.at,
                      sandbox->open_command_by_ticket.entries,
                      sandbox};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) pks_free(&memory, blocks[i]);
}

static pk_status check_idle(const pk_sandbox *sandbox, pk_error *error) {
    if (!sandbox) return pk_error_set(error, PK_ERROR_ARGUMENT, "the sandbox is null");
    return sandbox->stepping ? pk_error_set(error, PK_ERROR_STATE, "the sandbox is in the middle of a step") : PK_OK;
}

pk_status pk_sandbox_reload(pk_sandbox *sandbox, pk_assets *assets, pk_error *error) {
    TRY(check_idle(sandbox, error));
    /* Some mistakes are found only after the world has accepted the assets, so try them on a scratch sandbox first. */
    pk_sandbox *trial;
    TRY(pk_sandbox_create(&sandbox->def, assets, &trial, error));
    pk_sandbox_destroy(trial);
    return explain(sandbox, install(sandbox, assets), assets, error);
}

pk_status pk_sandbox_load(pk_sandbox *sandbox, const void *save, size_t size, pk_error *error) {
    TRY(check_idle(sandbox, error));
    /* The world undoes a load that it refuses. Spawning can still fail after that, so keep a snapshot to go back to. */
    size_t undo_size = 0;
    pk_status status = pk_world_snapshot(sandbox->world, NULL, 0, &undo_size);
    if (status != PK_ERROR_CAPACITY) return explain(sandbox, status, NULL, error);
    void *undo = pks_allocate(&sandbox->memory, undo_size, 1);
    if (!undo) return explain(sandbox, PK_ERROR_MEMORY, NULL, error);
    pk_world_snapshot(sandbox->world, undo, undo_size, &undo_size);
    status = explain(sandbox, pk_world_load(sandbox->world, save, size), NULL, error);
    if (status == PK_OK) {
        status = explain(sandbox, settle(sandbox), NULL, error);
        if (status != PK_OK) pk_sandbox_restore(sandbox, undo, undo_size, NULL);
    }
    pks_free(&sandbox->memory, undo);
    if (status != PK_OK) pks_records_attach(sandbox);
    return status;
}

pk_status pk_sandbox_restore(pk_sandbox *sandbox, const void *snapshot, size_t size, pk_error *error) {
    TRY(check_idle(sandbox, error));
    TRY(explain(sandbox, pk_world_restore(sandbox->world, snapshot, size), NULL, error));
    sandbox->checker->time = sandbox_now(sandbox);
    return explain(sandbox, pks_records_attach(sandbox), NULL, error);
}

static pk_status collect_events(pk_sandbox *sandbox) {
    for (;;) {
        if (!RESERVE(&sandbox->memory, sandbox->events, sandbox->events.count + 64)) return PK_ERROR_MEMORY;
        uint32_t room = sandbox->events.capacity - sandbox->events.count;
        uint32_t taken =
            pk_world_poll_events(sandbox->world, sandbox->events.at + sandbox->events.count, room, sizeof(pk_event));
        sandbox->events.count += taken;
        if (taken < room) return PK_OK;
    }
}

static void feed_checker(const pk_sandbox *sandbox) {
    for (uint32_t i = 0; sandbox->checker->count && i < sandbox->events.count; i++) {
        const pk_event *event = &sandbox->events.at[i];
        pk_checker_feed(sandbox->checker, event, pk_sandbox_get_name(sandbox, event->agent),
                        pk_sandbox_get_name(sandbox, event->target));
    }
    pk_checker_observe(sandbox->checker, sandbox_now(sandbox));
}

/* Combat comes before the world's step so that every event of a step has that step's time. */
static pk_status advance(pk_sandbox *sandbox) {
    double start = sandbox_now(sandbox);
    TRY(pks_combat_step(sandbox));
    TRY(pks_stand_ins_answer(sandbox));
    TRY(collect_events(sandbox));
    TRY(pk_world_step(sandbox->world, pk_sandbox_get_dt(sandbox)));
    TRY(pks_stand_ins_listen(sandbox, start));
    TRY(collect_events(sandbox));
    feed_checker(sandbox);
    return PK_OK;
}

pk_status pk_sandbox_step(pk_sandbox *sandbox, pk_error *error) {
    TRY(check_idle(sandbox, error));
    sandbox->stepping = true;
    sandbox->events.count = 0;
    sandbox->grid.fresh = false;
    pk_status status = pks_timeline_run(sandbox, error);
    if (status == PK_OK) status = explain(sandbox, advance(sandbox), NULL, error);
    sandbox->stepping = false;
    return status;
}
