/* Paths and rays among obstacles and areas, against levels built afresh and against Dijkstra's algorithm on a grid. */
#include "nav/plan.h"
#include "support/worlds.h"

enum {
    SIDE = 14,
    BOXES = 24,
    MOST_POINTS = 128
};

typedef struct Place {
    pk_level *level;
    pk_world *world;
} Place;

typedef struct Way {
    pk_path path;
    pk_path_point points[MOST_POINTS];
} Way;

typedef struct Map {
    char rows[SIDE][SIDE + 1];
    char end;
} Map;

static Place place_of(const pk_level_def *def, const char *yaml) {
    Place place = {0};
    if (def) assert_ok(pk_level_create(def, &place.level, NULL));
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = place.level;
    place.world = test_world(&world, yaml);
    return place;
}

static Place place_of_map(const Map *map, float agent_radius, const char *yaml) {
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = (const char *)map;
    def.cell = 2;
    def.agent_radius = agent_radius;
    return place_of(&def, yaml);
}

static void leave(Place place) {
    pk_world_destroy(place.world);
    pk_level_destroy(place.level);
}

/* The middle stays open, so that there is always some floor. */
static bool is_kept_open(uint32_t column, uint32_t row) {
    return column / 2 == SIDE / 4 && row / 2 == SIDE / 4;
}

static Map random_map(uint64_t *seed, uint32_t percent) {
    Map map = {0};
    for (uint32_t row = 0; row < SIDE; row++) {
        for (uint32_t column = 0; column < SIDE; column++)
            map.rows[row][column] = test_random_below(seed, 100) < percent && !is_kept_open(column, row) ? '#' : '.';
        map.rows[row][SIDE] = '\n';
    }
    return map;
}

static Way way_of(Place place, const char *type, pk_vec3 from, pk_vec3 to) {
    Way way;
    assert_world_ok(place.world, pk_path_find_for(place.world, type, &from, &to, &way.path, sizeof way.path, way.points,
                                                  MOST_POINTS, sizeof *way.points));
    assert_in_range(way.path.point_count, 2, MOST_POINTS);
    return way;
}

static pk_vec3 end_of(const Way *way) {
    return way->points[way->path.point_count - 1].position;
}

static pk_vec3 random_floor(Place place, uint64_t *seed) {
    pk_vec3 point;
    assert_ok(pk_navmesh_random_point(place.world, NULL, seed, &point));
    return point;
}

typedef struct Tally {
    uint32_t whole, partial, blocked_rays;
} Tally;

static void expect_same_answers(Place changed, Place fresh, uint64_t *seed, Tally *tally) {
    for (int i = 0; i < 6; i++) {
        pk_vec3 from = random_floor(fresh, seed), to = random_floor(fresh, seed);
        Way ours = way_of(changed, "walker", from, to), theirs = way_of(fresh, "thin", from, to);
        assert_int_equal(ours.path.result, theirs.path.result);
        if (ours.path.result == PK_ANSWER_FOUND) {
            assert_near(ours.path.length, theirs.path.length, 0.008 * (theirs.path.point_count + 1));
            tally->whole += theirs.path.point_count > 2;
        } else {
            /* It ends where a walk does lead. The very end may be a corner that two separate floors share. */
            pk_vec3 end = end_of(&ours), before = ours.points[ours.path.point_count - 2].position;
            Way to_end = way_of(fresh, "thin", from,
                                (pk_vec3){end.x + (before.x - end.x) * 2e-4f, 0, end.z + (before.z - end.z) * 2e-4f});
            assert_int_equal(to_end.path.result, PK_ANSWER_FOUND);
            assert_near(ours.path.length, to_end.path.length, 0.008 * (to_end.path.point_count + 1));
            tally->partial++;
        }
        from.y = test_random_between(seed, 0, 4);
        to.y = test_random_between(seed, 0, 4);
        pk_ray_hit hits[2];
        bool clear;
        assert_ok(pk_world_cast_ray(changed.world, &from, &to, &hits[0], sizeof *hits));
        assert_ok(pk_world_cast_ray(fresh.world, &from, &to, &hits[1], sizeof *hits));
        assert_ok(pk_world_test_ray(changed.world, &from, &to, &clear));
        assert_int_equal(hits[0].blocked, hits[1].blocked);
        assert_int_equal(clear, !hits[1].blocked);
        assert_near(hits[0].fraction, hits[1].fraction, 1e-4);
        tally->blocked_rays += hits[0].obstacle.bits != 0;
    }
}

