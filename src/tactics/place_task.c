#include "tactics/place_task.h"

#include "squad/squads.h"

/* An agent this near to its point is on it. */
#define AT_PLACE_DISTANCE 0.3f
/* A query that has failed or been released is kept this long, to be explained. */
#define PLACE_MEMORY (10 * TIME_SECOND)
/* A note holds three offsets from the task's origin, of 15 bits each, then the score, the verdict and the reason. */
#define NOTE_UNIT 0.02f
#define NOTE_ZERO 16384

static void set_place_held(pk_world *world, PlaceTask *place, bool held) {
    if (place->held == held) return;
    place->held = held;
    if (!place->claims) return;
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_CLAIM,
                                              .detail = place->in_places,
                                              .agent = place->task.agent,
                                              .position = place->position,
                                              .to = held,
                                              .name = pki_text(world, place->query)});
}

void pki_place_settle(pk_world *world, PlaceTask *place, const Vec3 *position) {
    Time now = world->clock.now;
    place->searching = false;
    place->checked_at = now;
    place->task.due = !position ? now + PLACE_MEMORY : place->claims ? now + PLACE_CHECK_INTERVAL : TIME_NEVER;
    pki_cache_release(world, &place->task.answers);
    if (!position || !v3_equal(*position, place->position)) set_place_held(world, place, false);
    if (!position) return;
    place->position = *position;
    set_place_held(world, place, true);
}

void pki_place_set_from(PlaceTask *place, Vec3 from) {
    place->has_from = v3_in_bounds(from);
    place->from = place->has_from ? from : (Vec3){0};
}

static void begin_place_task(pk_world *world, const void *payload) {
    const PlaceRequest *request = payload;
    PlaceTask *place = pki_task_begin(world, request->claims ? TASK_CLAIM : TASK_FINDING, request->agent);
    if (!place) return;
    set_place_held(world, place, false);
    /* A tree may retry a failing query without pause, so the last try stays to be explained until this one is served.
     */
    if (place->query != request->query || place->in_places != request->in_places)
        place->best_count = place->note_count = place->tried = 0;
    place->asked_at = world->clock.now;
    place->query = request->query;
    place->in_places = request->in_places;
    place->claims = request->claims;
    place->searching = true;
    place->released = false;
    place->stage = PLACE_STAGE_BEGIN;
    pki_place_set_from(place, request->from);
}

bool pki_place_request(JobContext *job, const PlaceRequest *request) {
    return pki_defer(job, begin_place_task, request, sizeof *request);
}

typedef struct PlaceWithdrawal {
    pk_agent_id agent;
    TaskKind kind;
} PlaceWithdrawal;

static void end_place_task(pk_world *world, const void *payload) {
    const PlaceWithdrawal *withdrawal = payload;
    PlaceTask *place = pki_task_of(world, withdrawal->kind, pki_agent_index(world, withdrawal->agent));
    if (!place || !(place->held || place->searching)) return;
    place->released = true;
    pki_place_settle(world, place, NULL);
}

bool pki_place_withdraw(JobContext *job, TaskKind kind, pk_agent_id agent) {
    return pki_defer(job, end_place_task, &(PlaceWithdrawal){agent, kind}, sizeof(PlaceWithdrawal));
}

void pki_place_task_remove(pk_world *world, TaskKind kind, uint32_t agent) {
    PlaceTask *place = pki_task_of(world, kind, agent);
    if (!place) return;
    set_place_held(world, place, false);
    pki_heap_release(&world->tactics->heap, place->notes, MOST_POINT_NOTES * sizeof(uint64_t));
    pki_task_remove(world, kind, agent);
}

bool pki_place_reached(const pk_world *world, const PlaceTask *place) {
    Vec3 position = world->agents.at[pki_task_agent(&place->task)].position, nearest = place->position;
    Vec3 aside = v3_sub(place->peek, place->position);
    float squared = v3_dot(aside, aside);
    if (place->steps_out && squared > 0)
        nearest = v3_lerp(nearest, place->peek, pki_clamp(v3_dot(v3_sub(position, nearest), aside) / squared, 0, 1));
    return place->held && pki_floor_distance(position, nearest) <= AT_PLACE_DISTANCE;
}

/* Null if out of memory. */
static uint64_t *reserve_notes(pk_world *world, PlaceTask *place) {
    Heap *heap = &world->tactics->heap;
    if (!place->notes) place->notes = pki_heap_alloc(&world->allocator, heap, MOST_POINT_NOTES * sizeof(uint64_t));
    return place->notes ? pki_heap_at(heap, place->notes) : NULL;
}

void pki_place_note(pk_world *world, PlaceTask *place, Vec3 at, Judgement judgement) {
    const float offsets[] = {at.x - place->origin.x, at.y - place->origin.y, at.z - place->origin.z};
    uint32_t number = place->tried++, stride = 1;
    while (number / stride >= MOST_POINT_NOTES) stride *= 2;
    if (number % stride) return;
    uint64_t note = 0;
    for (uint32_t i = 0; i < PK_COUNT(offsets); i++) {
        float units = offsets[i] / NOTE_UNIT + NOTE_ZERO + 0.5f;
        if (!(units >= 0 && units < 2 * NOTE_ZERO)) return;
        note = note << 15 | (uint32_t)units;
    }
    uint32_t score = (uint32_t)(judgement.score * 255 + 0.5f);
    uint64_t *notes = reserve_notes(world, place);
    world->lost_memory |= !notes;
    if (!notes) return;
    if (place->note_count == MOST_POINT_NOTES) {
        place->note_count /= 2;
        for (size_t i = 0; i < place->note_count; i++) notes[i] = notes[2 * i];
    }
    notes[place->note_count++] = note << 18 | score << 10 | (uint32_t)judgement.verdict << 7 | judgement.reason;
}

