/* The selected agent: its explanation, its tree, and its scores through time. */
#include "common/explain_account.h"
#include "studio/routes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CURVE_SAMPLES = 96,
    MAX_SCORE_SAMPLES = 1000
};

static void reply_states(Buffer *out, const pk_world *world, pk_agent_id agent, const pk_moment *moment) {
    pk_brain_info brain = {.tree = -1};
    pk_agent_get_brain(world, agent, &brain, sizeof brain);
    json_put_number(out, "tree", brain.tree);
    json_put_number(out, "revision", moment->revision);
    reply_list(out, "active");
    FETCH_LIST(pk_node_state, states, count, pk_agent_get_node_states, world, agent);
    for (uint32_t node = 0; node < count; node++) {
        if (states[node].activity == PK_NODE_IDLE) continue;
        reply_item(out, "{");
        json_put_number(out, "node", node);
        json_put_flag(out, "cooling", states[node].activity == PK_NODE_COOLING);
        json_put_number(out, "left", states[node].left);
        buffer_add(out, "}");
    }
    buffer_add(out, "]");
    free(states);
    /* In the order of the explanation's scores. */
    reply_list(out, "scoreNodes");
    FETCH_LIST(pk_score, scores, score_count, pk_agent_get_scores, world, agent);
    for (uint32_t i = 0; i < score_count; i++) {
        reply_item(out, "");
        json_number(out, scores[i].node);
    }
    buffer_add(out, "]");
    free(scores);
}

/* The frame that the explanation tells of, so that the graph agrees with its sentences. */
static double state_time_of(const Explanation *explanation, double otherwise) {
    json_t *parsed = json_loadb(explanation->json.text, explanation->json.size, 0, NULL);
    const json_t *time = json_object_get(parsed, "state_t");
    double found = json_is_number(time) ? json_number_value(time) : otherwise;
    json_decref(parsed);
    return found;
}

static bool is_there(const pk_recorded_agent *agent, double time) {
    return time >= agent->from && time <= agent->until;
}

void answer_agent(Request *request) {
    const Run *run = request->source->run;
    double time;
    uint32_t place, other;
    if (!request_number(request, "t", 0, PK_MAX_SECONDS, &time) || !request_agent(request, "agent", &place)) return;
    bool has_other = request_has(request, "about");
    if (has_other && !request_agent(request, "about", &other)) return;
    pk_moment moment;
    pk_recording_get_moment(run->recording, time, &moment, sizeof moment);
    pk_agent_id agent = run->cast.agents[place].id, about = {0};
    if (has_other && other != place && is_there(&run->cast.agents[other], moment.time))
        about = run->cast.agents[other].id;

    Buffer *out = &request->out;
    Explanation explanation = {0};
    pk_error error;
    pk_world *world = NULL;
    pk_status status = explain_recorded(run->recording, moment.time, agent, about, &explanation, &error);
    if (status == PK_OK) {
        pk_recording_get_moment(run->recording, state_time_of(&explanation, moment.next), &moment, sizeof moment);
        status = pk_recording_seek(run->recording, moment.time, &world, &error);
    }
    buffer_add(out, "{");
    json_put_number(out, "agent", place);
    if (status == PK_OK) {
        json_put_flag(out, "aboutIsAbsent", has_other && !about.bits);
        reply_states(out, world, agent, &moment);
        json_key(out, "why");
        buffer_add(out, explanation.json.text);
    } else {
        json_put_text(out, "absent", error.message);
    }
    buffer_add(out, "}");
    explanation_free(&explanation);
}

static double number_or(const pk_assets *assets, pk_item item, double otherwise) {
    const char *text = pk_item_get_text(assets, item);
    double number;
    return text && pk_number_parse(text, &number) ? number : otherwise;
}

/* Samples it over the inputs in which it varies. It is flat beyond them. */
static void reply_curve(Buffer *out, const pk_world *world, uint32_t tree, uint32_t node, uint32_t index,
                        pk_item curve) {
    const pk_assets *assets = pk_world_get_assets(world);
    pk_item keys = pk_item_get_kind(assets, curve) == PK_ITEM_LIST ? curve : pk_item_get(assets, curve, "keys");
    uint32_t count = pk_item_count(assets, keys);
    pk_item first = count ? pk_item_at(assets, pk_item_at(assets, keys, 0), 0) : pk_item_get(assets, curve, "from");
    pk_item last =
        count ? pk_item_at(assets, pk_item_at(assets, keys, count - 1), 0) : pk_item_get(assets, curve, "to");
    double a = number_or(assets, first, 0), b = number_or(assets, last, 1), from = fmin(a, b), to = fmax(a, b);
    if (to == from) to = from + 1;
    reply_item(out, "{");
    json_put_number(out, "from", from);
    json_put_number(out, "to", to);
    reply_list(out, "values");
    for (int i = 0; i <= CURVE_SAMPLES; i++) {
        float value = 0;
        pk_tree_evaluate_curve(world, tree, node, index, (float)(from + (to - from) * i / CURVE_SAMPLES), &value);
        reply_item(out, "");
        buffer_format(out, "%.4f", value);
    }
    buffer_add(out, "]}");
}

