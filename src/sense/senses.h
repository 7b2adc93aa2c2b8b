/* What the rest of the core uses of the senses: reading an agent's links, and making it sense or be sensed.
 * While trees run in parallel, no link changes. */
#ifndef PKI_SENSE_SENSES_H
#define PKI_SENSE_SENSES_H

#include "picket/senses.h"
#include "scene/module.h"

extern const Module pki_senses_module;
void pki_senses_step(pk_world *world);

/* What one sensor believes of one signal. Links are most of an agent's memory, so they are packed. */
typedef struct Link {
    uint64_t signal;
    Time sensed_at;
    Vec3 position;  /* where the signal was last sensed, or is being recognised */
    float progress; /* of recognition, in seconds */
    /* The low 56 bits of the time from which its awareness cools. They share no word with the flags, since a write to
     * one would then stall on a write to the other. */
    uint32_t held_low;
    uint16_t held_middle;
    uint8_t held_high;
    uint8_t level : 2;    /* the awareness */
    uint8_t sensed : 2;   /* the level sensed at the last look */
    uint8_t in_view : 2;  /* the highest level of the cones that saw it at the last look; none if it was out of sight */
    uint8_t handled : 1;  /* the agent has marked it as dealt with */
    uint8_t unmasked : 1; /* the agent knows the true team of the signal's agent, whatever its disguise */
} Link;

/* Whether `link` has more awareness. Of equals, the one sensed more recently wins, and then the lower id. */
PKI_INLINE bool pki_link_stronger(const Link *link, const Link *other) {
    if (link->level != other->level) return link->level > other->level;
    return link->sensed_at != other->sensed_at ? link->sensed_at > other->sensed_at : link->signal < other->signal;
}

/* Walks an agent's links that have some awareness:
 *     for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);) use(walk.link); */
typedef struct LinkWalk {
    const Link *link, *end;
    const struct Sensor *sensor;
    const Heap *heap;
    HeapRef next;
} LinkWalk;

LinkWalk pki_links(const pk_world *world, uint32_t agent_index);
/* For pki_links_next: moves to the first link of the next sensor that has some awareness. False if there is none. */
bool pki_links_next_sensor(LinkWalk *walk);

PKI_INLINE bool pki_links_next(LinkWalk *walk) {
    if (walk->link != walk->end) walk->link++;
    for (;; walk->link++) {
        if (walk->link == walk->end) {
            /* A copy goes to the call, so that the caller's walk can stay in registers. */
            LinkWalk moved = *walk;
            if (!moved.next || !pki_links_next_sensor(&moved)) return false;
            *walk = moved;
        }
        if (walk->link->level) return true;
    }
}

/* Facts about one of an agent's links. */

/* PKI_NONE if its signal is no agent's. */
uint32_t pki_link_agent(const pk_world *world, const Link *link);
bool pki_link_hostile(const pk_world *world, uint32_t agent_index, const Link *link);
/* "vision", "hearing" and so on. */
pk_name pki_link_sense_name(const pk_world *world, uint32_t agent_index, const Link *link);
pk_name pki_link_tag(const pk_world *world, uint32_t agent_index, const Link *link);
/* Of recognition, from 0 to 1. */
float pki_link_progress(const pk_world *world, uint32_t agent_index, const Link *link);
Vec3 pki_link_arrived_from(const pk_world *world, uint32_t agent_index, const Link *link);

/* Finding a link. Each gives the strongest that fits and has some awareness, or null. */

const Link *pki_threat(const pk_world *world, uint32_t agent_index);
const Link *pki_threat_by_sense(const pk_world *world, uint32_t agent_index, pk_sense sense);
const Link *pki_link_to_signal(const pk_world *world, uint32_t agent_index, uint64_t signal);
const Link *pki_link_to_agent(const pk_world *world, uint32_t agent_index, uint32_t other);
const Link *pki_unhandled_threat(const pk_world *world, uint32_t agent_index);
/* A link that has not been dealt with goes before any that has. */
const Link *pki_link_with_tag(const pk_world *world, uint32_t agent_index, pk_name tag);
/* These two go by distance and by time, not by strength. */
const Link *pki_nearest_threat_in_sight(const pk_world *world, uint32_t agent_index);
const Link *pki_latest_threat(const pk_world *world, uint32_t agent_index, double least_level);

