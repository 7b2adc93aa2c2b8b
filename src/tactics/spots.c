#include "tactics/spots.h"

#include "base/hash.h"
#include "move/move.h"
#include "picket/coordination.h"
#include "query/ground.h"

/* An agent that is this near, in metres, stands on the spot. */
#define SPOT_ARRIVAL_DISTANCE 0.01f

/* Work is counted in spots looked at. */
enum {
    SPOT_WORK_A_STEP = 200000,
    SPOT_WORK_OF_REACH = 500
};

/* Saves hold these numbers. */
typedef enum SpotPhase {
    SPOT_UNCLAIMED,
    SPOT_ASKING,
    SPOT_WALKING,
    SPOT_TURNING,
    SPOT_USING,
    SPOT_REFUSED
} SpotPhase;

typedef struct SpotClaim {
    /* The spot last chosen, and its distance from `origin`. Asking again takes the next in order of distance and id,
     * so one that could not be reached is never chosen twice. */
    uint64_t spot;
    float distance;
    Vec3 origin; /* where the agent first asked */
    Time asked;
    float range;
    pk_name tag;
    uint8_t phase;
    uint8_t number; /* among the agent's claims */
} SpotClaim;

typedef struct SpotDefs {
    Spot *all; /* in the order written, without ids */
    uint32_t count;
    bool declared; /* the section has some entry, if only a tag */
} SpotDefs;

typedef struct SpotRequest {
    Time asked;
    uint32_t claim;
} SpotRequest;

typedef struct Spots {
    ARRAY(Spot) all;
    ARRAY(SpotClaim) claims; /* PK_MAX_SPOTS_IN_USE for each agent; empty in a world that has never had a spot */
    struct SpotCounters {
        uint64_t last_id;
        uint32_t ground_version; /* at which the claimed spots were last checked */
    } counters;
    ARRAY(SpotRequest) requests; /* scratch */
    bool asked;                  /* some claim may be SPOT_ASKING */
} Spots;

typedef struct SpotKeys {
    const char *tag;
    pk_vec3 at;
    float facing;
} SpotKeys;

static const pk_key spot_keys[] = {
    PK_KEY(SpotKeys, tag, TEXT, NULL, "What `use` asks for.", .flags = PK_KEY_REQUIRED),
    PK_KEY(SpotKeys, at, POSITION, NULL, "Without it, the entry only declares a tag for spots that the game adds."),
    PK_KEY(SpotKeys, facing, FLOAT, NULL, "The way that its user faces, in degrees.", .min = -1e6, .max = 1e6),
};
static const pk_schema spot_schema = PK_SCHEMA("spot", spot_keys);
static const pk_key spot_section_keys[] = {
    {"spots", PK_KEY_LIST, .description = "Places that one agent at a time can use.", .nested = &spot_schema}};
static const pk_schema spot_sections = PK_SCHEMA("file", spot_section_keys);

static Spot make_spot(pk_name tag, Vec3 position, float facing) {
    return (Spot){.position = position, .facing = isnan(facing) ? 0 : facing, .tag = tag, .has_facing = !isnan(facing)};
}

/* From the position as it is written, so that it outlasts a change in the floor's height. */
static uint64_t spot_key(const SpotKeys *keys) {
    const float parts[] = {keys->at.x + 0.0f, isnan(keys->at.y) ? 0 : keys->at.y + 0.0f, keys->at.z + 0.0f};
    uint64_t hash = pki_hash_text(keys->tag);
    for (uint32_t i = 0; i < PK_COUNT(parts); i++) {
        uint32_t bits;
        memcpy(&bits, &parts[i], sizeof bits);
        hash = pki_hash_word(hash, bits);
    }
    return pki_mix(hash) | 1;
}

