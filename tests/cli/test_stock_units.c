/* The figures and habits of each type of stock:squad, as a script sees them. */
#include "program.h"

static const Output *run_units(const char *rest, const char *type, double distance) {
    char agents[400], yaml[500];
    snprintf(agents, sizeof agents, "  - {name: unit, type: %s}\n  - {name: mark, at: [0, %g], health: 1000}\n", type,
             distance);
    snprintf(yaml, sizeof yaml, "include: [stock:squad]\nduration: 3\nagents:\n%s%s", agents, rest);
    write_scenario("units.yaml", yaml);
    return picket(0, "run", "units.yaml", "--json", "--sample", "1");
}

static void each_type_has_its_health_sight_and_rate_of_fire(void **state) {
    (void)state;
    static const struct {
        const char *type;
        double health, sight, interval;
    } units[] = {
        {"attacker", 200, 10, 0.5}, {"support", 200, 10, 0.5}, {"healer", 100, 10, 0.5}, {"turret", 250, 15, 0.45}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        const Output *run = run_units("", units[i].type, units[i].sight - 0.1);
        assert_near(line_number(find_line(run, "state", "unit", 0), "health"), units[i].health, 0);
        assert_near(line_number(find_line(run, "shot", "unit", 4), "t") -
                        line_number(find_line(run, "shot", "unit", 0), "t"),
                    4 * units[i].interval, 0.02);
        assert_near(line_number(find_line(run, "hit", "mark", 0), "damage"), 10, 0);
        assert_int_equal(count_lines(run_units("", units[i].type, units[i].sight + 0.1), "shot", NULL), 0);
    }
}

static void a_unit_fires_at_the_nearest_enemy_in_sight_before_its_aggressor(void **state) {
    (void)state;
    const Output *run = run_units("  - {name: near, at: [4, 0], health: 1000}\n"
                                  "timeline: [{t: 1, agent: unit, damage: 5, by: mark}]\n",
                                  "attacker", 8);
    assert_int_equal(count_lines(run, "hit", "near"), 6);
    assert_int_equal(count_lines(run, "hit", "mark"), 0);
    run = run_units("timeline: [{t: 1, agent: unit, damage: 5, by: mark}]\n", "attacker", 30);
    assert_near(line_number(find_line(run, "shot", "unit", 0), "t"), 1.42, 0.1); /* it has to turn about */
    assert_string_equal(line_text(find_line(run, "hit", "mark", 0), "by"), "unit");
}

static void a_healer_never_heals_itself_and_no_support_covers_a_support(void **state) {
    (void)state;
    write_scenario("own.yaml", "include: [stock:squad]\n"
                               "duration: 2\n"
                               "formations: {apart: {shape: line, per_row: 3, column_spacing: 30, offset: [0, -30]}}\n"
                               "agents: [{name: sniper, at: [200, 0]}]\n"
                               "squads:\n"
                               "  - {name: a, team: blue, members: {healer: 1}}\n"
                               "  - {name: b, team: blue, at: [0, 50], formation: apart, members: {support: 2}}\n"
                               "timeline:\n"
                               "  - {t: 0.5, agent: a.1, damage: 40}\n"
                               "  - {t: 0.5, agent: b.1, damage: 40, by: sniper}\n");
    const Output *run = picket(0, "run", "own.yaml", "--json", "--sample", "1");
    assert_int_equal(count_lines(run, "duty", NULL), 0);
    assert_near(line_number(find_line(run, "state", "a.1", -1), "health"), 60, 0);
    assert_string_equal(line_text(find_line(run, "choice", "b.1", 0), "action"), "keep watch");
}

static void a_leaders_start_and_halt_are_told_apart(void **state) {
    (void)state;
    write_scenario("march.yaml", "include: [stock:squad]\n"
                                 "squads: [{name: s, members: {attacker: 2}}]\n"
                                 "timeline: [{t: 1, squad: s, move_to: [9, 0]}]\n");
    const Output *run = picket(0, "run", "march.yaml", "--json");
    assert_int_equal(count_lines(run, "intent", NULL), 2);
    assert_true(json_is_true(json_object_get(find_line(run, "intent", NULL, 0), "moving")));
    assert_true(json_is_false(json_object_get(find_line(run, "intent", NULL, 1), "moving")));
    const Output *story = picket(0, "run", "march.yaml", "--verbose");
    assert_contains(story->out, "s.leader leads its squad to [9.0, ");
    assert_contains(story->out, "s.leader holds its squad at [9.0, ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_its_health_sight_and_rate_of_fire),
        cmocka_unit_test(a_unit_fires_at_the_nearest_enemy_in_sight_before_its_aggressor),
        cmocka_unit_test(a_healer_never_heals_itself_and_no_support_covers_a_support),
        cmocka_unit_test(a_leaders_start_and_halt_are_told_apart),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
