/* Which of a sensor's cones hold a signal. Angles are compared by their cosines, so there is no trigonometry. */
#include "sense/sense_state.h"

/* For an agent that has no eyes. */
#define BLIND_EYE_HEIGHT 1.0f

ConeSet pki_sensor_cones(const pk_world *world, const Sensor *sensor) {
    const SenseDefs *defs = world->defs->senses;
    if (sensor->cones_of) return defs->sensors[pki_sensor_def_find(defs, sensor->cones_of)].cones;
    if (!sensor->own_cones) return defs->sensors[sensor->def].cones;
    return pki_cone_set(pki_heap_at(&world->senses->heap, sensor->own_cones), sensor->own_cone_count);
}

Vec3 pki_sensor_eye(const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    const Agent *agent = &world->agents.at[agent_index];
    float height = pki_sensor_def(world, sensor)->eye_height;
    if (agent->crouched) height = pki_min(height, world->defs->types[agent->type].crouch_height);
    return v3_raise(agent->position, height);
}

float pki_sight_light_height(const Source *source) {
    float top = 0;
    for (uint32_t i = 0; i < source->def->height_count; i++) top = pki_max(top, source->def->heights[i]);
    return pki_min(top, source->ceiling);
}

View pki_view(const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    const Agent *agent = &world->agents.at[agent_index];
    const ConeSet set = pki_sensor_cones(world, sensor);
    const Vec2 tilt = sensor->pitch == 0 ? (Vec2){0, -1} : pki_direction(sensor->pitch);
    return (View){.set = set,
                  .position = agent->position,
                  .eye_y = pki_sensor_eye(world, agent_index, sensor).y,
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

pk_awareness pki_cones_level(const ConeSet *set, uint32_t cones) {
    pk_awareness level = PK_AWARENESS_NONE;
    for (; cones; cones &= cones - 1) level = pki_max_u32(level, set->cones[pki_lowest_bit(cones)].def.awareness);
    return level;
}

bool pki_eyes_look_at(const pk_world *world, uint32_t agent_index, pk_name name, const Vec3 *target, float most_yaw) {
    const Agent *agent = &world->agents.at[agent_index];
    const Vec2 way = target ? v3_plan(v3_sub(*target, agent->position)) : (Vec2){0, 0};
    const float plan = v2_length(way), yaw = plan > 0 ? pki_turn(agent->facing, pki_facing(way)) : 0;
    bool turned = false;
    EACH_SENSOR(world, agent_index, sensor) {
        if (pki_sensor_sense(world, sensor) != PK_SENSE_VISION || (name && name != sensor->name)) continue;
        const float rise = target ? target->y + PLAIN_SIGNAL_HEIGHT - pki_sensor_eye(world, agent_index, sensor).y : 0;
        sensor->yaw = pki_clamp(yaw, -most_yaw, most_yaw);
        sensor->pitch = target ? pki_clamp(pki_atan2(rise, plan), -90, 90) : 0;
        turned = true;
    }
    return turned;
}

/* The inverse of pki_cone_visibility, for a body that is fully exposed and does not move. */
static float light_needed_by_cone(const Cone *cone, float threshold) {
    float in_full_light = 1 - cone->def.needs_motion;
    if (in_full_light < threshold) return INFINITY;
    if (!(cone->def.needs_light > 0 && threshold > 0)) return 0;
    return pki_max(1 - (1 - threshold / in_full_light) / cone->def.needs_light, 0);
}

Vec3 pki_light_needed_to_see(const pk_world *world, uint32_t agent, const Vec3 *positions, uint32_t count,
                             float *needed) {
    static const SignalDef plain_body = {.height_count = 1, .heights = {PLAIN_SIGNAL_HEIGHT}};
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
            const Source body = {.def = &plain_body, .position = positions[i], .ceiling = INFINITY};
            for (uint32_t cones = pki_view_test_source(&view, &body); cones; cones &= cones - 1)
                needed[i] =
                    pki_min(needed[i], light_needed_by_cone(&view.set.cones[pki_lowest_bit(cones)], def->threshold));
        }
    }
    return eye;
}
