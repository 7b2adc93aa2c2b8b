#include "plan.h"

/* How far the reference's points keep from corners. */
#define CLEARANCE 2e-5

enum {
    MAX_GOALS = 32,
    MAX_SPOTS = 16 * PLAN_CELLS + 8 * PLAN_DOORS + 2 * PLAN_CONNECTIONS + MAX_GOALS + 1
};

static Nav nav_over(NavMesh *mesh) {
    assert_ok(pki_path_build_tables(mesh, NULL));
    Nav nav = {mesh, NULL, pki_nav_scratch_create(NULL, mesh)};
    assert_non_null(nav.scratch);
    return nav;
}

Nav nav_of_rows(const char *rows, float agent_radius, const NavFeatures *features) {
    uint8_t *blocked = calloc(strlen(rows), 1);
    NavGrid grid = {blocked, (uint32_t)strcspn(rows, "\n"), 0, 1, agent_radius, {0, 0, 0}};
    for (uint32_t count = 0; *rows; rows++) {
        if (*rows == '\n')
            grid.rows++;
        else
            blocked[count++] = *rows != '.';
    }
    NavMesh *mesh;
    assert_ok(pki_nav_from_grid(NULL, &grid, features, &mesh, NULL));
    free(blocked);
    return nav_over(mesh);
}

Nav nav_of_faces(const NavFaces *faces, const NavFeatures *features) {
    NavMesh *mesh;
    assert_ok(pki_nav_from_faces(NULL, faces, features, &mesh, NULL));
    return nav_over(mesh);
}

void nav_free(Nav *nav) {
    pki_nav_scratch_destroy(nav->scratch);
    pki_nav_destroy((NavMesh *)nav->mesh);
}

NavPoint nav_at(const Nav *nav, float x, float z) {
    return pki_nav_nearest(nav, (Vec3){x, 0, z});
}

NavPath nav_path(const Nav *nav, float x, float z, float to_x, float to_z) {
    NavPath path;
    pki_nav_find_path(nav, nav_at(nav, x, z), nav_at(nav, to_x, to_z), &path);
    return path;
}

uint32_t plan_rounds(uint32_t usual) {
    const char *times = getenv("PICKET_TEST_ROUNDS");
    return times ? usual * (uint32_t)strtoul(times, NULL, 10) : usual;
}

