/* The layers that show agents and squads, read through the same calls that a host has. */
#include "inspect/draw.h"

#include "picket/move.h"
#include "picket/senses.h"
#include "picket/squads.h"
#include "query/sound.h"
#include "query/torches.h"
#include "scene/jobs.h"

#define DRAW_MAX_WAY_POINTS 64

static bool draw_choose_agent(Pen *pen, pk_agent_id agent) {
    pen->style.agent = agent;
    return !pen->def.agent.bits || pen->def.agent.bits == agent.bits;
}

static void draw_each_agent(Pen *pen, void (*draw)(Pen *, const Agent *)) {
    const pk_world *world = pen->world;
    for (uint32_t index = 0; index < world->agents.count; index++)
        if (pki_agent_alive(&world->agents.at[index]) && draw_choose_agent(pen, pki_agent_id(world, index)))
            draw(pen, &world->agents.at[index]);
}

static bool draw_find_agent(const Pen *pen, pk_agent_id id, Vec3 *position) {
    uint32_t index = pki_agent_index(pen->world, id);
    if (index != PKI_NONE) *position = pen->world->agents.at[index].position;
    return index != PKI_NONE;
}

static void draw_sensor_cones(Pen *pen, const Agent *agent, const pk_sensor_info *sensor) {
    pk_sensor_settings settings = {0};
    pk_cone_def cones[PK_MAX_CONES];
    uint32_t count = 0;
    pk_sensor_get_settings(pen->world, pen->style.agent, sensor->name, &settings, sizeof settings);
    pk_sensor_get_cones(pen->world, pen->style.agent, sensor->name, cones, PK_MAX_CONES, sizeof *cones, &count);
    for (uint32_t i = 0; i < count; i++, pen->style.index++) {
        if (!settings.enabled || !settings.draw || !cones[i].draw) continue;
        uint32_t alpha = pki_min_u32(2 * (cones[i].color & 0xff), 0xff);
        pen->style.color = cones[i].color;
        pki_pen_fan(pen, &(ViewFan){.centre = agent->position,
                                    .height = pki_from_host(pen->world, sensor->eye).y - agent->position.y,
                                    .facing = sensor->facing + cones[i].offset,
                                    .fov = cones[i].fov,
                                    .range = pki_min(cones[i].range * settings.range_scale, PK_MAX_COORDINATE),
                                    .outline = (cones[i].color & 0xffffff00) | alpha});
    }
}

static void draw_carried_light(Pen *pen, const Agent *agent) {
    Torch torch;
    if (!pki_torch_of(pen->world, (uint32_t)(agent - pen->world->agents.at), &torch)) return;
    pen->style.color = 0xffd97070;
    pki_pen_fan(pen, &(ViewFan){torch.feet, torch.height, torch.facing, torch.fov, torch.radius});
    pen->style.index++;
}

static void draw_agent_cones(Pen *pen, const Agent *agent) {
    ARRAY(pk_sensor_info) sensors = {0};
    DRAW_FETCH(pen, sensors, pk_agent_get_sensors, pen->world, pen->style.agent);
    pen->style.index = 0;
    for (uint32_t i = 0; i < sensors.count; i++)
        if (sensors.at[i].sense == PK_SENSE_VISION) draw_sensor_cones(pen, agent, &sensors.at[i]);
    draw_carried_light(pen, agent);
    ARRAY_FREE(&pen->world->allocator, sensors);
}

void pki_draw_cones(Pen *pen) {
    draw_each_agent(pen, draw_agent_cones);
}

static void draw_lasting_sounds(Pen *pen) {
    ARRAY(pk_signal_info) signals = {0};
    DRAW_FETCH(pen, signals, pk_agent_get_signals, pen->world, pen->style.agent);
    pen->style.index = 0;
    pen->style.color = 0x8e5bd080;
    for (uint32_t i = 0; i < signals.count; i++) {
        const pk_signal_info *signal = &signals.at[i];
        if (signal->sense == PK_SENSE_HEARING && signal->enabled && !signal->one_off && signal->range > 0)
            pki_pen_ring(pen, pki_from_host(pen->world, signal->position), signal->range);
    }
    ARRAY_FREE(&pen->world->allocator, signals);
}

