#include "command.h"

#include "common/files.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const GivenOption *find_given(const Arguments *arguments, const char *name, uint32_t index) {
    for (uint32_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].option->name, name) == 0 && index-- == 0) return &arguments->options[i];
    return NULL;
}

bool option_given(const Arguments *arguments, const char *name) {
    return find_given(arguments, name, 0) != NULL;
}

const char *option_text(const Arguments *arguments, const char *name) {
    return option_text_at(arguments, name, 0);
}

const char *option_text_at(const Arguments *arguments, const char *name, uint32_t index) {
    const GivenOption *given = find_given(arguments, name, index);
    return given ? given->text : NULL;
}

double option_number(const Arguments *arguments, const char *name, double otherwise) {
    const GivenOption *given = find_given(arguments, name, 0);
    return given ? given->number : otherwise;
}

bool check_outputs(const Arguments *arguments, const char *const *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const char *path = option_text(arguments, names[i]);
        pk_error error;
        for (uint32_t k = 0; path && k < arguments->file_count; k++) {
            if (file_check_output(path, arguments->files[k], &error) == PK_OK) continue;
            complain("%s", error.message);
            return false;
        }
        for (uint32_t k = 0; path && strncmp(path, "/dev/", 5) != 0 && k < i; k++) {
            if (!option_given(arguments, names[k]) || !file_is_same(path, option_text(arguments, names[k]))) continue;
            complain("--%s and --%s both name %s", names[k], names[i], path);
            return false;
        }
    }
    return true;
}

void complain_unknown(const char *what, const char *text, const char *const *names, uint32_t count) {
    pk_error error;
    fail_unknown(&error, what, text, names, count);
    complain("%s", error.message);
}

static void complain_unknown_option(const Command *command, const char *word) {
    char(*spelt)[32] = allocate_or_exit(command->option_count, sizeof *spelt);
    const char **names = allocate_or_exit(command->option_count, sizeof *names);
    for (uint32_t i = 0; i < command->option_count; i++) {
        snprintf(spelt[i], sizeof spelt[i], "--%s", command->options[i].name);
        names[i] = spelt[i];
    }
    char typed[128];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    complain_unknown("option", typed, names, command->option_count);
    free(names);
    free(spelt);
}

static bool check_value(GivenOption *given) {
    const Option *option = given->option;
    if (option->kind == OPTION_FLAG) return true;
    if (!given->text || !*given->text) {
        complain("--%s needs a value: --%s %s", option->name, option->name, option->value);
        return false;
    }
    if (option->kind != OPTION_NUMBER && option->kind != OPTION_WHOLE) return true;
    bool whole = option->kind == OPTION_WHOLE;
    if (pk_number_parse(given->text, &given->number) && given->number >= option->min && given->number <= option->max &&
        (!whole || given->number == floor(given->number)))
        return true;
    complain("--%s must be a %snumber from %.16g to %.16g, not '%s'", option->name, whole ? "whole " : "", option->min,
             option->max, given->text);
    return false;
}

/* What getopt_long returns for an operand, and for the first of a command's long options. */
enum {
    OPERAND = 1,
    FIRST_LONG = 256
};

static const Option *option_of(const Command *command, int code) {
    for (uint32_t i = 0; code && i < command->option_count; i++)
        if (code == FIRST_LONG + (int)i || code == command->options[i].letter) return &command->options[i];
    return NULL;
}

/* Takes what getopt_long returned. `word` is the last word that it used. */
static bool take_option(const Command *command, int code, const char *word, Arguments *out) {
    GivenOption given = {option_of(command, code == '?' || code == ':' ? optopt : code)};
    if (!given.option) {
        complain_unknown_option(command, optopt ? (char[]){'-', (char)optopt, 0} : word);
    } else if (code == '?') {
        complain("--%s takes no value", given.option->name);
    } else if (given.option->kind != OPTION_TEXTS && option_given(out, given.option->name)) {
        complain("--%s is given twice", given.option->name);
    } else {
        /* In `--save --quiet` the value was forgotten: nobody means a file called --quiet. */
        if (code != ':' && !(optarg == word && strncmp(word, "--", 2) == 0)) given.text = optarg;
        out->options = resize_or_exit(out->options, out->option_count + 1, sizeof *out->options);
        out->options[out->option_count] = given;
        return check_value(&out->options[out->option_count++]);
    }
    return false;
}

static bool check_complete(const Command *command, const Arguments *arguments) {
    if (arguments->file_count < command->min_files) {
        complain("%s needs %s", command->name, command->operands);
        return false;
    }
    if (arguments->file_count > command->max_files) {
        complain("unexpected argument '%s'", arguments->files[command->max_files]);
        return false;
    }
    for (uint32_t i = 0; i < command->option_count; i++) {
        const Option *option = &command->options[i];
        if (!option->required || option_given(arguments, option->name)) continue;
        complain("%s needs --%s %s", command->name, option->name, option->value);
        return false;
    }
    return true;
}

bool arguments_parse(const Command *command, int count, char **words, Arguments *out) {
    *out = (Arguments){.files = allocate_or_exit((size_t)count, sizeof *out->files)};
    struct option *longs = allocate_or_exit(command->option_count + 2, sizeof *longs);
    Buffer letters = {0};
    buffer_add(&letters, "-:h");
    longs[command->option_count] = (struct option){"help", no_argument, NULL, 'h'};
    for (uint32_t i = 0; i < command->option_count; i++) {
        const Option *option = &command->options[i];
        bool is_flag = option->kind == OPTION_FLAG;
        longs[i] = (struct option){option->name, is_flag ? no_argument : required_argument, NULL, FIRST_LONG + (int)i};
        if (option->letter) buffer_format(&letters, "%c%s", option->letter, is_flag ? "" : ":");
    }
    bool valid = true;
    for (int code; valid && (code = getopt_long(count, words, letters.text, longs, NULL)) != -1;) {
        if (code == OPERAND)
            out->files[out->file_count++] = optarg;
        else if (code == 'h')
            out->wants_help = true;
        else
            valid = take_option(command, code, words[optind - 1], out);
    }
    while (valid && optind < count) out->files[out->file_count++] = words[optind++];
    buffer_free(&letters);
    free(longs);
    return valid && (out->wants_help || check_complete(command, out));
}

void arguments_free(Arguments *arguments) {
    free(arguments->files);
    free(arguments->options);
}
