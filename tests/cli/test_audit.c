/* Each detector finds a planted fault, in a run and in its recording, and passes the same scene without the fault. */
#include "common/audit.h"
#include "program.h"

#define ROOM "level: {grid: \"##########\\n#........#\\n#........#\\n#........#\\n##########\"}\n"
#define CORRIDOR(more) "level: {grid: \"##########\\n#........#\\n##########\"" more "}\n"
#define EYES "sensors: {e: {cones: [{fov: $, range: $, awareness: high, needs_light: 0}]}}\n"

/* Each `$` of the scene takes the next of the values, which `|` separates. */
static const struct Scene {
    const char *kind, *culprit;
    double time;
    const char *yaml, *faulty, *good;
} scenes[] = {
    {"snap", "a", 1.1, "agents: [{name: a, turn_rate: $, tree: [{wait: 1}, {face: 180}, wait_forever]}]", "0", "360"},
    {"jitter", "a", 1.1, "agents: [{name: a, tree: [{wait: $}, {face: 60}, {wait: $}, {face: 0}]}]", "0.2|0.2",
     "0.6|0.6"},
    {"jitter", "a", 1, "agents: [{name: a, turn_rate: 1, tree: [{move_to: [$, 0]}, {move_to: [0, 0]}]}]", "0.7", "4"},
    {"spinning", "a", 1, "agents: [{name: a, tree: [{wait: $}, {face: self.facing + 60}]}]", "0.2", "0.6"},
    {"stuck", "a", 3, "agents: [{name: a, tree: {move_to: [40, 0], speed: $}}]", "0.05", "1"},
    {"staring_at_wall", "a", 4, ROOM "agents: [{name: a, at: [1.8, 2.5], facing: $, tree: [wait_forever]}]", "270",
     "90"},
    {"balking_at_door", "a", 1,
     CORRIDOR(", doors: [{from: [5, 1], to: [5, 2], open: $}]") "agents: [{name: a, at: [2, 1.5], tree: [{succeed: "
                                                                "{move_to: [8, 1.5]}}, wait_forever]}]",
     "false", "true"},
    {"balking_at_door", "a", 1,
     CORRIDOR(", doors: [{from: [5, 1], to: [5, 2], locked: $}]") "agents: [{name: a, at: [2, 1.5], tree: [{succeed: "
                                                                  "{move_to: [8, 1.5]}}, wait_forever]}]",
     "false", "true"},
    {"ignoring_plain_view", "a", 1.5,
     "sensors: {e: {cones: [{fov: 90, range: 9, awareness: high, delay: 5}]}}\n"
     "level: {areas: [{at: [0, -4], radius: 2, opacity: $}]}\n"
     "agents: [{name: a, sensors: [e], tree: [wait_forever]}, {name: b, at: [0, -8]}]",
     "0.01", "0.9"},
    {"ignoring_plain_view", "a", 1.5,
     EYES "level: {areas: [{at: [0, -6], radius: 1.5, opacity: $}]}\n"
          "agents: [{name: a, sensors: [e], tree: [wait_forever]}, {name: b, at: [0, -8]}]",
     "90|3|0.01", "90|3|0.9"},
    {"pile_up", "a", 1,
     "types: {t: {tree: [wait_forever]}}\n"
     "agents: [{name: a, type: t, team: x}, {name: b, type: t, team: x, at: [1, 0]}, {name: c, type: t, team: x, at: "
     "[$, 1]}]",
     "0.5", "2"},
    {"overlapping", "a", 0.5, "agents: [{name: a, speed: 0, tree: [wait_forever]}, {name: b, speed: 0, at: [$, 0]}]",
     "0.3", "0.75"},
    {"blocking_leader", "s.1", 1.5,
     CORRIDOR("") "types: {t: {speed: $}}\nformations: {f: {slots: [[0, 1.5]]}}\n"
                  "agents: [{name: boss, at: [1.5, 1.5], facing: 90}]\nsquads: [{name: s, leader: boss, formation: f, "
                  "members: {t: 1}}]\n"
                  "timeline: [{t: 0, agent: boss, move_to: [6, 1.5]}]",
     "0", "6"},
    {"ignoring_touch", "a", 0.5,
     EYES "agents: [{name: a, sensors: [e], tree: [wait_forever]}, {name: b, at: [0, 0.9]}]", "90|9", "360|2"},
    {"ignoring_plain_view", "a", 1.5,
     EYES "agents: [{name: a, sensors: [e], tree: [wait_forever]}, {name: b, at: [0, -8]}]", "90|5", "90|9"},
    {"ignoring_plain_view", "a", 1.5,
     EYES "level: {ambient_light: $}\n"
          "agents: [{name: a, sensors: [e], tree: [wait_forever]}, {name: b, at: [0, -8]}]",
     "90|5|0.6", "90|5|0.4"},
    {"knowing_unsensed", "a", 1.6,
     EYES
     "agents: [{name: a, speed: 1, sensors: [e], tree: {move_to: [9, 2 * time]}}, {name: b, at: [9, 0], speed: 2}]\n"
     "timeline: [{t: 0, agent: b, move_to: [9, 30]}]",
     "360|1", "360|40"},
    {"short_search", "a", 1,
     "agents: [{name: a, tree: [{succeed: {timeout: $, do: {repeat: 99, do: [{succeed: {search: [3, 0]}}, {wait: "
     "0.1}]}}}, wait_forever]}]",
     "1", "4.5"},
    {"repeating_line", "a", 4,
     "agents: [{name: a, tree: [{log: Hey}, {wait: 2}, {log: $}, {wait: 2}, {log: Hey}, wait_forever]}]", "Hey", "Ho"},
    {"dithering", "a", 2,
     "agents: [{name: a, tree: [{succeed: {timeout: $, do: {move_to: [30, 0]}}}, {succeed: {timeout: $, do: {move_to: "
     "[0, 30]}}}]}]",
     "0.4|0.4", "2|2"},
    {"dithering", "a", 2,
     "agents: [{name: a, utility: {actions: [{name: x, weight: 0.5, do: wait_forever},\n"
     "  {name: y, considerations: [{input: \"time % $ < 0.4\"}], do: wait_forever}]}}]",
     "0.8", "4"},
    {"shooting_wall", "a", 2.5, ROOM "agents: [{name: a, at: [2, 2.5], facing: 270, tree: {shoot: [$, 2.5]}}]", "-5",
     "20"},
    {"idle_healer", "a", 2,
     "agents: [{name: a, team: x, tree: [{wait: $}, {heal: b.patient}]}, {name: b, team: x, at: [1.5, 0], health: 20, "
     "max_health: 100}]\n"
     "boards: {b: {keys: {patient: {type: agent}}}}\ntimeline: [{t: 0, agent: a, set: {b.patient: b}}]",
     "3", "1"},
    /* Another healer has the worst hurt, who is out of this one's reach. */
    {"idle_healer", "a", 2,
     "boards: {b: {keys: {patient: {type: agent}}}}\n"
     "types: {medic: {tree: {heal: b.patient}, heal_rate: 1}}\n"
     "agents: [{name: a, type: medic, team: x}, {name: other, type: medic, team: x, at: [-5, 0]},\n"
     "  {name: worst, team: x, at: [-3.5, 0], health: 10, max_health: 100},\n"
     "  {name: next, team: x, at: [1.5, 0], health: 20, max_health: 100}]\n"
     "timeline: [{t: 0, agent: other, set: {b.patient: worst}}, {t: $, agent: a, set: {b.patient: next}}]",
     "3", "1"},
    {"no_reaction", "a", 3.05,
     "agents: [{name: a, health: 500, tree: $}, {name: b, at: [5, 0], tree: {shoot: [0, 0]}, health: 500}]",
     "[wait_forever]", "{shoot: [5, 0]}"},
    {"dying_on_the_spot", "a", 4.55,
     "level: {grid: \"..........\\n..........\\n...$......\\n...$......\"}\n"
     "agents: [{name: a, at: [2, 1], tree: [wait_forever]}, {name: b, at: [9, 1], tree: {shoot: [2, 1]}}]",
     "=|=", ".|."},
    {"stalemate", "a", 30,
     "duration: 31\nagents: [{name: a, tree: {shoot: [5, $]}, bullet_damage: 1}, {name: b, at: [5, 0], tree: {shoot: "
     "[0, 9]}}]",
     "9", "0"},
};

