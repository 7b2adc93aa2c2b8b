#include "common/audit_tracks.h"

#include <stdarg.h>
#include <string.h>

/* A kind that applies again within this many seconds is still the same finding. */
#define EPISODE_GAP 1.0
/* Bodies whose feet differ in height by more than this are on different floors. */
#define SAME_FLOOR 1.5f

/* The index of the first track whose id is not below the agent's. */
static uint32_t track_index(const Audit *audit, pk_agent_id agent) {
    uint32_t low = 0, high = audit->tracks.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (audit->tracks.at[middle]->id.bits < agent.bits)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Track *audit_track(const Audit *audit, pk_agent_id agent) {
    uint32_t index = track_index(audit, agent);
    return index < audit->tracks.count && audit->tracks.at[index]->id.bits == agent.bits ? audit->tracks.at[index]
                                                                                         : NULL;
}

static Track *add_track(Audit *audit, const pk_agent_info *agent) {
    Track *track = allocate_or_exit(1, sizeof *track);
    *track = (Track){.id = agent->id, .health = NAN, .tree = -1, .goals = {{NAN}, {NAN}}};
    track->aborted_at = track->shot_at = track->healed_at = track->noticed_at = track->search_began =
        track->search_ended = NEVER;
    for (uint32_t i = 0; i < AUDIT_KINDS; i++) track->timers[i].since = track->found_at[i] = NEVER;
    char number[16];
    snprintf(number, sizeof number, "#%u", audit->tracks.count + 1);
    track->name = copy_or_exit(*agent->name ? agent->name : number);
    uint32_t index = track_index(audit, agent->id);
    LIST_RESERVE(audit->tracks, audit->tracks.count + 1);
    memmove(audit->tracks.at + index + 1, audit->tracks.at + index, (audit->tracks.count++ - index) * sizeof(Track *));
    return audit->tracks.at[index] = track;
}

static bool is_npc(const Audit *audit, const Track *track) {
    const pk_agent_info *info = &track->info;
    for (uint32_t i = 0; i < audit->settings->ignored_count; i++) {
        const char *name = audit->settings->ignored[i];
        if (!strcmp(name, track->name) || !strcmp(name, info->type) || !strcmp(name, info->team)) return false;
    }
    pk_brain_info brain = {0};
    pk_squad_info squad = {.leader = info->id};
    pk_agent_get_brain(audit->world, info->id, &brain, sizeof brain);
    if (info->squad.bits) pk_squad_get_info(audit->world, info->squad, &squad, sizeof squad);
    bool follows = brain.mode == PK_BRAIN_NONE && squad.leader.bits != info->id.bits;
    return (brain.mode == PK_BRAIN_RUNNING || follows) && track->movement.status != PK_MOVE_DRIVEN;
}

static void add_sample(const Audit *audit, Track *track) {
    const AuditLimits *limits = audit->settings->limits;
    double kept = fmax(limits[AUDIT_SNAP].seconds, fmax(limits[AUDIT_JITTER].seconds, limits[AUDIT_SPINNING].seconds));
    uint32_t count = track->samples.count, stale = 0;
    const Sample *last = count ? &track->samples.at[count - 1] : NULL;
    track->speed = last ? plan_distance(last->position, track->info.position) / (float)(audit->time - last->time) : 0;
    while (stale + 1 < count && track->samples.at[stale].time < audit->time - kept - AUDIT_SLACK) stale++;
    LIST_RESERVE(track->samples, count + 1);
    memmove(track->samples.at, track->samples.at + stale, (count - stale) * sizeof(Sample));
    track->samples.at[count - stale] = (Sample){audit->time, track->info.position, track->info.facing};
    track->samples.count = count - stale + 1;
}

static void update_track(Audit *audit, Track *track, const pk_agent_info *agent) {
    const pk_world *world = audit->world;
    track->present = true;
    track->info = *agent;
    audit->widest = fmaxf(audit->widest, agent->radius);
    pk_agent_get_movement(world, agent->id, &track->movement, sizeof track->movement);
    add_sample(audit, track);

    double health = NAN, most = NAN;
    pk_agent_get_number(world, agent->id, "health", &health);
    pk_agent_get_number(world, agent->id, "max_health", &most);
    if (health / most > track->health) track->healed_at = audit->time;
    track->health = health / most;

    track->is_npc = is_npc(audit, track);
    audit->report->npc_count += track->is_npc && !track->has_been_npc;
    track->has_been_npc |= track->is_npc;
    track->sees_enemy = false;
    if (!track->is_npc) {
        for (uint32_t i = 0; i < AUDIT_KINDS; i++)
            if (i != AUDIT_BLOCKING_LEADER) track->timers[i].since = NEVER;
        return;
    }
    LIST_FETCH(track->links, pk_agent_get_links, world, agent->id);
    for (uint32_t i = 0; i < track->links.count; i++)
        track->sees_enemy |=
            track->links.at[i].hostile && track->links.at[i].in_sight && track->links.at[i].sense == PK_SENSE_VISION;
}

static int west_first(const void *first, const void *second) {
    const Track *a = *(Track *const *)first, *b = *(Track *const *)second;
    if (a->info.position.x != b->info.position.x) return a->info.position.x < b->info.position.x ? -1 : 1;
    return (a->id.bits > b->id.bits) - (a->id.bits < b->id.bits);
}

void audit_take_sample(Audit *audit, pk_world *world, double time) {
    audit->world = world;
    audit->time = time;
    for (uint32_t i = 0; i < audit->bodies.count; i++) audit->bodies.at[i]->present = false;
    LIST_FETCH(audit->agents, pk_world_get_agents, world);
    LIST_RESERVE(audit->bodies, audit->agents.count + 1);
    audit->bodies.count = 0;
    for (uint32_t i = 0; i < audit->agents.count; i++) {
        const pk_agent_info *agent = &audit->agents.at[i];
        Track *track = audit_track(audit, agent->id);
        if (!track) track = add_track(audit, agent);
        if (!agent->is_virtual) update_track(audit, audit->bodies.at[audit->bodies.count++] = track, agent);
    }
    qsort((void *)audit->bodies.at, audit->bodies.count, sizeof(Track *), west_first);
}

void audit_free(Audit *audit) {
    for (uint32_t i = 0; i < audit->tracks.count; i++) {
        Track *track = audit->tracks.at[i];
        free(track->name);
        free(track->links.at);
        free(track->samples.at);
        free(track->occurrences.at);
        free(track);
    }
    void *lists[] = {(void *)audit->tracks.at, (void *)audit->bodies.at, (void *)audit->near.at,
                     audit->agents.at,         audit->sensors.at,        audit->signals.at,
                     audit->duties.at,         audit->nodes.at,          audit->doors.at};
    for (uint32_t i = 0; i < PK_COUNT(lists); i++) free(lists[i]);
}

void audit_find_near(Audit *audit, const Track *track, pk_vec3 at, double range, bool any_height) {
    uint32_t low = 0, high = audit->bodies.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (audit->bodies.at[middle]->info.position.x < at.x - range)
            low = middle + 1;
        else
            high = middle;
    }
    LIST_RESERVE(audit->near, audit->bodies.count);
    audit->near.count = 0;
    for (; low < audit->bodies.count && audit->bodies.at[low]->info.position.x <= at.x + range; low++) {
        Track *other = audit->bodies.at[low];
        if (other != track && plan_distance(at, other->info.position) <= range &&
            (any_height || fabsf(other->info.position.y - at.y) <= SAME_FLOOR))
            audit->near.at[audit->near.count++] = other;
    }
}

