/* Why a sensor does or does not sense a signal: the steps of a look, taken again without changing anything. */
#include "query/sight.h"
#include "query/sound.h"
#include "sense/view.h"

typedef struct SenseInquiry {
    const pk_world *world;
    uint32_t agent_index;
    const Sensor *sensor;
    const Link *link; /* may be null */
    uint64_t signal;
    Source source;
    Vec3 position;       /* of the signal, or of its one-off sound */
    pk_explanation *out; /* its point is in internal space */
} SenseInquiry;

/* No cone holds the signal. Of those that reach it, the one that misses by least is blamed; else the longest. */
static pk_reason explain_outside(const SenseInquiry *inquiry, const View *view) {
    pk_explanation *out = inquiry->out;
    pk_reason reason = PK_REASON_OUT_OF_RANGE;
    out->amount = out->distance;
    float least = INFINITY;
    for (uint32_t i = 0; i < view->set.count; i++) {
        const pk_cone_def *cone = &view->set.cones[i].def;
        float beyond = out->distance - cone->range * view->range_scale;
        float aside = pki_max(fabsf(pki_turn(cone->offset, out->bearing)) - cone->fov / 2, 0);
        float above = pki_max(fabsf(out->elevation) - cone->vertical_fov / 2, 0);
        bool aimed = aside + above <= 0;
        /* Blame a cone that points at the signal but is too short before one that is long enough but points elsewhere.
         */
        float miss = beyond < 0 ? aside + above : aimed ? -1 / (1 + beyond) : 1000 + beyond;
        if (miss >= least) continue;
        least = miss;
        out->cone = (int32_t)i;
        reason = beyond >= 0      ? PK_REASON_OUT_OF_RANGE
                 : aside >= above ? PK_REASON_OUTSIDE_CONE
                                  : PK_REASON_ABOVE_OR_BELOW;
        out->amount = beyond >= 0 ? beyond : pki_max(aside, above);
    }
    return reason;
}

/* Fills in the rays and the light. False if they are the host's to tell, and it has not. */
static bool explain_rays(const SenseInquiry *inquiry, Stimulus *stimulus) {
    const pk_world *world = inquiry->world;
    const Stimulus *last = pki_pending_latest(world, inquiry->agent_index, inquiry->sensor, inquiry->signal);
    Vec3 eye = pki_sensor_eye(world, inquiry->agent_index, inquiry->sensor);
    for (uint32_t i = stimulus->rays; i--;) {
        const pk_ray ray = {eye, pki_sight_target(&inquiry->source, i)};
        uint8_t clear;
        pk_ray_hit hit;
        if (!pki_query_rays(world, &ray, 1, &clear)) {
            inquiry->out->from_last_look = 1;
            if (!last) return false;
            stimulus->rays = last->rays;
            stimulus->clear = last->clear;
            stimulus->haze = last->haze;
            break;
        }
        stimulus->clear += clear;
        /* A running mean over the clear rays. */
        if (clear) stimulus->haze += (pki_sight_haze(world, &ray, 1) - stimulus->haze) / (float)stimulus->clear;
        if (clear || !pki_query_cast(world, ray.from, ray.to, &hit)) continue;
        inquiry->out->point = hit.point;
        inquiry->out->door = hit.door;
    }
    if (stimulus->light >= 0 || !stimulus->clear ||
        pki_query_light(world, stimulus->position, pki_sight_light_height(inquiry->source.def, inquiry->source.ceiling),
                        &stimulus->light))
        return true;
    ConeSet set = pki_sensor_cones(world, inquiry->sensor);
    if (!(stimulus->cones & set.needing_light)) return true;
    inquiry->out->from_last_look = 1;
    if (last) stimulus->light = last->light;
    return last != NULL;
}

/* Blames the least of the four factors. */
static pk_reason explain_faint(const SenseInquiry *inquiry, const pk_cone_def *cone) {
    pk_explanation *out = inquiry->out;
    float lit = 1 - cone->needs_light * (1 - out->light), moving = 1 - cone->needs_motion * (1 - out->motion);
    out->amount = pki_sensor_def(inquiry->world, inquiry->sensor)->threshold - out->visibility;
    if (out->clarity < pki_min(pki_min(lit, moving), out->exposure)) return PK_REASON_TOO_SMOKY;
    if (lit <= moving && lit <= out->exposure) return PK_REASON_TOO_DARK;
    return moving <= out->exposure ? PK_REASON_TOO_STILL : PK_REASON_TOO_HIDDEN;
}

