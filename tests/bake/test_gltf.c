/* glTF, feature by feature. Each file holds the right triangle (0, 0, 0), (0, 0, 2), (3, 0, 0), stored or placed in
 * some way. */
#include "bake/imports.h"

#include <meshoptimizer.h>

#define ONE_NODE "'nodes':[{'mesh':0}],"
#define PLAIN_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
#define POSITIONS "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}"
#define VIEW "'bufferViews':[{'buffer':0,'byteLength':256}],"

/* The start of each file's buffer. */
typedef struct Buffer {
    float positions[9];
    uint8_t rest[220];
} Buffer;

static Buffer buffer_with(const void *rest, size_t size) {
    Buffer buffer = {{0, 0, 0, 0, 0, 2, 3, 0, 0}};
    memcpy(buffer.rest, rest, size);
    return buffer;
}

/* `members` use single quotes. The buffer's name needs percent-encoding. */
static const char *put_gltf(const char *members, Buffer buffer) {
    char text[4096];
    test_write_file("the data é+.bin", &buffer, sizeof buffer);
    snprintf(text, sizeof text,
             "{'asset':{'version':'2.0'},%s'buffers':[{'byteLength':256,'uri':'the%%20data%%20%%C3%%A9+.bin'},"
             "{'byteLength':256}]}",
             members);
    for (char *at = text; (at = strchr(at, '\''));) *at = '"';
    return put_text("a.gltf", text);
}

/* The corners of each triangle, to the centimetre. */
static const char *triangles_of(const char *path) {
    static char text[1024];
    pk_mesh mesh;
    pk_error error;
    if (pk_mesh_load(path, NULL, &mesh, &error) != PK_OK) fail_msg("%s", error.message);
    size_t length = 0;
    for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++) {
        pk_vec3 p = mesh.vertices[mesh.triangles[i]];
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%g,%g,%g%c", round(p.x * 100.0) / 100 + 0.0,
                             round(p.y * 100.0) / 100 + 0.0, round(p.z * 100.0) / 100 + 0.0, i % 3 == 2 ? '|' : ' ');
    }
    pk_mesh_release(&mesh);
    return text;
}

static void assert_gives(const char *members, Buffer buffer, const char *expected) {
    assert_string_equal(triangles_of(put_gltf(members, buffer)), expected);
}

static void only_the_default_scene_is_placed(void **state) {
    (void)state;
    assert_gives(
        "'scene':1,'scenes':[{'nodes':[0]},{'nodes':[1]}],'nodes':[{'mesh':0},"
        "{'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,10,1,0,1],'children':[2]},{'mesh':0,'scale':[-1,1,1]}]," PLAIN_MESH VIEW
        "'accessors':[" POSITIONS "],",
        buffer_with("", 0), "7,1,0 10,1,2 10,1,0|");
}

static void instances_are_placed_within_their_node(void **state) {
    (void)state;
    const float parts[] = {0, 0, 0, 5, 0, 0, 0, 0, 0, 1, 0, 0.70710678f, 0, 0.70710678f, 1, 1, 1, 2, 1, 1};
    assert_gives(
        "'extensionsRequired':['EXT_mesh_gpu_instancing'],'nodes':[{'mesh':0,'translation':[0,1,0],'extensions':"
        "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2,'SCALE':3}}}}]," PLAIN_MESH VIEW
        "'accessors':[" POSITIONS ",{'bufferView':0,'byteOffset':36,'componentType':5126,'count':2,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':60,'componentType':5126,'count':2,'type':'VEC4'},"
        "{'bufferView':0,'byteOffset':92,'componentType':5126,'count':2,'type':'VEC3'}],",
        buffer_with(parts, sizeof parts), "0,1,0 0,1,2 3,1,0|5,1,0 7,1,0 5,1,-6|");
}

static void quantized_positions_keep_their_size(void **state) {
    (void)state;
    const int16_t shorts[] = {0, 0, 0, 99, 0, 0, 32767, 99, -32768, 0, 0, 99};
#define SHORTS(normalized)                                                                                             \
    "'extensionsRequired':['KHR_mesh_quantization'],'nodes':[{'mesh':0,'scale':[3,1,2]}]," PLAIN_MESH                  \
    "'bufferViews':[{'buffer':0,'byteOffset':36,'byteLength':24,'byteStride':8}],"                                     \
    "'accessors':[{'bufferView':0,'componentType':5122,'normalized':" normalized ",'count':3,'type':'VEC3'}],"
    assert_gives(SHORTS("true"), buffer_with(shorts, sizeof shorts), "0,0,0 0,0,2 -3,0,0|");
    assert_gives(SHORTS("false"), buffer_with(shorts, sizeof shorts), "0,0,0 0,0,65534 -98304,0,0|");
}

static void meshopt_views_are_decoded(void **state) {
    (void)state;
    Buffer plain = buffer_with("", 0), buffer = plain;
    float filtered[9];
    meshopt_encodeFilterExp(filtered, 3, 12, 16, plain.positions);
    size_t vertices = meshopt_encodeVertexBuffer(buffer.rest, 180, filtered, 3, 12);
    size_t indices = meshopt_encodeIndexSequence(buffer.rest + 180, 40, (const unsigned[]){1, 2, 0}, 3);
    assert_true(vertices && indices);
    char members[1024];
    snprintf(members, sizeof members,
             "'extensionsRequired':['EXT_meshopt_compression']," ONE_NODE
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"
             "'accessors':[" POSITIONS ",{'bufferView':1,'componentType':5123,'count':3,'type':'SCALAR'}],"
             "'bufferViews':[{'buffer':1,'byteLength':36,'extensions':{'EXT_meshopt_compression':{'buffer':0,"
             "'byteOffset':36,'byteLength':%zu,'byteStride':12,'count':3,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'}}},"
             "{'buffer':1,'byteLength':6,'extensions':{'EXT_meshopt_compression':{'buffer':0,"
             "'byteOffset':216,'byteLength':%zu,'byteStride':2,'count':3,'mode':'INDICES'}}}],",
             vertices, indices);
    assert_gives(members, buffer, "0,0,2 3,0,0 0,0,0|");
    assert_contains(import_problem(put_gltf(members, plain), ""), "bufferViews[0] has corrupt EXT_meshopt_compression");
}

