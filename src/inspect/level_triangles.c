/* A level's solid geometry, for a debug view in 3D. */
#include "inspect/draw.h"

#include "level/level.h"

pk_status pk_world_get_level_corners(const pk_world *world, pk_vec3 *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count) {
    PKI_TRY(pki_check_serial(world));
    if (capacity) PKI_TRY(pki_check_pointer(world, out, "the place for the corners"));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; world->level && i < world->level->triangle_count; i++) {
        Triangle triangle = pki_level_triangle(world->level, i);
        for (int corner = 0; corner < 3; corner++) {
            pk_vec3 point = pki_to_host(world, triangle.corners[corner]);
            pki_listing_add(&listing, &point, sizeof point);
        }
    }
    return pki_listing_end(&listing, count);
}
