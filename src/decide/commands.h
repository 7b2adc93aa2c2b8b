/* Actions that the host performs: the queue of commands, and their answers. */
#ifndef PKI_DECIDE_COMMANDS_H
#define PKI_DECIDE_COMMANDS_H

#include "decide/run.h"

/* Whether the frame is a command that has started and has no answer yet. */
PKI_INLINE bool pki_command_is_open(const Run *run, const Frame *frame) {
    return pki_frame_callable(run, frame)->commanded && frame->flags & FRAME_STARTED && frame->answer == PK_RUNNING;
}

/* Queues a command for the host, and gives the frame a ticket if it has none. */
void pki_command_issue(Run *run, Frame *frame, pk_command_kind kind);
/* Tells the host to cancel an open command, unless it has been told already. */
void pki_command_cancel(Run *run, Frame *frame);
/* Cancels the node's open commands that have PK_WINDS_DOWN. True if there is none left to wait for. */
bool pki_commands_wind_down(Run *run, const Node *node);
/* Drops the commands that the host has taken, so that the queue does not grow if it always leaves some. */
void pki_commands_tidy(Decide *decide);
/* Empties the queue and starts each open command again. */
void pki_commands_reissue(pk_world *world);

#endif
