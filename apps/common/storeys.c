#include "common/storeys.h"

#include "common/plan.h"
#include "picket/level.h"

#include <math.h>

/* In metres: the least rise from one storey to the next, and how much a level floor's height may vary. */
#define LEAST_RISE 1.8f
#define ROUGHNESS 0.4f
/* A storey's slab begins this far below its floor, so that it takes in sunken parts and the top of the stairs. */
#define UNDERFLOOR 0.9f
/* A floor under this many square metres is a landing or a shelf, unless no upper floor is five times as large. */
#define AMPLE_AREA 25.0f
#define LEAST_AREA 2.0f

/* Level floor at one height. */
typedef struct Deck {
    float height, area;
} Deck;

static int lowest_first(const void *first, const void *second) {
    const Deck *a = first, *b = second;
    return (a->height > b->height) - (a->height < b->height);
}

static int largest_first(const void *first, const void *second) {
    const Deck *a = first, *b = second;
    return a->area != b->area ? (a->area < b->area) - (a->area > b->area) : lowest_first(a, b);
}

static void height_range(const pk_draw_item *item, float *low, float *high) {
    const pk_vec3 *p = item->points;
    float second = p[item->kind != PK_DRAW_LABEL].y, third = p[item->kind == PK_DRAW_TRIANGLE ? 2 : 0].y;
    *low = fminf(p[0].y, fminf(second, third));
    *high = fmaxf(p[0].y, fmaxf(second, third));
}

/* Its area is zero unless the triangle is level and has another floor under it. */
static Deck deck_of(const pk_level *level, const pk_draw_item *triangle) {
    const pk_vec3 *p = triangle->points;
    pk_vec3 middle = {(p[0].x + p[1].x + p[2].x) / 3, NAN, (p[0].z + p[1].z + p[2].z) / 3}, lowest;
    float low, high;
    height_range(triangle, &low, &high);
    if (high - low > ROUGHNESS || pk_level_get_floor(level, &middle, &lowest) != PK_OK || low - lowest.y < LEAST_RISE)
        return (Deck){low, 0};
    return (Deck){low, fabsf((p[1].x - p[0].x) * (p[2].z - p[0].z) - (p[2].x - p[0].x) * (p[1].z - p[0].z)) / 2};
}

/* Merges the decks that are at about one height. Returns how many are left. */
static uint32_t merge_decks(Deck *decks, uint32_t count) {
    qsort(decks, count, sizeof *decks, lowest_first);
    uint32_t merged = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (merged && decks[i].height - decks[merged - 1].height <= ROUGHNESS)
            decks[merged - 1].area += decks[i].area;
        else
            decks[merged++] = decks[i];
    }
    return merged;
}

static void add_storey(Storeys *storeys, float height) {
    for (uint32_t i = 0; i < storeys->count; i++)
        if (fabsf(storeys->floors[i] - height) < LEAST_RISE) return;
    uint32_t place = storeys->count++;
    for (; place && storeys->floors[place - 1] > height; place--) storeys->floors[place] = storeys->floors[place - 1];
    storeys->floors[place] = height;
}

static Storeys find_storeys(pk_world *world, float ample_area) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = PK_DRAW_NAVMESH;
    DrawList items = {0};
    LIST_FETCH(items, pk_world_draw, world, &def);
    Storeys storeys = {.floors = {items.count ? INFINITY : 0}, .count = 1};
    Deck *decks = allocate_or_exit(items.count, sizeof *decks);
    uint32_t count = 0;
    for (uint32_t i = 0; i < items.count; i++) {
        if (items.at[i].kind != PK_DRAW_TRIANGLE) continue;
        decks[count] = deck_of(pk_world_get_level(world), &items.at[i]);
        storeys.floors[0] = fminf(storeys.floors[0], decks[count].height);
        count += decks[count].area > 0;
    }
    count = merge_decks(decks, count);
    qsort(decks, count, sizeof *decks, largest_first);
    for (uint32_t i = 0; i < count && storeys.count < MAX_STOREYS; i++)
        if (decks[i].area >= fmaxf(LEAST_AREA, fminf(ample_area, decks[0].area / 5)))
            add_storey(&storeys, decks[i].height);
    free(decks);
    free(items.at);
    return storeys;
}

