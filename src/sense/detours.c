/* Sounds whose straight line is blocked wait here for a way round. All the listeners of one sound share one search.
 * The oldest sounds go first, until the step's budget is spent. One sound gets only a share of that; if it needs more,
 * its nearest listeners hear it first and its search is kept for the next step. */
#include "query/sound.h"
#include "sense/sense_state.h"

/* A kept search is given up for another sound's when it has not been used for this long. */
#define KEPT_SOUND_LIFE TIME_SECOND

enum {
    SOUNDS_PER_JOB = 4,
    /* Sounds are searched in batches of 1, 2, 4 and so on up to this, and the budget is checked after each. */
    MOST_SOUNDS_PER_BATCH = 64,
    /* One sound may have this fraction of a step's budget, but no less than the least share. */
    SHARES_OF_THE_BUDGET = 8,
    LEAST_SOUND_SHARE = 4096,
    /* A sound with a crowd of listeners may have about what their ways cost. Those of a one-off sound all come in one
     * step, and not spread over their looks, so they are spread here. */
    WORK_OF_A_WAY = 288,
    STEPS_FOR_A_ONE_OFF = 6,
    /* The first kept searches are for lasting sounds at rest, and the others for any that outrun their share. */
    KEPT_AT_REST = 16
};

/* The listeners of one sound: a run of the queue. */
typedef struct DetourGroup {
    Stimulus *first, *end;
    Stimulus *paused_at; /* the first that must wait for the next step, or `end` */
    uint32_t keep;       /* the kept search that it uses, or PKI_NONE */
    uint32_t work;
} DetourGroup;

static void queue_detour(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->senses->detours, *(const Stimulus *)payload)) world->lost_memory = true;
}

bool pki_detour_begin(JobContext *job, const Stimulus *stimulus) {
    SoundModel model = pki_query_sound_model(job->world);
    if (model == SOUND_SPREADS) {
        pki_defer(job, queue_detour, stimulus, sizeof *stimulus);
        return true;
    }
    if (model == SOUND_FOLLOWS_PATH) return false;
    Stimulus halved = *stimulus;
    halved.range /= 2;
    halved.via = halved.position;
    pki_hearing_conclude(job, &halved);
    return true;
}

bool pki_detour_measure(Spread *spread, Stimulus *stimulus, float range, HeardWay *way) {
    const pk_ray ray = pki_hearing_ray(stimulus);
    const float direct = v3_distance(ray.from, ray.to), straight = stimulus->distance;
    if (!pki_query_sound_way(spread, ray.from, range + pki_max(direct - straight, 0), way)) return false;
    /* The way ends at the ear, but distances are to the feet. On level ground this gives the way's length in plan. */
    float extra = pki_max(way->length * way->length - direct * direct, 0);
    stimulus->distance = sqrtf(straight * straight + extra) + way->muffle;
    stimulus->via = isnan(way->arrived_from.x) ? stimulus->position : way->arrived_from;
    return true;
}

static uint32_t share_of_budget(const Senses *senses, const DetourGroup *group) {
    const uint64_t ways =
        (uint64_t)(group->end - group->first) * WORK_OF_A_WAY / (group->first->one_off ? STEPS_FOR_A_ONE_OFF : 1);
    const uint32_t share = pki_max_u32(senses->sound_budget / SHARES_OF_THE_BUDGET, LEAST_SOUND_SHARE);
    return pki_max_u32(share, ways < senses->sound_budget ? (uint32_t)ways : senses->sound_budget);
}

static void measure_group(JobContext *job, DetourGroup *group) {
    Senses *senses = job->world->senses;
    KeptSound *kept = group->keep == PKI_NONE ? NULL : &senses->kept_sounds.at[group->keep];
    const Vec3 source = pki_hearing_ray(group->first).to;
    Spread spread = kept ? pki_query_sound_resume(job, source, group->keep, kept->searched)
                         : pki_query_sound_spread(job, source, (uint32_t)(group->end - group->first));
    spread.most_work = share_of_budget(senses, group);
    Stimulus *stimulus = group->first;
    for (; stimulus < group->end; stimulus++) {
        HeardWay way;
        if (pki_detour_measure(&spread, stimulus, stimulus->range, &way)) continue;
        if (spread.is_paused) break;
        stimulus->range = 0;
    }
    group->paused_at = stimulus;
    group->work = spread.work;
    if (kept) kept->searched = spread.searched;
}

static void detour_job(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    for (uint32_t i = begin; i < end; i++) measure_group(job, (DetourGroup *)data + i);
}

/* The kept search of this sound from this place, or PKI_NONE. */
static uint32_t find_kept(const Senses *senses, const Stimulus *sound) {
    for (uint32_t i = 0; i < senses->kept_sounds.count; i++) {
        const KeptSound *kept = &senses->kept_sounds.at[i];
        if (kept->signal == sound->signal && v3_equal(kept->position, sound->position)) return i;
    }
    return PKI_NONE;
}

/* Gives a sound a new kept search, in the first of a range of places that is free. PKI_NONE if none is. */
static uint32_t start_kept(pk_world *world, const Stimulus *sound, uint32_t first, uint32_t end) {
    Senses *senses = world->senses;
    const Time now = world->clock.now;
    for (uint32_t i = first; i < end; i++) {
        while (senses->kept_sounds.count <= i) senses->kept_sounds.at[senses->kept_sounds.count++] = (KeptSound){0};
        KeptSound *kept = &senses->kept_sounds.at[i];
        const bool has_moved = i < KEPT_AT_REST && kept->signal == sound->signal && kept->used_at < now;
        if (kept->signal && !has_moved && kept->used_at + KEPT_SOUND_LIFE >= now) continue;
        *kept = (KeptSound){sound->signal, now, sound->position};
        return i;
    }
    return PKI_NONE;
}