static void spots_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pk_item_get(assets, pk_assets_root(assets), "spots");
    uint32_t count = pk_item_get_kind(assets, section) == PK_ITEM_LIST ? pk_item_count(assets, section) : 0;
    if (count > PK_MAX_SPOTS) {
        pk_assets_report(assets, section, "there are more than %d spots", PK_MAX_SPOTS);
        count = 0;
    }
    SpotDefs *defs = compiler->defs->spots = ARENA_NEW(compiler->arena, SpotDefs, 1);
    if (!defs || !(defs->all = ARENA_NEW(compiler->arena, Spot, count))) return;
    defs->declared = count > 0;
    for (uint32_t i = 0; i < count; i++) {
        pk_item item = pk_item_at(assets, section, i);
        SpotKeys keys = {.at.x = NAN, .facing = NAN};
        if (!pk_item_read(assets, item, &spot_schema, &keys, NULL, 0)) continue;
        if (!keys.tag || !*keys.tag) {
            pk_assets_report(assets, item, "this spot needs a tag");
        } else if (!isnan(keys.at.x)) {
            Spot *spot = &defs->all[defs->count++];
            *spot =
                make_spot(pki_compile_name(compiler, keys.tag), pki_compile_position(compiler, keys.at), keys.facing);
            spot->key = spot_key(&keys);
        } else if (!isnan(keys.facing)) {
            pk_assets_report(assets, item, "this spot has a facing, so it needs 'at'");
        }
    }
}

const Spot *pki_spots(const pk_world *world, uint32_t *count) {
    *count = world->spots->all.count;
    return world->spots->all.at;
}

/* Null if it is gone. */
static Spot *find_spot(const Spots *spots, uint64_t id) {
    uint32_t index = ARRAY_COUNT_BELOW(spots->all, id, id);
    return index < spots->all.count && spots->all.at[index].id == id && !spots->all.at[index].removed
               ? &spots->all.at[index]
               : NULL;
}

/* Null if the number is out of range, as one from a save may be. */
static SpotClaim *find_spot_claim(const Spots *spots, uint32_t agent, uint32_t number) {
    size_t index = (size_t)agent * PK_MAX_SPOTS_IN_USE + number;
    return number < PK_MAX_SPOTS_IN_USE && index < spots->claims.count ? &spots->claims.at[index] : NULL;
}

static bool claim_holds_spot(const SpotClaim *claim) {
    return claim->phase >= SPOT_WALKING && claim->phase <= SPOT_USING;
}

static void note_spot_asked(pk_world *world, const void *payload) {
    (void)payload;
    world->spots->asked = true;
}

static void emit_spot_event(JobContext *job, const Spot *spot, bool claimed) {
    pki_emit(job, &(pk_event){.kind = PK_EVENT_SPOT,
                              .agent = spot->user,
                              .subject = spot->id,
                              .position = spot->position,
                              .to = claimed,
                              .name = pki_text(job->world, spot->tag)});
}

/* Frees the claim's spot, if it has one, ends the walk there, and moves the claim to `phase`. */
static void give_up_spot(JobContext *job, uint32_t agent, SpotClaim *claim, SpotPhase phase) {
    Spot *spot = claim_holds_spot(claim) ? find_spot(job->world->spots, claim->spot) : NULL;
    if (spot) {
        emit_spot_event(job, spot, false);
        spot->user.bits = 0;
        /* Another node may have sent the agent elsewhere since. */
        if (v3_equal(pki_move_goal(job->world, agent), spot->position)) pki_move_stop(job, agent, MOVE_OWNER_NODE);
        if (claim->phase == SPOT_TURNING) pki_move_face_ahead(job->world, agent);
    }
    claim->phase = (uint8_t)phase;
    if (phase != SPOT_ASKING) return;
    claim->asked = job->world->clock.now;
    pki_defer(job, note_spot_asked, NULL, 0);
}

/* An agent that has not yet started to use its spot looks for another. */
static void lose_spot(JobContext *job, uint32_t agent, SpotClaim *claim) {
    give_up_spot(job, agent, claim, claim->phase == SPOT_USING ? SPOT_REFUSED : SPOT_ASKING);
}

uint32_t pki_spot_request(JobContext *job, uint32_t agent, pk_name tag, float range) {
    SpotClaim *claim;
    for (uint8_t number = 0; (claim = find_spot_claim(job->world->spots, agent, number)); number++) {
        if (claim->phase != SPOT_UNCLAIMED) continue;
        *claim =
            (SpotClaim){.origin = job->world->agents.at[agent].position, .range = range, .tag = tag, .number = number};
        give_up_spot(job, agent, claim, SPOT_ASKING);
        return number;
    }
    return PKI_NONE;
}

