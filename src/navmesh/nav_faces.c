/* A navmesh from faces as tools export them: welded, cut into triangles, and mended where they meet at T-junctions. */
#include "navmesh/nav_build.h"

#include "base/api.h"
#include "base/hash.h"
#include "picket/paths.h"

/* Points that are the same in plan and closer than this in height are one, which also joins the steps of a stair. */
#define NAV_WELD_HEIGHT 0.3f

typedef struct Welder {
    NavMesh *mesh;
    ARRAY(Vec3) welded;     /* by vertex */
    ARRAY(uint32_t) firsts; /* by hashed square: a vertex plus one */
    ARRAY(uint32_t) nexts;  /* by vertex, likewise */
} Welder;

static uint32_t *weld_square(const Welder *welder, Vec3 at, float shift_x, float shift_z) {
    double size = welder->mesh->tolerance * 4.0;
    int64_t column = (int64_t)floor(((double)at.x + shift_x) / size);
    int64_t row = (int64_t)floor(((double)at.z + shift_z) / size);
    return &welder->firsts.at[pki_mix((uint64_t)column * 0x100000001u + (uint64_t)row) % welder->firsts.count];
}

static void weld_vertex(Welder *welder, uint32_t vertex, Vec3 at) {
    float reach = welder->mesh->tolerance;
    for (int i = 0; i < 4; i++) {
        uint32_t other = *weld_square(welder, at, i & 1 ? reach : -reach, i & 2 ? reach : -reach);
        for (; other; other = welder->nexts.at[other - 1]) {
            Vec3 known = welder->welded.at[other - 1];
            if (v3_plan_distance(known, at) > reach || fabsf(known.y - at.y) > NAV_WELD_HEIGHT) continue;
            welder->welded.at[vertex] = known;
            return;
        }
    }
    uint32_t *first = weld_square(welder, at, 0, 0);
    welder->welded.at[vertex] = at;
    welder->nexts.at[vertex] = *first;
    *first = vertex + 1;
}

/* Whether the triangle at one vertex of an outline can be cut off. `turn` has the sign of the outline's area. */
static bool is_ear(const Vec3 *outline, uint32_t count, uint32_t tip, double turn) {
    Vec2 a = v3_plan(outline[(tip + count - 1) % count]), b = v3_plan(outline[tip]);
    Vec2 c = v3_plan(outline[(tip + 1) % count]);
    if (nav_same(a, b) || nav_same(a, c)) return true;
    if (nav_side(a, b, c) * turn <= 0) return false;
    NavTriangle ear = {.at = {a, turn > 0 ? b : c, turn > 0 ? c : b}};
    for (uint32_t i = 0; i < count; i++) {
        Vec2 other = v3_plan(outline[i]);
        if (triangle_holds(&ear, other) && !nav_same(other, a) && !nav_same(other, b) && !nav_same(other, c))
            return false;
    }
    return true;
}

/* What is left of an outline that crosses itself, once it has no more ears, is dropped. */
static void add_outline(NavMesh *mesh, Vec3 *outline, uint32_t count) {
    double turn = 0;
    for (uint32_t i = 2; i < count; i++)
        turn += nav_side(v3_plan(outline[0]), v3_plan(outline[i - 1]), v3_plan(outline[i]));
    for (uint32_t tip = 1, misses = 0; count >= 3 && misses < count; tip = (tip + 1) % count) {
        if (!is_ear(outline, count, tip, turn)) {
            misses++;
            continue;
        }
        pki_nav_add_triangle(mesh, outline[(tip + count - 1) % count], outline[tip], outline[(tip + 1) % count]);
        memmove(&outline[tip], &outline[tip + 1], (--count - tip) * sizeof *outline);
        misses = 0;
    }
}

static void add_welded_faces(NavMesh *mesh, const NavFaces *faces) {
    Welder welder = {.mesh = mesh};
    ARRAY(Vec3) outline = {0};
    if (NAV_RESIZE(mesh, welder.welded, faces->vertex_count) && NAV_RESIZE(mesh, welder.nexts, faces->vertex_count) &&
        NAV_RESIZE(mesh, welder.firsts, faces->vertex_count + 1))
        for (uint32_t i = 0; i < faces->vertex_count; i++) weld_vertex(&welder, i, faces->vertices[i]);
    const uint32_t *index = faces->indices;
    for (uint32_t face = 0; face < faces->face_count && !mesh->failed; face++) {
        if (!NAV_RESIZE(mesh, outline, faces->sizes ? faces->sizes[face] : 3)) break;
        for (uint32_t i = 0; i < outline.count; i++) outline.at[i] = welder.welded.at[*index++];
        add_outline(mesh, outline.at, outline.count);
    }
    ARRAY_FREE(&mesh->allocator, outline);
    ARRAY_FREE(&mesh->allocator, welder.welded);
    ARRAY_FREE(&mesh->allocator, welder.firsts);
    ARRAY_FREE(&mesh->allocator, welder.nexts);
}

