#include "path_queries.h"

#include "common/files.h"
#include "common/terminal.h"
#include "picket/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_QUERY_BYTES = 256 << 20,
    MAX_COLUMNS = 64,
    MAX_MISTAKES = 20,
    COORDINATES = 6, /* x y z x y z */
    UNUSED = -1
};

typedef struct Cell {
    const char *text;
    int size;
} Cell;

typedef struct Row {
    Cell cells[MAX_COLUMNS];
    int count;       /* which may be more than were kept */
    const char *gap; /* the first empty cell between two others, which only a comma or a semicolon can make */
} Row;

typedef struct QueryReader {
    const char *path, *line_start;
    uint32_t line, mistakes;
    int heading_count;          /* zero unless a heading named the coordinates */
    int column_of[COORDINATES]; /* by that heading */
    uint32_t first_skipped;     /* line */
    PathQueries *queries;
} QueryReader;

static void report(QueryReader *reader, const char *at, const char *cause, Cell about) {
    if (reader->mistakes++ >= MAX_MISTAKES) return;
    unsigned column = 1;
    for (const char *c = reader->line_start; c < at; c++) column += (*c & 0xc0) != 0x80;
    Buffer cell = {0}, line = {0};
    buffer_format(&cell, "%s:%u:%u: ", reader->path, (unsigned)reader->line, column);
    if (about.size) buffer_format(&cell, "'%.*s' ", about.size < 40 ? about.size : 40, about.text);
    buffer_add_safe(&line, cell.text);
    buffer_format(&line, "%s\n", cause);
    buffer_flush(&line, stderr);
    buffer_free(&cell);
    buffer_free(&line);
}

static void add_cell(Row *row, const char *text, size_t size) {
    const char *padding = " \t\"'[]()";
    for (; size && strchr(padding, *text); size--) text++;
    while (size && strchr(padding, text[size - 1])) size--;
    if (!size) return;
    if (row->count < MAX_COLUMNS) row->cells[row->count] = (Cell){text, (int)size};
    row->count++;
}

static void split_row(const char *line, const char *separators, Row *row) {
    row->count = 0;
    row->gap = NULL;
    for (const char *empty = NULL; *line;) {
        const char *closing = *line == '"' ? strchr(line + 1, '"') : NULL;
        size_t quoted = closing ? (size_t)(closing - line) : 0, size = quoted + strcspn(line + quoted, separators);
        int before = row->count;
        add_cell(row, line, size);
        if (row->count > before && !row->gap) row->gap = empty;
        if (row->count == before && before && strchr(",;", line[-1]) && line[size] == line[-1]) empty = line;
        line += size + (line[size] != 0);
    }
}

/* A comma within a cell is a decimal mark, unless it could as well stand between thousands. */
static bool read_number(Cell cell, float *out) {
    char text[64], *end;
    if (cell.size >= (int)sizeof text) return false;
    snprintf(text, sizeof text, "%.*s", cell.size, cell.text);
    char *comma = strchr(text, ',');
    if (comma && strlen(comma) == 4 && strtol(text, NULL, 10) != 0) return false;
    if (comma) *comma = '.';
    *out = strtof(text, &end);
    return !*end && !text[strspn(text, "0123456789+-.eE")];
}

/* Which coordinate a heading such as "start_x", "Goal Z" or "x2" stands for, or UNUSED. */
static int heading_coordinate(Cell cell) {
    static const char *const ends[2][3] = {{"start", "from", "1"}, {"goal", "to", "2"}};
    char name[32];
    size_t size = 0;
    for (int i = 0; i < cell.size && cell.text[i] != '(' && size + 1 < sizeof name; i++)
        if (isalnum((unsigned char)cell.text[i])) name[size++] = (char)tolower((unsigned char)cell.text[i]);
    if (size < 2) return UNUSED;
    name[size] = 0;
    bool axis_first = strchr("xyz", name[0]) != NULL;
    int axis = name[axis_first ? 0 : size - 1] - 'x';
    if (!axis_first) name[size - 1] = 0;
    for (int end = 0; end < 2 && axis >= 0 && axis < 3; end++)
        for (size_t i = 0; i < PK_COUNT(ends[end]); i++)
            if (!strcmp(name + axis_first, ends[end][i])) return end * 3 + axis;
    return UNUSED;
}

static bool read_heading(QueryReader *reader, const Row *row) {
    int column_of[COORDINATES] = {UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED};
    for (int i = 0; i < row->count && i < MAX_COLUMNS; i++) {
        int coordinate = heading_coordinate(row->cells[i]);
        if (coordinate != UNUSED) column_of[coordinate] = i;
    }
    for (int first = 0; first < COORDINATES; first += 3) {
        /* Tables of flat maps call their second axis y. */
        if (column_of[first + 2] == UNUSED) {
            column_of[first + 2] = column_of[first + 1];
            column_of[first + 1] = UNUSED;
        }
        if (column_of[first] == UNUSED || column_of[first + 2] == UNUSED) return false;
    }
    memcpy(reader->column_of, column_of, sizeof column_of);
    reader->heading_count = row->count < MAX_COLUMNS ? row->count : MAX_COLUMNS;
    return true;
}

static bool fits_row(const QueryReader *reader, const Row *row) {
    return reader->heading_count ? row->count == reader->heading_count : row->count == 4 || row->count == 6;
}

static int count_numbers(const Row *row) {
    float number;
    int count = 0;
    for (int i = 0; i < row->count && i < MAX_COLUMNS; i++) count += read_number(row->cells[i], &number);
    return count;
}

