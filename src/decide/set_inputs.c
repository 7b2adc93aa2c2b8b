#include "decide/set_inputs.h"

float pki_tame_input(Run *run, const UtilityAction *action, float number) {
    if (!isnan(number)) return pki_consideration_input(number);
    ActionMemory *memory = pki_action_memory(run, action);
    if (!memory->warned)
        pki_emit(run->context.job, &(pk_event){.kind = PK_EVENT_WARNING,
                                               .agent = run->context.public.agent,
                                               .name = action->name,
                                               .text = "a consideration is not a number, so the action scores 0"});
    memory->warned = true;
    return NAN;
}

float pki_score_of_readings(const UtilityAction *action, const Reading *readings) {
    const float make_up = pki_make_up(action->consideration_count);
    float product = 1;
    for (uint32_t i = 0; i < action->consideration_count; i++) product *= pki_compensate(readings[i].value, make_up);
    return product * action->weight;
}

float pki_plain_score(const Run *run, const Node *set, const UtilityAction *action) {
    const float *inputs = pki_set_memory(run, set)->inputs, make_up = pki_make_up(action->consideration_count);
    float product = 1;
    for (uint32_t i = 0; i < action->consideration_count && product != 0; i++)
        product *=
            pki_compensate(pki_consideration_value(&action->considerations[i], inputs[action->inputs[i]]), make_up);
    return product * action->weight;
}

static float *inputs_of_action(const Run *run, const UtilityAction *action) {
    return pki_set_memory(run, &run->nodes[run->nodes[action->node].parent])->inputs;
}

ScoreRow *pki_score_row(const Run *run, const UtilityAction *action, uint32_t row, PlainRow *room) {
    ActionMemory *memory = pki_action_memory(run, action);
    if (action->targets) return pki_action_row(memory, action, row);
    const float *inputs = inputs_of_action(run, action);
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        float input = inputs[action->inputs[i]];
        room->readings[i] = (Reading){input, pki_consideration_value(&action->considerations[i], input)};
    }
    room->row = (ScoreRow){pki_score_of_readings(action, room->readings), memory->flags};
    return &room->row;
}

void pki_plain_row_restore(const Run *run, const UtilityAction *action, const PlainRow *saved) {
    float *inputs = inputs_of_action(run, action);
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        float input = saved->readings[i].input;
        inputs[action->inputs[i]] = isnan(input) ? NAN : pki_consideration_input(input);
    }
    pki_action_memory(run, action)->flags = (uint8_t)saved->row.flags;
}
