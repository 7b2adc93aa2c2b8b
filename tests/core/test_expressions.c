#include "support/worlds.h"

typedef struct Bench {
    pk_world *world;
    pk_agent_id self, mate;
    char problem[600];
} Bench;

static void read_double(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context;
    result->number = 2 * args[0].number;
}

static void read_truth(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context, (void)args;
    assert_int_equal(result->type, PK_TYPE_BOOL);
    result->number = 4;
}

static int set_up(void **state) {
    static Bench bench;
    pk_world *world = bench.world = test_world(NULL, NULL);
    assert_ok(pk_world_register_property(
        world, &(pk_property_def){sizeof(pk_property_def), PK_TYPE_NUMBER, "health", .initial = "100"}));
    assert_ok(pk_world_register_input(world, &(pk_input_def){sizeof(pk_input_def), 0, "twice", .read = read_double,
                                                             .parameters = &(pk_type){PK_TYPE_NUMBER},
                                                             .parameter_count = 1, .type = PK_TYPE_NUMBER}));
    assert_ok(pk_world_register_input(
        world, &(pk_input_def){sizeof(pk_input_def), 0, "truth", .read = read_truth, .type = PK_TYPE_BOOL}));
    test_set_assets(world, "boards:\n"
                           "  memory: {keys: {alarm: true, count: 7, post: [3, 0, 4], mood: calm,\n"
                           "                  lost: {type: position}, mate: {type: agent}}}\n"
                           "  память: {scope: world, keys: {счёт: 2}}\n"
                           "points: {gate: [6, 8]}\n"
                           "types: {scout: {health: 40, speed: 5}}\n");
    bench.self = test_spawn(world, NULL, "red", 0, 0, 90);
    bench.mate = test_spawn(world, "scout", "red", 0, 2, 0);
    assert_ok(pk_agent_set_value(world, bench.self, "memory.mate", &(pk_value){PK_TYPE_AGENT, .id = bench.mate.bits}));
    *state = &bench;
    return 0;
}

static int tear_down(void **state) {
    pk_world_destroy(((Bench *)*state)->world);
    return 0;
}

/* Absent if it is refused, and then `problem` says why. */
static pk_value evaluate(Bench *bench, const char *text) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_expression *expression = NULL;
    pk_value value = {PK_TYPE_NONE};
    pk_problem problem = {.message = ""};
    if (pk_expression_create(bench->world, assets, pk_item_text(assets, text), PK_TYPE_NONE, &expression) == PK_OK)
        assert_ok(pk_expression_evaluate(expression, bench->self, (pk_agent_id){0}, &value));
    else
        assert_ok(pk_assets_get_problem(assets, 0, &problem, sizeof problem));
    snprintf(bench->problem, sizeof bench->problem, "%s", problem.message);
    pk_expression_destroy(expression);
    pk_assets_destroy(assets);
    return value;
}

static void expressions_have_their_values(void **state) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3 - 4 / 8", 6.5},
        {"10 - 4 - 3", 3},
        {"-(1 + 2) * -2", 6},
        {"7 % 4", 3},
        {"truth + 1", 2},
        {"1 < 2 and 2 <= 2 and 3 > 2 and 3 >= 3 and 1 != 2 and 2 == 2", 1},
        {"true or false and false", 1},
        {"not 1 > 2", 1},
        {"TRUE And Not False", 1},
        {"none < low and Low < MEDIUM and medium < high", 1},
        {"min(3, 1, 2) + max(4, 5) + clamp(9, 0, 2) + abs(-1)", 9},
        {"floor(1.5) + ceil(1.5) + sqrt(16) + pow(2, 3)", 15},
        {"memory.alarm and memory.count == 7", 1},
        {"memory.mood == calm and memory.mood != 'angry'", 1},
        {"память.счёт", 2},
        {"distance(self.position, memory.post)", 5},
        {"distance(self, gate)", 10},
        {"bearing([0, 0], [5, 0])", 90},
        {"ahead([1, 1], 90, 2).x", 3},
        {"towards([0, 0], gate, 5) == memory.post", 1},
        {"(memory.post + [1, 2]).z + (2 * memory.post).x + (memory.post / 2).z + (-memory.post).x", 11},
        {"[memory.count, 1, 2].x + [1, memory.count, 2].y", 14},
        {"health + self.health + memory.mate.health", 240},
        {"memory.mate.max_speed + memory.mate.radius * 10 + self.facing + self.speed", 99},
        {"memory.mate.team == red and memory.mate.type == scout and memory.mate != self", 1},
        {"memory.post != gate and (gate - memory.post).z == 4 and (memory.post * 3).x == 9", 1},
        {"self.velocity == [0, 0, 0] and not self.crouched", 1},
        {"either(memory.lost, memory.mate).z + either(memory.post, memory.mate).z", 6},
        {"twice(memory.count)", 14},
        {"exists(memory.post) and not exists(memory.lost)", 1},
        {"either(memory.lost, memory.post).x", 3},
        {"memory.alarm or memory.lost.x > 0", 1},
        {"random(2, 3) >= 2 and random < 1 and time == 0", 1},
    };
    Bench *bench = *state;
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_value value = evaluate(bench, cases[i].text);
        if (!value.type || fabs(value.number - cases[i].value) > 1e-5)
            fail_msg("%s gave %g, not %g. %s", cases[i].text, value.number, cases[i].value, bench->problem);
    }
}

