/* Debug drawing, as the arrays that a mesh or a canvas takes. */
#include "convert.h"

/* Metres that a curve may stray. A game's camera is further away than the studio's. */
#define DRAW_TOLERANCE 0.05f

static Variant from_color(uint32_t rgba) {
    float channels[4];
    for (int i = 0; i < 4; i++) channels[i] = (float)(rgba >> (24 - 8 * i) & 255) / 255;
    return variant_from(VARIANT_TYPE(COLOR), channels);
}

/* {points, colors, texts} of the items of one kind, with a colour for each point. */
static Variant gather(const Core *core, const pk_draw_item *items, uint32_t count, pk_draw_kind kind) {
    const uint32_t corners = kind == PK_DRAW_TRIANGLE ? 3 : kind == PK_DRAW_LINE ? 2 : 1;
    size_t total = 0, at = 0;
    for (uint32_t i = 0; i < count; i++) total += items[i].kind == kind ? corners : 0;
    Variant points =
        variant_array(core->is_2d ? VARIANT_TYPE(PACKED_VECTOR2_ARRAY) : VARIANT_TYPE(PACKED_VECTOR3_ARRAY), total);
    Variant colors = variant_array(VARIANT_TYPE(PACKED_COLOR_ARRAY), total);
    Variant texts = variant_array(VARIANT_TYPE(PACKED_STRING_ARRAY), kind == PK_DRAW_LABEL ? total : 0);
    for (const pk_draw_item *item = items; item < items + count; item++)
        for (uint32_t corner = 0; item->kind == kind && corner < corners; corner++, at++) {
            variant_set_at(&points, at, from_point(core, item->points[corner]));
            variant_set_at(&colors, at, from_color(item->color));
            if (kind == PK_DRAW_LABEL) variant_set_at(&texts, at, variant_text(item->text));
        }
    Variant all = variant_dictionary();
    variant_put(&all, "points", points);
    variant_put(&all, "colors", colors);
    variant_put(&all, "texts", texts);
    return all;
}

/* (layers) -> {triangles, lines, labels} */
static pk_status draw(Call *call) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = arg_index(call, 0);
    def.tolerance = DRAW_TOLERANCE;
    uint32_t capacity = 0, count = 4096;
    pk_draw_item *items = NULL;
    pk_status status = PK_OK;
    while (status == PK_OK && count > capacity) {
        capacity = count;
        items = SCRATCH(call, pk_draw_item, capacity);
        status = pk_world_draw(call->world, &def, items, capacity, sizeof *items, &count);
    }
    if (status != PK_OK) count = 0;
    call->result = variant_dictionary();
    variant_put(&call->result, "triangles", gather(call->core, items, count, PK_DRAW_TRIANGLE));
    variant_put(&call->result, "lines", gather(call->core, items, count, PK_DRAW_LINE));
    variant_put(&call->result, "labels", gather(call->core, items, count, PK_DRAW_LABEL));
    return status;
}

const Method draw_methods[] = {{"draw", draw}, {0}};
