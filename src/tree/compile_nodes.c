/* Reading one node of the assets, of any kind. */
#include "tree/compile.h"

#include <stdio.h>

#define NODE_BODY_KEY                                                                                                  \
    { "do", PK_KEY_NODE, .description = "Its child.", .flags = PK_KEY_REQUIRED }

/* A node as it is written. */
typedef struct NodeText {
    uint32_t at;
    pk_item item, value; /* the second is what follows its kind */
    const char *kind;
    NodeSite inside;
} NodeText;

typedef struct NodeSyntax {
    const char *name;
    NodeKind kind;
    void (*read)(TreeBuilder *builder, const NodeText *text);
    pk_schema keys;
} NodeSyntax;

static Node *node_of_text(const TreeBuilder *builder, const NodeText *text) {
    return &builder->nodes.at[text->at];
}

static bool item_is_given(const TreeBuilder *builder, pk_item item) {
    return pk_item_get_kind(builder->assets, item) > PK_ITEM_NULL;
}

static pk_item node_option(const TreeBuilder *builder, const NodeText *text, const char *key) {
    return pk_item_get(builder->assets, text->item, key);
}

static bool require_value(TreeBuilder *builder, const NodeText *text, const char *what) {
    if (item_is_given(builder, text->value)) return true;
    pk_assets_report(builder->assets, text->item, "'%s' needs %s", text->kind, what);
    return false;
}

static const Expr *read_expression(TreeBuilder *builder, const NodeText *text, pk_item item, pk_type type) {
    return pki_builder_use(builder, text->at, pki_expr_compile(builder->compiler, item, type, text->inside.scope));
}

static const Expr *read_first_argument(TreeBuilder *builder, const NodeText *text, pk_type type, const char *what) {
    const Expr *expr = require_value(builder, text, what) ? read_expression(builder, text, text->value, type) : NULL;
    node_of_text(builder, text)->expr = expr;
    if (expr) node_of_text(builder, text)->label = pki_builder_text(builder, expr->text);
    return expr;
}

static void read_test(TreeBuilder *builder, const NodeText *text) {
    read_first_argument(builder, text, PK_TYPE_BOOL, "a condition");
}

static void read_seconds(TreeBuilder *builder, const NodeText *text) {
    const Expr *expr = read_first_argument(builder, text, PK_TYPE_NUMBER, "a number of seconds");
    if (expr && expr->constant && !(expr->value.number >= 0 && expr->value.number <= PK_MAX_SECONDS))
        pk_assets_report(builder->assets, text->value, "'%s' must be from 0 to %d seconds, not %.40s", text->kind,
                         PK_MAX_SECONDS, expr->text);
}

static void read_body(TreeBuilder *builder, const NodeText *text) {
    pk_item body = node_option(builder, text, "do");
    if (body)
        pki_compile_node(builder, body, text->inside);
    else
        pk_assets_report(builder->assets, text->item, "this '%s' needs 'do'", text->kind);
}

static void read_while(TreeBuilder *builder, const NodeText *text) {
    read_test(builder, text);
    read_body(builder, text);
}

static void read_timed(TreeBuilder *builder, const NodeText *text) {
    read_seconds(builder, text);
    read_body(builder, text);
}

static const pk_key cooldown_node_keys[] = {
    {"cooldown", PK_KEY_EXPRESSION, .description = "Fails for so many seconds after its child ends."},
    NODE_BODY_KEY,
    {"reset_on_leave", PK_KEY_BOOL, 0, "false",
     "Whether it is ready again once the branch, state or action around it is left."}};

/* Marks the cooldown, and each node above it that chooses among branches. */
static void read_cooldown(TreeBuilder *builder, const NodeText *text) {
    read_timed(builder, text);
    pk_item option = node_option(builder, text, "reset_on_leave");
    uint32_t resets = 0;
    if (!option || !pk_item_read_key(builder->assets, option, &cooldown_node_keys[2], &resets) || !resets) return;
    Node *nodes = builder->nodes.at;
    for (uint32_t at = text->at; at != NO_NODE; at = nodes[at].parent)
        nodes[at].resets |= at == text->at || nodes[at].kind == NODE_SELECTOR || nodes[at].kind == NODE_STATES ||
                            nodes[at].kind == NODE_UTILITY;
}

