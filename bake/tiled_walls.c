/* Draws the walls of a Tiled map onto its floor plan. */
#include "tiled_marks.h"

#include <math.h>
#include <string.h>

enum {
    TILE_CACHE_SIZE = 256
};

/* What has been worked out about one global id, so that each cell need not search the tilesets. */
typedef struct CachedTile {
    uint32_t global_id; /* zero if unused */
    TiledTile tile;
    TiledFrame frame;
    bool is_wall;    /* by its own marks, on any layer */
    bool fills_cell; /* it blocks exactly its cell */
} CachedTile;

typedef struct Walls {
    TiledMap *map;
    WallNames names;
    bool any_mark; /* something in the map is marked as a wall, even if it is empty or unused */
    bool any_wall_tile;
    uint64_t drawn; /* cells and shapes so far */
    TiledOutline outline;
    CachedTile cache[TILE_CACHE_SIZE];
} Walls;

/* Collision shapes make a wall of a tile that says nothing else. */
static bool is_wall_tile(Walls *walls, json_t *entry) {
    WallMark mark = pki_wall_mark(&walls->names, entry);
    return mark == MARKED_WALL || (mark == UNMARKED && walls->names.usual && pki_tiled_collision_shapes(entry));
}

static pk_status draw_outline(Walls *walls, const json_t *at) {
    TiledMap *map = walls->map;
    const TiledOutline *outline = &walls->outline;
    const PlanPoint *corners = outline->corners.at;
    if (outline->corners.count < 2) return PK_OK;
    walls->drawn++;
    uint32_t cells = outline->open ? 0 : pki_plan_fill_cells(map->plan, corners, outline->corners.count);
    if (cells) return pki_tiled_spend(map, at, cells);
    if (map->plan->corners.count + outline->corners.count > PK_MAX_TILED_CORNERS) {
        return pki_tiled_fail(map, at, PK_ERROR_LIMIT, "the walls have more corners than the limit of %d",
                              PK_MAX_TILED_CORNERS);
    }
    return pki_plan_add_shape(map->plan, corners, outline->corners.count, outline->open)
               ? PK_OK
               : pki_bake_no_memory(map->error);
}

static pk_status draw_shape(Walls *walls, const TiledFrame *frame, const json_t *object) {
    if (json_object_get(object, "text")) return PK_OK;
    BAKE_TRY(pki_tiled_outline_object(walls->map, frame, object, &walls->outline));
    return draw_outline(walls, object);
}

/* A tile blocks its collision shapes, or its whole image if it has none. */
static pk_status draw_tile(Walls *walls, const TiledFrame *frame, TiledTile tile, const json_t *at) {
    const json_t *shapes = pki_tiled_collision_shapes(tile.entry);
    if (!shapes) {
        BAKE_TRY(pki_tiled_outline_image(walls->map, frame, tile, at, &walls->outline));
        return draw_outline(walls, at);
    }
    BAKE_TRY(pki_tiled_spend(walls->map, at, (double)json_array_size(shapes)));
    for (size_t i = 0; i < json_array_size(shapes); i++) {
        json_t *shape = json_array_get(shapes, i);
        if (pki_wall_mark(&walls->names, shape) != MARKED_FLOOR) BAKE_TRY(draw_shape(walls, frame, shape));
    }
    return PK_OK;
}

/* Whether a tile's image covers its cell and no more. */
static bool covers_cell(const TiledMap *map, const TiledFrame *frame, PlanPoint image) {
    const double cell[2] = {map->tile_width, map->tile_height};
    for (int axis = 0; axis < 2; axis++) {
        const double *row = frame->rows[axis];
        double near = row[2], far = row[0] * image.x + row[1] * image.y + row[2];
        if (!(fabs(fmin(near, far)) < 1e-6 && fabs(fmax(near, far) - cell[axis]) < 1e-6)) return false;
    }
    return true;
}

static const CachedTile *look_up(Walls *walls, uint32_t global_id) {
    CachedTile *cached = &walls->cache[(global_id ^ global_id >> 24) % TILE_CACHE_SIZE];
    if (cached->global_id == global_id) return cached;
    TiledTile tile = pki_tiled_find_tile(walls->map, global_id);
    *cached = (CachedTile){global_id, tile, pki_tiled_cell_frame(walls->map, tile), is_wall_tile(walls, tile.entry)};
    cached->fills_cell = !pki_tiled_collision_shapes(tile.entry) &&
                         covers_cell(walls->map, &cached->frame, pki_tiled_image_size(walls->map, tile));
    return cached;
}

