/* Touch, hits, disguise, reports to allies, and changing beliefs on purpose. */
#include "sense/rig.h"

#define SENSES                                                                                                         \
    "relations: [{teams: [watch, town], relation: neutral}, {teams: [watch, allies], relation: friendly}]\n"           \
    "sensors:\n"                                                                                                       \
    "  eyes: {cones: [{fov: 90, range: 12, awareness: high}]}\n"                                                       \
    "  keen: {sees_through: 2, cones: [{fov: 90, range: 12, awareness: high}]}\n"                                      \
    "  ears: {sense: hearing}\n"                                                                                       \
    "  skin: {sense: touch}\n"                                                                                         \
    "  pain: {sense: damage}\n"
#define TYPES(more)                                                                                                    \
    "types:\n"                                                                                                         \
    "  guard: {sensors: [eyes, ears, skin, pain]}\n"                                                                   \
    "  captain: {sensors: [keen], reports: {range: 30, delay: 0}}\n"                                                   \
    "  spy: {disguise: watch}\n" more

#define HOLDS(rig, agent, target, expression) assert_true(rig_value(rig, agent, target, expression).number)

static void hit(pk_world *world, pk_agent_id victim, pk_agent_id attacker, pk_vec3 direction) {
    pk_hit_def def;
    pk_hit_def_init(&def, sizeof def);
    def.attacker = attacker;
    def.direction = direction;
    def.tag = "arrow";
    assert_world_ok(world, pk_agent_report_hit(world, victim, &def));
}

static pk_signal_id corpse_at(pk_world *world, float x, float z, const char *tag) {
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.position = (pk_vec3){x, 0, z};
    def.tag = tag;
    def.team = "town";
    pk_signal_id signal;
    assert_world_ok(world, pk_signal_create(world, &def, &signal));
    return signal;
}

static void touch_needs_no_light_but_passes_no_door(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {ambient_light: 0, doors: [{from: [0.45, -3], to: [0.45, 3]}]}\n" SENSES TYPES(""));
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, 1.2f, 0);
    static const struct {
        pk_vec3 at;
        pk_reason reason;
    } cases[] = {{{0, 0, 1.12f}, PK_REASON_OUT_OF_RANGE},
                 {{0.9f, 0, 0}, PK_REASON_BLOCKED},
                 {{0, 3, 0.9f}, PK_REASON_OUT_OF_RANGE},
                 {{0, 0, 1.08f}, PK_REASON_SENSED}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        rig_pose(rig, thief, cases[i].at, 0);
        rig_run(rig, 0.2 * (i + 1));
        assert_int_equal(rig_why(rig, guard, "skin", rig_signal(rig, thief, 0)).reason, cases[i].reason);
        assert_int_equal(rig_link_count(rig, guard), cases[i].reason == PK_REASON_SENSED);
    }
    HOLDS(rig, guard, thief, "touched.agent == target and touched.level == high and threat.sense == 'touch'");
    rig_run(rig, 5);
    assert_int_equal(rig->change_count, 1);
    test_place(rig->world, thief, 0, 9);
    rig_run(rig, 8.2);
    assert_int_equal(rig_link_count(rig, guard), 0);
    rig_close(rig);
}

static void a_hit_tells_the_direction_and_not_the_distance(void **state) {
    (void)state;
    Rig *rig = rig_open("level: {doors: [{from: [-3, -3], to: [-3, 3]}]}\n" SENSES TYPES(""));
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
    pk_agent_id archer = test_spawn(rig->world, NULL, "thieves", 0, 40, 0);
    rig_run(rig, 0.5);
    hit(rig->world, guard, archer, (pk_vec3){0, 0, -70});
    pk_link link = rig_link(rig, guard);
    assert_true(link.sense == PK_SENSE_DAMAGE && link.awareness == HIGH && link.target.bits == archer.bits);
    HOLDS(rig, guard, archer, "distance(hit_by.position, [0, 5]) < 0.001 and hit_by.tag == 'arrow'");
    /* The guess stops short of a wall, and gives way to what he sees. */
    hit(rig->world, guard, archer, (pk_vec3){1, 0, 0});
    assert_near(rig_link(rig, guard).position.x, -2.5, 0.001);
    test_place(rig->world, archer, 0, -11);
    rig_run(rig, 1);
    hit(rig->world, guard, archer, (pk_vec3){0, 0, 1});
    HOLDS(rig, guard, archer, "threat.position.z == -11");
    assert_ok(pk_agent_remove(rig->world, archer));
    hit(rig->world, guard, archer, (pk_vec3){0, 0, 0});
    link = rig_link(rig, guard);
    assert_true(!link.target.bits && link.hostile && link.position.z == 0);
    rig_run(rig, 4.1);
    hit(rig->world, guard, test_spawn(rig->world, NULL, "watch", 0, 9, 0), (pk_vec3){0, 0, -1});
    assert_int_equal(rig_link_count(rig, guard), 0);
    rig_close(rig);
}

