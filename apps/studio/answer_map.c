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
/* A larger mesh is shown in 3D by its outlines. */
#define MOST_SOLID_CORNERS 900000
#define MOST_LABELS 200
#define SCORES_SHOWN 3

/* The figures of PK_DRAW_DUTIES that show a place query, by their `index` in picket/draw.h. */
enum {
    FIGURE_SCORED_POINT = 2,
    FIGURE_REJECTED_POINT
};

typedef struct Drawing {
    pk_draw_item *items;
    uint32_t count;
} Drawing;

static Drawing draw(pk_world *world, pk_draw_layers layers, pk_agent_id agent, float tolerance) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    def.agent = agent;
    def.tolerance = tolerance;
    Drawing drawing = {0};
    /* Start with a large buffer, since a retry would cast every ray again. Untouched memory costs nothing. */
    for (uint32_t capacity = 1 << 17;; capacity = drawing.count) {
        drawing.items = resize_or_exit(drawing.items, capacity, sizeof *drawing.items);
        pk_status status = pk_world_draw(world, &def, drawing.items, capacity, sizeof *drawing.items, &drawing.count);
        if (status != PK_OK) drawing.count = 0;
        if (drawing.count <= capacity) return drawing;
    }
}

/* Adds to the open list. By hand, because a frame has tens of thousands and printf would take most of its time. */
static void add_centimetres(Buffer *out, float metres) {
    char digits[24], *at = digits + sizeof digits;
    long long whole = fabsf(metres) < 1e12f ? llround(metres * 100.0) : 0, left = llabs(whole);
    do *--at = (char)('0' + left % 10);
    while (left /= 10);
    if (whole < 0) *--at = '-';
    if (out->text[out->size - 1] != '[') *--at = ',';
    buffer_add_bytes(out, at, (size_t)(digits + sizeof digits - at));
}

