/* The values of boards and properties. */
#include "data/data_private.h"

const Board *pki_board_find(const DataDefs *data, const char *name) {
    for (uint32_t i = 1; name && i < data->board_count; i++)
        if (pki_same_keyword(data->boards[i].name, name)) return &data->boards[i];
    return NULL;
}

bool pki_value_load(const pk_world *world, const pk_field *field, const void *record, pk_value *out) {
    if (!pki_field_get(field, record, out)) return false;
    if (field->type == PK_TYPE_POSITION) out->position = pki_from_host(world, out->position);
    bool present = field->type == PK_TYPE_POSITION ? v3_in_bounds(out->position)
                   : field->type == PK_TYPE_AGENT  ? pki_agent_index(world, (pk_agent_id){out->id}) != PKI_NONE
                                                   : !(isnan(out->number) && pki_field_nan_is_absent(field));
    if (present) return true;
    *out = (pk_value){.type = PK_TYPE_NONE};
    return false;
}

bool pki_place_may_be_absent(Place place) {
    pk_type type = place.field->type;
    if (type == PK_TYPE_NUMBER || type == PK_TYPE_FLOAT) return pki_field_nan_is_absent(place.field);
    return type > PK_TYPE_NUMBER && type <= PK_TYPE_ROUTE;
}

bool pki_place_is_shared(Place place) {
    return place.board->scope != PK_SCOPE_AGENT || !*place.board->name;
}

bool pki_place_read(const pk_world *world, uint32_t index, Place place, pk_value *out) {
    const void *record = pki_board_record(world, index, place.board);
    if (record) return pki_value_load(world, place.field, record, out);
    out->type = PK_TYPE_NONE;
    return false;
}

bool pki_place_write(JobContext *job, uint32_t index, Place place, const pk_value *value) {
    pk_world *world = job->world;
    void *record = pki_board_record(world, index, place.board);
    if (!record) return false;
    pk_value before, after;
    bool traced = pki_wants(world, PK_EVENT_BOARD);
    if (traced) pki_value_load(world, place.field, record, &before);
    pki_value_store(world, place.field, record, value);
    if (!traced) return true;
    pki_value_load(world, place.field, record, &after);
    if (before.type != after.type || before.number != after.number || before.id != after.id ||
        !v3_equal(before.position, after.position))
        pki_emit(job, &(pk_event){.kind = PK_EVENT_BOARD,
                                  .detail = after.type,
                                  .agent = pki_agent_id(world, index),
                                  .subject = after.id,
                                  .value = after.number,
                                  .position = after.position,
                                  .name = place.board->name,
                                  .text = place.field->name});
    return true;
}

BoardWords pki_board_words(const pk_world *world) {
    return (BoardWords){pki_world_board_words(world), world->boards->values[PK_SCOPE_AGENT].at,
                        world->defs->data->words[PK_SCOPE_AGENT]};
}

static bool watch_place(WatchedWords *watched, Place place) {
    /* A key that holds an agent becomes absent when that agent is removed, though its word stays the same. */
    if (place.board->scope == PK_SCOPE_SQUAD || place.field->type == PK_TYPE_AGENT) return false;
    bool of_world = place.board->scope == PK_SCOPE_WORLD;
    uint16_t *words = of_world ? watched->world : watched->agent;
    uint8_t *count = of_world ? &watched->world_count : &watched->agent_count;
    uint32_t first = place.board->offset + place.field->offset, last = first + pki_type_size(place.field->type) - 1;
    for (uint32_t word = first / 8; word <= last / 8; word++) {
        uint32_t at = 0;
        while (at < *count && words[at] != word) at++;
        if (at < *count) continue;
        if (watched->agent_count + watched->world_count == MOST_WATCHED_WORDS) return false;
        words[(*count)++] = (uint16_t)word;
    }
    return true;
}

bool pki_watch_words(WatchedWords *watched, const Expr *expr) {
    if (expr->place.field) return !expr->operand_count && watch_place(watched, expr->place);
    if (expr->input && !(expr->input->flags & DECLARED_PURE)) return false;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (!pki_watch_words(watched, expr->operands[i])) return false;
    /* Any other leaf is `self`, `target` or the like. */
    return expr->operand_count || expr->constant;
}

static bool reset_boards(pk_world *world, pk_scope scope, uint32_t index, const uint64_t *defaults) {
    size_t words = world->defs->data->words[scope];
    if (!words) return true;
    Array *values = &world->boards->values[scope].raw;
    uint64_t end = ((uint64_t)index + 1) * words;
    if (end > values->count && (end > UINT32_MAX || !pki_array_resize(&world->allocator, values, (size_t)end, 8)))
        return false;
    memcpy((uint64_t *)values->at + index * words, defaults, words * 8);
    return true;
}

