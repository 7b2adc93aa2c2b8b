/* A vision sensor's view: which of its cones hold a signal, and what they make of it once its rays are known. */
#ifndef PKI_SENSE_VIEW_H
#define PKI_SENSE_VIEW_H

#include "base/lanes.h"
#include "sense/sense_state.h"

/* A cone's numbers, each in all four lanes. */
typedef struct ConeLanes {
    Floats4 axis_x, axis_z, cos_half_fov;
    Floats4 range; /* scaled by the sensor */
    Bits4 bit;
} ConeLanes;

/* A sensor's pose and cones, ready for testing many signals. */
typedef struct View {
    ConeSet set;
    Vec3 position; /* the agent's feet */
    float eye_y;
    Vec2 forward;
    float cos_pitch, sin_pitch, range_scale;
    bool limits_elevation; /* false if every cone reaches from straight down to straight up */
    ConeLanes lanes[PK_MAX_CONES];
} View;

void pki_view_prepare(View *view, const pk_world *world, uint32_t agent_index, const Sensor *sensor);

PKI_INLINE Vec3 pki_view_eye(const View *view) {
    return (Vec3){view->position.x, view->eye_y, view->position.z};
}

/* A box that holds the cones in plan, measured from the agent. */
PlanBox pki_view_bounds(const View *view);

/* For each of four positions, a bit for each cone that holds it by range and bearing. Both are measured between feet.
 */
PKI_INLINE Bits4 pki_view_test_four(const View *view, Floats4 x, Floats4 y, Floats4 z) {
    x = f4_sub(x, f4_splat(view->position.x));
    y = f4_sub(y, f4_splat(view->position.y));
    z = f4_sub(z, f4_splat(view->position.z));
    /* Turn the offset into the sensor's frame, in which the sensor faces 0. */
    const Floats4 forward_x = f4_splat(view->forward.x), forward_z = f4_splat(view->forward.z);
    const Floats4 right = f4_sub(f4_mul(forward_x, z), f4_mul(forward_z, x));
    const Floats4 ahead = f4_add(f4_mul(forward_x, x), f4_mul(forward_z, z));
    const Floats4 plan_squared = f4_add(f4_mul(x, x), f4_mul(z, z));
    const Floats4 plan = f4_sqrt(plan_squared), distance = f4_sqrt(f4_add(plan_squared, f4_mul(y, y)));
    Bits4 cones = b4_splat(0);
    for (const ConeLanes *cone = view->lanes, *end = cone + view->set.count; cone < end; cone++) {
        const Floats4 along = f4_sub(f4_mul(cone->axis_x, right), f4_mul(cone->axis_z, ahead));
        const Bits4 inside =
            b4_and(f4_less(distance, cone->range), f4_at_most(f4_mul(cone->cos_half_fov, plan), along));
        cones = b4_or(cones, b4_and(inside, cone->bit));
    }
    return cones;
}

/* Of the given cones, those whose elevation from the eye takes in at least one of a signal's heights. */
uint32_t pki_view_test_elevation(const View *view, const Source *source, uint32_t cones);
/* The cones that hold a signal, by all three tests. */
uint32_t pki_view_test_source(const View *view, const Source *source);

/* Where a sight ray aims for one of a signal's heights. */
PKI_INLINE Vec3 pki_sight_target(const Source *source, uint32_t height) {
    return v3_raise(source->position, pki_min(source->def->heights[height], source->ceiling));
}

/* The height at which a signal's light is taken. */
float pki_sight_light_height(const SignalDef *def, float ceiling);

PKI_INLINE float pki_cone_visibility(const Cone *cone, const Stimulus *stimulus) {
    float exposure = (float)stimulus->clear / (float)stimulus->rays;
    return exposure * (1 - stimulus->haze) * (1 - cone->def.needs_light * (1 - stimulus->light)) *
           (1 - cone->def.needs_motion * (1 - stimulus->motion));
}

/* This and the next have a little slack, so that rounding never fails a value that is exactly at its threshold. */
PKI_INLINE bool pki_cone_sees(const Cone *cone, const Stimulus *stimulus, float threshold) {
    return stimulus->clear && stimulus->haze < 1 && pki_cone_visibility(cone, stimulus) + 1e-6f >= threshold;
}

PKI_INLINE float pki_cone_progress_needed(const Cone *cone, const Sensor *sensor) {
    return cone->def.delay * sensor->delay_scale * 0.9999f;
}

/* The cones that see a signal, and the best visibility that any of them has. */
typedef struct Seeing {
    uint32_t cones;
    float visibility;
} Seeing;

Seeing pki_cones_seeing(const ConeSet *set, float threshold, const Stimulus *stimulus);

/* How long a sensor's cones take to recognise a signal. */
typedef struct Recognition {
    float needed[PK_MAX_CONES]; /* the progress at which each cone does */
    float most;                 /* where progress stops */
} Recognition;

PKI_INLINE void pki_recognition(const ConeSet *set, const Sensor *sensor, Recognition *out) {
    for (uint32_t i = 0; i < set->count; i += 4) f4_store(out->needed + i, f4_splat(0));
    for (uint32_t i = 0; i < set->count; i++) out->needed[i] = pki_cone_progress_needed(&set->cones[i], sensor);
    out->most = set->delay * sensor->delay_scale;
}

/* What a look does to the link of a signal that some cone sees. It returns the level that is sensed, if any. */
PKI_INLINE pk_awareness pki_link_watch(const ConeSet *set, const Recognition *recognition, Link *link, Seeing seeing,
                                       float elapsed) {
    const float gained = seeing.visibility * elapsed * (float)(link->in_view != 0);
    const float progress = link->progress = pki_min(link->progress + gained, recognition->most);
    uint32_t recognising = b4_signs(f4_at_most(f4_load(recognition->needed), f4_splat(progress)));
    for (uint32_t i = 4; i < set->count; i += 4)
        recognising |= b4_signs(f4_at_most(f4_load(recognition->needed + i), f4_splat(progress))) << i;
    const pk_awareness in_view = pki_cones_level(set, seeing.cones),
                       sensed = pki_cones_level(set, seeing.cones & recognising);
    link->in_view = in_view;
    link->sensed = sensed;
    return sensed;
}

#endif
