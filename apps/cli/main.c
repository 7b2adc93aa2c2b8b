#include "command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#define COMMAND(name) extern const Command command_##name;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &command_##name,
static const Command *const commands[] = {
#include "commands.inc"
};

static void print_overview(FILE *stream) {
    fputs("Picket: senses, decisions and squads for game NPCs.\n\nUsage: picket COMMAND [OPTION]...\n\n", stream);
    for (uint32_t i = 0; i < PK_COUNT(commands); i++)
        fprintf(stream, "  %-9s %-10s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    fputs(
        "\nFILE is a scenario in YAML, a pack, or stock:NAME.\n"
        "`picket help COMMAND` lists a command's options, and `picket --version` gives the version.\n"
        "Exits with 0 on success, 1 for an unmet expectation or an audit's finding, 2 for wrong input or arguments.\n",
        stream);
}

static void print_help(const Command *command) {
    printf("Usage: picket %s %s%s\n\n%s\n", command->name, command->operands,
           command->option_count ? " [OPTION]..." : "", command->summary);
    for (uint32_t i = 0; i < command->option_count; i++) {
        const Option *option = &command->options[i];
        char letter[8] = "", form[64];
        if (option->letter) snprintf(letter, sizeof letter, "-%c, ", option->letter);
        snprintf(form, sizeof form, "%s--%s %s", letter, option->name, option->value ? option->value : "");
        printf("%s  %-22s %s\n", i ? "" : "\n", form, option->help);
    }
}

static const Command *find_command(const char *name) {
    const char *names[PK_COUNT(commands)];
    for (uint32_t i = 0; i < PK_COUNT(commands); i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) == 0) return commands[i];
    }
    complain_unknown("command", name, names, PK_COUNT(commands));
    fputs("Try `picket help`.\n", stderr);
    return NULL;
}

static int run_command(const Command *command, int count, char **words) {
    Arguments arguments;
    int status = EXIT_OK;
    if (!arguments_parse(command, count, words, &arguments)) {
        fprintf(stderr, "Try `picket help %s`.\n", command->name);
        status = EXIT_BAD_INPUT;
    } else if (arguments.wants_help) {
        print_help(command);
    } else {
        status = command->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}

static int dispatch(int count, char **words) {
    if (count <= 0) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0) {
        printf("picket %s\n", pk_version());
        return EXIT_OK;
    }
    bool help = strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    if (help && count == 1) {
        print_overview(stdout);
        return EXIT_OK;
    }
    const Command *command = find_command(words[help]);
    if (!command) return EXIT_BAD_INPUT;
    if (!help) return run_command(command, count, words);
    print_help(command);
    return EXIT_OK;
}

int main(int argc, char **argv) {
    /* As errors, a closed pipe and a size limit let a command clean up after itself. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc - 1, argv + 1);
    int cause = errno;
    if (fflush(stdout) != 0) cause = errno;
    if (!ferror(stdout)) return status;
    if (cause != EPIPE) complain("cannot write the output: %s", strerror(cause));
    return EXIT_BAD_INPUT;
}
