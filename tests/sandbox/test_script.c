/* The cast, the timeline and the stand-ins for a game's own actions. */
#include "stage.h"

static void entries_run_at_the_first_step_at_or_after_their_time_in_file_order(void **state) {
    (void)state;
    Stage *stage = stage_open("step_rate: 10\n"
                              "agents: [{name: a}]\n"
                              "timeline:\n"
                              "  - {t: 0.31, agent: a, damage: 3}\n"
                              "  - {t: 0.3, agent: a, damage: 1}\n"
                              "  - {t: 0.3, agent: a, damage: 2}\n"
                              "  - {t: 0.5, agent: a, remove: true}\n"
                              "  - {t: 0.6, agent: a, damage: 4}\n",
                              NULL);
    stage_run_until(stage, 1);
    assert_int_equal(stage->event_count, 3);
    for (uint32_t i = 0; i < 3; i++) {
        assert_near(stage->events[i].value, i + 1, 0);
        assert_near(stage->events[i].time, i < 2 ? 0.3 : 0.4, 1e-9);
    }
    stage_close(stage);
}

static void an_agent_overrides_its_type_and_faces_the_way_it_walks(void **state) {
    (void)state;
    Stage *stage = stage_open("types: {slow: {speed: 1, health: 40}}\n"
                              "agents: [{name: a, type: slow}, {name: b, type: slow, at: [0, 5], speed: 2}]\n"
                              "timeline: [{t: 0, agent: a, move_to: [9, 0]}, {t: 0, agent: b, face: 10},\n"
                              "           {t: 0, agent: b, move_to: [-9, 5]}]",
                              NULL);
    stage_run_until(stage, 2);
    assert_near(stage_pose(stage, "a").position.x, 2, 0.05);
    assert_near(stage_pose(stage, "b").position.x, -4, 0.05);
    assert_near(stage_pose(stage, "b").facing, 270, 0.1);
    assert_near(stage_number(stage, "b", "max_health"), 40, 0);
    stage_close(stage);
}

static void a_sound_with_a_place_has_no_source(void **state) {
    (void)state;
    Stage *stage = stage_open("sensors: {ears: {sense: hearing}}\n"
                              "agents: [{name: a, sensors: [ears]}]\n"
                              "timeline: [{t: 1, at: [5, 0], sound: {range: 9, tag: bottle}}]",
                              NULL);
    stage_run_until(stage, 1.2);
    const pk_event *heard = stage_event(stage, "awareness", "a", 0);
    assert_int_equal(heard->target.bits, 0);
    assert_int_equal(heard->to, PK_AWARENESS_MEDIUM);
    assert_string_equal(heard->text, "bottle");
    stage_close(stage);
}

static void squads_name_their_members_and_take_orders(void **state) {
    (void)state;
    Stage *stage = stage_open("types: {x: {speed: 6}, y: {speed: 6, health: 7}}\n"
                              "agents: [{name: boss, team: blue}]\n"
                              "squads:\n"
                              "  - {name: led, leader: boss, members: {x: 2, y: 1}}\n"
                              "  - {name: lone, team: red, at: [30, 0], members: {x: 1}}\n"
                              "timeline: [{t: 0, squad: lone, move_to: [30, -12]}]",
                              NULL);
    pk_body bodies[8];
    uint32_t count;
    assert_ok(pk_sandbox_get_bodies(stage->sandbox, bodies, 8, sizeof *bodies, &count));
    assert_int_equal(count, 5);
    assert_string_equal(bodies[3].name, "led.3");
    assert_string_equal(bodies[3].team, "blue");
    assert_near(bodies[3].health, 7, 0);
    stage_run_until(stage, 10);
    assert_near(stage_pose(stage, "lone.1").position.z, -10, 0.3);
    stage_close(stage);
}

static void perform_takes_its_time_and_gives_its_result(void **state) {
    (void)state;
    Stage *stage =
        stage_open("trees: {t: [{perform: aim, seconds: 0.5}, {perform: jam, result: FAILURE}, {log: never}]}\n"
                   "agents: [{name: a, tree: t}]",
                   NULL);
    stage_run_until(stage, 0.51);
    assert_int_equal(stage->event_count, 4);
    assert_string_equal(stage->events[1].name, "aim");
    assert_near(stage->events[1].time, 0.5, 1e-9);
    assert_string_equal(pk_story_phase(&stage->events[3]), "failure");
    stage_close(stage);
}

