/* Registering the host's nodes, and the table of all that can run in a frame. */
#include "tree/compile.h"

static uint32_t callable_hash(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) hash = hash * 31 + ((uint8_t)*name | 0x20U);
    return hash;
}

const Callable *pki_callable_find(const DecideDefs *defs, const char *name) {
    uint32_t hash = callable_hash(name);
    for (const Callable *callable = defs->callables; callable < defs->callables + defs->callable_count; callable++)
        if (callable->name_hash == hash && pki_same_keyword(callable->declaration->name, name)) return callable;
    return NULL;
}

static const pk_node_def default_node_def = {.kind = PK_NODE_DYNAMIC_SEQUENCE, .stack_size = 512, .channel_count = 1};

void pk_node_def_init(pk_node_def *def, uint32_t size) {
    pki_def_init(def, size, &default_node_def, sizeof default_node_def);
}

static pk_status declare_node(pk_world *world, const pk_node_def *def, uint32_t flags) {
    Declaration declaration = {.kind = DECLARATION_NODE,
                               .flags = flags,
                               .name = def->name,
                               .description = def->description,
                               .user = def->user,
                               .variant = def->kind,
                               .action = {def->start, def->update, def->stop, def->stack_size, def->channel_count}};
    return pki_declare(world, &declaration, def->args, def->state);
}

pk_status pk_world_register_node(pk_world *world, const pk_node_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_node_def ours = default_node_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_node_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.kind, PK_NODE_DYNAMIC_SEQUENCE, PK_NODE_FOREIGN, "the node's kind"));
    PKI_TRY(pki_check_number(world, ours.stack_size, 0, PK_MAX_STACK_SIZE, "stack_size"));
    PKI_TRY(pki_check_number(world, ours.channel_count, 0, PK_MAX_CHANNELS, "channel_count"));
    if (ours.kind == PK_NODE_DYNAMIC_SEQUENCE && ours.start)
        return pki_fail(world, PK_ERROR_ARGUMENT,
                        "node '%.100s': a dynamic sequence's function is `update`, not `start`",
                        ours.name ? ours.name : "");
    return declare_node(world, &ours, ours.flags & DECLARED_PUBLIC_FLAGS);
}

bool pki_declare_nodes(pk_world *world, const pk_node_def *defs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        pk_node_def def = defs[i];
        def.stack_size = default_node_def.stack_size;
        def.channel_count = default_node_def.channel_count;
        if (declare_node(world, &def, def.flags | DECLARED_BUILT_IN) != PK_OK) return false;
    }
    return true;
}

void pki_node_describe(const Declaration *declaration, pk_node_def *out) {
    *out = (pk_node_def){.size = sizeof *out,
                         .flags = declaration->flags & DECLARED_PUBLIC_FLAGS,
                         .kind = declaration->variant,
                         .stack_size = declaration->action.stack_size,
                         .channel_count = declaration->action.channel_count,
                         .name = declaration->name,
                         .description = declaration->description,
                         .start = declaration->action.start,
                         .update = declaration->action.update,
                         .stop = declaration->action.stop,
                         .user = declaration->user,
                         .args = &declaration->args,
                         .state = &declaration->state};
}

static const pk_field yielded_wait_field = {"seconds", PK_TYPE_NUMBER, .count = 1, .flags = FIELD_UNCHECKED};
static const Declaration yielded_waits[] = {
    {DECLARATION_NODE, DECLARED_BUILT_IN | PK_THREAD_SAFE, "wait", "",
     .args = {"wait", &yielded_wait_field, 1, sizeof(pk_field), sizeof(double)}, .state = {""}, .variant = CALL_WAIT},
    {DECLARATION_NODE, DECLARED_BUILT_IN | PK_THREAD_SAFE, "wait_forever", "", .args = {""}, .state = {""},
     .variant = CALL_WAIT_FOREVER},
};

/* A default that does not compile with these assets is left null and not reported: it matters only if a yield leaves
 * that argument out. */
static void compile_yield_defaults(Compiler *quiet, Callable *callable) {
    const pk_table *args = &callable->declaration->args;
    const Expr **defaults = ARENA_NEW(quiet->arena, const Expr *, args->field_count);
    callable->default_args = defaults;
    for (uint32_t i = 0; defaults && i < args->field_count; i++) {
        pk_field field = args->fields[i];
        field.section = NULL;
        if (field.initial || field.flags & PK_FIELD_OPTIONAL)
            defaults[i] = pki_expr_compile_argument(quiet, 0, 0, &field, NULL);
        callable->serial |= defaults[i] && defaults[i]->serial;
    }
}

static Callable make_callable(Compiler *compiler, const Declaration *declaration) {
    Callable callable = {.declaration = declaration,
                         .name = pki_compile_name(compiler, declaration->name),
                         .name_hash = callable_hash(declaration->name),
                         .form = (CallForm)declaration->variant};
    bool performs = declaration->action.start || declaration->action.update;
    bool is_leaf = callable.form <= CALL_SEQUENCE || callable.form == CALL_FOREIGN;
    callable.commanded = is_leaf && !performs;
    callable.serial = (performs || declaration->action.stop) && !(declaration->flags & PK_THREAD_SAFE);
    callable.args_at = (uint32_t)sizeof(Frame) + (callable.form == CALL_SEQUENCE ? FRAME_LABEL_SIZE : 0);
    callable.state_at = callable.args_at + pki_round_to_8(declaration->args.size);
    callable.size = callable.state_at + pki_round_to_8(declaration->state.size);
    if (callable.form == CALL_SEQUENCE || callable.form == CALL_FOREIGN) {
        callable.stack_count = callable.form == CALL_SEQUENCE ? 1 : declaration->action.channel_count;
        callable.stack_size = pki_max_u32(pki_round_to_8(declaration->action.stack_size), sizeof(Frame));
    }
    if (declaration->state.size) callable.first_state = pki_compile_defaults(compiler, &declaration->state, 0);
    return callable;
}

void pki_callables_compile(Compiler *compiler) {
    const Registry *registry = compiler->world->registry;
    DecideDefs *defs = compiler->defs->decide;
    uint32_t count = PK_COUNT(yielded_waits);
    for (uint32_t i = 0; i < registry->all.count; i++) count += registry->all.at[i]->kind == DECLARATION_NODE;
    defs->callables = ARENA_NEW(compiler->arena, Callable, count);
    if (!defs->callables) return;
    /* In reverse, so that a search finds the host's node before a built-in of the same name. */
    for (uint32_t i = registry->all.count; i--;)
        if (registry->all.at[i]->kind == DECLARATION_NODE)
            defs->callables[defs->callable_count++] = make_callable(compiler, registry->all.at[i]);
    for (uint32_t i = 0; i < PK_COUNT(yielded_waits); i++)
        defs->callables[defs->callable_count++] = make_callable(compiler, &yielded_waits[i]);
    for (uint32_t i = 0; i < count; i++) defs->commands_wind_down |= pki_callable_winds_down(&defs->callables[i]);

    Compiler quiet = *compiler;
    quiet.assets = pk_assets_create(&compiler->world->allocator);
    for (uint32_t i = 0; quiet.assets && i < count; i++) compile_yield_defaults(&quiet, &defs->callables[i]);
    if (!quiet.assets || pk_assets_status(quiet.assets) == PK_ERROR_MEMORY) compiler->arena->failed = true;
    pk_assets_destroy(quiet.assets);
}
