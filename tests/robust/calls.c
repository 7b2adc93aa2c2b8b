/* Compilers differ in the order in which they draw a call's arguments. Any order makes a valid test. */
#include "robust/calls.h"

#include "support/test.h"
#include "support/tour.h"

#include <float.h>

static uint32_t below(Caller *caller, uint32_t bound) {
    return test_random_below(&caller->stream, bound);
}

static bool rarely(Caller *caller) {
    return below(caller, 16) == 0;
}

#define ONE_OF(caller, array) ((array)[below(caller, PK_COUNT(array))])
#define OR_NULL(pointer) (rarely(caller) ? NULL : (pointer))

static float number(Caller *caller, float usual) {
    static const float odd[] = {0,    -0.0f, 1,    -1,      1e-30f, FLT_MIN / 4, 360,       1000,  3600,
                                1e6f, -1e6f, 1e8f, FLT_MAX, NAN,    INFINITY,    -INFINITY, 999999};
    return below(caller, 6) ? test_random_between(&caller->stream, 0, usual) : ONE_OF(caller, odd);
}

static pk_vec3 place(Caller *caller) {
    float x = number(caller, 18), y = rarely(caller) ? number(caller, 3) : 0, z = number(caller, 9);
    return (pk_vec3){x, y, z};
}

static uint32_t word(Caller *caller, uint32_t usual) {
    static const uint32_t odd[] = {0, 31, 64, 255, 65536, INT32_MAX, UINT32_MAX};
    return rarely(caller) ? ONE_OF(caller, odd) : below(caller, usual);
}

static uint64_t id_like(Caller *caller, uint64_t bits) {
    const uint64_t odd[] = {0, bits + 1, bits ^ 1ull << 32, bits | 1ull << 62, UINT64_MAX};
    return rarely(caller) ? ONE_OF(caller, odd) : bits;
}

static pk_agent_id agent(Caller *caller) {
    pk_agent_id id = ONE_OF(caller, caller->agents);
    if (!pk_agent_exists(caller->world, id)) id = ONE_OF(caller, caller->agents);
    return (pk_agent_id){id_like(caller, id.bits)};
}

static pk_squad_id squad(Caller *caller) {
    return (pk_squad_id){id_like(caller, caller->squads[below(caller, 4)].bits)};
}

static pk_signal_id signal_id(Caller *caller) {
    return (pk_signal_id){id_like(caller, caller->signals[below(caller, 6)].bits)};
}

/* One of the words of `usual`, which '|' separates; valid for the next 7 calls. */
static const char *text(Caller *caller, const char *usual) {
    static const char *const odd[] = {NULL, "", "nonesuch", "\xff\xfe", "%s%n", ".", "guard."};
    static char texts[8][32];
    static uint32_t calls;
    if (rarely(caller)) return ONE_OF(caller, odd);
    char *chosen = texts[calls++ % 8];
    for (uint32_t seen = 1; *usual; seen++) {
        int length = (int)strcspn(usual, "|");
        if (!below(caller, seen)) snprintf(chosen, sizeof texts[0], "%.*s", length, usual);
        usual += length + (usual[length] != 0);
    }
    return chosen;
}

/* A size or a stride. */
static uint32_t size_near(Caller *caller, size_t size) {
    return rarely(caller) ? below(caller, (uint32_t)size) / 8 * 8 : (uint32_t)size;
}

#define DEF(kind)                                                                                                      \
    pk_##kind##_def def;                                                                                               \
    pk_##kind##_def_init(&def, sizeof def);                                                                            \
    def.size = size_near(caller, sizeof def)
#define PLACE OR_NULL(((pk_vec3[]){place(caller)}))
#define RECORD(type) OR_NULL(&(type){0}), size_near(caller, sizeof(type))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type takes no brackets */
#define LIST(type) OR_NULL((type[4]){0}), below(caller, 5), size_near(caller, sizeof(type)), OR_NULL(&(uint32_t){0})
#define TEAM text(caller, "watch|blue|red|green")
#define TYPE text(caller, "guard|attacker|support|healer|player|turret")
#define SENSOR text(caller, "guard_eyes|guard_ears|unit_eyes|ears")
#define FORMATION text(caller, "ring|file")
#define KEY                                                                                                            \
    text(caller, "health|shield|shot_interval|memory.visits|memory.spot|memory.who|memory.lead|orders.wave|"           \
                 "base.alert|guard.route|guard.lead|guard.post|guard.busy|guard.post_facing")

