#include "data/typing.h"

#include "data/operators.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    HEAVIEST_EXPRESSION = 2000
};

const Expr *pki_typing_fail(Typing *typing, const char *format, ...) {
    if (*typing->fault) return NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(typing->fault, sizeof typing->fault, format, arguments);
    va_end(arguments);
    return NULL;
}

static const char *type_in_words(pk_type type) {
    static const char *const words[] = {"nothing",  "true or false", "a number", "a position",
                                        "an agent", "a link",        "a name",   "a route"};
    return words[pki_value_type(type)];
}

/* Completes `node` from its operands. With `pure`, constant operands make it a constant. */
static const Expr *make_node(Typing *typing, Expr node, const Expr *const *operands, uint32_t count, bool pure) {
    bool foldable = pure && count;
    node.weight = node.depth = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (!operands[i]) return NULL;
        node.weight += operands[i]->weight;
        node.depth = (uint8_t)pki_max_u32(node.depth, operands[i]->depth + 1u);
        node.serial |= operands[i]->serial;
        node.scans_allies |= operands[i]->scans_allies;
        foldable &= operands[i]->constant;
    }
    if (node.depth > PK_MAX_EXPRESSION_DEPTH || node.weight > HEAVIEST_EXPRESSION)
        return pki_typing_fail(typing, "it is more than %d deep or has more than %d parts", PK_MAX_EXPRESSION_DEPTH,
                               HEAVIEST_EXPRESSION);
    node.operands = operands;
    node.operand_count = count;
    node.text = "";
    if (foldable) {
        Context context = {.index = PKI_NONE};
        pk_value value;
        if (pki_expr_value(&node, &context, &value))
            return pki_typing_constant(typing, (pk_value){node.type, value.position, value.number, value.id});
        return pki_typing_fail(typing, "a position must be a number within %d m", PK_MAX_COORDINATE);
    }
    Arena *arena = typing->compiler->arena;
    node.operands = pki_arena_copy(arena, operands, count, sizeof *operands);
    return node.operands ? pki_arena_copy(arena, &node, 1, sizeof node) : NULL;
}

static const Expr *make_leaf(Typing *typing, EvaluateFn evaluate, pk_type type) {
    return make_node(typing, (Expr){evaluate, type}, NULL, 0, false);
}

const Expr *pki_typing_constant(Typing *typing, pk_value value) {
    return make_node(typing, (Expr){pki_evaluate_constant, value.type, .constant = true, .value = value}, NULL, 0,
                     false);
}

const Expr *pki_typing_absent(Typing *typing, pk_type type) {
    return make_leaf(typing, pki_evaluate_absent, pki_value_type(type));
}

const Expr *pki_typing_name_literal(Typing *typing, const char *text) {
    /* The senses are keywords, so they may be in any letter case. */
    for (pk_sense sense = 0; sense <= PK_SENSE_DAMAGE; sense++)
        if (pki_same_keyword(text, pk_sense_text(sense))) text = pk_sense_text(sense);
    return pki_typing_constant(typing, (pk_value){PK_TYPE_NAME, .id = pki_compile_name(typing->compiler, text)});
}

static const DataDefs *typing_data(const Typing *typing) {
    return typing->compiler->defs->data;
}

static bool is_self(const Expr *expr) {
    return expr && expr->evaluate == pki_evaluate_self;
}

/* `self` or `self.position`. */
static bool is_own(const Expr *expr) {
    return is_self(expr) || (expr && expr->evaluate == pki_evaluate_own_position);
}

/* `owner` is null for the agent's own. */
static const Expr *make_place(Typing *typing, const Board *board, const pk_field *field, const Expr *owner) {
    if (field->count > 1) return pki_typing_fail(typing, "'%s' is an array, which only C can use", field->name);
    bool has_owner = owner && !is_self(owner);
    Expr node = {.type = pki_value_type(field->type), .place = {board, field}};
    if (!has_owner && board->scope == PK_SCOPE_AGENT) {
        node.key_offset = board->offset + field->offset;
        node.key_stride = typing_data(typing)->words[PK_SCOPE_AGENT] * (uint32_t)sizeof(uint64_t);
    }
    node.evaluate = pki_place_evaluator(&node);
    return make_node(typing, node, &owner, has_owner, false);
}

