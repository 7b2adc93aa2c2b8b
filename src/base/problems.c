/* A document's lists of problems and warnings. */
#include "base/document_private.h"

#include <stdarg.h>
#include <stdio.h>

/* Appends "sensors.eyes.cones[0]" for an item that has no place in a file. */
static void append_item_path(const pk_assets *assets, pk_item item, int depth, char *path, size_t size) {
    pk_item parent = pki_item(assets, item) ? pki_item(assets, item)->parent : 0;
    if (!parent || depth > 24) return;
    append_item_path(assets, parent, depth + 1, path, size);
    size_t used = strlen(path);
    for (uint32_t i = 0; i < pk_item_count(assets, parent); i++) {
        pk_item key = pk_item_key_at(assets, parent, i);
        if (pk_item_at(assets, parent, i) != item && key != item) continue;
        if (key)
            snprintf(path + used, size - used, "%s%s", used ? "." : "", pk_item_get_text(assets, key));
        else
            snprintf(path + used, size - used, "[%u]", i);
        return;
    }
}

/* Users' text must not steer a terminal or split a line, and a cut must not leave half a character. */
static void make_printable(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at;) {
        int size = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
        for (int i = 1; i < size; i++)
            if ((at[i] & 0xc0) != 0x80) size = 0;
        if (!size || *at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            *at++ = '?';
        else
            at += size;
    }
}

static bool problem_before(const pk_problem *a, const pk_problem *b) {
    if (a->file != b->file) return a->file && (!b->file || strcmp(a->file, b->file) < 0);
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

static void add_problem(pk_assets *assets, ProblemList *list, pk_item at, const char *format, va_list arguments) {
    if (list->count >= PK_MAX_PROBLEMS) return;
    char message[512];
    vsnprintf(message, sizeof message, format, arguments);
    pk_problem problem = {0};
    problem.file = pk_item_get_place(assets, at, &problem.line, &problem.column);
    char text[1536] = "";
    if (!problem.file)
        append_item_path(assets, at, 0, text, 400);
    else if (problem.line)
        snprintf(text, 1000, "%s:%u:%u", problem.file, problem.line, problem.column);
    else
        snprintf(text, 1000, "%s", problem.file);
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", *text ? ": " : "",
             list == &assets->warnings ? "warning: " : "");
    size_t prefix = strlen(text);
    snprintf(text + prefix, sizeof text - prefix, "%s", message);
    make_printable(text);
    for (uint32_t i = 0; i < list->count; i++)
        if (!strcmp(list->at[i].text, text)) return;

    problem.text = pki_arena_text(&assets->arena, text);
    if (!problem.text || !ARRAY_PUSH(&assets->arena.allocator, *list, problem)) {
        assets->failure = PK_ERROR_MEMORY;
        return;
    }
    problem.message = problem.text + prefix;
    pk_problem *place = &list->at[list->count - 1];
    for (; place > list->at && problem_before(&problem, place - 1); place--) *place = place[-1];
    *place = problem;
}

void pk_assets_report(pk_assets *assets, pk_item at, const char *format, ...) {
    if (!assets || !format) return;
    assets->report_count++;
    va_list arguments;
    va_start(arguments, format);
    add_problem(assets, &assets->problems, at, format, arguments);
    va_end(arguments);
}

void pk_assets_warn(pk_assets *assets, pk_item at, const char *format, ...) {
    if (!assets || !format) return;
    va_list arguments;
    va_start(arguments, format);
    add_problem(assets, &assets->warnings, at, format, arguments);
    va_end(arguments);
}

void pki_report_unknown(pk_assets *assets, pk_item at, const char *what, const Nearest *nearest) {
    char hint[160];
    pk_assets_report(assets, at, "unknown %s '%.100s'%s", what, nearest->wrong, pki_nearest_hint(nearest, hint));
}

/* Skip "did you mean" once the list of problems is full: finding hints for many mistakes takes quadratic time. */
static bool wants_hints(const pk_assets *assets) {
    return assets && assets->problems.count < PK_MAX_PROBLEMS;
}

void pk_assets_report_unknown(pk_assets *assets, pk_item at, const char *what, const char *text,
                              const char *const *names, uint32_t name_count) {
    Nearest nearest = {.wrong = text ? text : ""};
    for (uint32_t i = 0; names && wants_hints(assets) && i < name_count; i++) pki_nearest_offer(&nearest, names[i]);
    pki_report_unknown(assets, at, what ? what : "name", &nearest);
}

void pki_nearest_offer_keys(Nearest *nearest, const pk_assets *assets, pk_item map) {
    for (uint32_t i = 0; wants_hints(assets) && i < pk_item_count(assets, map); i++)
        pki_nearest_offer(nearest, pk_item_get_text(assets, pk_item_key_at(assets, map, i)));
}

const char *pki_item_describe(const pk_assets *assets, pk_item item, char text[80]) {
    switch (pk_item_get_kind(assets, item)) {
    case PK_ITEM_LIST: return "a list";
    case PK_ITEM_MAP: return "a map";
    case PK_ITEM_TEXT: snprintf(text, 80, "'%.70s'", pk_item_get_text(assets, item)); return text;
    default: return "nothing";
    }
}

pk_item pki_assets_fail(pk_assets *assets, const pk_error *error) {
    if (!assets || assets->failure) return 0;
    assets->failure = error->status;
    pk_assets_report(assets, 0, "%s", error->message);
    return 0;
}

pk_item pki_assets_fail_memory(pk_assets *assets) {
    pk_error error;
    pki_out_of_memory(&error);
    return pki_assets_fail(assets, &error);
}

uint32_t pki_assets_report_count(const pk_assets *assets) {
    return assets->report_count;
}

pk_status pk_assets_status(const pk_assets *assets) {
    if (!assets) return PK_ERROR_ARGUMENT;
    if (assets->failure) return assets->failure;
    return assets->problems.count ? PK_ERROR_ASSETS : PK_OK;
}

uint32_t pk_assets_problem_count(const pk_assets *assets) {
    return assets ? assets->problems.count : 0;
}

pk_status pk_assets_get_problem(const pk_assets *assets, uint32_t index, pk_problem *out, uint32_t size) {
    if (!out || index >= pk_assets_problem_count(assets)) return PK_ERROR_ARGUMENT;
    pki_record_out(out, size, 0, &assets->problems.at[index], sizeof *out);
    return PK_OK;
}

uint32_t pk_assets_warning_count(const pk_assets *assets) {
    return assets ? assets->warnings.count : 0;
}

pk_status pk_assets_get_warning(const pk_assets *assets, uint32_t index, pk_problem *out, uint32_t size) {
    if (!out || index >= pk_assets_warning_count(assets)) return PK_ERROR_ARGUMENT;
    pki_record_out(out, size, 0, &assets->warnings.at[index], sizeof *out);
    return PK_OK;
}

void pk_assets_clear_problems(pk_assets *assets) {
    if (!assets) return;
    assets->problems.count = assets->warnings.count = 0;
    assets->failure = PK_OK;
}
