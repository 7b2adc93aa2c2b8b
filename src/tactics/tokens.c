#include "tactics/tokens.h"

#include "decide/decide.h"
#include "picket/coordination.h"

typedef enum TokenScope {
    TOKEN_SCOPE_SQUAD,
    TOKEN_SCOPE_TEAM,
    TOKEN_SCOPE_WORLD
} TokenScope;

typedef struct TokenDef {
    pk_name name;
    int32_t count;
    uint32_t scope;
} TokenDef;

typedef struct TokenDefs {
    TokenDef all[PK_MAX_TOKENS];
    uint32_t count;
} TokenDefs;

/* One agent's interest in one token. Holders are counted from these at each grant, so no count can drift. */
typedef struct TokenClaim {
    Time since;    /* when it got the token, or asked for it */
    uint64_t pool; /* as of the last grant; not saved */
    uint32_t uses; /* requests that have not been released; zero if it neither holds nor waits */
    pk_name token; /* set while `uses` is */
    bool held;
    bool paused; /* as of the last grant; not saved */
} TokenClaim;

/* A claim, as the grant sorts it. */
typedef struct TokenContender {
    uint64_t pool;
    Time asked; /* -1 for a holder, so that holders come first */
    uint32_t token, claim;
} TokenContender;

typedef struct Tokens {
    ARRAY(TokenClaim) claims; /* for each agent, one for each token of the assets */
    ARRAY(TokenContender) contenders;
    bool changed; /* something was requested or released since the last grant */
} Tokens;

static const pk_key token_keys[] = {
    PK_KEY(TokenDef, count, INT, "1", "How many may hold it at once.", .min = 1, .max = 1e6),
    PK_KEY(TokenDef, scope, WORD, "team", "Who shares that many.", .words = "squad|team|world"),
};
static const pk_schema token_schema = PK_SCHEMA("token", token_keys);
static const pk_key token_section_keys[] = {
    {"tokens", PK_KEY_NAMED, .description = "Permits that agents take turns to hold.", .nested = &token_schema}};
static const pk_schema token_sections = PK_SCHEMA("file", token_section_keys);

static void tokens_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "tokens");
    TokenDefs *defs = compiler->defs->tokens = ARENA_NEW(compiler->arena, TokenDefs, 1);
    if (!defs) return;
    if (pk_item_count(assets, section) > PK_MAX_TOKENS)
        pk_assets_report(assets, section, "there are more than %d tokens", PK_MAX_TOKENS);
    defs->count = pki_min_u32(pk_item_count(assets, section), PK_MAX_TOKENS);
    for (uint32_t i = 0; i < defs->count; i++) {
        pk_item key = pk_item_key_at(assets, section, i);
        pk_item_read(assets, pk_item_at(assets, section, i), &token_schema, &defs->all[i], NULL, 0);
        defs->all[i].name = pki_compile_name(compiler, pk_item_get_text(assets, key));
        if (!*pk_item_get_text(assets, key)) pk_assets_report(assets, key, "this token needs a name");
    }
}

/* Null if the assets have no such token. */
static TokenClaim *find_token_claim(const pk_world *world, uint32_t agent, pk_name token) {
    const TokenDefs *defs = world->defs->tokens;
    for (uint32_t i = 0; i < defs->count; i++)
        if (defs->all[i].name == token) return &world->tokens->claims.at[(size_t)agent * defs->count + i];
    return NULL;
}

static void note_tokens_changed(pk_world *world, const void *payload) {
    (void)payload;
    world->tokens->changed = true;
}

static void emit_token_event(JobContext *job, uint32_t agent, const TokenClaim *claim, bool held) {
    pki_emit(job, &(pk_event){.kind = PK_EVENT_TOKEN,
                              .agent = pki_agent_id(job->world, agent),
                              .to = held,
                              .name = pki_text(job->world, claim->token)});
}

