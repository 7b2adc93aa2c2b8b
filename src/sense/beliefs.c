/* Reading links: what an agent believes. */
#include "sense/sense_state.h"

uint32_t pki_link_agent(const pk_world *world, const Link *link) {
    uint32_t owner = pki_signal_owner(link->signal);
    if (owner < FIRST_MADE_OWNER) return owner;
    if (owner == NO_OWNER) return PKI_NONE;
    return pki_agent_slot(world, world->senses->made.at[owner - FIRST_MADE_OWNER].agent);
}

static bool is_signal_hostile(const pk_world *world, uint32_t slot, uint64_t signal) {
    uint32_t agent = pki_signal_owner(signal);
    if (agent == NO_OWNER) return true;
    if (agent >= FIRST_MADE_OWNER) {
        const MadeSignal *made = &world->senses->made.at[agent - FIRST_MADE_OWNER];
        agent = pki_agent_slot(world, made->agent);
        if (agent == PKI_NONE)
            return pki_team_relation(world, world->agents.at[slot].team, made->team) == PK_RELATION_HOSTILE;
    }
    return pki_agent_relation(world, slot, agent) == PK_RELATION_HOSTILE;
}

bool pki_link_hostile(const pk_world *world, uint32_t slot, const Link *link) {
    return is_signal_hostile(world, slot, link->signal);
}

LinkWalk pki_links(const pk_world *world, uint32_t slot) {
    const Perceiver *perceiver = &world->senses->perceivers.at[slot];
    return (LinkWalk){.heap = &world->senses->heap, .next = perceiver->strongest ? perceiver->sensors : 0};
}

bool pki_links_next(LinkWalk *walk) {
    if (walk->link != walk->end) walk->link++;
    for (;;) {
        for (; walk->link != walk->end; walk->link++)
            if (walk->link->level) return true;
        if (!walk->next) return false;
        walk->sensor = pki_heap_at(walk->heap, walk->next);
        walk->next = walk->sensor->next;
        walk->link = pki_sensor_links(walk->sensor);
        walk->end = walk->link + walk->sensor->link_count;
    }
}

static const Link *strongest_of_all(const pk_world *world, uint32_t slot) {
    HeapRef strongest = world->senses->perceivers.at[slot].strongest;
    return strongest ? pki_heap_at(&world->senses->heap, strongest) : NULL;
}

pk_awareness pki_awareness(const pk_world *world, uint32_t slot) {
    return world->senses->perceivers.at[slot].awareness;
}

const Link *pki_threat(const pk_world *world, uint32_t slot) {
    const Link *best = strongest_of_all(world, slot);
    if (!best || pki_link_hostile(world, slot, best)) return best;
    best = NULL;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);)
        if ((!best || pki_link_stronger(walk.link, best)) && pki_link_hostile(world, slot, walk.link)) best = walk.link;
    return best;
}

const Link *pki_link_to_signal(const pk_world *world, uint32_t slot, uint64_t signal) {
    const Link *best = strongest_of_all(world, slot);
    if (!best || best->signal == signal) return best;
    best = NULL;
    EACH_SENSOR(world, slot, sensor) {
        const Link *link = pki_link_find(sensor, signal);
        if (link && link->level && (!best || pki_link_stronger(link, best))) best = link;
    }
    return best;
}

const Link *pki_link_to_agent(const pk_world *world, uint32_t slot, uint32_t other) {
    const Link *best = NULL;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);)
        if (pki_link_agent(world, walk.link) == other && (!best || pki_link_stronger(walk.link, best)))
            best = walk.link;
    return best;
}

const Link *pki_nearest_threat_in_sight(const pk_world *world, uint32_t slot) {
    const Link *best = NULL;
    float least = INFINITY;
    for (LinkWalk walk = pki_links(world, slot); pki_links_next(&walk);) {
        if (!walk.link->in_view) continue;
        Vec3 way = v3_sub(walk.link->position, world->agents.at[slot].position);
        float squared = v3_dot(way, way);
        bool nearer = squared < least || (best && squared == least && walk.link->signal < best->signal);
        if (!nearer || !pki_link_hostile(world, slot, walk.link)) continue;
        least = squared;
        best = walk.link;
    }
    return best;
}

