/* A sweep's results as a table for people, and as CSV. */
#include "sweep.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Row 0 is the heading. The axes come first, then the outcomes. */
static void write_cell(const Sweep *sweep, const Summary *summary, uint32_t row, uint32_t index, Buffer *cell) {
    buffer_clear(cell);
    if (index < sweep->axis_count) {
        if (row)
            buffer_format(cell, "%.14g", sweep_value(sweep, row - 1, index));
        else
            buffer_add_safe(cell, sweep->axes[index].path);
        return;
    }
    const Column *column = &summary->columns[index - sweep->axis_count];
    const Estimate *at = &column->at[row ? row - 1 : 0];
    if (!row)
        buffer_add(cell, column->label.text);
    else if (column->is_share)
        buffer_format(cell, "%3.0f%% (%.0f-%.0f)", 100 * at->value, 100 * at->low, 100 * at->high);
    else if (!isnan(at->low))
        buffer_format(cell, "%.2f (%.2f-%.2f)", at->value, at->low, at->high);
    else
        buffer_format(cell, isnan(at->value) ? "-" : "%.2f", at->value);
}

static int count_characters(const char *text) {
    int count = 0;
    for (; *text; text++) count += (*text & 0xc0) != 0x80;
    return count;
}

void sweep_write_table(const Sweep *sweep, const Summary *summary, Buffer *out) {
    uint32_t columns = sweep->axis_count + summary->count, rows = sweep_point_count(sweep) + 1;
    int *widths = allocate_or_exit(columns, sizeof *widths);
    Buffer cell = {0};
    for (uint32_t i = 0; i < rows * columns; i++) {
        write_cell(sweep, summary, i / columns, i % columns, &cell);
        if (count_characters(cell.text) > widths[i % columns]) widths[i % columns] = count_characters(cell.text);
    }
    for (uint32_t i = 0; i < rows * columns; i++) {
        write_cell(sweep, summary, i / columns, i % columns, &cell);
        bool last = i % columns == columns - 1;
        buffer_format(out, "%s%*s", cell.text, last ? 0 : widths[i % columns] + 3 - count_characters(cell.text),
                      last ? "\n" : "");
    }
    buffer_format(out, "\nEach row is seeds %" PRIu64 " to %" PRIu64 ". In brackets: 95%% confidence intervals.\n",
                  sweep->first_seed, sweep->first_seed + sweep->seed_count - 1);
    if (sweep->seed_count > 1 && !summary->seeds_matter)
        buffer_add(out, "The seed changed no outcome: chance may play no part in this scenario.\n");
    buffer_free(&cell);
    free(widths);
}

/* A spreadsheet would run a text that starts as a formula does, so an apostrophe goes before one. */
static void add_csv_text(Buffer *out, const char *text, const char *suffix) {
    bool quoted = strpbrk(text, ",;\"\r\n");
    if (quoted) buffer_add(out, "\"");
    if (*text && strchr("=+-@\t\r", *text)) buffer_add(out, "'");
    for (; *text; text++) buffer_add_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_add(out, suffix);
    if (quoted) buffer_add(out, "\"");
}

static void add_csv_number(Buffer *out, double number) {
    buffer_format(out, isnan(number) ? "," : ",%.6g", number);
}

static void add_csv_paths(const Sweep *sweep, Buffer *out) {
    for (uint32_t i = 0; i < sweep->axis_count; i++) {
        add_csv_text(out, sweep->axes[i].path, "");
        buffer_add(out, ",");
    }
}

static void add_csv_point(const Sweep *sweep, uint32_t point, Buffer *out) {
    for (uint32_t i = 0; i < sweep->axis_count; i++) buffer_format(out, "%.14g,", sweep_value(sweep, point, i));
}

void sweep_write_csv(const Sweep *sweep, const Summary *summary, Buffer *out) {
    static const char *const suffixes[] = {"", "_low", "_high"};
    add_csv_paths(sweep, out);
    buffer_add(out, "runs");
    for (uint32_t i = 0; i < 3 * summary->count; i++) {
        buffer_add(out, ",");
        add_csv_text(out, summary->columns[i / 3].key.text, suffixes[i % 3]);
    }
    buffer_add(out, "\n");
    for (uint32_t point = 0; point < sweep_point_count(sweep); point++) {
        add_csv_point(sweep, point, out);
        buffer_format(out, "%u", sweep->seed_count);
        for (const Column *column = summary->columns; column < summary->columns + summary->count; column++) {
            add_csv_number(out, column->at[point].value);
            add_csv_number(out, column->at[point].low);
            add_csv_number(out, column->at[point].high);
        }
        buffer_add(out, "\n");
    }
}

void sweep_write_runs_csv(const Sweep *sweep, Buffer *out) {
    add_csv_paths(sweep, out);
    buffer_add(out, "seed,winner,detection_time,expectations_met,hash\n");
    for (uint32_t run = 0; run < sweep_run_count(sweep); run++) {
        const Outcome *outcome = &sweep->outcomes[run];
        add_csv_point(sweep, run / sweep->seed_count, out);
        buffer_format(out, "%" PRIu64 ",", sweep->first_seed + run % sweep->seed_count);
        add_csv_text(out, outcome->winner ? outcome->winner : "", "");
        add_csv_number(out, outcome->detected_at);
        buffer_format(out, ",%u,%016" PRIx64 "\n", outcome->met, outcome->hash);
    }
}
