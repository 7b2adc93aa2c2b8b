/* Making checked expression nodes: names are resolved, types are matched, and constants are folded. Each function
 * returns null after a fault, and accepts null operands. */
#ifndef PKI_DATA_TYPING_H
#define PKI_DATA_TYPING_H

#include "data/data_private.h"

typedef char Word[PK_MAX_NAME_SIZE + 1];

typedef struct Typing {
    Compiler *compiler;
    const Scope *scope; /* never null */
    char fault[300];    /* the first; empty if there is none, or memory ran out */
} Typing;

const Expr *pki_typing_fail(Typing *typing, const char *format, ...) PK_PRINTF(2, 3);

const Expr *pki_typing_constant(Typing *typing, pk_value value);
const Expr *pki_typing_absent(Typing *typing, pk_type type);
const Expr *pki_typing_name_literal(Typing *typing, const char *text);
/* A bare word. */
const Expr *pki_typing_word(Typing *typing, const char *word);
/* True if the word is a parameter, a property or an input that gives a name. */
bool pki_typing_word_is_name(const Typing *typing, const char *word);
const Expr *pki_typing_board_key(Typing *typing, const Board *board, const char *key);
const Expr *pki_typing_member(Typing *typing, const Expr *owner, const char *member);
const Expr *pki_typing_call(Typing *typing, const char *function, const Expr *const *args, uint32_t count);
/* `left` is null for a prefix operator. */
const Expr *pki_typing_operator(Typing *typing, const char *text, const Expr *left, const Expr *right);
/* From [x, z] or [x, y, z]. A constant [x, z] gets the height of the floor there, unless it is an offset. */
const Expr *pki_typing_position(Typing *typing, const Expr *const *parts, uint32_t count, bool is_offset);
/* `what` is how an error message calls the operand or argument. */
const Expr *pki_typing_convert(Typing *typing, const Expr *expr, pk_type wanted, const char *what);

/* Writes a scalar, or a list of scalars, as one text. False after reporting a problem. */
bool pki_item_expression_text(pk_assets *assets, pk_item item, char *text, size_t size);
/* Parses a whole text. */
const Expr *pki_parse_expression(Typing *typing, const char *text);

#endif