/* Whether `section` defines the name. One that is only known at run time cannot be checked, and passes. */
static bool names_a_definition(Typing *typing, const Expr *name, const char *section) {
    Compiler *compiler = typing->compiler;
    const char *text = name->constant ? pki_text(compiler->world, (pk_name)name->value.id) : NULL;
    const pk_assets *assets = compiler->defs->source; /* a host's expression comes in other assets */
    pk_item definitions = pk_item_get(assets, pk_assets_root(assets), section);
    if (!text || pk_item_find(assets, definitions, text)) return true;
    Nearest nearest = {.wrong = text};
    char hint[160];
    pki_nearest_offer_keys(&nearest, assets, definitions);
    pki_typing_fail(typing, "'%s' does not define '%s'%s", section, text, pki_nearest_hint(&nearest, hint));
    return false;
}

static const Expr *make_call(Typing *typing, const Declaration *input, const Expr *const *args) {
    const Expr *converted[PK_MAX_PARAMETERS] = {0};
    uint32_t count = input->input.parameter_count;
    for (uint32_t i = 0; i < count; i++) {
        char what[PK_MAX_NAME_SIZE + 32];
        snprintf(what, sizeof what, "argument %u of '%s'", i + 1, input->name);
        if (!(converted[i] = pki_typing_convert(typing, args[i], input->input.parameters[i], what))) return NULL;
    }
    if (input->input.section && !names_a_definition(typing, converted[0], input->input.section)) return NULL;
    if (pki_declaration_is_stored(input)) {
        const Board *properties = typing_data(typing)->boards;
        const pk_field *field = pki_table_find(&properties->table, input->name);
        bool of_agent = count == 1 && input->input.parameters[0] == PK_TYPE_AGENT;
        return field ? make_place(typing, properties, field, of_agent ? converted[0] : NULL) : NULL;
    }
    bool safe = input->flags & PK_THREAD_SAFE || (input->flags & DECLARED_SAFE_FOR_SELF && is_self(converted[0]));
    Expr node = {pki_call_evaluator(input, is_own(converted[0])), input->input.type, .serial = !safe, .input = input};
    node.scans_allies = input->flags & DECLARED_SCANS_ALLIES;
    return make_node(typing, node, converted, count, input->flags & DECLARED_PURE);
}

/* The input that takes exactly this one parameter, or with PK_TYPE_NONE, none. */
static const Declaration *input_taking(const Typing *typing, const char *name, pk_type owner) {
    const Declaration *input = pki_input_find(typing->compiler->world, name, owner != PK_TYPE_NONE, owner);
    return input && input->input.parameter_count == (owner != PK_TYPE_NONE) && input->input.parameters[0] == owner
               ? input
               : NULL;
}

/* Null, with no fault, if the type has no such member. */
static const Expr *own_member(Typing *typing, const Expr *owner, const char *member) {
    if (!owner) return NULL;
    const Board *properties = typing_data(typing)->boards;
    const pk_field *field = owner->type == PK_TYPE_AGENT ? pki_table_find(&properties->table, member) : NULL;
    if (field) return make_place(typing, properties, field, owner);
    const Declaration *input = input_taking(typing, member, owner->type);
    if (!input && is_self(owner)) input = input_taking(typing, member, PK_TYPE_NONE);
    return input ? make_call(typing, input, &owner) : NULL;
}

