/* Geometry to a navmesh, a tile at a time, so that memory does not grow with the level's extent. Each tile is baked
 * about its own corner, so a level far from the origin loses nothing. */
#include "islands.h"
#include "surface.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MAX_TILES = PK_MAX_VOXEL_COLUMNS / (TILE_SIDE * TILE_SIDE),
    MAX_BINNED = 48000000, /* triangles, counted in each tile that they touch */
    MAX_RADIUS = 100,      /* in voxels; Recast erodes by at most 127 */
    MAX_STEP_DEPTH = 16,   /* in voxels */
    MAX_EXTENT = 4096      /* in tiles */
};

/* Columns of voxels. Past the first, the default voxel grows to half the agent's radius; past the second, to all of it.
 */
static const double quick_columns = 4e6, patient_columns = 64e6;
/* In metres. */
static const double height_tolerance = 0.12, finest_layer = 0.02, smallest_island_side = 0.5;

typedef struct Tile {
    int x, z;
    LIST(uint32_t) triangles;
} Tile;

/* A range of heights, in metres. */
typedef struct Band {
    double low, high;
} Band;

typedef struct Baker {
    pk_navmesh_def def;
    const pk_mesh *geometry;
    pk_error *error;
    uint8_t *facings;
    Point low, high;   /* the box that holds the floors */
    double floor_area; /* in plan, overlaps counted */
    double voxel;
    int radius, border; /* in voxels */
    int columns, rows;  /* of tiles */
    uint16_t *tile_at;  /* an index into `tiles` plus one, or zero where there is no floor */
    LIST(Tile) tiles;
    Surface whole; /* x and z in voxels from `low`, y in metres */
    /* Of the tile being baked. */
    Surface part;
    LIST(float) part_corners;
    LIST(uint8_t) part_facings;
    LIST(Band) bands;
} Baker;

static void get_triangle(const Baker *baker, uint32_t index, Point corners[3]) {
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t *indices = baker->geometry->triangles;
        uint32_t vertex = indices ? indices[3 * index + k] : 3 * index + k;
        pk_vec3 p = pki_from_axes(&baker->def.axes, baker->geometry->vertices[vertex]);
        corners[k] = (Point){p.x, p.y, p.z};
    }
}

static void widen(Point *low, Point *high, const Point corners[3]) {
    for (int k = 0; k < 3; k++) {
        *low = (Point){fmin(low->x, corners[k].x), fmin(low->y, corners[k].y), fmin(low->z, corners[k].z)};
        *high = (Point){fmax(high->x, corners[k].x), fmax(high->y, corners[k].y), fmax(high->z, corners[k].z)};
    }
}

static pk_status check_geometry(const Baker *baker) {
    const pk_mesh *mesh = baker->geometry;
    pk_error *error = baker->error;
    if (!mesh->triangle_count || !mesh->vertices) {
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the mesh is empty: it has no triangles");
    }
    if (mesh->triangle_count > PK_MAX_TRIANGLES) {
        return pk_error_set(error, PK_ERROR_LIMIT, "more triangles than the limit of %d", PK_MAX_TRIANGLES);
    }
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t index = mesh->triangles ? mesh->triangles[i] : i;
        if (index >= mesh->vertex_count) {
            return pk_error_set(error, PK_ERROR_ARGUMENT, "triangle %u uses vertex %u, but there are only %u", i / 3,
                                index, mesh->vertex_count);
        }
        pk_vec3 p = pki_from_axes(&baker->def.axes, mesh->vertices[index]);
        pk_status status = pki_check_vertex(p.x, p.y, p.z, error);
        if (status != PK_OK) return status;
    }
    return PK_OK;
}

