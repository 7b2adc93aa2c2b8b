/* What the map shows: the level once, and a frame for each moment. */
#include "common/explain_account.h"
#include "common/storeys.h"
#include "studio/routes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CROWDED_ITEMS 4000
/* The page asks for this at about 12 pixels a metre. */
#define FAR_TOLERANCE 0.0625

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

static void add_centimetres(json_t *list, float metres) {
    json_array_append_new(list, json_integer(fabsf(metres) < 1e12f ? llround(metres * 100.0) : 0));
}

static void add_point(json_t *list, pk_vec3 point, bool solid) {
    add_centimetres(list, point.x);
    if (solid) add_centimetres(list, point.y);
    add_centimetres(list, point.z);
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

/* Fans become polygons and chains polylines: a third of the numbers, and no seams between the triangles. Points have
 * their heights only if the request says `solid`. */
static json_t *figures_of(const Request *request, const Drawing *drawing, double time) {
    json_t *figures = json_array();
    bool solid = request_has(request, "solid");
    const pk_draw_item *end = drawing->items + drawing->count;
    for (const pk_draw_item *item = drawing->items; item < end; item++) {
        if (item->kind != PK_DRAW_LINE && item->kind != PK_DRAW_TRIANGLE) continue;
        int filled = item->kind == PK_DRAW_TRIANGLE;
        json_t *figure = json_pack("[iiIii]", item->layer, filled, (json_int_t)item->color, item->index,
                                   cast_find(&request->source->run->cast, item->agent, time));
        const pk_draw_item *last = item;
        while (last + 1 < end && continues(last, last + 1)) last++;
        float low = fminf(item->points[0].y, item->points[1].y), high = fmaxf(item->points[0].y, item->points[1].y);
        for (const pk_draw_item *part = item; part <= last; part++) {
            low = fminf(low, part->points[1 + filled].y);
            high = fmaxf(high, part->points[1 + filled].y);
        }
        add_centimetres(figure, low);
        add_centimetres(figure, high);
        for (int i = 0; i <= 1 + filled; i++) add_point(figure, item->points[i], solid);
        while (item < last) add_point(figure, (++item)->points[1 + filled], solid);
        json_array_append_new(figures, figure);
    }
    return figures;
}

void answer_level(Request *request) {
    pk_moment moment;
    pk_world *world = request_world(request, &moment);
    if (!world) return;
    Storeys storeys = storeys_find_with_landings(world);
    json_t *floors = json_array();
    for (uint32_t i = 0; i < storeys.count; i++) json_array_append_new(floors, reply_rounded(storeys.floors[i], 3));
    Drawing drawing = draw(world, PK_DRAW_STATIC, 0.02f);
    request->answer = json_pack("{so so}", "floors", floors, "figures", figures_of(request, &drawing, moment.time));
    free(drawing.items);
}

static json_t *bodies_of(const Run *run, const pk_world *world, const pk_moment *moment) {
    FETCH_LIST(pk_agent_info, agents, count, pk_world_get_agents, world);
    json_t *bodies = json_array();
    for (const pk_agent_info *agent = agents; agent < agents + count; agent++) {
        int32_t place = cast_find(&run->cast, agent->id, moment->next);
        if (place < 0) continue;
        pk_squad_info squad = {.name = ""};
        if (agent->squad.bits) pk_squad_get_info(world, agent->squad, &squad, sizeof squad);
        pk_brain_info brain = {0};
        pk_agent_get_brain(world, agent->id, &brain, sizeof brain);
        char label[MAX_SQUAD_LABEL] = "";
        if (agent->squad.bits) squad_label(&squad, label, sizeof label);
        const AgentTracks *tracks = &run->tracks.agents[place];
        APPEND(bodies, "{si so so so so so si so so so sb sb sb}", "agent", place, "x",
               reply_rounded(agent->position.x, 3), "y", reply_rounded(agent->position.y, 2), "z",
               reply_rounded(agent->position.z, 3), "facing", reply_rounded(agent->facing, 1), "radius",
               reply_rounded(agent->radius, 2), "awareness", track_value_at(&tracks->awareness, moment->time), "action",
               reply_text(run->tracks.words[track_value_at(&tracks->action, moment->time)]), "team",
               reply_text(agent->team), "squad", reply_text(label), "leads", squad.leader.bits == agent->id.bits,
               "thinks", brain.mode != PK_BRAIN_NONE, "virtual", agent->is_virtual);
    }
    free(agents);
    return bodies;
}

/* Those who have been there and are no more: the squad that each was in, and where it died, if it did. */
static json_t *gone_of(const Run *run, const pk_moment *moment) {
    json_t *gone = json_array();
    for (uint32_t place = 0; place < run->cast.count; place++) {
        const AgentTracks *agent = &run->tracks.agents[place];
        if (run->cast.agents[place].until >= moment->next) continue;
        uint32_t squad = agent->squad ? run->tracks.squads[agent->squad - 1].name : 0;
        pk_vec3 at = agent->died_at;
        APPEND(gone, "{si so so?}", "agent", place, "squad", reply_text(run->tracks.words[squad]), "diedAt",
               agent->has_died
                   ? json_pack("[ooo]", reply_rounded(at.x, 2), reply_rounded(at.y, 2), reply_rounded(at.z, 2))
                   : NULL);
    }
    return gone;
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
    json_t *bodies = bodies_of(request->source->run, world, &moment);
    Drawing drawing = draw(world, (uint32_t)layers & PK_DRAW_DYNAMIC & ~PK_DRAW_AGENTS, (float)tolerance);
    if (drawing.count > CROWDED_ITEMS && tolerance >= FAR_TOLERANCE) drop_fine_detail(&drawing);
    request->answer =
        json_pack("{sf sf sf si so so so}", "time", moment.time, "previous", moment.previous, "next", moment.next,
                  "revision", moment.revision, "bodies", bodies, "gone", gone_of(request->source->run, &moment),
                  "figures", figures_of(request, &drawing, moment.next));
    free(drawing.items);
}
