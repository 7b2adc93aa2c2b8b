/* Binary FBX files in each system of axes. The test writes them itself, as Assimp 5.2 cannot read its own. */
#include "bake/imports.h"

typedef struct Fbx {
    uint8_t bytes[4096];
    uint32_t size;
    uint32_t open[8], depth; /* where each unfinished record starts */
} Fbx;

static void put(Fbx *fbx, const void *bytes, size_t size) {
    assert_true(fbx->size + size <= sizeof fbx->bytes);
    memcpy(fbx->bytes + fbx->size, bytes, size);
    fbx->size += (uint32_t)size;
}

/* A record starts with three numbers: where it ends, how many values it has, and their size. */
static void begin(Fbx *fbx, const char *name) {
    fbx->open[fbx->depth++] = fbx->size;
    put(fbx, (uint32_t[3]){0}, 12);
    put(fbx, &(uint8_t){(uint8_t)strlen(name)}, 1);
    put(fbx, name, strlen(name));
}

static void add_to_header(Fbx *fbx, uint32_t field, uint32_t amount) {
    uint8_t *at = fbx->bytes + fbx->open[fbx->depth - 1] + 4 * field;
    uint32_t number;
    memcpy(&number, at, sizeof number);
    number += amount;
    memcpy(at, &number, sizeof number);
}

static void end(Fbx *fbx, bool has_children) {
    if (has_children) put(fbx, (uint8_t[13]){0}, 13);
    add_to_header(fbx, 0, fbx->size);
    fbx->depth--;
}

static void value(Fbx *fbx, char type, const void *head, uint32_t head_size, const void *body, uint32_t body_size) {
    put(fbx, &type, 1);
    put(fbx, head, head_size);
    put(fbx, body, body_size);
    add_to_header(fbx, 1, 1);
    add_to_header(fbx, 2, 1 + head_size + body_size);
}

static void text(Fbx *fbx, const char *string) {
    uint32_t size = (uint32_t)strlen(string);
    value(fbx, 'S', &size, 4, string, size);
}

static void id(Fbx *fbx, int64_t number) {
    value(fbx, 'L', &number, 8, "", 0);
}

static void begin_property(Fbx *fbx, const char *name, const char *type) {
    begin(fbx, "P");
    text(fbx, name);
    text(fbx, type);
    text(fbx, "");
    text(fbx, "");
}

static void put_axis(Fbx *fbx, const char *name, const char *sign_name, pk_axis axis) {
    for (int i = 0; i < 2; i++) {
        begin_property(fbx, i ? sign_name : name, "int");
        value(fbx, 'I', &(int32_t){i ? axis / abs(axis) : abs(axis) - 1}, 4, "", 0);
        end(fbx, false);
    }
}

static void put_settings(Fbx *fbx, const pk_axis axes[3], double centimetres) {
    begin(fbx, "FBXHeaderExtension");
    begin(fbx, "FBXVersion");
    value(fbx, 'I', &(int32_t){7400}, 4, "", 0);
    end(fbx, false);
    end(fbx, true);
    begin(fbx, "GlobalSettings");
    begin(fbx, "Properties70");
    put_axis(fbx, "CoordAxis", "CoordAxisSign", axes[0]);
    put_axis(fbx, "UpAxis", "UpAxisSign", axes[1]);
    put_axis(fbx, "FrontAxis", "FrontAxisSign", axes[2]);
    begin_property(fbx, "UnitScaleFactor", "double");
    value(fbx, 'D', &centimetres, 8, "", 0);
    end(fbx, false);
    end(fbx, true);
    end(fbx, true);
}

static void put_objects(Fbx *fbx, const double corners[9]) {
    begin(fbx, "Objects");
    begin(fbx, "Geometry");
    id(fbx, 1);
    text(fbx, "floor");
    text(fbx, "Mesh");
    begin(fbx, "Vertices");
    value(fbx, 'd', (uint32_t[3]){9, 0, 72}, 12, corners, 72);
    end(fbx, false);
    begin(fbx, "PolygonVertexIndex");
    value(fbx, 'i', (uint32_t[3]){3, 0, 12}, 12, (int32_t[3]){0, 1, ~2}, 12);
    end(fbx, false);
    end(fbx, true);
    begin(fbx, "Model");
    id(fbx, 2);
    text(fbx, "floor");
    text(fbx, "Mesh");
    begin(fbx, "Version");
    value(fbx, 'I', &(int32_t){232}, 4, "", 0);
    end(fbx, false);
    end(fbx, true);
    end(fbx, true);
    begin(fbx, "Connections");
    for (int i = 0; i < 2; i++) {
        begin(fbx, "C");
        text(fbx, "OO");
        id(fbx, 2 - i);
        id(fbx, 2 * i);
        end(fbx, false);
    }
    end(fbx, true);
}

/* In metres, as right, up and front. */
static const double floor_corners[9] = {1, 2, 3, 1, 2, 8, 7, 2, 3};

static const char *put_floor(const pk_axis axes[3], double centimetres) {
    double corners[9];
    for (int i = 0; i < 9; i++)
        corners[i / 3 * 3 + abs(axes[i % 3]) - 1] = floor_corners[i] * (axes[i % 3] < 0 ? -100 : 100) / centimetres;
    Fbx fbx = {0};
    put(&fbx, "Kaydara FBX Binary  \0\x1a", 23);
    put(&fbx, &(uint32_t){7400}, 4);
    put_settings(&fbx, axes, centimetres);
    put_objects(&fbx, corners);
    put(&fbx, (uint8_t[13]){0}, 13);
    return test_write_file("floor.fbx", fbx.bytes, fbx.size);
}

static void assert_first_vertex(const char *path, const pk_mesh_def *def, pk_vec3 expected) {
    pk_mesh mesh;
    pk_error error;
    if (pk_mesh_load(path, def, &mesh, &error) != PK_OK) fail_msg("%s", error.message);
    assert_int_equal(mesh.triangle_count, 1);
    assert_near(mesh.vertices[0].x, expected.x, 1e-4);
    assert_near(mesh.vertices[0].y, expected.y, 1e-4);
    assert_near(mesh.vertices[0].z, expected.z, 1e-4);
    pk_mesh_release(&mesh);
}

static void every_system_of_axes_gives_the_same_floor(void **state) {
    (void)state;
    for (pk_axis right = -3; right <= 3; right++)
        for (pk_axis up = -3; up <= 3; up++)
            for (pk_axis front = -3; front <= 3; front++)
                if (abs(right * up * front) == 6)
                    assert_first_vertex(put_floor((pk_axis[]){right, up, front}, 2.54), NULL, (pk_vec3){1, 2, 3});
}

static void scale_and_up_replace_what_the_file_states(void **state) {
    (void)state;
    pk_mesh_def def;
    pk_mesh_def_init(&def, sizeof def);
    def.scale = 2;
    def.up = PK_AXIS_Y;
    assert_first_vertex(put_floor((pk_axis[]){PK_AXIS_X, PK_AXIS_Z, -PK_AXIS_Y}, 100), &def, (pk_vec3){2, -6, 4});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_system_of_axes_gives_the_same_floor),
        cmocka_unit_test(scale_and_up_replace_what_the_file_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
