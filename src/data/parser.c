/* The grammar of expressions, loosest first: or, and, not, comparisons, + -, * / %, prefix -, members and calls. */
#include "data/typing.h"

#include <stdio.h>

typedef struct Parser {
    Typing *typing;
    const char *at;
    uint32_t depth;
    bool in_offset; /* to the right of + or -, where [x, z] is a displacement */
} Parser;

typedef enum Precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARE,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX
} Precedence;

static const Expr *parse_binary(Parser *parser, Precedence loosest);

static const Expr *fail_expecting(Parser *parser, const char *expected) {
    const char *at = pki_skip_space(parser->at);
    if (!*at) return pki_typing_fail(parser->typing, "it ends where %s should be", expected);
    return pki_typing_fail(parser->typing, "expected %s at '%.24s'", expected, at);
}

static bool take_symbol(Parser *parser, const char *symbol) {
    const char *at = pki_skip_space(parser->at);
    size_t size = strlen(symbol);
    if (strncmp(at, symbol, size) != 0) return false;
    parser->at = at + size;
    return true;
}

static bool take_word(Parser *parser, Word word) {
    const char *at = pki_skip_space(parser->at);
    size_t size = 0;
    while (size <= PK_MAX_NAME_SIZE && pki_is_name_char(at[size])) size++;
    if (!size || size > PK_MAX_NAME_SIZE || (*at >= '0' && *at <= '9')) return false;
    memcpy(word, at, size);
    word[size] = 0;
    parser->at = at + size;
    return true;
}

static bool take_token(Parser *parser, const char *token) {
    if (!pki_is_name_char(*token)) return take_symbol(parser, token);
    Parser ahead = *parser;
    Word word;
    if (!take_word(&ahead, word) || !pki_same_keyword(word, token)) return false;
    parser->at = ahead.at;
    return true;
}

/* Where a name is expected, a bare word is read as a literal name, as `step` is in `threat.tag == step`, unless it is
 * a parameter, property or input that holds a name. */
static const Expr *parse_wanting(Parser *parser, pk_type wanted, Precedence loosest) {
    Parser ahead = *parser;
    Word word;
    if (wanted != PK_TYPE_NAME || !take_word(&ahead, word) || take_symbol(&ahead, ".") || take_symbol(&ahead, "(") ||
        pki_typing_word_is_name(parser->typing, word))
        return parse_binary(parser, loosest);
    parser->at = ahead.at;
    return pki_typing_name_literal(parser->typing, word);
}

/* After the opening bracket. False after a fault. */
static bool parse_list(Parser *parser, const char *closing, const Declaration *callee, const Expr **parts,
                       uint32_t *count) {
    *count = 0;
    if (take_symbol(parser, closing)) return true;
    do {
        if (*count == PK_MAX_PARAMETERS)
            return pki_typing_fail(parser->typing, "a list has more than %d parts", PK_MAX_PARAMETERS);
        parts[*count] = parse_wanting(parser, callee ? callee->input.parameters[*count] : PK_TYPE_NONE, PRECEDENCE_OR);
        if (!parts[(*count)++]) return false;
    } while (take_symbol(parser, ","));
    return take_symbol(parser, closing) || fail_expecting(parser, *closing == ')' ? "',' or ')'" : "',' or ']'");
}

static const Expr *parse_call(Parser *parser, const char *function) {
    const Declaration *callee = pki_input_find(parser->typing->compiler->world, function, 1, PK_TYPE_NAME);
    const Expr *args[PK_MAX_PARAMETERS];
    uint32_t count;
    bool in_offset = parser->in_offset;
    parser->in_offset = false;
    bool parsed = parse_list(parser, ")", callee, args, &count);
    parser->in_offset = in_offset;
    return parsed ? pki_typing_call(parser->typing, function, args, count) : NULL;
}

static const Expr *parse_quoted(Parser *parser) {
    const char *end = strchr(parser->at + 1, *parser->at);
    if (!end || end - parser->at > PK_MAX_NAME_SIZE)
        return pki_typing_fail(parser->typing, "a quoted name is not closed within %d bytes", PK_MAX_NAME_SIZE);
    Word word;
    snprintf(word, sizeof word, "%.*s", (int)(end - parser->at - 1), parser->at + 1);
    parser->at = end + 1;
    return pki_typing_name_literal(parser->typing, word);
}

static const Expr *parse_named(Parser *parser) {
    Word word, key;
    if (!take_word(parser, word)) return fail_expecting(parser, "a value");
    if (take_symbol(parser, "(")) return parse_call(parser, word);
    const Board *board = pki_board_find(parser->typing->compiler->defs->data, word);
    if (!board || !take_symbol(parser, ".")) return pki_typing_word(parser->typing, word);
    return take_word(parser, key) ? pki_typing_board_key(parser->typing, board, key) : fail_expecting(parser, "a key");
}

