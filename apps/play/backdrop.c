/* Ground, walls and lamplight, painted from Picket's draw list into tiles that are kept until their light changes. */
#include "view.h"

/* Light is worked out this many times coarser than the picture, which also softens its shadows. */
#define LIGHT_GRAIN 4
/* How much of a wall's cell shows its south face, in metres. */
#define WALL_FACE 0.32
#define COLOR_WALL_TOP 0x37425dffu
#define COLOR_FLOOR_BELOW 0x1a202effu

typedef struct Painter {
    const Backdrop *backdrop;
    const Game *game;
    cairo_t *cr;
    Box area; /* of the tile, in metres */
} Painter;

static void invalidate_tiles(Backdrop *backdrop, pk_vec3 centre, double reach) {
    double side = TILE_PIXELS / backdrop->scale;
    reach += side / 2 + 1;
    for (int row = 0; row < TILES_DOWN; row++)
        for (Tile *tile = backdrop->tiles[row]; tile < backdrop->tiles[row] + TILES_ACROSS; tile++)
            if (!(fabs((tile->column + 0.5) * side - centre.x) > reach ||
                  fabs((tile->row + 0.5) * side - centre.z) > reach))
                tile->fresh = false;
}

void backdrop_free(Backdrop *backdrop) {
    for (int row = 0; row < TILES_DOWN; row++)
        for (int column = 0; column < TILES_ACROSS; column++) cairo_surface_destroy(backdrop->tiles[row][column].image);
    free(backdrop->fixed.at);
    free(backdrop->below.at);
    free(backdrop->light.at);
    free(backdrop->lamp_checksums);
    *backdrop = (Backdrop){0};
}

void backdrop_reset(Backdrop *backdrop, const Game *game, Storey storey) {
    backdrop_free(backdrop);
    backdrop->storey = storey;
    pk_level_get_info(game->scenario.level, &backdrop->level, sizeof backdrop->level);
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = PK_DRAW_WALLS | PK_DRAW_NAVMESH;
    LIST_FETCH(backdrop->fixed, pk_world_draw, game->world, &def);
    storey_filter(&storey, game->world, &backdrop->fixed, 0);
    uint32_t kept = 0;
    for (const pk_draw_item *item = backdrop->fixed.at; item < backdrop->fixed.at + backdrop->fixed.count; item++) {
        if (!storey_is_over(&storey, item)) {
            backdrop->fixed.at[kept++] = *item;
        } else {
            LIST_RESERVE(backdrop->below, backdrop->below.count + 1);
            backdrop->below.at[backdrop->below.count++] = *item;
        }
    }
    backdrop->fixed.count = kept;
}

/* Invalidates the tiles round each lamp whose pool of light is not as it was painted. */
static void follow_lamps(Backdrop *backdrop, const Game *game) {
    uint64_t switches = 1;
    for (uint32_t i = 0; i < game->doors.count; i++) switches = switches * 3 + pk_door_is_open(game->world, i);
    for (uint32_t i = 0; i < game->lamps.count; i++) switches = switches * 3 + pk_light_is_on(game->world, i);
    if (switches == backdrop->switches) return;
    backdrop->switches = switches;
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = PK_DRAW_LIGHTS;
    LIST_FETCH(backdrop->light, pk_world_draw, game->world, &def);

    double *checksums = allocate_or_exit(game->lamps.count + 1, sizeof *checksums);
    for (const pk_draw_item *item = backdrop->light.at; item < backdrop->light.at + backdrop->light.count; item++)
        checksums[item->index] += 1 + plan_distance(item->points[0], item->points[1]);
    for (uint32_t i = 0; backdrop->lamp_checksums && i < game->lamps.count; i++)
        if (checksums[i] != backdrop->lamp_checksums[i])
            invalidate_tiles(backdrop, game->lamps.at[i].at, game->lamps.at[i].radius);
    free(backdrop->lamp_checksums);
    backdrop->lamp_checksums = checksums;
}

static Box bounds_of(const pk_draw_item *item) {
    const pk_vec3 p[] = {item->points[0], item->points[1], item->points[item->kind == PK_DRAW_LINE ? 1 : 2]};
    double left = fminf(p[0].x, fminf(p[1].x, p[2].x)), top = fminf(p[0].z, fminf(p[1].z, p[2].z));
    return (Box){left, top, fmaxf(p[0].x, fmaxf(p[1].x, p[2].x)) - left, fmaxf(p[0].z, fmaxf(p[1].z, p[2].z)) - top};
}

