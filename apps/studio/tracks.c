#include "studio/tracks.h"

#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRACK_KINDS                                                                                                    \
    (MARK_KINDS | PK_EVENT_BIT(PK_EVENT_AWARENESS) | PK_EVENT_BIT(PK_EVENT_ACTION) | PK_EVENT_BIT(PK_EVENT_REMOVAL) |  \
     PK_EVENT_BIT(PK_EVENT_INTENT) | PK_EVENT_BIT(PK_EVENT_SLOT))
/* Events are fetched this many seconds at a time, to bound the memory. */
#define BATCH_SECONDS 30

/* An entry in an agent's set of what is going on now: a link with some awareness, or a running leaf. */
typedef struct Open {
    uint64_t key;    /* the signal, or the node */
    uint32_t sensor; /* a word, or LEAF */
    uint32_t value;  /* the awareness, or a word */
} Open;
#define LEAF UINT32_MAX

/* A node's kind, and the action that the timeline shows for it, as indices of `words`. */
typedef struct NodeWords {
    uint32_t kind, action;
} NodeWords;

typedef struct TreeWords {
    NodeWords *nodes;
    uint32_t count;
} TreeWords;

static uint32_t word_for(Tracks *tracks, const char *text) {
    for (uint32_t i = 0; i < tracks->word_count; i++)
        if (*tracks->words[i] == *text && !strcmp(tracks->words[i], text)) return i;
    tracks->words = resize_or_exit((void *)tracks->words, tracks->word_count + 1, sizeof *tracks->words);
    tracks->words[tracks->word_count] = copy_or_exit(text);
    return tracks->word_count++;
}

static void track_add(Track *track, double time, uint32_t value) {
    if (track->count == track->capacity) {
        track->capacity = 2 * track->capacity + 8;
        track->changes = resize_or_exit(track->changes, track->capacity, sizeof *track->changes);
    }
    track->changes[track->count++] = (Change){time, value};
}

/* Only the value at the end of a step counts. */
static void track_set(Track *track, double time, uint32_t value) {
    if (track->count && track->changes[track->count - 1].time == time) track->count--;
    if (value != (track->count ? track->changes[track->count - 1].value : 0)) track_add(track, time, value);
}

