/* What must hold in any battle, and that saves, shuffled jobs and a lack of memory do no harm. */
#include "base/bytes.h"
#include "base/hash.h"
#include "field.h"

static const char *random_yard(uint64_t *seed) {
    static char yaml[2048];
    char *at = yaml + sprintf(yaml, "level:\n  grid: |\n");
    for (int row = 0; row < 24; row++) {
        at += sprintf(at, "    ");
        for (int column = 0; column < 40; column++) {
            uint32_t roll = column > 9 && column < 30 && row != 12 ? test_random_below(seed, 20) : 9;
            *at++ = "#=."[roll < 2 ? roll : 2];
        }
        *at++ = '\n';
    }
    *at = 0;
    return yaml;
}

static const char *type_of(pk_agent_id agent) {
    pk_agent_info info;
    assert_ok(pk_agent_get_info(field.world, agent, &info, sizeof info));
    return info.type;
}

static uint32_t check_duties(pk_squad_id squad) {
    pk_duty_info duties[FIELD_MOST_MEMBERS];
    uint32_t count;
    assert_ok(pk_squad_get_duties(field.world, squad, duties, PK_COUNT(duties), sizeof *duties, &count));
    for (const pk_duty_info *duty = duties; duty < duties + count; duty++) {
        bool covers = !strcmp(duty->duty, "cover");
        assert_string_equal(type_of(duty->helper), covers ? "support" : "healer");
        assert_string_not_equal(type_of(duty->ward), covers ? "support" : "");
        assert_int_not_equal(duty->helper.bits, duty->ward.bits);
        for (const pk_duty_info *other = duties; other < duty; other++)
            assert_false(other->duty == duty->duty &&
                         (other->ward.bits == duty->ward.bits || other->helper.bits == duty->helper.bits));
    }
    return count;
}

static uint32_t check_claims(void) {
    pk_claim_info claims[FIELD_MOST_MEMBERS];
    uint32_t count;
    assert_ok(pk_world_get_claims(field.world, claims, PK_COUNT(claims), sizeof *claims, &count));
    for (uint32_t i = 0; i < count; i++) {
        assert_true(pk_agent_exists(field.world, claims[i].agent));
        for (uint32_t k = 0; k < i; k++) assert_true(field_distance(claims[i].position, claims[k].position) >= 0.8f);
    }
    return count;
}

static void random_battles_keep_the_invariants(void **state) {
    (void)state;
    uint64_t seed = 6;
    uint32_t duties = 0, claims = 0, deaths = 0;
    for (int battle = 0; battle < 20; battle++) {
        uint32_t counts[8];
        for (size_t i = 0; i < PK_COUNT(counts); i++) counts[i] = test_random_below(&seed, 4);
        field_open("include: [stock:squad]\nstep_rate: 30\n%s"
                   "trees: {skirmish: {parallel: [take_cover, shoot]}}\n"
                   "types: {skirmisher: {sensors: [unit_eyes], tree: skirmish, speed: 6}}\n"
                   "agents: [{name: p, type: attacker, at: [5, 12.5], facing: 90, team: blue}]\nsquads:\n"
                   "  - {name: s, leader: p, members: {attacker: %u, healer: %u, support: %u, skirmisher: %u}, patrol: "
                   "[[25, 12.5], [15, 12.5]]}\n"
                   "  - {name: r, team: red, at: [35, 12.5], facing: 270, members: {attacker: %u, healer: %u, support: "
                   "%u, skirmisher: %u}}\n"
                   "timeline: [{t: 0, squad: r, track: p}]",
                   random_yard(&seed), counts[0], counts[1], counts[2], counts[3], counts[4], counts[5], counts[6],
                   counts[7]);
        while (pk_world_get_time(field.world) < 25) {
            field_step();
            duties += check_duties(field.squad) + check_duties(pk_sandbox_find_squad(field.sandbox, "r"));
            claims += check_claims();
        }
        deaths += field_count(PK_EVENT_GAME, NULL, "death");
    }
    assert_true(duties > 1000 && claims > 1000 && deaths > 20);
}

static const char skirmish[] =
    "formations: {f: {shape: wedge}, ring: {shape: circle}}\n"
    "duties: {aid: {helpers: medic, need: time % 4 - 2 + ward.position.z / 100}}\n"
    "trees:\n  hide: [{wait: 1}, {timeout: 3, do: {take_cover: , from: 'ahead([20, 12], time * 30, 12)'}}]\n"
    "  aid: {fallback: [{serve: aid, within: 1}, {timeout: 0.3, do: follow_slot}]}\n"
    "types: {plain: {speed: 6}, medic: {speed: 6, tree: aid}, hider: {speed: 6, tree: hide}}\n";

/* With a `user` the host answers by ticket. */
static pk_world *make_skirmish(pk_world_def *def, void *user) {
    def->level = user ? NULL : field.level;
    pk_world *world = test_world(def, skirmish);
    for (pk_query_kind kind = PK_QUERY_RAY; user && kind <= PK_QUERY_PATH; kind++)
        assert_ok(pk_world_set_answerer(world, kind, PK_ANSWERER_TICKET, NULL, NULL));
    pk_world_enable_event(world, PK_EVENT_SLOT, true);
    pk_world_enable_event(world, PK_EVENT_CLAIM, true);
    for (int side = 0; side < 2; side++) {
        pk_squad_def squad = {.size = sizeof squad, .formation = "f", .position = {9, 0, 12.5f}, .roster_count = 3};
        squad.roster = (pk_roster_entry[]){{"plain", 3}, {"medic", 2}, {"hider", 2}};
        if (side) squad.leader = test_spawn(world, "plain", "red", 31, 12.5f, 270);
        pk_squad_id id;
        assert_world_ok(world, pk_squad_create(world, &squad, &id));
        assert_ok(pk_squad_patrol(world, id, (pk_vec3[]){{20, 0, 12.5f}, {side ? 35 : 5, 0, 4}}, 2));
    }
    return world;
}