/* Whether the signal has a link, or would get one if it gave `level`. */
static bool explain_has_room(const SenseInquiry *inquiry, pk_awareness level) {
    const Stimulus stimulus = {.signal = inquiry->signal,
                               .position = inquiry->position,
                               .team = inquiry->source.team,
                               .one_off = !inquiry->source.def};
    return inquiry->link ||
           pki_priority_displaces(
               pki_stimulus_priority(inquiry->world, inquiry->agent_index, inquiry->sensor, &stimulus, level),
               pki_link_bar(inquiry->world, inquiry->agent_index, inquiry->sensor), true);
}

static pk_reason explain_unlinked(const SenseInquiry *inquiry, pk_awareness level) {
    return explain_has_room(inquiry, level) ? PK_REASON_NOT_LOOKED_YET : PK_REASON_NO_FREE_LINK;
}

static pk_reason explain_in_sight(const SenseInquiry *inquiry, const ConeSet *set, uint32_t seeing) {
    pk_explanation *out = inquiry->out;
    const Link *link = inquiry->link;
    pk_awareness in_view = PK_AWARENESS_NONE;
    uint32_t soonest = pki_lowest_bit(seeing);
    for (; seeing; seeing &= seeing - 1) {
        uint32_t i = pki_lowest_bit(seeing);
        const Cone *cone = &set->cones[i];
        in_view = pki_max_u32(in_view, cone->def.awareness);
        if (cone->def.delay < set->cones[soonest].def.delay) soonest = i;
        if (!link || !link->in_view || cone->def.awareness <= out->level ||
            link->progress < pki_cone_progress_needed(cone, inquiry->sensor))
            continue;
        out->level = cone->def.awareness;
        out->cone = (int32_t)i;
    }
    if (!link || !link->in_view) return explain_unlinked(inquiry, in_view);
    if (out->level) return PK_REASON_SENSED;
    out->cone = (int32_t)soonest;
    out->amount = link->progress / (set->cones[soonest].def.delay * inquiry->sensor->delay_scale);
    return PK_REASON_RECOGNISING;
}

static pk_reason explain_sight(const SenseInquiry *inquiry) {
    const pk_world *world = inquiry->world;
    pk_explanation *out = inquiry->out;
    View view;
    pki_view_prepare(&view, world, inquiry->agent_index, inquiry->sensor);
    const uint32_t holding = pki_view_test_source(&view, &inquiry->source);
    if (!holding) {
        /* Smoke is known without any ray, so it is told even where no cone reaches. */
        const pk_ray ray = {pki_sensor_eye(world, inquiry->agent_index, inquiry->sensor),
                            pki_sight_target(&inquiry->source, inquiry->source.def->height_count / 2)};
        if (pki_query_has_areas(world)) out->clarity = pki_query_clarity(world, &ray);
        return explain_outside(inquiry, &view);
    }
    out->cone = (int32_t)pki_lowest_bit(holding);
    Stimulus stimulus =
        pki_sight_begin(world, inquiry->agent_index, inquiry->sensor, &inquiry->source, inquiry->signal, holding);
    if (!explain_rays(inquiry, &stimulus)) return explain_unlinked(inquiry, pki_cones_level(&view.set, holding));
    out->exposure = (float)stimulus.clear / (float)stimulus.rays;
    if (!stimulus.clear) return PK_REASON_BLOCKED;
    out->light = stimulus.light;
    out->motion = stimulus.motion;
    out->clarity = 1 - stimulus.haze;
    uint32_t seeing = 0;
    for (uint32_t cones = holding; cones; cones &= cones - 1) {
        uint32_t i = pki_lowest_bit(cones);
        float visibility = pki_cone_visibility(&view.set.cones[i], &stimulus);
        if (visibility > out->visibility) out->cone = (int32_t)i;
        out->visibility = pki_max(out->visibility, visibility);
        if (pki_cone_sees(&view.set.cones[i], &stimulus, pki_sensor_def(world, inquiry->sensor)->threshold))
            seeing |= 1u << i;
    }
    return seeing ? explain_in_sight(inquiry, &view.set, seeing)
                  : explain_faint(inquiry, &view.set.cones[out->cone].def);
}