/* Lists the corners between a sound and its listener's ear, and returns how many there are. */
static uint32_t draw_find_way(Pen *pen, const pk_link *link, Vec3 corners[DRAW_MAX_WAY_POINTS]) {
    const pk_world *world = pen->world;
    if (pki_query_sound_model(world) != SOUND_SPREADS) return 0;
    ARRAY(pk_sensor_info) sensors = {0};
    DRAW_FETCH(pen, sensors, pk_agent_get_sensors, world, link->agent);
    Vec3 source = pki_from_host(world, link->position), ear = source;
    for (uint32_t i = 0; i < sensors.count; i++)
        if (!strcmp(sensors.at[i].name, link->sensor)) ear = pki_from_host(world, sensors.at[i].eye);
    ARRAY_FREE(&world->allocator, sensors);

    JobContext job = {.world = pki_main_job(world)->world, .lost_memory = !pki_query_sound_prepare(world)};
    uint32_t count = 0;
    if (!job.lost_memory) {
        source.y += pki_query_sound_lift(world, source, link->target.bits != 0);
        Spread spread = pki_query_sound_spread(&job, source, 1);
        HeardWay way;
        /* A link does not store its sound's range, so none can be used here. */
        if (pki_query_sound_way(&spread, ear, 8 * v3_distance(source, ear) + 64, &way))
            count = pki_query_sound_corners(&spread, corners, DRAW_MAX_WAY_POINTS);
    }
    pen->lost_memory |= job.lost_memory;
    return count;
}

static void draw_sound_way(Pen *pen, const Agent *agent, const pk_link *link) {
    Vec3 last = pki_from_host(pen->world, link->position), corners[DRAW_MAX_WAY_POINTS];
    Vec3 arrived_from = pki_from_host(pen->world, link->arrived_from);
    if (!v3_equal(last, arrived_from)) {
        uint32_t count = draw_find_way(pen, link, corners);
        if (!count) corners[count++] = arrived_from;
        for (uint32_t i = 0; i < count; last = corners[i++]) pki_pen_line(pen, last, corners[i]);
    }
    pki_pen_line(pen, last, agent->position);
}

static void draw_agent_sounds(Pen *pen, const Agent *agent) {
    draw_lasting_sounds(pen);
    ARRAY(pk_link) links = {0};
    DRAW_FETCH(pen, links, pk_agent_get_links, pen->world, pen->style.agent);
    pen->style.index = 1;
    pen->style.color = 0x8e5bd0ff;
    for (uint32_t i = 0; i < links.count; i++)
        if (links.at[i].sense == PK_SENSE_HEARING && links.at[i].awareness) draw_sound_way(pen, agent, &links.at[i]);
    ARRAY_FREE(&pen->world->allocator, links);
}

void pki_draw_sounds(Pen *pen) {
    draw_lasting_sounds(pen);
    draw_each_agent(pen, draw_agent_sounds);
}

static void draw_agent_path(Pen *pen, const Agent *agent) {
    pk_vec3 corners[PK_MAX_CORNERS];
    uint32_t count = 0;
    pk_agent_get_path(pen->world, pen->style.agent, corners, PK_MAX_CORNERS, sizeof *corners, &count);
    Vec3 last = agent->position;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 next = pki_from_host(pen->world, corners[i]);
        (i + 1 < count ? pki_pen_line : pki_pen_arrow)(pen, last, next);
        last = next;
    }
    pk_movement movement;
    if (pk_agent_get_movement(pen->world, pen->style.agent, &movement, sizeof movement) != PK_OK) return;
    const char *wait = movement.flags & PK_MOVEMENT_QUEUES       ? "queues"
                       : movement.flags & PK_MOVEMENT_BLOCKED    ? "blocked"
                       : movement.flags & PK_MOVEMENT_OPENS_DOOR ? "opens door"
                                                                 : NULL;
    if (wait) pki_pen_label(pen, v3_add(agent->position, (Vec3){0, 0, -0.7f}), wait);
}

void pki_draw_paths(Pen *pen) {
    pen->style.color = 0x2f7fd6d0;
    draw_each_agent(pen, draw_agent_path);
}

static void draw_each_squad(Pen *pen, void (*draw)(Pen *, pk_squad_id)) {
    ARRAY(pk_squad_info) squads = {0};
    DRAW_FETCH(pen, squads, pk_world_get_squads, pen->world);
    for (uint32_t i = 0; i < squads.count; i++) draw(pen, squads.at[i].id);
    ARRAY_FREE(&pen->world->allocator, squads);
}