/* `x` and `y` are in cells from the map's origin, and include the layer's offset. */
static pk_status draw_cell(Walls *walls, const TiledLayer *layer, uint32_t global_id, double x, double y) {
    const TiledMap *map = walls->map;
    const CachedTile *cached = look_up(walls, global_id);
    if (!layer->is_wall && !cached->is_wall) return PK_OK;
    double column = x - map->plan->first_column, row = y - map->plan->first_row;
    bool on_grid = column >= 0 && column < map->plan->columns && row >= 0 && row < map->plan->rows &&
                   column == (uint32_t)column && row == (uint32_t)row;
    if (cached->fills_cell && on_grid) {
        *pki_plan_cell(map->plan, (uint32_t)column, (uint32_t)row) = '#';
        walls->drawn++;
        return PK_OK;
    }
    TiledFrame frame = cached->frame;
    frame.rows[0][2] += x * map->tile_width;
    frame.rows[1][2] += y * map->tile_height;
    return draw_tile(walls, &frame, cached->tile, layer->json);
}

/* `chunk` is the layer itself in a finite map. */
static pk_status draw_chunk(Walls *walls, const TiledLayer *layer, const json_t *chunk) {
    TiledMap *map = walls->map;
    double width = pki_tiled_number(chunk, "width", map->plan->columns);
    double height = pki_tiled_number(chunk, "height", map->plan->rows);
    double left = pki_tiled_number(chunk, "x", 0) + layer->x / map->tile_width;
    double top = pki_tiled_number(chunk, "y", 0) + layer->y / map->tile_height;
    if (!(width >= 1 && width <= PK_MAX_GRID_SIDE && height >= 1 && height <= PK_MAX_GRID_SIDE) || isnan(left + top)) {
        return pki_tiled_fail(map, chunk, PK_ERROR_FORMAT, "layer '%.60s' needs a width and a height from 1 to %d",
                              pki_tiled_text(layer->json, "name"), PK_MAX_GRID_SIDE);
    }
    uint32_t columns = (uint32_t)width, count = columns * (uint32_t)height;
    BAKE_TRY(pki_tiled_spend(map, chunk, count));
    uint32_t *ids = calloc(count, sizeof *ids);
    pk_status status = ids ? pki_tiled_decode(map, layer->json, chunk, ids, count) : pki_bake_no_memory(map->error);
    for (uint32_t i = 0; status == PK_OK && i < count; i++) {
        if (!(ids[i] & TILED_ID_MASK)) continue;
        uint32_t row = i / columns;
        status = draw_cell(walls, layer, ids[i], left + i % columns, top + row);
    }
    free(ids);
    return status;
}

static pk_status draw_cells(Walls *walls, const TiledLayer *layer) {
    const json_t *chunks = json_object_get(layer->json, "chunks"), *data = json_object_get(layer->json, "data");
    const char *text = json_string_value(data);
    /* An infinite map writes an empty layer as data with no chunks in it. */
    bool blank = walls->map->infinite && text && !text[strspn(text, " \t\r\n")];
    if (data && !chunks && !blank) return draw_chunk(walls, layer, layer->json);
    for (size_t i = 0; i < json_array_size(chunks); i++) BAKE_TRY(draw_chunk(walls, layer, json_array_get(chunks, i)));
    return PK_OK;
}

/* An object's own marks overrule its layer and its tile. */
static pk_status draw_object(Walls *walls, const TiledLayer *layer, json_t *object) {
    TiledTile tile;
    bool is_tile = pki_tiled_object_tile(walls->map, object, &tile);
    WallMark mark = pki_wall_mark(&walls->names, object);
    walls->any_mark |= mark == MARKED_WALL;
    if (mark == UNMARKED &&
        (layer->is_wall || (is_tile && !walls->names.overruled && is_wall_tile(walls, tile.entry)))) {
        mark = MARKED_WALL;
    }
    if (mark != MARKED_WALL) return PK_OK;
    TiledFrame frame =
        is_tile ? pki_tiled_tile_object_frame(walls->map, layer, object, tile) : pki_tiled_layer_frame(layer);
    return is_tile ? draw_tile(walls, &frame, tile, object) : draw_shape(walls, &frame, object);
}