/* Adds, moves, switches or removes a box that fills one cell. */
static void change_a_box(pk_world *world, pk_obstacle_id *box, uint64_t *seed) {
    uint32_t column, row, change = test_random_below(seed, 6);
    do {
        column = test_random_below(seed, SIDE);
        row = test_random_below(seed, SIDE);
    } while (is_kept_open(column, row));
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = (pk_vec3){(float)column * 2 + 1, NAN, (float)row * 2 + 1};
    def.width = def.depth = 2;
    def.facing = 90 * (float)test_random_below(seed, 4);
    if (!box->bits) {
        assert_ok(pk_obstacle_create(world, &def, box));
    } else if (change == 0) {
        assert_ok(pk_obstacle_remove(world, *box));
        box->bits = 0;
    } else if (change < 3) {
        assert_ok(pk_obstacle_set_on(world, *box, change == 1));
    } else {
        assert_ok(pk_obstacle_place(world, *box, &def.at, def.facing));
    }
}

static Map with_boxes_as_walls(Map map, const pk_world *world) {
    pk_obstacle_info boxes[BOXES];
    uint32_t count;
    assert_ok(pk_world_get_obstacles(world, boxes, BOXES, sizeof *boxes, &count));
    for (uint32_t i = 0; i < count; i++)
        if (boxes[i].on) map.rows[(int)boxes[i].at.z / 2][(int)boxes[i].at.x / 2] = '#';
    return map;
}

static void obstacles_and_wide_walkers_match_a_level_built_afresh(void **state) {
    (void)state;
    static const struct { float level, walker; } radii[] = {{0.4f, 0.4f}, {0, 0}, {0.4f, 0.9f}, {0.3f, 1.3f}};
    Tally tally = {0};
    for (uint64_t round = 0; round < plan_rounds(60); round++) {
        uint64_t seed = round + 1;
        char yaml[64];
        snprintf(yaml, sizeof yaml, "types: {walker: {radius: %g}}", radii[round % 4].walker);
        const Map map = random_map(&seed, round % 4 == 3 ? 6 : 25);
        Place changed = place_of_map(&map, radii[round % 4].level, yaml);
        pk_obstacle_id boxes[BOXES] = {0};
        for (int stage = 0; stage < 4; stage++) {
            const Map walled = with_boxes_as_walls(map, changed.world);
            Place fresh = place_of_map(&walled, radii[round % 4].walker, "types: {thin: {radius: 0}}");
            expect_same_answers(changed, fresh, &seed, &tally);
            leave(fresh);
            for (int i = 0; i < 20; i++) change_a_box(changed.world, &boxes[test_random_below(&seed, BOXES)], &seed);
        }
        leave(changed);
    }
    assert_true(tally.whole > 500 && tally.partial > 50 && tally.blocked_rays > 50);
}

/* A shape for the reference, which shares nothing with the library: a polygon with many corners. */
typedef struct Figure {
    pk_vec3 corners[PK_MAX_OUTLINE_POINTS];
    uint32_t count;
    float cost; /* zero for an obstacle */
} Figure;

/* Negative inside. */
static double distance_to_figure(const Figure *figure, double x, double z) {
    double nearest = INFINITY;
    bool inside = false;
    for (uint32_t i = 0; i < figure->count; i++) {
        pk_vec3 a = figure->corners[i], b = figure->corners[(i + 1) % figure->count];
        double dx = b.x - a.x, dz = b.z - a.z, share = ((x - a.x) * dx + (z - a.z) * dz) / (dx * dx + dz * dz);
        share = share < 0 ? 0 : share > 1 ? 1 : share;
        double gap_x = a.x + dx * share - x, gap_z = a.z + dz * share - z, squared = gap_x * gap_x + gap_z * gap_z;
        nearest = squared < nearest ? squared : nearest;
        inside ^= (a.z > z) != (b.z > z) && x < a.x + dx * (z - a.z) / dz;
    }
    return inside ? -sqrt(nearest) : sqrt(nearest);
}

