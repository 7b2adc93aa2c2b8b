/* The senses' state, and the calls that the files of this folder share. Other folders use senses.h. */
#ifndef PKI_SENSE_SENSE_STATE_H
#define PKI_SENSE_SENSE_STATE_H

#include "picket/level.h"
#include "query/cache.h"
#include "query/sound.h"
#include "sense/priority.h"
#include "sense/sense_defs.h"
#include "sense/senses.h"
#include "sense/signal_index.h"

/* A signal's id holds, from the top: its owner plus one (24 bits), an index (8) and the owner's generation (32). The
 * owner is an agent, a signal of pk_signal_create, or nobody. An agent owns the signals of its type, so those need no
 * state of their own, and they sort in the order of their agents. */

enum {
    SIGNAL_HEARSAY = 254, /* the index for an agent as others are told of it */
    SIGNAL_VOICE = 255,   /* the index for its one-off sounds; this id stays valid after the agent is removed */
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

/* One sensor of one agent. A block of the heap holds an agent's sensors side by side, since they are read together, and
 * then the table of each: its links in the order of their signals, and a LinkExtra for each if it `has_extras`. */
typedef struct Sensor {
    /* What a walk over an agent's sensors reads comes first, so that it is usually in one cache line. */
    Time next_look;
    Time next_fall; /* of any of its links; this and `strongest` are set by pki_sensor_survey */
    HeapRef next;
    uint32_t def;
    uint32_t table_offset; /* in bytes from this struct */
    uint16_t link_count, capacity;
    uint16_t strongest; /* the place, plus one, of its strongest link that has some awareness; else zero */
    bool enabled, has_extras;

    uint32_t looks;
    Time looked_at; /* negative before the first look */
    float yaw, pitch, range_scale, delay_scale;
    pk_name name;
    pk_name cones_of; /* the definition whose cones it has borrowed, or zero */
    HeapRef own_cones;
    uint32_t allowance; /* within a step: its share of the ray budget */
    uint16_t credit;  /* an agent of low importance earns only part of a look at each turn; this is what it has saved */
    uint16_t waiting; /* how many stimuli of its last look wait for late answers */
    /* The one-off sounds that it has followed up since its last look: how many, and the highest priority. */
    uint16_t heard, heard_hostile;
    SensePriority best_heard;
    uint8_t own_cone_count;
    bool awaits_detour; /* the sound budget has put off a sound to it, so it takes no new look */
    bool draw_flipped;  /* it differs from its definition's `draw`, which a reload may change */
} Sensor;

/* The part of a link that vision sensors leave out to save memory, unless their agent makes reports. */
typedef struct LinkExtra {
    Time report_after; /* the earliest time of its next report */
    Time fall_time;    /* for what was told: how long its awareness takes to drop one level */
    uint64_t user;
    Vec3 arrived_from;
    pk_name tag;
    pk_name team; /* of a sound's maker, for when that agent has been removed */
} LinkExtra;

/* An agent's part of the state. */
typedef struct Perceiver {
    uint64_t signals_off; /* a bit for each signal of its type */
    HeapRef sensors;
    HeapRef strongest; /* its strongest link that has some awareness */
    /* Copied from that link, so that the commonest expressions need not touch the heap. */
    uint64_t strongest_signal;
    uint64_t hostile_as_of; /* the census's `allegiances` when it was found hostile, or else NOT_HOSTILE */
    Vec3 strongest_position;
    float light;
    pk_name disguise; /* the team that it passes for, or zero */
    uint8_t awareness : 2;
    uint8_t aware_senses : 5; /* a bit for each pk_sense by which it has some awareness */
    bool has_own_disguise;    /* it was set at run time, so a reload does not give it its type's */
    bool has_light;
    bool has_made_signals;
} Perceiver;

/* A signal of pk_signal_create. */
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

/* A one-off sound, or a lasting one as it is at one moment. */
typedef struct Sound {
    uint64_t signal, user;
    Time time;
    Vec3 position;
    float range;
    pk_name tag;
    pk_name team; /* its maker's, or the one that the maker was disguised as */
    bool attenuated;
    bool spread; /* it has been offered to the listeners, and is kept only to be explained and drawn */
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
    pk_name team;  /* of a one-off sound's maker */
    float elapsed; /* since the sensor's look before */
    float motion, light;
    float haze;             /* the share of visibility that smoke takes */
    float range, distance;  /* of a sound, for this listener */
    float lift, ear_height; /* of a sound: it travels from this far above `position` to this far above `via` */
    uint32_t cones;         /* a bit for each that holds the signal */
    uint8_t sense;
    uint8_t rays, clear;
    uint8_t waiting; /* nonzero until its late answers are all in */
    bool unknown, one_off;
    bool unmasks; /* it gives away the true team of an agent in disguise */
} Stimulus;

/* A stimulus that needs a ray, light or a path that will come late. */
typedef struct PendingStimulus {
    Stimulus stimulus;
    Vec3 eye; /* where the sensor was when it first asked */
    QueryCache answers;
} PendingStimulus;

/* A sound whose search is kept: a lasting one, or one that takes several steps. The search is a cache, but which sounds
 * have one and how far it has run is state, since that decides what the sound budget is charged. */
typedef struct KeptSound {
    uint64_t signal; /* zero if the place is free */
    Time used_at;
    Vec3 position;
    uint32_t searched; /* as in its Spread */
} KeptSound;

/* A report that waits for its time. */
typedef struct Report {
    pk_agent_id sender;
    uint64_t signal, user;
    Time due, sensed_at, fall_time;
    Vec3 position;
    float range;
    pk_name tag;
    pk_name team; /* of the agent that it is about */
    uint32_t level;
    bool team_only, unmasks;
    /* A call for help has been made already, so it arrives even if the sender is removed. These are the sender's. */
    Vec3 called_from;
    pk_name called_team; /* zero for any other report */
} Report;

enum {
    /* In a crowd, one look tests this many nearby signals, and one listener this many sounds or reports. */
    MOST_SIGNALS_TESTED = 1024,
    MOST_SOUNDS_TESTED = 256,
    NEAR_HINT_BITS = 11
};

typedef struct SenseScratch {
    ARRAY(uint32_t) near;
    ARRAY(Candidate) candidates;
    ARRAY(Candidate) spare;
    ARRAY(struct Sighting) sightings, spare_sightings;
    ARRAY(uint32_t) cones;                    /* for each of `near`, those of a look that hold it */
    uint16_t near_hints[1 << NEAR_HINT_BITS]; /* by a hash of a signal, where it may be in `near` */
} SenseScratch;

typedef struct Watcher {
    uint32_t owner, agent_index, next;
} Watcher;

/* A hash table from the owner of a signal to the agents that may have links to it. The first removal builds it, new
 * links are added to it, and once it is full it is dropped. */
typedef struct Watchers {
    ARRAY(uint32_t) buckets;
    ARRAY(Watcher) entries;
    ARRAY(uint32_t) found;
    uint32_t room;
    bool valid;
} Watchers;

/* A vision sensor in the queue for the ray budget. */
typedef struct LookTurn {
    Time due;
    uint32_t agent_index;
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
    ARRAY(Time) wake; /* by agent: the time of its next look or drop in awareness, plus one; zero is never */
    Heap heap;
    ARRAY(MadeSignal) made;
    ARRAY(Sound) sounds;
    ARRAY(PendingStimulus) pending; /* by serial: those that wait, and those of each sensor's last look */
    ARRAY(Stimulus) inbox;          /* one-off sounds that wait for their listener's next look */
    ARRAY(Stimulus) detours;        /* sounds that must find a way round */
    ARRAY(KeptSound) kept_sounds;
    ARRAY(Report) reports;
    ARRAY(LinkNews) crowded_out; /* links that a load had no room for; it is state so that a failed load drops it */
    struct SenseCounts {
        uint64_t sound_serial, probe_serial;
        uint32_t probes_kept; /* how many pending stimuli the last sweep kept */
        uint32_t sensors, listeners;
        uint32_t first_free_signal;
        uint32_t tuned; /* some agent may have a light of the host's, a signal that is off, or a disguise */
    } counts;

    uint32_t ray_budget, sound_budget;

    /* Caches, and lists that are empty between steps. */
    SignalIndex seen, lasting, one_offs, due_reports;
    float widest_body; /* the largest radius of any agent in `seen` */
    ARRAY(Stimulus) spare_detours;
    ARRAY(uint32_t) woken; /* the agents whose sensors run in this step */
    Grid woken_by_place;
    ARRAY(LookTurn) turns;
    Watchers watchers;
    SenseScratch *scratch; /* by worker */
} Senses;

/* clang-format off */
PKI_INLINE Sensor *pki_sensor_at(const pk_world *world, HeapRef ref) {
    return ref ? pki_heap_at(&world->senses->heap, ref) : NULL;
}
PKI_INLINE Sensor *pki_first_sensor(const pk_world *world, uint32_t agent_index) {
    return pki_sensor_at(world, world->senses->perceivers.at[agent_index].sensors);
}
PKI_INLINE const SensorDef *pki_sensor_def(const pk_world *world, const Sensor *sensor) {
    return &world->defs->senses->sensors[sensor->def];
}
PKI_INLINE pk_sense pki_sensor_sense(const pk_world *world, const Sensor *sensor) {
    return pki_sensor_def(world, sensor)->sense;
}
PKI_INLINE const SenseType *pki_sense_type(const pk_world *world, uint32_t agent_index) {
    return &world->defs->senses->types[world->agents.at[agent_index].type];
}
PKI_INLINE uint64_t pki_agent_signal(const pk_world *world, uint32_t agent_index, uint32_t index) {
    return pki_signal_id(agent_index, index, world->agents.at[agent_index].generation);
}
PKI_INLINE Link *pki_sensor_links(const Sensor *sensor) { return (Link *)((const char *)sensor + sensor->table_offset); }
/* Null if the sensor keeps none. */
PKI_INLINE LinkExtra *pki_link_extra(const Sensor *sensor, const Link *link) {
    Link *links = pki_sensor_links(sensor);
    return sensor->has_extras ? (LinkExtra *)(links + sensor->capacity) + (link - links) : NULL;
}
PKI_INLINE bool pki_awake(const Senses *senses, uint32_t agent_index, Time now) {
    return (uint64_t)(senses->wake.at[agent_index] - 1) <= (uint64_t)now;
}
/* clang-format on */

#define EACH_SENSOR(world, agent_index, sensor)                                                                        \
    for (Sensor * (sensor) = pki_first_sensor(world, agent_index); (sensor);                                           \
         (sensor) = pki_sensor_at(world, (sensor)->next))

/* sources.c */

/* A signal as it is now. */
typedef struct Source {
    const SignalDef *def; /* null for one-off sounds and hearsay */
    uint64_t user;
    Vec3 position, velocity;
    float light;   /* the host's, or NO_LIGHT */
    float ceiling; /* none of its heights is above this */
    uint32_t agent;
    pk_name team, disguise;
    bool enabled;
} Source;

PKI_INLINE float pki_agent_ceiling(const pk_world *world, const Agent *agent) {
    return agent->crouched ? world->defs->types[agent->type].crouch_height : INFINITY;
}

PKI_INLINE Source pki_agent_source(const pk_world *world, uint32_t agent_index) {
    const Agent *agent = &world->agents.at[agent_index];
    const Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    return (Source){.user = agent->user,
                    .position = agent->position,
                    .velocity = agent->velocity,
                    .light = world->senses->counts.tuned && perceiver->has_light ? perceiver->light : NO_LIGHT,
                    .ceiling = pki_agent_ceiling(world, agent),
                    .agent = agent_index,
                    .team = agent->team,
                    .disguise = world->senses->counts.tuned ? perceiver->disguise : 0,
                    .enabled = !(agent->flags & AGENT_VIRTUAL)};
}

/* The living agent that owns a signal's id, or PKI_NONE. */
PKI_INLINE uint32_t pki_signal_agent(const pk_world *world, uint64_t signal) {
    return pki_agent_index(world, (pk_agent_id){pki_id(pki_signal_owner(signal), (uint32_t)signal)});
}

/* Whether it is the sound of an agent that has since been removed. */
PKI_INLINE bool pki_signal_is_orphan(const pk_world *world, uint64_t signal) {
    return pki_signal_index(signal) == SIGNAL_VOICE && pki_signal_owner(signal) < FIRST_MADE_OWNER &&
           pki_signal_agent(world, signal) == PKI_NONE;
}

/* The slow cases of pki_signal_resolve: an id that no living agent owns. */
bool pki_loose_signal_resolve(const pk_world *world, uint64_t signal, Source *out);

/* False if it has been removed. */
PKI_INLINE bool pki_signal_resolve(const pk_world *world, uint64_t signal, Source *out) {
    uint32_t owner = pki_signal_owner(signal), index = pki_signal_index(signal);
    if (pki_signal_agent(world, signal) == PKI_NONE) {
        /* A copy goes to the call, so that the caller's struct can stay in registers. */
        Source loose = {0};
        bool found = pki_loose_signal_resolve(world, signal, &loose);
        if (found) *out = loose;
        return found;
    }
    *out = pki_agent_source(world, owner);
    if (index >= SIGNAL_HEARSAY) return true;
    const SenseType *type = pki_sense_type(world, owner);
    if (index >= type->signal_count) return false;
    out->def = &type->signals[index];
    if (world->senses->counts.tuned) out->enabled &= !(world->senses->perceivers.at[owner].signals_off >> index & 1);
    return true;
}

pk_status pki_check_signal(const pk_world *world, pk_signal_id signal, Source *out);
/* Whether it is an agent's, or tied to one. */
bool pki_signal_has_body(const pk_world *world, uint64_t signal);
float pki_source_range(const Source *source);

/* Whether a link of this sense can be to such a signal. */
PKI_INLINE bool pki_source_fits(const Source *source, pk_sense sense) {
    const pk_sense own = source->def ? source->def->sense : PK_SENSE_HEARING;
    return sense == PK_SENSE_REPORT || sense == PK_SENSE_DAMAGE ||
           own == (sense == PK_SENSE_TOUCH ? PK_SENSE_VISION : sense);
}

/* Whether the agent believes the disguise of `other`. False if `other` wears none. */
bool pki_is_fooled(const pk_world *world, uint32_t agent_index, uint32_t other);

/* Whether a sensor is near enough to a position to see through a disguise there. */
PKI_INLINE bool pki_sees_through(const pk_world *world, uint32_t agent_index, const SensorDef *def, Vec3 position) {
    return v3_distance(world->agents.at[agent_index].position, position) < def->sees_through;
}

/* The team that a sensor takes a signal to be of. */
PKI_INLINE pk_name pki_apparent_team(const pk_world *world, uint32_t agent_index, const SensorDef *def,
                                     const Source *source) {
    bool is_fooled = PKI_UNLIKELY(source->disguise) && !pki_sees_through(world, agent_index, def, source->position) &&
                     pki_is_fooled(world, agent_index, source->agent);
    return is_fooled ? source->disguise : source->team;
}

PKI_INLINE bool pki_source_hostile(const pk_world *world, uint32_t agent_index, const SensorDef *def,
                                   const Source *source) {
    return pki_team_relation(world, world->agents.at[agent_index].team,
                             pki_apparent_team(world, agent_index, def, source)) == PK_RELATION_HOSTILE;
}

/* Whether a sensor of the agent takes notice of such a signal. */
PKI_INLINE bool pki_detects(const pk_world *world, uint32_t agent_index, const SensorDef *def, const Source *source) {
    if (source->agent == agent_index) return false;
    const pk_name team = world->agents.at[agent_index].team, other = pki_apparent_team(world, agent_index, def, source);
    if (def->detects == PK_DETECTS_OTHERS) return !team || team != other;
    return def->detects == PK_DETECTS_ALL || pki_team_relation(world, team, other) == PK_RELATION_FRIENDLY;
}

/* Remembers a team's relation to the last team that was asked about, which is usually the next too. */
typedef struct TeamMemo {
    pk_name own, other; /* start with `other` as PKI_NONE */
    bool is_hostile;
} TeamMemo;

PKI_INLINE bool pki_team_hostile(const pk_world *world, TeamMemo *memo, pk_name other) {
    if (other != memo->other)
        *memo = (TeamMemo){memo->own, other, pki_team_relation(world, memo->own, other) == PK_RELATION_HOSTILE};
    return memo->is_hostile;
}

/* Lists the signals of one sense that are on. False if out of memory. */
bool pki_signals_index(pk_world *world, pk_sense sense, SignalIndex *index);
/* Null unless it is a living signal of pk_signal_create. */
MadeSignal *pki_made_signal(const pk_world *world, uint64_t signal);
uint64_t pki_made_signal_id(const Senses *senses, uint32_t index);
/* A new id for something that has no source and is never removed. */
uint64_t pki_ownerless_signal(pk_world *world);

/* signals.c */

void pki_signals_remove_agent(pk_world *world, uint32_t agent_index);

/* sounds.c */

/* Indexes the sounds that have not been offered to the listeners yet. False if out of memory. */
bool pki_sounds_index(pk_world *world);
void pki_sounds_mark_spread(pk_world *world);
/* Null if there is no recent one under this id. */
const Sound *pki_latest_sound(const pk_world *world, uint64_t signal);

/* sensors.c */

bool pki_sensors_create(pk_world *world, uint32_t agent_index);
void pki_sensors_destroy(pk_world *world, uint32_t agent_index);
/* The empty name finds the sensor of what the agent was told. Null if it has no such sensor. */
Sensor *pki_sensor_find(const pk_world *world, uint32_t agent_index, pk_name name);
pk_status pki_check_sensor(const pk_world *world, pk_agent_id agent, const char *name, uint32_t *agent_index,
                           Sensor **out);
/* These two may move the heap, so no job calls them. They give null and false if out of memory. */
Sensor *pki_sensor_of_told(pk_world *world, uint32_t agent_index);
bool pki_sensor_own_cones(pk_world *world, uint32_t agent_index, pk_name name, const Cone *cones, uint32_t count);
/* Whether both the sensor and the definition of that name are of vision. */
bool pki_can_borrow_cones(const pk_world *world, const Sensor *sensor, pk_name name);
/* Whether it looks in this step. Call pki_sensor_pass_turn afterwards either way. */
bool pki_sensor_due(const pk_world *world, uint32_t agent_index, const Sensor *sensor);
void pki_sensor_pass_turn(const pk_world *world, uint32_t agent_index, Sensor *sensor, bool looked);

/* links.c: each of these changes one agent's own state, after which that agent needs pki_perceiver_refresh. */

/* Where the signal's link is, or would go. This binary search is branch-free, since its branches are unpredictable. */
PKI_INLINE uint32_t pki_link_place(const Sensor *sensor, uint64_t signal) {
    const Link *links = pki_sensor_links(sensor);
    uint32_t low = 0, count = sensor->link_count;
    if (!count) return 0;
    for (; count > 1; count -= count / 2) low += count / 2 & (0u - (links[low + count / 2].signal <= signal));
    return low + (links[low].signal < signal);
}

/* When its level was last sensed or reached. The 56 bits that are kept span more than the longest cool-down. */
PKI_INLINE Time pki_link_held_at(const Link *link, Time now) {
    uint64_t kept = (uint64_t)link->held_high << 48 | (uint64_t)link->held_middle << 32 | link->held_low;
    return now - (Time)(((uint64_t)now - kept) << 8 >> 8);
}

PKI_INLINE void pki_link_hold(Link *link, Time time) {
    link->held_low = (uint32_t)time;
    link->held_middle = (uint16_t)(time >> 32);
    link->held_high = (uint8_t)(time >> 48);
}

PKI_INLINE Link *pki_link_find(const Sensor *sensor, uint64_t signal) {
    uint32_t place = pki_link_place(sensor, signal);
    Link *link = pki_sensor_links(sensor) + place;
    return place < sensor->link_count && link->signal == signal ? link : NULL;
}

/* The priority of the link that a new signal would have to displace; zero while the sensor has room. */
SensePriority pki_link_bar(const pk_world *world, uint32_t agent_index, const Sensor *sensor);
/* The priority that a link would have if the stimulus gave it `level`. */
SensePriority pki_stimulus_priority(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                    const Stimulus *stimulus, pk_awareness level);
/* Makes a link for a signal that may come to give `level`, and drops the least important one if the sensor is full.
 * Null if the new one would be the least important itself. */
Link *pki_link_admit(JobContext *job, uint32_t agent_index, Sensor *sensor, const Stimulus *stimulus,
                     pk_awareness level);
/* The stimulus gave `level`, which is above none, at `held_at`. */
void pki_link_sense(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link, const Stimulus *stimulus,
                    pk_awareness level, Time held_at);
/* A look, `elapsed` after the one before, did not find the signal. The link may be freed. */
void pki_link_miss(Sensor *sensor, Link *link, float elapsed);
void pki_link_end(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link);
/* The least important link of a sensor that has some. `priority` gets that link's. */
Link *pki_link_least(const pk_world *world, uint32_t agent_index, const Sensor *sensor, SensePriority *priority);
/* Describes a change of awareness. The link already has its new level. */
LinkNews pki_link_news(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link,
                       pk_awareness previous);
void pki_link_announce(JobContext *job, const LinkNews *news);
/* Removes a link without an event. */
void pki_link_free(Sensor *sensor, Link *link);
/* Lowers the awareness of the links whose time has come, and surveys their sensors. */
void pki_links_cool(JobContext *job, uint32_t agent_index);
/* Recomputes an agent's strongest link and its wake time. */
void pki_perceiver_refresh(pk_world *world, uint32_t agent_index);
/* The same in two parts, for when only some of its sensors have changed: survey each of those, and then sum up. */
void pki_sensor_survey(const pk_world *world, Sensor *sensor);
void pki_perceiver_sum_up(pk_world *world, uint32_t agent_index);

PKI_INLINE const Link *pki_sensor_strongest(const Sensor *sensor) {
    return sensor->strongest ? pki_sensor_links(sensor) + sensor->strongest - 1 : NULL;
}

/* beliefs.c */

pk_link pki_link_describe(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link);
/* Fills in only the part of that which an event needs. */
void pki_link_identify(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link,
                       pk_link *out);
/* The sensor that holds one of the agent's links. */
const Sensor *pki_link_sensor(const pk_world *world, uint32_t agent_index, const Link *link);
/* Whether a signal is a threat to an agent. `team` is used only for the sound of an agent that has been removed. */
bool pki_signal_hostile(const pk_world *world, uint32_t agent_index, uint64_t signal, pk_name team);
float pki_sensor_link_progress(const pk_world *world, const Sensor *sensor, const Link *link);
pk_name pki_sensor_link_tag(const pk_world *world, const Sensor *sensor, const Link *link);

/* watchers.c */

void pki_watchers_add(JobContext *job, uint32_t agent_index, uint64_t signal);
/* Lists in `watchers.found`, in id order, the agents that may have links to an owner's signals, and forgets them. False
 * if out of memory. */
bool pki_watchers_find(pk_world *world, uint32_t owner);

/* view.c */

ConeSet pki_sensor_cones(const pk_world *world, const Sensor *sensor);
Vec3 pki_sensor_eye(const pk_world *world, uint32_t agent_index, const Sensor *sensor);

/* stimuli.c */

/* The sensor that a stimulus is for, or null if it is off, or it or the signal is gone. */
Sensor *pki_stimulus_sensor(const pk_world *world, const Stimulus *stimulus, uint32_t *agent_index);
/* `set` holds the sensor's cones. `link` is the signal's, or null if it has none. */
void pki_sight_conclude(JobContext *job, uint32_t agent_index, Sensor *sensor, const ConeSet *set, Link *link,
                        const Stimulus *stimulus);
pk_awareness pki_loudness(float distance, float range);
/* From the ear to where the sound starts. */
pk_ray pki_hearing_ray(const Stimulus *stimulus);
/* The sound came `stimulus->distance`, from `stimulus->via`. */
void pki_hearing_conclude(JobContext *job, const Stimulus *stimulus);
/* Hands each one-off sound to its listener, if that has just had its look. */
void pki_inbox_deliver(pk_world *world);

/* vision.c */

Stimulus pki_sight_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Source *source,
                         uint64_t signal, uint32_t cones);
