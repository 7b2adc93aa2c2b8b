/* The senses' definitions and state, and what the files of this folder share. */
#ifndef PKI_SENSE_SENSE_STATE_H
#define PKI_SENSE_SENSE_STATE_H

#include "data/registry.h"
#include "picket/level.h"
#include "query/cache.h"
#include "query/sound.h"
#include "sense/senses.h"
#include "sense/signal_index.h"

/* Definitions. */

typedef struct Cone {
    pk_cone_def def;
    Vec2 axis; /* of its offset, as for a facing */
    float cos_half_fov, cos_half_vertical_fov;
} Cone;

typedef struct ConeSet {
    const Cone *cones;
    uint32_t count;
    float range, delay; /* the longest */
    pk_awareness level; /* the highest */
} ConeSet;

typedef struct SensorDef {
    pk_name name;
    pk_sense sense;
    pk_detects detects;
    uint32_t max_links;
    Time interval, fall_time; /* the second is a third of the cool-down */
    float eye_height, threshold, acuity;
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
} ReportsDef;

typedef struct SenseType {
    const uint32_t *sensors;
    const SignalDef *signals;
    uint32_t sensor_count, signal_count;
    ReportsDef reports;
} SenseType;

enum {
    /* Sensor definition 0, which has no name, holds what an agent is told. */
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
    bool lasting_sounds; /* some type has one */
    pk_name help, sense_names[PK_SENSE_REPORT + 1];
} SenseDefs;

extern const pk_schema pki_sense_sections, pki_sense_type_keys;
void pki_senses_compile(Compiler *compiler);
void pki_cone_prepare(Cone *cone);
/* Null if the cone is valid, else the name of a field that is not. */
const char *pki_cone_fault(const pk_cone_def *cone);
ConeSet pki_cone_set(const Cone *cones, uint32_t count);

PKI_INLINE uint32_t pki_sensor_def_find(const SenseDefs *defs, pk_name name) {
    return name < defs->named_count ? defs->sensor_by_name[name] : 0;
}

/* Signal ids. From the top: an owner plus one (24 bits), an index (8) and the owner's generation (32). An agent owns
 * the signals of its type, which so need no state of their own and sort as their agents do. */

enum {
    SIGNAL_HEARSAY = 254, /* the index of an agent as others are told of it */
    SIGNAL_VOICE = 255,   /* and of its one-off sounds */
    FIRST_MADE_OWNER = PK_MAX_AGENTS,
    NO_OWNER = 0xfffffe /* the rest of the id is a serial number */
};

/* clang-format off */
PKI_INLINE uint64_t pki_signal_id(uint32_t owner, uint32_t index, uint32_t generation) {
    return (uint64_t)(owner + 1) << 40 | (uint64_t)index << 32 | generation;
}
PKI_INLINE uint32_t pki_signal_owner(uint64_t signal) { return (uint32_t)(signal >> 40) - 1; }
PKI_INLINE uint32_t pki_signal_index(uint64_t signal) { return (uint32_t)(signal >> 32) & 255; }
/* clang-format on */

/* State. */

#define NOT_HOSTILE UINT64_MAX
#define NO_LIGHT (-1.0f)
#define NO_WAY_DISTANCE 1e30f
#define MOST_SENSOR_SCALE 1000.0f

/* A block of the heap: this, its links in signal order, and then perhaps a LinkExtra for each. */
typedef struct Sensor {
    Time next_look;
    Time looked_at; /* negative before the first look */
    float yaw, pitch, range_scale, delay_scale;
    pk_name name;
    pk_name cones_of; /* the definition whose cones it has borrowed, or zero */
    uint32_t def;
    HeapRef next, own_cones;
    uint32_t looks;
    uint16_t credit;  /* towards its next look, for an agent of less importance */
    uint16_t waiting; /* stimuli of its last look that are pending */
    uint16_t heard;   /* one-off sounds since its last look */
    uint16_t link_count, capacity;
    uint8_t own_cone_count;
    bool enabled, has_extras;
    bool awaits_detour; /* the sound budget has put off a sound to it, so it takes no new look */
    bool draw_flipped;  /* from its definition's, so that a reload can change that */
    uint32_t allowance; /* within a step: its share of the ray budget */
} Sensor;

