/* Adding, joining, splitting and flipping triangles. */
#include "navmesh/nav_build.h"

#include "base/hash.h"
#include "picket/paths.h"

/* Triangles on one edge whose planes are closer than this, in metres, are the same floor. */
#define NAV_SAME_SURFACE 0.05f

static void set_nav_vertex(NavTriangle *triangle, uint32_t index, Vec3 at) {
    /* Adding zero turns -0 into 0, so that equal points have equal bits. */
    triangle->at[index] = (Vec2){at.x + 0.0f, at.z + 0.0f};
    triangle->height[index] = at.y + 0.0f;
}

void pki_nav_add_triangle(NavMesh *mesh, Vec3 a, Vec3 b, Vec3 c) {
    double area = nav_side(v3_plan(a), v3_plan(b), v3_plan(c));
    if (area == 0 || mesh->triangles.count > PK_MAX_NAVMESH_TRIANGLES) return;
    NavTriangle triangle = {.across = {PKI_NONE, PKI_NONE, PKI_NONE}, .corner = {PKI_NONE, PKI_NONE, PKI_NONE}};
    set_nav_vertex(&triangle, 0, a);
    set_nav_vertex(&triangle, 1, area > 0 ? b : c);
    set_nav_vertex(&triangle, 2, area > 0 ? c : b);
    NAV_PUSH(mesh, mesh->triangles, triangle);
}

/* A bucket keeps a few bits of the hash, so that most mismatches are rejected without reading the triangle. */
typedef struct EdgeBucket {
    unsigned edge : 26; /* plus one */
    unsigned check : 6;
} EdgeBucket;

/* Edges by their ends, with open addressing. */
typedef struct EdgeTable {
    const NavMesh *mesh;
    EdgeBucket *buckets;
    uint32_t mask;
} EdgeTable;

static bool open_edge_table(NavMesh *mesh, EdgeTable *table) {
    uint32_t size = 16;
    while (size < mesh->triangles.count * 5) size *= 2;
    *table = (EdgeTable){mesh, pki_alloc(&mesh->allocator, size, sizeof(EdgeBucket)), size - 1};
    return pki_nav_note(table->buckets != NULL, &mesh->failed);
}

/* The bucket that holds an edge between these ends, or the free one where it belongs. */
static EdgeBucket *edge_bucket(const EdgeTable *table, Vec3 from, Vec3 to) {
    const Vec3 ends[2] = {from, to};
    uint32_t bits[6];
    memcpy(bits, ends, sizeof bits);
    /* The same both ways, so that an edge and its twin are sought in one cache line. */
    uint64_t hash = 0;
    for (int i = 0; i < 6; i += 3)
        hash += pki_mix(pki_hash_word((uint64_t)bits[i] << 32 | bits[i + 2], pki_mix(bits[i + 1])));
    hash = pki_mix(hash);
    for (uint32_t index = (uint32_t)hash, check = (uint32_t)(hash >> 58);; index++) {
        EdgeBucket *bucket = &table->buckets[index & table->mask];
        if (!bucket->edge) {
            bucket->check = check;
            return bucket;
        }
        if (bucket->check != check) continue;
        NavEdge edge = bucket->edge - 1u;
        if (v3_equal(edge_vertex(table->mesh, edge), from) && v3_equal(edge_vertex(table->mesh, edge_next(edge)), to))
            return bucket;
    }
}

static EdgeBucket *own_edge_bucket(const EdgeTable *table, NavEdge edge) {
    return edge_bucket(table, edge_vertex(table->mesh, edge), edge_vertex(table->mesh, edge_next(edge)));
}

static bool repeats_earlier(const EdgeTable *table, uint32_t triangle) {
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t bucket = own_edge_bucket(table, edge_of(triangle, i))->edge;
        if (!bucket) continue;
        Vec3 apex = edge_vertex(table->mesh, edge_of(triangle, nav_before(i)));
        if (fabsf(triangle_height(edge_triangle(table->mesh, bucket - 1), v3_plan(apex)) - apex.y) < NAV_SAME_SURFACE)
            return true;
    }
    return false;
}

void pki_nav_drop_duplicates(NavMesh *mesh) {
    EdgeTable table;
    if (!open_edge_table(mesh, &table)) return;
    uint32_t kept = 0;
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        if (repeats_earlier(&table, t)) continue;
        mesh->triangles.at[kept] = mesh->triangles.at[t];
        for (uint32_t i = 0; i < 3; i++) own_edge_bucket(&table, edge_of(kept, i))->edge = edge_of(kept, i) + 1;
        kept++;
    }
    mesh->triangles.count = kept;
    pki_free(&mesh->allocator, table.buckets);
}

static void join_edges(NavMesh *mesh, NavEdge edge, NavEdge twin) {
    edge_triangle(mesh, edge)->across[edge & 3] = twin;
    if (twin != PKI_NONE) edge_triangle(mesh, twin)->across[twin & 3] = edge;
}

void pki_nav_join(NavMesh *mesh) {
    EdgeTable table;
    if (!open_edge_table(mesh, &table)) return;
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge)) {
        if (edge_twin(mesh, edge) != PKI_NONE) continue;
        uint32_t twin = edge_bucket(&table, edge_vertex(mesh, edge_next(edge)), edge_vertex(mesh, edge))->edge;
        if (twin && edge_twin(mesh, twin - 1) == PKI_NONE)
            join_edges(mesh, edge, twin - 1);
        else
            own_edge_bucket(&table, edge)->edge = edge + 1;
    }
    pki_free(&mesh->allocator, table.buckets);
}

