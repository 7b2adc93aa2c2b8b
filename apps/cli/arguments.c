#include "command.h"

#include "common/files.h"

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
            if (!option_given(arguments, names[k]) || strcmp(path, option_text(arguments, names[k])) != 0) continue;
            complain("--%s and --%s both name %s", names[k], names[i], path);
            return false;
        }
    }
    return true;
}

void complain_unknown(const char *what, const char *text, const char *const *names, uint32_t count) {
    pk_assets *scratch = pk_assets_create(NULL);
    pk_problem problem;
    pk_assets_report_unknown(scratch, 0, what, text, names, count);
    if (pk_assets_get_problem(scratch, 0, &problem, sizeof problem) == PK_OK)
        complain("%s", problem.message);
    else
        complain("unknown %s '%s'", what, text);
    pk_assets_destroy(scratch);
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

/* `word` is "--name", "--name=value" or "-l". */
static const Option *find_option(const Command *command, const char *word) {
    for (uint32_t i = 0; i < command->option_count; i++) {
        const Option *option = &command->options[i];
        size_t size = strlen(option->name);
        if (word[1] == option->letter && !word[2]) return option;
        if (word[1] == '-' && strcspn(word + 2, "=") == size && strncmp(word + 2, option->name, size) == 0)
            return option;
    }
    complain_unknown_option(command, word);
    return NULL;
}

static bool check_value(GivenOption *given) {
    const Option *option = given->option;
    if (option->kind == OPTION_FLAG) {
        if (given->text) complain("--%s takes no value", option->name);
        return !given->text;
    }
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

/* Returns how many words it used: zero on failure. `next` may be null. */
static int take_option(const Command *command, const char *word, const char *next, Arguments *out) {
    GivenOption given = {find_option(command, word)};
    if (!given.option) return 0;
    if (given.option->kind != OPTION_TEXTS && option_given(out, given.option->name)) {
        complain("--%s is given twice", given.option->name);
        return 0;
    }
    const char *equals = strchr(word, '=');
    bool takes_next = !equals && given.option->kind != OPTION_FLAG && next && strncmp(next, "--", 2) != 0;
    given.text = equals ? equals + 1 : takes_next ? next : NULL;
    if (!check_value(&given)) return 0;
    out->options[out->option_count++] = given;
    return 1 + takes_next;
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
    *out = (Arguments){.files = allocate_or_exit((size_t)count + 1, sizeof *out->files),
                       .options = allocate_or_exit((size_t)count, sizeof *out->options)};
    bool only_files = false;
    for (int i = 0, used; i < count; i += used) {
        const char *word = words[i];
        used = 1;
        if (only_files || word[0] != '-' || !word[1])
            out->files[out->file_count++] = word;
        else if (strcmp(word, "--") == 0)
            only_files = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            out->wants_help = true;
        else
            used = take_option(command, word, i + 1 < count ? words[i + 1] : NULL, out);
        if (!used) return false;
    }
    return out->wants_help || check_complete(command, out);
}

void arguments_free(Arguments *arguments) {
    free(arguments->files);
    free(arguments->options);
}