static pk_status create_agent(Caller *caller, pk_world *world) {
    DEF(agent);
    def.type = TYPE;
    def.team = TEAM;
    def.name = text(caller, "ann|bo");
    def.position = place(caller);
    def.facing = number(caller, 360);
    def.host_moves = below(caller, 5) == 0;
    pk_agent_id *slot = &ONE_OF(caller, caller->agents), made;
    if (pk_agent_exists(caller->world, *slot)) return pk_agent_set_facing(world, *slot, def.facing);
    pk_status status = pk_agent_create(world, OR_NULL(&def), &made);
    if (status == PK_OK) *slot = made;
    return status;
}

static pk_pose pose(Caller *caller) {
    pk_pose result = {.agent = agent(caller), .crouched = word(caller, 2)};
    result.position = place(caller);
    if (rarely(caller)) result.velocity = place(caller);
    result.facing = number(caller, 360);
    return result;
}

static pk_value value(Caller *caller) {
    pk_value result = {.type = word(caller, PK_TYPE_ROUTE + 1)};
    result.position = place(caller);
    result.number = rarely(caller) ? DBL_MAX : number(caller, 100);
    result.id = below(caller, 2) ? agent(caller).bits : word(caller, 300);
    return result;
}

static pk_status call_agents(Caller *caller, pk_world *world) {
    pk_pose poses[] = {pose(caller), pose(caller)};
    pk_value given = value(caller);
    pk_event event = {.agent = agent(caller), .name = TEAM, .position = place(caller), .value = number(caller, 1)};
    switch (below(caller, 24)) {
    case 0: return pk_agent_remove(world, agent(caller));
    case 1: return pk_agent_set_pose(world, agent(caller), OR_NULL(poses), size_near(caller, sizeof *poses));
    case 2: return pk_world_set_poses(world, OR_NULL(poses), 2, size_near(caller, sizeof *poses));
    case 3: return pk_agent_set_crouched(world, agent(caller), below(caller, 2));
    case 4: return pk_agent_set_speed(world, agent(caller), number(caller, 8));
    case 5: return pk_agent_set_team(world, agent(caller), TEAM);
    case 6: return pk_agent_set_importance(world, agent(caller), number(caller, 1));
    case 7: return pk_team_set_relation(world, TEAM, TEAM, word(caller, 3));
    case 8: return pk_agent_get_relation(world, agent(caller), agent(caller), OR_NULL(&(pk_relation){0}));
    case 9: return pk_agent_get_info(world, agent(caller), RECORD(pk_agent_info));
    case 10: return pk_world_get_poses(world, LIST(pk_pose));
    case 11:
    case 12: return pk_agent_set_value(world, agent(caller), KEY, OR_NULL(&given));
    case 13: return pk_agent_set_number(world, agent(caller), KEY, given.number);
    case 14: return pk_agent_get_value(world, agent(caller), KEY, OR_NULL(&given));
    case 15: return pk_agent_get_values(world, agent(caller), LIST(pk_value_info));
    case 16: return pk_agent_get_board(world, agent(caller), text(caller, "memory|orders|base"), OR_NULL(&(void *){0}));
    case 17: return pk_world_post_event(world, OR_NULL(&event), size_near(caller, sizeof event));
    case 18: return pk_world_enable_event(world, word(caller, 44), below(caller, 2));
    case 19: return pk_world_get_stats(world, RECORD(pk_stats));
    default: return create_agent(caller, world);
    }
}

static pk_status create_spot(Caller *caller, pk_world *world) {
    DEF(spot);
    def.position = place(caller);
    def.facing = number(caller, 360);
    def.tag = text(caller, "stool|bench");
    return pk_spot_create(world, &def, OR_NULL(&(pk_spot_id){0}));
}

