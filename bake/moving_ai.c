/* The maps of the Moving AI benchmarks: a header of `key value` lines, the word `map`, then the rows. */
#include "grid_files.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct Lines {
    const char *name, *next, *end;
    const char *text; /* the current line, without the blanks round it */
    size_t length;
    uint32_t number;
    pk_error *error;
} Lines;

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

/* Skips blank lines. False at the end. */
static bool next_line(Lines *lines) {
    for (lines->length = 0; !lines->length && lines->next < lines->end; lines->number++) {
        const char *newline = memchr(lines->next, '\n', (size_t)(lines->end - lines->next));
        lines->text = lines->next;
        lines->length = (size_t)((newline ? newline : lines->end) - lines->text);
        lines->next = newline ? newline + 1 : lines->end;
        while (lines->length && is_blank(lines->text[lines->length - 1])) lines->length--;
    }
    return lines->length > 0;
}

static pk_status read_side(const Lines *lines, const char *key, const char *value, uint32_t *side) {
    double number = 0;
    if (*side)
        return pk_error_set(lines->error, PK_ERROR_FORMAT, "%s:%u: repeated %s", lines->name, lines->number, key);
    if (!pk_number_parse(value, &number) || !(number >= 1) || (number < 1e9 && number != (uint32_t)number)) {
        return pk_error_set(lines->error, PK_ERROR_FORMAT, "%s:%u: %s must be a whole number above 0, not '%s'",
                            lines->name, lines->number, key, value);
    }
    if (number > PK_MAX_GRID_SIDE) {
        return pk_error_set(lines->error, PK_ERROR_LIMIT, "%s:%u: %s %s is past the limit of %d cells", lines->name,
                            lines->number, key, value, PK_MAX_GRID_SIDE);
    }
    *side = (uint32_t)number;
    return PK_OK;
}

/* The first two words of the line, before any comment. */
static void split_line(const Lines *lines, char key[32], char value[32]) {
    char line[128] = "";
    memcpy(line, lines->text, lines->length < sizeof line ? lines->length : sizeof line - 1);
    line[strcspn(line, "#")] = key[0] = value[0] = 0;
    sscanf(line, " %31[^ \t:]%*[ \t:]%31s", key, value);
}

static pk_status read_header(Lines *lines, uint32_t *columns, uint32_t *rows) {
    pk_status status = PK_OK;
    while (status == PK_OK && next_line(lines)) {
        char key[32], value[32];
        split_line(lines, key, value);
        if (strcasecmp(key, "map") == 0 && *columns && *rows) return PK_OK;
        if (strcasecmp(key, "height") == 0) {
            status = read_side(lines, "height", value, rows);
        } else if (strcasecmp(key, "width") == 0) {
            status = read_side(lines, "width", value, columns);
        } else if (*key && strcasecmp(key, "type") != 0) {
            break;
        }
    }
    if (status != PK_OK) return status;
    const char *wanted = !*rows ? "height N" : !*columns ? "width N" : "map";
    return pk_error_set(lines->error, PK_ERROR_FORMAT,
                        "%s:%u: expected '%s': a Moving AI map starts with the lines type, height, width and map",
                        lines->name, lines->number ? lines->number : 1, wanted);
}

static pk_status read_rows(Lines *lines, uint32_t columns, uint32_t rows, char *grid) {
    for (uint32_t row = 0; row < rows; row++, grid += columns + 1) {
        if (!next_line(lines)) {
            return pk_error_set(lines->error, PK_ERROR_FORMAT,
                                "%s:%u: the map ends after %u rows, but its height is %u", lines->name, lines->number,
                                row, rows);
        }
        for (; lines->length > columns && is_blank(*lines->text); lines->length--) lines->text++;
        if (lines->length != columns) {
            return pk_error_set(lines->error, PK_ERROR_FORMAT, "%s:%u: this row has %zu cells, but the width is %u",
                                lines->name, lines->number, lines->length, columns);
        }
        for (uint32_t i = 0; i < columns; i++) {
            char cell = lines->text[i];
            grid[i] = cell == '.' || cell == 'G' || cell == 'S' ? '.' : '#';
        }
    }
    if (!next_line(lines)) return PK_OK;
    return pk_error_set(lines->error, PK_ERROR_FORMAT, "%s:%u: the map has more rows than its height of %u",
                        lines->name, lines->number, rows);
}

pk_status pki_moving_ai_read(const char *name, const char *text, size_t size, FloorPlan *plan, pk_error *error) {
    Lines lines = {.name = name, .next = text, .end = text + size, .error = error};
    uint32_t columns = 0, rows = 0;
    BAKE_TRY(read_header(&lines, &columns, &rows));
    if (!pki_plan_create(plan, 0, 0, columns, rows, 1)) return pki_bake_no_memory(error);
    return read_rows(&lines, columns, rows, plan->grid);
}