static void strips_and_fans_face_the_same_way_throughout(void **state) {
    (void)state;
    const float fourth[] = {3, 0, 2};
#define FOUR_CORNERS(mode)                                                                                             \
    ONE_NODE                                                                                                           \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':1},{'attributes':{'POSITION':0},'mode':" mode        \
    "}]}]," VIEW "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'}],"
    assert_gives(FOUR_CORNERS("5"), buffer_with(fourth, sizeof fourth), "0,0,0 0,0,2 3,0,0|0,0,2 3,0,2 3,0,0|");
    assert_gives(FOUR_CORNERS("6"), buffer_with(fourth, sizeof fourth), "0,0,2 3,0,0 0,0,0|3,0,0 3,0,2 0,0,0|");
}

static void a_sparse_morph_target_applies_at_its_default_weight(void **state) {
    (void)state;
    const struct {
        uint32_t index;
        float move[3];
    } sparse = {2, {0, 4, 0}};
    assert_gives(
        ONE_NODE
        "'meshes':[{'weights':[0.25],'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':1}]}]}]," VIEW
        "'accessors':[" POSITIONS ",{'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':1,"
        "'indices':{'bufferView':0,'byteOffset':36,'componentType':5125},'values':{'bufferView':0,'byteOffset':40}}}],",
        buffer_with(&sparse, sizeof sparse), "0,0,0 0,0,2 3,1,0|");
}

static void a_skinned_mesh_follows_its_joints_and_not_its_node(void **state) {
    (void)state;
    const uint8_t joints_then_weights[24] = {[4] = 1, [9] = 1, [12] = 255, [16] = 255, [20] = 204, [21] = 51};
    assert_gives(
        "'nodes':[{'mesh':0,'skin':0,'translation':[9,9,9]},{},{'translation':[0,5,0]}],'skins':[{'joints':[1,2]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}}]}]," VIEW
        "'accessors':[" POSITIONS ",{'bufferView':0,'byteOffset':36,'componentType':5121,'count':3,'type':'VEC4'},"
        "{'bufferView':0,'byteOffset':48,'componentType':5121,'normalized':true,'count':3,'type':'VEC4'}],",
        buffer_with(joints_then_weights, sizeof joints_then_weights), "0,0,0 0,5,2 3,1,0|");
}

static void extensions_that_leave_geometry_alone_are_ignored(void **state) {
    (void)state;
    assert_gives(
        "'extensionsRequired':['KHR_texture_basisu','KHR_materials_unlit'],'extensionsUsed':['ACME_any']," ONE_NODE
            PLAIN_MESH VIEW "'accessors':[" POSITIONS "],",
        buffer_with("", 0), "0,0,0 0,0,2 3,0,0|");
}

static void bad_files_are_refused_by_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'extensionsRequired':['KHR_draco_mesh_compression'],", "requires the extension KHR_draco_mesh_compression"},
        {ONE_NODE "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'extensions':{'ACME_squeeze':{}}}]}],"
                  "'accessors':[{'componentType':5126,'count':3,'type':'VEC3'}],",
         "stored with the extension ACME_squeeze"},
        {"'scenes':[{'nodes':[0]}],'nodes':[{'children':[0]}],", "nodes[0] has more than one parent"},
        {"'nodes':[{'scale':[1,2]}],", "nodes[0] has an invalid"},
        {ONE_NODE, "meshes[0] is used, but does not exist"},
        {ONE_NODE PLAIN_MESH VIEW "'accessors':[{'bufferView':0,'componentType':5126,'count':22,'type':'VEC3'}],",
         "bufferViews[0] is too short"},
        {ONE_NODE PLAIN_MESH "'bufferViews':[{'buffer':0,'byteLength':257}],'accessors':[" POSITIONS "],",
         "past the end of its buffer"},
        {ONE_NODE PLAIN_MESH "'bufferViews':[{'buffer':1,'byteLength':36}],'accessors':[" POSITIONS "],",
         "buffers[1] has no data"},
        {ONE_NODE PLAIN_MESH "'accessors':[{'componentType':5126,'count':4e9,'type':'VEC3'}],", "the limit of 4000000"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(import_problem(put_gltf(cases[i][0], buffer_with("", 0)), ""), cases[i][1]);
    assert_contains(import_problem(put_text("a.gltf", "{\"asset\":{\"version\":\"1.0\"}}"), ""), "this is glTF 1.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_default_scene_is_placed),
        cmocka_unit_test(instances_are_placed_within_their_node),
        cmocka_unit_test(quantized_positions_keep_their_size),
        cmocka_unit_test(meshopt_views_are_decoded),
        cmocka_unit_test(strips_and_fans_face_the_same_way_throughout),
        cmocka_unit_test(a_sparse_morph_target_applies_at_its_default_weight),
        cmocka_unit_test(a_skinned_mesh_follows_its_joints_and_not_its_node),
        cmocka_unit_test(extensions_that_leave_geometry_alone_are_ignored),
        cmocka_unit_test(bad_files_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
