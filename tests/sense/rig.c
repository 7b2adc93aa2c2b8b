#include "sense/rig.h"

#include "picket/bake.h"

pk_level *rig_level(const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_level *level = NULL;
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_assets_destroy(assets);
    return level;
}

Rig *rig_open_with(pk_world_def *def, const char *yaml) {
    pk_world_def plain;
    pk_world_def_init(&plain, sizeof plain);
    if (!def) def = &plain;
    Rig *rig = calloc(1, sizeof *rig);
    def->level = rig->level = rig_level(yaml);
    rig->world = test_world(def, yaml);
    rig->dt = TEST_DT;
    return rig;
}

Rig *rig_open(const char *yaml) {
    return rig_open_with(NULL, yaml);
}

void rig_close(Rig *rig) {
    pk_world_destroy(rig->world);
    pk_level_destroy(rig->level);
    free(rig);
}

void rig_poll(Rig *rig) {
    for (pk_event event; pk_world_poll_events(rig->world, &event, 1, sizeof event);)
        if (event.kind == PK_EVENT_AWARENESS && rig->change_count < MOST_CHANGES)
            rig->changes[rig->change_count++] = event;
}

void rig_step(Rig *rig) {
    assert_world_ok(rig->world, pk_world_step(rig->world, rig->dt));
    rig_poll(rig);
    pk_stats stats;
    assert_ok(pk_world_get_stats(rig->world, &stats, sizeof stats));
    rig->rays += stats.rays;
    rig->sound_searches += stats.sound_searches;
}

void rig_run(Rig *rig, double until) {
    while (pk_world_get_time(rig->world) < until - 1e-9) rig_step(rig);
}

pk_awareness rig_awareness(const Rig *rig, pk_agent_id agent) {
    pk_link links[64];
    uint32_t count;
    assert_world_ok(rig->world, pk_agent_get_links(rig->world, agent, links, 64, sizeof *links, &count));
    pk_awareness highest = NONE;
    for (uint32_t i = 0; i < count && i < 64; i++)
        if (links[i].awareness > highest) highest = links[i].awareness;
    return highest;
}

uint32_t rig_link_count(const Rig *rig, pk_agent_id agent) {
    uint32_t count;
    assert_world_ok(rig->world, pk_agent_get_links(rig->world, agent, NULL, 0, 0, &count));
    return count;
}

pk_link rig_link(const Rig *rig, pk_agent_id agent) {
    pk_link link;
    uint32_t count;
    assert_world_ok(rig->world, pk_agent_get_links(rig->world, agent, &link, 1, sizeof link, &count));
    assert_int_equal(count, 1);
    return link;
}

pk_signal_id rig_signal(const Rig *rig, pk_agent_id agent, uint32_t index) {
    pk_signal_info signals[8];
    uint32_t count;
    assert_world_ok(rig->world, pk_agent_get_signals(rig->world, agent, signals, 8, sizeof *signals, &count));
    assert_true(index < count);
    return signals[index].id;
}

pk_explanation rig_why(const Rig *rig, pk_agent_id agent, const char *sensor, pk_signal_id signal) {
    pk_explanation why;
    uint64_t hash = pk_world_hash(rig->world);
    assert_world_ok(rig->world, pk_sensor_explain(rig->world, agent, sensor, signal, &why, sizeof why));
    assert_true(pk_world_hash(rig->world) == hash);
    return why;
}

pk_signal_id rig_sound(pk_world *world, pk_agent_id agent, float x, float z, float range) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = agent;
    sound.position = (pk_vec3){x, 0, z};
    sound.range = range;
    sound.tag = "clang";
    pk_signal_id signal;
    assert_world_ok(world, pk_world_make_sound(world, &sound, &signal));
    return signal;
}

void rig_pose(Rig *rig, pk_agent_id agent, pk_vec3 position, float speed) {
    pk_pose pose = {agent, position, {speed, 0, 0}};
    assert_world_ok(rig->world, pk_agent_set_pose(rig->world, agent, &pose, sizeof pose));
}

pk_value rig_value(const Rig *rig, pk_agent_id agent, pk_agent_id target, const char *expression) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_expression *compiled;
    pk_value value;
    assert_world_ok(rig->world, pk_expression_create(rig->world, assets, pk_item_text(assets, expression), PK_TYPE_NONE,
                                                     &compiled));
    assert_ok(pk_expression_evaluate(compiled, agent, target, &value));
    pk_expression_destroy(compiled);
    pk_assets_destroy(assets);
    return value;
}

pk_answer rig_host_answer(const pk_query *query, pk_vec3 points[3]) {
    bool across = (query->from.x < 5) != (query->to.x < 5);
    pk_answer answer = {query->ticket, PK_ANSWER_FOUND, 0.5f, query->to, 3, points};
    if (query->kind == PK_QUERY_RAY) answer.result = across ? PK_ANSWER_BLOCKED : PK_ANSWER_CLEAR;
    points[0] = query->from;
    points[1] = across ? (pk_vec3){5, 0, 10} : query->from;
    points[2] = query->to;
    return answer;
}

static void answer_one(pk_world *world, const pk_query *query) {
    pk_vec3 points[3];
    pk_answer answer = rig_host_answer(query, points);
    assert_world_ok(world, pk_world_answer(world, &answer, 1, sizeof answer));
}

void rig_host_callback(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)user;
    assert_int_equal(stride, sizeof *queries);
    for (uint32_t i = 0; i < count; i++) answer_one(world, &queries[i]);
}

uint32_t rig_answer_tickets(pk_world *world) {
    uint32_t count = 0;
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query); count++) answer_one(world, &query);
    return count;
}