static bool is_near(Box a, Box b) {
    return a.x < b.x + b.width + 1 && b.x < a.x + a.width + 1 && a.y < b.y + b.height + 1 && b.y < a.y + a.height + 1;
}

/* Makes the path of the fixed items of one sort that are near the tile, moved by (x, z). */
static void trace(const Painter *painter, pk_draw_layers layer, pk_draw_kind kind, bool low, double x, double z) {
    const Backdrop *backdrop = painter->backdrop;
    cairo_save(painter->cr);
    cairo_translate(painter->cr, x, z);
    for (const pk_draw_item *item = backdrop->fixed.at; item < backdrop->fixed.at + backdrop->fixed.count; item++)
        if (item->layer == layer && item->kind == kind && (item->index == 1) == low &&
            is_near(bounds_of(item), painter->area))
            path_item(painter->cr, item);
    cairo_restore(painter->cr);
}

static void paint_ground(const Painter *painter) {
    const pk_level_info *level = &painter->backdrop->level;
    const Rules *rules = &painter->game->rules;
    cairo_t *cr = painter->cr;
    paint_color(cr, COLOR_VOID);
    cairo_paint(cr);
    cairo_save(cr);
    if (level->columns) {
        cairo_rectangle(cr, level->low.x, level->low.z, level->high.x - level->low.x, level->high.z - level->low.z);
        cairo_clip(cr);
    }
    /* Whatever lies under a floor that covers the whole tile need not be painted. */
    Box boxes[MAX_FLOORS], area = painter->area;
    uint32_t first = 0;
    bool covered = false;
    for (uint32_t i = 0; i < rules->floor_count; i++) {
        const Floor *floor = &rules->floors[i];
        if (!storey_holds(&painter->backdrop->storey, floor->from)) continue;
        boxes[i] = bounds_of(&(pk_draw_item){.kind = PK_DRAW_LINE, .points = {floor->from, floor->to, floor->to}});
        if (!box_holds(boxes[i], area.x, area.y) || !box_holds(boxes[i], area.x + area.width, area.y + area.height))
            continue;
        first = i;
        covered = true;
    }
    if (!covered) floor_paint(cr, LOOK_STONE, (Box){area.x - 1, area.y - 1, area.width + 2, area.height + 2});
    for (uint32_t i = first; i < rules->floor_count; i++)
        if (storey_holds(&painter->backdrop->storey, rules->floors[i].from) && is_near(boxes[i], area))
            floor_paint(cr, rules->floors[i].look, boxes[i]);
    cairo_restore(cr);
}

static void paint_crate(cairo_t *cr, double x, double z, double side) {
    double in = side * 0.14, depth = side * 0.8;
    path_box(cr, (Box){x + 0.08, z + 0.12, side, side}, 0.15);
    paint_fill(cr, 0x00001040);
    path_box(cr, (Box){x + 0.02, z + 0.02, side - 0.04, side - 0.02}, 0.06);
    paint_fill(cr, 0x6a4828ff);
    path_box(cr, (Box){x + 0.02, z + 0.02, side - 0.04, depth}, 0.06);
    paint_fill(cr, 0xd6a566ff);
    cairo_rectangle(cr, x + in, z + in, side - 2 * in, depth - 1.7 * in);
    paint_fill(cr, 0xa87843ff);
    paint_line(cr, x + in, z + depth - 0.7 * in, x + side - in, z + in, side * 0.11, 0xd6a566ff);
}

/* The tops of low walls are rectangles, two triangles each. */
static void paint_crates(const Painter *painter) {
    const Backdrop *backdrop = painter->backdrop;
    double side = backdrop->level.cell;
    bool second = false;
    for (const pk_draw_item *item = backdrop->fixed.at; item < backdrop->fixed.at + backdrop->fixed.count; item++) {
        if (item->layer != PK_DRAW_WALLS || item->kind != PK_DRAW_TRIANGLE || item->index != 1) continue;
        Box top = bounds_of(item);
        second = !second;
        for (long row = 0; second && is_near(top, painter->area) && row < lround(top.height / side); row++) {
            for (long column = 0; column < lround(top.width / side); column++) {
                Box crate = {top.x + (double)column * side, top.y + (double)row * side, side, side};
                if (is_near(crate, painter->area)) paint_crate(painter->cr, crate.x, crate.y, side);
            }
        }
    }
}