/* A turned box, a cylinder, or a star-shaped outline, which is mostly concave. */
static Figure add_figure(pk_world *world, uint64_t *seed, float cost) {
    pk_area_def def;
    pk_area_def_init(&def, sizeof def);
    def.at = (pk_vec3){test_random_between(seed, 2, 26), 0, test_random_between(seed, 2, 26)};
    uint32_t kind = test_random_below(seed, 3);
    float most = cost > 0 ? 6 : 2.5f, size = test_random_between(seed, 0.5f, most),
          other = test_random_between(seed, 0.3f, most);
    Figure figure = {.count = kind == 0 ? 4 : kind == 1 ? 24 : 3 + test_random_below(seed, 8), .cost = cost};
    def.facing = kind == 0 ? test_random_between(seed, 0, 360) : 0;
    for (uint32_t i = 0; i < figure.count; i++) {
        pk_vec3 way = pk_math_direction(kind == 0 ? def.facing : 360 * (float)i / (float)figure.count);
        float ahead = kind == 2 ? test_random_between(seed, 0.4f, most) : kind == 1 || i < 2 ? size : -size;
        float right = kind ? 0 : i == 1 || i == 2 ? other : -other;
        figure.corners[i] =
            (pk_vec3){def.at.x + way.x * ahead - way.z * right, 0, def.at.z + way.z * ahead + way.x * right};
    }
    def.width = kind == 0 ? 2 * other : 0;
    def.depth = kind == 0 ? 2 * size : 0;
    def.radius = kind == 1 ? size : 0;
    def.outline = figure.corners;
    def.outline_count = kind == 2 ? figure.count : 0;
    def.cost = cost;
    const pk_obstacle_def solid = {sizeof solid,      1, def.at,     def.facing, def.width, def.depth, def.radius, 2,
                                   def.outline_count, 0, def.outline};
    assert_world_ok(world, cost > 0 ? pk_area_create(world, &def, NULL) : pk_obstacle_create(world, &solid, NULL));
    return figure;
}

enum {
    FIGURES = 12,
    NODES_ACROSS = 112 /* a quarter of a metre apart */
};

typedef struct Field {
    Map map;
    Figure figures[FIGURES];
    float costs[NODES_ACROSS * NODES_ACROSS]; /* zero where blocked */
    double totals[NODES_ACROSS * NODES_ACROSS];
} Field;

/* What a metre costs there; zero within `room` of an obstacle. */
static float cost_at(const Field *field, double x, double z, double room) {
    float cost = 1;
    for (const Figure *figure = field->figures; figure < field->figures + FIGURES; figure++) {
        if (fabs(figure->corners[0].x - x) > 18 || (figure->cost == 0 && fabs(figure->corners[0].z - z) > 8)) continue;
        double distance = distance_to_figure(figure, x, z);
        if (figure->cost == 0 && distance < room) return 0;
        if (distance < 0 && figure->cost > cost) cost = figure->cost;
    }
    return cost;
}

static pk_vec3 node_position(int node) {
    int row = node / NODES_ACROSS;
    return (pk_vec3){((float)(node % NODES_ACROSS) + 0.5f) / 4, 0, ((float)row + 0.5f) / 4};
}

/* It keeps further from everything than a walker must, so a walker can follow any way that it finds. */
static void price_field(Field *field) {
    for (int node = 0; node < NODES_ACROSS * NODES_ACROSS; node++) {
        pk_vec3 at = node_position(node);
        bool walled = false;
        for (int i = 0; i < 4; i++) {
            float x = at.x + (i & 1 ? 0.6f : -0.6f), z = at.z + (i & 2 ? 0.6f : -0.6f);
            walled |=
                x < 0 || z < 0 || x >= 2 * SIDE || z >= 2 * SIDE || field->map.rows[(int)z / 2][(int)x / 2] == '#';
        }
        field->costs[node] = walled ? 0 : cost_at(field, at.x, at.z, 0.7);
    }
}