static void a_disguise_fools_until_it_is_given_away(void **state) {
    (void)state;
    Rig *rig = rig_open(SENSES TYPES(""));
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
    pk_agent_id spy = test_spawn(rig->world, "spy", "thieves", 0, -5, 0);
    rig_sound(rig->world, spy, 0, 0, 20);
    rig_run(rig, 1);
    assert_int_equal(rig_link_count(rig, guard), 0);
    assert_int_equal(rig_why(rig, guard, "eyes", rig_signal(rig, spy, 0)).reason, PK_REASON_DISGUISED);

    /* Taken for a neutral, he is seen but is no threat. */
    assert_ok(pk_agent_set_disguise(rig->world, spy, "town"));
    rig_run(rig, 2);
    assert_true(rig_link(rig, guard).fooled && !rig_link(rig, guard).hostile);
    HOLDS(rig, guard, spy, "not exists(threat) and target.disguise == 'town'");

    /* A blow gives him away for as long as the guard stays aware of him. */
    hit(rig->world, guard, spy, (pk_vec3){0, 0, 1});
    rig_run(rig, 9);
    assert_true(!rig_link(rig, guard).fooled && rig_link(rig, guard).hostile);
    test_place(rig->world, spy, 0, 50);
    rig_run(rig, 13);
    test_place(rig->world, spy, 0, -5);
    rig_run(rig, 14);
    assert_true(rig_link(rig, guard).fooled);

    /* So does changing clothes in plain view. */
    assert_ok(pk_agent_set_disguise(rig->world, spy, "watch"));
    rig_run(rig, 20);
    HOLDS(rig, guard, spy, "seen.agent == target and seen.level == high");
    assert_ok(pk_agent_set_disguise(rig->world, spy, NULL));
    assert_string_equal(pk_agent_get_disguise(rig->world, spy), "");
    rig_close(rig);
}

static void a_keen_eye_sees_through_a_disguise_and_tells_the_others(void **state) {
    (void)state;
    Rig *rig = rig_open(SENSES TYPES(""));
    pk_agent_id captain = test_spawn(rig->world, "captain", "watch", 0, 0, 0);
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 2, 5, 0);
    pk_agent_id spy = test_spawn(rig->world, "spy", "thieves", 0, -2.1f, 0);
    rig_run(rig, 1);
    assert_int_equal(rig->change_count, 0);
    test_place(rig->world, spy, 0, -1.9f);
    rig_run(rig, 1.5);
    test_place(rig->world, spy, 0, -5);
    rig_run(rig, 9);
    HOLDS(rig, captain, spy, "seen.agent == target and seen.in_sight");
    HOLDS(rig, guard, spy, "seen.agent == target and seen.in_sight");
    rig_close(rig);
}

static void reports_reach_friendly_teams_unless_kept_to_one(void **state) {
    (void)state;
    for (int team_only = 0; team_only < 2; team_only++) {
        Rig *rig = rig_open(SENSES TYPES("  clannish: {sensors: [eyes], reports: {range: 30, delay: 0, to: team}}\n"));
        test_spawn(rig->world, team_only ? "clannish" : "captain", "watch", 0, 0, 0);
        pk_agent_id mate = test_spawn(rig->world, NULL, "watch", 0, 5, 0),
                    ally = test_spawn(rig->world, NULL, "allies", 2, 5, 0);
        pk_agent_id bystander = test_spawn(rig->world, NULL, "town", 4, 5, 0);
        test_spawn(rig->world, NULL, "thieves", 0, -5, 0);
        rig_run(rig, 0.5);
        assert_int_equal(rig_awareness(rig, mate), HIGH);
        assert_int_equal(rig_awareness(rig, ally), team_only ? NONE : HIGH);
        assert_int_equal(rig_awareness(rig, bystander), NONE);
        rig_close(rig);
    }
}