static pk_status find_floors(Baker *baker) {
    uint32_t count = baker->geometry->triangle_count;
    baker->facings = calloc(count, 1);
    if (!baker->facings) return pki_bake_no_memory(baker->error);
    /* The margin lets a ramp of exactly the steepest slope pass. */
    double steepest = tan(baker->def.agent_slope * M_PI / 180) + 1e-3, areas[3] = {0};
    bool mirrored = pki_axes_are_mirrored(&baker->def.axes);
    for (uint32_t i = 0; i < count; i++) {
        Point c[3];
        get_triangle(baker, i, c);
        Point u = {c[1].x - c[0].x, c[1].y - c[0].y, c[1].z - c[0].z};
        Point v = {c[2].x - c[0].x, c[2].y - c[0].y, c[2].z - c[0].z};
        double up = pki_twice_area(c[0], c[1], c[2]), aside = hypot(u.y * v.z - u.z * v.y, u.x * v.y - u.y * v.x);
        if (aside >= steepest * fabs(up)) continue;
        baker->facings[i] = (up > 0) != mirrored ? FACING_UP : FACING_DOWN;
        areas[baker->facings[i]] += fabs(up) / 2;
        widen(&baker->low, &baker->high, c);
    }
    /* With hardly anything facing up, the whole model is wound the other way. */
    for (uint32_t i = 0; areas[FACING_UP] < areas[FACING_DOWN] / 4 && i < count; i++) {
        if (baker->facings[i] == FACING_DOWN) baker->facings[i] = FACING_UP;
    }
    baker->floor_area = areas[FACING_UP] + areas[FACING_DOWN];
    if (baker->floor_area > 0) return PK_OK;
    return pk_error_set(baker->error, PK_ERROR_NOT_FOUND,
                        "nowhere to walk: no triangle is flatter than agent_slope (%g degrees); is `up` right?",
                        baker->def.agent_slope);
}

static pk_status too_large(const Baker *baker) {
    return pk_error_set(baker->error, PK_ERROR_LIMIT,
                        "the floors span %.0f by %.0f m, which is past the limit for voxels of %.3g m: set `scale` if "
                        "the mesh is not in metres, or else a larger `voxel`",
                        baker->high.x - baker->low.x, baker->high.z - baker->low.z, baker->voxel);
}

static pk_status choose_voxel(Baker *baker) {
    double width = baker->high.x - baker->low.x, depth = baker->high.z - baker->low.z;
    double area = fmin(width * depth, baker->floor_area), radius = baker->def.agent_radius;
    baker->voxel = baker->def.voxel;
    if (isnan(baker->voxel)) {
        double size = radius > 0 ? fmax(radius, 0.1) : 0.4, coarsest = fmax(size, 0.4);
        int parts = 4;
        while (parts > 2 && area * pow(parts / size, 2) > quick_columns) parts--;
        baker->voxel = area * pow(parts / size, 2) > patient_columns ? coarsest : size / parts;
        if (area / (baker->voxel * baker->voxel) > patient_columns) return too_large(baker);
    }
    double radius_voxels = ceil(radius / baker->voxel - 1e-3), tile = TILE_SIDE * baker->voxel;
    if (radius_voxels > MAX_RADIUS) {
        return pk_error_set(baker->error, PK_ERROR_LIMIT, "voxel must be at least agent_radius / %d", MAX_RADIUS);
    }
    if (fmax(width, depth) / tile >= MAX_EXTENT || baker->floor_area / (tile * tile) > MAX_TILES) {
        return too_large(baker);
    }
    baker->radius = (int)radius_voxels;
    baker->border = baker->radius + GAP_REACH + 3;
    baker->columns = (int)(width / tile) + 1;
    baker->rows = (int)(depth / tile) + 1;
    return PK_OK;
}

/* The tiles that a triangle's box touches, once it is grown by `margin` voxels. */
static TileBox tiles_under(const Baker *baker, uint32_t triangle, int margin) {
    Point corners[3];
    get_triangle(baker, triangle, corners);
    Point low = corners[0], high = low;
    widen(&low, &high, corners);
    double grown = margin * baker->voxel, tile = TILE_SIDE * baker->voxel;
    return (TileBox){(int)fmax(floor((low.x - grown - baker->low.x) / tile), 0),
                     (int)fmax(floor((low.z - grown - baker->low.z) / tile), 0),
                     (int)fmin(floor((high.x + grown - baker->low.x) / tile) + 1, baker->columns),
                     (int)fmin(floor((high.z + grown - baker->low.z) / tile) + 1, baker->rows)};
}

