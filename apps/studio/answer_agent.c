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

static json_t *states_of(const pk_world *world, pk_agent_id agent, const pk_moment *moment) {
    pk_brain_info brain = {.tree = -1};
    pk_agent_get_brain(world, agent, &brain, sizeof brain);
    json_t *active = json_array(), *score_nodes = json_array();
    FETCH_LIST(pk_node_state, states, count, pk_agent_get_node_states, world, agent);
    for (uint32_t node = 0; node < count; node++)
        if (states[node].activity != PK_NODE_IDLE)
            APPEND(active, "{si sb so}", "node", node, "cooling", states[node].activity == PK_NODE_COOLING, "left",
                   reply_rounded(states[node].left, 3));
    free(states);
    /* In the order of the explanation's scores. */
    FETCH_LIST(pk_score, scores, score_count, pk_agent_get_scores, world, agent);
    for (uint32_t i = 0; i < score_count; i++) APPEND(score_nodes, "i", scores[i].node);
    free(scores);
    return json_pack("{si si so so}", "tree", brain.tree, "revision", moment->revision, "active", active, "scoreNodes",
                     score_nodes);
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
    pk_agent_id agent = run->roster.agents[place].id, about = {0};
    if (has_other && other != place && is_there(&run->roster.agents[other], moment.time))
        about = run->roster.agents[other].id;

    Explanation explanation = {0};
    pk_error error;
    pk_world *world = NULL;
    pk_status status = explain_recorded(run->recording, moment.time, agent, about, &explanation, &error);
    json_t *why = status == PK_OK ? json_incref(explanation.json) : NULL;
    if (status == PK_OK) {
        /* The frame that the explanation tells of, so that the graph agrees with its sentences. */
        double state_time = json_number_value(json_object_get(why, "state_t"));
        pk_recording_get_moment(run->recording, state_time, &moment, sizeof moment);
        status = pk_recording_seek(run->recording, moment.time, &world, &error);
    }
    if (status == PK_OK) {
        request->answer =
            json_pack("{si sb sO}", "agent", place, "aboutIsAbsent", has_other && !about.bits, "why", why);
        json_object_update_new(request->answer, states_of(world, agent, &moment));
    } else {
        request->answer = json_pack("{si so}", "agent", place, "absent", text_to_json(error.message));
    }
    json_decref(why);
    explanation_free(&explanation);
}

static double number_or(const pk_assets *assets, pk_item item, double otherwise) {
    const char *text = pk_item_get_text(assets, item);
    double number;
    return text && pk_number_parse(text, &number) ? number : otherwise;
}

/* Samples a curve between its first and last input. Outside them its value is constant. */
static json_t *sample_curve(const pk_world *world, uint32_t tree, uint32_t node, uint32_t index, pk_item curve) {
    const pk_assets *assets = pk_world_get_assets(world);
    pk_item keys = pk_item_get_kind(assets, curve) == PK_ITEM_LIST ? curve : pk_item_get(assets, curve, "keys");
    uint32_t count = pk_item_count(assets, keys);
    pk_item first = count ? pk_item_at(assets, pk_item_at(assets, keys, 0), 0) : pk_item_get(assets, curve, "from");
    pk_item last =
        count ? pk_item_at(assets, pk_item_at(assets, keys, count - 1), 0) : pk_item_get(assets, curve, "to");
    double a = number_or(assets, first, 0), b = number_or(assets, last, 1), from = fmin(a, b), to = fmax(a, b);
    if (to == from) to = from + 1;
    json_t *values = json_array();
    for (int i = 0; i <= CURVE_SAMPLES; i++) {
        float value = 0;
        pk_tree_evaluate_curve(world, tree, node, index, (float)(from + (to - from) * i / CURVE_SAMPLES), &value);
        json_array_append_new(values, reply_rounded(value, 4));
    }
    return json_pack("{so so so}", "from", reply_rounded(from, 9), "to", reply_rounded(to, 9), "values", values);
}

/* The `actions` of a utility node, whether the set is written in the node or named by it. */
static pk_item actions_of(const pk_assets *assets, const pk_node_info *set) {
    pk_item named = pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), "utility"), set->label);
    pk_item places[] = {set->item, pk_item_get(assets, set->item, "utility"), named};
    for (uint32_t i = 0; i < PK_COUNT(places); i++)
        if (pk_item_get(assets, places[i], "actions")) return pk_item_get(assets, places[i], "actions");
    return 0;
}

static json_t *curves_of(const pk_world *world, uint32_t tree, const pk_node_info *nodes, uint32_t node) {
    const pk_assets *assets = pk_world_get_assets(world);
    int32_t set = nodes[node].parent;
    uint32_t order = 0;
    for (uint32_t i = (uint32_t)set; i < node; i++) order += nodes[i].parent == set;
    pk_item action = pk_item_at(assets, actions_of(assets, &nodes[set]), order);
    pk_item considerations = pk_item_get(assets, action, "considerations");
    json_t *curves = json_array();
    float unused;
    for (uint32_t i = 0; pk_tree_evaluate_curve(world, tree, node, i, 0, &unused) == PK_OK; i++)
        json_array_append_new(
            curves,
            sample_curve(world, tree, node, i, pk_item_get(assets, pk_item_at(assets, considerations, i), "curve")));
    return curves;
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
    FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, world, tree);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const pk_node_info *node = &nodes[i];
        bool is_action = node->parent >= 0 && !strcmp(nodes[node->parent].kind, "utility");
        APPEND(list, "{si so so so so so si si so*}", "parent", node->parent, "kind", text_to_json(node->kind), "label",
               text_to_json(node->label), "when", text_to_json(node->predicate), "branch", text_to_json(node->branch),
               "file", text_to_json(node->file), "line", node->line, "column", node->column, "curves",
               is_action ? curves_of(world, tree, nodes, i) : NULL);
    }
    request->answer = json_pack("{si si so}", "tree", tree, "revision", moment.revision, "nodes", list);
    free(nodes);
}

/* Each action's best score. */
static void add_score_sample(json_t *samples, const pk_world *world, pk_agent_id agent, const pk_moment *moment) {
    pk_brain_info brain;
    if (pk_agent_get_brain(world, agent, &brain, sizeof brain) != PK_OK) return;
    FETCH_LIST(pk_score, scores, count, pk_agent_get_scores, world, agent);
    json_t *by_node = json_object();
    for (uint32_t i = 0; i < count; i++) {
        if (i && scores[i].node == scores[i - 1].node) continue;
        char node[16];
        snprintf(node, sizeof node, "%u", scores[i].node);
        json_object_set_new(by_node, node, reply_rounded(scores[i].score, 6));
    }
    APPEND(samples, "{sf si si so}", "time", moment->previous, "tree", brain.tree, "revision", moment->revision,
           "scores", by_node);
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
    const pk_recorded_agent *agent = &run->roster.agents[place];
    request->answer = json_array();
    for (int i = 0; i < (int)samples; i++) {
        pk_moment moment;
        pk_world *world;
        pk_recording_get_moment(run->recording, from + (to - from) * i / (floor(samples) - 1), &moment, sizeof moment);
        if (moment.frame_time == last || !is_there(agent, moment.frame_time)) continue;
        last = moment.frame_time;
        pk_recording_get_moment(run->recording, last, &moment, sizeof moment);
        if (pk_recording_seek(run->recording, last, &world, NULL) == PK_OK)
            add_score_sample(request->answer, world, agent->id, &moment);
    }
}
