#include "data/data_private.h"

#include "base/hash.h"

bool pki_registry_create(pk_world *world) {
    world->registry = pki_alloc(&world->allocator, 1, sizeof *world->registry);
    if (world->registry) world->registry->arena.allocator = world->allocator;
    return world->registry != NULL;
}

void pki_registry_destroy(pk_world *world) {
    if (!world->registry) return;
    ARRAY_FREE(&world->allocator, world->registry->all);
    pki_arena_free(&world->registry->arena);
    pki_free(&world->allocator, world->registry);
}

bool pki_declaration_is_stored(const Declaration *declaration) {
    if (declaration->kind != DECLARATION_INPUT) return declaration->kind == DECLARATION_PROPERTY;
    return !declaration->input.predicate && !declaration->input.number && !declaration->input.read &&
           !declaration->input.evaluate;
}

static bool declarations_clash(const Declaration *a, const Declaration *b) {
    if (!pki_same_keyword(a->name, b->name) || (a->flags ^ b->flags) & DECLARED_BUILT_IN) return false;
    if (pki_declaration_is_stored(a) && pki_declaration_is_stored(b)) return true;
    if (a->kind != b->kind) return false;
    return a->kind != DECLARATION_INPUT ||
           (a->input.parameter_count == b->input.parameter_count && a->input.parameters[0] == b->input.parameters[0]);
}

pk_status pki_declare(pk_world *world, const Declaration *declaration, const pk_table *args, const pk_table *state) {
    PKI_TRY(pki_check_idle(world, "a register function"));
    Registry *registry = world->registry;
    if (!pki_is_identifier(declaration->name) || strlen(declaration->name) > PK_MAX_NAME_SIZE)
        return pki_fail(world, PK_ERROR_ARGUMENT,
                        "'%.100s' cannot be registered: a name is up to %d bytes of letters, digits and underscores",
                        declaration->name ? declaration->name : "", PK_MAX_NAME_SIZE);
    if (declaration->flags & PK_WINDS_DOWN && (declaration->kind != DECLARATION_NODE || declaration->variant ||
                                               declaration->action.start || declaration->action.update))
        return pki_fail(world, PK_ERROR_ARGUMENT,
                        "'%s': PK_WINDS_DOWN is for a command, an action with no `start` or `update`; put any other "
                        "node in a `finally`",
                        declaration->name);
    if (registry->all.count >= PK_MAX_DECLARATIONS)
        return pki_fail(world, PK_ERROR_LIMIT, "%d things are registered, which is the limit", PK_MAX_DECLARATIONS);
    for (uint32_t i = 0; i < registry->all.count; i++)
        if (declarations_clash(registry->all.at[i], declaration))
            return pki_fail(world, PK_ERROR_ARGUMENT, "'%s' is registered already", declaration->name);

    Arena *arena = &registry->arena;
    arena->failed = false;
    Declaration *kept = pki_arena_copy(arena, declaration, 1, sizeof *kept);
    if (!kept) return pki_fail_memory(world);
    pk_name name;
    PKI_TRY(pki_intern(world, declaration->name, &name));
    PKI_TRY(pki_table_copy(arena, args, &kept->args, &world->error));
    PKI_TRY(pki_table_copy(arena, state, &kept->state, &world->error));
    kept->name = pki_text(world, name);
    kept->description = pki_arena_text(arena, declaration->description ? declaration->description : "");
    if (kept->kind == DECLARATION_PROPERTY) kept->property.initial = pki_arena_text(arena, kept->property.initial);
    if (arena->failed || !ARRAY_PUSH(&world->allocator, registry->all, kept)) return pki_fail_memory(world);
    if (kept->kind == DECLARATION_INPUT && kept->flags & DECLARED_BUILT_IN && !strcmp(kept->name, "agent"))
        registry->link_agent = kept;
    world->stale_definitions |= kept->kind == DECLARATION_BOARD || pki_declaration_is_stored(kept);
    return PK_OK;
}

/* The search runs backwards, since the host's declarations follow the built-in ones and must win. */
const Declaration *pki_declaration_find(const pk_world *world, DeclarationKind kind, const char *name) {
    for (uint32_t i = world->registry->all.count; name && i--;) {
        const Declaration *declaration = world->registry->all.at[i];
        if (declaration->kind == kind && pki_same_keyword(declaration->name, name)) return declaration;
    }
    return NULL;
}

const Declaration *pki_input_find(const pk_world *world, const char *name, uint32_t count, pk_type first) {
    const Declaration *best = NULL;
    int best_fit = -1;
    for (uint32_t i = world->registry->all.count; i--;) {
        const Declaration *input = world->registry->all.at[i];
        if (input->kind != DECLARATION_INPUT || !pki_same_keyword(input->name, name)) continue;
        int fit = input->input.parameter_count != count ? 0 : input->input.parameters[0] != first ? 1 : 2;
        if (fit <= best_fit) continue;
        best = input;
        best_fit = fit;
    }
    return best;
}

void pki_nearest_offer_declared(Nearest *nearest, const pk_world *world, DeclarationKind kind) {
    for (uint32_t i = 0; i < world->registry->all.count; i++)
        if (world->registry->all.at[i]->kind == kind) pki_nearest_offer(nearest, world->registry->all.at[i]->name);
}

bool pki_declare_inputs(pk_world *world, const BuiltInInput *inputs, uint32_t count, uint32_t flags) {
    for (uint32_t i = 0; i < count; i++) {
        const BuiltInInput *input = &inputs[i];
        Declaration declaration = {DECLARATION_INPUT, DECLARED_BUILT_IN | PK_THREAD_SAFE | flags | input->flags,
                                   input->name, input->description,
                                   .input = {.read = input->read,
                                             .evaluate = input->evaluate,
                                             .evaluate_own = input->evaluate_own,
                                             .precondition = input->precondition,
                                             .column = input->column,
                                             .type = input->type,
                                             .parameters = {input->of},
                                             .parameter_count = input->of != PK_TYPE_NONE,
                                             .section = input->section}};
        if (pki_declare(world, &declaration, NULL, NULL) != PK_OK) return false;
    }
    return true;
}

