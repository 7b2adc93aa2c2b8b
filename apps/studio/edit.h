/* The requests of edit mode. The shapes of their answers are in page/src/edit/. */
#ifndef APPS_STUDIO_EDIT_H
#define APPS_STUDIO_EDIT_H

#include "studio/routes.h"

/* The opened file and all that it includes, in the order in which they are laid over one another. Before them come the
 * files that were edited and are no longer included. */
void answer_texts(Request *request);
/* Takes {drafts: {PATH: TEXT}, bases: {PATH: TEXT}} as all the unsaved work, runs the scenario as far as `t`, and gives
 * the status. With `revision`, it is refused if another browser has changed the drafts since that one. */
void answer_drafts(Request *request);
/* Takes {files: [{path, text, version}]}. Nothing is written unless each file on the disk is still at its version, and
 * the drafts at `revision`, if that is given. */
void answer_save(Request *request);
/* What an earlier start of the studio left unsaved, and forgetting it. */
void answer_earlier_work(Request *request);
void answer_drop_earlier_work(Request *request);

/* The JSON Schema and the manifest of the open scenario. */
void answer_vocabulary(Request *request);
/* Takes {curve: TEXT, inputs: [...]}, and gives the curve's outputs, or null if it is wrong. */
void answer_curve_samples(Request *request);
/* Takes {input: TEXT, agents: [...]}, and gives the least and the greatest value that the expression has for those
 * agents over the run, or null if it never has one. */
void answer_input_range(Request *request);
/* The [right, forward] of `count` slots of `formation`, or null if the last good run has none of that name. */
void answer_formation_slots(Request *request);

#endif
