#include "desktop.h"

#include "common/terminal.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE 60.0
#define PROGRAM PICKET_BINARY_DIR "/picket"

typedef struct Child {
    pid_t id;
    int output;
    char pending[1 << 16];
    size_t size;
} Child;

static Child server, game;
static Display *display;
static char window[32];
static json_t *line;

/* Its standard output is piped back, and with `errors_too` its standard error. It dies with the test. */
static void start(Child *child, const char *const *words, bool errors_too) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    *child = (Child){.id = fork(), .output = ends[0]};
    assert_true(child->id >= 0);
    if (child->id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        if (errors_too) dup2(ends[1], STDERR_FILENO);
        execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(127);
    }
    close(ends[1]);
}

/* False at the end of its output. */
static bool read_more(Child *child, double deadline, const char *awaited) {
    double left = deadline - wall_seconds(NULL);
    if (left <= 0 || poll(&(struct pollfd){child->output, POLLIN}, 1, (int)(1000 * left)) <= 0)
        fail_msg("gave up waiting for %s", awaited);
    ssize_t size = read(child->output, child->pending + child->size, sizeof child->pending - 1 - child->size);
    if (size > 0) child->size += (size_t)size;
    child->pending[child->size] = 0;
    return size > 0;
}

static void read_line(Child *child, double deadline, const char *awaited, char *out, size_t capacity) {
    while (!memchr(child->pending, '\n', child->size))
        if (!read_more(child, deadline, awaited)) fail_msg("the program ended before %s", awaited);
    size_t length = strcspn(child->pending, "\n");
    snprintf(out, capacity, "%.*s", (int)length, child->pending);
    child->size -= length + 1;
    memmove(child->pending, child->pending + length + 1, child->size + 1);
}

/* Returns its exit status, and leaves the end of what it printed in `pending`. */
static int finish(Child *child) {
    double deadline = wall_seconds(NULL) + PATIENCE;
    while (read_more(child, deadline, "a program to end"))
        if (child->size > sizeof child->pending / 2) child->size = 0;
    int status;
    waitpid(child->id, &status, 0);
    close(child->output);
    child->id = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int desktop_open(void **state) {
    (void)state;
    char name[32] = ":";
    start(&server,
          (const char *[]){"Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset",
                           NULL},
          false);
    read_line(&server, wall_seconds(NULL) + PATIENCE, "Xvfb started", name + 1, sizeof name - 1);
    setenv("DISPLAY", name, 1);
    setenv("SDL_VIDEODRIVER", "x11", 1);
    setenv("SDL_RENDER_DRIVER", "software", 1);
    setenv("SDL_FRAMEBUFFER_ACCELERATION", "0", 1);
    /* SDL would otherwise talk to the desktop of whoever runs the tests. */
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", 1);
    unsetenv("XMODIFIERS");
    display = XOpenDisplay(name);
    return display ? 0 : -1;
}

int desktop_close(void **state) {
    (void)state;
    if (display) XCloseDisplay(display);
    json_decref(line);
    if (server.id > 0 && kill(server.id, SIGTERM) == 0) finish(&server);
    return 0;
}

void desktop_set_layout(const char *variant) {
    static Child tool;
    start(&tool, (const char *[]){"setxkbmap", "-layout", "us", "-variant", variant, NULL}, true);
    assert_int_equal(finish(&tool), 0);
}

static const char *run_xdotool(const char *words) {
    static Child tool;
    char copy[256];
    const char *list[32] = {"xdotool"};
    snprintf(copy, sizeof copy, "%s", words);
    size_t count = 1;
    for (char *word = strtok(copy, " "); word && count + 1 < PK_COUNT(list); word = strtok(NULL, " "))
        list[count++] = strcmp(word, "WINDOW") == 0 ? window : word;
    start(&tool, list, true);
    if (finish(&tool) != 0) fail_msg("xdotool %s: %s", words, tool.pending);
    return tool.pending;
}

void xdotool(const char *words) {
    run_xdotool(words);
}

void desktop_play(const char *path) {
    static const char program[] = PROGRAM;
    xdotool("mousemove 640 100");
    start(&game, (const char *[]){program, "play", "--sample", "0.016", "--saves", test_scratch_path("."), path, NULL},
          false);
    await_line("notice", NULL, path ? "Picket" : "Menu");
    const char *found = run_xdotool("search --sync --onlyvisible --name Picket");
    snprintf(window, sizeof window, "%.*s", (int)strcspn(found, "\n"), found);
    xdotool("windowfocus --sync WINDOW");
}

int desktop_quit(void **state) {
    (void)state;
    return game.id <= 0 || (kill(game.id, SIGTERM) == 0 && finish(&game) == 0) ? 0 : -1;
}

int run_blind(const char *const *words, char **output) {
    static Child child;
    const char *list[24] = {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "XDG_RUNTIME_DIR"};
    size_t count = 7;
    list[count++] = PROGRAM;
    while (*words && count + 1 < PK_COUNT(list)) list[count++] = *words++;
    start(&child, list, true);
    int status = finish(&child);
    *output = strdup(child.pending);
    return status;
}

static const char *text_of(const char *key) {
    const char *text = json_string_value(json_object_get(line, key));
    return text ? text : "";
}

const json_t *await_line(const char *event, const char *agent, const char *text) {
    static char read[1 << 16];
    char awaited[256];
    snprintf(awaited, sizeof awaited, "%s %s %s", event, agent ? agent : "", text ? text : "");
    for (double deadline = wall_seconds(NULL) + PATIENCE;;) {
        read_line(&game, deadline, awaited, read, sizeof read);
        json_decref(line);
        line = json_loads(read, 0, NULL);
        if (!line) fail_msg("not JSON: %s", read);
        if (strcmp(text_of("event"), event) == 0 && (!agent || strcmp(text_of("agent"), agent) == 0) &&
            (!text || strstr(text_of("text"), text)))
            return line;
    }
}

double line_number(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

pk_vec3 await_position(const char *agent) {
    const json_t *at = json_object_get(await_line("state", agent, NULL), "at");
    return (pk_vec3){(float)json_number_value(json_array_get(at, 0)), 0,
                     (float)json_number_value(json_array_get(at, 2))};
}

void await_color(int x, int y, int width, int height, uint32_t color, int least) {
    for (double deadline = wall_seconds(NULL) + PATIENCE; wall_seconds(NULL) < deadline;) {
        XImage *image =
            XGetImage(display, DefaultRootWindow(display), x, y, (unsigned)width, (unsigned)height, AllPlanes, ZPixmap);
        int count = 0;
        for (int i = 0; i < width * height; i++) count += (XGetPixel(image, i % width, i / width) & 0xffffff) == color;
        XDestroyImage(image);
        if (least ? count >= least : count == 0) return;
        /* The game would block on a full pipe, so what it prints meanwhile is dropped, by whole lines. */
        char dropped[2];
        if (poll(&(struct pollfd){game.output, POLLIN}, 1, 20) > 0) read_more(&game, deadline, "a colour");
        while (memchr(game.pending, '\n', game.size)) read_line(&game, deadline, "", dropped, sizeof dropped);
    }
    fail_msg("gave up waiting for %d pixels of #%06x", least, color);
}
