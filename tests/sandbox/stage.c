#include "stage.h"

static const char *list_problems(const pk_assets *assets) {
    static char lines[8192];
    pk_problem problem;
    *lines = 0;
    for (uint32_t i = 0; pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK; i++)
        snprintf(lines + strlen(lines), sizeof lines - strlen(lines), "%s\n", problem.text);
    return lines;
}

static char warnings[8192];

const char *stage_warnings(const char *yaml) {
    stage_close(stage_open(yaml, NULL));
    return warnings;
}

static pk_status start(Stage *stage, const char *yaml, pk_world_def *given, const char **problems) {
    pk_assets *assets = test_assets(yaml);
    pk_world_def world;
    pk_sandbox_def def;
    pk_world_def_init(&world, sizeof world);
    pk_sandbox_def_init(&def, sizeof def);
    if (given) world = *given;
    pk_level_read(assets, NULL, NULL, &stage->level, NULL);
    world.level = stage->level;
    def.world = &world;
    static pk_error error;
    pk_status status = pk_sandbox_create(&def, assets, &stage->sandbox, &error);
    *problems = pk_assets_problem_count(assets) ? list_problems(assets) : error.message;
    pk_problem warning;
    *warnings = 0;
    for (uint32_t i = 0; pk_assets_get_warning(assets, i, &warning, sizeof warning) == PK_OK; i++)
        snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", warning.text);
    pk_assets_destroy(assets);
    return status;
}

Stage *stage_open(const char *yaml, pk_world_def *def) {
    Stage *stage = calloc(1, sizeof *stage);
    const char *problems;
    if (start(stage, yaml, def, &problems) != PK_OK) fail_msg("%s", problems);
    stage->world = pk_sandbox_get_world(stage->sandbox);
    pk_world_enable_event(stage->world, PK_EVENT_ACTION, true);
    return stage;
}

void stage_close(Stage *stage) {
    pk_sandbox_destroy(stage->sandbox);
    pk_level_destroy(stage->level);
    free(stage);
}

const char *stage_problems(const char *yaml) {
    Stage *stage = calloc(1, sizeof *stage);
    const char *problems;
    assert_int_equal(start(stage, yaml, NULL, &problems), PK_ERROR_ASSETS);
    stage_close(stage);
    return problems;
}

pk_status stage_reload(Stage *stage, const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_status status = pk_sandbox_reload(stage->sandbox, assets, NULL);
    pk_assets_destroy(assets);
    return status;
}

void stage_step(Stage *stage) {
    pk_error error;
    if (pk_sandbox_step(stage->sandbox, &error) != PK_OK) fail_msg("%s", error.message);
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(stage->sandbox, &count);
    assert_true(stage->event_count + count <= STAGE_MAX_EVENTS);
    for (uint32_t i = 0; i < count; i++) stage->events[stage->event_count++] = events[i];
}

void stage_run_until(Stage *stage, double time) {
    while (!pk_sandbox_has_reached(stage->sandbox, time)) stage_step(stage);
}

pk_agent_id stage_agent(const Stage *stage, const char *name) {
    pk_agent_id agent = pk_sandbox_find_agent(stage->sandbox, name);
    if (!agent.bits) fail_msg("there is no agent named %s", name);
    return agent;
}

double stage_number(const Stage *stage, const char *agent, const char *name) {
    double number;
    assert_world_ok(stage->world, pk_agent_get_number(stage->world, stage_agent(stage, agent), name, &number));
    return number;
}

pk_pose stage_pose(const Stage *stage, const char *agent) {
    return test_pose(stage->world, stage_agent(stage, agent));
}

static bool matches(const Stage *stage, const pk_event *event, const char *kind, const char *agent) {
    return strcmp(pk_story_kind(event), kind) == 0 && event->agent.bits == stage_agent(stage, agent).bits;
}

uint32_t stage_count(const Stage *stage, const char *kind, const char *agent) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < stage->event_count; i++) count += matches(stage, &stage->events[i], kind, agent);
    return count;
}

const pk_event *stage_event(const Stage *stage, const char *kind, const char *agent, uint32_t index) {
    for (uint32_t i = 0, seen = 0; i < stage->event_count; i++)
        if (matches(stage, &stage->events[i], kind, agent) && seen++ == index) return &stage->events[i];
    fail_msg("%s has no %s event number %u", agent, kind, index);
    return NULL;
}
