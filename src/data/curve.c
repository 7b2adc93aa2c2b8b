#include "data/curve.h"

#include "base/document_private.h"
#include "picket/utility.h"

typedef enum CurveShape {
    CURVE_LINEAR,
    CURVE_POWER,
    CURVE_LOGISTIC,
    CURVE_BELL,
    CURVE_STEP,
    CURVE_KEYS
} CurveShape;

/* A slope that was not given is stored as NaN, and means the slope of the straight line to the next key on that side.
 */
typedef struct CurveKey {
    float x, y, slope_in, slope_out;
} CurveKey;

struct Curve {
    uint32_t shape;
    pk_item keys;
    float from, to, low, high, exponent, midpoint, steepness, width;
    const CurveKey *points;
    uint32_t point_count;
};

#define CURVE_RANGE .min = -1e9, .max = 1e9

static const pk_key curve_keys[] = {
    PK_KEY(Curve, keys, LIST, NULL,
           "[x, y] joined by lines, or [x, y, slope_in, slope_out] by cubics; flat beyond the ends."),
    PK_KEY(Curve, shape, WORD, NULL, "A formula over t, which runs from 0 at `from` to 1 at `to`.",
           .words = "linear|power|logistic|bell|step"),
    PK_KEY(Curve, from, FLOAT, "0", "The input at which t is 0.", CURVE_RANGE),
    PK_KEY(Curve, to, FLOAT, "1", "The input at which t is 1; it may be below `from`.", CURVE_RANGE),
    PK_KEY(Curve, low, FLOAT, "0", "The output where the formula gives 0.", CURVE_RANGE),
    PK_KEY(Curve, high, FLOAT, "1", "The output where the formula gives 1.", CURVE_RANGE),
    PK_KEY(Curve, exponent, FLOAT, "2", "Of a power curve.", .max = 100, .flags = PK_KEY_ABOVE_MIN),
    PK_KEY(Curve, midpoint, FLOAT, "0.5", "The t at which a logistic is half way, a bell peaks and a step rises.",
           .max = 1),
    PK_KEY(Curve, steepness, FLOAT, "10", "Of a logistic.", .min = -1000, .max = 1000),
    PK_KEY(Curve, width, FLOAT, "0.15", "A bell's standard deviation, in t.", .max = 1000, .flags = PK_KEY_ABOVE_MIN),
};
const pk_schema pki_curve_schema = PK_SCHEMA("curve", curve_keys);

static bool read_curve_number(pk_assets *assets, pk_item item, bool is_slope, float *out) {
    const char *text = pk_item_get_text(assets, item);
    const char *word = text && is_slope ? text + strspn(text, "+-.") : "";
    if (!pki_same_keyword(word, "inf") && !pki_same_keyword(word, "infinity"))
        return pk_item_read_key(assets, item, &(pk_key){is_slope ? "slope" : "key", PK_KEY_FLOAT, CURVE_RANGE}, out);
    *out = INFINITY;
    return true;
}

static bool read_curve_key(pk_assets *assets, pk_item item, CurveKey *key) {
    uint32_t count = pk_item_get_kind(assets, item) == PK_ITEM_LIST ? pk_item_count(assets, item) : 0;
    if (count != 2 && count != 4) {
        pk_assets_report(assets, item, "a curve's key is [x, y] or [x, y, slope_in, slope_out]");
        return false;
    }
    float parts[] = {0, 0, NAN, NAN};
    bool sound = true;
    for (uint32_t i = 0; i < count; i++)
        sound &= read_curve_number(assets, pk_item_at(assets, item, i), i >= 2, &parts[i]);
    *key = (CurveKey){parts[0], parts[1], parts[2], parts[3]};
    return sound;
}

static bool compile_curve_keys(pk_assets *assets, Arena *arena, Curve *curve) {
    uint32_t count = curve->point_count = pk_item_count(assets, curve->keys);
    if (!count) pk_assets_report(assets, curve->keys, "a curve needs at least one key");
    CurveKey *keys = ARENA_NEW(arena, CurveKey, count);
    bool sound = count && keys;
    for (uint32_t i = 0; keys && i < count; i++) {
        pk_item item = pk_item_at(assets, curve->keys, i);
        sound &= read_curve_key(assets, item, &keys[i]);
        if (!sound || !i || keys[i].x > keys[i - 1].x) continue;
        pk_assets_report(assets, item, "the curve's keys are out of order: x must rise, but %g follows %g", keys[i].x,
                         keys[i - 1].x);
        sound = false;
    }
    curve->points = keys;
    return sound;
}