/* What plain sight does without. */
typedef struct LinkExtra {
    Time report_after;
    Time fall_time; /* of what was told */
    uint64_t user;
    Vec3 arrived_from;
    pk_name tag;
} LinkExtra;

typedef struct Perceiver {
    uint64_t signals_off; /* a bit for each signal of its type */
    HeapRef sensors;
    HeapRef strongest; /* its strongest link that has some awareness */
    /* Copied from that link, so that the commonest expressions need not touch the heap. */
    uint64_t strongest_signal;
    uint64_t hostile_as_of; /* the census's `allegiances` when it was found hostile, or else NOT_HOSTILE */
    Vec3 strongest_position;
    float light;
    uint8_t awareness;
    bool has_light;
    bool has_made_signals;
} Perceiver;

typedef struct MadeSignal {
    uint64_t user;
    pk_agent_id agent;
    SignalDef def;
    Vec3 position, velocity;
    float light;
    pk_name team;
    uint32_t generation;
    bool alive, enabled;
} MadeSignal;

typedef struct Sound {
    uint64_t signal, user;
    Time time;
    Vec3 position;
    float range;
    pk_name tag;
    bool attenuated;
    bool spread; /* listeners have had it, and it is kept only to be explained and drawn */
} Sound;

/* One signal on its way to one sensor. */
typedef struct Stimulus {
    uint64_t serial; /* while it is pending */
    pk_agent_id agent;
    uint64_t signal, user;
    Time time;
    Vec3 position;
    Vec3 via; /* for a sound: where the listener stood, and once it is heard, where it arrived from */
    pk_name sensor, tag;
    float elapsed; /* since the sensor's look before */
    float motion, light;
    float range, distance;  /* of a sound, for this listener */
    float lift, ear_height; /* of a sound: it travels from this far above `position` to this far above `via` */
    uint32_t cones;         /* a bit for each that holds the signal */
    uint8_t sense;
    uint8_t rays, clear;
    uint8_t waiting; /* nonzero until its late answers are all in */
    bool unknown, one_off;
} Stimulus;

/* A stimulus that needs a ray, light or a path that will come late. */
typedef struct PendingStimulus {
    Stimulus stimulus;
    Vec3 eye; /* where the sensor was when it first asked */
    QueryCache answers;
} PendingStimulus;

/* A lasting sound whose search is kept. The search is a cache, but which sounds have one is state, since it decides
 * what the sound budget is charged. */
typedef struct KeptSound {
    uint64_t signal;
    Time used_at;
    Vec3 position;
} KeptSound;

typedef struct Report {
    pk_agent_id sender;
    uint64_t signal, user;
    Time due, sensed_at, fall_time;
    Vec3 position;
    float range;
    pk_name tag;
    uint32_t level;
} Report;

#define NO_LINK UINT16_MAX

/* A signal that has passed the cone test. */
typedef struct Candidate {
    uint64_t signal;
    uint32_t cones;
    uint16_t level; /* the highest awareness that it could give */
    uint16_t place; /* where its link is expected among the sensor's, or NO_LINK */
} Candidate;

typedef struct SenseScratch {
    ARRAY(uint32_t) near;
    ARRAY(Candidate) candidates;
    ARRAY(Candidate) spare;
    struct SightBatch *batch;
} SenseScratch;

typedef struct Watcher {
    uint32_t owner, slot, next;
} Watcher;

/* Who may have links to whose signals: built by the first removal, then added to until it is full. */
typedef struct Watchers {
    ARRAY(uint32_t) buckets;
    ARRAY(Watcher) entries;
    ARRAY(uint32_t) found;
    uint32_t room;
    bool valid;
} Watchers;

typedef struct LookTurn {
    Time due;
    uint32_t slot;
    HeapRef sensor;
} LookTurn;

/* A change of awareness, as its event and its sensor's handler tell it. */
typedef struct LinkNews {
    const Declaration *handler;
    pk_link link;
    Vec3 position; /* in internal space */
} LinkNews;

