/* Which of a sensor's cones hold a signal. Angles are compared by their cosines, so there is no trigonometry. */
#include "sense/view.h"

/* For an agent that has no eyes. */
#define BLIND_EYE_HEIGHT 1.0f
/* A share of the range, which covers how far rounding can move the edge of a very narrow or very wide cone. */
#define EDGE_SLACK 0.002f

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

float pki_sight_light_height(const SignalDef *def, float ceiling) {
    float top = 0;
    for (uint32_t i = 0; i < def->height_count; i++) top = pki_max(top, def->heights[i]);
    return pki_min(top, ceiling);
}

void pki_view_prepare(View *view, const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    const Agent *agent = &world->agents.at[agent_index];
    view->forward = pki_direction(agent->facing + sensor->yaw);
    const Vec2 tilt = sensor->pitch == 0 ? (Vec2){0, -1} : pki_direction(sensor->pitch);
    view->set = pki_sensor_cones(world, sensor);
    view->position = agent->position;
    view->eye_y = pki_sensor_eye(world, agent_index, sensor).y;
    view->cos_pitch = -tilt.z;
    view->sin_pitch = tilt.x;
    view->range_scale = sensor->range_scale;
    view->limits_elevation = view->set.is_narrow || sensor->pitch != 0;
    for (uint32_t i = 0; i < view->set.count; i++) {
        const Cone *cone = &view->set.cones[i];
        view->lanes[i] = (ConeLanes){f4_splat(cone->axis.x), f4_splat(cone->axis.z), f4_splat(cone->cos_half_fov),
                                     f4_splat(cone->def.range * sensor->range_scale), b4_splat(1u << i)};
    }
}

PlanBox pki_view_bounds(const View *view) {
    /* The lanes look along x, z, -x and -z, each as the sensor's frame has it. */
    const Vec2 forward = view->forward;
    const Floats4 right = f4_of(-forward.z, forward.x, forward.z, -forward.x);
    const Floats4 back = f4_of(-forward.x, -forward.z, forward.x, forward.z);
    Floats4 farthest = f4_splat(0);
    for (uint32_t i = 0; i < view->set.count; i++) {
        const ConeLanes *cone = &view->lanes[i];
        const Floats4 along = f4_add(f4_mul(right, cone->axis_x), f4_mul(back, cone->axis_z));
        const Floats4 across = f4_abs(f4_sub(f4_mul(right, cone->axis_z), f4_mul(back, cone->axis_x)));
        /* A direction outside the cone is best served by its nearer edge. */
        const Floats4 by_edge =
            f4_add(f4_mul(along, cone->cos_half_fov), f4_mul(across, f4_splat(view->set.cones[i].sin_half_fov)));
        const Floats4 share =
            f4_select(f4_at_most(cone->cos_half_fov, along), f4_splat(1), f4_add(by_edge, f4_splat(EDGE_SLACK)));
        farthest = f4_max(farthest, f4_mul(share, cone->range));
    }
    float reaches[4];
    f4_store(reaches, farthest);
    return (PlanBox){{-reaches[2], -reaches[3]}, {reaches[0], reaches[1]}};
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
    uint32_t cones[4];
    b4_store(cones, pki_view_test_four(view, f4_splat(source->position.x), f4_splat(source->position.y),
                                       f4_splat(source->position.z)));
    return view->limits_elevation ? pki_view_test_elevation(view, source, cones[0]) : cones[0];
}

Seeing pki_cones_seeing(const ConeSet *set, float threshold, const Stimulus *stimulus) {
    Seeing seeing = {0};
    for (uint32_t cones = stimulus->clear ? stimulus->cones : 0; cones; cones &= cones - 1) {
        const uint32_t i = pki_lowest_bit(cones);
        if (i >= set->count || !pki_cone_sees(&set->cones[i], stimulus, threshold)) continue;
        seeing.cones |= 1u << i;
        seeing.visibility = pki_max(seeing.visibility, pki_cone_visibility(&set->cones[i], stimulus));
    }
    return seeing;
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
        View view;
        pki_view_prepare(&view, world, agent, sensor);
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
