/* Whole stories, from a file to the lines that a script reads. */
#include "program.h"

static void assert_awareness(const Output *run, int index, double time, const char *from, const char *to) {
    const json_t *line = find_line(run, "awareness", "watch", index);
    assert_near(line_number(line, "t"), time, 0.101);
    assert_string_equal(line_text(line, "from"), from);
    assert_string_equal(line_text(line, "to"), to);
    assert_string_equal(line_text(line, "target"), "thief");
}

static void cones_raise_awareness_after_their_delays_and_it_cools_down(void **state) {
    (void)state;
    write_scenario("cones.yaml", "duration: 14\n"
                                 "sensors:\n"
                                 "  eyes:\n"
                                 "    sense: vision\n"
                                 "    cooldown: 6\n"
                                 "    cones:\n"
                                 "      - {fov: 120, range: 6, awareness: medium, delay: 1}\n"
                                 "      - {fov: 30, range: 9, awareness: high, delay: 0.6}\n"
                                 "      - {fov: 90, range: 3, awareness: low, offset: 180}\n"
                                 "agents: [{name: watch, facing: 90, sensors: [eyes]}, {name: thief, at: [-2, 0]}]\n"
                                 "timeline:\n"
                                 "  - {t: 1, agent: thief, place: [0, 50]}\n"
                                 "  - {t: 4, agent: thief, place: [3, 3]}\n"
                                 "  - {t: 6, agent: thief, place: [8, 0]}\n"
                                 "  - {t: 7, agent: thief, place: [0, 50]}\n");
    const Output *run = picket(0, "run", "cones.yaml", "--json");
    assert_int_equal(count_lines(run, "awareness", NULL), 7);
    assert_awareness(run, 0, 0, "none", "low");
    assert_awareness(run, 1, 3, "low", "none");
    assert_awareness(run, 2, 5, "none", "medium");
    assert_awareness(run, 3, 6, "medium", "high");
    assert_awareness(run, 4, 9, "high", "medium");
    assert_awareness(run, 6, 13, "low", "none");
    const json_t *last = find_line(run, "awareness", "watch", -1);
    assert_near(line_distance(last, 8, 0), 0, 0);
    assert_near(line_number(last, "sensed_at"), 7, 0.101);
    assert_string_equal(line_text(last, "sense"), "vision");
}

static void a_door_muffles_a_noise_until_it_opens(void **state) {
    (void)state;
    write_scenario("door.yaml",
                   "duration: 6\n"
                   "level:\n"
                   "  agent_radius: 0\n"
                   "  grid: |\n    .....\n    ####.\n    .....\n"
                   "  doors: [{name: hatch, from: [4, 1.5], to: [5, 1.5]}]\n"
                   "sensors: {ears: {sense: hearing}}\n"
                   "agents: [{name: watch, at: [0.5, 0.5], sensors: [ears]}, {name: thief, at: [0.5, 2.5]}]\n"
                   "timeline:\n"
                   "  - {t: 0.5, agent: thief, sound: {range: 10}}\n"
                   "  - {t: 1, door: hatch, open: true}\n"
                   "  - {t: 2, agent: thief, sound: {range: 10}}\n"
                   "  - {t: 5.5, agent: thief, sound: {range: 10, attenuated: false}}\n");
    const Output *run = picket(0, "run", "door.yaml", "--json");
    assert_int_equal(count_lines(run, "awareness", NULL), 3);
    assert_awareness(run, 0, 2, "none", "low");
    assert_awareness(run, 1, 3, "low", "none");
    assert_awareness(run, 2, 5.5, "none", "high");
}

static void a_guard_chases_to_where_he_last_saw_and_goes_back(void **state) {
    (void)state;
    const char *map = "type octile\nheight 6\nwidth 14\nmap\n..............\n@@@@@@@@@@.@@@\n@@@@@@@@@@.@@@\n"
                      "@@@@@@@@@@.@@@\n@@@@@@@@@@.@@@\n...........@@@\n";
    test_write_file("hall.map", map, strlen(map));
    write_scenario("hall.yaml",
                   "duration: 25\n"
                   "level: {file: hall.map}\n"
                   "sensors: {eyes: {sense: vision, cooldown: 15, cones: [{fov: 80, range: 14, awareness: high}]}}\n"
                   "trees:\n"
                   "  post:\n"
                   "    selector:\n"
                   "      - {when: awareness >= high, do: [{log: Halt}, {while: true, do: [{move_to: threat.position}, "
                   "{wait: 0.5}]}]}\n"
                   "      - {when: awareness >= low, do: wait_forever}\n"
                   "      - do: [{move_to: [1.5, 0.5]}, {face: 90}, wait_forever]\n"
                   "agents:\n"
                   "  - {name: watch, at: [1.5, 0.5], facing: 90, sensors: [eyes], tree: post}\n"
                   "  - {name: thief, at: [10.5, 0.5], speed: 7}\n"
                   "timeline: [{t: 1, agent: thief, move_to: [0.5, 5.5]}]\n");
    const Output *run = picket(0, "run", "hall.yaml", "--json", "--sample", "1");
    assert_int_equal(count_lines(run, "log", "watch"), 1);
    assert_string_equal(line_text(find_line(run, "log", "watch", 0), "text"), "Halt");
    assert_true(line_distance(find_line(run, "state", "watch", 10), 10.5, 1) < 0.7);
    const json_t *forgets = find_line(run, "awareness", "watch", -1), *end = find_line(run, "state", "watch", -1);
    assert_awareness(run, -1, line_number(forgets, "sensed_at") + 15, "low", "none");
    assert_true(line_distance(end, 1.5, 0.5) < 0.11);
    assert_near(line_number(end, "facing"), 90, 0);
}