void pki_spot_release(JobContext *job, uint32_t agent, uint32_t claim) {
    SpotClaim *found = find_spot_claim(job->world->spots, agent, claim);
    if (found) give_up_spot(job, agent, found, SPOT_UNCLAIMED);
}

SpotProgress pki_spot_approach(JobContext *job, uint32_t agent, uint32_t claim, float speed) {
    const pk_world *world = job->world;
    SpotClaim *own = find_spot_claim(world->spots, agent, claim);
    if (own && own->phase == SPOT_ASKING) return SPOT_APPROACHING;
    const Spot *spot = own && claim_holds_spot(own) ? find_spot(world->spots, own->spot) : NULL;
    if (!spot) return SPOT_FAILED;
    if (own->phase == SPOT_WALKING) {
        pki_move_to(job, agent, &(MoveOrder){.goal = spot->position, .speed = speed, .owner = MOVE_OWNER_NODE});
        pk_move_status status = pki_move_status(world, agent);
        if (status == PK_MOVE_ARRIVED ||
            v3_distance(world->agents.at[agent].position, spot->position) <= SPOT_ARRIVAL_DISTANCE)
            own->phase = SPOT_TURNING;
        else if (status == PK_MOVE_FAILED)
            lose_spot(job, agent, own);
    }
    if (own->phase == SPOT_TURNING && (!spot->has_facing || pki_move_face(job, agent, spot->facing, false)))
        own->phase = SPOT_USING;
    return own->phase == SPOT_USING ? SPOT_IN_USE : SPOT_APPROACHING;
}

/* False if it is inside a wall or an obstacle. */
static bool spot_is_clear(const Ground *ground, const Spot *spot) {
    return !ground->is_mapped ||
           pki_ground_stands_for(ground, pki_ground_nearest(ground, spot->position).at, spot->position);
}

/* The nearest free spot after the one last chosen, which it becomes. Null if there is none. */
static Spot *choose_next_spot(const Spots *spots, SpotClaim *claim) {
    Spot *best = NULL;
    float least = INFINITY;
    for (uint32_t i = 0; i < spots->all.count; i++) {
        Spot *spot = &spots->all.at[i];
        if (spot->tag != claim->tag || spot->user.bits || spot->removed) continue;
        float distance = v3_distance(claim->origin, spot->position);
        bool tried = distance < claim->distance || (distance == claim->distance && spot->id <= claim->spot);
        if (tried || distance >= least || distance > claim->range) continue;
        best = spot;
        least = distance;
    }
    if (!best) return NULL;
    claim->spot = best->id;
    claim->distance = least;
    return best;
}

/* Leaves the claim asking if the budget runs out; it goes on from the same spot in the next step. */
static void answer_spot_request(pk_world *world, uint32_t index, uint32_t *work) {
    Spots *spots = world->spots;
    SpotClaim *claim = &spots->claims.at[index];
    uint32_t agent = index / PK_MAX_SPOTS_IN_USE;
    Ground ground = pki_ground(pki_main_job(world), agent);
    while (claim->phase == SPOT_ASKING && *work < SPOT_WORK_A_STEP) {
        Spot *spot = choose_next_spot(spots, claim);
        *work += spots->all.count + (spot && ground.is_mapped ? SPOT_WORK_OF_REACH : 0);
        if (!spot) {
            claim->phase = SPOT_REFUSED;
        } else if (!ground.is_mapped || (spot_is_clear(&ground, spot) &&
                                         pki_ground_reach(&ground, spot->position, NULL) != PK_ANSWER_NONE)) {
            claim->phase = SPOT_WALKING;
            spot->user = pki_agent_id(world, agent);
            emit_spot_event(pki_main_job(world), spot, true);
        }
    }
}

/* When the level has changed, those whose spots are now covered give them up. */
static void check_claimed_spots(pk_world *world) {
    Spots *spots = world->spots;
    if (spots->counters.ground_version == pki_ground_version(world)) return;
    spots->counters.ground_version = pki_ground_version(world);
    for (uint32_t i = 0; i < spots->claims.count; i++) {
        SpotClaim *claim = &spots->claims.at[i];
        if (!claim_holds_spot(claim)) continue;
        Ground ground = pki_ground(pki_main_job(world), i / PK_MAX_SPOTS_IN_USE);
        if (spot_is_clear(&ground, find_spot(spots, claim->spot))) continue;
        lose_spot(ground.job, ground.agent, claim);
        spots->asked = true;
    }
}

