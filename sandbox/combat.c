/* Shots, bullets, hits and healing. Trees only ask for them; they happen here, in order, at the start of a step. */
#include "state.h"

#define BULLET_SPEED 100.0f
#define BULLET_SECONDS 2.0
#define BODY_HEIGHT 1.8f
#define CROUCHED_HEIGHT 0.8f
#define LYING_HEIGHT 0.3f
/* A hit to a mate this near gives an agent an aggressor too. */
#define MATE_RANGE 10.0f

static pk_status post(pk_world *world, pk_event event) {
    event.kind = PK_EVENT_GAME;
    event.text = "";
    return pk_world_post_event(world, &event, sizeof event);
}

static bool are_friends(const pk_world *world, pk_agent_id agent, pk_agent_id other) {
    pk_relation relation;
    return pk_agent_exists(world, agent) && pk_agent_exists(world, other) &&
           pk_agent_get_relation(world, agent, other, &relation) == PK_OK && relation == PK_RELATION_FRIENDLY;
}

pk_status pks_face_point(pk_world *world, pk_agent_id agent, pk_vec3 point) {
    pk_pose pose;
    TRY(pk_agent_get_pose(world, agent, &pose, sizeof pose));
    pk_vec3 way = vec_sub(point, pose.position);
    return vec_plan_dot(way, way) > 0 ? pk_agent_face(world, agent, pk_math_facing(&way)) : PK_OK;
}

/* The dead are a team that is neutral to all the living, so that a body is seen but is no threat. */
static pk_status leave_body(pk_sandbox *sandbox, const pk_agent_info *dead) {
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    def.tag = "body";
    def.team = "the dead";
    def.position = dead->position;
    def.heights[0] = LYING_HEIGHT;
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        pk_agent_id agent = body_agent(&sandbox->bodies[i]);
        pk_agent_info info;
        if (!pk_agent_exists(sandbox->world, agent)) continue;
        TRY(pk_agent_get_info(sandbox->world, agent, &info, sizeof info));
        if (*info.team && strcmp(info.team, def.team) != 0)
            TRY(pk_team_set_relation(sandbox->world, info.team, def.team, PK_RELATION_NEUTRAL));
    }
    pk_signal_id signal;
    return pk_signal_create(sandbox->world, &def, &signal);
}

pk_status pks_settle_health(pk_sandbox *sandbox, pk_agent_id agent, pk_agent_id by) {
    pk_world *world = sandbox->world;
    pk_agent_info info;
    TRY(pk_agent_get_info(world, agent, &info, sizeof info));
    if (info.is_virtual || pks_property(world, agent, "health") > 0) return PK_OK;
    Body *body = pks_body(sandbox, agent);
    if (body) {
        body->killed = true;
        body->team = pk_name_intern(world, info.team);
    }
    sandbox->progress->last_killer = by.bits;
    TRY(post(world, (pk_event){.name = "death", .agent = agent, .target = by, .position = info.position}));
    if (sandbox->script.settings.leave_bodies && *info.team) TRY(leave_body(sandbox, &info));
    return pk_agent_remove(world, agent);
}

typedef struct Alarm {
    pk_sandbox *sandbox;
    const pk_agent_info *victim;
    Hit hit;
} Alarm;

static void alarm_mate(void *data, const pk_agent_info *mate) {
    const Alarm *alarm = data;
    if (vec_distance(mate->position, alarm->victim->position) > MATE_RANGE) return;
    Body *body = pks_body(alarm->sandbox, mate->id);
    if (!body || !are_friends(alarm->sandbox->world, mate->id, alarm->victim->id)) return;
    *(mate->id.bits == alarm->victim->id.bits ? &body->own : &body->mates) = alarm->hit;
}

