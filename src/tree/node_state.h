/* What nodes keep in an agent's block. layout.c gives each its offset, and decide/ reads and writes them. */
#ifndef PKI_TREE_NODE_STATE_H
#define PKI_TREE_NODE_STATE_H

#include "tree/tree.h"

PKI_INLINE uint32_t pki_round_to_8(uint32_t size) {
    return (size + 7) & ~7U;
}

/* The state of a Callable. A dynamic sequence's label follows it, then the arguments, the state and the stacks. */
typedef struct Frame {
    uint32_t callable; /* its index plus one; zero if the frame is empty */
    uint8_t flags;
    uint8_t child_result; /* of a dynamic sequence's last child */
    uint8_t answer;       /* the host's, to a command */
    bool refreshed;       /* its live arguments were evaluated by the present definitions. Saves leave this out. */
    union {
        uint64_t ticket;
        Time deadline;
    };
} Frame;

enum {
    FRAME_STARTED = 1,
    FRAME_TRIES = 2, /* a child's failure comes back to the sequence instead of failing it */
    FRAME_WARNED = 4,
    FRAME_CANCELLED = 8, /* the host was told to cancel the command, and is winding it down */
    FRAME_LABEL_SIZE = PK_MAX_LABEL + 1
};

/* clang-format off */
PKI_INLINE char *pki_frame_label(Frame *frame) { return (char *)(frame + 1); }
PKI_INLINE void *pki_frame_part(Frame *frame, uint32_t at) { return (uint8_t *)frame + at; }
/* clang-format on */

PKI_INLINE Frame *pki_frame_child(Frame *frame, const Callable *callable, uint32_t stack) {
    return pki_frame_part(frame, callable->size + stack * callable->stack_size);
}

PKI_INLINE void pki_frame_reset_state(Frame *frame, const Callable *callable) {
    uint32_t size = callable->declaration->state.size;
    if (size) memcpy(pki_frame_part(frame, callable->state_at), callable->first_state, size);
}

/* The state of a slow node: how far it has got with ending. */
typedef struct WindDown {
    /* One more than the step in which its child was last ticked, so that an abort in the same step does not tick it
     * again. It means nothing in a later step, so saves leave it out. */
    uint32_t ticked;
    uint16_t aborted_by; /* while `aborting`: the ancestor that waits for it, or NO_NODE for the host */
    uint8_t result;      /* what it will report once its children have ended; PK_RUNNING until that is known */
    bool aborting;
} WindDown;

/* The state of a NODE_STATES. States and transitions are indices into its StateMachine. */
typedef struct MachineRun {
    uint16_t running;
    uint16_t state;
    uint16_t next;       /* the state to enter once the present one has ended; NO_NODE if no transition is under way */
    uint16_t transition; /* the last to fire; NO_NODE if none has */
    Time since;          /* when `state` was entered */
} MachineRun;

/* The events that the game has sent, oldest first. Each tick takes one. */
typedef struct EventInbox {
    uint32_t count;
    pk_name events[PK_MAX_WAITING_EVENTS];
} EventInbox;

/* The state of a running NODE_UTILITY. */
typedef struct UtilityRun {
    uint16_t running;
    bool reviewed;   /* its inputs have been read for the tick to come. It is clear between steps. */
    uint32_t action; /* valid while `running` is a node */
    uint64_t target;
    pk_agent_id target_agent;
    Time due; /* of the next scoring */
    /* How far scores may yet move before another action could take over. Zero is always safe; saves leave it out. */
    double slack;
} UtilityRun;

/* A target on which an action failed, and which it leaves alone for a while. */
typedef struct BackOff {
    uint64_t target;
    Time until;
} BackOff;

/* What a utility set keeps between runs. */
typedef struct SetMemory {
    Time scored;    /* one more than when it was last scored */
    float inputs[]; /* as they were then; NaN if absent */
} SetMemory;

/* What a utility action keeps between runs. If it has targets, PK_MAX_BACK_OFFS BackOffs and its ScoreRows follow.
 * Otherwise it has one row, which is worked out from the set's inputs when somebody asks. */
typedef struct ActionMemory {
    Time backed_off_until; /* from every target */
    uint32_t walked;       /* how far scorings have got through a list that is too long for one; else zero */
    uint8_t row_count, back_off_count;
    bool warned;
    uint8_t flags; /* of that one row */
} ActionMemory;

/* One consideration's input, and what its curve made of that. */
typedef struct Reading {
    float input, value;
} Reading;

/* Followed by a Reading for each consideration, then by a ScoredTarget if the action has targets. */
typedef struct ScoreRow {
    float score;
    uint32_t flags;
} ScoreRow;

typedef struct ScoredTarget {
    uint64_t id;
    pk_agent_id agent;
} ScoredTarget;

/* clang-format off */
PKI_INLINE BackOff *pki_action_back_offs(ActionMemory *memory) { return (BackOff *)(memory + 1); }
PKI_INLINE uint32_t pki_action_row_limit(const UtilityAction *action) { return action->targets ? PK_MAX_KEPT_SCORES : 1; }
PKI_INLINE Reading *pki_row_readings(ScoreRow *row) { return (Reading *)(row + 1); }
/* clang-format on */

PKI_INLINE ScoreRow *pki_action_row(ActionMemory *memory, const UtilityAction *action, uint32_t row) {
    uint8_t *rows = (uint8_t *)(pki_action_back_offs(memory) + PK_MAX_BACK_OFFS);
    return (ScoreRow *)(rows + row * action->row_size);
}

PKI_INLINE ScoredTarget *pki_row_target(ScoreRow *row, const UtilityAction *action) {
    return action->targets ? (ScoredTarget *)(pki_row_readings(row) + action->consideration_count) : NULL;
}

#endif
