/* The navmesh: triangles joined by their edges, with doors cut in and off-mesh connections. It is immutable once
 * built, and shared by every world and thread. Everything is in internal space, and lengths are measured in plan. */
#ifndef PKI_NAVMESH_NAV_MESH_H
#define PKI_NAVMESH_NAV_MESH_H

#include "base/bytes.h"
#include "base/maths.h"

typedef struct NavMesh NavMesh;

/* A vertical sheet. It cuts the floor that is nearest in height to the line between its ends, or the lowest if
 * a height is NaN. */
typedef struct NavDoor {
    Vec3 from, to;
    float muffle;
} NavDoor;

/* Its ends move to the nearest walkable points, and its cost rises to at least the distance between those. A
 * height of NaN means the lowest floor. */
typedef struct NavConnection {
    Vec3 from, to;
    float cost;
    bool two_way;
} NavConnection;

typedef struct NavFeatures {
    const NavDoor *doors;
    const NavConnection *connections;
    uint32_t door_count, connection_count;
} NavFeatures;

/* Cell (column, row) starts at `origin` + (column, 0, row) * `cell`. Beyond the grid is wall. */
typedef struct NavGrid {
    const uint8_t *blocked; /* row by row; zero is floor */
    uint32_t columns, rows;
    float cell, agent_radius;
    Vec3 origin;
} NavGrid;

/* Faces of any winding and shape, welded or not. */
typedef struct NavFaces {
    const Vec3 *vertices;
    const uint32_t *indices;
    const uint32_t *sizes; /* of each face; null: all are triangles */
    uint32_t vertex_count, face_count;
} NavFaces;

/* `features` may be null. Input with nowhere to walk is refused. */
pk_status pki_nav_from_grid(const pk_allocator *allocator, const NavGrid *grid, const NavFeatures *features,
                            NavMesh **out, pk_error *error);
pk_status pki_nav_from_faces(const pk_allocator *allocator, const NavFaces *faces, const NavFeatures *features,
                             NavMesh **out, pk_error *error);
void pki_nav_destroy(NavMesh *mesh);

/* For packs. The mesh that is read gives the same answers, bit for bit, as the one that was written. */
void pki_nav_write(const NavMesh *mesh, Writer *writer);
pk_status pki_nav_read(const pk_allocator *allocator, Reader *reader, NavMesh **out, pk_error *error);

/* Doors and connections keep the order in which they were given. */
NavFeatures pki_nav_features(const NavMesh *mesh);
/* The memory that the mesh and its search tables hold. */
size_t pki_nav_bytes(const NavMesh *mesh);

/* Every polygon is a triangle. Its corners run clockwise seen from above, and edge i goes from corner i to the next. */
uint32_t pki_nav_polygon_count(const NavMesh *mesh);
void pki_nav_polygon_corners(const NavMesh *mesh, uint32_t polygon, Vec3 corners[3]);
/* PKI_NONE where the edge is a border. */
uint32_t pki_nav_neighbour(const NavMesh *mesh, uint32_t polygon, uint32_t edge);

#endif