typedef struct Senses {
    ARRAY(Perceiver) perceivers;
    ARRAY(Time) wake; /* by slot: its next look or fall, plus one; zero is never */
    Heap heap;
    ARRAY(MadeSignal) made;
    ARRAY(Sound) sounds;
    ARRAY(PendingStimulus) pending; /* by serial: those that wait, and those of each sensor's last look */
    ARRAY(Stimulus) inbox;          /* one-off sounds that wait for their listener's next look */
    ARRAY(Stimulus) detours;        /* sounds that must find a way round */
    ARRAY(KeptSound) kept_sounds;
    ARRAY(Report) reports;
    ARRAY(LinkNews) crowded_out; /* empty except during a load; it is state so that undoing the load empties it */
    struct SenseCounts {
        uint64_t sound_serial, probe_serial;
        uint32_t probes_kept; /* by the last sweep */
        uint32_t sensors, listeners;
        uint32_t first_free_signal;
        uint32_t tuned; /* some agent may have a light of the host's, or a signal that is off */
    } counts;

    uint32_t ray_budget, sound_budget;

    /* Caches, and lists that are empty between steps. */
    SignalIndex seen, lasting, one_offs, due_reports;
    ARRAY(Stimulus) spare_detours;
    ARRAY(LookTurn) turns;
    Watchers watchers;
    SenseScratch *scratch; /* by worker */
} Senses;

/* clang-format off */
PKI_INLINE Sensor *pki_sensor_at(const pk_world *world, HeapRef ref) {
    return ref ? pki_heap_at(&world->senses->heap, ref) : NULL;
}
PKI_INLINE Sensor *pki_first_sensor(const pk_world *world, uint32_t slot) {
    return pki_sensor_at(world, world->senses->perceivers.at[slot].sensors);
}
PKI_INLINE const SensorDef *pki_sensor_def(const pk_world *world, const Sensor *sensor) {
    return &world->defs->senses->sensors[sensor->def];
}
PKI_INLINE const SenseType *pki_sense_type(const pk_world *world, uint32_t slot) {
    return &world->defs->senses->types[world->agents.at[slot].type];
}
PKI_INLINE uint64_t pki_agent_signal(const pk_world *world, uint32_t slot, uint32_t index) {
    return pki_signal_id(slot, index, world->agents.at[slot].generation);
}
PKI_INLINE Link *pki_sensor_links(const Sensor *sensor) { return (Link *)(sensor + 1); }
/* Null if the sensor keeps none. */
PKI_INLINE LinkExtra *pki_link_extra(const Sensor *sensor, const Link *link) {
    Link *links = pki_sensor_links(sensor);
    return sensor->has_extras ? (LinkExtra *)(links + sensor->capacity) + (link - links) : NULL;
}
PKI_INLINE bool pki_awake(const Senses *senses, uint32_t slot, Time now) {
    return (uint64_t)(senses->wake.at[slot] - 1) <= (uint64_t)now;
}
/* clang-format on */

#define EACH_SENSOR(world, slot, sensor)                                                                               \
    for (Sensor * (sensor) = pki_first_sensor(world, slot); (sensor); (sensor) = pki_sensor_at(world, (sensor)->next))

/* signals.c */

/* A signal as it is now. */
typedef struct Source {
    const SignalDef *def; /* null for one-off sounds and hearsay */
    uint64_t user;
    Vec3 position, velocity;
    float light;   /* the host's, or NO_LIGHT */
    float ceiling; /* none of its heights is above this */
    uint32_t agent;
    pk_name team;
    bool enabled;
} Source;

PKI_INLINE Source pki_agent_source(const pk_world *world, uint32_t slot) {
    const Agent *agent = &world->agents.at[slot];
    const Perceiver *perceiver = &world->senses->perceivers.at[slot];
    return (Source){.user = agent->user,
                    .position = agent->position,
                    .velocity = agent->velocity,
                    .light = world->senses->counts.tuned && perceiver->has_light ? perceiver->light : NO_LIGHT,
                    .ceiling = agent->crouched ? world->defs->types[agent->type].crouch_height : INFINITY,
                    .agent = slot,
                    .team = agent->team,
                    .enabled = !(agent->flags & AGENT_VIRTUAL)};
}

