/* Sound's ways through random buildings of several storeys, against Dijkstra's search over a fine lattice of points
 * that see one another. The reference knows the building as a list of solid blocks, and nothing of the air's boxes. */
#include "level/level_state.h"
#include "sound/sound_field.h"
#include "support/worlds.h"

#define STOREY 3.0f
#define SLAB 0.2f
#define SPACING 0.5

enum {
    SIDE = 12, /* metres */
    STOREYS = 3,
    MOST_BLOCKS = 160,
    LISTENERS = 12,
    ACROSS = 2 * SIDE,
    UP = 6 * STOREYS,
    POINTS = ACROSS * ACROSS * UP
};

typedef struct Block {
    float low[3], high[3];
} Block;

typedef struct Building {
    Block blocks[MOST_BLOCKS];
    uint32_t count;
    float turn; /* degrees by which the level is turned from the blocks */
} Building;

static void add_block(Building *building, Block block) {
    for (int axis = 0; axis < 3; axis++)
        if (block.high[axis] <= block.low[axis]) return;
    assert_true(building->count < MOST_BLOCKS);
    building->blocks[building->count++] = block;
}

/* Adds a wall or a floor with a hole, which is given on the two axes along which the block is wide. */
static void add_holed_block(Building *building, Block block, const int axes[2], const float low[2],
                            const float high[2]) {
    for (int i = 0; i < 2; i++) {
        Block before = block, after = block;
        before.high[axes[i]] = block.low[axes[i]] = low[i];
        after.low[axes[i]] = block.high[axes[i]] = high[i];
        add_block(building, before);
        add_block(building, after);
    }
}

/* A whole wall, a low one, or one with a doorway or a window. */
static void add_wall(Building *building, uint64_t *seed, float floor, int across, float at) {
    const int along = 2 - across;
    Block wall = {{0, floor, 0}, {SIDE, floor + STOREY, SIDE}};
    wall.low[across] = at - 0.1f;
    wall.high[across] = at + 0.1f;
    uint32_t kind = test_random_below(seed, 8);
    float start = (float)test_random_below(seed, SIDE - 1);
    if (kind == 1) wall.high[1] = floor + 1;
    if (kind < 2)
        add_block(building, wall);
    else
        add_holed_block(building, wall, (int[]){along, 1}, (float[]){start, floor + (float)(kind % 2)},
                        (float[]){start + 1, floor + 2});
}

static Building random_building(uint64_t *seed, float turn) {
    Building building = {.turn = turn};
    const Block shell = {{-1, -1, -1}, {SIDE + 1, STOREYS * STOREY + 1, SIDE + 1}};
    for (int axis = 0; axis < 3; axis++) {
        Block near = shell, far = shell;
        near.high[axis] = 0;
        far.low[axis] = shell.high[axis] - 1;
        add_block(&building, near);
        add_block(&building, far);
    }
    for (int storey = 0; storey < STOREYS; storey++) {
        float floor = STOREY * (float)storey;
        for (int i = 0; i < 3; i++)
            add_wall(&building, seed, floor, 2 * (i % 2), (float)(2 + test_random_below(seed, SIDE - 3)));
        Block slab = {{0, floor + STOREY - SLAB, 0}, {SIDE, floor + STOREY, SIDE}};
        float x = (float)test_random_below(seed, SIDE - 1), z = (float)test_random_below(seed, SIDE - 2);
        if (test_random_below(seed, 5))
            add_holed_block(&building, slab, (int[]){0, 2}, (float[]){x, z}, (float[]){x + 2, z + 3});
        else
            add_block(&building, slab);
    }
    return building;
}

static Vec3 turned(Vec3 point, float degrees) {
    double sine = sin(degrees * M_PI / 180), cosine = cos(degrees * M_PI / 180);
    return (Vec3){(float)(point.x * cosine - point.z * sine), point.y, (float)(point.x * sine + point.z * cosine)};
}

