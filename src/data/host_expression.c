/* Expressions that the host compiles and evaluates itself. Each keeps its text, to compile again after a reload. */
#include "data/typing.h"

struct pk_expression {
    pk_world *world;
    Arena arena;
    const Expr *expr; /* null once what it names is gone */
    uint32_t generation;
    pk_type type;
    char text[];
};

static pk_status compile_host_expression(pk_expression *expression, pk_assets *assets, pk_item at) {
    pk_world *world = expression->world;
    pki_arena_free(&expression->arena);
    Compiler compiler = {world, assets, world->defs, &expression->arena};
    expression->expr =
        pki_expr_compile_text(&compiler, expression->text, at, expression->type, &(Scope){.target = PK_TYPE_AGENT});
    if (expression->arena.failed) return pki_fail_memory(world);
    expression->generation = world->generation;
    return PK_OK;
}

pk_status pk_expression_create(pk_world *world, pk_assets *assets, pk_item item, pk_type type, pk_expression **out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    *out = NULL;
    PKI_TRY(pki_check_pointer(world, assets, "assets"));
    PKI_TRY(pki_check_number(world, type, 0, PK_TYPE_UINT64, "the type"));
    PKI_TRY(pki_refresh_definitions(world));
    char text[PK_MAX_EXPRESSION_SIZE + 1];
    if (pki_item_expression_text(assets, item, text, sizeof text)) {
        pk_expression *expression = pki_alloc(&world->allocator, 1, sizeof *expression + strlen(text) + 1);
        if (!expression) return pki_fail_memory(world);
        *expression = (pk_expression){.world = world, .arena = {.allocator = world->allocator}, .type = type};
        memcpy(expression->text, text, strlen(text) + 1);
        pk_status status = compile_host_expression(expression, assets, item);
        if (status == PK_OK && expression->expr)
            *out = expression;
        else
            pk_expression_destroy(expression);
        if (*out || status != PK_OK) return status;
    }
    return pki_fail(world, PK_ERROR_ASSETS, "the expression has a problem, which the assets list");
}

void pk_expression_destroy(pk_expression *expression) {
    if (!expression) return;
    pki_arena_free(&expression->arena);
    pki_free(&expression->world->allocator, expression);
}

static pk_status follow_reload(pk_expression *expression) {
    pk_world *world = expression->world;
    if (expression->generation == world->generation) return PK_OK;
    pk_assets *unread_problems = pk_assets_create(&world->allocator);
    pk_status status =
        unread_problems ? compile_host_expression(expression, unread_problems, 0) : pki_fail_memory(world);
    pk_assets_destroy(unread_problems);
    return status;
}

pk_status pk_expression_evaluate(pk_expression *expression, pk_agent_id agent, pk_agent_id target, pk_value *out) {
    if (!expression) return PK_ERROR_ARGUMENT;
    pk_world *world = expression->world;
    uint32_t index = PKI_NONE;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    if (agent.bits) PKI_TRY(pki_check_agent(world, agent, &index));
    PKI_TRY(follow_reload(expression));
    *out = (pk_value){.type = PK_TYPE_NONE};
    if (!expression->expr) return PK_OK;

    Context context;
    pki_context_init(&context, pki_main_job(world));
    if (index != PKI_NONE) pki_context_bind(&context, index);
    context.target = (pk_value){PK_TYPE_AGENT, .id = target.bits};
    /* Evaluating for the host must not change the simulation, so the agent's random stream is restored afterwards. */
    uint64_t stream = index == PKI_NONE ? 0 : world->agents.at[index].random;
    Moment before = pki_serial_begin(world);
    pk_value value;
    if (pki_expr_value(expression->expr, &context, &value)) {
        out->type = expression->expr->type;
        if (out->type == PK_TYPE_POSITION)
            out->position = pki_to_host(world, value.position);
        else if (out->type <= PK_TYPE_NUMBER)
            out->number = value.number;
        else
            out->id = value.id;
    }
    if (index != PKI_NONE) world->agents.at[index].random = stream;
    pki_serial_end(world, before);
    return PK_OK;
}
