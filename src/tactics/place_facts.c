#include "tactics/place_facts.h"

#include "squad/squads.h"
#include "squad/teamwork.h"

/* `mate_distance` is never more than this. */
#define FAR_FROM_MATES 10.0f
/* The widest gap between a body and a wall that it is beside. */
#define BESIDE_WALL_GAP 1.0f
/* One who steps out goes this far past where the line of fire opens. */
#define PEEK_MARGIN 0.15f

enum {
    PEEK_STEPS = 3,
    AGENTS_PER_WORK = 16 /* that are tested for nearness */
};

static void add_occupant(PlaceRun *run, Occupant occupant) {
    pk_world *world = run->context.public.world;
    world->lost_memory |= !ARRAY_PUSH(&world->allocator, world->tactics->occupants, occupant);
}

/* A mate who has a claim counts as standing on it. */
void pki_place_gather_occupants(PlaceRun *run, Vec3 centre, float range) {
    const pk_world *world = run->context.public.world;
    world->tactics->occupants.count = 0;
    run->inquiry->work += world->agents.count / AGENTS_PER_WORK;
    for (uint32_t agent = 0; agent < world->agents.count; agent++) {
        const Agent *other = &world->agents.at[agent];
        const PlaceTask *claim = pki_task_of(world, TASK_CLAIM, agent);
        Occupant occupant = {other->position};
        if (claim && claim->held)
            occupant = (Occupant){claim->position, pki_max(other->radius + run->body->radius, 0.01f)};
        Vec2 way = v3_plan(v3_sub(occupant.at, centre));
        float reach = range + FAR_FROM_MATES + occupant.clearance;
        if (v2_dot(way, way) > reach * reach) continue;
        if (!pki_agent_alive(other) || other->flags & AGENT_VIRTUAL || other == run->body) continue;
        occupant.is_mate = pki_agent_relation(world, run->context.index, agent) == PK_RELATION_FRIENDLY;
        if (occupant.is_mate || occupant.clearance > 0) add_occupant(run, occupant);
        if (occupant.clearance > 0 && claim->steps_out) add_occupant(run, (Occupant){claim->peek, occupant.clearance});
    }
}

bool pki_place_is_free(PlaceRun *run, Vec3 at) {
    const Tactics *tactics = run->context.public.world->tactics;
    run->inquiry->work += tactics->occupants.count / AGENTS_PER_WORK;
    for (uint32_t i = 0; i < tactics->occupants.count; i++) {
        const Occupant *occupant = &tactics->occupants.at[i];
        if (occupant->clearance > 0 && pki_floor_distance(occupant->at, at) < occupant->clearance) return false;
    }
    return true;
}

static float distance_to_nearest_mate(PlaceRun *run) {
    const Tactics *tactics = run->context.public.world->tactics;
    run->inquiry->work += tactics->occupants.count / AGENTS_PER_WORK;
    float nearest = FAR_FROM_MATES;
    for (uint32_t i = 0; i < tactics->occupants.count; i++)
        if (tactics->occupants.at[i].is_mate)
            nearest = pki_min(nearest, v3_distance(tactics->occupants.at[i].at, run->point->at));
    return nearest;
}

/* 1 if a mate would be in the agent's line of fire at the main threat, or the agent in a mate's. */
static float crosses_mates_fire(PlaceRun *run) {
    const Tactics *tactics = run->context.public.world->tactics;
    if (!run->place->threats.count) return NAN;
    Vec3 at = run->point->at, threat = run->place->threats.at[0];
    run->inquiry->work += tactics->occupants.count / AGENTS_PER_WORK;
    for (uint32_t i = 0; i < tactics->occupants.count; i++) {
        const Occupant *other = &tactics->occupants.at[i];
        float radius = run->body->radius + PEEK_MARGIN;
        if (other->is_mate && (pki_is_in_line_of_fire(at, threat, other->at, radius) ||
                               pki_is_in_line_of_fire(other->at, threat, at, radius)))
            return 1;
    }
    return 0;
}

static Vec2 plan_direction(Vec3 from, Vec3 to) {
    Vec2 way = v3_plan(v3_sub(to, from));
    return v2_scale(way, 1 / pki_max(v2_length(way), 1e-3f));
}

Vec2 pki_place_threat_direction(const PlaceRun *run, Vec3 at) {
    return plan_direction(at, run->place->threats.at[0]);
}

static float place_crouch_height(const PlaceRun *run) {
    return run->context.public.world->defs->types[run->body->type].crouch_height;
}

