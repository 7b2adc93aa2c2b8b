/* The kernel for fans of rays among sheets. It is a part of bvh_kernel.inc, and uses its names. */

/* Which of BVH_WIDTH sheets have bounds that overlap the fan's in plan. */
KERNEL_TARGET PKI_INLINE uint32_t KERNEL(sheets_in_plan)(const float *first, size_t stride, const RayFan *fan) {
    uint32_t near = 0;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane += KERNEL_LANES) {
        const Lanes from_x = load_any(first + lane), from_z = load_any(first + lane + SHEET_FROM_Z * stride);
        const Lanes to_x = load_any(first + lane + SHEET_TO_X * stride);
        const Lanes to_z = load_any(first + lane + SHEET_TO_Z * stride);
        const Lanes gap_x =
            most(sub(least(from_x, to_x), splat(fan->high.x)), sub(splat(fan->low.x), most(from_x, to_x)));
        const Lanes gap_z =
            most(sub(least(from_z, to_z), splat(fan->high.z)), sub(splat(fan->low.z), most(from_z, to_z)));
        near |= at_most(most(gap_x, gap_z), splat(0)) << lane;
    }
    return near;
}

/* Which of BVH_WIDTH sheets have a `bottom` field of at most `low`, and a top after it of at least `high`. */
KERNEL_TARGET PKI_INLINE uint32_t KERNEL(sheets_spanning)(const float *first, size_t stride, SheetField bottom,
                                                          float low, float high) {
    const float *bottoms = first + bottom * stride;
    uint32_t spanning = 0;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane += KERNEL_LANES)
        spanning |=
            (at_most(load_any(bottoms + lane), splat(low)) & at_most(splat(high), load_any(bottoms + stride + lane)))
            << lane;
    return spanning;
}

/* Lists the sheets whose bounds overlap the fan's. It may read beyond a run of cells, since any sheet is fair to test.
 * False if too many are near. */
KERNEL_TARGET PKI_INLINE bool KERNEL(list_sheets)(const Sheets *sheets, const BvhPackings *packings, const RayFan *fan,
                                                  FanSheets *out) {
    const size_t stride = sheets->stride;
    const bool all_solid = sheets->solid_bottom <= fan->low.y && fan->high.y <= sheets->solid_top;
    uint32_t count = 0, partial = 0, scanned = 0;
    for (uint32_t row = fan->window.first_row, begin, end; row < fan->window.end_row; row++) {
        pki_grid_row(&sheets->cells, fan->window, row, &begin, &end);
        for (; begin < end; begin += BVH_WIDTH) {
            if ((scanned += BVH_WIDTH) > MOST_SHEETS_SCANNED) return false;
            const float *first = sheets->columns.at + begin;
            uint32_t near = KERNEL(sheets_in_plan)(first, stride, fan);
            if (!all_solid) {
                near &= KERNEL(sheets_spanning)(first, stride, SHEET_BOTTOM, fan->high.y, fan->low.y);
                partial |= near & ~KERNEL(sheets_spanning)(first, stride, SHEET_SOLID_BOTTOM, fan->low.y, fan->high.y);
            }
            PKI_UNROLLED
            for (size_t field = SHEET_FROM_X; field <= SHEET_TO_Z; field++)
                KERNEL(pack)(out->ends[field] + count, first + field * stride, packings, near);
            count += packings->counts[near];
        }
    }
    out->count = count;
    out->are_solid = !partial;
    return true;
}