static pk_status draw_layer(Walls *walls, const TiledLayer *layer) {
    if (layer->is_wall || (!walls->names.overruled && walls->any_wall_tile)) BAKE_TRY(draw_cells(walls, layer));
    const json_t *objects = json_object_get(layer->json, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++)
        BAKE_TRY(draw_object(walls, layer, json_array_get(objects, i)));
    return PK_OK;
}

/* A layer that says nothing is what its group is. */
static void mark_layer(Walls *walls, TiledLayer *layer, WallMark mark) {
    layer->is_wall =
        mark == UNMARKED ? layer->parent >= 0 && walls->map->layers.at[layer->parent].is_wall : mark == MARKED_WALL;
    walls->any_mark |= layer->is_wall;
}

/* Whether a layer is a collision layer, or in a group that is. */
static bool is_in_collision_layer(const TiledMap *map, const TiledLayer *layer) {
    while (!pki_is_collision_layer(layer->json) && layer->parent >= 0) layer = &map->layers.at[layer->parent];
    return pki_is_collision_layer(layer->json);
}

/* A layer named for collisions is drawn first. If it has anything on it, it overrules what may be mere art: the marks
 * of tiles, and layers that are only named for walls. */
static pk_status draw_layers(Walls *walls) {
    TiledMap *map = walls->map;
    for (uint32_t i = 0; i < map->layers.count; i++) {
        TiledLayer *layer = &map->layers.at[i];
        mark_layer(walls, layer, pki_wall_mark_layer(&walls->names, layer->json));
        layer->is_drawn = walls->names.usual && layer->is_wall && is_in_collision_layer(map, layer);
        if (layer->is_drawn) BAKE_TRY(draw_layer(walls, layer));
    }
    walls->names.overruled = walls->drawn > 0;
    for (uint32_t i = 0; i < map->layers.count; i++) {
        TiledLayer *layer = &map->layers.at[i];
        if (layer->is_drawn) continue;
        mark_layer(walls, layer, pki_wall_mark_layer(&walls->names, layer->json));
        BAKE_TRY(draw_layer(walls, layer));
    }
    return PK_OK;
}

static void mark_tiles(Walls *walls) {
    for (uint32_t i = 0; i < walls->map->tilesets.count; i++) {
        const Tileset *tileset = &walls->map->tilesets.at[i];
        for (uint32_t k = 0; k < tileset->entries.count; k++)
            walls->any_wall_tile |= is_wall_tile(walls, tileset->entries.at[k].json);
    }
    walls->any_mark |= walls->any_wall_tile;
}

/* A tileset that could not be read is an error if it may have marked walls, and a warning if only sizes are lost. */
static pk_status check_result(const Walls *walls) {
    const TiledMap *map = walls->map;
    const WallNames *names = &walls->names;
    const char *unmatched = NULL;
    for (uint32_t i = names->given_count; i-- > 0;) unmatched = names->found >> i & 1 ? unmatched : names->given[i];
    bool needs_tilesets =
        names->usual ? !walls->names.overruled : (names->found & ~names->found_on_layers) || unmatched;
    if (map->unread_tileset.status != PK_OK && needs_tilesets) {
        *map->error = map->unread_tileset;
        return map->error->status;
    }
    if (unmatched || (names->usual && !walls->any_mark)) return pki_wall_names_refuse(map, unmatched);
    if (map->unread_tileset.status != PK_OK && walls->drawn) {
        pk_assets_warn(map->options->assets, map->options->place, "%s; each of its tiles is taken to fill one cell",
                       map->unread_tileset.message);
    }
    return PK_OK;
}

pk_status pki_tiled_draw_walls(TiledMap *map) {
    Walls *walls = calloc(1, sizeof *walls);
    if (!walls) return pki_bake_no_memory(map->error);
    walls->map = map;
    pk_status status = pki_wall_names_read(map, &walls->names);
    if (status == PK_OK) mark_tiles(walls);
    if (status == PK_OK) status = draw_layers(walls);
    if (status == PK_OK) status = check_result(walls);
    free(walls->outline.corners.at);
    free(walls);
    return status;
}