static pk_status open_tile(Baker *baker, int x, int z) {
    if (baker->tile_at[z * baker->columns + x]) return PK_OK;
    if (baker->tiles.count == MAX_TILES) return too_large(baker);
    if (!LIST_PUSH(baker->tiles, (Tile){x, z})) return pki_bake_no_memory(baker->error);
    baker->tile_at[z * baker->columns + x] = (uint16_t)baker->tiles.count;
    return PK_OK;
}

static pk_status add_to_tile(Baker *baker, int x, int z, uint32_t triangle) {
    uint16_t slot = baker->tile_at[z * baker->columns + x];
    return !slot || LIST_PUSH(baker->tiles.at[slot - 1].triangles, triangle) ? PK_OK : pki_bake_no_memory(baker->error);
}

/* Called twice: first to create the tiles that hold a floor, then with `fill` to list each one's triangles. */
static pk_status bin_triangles(Baker *baker, bool fill) {
    uint32_t binned = 0;
    for (uint32_t i = 0; i < baker->geometry->triangle_count; i++) {
        if (!fill && baker->facings[i] == FACING_STEEP) continue;
        TileBox box = tiles_under(baker, i, fill ? baker->border : 0);
        for (int z = box.low_z; z < box.high_z; z++) {
            for (int x = box.low_x; x < box.high_x; x++) {
                if (++binned > MAX_BINNED) return too_large(baker);
                pk_status status = fill ? add_to_tile(baker, x, z, i) : open_tile(baker, x, z);
                if (status != PK_OK) return status;
            }
        }
    }
    return PK_OK;
}

/* The voxels of one band of a tile: the height at which they start, and how high each is. */
typedef struct Layers {
    double base, height;
} Layers;

/* Recast holds headroom in 8 bits. */
static double thinnest_layer(const Baker *baker) {
    return fmax(finest_layer, baker->def.agent_height / 250.0);
}

static bool fits_in_layers(const Baker *baker, Band band, double layer_height) {
    return (band.high - band.low + baker->def.agent_height) / layer_height <= TILE_LAYERS - 4;
}

static Band band_of(const Point corners[3]) {
    return (Band){fmin(corners[0].y, fmin(corners[1].y, corners[2].y)),
                  fmax(corners[0].y, fmax(corners[1].y, corners[2].y))};
}

static int compare_bands(const void *first, const void *second) {
    const Band *a = first, *b = second;
    return (a->low > b->low) - (a->low < b->low);
}

/* Lists the bands of height that hold a tile's floors. No floor affects one that is more than the agent's height away,
 * so a tile that is too tall for Recast is cut at such gaps, and each band is baked alone. */
static bool find_bands(Baker *baker, const Tile *tile) {
    baker->bands.count = 0;
    if (!LIST_RESERVE(baker->bands, tile->triangles.count)) return false;
    Band *bands = baker->bands.at;
    uint32_t count = 0, joined = 0;
    for (uint32_t i = 0; i < tile->triangles.count; i++) {
        if (baker->facings[tile->triangles.at[i]] == FACING_STEEP) continue;
        Point corners[3];
        get_triangle(baker, tile->triangles.at[i], corners);
        bands[count++] = band_of(corners);
    }
    qsort(bands, count, sizeof *bands, compare_bands);
    for (uint32_t i = 0; i < count; i++) {
        if (!joined || bands[i].low > bands[joined - 1].high + baker->def.agent_height) bands[joined++] = bands[i];
        bands[joined - 1].high = fmax(bands[joined - 1].high, bands[i].high);
    }
    /* Neighbouring bands share one pass where they fit in it. */
    for (uint32_t i = 0, first = 0; i < joined; i++) {
        Band *last = i ? &bands[baker->bands.count - 1] : NULL;
        if (last && i - first < PK_MAX_STOREYS / 2 &&
            fits_in_layers(baker, (Band){last->low, bands[i].high}, thinnest_layer(baker))) {
            last->high = bands[i].high;
        } else {
            bands[baker->bands.count++] = bands[i];
            first = i;
        }
    }
    return true;
}