static void add_point(Buffer *out, pk_vec3 point, bool solid) {
    add_centimetres(out, point.x);
    if (solid) add_centimetres(out, point.y);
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

/* Fans become polygons and chains polylines: a third of the numbers, and no seams between the triangles. Points have
 * their heights only if the request says `solid`. */
static void add_figures(Request *request, const Drawing *drawing, double time) {
    Buffer *out = &request->members;
    buffer_add(out, ",\"figures\":[");
    bool solid = request_has(request, "solid");
    const pk_draw_item *end = drawing->items + drawing->count;
    for (const pk_draw_item *item = drawing->items; item < end; item++) {
        if (item->kind != PK_DRAW_LINE && item->kind != PK_DRAW_TRIANGLE) continue;
        int filled = item->kind == PK_DRAW_TRIANGLE;
        buffer_format(out, "%s[%u,%d,%u,%u,%d", out->text[out->size - 1] == '[' ? "" : ",", item->layer, filled,
                      item->color, item->index, roster_find(&request->source->run->roster, item->agent, time));
        const pk_draw_item *last = item;
        while (last + 1 < end && continues(last, last + 1)) last++;
        float low = fminf(item->points[0].y, item->points[1].y), high = fmaxf(item->points[0].y, item->points[1].y);
        for (const pk_draw_item *part = item; part <= last; part++) {
            low = fminf(low, part->points[1 + filled].y);
            high = fmaxf(high, part->points[1 + filled].y);
        }
        add_centimetres(out, low);
        add_centimetres(out, high);
        for (int i = 0; i <= 1 + filled; i++) add_point(out, item->points[i], solid);
        while (item < last) add_point(out, (++item)->points[1 + filled], solid);
        buffer_add(out, "]");
    }
    buffer_add(out, "]");
}

/* The level's triangles, in centimetres, unless there are too many. */
static void add_corners(Buffer *out, const pk_world *world) {
    uint32_t count = 0;
    pk_world_get_level_corners(world, NULL, 0, sizeof(pk_vec3), &count);
    if (count > MOST_SOLID_CORNERS) return;
    pk_vec3 *corners = allocate_or_exit(count + 1, sizeof *corners);
    pk_world_get_level_corners(world, corners, count, sizeof *corners, &count);
    buffer_add(out, ",\"corners\":[");
    for (uint32_t i = 0; i < count; i++) add_point(out, corners[i], true);
    buffer_add(out, "]");
    free(corners);
}

void answer_level(Request *request) {
    pk_moment moment;
    pk_world *world = request_world(request, &moment);
    if (!world) return;
    Storeys storeys = storeys_find_with_landings(world);
    json_t *floors = json_array();
    for (uint32_t i = 0; i < storeys.count; i++) json_array_append_new(floors, reply_rounded(storeys.floors[i], 3));
    Drawing drawing = draw(world, PK_DRAW_STATIC, (pk_agent_id){0}, 0.02f);
    request->answer = json_pack("{so}", "floors", floors);
    add_figures(request, &drawing, moment.time);
    if (request_has(request, "solid")) add_corners(&request->members, world);
    free(drawing.items);
}

/* Its first vision sensor. Null if it has none. */
static json_t *eye_of(const pk_world *world, const pk_agent_info *agent) {
    FETCH_LIST(pk_sensor_info, sensors, count, pk_agent_get_sensors, world, agent->id);
    json_t *eye = NULL;
    for (const pk_sensor_info *sensor = sensors; sensor < sensors + count && !eye; sensor++) {
        pk_sensor_settings settings = {0};
        if (sensor->sense != PK_SENSE_VISION) continue;
        pk_sensor_get_settings(world, agent->id, sensor->name, &settings, sizeof settings);
        eye = json_pack("{so so so}", "height", reply_rounded(sensor->eye.y - agent->position.y, 2), "facing",
                        reply_rounded(sensor->facing, 1), "pitch", reply_rounded(settings.pitch, 1));
    }
    free(sensors);
    return eye;
}

static json_t *bodies_of(const Request *request, const pk_world *world, const pk_moment *moment) {
    FETCH_LIST(pk_agent_info, agents, count, pk_world_get_agents, world);
    const Run *run = request->source->run;
    bool solid = request_has(request, "solid");
    json_t *bodies = json_array();
    for (const pk_agent_info *agent = agents; agent < agents + count; agent++) {
        int32_t place = roster_find(&run->roster, agent->id, moment->next);
        if (place < 0) continue;
        pk_squad_info squad = {.name = ""};
        if (agent->squad.bits) pk_squad_get_info(world, agent->squad, &squad, sizeof squad);
        pk_brain_info brain = {0};
        pk_agent_get_brain(world, agent->id, &brain, sizeof brain);
        char label[MAX_SQUAD_LABEL] = "";
        if (agent->squad.bits) squad_label(&squad, label, sizeof label);
        const AgentTracks *tracks = &run->tracks.agents[place];
        APPEND(bodies, "{si so so so so so si so so so sb sb sb so*}", "agent", place, "x",
               reply_rounded(agent->position.x, 3), "y", reply_rounded(agent->position.y, 2), "z",
               reply_rounded(agent->position.z, 3), "facing", reply_rounded(agent->facing, 1), "radius",
               reply_rounded(agent->radius, 2), "awareness", track_value_at(&tracks->awareness, moment->time), "action",
               text_to_json(run->tracks.words[track_value_at(&tracks->action, moment->time)]), "team",
               text_to_json(agent->team), "squad", text_to_json(label), "leads", squad.leader.bits == agent->id.bits,
               "thinks", brain.mode != PK_BRAIN_NONE, "virtual", agent->is_virtual, "eye",
               solid ? eye_of(world, agent) : NULL);
    }
    free(agents);
    return bodies;
}

/* Those who have been there and are no more: the squad that each was in, and where it died, if it did. */
static json_t *gone_of(const Run *run, const pk_moment *moment) {
    json_t *gone = json_array();
    for (uint32_t place = 0; place < run->roster.count; place++) {
        const AgentTracks *agent = &run->tracks.agents[place];
        if (run->roster.agents[place].until >= moment->next) continue;
        uint32_t squad = agent->squad ? run->tracks.squads[agent->squad - 1].name : 0;
        pk_vec3 at = agent->died_at;
        APPEND(gone, "{si so so?}", "agent", place, "squad", text_to_json(run->tracks.words[squad]), "diedAt",
               agent->has_died
                   ? json_pack("[ooo]", reply_rounded(at.x, 2), reply_rounded(at.y, 2), reply_rounded(at.z, 2))
                   : NULL);
    }
    return gone;
}

/* Drops cone outlines and belief markers. In a zoomed-out crowd they are illegible, and half the cost of a frame.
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

/* How high the obstacles and the smoke reach, each in the order in which their footprints are drawn. */
static json_t *heights_of(const pk_world *world) {
    json_t *solid = json_array(), *smoky = json_array();
    FETCH_LIST(pk_obstacle_info, obstacles, obstacle_count, pk_world_get_obstacles, world);
    FETCH_LIST(pk_area_info, areas, area_count, pk_world_get_areas, world);
    for (uint32_t i = 0; i < obstacle_count; i++)
        if (obstacles[i].on) json_array_append_new(solid, reply_rounded(obstacles[i].height, 2));
    for (uint32_t i = 0; i < area_count; i++)
        if (areas[i].on && areas[i].opacity > 0) json_array_append_new(smoky, reply_rounded(areas[i].height, 2));
    free(obstacles);
    free(areas);
    return json_pack("{so so}", "obstacles", solid, "smoke", smoky);
}

static bool is_place_point(const pk_draw_item *item) {
    return item->layer == PK_DRAW_DUTIES &&
           (item->index == FIGURE_SCORED_POINT || item->index == FIGURE_REJECTED_POINT);
}

/* The library draws only the latest place query of all. The selected agent's replaces it. */
static void show_own_places(Drawing *drawing, pk_world *world, pk_agent_id agent, float tolerance) {
    Drawing own = draw(world, PK_DRAW_DUTIES, agent, tolerance);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < drawing->count; i++)
        if (!is_place_point(&drawing->items[i])) drawing->items[kept++] = drawing->items[i];
    drawing->items = resize_or_exit(drawing->items, kept + own.count + 1, sizeof *drawing->items);
    for (uint32_t i = 0; i < own.count; i++)
        if (is_place_point(&own.items[i])) drawing->items[kept++] = own.items[i];
    drawing->count = kept;
    free(own.items);
}