static pk_status declare_action(pk_world *world, const pk_action_def *def, uint32_t flags) {
    Declaration declaration = {DECLARATION_NODE, flags,     def->name,
                               def->description, def->user, .action = {def->start, def->update, def->stop}};
    return pki_declare(world, &declaration, def->args, def->state);
}

bool pki_declare_actions(pk_world *world, const pk_action_def *actions, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (declare_action(world, &actions[i], actions[i].flags | DECLARED_BUILT_IN) != PK_OK) return false;
    return true;
}

static const pk_action_def default_action_def = {0};

void pk_action_def_init(pk_action_def *def, uint32_t size) {
    pki_def_init(def, size, &default_action_def, sizeof default_action_def);
}

pk_status pk_world_register_action(pk_world *world, const pk_action_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_action_def ours = default_action_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_action_def", &world->error));
    return declare_action(world, &ours, ours.flags & DECLARED_PUBLIC_FLAGS);
}

static pk_status check_declared_type(const pk_world *world, const char *name, pk_type type) {
    if (pki_type_size(type)) return PK_OK;
    return pki_fail(world, PK_ERROR_ARGUMENT, "'%.100s': %u is not a pk_type", name ? name : "", type);
}

static const pk_property_def default_property_def = {.type = PK_TYPE_NUMBER};

void pk_property_def_init(pk_property_def *def, uint32_t size) {
    pki_def_init(def, size, &default_property_def, sizeof default_property_def);
}

pk_status pk_world_register_property(pk_world *world, const pk_property_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_property_def ours = default_property_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_property_def", &world->error));
    PKI_TRY(check_declared_type(world, ours.name, ours.type));
    Declaration declaration = {DECLARATION_PROPERTY, 0, ours.name, ours.description,
                               .property = {ours.type, ours.initial}};
    return pki_declare(world, &declaration, NULL, NULL);
}

static const pk_input_def default_input_def = {.type = PK_TYPE_NUMBER};

void pk_input_def_init(pk_input_def *def, uint32_t size) {
    pki_def_init(def, size, &default_input_def, sizeof default_input_def);
}

pk_status pk_world_register_input(pk_world *world, const pk_input_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_input_def ours = default_input_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_input_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.parameter_count, 0, PK_MAX_PARAMETERS, "parameter_count"));
    if (ours.parameter_count) PKI_TRY(pki_check_pointer(world, ours.parameters, "parameters"));
    int simple = (ours.predicate != NULL) + (ours.number != NULL);
    if (simple + (ours.read != NULL) > 1 || (simple && ours.parameter_count))
        return pki_fail(world, PK_ERROR_ARGUMENT, "input '%.100s': give one callback, and `read` if it has parameters",
                        ours.name ? ours.name : "");
    pk_type type = ours.predicate ? PK_TYPE_BOOL : ours.number ? PK_TYPE_NUMBER : ours.type;
    PKI_TRY(check_declared_type(world, ours.name, type));
    Declaration declaration = {
        DECLARATION_INPUT,
        ours.flags & DECLARED_PUBLIC_FLAGS,
        ours.name,
        ours.description,
        ours.user,
        .input = {ours.predicate, ours.number, ours.read, NULL, pki_value_type(type), {0}, ours.parameter_count}};
    for (uint32_t i = 0; i < ours.parameter_count; i++) {
        PKI_TRY(check_declared_type(world, ours.name, ours.parameters[i]));
        declaration.input.parameters[i] = pki_value_type(ours.parameters[i]);
    }
    return pki_declare(world, &declaration, NULL, NULL);
}

static const pk_board_def default_board_def = {.scope = PK_SCOPE_AGENT};

void pk_board_def_init(pk_board_def *def, uint32_t size) {
    pki_def_init(def, size, &default_board_def, sizeof default_board_def);
}

pk_status pk_world_register_board(pk_world *world, const pk_board_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_board_def ours = default_board_def;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_board_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.scope, 0, PK_SCOPE_WORLD, "the board's scope"));
    PKI_TRY(pki_check_pointer(world, ours.table, "the board's table"));
    return pki_declare(world, &(Declaration){DECLARATION_BOARD, 0, ours.name, .variant = ours.scope}, NULL, ours.table);
}

void pki_context_init(Context *context, JobContext *job) {
    pk_world *world = job->world;
    *context = (Context){.public = {.world = world,
                                    .time = pki_seconds(world->clock.now),
                                    .dt = pki_seconds(world->dt),
                                    .step = world->clock.step},
                         .job = job,
                         .index = PKI_NONE};
}

double pk_context_random(pk_context *context) {
    uint32_t index = context ? pki_context(context)->index : PKI_NONE;
    return index == PKI_NONE ? 0 : pki_random_unit(&context->world->agents.at[index].random);
}

pk_agent_id pk_context_get_target(const pk_context *context) {
    if (!context) return (pk_agent_id){0};
    pk_value target = pki_context(context)->target;
    const Declaration *owner = target.type == PK_TYPE_LINK ? context->world->registry->link_agent : NULL;
    if (owner) {
        pk_value link = target;
        target = (pk_value){.type = PK_TYPE_AGENT};
        owner->input.read(&pki_context(context)->public, &link, &target);
    }
    return (pk_agent_id){target.type == PK_TYPE_AGENT ? target.id : 0};
}
