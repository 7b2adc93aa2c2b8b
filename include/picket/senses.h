/* Sensors perceive signals, and keep a link to each one that they are aware of.
 *
 * An agent's sensors come from its type, and calls name one by its definition's name. Calls that take a world that is
 * not const are not for thread-safe callbacks. */
#ifndef PICKET_SENSES_H
#define PICKET_SENSES_H

#include "events.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_MAX_CONES 32        /* of a sensor */
#define PK_MAX_LINKS 4096      /* of a sensor */
#define PK_MAX_SENSORS 255     /* of a type */
#define PK_MAX_TYPE_SIGNALS 64 /* of a type */
#define PK_MAX_HEIGHTS 8       /* of a signal */
#define PK_MAX_SIGNALS 1000000 /* made by pk_signal_create, and sounds made between two steps */

/* Definitions. The fields are the keys of `sensors` in a file. */

typedef struct pk_cone_def {
    uint32_t size;
    pk_awareness awareness; /* the level that it gives; default high */
    float fov;              /* 0 to 360; default 90 */
    float range;            /* default 10 */
    float offset;           /* clockwise from the sensor's facing; default 0 */
    float delay;            /* seconds in full sight before it gives its level; default 0 */
    float vertical_fov;     /* 0 to 360; default 180 */
    float needs_light;      /* 0 sees in the dark, 1 (the default) sees only what is lit */
    float needs_motion;     /* 0 (the default) sees what stands still, 1 only what moves */
    uint32_t color;         /* 0xRRGGBBAA, for debug drawing; default 0xff000060 */
    uint32_t draw;          /* default 1 */
} pk_cone_def;

typedef uint32_t pk_detects;
enum {
    PK_DETECTS_OTHERS, /* whatever is not on its agent's team */
    PK_DETECTS_ALLIES, /* its team, and friendly ones */
    PK_DETECTS_ALL
};

typedef struct pk_sensor_def {
    uint32_t size;
    pk_sense sense;           /* vision (the default), hearing, touch or damage */
    double interval;          /* seconds between looks, 0 for every step; default 0.1 */
    double cooldown;          /* seconds from high to none; default 3 */
    const pk_cone_def *cones; /* for vision */
    const char *handler;      /* a registered name, or null */
    uint32_t cone_count;
    uint32_t cone_stride; /* 0, the default, is the first cone's own `size` */
    pk_detects detects;   /* default PK_DETECTS_OTHERS */
    int32_t max_links;    /* default 16 */
    float eye_height;     /* or ear height; default 1.6 */
    float threshold;      /* the least visibility that is seen, 0 to 1; default 0.1 */
    float acuity;         /* multiplies the range of sounds; default 1 */
    uint32_t draw;        /* whether debug drawing shows its cones; default 1 */
    float reach;          /* for touch: the widest gap between two bodies that is felt, in metres; default 0.3 */
    float hit_distance;   /* for damage: how far off it takes an unseen attacker to be, in metres; default 5 */
    float sees_through;   /* no disguise fools it within this many metres; default 0 */
    uint32_t reserved;
} pk_sensor_def;

PK_API void pk_cone_def_init(pk_cone_def *def, uint32_t size);
PK_API void pk_sensor_def_init(pk_sensor_def *def, uint32_t size);
PK_API pk_item pk_assets_add_sensor(pk_assets *assets, const char *name, const pk_sensor_def *def);

/* Links. */

/* What one sensor believes of one signal. */
typedef struct pk_link {
    pk_agent_id agent;  /* who senses */
    pk_agent_id target; /* the signal's agent, or null */
    pk_signal_id signal;
    uint64_t agent_user, target_user, signal_user;
    double sensed_at;     /* when a level was last sensed */
    pk_vec3 position;     /* where it was then */
    pk_vec3 arrived_from; /* the last corner on a sound's way, or where a reporter stood; else `position` */
    pk_sense sense;
    pk_awareness awareness;
    pk_awareness previous; /* in a handler, the level before the change; else `awareness` */
    float progress;        /* of recognition, 0 to 1 */
    uint32_t in_sight;     /* at the last look */
    uint32_t hostile;
    const char *sensor; /* empty for what the agent was told. Both texts last as long as the world. */
    const char *tag;
    uint32_t handled; /* the agent has marked it as dealt with */
    uint32_t fooled;  /* the target wears a disguise, and the agent believes it */
} pk_link;

/* By sensor, then by signal. A link that is still being recognised has no awareness yet. */
PK_API pk_status pk_agent_get_links(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t capacity,
                                    uint32_t stride, uint32_t *count);
