/* What an agent's tree is doing, what cut the last branch short, and how its actions score. */
#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Tree {
    pk_brain_info brain;
    const pk_node_info *nodes;
    const pk_node_state *states;
    int32_t count;
} Tree;

static bool is_node(const Tree *tree, int32_t node) {
    return node >= 0 && node < tree->count;
}

static void say_node(Account *account, const pk_node_info *node) {
    SAY(account, "`%s%s%s`", node->kind, *node->label ? ": " : "", node->label);
}

static void say_source(Account *account, const pk_node_info *node) {
    if (node->line) SAY(account, " (%s:%u)", node->file, node->line);
}

static void begin_node_entry(Account *account, const Tree *tree, const char *role, int32_t index) {
    const pk_node_info *node = &tree->nodes[index];
    entry_begin(account);
    put_text(account, "role", role);
    put_number(account, "node", index);
    put_text(account, "kind", node->kind);
    put_text(account, "label", node->label);
    put_text(account, "when", *node->predicate ? node->predicate : NULL);
    put_text(account, "branch", *node->branch ? node->branch : NULL);
    put_text(account, "file", node->line ? node->file : NULL);
    put_number(account, "line", node->line ? (double)node->line : NAN);
}

static void say_selector_branch(Account *account, const pk_node_info *node) {
    if (*node->branch)
        SAY(account, "the branch \"%s\"", node->branch);
    else if (*node->predicate)
        SAY(account, "the branch `when: %s`", node->predicate);
    else
        SAY(account, "the default branch");
}

static void say_selection(Account *account, const pk_node_info *node) {
    SAY(account, "It takes ");
    say_selector_branch(account, node);
    say_source(account, node);
    if (*node->branch && *node->predicate) SAY(account, ", since `%s` holds", node->predicate);
    SAY(account, ".");
}

/* The branches of a selector that come before the one taken. */
static void tell_passed_branches(Account *account, const Tree *tree, int32_t taken) {
    int32_t selector = tree->nodes[taken].parent;
    for (int32_t index = selector + 1; index < taken; index++) {
        if (tree->nodes[index].parent != selector) continue;
        begin_node_entry(account, tree, "passed", index);
        if (*tree->nodes[index].branch)
            SAY(account, "It skips \"%s\"", tree->nodes[index].branch);
        else
            SAY(account, "It skips a branch");
        say_source(account, &tree->nodes[index]);
        SAY(account, ", since `%s` is false.", tree->nodes[index].predicate);
        entry_end(account);
    }
}

/* The ways out of the present state, none of which applied at the last tick. */
static void say_ways_out(Account *account, const Tree *tree, const pk_state_info *state) {
    FETCH_LIST(pk_transition_info, all, count, pk_tree_get_transitions, account->world, (uint32_t)tree->brain.tree);
    const char *lead = " It leaves";
    for (const pk_transition_info *way = all; way < all + count; way++) {
        bool shared = way->from < 0 && way->machine == state->machine && way->to != state->node;
        if ((!shared && way->from != state->node) || !is_node(tree, way->to)) continue;
        SAY(account, "%s for %s by `%s`", lead, tree->nodes[way->to].branch, way->cause);
        lead = ", or";
    }
    if (*lead == ',') SAY(account, ".");
    free(all);
}

static void tell_state(Account *account, const Tree *tree, int32_t machine) {
    FETCH_LIST(pk_state_info, states, count, pk_agent_get_states, account->world, account->agent);
    for (const pk_state_info *state = states; state < states + count; state++) {
        if (state->machine != machine || !is_node(tree, state->node)) continue;
        const char *next = is_node(tree, state->next) ? tree->nodes[state->next].branch : NULL;
        begin_node_entry(account, tree, "state", state->node);
        put_number(account, "since", state->since);
        put_text(account, "transition", *state->cause ? state->cause : NULL);
        put_text(account, "next", next);
        SAY(account, "It entered the state %s", state->name);
        say_source(account, &tree->nodes[state->node]);
        SAY(account, " ");
        say_age(account, state->since);
        if (next) SAY(account, ", and is leaving it for %s", next);
        if (*state->cause) SAY(account, ", by the transition `%s`", state->cause);
        SAY(account, ".");
        if (!next) say_ways_out(account, tree, state);
        entry_end(account);
    }
    free(states);
}

