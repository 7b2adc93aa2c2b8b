/* Tasks: work that an agent has asked for, which is done after the brains have run, under a budget.
 *
 * An agent has at most one task of each kind. Tasks are added and removed only on the stepping thread while no tree
 * runs, so a node may read and change its own agent's tasks from any job. */
#ifndef PKI_TASKS_TASKS_H
#define PKI_TASKS_TASKS_H

#include "tasks/inquiry.h"

/* Saves hold these numbers, as the `purpose` of queries. The first two are the values of pk_place_use. */
typedef enum TaskKind {
    TASK_CLAIM,
    TASK_FINDING,
    TASK_SEARCH,
    TASK_SNEAK,
    TASK_KINDS
} TaskKind;

/* The first member of each kind's struct. */
typedef struct Task {
    pk_agent_id agent;
    Time due; /* when it next wants to be served; of those that are due, the earliest goes first */
    QueryCache answers;
} Task;

/* The rows for a Task, in the table of a struct that starts with one. */
#define TASK_FIELDS PK_FIELD(Task, agent, AGENT), PK_FIELD(Task, due, INT64)

typedef struct TaskNumbers {
    uint32_t of[TASK_KINDS]; /* the task's index plus one, or zero */
} TaskNumbers;

typedef struct QueuedTask {
    Time due;
    uint32_t agent;
    TaskKind kind;
} QueuedTask;

typedef struct Tactics {
    /* State. */
    Array tasks[TASK_KINDS];    /* in no particular order */
    ARRAY(TaskNumbers) numbers; /* by agent */
    ARRAY(struct Hunt) hunts;   /* by serial */
    Heap heap;                  /* the points of place queries and of walk maps */
    struct TacticsSettings {
        uint64_t hunts_begun;
        uint32_t budget;
    } settings;

    size_t task_size[TASK_KINDS];
    /* Scratch. */
    ARRAY(QueuedTask) queue;
    ARRAY(struct Occupant) occupants;
} Tactics;

PKI_INLINE void *pki_task_at(const pk_world *world, TaskKind kind, uint32_t index) {
    return (char *)world->tactics->tasks[kind].at + index * world->tactics->task_size[kind];
}

/* Null if the agent has none, and for PKI_NONE. */
PKI_INLINE void *pki_task_of(const pk_world *world, TaskKind kind, uint32_t agent) {
    uint32_t number = agent == PKI_NONE ? 0 : world->tactics->numbers.at[agent].of[kind];
    return number ? pki_task_at(world, kind, number - 1) : NULL;
}

/* A task's agent is always alive. */
PKI_INLINE uint32_t pki_task_agent(const Task *task) {
    return pki_id_index(task->agent.bits);
}

bool pki_tasks_declare(pk_world *world, TaskKind kind, size_t size);
/* The agent's task, or a new zeroed one. Either way it is due now and has no answers. Null if the agent is gone or
 * memory ran out. It may move the other tasks of that kind, as may removing one. */
void *pki_task_begin(pk_world *world, TaskKind kind, pk_agent_id agent);
void pki_task_remove(pk_world *world, TaskKind kind, uint32_t agent);

/* Does some of a task's work, and sets when it is next due. It may remove the task. */
typedef void (*ServeTaskFn)(Inquiry *inquiry, Task *task);
/* Serves the tasks that are due, of the kinds from `first` to `last`, until the budget is spent. */
void pki_tasks_serve(pk_world *world, TaskKind first, TaskKind last, ServeTaskFn serve, uint32_t budget);
void pki_tasks_answer(pk_world *world, const Query *query, const Answer *answer);

/* Archives all the tasks of a kind, and calls `details` for each, inside a group of its own. */
typedef void (*ArchiveTaskFn)(pk_world *world, Archive *archive, Task *task);
void pki_tasks_archive(pk_world *world, Archive *archive, TaskKind kind, const char *name, const pk_table *table,
                       ArchiveTaskFn details);

#endif