/* `hit` has the damage and where it landed; `from` is where its `target` stood. */
static pk_status strike(pk_sandbox *sandbox, const pk_agent_info *victim, pk_event hit, pk_vec3 from) {
    pk_world *world = sandbox->world;
    Body *body = pks_body(sandbox, victim->id);
    if (body) body->hit_at = sandbox_now(sandbox);
    if (pk_agent_exists(world, hit.target) && !are_friends(world, victim->id, hit.target)) {
        Alarm alarm = {sandbox, victim, {sandbox_now(sandbox), hit.target.bits, from}};
        TRY(pks_grid_refresh(sandbox));
        pks_grid_visit(&sandbox->grid, victim->position, victim->position, MATE_RANGE, alarm_mate, &alarm);
    }
    double left = pks_property(world, victim->id, "health") - hit.value;
    TRY(pk_agent_set_number(world, victim->id, "health", left > 0 ? left : 0));
    hit.name = "hit";
    hit.agent = victim->id;
    TRY(post(world, hit));
    pk_hit_def felt;
    pk_hit_def_init(&felt, sizeof felt);
    felt.attacker = hit.target;
    if (hit.target.bits) felt.direction = vec_sub(victim->position, from);
    TRY(pk_agent_report_hit(world, victim->id, &felt));
    return pks_settle_health(sandbox, victim->id, hit.target);
}

pk_status pk_sandbox_damage(pk_sandbox *sandbox, pk_agent_id agent, double damage, pk_agent_id by) {
    if (!sandbox || !isfinite(damage) || damage < 0) return PK_ERROR_ARGUMENT;
    pk_agent_info victim;
    pk_pose attacker = {0};
    TRY(pk_agent_get_info(sandbox->world, agent, &victim, sizeof victim));
    if (victim.is_virtual) return PK_OK;
    if (pk_agent_exists(sandbox->world, by)) TRY(pk_agent_get_pose(sandbox->world, by, &attacker, sizeof attacker));
    /* Between steps the host may have moved anyone. */
    if (!sandbox->stepping) sandbox->grid.fresh = false;
    pk_event hit = {.target = by, .value = damage, .position = vec_raise(victim.position, PK_BULLET_HEIGHT)};
    return strike(sandbox, &victim, hit, attacker.position);
}

/* One step of one bullet, and the first body on it. */
typedef struct Sweep {
    const pk_world *world;
    const Bullet *bullet;
    pk_vec3 way;
    float fraction; /* of the way, to the first thing met so far */
    const pk_agent_info *victim;
} Sweep;

/* How far along its way the bullet enters a body's upright cylinder; negative if it does not. */
static float entry_fraction(const Sweep *sweep, const pk_agent_info *agent) {
    pk_vec3 offset = vec_sub(agent->position, sweep->bullet->position);
    float length2 = vec_plan_dot(sweep->way, sweep->way), along = vec_plan_dot(offset, sweep->way);
    if (along < 0 || length2 == 0) return -1;
    pk_vec3 aside = vec_sub(offset, vec_scale(sweep->way, along / length2));
    float depth2 = agent->radius * agent->radius - vec_plan_dot(aside, aside);
    if (depth2 < 0) return -1;
    float fraction = along / length2 - sqrtf(depth2 / length2);
    if (fraction < 0) fraction = 0;
    float height = sweep->way.y * fraction - offset.y;
    return height >= 0 && height <= BODY_HEIGHT ? fraction : -1;
}

/* A crouched agent is missed only if cover hides its head from the muzzle. */
static bool is_ducking(const Sweep *sweep, const pk_agent_info *agent) {
    pk_vec3 muzzle = vec_raise(sweep->bullet->origin, PK_BULLET_HEIGHT);
    pk_vec3 head = vec_raise(agent->position, CROUCHED_HEIGHT);
    bool clear;
    return agent->crouched && pk_world_test_ray(sweep->world, &muzzle, &head, &clear) == PK_OK && !clear;
}

static void sweep_body(void *data, const pk_agent_info *agent) {
    Sweep *sweep = data;
    const Bullet *bullet = sweep->bullet;
    float fraction = entry_fraction(sweep, agent);
    if (fraction < 0 || fraction > sweep->fraction) return;
    if (fraction == sweep->fraction && sweep->victim && sweep->victim->id.bits <= agent->id.bits) return;
    /* The team is compared too because the shooter may have died since. */
    bool mate = bullet->team && !strcmp(agent->team, pk_name_get_text(sweep->world, bullet->team));
    if (mate || !pk_agent_exists(sweep->world, agent->id) ||
        are_friends(sweep->world, (pk_agent_id){bullet->shooter}, agent->id) || is_ducking(sweep, agent))
        return;
    sweep->fraction = fraction;
    sweep->victim = agent;
}