/* Its strongest hostile link. With none, the record has a null signal and no awareness. */
PK_API pk_status pk_agent_get_threat(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t size);

/* These two apply to the agent's links to a signal and to every other signal of the same agent, or with a null signal
 * to all its links. From a callback they take effect when the phase is over. */

/* Ends the links at once. What is still there to be sensed is noticed afresh. */
PK_API pk_status pk_agent_forget(pk_world *world, pk_agent_id agent, pk_signal_id signal);
/* Marks the links as dealt with. A newer one-off sound, report or hit clears its link's mark. A link to a lasting
 * signal keeps the mark, and stays with no awareness until the sensor needs its place. */
PK_API pk_status pk_agent_mark_handled(pk_world *world, pk_agent_id agent, pk_signal_id signal, bool handled);

/* Called on the stepping thread at each rise and fall of a link whose sensor names it as `handler`. */
typedef void (*pk_link_handler_fn)(void *user, pk_world *world, const pk_link *link);
/* Before pk_world_set_assets. With a null function the name is accepted and nothing is called. */
PK_API pk_status pk_world_register_handler(pk_world *world, const char *name, pk_link_handler_fn handler, void *user);

/* Sensors at run time. */

/* Read it with pk_sensor_get_settings, change it, and write it back. */
typedef struct pk_sensor_settings {
    float yaw;         /* clockwise from the body's facing; default 0 */
    float pitch;       /* upwards, -90 to 90; default 0 */
    float range_scale; /* multiplies each cone's range, or the acuity; 0 to 1000, default 1 */
    float delay_scale; /* multiplies each cone's delay; 0 to 1000, default 1 */
    uint32_t enabled;  /* 0: it senses nothing, and its links cool down; default 1 */
    uint32_t draw;     /* whether debug drawing shows its cones */
} pk_sensor_settings;

PK_API pk_status pk_sensor_get_settings(const pk_world *world, pk_agent_id agent, const char *sensor,
                                        pk_sensor_settings *out, uint32_t size);
PK_API pk_status pk_sensor_set_settings(pk_world *world, pk_agent_id agent, const char *sensor,
                                        const pk_sensor_settings *settings, uint32_t size);
/* Gives one agent's sensor cones of its own; with none it has its definition's again. Links keep their progress. */
PK_API pk_status pk_sensor_set_cones(pk_world *world, pk_agent_id agent, const char *sensor, const pk_cone_def *cones,
                                     uint32_t count, uint32_t stride);
/* The cones in use, before the settings scale them. */
PK_API pk_status pk_sensor_get_cones(const pk_world *world, pk_agent_id agent, const char *sensor, pk_cone_def *out,
                                     uint32_t capacity, uint32_t stride, uint32_t *count);

typedef struct pk_sensor_info {
    double looked_at; /* negative before its first look */
    pk_vec3 eye;
    float facing; /* the body's, plus the yaw */
    pk_sense sense;
    uint32_t link_count;
    uint32_t cone_count;
    uint32_t max_links;
    const char *name;    /* both texts last as long as the world */
    const char *handler; /* empty if it has none */
} pk_sensor_info;

PK_API pk_status pk_agent_get_sensors(const pk_world *world, pk_agent_id agent, pk_sensor_info *out, uint32_t capacity,
                                      uint32_t stride, uint32_t *count);

#define PK_NO_RAY_BUDGET 0xffffffffu
/* The most sight rays of one step, from 1; the default is PK_NO_RAY_BUDGET. The sensors that have waited longest look
 * first. The heights of one signal are never split between steps. */
PK_API pk_status pk_world_set_ray_budget(pk_world *world, uint32_t rays);

#define PK_DEFAULT_SOUND_BUDGET 100000u
/* The work that one step spends on finding sounds' ways round walls, from 1, counted in portals tested. The oldest
 * sounds go first, and the rest wait for later steps. One sound gets only a share of a step's budget, and its
 * nearest listeners go first. */
PK_API pk_status pk_world_set_sound_budget(pk_world *world, uint32_t work);

/* Signals. An agent has those of its type; these calls add more, with or without an agent. */