static void read_counted(TreeBuilder *builder, const NodeText *text) {
    const char *word = pk_item_get_text(builder->assets, text->value);
    const Expr *expr = NULL;
    if (word && pki_same_keyword(word, "forever"))
        node_of_text(builder, text)->label = "forever";
    else
        expr = read_first_argument(builder, text, PK_TYPE_NUMBER, "a count, or 'forever'");
    if (expr && expr->constant && !(expr->value.number >= 0 && expr->value.number == floor(expr->value.number)))
        pk_assets_report(builder->assets, text->value, "'%s' must be a whole number, 0 or more, not %.40s", text->kind,
                         expr->text);
    read_body(builder, text);
}

static void read_child(TreeBuilder *builder, const NodeText *text) {
    if (require_value(builder, text, "a node")) pki_compile_node(builder, text->value, text->inside);
}

static void read_finally(TreeBuilder *builder, const NodeText *text) {
    read_body(builder, text);
    if (require_value(builder, text, "a node, the clean-up"))
        pki_builder_name_branch(builder, pki_compile_node(builder, text->value, text->inside), "finally");
}

static void read_states(TreeBuilder *builder, const NodeText *text) {
    pki_compile_states(builder, text->item, text->value, text->inside);
}

/* A bare `succeed` or `fail` is a leaf. */
static void read_optional_child(TreeBuilder *builder, const NodeText *text) {
    if (text->value) read_child(builder, text);
}

static void read_nothing(TreeBuilder *builder, const NodeText *text) {
    if (item_is_given(builder, text->value))
        pk_assets_report(builder->assets, text->value, "'%s' takes no value", text->kind);
}

static uint32_t list_length(TreeBuilder *builder, const NodeText *text, pk_item list) {
    if (pk_item_get_kind(builder->assets, list) == PK_ITEM_LIST) return pk_item_count(builder->assets, list);
    char found[80];
    pk_assets_report(builder->assets, list ? list : text->item, "'%s' needs a list, not %s", text->kind,
                     pki_item_describe(builder->assets, list, found));
    return 0;
}

static void read_list(TreeBuilder *builder, const NodeText *text, pk_item list) {
    uint32_t count = list_length(builder, text, list);
    for (uint32_t i = 0; i < count && !pki_builder_is_done(builder); i++)
        pki_compile_node(builder, pk_item_at(builder->assets, list, i), text->inside);
}

static void read_children(TreeBuilder *builder, const NodeText *text) {
    read_list(builder, text, text->value);
}

static const pk_key parallel_node_keys[] = {
    {"parallel", PK_KEY_LIST, .description = "Runs all its children at once."},
    {"until", PK_KEY_WORD, 0, "all", "`all` waits for every child unless one fails; `any` waits for just one.",
     .words = "all|any"},
};

static void read_parallel(TreeBuilder *builder, const NodeText *text) {
    pk_item until = node_option(builder, text, "until");
    uint32_t any = 0;
    if (until) pk_item_read_key(builder->assets, until, &parallel_node_keys[1], &any);
    node_of_text(builder, text)->until_any = any;
    node_of_text(builder, text)->label = any ? "any" : "all";
    read_children(builder, text);
}

typedef struct BranchKeys {
    const char *name;
    pk_item when, body;
} BranchKeys;

static const pk_key branch_keys[] = {
    PK_KEY(BranchKeys, name, TEXT, NULL, "What explanations and the studio call it."),
    PK_KEY(BranchKeys, when, EXPRESSION, NULL, "Without one, the branch always holds."),
    {"do", PK_KEY_NODE, offsetof(BranchKeys, body), .description = "What the branch runs.", .flags = PK_KEY_REQUIRED},
};
static const pk_schema branch_schema = PK_SCHEMA("branch of a selector", branch_keys);