static bool lies_within_edge(const NavMesh *mesh, NavEdge edge, Vec3 point) {
    Vec3 from = edge_vertex(mesh, edge), to = edge_vertex(mesh, edge_next(edge));
    double share = nav_share(v3_plan(from), v3_plan(to), v3_plan(point));
    return share > 0 && share < 1 &&
           nav_gap_squared(v3_plan(from), v3_plan(to), v3_plan(point)) <= (double)mesh->tolerance * mesh->tolerance &&
           fabs(from.y + (to.y - from.y) * share - point.y) <= NAV_WELD_HEIGHT;
}

/* Splits a border at the ends of the borders that run back along it. `whole` is the mesh before any was split. */
static void split_at_junctions(NavMesh *mesh, const NavMesh *whole, NavEdge edge) {
    Vec2 from = edge_start(mesh, edge), to = edge_end(mesh, edge);
    float reach = mesh->tolerance;
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, whole, (Vec2){pki_min(from.x, to.x) - reach, pki_min(from.z, to.z) - reach},
                          (Vec2){pki_max(from.x, to.x) + reach, pki_max(from.z, to.z) + reach});
    for (uint32_t triangle; (triangle = pki_nav_overlap_next(&overlap)) != PKI_NONE;) {
        for (NavEdge other = edge_of(triangle, 0); other < edge_of(triangle, 3); other++) {
            if (edge_twin(whole, other) != PKI_NONE) continue;
            if (way_dot(way_between(from, to), way_between(edge_start(whole, other), edge_end(whole, other))) >= 0)
                continue;
            const Vec3 ends[2] = {edge_vertex(whole, other), edge_vertex(whole, edge_next(other))};
            for (int i = 0; i < 2; i++)
                if (lies_within_edge(mesh, edge, ends[i])) pki_nav_split_edge(mesh, edge, ends[i]);
        }
    }
}

/* Removes T-junctions. The second half of a split border belongs to a new triangle, which the loop reaches later. */
static void mend_junctions(NavMesh *mesh) {
    pki_nav_build_tree(mesh);
    if (mesh->failed) return;
    NavMesh whole = *mesh;
    whole.triangles.at = pki_alloc(&mesh->allocator, mesh->triangles.count, sizeof(NavTriangle));
    if (!pki_nav_note(whole.triangles.at != NULL, &mesh->failed)) return;
    memcpy(whole.triangles.at, mesh->triangles.at, mesh->triangles.count * sizeof(NavTriangle));
    /* Borders within the tolerance of one another could go on splitting each other. */
    uint32_t most = whole.triangles.count * 8 + 64;
    for (NavEdge edge = 0; edge < edge_of(pki_min_u32(mesh->triangles.count, most), 0); edge = edge_following(edge))
        if (edge_twin(mesh, edge) == PKI_NONE) split_at_junctions(mesh, &whole, edge);
    pki_free(&mesh->allocator, whole.triangles.at);
    pki_nav_join(mesh);
}

static pk_status check_nav_faces(const NavFaces *faces, float *extent, pk_error *error) {
    for (uint32_t i = 0; i < faces->vertex_count; i++) {
        Vec3 at = faces->vertices[i];
        if (!v3_in_bounds(at))
            return pk_error_set(error, PK_ERROR_ARGUMENT, "vertex %u of the navmesh is not a number, or is beyond %d m",
                                (unsigned)i, PK_MAX_COORDINATE);
        *extent = pki_max(*extent, pki_max(fabsf(at.x), fabsf(at.z)));
    }
    const uint32_t *index = faces->indices;
    for (uint32_t face = 0; face < faces->face_count; face++) {
        uint32_t size = faces->sizes ? faces->sizes[face] : 3;
        if (size > PK_MAX_NAVMESH_SIDES)
            return pk_error_set(error, PK_ERROR_LIMIT, "face %u of the navmesh has %u sides; the limit is %d",
                                (unsigned)face, (unsigned)size, PK_MAX_NAVMESH_SIDES);
        for (uint32_t i = 0; i < size; i++, index++)
            if (*index >= faces->vertex_count)
                return pk_error_set(error, PK_ERROR_ARGUMENT, "face %u of the navmesh uses vertex %u, but there are %u",
                                    (unsigned)face, (unsigned)*index, (unsigned)faces->vertex_count);
    }
    return PK_OK;
}

pk_status pki_nav_from_faces(const pk_allocator *allocator, const NavFaces *faces, const NavFeatures *features,
                             NavMesh **out, pk_error *error) {
    *out = NULL;
    float extent = 0;
    pk_status status = check_nav_faces(faces, &extent, error);
    if (status != PK_OK) return status;
    NavMesh *mesh = pki_nav_begin(allocator, extent);
    if (!mesh) return pki_out_of_memory(error);
    add_welded_faces(mesh, faces);
    if (!mesh->failed && !mesh->triangles.count) {
        pki_nav_destroy(mesh);
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the navmesh is empty: %s",
                            faces->face_count ? "none of its faces has an area seen from above" : "it has no faces");
    }
    if (mesh->triangles.count <= PK_MAX_NAVMESH_TRIANGLES) {
        pki_nav_drop_duplicates(mesh);
        pki_nav_join(mesh);
        mend_junctions(mesh);
    }
    return pki_nav_finish(mesh, features, out, error);
}
