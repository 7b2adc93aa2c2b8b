#include "decide/stage.h"

typedef struct ActArgs {
    pk_name name;
    int32_t ticks;
    bool fails;
} ActArgs;

typedef struct ActState {
    int32_t ticks;
} ActState;

typedef struct Numbers {
    double x, y, z, n;
} Numbers;

void stage_write(Stage *stage, const char *text, const char *suffix) {
    if (!stage) return;
    size_t used = strlen(stage->log);
    bool first = !used || stage->log[used - 1] == '|' || *text == '|';
    snprintf(stage->log + used, sizeof stage->log - used, "%s%s%s", first ? "" : " ", text, suffix);
}

static const char *act_name(const pk_context *context) {
    return pk_name_get_text(context->world, ((const ActArgs *)context->args)->name);
}

static pk_result update_act(pk_context *context) {
    const ActArgs *args = context->args;
    if (++((ActState *)context->state)->ticks < args->ticks) return PK_RUNNING;
    return args->fails ? PK_FAILURE : PK_SUCCESS;
}

static pk_result start_act(pk_context *context) {
    stage_write(context->user, act_name(context), "+");
    return update_act(context);
}

static void stop_act(pk_context *context, pk_result reason) {
    stage_write(context->user, act_name(context), reason == PK_SUCCESS ? "." : reason == PK_FAILURE ? "!" : "~");
}

void stage_register(pk_world *world, Stage *stage) {
    static const pk_field arg_fields[] = {PK_FIELD(ActArgs, name, NAME),
                                          PK_FIELD_WITH(ActArgs, ticks, INT32, "1", 0, NULL),
                                          PK_FIELD_WITH(ActArgs, fails, BOOL, "false", 0, NULL)};
    static const pk_field state_fields[] = {PK_FIELD(ActState, ticks, INT32)};
    static const pk_field number_fields[] = {PK_FIELD(Numbers, x, NUMBER), PK_FIELD(Numbers, y, NUMBER),
                                             PK_FIELD(Numbers, z, NUMBER), PK_FIELD(Numbers, n, NUMBER)};
    static const pk_table args = PK_TABLE(ActArgs, arg_fields), state = PK_TABLE(ActState, state_fields);
    static const pk_table numbers = PK_TABLE(Numbers, number_fields);
    pk_action_def act = {sizeof act, PK_NAMED_BY_ARGUMENT | (stage ? 0 : PK_THREAD_SAFE),
                         "act",      NULL,
                         start_act,  update_act,
                         stop_act,   stage,
                         &args,      &state};
    assert_world_ok(world, pk_world_register_action(world, &act));
    assert_world_ok(
        world, pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), PK_SCOPE_AGENT, "b", &numbers}));
}

int stage_open(void **state) {
    Stage *stage = *state = calloc(1, sizeof *stage);
    stage->world = test_world(NULL, NULL);
    stage_register(stage->world, stage);
    return 0;
}

int stage_close(void **state) {
    pk_world_destroy(((Stage *)*state)->world);
    free(*state);
    return 0;
}

void stage_play(Stage *stage, const char *tree, const char *more) {
    char yaml[8192];
    snprintf(yaml, sizeof yaml, "types: {t: {tree: main}}\ntrees:\n  main: %s\n%s", tree, more);
    test_set_assets(stage->world, yaml);
    if (!stage->agent.bits) stage->agent = test_spawn(stage->world, "t", "blue", 0, 0, 0);
}

void stage_replace(Stage *stage, const char *tree, const char *more) {
    if (stage->agent.bits) assert_ok(pk_agent_remove(stage->world, stage->agent));
    stage->agent.bits = 0;
    *stage->log = 0;
    stage_play(stage, tree, more);
}

const char *stage_run(Stage *stage, int steps) {
    for (int i = 0; i < steps; i++) {
        if (i) stage_write(stage, "|", "");
        assert_world_ok(stage->world, pk_world_step(stage->world, STAGE_DT));
    }
    memcpy(stage->taken, stage->log, sizeof stage->log);
    *stage->log = 0;
    return stage->taken;
}

void stage_set(Stage *stage, const char *name, double number) {
    assert_world_ok(stage->world, pk_agent_set_number(stage->world, stage->agent, name, number));
}

double stage_get(const Stage *stage, const char *name) {
    double number;
    assert_world_ok(stage->world, pk_agent_get_number(stage->world, stage->agent, name, &number));
    return number;
}

int stage_count_events(Stage *stage, pk_event_kind kind, pk_event *last) {
    int count = 0;
    for (pk_event event; pk_world_poll_events(stage->world, &event, 1, sizeof event);) {
        count += event.kind == kind;
        if (last && event.kind == kind) *last = event;
    }
    return count;
}
