/* Format 1 kept a search in another form. Its searchers must carry on. */
#include "picket/bake.h"
#include "picket/sandbox.h"
#include "support/worlds.h"

#define OLD_FILE(extension) PICKET_SOURCE_DIR "/tests/compatibility/version-1-search." extension

static void count_events(void *user, const pk_event *event) {
    if (event->kind == PK_EVENT_RESET) fail_msg("%s was reset: %s", event->name, event->text);
    *(uint32_t *)user += event->kind == PK_EVENT_LOG;
}

static void searchers_go_on_together_and_finish(void **state) {
    (void)state;
    pk_assets *assets = pk_assets_create(NULL);
    pk_level *level;
    assert_ok(pk_text_load(assets, OLD_FILE("yaml")));
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_sandbox *sandbox;
    assert_ok(
        pk_sandbox_create(&(pk_sandbox_def){.size = sizeof(pk_sandbox_def), .world = &def}, assets, &sandbox, NULL));
    pk_world *world = pk_sandbox_get_world(sandbox);
    uint32_t finished = 0, count, goals = 0;
    assert_ok(pk_world_set_trace(world, count_events, &finished));
    size_t size;
    char *save = test_read_file(OLD_FILE("save"), &size);
    assert_ok(pk_sandbox_load(sandbox, save, size, NULL));
    free(save);

    while (!pk_sandbox_has_reached(sandbox, 1.5)) assert_ok(pk_sandbox_step(sandbox, NULL));
    pk_search_point points[256];
    assert_ok(pk_agent_get_search_points(world, pk_sandbox_find_agent(sandbox, "a"), points, PK_COUNT(points),
                                         sizeof *points, &count));
    for (uint32_t i = 0; i < count; i++) goals += points[i].mark >= PK_SEARCH_MATES_GOAL;
    assert_int_equal(goals, 2);
    assert_near(points[0].position.x, 7.5, 1e-4);
    while (!pk_sandbox_has_reached(sandbox, 20)) assert_ok(pk_sandbox_step(sandbox, NULL));
    assert_int_equal(finished, 2);
    pk_sandbox_destroy(sandbox);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(searchers_go_on_together_and_finish)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