static void write_scene(const struct Scene *scene, const char *values) {
    Buffer yaml = {0};
    for (const char *at = scene->yaml; *at; at++) {
        size_t size = *at == '$' ? strcspn(values, "|") : 1;
        buffer_add_bytes(&yaml, *at == '$' ? values : at, size);
        if (*at == '$') values += size + (values[size] != 0);
    }
    buffer_add(&yaml, strstr(yaml.text, "duration") ? "\n" : "\nduration: 6\n");
    write_scenario("scene.yaml", yaml.text);
    buffer_free(&yaml);
}

static void expect_finding(const struct Scene *scene, const char *path) {
    const Output *audit =
        program_run((const char *const[]){picket_program, "audit", path, "--only", scene->kind, "--json", NULL});
    if (audit->status != 1) fail_msg("%s was not found in %s: %s", scene->kind, path, audit->err);
    const json_t *finding = json_array_get(audit->lines, 0);
    assert_string_equal(line_text(finding, "kind"), scene->kind);
    assert_string_equal(line_text(finding, "agent"), scene->culprit);
    if (fabs(line_number(finding, "t") - scene->time) > 0.35) fail_msg("%s", audit->out);
}

static void a_scene_is_told_from_its_good_twin(void **state) {
    const struct Scene *scene = *state;
    write_scene(scene, scene->faulty);
    expect_finding(scene, "scene.yaml");
    picket(0, "run", "scene.yaml", "--quiet", "--record", "scene.rec");
    expect_finding(scene, "scene.rec");
    write_scene(scene, scene->good);
    picket(0, "audit", "scene.yaml", "--only", scene->kind);
}

