/* Claims on cover points, kept in the order of their agents' ids. */
#include "tactics/cover.h"

/* Where the agent's claim is, or would go. */
static uint32_t claim_index(const Squads *squads, pk_agent_id agent) {
    return ARRAY_COUNT_BELOW(squads->claims, agent.bits, agent.bits);
}

Claim *pki_claim_find(const pk_world *world, pk_agent_id agent) {
    const Squads *squads = world->squads;
    uint32_t index = claim_index(squads, agent);
    return index < squads->claims.count && squads->claims.at[index].agent.bits == agent.bits ? &squads->claims.at[index]
                                                                                             : NULL;
}

static void set_claim_held(pk_world *world, Claim *claim, bool held) {
    if (claim->held == held) return;
    claim->held = held;
    pk_event event = {.kind = PK_EVENT_CLAIM, .agent = claim->agent, .position = claim->position, .to = held};
    pki_emit(pki_main_lane(world), &event);
}

void pki_claim_settle(pk_world *world, Claim *claim, const Vec3 *position) {
    claim->searching = claim->rounds = 0;
    pki_cache_clear(&claim->answers);
    if (!position || !v3_equal(*position, claim->position)) set_claim_held(world, claim, false);
    if (!position) return;
    claim->position = *position;
    set_claim_held(world, claim, true);
}

void pki_claim_release(pk_world *world, pk_agent_id agent) {
    Squads *squads = world->squads;
    Claim *claim = pki_claim_find(world, agent);
    if (!claim) return;
    set_claim_held(world, claim, false);
    pki_cache_release(world, &claim->answers);
    memmove(claim, claim + 1, (size_t)(squads->claims.at + --squads->claims.count - claim) * sizeof *claim);
}

typedef struct ClaimRequest {
    pk_agent_id agent;
    pk_name query;
    Vec3 threat;
} ClaimRequest;

static void open_claim(pk_world *world, const void *payload) {
    const ClaimRequest *request = payload;
    Squads *squads = world->squads;
    uint32_t slot = pki_agent_slot(world, request->agent);
    if (slot == PKI_NONE) return;
    Claim *claim = pki_claim_find(world, request->agent);
    if (!claim) {
        if (!ARRAY_RESERVE(&world->allocator, squads->claims, squads->claims.count + 1)) {
            world->lost_memory = true;
            return;
        }
        uint32_t index = claim_index(squads, request->agent);
        claim = &squads->claims.at[index];
        memmove(claim + 1, claim, (squads->claims.count++ - index) * sizeof *claim);
        *claim = (Claim){.agent = request->agent};
    }
    claim->asked_at = world->clock.now;
    claim->query = request->query;
    claim->origin = world->agents.at[slot].position;
    claim->threat = request->threat;
    claim->searching = true;
    claim->rounds = 0;
    pki_cache_clear(&claim->answers);
}

void pki_claim_request(Lane *lane, pk_agent_id agent, pk_name query, Vec3 threat) {
    pki_defer(lane, open_claim, &(ClaimRequest){agent, query, threat}, sizeof(ClaimRequest));
}

static void close_claim(pk_world *world, const void *payload) {
    pki_claim_release(world, *(const pk_agent_id *)payload);
}

void pki_claim_withdraw(Lane *lane, pk_agent_id agent) {
    pki_defer(lane, close_claim, &agent, sizeof agent);
}

bool pki_claim_reached(const pk_world *world, const Claim *claim) {
    Vec3 position = world->agents.at[pki_id_slot(claim->agent.bits)].position;
    return claim->held && pki_floor_distance(position, claim->position) <= IN_SLOT_DISTANCE;
}

pk_status pk_world_get_claims(const pk_world *world, pk_claim_info *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < world->squads->claims.count; i++) {
        const Claim *claim = &world->squads->claims.at[i];
        pk_claim_info info = {.agent = claim->agent,
                              .position = pki_to_host(world, claim->position),
                              .threat = pki_to_host(world, claim->threat),
                              .score = claim->score,
                              .low = claim->low,
                              .query = pki_text(world, claim->query)};
        if (claim->held) pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

static const pk_field claim_fields[] = {
    PK_FIELD(Claim, agent, AGENT),     PK_FIELD(Claim, asked_at, INT64),  PK_FIELD(Claim, query, NAME),
    PK_FIELD(Claim, origin, POSITION), PK_FIELD(Claim, threat, POSITION), PK_FIELD(Claim, position, POSITION),
    PK_FIELD(Claim, score, FLOAT),     PK_FIELD(Claim, searching, BOOL),  PK_FIELD(Claim, held, BOOL),
    PK_FIELD(Claim, low, BOOL),        PK_FIELD(Claim, rounds, UINT8),
};
static const pk_table claim_table = PK_TABLE(Claim, claim_fields);

void pki_claims_archive(pk_world *world, Archive *archive) {
    Squads *squads = world->squads;
    pki_archive_array(archive, "claims", &claim_table, &squads->claims.raw);
    for (uint32_t i = 0; i < squads->claims.count; i++) {
        Claim *claim = &squads->claims.at[i];
        bool in_order = !i || claim[-1].agent.bits < claim->agent.bits;
        if (!pki_archive_check(archive, in_order && pki_agent_slot(world, claim->agent) != PKI_NONE,
                               "a claim on cover"))
            return;
        if (!claim->searching || !pki_archive_enter(archive, "search")) continue;
        pki_cache_archive(world, archive, &claim->answers);
        pki_archive_leave(archive);
    }
}