/* Each node has 16 neighbours. It sweeps back and forth until nothing improves, which gives what Dijkstra's would. */
static void spread_over_field(Field *field, int start) {
    static const int moves[8][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}, {2, 1}, {-2, 1}, {1, 2}, {-1, 2}};
    const int count = NODES_ACROSS * NODES_ACROSS;
    for (int node = 0; node < count; node++) field->totals[node] = node == start ? 0 : INFINITY;
    for (int sign = 1, quiet = 0; quiet < 2; sign = -sign) {
        quiet++;
        for (int node = sign > 0 ? 0 : count - 1; node >= 0 && node < count; node += sign) {
            for (int i = 0; i < 8 && field->totals[node] < INFINITY; i++) {
                int next = node + sign * (moves[i][0] + moves[i][1] * NODES_ACROSS);
                if (field->costs[next] == 0) continue;
                double length = (i < 2 ? 1 : i < 4 ? sqrt(2) : sqrt(5)) / 4;
                double total = field->totals[node] + length * (field->costs[node] + field->costs[next]) / 2;
                if (total >= field->totals[next] - 1e-9) continue;
                field->totals[next] = total;
                quiet = 0;
            }
        }
    }
}

/* It fails if the way comes within the walker's radius of an obstacle. */
static double cost_of_way(const Field *field, const Way *way) {
    double total = 0;
    for (uint32_t i = 1; i < way->path.point_count; i++) {
        pk_vec3 a = way->points[i - 1].position, b = way->points[i].position;
        double length = hypotf(b.x - a.x, b.z - a.z);
        int steps = (int)(length * 10) + 1;
        for (int step = 0; step < steps; step++) {
            double share = (step + 0.5) / steps;
            float cost = cost_at(field, a.x + (b.x - a.x) * share, a.z + (b.z - a.z) * share, 0.399);
            assert_true(cost > 0);
            total += cost * length / steps;
        }
    }
    return total;
}

static int random_open_node(const Field *field, uint64_t *seed) {
    for (;;) {
        int node = (int)test_random_below(seed, NODES_ACROSS * NODES_ACROSS);
        if (field->costs[node] > 0) return node;
    }
}

static void paths_among_any_shapes_cost_about_what_a_fine_grid_finds(void **state) {
    (void)state;
    static Field field;
    double sum = 0, worst = 0;
    uint32_t compared = 0;
    for (uint64_t round = 0; round < plan_rounds(12); round++) {
        uint64_t seed = round + 1;
        bool on_plane = round % 3 == 0;
        field.map = random_map(&seed, on_plane ? 0 : 12);
        Place place = on_plane ? place_of(NULL, NULL) : place_of_map(&field.map, 0.4f, NULL);
        for (uint32_t i = 0; i < FIGURES; i++)
            field.figures[i] =
                add_figure(place.world, &seed, i < 4 && round % 4 ? test_random_between(&seed, 1.2f, 6) : 0);
        price_field(&field);
        int start = random_open_node(&field, &seed);
        spread_over_field(&field, start);
        for (int i = 0; i < 20; i++) {
            int goal = random_open_node(&field, &seed);
            Way way = way_of(place, "", node_position(start), node_position(goal));
            double cost = cost_of_way(&field, &way), best = field.totals[goal];
            if (best == INFINITY || best < 3) continue;
            assert_int_equal(way.path.result, PK_ANSWER_FOUND);
            sum += cost / best;
            worst = fmax(worst, cost / best);
            compared++;
        }
        leave(place);
    }
    print_message("%u paths cost %.3f of the grid's on average, and %.3f at worst\n", compared, sum / compared, worst);
    assert_true(compared > 150 && sum / compared < 1 && worst < 1.25);
}

static void removing_obstacles_restores_every_path(void **state) {
    (void)state;
    for (uint64_t seed = 1, round = 0; round < 10; round++) {
        const Map map = random_map(&seed, 20);
        Place place = place_of_map(&map, 0.4f, NULL);
        pk_vec3 ends[11];
        Way before[10];
        for (int i = 0; i < 11; i++) ends[i] = random_floor(place, &seed);
        for (int i = 0; i < 10; i++) before[i] = way_of(place, "", ends[i], ends[i + 1]);
        for (int i = 0; i < 10; i++) add_figure(place.world, &seed, 0);
        uint32_t changed = 0, count;
        for (int i = 0; i < 10; i++)
            changed += way_of(place, "", ends[i], ends[i + 1]).path.length != before[i].path.length;
        assert_true(changed > 0);
        pk_obstacle_info added[10];
        assert_ok(pk_world_get_obstacles(place.world, added, 10, sizeof *added, &count));
        for (uint32_t i = 0; i < count; i++) assert_ok(pk_obstacle_remove(place.world, added[i].id));
        for (int i = 0; i < 10; i++) {
            Way after = way_of(place, "", ends[i], ends[i + 1]);
            assert_memory_equal(&after, &before[i], sizeof after.path + after.path.point_count * sizeof *after.points);
        }
        leave(place);
    }
}

