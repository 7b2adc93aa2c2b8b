/* The inputs of a utility set's actions that have no targets. An agent keeps only these, and their scores follow. */
#ifndef PKI_DECIDE_SET_INPUTS_H
#define PKI_DECIDE_SET_INPUTS_H

#include "decide/run.h"

/* Makes a number fit to keep as an input of the action. NaN stays, and is warned of once for each action. */
float pki_tame_input(Run *run, const UtilityAction *action, float number);

/* Unlike pki_clamp, it leaves NaN as it is. */
PKI_INLINE float pki_input_in_range(const SetInput *input, float value) {
    return pki_min(input->to, pki_max(input->from, value));
}

/* Reads the set's inputs again. Returns the most by which that can have moved the difference of any two scores; NaN if
 * an input has come or gone. */
PKI_INLINE float pki_set_inputs_read(Run *run, const UtilitySet *set, float *kept) {
    float moved = 0;
    for (const SetInput *input = set->inputs, *end = input + set->input_count; input < end; input++, kept++) {
        pk_value read;
        if (!input->evaluate(input->expr, &run->context, &read)) {
            if (!isnan(*kept)) moved = *kept = NAN;
            continue;
        }
        float value = (float)read.number;
        if (value == *kept) continue;
        if (PKI_UNLIKELY(!(fabsf(value) <= LARGEST_INPUT))) value = pki_tame_input(run, input->first_user, value);
        float step = fabsf(pki_input_in_range(input, value) - pki_input_in_range(input, *kept));
        if (step != 0) moved += input->sway * step;
        *kept = value;
    }
    return moved;
}

float pki_score_of_readings(const UtilityAction *action, const Reading *readings);
/* The score of an action with no targets, by the inputs last read. */
float pki_plain_score(const Run *run, const Node *set, const UtilityAction *action);

/* Room for the row of an action with no targets. */
typedef struct PlainRow {
    ScoreRow row;
    Reading readings[PK_MAX_CONSIDERATIONS];
} PlainRow;

/* A row of the action's last scoring. One with no targets is worked out into `room`. */
ScoreRow *pki_score_row(const Run *run, const UtilityAction *action, uint32_t row, PlainRow *room);
/* The reverse, for a load: takes the inputs and the flags of a row that has no target. */
void pki_plain_row_restore(const Run *run, const UtilityAction *action, const PlainRow *saved);

#endif
