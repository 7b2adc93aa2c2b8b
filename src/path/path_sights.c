#include "path/path_sights.h"

enum {
    /* A corner with a wider view than this gets no list. Cones are then as fast, since they look only towards the goal.
     */
    SIGHT_MOST_SEEN = 64, /* on one side */
    SIGHT_MOST_CONES = 768,
    SIGHT_MOST_DOORS = 32,
    /* For the whole mesh; counted in cones and not in time, so that every machine agrees. */
    SIGHTS_MAX_CONES = 6000000,
    SIGHTS_MAX_SEEN = 400000
};

typedef struct SightCone {
    Vec2 left, right; /* a point on each of its rays */
    NavEdge edge;     /* by which it is about to leave a triangle */
    uint32_t doors;
} SightCone;

/* One corner's sight, while it is gathered. */
typedef struct SightMaker {
    const NavMesh *mesh;
    const NavCorner *corner;
    bool is_listable;
    uint32_t counts[2], door_count, cone_count;
    SightCone cones[SIGHT_MOST_CONES];
    SeenCorner seen[2][SIGHT_MOST_SEEN];
    uint32_t doors[SIGHT_MOST_DOORS];
} SightMaker;

static NavWay sight_line(const SightMaker *maker, Vec2 to) {
    return way_between(v3_plan(maker->corner->at), to);
}

/* Each side is kept in order from the wall outwards, so that those in a shadow come first. */
static void note_seen_vertex(SightMaker *maker, NavEdge vertex, bool in_pocket, uint32_t doors) {
    uint32_t index = edge_triangle(maker->mesh, vertex)->corner[vertex & 3];
    if (index == PKI_NONE) return;
    const NavCorner *other = &maker->mesh->corners.at[index];
    NavWay way = sight_line(maker, v3_plan(other->at));
    if (way_dot(way, way) == 0 || !corner_touches(maker->corner, way) ||
        !(other->at_door || corner_touches(other, way)))
        return;
    uint32_t side = corner_side(maker->corner, way), at = maker->counts[side];
    SeenCorner *seen = maker->seen[side];
    for (uint32_t i = 0; i < at; i++)
        if (seen[i].corner == index && seen[i].in_pocket == in_pocket && seen[i].doors == doors) return;
    maker->is_listable &= at < SIGHT_MOST_SEEN;
    if (!maker->is_listable) return;
    for (; at && !way_turns_to(way, sight_line(maker, seen[at - 1].at), side); at--) seen[at] = seen[at - 1];
    seen[at] = (SeenCorner){v3_plan(other->at), vertex, index, in_pocket, doors};
    maker->counts[side]++;
}

/* Returns the bits of the doors in which an edge lies. */
static uint32_t note_seen_doors(SightMaker *maker, NavEdge edge) {
    const NavChain *here = maker->mesh->doors_here.at;
    uint32_t bits = 0;
    for (uint32_t i = edge_first_door(maker->mesh, edge); i != PKI_NONE; i = here[i].next) {
        uint32_t known = 0;
        while (known < maker->door_count && maker->doors[known] != here[i].item) known++;
        maker->is_listable &= known < SIGHT_MOST_DOORS;
        if (!maker->is_listable) break;
        if (known == maker->door_count) maker->doors[maker->door_count++] = here[i].item;
        bits |= 1u << known;
    }
    return bits;
}

static void add_sight_cone(SightMaker *maker, SightCone cone) {
    if (edge_twin(maker->mesh, cone.edge) == PKI_NONE) return;
    /* No path that bends at the corner goes on between two lines that would cut it. */
    if (!corner_touches(maker->corner, sight_line(maker, cone.left)) &&
        !corner_touches(maker->corner, sight_line(maker, cone.right)))
        return;
    maker->is_listable &= maker->cone_count < SIGHT_MOST_CONES;
    if (maker->is_listable) maker->cones[maker->cone_count++] = cone;
}

