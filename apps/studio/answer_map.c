/* What the map shows: the level once, and a frame for each moment. */
#include "common/explain_account.h"
#include "studio/routes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CROWDED_ITEMS 4000
/* The page asks for this at about 12 pixels a metre. */
#define FAR_TOLERANCE 0.0625
#define FLOOR_BINS 4096
#define FLOOR_BIN_METRES 0.25
/* Floors are at least this far apart, and have at least this share of the largest one's area. */
#define STOREY_METRES 2.0
#define LEAST_FLOOR_SHARE 0.04

typedef struct Drawing {
    pk_draw_item *items;
    uint32_t count;
} Drawing;

static Drawing draw(pk_world *world, pk_draw_layers layers, float tolerance) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    def.tolerance = tolerance;
    Drawing drawing = {0};
    /* Roomy, since a second try would cast every ray again. Pages that are never touched cost nothing. */
    for (uint32_t capacity = 1 << 17;; capacity = drawing.count) {
        drawing.items = resize_or_exit(drawing.items, capacity, sizeof *drawing.items);
        pk_status status = pk_world_draw(world, &def, drawing.items, capacity, sizeof *drawing.items, &drawing.count);
        if (status == PK_OK) return drawing;
        if (status != PK_ERROR_CAPACITY || drawing.count <= capacity) break;
    }
    drawing.count = 0;
    return drawing;
}

/* By hand, because a frame has tens of thousands and printf would take most of its time. */
static void add_centimetres(Buffer *out, float metres) {
    char digits[24], *at = digits + sizeof digits;
    long long whole = fabsf(metres) < 1e12f ? llround(metres * 100.0) : 0, left = llabs(whole);
    do *--at = (char)('0' + left % 10);
    while (left /= 10);
    if (whole < 0) *--at = '-';
    *--at = ',';
    buffer_add_bytes(out, at, (size_t)(digits + sizeof digits - at));
}

static void add_point(Buffer *out, pk_vec3 point) {
    add_centimetres(out, point.x);
    add_centimetres(out, point.z);
}

