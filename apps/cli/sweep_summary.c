/* Shares and means over the seeds of each point, with their 95% confidence intervals. */
#include "sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NORMAL_QUANTILE 1.959963984540054

/* Wilson's interval, which stays honest at 0% and 100%. */
static Estimate estimate_share(uint32_t hits, uint32_t count) {
    double share = (double)hits / count, spread = NORMAL_QUANTILE * NORMAL_QUANTILE / count;
    double centre = (share + spread / 2) / (1 + spread);
    double half = sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread);
    return (Estimate){share, hits ? centre - half : 0, hits < count ? centre + half : 1};
}

/* Of Student's t at 97.5%. Past the table, the Cornish-Fisher series is right to three decimals. */
static double student_quantile(uint32_t freedom) {
    static const double table[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281};
    if (freedom <= PK_COUNT(table)) return table[freedom - 1];
    return NORMAL_QUANTILE + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

static Estimate estimate_detection_time(const Outcome *outcomes, uint32_t count) {
    double mean = 0, squares = 0;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (isnan(outcomes[i].detected_at)) continue;
        double change = outcomes[i].detected_at - mean;
        mean += change / ++seen;
        squares += change * (outcomes[i].detected_at - mean);
    }
    if (seen < 2) return (Estimate){seen ? mean : NAN, NAN, NAN};
    double half = student_quantile(seen - 1) * sqrt(squares / (seen - 1) / seen);
    return (Estimate){mean, fmax(0, mean - half), mean + half};
}

static Column *add_column(Summary *summary, const Sweep *sweep, const char *key, const char *label) {
    summary->columns = resize_or_exit(summary->columns, summary->count + 1, sizeof *summary->columns);
    Column *column = &summary->columns[summary->count++];
    *column = (Column){.at = allocate_or_exit(sweep_point_count(sweep), sizeof *column->at)};
    buffer_add(&column->key, key);
    buffer_add(&column->label, label);
    return column;
}

typedef bool (*Test)(const Sweep *sweep, const Outcome *outcome, const char *team);

static bool was_won(const Sweep *sweep, const Outcome *outcome, const char *team) {
    (void)sweep;
    return outcome->winner && team ? strcmp(outcome->winner, team) == 0 : !outcome->winner && !team;
}

static bool had_detection(const Sweep *sweep, const Outcome *outcome, const char *team) {
    (void)sweep, (void)team;
    return !isnan(outcome->detected_at);
}

static bool met_all(const Sweep *sweep, const Outcome *outcome, const char *team) {
    (void)team;
    return outcome->met == sweep->expectation_count;
}

static void fill_shares(Column *column, const Sweep *sweep, Test test, const char *team) {
    column->is_share = true;
    for (uint32_t point = 0; point < sweep_point_count(sweep); point++) {
        uint32_t hits = 0;
        for (uint32_t i = 0; i < sweep->seed_count; i++)
            hits += test(sweep, &sweep->outcomes[point * sweep->seed_count + i], team);
        column->at[point] = estimate_share(hits, sweep->seed_count);
    }
}

static bool ever(const Sweep *sweep, Test test) {
    for (uint32_t run = 0; run < sweep_run_count(sweep); run++)
        if (test(sweep, &sweep->outcomes[run], NULL)) return true;
    return false;
}

/* The first in byte order after `previous`, which may be null. */
static const char *next_winner(const Sweep *sweep, const char *previous) {
    const char *next = NULL;
    for (uint32_t run = 0; run < sweep_run_count(sweep); run++) {
        const char *winner = sweep->outcomes[run].winner;
        if (winner && (!previous || strcmp(winner, previous) > 0) && (!next || strcmp(winner, next) < 0)) next = winner;
    }
    return next;
}

static void add_wins(Summary *summary, const Sweep *sweep) {
    for (const char *team = NULL; (team = next_winner(sweep, team)) != NULL;) {
        Column *column = add_column(summary, sweep, "wins_", "");
        buffer_add(&column->key, team);
        buffer_add_safe(&column->label, team);
        buffer_add(&column->label, " wins");
        fill_shares(column, sweep, was_won, team);
    }
    if (summary->count && ever(sweep, was_won))
        fill_shares(add_column(summary, sweep, "no_winner", "nobody wins"), sweep, was_won, NULL);
}

static bool seeds_matter(const Sweep *sweep) {
    for (uint32_t run = 0; run < sweep_run_count(sweep); run++) {
        const Outcome *outcome = &sweep->outcomes[run], *first = outcome - run % sweep->seed_count;
        bool same_time =
            outcome->detected_at == first->detected_at || (isnan(outcome->detected_at) && isnan(first->detected_at));
        if (!same_time || outcome->met != first->met || !was_won(sweep, outcome, first->winner)) return true;
    }
    return false;
}

Summary sweep_summarise(const Sweep *sweep) {
    Summary summary = {.seeds_matter = seeds_matter(sweep)};
    add_wins(&summary, sweep);
    fill_shares(add_column(&summary, sweep, "detected", "detected"), sweep, had_detection, NULL);
    if (ever(sweep, had_detection)) {
        Column *column = add_column(&summary, sweep, "detection_time", "time to detection, s");
        for (uint32_t point = 0; point < sweep_point_count(sweep); point++)
            column->at[point] = estimate_detection_time(&sweep->outcomes[point * sweep->seed_count], sweep->seed_count);
    }
    if (sweep->expectation_count)
        fill_shares(add_column(&summary, sweep, "expectations_met", "all expectations met"), sweep, met_all, NULL);
    return summary;
}

void summary_free(Summary *summary) {
    for (uint32_t i = 0; i < summary->count; i++) {
        buffer_free(&summary->columns[i].key);
        buffer_free(&summary->columns[i].label);
        free(summary->columns[i].at);
    }
    free(summary->columns);
}
