/* A tree's parameters, and the arguments that stand for them where it is expanded. */
#include "tree/compile.h"

#include "data/operators.h"

enum {
    MOST_TREE_PARAMETERS = 64
};

static const pk_key parameter_keys[] = {
    VARIABLE_KEYS("Its default. Without one, each use must give it."),
};
static const pk_schema parameter_schema = PK_SCHEMA("parameter", parameter_keys);

typedef struct DefinitionKeys {
    pk_item parameters, body;
    const char *description;
} DefinitionKeys;

static const pk_key definition_keys[] = {
    PK_KEY(DefinitionKeys, parameters, NAMED, NULL, "Each one's type or default.", .nested = &parameter_schema),
    {"do", PK_KEY_NODE, offsetof(DefinitionKeys, body), .description = "The tree itself.", .flags = PK_KEY_REQUIRED},
    PK_KEY(DefinitionKeys, description, TEXT, NULL, "For the studio."),
};
const pk_schema pki_tree_schema = PK_SCHEMA("tree", definition_keys);

pk_item pki_tree_parameters(const pk_assets *assets, pk_item definition) {
    pk_item parameters = pk_item_get(assets, definition, "parameters");
    return pk_item_get_kind(assets, parameters) == PK_ITEM_MAP ? parameters : 0;
}

bool pki_expr_reads_target(const Expr *expr) {
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (pki_expr_reads_target(expr->operands[i])) return true;
    return expr->evaluate == pki_evaluate_target;
}

typedef struct Parameter {
    pk_type type;        /* PK_TYPE_NONE after a problem */
    const Expr *initial; /* or null */
} Parameter;

/* A type's name, a default that gives the type, or a map of both. */
static Parameter read_parameter(TreeBuilder *builder, pk_item item, const Scope *scope) {
    const char *word = pk_item_get_text(builder->assets, item);
    for (pk_type type = PK_TYPE_BOOL; word && type <= PK_TYPE_ROUTE; type++)
        if (pki_same_keyword(word, pk_type_text(type))) return (Parameter){type, NULL};
    VariableKeys keys = {.initial = item};
    pk_type type = PK_TYPE_NONE;
    if (!word && pk_item_get_kind(builder->assets, item) != PK_ITEM_LIST) {
        keys.initial = 0;
        if (!pk_item_read(builder->assets, item, &parameter_schema, &keys, NULL, 0)) return (Parameter){0};
        type = PK_TYPE_BOOL + keys.type;
    }
    const Expr *initial = keys.initial ? pki_expr_compile(builder->compiler, keys.initial, type, scope) : NULL;
    return (Parameter){initial ? initial->type : type, initial};
}

static bool check_parameter_name(pk_assets *assets, pk_item parameters, pk_item key) {
    const char *name = pk_item_get_text(assets, key);
    bool taken = pki_same_keyword(name, "tree") || pki_same_keyword(name, "self") || pki_same_keyword(name, "target") ||
                 pki_item_keyword(assets, parameters, name) != key;
    return pki_check_variable_name(assets, key, taken);
}

/* An argument that is wrong or missing stands as an absent value, so that its uses raise no further problems. */
static const Expr *bind_parameter(TreeBuilder *builder, const char *name, Parameter parameter, pk_item call,
                                  NodeSite site) {
    pk_item given = pk_item_get(builder->assets, call, name);
    pk_field field = {name, parameter.type};
    const Expr *expr = parameter.initial;
    if (pk_item_get_kind(builder->assets, given) > PK_ITEM_NULL || (call && !expr))
        expr = pki_expr_compile_argument(builder->compiler, given, call, &field, site.scope);
    if (call) pki_builder_use(builder, site.parent, expr);
    if (expr) return expr;
    if (!call) builder->tree.runnable = false;
    field.flags = PK_FIELD_OPTIONAL;
    return pki_expr_compile_argument(builder->compiler, 0, 0, &field, NULL);
}

void pki_compile_tree_body(TreeBuilder *builder, pk_item definition, const char *name, pk_item call, NodeSite site) {
    pk_assets *assets = builder->assets;
    DefinitionKeys keys = {.body = definition};
    bool described = pk_item_get(assets, definition, "description") && pk_item_count(assets, definition) == 2 &&
                     pk_item_get(assets, definition, "do");
    if (described || pk_item_get(assets, definition, "parameters")) {
        keys.body = 0;
        pk_item_read(assets, definition, &pki_tree_schema, &keys, NULL, 0);
    }
    uint32_t count = pk_item_count(assets, keys.parameters);
    if (count > MOST_TREE_PARAMETERS) {
        pk_assets_report(assets, keys.parameters, "a tree has at most %d parameters", MOST_TREE_PARAMETERS);
        return;
    }
    Binding *bindings = count ? ARENA_NEW(builder->compiler->arena, Binding, count) : NULL;
    Scope scope = {bindings, 0, site.scope->target};
    for (uint32_t i = 0; bindings && i < count; i++) {
        pk_item key = pk_item_key_at(assets, keys.parameters, i);
        Parameter parameter = read_parameter(builder, pk_item_at(assets, keys.parameters, i), &scope);
        if (!check_parameter_name(assets, keys.parameters, key) || !parameter.type) continue;
        Binding binding = {pk_item_get_text(assets, key)};
        binding.expr = bind_parameter(builder, binding.name, parameter, call, site);
        if (binding.expr) bindings[scope.binding_count++] = binding;
    }
    Expansion expansion = {site.expansion, definition, name};
    if (keys.body) pki_builder_add_child(builder, keys.body, (NodeSite){site.parent, &scope, &expansion});
}
