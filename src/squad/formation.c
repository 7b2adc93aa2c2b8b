#include "squad/formation.h"

#include "squad/squads.h"

#define MAX_FORMATION_LENGTH 10000
#define FORMATION_KEY(member, key_kind, default_text, ...)                                                             \
    {                                                                                                                  \
        .name = #member, .kind = PK_KEY_##key_kind, .offset = offsetof(Formation, def.member),                         \
        .initial = (default_text), .description = __VA_ARGS__                                                          \
    }
#define FORMATION_LENGTH .max = MAX_FORMATION_LENGTH, .flags = PK_KEY_ABOVE_MIN

static const pk_key formation_keys[] = {
    FORMATION_KEY(shape, WORD, "line", "How the slots are laid out.",
                  .words = "line|circle|wedge|column|echelon_left|echelon_right|slots|rule"),
    FORMATION_KEY(offset, PAIR, "0 0", "Moves the whole formation: [right, forward].", .min = -MAX_FORMATION_LENGTH,
                  .max = MAX_FORMATION_LENGTH),
    FORMATION_KEY(turn_with_leader, BOOL, "true", "If false, forward is always a facing of 0."),
    FORMATION_KEY(per_row, INT, "3", "Members in each row of a line.", .min = 1, .max = PK_MAX_SQUAD_SIZE),
    FORMATION_KEY(row_spacing, FLOAT, "2", "Metres from one row back to the next.", FORMATION_LENGTH),
    FORMATION_KEY(column_spacing, FLOAT, "2", "Metres sideways from one column to the next.", FORMATION_LENGTH),
    FORMATION_KEY(per_ring, INT, "5", "Members in each ring of a circle.", .min = 1, .max = PK_MAX_SQUAD_SIZE),
    FORMATION_KEY(radius, FLOAT, "2.5", "Of the first ring.", FORMATION_LENGTH),
    FORMATION_KEY(ring_spacing, FLOAT, "2.5", "Metres from one ring out to the next.", .max = MAX_FORMATION_LENGTH),
    FORMATION_KEY(angle, FLOAT, "0", "Where the first ring starts, clockwise from forward.", .min = -1e6, .max = 1e6),
    FORMATION_KEY(ring_angle, FLOAT, "0", "How much further round each later ring starts.", .min = -1e6, .max = 1e6),
    FORMATION_KEY(rule, TEXT, NULL, "For the shape `rule`: a function that the game registered."),
    {.name = "slots",
     .kind = PK_KEY_LIST,
     .offset = offsetof(Formation, slot_list),
     .description = "For the shape `slots`: a list of [right, forward]. Further members file behind them."},
};
const pk_schema pki_formation_schema = PK_SCHEMA("formation", formation_keys);

static const Formation plain_formation = {
    .def = {.turn_with_leader = 1, .offset = {0, -2}, .per_row = 3, .row_spacing = 2, .column_spacing = 2}};

void pk_formation_def_init(pk_formation_def *def, uint32_t size) {
    Formation defaults = {0};
    pk_schema_init(&pki_formation_schema, &defaults);
    pki_def_init(def, size, &defaults.def, sizeof defaults.def);
}

pk_item pk_assets_add_formation(pk_assets *assets, const char *name, const pk_formation_def *def) {
    if (!assets) return 0;
    Formation formation = {0};
    pk_formation_def *ours = &formation.def;
    pk_formation_def_init(ours, sizeof *ours);
    pk_error error;
    pk_status status = pki_def_read(ours, sizeof *ours, def, "pk_formation_def", &error);
    if (status != PK_OK) return pki_assets_fail(assets, &error);
    if (ours->shape != PK_SHAPE_RULE) ours->rule = NULL;
    if (ours->shape == PK_SHAPE_SLOTS) {
        if (!ours->slots || ours->slot_count > PK_MAX_SQUAD_SIZE) {
            pk_error_set(&error, PK_ERROR_ARGUMENT, "a formation of slots needs from 1 to %d", PK_MAX_SQUAD_SIZE);
            return pki_assets_fail(assets, &error);
        }
        formation.slot_list = pk_item_list(assets, NULL, 0);
        for (uint32_t i = 0; i < ours->slot_count; i++) {
            pk_item pair[2];
            pair[0] = pk_item_number(assets, ours->slots[i].right);
            pair[1] = pk_item_number(assets, ours->slots[i].forward);
            pk_item_append(assets, formation.slot_list, pk_item_list(assets, pair, 2));
        }
    }
    pk_item item = pk_item_write(assets, &pki_formation_schema, &formation);
    return pk_assets_define(assets, "formations", name, item) == PK_OK ? item : 0;
}