/* Null, with no fault, if there is no such conversion. */
static const Expr *converted_to(Typing *typing, const Expr *expr, pk_type wanted) {
    if (!expr || wanted == PK_TYPE_NONE || expr->type == wanted) return expr;
    if (wanted == PK_TYPE_NUMBER && expr->type == PK_TYPE_BOOL) {
        Expr *number = pki_arena_copy(typing->compiler->arena, expr, 1, sizeof *expr);
        if (number) number->type = number->value.type = PK_TYPE_NUMBER;
        return number;
    }
    if (expr->type != PK_TYPE_AGENT && expr->type != PK_TYPE_LINK) return NULL;
    const Expr *member =
        wanted == PK_TYPE_POSITION || wanted == PK_TYPE_AGENT ? own_member(typing, expr, pk_type_text(wanted)) : NULL;
    return member && member->type == wanted ? member : NULL;
}

const Expr *pki_typing_convert(Typing *typing, const Expr *expr, pk_type wanted, const char *what) {
    const Expr *converted = converted_to(typing, expr, pki_value_type(wanted));
    if (converted || !expr) return converted;
    return pki_typing_fail(typing, "%s must be %s, but it is %s", what, type_in_words(wanted),
                           type_in_words(expr->type));
}

static void offer_members(const Typing *typing, Nearest *nearest, pk_type owner) {
    const Registry *registry = typing->compiler->world->registry;
    for (uint32_t i = 0; i < registry->all.count; i++) {
        const Declaration *input = registry->all.at[i];
        if (input->kind == DECLARATION_INPUT && input->input.parameter_count == (owner != PK_TYPE_NONE) &&
            input->input.parameters[0] == owner)
            pki_nearest_offer(nearest, input->name);
    }
    if (owner == PK_TYPE_AGENT) pki_nearest_offer_fields(nearest, &typing_data(typing)->boards->table);
}

const Expr *pki_typing_member(Typing *typing, const Expr *owner, const char *member) {
    if (!owner) return NULL;
    Nearest nearest = {.wrong = member};
    const pk_type views[] = {owner->type, PK_TYPE_AGENT, PK_TYPE_POSITION};
    for (uint32_t i = 0; i < PK_COUNT(views); i++) {
        const Expr *view = converted_to(typing, owner, views[i]), *found = own_member(typing, view, member);
        if (found) return found;
        if (view) offer_members(typing, &nearest, views[i]);
    }
    char hint[160];
    return pki_typing_fail(typing, "%s has no '%s'%s", type_in_words(owner->type), member,
                           pki_nearest_hint(&nearest, hint));
}

const Expr *pki_typing_board_key(Typing *typing, const Board *board, const char *key) {
    const pk_field *field = pki_table_find(&board->table, key);
    if (field) return make_place(typing, board, field, NULL);
    Nearest nearest = {.wrong = key};
    char hint[160];
    pki_nearest_offer_fields(&nearest, &board->table);
    return pki_typing_fail(typing, "the board '%s' has no key '%s'%s", board->name, key,
                           pki_nearest_hint(&nearest, hint));
}

static const Expr *bound_expression(const Typing *typing, const char *word) {
    for (uint32_t i = typing->scope->binding_count; i--;)
        if (!strcmp(typing->scope->bindings[i].name, word)) return typing->scope->bindings[i].expr;
    return NULL;
}

static const char *const expression_keywords[] = {"none", "low",  "medium", "high", "false",
                                                  "true", "self", "target", "point"};

static const Expr *keyword_expression(Typing *typing, const char *word) {
    enum {
        WORD_FALSE = PK_AWARENESS_HIGH + 1,
        WORD_TRUE,
        WORD_SELF,
        WORD_TARGET,
        WORD_POINT
    };
    uint32_t index = 0;
    while (index < PK_COUNT(expression_keywords) && !pki_same_keyword(word, expression_keywords[index])) index++;
    if (index <= PK_AWARENESS_HIGH) return pki_typing_constant(typing, (pk_value){PK_TYPE_NUMBER, .number = index});
    if (index <= WORD_TRUE) return pki_typing_constant(typing, (pk_value){PK_TYPE_BOOL, .number = index == WORD_TRUE});
    if (index == WORD_SELF) return make_leaf(typing, pki_evaluate_self, PK_TYPE_AGENT);
    if (index == WORD_TARGET && typing->scope->target)
        return make_leaf(typing, pki_evaluate_target, typing->scope->target);
    if (index == WORD_POINT && typing->scope->point) return make_leaf(typing, pki_evaluate_point, PK_TYPE_POSITION);
    return NULL;
}

