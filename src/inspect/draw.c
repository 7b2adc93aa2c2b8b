/* Debug drawing: the layers, in order. */
#include "inspect/draw.h"

void pk_draw_def_init(pk_draw_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_draw_def){.layers = PK_DRAW_DYNAMIC, .tolerance = 0.02f}, sizeof *def);
}

static void draw_duties_and_places(Pen *pen) {
    pki_draw_duties(pen);
    pki_draw_places(pen);
    pki_draw_coordination(pen);
}

pk_status pk_world_draw(pk_world *world, const pk_draw_def *def, pk_draw_item *out, uint32_t capacity, uint32_t stride,
                        uint32_t *count) {
    /* In the order of the layers' bits. */
    static void (*const layers[])(Pen *) = {pki_draw_navmesh, pki_draw_lights,        pki_draw_cones,  pki_draw_walls,
                                            pki_draw_doors,   pki_draw_connections,   pki_draw_sounds, pki_draw_paths,
                                            pki_draw_slots,   draw_duties_and_places, pki_draw_links,  pki_draw_agents};
    PKI_TRY(pki_check_idle(world, __func__));
    if (capacity) PKI_TRY(pki_check_pointer(world, out, "the place for the items"));
    Pen pen = {.world = world, .listing = {out, capacity, stride, 0}};
    pk_draw_def_init(&pen.def, sizeof pen.def);
    if (def) PKI_TRY(pki_def_read(&pen.def, sizeof pen.def, def, "pk_draw_def", &world->error));
    PKI_TRY(pki_check_number(world, pen.def.tolerance, 0.001, 10, "the tolerance"));
    uint32_t index;
    if (pen.def.agent.bits) PKI_TRY(pki_check_agent(world, pen.def.agent, &index));
    for (uint32_t i = 0; i < PK_COUNT(layers); i++) {
        pen.style = (pk_draw_item){.layer = 1u << i};
        if (pen.def.layers & pen.style.layer) layers[i](&pen);
    }
    return pen.lost_memory ? pki_fail_memory(world) : pki_listing_end(&pen.listing, count);
}