bool pki_token_request(JobContext *job, uint32_t agent, pk_name token) {
    TokenClaim *claim = find_token_claim(job->world, agent, token);
    if (!claim || claim->uses++) return claim != NULL;
    *claim = (TokenClaim){.since = job->world->clock.now, .uses = 1, .token = token};
    pki_defer(job, note_tokens_changed, NULL, 0);
    return true;
}

void pki_token_release(JobContext *job, uint32_t agent, pk_name token) {
    TokenClaim *claim = find_token_claim(job->world, agent, token);
    if (!claim || !claim->uses || --claim->uses) return;
    if (claim->held) emit_token_event(job, agent, claim, false);
    *claim = (TokenClaim){0};
    pki_defer(job, note_tokens_changed, NULL, 0);
}

TokenStatus pki_token_status(const pk_world *world, uint32_t agent, pk_name token) {
    const TokenClaim *claim = find_token_claim(world, agent, token);
    return !claim || !claim->uses ? TOKEN_NOT_ASKED : claim->held ? TOKEN_HELD : TOKEN_WAITING;
}

/* An agent with no team, or no squad, is a pool of its own. */
static uint64_t token_pool(const pk_world *world, uint32_t index, const TokenDef *def) {
    const Agent *agent = &world->agents.at[index];
    if (def->scope == TOKEN_SCOPE_WORLD) return 0;
    uint64_t group = def->scope == TOKEN_SCOPE_TEAM ? agent->team : agent->squad.bits;
    return group ? group : UINT64_MAX - index;
}

/* Lists the holders, and the waiters who can take a token now: a paused brain would keep one from everyone else. It
 * also notices agents who have changed pools, or been paused or resumed. */
static void list_token_contenders(pk_world *world) {
    Tokens *tokens = world->tokens;
    const TokenDefs *defs = world->defs->tokens;
    tokens->contenders.count = 0;
    for (uint32_t i = 0; i < tokens->claims.count; i++) {
        TokenClaim *claim = &tokens->claims.at[i];
        if (!claim->uses) continue;
        uint32_t agent = i / defs->count, token = i % defs->count;
        uint64_t pool = token_pool(world, agent, &defs->all[token]);
        bool paused = pki_brain_paused(world, agent);
        tokens->changed |= pool != claim->pool || paused != claim->paused;
        claim->pool = pool;
        claim->paused = paused;
        if (claim->held || !paused)
            tokens->contenders.at[tokens->contenders.count++] =
                (TokenContender){pool, claim->held ? -1 : claim->since, token, i};
    }
}

static bool contender_before(const void *a, const void *b) {
    const TokenContender *one = a, *other = b;
    if (one->token != other->token) return one->token < other->token;
    return one->pool != other->pool ? one->pool < other->pool : one->asked < other->asked;
}

static bool contender_has_lower_id(const void *a, const void *b) {
    return ((const TokenContender *)a)->claim < ((const TokenContender *)b)->claim;
}

void pki_tokens_grant(pk_world *world) {
    Tokens *tokens = world->tokens;
    const TokenDefs *defs = world->defs->tokens;
    list_token_contenders(world);
    TokenContender *all = tokens->contenders.at;
    uint32_t count = tokens->contenders.count, winners = 0, place = 0;
    if (!tokens->changed || !count) return;
    tokens->changed = false;
    /* The sort is stable, so of those who asked at the same time the lower id comes first. */
    pki_sort(all, all + count, count, sizeof *all, contender_before);
    TokenContender last = *all;
    for (uint32_t i = 0; i < count; i++, place++) {
        if (all[i].token != last.token || all[i].pool != last.pool) place = 0;
        last = all[i];
        if (last.asked >= 0 && place < (uint32_t)defs->all[last.token].count) all[winners++] = last;
    }
    /* The order of pools depends on the order in which teams were named, which a save does not keep. */
    pki_sort(all, all + count, winners, sizeof *all, contender_has_lower_id);
    for (uint32_t i = 0; i < winners; i++) {
        TokenClaim *claim = &tokens->claims.at[all[i].claim];
        claim->held = true;
        claim->since = world->clock.now;
        emit_token_event(pki_main_job(world), all[i].claim / defs->count, claim, true);
    }
}

