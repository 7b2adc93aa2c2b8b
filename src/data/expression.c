/* Expressions as they stand in assets: texts, lists and arguments. */
#include "data/typing.h"

#include "data/flat_code.h"

#include <stdio.h>

static Typing begin_typing(Compiler *compiler, const Scope *scope) {
    static const Scope no_scope = {0};
    return (Typing){compiler, scope ? scope : &no_scope, ""};
}

/* Reports the fault, or gives the root its text. Roots are copied, since a parameter's node is shared. */
static const Expr *finish_typing(Typing *typing, const Expr *expr, const char *text, pk_item at) {
    Compiler *compiler = typing->compiler;
    if (!expr && *typing->fault && !compiler->arena->failed)
        pk_assets_report(compiler->assets, at, "in '%.120s': %s", text, typing->fault);
    Expr *root = expr ? pki_arena_copy(compiler->arena, expr, 1, sizeof *expr) : NULL;
    if (root) pki_flat_compile(compiler->arena, root);
    return root && (root->text = pki_arena_text(compiler->arena, text)) ? root : NULL;
}

static const Expr *parse_name(Typing *typing, const char *text) {
    Word first;
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, "."), text);
    bool is_key = strchr(text, '.') && pki_board_find(typing->compiler->defs->data, first);
    if (is_key || pki_typing_word_is_name(typing, text)) return pki_parse_expression(typing, text);
    Typing attempt = *typing;
    const Expr *expr = strpbrk(text, ".('\"") ? pki_parse_expression(&attempt, text) : NULL;
    return expr && expr->type == PK_TYPE_NAME ? expr : pki_typing_name_literal(typing, text);
}

const Expr *pki_expr_compile_text(Compiler *compiler, const char *text, pk_item at, pk_type wanted,
                                  const Scope *scope) {
    Typing typing = begin_typing(compiler, scope);
    const Expr *expr;
    if (strlen(text) > PK_MAX_EXPRESSION_SIZE)
        expr = pki_typing_fail(&typing, "it is longer than %d bytes", PK_MAX_EXPRESSION_SIZE);
    else
        expr = wanted == PK_TYPE_NAME ? parse_name(&typing, text) : pki_parse_expression(&typing, text);
    return finish_typing(&typing, pki_typing_convert(&typing, expr, wanted, "the value"), text, at);
}

bool pki_item_expression_text(pk_assets *assets, pk_item item, char *text, size_t size) {
    char found[80];
    bool is_list = pk_item_get_kind(assets, item) == PK_ITEM_LIST;
    size_t used = (size_t)snprintf(text, size, "%s", is_list ? "[" : "");
    for (uint32_t i = 0; i < (is_list ? pk_item_count(assets, item) : 1) && used < size; i++) {
        pk_item part = is_list ? pk_item_at(assets, item, i) : item;
        if (!pk_item_get_text(assets, part)) {
            pk_assets_report(assets, part, "expected %s, found %s", is_list ? "a coordinate" : "an expression",
                             pki_item_describe(assets, part, found));
            return false;
        }
        used += (size_t)snprintf(text + used, size - used, "%s%s", i ? ", " : "", pk_item_get_text(assets, part));
    }
    if (used < size) used += (size_t)snprintf(text + used, size - used, "%s", is_list ? "]" : "");
    if (used >= size) pk_assets_report(assets, item, "this expression is longer than %u bytes", (unsigned)size - 1);
    return used < size;
}

static const Expr *compile_route_list(Compiler *compiler, pk_item list, pk_type wanted, const char *name) {
    Typing typing = begin_typing(compiler, NULL);
    pk_name route = pki_route_compile(compiler, list, name);
    const Expr *expr = route ? pki_typing_constant(&typing, (pk_value){PK_TYPE_ROUTE, .id = route}) : NULL;
    char text[32];
    snprintf(text, sizeof text, "[%u positions]", pk_item_count(compiler->assets, list));
    return finish_typing(&typing, pki_typing_convert(&typing, expr, wanted, "the value"), text, list);
}

static const Expr *compile_item(Compiler *compiler, pk_item item, pk_type wanted, const Scope *scope,
                                const char *route_name) {
    bool is_list = pk_item_get_kind(compiler->assets, item) == PK_ITEM_LIST;
    if (is_list && (wanted == PK_TYPE_ROUTE || pki_item_is_route(compiler, item)))
        return compile_route_list(compiler, item, wanted, route_name);
    char text[PK_MAX_EXPRESSION_SIZE + 1];
    if (!pki_item_expression_text(compiler->assets, item, text, sizeof text)) return NULL;
    if (!is_list || wanted != PK_TYPE_NAME) return pki_expr_compile_text(compiler, text, item, wanted, scope);
    pk_assets_report(compiler->assets, item, "expected a name, found a list");
    return NULL;
}