static pk_level *level_of(const Building *building) {
    static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    static Vec3 vertices[MOST_BLOCKS * 36];
    Vec3 *next = vertices;
    for (const Block *block = building->blocks; block < building->blocks + building->count; block++) {
        for (int i = 0; i < 36; i++) {
            int corner = faces[i / 6][(int[]){0, 1, 2, 0, 2, 3}[i % 6]];
            *next++ =
                turned((Vec3){(corner & 1 ? block->high : block->low)[0], (corner & 2 ? block->high : block->low)[1],
                              (corner & 4 ? block->high : block->low)[2]},
                       building->turn);
        }
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = vertices;
    def.vertex_count = (uint32_t)(next - vertices);
    def.triangle_count = def.vertex_count / 3;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    return level;
}

/* Whether a segment goes deeper than `depth` into any block. */
static bool is_blocked(const Building *building, Vec3 from, Vec3 to, double depth) {
    const double start[] = {from.x, from.y, from.z}, way[] = {to.x - from.x, to.y - from.y, to.z - from.z};
    for (const Block *block = building->blocks; block < building->blocks + building->count; block++) {
        double enter = 0, leave = 1;
        for (int axis = 0; axis < 3 && enter <= leave; axis++) {
            double low = block->low[axis] + depth - start[axis], high = block->high[axis] - depth - start[axis];
            if (way[axis] == 0) {
                if (low > 0 || high < 0) leave = -1;
                continue;
            }
            double first = (way[axis] > 0 ? low : high) / way[axis], last = (way[axis] > 0 ? high : low) / way[axis];
            if (first > enter) enter = first;
            if (last < leave) leave = last;
        }
        if (enter <= leave) return true;
    }
    return false;
}

static Vec3 lattice_point(int index) {
    const int column = index % ACROSS, row = index / ACROSS % ACROSS, layer = index / ACROSS / ACROSS;
    return (Vec3){(float)((column + 0.5) * SPACING), (float)((layer + 0.5) * SPACING), (float)((row + 0.5) * SPACING)};
}

/* Dijkstra's search between neighbouring points, where a point also tries the line from its parent's own parent. */
static void measure_lattice(const Building *building, int source, float *lengths) {
    static int parents[POINTS];
    PathQueue queue = {0};
    const pk_allocator allocator = pki_allocator_or_default(NULL);
    for (int i = 0; i < POINTS; i++) lengths[i] = INFINITY;
    lengths[source] = 0;
    parents[source] = source;
    assert_true(path_queue_push(&allocator, &queue, 0, (uint32_t)source));
    while (queue.keys.count) {
        float length;
        int here = (int)path_queue_pop(&queue, &length);
        static const int strides[] = {1, ACROSS, ACROSS * ACROSS}, sizes[] = {ACROSS, ACROSS, UP};
        for (int i = 0; i < 6 && length <= lengths[here]; i++) {
            int step = i % 2 ? 1 : -1, place = here / strides[i / 2] % sizes[i / 2] + step;
            int next = here + step * strides[i / 2], from = parents[here];
            if (place < 0 || place >= sizes[i / 2]) continue;
            Vec3 to = lattice_point(next);
            if (lengths[from] + v3_distance(lattice_point(from), to) >= lengths[next] - 1e-3f ||
                is_blocked(building, lattice_point(here), to, 0))
                continue;
            if (is_blocked(building, lattice_point(from), to, 0)) from = here;
            float reached = lengths[from] + v3_distance(lattice_point(from), to);
            if (reached >= lengths[next]) continue;
            lengths[next] = reached;
            parents[next] = from;
            assert_true(path_queue_push(&allocator, &queue, reached, (uint32_t)next));
        }
    }
    ARRAY_FREE(&allocator, queue.keys);
}

static int random_ear(uint64_t *seed) {
    int layer = 6 * (int)test_random_below(seed, STOREYS) + 2 + (int)test_random_below(seed, 2);
    return layer * ACROSS * ACROSS + (int)test_random_below(seed, ACROSS * ACROSS);
}

static bool ray_is_clear(const void *world, Vec3 from, Vec3 to) {
    return pki_ray_clear(world, from, to);
}

/* The way that was found last passes through no block, so it is no shorter than the shortest. */
static void check_way_is_open(const Building *building, const SoundField *field, const SoundWay *way) {
    Vec3 last = turned(pki_air_vector(field->source), -building->turn);
    float length = 0;
    for (const SoundStop *stop = field->stops.at + 1; stop < field->stops.at + field->stops.count; stop++) {
        if (!stop->is_bend) continue;
        Vec3 next = turned(pki_air_vector(stop->point), -building->turn);
        assert_false(is_blocked(building, last, next, 0.09));
        length += v3_distance(last, next);
        last = next;
    }
    assert_near(way->length, length, 0.01);
}

typedef struct Tally {
    uint32_t heard, unheard;
    double worst, sum; /* of the ratios to the reference */
} Tally;

static void compare_in_building(uint64_t seed, float turn, Tally *tally) {
    static float lengths[POINTS];
    const Building building = random_building(&seed, turn);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_level *level = level_of(&building);
    def.level = level;
    pk_world *world = test_world(&def, NULL);
    const SoundSpace space = {&level->air, NULL, NULL, ray_is_clear, world};
    const int source = random_ear(&seed);
    measure_lattice(&building, source, lengths);
    SoundField kept = {0}, fresh = {0};
    pki_field_start(&kept, &world->allocator, &space, turned(lattice_point(source), turn), NULL);
    for (int i = 0; i < LISTENERS; i++) {
        int ear = random_ear(&seed);
        SoundWay way, again;
        /* The kept search pauses again and again. */
        SoundOutcome outcome;
        do
            outcome = pki_field_way(&kept, &world->allocator, &space, turned(lattice_point(ear), turn), 1000,
                                    kept.search_work + 20, &way);
        while (outcome == SOUND_IS_PAUSED);
        const bool heard = outcome == SOUND_HAS_WAY;
        assert_int_equal(heard, isfinite(lengths[ear]));
        tally->unheard += !heard;
        if (!heard || ear == source) continue;
        check_way_is_open(&building, &kept, &way);
        tally->heard++;
        tally->sum += way.length / lengths[ear];
        tally->worst = fmax(tally->worst, way.length / lengths[ear]);

        /* A search that starts afresh, with just enough range, finds the very same way. */
        pki_field_start(&fresh, &world->allocator, &space, pki_air_vector(kept.source), NULL);
        assert_int_equal(pki_field_way(&fresh, &world->allocator, &space, turned(lattice_point(ear), turn), way.length,
                                       UINT32_MAX, &again),
                         SOUND_HAS_WAY);
        assert_true(again.length == way.length && v3_equal(again.arrived_from, way.arrived_from));

        const Vec3 aim = turned(lattice_point(ear), turn);
        pki_field_start(&fresh, &world->allocator, &space, pki_air_vector(kept.source), &aim);
        assert_int_equal(pki_field_way(&fresh, &world->allocator, &space, aim, way.length, UINT32_MAX, &again),
                         SOUND_HAS_WAY);
        check_way_is_open(&building, &fresh, &again);
        tally->worst = fmax(tally->worst, again.length / lengths[ear]);
    }
    pki_field_free(&kept, &world->allocator);
    pki_field_free(&fresh, &world->allocator);
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static Tally compare_in_buildings(uint64_t count, float turn_per_building) {
    Tally tally = {0};
    for (uint64_t seed = 1; seed <= count; seed++) compare_in_building(seed, turn_per_building * (float)seed, &tally);
    print_message("%u heard and %u not; against the reference: mean %.3f, worst %.3f\n", tally.heard, tally.unheard,
                  tally.sum / tally.heard, tally.worst);
    assert_true(tally.heard > 3 * count && tally.unheard > count);
    return tally;
}

static void in_square_buildings(void **state) {
    (void)state;
    Tally tally = compare_in_buildings(40, 0);
    assert_true(tally.sum / tally.heard < 1.0 && tally.worst < 1.1);
}

static void in_turned_buildings(void **state) {
    (void)state;
    Tally tally = compare_in_buildings(12, 7);
    assert_true(tally.sum / tally.heard < 1.03 && tally.worst < 1.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_square_buildings), cmocka_unit_test(in_turned_buildings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
