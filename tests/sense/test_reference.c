/* Who sees whom, against all pairs and all triangles in double precision. */
#include "sense/rig.h"

#include "picket/bake.h"

#define LOOKERS                                                                                                        \
    "sensors: {eyes: {interval: 0, cooldown: 0, max_links: 200, cones: [{fov: 100, range: 14, awareness: medium},\n"   \
    "  {fov: 40, range: 20, offset: 15, vertical_fov: 30, awareness: high},\n"                                         \
    "  {fov: 200, range: 4, offset: 180, awareness: low}]}}\n"                                                         \
    "types: {looker: {sensors: [eyes], signals: [{heights: [0.5, 1.3]}]}}\n"

enum {
    CROWD = 120,
    SIDE = 24
};

typedef struct Point {
    double x, y, z;
} Point;

typedef struct Soup {
    const pk_vec3 *vertices;
    const uint32_t *triangles; /* null: the vertices in order */
    uint32_t count;
} Soup;

static Point corner(const Soup *soup, uint32_t triangle, uint32_t index) {
    size_t place = 3 * (size_t)triangle + index;
    pk_vec3 at = soup->vertices[soup->triangles ? soup->triangles[place] : place];
    return (Point){at.x, at.y, at.z};
}

static Point minus(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static Point cross(Point a, Point b) {
    return (Point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bool blocked(const Soup *soup, Point from, Point to) {
    Point way = minus(to, from);
    for (uint32_t i = 0; i < soup->count; i++) {
        Point a = corner(soup, i, 0), ab = minus(corner(soup, i, 1), a), ac = minus(corner(soup, i, 2), a);
        Point p = cross(way, ac), s = minus(from, a);
        double det = dot(ab, p), u = dot(s, p) / det;
        if (!(u >= 0 && u <= 1)) continue;
        Point q = cross(s, ab);
        double v = dot(way, q) / det, t = dot(ac, q) / det;
        if (v >= 0 && u + v <= 1 && t > 0 && t < 1) return true;
    }
    return false;
}

static pk_awareness reference_level(const Soup *soup, const pk_pose *looker, const pk_pose *other) {
    static const struct {
        double fov, range, offset, vertical_fov;
        pk_awareness level;
    } cones[] = {{40, 20, 15, 30, HIGH}, {100, 14, 0, 180, MEDIUM}, {200, 4, 180, 180, LOW}};
    Point from = {looker->position.x, looker->position.y, looker->position.z};
    Point to = {other->position.x, other->position.y, other->position.z}, way = minus(to, from);
    double bearing = atan2(way.x, -way.z) * 180 / M_PI;
    /* From the eye to each of the signal's heights; the one that is nearer to level counts. */
    double elevation = atan2(fmin(fabs(way.y + 0.5 - 1.6), fabs(way.y + 1.3 - 1.6)), hypot(way.x, way.z)) * 180 / M_PI;
    for (uint32_t i = 0; i < PK_COUNT(cones); i++) {
        if (sqrt(dot(way, way)) >= cones[i].range || fabs(elevation) > cones[i].vertical_fov / 2 ||
            fabs(remainder(bearing - looker->facing - cones[i].offset, 360)) > cones[i].fov / 2)
            continue;
        from.y += 1.6;
        bool hidden = blocked(soup, from, (Point){to.x, to.y + 0.5, to.z}) &&
                      blocked(soup, from, (Point){to.x, to.y + 1.3, to.z});
        return hidden ? NONE : cones[i].level;
    }
    return NONE;
}

/* Returns how many pairs see. */
static uint32_t compare(const pk_level_def *level_def, const Soup *soup, const pk_vec3 *places, uint64_t *seed) {
    pk_level *level;
    assert_ok(pk_level_create(level_def, &level, NULL));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world = test_world(&def, LOOKERS);
    pk_pose poses[CROWD];
    for (uint32_t i = 0; i < CROWD; i++) {
        pk_agent_def agent;
        pk_agent_def_init(&agent, sizeof agent);
        agent.type = "looker";
        agent.host_moves = 1;
        agent.user = i;
        agent.position = places[i];
        agent.facing = test_random_between(seed, 0, 360);
        assert_world_ok(world, pk_agent_create(world, &agent, &poses[i].agent));
        poses[i] = test_pose(world, poses[i].agent);
    }
    assert_ok(pk_world_step(world, TEST_DT));
    uint32_t seen = 0;
    for (uint32_t i = 0; i < CROWD; i++) {
        pk_link links[CROWD];
        pk_awareness levels[CROWD] = {0};
        uint32_t count;
        assert_ok(pk_agent_get_links(world, poses[i].agent, links, CROWD, sizeof *links, &count));
        for (uint32_t n = 0; n < count; n++) levels[links[n].target_user] = links[n].awareness;
        for (uint32_t n = 0; n < CROWD; n++)
            assert_int_equal(levels[n], n == i ? NONE : reference_level(soup, &poses[i], &poses[n]));
        seen += count;
    }
    pk_world_destroy(world);
    pk_level_destroy(level);
    return seen;
}

/* The four sides and the top of a cell. */
static pk_vec3 *add_box(pk_vec3 *out, float x, float z, float height) {
    const pk_vec3 top[] = {{x, height, z}, {x + 1, height, z}, {x + 1, height, z + 1}, {x, height, z + 1}};
    for (int i = 0; i < 4; i++) {
        pk_vec3 a = top[i], b = top[(i + 1) % 4], under_a = {a.x, 0, a.z}, under_b = {b.x, 0, b.z};
        const pk_vec3 faces[] = {a, b, under_a, b, under_b, under_a, a, b, {x + 0.5f, height, z + 0.5f}};
        memcpy(out, faces, sizeof faces);
        out += PK_COUNT(faces);
    }
    return out;
}

static void on_random_grids(void **state) {
    (void)state;
    static pk_vec3 vertices[SIDE * SIDE * 36];
    for (uint64_t round = 1; round <= 6; round++) {
        uint64_t seed = round;
        char grid[SIDE][SIDE + 1];
        pk_vec3 *end = vertices, places[CROWD];
        for (int z = 0; z < SIDE; z++) {
            for (int x = 0; x < SIDE; x++) {
                uint32_t roll = test_random_below(&seed, 100);
                grid[z][x] = "#=."[(roll >= 3 * round) + (roll >= 5 * round)];
                if (grid[z][x] != '.') end = add_box(end, (float)x, (float)z, grid[z][x] == '#' ? 3 : 1);
            }
            grid[z][SIDE] = z + 1 < SIDE ? '\n' : '\0';
        }
        for (int i = 0; i < CROWD;) {
            places[i].y = 0;
            places[i].x = test_random_between(&seed, 0.01f, SIDE - 0.01f);
            places[i].z = test_random_between(&seed, 0.01f, SIDE - 0.01f);
            i += grid[(int)places[i].z][(int)places[i].x] == '.';
        }
        pk_level_def def;
        pk_level_def_init(&def, sizeof def);
        def.grid = (const char *)grid;
        assert_true(compare(&def, &(Soup){vertices, NULL, (uint32_t)(end - vertices) / 3}, places, &seed) > 200);
    }
}

static void in_a_dungeon(void **state) {
    (void)state;
    pk_mesh mesh;
    assert_ok(pk_mesh_load(test_data_path("levels/dungeon.obj"), NULL, &mesh, NULL));
    const Soup soup = {mesh.vertices, mesh.triangles, mesh.triangle_count};
    uint64_t seed = 5;
    pk_vec3 places[CROWD];
    for (int i = 0; i < CROWD;) {
        uint32_t triangle = test_random_below(&seed, soup.count);
        Point a = corner(&soup, triangle, 0), ab = minus(corner(&soup, triangle, 1), a);
        Point ac = minus(corner(&soup, triangle, 2), a), normal = cross(ab, ac);
        double u = test_random_between(&seed, 0.1f, 0.45f), v = test_random_between(&seed, 0.1f, 0.45f);
        places[i] = (pk_vec3){(float)(a.x + u * ab.x + v * ac.x), (float)(a.y + u * ab.y + v * ac.y),
                              (float)(a.z + u * ab.z + v * ac.z)};
        i += normal.y > 0.7 * sqrt(dot(normal, normal)) && normal.y > 1;
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = mesh.vertices;
    def.vertex_count = mesh.vertex_count;
    def.triangles = mesh.triangles;
    def.triangle_count = mesh.triangle_count;
    assert_true(compare(&def, &soup, places, &seed) > 100);
    pk_mesh_release(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_random_grids),
        cmocka_unit_test(in_a_dungeon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
