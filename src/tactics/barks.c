#include "tactics/barks.h"

#include "base/hash.h"
#include "picket/coordination.h"

typedef struct BarkDef {
    pk_name name;
    const pk_name *lines;
    uint32_t line_count;
    float range;
    Time cooldown;
} BarkDef;

typedef struct BarkDefs {
    BarkDef *all;
    uint32_t count;
    uint32_t *by_name; /* for each pk_name below `name_limit`, one more than its bark's index, or zero */
    uint32_t name_limit;
} BarkDefs;

typedef struct BarkRequest {
    pk_agent_id agent;
    pk_name bark;
} BarkRequest;

/* A line that was said within its bark's cooldown. */
typedef struct Utterance {
    pk_agent_id agent;
    Time time;
    Vec3 position; /* follows the speaker while it lives */
    pk_name bark, line;
} Utterance;

typedef struct LastLine {
    pk_name bark, line;
} LastLine;

typedef struct Barks {
    ARRAY(BarkRequest) requests;
    ARRAY(Utterance) recent;    /* oldest first */
    ARRAY(LastLine) last_lines; /* one for each bark of the assets; zero until it is first said */
    /* A hash table of `recent` by bark and cell, built when there are requests. Each item is one more than an index
     * into `recent`, or zero at the end of a chain. */
    ARRAY(uint32_t) buckets;
    ARRAY(uint32_t) chains;
} Barks;

typedef struct BarkKeys {
    pk_item lines;
    double cooldown;
    float range;
} BarkKeys;

static const pk_key bark_keys[] = {
    PK_KEY(BarkKeys, lines, LIST, NULL, "What may be said: the first, then any but the last one said.",
           .flags = PK_KEY_REQUIRED),
    PK_KEY(BarkKeys, cooldown, DOUBLE, "5", "Seconds before it is said again near a speaker.", .max = PK_MAX_SECONDS),
    PK_KEY(BarkKeys, range, FLOAT, "15", "How near that is, in metres.", .max = PK_MAX_COORDINATE),
};
static const pk_schema bark_schema = PK_SCHEMA("bark", bark_keys);
static const pk_key bark_section_keys[] = {
    {"barks", PK_KEY_NAMED, .description = "Lines that agents say.", .nested = &bark_schema}};
static const pk_schema bark_sections = PK_SCHEMA("file", bark_section_keys);

static BarkDef compile_bark(Compiler *compiler, pk_item key, pk_item item) {
    pk_assets *assets = compiler->assets;
    BarkKeys keys = {0};
    bool sound = pk_item_read(assets, item, &bark_schema, &keys, NULL, 0);
    uint32_t count = pk_item_count(assets, keys.lines);
    if (!*pk_item_get_text(assets, key)) pk_assets_report(assets, key, "this bark needs a name");
    if (sound && !count) pk_assets_report(assets, item, "this bark needs at least one line");
    pk_name *lines = ARENA_NEW(compiler->arena, pk_name, count);
    for (uint32_t i = 0; lines && i < count; i++) {
        const char *text;
        if (pk_item_read_key(assets, pk_item_at(assets, keys.lines, i), &(pk_key){"line", PK_KEY_TEXT}, (void *)&text))
            lines[i] = pki_compile_name(compiler, text);
    }
    return (BarkDef){pki_compile_name(compiler, pk_item_get_text(assets, key)), lines, count, keys.range,
                     pki_time(keys.cooldown)};
}

static void barks_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "barks");
    uint32_t count = pki_min_u32(pk_item_count(assets, section), PK_MAX_BARKS);
    if (pk_item_count(assets, section) > count)
        pk_assets_report(assets, section, "there are more than %d barks", PK_MAX_BARKS);
    BarkDefs *defs = compiler->defs->barks = ARENA_NEW(compiler->arena, BarkDefs, 1);
    if (!defs || !(defs->all = ARENA_NEW(compiler->arena, BarkDef, count))) return;
    defs->count = count;
    for (uint32_t i = 0; i < count; i++) {
        defs->all[i] = compile_bark(compiler, pk_item_key_at(assets, section, i), pk_item_at(assets, section, i));
        defs->name_limit = pki_max_u32(defs->name_limit, defs->all[i].name + 1);
    }
    defs->by_name = ARENA_NEW(compiler->arena, uint32_t, defs->name_limit);
    for (uint32_t i = 0; defs->by_name && i < count; i++) defs->by_name[defs->all[i].name] = i + 1;
}

