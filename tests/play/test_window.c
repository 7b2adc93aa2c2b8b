/* The real window, with real key and mouse events. */
#include "desktop.h"

#include "play/colors.h"

#include <glob.h>

/* The middle of the level is at pixel (640, 354), and a metre is 56 pixels. */
#define YARD(speech)                                                                                                   \
    "picket: 1\n"                                                                                                      \
    "include: [stock:squad]\n"                                                                                         \
    "level:\n"                                                                                                         \
    "  grid: \"####################\\n#..................#\\n#..................#\\n#..................#\\n"           \
    "#..................#\\n#..................#\\n#..................#\\n####################\"\n"                    \
    "formations: {pair: {shape: line, offset: [0, -2]}, file: {shape: column}}\n"                                      \
    "trees: {talk: [{log: " speech "}, {wait: 0.2}]}\n"                                                                \
    "agents:\n"                                                                                                        \
    "  - {name: player, type: player, team: blue, at: [6, 4], facing: 90}\n"                                           \
    "  - {name: dummy, team: red, at: [10, 4], health: 100000, tree: talk}\n"                                          \
    "  - {name: mark, team: red, at: [18, 6], health: 100000}\n"                                                       \
    "types: {gunner: {base: attacker, sensors: []}}\n"                                                                 \
    "squads: [{name: blue, leader: player, formation: pair, members: {gunner: 1}}]\n"

static const char *write_yard(const char *yaml) {
    return test_write_file("yard.yaml", yaml, strlen(yaml));
}

/* Holds a key until the player has gone a metre that way. */
static void walk(const char *key, float x, float z) {
    char command[64];
    pk_vec3 from = await_position("player"), at = from;
    snprintf(command, sizeof command, "keydown %s", key);
    xdotool(command);
    for (int samples = 0; (at.x - from.x) * x + (at.z - from.z) * z < 1; samples++) {
        assert_true(samples < 3600);
        at = await_position("player");
    }
    snprintf(command, sizeof command, "keyup %s", key);
    xdotool(command);
}

static double press(const char *command, const char *notice) {
    xdotool(command);
    return line_number(await_line("notice", NULL, notice), "t");
}

static void the_menu_starts_each_game_and_the_arrows_walk_into_view(void **state) {
    (void)state;
    desktop_play(NULL);
    press("key Return", "Three cones");
    xdotool("keydown Left");
    await_line("log", "guard", "I see you! High awareness");
    xdotool("keyup Left");
    press("key Escape", "Menu");

    press("mousemove 640 400 click 1", "Heist");
    walk("w", 0, -1);
    xdotool("click 1");
    await_line("throw", "player", NULL);
    press("key Escape", "Menu");

    press("key 3", "Assault");
    walk("d", 1, 0);
}

static void the_player_shoots_and_commands(void **state) {
    (void)state;
    desktop_play(write_yard(YARD("hello")));
    xdotool("mousemove 640 354 click 1");
    await_line("shot", "player", NULL);
    assert_string_equal(json_string_value(json_object_get(await_line("hit", "dummy", NULL), "by")), "player");

    /* Aiming south swings the gunner round to the north. */
    xdotool("mousemove 416 600");
    for (int samples = 0; await_position("blue.1").z > 2.3f; samples++) assert_true(samples < 3600);

    xdotool("mousemove 1088 466 click 3");
    assert_string_equal(json_string_value(json_object_get(await_line("hit", "mark", NULL), "by")), "blue.1");
    xdotool("key f");
    await_line("formation", "player", "file");
}

static void a_quick_load_goes_back_to_the_quick_save(void **state) {
    (void)state;
    desktop_play(write_yard(YARD("hello")));
    press("key F9", "Nothing is saved yet");
    walk("s", 0, 1);
    double paused = press("key p", "Pause on");
    xdotool("key n");
    pk_vec3 saved_at = await_position("player");
    double saved = press("key F5", "Saved");
    assert_near(saved - paused, 1 / 60.0, 1e-6);

    press("key p", "Pause off");
    walk("d", 1, 0);
    assert_near(press("key F9", "Loaded"), saved, 0);
    pk_vec3 at = await_position("player");
    assert_near(at.x, saved_at.x, 0.11);
    assert_near(at.z, saved_at.z, 0.11);

    press("key t", "Slow motion on");
    press("key F8", "Recorded");
    glob_t found;
    char time[32];
    snprintf(time, sizeof time, "%.3f", saved);
    char *output;
    assert_int_equal(glob(test_scratch_path("yard-*-1.rec"), 0, NULL, &found), 0);
    assert_int_equal(
        run_blind((const char *[]){"why", found.gl_pathv[0], "--agent", "dummy", "--at", time, NULL}, &output), 0);
    assert_contains(output, "talk");
    free(output);
    globfree(&found);
    assert_near(press("key r", "Restarted"), 0, 0);
}