static const Expr *named_point_expression(Typing *typing, const char *word) {
    pk_name name = pki_names_find(&typing->compiler->world->names, word);
    const PointList *point = pki_point_list_find(&typing_data(typing)->points, name);
    if (point) return pki_typing_constant(typing, (pk_value){PK_TYPE_POSITION, point->points[0]});
    if (!pki_point_list_find(&typing_data(typing)->routes, name)) return NULL;
    return pki_typing_constant(typing, (pk_value){PK_TYPE_ROUTE, .id = name});
}

static const Expr *unknown_word(Typing *typing, const char *word) {
    if (pki_same_keyword(word, "target"))
        return pki_typing_fail(typing, "'target' exists only in a utility action with 'for_each', and in a duty");
    const DataDefs *data = typing_data(typing);
    if (pki_board_find(data, word))
        return pki_typing_fail(typing, "'%s' is a board; name a key, as in %s.KEY", word, word);
    if (pki_input_find(typing->compiler->world, word, 0, PK_TYPE_NONE))
        return pki_typing_fail(typing, "'%s' needs its arguments in brackets", word);
    Nearest nearest = {.wrong = word};
    for (uint32_t i = 0; i < PK_COUNT(expression_keywords); i++) pki_nearest_offer(&nearest, expression_keywords[i]);
    for (uint32_t i = 0; i < typing->scope->binding_count; i++)
        pki_nearest_offer(&nearest, typing->scope->bindings[i].name);
    for (uint32_t i = 0; i < data->board_count; i++) pki_nearest_offer(&nearest, data->boards[i].name);
    offer_members(typing, &nearest, PK_TYPE_NONE);
    offer_members(typing, &nearest, PK_TYPE_AGENT);
    pki_nearest_offer_keys(&nearest, typing->compiler->assets, pki_compile_section(typing->compiler, "points"));
    pki_nearest_offer_keys(&nearest, typing->compiler->assets, pki_compile_section(typing->compiler, "routes"));
    char hint[160];
    return pki_typing_fail(typing, "unknown name '%s'%s", word, pki_nearest_hint(&nearest, hint));
}

/* The assets' own names are looked up before inputs, so that a built-in added in a later release never hides one. */
const Expr *pki_typing_word(Typing *typing, const char *word) {
    const Expr *expr = bound_expression(typing, word);
    if (!expr) expr = keyword_expression(typing, word);
    if (!expr) expr = named_point_expression(typing, word);
    const Declaration *input = expr ? NULL : input_taking(typing, word, PK_TYPE_NONE);
    if (input && !pki_table_find(&typing_data(typing)->boards->table, word)) return make_call(typing, input, NULL);
    if (!expr) expr = own_member(typing, make_leaf(typing, pki_evaluate_self, PK_TYPE_AGENT), word);
    return expr ? expr : unknown_word(typing, word);
}

bool pki_typing_word_is_name(const Typing *typing, const char *word) {
    const Expr *bound = bound_expression(typing, word);
    if (bound) return bound->type == PK_TYPE_NAME;
    const pk_field *property = pki_table_find(&typing_data(typing)->boards->table, word);
    const Declaration *input = input_taking(typing, word, PK_TYPE_NONE);
    return property ? property->type == PK_TYPE_NAME : input && input->input.type == PK_TYPE_NAME;
}

static const Expr *make_either(Typing *typing, const Expr *const *args, uint32_t count) {
    if (count != 2) return pki_typing_fail(typing, "'either' takes 2 arguments, not %u", count);
    const Expr *pair[] = {converted_to(typing, args[0], args[1]->type), args[1]};
    if (!pair[0]) {
        pair[0] = args[0];
        pair[1] = pki_typing_convert(typing, args[1], args[0]->type, "argument 2 of 'either'");
    }
    return make_node(typing, (Expr){pki_evaluate_either, pair[0]->type}, pair, 2, true);
}

