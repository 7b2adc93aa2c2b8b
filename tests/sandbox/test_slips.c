#include "stage.h"

#define ROOMS "level:\n  grid: \"#########\\n#...#...#\\n#.......#\\n#...#...#\\n#########\"\n"

static void expect_warning(const char *yaml, const char *wanted) {
    const char *warnings = stage_warnings(yaml);
    if (wanted)
        assert_contains(warnings, wanted);
    else
        assert_string_equal(warnings, "");
}

static void a_team_one_slip_from_another_is_reported(void **state) {
    (void)state;
    static const struct {
        const char *used, *other;
        bool slip;
    } cases[] = {{"blue", "Blue", true},     {"blue", "bleu", true},      {"guards", "guard", true},
                 {"guards", "gaurds", true}, {"guards", "guerds", true},  {"red", "redd", true},
                 {"a", "A", true},           {"a", "b", false},           {"team1", "team2", false},
                 {"red", "red2", false},     {"team_a", "team_b", false}, {"teamA", "teamB", false},
                 {"cats", "rats", false},    {"north", "south", false}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        char yaml[512];
        snprintf(yaml, sizeof yaml, "agents:\n- {name: x, team: %s}\n- {name: y, team: %s}\n- {name: z, team: %s}",
                 cases[i].other, cases[i].used, cases[i].used);
        expect_warning(yaml, cases[i].slip ? ":2:19: warning: the team" : NULL);
    }
    expect_warning("agents: [{name: x, team: civilians}]\nrelations: [{teams: [blue, Civilians], relation: neutral}]",
                   ":2:28: warning: nobody is on the team 'Civilians'; did you mean 'civilians'?");
    expect_warning("agents: [{name: x, team: cops}, {name: y, team: cups}]\n"
                   "relations: [{teams: [cops, cups], relation: neutral}]",
                   NULL);
}

static void a_door_or_connection_that_touches_no_floor_is_reported(void **state) {
    (void)state;
    expect_warning(ROOMS "  doors: [{from: [4.5, 2], to: [4.5, 3]}, {from: [2, -20], to: [2, 20]}]\n"
                         "  connections: [{from: [1, 1], to: [7.9, 3.9]}]",
                   NULL);
    expect_warning(ROOMS "  doors: [{from: [45, 2], to: [45, 3]}]", ":3:11: warning: this door");
    expect_warning(ROOMS "  doors: [{from: [4.5, 9, 2], to: [4.5, 9, 3]}]", "touches no floor");
    expect_warning(ROOMS "  connections: [{from: [2, 2], to: [70, 2]}]", ":3:36: warning: this end");
    expect_warning(ROOMS "  connections: [{from: [2, 6, 2], to: [7, 2]}]", ":3:24: warning: this end");
}

static void a_walker_far_above_the_floor_is_reported(void **state) {
    (void)state;
    expect_warning(ROOMS "agents: [{name: a, at: [1,5, 2]}]", ":3:24: warning: 'a' is placed 5 m above the floor");
    expect_warning(ROOMS "agents: [{name: a, at: [2, 2]}]\ntimeline: [{t: 1, agent: a, place: [2,5, 2]}]",
                   ":4:36: warning: 'a' is placed 5 m");
    expect_warning(ROOMS "agents: [{name: a, at: [2, 1.7, 2]}, {name: camera, at: [2, 5, 2], speed: 0}]", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_one_slip_from_another_is_reported),
        cmocka_unit_test(a_door_or_connection_that_touches_no_floor_is_reported),
        cmocka_unit_test(a_walker_far_above_the_floor_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
