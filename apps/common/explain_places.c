/* Where an agent's place queries sent it, why the other points lost, and how its search stands. */
#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void tell_place_result(Account *account, pk_place_use use, const pk_place_info *place) {
    static const char *const statuses[] = {"none", "searching", "found", "failed", "released"};
    entry_begin(account);
    put_text(account, "query", *place->query ? place->query : NULL);
    put_text(account, "status", statuses[place->status]);
    if (*place->query)
        SAY(account, "The %s query %s", place->is_cover ? "cover" : "place", place->query);
    else
        SAY(account, "The default cover query");
    if (place->status == PK_PLACE_FOUND) {
        put_position(account, "at", place->position);
        put_float(account, "score", place->score);
        SAY(account, " %s ", use == PK_PLACE_CLAIM ? "has claimed" : "found");
        say_position(account, place->position);
        SAY(account, ", which scores %.2f.", place->score);
    } else {
        SAY(account, " %s.",
            place->status == PK_PLACE_SEARCHING ? "is under way"
            : place->status == PK_PLACE_FAILED  ? "found no point"
                                                : "was ended");
    }
    put_number(account, "points", place->point_count);
    put_number(account, "threats", place->threat_count);
    if (place->point_count) {
        SAY(account, " It tried %u point%s against %u threat%s, ", place->point_count,
            place->point_count == 1 ? "" : "s", place->threat_count, place->threat_count == 1 ? "" : "s");
        say_age(account, place->time);
        SAY(account, ".%s",
            place->main_threat_only ? " None would do against them all, so it hid from the main one." : "");
    } else if (place->status == PK_PLACE_FAILED) {
        SAY(account,
            place->is_cover && !place->threat_count ? " It knows of no threat." : " It generated no walkable point.");
    }
    entry_end(account);
}

static bool share_a_fate(const pk_place_point *a, const pk_place_point *b) {
    return a->verdict == b->verdict && !strcmp(a->reason, b->reason);
}

static float distance_between(pk_vec3 a, pk_vec3 b) {
    return hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z);
}

/* One line for the points that lost as `points[0]` did. It names the best of them, or of equals the nearest. */
static void tell_losers(Account *account, const pk_place_point *points, uint32_t count, pk_vec3 agent) {
    const pk_place_point *example = points;
    uint32_t alike = 0;
    for (const pk_place_point *point = points; point < points + count; point++) {
        if (!share_a_fate(point, points)) continue;
        alike++;
        bool nearer = distance_between(point->position, agent) < distance_between(example->position, agent);
        if (point->score > example->score || (point->score == example->score && nearer)) example = point;
    }
    entry_begin(account);
    put_text(account, "verdict", pk_place_verdict_text(example->verdict));
    put_text(account, "reason", *example->reason ? example->reason : NULL);
    put_number(account, "points", alike);
    put_position(account, "at", example->position);
    put_float(account, "score", example->score);
    SAY(account, "%u ", alike);
    switch (example->verdict) {
    case PK_PLACE_OUTSCORED: SAY(account, "lost on score, doing worst on '%s'", example->reason); break;
    case PK_PLACE_FILTERED: SAY(account, "failed '%s'", example->reason); break;
    case PK_PLACE_VETOED: SAY(account, "scored nothing on '%s'", example->reason); break;
    case PK_PLACE_TAKEN: SAY(account, "%s claimed by others", alike == 1 ? "was" : "were"); break;
    default: SAY(account, "%s out of reach", alike == 1 ? "was" : "were"); break;
    }
    SAY(account, alike == 1 ? ": " : example->score > 0 ? "; the best was " : "; the nearest is ");
    say_position(account, example->position);
    if (example->score > 0) SAY(account, ", with %.2f", example->score);
    SAY(account, ".");
    entry_end(account);
}

static void tell_place(Account *account, pk_place_use use, pk_vec3 agent) {
    pk_place_info place = {0};
    pk_agent_get_place(account->world, account->agent, use, &place, sizeof place);
    if (place.status == PK_PLACE_NONE) return;
    tell_place_result(account, use, &place);
    FETCH_LIST(pk_place_point, points, count, pk_agent_get_place_points, account->world, account->agent, use);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = 0;
        while (!share_a_fate(&points[first], &points[i])) first++;
        if (first == i && points[i].verdict != PK_PLACE_CHOSEN) tell_losers(account, points + i, count - i, agent);
    }
    free(points);
}

static void tell_search(Account *account) {
    FETCH_LIST(pk_search_point, points, count, pk_agent_get_search_points, account->world, account->agent);
    uint32_t marked[PK_SEARCH_OWN_GOAL + 1] = {0};
    const pk_search_point *goal = NULL;
    for (const pk_search_point *point = points; point < points + count; point++) {
        marked[point->mark]++;
        if (point->mark == PK_SEARCH_OWN_GOAL) goal = point;
    }
    if (count) {
        entry_begin(account);
        put_position(account, "search", points->position);
        put_number(account, "points", count);
        put_number(account, "unseen", marked[PK_SEARCH_UNSEEN]);
        put_number(account, "mates", marked[PK_SEARCH_MATES_GOAL]);
        SAY(account, "It searches from ");
        say_position(account, points->position);
        SAY(account, ", where nobody has yet seen %u of %u points.", marked[PK_SEARCH_UNSEEN], count);
        if (goal) {
            put_position(account, "at", goal->position);
            SAY(account, " It is checking ");
            say_position(account, goal->position);
            SAY(account, ", a walk of %.0f m from there.", goal->walk);
        }
        if (marked[PK_SEARCH_MATES_GOAL]) SAY(account, " Mates are checking %u more.", marked[PK_SEARCH_MATES_GOAL]);
        entry_end(account);
    }
    free(points);
}

void tell_places(Account *account) {
    pk_agent_info self = {0};
    pk_agent_get_info(account->world, account->agent, &self, sizeof self);
    part_begin(account, "places", "Places");
    tell_place(account, PK_PLACE_CLAIM, self.position);
    tell_place(account, PK_PLACE_FIND, self.position);
    tell_search(account);
    part_end(account);
}
