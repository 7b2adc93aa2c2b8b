/* Asset files: parsed, written back, built, compiled and stepped. */
#include "fuzz.h"

#include "picket/bake.h"

static void make_seeds(SeedFn add) {
    each_scenario_text(add);
    add(bytes_of_text("picket: 1\ninclude: [other.yaml]\nagents: [&a {name: a, type: t}, {<<: *a, name: b}]\n"
                      "\f{\"picket\": 1, \"types\": {\"t\": {\"tree\": [{\"wait\": 0.1}, {\"log\": \"\\u00e9\"}]}}}"));
    add(bytes_of_text("\xEF\xBB\xBFpicket: 1\r\nmanifest:\r\n  properties: [{name: ammo, initial: 30}]\r\n"
                      "  inputs: [{name: dry, type: bool}]\r\n  actions: [{name: reload}]\r\n"
                      "stand_ins: {reload: {seconds: 0.05}}\r\ntrees: {t: [{wait_until: dry}, reload]}\r\n"
                      "agents: [{name: a, tree: t}]\r\ntimeline: [{t: 0, agent: a, set: {dry: TRUE}}]\r\n"));
}

static void require_text_to_read_back(const pk_assets *assets) {
    static char first[1 << 18], second[1 << 18];
    size_t size;
    if (pk_text_write(assets, pk_assets_root(assets), first, sizeof first, &size) != PK_OK) return;
    pk_assets *again = pk_assets_create(NULL);
    pk_item item = pk_text_parse_item(again, "written", first, size - 1);
    REQUIRE_THAT(item && pk_text_write(again, item, second, sizeof second, &size) == PK_OK, first);
    REQUIRE_THAT(!strcmp(first, second), first);
    pk_assets_destroy(again);
}

static bool run(Bytes input) {
    FuzzFiles source = {"main.yaml", input};
    pk_bake_def def;
    pk_bake_def_init(&def, sizeof def);
    def.allocator = fuzz_allocator;
    def.files = fuzz_files_create(&source);
    pk_assets *assets = pk_assets_create(&fuzz_allocator);
    pk_level *level = NULL;
    /* The tools go on after a mistake, to list them all. */
    bool parsed = pk_text_load_from(assets, source.name, def.files) == PK_OK;
    pk_bake_level(assets, &def, &level);
    bool taken = play_scenario(assets, level);
    if (parsed && taken) require_text_to_read_back(assets);
    for (uint32_t i = 0; i < pk_assets_problem_count(assets); i++) {
        pk_problem problem;
        REQUIRE(pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK && problem.message[0]);
    }
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    pk_files_destroy(def.files);
    return taken;
}

const FuzzTarget fuzz_assets = {"assets", make_seeds, run};
