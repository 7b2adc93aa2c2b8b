#include "command.h"

#include "common/json_values.h"
#include "common/scenario.h"
#include "path_queries.h"

#include <math.h>
#include <stdlib.h>

typedef struct FoundPath {
    pk_path path;
    pk_path_point *points;
    uint32_t capacity;
} FoundPath;

static pk_status find_path(pk_world *world, const char *type, const PathQuery *query, FoundPath *found) {
    for (;;) {
        pk_status status =
            type ? pk_path_find_for(world, type, &query->from, &query->to, &found->path, sizeof found->path,
                                    found->points, found->capacity, sizeof *found->points)
                 : pk_path_find(world, &query->from, &query->to, &found->path, sizeof found->path, found->points,
                                found->capacity, sizeof *found->points);
        if (status != PK_OK || found->path.point_count <= found->capacity) return status;
        found->capacity = found->path.point_count * 2;
        found->points = resize_or_exit(found->points, found->capacity, sizeof *found->points);
    }
}

static const char *path_status(const pk_path *path) {
    return path->result == PK_ANSWER_FOUND ? "found" : path->result == PK_ANSWER_PARTIAL ? "partial" : "none";
}

static void add_path_json(Buffer *line, const FoundPath *found) {
    json_t *points = json_array();
    for (uint32_t i = 0; i < found->path.point_count; i++)
        json_array_append_new(points, position_to_json(found->points[i].position));
    buffer_add_json(line, json_pack("{ss so so}", "status", path_status(&found->path), "length",
                                    float_to_json(found->path.length), "points", points));
    buffer_add(line, "\n");
}

static void add_path_text(Buffer *line, const PathQuery *query, const FoundPath *found, const char *why_none) {
    buffer_format(line, "line %u: %s", (unsigned)query->line, path_status(&found->path));
    if (why_none)
        buffer_format(line, ": the start %s", why_none);
    else
        buffer_format(line, ", %.3f m:", (double)found->path.length);
    for (uint32_t i = 0; i < found->path.point_count; i++) {
        pk_vec3 at = found->points[i].position;
        buffer_format(line, " [%g, %g, %g]", (double)at.x, (double)at.y, (double)at.z);
        if (found->points[i].connection >= 0) buffer_format(line, " connection %d", (int)found->points[i].connection);
    }
    buffer_add(line, "\n");
}

/* No path starts where no body could stand. */
static bool can_start(const pk_level *level, pk_vec3 from, pk_error *why_not) {
    if (isnan(from.y)) pk_level_get_floor(level, &from, &from);
    return pk_level_check_position(level, &from, why_not) == PK_OK;
}

static int answer_queries(const pk_level *level, pk_world *world, const PathQueries *queries,
                          const Arguments *arguments) {
    const char *type = option_text(arguments, "type");
    bool json = option_given(arguments, "json");
    FoundPath found = {.capacity = 1024};
    found.points = allocate_or_exit(found.capacity, sizeof *found.points);
    Buffer line = {0};
    pk_status status = PK_OK;
    for (size_t i = 0; i < queries->count; i++) {
        const PathQuery *query = &queries->at[i];
        pk_error why_not;
        bool starts = can_start(level, query->from, &why_not);
        found.path = (pk_path){.result = PK_ANSWER_NONE};
        if (starts) status = find_path(world, type, query, &found);
        if (status != PK_OK) {
            complain("line %u of the queries: %s", (unsigned)query->line, pk_world_get_error(world));
            break;
        }
        if (json)
            add_path_json(&line, &found);
        else
            add_path_text(&line, query, &found, starts ? NULL : why_not.message);
        buffer_flush(&line, stdout);
    }
    buffer_free(&line);
    free(found.points);
    return status == PK_OK ? EXIT_OK : EXIT_BAD_INPUT;
}

static int find_paths(const Arguments *arguments) {
    PathQueries queries;
    Scenario scenario;
    pk_sandbox *sandbox;
    int status = EXIT_BAD_INPUT;
    if (path_queries_read(option_text(arguments, "queries"), &queries) &&
        scenario_launch(arguments->files[0], NULL, &scenario, &sandbox)) {
        status = answer_queries(scenario.level, pk_sandbox_get_world(sandbox), &queries, arguments);
        pk_sandbox_destroy(sandbox);
        scenario_close(&scenario);
    }
    free(queries.at);
    return status;
}

static const Option path_options[] = {
    {"queries", OPTION_TEXT, "Q", "A start and a goal on each line, as `x z` or `x y z`; - is standard input",
     .required = true},
    {"type", OPTION_TEXT, "NAME", "Finds them for this type of agent, with its radius, keys and area costs"},
    {"json", OPTION_FLAG, NULL, "Prints one JSON object for each query"},
};

const Command command_path = {.name = "path",
                              .operands = "FILE",
                              .summary = "Finds shortest paths on a level, with its doors and obstacles as they start",
                              .options = path_options,
                              .option_count = PK_COUNT(path_options),
                              .min_files = 1,
                              .max_files = 1,
                              .run = find_paths};