/* For an id that no agent owns. */
bool pki_loose_signal_resolve(const pk_world *world, uint64_t signal, Source *out);

/* False if it has been removed. */
PKI_INLINE bool pki_signal_resolve(const pk_world *world, uint64_t signal, Source *out) {
    uint32_t owner = pki_signal_owner(signal), index = pki_signal_index(signal);
    if (owner >= FIRST_MADE_OWNER) {
        /* By way of a copy, so that the caller's may stay in registers. */
        Source loose = {0};
        bool found = pki_loose_signal_resolve(world, signal, &loose);
        if (found) *out = loose;
        return found;
    }
    if (pki_agent_slot(world, (pk_agent_id){pki_id(owner, (uint32_t)signal)}) == PKI_NONE) return false;
    *out = pki_agent_source(world, owner);
    if (index >= SIGNAL_HEARSAY) return true;
    const SenseType *type = pki_sense_type(world, owner);
    if (index >= type->signal_count) return false;
    out->def = &type->signals[index];
    if (world->senses->counts.tuned) out->enabled &= !(world->senses->perceivers.at[owner].signals_off >> index & 1);
    return true;
}

/* Starts to load what resolving an agent's signal will read. */
PKI_INLINE void pki_prefetch_signal(const pk_world *world, uint64_t signal) {
    const Agent *agent = &world->agents.at[pki_min_u32(pki_signal_owner(signal), world->agents.count - 1)];
    PKI_PREFETCH(agent);
    PKI_PREFETCH(&agent->user);
}

pk_status pki_check_signal(const pk_world *world, pk_signal_id signal, Source *out);
/* Whether it is an agent's, or tied to one. */
bool pki_signal_has_body(const pk_world *world, uint64_t signal);
float pki_source_range(const Source *source);

/* Whether a link of this sense can be to such a signal. */
PKI_INLINE bool pki_source_fits(const Source *source, pk_sense sense) {
    return sense == PK_SENSE_REPORT || sense == (source->def ? source->def->sense : PK_SENSE_HEARING);
}

/* Whether a sensor of the agent in `slot` takes notice of such a signal. */
PKI_INLINE bool pki_detects(const pk_world *world, uint32_t slot, pk_detects detects, const Source *source) {
    if (source->agent == slot) return false;
    pk_name team = world->agents.at[slot].team;
    if (detects == PK_DETECTS_OTHERS) return !team || team != source->team;
    return detects == PK_DETECTS_ALL || pki_team_relation(world, team, source->team) == PK_RELATION_FRIENDLY;
}

/* Lists the signals of one sense that are on. False if out of memory. */
bool pki_signals_index(pk_world *world, pk_sense sense, SignalIndex *index);
void pki_signals_remove_agent(pk_world *world, uint32_t slot);
/* A new id for something that has no source and is never removed. */
uint64_t pki_ownerless_signal(pk_world *world);

/* sounds.c */

/* Lists the sounds that listeners have yet to have. False if out of memory. */
bool pki_sounds_index(pk_world *world);
void pki_sounds_mark_spread(pk_world *world);
/* Fills in the sound's id and time. `slot` may be PKI_NONE. It is queued, so a job may make one. */
void pki_make_sound(Lane *lane, uint32_t slot, const Sound *sound);
/* Null if there is no recent one under this id. */
const Sound *pki_latest_sound(const pk_world *world, uint64_t signal);

/* sensors.c */