static pk_status call_brains(Caller *caller, pk_world *world) {
    switch (below(caller, 27)) {
    case 0: return pk_agent_set_utility(world, agent(caller), text(caller, "chores|healer|support"));
    case 1: return pk_agent_pause_brain(world, agent(caller));
    case 2: return pk_agent_resume_brain(world, agent(caller));
    case 3: return pk_agent_stop_brain(world, agent(caller));
    case 4: return pk_agent_restart_brain(world, agent(caller));
    case 5: return pk_agent_set_think_interval(world, agent(caller), number(caller, 0.3f));
    case 6: return pk_agent_force_action(world, agent(caller), text(caller, "greet|tend|heal|shoot"), agent(caller));
    case 7: return pk_agent_release_action(world, agent(caller));
    case 8: return pk_world_finish_command(world, id_like(caller, below(caller, 9)), word(caller, 4));
    case 9: return pk_tree_get_nodes(world, word(caller, 30), LIST(pk_node_info));
    case 10: return pk_agent_get_frames(world, agent(caller), LIST(pk_frame_info));
    case 11: return pk_agent_get_scores(world, agent(caller), LIST(pk_score));
    case 12: return pk_agent_get_considerations(world, agent(caller), word(caller, 4), LIST(pk_consideration_info));
    case 13:
        return pk_tree_evaluate_curve(world, word(caller, 30), word(caller, 9), word(caller, 2), number(caller, 9),
                                      OR_NULL(&(float){0}));
    case 14: return pk_agent_stop_brain_now(world, agent(caller));
    case 15: return pk_agent_send_event(world, agent(caller), text(caller, "hush|alarm"));
    case 16: return pk_agent_get_states(world, agent(caller), LIST(pk_state_info));
    case 17: return pk_tree_get_transitions(world, word(caller, 30), LIST(pk_transition_info));
    case 18: return create_spot(caller, world);
    case 19: return pk_spot_remove(world, (pk_spot_id){id_like(caller, below(caller, 4))});
    case 20: return pk_world_get_spots(world, LIST(pk_spot_info));
    case 21: return pk_world_get_tokens(world, LIST(pk_token_info));
    case 22: return pk_world_get_barks(world, LIST(pk_bark_info));
    default: return pk_agent_set_tree(world, agent(caller), text(caller, "hosted|busybody|lurker|scout|guard|visit"));
    }
}

static pk_status create_signal(Caller *caller, pk_world *world) {
    DEF(signal);
    def.sense = word(caller, 2);
    if (below(caller, 2)) def.agent = agent(caller);
    def.team = TEAM;
    def.position = place(caller);
    def.height_count = word(caller, PK_MAX_HEIGHTS + 2);
    def.heights[below(caller, 2)] = number(caller, 2);
    def.range = number(caller, 20);
    def.range_per_speed = number(caller, 2);
    return pk_signal_create(world, OR_NULL(&def), OR_NULL(&caller->signals[below(caller, 6)]));
}

static pk_status make_sound(Caller *caller, pk_world *world) {
    DEF(sound);
    if (below(caller, 2)) def.agent = agent(caller);
    def.tag = text(caller, "help|step");
    def.position = place(caller);
    def.range = number(caller, 30);
    def.attenuated = word(caller, 2);
    return pk_world_make_sound(world, OR_NULL(&def), OR_NULL(&caller->signals[below(caller, 6)]));
}

static pk_status tell(Caller *caller, pk_world *world) {
    DEF(report);
    def.awareness = word(caller, 4);
    def.target = agent(caller);
    def.cooldown = number(caller, 4);
    def.position = place(caller);
    return pk_agent_tell(world, agent(caller), OR_NULL(&def));
}

static pk_status set_cones(Caller *caller, pk_world *world) {
    DEF(cone);
    float *numbers[] = {&def.fov, &def.range, &def.offset, &def.delay, &def.vertical_fov, &def.needs_motion};
    *ONE_OF(caller, numbers) = number(caller, 2);
    def.awareness = word(caller, 4);
    const pk_cone_def cones[] = {def, def};
    return pk_sensor_set_cones(world, agent(caller), SENSOR, OR_NULL(cones), below(caller, 3),
                               size_near(caller, sizeof def));
}

