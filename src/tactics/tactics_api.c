/* The public calls of picket/places.h, and the list of claims. */
#include "picket/squads.h"
#include "tactics/place_task.h"
#include "tactics/searcher.h"

static pk_status check_place_call(const pk_world *world, pk_agent_id agent, pk_place_use use, uint32_t *index) {
    PKI_TRY(pki_check_agent_to_change(world, agent, index));
    return pki_check_number(world, use, PK_PLACE_CLAIM, PK_PLACE_FIND, "the use");
}

static pk_status check_place_query(const pk_world *world, const char *name, const PlaceQuery **out) {
    const PlaceDefs *defs = world->defs->places;
    Nearest nearest = {.wrong = name};
    /* The default cover query comes first, and then those of `places`. */
    for (*out = defs->queries; *out < defs->queries + defs->count; ++*out) {
        if (!name || !strcmp(pki_text(world, (*out)->name), name)) return PK_OK;
        if ((*out)->name) pki_nearest_offer(&nearest, pki_text(world, (*out)->name));
    }
    return pki_fail_unknown(world, "place query", &nearest);
}

pk_status pk_agent_find_place(pk_world *world, pk_agent_id agent, pk_place_use use, const char *query,
                              const pk_vec3 *threat) {
    uint32_t index;
    const PlaceQuery *found;
    PKI_TRY(check_place_call(world, agent, use, &index));
    PKI_TRY(check_place_query(world, query, &found));
    PlaceRequest request = {agent, found->name, !found->is_cover, use == PK_PLACE_CLAIM, {NAN, NAN, NAN}};
    if (threat) PKI_TRY(pki_check_vector(world, threat, "the threat", &request.from));
    return pki_place_request(pki_main_job(world), &request) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_agent_release_place(pk_world *world, pk_agent_id agent, pk_place_use use) {
    uint32_t index;
    PKI_TRY(check_place_call(world, agent, use, &index));
    return pki_place_withdraw(pki_main_job(world), (TaskKind)use, agent) ? PK_OK : pki_fail_memory(world);
}

static pk_place_info describe_place(const pk_world *world, const PlaceTask *place) {
    pk_place_status without_point = place->searching  ? PK_PLACE_SEARCHING
                                    : place->released ? PK_PLACE_RELEASED
                                                      : PK_PLACE_FAILED;
    return (pk_place_info){.time = pki_seconds(place->scanned_at),
                           .position = pki_to_host(world, place->position),
                           .peek = pki_to_host(world, place->peek),
                           .score = place->score,
                           .status = place->held ? PK_PLACE_FOUND : without_point,
                           .low = place->low,
                           .is_cover = !place->in_places,
                           .threat_count = place->threats.count,
                           .main_threat_only = place->main_threat_only,
                           .point_count = place->tried,
                           .query = pki_text(world, place->query)};
}

pk_status pk_agent_get_place(const pk_world *world, pk_agent_id agent, pk_place_use use, pk_place_info *out,
                             uint32_t size) {
    uint32_t index;
    PKI_TRY(check_place_call(world, agent, use, &index));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    const PlaceTask *place = pki_task_of(world, (TaskKind)use, index);
    pk_place_info info = place ? describe_place(world, place) : (pk_place_info){.query = ""};
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

const char *pk_place_verdict_text(pk_place_verdict verdict) {
    static const char *const texts[] = {"chosen", "outscored", "filtered", "vetoed", "taken", "out_of_reach"};
    return verdict < PK_COUNT(texts) ? texts[verdict] : "";
}

/* A reload may have changed or removed the query since the point was judged. */
static const char *judgement_reason(const PlaceQuery *query, Judgement judgement) {
    bool scored = judgement.verdict == PK_PLACE_OUTSCORED || judgement.verdict == PK_PLACE_VETOED;
    if (query && scored && judgement.reason < query->consideration_count)
        return query->considerations[judgement.reason].name;
    if (query && judgement.verdict == PK_PLACE_FILTERED && judgement.reason < query->filter_count)
        return query->filters[judgement.reason].text;
    return "";
}

static bool is_among_best(const PlaceTask *place, Vec3 at) {
    for (uint32_t i = 0; i < place->best_count; i++)
        if (v3_distance(place->best[i].at, at) < 0.03f) return true;
    return false;
}

pk_status pk_agent_get_place_points(const pk_world *world, pk_agent_id agent, pk_place_use use, pk_place_point *out,
                                    uint32_t capacity, uint32_t stride, uint32_t *count) {
    uint32_t index;
    PKI_TRY(check_place_call(world, agent, use, &index));
    const PlaceTask *place = pki_task_of(world, (TaskKind)use, index);
    const PlaceQuery *query = place ? pki_place_query_find(world->defs, place->query, !place->in_places) : NULL;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; place && i < place->best_count + place->note_count; i++) {
        BestPoint point = {0};
        if (i < place->best_count) {
            point = place->best[i];
        } else {
            point.judgement = pki_place_read_note(world, place, i - place->best_count, &point.at);
            if (is_among_best(place, point.at)) continue;
        }
        pk_place_point info = {pki_to_host(world, point.at), point.judgement.score, point.judgement.verdict,
                               .reason = judgement_reason(query, point.judgement)};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_world_get_claims(const pk_world *world, pk_claim_info *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t agent = 0; world->tactics->tasks[TASK_CLAIM].count && agent < world->agents.count; agent++) {
        const PlaceTask *place = pki_task_of(world, TASK_CLAIM, agent);
        if (!place || !place->held) continue;
        pk_claim_info info = {.agent = place->task.agent,
                              .position = pki_to_host(world, place->position),
                              .threat = pki_to_host(world, place->threats.at[0]),
                              .score = place->score,
                              .low = place->low,
                              .query = pki_text(world, place->query)};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_agent_get_search_points(const pk_world *world, pk_agent_id agent, pk_search_point *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    const Searcher *searcher = pki_task_of(world, TASK_SEARCH, index);
    const Hunt *hunt = searcher && searcher->is_member ? pki_hunt_find(world, searcher->hunt) : NULL;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; hunt && i < hunt->map.count; i++) {
        const WalkNode *node = &pki_walk_nodes(world, &hunt->map)[i];
        pk_search_point info = {pki_to_host(world, node->at), node->cost,
                                node->marks & HUNT_EMPTY ? PK_SEARCH_EMPTY : PK_SEARCH_UNSEEN};
        if (node->marks & HUNT_TAKEN)
            info.mark = searcher->has_goal && searcher->goal == i ? PK_SEARCH_OWN_GOAL : PK_SEARCH_MATES_GOAL;
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_world_set_tactics_budget(pk_world *world, uint32_t work) {
    PKI_TRY(pki_check_serial(world));
    world->tactics->settings.budget = work;
    return PK_OK;
}

uint32_t pk_world_get_tactics_budget(const pk_world *world) {
    return world ? world->tactics->settings.budget : 0;
}