static Layers choose_layers(const Baker *baker, Band band) {
    /* Doubling from a common base keeps the layers of neighbouring tiles in step. */
    double height = thinnest_layer(baker);
    while (!fits_in_layers(baker, band, height)) height *= 2;
    /* The offset of half a layer keeps floors at round heights away from the boundaries between layers. */
    return (Layers){(floor(band.low / height) - 1.5) * height, height};
}

/* The agent's measures, in voxels. */
static RecastInput describe_agent(const Baker *baker, Band band, Layers layers) {
    const pk_navmesh_def *def = &baker->def;
    double slope = tan(fmin(def->agent_slope, 60) * M_PI / 180);
    /* A step of exactly `agent_step` is climbed, however its ends were rounded to floats. */
    double rounding = 1e-3 + 2 * FLT_EPSILON * fmax(fabs(band.low), fabs(band.high));
    double step = fminf(def->agent_step, def->agent_height) + rounding;
    /* In voxels a slope is a stair, and Recast compares the columns on both sides of each. */
    double climb = fmin(step + 2 * baker->voxel * slope + layers.height, def->agent_height);
    return (RecastInput){.radius = baker->radius,
                         .height = (int)fmax(ceil(def->agent_height / layers.height - 1e-3) - 1, 3),
                         .step = (int)ceil(step / layers.height),
                         .exact_radius = (float)(def->agent_radius / baker->voxel),
                         .exact_step = (float)(step / layers.height),
                         .step_depth = (float)fmin(step / baker->voxel / fmax(slope, 0.1), MAX_STEP_DEPTH),
                         .climb = (int)ceil(climb / layers.height - 1e-3),
                         .border = baker->border,
                         .smallest_island = (int)pow(smallest_island_side / baker->voxel, 2)};
}

/* Fills in the input's triangles: those of the tile that matter to the floors of one band. */
static bool gather_triangles(Baker *baker, const Tile *tile, Band band, Layers layers, RecastInput *input) {
    uint32_t count = tile->triangles.count;
    if (!LIST_RESERVE(baker->part_corners, 9 * count) || !LIST_RESERVE(baker->part_facings, count)) return false;
    float *out = baker->part_corners.at;
    input->corners = out;
    input->facings = baker->part_facings.at;
    for (uint32_t i = 0; i < count; i++) {
        Point corners[3];
        get_triangle(baker, tile->triangles.at[i], corners);
        Band own = band_of(corners);
        if (own.high < band.low || own.low > band.high + baker->def.agent_height) continue;
        for (int k = 0; k < 3; k++) {
            *out++ = (float)((corners[k].x - baker->low.x) / baker->voxel - tile->x * TILE_SIDE);
            *out++ = (float)((corners[k].y - layers.base) / layers.height);
            *out++ = (float)((corners[k].z - baker->low.z) / baker->voxel - tile->z * TILE_SIDE);
        }
        baker->part_facings.at[input->triangle_count++] = baker->facings[tile->triangles.at[i]];
    }
    return true;
}

static bool append_tile(Baker *baker, const Tile *tile, Layers layers) {
    Surface *whole = &baker->whole;
    const Surface *part = &baker->part;
    if (!LIST_RESERVE(whole->points, part->points.count) || !LIST_RESERVE(whole->faces, part->faces.count)) {
        return false;
    }
    for (uint32_t i = 0; i < part->faces.count; i++) {
        Face face = part->faces.at[i];
        for (int k = 0; k < 3; k++) face.corners[k] += whole->points.count;
        whole->faces.at[whole->faces.count++] = face;
    }
    for (uint32_t i = 0; i < part->points.count; i++) {
        Point p = part->points.at[i];
        /* Rounding to a tenth of a millimetre makes a level floor exactly level. */
        double height = round((layers.base + p.y * layers.height) * 1e4) / 1e4 + 0.0;
        whole->points.at[whole->points.count++] = (Point){p.x + tile->x * TILE_SIDE, height, p.z + tile->z * TILE_SIDE};
    }
    return true;
}