bool pki_believed_position(const pk_world *world, uint32_t slot, uint32_t other, Vec3 *out) {
    uint64_t squad = world->agents.at[other].squad.bits;
    if (slot == PKI_NONE || (squad && squad == world->agents.at[slot].squad.bits) ||
        pki_agent_relation(world, slot, other) == PK_RELATION_FRIENDLY) {
        *out = world->agents.at[other].position;
        return true;
    }
    const Link *link = pki_link_to_agent(world, slot, other);
    if (link) *out = link->position;
    return link != NULL;
}

const Sensor *pki_link_sensor(const pk_world *world, uint32_t slot, const Link *link) {
    EACH_SENSOR(world, slot, sensor) {
        const Link *links = pki_sensor_links(sensor);
        if (link >= links && link < links + sensor->link_count) return sensor;
    }
    return NULL;
}

float pki_link_progress(const pk_world *world, const Sensor *sensor, const Link *link) {
    if (link->sense != PK_SENSE_VISION) return link->level ? 1.0f : 0.0f;
    float longest = pki_sensor_cones(world, sensor).delay * sensor->delay_scale;
    if (longest > 0) return pki_min(link->progress / longest, 1);
    return link->in_view ? 1.0f : 0.0f;
}

pk_name pki_link_tag(const pk_world *world, const Sensor *sensor, const Link *link) {
    uint32_t owner = pki_signal_owner(link->signal);
    if (link->sense != PK_SENSE_VISION) return pki_link_extra(sensor, link)->tag;
    if (owner >= FIRST_MADE_OWNER) return world->senses->made.at[owner - FIRST_MADE_OWNER].def.tag;
    return pki_sense_type(world, owner)->signals[pki_signal_index(link->signal)].tag;
}

Vec3 pki_link_arrived_from(const Sensor *sensor, const Link *link) {
    return link->sense == PK_SENSE_VISION ? link->position : pki_link_extra(sensor, link)->arrived_from;
}

pk_link pki_link_describe(const pk_world *world, uint32_t slot, const Sensor *sensor, const Link *link) {
    uint32_t target = pki_link_agent(world, link), owner = pki_signal_owner(link->signal);
    pk_link out = {.agent = pki_agent_id(world, slot),
                   .target = pki_agent_id(world, target),
                   .signal = {link->signal},
                   .agent_user = world->agents.at[slot].user,
                   .target_user = target == PKI_NONE ? 0 : world->agents.at[target].user,
                   .sensed_at = pki_seconds(link->sensed_at),
                   .position = pki_to_host(world, link->position),
                   .arrived_from = pki_to_host(world, pki_link_arrived_from(sensor, link)),
                   .sense = link->sense,
                   .awareness = link->level,
                   .previous = link->level,
                   .progress = pki_link_progress(world, sensor, link),
                   .in_sight = link->in_view != 0,
                   .hostile = pki_link_hostile(world, slot, link),
                   .sensor = pki_text(world, sensor->name),
                   .tag = pki_text(world, pki_link_tag(world, sensor, link))};
    if (link->sense != PK_SENSE_VISION)
        out.signal_user = pki_link_extra(sensor, link)->user;
    else
        out.signal_user =
            owner < FIRST_MADE_OWNER ? out.target_user : world->senses->made.at[owner - FIRST_MADE_OWNER].user;
    return out;
}

pk_status pk_agent_get_links(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    uint32_t slot;
    PKI_TRY(pki_check_agent(world, agent, &slot));
    Listing listing = {out, capacity, stride};
    EACH_SENSOR(world, slot, sensor) {
        for (uint32_t i = 0; i < sensor->link_count; i++) {
            pk_link link = pki_link_describe(world, slot, sensor, pki_sensor_links(sensor) + i);
            pki_listing_add(&listing, &link, sizeof link);
        }
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_agent_get_threat(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t size) {
    uint32_t slot;
    PKI_TRY(pki_check_agent(world, agent, &slot));
    PKI_TRY(pki_check_pointer(world, out, "the link"));
    const Link *threat = pki_threat(world, slot);
    pk_link link = {.agent = agent, .agent_user = world->agents.at[slot].user, .sensor = "", .tag = ""};
    if (threat) link = pki_link_describe(world, slot, pki_link_sensor(world, slot, threat), threat);
    pki_record_out(out, size, 0, &link, sizeof link);
    return PK_OK;
}