static pk_status call_senses(Caller *caller, pk_world *world) {
    pk_sensor_settings settings = {number(caller, 360), number(caller, 90), number(caller, 2), number(caller, 2),
                                   word(caller, 4)};
    switch (below(caller, 17)) {
    case 0: return create_signal(caller, world);
    case 1: return pk_signal_remove(world, signal_id(caller));
    case 2: return pk_signal_move(world, signal_id(caller), PLACE, PLACE);
    case 3: return pk_signal_set_enabled(world, signal_id(caller), below(caller, 2));
    case 4: return pk_signal_set_light(world, signal_id(caller), number(caller, 1));
    case 5: return pk_agent_set_light(world, agent(caller), number(caller, 1));
    case 6: return make_sound(caller, world);
    case 7: return tell(caller, world);
    case 8: return pk_agent_call_for_help(world, agent(caller), number(caller, 20));
    case 9: return set_cones(caller, world);
    case 10:
        return pk_sensor_set_settings(world, agent(caller), SENSOR, OR_NULL(&settings),
                                      size_near(caller, sizeof settings));
    case 11: return pk_sensor_get_settings(world, agent(caller), SENSOR, RECORD(pk_sensor_settings));
    case 12: return pk_sensor_explain(world, agent(caller), SENSOR, signal_id(caller), RECORD(pk_explanation));
    case 13: return pk_world_set_ray_budget(world, word(caller, 60));
    case 14: return pk_agent_get_links(world, agent(caller), LIST(pk_link));
    case 15: return pk_sensor_get_cones(world, agent(caller), SENSOR, LIST(pk_cone_def));
    default: return pk_agent_get_signals(world, agent(caller), LIST(pk_signal_info));
    }
}

static pk_status draw(Caller *caller, pk_world *world) {
    DEF(draw);
    def.layers = word(caller, PK_DRAW_AGENTS * 2);
    def.agent = agent(caller);
    def.tolerance = number(caller, 1);
    return pk_world_draw(world, &def, LIST(pk_draw_item));
}

static pk_status call_ways(Caller *caller, pk_world *world) {
    DEF(move);
    def.within = number(caller, 1);
    def.speed = number(caller, 6);
    pk_ray ray = {place(caller), place(caller)};
    switch (below(caller, 21)) {
    case 0: return pk_agent_drive(world, agent(caller), PLACE);
    case 1: return pk_agent_stop(world, agent(caller));
    case 2: return pk_agent_face(world, agent(caller), number(caller, 360));
    case 3: return pk_agent_face_ahead(world, agent(caller));
    case 4: return pk_world_set_path_budget(world, word(caller, 200));
    case 5:
        return pk_agent_get_path(world, agent(caller), OR_NULL((pk_vec3[2]){0}), 2, sizeof(pk_vec3), &(uint32_t){0});
    case 6: return pk_path_find(world, PLACE, PLACE, RECORD(pk_path), OR_NULL((pk_path_point[2]){0}), 2, 16);
    case 7: return pk_navmesh_nearest(world, PLACE, PLACE, OR_NULL(&ray.to));
    case 8: return pk_navmesh_walk_ray(world, PLACE, PLACE, RECORD(pk_walk));
    case 9: return pk_navmesh_random_point(world, PLACE, OR_NULL(&caller->stream), OR_NULL(&ray.to));
    case 10: return pk_world_test_rays(world, OR_NULL(&ray), 1, OR_NULL(&(uint8_t){0}));
    case 11: return pk_world_cast_ray(world, PLACE, PLACE, RECORD(pk_ray_hit));
    case 12: return pk_world_get_light(world, PLACE, number(caller, 2), OR_NULL(&(float){0}));
    case 13: return pk_world_set_ambient_light(world, number(caller, 1));
    case 14: return pk_door_set_open(world, word(caller, 2), below(caller, 2));
    case 15: return pk_light_set_on(world, word(caller, 2), below(caller, 2));
    case 16: return pk_door_find(world, text(caller, "gate"), OR_NULL(&(uint32_t){0}));
    case 17: return draw(caller, world);
    default: return pk_agent_move_to(world, agent(caller), PLACE, OR_NULL(&def));
    }
}

static pk_status create_squad(Caller *caller, pk_world *world) {
    pk_squad_id *slot = &caller->squads[below(caller, 4)], made;
    if (pk_squad_exists(caller->world, *slot)) return pk_squad_remove(world, *slot);
    DEF(squad);
    pk_roster_entry roster = {TYPE, rarely(caller) ? SIZE_MAX : below(caller, 3)};
    if (below(caller, 2)) def.leader = agent(caller);
    def.team = TEAM;
    def.formation = FORMATION;
    def.roster = OR_NULL(&roster);
    def.roster_count = 1;
    def.position = place(caller);
    def.facing = number(caller, 360);
    pk_status status = pk_squad_create(world, OR_NULL(&def), &made);
    if (status == PK_OK) *slot = made;
    return status;
}