bool pki_sensors_create(pk_world *world, uint32_t slot);
void pki_sensors_destroy(pk_world *world, uint32_t slot);
/* The empty name finds the sensor of what the agent was told. Null if it has no such sensor. */
Sensor *pki_sensor_find(const pk_world *world, uint32_t slot, pk_name name);
pk_status pki_check_sensor(const pk_world *world, pk_agent_id agent, const char *name, uint32_t *slot, Sensor **out);
/* These two may move the heap, so no job calls them. They give null and false if out of memory. */
Sensor *pki_sensor_of_told(pk_world *world, uint32_t slot);
bool pki_sensor_own_cones(pk_world *world, uint32_t slot, pk_name name, const Cone *cones, uint32_t count);
/* Whether both the sensor and the definition of that name are of vision. */
bool pki_can_borrow_cones(const pk_world *world, const Sensor *sensor, pk_name name);
ConeSet pki_sensor_cones(const pk_world *world, const Sensor *sensor);
Vec3 pki_sensor_eye(const pk_world *world, uint32_t slot, const Sensor *sensor);
/* Whether it looks in this step. If not, but its turn has come, pki_sensor_pass_turn must still be called. */
bool pki_sensor_due(const pk_world *world, uint32_t slot, const Sensor *sensor);
void pki_sensor_pass_turn(const pk_world *world, uint32_t slot, Sensor *sensor, bool looked);

/* links.c: each of these changes one agent's own state, after which that agent needs pki_perceiver_refresh. */

/* Where the signal's link is, or would go. It has no branch on the data, which no predictor would guess. */
PKI_INLINE uint32_t pki_link_place(const Sensor *sensor, uint64_t signal) {
    const Link *links = pki_sensor_links(sensor);
    uint32_t low = 0, count = sensor->link_count;
    if (!count) return 0;
    for (; count > 1; count -= count / 2) low += count / 2 & (0u - (links[low + count / 2].signal <= signal));
    return low + (links[low].signal < signal);
}

PKI_INLINE Link *pki_link_find(const Sensor *sensor, uint64_t signal) {
    uint32_t place = pki_link_place(sensor, signal);
    Link *link = pki_sensor_links(sensor) + place;
    return place < sensor->link_count && link->signal == signal ? link : NULL;
}

/* The least level that could take a link from another signal: none while there is room, above high if none can. */
pk_awareness pki_link_bar(const Sensor *sensor);
/* Makes a link for a signal that may come to give `level`, dropping the weakest if need be. Null if it would be the
 * weakest itself. `at_once` says that the level needs no recognising. */
Link *pki_link_admit(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus, pk_awareness level,
                     bool at_once);
/* The stimulus gave `level`, which is above none, at `held_at`. */
void pki_link_sense(Lane *lane, uint32_t slot, Sensor *sensor, Link *link, const Stimulus *stimulus, pk_awareness level,
                    Time held_at);
/* A look, `elapsed` after the one before, did not find the signal. The link may be freed. */
void pki_link_miss(Sensor *sensor, Link *link, float elapsed);
void pki_link_end(Lane *lane, uint32_t slot, Sensor *sensor, Link *link);
/* Whether `link` would make way before `other`. */
bool pki_link_yields_to(const Link *link, const Link *other);
Link *pki_link_weakest(const Sensor *sensor);
/* The link already has its new level. */
LinkNews pki_link_news(const pk_world *world, uint32_t slot, const Sensor *sensor, const Link *link,
                       pk_awareness previous);
void pki_link_announce(Lane *lane, const LinkNews *news);
/* Without an event. */
void pki_link_free(Sensor *sensor, Link *link);
void pki_links_cool(Lane *lane, uint32_t slot);
void pki_perceiver_refresh(pk_world *world, uint32_t slot);

/* beliefs.c */

pk_link pki_link_describe(const pk_world *world, uint32_t slot, const Sensor *sensor, const Link *link);
/* The sensor that holds one of the agent's links. */
const Sensor *pki_link_sensor(const pk_world *world, uint32_t slot, const Link *link);
float pki_link_progress(const pk_world *world, const Sensor *sensor, const Link *link);
pk_name pki_link_tag(const pk_world *world, const Sensor *sensor, const Link *link);
Vec3 pki_link_arrived_from(const Sensor *sensor, const Link *link);

/* watchers.c */

void pki_watchers_add(Lane *lane, uint32_t slot, uint64_t signal);
/* Ends every link to the signals of one owner. */
void pki_watchers_end_links(pk_world *world, uint32_t owner);