/* The kept search for a sound to use now, or PKI_NONE. It gets one if it is a lasting sound at rest, or has so many
 * listeners that it is likely to pause. */
static uint32_t choose_kept(pk_world *world, const DetourGroup *group) {
    const Stimulus *sound = group->first;
    const uint32_t found = find_kept(world->senses, sound);
    if (found != PKI_NONE) {
        KeptSound *kept = &world->senses->kept_sounds.at[found];
        /* Another group of this batch may have it. */
        if (kept->used_at == world->clock.now) return PKI_NONE;
        kept->used_at = world->clock.now;
        return found;
    }
    Source source;
    const bool is_at_rest =
        !sound->one_off && pki_signal_resolve(world, sound->signal, &source) && v3_length(source.velocity) == 0;
    if (is_at_rest) return start_kept(world, sound, 0, KEPT_AT_REST);
    const bool may_pause = (uint64_t)(group->end - sound) * WORK_OF_A_WAY > share_of_budget(world->senses, group);
    return may_pause ? start_kept(world, sound, KEPT_AT_REST, KEPT_SPREADS) : PKI_NONE;
}

/* Keeps a search for a sound that has paused, and gives one up that was kept only for that. */
static void review_kept(pk_world *world, const DetourGroup *group) {
    const bool is_paused = group->paused_at < group->end;
    if (is_paused && find_kept(world->senses, group->paused_at) == PKI_NONE)
        start_kept(world, group->paused_at, KEPT_AT_REST, KEPT_SPREADS);
    if (!is_paused && group->keep != PKI_NONE && group->keep >= KEPT_AT_REST)
        world->senses->kept_sounds.at[group->keep] = (KeptSound){0};
}

/* Groups the listeners of up to `most` sounds from `next` on, and returns how many groups that makes. */
static uint32_t group_detours(pk_world *world, Stimulus *next, DetourGroup *groups, uint32_t most) {
    const Stimulus *end = world->senses->detours.at + world->senses->detours.count;
    uint32_t count = 0;
    for (; count < most && next < end; count++) {
        Stimulus *first = next;
        do next++;
        while (next < end && next->signal == first->signal && v3_equal(next->position, first->position));
        groups[count] = (DetourGroup){first, next, first};
        groups[count].keep = choose_kept(world, &groups[count]);
    }
    return count;
}

static bool detour_before(const void *a, const void *b) {
    const Stimulus *first = a, *second = b;
    if (first->time != second->time) return first->time < second->time;
    return first->signal != second->signal ? first->signal < second->signal : first->distance < second->distance;
}

/* Measures the ways of the sounds at the front of the queue, moves those entries to `spare_detours`, and returns how
 * many there are. */
static uint32_t search_within_budget(pk_world *world) {
    Senses *senses = world->senses;
    uint32_t next = 0, waiting = 0, measured = 0;
    uint64_t work = 0;
    for (uint32_t batch = 1; work < senses->sound_budget; batch = pki_min_u32(2 * batch, MOST_SOUNDS_PER_BATCH)) {
        DetourGroup groups[MOST_SOUNDS_PER_BATCH];
        const uint32_t count = group_detours(world, senses->detours.at + next, groups, batch);
        if (!count) break;
        pki_run_parallel(world, count, SOUNDS_PER_JOB, detour_job, groups);
        for (const DetourGroup *group = groups; group < groups + count; group++) {
            review_kept(world, group);
            work += group->work;
            for (const Stimulus *stimulus = group->first; stimulus < group->end; stimulus++, next++) {
                if (stimulus < group->paused_at)
                    senses->spare_detours.at[measured++] = *stimulus;
                else
                    senses->detours.at[waiting++] = *stimulus;
            }
        }
    }
    memmove(senses->detours.at + waiting, senses->detours.at + next, (senses->detours.count - next) * sizeof(Stimulus));
    senses->detours.count -= measured;
    return measured;
}

void pki_detours_hold_listeners(pk_world *world, bool held) {
    const Senses *senses = world->senses;
    for (uint32_t i = 0; i < senses->detours.count; i++) {
        uint32_t agent_index = pki_agent_index(world, senses->detours.at[i].agent);
        Sensor *sensor =
            agent_index == PKI_NONE ? NULL : pki_sensor_find(world, agent_index, senses->detours.at[i].sensor);
        if (sensor) sensor->awaits_detour = held;
    }
}

bool pki_detours_deliver(pk_world *world) {
    Senses *senses = world->senses;
    if (!senses->detours.count) return true;
    if (!ARRAY_RESERVE(&world->allocator, senses->spare_detours, senses->detours.count) ||
        !ARRAY_RESERVE(&world->allocator, senses->kept_sounds, KEPT_SPREADS) || !pki_query_sound_prepare(world))
        return false;
    pki_sort(senses->detours.at, senses->spare_detours.at, senses->detours.count, sizeof(Stimulus), detour_before);
    pki_detours_hold_listeners(world, false);
    const uint32_t measured = search_within_budget(world);
    for (uint32_t i = 0; i < measured; i++) pki_hearing_conclude(pki_main_job(world), &senses->spare_detours.at[i]);
    pki_detours_hold_listeners(world, true);
    return true;
}

pk_status pk_world_set_sound_budget(pk_world *world, uint32_t work) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, work, 1, UINT32_MAX, "the sound budget"));
    world->senses->sound_budget = work;
    return PK_OK;
}