/* The reason is PK_REASON_SENSED if the sound gets there. */
static pk_reason explain_way_round(const SenseInquiry *inquiry, Stimulus *stimulus) {
    pk_explanation *out = inquiry->out;
    if (!pki_query_sound_prepare(inquiry->world)) return PK_REASON_NOT_LOOKED_YET;
    /* A job context of its own keeps this search out of the step's statistics. */
    JobContext job = {.world = pki_main_job(inquiry->world)->world};
    Spread spread = pki_query_sound_spread(&job, pki_hearing_ray(stimulus).to, 1);
    HeardWay way;
    if (!pki_detour_measure(&spread, stimulus, INFINITY, &way))
        return job.lost_memory ? PK_REASON_NOT_LOOKED_YET : PK_REASON_NO_WAY;
    out->distance = stimulus->distance;
    out->point = stimulus->via;
    if (way.door != PKI_NONE) out->door = (int32_t)way.door;
    if (pki_loudness(out->distance, stimulus->range)) return PK_REASON_SENSED;
    out->amount = out->distance - stimulus->range;
    if (way.door == PKI_NONE || out->amount > way.muffle) return PK_REASON_TOO_FAR_ROUND;
    out->point = way.door_middle;
    return PK_REASON_MUFFLED;
}

/* The same, for an attenuated sound that is in range of a straight line. */
static pk_reason explain_way(const SenseInquiry *inquiry, Stimulus *stimulus) {
    const pk_world *world = inquiry->world;
    pk_explanation *out = inquiry->out;
    const Stimulus *last = pki_pending_latest(world, inquiry->agent_index, inquiry->sensor, inquiry->signal);
    pk_ray ray = pki_hearing_ray(stimulus);
    uint8_t clear = 0;
    out->from_last_look = !pki_query_rays(world, &ray, 1, &clear);
    if (out->from_last_look && !last) return PK_REASON_NOT_LOOKED_YET;
    if (out->from_last_look ? last->clear : clear) return PK_REASON_SENSED;
    out->point.x = NAN;
    SoundModel model = pki_query_sound_model(world);
    if (model == SOUND_SPREADS) return explain_way_round(inquiry, stimulus);
    if (model == SOUND_IS_HALVED) {
        stimulus->range /= 2;
    } else {
        out->from_last_look = 1;
        if (!last) return PK_REASON_NOT_LOOKED_YET;
        if (last->distance >= NO_WAY_DISTANCE) return PK_REASON_NO_WAY;
        out->distance = last->distance;
        out->point = last->via;
    }
    if (pki_loudness(out->distance, stimulus->range)) return PK_REASON_SENSED;
    out->amount = out->distance - stimulus->range;
    return model == SOUND_IS_HALVED ? PK_REASON_BLOCKED : PK_REASON_TOO_FAR_ROUND;
}

static pk_reason explain_sound(const SenseInquiry *inquiry, const Sound *sound) {
    pk_explanation *out = inquiry->out;
    Stimulus stimulus = pki_sound_begin(inquiry->world, inquiry->agent_index, inquiry->sensor, sound);
    if (!pki_loudness(stimulus.distance, stimulus.range)) {
        out->amount = stimulus.distance - stimulus.range;
        return PK_REASON_OUT_OF_RANGE;
    }
    out->point = sound->position;
    pk_reason reason = sound->attenuated ? explain_way(inquiry, &stimulus) : PK_REASON_SENSED;
    if (reason != PK_REASON_SENSED) return reason;
    pk_awareness level = pki_loudness(out->distance, stimulus.range);
    const Link *link = inquiry->link;
    /* A one-off sound counts as heard from the first look after it, even if its link has since cooled down. */
    bool heard = inquiry->source.def
                     ? link && link->sensed
                     : sound->spread && inquiry->sensor->looked_at >= sound->time && explain_has_room(inquiry, level);
    if (!heard) return explain_unlinked(inquiry, level);
    out->level = level;
    return PK_REASON_SENSED;
}

static pk_reason explain_touch(const SenseInquiry *inquiry) {
    const pk_world *world = inquiry->world;
    const float beyond = pki_touch_gap(world, inquiry->agent_index, &inquiry->source) -
                         pki_sensor_def(world, inquiry->sensor)->reach * inquiry->sensor->range_scale;
    inquiry->out->amount = pki_max(beyond, 0);
    if (beyond > 0) return PK_REASON_OUT_OF_RANGE;
    if (pki_touch_is_blocked(world, inquiry->agent_index, &inquiry->source)) return PK_REASON_BLOCKED;
    if (!inquiry->link || !inquiry->link->sensed) return explain_unlinked(inquiry, PK_AWARENESS_HIGH);
    inquiry->out->level = PK_AWARENESS_HIGH;
    return PK_REASON_SENSED;
}

