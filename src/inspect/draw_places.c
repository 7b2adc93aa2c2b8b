/* The points of place queries and of searches. They are part of the layer of duties, beside claimed cover. */
#include "inspect/draw.h"

#include "tactics/place_task.h"
#include "tactics/searcher.h"

/* An item's `index`, as picket/draw.h lists them. */
enum {
    DRAWN_SCORED_POINT = 2,
    DRAWN_REJECTED_POINT,
    DRAWN_UNSEEN_POINT
};

/* Many queries at once could not be told apart, so unless an agent is chosen only the latest is drawn. */
static const PlaceTask *place_task_to_draw(const Pen *pen) {
    const PlaceTask *latest = NULL;
    for (TaskKind kind = TASK_CLAIM; kind <= TASK_FINDING; kind++)
        for (uint32_t i = 0; i < pen->world->tactics->tasks[kind].count; i++) {
            const PlaceTask *place = pki_task_at(pen->world, kind, i);
            bool wanted = !pen->def.agent.bits || pen->def.agent.bits == place->task.agent.bits;
            if (wanted && place->tried && !place->released && (!latest || place->scanned_at > latest->scanned_at))
                latest = place;
        }
    return latest;
}

static bool is_scored_point(const pk_place_point *point) {
    return point->verdict <= PK_PLACE_OUTSCORED;
}

static void draw_cross(Pen *pen, Vec3 at, float size) {
    pki_pen_line(pen, v3_add(at, (Vec3){-size, 0, -size}), v3_add(at, (Vec3){size, 0, size}));
    pki_pen_line(pen, v3_add(at, (Vec3){-size, 0, size}), v3_add(at, (Vec3){size, 0, -size}));
}

static bool have_same_fate(const pk_place_point *a, const pk_place_point *b) {
    return a->verdict == b->verdict && !strcmp(a->reason, b->reason);
}

/* Each cause of rejection has a colour, and is named at the middle one of its points. */
static void draw_rejected_points(Pen *pen, const pk_place_point *points, uint32_t count) {
    static const uint32_t colors[] = {0xd6454590, 0x8e5bd090, 0xc9820090, 0x2f7fd690, 0x6b728090};
    pen->style.index = DRAWN_REJECTED_POINT;
    for (uint32_t first = 0, causes = 0; first < count; first++) {
        uint32_t earlier = 0, alike = 0;
        while (!have_same_fate(&points[earlier], &points[first])) earlier++;
        if (earlier < first || is_scored_point(&points[first])) continue;
        pen->style.color = colors[causes++ % PK_COUNT(colors)];
        for (uint32_t i = first; i < count; i++) alike += have_same_fate(&points[i], &points[first]);
        for (uint32_t i = first, drawn = 0; i < count; i++) {
            if (!have_same_fate(&points[i], &points[first])) continue;
            Vec3 at = pki_from_host(pen->world, points[i].position);
            draw_cross(pen, at, 0.1f);
            if (drawn++ == alike / 2)
                pki_pen_label(pen, at, *points[i].reason ? points[i].reason : pk_place_verdict_text(points[i].verdict));
        }
    }
}

static void draw_place_points(Pen *pen, const PlaceTask *place) {
    pk_place_point points[MOST_BEST_POINTS + MOST_POINT_NOTES];
    uint32_t count = 0;
    pen->style.agent = place->task.agent;
    pk_agent_get_place_points(pen->world, place->task.agent, place->claims ? PK_PLACE_CLAIM : PK_PLACE_FIND, points,
                              PK_COUNT(points), sizeof *points, &count);
    pen->style.index = DRAWN_SCORED_POINT;
    pen->style.color = 0x1f9d55b0;
    for (uint32_t i = 0; i < count; i++)
        if (is_scored_point(&points[i])) {
            float share = pki_clamp(points[i].score / points[0].score, 0, 1);
            pki_pen_polygon(pen, pki_from_host(pen->world, points[i].position), 0.08f + 0.27f * share, 8, 0);
        }
    if (place->held && place->steps_out) pki_pen_arrow(pen, place->position, place->peek);
    draw_rejected_points(pen, points, count);
}

static void draw_unseen_points(Pen *pen) {
    const pk_world *world = pen->world;
    const Searcher *chosen = pki_task_of(world, TASK_SEARCH, pki_agent_index(world, pen->def.agent));
    pen->style.agent = pen->def.agent;
    pen->style.index = DRAWN_UNSEEN_POINT;
    pen->style.color = 0xee7d11c0;
    for (uint32_t number = 0; number < world->tactics->hunts.count; number++) {
        const Hunt *hunt = &world->tactics->hunts.at[number];
        if (!hunt->members || (pen->def.agent.bits && !(chosen && chosen->is_member && chosen->hunt == hunt->serial)))
            continue;
        for (uint32_t i = 0; i < hunt->map.count; i++) {
            const WalkNode *node = &pki_walk_nodes(world, &hunt->map)[i];
            if (!(node->marks & HUNT_EMPTY)) pki_pen_polygon(pen, node->at, 0.15f, 6, 0);
        }
    }
}

void pki_draw_places(Pen *pen) {
    const PlaceTask *place = place_task_to_draw(pen);
    if (place) draw_place_points(pen, place);
    draw_unseen_points(pen);
}
