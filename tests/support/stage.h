/* A level with a world on it, from YAML. */
#ifndef TESTS_SUPPORT_STAGE_H
#define TESTS_SUPPORT_STAGE_H

#include "support/worlds.h"

typedef struct TestStage {
    pk_level *level;
    pk_world *world;
} TestStage;

/* The level that the YAML's `level` section describes. It names no files. */
pk_level *test_stage_level(const char *yaml);
TestStage test_stage(const char *yaml);
/* The stage takes over the level. `yaml` may be null. */
TestStage test_stage_on(pk_level *level, const char *yaml);
void test_stage_close(TestStage *stage);
bool test_stage_sees(const TestStage *stage, pk_vec3 from, pk_vec3 to);

#endif