const Expr *pki_expr_compile(Compiler *compiler, pk_item item, pk_type wanted, const Scope *scope) {
    return compile_item(compiler, item, wanted, scope, NULL);
}

/* `spots` is a list whose entries have tags, where other sections are maps. Reports a tag that no entry has. */
static bool spot_tag_is_listed(pk_assets *assets, pk_item at, const char *tag) {
    pk_item spots = pk_item_get(assets, pk_assets_root(assets), "spots");
    Nearest nearest = {.wrong = tag};
    for (uint32_t i = 0; i < pk_item_count(assets, spots); i++) {
        const char *other = pk_item_get_text(assets, pk_item_get(assets, pk_item_at(assets, spots, i), "tag"));
        if (other && !strcmp(other, tag)) return true;
        if (other) pki_nearest_offer(&nearest, other);
    }
    if (nearest.best)
        pki_report_unknown(assets, at, "spot", &nearest);
    else
        pk_assets_report(assets, at,
                         "unknown spot '%.100s'; list one under 'spots', or just {tag: %.100s} if the game adds them",
                         tag, tag);
    return false;
}

const Expr *pki_expr_compile_argument(Compiler *compiler, pk_item item, pk_item node, const pk_field *field,
                                      const Scope *scope) {
    const Expr *expr;
    if (pk_item_get_kind(compiler->assets, item) > PK_ITEM_NULL) {
        if (field->flags & FIELD_OR_NUMBER) {
            expr = pki_expr_compile(compiler, item, PK_TYPE_NONE, scope);
            if (!expr || expr->type == PK_TYPE_NUMBER) return expr;
        }
        expr = pki_expr_compile(compiler, item, field->type, scope);
    } else if (field->initial) {
        expr = pki_expr_compile_text(compiler, field->initial, item = node, field->type, scope);
    } else if (field->flags & PK_FIELD_OPTIONAL) {
        Typing typing = begin_typing(compiler, scope);
        return pki_typing_absent(&typing, field->type);
    } else {
        pk_assets_report(compiler->assets, node, "this node needs a value for '%s' (%s)", field->name,
                         pk_type_text(pki_value_type(field->type)));
        return NULL;
    }
    if (!expr || !field->section || expr->type != PK_TYPE_NAME || !expr->constant || !expr->value.id) return expr;
    const char *name = pki_text(compiler->world, (pk_name)expr->value.id);
    if (!strcmp(field->section, "spots")) return spot_tag_is_listed(compiler->assets, item, name) ? expr : NULL;
    return pki_item_definition(compiler->assets, item, field->section, name) ? expr : NULL;
}

static pk_value fixed_value(Compiler *compiler, const Expr *expr, pk_item at, const pk_field *field) {
    if (expr && expr->constant && !(expr->type == PK_TYPE_NUMBER && isnan(expr->value.number))) return expr->value;
    if (expr)
        pk_assets_report(compiler->assets, at, "'%s' needs a fixed value, which '%.100s' is not", field->name,
                         expr->text);
    return (pk_value){.type = PK_TYPE_NONE};
}

pk_value pki_constant_compile(Compiler *compiler, pk_item item, const pk_field *field, const char *route_name) {
    bool no_positions =
        pk_item_get_kind(compiler->assets, item) == PK_ITEM_LIST && !pk_item_count(compiler->assets, item);
    if (no_positions && field->type == PK_TYPE_ROUTE) return (pk_value){.type = PK_TYPE_NONE};
    return fixed_value(compiler, compile_item(compiler, item, field->type, NULL, route_name), item, field);
}

const void *pki_compile_defaults(Compiler *compiler, const pk_table *table, pk_item at) {
    void *record = pki_arena_alloc(compiler->arena, 1, table->size);
    for (const pk_field *field = table->fields; record && field < table->fields + table->field_count; field++) {
        if (!field->initial && !(field->flags & PK_FIELD_OPTIONAL)) continue;
        pk_value value = {.type = PK_TYPE_NONE};
        if (field->initial)
            value = fixed_value(compiler, pki_expr_compile_text(compiler, field->initial, at, field->type, NULL), at,
                                field);
        pk_field element = *field;
        for (uint32_t i = 0; i < pki_max_u32(field->count, 1); i++, element.offset += pki_type_size(field->type))
            pki_value_store(compiler->world, &element, record, &value);
    }
    return record;
}