/* The mean share that smoke takes from the rays that have a bit in `clear`. */
float pki_sight_haze(const pk_world *world, const pk_ray *rays, uint32_t clear);
bool pki_vision_reserve(pk_world *world, SenseScratch *scratch);
uint32_t pki_vision_rays_needed(JobContext *job, uint32_t agent_index, Sensor *sensor);
/* False if the ray budget puts the look off. */
bool pki_vision_look(JobContext *job, uint32_t agent_index, Sensor *sensor);

/* hearing.c */

Sound pki_lasting_sound(const pk_world *world, uint64_t signal, const Source *source);
/* A stimulus for a sound, whose `distance` is that of a straight line so far. */
Stimulus pki_sound_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Sound *sound);
void pki_hearing_listen(JobContext *job, uint32_t agent_index, Sensor *sensor);
void pki_hearing_catch_one_offs(JobContext *job, uint32_t agent_index, Sensor *sensor);
void pki_hearing_deliver(pk_world *world);

/* contact.c */

/* How far apart the agent's body and a signal's are, in metres. */
float pki_touch_gap(const pk_world *world, uint32_t agent_index, const Source *source);
/* Whether a wall is known to stand between them. */
bool pki_touch_is_blocked(const pk_world *world, uint32_t agent_index, const Source *source);
void pki_touch_feel(JobContext *job, uint32_t agent_index, Sensor *sensor);

