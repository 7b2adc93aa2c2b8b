/* The readers behind pk_mesh_load. Their errors do not name the file; pk_mesh_load adds that. */
#ifndef PKI_BAKE_MESH_FORMATS_H
#define PKI_BAKE_MESH_FORMATS_H

#include "mesh_builder.h"

typedef struct MeshFile {
    const char *path;
    char *data; /* the file's bytes */
    size_t size;
    pk_mesh_def def;
} MeshFile;

/* OBJ and FBX. */
pk_status pki_assimp_read(const MeshFile *file, MeshBuilder *builder);
/* glTF 2, as text or binary. */
pk_status pki_gltf_read(const MeshFile *file, MeshBuilder *builder);

#endif