static void read_selector(TreeBuilder *builder, const NodeText *text) {
    uint32_t count = list_length(builder, text, text->value);
    for (uint32_t i = 0; i < count && !pki_builder_is_done(builder); i++) {
        pk_item branch = pk_item_at(builder->assets, text->value, i);
        BranchKeys keys = {0};
        pk_item_read(builder->assets, branch, &branch_schema, &keys, NULL, 0);
        const Expr *when = keys.when ? read_expression(builder, text, keys.when, PK_TYPE_BOOL) : NULL;
        uint32_t child = keys.body ? pki_compile_node(builder, keys.body, text->inside) : NO_NODE;
        if (child == NO_NODE) continue;
        builder->nodes.at[child].when = when;
        builder->nodes.at[child].branch_name = pki_builder_text(builder, keys.name);
    }
}

static void read_if(TreeBuilder *builder, const NodeText *text) {
    static const char *const branches[] = {"else", "then"};
    read_test(builder, text);
    uint16_t *children = ARENA_NEW(builder->compiler->arena, uint16_t, 2);
    if (!children) return;
    node_of_text(builder, text)->children = children;
    for (uint32_t i = 0; i < 2; i++) {
        pk_item branch = node_option(builder, text, branches[!i]);
        children[i] =
            (uint16_t)(item_is_given(builder, branch) ? pki_compile_node(builder, branch, text->inside) : NO_NODE);
        if (children[i] != NO_NODE) builder->nodes.at[children[i]].branch_name = branches[!i];
    }
}

static void read_log(TreeBuilder *builder, const NodeText *text) {
    const char *message;
    if (require_value(builder, text, "a text") &&
        pk_item_read_key(builder->assets, text->value, &(pk_key){"log", PK_KEY_TEXT}, (void *)&message))
        node_of_text(builder, text)->label = pki_builder_text(builder, message);
}

static void read_set(TreeBuilder *builder, const NodeText *text) {
    pk_assets *assets = builder->assets;
    if (pk_item_get_kind(assets, text->value) != PK_ITEM_MAP) {
        pk_assets_report(assets, text->value ? text->value : text->item, "'set' needs a map, such as {board.key: 1}");
        return;
    }
    uint32_t count = pk_item_count(assets, text->value);
    Assignment *all = ARENA_NEW(builder->compiler->arena, Assignment, count);
    for (uint32_t i = 0; all && i < count; i++) {
        pk_item key = pk_item_key_at(assets, text->value, i);
        Assignment *one = &all[i];
        if (!pki_place_compile(builder->compiler, key, text->inside.scope, &one->place, &one->owner)) continue;
        for (const Assignment *other = all; other < one && !one->owner; other++)
            if (other->place.field == one->place.field && !other->owner)
                pk_assets_report(assets, key, "the key '%.100s' is repeated", pk_item_get_text(assets, key));
        builder->tree.serial |= one->owner || pki_place_is_shared(one->place);
        pk_item value = pk_item_at(assets, text->value, i);
        if (item_is_given(builder, value))
            one->value = read_expression(builder, text, value, one->place.field->type);
        else if (!pki_place_may_be_absent(one->place))
            pk_assets_report(assets, key, "'%.100s' cannot be absent, so it needs a value, such as %s",
                             pk_item_get_text(assets, key), one->place.field->type == PK_TYPE_BOOL ? "false" : "0");
        if (!i) node_of_text(builder, text)->label = pki_builder_text(builder, pk_item_get_text(assets, key));
    }
    node_of_text(builder, text)->assignments = all;
    node_of_text(builder, text)->assignment_count = count;
}

/* Makes the name part of the node's kind, so that an edit never matches it with a node that runs something else. */
static void name_node(TreeBuilder *builder, const NodeText *text, const char *name) {
    node_of_text(builder, text)->label = pki_builder_text(builder, name);
    builder->shapes.at[text->at].kind = pki_shape_hash(builder->shapes.at[text->at].kind, name);
}