static void a_manifests_actions_are_stood_in_for_and_its_inputs_set(void **state) {
    (void)state;
    Stage *stage =
        stage_open("manifest:\n"
                   "  inputs: [{name: thirsty, type: bool}]\n"
                   "  actions: [{name: pour}, {name: drink}]\n"
                   "stand_ins: {drink: {seconds: 2, result: failure}}\n"
                   "trees: {t: {selector: [{when: thirsty, do: [pour, drink]}, {do: wait_forever}]}}\n"
                   "agents: [{name: a, tree: t}]\n"
                   "timeline: [{t: 1, agent: a, set: {thirsty: true}}, {t: 4, agent: a, set: {thirsty: false}}]",
                   NULL);
    stage_run_until(stage, 7);
    static const struct {
        const char *name, *phase;
        int step;
    } wanted[] = {{"pour", "start", 60},  {"pour", "success", 61},  {"drink", "start", 61},  {"drink", "failure", 181},
                  {"pour", "start", 182}, {"pour", "success", 183}, {"drink", "start", 183}, {"drink", "abort", 240}};
    uint32_t seen = 0;
    for (const pk_event *event = stage->events; event < stage->events + stage->event_count; event++) {
        if (strcmp(event->name, "wait_forever") == 0) continue;
        assert_true(seen < PK_COUNT(wanted));
        assert_string_equal(event->name, wanted[seen].name);
        assert_string_equal(pk_story_phase(event), wanted[seen].phase);
        assert_near(event->time, wanted[seen++].step / 60.0, 1e-9);
    }
    assert_int_equal(seen, PK_COUNT(wanted));
    stage_close(stage);
}

#define ONE "agents: [{name: anna}]\n"

static void mistakes_are_refused_with_their_place_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"agents: [{name: a, facnig: 3}]",
         "test.yaml:1:20: unknown key 'facnig' in this agent; did you mean 'facing'?"},
        {"agents: [{name: a, position: [1, 2]}]", "in this agent; it takes name, type, at, facing, team and the keys"},
        {"agents: [{name:a}]", "unknown key 'name:a' in this agent; put a space after the colon"},
        {"agents: [{name: a, speed: 1,5}]", "unknown key '5' in this agent; inside {..} a comma ends a value"},
        {"agents: [{name: a, type: guard}]", "unknown type 'guard'; define it under 'types', or include a file"},
        {"sensors: {e: {sense: hearing, range: 10}}", "unknown key 'range' in this sensor; it takes sense, "},
        {"agents: [{name: a, sped: 3}]", "did you mean 'speed'?"},
        {"agents: [{name: a}, {name: a}]", "test.yaml:1:28: there is already an agent named 'a'"},
        {"agents: [{at: [1, 1]}]", "name"},
        {"agents: [{name: a, at: [.nan, 1]}]", "test.yaml:1:25"},
        {"agents: [{name: a, health: -1}]", "test.yaml:1:28: 'health'"},
        {"level: {grid: \".#.\\n\"}\nagents: [{name: a, at: [1.5, 0.5]}]", "test.yaml:2:24: 'a' cannot stand there"},
        {"step_rate: 0", "test.yaml:1:12: 'step_rate'"},
        {"seed: 1.5", "whole number"},
        {ONE "timeline: [{t: 1, agent: ana, face: 3}]", "test.yaml:2:26: unknown agent 'ana'; did you mean 'anna'?"},
        {ONE "timeline: [{t: -1, agent: anna, face: 3}]", "test.yaml:2:16: 't'"},
        {ONE "timeline: [{t: 1, agent: anna}]", "does nothing"},
        {ONE "timeline: [{t: 1, damage: 3}]", "needs 'agent'"},
        {ONE "timeline: [{t: 1, agent: anna, face: 3, by: anna}]", "'by' goes with 'damage'"},
        {ONE "timeline: [{t: 1, door: gate, open: true}]", "unknown door 'gate'"},
        {ONE "timeline: [{t: 1, agent: anna, sound: {range: -2}}]", "test.yaml:2:47: 'range'"},
        {ONE "timeline: [{t: 1, agent: anna, set: {helth: 3}}]", "did you mean 'health'?"},
        {ONE "timeline: [{t: 1, agent: anna, set: {health: [1, 2]}}]", "test.yaml:2:46"},
        {ONE "squads: [{name: s, leader: anna, members: {ghost: 1}}]", "unknown type 'ghost'"},
        {"types: {x: {}}\nsquads: [{name: s, members: {x: 99999}}]", "test.yaml:2:33"},
        {"trees: {t: {perform: x, result: sucess}}", "did you mean 'success'?"},
        {"manifest: {actions: [{name: pour}]}\nstand_ins: {puor: {seconds: 1}}", "did you mean 'pour'?"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) assert_contains(stage_problems(cases[i][0]), cases[i][1]);
}

static void the_mistakes_of_every_section_are_listed_together(void **state) {
    (void)state;
    const char *problems = stage_problems("duration: soon\n"
                                          "sensors: {eyes: {sense: smell}}\n"
                                          "agents: [{name: a, type: nobody}]\n"
                                          "timeline: [{t: 1, agent: b, face: 0}]\n"
                                          "expect: [{event: dearth}]\n");
    for (int line = 1; line <= 5; line++) {
        char place[32];
        sprintf(place, "test.yaml:%d:", line);
        assert_contains(problems, place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_run_at_the_first_step_at_or_after_their_time_in_file_order),
        cmocka_unit_test(an_agent_overrides_its_type_and_faces_the_way_it_walks),
        cmocka_unit_test(a_sound_with_a_place_has_no_source),
        cmocka_unit_test(squads_name_their_members_and_take_orders),
        cmocka_unit_test(perform_takes_its_time_and_gives_its_result),
        cmocka_unit_test(a_manifests_actions_are_stood_in_for_and_its_inputs_set),
        cmocka_unit_test(mistakes_are_refused_with_their_place_and_cause),
        cmocka_unit_test(the_mistakes_of_every_section_are_listed_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
