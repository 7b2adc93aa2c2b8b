/* Where the level has changed, and which paths that concerns. */
#include "level/changing.h"

/* A way must promise to be this much shorter, in metres, to be worth a search. */
#define CHANGE_LEAST_GAIN 0.1f
/* Something that moves on frees those whose paths end, or whose goals lie, within this distance of it. */
#define CHANGE_NEARBY 1.0f

void pki_level_note_change(LevelState *state, PlanBox box, uint32_t kinds) {
    state->edition++;
    state->path_edition += (kinds & ~(uint32_t)(CHANGE_PASSES | CHANGE_MOVES_ON)) != 0;
    state->facts.door_version++;
    if (state->changes.count < LEVEL_MOST_CHANGES) {
        state->changes.at[state->changes.count++] = (LevelChange){box, kinds};
        return;
    }
    LevelChange *nearest = state->changes.at;
    float least = INFINITY;
    for (LevelChange *change = state->changes.at; change < state->changes.at + LEVEL_MOST_CHANGES; change++) {
        float apart = v2_distance(pki_box_middle(change->box), pki_box_middle(box));
        if (apart >= least) continue;
        least = apart;
        nearest = change;
    }
    *nearest = (LevelChange){pki_box_with(pki_box_with(nearest->box, box.low), box.high), nearest->kinds | kinds};
}

static float distance_to_box(PlanBox box, Vec3 point) {
    return v2_length((Vec2){pki_max(pki_max(box.low.x - point.x, point.x - box.high.x), 0),
                            pki_max(pki_max(box.low.z - point.z, point.z - box.high.z), 0)});
}

static bool outline_meets_box(const PathOutline *path, PlanBox box) {
    Vec2 from = v3_plan(path->from);
    for (uint32_t i = 0; i < path->count; from = v3_plan(path->corners[i++]))
        if (pki_box_meets_line(box, from, v3_plan(path->corners[i]))) return true;
    return false;
}

/* No way through the box is shorter than the straight lines to it and on from it. */
static bool may_shorten_path(const NavView *view, const PathOutline *path, PlanBox box) {
    float least = pki_max(distance_to_box(box, path->from) + distance_to_box(box, path->goal),
                          v3_plan_distance(path->from, path->goal));
    float cost = path->remaining - CHANGE_LEAST_GAIN;
    for (uint32_t i = 0; i < path->count && cost <= least && view->overlay->areas.present; i++)
        cost += pki_view_surcharge(view, i ? path->corners[i - 1] : path->from, path->corners[i]);
    return cost > least;
}

static bool change_calls_for_search(const NavView *view, const PathOutline *path, PlanBox box, uint32_t kinds) {
    if (kinds & CHANGE_OPENS && (path->is_partial || (path->count && may_shorten_path(view, path, box)))) return true;
    if (!(kinds & CHANGE_MOVES_ON) || !path->is_partial) return false;
    Vec3 end = path->count ? path->corners[path->count - 1] : path->from;
    return pki_min(distance_to_box(box, end), distance_to_box(box, path->goal)) <= CHANGE_NEARBY;
}

PathEffect pki_level_change_effect(const LevelState *state, const NavView *view, const PathOutline *path) {
    PathEffect effect = PATH_UNTOUCHED;
    float margin = CONVEX_CORNER_REACH * view->clearance + 0.05f;
    PlanBox horizon =
        pki_box_grown((PlanBox){v3_plan(path->from), v3_plan(path->from)}, view->clearance + VIEW_HORIZON);
    uint32_t anywhere = CHANGE_BLOCKS | CHANGE_REPRICES | CHANGE_OPENS | (path->is_partial ? CHANGE_MOVES_ON : 0);
    for (const LevelChange *change = state->changes.at; change < state->changes.at + state->changes.count; change++) {
        bool passes_near = change->kinds & CHANGE_PASSES && pki_boxes_meet(change->box, horizon);
        if (!passes_near && !(change->kinds & anywhere)) continue;
        PlanBox box = pki_box_grown(change->box, margin);
        if (change_calls_for_search(view, path, box, change->kinds)) return PATH_NEEDS_SEARCH;
        if (!(passes_near || change->kinds & (CHANGE_BLOCKS | CHANGE_REPRICES)) || !outline_meets_box(path, box))
            continue;
        if (change->kinds & CHANGE_REPRICES) return PATH_NEEDS_SEARCH;
        effect = PATH_NEEDS_CHECK;
    }
    return effect;
}

void pki_changes_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(LevelChange, box.low.x, FLOAT), PK_FIELD(LevelChange, box.low.z, FLOAT),
                                      PK_FIELD(LevelChange, box.high.x, FLOAT),
                                      PK_FIELD(LevelChange, box.high.z, FLOAT), PK_FIELD(LevelChange, kinds, UINT32)};
    static const pk_table table = PK_TABLE(LevelChange, fields);
    LevelState *state = world->level_state;
    pki_archive_list(archive, "changes", &table, state->changes.at, &state->changes.count, LEVEL_MOST_CHANGES);
}