static void tell_wind_down(Account *account, const Tree *tree, int32_t index) {
    int32_t by = tree->states[index].aborted_by;
    begin_node_entry(account, tree, "winding_down", index);
    put_number(account, "by", is_node(tree, by) ? (double)by : NAN);
    if (is_node(tree, by)) {
        say_node(account, &tree->nodes[by]);
        say_source(account, &tree->nodes[by]);
    } else {
        SAY(account, "The game");
    }
    SAY(account, " has aborted ");
    say_node(account, &tree->nodes[index]);
    say_source(account, &tree->nodes[index]);
    SAY(account, ", and waits for it to end.");
    entry_end(account);
}

/* Whether the node lies in a branch that has been aborted and is winding down. */
static bool is_being_aborted(const Tree *tree, int32_t index) {
    for (int32_t other = index;
         other < tree->count && (other == index || tree->nodes[other].depth > tree->nodes[index].depth); other++)
        if (tree->states[other].aborting && tree->states[other].aborted_by < index) return true;
    return false;
}

/* Says nothing of a node that no choice led to. */
static void tell_branch(Account *account, const Tree *tree, int32_t index) {
    const pk_node_info *node = &tree->nodes[index];
    if (!is_node(tree, node->parent)) return;
    const pk_node_info *parent = &tree->nodes[node->parent];
    bool selected = !strcmp(parent->kind, "selector");
    if ((!selected && !*node->branch) || !strcmp(parent->kind, "states")) return;
    /* The tests that once chose it no longer do. */
    if (selected && is_being_aborted(tree, index)) return;
    if (selected) tell_passed_branches(account, tree, index);
    begin_node_entry(account, tree, "branch", index);
    if (selected) {
        say_selection(account, node);
    } else {
        if (!strcmp(parent->kind, "if"))
            SAY(account, "It takes `%s`, since `%s` was %s", node->branch, parent->label,
                strcmp(node->branch, "then") ? "false" : "true");
        else if (!strcmp(parent->kind, "finally"))
            SAY(account, "It is cleaning up");
        else
            SAY(account, "It has chosen the action %s of %s", node->branch, parent->label);
        say_source(account, node);
        SAY(account, ".");
    }
    entry_end(account);
}

static bool has_running_child(const Tree *tree, int32_t index) {
    for (int32_t other = index + 1; other < tree->count && tree->nodes[other].depth > tree->nodes[index].depth; other++)
        if (tree->states[other].activity == PK_NODE_RUNNING) return true;
    return false;
}

static void say_frames(Account *account, int32_t node) {
    FETCH_LIST(pk_frame_info, frames, count, pk_agent_get_frames, account->world, account->agent);
    for (const pk_frame_info *frame = frames; frame < frames + count; frame++) {
        if (frame->node != node) continue;
        if (frame->depth) SAY(account, ", which runs `%s`", frame->name);
        if (*frame->label) SAY(account, " at its label %s", frame->label);
    }
    free(frames);
}

static void tell_node(Account *account, const Tree *tree, int32_t index) {
    const pk_node_state *state = &tree->states[index];
    bool cooling = state->activity == PK_NODE_COOLING;
    if (state->activity == PK_NODE_IDLE) return;
    if (!cooling) tell_branch(account, tree, index);
    if (state->aborting) tell_wind_down(account, tree, index);
    if (!strcmp(tree->nodes[index].kind, "states")) tell_state(account, tree, index);
    if (!cooling && has_running_child(tree, index)) return;
    begin_node_entry(account, tree, cooling ? "cooling" : "running", index);
    put_number(account, "left", state->left);
    SAY(account, "%s", cooling ? "It cannot enter " : "It is running ");
    say_node(account, &tree->nodes[index]);
    say_source(account, &tree->nodes[index]);
    say_frames(account, index);
    if (cooling)
        SAY(account, " for another %.2f s", state->left);
    else if (!strcmp(tree->nodes[index].kind, "wait"))
        SAY(account, ", with %.2f s left", state->left);
    SAY(account, ".");
    entry_end(account);
}

