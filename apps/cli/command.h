/* What a command of `picket` is made of. Each command_NAME.c defines `const Command command_NAME`, and the build
 * finds it. */
#ifndef APPS_CLI_COMMAND_H
#define APPS_CLI_COMMAND_H

#include "common/buffer.h"
#include "common/terminal.h"

enum {
    EXIT_OK,
    EXIT_UNMET,    /* an expectation failed, or an audit found something */
    EXIT_BAD_INPUT /* or bad usage, or a file that could not be written */
};

/* The largest whole number that an option or a file can give exactly. */
#define MAX_WHOLE 9007199254740991.0

typedef enum OptionKind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_TEXTS,  /* may be given many times */
    OPTION_NUMBER, /* from `min` to `max` */
    OPTION_WHOLE   /* the same, with no fraction */
} OptionKind;

typedef struct Option {
    const char *name; /* without the dashes */
    OptionKind kind;
    const char *value; /* what help calls its value; null for a flag */
    const char *help;
    double min, max;
    bool required;
    char letter; /* of its short form, if it has one */
} Option;

typedef struct Arguments Arguments;

typedef struct Command {
    const char *name;
    const char *operands; /* for help: "FILE..." */
    const char *summary;
    const Option *options;
    uint32_t option_count;
    uint32_t min_files, max_files;
    int (*run)(const Arguments *arguments); /* returns the exit status */
} Command;

typedef struct GivenOption {
    const Option *option;
    const char *text;
    double number;
} GivenOption;

/* Already checked against the command's table. */
struct Arguments {
    const char **files;
    GivenOption *options;
    uint32_t file_count, option_count;
    bool wants_help;
};

bool option_given(const Arguments *arguments, const char *name);
/* Null if it was not given. */
const char *option_text(const Arguments *arguments, const char *name);
/* Of an OPTION_TEXTS; null past the last. */
const char *option_text_at(const Arguments *arguments, const char *name, uint32_t index);
double option_number(const Arguments *arguments, const char *name, double otherwise);

/* Before long work: complains unless each of these options that was given names a file of its own that can be written.
 */
bool check_outputs(const Arguments *arguments, const char *const *names, uint32_t count);

/* `words` starts with the command's name. On a mistake it says what is wrong and returns false. Free the arguments
 * either way. */
bool arguments_parse(const Command *command, int count, char **words, Arguments *out);
void arguments_free(Arguments *arguments);
/* Complains of "unknown <what> 'text'", with the nearest of `names`. */
void complain_unknown(const char *what, const char *text, const char *const *names, uint32_t count);

#endif
