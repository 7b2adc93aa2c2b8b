#include "host.h"

static void answer_path(Host *host, const pk_query *query, pk_answer *answer) {
    static pk_vec3 corners[16];
    pk_path_point points[16];
    pk_path path;
    assert_ok(pk_path_find(host->engine, &query->from, &query->to, &path, sizeof path, points, 16, sizeof *points));
    for (uint32_t i = 0; i < path.point_count; i++) corners[i] = points[i].position;
    answer->result = path.result;
    answer->points = corners;
    answer->point_count = path.point_count;
}

static void answer_batch(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    Host *host = user;
    assert_int_equal(stride, sizeof *queries);
    for (const pk_query *query = queries; query < queries + count; query++) {
        pk_answer answer = {.ticket = query->ticket, .result = PK_ANSWER_FOUND};
        bool clear;
        host->asked[query->kind]++;
        if (host->ignorant) {
            answer.result = PK_ANSWER_UNKNOWN;
        } else if (query->kind == PK_QUERY_RAY) {
            assert_ok(pk_world_test_ray(host->engine, &query->from, &query->to, &clear));
            answer.result = clear ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED;
        } else if (query->kind == PK_QUERY_NEAREST) {
            assert_ok(pk_navmesh_nearest(host->engine, &query->to, &query->from, &answer.point));
        } else {
            answer_path(host, query, &answer);
        }
        assert_world_ok(world, pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

static void answer_tickets(Host *host, pk_world *world) {
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);)
        answer_batch(host, world, &query, 1, sizeof query);
}

static void move_bodies(Host *host, pk_world *world) {
    pk_movement movements[8];
    pk_pose poses[8];
    uint32_t count;
    assert_ok(pk_world_get_movements(world, movements, 8, sizeof *movements, &count));
    assert_ok(pk_world_get_poses(world, poses, 8, sizeof *poses, &count));
    for (uint32_t i = 0; i < count; i++) {
        pk_vec3 *velocity = &poses[i].velocity, from = poses[i].position;
        velocity->x = host->lag * velocity->x + (1 - host->lag) * movements[i].velocity.x;
        velocity->z = host->lag * velocity->z + (1 - host->lag) * movements[i].velocity.z;
        pk_vec3 to = {from.x + velocity->x * (float)TEST_DT, 0, from.z + velocity->z * (float)TEST_DT};
        poses[i].position = to;
        if (!(movements[i].flags & PK_MOVEMENT_CONNECTION))
            assert_ok(pk_navmesh_nearest(host->engine, &to, &from, &poses[i].position));
    }
    assert_world_ok(world, pk_world_set_poses(world, poses, count, sizeof *poses));
}

void host_turn(pk_world *world, void *user) {
    Host *host = user;
    if (pk_world_get_step_count(world) % TICKET_PERIOD == 0) answer_tickets(host, world);
    if (host->moves) move_bodies(host, world);
}

pk_agent_id host_spawn(const Host *host, pk_world *world, const char *type, float x, float z) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.host_moves = host->moves;
    def.position = (pk_vec3){x, 0, z};
    pk_agent_id agent;
    assert_world_ok(world, pk_agent_create(world, &def, &agent));
    return agent;
}

Host host_way(int way) {
    pk_answerer answerer = way < 2 ? PK_ANSWERER_LEVEL : way < 4 ? PK_ANSWERER_CALLBACK : PK_ANSWERER_TICKET;
    return (Host){answerer, answerer, answerer, way != 0 && way != 2};
}

pk_world *host_room(pk_world_def *def, Host *host, const char *room, const char *cast) {
    static char whole[8192];
    assert_true(snprintf(whole, sizeof whole, "%s%s", room, cast) < (int)sizeof whole);
    if (!host->engine) host->engine = stage_world(NULL, whole);
    pk_world *world = stage_world(def, host->rays && host->paths && host->nearest ? cast : whole);
    const pk_answerer answerers[KINDS] = {host->rays, PK_ANSWERER_LEVEL, host->nearest, host->paths};
    for (pk_query_kind kind = 0; kind < KINDS; kind++) {
        bool calls = answerers[kind] == PK_ANSWERER_CALLBACK;
        assert_world_ok(world, pk_world_set_answerer(world, kind, answerers[kind], calls ? answer_batch : NULL, host));
    }
    return world;
}

void host_close(Host *host, pk_world *world) {
    pk_world_destroy(world);
    pk_world_destroy(host->engine);
}

void host_run(Host *host, pk_world *world, double seconds) {
    for (long step = lround(seconds / TEST_DT); step > 0; step--) {
        host_turn(world, host);
        assert_world_ok(world, pk_world_step(world, TEST_DT));
    }
}

double host_run_to(Host *host, pk_world *world, pk_agent_id agent, float x, float z, double limit) {
    for (;;) {
        pk_vec3 at = test_pose(world, agent).position;
        if (stage_distance(at, (pk_vec3){x, 0, z}) < 0.15f) return pk_world_get_time(world);
        if (pk_world_get_time(world) > limit)
            fail_msg("after %g s it is at %.2f %.2f, and not at %g %g (paths %u, moves %d)", limit, at.x, at.z, x, z,
                     host->paths, host->moves);
        host_run(host, world, TEST_DT);
    }
}
