/* A world, its level, and the changes of awareness that it has had. */
#ifndef TESTS_SENSE_RIG_H
#define TESTS_SENSE_RIG_H

#include "support/worlds.h"

enum {
    NONE = PK_AWARENESS_NONE,
    LOW = PK_AWARENESS_LOW,
    MEDIUM = PK_AWARENESS_MEDIUM,
    HIGH = PK_AWARENESS_HIGH,
    MOST_CHANGES = 256
};

typedef struct Rig {
    pk_world *world;
    pk_level *level;
    double dt;
    pk_event changes[MOST_CHANGES]; /* the first ones */
    uint32_t change_count;
    uint32_t rays, sound_searches; /* in all */
} Rig;

pk_level *rig_level(const char *yaml);
/* `def` may be null. */
Rig *rig_open_with(pk_world_def *def, const char *yaml);
Rig *rig_open(const char *yaml);
void rig_close(Rig *rig);
/* Takes the events of calls made between steps. */
void rig_poll(Rig *rig);
void rig_step(Rig *rig);
void rig_run(Rig *rig, double until);

/* The highest of the agent's links. */
pk_awareness rig_awareness(const Rig *rig, pk_agent_id agent);
uint32_t rig_link_count(const Rig *rig, pk_agent_id agent);
/* Fails unless the agent has exactly one. */
pk_link rig_link(const Rig *rig, pk_agent_id agent);
pk_signal_id rig_signal(const Rig *rig, pk_agent_id agent, uint32_t index);
pk_explanation rig_why(const Rig *rig, pk_agent_id agent, const char *sensor, pk_signal_id signal);
/* With a null agent, the sound is at x, z. */
pk_signal_id rig_sound(pk_world *world, pk_agent_id agent, float x, float z, float range);
void rig_pose(Rig *rig, pk_agent_id agent, pk_vec3 position, float speed);
/* The value of an expression for an agent. */
pk_value rig_value(const Rig *rig, pk_agent_id agent, pk_agent_id target, const char *expression);

/* A host's answers: a wall along x = 5 for rays, half light, and paths round the wall's end at (5, 10). */
pk_answer rig_host_answer(const pk_query *query, pk_vec3 points[3]);
void rig_host_callback(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride);
/* Answers every ticket that is waiting, and returns how many. */
uint32_t rig_answer_tickets(pk_world *world);

#define NOBODY ((pk_agent_id){0})

#define assert_change(rig, index, before, after, when, tolerance)                                                      \
    do {                                                                                                               \
        assert_true((rig)->change_count > (index));                                                                    \
        assert_int_equal((rig)->changes[index].from, before);                                                          \
        assert_int_equal((rig)->changes[index].to, after);                                                             \
        assert_near((rig)->changes[index].time, when, tolerance);                                                      \
    } while (0)

#endif