const Expr *pki_typing_call(Typing *typing, const char *function, const Expr *const *args, uint32_t count) {
    const pk_world *world = typing->compiler->world;
    const Declaration *input = pki_input_find(world, function, count, count ? args[0]->type : PK_TYPE_NONE);
    if (input && input->input.parameter_count == count) return make_call(typing, input, args);
    if (input && count > 2 && (pki_same_keyword(function, "min") || pki_same_keyword(function, "max"))) {
        const Expr *pair[] = {args[0], pki_typing_call(typing, function, args + 1, count - 1)};
        return pair[1] ? pki_typing_call(typing, function, pair, 2) : NULL;
    }
    if (input)
        return pki_typing_fail(typing, "'%s' takes %u argument%s, not %u", function, input->input.parameter_count,
                               input->input.parameter_count == 1 ? "" : "s", count);
    if (pki_same_keyword(function, "either")) return make_either(typing, args, count);
    Nearest nearest = {.wrong = function};
    char hint[160];
    pki_nearest_offer(&nearest, "either");
    pki_nearest_offer_declared(&nearest, world, DECLARATION_INPUT);
    return pki_typing_fail(typing, "unknown function '%s'%s", function, pki_nearest_hint(&nearest, hint));
}

/* The type that an operand is tried as. View 0 is its own; in 1 and 2 a bool is a number, and a link or an agent is an
 * agent (1) or a position (2). */
static pk_type operand_view(const Expr *operand, int view) {
    if (!view || (operand->type != PK_TYPE_LINK && operand->type != PK_TYPE_AGENT))
        return view && operand->type == PK_TYPE_BOOL ? PK_TYPE_NUMBER : operand->type;
    return view == 1 ? PK_TYPE_AGENT : PK_TYPE_POSITION;
}

const Expr *pki_typing_operator(Typing *typing, const char *text, const Expr *left, const Expr *right) {
    if (!right) return NULL;
    const Expr *operands[] = {left ? left : right, right};
    for (int view = 0; view < 3; view++) {
        pk_type types[] = {operand_view(operands[0], view), left ? operand_view(right, view) : PK_TYPE_NONE};
        const Operator *form = pki_operator_find(text, types[0], types[1]);
        if (!form) continue;
        for (int i = 0; i < 2; i++) operands[i] = pki_typing_convert(typing, operands[i], types[i], "an operand");
        return make_node(typing, (Expr){form->evaluate, form->result, .operation = (uint8_t)form->operation}, operands,
                         left ? 2 : 1, true);
    }
    if (!left) return pki_typing_fail(typing, "'%s' cannot be applied to %s", text, type_in_words(right->type));
    return pki_typing_fail(typing, "'%s' cannot join %s with %s", text, type_in_words(left->type),
                           type_in_words(right->type));
}

const Expr *pki_typing_position(Typing *typing, const Expr *const *parts, uint32_t count, bool is_offset) {
    if (count != 2 && count != 3)
        return pki_typing_fail(typing, "a position is [x, z] or [x, y, z], not %u numbers", count);
    const Expr *xyz[] = {parts[0], count == 3 ? parts[1] : pki_typing_constant(typing, (pk_value){PK_TYPE_NUMBER}),
                         parts[count - 1]};
    for (int i = 0; i < 3; i++) xyz[i] = pki_typing_convert(typing, xyz[i], PK_TYPE_NUMBER, "a coordinate");
    const Expr *position = make_node(typing, (Expr){pki_evaluate_position, PK_TYPE_POSITION}, xyz, 3, true);
    if (!position || !position->constant || count == 3 || is_offset) return position;
    Vec3 on_floor = pki_compile_position(typing->compiler, v2_at_height(v3_plan(position->value.position), NAN));
    return pki_typing_constant(typing, (pk_value){PK_TYPE_POSITION, on_floor});
}
