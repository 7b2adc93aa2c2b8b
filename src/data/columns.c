#include "data/columns.h"

#include "base/lanes.h"
#include "data/data_private.h"

bool pki_expr_only_reads(const Expr *expr) {
    if (expr->input && !(expr->input->flags & DECLARED_ONLY_READS)) return false;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (!pki_expr_only_reads(expr->operands[i])) return false;
    return true;
}

static void column_of_each(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    const EvaluateFn evaluate = pki_expr_quickest(expr);
    for (uint32_t i = 0; i < cohort->count; i++) {
        pki_context_bind(context, cohort->agents[i]);
        pk_value value;
        if (!evaluate(expr, context, &value))
            pki_column_put(out, i, (Vec3){NAN, NAN, NAN});
        else if (expr->type == PK_TYPE_POSITION)
            pki_column_put(out, i, value.position);
        else
            out->x[i] = isnan(value.number) ? INFINITY : (float)value.number;
    }
}

static void column_of_number_key(const Expr *expr, const pk_world *world, const Cohort *cohort, Column *out) {
    const float for_nan = pki_field_nan_is_absent(expr->place.field) ? NAN : INFINITY;
    for (uint32_t i = 0; i < cohort->count; i++) {
        double number;
        memcpy(&number, pki_own_key(world, expr, cohort->agents[i]), sizeof number);
        out->x[i] = PKI_UNLIKELY(isnan(number)) ? for_nan : (float)number;
    }
}

/* Each agent's position lies `stride` bytes after the last, from agent zero's at `first`. */
static void column_of_positions(const char *first, size_t stride, const Cohort *cohort, Column *out) {
    for (uint32_t i = 0; i < cohort->count; i++) {
        const char *position = first + cohort->agents[i] * stride;
        memcpy(&out->x[i], position + offsetof(Vec3, x), sizeof(float));
        memcpy(&out->y[i], position + offsetof(Vec3, y), sizeof(float));
        memcpy(&out->z[i], position + offsetof(Vec3, z), sizeof(float));
    }
}

/* As elsewhere, a position that is out of bounds is absent. */
static void column_keep_in_bounds(Column *column, uint32_t count) {
    const Floats4 most = f4_splat(PK_MAX_COORDINATE);
    for (uint32_t i = 0; i < count; i += 4) {
        Floats4 x = f4_load(column->x + i);
        Bits4 inside =
            b4_and(f4_at_most(f4_abs(f4_load(column->y + i)), most), f4_at_most(f4_abs(f4_load(column->z + i)), most));
        f4_store(column->x + i, f4_select(b4_and(inside, f4_at_most(f4_abs(x), most)), x, f4_splat(NAN)));
    }
}

void pki_column_read(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    const pk_world *world = context->public.world;
    ColumnFn own = expr->input ? expr->input->input.column : NULL;
    if (expr->evaluate == pki_evaluate_own_position) {
        column_of_positions((const char *)&world->agents.at->position, sizeof(Agent), cohort, out);
        return;
    }
    if (pki_expr_is_own_key(expr, PK_TYPE_NUMBER))
        column_of_number_key(expr, world, cohort, out);
    else if (pki_expr_is_own_key(expr, PK_TYPE_POSITION) && world->axes.identity)
        column_of_positions(pki_own_key(world, expr, 0), expr->key_stride, cohort, out);
    else if (!own || !own(expr, context, cohort, out))
        column_of_each(expr, context, cohort, out);
    if (expr->type == PK_TYPE_POSITION) column_keep_in_bounds(out, cohort->count);
}