static const Expr *parse_value(Parser *parser) {
    parser->at = pki_skip_space(parser->at);
    double number;
    const char *end = pki_scan_number(parser->at, &number);
    if (end) {
        parser->at = end;
        if (isinf(number)) return pki_typing_fail(parser->typing, "a number is too large");
        return pki_typing_constant(parser->typing, (pk_value){PK_TYPE_NUMBER, .number = number});
    }
    if (*parser->at == '\'' || *parser->at == '"') return parse_quoted(parser);
    if (take_symbol(parser, "(")) {
        const Expr *inner = parse_binary(parser, PRECEDENCE_OR);
        return !inner || take_symbol(parser, ")") ? inner : fail_expecting(parser, "')'");
    }
    if (!take_symbol(parser, "[")) return parse_named(parser);
    const Expr *parts[PK_MAX_PARAMETERS];
    uint32_t count;
    if (!parse_list(parser, "]", NULL, parts, &count)) return NULL;
    return pki_typing_position(parser->typing, parts, count, parser->in_offset);
}

static const Expr *parse_operand(Parser *parser) {
    if (take_token(parser, "not"))
        return pki_typing_operator(parser->typing, "not", NULL, parse_binary(parser, PRECEDENCE_NOT));
    if (take_symbol(parser, "!"))
        return pki_typing_operator(parser->typing, "not", NULL, parse_binary(parser, PRECEDENCE_PREFIX));
    if (take_symbol(parser, "-"))
        return pki_typing_operator(parser->typing, "-", NULL, parse_binary(parser, PRECEDENCE_PREFIX));
    if (take_symbol(parser, "+")) return parse_binary(parser, PRECEDENCE_PREFIX);
    const Expr *expr = parse_value(parser);
    while (expr && take_symbol(parser, ".")) {
        Word member;
        expr = take_word(parser, member) ? pki_typing_member(parser->typing, expr, member)
                                         : fail_expecting(parser, "a name");
    }
    return expr;
}

typedef struct Infix {
    const char *token, *meaning;
    Precedence precedence;
} Infix;

static const Infix *take_infix(Parser *parser, Precedence loosest) {
    /* Longer tokens are listed first, so that "<=" is not read as "<". */
    static const Infix infixes[] = {
        {"or", "or", PRECEDENCE_OR},      {"||", "or", PRECEDENCE_OR},      {"and", "and", PRECEDENCE_AND},
        {"&&", "and", PRECEDENCE_AND},    {"<=", "<=", PRECEDENCE_COMPARE}, {">=", ">=", PRECEDENCE_COMPARE},
        {"==", "==", PRECEDENCE_COMPARE}, {"!=", "!=", PRECEDENCE_COMPARE}, {"=", "==", PRECEDENCE_COMPARE},
        {"<", "<", PRECEDENCE_COMPARE},   {">", ">", PRECEDENCE_COMPARE},   {"+", "+", PRECEDENCE_SUM},
        {"-", "-", PRECEDENCE_SUM},       {"*", "*", PRECEDENCE_PRODUCT},   {"/", "/", PRECEDENCE_PRODUCT},
        {"%", "%", PRECEDENCE_PRODUCT},
    };
    for (const Infix *infix = infixes; infix < infixes + PK_COUNT(infixes); infix++)
        if (infix->precedence >= loosest && take_token(parser, infix->token)) return infix;
    return NULL;
}

static const Expr *parse_binary(Parser *parser, Precedence loosest) {
    if (++parser->depth > PK_MAX_EXPRESSION_DEPTH)
        return pki_typing_fail(parser->typing, "it is more than %d deep", PK_MAX_EXPRESSION_DEPTH);
    const Expr *left = parse_operand(parser);
    bool compared = false, in_offset = parser->in_offset;
    for (const Infix *infix; left && (infix = take_infix(parser, loosest));) {
        if (compared && infix->precedence == PRECEDENCE_COMPARE)
            return pki_typing_fail(parser->typing, "comparisons cannot be chained; join them with 'and'");
        compared = infix->precedence == PRECEDENCE_COMPARE;
        parser->in_offset = in_offset || infix->precedence == PRECEDENCE_SUM;
        const Expr *right = parse_wanting(parser, left->type, (Precedence)(infix->precedence + 1));
        left = pki_typing_operator(parser->typing, infix->meaning, left, right);
    }
    parser->in_offset = in_offset;
    parser->depth--;
    return left;
}

const Expr *pki_parse_expression(Typing *typing, const char *text) {
    Parser parser = {typing, text, 0, false};
    const Expr *expr = parse_binary(&parser, PRECEDENCE_OR);
    return !expr || !*pki_skip_space(parser.at) ? expr : fail_expecting(&parser, "an operator");
}