static pk_status land_bullet(pk_sandbox *sandbox, const Bullet *bullet, const pk_agent_info *victim) {
    bool from_front = vec_plan_dot(pk_math_direction(victim->facing), bullet->velocity) < 0;
    double stopped = from_front ? pks_property(sandbox->world, victim->id, "shield") : 0;
    pk_event hit = {.target = {bullet->shooter},
                    .value = stopped < 1 ? bullet->damage * (1 - stopped) : 0,
                    .position = bullet->position,
                    .detail = stopped > 0};
    return strike(sandbox, victim, hit, bullet->origin);
}

/* A bullet that is spent expires at once. */
static pk_status fly(pk_sandbox *sandbox, Bullet *bullet) {
    double dt = pk_sandbox_get_dt(sandbox), left = bullet->expires_at - sandbox_now(sandbox);
    Sweep sweep = {sandbox->world, bullet, vec_scale(bullet->velocity, (float)(left < dt ? left : dt))};
    pk_vec3 end = vec_add(bullet->position, sweep.way);
    pk_ray_hit wall;
    /* The ray is refused past the edge of the world, which ends the flight as well. */
    if (pk_world_cast_ray(sandbox->world, &bullet->position, &end, &wall, sizeof wall) != PK_OK) {
        bullet->expires_at = LONG_AGO;
        return PK_OK;
    }
    sweep.fraction = wall.fraction;
    pks_grid_visit(&sandbox->grid, bullet->position, end, sandbox->grid.widest, sweep_body, &sweep);
    bullet->position = sweep.victim ? vec_add(bullet->position, vec_scale(sweep.way, sweep.fraction)) : end;
    if (sweep.victim || wall.blocked || left < dt + TIME_SLACK) bullet->expires_at = LONG_AGO;
    return sweep.victim ? land_bullet(sandbox, bullet, sweep.victim) : PK_OK;
}

static pk_status fly_bullets(pk_sandbox *sandbox) {
    if (!sandbox->bullet_count) return PK_OK;
    sandbox->grid.fresh = false;
    TRY(pks_grid_refresh(sandbox));
    pk_status status = PK_OK;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sandbox->bullet_count; i++) {
        if (status == PK_OK) status = fly(sandbox, &sandbox->bullets[i]);
        if (sandbox->bullets[i].expires_at != LONG_AGO) sandbox->bullets[kept++] = sandbox->bullets[i];
    }
    TRY(pks_resize_bullets(sandbox, kept));
    return status;
}

static pk_status make_shot_noise(pk_world *world, pk_agent_id agent) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = agent;
    sound.tag = "shot";
    sound.range = (float)pks_property(world, agent, "shot_noise");
    return sound.range > 0 ? pk_world_make_sound(world, &sound, NULL) : PK_OK;
}

/* From -1 up to 1, by SplitMix64. */
static float draw_spread(uint64_t *stream) {
    uint64_t bits = *stream += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (float)(uint32_t)(bits >> 40) / 8388608.0f - 1;
}

static pk_vec3 stray(pk_sandbox *sandbox, pk_agent_id shooter, pk_vec3 way) {
    double spread = pks_property(sandbox->world, shooter, "shot_spread");
    if (!(spread > 0)) return way;
    pk_vec3 turn = pk_math_direction((float)(spread < 180 ? spread : 180) * draw_spread(&sandbox->progress->luck));
    return (pk_vec3){-way.x * turn.z - way.z * turn.x, way.y, way.x * turn.x - way.z * turn.z};
}

static pk_status fire(pk_sandbox *sandbox, Body *body) {
    pk_world *world = sandbox->world;
    double now = sandbox_now(sandbox);
    if (now < body->ready_at - TIME_SLACK) return PK_OK;
    pk_agent_info shooter;
    TRY(pk_agent_get_info(world, body_agent(body), &shooter, sizeof shooter));
    if (shooter.is_virtual) return PK_OK;
    pk_vec3 way = vec_sub(body->aim, shooter.position);
    if (vec_plan_dot(way, way) < 1e-6f) way = pk_math_direction(shooter.facing);
    way = stray(sandbox, shooter.id, way);

    TRY(pks_resize_bullets(sandbox, sandbox->bullet_count + 1));
    Bullet *bullet = &sandbox->bullets[sandbox->bullet_count - 1];
    *bullet = (Bullet){.shooter = body->id,
                       .expires_at = now + BULLET_SECONDS,
                       .damage = pks_property(world, shooter.id, "bullet_damage"),
                       .position = vec_raise(shooter.position, PK_BULLET_HEIGHT),
                       .velocity = vec_scale(way, BULLET_SPEED / vec_length(way)),
                       .origin = shooter.position,
                       .team = pk_name_intern(world, shooter.team)};
    /* Steady fire counts from when the shot was due, so that its rate does not depend on the step. */
    bool steady = now - body->ready_at < pk_sandbox_get_dt(sandbox) - TIME_SLACK;
    body->ready_at = (steady ? body->ready_at : now) + pks_property(world, shooter.id, "shot_interval");
    if (shooter.crouched) TRY(pk_agent_set_crouched(world, shooter.id, false));
    TRY(post(world, (pk_event){.name = "shot", .agent = shooter.id, .position = bullet->position}));
    return make_shot_noise(world, shooter.id);
}