/* Scales the sheets for the fan. False if its origin is on one, since floats cannot then tell which side it is on. */
KERNEL_TARGET PKI_INLINE bool KERNEL(scale_sheets)(const RayFan *fan, FanSheets *sheets) {
    const Lanes longest = splat((fan->high.x - fan->low.x) + (fan->high.z - fan->low.z));
    float(*ends)[MOST_SHEETS_SCANNED + BVH_WIDTH] = sheets->ends;
    /* The lanes after the last sheet get a point that is far from every fan. */
    PKI_UNROLLED
    for (size_t field = SHEET_FROM_X; field <= SHEET_TO_Z; field++)
        store(ends[field] + sheets->count, splat(4.0f * PK_MAX_COORDINATE));
    uint32_t at_origin = 0;
    for (uint32_t i = 0; i < sheets->count; i += KERNEL_LANES) {
        const Lanes from_x = sub(load_any(ends[SHEET_FROM_X] + i), splat(fan->origin.x));
        const Lanes from_z = sub(load_any(ends[SHEET_FROM_Z] + i), splat(fan->origin.z));
        const Lanes to_x = sub(load_any(ends[SHEET_TO_X] + i), splat(fan->origin.x));
        const Lanes to_z = sub(load_any(ends[SHEET_TO_Z] + i), splat(fan->origin.z));
        const Lanes span = mul_sub(from_x, to_z, mul(from_z, to_x)), along = mul_add(from_x, to_x, mul(from_z, to_z));
        const Lanes size = add(add(times_sign(from_x, from_x), times_sign(from_z, from_z)),
                               add(times_sign(to_x, to_x), times_sign(to_z, to_z)));
        const Lanes error = mul_add(mul(size, splat(SHEET_ROUNDING)), add(size, longest), splat(1e-20f));
        const Lanes least_span = mul(mul(size, splat(SHEET_SPAN_ROUNDING)), mul_add(longest, splat(1.0f / 32), size));
        at_origin |= at_most(times_sign(span, span), add(least_span, splat(1e-20f))) & at_most(along, error);
        /* A negative scale does what swapping the ends would. */
        const Lanes scale = times_sign(divide(splat(1), error), span);
        store(ends[SHEET_FROM_X] + i, mul(from_x, scale));
        store(ends[SHEET_FROM_Z] + i, mul(from_z, scale));
        store(ends[SHEET_TO_X] + i, mul(to_x, scale));
        store(ends[SHEET_TO_Z] + i, mul(to_z, scale));
        store(sheets->spans + i, mul(span, scale));
    }
    return !at_origin;
}

/* The least of the three margins by which each ray crosses a sheet. It is negative if the ray does not. */
KERNEL_TARGET PKI_INLINE Lanes KERNEL(crossing)(const FanSheets *sheets, size_t i, Lanes x, Lanes z) {
    const Lanes past_from =
        mul_sub(splat(sheets->ends[SHEET_FROM_X][i]), z, mul(splat(sheets->ends[SHEET_FROM_Z][i]), x));
    const Lanes before_to = mul_sub(splat(sheets->ends[SHEET_TO_Z][i]), x, mul(splat(sheets->ends[SHEET_TO_X][i]), z));
    return least(least(past_from, before_to), sub(add(past_from, before_to), splat(sheets->spans[i])));
}

KERNEL_TARGET static FanVerdict KERNEL(judge_fan)(const Bvh *bvh, const Sheets *all, const RayFan *fan) {
    FanSheets sheets;
    if (!KERNEL(list_sheets)(all, bvh->packings, fan, &sheets) || !KERNEL(scale_sheets)(fan, &sheets))
        return (FanVerdict){0, UINT32_MAX};
    uint32_t crossing = 0, near = 0;
    uint32_t ray = 0;
    /* While there are enough rays, two sets of lanes share the loads of each sheet. */
    for (uint32_t other; (other = ray + KERNEL_LANES) < fan->count; ray += 2 * KERNEL_LANES) {
        const Lanes x = load_any(fan->x + ray), z = load_any(fan->z + ray);
        const Lanes other_x = load_any(fan->x + other), other_z = load_any(fan->z + other);
        Lanes deepest = splat(-2), other_deepest = deepest;
        for (size_t i = 0; i < sheets.count; i++) {
            deepest = most(deepest, KERNEL(crossing)(&sheets, i, x, z));
            other_deepest = most(other_deepest, KERNEL(crossing)(&sheets, i, other_x, other_z));
        }
        crossing |= at_most(splat(1), deepest) << ray | at_most(splat(1), other_deepest) << other;
        near |= at_most(splat(-1), deepest) << ray | at_most(splat(-1), other_deepest) << other;
    }
    if (ray < fan->count) {
        const Lanes x = load_any(fan->x + ray), z = load_any(fan->z + ray);
        Lanes deepest = splat(-2);
        for (size_t i = 0; i < sheets.count; i++) deepest = most(deepest, KERNEL(crossing)(&sheets, i, x, z));
        crossing |= at_most(splat(1), deepest) << ray;
        near |= at_most(splat(-1), deepest) << ray;
    }
    const uint32_t blocked = sheets.are_solid ? crossing : 0;
    return (FanVerdict){blocked, near & ~blocked};
}
