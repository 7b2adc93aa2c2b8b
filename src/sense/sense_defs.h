/* The compiled definitions of sensors, signals and reports. Private to this folder. */
#ifndef PKI_SENSE_SENSE_DEFS_H
#define PKI_SENSE_SENSE_DEFS_H

#include "data/registry.h"
#include "picket/senses.h"

#define MOST_SENSOR_SCALE 1000.0f
/* The height at which sight rays aim, unless a signal lists its own. */
#define PLAIN_SIGNAL_HEIGHT 1.2f

typedef struct Cone {
    pk_cone_def def;
    Vec2 axis; /* the direction of its `offset`, for a sensor that faces 0 */
    float cos_half_fov, sin_half_fov, cos_half_vertical_fov;
} Cone;

typedef struct ConeSet {
    const Cone *cones;
    uint32_t count;
    float range, delay; /* the longest of any cone */
    pk_awareness level; /* the highest that any cone gives */
    /* A bit for each cone that gives at least medium, that gives high, that needs light, and that needs motion. */
    uint32_t giving_medium, giving_high, needing_light, needing_motion;
    bool is_narrow; /* some cone's vertical_fov is below 180 degrees */
} ConeSet;

typedef struct SensorDef {
    pk_name name;
    pk_sense sense;
    pk_detects detects;
    uint32_t max_links;
    Time interval;
    Time fall_time; /* how long awareness takes to drop one level: a third of the cool-down */
    float eye_height, threshold, acuity, reach, hit_distance, sees_through;
    bool draw;
    ConeSet cones;
    const Declaration *handler;
} SensorDef;

typedef struct SignalDef {
    pk_sense sense;
    uint32_t height_count;
    float heights[PK_MAX_HEIGHTS];
    float range, range_per_speed;
    pk_name tag;
    uint32_t attenuated;
} SignalDef;

typedef struct ReportsDef {
    float range;
    pk_awareness at_least; /* none: it makes no reports */
    double delay, cooldown;
    uint32_t team_only; /* friendly teams are not told */
} ReportsDef;

typedef struct SenseType {
    const uint32_t *sensors;
    const SignalDef *signals;
    uint32_t sensor_count, signal_count;
    uint64_t signals_of_sense[PK_SENSE_HEARING + 1]; /* a bit for each of its signals */
    ReportsDef reports;
    pk_name disguise;
} SenseType;

enum {
    /* What an agent is told is kept in a sensor too. Its definition is number 0, and has no name. */
    TOLD_SENSOR = 0,
    TOLD_LINKS = 16
};

typedef struct SenseDefs {
    SensorDef *sensors;
    SenseType *types;
    uint32_t *sensor_by_name; /* indexed by pk_name, below `named_count`; zero if it is no sensor's */
    uint32_t sensor_count, named_count;
    uint32_t most_links;
    float longest_sight, shortest_sight;
    bool lasting_sounds; /* some type has a signal of hearing */
    pk_name help, sense_names[PK_SENSE_DAMAGE + 1];
} SenseDefs;

extern const pk_schema pki_sense_sections, pki_sense_type_keys;
void pki_senses_compile(Compiler *compiler);
/* Computes the rest of a cone from its `def`. */
void pki_cone_prepare(Cone *cone);
/* Null if the cone is valid, else the name of a field that is not. */
const char *pki_cone_fault(const pk_cone_def *cone);
ConeSet pki_cone_set(const Cone *cones, uint32_t count);

/* The highest awareness that any of the given cones gives. */
PKI_INLINE pk_awareness pki_cones_level(const ConeSet *set, uint32_t cones) {
    return (pk_awareness)((cones != 0) + ((cones & set->giving_medium) != 0) + ((cones & set->giving_high) != 0));
}

/* Zero if no sensor has that name. */
PKI_INLINE uint32_t pki_sensor_def_find(const SenseDefs *defs, pk_name name) {
    return name < defs->named_count ? defs->sensor_by_name[name] : 0;
}

#endif
