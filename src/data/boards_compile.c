/* Laying out boards and properties, and the first values that each type gives them. */
#include "data/operators.h"
#include "data/typing.h"

#include <stdio.h>

enum {
    MOST_BOARDS = 256,
    MOST_BOARD_KEYS = 1024,
    LARGEST_SCOPE = 65536 /* bytes of all the boards of one agent */
};

static const pk_key board_key_keys[] = {
    VARIABLE_KEYS("Its first value. Without one it starts false, zero or absent."),
};
static const pk_schema board_key_schema = PK_SCHEMA("key", board_key_keys);

typedef struct BoardKeys {
    pk_scope scope;
    pk_item keys;
} BoardKeys;

static const pk_key board_keys[] = {
    PK_KEY(BoardKeys, scope, WORD, "agent", "Who shares one copy.", .words = BOARD_SCOPE_WORDS),
    PK_KEY(BoardKeys, keys, NAMED, NULL, "Each key's first value, which gives its type; or a map with `type`.",
           .nested = &board_key_schema),
};
const pk_schema pki_board_schema = PK_SCHEMA("board", board_keys);

static const pk_key data_type_key_list[] = {
    {"set", PK_KEY_NAMED, .description = "First values for keys of the agent's boards, as `board.key: value`."},
};
const pk_schema pki_data_type_keys = PK_SCHEMA("type", data_type_key_list);

static void append_board_field(pk_table *table, pk_field *fields, pk_field field) {
    uint32_t size = pki_type_size(field.type), alignment = size == 12 ? 4 : size;
    field.offset = (table->size + alignment - 1) / alignment * alignment;
    field.count = 1;
    field.flags |= FIELD_UNCHECKED | (field.type == PK_TYPE_POSITION ? PK_FIELD_OPTIONAL : 0);
    table->size = field.offset + size;
    fields[table->field_count++] = field;
}

/* Also stores the board's first values in `defaults`, where the caller may change them until all boards are added. */
static void add_board(Compiler *compiler, Board board, pk_item at, void **defaults) {
    DataDefs *data = compiler->defs->data;
    board.offset = data->words[board.scope] * 8;
    if (board.offset + board.table.size > LARGEST_SCOPE) {
        pk_assets_report(compiler->assets, at, "the boards of one scope take more than %d bytes", LARGEST_SCOPE);
        board.table = (pk_table){board.table.name};
    }
    data->words[board.scope] += (board.table.size + 7) / 8;
    defaults[data->board_count] = (void *)pki_compile_defaults(compiler, &board.table, at);
    data->boards[data->board_count++] = board;
}

static Board properties_board(Compiler *compiler) {
    const Registry *registry = compiler->world->registry;
    pk_field *fields = ARENA_NEW(compiler->arena, pk_field, registry->all.count);
    Board board = {"", PK_SCOPE_AGENT, 0, {"properties", fields, 0, sizeof *fields}};
    for (uint32_t i = 0; fields && i < registry->all.count; i++) {
        const Declaration *stored = registry->all.at[i];
        if (!pki_declaration_is_stored(stored)) continue;
        bool property = stored->kind == DECLARATION_PROPERTY;
        append_board_field(&board.table, fields,
                           (pk_field){stored->name, property ? stored->property.type : stored->input.type,
                                      .initial = property ? stored->property.initial : NULL,
                                      .description = stored->description});
    }
    return board;
}

/* Infers a key's type from its first value. A text that is not a constant expression is taken for a name. */
static pk_type type_of_first_value(Compiler *compiler, pk_item value) {
    if (pk_item_get_kind(compiler->assets, value) == PK_ITEM_LIST)
        return pki_item_is_route(compiler, value) ? PK_TYPE_ROUTE : PK_TYPE_POSITION;
    Typing attempt = {compiler, &(Scope){0}, ""};
    const Expr *expr = pki_parse_expression(&attempt, pk_item_get_text(compiler->assets, value));
    return expr && expr->constant ? expr->type : PK_TYPE_NAME;
}