enum {
    TERRAIN_CELLS = 30,
    TERRAIN_CELL = 4
};

/* A square with no walls, finely meshed if it has bumps. */
static Place open_terrain(float bumps) {
    static pk_vec3 vertices[(TERRAIN_CELLS + 1) * (TERRAIN_CELLS + 1)];
    static uint32_t triangles[6 * TERRAIN_CELLS * TERRAIN_CELLS];
    const uint32_t across = TERRAIN_CELLS + 1;
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    uint32_t *next = triangles;
    for (uint32_t i = 0; i < across * across; i++) {
        uint32_t row = i / across, column = i % across;
        float x = (float)(column * TERRAIN_CELL), z = (float)(row * TERRAIN_CELL);
        vertices[i] = (pk_vec3){x, bumps * sinf(x / 20) * cosf(z / 25), z};
        const uint32_t quad[] = {i, i + 1, i + across, i + 1, i + across + 1, i + across};
        for (int k = 0; k < 6 && row < TERRAIN_CELLS && column < TERRAIN_CELLS; k++) *next++ = quad[k];
    }
    def.navmesh_vertices = vertices;
    def.navmesh_vertex_count = across * across;
    def.polygons = triangles;
    def.polygon_count = PK_COUNT(triangles) / 3;
    return place_of(&def, NULL);
}

/* The open plane has no outline, no heights, and no short cut for long paths. */
static void long_paths_over_hills_match_those_on_the_plane(void **state) {
    (void)state;
    Place places[] = {open_terrain(4), place_of(NULL, NULL)};
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        pk_obstacle_def def;
        pk_obstacle_def_init(&def, sizeof def);
        def.at = (pk_vec3){test_random_between(&seed, 8, 112), NAN, test_random_between(&seed, 8, 112)};
        def.width = test_random_between(&seed, 1, 6);
        def.depth = test_random_between(&seed, 0.3f, 2);
        def.facing = test_random_between(&seed, 0, 360);
        for (int k = 0; k < 2; k++) assert_ok(pk_obstacle_create(places[k].world, &def, NULL));
    }
    uint32_t long_ones = 0;
    for (int i = 0; i < 60; i++) {
        pk_vec3 from = random_floor(places[0], &seed), to = random_floor(places[0], &seed);
        Way hilly = way_of(places[0], "", from, to), flat = way_of(places[1], "", (pk_vec3){from.x, 0, from.z}, to);
        assert_int_equal(hilly.path.result, flat.path.result);
        bool is_long = hypotf(from.x - to.x, from.z - to.z) > 60;
        long_ones += is_long;
        assert_true(hilly.path.length > flat.path.length - 0.02f);
        assert_true(hilly.path.length < flat.path.length * (is_long ? 1.05f : 1) + 0.02f);
        for (uint32_t k = 0; k < hilly.path.point_count; k++) {
            pk_vec3 at = hilly.points[k].position;
            assert_near(at.y, 4 * sinf(at.x / 20) * cosf(at.z / 25), 0.05);
        }
    }
    assert_true(long_ones > 15);
    for (int k = 0; k < 2; k++) leave(places[k]);
}