static void say_abort_cause(Account *account, const Tree *tree) {
    const pk_brain_info *brain = &tree->brain;
    if (!is_node(tree, brain->aborted_by)) {
        SAY(account, "by the game, or by a reload");
        return;
    }
    const pk_node_info *by = &tree->nodes[brain->aborted_by];
    const pk_node_info *winner = is_node(tree, brain->aborted_for) ? &tree->nodes[brain->aborted_for] : NULL;
    SAY(account, "by ");
    say_node(account, by);
    say_source(account, by);
    if (winner && !strcmp(by->kind, "selector")) {
        SAY(account, ", for ");
        say_selector_branch(account, winner);
    } else if (winner)
        SAY(account, ", for the %s %s", strcmp(by->kind, "states") ? "action" : "state", winner->branch);
    else if (!strcmp(by->kind, "selector"))
        SAY(account, ", when no branch held");
    else if (!strcmp(by->kind, "utility"))
        SAY(account, ", when every action scored 0");
}

static void tell_abort(Account *account, const Tree *tree) {
    const pk_brain_info *brain = &tree->brain;
    if (!is_node(tree, brain->aborted_node)) return;
    begin_node_entry(account, tree, "aborted", brain->aborted_node);
    put_number(account, "aborted_at", brain->aborted_at);
    put_number(account, "by", is_node(tree, brain->aborted_by) ? (double)brain->aborted_by : NAN);
    put_number(account, "for", is_node(tree, brain->aborted_for) ? (double)brain->aborted_for : NAN);
    say_node(account, &tree->nodes[brain->aborted_node]);
    SAY(account, " was aborted ");
    say_age(account, brain->aborted_at);
    SAY(account, " ");
    say_abort_cause(account, tree);
    SAY(account, ".");
    entry_end(account);
}

static void tell_mode(Account *account, const Tree *tree) {
    static const char *const modes[] = {"none", "running", "paused", "stopped"};
    const pk_brain_info *brain = &tree->brain;
    const char *mode = brain->mode < PK_COUNT(modes) ? modes[brain->mode] : "unknown";
    entry_begin(account);
    put_text(account, "role", "brain");
    put_text(account, "name", brain->name);
    put_text(account, "mode", mode);
    put_text(account, "action", *brain->action ? brain->action : NULL);
    /* A tree that is written inside a scenario's agent has only a made-up name. */
    const char *name = *brain->name == '@' ? "its own tree" : brain->name;
    if (brain->mode == PK_BRAIN_NONE)
        SAY(account, "It has no brain.");
    else if (brain->mode != PK_BRAIN_RUNNING)
        SAY(account, "Its brain, %s, is %s.", name, mode);
    else if (tree->count && tree->states[0].activity == PK_NODE_RUNNING)
        SAY(account, "Its brain is %s.", name);
    else
        SAY(account, "Its brain is %s. Nothing is running: the root starts afresh at its next tick.", name);
    entry_end(account);
}

static void tell_movement(Account *account) {
    pk_movement movement;
    if (pk_agent_get_movement(account->world, account->agent, &movement, sizeof movement) != PK_OK) return;
    pk_move_status status = movement.status;
    if (status != PK_MOVE_PLANNING && status != PK_MOVE_WALKING && status != PK_MOVE_FAILED) return;
    entry_begin(account);
    put_text(account, "role", "movement");
    put_text(account, "status", pk_move_status_text(status));
    put_position(account, "goal", movement.goal);
    put_float(account, "remaining", movement.remaining);
    SAY(account, "It %s ",
        status == PK_MOVE_PLANNING ? "waits for a path to"
        : status == PK_MOVE_FAILED ? "found no way to"
                                   : "is walking to");
    say_position(account, movement.goal);
    if (status == PK_MOVE_WALKING) {
        SAY(account, ", with %.1f m to go", movement.remaining);
        if (movement.flags & PK_MOVEMENT_PARTIAL) SAY(account, " on a path that ends short");
        if (movement.flags & PK_MOVEMENT_STUCK) SAY(account, ", and is stuck");
        if (movement.flags & PK_MOVEMENT_DETOUR) SAY(account, ". It is going round a body that would not move");
        if (movement.flags & PK_MOVEMENT_GIVES_WAY) SAY(account, ". It is making way for another agent");
        if (movement.flags & PK_MOVEMENT_QUEUES) SAY(account, ". It is waiting for its turn");
        if (movement.flags & PK_MOVEMENT_BLOCKED) SAY(account, ". A body that will not move blocks its way");
        if (movement.flags & PK_MOVEMENT_OPENS_DOOR) SAY(account, ". It is opening a door");
    }
    SAY(account, ".");
    if (status == PK_MOVE_FAILED || movement.flags & PK_MOVEMENT_PARTIAL)
        say_what_stops_the_walk(account, movement.goal);
    entry_end(account);
}

