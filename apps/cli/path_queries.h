/* The query files of `picket path`: tables of starts and goals, as people type them and spreadsheets save them. */
#ifndef APPS_CLI_PATH_QUERIES_H
#define APPS_CLI_PATH_QUERIES_H

#include "picket/base.h"

/* A height that was not given is NaN. */
typedef struct PathQuery {
    pk_vec3 from, to;
    uint32_t line;
} PathQuery;

typedef struct PathQueries {
    PathQuery *at;
    size_t count, capacity;
} PathQueries;

/* Prints each mistake with its place, and then returns false. The caller frees `at` either way. */
bool path_queries_read(const char *path, PathQueries *out);

#endif