uint32_t track_count_until(const Track *track, double time) {
    uint32_t low = 0, high = track->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (track->changes[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t track_value_at(const Track *track, double time) {
    uint32_t count = track_count_until(track, time);
    return count ? track->changes[count - 1].value : 0;
}

/* Adds or replaces the entry. A value of 0 removes it. */
static void set_open(AgentTracks *agent, Open open) {
    uint32_t at = 0;
    while (at < agent->open_count && (agent->open[at].key != open.key || agent->open[at].sensor != open.sensor)) at++;
    if (at < agent->open_count) agent->open[at] = agent->open[--agent->open_count];
    if (!open.value) return;
    if (agent->open_count == agent->open_capacity) {
        agent->open_capacity = 2 * agent->open_capacity + 4;
        agent->open = resize_or_exit(agent->open, agent->open_capacity, sizeof open);
    }
    agent->open[agent->open_count++] = open;
}

static void settle(AgentTracks *agent, double time) {
    uint32_t awareness = 0;
    Open first = {.key = UINT64_MAX};
    for (uint32_t i = 0; i < agent->open_count; i++) {
        Open open = agent->open[i];
        if (open.sensor != LEAF && open.value > awareness) awareness = open.value;
        if (open.sensor == LEAF && open.key < first.key) first = open;
    }
    track_set(&agent->awareness, time, awareness);
    track_set(&agent->action, time, first.value);
}

static void free_trees(Tracks *tracks) {
    for (uint32_t i = 0; i < tracks->tree_count; i++) free(tracks->trees[i].nodes);
    free(tracks->trees);
}

static const char *action_of(const pk_node_info *nodes, uint32_t leaf) {
    for (const pk_node_info *node = &nodes[leaf]; node->parent >= 0; node = &nodes[node->parent])
        if (*node->branch && strcmp(nodes[node->parent].kind, "if") != 0) return node->branch;
    return nodes[leaf].kind;
}

static void list_trees(Tracks *tracks, const pk_world *world) {
    free_trees(tracks);
    pk_world_get_trees(world, NULL, 0, sizeof(pk_tree_info), &tracks->tree_count);
    tracks->trees = allocate_or_exit(tracks->tree_count + 1, sizeof *tracks->trees);
    for (uint32_t tree = 0; tree < tracks->tree_count; tree++) {
        FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, world, tree);
        NodeWords *words = allocate_or_exit(count + 1, sizeof *words);
        for (uint32_t node = 0; node < count; node++)
            words[node] = (NodeWords){word_for(tracks, nodes[node].kind), word_for(tracks, action_of(nodes, node))};
        tracks->trees[tree] = (TreeWords){words, count};
        free(nodes);
    }
}

/* Null if there is no such node. */
static const NodeWords *node_words(const Tracks *tracks, int32_t tree, uint32_t node) {
    bool exists = (uint32_t)tree < tracks->tree_count && node < tracks->trees[tree].count;
    return exists ? &tracks->trees[tree].nodes[node] : NULL;
}

/* -1 if it has no brain, or is not there. */
static int32_t tree_of(const pk_world *world, pk_agent_id id) {
    pk_brain_info brain;
    return pk_agent_exists(world, id) && pk_agent_get_brain(world, id, &brain, sizeof brain) == PK_OK ? brain.tree : -1;
}

static void seed_leaves(const Tracks *tracks, AgentTracks *agent, const pk_world *world, pk_agent_id id) {
    agent->tree = tree_of(world, id);
    if (agent->tree < 0) return;
    FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, world, (uint32_t)agent->tree);
    FETCH_LIST(pk_node_state, states, state_count, pk_agent_get_node_states, world, id);
    for (uint32_t node = 0; node < count && node < state_count; node++) {
        const NodeWords *words = node_words(tracks, agent->tree, node);
        if (words && !nodes[node].child_count && states[node].activity == PK_NODE_RUNNING)
            set_open(agent, (Open){node, LEAF, words->action});
    }
    free(nodes);
    free(states);
}

void squad_label(const pk_squad_info *squad, char *out, size_t capacity) {
    if (squad->name && *squad->name)
        snprintf(out, capacity, "%s", squad->name);
    else
        snprintf(out, capacity, "squad %u", (uint32_t)squad->id.bits);
}

/* The squad's index plus 1. One that is new gets its tracks. */
static uint32_t number_squad(Tracks *tracks, const pk_world *world, pk_squad_id id) {
    for (uint32_t i = 0; i < tracks->squad_count; i++)
        if (tracks->squads[i].id == id.bits) return i + 1;
    pk_squad_info squad = {.id = id};
    if (pk_squad_exists(world, id)) pk_squad_get_info(world, id, &squad, sizeof squad);
    char label[MAX_SQUAD_LABEL];
    squad_label(&squad, label, sizeof label);
    tracks->squads = resize_or_exit(tracks->squads, tracks->squad_count + 1, sizeof *tracks->squads);
    tracks->squads[tracks->squad_count] = (SquadTracks){.id = id.bits, .name = word_for(tracks, label)};
    return ++tracks->squad_count;
}

/* Of those who are there. The dead keep the squad that they had. */
static void note_members(Tracks *tracks, const pk_world *world, const Roster *roster, double time) {
    FETCH_LIST(pk_agent_info, agents, count, pk_world_get_agents, world);
    for (const pk_agent_info *agent = agents; agent < agents + count; agent++) {
        int32_t place = roster_find(roster, agent->id, time);
        if (place < 0) continue;
        tracks->agents[place].squad = agent->squad.bits ? number_squad(tracks, world, agent->squad) : 0;
        tracks->agents[place].is_virtual = agent->is_virtual;
    }
    free(agents);
}

/* A squad that has arrived holds, whatever its order was. */
static void set_order(Tracks *tracks, uint32_t squad, double time, const char *order, bool moving) {
    uint32_t word = word_for(tracks, moving ? order : "hold");
    track_set(&tracks->squads[squad - 1].order, time, word);
}

static void seed_squads(Tracks *tracks, const pk_world *world, double time) {
    FETCH_LIST(pk_squad_info, squads, count, pk_world_get_squads, world);
    for (const pk_squad_info *squad = squads; squad < squads + count; squad++)
        set_order(tracks, number_squad(tracks, world, squad->id), time, pk_squad_order_text(squad->order),
                  squad->moving);
    free(squads);
}

/* Reads the tracks' values from the world where no events give them: at the start, and after a load or a reload. */
static void seed(Tracks *tracks, const pk_world *world, const Roster *roster, double time) {
    list_trees(tracks, world);
    seed_squads(tracks, world, time);
    note_members(tracks, world, roster, time);
    for (uint32_t place = 0; place < roster->count; place++) {
        AgentTracks *agent = &tracks->agents[place];
        pk_agent_id id = roster->agents[place].id;
        agent->open_count = 0;
        if (roster_find(roster, id, time) == (int32_t)place && pk_agent_exists(world, id)) {
            FETCH_LIST(pk_link, links, count, pk_agent_get_links, world, id);
            for (const pk_link *link = links; link < links + count; link++)
                if (link->hostile)
                    set_open(agent, (Open){link->signal.bits, word_for(tracks, link->sensor), link->awareness});
            free(links);
            seed_leaves(tracks, agent, world, id);
        }
        settle(agent, time);
    }
}

static bool is_hostile(const pk_world *world, const Roster *roster, int32_t place, const pk_event *event) {
    pk_relation relation;
    int32_t target = roster_find(roster, event->target, event->time);
    if (target < 0) return true;
    if (pk_agent_get_relation(world, event->agent, event->target, &relation) == PK_OK)
        return relation == PK_RELATION_HOSTILE;
    return !*roster->agents[place].team || strcmp(roster->agents[place].team, roster->agents[target].team) != 0;
}

bool event_is_mark(const pk_event *event) {
    if (event->kind >= 64 || !(MARK_KINDS & PK_EVENT_BIT(event->kind))) return false;
    /* Agents' own sounds and shots are too frequent to mark. */
    if (event->kind == PK_EVENT_SOUND) return !event->agent.bits;
    return event->kind != PK_EVENT_GAME || strcmp(event->name, "shot") != 0;
}

bool event_is_worlds(const pk_event *event) {
    return event_is_mark(event) && (!event->agent.bits || event->kind == PK_EVENT_DOOR);
}

/* An event does not name its tree, so it is looked for in the agent's tree before the batch and after. Failing both,
 * the leaf goes by its own name. */
static uint32_t word_for_leaf(Tracks *tracks, AgentTracks *agent, const pk_world *world, const pk_event *event) {
    uint32_t kind = word_for(tracks, event->name);
    const NodeWords *words = node_words(tracks, agent->tree, event->detail);
    if (words && words->kind == kind) return words->action;
    int32_t tree = tree_of(world, event->agent);
    words = node_words(tracks, tree, event->detail);
    if (!words || words->kind != kind) return kind;
    agent->tree = tree;
    return words->action;
}

static void take_mark(Tracks *tracks, AgentTracks *agent, const pk_event *event) {
    bool dies = event->kind == PK_EVENT_GAME && !strcmp(event->name, "death");
    track_add(&agent->marks, event->time, dies ? MARK_DEATH : event->kind);
    if (dies) agent->died_at = event->position;
    agent->has_died |= dies;
    if (event->kind == PK_EVENT_DUTY && agent->squad)
        track_add(&tracks->squads[agent->squad - 1].duties, event->time, PK_EVENT_DUTY);
}

static void take_event(Tracks *tracks, const pk_world *world, const Roster *roster, const pk_event *event) {
    if (event_is_worlds(event)) track_add(&tracks->world_marks, event->time, event->kind);
    int32_t place = roster_find(roster, event->agent, event->time);
    if (place < 0) return;
    AgentTracks *agent = &tracks->agents[place];
    switch (event->kind) {
    case PK_EVENT_AWARENESS: {
        bool counts = event->to > 0 && event->to <= PK_AWARENESS_HIGH && is_hostile(world, roster, place, event);
        set_open(agent, (Open){event->subject, word_for(tracks, event->name), counts ? (uint32_t)event->to : 0});
        break;
    }
    case PK_EVENT_ACTION:
        set_open(agent,
                 (Open){event->detail, LEAF, event->to == PK_RUNNING ? word_for_leaf(tracks, agent, world, event) : 0});
        break;
    case PK_EVENT_REMOVAL: agent->open_count = 0; break;
    case PK_EVENT_SLOT: agent->squad = number_squad(tracks, world, (pk_squad_id){event->subject}); return;
    case PK_EVENT_INTENT:
        agent->squad = number_squad(tracks, world, (pk_squad_id){event->subject});
        set_order(tracks, agent->squad, event->time, event->name, event->to);
        return;
    default:
        if (event_is_mark(event)) take_mark(tracks, agent, event);
        return;
    }
    settle(agent, event->time);
}

static pk_moment moment_at(const pk_recording *recording, double time) {
    pk_moment moment = {0};
    pk_recording_get_moment(recording, time, &moment, sizeof moment);
    return moment;
}

static bool is_break(const pk_moment *before, const pk_moment *after) {
    return before->revision != after->revision ||
           fabs(after->time - after->world_time - (before->time - before->world_time)) > 1e-6;
}

/* The next frame that follows a load or is a batch away, or else the last moment. */
static pk_moment end_of_batch(const pk_recording *recording, const pk_moment *start) {
    pk_moment at = moment_at(recording, start->time);
    while (at.next_frame_time > at.time) {
        at = moment_at(recording, at.next_frame_time);
        if (is_break(start, &at) || at.time >= start->time + BATCH_SECONDS) return at;
    }
    return moment_at(recording, PK_MAX_SECONDS);
}

void tracks_update(Tracks *tracks, pk_recording *recording, const Roster *roster) {
    tracks->agents = resize_or_exit(tracks->agents, roster->count + 1, sizeof *tracks->agents);
    while (tracks->agent_count < roster->count) tracks->agents[tracks->agent_count++] = (AgentTracks){.tree = -1};
    pk_world *world;
    if (!tracks->word_count) {
        word_for(tracks, "");
        tracks->reached = moment_at(recording, 0);
        if (pk_recording_seek(recording, 0, &world, NULL) == PK_OK) seed(tracks, world, roster, tracks->reached.time);
    }
    /* A load may have replaced the moment at which the recording ended last time. */
    pk_moment again = moment_at(recording, tracks->reached.time);
    if (is_break(&tracks->reached, &again) && pk_recording_seek(recording, again.time, &world, NULL) == PK_OK) {
        seed(tracks, world, roster, again.time);
        tracks->reached = again;
    }
    for (;;) {
        pk_moment start = tracks->reached, end = end_of_batch(recording, &start);
        if (end.time <= start.time || pk_recording_seek(recording, end.time, &world, NULL) != PK_OK) return;
        FETCH_LIST(pk_event, events, count, pk_recording_get_events, recording, start.time, end.previous, TRACK_KINDS,
                   (pk_agent_id){0});
        for (uint32_t i = 0; i < count; i++) take_event(tracks, world, roster, &events[i]);
        free(events);
        for (uint32_t place = 0; place < roster->count; place++)
            if (roster_find(roster, roster->agents[place].id, end.time) == (int32_t)place)
                tracks->agents[place].tree = tree_of(world, roster->agents[place].id);
        note_members(tracks, world, roster, end.time);
        if (is_break(&start, &end)) seed(tracks, world, roster, end.time);
        tracks->reached = end;
    }
}

void tracks_free(Tracks *tracks) {
    for (uint32_t i = 0; i < tracks->agent_count; i++) {
        AgentTracks *agent = &tracks->agents[i];
        free(agent->awareness.changes);
        free(agent->action.changes);
        free(agent->marks.changes);
        free(agent->open);
    }
    for (uint32_t i = 0; i < tracks->word_count; i++) free(tracks->words[i]);
    for (uint32_t i = 0; i < tracks->squad_count; i++) {
        free(tracks->squads[i].order.changes);
        free(tracks->squads[i].duties.changes);
    }
    free(tracks->squads);
    free(tracks->world_marks.changes);
    free((void *)tracks->words);
    free(tracks->agents);
    free_trees(tracks);
    *tracks = (Tracks){0};
}