static void edits_are_taken_up_and_mistakes_are_shown(void **state) {
    (void)state;
    desktop_play(write_yard(YARD("hello")));
    await_line("log", "dummy", "hello");
    write_yard(YARD("hello") "sensorz: {}\n");
    await_line("notice", NULL, "yard.yaml:13:1: unknown");
    await_color(40, 60, 600, 40, COLOR_RED >> 8, 50);
    await_line("log", "dummy", "hello");

    write_yard(YARD("goodbye"));
    assert_true(line_number(await_line("notice", NULL, "Reloaded"), "t") > 0);
    await_line("log", "dummy", "goodbye");
    await_color(40, 60, 600, 40, COLOR_RED >> 8, 0);
}

static void an_agent_can_be_picked_at_any_window_size(void **state) {
    (void)state;
    desktop_play(write_yard(YARD("hello")));
    press("key Tab", "Overlay on");
    press("mousemove 640 354 click 1", "Selected dummy");
    await_color(580, 300, 120, 110, COLOR_GOLD >> 8, 50);

    xdotool("windowsize --sync WINDOW 640 360");
    await_color(290, 150, 60, 55, COLOR_GOLD >> 8, 10);
    press("mousemove 544 233 click 1", "Selected mark");
}

/* On Colemak the keys at the places of S, D and R are printed R, S and P. xdotool takes a number as a key's place. */
static void keys_go_by_their_place_on_any_layout(void **state) {
    (void)state;
    xdotool("key Shift_L");
    desktop_set_layout("colemak");
    desktop_play(write_yard(YARD("hello")));
    walk("39", 0, 1);
    press("key 33", "Pause on");
    press("key 27", "Restarted");
    desktop_set_layout("basic");
}

/* The player is on the ground, and an enemy stands on the floor above him, at the middle of the window. */
static void one_storey_is_drawn_at_a_time(void **state) {
    (void)state;
    static const char floors[] = "v 0 0 0\nv 0 0 8\nv 12 0 8\nv 12 0 0\nf 1 2 3 4\n"
                                 "v 0 3 0\nv 0 3 8\nv 12 3 8\nv 12 3 0\nf 5 6 7 8\n";
    test_write_file("floors.obj", floors, strlen(floors));
    desktop_play(write_yard("picket: 1\nlevel: {file: floors.obj}\n"
                            "agents: [{name: player, at: [2, 0, 4]}, {name: lodger, at: [6, 3, 4]}]\n"));
    const uint32_t enemy = 0xe5503f;
    await_color(380, 310, 80, 90, COLOR_PLAYER >> 8, 50);
    await_color(600, 310, 80, 90, enemy, 0);
    xdotool("key Prior");
    await_color(600, 310, 80, 90, enemy, 50);
    await_color(380, 310, 80, 90, COLOR_PLAYER >> 8, 0);
}

/* A triangle in the middle of a map of 12 by 8 m. The window shows a metre as 56 pixels. */
static void a_wall_that_is_a_shape_is_filled_and_the_floor_meets_it(void **state) {
    (void)state;
    static const char map[] = "<map orientation='orthogonal' width='12' height='8' tilewidth='16' tileheight='16'>"
                              "<objectgroup name='collision'><object id='1' x='64' y='32'>"
                              "<polygon points='0,0 64,0 32,64'/></object></objectgroup></map>";
    test_write_file("shape.tmx", map, strlen(map));
    desktop_play(write_yard("picket: 1\nlevel: {file: shape.tmx}\nagents: [{name: player, at: [1, 1]}]\n"));
    const uint32_t wall = 0x37425d;
    await_color(620, 290, 40, 40, wall, 40 * 40);
    await_color(560, 222, 160, 12, wall, 0);
    await_color(560, 222, 160, 12, COLOR_VOID >> 8, 0);
}

static void with_no_display_only_play_is_refused(void **state) {
    (void)state;
    char *output;
    assert_int_equal(run_blind((const char *[]){"play", NULL}, &output), 2);
    assert_contains(output, "cannot open a window");
    free(output);
    assert_int_equal(run_blind((const char *[]){"play", "stock:night-watch", NULL}, &output), 2);
    assert_contains(output, "no agent is named 'player'");
    free(output);
    assert_int_equal(run_blind((const char *[]){"run", "stock:heist", "--quiet", NULL}, &output), 0);
    free(output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_menu_starts_each_game_and_the_arrows_walk_into_view, desktop_quit),
        cmocka_unit_test_teardown(the_player_shoots_and_commands, desktop_quit),
        cmocka_unit_test_teardown(a_quick_load_goes_back_to_the_quick_save, desktop_quit),
        cmocka_unit_test_teardown(edits_are_taken_up_and_mistakes_are_shown, desktop_quit),
        cmocka_unit_test_teardown(an_agent_can_be_picked_at_any_window_size, desktop_quit),
        cmocka_unit_test_teardown(one_storey_is_drawn_at_a_time, desktop_quit),
        cmocka_unit_test_teardown(a_wall_that_is_a_shape_is_filled_and_the_floor_meets_it, desktop_quit),
        cmocka_unit_test_teardown(keys_go_by_their_place_on_any_layout, desktop_quit),
        cmocka_unit_test(with_no_display_only_play_is_refused),
    };
    return cmocka_run_group_tests(tests, desktop_open, desktop_close);
}