static void a_branch_is_aborted_before_the_next_starts(void **state) {
    (void)state;
    write_scenario(
        "cook.yaml",
        "duration: 3\n"
        "boards: {day: {keys: {busy: false, fire: false}}}\n"
        "trees:\n"
        "  cook:\n"
        "    selector:\n"
        "      - {when: day.fire, do: {perform: run, seconds: 9}}\n"
        "      - do: [{perform: chop, seconds: 0.5}, {if: day.busy, then: {perform: fry, seconds: 9}, else: {perform: "
        "rest, seconds: 0.5}}]\n"
        "agents: [{name: cook, tree: cook}]\n"
        "timeline: [{t: 1.2, agent: cook, set: {day.busy: true}}, {t: 2, agent: cook, set: {day.fire: true}}]\n");
    const Output *run = picket(0, "run", "cook.yaml", "--json");
    char told[512] = "";
    for (int i = 0; i < (int)count_lines(run, "action", "cook"); i++) {
        const json_t *line = find_line(run, "action", "cook", i);
        sprintf(told + strlen(told), "%.1f %s %s, ", line_number(line, "t"), line_text(line, "action"),
                line_text(line, "phase"));
    }
    assert_string_equal(told, "0.0 chop start, 0.5 chop success, 0.5 rest start, 1.0 rest success, 1.0 chop start, "
                              "1.5 chop success, 1.5 fry start, 2.0 fry abort, 2.0 run start, ");
}

static void a_healer_serves_the_leader_first_and_the_squad_forms_up(void **state) {
    (void)state;
    write_scenario("medic.yaml",
                   "include: [stock:squad]\n"
                   "duration: 25\n"
                   "formations: {pair: {shape: line, per_row: 2, column_spacing: 3, offset: [0, -3]}}\n"
                   "agents: [{name: chief, type: player, facing: 180, team: green}]\n"
                   "squads: [{name: s, leader: chief, formation: pair, members: {healer: 1, support: 1}}]\n"
                   "timeline:\n"
                   "  - {t: 0.5, agent: s.2, damage: 60}\n"
                   "  - {t: 2, agent: chief, damage: 20}\n"
                   "  - {t: 15, agent: chief, move_to: [0, 15]}\n");
    const Output *run = picket(0, "run", "medic.yaml", "--json", "--sample", "25");
    char wards[128] = "";
    for (int i = 0; i < (int)count_lines(run, "duty", "s.1"); i++) {
        const char *ward = line_text(find_line(run, "duty", "s.1", i), "ward");
        if (strcmp(ward, "null") != 0) sprintf(wards + strlen(wards), "%s ", ward);
    }
    assert_string_equal(wards, "s.2 chief s.2 ");
    assert_string_equal(line_text(find_line(run, "duty", "s.1", -1), "ward"), "null");
    assert_string_equal(line_text(find_line(run, "choice", "s.1", 1), "action"), "heal");
    const json_t *healer = find_line(run, "state", "s.1", -1), *support = find_line(run, "state", "s.2", -1);
    assert_near(line_number(support, "health"), 200, 0);
    assert_near(line_number(find_line(run, "state", "chief", -1), "health"), 100, 0);
    assert_true(fmin(line_distance(healer, 1.5, 12) + line_distance(support, -1.5, 12),
                     line_distance(healer, -1.5, 12) + line_distance(support, 1.5, 12)) < 0.3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cones_raise_awareness_after_their_delays_and_it_cools_down),
        cmocka_unit_test(a_door_muffles_a_noise_until_it_opens),
        cmocka_unit_test(a_guard_chases_to_where_he_last_saw_and_goes_back),
        cmocka_unit_test(a_branch_is_aborted_before_the_next_starts),
        cmocka_unit_test(a_healer_serves_the_leader_first_and_the_squad_forms_up),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
