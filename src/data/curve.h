/* Response curves, and considerations: an input through a curve. */
#ifndef PKI_DATA_CURVE_H
#define PKI_DATA_CURVE_H

#include "data/expression.h"

typedef struct Curve Curve;

/* Not clamped. NaN gives NaN. */
float pki_curve_at(const Curve *curve, float x);

/* A straight part of a curve, which holds from `from` up to the next one's. */
typedef struct CurvePiece {
    float from, run, low, rise;
} CurvePiece;

typedef struct Consideration {
    const Expr *input;
    const Curve *curve; /* null: the input itself */
    const char *name;   /* interned; its `name`, else its input's text */
    /* The curve again, if it is a few straight lines between 0 and 1: these need no search and no clamp. */
    const CurvePiece *pieces;
    uint32_t piece_count;
} Consideration;

extern const pk_schema pki_curve_schema, pki_consideration_schema;

/* Compiles a list of `{input, curve, name}`, which may be absent. */
const Consideration *pki_considerations_compile(Compiler *compiler, pk_item list, const Scope *scope, uint32_t *count);

/* Inputs are clamped to a finite float, so that they can be saved. */
#define LARGEST_INPUT 1e30f

PKI_INLINE float pki_consideration_input(double number) {
    return pki_clamp((float)number, -LARGEST_INPUT, LARGEST_INPUT);
}

/* From 0 to 1; an input that is NaN vetoes. */
PKI_INLINE float pki_consideration_value(const Consideration *consideration, float input) {
    const CurvePiece *pieces = consideration->pieces;
    if (isnan(input)) return 0;
    if (!pieces) return pki_clamp(consideration->curve ? pki_curve_at(consideration->curve, input) : input, 0, 1);
    uint32_t piece = input >= pieces[1].from;
    for (uint32_t i = 2; i < consideration->piece_count; i++) piece += input >= pieces[i].from;
    float x = pki_max(input, pieces->from);
    return pieces[piece].low + pieces[piece].rise * ((x - pieces[piece].from) / pieces[piece].run);
}

/* How fast a consideration's value can change with its input. */
typedef struct CurveBound {
    float from, to;  /* it is flat outside these */
    double steepest; /* CURVE_JUMPS if there is no useful bound */
} CurveBound;

/* Finite, so that a weight of zero cancels it. */
#define CURVE_JUMPS 1e200

CurveBound pki_consideration_bound(const Consideration *consideration);

typedef enum Verdict {
    VERDICT_SCORED,
    VERDICT_ABSENT,      /* the score is zero */
    VERDICT_NOT_A_NUMBER /* likewise */
} Verdict;

/* The input, and its score from 0 to 1. */
Verdict pki_consider(const Consideration *consideration, Context *context, float *input, float *score);

/* How much each of `count` scores is raised, so that their product does not punish having many. */
PKI_INLINE float pki_make_up(uint32_t count) {
    return 1 - 1.0f / (float)pki_max_u32(count, 1);
}

PKI_INLINE float pki_compensate(float score, float make_up) {
    return score + (1 - score) * make_up * score;
}

#endif
