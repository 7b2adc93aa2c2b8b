#include "data/flat_code.h"

#include "data/data_private.h"
#include "data/operators.h"

enum {
    FLAT_MOST_NODES = 4000, /* of all the expressions of one piece of code; more stay trees */
    /* A jump to FLAT_END plus a number ends the code with that number as its result. */
    FLAT_END = 0x8000,
    FLAT_NO = FLAT_END,
    FLAT_YES = FLAT_END + 1
};

/* How two numbers can compare. A comparison is the set of those that pass it. */
enum {
    IS_LESS = 1,
    IS_EQUAL = 2,
    IS_GREATER = 4,
    IS_UNORDERED = 8, /* one is NaN */
    IS_ANYTHING = 15
};

typedef enum FlatOperation {
    /* Each compares a value with `constant`. */
    FLAT_TEST_NUMBER,
    FLAT_TEST_BOOL,
    FLAT_TEST_TREE,
    FLAT_TEST_PRESENT, /* only whether `tree` has a value */
    FLAT_TEST_PRECONDITION,
    /* Each puts a value in register `to`. */
    FLAT_LOAD_CONSTANT,
    FLAT_LOAD_NUMBER,
    FLAT_LOAD_BOOL,
    FLAT_LOAD_TREE,
    /* Each combines register `to` with the next register, or with `constant`. */
    FLAT_ADD,
    FLAT_SUBTRACT,
    FLAT_MULTIPLY,
    FLAT_DIVIDE,
    FLAT_COMPARE
} FlatOperation;

typedef struct FlatInstruction {
    uint8_t operation;
    uint16_t next, otherwise; /* the second follows a comparison that fails, or a value that is absent */
    uint8_t to;
    uint8_t passes; /* the IS_ bits that pass a comparison; for FLAT_LOAD_NUMBER, IS_UNORDERED if NaN is present */
    bool uses_constant;
    bool of_world;   /* the key is on a board of the world, and not of the agent */
    uint32_t offset; /* of the key, in bytes among the boards of its scope */
    double constant;
    union {
        const Expr *tree;
        PreconditionFn precondition;
    };
} FlatInstruction;

struct FlatCode {
    uint32_t entry;
    FlatInstruction instructions[];
};

PKI_INLINE uint32_t flat_compare(const FlatInstruction *step, double left, double right) {
    uint32_t outcome = left < right ? IS_LESS : left > right ? IS_GREATER : left == right ? IS_EQUAL : IS_UNORDERED;
    return step->passes & outcome ? step->next : step->otherwise;
}

PKI_INLINE const uint8_t *flat_key(const FlatInstruction *step, const Context *context) {
    const pk_world *world = context->public.world;
    const uint64_t *boards =
        step->of_world ? pki_world_board_words(world) : pki_agent_board_words(world, context->index);
    return (const uint8_t *)boards + step->offset;
}

PKI_INLINE double flat_number(const FlatInstruction *step, const Context *context) {
    double number;
    memcpy(&number, flat_key(step, context), sizeof number);
    return number;
}

/* Runs an instruction that works on registers, and returns the next. */
static uint32_t flat_compute(const FlatInstruction *step, Context *context, double *registers) {
    double *own = &registers[step->to];
    switch (step->operation) {
    case FLAT_LOAD_CONSTANT: *own = step->constant; return step->next;
    case FLAT_LOAD_NUMBER:
        *own = flat_number(step, context);
        return isnan(*own) && !step->passes ? step->otherwise : step->next;
    case FLAT_LOAD_BOOL: *own = *flat_key(step, context) != 0; return step->next;
    case FLAT_LOAD_TREE: return pki_expr_tree_number(step->tree, context, own) ? step->next : step->otherwise;
    default: break;
    }
    double right = step->uses_constant ? step->constant : own[1];
    switch (step->operation) {
    case FLAT_ADD: *own += right; return step->next;
    case FLAT_SUBTRACT: *own -= right; return step->next;
    case FLAT_MULTIPLY: *own *= right; return step->next;
    case FLAT_DIVIDE: *own /= right; return step->next;
    default: return flat_compare(step, *own, right);
    }
}