static void forgetting_ends_every_link_to_an_agent(void **state) {
    (void)state;
    Rig *rig = rig_open(SENSES TYPES(
        "  dreamer: {sensors: [ears], tree: [{wait: 1}, {forget: heard}, {wait: 1}, forget_all, wait_forever]}\n"));
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
    pk_agent_id dreamer = test_spawn(rig->world, "dreamer", "watch", 3, 0, 0);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, -5, 0);
    rig_sound(rig->world, thief, 0, 0, 30);
    rig_sound(rig->world, NOBODY, 0, 5, 30);
    rig_sound(rig->world, NOBODY, 0, 6, 30);
    rig_run(rig, 0.5);
    assert_int_equal(rig_link_count(rig, guard), 4);
    rig->change_count = 0;
    assert_ok(pk_agent_forget(rig->world, guard, rig_signal(rig, thief, 0)));
    rig_poll(rig);
    assert_true(rig_link_count(rig, guard) == 2 && rig->change_count == 2 && rig->changes[0].to == NONE);
    assert_int_equal(pk_agent_forget(rig->world, guard, (pk_signal_id){12345}), PK_ERROR_STALE_ID);
    rig_run(rig, 0.9);
    assert_true(rig_link_count(rig, guard) == 3 && rig_link_count(rig, dreamer) == 3);
    rig_run(rig, 1.5);
    assert_int_equal(rig_link_count(rig, dreamer), 2);
    rig_run(rig, 2.2);
    assert_int_equal(rig_link_count(rig, dreamer), 0);
    rig_close(rig);
}

static void a_mark_lasts_until_there_is_news(void **state) {
    (void)state;
    Rig *rig = rig_open(SENSES TYPES(""));
    pk_agent_id guard = test_spawn(rig->world, "guard", "watch", 0, 0, 0);
    pk_agent_id thief = test_spawn(rig->world, NULL, "thieves", 0, 5, 0);
    pk_signal_id sound = rig_sound(rig->world, thief, 0, 0, 30), corpse = corpse_at(rig->world, 0, -4, "body");
    rig_run(rig, 0.5);
    HOLDS(rig, guard, thief, "unhandled.agent == target");
    assert_ok(pk_agent_mark_handled(rig->world, guard, sound, true));
    assert_ok(pk_agent_mark_handled(rig->world, guard, corpse, true));
    HOLDS(rig, guard, thief, "threat.handled and not exists(unhandled)");
    rig_sound(rig->world, thief, 0, 0, 30);
    rig_run(rig, 1);
    HOLDS(rig, guard, thief, "unhandled.agent == target");
    assert_ok(pk_agent_mark_handled(rig->world, guard, sound, true));

    /* He walks off and calms down. When he comes back, the body is still not news. */
    test_place(rig->world, guard, 0, 50);
    rig_run(rig, 9);
    assert_true(rig_link(rig, guard).handled && rig_link(rig, guard).awareness == NONE);
    test_place(rig->world, guard, 0, 0);
    rig_run(rig, 10);
    HOLDS(rig, guard, thief, "tagged('body').handled");
    corpse_at(rig->world, 1, -6, "body");
    rig_run(rig, 11);
    HOLDS(rig, guard, thief, "tagged('body').position.x == 1");
    rig_close(rig);
}

#define UNDERTAKER                                                                                                     \
    "  undertaker: {sensors: [eyes], tree: {utility: chores}}\n"                                                       \
    "utility:\n  chores:\n    actions:\n"                                                                              \
    "      - {name: bury, for_each: links, tag: body, considerations: [{input: not target.handled}],\n"                \
    "         do: [{log: buried}, {mark_handled: target}]}\n"

