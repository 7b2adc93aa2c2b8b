/* A run as a story for people: one sentence an event, without the chatter. */
#ifndef CLI_NARRATOR_H
#define CLI_NARRATOR_H

#include "common/buffer.h"
#include "picket/sandbox.h"

#define NARRATOR_MEMORY 4096

/* Starts zeroed. */
typedef struct Narrator {
    bool verbose;
    uint64_t left_out;
    struct {
        uint64_t key;
        double time;
    } recent[NARRATOR_MEMORY];
} Narrator;

/* Tells the first of `count` events, and returns how many it used. */
uint32_t narrate_event(Narrator *narrator, Buffer *out, const pk_sandbox *sandbox, const pk_event *events,
                       uint32_t count);
void narrate_state(Buffer *out, double time, const pk_body *body);
/* Who is left, who won, and how the expectations stand. */
void narrate_ending(const Narrator *narrator, Buffer *out, const pk_sandbox *sandbox, const pk_body *bodies,
                    uint32_t body_count);

#endif