/* Refuses a key that the shape does not use, since ignoring it would hide a mistake. */
static bool check_curve_keys_apply(pk_assets *assets, pk_item item, const Curve *curve) {
    static const struct {
        const char *key;
        uint32_t shapes;
    } uses[] = {{"exponent", 1 << CURVE_POWER}, {"steepness", 1 << CURVE_LOGISTIC},
                {"width", 1 << CURVE_BELL},     {"midpoint", 1 << CURVE_LOGISTIC | 1 << CURVE_BELL | 1 << CURVE_STEP},
                {"keys", 1 << CURVE_KEYS},      {"from", (1 << CURVE_KEYS) - 1},
                {"to", (1 << CURVE_KEYS) - 1},  {"low", (1 << CURVE_KEYS) - 1},
                {"high", (1 << CURVE_KEYS) - 1}};
    uint32_t before = pki_assets_report_count(assets);
    for (uint32_t i = 0; i < PK_COUNT(uses); i++) {
        pk_item key = pki_item_keyword(assets, item, uses[i].key);
        if (key && !(uses[i].shapes >> curve->shape & 1))
            pk_assets_report(assets, key, "'%s' does not apply to this kind of curve", uses[i].key);
    }
    if (curve->from == curve->to) pk_assets_report(assets, item, "a curve's 'from' and 'to' must differ");
    return pki_assets_report_count(assets) == before;
}

/* `{keys: [...]}` or `{shape: linear|power|logistic|bell|step, ...}`. Null after reporting a problem. */
static const Curve *compile_curve(pk_assets *assets, Arena *arena, pk_item item) {
    Curve curve = {.shape = CURVE_KEYS};
    pk_schema_init(&pki_curve_schema, &curve);
    bool sound = true;
    if (pk_item_get_kind(assets, item) == PK_ITEM_LIST)
        curve.keys = item;
    else if (pk_item_get_text(assets, item))
        sound = pk_item_read_key(assets, item, &curve_keys[1], &curve.shape);
    else
        sound = pk_item_read(assets, item, &pki_curve_schema, &curve, NULL, 0) &&
                check_curve_keys_apply(assets, item, &curve);
    if (sound && curve.shape == CURVE_KEYS) {
        if (!curve.keys) pk_assets_report(assets, item, "a curve needs 'keys' or a 'shape'");
        sound = curve.keys && compile_curve_keys(assets, arena, &curve);
    }
    return sound ? pki_arena_copy(arena, &curve, 1, sizeof curve) : NULL;
}

static float keyed_curve_at(const Curve *curve, float x) {
    const CurveKey *left = curve->points, *last = left + curve->point_count - 1;
    if (x <= left->x) return left->y;
    if (x >= last->x) return last->y;
    for (uint32_t span = curve->point_count - 1; span > 1; span -= span / 2)
        if (left[span / 2].x <= x) left += span / 2;
    const CurveKey *right = left + 1;
    float run = right->x - left->x, rise = right->y - left->y, t = (x - left->x) / run, line = left->y + rise * t;
    if (isnan(left->slope_out) && isnan(right->slope_in)) return line;
    if (isinf(left->slope_out) || isinf(right->slope_in)) return left->y;
    /* A cubic Hermite piece, computed as the straight line plus a correction for the two slopes. */
    float leaving = isnan(left->slope_out) ? 0 : left->slope_out * run - rise;
    float arriving = isnan(right->slope_in) ? 0 : right->slope_in * run - rise;
    return line + t * (1 - t) * (leaving * (1 - t) - arriving * t);
}

float pki_curve_at(const Curve *curve, float x) {
    if (isnan(x)) return x;
    if (curve->shape == CURVE_KEYS) return keyed_curve_at(curve, x);
    float t = pki_clamp((x - curve->from) / (curve->to - curve->from), 0, 1), off = t - curve->midpoint;
    switch (curve->shape) {
    case CURVE_POWER: t = (float)pki_pow(t, curve->exponent); break;
    case CURVE_LOGISTIC: t = (float)(1 / (1 + pki_exp(-curve->steepness * off))); break;
    case CURVE_BELL: t = (float)pki_exp(-0.5 * (off / curve->width) * (off / curve->width)); break;
    case CURVE_STEP: t = off >= 0; break;
    default: break;
    }
    return curve->low + (curve->high - curve->low) * t;
}

/* The curve as straight pieces, of which the last is flat. Null unless it is a few straight lines between 0 and 1. */
static const CurvePiece *curve_pieces(Arena *arena, const Curve *curve) {
    const uint32_t most_pieces = 8;
    if (!curve || curve->shape != CURVE_KEYS || curve->point_count < 2 || curve->point_count > most_pieces) return NULL;
    const CurveKey *keys = curve->points, *last = keys + curve->point_count - 1;
    for (const CurveKey *key = keys; key <= last; key++)
        if (!isnan(key->slope_in) || !isnan(key->slope_out) || key->y < 0 || key->y > 1) return NULL;
    CurvePiece *pieces = ARENA_NEW(arena, CurvePiece, curve->point_count);
    for (const CurveKey *key = keys; pieces && key <= last; key++)
        pieces[key - keys] = key == last ? (CurvePiece){key->x, 1, key->y, 0}
                                         : (CurvePiece){key->x, key[1].x - key->x, key->y, key[1].y - key->y};
    return pieces;
}

