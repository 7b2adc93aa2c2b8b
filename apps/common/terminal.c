#include "common/terminal.h"

#include "common/buffer.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

static struct {
    double next_draw; /* zero when no work is under way */
    bool drawn;
} bar;

static void print_line(const char *prefix, const char *text) {
    Buffer line = {0};
    buffer_add(&line, prefix);
    buffer_add_safe(&line, text);
    buffer_add(&line, "\n");
    progress_wipe();
    fflush(stdout);
    buffer_flush(&line, stderr);
    buffer_free(&line);
}

void complain(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_line("picket: ", message);
}

pk_status fail_unknown(pk_error *error, const char *what, const char *text, const char *const *names, uint32_t count) {
    pk_assets *scratch = pk_assets_create(NULL);
    pk_problem problem = {.message = "out of memory"};
    pk_assets_report_unknown(scratch, 0, what, text, names, count);
    pk_assets_get_problem(scratch, 0, &problem, sizeof problem);
    pk_error_set(error, PK_ERROR_NOT_FOUND, "%s", problem.message);
    pk_assets_destroy(scratch);
    return PK_ERROR_NOT_FOUND;
}

static void print_problems(const pk_assets *assets) {
    pk_problem problem;
    uint32_t count = pk_assets_problem_count(assets);
    for (uint32_t i = 0; i < count; i++)
        if (pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK) print_line("", problem.text);
    if (count >= PK_MAX_PROBLEMS) complain("only the first %d problems are listed", PK_MAX_PROBLEMS);
}

void print_warnings(const pk_assets *assets) {
    pk_problem warning;
    for (uint32_t i = 0; pk_assets_get_warning(assets, i, &warning, sizeof warning) == PK_OK; i++)
        print_line("", warning.text);
}

void print_failure(const pk_assets *assets, const pk_error *error) {
    if (assets && pk_assets_problem_count(assets))
        print_problems(assets);
    else
        complain("%s", error->message);
}

double wall_seconds(void *unused) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_show(const char *label, double done) {
    double now = wall_seconds(NULL);
    if (bar.next_draw == 0) bar.next_draw = now + 0.5;
    if (now < bar.next_draw) return;
    bar.next_draw = now + 0.1;
    if (!isatty(STDERR_FILENO)) return;
    char filled[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) filled[i] = i < done * BAR_WIDTH ? '#' : '-';
    fprintf(stderr, "\r%s [%s] %3.0f%%\033[K", label, filled, 100 * done);
    bar.drawn = true;
}

void progress_wipe(void) {
    if (bar.drawn) fputs("\r\033[K", stderr);
    bar.drawn = false;
}

void progress_end(void) {
    progress_wipe();
    bar.next_draw = 0;
}