/* detours.c */

/* The sound's straight way is blocked. False if only the host's paths can tell the way round. */
bool pki_detour_begin(JobContext *job, const Stimulus *stimulus);
/* Sets the stimulus's `distance` and `via` to those of its way round. False if there is none within about `range`, or
 * the spread has paused. */
bool pki_detour_measure(Spread *spread, Stimulus *stimulus, float range, HeardWay *way);
/* Sets `awaits_detour` for the listener of every sound in the queue. */
void pki_detours_hold_listeners(pk_world *world, bool held);
/* Concludes as many as the budget allows. False if out of memory. */
bool pki_detours_deliver(pk_world *world);

/* pending.c */

/* Asks the host for what the stimulus lacks, and concludes it when the answers are in. */
void pki_pending_add(JobContext *job, const Stimulus *stimulus);
void pki_pending_answer(pk_world *world, const Query *query, const Answer *answer);
void pki_pending_sweep(pk_world *world);
/* The latest answered one that is kept for this sensor and signal, or null. */
const Stimulus *pki_pending_latest(const pk_world *world, uint32_t agent_index, const Sensor *sensor, uint64_t signal);

/* reporting.c */

/* The agent has just sensed `level` by this link. */
void pki_report_sensing(JobContext *job, uint32_t agent_index, const Sensor *sensor, const Link *link,
                        pk_awareness level);

/* reports.c */

void pki_reports_deliver(pk_world *world);

/* sense_archive.c */

void pki_senses_archive(pk_world *world, Archive *archive);

#endif