bool pki_check_variable_name(pk_assets *assets, pk_item key, bool taken) {
    const char *name = pk_item_get_text(assets, key);
    if (taken)
        pk_assets_report(assets, key, "the name '%s' is taken", name);
    else if (!pki_is_identifier(name) || strlen(name) > PK_MAX_NAME_SIZE)
        pk_assets_report(assets, key,
                         "'%.100s' cannot be used in expressions: a name is letters, digits and underscores", name);
    else
        return true;
    return false;
}

/* False if the key cannot be used. `first` is its first value, if it has one. */
static bool read_board_key(Compiler *compiler, pk_item key, pk_item value, pk_field *field, pk_item *first) {
    pk_assets *assets = compiler->assets;
    *field = (pk_field){pki_text(compiler->world, pki_compile_name(compiler, pk_item_get_text(assets, key))),
                        .flags = FIELD_MAY_BE_ABSENT};
    *first = value;
    if (pk_item_get_kind(assets, value) == PK_ITEM_NULL) {
        pk_assets_report(assets, key, "the key '%s' needs a first value, or a type such as {type: position}",
                         field->name);
        return false;
    }
    if (pk_item_get_kind(assets, value) != PK_ITEM_MAP) {
        field->type = type_of_first_value(compiler, value);
        return true;
    }
    VariableKeys keys = {0};
    if (!pk_item_read(assets, value, &board_key_schema, &keys, NULL, 0)) return false;
    field->type = PK_TYPE_BOOL + keys.type;
    field->description = pki_arena_text(compiler->arena, keys.description);
    *first = keys.initial;
    return true;
}

static void store_first_value(Compiler *compiler, const char *owner, Place place, pk_item item, void *record) {
    char route_name[1500];
    snprintf(route_name, sizeof route_name, "%s: %s.%s", owner, place.board->name, place.field->name);
    pk_value value = pki_constant_compile(compiler, item, place.field, route_name);
    pki_value_store(compiler->world, place.field, record, &value);
}

static void compile_file_board(Compiler *compiler, pk_item name, pk_item item, void **defaults) {
    pk_assets *assets = compiler->assets;
    DataDefs *data = compiler->defs->data;
    const char *text = pki_text(compiler->world, pki_compile_name(compiler, pk_item_get_text(assets, name)));
    BoardKeys keys = {0};
    pk_item_read(assets, item, &pki_board_schema, &keys, NULL, 0);
    bool taken = pki_board_find(data, text) || pki_same_keyword(text, "self") || pki_same_keyword(text, "target");
    if (!pki_check_variable_name(assets, name, taken)) return;
    uint32_t count = pk_item_count(assets, keys.keys);
    if (count > MOST_BOARD_KEYS) {
        pk_assets_report(assets, name, "a board has at most %d keys", MOST_BOARD_KEYS);
        return;
    }
    pk_field *fields = ARENA_NEW(compiler->arena, pk_field, count);
    pk_item *firsts = ARENA_NEW(compiler->arena, pk_item, count);
    if (!fields || !firsts) return;
    Board board = {text, keys.scope, 0, {text, fields, 0, sizeof *fields}};
    for (uint32_t i = 0; i < count; i++) {
        pk_item key = pk_item_key_at(assets, keys.keys, i);
        pk_field field;
        if (pki_check_variable_name(assets, key, pki_table_find(&board.table, pk_item_get_text(assets, key))) &&
            read_board_key(compiler, key, pk_item_at(assets, keys.keys, i), &field, &firsts[board.table.field_count]))
            append_board_field(&board.table, fields, field);
    }
    add_board(compiler, board, name, defaults);
    const Board *added = &data->boards[data->board_count - 1];
    void *record = defaults[data->board_count - 1];
    for (uint32_t i = 0; record && i < added->table.field_count; i++)
        if (firsts[i]) store_first_value(compiler, "boards", (Place){added, &fields[i]}, firsts[i], record);
}

