/* Runs the `picket` program as its user would. */
#ifndef TESTS_CLI_PROGRAM_H
#define TESTS_CLI_PROGRAM_H

#include "support/test.h"

#include <jansson.h>

/* Valid for the next seven runs. */
typedef struct Output {
    int status;
    char *out, *err;
    json_t *lines; /* `out` parsed, if the words included --json */
} Output;

/* `words` ends with null; the first is found on the PATH. */
const Output *program_run(const char *const *words);
/* Fails the test unless the exit status is the one given. */
const Output *program_expect(int status, const char *const *words);

extern const char picket_program[];
#define picket(status, ...) program_expect(status, (const char *const[]){picket_program, __VA_ARGS__, NULL})

/* Writes a scratch file, with the version added at its end. The path lasts as test_scratch_path's does. */
const char *write_scenario(const char *name, const char *yaml);
/* Makes the scratch folder the current one, so that files go by their plain names. A cmocka group's set-up. */
int enter_scratch(void **state);
void assert_same_files(const char *a, const char *b);

/* The lines of one kind, and of one agent unless that is null. */
size_t count_lines(const Output *output, const char *event, const char *agent);
/* Fails the test if there is none. A negative index counts from the end. */
const json_t *find_line(const Output *output, const char *event, const char *agent, int index);
/* "null" for null. */
const char *line_text(const json_t *line, const char *key);
double line_number(const json_t *line, const char *key);
/* In plan, from the line's `at`. */
double line_distance(const json_t *line, double x, double z);

#endif
