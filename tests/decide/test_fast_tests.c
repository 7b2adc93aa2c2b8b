/* Flat code against the tree of expression nodes, and ticks that skip their tests against ticks that cannot. */
#include "decide/stage.h"
#include "decide/writing.h"

#include "base/hash.h"
#include "data/flat_code.h"

static void put_number(Writing *writing, int depth) {
    static const char *const leaves[] = {"0",
                                         "1",
                                         "2.5",
                                         "m.a",
                                         "m.a",
                                         "m.b",
                                         "w.c",
                                         "b.x",
                                         "m.f",
                                         "w.g",
                                         "noted",
                                         "random",
                                         "m.p.x",
                                         "s.d",
                                         "threat.level",
                                         "either(heard.level, m.a)",
                                         "distance(self, threat)",
                                         "distance(self, m.p)"};
    static const char *const operators[] = {" + ", " - ", " * ", " / ", " % "};
    if (!depth || !roll(writing, 3)) {
        PUT_ONE_OF(writing, leaves);
        return;
    }
    bool call = !roll(writing, 6);
    put(writing, call ? "min(" : "(");
    put_number(writing, depth - 1);
    put(writing, "%s", call ? ", " : operators[roll(writing, PK_COUNT(operators))]);
    put_number(writing, depth - 1);
    put(writing, ")");
}

static void put_test(Writing *writing, int depth) {
    static const char *const leaves[] = {"m.f",
                                         "w.g",
                                         "true",
                                         "false",
                                         "exists(m.a)",
                                         "(noted > 0)",
                                         "(m.f == w.g)",
                                         "exists(threat)",
                                         "exists(seen.age)",
                                         "unhandled.hostile"};
    static const char *const comparisons[] = {" < ", " <= ", " > ", " >= ", " == ", " != "};
    uint32_t kind = roll(writing, depth ? 6 : 3);
    put(writing, kind == 3 ? "(not " : "(");
    if (!kind) PUT_ONE_OF(writing, leaves);
    for (int side = 0; kind && side < (kind == 3 ? 1 : 2); side++) {
        if (side) put(writing, "%s", kind < 3 ? comparisons[roll(writing, 6)] : kind == 4 ? " and " : " or ");
        if (kind < 3)
            put_number(writing, (int)roll(writing, 3));
        else
            put_test(writing, depth - 1);
    }
    put(writing, ")");
}

/* Gives another number at each call, so that a call too many or too few changes the count. */
static double read_noted(pk_context *context) {
    return (double)(++*(int *)context->user % 3) - 1;
}

static void scramble_boards(Writing *writing, pk_world *world, pk_agent_id agent) {
    static const char *const keys[] = {"m.a", "m.b", "w.c"};
    const double numbers[] = {0, 1, -1, 2.5, INFINITY, NAN};
    for (uint32_t i = 0; i < PK_COUNT(keys); i++) {
        double number = numbers[roll(writing, PK_COUNT(numbers))];
        assert_ok(pk_agent_set_value(world, agent, keys[i],
                                     &(pk_value){isnan(number) ? PK_TYPE_NONE : PK_TYPE_NUMBER, .number = number}));
    }
    assert_ok(pk_agent_set_number(world, agent, "m.f", roll(writing, 2)));
    assert_ok(pk_agent_set_number(world, agent, "w.g", roll(writing, 2)));
    assert_ok(pk_agent_set_value(world, agent, "m.p", &(pk_value){roll(writing, 2) ? PK_TYPE_POSITION : PK_TYPE_NONE}));
    double *hosts;
    assert_ok(pk_agent_get_board(world, agent, "b", (void **)&hosts));
    *hosts = numbers[roll(writing, PK_COUNT(numbers))];
}

/* Makes it aware of a sound, or of nothing. */
static void scramble_beliefs(Writing *writing, pk_world *world, pk_agent_id agent) {
    assert_ok(pk_agent_forget(world, agent, (pk_signal_id){0}));
    if (roll(writing, 2)) return;
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.position.x = 1;
    assert_ok(pk_world_make_sound(world, &sound, NULL));
    test_run_until(world, pk_world_get_time(world) + 0.2);
    pk_link threat;
    assert_ok(pk_agent_get_threat(world, agent, &threat, sizeof threat));
    assert_true(threat.awareness);
}

