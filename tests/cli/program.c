#include "program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

const char picket_program[] = PICKET_BINARY_DIR "/picket";

static char *drain(FILE *file) {
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    char *text = calloc(size + 1, 1);
    fseek(file, 0, SEEK_SET);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

static json_t *parse_lines(const char *text) {
    json_t *lines = json_array();
    for (const char *end; (end = strchr(text, '\n')) != NULL; text = end + 1) {
        json_error_t error;
        json_t *line = json_loadb(text, (size_t)(end - text), JSON_REJECT_DUPLICATES, &error);
        if (!line) fail_msg("%s: %.*s", error.text, (int)(end - text), text);
        json_array_append_new(lines, line);
    }
    assert_string_equal(text, "");
    return lines;
}

const Output *program_run(const char *const *words) {
    static Output outputs[8];
    static unsigned runs;
    Output *output = &outputs[runs++ % PK_COUNT(outputs)];
    free(output->out);
    free(output->err);
    json_decref(output->lines);
    *output = (Output){0};

    FILE *out = tmpfile(), *err = tmpfile();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    pid_t child;
    int status = 127 << 8;
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0) waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    *output = (Output){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), drain(out), drain(err)};
    for (const char *const *word = words; *word; word++)
        if (strcmp(*word, "--json") == 0) output->lines = parse_lines(output->out);
    return output;
}

const Output *program_expect(int status, const char *const *words) {
    const Output *output = program_run(words);
    if (output->status != status)
        fail_msg("%s %s ended with %d, not %d:\n%.400s%.400s", words[0], words[1], output->status, status, output->err,
                 output->out);
    return output;
}

const char *write_scenario(const char *name, const char *yaml) {
    const char *path = test_write_file(name, yaml, strlen(yaml));
    FILE *file = fopen(path, "a");
    fputs("\npicket: 1\n", file);
    assert_int_equal(fclose(file), 0);
    return path;
}

int enter_scratch(void **state) {
    (void)state;
    return chdir(test_scratch_path("."));
}

void assert_same_files(const char *a, const char *b) {
    size_t size, other_size;
    char *first = test_read_file(a, &size), *second = test_read_file(b, &other_size);
    assert_int_equal(size, other_size);
    assert_memory_equal(first, second, size);
    free(first);
    free(second);
}

static bool is_line_of(const json_t *line, const char *event, const char *agent) {
    return strcmp(line_text(line, "event"), event) == 0 && (!agent || strcmp(line_text(line, "agent"), agent) == 0);
}

size_t count_lines(const Output *output, const char *event, const char *agent) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(output->lines); i++)
        count += is_line_of(json_array_get(output->lines, i), event, agent);
    return count;
}

const json_t *find_line(const Output *output, const char *event, const char *agent, int index) {
    int left = index < 0 ? (int)count_lines(output, event, agent) + index : index;
    for (size_t i = 0; i < json_array_size(output->lines); i++)
        if (is_line_of(json_array_get(output->lines, i), event, agent) && left-- == 0)
            return json_array_get(output->lines, i);
    fail_msg("there is no %s line number %d", event, index);
    return NULL;
}

const char *line_text(const json_t *line, const char *key) {
    const json_t *value = json_object_get(line, key);
    if (!json_is_null(value) && !json_is_string(value)) fail_msg("a line has no text '%s'", key);
    return json_is_null(value) ? "null" : json_string_value(value);
}

double line_number(const json_t *line, const char *key) {
    if (!json_is_number(json_object_get(line, key))) fail_msg("a line has no number '%s'", key);
    return json_number_value(json_object_get(line, key));
}

double line_distance(const json_t *line, double x, double z) {
    const json_t *at = json_object_get(line, "at");
    assert_int_equal(json_array_size(at), 3);
    return hypot(json_number_value(json_array_get(at, 0)) - x, json_number_value(json_array_get(at, 2)) - z);
}
