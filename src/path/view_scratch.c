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
#define VIEW_TABLE(name) {&scratch->name.raw, sizeof *scratch->name.at}
    /* clang-format on */
    const ViewTable tables[] = {VIEW_TABLE(bypass.nodes),
                                VIEW_TABLE(bypass.steps),
                                VIEW_TABLE(bypass.lists),
                                VIEW_TABLE(bypass.members),
                                VIEW_TABLE(bypass.cones),
                                VIEW_TABLE(bypass.near_cones),
                                VIEW_TABLE(bypass.list_of_triangle),
                                VIEW_TABLE(bypass.node_of_corner),
                                VIEW_TABLE(bypass.queue.keys),
                                VIEW_TABLE(reach.map.pieces),
                                VIEW_TABLE(reach.map.corners),
                                VIEW_TABLE(reach.map.lines),
                                VIEW_TABLE(reach.map.blockers),
                                VIEW_TABLE(reach.map.wholes),
                                VIEW_TABLE(reach.queues[0].keys),
                                VIEW_TABLE(reach.queues[1].keys),
                                VIEW_TABLE(reach.trail),
                                VIEW_TABLE(kept.map.pieces),
                                VIEW_TABLE(kept.map.corners),
                                VIEW_TABLE(kept.map.lines),
                                VIEW_TABLE(kept.map.blockers),
                                VIEW_TABLE(kept.map.wholes),
                                VIEW_TABLE(kept.queues[0].keys),
                                VIEW_TABLE(kept.queues[1].keys),
                                VIEW_TABLE(kept.trail),
                                VIEW_TABLE(near.pieces),
                                VIEW_TABLE(near.corners),
                                VIEW_TABLE(near.lines),
                                VIEW_TABLE(near.blockers),
                                VIEW_TABLE(near.wholes),
                                VIEW_TABLE(near_queue.keys),
                                VIEW_TABLE(points),
                                VIEW_TABLE(connections)};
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