typedef struct pk_signal_def {
    uint32_t size;
    pk_sense sense;    /* vision (the default), or hearing for a lasting sound */
    uint64_t user;     /* saved, and handed back in links, and in events and queries if it has no agent */
    pk_agent_id agent; /* if not null, the signal goes where the agent goes, and ends with it */
    const char *tag;   /* may be null */
    const char *team;  /* without an agent; null is hostile to all */
    pk_vec3 position;  /* without an agent */
    uint32_t height_count;
    float heights[PK_MAX_HEIGHTS]; /* above its position, where rays aim; default one, at 1.2 */
    float range;                   /* of a sound; default 10 */
    float range_per_speed;         /* added for each metre a second that it moves; default 0 */
    uint32_t attenuated;           /* 1 (the default): the sound goes round walls; 0: through them */
    uint32_t reserved;
} pk_signal_def;

PK_API void pk_signal_def_init(pk_signal_def *def, uint32_t size);
PK_API pk_status pk_signal_create(pk_world *world, const pk_signal_def *def, pk_signal_id *out);
/* For a signal of pk_signal_create. Its links end at once. */
PK_API pk_status pk_signal_remove(pk_world *world, pk_signal_id signal);
/* For a signal without an agent. `velocity` may be null, for at rest. */
PK_API pk_status pk_signal_move(pk_world *world, pk_signal_id signal, const pk_vec3 *position, const pk_vec3 *velocity);
/* A signal that is off is not sensed, and its links cool down. */
PK_API pk_status pk_signal_set_enabled(pk_world *world, pk_signal_id signal, bool enabled);
/* How lit a signal is, 0 to 1, in place of PK_QUERY_LIGHT; negative goes back to that. */
PK_API pk_status pk_signal_set_light(pk_world *world, pk_signal_id signal, float light);
/* The same for all of an agent's signals. The signals of its type share this one value. */
PK_API pk_status pk_agent_set_light(pk_world *world, pk_agent_id agent, float light);

/* Switches the lamp that an agent carries, which is its type's `light`. From a callback it shows at the next step. */
PK_API pk_status pk_agent_switch_light(pk_world *world, pk_agent_id agent, bool on);
/* False too if it carries none. */
PK_API bool pk_agent_light_is_on(const pk_world *world, pk_agent_id agent);

typedef struct pk_signal_info {
    pk_signal_id id;
    pk_agent_id agent;
    uint64_t user;
    pk_vec3 position;
    pk_sense sense;
    float range; /* of a sound, at its present speed */
    uint32_t enabled;
    uint32_t one_off; /* 1: a recent one-off sound, the latest under its id */
    uint32_t attenuated;
    double time;     /* of a one-off */
    const char *tag; /* lasts as long as the world */
    const char *team;
} pk_signal_info;

/* An agent's signals, or with a null agent those that have none. */
PK_API pk_status pk_agent_get_signals(const pk_world *world, pk_agent_id agent, pk_signal_info *out, uint32_t capacity,
                                      uint32_t stride, uint32_t *count);

typedef struct pk_sound_def {
    uint32_t size;
    uint32_t attenuated; /* default 1 */
    uint64_t user;       /* handed back in links */
    pk_agent_id agent;   /* who makes it, where it stands; null for a sound at `position` */
    const char *tag;     /* may be null */
    const void *reserved_pointer;
    pk_vec3 position;
    float range; /* default 10 */
} pk_sound_def;

PK_API void pk_sound_def_init(pk_sound_def *def, uint32_t size);
/* A one-off sound. All those of one agent share a signal id, and so a link. One with no agent is a threat to all.
 * `out` may be null. */
PK_API pk_status pk_world_make_sound(pk_world *world, const pk_sound_def *def, pk_signal_id *out);

/* Telling. What an agent is told becomes a link of PK_SENSE_REPORT, needs no sensor, and is never passed on. */

typedef struct pk_report_def {
    uint32_t size;
    pk_awareness awareness; /* default high */
    pk_agent_id target;     /* whom it is about; null for something unknown */
    double cooldown;        /* seconds from high to none; default 3 */
    pk_vec3 position;       /* where it is said to be */
    uint32_t reserved;
    const char *tag; /* may be null */
    const void *reserved_pointer;
} pk_report_def;

PK_API void pk_report_def_init(pk_report_def *def, uint32_t size);
/* Tells an agent at once, as a hit tells where the attacker stood. From a callback, when the phase is over. */
PK_API pk_status pk_agent_tell(pk_world *world, pk_agent_id agent, const pk_report_def *def);
/* Tells the allies within `range` of the agent's threat, or with none of the agent itself, at the next step and
 * with the tag "help". */
PK_API pk_status pk_agent_call_for_help(pk_world *world, pk_agent_id agent, float range);

/* Hits. */

