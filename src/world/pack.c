/* A pack's body is the assets, a byte that says whether a level follows, and then the level: its settings, grid,
 * triangles, doors, lights, connections, what can change, and navmesh. A level is checked on its way in like any other.
 */
#include "picket/pack.h"

#include "base/document.h"
#include "level/level_pack.h"
#include "scene/scene.h"

/* The byte after the connections. Format 1 has only the first. */
enum {
    PACK_HAS_NAVMESH = 1,
    PACK_HAS_CHANGEABLES = 2
};

static void pack_write_geometry(const pk_level *level, Writer *writer) {
    const Cells *cells = &level->cells;
    pki_write_varint(writer, cells->columns);
    pki_write_varint(writer, cells->rows);
    /* Four cells to a byte. */
    for (size_t i = 0, count = (size_t)cells->columns * cells->rows; i < count; i += 4) {
        uint32_t byte = 0;
        for (size_t k = 0; k < 4 && i + k < count; k++) byte |= (uint32_t)cells->kinds[i + k] << 2 * k;
        pki_write_fixed(writer, byte, 1);
    }
    pki_write_varint(writer, level->vertex_count);
    for (uint32_t i = 0; i < level->vertex_count; i++) pki_write_vec3(writer, level->vertices[i]);
    pki_write_varint(writer, level->triangle_count);
    for (uint32_t i = 0; i < 3 * level->triangle_count; i++) pki_write_varint(writer, level->triangles[i]);
}

static void pack_write_features(const pk_level *level, Writer *writer) {
    pki_write_varint(writer, level->door_count);
    for (const pk_door_def *door = level->doors; door < level->doors + level->door_count; door++) {
        pki_write_text(writer, door->name);
        pki_write_fixed(writer, door->open != 0, 1);
        pki_write_vec3(writer, door->from);
        pki_write_vec3(writer, door->to);
        pki_write_float(writer, door->height);
        pki_write_float(writer, door->muffle);
    }
    pki_write_varint(writer, level->light_count);
    for (const pk_light_def *light = level->lights; light < level->lights + level->light_count; light++) {
        pki_write_text(writer, light->name);
        pki_write_fixed(writer, light->on != 0, 1);
        pki_write_vec3(writer, light->at);
        pki_write_float(writer, light->radius);
        pki_write_float(writer, light->intensity);
    }
    pki_write_varint(writer, level->connection_count);
    for (const pk_connection_def *way = level->connections; way < level->connections + level->connection_count; way++) {
        pki_write_text(writer, way->name);
        pki_write_fixed(writer, way->one_way != 0, 1);
        pki_write_vec3(writer, way->from);
        pki_write_vec3(writer, way->to);
        pki_write_float(writer, way->cost);
    }
}

static void pack_write_level(const pk_level *level, Writer *writer) {
    pki_write_float(writer, level->ambient_light);
    pki_write_float(writer, level->cells.size);
    pki_write_float(writer, level->cells.wall_height);
    pki_write_float(writer, level->agent_radius);
    pack_write_geometry(level, writer);
    pack_write_features(level, writer);
    pki_write_fixed(writer, PACK_HAS_CHANGEABLES | (level->navmesh ? PACK_HAS_NAVMESH : 0), 1);
    pki_level_write_changeables(level, writer);
    if (level->navmesh) pki_nav_write(level->navmesh, writer);
}

pk_status pk_pack_write(const pk_assets *assets, const pk_level *level, const pk_allocator *allocator, void *buffer,
                        size_t capacity, size_t *size, pk_error *error) {
    if (!assets) return pk_error_set(error, PK_ERROR_ARGUMENT, "the assets are null");
    if (pk_assets_status(assets) != PK_OK)
        return pk_error_set(error, PK_ERROR_ASSETS, "assets that have problems cannot be packed");
    pk_allocator ours = pki_allocator_or_default(allocator);
    Writer writer = {.allocator = &ours};
    size_t start = pki_envelope_begin(&writer, ENVELOPE_PACK, PK_PACK_VERSION);
    pki_assets_write(assets, &writer);
    pki_write_fixed(&writer, level != NULL, 1);
    if (level) pack_write_level(level, &writer);
    pki_envelope_end(&writer, start);
    pk_status status = writer.failed
                           ? pki_out_of_memory(error)
                           : pki_bytes_out(writer.bytes.at, writer.bytes.count, buffer, capacity, size, error);
    ARRAY_FREE(&ours, writer.bytes);
    return status;
}

bool pk_pack_detect(const void *pack, size_t size) {
    return pki_envelope_detect(pack, size, ENVELOPE_PACK);
}

/* As the text of a pk_level_def; null if there is no grid. */
static const char *pack_read_grid(Reader *reader, Arena *arena) {
    uint64_t columns = pki_read_varint(reader), rows = pki_read_varint(reader);
    reader->failed |= columns > PK_MAX_GRID_SIDE || rows > PK_MAX_GRID_SIDE;
    if (reader->failed || !columns || !rows) return NULL;
    const uint8_t *bytes = pki_read_bytes(reader, (columns * rows + 3) / 4);
    char *text = bytes ? pki_arena_alloc(arena, (size_t)rows + 1, (size_t)columns + 1) : NULL, *end = text;
    for (size_t cell = 0, row = 0; text && row < rows; row++) {
        for (size_t column = 0; column < columns; column++, cell++)
            *end++ = ".=#?"[bytes[cell / 4] >> cell % 4 * 2 & 3];
        *end++ = '\n';
    }
    return text;
}