/* Visits the strongest link to each enemy, however many ways it is sensed, and counts them. `visit` may be null. */
typedef void (*LinkVisitor)(void *user, uint64_t signal, pk_agent_id agent);
uint32_t pki_each_threat(const pk_world *world, uint32_t agent_index, LinkVisitor visit, void *user);
/* Visits each signal that it is aware of once, hostile or not. `tag` is zero, or the tag that a link must have. */
void pki_each_link(const pk_world *world, uint32_t agent_index, pk_name tag, LinkVisitor visit, void *user);

/* The commonest questions, which are usually answered without reading a link. */

/* The highest of all its links. */
pk_awareness pki_awareness(const pk_world *world, uint32_t agent_index);
/* The signal of pki_threat, or zero. */
uint64_t pki_threat_signal(const pk_world *world, uint32_t agent_index);
/* Where that signal is believed to be. False, with `out` untouched, if there is none. */
bool pki_threat_position(const pk_world *world, uint32_t agent_index, Vec3 *out);
/* The position of pki_link_to_signal. False if there is no such link. */
bool pki_signal_believed_position(const pk_world *world, uint32_t agent_index, uint64_t signal, Vec3 *out);

/* Where the agent takes `other` to be: the truth for itself, for its squad, for friends and when `agent_index` is
 * PKI_NONE; else what its strongest link says. False if it has no idea. */
bool pki_believed_position(const pk_world *world, uint32_t agent_index, uint32_t other, Vec3 *out);
/* Whether any of its sensors has `signal`, or any signal of `other`, in sight. Either may be absent. */
bool pki_has_in_sight(const pk_world *world, uint32_t agent_index, uint64_t signal, uint32_t other);
/* The agent whose signal it is, or PKI_NONE. It needs no link. */
uint32_t pki_agent_of_signal(const pk_world *world, uint64_t signal);

/* The team that an agent is disguised as, or zero. */
pk_name pki_disguise(const pk_world *world, uint32_t agent_index);

/* For each position, the least light in which the agent would see a body that stood still there with nothing in the
 * way. It is above 1 if no light would do, as outside every cone. Returns where the agent's longest sight starts. */
Vec3 pki_light_needed_to_see(const pk_world *world, uint32_t agent, const Vec3 *positions, uint32_t count,
                             float *needed);

/* Acting. A job may call each of these for its own agent. */

typedef struct SoundRequest {
    Vec3 position; /* used only for a sound that no agent makes */
    float range;
    pk_name tag;
    bool attenuated;
} SoundRequest;

/* `agent_index` may be PKI_NONE. */
void pki_make_sound(JobContext *job, uint32_t agent_index, const SoundRequest *request);
void pki_call_for_help(JobContext *job, uint32_t agent_index, float range);

typedef enum LinkChange {
    LINK_FORGET,
    LINK_MARK_HANDLED,
    LINK_UNMARK
} LinkChange;

/* As pk_agent_forget, pk_agent_mark_handled and pk_agent_set_disguise. False if out of memory. */
bool pki_revise_links(JobContext *job, uint32_t agent_index, uint64_t signal, LinkChange change);
bool pki_set_disguise(JobContext *job, uint32_t agent_index, pk_name team);

/* Changes to one sensor. A number that is NaN, or a name that is zero, changes nothing. */
typedef struct SensorTuning {
    pk_name sensor, cones;
    float yaw, pitch, range_scale, delay_scale, enabled;
} SensorTuning;

/* With no `sensor`, it changes all those of vision. False if the agent has no such sensor, or one cannot take those
 * cones. */
bool pki_sensor_tune(const pk_world *world, uint32_t agent_index, const SensorTuning *tuning);
/* Turns the vision sensor of that name, or all of them for zero, towards a body that stands at `target`, but by no more
 * than `most_yaw` degrees. With a null target they look ahead. False if the agent has no such sensor. */
bool pki_eyes_look_at(const pk_world *world, uint32_t agent_index, pk_name sensor, const Vec3 *target, float most_yaw);

#endif
