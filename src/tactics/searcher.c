#include "tactics/searcher.h"

#include "sense/senses.h"

#define SEARCH_LOOK_INTERVAL (TIME_SECOND / 4)
/* How long searchers wait for a whole map before they choose from a part of it. */
#define SEARCH_MAP_PATIENCE (TIME_SECOND / 3)
/* Where a look aims: below the top of a low wall. */
#define SEARCH_LOOK_HEIGHT 0.7f
/* Within these distances a node needs neither light nor a cone: in passing, and during a pause. */
#define SEARCH_PASSING_REACH 1.0f
#define SEARCH_PAUSING_REACH 2.2f
#define SEARCH_LOST_GOAL_DISTANCE 0.3f

enum {
    NODES_IN_VIEW_PER_WORK = 2
};

static void give_up_search_goal(const pk_world *world, Searcher *searcher, uint8_t marks) {
    if (!searcher->has_goal) return;
    WalkNode *node = &pki_walk_nodes(world, &pki_hunt_find(world, searcher->hunt)->map)[searcher->goal];
    node->marks = (uint8_t)((node->marks & ~HUNT_TAKEN) | marks);
    searcher->has_goal = false;
}

static void leave_hunt(const pk_world *world, Searcher *searcher) {
    give_up_search_goal(world, searcher, 0);
    if (searcher->is_member) pki_hunt_leave(world, pki_hunt_find(world, searcher->hunt));
    *searcher = (Searcher){searcher->task, .hunt = searcher->hunt};
}

typedef struct SearchRequest {
    pk_agent_id agent;
    Lead lead;
} SearchRequest;

static void begin_searcher(pk_world *world, const void *payload) {
    const SearchRequest *request = payload;
    Searcher *searcher = pki_task_begin(world, TASK_SEARCH, request->agent);
    if (!searcher) return;
    leave_hunt(world, searcher);
    searcher->lead = request->lead;
    searcher->searching = searcher->wants_goal = true;
}

void pki_searcher_begin(JobContext *job, pk_agent_id agent, const Lead *lead) {
    pki_defer(job, begin_searcher, &(SearchRequest){agent, *lead}, sizeof(SearchRequest));
}

/* The task stays as long as its hunt may, to remember that the agent has been in it. */
static void end_searcher(pk_world *world, const void *payload) {
    Searcher *searcher = pki_task_of(world, TASK_SEARCH, pki_agent_index(world, *(const pk_agent_id *)payload));
    if (!searcher) return;
    leave_hunt(world, searcher);
    pki_cache_release(world, &searcher->task.answers);
    searcher->task.due = world->clock.now + HUNT_MEMORY;
}

void pki_searcher_end(JobContext *job, pk_agent_id agent) {
    pki_defer(job, end_searcher, &agent, sizeof agent);
}

void pki_searcher_remove(pk_world *world, uint32_t agent) {
    Searcher *searcher = pki_task_of(world, TASK_SEARCH, agent);
    if (!searcher) return;
    leave_hunt(world, searcher);
    pki_task_remove(world, TASK_SEARCH, agent);
}

/* Lists the unseen nodes that lie in the agent's cones now. If they are too many, the next look goes on from there. */
static void begin_search_look(Inquiry *inquiry, Searcher *searcher, const Hunt *hunt) {
    const pk_world *world = inquiry->run.world;
    const WalkNode *nodes = pki_walk_nodes(world, &hunt->map);
    uint32_t agent = pki_task_agent(&searcher->task), count = 0;
    uint8_t unseen[MOST_HUNT_NODES];
    Vec3 positions[MOST_HUNT_NODES];
    float needed[MOST_HUNT_NODES], reach = searcher->is_pausing ? SEARCH_PAUSING_REACH : SEARCH_PASSING_REACH;
    for (uint32_t i = 0; i < hunt->map.count; i++) {
        uint32_t index = (searcher->look_from + i) % hunt->map.count;
        if (nodes[index].marks & HUNT_EMPTY) continue;
        unseen[count] = (uint8_t)index;
        positions[count++] = nodes[index].at;
    }
    inquiry->work += count / NODES_IN_VIEW_PER_WORK;
    searcher->eye = v3_clamp_to_bounds(pki_light_needed_to_see(world, agent, positions, count, needed));
    searcher->is_looking = true;
    searcher->look_count = searcher->look_from = 0;
    for (uint32_t i = 0; i < count && !searcher->look_from; i++) {
        if (v3_distance(positions[i], world->agents.at[agent].position) <= reach) needed[i] = 0;
        if (needed[i] > 1) continue;
        searcher->look_nodes[searcher->look_count] = unseen[i];
        searcher->light_needed[searcher->look_count++] = (uint8_t)ceilf(needed[i] * 255);
        if (searcher->look_count == MOST_NODES_A_LOOK) searcher->look_from = unseen[i] + 1u;
    }
}

static void continue_search_look(Inquiry *inquiry, Searcher *searcher, const Hunt *hunt) {
    WalkNode *nodes = pki_walk_nodes(inquiry->run.world, &hunt->map);
    inquiry->awaited = false;
    for (uint32_t i = 0; i < searcher->look_count; i++) {
        WalkNode *node = &nodes[searcher->look_nodes[i]];
        uint8_t needed = searcher->light_needed[i];
        if (!(node->marks & HUNT_EMPTY) &&
            pki_inquire_blocked(inquiry, PK_RAY_SIGHT, searcher->eye, v3_raise(node->at, SEARCH_LOOK_HEIGHT)) ==
                FINDING_NO &&
            (!needed || pki_inquire_light(inquiry, node->at, SEARCH_LOOK_HEIGHT) * 255 >= (float)needed))
            node->marks |= HUNT_EMPTY;
    }
    Vec3 goal = searcher->goal_position, ground;
    bool is_lost = searcher->has_goal && (!pki_inquire_ground(inquiry, goal, goal, &ground) ||
                                          v3_distance(ground, goal) > SEARCH_LOST_GOAL_DISTANCE);
    if (inquiry->awaited) return;
    searcher->is_looking = false;
    searcher->goal_is_lost |= is_lost;
    searcher->goal_is_empty = searcher->has_goal && nodes[searcher->goal].marks & HUNT_EMPTY;
}

