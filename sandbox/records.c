/* The sandbox's state, as lists of records that the world hashes and saves, and the ways to look into them. */
#include "state.h"

static const pk_field body_fields[] = {
    PK_FIELD(Body, id, UINT64),
    PK_FIELD(Body, patient, UINT64),
    PK_FIELD(Body, healing, UINT64),
    PK_FIELD(Body, heal_seconds, NUMBER),
    PK_FIELD(Body, ready_at, NUMBER),
    PK_FIELD(Body, hit_at, NUMBER),
    {"own_time", PK_TYPE_NUMBER, offsetof(Body, own.time), .count = 1},
    {"own_by", PK_TYPE_UINT64, offsetof(Body, own.by), .count = 1},
    {"own_from", PK_TYPE_POSITION, offsetof(Body, own.from), .count = 1},
    {"mates_time", PK_TYPE_NUMBER, offsetof(Body, mates.time), .count = 1},
    {"mates_by", PK_TYPE_UINT64, offsetof(Body, mates.by), .count = 1},
    {"mates_from", PK_TYPE_POSITION, offsetof(Body, mates.from), .count = 1},
    PK_FIELD(Body, aim, POSITION),
    PK_FIELD(Body, name, NAME),
    PK_FIELD(Body, team, NAME),
    PK_FIELD(Body, trigger, BOOL),
    PK_FIELD(Body, aiming, BOOL),
    PK_FIELD(Body, faced, BOOL),
    PK_FIELD(Body, killed, BOOL),
    PK_FIELD(Body, listed, BOOL),
};
static const pk_field bullet_fields[] = {
    PK_FIELD(Bullet, shooter, UINT64),    PK_FIELD(Bullet, expires_at, NUMBER), PK_FIELD(Bullet, damage, NUMBER),
    PK_FIELD(Bullet, position, POSITION), PK_FIELD(Bullet, velocity, POSITION), PK_FIELD(Bullet, origin, POSITION),
    PK_FIELD(Bullet, team, NAME),
};
static const pk_field squad_fields[] = {PK_FIELD(SquadRecord, id, UINT64), PK_FIELD(SquadRecord, name, NAME)};
static const pk_field progress_fields[] = {
    {"cued_until", PK_TYPE_NUMBER, offsetof(Progress, timeline_time), .count = 1},
    PK_FIELD(Progress, last_killer, UINT64),
    PK_FIELD(Progress, luck, UINT64)};
static const pk_field open_command_fields[] = {
    PK_FIELD(OpenCommand, ticket, UINT64), PK_FIELD(OpenCommand, ends_at, NUMBER), PK_FIELD(OpenCommand, fails, BOOL)};

#define RECORDS(name, record, fields)                                                                                  \
    { name, fields, PK_COUNT(fields), sizeof(pk_field), sizeof(record), 0 }
static const pk_table bodies = RECORDS("sandbox_bodies", Body, body_fields);
static const pk_table bullets = RECORDS("sandbox_bullets", Bullet, bullet_fields);
static const pk_table squads = RECORDS("sandbox_squads", SquadRecord, squad_fields);
static const pk_table open_commands = RECORDS("sandbox_errands", OpenCommand, open_command_fields);
static const pk_table progress = RECORDS("sandbox_progress", Progress, progress_fields);

pk_status pks_records_register(pk_sandbox *sandbox) {
    const pk_table *tables[] = {&bodies, &bullets, &squads, &open_commands, &progress};
    for (uint32_t i = 0; i < PK_COUNT(tables); i++) TRY(pk_world_register_records(sandbox->world, tables[i]));
    return pks_records_attach(sandbox);
}

pk_status pks_records_attach(pk_sandbox *sandbox) {
    void *records;
    uint32_t count;
    TRY(pk_world_get_records(sandbox->world, bodies.name, &records, &sandbox->body_count));
    sandbox->bodies = records;
    TRY(pk_world_get_records(sandbox->world, bullets.name, &records, &sandbox->bullet_count));
    sandbox->bullets = records;
    TRY(pk_world_get_records(sandbox->world, squads.name, &records, &sandbox->squad_count));
    sandbox->squads = records;
    TRY(pk_world_get_records(sandbox->world, open_commands.name, &records, &sandbox->open_command_count));
    sandbox->open_commands = records;
    TRY(pk_world_get_records(sandbox->world, progress.name, &records, &count));
    if (!count) TRY(pk_world_resize_records(sandbox->world, progress.name, 1, &records));
    sandbox->progress = records;
    if (!count) *sandbox->progress = (Progress){.timeline_time = LONG_AGO, .luck = sandbox->world_def.seed};
    sandbox->grid.fresh = false;
    return pks_records_index(sandbox);
}