Judgement pki_place_read_note(const pk_world *world, const PlaceTask *place, uint32_t index, Vec3 *at) {
    uint64_t note = ((const uint64_t *)pki_heap_at(&world->tactics->heap, place->notes))[index];
    Vec3 units = {(float)(note >> 48 & 32767), (float)(note >> 33 & 32767), (float)(note >> 18 & 32767)};
    *at = v3_add(place->origin, v3_scale(v3_sub(units, (Vec3){NOTE_ZERO, NOTE_ZERO, NOTE_ZERO}), NOTE_UNIT));
    return (Judgement){(float)(note >> 10 & 255) / 255, (uint8_t)pki_min_u32(note >> 7 & 7, PK_PLACE_OUT_OF_REACH),
                       (uint8_t)(note & 127)};
}

static const pk_field place_task_fields[] = {
    TASK_FIELDS,
    PK_FIELD(PlaceTask, asked_at, INT64),
    PK_FIELD(PlaceTask, query, NAME),
    PK_FIELD(PlaceTask, in_places, BOOL),
    PK_FIELD(PlaceTask, claims, BOOL),
    PK_FIELD(PlaceTask, has_from, BOOL),
    PK_FIELD(PlaceTask, from, POSITION),
    PK_FIELD(PlaceTask, searching, BOOL),
    PK_FIELD(PlaceTask, main_threat_only, BOOL),
    PK_FIELD(PlaceTask, stage, UINT8),
    PK_FIELD(PlaceTask, scanned_at, INT64),
    PK_FIELD(PlaceTask, origin, POSITION),
    THREAT_FIELDS(PlaceTask),
    PK_FIELD(PlaceTask, max_walk, FLOAT),
    PK_FIELD_ARRAY(PlaceTask, centres, POSITION),
    PK_FIELD_ARRAY(PlaceTask, starts, POSITION),
    PK_FIELD(PlaceTask, absent, UINT8),
    PK_FIELD(PlaceTask, next_point, UINT32),
    PK_FIELD(PlaceTask, tried, UINT32),
    PK_FIELD(PlaceTask, note_count, UINT32),
    PK_FIELD(PlaceTask, held, BOOL),
    PK_FIELD(PlaceTask, released, BOOL),
    PK_FIELD(PlaceTask, checked_at, INT64),
    PK_FIELD(PlaceTask, position, POSITION),
    PK_FIELD(PlaceTask, peek, POSITION),
    PK_FIELD(PlaceTask, score, FLOAT),
    PK_FIELD(PlaceTask, walk, FLOAT),
    PK_FIELD(PlaceTask, hidden, BOOL),
    PK_FIELD(PlaceTask, can_fire, BOOL),
    PK_FIELD(PlaceTask, low, BOOL),
    PK_FIELD(PlaceTask, steps_out, BOOL),
};
static const pk_table place_task_table = PK_TABLE(PlaceTask, place_task_fields);

static void archive_place_details(pk_world *world, Archive *archive, Task *task) {
    static const pk_field best_fields[] = {PK_FIELD(BestPoint, at, POSITION), PK_FIELD(BestPoint, walk, FLOAT),
                                           PK_FIELD(BestPoint, judgement.score, FLOAT),
                                           PK_FIELD(BestPoint, judgement.verdict, UINT8),
                                           PK_FIELD(BestPoint, judgement.reason, UINT8)};
    static const pk_field note_field[] = {{.name = "note", .type = PK_TYPE_UINT64, .count = 1}};
    static const pk_table best_table = PK_TABLE(BestPoint, best_fields), note_table = PK_TABLE(uint64_t, note_field);
    PlaceTask *place = (PlaceTask *)task;
    pki_archive_check(archive, place->stage <= PLACE_STAGE_SCAN && place->threats.count <= PK_MAX_PLACE_THREATS,
                      "a place query");
    pki_archive_list(archive, "best", &best_table, place->best, &place->best_count, MOST_BEST_POINTS);
    if (!place->note_count) return;
    uint64_t *notes = reserve_notes(world, place);
    if (!notes) pki_archive_fail_memory(archive);
    pki_archive_list(archive, "notes", &note_table, notes, &place->note_count, MOST_POINT_NOTES);
}

/* Format 1 knew one threat, and kept no record of what a point was good for. Its claims are judged again. */
static void upgrade_format_1_claim(PlaceTask *place) {
    place->claims = true;
    place->max_walk = PK_MAX_COORDINATE;
    pki_place_set_from(place, place->threats.at[0]);
    place->threats.count = 1;
    place->peek = place->position;
    place->searching |= place->held;
}

static void archive_claim_details(pk_world *world, Archive *archive, Task *task) {
    PlaceTask *place = (PlaceTask *)task;
    archive_place_details(world, archive, task);
    /* Format 1 did not save `claims`, which is true of all of these. */
    if (!place->claims) upgrade_format_1_claim(place);
}

void pki_claims_archive(pk_world *world, Archive *archive) {
    pki_tasks_archive(world, archive, TASK_CLAIM, "claims", &place_task_table, archive_claim_details);
}

void pki_findings_archive(pk_world *world, Archive *archive) {
    pki_tasks_archive(world, archive, TASK_FINDING, "findings", &place_task_table, archive_place_details);
}
