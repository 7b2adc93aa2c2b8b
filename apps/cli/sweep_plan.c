/* Which runs a sweep is made of, and how a point changes the scenario. */
#include "sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* False unless `text` is numbers with `separator` between them. */
static bool read_numbers(const char *text, char separator, Axis *axis) {
    axis->values = resize_or_exit(NULL, strlen(text) + 1, sizeof *axis->values);
    for (;; text++) {
        char word[64];
        text += strspn(text, " ");
        size_t size = strcspn(text, (char[]){separator, ' ', 0});
        if (size >= sizeof word) return false;
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        if (!pk_number_parse(word, &axis->values[axis->count]) || !isfinite(axis->values[axis->count])) return false;
        axis->count++;
        text += size + strspn(text + size, " ");
        if (*text != separator) return !*text;
    }
}

static pk_status expand_range(Axis *axis, const char *text, pk_error *error) {
    double from = axis->values[0], to = axis->values[1];
    double step = axis->count == 3 ? axis->values[2] : to < from ? -1 : 1;
    double steps = floor((to - from) / step + 1e-9);
    if (step == 0 || steps < 0)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "--vary %s: steps of %g never get from %g to %g", text, step,
                            from, to);
    if (!(steps < SWEEP_MAX_POINTS))
        return pk_error_set(error, PK_ERROR_LIMIT, "--vary %s: that is more than %d values", text, SWEEP_MAX_POINTS);
    axis->count = (uint32_t)steps + 1;
    axis->values = resize_or_exit(axis->values, axis->count, sizeof *axis->values);
    for (uint32_t i = 0; i < axis->count; i++) {
        /* Rounded, so that three steps of 0.1 are the 0.3 that a file would have. */
        char rounded[32];
        double value = from + i * step;
        snprintf(rounded, sizeof rounded, "%.14g", fabs(value) < 1e-9 * fabs(step) ? 0 : value);
        axis->values[i] = strtod(rounded, NULL);
    }
    return PK_OK;
}

pk_status sweep_add_axis(Sweep *sweep, const char *text, pk_error *error) {
    if (sweep->axis_count == SWEEP_MAX_AXES)
        return pk_error_set(error, PK_ERROR_LIMIT, "a sweep varies at most %d numbers", SWEEP_MAX_AXES);
    Axis *axis = &sweep->axes[sweep->axis_count++];
    axis->path = copy_or_exit(text);
    char *equals = strrchr(axis->path, '=');
    bool is_range = equals && strchr(equals, ':');
    if (!equals || equals == axis->path || !read_numbers(equals + 1, is_range ? ':' : ',', axis) ||
        (is_range && axis->count > 3))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "--vary takes PATH=FROM:TO:STEP or PATH=A,B,C, not '%s'", text);
    *equals = 0;
    if (strcasecmp(axis->path, "seed") == 0)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "seeds are chosen with --seeds and --seed, not with --vary");
    for (const Axis *other = sweep->axes; other < axis; other++)
        if (strcmp(other->path, axis->path) == 0)
            return pk_error_set(error, PK_ERROR_ARGUMENT, "--vary names %s twice", axis->path);
    return is_range ? expand_range(axis, text, error) : PK_OK;
}

pk_status sweep_lay_out(Sweep *sweep, pk_error *error) {
    double points = 1;
    for (uint32_t i = 0; i < sweep->axis_count; i++) points *= sweep->axes[i].count;
    if (points > SWEEP_MAX_POINTS || points * sweep->seed_count > SWEEP_MAX_RUNS)
        return pk_error_set(error, PK_ERROR_LIMIT,
                            "that is %.0f points and %.0f runs, but a sweep has at most %d points and %d runs", points,
                            points * sweep->seed_count, SWEEP_MAX_POINTS, SWEEP_MAX_RUNS);
    sweep->outcomes = allocate_or_exit(sweep_run_count(sweep), sizeof *sweep->outcomes);
    return PK_OK;
}

void sweep_free(Sweep *sweep) {
    uint32_t runs = sweep->outcomes ? sweep_run_count(sweep) : 0;
    for (uint32_t i = 0; i < runs; i++) free(sweep->outcomes[i].winner);
    for (uint32_t i = 0; i < sweep->axis_count; i++) {
        free(sweep->axes[i].path);
        free(sweep->axes[i].values);
    }
    free(sweep->outcomes);
    free(sweep->title);
}

uint32_t sweep_point_count(const Sweep *sweep) {
    uint32_t count = 1;
    for (uint32_t i = 0; i < sweep->axis_count; i++) count *= sweep->axes[i].count;
    return count;
}