/* Null if the assets have no such bark. */
static const BarkDef *find_bark(const pk_world *world, pk_name name) {
    const BarkDefs *defs = world->defs->barks;
    return name < defs->name_limit && defs->by_name[name] ? &defs->all[defs->by_name[name] - 1] : NULL;
}

static void queue_bark(pk_world *world, const void *payload) {
    if (!ARRAY_PUSH(&world->allocator, world->barks->requests, *(const BarkRequest *)payload))
        world->lost_memory = true;
}

void pki_bark_request(JobContext *job, pk_agent_id agent, pk_name bark) {
    pki_defer(job, queue_bark, &(BarkRequest){agent, bark}, sizeof(BarkRequest));
}

/* Drops the utterances whose cooldown is over, and moves the rest with their speakers. */
static void refresh_utterances(pk_world *world) {
    Barks *barks = world->barks;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < barks->recent.count; i++) {
        Utterance said = barks->recent.at[i];
        const BarkDef *def = find_bark(world, said.bark);
        if (!def || world->clock.now - said.time >= def->cooldown) continue;
        uint32_t speaker = pki_agent_index(world, said.agent);
        if (speaker != PKI_NONE) said.position = world->agents.at[speaker].position;
        barks->recent.at[kept++] = said;
    }
    barks->recent.count = kept;
}

/* The bucket of the cell that is `right` and `down` cells from the position's. A cell is wider than the range. */
static uint32_t *bark_bucket(const Barks *barks, const BarkDef *def, Vec3 position, int right, int down) {
    double size = (double)def->range + 1;
    int64_t column = (int64_t)floor(position.x / size) + right, row = (int64_t)floor(position.z / size) + down;
    uint64_t hash = pki_mix(pki_hash_word(pki_hash_word(def->name, (uint64_t)column), (uint64_t)row));
    return &barks->buckets.at[hash % barks->buckets.count];
}

static void index_utterance(const pk_world *world, uint32_t index) {
    Barks *barks = world->barks;
    const Utterance *said = &barks->recent.at[index];
    uint32_t *bucket = bark_bucket(barks, find_bark(world, said->bark), said->position, 0, 0);
    barks->chains.at[index] = *bucket;
    *bucket = index + 1;
}

static bool was_said_nearby(const Barks *barks, const BarkDef *def, Vec3 position) {
    for (int cell = 0; cell < 9; cell++)
        for (uint32_t at = *bark_bucket(barks, def, position, (cell + 1) % 3 - 1, (cell / 3 + 1) % 3 - 1); at;
             at = barks->chains.at[at - 1]) {
            const Utterance *said = &barks->recent.at[at - 1];
            if (said->bark == def->name && v3_distance(said->position, position) <= def->range) return true;
        }
    return false;
}

/* The first line the first time; afterwards a random one with another text than the last, if there is any. */
static pk_name choose_line(const BarkDef *def, LastLine last, uint64_t *random) {
    uint32_t others = 0;
    for (uint32_t i = 0; i < def->line_count; i++) others += def->lines[i] != last.line;
    if (!last.bark || !others) return def->lines[0];
    const pk_name *line = def->lines;
    for (uint32_t skip = pki_random_below(random, others); *line == last.line || skip--;) line++;
    return *line;
}

static void say_bark(pk_world *world, const BarkRequest *request) {
    Barks *barks = world->barks;
    const BarkDef *def = find_bark(world, request->bark);
    uint32_t index = pki_agent_index(world, request->agent);
    if (!def || index == PKI_NONE) return;
    Agent *speaker = &world->agents.at[index];
    if (was_said_nearby(barks, def, speaker->position)) return;
    LastLine *last = &barks->last_lines.at[def - world->defs->barks->all];
    *last = (LastLine){def->name, choose_line(def, *last, &speaker->random)};
    if (def->cooldown) {
        barks->recent.at[barks->recent.count] =
            (Utterance){request->agent, world->clock.now, speaker->position, def->name, last->line};
        index_utterance(world, barks->recent.count++);
    }
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_LOG,
                                              .agent = request->agent,
                                              .name = pki_text(world, def->name),
                                              .text = pki_text(world, last->line)});
}

static bool bark_request_before(const void *a, const void *b) {
    return ((const BarkRequest *)a)->agent.bits < ((const BarkRequest *)b)->agent.bits;
}