static void every_kind_has_a_scene_and_a_row_in_the_manual(void **state) {
    (void)state;
    char *manual = test_read_file(PICKET_SOURCE_DIR "/docs/audit.md", NULL);
    for (AuditKind kind = 0; kind < AUDIT_KINDS; kind++) {
        uint32_t i = 0;
        while (i < PK_COUNT(scenes) && strcmp(scenes[i].kind, audit_kind_name(kind)) != 0) i++;
        assert_true(i < PK_COUNT(scenes));
        assert_contains(manual, audit_kind_name(kind));
    }
    free(manual);
}

#define TURNER                                                                                                         \
    "duration: 2\ntypes: {t: {turn_rate: 0, tree: [{wait: 1}, {face: 180}, wait_forever]}}\nagents: [{name: a, type: " \
    "t, team: x}]\n"

static void options_choose_what_counts(void **state) {
    (void)state;
    write_scenario("turn.yaml", TURNER);
    const Output *audit = picket(1, "audit", "turn.yaml");
    assert_contains(audit->out,
                    "turn.yaml, seed 1\n    1.10  snap                 a turns 180° in 0.1 s, at [0.0, 0.0]\n");
    assert_contains(audit->out, "1 of 1 run had a finding");
    picket(0, "audit", "turn.yaml", "--set", "snap.angle=181");
    picket(0, "audit", "turn.yaml", "--skip", "stuck,snap");
    picket(0, "audit", "turn.yaml", "--seconds", "0.9");
    write_scenario("two.yaml", "include: turn.yaml\nagents: [{name: b, at: [5, 0], tree: [wait_forever]}]");
    static const char *const names[] = {"a", "t", "x"};
    for (uint32_t i = 0; i < PK_COUNT(names); i++) picket(0, "audit", "two.yaml", "--ignore", names[i]);
    assert_contains(picket(0, "audit", "--list", "--set", "snap.angle=99")->out, "seconds=0.1 angle=99\n");

    assert_contains(picket(2, "audit", "turn.yaml", "--only", "snpa")->err, "did you mean 'snap'?");
    assert_contains(picket(2, "audit", "turn.yaml", "--set", "snap.count=1")->err, "it has seconds=0.1 angle=150");
    assert_contains(picket(2, "audit", "turn.yaml", "--set", "snap.angle=-1")->err, "above 0");
    assert_contains(picket(2, "audit", "turn.yaml", "--only", "snap", "--skip", "snap")->err, "no kind");
    assert_contains(picket(2, "audit", "turn.yaml", "--ignore", "a")->err, "no NPC");
    picket(2, "audit", "turn.yaml", "absent.yaml");
}