static void for_each_goes_over_the_links_with_a_tag(void **state) {
    (void)state;
    Rig *rig = rig_open(SENSES TYPES(UNDERTAKER));
    pk_agent_id undertaker = test_spawn(rig->world, "undertaker", "watch", 0, 0, 0);
    for (int i = 0; i < 4; i++) corpse_at(rig->world, (float)i, -6, i == 1 ? "barrel" : "body");
    rig_run(rig, 1);
    pk_link links[4];
    uint32_t count;
    assert_ok(pk_agent_get_links(rig->world, undertaker, links, 4, sizeof *links, &count));
    assert_int_equal(count, 4);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(links[i].handled, i != 1);
    assert_contains(
        test_problems(rig->world, "utility: {u: {actions: [{name: a, for_each: allies, tag: x, do: wait_forever}]}}"),
        "'tag' applies only with for_each: links");
    rig_close(rig);
}

static void senses_are_built_from_c_and_mistakes_are_named(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_assets *assets = test_assets("types: {guard: {sensors: [skin, pain]}}\n");
    pk_sensor_def def;
    pk_sensor_def_init(&def, sizeof def);
    def.sense = PK_SENSE_TOUCH;
    def.reach = 3;
    assert_true(pk_assets_add_sensor(assets, "skin", &def));
    def.sense = PK_SENSE_DAMAGE;
    assert_true(pk_assets_add_sensor(assets, "pain", &def));
    assert_world_ok(world, pk_world_set_assets(world, assets));
    pk_agent_id guard = test_spawn(world, "guard", "watch", 0, 0, 0);
    test_spawn(world, NULL, "thieves", 3.5f, 0, 0);
    test_run_until(world, 0.2);
    pk_link link;
    assert_ok(pk_agent_get_threat(world, guard, &link, sizeof link));
    assert_int_equal(link.sense, PK_SENSE_TOUCH);
    assert_contains(test_problems(world, "sensors: {ears: {sense: hearing, reach: 1}}"),
                    "'reach' is only for 'sense: touch'");
    pk_assets_destroy(assets);
    pk_world_destroy(world);
}

static pk_world *make_intrigue(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = test_world(def, SENSES TYPES("  turncoat: {disguise: town, tree: [{wait: 0.3}, {set_disguise: "
                                                   "watch}, {wait: 0.3}, set_disguise]}\n" UNDERTAKER));
    static const char *const types[] = {"guard", "spy", "captain", "turncoat", "undertaker"};
    for (int i = 0; i < 15; i++)
        test_spawn(world, types[i % 5], i % 5 % 2 ? "thieves" : "watch", 0.9f * (float)(i % 4), 0.4f * (float)i, 0);
    corpse_at(world, 1, -3, "body");
    return world;
}

static void drive_intrigue(pk_world *world, void *user) {
    (void)user;
    const uint64_t step = pk_world_get_step_count(world);
    pk_agent_info agents[15];
    uint32_t count;
    assert_ok(pk_world_get_agents(world, agents, 15, sizeof *agents, &count));
    if (step % 17 == 16) hit(world, agents[step % 3 * 5].id, agents[1].id, (pk_vec3){1, 0, 0});
    if (step % 23 == 22) assert_ok(pk_agent_forget(world, agents[step % count].id, (pk_signal_id){0}));
}

static void all_of_it_repeats(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_intrigue, drive_intrigue, NULL, 90});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(touch_needs_no_light_but_passes_no_door),
        cmocka_unit_test(a_hit_tells_the_direction_and_not_the_distance),
        cmocka_unit_test(a_disguise_fools_until_it_is_given_away),
        cmocka_unit_test(a_keen_eye_sees_through_a_disguise_and_tells_the_others),
        cmocka_unit_test(reports_reach_friendly_teams_unless_kept_to_one),
        cmocka_unit_test(forgetting_ends_every_link_to_an_agent),
        cmocka_unit_test(a_mark_lasts_until_there_is_news),
        cmocka_unit_test(for_each_goes_over_the_links_with_a_tag),
        cmocka_unit_test(senses_are_built_from_c_and_mistakes_are_named),
        cmocka_unit_test(all_of_it_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