static bool is_same_point(pk_vec3 a, pk_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Whether it is the next triangle of a fan, or the next line of a chain. */
static bool continues(const pk_draw_item *last, const pk_draw_item *item) {
    if (item->kind != last->kind || item->layer != last->layer || item->color != last->color ||
        item->index != last->index || item->agent.bits != last->agent.bits)
        return false;
    if (item->kind == PK_DRAW_LINE) return is_same_point(item->points[0], last->points[1]);
    return is_same_point(item->points[0], last->points[0]) && is_same_point(item->points[1], last->points[2]);
}

/* Fans become polygons and chains polylines: a third of the numbers, and no seams between the triangles. */
static void reply_figures(Buffer *out, const Drawing *drawing, const Cast *cast, double time) {
    reply_list(out, "figures");
    const pk_draw_item *end = drawing->items + drawing->count;
    for (const pk_draw_item *item = drawing->items; item < end; item++) {
        if (item->kind != PK_DRAW_LINE && item->kind != PK_DRAW_TRIANGLE) continue;
        bool filled = item->kind == PK_DRAW_TRIANGLE;
        reply_item(out, "[");
        buffer_format(out, "%u,%d,%u,%u,%d", item->layer, filled, item->color, item->index,
                      cast_find(cast, item->agent, time));
        add_centimetres(out, fminf(item->points[0].y, item->points[1].y));
        add_centimetres(out, fmaxf(item->points[0].y, item->points[1].y));
        for (int i = 0; i <= 1 + filled; i++) add_point(out, item->points[i]);
        while (item + 1 < end && continues(item, item + 1)) add_point(out, (++item)->points[1 + filled]);
        buffer_add(out, "]");
    }
    buffer_add(out, "]");
}

/* The heights at which most of the navmesh lies. */
static void reply_floors(Buffer *out, const Drawing *drawing, const pk_level_info *info) {
    double *areas = allocate_or_exit(FLOOR_BINS, sizeof *areas), largest = 0;
    double bin = fmax(FLOOR_BIN_METRES, ((double)info->high.y - info->low.y) / (FLOOR_BINS - 1));
    for (const pk_draw_item *item = drawing->items; item < drawing->items + drawing->count; item++) {
        if (item->layer != PK_DRAW_NAVMESH || item->kind != PK_DRAW_TRIANGLE) continue;
        pk_vec3 a = item->points[0], b = item->points[1], c = item->points[2];
        double place = round(((a.y + b.y + c.y) / 3 - info->low.y) / bin);
        if (place >= 0 && place < FLOOR_BINS)
            areas[(int)place] += fabsf((b.x - a.x) * (c.z - a.z) - (c.x - a.x) * (b.z - a.z));
    }
    reply_list(out, "floors");
    for (;;) {
        int best = 0;
        for (int i = 1; i < FLOOR_BINS; i++)
            if (areas[i] > areas[best]) best = i;
        largest = fmax(largest, areas[best]);
        if (!(areas[best] > largest * LEAST_FLOOR_SHARE)) break;
        reply_item(out, "");
        json_number(out, info->low.y + best * bin);
        for (int i = 0; i < FLOOR_BINS; i++)
            if (abs(i - best) * bin < STOREY_METRES) areas[i] = 0;
    }
    buffer_add(out, "]");
    free(areas);
}

void answer_level(Request *request) {
    pk_moment moment;
    pk_world *world = request_world(request, &moment);
    if (!world) return;
    Buffer *out = &request->out;
    const pk_level *level = pk_world_get_level(world);
    pk_level_info info = {0};
    if (level) pk_level_get_info(level, &info, sizeof info);
    Drawing drawing = draw(world, PK_DRAW_STATIC, 0.02f);
    buffer_add(out, "{");
    reply_floors(out, &drawing, &info);
    reply_figures(out, &drawing, &request->source->run->cast, moment.time);
    buffer_add(out, "}");
    free(drawing.items);
}

static void reply_bodies(Buffer *out, const Run *run, const pk_world *world, const pk_moment *moment) {
    FETCH_LIST(pk_agent_info, agents, count, pk_world_get_agents, world);
    reply_list(out, "bodies");
    for (const pk_agent_info *agent = agents; agent < agents + count; agent++) {
        int32_t place = cast_find(&run->cast, agent->id, moment->next);
        if (place < 0) continue;
        pk_squad_info squad = {.name = ""};
        if (agent->squad.bits) pk_squad_get_info(world, agent->squad, &squad, sizeof squad);
        pk_brain_info brain = {0};
        pk_agent_get_brain(world, agent->id, &brain, sizeof brain);
        char number[32];
        snprintf(number, sizeof number, "squad %u", (uint32_t)agent->squad.bits);
        reply_item(out, "{");
        buffer_format(out, "\"agent\":%d,\"x\":%.3f,\"y\":%.2f,\"z\":%.3f,\"facing\":%.1f,\"radius\":%.2f", place,
                      agent->position.x, agent->position.y, agent->position.z, agent->facing, agent->radius);
        const AgentTracks *tracks = &run->tracks.agents[place];
        json_put_number(out, "awareness", track_value_at(&tracks->awareness, moment->time));
        json_put_text(out, "action", run->tracks.words[track_value_at(&tracks->action, moment->time)]);
        json_put_text(out, "team", agent->team);
        json_put_text(out, "squad", agent->squad.bits && !*squad.name ? number : squad.name);
        json_put_flag(out, "leads", squad.leader.bits == agent->id.bits);
        json_put_flag(out, "thinks", brain.mode != PK_BRAIN_NONE);
        json_put_flag(out, "virtual", agent->is_virtual);
        buffer_add(out, "}");
    }
    buffer_add(out, "]");
    free(agents);
}

/* Seen from afar, the rims of a crowd's cones and the diamonds of its beliefs are a blur, and half the cost of a frame.
 */
static void drop_fine_detail(Drawing *drawing) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < drawing->count; i++) {
        const pk_draw_item *item = &drawing->items[i];
        float length = hypotf(item->points[1].x - item->points[0].x, item->points[1].z - item->points[0].z);
        bool is_fine = item->layer == PK_DRAW_CONES || (item->layer == PK_DRAW_LINKS && length < 1);
        if (item->kind != PK_DRAW_LINE || !is_fine) drawing->items[kept++] = *item;
    }
    drawing->count = kept;
}

void answer_frame(Request *request) {
    double layers, tolerance;
    if (!request_number(request, "layers", 0, UINT32_MAX, &layers) ||
        !request_number(request, "tolerance", 0.001, 10, &tolerance))
        return;
    pk_moment moment;
    pk_world *world = request_world(request, &moment);
    if (!world) return;
    const Run *run = request->source->run;
    Buffer *out = &request->out;
    buffer_add(out, "{");
    json_put_number(out, "time", moment.time);
    json_put_number(out, "previous", moment.previous);
    json_put_number(out, "next", moment.next);
    json_put_number(out, "revision", moment.revision);
    reply_bodies(out, run, world, &moment);
    Drawing drawing = draw(world, (uint32_t)layers & PK_DRAW_DYNAMIC & ~PK_DRAW_AGENTS, (float)tolerance);
    if (drawing.count > CROWDED_ITEMS && tolerance >= FAR_TOLERANCE) drop_fine_detail(&drawing);
    reply_figures(out, &drawing, &run->cast, moment.next);
    free(drawing.items);
    buffer_add(out, "}");
}