#define LISTENER "sensors: {ears: {sense: hearing}}\ntypes: {listener: {sensors: [ears]}}\n"
#define BOARDS                                                                                                         \
    "boards: {m: {keys: {a: 0, f: false, b: 0, p: [0, 0]}}, w: {scope: world, keys: {c: 0, g: false}}, s: {scope: "    \
    "squad, keys: {d: 0}}}\n"

static void flat_code_agrees_with_the_tree(void **state) {
    pk_world *world = ((Stage *)*state)->world;
    int calls = 0, flat = 0;
    assert_ok(pk_world_register_input(
        world, &(pk_input_def){sizeof(pk_input_def), 0, "noted", .number = read_noted, .user = &calls}));
    test_set_assets(world, BOARDS LISTENER);
    test_spawn(world, NULL, NULL, 0, 0, 0);
    pk_agent_id agent = test_spawn(world, "listener", NULL, 0, 0, 0);
    Context context;
    pki_context_init(&context, pki_main_job(world));
    pki_context_bind(&context, 1);
    uint64_t *stream = &world->agents.at[1].random;
    Writing writing = {.seed = 3};
    for (int i = 0; i < 4000; i++) {
        writing.size = 0;
        (i % 4 ? put_test : put_number)(&writing, 3);
        Arena arena = {.allocator = world->allocator};
        Compiler compiler = {world, pk_assets_create(NULL), world->defs, &arena};
        const Expr *expr =
            pki_expr_compile_text(&compiler, writing.text, 0, i % 4 ? PK_TYPE_BOOL : PK_TYPE_NUMBER, NULL);
        if (!expr) fail_msg("%s is refused", writing.text);
        flat += expr->test_code || expr->number_code;
        for (int k = 0; k < 12; k++) {
            scramble_boards(&writing, world, agent);
            if (k % 4 == 0) scramble_beliefs(&writing, world, agent);
            uint64_t start = *stream;
            double plain = 0, ours = 0;
            calls = 0;
            bool present = pki_expr_tree_number(expr, &context, &plain);
            uint64_t plain_effects = *stream + (uint64_t)calls;
            *stream = start;
            calls = 0;
            bool agrees = i % 4 ? pki_expr_holds(expr, &context) == (present && plain != 0)
                                : pki_expr_number(expr, &context, &ours) == present &&
                                      (!present || ours == plain || (isnan(ours) && isnan(plain)));
            if (!agrees || *stream + (uint64_t)calls != plain_effects) fail_msg("%s differs", writing.text);
        }
        pk_assets_destroy(compiler.assets);
        pki_arena_free(&arena);
    }
    assert_true(flat > 2500);
}

static void a_choice_takes_the_first_test_that_holds(void **state) {
    pk_world *world = ((Stage *)*state)->world;
    int calls = 0;
    assert_ok(pk_world_register_input(
        world, &(pk_input_def){sizeof(pk_input_def), 0, "noted", .number = read_noted, .user = &calls}));
    test_set_assets(world, BOARDS LISTENER);
    pk_agent_id agent = test_spawn(world, "listener", NULL, 0, 0, 0);
    Context context;
    pki_context_init(&context, pki_main_job(world));
    pki_context_bind(&context, 0);
    Writing writing = {.seed = 4};
    for (int i = 0; i < 2000; i++) {
        Arena arena = {.allocator = world->allocator};
        Compiler compiler = {world, pk_assets_create(NULL), world->defs, &arena};
        const Expr *tests[4];
        for (uint32_t k = 0; k < PK_COUNT(tests); k++) {
            writing.size = 0;
            put_test(&writing, 2);
            tests[k] =
                roll(&writing, 10) ? pki_expr_compile_text(&compiler, writing.text, 0, PK_TYPE_BOOL, NULL) : NULL;
        }
        scramble_boards(&writing, world, agent);
        scramble_beliefs(&writing, world, agent);
        uint64_t stream = world->agents.at->random;
        uint32_t first = 0;
        calls = 0;
        for (double number; first < PK_COUNT(tests) && tests[first]; first++)
            if (pki_expr_tree_number(tests[first], &context, &number) && number != 0) break;
        int plain_calls = calls;
        world->agents.at->random = stream;
        calls = 0;
        assert_int_equal(pki_flat_run(pki_flat_compile_choice(&arena, tests, PK_COUNT(tests)), &context), first);
        assert_int_equal(calls, plain_calls);
        pk_assets_destroy(compiler.assets);
        pki_arena_free(&arena);
    }
}

