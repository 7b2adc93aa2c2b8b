/* Moving AI maps, and the levels that grids make. The first byte chooses the radius and the cell. */
#include "fuzz.h"

static SeedFn add_seed;

static void add_grid_of(Bytes scenario) {
    pk_level *level;
    pk_assets *assets = open_scenario(scenario, &level);
    pk_item section = pk_item_get(assets, pk_assets_root(assets), "level");
    const char *grid = pk_item_get_text(assets, pk_item_get(assets, section, "grid"));
    pk_level_info info;
    if (grid && pk_level_get_info(level, &info, sizeof info) == PK_OK) {
        Buffer map = {0};
        buffer_format(&map, "%ctype octile\nheight %u\nwidth %u\nmap\n%s", info.rows % 4, info.rows, info.columns,
                      grid);
        add_seed(bytes_of_buffer(&map));
        buffer_free(&map);
    }
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

static void make_seeds(SeedFn add) {
    add_seed = add;
    each_scenario_text(add_grid_of);
    add(bytes_of_text("@\xEF\xBB\xBFType octile\r\nWidth 5 \r\n\r\nheight\t3\r\nMAP\r\nW..G. \r\n..O.S\r\n.T..."));
}

static bool run(Bytes input) {
    static const char *const radii[] = {"0.4", "0", "0.5", "0.25", "1", "0.001", "0.70710678", "3"};
    static const char *const cells[] = {"1", "1", "0.3", "1000"};
    uint8_t choice = take_byte(&input);
    char keys[96];
    snprintf(keys, sizeof keys, "file: a.map, agent_radius: %s, cell: %s", radii[choice % 8], cells[choice / 8 % 4]);
    return import_level("a.map", keys, input);
}

const FuzzTarget fuzz_map = {"map", make_seeds, run};