pk_status pks_records_index(pk_sandbox *sandbox) {
    if (!pks_index_reset(&sandbox->memory, &sandbox->body_by_id, sandbox->body_count) ||
        !pks_index_reset(&sandbox->memory, &sandbox->body_by_name, sandbox->body_count) ||
        !pks_index_reset(&sandbox->memory, &sandbox->squad_by_name, sandbox->squad_count)) {
        sandbox->body_by_id.size = sandbox->body_by_name.size = sandbox->squad_by_name.size = 0;
        return PK_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        const Body *body = &sandbox->bodies[i];
        pks_index_add(&sandbox->body_by_id, body->id, i);
        if (body->listed)
            pks_index_add(&sandbox->body_by_name, pks_hash_text(pk_name_get_text(sandbox->world, body->name)), i);
    }
    for (uint32_t i = 0; i < sandbox->squad_count; i++)
        pks_index_add(&sandbox->squad_by_name, pks_hash_text(pk_name_get_text(sandbox->world, sandbox->squads[i].name)),
                      i);
    return PK_OK;
}

/* `address` is that of the pointer to the records. */
static pk_status resize(pk_sandbox *sandbox, const pk_table *table, uint32_t wanted, void *address, uint32_t *count) {
    void *records;
    TRY(pk_world_resize_records(sandbox->world, table->name, wanted, &records));
    memcpy(address, &records, sizeof records);
    *count = wanted;
    return PK_OK;
}

pk_status pks_resize_bodies(pk_sandbox *sandbox, uint32_t count) {
    return resize(sandbox, &bodies, count, &sandbox->bodies, &sandbox->body_count);
}

pk_status pks_resize_bullets(pk_sandbox *sandbox, uint32_t count) {
    return resize(sandbox, &bullets, count, &sandbox->bullets, &sandbox->bullet_count);
}

pk_status pks_resize_squads(pk_sandbox *sandbox, uint32_t count) {
    return resize(sandbox, &squads, count, &sandbox->squads, &sandbox->squad_count);
}

pk_status pks_resize_open_commands(pk_sandbox *sandbox, uint32_t count) {
    return resize(sandbox, &open_commands, count, &sandbox->open_commands, &sandbox->open_command_count);
}

double pks_property(const pk_world *world, pk_agent_id agent, const char *name) {
    double number = 0;
    return pk_agent_get_number(world, agent, name, &number) == PK_OK ? number : 0;
}

Body *pks_body(const pk_sandbox *sandbox, pk_agent_id agent) {
    uint32_t index = agent.bits ? pks_index_find(&sandbox->body_by_id, agent.bits) : NONE;
    return index < sandbox->body_count ? &sandbox->bodies[index] : NULL;
}

Body *pks_body_named(const pk_sandbox *sandbox, const char *name) {
    uint64_t key = pks_hash_text(name);
    for (uint32_t cursor = 0, i; (i = pks_index_next(&sandbox->body_by_name, key, &cursor)) < sandbox->body_count;)
        if (!strcmp(pk_name_get_text(sandbox->world, sandbox->bodies[i].name), name)) return &sandbox->bodies[i];
    return NULL;
}

pk_agent_id pk_sandbox_find_agent(const pk_sandbox *sandbox, const char *name) {
    const Body *body = sandbox && name ? pks_body_named(sandbox, name) : NULL;
    return (pk_agent_id){body ? body->id : 0};
}

pk_squad_id pk_sandbox_find_squad(const pk_sandbox *sandbox, const char *name) {
    if (!sandbox || !name) return (pk_squad_id){0};
    uint64_t key = pks_hash_text(name);
    for (uint32_t cursor = 0, i; (i = pks_index_next(&sandbox->squad_by_name, key, &cursor)) < sandbox->squad_count;)
        if (!strcmp(pk_name_get_text(sandbox->world, sandbox->squads[i].name), name))
            return (pk_squad_id){sandbox->squads[i].id};
    return (pk_squad_id){0};
}

const char *pk_sandbox_get_name(const pk_sandbox *sandbox, pk_agent_id agent) {
    const Body *body = sandbox ? pks_body(sandbox, agent) : NULL;
    return body ? pk_name_get_text(sandbox->world, body->name) : NULL;
}

/* False for the dead and the virtual. */
static bool describe_living(const pk_sandbox *sandbox, const Body *body, pk_agent_info *info) {
    return pk_agent_exists(sandbox->world, body_agent(body)) &&
           pk_agent_get_info(sandbox->world, body_agent(body), info, sizeof *info) == PK_OK && !info->is_virtual;
}

