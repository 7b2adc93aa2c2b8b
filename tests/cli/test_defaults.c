/* One name has one default, in C and in files. The files' come from the JSON Schema, which the loader's own tables
 * make. */
#include "picket/picket.h"
#include "support/test.h"

#include <jansson.h>

static json_t *definitions;

/* The files' default for a key. A word gives its place in the list of choices, as C's enums do. */
static double file_default(const json_t *key) {
    const json_t *value = json_object_get(key, "default"), *words = json_object_get(key, "enum");
    assert_non_null(value);
    for (size_t i = 0; i < json_array_size(words); i++)
        if (json_equal(json_array_get(words, i), value)) return (double)i;
    assert_false(json_is_string(value));
    return json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
}

typedef struct Member {
    const char *name;
    double value;
} Member;

/* Every key with a default must be among `members`, or be named in `file_only`. */
static void compare(const json_t *map, const char *file_only, const Member *members, size_t count) {
    const char *name;
    json_t *key;
    size_t compared = 0;
    json_object_foreach(json_object_get(map, "properties"), name, key) {
        const Member *member = members;
        while (member < members + count && strcmp(member->name, name) != 0) member++;
        if (member == members + count) {
            if (json_object_get(key, "default") && !strstr(file_only, name)) fail_msg("'%s' is not compared", name);
            continue;
        }
        if (fabs(member->value - file_default(key)) > 1e-6)
            fail_msg("'%s' is %g in C and %g in files", name, member->value, file_default(key));
        compared++;
    }
    assert_int_equal(compared, count);
}

static const json_t *map_of(const char *name) {
    return json_object_get(definitions, name);
}

static const json_t *node_of(const char *name) {
    size_t i;
    json_t *node;
    json_array_foreach(json_object_get(map_of("node"), "anyOf"), i, node) {
        if (json_object_get(json_object_get(node, "properties"), name)) return node;
    }
    return NULL;
}

#define M(member)                                                                                                      \
    { #member, def.member }
#define COMPARE(kind, map, file_only, ...)                                                                             \
    do {                                                                                                               \
        pk_##kind##_def def;                                                                                           \
        pk_##kind##_def_init(&def, sizeof def);                                                                        \
        const Member members[] = {__VA_ARGS__};                                                                        \
        compare(map, file_only, members, PK_COUNT(members));                                                           \
    } while (0)

static void the_level_has_the_same_defaults(void **state) {
    (void)state;
    COMPARE(level, map_of("level"), "agent_height agent_step agent_slope", M(cell), M(wall_height), M(agent_radius),
            M(ambient_light));
    COMPARE(door, map_of("door"), "", M(open), M(muffle), M(locked), M(open_time));
    COMPARE(light, map_of("light"), "", M(radius), M(intensity), M(on));
    COMPARE(connection, map_of("connection"), "", M(one_way), M(cost), M(on), M(capacity));
    COMPARE(obstacle, map_of("obstacle"), "", M(facing), M(on));
    COMPARE(area, map_of("area"), "", M(facing), M(on), M(cost), M(speed), M(opacity));
}

static void the_senses_have_the_same_defaults(void **state) {
    (void)state;
    COMPARE(sensor, map_of("sensor"), "", M(sense), M(interval), M(cooldown), M(detects), M(eye_height), M(threshold),
            M(acuity), M(reach), M(hit_distance), M(sees_through), M(max_links), M(draw));
    COMPARE(cone, map_of("cone"), "color", M(offset), M(delay), M(vertical_fov), M(needs_light), M(needs_motion),
            M(draw));
    COMPARE(signal, map_of("signal"), "", M(sense), M(range_per_speed), M(attenuated));
    COMPARE(sound, map_of("sound"), "", M(attenuated));
}

static void walks_and_squads_have_the_same_defaults(void **state) {
    (void)state;
    COMPARE(move, node_of("move_to"), "speed", M(within));
    COMPARE(formation, map_of("formation"), "offset", M(shape), M(turn_with_leader), M(per_row), M(row_spacing),
            M(column_spacing), M(per_ring), M(radius), M(ring_spacing), M(angle), M(ring_angle));
    COMPARE(squad, map_of("squad"), "", M(facing));
}

int main(void) {
    json_t *schema = json_load_file("schema/picket.schema.json", 0, NULL);
    definitions = json_object_get(schema, "definitions");
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_level_has_the_same_defaults),
                                       cmocka_unit_test(the_senses_have_the_same_defaults),
                                       cmocka_unit_test(walks_and_squads_have_the_same_defaults)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(schema);
    return failed;
}