static pk_status call_squads(Caller *caller, pk_world *world) {
    pk_vec3 points[] = {place(caller), place(caller)};
    float heading = number(caller, 360);
    switch (below(caller, 17)) {
    case 0:
    case 1: return create_squad(caller, world);
    case 2: return pk_squad_leave(world, squad(caller), agent(caller));
    case 3: return pk_squad_set_leader(world, squad(caller), agent(caller));
    case 4: return pk_squad_set_formation(world, squad(caller), FORMATION);
    case 5: return pk_squad_hold(world, squad(caller));
    case 6: return pk_squad_move_to(world, squad(caller), PLACE);
    case 7: return pk_squad_patrol(world, squad(caller), OR_NULL(points), below(caller, 3));
    case 8: return pk_squad_track(world, squad(caller), agent(caller), number(caller, 4));
    case 9: return pk_squad_fire_at(world, squad(caller), PLACE, number(caller, 2));
    case 10: return pk_squad_set_intent(world, squad(caller), PLACE, PLACE, OR_NULL(&heading));
    case 11: return pk_squad_get_info(world, squad(caller), RECORD(pk_squad_info));
    case 12: return pk_squad_get_members(world, squad(caller), LIST(pk_member_info));
    case 13: return pk_squad_get_duties(world, squad(caller), LIST(pk_duty_info));
    case 14: return pk_formation_get_offsets(world, FORMATION, OR_NULL((pk_offset[3]){0}), below(caller, 4));
    default: return pk_squad_join(world, squad(caller), agent(caller));
    }
}

static pk_status answer(Caller *caller, pk_world *world, const pk_query *query) {
    pk_vec3 points[] = {query->from, place(caller), query->to};
    pk_answer given = {.ticket = id_like(caller, query->ticket), .result = word(caller, PK_ANSWER_NONE + 1)};
    given.value = number(caller, 1);
    given.point = place(caller);
    given.point_count = below(caller, 4);
    given.points = OR_NULL(points);
    return pk_world_answer(world, OR_NULL(&given), 1, size_near(caller, sizeof given));
}

static void answer_at_once(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    Caller *caller = user;
    REQUIRE(stride == sizeof *queries);
    caller->callback_depth++;
    for (uint32_t i = 0; i < count; i++) {
        answer(caller, world, &queries[i]);
        if (rarely(caller)) make_random_call(caller);
    }
    caller->callback_depth--;
}

static pk_status poll_and_answer(Caller *caller, pk_world *world) {
    pk_query query = {0};
    pk_status status = PK_OK;
    while (pk_world_poll_queries(world, &query, 1, sizeof query)) status = answer(caller, world, &query);
    pk_event events[8];
    uint32_t count = pk_world_poll_events(world, events, PK_COUNT(events), sizeof *events);
    for (uint32_t i = 0; i < count; i++) tour_event(&events[i]);
    if (world) full_game_serve(world);
    return status;
}

static pk_status save(Caller *caller, pk_world *world) {
    size_t size;
    pk_status status = pk_world_save(world, caller->save, rarely(caller) ? 9 : sizeof caller->save, &size);
    if (status == PK_OK) caller->save_size = size;
    return status;
}

static pk_status load(Caller *caller) {
    bool whole = caller->save_size && !rarely(caller);
    pk_error error = {0};
    pk_status status = pk_sandbox_load(caller->sandbox, caller->save, whole ? caller->save_size : 40, &error);
    REQUIRE_THAT((status == PK_OK) == whole, error.message);
    return status;
}

static pk_status snapshot(Caller *caller, pk_world *world) {
    size_t size;
    pk_status status = pk_world_snapshot(world, caller->snapshot, sizeof caller->snapshot, &size);
    if (status != PK_OK) return status;
    caller->snapshot_size = size;
    caller->snapshot_hash = pk_world_hash(world);
    return PK_OK;
}

static pk_status restore(Caller *caller) {
    pk_status status = pk_sandbox_restore(caller->sandbox, caller->snapshot, caller->snapshot_size, NULL);
    REQUIRE(status != PK_OK || pk_world_hash(caller->world) == caller->snapshot_hash);
    return status;
}