void tell_brain(Account *account) {
    Tree tree = {.brain = {.tree = -1, .name = "", .action = ""}};
    pk_agent_get_brain(account->world, account->agent, &tree.brain, sizeof tree.brain);
    FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, account->world, (uint32_t)tree.brain.tree);
    FETCH_LIST(pk_node_state, states, state_count, pk_agent_get_node_states, account->world, account->agent);
    tree.nodes = nodes;
    tree.states = states;
    tree.count = (int32_t)(count < state_count ? count : state_count);
    part_begin(account, "brain", "Brain");
    tell_mode(account, &tree);
    for (int32_t node = 0; node < tree.count; node++) tell_node(account, &tree, node);
    tell_movement(account);
    tell_abort(account, &tree);
    part_end(account);
    free(nodes);
    free(states);
}

static void put_considerations(Account *account, const pk_consideration_info *all, uint32_t count) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{so so so so}", "name", text_to_json(all[i].name), "expression",
                                              text_to_json(all[i].expression), "input", float_to_json(all[i].input),
                                              "value", float_to_json(all[i].value)));
    put_json(account, "considerations", list);
}

static void say_score(Account *account, const pk_score *score, const pk_consideration_info *weakest,
                      const pk_score *running) {
    SAY(account, "%s", score->action);
    if (score->target.bits) SAY(account, " for %s", agent_label(account, score->target));
    SAY(account, " scores %.2f", score->score);
    if (score->flags & PK_SCORE_RUNNING)
        SAY(account, " and %s", score->flags & PK_SCORE_FORCED ? "is forced by the game" : "runs");
    if (score->flags & PK_SCORE_NO_TARGET) {
        SAY(account, ": it has no target");
    } else if (weakest) {
        SAY(account, ": %s by `%s`, which is ", weakest->value > 0 ? "held down" : "vetoed", weakest->name);
        if (isnan(weakest->input))
            SAY(account, "absent");
        else
            SAY(account, "%.3g", weakest->input);
        if (!isnan(weakest->input) && weakest->input != weakest->value) SAY(account, " and gives %.2f", weakest->value);
    } else if (!(score->flags & PK_SCORE_BACKED_OFF)) {
        SAY(account, ": that is its full weight");
    }
    if (score->flags & PK_SCORE_BACKED_OFF)
        SAY(account, ". It failed lately, so it is backed off");
    else if (running && score->score > running->score && !(running->flags & PK_SCORE_FORCED))
        SAY(account, ". That does not beat %s by the margin", running->action);
    SAY(account, ".");
}

static void tell_score(Account *account, const pk_score *scores, uint32_t count, uint32_t index) {
    const pk_score *score = &scores[index], *running = NULL;
    for (const pk_score *other = scores; other < scores + count; other++)
        if (other->flags & PK_SCORE_RUNNING && !strcmp(other->set, score->set)) running = other;
    FETCH_LIST(pk_consideration_info, all, considered, pk_agent_get_considerations, account->world, account->agent,
               index);
    const pk_consideration_info *weakest = (uint32_t)score->weakest < considered ? &all[score->weakest] : NULL;
    entry_begin(account);
    put_text(account, "set", score->set);
    put_text(account, "action", score->action);
    put_agent(account, "target", score->target);
    put_float(account, "score", score->score);
    put_float(account, "weight", score->weight);
    put_number(account, "scored_at", score->time);
    put_flag(account, "running", score->flags & PK_SCORE_RUNNING);
    put_flag(account, "backed_off", score->flags & PK_SCORE_BACKED_OFF);
    put_text(account, "held_down_by", weakest ? weakest->name : NULL);
    put_considerations(account, all, considered);
    if (strcmp(scores[0].set, scores[count - 1].set) != 0) SAY(account, "In %s, ", score->set);
    say_score(account, score, weakest, running);
    if (account->now - score->time > 1) SAY(account, " That was %.1f s ago.", account->now - score->time);
    entry_end(account);
    free(all);
}

void tell_scores(Account *account) {
    FETCH_LIST(pk_score, scores, count, pk_agent_get_scores, account->world, account->agent);
    part_begin(account, "scores", "Scores");
    for (uint32_t i = 0; i < count; i++) tell_score(account, scores, count, i);
    part_end(account);
    free(scores);
}