/* Returns its result. */
PKI_INLINE uint32_t flat_run(const FlatCode *code, Context *context, double *registers) {
    uint32_t at = code->entry;
    while (at < FLAT_END) {
        const FlatInstruction *step = &code->instructions[at];
        pk_value value;
        if (step->operation == FLAT_TEST_TREE)
            at = step->tree->evaluate(step->tree, context, &value) ? flat_compare(step, value.number, step->constant)
                                                                   : step->otherwise;
        else if (step->operation == FLAT_TEST_NUMBER)
            at = flat_compare(step, flat_number(step, context), step->constant);
        else if (step->operation == FLAT_TEST_BOOL)
            at = *flat_key(step, context) ? step->next : step->otherwise;
        else if (step->operation == FLAT_TEST_PRECONDITION)
            at = step->precondition(context->public.world, context->index) ? step->next : step->otherwise;
        else if (step->operation == FLAT_TEST_PRESENT)
            at = step->tree->evaluate(step->tree, context, &value) ? step->next : step->otherwise;
        else
            at = flat_compute(step, context, registers);
    }
    return at - FLAT_END;
}

uint32_t pki_flat_run(const FlatCode *code, Context *context) {
    double registers[PK_MAX_EXPRESSION_DEPTH + 1];
    return flat_run(code, context, registers);
}

bool pki_flat_evaluate(const Expr *expr, Context *context, pk_value *out) {
    double registers[PK_MAX_EXPRESSION_DEPTH + 1];
    registers[0] = 0;
    if (!flat_run(expr->number_code, context, registers)) return false;
    out->number = registers[0];
    return true;
}

/* Code is written from its end backwards, so that each jump's target is known already. The functions below return the
 * first instruction of what they wrote. A node takes at most one instruction in each of two versions. */
typedef struct FlatWriter {
    FlatCode *code; /* null in a first pass, which only counts */
    uint32_t count;
    PreconditionFn failed; /* is known to fail wherever the code being written runs; may be null */
} FlatWriter;

static uint32_t flat_add(FlatWriter *writer, FlatInstruction step, uint32_t next, uint32_t otherwise) {
    step.next = (uint16_t)next;
    step.otherwise = (uint16_t)otherwise;
    if (writer->code) writer->code->instructions[writer->count] = step;
    return writer->count++;
}

/* Whether it is a key of this type that code can read directly. If so, `step` is pointed at it. */
static bool flat_locate_key(const Expr *expr, pk_type type, FlatInstruction *step) {
    if (!expr->place.field || expr->operand_count) return false;
    if (expr->place.field->type != type || expr->place.board->scope == PK_SCOPE_SQUAD) return false;
    step->of_world = expr->place.board->scope == PK_SCOPE_WORLD;
    step->offset = expr->place.board->offset + expr->place.field->offset;
    return true;
}

static bool is_arithmetic(const Expr *expr) {
    return expr->operation >= OPERATION_ADD && expr->operation <= OPERATION_DIVIDE;
}

static uint32_t flat_write_number(FlatWriter *writer, const Expr *expr, uint32_t to, uint32_t next, uint32_t absent);

/* Writes the operands of a binary operator, followed by `step`. */
static uint32_t flat_write_binary(FlatWriter *writer, const Expr *expr, FlatInstruction step, uint32_t next,
                                  uint32_t otherwise) {
    const Expr *right = expr->operands[1];
    step.uses_constant = right->constant;
    step.constant = right->value.number;
    next = flat_add(writer, step, next, otherwise);
    if (!right->constant) next = flat_write_number(writer, right, step.to + 1u, next, otherwise);
    return flat_write_number(writer, expr->operands[0], step.to, next, otherwise);
}

static uint32_t flat_write_number(FlatWriter *writer, const Expr *expr, uint32_t to, uint32_t next, uint32_t absent) {
    FlatInstruction step = {FLAT_LOAD_TREE, .to = (uint8_t)to, .constant = expr->value.number, .tree = expr};
    if (is_arithmetic(expr)) {
        step.operation = (uint8_t)(FLAT_ADD + (expr->operation - OPERATION_ADD));
        return flat_write_binary(writer, expr, step, next, absent);
    }
    if (expr->constant) {
        step.operation = FLAT_LOAD_CONSTANT;
    } else if (flat_locate_key(expr, PK_TYPE_BOOL, &step)) {
        step.operation = FLAT_LOAD_BOOL;
    } else if (flat_locate_key(expr, PK_TYPE_NUMBER, &step)) {
        step.operation = FLAT_LOAD_NUMBER;
        step.passes = pki_field_nan_is_absent(expr->place.field) ? 0 : IS_UNORDERED;
    }
    return flat_add(writer, step, next, absent);
}

