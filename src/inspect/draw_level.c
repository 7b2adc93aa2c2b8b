/* The layers that show the level. */
#include "inspect/draw.h"

#include "level/level_state.h"

/* A mesh's walls are outlined this far above the floor beside them. */
#define DRAW_WAIST 0.7f
/* The floors beside a wall are looked for at steps of this height. */
#define DRAW_FLOOR_SEARCH 1.5f
/* A lamp's shadows are shown as they fall on a standing body. */
#define DRAW_LIT_HEIGHT 1.2f

static void draw_navmesh_borders(Pen *pen, const NavMesh *mesh) {
    for (uint32_t polygon = 0; polygon < pki_nav_polygon_count(mesh); polygon++) {
        Vec3 corners[3];
        pki_nav_polygon_corners(mesh, polygon, corners);
        for (uint32_t edge = 0; edge < 3; edge++)
            if (pki_nav_neighbour(mesh, polygon, edge) == PKI_NONE)
                pki_pen_line(pen, corners[edge], corners[(edge + 1) % 3]);
    }
}

void pki_draw_navmesh(Pen *pen) {
    const NavMesh *mesh = pen->world->level ? pen->world->level->navmesh : NULL;
    if (!mesh) return;
    pen->style.color = 0x38a3d138;
    for (uint32_t polygon = 0; polygon < pki_nav_polygon_count(mesh); polygon++) {
        Vec3 corners[3];
        pki_nav_polygon_corners(mesh, polygon, corners);
        pki_pen_triangle(pen, corners[0], corners[1], corners[2]);
    }
    pen->style.color = 0x38a3d1c0;
    draw_navmesh_borders(pen, mesh);
}

void pki_draw_lights(Pen *pen) {
    const pk_level *level = pen->world->level;
    for (uint32_t i = 0; level && i < level->light_count; i++) {
        const pk_light_def *light = &level->lights[i];
        bool on = pen->world->level_state->light_on.at[i];
        Vec3 foot = pki_level_floor(level, light->at);
        float above = light->at.y - foot.y;
        pen->style.index = i;
        pen->style.color = 0xffd97030;
        if (on && above < light->radius)
            pki_pen_fan(pen, &(ViewFan){.centre = foot,
                                        .height = pki_max(above, DRAW_LIT_HEIGHT),
                                        .fov = 360,
                                        .range = sqrtf(light->radius * light->radius - above * above)});
        pen->style.color = on ? 0xe8a400ff : 0x8a8f99ff;
        pki_pen_ring(pen, light->at, 0.15f);
        pki_pen_label(pen, light->at, light->name);
    }
}

static Vec3 draw_cell_corner(const Cells *cells, uint32_t kind, int32_t column, int32_t row) {
    return (Vec3){(float)column * cells->size, pki_cell_height(cells, kind), (float)row * cells->size};
}

/* Whether a row has a run of this kind from `first` up to `end`, and no longer. */
static bool draw_has_run(const Cells *cells, uint32_t kind, int32_t first, int32_t end, int32_t row) {
    if (pki_cell_kind(cells, first - 1, row) == kind || pki_cell_kind(cells, end, row) == kind) return false;
    while (first < end && pki_cell_kind(cells, first, row) == kind) first++;
    return first == end;
}

static void draw_cell_tops(Pen *pen, const Cells *cells, uint32_t kind) {
    for (int32_t row = 0; row < (int32_t)cells->rows; row++) {
        for (int32_t first = 0, end; first < (int32_t)cells->columns; first = end + 1) {
            for (end = first; pki_cell_kind(cells, end, row) == kind;) end++;
            if (end == first || draw_has_run(cells, kind, first, end, row - 1)) continue;
            int32_t below = row + 1;
            while (draw_has_run(cells, kind, first, end, below)) below++;
            Vec3 near = draw_cell_corner(cells, kind, first, row), far = draw_cell_corner(cells, kind, end, below);
            pki_pen_triangle(pen, near, draw_cell_corner(cells, kind, end, row), far);
            pki_pen_triangle(pen, near, far, draw_cell_corner(cells, kind, first, below));
        }
    }
}

/* The lines between rows, or between columns, that have this kind on one side and a lower one on the other. */
static void draw_cell_edges(Pen *pen, const Cells *cells, uint32_t kind, bool across) {
    int32_t lines = (int32_t)(across ? cells->rows : cells->columns);
    int32_t length = (int32_t)(across ? cells->columns : cells->rows);
    for (int32_t line = 0; line <= lines; line++) {
        bool drawing = false;
        Vec3 start = {0};
        for (int32_t at = 0; at <= length; at++) {
            int32_t column = across ? at : line, row = across ? line : at;
            uint32_t here = pki_cell_kind(cells, column, row);
            uint32_t before = pki_cell_kind(cells, column - !across, row - across);
            if ((here != before && pki_max_u32(here, before) == kind) == drawing) continue;
            Vec3 corner = draw_cell_corner(cells, kind, column, row);
            if (drawing) pki_pen_line(pen, start, corner);
            start = corner;
            drawing = !drawing;
        }
    }
}

