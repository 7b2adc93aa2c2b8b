#include "field.h"

#include "picket/bake.h"

Field field;

int field_close(void **state) {
    (void)state;
    pk_sandbox_destroy(field.sandbox);
    pk_level_destroy(field.level);
    field.sandbox = NULL;
    field.level = NULL;
    field.event_count = field.member_count = 0;
    return 0;
}

static const char *list_problems(const pk_assets *assets) {
    static char text[4096];
    text[0] = 0;
    pk_problem problem;
    for (uint32_t i = 0; pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s\n", problem.text);
    return text;
}

void field_open(const char *yaml, ...) {
    static char text[16384];
    va_list arguments;
    va_start(arguments, yaml);
    vsnprintf(text, sizeof text, yaml, arguments);
    va_end(arguments);
    field_close(NULL);
    pk_assets *assets = test_assets(text);
    pk_error error;
    if (pk_bake_level(assets, NULL, &field.level) != PK_OK) fail_msg("%s", list_problems(assets));
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = field.level;
    if (pk_sandbox_create(&(pk_sandbox_def){.size = sizeof(pk_sandbox_def), .world = &world}, assets, &field.sandbox,
                          &error) != PK_OK)
        fail_msg("%s\n%s", error.message, list_problems(assets));
    pk_assets_destroy(assets);
    field.world = pk_sandbox_get_world(field.sandbox);
    field.squad = pk_sandbox_find_squad(field.sandbox, "s");
    pk_world_enable_event(field.world, PK_EVENT_SLOT, true);
    pk_world_enable_event(field.world, PK_EVENT_CLAIM, true);
    field_look();
}

const char *field_problems(const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_sandbox *sandbox;
    assert_int_equal(pk_sandbox_create(NULL, assets, &sandbox, NULL), PK_ERROR_ASSETS);
    const char *problems = list_problems(assets);
    pk_assets_destroy(assets);
    return problems;
}

void field_look(void) {
    if (!pk_squad_exists(field.world, field.squad)) return;
    assert_ok(pk_squad_get_info(field.world, field.squad, &field.info, sizeof field.info));
    assert_ok(pk_squad_get_members(field.world, field.squad, field.members, FIELD_MOST_MEMBERS, sizeof *field.members,
                                   &field.member_count));
}

void field_step(void) {
    pk_error error;
    if (pk_sandbox_step(field.sandbox, &error) != PK_OK) fail_msg("%s", error.message);
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(field.sandbox, &count);
    for (uint32_t i = 0; i < count && field.event_count < FIELD_MOST_EVENTS; i++)
        field.events[field.event_count++] = events[i];
    field_look();
}

void field_run(double until) {
    while (!pk_sandbox_has_reached(field.sandbox, until)) field_step();
}

bool field_formed(void) {
    for (uint32_t i = 0; i < field.member_count; i++)
        if (!field.members[i].in_slot) return false;
    return !field.info.moving && field.info.order == PK_SQUAD_HOLD;
}

static void fail_unformed(double seconds) {
    pk_vec3 leader = test_pose(field.world, field.info.leader).position;
    for (const pk_member_info *member = field.members; member < field.members + field.member_count; member++) {
        pk_vec3 at = test_pose(field.world, member->agent).position;
        print_error("at [%.2f, %.2f], slot [%.2f, %.2f], fit %u, stuck %u\n", at.x, at.z, member->position.x,
                    member->position.z, member->fit, member->stuck);
    }
    fail_msg("the squad has not formed after %g s; its leader is at [%.2f, %.2f]", seconds, leader.x, leader.z);
}

void field_settle(double seconds) {
    double limit = pk_world_get_time(field.world) + seconds;
    for (int calm = 0; calm < 20; calm = field_formed() ? calm + 1 : 0) {
        if (!calm && pk_world_get_time(field.world) > limit) fail_unformed(seconds);
        field_step();
    }
}

pk_agent_id field_agent(const char *name) {
    pk_agent_id agent = pk_sandbox_find_agent(field.sandbox, name);
    assert_true(agent.bits);
    return agent;
}

pk_vec3 field_at(const char *name) {
    return test_pose(field.world, field_agent(name)).position;
}

double field_health(const char *name) {
    double health;
    assert_ok(pk_agent_get_number(field.world, field_agent(name), "health", &health));
    return health;
}

const char *field_ward(const char *helper) {
    pk_duty_info duties[FIELD_MOST_MEMBERS];
    uint32_t count;
    assert_ok(pk_squad_get_duties(field.world, field.squad, duties, PK_COUNT(duties), sizeof *duties, &count));
    for (uint32_t i = 0; i < count; i++)
        if (duties[i].helper.bits == field_agent(helper).bits)
            return pk_sandbox_get_name(field.sandbox, duties[i].ward);
    return "";
}

uint32_t field_count(pk_event_kind kind, const char *agent, const char *name) {
    uint32_t count = 0;
    for (const pk_event *event = field.events; event < field.events + field.event_count; event++)
        count += event->kind == kind && (!agent || event->agent.bits == field_agent(agent).bits) &&
                 (!name || !strcmp(name, event->name));
    return count;
}

float field_distance(pk_vec3 a, pk_vec3 b) {
    return hypotf(a.x - b.x, a.z - b.z);
}

bool field_manned(float x, float z) {
    for (uint32_t i = 0; i < field.member_count; i++)
        if (field_distance(test_pose(field.world, field.members[i].agent).position, (pk_vec3){x, 0, z}) < 0.1f)
            return true;
    return false;
}

void field_answer(pk_world *world, pk_world *oracle, const pk_query *query) {
    pk_answer answer = {.ticket = query->ticket, .result = PK_ANSWER_FOUND};
    pk_path_point corners[64];
    pk_vec3 points[PK_COUNT(corners)];
    if (query->kind == PK_QUERY_RAY) {
        bool clear;
        assert_ok(pk_world_test_ray(oracle, &query->from, &query->to, &clear));
        answer.result = clear ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED;
    } else if (query->kind == PK_QUERY_NEAREST) {
        assert_ok(pk_navmesh_nearest(oracle, &query->to, &query->from, &answer.point));
    } else {
        pk_path path;
        assert_ok(pk_path_find(oracle, &query->from, &query->to, &path, sizeof path, corners, PK_COUNT(corners),
                               sizeof *corners));
        for (uint32_t i = 0; i < path.point_count; i++) points[i] = corners[i].position;
        answer = (pk_answer){
            .ticket = query->ticket, .result = path.result, .point_count = path.point_count, .points = points};
    }
    assert_world_ok(world, pk_world_answer(world, &answer, 1, sizeof answer));
}