static uint32_t flat_write_comparison(FlatWriter *writer, const Expr *expr, bool wanted, uint32_t yes, uint32_t no) {
    static const uint8_t passing[] = {[OPERATION_LESS] = IS_LESS,       [OPERATION_AT_MOST] = IS_LESS | IS_EQUAL,
                                      [OPERATION_GREATER] = IS_GREATER, [OPERATION_AT_LEAST] = IS_GREATER | IS_EQUAL,
                                      [OPERATION_EQUAL] = IS_EQUAL,     [OPERATION_UNEQUAL] = IS_ANYTHING & ~IS_EQUAL};
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    FlatInstruction step = {FLAT_COMPARE, .passes = (uint8_t)(passing[expr->operation] ^ (wanted ? 0 : IS_ANYTHING))};
    if (!right->constant || is_arithmetic(left)) return flat_write_binary(writer, expr, step, yes, no);
    step.operation = flat_locate_key(left, PK_TYPE_NUMBER, &step) ? FLAT_TEST_NUMBER : FLAT_TEST_TREE;
    if (step.operation == FLAT_TEST_NUMBER && pki_field_nan_is_absent(left->place.field))
        step.passes &= (uint8_t)~IS_UNORDERED;
    step.constant = right->value.number;
    step.tree = left;
    return flat_add(writer, step, yes, no);
}

/* Whether nobody could tell that it was not evaluated: it calls no host code, and draws no random number. */
static bool may_be_skipped(const Expr *expr) {
    if (expr->input && (expr->input->flags & (DECLARED_BUILT_IN | DECLARED_UNREPEATABLE)) != DECLARED_BUILT_IN)
        return false;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (!may_be_skipped(expr->operands[i])) return false;
    return true;
}

/* Whether it is certain to be absent while the precondition fails. */
static bool is_absent_without(const Expr *expr, PreconditionFn precondition) {
    if (expr->input && expr->input->flags & DECLARED_EXISTS) return false;
    if (expr->input && expr->input->input.precondition == precondition) return true;
    uint32_t absent = 0;
    for (uint32_t i = 0; i < expr->operand_count; i++) absent += is_absent_without(expr->operands[i], precondition);
    bool one_may_do =
        expr->evaluate == pki_evaluate_either || expr->operation == OPERATION_AND || expr->operation == OPERATION_OR;
    return absent >= (one_may_do ? 2 : 1);
}

static bool is_known_absent(const FlatWriter *writer, const Expr *expr) {
    return writer->failed && is_absent_without(expr, writer->failed) && may_be_skipped(expr);
}

/* Jumps to `yes` if the bool is present and equals `wanted`, and otherwise to `no`. */
static uint32_t flat_write_test(FlatWriter *writer, const Expr *expr, bool wanted, uint32_t yes, uint32_t no) {
    if (expr->constant) return (expr->value.number != 0) == wanted ? yes : no;
    if ((yes == no && may_be_skipped(expr)) || is_known_absent(writer, expr)) return no;
    bool is_exists = expr->input && expr->input->flags & DECLARED_EXISTS;
    if (is_exists && is_known_absent(writer, expr->operands[0])) return wanted ? no : yes;
    if (expr->operation == OPERATION_NOT) return flat_write_test(writer, expr->operands[0], !wanted, yes, no);
    if (expr->operation >= OPERATION_LESS) return flat_write_comparison(writer, expr, wanted, yes, no);
    if (expr->operation == OPERATION_AND || expr->operation == OPERATION_OR) {
        /* If both sides are needed, an absent left side fails at once here, whereas the tree goes on to the right. */
        bool either = wanted == (expr->operation == OPERATION_OR);
        if (either || may_be_skipped(expr->operands[1])) {
            uint32_t right = flat_write_test(writer, expr->operands[1], wanted, yes, no);
            return flat_write_test(writer, expr->operands[0], wanted, either ? yes : right, either ? right : no);
        }
    }
    FlatInstruction step = {FLAT_TEST_BOOL};
    if (flat_locate_key(expr, PK_TYPE_BOOL, &step)) return flat_add(writer, step, wanted ? yes : no, wanted ? no : yes);
    /* `exists` of a name also asks whether it is empty. */
    if (is_exists && expr->operands[0]->type != PK_TYPE_NAME)
        return flat_add(writer, (FlatInstruction){FLAT_TEST_PRESENT, .tree = expr->operands[0]}, wanted ? yes : no,
                        wanted ? no : yes);
    step = (FlatInstruction){FLAT_TEST_TREE, .passes = wanted ? IS_ANYTHING & ~IS_EQUAL : IS_EQUAL, .tree = expr};
    return flat_add(writer, step, yes, no);
}

