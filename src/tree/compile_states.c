/* Reading a state machine: its states and their transitions. */
#include "tree/compile.h"

#include <stdio.h>

typedef struct TransitionKeys {
    const char *on, *to;
    pk_item when;
} TransitionKeys;

static const pk_key transition_keys[] = {
    PK_KEY(TransitionKeys, on, TEXT, NULL,
           "`success` or `failure` of the state's tree, or an event that the game sends."),
    PK_KEY(TransitionKeys, when, EXPRESSION, NULL, "A test. With `on`, it must hold as well."),
    PK_KEY(TransitionKeys, to, TEXT, NULL, "The state to enter.", .flags = PK_KEY_REQUIRED),
};
const pk_schema pki_transition_schema = PK_SCHEMA("transition", transition_keys);

typedef struct StateKeys {
    pk_item body, transitions;
} StateKeys;

static const pk_key machine_state_keys[] = {
    {"do", PK_KEY_NODE, offsetof(StateKeys, body), .description = "The state's tree.", .flags = PK_KEY_REQUIRED},
    PK_KEY(StateKeys, transitions, LIST, NULL, "The ways out of it; the first that applies fires.",
           .nested = &pki_transition_schema),
};
const pk_schema pki_state_schema = PK_SCHEMA("state", machine_state_keys);

typedef struct MachineReader {
    TreeBuilder *builder;
    StateMachine *machine;
    pk_item states;
    NodeSite site;
} MachineReader;

/* The index of the state that `item` names; zero after reporting that there is none. */
static uint16_t find_state(const MachineReader *reader, pk_item item) {
    pk_assets *assets = reader->builder->assets;
    const char *name;
    if (!pk_item_read_key(assets, item, &(pk_key){"state", PK_KEY_TEXT}, (void *)&name)) return 0;
    for (uint32_t i = 0; i < pk_item_count(assets, reader->states); i++)
        if (!strcmp(pk_item_get_text(assets, pk_item_key_at(assets, reader->states, i)), name)) return (uint16_t)i;
    Nearest nearest = {.wrong = name};
    pki_nearest_offer_keys(&nearest, assets, reader->states);
    pki_report_unknown(assets, item, "state", &nearest);
    return 0;
}

/* Any other word is an event, so a misspelt result would silently never fire. */
static void warn_of_misspelt_result(pk_assets *assets, pk_item on, const char *word) {
    Nearest nearest = {.wrong = word};
    pki_nearest_offer(&nearest, "success");
    pki_nearest_offer(&nearest, "failure");
    if (pki_same_keyword(word, "succeed") || pki_same_keyword(word, "succeeded")) nearest.best = "success";
    if (pki_same_keyword(word, "fail") || pki_same_keyword(word, "failed")) nearest.best = "failure";
    if (nearest.best)
        pk_assets_warn(assets, on, "'%.100s' is taken for an event that the game sends; did you mean '%s'?", word,
                       nearest.best);
}

static void read_trigger(TreeBuilder *builder, const char *word, Transition *transition) {
    pk_item on = pk_item_get(builder->assets, transition->item, "on");
    if (pki_same_keyword(word, "success")) {
        transition->result = PK_SUCCESS;
    } else if (pki_same_keyword(word, "failure")) {
        transition->result = PK_FAILURE;
    } else if (!*word) {
        pk_assets_report(builder->assets, on, "'on' needs success, failure or the name of an event");
    } else {
        transition->event = pki_compile_name(builder->compiler, word);
        builder->has_events = true;
        warn_of_misspelt_result(builder->assets, on, word);
    }
}