static pk_status heal(pk_sandbox *sandbox, Body *body, pk_agent_id patient) {
    pk_world *world = sandbox->world;
    pk_pose healer, ward;
    if (!pk_agent_exists(world, patient)) return PK_OK;
    TRY(pk_agent_get_pose(world, body_agent(body), &healer, sizeof healer));
    TRY(pk_agent_get_pose(world, patient, &ward, sizeof ward));
    if (vec_distance(healer.position, ward.position) > pks_property(world, healer.agent, "heal_range") + 1e-4)
        return PK_OK;
    double health = pks_property(world, patient, "health"), full = pks_property(world, patient, "max_health");
    if (health >= full) return PK_OK;
    health += pks_property(world, healer.agent, "heal_rate") * body->heal_seconds;
    body->healing = patient.bits;
    return pk_agent_set_number(world, patient, "health", health < full - 1e-9 ? health : full);
}

static pk_status act(pk_sandbox *sandbox, Body *body) {
    pk_agent_id agent = body_agent(body), patient = {body->patient};
    bool trigger = body->trigger, was_faced = body->faced;
    body->trigger = false;
    body->faced = body->aiming;
    body->patient = body->healing = 0;
    if (!pk_agent_exists(sandbox->world, agent)) return PK_OK;
    if (body->aiming)
        TRY(pks_face_point(sandbox->world, agent, body->aim));
    else if (was_faced)
        TRY(pk_agent_face_ahead(sandbox->world, agent));
    if (trigger) TRY(fire(sandbox, body));
    return heal(sandbox, body, patient);
}

pk_status pks_combat_step(pk_sandbox *sandbox) {
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        Body *body = &sandbox->bodies[i];
        if (body->trigger || body->aiming || body->faced || body->patient || body->healing) TRY(act(sandbox, body));
    }
    return fly_bullets(sandbox);
}

pk_status pk_sandbox_shoot(pk_sandbox *sandbox, pk_agent_id agent, const pk_vec3 *at) {
    if (!sandbox || !at || !(vec_length(*at) <= 2.0f * PK_MAX_COORDINATE)) return PK_ERROR_ARGUMENT;
    Body *body = pks_body(sandbox, agent);
    if (!body || !pk_agent_exists(sandbox->world, agent)) return PK_ERROR_STALE_ID;
    body->aim = *at;
    body->trigger = true;
    return PK_OK;
}

pk_status pk_sandbox_drive(pk_sandbox *sandbox, pk_agent_id agent, const pk_vec3 *velocity, const pk_vec3 *aim) {
    if (!sandbox || (aim && !isfinite(vec_length(*aim)))) return PK_ERROR_ARGUMENT;
    pk_world *world = sandbox->world;
    pk_agent_info info;
    pk_squad_info squad = {0};
    TRY(pk_agent_get_info(world, agent, &info, sizeof info));
    TRY(pk_agent_drive(world, agent, velocity));
    TRY(aim ? pks_face_point(world, agent, *aim) : pk_agent_face_ahead(world, agent));
    if (info.squad.bits) TRY(pk_squad_get_info(world, info.squad, &squad, sizeof squad));
    if (squad.leader.bits != agent.bits) return PK_OK;
    pk_vec3 way = aim ? vec_sub(*aim, info.position) : (pk_vec3){0};
    float heading = pk_math_facing(&way);
    return pk_squad_set_intent(world, info.squad, NULL, NULL, vec_plan_dot(way, way) > 0 ? &heading : NULL);
}