static void draw_cells(Pen *pen, const Cells *cells, uint32_t kind, uint32_t top_color, uint32_t edge_color) {
    pen->style.index = kind == CELL_LOW_WALL;
    pen->style.color = top_color;
    draw_cell_tops(pen, cells, kind);
    pen->style.color = edge_color;
    draw_cell_edges(pen, cells, kind, true);
    draw_cell_edges(pen, cells, kind, false);
}

/* The line where a triangle passes the waist of someone who stands on a floor at that height. */
static void draw_section_at(Pen *pen, const Vec3 corners[3], float floor) {
    Vec3 ends[2];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        Vec3 from = corners[i], to = corners[(i + 1) % 3];
        float before = from.y - floor - DRAW_WAIST, after = to.y - floor - DRAW_WAIST;
        if ((before < 0) != (after < 0) && count < 2)
            ends[count++] = v2_at_height(v3_plan(v3_lerp(from, to, before / (before - after))), floor);
    }
    if (count == 2) pki_pen_line(pen, ends[0], ends[1]);
}

/* Outlines a steep triangle on each floor that it stands beside: an outer wall may rise through several storeys. */
static void draw_wall_section(Pen *pen, const pk_level *level, const Vec3 corners[3]) {
    Vec3 normal = v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0]));
    if (!(2 * normal.y * normal.y < v3_dot(normal, normal))) return;
    Vec3 middle = v3_scale(v3_add(v3_add(corners[0], corners[1]), corners[2]), 1.0f / 3);
    float low = pki_min(pki_min(corners[0].y, corners[1].y), corners[2].y);
    float high = pki_max(pki_max(corners[0].y, corners[1].y), corners[2].y);
    float rise = pki_max(DRAW_FLOOR_SEARCH, (high - low) / 256), drawn = -INFINITY;
    for (uint32_t i = 0; i < 256 && (!i || low + (float)i * rise < high); i++) {
        middle.y = low + (float)i * rise;
        float floor = level->navmesh ? pki_nav_nearest(&(Nav){.mesh = level->navmesh}, middle).at.y : low;
        if (floor < drawn + DRAW_WAIST) continue;
        draw_section_at(pen, corners, floor);
        drawn = floor;
    }
}

void pki_draw_walls(Pen *pen) {
    const pk_level *level = pen->world->level;
    if (!level) return;
    if (level->cells_block_sight) {
        draw_cells(pen, &level->cells, CELL_LOW_WALL, 0xc4b594ff, 0x8a7c5dff);
        draw_cells(pen, &level->cells, CELL_WALL, 0x4a5262ff, 0x2b303bff);
        return;
    }
    pen->style.color = 0x2b303bff;
    for (uint32_t i = 0; i < level->triangle_count; i++)
        draw_wall_section(pen, level, pki_level_triangle(level, i).corners);
    if (!level->triangle_count && level->navmesh) draw_navmesh_borders(pen, level->navmesh);
}

void pki_draw_doors(Pen *pen) {
    pki_draw_shapes(pen);
    const pk_level *level = pen->world->level;
    for (uint32_t i = 0; level && i < level->door_count; i++) {
        const pk_door_def *door = &level->doors[i];
        pen->style.index = i;
        pen->style.color = pen->world->level_state->door_open.at[i]     ? 0x3fa66bff
                           : pen->world->level_state->door_locked.at[i] ? 0xc0262dff
                                                                        : 0xb5651dff;
        pki_pen_line(pen, door->from, door->to);
        pki_pen_label(pen, v3_lerp(door->from, door->to, 0.5f), door->name);
    }
}

void pki_draw_connections(Pen *pen) {
    const pk_level *level = pen->world->level;
    pen->style.color = 0x0f9d9aff;
    for (uint32_t i = 0; level && i < level->connection_count; i++) {
        const pk_connection_def *way = &level->connections[i];
        pen->style.index = i;
        pki_pen_arrow(pen, way->from, way->to);
        if (!way->one_way) pki_pen_arrow(pen, way->to, way->from);
        pki_pen_label(pen, v3_lerp(way->from, way->to, 0.5f), way->name);
    }
}
