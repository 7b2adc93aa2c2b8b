#include "path/view_scratch.h"

enum {
    VIEW_TABLES = 33,
    VIEW_USUAL_ROOM = 256 /* enough for a bypass round a few things, so that the first does not allocate */
};

typedef struct ViewTable {
    Array *array;
    size_t item_size;
} ViewTable;

static void list_view_tables(ViewScratch *scratch, ViewTable *out) {
    /* clang-format off */
#define VIEW_TABLE(array) {&(array).raw, sizeof *(array).at}
#define PIECE_TABLES(map) \
    VIEW_TABLE((map).pieces), VIEW_TABLE((map).corners), VIEW_TABLE((map).lines), VIEW_TABLE((map).blockers), \
    VIEW_TABLE((map).wholes)
#define FLOOD_TABLES(flood) \
    PIECE_TABLES((flood).map), VIEW_TABLE((flood).queues[0].keys), VIEW_TABLE((flood).queues[1].keys), \
    VIEW_TABLE((flood).trail)
    /* clang-format on */
    const ViewTable tables[] = {VIEW_TABLE(scratch->bypass.nodes),
                                VIEW_TABLE(scratch->bypass.steps),
                                VIEW_TABLE(scratch->bypass.lists),
                                VIEW_TABLE(scratch->bypass.members),
                                VIEW_TABLE(scratch->bypass.cones),
                                VIEW_TABLE(scratch->bypass.near_cones),
                                VIEW_TABLE(scratch->bypass.list_of_triangle),
                                VIEW_TABLE(scratch->bypass.node_of_corner),
                                VIEW_TABLE(scratch->bypass.queue.keys),
                                FLOOD_TABLES(scratch->reach),
                                FLOOD_TABLES(scratch->kept),
                                PIECE_TABLES(scratch->near),
                                VIEW_TABLE(scratch->near_queue.keys),
                                VIEW_TABLE(scratch->points),
                                VIEW_TABLE(scratch->connections)};
#undef FLOOD_TABLES
#undef PIECE_TABLES
#undef VIEW_TABLE
    _Static_assert(PK_COUNT(tables) == VIEW_TABLES, "every table is counted");
    memcpy(out, tables, sizeof tables);
}

bool pki_view_scratch_init(ViewScratch *scratch, const pk_allocator *allocator, const NavMesh *mesh) {
    scratch->allocator = *allocator;
    uint32_t triangles = mesh ? mesh->triangles.count : 1;
    if (!ARRAY_RESIZE(allocator, scratch->bypass.list_of_triangle, triangles) ||
        !ARRAY_RESIZE(allocator, scratch->bypass.node_of_corner,
                      mesh ? pki_max_u32(mesh->node_count, mesh->outline ? mesh->outline->node_count : 0) : 0) ||
        !ARRAY_RESIZE(allocator, scratch->reach.map.wholes, triangles) ||
        !ARRAY_RESIZE(allocator, scratch->kept.map.wholes, triangles) ||
        !ARRAY_RESIZE(allocator, scratch->near.wholes, triangles))
        return false;
    ViewTable tables[VIEW_TABLES];
    list_view_tables(scratch, tables);
    for (int i = 0; i < VIEW_TABLES; i++)
        if (!pki_array_reserve(allocator, tables[i].array, VIEW_USUAL_ROOM, tables[i].item_size)) return false;
    return true;
}

void pki_view_scratch_free(ViewScratch *scratch) {
    ViewTable tables[VIEW_TABLES];
    list_view_tables(scratch, tables);
    for (int i = 0; i < VIEW_TABLES; i++) pki_free(&scratch->allocator, tables[i].array->at);
}
