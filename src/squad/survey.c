#include "squad/survey.h"

#include "squad/squads.h"

enum {
    PROBE_OPEN = 0xff,
    MAX_PROBES = 1 << 15
};

typedef struct SurveyProbe {
    Vec3 from, to, point;
    float value;
    uint8_t kind;
    uint8_t result; /* a pk_answer_result, or PROBE_OPEN */
} SurveyProbe;

static SurveyProbe *survey_probes(const pk_world *world, const Survey *survey) {
    return survey->probes ? pki_heap_at(&world->squads->probes, survey->probes) : NULL;
}

static bool probe_matches(const SurveyProbe *probe, pk_query_kind kind, Vec3 from, Vec3 to) {
    return probe->kind == kind && v3_equal(probe->to, to) && v3_equal(probe->from, from);
}

static bool reserve_probes(pk_world *world, Survey *survey, uint32_t count) {
    if (count <= survey->capacity) return true;
    uint32_t capacity = 16;
    while (capacity < count) capacity *= 2;
    Heap *heap = &world->squads->probes;
    if (!pki_heap_regrow(&world->allocator, heap, &survey->probes, survey->capacity * sizeof(SurveyProbe),
                         capacity * sizeof(SurveyProbe)))
        return false;
    survey->capacity = capacity;
    return true;
}

static const SurveyProbe *find_probe(SurveyRun *run, pk_query_kind kind, Vec3 from, Vec3 to) {
    const SurveyProbe *probes = survey_probes(run->world, run->survey);
    uint32_t count = run->survey->count;
    for (uint32_t tried = 0, i = run->cursor; tried < count; tried++, i++) {
        if (i >= count) i = 0;
        if (!probe_matches(&probes[i], kind, from, to)) continue;
        run->cursor = i + 1;
        return &probes[i];
    }
    return NULL;
}

bool pki_survey_ask(SurveyRun *run, pk_query_kind kind, Vec3 from, Vec3 to, Answer *answer) {
    pk_world *world = run->world;
    Survey *survey = run->survey;
    Query query = run->query;
    query.kind = (uint8_t)kind;
    query.asker = ASKER_SQUADS;
    query.detail = survey->count;
    query.from = from = v3_clamp_to_bounds(from);
    query.to = to = v3_clamp_to_bounds(to);
    if (pki_level_answers(world, kind)) return pki_ask(pki_main_lane(world), &query, answer);

    const SurveyProbe *known = find_probe(run, kind, from, to);
    if (known) {
        *answer = (Answer){.result = known->result, .value = known->value, .point = known->point};
        return known->result != PROBE_OPEN;
    }
    if (run->last || survey->count == MAX_PROBES) return false;
    if (!reserve_probes(world, survey, survey->count + 1)) {
        world->lost_memory = true;
        return false;
    }
    survey_probes(world, survey)[survey->count++] =
        (SurveyProbe){.from = from, .to = to, .kind = (uint8_t)kind, .result = PROBE_OPEN};
    survey->open++;
    pki_ask(pki_main_lane(world), &query, answer);
    return false;
}

void pki_survey_answer(pk_world *world, Survey *survey, const Query *query, const Answer *answer) {
    if (query->detail >= survey->count) return;
    SurveyProbe *probe = &survey_probes(world, survey)[query->detail];
    if (probe->result != PROBE_OPEN || !probe_matches(probe, query->kind, query->from, query->to)) return;
    probe->result = (uint8_t)answer->result;
    if (query->kind == PK_QUERY_NEAREST && answer->result == PK_ANSWER_FOUND) probe->point = answer->point;
    if (query->kind == PK_QUERY_PATH && answer->result == PK_ANSWER_FOUND) probe->value = answer->value;
    survey->open--;
}

void pki_survey_clear(Survey *survey) {
    survey->count = survey->open = 0;
}

void pki_survey_release(pk_world *world, Survey *survey) {
    if (survey->probes)
        pki_heap_release(&world->squads->probes, survey->probes, survey->capacity * sizeof(SurveyProbe));
    *survey = (Survey){0};
}

void pki_survey_archive(pk_world *world, Archive *archive, Survey *survey) {
    static const pk_field probe_fields[] = {
        PK_FIELD(SurveyProbe, from, POSITION),  PK_FIELD(SurveyProbe, to, POSITION),
        PK_FIELD(SurveyProbe, point, POSITION), PK_FIELD(SurveyProbe, value, FLOAT),
        PK_FIELD(SurveyProbe, kind, UINT8),     PK_FIELD(SurveyProbe, result, UINT8)};
    static const pk_field survey_fields[] = {PK_FIELD(Survey, count, UINT32)};
    static const pk_table probe_table = PK_TABLE(SurveyProbe, probe_fields),
                          survey_table = PK_TABLE(Survey, survey_fields);

    pki_archive_record(archive, "survey", &survey_table, survey);
    if (!survey->count) return;
    if (!pki_archive_check(archive, survey->count <= MAX_PROBES, "a squad's questions")) return;
    if (!reserve_probes(world, survey, survey->count)) {
        pki_archive_fail_memory(archive);
        return;
    }
    SurveyProbe *probes = survey_probes(world, survey);
    pki_archive_list(archive, "probes", &probe_table, probes, &survey->count, survey->capacity);
    for (uint32_t i = 0; pki_archive_loading(archive) && i < survey->count; i++)
        survey->open += probes[i].result == PROBE_OPEN;
}