pk_status pk_sandbox_get_bodies(const pk_sandbox *sandbox, pk_body *out, uint32_t capacity, uint32_t stride,
                                uint32_t *count) {
    if (!sandbox || (capacity && (!out || !stride))) return PK_ERROR_ARGUMENT;
    const pk_world *world = sandbox->world;
    uint32_t living = 0;
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        const Body *body = &sandbox->bodies[i];
        pk_agent_info info;
        if (!describe_living(sandbox, body, &info) || living++ >= capacity) continue;
        pk_body record = {.agent = info.id,
                          .healing = {body->healing},
                          .health = pks_property(world, info.id, "health"),
                          .max_health = pks_property(world, info.id, "max_health"),
                          .position = info.position,
                          .facing = info.facing,
                          .radius = info.radius,
                          .shield = (float)pks_property(world, info.id, "shield"),
                          .name = pk_name_get_text(world, body->name),
                          .team = info.team};
        pks_record_out(out, stride, living - 1, &record, sizeof record);
    }
    if (count) *count = living;
    return PK_OK;
}

pk_status pk_sandbox_get_bullets(const pk_sandbox *sandbox, pk_bullet *out, uint32_t capacity, uint32_t stride,
                                 uint32_t *count) {
    if (!sandbox || (capacity && (!out || !stride))) return PK_ERROR_ARGUMENT;
    if (count) *count = sandbox->bullet_count;
    for (uint32_t i = 0; i < sandbox->bullet_count && i < capacity; i++) {
        const Bullet *bullet = &sandbox->bullets[i];
        pk_bullet record = {
            {bullet->shooter}, bullet->position, bullet->velocity, pk_name_get_text(sandbox->world, bullet->team)};
        pks_record_out(out, stride, i, &record, sizeof record);
    }
    return PK_OK;
}

static const char *side_of(const pk_sandbox *sandbox, const Body *body) {
    pk_agent_info info;
    const char *team = describe_living(sandbox, body, &info) ? info.team : pk_name_get_text(sandbox->world, body->team);
    return *team ? team : pk_name_get_text(sandbox->world, body->name);
}

/* A survivor on the side of whoever killed last, so that bystanders do not win; failing that, any survivor. */
static const Body *find_winning_body(const pk_sandbox *sandbox) {
    const Body *killer = pks_body(sandbox, (pk_agent_id){sandbox->progress->last_killer}), *first = NULL;
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        const Body *body = &sandbox->bodies[i];
        pk_agent_info info;
        if (!describe_living(sandbox, body, &info)) continue;
        if (!killer || !strcmp(side_of(sandbox, body), side_of(sandbox, killer))) return body;
        if (!first) first = body;
    }
    return first;
}

const char *pk_sandbox_get_winner(const pk_sandbox *sandbox) {
    const Body *survivor = sandbox ? find_winning_body(sandbox) : NULL;
    if (!survivor) return NULL;
    const char *side = side_of(sandbox, survivor);
    bool beat_someone = false;
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        const Body *body = &sandbox->bodies[i];
        pk_agent_info info;
        pk_relation relation;
        beat_someone |= body->killed && strcmp(side_of(sandbox, body), side) != 0;
        if (describe_living(sandbox, body, &info) &&
            pk_agent_get_relation(sandbox->world, body_agent(survivor), info.id, &relation) == PK_OK &&
            relation == PK_RELATION_HOSTILE)
            return NULL;
    }
    return beat_someone ? side : NULL;
}

pk_world *pk_sandbox_get_world(const pk_sandbox *sandbox) {
    return sandbox ? sandbox->world : NULL;
}

pk_checker *pk_sandbox_get_checker(const pk_sandbox *sandbox) {
    return sandbox ? sandbox->checker : NULL;
}

double pk_sandbox_get_dt(const pk_sandbox *sandbox) {
    return sandbox ? 1 / sandbox->script.settings.step_rate : 0;
}

double pk_sandbox_get_duration(const pk_sandbox *sandbox) {
    return sandbox ? sandbox->script.settings.duration : 0;
}

bool pk_sandbox_has_reached(const pk_sandbox *sandbox, double time) {
    return !sandbox || !(sandbox_now(sandbox) + TIME_SLACK < time);
}

const pk_event *pk_sandbox_get_events(const pk_sandbox *sandbox, uint32_t *count) {
    if (count) *count = sandbox ? sandbox->events.count : 0;
    return sandbox ? sandbox->events.at : NULL;
}
