#include "run_stats.h"

#include <string.h>

typedef struct Measure {
    const char *key, *label;
    size_t offset;
    bool is_time; /* a double in seconds, shown in milliseconds; else a uint32_t */
} Measure;

/* clang-format off */
#define TIME(phase, label) {#phase "_ms", label, offsetof(pk_stats, phase##_seconds), true}
#define WORK(member, label) {#member, label, offsetof(pk_stats, member), false}
/* clang-format on */

static const Measure measures[STATS_MEASURES] = {
    TIME(step, "whole step, ms"),
    TIME(sense, "  senses"),
    TIME(squad, "  squads"),
    TIME(decide, "  decisions"),
    TIME(path, "  paths"),
    TIME(move, "  movement"),
    WORK(agents, "agents"),
    WORK(looks, "sensors that looked"),
    WORK(candidates, "signals tested"),
    WORK(rays, "rays"),
    WORK(sound_searches, "sound searches"),
    WORK(ticks, "trees run"),
    WORK(path_searches, "path searches"),
    WORK(path_work, "path work"),
    WORK(tactics_work, "place and search work"),
    WORK(movers, "agents steered"),
    WORK(jobs, "jobs"),
};

static double read_measure(const pk_stats *step, const Measure *measure) {
    const char *member = (const char *)step + measure->offset;
    double seconds;
    uint32_t count;
    if (measure->is_time) {
        memcpy(&seconds, member, sizeof seconds);
        return 1000 * seconds;
    }
    memcpy(&count, member, sizeof count);
    return count;
}

void run_stats_add(RunStats *stats, const pk_world *world) {
    pk_stats step;
    if (pk_world_get_stats(world, &step, sizeof step) != PK_OK) return;
    stats->steps++;
    stats->state_bytes = step.state_bytes;
    for (uint32_t i = 0; i < STATS_MEASURES; i++) {
        double value = read_measure(&step, &measures[i]);
        stats->sum[i] += value;
        if (value > stats->most[i]) stats->most[i] = value;
    }
}

static double mean_of(const RunStats *stats, uint32_t measure) {
    return stats->steps ? stats->sum[measure] / (double)stats->steps : 0;
}

void run_stats_write_table(const RunStats *stats, Buffer *out) {
    buffer_format(out, "\n%-22s %12s %12s\n", "Each step", "mean", "most");
    for (uint32_t i = 0; i < STATS_MEASURES; i++) {
        bool is_time = measures[i].is_time;
        buffer_format(out, "%-22s %12.*f %12.*f\n", measures[i].label, is_time ? 4 : 1, mean_of(stats, i),
                      is_time ? 4 : 0, stats->most[i]);
    }
    buffer_format(out, "%-22s %12llu\n\n", "bytes of state", (unsigned long long)stats->state_bytes);
}

json_t *run_stats_to_json(const RunStats *stats) {
    json_t *all = json_object();
    for (uint32_t i = 0; i < STATS_MEASURES; i++)
        json_object_set_new(all, measures[i].key,
                            json_pack("{so so}", "mean", float_to_json((float)mean_of(stats, i)), "most",
                                      number_to_json(stats->most[i])));
    json_object_set_new(all, "state_bytes", json_integer((json_int_t)stats->state_bytes));
    return all;
}