static void compile_all_boards(Compiler *compiler) {
    const Registry *registry = compiler->world->registry;
    DataDefs *data = compiler->defs->data;
    pk_item section = pki_compile_section(compiler, "boards");
    uint32_t in_file = pk_item_count(compiler->assets, section),
             most = 1 + registry->all.count + pki_min_u32(in_file, MOST_BOARDS);
    void **defaults = ARENA_NEW(compiler->arena, void *, most);
    data->boards = ARENA_NEW(compiler->arena, Board, most);
    if (!defaults || !data->boards) return;
    add_board(compiler, properties_board(compiler), 0, defaults);
    for (uint32_t i = 0; i < registry->all.count; i++) {
        const Declaration *board = registry->all.at[i];
        if (board->kind == DECLARATION_BOARD)
            add_board(compiler, (Board){board->name, board->variant, 0, board->state}, 0, defaults);
    }
    if (in_file > MOST_BOARDS)
        pk_assets_report(compiler->assets, section, "there are more than %d boards", MOST_BOARDS);
    for (uint32_t i = 0; i < pki_min_u32(in_file, MOST_BOARDS); i++)
        compile_file_board(compiler, pk_item_key_at(compiler->assets, section, i),
                           pk_item_at(compiler->assets, section, i), defaults);

    for (pk_scope scope = 0; scope < SCOPE_COUNT; scope++)
        data->defaults[scope] = ARENA_NEW(compiler->arena, uint64_t, data->words[scope]);
    for (uint32_t i = 0; i < data->board_count && !compiler->arena->failed; i++) {
        const Board *board = &data->boards[i];
        memcpy((char *)data->defaults[board->scope] + board->offset, defaults[i], board->table.size);
    }
}

bool pki_place_compile(Compiler *compiler, pk_item item, const Scope *scope, Place *place, const Expr **owner) {
    const Expr *expr = pki_expr_compile(compiler, item, PK_TYPE_NONE, scope);
    if (!expr) return false;
    if (!expr->place.field) {
        pk_assets_report(compiler->assets, item, "'%.100s' cannot be set: it is not a board's key or a property",
                         expr->text);
        return false;
    }
    *place = expr->place;
    *owner = expr->operand_count ? expr->operands[0] : NULL;
    return true;
}

/* Gives the type a copy of the defaults the first time that it sets something. */
static void set_type_default(Compiler *compiler, uint32_t type, Place place, pk_item value) {
    DataDefs *data = compiler->defs->data;
    const uint64_t **image = &data->type_defaults[type];
    if (*image == data->defaults[PK_SCOPE_AGENT])
        *image = pki_arena_copy(compiler->arena, *image, data->words[PK_SCOPE_AGENT], 8);
    const char *owner = pki_text(compiler->world, compiler->defs->types[type].name);
    if (*image) store_first_value(compiler, owner, place, value, (char *)*image + place.board->offset);
}

static void compile_type_defaults(Compiler *compiler, uint32_t type) {
    pk_assets *assets = compiler->assets;
    DataDefs *data = compiler->defs->data;
    pk_item item = compiler->defs->types[type].item, set = 0;
    data->type_defaults[type] = data->defaults[PK_SCOPE_AGENT];
    for (uint32_t i = 0; i < pk_item_count(assets, item); i++) {
        const pk_field *property =
            pki_table_find(&data->boards->table, pk_item_get_text(assets, pk_item_key_at(assets, item, i)));
        if (property) set_type_default(compiler, type, (Place){data->boards, property}, pk_item_at(assets, item, i));
    }
    pki_item_read_part(assets, item, &pki_data_type_keys, &set);
    for (uint32_t i = 0; i < pk_item_count(assets, set); i++) {
        pk_item key = pk_item_key_at(assets, set, i);
        Place place;
        const Expr *owner;
        if (!pki_place_compile(compiler, key, NULL, &place, &owner)) continue;
        if (!owner && place.board->scope == PK_SCOPE_AGENT)
            set_type_default(compiler, type, place, pk_item_at(assets, set, i));
        else
            pk_assets_report(assets, key, "a type can set only the agent's own boards and properties");
    }
}

void pki_boards_compile(Compiler *compiler) {
    DataDefs *data = compiler->defs->data;
    compile_all_boards(compiler);
    data->type_defaults = ARENA_NEW(compiler->arena, const uint64_t *, compiler->defs->type_count);
    for (uint32_t type = 0; type < compiler->defs->type_count && !compiler->arena->failed; type++)
        compile_type_defaults(compiler, type);
}
