#include "tasks/inquiry.h"

/* What each question costs the built-in level, roughly, in rays. The same figures count for a host. */
enum {
    WORK_LIGHT = 3,
    WORK_GROUND = 3,
    WORK_GROUND_ROUND_A_WALL = 20, /* and more with the square of the distance */
    WORK_PATH = 40,
    WORK_PATH_PER_METRE = 4,
    WORK_FAILED_PATH = 1000
};

/* An answer that is missing with none on its way will never come: the cache is full. */
static void note_missing_answer(Inquiry *inquiry, Answer *answer) {
    inquiry->awaited |= inquiry->run.cache->open != 0;
    answer->result = PK_ANSWER_UNKNOWN;
}

static bool inquire(Inquiry *inquiry, pk_query_kind kind, Vec3 from, Vec3 to, Answer *answer) {
    if (pki_cache_ask(&inquiry->run, kind, from, to, answer)) return true;
    note_missing_answer(inquiry, answer);
    return false;
}

Finding pki_inquire_blocked(Inquiry *inquiry, pk_ray_purpose purpose, Vec3 from, Vec3 to) {
    Answer answer;
    inquiry->work++;
    if (!pki_cache_ray(&inquiry->run, purpose, from, to, &answer)) note_missing_answer(inquiry, &answer);
    if (answer.result == PK_ANSWER_UNKNOWN) return FINDING_UNKNOWN;
    return answer.result == PK_ANSWER_BLOCKED ? FINDING_YES : FINDING_NO;
}

float pki_inquire_light(Inquiry *inquiry, Vec3 at, float height) {
    Answer answer;
    inquiry->work += WORK_LIGHT;
    inquire(inquiry, PK_QUERY_LIGHT, at, v3_raise(at, height), &answer);
    return answer.result == PK_ANSWER_FOUND ? answer.value : -1;
}

bool pki_inquire_ground(Inquiry *inquiry, Vec3 from, Vec3 to, Vec3 *ground) {
    Answer answer;
    inquiry->work += WORK_GROUND;
    if (!inquire(inquiry, PK_QUERY_NEAREST, from, to, &answer) || answer.result == PK_ANSWER_NONE) return false;
    *ground = v3_clamp_to_bounds(answer.result == PK_ANSWER_FOUND ? answer.point : to);
    float length = pki_min(v3_plan_distance(from, to), 100);
    if (length > 0 && v3_plan_distance(*ground, to) > 0.01f)
        inquiry->work += WORK_GROUND_ROUND_A_WALL + (uint32_t)(2 * length * length);
    return true;
}

float pki_inquire_walk(Inquiry *inquiry, Vec3 from, Vec3 to, Vec3 *last_corner) {
    Answer answer;
    inquiry->work += WORK_PATH;
    if (last_corner) *last_corner = from;
    if (!inquire(inquiry, PK_QUERY_PATH, from, to, &answer)) return INFINITY;
    if (answer.result == PK_ANSWER_UNKNOWN) return v3_plan_distance(from, to);
    if (answer.result != PK_ANSWER_FOUND) {
        inquiry->work += WORK_FAILED_PATH;
        return INFINITY;
    }
    inquiry->work += (uint32_t)pki_clamp(answer.value * WORK_PATH_PER_METRE, 0, WORK_FAILED_PATH);
    if (last_corner) *last_corner = answer.point;
    return answer.value;
}