void pki_barks_speak(pk_world *world) {
    Barks *barks = world->barks;
    const pk_allocator *allocator = &world->allocator;
    refresh_utterances(world);
    uint32_t count = barks->requests.count;
    if (!count) return;
    size_t most = (size_t)barks->recent.count + count;
    barks->buckets.count = 0;
    bool room = ARRAY_RESERVE(allocator, barks->requests, 2 * (size_t)count) &&
                ARRAY_RESERVE(allocator, barks->recent, most) && ARRAY_RESERVE(allocator, barks->chains, most) &&
                ARRAY_RESIZE(allocator, barks->buckets, 2 * most);
    barks->requests.count = 0;
    world->lost_memory |= !room;
    if (!room) return;
    pki_sort(barks->requests.at, barks->requests.at + count, count, sizeof(BarkRequest), bark_request_before);
    for (uint32_t i = 0; i < barks->recent.count; i++) index_utterance(world, i);
    for (uint32_t i = 0; i < count; i++) say_bark(world, &barks->requests.at[i]);
}

pk_status pk_world_get_barks(const pk_world *world, pk_bark_info *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    PKI_TRY(pki_check_serial(world));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < world->barks->recent.count; i++) {
        const Utterance *said = &world->barks->recent.at[i];
        const BarkDef *def = find_bark(world, said->bark);
        if (!def || world->clock.now - said->time >= def->cooldown) continue;
        pk_bark_info info = {.agent = said->agent,
                             .time = pki_seconds(said->time),
                             .until = pki_seconds(said->time + def->cooldown),
                             .position = pki_to_host(world, said->position),
                             .range = def->range,
                             .bark = pki_text(world, said->bark),
                             .line = pki_text(world, said->line)};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

static void archive_last_lines(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(LastLine, bark, NAME), PK_FIELD(LastLine, line, NAME)};
    static const pk_table table = PK_TABLE(LastLine, fields);
    Barks *barks = world->barks;
    if (!pki_archive_loading(archive)) {
        for (uint32_t i = 0; i < barks->last_lines.count; i++)
            if (barks->last_lines.at[i].bark) pki_archive_record(archive, "last", &table, &barks->last_lines.at[i]);
        return;
    }
    if (!ARRAY_RESIZE(&world->allocator, barks->last_lines, world->defs->barks->count))
        pki_archive_fail_memory(archive);
    for (LastLine saved = {0}; pki_archive_record(archive, "last", &table, &saved);) {
        const BarkDef *def = find_bark(world, saved.bark);
        if (def) barks->last_lines.at[def - world->defs->barks->all] = saved;
    }
}

static void barks_archive(pk_world *world, Archive *archive) {
    static const pk_field request_fields[] = {PK_FIELD(BarkRequest, agent, AGENT), PK_FIELD(BarkRequest, bark, NAME)};
    static const pk_field utterance_fields[] = {PK_FIELD(Utterance, agent, AGENT), PK_FIELD(Utterance, time, INT64),
                                                PK_FIELD(Utterance, position, POSITION),
                                                PK_FIELD(Utterance, bark, NAME), PK_FIELD(Utterance, line, NAME)};
    static const pk_table request_table = PK_TABLE(BarkRequest, request_fields);
    static const pk_table utterance_table = PK_TABLE(Utterance, utterance_fields);
    if (!world->defs->barks->count) return;
    /* A clean-up that runs between steps leaves its request for the next one. */
    pki_archive_array(archive, "requests", &request_table, &world->barks->requests.raw);
    pki_archive_array(archive, "recent", &utterance_table, &world->barks->recent.raw);
    archive_last_lines(world, archive);
}

static bool barks_create(pk_world *world) {
    Barks *barks = world->barks = pki_alloc(&world->allocator, 1, sizeof *barks);
    return barks && STATE_ARRAY(world, barks->requests) && STATE_ARRAY(world, barks->recent) &&
           STATE_ARRAY(world, barks->last_lines);
}

static void barks_destroy(pk_world *world) {
    if (!world->barks) return;
    ARRAY_FREE(&world->allocator, world->barks->buckets);
    ARRAY_FREE(&world->allocator, world->barks->chains);
    pki_free(&world->allocator, world->barks);
}

const Module pki_barks_module = {.name = "barks",
                                 .sections = &bark_sections,
                                 .create = barks_create,
                                 .destroy = barks_destroy,
                                 .compile = barks_compile,
                                 .archive = barks_archive};