/* The first that any input in it has, or null. */
static PreconditionFn find_precondition(const Expr *expr) {
    PreconditionFn found = expr->input ? expr->input->input.precondition : NULL;
    for (uint32_t i = 0; i < expr->operand_count && !found; i++) found = find_precondition(expr->operands[i]);
    return found;
}

/* Tests that are tried in turn. The result is `first` plus the index of the one that holds, or else `none`. */
typedef struct FlatTests {
    const Expr *const *tests;
    uint32_t count, first, none;
} FlatTests;

static uint32_t flat_write_in_turn(FlatWriter *writer, const FlatTests *list) {
    uint32_t next = list->none;
    for (uint32_t i = list->count; i--;)
        next = list->tests[i] ? flat_write_test(writer, list->tests[i], true, list->first + i, next) : list->first + i;
    return next;
}

/* Most agents are aware of nothing for most of the time, and most tests are about what they are aware of. So such tests
 * get a second, shorter version, which runs while their inputs' precondition fails. */
static uint32_t flat_write_tests(FlatWriter *writer, const void *source) {
    const FlatTests *list = source;
    uint32_t whole = flat_write_in_turn(writer, list);
    for (uint32_t i = 0; i < list->count && !writer->failed; i++)
        if (list->tests[i]) writer->failed = find_precondition(list->tests[i]);
    if (!writer->failed) return whole;
    uint32_t shorter = flat_write_in_turn(writer, list);
    return flat_add(writer, (FlatInstruction){FLAT_TEST_PRECONDITION, .precondition = writer->failed}, whole, shorter);
}

static uint32_t flat_write_arithmetic(FlatWriter *writer, const void *root) {
    return flat_write_number(writer, root, 0, FLAT_YES, FLAT_NO);
}

/* Null if out of memory. */
static const FlatCode *flat_build(Arena *arena, uint32_t (*write)(FlatWriter *, const void *), const void *source) {
    FlatWriter writer = {0};
    write(&writer, source);
    writer = (FlatWriter){pki_arena_alloc(arena, 1, sizeof(FlatCode) + writer.count * sizeof(FlatInstruction))};
    if (writer.code) writer.code->entry = write(&writer, source);
    return writer.code;
}

void pki_flat_compile(Arena *arena, Expr *root) {
    root->test_code = root->number_code = NULL;
    if (root->weight > FLAT_MOST_NODES) return;
    const Expr *test = root;
    if (root->type == PK_TYPE_BOOL && (root->operation || root->operand_count || root->place.field))
        root->test_code = flat_build(arena, flat_write_tests, &(FlatTests){&test, 1, FLAT_YES, FLAT_NO});
    else if (is_arithmetic(root))
        root->number_code = flat_build(arena, flat_write_arithmetic, root);
}

const FlatCode *pki_flat_compile_choice(Arena *arena, const Expr *const *tests, uint32_t count) {
    uint64_t weight = 0;
    for (uint32_t i = 0; i < count; i++) weight += tests[i] ? tests[i]->weight : 1;
    if (weight > FLAT_MOST_NODES) return NULL;
    return flat_build(arena, flat_write_tests, &(FlatTests){tests, count, FLAT_END, FLAT_END + count});
}
