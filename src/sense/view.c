/* Which of a sensor's cones hold a signal. Angles are compared by their cosines, so there is no trigonometry. */
#include "sense/sense_state.h"

View pki_view(const pk_world *world, uint32_t slot, const Sensor *sensor) {
    const Agent *agent = &world->agents.at[slot];
    const ConeSet set = pki_sensor_cones(world, sensor);
    const Vec2 tilt = sensor->pitch == 0 ? (Vec2){0, -1} : pki_direction(sensor->pitch);
    return (View){.set = set,
                  .position = agent->position,
                  .eye_y = pki_sensor_eye(world, slot, sensor).y,
                  .forward = pki_direction(agent->facing + sensor->yaw),
                  .cos_pitch = -tilt.z,
                  .sin_pitch = tilt.x,
                  .range_scale = sensor->range_scale,
                  .limits_elevation = set.is_narrow || sensor->pitch != 0};
}

void pki_view_test_block(const View *restrict view, ViewBlock *restrict block) {
    float right[VIEW_BLOCK_SIZE], back[VIEW_BLOCK_SIZE], plan[VIEW_BLOCK_SIZE], distance[VIEW_BLOCK_SIZE];
    for (int n = 0; n < VIEW_BLOCK_SIZE; n++) {
        float x = block->x[n] - view->position.x, y = block->y[n] - view->position.y,
              z = block->z[n] - view->position.z;
        /* Turn the offset into the sensor's frame, in which the sensor faces 0. */
        right[n] = view->forward.x * z - view->forward.z * x;
        back[n] = -(view->forward.x * x + view->forward.z * z);
        plan[n] = sqrtf(x * x + z * z);
        distance[n] = sqrtf(x * x + z * z + y * y);
        block->cones[n] = 0;
        block->levels[n] = 0;
    }
    for (uint32_t i = 0; i < view->set.count; i++) {
        const Cone *cone = &view->set.cones[i];
        const float range = cone->def.range * view->range_scale, wide = cone->cos_half_fov;
        const Vec2 axis = cone->axis;
        const uint32_t bit = 1u << i, level = cone->def.awareness;
        for (int n = 0; n < VIEW_BLOCK_SIZE; n++) {
            uint32_t inside = 0u - ((uint32_t)(distance[n] < range) &
                                    (uint32_t)(right[n] * axis.x + back[n] * axis.z >= wide * plan[n]));
            int32_t given = (int32_t)(inside & level);
            block->cones[n] |= inside & bit;
            block->levels[n] = given > block->levels[n] ? given : block->levels[n];
        }
    }
}

uint32_t pki_view_test_elevation(const View *view, const Source *source, uint32_t cones) {
    const float plan = v3_plan_distance(view->position, source->position);
    uint32_t holding = 0;
    for (uint32_t height = 0; height < source->def->height_count; height++) {
        const float rise = pki_sight_target(source, height).y - view->eye_y, distance = v2_length((Vec2){plan, rise});
        const float along_pitch = plan * view->cos_pitch + rise * view->sin_pitch;
        for (uint32_t left = cones & ~holding; left; left &= left - 1) {
            const uint32_t i = pki_lowest_bit(left);
            if (along_pitch >= view->set.cones[i].cos_half_vertical_fov * distance) holding |= 1u << i;
        }
    }
    return holding;
}

uint32_t pki_view_test_source(const View *view, const Source *source) {
    ViewBlock block = {.x = {source->position.x}, .y = {source->position.y}, .z = {source->position.z}};
    pki_view_test_block(view, &block);
    return view->limits_elevation ? pki_view_test_elevation(view, source, block.cones[0]) : block.cones[0];
}

Candidate pki_view_test(const View *view, Vec3 position) {
    static const SignalDef plain_body = {.height_count = 1, .heights = {PLAIN_SIGNAL_HEIGHT}};
    const Source source = {.def = &plain_body, .position = position, .ceiling = INFINITY};
    return (Candidate){.cones = pki_view_test_source(view, &source), .place = NO_LINK};
}

pk_awareness pki_cones_level(const ConeSet *set, uint32_t cones) {
    pk_awareness level = PK_AWARENESS_NONE;
    for (; cones; cones &= cones - 1) level = pki_max_u32(level, set->cones[pki_lowest_bit(cones)].def.awareness);
    return level;
}

bool pki_eyes_look_at(const pk_world *world, uint32_t slot, pk_name name, const Vec3 *target, float most_yaw) {
    const Agent *agent = &world->agents.at[slot];
    const Vec2 way = target ? v3_plan(v3_sub(*target, agent->position)) : (Vec2){0, 0};
    const float plan = v2_length(way), yaw = plan > 0 ? pki_turn(agent->facing, pki_facing(way)) : 0;
    bool turned = false;
    EACH_SENSOR(world, slot, sensor) {
        if (pki_sensor_sense(world, sensor) != PK_SENSE_VISION || (name && name != sensor->name)) continue;
        const float rise = target ? target->y + PLAIN_SIGNAL_HEIGHT - pki_sensor_eye(world, slot, sensor).y : 0;
        sensor->yaw = pki_clamp(yaw, -most_yaw, most_yaw);
        sensor->pitch = target ? pki_clamp(pki_atan2(rise, plan), -90, 90) : 0;
        turned = true;
    }
    return turned;
}
