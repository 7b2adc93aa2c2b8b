/* Sounds whose straight line is blocked wait here for a way round. All the listeners of one sound share one search.
 * The oldest sounds go first, until the step's budget is spent. */
#include "query/sound.h"
#include "sense/sense_state.h"

/* A kept search is given up for another sound's when it has not been used for this long. */
#define KEPT_SOUND_LIFE TIME_SECOND

enum {
    SOUNDS_PER_JOB = 4,
    /* Sounds are searched in batches of 1, 2, 4 and so on up to this, and the budget is checked after each. */
    MOST_SOUNDS_PER_BATCH = 64
};

/* The listeners of one sound: a run of the queue. */
typedef struct DetourGroup {
    Stimulus *first, *end;
    uint32_t keep;  /* the kept search that it uses, or PKI_NONE */
    bool is_repeat; /* the sound was searched from this place before, so its search is not charged again */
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

bool pki_detour_measure(const Spread *spread, Stimulus *stimulus, float range, HeardWay *way) {
    const pk_ray ray = pki_hearing_ray(stimulus);
    const float direct = v3_distance(ray.from, ray.to), straight = stimulus->distance;
    if (!pki_query_sound_way(spread, ray.from, range + pki_max(direct - straight, 0), way)) return false;
    /* The way ends at the ear, but distances are to the feet. On level ground this gives the way's length in plan. */
    float extra = pki_max(way->length * way->length - direct * direct, 0);
    stimulus->distance = sqrtf(straight * straight + extra) + way->muffle;
    stimulus->via = isnan(way->arrived_from.x) ? stimulus->position : way->arrived_from;
    return true;
}

static void detour_job(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    for (DetourGroup *group = (DetourGroup *)data + begin; group < (DetourGroup *)data + end; group++) {
        Spread spread = pki_query_sound_spread(job, pki_hearing_ray(group->first).to, group->keep,
                                               (uint32_t)(group->end - group->first));
        for (Stimulus *stimulus = group->first; stimulus < group->end; stimulus++) {
            HeardWay way;
            if (!pki_detour_measure(&spread, stimulus, stimulus->range, &way)) stimulus->range = 0;
        }
        group->work = pki_query_sound_work(&spread, !group->is_repeat);
    }
}

/* Gives a lasting sound that is at rest one of the kept searches, if it has one already or one is free. */
static void keep_search(pk_world *world, DetourGroup *group) {
    Senses *senses = world->senses;
    const Stimulus *sound = group->first;
    Source source;
    if (sound->one_off || !pki_signal_resolve(world, sound->signal, &source) || v3_length(source.velocity) > 0) return;
    uint32_t place = senses->kept_sounds.count;
    for (uint32_t i = 0; i < senses->kept_sounds.count; i++) {
        const KeptSound *kept = &senses->kept_sounds.at[i];
        if (kept->signal == sound->signal) {
            if (kept->used_at == world->clock.now) return;
            group->is_repeat = v3_equal(kept->position, sound->position);
            place = i;
            break;
        }
        if (i < place && kept->used_at + KEPT_SOUND_LIFE < world->clock.now) place = i;
    }
    if (place >= KEPT_SPREADS) return;
    senses->kept_sounds.count = pki_max_u32(senses->kept_sounds.count, place + 1);
    senses->kept_sounds.at[place] = (KeptSound){sound->signal, world->clock.now, sound->position};
    group->keep = place;
}

/* Groups the listeners of up to `most` sounds from `next` on, and returns how many groups that makes. */
static uint32_t group_detours(pk_world *world, Stimulus *next, DetourGroup *groups, uint32_t most) {
    const Stimulus *end = world->senses->detours.at + world->senses->detours.count;
    uint32_t count = 0;
    for (; count < most && next < end; count++) {
        Stimulus *first = next;
        do next++;
        while (next < end && next->signal == first->signal && v3_equal(next->position, first->position));
        groups[count] = (DetourGroup){first, next, PKI_NONE};
        keep_search(world, &groups[count]);
    }
    return count;
}

static bool detour_before(const void *a, const void *b) {
    const Stimulus *first = a, *second = b;
    return first->time != second->time ? first->time < second->time : first->signal < second->signal;
}

/* Measures the ways of the sounds at the front of the queue, and returns how many of its entries that covers. */
static uint32_t search_within_budget(pk_world *world) {
    Senses *senses = world->senses;
    Stimulus *next = senses->detours.at;
    uint64_t work = 0;
    for (uint32_t batch = 1; work < senses->sound_budget; batch = pki_min_u32(2 * batch, MOST_SOUNDS_PER_BATCH)) {
        DetourGroup groups[MOST_SOUNDS_PER_BATCH];
        uint32_t count = group_detours(world, next, groups, batch);
        if (!count) break;
        pki_run_parallel(world, count, SOUNDS_PER_JOB, detour_job, groups);
        for (uint32_t i = 0; i < count; i++) {
            /* A group that was measured has some work, and one whose job could not run for lack of memory has none. */
            if (!groups[i].work) return (uint32_t)(next - senses->detours.at);
            work += groups[i].work;
            next = groups[i].end;
        }
    }
    return (uint32_t)(next - senses->detours.at);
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
    uint32_t measured = search_within_budget(world);
    pki_detours_hold_listeners(world, false);
    for (uint32_t i = 0; i < measured; i++) pki_hearing_conclude(pki_main_job(world), &senses->detours.at[i]);
    senses->detours.count -= measured;
    memmove(senses->detours.at, senses->detours.at + measured, senses->detours.count * sizeof(Stimulus));
    pki_detours_hold_listeners(world, true);
    return true;
}

pk_status pk_world_set_sound_budget(pk_world *world, uint32_t work) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, work, 1, UINT32_MAX, "the sound budget"));
    world->senses->sound_budget = work;
    return PK_OK;
}