/* Most of the body's width must be out of sight, not just its middle. */
static Finding hides_from_threat(PlaceRun *run, Vec3 threat, float height) {
    static const float sides[] = {0, -0.75f, 0.75f};
    Vec3 eye = v3_raise(threat, run->query->threat_height), at = v3_raise(run->point->at, height);
    Vec2 aside = v2_scale(v2_right(plan_direction(eye, at)), run->body->radius);
    Finding finding = FINDING_YES;
    for (uint32_t i = 0; i < PK_COUNT(sides); i++) {
        Vec3 side = v3_add(at, v2_at_height(v2_scale(aside, sides[i]), 0));
        Finding blocked = pki_inquire_blocked(run->inquiry, PK_RAY_COVER, eye, side);
        if (blocked == FINDING_NO || (blocked == FINDING_UNKNOWN && !i)) return blocked;
        if (blocked == FINDING_UNKNOWN) finding = FINDING_UNKNOWN;
    }
    return finding;
}

Finding pki_place_hides(PlaceRun *run, float height) {
    const Threats *threats = &run->place->threats;
    Finding finding = threats->count ? FINDING_YES : FINDING_UNKNOWN;
    for (uint32_t i = 0; i < threats->count && !(i && run->place->main_threat_only); i++) {
        Finding hides = hides_from_threat(run, threats->at[i], height);
        if (hides == FINDING_NO || (hides == FINDING_UNKNOWN && !i)) return hides;
        if (hides == FINDING_UNKNOWN) finding = FINDING_UNKNOWN;
    }
    return finding;
}

Finding pki_place_hidden(PlaceRun *run) {
    if (!run->point->hidden) run->point->hidden = pki_place_hides(run, place_crouch_height(run));
    return run->point->hidden;
}

static uint32_t count_threats_that_see(PlaceRun *run) {
    const Threats *threats = &run->place->threats;
    uint32_t count = 0, known_hidden = run->place->main_threat_only ? 1 : threats->count;
    for (uint32_t i = run->point->hidden == FINDING_YES ? known_hidden : 0; i < threats->count; i++)
        count += hides_from_threat(run, threats->at[i], place_crouch_height(run)) == FINDING_NO;
    return count;
}

Finding pki_place_sheltered(PlaceRun *run, Vec3 at, float reach) {
    if (!run->place->threats.count) return FINDING_UNKNOWN;
    Vec3 from = v3_raise(at, place_crouch_height(run));
    Vec3 eye = v3_raise(run->place->threats.at[0], run->query->threat_height);
    float share = reach / pki_max(v3_plan_distance(from, eye), reach);
    return pki_inquire_blocked(run->inquiry, PK_RAY_COVER, from, v3_lerp(from, eye, share));
}

static Finding shot_is_blocked(PlaceRun *run, Vec3 from) {
    float height = run->query->fire_height;
    return pki_inquire_blocked(run->inquiry, PK_RAY_SHOT, v3_raise(from, height),
                               v3_raise(run->place->threats.at[0], height));
}

/* Whether a step of `distance` to the right, as seen facing the main threat, opens a line of fire. */
static bool try_stepping_out(PlaceRun *run, float distance) {
    Vec3 at = run->point->at, right = v2_at_height(v2_right(pki_place_threat_direction(run, at)), 0), ground;
    Vec3 peek = v3_add(at, v3_scale(right, distance));
    Vec3 short_of_it = v3_add(peek, v3_scale(right, distance > 0 ? -PEEK_MARGIN : PEEK_MARGIN));
    if (shot_is_blocked(run, short_of_it) != FINDING_NO || !pki_inquire_ground(run->inquiry, at, peek, &ground))
        return false;
    /* Beside a wall that runs askew to the threat, the step follows the wall. */
    if (v3_plan_distance(ground, peek) > fabsf(distance) / 2 || shot_is_blocked(run, ground) != FINDING_NO)
        return false;
    if (!pki_place_is_free(run, ground) || !pki_place_is_free(run, v3_lerp(at, ground, 0.5f))) return false;
    run->point->peek = ground;
    return true;
}

static Finding find_line_of_fire(PlaceRun *run) {
    if (!run->place->threats.count) return FINDING_UNKNOWN;
    run->point->peek = run->point->at;
    Finding blocked = shot_is_blocked(run, run->point->at);
    if (blocked != FINDING_YES) return blocked == FINDING_NO ? FINDING_YES : FINDING_UNKNOWN;
    for (uint32_t step = 1; step <= PEEK_STEPS && run->query->step_out > 0; step++) {
        float distance = run->query->step_out * (float)step / PEEK_STEPS;
        if (try_stepping_out(run, distance) || try_stepping_out(run, -distance)) return FINDING_YES;
    }
    return run->inquiry->awaited ? FINDING_UNKNOWN : FINDING_NO;
}

Finding pki_place_can_fire(PlaceRun *run) {
    if (!run->point->can_fire) run->point->can_fire = find_line_of_fire(run);
    return run->point->can_fire;
}

