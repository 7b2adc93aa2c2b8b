#include "cli/program.h"

#include <cairo.h>

/* How many pixels are close to a colour, 0xRRGGBB. */
static int count_pixels(const char *path, uint32_t color) {
    cairo_surface_t *image = cairo_image_surface_create_from_png(path);
    assert_int_equal(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    const unsigned char *row = cairo_image_surface_get_data(image);
    int count = 0;
    for (int y = 0; y < cairo_image_surface_get_height(image); y++, row += cairo_image_surface_get_stride(image))
        for (int x = 0; x < cairo_image_surface_get_width(image); x++) {
            uint32_t pixel;
            memcpy(&pixel, row + 4 * x, sizeof pixel);
            bool close = true;
            for (int shift = 0; shift < 24; shift += 8)
                close &= abs((int)(pixel >> shift & 0xff) - (int)(color >> shift & 0xff)) < 12;
            count += close;
        }
    cairo_surface_destroy(image);
    return count;
}

static void a_cone_has_its_colour_and_stops_at_a_closed_door(void **state) {
    (void)state;
    write_scenario(
        "door.yaml",
        "level: {grid: '........', doors: [{name: gate, from: [4, 0], to: [4, 1]}]}\n"
        "sensors: {eyes: {sense: vision, cones: [{fov: 180, range: 20, awareness: high, color: '#00ff00'}]}}\n"
        "agents: [{name: guard, at: [1, 0.5], facing: 90, sensors: [eyes]}]\n"
        "timeline: [{t: 1, door: gate, open: true}]\n");
    picket(0, "run", "door.yaml", "--seconds", "0.5", "--picture", "closed.png");
    picket(0, "run", "door.yaml", "--seconds", "2", "--picture", "open.PNG");
    const uint32_t green_over_floor = 0x4afc48;
    int closed = count_pixels("closed.png", green_over_floor);
    assert_true(closed > 10000);
    assert_near((double)count_pixels("open.PNG", green_over_floor) / closed, 7.0 / 3, 0.4);
}

static void a_trail_is_painted_in_its_teams_colour(void **state) {
    (void)state;
    write_scenario("walk.yaml", "agents: [{name: a, team: red, at: [0, 0]}]\n"
                                "timeline: [{t: 0, agent: a, move_to: [9, 0]}, {t: 4, agent: a, remove: true}]\n");
    picket(0, "run", "walk.yaml", "--seconds", "5", "--picture", "walk.png");
    const uint32_t red_over_floor = 0xe4777d;
    assert_true(count_pixels("walk.png", red_over_floor) > 9 * 56);
}

/* Two floors, and one wall that rises through both. */
static void a_storey_shows_its_own_agents_and_the_walls_that_reach_it(void **state) {
    (void)state;
    static const char house[] = "v 0 0 0\nv 0 0 8\nv 12 0 8\nv 12 0 0\nf 1 2 3 4\n"
                                "v 0 3 0\nv 0 3 8\nv 12 3 8\nv 12 3 0\nf 5 6 7 8\n"
                                "v 6 0 0\nv 6 0 6\nv 6 6 6\nv 6 6 0\nf 9 10 11 12\n";
    test_write_file("house.obj", house, strlen(house));
    write_scenario("house.yaml",
                   "duration: 0\nlevel: {file: house.obj}\n"
                   "agents: [{name: a, team: red, at: [3, 0, 4]}, {name: b, team: green, at: [3, 3, 4]}]");
    const uint32_t red = 0xd92d3a, green = 0x16934b, wall = 0x2b303b;
    picket(0, "run", "house.yaml", "--picture", "1.png", "--storey", "1");
    picket(0, "run", "house.yaml", "--picture", "2.png", "--storey", "2");
    /* The legend has a small disc for every team. */
    assert_true(count_pixels("1.png", red) > 2000 && count_pixels("1.png", green) < 500);
    assert_true(count_pixels("2.png", green) > 2000 && count_pixels("2.png", red) < 500);
    assert_near(count_pixels("2.png", wall), count_pixels("1.png", wall), 200);
    assert_contains(picket(2, "run", "house.yaml", "--picture", "3.png", "--storey", "3")->err, "the level has 2");
}

static void names_stay_text(void **state) {
    (void)state;
    write_scenario("<b>.yaml", "agents: [{name: \"<script>\\e守\", team: '&', at: [0, 0]}]\n");
    picket(0, "run", "<b>.yaml", "--seconds", "0", "--picture", "names.svg");
    char *svg = test_read_file("names.svg", NULL);
    assert_contains(svg, "</svg>");
    assert_null(strstr(svg, "<script"));
    assert_null(strstr(svg, "<b>"));
    free(svg);
}

static void odd_scenes_give_a_picture_of_a_sensible_size(void **state) {
    (void)state;
    static const char *const scenes[] = {
        "",
        "level: {}\n",
        "level: {grid: '.', cell: 0.001, agent_radius: 0}\n",
        "level: {lights: [{at: [0, 0], radius: 1000000, intensity: 0}]}\n",
        "agents: [{name: a, at: [-999999, 0]}, {name: b, at: [999999, 0]}]\n",
        ("sensors: {e: {sense: vision, cones: [{fov: 360, range: 1000000, awareness: low}]}}\n"
         "agents: [{name: a, at: [0, 0], sensors: [e]}]\ntimeline: [{t: 0, agent: a, sound: {range: 1000000}}]\n"),
    };
    for (uint32_t i = 0; i < PK_COUNT(scenes); i++) {
        write_scenario("odd.yaml", scenes[i]);
        picket(0, "run", "odd.yaml", "--seconds", "0.1", "--picture", "odd.png");
        cairo_surface_t *image = cairo_image_surface_create_from_png("odd.png");
        assert_in_range(cairo_image_surface_get_width(image), 600, 2000);
        assert_in_range(cairo_image_surface_get_height(image), 150, 2000);
        cairo_surface_destroy(image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cone_has_its_colour_and_stops_at_a_closed_door),
        cmocka_unit_test(a_trail_is_painted_in_its_teams_colour),
        cmocka_unit_test(a_storey_shows_its_own_agents_and_the_walls_that_reach_it),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(odd_scenes_give_a_picture_of_a_sensible_size),
    };
    return cmocka_run_group_tests(tests, enter_scratch, NULL);
}