static void add_query(QueryReader *reader, const Row *row) {
    static const int flat[COORDINATES] = {0, UNUSED, 1, 2, UNUSED, 3}, solid[COORDINATES] = {0, 1, 2, 3, 4, 5};
    const int *column_of = reader->heading_count ? reader->column_of : row->count == 4 ? flat : solid;
    float at[COORDINATES] = {NAN, NAN, NAN, NAN, NAN, NAN};
    for (int i = 0; i < COORDINATES; i++) {
        if (column_of[i] == UNUSED) continue;
        Cell cell = row->cells[column_of[i]];
        if (!read_number(cell, &at[i]))
            report(reader, cell.text, "is not a plain number, such as 1234.5", cell);
        else if (fabsf(at[i]) > PK_MAX_COORDINATE)
            report(reader, cell.text, "is too far from the origin", cell);
    }
    PathQueries *queries = reader->queries;
    if (queries->count == queries->capacity) {
        queries->capacity = queries->capacity * 2 + 64;
        queries->at = resize_or_exit(queries->at, queries->capacity, sizeof *queries->at);
    }
    queries->at[queries->count++] = (PathQuery){{at[0], at[1], at[2]}, {at[3], at[4], at[5]}, reader->line};
}

/* Lines before the first query that start with a word are titles and headings. */
static bool is_title(const QueryReader *reader, const Row *row) {
    Cell first = row->cells[0];
    bool is_word = isalpha((unsigned char)*first.text) || strcspn(first.text, "0123456789") >= (size_t)first.size;
    return !reader->queries->count && is_word && count_numbers(row) < 3;
}

/* A spreadsheet's error values also start with '#'. They are kept, so that their rows are refused and not skipped. */
static void cut_comment(char *line) {
    static const char *const errors[] = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    char *mark = strchr(line, '#');
    if (!mark) return;
    for (size_t i = 0; i < PK_COUNT(errors); i++)
        if (strncmp(mark, errors[i], strlen(errors[i])) == 0) return;
    *mark = 0;
}

static bool has_single_words(const Row *row) {
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (strcspn(cell->text, " \t;") < (size_t)cell->size || cell->text[cell->size - 1] == ',') return false;
    return true;
}

/* Returns a comma that could as well be a decimal comma, or null. That is a bare comma in a row whose other values have
 * a wider separator, unless the only wider one is between the start and the goal, as in "1,2 3,4". */
static const char *find_ambiguous_comma(const Row *row) {
    const char *bare = NULL;
    bool mixed = false;
    for (int i = 1; i < row->count; i++) {
        const char *between = row->cells[i - 1].text + row->cells[i - 1].size;
        size_t size = (size_t)(row->cells[i].text - between);
        if (size == 1 && *between == ',' && !bare) bare = between;
        mixed |= strcspn(between, " \t;") < size && 2 * i != row->count;
    }
    return mixed ? bare : NULL;
}

static void read_line(QueryReader *reader, char *line) {
    /* Tried in turn until the row fits. The strictest come first, since a heading may hold spaces and a number a comma.
     */
    static const char *const separators[] = {"\t;", ",", " \t;", " \t;,"};
    cut_comment(line);
    Row row;
    size_t used = 0;
    for (; used < PK_COUNT(separators); used++) {
        split_row(line, separators[used], &row);
        if (!row.count) return;
        if (!count_numbers(&row) && read_heading(reader, &row)) return;
        if (fits_row(reader, &row) && (reader->heading_count || has_single_words(&row))) break;
    }
    if (is_title(reader, &row)) {
        if (!reader->first_skipped) reader->first_skipped = reader->line;
    } else if (row.gap && !reader->heading_count) {
        report(reader, row.gap, "a value is missing", (Cell){NULL, 0});
    } else if (fits_row(reader, &row) && find_ambiguous_comma(&row) && (!reader->heading_count || used > 1)) {
        report(reader, find_ambiguous_comma(&row),
               "this row is ambiguous: its commas could be decimal commas or separators. Write decimals with a point, "
               "and separate all the values in one way",
               (Cell){NULL, 0});
    } else if (fits_row(reader, &row)) {
        add_query(reader, &row);
    } else {
        char cause[128];
        if (reader->heading_count)
            snprintf(cause, sizeof cause, "%d values, but the heading has %d", row.count, reader->heading_count);
        else
            snprintf(cause, sizeof cause, "%d values, but a query is `x z x z` or `x y z x y z`", row.count);
        report(reader, line, cause, (Cell){NULL, 0});
    }
}

bool path_queries_read(const char *path, PathQueries *out) {
    *out = (PathQueries){0};
    char *text;
    size_t size;
    pk_error error;
    if (file_read_text(path, MAX_QUERY_BYTES, &text, &size, &error) != PK_OK) {
        complain("%s", error.message);
        return false;
    }
    QueryReader reader = {.path = path, .queries = out};
    if (strlen(text) != size) {
        complain("%s has a NUL byte: if it is text, save it as UTF-8", path);
        pk_files_release(text);
        return false;
    }
    /* Spreadsheets and web pages put no-break spaces between values. */
    for (char *space = text; (space = strstr(space, "\xc2\xa0"));) space[0] = space[1] = ' ';
    for (char *line = text, *next; *line && reader.mistakes <= MAX_MISTAKES; line = next) {
        next = line + strcspn(line, "\n");
        if (*next) *next++ = 0;
        reader.line++;
        reader.line_start = line;
        read_line(&reader, line);
    }
    if (reader.mistakes > MAX_MISTAKES) complain("%s has more mistakes", path);
    if (!out->count && !reader.mistakes && reader.first_skipped) {
        reader.line = reader.first_skipped;
        report(&reader, reader.line_start, "a query is `x z x z` or `x y z x y z`, and the file has none",
               (Cell){NULL, 0});
    }
    if (!out->count && !reader.mistakes) complain("%s has no queries", path);
    pk_files_release(text);
    return !reader.mistakes;
}