typedef struct pk_hit_def {
    uint32_t size;
    pk_vec3 direction;    /* the way that the blow travelled, at any length; zero, the default, if that is unknown */
    pk_agent_id attacker; /* may be null, or already removed */
    const char *tag;      /* may be null */
    const void *reserved_pointer;
} pk_hit_def;

PK_API void pk_hit_def_init(pk_hit_def *def, uint32_t size);
/* Gives each of the agent's damage sensors a link at high, placed back along the blow. Health stays the game's. From a
 * callback it takes effect when the phase is over. */
PK_API pk_status pk_agent_report_hit(pk_world *world, pk_agent_id agent, const pk_hit_def *def);

/* Disguise. */

/* Makes others' sensors take the agent for a member of `team`; null or empty takes the disguise off. Its friends, and
 * those who are aware of it as it changes, are not fooled. From a callback it takes effect when the phase is over. */
PK_API pk_status pk_agent_set_disguise(pk_world *world, pk_agent_id agent, const char *team);
/* Empty if it wears none. The text lasts as long as the world. */
PK_API const char *pk_agent_get_disguise(const pk_world *world, pk_agent_id agent);

/* Why not? */

/* The first thing in the way, with the fields of pk_explanation that tell more. */
typedef uint32_t pk_reason;
enum {
    PK_REASON_SENSED,         /* nothing is: `level` */
    PK_REASON_DISABLED,       /* the sensor or the signal is off */
    PK_REASON_OTHER_SENSE,    /* the signal is not of the sensor's sense */
    PK_REASON_IGNORED,        /* it is the agent's own, or `detects` leaves its team out */
    PK_REASON_OUT_OF_RANGE,   /* by `amount` metres */
    PK_REASON_OUTSIDE_CONE,   /* by `amount` degrees of bearing, from `cone` */
    PK_REASON_ABOVE_OR_BELOW, /* by `amount` degrees of elevation, from `cone` */
    PK_REASON_BLOCKED,        /* at `point`, and by `door` if it is one */
    PK_REASON_TOO_HIDDEN,     /* `exposure` leaves the visibility `amount` short of the threshold */
    PK_REASON_TOO_DARK,       /* `light` does */
    PK_REASON_TOO_STILL,      /* `motion` does */
    PK_REASON_RECOGNISING,    /* in sight, and `amount` (0 to 1) of the way to the delay of `cone` */
    PK_REASON_TOO_FAR_ROUND,  /* a sound's way round the walls is `amount` metres too long */
    PK_REASON_MUFFLED,        /* it would be heard but for `door`, at `point`; `amount` metres too long */
    PK_REASON_NO_WAY,         /* a sound has no way to the listener */
    PK_REASON_NO_FREE_LINK,   /* the sensor's links are all taken by stronger ones */
    PK_REASON_NOT_LOOKED_YET, /* its next look, a budget or the host's answer is awaited */
    PK_REASON_DISGUISED,      /* `detects` leaves out the team that its agent is disguised as */
    PK_REASON_TOO_SMOKY       /* `clarity` leaves the visibility `amount` short of the threshold */
};

typedef struct pk_explanation {
    pk_reason reason;
    pk_awareness level;     /* that is sensed now */
    pk_awareness awareness; /* of the link, which may be cooling down */
    int32_t cone;           /* the index of the one that came closest, or -1 */
    float amount;
    float distance;                            /* straight, or along a sound's way with each closed door's muffle */
    float bearing, elevation;                  /* from the sensor's facing and pitch, -180 to 180 */
    float exposure, light, motion, visibility; /* 0 to 1; negative where it did not come to that */
    float progress;                            /* 0 to 1 */
    pk_vec3 point;                             /* also where a sound arrives from; x is NaN if unknown */
    uint32_t from_last_look;                   /* 1: the host answers rays, so this is what the last look found */
    int32_t door;                              /* its index in the level, or -1 */
    float clarity;                             /* the share of visibility that smoke leaves, as `exposure` is given */
} pk_explanation;

/* Why a sensor does or does not sense a signal as things stand. It changes nothing and asks the host nothing. A
 * one-off sound can be explained for 5 seconds. Not for thread-safe callbacks. */
PK_API pk_status pk_sensor_explain(const pk_world *world, pk_agent_id agent, const char *sensor, pk_signal_id signal,
                                   pk_explanation *out, uint32_t size);
/* "sensed", "out_of_range" ...; null for a reason that this release does not know. */
PK_API const char *pk_reason_text(pk_reason reason);

#ifdef __cplusplus
}
#endif
#endif