static double turn(Spot a, Spot b, Spot c) {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

static Spot spot_of(Vec3 at) {
    return (Spot){at.x, at.z};
}

static bool is_free(const Plan *plan, Spot at) {
    for (uint32_t i = 0; i < plan->block_count; i++) {
        bool inside = true;
        for (int k = 0; k < 4; k++) inside &= turn(plan->blocks[i][k], plan->blocks[i][(k + 1) % 4], at) >= 0;
        if (inside) return false;
    }
    return at.x > plan->low.x && at.x < plan->high.x && at.z > plan->low.z && at.z < plan->high.z;
}

static Vec3 random_place(const Plan *plan, bool on_lattice, uint64_t *seed) {
    Vec3 at = {test_random_between(seed, 0, (float)plan->high.x), 0, test_random_between(seed, 0, (float)plan->high.z)};
    float steps = (float)(1 + test_random_below(seed, 2));
    return on_lattice ? (Vec3){roundf(at.x * steps) / steps, 0, roundf(at.z * steps) / steps} : at;
}

static Vec3 random_free_place(const Plan *plan, uint64_t *seed) {
    for (;;) {
        Vec3 at = random_place(plan, false, seed);
        if (is_free(plan, spot_of(at))) return at;
    }
}

static bool nearly_touches(Spot point, Spot a, Spot b) {
    Spot way = {b.x - a.x, b.z - a.z};
    double share = ((point.x - a.x) * way.x + (point.z - a.z) * way.z) / (way.x * way.x + way.z * way.z);
    share = fmin(fmax(share, 0), 1);
    double gap = hypot(a.x + way.x * share - point.x, a.z + way.z * share - point.z);
    return gap > 1e-9 && gap < 0.01;
}

static bool nearly_meet(Spot a, Spot b, Spot c, Spot d) {
    return nearly_touches(a, c, d) || nearly_touches(b, c, d) || nearly_touches(c, a, b) || nearly_touches(d, a, b);
}

/* The navmesh seals gaps of a millimetre or so, and the reference does not. */
static bool leaves_a_crack(const Plan *plan, const NavDoor *door) {
    Spot a = spot_of(door->from), b = spot_of(door->to);
    const Spot outline[4] = {plan->low, {plan->high.x, plan->low.z}, plan->high, {plan->low.x, plan->high.z}};
    bool crack = false;
    for (uint32_t i = 0; i <= plan->block_count; i++) {
        const Spot *corners = i < plan->block_count ? plan->blocks[i] : outline;
        for (int k = 0; k < 4; k++) crack |= nearly_meet(a, b, corners[k], corners[(k + 1) % 4]);
    }
    for (const NavDoor *other = plan->doors; other < door; other++)
        crack |= nearly_meet(a, b, spot_of(other->from), spot_of(other->to));
    return crack;
}

static void add_features(Plan *plan, bool on_lattice, uint64_t *seed) {
    for (uint32_t i = 0; i < plan->door_count; i++) {
        NavDoor *door = &plan->doors[i];
        door->muffle = test_random_between(seed, 0, 4);
        do {
            door->from = random_place(plan, on_lattice, seed);
            door->to = random_place(plan, on_lattice, seed);
        } while (fabsf(v3_distance(door->from, door->to) - 2.2f) > 1.8f || leaves_a_crack(plan, door));
        plan->door_open[i] = test_random_below(seed, 3) == 0;
    }
    for (uint32_t i = 0; i < plan->connection_count; i++) {
        NavConnection *connection = &plan->connections[i];
        connection->from = random_free_place(plan, seed);
        connection->to = random_free_place(plan, seed);
        connection->cost = test_random_between(seed, 0, 6);
        connection->two_way = test_random_below(seed, 2);
    }
}

void plan_make(Plan *plan, PlanKind kind, uint32_t doors, uint32_t connections, uint64_t *seed) {
    uint32_t columns = 4 + test_random_below(seed, PLAN_SIDE - 3), rows = 4 + test_random_below(seed, PLAN_SIDE - 3);
    float radius = kind == PLAN_GRID_WITH_RADIUS ? 0.125f * (float)(1 + test_random_below(seed, 4)) : 0;
    *plan = (Plan){.low = {radius, radius},
                   .high = {(float)columns - radius, (float)rows - radius},
                   .door_count = doors,
                   .connection_count = connections};
    Vec3 vertices[(PLAN_SIDE + 1) * (PLAN_SIDE + 1)];
    uint32_t across = columns + 1, vertex_count = across * (rows + 1);
    for (uint32_t i = 0; i < vertex_count; i++) {
        uint32_t column = i % across, row = i / across;
        vertices[i] = (Vec3){(float)column, 0, (float)row};
        if (kind != PLAN_SKEWED_FACES) continue;
        if (column % columns) vertices[i].x += test_random_between(seed, -0.24f, 0.24f);
        if (row % rows) vertices[i].z += test_random_between(seed, -0.24f, 0.24f);
    }
    uint8_t blocked[PLAN_CELLS];
    uint32_t indices[PLAN_CELLS * 4], sizes[PLAN_CELLS], face_count = 0, share = 5 + test_random_below(seed, 35);
    for (uint32_t cell = 0; cell < columns * rows; cell++) {
        uint32_t first = cell + cell / columns, corners[4] = {first, first + 1, first + across + 1, first + across};
        /* The first four cells of a corner stay free, so that there is room for any radius. */
        blocked[cell] = test_random_below(seed, 100) < share && (cell % columns > 1 || cell / columns > 1);
        bool flipped = test_random_below(seed, 2);
        for (uint32_t k = 0; k < 4; k++) {
            Vec3 at = vertices[corners[k]];
            plan->blocks[plan->block_count][k] =
                (Spot){at.x + (k == 1 || k == 2 ? radius : -radius), at.z + (k > 1 ? radius : -radius)};
            indices[face_count * 4 + k] = corners[flipped ? 3 - k : k];
        }
        if (blocked[cell])
            plan->block_count++;
        else
            sizes[face_count++] = 4;
    }
    add_features(plan, kind != PLAN_SKEWED_FACES && test_random_below(seed, 2), seed);
    const NavFeatures features = {plan->doors, plan->connections, doors, connections};
    const NavGrid grid = {blocked, columns, rows, 1, radius, {0, 0, 0}};
    const NavFaces faces = {vertices, indices, sizes, vertex_count, face_count};
    assert_ok(kind == PLAN_SKEWED_FACES ? pki_nav_from_faces(NULL, &faces, &features, &plan->mesh, NULL)
                                        : pki_nav_from_grid(NULL, &grid, &features, &plan->mesh, NULL));
    plan->nav = nav_over(plan->mesh);
    plan->nav.door_open = plan->door_open;
}

void plan_free(Plan *plan) {
    nav_free(&plan->nav);
}

void plan_print(const Plan *plan) {
    print_message("floor [%g, %g] to [%g, %g]; blocks at", plan->low.x, plan->low.z, plan->high.x, plan->high.z);
    for (uint32_t i = 0; i < plan->block_count; i++)
        print_message(" [%g, %g]", plan->blocks[i][0].x, plan->blocks[i][0].z);
    for (const NavDoor *door = plan->doors; door < plan->doors + plan->door_count; door++)
        print_message("\n%s door [%.9g, %.9g] to [%.9g, %.9g], muffle %g",
                      plan->door_open[door - plan->doors] ? "open" : "closed", door->from.x, door->from.z, door->to.x,
                      door->to.z, door->muffle);
    for (const NavConnection *way = plan->connections; way < plan->connections + plan->connection_count; way++)
        print_message("\n%s connection [%g, %g] to [%g, %g], cost %g", way->two_way ? "two-way" : "one-way",
                      way->from.x, way->from.z, way->to.x, way->to.z, way->cost);
    print_message("\n");
}

NavPoint plan_random_point(const Plan *plan, uint64_t *seed) {
    return pki_nav_nearest(&plan->nav, random_place(plan, test_random_below(seed, 2), seed));
}

static bool segments_touch(Spot a, Spot b, Spot c, Spot d) {
    double first = turn(a, b, c), second = turn(a, b, d);
    if (first * second > 0 || (first == 0 && second == 0)) return false;
    return turn(c, d, a) * turn(c, d, b) <= 0;
}

static double straight_cost(const Plan *plan, Spot a, Spot b) {
    for (uint32_t i = 0; i < plan->block_count; i++)
        for (int k = 0; k < 4; k++)
            if (segments_touch(a, b, plan->blocks[i][k], plan->blocks[i][(k + 1) % 4])) return INFINITY;
    double cost = hypot(a.x - b.x, a.z - b.z);
    for (uint32_t i = 0; i < plan->door_count; i++)
        if (!plan->door_open[i] && segments_touch(a, b, spot_of(plan->doors[i].from), spot_of(plan->doors[i].to)))
            return INFINITY;
    return cost;
}

/* Just inside its polygon, which says on which side of a door or a pinch it is. */
static Spot spot_within(const Plan *plan, NavPoint point) {
    Vec3 corners[3];
    pki_nav_polygon_corners(plan->mesh, point.polygon, corners);
    Vec3 middle = v3_scale(v3_add(corners[0], v3_add(corners[1], corners[2])), 1.0f / 3);
    double share = fmin(1, 2e-3 / v3_distance(middle, point.at));
    return (Spot){point.at.x + share * (middle.x - point.at.x), point.at.z + share * (middle.z - point.at.z)};
}

static uint32_t add_spots_round(const Plan *plan, Spot corner, Spot *spots, uint32_t count) {
    static const Spot offsets[] = {{1, 0.83}, {-0.79, 1}, {-1, -0.87}, {0.91, -1}};
    for (int i = 0; i < 4; i++) {
        spots[count] = (Spot){corner.x + offsets[i].x * CLEARANCE, corner.z + offsets[i].z * CLEARANCE};
        count += is_free(plan, spots[count]);
    }
    return count;
}

void plan_measure(const Plan *plan, Traveller traveller, NavPoint from, const NavPoint *goals, uint32_t count,
                  double *lengths) {
    assert_true(count <= MAX_GOALS);
    Spot spots[MAX_SPOTS];
    uint32_t total = 0, connections = traveller == WALKER ? plan->connection_count : 0;
    for (uint32_t i = 0; i < connections; i++) {
        spots[total++] = spot_of(plan->connections[i].from);
        spots[total++] = spot_of(plan->connections[i].to);
    }
    uint32_t start = total;
    spots[total++] = spot_within(plan, from);
    for (uint32_t i = 0; i < count; i++) spots[total++] = spot_within(plan, goals[i]);
    for (uint32_t i = 0; i < plan->block_count * 4; i++)
        total = add_spots_round(plan, plan->blocks[i / 4][i % 4], spots, total);
    for (uint32_t i = 0; i < plan->door_count; i++) {
        total = add_spots_round(plan, spot_of(plan->doors[i].from), spots, total);
        total = add_spots_round(plan, spot_of(plan->doors[i].to), spots, total);
    }
    double costs[MAX_SPOTS];
    bool done[MAX_SPOTS] = {false};
    for (uint32_t i = 0; i < MAX_SPOTS; i++) costs[i] = i == start ? 0 : INFINITY;
    for (uint32_t here = start; here != PKI_NONE;) {
        done[here] = true;
        if (here < 2 * connections && (here % 2 == 0 || plan->connections[here / 2].two_way)) {
            const NavConnection *connection = &plan->connections[here / 2];
            double cost = fmaxf(connection->cost, v3_distance(connection->from, connection->to));
            costs[here ^ 1] = fmin(costs[here ^ 1], costs[here] + cost);
        }
        uint32_t next = PKI_NONE;
        for (uint32_t i = 0; i < total; i++) {
            if (done[i]) continue;
            costs[i] = fmin(costs[i], costs[here] + straight_cost(plan, spots[here], spots[i]));
            if (costs[i] < (next == PKI_NONE ? INFINITY : costs[next])) next = i;
        }
        here = next;
    }
    memcpy(lengths, costs + start + 1, count * sizeof *lengths);
}

float nav_path_length(const Nav *nav, NavPoint from, NavPoint to) {
    NavPath path;
    pki_nav_find_path(nav, from, to, &path);
    return path.result == PK_ANSWER_FOUND ? path.length : INFINITY;
}