static void draw_squad_slots(Pen *pen, pk_squad_id squad) {
    ARRAY(pk_member_info) members = {0};
    DRAW_FETCH(pen, members, pk_squad_get_members, pen->world, squad);
    for (uint32_t i = 0; i < members.count; i++) {
        const pk_member_info *member = &members.at[i];
        Vec3 slot = pki_from_host(pen->world, member->position), body;
        if (!draw_choose_agent(pen, member->agent) || !draw_find_agent(pen, member->agent, &body)) continue;
        pen->style.index = member->slot;
        pen->style.color = member->stuck ? 0xd64545c0 : 0x5b8aa6c0;
        pki_pen_ring(pen, slot, 0.55f);
        if (!member->in_slot) pki_pen_line(pen, body, slot);
    }
    ARRAY_FREE(&pen->world->allocator, members);
}

void pki_draw_slots(Pen *pen) {
    draw_each_squad(pen, draw_squad_slots);
}

static void draw_squad_duties(Pen *pen, pk_squad_id squad) {
    ARRAY(pk_duty_info) duties = {0};
    DRAW_FETCH(pen, duties, pk_squad_get_duties, pen->world, squad);
    for (uint32_t i = 0; i < duties.count; i++) {
        const pk_duty_info *duty = &duties.at[i];
        Vec3 helper, ward;
        if (!draw_choose_agent(pen, duty->helper) || !draw_find_agent(pen, duty->helper, &helper) ||
            !draw_find_agent(pen, duty->ward, &ward))
            continue;
        pen->style.color = duty->serving ? 0x1f9d55ff : 0x1f9d5570;
        pki_pen_arrow(pen, helper, v3_lerp(helper, ward, 0.75f));
        pki_pen_label(pen, v3_lerp(helper, ward, 0.5f), duty->duty);
    }
    ARRAY_FREE(&pen->world->allocator, duties);
}

void pki_draw_duties(Pen *pen) {
    draw_each_squad(pen, draw_squad_duties);
    ARRAY(pk_claim_info) claims = {0};
    DRAW_FETCH(pen, claims, pk_world_get_claims, pen->world);
    pen->style.index = 1;
    pen->style.color = 0x1f9d55ff;
    for (uint32_t i = 0; i < claims.count; i++)
        if (draw_choose_agent(pen, claims.at[i].agent))
            pki_pen_polygon(pen, pki_from_host(pen->world, claims.at[i].position), 0.7f, 4, 45);
    ARRAY_FREE(&pen->world->allocator, claims);
}

static void draw_agent_links(Pen *pen, const Agent *agent) {
    static const uint32_t colors[] = {0, 0xc9a800ff, 0xee7d11ff, 0xdc2626ff};
    ARRAY(pk_link) links = {0};
    DRAW_FETCH(pen, links, pk_agent_get_links, pen->world, pen->style.agent);
    for (uint32_t i = 0; i < links.count; i++) {
        const pk_link *link = &links.at[i];
        if (!link->awareness) continue;
        Vec3 believed = pki_from_host(pen->world, link->position);
        pen->style.index = link->awareness;
        pen->style.color = link->handled || link->fooled ? 0x8a8f99ff : colors[link->awareness];
        pki_pen_line(pen, agent->position, believed);
        pki_pen_polygon(pen, believed, 0.65f, 4, 0);
    }
    ARRAY_FREE(&pen->world->allocator, links);
}

void pki_draw_links(Pen *pen) {
    draw_each_agent(pen, draw_agent_links);
}

static void draw_agent_body(Pen *pen, const Agent *agent) {
    Vec3 nose = v2_at_height(v2_scale(pki_direction(agent->facing), 1.5f * agent->radius), 0);
    pen->style.color = agent->flags & AGENT_VIRTUAL ? 0x8a8f9980 : 0x8a8f99ff;
    pki_pen_ring(pen, agent->position, agent->radius);
    pki_pen_line(pen, agent->position, v3_add(agent->position, nose));
    pki_pen_label(pen, agent->position, pki_agent_name(pen->world, (uint32_t)(agent - pen->world->agents.at)));
}

void pki_draw_agents(Pen *pen) {
    draw_each_agent(pen, draw_agent_body);
}