static void add_lamplight(const Painter *painter, cairo_t *cr) {
    const pk_draw_item *item = painter->backdrop->light.at, *end = item + painter->backdrop->light.count;
    while (item < end) {
        const pk_light_def *lamp = &painter->game->lamps.at[item->index];
        double x = lamp->at.x, z = lamp->at.z, above = lamp->at.y - item->points[0].y, radius = lamp->radius;
        if (item->kind != PK_DRAW_TRIANGLE || !storey_holds(&painter->backdrop->storey, item->points[0]) ||
            !is_near((Box){x - radius, z - radius, 2 * radius, 2 * radius}, painter->area)) {
            item++;
            continue;
        }
        double reach = sqrt(fmax(radius * radius - above * above, 1e-3));
        cairo_pattern_t *pool = cairo_pattern_create_radial(x, z, 0, x, z, reach);
        /* As the guards' eyes have it, so that what looks dark is dark. */
        for (int i = 0; i <= 8; i++) {
            double light = lamp->intensity * (1 - hypot(reach * i / 8, above) / radius);
            cairo_pattern_add_color_stop_rgba(pool, i / 8.0, 1, 0.9, 0.7, 1.3 * light);
        }
        item = path_fan(cr, item, end, INFINITY);
        cairo_set_source(cr, pool);
        cairo_fill(cr);
        cairo_pattern_destroy(pool);
    }
}

/* A soft shade at the foot of walls, which lifts them off the floor. */
static void add_shade(const Painter *painter) {
    for (int i = 1; i <= 6; i++) {
        trace(painter, PK_DRAW_WALLS, PK_DRAW_TRIANGLE, false, 0.045 * i, 0.07 * i);
        paint_fill(painter->cr, 0x00001014);
    }
}

static void paint_light(const Painter *painter) {
    int side = TILE_PIXELS / LIGHT_GRAIN + 2;
    double scale = painter->backdrop->scale / LIGHT_GRAIN;
    cairo_surface_t *map = cairo_image_surface_create(CAIRO_FORMAT_RGB24, side, side);
    cairo_t *cr = cairo_create(map);
    paint_color(cr, color_blend(0x39456eff, 0xffffffff, painter->backdrop->ambient));
    cairo_paint(cr);
    cairo_translate(cr, 1, 1);
    cairo_scale(cr, scale, scale);
    cairo_translate(cr, -painter->area.x, -painter->area.y);
    add_lamplight(painter, cr);
    add_shade(&(Painter){painter->backdrop, painter->game, cr, painter->area});
    cairo_destroy(cr);

    cr = painter->cr;
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_scale(cr, LIGHT_GRAIN, LIGHT_GRAIN);
    cairo_set_source_surface(cr, map, -1, -1);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
    cairo_set_operator(cr, CAIRO_OPERATOR_MULTIPLY);
    cairo_paint(cr);
    cairo_restore(cr);
    cairo_surface_destroy(map);
}

/* For a level that is made of shapes or a mesh: covers all that is not floor, and then outlines the walls. */
static void paint_shapes(const Painter *painter) {
    const Backdrop *backdrop = painter->backdrop;
    const pk_level_info *level = &backdrop->level;
    cairo_t *cr = painter->cr;
    if (level->has_navmesh) {
        /* The navmesh keeps an agent's radius from the walls, so its border is stroked out to meet them. */
        double margin = (level->triangle_count ? 2 * level->agent_radius : 0) + 0.04;
        cairo_push_group(cr);
        paint_color(cr, COLOR_VOID);
        cairo_paint(cr);
        cairo_rectangle(cr, level->low.x, level->low.z, level->high.x - level->low.x, level->high.z - level->low.z);
        paint_fill(cr, backdrop->storey.index || !level->triangle_count ? COLOR_VOID : COLOR_WALL_TOP);
        for (const pk_draw_item *item = backdrop->below.at; item < backdrop->below.at + backdrop->below.count; item++)
            if (is_near(bounds_of(item), painter->area)) path_item(cr, item);
        cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
        paint_color(cr, COLOR_FLOOR_BELOW);
        cairo_fill_preserve(cr);
        paint_stroke(cr, margin, COLOR_FLOOR_BELOW);
        cairo_set_operator(cr, CAIRO_OPERATOR_CLEAR);
        trace(painter, PK_DRAW_NAVMESH, PK_DRAW_TRIANGLE, false, 0, 0);
        cairo_fill(cr);
        trace(painter, PK_DRAW_NAVMESH, PK_DRAW_LINE, false, 0, 0);
        paint_stroke(cr, margin, 0xffffffff);
        cairo_pop_group_to_source(cr);
        cairo_paint(cr);
    }
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    trace(painter, PK_DRAW_WALLS, PK_DRAW_LINE, false, 0, 0);
    paint_stroke(cr, 0.14, 0x62729aff);
}

