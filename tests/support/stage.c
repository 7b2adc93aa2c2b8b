#include "support/stage.h"

pk_level *test_stage_level(const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_level *level = NULL;
    pk_error error;
    if (pk_level_read(assets, NULL, NULL, &level, &error) != PK_OK) fail_msg("%s", error.message);
    pk_assets_destroy(assets);
    return level;
}

TestStage test_stage_on(pk_level *level, const char *yaml) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    return (TestStage){level, test_world(&def, yaml)};
}

TestStage test_stage(const char *yaml) {
    return test_stage_on(test_stage_level(yaml), yaml);
}

void test_stage_close(TestStage *stage) {
    pk_world_destroy(stage->world);
    pk_level_destroy(stage->level);
}

bool test_stage_sees(const TestStage *stage, pk_vec3 from, pk_vec3 to) {
    bool clear = false;
    assert_world_ok(stage->world, pk_world_test_ray(stage->world, &from, &to, &clear));
    return clear;
}