static void read_transition(const MachineReader *reader, pk_item item, uint32_t from) {
    TreeBuilder *builder = reader->builder;
    TransitionKeys keys = {0};
    if (!pk_item_read(builder->assets, item, &pki_transition_schema, &keys, NULL, 0)) return;
    Transition *transition = &reader->machine->transitions[reader->machine->transition_count++];
    *transition = (Transition){.item = item, .from = (uint16_t)from};
    transition->to = find_state(reader, pk_item_get(builder->assets, item, "to"));
    if (!keys.on && !keys.when) pk_assets_report(builder->assets, item, "a transition needs 'when' or 'on'");
    if (keys.on) read_trigger(builder, keys.on, transition);
    if (keys.when)
        transition->when =
            pki_builder_use(builder, reader->site.parent,
                            pki_expr_compile(builder->compiler, keys.when, PK_TYPE_BOOL, reader->site.scope));
    char cause[400] = "";
    if (keys.on) snprintf(cause, sizeof cause, "on: %.100s%s", keys.on, transition->when ? ", " : "");
    if (transition->when)
        snprintf(cause + strlen(cause), sizeof cause - strlen(cause), "when: %.280s", transition->when->text);
    transition->cause = pki_builder_text(builder, cause);
}

static void read_transitions(const MachineReader *reader, pk_item list, uint32_t from) {
    pk_assets *assets = reader->builder->assets;
    for (uint32_t i = 0; i < pk_item_count(assets, list) && !pki_builder_is_done(reader->builder); i++)
        read_transition(reader, pk_item_at(assets, list, i), from);
}

static void read_state(const MachineReader *reader, uint32_t index) {
    TreeBuilder *builder = reader->builder;
    pk_item key = pk_item_key_at(builder->assets, reader->states, index);
    MachineState *state = &reader->machine->states[index];
    StateKeys keys = {0};
    pk_item_read(builder->assets, pk_item_at(builder->assets, reader->states, index), &pki_state_schema, &keys, NULL,
                 0);
    state->name = pki_builder_text(builder, pk_item_get_text(builder->assets, key));
    if (!*state->name) pk_assets_report(builder->assets, key, "this state needs a name");
    state->first = reader->machine->transition_count;
    read_transitions(reader, keys.transitions, index);
    state->end = reader->machine->transition_count;
    state->node = (uint16_t)(keys.body ? pki_builder_add_child(builder, keys.body, reader->site) : NO_NODE);
    pki_builder_name_branch(builder, state->node, state->name);
}

void pki_compile_states(TreeBuilder *builder, pk_item node, pk_item states, NodeSite site) {
    pk_assets *assets = builder->assets;
    uint32_t count = pk_item_get_kind(assets, states) == PK_ITEM_MAP ? pk_item_count(assets, states) : 0;
    if (!count) {
        pk_assets_report(assets, states ? states : node, "'states' needs a map, such as {calm: {do: NODE}}");
        return;
    }
    pk_item shared = pk_item_get(assets, node, "transitions"), start = pk_item_get(assets, node, "start");
    if (shared && !pk_item_read_key(assets, shared, &(pk_key){"transitions", PK_KEY_LIST}, &shared)) shared = 0;
    uint64_t most = pk_item_count(assets, shared);
    for (uint32_t i = 0; i < count; i++)
        most += pk_item_count(assets, pk_item_get(assets, pk_item_at(assets, states, i), "transitions"));
    if (count > PK_MAX_STATES || most > PK_MAX_TRANSITIONS) {
        pk_assets_report(assets, states, "a state machine has at most %d states and %d transitions", PK_MAX_STATES,
                         PK_MAX_TRANSITIONS);
        return;
    }
    Arena *arena = builder->compiler->arena;
    MachineReader reader = {builder, ARENA_NEW(arena, StateMachine, 1), states, site};
    if (!reader.machine) return;
    *reader.machine = (StateMachine){ARENA_NEW(arena, MachineState, count), ARENA_NEW(arena, Transition, (size_t)most)};
    if (arena->failed) return;
    builder->nodes.at[site.parent].machine = reader.machine;
    if (start) reader.machine->start = find_state(&reader, start);
    read_transitions(&reader, shared, NO_NODE);
    reader.machine->shared_count = reader.machine->transition_count;
    for (uint32_t i = 0; i < count && !pki_builder_is_done(builder); i++) read_state(&reader, i);
}