pk_status pk_world_get_tokens(const pk_world *world, pk_token_info *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    PKI_TRY(pki_check_serial(world));
    const TokenDefs *defs = world->defs->tokens;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < world->tokens->claims.count; i++) {
        const TokenClaim *claim = &world->tokens->claims.at[i];
        if (!claim->uses) continue;
        const TokenDef *def = &defs->all[i % defs->count];
        pk_token_info info = {.agent = pki_agent_id(world, i / defs->count),
                              .pool = token_pool(world, i / defs->count, def),
                              .since = pki_seconds(claim->since),
                              .held = claim->held,
                              .count = (uint32_t)def->count,
                              .token = pki_text(world, def->name)};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

/* Makes room for every agent's claims, and for sorting them all. */
static bool provide_token_claims(pk_world *world) {
    Tokens *tokens = world->tokens;
    size_t count = (size_t)world->agents.count * world->defs->tokens->count;
    return ARRAY_RESERVE(&world->allocator, tokens->contenders, 2 * count) &&
           (count <= tokens->claims.count || ARRAY_RESIZE(&world->allocator, tokens->claims, count));
}

static pk_status tokens_spawn(pk_world *world, uint32_t index) {
    (void)index;
    return provide_token_claims(world) ? PK_OK : pki_fail_memory(world);
}

/* Its tree has released everything already, unless a save held a claim that no node stood behind. */
static void tokens_remove(pk_world *world, uint32_t index) {
    size_t count = world->defs->tokens->count, first = index * count;
    if (count && first < world->tokens->claims.count)
        memset(&world->tokens->claims.at[first], 0, count * sizeof(TokenClaim));
    world->tokens->changed = true;
}

static void archive_token_claims(pk_world *world, Archive *archive, uint32_t index) {
    static const pk_field fields[] = {PK_FIELD(TokenClaim, token, NAME), PK_FIELD(TokenClaim, since, INT64),
                                      PK_FIELD(TokenClaim, uses, UINT32), PK_FIELD(TokenClaim, held, BOOL)};
    static const pk_table table = PK_TABLE(TokenClaim, fields);
    uint32_t count = world->defs->tokens->count;
    if (!pki_archive_loading(archive)) {
        TokenClaim *claims = &world->tokens->claims.at[(size_t)index * count];
        for (uint32_t i = 0; i < count; i++)
            if (claims[i].uses) pki_archive_record(archive, "claim", &table, &claims[i]);
        return;
    }
    for (TokenClaim saved = {0}; pki_archive_record(archive, "claim", &table, &saved);) {
        TokenClaim *claim = find_token_claim(world, index, saved.token);
        if (pki_archive_check(archive, saved.since >= 0, "a claim on a token") && claim) *claim = saved;
    }
}

static void tokens_archive(pk_world *world, Archive *archive) {
    if (pki_archive_loading(archive) && !provide_token_claims(world)) pki_archive_fail_memory(archive);
    if (world->defs->tokens->count) pki_archive_agents(archive, archive_token_claims);
}

static void tokens_restored(pk_world *world) {
    world->tokens->changed = true;
}

static bool tokens_create(pk_world *world) {
    world->tokens = pki_alloc(&world->allocator, 1, sizeof *world->tokens);
    return world->tokens && STATE_ARRAY(world, world->tokens->claims);
}

static void tokens_destroy(pk_world *world) {
    if (world->tokens) ARRAY_FREE(&world->allocator, world->tokens->contenders);
    pki_free(&world->allocator, world->tokens);
}

const Module pki_tokens_module = {.name = "tokens",
                                  .sections = &token_sections,
                                  .create = tokens_create,
                                  .destroy = tokens_destroy,
                                  .compile = tokens_compile,
                                  .spawn = tokens_spawn,
                                  .remove = tokens_remove,
                                  .archive = tokens_archive,
                                  .restored = tokens_restored};