static pk_item read_definition(TreeBuilder *builder, const NodeText *text, const char *section, const char **name) {
    if (!require_value(builder, text, "a name") ||
        !pk_item_read_key(builder->assets, text->value, &(pk_key){text->kind, PK_KEY_NAME}, (void *)name))
        return 0;
    name_node(builder, text, *name);
    pk_item definition = pki_item_definition(builder->assets, text->value, section, *name);
    return definition && pki_builder_may_expand(builder, text->value, definition, *name, text->inside) ? definition : 0;
}

static void read_subtree(TreeBuilder *builder, const NodeText *text) {
    const char *name;
    pk_item definition = read_definition(builder, text, "trees", &name);
    if (definition) pki_compile_tree_body(builder, definition, name, text->item, text->inside);
}

static void read_utility(TreeBuilder *builder, const NodeText *text) {
    if (pk_item_get_kind(builder->assets, text->value) == PK_ITEM_MAP) {
        pki_compile_utility(builder, text->at, text->value, "", text->inside);
        return;
    }
    const char *name;
    pk_item definition = read_definition(builder, text, "utility", &name);
    NodeSite site = text->inside;
    site.scope = &(Scope){.target = text->inside.scope->target};
    if (definition) pki_compile_utility(builder, text->at, definition, name, site);
}

/* The first key of each is the kind itself, and the others are its options. */
static const pk_key sequence_node_keys[] = {
    {"sequence", PK_KEY_LIST, .description = "Runs its children in order until one fails."}};
static const pk_key fallback_node_keys[] = {
    {"fallback", PK_KEY_LIST, .description = "Runs its children in order until one succeeds."}};
static const pk_key selector_node_keys[] = {{"selector", PK_KEY_LIST,
                                             .description = "On every tick, runs the first branch that holds.",
                                             .nested = &branch_schema}};
static const pk_key random_node_keys[] = {{"random", PK_KEY_LIST, .description = "Runs one child, chosen on entry."}};
static const pk_key if_node_keys[] = {
    {"if", PK_KEY_EXPRESSION, .description = "Tests once, on entry. A missing branch succeeds."},
    {"then", PK_KEY_NODE, .description = "What runs if the test holds."},
    {"else", PK_KEY_NODE, .description = "What runs if it does not."}};
static const pk_key while_node_keys[] = {
    {"while", PK_KEY_EXPRESSION, .description = "Runs its child again while the test holds."}, NODE_BODY_KEY};
static const pk_key repeat_node_keys[] = {
    {"repeat", PK_KEY_EXPRESSION, .description = "So many rounds, or `forever`, unless one fails."}, NODE_BODY_KEY};
static const pk_key retry_node_keys[] = {
    {"retry", PK_KEY_EXPRESSION, .description = "So many tries, or `forever`, until one succeeds."}, NODE_BODY_KEY};
static const pk_key timeout_node_keys[] = {
    {"timeout", PK_KEY_EXPRESSION, .description = "Aborts its child and fails after so many seconds."}, NODE_BODY_KEY};
static const pk_key states_node_keys[] = {
    {"states", PK_KEY_NAMED, .description = "A state machine: runs one state's tree at a time.",
     .nested = &pki_state_schema},
    {"start", PK_KEY_TEXT, .description = "The state that it starts in; by default the first."},
    {"transitions", PK_KEY_LIST, .description = "Ways out of any other state, tested before that state's own.",
     .nested = &pki_transition_schema}};
static const pk_key finally_node_keys[] = {
    {"finally", PK_KEY_NODE, .description = "A clean-up that runs however its child ends. An abort waits for it."},
    NODE_BODY_KEY};
static const pk_key uninterruptible_node_keys[] = {
    {"uninterruptible", PK_KEY_NODE, .description = "An abort takes effect only when its child has ended."}};
static const pk_key invert_node_keys[] = {
    {"invert", PK_KEY_NODE, .description = "Swaps its child's success and failure."}};
static const pk_key succeed_node_keys[] = {
    {"succeed", PK_KEY_NODE, .description = "Succeeds when its child ends; at once if it has none."}};
static const pk_key fail_node_keys[] = {
    {"fail", PK_KEY_NODE, .description = "Fails when its child ends; at once if it has none."}};