void audit_flag(Audit *audit, Track *track, AuditKind kind, double time, const char *format, ...) {
    bool continues = time - track->found_at[kind] < EPISODE_GAP;
    track->found_at[kind] = time;
    if (continues || !track->is_npc || !audit->settings->enabled[kind]) return;
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    AuditReport *report = audit->report;
    LIST_RESERVE(report->findings, report->findings.count + 1);
    report->findings.at[report->findings.count++] =
        (Finding){kind, time, track->id, track->info.position, copy_or_exit(track->name), copy_or_exit(reason)};
}

bool audit_has_lasted(const Audit *audit, Track *track, AuditKind kind, bool condition, const Track *about) {
    Timer *timer = &track->timers[kind];
    pk_agent_id other = about ? about->id : (pk_agent_id){0};
    if (!condition)
        timer->since = NEVER;
    else if (timer->since == NEVER || timer->about.bits != other.bits)
        *timer = (Timer){audit->time, other, (about ? about : track)->info.position};
    return condition && audit->time - timer->since >= audit->settings->limits[kind].seconds - AUDIT_SLACK;
}

const Occurrence *audit_count(const Audit *audit, Track *track, AuditKind kind, double time, uint64_t key) {
    const AuditLimits *limits = audit->settings->limits;
    LIST_RESERVE(track->occurrences, track->occurrences.count + 1);
    Occurrence *all = track->occurrences.at;
    uint32_t kept = 0, same = 0;
    for (uint32_t i = 0; i < track->occurrences.count; i++)
        if (time - all[i].time <= limits[all[i].kind].seconds + AUDIT_SLACK) all[kept++] = all[i];
    all[kept++] = (Occurrence){kind, time, key, track->info.position};
    track->occurrences.count = kept;
    while (kept--)
        if (all[kept].kind == kind && all[kept].key == key && ++same >= limits[kind].count) return &all[kept];
    return NULL;
}

void audit_forget(Track *track, AuditKind kind) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < track->occurrences.count; i++)
        if (track->occurrences.at[i].kind != kind) track->occurrences.at[kept++] = track->occurrences.at[i];
    track->occurrences.count = kept;
}

pk_relation audit_relation(const Audit *audit, const Track *a, const Track *b) {
    pk_relation relation = PK_RELATION_NEUTRAL;
    pk_agent_get_relation(audit->world, a->id, b->id, &relation);
    return relation;
}

bool audit_is_clear(const Audit *audit, pk_vec3 from, float from_height, pk_vec3 to, float to_height) {
    bool clear = true;
    from.y += from_height;
    to.y += to_height;
    pk_world_test_ray(audit->world, &from, &to, &clear);
    return clear;
}

bool audit_faces_wall(const Audit *audit, const Track *track, float height, double distance) {
    pk_vec3 at = track->info.position, ahead = plan_resize(pk_math_direction(track->info.facing), (float)distance);
    return !audit_is_clear(audit, at, height, plan_add(at, ahead), height);
}

Track *audit_ward(Audit *audit, const Track *track) {
    if (!track->info.squad.bits) return NULL;
    LIST_FETCH(audit->duties, pk_squad_get_duties, audit->world, track->info.squad);
    for (uint32_t i = 0; i < audit->duties.count; i++)
        if (audit->duties.at[i].helper.bits == track->id.bits && audit->duties.at[i].serving)
            return audit_track(audit, audit->duties.at[i].ward);
    return NULL;
}