static bool spot_request_before(const void *a, const void *b) {
    return ((const SpotRequest *)a)->asked < ((const SpotRequest *)b)->asked;
}

void pki_spots_assign(pk_world *world) {
    Spots *spots = world->spots;
    if (!spots->claims.count) return;
    check_claimed_spots(world);
    if (!spots->asked) return;
    SpotRequest *requests = spots->requests.at;
    uint32_t count = 0, work = 0;
    for (uint32_t i = 0; i < spots->claims.count; i++)
        if (spots->claims.at[i].phase == SPOT_ASKING) requests[count++] = (SpotRequest){spots->claims.at[i].asked, i};
    pki_sort(requests, requests + count, count, sizeof *requests, spot_request_before);
    for (uint32_t i = 0; i < count && work < SPOT_WORK_A_STEP; i++)
        answer_spot_request(world, requests[i].claim, &work);
    spots->asked = work >= SPOT_WORK_A_STEP;
}

/* Makes room for every agent's claims, and for sorting them all. */
static bool provide_spot_claims(pk_world *world) {
    Spots *spots = world->spots;
    size_t count = (size_t)world->agents.count * PK_MAX_SPOTS_IN_USE;
    return ARRAY_RESERVE(&world->allocator, spots->requests, 2 * count) &&
           (count <= spots->claims.count || ARRAY_RESIZE(&world->allocator, spots->claims, count));
}

static bool world_has_had_spots(const pk_world *world) {
    return world->defs->spots->declared || world->spots->counters.last_id;
}

void pk_spot_def_init(pk_spot_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_spot_def){.facing = NAN}, sizeof *def);
}

pk_status pk_spot_create(pk_world *world, const pk_spot_def *def, pk_spot_id *out) {
    if (out) out->bits = 0;
    PKI_TRY(pki_check_serial(world));
    Spots *spots = world->spots;
    pk_spot_def ours = {.facing = NAN};
    Vec3 position;
    pk_name tag;
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_spot_def", &world->error));
    PKI_TRY(pki_check_vector(world, &ours.position, "the spot's position", &position));
    if (!isnan(ours.facing)) PKI_TRY(pki_check_number(world, ours.facing, -1e6, 1e6, "the spot's facing"));
    if (!ours.tag || !*ours.tag) return pki_fail(world, PK_ERROR_ARGUMENT, "a spot needs a tag");
    if (spots->all.count >= PK_MAX_SPOTS)
        return pki_fail(world, PK_ERROR_LIMIT, "the world has %d spots, which is the limit", PK_MAX_SPOTS);
    PKI_TRY(pki_intern(world, ours.tag, &tag));
    Spot spot = make_spot(tag, position, ours.facing);
    spot.id = spots->counters.last_id + 1;
    if (!ARRAY_RESERVE(&world->allocator, spots->all, (size_t)spots->all.count + 1) || !provide_spot_claims(world))
        return pki_fail_memory(world);
    spots->all.at[spots->all.count++] = spot;
    spots->counters.last_id = spot.id;
    if (out) out->bits = spot.id;
    return PK_OK;
}

pk_status pk_spot_remove(pk_world *world, pk_spot_id spot) {
    PKI_TRY(pki_check_serial(world));
    Spots *spots = world->spots;
    Spot *found = find_spot(spots, spot.bits);
    if (!found) return pki_fail(world, PK_ERROR_STALE_ID, "the spot has been removed, or its id is null");
    Moment before = pki_serial_begin(world);
    uint32_t user = pki_agent_index(world, found->user);
    for (uint32_t number = 0; user != PKI_NONE && number < PK_MAX_SPOTS_IN_USE; number++) {
        SpotClaim *claim = find_spot_claim(spots, user, number);
        if (claim_holds_spot(claim) && claim->spot == spot.bits) lose_spot(pki_main_job(world), user, claim);
    }
    found->removed = true;
    if (!found->key) memmove(found, found + 1, (size_t)(spots->all.at + --spots->all.count - found) * sizeof *found);
    pki_serial_end(world, before);
    return PK_OK;
}