static const pk_key wait_node_keys[] = {{"wait", PK_KEY_EXPRESSION, .description = "Succeeds after so many seconds."}};
static const pk_key wait_forever_node_keys[] = {
    {"wait_forever", PK_KEY_ANY, .description = "Runs until it is aborted."}};
static const pk_key wait_until_node_keys[] = {
    {"wait_until", PK_KEY_EXPRESSION, .description = "Succeeds when the test holds."}};
static const pk_key wait_while_node_keys[] = {
    {"wait_while", PK_KEY_EXPRESSION, .description = "Succeeds when the test no longer holds."}};
static const pk_key check_node_keys[] = {
    {"check", PK_KEY_EXPRESSION, .description = "Succeeds if the test holds, and fails if not."}};
static const pk_key set_node_keys[] = {
    {"set", PK_KEY_NAMED, .description = "Gives values to board keys and properties."}};
static const pk_key log_node_keys[] = {{"log", PK_KEY_TEXT, .description = "Makes a `log` event."}};
static const pk_key tree_node_keys[] = {
    {"tree", PK_KEY_NAME, .description = "Runs a subtree. Its parameters stand beside it.", .words = "trees"}};
static const pk_key utility_node_keys[] = {{"utility", PK_KEY_ANY,
                                            .description = "Runs a utility set: its name, or the set itself.",
                                            .words = "utility", .nested = &pki_utility_schema}};