static pk_status refuse_tile(const Baker *baker, const Tile *tile, RecastFault fault) {
    double x = fmin(baker->low.x + (tile->x + 0.5) * TILE_SIDE * baker->voxel, baker->high.x);
    double z = fmin(baker->low.z + (tile->z + 0.5) * TILE_SIDE * baker->voxel, baker->high.z);
    if (fault == RECAST_NO_MEMORY) return pki_bake_no_memory(baker->error);
    if (fault == RECAST_TOO_INTRICATE) {
        return pk_error_set(baker->error, PK_ERROR_LIMIT, "the floors near (%.0f, %.0f) are too intricate to bake", x,
                            z);
    }
    return pk_error_set(baker->error, PK_ERROR_LIMIT,
                        "near (%.0f, %.0f), more floors lie above one another than the limit of %d storeys", x, z,
                        PK_MAX_STOREYS);
}

static pk_status bake_band(Baker *baker, const Tile *tile, Band band) {
    Layers layers = choose_layers(baker, band);
    RecastInput input = describe_agent(baker, band, layers);
    if (!gather_triangles(baker, tile, band, layers, &input)) return pki_bake_no_memory(baker->error);
    RecastOutline outline;
    RecastTile *built;
    RecastFault fault = pki_recast_build(&input, &built, &outline);
    if (fault != RECAST_OK) return refuse_tile(baker, tile, fault);
    double tolerance = fmax(height_tolerance, baker->voxel) / layers.height;
    bool done = pki_surface_add_detail(&baker->part, built, &outline, fmax(tolerance, 2)) &&
                pki_surface_snap(&baker->part, &input, input.climb + 2) && append_tile(baker, tile, layers);
    pki_recast_destroy(built);
    return done ? PK_OK : pki_bake_no_memory(baker->error);
}

static pk_status bake_tile(Baker *baker, const Tile *tile) {
    if (!find_bands(baker, tile)) return pki_bake_no_memory(baker->error);
    for (uint32_t i = 0; i < baker->bands.count; i++) BAKE_TRY(bake_band(baker, tile, baker->bands.at[i]));
    return PK_OK;
}

static pk_status bake_tiles(Baker *baker) {
    const pk_navmesh_def *def = &baker->def;
    baker->tile_at = calloc((size_t)baker->columns * (size_t)baker->rows, sizeof *baker->tile_at);
    pk_status status = baker->tile_at ? bin_triangles(baker, false) : pki_bake_no_memory(baker->error);
    if (status == PK_OK) status = bin_triangles(baker, true);
    for (uint32_t i = 0; status == PK_OK && i < baker->tiles.count; i++) {
        status = bake_tile(baker, &baker->tiles.at[i]);
        if (status == PK_OK && def->progress && !def->progress(def->user, (float)(i + 1) / (float)baker->tiles.count)) {
            status = pk_error_set(baker->error, PK_ERROR_STATE, "the bake was cancelled");
        }
    }
    if (status != PK_OK) return status;
    if (!baker->whole.faces.count) {
        return pk_error_set(baker->error, PK_ERROR_NOT_FOUND,
                            "nowhere to walk: the floors span %.3g by %.3g m, and none has room for an agent of radius "
                            "%g and height %g; are `scale` and `up` right?",
                            baker->high.x - baker->low.x, baker->high.z - baker->low.z, def->agent_radius,
                            def->agent_height);
    }
    /* Floors that lie over one another are at least an agent's height apart. */
    return pki_surface_stitch(&baker->whole, def->agent_height / 2) ? PK_OK : pki_bake_no_memory(baker->error);
}

