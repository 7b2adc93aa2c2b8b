#include "path/sound_ways.h"

#include "path/path_search.h"

uint32_t pki_sound_spread(const Nav *nav, NavPoint source, float range) {
    /* A source in the very plane of a door could not see through it. */
    if (nav->mesh) source = pki_nav_settle(nav->mesh, source.polygon, v3_plan(source.at));
    pki_search_spread(nav, source, range, true);
    return nav->scratch->work;
}

/* Goes back along a way, from the listener to the source. */
typedef struct SoundTrail {
    const Nav *nav;
    uint32_t root; /* the next to visit, or PKI_NONE */
    Vec3 at;
    uint32_t door; /* the closed door at `at`, or PKI_NONE */
    float muffle;  /* so far */
} SoundTrail;

static SoundTrail start_sound_trail(const Nav *nav, NavPoint listener, float *length) {
    return (SoundTrail){nav, pki_search_way_to(nav, listener, length), listener.at, PKI_NONE, 0};
}

static Vec3 doorway_point(const NavMesh *mesh, const SearchRoot *doorway, Vec3 towards) {
    Vec3 a = edge_vertex(mesh, doorway->edge), b = edge_vertex(mesh, edge_next(doorway->edge));
    double first = nav_side(v3_plan(doorway->at), v3_plan(towards), v3_plan(a));
    double last = nav_side(v3_plan(doorway->at), v3_plan(towards), v3_plan(b));
    return first == last ? towards : v3_lerp(a, b, pki_clamp((float)(first / (first - last)), 0, 1));
}

static bool follow_sound_trail(SoundTrail *trail) {
    if (trail->root == PKI_NONE) return false;
    const SearchRoot *root = &trail->nav->scratch->roots.at[trail->root];
    bool is_doorway = root->kind == ROOT_DOORWAY;
    trail->at = is_doorway ? doorway_point(trail->nav->mesh, root, trail->at) : root->at;
    trail->door = PKI_NONE;
    if (is_doorway) trail->muffle += (float)pki_search_muffle(trail->nav, root->parent, root->edge, &trail->door);
    trail->root = root->parent;
    return true;
}

bool pki_sound_way(const Nav *nav, NavPoint listener, SoundWay *out) {
    *out = (SoundWay){.last_door = PKI_NONE};
    SoundTrail trail = start_sound_trail(nav, listener, &out->length);
    if (!follow_sound_trail(&trail)) return false;
    out->arrived_from = trail.at;
    if (!nav->mesh || !nav->mesh->doors.count) return true;
    do {
        if (trail.door == PKI_NONE) continue;
        if (!out->door_count++) out->last_door = trail.door;
        out->muffle = trail.muffle;
    } while (follow_sound_trail(&trail));
    return true;
}

/* Lists the trail's distinct points, given how many there are, and returns that count. */
static uint32_t list_sound_trail(SoundTrail trail, uint32_t total, Vec3 *points, uint32_t capacity) {
    if (trail.root == PKI_NONE) return 0;
    uint32_t count = 0;
    Vec3 last = {NAN, NAN, NAN};
    do {
        if (v3_equal(trail.at, last)) continue;
        last = trail.at;
        uint32_t index = total - ++count;
        if (index < capacity) points[index] = trail.at;
    } while (follow_sound_trail(&trail));
    return count;
}

uint32_t pki_sound_way_points(const Nav *nav, NavPoint listener, Vec3 *out, uint32_t capacity) {
    float length;
    SoundTrail trail = start_sound_trail(nav, listener, &length);
    return list_sound_trail(trail, list_sound_trail(trail, 0, NULL, 0), out, capacity);
}