#define NODE_SYNTAX(word, kind, read)                                                                                  \
    { #word, kind, read, PK_SCHEMA(#word, word##_node_keys) }

static const NodeSyntax node_syntaxes[] = {
    NODE_SYNTAX(sequence, NODE_SEQUENCE, read_children),
    NODE_SYNTAX(fallback, NODE_FALLBACK, read_children),
    NODE_SYNTAX(selector, NODE_SELECTOR, read_selector),
    NODE_SYNTAX(random, NODE_RANDOM, read_children),
    NODE_SYNTAX(parallel, NODE_PARALLEL, read_parallel),
    NODE_SYNTAX(if, NODE_IF, read_if),
    NODE_SYNTAX(while, NODE_WHILE, read_while),
    NODE_SYNTAX(repeat, NODE_REPEAT, read_counted),
    NODE_SYNTAX(retry, NODE_RETRY, read_counted),
    NODE_SYNTAX(timeout, NODE_TIMEOUT, read_timed),
    NODE_SYNTAX(cooldown, NODE_COOLDOWN, read_cooldown),
    NODE_SYNTAX(states, NODE_STATES, read_states),
    NODE_SYNTAX(finally, NODE_FINALLY, read_finally),
    NODE_SYNTAX(uninterruptible, NODE_UNINTERRUPTIBLE, read_child),
    NODE_SYNTAX(invert, NODE_INVERT, read_child),
    NODE_SYNTAX(succeed, NODE_SUCCEED, read_optional_child),
    NODE_SYNTAX(fail, NODE_FAIL, read_optional_child),
    NODE_SYNTAX(wait, NODE_WAIT, read_seconds),
    NODE_SYNTAX(wait_forever, NODE_WAIT_FOREVER, read_nothing),
    NODE_SYNTAX(wait_until, NODE_WAIT_UNTIL, read_test),
    NODE_SYNTAX(wait_while, NODE_WAIT_WHILE, read_test),
    NODE_SYNTAX(check, NODE_CHECK, read_test),
    NODE_SYNTAX(set, NODE_SET, read_set),
    NODE_SYNTAX(log, NODE_LOG, read_log),
    NODE_SYNTAX(tree, NODE_SUBTREE, read_subtree),
    NODE_SYNTAX(utility, NODE_UTILITY, read_utility),
};

const pk_schema *pki_node_schema_at(uint32_t index) {
    return index < PK_COUNT(node_syntaxes) ? &node_syntaxes[index].keys : NULL;
}

static bool callable_has_children(const Callable *callable) {
    return callable->form == CALL_DECORATOR || callable->form == CALL_COMPOSITE;
}

/* A number that stands where FIELD_OR_NUMBER allows one becomes the second argument. */
static void sort_out_number(TreeBuilder *builder, const NodeText *text, const pk_table *table, const Expr **arguments) {
    const Expr *number = arguments[0];
    if (table->field_count < 2 || !number || number->type != PK_TYPE_NUMBER) return;
    pk_item second = node_option(builder, text, table->fields[1].name);
    if (second) pk_assets_report(builder->assets, second, "'%s' is given twice", table->fields[1].name);
    arguments[0] = arguments[1];
    arguments[1] = number;
}

static void read_call_arguments(TreeBuilder *builder, const NodeText *text, const Callable *callable, pk_item first) {
    const pk_table *table = &callable->declaration->args;
    if (!table->field_count) {
        if (item_is_given(builder, first)) pk_assets_report(builder->assets, first, "'%s' takes no value", text->kind);
        return;
    }
    const Expr **arguments = ARENA_NEW(builder->compiler->arena, const Expr *, table->field_count);
    for (uint32_t i = 0; arguments && i < table->field_count; i++) {
        const pk_field *field = &table->fields[i];
        pk_item item = pki_same_keyword(field->name, text->kind) ? 0 : node_option(builder, text, field->name);
        if (!i && item_is_given(builder, first)) {
            if (item)
                pk_assets_report(builder->assets, item, "'%s' is given twice: it follows '%s'", field->name,
                                 text->kind);
            item = first;
        }
        const Expr *expr = pki_expr_compile_argument(builder->compiler, item, text->item, field, text->inside.scope);
        arguments[i] = pki_builder_use(builder, text->at, expr);
        node_of_text(builder, text)->has_live_args |= expr && !expr->constant && field->flags & PK_FIELD_LIVE;
        if (i || !expr || !item_is_given(builder, item)) continue;
        if (callable->declaration->flags & PK_NAMED_BY_ARGUMENT)
            name_node(builder, text, expr->text);
        else
            node_of_text(builder, text)->label = pki_builder_text(builder, expr->text);
    }
    if (arguments && table->fields->flags & FIELD_OR_NUMBER) sort_out_number(builder, text, table, arguments);
    node_of_text(builder, text)->arguments = arguments;
}

static void read_call(TreeBuilder *builder, const NodeText *text, const Callable *callable) {
    node_of_text(builder, text)->callable = callable;
    builder->tree.serial |= callable->serial;
    pk_item body = callable_has_children(callable) ? node_option(builder, text, "do") : 0;
    read_call_arguments(builder, text, callable, callable_has_children(callable) && !body ? 0 : text->value);
    if (callable->form == CALL_COMPOSITE)
        read_list(builder, text, body ? body : text->value);
    else if (callable->form == CALL_DECORATOR && body)
        read_body(builder, text);
    else if (callable->form == CALL_DECORATOR)
        read_child(builder, text);
}

/* What a word stands for: part of the language, or something registered, which wins if it is both. */
typedef struct NodeMeaning {
    const NodeSyntax *syntax;
    const Callable *callable;
} NodeMeaning;

static bool find_meaning(const TreeBuilder *builder, const char *word, NodeMeaning *out) {
    const Callable *callable = pki_callable_find(builder->compiler->defs->decide, word);
    *out = (NodeMeaning){NULL, callable && callable->form < CALL_WAIT ? callable : NULL};
    for (uint32_t i = 0; i < PK_COUNT(node_syntaxes) && !out->callable && !out->syntax; i++)
        if (pki_same_keyword(node_syntaxes[i].name, word)) out->syntax = &node_syntaxes[i];
    return out->syntax || out->callable;
}

/* The parameters of the tree that a `tree` node names. */
static pk_item called_parameters(const TreeBuilder *builder, pk_item node) {
    const char *name = pk_item_get_text(builder->assets, pk_item_get(builder->assets, node, "tree"));
    pk_item definition = pk_item_find(builder->assets, pki_compile_section(builder->compiler, "trees"), name);
    return pki_tree_parameters(builder->assets, definition);
}

/* Null past the last. */
static const char *option_name(const TreeBuilder *builder, pk_item node, NodeMeaning meaning, uint32_t index) {
    if (meaning.callable) {
        const pk_table *args = &meaning.callable->declaration->args;
        if (index < args->field_count) return args->fields[index].name;
        return index == args->field_count && callable_has_children(meaning.callable) ? "do" : NULL;
    }
    if (meaning.syntax->kind == NODE_SUBTREE)
        return pk_item_get_text(builder->assets,
                                pk_item_key_at(builder->assets, called_parameters(builder, node), index));
    return index + 1 < meaning.syntax->keys.key_count ? meaning.syntax->keys.keys[index + 1].name : NULL;
}

static bool is_option(const TreeBuilder *builder, pk_item node, NodeMeaning meaning, const char *key,
                      KeyChoices *choices) {
    const char *name;
    for (uint32_t i = 0; (name = option_name(builder, node, meaning, i)); i++) {
        if (pki_same_keyword(name, key)) return true;
        if (choices) pki_key_choices_offer(choices, name);
    }
    return false;
}

static const char *key_text(const TreeBuilder *builder, pk_item map, uint32_t index) {
    return pk_item_get_text(builder->assets, pk_item_key_at(builder->assets, map, index));
}

/* The index of the key that gives the node's kind, or PKI_NONE. An option may be spelt like a kind, so this takes the
 * kind for which most of the other keys are valid options. */
static uint32_t find_kind_key(const TreeBuilder *builder, pk_item map, NodeMeaning *out) {
    uint32_t count = pk_item_count(builder->assets, map), best = PKI_NONE, best_known = 0;
    for (uint32_t i = 0; i < count && best_known + (best != PKI_NONE) < count; i++) {
        NodeMeaning meaning;
        if (!find_meaning(builder, key_text(builder, map, i), &meaning)) continue;
        uint32_t known = 0;
        for (uint32_t k = 0; k < count; k++)
            known += k != i && is_option(builder, map, meaning, key_text(builder, map, k), NULL);
        if (best != PKI_NONE && known <= best_known) continue;
        best = i;
        best_known = known;
        *out = meaning;
    }
    return best;
}

static void check_options(TreeBuilder *builder, const NodeText *text, NodeMeaning meaning, uint32_t kind_key) {
    pk_assets *assets = builder->assets;
    for (uint32_t i = 0; i < pk_item_count(assets, text->item) && pk_assets_problem_count(assets) < PK_MAX_PROBLEMS;
         i++) {
        pk_item key = pk_item_key_at(assets, text->item, i);
        const char *word = pk_item_get_text(assets, key);
        KeyChoices choices = {.nearest.wrong = word};
        NodeMeaning other;
        if (pki_item_keyword(assets, text->item, word) != key) {
            pk_assets_report(assets, key, "the key '%.100s' is repeated", word);
        } else if (i == kind_key || is_option(builder, text->item, meaning, word, &choices)) {
            continue;
        } else if (find_meaning(builder, word, &other)) {
            pk_assets_report(assets, key,
                             "a node has one kind, but this has '%s' and '%s': make them two items of a list",
                             text->kind, word);
        } else {
            char owner[104];
            snprintf(owner, sizeof owner, "'%.100s'", text->kind);
            pki_report_unknown_key(assets, text->item, i, owner, &choices);
        }
    }
}

static Nearest nearest_kind(const TreeBuilder *builder, const char *word) {
    Nearest nearest = {.wrong = word};
    for (uint32_t i = 0; i < PK_COUNT(node_syntaxes); i++) pki_nearest_offer(&nearest, node_syntaxes[i].name);
    pki_nearest_offer_declared(&nearest, builder->compiler->world, DECLARATION_NODE);
    return nearest;
}

static bool is_structural_option(const char *key) {
    static const char *const options[] = {"do", "then", "else", "until", "when", "start", "transitions"};
    for (uint32_t i = 0; i < PK_COUNT(options); i++)
        if (pki_same_keyword(options[i], key)) return true;
    return false;
}

/* Whether the text is like "wait 2" or "wait:2": a node that YAML has read as one word for lack of ": ". */
static bool starts_with_kind(TreeBuilder *builder, const char *text) {
    char first[PK_MAX_NAME_SIZE + 1];
    size_t size = strcspn(text, " :");
    if (!text[size] || size >= sizeof first) return false;
    snprintf(first, sizeof first, "%.*s", (int)size, text);
    NodeMeaning meaning;
    return find_meaning(builder, first, &meaning);
}

static void report_unknown_node(TreeBuilder *builder, pk_item item) {
    pk_assets *assets = builder->assets;
    if (pk_assets_problem_count(assets) == PK_MAX_PROBLEMS) return;
    pk_item word = pk_item_get_text(assets, item) ? item : 0;
    for (uint32_t i = 0; !word && i < pk_item_count(assets, item); i++)
        if (!is_structural_option(key_text(builder, item, i))) word = pk_item_key_at(assets, item, i);
    const char *name = pk_item_get_text(assets, word);
    if (!word && pk_item_get(assets, item, "when")) {
        pk_assets_report(assets, item, "'when' belongs to a branch of a selector; elsewhere use 'if' and 'then'");
    } else if (!word) {
        pk_assets_report(assets, item, "expected a node, such as {wait: 1}, found %s",
                         pk_item_count(assets, item) ? "its options with no kind" : "nothing");
    } else if (pk_item_find(assets, pki_compile_section(builder->compiler, "trees"), name)) {
        pk_assets_report(assets, word, "unknown node or action '%.100s'; to run that tree, write {tree: %.100s}", name,
                         name);
    } else if (starts_with_kind(builder, name)) {
        pk_assets_report(assets, word, "unknown node or action '%.100s'; put a colon and a space after '%.*s'", name,
                         (int)strcspn(name, " :"), name);
    } else {
        Nearest nearest = nearest_kind(builder, name);
        pki_report_unknown(assets, word, "node or action", &nearest);
    }
}

static uint32_t add_node(TreeBuilder *builder, NodeText text, NodeMeaning meaning, NodeSite site) {
    NodeKind kind = meaning.syntax                            ? meaning.syntax->kind
                    : callable_has_children(meaning.callable) ? NODE_CUSTOM
                                                              : NODE_CALL;
    text.at = pki_builder_add(builder, text.item, kind, text.kind, site);
    if (text.at == NO_NODE) return NO_NODE;
    text.inside = (NodeSite){text.at, site.scope, site.expansion};
    if (meaning.syntax)
        meaning.syntax->read(builder, &text);
    else
        read_call(builder, &text, meaning.callable);
    pki_builder_close(builder, text.at);
    return text.at;
}

/* A list is short for a sequence, which is the first syntax. */
static uint32_t add_list(TreeBuilder *builder, pk_item list, NodeSite site) {
    NodeText text = {.item = list, .value = list, .kind = node_syntaxes->name};
    return add_node(builder, text, (NodeMeaning){node_syntaxes}, site);
}

uint32_t pki_compile_node(TreeBuilder *builder, pk_item item, NodeSite site) {
    pk_assets *assets = builder->assets;
    if (pki_builder_is_done(builder)) return NO_NODE;
    pk_item_kind form = pk_item_get_kind(assets, item);
    if (form == PK_ITEM_LIST) return add_list(builder, item, site);
    NodeMeaning meaning = {0};
    uint32_t kind_key = form == PK_ITEM_MAP ? find_kind_key(builder, item, &meaning) : PKI_NONE;
    if (form == PK_ITEM_TEXT) find_meaning(builder, pk_item_get_text(assets, item), &meaning);
    if (!meaning.syntax && !meaning.callable) {
        report_unknown_node(builder, item);
        /* A placeholder is added, so that the limits on nodes also bound the work on a file full of mistakes. */
        return add_node(builder, (NodeText){.item = item, .kind = ""},
                        (NodeMeaning){&(NodeSyntax){"", NODE_WAIT_FOREVER, read_nothing}}, site);
    }
    NodeText text = {.item = item,
                     .value = pk_item_at(assets, item, kind_key),
                     .kind = meaning.syntax ? meaning.syntax->name : meaning.callable->declaration->name};
    check_options(builder, &text, meaning, kind_key);
    return add_node(builder, text, meaning, site);
}
