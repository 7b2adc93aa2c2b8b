#include "sense/field_of_view.h"

#include "sense/sense_state.h"

/* For an agent that has no eyes. */
#define BLIND_EYE_HEIGHT 1.0f

/* The inverse of pki_cone_visibility, for a body that is fully exposed and does not move. */
static float light_needed_by_cone(const Cone *cone, float threshold) {
    float in_full_light = 1 - cone->def.needs_motion;
    if (in_full_light < threshold) return INFINITY;
    if (!(cone->def.needs_light > 0 && threshold > 0)) return 0;
    return pki_max(1 - (1 - threshold / in_full_light) / cone->def.needs_light, 0);
}

Vec3 pki_light_needed_to_see(const pk_world *world, uint32_t agent, const Vec3 *positions, uint32_t count,
                             float *needed) {
    Vec3 eye = v3_raise(world->agents.at[agent].position, BLIND_EYE_HEIGHT);
    float longest = 0;
    for (uint32_t i = 0; i < count; i++) needed[i] = INFINITY;
    EACH_SENSOR(world, agent, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        if (!sensor->enabled || def->sense != PK_SENSE_VISION) continue;
        View view = pki_view(world, agent, sensor);
        float range = view.set.range * sensor->range_scale;
        if (range > longest) eye = pki_sensor_eye(world, agent, sensor);
        longest = pki_max(longest, range);
        for (uint32_t i = 0; i < count; i++) {
            if (v3_plan_distance(positions[i], world->agents.at[agent].position) > range) continue;
            for (uint32_t cones = pki_view_test(&view, positions[i]).cones; cones; cones &= cones - 1)
                needed[i] =
                    pki_min(needed[i], light_needed_by_cone(&view.set.cones[pki_lowest_bit(cones)], def->threshold));
        }
    }
    return eye;
}
