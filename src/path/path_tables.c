/* Builds the tables that speed up searches: landmarks here, hub labels in path_hubs.c and sights in path_sights.c. */
#include "path/path_labels.h"
#include "path/path_sights.h"

#include "base/api.h"

enum {
    LANDMARK_MAX_NODES = 500000,
    LANDMARK_MAX_WORK = 3000000 /* of one landmark's surveys; counted in work, so that every machine agrees */
};

/* The node at which a root stands, or PKI_NONE. */
static uint32_t reached_node(const NavMesh *mesh, const SearchRoot *root) {
    if (root->place == PKI_NONE) return PKI_NONE;
    if (root->kind == ROOT_LINK) return nav_link_node(mesh, (root->place - mesh->corners.count) ^ 1);
    return mesh->corners.at[root->place].node;
}

/* Records the last survey as one landmark's, and returns the corner that is furthest from all so far. */
static uint32_t record_landmark(NavMesh *mesh, const NavScratch *scratch, uint32_t source, uint32_t landmark) {
    NavLandmarks *table = mesh->landmarks.at;
    table[mesh->corners.at[source].node].distance[landmark] = 0;
    for (uint32_t i = 0; i < scratch->roots.count; i++) {
        uint32_t node = reached_node(mesh, &scratch->roots.at[i]);
        if (node == PKI_NONE) continue;
        table[node].distance[landmark] = pki_min(table[node].distance[landmark], (float)scratch->roots.at[i].cost);
    }
    float furthest = 0;
    for (uint32_t i = 0; i < scratch->roots.count; i++) {
        const SearchRoot *root = &scratch->roots.at[i];
        uint32_t node = root->kind == ROOT_CORNER ? reached_node(mesh, root) : PKI_NONE;
        if (node == PKI_NONE) continue;
        float nearest = INFINITY;
        for (uint32_t k = 0; k <= landmark; k++) nearest = pki_min(nearest, table[node].distance[k]);
        if (nearest <= furthest) continue;
        furthest = nearest;
        source = root->place;
    }
    return source;
}

/* Each island has landmarks of its own, in the same columns. False if it gave up. */
static bool measure_islands(NavMesh *mesh, NavScratch *scratch) {
    const Nav open = {mesh, NULL, scratch};
    uint32_t first_work = 0;
    for (uint32_t seed = 0; seed < mesh->corners.count; seed++) {
        uint32_t node = mesh->corners.at[seed].node, source = seed;
        if (node == PKI_NONE || mesh->landmarks.at[node].distance[0] < INFINITY) continue;
        for (uint32_t landmark = 0; landmark < NAV_LANDMARKS; landmark++) {
            const NavCorner *corner = &mesh->corners.at[source];
            pki_search_everywhere(&open, (NavPoint){corner->at, corner->edge >> 2}, LANDMARK_MAX_WORK);
            if (!landmark) first_work += scratch->work;
            if (scratch->failed || pki_max_u32(first_work, scratch->work) > LANDMARK_MAX_WORK) return false;
            source = record_landmark(mesh, scratch, source, landmark);
        }
    }
    return true;
}

/* Fills the mesh's `landmarks`, unless that would take too long. */
static void build_landmarks(NavMesh *mesh) {
    uint32_t count = nav_node_total(mesh);
    if (!mesh->node_count || count > LANDMARK_MAX_NODES || !NAV_RESIZE(mesh, mesh->landmarks, count)) return;
    for (uint32_t node = 0; node < count; node++)
        for (uint32_t i = 0; i < NAV_LANDMARKS; i++) mesh->landmarks.at[node].distance[i] = INFINITY;
    NavScratch *scratch = pki_nav_scratch_create(&mesh->allocator, mesh);
    if (!scratch || !measure_islands(mesh, scratch)) ARRAY_FREE(&mesh->allocator, mesh->landmarks);
    mesh->failed |= !scratch || scratch->failed;
    pki_nav_scratch_destroy(scratch);
}

pk_status pki_path_build_tables(NavMesh *mesh, pk_error *error) {
    NavMesh *searched = mesh->outline ? mesh->outline : mesh;
    build_landmarks(searched);
    if (!searched->failed) pki_labels_build(searched);
    /* With labels, only a closed door or a forbidden connection calls for a search. */
    bool needs_searches = !searched->labels || mesh->doors.count || mesh->links.count;
    if (!searched->failed && searched->landmarks.count && needs_searches) pki_sights_build(searched);
    return searched->failed ? pki_out_of_memory(error) : PK_OK;
}