/* `suffix` follows every test. */
static void put_tree(Writing *writing, int depth, const char *suffix) {
    static const char *const tests[] = {"m.a > 0",  "m.f",         "not w.g", "m.a + m.b < 2",
                                        "b.x == 1", "exists(m.p)", "w.c >= 1"};
    static const char *const leaves[] = {
        "{wait: 0.3}",          "{wait: 0.6}",     "{act: a, ticks: 4}", "{act: b, ticks: 2, fails: true}",
        "wait_forever",         "{set: {m.a: 0}}", "{set: {m.a: 1}}",    "{set: {m.f: not m.f}}",
        "{set: {w.c: 1 - w.c}}"};
    uint32_t kind = roll(writing, depth ? 8 : 3);
    if (kind < 2) PUT_ONE_OF(writing, leaves);
    if (kind == 2)
        put(writing, "{wait_%s: '%s%s'}", writing->seed % 2 ? "until" : "while", tests[writing->seed % PK_COUNT(tests)],
            suffix);
    if (kind < 3) return;
    put(writing, kind == 3   ? "{retry: forever, do: ["
                 : kind == 4 ? "{timeout: 0.8, do: ["
                 : kind == 5 ? "{repeat: 3, do: ["
                             : "{selector: [");
    for (uint32_t i = 2 + roll(writing, 2); i--;) {
        if (kind > 5) put(writing, "{when: '%s%s', do: ", tests[roll(writing, PK_COUNT(tests))], suffix);
        put_tree(writing, depth - 1, suffix);
        put(writing, kind > 5 ? "}, " : ", ");
    }
    put(writing, "]}");
}

static void hash_event(void *hash, const pk_event *event) {
    uint64_t *sum = hash;
    *sum = pki_hash_word(pki_hash_word(*sum, event->kind * 1000 + event->detail),
                         (uint64_t)(event->time * 100 + event->to));
}

/* Returns a hash of all that happened. */
static uint64_t play_random_tree(Stage *stage, uint64_t seed, const char *suffix) {
    Writing writing = {.seed = seed};
    put(&writing, BOARDS "types: {t: {tree: main}}\ntrees:\n  main: ");
    put_tree(&writing, 3, suffix);
    pk_world *world = test_world(NULL, NULL);
    stage_register(world, stage);
    test_set_assets(world, writing.text);
    pk_agent_id agents[] = {test_spawn(world, "t", NULL, 0, 0, 0), test_spawn(world, "t", NULL, 5, 0, 0)};
    uint64_t hash = 0;
    *stage->log = 0;
    if (seed % 2) assert_ok(pk_world_set_trace(world, hash_event, &hash));
    static char snapshot[1 << 16];
    for (int step = 0; step < 80; step++) {
        uint32_t what = roll(&writing, 40);
        if (what < 6) scramble_boards(&writing, world, agents[what % 2]);
        if (what == 6) assert_ok(pk_agent_pause_brain(world, agents[0]));
        if (what > 30) assert_ok(pk_agent_resume_brain(world, agents[0]));
        if (what == 7) assert_ok(pk_agent_set_think_interval(world, agents[1], roll(&writing, 2) * 0.2));
        if (step % 20 == 5) assert_ok(pk_world_snapshot(world, snapshot, sizeof snapshot, NULL));
        if (step % 20 == 12) assert_ok(pk_world_restore(world, snapshot, sizeof snapshot));
        assert_world_ok(world, pk_world_step(world, STAGE_DT));
        hash = pki_hash_word(pki_hash_word(hash, pk_world_hash(world)), pki_hash_text(stage->log));
        *stage->log = 0;
    }
    pk_world_destroy(world);
    return hash;
}

static void skipping_unchanged_tests_changes_nothing(void **state) {
    /* A test that reads the time is evaluated on every tick. */
    for (uint64_t seed = 1; seed <= 600; seed++)
        if (play_random_tree(*state, seed, "") != play_random_tree(*state, seed, " and time >= 0"))
            fail_msg("seed %d differs", (int)seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {STAGE_TEST(flat_code_agrees_with_the_tree),
                                       STAGE_TEST(a_choice_takes_the_first_test_that_holds),
                                       STAGE_TEST(skipping_unchanged_tests_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
