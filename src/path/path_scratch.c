#include "path/path_search.h"

/* Room for most searches from the start, so that steps do not allocate: so many items a triangle, within bounds. */
static size_t usual_room(uint32_t triangles, uint32_t each) {
    return pki_min_u32(256 + triangles * each, 16384);
}

static bool size_nav_scratch(NavScratch *scratch, const NavMesh *mesh) {
    const pk_allocator *allocator = &scratch->allocator;
    uint32_t triangles = pki_nav_polygon_count(mesh);
    if (mesh) {
        const NavMesh *searched = mesh->outline ? mesh->outline : mesh;
        uint32_t places = pki_max_u32(mesh->corners.count, searched->corners.count) + mesh->links.count;
        scratch->best_root = ARENA_NEW(&scratch->tables, uint32_t, places);
        scratch->job.door_open = ARENA_NEW(&scratch->tables, bool, mesh->doors.count);
        scratch->marks = ARENA_NEW(&scratch->tables, uint8_t, triangles);
        scratch->first_seen = ARENA_NEW(&scratch->tables, uint32_t, triangles);
        scratch->region_reached = ARENA_NEW(&scratch->tables, uint8_t, mesh->regions.count);
        scratch->regions = ARENA_NEW(&scratch->tables, uint32_t, mesh->regions.count);
        scratch->goal_sight =
            ARENA_NEW(&scratch->tables, uint32_t, searched->sights.count ? nav_node_total(searched) : 0);
        scratch->hub_to_goal = ARENA_NEW(&scratch->tables, float, searched->labels ? nav_node_total(searched) : 0);
    }
    size_t many = usual_room(triangles, 4), some = usual_room(triangles, 1), few = pki_min_u32((uint32_t)some, 1024);
    return !scratch->tables.failed && ARRAY_RESERVE(allocator, scratch->roots, many) &&
           ARRAY_RESERVE(allocator, scratch->cones, many) && ARRAY_RESERVE(allocator, scratch->queue.keys, some) &&
           ARRAY_RESERVE(allocator, scratch->marked, some) && ARRAY_RESERVE(allocator, scratch->seen, many) &&
           ARRAY_RESERVE(allocator, scratch->seen_triangles, some) &&
           ARRAY_RESERVE(allocator, scratch->reached, some) && ARRAY_RESERVE(allocator, scratch->near_start, few) &&
           ARRAY_RESERVE(allocator, scratch->near_goal, few) && ARRAY_RESERVE(allocator, scratch->swept, many) &&
           ARRAY_RESERVE(allocator, scratch->swept_corners, some) && ARRAY_RESERVE(allocator, scratch->points, few) &&
           ARRAY_RESERVE(allocator, scratch->connections, few);
}

NavScratch *pki_nav_scratch_create(const pk_allocator *allocator, const NavMesh *mesh) {
    pk_allocator chosen = pki_allocator_or_default(allocator);
    NavScratch *scratch = pki_alloc(&chosen, 1, sizeof *scratch);
    if (!scratch) return NULL;
    scratch->allocator = scratch->tables.allocator = chosen;
    if (pki_view_scratch_init(&scratch->view, &chosen, mesh) && size_nav_scratch(scratch, mesh)) return scratch;
    pki_nav_scratch_destroy(scratch);
    return NULL;
}

void pki_nav_scratch_destroy(NavScratch *scratch) {
    if (!scratch) return;
    pk_allocator allocator = scratch->allocator;
    void *const blocks[] = {scratch->roots.at,        scratch->cones.at,       scratch->queue.keys.at,
                            scratch->marked.at,       scratch->seen.at,        scratch->seen_triangles.at,
                            scratch->reached.at,      scratch->near_start.at,  scratch->near_goal.at,
                            scratch->points.at,       scratch->connections.at, scratch->swept.at,
                            scratch->swept_corners.at};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) pki_free(&allocator, blocks[i]);
    pki_view_scratch_free(&scratch->view);
    pki_arena_free(&scratch->tables);
    pki_free(&allocator, scratch);
}

bool pki_nav_scratch_failed(NavScratch *scratch) {
    bool failed = scratch->lost_memory || scratch->view.failed;
    scratch->lost_memory = scratch->view.failed = false;
    return failed;
}

void pki_search_reset(NavScratch *scratch) {
    for (uint32_t i = 0; i < scratch->marked.count; i++) scratch->marks[scratch->marked.at[i]] = 0;
    for (uint32_t i = 0; i < scratch->seen_triangles.count; i++) scratch->first_seen[scratch->seen_triangles.at[i]] = 0;
    scratch->marked.count = scratch->seen_triangles.count = scratch->seen.count = 0;
    scratch->roots.count = scratch->cones.count = scratch->queue.keys.count = 0;
    scratch->failed = scratch->job.paused = false;
    scratch->work = 1;
}

void pki_search_mark(const Nav *nav, NavPoint point, uint8_t mark) {
    NavScratch *scratch = nav->scratch;
    NAV_EACH_HOLDER(holder, nav, point) {
        for (uint32_t triangle = holder.triangle; triangle != PKI_NONE && !scratch->marks[triangle];
             triangle = nav->mesh->extras.at[triangle].way_out) {
            if (!NAV_PUSH(scratch, scratch->marked, triangle)) return;
            scratch->marks[triangle] = MARK_WAY_TO_GOAL;
        }
        scratch->marks[holder.triangle] |= mark;
    }
    scratch->work += scratch->marked.count / 4;
}

void pki_path_add(NavScratch *scratch, Vec3 point, uint32_t connection) {
    NAV_PUSH(scratch, scratch->points, point);
    NAV_PUSH(scratch, scratch->connections, connection);
}

void pki_path_reverse(NavScratch *scratch, uint32_t first) {
    if (scratch->failed) return;
    for (uint32_t end = scratch->points.count; first + 1 < end; first++, end--) {
        Vec3 point = scratch->points.at[first];
        uint32_t connection = scratch->connections.at[first];
        scratch->points.at[first] = scratch->points.at[end - 1];
        scratch->connections.at[first] = scratch->connections.at[end - 1];
        scratch->points.at[end - 1] = point;
        scratch->connections.at[end - 1] = connection;
    }
}