uint32_t sweep_run_count(const Sweep *sweep) {
    return sweep_point_count(sweep) * sweep->seed_count;
}

double sweep_value(const Sweep *sweep, uint32_t point, uint32_t axis) {
    for (uint32_t later = axis + 1; later < sweep->axis_count; later++) point /= sweep->axes[later].count;
    return sweep->axes[axis].values[point % sweep->axes[axis].count];
}

/* A map's key, or the `name` of a list's entry; null if it has none. */
static const char *name_at(const pk_assets *assets, pk_item container, uint32_t index) {
    if (pk_item_get_kind(assets, container) == PK_ITEM_MAP)
        return pk_item_get_text(assets, pk_item_key_at(assets, container, index));
    return pk_item_get_text(assets, pk_item_get(assets, pk_item_at(assets, container, index), "name"));
}

/* Follows the first part of `path`, and moves past it. Names may have dots, so the longest that fits is taken. */
static pk_item descend(const pk_assets *assets, pk_item container, const char **path) {
    pk_item found = 0;
    size_t best = 0, used = 0;
    for (uint32_t i = 0; i < pk_item_count(assets, container); i++) {
        const char *name = name_at(assets, container, i);
        size_t size = name ? strlen(name) : 0;
        if (!size || strncasecmp(*path, name, size) != 0 || ((*path)[size] && (*path)[size] != '.')) continue;
        size_t fit = 2 * size + (strncmp(*path, name, size) == 0);
        if (fit <= best) continue;
        best = fit;
        used = size;
        found = pk_item_at(assets, container, i);
    }
    if (!found && pk_item_get_kind(assets, container) == PK_ITEM_LIST) {
        used = strcspn(*path, ".");
        if (used && used < 9 && strspn(*path, "0123456789") == used)
            found = pk_item_at(assets, container, (uint32_t)strtoul(*path, NULL, 10));
    }
    if (found) *path += used + ((*path)[used] == '.');
    return found;
}

static void report_dead_end(pk_assets *assets, pk_item container, const char *path, const char *rest) {
    uint32_t count = pk_item_count(assets, container), named = 0;
    const char **names = allocate_or_exit(count, sizeof *names);
    for (uint32_t i = 0; i < count; i++)
        if (name_at(assets, container, i)) names[named++] = name_at(assets, container, i);
    char part[128];
    snprintf(part, sizeof part, "%.*s", (int)strcspn(rest, "."), rest);
    if (pk_item_get_kind(assets, container) == PK_ITEM_LIST && !named)
        pk_assets_report(assets, container, "--vary %.200s: this list has no entry '%s'; its %u are numbered from 0",
                         path, part, count);
    else if (!count && pk_item_get_kind(assets, container) != PK_ITEM_MAP)
        pk_assets_report(assets, container, "--vary %.200s: this is one value, with no '%s' in it", path, part);
    else
        pk_assets_report_unknown(assets, container, "part of a --vary path", part, names, named);
    free(names);
}

static pk_item placed_text(pk_assets *assets, const char *text, pk_item near) {
    uint32_t line = 1, column = 1;
    const char *file = pk_item_get_place(assets, near, &line, &column);
    return pk_item_set_place(assets, pk_item_text(assets, text), file ? file : "--vary", line, column);
}

static void apply_value(pk_assets *assets, const char *path, double value) {
    char text[32];
    pk_number_format(value, text);
    const char *rest = path;
    pk_item item = pk_assets_root(assets);
    for (pk_item next; *rest && (next = descend(assets, item, &rest)) != 0;) item = next;
    double old;
    if (!*rest && pk_number_parse(pk_item_get_text(assets, item), &old))
        pk_item_set_text(assets, item, text);
    else if (!*rest)
        pk_assets_report(assets, item, "--vary %.200s: this is not a number", path);
    else if (pk_item_get_kind(assets, item) == PK_ITEM_MAP && !strchr(rest, '.'))
        /* A key that was left at its default. If there is no such key, the usual check says so. */
        pk_item_put_item(assets, item, placed_text(assets, rest, item), placed_text(assets, text, item));
    else
        report_dead_end(assets, item, path, rest);
}

pk_status sweep_apply(const Sweep *sweep, uint32_t point, pk_assets *assets) {
    for (uint32_t i = 0; i < sweep->axis_count; i++)
        apply_value(assets, sweep->axes[i].path, sweep_value(sweep, point, i));
    return pk_assets_status(assets);
}