static void absence_spreads(void **state) {
    Bench *bench = *state;
    const char *const texts[] = {"memory.lost", "distance(self, memory.lost) + 1", "memory.lost.x > 0",
                                 "memory.mate.health"};
    assert_ok(pk_agent_remove(bench->world, bench->mate));
    for (uint32_t i = 0; i < PK_COUNT(texts); i++) {
        assert_int_equal(evaluate(bench, texts[i]).type, PK_TYPE_NONE);
        assert_string_equal(bench->problem, "");
    }
}

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"memory.alarn", "did you mean 'alarm'"},
        {"helth > 1", "did you mean 'health'"},
        {"distanse(self, gate)", "did you mean 'distance'"},
        {"self.positon", "did you mean 'position'"},
        {"memory.post > 1", "cannot join a position with a number"},
        {"not memory.post", "cannot be applied to a position"},
        {"distance(1, gate)", "argument 1 of 'distance' must be a position"},
        {"abs(1, 2)", "takes 1 argument, not 2"},
        {"1 < 2 < 3", "cannot be chained"},
        {"(1 + 2", "it ends where ')' should be"},
        {"1 2", "at '2'"},
        {"memory", "is a board"},
        {"distance", "needs its arguments"},
        {"[1]", "a position is [x, z] or [x, y, z]"},
        {"[1e9, 0]", "within 1000000 m"},
        {"1e999", "too large"},
        {"'open", "not closed"},
    };
    Bench *bench = *state;
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        evaluate(bench, cases[i][0]);
        assert_contains(bench->problem, cases[i][1]);
    }
}

static void size_and_depth_are_limited(void **state) {
    Bench *bench = *state;
    static char text[PK_MAX_EXPRESSION_SIZE + 2];
    memset(text, '(', 1000);
    evaluate(bench, text);
    assert_contains(bench->problem, "more than 64 deep");
    memset(text, '1', PK_MAX_EXPRESSION_SIZE + 1);
    evaluate(bench, text);
    assert_contains(bench->problem, "longer than 4096 bytes");
}

/* Writes a random sum with only the brackets that precedence needs, and returns its value. */
static double random_sum(uint64_t *seed, int depth, char **text) {
    double sum = 0;
    for (uint32_t term = 0, terms = 1 + test_random_below(seed, 3); term < terms; term++) {
        bool minus = term && test_random_below(seed, 2);
        if (term) *text += sprintf(*text, minus ? " - " : "+");
        double product = 1;
        for (uint32_t factor = 0, factors = 1 + test_random_below(seed, 2); factor < factors; factor++) {
            uint32_t kind = test_random_below(seed, depth ? 3 : 2);
            bool divide = factor && kind < 2 && test_random_below(seed, 2);
            double value = kind ? 7 : 1 + test_random_below(seed, 9);
            if (factor) *text += sprintf(*text, divide ? "/" : " * ");
            if (kind == 2) {
                *text += sprintf(*text, "(");
                value = random_sum(seed, depth - 1, text);
                *text += sprintf(*text, ")");
            } else {
                *text += kind ? sprintf(*text, "memory.count") : sprintf(*text, "%g", value);
            }
            product = divide ? product / value : product * value;
        }
        sum = minus ? sum - product : sum + product;
    }
    return sum;
}

static void random_sums_equal_c(void **state) {
    uint64_t seed = 5;
    for (int i = 0; i < 1000; i++) {
        char text[PK_MAX_EXPRESSION_SIZE], *end = text;
        double expected = random_sum(&seed, 2, &end);
        assert_near(evaluate(*state, text).number, expected, 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(expressions_have_their_values), TEST(absence_spreads),
                                       TEST(mistakes_are_named), TEST(size_and_depth_are_limited),
                                       TEST(random_sums_equal_c)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