/* Of a set that is written in the node itself, or else of the one that it names. */
static pk_item actions_of(const pk_assets *assets, const pk_node_info *set) {
    pk_item named = pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), "utility"), set->label);
    pk_item places[] = {set->item, pk_item_get(assets, set->item, "utility"), named};
    for (uint32_t i = 0; i < PK_COUNT(places); i++)
        if (pk_item_get(assets, places[i], "actions")) return pk_item_get(assets, places[i], "actions");
    return 0;
}

static void reply_curves(Buffer *out, const pk_world *world, uint32_t tree, const pk_node_info *nodes, uint32_t node) {
    const pk_assets *assets = pk_world_get_assets(world);
    int32_t set = nodes[node].parent;
    uint32_t order = 0;
    for (uint32_t i = (uint32_t)set; i < node; i++) order += nodes[i].parent == set;
    pk_item action = pk_item_at(assets, actions_of(assets, &nodes[set]), order);
    pk_item considerations = pk_item_get(assets, action, "considerations");
    reply_list(out, "curves");
    float unused;
    for (uint32_t i = 0; pk_tree_evaluate_curve(world, tree, node, i, 0, &unused) == PK_OK; i++)
        reply_curve(out, world, tree, node, i, pk_item_get(assets, pk_item_at(assets, considerations, i), "curve"));
    buffer_add(out, "]");
}

void answer_tree(Request *request) {
    double number;
    double time;
    if (!request_number(request, "tree", 0, INT32_MAX, &number) ||
        !request_number(request, "t", 0, PK_MAX_SECONDS, &time))
        return;
    pk_recording *recording = request->source->run->recording;
    pk_moment moment;
    pk_world *world;
    pk_error error;
    pk_recording_get_moment(recording, time, &moment, sizeof moment);
    if (pk_recording_seek(recording, time, &world, &error) != PK_OK) {
        request_refuse(request, HTTP_FAILED, "%s: %s", request->source->path, error.message);
        return;
    }
    uint32_t tree = (uint32_t)number;
    Buffer *out = &request->out;
    FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, world, tree);
    buffer_add(out, "{");
    json_put_number(out, "tree", tree);
    json_put_number(out, "revision", moment.revision);
    reply_list(out, "nodes");
    for (uint32_t i = 0; i < count; i++) {
        const pk_node_info *node = &nodes[i];
        reply_item(out, "{");
        json_put_number(out, "parent", node->parent);
        json_put_text(out, "kind", node->kind);
        json_put_text(out, "label", node->label);
        json_put_text(out, "when", node->predicate);
        json_put_text(out, "branch", node->branch);
        json_put_text(out, "file", node->file);
        json_put_number(out, "line", node->line);
        if (node->parent >= 0 && !strcmp(nodes[node->parent].kind, "utility")) reply_curves(out, world, tree, nodes, i);
        buffer_add(out, "}");
    }
    buffer_add(out, "]}");
    free(nodes);
}

/* Each action's best score. */
static void reply_score_sample(Buffer *out, const pk_world *world, pk_agent_id agent, const pk_moment *moment) {
    pk_brain_info brain;
    if (pk_agent_get_brain(world, agent, &brain, sizeof brain) != PK_OK) return;
    FETCH_LIST(pk_score, scores, count, pk_agent_get_scores, world, agent);
    reply_item(out, "{");
    json_put_number(out, "time", moment->previous);
    json_put_number(out, "tree", brain.tree);
    json_put_number(out, "revision", moment->revision);
    json_key(out, "scores");
    buffer_add(out, "{");
    for (uint32_t i = 0; i < count; i++) {
        if (i && scores[i].node == scores[i - 1].node) continue;
        char node[16];
        snprintf(node, sizeof node, "%u", scores[i].node);
        json_put_float(out, node, scores[i].score);
    }
    buffer_add(out, "}}");
    free(scores);
}

void answer_scores(Request *request) {
    const Run *run = request->source->run;
    double from, to, samples, last = -1;
    uint32_t place;
    if (!request_agent(request, "agent", &place) || !request_number(request, "from", 0, PK_MAX_SECONDS, &from) ||
        !request_number(request, "to", from, PK_MAX_SECONDS, &to) ||
        !request_number(request, "samples", 2, MAX_SCORE_SAMPLES, &samples))
        return;
    const pk_recorded_agent *agent = &run->cast.agents[place];
    buffer_add(&request->out, "[");
    for (int i = 0; i < (int)samples; i++) {
        pk_moment moment;
        pk_world *world;
        pk_recording_get_moment(run->recording, from + (to - from) * i / (floor(samples) - 1), &moment, sizeof moment);
        if (moment.frame_time == last || !is_there(agent, moment.frame_time)) continue;
        last = moment.frame_time;
        pk_recording_get_moment(run->recording, last, &moment, sizeof moment);
        if (pk_recording_seek(run->recording, last, &world, NULL) == PK_OK)
            reply_score_sample(&request->out, world, agent->id, &moment);
    }
    buffer_add(&request->out, "]");
}