static void paint_walls(const Painter *painter) {
    cairo_t *cr = painter->cr;
    double face = fmin(WALL_FACE, painter->backdrop->level.cell * WALL_FACE);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_SQUARE);
    if (!painter->backdrop->level.columns) {
        paint_shapes(painter);
        return;
    }
    cairo_save(cr);
    trace(painter, PK_DRAW_WALLS, PK_DRAW_TRIANGLE, false, 0, 0);
    paint_color(cr, 0x1d2436ff);
    cairo_fill_preserve(cr);
    cairo_clip(cr);
    trace(painter, PK_DRAW_WALLS, PK_DRAW_TRIANGLE, false, 0, -face);
    cairo_clip(cr);
    /* What is left uncovered by the top, pulled in on every side, is its lit edge. */
    paint_color(cr, 0x62729aff);
    cairo_paint(cr);
    for (int i = 0; i < 4; i++) {
        trace(painter, PK_DRAW_WALLS, PK_DRAW_TRIANGLE, false, i & 1 ? 0.06 : -0.06, i & 2 ? 0.06 : -0.06 - face);
        cairo_clip(cr);
    }
    paint_color(cr, COLOR_WALL_TOP);
    cairo_paint(cr);
    cairo_restore(cr);
}

static int wrap(int value, int count) {
    return (value % count + count) % count;
}

/* Returns whether it had to be painted. */
static bool repaint_tile(Backdrop *backdrop, const Game *game, int column, int row) {
    Tile *tile = &backdrop->tiles[wrap(row, TILES_DOWN)][wrap(column, TILES_ACROSS)];
    if (tile->fresh && tile->column == column && tile->row == row) return false;
    if (!tile->image) tile->image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, TILE_PIXELS, TILE_PIXELS);
    *tile = (Tile){tile->image, column, row, true};
    double side = TILE_PIXELS / backdrop->scale;
    Painter painter = {backdrop, game, cairo_create(tile->image), {column * side, row * side, side, side}};
    cairo_scale(painter.cr, backdrop->scale, backdrop->scale);
    cairo_translate(painter.cr, -painter.area.x, -painter.area.y);
    paint_ground(&painter);
    paint_crates(&painter);
    paint_light(&painter);
    paint_walls(&painter);
    cairo_destroy(painter.cr);
    return true;
}

void backdrop_paint(Backdrop *backdrop, const Game *game, const Camera *camera, cairo_t *cr) {
    double ambient = pk_world_get_ambient_light(game->world);
    if (backdrop->scale != camera->scale || backdrop->ambient != ambient) {
        backdrop->scale = camera->scale;
        backdrop->ambient = ambient;
        invalidate_tiles(backdrop, (pk_vec3){0}, INFINITY);
    }
    follow_lamps(backdrop, game);

    Box frame = camera->frame;
    int left = (int)floor((frame.x - camera->x) / TILE_PIXELS), top = (int)floor((frame.y - camera->y) / TILE_PIXELS);
    int right = (int)floor((frame.x + frame.width - camera->x) / TILE_PIXELS);
    int bottom = (int)floor((frame.y + frame.height - camera->y) / TILE_PIXELS);
    /* One tile a frame is painted just out of sight, so that scrolling never has to wait for a whole row. */
    bool spare_time = camera->scrolls;
    for (int row = top - 1; row <= bottom + 1; row++) {
        for (int column = left - 1; column <= right + 1; column++) {
            if (row < top || row > bottom || column < left || column > right) {
                spare_time = spare_time && !repaint_tile(backdrop, game, column, row);
                continue;
            }
            repaint_tile(backdrop, game, column, row);
            double x = camera->x + column * TILE_PIXELS, y = camera->y + row * TILE_PIXELS;
            cairo_set_source_surface(cr, backdrop->tiles[wrap(row, TILES_DOWN)][wrap(column, TILES_ACROSS)].image, x,
                                     y);
            cairo_rectangle(cr, x, y, TILE_PIXELS, TILE_PIXELS);
            cairo_fill(cr);
        }
    }
}