/* The greatest slope of a formula, for t from 0 to 1. */
static double shape_steepest(const Curve *curve) {
    switch (curve->shape) {
    case CURVE_LINEAR: return 1;
    case CURVE_POWER: return curve->exponent >= 1 ? curve->exponent : CURVE_JUMPS;
    case CURVE_LOGISTIC: return fabsf(curve->steepness) / 4;
    case CURVE_BELL: return 0.61 / curve->width; /* a little over 1 / sqrt(e) */
    default: return CURVE_JUMPS;
    }
}

CurveBound pki_consideration_bound(const Consideration *consideration) {
    const Curve *curve = consideration->curve;
    if (!curve) return (CurveBound){0, 1, 1};
    if (curve->shape == CURVE_KEYS) {
        CurveBound bound = {curve->points[0].x, curve->points[curve->point_count - 1].x,
                            consideration->pieces ? 0 : CURVE_JUMPS};
        for (uint32_t i = 0; i < consideration->piece_count; i++) {
            double slope = fabs((double)consideration->pieces[i].rise / consideration->pieces[i].run);
            if (slope > bound.steepest) bound.steepest = slope;
        }
        return bound;
    }
    /* A steep formula magnifies the rounding of t, which then looks like a jump. */
    const double steepest_trusted = 25;
    double in_t = shape_steepest(curve) * fabs((double)curve->high - curve->low);
    bool smooth = in_t <= steepest_trusted && fabsf(curve->low) <= steepest_trusted;
    return (CurveBound){pki_min(curve->from, curve->to), pki_max(curve->from, curve->to),
                        smooth ? in_t / fabs((double)curve->to - curve->from) : CURVE_JUMPS};
}

pk_status pk_curve_sample(pk_assets *assets, pk_item curve, const float *inputs, float *outputs, uint32_t count) {
    if (!assets || !curve || (count && (!inputs || !outputs))) return PK_ERROR_ARGUMENT;
    Arena arena = {assets->arena.allocator};
    const Curve *compiled = compile_curve(assets, &arena, curve);
    for (uint32_t i = 0; compiled && i < count; i++) outputs[i] = pki_curve_at(compiled, inputs[i]);
    pk_status status = compiled ? PK_OK : arena.failed ? PK_ERROR_MEMORY : PK_ERROR_ASSETS;
    pki_arena_free(&arena);
    return status;
}

typedef struct ConsiderationKeys {
    pk_item input, curve;
    const char *name;
} ConsiderationKeys;

static const pk_key consideration_keys[] = {
    PK_KEY(ConsiderationKeys, input, EXPRESSION, NULL, "A number or a bool. Absent vetoes.", .flags = PK_KEY_REQUIRED),
    PK_KEY(ConsiderationKeys, curve, ANY, NULL, "From the input to a score; without one, the input is the score.",
           .nested = &pki_curve_schema),
    PK_KEY(ConsiderationKeys, name, TEXT, NULL, "What explanations call it; without one, its input."),
};
const pk_schema pki_consideration_schema = PK_SCHEMA("consideration", consideration_keys);

const Consideration *pki_considerations_compile(Compiler *compiler, pk_item list, const Scope *scope, uint32_t *count) {
    pk_assets *assets = compiler->assets;
    Consideration *all = ARENA_NEW(compiler->arena, Consideration, pk_item_count(assets, list));
    *count = 0;
    for (uint32_t i = 0; all && i < pk_item_count(assets, list); i++) {
        ConsiderationKeys keys = {0};
        pk_item_read(assets, pk_item_at(assets, list, i), &pki_consideration_schema, &keys, NULL, 0);
        const Curve *curve = keys.curve ? compile_curve(assets, compiler->arena, keys.curve) : NULL;
        const Expr *input = keys.input ? pki_expr_compile(compiler, keys.input, PK_TYPE_NUMBER, scope) : NULL;
        if (!input) continue;
        pk_name name = pki_compile_name(compiler, keys.name ? keys.name : input->text);
        const CurvePiece *pieces = curve_pieces(compiler->arena, curve);
        all[(*count)++] =
            (Consideration){input, curve, pki_text(compiler->world, name), pieces, pieces ? curve->point_count : 0};
    }
    return all;
}

Verdict pki_consider(const Consideration *consideration, Context *context, float *input, float *score) {
    double number;
    *input = *score = 0;
    if (!pki_expr_number(consideration->input, context, &number)) return VERDICT_ABSENT;
    if (isnan(number)) return VERDICT_NOT_A_NUMBER;
    *input = pki_consideration_input(number);
    *score = pki_consideration_value(consideration, *input);
    return VERDICT_SCORED;
}
