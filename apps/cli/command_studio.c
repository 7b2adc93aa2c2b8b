#include "command.h"

#include "studio/server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Through a second fork, so that the browser is neither waited for nor ended by Ctrl+C. */
static void open_browser(const char *address) {
    const char *chosen = getenv("BROWSER");
    pid_t child = fork();
    if (child > 0) waitpid(child, NULL, 0);
    if (child != 0) return;
    if (setsid() < 0 || fork() != 0) _exit(0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = 0; stream < 3 && nowhere >= 0; stream++) dup2(nowhere, stream);
    if (chosen && *chosen) execlp(chosen, chosen, address, (char *)NULL);
    execlp("xdg-open", "xdg-open", address, (char *)NULL);
    _exit(0);
}

/* A file with mistakes opens, and shows them until they are mended. One that is not there is a slip of the hand. */
static bool can_open(const char *path) {
    struct stat facts;
    if (!strncmp(path, "stock:", 6)) return true;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        complain("cannot read '%s': %s", path, strerror(errno));
    else if (!S_ISREG(facts.st_mode))
        complain("cannot read '%s': it is not a regular file", path);
    else
        return true;
    return false;
}

static int serve(const Arguments *arguments, Source *source) {
    /* Blocked before any thread starts, so that only sigwait sees them. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    Server *server;
    pk_error error;
    if (server_start(source, (uint16_t)option_number(arguments, "port", 0), &server, &error) != PK_OK) {
        complain("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    printf("Picket Studio is at %s\nPress Ctrl+C to stop it.\n", server_address(server));
    fflush(stdout);
    if (!option_given(arguments, "no-browser")) open_browser(server_single_use_address(server));
    int received;
    sigwait(&endings, &received);
    server_halt(server);
    return EXIT_OK;
}

static int studio(const Arguments *arguments) {
    const char *path = arguments->files[0];
    if (!can_open(path)) return EXIT_BAD_INPUT;
    Source source;
    source_open(&source, path);
    if (*source.failure.message) print_failure(source.refused, &source.failure);
    bool is_unknown_stock = !source.run && !strncmp(path, "stock:", 6);
    int status = is_unknown_stock ? EXIT_BAD_INPUT : serve(arguments, &source);
    source_close(&source);
    return status;
}

static const Option options[] = {
    {"no-browser", OPTION_FLAG, NULL, "Only prints the address"},
    {"port", OPTION_WHOLE, "N", "Listens on this port of 127.0.0.1; by default any that is free", .max = 65535},
};

const Command command_studio = {.name = "studio",
                                .operands = "FILE",
                                .summary =
                                    "Opens a scenario or a recording in the browser, to see what happened and why",
                                .options = options,
                                .option_count = PK_COUNT(options),
                                .min_files = 1,
                                .max_files = 1,
                                .run = studio};
