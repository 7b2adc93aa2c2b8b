/* OBJ files, which we check and tidy for Assimp. The first byte makes the mesh a navmesh, geometry to bake, or both. */
#include "fuzz.h"

#include "picket/bake.h"

static void make_seeds(SeedFn add) {
    add(bytes_of_text("0# two rooms\nv 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\nv 8 1 0\nv 8 1 4\nv 2 0 7\n"
                      "f 1 4 3 2\nf 2 3 6\nf 2 6 5\nf 4 7 3\n"));
    add(bytes_of_text("1mtllib a.mtl\r\no floor\r\nv -3 0 -3\r\nv 3 0 -3\r\nv 3 .0 3\r\nv -3 0 3 1\r\nvt 0 1\r\n"
                      "vn 0 1 0\r\nusemtl stone\r\nf 1/1/1 4/1/1 \\\r\n 3/1/1 2/1/1\r\nv 0 0 0\r\nv 0 2 0\r\n"
                      "v 2e0 0 0\r\ns off\r\nf -1//1 -2//1 -3//1\r\nl 1 2\r\n"));
}

/* A bake takes as long as its floors are wide. */
static bool is_small(Bytes input) {
    FuzzFiles source = {"a.obj", input};
    pk_mesh_def def;
    pk_mesh_def_init(&def, sizeof def);
    def.files = fuzz_files_create(&source);
    pk_mesh mesh = {0};
    bool small = pk_mesh_load(source.name, &def, &mesh, NULL) == PK_OK;
    for (const pk_vec3 *at = mesh.vertices; small && at < mesh.vertices + mesh.vertex_count; at++)
        small = at->x * at->x + at->z * at->z < 2500;
    pk_mesh_release(&mesh);
    pk_files_destroy(def.files);
    return small;
}

static bool run(Bytes input) {
    uint8_t use = take_byte(&input) % 4;
    if (use == 1 && is_small(input)) return import_level("a.obj", "file: a.obj, voxel: 0.4", input);
    return import_level("a.obj", use == 2 ? "file: a.obj, navmesh: a.obj" : "navmesh: a.obj", input);
}

const FuzzTarget fuzz_obj = {"obj", make_seeds, run};