static void pack_read_triangles(Reader *reader, Arena *arena, pk_level_def *def) {
    def->vertex_count = pki_read_count(reader, sizeof(Vec3));
    Vec3 *vertices = ARENA_NEW(arena, Vec3, (size_t)def->vertex_count + 1);
    for (uint32_t i = 0; vertices && i < def->vertex_count; i++) vertices[i] = pki_read_vec3(reader);
    def->triangle_count = pki_read_count(reader, 3);
    uint32_t *triangles = pki_arena_alloc(arena, (size_t)def->triangle_count + 1, 3 * sizeof(uint32_t));
    for (size_t i = 0; triangles && i < 3 * (size_t)def->triangle_count; i++)
        triangles[i] = (uint32_t)pki_read_varint(reader);
    def->vertices = vertices;
    def->triangles = triangles;
}

enum {
    PACK_LEAST_FEATURE = 20 /* bytes of a door, a light or a connection */
};

static void pack_read_doors(Reader *reader, Arena *arena, pk_level_def *def) {
    def->door_count = pki_read_count(reader, PACK_LEAST_FEATURE);
    pk_door_def *door = ARENA_NEW(arena, pk_door_def, def->door_count + 1);
    for (def->doors = door; door && door < def->doors + def->door_count; door++) {
        pk_door_def_init(door, sizeof *door);
        door->name = pki_read_text(reader);
        door->open = (uint32_t)pki_read_fixed(reader, 1);
        door->from = pki_read_vec3(reader);
        door->to = pki_read_vec3(reader);
        door->height = pki_read_float(reader);
        door->muffle = pki_read_float(reader);
    }
}

static void pack_read_lights(Reader *reader, Arena *arena, pk_level_def *def) {
    def->light_count = pki_read_count(reader, PACK_LEAST_FEATURE);
    pk_light_def *light = ARENA_NEW(arena, pk_light_def, def->light_count + 1);
    for (def->lights = light; light && light < def->lights + def->light_count; light++) {
        light->size = sizeof *light;
        light->name = pki_read_text(reader);
        light->on = (uint32_t)pki_read_fixed(reader, 1);
        light->at = pki_read_vec3(reader);
        light->radius = pki_read_float(reader);
        light->intensity = pki_read_float(reader);
    }
}

static void pack_read_connections(Reader *reader, Arena *arena, pk_level_def *def) {
    def->connection_count = pki_read_count(reader, PACK_LEAST_FEATURE);
    pk_connection_def *way = ARENA_NEW(arena, pk_connection_def, def->connection_count + 1);
    for (def->connections = way; way && way < def->connections + def->connection_count; way++) {
        pk_connection_def_init(way, sizeof *way);
        way->name = pki_read_text(reader);
        way->one_way = (uint32_t)pki_read_fixed(reader, 1);
        way->from = pki_read_vec3(reader);
        way->to = pki_read_vec3(reader);
        way->cost = pki_read_float(reader);
    }
}

static pk_status pack_read_level(Reader *reader, pk_level_def *def, pk_level **level, pk_error *error) {
    Arena scratch = {.allocator = def->allocator};
    def->ambient_light = pki_read_float(reader);
    def->cell = pki_read_float(reader);
    def->wall_height = pki_read_float(reader);
    def->agent_radius = pki_read_float(reader);
    def->grid = pack_read_grid(reader, &scratch);
    pack_read_triangles(reader, &scratch, def);
    pack_read_doors(reader, &scratch, def);
    pack_read_lights(reader, &scratch, def);
    pack_read_connections(reader, &scratch, def);
    LevelOrder order = {.features_are_internal = true, .geometry_is_internal = true};
    uint64_t parts = pki_read_fixed(reader, 1);
    if (parts & PACK_HAS_CHANGEABLES && !scratch.failed) pki_level_read_changeables(reader, &scratch, def);
    if (parts & PACK_HAS_NAVMESH) order.navmesh = reader;
    pk_status status = scratch.failed   ? pki_out_of_memory(error)
                       : reader->failed ? pk_error_set(error, PK_ERROR_FORMAT, "its level ends too soon")
                                        : pki_level_make(def, &order, level, error);
    pki_arena_free(&scratch);
    return status;
}

static pk_status pack_read_body(Reader *body, pk_level_def *def, pk_assets **assets, pk_level **level,
                                pk_error *error) {
    PKI_TRY(pki_assets_read(body, &def->allocator, assets, error));
    if (pki_read_fixed(body, 1)) PKI_TRY(pack_read_level(body, def, level, error));
    if (!body->failed && body->at == body->end) return PK_OK;
    return pk_error_set(error, PK_ERROR_FORMAT, "its parts do not add up to its size");
}

pk_status pk_pack_read(const void *pack, size_t size, const pk_axes *axes, const pk_allocator *allocator,
                       pk_assets **assets, pk_level **level, pk_error *error) {
    if (assets) *assets = NULL;
    if (level) *level = NULL;
    if (!assets || !level)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the place for the assets or the level is null");
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.allocator = pki_allocator_or_default(allocator);
    if (axes) def.axes = *axes;
    PKI_TRY(pki_axes_prepare(&def.axes, &(Axes){0}, error));
    Reader body;
    PKI_TRY(pki_envelope_open(pack, size, ENVELOPE_PACK, PK_PACK_VERSION, &body, error));

    pk_error cause;
    pk_status status = pack_read_body(&body, &def, assets, level, &cause);
    if (status == PK_OK) return PK_OK;
    pk_assets_destroy(*assets);
    pk_level_destroy(*level);
    *assets = NULL;
    *level = NULL;
    if (status == PK_ERROR_MEMORY) return pki_out_of_memory(error);
    return pk_error_set(error, PK_ERROR_FORMAT, "the pack is corrupted: %s", cause.message);
}