/* vision.c */

/* A sensor's pose and cones, ready for testing many signals. */
typedef struct View {
    ConeSet set;
    Vec3 position;
    Vec2 forward;
    float cos_pitch, sin_pitch, range_scale;
} View;

View pki_view(const pk_world *world, uint32_t slot, const Sensor *sensor);
/* The cones that hold a position. */
Candidate pki_view_test(const View *view, Vec3 position);
Stimulus pki_sight_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Source *source,
                         Candidate candidate);
Vec3 pki_sight_target(const Source *source, uint32_t height);
/* The height at which a signal's light is taken. */
float pki_sight_light_height(const Source *source);
bool pki_cones_need_light(const ConeSet *set, uint32_t cones);
float pki_cone_visibility(const Cone *cone, const Stimulus *stimulus);
bool pki_cone_sees(const Cone *cone, const Stimulus *stimulus, float threshold);
bool pki_cone_recognises(const Cone *cone, const Sensor *sensor, float progress);
bool pki_vision_reserve(pk_world *world, SenseScratch *scratch);
uint32_t pki_vision_rays_needed(Lane *lane, uint32_t slot, const Sensor *sensor);
/* False if the ray budget puts the look off. Its results land by pki_vision_flush at the latest. */
bool pki_vision_look(Lane *lane, uint32_t slot, Sensor *sensor);
void pki_vision_flush(Lane *lane);
/* Applies a stimulus whose rays and light are known. True if the signal is in sight. */
bool pki_vision_conclude(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus);

/* hearing.c */

pk_awareness pki_loudness(float distance, float range);
/* From the ear to where the sound starts. */
pk_ray pki_hearing_ray(const Stimulus *stimulus);
Sound pki_lasting_sound(const pk_world *world, uint64_t signal, const Source *source);
/* With the distance of a straight line. */
Stimulus pki_sound_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Sound *sound);
void pki_hearing_listen(Lane *lane, uint32_t slot, Sensor *sensor);
void pki_hearing_catch_one_offs(Lane *lane, uint32_t slot, Sensor *sensor);
/* The sound came `stimulus->distance`, from `stimulus->via`. */
void pki_hearing_conclude(Lane *lane, const Stimulus *stimulus);
void pki_hearing_deliver(pk_world *world);

/* detours.c */

/* The sound's straight way is blocked. False if only the host's paths can tell the way round. */
bool pki_detour_begin(Lane *lane, const Stimulus *stimulus);
/* Sets the stimulus's `distance` and `via` to those of its way round. False if there is none within about `range`. */
bool pki_detour_measure(const Spread *spread, Stimulus *stimulus, float range, HeardWay *way);
/* Sets `awaits_detour` for the listener of every sound in the queue. */
void pki_detours_hold_listeners(pk_world *world, bool held);
/* Concludes as many as the budget allows. False if out of memory. */
bool pki_detours_deliver(pk_world *world);

/* pending.c */

/* The sensor that a stimulus is for, or null if it is off, or it or the signal is gone. */
Sensor *pki_stimulus_sensor(const pk_world *world, const Stimulus *stimulus, uint32_t *slot);
/* Each asks the host for what the stimulus lacks, and concludes it when the answers are in. */
void pki_pending_add(Lane *lane, const Stimulus *stimulus);
void pki_pending_answer(pk_world *world, const Query *query, const Answer *answer);
void pki_pending_sweep(pk_world *world);
/* The latest answered one that is kept for this sensor and signal, or null. */
const Stimulus *pki_pending_latest(const pk_world *world, uint32_t slot, const Sensor *sensor, uint64_t signal);

/* reports.c */

/* The agent has just sensed `level` by this link. */
void pki_report_sensing(Lane *lane, uint32_t slot, const Sensor *sensor, const Link *link, pk_awareness level);
void pki_call_for_help(Lane *lane, uint32_t slot, float range);
void pki_reports_deliver(pk_world *world);

/* sense_archive.c */

void pki_senses_archive(pk_world *world, Archive *archive);

#endif