bool pki_place_within_reach(PlaceRun *run) {
    PlacePoint *point = run->point;
    if (point->walk < 0) point->walk = pki_inquire_walk(run->inquiry, run->place->origin, point->at, NULL);
    return point->walk <= run->place->max_walk;
}

static float finding_as_number(Finding finding) {
    return finding == FINDING_UNKNOWN ? NAN : finding == FINDING_YES ? 1.0f : 0.0f;
}

static float distance_to_main_threat(const PlaceRun *run) {
    return run->place->threats.count ? v3_distance(run->point->at, run->place->threats.at[0]) : NAN;
}

static float angle_round_main_threat(const PlaceRun *run) {
    Vec3 threat = run->place->threats.at[0];
    float before = pki_facing(v3_plan(v3_sub(run->place->origin, threat)));
    return run->place->threats.count ? fabsf(pki_turn(before, pki_facing(v3_plan(v3_sub(run->point->at, threat)))))
                                     : NAN;
}

static float light_on_point(PlaceRun *run) {
    float light = pki_inquire_light(run->inquiry, run->point->at, place_crouch_height(run));
    return light < 0 ? NAN : light;
}

/* Each defines a fact whose value is the expression given, in terms of `run`. NaN is absent. */
#define PLACE_FACT(name, expression)                                                                                   \
    static bool place_fact_##name(const Expr *expr, Context *context, pk_value *out) {                                 \
        PlaceRun *run = (PlaceRun *)context;                                                                           \
        (void)expr;                                                                                                    \
        out->number = (expression);                                                                                    \
        return !isnan(out->number);                                                                                    \
    }

PLACE_FACT(hidden, finding_as_number(pki_place_hidden(run)))
PLACE_FACT(can_fire, finding_as_number(pki_place_can_fire(run)))
PLACE_FACT(walk, pki_place_within_reach(run) ? run->point->walk : NAN)
PLACE_FACT(mate_distance, distance_to_nearest_mate(run))
PLACE_FACT(threat_distance, distance_to_main_threat(run))
PLACE_FACT(seen_by, count_threats_that_see(run))
PLACE_FACT(beside_wall,
           finding_as_number(pki_place_sheltered(run, run->point->at, run->body->radius + BESIDE_WALL_GAP)))
PLACE_FACT(flank_angle, angle_round_main_threat(run))
PLACE_FACT(light_level, light_on_point(run))
PLACE_FACT(crossfire, crosses_mates_fire(run))
PLACE_FACT(max_walk, run->place->max_walk)

#define PLACE_FACT_ROW(name, value_type)                                                                               \
    { .text = #name, .evaluate = place_fact_##name, .type = PK_TYPE_##value_type }

static const Expr place_facts[] = {
    PLACE_FACT_ROW(hidden, BOOL),          PLACE_FACT_ROW(can_fire, BOOL),          PLACE_FACT_ROW(walk, NUMBER),
    PLACE_FACT_ROW(mate_distance, NUMBER), PLACE_FACT_ROW(threat_distance, NUMBER), PLACE_FACT_ROW(seen_by, NUMBER),
    PLACE_FACT_ROW(beside_wall, BOOL),     PLACE_FACT_ROW(flank_angle, NUMBER),     PLACE_FACT_ROW(light_level, NUMBER),
    PLACE_FACT_ROW(max_walk, NUMBER),      PLACE_FACT_ROW(crossfire, BOOL),
};

enum {
    /* The first so many facts hid users' names in format 1, and still do. The rest give way to them. */
    FORMAT_1_FACTS = 5
};

static bool is_users_name(const Compiler *compiler, const char *name) {
    const Declaration *input = pki_declaration_find(compiler->world, DECLARATION_INPUT, name);
    return (input && !(input->flags & DECLARED_BUILT_IN)) ||
           pki_declaration_find(compiler->world, DECLARATION_PROPERTY, name) ||
           pk_item_find(compiler->assets, pki_compile_section(compiler, "points"), name);
}

bool pki_place_fact_scopes(Compiler *compiler, Scope *own, Scope *built_in) {
    const uint32_t count = PK_COUNT(place_facts);
    Expr *facts = pki_arena_copy(compiler->arena, place_facts, count, sizeof *place_facts);
    Binding *all = ARENA_NEW(compiler->arena, Binding, count), *visible = ARENA_NEW(compiler->arena, Binding, count);
    if (!facts || !all || !visible) return false;
    *built_in = (Scope){.bindings = all, .binding_count = count, .point = true};
    *own = (Scope){.bindings = visible, .point = true};
    for (uint32_t i = 0; i < count; i++) {
        facts[i].depth = 1;
        facts[i].weight = 1;
        all[i] = (Binding){facts[i].text, &facts[i]};
        if (i < FORMAT_1_FACTS || !is_users_name(compiler, facts[i].text)) visible[own->binding_count++] = all[i];
    }
    return true;
}