static void drive_skirmish(pk_world *world, void *user) {
    for (pk_query query; pk_world_poll_queries(world, &query, 1, sizeof query);) field_answer(world, user, &query);
    pk_squad_info squads[2];
    assert_ok(pk_world_get_squads(world, squads, 2, sizeof *squads, NULL));
    uint64_t step = pk_world_get_step_count(world);
    if (step == 70) assert_ok(pk_squad_set_formation(world, squads[0].id, "ring"));
    if (step == 100) assert_ok(pk_squad_fire_at(world, squads[0].id, &(pk_vec3){1, 0, 1}, 1));
    if (step == 150) assert_ok(pk_agent_remove(world, squads[1].leader));
    if (step == 190) assert_ok(pk_squad_join(world, squads[0].id, squads[1].leader));
    if (step == 220) assert_ok(pk_squad_track(world, squads[1].id, squads[0].leader, 2));
    if (step == 260) assert_ok(pk_squad_set_intent(world, squads[0].id, NULL, &(pk_vec3){1, 0, 1}, &(float){10}));
}

static void saves_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    uint64_t seed = 3;
    field_open("%s", random_yard(&seed));
    test_repeats(&(TestScene){make_skirmish, drive_skirmish, NULL, 300});
    test_repeats(&(TestScene){make_skirmish, drive_skirmish, field.world, 300});
}

static void a_reload_drops_what_is_gone(void **state) {
    (void)state;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    field_open("seed: 1");
    pk_world *world = make_skirmish(&def, NULL);
    test_run_until(world, 3);
    pk_squad_info squad;
    uint32_t duties;
    assert_ok(pk_world_get_squads(world, &squad, 1, sizeof squad, NULL));
    assert_ok(pk_squad_get_duties(world, squad.id, NULL, 0, 0, &duties));
    assert_int_equal(duties, 2);
    test_set_assets(world, "types: {plain: {}, medic: {}, hider: {}}");
    test_run_until(world, 4);
    assert_ok(pk_world_get_squads(world, &squad, 1, sizeof squad, NULL));
    assert_ok(pk_squad_get_duties(world, squad.id, NULL, 0, 0, &duties));
    assert_int_equal(duties, 0);
    assert_string_equal(squad.formation, "");
    pk_world_destroy(world);
}

static void a_muster_that_runs_out_of_memory_leaves_nothing(void **state) {
    (void)state;
    pk_status status = PK_ERROR_MEMORY;
    for (long failing = 1; status != PK_OK; failing++) {
        TestMemory memory = {0};
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        def.allocator = test_allocator(&memory);
        pk_world *world = test_world(&def, skirmish);
        memory.fail_at = memory.calls + failing;
        pk_squad_def squad = {
            .size = sizeof squad, .name = "s", .roster = &(pk_roster_entry){"medic", 40}, .roster_count = 1};
        status = pk_squad_create(world, &squad, NULL);
        memory.fail_at = 0;
        uint32_t agents, squads;
        assert_ok(pk_world_get_agents(world, NULL, 0, 0, &agents));
        assert_ok(pk_world_get_squads(world, NULL, 0, 0, &squads));
        assert_int_equal(agents, status == PK_OK ? 41 : 0);
        assert_int_equal(squads, status == PK_OK);
        pk_world_destroy(world);
        assert_int_equal(memory.blocks, 0);
    }
}

static void a_steady_step_allocates_nothing(void **state) {
    (void)state;
    uint64_t seed = 3;
    field_open("%s", random_yard(&seed));
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    pk_world *world = make_skirmish(&def, NULL);
    test_run_until(world, 60);
    long calls = memory.calls;
    test_run_until(world, 70);
    assert_int_equal(memory.calls, calls);
    pk_world_destroy(world);
}

/* The checksum is made right again, as if the writer had been at fault. */
static void a_damaged_save_is_refused_or_harmless(void **state) {
    (void)state;
    uint64_t seed = 3;
    field_open("%s", random_yard(&seed));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = make_skirmish(&def, NULL);
    test_run_until(world, 3);
    size_t size;
    uint8_t *save = test_save(world, &size);
    uint32_t refused = 0;
    for (int round = 0; round < 1500; round++) {
        uint8_t *byte = save + ENVELOPE_SIZE + test_random_below(&seed, (uint32_t)size - ENVELOPE_SIZE), was = *byte;
        *byte = (uint8_t)test_random_below(&seed, round % 2 ? 256 : 12);
        uint64_t checksum = pki_hash_bytes(save + ENVELOPE_SIZE, size - ENVELOPE_SIZE);
        for (int i = 0; i < 8; i++) save[ENVELOPE_SIZE - 8 + i] = (uint8_t)(checksum >> 8 * i);
        refused += pk_world_load(world, save, size) != PK_OK;
        *byte = was;
        for (int step = 0; step < 3; step++) assert_world_ok(world, pk_world_step(world, TEST_DT));
    }
    assert_in_range(refused, 50, 1200);
    free(save);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_battles_keep_the_invariants),
        cmocka_unit_test(saves_and_shuffled_jobs_change_nothing),
        cmocka_unit_test(a_reload_drops_what_is_gone),
        cmocka_unit_test(a_muster_that_runs_out_of_memory_leaves_nothing),
        cmocka_unit_test(a_steady_step_allocates_nothing),
        cmocka_unit_test(a_damaged_save_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