Storeys storeys_find(pk_world *world) {
    return find_storeys(world, AMPLE_AREA);
}

Storeys storeys_find_with_landings(pk_world *world) {
    return find_storeys(world, LEAST_AREA);
}

Storey storey_at_index(const Storeys *storeys, uint32_t index) {
    return (Storey){index, storeys->floors[index], index ? storeys->floors[index] - UNDERFLOOR : -INFINITY,
                    index + 1 < storeys->count ? storeys->floors[index + 1] - UNDERFLOOR : INFINITY};
}

Storey storey_at_height(const Storeys *storeys, float height) {
    uint32_t index = 0;
    while (index + 1 < storeys->count && height >= storeys->floors[index + 1] - UNDERFLOOR) index++;
    return storey_at_index(storeys, index);
}

bool storey_holds(const Storey *storey, pk_vec3 point) {
    return !(point.y < storey->bottom || point.y >= storey->top);
}

bool storey_holds_fixture(const Storey *storey, const pk_world *world, pk_vec3 point) {
    pk_level_get_floor(pk_world_get_level(world), &point, &point);
    return storey_holds(storey, point);
}

static void append_item(DrawList *list, const pk_draw_item *item) {
    LIST_RESERVE(*list, list->count + 1);
    list->at[list->count++] = *item;
}

/* Keeps the part of a convex polygon that is above `height`, or with a `side` of -1, below it. Returns its corner
 * count. */
static uint32_t clip_polygon(const pk_vec3 *corners, uint32_t count, float height, float side, pk_vec3 *out) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        pk_vec3 from = corners[i], to = corners[(i + 1) % count];
        bool inside = side * from.y >= side * height;
        if (inside) out[kept++] = from;
        if (inside == (side * to.y >= side * height)) continue;
        out[kept] = plan_mix(from, to, (height - from.y) / (to.y - from.y));
        out[kept++].y = height;
    }
    return kept;
}

/* Appends the part of a line or a triangle that lies between two heights. */
static void append_between(DrawList *list, const pk_draw_item *item, float bottom, float top) {
    pk_vec3 above[6], corners[12];
    bool is_line = item->kind == PK_DRAW_LINE;
    uint32_t count =
        clip_polygon(above, clip_polygon(item->points, is_line ? 2 : 3, bottom, 1, above), top, -1, corners);
    pk_draw_item piece = *item;
    for (uint32_t i = 1; i + !is_line < count; i++) {
        piece.points[0] = corners[0];
        piece.points[1] = corners[i];
        piece.points[2] = corners[i + !is_line];
        append_item(list, &piece);
    }
}

void storey_filter(const Storey *storey, const pk_world *world, DrawList *list, uint32_t first) {
    if (isinf(storey->bottom) && isinf(storey->top)) return;
    DrawList kept = {0};
    for (uint32_t i = first; i < list->count; i++) {
        const pk_draw_item *item = &list->at[i];
        float low, high;
        height_range(item, &low, &high);
        if (item->layer == PK_DRAW_NAVMESH) {
            if (item->kind == PK_DRAW_TRIANGLE) append_between(&kept, item, -INFINITY, storey->bottom);
            append_between(&kept, item, storey->bottom, storey->top);
        } else if (item->layer == PK_DRAW_LIGHTS && item->kind != PK_DRAW_TRIANGLE
                       ? storey_holds_fixture(storey, world, item->points[0])
                       : high >= storey->bottom && low < storey->top) {
            append_item(&kept, item);
        }
    }
    list->count = first;
    for (uint32_t i = 0; i < kept.count; i++) append_item(list, &kept.at[i]);
    free(kept.at);
}

bool storey_is_over(const Storey *storey, const pk_draw_item *item) {
    float low, high;
    height_range(item, &low, &high);
    return item->layer == PK_DRAW_NAVMESH && item->kind == PK_DRAW_TRIANGLE && low < storey->bottom &&
           high <= storey->bottom;
}