/* In a maze of large cells the paths are long and have many corners, so a bypass replaces only a part of each. */
static void a_long_path_is_mended_where_it_is_blocked(void **state) {
    (void)state;
    uint32_t mended = 0;
    for (uint64_t seed = 1, round = 0; round < plan_rounds(30); round++) {
        const Map map = random_map(&seed, 25);
        pk_level_def def;
        pk_level_def_init(&def, sizeof def);
        def.grid = (const char *)&map;
        def.cell = 10;
        Place place = place_of(&def, NULL);
        pk_vec3 from = random_floor(place, &seed), to = random_floor(place, &seed);
        Way before = way_of(place, "", from, to);
        pk_obstacle_def post;
        pk_obstacle_def_init(&post, sizeof post);
        post.at = before.points[before.path.point_count / 2].position;
        post.radius = 0.3f;
        assert_ok(pk_obstacle_create(place.world, &post, NULL));
        Way after = way_of(place, "", from, to);
        if (before.path.point_count > 3 && before.path.result == PK_ANSWER_FOUND) {
            assert_int_equal(after.path.result, PK_ANSWER_FOUND);
            assert_true(after.path.length > before.path.length && after.path.length < before.path.length + 2.5f);
            for (uint32_t i = 1; i < after.path.point_count; i++) {
                pk_walk walk;
                assert_ok(pk_navmesh_walk_ray(place.world, &after.points[i - 1].position, &after.points[i].position,
                                              &walk, sizeof walk));
                assert_int_equal(walk.result, PK_ANSWER_CLEAR);
            }
            mended += before.path.length > 60;
        }
        leave(place);
    }
    assert_true(mended > 8);
}

/* A floor of 20 by 6, a ramp from its east end, and a floor 3 m up that leads back over it. */
static Place two_storeys(void) {
    static const pk_vec3 vertices[] = {{0, 0, 0},     {20, 0, 0},    {20, 0, 3},    {20, 0, 6},    {0, 0, 6},
                                       {30, 1.5f, 0}, {30, 1.5f, 3}, {30, 1.5f, 6}, {34, 1.5f, 0}, {34, 1.5f, 6},
                                       {20, 3, 6},    {20, 3, 3},    {20, 3, 0},    {0, 3, 0},     {0, 3, 6}};
    static const uint32_t polygons[] = {0, 1, 2, 3, 4, 1, 5, 6, 2, 5, 8, 9, 7, 6, 6, 7, 10, 11, 13, 12, 11, 10, 14};
    static const uint32_t sizes[] = {5, 4, 5, 4, 5};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.navmesh_vertices = vertices;
    def.navmesh_vertex_count = PK_COUNT(vertices);
    def.polygons = polygons;
    def.polygon_sizes = sizes;
    def.polygon_count = PK_COUNT(sizes);
    return place_of(&def, "types: {wide: {radius: 1.2}, too_wide: {radius: 2}}");
}

static void an_obstacle_touches_only_its_own_storey(void **state) {
    (void)state;
    for (int upstairs = 0; upstairs < 2; upstairs++) {
        Place place = two_storeys();
        pk_obstacle_def def;
        pk_obstacle_def_init(&def, sizeof def);
        def.at = (pk_vec3){10, upstairs ? 3 : NAN, 3};
        def.width = 1;
        def.depth = 8;
        pk_obstacle_id wall;
        assert_ok(pk_obstacle_create(place.world, &def, &wall));
        float own = upstairs ? 3 : 0, other = 3 - own;
        assert_near(way_of(place, "", (pk_vec3){2, other, 3}, (pk_vec3){18, other, 3}).path.length, 16, 0);
        Way round = way_of(place, "wide", (pk_vec3){2, other, 3}, (pk_vec3){15, own, 3});
        assert_int_equal(round.path.result, PK_ANSWER_FOUND);
        Way stopped = way_of(place, "", (pk_vec3){2, other, 3}, (pk_vec3){2, own, 3});
        assert_int_equal(stopped.path.result, PK_ANSWER_PARTIAL);
        assert_true(stopped.path.obstacle.bits == wall.bits);
        assert_near(end_of(&stopped).x, 10.9, 0.01);
        assert_near(end_of(&stopped).y, own, 0);
        Way squeezed = way_of(place, "too_wide", (pk_vec3){15, other, 3}, (pk_vec3){15, own, 3});
        assert_int_equal(squeezed.path.result, PK_ANSWER_PARTIAL);
        assert_in_range(end_of(&squeezed).x, 18, 20);
        leave(place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obstacles_and_wide_walkers_match_a_level_built_afresh),
        cmocka_unit_test(paths_among_any_shapes_cost_about_what_a_fine_grid_finds),
        cmocka_unit_test(removing_obstacles_restores_every_path),
        cmocka_unit_test(long_paths_over_hills_match_those_on_the_plane),
        cmocka_unit_test(a_long_path_is_mended_where_it_is_blocked),
        cmocka_unit_test(an_obstacle_touches_only_its_own_storey),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