pk_status pk_world_get_spots(const pk_world *world, pk_spot_info *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    PKI_TRY(pki_check_serial(world));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < world->spots->all.count; i++) {
        const Spot *spot = &world->spots->all.at[i];
        pk_spot_info info = {.id = {spot->id},
                             .user = spot->user,
                             .position = pki_to_host(world, spot->position),
                             .facing = spot->has_facing ? spot->facing : NAN,
                             .tag = pki_text(world, spot->tag)};
        if (!spot->removed) pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

/* A spot of the assets, in a list that is sorted by key. */
typedef struct KeyedSpot {
    uint64_t key;
    uint32_t index;
    uint32_t taken; /* in the first of those with one key: how many of them have been matched */
} KeyedSpot;

static bool keyed_spot_before(const void *a, const void *b) {
    return ((const KeyedSpot *)a)->key < ((const KeyedSpot *)b)->key;
}

/* Brings the loaded spots into line with the assets: those that are still written there keep their ids, those that are
 * not are dropped, and new ones are added. `keyed` has room for twice the assets' spots, and `matched` for once. */
static void merge_defined_spots(pk_world *world, KeyedSpot *keyed, bool *matched) {
    Spots *spots = world->spots;
    const SpotDefs *defs = world->defs->spots;
    for (uint32_t i = 0; i < defs->count; i++) keyed[i] = (KeyedSpot){defs->all[i].key, i, 0};
    pki_sort(keyed, keyed + defs->count, defs->count, sizeof *keyed, keyed_spot_before);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < spots->all.count; i++) {
        Spot spot = spots->all.at[i];
        if (spot.key) {
            uint32_t first = pki_count_below(&keyed->key, defs->count, sizeof *keyed, spot.key);
            uint32_t at = first < defs->count ? first + keyed[first].taken : first;
            if (at >= defs->count || keyed[at].key != spot.key) continue;
            keyed[first].taken++;
            matched[keyed[at].index] = true;
            spot = defs->all[keyed[at].index];
            spot.id = spots->all.at[i].id;
            spot.removed = spots->all.at[i].removed;
        }
        spots->all.at[kept++] = spot;
    }
    for (uint32_t i = 0; i < defs->count; i++) {
        if (matched[i]) continue;
        spots->all.at[kept] = defs->all[i];
        spots->all.at[kept++].id = ++spots->counters.last_id;
    }
    spots->all.count = kept;
}

static void settle_loaded_spots(pk_world *world, Archive *archive) {
    Spots *spots = world->spots;
    bool sound = spots->counters.last_id <= UINT64_MAX / 2;
    for (uint32_t i = 0; i < spots->all.count; i++)
        sound &=
            spots->all.at[i].id > (i ? spots->all.at[i - 1].id : 0) && spots->all.at[i].id <= spots->counters.last_id;
    if (!pki_archive_check(archive, sound, "the ids of the spots") || !world_has_had_spots(world)) return;
    uint32_t defined = world->defs->spots->count;
    KeyedSpot *keyed = pki_alloc(&world->allocator, 2 * (size_t)defined, sizeof *keyed);
    bool *matched = pki_alloc(&world->allocator, defined, sizeof *matched);
    if (keyed && matched && ARRAY_RESERVE(&world->allocator, spots->all, (size_t)spots->all.count + defined) &&
        provide_spot_claims(world))
        merge_defined_spots(world, keyed, matched);
    else
        pki_archive_fail_memory(archive);
    pki_free(&world->allocator, keyed);
    pki_free(&world->allocator, matched);
}