/* Takes a cone through the next triangle, as the search would with every door open. */
static void follow_sight_cone(SightMaker *maker, SightCone cone) {
    const NavMesh *mesh = maker->mesh;
    NavEdge entry = edge_twin(mesh, cone.edge);
    maker->is_listable &= !edge_triangle(mesh, entry)->has_links;
    if (edge_in_door(mesh, cone.edge)) cone.doors |= note_seen_doors(maker, cone.edge);
    Vec2 at = v3_plan(maker->corner->at), apex = edge_apex(mesh, entry);
    double from_left = nav_side(at, cone.left, apex), from_right = nav_side(at, cone.right, apex);
    bool in_pocket = edge_triangle(mesh, cone.edge)->pocket_edges >> (cone.edge & 3) & 1;
    if (from_left >= 0 && from_right <= 0) note_seen_vertex(maker, edge_previous(entry), in_pocket, cone.doors);
    bool goes_left = from_left > 0, goes_right = from_right < 0;
    if (goes_left)
        add_sight_cone(maker, (SightCone){cone.left, goes_right ? apex : cone.right, edge_next(entry), cone.doors});
    if (goes_right || !goes_left)
        add_sight_cone(maker, (SightCone){goes_left ? apex : cone.left, cone.right, edge_previous(entry), cone.doors});
}

/* It leaves out a corner whose shadow depends on a door, and one whose borders do not tell which side is which. */
static void gather_sight(SightMaker *maker) {
    const NavMesh *mesh = maker->mesh;
    const NavCorner *corner = maker->corner;
    const Nav open = {mesh, NULL, NULL};
    maker->counts[0] = maker->counts[1] = maker->door_count = maker->cone_count = 0;
    maker->is_listable = !corner->at_door && nav_side(v3_plan(corner->at), corner->before, corner->after) != 0;
    for (NavEdge edge = corner->edge; edge != PKI_NONE && maker->is_listable; edge = edge_turn(&open, edge, true)) {
        maker->is_listable = !edge_triangle(mesh, edge)->has_links;
        note_seen_vertex(maker, edge_next(edge), false, 0);
        note_seen_vertex(maker, edge_previous(edge), false, 0);
        add_sight_cone(maker, (SightCone){edge_end(mesh, edge), edge_apex(mesh, edge), edge_next(edge), 0});
    }
    for (uint32_t i = 0; i < maker->cone_count && maker->is_listable; i++) follow_sight_cone(maker, maker->cones[i]);
}

static void keep_sight(NavMesh *mesh, const SightMaker *maker) {
    if (!maker->is_listable) {
        NAV_PUSH(mesh, mesh->sights, (CornerSight){0});
        return;
    }
    NAV_PUSH(mesh, mesh->sights,
             (CornerSight){mesh->seen_corners.count,
                           {(uint8_t)maker->counts[0], (uint8_t)maker->counts[1]},
                           (uint8_t)maker->door_count,
                           true,
                           mesh->seen_doors.count});
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t i = 0; i < maker->counts[side]; i++) NAV_PUSH(mesh, mesh->seen_corners, maker->seen[side][i]);
    for (uint32_t i = 0; i < maker->door_count; i++) NAV_PUSH(mesh, mesh->seen_doors, maker->doors[i]);
}

void pki_sights_build(NavMesh *mesh) {
    SightMaker *maker = pki_alloc(&mesh->allocator, 1, sizeof *maker);
    if (!pki_nav_note(maker != NULL, &mesh->failed)) return;
    maker->mesh = mesh;
    for (uint32_t i = 0, cones = 0; i < mesh->corners.count && !mesh->failed; i++, cones += maker->cone_count) {
        if (cones > SIGHTS_MAX_CONES || mesh->seen_corners.count > SIGHTS_MAX_SEEN) break;
        maker->corner = &mesh->corners.at[i];
        gather_sight(maker);
        keep_sight(mesh, maker);
    }
    pki_free(&mesh->allocator, maker);
}