/* Degrees from the sensor's pitch, as seen from the eye. Of a signal's heights, that nearest to the pitch counts. */
static float explain_elevation(const SenseInquiry *inquiry) {
    const Source *source = &inquiry->source;
    const Vec3 eye = pki_sensor_eye(inquiry->world, inquiry->agent_index, inquiry->sensor);
    const bool is_seen = source->def && source->def->sense == PK_SENSE_VISION;
    float nearest = INFINITY;
    for (uint32_t i = 0; i < (is_seen ? source->def->height_count : 1); i++) {
        Vec3 way = v3_sub(is_seen ? pki_sight_target(source, i) : inquiry->position, eye);
        float elevation = pki_atan2(way.y, v2_length(v3_plan(way))) - inquiry->sensor->pitch;
        if (fabsf(elevation) < fabsf(nearest)) nearest = elevation;
    }
    return nearest;
}

static pk_reason explain_any(const SenseInquiry *inquiry, const Sound *one_off) {
    const pk_world *world = inquiry->world;
    const SensorDef *def = pki_sensor_def(world, inquiry->sensor);
    const Source *source = &inquiry->source;
    const Agent *agent = &world->agents.at[inquiry->agent_index];
    pk_explanation *out = inquiry->out;
    Vec3 way = v3_sub(inquiry->position, agent->position);
    out->distance = v3_length(way);
    out->bearing = pki_turn(agent->facing + inquiry->sensor->yaw, pki_facing(v3_plan(way)));
    out->elevation = explain_elevation(inquiry);
    if (!inquiry->sensor->enabled || !source->enabled) return PK_REASON_DISABLED;
    if (def->sense == PK_SENSE_DAMAGE || !pki_source_fits(source, def->sense) || (!source->def && !one_off))
        return PK_REASON_OTHER_SENSE;
    if (!pki_detects(world, inquiry->agent_index, def, source)) {
        Source undisguised = *source;
        undisguised.disguise = 0;
        return pki_detects(world, inquiry->agent_index, def, &undisguised) ? PK_REASON_DISGUISED : PK_REASON_IGNORED;
    }
    if (def->sense == PK_SENSE_TOUCH) return explain_touch(inquiry);
    if (def->sense == PK_SENSE_VISION) return explain_sight(inquiry);
    Sound sound = one_off ? *one_off : pki_lasting_sound(world, inquiry->signal, source);
    return explain_sound(inquiry, &sound);
}

pk_status pk_sensor_explain(const pk_world *world, pk_agent_id agent, const char *sensor, pk_signal_id signal,
                            pk_explanation *out, uint32_t size) {
    pk_explanation ours = {.cone = -1,
                           .exposure = -1,
                           .light = -1,
                           .motion = -1,
                           .visibility = -1,
                           .point = {NAN, 0, 0},
                           .door = -1,
                           .clarity = -1};
    SenseInquiry inquiry = {.world = world, .signal = signal.bits, .out = &ours};
    Sensor *found;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_sensor(world, agent, sensor, &inquiry.agent_index, &found));
    PKI_TRY(pki_check_signal(world, signal, &inquiry.source));
    PKI_TRY(pki_check_pointer(world, out, "the explanation"));
    const Sound *one_off = inquiry.source.def ? NULL : pki_latest_sound(world, signal.bits);
    if (!inquiry.source.def && !one_off && pki_signal_index(signal.bits) != SIGNAL_HEARSAY)
        return pki_fail(world, PK_ERROR_STALE_ID, "the sound is too old to explain");
    if (one_off && inquiry.source.agent == PKI_NONE) inquiry.source.team = one_off->team;
    inquiry.position = one_off ? one_off->position : inquiry.source.position;
    inquiry.sensor = found;
    inquiry.link = pki_link_find(found, signal.bits);
    if (inquiry.link) {
        ours.awareness = inquiry.link->level;
        ours.progress = pki_sensor_link_progress(world, found, inquiry.link);
    }
    ours.reason = explain_any(&inquiry, one_off);
    ours.point = isnan(ours.point.x) ? (pk_vec3){NAN, 0, 0} : pki_to_host(world, ours.point);
    pki_record_out(out, size, 0, &ours, sizeof ours);
    return PK_OK;
}

const char *pk_reason_text(pk_reason reason) {
    static const char *const texts[] = {"sensed",       "disabled",       "other_sense",   "ignored",    "out_of_range",
                                        "outside_cone", "above_or_below", "blocked",       "too_hidden", "too_dark",
                                        "too_still",    "recognising",    "too_far_round", "muffled",    "no_way",
                                        "no_free_link", "not_looked_yet", "disguised",     "too_smoky"};
    return reason < PK_COUNT(texts) ? texts[reason] : NULL;
}