static pk_status reload(Caller *caller) {
    pk_assets *copy = pk_assets_copy(caller->assets, NULL);
    pk_item node = pk_node_leaf(copy, text(caller, "wait|work|wave|make_sound"), "2");
    pk_assets_define(copy, "trees", text(caller, "hosted|scout|guard|busybody"), node);
    pk_status status = pk_sandbox_reload(caller->sandbox, copy, NULL);
    pk_assets_destroy(copy);
    return status;
}

static bool append_to_recording(void *recording, const void *bytes, size_t size) {
    pk_error error;
    REQUIRE_THAT(pk_recording_append(recording, bytes, size, &error) == PK_OK, error.message);
    return true;
}

/* Starts a recorder, or ends one and requires that what it wrote can be shown. */
static pk_status switch_recorder(Caller *caller) {
    if (!caller->recorder) {
        DEF(recorder);
        def.interval = number(caller, 0.5f);
        def.ring_seconds = number(caller, 3);
        def.rollback = number(caller, 1);
        return pk_recorder_create(caller->world, &def, &caller->recorder, NULL);
    }
    pk_recording *recording;
    pk_recording_info info;
    pk_world *shown;
    pk_error error;
    REQUIRE(pk_recording_create(NULL, &recording, NULL) == PK_OK);
    REQUIRE_THAT(pk_recorder_dump(caller->recorder, append_to_recording, recording, &error) == PK_OK, error.message);
    REQUIRE(pk_recording_get_info(recording, &info, sizeof info) == PK_OK);
    REQUIRE_THAT(pk_recording_seek(recording, (info.start + info.end) / 2, &shown, &error) == PK_OK, error.message);
    tour_world(shown);
    pk_recording_destroy(recording);
    pk_recorder_destroy(caller->recorder);
    caller->recorder = NULL;
    return PK_OK;
}

/* A callback may do none of these. */
static pk_status call_forbidden(Caller *caller, pk_world *world) {
    switch (below(caller, 6)) {
    case 0: return pk_world_step(world, 0.1);
    case 1: return save(caller, world);
    case 2: return pk_world_load(world, caller->save, caller->save_size);
    case 3: return pk_world_restore(world, caller->snapshot, caller->snapshot_size);
    case 4: return pk_world_set_assets(world, caller->assets);
    default: return snapshot(caller, world);
    }
}

static pk_status call_world(Caller *caller, pk_world *world) {
    if (caller->callback_depth) {
        pk_status status = call_forbidden(caller, caller->world);
        REQUIRE(status == PK_ERROR_STATE);
        return status;
    }
    switch (below(caller, 48)) {
    case 0: return save(caller, world);
    case 1: return load(caller);
    case 2: return snapshot(caller, world);
    case 3: return restore(caller);
    case 4: return rarely(caller) ? reload(caller) : PK_OK;
    case 5: return rarely(caller) ? switch_recorder(caller) : PK_OK;
    case 6:
    case 7: return pk_world_set_answerer(world, word(caller, 4), word(caller, 5) % 3, OR_NULL(answer_at_once), caller);
    case 8: return pk_sandbox_drive(caller->sandbox, agent(caller), PLACE, PLACE);
    case 9: return pk_sandbox_shoot(caller->sandbox, agent(caller), PLACE);
    case 10: return pk_sandbox_damage(caller->sandbox, agent(caller), number(caller, 60), agent(caller));
    default: break;
    }
    switch (below(caller, 3)) {
    case 0: return poll_and_answer(caller, world);
    case 1: return pk_world_step(world, number(caller, 0.2f));
    default: return pk_sandbox_step(caller->sandbox, NULL);
    }
}

void make_random_call(Caller *caller) {
    static pk_status (*const subjects[])(Caller *, pk_world *) = {call_agents, call_brains, call_senses,
                                                                  call_ways,   call_squads, call_world};
    pk_world *world = below(caller, 40) ? caller->world : NULL;
    pk_status status = ONE_OF(caller, subjects)(caller, world);
    REQUIRE_THAT(status >= PK_OK && status <= PK_ERROR_FORMAT && status != PK_ERROR_MEMORY,
                 pk_world_get_error(caller->world));
    caller->accepted += status == PK_OK;
    caller->refused += status != PK_OK;
}
