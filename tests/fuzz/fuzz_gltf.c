/* glTF files, read as a ready navmesh so that no time goes on baking. */
#include "fuzz.h"

/* Three positions, then the bytes 0, 1, 2 and 0, then the bytes 255, 0, 0 and 0. */
#define DATA                                                                                                           \
    "\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"byteLength\":44,\"uri\":\"data:;base64,"                          \
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAABAQAAAAAAAAAAAAAECAP8AAAA=\"}],"
#define POSITIONS "{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}"
#define VIEW "\"bufferViews\":[{\"buffer\":0,\"byteOffset\":0,\"byteLength\":44}],"

static void make_seeds(SeedFn add) {
    static const char *const seeds[] = {
        "{" DATA VIEW "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"children\":[1],\"rotation\":[0,1,0,0]},"
        "{\"mesh\":0,\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":{\"TRANSLATION\":0}}}}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,\"mode\":5}]}],"
        "\"accessors\":[" POSITIONS
        ",{\"bufferView\":0,\"byteOffset\":36,\"componentType\":5121,\"count\":4,\"type\":\"SCALAR\"}]}",
        "{" DATA VIEW
        "\"nodes\":[{\"mesh\":0,\"skin\":0,\"weights\":[0.5]},{\"scale\":[2,1,2]}],\"skins\":[{\"joints\":[1]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"JOINTS_0\":1,\"WEIGHTS_0\":2},\"targets\":[{"
        "\"POSITION\":0}]}]}],"
        "\"accessors\":[" POSITIONS ",{\"componentType\":5121,\"count\":3,\"type\":\"VEC4\"},"
        "{\"componentType\":5121,\"normalized\":true,\"count\":3,\"type\":\"VEC4\",\"sparse\":{\"count\":3,"
        "\"indices\":{\"bufferView\":0,\"byteOffset\":36,\"componentType\":5121},\"values\":{\"bufferView\":0,"
        "\"byteOffset\":16}}}]}",
    };
    for (uint32_t i = 0; i < PK_COUNT(seeds); i++) add(bytes_of_text(seeds[i]));
}

static bool run(Bytes input) {
    return import_level("a.gltf", "navmesh: a.gltf", input);
}

const FuzzTarget fuzz_gltf = {"gltf", make_seeds, run};
