/* Finds the corners that a point sees. The processor cannot predict which way a cone turns, so the inner loop has no
 * branches: it always writes an item to the queue, and advances the queue's end only if the item is wanted. */
#include "path/path_sweep.h"

typedef struct NodeSweep {
    const NavMesh *mesh;
    NavScratch *scratch;
    Vec2 from;
    uint32_t pocket_mask; /* the edges at which a dead end may be left out: all or none */
} NodeSweep;

enum {
    SWEEP_BATCH = 64,
    SWEEP_CACHED_TRIANGLES = 16384 /* a mesh with more is not expected to stay in the cache */
};

static void sweep_links(const NodeSweep *sweep, uint32_t triangle, Vec2 left, Vec2 right) {
    const NavMesh *mesh = sweep->mesh;
    const SearchCone cone = {way_between(sweep->from, left), way_between(sweep->from, right), 0, 0};
    for (uint32_t i = mesh->extras.at[triangle].first_link; i != PKI_NONE; i = mesh->links_here.at[i].next) {
        uint32_t link = mesh->links_here.at[i].item;
        NavWay way = way_between(sweep->from, v3_plan(mesh->links.at[link].from.at));
        sweep->scratch->work++;
        if (cone_holds(&cone, way))
            NAV_PUSH(sweep->scratch, sweep->scratch->near_start,
                     (SeenNode){nav_link_node(mesh, link), (float)way_length(way)});
    }
}

PKI_INLINE uint32_t sweep_passes(const NavTriangle *triangle, uint32_t index, uint32_t pockets, const uint8_t *marks) {
    NavEdge twin = triangle->across[index];
    uint32_t joined = twin != PKI_NONE, marked = marks[twin >> 2 & (0 - joined)] != 0;
    return joined & (marked | ~(pockets >> index));
}

/* Room for what a batch of cones can add. */
static bool sweep_make_room(NavScratch *scratch) {
    return pki_nav_note(
        ARRAY_RESERVE(&scratch->allocator, scratch->swept, (size_t)scratch->swept.count + (size_t)2 * SWEEP_BATCH) &&
            ARRAY_RESERVE(&scratch->allocator, scratch->swept_corners,
                          (size_t)scratch->swept_corners.count + SWEEP_BATCH),
        &scratch->failed);
}

static void sweep_own_triangle(const NodeSweep *sweep, uint32_t index) {
    NavScratch *scratch = sweep->scratch;
    const NavTriangle *triangle = &sweep->mesh->triangles.at[index];
    if (triangle->has_links) sweep_links(sweep, index, sweep->from, sweep->from);
    for (uint32_t i = 0; i < 3; i++) {
        Vec2 left = triangle->at[i], right = triangle->at[nav_after(i)];
        if (triangle->corner[i] != PKI_NONE) NAV_PUSH(scratch, scratch->swept_corners, triangle->corner[i]);
        if (nav_side(sweep->from, left, right) > 0 &&
            sweep_passes(triangle, i, triangle->pocket_edges & sweep->pocket_mask, scratch->marks))
            NAV_PUSH(scratch, scratch->swept, (SweptCone){{left, right}, triangle->across[i]});
    }
}

/* Takes the cones from `first` on through their triangles, as the search does. Returns the first that is left. */
static uint32_t sweep_batch(const NodeSweep *sweep, uint32_t first) {
    NavScratch *scratch = sweep->scratch;
    const NavTriangle *triangles = sweep->mesh->triangles.at;
    const uint8_t *marks = scratch->marks;
    const Vec2 from = sweep->from;
    const uint32_t pocket_mask = sweep->pocket_mask;
    const bool is_large = sweep->mesh->triangles.count > SWEEP_CACHED_TRIANGLES;
    SweptCone *cone = scratch->swept.at + first, *last = cone + SWEEP_BATCH;
    SweptCone *end = scratch->swept.at + scratch->swept.count;
    uint32_t *corners = scratch->swept_corners.at + scratch->swept_corners.count;
    for (; cone < end && cone < last; cone++) {
        const NavTriangle *triangle = &triangles[cone->edge >> 2];
        if (PKI_UNLIKELY(triangle->has_links)) sweep_links(sweep, cone->edge >> 2, cone->rays[0], cone->rays[1]);
        uint32_t left_exit = nav_after(cone->edge & 3), right_exit = nav_before(cone->edge & 3);
        if (is_large) {
            pki_prefetch_beyond(sweep->mesh, edge_next(cone->edge));
            pki_prefetch_beyond(sweep->mesh, edge_previous(cone->edge));
        }
        const Vec2 rays[3] = {cone->rays[0], triangle->at[right_exit], cone->rays[1]};
        double from_left = nav_side(from, rays[0], rays[1]), from_right = nav_side(from, rays[2], rays[1]);
        uint32_t goes_left = from_left > 0, goes_right = from_right < 0;
        uint32_t pockets = triangle->pocket_edges & pocket_mask;
        *corners = triangle->corner[right_exit];
        corners += (from_left >= 0) & (from_right <= 0) & (*corners != PKI_NONE);
        *end = (SweptCone){{rays[0], rays[2 - goes_right]}, triangle->across[left_exit]};
        end += goes_left & sweep_passes(triangle, left_exit, pockets, marks);
        *end = (SweptCone){{rays[goes_left], rays[2]}, triangle->across[right_exit]};
        end += (goes_right | !goes_left) & sweep_passes(triangle, right_exit, pockets, marks);
    }
    scratch->swept.count = (uint32_t)(end - scratch->swept.at);
    scratch->swept_corners.count = (uint32_t)(corners - scratch->swept_corners.at);
    return (uint32_t)(cone - scratch->swept.at);
}

static void keep_swept_nodes(const NodeSweep *sweep, bool all) {
    NavScratch *scratch = sweep->scratch;
    uint32_t count = scratch->near_start.count, corner_count = scratch->swept_corners.count;
    if (!pki_nav_note(ARRAY_RESERVE(&scratch->allocator, scratch->near_start, (size_t)count + corner_count),
                      &scratch->failed))
        return;
    for (uint32_t i = 0; i < corner_count; i++) {
        const NavCorner *corner = &sweep->mesh->corners.at[scratch->swept_corners.at[i]];
        NavWay way = way_between(sweep->from, v3_plan(corner->at));
        scratch->near_start.at[count] = (SeenNode){corner->node, sqrtf((float)way_dot(way, way))};
        count += (uint32_t)(corner->node != PKI_NONE) & ((uint32_t)corner_touches(corner, way) | (uint32_t)all);
    }
    scratch->near_start.count = count;
}

void pki_sweep_nodes(const NavMesh *mesh, NavScratch *scratch, NavPoint from, SweepKind kind) {
    const Nav open = {mesh, NULL, scratch};
    const NodeSweep sweep = {mesh, scratch, v3_plan(from.at), kind == SWEEP_USEFUL_BENDS ? 7 : 0};
    scratch->near_start.count = scratch->swept.count = scratch->swept_corners.count = 0;
    NAV_EACH_HOLDER(holder, &open, from) sweep_own_triangle(&sweep, holder.triangle);
    for (uint32_t next = 0; next < scratch->swept.count && sweep_make_room(scratch);) next = sweep_batch(&sweep, next);
    scratch->work += scratch->swept.count / 3;
    keep_swept_nodes(&sweep, kind == SWEEP_ALL);
}
