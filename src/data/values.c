/* The host's access to boards and properties. */
#include "data/data_private.h"

#include <stdio.h>

void *pk_context_get_board(pk_context *context, const char *board) {
    const Board *found = context ? pki_board_find(context->world->defs->data, board) : NULL;
    if (!found || (found->scope != PK_SCOPE_AGENT && context->world->moment == MOMENT_PARALLEL)) return NULL;
    return pki_board_record(context->world, pki_context(context)->index, found);
}

static pk_status find_named_board(const pk_world *world, const char *name, const Board **out) {
    const DataDefs *data = world->defs->data;
    if ((*out = pki_board_find(data, name))) return PK_OK;
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < data->board_count; i++) pki_nearest_offer(&nearest, data->boards[i].name);
    return pki_fail_unknown(world, "board", &nearest);
}

/* Checks that the agent has the board. */
static pk_status find_board_owner(const pk_world *world, pk_agent_id agent, const Board *board, uint32_t *index) {
    *index = PKI_NONE;
    if (agent.bits || board->scope != PK_SCOPE_WORLD) PKI_TRY(pki_check_agent(world, agent, index));
    if (board->scope != PK_SCOPE_SQUAD || world->agents.at[*index].squad.bits) return PK_OK;
    return pki_fail(world, PK_ERROR_STATE, "the board '%s' belongs to a squad, and the agent is in none", board->name);
}

pk_status pk_agent_get_board(pk_world *world, pk_agent_id agent, const char *board, void **out) {
    const Board *found;
    uint32_t index;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(find_named_board(world, board, &found));
    PKI_TRY(find_board_owner(world, agent, found, &index));
    *out = pki_board_record(world, index, found);
    return PK_OK;
}

static pk_status find_named_field(const pk_world *world, const char *name, Place *place) {
    PKI_TRY(pki_check_pointer(world, name, "the name"));
    place->board = world->defs->data->boards;
    const char *dot = strchr(name, '.');
    if (dot) {
        char board[PK_MAX_NAME_SIZE + 2];
        snprintf(board, sizeof board, "%.*s", (int)(dot - name), name);
        PKI_TRY(find_named_board(world, board, &place->board));
        name = dot + 1;
    }
    const pk_table *table = &place->board->table;
    if ((place->field = pki_table_find(table, name))) return PK_OK;
    Nearest nearest = {.wrong = name};
    pki_nearest_offer_fields(&nearest, table);
    return pki_fail_unknown(world, dot ? "key" : "property", &nearest);
}

static pk_status find_named_place(const pk_world *world, pk_agent_id agent, const char *name, Place *place,
                                  uint32_t *index) {
    PKI_TRY(find_named_field(world, name, place));
    return find_board_owner(world, agent, place->board, index);
}

pk_status pk_world_get_value_type(pk_world *world, const char *name, pk_type *type, pk_scope *scope) {
    Place place;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(find_named_field(world, name, &place));
    if (type) *type = pki_value_type(place.field->type);
    if (scope) *scope = place.board->scope;
    return PK_OK;
}

static bool is_numeric(pk_type type) {
    return type == PK_TYPE_BOOL || pki_value_type(type) == PK_TYPE_NUMBER;
}

pk_status pk_agent_set_value(pk_world *world, pk_agent_id agent, const char *name, const pk_value *value) {
    Place place;
    uint32_t index;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, value, "the value"));
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(find_named_place(world, agent, name, &place, &index));
    pk_value ours = *value;
    pk_type type = pki_value_type(place.field->type);
    bool fits = !ours.type         ? pki_place_may_be_absent(place)
                : is_numeric(type) ? is_numeric(ours.type)
                                   : ours.type == type;
    if (ours.type > PK_TYPE_ROUTE || !fits)
        return pki_fail(world, PK_ERROR_ARGUMENT, "'%s' holds a value of type %s, which this is not", name,
                        pk_type_text(type));
    if (is_numeric(ours.type)) PKI_TRY(pki_check_number(world, ours.number, -INFINITY, INFINITY, name));
    if (ours.type == PK_TYPE_POSITION) PKI_TRY(pki_check_vector(world, &value->position, name, &ours.position));
    if (ours.type >= PK_TYPE_NAME && ours.id > world->names.entries.count)
        return pki_fail(world, PK_ERROR_ARGUMENT, "the value for '%s' is not from pk_name_intern", name);
    pki_place_write(pki_main_job(world), index, place, &ours);
    return PK_OK;
}

static pk_value value_for_host(const pk_world *world, uint32_t index, Place place) {
    pk_value value;
    if (!pki_place_read(world, index, place, &value)) return (pk_value){.type = PK_TYPE_NONE};
    value.position = pki_to_host(world, value.position);
    return value;
}

pk_status pk_agent_get_value(const pk_world *world, pk_agent_id agent, const char *name, pk_value *out) {
    Place place;
    uint32_t index;
    PKI_TRY(pki_check_pointer(world, out, "out"));
    PKI_TRY(find_named_place(world, agent, name, &place, &index));
    *out = value_for_host(world, index, place);
    return PK_OK;
}

pk_status pk_agent_set_number(pk_world *world, pk_agent_id agent, const char *name, double number) {
    return pk_agent_set_value(world, agent, name, &(pk_value){PK_TYPE_NUMBER, .number = number});
}

pk_status pk_agent_get_number(const pk_world *world, pk_agent_id agent, const char *name, double *out) {
    pk_value value;
    PKI_TRY(pki_check_pointer(world, out, "out"));
    PKI_TRY(pk_agent_get_value(world, agent, name, &value));
    if (!is_numeric(value.type))
        return pki_fail(world, PK_ERROR_ARGUMENT, "'%s' is absent, or is not a number or a bool", name);
    *out = value.number;
    return PK_OK;
}

pk_status pk_agent_get_values(const pk_world *world, pk_agent_id agent, pk_value_info *out, uint32_t capacity,
                              uint32_t stride, uint32_t *count) {
    uint32_t index;
    PKI_TRY(pki_check_agent(world, agent, &index));
    const DataDefs *data = world->defs->data;
    Listing listing = {out, capacity, stride, 0};
    for (const Board *board = data->boards; board < data->boards + data->board_count; board++)
        for (uint32_t i = 0; pki_board_record(world, index, board) && i < board->table.field_count; i++) {
            const pk_field *field = &board->table.fields[i];
            pk_value_info entry = {value_for_host(world, index, (Place){board, field}), board->name, field->name,
                                   board->scope, 0};
            pki_listing_add(&listing, &entry, sizeof entry);
        }
    return pki_listing_end(&listing, count);
}