bool pki_boards_reset_squad(pk_world *world, uint32_t squad_index) {
    /* Counted even while squads have no boards, since a reload may give them some. */
    uint32_t *squads = &world->boards->squads.count;
    const uint64_t *defaults = world->defs->data->defaults[PK_SCOPE_SQUAD];
    for (; *squads < squad_index; ++*squads)
        if (!reset_boards(world, PK_SCOPE_SQUAD, *squads, defaults)) return false;
    if (!reset_boards(world, PK_SCOPE_SQUAD, squad_index, defaults)) return false;
    *squads = pki_max_u32(*squads, squad_index + 1);
    return true;
}

uint32_t pki_boards_squad_count(const pk_world *world) {
    return world->boards->squads.count;
}

pk_status pki_boards_spawn(pk_world *world, uint32_t index) {
    const uint64_t *defaults = world->defs->data->type_defaults[world->agents.at[index].type];
    return reset_boards(world, PK_SCOPE_AGENT, index, defaults) ? PK_OK : pki_fail_memory(world);
}

static void archive_scope(pk_world *world, Archive *archive, pk_scope scope, uint32_t index, const uint64_t *defaults) {
    const DataDefs *data = world->defs->data;
    if (pki_archive_loading(archive) && !reset_boards(world, scope, index, defaults)) pki_archive_fail_memory(archive);
    for (const Board *board = data->boards; board < data->boards + data->board_count && !pki_archive_failed(archive);
         board++) {
        if (board->scope != scope || !board->table.field_count) continue;
        uint64_t *values = world->boards->values[scope].at + (size_t)index * data->words[scope];
        pki_archive_record(archive, *board->name ? board->name : "(properties)", &board->table,
                           (char *)values + board->offset);
    }
}

static void archive_agent_boards(pk_world *world, Archive *archive, uint32_t index) {
    archive_scope(world, archive, PK_SCOPE_AGENT, index,
                  world->defs->data->type_defaults[world->agents.at[index].type]);
}

typedef struct SavedBoard {
    pk_name name;
    pk_scope scope;
} SavedBoard;

/* Lists the boards, so that a load can say which of them are gone. */
static void archive_board_names(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(SavedBoard, name, NAME), PK_FIELD(SavedBoard, scope, UINT32)};
    static const pk_table table = PK_TABLE(SavedBoard, fields);
    const DataDefs *data = world->defs->data;
    SavedBoard saved;
    for (uint32_t i = 1; !pki_archive_loading(archive) && i < data->board_count; i++) {
        saved = (SavedBoard){pki_names_find(&world->names, data->boards[i].name), data->boards[i].scope};
        pki_archive_record(archive, "board", &table, &saved);
    }
    while (pki_archive_loading(archive) &&
           (saved = (SavedBoard){0}, pki_archive_record(archive, "board", &table, &saved))) {
        const Board *board = pki_board_find(data, pki_text(world, saved.name));
        if (!board || board->scope != saved.scope)
            pki_archive_report(archive, PKI_NONE, pki_text(world, saved.name),
                               board ? "the board has another scope now" : "the board is gone");
    }
}

void pki_boards_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(struct SquadBoards, count, UINT32)};
    static const pk_table table = PK_TABLE(struct SquadBoards, fields);
    const DataDefs *data = world->defs->data;
    if (pki_archive_enter(archive, "boards")) {
        archive_board_names(world, archive);
        pki_archive_leave(archive);
    }
    bool entered = pki_archive_enter(archive, "world");
    if (pki_archive_loading(archive) && !entered &&
        !reset_boards(world, PK_SCOPE_WORLD, 0, data->defaults[PK_SCOPE_WORLD]))
        pki_archive_fail_memory(archive);
    if (entered) {
        archive_scope(world, archive, PK_SCOPE_WORLD, 0, data->defaults[PK_SCOPE_WORLD]);
        pki_archive_leave(archive);
    }
    if (!pki_archive_record(archive, "squads", &table, &world->boards->squads)) world->boards->squads.count = 0;
    for (uint32_t index = 0; index < world->boards->squads.count; index++) {
        if (!pki_archive_check(archive, pki_archive_enter(archive, "squad"), "a squad's boards")) return;
        archive_scope(world, archive, PK_SCOPE_SQUAD, index, data->defaults[PK_SCOPE_SQUAD]);
        pki_archive_leave(archive);
    }
    pki_archive_agents(archive, archive_agent_boards);
}