static bool halves_have_area(const NavMesh *mesh, NavEdge edge, Vec2 at) {
    Vec2 apex = edge_apex(mesh, edge);
    return nav_side(edge_start(mesh, edge), at, apex) > 0 && nav_side(at, edge_end(mesh, edge), apex) > 0;
}

/* Adds a copy of an edge's triangle in which the edge starts at `at`. The copy takes over the following edge. */
static NavEdge copy_with_start(NavMesh *mesh, NavEdge edge, Vec3 at) {
    NavEdge copy = edge_of(mesh->triangles.count++, edge & 3);
    *edge_triangle(mesh, copy) = *edge_triangle(mesh, edge);
    set_nav_vertex(edge_triangle(mesh, copy), copy & 3, at);
    join_edges(mesh, edge_next(copy), edge_twin(mesh, edge_next(edge)));
    return copy;
}

/* Returns the second part of the edge. */
static NavEdge halve_triangle(NavMesh *mesh, NavEdge edge, Vec3 at) {
    NavEdge rest = copy_with_start(mesh, edge, at);
    set_nav_vertex(edge_triangle(mesh, edge), nav_after(edge & 3), at);
    join_edges(mesh, edge_next(edge), edge_previous(rest));
    return rest;
}

static bool room_to_split(NavMesh *mesh) {
    if (mesh->triangles.count > PK_MAX_NAVMESH_TRIANGLES) return false;
    return pki_nav_note(ARRAY_RESERVE(&mesh->allocator, mesh->triangles, mesh->triangles.count + 2), &mesh->failed);
}

bool pki_nav_split_edge(NavMesh *mesh, NavEdge edge, Vec3 at) {
    NavEdge twin = edge_twin(mesh, edge);
    if (!halves_have_area(mesh, edge, v3_plan(at))) return false;
    if (twin != PKI_NONE && !halves_have_area(mesh, twin, v3_plan(at))) return false;
    if (!room_to_split(mesh)) return false;
    NavEdge rest = halve_triangle(mesh, edge, at);
    if (twin == PKI_NONE) return true;
    join_edges(mesh, edge, halve_triangle(mesh, twin, at));
    join_edges(mesh, rest, twin);
    return true;
}

bool pki_nav_split_triangle(NavMesh *mesh, uint32_t triangle, Vec3 at) {
    for (uint32_t i = 0; i < 3; i++) {
        NavEdge edge = edge_of(triangle, i);
        if (nav_side(edge_start(mesh, edge), edge_end(mesh, edge), v3_plan(at)) <= 0) return false;
    }
    if (!room_to_split(mesh)) return false;
    NavEdge second = copy_with_start(mesh, edge_of(triangle, 0), at);
    NavEdge third = copy_with_start(mesh, edge_of(triangle, 1), at);
    set_nav_vertex(&mesh->triangles.at[triangle], 2, at);
    join_edges(mesh, edge_of(triangle, 1), second);
    join_edges(mesh, edge_previous(second), third);
    join_edges(mesh, edge_previous(third), edge_of(triangle, 2));
    return true;
}

static double apex_cotangent(const NavMesh *mesh, NavEdge edge) {
    Vec2 apex = edge_apex(mesh, edge);
    NavWay start = way_between(apex, edge_start(mesh, edge)), end = way_between(apex, edge_end(mesh, edge));
    return way_dot(start, end) / way_cross(start, end);
}

/* The margin keeps four points on one circle from flipping for ever. */
static bool wants_flip(const NavMesh *mesh, NavEdge edge, NavEdge twin) {
    if (triangle_is_pinned(edge_triangle(mesh, edge)) || triangle_is_pinned(edge_triangle(mesh, twin))) return false;
    if (apex_cotangent(mesh, edge) + apex_cotangent(mesh, twin) > -1e-4) return false;
    return halves_have_area(mesh, edge, edge_apex(mesh, twin));
}

static void flip_edge(NavMesh *mesh, NavEdge edge, NavEdge twin) {
    Vec3 apex = edge_vertex(mesh, edge_previous(edge)), twin_apex = edge_vertex(mesh, edge_previous(twin));
    NavEdge beyond = edge_twin(mesh, edge_next(edge)), twin_beyond = edge_twin(mesh, edge_next(twin));
    set_nav_vertex(edge_triangle(mesh, edge), nav_after(edge & 3), twin_apex);
    set_nav_vertex(edge_triangle(mesh, twin), nav_after(twin & 3), apex);
    join_edges(mesh, edge, twin_beyond);
    join_edges(mesh, twin, beyond);
    join_edges(mesh, edge_next(edge), edge_next(twin));
}

void pki_nav_round_triangles(NavMesh *mesh) {
    /* Some shapes need a quadratic number of flips, and any triangulation is correct. */
    uint64_t flips_left = (uint64_t)mesh->triangles.count * 64;
    ARRAY(NavEdge) doubtful = {0};
    for (NavEdge first = 0; first < edge_of(mesh->triangles.count, 0); first = edge_following(first)) {
        NAV_PUSH(mesh, doubtful, first);
        while (doubtful.count) {
            NavEdge edge = doubtful.at[--doubtful.count], twin = edge_twin(mesh, edge);
            if (twin == PKI_NONE || !flips_left || !wants_flip(mesh, edge, twin)) continue;
            flips_left--;
            flip_edge(mesh, edge, twin);
            const NavEdge outer[] = {edge, twin, edge_previous(edge), edge_previous(twin)};
            for (int i = 0; i < 4; i++) NAV_PUSH(mesh, doubtful, outer[i]);
        }
    }
    ARRAY_FREE(&mesh->allocator, doubtful);
}