static void archive_spot_claims(pk_world *world, Archive *archive, uint32_t index) {
    static const pk_field fields[] = {PK_FIELD(SpotClaim, spot, UINT64),     PK_FIELD(SpotClaim, distance, FLOAT),
                                      PK_FIELD(SpotClaim, origin, POSITION), PK_FIELD(SpotClaim, asked, INT64),
                                      PK_FIELD(SpotClaim, range, FLOAT),     PK_FIELD(SpotClaim, tag, NAME),
                                      PK_FIELD(SpotClaim, phase, UINT8),     PK_FIELD(SpotClaim, number, UINT8)};
    static const pk_table table = PK_TABLE(SpotClaim, fields);
    SpotClaim *claims = find_spot_claim(world->spots, index, 0);
    if (!pki_archive_loading(archive)) {
        for (uint32_t i = 0; i < PK_MAX_SPOTS_IN_USE; i++)
            if (claims[i].phase != SPOT_UNCLAIMED) pki_archive_record(archive, "claim", &table, &claims[i]);
        return;
    }
    for (SpotClaim saved = {0}; pki_archive_record(archive, "claim", &table, &saved);) {
        Spot *spot = claim_holds_spot(&saved) ? find_spot(world->spots, saved.spot) : NULL;
        bool sound = saved.phase <= SPOT_REFUSED && saved.number < PK_MAX_SPOTS_IN_USE && !claims[saved.number].phase &&
                     !(spot && spot->user.bits);
        if (!pki_archive_check(archive, sound, "a claim on a spot")) return;
        claims[saved.number] = saved;
        if (spot)
            spot->user = pki_agent_id(world, index);
        else if (claim_holds_spot(&saved)) /* an edit has removed it */
            claims[saved.number].phase = saved.phase == SPOT_USING ? SPOT_REFUSED : SPOT_ASKING;
    }
}

static void spots_archive(pk_world *world, Archive *archive) {
    static const pk_field counter_fields[] = {PK_FIELD(struct SpotCounters, last_id, UINT64),
                                              PK_FIELD(struct SpotCounters, ground_version, UINT32)};
    static const pk_field spot_fields[] = {PK_FIELD(Spot, id, UINT64),         PK_FIELD(Spot, key, UINT64),
                                           PK_FIELD(Spot, position, POSITION), PK_FIELD(Spot, facing, FLOAT),
                                           PK_FIELD(Spot, tag, NAME),          PK_FIELD(Spot, has_facing, BOOL),
                                           PK_FIELD(Spot, removed, BOOL)};
    static const pk_table counter_table = PK_TABLE(struct SpotCounters, counter_fields);
    static const pk_table spot_table = PK_TABLE(Spot, spot_fields);
    Spots *spots = world->spots;
    bool loading = pki_archive_loading(archive);
    if (!loading && !world_has_had_spots(world)) return;
    if (loading) spots->counters = (struct SpotCounters){0};
    pki_archive_record(archive, "counters", &counter_table, &spots->counters);
    pki_archive_array(archive, "spots", &spot_table, &spots->all.raw);
    if (loading) settle_loaded_spots(world, archive);
    if (spots->claims.count) pki_archive_agents(archive, archive_spot_claims);
}

static pk_status spots_spawn(pk_world *world, uint32_t index) {
    (void)index;
    return !world_has_had_spots(world) || provide_spot_claims(world) ? PK_OK : pki_fail_memory(world);
}

/* Its tree has released everything already, unless a save held a claim that no node stood behind. */
static void spots_remove(pk_world *world, uint32_t index) {
    for (uint32_t number = 0; number < PK_MAX_SPOTS_IN_USE; number++)
        pki_spot_release(pki_main_job(world), index, number);
}

static void spots_restored(pk_world *world) {
    world->spots->asked = true;
}

static bool spots_create(pk_world *world) {
    Spots *spots = world->spots = pki_alloc(&world->allocator, 1, sizeof *spots);
    return spots && STATE_ARRAY(world, spots->all) && STATE_ARRAY(world, spots->claims) &&
           STATE_FIXED(world, spots->counters);
}

static void spots_destroy(pk_world *world) {
    if (world->spots) ARRAY_FREE(&world->allocator, world->spots->requests);
    pki_free(&world->allocator, world->spots);
}

const Module pki_spots_module = {.name = "spots",
                                 .sections = &spot_sections,
                                 .create = spots_create,
                                 .destroy = spots_destroy,
                                 .compile = spots_compile,
                                 .spawn = spots_spawn,
                                 .remove = spots_remove,
                                 .archive = spots_archive,
                                 .restored = spots_restored};
