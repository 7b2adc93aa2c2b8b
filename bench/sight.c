/* Lines of sight through a dungeon, beside Embree's occlusion test. */
#include "bench.h"

#include "picket/bake.h"

#if EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAY_COUNT = 1000000,
    ROUNDS = 7
};

#define EYE_HEIGHT 1.6f
#define MAX_DISTANCE 20.0f
/* Two answers may differ if moving the ray this far changes ours. */
#define GRAZE 0.002f

typedef struct Sight {
    pk_world *world;
    RTCScene scene;
    pk_ray *rays;
    uint8_t *batched, *single, *embree;
} Sight;

static pk_vec3 minus(pk_vec3 a, pk_vec3 b) {
    return (pk_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static float length(pk_vec3 a) {
    return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z);
}

/* The running total of the areas of the triangles that face up. */
static double *floor_areas(const pk_mesh *mesh) {
    double *totals = bench_alloc(mesh->triangle_count, sizeof *totals), total = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles + 3 * i;
        pk_vec3 a = minus(mesh->vertices[corners[1]], mesh->vertices[corners[0]]);
        pk_vec3 b = minus(mesh->vertices[corners[2]], mesh->vertices[corners[0]]);
        pk_vec3 normal = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
        if (normal.y > 0.7f * length(normal)) total += length(normal);
        totals[i] = total;
    }
    return totals;
}

static pk_vec3 random_eye(const pk_mesh *mesh, const double *totals, uint64_t *seed) {
    double wanted = bench_random(seed) * totals[mesh->triangle_count - 1];
    uint32_t low = 0, high = mesh->triangle_count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (totals[middle] <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    float u = (float)bench_random(seed), v = (float)bench_random(seed);
    if (u + v > 1) u = 1 - u, v = 1 - v;
    const uint32_t *corners = mesh->triangles + 3 * low;
    pk_vec3 at = mesh->vertices[corners[0]];
    pk_vec3 a = minus(mesh->vertices[corners[1]], at), b = minus(mesh->vertices[corners[2]], at);
    return (pk_vec3){at.x + u * a.x + v * b.x, at.y + u * a.y + v * b.y + EYE_HEIGHT, at.z + u * a.z + v * b.z};
}

static pk_ray *random_rays(const pk_mesh *mesh) {
    double *totals = floor_areas(mesh);
    pk_ray *rays = bench_alloc(RAY_COUNT, sizeof *rays);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < RAY_COUNT;) {
        rays[i].from = random_eye(mesh, totals, &seed);
        rays[i].to = random_eye(mesh, totals, &seed);
        i += length(minus(rays[i].to, rays[i].from)) <= MAX_DISTANCE;
    }
    free(totals);
    return rays;
}

static RTCScene embree_scene(RTCDevice device, const pk_mesh *mesh) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_HIGH);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(pk_vec3),
                                   mesh->vertex_count),
           mesh->vertices, mesh->vertex_count * sizeof(pk_vec3));
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(uint32_t),
                                   mesh->triangle_count),
           mesh->triangles, 3 * sizeof(uint32_t) * mesh->triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

static void run_embree(void *user) {
    Sight *sight = user;
#if EMBREE_MAJOR < 4
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
#endif
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        pk_vec3 from = sight->rays[i].from, way = minus(sight->rays[i].to, from);
        struct RTCRay ray = {from.x, from.y, from.z, 0, way.x, way.y, way.z, .tfar = 1, .mask = ~0u};
#if EMBREE_MAJOR < 4
        rtcOccluded1(sight->scene, &context, &ray);
#else
        rtcOccluded1(sight->scene, &ray, NULL);
#endif
        sight->embree[i] = ray.tfar >= 0;
    }
}

static void run_batched(void *user) {
    Sight *sight = user;
    pk_world_test_rays(sight->world, sight->rays, RAY_COUNT, sight->batched);
}

static void run_single(void *user) {
    Sight *sight = user;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        bool clear = false;
        pk_world_test_ray(sight->world, &sight->rays[i].from, &sight->rays[i].to, &clear);
        sight->single[i] = clear;
    }
}

static bool grazes(const Sight *sight, uint32_t index) {
    for (int corner = 0; corner < 8; corner++) {
        pk_vec3 nudge = {corner & 1 ? GRAZE : -GRAZE, corner & 2 ? GRAZE : -GRAZE, corner & 4 ? GRAZE : -GRAZE};
        pk_vec3 from = minus(sight->rays[index].from, nudge), to = minus(sight->rays[index].to, nudge);
        bool clear = false;
        pk_world_test_ray(sight->world, &from, &to, &clear);
        if (clear != sight->batched[index]) return true;
    }
    return false;
}

static void compare(Bench *bench, Sight *sight) {
    BenchSide sides[] = {{run_batched, sight}, {run_embree, sight}, {run_single, sight}};
    bench_alternate(sides, PK_COUNT(sides), ROUNDS);
    uint32_t blocked = 0, different = 0, wrong = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        blocked += !sight->batched[i];
        different += sight->batched[i] != sight->embree[i];
        wrong += sight->batched[i] != sight->embree[i] && !grazes(sight, i);
    }
    bench_check(bench, !wrong, "%u rays that graze nothing differ from Embree's", wrong);
    bench_check(bench, !memcmp(sight->batched, sight->single, RAY_COUNT), "single rays differ from batched ones");
    bench_report(bench, "ratio", sides[2].seconds / sides[1].seconds, "");
    bench_report(bench, "ours", sides[2].seconds * 1e9 / RAY_COUNT, "ns");
    bench_report(bench, "embree", sides[1].seconds * 1e9 / RAY_COUNT, "ns");
    bench_report(bench, "batched", sides[0].seconds * 1e9 / RAY_COUNT, "ns");
    bench_report(bench, "blocked", 100.0 * blocked / RAY_COUNT, "%");
    bench_report(bench, "grazing_differences", different - wrong, "");
    bench_report(bench, "embree_version", RTC_VERSION_MAJOR + RTC_VERSION_MINOR / 100.0, "");
}

static pk_status make_world(const pk_mesh *mesh, pk_level **level, pk_world **world, pk_error *error) {
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = mesh->vertices;
    def.vertex_count = mesh->vertex_count;
    def.triangles = mesh->triangles;
    def.triangle_count = mesh->triangle_count;
    pk_status status = pk_level_create(&def, level, error);
    if (status != PK_OK) return status;
    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    world_def.level = *level;
    return pk_world_create(&world_def, world, error);
}

BENCH_WORKLOAD(sight) {
    const char *path = bench_data_path(bench, "levels/dungeon.obj");
    if (!path) return;
    pk_mesh mesh;
    pk_error error = {0};
    pk_level *level = NULL;
    Sight sight = {0};
    pk_status status = pk_mesh_load(path, NULL, &mesh, &error);
    if (status == PK_OK) status = make_world(&mesh, &level, &sight.world, &error);
    if (bench_check(bench, status == PK_OK, "%s", error.message)) {
        RTCDevice device = rtcNewDevice(NULL);
        sight.scene = embree_scene(device, &mesh);
        sight.rays = random_rays(&mesh);
        sight.batched = bench_alloc(3, RAY_COUNT);
        sight.single = sight.batched + RAY_COUNT;
        sight.embree = sight.single + RAY_COUNT;
        compare(bench, &sight);
        free(sight.batched);
        free(sight.rays);
        rtcReleaseScene(sight.scene);
        rtcReleaseDevice(device);
    }
    pk_world_destroy(sight.world);
    pk_level_destroy(level);
    pk_mesh_release(&mesh);
}