static void add_label(json_t *labels, const char *text, pk_vec3 at, uint32_t color, int32_t place) {
    if (json_array_size(labels) < MOST_LABELS)
        APPEND(labels, "{so so sI si}", "text", text_to_json(text), "at", position_to_json(at), "rgba",
               (json_int_t)color, "agent", place);
}

/* The scores of the best points of the query that is drawn. */
static void add_scores(json_t *labels, const pk_world *world, const pk_draw_item *ring, int32_t place) {
    pk_place_use use = PK_PLACE_CLAIM;
    pk_place_info claim = {0}, find = {0};
    pk_agent_get_place(world, ring->agent, PK_PLACE_CLAIM, &claim, sizeof claim);
    pk_agent_get_place(world, ring->agent, PK_PLACE_FIND, &find, sizeof find);
    if (find.point_count && (!claim.point_count || claim.status == PK_PLACE_RELEASED || find.time > claim.time))
        use = PK_PLACE_FIND;
    FETCH_LIST(pk_place_point, points, count, pk_agent_get_place_points, world, ring->agent, use);
    for (uint32_t i = 0; i < count && i < SCORES_SHOWN && points[i].verdict <= PK_PLACE_OUTSCORED; i++) {
        char score[32];
        snprintf(score, sizeof score, "%.2f", points[i].score);
        add_label(labels, score, points[i].position, ring->color, place);
    }
    free(points);
}

/* States, tokens, barks, spots, and what a place query found. Other layers' labels are names, which the page has. */
static json_t *labels_of(const Drawing *drawing, const pk_world *world, const Roster *roster, double time) {
    json_t *labels = json_array();
    bool has_scores = false;
    for (const pk_draw_item *item = drawing->items; item < drawing->items + drawing->count; item++) {
        if (item->layer != PK_DRAW_DUTIES) continue;
        if (item->kind == PK_DRAW_LABEL) {
            Buffer text = {0};
            buffer_format(&text, "%s%s", item->index == FIGURE_REJECTED_POINT ? "rejected: " : "", item->text);
            add_label(labels, text.text, item->points[0], item->color, roster_find(roster, item->agent, time));
            buffer_free(&text);
        }
        if (item->index != FIGURE_SCORED_POINT || has_scores) continue;
        add_scores(labels, world, item, roster_find(roster, item->agent, time));
        has_scores = true;
    }
    return labels;
}

void answer_frame(Request *request) {
    double layers, tolerance;
    if (!request_number(request, "layers", 0, UINT32_MAX, &layers) ||
        !request_number(request, "tolerance", 0.001, 10, &tolerance))
        return;
    const Roster *roster = &request->source->run->roster;
    uint32_t selected = 0;
    bool has_selected = request_has(request, "agent");
    if (has_selected && !request_agent(request, "agent", &selected)) return;
    pk_moment moment;
    pk_world *world = request_world(request, &moment);
    if (!world) return;
    json_t *bodies = bodies_of(request, world, &moment);
    Drawing drawing =
        draw(world, (uint32_t)layers & PK_DRAW_DYNAMIC & ~PK_DRAW_AGENTS, (pk_agent_id){0}, (float)tolerance);
    if (has_selected && (uint32_t)layers & PK_DRAW_DUTIES && pk_agent_exists(world, roster->agents[selected].id))
        show_own_places(&drawing, world, roster->agents[selected].id, (float)tolerance);
    if (drawing.count > CROWDED_ITEMS && tolerance >= FAR_TOLERANCE) drop_fine_detail(&drawing);
    request->answer =
        json_pack("{sf sf sf si so so so}", "time", moment.time, "previous", moment.previous, "next", moment.next,
                  "revision", moment.revision, "bodies", bodies, "labels",
                  labels_of(&drawing, world, roster, moment.next), "gone", gone_of(request->source->run, &moment));
    add_figures(request, &drawing, moment.next);
    if (request_has(request, "solid")) json_object_set_new(request->answer, "heights", heights_of(world));
    free(drawing.items);
}