static void choose_search_goal(Inquiry *inquiry, Searcher *searcher, const Hunt *hunt) {
    const pk_world *world = inquiry->run.world;
    give_up_search_goal(world, searcher, HUNT_EMPTY | (searcher->goal_is_lost ? HUNT_LOST : HUNT_VISITED));
    uint32_t goal = pki_hunt_choose(inquiry, hunt, pki_task_agent(&searcher->task), searcher->goal);
    WalkNode *node = goal == PKI_NONE ? NULL : &pki_walk_nodes(world, &hunt->map)[goal];
    bool is_unseen = node && !(node->marks & HUNT_EMPTY);
    searcher->is_exhausted = !is_unseen && hunt->is_mapped;
    if (!node || (!is_unseen && !hunt->is_mapped)) return;
    node->marks |= HUNT_TAKEN;
    searcher->goal = goal;
    searcher->goal_position = node->at;
    searcher->has_goal = true;
    searcher->wants_goal = searcher->goal_is_empty = searcher->goal_is_lost = false;
}

void pki_searcher_serve(Inquiry *inquiry, Task *task) {
    pk_world *world = inquiry->run.world;
    Searcher *searcher = (Searcher *)task;
    Time now = world->clock.now;
    if (!searcher->searching) {
        pki_searcher_remove(world, pki_task_agent(task));
        return;
    }
    Hunt *hunt = searcher->is_member ? pki_hunt_find(world, searcher->hunt)
                                     : pki_hunt_join(inquiry, pki_task_agent(task), &searcher->lead, searcher->hunt);
    if (!hunt) return;
    searcher->hunt = hunt->serial;
    searcher->is_member = true;
    if (!hunt->is_mapped) pki_hunt_map(inquiry, hunt);
    if (hunt->map.count && (hunt->is_mapped || now - hunt->began >= SEARCH_MAP_PATIENCE)) {
        if (!searcher->is_looking) begin_search_look(inquiry, searcher, hunt);
        continue_search_look(inquiry, searcher, hunt);
        if (!searcher->is_looking && searcher->wants_goal) choose_search_goal(inquiry, searcher, hunt);
    }
    if (hunt->is_mapped && !hunt->map.count) searcher->is_exhausted = true;
    if (!task->answers.open) pki_cache_clear(&task->answers);
    task->due = hunt->is_mapped && !searcher->is_looking ? now + SEARCH_LOOK_INTERVAL : now;
}

static bool is_sound_searcher(const Searcher *searcher, const Hunt *hunt) {
    uint32_t count = hunt ? hunt->map.count : 0;
    if (searcher->look_count > MOST_NODES_A_LOOK || searcher->is_member != (hunt != NULL)) return false;
    for (uint32_t i = 0; i < searcher->look_count; i++)
        if (searcher->look_nodes[i] >= count) return false;
    return (searcher->goal < count || (!searcher->goal && !searcher->has_goal)) && searcher->lead.radius >= 0 &&
           searcher->lead.radius <= PK_MAX_COORDINATE;
}

static void archive_searcher_details(pk_world *world, Archive *archive, Task *task) {
    const Searcher *searcher = (const Searcher *)task;
    if (!pki_archive_loading(archive)) return;
    Hunt *hunt = searcher->is_member ? pki_hunt_find(world, searcher->hunt) : NULL;
    pki_archive_check(archive, is_sound_searcher(searcher, hunt), "a searcher");
    if (hunt) hunt->members++;
}

void pki_searchers_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {TASK_FIELDS,
                                      PK_FIELD(Searcher, lead.centre, POSITION),
                                      PK_FIELD(Searcher, lead.radius, FLOAT),
                                      PK_FIELD(Searcher, lead.heading, FLOAT),
                                      PK_FIELD(Searcher, lead.own_position, POSITION),
                                      PK_FIELD(Searcher, hunt, UINT64),
                                      PK_FIELD(Searcher, searching, BOOL),
                                      PK_FIELD(Searcher, is_member, BOOL),
                                      PK_FIELD(Searcher, wants_goal, BOOL),
                                      PK_FIELD(Searcher, is_pausing, BOOL),
                                      PK_FIELD(Searcher, has_goal, BOOL),
                                      PK_FIELD(Searcher, goal_is_empty, BOOL),
                                      PK_FIELD(Searcher, goal_is_lost, BOOL),
                                      PK_FIELD(Searcher, is_exhausted, BOOL),
                                      PK_FIELD(Searcher, goal, UINT32),
                                      PK_FIELD(Searcher, goal_position, POSITION),
                                      PK_FIELD(Searcher, is_looking, BOOL),
                                      PK_FIELD(Searcher, eye, POSITION),
                                      PK_FIELD(Searcher, look_count, UINT32),
                                      PK_FIELD(Searcher, look_from, UINT32),
                                      PK_FIELD_ARRAY(Searcher, look_nodes, UINT8),
                                      PK_FIELD_ARRAY(Searcher, light_needed, UINT8)};
    static const pk_table table = PK_TABLE(Searcher, fields);
    pki_tasks_archive(world, archive, TASK_SEARCH, "searchers", &table, archive_searcher_details);
}