static void runs_are_counted_over_seeds_and_values_on_any_number_of_threads(void **state) {
    (void)state;
    write_scenario("turn.yaml", TURNER);
#define SWEEP "audit", "turn.yaml", "--seeds", "3", "--seed", "7", "--vary", "types.t.turn_rate=90,0,360,720", "--json"
    const Output *audit = picket(1, SWEEP, "--threads", "3");
    assert_string_equal(picket(1, SWEEP, "--threads", "1")->out, audit->out);
    assert_int_equal(count_lines(audit, "finding", "a"), 3);
    assert_contains(audit->out, "\"seed\": 9, \"values\": {\"types.t.turn_rate\": 0}");
    assert_contains(audit->out,
                    "\"runs\": 12, \"runs_with_findings\": 3, \"kinds\": {\"snap\": {\"runs\": 3, \"findings\": 3}");
    picket(0, SWEEP, "--allow", "25");
    picket(1, SWEEP, "--allow", "24");
}

static void a_scripted_agent_is_not_judged(void **state) {
    (void)state;
    write_scenario("script.yaml", "duration: 2\nagents: [{name: player}, {name: b, at: [5, 0], tree: [wait_forever]}]\n"
                                  "timeline: [{t: 1, agent: player, face: 180}]");
    picket(0, "audit", "script.yaml");
}

static void random_scenarios_load_without_warnings_and_repeat(void **state) {
    (void)state;
    static const char generator[] = PICKET_SOURCE_DIR "/tools/random-scenarios.py";
    program_expect(0, (const char *const[]){generator, "heist", "first", "--count", "2", NULL});
    program_expect(0, (const char *const[]){generator, "battle", "first", "--count", "1", NULL});
    program_expect(0, (const char *const[]){generator, "heist", "again", "--seed", "2", "--count", "1", NULL});
    assert_same_files("first/heist-2.yaml", "again/heist-2.yaml");
    assert_string_equal(picket(0, "check", "first/heist-1.yaml", "first/heist-2.yaml", "first/battle-1.yaml")->err, "");
}

int main(void) {
    struct CMUnitTest tests[5 + PK_COUNT(scenes)] = {
        cmocka_unit_test(every_kind_has_a_scene_and_a_row_in_the_manual),
        cmocka_unit_test(options_choose_what_counts),
        cmocka_unit_test(runs_are_counted_over_seeds_and_values_on_any_number_of_threads),
        cmocka_unit_test(a_scripted_agent_is_not_judged),
        cmocka_unit_test(random_scenarios_load_without_warnings_and_repeat),
    };
    for (uint32_t i = 0; i < PK_COUNT(scenes); i++)
        tests[5 + i] = (struct CMUnitTest){scenes[i].kind, a_scene_is_told_from_its_good_twin,
                                           .initial_state = (void *)&scenes[i]};
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