pk_status pk_world_register_formation(pk_world *world, const char *name, pk_formation_fn rule, void *user) {
    PKI_TRY(pki_check_idle(world, "pk_world_register_formation"));
    Declaration declaration = {.kind = DECLARATION_FORMATION, .name = name, .user = user};
    declaration.callbacks[0] = (void (*)(void))rule;
    return pki_declare(world, &declaration, NULL, NULL);
}

static void compile_slot_list(Compiler *compiler, pk_item item, Formation *formation) {
    static const pk_key slot_key = {
        .name = "slots", .kind = PK_KEY_PAIR, .min = -MAX_FORMATION_LENGTH, .max = MAX_FORMATION_LENGTH};
    uint32_t count = pk_item_count(compiler->assets, formation->slot_list);
    if (!count || count > PK_MAX_SQUAD_SIZE) {
        pk_assets_report(compiler->assets, formation->slot_list ? formation->slot_list : item,
                         "'slots' must list from 1 to %d offsets, each [right, forward]", PK_MAX_SQUAD_SIZE);
        return;
    }
    pk_offset *slots = ARENA_NEW(compiler->arena, pk_offset, count);
    for (uint32_t i = 0; slots && i < count; i++)
        pk_item_read_key(compiler->assets, pk_item_at(compiler->assets, formation->slot_list, i), &slot_key, &slots[i]);
    formation->def.slots = slots;
    formation->def.slot_count = count;
}

static void compile_formation_rule(Compiler *compiler, pk_item item, Formation *formation) {
    const char *name = formation->def.rule;
    formation->def.rule = NULL;
    if (!name) {
        pk_assets_report(compiler->assets, item, "the shape 'rule' needs the key 'rule'");
        return;
    }
    formation->rule = pki_declaration_find(compiler->world, DECLARATION_FORMATION, name);
    if (formation->rule) return;
    Nearest nearest = {.wrong = name};
    pki_nearest_offer_declared(&nearest, compiler->world, DECLARATION_FORMATION);
    pki_report_unknown(compiler->assets, pk_item_get(compiler->assets, item, "rule"), "formation rule", &nearest);
}

/* A list of slots or a rule implies its shape, and would be lost on any other. */
static void imply_shape(pk_assets *assets, pk_item item, const char *key, pk_shape shape, Formation *formation) {
    pk_item value = pk_item_get(assets, item, key);
    if (!value) return;
    if (!pk_item_get(assets, item, "shape") && formation->def.shape == PK_SHAPE_LINE) formation->def.shape = shape;
    if (formation->def.shape != shape) pk_assets_report(assets, value, "'%s' is only for the shape '%s'", key, key);
}

void pki_formations_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "formations");
    uint32_t count = pk_item_count(assets, section);
    Formation *formations = ARENA_NEW(compiler->arena, Formation, count);
    if (!formations) return;
    for (uint32_t i = 0; i < count; i++) {
        Formation *formation = &formations[i];
        pk_item item = pk_item_at(assets, section, i);
        formation->name = pki_compile_name(compiler, pk_item_get_text(assets, pk_item_key_at(assets, section, i)));
        if (!pk_item_read(assets, item, &pki_formation_schema, formation, NULL, 0)) continue;
        imply_shape(assets, item, "slots", PK_SHAPE_SLOTS, formation);
        imply_shape(assets, item, "rule", PK_SHAPE_RULE, formation);
        if (formation->def.shape == PK_SHAPE_SLOTS) compile_slot_list(compiler, item, formation);
        if (formation->def.shape == PK_SHAPE_RULE) compile_formation_rule(compiler, item, formation);
    }
    compiler->defs->squads->formations = formations;
    compiler->defs->squads->formation_count = count;
}

const Formation *pki_formation_find(const Definitions *defs, pk_name name) {
    if (!name) return &plain_formation;
    for (uint32_t i = 0; i < defs->squads->formation_count; i++)
        if (defs->squads->formations[i].name == name) return &defs->squads->formations[i];
    return NULL;
}

