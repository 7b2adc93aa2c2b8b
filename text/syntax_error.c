#include "syntax_error.h"

#include <stdlib.h>
#include <string.h>

#include "characters.h"

typedef struct Advice {
    const char *problem; /* part of libyaml's message */
    const char *cause;
    bool at_opening; /* the fault is where the construct began, not where libyaml gave up */
} Advice;

static const Advice advice[] = {
    {"expected ',' or ']'", "this '[' is not closed, or a comma is missing inside it", true},
    {"expected ',' or '}'", "this '{' is not closed, or a comma is missing inside it", true},
    {"unexpected end of stream", "this quote is not closed", true},
    {"unexpected document indicator", "this quote is not closed", true},
    {"could not find expected ':'", "expected 'key: value', with a colon and a space after the key", true},
    {"mapping values are not allowed",
     "unexpected ':': check the indentation and the line above, or quote a text that holds ': '", false},
    {"block sequence entries are not allowed", "unexpected '-': a list starts on a line of its own", false},
    {"did not find expected key", "expected a key: check the indentation, and the quotes and brackets before", false},
    {"expected '-' indicator", "expected '-': the entries of a list line up, and each starts with one", false},
    {"expected node content", "expected a value: check the commas and brackets", false},
    {"unknown escape character", "unknown escape: between double quotes, write a backslash as \\\\", false},
    {"invalid Unicode character escape", "half a character is escaped: write the character itself, or \\UXXXXXXXX",
     false},
    {"cannot start any token", "a value cannot start with this character unless it is quoted", false},
    {"expected alphabetic or numeric", "a value that starts with '*' or '&' must be quoted", true},
};

static pk_item place_at(pk_assets *assets, const char *name, yaml_mark_t mark) {
    return pk_item_set_place(assets, pk_item_null(assets), name, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1);
}

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

static yaml_mark_t mark_at(const char *text, size_t offset) {
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + starts_character(text[i]);
    }
    return mark;
}

static const char *line_at(const char *text, size_t line) {
    for (; line && strchr(text, '\n'); line--) text = strchr(text, '\n') + 1;
    return text;
}

/* `text` is what came before the bad character. */
static void report_encoding(pk_assets *assets, const char *name, const char *text, const yaml_parser_t *yaml) {
    pk_item at = place_at(assets, name, mark_at(text, strlen(text)));
    if (!strstr(yaml->problem, "control characters")) {
        pk_assets_report(assets, at, "this is not valid UTF-8: save the file as UTF-8");
    } else if (yaml->problem_value) {
        pk_assets_report(assets, at, "a control character (0x%02X) cannot stand in a text file", yaml->problem_value);
    } else {
        pk_assets_report(assets, at, "a NUL byte cannot stand in a text file: if this is text, save it as UTF-8");
    }
}

/* Text that is pasted from a web page has no-break spaces, which YAML takes for letters and nobody can see. So libyaml
 * may give up only on the next line. */
static bool report_hard_space(pk_assets *assets, const char *name, const char *text, size_t line) {
    const char *end = line_at(text, line);
    end += strcspn(end, "\n");
    for (const char *at = line_at(text, line ? line - 1 : 0); (at = strstr(at, "\xC2\xA0")) && at < end; at++) {
        const char *before = at;
        while (before > text && before[-1] == ' ') before--;
        if (before > text && !strchr(":-\n", before[-1])) continue;
        pk_assets_report(assets, place_at(assets, name, mark_at(text, (size_t)(at - text))),
                         "a no-break space stands here: type a plain one");
        return true;
    }
    return false;
}

static void report_grammar(pk_assets *assets, const char *name, const char *text, const yaml_parser_t *yaml) {
    const char *problem = yaml->problem ? yaml->problem : "out of memory";
    pk_item at = place_at(assets, name, yaml->problem_mark);
    const char *line = line_at(text, yaml->problem_mark.line);
    if (strstr(problem, "tab character") || (strstr(problem, "any token") && line[strspn(line, " -")] == '\t')) {
        pk_assets_report(assets, at, "a tab cannot indent YAML: use spaces");
        return;
    }
    if (strncmp(line, "```", 3) == 0) {
        pk_assets_report(assets, at, "a Markdown fence (```) is not part of the file: remove this line");
        return;
    }
    if (report_hard_space(assets, name, text, yaml->problem_mark.line)) return;
    for (uint32_t i = 0; i < PK_COUNT(advice); i++) {
        if (!strstr(problem, advice[i].problem)) continue;
        if (advice[i].at_opening) {
            pk_assets_report(assets, place_at(assets, name, yaml->context_mark), "%s (noticed at line %zu, column %zu)",
                             advice[i].cause, yaml->problem_mark.line + 1, yaml->problem_mark.column + 1);
        } else {
            pk_assets_report(assets, at, "%s", advice[i].cause);
        }
        return;
    }
    pk_assets_report(assets, at, "invalid YAML: %s%s%s", problem, yaml->context ? " " : "",
                     yaml->context ? yaml->context : "");
}

void pki_text_report_syntax(pk_assets *assets, const char *name, const char *bytes, size_t size,
                            const yaml_parser_t *yaml) {
    bool undecodable = yaml->error == YAML_READER_ERROR;
    if (undecodable && yaml->problem_offset < size) size = yaml->problem_offset;
    char *text;
    pki_text_decode(bytes, size, &text, &size);
    (undecodable ? report_encoding : report_grammar)(assets, name, text ? text : "", yaml);
    free(text);
}