static pk_status write_mesh(const Baker *baker, pk_mesh *out) {
    const Surface *whole = &baker->whole;
    pk_vec3 *vertices = calloc(whole->points.count, sizeof *vertices);
    uint32_t *triangles = calloc(whole->faces.count, 3 * sizeof *triangles);
    *out = (pk_mesh){vertices, triangles, whole->points.count, whole->faces.count};
    if (!vertices || !triangles) {
        pk_mesh_release(out);
        return pki_bake_no_memory(baker->error);
    }
    for (uint32_t i = 0; i < whole->points.count; i++) {
        Point p = whole->points.at[i];
        vertices[i] = (pk_vec3){(float)(baker->low.x + p.x * baker->voxel), (float)p.y,
                                (float)(baker->low.z + p.z * baker->voxel)};
    }
    for (uint32_t i = 0; i < whole->faces.count; i++) {
        memcpy(&triangles[3 * i], whole->faces.at[i].corners, 3 * sizeof *triangles);
    }
    pki_mesh_to_axes(out, &baker->def.axes);
    pk_status status = pki_drop_walled_in_islands(out, baker->geometry, &baker->def, baker->error);
    if (status != PK_OK) pk_mesh_release(out);
    return status;
}

static void free_baker(Baker *baker) {
    for (uint32_t i = 0; i < baker->tiles.count; i++) free(baker->tiles.at[i].triangles.at);
    void *blocks[] = {baker->facings,         baker->tile_at,        baker->tiles.at,      baker->whole.points.at,
                      baker->whole.faces.at,  baker->part.points.at, baker->part.faces.at, baker->part_corners.at,
                      baker->part_facings.at, baker->bands.at};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) free(blocks[i]);
}

static bool within(double value, double low, double high) {
    return value >= low && value <= high;
}

static const char *fault_of(const pk_navmesh_def *def) {
    if (!within(def->agent_radius, 0, PK_MAX_COORDINATE)) return "agent_radius must be a length of 0 or more";
    if (!within(def->agent_height, 0.05, PK_MAX_COORDINATE)) return "agent_height must be a length of 0.05 or more";
    if (!within(def->agent_step, 0, PK_MAX_COORDINATE)) return "agent_step must be a length of 0 or more";
    if (!within(def->agent_slope, 0, 89)) return "agent_slope must be from 0 to 89 degrees";
    if (!isnan(def->voxel) && !within(def->voxel, 0.005, 1000)) return "voxel must be from 0.005 to 1000, or NaN";
    return pki_axes_are_valid(&def->axes) ? NULL : "axes must be three different axes, with units above 0";
}

void pk_navmesh_def_init(pk_navmesh_def *def, uint32_t size) {
    pk_navmesh_def defaults = {
        .agent_radius = 0.4f, .agent_height = 1.8f, .agent_step = 0.5f, .agent_slope = 45, .voxel = NAN};
    pk_axes_init(&defaults.axes, PK_AXES_GLTF);
    pki_bake_def_give(def, size, &defaults, sizeof defaults);
}

pk_status pk_navmesh_bake(const pk_mesh *geometry, const pk_navmesh_def *def, pk_mesh *out, pk_error *error) {
    if (!geometry || !out || out == geometry) {
        return pk_error_set(error, PK_ERROR_ARGUMENT, "geometry and out must be two meshes");
    }
    *out = (pk_mesh){0};
    Baker baker = {.geometry = geometry,
                   .error = error,
                   .low = {INFINITY, INFINITY, INFINITY},
                   .high = {-INFINITY, -INFINITY, -INFINITY}};
    pk_navmesh_def_init(&baker.def, sizeof baker.def);
    bool sized = pki_bake_def_take(&baker.def, sizeof baker.def, def);
    const char *fault = sized ? fault_of(&baker.def) : "call pk_navmesh_def_init first";
    if (fault) return pk_error_set(error, PK_ERROR_ARGUMENT, "%s", fault);

    pk_status status = check_geometry(&baker);
    if (status == PK_OK) status = find_floors(&baker);
    if (status == PK_OK) status = choose_voxel(&baker);
    if (status == PK_OK) status = bake_tiles(&baker);
    if (status == PK_OK) status = write_mesh(&baker, out);
    free_baker(&baker);
    return status;
}
