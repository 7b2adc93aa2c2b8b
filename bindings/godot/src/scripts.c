/* Script methods as actions and inputs. An action is a foreign node, whose one channel runs what the script awaits. */
#include "convert.h"

/* One argument of an action, as Picket stores it. */
typedef union Argument {
    bool holds;
    double number;
    pk_vec3 position;
    uint64_t agent;
    pk_name name;
} Argument;

typedef struct Binding {
    Core *core;
    pk_name name;
    uint32_t parameter_count;
    pk_type parameters[PK_MAX_PARAMETERS];
} Binding;

typedef struct TaskState {
    int64_t task; /* the script's number for this run of the action */
} TaskState;

static pk_value argument_value(pk_type type, const Argument *argument) {
    switch (type) {
    case PK_TYPE_BOOL: return pk_value_bool(argument->holds);
    case PK_TYPE_NUMBER: return pk_value_number(argument->number);
    case PK_TYPE_POSITION: return pk_value_position(argument->position);
    case PK_TYPE_AGENT: return pk_value_agent((pk_agent_id){argument->agent});
    default: return pk_value_name(argument->name);
    }
}

static Variant call_binding(const pk_context *context, Hook hook, const pk_value *values) {
    const Binding *binding = context->user;
    Variant args[] = {variant_text(pk_name_get_text(context->world, binding->name)),
                      variant_int((int64_t)context->agent.bits),
                      variant_array(VARIANT_TYPE(ARRAY), binding->parameter_count)};
    for (uint32_t i = 0; i < binding->parameter_count; i++)
        variant_set_at(&args[2], i, from_value(binding->core, &values[i]));
    return call_hook(binding->core, hook, args, PK_COUNT(args));
}

static void read_input(pk_context *context, const pk_value *args, pk_value *result) {
    const Binding *binding = context->user;
    Variant returned = call_binding(context, HOOK_INPUT, args);
    const pk_value value = to_value(binding->core, &returned);
    *result = value.type == result->type ? value : pk_value_none();
    variant_free(&returned);
}

static pk_result tick_action(pk_context *context) {
    Core *core = ((const Binding *)context->user)->core;
    pk_context *outer = core->action;
    core->action = context;
    Variant result =
        call_hook(core, HOOK_ACTION_TICK, (Variant[]){variant_int(((TaskState *)context->state)->task)}, 1);
    core->action = outer;
    return variant_type(&result) == VARIANT_TYPE(INT) ? (pk_result)variant_to_int(&result) : PK_FAILURE;
}

static pk_result start_action(pk_context *context) {
    const Binding *binding = context->user;
    pk_value values[PK_MAX_PARAMETERS];
    for (uint32_t i = 0; i < binding->parameter_count; i++)
        values[i] = argument_value(binding->parameters[i], (const Argument *)context->args + i);
    Variant task = call_binding(context, HOOK_ACTION_START, values);
    ((TaskState *)context->state)->task = variant_to_int(&task);
    return tick_action(context);
}

static void stop_action(pk_context *context, pk_result reason) {
    Variant args[] = {variant_int(((TaskState *)context->state)->task), variant_int(reason)};
    call_hook(((const Binding *)context->user)->core, HOOK_ACTION_STOP, args, PK_COUNT(args));
}

/* From the arguments (name, [{name, type, initial, flags}]). Null if there are too many parameters. */
static Binding *make_binding(Call *call, pk_field **fields) {
    static const Member members[] = {MEMBER(pk_field, name, TEXT),
                                     MEMBER(pk_field, type, INT),
                                     MEMBER(pk_field, initial, TEXT),
                                     MEMBER(pk_field, flags, INT),
                                     {0}};
    uint32_t count;
    *fields = to_records(call, arg(call, 1), members, &(pk_field){.count = 1}, sizeof(pk_field), &count);
    if (count > PK_MAX_PARAMETERS) {
        pk_error_set(&call->error, PK_ERROR_LIMIT, "'%s' has more than %d parameters", arg_text(call, 0),
                     PK_MAX_PARAMETERS);
        return NULL;
    }
    Binding *binding = block_add(&call->core->kept, 1, sizeof *binding);
    *binding = (Binding){call->core, pk_name_intern(call->world, arg_text(call, 0)), count};
    for (uint32_t i = 0; i < count; i++) {
        binding->parameters[i] = (*fields)[i].type;
        (*fields)[i].offset = i * sizeof(Argument);
    }
    return binding;
}

static pk_status register_action(Call *call) {
    static const pk_field state_fields[] = {PK_FIELD(TaskState, task, INT64)};
    static const pk_table state = PK_TABLE(TaskState, state_fields);
    pk_field *fields;
    Binding *binding = make_binding(call, &fields);
    if (!binding) return call->error.status;
    const uint32_t count = binding->parameter_count;
    const pk_table args = {"Arguments", fields, count, sizeof *fields, count * sizeof(Argument), 0};
    pk_node_def def;
    pk_node_def_init(&def, sizeof def);
    def.kind = PK_NODE_FOREIGN;
    def.name = arg_text(call, 0);
    def.start = start_action;
    def.update = tick_action;
    def.stop = stop_action;
    def.user = binding;
    def.args = count ? &args : NULL;
    def.state = &state;
    return pk_world_register_node(call->world, &def);
}

/* (name, parameters, type) */
static pk_status register_input(Call *call) {
    pk_field *fields;
    Binding *binding = make_binding(call, &fields);
    if (!binding) return call->error.status;
    pk_input_def def;
    pk_input_def_init(&def, sizeof def);
    def.name = arg_text(call, 0);
    def.read = read_input;
    def.user = binding;
    def.parameters = binding->parameters;
    def.parameter_count = binding->parameter_count;
    def.type = arg_index(call, 2);
    return pk_world_register_input(call->world, &def);
}

/* (name, args) -> pk_result */
static pk_status start_child(Call *call) {
    const uint32_t count = variant_count(arg(call, 1));
    pk_value *values = SCRATCH(call, pk_value, count);
    for (uint32_t i = 0; i < count; i++) {
        Variant value = variant_at(arg(call, 1), i);
        values[i] = to_value(call->core, &value);
        variant_free(&value);
    }
    pk_context *action = call->core->action;
    call->result = variant_int(action ? pk_child_start(action, 0, arg_text(call, 0), values, count) : PK_FAILURE);
    return PK_OK;
}

static pk_status tick_child(Call *call) {
    call->result = variant_int(call->core->action ? pk_child_tick(call->core->action, 0) : PK_FAILURE);
    return PK_OK;
}

const Method script_methods[] = {{"register_action", register_action},
                                 {"register_input", register_input},
                                 {"start_child", start_child},
                                 {"tick_child", tick_child},
                                 {0}};