pk_status pki_check_formation(const pk_world *world, const char *name, const Formation **out) {
    *out = pki_formation_find(world->defs, pki_names_find(&world->names, name));
    if (*out) return PK_OK;
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < world->defs->squads->formation_count; i++)
        pki_nearest_offer(&nearest, pki_text(world, world->defs->squads->formations[i].name));
    return pki_fail_unknown(world, "formation", &nearest);
}

/* A row or a ring that is not full is spread as a smaller one would be. */
static pk_offset line_offset(const pk_formation_def *def, uint32_t index, uint32_t count) {
    uint32_t per_row = (uint32_t)def->per_row, row = index / per_row;
    uint32_t in_row = pki_min_u32(per_row, count - row * per_row);
    return (pk_offset){((float)(index % per_row) - (float)(in_row - 1) / 2) * def->column_spacing,
                       -(float)row * def->row_spacing};
}

static pk_offset circle_offset(const pk_formation_def *def, uint32_t index, uint32_t count) {
    uint32_t per_ring = (uint32_t)def->per_ring, ring = index / per_ring;
    uint32_t in_ring = pki_min_u32(per_ring, count - ring * per_ring);
    float angle = def->angle + (float)ring * def->ring_angle + 360 * (float)(index % per_ring) / (float)in_ring;
    Vec2 way = v2_scale(pki_direction(angle), def->radius + (float)ring * def->ring_spacing);
    return (pk_offset){way.x, -way.z};
}

/* The leader is the point of the wedge. An odd member out walks between the wings, so that it stays symmetrical. */
static pk_offset wedge_offset(const pk_formation_def *def, uint32_t index, uint32_t count) {
    uint32_t rank = index / 2 + 1;
    if (index + 1 == count && count % 2) return (pk_offset){0, -(float)pki_min_u32(rank, 3) * def->row_spacing};
    return (pk_offset){(index % 2 ? 1.0f : -1.0f) * (float)rank * def->column_spacing, -(float)rank * def->row_spacing};
}

static pk_offset listed_offset(const pk_formation_def *def, const pk_offset *earlier, uint32_t index) {
    if (index < def->slot_count) return def->slots[index];
    float back = earlier[index - 1].forward;
    for (uint32_t i = 0; index == def->slot_count && i < index; i++) back = pki_min(back, earlier[i].forward);
    return (pk_offset){0, pki_min(back, 0) - def->row_spacing};
}

static pk_offset shape_offset(const pk_formation_def *def, const pk_offset *earlier, uint32_t index, uint32_t count) {
    float rank = (float)(index + 1);
    switch (def->shape) {
    case PK_SHAPE_LINE: return line_offset(def, index, count);
    case PK_SHAPE_CIRCLE: return circle_offset(def, index, count);
    case PK_SHAPE_WEDGE: return wedge_offset(def, index, count);
    case PK_SHAPE_ECHELON_LEFT: return (pk_offset){-rank * def->column_spacing, -rank * def->row_spacing};
    case PK_SHAPE_ECHELON_RIGHT: return (pk_offset){rank * def->column_spacing, -rank * def->row_spacing};
    case PK_SHAPE_SLOTS: return listed_offset(def, earlier, index);
    default: return (pk_offset){0, -rank * def->row_spacing};
    }
}

static float sound_offset(float length) {
    return fabsf(length) <= PK_MAX_COORDINATE ? length : 0;
}

void pki_formation_offsets(const Formation *formation, pk_offset *out, uint32_t count) {
    const pk_formation_def *def = &formation->def;
    for (uint32_t i = 0; i < count; i++) out[i] = shape_offset(def, out, i, count);
    if (count && formation->rule && formation->rule->callbacks[0])
        ((pk_formation_fn)formation->rule->callbacks[0])(formation->rule->user, out, count);
    for (uint32_t i = 0; i < count; i++)
        out[i] = (pk_offset){sound_offset(out[i].right) + def->offset.right,
                             sound_offset(out[i].forward) + def->offset.forward};
}

pk_status pk_formation_get_offsets(const pk_world *world, const char *formation, pk_offset *out, uint32_t count) {
    PKI_TRY(pki_check_serial(world));
    if (count) PKI_TRY(pki_check_pointer(world, out, "out"));
    if (count > PK_MAX_SQUAD_SIZE)
        return pki_fail(world, PK_ERROR_LIMIT, "a formation has at most %d slots", PK_MAX_SQUAD_SIZE);
    const Formation *found;
    PKI_TRY(pki_check_formation(world, formation, &found));
    pki_formation_offsets(found, out, count);
    return PK_OK;
}
